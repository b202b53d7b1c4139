"""SIGKILL at seeded moments: while starting, measuring, storing a cell and writing the page."""

import json
import os
import random
import subprocess
import time
import uuid
from pathlib import Path

KILLS = 100
BACKENDS = ["flat_hash", "std_sort"]


def processes_with(mark):
    """The running processes whose environment holds `mark`. A zombie has no environment."""
    found = []
    for environment in Path("/proc").glob("[0-9]*/environ"):
        try:
            found += [environment.parent.name] * (mark.encode() in environment.read_bytes())
        except OSError:
            continue
    return found


def whole_steps(journal):
    lines = journal.read_text().split("\n")[:-1] if journal.exists() else []
    return lines[: len(lines) // len(BACKENDS) * len(BACKENDS)]


def test_a_run_that_is_killed_again_and_again_loses_and_repeats_no_cell(uniqbench):
    config = uniqbench.config({"order": ["first", "sorted", "any"]}, backends=BACKENDS)
    started = time.monotonic()
    uniqbench("run", config, "--out", "run")
    seconds = time.monotonic() - started
    ids = [cell["id"] for cell in uniqbench.cells()]
    temporary = uniqbench.folder / "tmp"
    temporary.mkdir()
    mark = uuid.uuid4().hex
    environment = os.environ | {"KILLED_RUN": mark, "TMPDIR": str(temporary)}

    moments = random.Random(8)
    kills, runs, stored, stages = 0, 0, [], set()
    while kills < KILLS or stored:
        folder = uniqbench.folder / f"run{runs}"
        command = [uniqbench.path, "run", config, "--out", folder, "--resume"]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(command, cwd=uniqbench.folder, env=environment, **quiet) as run:
            if kills < KILLS:
                time.sleep(moments.uniform(0, 0.7 * seconds))
                # Shared memory has no name, so it cannot outlive the processes that hold it.
                assert "/dev/shm" not in Path(f"/proc/{run.pid}/maps").read_text()
                run.kill()
        assert run.returncode in (0, -9), f"after {kills} kills"
        kills += run.returncode == -9
        for _ in range(1000):
            if not processes_with(mark):
                break
            time.sleep(0.01)
        assert processes_with(mark) == []

        now = whole_steps(folder / "cells.jsonl")
        assert now[: len(stored)] == stored, f"after {kills} kills"
        assert [json.loads(line)["id"] for line in now] == ids[: len(now)]
        stages.add(len(now))
        stored = now
        if run.returncode == 0:
            assert [cell["status"] for cell in uniqbench.cells(folder)] == ["ok"] * len(ids)
            assert {file.name for file in folder.iterdir()} == {
                "cells.jsonl",
                "report.html",
                "run.json",
            }
            runs, stored = runs + 1, []
    assert len(stages) > 2, "the kills did not fall between the cells"
    assert not any(temporary.iterdir())
