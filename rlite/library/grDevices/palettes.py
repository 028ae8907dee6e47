"""Sets of colours."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from rlite.engine import Invisible, alias, builtin, current
from rlite.library.grDevices.colour import PALETTES, Palette, channels, colour_name, resolve_colours
from rlite.library.grDevices.colours import colour_codes, gray, hcl
from rlite.library.grDevices.hcl_paths import DIVERGING, QUALITATIVE, SEQUENTIAL, TWO_ARMED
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
    unsupported,
    with_attr,
)

_OKABE_ITO = "black orange skyblue bluishgreen yellow blue vermillion reddishpurple gray"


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


@builtin("palette.pals()")
def palette_names() -> Value:
    """The palettes of `palette.colors` and `palette`."""
    return character(list(PALETTES))


@builtin(
    'palette.colors(n = NULL, palette = "Okabe-Ito", alpha = NULL, recycle = FALSE, names = FALSE)'
)
def palette_colors(n: int | None, name: str, alpha: Value, recycle: bool, named: bool) -> Value:
    """Colours that are easy to tell apart, from a palette that `palette.pals()` lists."""
    found = _named(name, list(PALETTES))
    if found is None:
        raise RError("'palette' should be one of those that palette.pals() lists")
    colours = resolve_colours(character(PALETTES[found].split()))
    colours = recycled(colours, n) if n and recycle else colours[:n]
    codes = colour_codes(channels(colours)[:, :3] / 255, alpha)
    if named and found != "Okabe-Ito":
        unsupported(f'the names of the colours of "{found}"')
    return (
        with_attr(codes, "names", character((_OKABE_ITO.split() * len(colours))[: len(colours)]))
        if named
        else codes
    )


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


def _along(weight: Array, path: tuple[float, ...]) -> Array:
    """Hue, chroma and luminance, from the path's end at weight 0 to its start at 1."""
    start, end, first, peak, last, dark, light, chroma_power, light_power = path
    knots, chromas = [0.0, 1.0], [last, first]
    if peak == peak and peak not in chromas:
        knots.insert(1, 1 / (1 + abs(peak - first) / abs(peak - last)))
        chromas.insert(1, peak)
    chroma = np.interp(weight**chroma_power, knots, chromas)
    return np.array(
        [end - (end - start) * weight, chroma, light - (light - dark) * weight**light_power]
    )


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
    name = _named(palette, [*QUALITATIVE, *SEQUENTIAL, *DIVERGING, *TWO_ARMED])
    if name is None:
        raise RError("'palette' should be one of those that hcl.pals() lists")
    parts: Any
    if name in QUALITATIVE:
        first, last, chroma, light = QUALITATIVE[name]
        last = first + 360 * (n - 1) / max(n, 1) if math.isnan(last) else last
        parts = np.linspace(first, last, n), chroma, light
    elif name in SEQUENTIAL:
        parts = _along(np.linspace(1, 0, n), SEQUENTIAL[name])
    else:
        path, weight = (DIVERGING | TWO_ARMED)[name], np.linspace(1, -1, n)
        arms = (
            (path[:9], path[9:])
            if name in TWO_ARMED
            else ((hue, hue, *path[2:]) for hue in path[:2])
        )
        parts = np.where(weight > 0, *(_along(np.abs(weight), arm) for arm in arms))
    codes = hcl(double(parts[0]), double(parts[1]), double(parts[2]), alpha, fixup)
    assert isinstance(codes, Character)
    return character(codes.data[::-1]) if rev else codes


@builtin("hcl.pals(type = NULL)")
def hcl_pals(kind: str | None) -> Value:
    """The palettes of `hcl.colors`: "qualitative", "sequential", "diverging", "divergingx", or all."""
    kinds = {"qualitative": QUALITATIVE, "sequential": SEQUENTIAL, "diverging": DIVERGING}
    kinds["divergingx"] = TWO_ARMED
    chosen = (
        list(kinds)
        if kind is None
        else [_named(kind, list(kinds)) or _named(kind, list(kinds)[:3])]
    )
    if None in chosen:
        raise RError(f"'type' should be one of {', '.join(kinds)}")
    return character([name for each in kinds if each in chosen for name in kinds[each]])
