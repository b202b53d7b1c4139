import gzip
import resource
import zipfile

import numpy as np
import pytest
from absurd import CASES, MIB
from conftest import SANITIZED, plain_build_only


def capped():
    # A sanitizer reserves terabytes of addresses, so its programs cannot run under a cap.
    if not SANITIZED:
        resource.setrlimit(resource.RLIMIT_AS, (768 * MIB, 768 * MIB))


@pytest.mark.parametrize("case", CASES)
def test_absurd_input_is_refused_under_a_memory_cap_and_names_its_limit(uniqbench, case):
    command, make_files, limit = CASES[case]
    files = make_files()
    for name, content in files.items():
        (uniqbench.folder / name).write_bytes(content)
    done = uniqbench(*command.split(), code=2, preexec_fn=capped)
    for name in files:
        (uniqbench.folder / name).unlink()
    assert limit in done.stderr
    assert len(done.stderr) < 500


def test_input_just_within_the_limits_is_read(uniqbench):
    (uniqbench.folder / "long.txt").write_bytes(
        b"a\n" + "\u00a0".encode() * (2 * MIB - 1) + b"11\n"
    )
    assert "2 distinct" in uniqbench("unique", "long.txt", "--out", "o").stdout
    (uniqbench.folder / "zeros.bin.gz").write_bytes(gzip.compress(bytes(8 * MIB)))
    assert "1 distinct" in uniqbench(*"unique zeros.bin.gz --dtype int64 --out o".split()).stdout


def sparse_npy(path, dtype, size):
    np.lib.format.open_memmap(path, "w+", dtype, (size,))
    return path


def test_more_keys_than_the_index_type_holds_are_refused_before_they_are_read(uniqbench):
    keys = sparse_npy(uniqbench.folder / "keys.npy", np.uint8, 2**31 + 3)
    words = ("--out", "o", "--index-type", "int32", "--outputs", "counts")
    cause = "2,147,483,651 elements do not fit int32 indices"
    assert cause in uniqbench("unique", keys, *words, code=2, preexec_fn=capped).stderr
    assert not (uniqbench.folder / "o").exists()
    sweep = {"dtype": "uint8", "size": 2**31 + 3, "distinct": 2, "index_type": "int32"}
    _, (cell,) = uniqbench.sweep(sweep, backends="auto")
    assert cell["status"] == "unsupported"
    assert cause in cell["reason"]


@plain_build_only("it needs the cap")
@pytest.mark.parametrize(
    ("command", "needed"),
    [
        ("unique big.npy --outputs inverse", "900 MiB"),
        ("recommend --input big.npy", "GiB"),
        ("generate --dtype int64 --size 1e9 --distinct 9", "GiB"),
        ("run config.json", "GiB"),
    ],
)
def test_more_keys_than_the_memory_holds_are_refused_with_the_size(uniqbench, command, needed):
    sparse_npy(uniqbench.folder / "big.npy", np.uint8, 100 * MIB)
    uniqbench.config({"input": "big.npy"})
    done = uniqbench(*command.split(), "--out", "o", code=3, preexec_fn=capped)
    assert f"{needed} of memory, and" in done.stderr
    assert not (uniqbench.folder / "o").exists()


def test_an_archive_with_the_sizes_of_one_over_2_gib_is_read(uniqbench, monkeypatch):
    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 10)
    with (
        zipfile.ZipFile(uniqbench.folder / "k.npz", "w") as archive,
        archive.open("a.npy", "w", force_zip64=True) as member,
    ):
        np.save(member, np.arange(9))
    assert "9 distinct" in uniqbench("unique", "k.npz", "--out", "o").stdout
