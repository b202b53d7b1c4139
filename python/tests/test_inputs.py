"""Lists, columns and tables: every key arrives exactly, or the input is refused with the cause."""

import array
import collections
import datetime as dt
import decimal
import enum
import gc

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pytest
import scipy.sparse
from conftest import assert_same, run_python

import uniqbench

B = 2**53
NAN = float("nan")
WORDS = ["to", "be", "é", "to"]
TABLES = [pd.DataFrame, pl.DataFrame, pa.table, pa.record_batch]


def name_of(x):
    return getattr(x, "__qualname__", type(x).__name__)


@pytest.mark.parametrize(
    ("x", "expected"),
    [
        ([2**63 + 1, 2**63 + 2, 5], np.array([5, 2**63 + 1, 2**63 + 2], np.uint64)),
        (range(2**63 - 1, 2**63 + 1), np.array([2**63 - 1, 2**63], np.uint64)),
        ([np.uint64(B + 1), np.int64(B), -1], np.array([-1, B, B + 1])),
        ([np.array([B + 1], np.uint64), np.array([B])], np.array([B, B + 1])),
        ([2**63 - 1, -(2**63)], np.array([-(2**63), 2**63 - 1])),
        (pd.MultiIndex.from_tuples([(B + 1, 1), (B, 1)]), np.array([1, B, B + 1])),
        (pd.MultiIndex.from_tuples([(2, 1), (None, 1)]), np.array([1, 2, NAN])),
        ([B, 1, 0.5, NAN], np.array([0.5, 1, B, NAN])),
        ([np.float32(2), np.float32(1)], np.array([1, 2], np.float32)),
        ([np.eye(2, dtype=np.int8)] * 2, np.array([0, 1], np.int8)),
        ([True, False], np.array([False, True])),
        ([], np.array([])),
        (7, np.array([7])),
        (collections.deque([2, 1]), np.array([1, 2])),
        (array.array("h", [2, 1]), np.array([1, 2], np.int16)),
        (np.array([B + 1, B], object), np.array([B, B + 1])),
        (pa.array([True, False, True]), np.array([False, True])),
        (pa.chunked_array([], pa.int8()), np.array([], np.int8)),
        (pa.array([None, B + 1, B])[1:], np.array([B, B + 1])),
        (pd.Series([True, False], dtype="boolean"), np.array([False, True])),
        (pd.Series([B + 1, B], dtype="Sparse[int64]"), np.array([B, B + 1])),
        (pd.Index([B + 1, B], dtype="category"), np.array([B, B + 1])),
        (pd.DataFrame({"dtype": [2, 1], "isna": [1, 2]}), np.array([1, 2])),
        (pl.Series([int("1000"), int("1000")], dtype=pl.Object), np.array([1000])),
        (WORDS, np.array(["be", "to", "é"])),
        ([["b", "a"], np.array(["cc", "a"])], np.array(["a", "b", "cc"])),
        (["\udcff", "\U0001f600", "\ue000"], np.array(["\udcff", "\ue000", "\U0001f600"])),
        ([b"b", b"a\0a"], np.array([b"a\0a", b"b"])),
        (["k", "k\0"], np.array(["k", "k\0"], object)),
        ([b"k", b"k\0"], np.array([b"k", b"k\0"], object)),
        (pl.Series(["k", "k\0"]), np.array(["k", "k\0"], object)),
        (np.array(["k\0", "k"], "T"), np.array(["k", "k\0"], "T")),
        (np.array(["b", "a"], object), np.array(["a", "b"], object)),
        ([dt.date(2020, 1, 2), dt.date(1, 1, 1)], np.array(["0001-01-01", "2020-01-02"], "M8[D]")),
        ([pd.Timestamp(1), pd.NaT, dt.datetime(1970, 1, 1)], np.array([0, 1, "NaT"], "M8[ns]")),
        (pd.Series([None, dt.date(1970, 1, 2)]), np.array([1, "NaT"], "M8[D]")),
        ([pd.NaT, dt.timedelta(microseconds=3)], np.array([3, "NaT"], "m8[us]")),
        (
            [dt.datetime.fromisoformat(f"1970-01-01T0{h}:00+0{h}:00") for h in (1, 2)],
            np.array([0], "M8[us]"),
        ),
        (
            pa.DictionaryArray.from_arrays([0, None, 1], pa.array([5, None], pa.duration("s"))),
            np.array([5, "NaT"], "m8[s]"),
        ),
        (pa.array([dt.time(0, 0, 2), None], pa.time32("s")), np.array([2, "NaT"], "m8[s]")),
    ],
    ids=name_of,
)
def test_keys_arrive_in_a_type_that_holds_them_exactly(x, expected):
    assert_same(uniqbench.unique(x).values, expected)


@pytest.mark.parametrize(
    ("x", "error", "cause"),
    [
        ([B, B + 1, NAN], ValueError, f"this list has floats and the integer {B + 1}"),
        ([[B, B + 1], [0.5, 1]], ValueError, "column 1 of this list has int64"),
        ([np.array([B + 1]), np.array([0.5])], ValueError, "item 0 of this list has int64"),
        ([-1, 2**63], ValueError, "neither int64 nor uint64"),
        ([2**70, 0.5], ValueError, "no one NumPy dtype"),
        ([1, "1"], TypeError, "this list holds int and str.* repr"),
        (("a", b"a"), TypeError, "this tuple holds bytes and str"),
        (["nan", NAN], TypeError, "drop its nulls"),
        ([1, None], TypeError, "None and int.* drop its nulls"),
        ([[1], [1, 2]], ValueError, "differ in length"),
        ([[1], 1], ValueError, "differ in length"),
        ([np.ma.array([1], mask=[1])], TypeError, "mask"),
        ([np.datetime64("3000"), np.datetime64(1, "ns")], ValueError, "no one unit"),
        ([np.datetime64("2020"), np.datetime64(1, "as")], ValueError, "no one unit"),
        ([np.ones(1, "M8[Y]"), np.ones(1, "M8[as]")], TypeError, "item 1 of this list differs"),
        ([np.ones(1, "m8[Y]"), np.ones(1, "m8[D]")], TypeError, "item 1 of this list differs"),
        ([dt.timedelta.max], ValueError, "cannot hold"),
        ([dt.timedelta(microseconds=-(2**63)), None], ValueError, "cannot hold"),
        (list(enum.Enum("Colour", "red blue")), TypeError, "this list holds Colour.* turn each"),
        (list(enum.Flag("Mode", "read write")), TypeError, "this list holds Mode.* turn each"),
        ([collections.UserString("ab")], TypeError, "this list holds UserString"),
        (scipy.sparse.csr_matrix(np.eye(2)), TypeError, "this csr_matrix .* dense array"),
        ([dt.datetime(2020, 1, 1), dt.datetime(2020, 1, 1, tzinfo=dt.UTC)], TypeError, "time zone"),
        (np.array(["a", None], np.dtypes.StringDType(na_object=None)), TypeError, "nulls"),
        (pa.array([decimal.Decimal(1)]), TypeError, "decimals.* cast them to strings"),
        (pl.Series([1], dtype=pl.Int128), TypeError, "this Series holds 128-bit integers"),
        (pl.DataFrame({"a": [[1], [1, 2]]}), TypeError, "column 'a' of this DataFrame holds lists"),
        (pa.table({"a": [{"b": 1}]}), TypeError, "column 'a' of this Table holds several keys"),
        (pl.LazyFrame({"a": [1]}), TypeError, "collect it"),
        (pa.array([-(2**63), None], pa.timestamp("s")), ValueError, "reads as NaT"),
        (pa.chunked_array([[-(2**63)], [None]], pa.timestamp("s")), ValueError, "reads as NaT"),
        (pa.DictionaryArray.from_arrays([1], ["a"], safe=False), ValueError, "damaged"),
    ],
    ids=name_of,
)
def test_a_refusal_names_the_object_and_the_cause(x, error, cause):
    with pytest.raises(error, match=cause):
        uniqbench.unique(x)


@pytest.mark.parametrize(
    "x",
    [
        pa.table({"id": [B, B + 1, None]}),
        pa.record_batch({"id": [B, B + 1, None]}),
        pl.DataFrame({"id": [B, B + 1, None]}),
        pd.DataFrame({"id": pd.array([B, B + 1, None], "Int64")}),
        pd.MultiIndex.from_tuples([(B, 1), (B + 1, 1), (None, 1)]),
        pl.Series([[B, 1], [B + 1, 1], [None, 1]], dtype=pl.Array(pl.Int64, 2)),
        pa.chunked_array([pa.array([B, B + 1, None]).dictionary_encode()]),
        pa.chunked_array([pa.array([B, B + 1, None]).dictionary_encode("encode")]),
        pa.chunked_array([pc.run_end_encode(pa.array([B, B + 1, None]))]),
        pa.array([None]),
        pa.array([{"a": 1}, None]),
        pd.Series(["a", None]),
        pd.Series(["a", None], dtype="string[python]"),
        pd.Series(["a", None], dtype="category"),
    ],
    ids=name_of,
)
def test_nulls_are_refused_wherever_they_are(x):
    with pytest.raises(ValueError, match=f"this {type(x).__name__} has nulls; drop them"):
        uniqbench.unique(x, axis=0)


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize(
    ("other", "error"),
    [
        ([0.5, 0.5], ValueError),
        (np.full(2, 2**63, np.uint64), ValueError),
        (["a", "a"], TypeError),
        (np.ones(2, "M8[ns]"), TypeError),
    ],
)
def test_rows_of_columns_with_no_one_type_come_back_as_objects(table, other, error):
    x = table({"id": [-B, -B - 1], "other": other})
    values = uniqbench.unique(x, axis=0).values
    assert (values.dtype, values.tolist()) == (object, [[-B - 1, other[0]], [-B, other[0]]])
    with pytest.raises(error, match=r"column 'id' of this .* axis=0"):
        uniqbench.unique(x)


@pytest.mark.parametrize("table", TABLES)
def test_a_table_whose_columns_share_a_type_is_an_array_of_it(table):
    numbers = table({"id": [2, 1, 2], "price": [0.5, 7, 0.5]})
    assert_same(uniqbench.unique(numbers, axis=0).values, np.array([[1, 7], [2, 0.5]]))
    ids = table({"a": [B + 1, B], "b": np.full(2, 2**63, np.uint64)})
    assert_same(uniqbench.unique(ids).values, np.array([B, B + 1, 2**63], np.uint64))
    words = table({"a": ["x", "yy"], "b": ["w", "x"]})
    assert uniqbench.unique(words).inverse.tolist() == [1, 0, 2, 1]
    assert_same(uniqbench.unique(words, axis=1).values, np.array([["w", "x"], ["x", "yy"]]))


def test_mixed_rows_follow_the_rules_for_nan_and_padding():
    x = [("b", NAN), ("a", -0.0), ("b", NAN), ("a", 0.0)]
    assert uniqbench.unique(x, axis=0, nan="distinct").counts.tolist() == [2, 1, 1]
    assert uniqbench.unique(x, axis=0, nan="bitwise").counts.tolist() == [1, 1, 2]
    padded = uniqbench.unique(x, axis=0, padded=True).values.tolist()
    assert repr(padded) == "[['a', -0.0], ['b', nan], ['', 0.0], ['', 0.0]]"


@pytest.mark.parametrize(
    "x",
    [
        pd.Series(WORDS),
        pd.Series(WORDS, dtype=object),
        pd.Series(WORDS, dtype="string[python]"),
        pd.Categorical(WORDS, categories=["é", "unused", "to", "be"], ordered=True),
        pl.Series(WORDS),
        pl.Series(WORDS, dtype=pl.Categorical),
        pl.Series(WORDS, dtype=pl.Enum(["é", "to", "be"])),
    ],
    ids=name_of,
)
def test_a_series_of_strings_gives_what_a_list_gives(x):
    assert_same(tuple(uniqbench.unique(x)), np.unique(WORDS, False, True, True))
    assert uniqbench.unique(x, padded=True).values.tolist() == ["be", "to", "é", ""]


@pytest.mark.parametrize(
    "x",
    [
        pa.array(WORDS, pa.string_view()),
        pa.array(WORDS).dictionary_encode(),
        pa.DictionaryArray.from_arrays([0, 2, 3, 4], ["to", None, "be", "é", "to"]),
        pa.chunked_array([pa.array(part).dictionary_encode() for part in (WORDS[:1], WORDS[1:])]),
        pc.run_end_encode(pa.array(["x", "to", *WORDS]))[2:],
        pa.array([b"..", *(word.encode() for word in WORDS)], pa.binary(2))[1:],
    ],
    ids=name_of,
)
def test_every_layout_of_arrows_strings_gives_strings(x):
    values, inverse, _ = uniqbench.unique(x)
    assert (values.to_arrow().tolist(), inverse.tolist()) == (["be", "to", "é"], [1, 0, 2, 1])


@pytest.mark.parametrize("dtype", ["M8[ns]", "m8[us]"])
@pytest.mark.parametrize("make", [np.array, list, pd.Series, pd.Categorical, pl.Series, pa.array])
def test_nat_follows_the_rule_for_nan(dtype, make):
    x = make(np.array(["NaT", B + 1, "NaT", -B, B], dtype))
    merged = uniqbench.unique(x, padded=True)
    assert_same(merged.values, np.array([-B, B, B + 1, "NaT", 0], dtype))
    assert merged.inverse.tolist() == [3, 2, 3, 0, 1]
    assert uniqbench.unique(x, nan="distinct").inverse.tolist() == [3, 2, 4, 0, 1]


@pytest.mark.parametrize("make", [pd.Series, pl.Series, pa.array])
def test_times_with_a_zone_are_instants_in_utc(make):
    # The clocks show 02:30 twice on that night.
    instants = np.array(["2020-10-25T00:30", "2020-10-25T01:30"], "M8[us]")
    zoned = pd.Series(instants).dt.tz_localize("UTC").dt.tz_convert("Europe/Paris")
    assert_same(uniqbench.unique(make(zoned)).values, instants)


def test_a_policy_chooses_for_the_keys_that_unique_gets(tmp_path):
    rules = "uniq-policy 1\nmeasured size=..1000\nuse direct dtype=uint64\nuse flat_hash\n"
    (tmp_path / "rules").write_text(rules)
    choose = uniqbench.Policy(tmp_path / "rules").choose
    for x in (pd.Series(WORDS), pa.array(WORDS), uniqbench.Strings([0, 1], b"a")):
        assert choose(x) == choose(np.array(WORDS))
    assert choose([2**63, 5]) == "direct"
    with pytest.raises(TypeError, match="int and str"):
        choose([1, "1"])


def test_another_librarys_table_is_refused_where_its_array_may_have_rounded_ids():
    class Frame:
        def __init__(self, ids):
            self.frame = pd.DataFrame({"id": ids, "price": 0.5})
            self.dtypes = self.frame.dtypes

        def __array__(self, dtype=None, copy=None):
            return self.frame.to_numpy()

    assert uniqbench.unique(Frame([1, 2]), axis=0).groups == 2
    with pytest.raises(ValueError, match="this Frame offers its keys only as floats"):
        uniqbench.unique(Frame([B, B + 1]), axis=0)


def test_a_faulty_arrow_producer_is_refused():
    def offering(method, result):
        return type("Producer", (), {method: lambda self: result})()

    def failing_batches():
        yield pa.record_batch({"a": [1]})
        raise OSError("the disk is gone")

    schema, data = pa.array([1]).__arrow_c_array__()
    consumed = offering("__arrow_c_array__", pa.array([1]).__arrow_c_array__())
    pa.array(type("Once", (), {"__arrow_c_array__": lambda *_: consumed.__arrow_c_array__()})())
    for x, cause in [
        (offering("__arrow_c_stream__", None), "not a capsule"),
        (offering("__arrow_c_array__", (data, schema)), "not a capsule"),
        (
            offering("__arrow_c_array__", (pa.struct({"a": "i8"}).__arrow_c_schema__(), data)),
            "match",
        ),
        (consumed, "consumed"),
        (pa.RecordBatchReader.from_batches(pa.schema({"a": "i8"}), failing_batches()), "is gone"),
    ]:
        with pytest.raises(ValueError, match=f"cannot be read: .*{cause}"):
            uniqbench.unique(x)


def test_arrows_memory_lives_as_long_as_a_view_of_it():
    gc.collect()
    before = pa.total_allocated_bytes()
    strings = uniqbench.Strings.from_arrow(pa.chunked_array([["word"] * 1000]))
    assert (pa.total_allocated_bytes() > before, strings[-1]) == (True, b"word")
    del strings
    assert pa.total_allocated_bytes() == before


def test_pandas_and_polars_need_no_pyarrow():
    printed = run_python("""
        import sys
        sys.modules["pyarrow"] = None
        import pandas as pd, polars as pl, uniqbench
        columns = {"id": [2**53 + 1, 2**53, 2**53], "name": ["a"] * 3, "price": [0.5] * 3}
        for library in (pd, pl):
            table = library.DataFrame(columns)
            print(uniqbench.unique(table, axis=0).counts, uniqbench.unique(table["name"]).values)
        print(uniqbench.Strings([0, 1], b"a").to_pandas().tolist())
    """)
    assert printed == "[2 1] ['a']\n[2 1] ['a']\n['a']\n"


def test_one_long_string_pads_no_other():
    printed = run_python(r"""
        import re
        from pathlib import Path
        import numpy as np, pandas as pd, polars as pl, uniqbench

        def peak_mib():
            status = Path("/proc/self/status").read_text()
            return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) >> 10

        words = [*map(str, range(50_000)), "x" * 4000]
        repeats = np.full(50_000, 50_000)
        inputs = [words, pl.Series(words), pd.Series(words), np.array(words, "T")]
        inputs += [pl.Series(words)[repeats], pd.Categorical(words)[repeats]]
        before = peak_mib()
        print([uniqbench.unique(x, threads=1).groups for x in inputs], peak_mib() - before < 100)
    """)
    assert printed == "[50001, 50001, 50001, 50001, 1, 1] True\n"
