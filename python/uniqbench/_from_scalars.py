"""Reads a list of Python's and NumPy's scalars, where one type holds them all exactly."""

import datetime as dt
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from uniqbench import _core
from uniqbench._columns import EXACT_IN_FLOAT64, Column, Table, Text, concatenate, read_table
from uniqbench._strings import Strings

#: The first match counts: a datetime is a date too, and NumPy's timedelta64 is an integer.
KINDS: dict[str, tuple[type, ...]] = {
    "text": (str,),
    "bytes": (bytes,),
    "times": (dt.datetime, np.datetime64),
    "dates": (dt.date,),
    "durations": (dt.timedelta, np.timedelta64),
    "numbers": (int, float, complex, np.generic),
}
REPR_ADVICE = "to keep every key apart, pass the repr of each"


def is_scalar_type(given: type) -> bool:
    return _kind_of(given) is not None


def from_scalars(
    items: list[Any], types: set[type], shape: tuple[int, ...], what: str
) -> Column | Table:
    """Reads `items`, which are in C order, into that shape. `types` is the set of their types.

    Rows such as [(1, "a"), (2, "b")] have no common type. They give a Table if each column has one.
    """
    try:
        return _column(items, types, what).reshape(shape)
    except (TypeError, ValueError):
        if len(shape) != 2:
            raise
    named = ((number, items[number :: shape[1]]) for number in range(shape[1]))
    return read_table(
        named, lambda part, what: _column(part, set(map(type, part)), what), shape[0], what
    )


def _column(items: list[Any], types: set[type], what: str) -> Column:
    kinds = set(map(_kind_of, types))
    if kinds <= {"numbers"}:
        return _numbers(items, types, what)
    if kinds in ({"text"}, {"bytes"}):
        return Text(Strings(*_core.pack_objects(items)), binary=kinds == {"bytes"})
    # Among dates and durations alike, None and pandas' NaT stand for NumPy's NaT.
    present = {given for given in types if given.__name__ not in ("NoneType", "NaTType")}
    kinds = set(map(_kind_of, present or types))
    if kinds in ({"times"}, {"dates"}, {"durations"}):
        return _temporal(items, kinds == {"durations"}, what)
    raise _types_error(items, types, what)


@lru_cache
def _kind_of(given: type) -> str | None:
    return next((kind for kind, bases in KINDS.items() if issubclass(given, bases)), None)


def _types_error(items: list[Any], types: set[type], what: str) -> TypeError:
    names = sorted("None" if given is type(None) else given.__name__ for given in types)
    has_nulls = {"None", "NAType", "NaTType"} & set(names) or any(
        isinstance(item, float) and np.isnan(item) for item in items
    )
    if has_nulls:
        advice = "drop its nulls, or fill them with a value that no key has"
    elif all(map(is_scalar_type, types)):
        advice = REPR_ADVICE
    else:  # The repr of an unknown object need not show all of it.
        advice = "turn each key into a number or a string that no other key has"
    return TypeError(
        f"{what} holds {' and '.join(names)}, but it must hold only text, only bytes, "
        f"only numbers, only dates or only durations; {advice}"
    )


def _numbers(items: list[Any], types: set[type], what: str) -> NDArray[Any]:
    if types == {int} or types == {float}:
        # This is faster than `numpy.array`, which would look at each item's type again.
        with suppress(OverflowError):
            return np.fromiter(items, np.int64 if int in types else np.float64, len(items))
    array = np.array(items)
    if array.dtype.kind in "biu":
        return array
    is_integer = [issubclass(given, int | np.integer | np.bool_) for given in types]
    if array.dtype.kind != "O" and not any(is_integer):
        return array
    if all(is_integer):
        return _wide_integers(list(map(int, items)), what)
    if array.dtype.kind == "O":
        raise ValueError(f"{what} has numbers that no one NumPy dtype holds; {REPR_ADVICE}")
    if array.dtype.kind in "fV":  # ml_dtypes' floats are of the kind V.
        surely_exact = EXACT_IN_FLOAT64 if array.dtype == np.float64 else 0
        for position in np.flatnonzero(np.abs(array) >= surely_exact):
            item = items[position]
            if isinstance(item, int | np.integer) and int(item) != float(array[position]):
                raise ValueError(
                    f"{what} has floats and the integer {item}, which would change as a float; "
                    f"pass the integers and the floats apart, or, {REPR_ADVICE}"
                )
    return array


def _wide_integers(items: list[int], what: str) -> NDArray[Any]:
    least, most = min(items), max(items)
    for dtype in (np.int64, np.uint64):
        if np.iinfo(dtype).min <= least and most <= np.iinfo(dtype).max:
            return np.array(items, dtype)
    raise ValueError(
        f"{what} has integers that neither int64 nor uint64 holds all of; {REPR_ADVICE}"
    )


def _temporal(items: list[Any], are_durations: bool, what: str) -> NDArray[Any]:
    """Converts dates or durations to the finest of their units, if that unit holds them all.

    `numpy.array` would do the same conversion, but it overflows without an error.
    """
    convert: Callable[[Any], Any] = _duration if are_durations else _instant
    units: dict[np.dtype[Any], dict[int, Any]] = {}
    zoned = set()
    for position, item in enumerate(items):
        if item is None or item != item:  # NaT fits every unit.
            continue
        zoned.add(getattr(item, "tzinfo", None) is not None and item.utcoffset() is not None)
        try:
            scalar = convert(item)
        except OverflowError:
            raise ValueError(
                f"{what} has {item!r}, which NumPy cannot hold; {REPR_ADVICE}"
            ) from None
        units.setdefault(scalar.dtype, {})[position] = scalar
    if len(zoned) > 1:
        raise TypeError(f"{what} has times with and without a time zone; give all of them one")

    parts = [np.array(list(scalars.values()), dtype) for dtype, scalars in units.items()]
    try:
        joined: Any = concatenate(parts or [np.empty(0, "m8" if are_durations else "M8")], str)
    except (TypeError, ValueError):
        names = " and ".join(map(str, units))
        raise ValueError(f"{what} has {names}, and no one unit holds all; {REPR_ADVICE}") from None
    column = np.full(len(items), "NaT", joined.dtype)
    column[[position for scalars in units.values() for position in scalars]] = joined
    return column


def _instant(item: Any) -> Any:  # noqa: ANN401
    if hasattr(item, "to_datetime64"):  # pandas' Timestamp, which may have nanoseconds.
        return item.to_datetime64()
    offset = item.utcoffset() if isinstance(item, dt.datetime) else None
    if offset is None:
        return np.datetime64(item)
    return np.datetime64(item.replace(tzinfo=None)) - np.timedelta64(offset)


def _duration(item: Any) -> Any:  # noqa: ANN401
    if hasattr(item, "to_timedelta64"):
        return item.to_timedelta64()
    if isinstance(item, dt.timedelta):
        duration = np.timedelta64(item // dt.timedelta(microseconds=1), "us")
        if np.isnat(duration):  # NumPy uses the least int64 for NaT.
            raise OverflowError
        return duration
    return item
