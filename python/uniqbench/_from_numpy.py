"""Reads a NumPy array. Only objects and StringDType need converting."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from uniqbench import _core
from uniqbench._columns import Column, Table, Text
from uniqbench._from_scalars import from_scalars
from uniqbench._strings import Strings


def from_numpy(array: NDArray[Any], what: str) -> Column | Table:
    if isinstance(array, np.ma.MaskedArray):
        raise TypeError("a masked array would lose its mask; uniqbench.numpy.unique keeps it")
    array = np.asarray(array)
    if array.dtype.kind not in "OT":
        return array
    if array.dtype.kind == "T" and (packed := _core.pack_string_dtype(array.reshape(-1))):
        return Text(Strings(*packed), binary=False).reshape(array.shape)
    items = array.ravel().tolist()
    return from_scalars(items, set(map(type, items)), array.shape, what)
