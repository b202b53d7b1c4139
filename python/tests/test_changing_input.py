"""Another thread writes to the input. The answer may be anything, but the process must survive."""

import pytest
from conftest import run_python

CASES = {
    "a narrow range": ("np.arange(n) * 7 % 20_000 * 2", "np.arange(n) << 20"),
    "ordered keys": ("np.arange(n) // 10_000", "np.arange(n)"),
    "NaNs": ("np.where(np.arange(n) % 999, np.arange(n) % 7, np.nan)", "np.full(n, np.nan)"),
    "text": ("np.char.zfill(np.arange(n // 20).astype('S'), 80)", "original[::-1].copy()"),
}


@pytest.mark.parametrize("case", CASES)
def test_the_drop_in_survives_a_thread_that_writes_to_its_input(case):
    original, changed = CASES[case]
    printed = run_python(f"""
        import threading, numpy as np, uniqbench.numpy
        n = 400_000
        original = {original}
        changed = {changed}
        x, done = original.copy(), threading.Event()

        def write():
            while not done.is_set():
                np.copyto(x, changed)
                np.copyto(x, original)
                done.wait(0.001)

        writer = threading.Thread(target=write)
        writer.start()
        try:
            for _ in range(50):
                try:
                    uniqbench.numpy.unique_all(x)
                except RuntimeError as error:
                    assert str(error) == "the input changed during the call"
        finally:
            done.set()
            writer.join()
        print(np.array_equal(uniqbench.numpy.unique_all(x).counts, np.unique_all(x).counts))
    """)
    assert printed == "True\n"
