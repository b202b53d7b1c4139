"""The CUDA backends and the harness's device path on the host emulator. None is a GPU result."""

import json

import pytest


@pytest.fixture
def emulated(planted, backends):
    """The names of the library's CUDA backends that can run on the emulator."""
    library = {b["name"] for b in backends if b["device"] == "cuda" and b["origin"] != "peer"}
    listed = json.loads(planted("list", "--json").stdout)
    names = [b["name"] for b in listed if b["name"] in library and b["available"]]
    assert {"cub_sort_rle", "gpu_hash", "gpu_direct", "gpu_auto"} <= set(names)
    return names


@pytest.mark.parametrize(
    "case", ["nans", "dirty-buffers", "edge-values", "empty", "first-index-race", "size-2305"]
)
def test_the_cuda_backends_and_the_captured_call_pass_verify(planted, emulated, case):
    flags = [f"--backend={name}" for name in [*emulated, "unique_async"]]
    lines = planted("verify", "--require-gpu", *flags, "--case", case).stdout.splitlines()
    assert len(lines) == len(flags)
    assert all(" passed " in line and line.endswith("on the host emulator") for line in lines)


@pytest.mark.parametrize("case", ["rows-example", "empty-dimensions", "consecutive-example"])
def test_rows_and_runs_pass_verify_too(planted, emulated, case):
    flags = [f"--backend={name}" for name in [*emulated, "unique_async"]]
    *ours, captured = planted("verify", *flags, "--case", case).stdout.splitlines()
    assert all(" passed " in line and line.endswith("on the host emulator") for line in ours)
    assert (" passed " in captured) == (case != "rows-example")


@pytest.mark.parametrize("workers", ["fresh", "kept"])
def test_every_backend_runs_with_the_keys_on_either_side(planted, emulated, workers):
    _, cells = planted.sweep(
        {"residency": ["host", "device"], "allocation": ["included", "reused"]},
        backends=["flat_hash", *emulated],
        workers=workers,
    )
    assert len(cells) == 4 * (1 + len(emulated))
    assert {(cell["status"], len(cell["samples_ns"])) for cell in cells} == {("ok", 5)}
    assert all(cell["floor_ns"] > 0 for cell in cells)


def test_device_memory_bandwidth_and_route_are_recorded(planted):
    done, cells = planted.sweep(
        {"residency": ["host", "device"]}, backends=["flat_hash", "gpu_direct"]
    )
    cpu, moved, cpu_on_device_keys, gpu = cells
    keys, outputs = 200 * 8, 200 * 8 + 13 * 16
    assert "device_peak_bytes" not in cpu
    assert cpu_on_device_keys["device_peak_bytes"] == outputs
    assert gpu["device_peak_bytes"] == gpu["scratch_bytes"] + outputs
    assert moved["device_peak_bytes"] == gpu["device_peak_bytes"] + keys
    assert gpu["route"] == "direct"

    card = json.loads((planted.folder / "run/run.json").read_text())["machine"]["gpu"]
    assert card["bytes_per_second"] == 16e9
    assert [cell for cell in cells if "bandwidth_share" in cell] == [gpu]
    assert gpu["bandwidth_share"] == pytest.approx((keys + outputs) / gpu["median_ns"] / 16)
    assert "the host emulator" in done.stdout
    assert "share of the card's bandwidth" in " ".join(done.stdout.split())


@pytest.mark.parametrize("workers", ["fresh", "kept"])
def test_device_errors_cost_only_their_cell(planted, workers):
    _, cells = planted.sweep(
        {"order": ["first", "sorted"], "residency": "device"},
        backends=["gpu_auto", "device_hog", "device_fault"],
        workers=workers,
        code=1,
    )
    statuses = ["ok", "out_of_memory", "crashed", "ok", "out_of_memory", "ok"]
    assert [cell["status"] for cell in cells] == statuses
    assert "of device memory" in cells[1]["reason"]
    assert "illegal memory access" in cells[2]["reason"]


def test_a_kept_worker_is_checked_after_its_last_round(planted):
    _, (cell,) = planted.sweep(backends="wrong_once_warm", workers="kept", code=1)
    assert cell["reason"].endswith("in the buffers of a timed call")
