from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal

from numpy import ndarray

from uniqbench import _core
from uniqbench._from_scalars import is_scalar_type
from uniqbench._result import Outputs, Result
from uniqbench._tensors import export_from_host, is_on_gpu, is_tensor
from uniqbench._torch_compile import is_traced, untraced
from uniqbench._unique import unique


def unique_many(
    inputs: Iterable[object],
    order: Literal["sorted", "first", "any", "consecutive"] | None = None,
    nan: Literal["merge", "distinct", "bitwise"] | None = None,
    inverse: bool | None = None,
    counts: bool | None = None,
    first_index: bool | None = None,
    axis: int | None = None,
    index_type: Literal["int32", "int64"] | None = None,
    backend: str | _core.Policy = "auto",
    threads: int | None = None,
    *,
    like: str | None = None,
    padded: bool | None = None,
    positions: bool | None = None,
    size: int | None = None,
    fill_value: object = None,
    workspace: _core.Workspace | None = None,
) -> list[Result]:
    """Returns `[unique(x, ...) for x in inputs]`, with the calls shared out among the threads.

    Arrays and CPU tensors of numbers are read where they lie, and may differ in dtype and shape.
    Any other input, such as a tensor on a GPU, gets its call in turn. If the keys already lie in
    one array, `unique` with `segments` is faster, above all for short tables and on a GPU.

    The arguments after `inputs`, and the errors, are those of `unique`.
    """
    options = (order, nan, inverse, counts, first_index, axis, index_type, backend, threads)
    keywords: dict[str, Any] = {
        "like": like,
        "padded": padded,
        "positions": positions,
        "size": size,
        "fill_value": fill_value,
        "workspace": workspace,
    }
    if is_traced():
        return untraced(unique_many)(inputs, *options, **keywords)
    inputs = _listed(inputs)

    def call_alone(number: int) -> Result:
        try:
            return unique(inputs[number], *options, **keywords)
        except (TypeError, ValueError) as error:
            error.args = (f"input {number}: {error}",)
            raise

    together: dict[int, object] = {}
    importers: dict[int, Callable[[Outputs], Outputs]] = {}
    settings = _core.Settings(*options, like, padded, positions, size)
    try:
        for number, x in enumerate(inputs):
            if type(x) is ndarray and x.dtype.kind in "iufb":
                together[number] = x
            elif is_tensor(x) and not is_on_gpu(x):
                together[number], importers[number] = export_from_host(x)
        if together and fill_value is not None:  # For dates and text it need not be a number.
            settings = _core.Settings(*options, like, padded, positions, size, fill_value)
        answers = _core.unique_many(list(together.values()), settings, workspace)
    except (TypeError, ValueError):  # The separate calls say which input is refused.
        return list(map(call_alone, range(len(inputs))))
    if len(together) == len(inputs) and not importers:
        return [Result(outputs, like) for outputs in answers]
    found = dict(zip(together, answers, strict=True))
    found |= {number: importer(found[number]) for number, importer in importers.items()}
    return [Result(found[n], like) if n in found else call_alone(n) for n in range(len(inputs))]


def _listed(inputs: object) -> list[object]:
    """Refuses the objects whose items are not what their user means by tables."""
    wanted = "inputs must be a list of arrays or tensors, not"
    if isinstance(inputs, Mapping):
        raise TypeError(f"{wanted} a {type(inputs).__name__}; pass its values()")
    if hasattr(inputs, "shape") or not isinstance(inputs, Iterable):
        raise TypeError(f"{wanted} one {type(inputs).__name__}; make a list of its rows or columns")
    listed = list(inputs)
    if any(map(is_scalar_type, set(map(type, listed)))):
        raise TypeError(f"{wanted} of single keys; `unique` takes those")
    return listed
