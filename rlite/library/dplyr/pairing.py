"""Which rows of two tables match. Pairs are in the order of `x`, and then of `y`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from rlite.library.dplyr.conditionals import comparable_numbers
from rlite.library.dplyr.join_specs import Condition
from rlite.library.vctrs.frames import frame_of
from rlite.library.vctrs.groups import Grouping
from rlite.library.vctrs.keys import group_ids, match
from rlite.library.vctrs.slices import complete, take
from rlite.numerics import by_group
from rlite.numerics.joins import runs
from rlite.numerics.sorting import stable_order
from rlite.values import Array, checked_length

_TESTS = {">=": np.greater_equal, ">": np.greater, "<=": np.less_equal, "<": np.less}
_BATCH = 1 << 22  # candidate pairs that are tested at a time


class Matches(NamedTuple):
    """How many rows of `y` each row of `x` matches, and those rows, one run after another."""

    counts: Array
    rows: Array


def equal_keys(
    left: Sequence[Any], right: Sequence[Any], sizes: tuple[int, int], na_matches: bool
) -> tuple[Array, Grouping]:
    """The groups of equal keys in `y`, and the group of each row of `x` (-1 for none)."""
    if not left:
        return np.zeros(sizes[0], np.intp), Grouping.whole(sizes[1])
    codes, firsts = group_ids(right)
    needles, haystack = (
        keys[0] if len(keys) == 1 else frame_of({str(at): key for at, key in enumerate(keys)})
        for keys in (left, right)
    )
    found = match(needles, haystack if len(firsts) == len(codes) else take(haystack, firsts))
    if not na_matches:
        found = np.where(complete(needles), found, -1)
    return found, Grouping(codes, len(firsts), {})


def _expanded(starts: Array, counts: Array) -> Array:
    checked_length(counts.sum())
    return runs(starts, counts)


def equal_matches(found: Array, groups: Grouping, multiple: str) -> Matches:
    sizes, starts = np.append(groups.sizes, 0), np.append(groups.starts, 0)
    if multiple in ("first", "any", "last"):
        starts, sizes = starts + (sizes - 1) * (multiple == "last"), np.minimum(sizes, 1)
    counts = sizes.take(found)
    return Matches(counts, groups.order.take(_expanded(starts.take(found), counts)))


def _bounds(
    found: Array, groups: Grouping, tests: list[tuple[Condition, Array, Array]]
) -> tuple[Array, Array, Array]:
    """`y` sorted by group and by one column, and the stretch of it that each row of `x` can match."""
    column, _, numbers = tests[0]
    levels, ranks = np.unique(numbers, return_inverse=True)
    width = len(levels) + 1
    keys = groups.codes * width + ranks
    sequence = stable_order(keys)
    keys, base = keys[sequence], found.astype(np.int64) * width
    known = np.count_nonzero(~np.isnan(levels))
    low, high = np.zeros(len(found), np.int64), np.full(len(found), known)
    for condition, left, right in tests:
        if condition.y == column.y and np.array_equal(right, numbers, equal_nan=True):
            side: Any = "right" if condition.condition in (">=", "<") else "left"
            edge = levels[:known].searchsorted(left, side)
            if condition.condition[0] == ">":
                high = np.minimum(high, edge)
            else:
                low = np.maximum(low, edge)
            # A missing value can only match another, and only where equal values do.
            absent = np.isnan(left)
            low[absent], high[absent] = known, len(levels) if "=" in condition.condition else known
    starts, ends = keys.searchsorted(base + low), keys.searchsorted(base + high)
    ends = np.maximum(starts, ends)
    if len(tests) == 1 and column.filter != "none" and len(keys):
        if column.filter == "max":
            starts = np.clip(keys.searchsorted(keys.take(ends - 1, mode="clip")), starts, ends)
        else:
            ends = np.clip(keys.searchsorted(keys.take(starts, mode="clip"), "right"), starts, ends)
    return sequence, starts, ends - starts


def unequal_matches(
    found: Array,
    groups: Grouping,
    conditions: Sequence[tuple[Condition, Any, Any]],
    na_matches: bool,
    multiple: str,
) -> Matches:
    """Within the groups of equal keys, the pairs that meet every inequality."""
    tests: Any = [
        (c, *comparable_numbers([left, right], ("x", "y"))) for c, left, right in conditions
    ]
    sequence, starts, counts = _bounds(found, groups, tests)
    cuts = np.flatnonzero(np.diff(np.cumsum(counts) // _BATCH)) + 1
    parts = []
    for batch in np.split(np.arange(len(found)), cuts):
        xs, ys = batch.repeat(counts[batch]), sequence[_expanded(starts[batch], counts[batch])]
        for condition, left, right in tests:
            holds = _TESTS[condition.condition](left[xs], right[ys])
            if na_matches and "=" in condition.condition:
                holds |= np.isnan(left[xs]) & np.isnan(right[ys])
            xs, ys = xs[holds], ys[holds]
        for condition, _, right in tests:
            if condition.filter != "none":
                best = by_group.extremes(right[ys], xs, len(found), condition.filter == "max")[xs]
                closest = (right[ys] == best) | np.isnan(best)
                xs, ys = xs[closest], ys[closest]
        pairs = np.sort(xs.astype(np.int64) << 32 | ys)
        if multiple in ("first", "any", "last"):
            edges = np.diff(pairs >> 32, prepend=-1, append=-1) != 0
            pairs = pairs[edges[1:] if multiple == "last" else edges[:-1]]
        parts.append(pairs)
    pairs = np.concatenate(parts)
    return Matches(np.bincount(pairs >> 32, minlength=len(found)), pairs & 0xFFFFFFFF)
