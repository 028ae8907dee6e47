"""Contingency tables and their margins."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from rlite.engine import Dots, Ignored, Subscripts, builtin, generic, invoke
from rlite.library.base.groups.factors import add_na, factor
from rlite.library.base.groups.tabulation import cell_codes
from rlite.library.base.matrices.arrays import as_array, axes_of, margin_attrs, permuted
from rlite.numerics.cells import cell_sizes
from rlite.numerics.summation import extended_sums
from rlite.syntax import deparse
from rlite.values import (
    MISSING,
    NA,
    NA_REAL,
    Atomic,
    Double,
    Integer,
    List,
    RError,
    Symbol,
    Value,
    array_attrs,
    as_count,
    as_doubles,
    as_integers,
    as_strings,
    attr,
    box,
    coerce,
    dim_of,
    double,
    extract,
    inherits,
    integer,
    is_factor,
    is_numeric,
    length,
    levels_of,
    make_factor,
    match_choice,
    names_of,
    old_class,
    with_attr,
    with_class,
)
from rlite.values.short.reading import holds_na


@builtin("tabulate(bin, nbins = max(1L, bin, na.rm = TRUE))")
def tabulate(bins: Value, count: Value = MISSING) -> Value:
    """Count how often each of 1, ..., nbins occurs in `bin`.

    > tabulate(c(2, 3, 3, 5), nbins = 4)
    [1] 0 1 2 0
    """
    if not (is_numeric(bins) or is_factor(bins)):
        raise RError("'bin' must be numeric or a factor")
    codes = as_integers(bins)
    if count is MISSING:
        count = int(codes.max(initial=1))
    size = as_count(count, "nbins")
    return integer(np.bincount(codes[(codes >= 1) & (codes <= size)], minlength=size + 1)[1:])


def _classifier(x: Value, exclude: Value, use_na: str) -> Any:
    if exclude is MISSING:
        if is_factor(x):
            return x if use_na == "no" else add_na(x, use_na == "ifany")
        if use_na == "no" and isinstance(x, Atomic) and not holds_na(x):
            return factor(x)
        exclude = double([NA_REAL, math.nan]) if use_na == "no" else None
        if use_na == "no" and not isinstance(x, Double | float):
            exclude = NA
    groups = factor(x, attr(x, "levels") if is_factor(x) else MISSING, exclude=exclude)
    if use_na == "no":
        return groups
    missing = (box(invoke("is.na", x)).data == 1) & groups.is_na()
    levels = levels_of(groups)
    wanted = use_na == "always" or (missing.any() and None not in as_strings(exclude))
    if None in levels or not wanted:
        return groups
    codes = np.where(missing, len(levels) + 1, groups.data)
    return make_factor(codes, [*levels, None])


def _titles(dots: Dots, level: int) -> list[str]:
    return [
        name or (deparse(expr) if level == 2 or (level == 1 and isinstance(expr, Symbol)) else "")
        for name, expr in zip(dots.names, dots.exprs, strict=True)
    ]


@builtin(
    'table(..., exclude = if (useNA == "no") c(NA, NaN), useNA = c("no", "ifany", "always"), '
    "dnn = list.names(...), deparse.level = 1)"
)
def table(
    dots: Dots,
    exclude: Value = MISSING,
    use_na: Value = MISSING,
    titles: Value = MISSING,
    level: int = 1,
) -> Value:
    """Count each value, or each combination of the values of several vectors.

    > table(answer = c("a", "b", "a"))
    answer
    a b
    2 1
    """
    if use_na is MISSING:
        use_na = "no" if exclude is MISSING or None in as_strings(exclude) else "ifany"
    use_na = match_choice(use_na, ("no", "ifany", "always"))
    columns, names = dots.values, _titles(dots, level)
    if len(columns) == 1 and isinstance(columns[0], List) and not inherits(columns[0], "POSIXlt"):
        stem, columns = names[0], columns[0].data
        names = names_of(dots.values[0]) or [f"{stem}.{at + 1}" for at in range(len(columns))]
    if not columns:
        raise RError("nothing to tabulate")
    factors = [_classifier(x, exclude, use_na) for x in columns]
    if len(set(map(len, factors))) > 1:
        raise RError("all arguments must have the same length")
    if titles is not MISSING:
        names = as_strings(titles)
    shape, cells = [len(levels_of(x)) for x in factors], cell_codes(factors)
    titled: Any = (names + [None] * len(shape))[: len(shape)] if names else None
    attrs = array_attrs(shape, [attr(x, "levels") for x in factors], titled)
    return integer(cell_sizes(cells, math.prod(shape)), {**attrs, "class": box("table")})


@builtin("as.table.default(x, ...)")
def as_table(x: Value, _dots: Ignored = None) -> Value:
    """Make a table of an array or a vector; dimensions without names get letters."""
    if inherits(x, "table"):
        return x
    if not (dim_of(x) or is_numeric(x)):
        raise RError("cannot coerce to a table")
    return with_class(invoke("provideDimnames", as_array(x)), "table", *old_class(x))


generic("as.table(x, ...)", as_table.__doc__ or "")


@builtin("marginSums(x, margin = NULL)")
@builtin("margin.table(x, margin = NULL)")
def margin_sums(x: Value, margin: Value) -> Any:
    """The sums of a table over all dimensions but those in `margin`."""
    dim = dim_of(x)
    if dim is None:
        if not is_numeric(x):
            raise RError("'x' is not an array")
        x, dim = as_array(x), (length(x),)
    if not length(margin):
        return invoke("sum", x)
    axes = axes_of(margin, x)
    rest = tuple(axis for axis in range(len(dim)) if axis not in axes)
    block = as_doubles(permuted(box(x), dim, axes + rest))
    shape = [math.prod(dim[a] for a in part) for part in (rest, axes)]
    sums = double(extended_sums(block.reshape(shape), 0), margin_attrs(x, axes))
    result = sums if isinstance(x, Double) else coerce(sums, Integer)
    return with_attr(result, "class", attr(x, "class"))


@builtin("proportions(x, margin = NULL)")
@builtin("prop.table(x, margin = NULL)")
def proportions(x: Value, margin: Value) -> Value:
    """Each entry of a table as a share of the total, or of its row (1) or column (2)."""
    if not length(margin):
        return invoke("/", x, invoke("sum", x))
    return invoke("sweep", x, margin, margin_sums(x, margin), "/", check_margin=False)


@builtin("`[.table`(x, ..., drop = TRUE)")
def subset_table(x: Value, indices: Subscripts, drop: bool) -> Value:
    """Select from a table; the result is a table for as long as it has dimensions."""
    result = extract(x, indices.values, drop=drop)
    return with_class(result, "table") if dim_of(result) and result is not x else result
