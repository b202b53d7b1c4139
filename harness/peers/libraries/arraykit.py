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
        if not self.task.outputs:
            values, _ = self.module.factorize(keys)
            return {"values": self.numpy.sort(values) if self.sorted else values}
        values, inverse = self.module.factorize(keys, sort=self.sorted)
        counts = {"counts": self.numpy.bincount(inverse)} if self.counts else {}
        return {"values": values} | counts | ({"inverse": inverse} if self.inverse else {})


PEER = Peer("arraykit", ArrayKit)
