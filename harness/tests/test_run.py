import json
import os
import pty
import resource
import signal
import statistics
import subprocess
import time
from pathlib import Path

import pytest
from conftest import REPOSITORY, plain_build_only

SMALL_THEN_LARGE = ({}, {"dtype": "int8", "size": 600_000, "distinct": 3})


@plain_build_only("the library's tests sanitize the backends, and smaller sweeps the harness")
def test_the_smoke_config_stores_a_whole_run(uniqbench, backends):
    done = uniqbench("run", REPOSITORY / "configs/smoke.json", "--out", "run")
    assert max(map(len, done.stdout.splitlines())) <= 100
    assert "\x1b" not in done.stdout + done.stderr

    manifest = json.loads((uniqbench.folder / "run/run.json").read_text())
    assert manifest["schema_version"] == 1
    assert manifest["config"]["sweeps"][0]["nan"] == "merge"
    assert manifest["machine"]["cores"] >= 1
    assert manifest["build"]["libraries"]["tbb"]

    cells = uniqbench.cells()
    available = {backend["name"]: backend["available"] for backend in backends}
    assert [cell["backend"] for cell in cells] == list(available) * 3
    for cell in cells:
        if available[cell["backend"]]:
            assert cell["status"] == "ok"
            assert cell["median_ns"] == statistics.median(cell["samples_ns"]) > 0
            assert cell["floor_ns"] > 0
        else:
            assert (cell["status"], cell["median_ns"]) == ("unavailable", None)
            assert cell["reason"] in " ".join(done.stdout.split())


def test_ids_hold_the_axes_that_are_not_at_their_defaults(uniqbench):
    every_axis = {
        "order": "any",
        "nan": "bitwise",
        "outputs": ["first_index", "counts"],
        "index_type": "int32",
        "threads": 1,
        "allocation": "reused",
        "huge_pages": False,
    }
    _, cells = uniqbench.sweep({"order": "sorted"}, every_axis, {}, backends="flat_hash")
    assert [cell["id"] for cell in cells] == [
        "flat_hash/input=keys.npy",
        "flat_hash/input=keys.npy/order=any/nan=bitwise/outputs=counts+first_index"
        "/index_type=int32/threads=1/allocation=reused/huge_pages=false",
    ]


def test_run_times_the_keys_that_generate_writes(uniqbench):
    made = uniqbench(
        *"generate --dtype int8 --size 6e5 --distinct 3 --seed 9 --out made.npy".split()
    )
    _, (cell,) = uniqbench.sweep(SMALL_THEN_LARGE[1], backends="flat_hash", seed=9)
    assert cell["workload"]["hash"] == made.stdout.split()[-1]
    assert cell["workload"]["distinct"] == 3


def test_the_real_streams_are_the_documented_ones(uniqbench):
    _, cells = uniqbench.sweep({"stream": ["wordnet", "metis"]}, backends="flat_hash")
    shapes = [(cell["workload"]["size"], cell["workload"]["distinct"]) for cell in cells]
    assert shapes == [(1_033_538, 42_014), (1_026_264, 258_569)]


def test_a_missing_stream_is_skipped_with_its_package(uniqbench):
    config = uniqbench.config({"stream": "metis"})
    done = uniqbench("run", config, "--out", "run", env={"UNIQBENCH_DATA": "nowhere"})
    assert {cell["status"] for cell in uniqbench.cells()} == {"unavailable"}
    assert done.stdout.count("libmetis-doc") == 1


def test_an_impossible_workload_is_reported_once(uniqbench):
    sweep = {"dtype": "int8", "size": 1e6, "duplicate_ratio": 0, "order": ["first", "sorted"]}
    done, cells = uniqbench.sweep(sweep)
    assert {cell["status"] for cell in cells} == {"unsupported"}
    assert done.stdout.count("int8 has only 256 values") == 1


@plain_build_only("sanitizers take memory too")
def test_peak_memory_counts_outputs_and_scratch_but_not_the_input(uniqbench):
    size = 2**20
    sweep = {"dtype": "int64", "size": size, "distinct": 10, "outputs": [[], ["inverse"]]}
    _, cells = uniqbench.sweep(sweep, backends=["std_sort", "flat_hash"])
    per_key = [cell["peak_bytes"] / size for cell in cells]
    assert per_key == pytest.approx([8, 0, 24, 8], abs=1)


def test_peak_memory_covers_the_outputs_of_a_small_call(uniqbench):
    sweep = {"dtype": "int64", "size": 1e5, "distinct": 9}
    _, (cell,) = uniqbench.sweep(sweep, backends="flat_hash")
    assert cell["peak_bytes"] >= 800_000 - 8192


def test_a_run_that_cannot_fit_in_memory_is_refused_beforehand(uniqbench):
    config = uniqbench.config({"dtype": "int64", "size": 1e12, "distinct": 9})
    for flags in (["--dry-run"], []):
        assert "needs about 43.7 TiB" in uniqbench("run", config, *flags, code=3).stderr


def test_backend_flags_narrow_the_config(uniqbench):
    config = uniqbench.config(backends="std_*")
    assert "2 backends" in uniqbench("run", config, "--dry-run", "--backend", "*_s*").stdout
    assert "none of the config's" in uniqbench.refusal("run", config, "--backend", "flat_hash")


def test_pitfalls_are_warned_of(uniqbench):
    done, _ = uniqbench.sweep({"threads": 1000}, backends="flat_hash")
    assert "1000 threads will share" in done.stderr
    assert "keys.npy has only 200 keys" in done.stderr


def test_a_dry_run_counts_cells_and_stores_nothing(uniqbench):
    config = uniqbench.config({"order": ["first", "sorted"]}, backends="std_*")
    text = uniqbench("run", config, "--dry-run", "--out", "run").stdout
    assert "3 backends on 2 workloads, 6 cells" in text
    assert "6 cells can run here, in about" in text
    assert not (uniqbench.folder / "run").exists()


def test_a_run_never_overwrites_another(uniqbench):
    _, cells = uniqbench.sweep(backends="flat_hash", name="../x y")
    assert "already holds a run" in uniqbench.refusal("run", "config.json", "--out", "run")
    assert uniqbench.cells() == cells
    uniqbench("run", "config.json")
    uniqbench("run", "config.json")
    assert len(list(uniqbench.folder.glob("results/local/*x_y*/run.json"))) == 2


def test_resume_measures_only_what_a_torn_journal_lacks(uniqbench):
    _, cells = uniqbench.sweep({"order": ["first", "sorted"]}, backends="std_s*")
    journal = uniqbench.folder / "run/cells.jsonl"
    journal.write_text(journal.read_text()[:-40])
    uniqbench("run", "config.json", "--out", "run", "--resume")
    assert uniqbench.cells()[:2] == cells[:2]
    assert [cell["id"] for cell in uniqbench.cells()] == [cell["id"] for cell in cells]


def test_resume_refuses_another_config_or_input(uniqbench):
    uniqbench.sweep(backends="flat_hash")
    resume = ("run", "config.json", "--out", "run", "--resume")
    keys = uniqbench.folder / "keys.npy"
    keys.write_bytes(keys.read_bytes()[:-1] + b"\1")
    assert "input_hashes/input=keys.npy was" in uniqbench.refusal(*resume)
    uniqbench.config(backends="flat_hash", seed=2)
    assert "config/seed was 1, and is now 2" in uniqbench.refusal(*resume)


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().split()[2] != "Z"
    except OSError:
        return False


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_run_keeps_its_cells_and_leaves_no_worker(planted, stop):
    command = ["run", planted.config(*SMALL_THEN_LARGE, backends="hang_if_told"), "--out", "run"]
    with subprocess.Popen(
        [planted.path, *command],
        cwd=planted.folder,
        env=os.environ | {"PLANTED_HANG": "1"},
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as parent:
        assert "hanging\n" in iter(parent.stderr.readline, "")
        assert "in use by another run" in planted.refusal(*command, "--resume")
        workers = Path(f"/proc/{parent.pid}/task/{parent.pid}/children").read_text().split()
        # A terminal sends Ctrl-C to the whole group.
        (os.killpg if stop == signal.SIGINT else os.kill)(parent.pid, stop)
        farewell = parent.stderr.read()
    assert parent.returncode == -stop
    assert ("--out run --resume" in farewell) == (stop == signal.SIGINT)
    for _ in range(100):
        if any(map(is_running, workers)):
            time.sleep(0.1)
    assert workers
    assert not any(map(is_running, workers))

    (finished,) = planted.cells()
    planted(*command, "--resume")
    assert planted.cells()[0] == finished
    assert [cell["status"] for cell in planted.cells()] == ["ok", "ok"]


def test_a_failed_write_exits_3_and_keeps_whole_cells(uniqbench):
    config = uniqbench.config({"threads": list(range(1, 40))}, backends="flat_hash")

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (8000, 8000))

    done = uniqbench("run", config, "--out", "run", code=3, preexec_fn=limit_files)
    assert "cannot write run/cells.jsonl" in done.stderr
    assert 0 < len(uniqbench.cells()) < 39


@pytest.mark.parametrize("no_color", ["", "1"])
def test_a_terminal_gets_a_progress_bar_and_colour_unless_told(uniqbench, no_color):
    ours, theirs = pty.openpty()
    subprocess.run(
        [uniqbench.path, "run", uniqbench.config(backends="flat_hash")],
        cwd=uniqbench.folder,
        env=os.environ | {"TERM": "xterm", "NO_COLOR": no_color},
        stdout=theirs,
        stderr=theirs,
        check=True,
    )
    text = b""
    while b"Stored in" not in text:
        text += os.read(ours, 65536)
    os.close(ours)
    os.close(theirs)
    assert b"[####################] 1/1, about" in text
    assert (b"\x1b[32m" in text) == (not no_color)


def test_a_sweep_narrows_the_backends_and_two_sweeps_of_one_workload_add_up(uniqbench):
    _, cells = uniqbench.sweep(
        {"threads": [1, 2], "backends": "auto"},
        {"threads": 2, "backends": ["std_s?t"]},
        {"order": "first", "backends": "auto"},
        {"order": "first"},
        backends=["std_set", "std_sort", "auto"],
    )
    ran = [cell["status"] == "ok" for cell in cells]
    assert ran == [False, False, True, True, False, True, True, True, True]
    assert cells[0]["reason"] == "its sweep names other backends"
    config = uniqbench.config({"backends": "flat_hash"}, backends="auto")
    assert "backends: 'flat_hash' matches no backend" in uniqbench.refusal("run", config)
