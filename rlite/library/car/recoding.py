"""Small aids for preparing data."""

from __future__ import annotations

import numpy as np

from rlite.engine import Context, Ignored, alias, builtin, evaluate, invoke
from rlite.syntax import parse_one
from rlite.values import (
    MISSING,
    Environment,
    RError,
    Value,
    as_doubles,
    as_number,
    attrs_of,
    double,
    is_character,
    is_factor,
    is_matrix,
    logical,
    replace,
    row_count,
    warn,
)


@builtin(
    "recode(var, recodes, as.factor, as.numeric = TRUE, levels, to.value = '=', interval = ':', "
    "separator = ';')"
)
def recode(
    context: Context,
    x: Value,
    rules: str,
    as_factor: bool | None = None,
    as_numeric: bool = True,
    levels: Value = MISSING,
    arrow: str = "=",
    dash: str = ":",
    separator: str = ";",
) -> Value:
    """Replace values by rules such as `"lo:2 = 'low'; c(3, 4) = 'mid'; else = NA"`. The first that fits wins.

    > car::recode(1:5, "lo:2 = 0; else = 1")
    [1] 0 0 1 1 1
    """
    if not (arrow and dash and separator):
        raise RError("'to.value', 'interval' and 'separator' must not be empty")
    as_factor = is_factor(x) if as_factor is None else as_factor
    result = x = invoke("as.character", x) if is_factor(x) else x
    env = Environment(context.env, {"lo": -np.inf, "hi": np.inf})
    for rule in reversed([each for each in rules.split(separator) if each.strip()]):
        old, equals, new = rule.partition(arrow)
        if not equals:
            raise RError(f"in recode term: {rule}\n  message: no '{arrow}' found")
        if old.strip() == "else":
            chosen: Value = True
        elif dash in old and not any(mark in old for mark in "('\""):
            low, high = (as_number(evaluate(parse_one(end), env)) for end in old.split(dash, 1))
            chosen = logical((as_doubles(x) >= low) & (as_doubles(x) <= high))
        else:
            chosen = invoke("%in%", x, evaluate(parse_one(old), env))
        result = replace(result, [chosen], evaluate(parse_one(new), env))
    if as_factor:
        return invoke("factor", result, levels)
    return (
        invoke("type.convert", result, as_is=True)
        if as_numeric and is_character(result)
        else result
    )


@builtin("some(x, n = 10, cols = TRUE, ...)")
def some(x: Value, count: int, columns: Value, _dots: Ignored) -> Value:
    """A random sample of the rows or elements, in their order."""
    rows = invoke("sort", invoke("sample", row_count(x), min(count, row_count(x))))
    return (
        invoke("[", x, rows)
        if invoke("dim", x) is None
        else invoke("[", x, rows, columns, drop=False)
    )


@builtin("logit(p, percents = NULL, adjust = NULL)")
def logit(given: Value, percents: bool | None, adjust: float | None) -> Value:
    """The log odds of proportions or percentages, pulled in from zero and one if any reach them."""
    p = as_doubles(given)
    p = p / 100 if ((p > 1).any() if percents is None else percents) else p
    if ((p < 0) | (p > 1)).any():
        raise RError("p must be in the range 0 to 1")
    if adjust is None and np.isin(p, (0, 1)).any():
        warn("proportions remapped to (0.025, 0.975)")
        adjust = 0.025
    p = 0.5 + (1 - 2 * (adjust or 0)) * (p - 0.5)
    return double(np.log(p / (1 - p)), attrs_of(given))


alias("Recode", "recode")


@builtin("wcrossprod(x, y = x, w = 1)")
def weighted_cross_products(x: Value, y: Value, weights: Value) -> Value:
    """`t(x) %*% W %*% y`, where `w` is the matrix `W` or its diagonal."""
    return invoke("crossprod", x, invoke("%*%" if is_matrix(weights) else "*", weights, y))
