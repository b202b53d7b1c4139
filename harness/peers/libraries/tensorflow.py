"""TensorFlow's Unique and UniqueWithCounts on the CPU. Both always compute the inverse."""

import os
from types import ModuleType

from task import Task, decline_if

from libraries.base import Array, HostLibrary, Peer


class TensorFlow(HostLibrary):
    orders = ("first", "any")
    index_types = ("int32", "int64")
    missing_dtypes = ()

    @classmethod
    def prepare(cls, task: Task) -> None:
        super().prepare(task)
        decline_if("first_index" in task.outputs, "it has no first index")
        os.environ["CUDA_VISIBLE_DEVICES"] = ""
        os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")

    def __init__(self, module: ModuleType, task: Task) -> None:
        super().__init__(module, task)
        self.operator = module.raw_ops.UniqueWithCounts if self.counts else module.raw_ops.Unique
        self.index_type = module.as_dtype(task.index_type)

    def from_bytes(self, keys: memoryview) -> Array:
        dtype = self.module.as_dtype(self.task.dtype).as_numpy_dtype
        return self.module.constant(self.numpy.frombuffer(keys, dtype))

    def unique(self, keys: Array) -> dict[str, Array]:
        values, inverse, *counts = self.operator(x=keys, out_idx=self.index_type)
        outputs = {"values": values}
        if self.inverse:
            outputs["inverse"] = inverse
        if self.counts:
            outputs["counts"] = counts[0]
        return outputs


PEER = Peer("tensorflow", TensorFlow)
