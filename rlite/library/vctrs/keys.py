"""Which observations are equal, and their order in the C locale. Positions are zero-based."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from rlite.engine import invoke
from rlite.library.vctrs.combining import concatenate
from rlite.library.vctrs.slices import checked_vector, common_size, recycle, size
from rlite.library.vctrs.types import cast_common
from rlite.numerics.hashing import key_positions, renumber
from rlite.values import (
    Array,
    Double,
    Integer,
    List,
    Logical,
    Vector,
    attr,
    box,
    class_of,
    dim_of,
    is_data_frame,
    logical,
    na_real_mask,
)
from rlite.values.grouping import group_codes, match_positions, row_codes
from rlite.values.ordering import ordering

# Classes that keep part of each element in attributes.
_FIELDS = {"Period": ("year", "month", "day", "hour", "minute"), "Interval": ("start",)}


def flattened(columns: Sequence[Any]) -> list[Vector]:
    """The bare vectors that frames and matrices among these consist of."""
    flat: list[Vector] = []
    for column in map(checked_vector, columns):
        if not column.attrs:
            flat.append(column)
        elif is_data_frame(column):
            flat += flattened(column.data)
        elif dim := dim_of(column):
            starts = (at * dim[0] for at in range(math.prod(dim[1:])))
            flat += [type(column)(column.data[start : start + dim[0]]) for start in starts]
        elif fields := _FIELDS.get(class_of(column)[0]):
            leading = [invoke("xtfrm", column), column, *(attr(column, name) for name in fields)]
            flat += [box(each).with_attrs(None) for each in leading]
        else:
            flat.append(column.with_attrs(None))
    return flat


def group_ids(columns: Sequence[Any]) -> tuple[Array, Array]:
    """Number the distinct rows by first appearance: each row's group, and each group's first."""
    flat = flattened(columns)
    if flat:
        return row_codes(flat)
    rows = size(columns[0]) if columns else 0
    return np.zeros(rows, np.intp), np.zeros(min(rows, 1), np.intp)


def order(
    columns: Sequence[Any],
    descending: bool | Sequence[bool] = False,
    na_last: bool = True,
    *,
    bytewise: bool = True,
    nan_distinct: bool = False,
) -> Array:
    """A stable order. The elements of lists are ordered by first appearance."""
    keys: list[Vector] = []
    downward: list[bool] = []
    directions = [descending] * len(columns) if isinstance(descending, bool) else descending
    for column, down in zip(columns, directions, strict=True):
        for key in flattened([column]):
            keys.append(Integer(group_codes(key)[0].astype(np.int32)) if type(key) is List else key)
            if nan_distinct and type(key) is Double and key.is_na().any():
                keys.append(logical(na_real_mask(key.data)))
        downward += [down] * (len(keys) - len(downward))
    if not keys:
        return np.arange(size(columns[0]) if columns else 0)
    return ordering(keys, downward, na_last, bytewise=bytewise)


def sorted_groups(columns: Sequence[Any]) -> tuple[Array, Array, Array]:
    """Like `group_ids`, with the groups in sorted order and missing values last; and their sizes."""
    codes, firsts = group_ids(columns)
    keys = [key.take(firsts) for key in flattened(columns)]
    ranked = order(keys, nan_distinct=True) if keys else firsts
    ranks = np.empty(len(ranked), codes.dtype)
    ranks[ranked] = np.arange(len(ranked))
    return codes, firsts[ranked], renumber(codes, ranks)


def match(needles: Any, haystack: Any, args: Sequence[str] = ("needles", "haystack")) -> Array:
    """The first position of each needle in the haystack, or -1."""
    needles, haystack = cast_common([needles, haystack], args)
    wanted, known = flattened([needles]), flattened([haystack])
    if len(wanted) == 1 and type(wanted[0]) is not List:
        return match_positions(wanted[0], known[0])
    count = size(haystack)
    if not wanted or any(type(key) is List for key in wanted):
        codes, firsts = group_ids([concatenate([haystack, needles])])
        return np.where(firsts < count, firsts, -1)[codes[count:]]
    # Each column's matches are paired with those of the columns before it.
    found, own = match_positions(wanted[0], known[0]), match_positions(known[0], known[0])
    for left, right in zip(wanted[1:], known[1:], strict=True):
        pairs = own.astype(np.int64) << 32 | match_positions(right, right)
        found = key_positions(found.astype(np.int64) << 32 | match_positions(left, right), pairs)
        own = key_positions(pairs, pairs)
    return found


def equal(x: Any, y: Any, na_equal: bool = False) -> Logical:
    rows = common_size([x, y])
    x, y = (recycle(each, rows) for each in cast_common([x, y], ("x", "y")))
    same, unknown = np.ones(rows, bool), np.zeros(rows, bool)
    for left, right in zip(flattened([x]), flattened([y]), strict=True):
        codes = group_codes(concatenate([left, right]))[0]
        absent = np.zeros(rows, bool) if na_equal else left.is_na() | right.is_na()
        same &= (codes[:rows] == codes[rows:]) | absent
        unknown |= absent
    return logical(same, na=unknown & same)
