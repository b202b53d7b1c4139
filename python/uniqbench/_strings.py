import operator
from collections.abc import Iterator
from importlib import import_module
from typing import Any, Self, SupportsIndex, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from uniqbench import _core

NOT_UTF8 = "the strings are not all UTF-8; pass binary=True to keep them as bytes"


class Strings:
    """A sequence of byte strings in one buffer, without padding, as Arrow stores them.

    String i is `data[offsets[i]:offsets[i + 1]]`, so `Strings([0, 2, 5], b"tobee")` holds b"to" and
    b"bee". It can be indexed and iterated, and `unique` reads it without a copy.

    Attributes:
        offsets: For n strings, n + 1 positions that never decrease. They are converted to int64.
        data: The bytes, as a view of the array or buffer that was given.
    """

    __slots__ = ("data", "offsets")

    def __init__(self, offsets: ArrayLike, data: object) -> None:
        positions = np.asarray(offsets)
        if positions.ndim != 1 or positions.size == 0:
            raise ValueError(f"n strings need n + 1 offsets in a row, not shape {positions.shape}")
        if positions.dtype.kind not in "iu":
            raise TypeError(f"offsets must be integers, not {positions.dtype}")
        try:
            view = memoryview(data)  # type: ignore[arg-type]
        except TypeError:
            raise TypeError(f"data must be bytes or a buffer, not {type(data).__name__}") from None
        if view.itemsize != 1 or view.ndim != 1:
            raise TypeError("data must be a one-dimensional buffer of single bytes")
        self.offsets: NDArray[np.int64] = positions.astype(np.int64, copy=False)
        self.data: NDArray[np.uint8] = np.asarray(view).view(np.uint8)

    @classmethod
    def from_arrow(cls, array: object) -> Self:
        """Reads a column of strings or binary that has Arrow's PyCapsule interface and no nulls.

        The result shares the memory of a plain column with one chunk. Several chunks, string views
        and dictionaries are copied.
        """
        # These are imported late, because they import this class.
        from uniqbench._columns import Text
        from uniqbench._from_arrow import from_arrow, has_arrow_interface

        name = type(array).__name__
        text = from_arrow(array, f"this {name}") if has_arrow_interface(type(array)) else None
        if not isinstance(text, Text) or len(text.shape) != 1:
            kind = getattr(array, "type", name)
            raise TypeError(f"expected an Arrow array of strings or binary, not {kind}")
        strings = cls(text.strings.offsets, text.strings.data)
        return strings if text.codes is None else strings[text.codes]

    def to_arrow(self, *, binary: bool = False) -> Any:  # noqa: ANN401
        """Returns a PyArrow view, of type `large_string`, or `large_binary` if `binary` is set."""
        pyarrow = import_module("pyarrow")
        buffers = [pyarrow.py_buffer(np.ascontiguousarray(a)) for a in (self.offsets, self.data)]
        array = pyarrow.Array.from_buffers(pyarrow.large_binary(), len(self), [None, *buffers])
        array.validate(full=True)
        try:
            return array if binary else array.cast(pyarrow.large_string())
        except pyarrow.ArrowInvalid:
            raise ValueError(NOT_UTF8) from None

    def to_pandas(self, *, binary: bool = False) -> Any:  # noqa: ANN401
        """Copies the strings into a pandas Series of `str`, or of `bytes` if `binary` is set."""
        try:
            items = self.tolist() if binary else [item.decode() for item in self]
        except UnicodeDecodeError:
            raise ValueError(NOT_UTF8) from None
        return import_module("pandas").Series(items, dtype=object if binary else str)

    def tolist(self) -> list[bytes]:
        """Copies the strings into a list of `bytes`."""
        return _core.unpack_strings(self.offsets, self.data, True)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @overload
    def __getitem__(self, index: slice | list[int] | NDArray[Any]) -> Self: ...  # type: ignore[overload-overlap]
    @overload
    def __getitem__(self, index: SupportsIndex) -> bytes: ...
    def __getitem__(self, index: Any) -> Self | bytes:
        """An integer gives `bytes`. A slice, an array of integers or a mask gives `Strings`."""
        if isinstance(index, slice):
            chosen = range(len(self))[index]
            if chosen.step == 1:
                return type(self)(self.offsets[chosen.start :][: len(chosen) + 1], self.data)
        elif np.ndim(index) == 0:
            if not -len(self) <= operator.index(index) < len(self):
                raise IndexError(f"index {index} is out of range for {len(self)} strings")
            position = operator.index(index) % len(self)
            return self[position : position + 1].tolist()[0]
        positions = np.arange(len(self))[index]
        if positions.ndim != 1:
            raise IndexError(f"Strings are flat, but the index has the shape {positions.shape}")
        return type(self)(*_core.take_strings(self.offsets, self.data, positions))

    def __iter__(self) -> Iterator[bytes]:
        batch = 4096  # Enough to spread the cost of a call, without a copy of all the data.
        for start in range(0, len(self), batch):
            yield from self[start : start + batch].tolist()

    def __repr__(self) -> str:
        return f"Strings(offsets={self.offsets!r}, data={self.data!r})"
