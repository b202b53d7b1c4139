"""A Matplotlib figure with the settings that publishers ask for."""

import io
import os
from contextlib import AbstractContextManager
from pathlib import PurePath
from typing import Any

import matplotlib.style
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure

FONT_POINTS = 7

_SETTINGS = {
    "font.size": FONT_POINTS, "axes.titlesize": FONT_POINTS, "axes.titlepad": 3,
    "figure.labelsize": FONT_POINTS + 1, "axes.linewidth": 0.5, "axes.spines.top": False,
    "axes.spines.right": False, "axes.axisbelow": True, "grid.color": "0.88", "grid.linewidth": 0.4,
    "lines.linewidth": 0.9, "lines.markeredgewidth": 0.6, "xtick.major.size": 2.5,
    "xtick.major.width": 0.5, "xtick.major.pad": 2, "ytick.major.size": 2.5,
    "ytick.major.width": 0.5, "ytick.major.pad": 2, "ytick.minor.size": 1.5,
    "ytick.minor.width": 0.3, "legend.frameon": False, "legend.handlelength": 3,
    "legend.handletextpad": 0.5, "legend.columnspacing": 1.4, "legend.labelspacing": 0.35,
    "savefig.dpi": 300,
    # A dollar in a user's name starts no formula.
    "text.parse_math": False,
    # Text stays text, and a PDF embeds TrueType. Many publishers refuse the default, Type 3.
    "pdf.fonttype": 42, "ps.fonttype": 42, "svg.fonttype": "none",
    # Otherwise the ids in an SVG are random.
    "svg.hashsalt": "uniqbench",
}  # fmt: skip

#: No date, so that the bytes repeat. By the name, the program knows a file that it may replace.
_METADATA = {
    "pdf": {"Creator": "uniqbench", "CreationDate": None},
    "svg": {"Creator": "uniqbench", "Date": None},
    "png": {"Software": "uniqbench"},
}


def paper_settings() -> AbstractContextManager[None]:
    """Puts the user's own settings aside until the block ends."""
    return matplotlib.style.context(["default", _SETTINGS])


class PaperFigure(Figure):
    """Matplotlib reads many of its settings only when it draws or saves, so this brings its own."""

    def draw(self, renderer: RendererBase) -> None:
        with paper_settings():
            super().draw(renderer)

    def savefig(self, fname: Any, **options: Any) -> None:  # noqa: ANN401
        ending = PurePath(fname).suffix[1:] if isinstance(fname, str | os.PathLike) else ""
        if metadata := _METADATA.get((options.get("format") or ending).lower()):
            options.setdefault("metadata", metadata)
        with paper_settings():
            super().savefig(fname, **options)

    def _repr_png_(self) -> bytes:
        """Lets a notebook show it without pyplot."""
        image = io.BytesIO()
        self.savefig(image, format="png", dpi=144)
        return image.getvalue()
