"""Keeps our functions out of `torch.compile`, which cannot trace DLPack or the C++ module.

A decorator would slow every small call, and `torch.compiler.disable` needs PyTorch imported.
Instead each public function starts with:

    if is_traced():
        return untraced(the_function)(its_arguments)
"""

from collections.abc import Callable
from sys import modules
from typing import ParamSpec, TypeVar

Parameters = ParamSpec("Parameters")
Returned = TypeVar("Returned")


def is_traced() -> bool:
    """Whether `torch.compile` is reading this code. It is False whenever the code really runs."""
    if "torch._dynamo" not in modules:
        return False
    try:
        return modules["torch.compiler"].is_dynamo_compiling()  # type: ignore[no-any-return]
    except (AttributeError, KeyError):  # PyTorch before 2.3.
        return False


def untraced(function: Callable[Parameters, Returned]) -> Callable[Parameters, Returned]:
    """A call of the result breaks the graph, and runs `function` as plain Python."""
    return modules["torch.compiler"].disable(function)  # type: ignore[no-any-return]
