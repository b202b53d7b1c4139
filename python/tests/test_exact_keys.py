"""Random keys in each library's containers come back exactly, or are refused."""

import math
from collections import Counter

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
from hypothesis import given
from hypothesis import strategies as st

import uniqbench


def near(*centres):
    return st.builds(int.__add__, st.sampled_from(centres), st.integers(-2, 1))


#: By NumPy's dtype. The integers lie where a conversion would merge them.
KEYS = {
    "?": st.booleans(),
    "i2": near(0, 2**15 - 2),
    "i8": near(0, 2**53, -(2**53), 2**63 - 2, 2 - 2**63),
    "u8": near(2, 2**53, 2**63, 2**64 - 2),
    "f8": st.sampled_from([0.0, 0.5, 1.0, 2.0**53, 2.0**63, -math.inf]),
    "T": st.builds(str.__add__, st.sampled_from(["", "x" * 12]), st.text("\0a1é😀", max_size=2)),
    "M8[ns]": near(0, 2**53, 2**63 - 2).map(lambda ticks: np.datetime64(ticks, "ns")),
    "M8[ms]": near(0, 2**44).map(lambda ticks: np.datetime64(ticks, "ms")),
    "m8[us]": near(0, -(2**53)).map(lambda ticks: np.timedelta64(ticks, "us")),
}
orders = st.sampled_from(["sorted", "first"])


def arrow(x):
    return pa.array(x.tolist(), pa.string()) if x.dtype.kind == "T" else pa.array(x)


def sliced(column):
    return pa.concat_arrays([column[:3], column])[len(column[:3]) :]


def chunked(x, encode=lambda column: column):
    return pa.chunked_array([encode(arrow(part)) for part in (x[:2], x[2:2], x[2:])])


def pandas(x):
    return pd.Series(x.tolist(), dtype=str) if x.dtype.kind == "T" else pd.Series(x)


def polars(x):
    return pl.Series(x.tolist(), dtype=pl.String) if x.dtype.kind == "T" else pl.Series(x)


COLUMNS = [
    np.copy,
    list,
    lambda x: np.fromiter(x, object),
    pandas,
    lambda x: pandas(x).astype(object),
    lambda x: pd.array(pandas(x).to_numpy()) if x.dtype.kind != "f" else pd.Index(x),
    lambda x: pd.Series(pd.arrays.ArrowExtensionArray(chunked(x))),
    lambda x: pd.Series(pd.arrays.ArrowExtensionArray(arrow(x).dictionary_encode())),
    polars,
    lambda x: pl.concat([polars(x), polars(x)], rechunk=False)[len(x) :],
    lambda x: sliced(arrow(x)),
    chunked,
    lambda x: chunked(x, pc.dictionary_encode),
    lambda x: chunked(
        x, lambda column: pc.run_end_encode(pa.concat_arrays([column] * 2))[len(column) :]
    ),
]
TABLES = [
    lambda columns: pd.DataFrame({name: pandas(x) for name, x in columns.items()}),
    lambda columns: pl.DataFrame({name: polars(x) for name, x in columns.items()}),
    lambda columns: pl.DataFrame({name: polars(x) for name, x in columns.items()}).to_struct(),
    lambda columns: pa.table({name: chunked(x) for name, x in columns.items()}),
    lambda columns: sliced(pa.StructArray.from_arrays(map(arrow, columns.values()), list(columns))),
]


@st.composite
def columns(draw, length=None):
    dtype = draw(st.sampled_from(list(KEYS)))
    pool = st.sampled_from(draw(st.lists(KEYS[dtype], min_size=1, max_size=4)))
    length = draw(st.integers(0, 20)) if length is None else length
    return np.array(draw(st.lists(pool, min_size=length, max_size=length)), dtype)


def exact(key):
    """A Python value, which compares without rounding."""
    if isinstance(key, np.datetime64 | np.timedelta64):
        nanoseconds = {"ns": 1, "us": 10**3, "ms": 10**6}[np.datetime_data(key.dtype)[0]]
        return key.dtype.kind, int(key.view(np.int64)) * nanoseconds
    if isinstance(key, bytes):
        return key.decode()
    if isinstance(key, np.ndarray | tuple):
        return tuple(map(exact, key))
    return key.item() if isinstance(key, np.generic) else key


def assert_groups(result, keys, order):
    keys = list(map(exact, keys))
    tally = Counter(keys)
    expected = sorted(tally) if order == "sorted" else list(tally)
    assert list(map(exact, result.values)) == expected
    assert result.inverse.tolist() == list(map(expected.index, keys))
    assert result.counts.tolist() == [tally[key] for key in expected]


@given(columns(), orders)
def test_a_column_of_one_type_is_answered_in_every_container(x, order):
    for make in COLUMNS:
        assert_groups(uniqbench.unique(make(x), order), x, order)


@given(st.integers(0, 12).flatmap(lambda n: st.lists(columns(n), min_size=1, max_size=3)), orders)
def test_a_tables_rows_are_answered_and_its_cells_are_exact_or_refused(arrays, order):
    rows = list(zip(*arrays, strict=True))
    tables = [make(dict(zip("abc", arrays, strict=False))) for make in TABLES]
    for table in [*tables, rows] if rows else tables:
        assert_groups(uniqbench.unique(table, order, axis=0), rows, order)
        try:
            flat = uniqbench.unique(table, order)
        except (TypeError, ValueError) as error:
            assert len({array.dtype for array in arrays}) > 1
            assert "axis=0" in str(error)
        else:
            assert_groups(flat, [key for row in rows for key in row], order)


@given(st.lists(st.sampled_from(list(KEYS)), min_size=1, max_size=2), st.data())
def test_a_list_of_mixed_types_is_exact_or_refused(dtypes, data):
    scalars = [KEYS[dtype] | KEYS[dtype].map(np.dtype(dtype).type) for dtype in dtypes]
    items = data.draw(st.lists(st.one_of(scalars), max_size=6))
    try:
        result = uniqbench.unique(items, "first")
    except (TypeError, ValueError) as error:
        assert len(set(dtypes)) > 1
        assert str(error).startswith("this list")
    else:
        assert_groups(result, items, "first")


@given(columns(6), st.integers(0, 5))
def test_a_null_is_nat_among_dates_and_is_refused_among_other_keys(x, position):
    column = pc.if_else(np.arange(6) == position, None, arrow(x))
    containers = [column, column.dictionary_encode(), pl.Series(column), pa.table({"a": column})]
    for container in containers:
        try:
            result = uniqbench.unique(container)
        except ValueError as error:
            assert x.dtype.kind not in "Mm"
            assert "has nulls" in str(error)
        else:
            x[position] = "NaT"
            np.testing.assert_array_equal(result.values[result.inverse], x, strict=True)
