"""CTest names the programs under test in the environment."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

REPOSITORY = Path(__file__).resolve().parents[2]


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


@pytest.fixture
def uniqbench(tmp_path):
    return Program(os.environ["UNIQBENCH"], tmp_path)


@pytest.fixture
def planted(tmp_path):
    return Program(os.environ["UNIQBENCH_PLANTED"], tmp_path)


@pytest.fixture
def backends(uniqbench):
    return json.loads(uniqbench("list", "--json").stdout)
