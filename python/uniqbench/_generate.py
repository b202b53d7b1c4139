import re
import subprocess
import tempfile
from numbers import Real
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import DTypeLike, NDArray

from uniqbench._program import PROGRAM

EXIT_BAD_INPUT = 2


def generate(
    dtype: DTypeLike,
    size: float,
    duplicate_ratio: float | None = None,
    *,
    distinct: float | Literal["max"] | None = None,
    distribution: str | None = None,
    key_range: str | None = None,
    layout: str | None = None,
    columns: int | None = None,
    seed: int = 1,
) -> NDArray[Any]:
    """Makes the keys that `uniqbench run` times for the same axes and seed.

    The arguments are the flags of `uniqbench generate`, which does the work.

    Args:
        dtype: A NumPy dtype or its name, "bfloat16" (which comes as `V2`) or "string" (as `S`).
        size: The number of keys, or of rows.
        duplicate_ratio: From 0 to 1: exactly max(1, round(size * (1 - ratio))) keys are distinct.
        distinct: Instead of the ratio, the number of distinct keys itself, or "max".
        distribution: "uniform", "zipf:EXPONENT" or "hot[:SHARE]".
        key_range: "sparse", "dense", "strided[:STRIDE]" or "uniform:LOW:HIGH".
        layout: How equal keys lie in the array.
        columns: Makes rows of this many elements.
        seed: The same seed gives the same bytes anywhere.
    """
    name = dtype if isinstance(dtype, str) else np.dtype(dtype).name
    numbers = {"size": size, "duplicate_ratio": duplicate_ratio, "columns": columns, "seed": seed}
    texts = {"dtype": name, "distribution": distribution, "key_range": key_range, "layout": layout}
    flags = [
        *_flags(numbers, Real, "a number"),
        *_flags(texts, str, "a str"),
        *_flags({"distinct": distinct}, (Real, str), 'a number or "max"'),
    ]
    with tempfile.TemporaryDirectory(prefix="uniqbench-") as folder:
        file = Path(folder, "keys.npy")
        done = subprocess.run(
            [PROGRAM, "generate", *flags, "--out", file],
            capture_output=True,
            text=True,
            check=False,
        )
        if done.returncode != 0:
            raise _error(done)
        keys: NDArray[Any] = np.load(file)
    return keys


def _flags(arguments: dict[str, Any], kind: type | tuple[type, ...], expected: str) -> list[str]:
    words = []
    for name, value in arguments.items():
        if value is None:
            continue
        if isinstance(value, bool) or not isinstance(value, kind):
            raise TypeError(f"{name} must be {expected}, not {type(value).__name__}")
        if isinstance(value, float) and value.is_integer():  # As 1e6 is.
            value = int(value)
        words += ["--" + name.replace("_", "-"), str(value)]
    return words


def _error(done: subprocess.CompletedProcess[str]) -> Exception:
    """The program's message, with the names of our arguments for those of its flags."""
    message = done.stderr.strip().removeprefix("uniqbench: ").removesuffix("; see --help")
    message = re.sub(r"(?<!\S)--([a-z-]+)", lambda flag: flag[1].replace("-", "_"), message)
    if done.returncode == EXIT_BAD_INPUT:
        return ValueError(message)
    if "memory" in message:
        return MemoryError(message)
    return OSError(message or f"{PROGRAM} ended with code {done.returncode}")
