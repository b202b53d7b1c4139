"""Containers and frequency governors. The program is shown made-up files in /proc and /sys."""

import json
import os
import subprocess

import pytest
from conftest import REPOSITORY, build_plugin, plain_build_only

HALF_A_CORE = {"sys/fs/cgroup/cpu.max": "50000 100000"}


def governor(name):
    file = "sys/devices/system/cpu/cpu{}/cpufreq/scaling_governor"
    return {file.format(cpu): name for cpu in os.sched_getaffinity(0)}


@pytest.fixture
def machine_with(tmp_path):
    """Gives the environment for a container that has the given files, and no other limit."""
    library, root = tmp_path / "made_up_files.so", tmp_path / "root"
    source = REPOSITORY / "harness/tests/doubles/made_up_files.c"
    subprocess.run(["cc", "-shared", "-fPIC", source, "-o", library, "-ldl"], check=True)
    plain = governor("") | {
        "proc/self/cgroup": "0::/",
        "proc/self/mountinfo": "35 24 0:30 / /sys/fs/cgroup rw - cgroup2 cgroup2 rw",
        "sys/fs/cgroup/cpu.max": "max 100000",
        "sys/fs/cgroup/memory.max": "max",
    }

    def environment(files):
        for name, text in (plain | files).items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text + "\n")
        return {
            "LD_PRELOAD": str(library),
            "MADE_UP_FILES": str(root),
            "ASAN_OPTIONS": "verify_asan_link_order=0",
        }

    return environment


def recorded_machine(uniqbench, env):
    done = uniqbench("run", uniqbench.config(backends="flat_hash"), "--out", "run", env=env)
    return json.loads((uniqbench.folder / "run/run.json").read_text())["machine"], done.stderr


def test_a_run_records_the_quota_and_the_governor(uniqbench, machine_with):
    env = machine_with(HALF_A_CORE | governor("performance"))
    machine, warnings = recorded_machine(uniqbench, env)
    assert machine["usable_cores"] == 1
    assert (machine["cpu_quota"], machine["governor"]) == (0.5, "performance")
    assert "governor" not in warnings


def test_a_machine_may_have_neither(uniqbench, machine_with):
    machine, warnings = recorded_machine(uniqbench, machine_with({}))
    assert machine["usable_cores"] == len(os.sched_getaffinity(0))
    assert (machine["cpu_quota"], machine["governor"]) == (None, None)
    assert "governor" not in warnings


@pytest.mark.parametrize(
    "command",
    ["run", pytest.param("ab", marks=plain_build_only("test_ab.py sanitizes ab")), "recommend"],
)
def test_each_command_that_measures_warns_of_the_governor(uniqbench, machine_with, command):
    config = uniqbench.config(backends="flat_hash")
    words = {
        "run": [config, "--out", "run"],
        "ab": [config, "--baseline", uniqbench.path, "--candidate", uniqbench.path],
        "recommend": ["--input", "keys.npy", "--backend", "flat_hash"],
    }
    done = uniqbench(command, *words[command], env=machine_with(governor("powersave")))
    assert done.stderr.count("governor is 'powersave'") == 1


def test_a_plugin_is_given_the_threads_of_the_quota(uniqbench, machine_with):
    declines = "static const char* declines(const uniq_request* request) {"
    plugin = build_plugin(
        uniqbench.folder, {declines: declines + 'if (request->threads != 1) return "many threads";'}
    )
    config = uniqbench.config({"threads": ["all", 2], "order": "first"}, backends="example_hash")
    uniqbench("run", config, "--plugin", plugin, "--out", "run", env=machine_with(HALF_A_CORE))
    statuses = {cell["request"]["threads"]: cell["status"] for cell in uniqbench.cells()}
    assert statuses == {"all": "ok", 2: "unsupported"}


def test_the_available_memory_allows_for_what_the_group_uses(uniqbench, machine_with):
    files = {
        "sys/fs/cgroup/memory.max": str(900 << 20),
        "sys/fs/cgroup/memory.current": str(700 << 20),
        "sys/fs/cgroup/memory.stat": f"inactive_file {100 << 20}",
    }
    done = uniqbench("run", uniqbench.config(), "--dry-run", env=machine_with(files))
    assert "300 MiB is available" in done.stdout
