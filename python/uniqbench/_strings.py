from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

ARROW_OFFSETS = {
    "string": np.int32,
    "binary": np.int32,
    "large_string": np.int64,
    "large_binary": np.int64,
}


class Strings:
    """Strings of any bytes: string i is `data[offsets[i]:offsets[i + 1]]`.

    Attributes:
        offsets: n + 1 positions that never fall. Other integers than int64 are copied.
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
    def from_arrow(cls, array: Any) -> Self:  # noqa: ANN401
        """Views a PyArrow array of strings or binary. A chunked one is joined first."""
        kind = str(getattr(array, "type", type(array).__name__))
        if kind not in ARROW_OFFSETS:
            raise TypeError(f"expected an Arrow array of {', '.join(ARROW_OFFSETS)}, not {kind}")
        if array.null_count:
            raise ValueError("the Arrow array has nulls; use its fill_null or drop_null")
        if len(array) == 0:
            return cls([0], b"")
        if hasattr(array, "chunks"):
            array = array.chunk(0) if array.num_chunks == 1 else array.combine_chunks()
        _, offsets, data = array.buffers()
        positions = np.frombuffer(offsets, ARROW_OFFSETS[kind], array.offset + len(array) + 1)
        return cls(positions[array.offset :], b"" if data is None else data)

    def tolist(self) -> list[bytes]:
        """Copies each string into a `bytes`."""
        data = self.data.data
        return [bytes(data[begin:end]) for begin, end in pairwise(map(int, self.offsets))]

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __repr__(self) -> str:
        return f"Strings(offsets={self.offsets!r}, data={self.data!r})"
