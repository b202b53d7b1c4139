"""Runs the program `uniqbench`, which is installed inside this package."""

import json
import os
import re
import signal
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

from uniqbench import _core

# It lies beside the compiled module. In an editable install, that is not this file's folder.
PROGRAM = Path(_core.__file__).parent / "bin" / "uniqbench"

#: The exit code if a backend was wrong or failed. The others can still be recommended.
EXIT_FINDING = 1
EXIT_BAD_INPUT = 2

#: The exception for each kind of error that the program reports.
ERRORS = {"input": ValueError, "memory": MemoryError, "environment": OSError}


def get_include() -> str:
    """The folder that has `uniq/plugin.h`, for the `-I` flag of a plugin's build."""
    return str(PROGRAM.parents[1] / "include")


def main() -> NoReturn:
    """Replaces this process with the program, so that signals and the exit code are its own."""
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # The program would inherit that it is ignored.
    # Parquet files are read by the `python3` on the PATH, which should be this one.
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
    os.execv(PROGRAM, [str(PROGRAM), *sys.argv[1:]])


@dataclass
class Outcome:
    """What one run of the program gave."""

    exit_code: int
    stdout: str
    warnings: list[str]
    #: The exception to raise if the run failed.
    error_type: type[Exception]
    error_message: str

    def error(self) -> Exception:
        """The message names Python's arguments in place of the flags, as `batch_size`."""
        flag = re.compile(r"(?<!\S)--([a-z-]+)")
        return self.error_type(flag.sub(lambda name: name[1].replace("-", "_"), self.error_message))


def run_program(
    arguments: list[str],
    stdin: int | None = None,
    default_env: Mapping[str, str] | None = None,
) -> Outcome:
    """Runs it to its end. The variables in `default_env` apply unless the user has set them."""
    done = subprocess.run(
        [PROGRAM, *arguments],
        stdin=stdin,
        env={**(default_env or {}), **os.environ, "UNIQBENCH_MESSAGES": "json"},
        capture_output=True,
        encoding="utf-8",  # The program writes UTF-8 whatever the locale,
        errors="surrogateescape",  # but a path keeps its own bytes.
        check=False,
    )
    warnings, other_lines = [], []
    error: tuple[type[Exception], str] | None = None
    for line in filter(None, done.stderr.split("\n")):
        match _parse_line(line):
            case {"kind": "warning", "message": str(message)}:
                warnings.append(message)
            case {"kind": str(kind), "message": str(message)} if kind in ERRORS:
                error = ERRORS[kind], message
            case _:
                other_lines.append(line)
    # A program that was killed, or that could not be loaded, reports no error of its own.
    ended = f"{PROGRAM} ended with code {done.returncode}"
    error = error or (OSError, "\n".join([ended, *other_lines]))
    return Outcome(done.returncode, done.stdout, warnings, *error)


def _parse_line(line: str) -> object:
    """Progress, and whatever the workers print, shares standard error with the messages."""
    try:
        return json.loads(line)
    except (ValueError, RecursionError):
        return None


def flags_of(arguments: dict[str, Any], kind: type | tuple[type, ...], expected: str) -> list[str]:
    """Turns the arguments that are not None into flags. `expected` describes `kind` in an error."""
    words = []
    for name, value in arguments.items():
        if value is None:
            continue
        if isinstance(value, bool) or not isinstance(value, kind):
            raise TypeError(f"{name} must be {expected}, not {type(value).__name__}")
        if isinstance(value, float) and value.is_integer():  # Such as 1e6.
            value = int(value)
        words += ["--" + name.replace("_", "-"), str(value)]
    return words
