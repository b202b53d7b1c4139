"""Polars' dense rank as the inverse. With many groups it is faster than the join in polars.py."""

from task import Task, decline_if

from libraries.base import Array, Peer
from libraries.polars import Polars


class PolarsRank(Polars):
    orders = ("sorted", "any")

    @classmethod
    def prepare(cls, task: Task) -> None:
        super().prepare(task)
        decline_if("inverse" not in task.outputs, "it is a way to the inverse")
        decline_if("first_index" in task.outputs, "it has no first index")

    def unique(self, keys: Array) -> dict[str, Array]:
        np = self.numpy
        ranks = keys.rank("dense")
        inverse = np.subtract(ranks.to_numpy(), 1, dtype=self.task.index_type, casting="unsafe")
        values = np.empty(ranks.max() or 0, self.task.dtype)
        # The last write wins, so writing from the back keeps each group's first key.
        values[inverse[::-1]] = keys.to_numpy()[::-1]
        outputs = {"values": values, "inverse": inverse}
        if self.counts:
            outputs["counts"] = np.bincount(inverse).astype(self.task.index_type, copy=False)
        return outputs


PEER = Peer("polars", PolarsRank)
