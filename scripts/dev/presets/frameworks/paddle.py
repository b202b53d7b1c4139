"""`paddle.unique` on the CPU, with the names of the operator's outputs."""

from math import nan, prod

from case import Array, Case

from frameworks.base import STABLE_LENGTH, Bug, Framework


def sorts_unstably(case: Case) -> bool:
    return case.axis is not None and case.length > STABLE_LENGTH


def swap_reorders_rows(case: Case) -> bool:
    """Paddle swaps the axis with the first, where the others move it to the front."""
    if case.axis is None:
        return False
    before = case.x.shape[: case.axis]
    return len(before) > 1 and before[0] > 1 and prod(before[1:]) > 1


class Paddle(Framework):
    preset = module_name = "paddle"
    requirements = ("paddlepaddle",)
    dtypes = ("int32", "int64", "float32", "float64")
    index_types = (None, "int32")
    bugs = (
        Bug(
            "nan-indices",
            lambda case: case.axis is None and case.nans > 0,
            Case.of([1, nan], "float32"),
            spoils=("Indices", "Index", "Counts"),
        ),
        Bug(
            "nan-order",
            lambda case: case.axis is None and case.nans > 1,
            Case.of([nan, -nan] * 50, "float32"),
            spoils=("Out",),
        ),
        Bug("any-index", sorts_unstably, Case.of([0] * 17, "int32", axis=0), spoils=("Indices",)),
        Bug(
            "any-zero",
            lambda case: sorts_unstably(case) and case.has_both_zeros,
            Case.of([0.0] + [-0.0] * 16, "float32", axis=0),
            spoils=("Out",),
        ),
        Bug(
            "nan-with-axis",
            lambda case: case.axis is not None and case.nans > 0,
            Case.of([1, nan, 1], "float32", axis=0),
        ),
        Bug(
            "empty-unflattened",
            lambda case: case.axis is None and case.size == 0 and case.rank > 1,
            Case.of([[], []], "int32"),
            spoils=("Out",),
        ),
        Bug(
            "swapped-axes",
            swap_reorders_rows,
            Case.of([[[0, 0], [0, 1]], [[1, 0], [0, 0]]], "int32", axis=2),
        ),
        Bug("empty-rows", lambda case: case.has_empty_rows, Case.of([[], []], "int32", axis=0)),
        Bug(
            "negative-axis",
            lambda case: case.axis is not None and case.axis < -1,
            None,  # It corrupts the heap, and the process may then hang.
        ),
    )

    def unique(self, case: Case) -> dict[str, Array]:
        options = {"dtype": case.index_type} if case.index_type else {}
        x = self.module.to_tensor(case.x.array())
        outputs = self.module.unique(x, True, True, True, case.axis, **options)
        names = ("Out", "Indices", "Index", "Counts")
        return {name: output.numpy() for name, output in zip(names, outputs, strict=True)}
