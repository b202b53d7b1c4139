"""Plugins and Python functions, built outside the tree as their authors would."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from conftest import REPOSITORY, build_plugin, plain_build_only

FIRST = {"order": "first"}
QUICK = ["--backend", "example_*", "--random-cases", "40"]
START = "const uniq_request* request = call->request;"


def test_the_c_example_is_listed_verified_and_joins_every_sweep(uniqbench):
    flags = ["--plugin", build_plugin(uniqbench.folder)]
    listed = json.loads(uniqbench("list", "--json", *flags).stdout)[-1]
    assert (listed["name"], listed["device"], listed["available"]) == ("example_hash", "cpu", True)
    assert "example_hash         passed" in uniqbench("verify", *flags, *QUICK).stdout

    sweeps = FIRST | {"padded": [False, True], "backends": "auto"}, {"order": "sorted"}
    uniqbench("run", uniqbench.config(*sweeps, backends="auto"), "--out", "run", *flags)
    plain, padded, declined = (c for c in uniqbench.cells() if c["backend"] == "example_hash")
    assert (plain["status"], padded["status"]) == ("ok", "ok")
    assert plain["scratch_bytes"] >= 4 * (512 + 2 * 200)
    assert (declined["status"], declined["reason"]) == ("unsupported", "it does not sort")

    build_plugin(uniqbench.folder, {"in C": "changed"})
    refusal = uniqbench.refusal("run", "config.json", "--out", "run", "--resume", *flags)
    assert "example_hash" in refusal


@pytest.mark.parametrize(
    ("change", "status", "reason"),
    [
        ({"counts[found] = 0": "counts[found] = 1"}, "wrong", "counts[0]"),
        ({START: "__builtin_trap();" + START}, "crashed", "signal"),
        ({"*groups = found;": 'return "gave up";'}, "crashed", "it failed: gave up"),
        ({"UNIQ_VALUES, found": "UNIQ_VALUES, size + 1"}, "wrong", "201 elements, with 200 keys"),
        ({"UNIQ_VALUES, found": "UNIQ_INVERSE, found"}, "wrong", "twice"),
        ({"UNIQ_VALUES, found": "UNIQ_FIRST_INDEX, found"}, "wrong", "not wanted"),
        ({"UNIQ_VALUES, found": "9, found"}, "wrong", "output 9"),
    ],
)
def test_a_faulty_plugin_fails_alone_with_a_command_that_repeats_it(
    uniqbench, change, status, reason
):
    library = build_plugin(uniqbench.folder, change, name="my plugin.so")
    config = uniqbench.config(FIRST, backends="auto")
    uniqbench("run", config, "--out", "run", "--plugin", library, code=1)
    ours, theirs = uniqbench.cells()
    assert (ours["status"], theirs["status"]) == ("ok", status)
    assert reason in theirs["reason"]
    assert reason in uniqbench(*shlex.split(theirs["repeat"])[1:], code=1).stdout


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"= UNIQ_PLUGIN_VERSION": "= 7"}, "version 7 of the plugin interface"),
        ({"uniq_get_plugin": "other"}, "lacks the symbol uniq_get_plugin"),
        ({START: "void gone(void); gone();" + START}, "undefined symbol: gone"),
        ({"return &plugin": "return NULL"}, "returned null"),
        ({"return &plugin": "__builtin_trap()"}, "died of signal"),
        ({".run = run": ".run = NULL"}, "its run is null"),
        ({"= UNIQ_MEMORY_HOST": "= 5"}, "its memory is neither"),
        ({'"example_hash"': '"auto"'}, "already named 'auto'"),
        ({'"example_hash"': '"<b>/"'}, "letters, digits and underscores"),
    ],
)
def test_a_library_that_is_no_fit_plugin_is_refused_with_the_cause(uniqbench, change, cause):
    refusal = uniqbench.refusal("list", "--plugin", build_plugin(uniqbench.folder, change))
    assert "--plugin: 'plugin.so'" in refusal
    assert cause in refusal


def taking_only(condition, changes=None):
    """Changes the example to decline all but the requests `r` that meet a condition in C."""
    first = "if (request->dtype != UNIQ_INT64)"
    narrow = f'const uniq_request* r = request; if (!({condition})) return "it is picky";'
    return {first: narrow + first} | (changes or {})


def repeated(uniqbench, text):
    words = shlex.split(re.search(r"repeat: (.*)", text)[1])
    return uniqbench(*words[words.index("verify") :], code=1).stdout


ONE_REQUEST = (
    "r->order == UNIQ_ORDER_FIRST && r->nan == UNIQ_NAN_BITWISE && r->index_bytes == 4"
    " && !r->inverse && r->counts && !r->first_index"
)
ALWAYS_WRONG = {"counts[found] = 0": "counts[found] = 1"}
# `verify` tries thousands of requests on a plugin before it knows which ones the plugin takes.
LONG_SEARCH = plain_build_only("a test with a shorter search sanitizes the same code")


@pytest.mark.parametrize(
    ("condition", "fault"),
    [
        ("r->threads == 1", ALWAYS_WRONG),
        pytest.param("r->threads == 3", ALWAYS_WRONG, marks=LONG_SEARCH),
        pytest.param("r->size >= 1000", ALWAYS_WRONG, marks=LONG_SEARCH),
        # Only a hard case of another dtype has this size.
        ("r->threads == 1", {"counts[found] = 0": "counts[found] = size == 65"}),
    ],
)
def test_verify_finds_the_one_request_that_a_wrong_plugin_takes(uniqbench, condition, fault):
    library = build_plugin(uniqbench.folder, taking_only(f"{ONE_REQUEST} && {condition}", fault))
    text = uniqbench("verify", "--plugin", library, *QUICK, code=1).stdout
    assert "FAILED: wrong" in text
    assert repeated(uniqbench, text) == text


def test_verify_passes_a_right_plugin_that_takes_one_request(uniqbench):
    library = build_plugin(uniqbench.folder, taking_only(f"{ONE_REQUEST} && r->threads == 1"))
    flags = ["--plugin", library, "--backend", "example_hash", "--backend", "auto"]
    text = uniqbench("verify", *flags, "--case", "size-513").stdout
    assert "example_hash         passed 2 cases" in text
    assert "takes no rows" in uniqbench("verify", *flags, "--case", "rows-example", code=2).stderr


@LONG_SEARCH
@pytest.mark.parametrize("condition", ["0", "r->size == 0"])
def test_verify_exits_2_with_the_reasons_of_a_plugin_that_takes_nothing(uniqbench, condition):
    library = build_plugin(uniqbench.folder, taking_only(condition))
    flags = ["--plugin", library, "--case", "empty", "--case", "first-example"]
    done = uniqbench("verify", *flags, code=2)
    assert "example_hash was not checked, since it declined every case" in done.stderr
    assert "it is picky" in done.stderr


def test_only_a_flag_loads_code(uniqbench):
    assert "No such file" in uniqbench.refusal("list", "--plugin", "absent.so")
    assert "does not load" in uniqbench.refusal("list", "--plugin", uniqbench.config())
    mark = (
        '#include <stdio.h>\n__attribute__((constructor)) void mark(void) { fopen("mark", "w"); }'
    )
    library = build_plugin(uniqbench.folder, {"#include <stddef.h>": mark})
    uniqbench("run", uniqbench.config(FIRST, backends="auto"), "--out", "run", "--plugin", library)
    (uniqbench.folder / "mark").unlink()
    uniqbench("recommend", "run")
    uniqbench("report", "run", "--out", "page.html")
    assert "matches no backend" in uniqbench.refusal("run", uniqbench.config(backends="example_*"))
    assert "$.plugin: unknown key" in uniqbench.refusal("run", uniqbench.config(plugin=library))
    assert not (uniqbench.folder / "mark").exists()


def test_ab_takes_two_plugins_for_one_backend(uniqbench):
    old = build_plugin(uniqbench.folder, name="old.so")
    changes = {"counts[found] = 0": "counts[found] = 1", '"example_hash"': '"renamed"'}
    new = build_plugin(uniqbench.folder, changes, name="new.so")
    flags = ["--baseline-plugin", old, "--candidate-plugin", new]
    result = json.loads(uniqbench("ab", uniqbench.config(FIRST), *flags, "--json", code=1).stdout)
    (cell,) = result["cells"]
    assert (cell["backend"], cell["verdict"]) == ("renamed", "failed")
    assert cell["baseline"]["status"] == "ok"
    assert " ".join(flags) in cell["candidate"]["repeat"]
    assert "no cell of theirs" in uniqbench("ab", uniqbench.config(), *flags, code=2).stderr
    lone = [*flags[:2], "--candidate", uniqbench.path]
    assert "go together" in uniqbench.refusal("ab", "config.json", *lone)


@pytest.mark.parametrize("threads", [1, 2])
def test_ab_holds_only_a_call_of_one_thread_on_one_core(uniqbench, threads):
    count_cores = """
      cpu_set_t cores;
      sched_getaffinity(0, sizeof cores, &cores);
      FILE* log = fopen("cores", "a");
      fprintf(log, "%d\\n", CPU_COUNT(&cores));
      fclose(log);"""
    headers = "#define _GNU_SOURCE\n#include <sched.h>\n#include <stdio.h>"
    changes = {"#include <stddef.h>": headers, START: START + count_cores}
    plugin = build_plugin(uniqbench.folder, changes)
    config = uniqbench.config(FIRST | {"threads": threads}, workers="kept")
    sides = ["--baseline-plugin", plugin, "--candidate-plugin", plugin]
    result = json.loads(uniqbench("ab", config, *sides, "--threshold=90%", "--json").stdout)
    assert result["differences"] == []
    counts = [int(line) for line in (uniqbench.folder / "cores").read_text().split()]
    allowed = len(os.sched_getaffinity(0))
    assert set(counts) == ({1, allowed} if threads == 1 else {allowed})


@pytest.mark.skipif(not shutil.which("nvcc"), reason="there is no nvcc")
@plain_build_only("it spends its time in compilers")
def test_the_cuda_example_builds_and_is_right_on_the_host_emulator(uniqbench, planted):
    source = REPOSITORY / "harness/examples/plugin.cu"
    common = ["-shared", "-I", REPOSITORY / "algorithms/include", source, "-o"]
    include = Path(shutil.which("nvcc")).resolve().parents[1] / "include"
    on_host = ["-DTHRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_CPP", "-fPIC", "-std=c++17", "-xc++"]
    for command in (
        ["nvcc", "-Xcompiler", "-fPIC", *common, "card.so"],
        ["c++", "-I", include / "cccl", "-I", include, *on_host, *common, "host.so"],
    ):
        subprocess.run(command, cwd=uniqbench.folder, check=True)
    listed = json.loads(uniqbench("list", "--json", "--plugin", "card.so").stdout)[-1]
    assert (listed["name"], listed["device"]) == ("example_thrust", "cuda")
    assert "example_thrust       passed" in planted("verify", "--plugin", "host.so", *QUICK).stdout


FUNCTIONS = '''
import numpy as np

def sound(keys, request):
    """Sorts, with NumPy."""
    if request.order != "sorted":
        raise NotImplementedError("it only sorts")
    names = "values", "first_index", "inverse", "counts"
    return dict(zip(names, np.unique(keys, True, True, True)))

def narrow(keys, request):
    return sound(keys, request) | {"counts": np.zeros(1, "int32")}

def backwards(keys, request):
    return {name: array[::-1] for name, array in sound(keys, request).items()}

def forgetful(keys, request):
    return {"values": keys}

def raises(keys, request):
    return 1 / 0
'''


def test_python_functions_are_backends(uniqbench, monkeypatch):
    monkeypatch.setenv("UNIQBENCH_PYTHON", sys.executable)
    (uniqbench.folder / "mine.py").write_text(FUNCTIONS)
    expected = {
        "sound": "",
        "narrow": "counts: expected int64, got int32",
        "backwards": "values[0]",
        "forgetful": "inverse: the dict lacks it",
        "raises": "ZeroDivisionError",
    }
    flags = [f"--python-backend=mine.py:{name}" for name in expected]
    config = uniqbench.config({"order": ["sorted", "first"]}, backends="auto")
    uniqbench("run", config, "--out", "run", *flags, code=1)
    cells = {cell["id"]: cell for cell in uniqbench.cells()}
    assert cells["sound/input=keys.npy"]["status"] == "ok"
    assert cells["sound/input=keys.npy/order=first"]["reason"] == "it only sorts"
    for name, reason in expected.items():
        assert reason in cells[f"{name}/input=keys.npy"]["reason"]
    assert "Sorts, with NumPy." in uniqbench("list", flags[0]).stdout

    (uniqbench.folder / "broken.py").write_text("def f(:")
    for given, cause in {
        "mine.py": "expected FILE.py:FUNCTION",
        "mine.py:other": "no function named 'other'",
        "broken.py:f": "SyntaxError",
    }.items():
        assert cause in uniqbench.refusal("list", "--python-backend", given)


ONE_FLOAT_REQUEST = """
import numpy as np

def merges_no_nans(keys, request):
    asked = keys.dtype, request.order, request.nan, request.outputs, request.threads
    if asked != ("float16", "sorted", "merge", (), 1):
        raise NotImplementedError
    return {"values": np.unique(keys, equal_nan=False)}
"""


def test_verify_gives_a_narrow_function_the_hard_cases_in_its_dtype(uniqbench, monkeypatch):
    monkeypatch.setenv("UNIQBENCH_PYTHON", sys.executable)
    (uniqbench.folder / "mine.py").write_text(ONE_FLOAT_REQUEST)
    flags = ["--python-backend", "mine.py:merges_no_nans", "--backend", "merges_no_nans"]
    text = uniqbench("verify", *flags, "--case", "nans", code=1).stdout
    assert re.search(r"smallest input: float16 \[nan.*, nan.*\]", text, re.IGNORECASE)


def test_a_file_that_changes_while_it_is_measured_stops_the_run(uniqbench):
    (uniqbench.folder / "mine.py").write_text(
        "def mine(keys, request):\n"
        "    with open(__file__, 'a') as file:\n"
        "        file.write('#')\n"
        "    raise NotImplementedError\n"
    )
    words = ["run", uniqbench.config(backends="auto"), "--python-backend", "mine.py:mine"]
    done = uniqbench(*words, env={"UNIQBENCH_PYTHON": sys.executable}, code=2)
    assert "mine.py was changed while it was measured" in done.stderr


def test_unique_takes_a_plugin_and_writes_nothing_if_it_fails(uniqbench):
    np.save(uniqbench.folder / "keys.npy", [30, 10, 30, 20])
    words = ["unique", "keys.npy", "--plugin", "plugin.so", "--outputs", "counts", "--out", "out"]
    build_plugin(uniqbench.folder, {"*groups = found": "*groups = found + 1"})
    assert (
        "3 elements, with 4 keys in 4 groups" in uniqbench(*words, "--order=first", code=1).stderr
    )
    assert not list(uniqbench.folder.glob("out/*"))

    build_plugin(uniqbench.folder, {"counts[found] = 0": "counts[found] = 100"})
    assert "it does not sort" in uniqbench.refusal(*words)
    uniqbench(*words, "--order=first")
    assert np.load(uniqbench.folder / "out/values.npy").tolist() == [30, 10, 20]
    assert np.load(uniqbench.folder / "out/counts.npy").tolist() == [102, 101, 101]
    assert "does not load" in uniqbench.refusal("unique", "keys.npy", "--plugin=no.so", "--out=out")
