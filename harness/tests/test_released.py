"""released/README.md says what these files are."""

import csv
import io
import json
import re
import subprocess
from pathlib import Path

import pytest
from conftest import REPOSITORY


def releases_with(name):
    folders = sorted(file.parent for file in Path(__file__).parent.glob(f"released/*/{name}"))
    assert folders
    return pytest.mark.parametrize("release", folders, ids=lambda folder: folder.name)


@releases_with("config.json")
def test_its_config_gives_the_same_cells_on_the_same_keys(uniqbench, release):
    def facts(cells):
        return [
            (c["id"], c["status"], c["workload"]["hash"], c["workload"]["distinct"]) for c in cells
        ]

    uniqbench("run", release / "config.json", "--out", "run")
    assert facts(uniqbench.cells()) == facts(uniqbench.cells(release / "run"))


def holds(whole, part):
    """A later version may add fields."""
    if isinstance(part, dict):
        return all(key in whole and holds(whole[key], value) for key, value in part.items())
    return whole == part


@releases_with("run")
def test_its_run_opens_whole(uniqbench, release):
    run, stored = release / "run", uniqbench.cells(release / "run")
    compared = json.loads(uniqbench("compare", run, run, "--json").stdout)["cells"]
    assert len(compared) == len(stored)
    for cell, line in zip(compared, stored, strict=True):
        assert holds(cell["baseline"], line)
    rows = csv.DictReader(io.StringIO(uniqbench("report", run, "--format", "csv").stdout))
    assert [row["id"] for row in rows] == [cell["id"] for cell in stored]
    for form in ("html", "markdown", "gbench"):
        assert "flat_hash" in uniqbench("report", run, "--format", form).stdout
    (machine,) = json.loads(uniqbench("history", run, "--json").stdout)["machines"]
    timed = {cell["id"]: cell["median_ns"] for cell in stored if cell["status"] == "ok"}
    assert {cell["id"]: cell["median_ns"][0] for cell in machine["cells"]} == pytest.approx(timed)
    assert json.loads(uniqbench("recommend", run, "--json").stdout)["backend"] == "auto"
    manifest = json.loads((run / "run.json").read_text())
    assert machine["runs"][0]["commit"] == manifest.get("source", manifest["build"])["commit"]


@releases_with("shard-0")
def test_its_shards_merge(uniqbench, release):
    uniqbench("merge", *release.glob("shard-*"), "--out", "run")
    assert [c["id"] for c in uniqbench.cells()] == [
        c["id"] for c in uniqbench.cells(release / "run")
    ]


@releases_with("flags.txt")
def test_its_flags_are_still_taken(uniqbench, release):
    for line in (release / "flags.txt").read_text().splitlines():
        command, *flags = line.split()
        assert set(flags) <= set(re.findall(r"--[a-z-]+", uniqbench(command, "--help").stdout))


@releases_with("plugin.c")
@pytest.mark.parametrize("own_header", [True, False])
def test_its_plugin_works_as_built_then_and_now(uniqbench, release, own_header):
    headers = release if own_header else REPOSITORY / "algorithms/include"
    build = ["cc", "-std=c99", "-shared", "-fPIC", "-I", headers, release / "plugin.c"]
    subprocess.run([*build, "-o", "old.so"], cwd=uniqbench.folder, check=True)
    sweep = {"dtype": "uint8", "size": 2e5, "distinct": 40, "index_type": ["int32", "int64"]}
    config = uniqbench.config(sweep | {"outputs": ["inverse", "counts", "first_index"]})
    uniqbench("run", config, "--plugin", "old.so", "--backend", "released", "--out", "run")
    assert [cell["status"] for cell in uniqbench.cells()] == ["ok", "ok"]
