"""numpy.unique, and the sort and mask that its users write when they want only the values."""

from types import ModuleType

from task import Task, decline_if

from libraries.base import Array, HostLibrary


class NumPy(HostLibrary):
    nan_rules = ("merge", "distinct")
    nan_rules_in_rows = ("distinct",)

    def __init__(self, module: ModuleType, task: Task, on_gpu: bool) -> None:
        super().__init__(module, task, on_gpu)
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
