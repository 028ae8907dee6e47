"""Bulleted and numbered lists as text."""

from __future__ import annotations

from string import ascii_lowercase

import numpy as np

from rlite.engine import Choice, builtin, invoke
from rlite.library.base.display.concatenation import pasted_texts
from rlite.library.base.display.paragraphs import wrapped
from rlite.library.base.display.widths import padded, text_width
from rlite.values import RError, Value, as_strings, character


def _itemised(labels: list[str], items: list[str], offset: int, width: float) -> Value:
    entries = []
    for label, item in zip(padded(labels, "right"), items, strict=True):
        start = f"{' ' * offset}{label} "
        margin = text_width(start)
        entries.append(start + ("\n" + " " * margin).join(wrapped(item, width - margin)))
    return character(entries)


@builtin('formatUL(x, label = "*", offset = 0, width = 0.9 * getOption("width"))')
def format_bullets(x: Value, label: Value, offset: int, width: float) -> Value:
    """Wrap each text after a bullet, or after its own `label`."""
    items, labels = pasted_texts(x), pasted_texts(label) or [""]
    return _itemised((labels * len(items))[: len(items)], items, offset, width)


@builtin(
    'formatOL(x, type = c("arabic", "Alph", "alph", "Roman", "roman", "1", "A", "a", "I", "i"), '
    'offset = 0, start = 1, width = 0.9 * getOption("width"))'
)
def format_numbered(x: Value, kind: Choice, offset: int, start: int, width: float) -> Value:
    """Wrap each text after its number, letter or Roman numeral.

    > formatOL(c("one", "two"), type = "I")
    [1] " I. one" "II. two"
    """
    items = pasted_texts(x)
    numbers = range(start, start + len(items))
    if kind in ("arabic", "1"):
        labels = list(map(str, numbers))
    elif kind[0] in "Aa":
        if numbers.stop > len(ascii_lowercase) + 1:
            raise RError("too many list items (at most up to 26)")
        labels = [ascii_lowercase[number - 1] for number in numbers]
    else:
        labels = as_strings(invoke("as.character", invoke("as.roman", np.array(numbers))))
    case = str.upper if kind[0].isupper() else str.lower
    return _itemised([f"{case(label)}." for label in labels], items, offset, width)
