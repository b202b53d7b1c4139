"""`ab --explain` on two plugins, one of which does far more work in one function."""

import json
import os
import shutil

import pytest
from conftest import REPOSITORY
from wasteful_plugin import NAME, explained_ab

#: Stands in for a machine with hardware counters. It cannot sample.
COUNTING_PERF = """#!/bin/bash
[[ $1 == stat ]] || { echo 'Consider adjusting perf_event_paranoid' >&2; exit 255; }
trap 'echo "1000000000;;cycles:u;5;100.00"; echo "<not counted>;;instructions;0;0"; exit' INT
read -r _ && echo ack >&0
while :; do sleep 0.05; done
"""


@pytest.fixture
def explain(uniqbench):
    words = explained_ab(uniqbench)

    def run(path=os.environ["PATH"]):
        done = uniqbench(*words, code=1, env={"PATH": path})
        (cell,) = json.loads((uniqbench.folder / "out/comparison.json").read_text())["cells"]
        assert cell["verdict"] == "slower"
        why = cell["explanation"]
        return done.stdout, why | {"counters": {c["name"]: c for c in why["counters"]}}

    return run


def test_the_function_is_named_first_and_stays_text(uniqbench, explain):
    text, why = explain()
    assert shutil.which("perf")
    if "no permission" in " ".join(why["missing"]):
        pytest.skip("this machine does not allow perf")
    first = why["functions"][0]
    assert (first["name"], first["baseline_ns"]) == (NAME, 0)
    assert NAME in text
    released = json.loads((REPOSITORY / "harness/tests/released/2/comparison.json").read_text())
    then = released["cells"][0]["explanation"]
    assert why.keys() >= then.keys()
    assert first.keys() >= then["functions"][0].keys()
    assert why["counters"]["page faults"].keys() >= then["counters"][0].keys()
    markdown = (uniqbench.folder / "out/comparison.md").read_text()
    assert ("waste" in markdown, "<b>" in markdown, "|*" in markdown) == (True, False, False)
    page = (uniqbench.folder / "out/report.html").read_text()
    assert ('"flame":{' in page, "<b>waste" in page) == (True, False)


def test_without_perf_the_rest_is_given_for_one_call(explain):
    text, why = explain(path="/nowhere")
    assert why["functions"] == []
    faults = why["counters"]["page faults"]
    assert (faults["baseline"], faults["candidate"]) == pytest.approx((0, 3), abs=0.3)
    assert "perf is not installed" in " ".join(text.split())
    assert "scratch memory" in text


def test_hardware_counts_are_divided_by_the_calls_of_each_side(uniqbench, explain):
    perf = uniqbench.folder / "perf"
    perf.write_text(COUNTING_PERF)
    perf.chmod(0o755)
    _, why = explain(path=f"{uniqbench.folder}:{os.environ['PATH']}")
    cycles = why["counters"]["cycles"]
    assert 0 < cycles["baseline"] < cycles["candidate"] < 1e9
    counters, profile = why["missing"]
    assert "no counters for instructions, cache misses, branch misses" in counters
    assert "no permission" in profile
