import json
import os
import re
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterable
from dataclasses import dataclass, field
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from uniqbench._key_files import save_keys
from uniqbench._program import EXIT_BAD_INPUT, EXIT_FINDING, flags_of, run_program
from uniqbench._segments import host_offsets

#: What the program's messages call the keys on its standard input.
INPUT_NAMES = re.compile(r"standard input|/dev/stdin/\d+|^-(?= )|input=-\S*")
PathLike = str | os.PathLike[str]


@dataclass(frozen=True)
class Recommendation:
    """What `recommend` returns. Print it to get the advice in words.

    Attributes:
        backend: The name of the backend to use. For a recording, it is that of the place which
            took the most time.
        details: Everything that `uniqbench recommend --json` prints, such as the times.
    """

    backend: str
    details: dict[str, Any] = field(repr=False)

    def __str__(self) -> str:
        if "places" in self.details:
            return "\n".join(self.details["answer"])
        failures = [
            f"Failed: {', '.join(group['backends'])}: {group['reason']}"
            for group in self.details["left_out"]
            if group["kind"] == "failed"
        ]
        notes = [f"note: {note}" for note in self.details["notes"]]
        return "\n".join([*self.details["answer"], *failures, *notes])


def recommend(
    x: object,
    *,
    like: str | None = None,
    order: str | None = None,
    nan: str | None = None,
    outputs: str | Iterable[str] | None = None,
    index_type: str | None = None,
    axis: int | None = None,
    padded: bool = False,
    segments: object = None,
    size: int | None = None,
    fill_value: float | None = None,
    threads: int | None = None,
    residency: str | None = None,
    allocation: str | None = None,
    heap: str | None = None,
    batch_size: int | None = None,
    max_memory: int | str | None = None,
    framework: str | None = None,
    backends: str | Iterable[str] = (),
    plugins: PathLike | Iterable[PathLike] = (),
    python_backends: str | Iterable[str] = (),
    policy_out: PathLike | None = None,
    out: PathLike | None = None,
    force: bool = False,
) -> Recommendation:
    """Times the backends on your keys, and says which one to use.

    This function runs `uniqbench recommend`, and its arguments are that command's flags. The
    libraries that are installed in this Python serve as the peers, so your framework is timed too.
    When the framework is a Python library, our backends are timed through this package, so that
    both sides pay for a call from Python.

    Args:
        x: The keys, as a list, an array, a column of a table, `Strings` or a CPU tensor. A list of
            such inputs is a stream, in which each input is one call. A path names the folder of a
            recording from `record`. That holds its calls' own options, so it takes no others.
        like: A framework, as for `unique`. It sets the defaults of the call, and the gain is
            measured against its time.
        order: As for `unique`. So are `nan`, `index_type`, `axis`, `padded`, `size`,
            `fill_value` and `threads`.
        outputs: Any of "inverse", "counts", "first_index" and "positions". The default is the first
            two.
        segments: Offsets as for `unique`, or a number of equal segments.
        residency: Where your program will hold the keys: "host" (the default) or "device".
        allocation: "included" counts allocating memory in each call's time. "reused" leaves it
            out, and gives the calls of a stream one `Workspace`.
        heap: "warm" (the default) keeps freed memory between calls. "cold" returns it to the
            system before each call.
        batch_size: Cuts the keys into a stream of calls with this many keys each.
        max_memory: The most memory that a call may take beyond its keys, in bytes or as in
            "512MiB". A backend that takes more is not recommended.
        framework: The backend that you use today, if `like` does not name it.
        backends: Names or shell patterns. Only these backends are candidates.
        plugins: Shared libraries that hold backends of your own.
        python_backends: Python functions of your own, each as "FILE.py:FUNCTION".
        policy_out: A file to write, which `Policy` can read.
        out: A folder in which to keep the run and its report.html. The keys are not kept.
        force: Lets `policy_out` replace a file that is not a policy, and lets `out` replace an
            existing report.html.

    Raises:
        TypeError: An argument has the wrong type, or `x` holds keys that `unique` does not take.
        ValueError: An argument's value is wrong, or no backend can be recommended.
        MemoryError: The keys do not fit in memory.
        OSError: The program failed for another reason, such as a full disk.
    """
    if isinstance(x, str | os.PathLike):
        options = locals()
        defaults = recommend.__kwdefaults__ or {}
        if given := [name for name, default in defaults.items() if options[name] is not default]:
            raise ValueError(f"{given[0]} does not go with a recording, which has its own options")
        return _from_recording(x)
    texts = {"like": like, "order": order, "nan": nan, "index_type": index_type}
    texts |= {"residency": residency, "allocation": allocation, "heap": heap}
    texts["framework"] = framework
    if outputs is not None:
        texts["outputs"] = ",".join(_listed(outputs)) or "values"
    paths = {"policy_out": policy_out, "out": out}
    flags = [
        *flags_of(texts, str, "a str"),
        *flags_of({"axis": axis, "threads": threads, "batch_size": batch_size}, Real, "a number"),
        *flags_of({"size": size, "fill_value": fill_value}, Real, "a number"),
        *flags_of({name: path and os.fspath(path) for name, path in paths.items()}, str, "a path"),
        *(f"--backend={pattern}" for pattern in _listed(backends)),
        *(f"--plugin={os.fspath(plugin)}" for plugin in _listed(plugins)),
        *(f"--python-backend={function}" for function in _listed(python_backends)),
        *(["--padded"] if padded else []),
        *(["--force"] if force else []),
    ]
    if max_memory is not None:
        flags.append(f"--max-memory={max_memory}{'' if isinstance(max_memory, str) else 'B'}")

    with tempfile.TemporaryDirectory(prefix="uniqbench-") as folder:
        if out is None:
            flags += ["--out", os.fspath(Path(folder, "run"))]
        if isinstance(segments, Real):
            flags.append(f"--segments={segments}")
        elif segments is not None:
            np.save(Path(folder, "offsets.npy"), host_offsets(segments))
            flags.append(f"--segments={Path(folder, 'offsets.npy')}")
        # A cell's id includes its input's name. Standard input has the same name in every run,
        # which a temporary file does not.
        keys = os.open(save_keys(x, axis, Path(folder)), os.O_RDONLY)
        try:
            done = run_program(
                ["recommend", "--input", "-", "--json", *flags],
                stdin=keys,
                default_env={"UNIQBENCH_PYTHON": sys.executable},
            )
        finally:
            os.close(keys)
    # The user passed an object, and knows nothing of the files that carried it to the program.
    name = f"this {type(x).__name__}"
    done.error_message = INPUT_NAMES.sub(name, done.error_message)
    for warning in done.warnings:
        warnings.warn(INPUT_NAMES.sub(name, warning), stacklevel=2)
    details = json.loads(done.stdout) if done.stdout else None
    if details and details["backend"] is None:
        reasons = (f"{', '.join(g['backends'])}: {g['reason']}" for g in details["left_out"])
        raise ValueError("no backend can be recommended:\n" + "\n".join(reasons))
    if not details or done.exit_code not in (0, EXIT_FINDING):
        raise done.error()
    if out is None:
        details["run"] = None
    return Recommendation(details["backend"], details)


def _from_recording(folder: PathLike) -> Recommendation:
    """A process of its own replays it, which leaves the caller's PyTorch as it is."""
    done = subprocess.run(
        [sys.executable, "-P", "-m", "uniqbench._advice", os.fspath(folder), "json"],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        capture_output=True,
        text=True,
        check=False,
    )
    if not done.stdout:
        message = done.stderr.strip().removeprefix("uniqbench: ")
        if done.returncode == EXIT_BAD_INPUT:
            raise ValueError(message)
        raise OSError(f"the replay ended with code {done.returncode}\n{message}")
    details = json.loads(done.stdout)
    if details["backend"] is None:
        raise ValueError("no backend can be recommended:\n" + "\n".join(details["answer"]))
    return Recommendation(details["backend"], details)


def _listed(given: Any) -> list[Any]:  # noqa: ANN401
    return [given] if isinstance(given, str | os.PathLike) else list(given)
