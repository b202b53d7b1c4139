"""`plot`. Matplotlib is optional, so it is imported only when a figure is drawn."""

import os
import warnings
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from .panels import arrange
from .runs import read_run

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def plot(
    run: str | os.PathLike[str],
    x: str | None = None,
    facet: str | Iterable[str] | None = None,
    *,
    where: Mapping[str, object] | None = None,
    backends: str | Iterable[str] | None = None,
    width: float | None = None,
) -> "Figure":
    """Draws the time per key of a stored run, with a line for each backend in each panel.

    A point is the median of one cell's rounds, and its whiskers span their quartiles. Every axis
    that varies and is not `x` becomes a facet, so no point is an average of different cells.

    Args:
        run: The folder of the run.
        x: Any axis of a config, "backend" or "workload". By default it is the size if that was
            swept, and otherwise the axis that gives the longest lines.
        facet: The axes that get a panel for each value. The last one runs along the columns.
        where: The value, or the list of values, to keep of each axis: `{"order": "first"}`.
        backends: The names or shell patterns of the backends to keep.
        width: In inches. The default is 3.33 for one panel, and 7 for more.

    Returns:
        A Matplotlib figure, whose `savefig` writes the same bytes as `uniqbench report`.

    Raises:
        ImportError: Matplotlib is not installed.
        FileNotFoundError: There is no run in that folder.
        ValueError: The run is damaged, lacks an axis or a value that is named, or would need too
            many panels.
    """
    if not isinstance(where, Mapping | None):
        raise TypeError(f"where must be a dict such as {{'dtype': 'int32'}}, not {where!r}")
    try:
        from .drawing import draw
    except ImportError as error:
        raise ImportError(
            f"figures are drawn by Matplotlib ({error}); install it with `pip install matplotlib`"
        ) from error
    stored = read_run(run)
    panels = arrange(stored, x, facet or (), where or {}, backends or ())
    for message in stored.warnings + panels.warnings:
        warnings.warn(message, stacklevel=2)
    return draw(panels, stored.backends, width)
