"""The CUDA backends and the harness's device path on the host emulator. None is a GPU result."""

import pytest


@pytest.mark.parametrize(
    "case", ["nans", "dirty-buffers", "edge-values", "empty", "first-index-race", "size-2305"]
)
def test_the_cuda_backends_pass_verify(planted, case):
    text = planted("verify", "--backend", "cub_*", "--backend", "gpu_*", "--case", case).stdout
    assert all(line.endswith("on the host emulator") for line in text.splitlines())
    assert text.count(" passed ") >= 2


def test_every_backend_runs_with_the_keys_on_either_side(planted):
    _, cells = planted.sweep(
        {"residency": ["host", "device"], "allocation": ["included", "reused"]},
        backends=["flat_hash", "cub_sort_rle", "gpu_hash"],
    )
    assert [cell["status"] for cell in cells] == ["ok"] * 12
    assert all(cell["floor_ns"] > 0 and cell["scratch_bytes"] > 0 for cell in cells)
