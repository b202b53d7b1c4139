"""Words for axes and their values."""

from collections.abc import Mapping
from typing import Any

from .axes import COUNTS

#: The values that go without saying when a label would be long.
USUAL = {
    "distribution": "uniform", "key_range": "sparse", "layout": "shuffled", "nan": "merge",
    "index_type": "int64", "threads": "all", "allocation": "included",
    "residency": "host", "huge_pages": True, "padded": False, "pad_with_first": False,
    "skip_nulls": False, "axis": 0,
}  # fmt: skip

_TITLES = {
    "size": "Size (keys)", "distinct": "Distinct keys", "duplicate_ratio": "Duplicates (% of keys)",
    "batch_size": "Batch size (keys)", "min_size": "Least size (keys)", "nan": "NaN rule",
    "fixed_size": "Fixed size (groups)", "dtype": "Key type",
}  # fmt: skip
_PHRASES = {
    "backend": "{}", "workload": "{}", "stream": "{}", "input": "{}", "dtype": "{}",
    "distribution": "{}", "layout": "{} layout", "outputs": "{}", "size": "{} keys",
    "distinct": "{} distinct", "duplicate_ratio": "{} duplicates", "key_range": "{} range",
    "columns": "rows of {}", "segments": "{} segments", "batch_size": "batches of {}",
    "order": "{} order", "nan": "NaN {}", "index_type": "{} indices", "threads": "{} threads",
    "residency": "keys on the {}", "vocabularies": "vocabularies of {}",
}  # fmt: skip


def title_of(axis: str) -> str:
    return _TITLES.get(axis, axis.replace("_", " ").capitalize())


def text_of(axis: str, value: object) -> str:
    """A value where its axis is named beside it, as in "30k" or "99%"."""
    if value is None:
        return "none"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if axis in COUNTS and isinstance(value, int):
        return _count(value)
    if axis == "duplicate_ratio" and isinstance(value, float):
        # A measured ratio keeps three digits of what it lacks to 100%.
        percent = (
            100 * value if round(value, 8) == value else 100 - float(f"{100 - 100 * value:.3g}")
        )
        return f"{percent:.10g}%"
    if axis == "vocabularies":
        sizes = [int(size) for size in str(value).split(",")]
        return (
            ", ".join(map(_count, sizes)) if len(sizes) <= 4 else f"{_count(sum(sizes))} ids in all"
        )
    return printable(str(value)) or ("values" if axis == "outputs" else "''")


def phrase_of(axis: str, value: object) -> str:
    """A value that stands alone, as in "30k keys" or "99% duplicates"."""
    named = axis.replace("_", " ") + " {}"
    if value is None:
        return "no " + axis.replace("_", " ")
    phrase = _PHRASES.get(axis, named).format(text_of(axis, value))
    return phrase.removesuffix("s") if value == 1 and axis in COUNTS else phrase


def phrases_of(place: Mapping[str, Any], *, briefly: bool = False) -> list[str]:
    """Leaves out the axes that do not apply. `briefly` leaves out the usual values too."""
    told = {axis: value for axis, value in place.items() if value is not None}
    if briefly:
        told = {axis: value for axis, value in told.items() if USUAL.get(axis) != value}
    return [phrase_of(axis, value) for axis, value in told.items()]


def printable(text: str) -> str:
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def _count(count: int) -> str:
    """Exact, and as short as that allows."""
    for unit, suffix in (10**9, "G"), (10**6, "M"), (10**3, "k"):
        if count >= unit and count % (unit // 10) == 0:
            return f"{count / unit:g}{suffix}"
    return f"{count:,}"
