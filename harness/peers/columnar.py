"""Exports columns of a Parquet or Arrow file in one pass, for keyfiles/key_reader.cpp.

Usage: columnar.py TABLE REPLY SETTINGS
SETTINGS is JSON. Each of its targets gets a .npy file or packed strings. REPLY gets a JSON list
that says what was read for each column, or else the reason why the file was refused.
"""

import importlib
import json
import struct
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

Array = Any
try:
    pa, pc, parquet = map(
        importlib.import_module, ("pyarrow", "pyarrow.compute", "pyarrow.parquet")
    )
except ImportError:
    sys.exit(3)


def choose(names: list[str], wanted: str | None) -> int:
    """Finds a column as in a text table: by number from 1, by name, or by name in any case."""
    found = list(range(len(names)))
    if wanted is not None and wanted.isdecimal():
        found = [i for i in found if i + 1 == int(wanted)]
    elif wanted is not None:
        loose = [i for i in found if names[i].strip().casefold() == wanted.strip().casefold()]
        found = [i for i in loose if names[i] == wanted] or loose
    if len(found) != 1:
        lack = f"no single column '{wanted}', but " if wanted else ""
        raise ValueError(
            f"it has {lack}the columns {', '.join(names[:50])}; "
            "choose one by name or by number from 1, with --column NAME"
        )
    return found[0]


def open_table(path: str, settings: dict[str, Any]) -> tuple[list[Any], Iterator[Array]]:
    """Returns the chosen fields, and their rows in batches, so a vast file is refused early."""
    if settings["kind"] == "Parquet":
        file = parquet.ParquetFile(path, page_checksum_verification=True)
        schema = file.schema_arrow
        fields = [schema.field(choose(schema.names, wanted)) for wanted in settings["columns"]]
        batches = file.iter_batches(batch_size=4096, columns=list({f.name for f in fields}))
        return fields, (batch.select([f.name for f in fields]) for batch in batches)
    source = pa.memory_map(path)
    is_file = source.read_at(6, 0) == b"ARROW1"
    reader = pa.ipc.open_file(source) if is_file else pa.ipc.open_stream(source)
    indices = [choose(reader.schema.names, wanted) for wanted in settings["columns"]]
    batches = map(reader.get_batch, range(reader.num_record_batches)) if is_file else reader
    return [reader.schema.field(i) for i in indices], (batch.select(indices) for batch in batches)


def as_keys(array: Array) -> tuple[Array, str]:
    """Returns plain numbers with NumPy's code for their dtype, or strings with no code."""
    kind, types = array.type, pa.types
    if isinstance(kind, pa.BaseExtensionType):
        return as_keys(array.storage)
    if types.is_dictionary(kind):
        values, code = as_keys(array.dictionary)
        return values.take(array.indices), code
    if types.is_run_end_encoded(kind):
        return as_keys(pc.run_end_decode(array))
    if types.is_boolean(kind):
        return array.cast("uint8"), "|b1"
    if types.is_integer(kind) or types.is_floating(kind):
        return array, f"<{str(kind)[0].replace('h', 'f').replace('d', 'f')}{kind.byte_width}"
    if types.is_temporal(kind) and not types.is_interval(kind):
        unit = {"date32[day]": "D", "date64[ms]": "ms"}.get(str(kind)) or kind.unit
        letter = "M" if types.is_date(kind) or types.is_timestamp(kind) else "m"
        return array.view(f"int{kind.bit_width}").cast("int64"), f"<{letter}8[{unit}]"
    if types.is_decimal(kind):  # Their digits are exact, and a float64 would not be.
        return as_keys(
            array.cast("int64" if kind.scale == 0 and kind.precision <= 18 else "string")
        )
    if types.is_nested(kind) or types.is_interval(kind):
        raise ValueError(f"its column holds {kind}, which is no key; save one field of it")
    return array.cast("large_binary"), ""


def write(keys: Array, code: str, file: BinaryIO) -> None:
    """`keys` is a fresh array, which starts where its buffers do."""
    if code:
        header = repr({"descr": code, "fortran_order": False, "shape": (len(keys),)}).encode()
        file.write(b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header)
        file.write(keys.buffers()[1][: len(keys) * keys.type.byte_width])
        return
    _, offsets, data = keys.buffers()
    file.write(b"\x93STRINGS" + struct.pack("<q", len(keys)))
    file.write(offsets[: 8 * (len(keys) + 1)])
    file.write(data[: struct.unpack_from("<q", offsets, 8 * len(keys))[0]])


def export(table: str, settings: dict[str, Any]) -> Iterator[str]:
    fields, batches = open_table(table, settings)
    parts: list[list[Array]] = [[] for _ in fields]
    codes, rows, total = {}, 0, 0
    for batch in batches:
        batch.validate(full=True)
        for i, field in enumerate(fields):
            keys, codes[i] = as_keys(batch.column(i))
            if keys.null_count and not settings["skip_nulls"]:
                raise ValueError(
                    f"row {rows + 1 + keys.is_null().index(True).as_py()} of the column "
                    f"'{field.name}' is null; give --skip-nulls to leave such rows out"
                )
            parts[i].append(keys.drop_null())
            total += keys.nbytes
        rows += len(batch)
        if total > settings["most_bytes"]:
            raise ValueError("its keys are over a quarter of the available memory")
    for i, field in enumerate(fields):
        if (nulls := rows - sum(map(len, parts[i]))) == rows:
            raise ValueError("it has no keys")
        with Path(settings["targets"][i]).open("wb") as file:
            write(pa.concat_arrays(parts[i]), codes[i], file)
        skipped = f"; skipped {nulls:,} null{'s' * (nulls > 1)}" if nulls else ""
        yield f"; {settings['kind']} column '{field.name}' of {field.type}{skipped}"


if __name__ == "__main__":
    reply = Path(sys.argv[2])
    try:
        reply.write_text(json.dumps(list(export(sys.argv[1], json.loads(sys.argv[3])))), "utf-8")
    except (ValueError, OSError, MemoryError, KeyError, pa.ArrowException) as error:
        reply.write_text(str(error) or "it does not fit the memory", "utf-8")
        sys.exit(2)
