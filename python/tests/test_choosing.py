import pickle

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
    with pytest.warns(UserWarning, match="has only 5,000 keys"):
        advice = uniqbench.recommend(keys, backends="simd_sort", policy_out=tmp_path / "rule")
    (decision,) = advice.details["decisions"]
    assert (advice.backend, decision["workload"]["distinct"]) == ("simd_sort", 500)
    assert decision["framework"]["backend"] == "numpy"
    assert str(advice).startswith("Use simd_sort")
    policy = uniqbench.Policy(tmp_path / "rule")
    assert (policy.choose(keys), policy.choose(keys[:100])) == ("simd_sort", "auto")


def test_recommend_takes_a_tables_text_and_a_stream():
    column = np.array(["ä", "b", "ä", "c"], object)
    advice = uniqbench.recommend(column, batch_size=3, outputs=[], padded=True, backends=["auto"])
    (decision,) = advice.details["decisions"]
    assert (decision["workload"]["dtype"], decision["workload"]["inputs"]) == ("string", 2)
    assert (decision["request"]["outputs"], decision["request"]["padded"]) == ([], True)
    assert decision["workload"]["id"] == "input=-/batch_size=3"
    assert decision["winner"]["call_p99_ns"] >= decision["winner"]["call_median_ns"] > 0


def test_recommend_takes_offsets_and_data():
    advice = uniqbench.recommend(uniqbench.Strings([0, 2, 3, 5], b"abcab"), backends="auto")
    workload = advice.details["decisions"][0]["workload"]
    assert (workload["size"], workload["distinct"]) == (3, 2)


def test_recommend_names_what_is_wrong():
    with pytest.raises(ValueError, match="order: 'frist' is not known"):
        uniqbench.recommend([1, 2], order="frist")
    with pytest.raises(TypeError, match="only text"):
        uniqbench.recommend(np.array(["a", None]))
    with pytest.raises(ValueError, match="no backend can be recommended"):
        uniqbench.recommend(["a"], backends="gpu_auto", framework="gpu_auto")
