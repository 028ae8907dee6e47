"""Sets of colours."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from rlite.engine import Invisible, alias, builtin, current
from rlite.library.grDevices.colour import PALETTES, Palette, channels, colour_name, resolve_colours
from rlite.library.grDevices.colours import colour_codes, gray, hcl
from rlite.numerics.colour_spaces import hsv_to_rgb
from rlite.values import (
    Array,
    Character,
    RError,
    Value,
    as_string,
    character,
    double,
    is_character,
    length,
    partial_match,
    recycled,
)

_NAN = math.nan
# Paths through HCL space (Zeileis and others, 2020): two hues; the first, greatest and last chroma;
# two luminances; and the powers that bend chroma and luminance.
_SEQUENTIAL = {
    "Viridis": (300, 75, 40, _NAN, 95, 15, 90, 1, 1.1),
    "Plasma": (-100, 100, 60, _NAN, 100, 15, 95, 2, 0.9),
    "Inferno": (-100, 85, 0, 120, 65, 1, 98, 1.1, 0.9),
    "Grays": (0, 0, 0, _NAN, 0, 10, 98, 1.3, 1.3),
    "Heat": (0, 90, 80, _NAN, 30, 30, 90, 0.2, 2),
    "Terrain": (130, 0, 80, _NAN, 0, 60, 95, 0.1, 1),
    "YlOrRd": (5, 85, 75, 180, 40, 25, 99, 1.6, 1.3),
    "YlOrBr": (20, 85, 50, 150, 20, 25, 99, 1.3, 1.5),
    "YlGn": (160, 85, 25, 70, 20, 25, 99, 1.2, 1.6),
    "YlGnBu": (270, 90, 40, 90, 25, 15, 99, 2, 1.5),
    "Oranges": (20, 55, 70, 150, 10, 30, 97, 1.2, 1.3),
    "Purples": (275, 270, 55, 70, 5, 20, 99, 1.3, 1.3),
    "Blues": (260, 220, 45, 70, 5, 25, 98, 1.2, 1.3),
    "Reds": (0, 35, 65, 150, 5, 20, 97, 1.1, 1.3),
    "Greens": (135, 115, 35, 70, 5, 25, 98, 1, 1.5),
}
_DIVERGING = {
    "Blue-Red": (260, 0, 80, _NAN, 0, 30, 90, 1.5, 1.5),
    "Blue-Red 2": (260, 0, 100, _NAN, 0, 50, 90, 1, 1),
    "Blue-Red 3": (255, 12, 50, 80, 0, 20, 97, 1, 1.3),
    "Green-Orange": (130, 43, 100, _NAN, 0, 70, 90, 1, 1),
}
# The first hue, the chroma and the luminance.
_QUALITATIVE = {
    "Pastel 1": (0, 35, 85), "Dark 2": (0, 50, 60), "Dark 3": (0, 80, 60), "Set 2": (0, 60, 70),
    "Set 3": (10, 50, 80), "Dynamic": (30, 50, 70),
}  # fmt: skip


def _named(name: str, choices: list[str]) -> str | None:
    def bare(text: str) -> str:
        return "".join(filter(str.isalnum, text.lower()))

    at = partial_match(bare(name), [bare(choice) for choice in choices])
    return None if at is None else choices[at]


@builtin("palette(value = NULL)")
def palette(value: Value) -> Any:
    """Read or set the colours that the numbers 1, 2, ... stand for."""
    state = current().state(Palette)
    before = character([colour_name(colour) for colour in state.colours.tolist()])
    if value is None:
        return before
    if not is_character(value):
        raise RError("invalid argument type")
    if length(value) > 1:
        state.colours = resolve_colours(value)
    elif as_string(value) == "default":
        state.reset()
    elif name := _named(as_string(value), list(PALETTES)):
        state.colours = resolve_colours(character(PALETTES[name].split()))
    else:
        raise RError("unknown palette (need >= 2 colors)")
    return Invisible(before)


@builtin('palette.colors(n = NULL, palette = "Okabe-Ito", alpha = NULL, recycle = FALSE)')
def palette_colors(n: int | None, name: str, alpha: Value, recycle: bool) -> Value:
    """Colours that are easy to tell apart: "Okabe-Ito", "R3", "R4" or "ggplot2"."""
    found = _named(name, list(PALETTES))
    if found is None:
        raise RError(f"rlite does not have the palette '{name}'; it has {', '.join(PALETTES)}")
    colours = resolve_colours(character(PALETTES[found].split()))
    colours = recycled(colours, n) if n and recycle else colours[:n]
    return colour_codes(channels(colours)[:, :3] / 255, alpha)


def _hsv_path(legs: list[tuple[int, Any, Any]], alpha: Value, rev: bool, skip: int = -1) -> Value:
    """Colours along straight legs through HSV space, each a count and its two ends."""
    levels = np.concatenate([np.linspace(start, end, max(count, 0)) for count, start, end in legs])
    levels = np.delete(levels, skip, axis=0) if 0 <= skip < len(levels) else levels
    levels[:, 0] %= 1
    if alpha is None and current().r_version < (4, 0):
        alpha = 1.0
    codes = colour_codes(hsv_to_rgb(levels), alpha)
    return character(codes.data[::-1]) if rev else codes


@builtin("rainbow(n, s = 1, v = 1, start = 0, end = max(1, n - 1) / n, alpha = NULL, rev = FALSE)")
def rainbow(n: int, s: float, v: float, start: float, end: float, alpha: Value, rev: bool) -> Value:
    """Colours around the colour wheel.

    > rainbow(3)
    [1] "#FF0000" "#00FF00" "#0000FF"
    """
    if n < 1:
        return character([])
    if start == end or not (0 <= start <= 1 and 0 <= end <= 1):
        raise RError("'start' and 'end' must be distinct and in [0, 1].")
    return _hsv_path([(n, (start, s, v), (end + (start > end), s, v))], alpha, rev)


@builtin("heat.colors(n, alpha = NULL, rev = FALSE)")
def heat_colors(n: int, alpha: Value, rev: bool) -> Value:
    """Colours from red through yellow to nearly white."""
    pale = n // 4
    step = 1 / (2 * max(pale, 1))
    legs = [(n - pale, (0, 1, 1), (1 / 6, 1, 1)), (pale, (1 / 6, 1 - step, 1), (1 / 6, step, 1))]
    return _hsv_path(legs, alpha, rev)


@builtin("terrain.colors(n, alpha = NULL, rev = FALSE)")
def terrain_colors(n: int, alpha: Value, rev: bool) -> Value:
    """Colours from green through yellow and brown to white."""
    low, middle = n // 2, (2 / 12, 1, 0.9)
    legs = [(low, (4 / 12, 1, 0.65), middle), (n - low + 1, middle, (0, 0, 0.95))]
    return _hsv_path(legs, alpha, rev, skip=low)


@builtin("topo.colors(n, alpha = NULL, rev = FALSE)")
def topo_colors(n: int, alpha: Value, rev: bool) -> Value:
    """Colours from blue through green to yellow."""
    third = n // 3
    legs = [
        (n - 2 * third, (43 / 60, 1, 1), (31 / 60, 1, 1)),
        (third, (23 / 60, 1, 1), (11 / 60, 1, 1)),
        (third, (10 / 60, 1, 1), (6 / 60, 0.3, 1)),
    ]
    return _hsv_path(legs, alpha, rev)


@builtin("cm.colors(n, alpha = NULL, rev = FALSE)")
def cm_colors(n: int, alpha: Value, rev: bool) -> Value:
    """Colours from cyan through white to magenta."""
    half, odd = divmod(n, 2)
    legs = [
        (half + odd, (0.5, 0.5, 1), (0.5, 0 if odd else 0.5 / max(half, 1), 1)),
        (half + 1, (10 / 12, 0, 1), (10 / 12, 0.5, 1)),
    ]
    return _hsv_path(legs, alpha, rev, skip=half + odd)


@builtin(
    "gray.colors(n, start = 0.3, end = 0.9, gamma = 2.2, alpha = NULL, rev = FALSE)", needs="n >= 0"
)
def grey_ramp(
    n: int,
    start: float = 0.3,
    end: float = 0.9,
    gamma: float = 2.2,
    alpha: Value = None,
    rev: bool = False,
) -> Value:
    """Greys from dark to light, in steps that look even."""
    levels = np.linspace(start**gamma, end**gamma, n) ** (1 / gamma)
    return gray(double(levels[::-1] if rev else levels), alpha)


alias("grey.colors", "gray.colors")


def _chroma_and_light(weight: Array, path: tuple[float, ...]) -> tuple[Array, Array]:
    _, _, first, peak, last, dark, light, chroma_power, light_power = path
    knots, chromas = [0.0, 1.0], [last, first]
    if peak == peak:
        knots.insert(1, 1 / (1 + abs(peak - first) / abs(peak - last)))
        chromas.insert(1, peak)
    return np.interp(weight**chroma_power, knots, chromas), light - (
        light - dark
    ) * weight**light_power


@builtin(
    'hcl.colors(n, palette = "viridis", alpha = NULL, rev = FALSE, fixup = TRUE)', needs="n >= 0"
)
def hcl_colors(
    n: int, palette: str = "viridis", alpha: Value = None, rev: bool = False, fixup: bool = True
) -> Value:
    """Colours from one of the palettes that `hcl.pals()` lists.

    > hcl.colors(3)
    [1] "#4B0055" "#009B95" "#FDE333"
    """
    name = _named(palette, [*_QUALITATIVE, *_SEQUENTIAL, *_DIVERGING])
    if name is None:
        raise RError(f"rlite does not have the palette '{palette}'; hcl.pals() lists those it has")
    parts: tuple[Any, ...]
    if name in _QUALITATIVE:
        hue, chroma, light = _QUALITATIVE[name]
        parts = hue + np.arange(n) * 360 / max(n, 1), chroma, light
    elif name in _SEQUENTIAL:
        path, weight = _SEQUENTIAL[name], np.linspace(1, 0, n)
        parts = path[1] - (path[1] - path[0]) * weight, *_chroma_and_light(weight, path)
    else:
        path, weight = _DIVERGING[name], np.linspace(1, -1, n)
        parts = np.where(weight > 0, path[0], path[1]), *_chroma_and_light(np.abs(weight), path)
    codes = hcl(double(parts[0]), double(parts[1]), double(parts[2]), alpha, fixup)
    assert isinstance(codes, Character)
    return character(codes.data[::-1]) if rev else codes


@builtin("hcl.pals(type = NULL)")
def hcl_pals(kind: str | None) -> Value:
    """The palettes of `hcl.colors`: "qualitative", "sequential" or "diverging" ones, or all."""
    kinds: dict[str, Any] = {
        "qualitative": _QUALITATIVE,
        "sequential": _SEQUENTIAL,
        "diverging": _DIVERGING,
    }
    return character(
        [name for each, names in kinds.items() if each.startswith(kind or "") for name in names]
    )
