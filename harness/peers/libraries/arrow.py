"""Arrow's dictionary_encode with numpy.bincount, or the cheaper kernels that give less."""

from task import Task, decline_if

from libraries.base import Array, HostLibrary


class Arrow(HostLibrary):
    orders = ("sorted", "first", "any")
    index_types = ("int32", "int64")
    nan_rules = ("bitwise",)
    lacks = ("float16", "bfloat16")

    @classmethod
    def prepare(cls, task: Task) -> None:
        super().prepare(task)
        decline_if("first_index" in task.outputs, "it has no first index")
        by_bits = task.is_float and task.nan == "bitwise"
        decline_if(by_bits and task.order == "sorted", "it cannot sort floats by their bits")

    def put(self, keys: memoryview) -> Array:
        return self.module.array(super().put(keys))

    def indices(self, array: Array) -> Array:
        return self.numpy.asarray(array, self.task.index_type)

    def unique(self, keys: Array) -> dict[str, Array]:
        outputs = self.in_first_order(keys)
        if not self.sorted:
            return outputs
        np = self.numpy
        values = np.asarray(outputs["values"])
        if not self.task.outputs:
            return {"values": np.sort(values)}
        order = np.argsort(values)  # Faster than Arrow's own sort.
        outputs["values"] = values[order]
        if self.counts:
            outputs["counts"] = outputs["counts"][order]
        if self.inverse:
            ranks = np.empty(len(order), self.task.index_type)
            ranks[order] = np.arange(len(order))
            outputs["inverse"] = ranks.take(outputs["inverse"])
        return outputs

    def in_first_order(self, keys: Array) -> dict[str, Array]:
        if self.inverse:
            encoded = keys.dictionary_encode()
            inverse = self.indices(encoded.indices)
            counts = {"counts": self.indices(self.numpy.bincount(inverse))} if self.counts else {}
            return {"values": encoded.dictionary, "inverse": inverse} | counts
        if self.counts:
            tally = keys.value_counts()
            return {"values": tally.field("values"), "counts": self.indices(tally.field("counts"))}
        return {"values": keys.unique()}
