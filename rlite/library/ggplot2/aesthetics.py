"""Evaluating and naming the expressions in `aes`."""

from __future__ import annotations

import re
from typing import Any

from rlite.engine import closure, current, evaluate, match_function
from rlite.library.ggplot2.components import standard_name
from rlite.library.rlang.masks import eval_tidy
from rlite.library.rlang.quosures import Quosure, squashed
from rlite.syntax import deparse
from rlite.values import (
    Call,
    Function,
    List,
    Symbol,
    Value,
    as_string,
    attr,
    inherits,
    is_call_to,
)

X_AESTHETICS = ("x", "xmin", "xmax", "xend", "xintercept", "xlower", "xmiddle", "xupper")
Y_AESTHETICS = ("y", "ymin", "ymax", "yend", "yintercept", "lower", "middle", "upper")
LEGEND_AESTHETICS = ("color", "fill", "alpha", "size", "shape", "linetype", "stroke")
AESTHETICS = frozenset(
    (*X_AESTHETICS, *Y_AESTHETICS, *LEGEND_AESTHETICS, "group", "label", "weight", "sample", "z")
)
_DOTTED = re.compile(r"\.\.([a-zA-Z]+)\.\.")


def scaled_name(name: Any) -> str:
    """plotnine's name for a mapped aesthetic. Its scale for "stroke" serves for line widths."""
    return {"linewidth": "stroke", "lwd": "stroke", "stroke": "outline"}.get(name) or standard_name(
        name
    )


def r_name(name: str) -> str:
    return {"stroke": "linewidth", "outline": "stroke", "color": "colour"}.get(name, name)


def _plain(expr: Value) -> Value:
    """An expression without the marks that say its variables come from the statistic."""
    if isinstance(expr, Symbol):
        return Symbol(_DOTTED.sub(r"\1", expr.name))
    if not isinstance(expr, Call):
        return expr
    if is_call_to(expr, "after_stat", "stat"):
        return _plain(expr.args[0])
    return Call(expr.fn, [_plain(arg) for arg in expr.args], expr.names, expr.attrs)


def as_function(value: Value) -> Function:
    """A function, its name, or a formula in `.` or `.x`."""
    if not inherits(value, "formula"):
        return match_function(value, current().global_env)
    source = "function(x, ...) eval(form[[2]], list(. = x, .x = x), environment(form))"
    return closure(source, form=value)


def is_computed(quoted: Call) -> bool:
    """Whether an aesthetic such as `after_stat(density)` or `..count..` needs the statistic."""
    return deparse(_plain(quoted)) != deparse(quoted)


def evaluated(quoted: Call, data: Value) -> Any:
    columns = data if isinstance(data, List) else List([])
    return eval_tidy(Quosure(_plain(quoted.args[-1]), attr(quoted, ".Environment")), columns)


def makes_groups(quoted: Call) -> bool:
    """Whether an aesthetic turns the statistic's numbers into categories, as `factor(..x..)` does."""
    grouping = ("factor", "as.factor", "as.character", "cut", "<", ">", "<=", ">=", "==", "!=")
    return is_computed(quoted) and is_call_to(_plain(quoted.args[-1]), *grouping)


def default_label(quoted: Call) -> str:
    expr = _plain(squashed(quoted.args[-1]))
    if isinstance(expr, Call) and is_call_to(expr, "[[", "$") and expr.args[0] is Symbol(".data"):
        key = expr.args[1]
        return as_string(key if expr.head == "$" else evaluate(key, attr(quoted, ".Environment")))
    return expr.name if isinstance(expr, Symbol) else deparse(expr)
