"""`numpy.unique`, with the names that `numpy.unique_all` gives its outputs."""

from math import nan

from case import NUMBERS, Array, Case

from frameworks.base import Bug, Framework

# TVM and ONNX's reference evaluator call NumPy, and so have it too.
NAN_FIRST = Bug(
    "nan-first",
    lambda case: (
        case.x.dtype == "float16" and case.has_rows and case.order is None and case.nans > 0
    ),
    Case.of([[0], [nan]], "float16", axis=0),
)


class NumPy(Framework):
    preset = module_name = "numpy"
    requirements = ("numpy>=2",)
    dtypes = NUMBERS
    bugs = (NAN_FIRST,)

    def unique(self, case: Case) -> dict[str, Array]:
        outputs = self.module.unique(case.x.array(), True, True, True, case.axis)
        return dict(zip(self.module.unique_all([0])._fields, outputs, strict=True))
