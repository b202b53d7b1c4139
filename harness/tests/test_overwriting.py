"""Without --force, a command replaces only its own earlier output."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from conftest import REPOSITORY, Program

MINE = b"user_id\n1\n2\n"
GENERATE = "generate --dtype int64 --size 99 --distinct 9 --out"
EXPORTS = ["report.html", "junit.xml", "comparison.md", "comparison.csv", "baseline.gbench.json"]


@pytest.fixture(scope="module")
def measured(tmp_path_factory, program_in):
    uniqbench = program_in(tmp_path_factory.mktemp("measured"))
    uniqbench("run", uniqbench.config(backends="flat_hash"), "--shard", "0/1", "--out", "run")
    return uniqbench.folder


@pytest.fixture
def uniqbench(uniqbench, measured):
    """Its folder has config.json, keys.npy, a run, and the empty folder `out`."""
    shutil.copytree(measured, uniqbench.folder, dirs_exist_ok=True)
    (uniqbench.folder / "out").mkdir()
    return uniqbench


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def assert_refused(program, command):
    before = contents(program.folder)
    assert "would replace" in program.refusal(*command.split())
    assert contents(program.folder) == before


@pytest.mark.parametrize(
    ("command", "name"),
    [
        (f"{GENERATE} keys.csv", "keys.csv"),
        *((f"report run --out a.{end}", f"a.{end}") for end in ("csv", "md", "json", "html")),
        ("recommend run --policy-out keys.csv", "keys.csv"),
        ("recommend --input keys.npy --backend auto --out out --policy-out keys.csv", "keys.csv"),
        ("recommend --input keys.npy --backend auto --out out", "out/report.html"),
        ("run config.json --out out", "out/report.html"),
        ("run config.json --out out --resume", "out/report.html"),
        ("run config.json --shard 0/1 --out run --resume", "run/report.html"),
        ("merge run --out out", "out/report.html"),
        ("unique keys.npy --out out", "out/values.npy"),
        *(("compare run run --out out", f"out/{name}") for name in EXPORTS),
    ],
)
def test_another_file_is_replaced_only_with_force(uniqbench, command, name):
    (uniqbench.folder / name).write_bytes(MINE)
    assert_refused(uniqbench, command)
    uniqbench(*command.split(), "--force")
    assert (uniqbench.folder / name).read_bytes() != MINE


def test_ab_refuses_before_it_starts_a_side(uniqbench):
    (uniqbench.folder / "out/junit.xml").write_bytes(MINE)
    assert_refused(uniqbench, "ab config.json --baseline absent --candidate absent --out out")


@pytest.mark.parametrize("command", ["run config.json", "merge run", "compare run run"])
def test_a_page_that_another_command_put_in_the_folder_is_kept(uniqbench, command):
    uniqbench("report", "run", "--out", "out/report.html")
    assert_refused(uniqbench, f"{command} --out out")


def test_force_never_replaces_a_stored_result(uniqbench):
    for command in ("run config.json", "merge run", "compare run run"):
        refusal = uniqbench.refusal(*command.split(), "--out", "run", "--force")
        assert "already holds a run" in refusal


def test_a_new_run_deletes_no_file_that_is_named_like_a_draft(uniqbench):
    files = [uniqbench.folder / "out" / name for name in ("report.html.1.part", "run.json.1.part")]
    for file in files:
        file.write_bytes(MINE)
    uniqbench("run", "config.json", "--out", "out")
    assert [file.read_bytes() for file in files] == [MINE, MINE]


def test_a_comparison_that_was_killed_before_its_last_file_can_be_repeated(uniqbench):
    uniqbench("compare", "run", "run", "--out", "out")
    (uniqbench.folder / "out/comparison.json").unlink()
    uniqbench("compare", "run", "run", "--out", "out")
    (uniqbench.folder / "out/comparison.json").unlink()
    (uniqbench.folder / "out/junit.xml").write_bytes(MINE)
    assert_refused(uniqbench, "compare run run --out out")


@pytest.mark.parametrize(
    "command",
    [
        f"{GENERATE} keys.npy",
        *(f"report run --out a{end}" for end in (".csv", ".md", ".json", ".html", "")),
        "report run --format csv --out a.txt",
        "report run --out run/report.html",
        "report run --out /dev/null",
        "recommend run --policy-out ids.policy",
        "run config.json --out out --resume",
        "unique keys.npy --like tensorflow --out .",
    ],
)
def test_a_command_can_be_given_twice(uniqbench, command):
    assert uniqbench(*command.split()).stdout == uniqbench(*command.split()).stdout


def test_report_refuses_an_ending_that_it_does_not_support(uniqbench):
    assert "'.docx' is not supported" in uniqbench.refusal("report", "run", "--out", "figure.docx")
    assert not (uniqbench.folder / "figure.docx").exists()


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_a_link_does_not_hide_an_input_or_another_file(uniqbench, link):
    folder = uniqbench.folder
    uniqbench("unique", "keys.npy", "--out", "first")
    link(folder / "first/values.npy", folder / "out/values.npy")
    assert_refused(uniqbench, "unique first/values.npy --out out")
    link(folder / "config.json", folder / "a.json")
    assert_refused(uniqbench, "report run --out a.json")
    link(folder / "run/cells.jsonl", folder / "a.policy")
    assert_refused(uniqbench, "recommend run --policy-out a.policy")


def test_a_symbolic_link_stays_and_its_target_is_written(uniqbench):
    (uniqbench.folder / "latest.md").symlink_to("out/new.md")
    for _ in range(2):
        uniqbench("report", "run", "--out", "latest.md")
        assert (uniqbench.folder / "out/new.md").read_text().startswith("### uniqbench")


def test_a_pipe_is_written_to_and_not_read(uniqbench):
    text = uniqbench("report", "run").stdout
    assert uniqbench("report", "run", "--out", "/dev/stdout").stdout == text
    os.mkfifo(uniqbench.folder / "pipe")
    with subprocess.Popen(["cat", uniqbench.folder / "pipe"], stdout=subprocess.PIPE) as reader:
        uniqbench("report", "run", "--out", "pipe", timeout=60)
        assert reader.stdout.read().decode() == text


@pytest.mark.parametrize("names", [["y"], ["values"], ["counts"], ["values", "counts", "y"]])
def test_unique_keeps_the_users_arrays(uniqbench, names):
    for length, name in enumerate(names, 3):
        np.save(uniqbench.folder / f"out/{name}.npy", np.arange(length))
    assert_refused(uniqbench, "unique keys.npy --like tensorflow --out out")


def test_unique_keeps_an_array_that_the_user_saved_over_its_output(uniqbench):
    command = "unique keys.npy --like tensorflow --out out"
    uniqbench(*command.split())
    np.save(uniqbench.folder / "out/y.npy", [1, 0, 1])
    assert_refused(uniqbench, command)


def test_unique_keeps_the_file_that_is_its_standard_input(uniqbench):
    uniqbench("unique", "keys.npy", "--out", "out")
    with (uniqbench.folder / "out/values.npy").open() as keys:
        done = uniqbench("unique", "-", "--out", "out", stdin=keys, code=2)
    assert "would replace the input" in done.stderr


def test_unique_replaces_its_outputs_for_other_keys_and_presets_in_a_copied_folder(uniqbench):
    uniqbench("unique", "keys.npy", "--like", "tensorflow", "--out", "first")
    shutil.copytree(uniqbench.folder / "first", uniqbench.folder, dirs_exist_ok=True)
    for size, like in enumerate(["tvm", "arrow", "numpy", "tensorflow"], 2):
        np.save(uniqbench.folder / "keys.npy", np.arange(size))
        uniqbench("unique", "keys.npy", "--like", like, "--out", ".")
        assert np.load(uniqbench.folder / "values.npy", mmap_mode="r").tolist() == [*range(size)]


def write_without_marks(uniqbench, flags):
    """NumPy writes the very bytes that the first release wrote."""
    for line in uniqbench("unique", "keys.npy", *flags.split()).stdout.splitlines()[1:]:
        file = uniqbench.folder / line.removeprefix("wrote ")
        np.save(file, np.load(file))


@pytest.mark.parametrize(
    "flags", ["--outputs inverse", "--like tensorflow", "--like tvm", "--like arrow"]
)
def test_unique_replaces_a_whole_answer_of_the_first_release(uniqbench, flags):
    write_without_marks(uniqbench, f"{flags} --out out")
    np.save(uniqbench.folder / "keys.npy", [5, 5])
    uniqbench("unique", "keys.npy", *flags.split(), "--out", "out")
    assert np.load(uniqbench.folder / "out/values.npy")[0] == 5


@pytest.mark.parametrize("earlier", ["--order sorted", "--like tensorflow"])
def test_unique_replaces_the_first_releases_answer_for_the_same_keys_anywhere(uniqbench, earlier):
    write_without_marks(uniqbench, f"{earlier} --out .")
    uniqbench("unique", "keys.npy", "--like", "tensorflow", "--out", ".")
    assert np.load(uniqbench.folder / "values.npy")[:3].tolist() == [0, 7, 1]


def test_slurm_refuses_before_it_submits(uniqbench):
    (uniqbench.folder / "out/merged").mkdir()
    (uniqbench.folder / "out/merged/report.html").write_bytes(MINE)
    assert_refused(Program(REPOSITORY / "scripts/slurm", uniqbench.folder), "config.json 2 out")


def test_regress_refuses_before_it_builds(uniqbench, monkeypatch):
    folder = uniqbench.folder
    monkeypatch.setenv("UNIQBENCH_CACHE", str(folder / "cache"))
    git = Program("git", folder)
    git("init")
    git("-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "--allow-empty", "-m.")
    (folder / "out/junit.xml").write_bytes(MINE)
    assert_refused(uniqbench, "regress HEAD --build false --plugin kernel.so --out out")


def test_patterned_keys_replaces_only_its_own_arrays(uniqbench):
    python = Program(sys.executable, uniqbench.folder)
    command = [REPOSITORY / "scripts/dev/patterned-keys", "--out", "out", "--size"]
    python(*command, 50)
    python(*command, 60)
    np.save(uniqbench.folder / "out/nans.npy", [1.0, 2.0])
    assert "nans.npy holds something else" in python.refusal(*command, 60)


@pytest.mark.skipif(not os.environ["UNIQBENCH_TEST_PYTHON"], reason="the package is not built")
def test_pythons_recommend_replaces_another_file_only_with_force(uniqbench):
    python = Program(os.environ["UNIQBENCH_TEST_PYTHON"], uniqbench.folder)
    package = {"PYTHONPATH": str(Path(uniqbench.path).parent / "python")}
    call = "import uniqbench; uniqbench.recommend([1, 2], backends='auto', policy_out='keys.csv'"
    (uniqbench.folder / "keys.csv").write_bytes(MINE)
    assert "ValueError: writing keys.csv" in python("-c", f"{call})", code=1, env=package).stderr
    python("-c", f"{call}, force=True)", env=package)
    assert (uniqbench.folder / "keys.csv").read_text().startswith("uniq-policy")


def test_report_leaves_the_exports_of_another_result_alone(uniqbench):
    uniqbench("compare", "run", "run", "--out", "compared")
    page = (uniqbench.folder / "compared/report.html").read_bytes()
    assert "a part of a comparison" in uniqbench.refusal(
        "report", "run", "--out", "compared/report.html"
    )
    assert (uniqbench.folder / "compared/report.html").read_bytes() == page
    uniqbench("report", "run", "--out", "run/report.html")


def test_every_stale_output_of_unique_is_named(uniqbench):
    uniqbench.config()
    uniqbench("unique", "keys.npy", "--out", "out", "--like", "tensorflow")
    warnings = uniqbench("unique", "keys.npy", "--out", "out").stderr
    for name in ("inverse", "counts", "y", "idx", "count"):
        assert f"out/{name}.npy is from before" in warnings
