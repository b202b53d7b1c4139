"""Drop-ins for NumPy 2's `unique` and its four siblings.

They take plain arrays of bool, integers, float16 to float64, `S` and `U`. Everything else goes to
NumPy: other dtypes, subclasses such as masked arrays, other libraries' arrays and bad arguments.
"""

import inspect
from functools import cache
from typing import TYPE_CHECKING, Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray

from uniqbench import _core

__all__ = ["unique", "unique_all", "unique_counts", "unique_inverse", "unique_values"]

if TYPE_CHECKING:
    from numpy.lib._arraysetops_impl import UniqueAllResult, UniqueCountsResult, UniqueInverseResult

# By number, since dtypes from other packages reuse NumPy's letters.
_COVERED = frozenset(np.dtype(letter).num for letter in "?bBhHiIlLqQefdSU")
_NUMPY_TAKES_SORTED = "sorted" in inspect.signature(np.unique).parameters

# NumPy has no public names for its result types.
_All = type(np.unique_all(0.0))
_Counts = type(np.unique_counts(0.0))
_Inverse = type(np.unique_inverse(0.0))


def _converted(ar: Any) -> Any:  # noqa: ANN401
    """As NumPy would convert it. Whatever overrides NumPy's functions is left alone."""
    return ar if hasattr(type(ar), "__array_function__") else np.asanyarray(ar)


def _is_covered(ar: object, axis: object = None) -> bool:
    if type(ar) is not np.ndarray or ar.dtype.num not in _COVERED or ar.itemsize == 0:
        return False
    if axis is None:
        return True
    if not isinstance(axis, int | np.integer) or not -ar.ndim <= int(axis) < ar.ndim:
        return False
    # In rows of float16, and nowhere else, NumPy sorts NaN first.
    return not (ar.dtype.char == "e" and ar.ndim > 1 and np.isnan(ar).any())


@cache
def _settings(
    first_index: bool, inverse: bool, counts: bool, axis: int | None, equal_nan: bool
) -> _core.Settings:
    return _core.Settings(
        like="numpy",
        nan=None if equal_nan else "distinct",
        first_index=first_index,
        inverse=inverse,
        counts=counts,
        axis=axis,
    )


def unique(
    ar: ArrayLike,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: SupportsIndex | None = None,
    *,
    equal_nan: bool = True,
    sorted: bool = True,
) -> Any:  # noqa: ANN401
    """As `numpy.unique`. The values are sorted even where `sorted=False` would allow otherwise."""
    array = ar if type(ar) is np.ndarray else _converted(ar)
    if not _is_covered(array, axis):
        numpys: Any = np.unique
        order = {"sorted": sorted} if _NUMPY_TAKES_SORTED and not sorted else {}
        return numpys(
            array, return_index, return_inverse, return_counts, axis, equal_nan=equal_nan, **order
        )

    settings = _settings(
        bool(return_index),
        bool(return_inverse),
        bool(return_counts),
        None if axis is None else int(axis),
        bool(equal_nan),
    )
    values, inverse, counts, first_index, _, _ = _core.unique_array(array, settings)
    if not (return_index or return_inverse or return_counts):
        return values
    return (values, *[output for output in (first_index, inverse, counts) if output is not None])


def unique_all(x: ArrayLike) -> "UniqueAllResult[Any]":
    """As `numpy.unique_all`."""
    if not _is_covered(x := _converted(x)):
        return np.unique_all(x)
    return _All(*unique(x, True, True, True, equal_nan=False))


def unique_counts(x: ArrayLike) -> "UniqueCountsResult[Any]":
    """As `numpy.unique_counts`."""
    if not _is_covered(x := _converted(x)):
        return np.unique_counts(x)
    return _Counts(*unique(x, return_counts=True, equal_nan=False))


def unique_inverse(x: ArrayLike) -> "UniqueInverseResult[Any]":
    """As `numpy.unique_inverse`."""
    if not _is_covered(x := _converted(x)):
        return np.unique_inverse(x)
    return _Inverse(*unique(x, return_inverse=True, equal_nan=False))


def unique_values(x: ArrayLike) -> NDArray[Any]:
    """As `numpy.unique_values`, which promises no order. These are sorted."""
    if not _is_covered(x := _converted(x)):
        return np.unique_values(x)
    values: NDArray[Any] = unique(x, equal_nan=False)
    return values
