"""Evaluating code among the columns of a data frame: `with`, `within`, `transform`."""

from __future__ import annotations

from rlite.engine import (
    Context,
    Dots,
    Ignored,
    LazyDots,
    Promise,
    Unsupported,
    builtin,
    evaluate,
    generic,
    invoke,
)
from rlite.engine.calling import parse_cached
from rlite.engine.core.closures import evaluate_in
from rlite.engine.core.state import StandIns
from rlite.library.base.frames.assignment import set_block
from rlite.library.base.frames.construction import assemble, wants_factors
from rlite.library.base.language.evaluation import evaluation_env
from rlite.values import (
    MISSING,
    Environment,
    List,
    Symbol,
    Value,
    character,
    names_of,
    replace,
)
from rlite.values.short.columns import list_environment

generic(
    "with(data, expr, ...)",
    """Evaluate `expr` with the columns of `data` as variables.

    > with(women, max(weight / height))
    [1] 2.277778
    """,
)
generic("within(data, expr, ...)", "A copy of `data` with the assignments in `expr` as columns.")
generic(
    "transform(`_data`, ...)",
    """Change or add columns, computed from the existing ones.

    > transform(women[1, ], ratio = weight / height)
      height weight    ratio
    1     58    115 1.982759
    """,
)


@builtin("with.default(data, expr, ...)", visible=None)
def with_data(context: Context, data: Value, expr: Promise, _dots: Ignored) -> Value:
    """Evaluate `expr` in a list, a data frame or an environment."""
    with StandIns([parse_cached("eval(substitute(expr), data, enclos = parent.frame())")]):
        return evaluate_in(expr.expr, evaluation_env(data, MISSING, context.env))


def _changes(data: List, expr: Promise, env: Environment) -> tuple[Value, List]:
    """The names to assign, newest first, and their values: NULL for those that were removed."""
    scope = list_environment(data, env)
    evaluate(expr.expr, scope)
    old = names_of(data) or []
    names = [name for name in reversed(scope.vars) if scope.get(name) is not None]
    names += [name for name in old if name and name not in names]
    return character(names), List([scope.get(name) for name in names])


@builtin("within.data.frame(data, expr, ...)")
def within_frame(context: Context, data: List, expr: Promise, _dots: Ignored) -> Value:
    """New columns come last, in the reverse of the order in which they were made."""
    return set_block(data, MISSING, *_changes(data, expr, context.env))


@builtin("within.list(data, expr, keepAttrs = TRUE, ...)")
def within_list(
    context: Context, data: List, expr: Promise, _keep: Unsupported, _dots: Ignored
) -> Value:
    """A copy of a list with the assignments in `expr` as elements."""
    names, values = _changes(data, expr, context.env)
    for name, value in zip(names.data, values.data, strict=True):  # type: ignore[union-attr]
        data = replace(data, (name,), None if value is None else List([value]))
    return data


@builtin("transform.data.frame(`_data`, ...)")
def transform(context: Context, data: List, dots: LazyDots) -> Value:
    """Every expression sees the columns as they were before any change."""
    scope, old = list_environment(data, context.env), names_of(data) or []
    pairs = [
        (name, evaluate(expr, scope)) for name, expr in zip(dots.names, dots.exprs, strict=True)
    ]
    if changed := {name: value for name, value in pairs if name in old}:
        data = set_block(data, MISSING, character(list(changed)), List(list(changed.values())))
    added = {name: value for name, value in pairs if name and name not in old}
    return (
        invoke("data.frame", data, Dots(list(added.values()), tuple(added)), check_names=False)
        if added
        else data
    )


@builtin("transform.default(`_data`, ...)")
def transform_default(context: Context, data: Value, dots: LazyDots) -> Value:
    """Make a data frame first."""
    frame = assemble(
        [data], [None], exprs=lambda: [Symbol("_data")], check_names=False, factors=wants_factors()
    )
    return transform(context, frame, dots)
