"""Arrow's dictionary_encode with numpy.bincount, or the cheaper kernels that give less."""

from libraries.base import Array, HostLibrary
from task import Task, decline_if


class Arrow(HostLibrary):
    orders = ("first", "any")
    index_types = ("int32", "int64")
    nan_rules = ("bitwise",)
    lacks = ("float16", "bfloat16")

    @classmethod
    def prepare(cls, task: Task) -> None:
        super().prepare(task)
        decline_if("first_index" in task.outputs, "it has no first index")

    def put(self, keys: memoryview) -> Array:
        return self.module.array(super().put(keys))

    def indices(self, array: Array) -> Array:
        return self.numpy.asarray(array, self.task.index_type)

    def unique(self, keys: Array) -> dict[str, Array]:
        if self.inverse:
            encoded = keys.dictionary_encode()
            inverse = self.indices(encoded.indices)
            counts = {"counts": self.indices(self.numpy.bincount(inverse))} if self.counts else {}
            return {"values": encoded.dictionary, "inverse": inverse} | counts
        if self.counts:
            tally = keys.value_counts()
            return {"values": tally.field("values"), "counts": self.indices(tally.field("counts"))}
        return {"values": keys.unique()}
