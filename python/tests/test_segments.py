"""Segments, `unique_many`, positions and fixed sizes."""

import pickle
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from conftest import assert_same, import_torch
from hypothesis import given
from hypothesis import strategies as st
from strategies import NUMBERS, TEMPORAL, TEXT, arrays, axes, layouts

import uniqbench

torch = import_torch()
ORDERS = st.sampled_from(["sorted", "first", "consecutive"])
NAN_RULES = st.sampled_from(["merge", "distinct", "bitwise"])
EVERY_OUTPUT = {"first_index": True, "positions": True}


@given(arrays([*NUMBERS, *TEMPORAL]), layouts, ORDERS, NAN_RULES, st.data())
def test_a_segmented_call_is_the_separate_calls_joined(x, layout, order, nan, data):
    cuts = data.draw(st.lists(st.integers(0, x.size), max_size=30))
    offsets = [0, *sorted(cuts), x.size]
    whole = uniqbench.unique(layout(x), order, nan, segments=offsets, **EVERY_OUTPUT)
    assert whole.group_offsets[0] == 0
    assert whole.group_offsets[-1] == whole.groups == len(whole.values)
    for (begin, end), (low, high) in zip(
        pairwise(offsets), pairwise(whole.group_offsets), strict=True
    ):
        own = uniqbench.unique(layout(x).ravel()[begin:end], order, nan, **EVERY_OUTPUT)
        assert whole.values[low:high].tobytes() == own.values.tobytes()
        assert_same(whole.inverse[begin:end], own.inverse + low)
        assert_same(whole.counts[low:high], own.counts)
        assert_same(whole.first_index[low:high], own.first_index + begin)
        assert_same(whole.positions[begin:end], own.positions + begin)


@pytest.mark.parametrize(
    "convert",
    [
        tuple,
        pd.Series,
        torch.tensor,
        lambda offsets: np.array(offsets, ">u2"),
        lambda offsets: np.repeat(offsets, 2)[::2],
        lambda offsets: torch.tensor(offsets, dtype=torch.int32),
    ],
)
def test_offsets_may_be_any_sequence_of_integers(convert):
    for kind in (np.array, torch.tensor):
        keys = kind([5, 3, 5, 3, 3])
        outputs = uniqbench.unique(keys, "first", segments=convert([0, 3, 3, 5]))
        assert {type(output) for output in outputs} == {type(keys)}
        expected = [[5, 3, 3], [0, 1, 0, 2, 2], [2, 1, 2], [0, 2, 2, 3]]
        assert [output.tolist() for output in outputs] == expected


def test_no_keys_may_have_no_segments():
    result = uniqbench.unique(np.empty(0, "i4"), segments=[0], index_type="int32")
    assert_same(result.group_offsets, np.zeros(1, "i4"))


@pytest.mark.parametrize(
    ("segments", "error", "text"),
    [
        ([], ValueError, r"T segments need T \+ 1 offsets"),
        ([3, 2], ValueError, "must start at 0, but the first is 3"),
        ([0, 4, 2, 5], ValueError, "must never fall, but offset 2 is 2, after 4"),
        ([0, 4], ValueError, "must end at the number of keys, 5, but the last is 4"),
        (np.array([0, 2**63 + 5], "u8"), ValueError, "must never fall"),
        ([0, 2.5, 5], TypeError, "must hold integers, not float64"),
        ([False, True], TypeError, "must hold integers, not bool"),
        ([[0, 5]], TypeError, "must be a flat list"),
        (2, TypeError, "must be a flat list"),
    ],
)
def test_bad_offsets_are_named(segments, error, text):
    for keys in (np.arange(5), torch.arange(5), list(range(5))):
        with pytest.raises(error, match=text):
            uniqbench.unique(keys, segments=segments)


@pytest.mark.parametrize(
    ("x", "axis"), [(["a", "b"], None), (np.array(["a", "b"]), None), (np.eye(2), 0)]
)
def test_segments_take_neither_text_nor_rows(x, axis):
    with pytest.raises(ValueError, match="segments are for flat numbers"):
        uniqbench.unique(x, axis=axis, segments=[0, 2])


@given(st.lists(arrays([*NUMBERS, *TEXT, *TEMPORAL]), max_size=6), ORDERS, st.booleans())
def test_many_inputs_give_the_results_of_separate_calls(inputs, order, like_tvm):
    options = {"like": "tvm" if like_tvm else None, "positions": True}
    results = uniqbench.unique_many(iter(inputs), order, **options)
    for result, x in zip(results, inputs, strict=True):
        alone = uniqbench.unique(x, order, **options)
        assert result.groups == alone.groups
        assert_same(tuple(result), tuple(alone))


def test_many_inputs_of_every_size_share_the_threads_and_a_workspace():
    random = np.random.default_rng(1)
    tables = [random.integers(n + 1, size=n) for n in [*range(300), 400_000, 0, 20_000] * 2]
    mixed = [torch.tensor(x.tolist()) if i % 50 == 1 else x for i, x in enumerate(tables)]
    mixed[7] = tables[7].tolist()
    workspace = uniqbench.Workspace()
    results = uniqbench.unique_many(mixed, threads=2, workspace=workspace)
    assert workspace.peak_bytes > 0
    assert type(results[1].inverse) is torch.Tensor
    for result, x in zip(results, tables, strict=True):
        expected = np.unique(x, return_inverse=True, return_counts=True)
        assert [output.tolist() for output in result] == [output.tolist() for output in expected]


def test_many_inputs_name_the_one_that_is_refused():
    with pytest.raises(TypeError, match="input 1: dtype complex128 is not supported"):
        uniqbench.unique_many([np.arange(3), np.zeros(2, complex)])
    with pytest.raises(ValueError, match="input 1: the fill value -1 does not fit uint8"):
        uniqbench.unique_many([torch.arange(3), np.zeros(2, "u1")], size=2, fill_value=-1)
    columns = {"users": np.arange(3)}
    for inputs in (columns, pd.DataFrame(columns), torch.arange(3), [1, 2], "ab", 3):
        with pytest.raises(TypeError, match="must be a list of arrays or tensors, not"):
            uniqbench.unique_many(inputs)
    with pytest.raises(MemoryError):
        uniqbench.unique_many([np.arange(90_000)[::-7]] * 9, workspace=uniqbench.Workspace(10))


@given(arrays([*NUMBERS, *TEXT, *TEMPORAL]), ORDERS, st.data())
def test_positions_are_a_stable_argsort_of_the_inverse(x, order, data):
    axis = data.draw(axes(x))
    inverse = uniqbench.unique(x, order, axis=axis).inverse
    result = uniqbench.unique(x, order, inverse=False, axis=axis, positions=True)
    assert result.inverse is None
    np.testing.assert_array_equal(result.positions, np.argsort(inverse, kind="stable"))


@given(arrays([*NUMBERS, *TEXT, *TEMPORAL]), st.integers(0, 12), st.data())
def test_a_fixed_size_has_the_first_groups_and_then_the_fill_value(x, size, data):
    axis = data.draw(axes(x))
    fill_value = {"S": b"padding", "U": "padding", "M": np.datetime64("NaT")}.get(x.dtype.kind, 1)
    fill_value = np.timedelta64(1, "h") if x.dtype.kind == "m" else fill_value
    whole = uniqbench.unique(x, axis=axis)
    result = uniqbench.unique(x, axis=axis, size=size, fill_value=fill_value)
    assert result.groups == whole.groups
    assert_same(result.inverse, whole.inverse)
    assert_same(result.counts, np.pad(whole.counts, (0, size))[:size])
    values, expected = (np.moveaxis(r.values, axis or 0, 0) for r in (result, whole))
    assert len(values) == size
    np.testing.assert_array_equal(values[: whole.groups], expected[:size])
    padding = values[whole.groups :]
    np.testing.assert_array_equal(padding, np.full(padding.shape, fill_value))


def test_a_fill_value_may_be_any_scalar_that_the_dtype_holds():
    for fill_value in (7, 7.0, np.uint8(7), np.float32(7), torch.tensor(7)):
        keys = torch.tensor([3, 3], dtype=torch.int16)
        assert uniqbench.unique(keys, size=2, fill_value=fill_value).values.tolist() == [3, 7]
    widest = uniqbench.unique(np.empty(0, "u8"), size=1, fill_value=2**64 - 1)
    assert widest.values.tolist() == [2**64 - 1]
    days = uniqbench.unique(np.zeros(1, "M8[D]"), size=2, fill_value=pd.Timestamp("2021-01-01"))
    assert str(days.values[1]) == "2021-01-01"
    none = uniqbench.unique(days.values[:0], like="jax", size=1, fill_value=days.values[1])
    assert str(none.values[0]) == "2021-01-01"
    assert uniqbench.unique([False] * 2, padded=True, fill_value=True).values.tolist() == [0, 1]


@pytest.mark.parametrize(
    ("x", "options", "error", "text"),
    [
        (np.zeros(1, "u1"), {"fill_value": -1}, ValueError, "fill value -1 does not fit uint8"),
        ([1], {"fill_value": 0.5}, ValueError, "0.5 does not fit int64"),
        ([1], {"fill_value": 2**64}, ValueError, "more than 64 bits"),
        ([1], {"fill_value": "x"}, TypeError, "fill_value must be a number"),
        ([1], {"fill_value": np.arange(2)}, TypeError, "fill_value must be a number"),
        (["a"], {"fill_value": 0}, TypeError, "of the kind of the keys"),
        (np.zeros(1, "M8[D]"), {"fill_value": np.datetime64(1, "s")}, ValueError, "does not fit"),
        ([1], {"size": None, "fill_value": 0}, ValueError, "fill_value pads nothing"),
        (["a"], {"size": None, "fill_value": "b"}, ValueError, "fill_value pads nothing"),
        ([1], {"size": -1}, ValueError, "size must be at least 0"),
        ([1], {"size": 2**62}, ValueError, r"at most 2\^56"),
        (np.empty(0), {"like": "jax"}, ValueError, "give a fill value"),
    ],
)
def test_bad_padding_is_named(x, options, error, text):
    with pytest.raises(error, match=text):
        uniqbench.unique(x, **{"size": 3} | options)
    with pytest.raises(error, match=text):
        uniqbench.unique_many([np.asarray(x)], **{"size": 3} | options)


def test_the_jax_preset_pads_with_the_first_group():
    keys = np.array([[30, 10], [30, 20]], "i4")
    values, indices, inverse, counts = uniqbench.unique(keys, like="jax", size=5)
    assert_same(values, np.array([10, 20, 30, 10, 10], "i4"))
    assert_same(indices, np.array([1, 3, 0, 1, 1], "i4"))
    assert_same(inverse, np.array([[2, 0], [2, 1]], "i4"))
    assert_same(counts, np.array([1, 1, 2, 0, 0], "i4"))


def test_a_result_with_the_new_outputs_can_be_pickled():
    result = uniqbench.unique([2, 1, 2], segments=[0, 1, 3], positions=True)
    assert_same(tuple(pickle.loads(pickle.dumps(result))), tuple(result))


def test_recommend_and_generate_take_segments():
    keys = uniqbench.generate("int64", 3000, vocabularies=[3, 10**7], key_range="dense")
    assert set(keys[:1500]) == {0, 1, 2}
    for segments in (2, [0, 1500, 3000]):
        answer = uniqbench.recommend(keys, segments=segments, backends="auto")
        groups = uniqbench.unique(keys, segments=[0, 1500, 3000]).groups
        workload = answer.details["decisions"][0]["workload"]
        assert (workload["segments"], workload["distinct"]) == (2, groups)
