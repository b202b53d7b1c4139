"""Files beyond each limit. test_limits.py checks the refusals; scripts/dev/limits times them."""

import gzip
import io
import json
import lzma
import struct
import zipfile

MIB = 2**20
SWEEP = {"dtype": "int64", "size": 1000, "distinct": 9}
MANIFEST = {"schema_version": 1, "started": "2026", "machine": {"cpu": "A", "usable_cores": 1}}


def config(*sweeps):
    return {"c.json": json.dumps({"sweeps": sweeps}, separators=",:").encode(), "k.txt": b"1\n2\n"}


def run(cells=b"", **manifest):
    return {"run.json": json.dumps(MANIFEST | manifest).encode(), "cells.jsonl": cells}


def npy(shape):
    header = f"{{'descr': '<i8', 'fortran_order': False, 'shape': {shape}}}".encode()
    return b"\x93NUMPY\2\0" + struct.pack("<I", len(header)) + header


def zip_of_zeros():
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.npy", npy((33 * MIB,)) + bytes(264 * MIB))
    return packed.getvalue()


RUN, UNIQUE, REPORT = "run c.json --dry-run", "unique k --out o", "report ."
COUNTS = list(range(1, 1001))

# Each case has a command, a function that makes its files, and the limit as the refusal names it.
CASES = {
    "deep config": (RUN, lambda: {"c.json": b'{"a":' * 500_000}, "nested over 32 deep"),
    "large config": (RUN, lambda: {"c.json": b" " * 50 * MIB}, "limit of 4.0 MiB"),
    "wide config": (
        RUN,
        lambda: config(dict.fromkeys(range(300_000), 0)),
        "limit is 10,000 in one",
    ),
    "many sweeps": (RUN, lambda: config(*[{}] * 1_000_000), "over 100,000 entries"),
    "many cells": (
        RUN,
        lambda: config(SWEEP | {"size": COUNTS, "distinct": COUNTS, "threads": COUNTS}),
        "over 100,000 workloads",
    ),
    "many cells of a long stream": (
        RUN,
        lambda: config({"input": [["k.txt"] * 90_000], "batch_size": COUNTS}),
        "limit of 64.0 MiB",
    ),
    "deep run": (REPORT, lambda: run(b"[" * MIB), "nested over 32 deep"),
    "wide run": (REPORT, lambda: run(x=dict.fromkeys(range(MIB), 0)), "limit is 10,000 in one"),
    "long cell": (
        REPORT,
        lambda: run(b"1" * 100 * MIB),
        "line 1 is longer than the limit of 4.0 MiB",
    ),
    "long line": (UNIQUE, lambda: {"k": b"1\n2\n" + b"3," * 50 * MIB}, "line 3 is longer than"),
    "long row": (UNIQUE, lambda: {"k": b'"\n",' * 5 * MIB}, "limit of 1,048,576 cells"),
    "long header": (UNIQUE, lambda: {"k": npy("(" + "1," * MIB + ")")}, "the limit is 1.0 MiB"),
    "many dimensions": (UNIQUE, lambda: {"k": npy((1,) * 300_000)}, "more than 64 dimensions"),
    "vast shape": (
        UNIQUE,
        lambda: {"k": npy((2**40, 2**40))},
        "more than 1,000,000,000,000 elements",
    ),
    "gzip bomb": (
        UNIQUE,
        lambda: {"k": gzip.compress(b"0\n" * 8 * MIB) * 1000},
        "more than 200 times",
    ),
    "xz bomb": (UNIQUE, lambda: {"k": lzma.compress(bytes(8 * MIB)) * 1000}, "more than 200 times"),
    "zip bomb": (UNIQUE, lambda: {"k": zip_of_zeros()}, "more than 200 times"),
}
