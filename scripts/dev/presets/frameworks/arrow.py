"""Arrow's `dictionary_encode`."""

from case import NUMBERS, Array, Case

from frameworks.base import Framework


class Arrow(Framework):
    preset = "arrow"
    module_name = "pyarrow"
    requirements = ("pyarrow", "numpy")
    dtypes = (*NUMBERS, "string")
    ranks = (1,)
    has_axis = False

    def unique(self, case: Case) -> dict[str, Array]:
        kind = self.module.binary() if case.x.dtype == "string" else None
        encoded = self.module.array(case.x.array(), kind).dictionary_encode()
        return {
            name: getattr(encoded, name).to_numpy(zero_copy_only=False)
            for name in ("indices", "dictionary")
        }
