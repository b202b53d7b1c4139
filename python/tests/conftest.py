"""CTest puts the built package on PYTHONPATH. HYPOTHESIS_EXAMPLES asks for a longer search."""

import os
import subprocess
import sys
import textwrap
import warnings
from pathlib import Path

import numpy as np
from hypothesis import HealthCheck, settings

REPOSITORY = Path(__file__).resolve().parents[2]
RELEASED = REPOSITORY / "harness/tests/released"

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("HYPOTHESIS_EXAMPLES", "400")),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def import_torch():
    """Debian's PyTorch is built for NumPy 1 and says so. DLPack works all the same."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        import torch

        torch.zeros(1)
    return torch


def assert_same(ours, theirs):
    """In type, dtype, shape and value. NaN equals NaN, and the sign of zero does not count."""
    assert type(ours) is type(theirs)
    if isinstance(theirs, tuple):
        for pair in zip(ours, theirs, strict=True):
            assert_same(*pair)
    else:
        assert ours.dtype.char == theirs.dtype.char
        np.testing.assert_array_equal(ours, theirs, strict=True)


def run_python(code):
    """In a process of its own, which must end well and in silence. Returns what it printed."""
    command = [sys.executable, "-c", textwrap.dedent(code)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout
