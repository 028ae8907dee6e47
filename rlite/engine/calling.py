"""Calling R functions from Python."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

from rlite.engine.core.callers import Caller
from rlite.engine.core.calls import call_function
from rlite.engine.core.closures import ClosureCode
from rlite.engine.core.dots import Dots, LazyDots
from rlite.engine.core.promises import Promise, expression_of
from rlite.engine.core.state import InternalCall
from rlite.engine.running import current
from rlite.syntax import parse_one
from rlite.values import (
    Call,
    Closure,
    Environment,
    Function,
    RError,
    Symbol,
    Value,
    to_value,
)

parse_cached = functools.cache(parse_one)  # for code that is shown or copied, not evaluated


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
    return call_function(function, args, tags, call, env or current().innermost_env)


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
    shown: str | Call,
    env: Environment,
    dots: Dots | LazyDots | None = None,
    names: Sequence[str | None] | None = None,
) -> Caller:
    """A fast way to call one function many times, as `lapply` and `optim` do.

    `shown` is the call that it sees, such as "FUN(X[[i]], ...)". The result takes one R value for
    each argument before the `...` (or for each of `names`), and passes `dots` after them. As in R,
    the function's parent frame is that of the running built-in, if that was called from `env`.
    """
    return Caller(
        function, parse_cached(shown) if isinstance(shown, str) else shown, env, dots, names
    )


def labelled(value: Value, expr: Value | str) -> Promise:
    """An argument for `invoke` whose `substitute` is `expr` (a str gives a name)."""
    return Promise(Symbol(expr) if isinstance(expr, str) else expr, None, value)


def closure(source: str, /, **captured: Any) -> Closure:
    """An R function from fixed source text, enclosing these variables. It can be saved to a file."""
    variables = {name.replace("_", "."): to_value(value) for name, value in captured.items()}
    session = current()
    if source not in session.library_codes:
        session.library_codes[source] = ClosureCode(parse_cached(source))
    return Closure(session.library_codes[source], Environment(session.library_env, variables))
