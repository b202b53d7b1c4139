"""The tensor `unique` operator for arrays, tensors, columns and tables, with its benchmark."""

from uniqbench import numpy as numpy
from uniqbench._core import Workspace, release_kept_memory
from uniqbench._core import version as __version__
from uniqbench._generate import generate
from uniqbench._many import unique_many
from uniqbench._policy import Policy
from uniqbench._program import get_include
from uniqbench._recommend import Recommendation, recommend
from uniqbench._record import record
from uniqbench._reports.figure import plot
from uniqbench._reports.runs import load
from uniqbench._result import Result
from uniqbench._strings import Strings
from uniqbench._unique import unique

# `numpy` is left out, so that a star import does not shadow the real one.
__all__ = [
    "Policy",
    "Recommendation",
    "Result",
    "Strings",
    "Workspace",
    "__version__",
    "generate",
    "get_include",
    "load",
    "plot",
    "recommend",
    "record",
    "release_kept_memory",
    "unique",
    "unique_many",
]
