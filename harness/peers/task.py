"""What a peer is asked to do."""

import os
import re
from dataclasses import dataclass

OUTPUTS = ("values", "inverse", "counts", "first_index")
EXPONENT_BITS = {"float16": 5, "bfloat16": 8, "float32": 8, "float64": 11}


class Failure(Exception):
    """Its arguments are a cell's status and the reason."""


def decline_if(condition: bool, reason: str) -> None:
    if condition:
        raise Failure("unsupported", reason)


def width_of(dtype: str) -> int:
    return 1 if dtype == "bool" else int(re.sub(r"\D", "", dtype)) // 8


@dataclass
class Task:
    dtype: str
    size: int
    order: str
    nan: str
    outputs: list[str]
    index_type: str
    threads: int | str
    allocation: str
    residency: str
    huge_pages: bool

    @property
    def width(self) -> int:
        return width_of(self.dtype)

    @property
    def is_float(self) -> bool:
        return self.dtype in EXPONENT_BITS

    @property
    def thread_count(self) -> int:
        return self.threads if isinstance(self.threads, int) else len(os.sched_getaffinity(0))

    def room(self, output: str) -> int:
        """The bytes that the answer sheet has for it."""
        if output == "values":
            return self.size * self.width
        return self.size * width_of(self.index_type) if output in self.outputs else 0

    def has_nan(self, keys: memoryview) -> bool:
        import numpy as np

        magnitude = (1 << (8 * self.width - 1)) - 1
        infinity = magnitude - (magnitude >> EXPONENT_BITS[self.dtype])
        bits = np.frombuffer(keys, f"u{self.width}")
        return bool((bits & bits.dtype.type(magnitude) > bits.dtype.type(infinity)).any())

    def has_negative_zero(self, keys: memoryview) -> bool:
        import numpy as np

        bits = np.frombuffer(keys, f"u{self.width}")
        return bool((bits == bits.dtype.type(1 << (8 * self.width - 1))).any())
