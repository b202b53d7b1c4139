"""The columns and tables that a user's object is read into. Each column keeps its own type.

Every function that can refuse the object takes `what`, its name in an error, such as "this list".
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from uniqbench import _core
from uniqbench._strings import Strings

#: float64 holds every integer up to this one.
EXACT_IN_FLOAT64 = 2**53


@dataclass(frozen=True)
class Text:
    """An array of strings, without padding."""

    strings: Strings
    #: Whether they are bytes. Otherwise they are str, as UTF-8.
    binary: bool
    #: For each element of the array, the position of its string in `strings`. None means that the
    #: array is one-dimensional, and holds the strings in their own order.
    codes: NDArray[np.int64] | None = None

    @property
    def shape(self) -> tuple[int, ...]:
        return (len(self.strings),) if self.codes is None else self.codes.shape

    def all_codes(self) -> NDArray[np.int64]:
        return np.arange(len(self.strings)) if self.codes is None else self.codes

    def reshape(self, shape: tuple[int, ...]) -> "Text":
        if shape == self.shape:
            return self
        return Text(self.strings, self.binary, self.all_codes().reshape(shape))

    def take(self, positions: NDArray[np.int64]) -> "Text":
        codes = positions if self.codes is None else self.codes[positions]
        if codes.size >= len(self.strings):
            return Text(self.strings, self.binary, codes)
        # Many short chunks may share a long dictionary, which must not be copied for each.
        used, codes = np.unique(codes, return_inverse=True)
        strings = _core.take_strings(self.strings.offsets, self.strings.data, used)
        return Text(Strings(*strings), self.binary, codes)


#: Keys of one type, in any shape. An array holds numbers, dates, durations or fixed-width text, but
#: never Python objects.
Column: TypeAlias = NDArray[Any] | Text


@dataclass(frozen=True)
class Table:
    """One-dimensional columns, each of its own type."""

    names: Sequence[object]
    columns: Sequence[Column]
    length: int


def read_table(
    named: Iterable[tuple[object, Any]],
    read: Callable[[Any, str], Column | Table],
    length: int,
    what: str,
) -> Table:
    """Reads each pair of a name and a column with `read`, so that an error names the column."""
    names, columns = [], []
    for name, source in named:
        column = read(source, f"column {name!r} of {what}")
        if isinstance(column, Table) or len(column.shape) != 1:
            raise TypeError(
                f"column {name!r} of {what} holds several keys in a row; "
                "give each of them a column of its own"
            )
        names.append(name)
        columns.append(column)
    return Table(names, columns, length)


def is_temporal(column: Column) -> bool:
    return isinstance(column, np.ndarray) and column.dtype.kind in "Mm"


def nulls_error(what: str) -> ValueError:
    return ValueError(f"{what} has nulls; drop them, or fill them with a value that no key has")


def with_nulls(present: Column | Table, missing: NDArray[np.bool_], what: str) -> Column:
    """Returns the `present` keys with NaT at the `missing` positions.

    Only dates and durations have such a value for a null, so other keys with nulls are refused.
    """
    if not isinstance(present, np.ndarray) or not is_temporal(present):
        raise nulls_error(what)
    column = np.full((len(missing), *present.shape[1:]), "NaT", present.dtype)
    column[~missing] = present
    return column


def kind_of(column: Column) -> str:
    """Keys of different kinds are never equal, and no array holds both."""
    if isinstance(column, Text):
        return "bytes" if column.binary else "text"
    kinds = {"S": "bytes", "U": "text", "M": "dates", "m": "durations"}
    return kinds.get(column.dtype.kind, "numbers")


def concatenate(columns: Sequence[Column], name_of: Callable[[int], str], axis: int = 0) -> Column:
    """Joins columns along an axis, in one type that holds every key exactly.

    Raises TypeError if they are of different kinds, and ValueError if there is no such type.
    `name_of` gives a column's name in an error, from its position.
    """
    if len(columns) == 1:
        return columns[0]
    kinds = [kind_of(column) for column in columns]
    for position, kind in enumerate(kinds):
        if kind != kinds[0]:
            raise TypeError(f"{name_of(position)} holds {kind}, but {name_of(0)} holds {kinds[0]}")
    arrays = [column for column in columns if isinstance(column, np.ndarray)]
    if len(arrays) < len(columns) or (kinds[0] in ("text", "bytes") and _widths_differ(arrays)):
        return _concatenate_text([as_text(column) for column in columns], axis)

    try:
        dtype = _common_dtype(arrays)
    except (TypeError, OverflowError):  # For example, durations in years and in days.
        other = next(at for at, array in enumerate(arrays) if array.dtype != arrays[0].dtype)
        dtypes = " and ".join(sorted({str(array.dtype) for array in arrays}))
        raise TypeError(
            f"{name_of(other)} differs in type from {name_of(0)}, and no one type holds {dtypes}"
        ) from None
    for position, array in enumerate(arrays):
        if not _fits(array, dtype):
            raise ValueError(
                f"{name_of(position)} has {array.dtype} keys that would change in {dtype}, "
                "the type that it shares with the rest"
            )
    joined: NDArray[Any] = np.concatenate(arrays, axis, dtype=dtype, casting="unsafe")
    return joined


def as_text(column: Column) -> Text:
    if isinstance(column, Text):
        return column
    strings = Strings(*_core.pack_objects(column.ravel().tolist()))
    return Text(strings, column.dtype.kind == "S").reshape(column.shape)


def _widths_differ(arrays: Sequence[NDArray[Any]]) -> bool:
    return len({array.itemsize for array in arrays}) > 1


def _concatenate_text(texts: Sequence[Text], axis: int) -> Text:
    offsets, data, size = [np.zeros(1, np.int64)], [], 0
    for text in texts:
        own = text.strings.offsets
        offsets.append(own[1:] + (size - own[0]))
        data.append(text.strings.data[own[0] : own[-1]])
        size += len(data[-1])
    strings = Strings(np.concatenate(offsets), np.concatenate(data))
    if all(text.codes is None for text in texts):
        return Text(strings, texts[0].binary)
    starts = np.cumsum([0, *(len(text.strings) for text in texts[:-1])])
    codes = [text.all_codes() + start for text, start in zip(texts, starts, strict=True)]
    return Text(strings, texts[0].binary, np.concatenate(codes, axis))


def _common_dtype(arrays: Sequence[NDArray[Any]]) -> np.dtype[Any]:
    """NumPy's choice, except that integers stay integers."""
    dtypes = {array.dtype for array in arrays}
    common = np.result_type(*dtypes)
    if common.kind == "f" and all(dtype.kind in "biu" for dtype in dtypes):
        signed = all(_fits(array, np.dtype(np.int64)) for array in arrays)
        return np.dtype(np.int64 if signed else np.uint64)
    return common


def _fits(array: NDArray[Any], dtype: np.dtype[Any]) -> bool:
    """Whether `dtype`, the common type of this array and others, holds each key exactly."""
    if array.dtype == dtype or array.size == 0:
        return True
    if dtype.kind in "Mm":  # A finer unit has a shorter range.
        try:
            return np.array_equal(array.astype(dtype).astype(array.dtype), array, equal_nan=True)
        except OverflowError:
            return False
    if array.dtype.kind not in "iu":
        return True
    if dtype.kind in "iu":
        return np.iinfo(dtype).min <= int(array.min()) and int(array.max()) <= np.iinfo(dtype).max
    large = array[(array > EXACT_IN_FLOAT64) | (array < -EXACT_IN_FLOAT64)]
    rounded = large.astype(dtype)
    overflows = rounded >= float(np.iinfo(array.dtype).max)
    return not overflows.any() and np.array_equal(rounded.astype(array.dtype), large)
