import json
import os
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterable
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from uniqbench._program import PROGRAM, error_of, flags_of
from uniqbench._strings import Strings
from uniqbench._unique import as_array

EXIT_FINDING = 1
PathLike = str | os.PathLike[str]


@dataclass(frozen=True)
class Recommendation:
    """Printing it gives the answer in words."""

    backend: str
    #: All that `uniqbench recommend --json` prints.
    details: dict[str, Any] = field(repr=False)

    def __str__(self) -> str:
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
    threads: int | None = None,
    residency: str | None = None,
    allocation: str | None = None,
    batch_size: int | None = None,
    max_memory: int | str | None = None,
    framework: str | None = None,
    backends: str | Iterable[str] = (),
    plugins: PathLike | Iterable[PathLike] = (),
    python_backends: str | Iterable[str] = (),
    policy_out: PathLike | None = None,
    out: PathLike | None = None,
) -> Recommendation:
    """Races the backends on `x`, and says which to use.

    The arguments are the flags of `uniqbench recommend`, which does the work. This Python's
    packages are the peers, so your framework is timed too.

    Args:
        x: The keys: numbers or text, as an array, `Strings`, a table's column, or a CPU tensor.
        like: The framework whose request it is, and whose time the gain is over.
        order: As for `unique`, and so are `nan`, `index_type`, `axis`, `padded` and `threads`.
        outputs: Any of "inverse", "counts" and "first_index". The default is the first two.
        residency: Where the keys will live: "host" (the default) or "device".
        allocation: "included" in the time, or "reused", which is the default for a stream.
        batch_size: Cuts the keys into a stream of calls.
        max_memory: The most that a call may take, in bytes or as in "512MiB".
        framework: The backend that you use today, if `like` does not say so.
        backends: Names or shell patterns, to race only those.
        plugins: Shared libraries with backends of your own.
        python_backends: Functions of your own, each as "FILE.py:FUNCTION".
        policy_out: Where to write a `Policy`.
        out: A folder in which to keep the run and its report.html. The keys are not kept.
    """
    texts = {"like": like, "order": order, "nan": nan, "index_type": index_type}
    texts |= {"residency": residency, "allocation": allocation, "framework": framework}
    if outputs is not None:
        texts["outputs"] = ",".join(_listed(outputs)) or "values"
    paths = {"policy_out": policy_out, "out": out}
    flags = [
        *flags_of(texts, str, "a str"),
        *flags_of({"axis": axis, "threads": threads, "batch_size": batch_size}, Real, "a number"),
        *flags_of({name: path and os.fspath(path) for name, path in paths.items()}, str, "a path"),
        *(f"--backend={pattern}" for pattern in _listed(backends)),
        *(f"--plugin={os.fspath(plugin)}" for plugin in _listed(plugins)),
        *(f"--python-backend={function}" for function in _listed(python_backends)),
        *(["--padded"] if padded else []),
    ]
    if max_memory is not None:
        flags.append(f"--max-memory={max_memory}{'' if isinstance(max_memory, str) else 'B'}")

    with (
        tempfile.TemporaryDirectory(prefix="uniqbench-") as folder,
        tempfile.TemporaryFile() as keys,
    ):
        np.save(keys, _storable(x), allow_pickle=False)
        keys.seek(0)
        if out is None:
            flags += ["--out", folder]
        # As standard input, the keys give their cells the same ids in every run.
        done = subprocess.run(
            [PROGRAM, "recommend", "--input", "-", "--json", *flags],
            env={"UNIQBENCH_PYTHON": sys.executable, **os.environ},
            stdin=keys,
            capture_output=True,
            text=True,
            check=False,
        )
    for line in done.stderr.splitlines():
        if line.startswith("warning: "):
            warnings.warn(line.removeprefix("warning: "), stacklevel=2)
    details = json.loads(done.stdout) if done.stdout else None
    if details and details["backend"] is None:
        reasons = (f"{', '.join(g['backends'])}: {g['reason']}" for g in details["left_out"])
        raise ValueError("no backend can be recommended:\n" + "\n".join(reasons))
    if not details or done.returncode not in (0, EXIT_FINDING):
        raise error_of(done)
    if out is None:
        details["run"] = None
    return Recommendation(details["backend"], details)


def _listed(given: Any) -> list[Any]:  # noqa: ANN401
    return [given] if isinstance(given, str | os.PathLike) else list(given)


def _storable(x: object) -> NDArray[Any]:
    """Tables hand over their text as objects, which a .npy file cannot hold."""
    array = np.array(x.tolist(), object) if isinstance(x, Strings) else as_array(x)
    if array.dtype.kind not in "OT":
        return array
    items = array.ravel().tolist()
    if not all(isinstance(item, str | bytes) for item in items):
        raise TypeError("an array of objects must hold only text; fill or drop its nulls")
    encoded = [item.encode() if isinstance(item, str) else item for item in items]
    if any(item.endswith(b"\0") for item in encoded):
        raise ValueError("text that ends in a NUL byte cannot be measured")
    return np.array(encoded, "S").reshape(array.shape)
