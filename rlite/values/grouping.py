"""Which elements are equal: the ground of `unique`, `match`, `factor` and `merge`.

Positions and codes are zero-based. NA equals NA and NaN equals NaN, but not each other.
"""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from rlite.numerics.cells import cell_sizes
from rlite.numerics.hashing import key_finder, key_groups, key_positions, renumber
from rlite.numerics.sorting import counted_order
from rlite.values.coercion import common_kind, factor_labels
from rlite.values.core.attributes import attrs_of, is_factor
from rlite.values.core.constructors import box
from rlite.values.core.environments import Closure
from rlite.values.core.objects import Call, Value
from rlite.values.core.vectors import (
    NA_INT,
    NA_REAL,
    SCALAR_KINDS,
    Array,
    Atomic,
    Character,
    Complex,
    Double,
    List,
    Vector,
    na_real_mask,
)
from rlite.values.short.reading import coerce

_VECTORISED_FROM = 400
_BLOCK = 2048


def _double_keys(numbers: Array) -> Array:
    keys = numbers + 0.0
    missing = np.isnan(keys)
    if np.count_nonzero(missing):
        keys[missing] = np.where(na_real_mask(numbers[missing]), NA_REAL, np.nan)
    return keys.view(np.int64)


def _fingerprint(value: Any) -> Hashable:
    """Equal for values that are identical."""
    if isinstance(value, Atomic) and len(value) == 1 and not value.attrs:
        value = value.element(0)
    if type(value) in SCALAR_KINDS and value == value:
        return type(value).__name__, value
    x = box(value)
    content: Hashable
    if isinstance(x, Vector):
        content = x.type_name, tuple(_hashable_items(x))
    elif isinstance(x, Call):
        content = x.names, tuple(map(_fingerprint, (x.fn, *x.args)))
    elif isinstance(x, Closure):
        content = x.env, _fingerprint(x.code.source)
    else:
        return x
    return content, frozenset((name, _fingerprint(v)) for name, v in attrs_of(x).items())


def _hashable_items(x: Vector) -> list[Any]:
    if isinstance(x, List):
        return list(map(_fingerprint, x.data))
    if isinstance(x, Complex):
        parts = (_double_keys(part).tolist() for part in (x.data.real, x.data.imag))
        return list(zip(*parts, strict=True))
    return (_double_keys(x.data) if isinstance(x, Double) else x.data).tolist()


def _integer_keys(x: Vector) -> Array | None:
    """Keys for the vectorised code, where it pays."""
    if len(x) < _VECTORISED_FROM or isinstance(x, List | Complex | Character):
        return None
    return _double_keys(x.data) if isinstance(x, Double) else x.data


def _item_groups(items: list[Any]) -> tuple[Array, Array]:
    seen: dict[Any, int] = {}
    size = len(items)
    earliest = np.fromiter(map(seen.setdefault, items, range(size)), np.intp, size)
    firsts = np.fromiter(seen.values(), np.intp, len(seen))
    numbers = np.empty(size, np.intp)
    numbers[firsts] = np.arange(len(firsts))
    return numbers[earliest], firsts


class _Addresses:
    """An array of objects, as numpy's array interface shows the integers that it holds."""

    def __init__(self, objects: Array) -> None:
        self.objects = objects
        layout = objects.__array_interface__
        kept = {name: layout[name] for name in ("data", "shape", "strides", "version")}
        self.__array_interface__ = {**kept, "typestr": np.dtype(np.intp).str}


def missing_elements(x: Vector) -> Array:
    """`x.is_na()`, without looking into each text of a long character vector."""
    if isinstance(x, Character) and len(x) >= _VECTORISED_FROM:
        return np.asarray(_Addresses(x.data)) == id(None)
    return x.is_na()


def object_groups(x: Character) -> tuple[Array, Array] | None:
    """Groups by address, for a long vector whose texts are mostly the very same objects."""
    if len(x) < 10 * _VECTORISED_FROM:
        return None
    addresses = np.asarray(_Addresses(x.data))
    # If each occurs twice, about thirty in a sample of this size are repeats.
    step = math.isqrt(len(x)) // 8
    sample = addresses[::step]
    if (
        len(sample) - len(key_groups(sample)[1]) < 16
        and (sample[:-1] != addresses[1::step][: len(sample) - 1]).mean() > 0.5
    ):
        return None
    return key_groups(addresses)


def _hashes(texts: Array) -> Array:
    hashes = np.empty(len(texts), np.int64)
    for start in range(0, len(texts), _BLOCK):
        block = texts[start : start + _BLOCK].tolist()
        hashes[start : start + _BLOCK] = np.fromiter(map(hash, block), np.int64, len(block))
    return hashes


def _text_groups(texts: Array) -> tuple[Array, Array]:
    if len(texts) >= 10 * _VECTORISED_FROM:
        codes, firsts = key_groups(_hashes(texts))
        if len(firsts) == len(texts) or (texts[firsts[codes]] == texts).all():
            return codes, firsts
    return _item_groups(texts.tolist())


def _text_positions(wanted: Character, known: Array) -> Array | None:
    """None in the unlikely case that two texts have one hash."""
    codes, firsts = object_groups(wanted) or (None, np.empty(0))
    look_up = key_finder(_hashes(known))
    found = np.empty(len(wanted) if codes is None else len(firsts), np.int32)
    # Texts lie all over the memory, so each block is finished while it is in the cache.
    for start in range(0, len(found), _BLOCK):
        block = slice(start, start + _BLOCK)
        texts = (
            wanted.data[block] if codes is None else wanted.data[np.asarray(firsts, np.intp)[block]]
        )
        found[block] = places = look_up(_hashes(texts))
        if len(known) and not ((places < 0) | (texts == known.take(places))).all():
            return None
    return found if codes is None else found.take(codes)


def group_codes(x: Vector) -> tuple[Array, Array]:
    """Number distinct elements by first appearance: each one's group, and each group's first."""
    if isinstance(x, List) and len(types := set(map(type, x.data))) == 1:
        kind = SCALAR_KINDS.get(types.pop())
        x = kind(np.fromiter(x.data, kind.dtype, len(x))) if kind else x
    keys = _integer_keys(x)
    if keys is not None:
        return key_groups(keys)
    if isinstance(x, Character) and (shared := object_groups(x)) is not None:
        codes, firsts = shared
        merged, kept = _text_groups(x.data[firsts])
        if len(kept) < len(firsts):
            renumber(codes, merged)
        return codes, firsts[kept]
    if isinstance(x, Character):
        return _text_groups(x.data)
    return _item_groups(_hashable_items(x))


def distinct_positions(x: Vector) -> Array:
    """Where each distinct element first appears."""
    if len(x) < _VECTORISED_FROM:
        items = _hashable_items(x)
        if len(set(items)) == len(items):
            return np.arange(len(items))
        seen: dict[Any, int] = {}
        deque(map(seen.setdefault, items, range(len(items))), 0)
        return np.fromiter(seen.values(), np.intp, len(seen))
    return group_codes(x)[1]


def repeated(x: Vector) -> Array:
    """Which elements equal an earlier one."""
    firsts, flags = distinct_positions(x), np.zeros(len(x), bool)
    if len(firsts) < len(flags):
        flags.fill(True)
        flags[firsts] = False
    return flags


def row_codes(columns: Sequence[Vector]) -> tuple[Array, Array]:
    """`group_codes` for the rows of several columns of one length."""
    codes, firsts = group_codes(columns[0])
    for column in columns[1:]:
        if len(firsts) == len(codes):
            break
        keys = _integer_keys(column)
        inner = group_codes(column)[0].astype(np.int32) if keys is None else keys
        codes, firsts = key_groups(inner, codes, len(firsts))
    return codes, firsts


def comparable_pair(left: Value, right: Value) -> tuple[Vector, Vector]:
    """Two vectors in the one type in which `match` compares them."""
    if type(left) is type(right) and isinstance(left, Atomic) and not (left.attrs or right.attrs):  # type: ignore[union-attr]
        return left, right  # type: ignore[return-value]
    x, y = (factor_labels(v) if is_factor(v) else v for v in (left, right))
    kind = common_kind((x, y)) or Character
    if not issubclass(kind, Atomic):
        kind = Character
    return coerce(x, kind), coerce(y, kind)


def match_positions(values: Value, candidates: Value) -> Array:
    """The first position of each value among the candidates, as int32; -1 where it has none."""
    if is_factor(values) and len(box(values)) > len(levels := box(attrs_of(values)["levels"])):
        # Slot 0 serves NA.
        by_code = match_positions(levels.take(np.arange(-1, len(levels)), padded=True), candidates)
        return by_code.take(box(values).data, mode="clip")
    x, table = comparable_pair(values, candidates)
    size, count = len(x), len(table)
    if size + count >= _VECTORISED_FROM and not isinstance(x, Character | Complex):
        wanted, known = (
            _double_keys(v.data) if isinstance(v, Double) else v.data for v in (x, table)
        )
        if size == 1:
            return np.append(np.flatnonzero(known == wanted), -1)[:1].astype(np.int32)
        return key_positions(wanted, known)
    if isinstance(x, Character) and size > 1 and size + count >= 10 * _VECTORISED_FROM:
        found = _text_positions(x, table.data)
        if found is not None:
            return found
    items = _hashable_items(table)
    if size == 1:
        (item,) = _hashable_items(x)
        return np.array([items.index(item) if item in items else -1], np.int32)
    lookup = dict(zip(reversed(items), range(count - 1, -1, -1), strict=True)).get
    if size >= 100 * _VECTORISED_FROM:
        codes, firsts = group_codes(x)
        return np.array([lookup(v, -1) for v in _hashable_items(x.take(firsts))], np.int32)[codes]
    return np.array([lookup(item, -1) for item in _hashable_items(x)], np.int32)


def group_runs(codes: Array, count: int) -> tuple[Array, Array]:
    """The positions sorted by group (negative codes left out), and the size of each group."""
    sizes = cell_sizes(codes, count)
    return counted_order(codes, sizes), sizes


def pieces(data: Any, sizes: Array) -> list[Any]:
    """Consecutive slices of these sizes."""
    ends = np.cumsum(sizes).tolist()
    return [data[start:end] for start, end in zip([0, *ends], ends, strict=False)]


def recoded(codes: Array, new_codes: Any) -> Array:
    """A factor's one-based codes sent through a table with an entry for each level; NA stays."""
    return np.array([NA_INT, *new_codes], np.int32).take(codes, mode="clip")
