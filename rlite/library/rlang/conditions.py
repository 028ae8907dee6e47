"""Errors, warnings and messages made of bullets, which may name the condition that caused them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import Any, NoReturn, TypeAlias

from rlite.engine import Dots, LazyDots, current
from rlite.engine.conditions import (
    condition_message,
    handling,
    raise_condition,
    signal_unless_muffled,
)
from rlite.engine.core.signals import make_condition, running_call
from rlite.syntax import deparse
from rlite.values import (
    Atomic,
    Call,
    Environment,
    Function,
    List,
    RError,
    Symbol,
    as_strings,
    box,
    class_of,
    dim_of,
    inherits,
    is_call_to,
    is_object,
    record,
)
from rlite.values.errors import UNKNOWN_CALL

Bullet: TypeAlias = str | tuple[str, str]
MARKS = {
    "i": "\u2139",
    "x": "\u2716",
    "v": "\u2714",
    "*": "\u2022",
    ">": "\u2192",
    "!": "!",
    " ": " ",
}
_VECTORS = {"double": "a double", "integer": "an integer"}


def bulleted(*bullets: Bullet) -> str:
    pairs = [("", each) if isinstance(each, str) else each for each in bullets]
    return "\n".join(f"{MARKS[mark]} {text}" if mark in MARKS else text for mark, text in pairs)


def headed(message: str) -> str:
    """A message as it is shown under "Error:"."""
    return message if message[:1] in MARKS.values() and message[1:2] == " " else f"! {message}"


def blamed(call: Any) -> str:
    """Such as " in `f()`", or nothing where there is no call worth naming."""
    if not isinstance(call, Call) or call.head in ("eval", "doTryCatch"):
        return ""
    if call.head and not call.head[0].isalpha() and call.head[0] != ".":
        return f" in `{deparse(call)}`"
    return f" in `{deparse(call.fn)}()`" if call.head or is_call_to(call.fn, "::", "$") else ""


def _cause(parent: Any) -> str:
    kind = next(
        (each for each in ("error", "warning", "message") if inherits(parent, each)), "condition"
    )
    call = parent.get("call") if isinstance(parent, List) else None
    return f"Caused by {kind}{blamed(call)}:\n{headed(condition_message(parent))}"


def condition_of(
    message: str, classes: Sequence[str], parent: Any = None, call: Any = None, /, **fields: Any
) -> List:
    if isinstance(parent, RError):
        known = None if parent.call is UNKNOWN_CALL else parent.call
        parent = parent.condition or make_condition(parent.message, known, *parent.classes, "error")
    if parent is not None:
        message = f"{message}\n{_cause(parent)}".lstrip("\n")
    parts = {"message": message, "trace": None, "parent": parent, **fields, "call": call}
    return record(parts, (*classes, "condition"))


def abort(
    *bullets: Bullet,
    classes: Sequence[str] = (),
    parent: Any = None,
    call: Any = UNKNOWN_CALL,
    **fields: Any,
) -> NoReturn:
    current().namespace("rlang")  # for its `print` method
    call = running_call() if call is UNKNOWN_CALL else call
    kinds = (*classes, "rlang_error", "error")
    raise_condition(condition_of(bulleted(*bullets), kinds, parent, call, **fields))


def warning(
    *bullets: Bullet, classes: Sequence[str] = (), parent: Any = None, **fields: Any
) -> None:
    kinds = (*classes, "rlang_warning", "warning")
    current().raise_warning(condition_of(bulleted(*bullets), kinds, parent, **fields))


def inform(*bullets: Bullet, classes: Sequence[str] = (), **fields: Any) -> None:
    text = bulleted(*bullets)
    condition = condition_of(text, (*classes, "rlang_message", "message"), **fields)
    if signal_unless_muffled(condition, "muffleMessage"):
        current().write_message(text + "\n")


def chained(
    bullets: Callable[[], Sequence[Bullet]], classes: Sequence[str] = ()
) -> AbstractContextManager[None]:
    """An error inside becomes the cause of one that says where it happened."""
    call = running_call()

    def rethrow(cause: Any) -> None:
        abort(*bullets(), classes=classes, parent=cause, call=call)

    return handling([("error", rethrow)])


def check_dots_empty(dots: Dots | LazyDots) -> None:
    if not len(dots):
        return
    pairs = enumerate(zip(dots.names, dots.exprs, strict=True), 1)
    shown = [("*", f"{name or f'..{at}'} = {deparse(expr)}") for at, (name, expr) in pairs]
    hint = [] if all(dots.names) else [("i", "Did you forget to name an argument?")]
    heading = ("x", f"Problematic argument{'s' * (len(dots) > 1)}:")
    abort(
        "`...` must be empty.",
        heading,
        *shown,
        *hint,
        classes=("rlib_error_dots_nonempty", "rlib_error_dots"),
    )


def described(value: Any) -> str:
    """What a value is, for "must be a string, not ..."."""
    value = box(value)
    if value is None:
        return "`NULL`"
    if is_object(value):
        return f"a <{class_of(value)[0]}> object"
    if isinstance(value, Atomic):
        kind = _VECTORS.get(value.type_name, f"a {value.type_name}")
        if dim_of(value):
            return f"{kind} {'matrix' if len(dim_of(value) or ()) == 2 else 'array'}"
        if len(value) != 1:
            empty = "numeric" if value.type_name == "double" else value.type_name
            return f"{kind} vector" if len(value) else f"an empty {empty} vector"
        if value.type_name == "logical" or value.is_na()[0]:
            return f"`{as_strings(value)[0] or 'NA'}`"
        noun = "string" if value.type_name == "character" else "number"
        return f"the {noun} {deparse(value).removesuffix('L')}"
    if isinstance(value, List):
        return "a list" if len(value) else "an empty list"
    kinds = {
        Function: "a function",
        Environment: "an environment",
        Symbol: "a symbol",
        Call: "a call",
    }
    return next((text for kind, text in kinds.items() if isinstance(value, kind)), "an object")


def listed(items: Sequence[str], last: str = "and") -> str:
    """Such as "a, b, and c"."""
    if len(items) < 3:
        return f" {last} ".join(items)
    return f"{', '.join(items[:-1])}, {last} {items[-1]}"
