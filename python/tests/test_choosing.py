import os
import pickle
import subprocess
import sys

import numpy as np
import pytest

import uniqbench

RULE = "uniq-policy 1\nmeasured dtype=int64 size=..1000\nuse std_sort order=first\nuse direct\n"


def test_a_policy_picks_the_backend_of_a_call(tmp_path):
    (tmp_path / "rule").write_text(RULE)
    policy = pickle.loads(pickle.dumps(uniqbench.Policy(tmp_path / "rule")))
    keys = np.array([1 << 60, 3, 1 << 60])
    assert policy.choose(keys) == "direct"
    assert policy.choose(keys, like="tensorflow") == "std_sort"
    for other in (np.arange(1001), keys.astype("f4"), np.array(["a"]), keys[:0]):
        assert policy.choose(other) == "auto"
    workspace = uniqbench.Workspace()
    assert uniqbench.unique(keys, backend=policy, workspace=workspace).counts.tolist() == [1, 2]
    assert workspace.route == "table, as the range is wide"  # Only `direct` says so.


def test_a_bad_policy_is_named_with_its_line(tmp_path):
    (tmp_path / "rule").write_text(RULE + "use auto size=big\n")
    with pytest.raises(ValueError, match="rule: line 5: 'big' is not a number"):
        uniqbench.Policy(tmp_path / "rule")


def test_recommend_measures_an_array_against_numpy_and_writes_a_policy(tmp_path, monkeypatch):
    monkeypatch.delenv("UNIQBENCH_PYTHON")
    keys = uniqbench.generate("int32", 5000, 0.9)
    advice = uniqbench.recommend(keys, backends="simd_sort", policy_out=tmp_path / "rule")
    (decision,) = advice.details["decisions"]
    assert (advice.backend, decision["workload"]["distinct"]) == ("simd_sort", 500)
    assert decision["framework"]["backend"] == "numpy"
    assert str(advice).startswith("Use simd_sort")
    policy = uniqbench.Policy(tmp_path / "rule")
    assert (policy.choose(keys), policy.choose(keys[:100])) == ("simd_sort", "auto")


@pytest.mark.filterwarnings("ignore:.*has only")
def test_recommend_takes_a_tables_text_and_a_stream():
    column = np.array(["ä", "b", "ä", "c"], object)
    advice = uniqbench.recommend(column, batch_size=3, outputs=[], padded=True, backends=["auto"])
    (decision,) = advice.details["decisions"]
    assert (decision["workload"]["dtype"], decision["workload"]["inputs"]) == ("string", 2)
    assert (decision["request"]["outputs"], decision["request"]["padded"]) == ([], True)
    assert decision["workload"]["id"] == "input=-/batch_size=3"
    assert decision["winner"]["call_p99_ns"] >= decision["winner"]["call_median_ns"] > 0


@pytest.mark.filterwarnings("ignore:.*has only")
@pytest.mark.parametrize("framework", ["numpy", "pandas", "arrow"])
def test_against_a_python_framework_ours_are_timed_through_the_package(
    monkeypatch, tmp_path, framework
):
    monkeypatch.delenv("UNIQBENCH_PYTHON")
    # A package that takes 2 ms a call must be seen to, however fast the library is.
    (tmp_path / "sitecustomize.py").write_text(
        "import time, uniqbench\n"
        "real = uniqbench.unique\n"
        "uniqbench.unique = lambda *a, **k: time.sleep(0.002) or real(*a, **k)\n"
    )
    monkeypatch.setenv("PYTHONPATH", f"{tmp_path}:{os.environ['PYTHONPATH']}")
    batches = [np.arange(size) % 7 for size in (30, 0, 50, 40)]
    advice = uniqbench.recommend(batches, framework=framework, backends=["auto", "direct"])
    (decision,) = advice.details["decisions"]
    assert decision["workload"]["calls"]["size"] == {"least": 30, "mean": 40, "most": 50}
    assert (decision["request"]["allocation"], decision["workload"]["id"]) == (
        "included",
        "input=-",
    )
    assert min(decision["winner"]["samples_ns"] + decision["runner_up"]["samples_ns"]) > 2e6
    assert decision["winner"]["route"]
    assert decision["framework"]["backend"] == framework
    assert "left out" not in str(advice)


@pytest.mark.filterwarnings("ignore:.*has only")
@pytest.mark.parametrize(
    ("keys", "options", "calls"),
    [
        ([["a", "b", "a"], ["c"]], {"order": "first", "allocation": "reused"}, 2),
        ([np.ones((4, 2), "f4"), np.ones((9, 2), "f4")], {"axis": 0, "padded": True}, 2),
        ([[1, 2], [3, 4], [1, 2]], {"axis": 0, "outputs": "first_index", "heap": "cold"}, 1),
    ],
)
def test_the_package_is_raced_on_any_request(monkeypatch, keys, options, calls):
    monkeypatch.delenv("UNIQBENCH_PYTHON")
    details = uniqbench.recommend(keys, backends="auto", **options).details
    assert details["method"].endswith("the Python package")
    assert (details["backend"], details["decisions"][0]["workload"]["inputs"]) == ("auto", calls)


@pytest.mark.filterwarnings("ignore:.*has only")
def test_what_python_cannot_call_races_only_if_it_is_named(monkeypatch):
    monkeypatch.delenv("UNIQBENCH_PYTHON")
    left_out = uniqbench.recommend([3, 1, 3]).details["left_out"]
    (group,) = (group for group in left_out if "Python cannot call" in group["reason"])
    assert "tbb_parallel_sort" in group["backends"]
    named = uniqbench.recommend([3, 1, 3], backends=["auto", "tbb_parallel_sort"])
    assert named.details["method"] == "a warm heap"
    assert "Python's call cost is left out" in str(named)


def test_the_program_is_understood_under_an_ascii_locale(tmp_path):
    (folder := tmp_path / "zwölf").mkdir()
    env = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "TMPDIR": str(folder)}
    code = "from uniqbench import *; keys = generate('int8', 9, 0);"
    code += "print(recommend(keys, backends='auto').backend)"
    assert subprocess.check_output([sys.executable, "-c", code], env=os.environ | env) == b"auto\n"


def test_recommend_takes_offsets_and_data():
    with pytest.warns(UserWarning, match="this Strings has only 3 keys"):
        advice = uniqbench.recommend(uniqbench.Strings([0, 2, 3, 5], b"abcab"), backends="auto")
    workload = advice.details["decisions"][0]["workload"]
    assert (workload["size"], workload["distinct"]) == (3, 2)


@pytest.mark.filterwarnings("ignore:.*has only")
def test_recommend_times_every_key_as_it_is():
    for keys in ["k", "k\0", "z" * 10**6], [2**63 + 1, 2**63 + 2, 5]:
        (decision,) = uniqbench.recommend(keys, backends="auto").details["decisions"]
        assert decision["workload"]["distinct"] == 3


@pytest.mark.filterwarnings("ignore:.*has only")
def test_recommend_names_what_is_wrong():
    with pytest.raises(ValueError, match="order: 'frist' is not known"):
        uniqbench.recommend([1, 2], order="frist")
    with pytest.raises(TypeError, match="None"):
        uniqbench.recommend(np.array(["a", None]))
    with pytest.raises(ValueError, match=r"^this list has no elements"):
        uniqbench.recommend([])
    with pytest.raises(ValueError, match="batch 2 holds float64 and batch 0 holds int64"):
        uniqbench.recommend([[1], [], [0.5]])
    with pytest.raises(ValueError, match="no backend can be recommended"):
        uniqbench.recommend(["a"], backends="gpu_auto", framework="gpu_auto")
