"""`uniqbench.pandas` against pandas itself."""

import runpy

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from conftest import RELEASED
from hypothesis import given, settings
from hypothesis import strategies as st

import uniqbench.pandas as ours

TEXTS = ["", "a", "b", "ab", "é", "\uffff", "\U0001f600", "a" * 40, "nan", "ÿ"]
TIMES = ["2024-03-31 00:30", "2024-03-31 01:30", "1960-01-01", "2024-10-27 00:30", None]
FLOATS = [0.0, -0.0, 1.5, -np.inf, np.inf, np.nan, -np.nan, 1e-40]


def extremes(dtype):
    limits = np.iinfo(dtype)
    return [0, 1, 2, limits.min, limits.min + 1, limits.max - 1, limits.max]


def pools():
    """For each dtype that we handle, an array of values from which a column is drawn."""
    for name in ["int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"]:
        yield name, np.array(extremes(name), name)
    yield "bool", np.array([True, False])
    for name in ["Int8", "UInt8", "Int32", "UInt16", "int16[pyarrow]", "uint32[pyarrow]"]:
        yield name, pd.array([*extremes(name.split("[")[0].lower()), None], name)
    for name in ["Int64", "UInt64", "int64[pyarrow]"]:
        yield name, pd.array([*extremes(name.split("[")[0].lower())[:-1], None], name)
    yield "boolean", pd.array([True, False, None], "boolean")
    for name in ["float32", "float64"]:
        yield name, np.array(FLOATS, name)
        yield name.title(), pd.array([0.0, -0.0, 1.5, np.inf, None], name.title())
    yield "object", np.array([*TEXTS, None, np.nan, pd.NA, float("nan")], object)
    python_str = pd.StringDtype("python", np.nan)
    for dtype in [
        "str",
        python_str,
        "string[python]",
        "string[pyarrow]",
        pd.ArrowDtype(pa.string()),
    ]:
        yield repr(dtype), pd.array([*TEXTS, None], dtype)
    yield "category", pd.Categorical(["b", "a", None, "c"], ["c", "unused", "a", "b"], ordered=True)
    times = pd.to_datetime(TIMES, format="mixed")
    for unit in ["s", "ns"]:
        yield f"M8[{unit}]", times.as_unit(unit).to_numpy()
        yield f"m8[{unit}]", (times - times[0]).as_unit(unit).to_numpy()
    zoned = times.tz_localize("UTC").tz_convert("Europe/Berlin")
    yield "zoned", zoned.array
    yield "arrow zoned", pd.array(pa.array(zoned), pd.ArrowDtype(pa.array(zoned).type))
    yield "period", times.to_period("D").array


POOLS = dict(pools())
LEFT_TO_PANDAS = {
    "mixed objects": np.array([1, 1.0, True, "1", b"1", (1,), None], object),
    "float16": np.array(FLOATS, "float16"),
    "complex": np.array([1j, 1, np.nan]),
    "big-endian dates": np.array(["2020", "2021"], "M8[D]"),
    "Int64 without a spare value": pd.array([*extremes("int64"), None], "Int64"),
    "NaN beside NA": pd.arrays.FloatingArray(np.array([np.nan, 1, 2]), np.array([0, 0, 1], bool)),
    "arrow floats": pd.array([0.0, -0.0, None], "double[pyarrow]"),
    "intervals": pd.interval_range(0, 3).array,
    "sparse": pd.arrays.SparseArray([0, 1, 0, 2]),
}
CONTAINERS = {
    "array": lambda array: array,
    "Series": lambda array: pd.Series(array, index=[7] * len(array), dtype=array.dtype, name="x"),
    "Index": lambda array: pd.Index(array, dtype=array.dtype, name="x"),
}


@pytest.fixture(autouse=True)
def _handle_short_columns(monkeypatch):
    monkeypatch.setattr(ours, "_FEWEST_ROWS", 1)


@st.composite
def columns(draw, pool, length=None):
    positions = st.integers(0, len(pool) - 1)
    step = draw(st.sampled_from([1, 2, -1])) if length is None else 1
    sizes = {"max_size": 40} if length is None else {"min_size": length, "max_size": length}
    return pool.take(np.array(draw(st.lists(positions, **sizes)), np.intp))[::step]


def assert_same(found, expected):
    assert type(found) is type(expected)
    if isinstance(expected, tuple):
        for pair in zip(found, expected, strict=True):
            assert_same(*pair)
        return
    assert found.dtype == expected.dtype
    assert getattr(found, "name", None) == getattr(expected, "name", None)
    assert list(map(repr, found)) == list(map(repr, expected))  # It tells -0.0 and the nulls apart.
    if isinstance(expected.dtype, pd.CategoricalDtype):
        pd.testing.assert_index_equal(found.dtype.categories, expected.dtype.categories)


def outcome(function, *arguments):
    try:
        return function(*arguments)
    except (TypeError, ValueError, NotImplementedError) as error:
        return np.array([repr(error)], object)


@pytest.mark.parametrize("name", [*POOLS, *LEFT_TO_PANDAS])
@settings(max_examples=settings().max_examples // 4)
@given(st.data(), st.sampled_from(list(CONTAINERS)), st.booleans(), st.booleans())
def test_the_answers_are_those_of_pandas(name, data, container, sort, use_na_sentinel):
    pool = (POOLS | LEFT_TO_PANDAS)[name]
    column = outcome(CONTAINERS[container], data.draw(columns(pool)))
    arguments = column, sort, use_na_sentinel
    assert_same(outcome(ours.factorize, *arguments), outcome(pd.factorize, *arguments))
    assert_same(outcome(ours.unique, column), outcome(pd.unique, column))


@pytest.mark.parametrize("name", POOLS)
def test_an_ordinary_column_is_not_left_to_pandas(monkeypatch, name):
    monkeypatch.undo()
    pool = POOLS[name]
    column = CONTAINERS["Series"](
        pool.take(np.random.default_rng(1).integers(len(pool), size=9000))
    )
    expected = pd.factorize(column)
    monkeypatch.delattr(pd, "factorize")
    assert_same(ours.factorize(column), expected)


@pytest.mark.parametrize(
    "other",
    [
        [1, 2, 1],
        np.ones((2, 2)),
        pd.RangeIndex(5),
        pd.date_range("2024", periods=5),
        pd.MultiIndex.from_tuples([(1, "a"), (1, "a")]),
    ],
)
def test_other_inputs_get_pandas_own_answer_or_error(other):
    assert_same(outcome(ours.factorize, other), outcome(pd.factorize, other))
    assert_same(outcome(ours.unique, other), outcome(pd.unique, other))


@given(st.data(), st.integers(0, 30), st.booleans(), st.booleans())
def test_a_data_frame_is_grouped_by_the_codes_of_its_columns(data, length, sort, use_na_sentinel):
    pools = [*POOLS.values(), LEFT_TO_PANDAS["intervals"]]
    chosen = data.draw(st.lists(st.sampled_from(pools), min_size=1, max_size=4))
    series = [CONTAINERS["Series"](data.draw(columns(pool, length))) for pool in chosen]
    frame = pd.concat(series, axis=1)  # Its columns all have one name.

    rows = list(zip(*(pd.factorize(s, sort, False)[0] for s in series), strict=True))
    dropped = frame.isna().any(axis=1).to_numpy() & use_na_sentinel
    distinct = list(dict.fromkeys(row for row, out in zip(rows, dropped, strict=True) if not out))
    distinct = sorted(distinct) if sort else distinct

    codes, uniques = ours.factorize(frame, sort, use_na_sentinel)
    assert codes.tolist() == [distinct.index(row) if row in distinct else -1 for row in rows]
    first_rows = frame.take([rows.index(row) for row in distinct])
    pd.testing.assert_frame_equal(uniques, first_rows.reset_index(drop=True))


@pytest.mark.parametrize("sort", [False, True])
def test_columns_whose_codes_overflow_64_bits_together_stay_exact(sort):
    random = np.random.default_rng(2)
    rows = random.integers(4, size=(300, 80))
    rows[100:, :79] = rows[0, :79]
    rows[200:, 0] = random.integers(4, size=100)  # A wrapped product would lose this column.
    frame = pd.DataFrame(rows)
    expected = frame.groupby(list(frame), sort=sort).ngroup()
    assert ours.factorize(frame, sort)[0].tolist() == expected.tolist()


def test_large_ids_beside_floats_are_not_rounded():
    frame = pd.DataFrame({"id": [2**53, 2**53 + 1, 2**53], "price": [0.5, 0.5, 0.5]})
    assert ours.factorize(frame)[0].tolist() == [0, 1, 0]


def test_rows_without_columns_are_all_equal():
    codes, uniques = ours.factorize(pd.DataFrame(index=range(3)))
    assert (codes.tolist(), uniques.shape) == ([0, 0, 0], (1, 0))


def test_a_script_for_a_released_version_still_works():
    runpy.run_path(RELEASED / "2/with_pandas.py")
