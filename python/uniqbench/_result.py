from collections.abc import Iterator
from functools import cache
from typing import Any

from uniqbench import _core

OUTPUTS = ("values", "inverse", "counts", "first_index")


@cache
def _attributes(like: str | None) -> dict[str, str]:
    """Ours, by the preset's names for them and in its order."""
    return dict(_core.preset_outputs(like)) if like else {name: name for name in OUTPUTS}


class Result:
    """What `unique` returns. An output that was not asked for is None.

    It unpacks into the outputs that were asked for, in the order below. With `like` it unpacks in
    that framework's order, with any outputs that it lacks last, and has its names as attributes
    too.

    Attributes:
        values: The first element of each group.
        inverse: The group of each element.
        counts: The size of each group.
        first_index: The least position in each group.
        groups: The number of groups.
    """

    __slots__ = ("_group_count", "_like", "counts", "first_index", "groups", "inverse", "values")

    def __init__(self, outputs: tuple[Any, Any, Any, Any, int, Any], like: str | None) -> None:
        self.values, self.inverse, self.counts, self.first_index, self.groups, self._group_count = (
            outputs
        )
        self._like = like

    def _named(self) -> dict[str, Any]:
        names = _attributes(self._like)
        names = names | {ours: ours for ours in OUTPUTS if ours not in names.values()}
        outputs = ((name, getattr(self, ours)) for name, ours in names.items())
        return {name: output for name, output in outputs if output is not None}

    def __getattr__(self, name: str) -> Any:  # noqa: ANN401
        # Unpickling asks for private names before there is a preset to look in.
        if name.startswith("_") or name not in _attributes(self._like):
            raise AttributeError(f"'Result' object has no attribute {name!r}", name=name, obj=self)
        return object.__getattribute__(self, _attributes(self._like)[name])

    def __dir__(self) -> list[str]:
        return list({*super().__dir__(), *_attributes(self._like)})

    def __iter__(self) -> Iterator[Any]:
        return iter(self._named().values())

    def __len__(self) -> int:
        return len(self._named())

    def __getitem__(self, position: int | slice) -> Any:  # noqa: ANN401
        return tuple(self)[position]

    def __repr__(self) -> str:
        fields = self._named() | {"groups": self.groups}
        return f"Result({', '.join(f'{name}={value!r}' for name, value in fields.items())})"
