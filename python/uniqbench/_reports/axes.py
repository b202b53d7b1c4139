"""The axes of a config, and each cell's value on them.

A stored cell has most of them as fields. The others are read from its workload's id, and from the
run's config.
"""

import math
import re
from typing import Any

Record = dict[str, Any]

#: The settings of a file of keys, in the order in which an id lists them.
FILE_SETTINGS = (
    "column", "dtype", "read_as", "separator", "header", "decimal", "skip", "skip_nulls",
    "encoding", "quote", "trim", "batch_size", "segments",
)  # fmt: skip
WORKLOAD_AXES = tuple(dict.fromkeys((
    "stream", "input", "dtype", "size", "distinct", "duplicate_ratio", "vocabularies",
    "distribution", "key_range", "layout", "columns", "min_size", *FILE_SETTINGS,
)))  # fmt: skip
REQUEST_AXES = (
    "order", "nan", "outputs", "index_type", "threads", "allocation", "residency", "huge_pages",
    "axis", "padded", "fixed_size", "fill_value", "pad_with_first",
)  # fmt: skip
AXES = WORKLOAD_AXES + REQUEST_AXES
COUNTS = (
    "size", "distinct", "columns", "min_size", "batch_size", "segments", "threads", "fixed_size",
)  # fmt: skip

#: A cell lists these only if they are true.
_FLAGS = ("padded", "pad_with_first", "skip_nulls")
#: A column's name may hold a slash, so a file's id cannot simply be split.
_FILE_ID = re.compile("".join(f"(?:/{name}=(?P<{name}>.*?))?" for name in FILE_SETTINGS), re.DOTALL)


def add_axes(records: list[Record], config: object) -> None:
    """Gives all the records each axis that one of them has. No stored value is changed."""
    for record in records:
        for axis, value in axes_in_id(record).items():
            record.setdefault(axis, value)
        swept = swept_ratio(record, config)
        record.setdefault("duplicate_ratio", _measured_ratio(record) if swept is None else swept)
    for axis in AXES:
        if any(axis in record for record in records):
            for record in records:
                record.setdefault(axis, False if axis in _FLAGS else None)


def axes_in_id(record: Record) -> Record:
    """The axes that the id of the record's workload names, as the config gave them."""
    workload = str(record["workload"])
    if record.get("input") is None:
        texts = dict(part.partition("=")[::2] for part in workload.split("/"))
    else:
        found = _FILE_ID.fullmatch(workload.removeprefix(f"input={record['input']}"))
        texts = {"input": record["input"], **(found.groupdict() if found else {})}
    return {
        axis: _value_of(axis, text)
        for axis, text in texts.items()
        if axis in AXES and isinstance(text, str)
    }


def _value_of(axis: str, text: str) -> object:
    if axis in COUNTS and text.isdecimal():
        return int(text)
    if axis in ("header", "skip_nulls", "trim"):
        return text == "yes"
    return text.replace("/skip=", ",") if axis == "skip" else text


def swept_ratio(record: Record, config: object) -> float | None:
    """The config's `duplicate_ratio` that led to this workload, if one did.

    The counts would not give it back: at 0.999, 100 keys still have one distinct key. A
    `distinct` of "max" counts as the ratio 0, where all the keys can differ.
    """
    keys = axes_in_id(record)
    size, distinct, segments = keys.get("size"), keys.get("distinct"), keys.get("segments", 1)
    if not (isinstance(size, int) and isinstance(distinct, int) and isinstance(segments, int)):
        return None
    ratios = [
        float(ratio)
        for sweep in _values(config, "sweeps")
        if size in _values(sweep, "size") and keys.get("dtype") in _values(sweep, "dtype")
        for ratio in (
            [0] if "max" in _values(sweep, "distinct") else _values(sweep, "duplicate_ratio")
        )
        if isinstance(ratio, int | float)
        and 0 <= ratio <= 1
        and distinct == max(math.floor(size * (1 - ratio) + 0.5), min(segments, size))
    ]
    return min(ratios, key=lambda ratio: abs(size * (1 - ratio) - distinct), default=None)


def _values(parent: object, name: str) -> list[Any]:
    values = parent.get(name, []) if isinstance(parent, dict) else []
    return values if isinstance(values, list) else [values]


def _measured_ratio(record: Record) -> float | None:
    try:
        size, distinct = (
            record["calls"][count]["mean"] if "calls" in record else record[count]
            for count in ("size", "distinct")
        )
        return float((size - distinct) / size)
    except (KeyError, TypeError, ZeroDivisionError):  # The keys were never loaded.
        return None
