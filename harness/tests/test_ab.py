"""`ab` as a user runs it. The times are scripted, so the verdicts are certain.

engine_test.cpp tests how rounds are scheduled and judged, without starting a process.
"""

import csv
import json
import re
import shlex
import signal
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

SCRIPTED = Path(__file__).parent / "doubles/scripted_worker.py"
CELL = "flat_hash/input=keys.npy"


def wrapper(program, name, command):
    file = program.folder / name
    file.write_text(f'#!/bin/sh\n{command} "$@"\n')
    file.chmod(0o755)
    return f"./{name}"


def scripted(program, name, ns=1000, peak=0, start=None, **ops):
    script = {"log": f"{name}.log", "time": {"ns": ns}, "memory": {"peak_bytes": peak}} | ops
    words = [sys.executable, "-S", SCRIPTED, json.dumps(script), start or program.path]
    return wrapper(program, name, "exec " + shlex.join(map(str, words)))


def ab(program, candidate, *flags, code, baseline=None, config=None):
    config = config or program.config(backends="flat_hash")
    sides = ("--baseline", baseline or scripted(program, "old"), "--candidate", candidate)
    return program("ab", config, *sides, *flags, code=code)


def cells_of(done):
    return json.loads(done.stdout)["cells"]


@pytest.mark.parametrize(
    ("ns", "flags", "verdict", "code"),
    [
        (1100, [], "slower", 1),
        (1100, ["--threshold", "15%", "--strict"], "same", 0),
    ],
)
def test_time_has_a_verdict(uniqbench, ns, flags, verdict, code):
    (cell,) = cells_of(ab(uniqbench, scripted(uniqbench, "new", ns), "--json", *flags, code=code))
    assert (cell["id"], cell["verdict"], cell["memory_verdict"]) == (CELL, verdict, "same")
    assert [cell["ratio_low"], cell["ratio"], cell["ratio_high"]] == pytest.approx([ns / 1000] * 3)
    # Each round starts a fresh worker on each side, and both get the same new seed. Workers with
    # the seed 0 were started only to list their backends.
    old, new = ((uniqbench.folder / f"{side}.log").read_text().split() for side in ("old", "new"))
    assert old == new
    assert len(set(old) - {"0"}) == cell["rounds"] == 12


def test_memory_has_a_verdict(uniqbench):
    text = ab(uniqbench, scripted(uniqbench, "new", peak=3 << 20), code=1).stdout
    assert "memory larger, 0 B to 3.0 MiB" in " ".join(text.split())
    assert text.endswith("Failed: 1 larger.\n")


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ("count_off_by_one", r"wrong: counts\[\d+\]"),
        ("wrong_once_warm", "wrong: .* after the timed calls"),
        ("wrong_unless_poisoned", "wrong: .* in the buffers of a timed call"),
        ("crash", "crashed: .*signal 11"),
    ],
)
def test_a_cell_that_breaks_is_a_failure(planted, fault, reason):
    new = wrapper(planted, "new", f"PLANTED_AS={fault} exec {planted.path}")
    config = planted.config(backends="moody")
    text = ab(planted, new, baseline=planted.path, config=config, code=1).stdout
    assert re.search(reason, text)
    repeat = shlex.split(re.search(r"repeat: (.*)", text)[1])
    assert planted(*repeat[1:], code=1).stdout.endswith("Failed: 1 failed.\n")


def test_a_cell_that_disappears_is_a_failure_and_a_new_one_is_not(uniqbench, planted):
    config = uniqbench.config(backends=["moody"])
    done = ab(uniqbench, uniqbench.path, "--json", baseline=planted.path, config=config, code=1)
    assert cells_of(done)[0]["reason"] == "disappeared: this build has no such backend"

    done = ab(uniqbench, planted.path, "--json", baseline=uniqbench.path, config=config, code=2)
    assert [cell["verdict"] for cell in cells_of(done)] == ["added"]
    assert "none was compared" in done.stderr


def test_too_few_rounds_are_never_green(uniqbench):
    done = ab(uniqbench, scripted(uniqbench, "new"), "--budget", "0.001", "--out", "out", code=2)
    assert "1 cell had too few rounds for a verdict; each needs 12" in done.stderr
    assert done.stdout.endswith("No verdict: 1 inconclusive.\n")
    assert json.loads((uniqbench.folder / "out/comparison.json").read_text())["passed"] is False
    assert ElementTree.parse(uniqbench.folder / "out/junit.xml").find(".//error") is not None


def test_a_program_that_is_not_ours_is_refused(uniqbench):
    def refusal(*candidate):
        config = uniqbench.config(backends="flat_hash")
        return uniqbench.refusal("ab", config, "--baseline", uniqbench.path, *candidate)

    assert "'true' is not a uniqbench" in refusal("--candidate", "true")
    assert "cannot be started" in refusal("--candidate", "./absent")
    newer = scripted(uniqbench, "newer", describe={"protocol": 99})
    assert "it speaks protocol 99" in refusal("--candidate", newer)
    odd = scripted(uniqbench, "odd", describe={"backends": 7})
    assert "reply is malformed" in refusal("--candidate", odd)
    assert "--candidate-python: the Python 'true'" in refusal("--candidate-python", "true")
    assert "--candidate, --candidate-python or --candidate-plugin is required" in refusal()
    assert "percentage" in refusal("--candidate", uniqbench.path, "--threshold", "5")


def test_a_time_of_zero_is_a_failure(uniqbench):
    assert (
        "is not the time of a call" in ab(uniqbench, scripted(uniqbench, "new", 0), code=1).stdout
    )


def test_a_program_that_is_rebuilt_meanwhile_is_refused(uniqbench):
    builds = [{"program_hash": "a"}] + [{"program_hash": "b"}] * 9
    new = scripted(uniqbench, "new", describe={"build": builds})
    assert "rebuilt while" in ab(uniqbench, new, "--budget", "0.001", code=2).stderr


def test_two_pythons_are_compared_with_a_fresh_process_for_each_round(uniqbench):
    old, new = (
        scripted(uniqbench, name, ns, start=sys.executable) for name, ns in [("a", 10), ("b", 20)]
    )
    config = uniqbench.config({"outputs": [[], ["counts"]]}, backends="numpy")
    pythons = ("--baseline-python", old, "--candidate-python", new)
    cells = cells_of(uniqbench("ab", config, *pythons, "--json", code=1))
    assert [(cell["verdict"], cell["rounds"]) for cell in cells] == [("slower", 13)] * 2
    assert len((uniqbench.folder / "b.log").read_text().split()) == 1 + 13


def test_two_pythons_do_not_pass_on_other_backends(uniqbench):
    new = scripted(uniqbench, "new")
    done = ab(uniqbench, new, "--candidate-python", sys.executable, code=2)
    assert "no backend in Python was compared" in done.stderr


def test_a_worker_behind_a_wrapper_is_watched_and_ended(planted):
    config = planted.config(backends="moody", memory_limit="200MiB")
    hog = wrapper(planted, "hog", f"PLANTED_AS=hog {planted.path}")
    assert "out_of_memory" in ab(planted, hog, baseline=planted.path, config=config, code=1).stdout

    hang = wrapper(planted, "hang", f"PLANTED_AS=hang {planted.path}")
    words = [planted.path, "ab", config, "--baseline", planted.path, "--candidate", hang]
    with subprocess.Popen(words, cwd=planted.folder, stderr=subprocess.PIPE, text=True) as running:
        assert "hanging\n" in running.stderr
        running.send_signal(signal.SIGTERM)
        # The pipe closes only when the worker that holds it has gone too.
        assert "Interrupted" in running.communicate(timeout=60)[1]


def test_every_export_keeps_names_as_text(uniqbench):
    name = '=1,"<b>|x'
    np.save(uniqbench.folder / f"{name}.npy", np.arange(50))
    config = uniqbench.config({"input": f"{name}.npy"}, backends="flat_hash", name="<i>@all")
    new = scripted(uniqbench, "new", 2000)
    done = ab(uniqbench, new, "--out", "out", "--format", "markdown", config=config, code=1)
    out = uniqbench.folder / "out"
    cell_id = json.loads((out / "comparison.json").read_text())["cells"][0]["id"]
    assert "<b>" in cell_id

    assert done.stdout == (out / "comparison.md").read_text()
    assert not re.search("<b>|<i>|@all", done.stdout)
    (row,) = (line for line in done.stdout.splitlines() if "**slower**" in line)
    assert re.split(r"(?<!\\)\|", row)[3:5] == [" +100% ", " +100% to +100% "]

    with (out / "comparison.csv").open() as file:
        (row,) = csv.DictReader(file)
    assert (row["id"], row["verdict"], float(row["ratio"])) == (cell_id, "slower", 2)

    suite = ElementTree.parse(out / "junit.xml").find("testsuite")
    assert (suite.get("name"), suite.get("tests"), suite.get("failures")) == ("<i>@all", "1", "1")
    assert suite.find("testcase").get("name") == cell_id
    assert suite.find("testcase/failure").get("type") == "slower"

    entries = json.loads((out / "candidate.gbench.json").read_text())["benchmarks"]
    assert [entry["real_time"] for entry in entries] == [2000] * 13

    again = ab(uniqbench, new, "--out", "out", config=config, code=2)
    assert "already holds a comparison" in again.stderr
