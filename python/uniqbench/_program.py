"""The program `uniqbench`, which is installed inside the package with its Python worker."""

import os
import signal
import sys
from pathlib import Path
from typing import NoReturn

from uniqbench import _core

# Beside the compiled module, which in an editable install is not beside this file.
PROGRAM = Path(_core.__file__).parent / "bin" / "uniqbench"


def main() -> NoReturn:
    """Becomes the program, so that signals and the exit code are its own."""
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and that is inherited.
    os.execv(PROGRAM, [str(PROGRAM), *sys.argv[1:]])
