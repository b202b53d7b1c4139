"""TVM's `relax.op.unique`, compiled and run in the virtual machine.

It calls NumPy, so its preset is `numpy`. The preset `tvm` is the operator with static shapes of
Relay and TOPI, which TVM's wheels do not have.
"""

import importlib
from functools import cache
from typing import Any

from case import NUMBERS, Array, Case

from frameworks.base import Framework
from frameworks.numpy import NAN_FIRST


class Tvm(Framework):
    preset = "numpy"
    module_name = "tvm"
    requirements = ("apache-tvm",)
    dtypes = NUMBERS
    orders = (None, "first")
    bugs = (NAN_FIRST,)

    def __init__(self) -> None:
        super().__init__()
        self.relax = importlib.import_module("tvm.relax")
        self.compiled = cache(self.compile)

    def compile(self, dtype: str, rank: int, axis: int | None, is_sorted: bool) -> Any:  # noqa: ANN401
        relax = self.relax
        x = relax.Var("x", relax.TensorType(ndim=rank, dtype=dtype))
        builder = relax.BlockBuilder()
        with builder.function("main", [x]):
            call = relax.op.unique(x, is_sorted, True, True, True, axis)
            builder.emit_func_output(builder.emit(call))
        executable = self.module.compile(builder.get(), target="llvm")
        # Given the executable itself, it would first link a shared library with g++.
        return relax.VirtualMachine(executable.mod, self.module.cpu())["main"]

    def unique(self, case: Case) -> dict[str, Array]:
        operator = self.compiled(case.x.dtype, case.rank, case.axis, case.order != "first")
        outputs = operator(self.module.runtime.tensor(case.x.array()))
        names = ("values", "indices", "inverse_indices", "counts")
        return {name: output.numpy() for name, output in zip(names, outputs, strict=True)}
