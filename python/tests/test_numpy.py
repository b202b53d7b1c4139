"""uniqbench.numpy and uniqbench.unique against NumPy 2."""

import inspect

import ml_dtypes
import numpy as np
import pandas as pd
import pytest
from conftest import assert_same
from hypothesis import given
from hypothesis import strategies as st
from strategies import NUMBERS, TEMPORAL, TEXT, arrays, axes, layouts

import uniqbench

SIBLINGS = ["unique_all", "unique_counts", "unique_inverse", "unique_values"]
CPU_BACKENDS = [
    "auto",
    "std_unordered_map",
    "std_sort",
    "flat_hash",
    "partitioned_hash",
    "simd_sort",
]
any_arrays = arrays([*NUMBERS, "q", "Q", "f2", "f4", "f8", *TEXT, *TEMPORAL])


def numpy_with_stable_sort(x, index, inverse, counts, axis, equal_nan):
    """Without `return_index` NumPy's sort is not stable, so distinct NaNs stand in any order."""
    outputs = np.unique(x, True, True, True, axis, equal_nan=equal_nan)
    asked = tuple(
        o for o, wanted in zip(outputs, (True, index, inverse, counts), strict=True) if wanted
    )
    return asked if len(asked) > 1 else asked[0]


@given(any_arrays, layouts, st.tuples(*[st.booleans()] * 4), st.data())
def test_unique_gives_numpys_answer(x, layout, flags, data):
    x, axis = layout(x), data.draw(axes(x))
    *outputs, equal_nan = flags
    ours = uniqbench.numpy.unique(x, *outputs, axis, equal_nan=equal_nan)
    assert_same(ours, numpy_with_stable_sort(x, *outputs, axis, equal_nan))
    if x.dtype.kind not in "fMm" or not np.isnan(x).any():
        assert_same(ours, np.unique(x, *outputs, axis, equal_nan=equal_nan))


@given(any_arrays, layouts)
def test_the_siblings_give_numpys_answers_in_numpys_types(x, layout):
    x = layout(x)
    everything = np.unique_all(x)
    assert_same(uniqbench.numpy.unique_all(x), everything)
    assert_same(uniqbench.numpy.unique_counts(x), np.unique_counts(x))
    stable = np.unique_inverse(x)._replace(inverse_indices=everything.inverse_indices)
    assert_same(uniqbench.numpy.unique_inverse(x), stable)
    assert_same(uniqbench.numpy.unique_values(x), everything.values)


@given(
    any_arrays,
    layouts,
    st.sampled_from(CPU_BACKENDS),
    st.sampled_from(["int32", "int64"]),
    st.data(),
)
def test_first_order_is_numpys_answer_by_first_index_bit_for_bit(
    x, layout, backend, index_type, data
):
    x, axis = layout(x), data.draw(axes(x))
    _, first, inverse, counts = np.unique(x, True, True, True, axis, equal_nan=False)
    order = np.argsort(first)
    ours = uniqbench.unique(x, "first", "distinct", True, True, True, axis, index_type, backend)
    assert_same(ours.first_index, first[order].astype(index_type))
    assert_same(ours.counts, counts[order].astype(index_type))
    assert_same(ours.inverse, np.argsort(order)[inverse.ravel()].astype(index_type))
    values = x.take(first[order], axis)
    assert (ours.values.shape, ours.values.dtype) == (values.shape, x.dtype)
    assert ours.values.tobytes() == values.tobytes()
    assert ours.groups == len(first)


@given(any_arrays, st.data())
def test_padded_outputs_end_in_zeros(x, data):
    axis = data.draw(axes(x))
    plain = uniqbench.unique(x, first_index=True, axis=axis)
    padded = uniqbench.unique(x, first_index=True, axis=axis, padded=True)
    assert padded.groups == plain.groups
    assert_same(padded.inverse, plain.inverse)
    n = len(plain.inverse)
    for name, shape in (
        ("values", n if axis is None else x.shape),
        ("counts", n),
        ("first_index", n),
    ):
        head = getattr(plain, name)
        expected = np.zeros(shape, head.dtype)
        expected[tuple(map(slice, head.shape))] = head
        assert_same(getattr(padded, name), expected)


@pytest.mark.parametrize("name", ["unique", *SIBLINGS])
def test_the_signatures_are_numpys(name):
    def parameters(module):
        found = inspect.signature(getattr(module, name)).parameters.values()
        return [(p.name, p.kind, p.default) for p in found]

    assert parameters(uniqbench.numpy) == parameters(np)


@pytest.mark.parametrize(
    "x",
    [
        [3, 1, 3],
        [],
        7,
        np.float32(2),
        "text",
        ["b", "a", "b"],
        pd.Series([2.5, 1.0, 2.5]),
        np.array([2, 1, 2], object),
        np.array([1j, 1, 1j]),
        np.array([2, 1, 2], np.longdouble),
        np.array(["2020", "NaT", "2020"], "M8[Y]"),
        np.array([(1, 2.0), (0, 1.0), (1, 2.0)], "i4,f4"),
        np.array(["b", "a", "b"], np.dtypes.StringDType()),
        np.array([2, 1, 2], ml_dtypes.float8_e4m3b11fnuz),
        np.ma.array([2, 1, 2, 5], mask=[0, 0, 0, 1]),
        np.array([2, 1, 2]).view(np.recarray),
    ],
    ids=lambda x: f"{type(x).__name__}-{getattr(x, 'dtype', '')}",
)
def test_every_other_input_gets_numpys_answer(x):
    assert_same(uniqbench.numpy.unique(x), np.unique(x))
    assert_same(uniqbench.numpy.unique(x, True, True, True), np.unique(x, True, True, True))
    for name in SIBLINGS[:3]:
        assert_same(getattr(uniqbench.numpy, name)(x), getattr(np, name)(x))
    assert_same(np.sort(uniqbench.numpy.unique_values(x)), np.sort(np.unique_values(x)))


@pytest.mark.parametrize(
    "x",
    [
        np.array(["2020", "NaT", "1900", "NaT", "2020"], "M8[ns]"),
        np.array([[3, 1], [3, 1], [-2, 7]], "m8[D]"),
        np.array([["b", "é"], ["", "b"]], "T"),
        np.array(["b", "a", "b"], np.dtypes.StringDType(na_object=None)),
    ],
)
def test_dates_and_string_dtype_do_not_go_to_numpy(x, monkeypatch):
    expected = np.unique(x, True, True, True)
    monkeypatch.delattr(np, "unique")
    assert_same(uniqbench.numpy.unique(x, True, True, True), expected)


def test_missing_strings_keep_numpys_rules():
    x = np.array(["b", np.nan, "b"], np.dtypes.StringDType(na_object=np.nan))
    assert repr(uniqbench.numpy.unique(x)) == repr(np.unique(x))


def test_a_list_is_converted_as_numpy_converts_it():
    for x in ([2**63 + 1, 2**63 + 2, 5], [1, "1"]):
        assert_same(uniqbench.numpy.unique(x), np.unique(x))


def test_another_librarys_array_keeps_its_override():
    class Overriding:
        def __array_function__(self, function, types, arguments, keywords):
            return function.__name__

    for name in ["unique", *SIBLINGS]:
        assert getattr(uniqbench.numpy, name)(Overriding()) == name


@pytest.mark.parametrize(
    ("x", "axis"),
    [
        (np.eye(2), 2),
        (np.eye(2), -3),
        (np.eye(2), 1.0),
        (np.eye(2), "0"),
        (5, 0),
        ([[1], [1, 2]], None),
        ([{}, {}], None),
    ],
)
def test_the_errors_are_numpys(x, axis):
    with pytest.raises((TypeError, ValueError)) as theirs:
        np.unique(x, axis=axis)
    with pytest.raises(theirs.type) as ours:
        uniqbench.numpy.unique(x, axis=axis)
    assert str(ours.value) == str(theirs.value)


@pytest.mark.parametrize("distinct", [100, 10**9])
@pytest.mark.parametrize("shape", [(300_000,), (100_000, 3)])
def test_an_input_large_enough_for_threads_gets_numpys_answer(shape, distinct):
    x = np.random.default_rng(1).integers(-distinct, distinct, shape, np.int32)
    assert_same(uniqbench.numpy.unique(x, True, True, True, 0), np.unique(x, True, True, True, 0))
