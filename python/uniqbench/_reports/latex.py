"""The numbers of a figure as a LaTeX table. It needs no package, and uses booktabs if loaded."""

import re

from .labels import phrases_of, printable, text_of, title_of
from .panels import Panels, Time

#: A page has no room for more columns of backends. Beyond that they are the rows.
MOST_COLUMNS = 8

_ESCAPES = {c: "\\" + c for c in "#$%&_{}"} | {
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}",
    "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", '"': r"\texttt{\char34}",
    "`": r"\textasciigrave{}", "'": r"\textquotesingle{}",
    # At the start of a row, these would be arguments of the \\ before them.
    "[": "{[}", "*": "{*}",
}  # fmt: skip
#: Beyond ASCII, the characters that pdfLaTeX's default font encoding is sure to have.
_LETTERS = re.compile("(?![ÐÞðþ])[À-ÿ]")


def escaped(text: str) -> str:
    def character(c: str) -> str:
        return _ESCAPES.get(c, c if c.isascii() or _LETTERS.match(c) else f"U+{ord(c):04X}")

    return re.sub("([-,])(?=\\1)", r"\1{}", "".join(map(character, printable(text))))  # Ligatures.


def table(panels: Panels) -> str:
    """One line of cells for each workload and request, with the lowest median in bold."""
    lines: dict[tuple[object, ...], dict[str, Time | None]] = {}
    axes = [axis for axis in (*panels.facets, panels.x) if axis != "backend"]
    for values, times in panels.times.items():
        for x, backend in sorted(times, key=lambda cell: panels.xs.index(cell[0])):
            place = dict(zip((*panels.facets, panels.x), (*values, x), strict=True))
            lines.setdefault(tuple(place[axis] for axis in axes), {})[backend] = times[x, backend]
    cells = [_cells(times, panels.backends) for times in lines.values()]
    names = list(map(escaped, panels.backends))

    if len(names) > max(MOST_COLUMNS, len(lines)):
        places = (dict(zip(axes, values, strict=True)) for values in lines)
        heads = ["Backend", *(_stacked(phrases_of(place, briefly=True)) for place in places)]
        rows = [_row(row) for row in zip(names, *cells, strict=True)]
        columns = "l" + "r" * len(lines)
    else:
        heads = [*(escaped(title_of(axis).split(" (")[0]) for axis in axes), *names]
        rows = _grouped_rows(axes, list(lines), cells)
        columns = "l" * len(axes) + "r" * len(names)
    unit = rf"\multicolumn{{{columns.count('r')}}}{{c}}{{Time per key (ns)}}"
    return "\n".join([
        "% uniqbench: the median time per key in ns, and half the interquartile range.",
        *([f"% For {', '.join(panels.shared)}."] if panels.shared else []),
        r"\begingroup",
        *(rf"\providecommand{{\{rule}rule}}{{\hline}}%" for rule in ("top", "mid", "bottom")),
        r"\providecommand{\addlinespace}{\noalign{\smallskip}}%",
        r"\setlength{\tabcolsep}{4pt}%",
        rf"\begin{{tabular}}{{{columns}}}",
        r"\toprule",
        _row([*[""] * columns.count("l"), unit]),
        _row(heads),
        r"\midrule",
        *rows,
        r"\bottomrule",
        r"\end{tabular}%",
        r"\endgroup",
        "",
    ])  # fmt: skip


def _grouped_rows(
    axes: list[str], lines: list[tuple[object, ...]], cells: list[list[str]]
) -> list[str]:
    """The rows of one panel stand together, and only the first names the facets."""
    rows = []
    for i, values in enumerate(lines):
        labels = [
            "--" if v is None else escaped(text_of(a, v)) for a, v in zip(axes, values, strict=True)
        ]
        if i > 0 and values[:-1] == lines[i - 1][:-1]:
            labels[:-1] = [""] * (len(axes) - 1)
        elif i > 0:
            rows.append(r"\addlinespace")
        rows.append(_row([*labels, *cells[i]]))
    return rows


def _cells(times: dict[str, Time | None], backends: list[str]) -> list[str]:
    best = min((time.median for time in times.values() if time), default=None)

    def cell(time: Time | None) -> str:
        if time is None:
            return "failed"
        digits = sum(time.median < limit for limit in (0.09995, 0.9995, 9.995, 99.95))
        number = f"{time.median:.{digits}f}"
        spread = rf"\scriptsize\,$\pm${50 * (time.high - time.low) / time.median:.0f}\%"
        return _aligned(rf"\textbf{{{number}}}" if time.median == best else number, spread)

    return [cell(times[name]) if name in times else _aligned("--") for name in backends]


def _aligned(number: str, spread: str = "") -> str:
    return rf"{number}\makebox[2.4em][l]{{{spread}}}"


def _stacked(phrases: list[str]) -> str:
    return (
        r"\scriptsize\shortstack[r]{" + r"\\".join(rf"\strut {escaped(p)}" for p in phrases) + "}"
    )


def _row(cells: list[str] | tuple[str, ...]) -> str:
    return " & ".join(cells) + r" \\"
