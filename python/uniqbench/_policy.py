import os
from pathlib import Path
from typing import Literal

from uniqbench import _core
from uniqbench._keys import keys_of


class Policy(_core.Policy):
    """Rules that pick the backend for each call, from its dtype, size and options.

    `recommend(x, policy_out="ids.policy")` writes the rules, and
    `unique(x, backend=Policy("ids.policy"))` follows them.
    """

    def __init__(self, file: str | os.PathLike[str]) -> None:
        """Reads a policy file. If it is malformed, a ValueError names the line and the fault."""
        self._text = Path(file).read_bytes()
        try:
            super().__init__(self._text)
        except ValueError as error:
            raise ValueError(f"{file}: {error}") from None

    def __getstate__(self) -> bytes:
        return self._text

    def __setstate__(self, text: bytes) -> None:
        self._text = text
        super().__init__(text)

    def choose(
        self,
        x: object,
        order: Literal["sorted", "first", "any", "consecutive"] | None = None,
        *,
        axis: int | None = None,
        threads: int | None = None,
        like: str | None = None,
    ) -> str:
        """Returns the name of the backend that `unique` would call. `x` must be in host memory."""
        settings = _core.Settings(order, axis=axis, backend=self, threads=threads, like=like)
        return keys_of(x, axis, threads).backend(settings)
