"""Strings as offsets and data."""

from collections import Counter
from itertools import groupby

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import uniqbench
from uniqbench import Strings

words = st.lists(st.sampled_from(b"\0a\xff"), max_size=20).map(bytes)
word_lists = st.lists(words, min_size=1, max_size=8).flatmap(
    lambda pool: st.lists(st.sampled_from(pool), max_size=40)
)


def strings_of(items, lead=b""):
    return Strings(np.cumsum([len(lead), *map(len, items)]), lead + b"".join(items))


@given(word_lists, words, st.sampled_from(["sorted", "first"]))
def test_any_bytes_are_grouped_as_python_groups_them(items, lead, order):
    tally = Counter(items)
    expected = sorted(tally) if order == "sorted" else list(tally)
    result = uniqbench.unique(strings_of(items, lead), order, first_index=True)
    assert result.values.tolist() == expected
    assert result.inverse.tolist() == [expected.index(item) for item in items]
    assert result.counts.tolist() == [tally[item] for item in expected]
    assert result.first_index.tolist() == [items.index(item) for item in expected]


@given(word_lists)
def test_padded_consecutive_strings_end_in_empty_ones(items):
    runs = [item for item, _ in groupby(items)]
    result = uniqbench.unique(strings_of(items), "consecutive", padded=True)
    assert result.values.tolist() == runs + [b""] * (len(items) - len(runs))
    assert result.groups == len(runs)


@given(word_lists, st.sampled_from([pa.binary(), pa.large_binary()]), st.integers(0, 3))
def test_a_slice_of_an_arrow_array_gets_arrows_answer(items, kind, start):
    array = pa.array(items, kind)[start:]
    indices, dictionary = uniqbench.unique(Strings.from_arrow(array), like="arrow")
    theirs = array.dictionary_encode()
    assert pa.array(indices) == theirs.indices
    assert dictionary.tolist() == theirs.dictionary.to_pylist()


def test_arrows_buffers_are_viewed_and_chunks_are_joined():
    array = pa.array(["é", "b"], pa.large_string())
    strings = Strings.from_arrow(array)
    assert [strings.offsets.ctypes.data, strings.data.ctypes.data] == [
        b.address for b in array.buffers()[1:]
    ]
    assert Strings.from_arrow(pa.chunked_array([["é"], ["b", ""]])).tolist() == [
        "é".encode(),
        b"b",
        b"",
    ]
    assert len(strings) == 2


def test_strided_offsets_and_data_work():
    strings = Strings(np.array([0, 9, 1, 9, 2, 9, 3])[::2], np.frombuffer(b"b.a.b.", np.uint8)[::2])
    assert uniqbench.unique(strings).values.tolist() == [b"a", b"b"]


@pytest.mark.parametrize(
    ("offsets", "data", "error", "cause"),
    [
        ([], b"", ValueError, r"n \+ 1 offsets"),
        ([[0, 1]], b"a", ValueError, "shape"),
        ([0.0, 1.0], b"a", TypeError, "must be integers"),
        ([0, 1], "a", TypeError, "not str"),
        ([0, 1], np.zeros(2), TypeError, "single bytes"),
        ([0, 3], b"ab", ValueError, "last offset is 3, but data has 2 bytes"),
        ([0, 9, 2], b"ab", ValueError, "offset 2 is below"),
        ([-1, 1], b"ab", ValueError, "negative"),
        (np.array([0, 2**63], np.uint64), b"ab", ValueError, "below"),
    ],
)
def test_bad_offsets_or_data_are_refused(offsets, data, error, cause):
    with pytest.raises(error, match=cause):
        uniqbench.unique(Strings(offsets, data))


def test_strings_are_checked_again_at_each_call():
    strings = Strings([0, 1], b"a")
    strings.offsets[1] = 10**9
    with pytest.raises(ValueError, match="last offset"):
        uniqbench.unique(strings)
    strings.offsets = np.zeros(2, np.int8)
    with pytest.raises(TypeError, match="int64"):
        uniqbench.unique(strings)


def test_other_arrow_arrays_are_refused():
    with pytest.raises(ValueError, match="nulls"):
        Strings.from_arrow(pa.array(["a", None]))
    with pytest.raises(TypeError, match="not int64"):
        Strings.from_arrow(pa.array([1]))


def test_an_arrow_column_of_strings_is_taken_as_it_is():
    for column in (pa.array(["b", "a", "b"]), pa.chunked_array([["b"], ["a", "b"]])):
        assert uniqbench.unique(column).values.tolist() == [b"a", b"b"]


def test_a_column_with_nulls_is_refused_and_not_turned_into_floats():
    ids = [2**53 + 1, None, 2**53]
    for column in (pa.chunked_array([ids]), pd.Series(ids, dtype="Int64"), pd.array(ids, "Int64")):
        with pytest.raises(ValueError, match="has nulls"):
            uniqbench.unique(column)
    assert uniqbench.unique(pd.Series(ids[::2], dtype="Int64")).groups == 2
    assert uniqbench.unique(pd.Series([1.0, np.nan])).groups == 2


@given(word_lists, words, st.data())
def test_strings_are_indexed_and_iterated_as_a_list_is(items, lead, data):
    strings = strings_of(items, lead)
    assert list(strings) == items
    assert [strings[i] for i in range(-len(items), len(items))] == items * 2
    part = data.draw(st.slices(len(items) + 2))
    assert strings[part].tolist() == items[part]
    assert strings[np.arange(len(items)) % 2 == 0].tolist() == items[::2]
    values, inverse, _ = uniqbench.unique(strings)
    assert values[inverse].tolist() == items
    with pytest.raises(IndexError):
        strings[len(items)]


def test_strings_convert_to_arrow_and_pandas():
    strings = strings_of(["é".encode(), b"", b"k\0"], lead=b"\xff")
    assert strings.to_arrow() == pa.array(["é", "", "k\0"], pa.large_string())
    assert strings.to_pandas().equals(pd.Series(["é", "", "k\0"]))
    for convert in (strings_of([b"\xff"]).to_arrow, strings_of([b"\xff"]).to_pandas):
        assert convert(binary=True).tolist() == [b"\xff"]
        with pytest.raises(ValueError, match="binary=True"):
            convert()


def test_from_arrow_copies_views_and_dictionaries():
    items = ["b", "a string of more than twelve bytes", "b"]
    for array in (pa.array(items, pa.string_view()), pa.array(items).dictionary_encode()):
        assert Strings.from_arrow(array).to_arrow().tolist() == items
