"""The Python worker, with the real libraries on the CPU and a stand-in for CuPy.

Debian has NumPy, pandas and PyTorch. The others are tested if scripts/peers has installed them.
"""

import json
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import numpy as np
import pytest
from conftest import REPOSITORY

PEERS_PYTHON = REPOSITORY / "build-peers/bin/python"


@pytest.fixture(autouse=True)
def python(monkeypatch):
    monkeypatch.setenv("UNIQBENCH_PYTHON", sys.executable)
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent / "doubles"))


def listed(program, **env):
    return {entry["name"]: entry for entry in json.loads(program("list", "--json", env=env).stdout)}


def find_peer(uniqbench, monkeypatch, peer):
    if not listed(uniqbench)[peer]["available"] and PEERS_PYTHON.exists():
        monkeypatch.setenv("UNIQBENCH_PYTHON", str(PEERS_PYTHON))
    if not listed(uniqbench)[peer]["available"]:
        assert peer in ("arrow", "polars", "polars_rank", "tensorflow")
        pytest.skip("run scripts/peers")


def test_peers_are_unavailable_without_a_python_that_runs(planted):
    assert all(listed(planted)[name]["available"] for name in ("torch", "torch_cuda", "cupy"))
    assert "set UNIQBENCH_PYTHON" in listed(planted, UNIQBENCH_PYTHON="")["torch"]["reason"]
    assert "cannot be started" in listed(planted, UNIQBENCH_PYTHON="no such")["torch"]["reason"]


def test_torch_is_checked_timed_and_recorded(uniqbench):
    _, cells = uniqbench.sweep(
        {"outputs": [[], ["counts"], ["inverse", "counts"]], "order": ["sorted", "any"]},
        {"dtype": ["bool", "int8", "float32"], "size": 3e5, "distinct": 2, "huge_pages": False},
        {"dtype": "int64", "size": 2e6, "distinct": 99, "threads": 1},
        backends="torch",
    )
    assert [(cell["status"], len(cell["samples_ns"])) for cell in cells] == [("ok", 5)] * 10
    # The inverse has 16 MB, and up to a huge page of it may be memory that malloc had kept.
    assert cells[-1]["peak_bytes"] > 13_500_000
    manifest = json.loads((uniqbench.folder / "run/run.json").read_text())
    assert manifest["peers"] == {"torch": metadata.version("torch")}


def test_peak_memory_loses_no_huge_page_to_its_own_reading():
    # The heap gets a free stretch that takes huge pages, and its start moves between readings.
    code = """
import ctypes, numpy as np, worker
TRIM_THRESHOLD, MMAP_THRESHOLD = -1, -3
ctypes.CDLL(None).mallopt(MMAP_THRESHOLD, 32 << 20)
ctypes.CDLL(None).mallopt(TRIM_THRESHOLD, 1 << 30)
stretch, fence = np.ones(30 << 20, "u1"), np.ones(20 << 20, "u1")
del stretch
kept = []
for _ in range(400):
    kept.append(bytearray(7000))
    print(worker.peak_host_bytes(lambda: np.ones(8_000_000, "u1")))
"""
    peaks = subprocess.check_output([sys.executable, "-c", code], cwd=REPOSITORY / "harness/peers")
    assert min(map(int, peaks.split())) > 7_900_000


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
    sweep = {"dtype": ["int8", "float32"], "size": 500, "distinct": [1, 200]}
    _, cells = uniqbench.sweep(sweep | {"index_type": ["int32", "int64"]}, backends=peer)
    assert [cell["status"] for cell in cells] == ["ok"] * 8


def test_a_peer_takes_another_nan_rule_only_where_the_keys_cannot_tell(uniqbench):
    for name, keys in {"plain": [2.0, 0, 2], "zeros": [0.0, -0.0], "nans": [np.nan] * 2}.items():
        np.save(uniqbench.folder / f"{name}.npy", keys)
    sweep = {"input": ["plain.npy", "zeros.npy", "nans.npy"], "nan": ["distinct", "bitwise"]}
    _, cells = uniqbench.sweep(sweep | {"order": "first"}, backends="pandas")
    assert [cell["status"] for cell in cells] == ["ok"] * 3 + ["unsupported"] * 3


def test_verify_takes_peers(uniqbench):
    cases = ["--case", "empty", "--case", "sorted-example", "--case", "size-513"]
    assert " passed " in uniqbench("verify", "--backend", "torch", *cases).stdout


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


def test_arrow_takes_strings(uniqbench, monkeypatch):
    find_peer(uniqbench, monkeypatch, "arrow")
    cases = [f"--case={name}" for name in ("strings-example", "empty-strings", "string-lengths")]
    assert " passed " in uniqbench("verify", "--backend", "arrow", *cases).stdout
