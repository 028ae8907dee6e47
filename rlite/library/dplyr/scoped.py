"""The superseded `_all`, `_at` and `_if` forms of the verbs."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from typing import Any

from rlite.engine import (
    Context,
    LazyDots,
    Promise,
    Unsupported,
    builtin,
    invoke,
    library_function,
    provides,
)
from rlite.library.dplyr.checks import checked_frame, deprecated
from rlite.library.dplyr.columns import renamed, with_keys
from rlite.library.dplyr.grouping import regrouped
from rlite.library.dplyr.mutating import Arguments, mutated, transmuted
from rlite.library.dplyr.results import with_rows
from rlite.library.dplyr.rows import arranged, distinct_rows, matching_rows
from rlite.library.dplyr.summarising import summarised
from rlite.library.rlang.capturing import capture, capture_dots
from rlite.library.rlang.conditions import abort, described, inform
from rlite.library.rlang.functions import as_function, lambda_body
from rlite.library.rlang.quosures import Quosure, as_label, as_quosure, is_quosure
from rlite.library.tidyselect.selection import eval_select, running_selector
from rlite.library.vctrs.groups import group_vars
from rlite.library.vctrs.names import repaired
from rlite.values import (
    Call,
    Environment,
    List,
    Symbol,
    Value,
    as_logicals,
    as_string,
    as_strings,
    character,
    inherits,
    integer,
    is_character,
    is_logical,
    length,
    make_list,
    names_of,
    old_class,
    unbox,
    with_class,
)

_PLACEHOLDERS = (Symbol("."), Symbol(".x"), Symbol("..1"))
_Maker = Callable[[Any], Quosure]  # the expression that applies a function to one input


@builtin("vars(...)")
def vars_(dots: LazyDots) -> Value:
    """A selection of columns for the `_at` verbs, or for facets."""
    arguments = capture_dots(dots)
    formulas, names = [each.formula for _, each in arguments], [name or "" for name, _ in arguments]
    return make_list(formulas, {"class": character(["quosures", "list"])}, names=names)


@builtin("all_vars(expr)")
@builtin("any_vars(expr)")
def predicate(context: Context, condition: Promise) -> Value:
    """For `filter_all` and its kin: a condition on `.` that all columns must meet, or any."""
    quosure = capture(condition).formula
    return with_class(quosure, context.function.code.name, *old_class(quosure))


@builtin("print.all_vars(x, ...)")
@builtin("print.any_vars(x, ...)")
def print_predicate(context: Context, x: Value, _dots: LazyDots) -> Value:
    """Show the condition."""
    invoke("cat", f"<predicate {'intersection' if inherits(x, 'all_vars') else 'union'}>\n")
    return context.next_method()


@builtin("funs(...)")
def funs(dots: LazyDots) -> Value:
    """Functions, or calls on `.`, for the scoped verbs. A list of functions does the same."""
    deprecated("`funs()`", "0.8.0", "Please use a list of either functions or lambdas.")
    arguments = capture_dots(dots)
    calls = [
        Quosure(
            expr if isinstance(expr, Call) else Call(Symbol(as_string(expr)), [Symbol(".")]), env
        )
        for _, (expr, env) in arguments
    ]
    return make_list([each.formula for each in calls], names=[name or "" for name, _ in arguments])


@builtin("group_cols(vars = NULL, data = NULL)")
def group_cols(_names: Unsupported, data: Value) -> Value:
    """In a selection, the columns that the data are grouped by."""
    frame = running_selector("group_cols").data if data is None else data
    return integer([(names_of(frame) or []).index(key) + 1 for key in group_vars(frame)])


def _substituted(expr: Any, value: Any) -> Any:
    if isinstance(expr, Symbol):
        return value if expr in _PLACEHOLDERS else expr
    if not isinstance(expr, Call):
        return expr
    return Call(expr.fn, [_substituted(arg, value) for arg in expr.args], expr.names, expr.attrs)


def _maker(function: Any, more: Arguments, env: Environment) -> tuple[str, _Maker]:
    """A name for the function, and how to apply it."""
    if is_quosure(function):
        body, home = as_quosure(function, env)
        label = as_label(body.fn if isinstance(body, Call) else body)
        if more and isinstance(body, Call):
            names = [*(body.names or [None] * len(body.args)), *(tag for tag, _ in more)]
            body = Call(body.fn, [*body.args, *(each.formula for _, each in more)], names)
        return label, lambda value: Quosure(_substituted(body, value), home)
    label = as_string(function) if is_character(function) else ""
    callee: Any = as_function(function, env, ".funs")
    if formula := lambda_body(function):
        body, home = formula
        label = as_label(body.fn if isinstance(body, Call) else body)
        # As a function written among the columns, so that it sees them.
        formals = callee.code.source.args[0]
        callee, env = Call(Symbol("function"), (formals, body, None)), home
    tags, extra = [None, *(tag for tag, _ in more)], [quosure.formula for _, quosure in more]
    return label, lambda value: Quosure(Call(callee, [value, *extra], tags), env)


def _makers(functions: Value, dots: LazyDots, env: Environment) -> tuple[dict[str, _Maker], bool]:
    """The functions by name, and whether the user named any."""
    if is_character(functions):
        functions = make_list(as_strings(functions), names=names_of(functions))
    listed = functions.items() if isinstance(functions, List) else [("", functions)]
    more, names, makers, unnamed = capture_dots(dots), [], [], 0
    for name, function in listed:
        label, maker = _maker(function, more, env)
        unnamed += not (name or label)
        names.append(name or label or f"fn{unnamed}")
        makers.append(maker)
    return dict(zip(repaired(names, quiet=True), makers, strict=True)), any(
        name for name, _ in listed
    )


def _applied(
    chosen: dict[str, str], functions: Value, dots: LazyDots, env: Environment
) -> Arguments:
    makers, named = _makers(functions, dots, env)
    if not makers:
        return [(None, Quosure(Symbol(column), env)) for column in chosen.values()]
    lone_column = len(chosen) == 1 and all(name == column for name, column in chosen.items())
    return [
        (
            name if len(makers) == 1 and not named else label if lone_column else f"{name}_{label}",
            maker(Symbol(column)),
        )
        for label, maker in makers.items()
        for name, column in chosen.items()
    ]


def _chosen(frame: List, verb: str, scope: str, which: Value, env: Environment) -> dict[str, str]:
    """Each output's name, and its column. Verbs that compute leave the keys alone."""
    names = names_of(frame) or []
    keys = group_vars(frame) if verb in ("mutate", "transmute", "summarise", "summarize") else []
    if scope == "at":
        items = which.items() if isinstance(which, List) else [("", which)]
        selection = [(name or None, as_quosure(each, env)) for name, each in items]
        by_number = not isinstance(which, List) and not is_character(which)
        offered = [name for name in names if name not in keys] if by_number else names
        table = make_list(
            [frame.get(name) for name in offered],
            {**(frame.attrs or {}), "names": character(offered)},
        )
        found = eval_select(selection, table)
        return {name: offered[at] for name, at in found.items() if offered[at] not in keys}
    if scope == "if" and is_logical(which):
        if length(which) != len(names):
            abort(
                "`.predicate` is invalid.",
                ("x", "It should have the size of the number of columns."),
            )
        names = [name for name, flag in zip(names, as_logicals(which), strict=True) if flag == 1]
    elif scope == "if":
        test = as_function(which, env, ".predicate")
        answers = [unbox(invoke("unname", invoke(test, column))) for column in frame.data]
        for answer in answers:
            if not is_logical(answer) or length(answer) != 1:
                abort(
                    "`.predicate` is invalid.",
                    ("x", f"It should return a single logical, not {described(answer)}."),
                )
        names = [name for name, answer in zip(names, answers, strict=True) if answer is True]
    if keys and verb in ("mutate", "transmute"):
        advice = f"Use `{verb}_at(df, vars(-group_cols()), myoperation)` to silence the message."
        inform(
            f"`{verb}_{scope}()` ignored the following grouping variables:",
            ("*", f"Column{'s' * (len(keys) > 1)} {', '.join(f'`{key}`' for key in keys)}"),
            *[("i", advice)] * (scope == "all"),
        )
    return {name: name for name in names if name not in keys}


def _filtered(
    frame: List, chosen: dict[str, str], condition: Value, preserve: bool, env: Environment
) -> List:
    if not chosen:
        abort("`.predicate` must match at least one column.")
    maker = _maker(condition, [], env)[1]
    operator = library_function("|" if inherits(condition, "any_vars") else "&")
    tests = [maker(Symbol(column)).formula for column in chosen.values()]
    joined = reduce(lambda left, right: Call(operator, [left, right]), tests)
    kept = matching_rows(frame, [(None, as_quosure(joined, env))], "filter")
    return with_rows(frame, kept.nonzero()[0], preserve)


def _new_names(
    chosen: dict[str, str], functions: Value, dots: LazyDots, env: Environment
) -> list[str]:
    from rlite.library.rlang.masks import eval_tidy

    makers = list(_makers(functions, dots, env)[0].values())
    if len(makers) > 1:
        abort(f"`.funs` must contain one renaming function, not {len(makers)}.")
    if not makers:
        return list(chosen)
    names = as_strings(eval_tidy(makers[0](character(chosen))))
    if len(names) != len(chosen):
        abort(f"`.funs` must return a vector of length {len(chosen)}, not {len(names)}.")
    return repaired(names, "check_unique")


# The options that each verb takes after its `...`, with their defaults.
_OPTIONS: dict[str, dict[str, Any]] = {
    "arrange": {".by_group": False, ".locale": None},
    "distinct": {".keep_all": False},
    "group_by": {".add": False, ".drop": None},
    "filter": {".preserve": False},
}


def _scoped(context: Context, data: Value, which: Value, functions: Value, dots: LazyDots) -> Value:
    """The verb, on all columns (`_all`), on those in `vars()` (`_at`), or on those that pass a test
    (`_if`). `.funs` is a function, a formula or a list of them. `across` supersedes these.
    """
    verb, _, scope = context.function.code.name.rpartition("_")
    frame, env, known = checked_frame(data, verb), context.env, _OPTIONS.get(verb, {})
    options = [unbox(dots.get(name, default)) for name, default in known.items()]
    chosen, dots = _chosen(frame, verb, scope, which, env), dots.without(*known)
    if verb == "filter":
        return _filtered(frame, chosen, functions, options[0] is True, env)
    if verb in ("select", "rename"):
        places = [(names_of(frame) or []).index(column) for column in chosen.values()]
        names = _new_names(chosen, functions, dots, env)
        if verb == "rename":
            return renamed(frame, dict(zip(places, names, strict=True)))
        return with_keys(frame, dict(zip(names, places, strict=True)))
    arguments = _applied(chosen, functions, dots, env)
    if verb == "arrange":
        return arranged(frame, arguments, options[0] is True, options[1] and as_string(options[1]))
    if verb == "distinct":
        return distinct_rows(frame, arguments, options[0] is True)
    if verb == "group_by":
        return regrouped(
            frame, arguments, options[0] is True, None if options[1] is None else options[1] is True
        )
    if verb in ("mutate", "transmute"):
        return mutated(frame, arguments)[0] if verb == "mutate" else transmuted(frame, arguments)
    return summarised(frame, arguments, "drop_last")


def _scoped_all(context: Context, data: Value, functions: Value, dots: LazyDots) -> Value:
    return _scoped(context, data, None, functions, dots)


_scoped_all.__doc__ = _scoped.__doc__

provides(
    "mutate_all mutate_at mutate_if transmute_all transmute_at transmute_if summarise_all "
    "summarise_at summarise_if summarize_all summarize_at summarize_if arrange_all arrange_at "
    "arrange_if distinct_all distinct_at distinct_if group_by_all group_by_at group_by_if "
    "select_all select_at select_if rename_all rename_at rename_if filter_all filter_at filter_if"
)
for _verb in ("mutate", "transmute", "summarise", "summarize", "select", "rename", *_OPTIONS):
    _functions = ".vars_predicate" if _verb == "filter" else ".funs = list()"
    builtin(f"{_verb}_all(.tbl, {_functions}, ...)")(_scoped_all)
    builtin(f"{_verb}_at(.tbl, .vars, {_functions}, ...)")(_scoped)
    builtin(f"{_verb}_if(.tbl, .predicate, {_functions}, ...)")(_scoped)
