"""MindSpore's CPU kernel. With the attribute `sorted` it gives the order of the GPU kernel."""

from math import nan

import numpy as np
from case import FLOATS, SIGNED, Array, Case

from frameworks.base import STABLE_LENGTH, Bug, Framework

# The sorting kernel takes floats that are about this close for equal.
TOLERANCE = 1e-30


def has_close_floats(case: Case) -> bool:
    floats = np.unique(case.floats())
    with np.errstate(all="ignore"):
        return bool((np.diff(floats) <= TOLERANCE).any())


class MindSpore(Framework):
    preset = module_name = "mindspore"
    # Its wheel is compiled against NumPy 1, though it allows NumPy 2.
    requirements = ("mindspore", "numpy<2")
    dtypes = (*SIGNED, "uint8", "uint16", *FLOATS)
    has_axis = False
    orders = (None, "first")
    bugs = (
        Bug(
            "stale-values",
            lambda case: case.size == 0,
            Case.of([], "int32", order="first"),
            spoils=("y",),
        ),
        Bug(
            "sorted-nan",
            lambda case: case.order is None and case.nans > 0,
            Case.of([5, nan, 3], "float32"),
        ),
        Bug(
            "sorted-close",
            lambda case: case.order is None and has_close_floats(case),
            Case.of([0, 1e-31], "float32"),
        ),
        Bug(
            "any-zero",
            lambda case: case.order is None and case.length > STABLE_LENGTH and case.has_both_zeros,
            Case.of([0.0] + [-0.0] * 16, "float32"),
            spoils=("y",),
        ),
        Bug(
            "two-zeros",
            lambda case: (
                case.order == "first" and case.x.dtype == "float16" and case.has_both_zeros
            ),
            Case.of([0.0, 1, -0.0], "float16", order="first"),
        ),
    )

    def __init__(self) -> None:
        super().__init__()
        self.module.set_device("CPU")
        self.sorted_unique = self.module.ops.Unique().add_prim_attr("sorted", True)

    @staticmethod
    def takes(case: Case) -> bool:
        """The primitive takes one dimension. `ops.unique` takes any, but cannot sort."""
        return case.rank == 1 or case.order == "first"

    def unique(self, case: Case) -> dict[str, Array]:
        operator = self.module.ops.unique if case.order == "first" else self.sorted_unique
        y, idx = operator(self.module.Tensor(case.x.array()))
        return {"y": y.asnumpy(), "idx": idx.asnumpy()}
