"""Draws panels with Matplotlib. Lengths are in inches."""

import itertools
import math
import textwrap
from dataclasses import dataclass
from typing import Any

from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.transforms import Bbox

from .axes import COUNTS
from .grid import Grid, grid_of
from .labels import printable, text_of, title_of
from .panels import Panel, Panels, Time
from .paper import FONT_POINTS, PaperFigure, paper_settings
from .styles import styles_of

#: The widths of one column and of both in ACM's and USENIX's templates.
ONE_COLUMN, TWO_COLUMNS = 3.33, 7.0
#: The height of a line of text, and the usual width of a character.
LINE, CHARACTER = 1.25 * FONT_POINTS / 72, 0.58 * FONT_POINTS / 72
#: What the numbers and the title of the y axis take.
Y_LABELS = 0.5
NARROWEST_PANEL = 1.15
LONGEST_LABEL = 60

Styles = dict[str, dict[str, Any]]


@dataclass(frozen=True)
class XAxis:
    """Counts lie on a logarithmic scale. Any other values are evenly spaced."""

    positions: dict[Any, float]
    labels: dict[float, str]
    is_log: bool
    #: Whether the values have an order, so that a line between two of them means something.
    is_ordered: bool
    is_upright: bool


def draw(panels: Panels, all_backends: list[str], width: float | None) -> Figure:
    """The styles depend on `all_backends`, so that they are the same in every figure of a run."""
    if width is None:
        width = ONE_COLUMN if len(panels.times) == 1 else TWO_COLUMNS
    if not 2 <= width <= 40:
        raise ValueError(f"the width must be from 2 to 40 inches, not {width}")
    needed = NARROWEST_PANEL if _is_count(panels) else max(NARROWEST_PANEL, LINE * len(panels.xs))
    grid = grid_of(panels, max(1, int((width - Y_LABELS) / needed)))
    panel_width = (width - Y_LABELS) / grid.columns
    x_axis = _x_axis(panels, panel_width)
    styles = styles_of(all_backends)
    with paper_settings():
        figure = PaperFigure(layout="constrained")
        axes = figure.subplots(grid.rows, grid.columns, sharex=True, sharey=True, squeeze=False)
        for values, place in grid.places.items():
            _draw_panel(axes[place], panels.times[values], panels, x_axis, styles)
        _set_scales(axes[0, 0], x_axis, panels)
        height = _add_headings(axes, grid, panel_width)
        if x_axis.is_upright:
            height += CHARACTER * max(map(len, x_axis.labels.values()))
            for panel in axes.flat:
                panel.tick_params("x", labelrotation=90)
        figure.set_size_inches(width, height + 3 * LINE)
        _add_surroundings(figure, panels, x_axis, styles)
        _remove_empty_places(axes, grid)
    return figure


def _is_count(panels: Panels) -> bool:
    return panels.x in COUNTS and all(isinstance(x, int) and x > 0 for x in panels.xs)


def _x_axis(panels: Panels, panel_width: float) -> XAxis:
    is_log = _is_count(panels)
    positions = {x: float(x if is_log else i) for i, x in enumerate(panels.xs)}
    ticks = _log_ticks(panels.x, panels.xs, panel_width) if is_log else panels.xs
    labels = {positions.get(x, x): _shortened(text_of(panels.x, x)) for x in ticks}
    if panels.x == "duplicate_ratio":  # The title has the unit.
        labels = {at: label.removesuffix("%") for at, label in labels.items()}
    widest = CHARACTER * (max(map(len, labels.values())) + 0.5)
    return XAxis(
        positions,
        labels,
        is_log,
        is_ordered=panels.x in (*COUNTS, "duplicate_ratio"),
        is_upright=not is_log and widest > panel_width / len(labels),
    )


def _log_ticks(axis: str, counts: list[int], panel_width: float) -> list[int]:
    """The counts if their labels are short and have room, or else powers of ten, or the ends."""
    span = math.log(counts[-1] / counts[0])
    powers = [10**power for power in range(20) if counts[0] <= 10**power <= counts[-1]]

    def have_room(ticks: list[int]) -> bool:
        return len(ticks) > 1 and all(
            0.75 * panel_width * math.log(b / a) / span
            > CHARACTER * (len(text_of(axis, a) + text_of(axis, b)) / 2 + 0.5)
            for a, b in itertools.pairwise(ticks)
        )

    are_short = all(len(text_of(axis, count)) <= 4 for count in counts)
    choices = counts if are_short else [], powers, powers[::2], powers[::3], counts
    return next(filter(have_room, choices), sorted({counts[0], counts[-1]}))


def _draw_panel(
    panel: Axes,
    times: Panel,
    panels: Panels,
    x_axis: XAxis,
    styles: Styles,
) -> None:
    xs = sorted({x for x, _ in times}, key=x_axis.positions.__getitem__)
    gap = Time(math.nan, math.nan, math.nan)  # A line breaks where its backend has no time.
    for i, backend in enumerate(panels.backends):
        line = [times.get((x, backend)) or gap for x in xs]
        if all(time is gap for time in line):
            continue
        style, shift = styles[backend], 0.0
        if not x_axis.is_ordered:
            style = style | {"linestyle": "none"}
            if panels.x != "backend":  # The backends stand side by side.
                shift = 0.7 * ((i + 0.5) / len(panels.backends) - 0.5)
        at = [x_axis.positions[x] + shift for x in xs]
        medians = [time.median for time in line]
        spread = [[t.median - t.low for t in line], [t.high - t.median for t in line]]
        panel.errorbar(
            at, medians, spread, fmt="none", ecolor=style["color"], elinewidth=0.6, capsize=1.5
        )
        panel.plot(at, medians, label=backend, zorder=4 if backend == "auto" else 3, **style)
    panel.grid(axis="both" if panels.x == "backend" else "y")
    if not x_axis.is_ordered and panels.x != "backend":
        for border in range(1, len(panels.xs)):
            panel.axvline(border - 0.5, color="0.88", linewidth=0.4, zorder=0)


def _set_scales(panel: Axes, x_axis: XAxis, panels: Panels) -> None:
    """All the panels share them."""
    if x_axis.is_log:
        panel.set_xscale("log")
        room = max(panels.xs[-1] / panels.xs[0], 2) ** 0.08
        panel.set_xlim(panels.xs[0] / room, panels.xs[-1] * room)
        panel.xaxis.set_minor_locator(ticker.NullLocator())
    else:
        room = 0.3 if x_axis.is_ordered else 0.5
        panel.set_xlim(-room, len(panels.xs) - 1 + room)
    panel.set_xticks(list(x_axis.labels), list(x_axis.labels.values()))

    times = [time for own in panels.times.values() for time in own.values() if time]
    low, high = min(time.low for time in times), max(time.high for time in times)
    room = max((high / low) ** 0.06, 1.1)
    panel.set_yscale("log")
    panel.set_ylim(low / room, high * room)
    if high / low < 5:
        panel.yaxis.set_major_locator(ticker.MaxNLocator(4, steps=[1, 2, 5, 10], min_n_ticks=3))
    else:
        steps = (1, 2, 5) if high / low < 100 else (1,)
        panel.yaxis.set_major_locator(ticker.LogLocator(subs=steps, numticks=20))
    panel.yaxis.set_major_formatter(ticker.StrMethodFormatter("{x:g}"))
    panel.yaxis.set_minor_formatter(ticker.NullFormatter())


def _remove_empty_places(axes: Any, grid: Grid) -> None:  # noqa: ANN401
    """In a table of panels they stay, since its headings and numbers are on them."""
    for row, column in itertools.product(range(grid.rows), range(grid.columns)):
        if (row, column) not in grid.places.values() and not grid.row_titles:
            axes[row, column].remove()
            axes[row - 1, column].tick_params("x", labelbottom=True)


def _add_headings(axes: Any, grid: Grid, panel_width: float) -> float:  # noqa: ANN401
    """Returns the height of the panels with their headings."""
    panel_height = max(min(0.68 * panel_width, 1.8, 4.5 / grid.rows), 1.0)
    lines = [0] * grid.rows
    for (row, column), phrases in grid.titles.items():
        title = _wrap(phrases, panel_width - 0.1)
        axes[row, column].set_title("\n".join(title))
        lines[row] = max(lines[row], len(title))
    for row, phrases in enumerate(grid.row_titles):
        axes[row, -1].yaxis.set_label_position("right")
        axes[row, -1].set_ylabel("\n".join(_wrap(phrases, panel_height)), rotation=270, va="bottom")
    return grid.rows * panel_height + LINE * sum(lines)


def _add_surroundings(figure: Figure, panels: Panels, x_axis: XAxis, styles: Styles) -> None:
    """Makes the figure taller by a legend above and a note below, and fixes the layout."""
    width, inner = figure.get_size_inches()
    above = 0.0
    if panels.x != "backend":
        above = _add_legend(figure, panels.backends, styles, with_lines=x_axis.is_ordered)
    note = _wrap(["Medians and quartiles", *panels.shared], width - 0.2)
    below = LINE * (len(note) + 0.3)
    height = inner + above + below
    figure.set_size_inches(width, height)
    left, bottom = 1.4 * LINE / width, (below + 1.2 * LINE) / height
    area = left, bottom, 1 - left, 1 - bottom - above / height
    figure.set_layout_engine("constrained", rect=area, wspace=0.03, hspace=0.03)
    # Each further layout would move the panels a little, and so change the bytes.
    figure.draw_without_rendering()
    figure.set_layout_engine("none")

    middle = Bbox.union([panel.get_position() for panel in figure.axes]).get_points().mean(axis=0)
    figure.supylabel("Time per key (ns)", x=0.03 / width, y=middle[1])
    figure.supxlabel(title_of(panels.x), x=middle[0], y=below / height)
    figure.text(0.5, 0.03 / height, "\n".join(note), ha="center", va="bottom", color="0.3")


def _add_legend(figure: Figure, backends: list[str], styles: Styles, *, with_lines: bool) -> float:
    """Takes as few rows as fit, and returns its height."""
    changes: dict[str, Any] = {} if with_lines else {"linestyle": "none"}
    handles = [Line2D([], [], **styles[backend] | changes) for backend in backends]
    for rows in range(1, len(backends) + 1):
        legend = figure.legend(
            handles,
            ["-"] * len(backends),  # Matplotlib would leave out a name that starts with "_".
            loc="upper center",
            ncols=math.ceil(len(backends) / rows),
            borderaxespad=0.1,
            handlelength=None if with_lines else 1,
        )
        for text, backend in zip(legend.get_texts(), backends, strict=True):
            text.set_text(_shortened(printable(backend)))
        size = legend.get_window_extent()
        if size.width <= figure.bbox.width or rows == len(backends):
            break
        legend.remove()
    return size.height / figure.dpi


def _wrap(phrases: list[str], width: float) -> list[str]:
    """Breaks between phrases, and within one only if it is too long for a line."""
    room = int(width / CHARACTER)
    lines: list[str] = []
    for phrase in phrases:
        if lines and len(f"{lines[-1]}, {phrase}") <= room:
            lines[-1] += f", {phrase}"
            continue
        if lines:
            lines[-1] += ","
        lines += textwrap.wrap(phrase, room)
    return lines


def _shortened(label: str) -> str:
    half = LONGEST_LABEL // 2
    return label if len(label) <= LONGEST_LABEL else f"{label[: half - 1]}…{label[-half:]}"
