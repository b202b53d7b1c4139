"""How each backend looks. Its marker and its dashes tell it from the others in grey print too."""

import colorsys
import itertools
from typing import Any

#: The backends that we ship look the same in every figure. The first colours are Okabe and Ito's
#: for colour-blind readers, and the others were chosen to lie far from those and from each other.
_COLOURS = {
    "auto": "#000000", "flat_hash": "#d55e00", "simd_sort": "#0072b2",
    "partitioned_hash": "#009e73", "direct": "#cc79a7", "numpy": "#56b4e9", "torch": "#e69f00",
    "pandas": "#8833aa", "std_unordered_map": "#778899", "std_sort": "#998800",
    "absl_flat_hash_map": "#332299", "boost_flat_map": "#447700", "arraykit": "#bb2255",
    "arrow": "#00ccaa", "thrust_tbb": "#775544", "numpy_sort": "#8877ee", "fastremap": "#ff8877",
    "polars": "#770044", "tensorflow": "#77cc44", "std_set": "#224455", "gpu_auto": "#990000",
    "gpu_hash": "#1188ee", "gpu_direct": "#005500", "cub_sort_rle": "#aa5599",
    "thrust_sort": "#bb8866", "torch_cuda": "#665588", "cupy": "#aabb99",
    "tbb_concurrent_hash": "#cc99ff", "tbb_parallel_sort": "#663300", "polars_rank": "#226655",
}  # fmt: skip
#: Each shape, with the size in points at which it looks as heavy as the others.
_SHAPES = (
    ("o", 3.6), ("s", 3.3), ("^", 4.2), ("D", 3.1), ("v", 4.2), ("P", 4.4), ("X", 4.4), ("<", 4.2),
    (">", 4.2), ("*", 5.6),
)  # fmt: skip
_FILLS: tuple[dict[str, str], ...] = (
    {},
    {"markerfacecolor": "white"},
    {"fillstyle": "left", "markerfacecoloralt": "white"},
)
#: Their number shares no factor with that of the markers, so 210 backends all differ in grey.
_DASHES = ((), (4, 1.5), (1, 1.2), (5, 1.2, 1, 1.2), (2.2, 1.2), (7, 1.5), (4, 1, 1, 1, 1, 1))


def styles_of(backends: list[str]) -> dict[str, dict[str, Any]]:
    """Matplotlib's line properties. Any other backend gets a style that the run leaves free."""
    numbers = {name: number for number, name in enumerate(_COLOURS) if name in backends}
    free = (number for number in itertools.count() if number not in numbers.values())
    others = dict(zip((name for name in backends if name not in numbers), free, strict=False))
    return {name: _style(number) for name, number in (numbers | others).items()}


def _style(number: int) -> dict[str, Any]:
    colours = list(_COLOURS.values())
    shape, size = _SHAPES[number % len(_SHAPES)]
    spare = colorsys.hsv_to_rgb(number * 0.618034 % 1, 0.8, 0.7)  # Steps by the golden angle.
    dashes = _DASHES[number % len(_DASHES)]
    return {
        "color": colours[number] if number < len(colours) else spare,
        "marker": shape,
        "markersize": size,
        "linestyle": (0, dashes) if dashes else "-",
        **_FILLS[number // len(_SHAPES) % len(_FILLS)],
    }
