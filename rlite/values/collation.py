"""The en_US order of text (`a A b B`), whatever the machine's locale, or else that of "C"."""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence

import numpy as np

from rlite.values.core.vectors import Array
from rlite.values.errors import running_session

_BEFORE_LETTERS = (
    "\t\n\v\f\r _-\u2013\u2014,;:!?.'\u2018\u2019\"\u201c\u201d"
    "()[]{}@*/\\&#%`^\u00b0+\u00b1<=>|~$\u00a3\u20ac0123456789"
)
_PRIMARY = {ord(char): chr(weight) for weight, char in enumerate(_BEFORE_LETTERS, 1)}
_PRIMARY |= {ord(char): text for char, text in {"æ": "ae", "œ": "oe", "ø": "o", "ł": "l"}.items()}
_AS_ONE_FROM = 4


def _is_bytewise() -> bool:
    session = running_session.get(None)
    return session is not None and session.sorts_bytewise


def collation_key(text: str) -> str:
    """Letters decide first, then accents, then case (lower first)."""
    if _is_bytewise():
        return text
    if text.isascii():
        return f"{text.lower().translate(_PRIMARY)}\0{text.lower()}\0{text.swapcase()}"
    decomposed = unicodedata.normalize("NFD", text)
    folded = decomposed.casefold()
    bare = "".join(char for char in folded if not unicodedata.combining(char))
    return f"{bare.translate(_PRIMARY)}\0{folded}\0{decomposed.swapcase()}"


def collation_keys(texts: list[str]) -> list[str]:
    """Keys that order these texts as `collation_key` does. Many ASCII ones are converted as one."""
    if _is_bytewise():
        return texts
    if len(texts) < _AS_ONE_FROM or not (whole := "\0".join(texts)).isascii():
        return list(map(collation_key, texts))
    lower = whole.lower()
    letters = lower.translate(_PRIMARY).split("\0")
    if len(set(letters)) == len(letters):  # no ties are left for case to break
        return letters
    levels = letters, lower.split("\0"), whole.swapcase().split("\0")
    return list(map("\0".join, zip(*levels, strict=True)))


def collation_ranks(texts: Sequence[str | None] | Array) -> Array:
    """Zero-based dense ranks, equal for equal texts; -1 for NA."""
    items = texts.tolist() if isinstance(texts, np.ndarray) else texts
    distinct = sorted((text for text in set(items) if text is not None), key=collation_key)
    ranks: dict[str | None, int] = {text: rank for rank, text in enumerate(distinct)}
    ranks[None] = -1
    return np.fromiter(map(ranks.__getitem__, items), np.intp, len(items))
