"""Functions that reach into their callers: escapes, dynamic look-up and unused arguments."""

from __future__ import annotations

from collections.abc import Sequence

from rlite.engine import Context, LazyDots, Promise, builtin, current, invoke, python_function
from rlite.engine.core.signals import call_of
from rlite.engine.jumps import Unwind
from rlite.syntax import deparse
from rlite.values import Call, Function, Symbol, Value, as_strings, warn


@builtin("callCC(fun)")
def call_with_escape(function: Function) -> Value:
    """Call `fun` with a function that ends it at once, with a value.

    > callCC(function(leave) { leave(1); 2 })
    [1] 1
    """
    target = object()

    def leave(value: Value) -> None:
        raise Unwind(target, value)

    try:
        return invoke(function, python_function("k(v)", leave))
    except Unwind as jump:
        if jump.target is not target:
            raise
        return jump.payload


@builtin(
    'dynGet(x, ifnotfound = stop(gettextf("%s not found", sQuote(x)), domain = NA), '
    "minframe = 1L, inherits = FALSE)"
)
def dynamic_get(name: str, otherwise: Promise, lowest: int, inherits: bool) -> Value:
    """Look for a variable in the frames of the functions that are running, latest first."""
    frames = [current().global_env, *(each.frame for each in current().activations()[:-1])][lowest:]
    for frame in reversed(frames):
        if name in frame.vars or (inherits and frame.where(name)):
            return frame.lookup(name)
    return otherwise.force()


@builtin("chkDots(..., which.call = -1, allowed = character(0))", visible=False)
def check_dots(context: Context, dots: LazyDots, which: int, allowed: Value) -> None:
    """Warn that the arguments in `...` are going to be disregarded."""
    extra = [name for name in dots.names if name not in as_strings(allowed)]
    if not extra:
        return
    stack = current().activations()[:-1]
    call = stack[which].call if -len(stack) <= which < 0 else call_of(context.env)
    disregard(extra, deparse(call))


def disregard(names: Sequence[str | None], call: str) -> None:
    """Warn of the arguments with these names, if there are any."""
    if names:
        quoted = ", ".join(f"‘{name or ''}’" for name in names)
        extra = f"extra argument{'s' * (len(names) > 1)} {quoted}"
        warn(f"In {call} :\n {extra} will be disregarded", None)


def disregard_dots(call: Call, method: str, dots: LazyDots | None) -> None:
    """Warn of arguments that the method has no use for, such as a misspelt one."""
    if dots:
        disregard(dots.names, deparse(Call(Symbol(method), call.args, call.names)))
