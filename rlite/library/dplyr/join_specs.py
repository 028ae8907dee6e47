"""What a join matches on: `by` as names, or as the conditions of `join_by`."""

from __future__ import annotations

from typing import Any, NamedTuple

from rlite.engine import Ignored, Invisible, LazyDots, builtin, evaluate
from rlite.engine.core.matching import match_arguments
from rlite.library.dplyr.checks import called_name
from rlite.library.rlang.capturing import capture_dots
from rlite.library.rlang.conditions import abort, described, inform
from rlite.library.rlang.quosures import squashed
from rlite.syntax import deparse
from rlite.toolkit.wording import write
from rlite.values import (
    Call,
    Environment,
    List,
    Symbol,
    Value,
    as_string,
    as_strings,
    character,
    inherits,
    is_call_to,
    is_character,
    make_call,
    make_list,
    names_of,
    record,
)

_MIRRORED = {"==": "==", ">=": "<=", ">": "<", "<=": ">=", "<": ">"}
_HELPERS = {
    "between": ("x", "y_lower", "y_upper", "...", "bounds"),
    "within": ("x_lower", "x_upper", "y_lower", "y_upper"),
    "overlaps": ("x_lower", "x_upper", "y_lower", "y_upper", "...", "bounds"),
}


class Condition(NamedTuple):
    """`filter` is "max" or "min" where only the closest rows of `y` match."""

    x: str
    y: str
    condition: str = "=="
    filter: str = "none"


def _column(expr: Any) -> tuple[str | None, str]:
    """The table that it names, if any, and the column."""
    if is_call_to(expr, "$") and expr.args[0] in (Symbol("x"), Symbol("y")):
        return expr.args[0].name, as_string(expr.args[1])
    if not isinstance(expr, Symbol) and not is_character(expr):
        problem = ("x", f"`{deparse(expr)}` is neither a column's name nor `x$name` or `y$name`.")
        abort(
            "Expressions can't contain computed columns, and can only reference columns by name.",
            problem,
        )
    return None, as_string(expr)


def _compared(left: Any, operator: str, right: Any) -> Condition:
    (left_table, left_name), (right_table, right_name) = _column(left), _column(right)
    if left_table is not None and left_table == right_table:
        abort(
            "The left and right-hand sides of a binary expression must reference different tables."
        )
    if left_table == "y" or right_table == "x":
        return Condition(right_name, left_name, _MIRRORED[operator])
    return Condition(left_name, right_name, operator)


def _of_helper(call: Call, name: str, env: Environment) -> list[Condition]:
    formals = _HELPERS[name]
    given = {
        f: call.args[at] for f, at in match_arguments(formals, call.names, call).positions.items()
    }
    columns = [formal for formal in formals if formal not in ("...", "bounds")]
    if any(formal not in given for formal in columns):
        abort(f"Expressions using `{name}()` can't contain missing arguments.")
    bounds = as_string(evaluate(given.get("bounds", "[]"), env))
    if bounds not in ("[]", "[)", "(]", "()"):
        abort(f'`bounds` must be one of "[]", "[)", "(]", or "()", not "{bounds}".')
    first, *middle, lower, upper = (given[formal] for formal in columns)
    if name == "between":
        above, below = ">=" if bounds[0] == "[" else ">", "<=" if bounds[1] == "]" else "<"
        return [_compared(first, above, lower), _compared(first, below, upper)]
    if name == "within":
        return [_compared(first, ">=", lower), _compared(middle[0], "<=", upper)]
    closed = "=" * (bounds == "[]")
    return [_compared(first, f"<{closed}", upper), _compared(middle[0], f">{closed}", lower)]


def _conditions(expr: Any, env: Environment) -> list[Condition]:
    if not isinstance(expr, Call):
        return [_compared(expr, "==", expr)]
    name = called_name(expr)
    if name in _MIRRORED and len(expr.args) == 2:
        return [_compared(expr.args[0], name, expr.args[1])]
    if name in _HELPERS:
        return _of_helper(expr, name, env)
    if name == "closest" and len(expr.args) == 1 and is_call_to(expr.args[0], ">", ">=", "<", "<="):
        (inner,) = _conditions(expr.args[0], env)
        return [inner._replace(filter="max" if inner.condition[0] == ">" else "min")]
    abort(
        "Expressions must use one of: `==`, `>=`, `>`, `<=`, `<`, `closest()`, `between()`, "
        "`overlaps()`, or `within()`.",
        ("i", f"The expression is `{deparse(expr)}`."),
    )


@builtin("join_by(...)")
def join_by(dots: LazyDots) -> Value:
    """The conditions of a join: `a`, `a == b`, `a >= b`, `closest(a >= b)`, `between(a, lo, hi)`,
    `within(...)` or `overlaps(...)`. Left sides are columns of `x`, and right sides of `y`.
    """
    arguments = capture_dots(dots)
    if not arguments:
        abort(
            "Must supply at least one expression.",
            ("i", "If you want a cross join, use `cross_join()`."),
        )
    if any(name for name, _ in arguments):
        abort("Can't name join expressions.", ("i", "Did you use `=` instead of `==`?"))
    exprs = [squashed(quosure.expr) for _, quosure in arguments]
    found = [
        c for expr, (_, q) in zip(exprs, arguments, strict=True) for c in _conditions(expr, q.env)
    ]
    fields = {
        f: character(getattr(each, f) for each in found) for f in ("condition", "filter", "x", "y")
    }
    return record({"exprs": make_list(exprs), **fields}, "dplyr_join_by")


@builtin("print.dplyr_join_by(x, ...)")
def print_join_by(x: List, _dots: Ignored) -> Invisible:
    """Show the conditions of a join."""
    exprs = x.get("exprs")
    write("Join By:\n" + "\n".join(f"- {deparse(each)}" for each in getattr(exprs, "data", ())))
    return Invisible(x)


def conditions_of(by: Any, x: List, y: List) -> list[Condition]:
    if by is None:
        common = [name for name in names_of(x) or () if name in (names_of(y) or ())]
        if not common:
            advice = ("i", "Use `cross_join()` to perform a cross-join.")
            abort("`by` must be supplied when `x` and `y` have no common variables.", advice)
        inform(f"Joining with `by = {deparse(make_call('join_by', *map(Symbol, common)))}`")
        return [Condition(name, name) for name in common]
    if is_character(by):
        rights = as_strings(by)
        return [
            Condition(left or right, right)
            for left, right in zip(names_of(by) or rights, rights, strict=True)
        ]
    if isinstance(by, List) and by.get("x") is not None and by.get("y") is not None:
        fields = Condition._fields if inherits(by, "dplyr_join_by") else ("x", "y")
        columns = [as_strings(by.get(field)) for field in fields]
        if len(set(map(len, columns))) == 1:
            return [Condition(*each) for each in zip(*columns, strict=True)]
    abort(
        f"`by` must be a (named) character vector, list, `join_by()` result, or NULL, not {described(by)}."
    )
