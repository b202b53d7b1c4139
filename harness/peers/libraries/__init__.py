"""The Python libraries that can be backends.

The peer NAME is the `PEER` of the module NAME in this folder. To add one, write that module, and
add its line to `python_peers` in harness/engine/capabilities.cpp.
"""

from importlib import import_module
from pathlib import Path

from libraries.base import Peer


def find_peers() -> dict[str, Peer]:
    """Returns the peers by name. It imports none of the libraries that they call."""
    names = [file.stem for file in Path(__file__).parent.glob("[a-z]*.py")]
    modules = {name: import_module(f"libraries.{name}") for name in names}
    return {name: module.PEER for name, module in modules.items() if hasattr(module, "PEER")}
