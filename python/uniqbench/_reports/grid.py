"""Where each panel goes, and what its heading says."""

import math
from dataclasses import dataclass

from .labels import phrase_of, phrases_of
from .panels import Panels, Values, order_of

#: About as many as are readable on one page.
MOST_PANELS = 32


@dataclass(frozen=True)
class Grid:
    """Headings are lists of phrases. A place is a row and a column."""

    rows: int
    columns: int
    places: dict[Values, tuple[int, int]]
    titles: dict[tuple[int, int], list[str]]
    row_titles: list[list[str]]


def grid_of(panels: Panels, most_columns: int) -> Grid:
    """The last facet runs along the columns, unless that would leave many places empty."""
    count = len(panels.times)
    if count > MOST_PANELS:
        sizes = (len({values[i] for values in panels.times}) for i in range(len(panels.facets)))
        axes = ", ".join(f"{axis} ({n})" for axis, n in zip(panels.facets, sizes, strict=True))
        raise ValueError(
            f"the figure would have {count} panels, and the limit is {MOST_PANELS}; these axes "
            f"have several values: {axes}; keep fewer of them with --where, or `where` in Python"
        )
    rows = list(dict.fromkeys(values[:-1] for values in panels.times))
    columns = sorted({values[-1:] for values in panels.times}, key=order_of)
    fits = 1 < len(columns) <= most_columns and 1 < len(rows) <= 4 * len(columns)
    if not fits or count < 0.75 * len(rows) * len(columns):
        return _wrapped(panels, most_columns)
    return Grid(
        rows=len(rows),
        columns=len(columns),
        places={v: (rows.index(v[:-1]), columns.index(v[-1:])) for v in panels.times},
        titles={(0, i): [phrase_of(panels.facets[-1], v)] for i, (v,) in enumerate(columns)},
        row_titles=[_heading(panels.facets[:-1], values) for values in rows],
    )


def _wrapped(panels: Panels, most_columns: int) -> Grid:
    """The panels follow each other like words, each under its whole heading."""
    rows = math.ceil(len(panels.times) / min(most_columns, 4))
    columns = math.ceil(len(panels.times) / rows)
    places = {values: divmod(i, columns) for i, values in enumerate(panels.times)}
    titles = {place: _heading(panels.facets, values) for values, place in places.items()}
    return Grid(rows, columns, places, titles, [])


def _heading(facets: list[str], values: Values) -> list[str]:
    place = dict(zip(facets, values, strict=True))
    told = phrases_of(place, briefly=len(facets) > 3)
    return told or [phrase_of(axis, value) for axis, value in place.items()]
