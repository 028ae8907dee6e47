"""Putting the levels of a factor in another order."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import LazyDots, builtin, invoke
from rlite.library.forcats.levels import checked_factor, inserted, level_counts, slots, with_levels
from rlite.library.rlang.capturing import dynamic_dots
from rlite.library.rlang.conditions import abort, listed, warning
from rlite.library.rlang.functions import as_function
from rlite.library.vctrs.slices import chop, missing, size, take
from rlite.values import (
    NA_LGL,
    Call,
    Function,
    List,
    Value,
    as_flag,
    as_integers,
    as_logicals,
    as_strings,
    character,
    integer,
    length,
    levels_of,
    with_class,
)
from rlite.values.coercion import parse_number


def _in_order(f: Any, positions: Any, ordered: Value = None) -> Value:
    levels = levels_of(f)
    result = with_levels(f, [levels[at] for at in positions])
    flag = [*as_logicals(ordered), NA_LGL][0]
    return result if flag == NA_LGL else with_class(result, *["ordered"] * bool(flag), "factor")


@builtin("lvls_reorder(f, idx, ordered = NA)")
def reorder_levels(f: Value, index: Value, ordered: Value) -> Value:
    """Put the levels in the order of these positions."""
    x, positions = checked_factor(f), as_integers(index).tolist()
    if sorted(positions) != list(range(1, len(levels_of(x)) + 1)):
        abort("`idx` must contain one integer for each level of `f`")
    return _in_order(x, [at - 1 for at in positions], ordered)


@builtin("fct_inorder(f, ordered = NA)")
def by_appearance(f: Value, ordered: Value) -> Value:
    """Levels in order of first appearance."""
    x = checked_factor(f)
    codes = dict.fromkeys([*slots(x).tolist(), *range(len(levels_of(x)) + 1)])
    return _in_order(x, [code - 1 for code in codes if code], ordered)


@builtin("fct_infreq(f, w = NULL, ordered = NA)")
def by_frequency(f: Value, w: Value, ordered: Value) -> Value:
    """The commonest level first, with weights `w`."""
    x = checked_factor(f)
    return _in_order(x, np.argsort(-level_counts(x, w), kind="stable"), ordered)


@builtin("fct_inseq(f, ordered = NA)")
def by_number(f: Value, ordered: Value) -> Value:
    """Levels in order of the numbers that they spell."""
    x = checked_factor(f)
    numbers = [np.nan if (n := parse_number(level or "")) is None else n for level in levels_of(x)]
    if np.isnan(numbers).all():
        abort("At least one existing level must be coercible to numeric.")
    return _in_order(x, np.argsort(numbers, kind="stable"), ordered)


@builtin("fct_rev(f)")
def reverse(f: Value) -> Value:
    """Levels in reverse order."""
    x = checked_factor(f)
    return with_levels(x, levels_of(x)[::-1])


@builtin("fct_shift(f, n = 1L)")
def shift(f: Value, n: int) -> Value:
    """Move the first `n` levels to the end."""
    x = checked_factor(f)
    return _in_order(x, np.roll(np.arange(len(levels_of(x))), -n))


@builtin("fct_shuffle(f)")
def shuffle(f: Value) -> Value:
    """Levels in random order."""
    x = checked_factor(f)
    return _in_order(x, as_integers(invoke("sample.int", len(levels_of(x)))) - 1)


@builtin("fct_relevel(.f, ..., after = 0L)")
def relevel(f: Value, dots: LazyDots, after: float) -> Value:
    """Move these levels, or those that a function gives, to the front or `after` some others."""
    x, given = checked_factor(f, ".f"), dynamic_dots(dots).values
    levels = levels_of(x)
    if len(given) == 1 and isinstance(given[0], Function | Call):
        given = [invoke(as_function(given[0]), character(levels))]
    moved = [text for value in given for text in as_strings(value)]
    if unknown := [str(text) for text in moved if text not in levels]:
        warning(f"{len(unknown)} unknown level{'s' * (len(unknown) > 1)} in `f`: {listed(unknown)}")
    rest = [level for level in levels if level not in moved]
    return with_levels(x, inserted(rest, [text for text in moved if text in levels], after))


def _by_summary(
    name: str,
    f: Value,
    columns: list[Any],
    function: Value,
    dots: LazyDots,
    drop_na: Value,
    default: Value,
    descending: bool,
) -> Value:
    x = checked_factor(f, ".f")
    if any(size(column) != len(x) for column in columns):
        abort("`.f` and the values that order it must have the same length.")
    absent = np.any([missing(column) for column in columns], axis=0)
    if drop_na is None and (count := int(absent.sum())):
        warning(
            f"`{name}()` removing {count} missing value{'s' * (count > 1)}.",
            ("i", "Use `.na_rm = TRUE` to silence this message."),
            ("i", "Use `.na_rm = FALSE` to preserve NAs."),
        )
    codes = np.where(absent, 0, slots(x)) if drop_na is None or as_flag(drop_na) else slots(x)
    sizes, rows = (
        np.bincount(codes, minlength=len(levels_of(x)) + 1),
        np.argsort(codes, kind="stable"),
    )
    groups = list(zip(*(chop(column, sizes, rows) for column in columns), strict=True))[1:]
    summarise = as_function(function)
    summaries = [
        invoke(summarise, *group, dots) if n else default
        for group, n in zip(groups, sizes[1:], strict=True)
    ]
    if any(length(one) != 1 for one in summaries):
        abort("`.fun` must return a single value per group")
    keys = invoke("unlist", List(summaries)) if summaries else integer([])
    return _in_order(x, as_integers(invoke("order", keys, decreasing=descending)) - 1)


@builtin("fct_reorder(.f, .x, .fun = median, ..., .na_rm = NULL, .default = Inf, .desc = FALSE)")
def reorder(
    f: Value,
    x: Value,
    function: Value,
    dots: LazyDots,
    drop_na: Value,
    default: Value,
    descending: bool,
) -> Value:
    """Order the levels by `.fun` of `.x` within each. An empty level counts as `.default`."""
    return _by_summary("fct_reorder", f, [x], function, dots, drop_na, default, descending)


@builtin(
    "fct_reorder2(.f, .x, .y, .fun = last2, ..., .na_rm = NULL, .default = -Inf, .desc = TRUE)"
)
def reorder_by_two(
    f: Value,
    x: Value,
    y: Value,
    function: Value,
    dots: LazyDots,
    drop_na: Value,
    default: Value,
    descending: bool,
) -> Value:
    """Order the levels by `.y` at the largest `.x`, so that a legend follows the ends of lines."""
    return _by_summary("fct_reorder2", f, [x, y], function, dots, drop_na, default, descending)


def _at_extreme(x: Value, y: Value, last: bool) -> Value:
    if size(x) != size(y):
        abort("`.x` and `.y` must have the same length.")
    rows = as_integers(invoke("order", x, decreasing=last)) - 1
    known = rows[~(missing(x) | missing(y))[rows]]
    return take(y, known[:1] if len(known) else np.array([-1]), True)


@builtin("last2(.x, .y)")
def last2(x: Value, y: Value) -> Value:
    """The value of `.y` where `.x` is largest."""
    return _at_extreme(x, y, True)


@builtin("first2(.x, .y)")
def first2(x: Value, y: Value) -> Value:
    """The value of `.y` where `.x` is smallest."""
    return _at_extreme(x, y, False)
