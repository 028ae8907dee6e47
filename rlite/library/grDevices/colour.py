"""Colours as drawing code holds them: 0xRRGGBBAA, from names, hex strings or palette numbers."""

from __future__ import annotations

import functools
import os
import re
from typing import Any

import numpy as np

from rlite.engine import current
from rlite.values import Array, Character, List, RError, as_doubles, as_strings, box

TRANSPARENT = 0xFFFFFF00
WHITE = 0xFFFFFFFF
PALETTES = {
    "R3": "black red green3 blue cyan magenta yellow gray",
    "R4": "black #DF536B #61D04F #2297E6 #28E2E5 #CD0BBC #F5C710 gray62",
    "ggplot2": "black #F8766D #00BA38 #619CFF #00BFC4 #F564E3 #B79F00 gray62",
    "Okabe-Ito": "black #E69F00 #56B4E9 #009E73 #F0E442 #0072B2 #D55E00 #CC79A7 gray60",
}
_HEX = re.compile(r"#([0-9a-fA-F]{3,4}|[0-9a-fA-F]{6}|[0-9a-fA-F]{8})")


@functools.cache
def named_colours() -> dict[str, str]:
    """X11's colour names, in R's order, with their six hex digits."""
    with open(os.path.join(os.path.dirname(__file__), "data", "colours.txt")) as file:
        words = file.read().split()
    return dict(zip(words[::2], words[1::2], strict=True))


class Palette:
    """The colours that the numbers 1, 2, ... stand for."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        names = PALETTES["R4" if current().r_version >= (4, 0) else "R3"].split()
        self.colours = np.array([_parse(name) for name in names], np.uint32)


@functools.lru_cache(maxsize=4096)
def _parse(text: str | None) -> int:
    if text is None or text in ("NA", "transparent"):
        return TRANSPARENT
    if text.startswith("#"):
        if not _HEX.fullmatch(text):
            raise RError("invalid RGB specification")
        digits = text[1:] if len(text) > 5 else "".join(digit * 2 for digit in text[1:])
        return int(digits.ljust(8, "F"), 16)
    found = named_colours().get(text.replace(" ", "").lower())
    if found is None:
        raise RError(f"invalid color name '{text}'")
    return int(found + "FF", 16)


def _numbered(numbers: Array) -> Array:
    if (numbers < 0).any():
        raise RError(f"numerical color values must be >= 0, found {int(numbers[numbers < 0][0])}")
    palette = current().state(Palette).colours
    indices = np.where(np.isfinite(numbers), numbers, 0).astype(np.int64)
    return np.where(indices > 0, palette[(indices - 1) % len(palette)], np.uint32(TRANSPARENT))


def _from_text(text: str | None) -> int:
    if text and text.isdecimal():
        return int(_numbered(np.array([float(text)]))[0])
    return _parse(text)


def resolve_colours(spec: Any) -> Array:
    """One uint32 for each colour in an R value. An array of that type is already resolved."""
    if type(spec) is str:
        return np.array([_from_text(spec)], np.uint32)
    if type(spec) in (int, float) and 1 <= spec < 2**31:
        palette = current().state(Palette).colours
        return palette[(int(spec) - 1) % len(palette), None]
    if isinstance(spec, np.ndarray | np.uint32) and spec.dtype == np.uint32:
        return np.atleast_1d(spec)
    spec = box(spec)
    if isinstance(spec, Character | List):
        texts = as_strings(spec)
        known = {text: _from_text(text) for text in set(texts)}
        return np.fromiter(map(known.__getitem__, texts), np.uint32, len(texts))
    return _numbered(as_doubles(spec))


def channels(colours: Array) -> Array:
    """Red, green, blue and alpha from 0 to 255, along a new last axis."""
    return colours.astype(">u4")[..., None].view(np.uint8)


def packed(rgba: Array) -> Array:
    """The inverse of `channels`."""
    return np.ascontiguousarray(rgba, np.uint8).view(">u4")[..., 0].astype(np.uint32)


def hex_codes(colours: Array, with_alpha: bool) -> list[str]:
    if with_alpha:
        return [f"#{colour:08X}" for colour in colours.tolist()]
    return [f"#{colour >> 8:06X}" for colour in colours.tolist()]


@functools.cache
def _names_by_code() -> dict[str, str]:
    return {code: name for name, code in reversed(named_colours().items())}


def colour_name(colour: int) -> str:
    """How `par` and `palette` report a colour: by name where it has one."""
    code, alpha = f"{colour >> 8:06X}", colour & 255
    if alpha == 255:
        return _names_by_code().get(code, f"#{code}")
    return f"#{colour:08X}" if alpha else "transparent"
