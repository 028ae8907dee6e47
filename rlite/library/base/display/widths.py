"""How wide text is on a terminal, and padding to a width."""

from __future__ import annotations

import functools
import unicodedata
from collections.abc import Sequence


@functools.cache
def _char_width(char: str) -> int:
    if unicodedata.category(char) in ("Mn", "Me", "Cf", "Cc") and char != "\xad":
        return 0
    return 2 if unicodedata.east_asian_width(char) in "WF" else 1


def text_width(text: str) -> int:
    """The columns that `text` takes: two for a wide character, none for an invisible one."""
    return len(text) if text.isascii() and text.isprintable() else sum(map(_char_width, text))


def widest(texts: Sequence[str]) -> int:
    return max(map(len if "".join(texts).isascii() else text_width, texts), default=0)


def pad(text: str, width: int, justify: str = "left") -> str:
    """`text` in a field of at least `width` columns; "none" leaves it alone."""
    room = width - text_width(text)
    if room <= 0 or justify == "none":
        return text
    before = room if justify == "right" else room // 2 if justify == "centre" else 0
    return " " * before + text + " " * (room - before)


def padded(texts: Sequence[str], justify: str = "left", width: int = 0) -> list[str]:
    """All texts at one width, which is at least `width`."""
    if justify in ("left", "right") and "".join(texts).isascii():
        sizes = set(map(len, texts))
        width = max(width, *sizes) if sizes else width
        if len(sizes) == 1 and width in sizes:
            return list(texts)
        fill = str.ljust if justify == "left" else str.rjust
        return [fill(text, width) for text in texts]
    width = max(width, widest(texts))
    return [pad(text, width, justify) for text in texts]


def cut_to_width(text: str, width: int) -> str:
    """The longest start of `text` that fits."""
    if text.isascii():
        return text[:width]
    for at, char in enumerate(text):
        width -= _char_width(char)
        if width < 0:
            return text[:at]
    return text
