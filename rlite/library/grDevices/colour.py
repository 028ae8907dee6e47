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
    # By Cynthia Brewer, by Tableau, and by Coombes and others (2019).
    "Accent": "#7FC97F #BEAED4 #FDC086 #FFFF99 #386CB0 #F0027F #BF5B17 #666666",
    "Dark 2": "#1B9E77 #D95F02 #7570B3 #E7298A #66A61E #E6AB02 #A6761D #666666",
    "Paired": "#A6CEE3 #1F78B4 #B2DF8A #33A02C #FB9A99 #E31A1C #FDBF6F #FF7F00 #CAB2D6 #6A3D9A "
    "#FFFF99 #B15928",
    "Pastel 1": "#FBB4AE #B3CDE3 #CCEBC5 #DECBE4 #FED9A6 #FFFFCC #E5D8BD #FDDAEC #F2F2F2",
    "Pastel 2": "#B3E2CD #FDCDAC #CBD5E8 #F4CAE4 #E6F5C9 #FFF2AE #F1E2CC #CCCCCC",
    "Set 1": "#E41A1C #377EB8 #4DAF4A #984EA3 #FF7F00 #FFFF33 #A65628 #F781BF #999999",
    "Set 2": "#66C2A5 #FC8D62 #8DA0CB #E78AC3 #A6D854 #FFD92F #E5C494 #B3B3B3",
    "Set 3": "#8DD3C7 #FFFFB3 #BEBADA #FB8072 #80B1D3 #FDB462 #B3DE69 #FCCDE5 #D9D9D9 #BC80BD "
    "#CCEBC5 #FFED6F",
    "Tableau 10": "#4E79A7 #F28E2B #E15759 #76B7B2 #59A14F #EDC948 #B07AA1 #FF9DA7 #9C755F #BAB0AC",
    "Classic Tableau": "#1F77B4 #FF7F0E #2CA02C #D62728 #9467BD #8C564B #E377C2 #7F7F7F #BCBD22 #17BECF",
    "Polychrome 36": "#5A5156 #E4E1E3 #F6222E #FE00FA #16FF32 #3283FE #FEAF16 #B00068 #1CFFCE #90AD1C "
    "#2ED9FF #DEA0FD #AA0DFE #F8A19F #325A9B #C4451C #1C8356 #85660D #B10DA1 #FBE426 "
    "#1CBE4F #FA0087 #FC1CBF #F7E1A0 #C075A6 #782AB6 #AAF400 #BDCDFF #822E1C #B5EFB5 "
    "#7ED7D1 #1C7F93 #D85FF7 #683B79 #66B0FF #3B00FB",
    "Alphabet": "#AA0DFE #3283FE #85660D #782AB6 #565656 #1C8356 #16FF32 #F7E1A0 #E2E2E2 #1CBE4F "
    "#C4451C #DEA0FD #FE00FA #325A9B #FEAF16 #F8A19F #90AD1C #F6222E #1CFFCE #2ED9FF "
    "#B10DA1 #C075A6 #FC1CBF #B00068 #FBE426 #FA0087",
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
