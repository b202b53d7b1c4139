"""Picks the cells of a run that a figure shows."""

from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from typing import Any

from .axes import AXES, Record
from .labels import printable, text_of


def listed(values: Any) -> list[Any]:  # noqa: ANN401
    """One value stands for a list of it."""
    return (
        list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]
    )


def require_axis(axis: str, records: list[Record]) -> None:
    known = [name for name in ("backend", "workload", *AXES) if name in records[0]]
    if axis not in known:
        raise ValueError(f"this run has no axis {axis!r}; it has {', '.join(known)}")


def select(records: list[Record], where: Mapping[str, object], backends: list[str]) -> list[Record]:
    """Each value and each pattern must match a cell, so that a slip does not go unnoticed."""
    if not records:
        raise ValueError("this run has no cells")
    chosen = records
    for axis, values in where.items():
        require_axis(axis, records)
        present = list(dict.fromkeys(record[axis] for record in records))
        kept = [value for wanted in listed(values) for value in _matches(axis, wanted, present)]
        chosen = [record for record in chosen if record[axis] in kept]
    if backends:
        names = list(dict.fromkeys(record["backend"] for record in records))
        kept = [name for pattern in backends for name in _named(pattern, names)]
        chosen = [record for record in chosen if record["backend"] in kept]
    return chosen


def _matches(axis: str, wanted: object, present: list[Any]) -> list[Any]:
    """A text may list several values, unless it is itself a value that has commas."""
    if found := [value for value in present if _is(axis, value, wanted)]:
        return found
    if isinstance(wanted, str) and "," in wanted:
        return [value for part in wanted.split(",") for value in _matches(axis, part, present)]
    texts = ", ".join(dict.fromkeys(text_of(axis, value) for value in present))
    raise ValueError(f"no cell has the {axis} {wanted!r}; this run has {texts}")


def _is(axis: str, value: object, wanted: object) -> bool:
    """The value may be given as a config or as a figure writes it: 1e6 or 1M."""
    if isinstance(value, bool) and wanted == str(value).lower():
        return True
    if value == wanted or str(wanted) in (str(value), text_of(axis, value)):
        return True
    try:
        return isinstance(wanted, str) and value == float(wanted)
    except ValueError:
        return False


def _named(pattern: str, names: list[str]) -> list[str]:
    if found := [name for name in names if name == pattern or fnmatchcase(name, pattern)]:
        return found
    raise ValueError(f"no backend matches {pattern!r}; this run has {printable(', '.join(names))}")
