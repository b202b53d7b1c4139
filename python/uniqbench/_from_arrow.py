"""Reads whatever offers Arrow's PyCapsule interface. It needs no Arrow library."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from uniqbench import _core
from uniqbench._columns import Column, Table, Text, concatenate, nulls_error, read_table, with_nulls
from uniqbench._core import ArrowArray
from uniqbench._strings import Strings

#: Positions in an array's buffers, which include the array's offset. A slice needs no copy.
Rows: TypeAlias = slice | NDArray[np.int64]

# The keys of these tables are the format strings of Arrow's C data interface.
NUMBERS = dict(zip("cCsSiIlLefg", "i1 u1 i2 u2 i4 u4 i8 u8 f2 f4 f8".split(), strict=True))
UNITS = {"s": "s", "m": "ms", "u": "us", "n": "ns"}
#: The stored integer, and NumPy's dtype. A time of day is the duration since midnight.
TEMPORAL = {
    "tdD": ("i4", "M8[D]"),
    "tdm": ("i8", "M8[ms]"),
    **{f"ts{letter}": ("i8", f"M8[{unit}]") for letter, unit in UNITS.items()},
    **{f"tD{letter}": ("i8", f"m8[{unit}]") for letter, unit in UNITS.items()},
    **{f"tt{c}": ("i4" if c in "sm" else "i8", f"m8[{unit}]") for c, unit in UNITS.items()},
}
OFFSETS = {"u": "i4", "z": "i4", "U": "i8", "Z": "i8"}
#: The formats that are refused, by their first letters: what such a column holds, and our advice.
REFUSED = {
    "d:": ("decimals", "cast them to strings"),
    "_pl": ("128-bit integers", "cast them to strings"),
    "ti": ("calendar intervals", "pass their fields as the columns of a table"),
    "+u": ("a union of types", "pass each type apart"),
    "+": ("lists or maps", "flatten them, or cast them to lists of a fixed size for rows"),
    "": ("keys of an unknown type", "cast them to strings"),
}

VIEW_BYTES = 16
#: Many string views can point at one long string. If copying each view's string would multiply the
#: column's size by more than this, equal views share one copy.
MAX_VIEW_GROWTH = 16


def has_arrow_interface(given: type) -> bool:
    return hasattr(given, "__arrow_c_array__") or hasattr(given, "__arrow_c_stream__")


def from_arrow(x: Any, what: str) -> Column | Table:  # noqa: ANN401
    """Arrow exports a table as an array of structs, so any such array gives a Table."""
    try:
        if hasattr(type(x), "__arrow_c_array__"):
            chunks = [_core.arrow_array(*x.__arrow_c_array__())]
        else:
            chunks = _core.arrow_chunks(x.__arrow_c_stream__())
    except ValueError as error:
        raise ValueError(f"{what} cannot be read: {error}") from None
    return _join([_read(chunk, slice(0, chunk.length), what) for chunk in chunks], what)


def _join(chunks: Sequence[Any], what: str) -> Column | Table:
    if not isinstance(chunks[0], Table):
        return concatenate(chunks, lambda _: what)
    parts = zip(*(chunk.columns for chunk in chunks), strict=True)
    columns = [concatenate(column, lambda _: what) for column in parts]
    return Table(chunks[0].names, columns, sum(chunk.length for chunk in chunks))


def _read(array: ArrowArray, positions: Rows, what: str) -> Column | Table:
    """Reads the elements at `positions`. A null at any other position does not matter."""
    if _count(positions) == 0:
        return _values(array, slice(0, 0), what)
    if _end(positions) > array.length or (not isinstance(positions, slice) and positions.min() < 0):
        raise ValueError(f"{what} is damaged: it refers to a value that it does not have")
    rows = (
        slice(positions.start + array.offset, positions.stop + array.offset)
        if isinstance(positions, slice)
        else positions + array.offset
    )
    if array.format == "n":
        raise nulls_error(what)
    if not array.has_validity or not (missing := ~_bits(array, 0, rows)).any():
        return _values(array, rows, what)
    present = _listed(rows)[~missing]
    return with_nulls(_values(array, present if len(present) else slice(0, 0), what), missing, what)


def _values(array: ArrowArray, rows: Rows, what: str) -> Column | Table:
    """Reads rows that have no nulls."""
    layout = array.format
    if (dictionary := array.dictionary()) is not None:
        return _read(dictionary, _fixed(array, NUMBERS[layout], rows).astype(np.int64), what)
    if layout in NUMBERS:
        return _fixed(array, NUMBERS[layout], rows)
    if layout[:3] in TEMPORAL:  # A time zone may follow. The stored instants are in UTC.
        return _temporal(array, rows, what)
    if layout == "b":
        return _bits(array, 1, rows)
    if layout == "n":
        return np.empty(0)
    if layout in OFFSETS or layout.startswith("w:"):
        return _strings(array, rows)
    if layout in ("vu", "vz"):
        return _views(array, rows)
    return _nested(array, rows, what)


def _temporal(array: ArrowArray, rows: Rows, what: str) -> NDArray[Any]:
    stored, dtype = TEMPORAL[array.format[:3]]
    times: NDArray[Any] = _fixed(array, stored, rows).astype(np.int64, copy=False).view(dtype)
    # To Arrow the least int64 is a time like any other. As NaT it would merge with the nulls.
    if np.isnat(times).any():
        raise ValueError(f"{what} has the value -2**63, which NumPy reads as NaT; cast it to int64")
    return times


def _nested(array: ArrowArray, rows: Rows, what: str) -> Column | Table:
    layout, children = array.format, array.children()
    if layout == "+s":
        named = [(child.name, child) for child in children]
        return read_table(named, lambda child, what: _read(child, rows, what), _count(rows), what)
    if layout == "+r":
        run_ends: Any = _read(children[0], slice(0, children[0].length), what)
        return _read(children[1], np.searchsorted(run_ends, _listed(rows), side="right"), what)
    if layout.startswith("+w:"):
        size = int(layout[3:])
        inner = (
            slice(rows.start * size, rows.stop * size)
            if isinstance(rows, slice)
            else (rows[:, None] * size + np.arange(size)).ravel()
        )
        elements = _read(children[0], inner, what)
        if isinstance(elements, Table):
            raise TypeError(f"{what} holds lists of structs; flatten the lists")
        return elements.reshape((_count(rows), size, *elements.shape[1:]))
    held, advice = next(cause for start, cause in REFUSED.items() if layout.startswith(start))
    raise TypeError(f"{what} holds {held}, which unique does not take; {advice}")


def _strings(array: ArrowArray, rows: Rows) -> Text:
    span = rows if isinstance(rows, slice) else slice(int(rows.min()), _end(rows))
    if array.format not in OFFSETS:
        offsets = np.arange(span.start, span.stop + 1) * int(array.format.removeprefix("w:"))
        data = array.buffer(1, int(offsets[-1]))
    elif span.stop == 0:  # An empty array need not have any buffers.
        offsets, data = np.zeros(1, np.int64), np.empty(0, np.uint8)
    else:
        offsets = _fixed(array, OFFSETS[array.format], slice(span.start, span.stop + 1))
        data = array.buffer(2, max(int(offsets[-1]), 0))
    text = Text(Strings(offsets, data), binary=array.format not in "uU")
    return text if isinstance(rows, slice) else text.take(rows - span.start)


def _views(array: ArrowArray, rows: Rows) -> Text:
    # After the validity and the views come the data buffers, and last of all their sizes.
    count = max(array.buffer_count - 3, 0)
    sizes = array.buffer(array.buffer_count - 1, count * 8).view(np.int64)
    buffers = [array.buffer(2 + number, int(size)) for number, size in enumerate(sizes)]
    words = array.buffer(1, _end(rows) * VIEW_BYTES).view(np.uint32)

    codes: NDArray[np.int64] | None = None
    if not isinstance(rows, slice):
        rows, codes = _distinct(rows)
    views: NDArray[np.uint32] = words.reshape(-1, 4)[rows]  # Each starts with its length.
    if codes is None and views[:, 0].sum() > MAX_VIEW_GROWTH * (views.nbytes + sizes.sum()):
        views, codes = _distinct(views)
    strings = Strings(*_core.pack_views(views.ravel().view(np.uint8), buffers))
    return Text(strings, array.format == "vz", codes)


def _distinct(rows: NDArray[Any]) -> tuple[NDArray[Any], NDArray[np.int64]]:
    return _core.unique_array(rows, _core.Settings("any", counts=False, axis=0, threads=1))[:2]


def _fixed(array: ArrowArray, dtype: DTypeLike, rows: Rows) -> NDArray[Any]:
    return array.buffer(1, _end(rows) * np.dtype(dtype).itemsize).view(dtype)[rows]


def _bits(array: ArrowArray, buffer: int, rows: Rows) -> NDArray[np.bool_]:
    packed = array.buffer(buffer, (_end(rows) + 7) // 8)
    if not isinstance(rows, slice):
        return np.asarray(packed[rows >> 3] >> (rows & 7) & 1, bool)
    bits = np.unpackbits(packed[rows.start // 8 :], bitorder="little").view(bool)
    return bits[rows.start % 8 :][: _count(rows)]


def _count(rows: Rows) -> int:
    return int(rows.stop - rows.start) if isinstance(rows, slice) else len(rows)


def _end(rows: Rows) -> int:
    return int(rows.stop if isinstance(rows, slice) else int(rows.max()) + 1)


def _listed(rows: Rows) -> NDArray[np.int64]:
    return np.arange(rows.start, rows.stop) if isinstance(rows, slice) else rows
