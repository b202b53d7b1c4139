"""Reads pandas' objects column by column, from the arrays behind them.

pandas' own Arrow interface needs PyArrow, adds the index to a table, and turns NaN into null.
"""

import sys
from typing import Any

import numpy as np

from uniqbench._columns import EXACT_IN_FLOAT64, Column, Table, nulls_error, read_table, with_nulls
from uniqbench._from_arrow import from_arrow
from uniqbench._from_numpy import from_numpy


def from_pandas(x: Any, what: str) -> Column | Table:  # noqa: ANN401
    pandas = sys.modules["pandas"]
    if isinstance(x, pandas.MultiIndex):
        x = _frame_of_levels(x, what)
    if isinstance(x, pandas.DataFrame):
        return read_table(x.items(), from_pandas, len(x), what)
    if isinstance(x.dtype, np.dtype) or isinstance(x, pandas.arrays.NumpyExtensionArray):
        return from_numpy(np.asarray(x), what)

    array = x.array if isinstance(x, pandas.Series | pandas.Index) else x
    if isinstance(array, pandas.arrays.ArrowExtensionArray):
        return from_arrow(array.__arrow_array__(), what)
    if isinstance(array, pandas.Categorical):
        return _from_categorical(array, what)
    if isinstance(array.dtype, pandas.DatetimeTZDtype):
        return np.asarray(array.tz_convert(None))
    if np.asarray(array.isna()).any():
        raise nulls_error(what)
    if isinstance(array.dtype, pandas.SparseDtype):
        return from_numpy(np.asarray(array, array.dtype.subtype), what)
    return from_numpy(np.asarray(array, getattr(array.dtype, "numpy_dtype", object)), what)


def _frame_of_levels(index: Any, what: str) -> Any:  # noqa: ANN401
    """pandas makes floats of a level of integers that has nulls, which would merge large ones."""
    frame = index.to_frame(index=False, allow_duplicates=True)
    for level, (name, column) in zip(index.levels, frame.items(), strict=True):
        became_floats = level.dtype.kind in "iu" and column.dtype.kind == "f"
        if became_floats and (column.abs() >= EXACT_IN_FLOAT64).any():
            raise nulls_error(f"column {name!r} of {what}")
    return frame


def _from_categorical(array: Any, what: str) -> Column | Table:  # noqa: ANN401
    categories = from_pandas(array.categories, what)
    if isinstance(categories, Table):
        raise TypeError(f"{what} has tuples as its categories; pass its codes")
    codes = array.codes.astype(np.int64)
    missing = codes < 0
    if missing.any():
        return with_nulls(categories.take(codes[~missing]), missing, what)
    return categories.take(codes)
