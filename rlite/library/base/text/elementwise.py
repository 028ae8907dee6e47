"""Applying a string operation to every element, quickly for one element and for millions."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from rlite.engine import invoke
from rlite.values import (
    Array,
    Attrs,
    Character,
    Value,
    as_strings,
    attrs_of,
    is_factor,
    is_object,
)
from rlite.values.grouping import object_groups

SEPARATOR = "\0"  # no R string holds it, so a whole vector can be treated as one text
_MANY = 2000


def texts_of(x: Value) -> list[Any]:
    """`as.character(x)` as a list, with None for NA."""
    if isinstance(x, Character):
        return x.data.tolist()
    return as_strings(invoke("as.character", x) if is_object(x) and not is_factor(x) else x)


def text_attrs(x: Value) -> Attrs | None:
    """The attributes that survive a string operation: those of a character vector only."""
    return (attrs_of(x) or None) if isinstance(x, Character) else None


def objects(items: list[Any]) -> Array:
    return np.fromiter(items, object, len(items))


def repeats_often(texts: list[Any]) -> bool:
    if len(texts) < _MANY:
        return False
    sample = texts[:: len(texts) // _MANY]
    return len(set(sample)) < 0.7 * len(sample)


def each(function: Callable[[str], Any], texts: list[Any], na: Any = None) -> list[Any]:
    """`function` of each text, and `na` for each NA. Repeated texts are worked on once."""
    if repeats_often(texts):
        known = {text: na if text is None else function(text) for text in set(texts)}
        return list(map(known.__getitem__, texts))
    return [na if text is None else function(text) for text in texts]


def by_distinct(x: Value, compute: Callable[[list[Any]], Array]) -> Array:
    """`compute` of the texts of `x`, done once for each where a long vector repeats few."""
    if isinstance(x, Character) and len(x) >= _MANY:
        sample = x.data[:: len(x) // _MANY].tolist()
        if len(set(map(id, sample))) < len(sample) / 2 and (groups := object_groups(x)):
            return compute(x.data[groups[1]].tolist()).take(groups[0])
    return compute(texts_of(x))


def joined(texts: list[Any]) -> str | None:
    """The texts with separators between them; None if one is NA or there are none."""
    try:
        return SEPARATOR.join(texts) if texts else None
    except TypeError:
        return None


def all_at_once(function: Callable[[str], str], texts: list[Any]) -> list[Any]:
    """Like `each`, for a function that leaves separators alone and does not look across them."""
    whole = None if repeats_often(texts) else joined(texts)
    return each(function, texts) if whole is None else function(whole).split(SEPARATOR)


def all_ascii(texts: list[Any]) -> bool:
    return all(map(str.isascii, filter(None, texts)))


def to_bytes(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def from_bytes(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")
