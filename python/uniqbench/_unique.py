from typing import Literal

from numpy import ndarray

from uniqbench import _core
from uniqbench._keys import filled, keys_of
from uniqbench._result import Result
from uniqbench._segments import host_offsets, offsets_for_tensor
from uniqbench._tensors import is_tensor, unique_tensor
from uniqbench._torch_compile import is_traced, untraced


def unique(
    x: object,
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
    segments: object = None,
    positions: bool | None = None,
    size: int | None = None,
    fill_value: object = None,
    workspace: _core.Workspace | None = None,
) -> Result:
    """Finds the distinct elements of `x`, with the group of each element and each group's size.

    An option that is None takes the value of the `like` preset, or else the default below.

    Args:
        x: An array, a tensor, a list, `Strings`, or a column or table of pandas, Polars or Arrow.
            Every key is read exactly, or `x` is refused. If another thread writes to it during
            the call, the answer may be wrong, or the call may raise RuntimeError.
        order: The order of the groups. "sorted" (the default) is ascending, "first" is the order
            of first occurrence, and "any" is whichever is fastest. "consecutive" merges only
            equal neighbours, as `torch.unique_consecutive` does.
        nan: "merge" (the default) puts all NaNs in one group, and "distinct" gives each NaN a group
            of its own. "bitwise" compares floats by their bits. NaT counts as a NaN.
        inverse: Whether to return the group of each element. The default is True.
        counts: Whether to return the size of each group. The default is True.
        first_index: Whether to return the position of each group's first element. The default is
            False.
        axis: Compares whole slices along this axis, so 0 finds the distinct rows. By default `x`
            is flattened in C order.
        index_type: The dtype of `inverse`, `counts` and `first_index`. The default is "int64".
        backend: The name of one of the library's backends, or a `Policy`. "auto" chooses a method
            from the keys and their device.
        threads: The most threads to use. By default it may use all cores.
        like: Gives the same answer as a framework, with that framework's names and order for the
            outputs. It is "tensorflow", "mindspore", "tvm", "paddle", "numpy", "torch", "onnx",
            "arrow" or "jax".
        padded: Whether every output is as long as the input, with zeros after the last group. The
            default is False.
        segments: T + 1 offsets that start at 0, never fall, and end at the number of keys. The keys
            between two offsets are grouped apart from all others. The outputs are those of the T
            calls joined, with indices into the whole, and with `group_offsets`.
        positions: Whether to return the positions of the input, group after group. The default is
            False.
        size: The length of `values`, `counts` and `first_index`. They hold the first groups, and
            then zeros. The inverse still numbers all the groups.
        fill_value: What pads `values` in place of zeros. It needs `size` or `padded`.
        workspace: A `Workspace`, which keeps scratch memory from one call to the next.

    Returns:
        A `Result`. If `x` is a tensor, the outputs are tensors on its device. Otherwise they are
        NumPy arrays, except that `values` is `Strings` if `x` is `Strings` or a PyArrow array of
        strings.

    Raises:
        TypeError: An argument's type, or the dtype or device of `x`, is not supported, or `x` mixes
            kinds of keys, such as numbers and text.
        ValueError: An argument's value is wrong, `x` has nulls, no dtype holds its keys exactly, or
            the backend does not support the call.
        MemoryError: Memory ran out, or the workspace reached its limit.
        RuntimeError: There is no GPU, a CUDA call failed, or another thread is using the workspace.
    """
    if is_traced():
        return untraced(unique)(
            x,
            order,
            nan,
            inverse,
            counts,
            first_index,
            axis,
            index_type,
            backend,
            threads,
            like=like,
            padded=padded,
            segments=segments,
            positions=positions,
            size=size,
            fill_value=fill_value,
            workspace=workspace,
        )
    keys = None if fill_value is None or is_tensor(x) else keys_of(x, axis, threads)
    library_fill, fills_later = fill_value, False
    if keys is not None and not keys.are_numbers:
        # Dates and text are filled afterwards. The zero only takes the place of JAX's padding.
        library_fill, fills_later = 0, True
    # fmt: off
    settings = _core.Settings(
        order, nan, inverse, counts, first_index, axis, index_type, backend, threads, like, padded,
        positions, size, library_fill,
    )
    # fmt: on
    if type(x) is not ndarray and is_tensor(x):
        offsets = None if segments is None else offsets_for_tensor(segments, x)
        return Result(unique_tensor(x, settings, workspace, offsets), like)
    offsets = None if segments is None else host_offsets(segments)
    if type(x) is ndarray and keys is None:
        try:
            return Result(_core.unique_array(x, settings, workspace, offsets), like)
        except TypeError:  # Its dtype may need converting. Checking first would slow small calls.
            pass
    outputs = (keys or keys_of(x, axis, threads)).unique(settings, workspace, offsets)
    return Result(filled(outputs, fill_value, axis) if fills_later else outputs, like)
