"""The batch suite: five sizes times six shapes of keys, for each of four requests.

Each rival is called in the fastest way that gives the same outputs.
"""

import importlib
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

import uniqbench
from speed.timing import Array, Call, Case, check, timer

SIZES = (1000, 8000, 30_000, 120_000, 10**6)
#: The calls rotate through inputs with this many keys in all, which no branch predictor can learn.
ROTATED_KEYS = 200_000

Random = np.random.Generator


def drawn_from(random: Random, values: int, size: int) -> Array:
    return random.integers(2**63, size=values)[random.integers(values, size=size)]


def scrambled_zipf(random: Random, size: int) -> Array:
    ranks = random.zipf(1.1, size).astype(np.uint64)
    return (ranks * (random.integers(2**63, dtype=np.uint64) | 1) % 2**63).astype(np.int64)


SHAPES: dict[str, Callable[[Random, int], Array]] = {
    "distinct int64": lambda random, size: random.integers(-(2**63), 2**63, size),
    "distinct int32": lambda random, size: random.choice(2**32, size, False).astype(np.int32),
    "n/2 values": lambda random, size: drawn_from(random, size // 2, size),
    "Zipf 1.1": scrambled_zipf,
    "50 groups": lambda random, size: drawn_from(random, 50, size),
    "ids below 10^7": lambda random, size: random.integers(10**7, size=size),
}

#: A rival's call, and the function that first converts the keys to the rival's own type.
Rival = tuple[Call, Call]


def cases(target: float, ours: Call, rivals: dict[str, Rival]) -> Iterator[Case]:
    random = np.random.default_rng(1)
    for shape, draw in SHAPES.items():
        for size in SIZES:
            inputs = [draw(random, size) for _ in range(max(1, ROTATED_KEYS // size))]
            timers = {}
            for name, (call, convert) in rivals.items():
                check(ours(inputs[0]), call(convert(inputs[0])))
                timers[name] = timer(call, *map(convert, inputs))
            yield Case(f"{size:,} keys, {shape}", target, timer(ours, *inputs), timers)


def counted(values: Array, inverse: Array) -> tuple[Array, Array, Array]:
    return values, inverse, np.bincount(inverse)


def first_order(threads: int | None) -> Iterator[Case]:
    arraykit, pd, pa = map(importlib.import_module, ("arraykit", "pandas", "pyarrow"))

    def encode(x: Array) -> tuple[Array, ...]:
        encoded = x.dictionary_encode()
        return counted(encoded.dictionary, encoded.indices.to_numpy())

    rivals: dict[str, Rival] = {
        "arraykit": (lambda x: counted(*arraykit.factorize(x)), np.asarray),
        "pandas": (lambda x: counted(*pd.factorize(x)[::-1]), np.asarray),
        "Arrow": (encode, pa.array),
    }
    return cases(3.5, partial(uniqbench.unique, order="first", threads=threads), rivals)


def sorted_with_inverse(threads: int | None) -> Iterator[Case]:
    arraykit, pd, torch = map(importlib.import_module, ("arraykit", "pandas", "torch"))
    if threads:
        torch.set_num_threads(threads)

    outputs: dict[str, Any] = {"return_inverse": True, "return_counts": True}
    rivals: dict[str, Rival] = {
        "NumPy": (partial(np.unique, **outputs), np.asarray),
        "PyTorch": (partial(torch.unique, **outputs), torch.from_numpy),
        "pandas": (lambda x: counted(*pd.factorize(x, sort=True)[::-1]), np.asarray),
        "arraykit": (lambda x: counted(*arraykit.factorize(x, sort=True)), np.asarray),
    }
    return cases(3.5, partial(uniqbench.unique, threads=threads), rivals)


def sorted_with_counts(threads: int | None) -> Iterator[Case]:
    fastremap = importlib.import_module("fastremap")
    rivals: dict[str, Rival] = {
        "NumPy": (partial(np.unique, return_counts=True), np.asarray),
        "fastremap": (partial(fastremap.unique, return_counts=True), np.asarray),
    }
    return cases(2, partial(uniqbench.unique, inverse=False, threads=threads), rivals)


def values_alone(threads: int | None) -> Iterator[Case]:
    def sort_and_mask(x: Array) -> Array:
        ordered = np.sort(x)
        starts = np.empty(len(ordered), bool)
        starts[0] = True
        np.not_equal(ordered[1:], ordered[:-1], out=starts[1:])
        return ordered[starts]

    ours = partial(uniqbench.unique, inverse=False, counts=False, threads=threads)
    return cases(1.5, ours, {"NumPy's sort": (sort_and_mask, np.asarray)})
