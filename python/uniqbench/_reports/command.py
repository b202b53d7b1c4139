"""Makes a figure or a table for `uniqbench report`."""

import json
import warnings
from pathlib import Path
from typing import Any

from .latex import table
from .panels import arrange
from .runs import read_run

# The program's own codes. Its package's modules are out of reach here.
BAD_INPUT, NO_MATPLOTLIB = 2, 3


def main(run: str, output: str, reply: str, settings: str) -> int:
    """The file `reply` gets a JSON list of warnings, or else the reason for the exit code."""
    try:
        with warnings.catch_warnings(record=True) as caught:
            messages = _write(run, Path(output), json.loads(settings))
        # Such as that the font lacks a character.
        messages += (str(warning.message) for warning in caught if warning.category is UserWarning)
        code, text = 0, json.dumps(list(dict.fromkeys(messages)))
    except ValueError as error:
        code, text = BAD_INPUT, str(error)
    except ImportError as error:
        code, text = NO_MATPLOTLIB, str(error)
    Path(reply).write_text(text, encoding="utf-8", errors="backslashreplace")
    return code


def _write(run: str, output: Path, settings: dict[str, Any]) -> list[str]:
    where = {}
    for condition in settings["where"]:
        axis, has_values, values = condition.partition("=")
        if not has_values or axis in where:
            raise ValueError(f"--where {condition!r}: name each axis once, as in dtype=int32,int64")
        where[axis] = values
    stored = read_run(run)
    panels = arrange(stored, settings["x"], settings["facet"], where, settings["backends"])
    if settings["format"] == "tex":
        output.write_text(table(panels), encoding="utf-8")
    else:
        warnings.filterwarnings("ignore", "Unable to import Axes3D")  # No figure is in 3D.
        from .drawing import draw

        figure = draw(panels, stored.backends, settings["width"])
        with output.open("wb") as file:
            figure.savefig(file, format=settings["format"])
    return panels.warnings
