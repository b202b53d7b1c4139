"""The program `uniqbench`, which is installed inside the package with its Python worker."""

import os
import signal
import sys
from pathlib import Path
from typing import NoReturn

PROGRAM = Path(__file__).parent / "bin" / "uniqbench"


def main() -> NoReturn:
    """Becomes the program, so that signals and the exit code are its own."""
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and that is inherited.
    os.execv(PROGRAM, [str(PROGRAM), *sys.argv[1:]])
