"""Columns of keys, saved by the usual libraries, come back exactly or are refused."""

import csv
import json
import os
import random
import re
import shlex
import subprocess
import sys
from datetime import date
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.csv
import pyarrow.feather
import pyarrow.parquet
import pytest

from uniqbench._program import PROGRAM

CASES = int(os.environ.get("SAVED_FILES", "250"))
ODD_LETTERS = "ab ,;|\t\"'\n\r#\\é漢"


class RefusedError(Exception):
    pass


def run_program(words, python):
    return subprocess.run(
        [PROGRAM, *words],
        env=os.environ | {"UNIQBENCH_PYTHON": str(python)},
        capture_output=True,
        encoding="utf-8",
        check=False,
    )


def read_back(file, *flags, python=sys.executable):
    out = file.parent / "out"
    words = ["unique", str(file), "--out", str(out), "--outputs", "inverse", *flags]
    done = run_program(words, python)
    if done.returncode != 0:
        assert done.returncode in (2, 3), done.stderr
        raise RefusedError(done.stderr)
    values, inverse = (np.load(out / f"{name}.npy") for name in ("values", "inverse"))
    return (np.char.decode(values) if values.dtype.kind == "S" else values)[inverse]


def draw_keys(chance, kind, rows):
    draw = {
        "ids": lambda: chance.choice([0, 2**53, 2**63 - 9, -(2**63)]) + chance.randrange(9),
        "large ids": lambda: 2**64 - 1 - chance.randrange(9),
        "floats": lambda: (chance.randrange(9) + chance.random()) * 10.0 ** chance.randrange(-9, 9),
        "words": lambda: "k" + "".join(chance.choices("ab1é", k=chance.randrange(4))),
        "odd words": lambda: "".join(chance.sample([*chance.choices(ODD_LETTERS, k=3), "k"], 4)),
        "gaps": lambda: chance.choice([None, chance.random()]),
    }[kind]
    # The plain key at each end keeps a header and a last line from being mistaken for each other.
    ends = {"odd words": "k", "gaps": 0.5}
    return [ends.get(kind) or draw(), *(draw() for _ in range(rows)), ends.get(kind) or draw()]


def arrow_table(columns):
    unsigned = {
        name for name, keys in columns.items() if isinstance(keys[0], int) and keys[0] >= 2**63
    }
    return pa.table(
        {n: pa.array(k, pa.uint64() if n in unsigned else None) for n, k in columns.items()}
    )


def by_csv_module(chance, columns, file, separator, header):
    quoting = chance.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC])
    with file.open(
        "w", newline="", encoding=chance.choice(["utf-8", "utf-8-sig", "utf-16"])
    ) as out:
        writer = csv.writer(out, delimiter=separator, quoting=quoting)
        writer.writerows([list(columns)] * header + list(zip(*columns.values(), strict=True)))


def by_pandas(chance, columns, file, separator, header):
    arrow_table(columns).to_pandas().to_csv(
        file,
        sep=separator,
        header=header,
        index=False,
        lineterminator=chance.choice(["\n", "\r\n"]),
        compression=chance.choice([None, None, "gzip", "bz2", "xz", "zip"]),
    )


def by_polars(chance, columns, file, separator, header):
    style = chance.choice(["necessary", "always", "non_numeric"])
    frame = pl.from_arrow(arrow_table(columns))
    frame.write_csv(file, separator=separator, include_header=header, quote_style=style)


def by_pyarrow(chance, columns, file, separator, header):
    options = pyarrow.csv.WriteOptions(include_header=header, delimiter=separator)
    with pa.output_stream(file, compression=chance.choice([None, "zstd", "lz4"])) as out:
        pyarrow.csv.write_csv(arrow_table(columns), out, options)


def by_numpy(chance, columns, file, separator, header):
    rows = np.array(
        [["" if key is None else key for key in keys] for keys in columns.values()], object
    ).T
    names = separator.join(columns) if header else ""
    np.savetxt(
        file,
        rows,
        "%s",
        separator,
        header=names,
        comments=chance.choice(["", "# "]),
        encoding="utf-8",
    )


@pytest.mark.parametrize("seed", range(CASES))
def test_a_column_of_a_text_table_comes_back_exactly_or_is_refused(tmp_path, seed):
    chance = random.Random(seed)
    writer = chance.choice([by_csv_module, by_pandas, by_polars, by_pyarrow, by_numpy])
    kinds = ["ids", "large ids", "floats", "words", "gaps"] + ["odd words"] * 2 * (
        writer is not by_numpy
    )
    rows = chance.choice([1, 3, 40, 300])
    chosen = chance.choices(kinds, k=chance.randrange(1, 5))
    columns = {f"c_{i}": draw_keys(chance, kind, rows) for i, kind in enumerate(chosen)}
    header, separator = chance.random() < 0.7, chance.choice(",;\t|")
    file = tmp_path / "keys.csv"
    writer(chance, columns, file, separator, header)

    which = chance.randrange(len(columns))
    keys = columns[f"c_{which}"]
    flags = ["--column", f"c_{which}"]
    if not header or chance.random() < 0.3:
        flags = ["--column", str(which + 1), "--header", "yes" if header else "no"]
        flags += ["--separator", separator] * ("odd words" in chosen)
    try:
        read = read_back(file, *flags)
    except RefusedError as refusal:
        assert "odd words" in chosen or None in keys, refusal
        assert re.search(r"line \d", str(refusal))
    else:
        assert read.tolist() == keys, shlex.join(flags)


def save_columnar(chance, table, file):
    rows = chance.choice([2, 1000])
    return chance.choice(
        [
            lambda: pyarrow.parquet.write_table(table, file, row_group_size=rows),
            lambda: pyarrow.feather.write_feather(table, file, chunksize=rows),
            lambda: pl.from_arrow(table).write_parquet(file),
            lambda: pl.from_arrow(table).write_ipc_stream(file),
            lambda: table.to_pandas().to_parquet(file),
        ]
    )()


@pytest.mark.parametrize("seed", range(CASES // 20))
def test_a_column_of_a_parquet_or_arrow_file_comes_back_exactly(tmp_path, seed):
    chance = random.Random(seed)
    keys = draw_keys(chance, chance.choice(["ids", "large ids", "floats", "odd words"]), 9)
    save_columnar(
        chance, arrow_table({"other": [None] * len(keys), "Keys": keys}), tmp_path / "keys"
    )
    assert read_back(tmp_path / "keys", "--column", chance.choice(["keys", "2"])).tolist() == keys


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        (
            pa.array([2**62 + 1, 2**62], pa.timestamp("ns", "UTC")),
            np.array([2**62 + 1, 2**62], "M8[ns]"),
        ),
        (pa.array([date(2026, 1, 2)]), np.array(["2026-01-02"], "M8[D]")),
        (pa.array([True, False]), np.array([True, False])),
        (pa.array(["b", "a", "b"]).dictionary_encode(), np.array(["b", "a", "b"])),
        (pa.array([Decimal("1.00000000000000000001")]), np.array(["1.00000000000000000001"])),
    ],
    ids=lambda value: str(getattr(value, "type", "")),
)
def test_a_parquet_column_keeps_its_type(tmp_path, column, expected):
    pyarrow.parquet.write_table(pa.table({"k": column}), tmp_path / "k.parquet")
    np.testing.assert_array_equal(read_back(tmp_path / "k.parquet"), expected, strict=True)


@pytest.mark.parametrize("write", [pyarrow.parquet.write_table, pyarrow.feather.write_feather])
def test_pyarrow_starts_once_for_several_columns(tmp_path, write):
    write(pa.table({"id": [5, None, 5], "unread": [[1]] * 3, "word": [*"abc"]}), tmp_path / "keys")
    python = tmp_path / "python"
    python.write_text(f'#!/bin/sh\necho "$@" >> {tmp_path}/starts\nexec {sys.executable} "$@"\n')
    python.chmod(0o755)
    words = ["recommend", "--input", str(tmp_path / "keys"), "--out", str(tmp_path / "run")]
    words += "--backend auto --column word --column id --column 3 --skip-nulls".split()
    done = run_program(words, python)
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "starts").read_text().count("columnar.py") == 1
    cells = map(json.loads, (tmp_path / "run/cells.jsonl").read_text().splitlines())
    workloads = [cell["workload"] for cell in cells if cell["backend"] == "auto"]
    found = [[workload[key] for key in ("dtype", "size", "distinct")] for workload in workloads]
    assert found == [["string", 3, 3], ["int64", 2, 1], ["string", 3, 3]]


def test_what_a_parquet_file_needs_is_named(tmp_path):
    file = tmp_path / "k.parquet"
    pd.DataFrame({"id": pd.array([2**53 + 1, None], "Int64"), "t": ["k", "k\0"]}).to_parquet(file)
    for flags, cause in [
        ([], "it has the columns id, t; choose one"),
        (["--column", "id"], "row 2 of the column 'id' is null; give --skip-nulls"),
        (["--column", "t"], "ends in a zero byte.*--offsets"),
    ]:
        with pytest.raises(RefusedError, match=cause):
            read_back(file, *flags)
    assert read_back(file, "--column", "id", "--skip-nulls").tolist() == [2**53 + 1]
    with pytest.raises(RefusedError, match="pip install pyarrow"):
        read_back(file, "--column", "id", python="/usr/bin/false")
    file.write_bytes(file.read_bytes()[:-9])
    with pytest.raises(RefusedError, match=r"k\.parquet: .*corrupt"):
        read_back(file, "--column", "id")
