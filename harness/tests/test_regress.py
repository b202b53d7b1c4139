"""scripts/regress in a tiny repository, whose "build" is a script that starts the real program."""

import json
import os
import shlex
import shutil
import sys

import pytest
from conftest import REPOSITORY, Program

CMAKE = """cmake_minimum_required(VERSION 3.25)
project(tiny NONE)
add_custom_target(uniqbench COMMAND cp ${PROJECT_SOURCE_DIR}/program uniqbench)
"""


class Repository(Program):
    def git(self, *words, code=0):
        return Program("git", self.folder)(*words, code=code).stdout.strip()

    def commit(self, ns=1000, builds=True):
        real = os.environ["UNIQBENCH"]
        log = self.folder.parent / "processes" if isinstance(ns, list) else os.devnull
        script = json.dumps({"log": str(log), "time": {"ns": ns}, "memory": {"peak_bytes": 0}})
        double = REPOSITORY / "harness/tests/doubles/scripted_worker.py"
        worker = shlex.join([sys.executable, "-S", str(double), script])
        program = self.folder / "program"
        program.write_text(f'#!/bin/sh\n[ "$1" = worker ] && exec {worker} {real} worker\n')
        program.write_text(program.read_text() + f'exec {real} "$@"\n')
        program.chmod(0o755)
        (self.folder / "CMakeLists.txt").write_text(CMAKE if builds else "broken(")
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message", f"{ns} ns")
        return self.git("rev-parse", "HEAD")


@pytest.fixture
def regress(tmp_path, monkeypatch):
    monkeypatch.setenv("UNIQBENCH_CACHE", str(tmp_path / "a cache"))
    monkeypatch.setenv("UNIQBENCH_NO_INSTALL", "1")
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / ".gitconfig").write_text("[user]\nname = test\nemail = test@localhost\n")
    folder = tmp_path / "a clone"
    (folder / "scripts").mkdir(parents=True)
    (folder / "configs").mkdir()
    (folder / "harness/peers").mkdir(parents=True)
    (folder / "harness/peers/worker.py").touch()
    for name in ("regress", "packages.sh"):
        shutil.copy(REPOSITORY / "scripts" / name, folder / "scripts")
    Program("", folder / "configs").config(backends="flat_hash")
    (folder / "configs/config.json").rename(folder / "configs/gate.json")
    repository = Repository(folder / "scripts/regress", folder)
    repository.git("init")
    return repository


def test_bisect_finds_the_slow_commit_past_one_that_does_not_build(regress):
    commits = [regress.commit(1000 if n < 5 else 1300, builds=n != 3) for n in range(8)]
    regress.git("bisect", "start", commits[-1], commits[0])
    text = regress.git("bisect", "run", "scripts/regress")
    assert f"{commits[5]} is the first bad commit" in text
    assert f"# skip: [{commits[3]}]" in regress.git("bisect", "log")
    assert "not a commit" in regress("typo", code=255).stderr
    assert "'--stict' is not expected" in regress("--stict", code=255).stderr


def test_bisect_skips_a_commit_that_looks_slower_but_is_inconclusive(regress):
    good, _, bad = (
        regress.commit(),
        regress.commit([1300, 1300, 1300, 500, 500]),
        regress.commit(1300),
    )
    regress.git("bisect", "start", bad, good)
    assert "looks slower, but is inconclusive" in regress("--budget", "8", code=125).stderr


def test_the_working_tree_is_left_alone(regress):
    old, _ = regress.commit(), regress.commit(1300)
    (regress.folder / "program").write_text("half-written")
    (regress.folder / "notes").write_text("untracked")
    regress.git("add", "program")

    def state():
        return {f: f.read_bytes() for f in regress.folder.rglob("*") if f.is_file()}

    before = state()
    hook = {"GIT_DIR": str(regress.folder / ".git"), "GIT_WORK_TREE": str(regress.folder)}
    done = regress(old, "--json", code=1, env=hook)
    assert state() == before
    assert "without your uncommitted changes" in done.stderr
    assert json.loads(done.stdout)["cells"][0]["ratio"] == pytest.approx(1.3)


def test_the_baselines_config_is_the_one_that_is_used(regress):
    old = regress.commit()
    (regress.folder / "configs/gate.json").write_text("{}")
    new = regress.commit(1300)
    regress(old, new, code=1)
    assert "the candidate does" in regress(new, old, code=0).stderr


def test_what_cannot_be_tested_is_neither_good_nor_bad(regress):
    old, broken = regress.commit(), regress.commit(builds=False)
    assert "does not build" in regress(old, broken, code=125).stderr
    text = regress(old, old, "--config", "gate", "--budget", "0.001", code=125).stderr
    assert "too few rounds" in text
    assert "both sides are one commit" in text
    assert "give BASE" in regress(code=2).stderr
    assert "is not a file" in regress(old, "--config", "absent.json", code=2).stderr
