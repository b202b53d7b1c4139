"""The sort and mask that NumPy's users write when they want only the values."""

from task import Task, decline_if

from libraries.base import Array, HostLibrary, Peer


class NumPySort(HostLibrary):
    @classmethod
    def prepare(cls, task: Task) -> None:
        super().prepare(task)
        decline_if(bool(task.outputs), "it gives only the values")

    def unique(self, keys: Array) -> dict[str, Array]:
        ordered = self.module.sort(keys)
        starts = self.module.empty(len(ordered), bool)
        starts[:1] = True
        self.module.not_equal(ordered[1:], ordered[:-1], out=starts[1:])
        return {"values": ordered[starts]}


PEER = Peer("numpy", NumPySort)
