"""The order of a vector's elements, without dispatch. Positions and ranks are zero-based."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from rlite.numerics.hashing import renumber
from rlite.numerics.sorting import stable_order
from rlite.values.collation import collation_keys
from rlite.values.core.vectors import Array, Character, Complex, List, Vector
from rlite.values.errors import RError
from rlite.values.grouping import group_codes, missing_elements
from rlite.values.short.reading import holds_na

_PACKED_FROM, _MOST_WORDS = 2000, 4


def _packed_order(texts: list[str]) -> Array | None:
    """The order of many short ASCII texts, sorted as numbers of eight bytes each."""
    if len(texts) < _PACKED_FROM:
        return None
    words = -(-max(map(len, texts)) // 8)
    if words > _MOST_WORDS or not "".join(texts).isascii():
        return None
    numbers = np.array(texts, f"S{8 * words}").view(">i8").reshape(len(texts), words)
    order = np.arange(len(texts))
    for word in reversed(range(words)):
        order = order[stable_order(numbers[:, word].astype(np.int64)[order])]
    return order


def _text_ranks(x: Character, bytewise: bool) -> Array:
    codes, firsts = group_codes(x)
    texts = [text or "" for text in x.data[firsts].tolist()]
    order: Any = _packed_order(texts) if bytewise else None
    if order is None:
        keys = texts if bytewise else collation_keys(texts)
        order = sorted(range(len(keys)), key=keys.__getitem__)
    ranks = np.empty(len(texts), np.intp)
    ranks[order] = np.arange(len(texts))
    renumber(codes, ranks)
    return codes


def sort_keys(x: Vector, *, bytewise: bool = False) -> Array:
    """Numbers that order as the elements do. Those for NA mean nothing."""
    if isinstance(x, List):
        raise RError("unimplemented type 'list' in 'orderVector1'\n")
    if isinstance(x, Character):
        return _text_ranks(x, bytewise)
    return np.unique(x.data, return_inverse=True)[1] if isinstance(x, Complex) else x.data


def _order_by(keys: Array, missing: Array, decreasing: bool, na_last: bool) -> Array:
    if np.count_nonzero(missing):
        present, absent = np.flatnonzero(~missing), np.flatnonzero(missing)
        order = present[_order_by(keys[present], missing[:0], decreasing, na_last)]
        return np.concatenate([order, absent] if na_last else [absent, order])
    if decreasing:
        keys = -keys if keys.dtype.kind == "f" else ~keys
    return stable_order(keys)


def _is_few_texts(x: Vector) -> bool:
    return isinstance(x, Character) and len(x) < 100 and not holds_na(x)


def ordering(
    columns: Sequence[Vector],
    decreasing: Sequence[bool] | bool = False,
    na_last: bool | None = True,
    *,
    bytewise: bool = False,
) -> Array:
    """R's `order`: stable, later columns break ties, and `na_last=None` drops rows with NA."""
    directions = [decreasing] * len(columns) if isinstance(decreasing, bool) else decreasing
    if len(columns) == 1 and _is_few_texts(columns[0]):
        texts = columns[0].data.tolist()
        key = (texts if bytewise else collation_keys(texts)).__getitem__
        return np.array(sorted(range(len(texts)), key=key, reverse=directions[0]), np.intp)
    masks = list(map(missing_elements, columns))
    order = (~functools.reduce(np.logical_or, masks)).nonzero()[0] if na_last is None else None
    for column, missing, down in reversed(list(zip(columns, masks, directions, strict=True))):
        keys = sort_keys(column, bytewise=bytewise)
        if order is None:
            order = _order_by(keys, missing, down, bool(na_last))
        else:
            order = order[_order_by(keys[order], missing[order], down, bool(na_last))]
    assert order is not None
    return order


def sorted_codes(x: Vector) -> tuple[Array, Array]:
    """Like `group_codes`, with the groups numbered in sorted order and NA last."""
    codes, firsts = group_codes(x)
    order = ordering([x.take(firsts)])
    ranks = np.empty(len(order), np.intp)
    ranks[order] = np.arange(len(order))
    renumber(codes, ranks)
    return codes, firsts[order]
