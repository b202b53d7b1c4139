"""`torch.unique` and `torch.unique_consecutive` on the CPU."""

from math import nan

from case import NUMBERS, Array, Case

from frameworks.base import STABLE_LENGTH, Bug, Framework

# From this length on it sorts on several threads.
PARALLEL_LENGTH = 2**15


def sorts_unstably(case: Case) -> bool:
    return case.order is None and case.length > STABLE_LENGTH


class Torch(Framework):
    preset = module_name = "torch"
    requirements = ("torch>=2", "numpy", "ml_dtypes")
    dtypes = (*NUMBERS, "bfloat16")
    orders = (None, "consecutive")
    bugs = (
        Bug(
            "long-unsigned",
            lambda case: (
                case.x.dtype in ("uint16", "uint32", "uint64")
                and case.order is None
                and case.length >= PARALLEL_LENGTH
            ),
            Case.of([0] * PARALLEL_LENGTH, "uint16"),
        ),
        Bug(
            "nan-with-axis",
            lambda case: case.order is None and case.axis is not None and case.nans > 0,
            Case.of([1, nan, 1], "float32", axis=0),
        ),
        Bug(
            "any-zero",
            lambda case: sorts_unstably(case) and case.has_both_zeros,
            Case.of([0.0] + [-0.0] * 16, "float32"),
            spoils=("output",),
        ),
        Bug(
            "nan-order",
            lambda case: sorts_unstably(case) and case.nans > 1,
            Case.of([nan, -nan] * 9, "float32"),
            spoils=("output", "inverse_indices"),
        ),
    )

    @staticmethod
    def takes(case: Case) -> bool:
        return not case.has_empty_rows

    def unique(self, case: Case) -> dict[str, Array]:
        torch = self.module
        operator = torch.unique_consecutive if case.order == "consecutive" else torch.unique
        # PyTorch and NumPy share no bfloat16, so the elements cross as integers.
        x = case.x.array()
        bits = torch.from_numpy(x.view(f"i{x.itemsize}"))
        keys = bits.view(getattr(torch, case.x.dtype))
        values, inverse, counts = operator(
            keys, return_inverse=True, return_counts=True, dim=case.axis
        )
        return {
            "output": values.view(bits.dtype).numpy().view(x.dtype),
            "inverse_indices": inverse.numpy(),
            "counts": counts.numpy(),
        }
