"""The configs and the completion scripts that come with the program."""

import shlex
import subprocess

import pytest


def test_a_shipped_config_is_found_by_name_unless_a_file_has_it(uniqbench):
    dry = ("--dry-run", "--backend", "auto")
    (uniqbench.folder / "smoke").mkdir()
    assert uniqbench("run", "smoke", *dry).stdout.startswith("smoke: 1 backend on 3 workloads")
    assert "workloads" in uniqbench("run", "like/tvm", *dry).stdout
    (uniqbench.folder / uniqbench.config(name="mine")).rename(uniqbench.folder / "gate")
    assert uniqbench("run", "gate", *dry).stdout.startswith("mine: ")


def test_a_missing_file_is_never_taken_for_a_shipped_config(uniqbench):
    assert "did you mean 'smoke'?" in uniqbench.refusal("run", "smoke.json")


def test_missing_streams_are_warned_of_before_the_run(uniqbench):
    dry = ("--dry-run", "--backend", "auto")
    done = uniqbench("run", "default", *dry, env={"UNIQBENCH_DATA": "nowhere"})
    assert "the real keys 'metis' are not installed" in done.stderr
    assert "wordnet-base" in done.stderr


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("re", "recommend regress report"),
        ("--v", "--version"),
        ("run --sh", "--shard"),
        ("run sm", "smoke small.json"),
        ("run smoke --backend polars", "polars polars_rank"),
        ("run smoke --backend = std_s", "std_set std_sort"),
        ("run smoke --shard ''", ""),
        ("unique keys.npy --order ''", "any consecutive first sorted"),
        ("unique keys.npy --backend p", "partitioned_hash"),
        ("history --format j", "json"),
        ("recommend --like t", "tensorflow torch tvm"),
        ("completion ''", "bash fish zsh"),
        ("nonsense ''", ""),
    ],
)
def test_bash_completes(uniqbench, typed, offered):
    (uniqbench.folder / "small.json").touch()
    script = f"""{uniqbench("completion", "bash").stdout}
        COMP_WORDS=(uniqbench {typed}) COMP_CWORD={len(shlex.split(typed))}
        _uniqbench "$0"; echo "${{COMPREPLY[@]}}" """
    words = subprocess.check_output(
        ["bash", "-c", script, uniqbench.path], cwd=uniqbench.folder, text=True
    )
    assert sorted(words.split()) == sorted(offered.split())
