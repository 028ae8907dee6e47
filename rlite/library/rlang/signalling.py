"""Signalling and catching conditions, and checking arguments, from R code."""

from __future__ import annotations

import difflib
from typing import Any

from rlite.engine import (
    Choice,
    Context,
    Ignored,
    Invisible,
    LazyDots,
    Promise,
    Unsupported,
    builtin,
    catching,
    current,
    evaluate,
    invoke,
)
from rlite.engine.conditions import condition_message, handling
from rlite.engine.core.promises import find_dots, is_missing_argument
from rlite.engine.core.signals import call_of
from rlite.engine.jumps import Unwind
from rlite.library.rlang import conditions
from rlite.library.rlang.capturing import dynamic_dots
from rlite.library.rlang.conditions import (
    Bullet,
    blamed,
    bulleted,
    condition_of,
    described,
    headed,
    listed,
)
from rlite.library.rlang.functions import as_function
from rlite.values import (
    MISSING,
    Closure,
    Environment,
    List,
    Value,
    as_strings,
    class_of,
    inherits,
    is_character,
    names_of,
    record,
)


def bullets_of(message: Value) -> list[Bullet]:
    """The lines of a message. If none has a name, those after the first get a dot."""
    if message is not None and not is_character(message):
        conditions.abort(f"`message` must be a character vector, not {described(message)}.")
    texts = ["NA" if text is None else text for text in as_strings(message)]
    return list(zip(names_of(message) or ["", *"*" * len(texts)], texts, strict=False))


def blamed_call(ctx: Context, given: Value) -> Value:
    """The call for a condition's `call` argument: a call, an environment, or by default the caller."""
    given = ctx.env if given is MISSING else given
    return call_of(given) if isinstance(given, Environment) else given


def fields_of(dots: LazyDots) -> dict[str, Any]:
    given = dynamic_dots(dots)
    reserved = ("message", "classes", "parent", "call")
    return {
        name: value
        for name, value in zip(given.names, given.values, strict=True)
        if name and name not in reserved
    }


class _Shown:
    """The ids of the conditions that are to be shown only once."""

    def __init__(self) -> None:
        self.ids: set[str] = set()


def _frequency_note(kind: str, frequency: str) -> list[Bullet]:
    period = {"once": "per session", "regularly": "every 8 hours"}.get(frequency)
    return [f"This {kind} is displayed once {period}."] if period else []


def is_due(frequency: str, key: str | None) -> bool:
    if frequency == "always":
        return True
    if key is None:
        conditions.abort("`.frequency_id` must be supplied with `.frequency`.")
    shown = current().state(_Shown).ids
    is_new = key not in shown
    shown.add(key)
    return is_new


@builtin(
    "abort(message = NULL, class = NULL, ..., call, body = NULL, footer = NULL, trace = NULL, "
    "parent = NULL, use_cli_format = NULL, .internal = FALSE, .frame = caller_env())"
)
def abort(
    ctx: Context,
    message: Value,
    classes: Value,
    dots: LazyDots,
    call: Value = MISSING,
    body: Value = None,
    footer: Value = None,
    _trace: Ignored = None,
    parent: Value = None,
    _format: Ignored = None,
    internal: bool = False,
    frame: Value = MISSING,
) -> Value:
    """Signal an error of this `class`, with the fields in `...`, perhaps caused by `parent`.

    The names "i", "x", "v", "!" and "*" in `message` put a mark before those lines.
    """
    lines = bullets_of(message) + bullets_of(body) + bullets_of(footer)
    if internal:
        lines.append(("i", "This is an internal error, please report it to the package authors."))
    cause = parent if inherits(parent, "condition") else None
    blame = blamed_call(ctx, frame if call is MISSING else call)
    conditions.abort(
        *lines, classes=as_strings(classes), parent=cause, call=blame, **fields_of(dots)
    )


@builtin(
    "warn(message = NULL, class = NULL, ..., body = NULL, footer = NULL, parent = NULL, "
    '.frequency = c("always", "regularly", "once"), .frequency_id = NULL)',
    visible=False,
)
def warn(
    message: Value,
    classes: Value,
    dots: LazyDots,
    body: Value,
    footer: Value,
    parent: Value,
    frequency: Choice,
    key: str | None,
) -> Value:
    """Signal a warning, written as for `abort`. `.frequency` can limit it to once for each id."""
    if is_due(frequency, key):
        lines = bullets_of(message) + bullets_of(body) + bullets_of(footer)
        lines += _frequency_note("warning", frequency)
        conditions.warning(*lines, classes=as_strings(classes), parent=parent, **fields_of(dots))
    return None


@builtin(
    "inform(message = NULL, class = NULL, ..., body = NULL, footer = NULL, "
    '.frequency = c("always", "regularly", "once"), .frequency_id = NULL)',
    visible=False,
)
def inform(
    message: Value,
    classes: Value,
    dots: LazyDots,
    body: Value,
    footer: Value,
    frequency: Choice,
    key: str | None,
) -> Value:
    """Signal a message, written as for `abort`. `.frequency` can limit it to once for each id."""
    if is_due(frequency, key):
        lines = bullets_of(message) + bullets_of(body) + bullets_of(footer)
        lines += _frequency_note("message", frequency)
        conditions.inform(*lines, classes=as_strings(classes), **fields_of(dots))
    return None


@builtin('cnd(class, ..., message = "", call = NULL)')
def cnd(classes: Value, dots: LazyDots, message: Value, call: Value) -> Value:
    """A condition of this class, with these fields."""
    return record(
        {"message": message, **fields_of(dots), "call": call}, [*as_strings(classes), "condition"]
    )


@builtin('error_cnd(class = NULL, ..., message = "", call = NULL, parent = NULL)')
def error_cnd(classes: Value, dots: LazyDots, message: Value, call: Value, parent: Value) -> Value:
    """An error of this class, with these fields, that is not signalled yet."""
    kinds = [*as_strings(classes), "rlang_error", "error"]
    return condition_of(bulleted(*bullets_of(message)), kinds, parent, call, **fields_of(dots))


@builtin('signal(message = "", class, ...)', visible=False)
def signal(message: Value, classes: Value, dots: LazyDots) -> Value:
    """Signal a condition of this class, which does nothing unless it is handled."""
    return invoke("signalCondition", cnd(classes, dots, message, None), None)


@builtin("cnd_signal(cnd, ...)", visible=False)
def cnd_signal(condition: Value, _dots: Ignored) -> Value:
    """Signal a condition as its class asks: as an error, a warning, a message, or silently."""
    ways = {"error": "stop", "warning": "warning", "message": "message"}
    way = next(
        (function for kind, function in ways.items() if inherits(condition, kind)),
        "signalCondition",
    )
    return None if condition is None else invoke(way, condition)


@builtin("cnd_muffle(cnd)")
def cnd_muffle(condition: Value) -> Value:
    """In a calling handler, stop a warning or message from going further."""
    if not inherits(condition, "warning", "message"):
        return False
    return invoke(
        "invokeRestart", "muffleWarning" if inherits(condition, "warning") else "muffleMessage"
    )


@builtin("cnd_message(cnd, ...)")
def cnd_message(condition: Value, _dots: Unsupported) -> Value:
    """The whole message of a condition."""
    return invoke("conditionMessage", condition)


@builtin("cnd_inherits(cnd, class)")
def cnd_inherits(condition: Value, classes: Value) -> Value:
    """Whether a condition, or one that caused it, has any of these classes."""
    while isinstance(condition, List):
        if inherits(condition, *as_strings(classes)):
            return True
        condition = condition.get("parent")
    return False


@builtin('catch_cnd(expr, classes = "condition")')
def catch_cnd(code: Promise, classes: Value) -> Value:
    """The first condition that the code signals, or NULL."""
    caught, condition = catching(code.force, *as_strings(classes))
    return None if caught is None else condition


class _Handled:
    """Where a handler of `try_fetch` jumps to."""


@builtin("try_fetch(expr, ...)")
def try_fetch(code: Promise, dots: LazyDots) -> Value:
    """Like `tryCatch`, but handlers run where the condition arose, and decline by giving `zap()`."""
    handlers, target = dynamic_dots(dots), _Handled()

    def responder(handler: Value) -> Any:
        def respond(condition: Value) -> None:
            if not inherits(value := invoke(as_function(handler), condition), "rlang_zap"):
                raise Unwind(target, value)

        return respond

    try:
        with handling(
            [
                (name, responder(each))
                for name, each in zip(handlers.names, handlers.values, strict=True)
            ]
        ):
            return code.force()
    except Unwind as jump:
        if jump.target is not target:
            raise
        return jump.payload


@builtin("print.rlang_error(x, ...)")
def print_error(x: List, _dots: Ignored) -> Invisible:
    """Show the class, the call and the message."""
    current().write(
        f"<error/{class_of(x)[0]}>\nError{blamed(x.get('call'))}:\n{headed(condition_message(x))}\n"
    )
    return Invisible(x)


@builtin("format_error_bullets(x)")
def format_error_bullets(x: Value) -> Value:
    """Lines as one text, each after the mark that its name asks for."""
    texts = as_strings(x)
    return bulleted(*zip(names_of(x) or "*" * len(texts), texts, strict=True))


def _matched(given: Value, choices: list[Any], arg: str, multiple: bool, call: Value) -> Value:
    if not is_character(given):
        conditions.abort(f"`{arg}` must be a character vector, not {described(given)}.", call=call)
    texts = as_strings(given)
    if len(texts) != 1 and not multiple:
        if not texts or set(texts) != set(choices):
            conditions.abort(f"`{arg}` must be length 1 or a permutation of `values`.", call=call)
        return texts[0]
    for text in texts:
        if text not in choices:
            near = [each for each in choices if text and each.lower().startswith(text.lower())]
            near = near or difflib.get_close_matches(text or "", choices, 1)
            hint = [("i", f'Did you mean "{near[0]}"?')] if near else []
            allowed = listed([f'"{each}"' for each in choices], "or")
            conditions.abort(
                f'`{arg}` must be {"one of " * (len(choices) > 1)}{allowed}, not "{text}".',
                *hint,
                call=call,
            )
    return given


@builtin(
    "arg_match(arg, values = NULL, ..., multiple = FALSE, "
    "error_arg = caller_arg(arg), error_call = caller_env())"
)
def arg_match(
    ctx: Context,
    arg: Promise,
    values: Value,
    _dots: Ignored,
    multiple: bool,
    label: str | None = None,
    call: Value = MISSING,
) -> Value:
    """Check an argument against `values`, or against its default. It must match in full."""
    name = ctx.label("arg")
    if values is None:
        running = current().activation_of(ctx.env)
        formals = (
            invoke("formals", running.function)
            if running and isinstance(running.function, Closure)
            else None
        )
        if formals is None or formals.get(name, MISSING) is MISSING:
            conditions.abort("`arg` must be an argument with a default, or `values` must be given.")
        values = evaluate(formals.get(name), ctx.env)
    return _matched(
        arg.force(), as_strings(values), label or name, multiple, blamed_call(ctx, call)
    )


@builtin("arg_match0(arg, values, arg_nm = caller_arg(arg), error_call = caller_env())")
def arg_match0(
    ctx: Context, arg: Value, values: Value, label: str | None = None, call: Value = MISSING
) -> Value:
    """Check that a text is one of `values`."""
    return _matched(
        arg, as_strings(values), label or ctx.label("arg"), False, blamed_call(ctx, call)
    )


@builtin("check_required(x, arg = caller_arg(x), call = caller_env())", visible=False)
def check_required(
    ctx: Context, x: Promise, label: str | None = None, call: Value = MISSING
) -> Value:
    """An error if this argument was left out."""
    if is_missing_argument(x):
        conditions.abort(
            f"`{label or ctx.label('x')}` is absent but must be supplied.",
            call=blamed_call(ctx, call),
        )
    return True


def _dots_of(env: Environment) -> LazyDots:
    dots = find_dots(env)
    args = [arg if isinstance(arg, Promise) else Promise(arg, None, arg) for arg in dots.args]
    return LazyDots(args, dots.names)


@builtin("check_dots_empty(env = caller_env(), error = NULL, call = caller_env())", visible=False)
def check_dots_empty(
    ctx: Context, env: Environment | None = None, _error: Unsupported = None, _call: Ignored = None
) -> Value:
    """An error if the calling function's `...` holds anything."""
    conditions.check_dots_empty(_dots_of(env or ctx.env))
    return None


@builtin("check_dots_empty0(..., call = caller_env())", visible=False)
def check_dots_empty0(dots: LazyDots, _call: Ignored) -> Value:
    """An error if `...` holds anything."""
    conditions.check_dots_empty(dots)
    return None


@builtin("check_dots_unnamed(env = caller_env())", visible=False)
def check_dots_unnamed(ctx: Context, env: Environment | None = None) -> Value:
    """An error if anything in the calling function's `...` has a name."""
    if any(_dots_of(env or ctx.env).names):
        conditions.abort(
            "Arguments in `...` must be passed by position, not name.", call=call_of(ctx.env)
        )
    return None
