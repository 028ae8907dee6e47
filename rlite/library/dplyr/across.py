"""Applying functions to many columns, and what an expression can learn of its group."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from rlite.engine import Context, LazyDots, Promise, builtin, current, invoke, library_function
from rlite.engine.conditions import condition_message, handling
from rlite.engine.core.matching import match_arguments
from rlite.engine.core.variables import find_function
from rlite.library.dplyr.checks import called_name, checked_condition, deprecated
from rlite.library.dplyr.scope import Scope, Verbs, current_scope
from rlite.library.rlang.capturing import capture, capture_dots
from rlite.library.rlang.conditions import abort, bulleted
from rlite.library.rlang.functions import as_function
from rlite.library.rlang.quosures import Quosure
from rlite.library.tidyselect.selection import eval_select
from rlite.library.vctrs.combining import concatenate
from rlite.library.vctrs.frames import columns_of, frame_of
from rlite.library.vctrs.names import repaired
from rlite.library.vctrs.slices import common_size, recycle, take
from rlite.values import (
    DOTS,
    MISSING,
    Call,
    Environment,
    Function,
    List,
    Symbol,
    Value,
    as_strings,
    character,
    class_of,
    inherits,
    is_character,
    is_data_frame,
    make_call,
    make_list,
    names_of,
    unbox,
)

_FORMALS = (".cols", ".fns", "...", ".names", ".unpack")


class Step(NamedTuple):
    """One column to compute. `column` is the input, if it comes from `across`."""

    name: str | None
    quosure: Quosure
    column: str | None = None


def _selection(scope: Scope, what: Any, **options: Any) -> dict[str, str]:
    """Each output's name, and the column that it is."""
    data = scope.selectable()
    names = names_of(data) or []
    return {name: names[at] for name, at in eval_select(what, data, **options).items()}


def chosen_names(scope: Scope, what: Any) -> list[str]:
    return list(_selection(scope, what, allow_rename=False).values())


def _glued(template: Value, env: Environment, **fields: list[str]) -> list[str]:
    variables = {name.replace("_", "."): character(texts) for name, texts in fields.items()}
    if not all(fields.values()):
        return []
    return as_strings(invoke("glue::glue", template, _envir=Environment(env, variables)))


def _blame_across(condition: Value) -> None:
    abort(condition_message(condition), classes=class_of(condition)[:-3], call=make_call("across"))


def _steps(
    scope: Scope, columns: Quosure, functions: Value, template: Value, more: list[Any], env: Any
) -> list[Step]:
    """`more` holds further arguments for the functions, as (name, quosure)."""
    if columns.is_missing:
        deprecated(
            "Using `across()` without supplying `.cols`", "1.1.0", "Please supply `.cols` instead."
        )
        columns = Quosure(Call(library_function("tidyselect::everything")), env)
    with handling([("error", _blame_across)]):
        chosen = _selection(scope, columns)
    if more:
        advice = "Supply arguments directly to `.fns` through an anonymous function instead."
        deprecated("The `...` argument of `across()`", "1.1.0", advice)
    several = isinstance(functions, List)
    if not (
        several
        or functions is None
        or isinstance(functions, Function)
        or inherits(functions, "formula")
        or is_character(functions)
    ):
        abort("`.fns` must be a function, a formula, or a list of functions/formulas.")
    listed = functions.items() if isinstance(functions, List) else [("1", functions)]
    callees = [
        (label or str(at), None if each is None else as_function(each, env))
        for at, (label, each) in enumerate(listed, 1)
    ]
    pairs = [(name, label) for name in chosen for label, _ in callees]
    if template is None:
        names = [f"{name}_{label}" if several else name for name, label in pairs]
    else:
        inputs, labels = [name for name, _ in pairs], [label for _, label in pairs]
        names = _glued(template, env, _col=inputs, _fn=labels, col=inputs, fn=labels)
        if len(names) != len(pairs):
            names = (
                names * len(pairs)
                if len(names) == 1
                else abort("`.names` must give one name for each result.")
            )
    outputs = iter(repaired(names, "check_unique"))
    tags, extra = [None, *(tag for tag, _ in more)], [quosure.formula for _, quosure in more]
    return [
        Step(
            next(outputs),
            Quosure(
                Symbol(column) if callee is None else Call(callee, [Symbol(column), *extra], tags),
                env,
            ),
            column,
        )
        for column in chosen.values()
        for _, callee in callees
    ]


def expanded(scope: Scope, quosure: Quosure) -> list[Step] | None:
    """The steps that a call of `across` or its kin stands for, if they are the same in all groups."""
    call, env = quosure
    if DOTS in call.args:
        return None
    match = match_arguments(_FORMALS, call.names, call)
    given = {formal: Quosure(call.args[at], env) for formal, at in match.positions.items()}
    if ".unpack" in given:
        return None
    functions, template = (
        scope.mask.evaluate(given[formal]) if formal in given else None
        for formal in (".fns", ".names")
    )
    more = [(call.names[at], Quosure(call.args[at], env)) for at in match.dots]
    return _steps(scope, given.get(".cols", Quosure(MISSING, env)), functions, template, more, env)


def _is_across(quosure: Quosure) -> bool:
    call = quosure.expr
    if not isinstance(call, Call):
        return False
    own = library_function("dplyr::across")
    if called_name(call) != "across":
        return call.fn is own
    return call.head is None or find_function(quosure.env, "across") is own


def batches(scope: Scope, arguments: list[tuple[str | None, Quosure]]) -> Iterator[list[Step]]:
    """The steps of each argument, none of which sees the results of the others."""
    for name, quosure in arguments:
        scope.argument, scope.column = (name, quosure), None
        steps = expanded(scope, quosure) if name is None and _is_across(quosure) else None
        yield [Step(name, quosure)] if steps is None else steps


def _computed(
    context: Context, columns: Promise | None, functions: Value, dots: LazyDots, template: Value
) -> dict[str, Any]:
    scope = current_scope()
    selection = capture(columns) if columns is not None else Quosure(MISSING, context.env)
    results, outer = {}, scope.column
    for name, quosure, column in _steps(
        scope, selection, functions, template, capture_dots(dots), context.env
    ):
        scope.column = column
        is_copy = isinstance(quosure.expr, Symbol)
        results[str(name)] = scope.current(str(column)) if is_copy else scope.mask.evaluate(quosure)
    scope.column = outer
    return results


def _tibble(columns: dict[str, Any], rows: int) -> List:
    columns = {name: value for name, value in columns.items() if value is not None}
    rows = common_size(list(columns.values()), list(columns)) if columns else rows
    return frame_of({name: recycle(value, rows) for name, value in columns.items()}, rows)


@builtin("across(.cols, .fns, ..., .names = NULL, .unpack = FALSE)")
def across(
    context: Context,
    columns: Promise | None = None,
    functions: Value = None,
    dots: LazyDots = LazyDots(),
    template: Value = None,
    unpack: Value = False,
) -> Value:
    """Inside a verb, apply a function (or each of a list) to each of the columns `.cols`.

    `.names` is a template of `{.col}` and `{.fn}`. `.unpack` spreads results that are data frames.
    """
    results = _computed(context, columns, functions, dots, template)
    if unbox(unpack) is not False:
        pattern, packed, results = (
            unpack if is_character(unpack) else "{outer}_{inner}",
            results,
            {},
        )
        for outer, value in packed.items():
            if is_data_frame(value):
                inner = columns_of(value)
                names = _glued(pattern, context.env, outer=[outer], inner=list(inner))
                results.update(zip(names, inner.values(), strict=False))
            else:
                results[outer] = value
    return _tibble(results, 1)


def _folded(results: dict[str, Any], operator: str) -> Value:
    found: Value = recycle(operator == "&", current_scope().current_size)
    for name, flags in results.items():
        found = invoke(operator, found, checked_condition(flags, name))
    return found


@builtin("if_any(.cols, .fns, ..., .names = NULL)")
def if_any(
    context: Context,
    columns: Promise | None = None,
    functions: Value = None,
    dots: LazyDots = LazyDots(),
    template: Value = None,
) -> Value:
    """For each row, whether the test `.fns` holds for any of the columns `.cols`."""
    return _folded(_computed(context, columns, functions, dots, template), "|")


@builtin("if_all(.cols, .fns, ..., .names = NULL)")
def if_all(
    context: Context,
    columns: Promise | None = None,
    functions: Value = None,
    dots: LazyDots = LazyDots(),
    template: Value = None,
) -> Value:
    """For each row, whether the test `.fns` holds for all of the columns `.cols`."""
    return _folded(_computed(context, columns, functions, dots, template), "&")


@builtin("c_across(cols)")
def c_across(columns: Promise | None = None) -> Value:
    """The values of the chosen columns in one vector; for use after `rowwise`."""
    scope = current_scope()
    names = names_of(scope.selectable()) or [] if columns is None else chosen_names(scope, columns)
    return concatenate([scope.current(name) for name in names], names)


@builtin("pick(...)")
def pick(dots: LazyDots) -> Value:
    """Inside a verb, a tibble of the chosen columns, for the current group."""
    scope = current_scope()
    if not len(dots):
        abort("Must supply at least one input to `pick()`.")
    return _tibble({name: scope.current(name) for name in chosen_names(scope, dots)}, 1)


@builtin("n()")
def group_size() -> int:
    """Inside a verb, the number of rows in the current group."""
    return current_scope().current_size


@builtin("cur_column()")
def cur_column() -> str:
    """Inside `across`, the name of the column that it is working on."""
    running = current().state(Verbs).running
    if not running or running[-1].column is None:
        abort("Must only be used inside `across()`.")
    return running[-1].column


@builtin("cur_group()")
def cur_group() -> Value:
    """Inside a verb, the keys of the current group, as a tibble of one row."""
    scope = current_scope()
    return take(scope.groups.keys, np.array([scope.group] if scope.groups.count else [], np.intp))


@builtin("cur_group_id()")
def cur_group_id() -> int:
    """Inside a verb, the number of the current group."""
    return current_scope().group + 1


@builtin("cur_group_rows()")
def cur_group_rows() -> Value:
    """Inside a verb, the numbers of the current group's rows."""
    return current_scope().current_rows + 1


def _current_data(function: str, with_keys: bool) -> Value:
    deprecated(f"`{function}()`", "1.1.0", "Please use `pick()` instead.")
    scope = current_scope()
    names = [name for name in scope.columns if with_keys or name not in scope.keys]
    return _tibble({name: scope.current(name) for name in names}, scope.current_size)


@builtin("cur_data()")
def cur_data() -> Value:
    """Inside a verb, the current group's data without its keys."""
    return _current_data("cur_data", False)


@builtin("cur_data_all()")
def cur_data_all() -> Value:
    """Inside a verb, the current group's data."""
    return _current_data("cur_data_all", True)


@builtin("last_dplyr_warnings(n = 5)")
def last_dplyr_warnings(n: int) -> Value:
    """The first `n` warnings of the last verb that had any, each with its argument and group."""
    conditions = [
        invoke(
            "simpleWarning",
            f"{bulleted(*where)}\n! {as_strings(invoke('conditionMessage', cause))[0]}",
        )
        for where, cause in current().state(Verbs).warnings[: max(n, 0)]
    ]
    return make_list(conditions)
