"""`compare`, `history` and `report`, on copies of a real run with other times written in."""

import copy
import csv
import io
import json
import os
import subprocess
import tempfile
from pathlib import Path
from xml.etree import ElementTree

import pytest
from conftest import REPOSITORY, Program, made_up_cell, made_up_run

SLOW, STEADY = "flat_hash/input=keys.npy", "std_sort/input=keys.npy"


@pytest.fixture(scope="module")
def original():
    with tempfile.TemporaryDirectory() as folder:
        program = Program(os.environ["UNIQBENCH"], Path(folder))
        _, cells = program.sweep(backends=["flat_hash", "std_sort"])
        manifest = json.loads((program.folder / "run/run.json").read_text())
        return manifest, {cell["id"]: cell for cell in cells}


@pytest.fixture
def store(original, tmp_path):
    """Writes a run in which SLOW takes `ns`, after `change(manifest, cells)`."""

    def write(name, ns=1000, change=None, day=1):
        manifest, cells = copy.deepcopy(original)
        manifest["started"] = f"2026-01-{day:02}T00:00:00Z"
        manifest["build"] |= {"commit": f"{day:02}" * 20, "dirty": False}
        for cell in cells.values():
            time = ns if cell["id"] == SLOW else 1000
            cell["samples_ns"] = [time * share for share in (0.98, 0.99, 1, 1.01, 3)]
            cell |= {"floor_ns": 100, "floor_samples_ns": [100] * 5}
        if change:
            change(manifest, cells)
        folder = tmp_path / name
        folder.mkdir(parents=True)
        (folder / "run.json").write_text(json.dumps(manifest))
        (folder / "cells.jsonl").write_text("".join(json.dumps(c) + "\n" for c in cells.values()))
        return name

    return write


def compared(uniqbench, *words, code):
    result = json.loads(uniqbench("compare", *words, "--json", code=code).stdout)
    assert result["passed"] == (code == 0)
    return result, {cell["id"]: cell for cell in result["cells"]}


def turn_wrong(_, cells):
    cells[SLOW] |= {"status": "wrong", "reason": "=counts[0]", "samples_ns": []}


def move_machine(manifest, _):
    manifest["machine"]["cpu"] = "Another CPU"


@pytest.mark.parametrize(
    ("ns", "verdict", "code"),
    [(1100, "same", 0), (1200, "inconclusive", 0), (1400, "slower", 1), (700, "faster", 0)],
)
def test_compare_has_wide_margins(uniqbench, store, ns, verdict, code):
    _, cells = compared(uniqbench, store("a"), store("b", ns), code=code)
    assert (cells[SLOW]["verdict"], cells[STEADY]["verdict"]) == (verdict, "same")
    assert cells[SLOW]["ratio"] == pytest.approx(ns / 1000)
    assert cells[SLOW]["ratio_low"] == pytest.approx(ns / 1000 * 0.99 / 1.01 / 1.1)


@pytest.mark.parametrize(
    ("floors", "ns", "verdict"),
    [
        ([160] * 5, 1600, "inconclusive"),  # The whole machine was slower.
        ([100, 100, 100, 170, 170], 1600, "inconclusive"),  # It was slower in bursts.
        ([60] * 5, 600, "inconclusive"),
        ([60] * 5, 1600, "inconclusive"),  # So noisy a machine may have been slower too.
        ([160] * 5, 4800, "slower"),
        (None, 4800, "inconclusive"),
    ],
)
def test_compare_needs_a_change_beyond_the_noise_of_the_floors(
    uniqbench, store, floors, ns, verdict
):
    def disturb(_, cells):
        for cell in cells.values():
            cell |= {"floor_ns": floors and floors[2], "floor_samples_ns": floors or []}

    code = int(verdict == "slower")
    result, cells = compared(uniqbench, store("a"), store("b", ns, disturb), code=code)
    assert cells[SLOW]["verdict"] == verdict
    assert "uniqbench ab CONFIG --baseline" in result["notes"][0]


def test_a_burst_that_misses_a_cells_own_floor_is_no_finding(uniqbench):
    def run(name, ns, other_floors):
        cells = [made_up_cell("auto", ns, size=10, floor_ns=100)]
        cells += [
            made_up_cell("auto", 100, size=20 + i, floor_ns=f) for i, f in enumerate(other_floors)
        ]
        return made_up_run(uniqbench.folder / name, cells)

    base = run("a", 100, [100] * 9)
    compared(uniqbench, base, run("busy", 170, [100] * 6 + [170] * 3), code=0)
    compared(uniqbench, base, run("quiet", 170, [100] * 9), code=1)


@pytest.mark.parametrize(
    "change",
    [
        lambda manifest, _: manifest["config"].pop("heap"),
        lambda manifest, _: manifest["config"].update(heap="cold"),
        lambda manifest, _: manifest.update(in_python=["flat_hash", "std_sort"]),
    ],
)
def test_a_change_of_method_is_no_change_of_speed(uniqbench, store, change):
    for day in range(1, 11):
        store(f"runs/{day}", 1000 if day < 6 else 4000, change if day < 6 else None, day)
    result, cells = compared(uniqbench, "runs/5", "runs/6", code=2)
    assert {cell["verdict"] for cell in cells.values()} == {"inconclusive"}
    assert "then with a warm heap; measure the baseline again" in result["problems"][0]
    compared(uniqbench, "runs/5", store("broken", change=turn_wrong), code=1)

    done = uniqbench("history", "runs", "--json", "--fail-recent", 5)
    before, after = json.loads(done.stdout)["machines"]
    assert before["method"] != after["method"] == "a warm heap"
    assert not any(cell["changes"] for cell in before["cells"] + after["cells"])


def test_memory_that_was_not_measured_has_no_verdict(uniqbench, store):
    def hide(_, cells):
        cells[SLOW]["peak_bytes"] = None

    def grow(_, cells):
        cells[SLOW]["peak_bytes"] = 1 << 30

    _, cells = compared(uniqbench, store("a", change=hide), store("b", change=grow), code=0)
    assert (cells[SLOW]["verdict"], cells[SLOW]["memory_verdict"]) == ("same", None)
    assert "| **flat_hash** | 1.00 us | 5.00 | ±1% | - |" in uniqbench("report", "a").stdout


def test_strict_fails_on_an_inconclusive_cell(uniqbench, store):
    words = ("compare", store("a"), store("b", 1200), "--format", "junit")
    for flags, code, tag in [((), 0, "skipped"), (("--strict",), 1, "failure")]:
        suite = ElementTree.fromstring(uniqbench(*words, *flags, code=code).stdout)
        assert suite.find(f".//testcase[@name='{SLOW}']/{tag}") is not None


def test_compare_judges_memory_and_failures(uniqbench, store):
    def grow(_, cells):
        cells[SLOW]["peak_bytes"] += 5 << 20

    _, cells = compared(uniqbench, store("a"), store("b", change=grow), code=1)
    assert cells[SLOW]["memory_verdict"] == "larger"
    for least, code in ((5 << 20) - 1, 1), ((5 << 20) + 1, 0), ("6MiB", 0):
        compared(uniqbench, "a", "b", "--memory-threshold-bytes", least, code=code)
    _, cells = compared(uniqbench, "a", store("c", change=turn_wrong), code=1)
    assert (cells[SLOW]["verdict"], cells[SLOW]["reason"]) == ("failed", "wrong: =counts[0]")
    assert compared(uniqbench, "c", "a", code=0)[1][SLOW]["verdict"] == "added"
    assert compared(uniqbench, "c", "a", "--strict", code=1)[1][SLOW]["fails"]
    assert compared(uniqbench, "c", "c", code=2)[0]["problems"] == ["both sides fail in 1 cell"]


def test_compare_lists_differences_and_cells_of_one_side(uniqbench, store):
    def change(manifest, cells):
        manifest["build"] |= {"compiler": "Clang 19", "flags": "-O2"}
        manifest["machine"]["kernel"] = "9.9"
        manifest["backends"].remove("flat_hash")
        del cells[SLOW]

    result, cells = compared(uniqbench, store("a"), store("b", change=change, day=2), code=1)
    changed = {difference["what"] for difference in result["differences"]}
    assert changed == {"build/compiler", "build/flags", "machine/kernel"}
    assert cells[SLOW]["reason"] == "disappeared: the run has no such cell"
    assert compared(uniqbench, "a", "b", "--allow-missing", code=0)[1][SLOW]["verdict"] == "removed"
    assert compared(uniqbench, "b", "a", code=0)[1][SLOW]["verdict"] == "added"
    assert list(compared(uniqbench, "a", "b", "--backend", "std_*", code=0)[1]) == [STEADY]


def test_compare_gives_no_verdict_across_machines_unless_told(uniqbench, store):
    result, cells = compared(uniqbench, store("a"), store("b", 2000, move_machine), code=2)
    assert {cell["verdict"] for cell in cells.values()} == {"inconclusive"}
    assert "--across-machines" in result["problems"][0]
    assert compared(uniqbench, "a", "b", "--across-machines", code=1)[1][SLOW]["fails"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda _, c: c[SLOW].update(samples_ns=[1000] * 2), "too few rounds"),
        (lambda _, c: c[SLOW]["workload"].update(hash="0"), "different keys in 1 cell"),
        (lambda _, c: c.pop(SLOW), "has 1 of its 2 cells"),
        (lambda _, c: c[SLOW].update(samples_ns=[-1] * 5), "is damaged"),
        (lambda _, c: c[SLOW].update(peak_bytes=-1), "is damaged"),
        (lambda _, c: c.update(twin=c[SLOW]), "line 3 is damaged: its cell stands twice"),
        (lambda _, c: c.clear(), "holds no cells"),
        (lambda m, _: m.update(schema_version=2), "schema_version 2, and this uniqbench reads up"),
        (lambda m, _: m.update(machine=3), "run.json is damaged: it has no machine/cpu"),
    ],
)
def test_a_faulty_run_is_never_green(uniqbench, store, change, message):
    assert message in uniqbench("compare", store("a", change=change), store("b"), code=2).stderr


def test_damaged_files_are_named(uniqbench, store):
    good, torn, deep = store("good"), store("torn"), store("deep")
    journal = uniqbench.folder / "torn/cells.jsonl"
    journal.write_text(journal.read_text()[:-30])
    assert "torn/cells.jsonl: line 2 is damaged" in uniqbench.refusal("compare", good, torn)
    (uniqbench.folder / "deep/run.json").write_text("[" * 100_000)
    assert "nested over 32 deep" in uniqbench.refusal("report", deep)
    assert "no run.json" in uniqbench.refusal("compare", good, ".")

    done = uniqbench("history", ".", code=2)
    assert "left out: ./torn/cells.jsonl" in done.stderr
    assert SLOW in done.stdout


def test_a_run_that_passed_through_windows_is_the_same(uniqbench, store):
    for file in (uniqbench.folder / store("saved")).iterdir():
        file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n") + b"\r\n")
    assert uniqbench("report", "saved").stdout == uniqbench("report", store("clean")).stdout


def test_the_runs_in_the_repository_open(uniqbench):
    machines = json.loads(uniqbench("history", REPOSITORY / "results/default", "--json").stdout)
    assert machines["machines"][0]["cells"]
    assert "Passed" in uniqbench("compare", *[REPOSITORY / "results/default"] * 2).stdout


def test_history_names_the_commits_round_a_step_for_each_machine(uniqbench, store):
    def upgrade(manifest, _):
        manifest["build"]["compiler"] = "GNU 99"

    for day in range(1, 9):
        # The folders' names sort in the opposite order to the runs' dates.
        store(f"runs/{9 - day}", 1000 + day if day < 5 else 1500, upgrade if day > 4 else None, day)
        store(f"runs/other/{day}", 9000, move_machine, day)
    first, second = json.loads(uniqbench("history", "runs", "runs/1", "--json").stdout)["machines"]
    assert [len(machine["runs"]) for machine in (first, second)] == [8, 8]
    changes = {cell["id"]: cell["changes"] for cell in first["cells"]}
    (step,) = changes.pop(SLOW)
    assert (step["kind"], step["ratio"]) == ("step", pytest.approx(1.5, rel=0.01))
    assert (step["before"]["commit"], step["after"]["commit"]) == ("04" * 20, "05" * 20)
    assert [difference["what"] for difference in step["differences"]] == ["build/compiler"]
    assert not any([*changes.values(), *(cell["changes"] for cell in second["cells"])])

    text = " ".join(uniqbench("history", "runs", "--backend", "flat_*").stdout.split())
    assert f"▁▁▁▁████ 1.50 us {SLOW} step of +49.6%" in text
    assert "between runs/5 (0404040404) and runs/4 (0505050505)" in text
    assert STEADY not in text
    assert "| ▁▁▁▁████ |" in uniqbench("history", "runs", "--format", "markdown").stdout
    table = uniqbench("history", "runs", "--format", "csv").stdout
    assert len(list(csv.DictReader(io.StringIO(table)))) == 32

    # Day 6 confirms the step, and both machines have two later runs.
    uniqbench("history", "runs", "--fail-recent", 4, code=0)
    uniqbench("history", "runs", "--fail-recent", 5, code=1)


@pytest.mark.parametrize(("floor", "code"), [(150, 0), (110, 1)])
def test_a_step_that_the_floor_took_too_is_the_machines(uniqbench, store, floor, code):
    def slow_machine(_, cells):
        cells[SLOW]["floor_ns"] = floor

    for day in range(1, 9):
        store(f"runs/{day}", 1000 if day < 5 else 1500, slow_machine if day > 4 else None, day)
    text = " ".join(uniqbench("history", "runs", "--fail-recent", 4, code=code).stdout.split())
    assert "step of +50.0%" in text
    assert ("the floor moved with it" in text) == (code == 0)


def test_runs_of_other_cells_neither_hide_a_step_nor_count_as_history(uniqbench, store):
    def other_cells(_, cells):
        for cell in cells.values():
            cell["workload"]["id"] = "input=other.npy"

    def race(manifest, _):
        manifest["wishes"] = {"max_memory": 0, "frameworks": [], "backends": []}

    for day in range(1, 7):
        store(f"runs/{day}", 1000 if day < 4 else 2000, day=day)
    for day in (7, 8, 9):
        store(f"runs/{day}", change=other_cells, day=day)
        store(f"runs/race{day}", change=race, day=day)
    done = uniqbench("history", "runs", "--fail-recent", 2, code=1)
    assert "runs/5 confirms a step up" in done.stderr
    assert "Passed over 3 runs" in done.stderr
    assert "Passed over 2 runs" in uniqbench("history", "runs", "./runs/race7/").stderr
    assert f"▁▁▁███···  2.00 us  {SLOW}" in done.stdout
    few = [f"runs/{day}" for day in (1, 2, 7, 8, 9)]
    assert "runs/9, and has 3" in uniqbench("history", *few, "--fail-recent", 2, code=2).stderr


def test_a_failure_stands_until_its_cell_is_measured_or_dropped(uniqbench, store):
    def in_part(manifest, cells):
        for cell in cells.values():
            cell["backend"] = cell["backend"].replace("flat_hash", "direct")
        manifest["backends"] = ["direct", "std_sort"]

    def edited(manifest, cells):
        in_part(manifest, cells)
        manifest["config"]["backends"] = manifest["backends"]

    before = [store(f"r{day}", day=day) for day in range(1, 6)]
    before.append(store("broken", change=turn_wrong, day=6))
    parts = [store(f"part{day}", change=in_part, day=day) for day in (7, 8)]
    done = uniqbench("history", *before, *parts, "--fail-recent", 2, code=1)
    assert f"broken has a failure in {SLOW}." in done.stderr
    edits = [store(f"edit{day}", change=edited, day=day) for day in (7, 8)]
    uniqbench("history", *before, *edits, "--fail-recent", 3, code=1)
    uniqbench("history", *before, *edits, "--fail-recent", 2, code=0)


def test_history_shows_since_when_a_cell_fails(uniqbench, store):
    runs = [store(f"r{day}", change=turn_wrong if day > 1 else None, day=day) for day in (1, 2, 3)]
    text = uniqbench("history", *runs, "--fail-recent", 1, code=1).stdout
    assert "wrong since r2 (0202020202)" in text
    assert "Too few runs" in text
    (uniqbench.folder / "empty").mkdir()
    assert "no stored run in empty" in uniqbench.refusal("history", "empty")


def test_history_is_not_green_for_want_of_times(uniqbench, store):
    def gate(*runs, code):
        return uniqbench("history", *runs, "--fail-recent", 1, code=code)

    def lose(_, cells):
        cells[SLOW] |= {"status": "unavailable", "samples_ns": []}

    runs = [store(f"r{day}", day=day) for day in range(1, 6)]
    gate(*runs, code=0)
    assert "of the latest, r5, and has 4" in gate(*runs[1:], code=2).stderr
    assert "and has 1" in gate(*runs, store("moved", change=move_machine, day=6), code=2).stderr
    cut = store("cut", change=lambda _, cells: cells.pop(SLOW), day=6)
    assert "cut, is unfinished" in gate(*runs, cut, code=2).stderr
    assert "unavailable since lost" in gate(*runs, store("lost", change=lose, day=6), code=1).stdout


def test_report_exports_a_run(uniqbench, store):
    run = store("a", change=turn_wrong)
    table = uniqbench("report", run, "--format", "csv").stdout
    rows = {row["id"]: row for row in csv.DictReader(io.StringIO(table))}
    assert (rows[SLOW]["status"], rows[SLOW]["reason"]) == ("wrong", "'=counts[0]")
    assert (rows[STEADY]["median_ns"], rows[STEADY]["workload_size"]) == ("1000.0", "200")
    text = uniqbench("report", run).stdout
    assert f"**wrong**: {SLOW}" in text
    assert "| **std_sort** | 1.00 us | 5.00 |" in text
    assert "leaves out 1 failed cell" in uniqbench("report", run, "--format", "gbench").stderr
    assert "part of the run" in uniqbench.refusal("report", run, "--out", "a/run.json")


@pytest.mark.skipif(not os.environ["UNIQBENCH_TEST_PYTHON"], reason="this build has no SciPy")
def test_google_benchmarks_own_tool_reads_the_export(uniqbench, store):
    for run in store("a"), store("b", 1500):
        uniqbench("report", run, "--format", "gbench", "--out", f"{run}.json")
    tool = [os.environ["UNIQBENCH_TEST_PYTHON"], "/usr/share/benchmark/compare.py"]
    words = ["--dump_to_json", "diff.json", "benchmarks", "a.json", "b.json"]
    subprocess.run(tool + words, cwd=uniqbench.folder, check=True)
    diff = {row["name"]: row for row in json.loads((uniqbench.folder / "diff.json").read_text())}
    assert diff[f"{SLOW}_median"]["measurements"][0]["time"] == pytest.approx(0.5)
    assert diff[SLOW]["utest"]["nr_of_repetitions"] == 5
    assert diff[STEADY]["utest"]["time_pvalue"] == 1
