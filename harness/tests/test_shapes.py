"""Rows, text, padding, changing lengths and presets, in `unique`, `generate` and `run`."""

import sys

import numpy as np
import pytest

ALL_OUTPUTS = ("--outputs", "inverse,counts,first_index")
WORDS = ["b", "", "é", "a\0b", "\U0001f600", "a", "b", "longer than a word", "\uffff", "a\0b"]


def unique(uniqbench, array, *flags):
    np.save(uniqbench.folder / "in.npy", array)
    uniqbench("unique", "in.npy", "--out", "out", *flags)
    return {path.stem: np.load(path) for path in (uniqbench.folder / "out").iterdir()}


def assert_as_numpy(outputs, array, axis=None):
    expected = np.unique(array, True, True, True, axis)
    assert (outputs["values"].dtype, outputs["values"].shape) == (array.dtype, expected[0].shape)
    assert outputs["values"].tolist() == expected[0].tolist()
    for name, want in zip(("first_index", "inverse", "counts"), expected[1:], strict=True):
        assert outputs[name].tolist() == want.ravel().tolist()


@pytest.mark.parametrize("axis", [0, 1, 2, -1])
@pytest.mark.parametrize(("dtype", "order"), [("i4", "C"), (">f8", "F"), ("U2", "F")])
def test_slices_along_any_axis_are_numpys(uniqbench, axis, dtype, order):
    block = np.random.default_rng(1).integers(-1, 2, (3, 2, 2))
    array = np.array(np.tile(block, (2, 3, 2)).astype(dtype), order=order)
    assert_as_numpy(unique(uniqbench, array, "--axis", axis, *ALL_OUTPUTS), array, axis)


@pytest.mark.parametrize(
    ("shape", "axis", "values", "counts"), [((4, 0, 2), 1, (4, 0, 2), []), ((5, 0), 0, (1, 0), [5])]
)
def test_empty_dimensions_keep_their_place(uniqbench, shape, axis, values, counts):
    outputs = unique(uniqbench, np.zeros(shape), "--axis", axis, *ALL_OUTPUTS)
    assert (outputs["values"].shape, outputs["counts"].tolist()) == (values, counts)


def test_rows_without_columns_are_answered_without_a_pass_over_them(uniqbench):
    outputs = unique(uniqbench, np.zeros((10**13, 0), "i1"), "--axis", 0, "--outputs", "counts")
    assert outputs["counts"].tolist() == [10**13]


def test_a_header_of_many_dimensions_is_written_whole(uniqbench):
    array = np.zeros((0, *[1] * 24, 100_000, 1000, 1000), "i1")
    assert unique(uniqbench, array, "--axis", 0)["values"].shape == array.shape


@pytest.mark.parametrize("dtype", ["<U18", ">U20", "S18"])
@pytest.mark.parametrize("shape", [(10,), (2, 5)])
def test_text_keeps_its_dtype(uniqbench, dtype, shape):
    words = [word.encode() for word in WORDS] if "S" in dtype else WORDS
    array = np.array(words, dtype).reshape(shape)
    assert_as_numpy(unique(uniqbench, array, *ALL_OUTPUTS), array)


def test_padded_outputs_have_the_inputs_length_and_the_count_beside_them(uniqbench):
    flags = ("--padded", "--axis", 1, "--order", "consecutive", "--outputs", "counts")
    outputs = unique(uniqbench, [[7, 7, 5, 7], [1, 1, 2, 1]], *flags)
    assert {name: array.tolist() for name, array in outputs.items()} == {
        "values": [[7, 5, 7, 0], [1, 2, 1, 0]],
        "counts": [2, 1, 1, 0],
        "group_count": [3],
    }


def test_like_gives_the_frameworks_answer_under_both_names(uniqbench):
    outputs = unique(uniqbench, [3, np.nan, 1, 3, np.nan], "--like", "tensorflow")
    assert sorted(outputs) == ["count", "counts", "idx", "inverse", "values", "y"]
    np.testing.assert_array_equal(outputs["y"], [3, np.nan, 1, np.nan])
    assert (outputs["idx"].tolist(), outputs["idx"].dtype) == ([0, 1, 2, 0, 3], np.int32)
    assert outputs["inverse"].tolist() == outputs["idx"].tolist()


def test_like_sets_shapes_and_yields_to_flags(uniqbench):
    flags = ("--like", "torch", "--outputs", "inverse", "--order", "first")
    outputs = unique(uniqbench, [[9, 4], [4, 6]], *flags)
    assert sorted(outputs) == ["inverse", "inverse_indices", "output", "values"]
    assert outputs["inverse_indices"].tolist() == [[0, 1], [1, 2]]


def test_like_tvm_has_static_shapes(uniqbench):
    outputs = unique(uniqbench, [9, 4, 9], "--like", "tvm")
    assert (outputs["values"].tolist(), outputs["num_unique"].tolist()) == ([4, 9, 0], [2])


def test_generate_writes_rows_and_text(uniqbench):
    def generated(flags):
        uniqbench("generate", "--size", 500, "--distinct", 300, "--out", "k.npy", *flags.split())
        return np.load(uniqbench.folder / "k.npy")

    rows = generated("--dtype int8 --columns 3 --key-range dense")
    assert (rows.shape, len(np.unique(rows, axis=0)), rows.max()) == ((500, 3), 300, 6)
    text = generated("--dtype string")
    assert (text.dtype.kind, text.shape, len(set(text))) == ("S", (500,), 300)


def test_a_sweep_checks_and_records_rows_strings_and_lengths(uniqbench):
    np.save(uniqbench.folder / "words.npy", WORDS)
    np.save(uniqbench.folder / "cube.npy", np.zeros((2, 5, 3)))
    keys = {"size": 2e5, "distinct": 50}
    done, cells = uniqbench.sweep(
        keys | {"dtype": "int32", "columns": 3, "padded": True},
        keys | {"dtype": "string", "order": "consecutive"},
        keys | {"dtype": "int16", "min_size": 10, "allocation": "reused"},
        {"input": "words.npy"},
        {"input": "cube.npy", "axis": -2},
        backends="auto",
    )
    assert [cell["status"] for cell in cells] == ["ok"] * 5
    assert all(cell["floor_ns"] > 0 for cell in cells)
    assert cells[0]["id"] == "auto/dtype=int32/size=200000/distinct=50/columns=3/axis=0/padded=true"
    workloads = [cell["workload"] for cell in cells]
    assert [(w["dtype"], w["size"], w["distinct"], w.get("columns")) for w in workloads] == [
        ("int32", 2e5, 50, 3),
        ("string", 2e5, 50, None),
        ("int16", 2e5, 50, None),
        ("string", 10, 8, None),
        ("float64", 5, 1, 6),
    ]
    assert ["mean_size" in workload for workload in workloads] == [0, 0, 1, 0, 0]
    assert 10 < workloads[2]["mean_size"] < 2e5
    assert "int32 200k x 3" in done.stdout
    assert cells[4]["id"].endswith("/axis=1")
    assert "sorted consecutive worst" in " ".join(done.stdout.split())
    assert uniqbench("run", "config.json", "--out", "run", "--resume").stdout == done.stdout


def test_u_text_is_timed_as_its_utf8(uniqbench):
    np.save(uniqbench.folder / "u.npy", WORDS)
    np.save(uniqbench.folder / "s.npy", [word.encode() for word in WORDS])
    _, cells = uniqbench.sweep({"input": ["u.npy", "s.npy"]}, backends="std_set")
    assert cells[0]["workload"]["hash"] == cells[1]["workload"]["hash"]


def test_like_in_a_sweep_sets_defaults_by_dtype(uniqbench):
    keys = {"size": 3e5, "distinct": 2}
    _, cells = uniqbench.sweep(
        keys | {"like": "mindspore", "dtype": ["int32", "int64"]},
        {"like": "tvm", "order": "first", "outputs": []},
        backends="flat_hash",
    )
    requests = [cell["request"] for cell in cells]
    assert [(r["order"], r["index_type"], r["outputs"], "padded" in r) for r in requests] == [
        ("sorted", "int32", ["inverse"], False),
        ("sorted", "int64", ["inverse"], False),
        ("first", "int32", [], True),
    ]


@pytest.mark.parametrize(
    ("sweep", "cause"),
    [
        ({"axis": 1}, "axis 1 is out of range for an input of 1 dimension"),
        ({"axis": "rows"}, 'the number of a dimension, or "none"'),
        ({"like": "tensorflo"}, "did you mean 'tensorflow'?"),
        ({"columns": 2}, "this axis is for generated keys"),
        ({"input": "table.npy", "axis": 0}, "a sweep reads text flat"),
    ],
)
def test_a_sweep_that_makes_no_sense_is_refused(uniqbench, sweep, cause):
    np.save(uniqbench.folder / "table.npy", [["a", "b"]])
    assert cause in uniqbench.refusal("run", uniqbench.config(sweep), "--dry-run")


def test_peers_take_rows_runs_and_changing_lengths_where_they_can(uniqbench, monkeypatch):
    monkeypatch.setenv("UNIQBENCH_PYTHON", sys.executable)
    np.save(uniqbench.folder / "rows.npy", np.arange(60).reshape(3, 20) % 4)
    _, cells = uniqbench.sweep(
        {"input": "rows.npy", "axis": 1},
        {"order": "consecutive"},
        {"dtype": "int32", "size": 2e5, "min_size": 5, "distinct": 9},
        {"padded": True},
        backends=["numpy", "torch"],
    )
    assert [cell["status"] == "ok" for cell in cells] == [1, 1, 0, 1, 1, 1, 0, 0]
    assert {cell["status"] for cell in cells} == {"ok", "unsupported"}
