"""How factors behave under indexing, comparison and summaries."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Context, Dots, Ignored, Subscripts, builtin, invoke
from rlite.library.base.groups.factors import drop_levels
from rlite.library.base.vectors.attributes import set_length
from rlite.library.base.vectors.indexing import split_value
from rlite.values import (
    MISSING,
    NA_INT,
    NA_LGL,
    NA_REAL,
    Double,
    Integer,
    Logical,
    RError,
    Value,
    as_string,
    attr,
    attrs_of,
    box,
    character,
    coerce,
    extract,
    extract_element,
    factor_labels,
    inherits,
    is_factor,
    kept_attrs,
    length,
    levels_of,
    other_attrs,
    replace,
    replace_element,
    warn,
    with_attrs,
)
from rlite.values.arithmetic import COMPARISONS, compare
from rlite.values.grouping import match_positions


def _like(x: Value, codes: Value) -> Any:
    kept: dict[str, Any] = {
        name: attr(x, name) for name in ("contrasts", "levels", "class") if name in attrs_of(x)
    }
    return with_attrs(codes, {**(other_attrs(codes, *kept) or {}), **kept})


@builtin("`[.factor`(x, ..., drop = FALSE)")
def subset_factor(x: Value, indices: Subscripts, drop: bool) -> Value:
    """Select elements of a factor; `drop` removes the levels that are then unused."""
    result = extract(x, indices.values)
    if tuple(attrs_of(result)) != ("levels", "class") or len(attrs_of(x)) > 2:
        result = _like(x, result)
    return drop_levels(result) if drop else result


@builtin("`[[.factor`(x, ...)")
def factor_element(x: Value, indices: Subscripts) -> Value:
    """Select one element of a factor."""
    return _like(x, extract_element(x, indices.values))


def _codes_for(x: Value, value: Value) -> Integer:
    labels = box(factor_labels(value) if is_factor(value) else value)
    found = match_positions(labels, attr(x, "levels"))
    if labels is not None and ((found < 0) & ~labels.is_na()).any():
        warn("invalid factor level, NA generated")
    return Integer(np.where(found < 0, np.int32(NA_INT), found + 1))


@builtin("`[<-.factor`(x, ..., value)")
def replace_in_factor(x: Value, indices: Subscripts, value: Value = MISSING) -> Value:
    """Replace elements of a factor by some of its levels."""
    where, value = split_value(indices, value)
    return replace(x, where, _codes_for(x, value))


@builtin("`[[<-.factor`(x, ..., value)")
def replace_factor_element(x: Value, indices: Subscripts, value: Value = MISSING) -> Value:
    """Replace one element of a factor by one of its levels."""
    where, value = split_value(indices, value)
    return replace_element(x, where, _codes_for(x, value))


@builtin("`length<-.factor`(x, value)")
def set_factor_length(x: Value, value: Value) -> Value:
    """Cut a factor short, or pad it with NA."""
    return _like(x, set_length(x, value))


@builtin("as.character.factor(x, ...)")
def factor_as_character(x: Value, _dots: Ignored) -> Value:
    """The level of each element, as text."""
    return factor_labels(x)


def _meaningless(generic: str, left: Value, right: Value, kind: str) -> Value:
    quoted = f"'{generic}' is" if kind.startswith("ordered") else f"\u2018{generic}\u2019"
    warn(f"{quoted} not meaningful for {kind}")
    return Logical.filled(max(length(left), 0 if right is MISSING else length(right)))


def _as_labels(x: Value) -> Value:
    if is_factor(x):
        return factor_labels(x)
    if isinstance(x, Double):  # NaN is missing, not the text "NaN"
        return Double(np.where(x.is_na(), NA_REAL, x.data), x.attrs)
    return x


def _compare_levels(generic: str, x: Any, other: Value) -> Value:
    """Compare each level once, instead of each element."""
    levels = character(["  NA " if level is None else level for level in levels_of(x)])
    other = as_string(other) if other == other else other
    by_level = np.array([NA_LGL, *compare(generic, levels, other).data.tolist()], np.int8)
    return Logical(by_level.take(x.data, mode="clip"))


@builtin("Ops.factor(e1, e2)")
def factor_operator(context: Context, left: Value, right: Value = MISSING) -> Value:
    """Factors can be tested for equality; no other operator has a meaning for them."""
    generic = context.generic
    if generic not in ("==", "!="):
        return _meaningless(generic, left, right, "factors")
    if is_factor(left) and is_factor(right):
        if set(levels_of(left)) != set(levels_of(right)):
            raise RError("level sets of factors are different")
    else:
        x, other = (left, right) if is_factor(left) else (right, left)
        if type(other) in (str, float, int, bool):
            return _compare_levels(generic, x, other)
    return compare(generic, _as_labels(left), _as_labels(right))


@builtin("Ops.ordered(e1, e2)")
def ordered_operator(context: Context, left: Value, right: Value = MISSING) -> Value:
    """Ordered factors compare by the order of their levels."""
    generic = context.generic
    if generic not in COMPARISONS:
        return _meaningless(generic, left, right, "ordered factors")
    if generic in ("==", "!="):
        return factor_operator(context, left, right)
    model = left if inherits(left, "ordered") else right
    if is_factor(left) and is_factor(right) and levels_of(left) != levels_of(right):
        raise RError("level sets of factors are different")
    found = (match_positions(v, attr(model, "levels")) for v in (left, right))
    return compare(generic, *(Integer(np.where(at < 0, np.int32(NA_INT), at)) for at in found))


@builtin("Math.factor(x, ...)")
def factor_math(context: Context, _x: Ignored, _dots: Ignored) -> Value:
    """Mathematical functions have no meaning for factors."""
    raise RError(f"\u2018{context.generic}\u2019 not meaningful for factors")


@builtin("Summary.factor(..., na.rm)")
def factor_summary(context: Context, _dots: Ignored, _na_rm: Ignored) -> Value:
    """Sums and extremes have no meaning for unordered factors."""
    raise RError(f"\u2018{context.generic}\u2019 not meaningful for factors")


@builtin("Summary.ordered(..., na.rm = FALSE)")
def ordered_summary(context: Context, dots: Dots, na_rm: bool) -> Value:
    """The lowest or highest level that occurs in ordered factors."""
    generic, first = context.generic, dots.values[0]
    if generic not in ("max", "min", "range"):
        raise RError(f"'{generic}' not defined for ordered factors")
    if not all(inherits(x, "ordered") and levels_of(x) == levels_of(first) for x in dots.values):
        raise RError(
            f"'{generic}' is only meaningful for ordered factors if all arguments "
            "have the same level sets"
        )
    codes = invoke(generic, *(with_attrs(x, None) for x in dots.values), na_rm=na_rm)
    return with_attrs(coerce(codes, Integer), kept_attrs(first, "levels", "class"))


@builtin("`is.na<-.factor`(x, value)")
def set_factor_na(x: Value, value: Value) -> Value:
    """Make elements of a factor missing, even where NA is one of its levels."""
    return replace(x, (value,), Integer.filled(1))
