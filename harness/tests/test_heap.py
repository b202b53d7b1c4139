"""Every kind of backend meets the same state of the allocator. Page faults show it, not a clock."""

import json
import resource
import sys
from pathlib import Path

import numpy as np
import pytest
from conftest import build_plugin, plain_build_only

pytestmark = plain_build_only("the sanitizers replace malloc")

START = "const uniq_request* request = call->request;"
BLOCK = 100_000
BLOCKS = 10
PAGES = BLOCK * BLOCKS // resource.getpagesize()

# Each of these fills some blocks, frees them, and logs the page faults that this took.
PLUGIN_PROBE = f"""
  struct rusage before, after;
  char* volatile blocks[{BLOCKS}];
  getrusage(RUSAGE_SELF, &before);
  for (int i = 0; i < {BLOCKS}; ++i) memset(blocks[i] = malloc({BLOCK}), 1, {BLOCK});
  for (int i = 0; i < {BLOCKS}; ++i) free(blocks[i]);
  getrusage(RUSAGE_SELF, &after);
  int log = open("faults", O_WRONLY | O_APPEND | O_CREAT, 0600);
  dprintf(log, "%ld\\n", after.ru_minflt - before.ru_minflt);
  close(log);
"""
HEADERS = "".join(
    f"#include <{name}.h>\n"
    for name in ("fcntl", "stdio", "stdlib", "string", "sys/resource", "unistd")
)
FUNCTION = f"""
import resource
import numpy as np

def probe(keys, request):
    before = resource.getrusage(resource.RUSAGE_SELF).ru_minflt
    blocks = [np.ones({BLOCK}, "u1") for _ in range({BLOCKS})]
    del blocks
    with open("faults", "a") as log:
        print(resource.getrusage(resource.RUSAGE_SELF).ru_minflt - before, file=log)
    return {{"values": np.unique(keys)}}
"""


def probe_flags(uniqbench, kind):
    if kind == "function":
        (uniqbench.folder / "own.py").write_text(FUNCTION)
        return ["--python-backend", "own.py:probe", "--backend", "probe"]
    changes = {START: PLUGIN_PROBE + START, "#include <stddef.h>": HEADERS}
    return ["--plugin", build_plugin(uniqbench.folder, changes), "--backend", "example_hash"]


@pytest.mark.parametrize("kind", ["plugin", "function"])
@pytest.mark.parametrize("heap", [None, "cold"])
def test_timed_calls_fault_pages_in_only_on_a_cold_heap(uniqbench, kind, heap):
    top = {"round_seconds": 0.1} | ({"heap": heap} if heap else {})
    config = uniqbench.config({"order": "any", "outputs": []}, **top)
    # The user's own settings must not put one backend in another state.
    env = {"UNIQBENCH_PYTHON": sys.executable, "GLIBC_TUNABLES": "glibc.malloc.trim_threshold=0"}
    uniqbench("run", config, "--out", "run", *probe_flags(uniqbench, kind), env=env)
    usual = np.median(np.loadtxt(uniqbench.folder / "faults"))
    assert usual > 0.8 * PAGES if heap else usual == 0
    manifest = json.loads((uniqbench.folder / "run/run.json").read_text())
    assert manifest["config"]["heap"] == (heap or "warm")


def test_a_build_that_has_no_cold_heap_is_not_compared_on_one(uniqbench):
    script = json.dumps({"log": "log", "load": {"heap": "warm"}})
    worker = Path(__file__).parent / "doubles/scripted_worker.py"
    old = uniqbench.folder / "old"
    old.write_text(
        f"#!/bin/sh\nexec {sys.executable} {worker} '{script}' {uniqbench.path} \"$@\"\n"
    )
    old.chmod(0o755)
    config = uniqbench.config(backends="auto", heap="cold")
    done = uniqbench("ab", config, "--baseline", old, "--candidate", uniqbench.path, code=2)
    assert "cannot time calls on a cold heap" in " ".join(done.stdout.split())
