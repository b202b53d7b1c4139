"""Installs a framework in an environment of its own, and runs its adapter there."""

import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from case import Case, Tensor
from frameworks import FRAMEWORKS

HERE = Path(__file__).resolve().parent
ENVIRONMENTS = HERE.parents[2] / "build-presets"

# The outputs by name, or the text of the framework's error.
Ask = Callable[[Case], dict[str, Tensor] | str]


class NotRunError(Exception):
    """The framework cannot be installed or imported here."""


class DiedError(Exception):
    """The adapter's process ended."""


def last_line(text: str) -> str:
    return text.strip().rpartition("\n")[2]


def install(name: str) -> Path:
    """Returns the environment's Python. What is installed already stays at its version."""
    folder = ENVIRONMENTS / name
    pip = folder / "bin/pip"
    commands: list[list[str | Path]] = []
    if not pip.exists():
        commands.append([sys.executable, "-m", "venv", folder])
    options = ("--only-binary", ":all:", "--no-compile", "--disable-pip-version-check")
    commands.append([pip, "install", *options, *FRAMEWORKS[name].requirements])
    for command in commands:
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode:
            raise NotRunError(f"it does not install: {last_line(done.stderr or done.stdout)}")
    return folder / "bin/python"


@contextmanager
def adapter(name: str) -> Iterator[tuple[str, Ask]]:
    """Gives the framework's version, and a function that runs its operator."""
    command: list[str | Path] = [install(name), "-E", HERE / "serve.py", name]
    log = ENVIRONMENTS / f"{name}.log"
    pipe = subprocess.PIPE
    with (
        log.open("wb") as errors,
        subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=errors) as process,
    ):

        def receive() -> Any:  # noqa: ANN401
            assert process.stdout
            try:
                return pickle.load(process.stdout)
            except EOFError:
                cause = last_line(log.read_text(errors="replace"))
                raise DiedError(f"status {process.wait()}: {cause} (see {log})") from None

        def ask(case: Case) -> dict[str, Tensor] | str:
            assert process.stdin
            if process.poll() is None:
                pickle.dump(case, process.stdin)
                process.stdin.flush()
            reply: dict[str, Tensor] | str = receive()
            return reply

        try:
            version = receive()
        except DiedError as error:
            raise NotRunError(f"it does not import: {error}") from None
        yield version, ask
