"""list, verify, unique and generate, with NumPy as a second opinion."""

import io
import pickle

import numpy as np
import pytest
from conftest import SANITIZED

ALL_OUTPUTS = ("--outputs", "inverse,counts,first_index")
DTYPES = ["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8", ">i2", ">f8"]


def npy_bytes(array, version=None):
    buffer = io.BytesIO()
    np.lib.format.write_array(buffer, array, version, allow_pickle=True)
    return buffer.getvalue()


def with_header(header):
    return b"\x93NUMPY\1\0" + len(header).to_bytes(2, "little") + header.encode()


def unique(uniqbench, content, *flags):
    (uniqbench.folder / "in.npy").write_bytes(content)
    uniqbench("unique", "in.npy", "--out", "out", *flags)
    return {path.stem: np.load(path) for path in (uniqbench.folder / "out").iterdir()}


def assert_matches_numpy(outputs, array):
    expected = np.unique(array.ravel(), True, True, True)
    for name, want in zip(("values", "first_index", "inverse", "counts"), expected, strict=True):
        np.testing.assert_array_equal(outputs[name], want)
    assert outputs["values"].dtype == array.dtype


@pytest.mark.parametrize("dtype", DTYPES)
def test_unique_agrees_with_numpy(uniqbench, dtype):
    array = np.random.default_rng(1).integers(-99, 99, 500).astype(dtype)
    if array.dtype.kind == "f":
        array[::50] = np.nan
    assert_matches_numpy(unique(uniqbench, npy_bytes(array), *ALL_OUTPUTS), array)


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
@pytest.mark.parametrize("shape", [(), (0,), (4, 0, 2), (2, 3, 4)])
def test_unique_reads_every_version_and_shape_in_c_order(uniqbench, version, shape):
    array = np.array(np.random.default_rng(2).integers(0, 9, shape), order="F")
    assert_matches_numpy(unique(uniqbench, npy_bytes(array, version), *ALL_OUTPUTS), array)


def test_unique_writes_only_what_is_asked_for(uniqbench):
    content = npy_bytes(np.array([np.nan, 3, np.nan, 1, 3]))
    assert list(unique(uniqbench, content)) == ["values"]
    flags = "--order first --nan distinct --index-type int32 --backend std_set --threads 1".split()
    inverse = unique(uniqbench, content, "--outputs", "inverse", *flags)["inverse"]
    assert (inverse.tolist(), inverse.dtype) == ([0, 1, 2, 3, 1], np.int32)


def test_unique_does_not_replace_its_input(uniqbench):
    np.save(uniqbench.folder / "values.npy", [2, 2])
    assert "would replace the input" in uniqbench.refusal("unique", "values.npy", "--out", ".")


GOOD = npy_bytes(np.arange(10))
SHAPED = "{'descr': '<i8', 'fortran_order': False, 'shape': (%s)}"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "it is empty"),
        (b"1\n2\n3\n4\n", "not a .npy file"),
        (GOOD[:4], "truncated"),
        (GOOD[:50], "truncated"),
        (GOOD[:-1], "truncated: its header gives 80 bytes of data, but 79 follow"),
        (GOOD + b"\0", "oversized"),
        (GOOD[:6] + b"\4" + GOOD[7:], "format version is 4.0"),
        (b"\x93NUMPY\2\0\xff\xff\xff\xff", "header is oversized"),
        (with_header(SHAPED % f"{2**62}, {2**62}"), "oversized"),
        (with_header(SHAPED % "-1,"), "malformed"),
        (with_header("{'descr': '<i8'}"), "lacks"),
        (npy_bytes(np.array([{}], dtype=object)), "pickled"),
        (pickle.dumps([1, 2]), "pickle"),
        (npy_bytes(np.zeros(2, "c8")), "dtype '<c8' is not supported"),
        (with_header(SHAPED.replace("<i8", "|S0") % "9,"), "text has 1 to 4,194,304 characters"),
        (with_header(SHAPED.replace("<i8", f"<U{2**62}") % "4,"), "text has 1 to"),
        (npy_bytes(np.zeros(2, "i4,f4")), "structured"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_npy_file_is_refused_with_its_cause(uniqbench, content, cause):
    (uniqbench.folder / "bad.npy").write_bytes(content)
    for words in (("unique", "bad.npy"), ("run", uniqbench.config({"input": "bad.npy"}))):
        message = uniqbench.refusal(*words, "--out", "out")
        assert "bad.npy: " in message
        assert cause in message
    assert not (uniqbench.folder / "out").exists()


def generated(uniqbench, flags):
    uniqbench("generate", "--out", "new/keys.npy", *flags.split())
    return np.load(uniqbench.folder / "new/keys.npy")


def test_generate_writes_what_numpy_reads(uniqbench):
    keys = generated(uniqbench, "--dtype float16 --size 1e4 --duplicate-ratio 0.9")
    assert (keys.dtype, keys.size, np.unique(keys).size) == (np.float16, 10_000, 1000)
    keys = generated(uniqbench, "--dtype uint32 --size 9 --distinct 3 --key-range strided:256")
    assert set(keys) == {0, 256, 512}
    keys = generated(
        uniqbench, "--dtype float64 --size 1e4 --distinct max --key-range uniform:-1:3"
    )
    assert -1 <= keys.min() < -0.99 < 2.99 < keys.max() < 3
    assert keys.mean() == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("rn", "did you mean 'run'?"),
        ("list --jsno", "did you mean '--json'?"),
        ("generate --dtyp int8", "did you mean '--dtype'?"),
        ("run", "CONFIG is required"),
        ("run x.json --resume", "--resume needs --out"),
        ("verify --backend nothing", "matches no backend"),
        ("verify --case nan", "did you mean 'nans'?"),
        ("unique x.npy --out o --like pytorch", "--like: 'pytorch' is not known; did you mean"),
        ("unique x.npy --out o --axis 1", "--axis: axis 1 is out of range for an input of 1 dim"),
        ("unique x.npy --out o --axis 0.5", "--axis: '0.5' is not the number of a dimension"),
        ("unique x.npy --out o --outputs offsets", "--outputs: 'offsets' is not known"),
        ("generate --dtype string --size 9 --distinct 2 --columns 2 --out o", "have no columns"),
        ("unique x.npy --out o --order frist", "--order: 'frist' is not known; did you mean"),
        ("generate --dtype int8 --size 999 --distinct max --seed x --out o", "--seed: 'x'"),
        ("generate --dtype int8 --size 999 --duplicate-ratio 0 --out o", "only 256 values"),
    ],
)
def test_bad_usage_exits_2(uniqbench, words, message):
    np.save(uniqbench.folder / "x.npy", [1])
    assert message in uniqbench.refusal(*words.split())


@pytest.mark.parametrize("command", ["run", "verify", "unique", "generate"])
def test_help_has_an_example(uniqbench, command):
    assert f"Example: uniqbench {command}" in uniqbench(command, "--help").stdout


def test_list_gives_a_reason_exactly_when_a_backend_is_unavailable(backends):
    assert {backend["device"] for backend in backends} == {"cpu", "cuda"}
    for backend in backends:
        assert list(backend) == ["name", "description", "device", "available", "reason", "origin"]
        assert backend["available"] == (backend["reason"] == "")


def test_every_available_backend_passes_verify(uniqbench, backends):
    flags = []
    if SANITIZED:  # The library's own tests sanitize the baselines and peers, on smaller inputs.
        backends = [backend for backend in backends if backend["origin"] == "ours"]
        flags = [f"--backend={backend['name']}" for backend in backends]
        flags.append("--backend=unique_async")
    lines = uniqbench("verify", "--random-cases", "200", *flags).stdout.splitlines()
    assert [line.split()[:2] for line in lines[:-1]] == [
        [backend["name"], "passed" if backend["available"] else "skipped:"] for backend in backends
    ]


def test_verify_does_not_pass_if_every_backend_is_unavailable(uniqbench):
    flags = ["--backend", "gpu_hash", "--backend", "numpy", "--case", "nans"]
    hidden = {"CUDA_VISIBLE_DEVICES": "", "UNIQBENCH_PYTHON": ""}
    assert "nothing was checked" in uniqbench("verify", *flags, code=2, env=hidden).stderr
    assert " passed " in uniqbench("verify", *flags, "--backend", "auto", env=hidden).stdout


def test_a_missing_gpu_is_never_replaced_by_the_cpu(uniqbench):
    hidden = {"CUDA_VISIBLE_DEVICES": ""}
    uniqbench.config()
    done = uniqbench(*"unique keys.npy --out out --backend gpu_hash".split(), code=3, env=hidden)
    assert "gpu_hash is unavailable" in done.stderr
    assert "--require-gpu" in uniqbench("verify", "--require-gpu", code=3, env=hidden).stderr
