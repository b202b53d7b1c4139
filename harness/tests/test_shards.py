import json
import shutil

import pytest

SWEEP = {"batch_size": [40, 50, 60, 70, 80], "order": ["first", "sorted"]}
SHARDS = ["s0", "s1", "s2"]


@pytest.fixture(scope="module")
def measured(tmp_path_factory, program_in):
    uniqbench = program_in(tmp_path_factory.mktemp("shards"))
    config = uniqbench.config(SWEEP, {}, backends="auto")
    uniqbench("run", config, "--out", "whole")
    for index, shard in enumerate(SHARDS):
        uniqbench("run", config, "--shard", f"{index}/3", "--out", shard)
    return uniqbench.folder


@pytest.fixture
def sharded(uniqbench, measured):
    shutil.copytree(measured, uniqbench.folder, dirs_exist_ok=True)
    return uniqbench


def manifest_of(program, run):
    return json.loads((program.folder / run / "run.json").read_text())


def edit(program, run, part, **changes):
    manifest = manifest_of(program, run)
    manifest[part] |= changes
    (program.folder / run / "run.json").write_text(json.dumps(manifest))


def ids_of(program, run):
    return [cell["id"] for cell in program.cells(run)]


def test_merged_shards_are_the_unsharded_run(sharded):
    done = sharded("merge", *reversed(SHARDS), "--out", "run")
    assert "merged from shards 0, 1, 2 of 3: 1 backend on 11 workloads" in done.stdout
    assert ids_of(sharded, "run") == ids_of(sharded, "whole")
    assert all(cell in sharded.cells() for shard in SHARDS for cell in sharded.cells(shard))
    merged, whole = manifest_of(sharded, "run"), manifest_of(sharded, "whole")
    assert merged.pop("merged") == {"shards": [0, 1, 2], "count": 3}
    assert merged == whole | {"started": manifest_of(sharded, "s0")["started"]}
    assert (sharded.folder / "run/report.html").exists()
    assert "already holds a run" in sharded.refusal("merge", *SHARDS, "--out", "run")
    assert "already holds a run" in sharded.refusal("merge", *SHARDS, "--out", "s1")


def test_a_workloads_keys_stay_on_one_shard(sharded):
    keys = [{cell["workload"]["id"] for cell in sharded.cells(shard)} for shard in SHARDS]
    assert sum(map(len, keys)) == len(set.union(*keys)) == 6


def test_shards_are_balanced_by_cost_and_not_by_count(uniqbench):
    small = {"dtype": "int64", "size": list(range(1000, 1012)), "distinct": 9}
    config = uniqbench.config(small, {"dtype": "int64", "size": 2e7, "distinct": 1e7})
    texts = [
        uniqbench("run", config, "--shard", f"{i}/3", "--dry-run", "--backend", "auto").stdout
        for i in range(3)
    ]
    assert [text.split(" on ")[1].split()[0] for text in texts] == ["1", "6", "6"]


def test_missing_and_unfinished_shards_are_named(sharded):
    assert "shards 0, 2 of 3 are missing" in sharded.refusal("merge", "s1", "--out", "run")
    journal = sharded.folder / "s2/cells.jsonl"
    journal.write_text(journal.read_text()[:-40])
    assert "shard 2, s2, is unfinished" in sharded.refusal("merge", *SHARDS, "--out", "run")
    assert not (sharded.folder / "run").exists()
    sharded("run", "config.json", "--shard", "2/3", "--out", "s2", "--resume")
    sharded("merge", *SHARDS, "--out", "run")


def test_a_partial_merge_is_an_unfinished_run_that_can_be_resumed(sharded):
    done = sharded("merge", "s0", "s2", "--out", "run", "--partial")
    assert "shard 1 of 3 is missing" in done.stderr
    assert "of its 11 cells" in sharded("report", "run").stderr
    sharded("run", "config.json", "--out", "run", "--resume")
    assert sorted(ids_of(sharded, "run")) == sorted(ids_of(sharded, "whole"))


@pytest.mark.parametrize(
    ("part", "changes", "cause"),
    [
        ("config", {"seed": 2}, "config/seed is 1 in one, and 2 in the other"),
        ("build", {"program_hash": "0"}, "build/program_hash is"),
        ("input_hashes", {"input=keys.npy": "0"}, "input_hashes/input=keys.npy is"),
        ("shard", {"count": 4}, "shard/count is 3 in one, and 4 in the other"),
        ("shard", {"index": 0}, "s0 and s1 are both shard 0"),
        ("shard", {"index": 3}, "s1 is damaged"),
        ("shard", {"places": [0] * 11}, "s1 overlaps"),
    ],
)
def test_shards_that_do_not_belong_together_are_refused(sharded, part, changes, cause):
    edit(sharded, "s1", part, **changes)
    assert cause in sharded.refusal("merge", *SHARDS, "--out", "run", "--partial")


def test_a_machine_may_lack_a_stream_but_not_have_another(sharded):
    edit(sharded, "s1", "input_hashes", **{"stream=metis": "a"})
    sharded("merge", *SHARDS, "--out", "run")
    assert manifest_of(sharded, "run")["input_hashes"]["stream=metis"] == "a"
    edit(sharded, "s2", "input_hashes", **{"stream=metis": "b"})
    assert "stream=metis is" in sharded.refusal("merge", *SHARDS, "--out", "other")


def test_a_merge_that_was_killed_before_its_last_file_can_be_repeated(sharded):
    sharded("merge", *SHARDS, "--out", "run")
    (sharded.folder / "run/run.json").unlink()
    assert "holds other cells" in sharded.refusal("merge", "s0", "--partial", "--out", "run")
    sharded("merge", *SHARDS, "--out", "run")


def test_a_history_counts_a_sharded_sweep_once(sharded):
    def runs_in(*folders):
        (machine,) = json.loads(sharded("history", *folders, "--json").stdout)["machines"]
        return [run["folder"] for run in machine["runs"]]

    shutil.rmtree(sharded.folder / "whole")
    assert "merge shards first" in sharded.refusal("history", ".")
    sharded("merge", *SHARDS, "--out", "run")
    assert runs_in(".") == ["./run"]
    assert runs_in("s1") == ["s1"]


def test_only_shards_are_merged(sharded):
    assert "whole is no shard" in sharded.refusal("merge", "s0", "whole", "--out", "run")
    assert "is not a stored run" in sharded.refusal("merge", "s0", "absent", "--out", "run")


def test_each_kind_of_machine_gets_its_own_run(sharded):
    edit(sharded, "s1", "machine", cpu="Another CPU")
    edit(sharded, "s1", "build", program_hash="0", compiler="Another compiler")
    edit(sharded, "s2", "machine", kernel="after a reboot")
    assert "2 kinds of machine" in sharded("merge", *SHARDS, "--out", "run").stderr
    assert ids_of(sharded, "run/machine-2") == ids_of(sharded, "s1")
    assert set(ids_of(sharded, "run/machine-1")) == {*ids_of(sharded, "s0"), *ids_of(sharded, "s2")}
    assert len(json.loads(sharded("history", "run", "--json").stdout)["machines"]) == 2
    assert "a run for each machine" in sharded.refusal("report", "run")
    assert "a run for each machine" in sharded.refusal("run", "config.json", "--out", "run")
    edit(sharded, "s1", "build", commit="0" * 40)
    assert "build/commit is" in sharded.refusal("merge", *SHARDS, "--out", "other")


def test_another_governor_or_quota_is_another_kind_of_machine(sharded):
    edit(sharded, "s1", "machine", governor="another governor")
    edit(sharded, "s2", "machine", cpu_quota=1000.5)
    assert "3 kinds of machine" in sharded("merge", *SHARDS, "--out", "run").stderr


def test_a_shard_resumes_only_as_itself(sharded):
    resume = ("run", "config.json", "--out", "s1", "--resume")
    assert "shard/index was 1, and is now 2" in sharded.refusal(*resume, "--shard", "2/3")
    assert "shard/index was 1, and is now absent" in sharded.refusal(*resume)


def test_a_shard_may_be_empty_and_a_finding_survives_the_merge(planted):
    config = planted.config(backends=["flat_hash", "crash"])
    planted("run", config, "--shard", "0/2", "--out", "s0", code=1)
    assert "No workload falls" in planted("run", config, "--shard", "1/2", "--out", "s1").stderr
    assert "crashed: crash on" in planted("merge", "s0", "s1", "--out", "run", code=1).stdout


@pytest.mark.parametrize("shard", ["3/3", "0/0", "-1/2", "1", "a/b", "0/1e9", "0.5/2"])
def test_a_shard_that_cannot_exist_is_refused(uniqbench, shard):
    assert "expected I/N" in uniqbench.refusal("run", uniqbench.config(), f"--shard={shard}")
