"""Reads the folder of a stored run."""

import json
import os
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .axes import Record, add_axes

SCHEMA_VERSION = 1
REQUIRED = {"id": str, "backend": str, "status": str, "workload": dict, "request": dict}


@dataclass(frozen=True)
class Run:
    config: object
    records: list[Record]
    warnings: list[str]

    @property
    def backends(self) -> list[str]:
        return list(dict.fromkeys(record["backend"] for record in self.records))


def load(run: str | os.PathLike[str]) -> list[dict[str, Any]]:
    """Reads the folder of a stored run into a list of records, ready for `pandas.DataFrame`.

    Each record is one cell: one backend on one workload, with one set of options. It has the
    fields of the cell's line in `cells.jsonl`. The fields of the nested objects `workload` and
    `request` are moved to the top level. `workload` is then the workload's id, and `outputs` is a
    string such as "inverse+counts". Every record also has each axis of the config that the run
    uses, such as `duplicate_ratio`, with None where that axis does not apply.

    If an interrupted run left its last line incomplete, that line is skipped with a warning.

    Raises:
        FileNotFoundError: There is no run in that folder.
        ValueError: The run is damaged, or a later version wrote it.
    """
    stored = read_run(run)
    for message in stored.warnings:
        warnings.warn(message, stacklevel=2)
    return stored.records


def read_run(run: str | os.PathLike[str]) -> Run:
    folder = Path(run)
    if not (folder / "run.json").is_file():
        raise FileNotFoundError(f"{folder} is not the folder of a run: it has no run.json")
    config = _manifest(folder / "run.json").get("config")

    journal = folder / "cells.jsonl"
    lines = _text_of(journal).split("\n")
    records, skipped = [], []
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            records.append(_record(json.loads(line)))
        except (ValueError, RecursionError) as error:
            if number < len(lines) or not _is_cut_short(line):
                raise ValueError(f"{journal}: line {number} is damaged: {_cause(error)}") from None
            skipped.append(f"{journal}: line {number} is cut short, and skipped")
    add_axes(records, config)
    return Run(config, records, skipped)


def _text_of(file: Path) -> str:
    try:
        return file.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise ValueError(f"{file} is damaged: byte {error.start} is not UTF-8") from None


def _cause(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):  # Its own text would always say line 1.
        return f"it is not JSON ({error.msg}: column {error.colno})"
    return str(error)


def _is_cut_short(line: str) -> bool:
    """Whether the line starts a JSON object that it does not complete."""
    try:
        json.JSONDecoder().raw_decode(line)
    except (ValueError, RecursionError) as error:
        return line.startswith("{") and isinstance(error, json.JSONDecodeError)
    return False


def _manifest(file: Path) -> dict[str, Any]:
    try:
        manifest = json.loads(_text_of(file))
    except (json.JSONDecodeError, RecursionError) as error:
        raise ValueError(f"{file} is damaged: {error}") from None
    version = manifest.get("schema_version") if isinstance(manifest, dict) else None
    if type(version) is not int or version < 1:
        raise ValueError(
            f"{file} is damaged: its schema_version is {version!r}, not an integer from 1 up"
        )
    if version > SCHEMA_VERSION:
        raise ValueError(
            f"{file} has schema version {version}, and this uniqbench reads up to "
            f"{SCHEMA_VERSION}; install a later one"
        )
    return dict(manifest)


def _record(cell: object) -> Record:
    if not isinstance(cell, dict):
        raise ValueError("it is not a JSON object")
    for name, kind in REQUIRED.items():
        if not isinstance(cell.get(name), kind):
            raise ValueError(f"'{name}' is missing or of the wrong type")
    if cell["status"] == "ok" and not isinstance(cell.get("median_ns"), int | float):
        raise ValueError("it is ok, but its 'median_ns' is not a number")

    record = dict(cell)
    workload, request = dict(cell["workload"]), record.pop("request")
    record["workload"] = workload.pop("id", None)
    for part, fields in (("workload", workload), ("request", request)):
        for name, value in fields.items():
            record[f"{part}_{name}" if name in record else name] = value
    if isinstance(outputs := record.get("outputs"), list):  # pandas cannot group by a list.
        record["outputs"] = "+".join(map(str, outputs))
    return record
