"""Sorts cells into panels, so that the points of a line differ only in x."""

import math
import re
import statistics
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from .axes import AXES, WORKLOAD_AXES, Record, axes_in_id, swept_ratio
from .labels import phrases_of, printable
from .runs import Run
from .selection import listed, require_axis, select

#: Any two of these decide the third.
_COUNTS_OF_KEYS = ("size", "distinct", "duplicate_ratio")
_FAILURES = ("wrong", "crashed", "timeout", "out_of_memory")

Values = tuple[Any, ...]


@dataclass(frozen=True)
class Time:
    """The quartiles of a cell's rounds, in nanoseconds per key."""

    low: float
    median: float
    high: float


#: The times by the value of x and the backend. None is a failed cell.
Panel = dict[tuple[Any, str], Time | None]


@dataclass(frozen=True)
class Panels:
    x: str
    #: The facets that were asked for, and before them the other axes that vary.
    facets: list[str]
    #: By the values of the facets.
    times: dict[Values, Panel]
    #: The values of x, in order.
    xs: list[Any]
    backends: list[str]
    #: What all the cells have in common, in words.
    shared: list[str]
    warnings: list[str]


def arrange(
    run: Run,
    x: str | None,
    facet: str | Iterable[str],
    where: Mapping[str, object],
    backends: str | Iterable[str],
) -> Panels:
    """The arguments are those of `plot`."""
    records = select(run.records, where, listed(backends))
    facets = listed(facet)
    named = facets if x is None else [*facets, x]
    for axis in named:
        require_axis(axis, run.records)
        if named.count(axis) > 1:
            raise ValueError(f"the axis {axis!r} is given twice")
    failed = [record for record in records if record["status"] in _FAILURES]
    selected = records
    records = [record for record in records if record["status"] in ("ok", *_FAILURES)]
    warnings = [_failure_warning(failed)] if failed else []
    shown = {record["backend"] for record in records}
    if absent := [record for record in selected if record["backend"] not in shown]:
        warnings.append(_absence_warning(absent))
    if len(records) == len(failed):
        raise ValueError("; ".join(["none of these cells has a time", *warnings]))

    x = x or _default_x(records, run.config, facets)
    places = _places(records, run.config, [*facets, x])
    varying = _varying(places)
    facets = [axis for axis in varying if axis not in ("backend", x, *facets)] + facets
    times: dict[Values, Panel] = {}
    for record, place in zip(records, places, strict=True):
        panel = times.setdefault(tuple(place[axis] for axis in facets), {})
        if (place[x], record["backend"]) in panel:
            raise ValueError(
                f"another cell would be drawn on {record['id']!r}; choose other axes or cells"
            )
        panel[place[x], record["backend"]] = _time_of(record)

    shared = {
        axis: value for axis, value in places[0].items() if axis not in (*varying, *facets, x)
    }
    shared.pop("backend", None)
    return Panels(
        x=x,
        facets=facets,
        times={values: times[values] for values in sorted(times, key=order_of)},
        xs=_values_along(x, places, times.values()),
        backends=list(dict.fromkeys(record["backend"] for record in records)),
        shared=phrases_of(shared, briefly=True),
        warnings=warnings,
    )


def order_of(values: Sequence[Any]) -> list[tuple[int, Any]]:
    """Sorts None before numbers, and those before texts, in which int8 precedes int16."""

    def key(value: object) -> tuple[int, Any]:
        if not isinstance(value, str):
            return (0, 0) if value is None else (1, value)
        parts = re.split(r"([0-9]+(?:\.[0-9]+)?)", value)
        return 2, [float(part) if i % 2 else part for i, part in enumerate(parts)]

    return list(map(key, values))


def _values_along(x: str, places: list[Record], panels: Iterable[Panel]) -> list[Any]:
    """Workloads keep the order of the run, and backends go from the fastest to the slowest."""
    values = list(dict.fromkeys(place[x] for place in places))
    if x != "backend":
        return values if x == "workload" else sorted(values, key=lambda value: order_of([value]))
    slowdowns: dict[str, list[float]] = {backend: [] for backend in values}
    for panel in panels:
        medians = {backend: time.median for (_, backend), time in panel.items() if time}
        for backend, median in medians.items():
            slowdowns[backend].append(median / min(medians.values()))
    return sorted(values, key=lambda name: statistics.geometric_mean(slowdowns[name] or [math.inf]))


def _default_x(records: list[Record], config: object, facets: list[str]) -> str:
    """The size, or else the axis with the longest lines. If nothing was swept, the backends."""
    places = _places(records, config, facets)
    axes = [axis for axis in _varying(places) if axis != "backend"]

    def points_per_line(x: str) -> float:
        cells = {tuple(place[axis] for axis in axes) for place in places}
        return len(cells) / len({tuple(p[axis] for axis in axes if axis != x) for p in places})

    lines = {x: points_per_line(x) for x in axes if x not in facets}
    long_enough = [x for x in lines if lines[x] > 1.5]
    if "size" in long_enough:
        return "size"
    unswept = "workload" if "backend" in facets else "backend"
    return max(long_enough, key=lines.__getitem__, default=unswept)


def _places(records: list[Record], config: object, named: list[str]) -> list[Record]:
    """Each cell's values on the axes that tell it from the others."""
    places = [_place(record, config, named) for record in records]
    if "workload" in named:  # It takes the place of the axes of the keys that are not named.
        axes = [axis for axis in _varying(places) if axis in WORKLOAD_AXES and axis not in named]
        for place in places:
            words = phrases_of({axis: place.pop(axis) for axis in axes}, briefly=len(axes) > 2)
            place["workload"] = ", ".join(words) or "these keys"
    return places


def _place(record: Record, config: object, named: list[str]) -> Record:
    """An axis that only follows from others, such as a file's size, is None unless it is named."""
    given = axes_in_id(record)
    place = {axis: given.get(axis, record.get(axis)) for axis in ("backend", *AXES)}
    place["segments"] = place["segments"] or record.get("segments")
    kept = [axis for axis in _COUNTS_OF_KEYS if axis in named]
    if "size" in given and len(kept) < 2:
        swept = "distinct" if swept_ratio(record, config) is None else "duplicate_ratio"
        has_both = "distinct" not in given or set(kept) - {"size"}
        kept += ["size"] if has_both else ["size", swept]
    return place | {axis: None for axis in _COUNTS_OF_KEYS if axis not in kept}


def _varying(places: list[Record]) -> list[str]:
    return [axis for axis, value in places[0].items() if any(p[axis] != value for p in places)]


def _time_of(record: Record) -> Time | None:
    if record["status"] != "ok":
        return None
    keys, rounds = record.get("mean_size") or record.get("size"), listed(record.get("samples_ns"))
    if not (keys and rounds and all(isinstance(n, int | float) and n > 0 for n in (keys, *rounds))):
        raise ValueError(f"the cell {record['id']!r} is damaged: it lacks its size or its times")
    quartiles = statistics.quantiles(rounds, method="inclusive") if rounds[1:] else rounds * 3
    return Time(*(ns / keys for ns in quartiles))


def _absence_warning(skipped: list[Record]) -> str:
    names = ", ".join(dict.fromkeys(record["backend"] for record in skipped))
    reason = f"{skipped[0]['backend']}: {skipped[0].get('reason') or skipped[0]['status']}"
    return printable(f"the run skipped {names} on all these cells ({reason})")


def _failure_warning(failed: list[Record]) -> str:
    more = f" and {len(failed) - 1} more" if failed[1:] else ""
    return f"failed cells have no time to show: {failed[0]['id']!r}{more}"
