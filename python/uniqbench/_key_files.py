"""Writes the keys that `recommend` was given to files, which the program reads."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from uniqbench._keys import keys_to_time
from uniqbench._strings import Strings

Batch = NDArray[Any] | Strings

#: Starts a file of strings. The program has the same constant, in harness/keyfiles.
PACKED_STRINGS_MAGIC = b"\x93STRINGS"


def save_keys(x: object, axis: int | None, folder: Path) -> Path:
    """Writes into `folder`. Returns one file, or for a stream a folder with a file per batch."""
    batches = _batches_of(x, axis)
    if batches is None:
        _save(keys_to_time(x, axis), folder / "keys")
        return folder / "keys"
    (folder / "batches").mkdir()
    for number, batch in enumerate(batches):
        _save(batch, folder / "batches" / str(number))
    return folder / "batches"


def _save(keys: Batch, path: Path) -> None:
    with path.open("wb") as file:
        if not isinstance(keys, Strings):
            np.save(file, keys, allow_pickle=False)
            return
        first, last = keys.offsets[0], keys.offsets[-1]
        file.write(PACKED_STRINGS_MAGIC + len(keys).to_bytes(8, "little"))
        (keys.offsets - first).tofile(file)
        keys.data[first:last].tofile(file)


def _batches_of(x: object, axis: int | None) -> list[Batch] | None:
    """Returns the batches if `x` is a stream, and None if it is the input of a single call.

    With an `axis`, a list of flat lists of equal length is the rows of a single call.
    """
    if not isinstance(x, list | tuple) or not x or not all(map(_is_batch, x)):
        return None
    is_flat = len(x[0].shape) == 1 if hasattr(x[0], "shape") else not any(map(_is_batch, x[0]))
    if axis is not None and is_flat and len(set(map(len, x))) == 1:
        return None
    batches = {number: keys_to_time(batch, axis) for number, batch in enumerate(x) if len(batch)}
    if axis is None:  # Each call reads its batch flat, so their shapes need not agree.
        batches = {n: b if isinstance(b, Strings) else b.ravel() for n, b in batches.items()}
    if not batches:
        raise ValueError("every batch is empty, so there is nothing to time")
    first = min(batches)
    for number, batch in batches.items():
        if _kind_of(batch) != _kind_of(batches[first]):
            raise ValueError(
                f"batch {number} holds {_kind_of(batch)} and batch {first} holds "
                f"{_kind_of(batches[first])}, but a stream has one kind of key"
            )
    return list(batches.values())


def _is_batch(item: Any) -> bool:  # noqa: ANN401
    if hasattr(item, "shape"):
        return len(item.shape) > 0
    return hasattr(item, "__len__") and not isinstance(item, str | bytes)


def _kind_of(batch: Batch) -> str:
    if isinstance(batch, Strings):
        return "text"
    dtype = "text" if batch.dtype.kind in "SU" else batch.dtype.name
    return f"{dtype} rows of shape {batch.shape[1:]}" if batch.ndim > 1 else dtype
