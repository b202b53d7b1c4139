"""`recommend`, on stored runs with made-up times, and on files."""

import json
import re

import numpy as np
import pytest
from conftest import build_plugin, made_up_cell, made_up_run, plain_build_only

START = "const uniq_request* request = call->request;"


def advice(uniqbench, *words, code=0):
    return json.loads(uniqbench("recommend", *words, "--json", code=code).stdout)


def left_out(result):
    return {name: group["kind"] for group in result["left_out"] for name in group["backends"]}


def test_it_names_the_winner_the_margin_and_the_gain(uniqbench):
    cells = [
        made_up_cell("auto", [100, 200, 100, 100, 100], route="direct", peak_bytes=2048),
        made_up_cell("flat_hash", [150, 280, 160, 150, 170]),
        made_up_cell("torch", 1000),
        made_up_cell("gpu_auto", status="unavailable", reason="no card"),
    ]
    run = made_up_run(uniqbench.folder / "run", cells)
    result = advice(uniqbench, run, "--like", "torch")
    (decision,) = result["decisions"]
    assert (result["backend"], decision["tied"]) == ("auto", [])
    second = decision["runner_up"]
    figures = [second[name] for name in ("ratio", "ratio_low", "ratio_high", "confidence")]
    assert (second["backend"], figures) == ("flat_hash", pytest.approx([1.6, 1.4, 1.7, 0.9375]))
    text = uniqbench("recommend", run, "--like", "torch").stdout
    assert text.startswith("Use auto: 100 ns a call, 10.0x as fast as torch.")
    for words in ("Its route: direct", "2.0 KiB", "1.60x as long (1.40x", "gpu_auto: no card"):
        assert words in text


def test_a_framework_without_a_time_points_to_its_reason(uniqbench):
    cells = [made_up_cell("auto", 100), made_up_cell("torch", status="unavailable", reason="gone")]
    result = advice(uniqbench, made_up_run(uniqbench.folder / "run", cells), "--like", "torch")
    assert result["notes"] == ["torch has no time here, for the reason under 'Left out'"]


def test_unique_follows_a_policy(uniqbench):
    (uniqbench.folder / "ids.txt").write_text("7\n5\n7\n")
    (uniqbench.folder / "rule").write_text("uniq-policy 1\nmeasured order=first\nuse std_set\n")
    words = ["unique", "ids.txt", "--out", "answer", "--policy"]
    assert "chose std_set" in uniqbench(*words, "rule", "--order", "first").stderr
    assert np.load(uniqbench.folder / "answer/values.npy").tolist() == [7, 5]
    assert "chose auto" in uniqbench(*words, "rule").stderr
    assert "ids.txt: line 1" in uniqbench.refusal(*words, "ids.txt")
    assert "cannot read absent" in uniqbench.refusal(*words, "absent")
    assert "not both" in uniqbench.refusal(*words, "rule", "--backend", "auto")


def test_nine_rounds_pass_over_one_wild_round_at_each_end(uniqbench):
    cells = [made_up_cell("a", [100] * 9), made_up_cell("b", [50, *range(200, 270, 10), 900])]
    (decision,) = advice(uniqbench, made_up_run(uniqbench.folder / "run", cells))["decisions"]
    figures = [decision["runner_up"][name] for name in ("ratio_low", "ratio_high", "confidence")]
    assert figures == pytest.approx([2, 2.6, 1 - 2 * 10 / 512])


@pytest.mark.parametrize(
    ("direct", "times", "winner", "tied"),
    [
        (100, 103, "auto", ["direct"]),
        (100, [110, 110, 110, 110, 99], "auto", ["direct"]),
        (100, 110, "direct", []),
        ([60, 80, 100, 120, 140], [66, 88, 110, 132, 154], "direct", []),
    ],
)
def test_a_tie_is_a_tie_and_goes_to_auto(uniqbench, direct, times, winner, tied):
    cells = [made_up_cell("direct", direct), made_up_cell("auto", times)]
    result = advice(uniqbench, made_up_run(uniqbench.folder / "run", cells))
    assert (result["backend"], result["decisions"][0]["tied"]) == (winner, tied)
    assert ("in a tie" in result["answer"][0]) == bool(tied)
    table = uniqbench("report", "run").stdout
    assert set(re.findall(r"\*\*(\w+)\*\*", table)) == {winner, *tied}


def test_a_backend_that_was_wrong_anywhere_or_is_too_large_never_wins(uniqbench):
    cells = [
        made_up_cell("direct", 1),
        made_up_cell("simd_sort", 10, peak_bytes=2 << 20),
        made_up_cell("std_set", 100),
        made_up_cell("direct", order="first", status="wrong", reason="counts[0]"),
    ]
    run = made_up_run(uniqbench.folder / "run", cells)
    assert advice(uniqbench, run, "--order", "sorted")["backend"] == "simd_sort"
    result = advice(uniqbench, run, "--max-memory", "1MiB", "--policy-out", "rule")
    assert left_out(result) == {"direct": "failed", "simd_sort": "too_large"}
    assert (uniqbench.folder / "rule").read_text().endswith("\nuse std_set\n")
    assert advice(uniqbench, run, "--max-memory", "1B", code=2)["backend"] is None
    assert advice(uniqbench, run, "--backend", "std_*")["backend"] == "std_set"


def test_the_requests_flags_pick_the_cells_of_a_run(uniqbench):
    cells = [
        made_up_cell("a", 1),
        made_up_cell("b", 1, order="first"),
        made_up_cell("c", 1, order="any", threads=1),
        made_up_cell("d", 1, order="any"),
    ]
    run = made_up_run(uniqbench.folder / "run", cells)
    assert advice(uniqbench, run, "--like", "tensorflow")["backend"] == "b"
    assert advice(uniqbench, run, "--threads", "1")["backend"] == "c"
    assert advice(uniqbench, run, "--order", "any", "--threads", "2")["backend"] == "d"
    for flags in (["--outputs", "values"], ["--residency", "device"]):
        assert "It has 'any order" in uniqbench.refusal("recommend", run, *flags)


def sweep_cells(times_of):
    return [
        made_up_cell(backend, ns, size=size, distinct=size // share, order=order)
        for size in (10**3, 10**4, 10**5, 10**6, 10**7)
        for share in (1, 10, 100, 1000)
        for order in ("sorted", "first")
        for backend, ns in times_of(size, share, order).items()
    ]


def test_a_sweep_gives_crossovers_and_the_best_by_mean_and_by_worst(uniqbench):
    def times_of(size, share, order):
        # The third backend is the fastest here and there, but only ever by a tie.
        return {"a": 100 if size < 10**7 else 400, "b": 200, "c": 99 if size == 10**4 else 900}

    run = made_up_run(uniqbench.folder / "run", sweep_cells(times_of))
    result = advice(uniqbench, run, "--order", "first")
    ends = {
        (c["axis"], c["below"]["backend"], c["above"]["backend"], c["above"]["size"])
        for c in result["crossovers"]
    }
    assert ends == {("size", "a", "b", 10**7)}
    assert "a gives way to b between 1M and 10M keys" in uniqbench("recommend", run).stdout

    cells = sweep_cells(lambda size, *_: {"a": 100 if size < 10**7 else 900, "b": 200})
    result = advice(uniqbench, made_up_run(uniqbench.folder / "other", cells))
    assert (result["best_by_mean"]["backend"], result["best_by_worst"]["backend"]) == ("a", "b")
    assert result["best_by_worst"]["worst"] == pytest.approx(2)


def test_a_policy_finds_a_planted_rule(uniqbench):
    def times_of(size, share, order):
        best = "simd_sort" if order == "sorted" and share == 1 else "flat_hash"
        return {"auto": 200, "simd_sort": 300, "flat_hash": 300} | {best: 100}

    run = made_up_run(uniqbench.folder / "run", sweep_cells(times_of))
    policy = advice(uniqbench, run, "--policy-out", "new/rule")["policy"]
    assert (policy["held_out"], policy["held_out_without_auto"]) == (1, 1)
    lines = (uniqbench.folder / "new/rule").read_text().splitlines()
    assert [line for line in lines if line and line[0] != "#"] == [
        "uniq-policy 1",
        "measured dtype=int64 order=sorted,first threads=2 size=500..20000000 "
        "estimated_distinct=1..20000000",
        "use simd_sort order=sorted estimated_duplicates=..0.7",
        "use flat_hash",
    ]


def test_a_split_that_pays_only_with_the_next_one_comes_first(uniqbench):
    def times_of(size, share, order):
        best = "simd_sort" if (order == "sorted") == (size < 10**5) else "flat_hash"
        decoy = 110 if share == 1 else 900
        return {"simd_sort": 300, "flat_hash": 300, "direct": decoy} | {best: 100}

    run = made_up_run(uniqbench.folder / "run", sweep_cells(times_of))
    assert advice(uniqbench, run, "--policy-out", "rule")["policy"]["rules"] == 4


def test_no_rule_parts_counts_that_an_estimate_cannot_tell_apart(uniqbench):
    def rules(name, counts):
        cells = [
            made_up_cell(backend, 100 if (backend == "direct") == (k < 110) else 900, distinct=k)
            for k in counts
            for backend in ("direct", "simd_sort")
        ]
        run = made_up_run(uniqbench.folder / name, cells)
        return advice(uniqbench, run, "--policy-out", "rule")["policy"]["rules"]

    assert (rules("near", [100, 115]), rules("far", [100, 200])) == (1, 2)
    assert rules("dense", range(10, 1000, 2)) > 1


def test_the_held_out_figure_is_not_flattered_by_the_fit(uniqbench):
    winners = np.random.default_rng(1).choice(["direct", "simd_sort"], 1000).tolist()
    cells = sweep_cells(lambda *_: {"direct": 400, "simd_sort": 400} | {winners.pop(): 100})
    run = made_up_run(uniqbench.folder / "run", cells)
    assert advice(uniqbench, run, "--policy-out", "rule")["policy"]["held_out"] > 1.6


def test_a_file_is_profiled_raced_and_stored(uniqbench):
    (uniqbench.folder / "ids.txt").write_text("\n".join(map(str, [5] * 6 + [9, -2, 7, 8, 8])))
    words = ["--input", "ids.txt", "--backend", "auto", "--like", "paddle", "--out", "run"]
    result = advice(uniqbench, *words)
    (decision,) = result["decisions"]
    assert decision["workload"]["profile"] == {
        "top_key_share": 6 / 11,
        "top_percent_share": 6 / 11,
        "ascending_share": 0.9,
        "least": "-2",
        "greatest": "9",
        "estimated_distinct": decision["workload"]["profile"]["estimated_distinct"],
    }
    assert (result["backend"], decision["framework"]["backend"]) == ("auto", "std_set")
    assert "std_set stands in for paddle" in result["notes"][0]
    assert advice(uniqbench, "run", "--like", "paddle", "--backend", "auto") == result
    assert advice(uniqbench, "run")["answer"] == result["answer"]
    for page in (
        (uniqbench.folder / "run/report.html").read_text(),
        uniqbench("report", "run", "--format", "html").stdout,
    ):
        assert f"<h1>{result['answer'][0]}</h1>" in page
    assert "already holds a run" in uniqbench.refusal("recommend", *words)


def test_a_stream_is_described_and_bounded_by_all_its_calls(uniqbench):
    (uniqbench.folder / "batches").mkdir()
    # The first call is the longest, and is unlike the others in every way.
    batches = {1: np.full(9000, 7), 2: np.arange(100) - 5, 10: np.arange(8000) << 40}
    for number, batch in batches.items():
        np.save(uniqbench.folder / f"batches/{number}.npy", batch)
    words = ["--input", "batches", "--backend", "flat_hash", "--out", "run", "--policy-out", "rule"]
    text = " ".join(uniqbench("recommend", *words, "--framework", "flat_hash").stdout.split())
    assert (
        "3 calls of 100 to 9,000 (5,700 on average) int64 keys, with 1 to 8,000 (2,700 on average) "
        f"distinct (52.6% duplicates), from -5 to {7999 << 40}."
    ) in text
    assert "size=50..18000 estimated_distinct=1..20000" in (uniqbench.folder / "rule").read_text()
    (cell,) = uniqbench.cells()
    assert cell["workload"]["profile"]["top_key_share"] == pytest.approx(9002 / 17100)
    assert cell["peak_bytes"] > 3 * 8 * 8000  # The outputs of the last call.


def test_a_call_that_never_ends_is_stopped_unless_it_is_the_frameworks(uniqbench):
    def plugin(name, body):
        changes = {"example_hash": name, START: body + START, "stddef.h": "unistd.h"}
        return "--plugin=" + build_plugin(uniqbench.folder, changes, name=f"{name}.so")

    # Only the first of its processes is slow.
    mark = uniqbench.folder / "mark"
    unlucky = f'static int slow; slow |= !symlink(".", "{mark}"); if (slow) usleep(400000);'
    plugins = [
        plugin("p_wrong", "return (const char*)0;"),
        plugin("p_endless", "static int calls; if (calls++) pause(); usleep(400000);"),
        plugin("p_late", "static int calls; if (!calls++) usleep(400000);"),
        plugin("p_unlucky", unlucky),
        plugin("p_mine", "usleep(1500000);"),
    ]
    uniqbench.config()
    words = ["--input", "keys.npy", "--order", "first", "--backend", "auto", "--backend", "p_*"]
    result = advice(uniqbench, *words, *plugins, "--framework", "p_mine", "--out", "run", code=1)
    assert left_out(result) == {"p_wrong": "failed", "p_endless": "outpaced"}
    (sample,) = result["decisions"][0]["framework"]["samples_ns"]
    assert sample >= 1.5e9


@plain_build_only("it mostly sleeps, and engine_test.cpp sanitizes the same code")
def test_a_framework_that_may_not_win_stops_no_other(uniqbench):
    changes = {START: "usleep(300000);" + START, "stddef.h": "unistd.h"}
    words = ["--plugin", build_plugin(uniqbench.folder, changes), "--backend", "example_hash"]
    uniqbench.config()
    result = advice(uniqbench, "--input=keys.npy", "--order=first", "--framework=auto", *words)
    assert result["backend"] == "example_hash"


def test_bad_usage_is_refused_before_any_work(uniqbench):
    uniqbench.config()
    for words, cause in [
        ([], "either a stored run or --input"),
        (["keys.npy", "--column", "a"], "give it as --input"),
        ([".", "--column", "a"], "--column goes with --input"),
        (["--input", "keys.npy", "--max-memory", "5"], "such as 512MiB"),
        (["--input", "keys.npy", "--framework", "nunpy"], "did you mean 'numpy'"),
        (["--input", "keys.npy", "--policy-out", "./keys.npy"], "would replace keys.npy"),
    ]:
        assert cause in uniqbench.refusal("recommend", *words)
    assert not (uniqbench.folder / "results").exists()
