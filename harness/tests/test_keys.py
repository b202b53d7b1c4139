"""Files of keys as people save them. `unique` gives each file's keys back, through its inverse."""

import bz2
import csv
import ctypes
import gzip
import io
import lzma
import os
import random
import shlex
import struct
import sys
import tarfile
import zipfile
from datetime import timedelta

import numpy as np
import pytest

# A double cannot tell the first two apart.
IDS = [9007199254740993, 9007199254740992, -7, 9007199254740993]
NAMES = ["Zoë", 'a "b"', "c,d;e", "Zoë"]


def table(separator=",", **dialect):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, **{"lineterminator": "\n"} | dialect)
    writer.writerows([("name", "user id", "größe"), *zip(NAMES, IDS, range(4), strict=True)])
    return text.getvalue()


def save(uniqbench, name, content):
    (uniqbench.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return name


def keys_of(uniqbench, file, *flags, **options):
    uniqbench("unique", file, "--out", "out", "--outputs", "inverse", *flags, **options)
    values, inverse = (np.load(uniqbench.folder / f"out/{n}.npy") for n in ("values", "inverse"))
    return (np.char.decode(values) if values.dtype.kind == "S" else values)[inverse]


def npz_bytes(saver=np.savez, **arrays):
    file = io.BytesIO()
    saver(file, **arrays)
    return file.getvalue()


def zip_bytes(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return file.getvalue()


def zstd_bytes(data):
    """A frame of one block that is stored as it is."""
    return (
        b"\x28\xb5\x2f\xfd\x20"
        + bytes([len(data)])
        + (len(data) << 3 | 1).to_bytes(3, "little")
        + data
    )


def tar_bytes():
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo("ids.bin"))
    return file.getvalue()


TENSORS = b'{"ids":{"dtype":"I64","shape":[1],"data_offsets":[0,8]}}'
SAFETENSORS = struct.pack("<Q", len(TENSORS)) + TENSORS + bytes(8)
MATRIX = "%%MatrixMarket matrix coordinate real general\n"

SAVED_AGAIN = {
    "clean": table(),
    "semicolons": table(";"),
    "tabs": table("\t"),
    "bars": table("|"),
    "sep line": "sep=^\n" + table("^"),
    "all quoted": table(quoting=csv.QUOTE_ALL),
    "crlf": table(lineterminator="\r\n"),
    "cr": table(lineterminator="\r"),
    "no last newline": table().rstrip(),
    "bom": table().encode("utf-8-sig"),
    "utf-16": table("\t").encode("utf-16"),
    "utf-32": table().encode("utf-32"),
    "crcrlf": table(lineterminator="\r\r\n"),
    "lined up": table(";").replace('"c,d;e"', "\0").replace(";", " ; ").replace("\0", '"c,d;e"'),
    "title": "Export, 3 March\n\n" + table(),
    "padded title": "Export;;\n;;\n" + table(";"),
    "blank rows": table(lineterminator="\n\n") + ",,\n",
    "trailing separators": table(lineterminator=",\n"),
    "loud header": table().replace("name,user id,größe", ' Name , "USER ID" ,GRÖßE'),
    "header twice": table().replace("\n", "\nname,user id,größe\n", 2),
    "gzip": gzip.compress(table().encode()),
    "xz": lzma.compress(table().encode()),
    "bzip2": bz2.compress(table().encode()),
    "zstd": zstd_bytes(table().encode()),
    "zip": zip_bytes({"größe/": "", "größe/ids.csv": table(), "__MACOSX/._ids.csv": "?"}),
    "two gzip members": b"".join(gzip.compress(line.encode()) for line in table().splitlines(True)),
}


@pytest.mark.parametrize("content", SAVED_AGAIN.values(), ids=SAVED_AGAIN)
def test_a_table_saved_again_gives_the_same_keys(uniqbench, content):
    file = save(uniqbench, "ids.csv", content)
    assert keys_of(uniqbench, file, "--column", "user id").tolist() == IDS
    assert keys_of(uniqbench, file, "--column", "2").tolist() == IDS
    assert keys_of(uniqbench, file, "--column", "name").tolist() == NAMES
    assert keys_of(uniqbench, file, "--column", "größe").tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize("seed", range(20))
def test_any_text_that_a_csv_writer_wrote_comes_back(uniqbench, seed):
    chance = random.Random(seed)
    separator = chance.choice(",;\t|")
    rows = [
        ["x" + "".join(chance.choices('ab,;|\t "\né', k=chance.randrange(6))) + "y" for _ in "abc"]
        for _ in range(chance.randrange(1, 30))
    ]
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([["p", "q", "r"], *rows])
    column = chance.randrange(3)
    keys = keys_of(uniqbench, save(uniqbench, "t.csv", text.getvalue()), "--column", "pqr"[column])
    assert keys.tolist() == [row[column] for row in rows]


@pytest.mark.parametrize(
    ("name", "content", "flags", "keys", "dtype"),
    [
        ("k.txt", "5\n -3 \n\n+5\n", "", [5, -3, 5], "int64"),
        ("k", f"1\n{2**64 - 1}\n", "", [1, 2**64 - 1], "uint64"),
        ("k", f"{-(2**63)}\n{2**63 - 1}", "", [-(2**63), 2**63 - 1], "int64"),
        ("k.txt", "1\n2.5\n-1e3\ninf\n", "", [1, 2.5, -1000, np.inf], "float64"),
        ("k.txt", "0.1\n", "--dtype float32", [np.float32(0.1)], "float32"),
        ("k.txt", "1\n0\n", "--dtype bool", [True, False], "bool"),
        (
            "k.txt",
            'the\n"Hi," she said\n cat\n7\n',
            "",
            ["the", '"Hi," she said', " cat", "7"],
            None,
        ),
        ("k.txt", "New York\nSan Jose\n", "", ["New York", "San Jose"], None),
        ("k.txt", "word\ncat\n", "--header yes", ["cat"], None),
        ("k.csv", 'id\n"4"\n5\n', "", [4, 5], "int64"),
        ("k.csv", "Our ids\n\nid\n4\n5\n", "", [4, 5], "int64"),
        ("k.csv", 'Our ids\n""\nid\n4\n5\n', "", [4, 5], "int64"),
        ("k.csv", "id;\n4;\n5;\n", "", [4, 5], "int64"),
        ("k.csv", "word\nword\na, b\nc\nd\n", "--column word", ["word", "a, b", "c", "d"], None),
        ("k.csv", "1,2\n3,2\n", "--column 2", [2, 2], "int64"),
        ("k.csv", "a,A\n1,2\n", "--column A", [2], "int64"),
        ("k.txt", "# a b\n1  2\n3  4\n", "--column 2", [2, 4], "int64"),
        ("k.txt", "# a b\n1  2\n3  4\n", "--column a", [1, 3], "int64"),
        ("k.csv", ",id\n0,a7\n1,b8\n", "--column 2", ["a7", "b8"], None),
        ("k.csv", "n\nA 1\nA 2\nA 3\n", "--column 1 --header yes", ["A 1", "A 2", "A 3"], None),
        ("k.csv", "id\n1\nid\n2\n3\n", "", [1, 2, 3], "int64"),
        ("k.csv", "\ufeffa,b\nx,1\n\ufeffa,b\ny,2\n", "--column a", ["x", "y"], None),
        ("k.txt", '"" ""\n', "", ['"" ""'], None),
        ("k.txt", "0.5\n1.23457E+15\n", "", [0.5, 1.23457e15], "float64"),
        ("k.txt", "a b\n1  2\n 3\t4\n", "--column b", [2, 4], "int64"),
        ("k.txt", "9.007199254740993000e+15\n12.0\n", "--dtype int64", [IDS[0], 12], "int64"),
        ("k.txt", "1 234 567\n\u22125\n", "--decimal point", [1234567, -5], "int64"),
        ("k.csv", "4,p\n5,q\n6,r,\n7,s,\n8,t,\n", "--column 1 --header no", [4, 5, 6, 7, 8], None),
        ("k.csv", "x,\ny,1\nz,2\n", "--column 1 --header no", ["x", "y", "z"], None),
        ("k.csv", "1,a\n2,b,c\n3,d,e,f\n", "--column 1", [1, 2, 3], "int64"),
        ("k.csv", "a,b\n1,2,\n3,4,\n", "--column 1 --header yes", [1, 3], "int64"),
        ("k.txt", "1 2\n2 1 3\n3 2 4\n4 3 5\n", "--column 1 --header no", [1, 2, 3, 4], None),
        ("k.txt", "1 2\n2 1 3\n3\n4 3 5 6\n5 1 2 3 4\n", "--column 1", [1, 2, 3, 4, 5], None),
        ("k.txt", "# A graph\n# Nodes: 3 Edges: 2\n0\t1\n2\t1\n", "--column 1", [0, 2], None),
        ("k.svm", "-1 3:1 7:2\n+1 3:4\n-1 2:1 9:1\n", "--column 1", [-1, 1, -1], "int64"),
        ("k.mtx", MATRIX + "9 9 2\n5 1 0.5\n6 1 2\n", "--column 1", [5, 6], "int64"),
        ("k.mtx", MATRIX + "% 1 2\n\n%\n9 9 2\n5 1\n6 3\n", "--column 2", [1, 3], "int64"),
        ("k.dat", "3::Up: a Film::x\n4::::y\n", "--column 1 --separator ::", [3, 4], "int64"),
        ("k", "a\1b\n1\0012\n", "--column b --separator \1", [2], "int64"),
        ("k.tsv", "0\t12e45678\n1\t0xFF\n", "--column 2 --dtype hex", [0x12E45678, 255], "uint64"),
        ("k.txt", "ab\n10\n11\n", "--dtype hex", [171, 16, 17], "uint64"),
        ("k.csv", "a,b\n1,1\n,\n2,2\n", "--column a", [1, 2], "int64"),
        ("k.csv", "a,b\nx,1\n,\n", "--column a --dtype string", ["x", ""], None),
        ("k.csv", "a,b\n,1\n2,2\n", "--column a --skip-nulls", [2], "int64"),
        ("k.csv", 'a,b\n"x\ry",1\n"x\r\ny",2\n', "--column a", ["x\ry", "x\r\ny"], None),
        ("k.tsv", 'a\tb\n"x" or "y"\t1\n', "--column a", ['"x" or "y"'], None),
        ("k.txt", "0.1\n0.10\n1e-1\n0.30000000000000004\n", "", [0.1] * 3 + [0.1 + 0.2], None),
        ("k.txt", "[CLS]\n[1] a\n", "", ["[CLS]", "[1] a"], None),
        ("k.txt", "Łódź\nBrno\n".encode("cp1250"), "--encoding cp1250", ["Łódź", "Brno"], None),
        ("k", "7\n8\n".encode("utf-16-le"), "--encoding utf-16le", [7, 8], "int64"),
        ("k.npz", npz_bytes(größe=[3], b=[4]), "--column größe", [3], "int64"),
        ("k.npz", npz_bytes(t=np.array([7], "m8[s]")), "", [timedelta(seconds=7)], "m8[s]"),
        ("k.zip", zip_bytes({"k.jsonl": "[1]\n[2]\n"}), "--read-as lines", ["[1]", "[2]"], None),
        ("k.bin", b"12345678", "--dtype uint32", [0x34333231, 0x38373635], "uint32"),
        ("k", np.array(IDS).tobytes(), "--dtype int64", IDS, "int64"),
        ("k.bin.gz", gzip.compress(b"12"), "--dtype int8", [49, 50], "int8"),
        ("k", b"12", "--dtype int8 --read-as raw", [49, 50], "int8"),
        ("k.npz", npz_bytes(ids=np.array(IDS)), "", IDS, "int64"),
        ("k", npz_bytes(np.savez_compressed, a=[1], b=np.int8([2])), "--column b", [2], "int8"),
    ],
    ids=lambda value: repr(value)[:24] if isinstance(value, str) else "",
)
def test_the_keys_and_their_dtype(uniqbench, name, content, flags, keys, dtype):
    read = keys_of(uniqbench, save(uniqbench, name, content), *shlex.split(flags))
    assert read.tolist() == keys
    assert dtype is None or read.dtype == dtype


@pytest.mark.parametrize(
    ("content", "flags", "cause", "remedies"),
    [
        (
            "id\n7\n007\n",
            "",
            "line 3: '007' has a leading zero",
            {"--dtype string": ["7", "007"], "--dtype int64": [7, 7]},
        ),
        (
            "a;x\n1;2\n2;1,5\n",
            "--column x",
            "line 3: '1,5' has a mark",
            {"--decimal comma": [2, 1.5]},
        ),
        (
            'x\n"1,234"\n',
            "--column x",
            "line 2: '1,234' has a mark",
            {"--decimal comma": [1.234], "--decimal point": [1234]},
        ),
        (
            "a;x\n1;1.234\n2;5\n",
            "--column x",
            "line 2: '1.234' has a mark",
            {"--decimal comma": [1234, 5], "--decimal point": [1.234, 5]},
        ),
        ("1.000\n", "--dtype int32", "line 1: '1.000' has a mark", {"--decimal comma": [1000]}),
        ("1,5\n2,5\n", "", "line 1 has 2 columns", {"--decimal comma": [1.5, 2.5]}),
        (
            "a,x\n1,5\n2,\n",
            "--column x",
            "line 3: the cell is empty",
            {"--skip ''": [5], "--dtype float64": [5, np.nan]},
        ),
        (
            "a,x\n1,b\n2,\n",
            "--column x",
            "line 3: the cell is empty",
            {"--skip ''": ["b"], "--dtype string": ["b", ""]},
        ),
        (
            "1\n2\noops\n3\n",
            "",
            "line 3: 'oops' stands among 3 numbers",
            {"--skip oops": [1, 2, 3], "--dtype string": ["1", "2", "oops", "3"]},
        ),
        ("NULL\nNULL\n1\n", "", "line 1: 'NULL' stands among", {"--skip NULL": [1]}),
        ("id\noops\n1\n2\n3\n", "", "line 1: 'id' stands among", {}),
        ("1\nnan\n", "", "line 2: 'nan' stands among integers", {"--dtype float64": [1, np.nan]}),
        (f"0.5\n{IDS[0]}\n", "", "line 2: '9007199254740993' is too long for a float64", {}),
        (f"{2**64}\n", "", "needs over 64 bits", {"--dtype string": [str(2**64)]}),
        (f"-1\n{2**63}\n", "", "line 2: '9223372036854775808' is beyond int64", {}),
        ("1.23457E+15\n", "--dtype int64", "line 1: '1.23457E+15' is no int64", {}),
        ("42\n1.23457E+15\n", "", "line 2: '1.23457E+15' may be an id", {}),
        (f"{IDS[0]}.0\n", "", "too long for a float64", {"--dtype int64": IDS[:1]}),
        ("a b c\n1 2 3\n4   6\n", "--column b", "line 3 has 2 cells", {}),
        ("a,b,c\n1,234,5\n6,78", "--column b", "line 3 has 2 cells", {}),
        ("x,NULL\ny,2\n", "--column 1", "line 1 may be a header", {"--header no": ["x", "y"]}),
        ("127\n128\n", "--dtype int8", "line 2: '128' is no int8", {}),
        ("-1\n", "--dtype uint8", "line 1: '-1' is no uint8", {}),
        ("a,b\nc,d\n", "--column 1", "line 1 may be a header", {"--header no": ["a", "c"]}),
        (",0\n0,5\n1,6\n", "--column 2", "line 1 may be a header", {"--header yes": [5, 6]}),
        ("a,b\nc,2\n", "", "line 1 has 2 columns (a, b)", {"--read-as lines": ["a,b", "c,2"]}),
        ("a,b\n1,2\n3,4,5\n", "--column b", "line 3 has 3 cells, and the table has 2", {}),
        ("a,b\nx,2\ny,3\n2 rows\n", "--column a", "line 4 has 1", {"--skip '2 rows'": ["x", "y"]}),
        ("a,a\n1,2\n", "--column a", "line 1 has 'a' twice", {}),
        ("user,item\n1,2\n", "--column usr", "did you mean 'user'?", {}),
        ("a,b\n1,2\n", "--column 3", "it has 2 columns, numbered from 1", {}),
        ("a,b\n", "--column a", "it has no keys", {}),
        (" \n\n", "", "it is empty", {}),
        ("", "", "it is empty", {}),
        (b"\1\0\0\0", "", "taken for raw numbers", {"--dtype int64": None}),
        (b"\1\0\0", "--dtype int16", "3 bytes are no whole number of int16", {}),
        (
            'n\tword\n1\t"\n2\tso\n3\t"\n4\t!\n',
            "--column n",
            "line 2 opens a quote that holds further rows",
            {"--quote none": [1, 2, 3, 4], "--quote double": [1, 4]},
        ),
        (
            "a,b\n0.5,1\n,\n",
            "--column a",
            "line 3 has only empty cells",
            {"--skip ''": [0.5], "--dtype float64": [0.5, np.nan]},
        ),
        (f"a,b\n{IDS[0]},1\n,2\n", "--column a", "is empty", {"--dtype string": [str(IDS[0]), ""]}),
        (f"{IDS[0]}\nnan\n", "", "among integers", {"--dtype string": [str(IDS[0]), "nan"]}),
        ("10\n1e5\n2f\n", "", "'2f' stands among", {"--dtype hex": [16, 0x1E5, 47]}),
        ("a\n1\n\n2\n", "--column a", "line 3 is blank", {"--skip ''": [1, 2]}),
        ("a\nx\ry\n", "--column a", "line 2 has a carriage return", {}),
        ("a,b\nx,1\n\ry,2\n", "--column a", "line 3 has a carriage return", {}),
        ("a,b\n1,5\n2,6\nTotal,11\n", "--column b", "line 4 is a total", {"--skip Total": [5, 6]}),
        (
            "a,b\nx,1\n x,2\n",
            "--column a",
            "line 3 has blanks round its key",
            {"--trim no": ["x", " x"], "--trim yes": ["x", "x"]},
        ),
        (
            "2.00000000000000001\n0.5\n2.00000000000000002\n",
            "",
            "line 3: '2.00000000000000002' is another number than that of line 1",
            {"--dtype string": ["2.00000000000000001", "0.5", "2.00000000000000002"]},
        ),
        ("5,6\na,b\n7,8\n", "--column a", "line 1 may hold a key", {"--header yes": [7]}),
        ("id,2025\n1,7\n2,8\n", "--column 2", "line 1 may be a header", {"--header yes": [7, 8]}),
        ("x,\ny,1\nz,2\n", "--column 1", "line 1 may be a header", {"--header no": [*"xyz"]}),
        ("1\nxyz\n", "--dtype hex", "line 2: 'xyz' is no hexadecimal", {"--skip xyz": [1]}),
        ('[\n  "x",\n  "y"\n]\n', "", "JSON files are not read", {}),
        (
            '{"id": 1}\n{"id": 2}\n',
            "",
            "JSON files",
            {"--read-as lines": ['{"id": 1}', '{"id": 2}']},
        ),
        (SAFETENSORS, "--dtype int64", "safetensors files are not read", {}),
        (tar_bytes(), "--dtype int64", "tar files are not read", {}),
        (lzma.compress(b"1\n" * 99)[:-20], "", "damaged or truncated", {}),
        (zstd_bytes(b"1\n2\n3\n")[:-2], "", "damaged or truncated", {}),
        (npz_bytes(t=np.array([1, "NaT"], "M8[s]")), "", "element 1 is NaT", {}),
        (gzip.compress(b"1\n" * 99)[:-9], "", "gzip data is truncated", {}),
        (gzip.compress(b"1\n")[:-8] + b"\1" * 8, "", "gzip data is damaged", {}),
        (npz_bytes(a=[1], b=[2]), "", "holds the arrays a, b", {"--column a": [1]}),
        (npz_bytes(a=[1]), "--dtype int8", "holds int64, and is not converted", {}),
        (npz_bytes(a=[1])[:-30], "", "truncated zip", {}),
        (npz_bytes(a=[1]).replace(b"PK\1\2", b"PK??"), "", "damaged", {}),
        (npz_bytes(a=np.int8([*b"abc"])).replace(b"abc", b"abd"), "", "damaged", {}),
        (npz_bytes(a=np.array([{}])), "", "pickled", {}),
        (b"a\n\x81\n", "--encoding utf-8", "not valid utf-8", {}),
        ("1\n", "--encoding utf-9", "the encoding 'utf-9' is not known", {}),
        ("a\n1\n".encode("utf-16-be"), "--column a", "zero byte", {"--encoding utf-16be": [1]}),
        ("größe\n1\n".encode("cp1252"), "--column größe", "not UTF-8", {"--encoding cp1252": [1]}),
    ],
    ids=lambda value: repr(value)[:24] if isinstance(value, str) else "",
)
def test_a_doubt_is_named_with_the_flags_that_settle_it(uniqbench, content, flags, cause, remedies):
    file = save(uniqbench, "keys", content)
    message = uniqbench.refusal("unique", file, "--out", "out", *shlex.split(flags))
    assert "keys" in message
    assert cause in message
    assert not (uniqbench.folder / "out").exists()
    for remedy, keys in remedies.items():
        assert remedy in message
        if keys is not None:
            np.testing.assert_equal(
                keys_of(uniqbench, file, *shlex.split(f"{flags} {remedy}")), keys
            )


def test_a_spreadsheet_is_not_taken_for_arrays(uniqbench):
    with zipfile.ZipFile(uniqbench.folder / "k.xlsx", "w") as archive:
        archive.writestr("xl/workbook.xml", "")
        archive.writestr("[Content_Types].xml", "")
    assert "no .npy array" in uniqbench.refusal("unique", "k.xlsx", "--out", "out")


@pytest.mark.parametrize("name", ["-", "/dev/stdin"])
@pytest.mark.parametrize(
    "content", [gzip.compress(table().encode()), npz_bytes(**{"user id": IDS})], ids=["csv", "npz"]
)
def test_keys_come_through_a_pipe(uniqbench, name, content):
    read, write = os.pipe()
    os.write(write, content)
    os.close(write)
    assert keys_of(uniqbench, name, "--column", "user id", stdin=read).tolist() == IDS
    os.close(read)


def test_what_was_detected_and_skipped_is_stated(uniqbench):
    content = "Title\n" + table(";") + "\n;;\nname;user id;größe\n"
    file = save(uniqbench, "ids.csv", content.encode("cp1252"))
    done = uniqbench("unique", file, "--out", "out", "--column", "User ID", "--skip=-7")
    assert done.stderr == (
        "ids.csv: 3 int64 keys (inferred); column 'user id', from line 3, separated by ';'; "
        "skipped 1 title line, 1 blank line, 1 empty row, 1 repeated header, "
        "1 empty or unwanted cell\n"
    )


def test_text_in_an_unnamed_encoding_keeps_its_bytes(uniqbench):
    cities = [name.encode("cp1250") for name in ("Łódź", "Plzeň", "Łódź")]
    done = uniqbench("unique", save(uniqbench, "k.txt", b"\n".join(cities)), "--out", "out")
    assert np.load(uniqbench.folder / "out/values.npy").tolist() == sorted(set(cities))
    assert "--encoding" in done.stderr


def test_one_long_line_pads_no_other_key(uniqbench):
    lines = [f"k{i}" for i in range(100_000)]
    lines[70] = "z" * 30_000
    file = save(uniqbench, "k.txt", "\n".join(lines))
    message = uniqbench.refusal("unique", file, "--out", "out")
    assert "line 71 has a key of 30,000 bytes" in message
    assert "--offsets" in message
    uniqbench("unique", file, "--out", "out", "--offsets", "--order", "first")
    data, offsets = (np.load(uniqbench.folder / f"out/{n}.npy") for n in ("values", "offsets"))
    assert data.tobytes() == "".join(lines).encode()
    assert np.diff(offsets).tolist() == list(map(len, lines))
    # With few groups the values are small, however many keys there are.
    file = save(uniqbench, "few.txt", "a\n" * 100_000 + lines[70])
    uniqbench("unique", file, "--out", "few")
    assert np.load(uniqbench.folder / "few/values.npy").tolist() == [b"a", lines[70].encode()]


def test_recommend_answers_for_each_column(uniqbench):
    file = save(uniqbench, "t.csv", table())
    words = [
        "recommend",
        "--input",
        file,
        "--backend",
        "auto",
        "--column",
        "user id",
        "--column",
        "name",
    ]
    text = " ".join(uniqbench(*words, "--out", "run").stdout.split())
    for column, keys in ("user id", "4 int64 keys"), ("name", "4 string keys"):
        assert f"For t.csv/column={column}: Use auto" in text
        assert f"t.csv/column={column} {keys}, 3 distinct" in text


def recommended_keys(uniqbench, file, columns):
    """The size and the number of distinct keys that `recommend` found in each column."""
    flags = [word for column in columns for word in ("--column", column)]
    uniqbench("recommend", "--input", file, "--backend", "auto", "--out", "run", *flags)
    workloads = [cell["workload"] for cell in uniqbench.cells() if cell["backend"] == "auto"]
    return [(workload["size"], workload["distinct"]) for workload in workloads]


def count_openings(path, action):
    """How often any process opens the file during `action`, as inotify reports it."""
    libc = ctypes.CDLL(None)
    in_open, in_close, event = 0x20, 0x18, struct.Struct("iIII")
    with os.fdopen(libc.inotify_init1(os.O_NONBLOCK), "rb") as watcher:
        # The kernel merges equal events that follow each other, so the closings are watched too.
        assert libc.inotify_add_watch(watcher.fileno(), bytes(path), in_open | in_close) >= 0
        action()
        return sum(mask == in_open for _, mask, _, _ in event.iter_unpack(watcher.read()))


def test_further_columns_do_not_read_a_table_again(uniqbench):
    file = save(uniqbench, "t.csv.gz", gzip.compress(table().encode()))

    def openings(*flags):
        # A refusal of --axis comes once the keys are read, and before a run hashes its inputs.
        words = ("recommend", "--input", file, "--axis", "7", *flags)
        return count_openings(uniqbench.folder / file, lambda: uniqbench.refusal(*words))

    assert openings("--column", "name", "--column", "2", "--column", "3") == openings(
        "--column", "2"
    )


@pytest.mark.parametrize(
    ("content", "columns", "found"),
    [
        ('a,b\n"x""",1\n"x""",2\n"x""""",3\n', ["a", "1", "b", "a"], [(3, 2), (3, 2), (3, 3)]),
        (npz_bytes(a=[1, 1], b=[2, 3, 4]), ["b", "a"], [(3, 3), (2, 1)]),
    ],
    ids=["a table with one column twice", "arrays"],
)
def test_columns_that_are_read_together_keep_their_own_keys(uniqbench, content, columns, found):
    assert recommended_keys(uniqbench, save(uniqbench, "keys", content), columns) == found


@pytest.mark.parametrize(
    ("content", "setting", "advice"),
    [
        ("a,b\n1,\n2,3\n", {"column": "b"}, 'give "skip": "" to leave such cells out, or "dtype"'),
        ("1\nno id\n2\n", {}, 'give "skip": "no id" to leave such cells out'),
        ("a,b\n1,2\n", {}, '"column": "1", or take whole lines with "read_as": "lines"'),
        (b"PAR1\x15", {"header": True}, 'give "skip_nulls": true to leave'),
    ],
    ids=["empty value", "spaces", "two settings", "no value"],
)
def test_advice_for_a_config_names_no_flag(uniqbench, content, setting, advice):
    config = uniqbench.config({"input": save(uniqbench, "keys", content)} | setting)
    message = uniqbench.refusal("run", config)
    assert advice in message
    assert "--" not in message


def test_a_config_reads_a_table_and_spells_its_hints_as_json(uniqbench):
    sweep = {"input": save(uniqbench, "t.csv", "a,b\n1,x\n01,y\n1,x\n"), "column": ["a", 2]}
    message = uniqbench.refusal("run", uniqbench.config(sweep))
    assert "$.sweeps[0].input: t.csv: line 3: '01' has a leading zero" in message
    assert '"dtype": "string"' in message

    _, cells = uniqbench.sweep(sweep | {"dtype": "string", "skip": ["y"]}, backends="auto")
    assert [(cell["workload"]["id"], cell["workload"]["size"]) for cell in cells] == [
        ("input=t.csv/column=a/dtype=string/skip=y", 3),
        ("input=t.csv/column=2/dtype=string/skip=y", 2),
    ]


def test_batches_and_lists_of_files_are_streams_of_calls(uniqbench):
    np.save(uniqbench.folder / "short.npy", np.arange(30))
    save(uniqbench, "words.txt", "a\nbb\na\nccc\nd\n")
    config = uniqbench.config(
        {"batch_size": 64},
        {"input": [["short.npy", "keys.npy"]]},
        {"input": "words.txt", "batch_size": 2, "backends": "auto"},
        backends=["auto", "numpy"],
    )
    done = uniqbench("run", config, "--out", "run", env={"UNIQBENCH_PYTHON": sys.executable})
    assert "a call: median" in done.stdout
    cells = [cell for cell in uniqbench.cells() if cell["status"] == "ok"]
    shapes = [[cell["workload"][k] for k in ("size", "inputs", "mean_size")] for cell in cells]
    assert shapes == [[64, 4, 50]] * 2 + [[200, 2, 115]] * 2 + [[2, 3, 5 / 3]]
    assert cells[2]["id"] == "auto/input=short.npy+keys.npy/allocation=reused"
    for cell in cells:
        assert 0 < cell["call_median_ns"] <= cell["call_p99_ns"]

    mixed = uniqbench.config({"input": [["keys.npy", "words.txt"]]})
    assert "a stream has one dtype" in uniqbench.refusal("run", mixed)
