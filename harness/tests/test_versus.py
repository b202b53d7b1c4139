"""scripts/versus, on cells with known times and on a real run."""

import json

import pytest
from conftest import REPOSITORY, Program


@pytest.fixture
def versus(tmp_path):
    return Program(REPOSITORY / "scripts/versus", tmp_path)


def store(folder, workloads):
    """A time that is a string is a status."""
    cells = [
        {
            "id": f"{backend}/{workload}",
            "backend": backend,
            "workload": {"size": 10},
            "status": time if isinstance(time, str) else "ok",
            "median_ns": time,
            "floor_ns": 5,
            "route": "table",
        }
        for workload, times in workloads.items()
        for backend, time in times.items()
    ]
    (folder / "cells.jsonl").write_text("".join(json.dumps(cell) + "\n" for cell in cells))


def test_the_rival_is_the_fastest_right_one_of_its_kind(versus):
    first = {"auto": 10, "direct": 9, "numpy": 80, "torch": 90, "polars": "wrong"}
    store(versus.folder, {"input=a|b": first, "c": {"auto": 20, "direct": 18, "torch": 10}})
    table = versus(".").stdout
    assert "| input=a\\|b | table | 1 | numpy | 8 | 8.00 |" in table
    assert "Geometric mean 2.00, least 0.50. It is slower in 1 of 2." in table
    assert "mean 0.90" in versus(".", "--against", "ours").stdout
    assert "mean 9.00" in versus(".", "--against", "t*", "--only", "input=*").stdout
    assert "least 0.25" in versus(".", "--against", "floor").stdout


def test_the_run_says_which_backends_are_ours(versus):
    store(versus.folder, {"a": {"auto": 10, "new": 20, "gpu_plugin": 30, "std_sort": 40}})
    origins = {"auto": "ours", "new": "ours", "gpu_plugin": "peer", "std_sort": "baseline"}
    (versus.folder / "run.json").write_text(json.dumps({"origins": origins}))
    assert "| gpu_plugin | 3 |" in versus(".").stdout
    assert "| new | 2 |" in versus(".", "--against", "ours").stdout
    (versus.folder / "run.json").write_text("[]")
    assert "run.json is damaged" in versus.refusal(".")


def test_a_run_that_records_no_origins_is_read_too(versus):
    store(versus.folder, {"a": {"auto": 10, "direct": 20}})
    for manifest in ("{}", '{"origins": {}}'):
        (versus.folder / "run.json").write_text(manifest)
        assert "| direct |" in versus(".", "--against", "ours").stdout
        assert "no workload has times" in versus.refusal(".")


def test_a_failure_of_auto_or_a_damaged_run_gives_no_figure(versus):
    assert "No such file" in versus.refusal(".")
    store(versus.folder, {"a": {"auto": 1, "numpy": 2}, "b": {"auto": "wrong", "numpy": 2}})
    assert "auto is wrong on b" in versus.refusal(".")
    (versus.folder / "cells.jsonl").write_text("{}\n")
    assert "does not hold cells" in versus.refusal(".")


def test_it_reads_what_the_program_stores(uniqbench, versus):
    uniqbench.sweep(backends=["auto", "std_set"])
    assert "| input=keys.npy | sweeps |" in versus("run").stdout
    manifest = json.loads((uniqbench.folder / "run/run.json").read_text())
    assert manifest["origins"] == {"auto": "ours", "std_set": "baseline"}
