"""`recommend` for a recording. It runs as a process of its own, with the job's libraries."""

import json
import sqlite3
import sys
from pathlib import Path
from typing import Any

from uniqbench._program import EXIT_BAD_INPUT
from uniqbench._recording import read_recording
from uniqbench._replay import replay

Json = dict[str, Any]


def advise(folder: Path) -> Json:
    recorded = read_recording(folder)
    if not recorded:
        raise ValueError(
            f"{folder} holds no calls. A recording does not see the methods of a pandas Series, "
            "compiled code, or workers that were started before its `with` block"
        )
    places = list(map(replay, recorded))
    backends = [place["backend"] for place in places if place["backend"]]
    lines = [line for place in places for line in (*_describe(place), "")]
    seconds, saved = (sum(place[key] for place in places) for key in ("seconds", "saved_seconds"))
    lines.append(f"In all, the calls took {_time(seconds)}. The changes would save {_time(saved)}.")
    return {
        "schema_version": 1,
        "backend": backends[0] if backends else None,
        "answer": list(map(_printable, lines)),
        "seconds": seconds,
        "saved_seconds": saved,
        "places": places,
    }


def _describe(place: Json) -> list[str]:
    calls = f"{place['calls']:,} call{'' if place['calls'] == 1 else 's'} of {place['function']}"
    replayed = f" ({place['replayed_calls']:,} replayed)" if place["backend"] else ""
    lines = [place["source"], f"Today: {calls} took {_time(place['seconds'])}{replayed}."]
    if place["change"]:
        lines += [f"Best: {place['backend']} {_gain(place)}.", f"Change: {place['change']}."]
    elif place["backend"]:
        lines.append(f"Best: {place['backend']}, which it uses today. Nothing is clearly faster.")
    if loop := place["segmented"]:
        lines.append(f"Loop: it makes {loop['tables']:,} calls in a row.")
        if loop["is_best"]:
            lines[-1] += f" One call in their place {_gain(loop)}."
            lines.append(f"If their keys are known before the loop, call {loop['call']}.")
        else:
            lines[-1] += " One segmented call would gain little or nothing more."
    lines += [
        f"Left out: {rival['backend']}: {rival['reason']}."
        for rival in place["left_out"]
        if rival["backend"] == "auto"
    ]
    lines += place["notes"]
    return [f"{place['file']}:{place['line']}", *(f"  {line}" for line in lines if line)]


def _gain(measured: Json) -> str:
    if measured["speedup"] <= 1:
        return "is no faster"
    return (
        f"is {measured['speedup']:.1f}x as fast, and would save {_time(measured['saved_seconds'])}"
    )


def _time(seconds: float) -> str:
    return f"{seconds:,.2f} s" if seconds >= 0.9995 else f"{seconds * 1e3:.3g} ms"


def _printable(line: str) -> str:
    """A file's name or its source must not steer the terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in line)


def main(folder: str, output_format: str) -> int:
    try:
        advice = advise(Path(folder))
    except (ValueError, sqlite3.Error) as error:
        print(f"uniqbench: {_printable(str(error))}", file=sys.stderr)
        return EXIT_BAD_INPUT
    print(json.dumps(advice, indent=2) if output_format == "json" else "\n".join(advice["answer"]))
    return 0 if advice["backend"] else EXIT_BAD_INPUT


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
