"""Reordering the levels of a factor, and averaging within them."""

from __future__ import annotations

import numpy as np

from rlite.engine import Context, Dots, Ignored, LazyDots, builtin, generic, invoke
from rlite.library.base.groups.factors import as_factor, factor
from rlite.library.base.groups.tabulation import apply_by_group, split_runs
from rlite.library.base.vectors.combining import concatenate
from rlite.values import (
    Function,
    List,
    RError,
    Value,
    as_int,
    as_strings,
    character,
    inherits,
    integer,
    is_character,
    is_object,
    length,
    levels_of,
    names_attr,
    replace,
    with_attr,
)
from rlite.values.grouping import pieces

generic(
    "relevel(x, ref, ...)",
    "Make one level of a factor the first, which models take as the baseline.",
)


@builtin("relevel.default(x, ref, ...)")
def relevel_other(_x: Ignored, _reference: Ignored, _dots: Ignored) -> Value:
    """Only factors have levels to move."""
    raise RError("'relevel' only for (unordered) factors")


@builtin("relevel.factor(x, ref, ...)")
def relevel(x: Value, reference: Value, _dots: Ignored) -> Value:
    """Move the level with this name or number to the front."""
    if inherits(x, "ordered"):
        raise RError("'relevel' only for unordered factors")
    levels = levels_of(x)
    if length(reference) != 1:
        raise RError("'ref' must be of length one")
    if is_character(reference):
        (name,) = as_strings(reference)
        if name not in levels:
            raise RError(f"'{name}' must be an existing level")
    elif 1 <= (number := as_int(reference, "ref")) <= len(levels):
        name = levels[number - 1]
    else:
        raise RError(f"ref = {number} must be in 1L:{len(levels)}")
    return factor(x, character([name, *(level for level in levels if level != name)]), exclude=None)


@builtin("reorder.default(x, X, FUN = mean, ..., order = is.ordered(x), decreasing = FALSE)")
def reorder(
    x: Value, values: Value, function: Function, dots: LazyDots, ordered: bool, decreasing: bool
) -> Value:
    """Sort the levels of a factor by a summary of another variable within each."""
    scores = invoke("tapply", values, as_factor(x), function, dots)
    ranked = invoke("sort", scores, decreasing=decreasing, na_last=True)
    return with_attr(factor(x, names_attr(ranked), ordered=ordered), "scores", scores)


generic("reorder(x, ...)", reorder.__doc__ or "")


@builtin("ave(x, ..., FUN = mean)")
def ave(context: Context, x: Value, groups: Dots, function: Function) -> Value:
    """Replace each value by the mean (or another function) of its group.

    > ave(c(1, 3, 10), c("a", "a", "b"))
    [1]  2  2 10
    """
    by = groups.values[0] if len(groups) == 1 else List(groups.values) if groups else 1
    order, sizes, _ = split_runs(length(x), by, drop=len(groups) > 1)
    sizes = sizes[sizes > 0]
    results = apply_by_group(x, order, sizes, function, None, context.env)
    if results and not is_object(x) and not any(map(is_object, results)):
        lengths = np.array(list(map(length, results)))
        joined = concatenate(results)
        if joined is not None and ((lengths == 1) | (lengths == sizes)).all():
            spread = np.repeat(np.where(lengths == 1, sizes, 1), lengths)
            return replace(
                x, (integer(order + 1),), joined.take(np.arange(len(joined)).repeat(spread))
            )
    for positions, result in zip(pieces(order + 1, sizes), results, strict=True):
        x = invoke("[<-", x, positions, value=result)
    return x
