"""arraykit.factorize and numpy.bincount."""

from task import Task, decline_if

from libraries.base import Array, HostLibrary, Peer


class ArrayKit(HostLibrary):
    orders = ("sorted", "first", "any")
    nan_rules = ("merge",)
    keeps_bool_bytes = False

    @classmethod
    def prepare(cls, task: Task) -> None:
        super().prepare(task)
        decline_if("first_index" in task.outputs, "it has no first index")

    def unique(self, keys: Array) -> dict[str, Array]:
        np = self.numpy
        values, inverse = self.module.factorize(keys)
        outputs = {"counts": np.bincount(inverse)} if self.counts else {}
        if self.sorted and not self.task.outputs:
            values = np.sort(values)
        elif self.sorted:  # This is faster than arraykit's own `sort=True`.
            order = np.argsort(values)
            values = values[order]
            outputs = {name: array[order] for name, array in outputs.items()}
            if self.inverse:
                ranks = np.empty_like(order)
                ranks[order] = np.arange(len(order))
                inverse = ranks.take(inverse)
        return outputs | {"values": values} | ({"inverse": inverse} if self.inverse else {})


PEER = Peer("arraykit", ArrayKit)
