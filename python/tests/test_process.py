"""Threads, forks and the end of the interpreter."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from conftest import run_python

import uniqbench


def test_threads_may_call_at_once():
    def groups(k):
        return uniqbench.unique(np.arange(200_000) % k * 1_000_003).groups

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(groups, range(1000, 41_000, 1000))) == list(range(1000, 41_000, 1000))


def test_the_gil_is_released_and_a_workspace_refuses_a_second_thread():
    """This thread can only find the workspace in use if it runs during the other's call."""
    x, workspace = np.random.default_rng(1).random(10**6), uniqbench.Workspace()
    seen, refusal = threading.Event(), None

    def keep_calling():
        for _ in range(1000):
            if not seen.is_set():
                uniqbench.unique(x, threads=1, workspace=workspace)

    caller = threading.Thread(target=keep_calling)
    caller.start()
    while caller.is_alive() and not seen.is_set():
        try:
            _ = workspace.bytes
        except RuntimeError as error:
            refusal = str(error)
            seen.set()
    caller.join()
    assert refusal == "the workspace is in use by another thread"


def test_a_child_that_is_forked_after_a_parallel_call_works_and_exits():
    printed = run_python("""
        import os, sys, warnings, numpy as np, uniqbench
        warnings.simplefilter("ignore", DeprecationWarning)
        x = np.arange(500_000) % 1000 * 1_000_003
        for backend in ["auto", "partitioned_hash", "tbb_concurrent_hash"] * 3:
            uniqbench.unique(x)
            if os.fork() == 0:
                sys.exit(uniqbench.unique(x, backend=backend).groups != 1000)
            print(os.wait()[1], flush=True)
    """)
    assert printed.split() == ["0"] * 9


def test_the_interpreter_may_end_while_daemon_threads_are_in_calls():
    printed = run_python("""
        import threading, numpy as np, uniqbench
        started = threading.Semaphore(0)
        def work(size):
            x = np.arange(size) * 1_000_003 % 77_777_777
            while True:
                uniqbench.unique(x)
                started.release()
        for size in (100, 500_000):
            threading.Thread(target=work, args=(size,), daemon=True).start()
            started.acquire()
        print("done")
    """)
    assert printed == "done\n"
