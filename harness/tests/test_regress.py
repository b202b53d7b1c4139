"""`uniqbench regress` on the example project, and scripts/regress on a scripted program."""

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
RECIPE = ["--build", "make kernel.so", "--plugin", "kernel.so"]


class Repository(Program):
    def git(self, *words, code=0):
        return Program("git", self.folder)(*words, code=code).stdout.strip()

    def commit_all(self):
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message", "A change")
        return self.git("rev-parse", "HEAD")

    def edit(self, old, new, file="kernel.c"):
        text = (self.folder / file).read_text()
        assert old in text
        (self.folder / file).write_text(text.replace(old, new))
        return self.commit_all()

    def break_counts(self):
        return self.edit("(end - begin)", "(end - begin + 1)")

    def commit(self, ns=1000, builds=True):
        """Commits a program whose workers report that time."""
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
        return self.commit_all()


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("UNIQBENCH_CACHE", str(tmp_path / "a cache"))
    monkeypatch.setenv("UNIQBENCH_NO_INSTALL", "1")
    monkeypatch.setenv("UNIQ_INCLUDE", str(REPOSITORY / "algorithms/include"))
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / ".gitconfig").write_text(
        "[user]\nname = test\nemail = test@localhost\n[protocol]\nallow = always\n"
    )


def write_quick_gate(folder):
    Program("", folder / "configs").config(backends="flat_hash")
    (folder / "configs/config.json").rename(folder / "configs/gate.json")


@pytest.fixture
def project(tmp_path):
    folder = shutil.copytree(REPOSITORY / "harness/examples/project", tmp_path / "a project")
    write_quick_gate(folder)
    repository = Repository(os.environ["UNIQBENCH"], folder)
    repository.git("init")
    repository.commit_all()
    return repository


@pytest.fixture
def regress(tmp_path):
    folder = tmp_path / "a clone"
    for name in ("scripts", "configs", "build"):
        (folder / name).mkdir(parents=True)
    for name in ("regress", "packages.sh"):
        shutil.copy(REPOSITORY / "scripts" / name, folder / "scripts")
    (folder / "build/uniqbench").symlink_to(os.environ["UNIQBENCH"])
    (folder / ".gitignore").write_text("/build/\n")
    write_quick_gate(folder)
    repository = Repository(folder / "scripts/regress", folder)
    repository.git("init")
    return repository


def test_the_example_kernel_is_right_and_takes_every_cell_of_its_gate(project):
    Program("make", project.folder)()
    flags = ["--plugin", "kernel.so", "--backend", "my_kernel"]
    assert "passed" in project("verify", *flags, "--random-cases", "40").stdout
    project(
        "run", REPOSITORY / "harness/examples/project/configs/gate.json", *flags, "--out", "run"
    )
    assert [cell["status"] for cell in project.cells()] == ["ok"] * 4


def test_bisect_finds_the_commit_that_broke_a_plugin(project):
    commits = [project.break_counts() if n == 3 else project.commit_all() for n in range(6)]
    project.git("bisect", "start", commits[-1], commits[0])
    text = project.git("bisect", "run", project.path, "regress", *RECIPE, "--threshold", "1")
    assert f"{commits[3]} is the first bad commit" in text


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--build", "make typo.so", *RECIPE[2:]], "does not build"),
        ([*RECIPE[:2], "--plugin", "typo.so"], "made no file typo.so"),
        ([*RECIPE, "--cell", "my_kernel/size=5"], "give a whole id, such as 'my_kernel/"),
    ],
)
def test_a_mistake_that_every_step_would_meet_stops_a_bisection(project, flags, message):
    commits = [project.commit_all() for _ in range(3)]
    project.git("bisect", "start", commits[-1], commits[0])
    assert message in project("regress", *flags, code=255).stderr


def test_a_bisection_skips_a_commit_whose_plugin_does_not_load(project):
    good = project.commit_all()
    project.edit("return &plugin", "return 0")
    project.git("bisect", "start", project.commit_all(), good)
    assert "neither revision can run" in project("regress", *RECIPE, code=125).stderr


def test_each_side_is_named_by_its_own_commit(project):
    old, new = project.commit_all(), project.break_counts()
    result = json.loads(project("regress", old, *RECIPE, "--json", code=1).stdout)
    assert (old[:10] in result["baseline"], new[:10] in result["candidate"]) == (True, True)
    assert [(cell["backend"], cell["verdict"]) for cell in result["cells"]] == [
        ("my_kernel", "failed")
    ]


def test_a_build_has_its_subfolder_submodules_and_tags(project, tmp_path):
    old, new = project.commit_all(), project.break_counts()
    (tmp_path / "outer").mkdir()
    outer = Repository(project.path, tmp_path / "outer")
    outer.git("init")
    outer.git("submodule", "add", project.folder, "sub/the kernel")
    inner = Repository("", outer.folder / "sub/the kernel")
    for commit, tag in ((old, "v1"), (new, "v2")):
        inner.git("checkout", commit)
        outer.git("tag", tag, outer.commit_all())
    config = ["--config", project.folder / "configs/gate.json"]
    build = ["--build", "git describe --tags && make -C the*", "--plugin", "the kernel/kernel.so"]
    done = Program(project.path, outer.folder / "sub")("regress", "v1", *build, *config, code=1)
    assert "counts[0]" in done.stdout


def test_a_product_that_both_sides_could_share_is_refused(project):
    Program("make", project.folder)()
    own = project.folder / "kernel.so"
    for path in (own, "../a project/kernel.so"):
        assert "relative path" in project.refusal("regress", "HEAD", *RECIPE[:3], path)
    link = ["--build", f"ln -s '{own}' kernel.so", *RECIPE[2:]]
    assert "leads out of the checkout" in project.refusal("regress", "HEAD", *link)


def test_a_failed_build_shows_its_log_and_is_neither_good_nor_bad(project):
    project.edit("return &plugin", "return &typo")
    text = project("regress", "HEAD~", *RECIPE, code=125).stderr
    assert ("typo" in text, "does not build" in text) == (True, True)
    nothing = ["--build", "true", *RECIPE[2:]]
    assert "made no file kernel.so" in project("regress", "HEAD~", *nothing, code=125).stderr


def test_mistakes_are_refused_before_any_build(project, uniqbench):
    marker = project.folder.parent / "built"
    recipe = ["--build", f"touch '{marker}'", *RECIPE[2:]]
    (project.folder / "gate").mkdir()
    (project.folder / "gate/comparison.md").write_text("mine")
    for words, cause in [
        ([], "give BASE"),
        (["typo"], "not a commit"),
        (["HEAD", "--config", "absent.json"], "No such file"),
        (["HEAD", "--out", "gate"], "comparison.md"),
        (["HEAD", "--threshold", "much"], "--threshold"),
    ]:
        assert cause in project.refusal("regress", *words, *recipe)
    assert "in the repository of your code" in uniqbench.refusal("regress", "HEAD", *recipe)
    assert not marker.exists()


def test_a_run_records_the_commit_of_its_plugin_and_history_names_it(project):
    Program("make", project.folder)()
    run = ["run", "configs/gate.json", "--plugin", "kernel.so", "--out"]
    first, second = project.commit_all(), project.commit_all()
    project(*run, "runs/1")
    project(*run, "runs/2", "--commit", "HEAD~")
    project(*run, "runs/3", "--commit", "0123abc")
    (machine,) = json.loads(project("history", "runs", "--json").stdout)["machines"]
    assert [run["commit"] for run in machine["runs"]] == [second, first, "0123abc"]
    assert "not a revision" in project.refusal(*run, "runs/4", "--commit", "typo")

    (project.folder / "kernel.c").write_text("changed")
    project(*run, "runs/5")
    assert f"{second[:10]}+changes" in project("compare", "runs/5", "runs/5").stdout
    project.commit_all()
    project(*run, "runs/1", "--resume")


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
        return {
            f: f.read_bytes()
            for f in regress.folder.rglob("*")
            if f.is_file() and not f.is_symlink()
        }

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
    assert "No such file" in regress(old, "--config", "absent.json", code=2).stderr
