"""fastremap.unique."""

from types import ModuleType

from task import EXPONENT_BITS, Task

from libraries.base import Array, HostLibrary, Peer


class FastRemap(HostLibrary):
    #: It passes these on to NumPy.
    missing_dtypes = ("bool", *EXPONENT_BITS)

    def __init__(self, module: ModuleType, task: Task) -> None:
        super().__init__(module, task)
        optional = ("first_index", "inverse", "counts")
        self.names = ["values", *(name for name in optional if name in task.outputs)]

    def unique(self, keys: Array) -> dict[str, Array]:
        result = self.module.unique(
            keys,
            return_index=self.first_index,
            return_inverse=self.inverse,
            return_counts=self.counts,
        )
        return dict(zip(self.names, result if self.task.outputs else (result,), strict=True))


PEER = Peer("fastremap", FastRemap)
