"""Calling R functions from Python."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any

from rlite.engine.arguments import Dots, LazyDots
from rlite.engine.closures import code_of
from rlite.engine.evaluator import DotsBinding, Promise, expression_of, is_constant
from rlite.engine.frames import InternalCall, current
from rlite.syntax import parse_one
from rlite.values import (
    DOTS,
    MISSING,
    Call,
    Closure,
    Environment,
    Function,
    RError,
    Symbol,
    Value,
    to_value,
)

parse_cached = functools.cache(parse_one)


def library_function(name: str) -> Function:
    """A function of the default packages, or `package::name`, whatever the user has masked."""
    function = current().library_function(name)
    if function is None:
        raise RError(f'could not find function "{name}"')
    return function


def apply_function(
    function: Function | str,
    args: Sequence[Any],
    names: Sequence[str | None] | None = None,
    *,
    env: Environment | None = None,
    call: Call | None = None,
) -> Any:
    """Call a function on values (or promises). `call` is what it sees as `sys.call()`."""
    tags = (None,) * len(args) if names is None else tuple(names)
    if call is None:
        head = Symbol(function.rpartition("::")[2] if isinstance(function, str) else "FUN")
        call = InternalCall(head, [expression_of(arg) for arg in args], tags)
    if isinstance(function, str):
        function = library_function(function)
    return function.code.entry(tags, call)(
        function, call, env or current().innermost_env, None, *args
    )


def invoke(function: Function | str, /, *args: Any, **named: Any) -> Any:
    """Call a function, with S3 dispatch: `invoke("mean", x, na_rm=True)`.

    An underscore in a keyword stands for a dot. `Dots` or `LazyDots` among the positional arguments
    are passed on in their place, and numpy arrays become vectors. The result may be unboxed.
    """
    values: list[Any] = []
    names: list[str | None] = []
    for name, arg in (*((None, arg) for arg in args), *named.items()):
        if isinstance(arg, Dots | LazyDots):
            values += arg.args
            names += arg.names
        else:
            values.append(arg if isinstance(arg, Promise) else to_value(arg))
            names.append(name and name.replace("_", "."))
    return apply_function(function, values, names)


def caller(
    function: Function,
    shown: str,
    env: Environment,
    dots: Dots | LazyDots | None = None,
    names: Sequence[str | None] | None = None,
) -> Callable[..., Any]:
    """A fast way to call one function many times, as `lapply` and `optim` do.

    `shown` is the call that it sees, such as "FUN(X[[i]], ...)". The result takes one R value for
    each argument before the `...` (or for each of `names`), and passes `dots` after them.
    """
    call = parse_cached(shown)
    if names is None:
        names = call.names[: call.args.index(DOTS)] if DOTS in call.args else call.names
    enter = function.code.entry((*names, *(dots.names if dots else ())), call)
    if not dots:
        return functools.partial(enter, function, call, env, None)
    rest = dots.args
    if DOTS in call.args:  # so that `match.call` can refer to them as ..1 and so on
        env = Environment(env, {"...": DotsBinding(rest, dots.names)})
    rest = [
        arg.value
        if type(arg) is Promise and arg.value is arg.expr is not MISSING and is_constant(arg.expr)
        else arg
        for arg in rest
    ]
    return lambda *args: enter(function, call, env, None, *args, *rest)


def labelled(value: Value, expr: Value | str) -> Promise:
    """An argument for `invoke` whose `substitute` is `expr` (a str gives a name)."""
    return Promise(Symbol(expr) if isinstance(expr, str) else expr, None, value)


def closure(source: str, /, **captured: Any) -> Closure:
    """An R function from fixed source text, enclosing these variables. It can be saved to a file."""
    variables = {name.replace("_", "."): to_value(value) for name, value in captured.items()}
    return Closure(code_of(parse_cached(source)), Environment(current().library_env, variables))
