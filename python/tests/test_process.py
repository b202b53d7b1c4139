"""Threads, CPU quotas, forks and the end of the interpreter."""

import os
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from conftest import REPOSITORY, run_python

import uniqbench

CPU_BACKENDS = ["auto", "flat_hash", "partitioned_hash", "direct", "tbb_concurrent_hash"]


def write_policy(folder):
    file = folder / "rule.policy"
    file.write_text("uniq-policy 1\nmeasured threads=1..\nuse flat_hash threads=1\n")
    return str(file)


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


@pytest.mark.parametrize("in_parent", ["import uniqbench", "pass"])
def test_a_child_works_while_another_library_holds_tbbs_locks(monkeypatch, tmp_path, in_parent):
    monkeypatch.setenv("LD_PRELOAD", os.environ["TBB_NEIGHBOUR"])
    policy = write_policy(tmp_path)
    printed = run_python(f"""
        import ctypes, os, signal, warnings, numpy as np
        warnings.simplefilter("ignore", DeprecationWarning)
        x = np.arange(500_000) % 1000 * 1_000_003
        {in_parent}
        stop_a_thread = ctypes.CDLL(os.environ["LD_PRELOAD"]).stop_a_thread_inside_tbb
        stop_a_thread.restype = ctypes.c_bool
        assert stop_a_thread()
        for generation in ["child", "grandchild"]:
            if os.fork() != 0:
                os._exit(os.wait()[1] != 0)
            signal.alarm(60)
            import uniqbench
            for backend in {CPU_BACKENDS} + [uniqbench.Policy({policy!r})]:
                assert uniqbench.unique(x, backend=backend).groups == 1000
            try:
                assert uniqbench.unique(x, backend="thrust_tbb").groups == 1000
            except RuntimeError as error:  # A build without the CUDA toolkit lacks it.
                assert "unavailable" in str(error)
            print(generation, flush=True)
    """)
    assert printed.split() == ["child", "grandchild"]


def test_a_forked_child_has_as_many_threads_as_its_parent():
    printed = run_python("""
        import os, warnings, numpy as np, uniqbench
        warnings.simplefilter("ignore", DeprecationWarning)
        def starts_threads():
            before = len(os.listdir("/proc/self/task"))
            uniqbench.unique(np.arange(500_000) * 1_000_003)
            return len(os.listdir("/proc/self/task")) > before
        print(starts_threads(), flush=True)
        if os.fork() == 0:
            print(starts_threads())
        else:
            os.wait()
    """)
    in_parent, in_child = printed.split()
    assert in_child == in_parent


def test_all_threads_are_those_of_the_cpu_quota(monkeypatch, tmp_path):
    files = {
        "proc/self/cgroup": "0::/",
        "proc/self/mountinfo": "35 24 0:30 / /sys/fs/cgroup rw - cgroup2 cgroup2 rw",
        "sys/fs/cgroup/cpu.max": "50000 100000",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    source, library = REPOSITORY / "harness/tests/doubles/made_up_files.c", tmp_path / "files.so"
    subprocess.run(["cc", "-shared", "-fPIC", source, "-o", library, "-ldl"], check=True)
    monkeypatch.setenv("LD_PRELOAD", str(library))
    monkeypatch.setenv("MADE_UP_FILES", str(tmp_path))
    printed = run_python(f"""
        import os, numpy as np, uniqbench
        x = np.arange(500_000) * 1_000_003
        policy = uniqbench.Policy({write_policy(tmp_path)!r})
        for threads in [None, 2]:
            before = len(os.listdir("/proc/self/task"))
            uniqbench.unique(x, threads=threads)
            print(len(os.listdir("/proc/self/task")) > before, policy.choose(x, threads=threads))
    """)
    has_cores = len(os.sched_getaffinity(0)) > 1
    assert printed.splitlines() == ["False flat_hash", f"{has_cores} auto"]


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
