"""CTest names the programs under test in the environment."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

REPOSITORY = Path(__file__).resolve().parents[2]
SANITIZED = bool(os.environ["UNIQBENCH_SANITIZE"])


def plain_build_only(reason):
    """Marks a test that the sanitized build skips."""
    return pytest.mark.skipif(SANITIZED, reason=reason)


class Program:
    """Runs in a test's own folder."""

    def __init__(self, path, folder):
        self.path = path
        self.folder = folder

    def __call__(self, *words, code=0, env=None, **options):
        done = subprocess.run(
            [self.path, *map(str, words)],
            cwd=self.folder,
            env=os.environ | (env or {}),
            capture_output=True,
            text=True,
            check=False,
            **options,
        )
        assert done.returncode == code, done.stdout + done.stderr
        return done

    def refusal(self, *words):
        done = self(*words, code=2)
        assert done.stdout == ""
        return done.stderr

    def config(self, *sweeps, **top):
        """Writes a quick config. A sweep that names no keys takes 200 of them from a file."""
        np.save(self.folder / "keys.npy", np.arange(200) * 7 % 13)
        sources = {"dtype", "input", "stream"}
        sweeps = [s if sources & s.keys() else s | {"input": "keys.npy"} for s in sweeps or [{}]]
        text = json.dumps({"round_seconds": 0.0005, "sweeps": sweeps} | top)
        (self.folder / "config.json").write_text(text)
        return "config.json"

    def cells(self, run="run"):
        lines = (self.folder / run / "cells.jsonl").read_text().splitlines()
        return [json.loads(line) for line in lines]

    def sweep(self, *sweeps, code=0, **top):
        """Runs a config, and returns what was printed and stored."""
        return self("run", self.config(*sweeps, **top), "--out", "run", code=code), self.cells()


def build_plugin(folder, changes=None, name="plugin.so"):
    """The C example, with some of its text replaced."""
    source = (REPOSITORY / "harness/examples/plugin.c").read_text()
    for old, new in (changes or {}).items():
        assert old in source
        source = source.replace(old, new)
    strict = [] if changes else ["-std=c99", "-Wall", "-Wextra", "-Wpedantic", "-Werror"]
    flags = ["-shared", "-fPIC", "-I", REPOSITORY / "algorithms/include", *strict]
    subprocess.run(
        ["cc", *flags, "-xc", "-", "-o", name], input=source, text=True, cwd=folder, check=True
    )
    return name


def made_up_cell(backend, ns=(), size=1000, distinct=10, order="sorted", threads="all", **fields):
    """`ns` is the time of all five rounds, or a list of them."""
    workload = {"id": f"dtype=int64/size={size}/distinct={distinct}", "dtype": "int64", "inputs": 1}
    workload |= {"distribution": "uniform", "key_range": "sparse", "layout": "shuffled"}
    request = {"order": order, "nan": "merge", "outputs": ["inverse", "counts"], "threads": threads}
    request |= {"index_type": "int64", "allocation": "included", "residency": "host"}
    return {
        "backend": backend,
        "workload": workload | {"size": size, "distinct": distinct, "hash": "0" * 16},
        "request": request | {"huge_pages": True},
        "status": "ok",
        "reason": "",
        "samples_ns": [ns] * 5 if isinstance(ns, int | float) else list(ns),
        "floor_ns": size,
        "peak_bytes": 1024,
    } | fields


def made_up_run(folder, cells, **manifest):
    plain = {"schema_version": 1, "started": "2026-01-01T00:00:00Z", "config": {"name": "made up"}}
    plain["machine"] = {"cpu": "A CPU", "usable_cores": 2, "huge_pages": "never"}
    folder.mkdir(parents=True)
    (folder / "run.json").write_text(json.dumps(plain | manifest))
    (folder / "cells.jsonl").write_text("".join(json.dumps(cell) + "\n" for cell in cells))
    return folder


@pytest.fixture(scope="session")
def program_in():
    return lambda folder: Program(os.environ["UNIQBENCH"], folder)


@pytest.fixture
def uniqbench(tmp_path, program_in):
    return program_in(tmp_path)


@pytest.fixture
def planted(tmp_path):
    return Program(os.environ["UNIQBENCH_PLANTED"], tmp_path)


@pytest.fixture
def backends(uniqbench):
    return json.loads(uniqbench("list", "--json").stdout)
