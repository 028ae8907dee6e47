"""Errors, warnings and messages: raising them and handling them."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from rlite.engine import (
    Context,
    Dots,
    Ignored,
    Invisible,
    LazyDots,
    Promise,
    apply_function,
    builtin,
    caller,
    catching,
    current,
    invoke,
)
from rlite.engine import conditions as signals
from rlite.engine.calling import parse_cached
from rlite.engine.core.signals import Handler, call_of, enclosing_call, make_condition, signal
from rlite.engine.core.state import StandIns
from rlite.engine.jumps import Unwind
from rlite.library.base.language.debugger import places_in
from rlite.syntax import deparse_lines
from rlite.values import (
    MISSING,
    Call,
    Closure,
    Environment,
    Expression,
    Foreign,
    Function,
    List,
    Logical,
    RError,
    Value,
    as_flag,
    as_int,
    as_strings,
    box,
    character,
    inherits,
    is_call_to,
    is_character,
    is_numeric,
    is_object,
    length,
    make_call,
    make_list,
    record,
    with_attrs,
)

_NOTHING = Dots([], ())


def _text(dots: Dots) -> str:
    parts = [invoke("as.character", value) if is_object(value) else value for value in dots.values]
    return "".join("NA" if text is None else text for part in parts for text in as_strings(part))


def _given_condition(dots: Dots) -> Value:
    return dots.values[0] if len(dots) == 1 and inherits(dots.values[0], "condition") else None


@builtin("stop(..., call. = TRUE, domain = NULL)")
def stop(dots: Dots, with_call: bool, _domain: Ignored) -> Value:
    """Signal an error with this message, or signal this condition."""
    condition = _given_condition(dots)
    if condition is None:
        raise RError(_text(dots), enclosing_call(1) if with_call else None)
    signals.raise_condition(condition)


@builtin("warning(..., call. = TRUE, immediate. = FALSE, noBreaks. = FALSE, domain = NULL)")
def warning(
    dots: Dots, with_call: bool, immediate: bool, _no_breaks: Ignored, _domain: Ignored
) -> Invisible:
    """Signal a warning, which is shown after the top-level expression unless it is handled."""
    condition = _given_condition(dots)
    if condition is None:
        call = enclosing_call(1) if with_call else None
        condition = make_condition(_text(dots), call, "simpleWarning", "warning")
    current().raise_warning(condition, immediate=immediate)
    return Invisible(signals.condition_message(condition))


def _emit(dots: Dots, newline: bool, call: Call, *classes: str) -> Invisible:
    condition = _given_condition(dots) or make_condition(
        _text(dots) + "\n" * newline, call, *classes, "simpleMessage", "message"
    )
    if signals.signal_unless_muffled(condition, "muffleMessage"):
        current().write_message(signals.condition_message(condition))
    return Invisible()


@builtin("message(..., domain = NULL, appendLF = TRUE)")
def message(ctx: Context, dots: Dots, _domain: Ignored, newline: bool) -> Invisible:
    """Write a note to the message stream."""
    return _emit(dots, newline, ctx.call)


@builtin("packageStartupMessage(..., domain = NULL, appendLF = TRUE)")
def startup_message(ctx: Context, dots: Dots, _domain: Ignored, newline: bool) -> Invisible:
    """A message that `suppressPackageStartupMessages` silences."""
    return _emit(dots, newline, ctx.call, "packageStartupMessage")


@builtin("signalCondition(cond, call)")
def signal_condition(condition: Value, _call: Ignored) -> Value:
    """Show a condition to the handlers, and carry on if none of them takes over."""
    signal(condition)
    return None


def _handlers(dots: Dots) -> list[tuple[str, Function]]:
    named = [(name, value) for name, value in zip(dots.names, dots.values, strict=True) if name]
    if len(named) < len(dots):
        raise RError("condition handlers must be specified with a condition class")
    return named


def _respond(ctx: Context, handler: Value, shown: str, condition: Value) -> Value:
    if not isinstance(handler, Function):
        raise RError("attempt to apply non-function")
    return caller(handler, shown, ctx.env)(condition)


def _forced_visibly(expr: Promise | None) -> Value:
    current().visible = True
    return None if expr is None else expr.force()


@functools.cache
def _catching_frames(count: int) -> tuple[Call, ...]:
    """The calls that `sys.calls` shows in GNU R between `tryCatch` with so many handlers and its code."""
    rest = "tryCatchList(expr, names[-nh], parentenv, handlers[-nh])"
    inside = "doTryCatch(return(expr), name, parentenv, handler)"
    outer = [f"tryCatchOne({rest}, names[nh], parentenv, handlers[[nh]])", inside, rest]
    innermost = ["tryCatchOne(expr, names, parentenv, handlers[[1L]])", inside]
    calls = [
        "tryCatchList(expr, classes, parentenv, handlers)",
        *outer * (count - 1),
        *innermost * bool(count),
    ]
    return tuple(map(parse_cached, calls))


@builtin("tryCatch(expr, ..., finally)", visible=None)
def try_catch(
    ctx: Context, expr: Promise | None = None, dots: Dots = _NOTHING, final: Promise | None = None
) -> Value:
    """Evaluate `expr`. If it signals a condition of a class named here, that handler gives the value.

    > tryCatch(stop("no data"), error = function(e) conditionMessage(e))
    [1] "no data"
    """
    classes = [name for name in dots.names if name]
    try:
        try:
            with StandIns(_catching_frames(len(classes))):
                at, value = catching(functools.partial(_forced_visibly, expr), *classes)
        except KeyboardInterrupt:
            if "interrupt" not in classes:
                raise
            at, value = classes.index("interrupt"), record({}, ("interrupt", "condition"))
        if at is None:
            return value
        with StandIns(_catching_frames(len(classes))[: 3 * (len(classes) - at) - 1]):
            return _respond(ctx, dots.get(classes[at]), "value[[3L]](cond)", value)
    finally:
        if final is not None:
            visible = ctx.session.visible
            final.force()
            ctx.session.visible = visible


@builtin("withCallingHandlers(expr, ...)", visible=None)
def with_calling_handlers(ctx: Context, expr: Promise, dots: Dots) -> Value:
    """Evaluate `expr`, calling these handlers where a condition is signalled, without leaving it."""

    def response(handler: Any) -> Callable[[Value], Value]:
        def respond(condition: Value) -> Value:
            return apply_function(
                handler, [condition], env=ctx.session.global_env, call=Call(handler, (condition,))
            )

        return respond

    with signals.handling([(name, response(handler)) for name, handler in _handlers(dots)]):
        return _forced_visibly(expr)


class _GlobalHandlers(list[tuple[str, Value]]):
    was_set = False


@builtin("globalCallingHandlers(...)")
def global_handlers(dots: Dots) -> Value | Invisible:
    """Add calling handlers that stay for the whole session. NULL removes them, and nothing lists them."""
    session, given = current(), list(zip(dots.names, dots.values, strict=True))
    kept = session.state(_GlobalHandlers)
    before = (
        make_list([each for _, each in kept], names=[name for name, _ in kept] or None)
        if kept.was_set
        else None
    )
    if not given:
        return before
    if len(session.handlers) > len(kept):
        raise RError("should not be called with handlers on the stack")
    if len(given) == 1 and not given[0][0] and isinstance(given[0][1], List | None):
        given = list(given[0][1].items()) if given[0][1] else []
    if not all(name and isinstance(each, Function) for name, each in given):
        raise RError("condition handlers must be specified with a condition class")
    kept.was_set = True
    kept[:] = [*given, *(pair for pair in kept if pair not in given)] if given else []
    session.handlers = tuple(
        Handler(name, functools.partial(invoke, each), at)
        for at, (name, each) in enumerate(kept[::-1])
    )
    return Invisible() if given else before


@builtin(
    'try(expr, silent = FALSE, outFile = getOption("try.outFile", default = stderr()))',
    visible=None,
)
def try_(ctx: Context, expr: Promise, silent: bool, file: Value = None) -> Value | Invisible:
    """Evaluate `expr`; after an error, show its message and go on with a "try-error" value."""
    with StandIns([parse_cached("tryCatch(expr, error = function(e) NULL)"), *_catching_frames(1)]):
        caught, value = catching(lambda: _forced_visibly(expr), "error")
    if caught is not None and is_call_to(value.get("call"), "doTryCatch"):
        shown = make_condition(signals.condition_message(value), ctx.call)
    else:
        shown = value
    if caught is None:
        return value
    text = (
        signals.describe(shown, "Error").replace("Error: ", "Error : ", value.get("call") is None)
        + "\n"
    )
    current().last_error_message = text
    if not silent and current().options.get("show.error.messages", True):
        file = file or current().options.get("try.outFile")
        current().write_message(text) if file is None else invoke("cat", text, file=file)
    return Invisible(with_attrs(text, {"class": box("try-error"), "condition": value}))


@builtin("geterrmessage()")
def last_message() -> Value:
    """The text of the last error."""
    return current().last_error_message


def _muffled(expr: Promise, kind: str, restart: str, classes: Value) -> Value:
    wanted = as_strings(classes)

    def muffle(condition: Value) -> None:
        if inherits(condition, *wanted):
            try_invoke_restart(restart, _NOTHING)

    shown = parse_cached(f"withCallingHandlers(expr, {kind} = function(c) NULL)")
    with StandIns([shown]), signals.handling([(kind, muffle)]):
        return _forced_visibly(expr)


@builtin('suppressWarnings(expr, classes = "warning")', visible=None)
def suppress_warnings(expr: Promise, classes: Value) -> Value:
    """Evaluate `expr` without showing its warnings."""
    return _muffled(expr, "warning", "muffleWarning", classes)


@builtin('suppressMessages(expr, classes = "message")', visible=None)
def suppress_messages(expr: Promise, classes: Value) -> Value:
    """Evaluate `expr` without showing its messages."""
    return _muffled(expr, "message", "muffleMessage", classes)


@builtin("suppressPackageStartupMessages(expr)", visible=None)
def suppress_startup_messages(expr: Promise) -> Value:
    """Evaluate `expr` without showing what packages say as they are attached."""
    return _muffled(expr, "message", "muffleMessage", "packageStartupMessage")


@builtin("withRestarts(expr, ...)", visible=None)
def with_restarts(expr: Promise, dots: Dots) -> Value:
    """Evaluate `expr`, offering these named ways to abandon it."""
    restarts = [signals.Restart(name, handler) for name, handler in _handlers(dots)]
    try:
        with signals.offering(*restarts):
            return _forced_visibly(expr)
    except Unwind as jump:
        if not any(jump.target is restart for restart in restarts):
            raise
        taken, arguments = jump.target, jump.payload
    return apply_function(taken.handler, arguments.values, arguments.names)  # type: ignore[attr-defined]


def _restart(wanted: Value) -> signals.Restart | None:
    if isinstance(wanted, List):
        return wanted.get("exit").target
    return next((each for each in current().restarts if each.name == as_strings(wanted)[0]), None)


def _restart_object(restart: signals.Restart) -> Value:
    return record({"name": restart.name, "exit": Foreign(restart)}, "restart")


@builtin("tryInvokeRestart(r, ...)", needs="is.character(r) || inherits(r, 'restart')")
def try_invoke_restart(wanted: Value, dots: Dots) -> Invisible:
    """Take a restart if it is on offer."""
    restart = _restart(wanted)
    if restart is not None:
        raise Unwind(restart, dots)
    return Invisible()


@builtin("invokeRestart(r, ...)", needs="is.character(r) || inherits(r, 'restart')")
def invoke_restart(wanted: Value, dots: Dots) -> Value:
    """Take a restart, such as "muffleWarning"."""
    try_invoke_restart(wanted, dots)
    raise RError(f"no 'restart' '{as_strings(wanted)[0]}' found")


@builtin("findRestart(name, cond = NULL)")
def find_restart(name: str, _condition: Ignored) -> Value:
    """The innermost restart of this name, or NULL."""
    restart = _restart(name)
    return restart and _restart_object(restart)


@builtin("computeRestarts(cond = NULL)")
def compute_restarts(_condition: Ignored) -> Value:
    """The restarts on offer, innermost first."""
    return make_list(map(_restart_object, current().restarts))


@builtin("print.restart(x, ...)")
def print_restart(x: List, _dots: Ignored) -> Invisible:
    """Print a restart's name."""
    current().write(f"<restart: {as_strings(x.data[0])[0]} >\n")
    return Invisible(x)


def _stack(calls: Value) -> list[Any]:
    if isinstance(calls, List):
        return list(calls.data)
    if calls is not None:
        return [running.call for running in current().activations()][::-1][as_int(calls) :]
    error = current().last_error
    return [] if error is None else error.stack[::-1]


def _stack_lines(calls: Value, max_lines: int) -> list[list[str]]:
    return [
        (as_strings(call) if is_character(call) else deparse_lines(call))[
            : max_lines if max_lines > 0 else None
        ]
        for call in _stack(calls)
    ]


@builtin(".traceback(x = NULL, max.lines = -1L)")
def traceback_lines(calls: Value, max_lines: int) -> Value:
    """What `traceback` shows, as a list of the lines of each call."""
    shown = _stack_lines(calls, max_lines)
    return make_list(map(character, shown)) if shown else None


@builtin("traceback(x = NULL, max.lines = -1L)")
def traceback(calls: Value, max_lines: int) -> Invisible:
    """Show the calls that were active at the last error that nothing handled, innermost first.

    With a number for `x`, it shows the calls that are active now, less that many.
    """
    if is_numeric(calls):
        calls = max(as_int(calls) - 1, 0)  # GNU R counts a frame of its own
    shown = _stack_lines(calls, max_lines)
    stack, workspace = _stack(calls), current().global_env
    functions = [workspace.get(call.head) for call in stack if isinstance(call, Call) and call.head]
    functions += [running.function for running in current().activations()]
    where = places_in(stack, [each for each in functions if isinstance(each, Closure)])
    for number, lines, place in zip(range(len(shown), 0, -1), shown, where, strict=True):
        current().write(f"{number}: " + "\n   ".join(lines) + f"{place}\n")
    if not shown:
        current().write("No traceback available \n")
    return Invisible(make_list(map(character, shown)) if shown else None)


def _failure(expr: Value, value: Value) -> str | None:
    if value is True:
        return None
    flags = box(value)
    if isinstance(flags, Logical) and (flags.data == 1).all():
        return None
    if isinstance(expr, Call) and (expr.head or "").startswith("all.equal") and is_character(value):
        first, second = (deparse_lines(arg)[0] for arg in expr.args[:2])
        return f"{first} and {second} are not equal:\n  " + "\n  ".join(as_strings(value))
    lines = deparse_lines(expr)
    shown = lines[0] + " ..." * (len(lines) > 1)
    return f"{shown} {'are not all' if isinstance(flags, Logical) and length(flags) > 1 else 'is not'} TRUE"


@builtin("stopifnot(..., exprs, exprObject, local = TRUE)")
def stopifnot(
    ctx: Context,
    dots: LazyDots,
    block: Promise | None = None,
    made: Value = None,
    local: Value = True,
) -> Invisible:
    """Signal an error unless every argument is all TRUE. An argument's name is its message."""
    for check in dots.args:
        if check.force() is not True:
            break
    else:
        if block is None and made is None:
            return Invisible()
    checks: list[tuple[Any, Promise]] = list(zip(dots.names, dots.args, strict=True))
    if made is not None:
        parts = list(made.data) if isinstance(made, Expression) else [made]
        block = Promise(make_call("{", *parts), ctx.env)
    if block is not None:
        exprs = (
            block.expr.args
            if isinstance(block.expr, Call) and block.expr.head == "{"
            else [block.expr]
        )
        if not isinstance(local, Environment):
            local = ctx.env if as_flag(local, "local") else current().global_env
        checks += [(None, Promise(expr, local)) for expr in exprs]
    for name, check in checks:
        problem = None if check.expr is MISSING else _failure(check.expr, check.force())
        if problem is not None:
            raise RError(name or problem, call_of(ctx.env))
    return Invisible()
