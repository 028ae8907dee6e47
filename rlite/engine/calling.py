"""Calling R functions from Python."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

from rlite.engine.core.callers import Caller
from rlite.engine.core.closures import ClosureCode
from rlite.engine.core.dots import Dots, LazyDots
from rlite.engine.core.invoking import apply_function as apply_function
from rlite.engine.core.invoking import invoke as invoke
from rlite.engine.core.invoking import library_function as library_function
from rlite.engine.core.promises import Promise
from rlite.engine.running import current
from rlite.syntax import parse_one
from rlite.values import (
    Call,
    Closure,
    Environment,
    Function,
    Symbol,
    Value,
    to_value,
)

parse_cached = functools.cache(parse_one)  # for code that is shown or copied, not evaluated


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
