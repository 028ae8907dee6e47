"""What a running function can find out about its own call and those around it."""

from __future__ import annotations

from typing import Any

from rlite.engine import (
    Context,
    Dots,
    Invisible,
    Promise,
    apply_function,
    builtin,
    current,
    evaluate,
)
from rlite.engine.core.calls import expand_arguments
from rlite.engine.core.context import matched_call
from rlite.engine.core.matching import match_arguments
from rlite.engine.core.promises import (
    dots_element,
    find_dots,
    force,
)
from rlite.engine.core.signals import calling_env
from rlite.engine.core.state import Activation
from rlite.values import (
    MISSING,
    Call,
    Character,
    Environment,
    Function,
    Pairlist,
    RError,
    Symbol,
    Value,
    as_strings,
    character,
    integer,
    is_character,
    match_choice,
    partial_match,
)


def own_call(env: Environment) -> Activation | None:
    """The running function that code in `env` belongs to, also from inside `local` or `with`."""
    found = (current().activation_of(scope, False) for scope in env.chain())
    return next((running for running in found if running is not None), None)


def _stack(ctx: Context) -> list[Activation]:
    """Up to the call that the code belongs to; a promise may be forced further down."""
    own, stack = ctx.session.activation_of(ctx.env), ctx.session.activations()
    return stack[: stack.index(own) + 1] if own in stack else []


def _number_of(env: Environment, stack: list[Activation]) -> int:
    if env is current().global_env:
        return 0
    return next((at for at, running in enumerate(stack, 1) if running.own_frame is env), 0)


def _selected(which: int, env: Environment) -> Activation | None:
    own = current().activation_of(env)
    if which == 0:
        return own
    stack = current().activations()
    number = which if which > 0 else (stack.index(own) + 1 if own in stack else 0) + which
    if not 0 <= number <= len(stack):
        raise RError("not that many frames on the stack")
    return stack[number - 1] if number else None


def frame_at(which: int, env: Environment) -> Environment:
    running = _selected(which, env) if which else None
    return current().global_env if running is None else running.frame


def _plain(call: Call) -> Call:
    return call if type(call) is Call else Call(call.fn, call.args, call.names)


@builtin("sys.call(which = 0L)")
def sys_call(ctx: Context, which: int) -> Value:
    """The call of the running function, or of one further out."""
    running = _selected(which, ctx.env)
    return None if running is None else _plain(running.call)


@builtin("sys.function(which = 0L)")
def sys_function(ctx: Context, which: int) -> Value:
    """The running function, or one further out."""
    running = _selected(which, ctx.env)
    return None if running is None else running.function


@builtin("sys.frame(which = 0L)")
def sys_frame(ctx: Context, which: int) -> Value:
    """The environment of the call with this number; 0 is the global one."""
    return frame_at(which, ctx.env)


@builtin("sys.nframe()")
def sys_nframe(ctx: Context) -> Value:
    """How many function calls are active."""
    return len(_stack(ctx))


@builtin("sys.calls()")
def sys_calls(ctx: Context) -> Value:
    """The active calls, outermost first."""
    calls = [_plain(running.call) for running in _stack(ctx)]
    return Pairlist(calls) if calls else None


@builtin("sys.frames()")
def sys_frames(ctx: Context) -> Value:
    """The environments of the active calls, outermost first."""
    frames = [running.frame for running in _stack(ctx)]
    return Pairlist(frames) if frames else None


@builtin("parent.frame(n = 1)")
def parent_frame(ctx: Context, n: int) -> Environment:
    """The environment from which the running function was called."""
    if n < 1:
        raise RError("invalid 'n' value")
    return calling_env(ctx.env, n)


@builtin("sys.parent(n = 1L)")
def sys_parent(ctx: Context, n: int) -> Value:
    """The number of the call from which the running function was called."""
    stack = _stack(ctx)
    number = len(stack)
    for _ in range(n):
        number = number and _number_of(stack[number - 1].env, stack)
    return number


@builtin("sys.parents()")
def sys_parents(ctx: Context) -> Value:
    """For each active call, the number of the one that made it."""
    stack = _stack(ctx)
    return integer([_number_of(running.env, stack) for running in stack])


@builtin("nargs()", primitive=True)
def nargs(ctx: Context) -> Value:
    """How many arguments the running function was given, empty ones included."""
    running = own_call(ctx.env)
    return len(running.args) if running else 0


@builtin("on.exit(expr = NULL, add = FALSE, after = TRUE)", primitive=True)
def on_exit(ctx: Context, expr: Promise, add: bool, after: bool) -> Invisible:
    """Record code to run when the function ends, also if it fails."""
    running = ctx.session.activation_of(ctx.env)
    if running is not None:
        earlier = running.on_exit if add and running.on_exit else []
        running.on_exit = [*earlier, expr.expr] if after else [expr.expr, *earlier]
    return Invisible()


@builtin("sys.on.exit()")
def sys_on_exit(ctx: Context) -> Value:
    """The code that `on.exit` has recorded for the running function."""
    running = ctx.session.activation_of(ctx.env)
    pending = (running and running.on_exit) or [None]
    return pending[0] if len(pending) == 1 else Call(Symbol("{"), pending)


@builtin("returnValue(default = NULL)")
def return_value(default: Value) -> Value:
    """In exit code, what the function is about to return; `default` if it failed."""
    return (current().exit_value or [default])[0]


@builtin("...length()", primitive=True)
def dots_length(ctx: Context) -> Value:
    """How many arguments `...` holds."""
    return len(find_dots(ctx.env).args)


@builtin("...names()", primitive=True)
def dots_names(ctx: Context) -> Value:
    """The names of the arguments in `...`."""
    names = find_dots(ctx.env).names
    return character([name or "" for name in names]) if any(names) else None


@builtin("...elt(n)", primitive=True)
def dots_elt(ctx: Context, n: int) -> Value:
    """The nth argument in `...`."""
    return force(dots_element(ctx.env, n))


@builtin("Recall(...)", visible=None)
def recall(ctx: Context, dots: Dots) -> Value:
    """Call the running function again, whatever its name."""
    running = own_call(ctx.env)
    if running is None:
        raise RError("Recall called from outside a closure")
    return apply_function(running.function, dots.args, dots.names, env=ctx.env, call=ctx.call)


@builtin(
    "match.call(definition = sys.function(sys.parent()), call = sys.call(sys.parent()), "
    "expand.dots = TRUE, envir = parent.frame(2L))"
)
def match_call(
    ctx: Context,
    definition: Any = None,
    call: Any = None,
    expand_dots: bool = True,
    envir: Environment | None = None,
) -> Value:
    """A call with its arguments under their full names; by default, the running function's.

    > f <- function(x, size) match.call()
    > f(si = 2, 1)
    f(x = 1, size = 2)
    """
    frame = own_call(ctx.env)
    if definition is None or call is None:
        if frame is None:
            raise RError("match.call() was called from outside a function")
        definition = definition or frame.function
    if not isinstance(definition, Function):
        raise RError("invalid 'definition' argument")
    caller = envir or (frame.env if frame else ctx.env)
    if call is None and frame is not None:
        call, names, args = frame.call, frame.match.names, list(frame.args)
    else:
        call = call.data[0] if hasattr(call, "data") and len(call) else call
        if not isinstance(call, Call):
            raise RError("invalid 'call' argument")
        args, names = expand_arguments(call, caller)
    formals = definition.code.parameters
    return matched_call(
        formals,
        match_arguments(formals, names, call, args),
        call,
        args,
        caller,
        expand_dots=expand_dots,
    )


@builtin("match.arg(arg, choices, several.ok = FALSE)", needs="length(choices) > 0")
def match_arg(
    ctx: Context, arg: Value, choices: Value = MISSING, several_ok: bool = False
) -> Value:
    """Complete an argument against its choices, which are by default those in the signature.

    > f <- function(type = c("linear", "quadratic")) match.arg(type)
    > f("quad")
    [1] "quadratic"
    """
    if choices is MISSING:
        frame, name = own_call(ctx.env), ctx.label("arg")
        if frame is None or name not in frame.function.code.defaults:
            raise RError("'arg' must be an argument of the calling function")
        choices = evaluate(frame.function.code.defaults[name], frame.frame)
    listed = as_strings(choices)
    if not several_ok or arg is None or not is_character(arg):
        return character([match_choice(arg, listed)])
    if isinstance(arg, Character) and not len(arg):
        raise RError("'arg' must be of length >= 1")
    found = [
        listed[at]
        for text in as_strings(arg)
        if text and (at := partial_match(text, listed)) is not None
    ]
    return character(found) if found else match_choice(as_strings(arg)[0], listed)
