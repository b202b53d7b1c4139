"""The Python worker, with the real libraries on the CPU and a stand-in for CuPy.

Debian has NumPy, pandas and PyTorch, and the tests' own environment has the other CPU peers.
TensorFlow is tested if scripts/peers has installed it, or scripts/test has, as it does in CI.
"""

import json
import os
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import numpy as np
import pytest
from conftest import REPOSITORY

PYTHONS = (
    sys.executable,
    os.environ["UNIQBENCH_TEST_PYTHON"],
    REPOSITORY / "build/tensorflow/bin/python",
    REPOSITORY / "build-peers/bin/python",
)


@pytest.fixture(autouse=True)
def python(monkeypatch):
    monkeypatch.setenv("UNIQBENCH_PYTHON", sys.executable)
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent / "doubles"))


def listed(program, **env):
    return {entry["name"]: entry for entry in json.loads(program("list", "--json", env=env).stdout)}


def find_peer(uniqbench, monkeypatch, peer):
    for python in PYTHONS:
        monkeypatch.setenv("UNIQBENCH_PYTHON", str(python))
        if listed(uniqbench)[peer]["available"]:
            return
    pytest.skip("run scripts/peers")


def test_peers_are_unavailable_without_a_python_that_runs(planted):
    assert all(listed(planted)[name]["available"] for name in ("torch", "torch_cuda", "cupy"))
    assert "set UNIQBENCH_PYTHON" in listed(planted, UNIQBENCH_PYTHON="")["torch"]["reason"]
    assert "cannot be started" in listed(planted, UNIQBENCH_PYTHON="no such")["torch"]["reason"]


def test_the_listed_peers_are_those_that_have_a_file(planted):
    code = "import libraries; print(*libraries.find_peers())"
    folder = REPOSITORY / "harness/peers"
    with_a_file = subprocess.check_output([sys.executable, "-Bc", code], cwd=folder, text=True)
    backends = listed(planted, UNIQBENCH_PYTHON="")
    peers = {name for name, entry in backends.items() if "UNIQBENCH_PYTHON" in entry["reason"]}
    assert peers == set(with_a_file.split())


def test_torch_is_checked_timed_and_recorded(uniqbench):
    _, cells = uniqbench.sweep(
        {"outputs": [[], ["counts"], ["inverse", "counts"]], "order": ["sorted", "any"]},
        {"dtype": ["bool", "int8", "float32"], "size": 3e5, "distinct": 2, "huge_pages": False},
        {"dtype": "int64", "size": 2e6, "distinct": 99, "threads": 1},
        backends="torch",
    )
    assert [(cell["status"], len(cell["samples_ns"])) for cell in cells] == [("ok", 5)] * 10
    assert cells[-1]["peak_bytes"] >= 16_000_000 - 4096  # The whole pages of the inverse alone.
    manifest = json.loads((uniqbench.folder / "run/run.json").read_text())
    assert manifest["peers"] == {"torch": metadata.version("torch")}


def test_peak_memory_loses_no_huge_page_to_its_own_reading():
    # The heap gets a free stretch that takes huge pages, and its start moves between readings.
    code = """
import ctypes, numpy as np, heap
TRIM_THRESHOLD, MMAP_THRESHOLD = -1, -3
ctypes.CDLL(None).mallopt(MMAP_THRESHOLD, 32 << 20)
ctypes.CDLL(None).mallopt(TRIM_THRESHOLD, 1 << 30)
stretch, fence = np.ones(30 << 20, "u1"), np.ones(20 << 20, "u1")
del stretch
kept = []
for _ in range(400):
    kept.append(bytearray(7000))
    print(heap.peak_host_bytes(lambda: np.ones(8_000_000, "u1")))
"""
    peaks = subprocess.check_output([sys.executable, "-c", code], cwd=REPOSITORY / "harness/peers")
    assert min(map(int, peaks.split())) > 7_900_000


@pytest.mark.parametrize("peer", ["numpy", "pandas", "torch", "arrow", "polars"])
def test_a_peers_memory_holds_its_outputs_or_is_left_out(uniqbench, monkeypatch, peer):
    find_peer(uniqbench, monkeypatch, peer)
    # The first workload leaves free memory in the worker, which could hide the second's.
    sweep = {"dtype": "int64", "size": [1e5, 1e4], "duplicate_ratio": 0}
    _, cells = uniqbench.sweep(sweep, backends=peer)
    for cell in cells:
        outputs = 3 * 8 * cell["workload"]["size"]
        if peer == "polars":
            assert (cell["status"], cell["peak_bytes"]) == ("ok", None)
        else:
            assert outputs < cell["peak_bytes"] < 12 * outputs


def test_memory_below_that_of_the_outputs_is_left_out(uniqbench):
    (uniqbench.folder / "own.py").write_text(
        "import numpy as np\n"
        "kept = np.ones(10**5, 'i8')\n"
        "def pooled(keys, request):\n"
        "    kept[:] = keys\n"
        "    kept.sort()\n"
        "    return {'values': kept}\n"
    )
    config = uniqbench.config({"dtype": "int64", "size": 1e5, "duplicate_ratio": 0, "outputs": []})
    uniqbench("run", config, "--python-backend=own.py:pooled", "--backend=pooled", "--out=run")
    assert [(c["status"], c["peak_bytes"]) for c in uniqbench.cells()] == [("ok", None)]
    refused = uniqbench("recommend", "run", "--max-memory", "1GiB", code=2)
    assert "its memory cannot be measured" in refused.stdout


def test_a_function_may_import_modules_with_the_names_of_the_workers(uniqbench):
    for name in ("heap", "libraries", "task"):
        (uniqbench.folder / f"{name}.py").write_text("from numpy import unique\n")
    (uniqbench.folder / "own.py").write_text(
        "import heap, libraries, task\n"
        "def thrice(keys, request):\n"
        "    return {'values': heap.unique(libraries.unique(task.unique(keys)))}\n"
    )
    config = uniqbench.config({"outputs": []})
    uniqbench("run", config, "--python-backend=own.py:thrice", "--backend=thrice", "--out=run")
    assert uniqbench.cells()[0]["status"] == "ok"


def test_without_the_package_a_stream_allocates_as_python_does(uniqbench):
    uniqbench.config()
    words = ["recommend", "--input=keys.npy", "--batch-size=50", "--backend=auto", "--json"]
    result = json.loads(uniqbench(*words).stdout)
    (decision,) = result["decisions"]
    assert (decision["request"]["allocation"], decision["framework"]["backend"]) == (
        "included",
        "numpy",
    )
    assert "Python's call cost is left out" in result["answer"][-1]

    reused = json.loads(uniqbench(*words, "--allocation=reused").stdout)
    assert reused["decisions"][0]["framework"] is None
    assert "No gain over your framework is given" in reused["answer"][-1]


def test_torch_declines_what_it_has_no_option_for(uniqbench):
    np.save(uniqbench.folder / "nans.npy", [np.nan, 1, np.nan])
    _, cells = uniqbench.sweep(
        {"order": "first"},
        {"outputs": ["first_index"]},
        {"index_type": "int32"},
        {"allocation": "reused"},
        {"input": "nans.npy", "nan": ["merge", "bitwise"]},
        {},
        backends="torch",
    )
    assert [cell["status"] for cell in cells] == ["unsupported"] * 6 + ["ok"]
    assert cells[4]["reason"] == "it cannot merge NaNs"


def test_torch_declines_a_dtype_that_only_its_small_sort_takes(uniqbench, monkeypatch):
    # As PyTorch 2.16 treats uint16, uint32 and uint64, which Debian's does not have.
    (uniqbench.folder / "sitecustomize.py").write_text(
        "import torch\n"
        "def unique(keys, real=torch.unique, **options):\n"
        "    if keys.numel() >= 2**15:\n"
        "        raise NotImplementedError('the parallel sort is not implemented')\n"
        "    return real(keys, **options)\n"
        "torch.unique = unique\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(uniqbench.folder))
    sweep = {"dtype": "int16", "size": [2**15 - 1, 2**15], "distinct": 10}
    _, cells = uniqbench.sweep(sweep, backends="torch")
    assert [cell["status"] for cell in cells] == ["ok", "unsupported"]


@pytest.mark.parametrize(
    ("peer", "takes"),
    [
        # A letter for each of sorted, first and any order: values, also inverse and counts, all.
        ("numpy", "a-a"),
        ("numpy_sort", "v-v"),
        ("pandas", "iii"),
        ("arrow", "iii"),
        ("arraykit", "iii"),
        ("fastremap", "a-a"),
        ("polars", "aaa"),
        ("tensorflow", "-ii"),
    ],
)
def test_a_peer_is_right_in_what_it_takes_and_declines_the_rest(
    uniqbench, monkeypatch, peer, takes
):
    find_peer(uniqbench, monkeypatch, peer)
    outputs = [[], ["counts"], ["inverse"], ["inverse", "counts"], ["inverse", "first_index"]]
    sweep = {"order": ["sorted", "first", "any"], "outputs": outputs, "threads": [1, 2]}
    _, cells = uniqbench.sweep(sweep, backends=peer, workers="kept")
    taken = {"-": 0, "v": 1, "i": 4, "a": 5}
    expected = [i < taken[letter] for letter in takes for i in range(5) for _threads in range(2)]
    assert [cell["status"] for cell in cells] == ["ok" if e else "unsupported" for e in expected]
    assert json.loads((uniqbench.folder / "run/run.json").read_text())["peers"][peer]


@pytest.mark.parametrize("peer", ["polars_rank", "arrow"])
def test_a_peer_that_numpy_helps_to_sort_is_right(uniqbench, monkeypatch, peer):
    find_peer(uniqbench, monkeypatch, peer)
    # A smaller input would be slower here, because the harness would time many copies of it.
    sweep = {"dtype": ["int8", "float32"], "size": 5e4, "distinct": [1, 200]}
    _, cells = uniqbench.sweep(sweep | {"index_type": ["int32", "int64"]}, backends=peer)
    assert [cell["status"] for cell in cells] == ["ok"] * 8


def test_a_peer_takes_another_nan_rule_only_where_the_keys_cannot_tell(uniqbench):
    for name, keys in {"plain": [2.0, 0, 2], "zeros": [0.0, -0.0], "nans": [np.nan] * 2}.items():
        np.save(uniqbench.folder / f"{name}.npy", keys)
    sweep = {"input": ["plain.npy", "zeros.npy", "nans.npy"], "nan": ["distinct", "bitwise"]}
    _, cells = uniqbench.sweep(sweep | {"order": "first"}, backends="pandas")
    assert [cell["status"] for cell in cells] == ["ok"] * 3 + ["unsupported"] * 3


def test_verify_takes_peers(uniqbench):
    """PyTorch has no first index, which four of each input's five cases ask for."""
    cases = ["--case", "sorted-example", "--case", "size-513"]
    assert uniqbench("verify", "--backend", "torch", *cases).stdout.endswith(" passed 15 cases\n")


def test_a_gpu_peer_never_runs_on_the_cpu(planted, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    _, (cell,) = planted.sweep(backends="torch_cuda")
    assert (cell["status"], cell["reason"]) == ("unavailable", "this PyTorch cannot use a GPU")


def test_a_gpu_peer_runs_with_the_keys_on_either_side(planted):
    request = {"residency": ["host", "device"], "outputs": ["inverse", "counts", "first_index"]}
    _, cells = planted.sweep(request, backends="cupy")
    assert [(cell["status"], cell["device_peak_bytes"]) for cell in cells] == [("ok", 4096)] * 2


@pytest.mark.parametrize(
    ("fault", "status", "reason"),
    [
        ("drop", "wrong", "inverse: expected 1600 bytes, got 1592"),
        ("change", "wrong", "the input was changed"),
        ("memory", "out_of_memory", "the pool is full"),
        ("exit", "crashed", "exited with code 7"),
    ],
)
def test_a_peer_that_fails_costs_only_its_cells(planted, monkeypatch, fault, status, reason):
    monkeypatch.setenv("CUPY_FAULT", fault)
    _, cells = planted.sweep({"threads": [1, 2]}, backends=["flat_hash", "cupy"], code=1)
    assert [cell["status"] for cell in cells] == ["ok", status] * 2
    assert reason in cells[1]["reason"]
    assert cells[1]["repeat"].startswith("UNIQBENCH_PYTHON=")


@pytest.mark.parametrize("python", PYTHONS[:2])
def test_pandas_takes_strings_as_objects_and_as_arrow(uniqbench, monkeypatch, python):
    monkeypatch.setenv("UNIQBENCH_PYTHON", str(python))
    outputs = [[], ["counts"], ["inverse", "counts"]]
    sweep = {"dtype": "string", "size": 5e4, "distinct": 99, "outputs": outputs}
    _, cells = uniqbench.sweep(sweep | {"order": ["sorted", "first"]}, backends="pandas")
    assert [cell["status"] for cell in cells] == ["ok"] * 6


def test_torch_takes_rows_unless_they_have_nans(uniqbench):
    np.save(uniqbench.folder / "rows.npy", np.arange(60).reshape(5, 6, 2) % 4)
    np.save(uniqbench.folder / "nans.npy", [[np.nan, 1], [np.nan, 1]])
    _, cells = uniqbench.sweep(
        {"input": "rows.npy", "axis": [0, 1], "order": ["sorted", "consecutive"]},
        {"input": "nans.npy", "axis": 0, "nan": "distinct"},
        backends="torch",
    )
    assert [cell["status"] for cell in cells] == ["ok"] * 4 + ["unsupported"]


def test_arrow_takes_strings(uniqbench, monkeypatch):
    find_peer(uniqbench, monkeypatch, "arrow")
    cases = [f"--case={name}" for name in ("strings-example", "empty-strings", "string-lengths")]
    assert " passed " in uniqbench("verify", "--backend", "arrow", *cases).stdout
