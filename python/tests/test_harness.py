"""generate, load and the program."""

import json
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from conftest import RELEASED, REPOSITORY, assert_same

import uniqbench

STORED = REPOSITORY / "results/baselines"


def program(*words):
    command = [sys.executable, "-m", "uniqbench", *map(str, words)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


@pytest.fixture
def fake_program(monkeypatch, tmp_path):
    """Replaces the program with one that writes the given lines to standard error, and fails."""

    def install(*lines):
        (tmp_path / "lines").write_text("\n".join(lines), "utf-8", "surrogateescape")
        script = tmp_path / "program"
        script.write_text('#!/bin/sh\ncat "${0%/*}/lines" >&2\nexit 3\n')
        script.chmod(0o755)
        monkeypatch.setattr("uniqbench._program.PROGRAM", script)

    return install


def test_the_program_keeps_its_output_and_exit_code():
    assert program("--version").stdout.startswith(f"uniqbench {uniqbench.__version__}\n")
    assert program("nonsense").returncode == 2


def test_generate_gives_the_programs_keys(tmp_path):
    flags = "--dtype int32 --size 1000 --distinct 30 --distribution zipf:1.2 --key-range dense"
    program("generate", *flags.split(), "--seed", 2**64 - 1, "--out", tmp_path / "keys.npy")
    keys = uniqbench.generate(
        np.int32,
        1e3,
        distinct=np.int64(30),
        distribution="zipf:1.2",
        key_range="dense",
        seed=2**64 - 1,
    )
    assert_same(keys, np.load(tmp_path / "keys.npy"))


@pytest.mark.parametrize(
    ("dtype", "columns", "kind", "shape"),
    [
        ("float16", None, "f", (200,)),
        ("bfloat16", None, "V", (200,)),
        ("string", None, "S", (200,)),
        ("int32", 3, "i", (200, 3)),
    ],
)
def test_generated_keys_have_the_groups_that_were_asked_for(dtype, columns, kind, shape):
    keys = uniqbench.generate(dtype, 200, 0.9, columns=columns)
    assert (keys.dtype.kind, keys.shape, uniqbench.unique(keys, axis=0).groups) == (kind, shape, 20)


@pytest.mark.parametrize(
    ("arguments", "error", "cause"),
    [
        ({"duplicate_ratio": 2}, ValueError, "^duplicate_ratio"),
        ({"duplicate_ratio": None}, ValueError, "one of duplicate_ratio and distinct"),
        ({"size": -1}, ValueError, "^size"),
        ({"size": "10"}, TypeError, "size must be a number, not str"),
        ({"size": 1e12, "duplicate_ratio": 1}, MemoryError, "memory"),
        ({"dtype": "int7"}, ValueError, "int7"),
        ({"dtype": "bool"}, ValueError, "cannot exist"),
        ({"layout": "--help"}, ValueError, "layout"),
    ],
)
def test_generate_names_a_bad_argument(arguments, error, cause):
    with pytest.raises(error, match=cause):
        uniqbench.generate(**{"dtype": "int64", "size": 10, "duplicate_ratio": 0} | arguments)


@pytest.mark.parametrize(
    ("kind", "error"), [("input", ValueError), ("memory", MemoryError), ("environment", OSError)]
)
def test_the_kind_of_an_error_comes_from_the_program_and_not_from_its_text(
    fake_program, kind, error
):
    message = "--batch-size: cannot read memory.npy\u2028uniqbench: \udcff"
    fake_program(
        "warning: a worker's noise",
        '{"kind": ["memory"]}',
        json.dumps({"kind": "warning", "message": "- is small"}),
        json.dumps({"kind": kind, "message": message}, ensure_ascii=False),
        "more noise",
    )
    with pytest.warns(UserWarning) as warned, pytest.raises(error) as raised:
        uniqbench.recommend([1])
    assert [str(warning.message) for warning in warned] == ["this list is small"]
    assert str(raised.value) == message.replace("--batch-size", "batch_size")


def test_a_program_that_ends_without_a_message_is_an_os_error(fake_program):
    fake_program("libtbb.so.12: cannot allocate memory")
    with pytest.raises(OSError, match=r"ended with code 3\nlibtbb"):
        uniqbench.generate("int8", 9, 0)


def test_a_fresh_run_loads_into_pandas(tmp_path):
    sweep = {
        "dtype": "int32",
        "size": 100,
        "distinct": [5, 50],
        "outputs": [[], ["inverse", "counts"]],
    }
    config = {"round_seconds": 0.0005, "backends": ["flat_hash"], "sweeps": [sweep]}
    (tmp_path / "config.json").write_text(json.dumps(config))
    assert program("run", tmp_path / "config.json", "--out", tmp_path / "run").returncode == 0
    frame = pd.DataFrame(uniqbench.load(tmp_path / "run"))
    table = frame.pivot(index="distinct", columns="outputs", values="median_ns")
    assert (list(table.index), list(table.columns)) == ([5, 50], ["", "inverse+counts"])
    assert (table > 0).all(axis=None)
    assert frame.loc[0, "workload"] == "dtype=int32/size=100/distinct=5"


def test_each_swept_axis_is_a_column_with_the_configs_values(tmp_path):
    (tmp_path / "a=b").mkdir()
    (tmp_path / "a=b/ids.csv").write_text("x/y,z\n1,5\n2,5\n1,5\n1,5\n")
    sweeps = [
        {"dtype": "int32", "size": [7, 100], "duplicate_ratio": [0.3, 0.999]},
        {"dtype": "int64", "size": 8, "distinct": 2, "padded": [False, True], "min_size": 4},
        {"dtype": "int64", "size": 9, "vocabularies": [3, 50]},
        {"input": "a=b/ids.csv", "column": ["x/y", "z"], "header": True, "batch_size": 2},
    ]
    config = {"round_seconds": 0.0005, "backends": ["flat_hash"], "sweeps": sweeps}
    (tmp_path / "config.json").write_text(json.dumps(config))
    assert program("run", tmp_path / "config.json", "--out", tmp_path / "run").returncode == 0
    records = uniqbench.load(tmp_path / "run")

    def column(axis):
        return [record[axis] for record in records]

    assert column("duplicate_ratio")[:6] == [0.3, 0.999, 0.3, 0.999, 0.75, 0.75]
    assert column("duplicate_ratio")[7:] == [0.25, 0.5]
    assert column("padded") == [False] * 5 + [True] + [False] * 3
    assert column("min_size") == [None] * 4 + [4, 4] + [None] * 3
    assert column("vocabularies")[5:8] == [None, "3,50", None]
    assert column("segments")[5:8] == [None, 2, None]
    assert column("column")[6:] == [None, "x/y", "z"]
    assert (column("header")[-1], column("batch_size")[-1]) == (True, 2)


def test_a_run_of_the_first_release_has_its_axes_too():
    records = uniqbench.load(RELEASED / "1/run")
    assert records[0]["duplicate_ratio"] == 0.99
    file = next(record for record in records if record["input"])
    wanted = {"column": "user id", "separator": ";", "skip": "NULL", "batch_size": 2}
    assert wanted.items() <= file.items()


@pytest.fixture
def run(tmp_path):
    return shutil.copytree(STORED, tmp_path / "run")


def edit(file, change):
    file.write_bytes(change(file.read_bytes()))


def test_new_fields_pass_through_and_hide_no_other(run):
    edit(
        run / "cells.jsonl",
        lambda text: text.replace(b'"request":{', b'"new":1,"request":{"axis":0,"size":7,'),
    )
    record, stored = uniqbench.load(str(run))[0], uniqbench.load(STORED)[0]
    assert record == stored | {"new": 1, "axis": 0, "request_size": 7}


@pytest.mark.parametrize(
    "change",
    [
        lambda text: b"\xef\xbb\xbf" + text,
        lambda text: text.replace(b"\n", b"\r\n\r\n"),
        bytes.rstrip,
    ],
)
def test_an_editors_changes_do_no_harm(run, change):
    edit(run / "cells.jsonl", change)
    edit(run / "run.json", change)
    assert uniqbench.load(run) == uniqbench.load(STORED)


def test_a_torn_last_line_is_skipped_with_a_warning(run):
    edit(run / "cells.jsonl", lambda text: text[:-30])
    with pytest.warns(UserWarning, match="is cut short"):
        records = uniqbench.load(run)
    assert records == uniqbench.load(STORED)[:-1]


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        ("run.json", b'"schema_version": 1', b'"schema_version": 2', "install a later one"),
        ("run.json", b'"schema_version": 1', b'"schema_version": "1"', "is damaged: its schema"),
        ("run.json", b"{", b"", "run.json is damaged"),
        ("cells.jsonl", b"\n", b"\n{\n", "line 2 is damaged: it is not JSON"),
        ("cells.jsonl", b"\n", b"\n[]\n", "line 2 is damaged: it is not a JSON object"),
        ("cells.jsonl", b'"status"', b'"state"', "line 1 is damaged: 'status' is missing"),
        ("cells.jsonl", b'"median_ns"', b'"median"', "line 1 is damaged: .*median_ns"),
        ("cells.jsonl", b"{", b"\xff", "byte 0 is not UTF-8"),
    ],
)
def test_a_damaged_or_later_run_is_refused_with_the_place(run, name, old, new, cause):
    edit(run / name, lambda text: text.replace(old, new, 1))
    with pytest.raises(ValueError, match=cause):
        uniqbench.load(run)


def test_a_folder_without_a_run_is_not_found(tmp_path):
    with pytest.raises(FileNotFoundError, match="not the folder of a run"):
        uniqbench.load(tmp_path)
