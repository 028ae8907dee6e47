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
    special,
)
from rlite.engine.evaluator import (
    DefaultPromise,
    DotsBinding,
    dots_element,
    expand_arguments,
    find_dots,
    force,
    is_missing_argument,
)
from rlite.engine.frames import Frame
from rlite.engine.matching import match_arguments, matched_call
from rlite.values import (
    MISSING,
    Call,
    Character,
    Environment,
    Function,
    RError,
    Symbol,
    Value,
    as_strings,
    character,
    integer,
    is_character,
    make_list,
    match_choice,
    partial_match,
)


def own_frame(env: Environment) -> Frame | None:
    """The running function that code in `env` belongs to, also from inside `local` or `with`."""
    if isinstance(env, Frame):
        return env
    frames = current().frames
    return next(
        (scope for scope in env.chain() if isinstance(scope, Frame) and scope in frames), None
    )


def _frame_number(env: Environment) -> int:
    frames, frame = current().frames, own_frame(env)
    return frames.index(frame) + 1 if frame is not None and frame in frames else 0


def _selected_frame(which: int, env: Environment) -> Frame | None:
    if which == 0:
        return own_frame(env)
    frames = current().frames
    number = which if which > 0 else _frame_number(env) + which
    if not 0 <= number <= len(frames):
        raise RError("not that many frames on the stack")
    return frames[number - 1] if number else None


def frame_at(which: int, env: Environment) -> Environment:
    return (_selected_frame(which, env) if which else None) or current().global_env


@builtin("sys.call(which = 0L)")
def sys_call(ctx: Context, which: int) -> Value:
    """The call of the running function, or of one further out."""
    frame = _selected_frame(which, ctx.env)
    return frame and Call(frame.call.fn, frame.call.args, frame.call.names)


@builtin("sys.function(which = 0L)")
def sys_function(ctx: Context, which: int) -> Value:
    """The running function, or one further out."""
    frame = _selected_frame(which, ctx.env)
    return frame and frame.function


@builtin("sys.frame(which = 0L)")
def sys_frame(ctx: Context, which: int) -> Value:
    """The environment of the call with this number; 0 is the global one."""
    return frame_at(which, ctx.env)


@builtin("sys.nframe()")
def sys_nframe(ctx: Context) -> Value:
    """How many function calls are active."""
    return _frame_number(ctx.env)


@builtin("sys.calls()")
def sys_calls(ctx: Context) -> Value:
    """The active calls, outermost first."""
    frames = ctx.session.frames[: _frame_number(ctx.env)]
    return make_list(frame.call for frame in frames) if frames else None


@builtin("sys.frames()")
def sys_frames(ctx: Context) -> Value:
    """The environments of the active calls, outermost first."""
    frames = ctx.session.frames[: _frame_number(ctx.env)]
    return make_list(frames) if frames else None


@builtin("parent.frame(n = 1)")
def parent_frame(ctx: Context, n: int) -> Environment:
    """The environment from which the running function was called."""
    if n < 1:
        raise RError("invalid 'n' value")
    env = ctx.env
    for _ in range(n):
        frame = own_frame(env)
        env = ctx.session.global_env if frame is None else frame.caller
    return env


@builtin("sys.parent(n = 1L)")
def sys_parent(ctx: Context, n: int) -> Value:
    """The number of the call from which the running function was called."""
    return _frame_number(parent_frame(ctx, n) if n else ctx.env)


@builtin("sys.parents()")
def sys_parents(ctx: Context) -> Value:
    """For each active call, the number of the one that made it."""
    return integer([_frame_number(frame.caller) for frame in ctx.session.frames])


@builtin("nargs()", primitive=True)
def nargs(ctx: Context) -> Value:
    """How many arguments the running function was given, empty ones included."""
    frame = own_frame(ctx.env)
    return len(frame.args) if frame else 0


def is_missing(name: str, frame: Frame) -> bool:
    binding = frame.vars.get(name)
    if isinstance(binding, DotsBinding):
        return not binding.args
    if type(binding) is DefaultPromise or is_missing_argument(binding):
        return True
    return name not in frame.match.positions and binding is frame.function.code.defaults[name]


@special("missing(x)")
def missing(call: Call, env: Environment) -> Value:
    """Whether the running function was called without this argument."""
    if len(call.args) != 1 or not isinstance(call.args[0], Symbol | str):
        raise RError("invalid use of 'missing'", call)
    name = call.args[0] if isinstance(call.args[0], str) else call.args[0].name
    frame = own_frame(env)
    current().visible = True
    if frame is not None and name.startswith("..") and name[2:].isdigit():
        args = find_dots(frame).args
        return int(name[2:]) > len(args) or is_missing_argument(args[int(name[2:]) - 1])
    if frame is None or name not in frame.function.code.parameters:
        raise RError(f"'missing({name})' did not find an argument", call)
    return is_missing(name, frame)


@builtin("on.exit(expr = NULL, add = FALSE, after = TRUE)", primitive=True)
def on_exit(ctx: Context, expr: Promise, add: bool, after: bool) -> Invisible:
    """Record code to run when the function ends, also if it fails."""
    if isinstance(ctx.env, Frame):
        pending = ctx.env.on_exit = ctx.env.on_exit or []
    else:
        pending = ctx.session.exit_code.get(ctx.env, [])
    earlier = pending if add else []
    pending[:] = [*earlier, expr.expr] if after else [expr.expr, *earlier]
    return Invisible()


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
    frame = own_frame(ctx.env)
    if frame is None:
        raise RError("Recall called from outside a closure")
    return apply_function(frame.function, dots.args, dots.names, env=frame, call=ctx.call)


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
    frame = own_frame(ctx.env)
    if definition is None or call is None:
        if frame is None:
            raise RError("match.call() was called from outside a function")
        definition = definition or frame.function
    if not isinstance(definition, Function):
        raise RError("invalid 'definition' argument")
    caller = envir or (frame.caller if frame else ctx.env)
    if call is None and frame is not None:
        call, names, args = frame.call, frame.match.names, list(frame.args)
    else:
        call = call.data[0] if hasattr(call, "data") and len(call) else call
        if not isinstance(call, Call):
            raise RError("invalid 'call' argument")
        args, names = expand_arguments(call.args, call.names, caller)
    formals = definition.code.parameters
    return matched_call(
        formals, match_arguments(formals, names, call), call, args, caller, expand_dots=expand_dots
    )


@builtin("match.arg(arg, choices, several.ok = FALSE)")
def match_arg(
    ctx: Context, arg: Value, choices: Value = MISSING, several_ok: bool = False
) -> Value:
    """Complete an argument against its choices, which are by default those in the signature.

    > f <- function(type = c("linear", "quadratic")) match.arg(type)
    > f("quad")
    [1] "quadratic"
    """
    if choices is MISSING:
        frame, name = own_frame(ctx.env), ctx.label("arg")
        if frame is None or name not in frame.function.code.defaults:
            raise RError("'arg' must be an argument of the calling function")
        choices = evaluate(frame.function.code.defaults[name], frame)
    listed = as_strings(choices)
    if not several_ok or arg is None or not is_character(arg):
        return match_choice(arg, listed)
    if isinstance(arg, Character) and not len(arg):
        raise RError("'arg' must be of length >= 1")
    found = [
        listed[at]
        for text in as_strings(arg)
        if text and (at := partial_match(text, listed)) is not None
    ]
    return character(found) if found else match_choice(as_strings(arg)[0], listed)
