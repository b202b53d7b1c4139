"""numpy.unique."""

from types import ModuleType

from task import Task

from libraries.base import Array, HostLibrary, Peer


class NumPy(HostLibrary):
    nan_rules = ("merge", "distinct")
    nan_rules_in_rows = ("distinct",)

    def __init__(self, module: ModuleType, task: Task) -> None:
        super().__init__(module, task)
        optional = ("first_index", "inverse", "counts")
        self.names = ["values", *(name for name in optional if name in task.outputs)]
        self.options: dict[str, object] = {
            "return_index": self.first_index,
            "return_inverse": self.inverse,
            "return_counts": self.counts,
            "equal_nan": task.nan == "merge",
        }
        if task.has_rows:
            self.options["axis"] = task.axis
        if task.order == "any" and module.lib.NumpyVersion(module.__version__) >= "2.3.0":
            self.options["sorted"] = False

    def unique(self, keys: Array) -> dict[str, Array]:
        result = self.module.unique(keys, **self.options)
        return dict(zip(self.names, result if self.task.outputs else (result,), strict=True))


PEER = Peer("numpy", NumPy)
