"""A full disk, a read-only folder, and a folder that is in use or was left in a mess."""

import fcntl
import os
import shlex
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from conftest import Program

OWN_MOUNTS = ["unshare", "--map-root-user", "--mount"]
# int8 has too few values for these workloads, so their cells are stored without being measured.
MANY_CELLS = {"dtype": "int8", "size": 1000, "distinct": list(range(300, 400))}


def with_mount(uniqbench, before, after=":"):
    """The program, with `disk` mounted in a namespace of its own."""
    if subprocess.run(
        [*OWN_MOUNTS, "mount", "-t", "tmpfs", "none", uniqbench.folder], check=False
    ).returncode:
        pytest.skip("this user cannot mount in a namespace")
    (uniqbench.folder / "disk").mkdir(exist_ok=True)
    inner = f'{before} || exit 99; "$0" "$@"; code=$?; {after}; exit $code'
    script = uniqbench.folder / "mounted"
    script.write_text(
        f'#!/bin/sh\nexec {shlex.join([*OWN_MOUNTS, "sh", "-c", inner, uniqbench.path])} "$@"\n'
    )
    script.chmod(0o755)
    return Program(script, uniqbench.folder)


def on_small_disk(uniqbench, kib):
    """What is on the disk at the end is copied to `left`."""
    return with_mount(
        uniqbench, f"mount -t tmpfs -o size={kib}k none disk", "rm -rf left; cp -r disk left"
    )


def files_in(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


@pytest.mark.parametrize(("kib", "failing"), [(24, "cells.jsonl"), (120, "report.html")])
def test_a_run_on_a_full_disk_keeps_whole_cells_and_resumes_elsewhere(uniqbench, kib, failing):
    config = uniqbench.config({}, MANY_CELLS, backends="flat_hash")
    done = on_small_disk(uniqbench, kib)("run", config, "--out", "disk", code=3)
    assert f"cannot write disk/{failing}: No space left" in done.stderr
    assert files_in(uniqbench.folder / "left") == ["cells.jsonl", "run.json"]
    kept = uniqbench.cells("left")
    uniqbench("run", config, "--out", "left", "--resume")
    assert kept == uniqbench.cells("left")[: len(kept)] != []
    assert len(uniqbench.cells("left")) == 101


@pytest.fixture
def writers(uniqbench):
    """Each command that writes, with more to write than 40 KiB."""
    np.save(uniqbench.folder / "long.npy", np.arange(10_000) % 7)
    config = uniqbench.config({}, MANY_CELLS, backends="flat_hash")
    uniqbench("run", config, "--shard", "0/1", "--out", "run")
    return [
        "unique long.npy --outputs inverse --out disk",  # The values would fit.
        "generate --dtype int64 --size 1e4 --distinct 9 --out disk/keys.npy",
        "report run --out disk/report.html",
        "compare run run --out disk",
        "merge run --out disk",
    ]


def test_on_a_full_disk_no_command_leaves_a_part_of_its_output(uniqbench, writers):
    full = on_small_disk(uniqbench, 40)
    for command in writers:
        assert "No space left" in full(*command.split(), code=3).stderr, command
        assert files_in(uniqbench.folder / "left") == [], command
    # There is room for the cells, and not for the page.
    on_small_disk(uniqbench, 120)("merge", "run", "--out", "disk", code=3)
    assert files_in(uniqbench.folder / "left") == []


def test_a_read_only_folder_exits_3(uniqbench, writers):
    locked = with_mount(uniqbench, "mount -t tmpfs -o ro none disk")
    others = [
        "run config.json --out disk",
        "run config.json --out disk/new",
        "recommend run --policy-out disk/p",
    ]
    for command in writers + others:
        assert "Read-only file system" in locked(*command.split(), code=3).stderr, command


def test_a_full_standard_output_exits_3(uniqbench):
    with Path("/dev/full").open("w") as full:
        assert subprocess.run([uniqbench.path, "list"], stdout=full, check=False).returncode == 3


def test_a_replaced_file_keeps_its_mode_and_a_log_its_start(uniqbench):
    uniqbench.sweep(backends="flat_hash")
    log = uniqbench.folder / "log"
    log.touch(0o600)
    uniqbench("report", "run", "--out", "log")
    assert log.stat().st_mode & 0o777 == 0o600
    once = log.read_text()
    with log.open("a") as end:
        command = [uniqbench.path, "report", "run", "--out", "/dev/stdout"]
        subprocess.run(command, cwd=uniqbench.folder, stdout=end, check=True)
    assert log.read_text() == 2 * once


def test_a_folder_takes_one_writer_at_a_time(uniqbench):
    config = uniqbench.config(backends="flat_hash")
    uniqbench("run", config, "--shard", "0/1", "--out", "run")
    (uniqbench.folder / "busy").mkdir()
    folder = os.open(uniqbench.folder / "busy", os.O_RDONLY)
    fcntl.flock(folder, fcntl.LOCK_EX)
    for command in (
        "run config.json",
        "compare run run",
        "merge run",
        "recommend --input keys.npy",
    ):
        assert "busy is in use by another run" in uniqbench.refusal(
            *command.split(), "--out", "busy"
        )
    os.close(folder)
    assert files_in(uniqbench.folder / "busy") == []


def test_resume_refuses_another_build(uniqbench):
    uniqbench.sweep(backends="flat_hash")
    other = Program(shutil.copy(uniqbench.path, uniqbench.folder), uniqbench.folder)
    with Path(other.path).open("ab") as program:
        program.write(b"\0")
    assert "build/program_hash was" in other.refusal(
        "run", "config.json", "--out", "run", "--resume"
    )


def test_resume_clears_its_own_drafts_and_nothing_else(uniqbench):
    uniqbench.sweep(backends="flat_hash")
    for name in ("report.html.123.part", "report.html.mine.part", "notes.123.part"):
        (uniqbench.folder / "run" / name).touch()
    uniqbench("run", "config.json", "--out", "run", "--resume")
    parts = [name for name in files_in(uniqbench.folder / "run") if name.endswith(".part")]
    assert parts == ["notes.123.part", "report.html.mine.part"]
