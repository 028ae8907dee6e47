"""Conditions as values."""

from __future__ import annotations

from rlite.engine import Dots, Ignored, Invisible, builtin, current, generic, invoke, provides
from rlite.syntax import deparse_lines
from rlite.values import (
    List,
    Value,
    as_string,
    as_strings,
    class_of,
    inherits,
    make_list,
    record,
    with_class,
)

provides("simpleError simpleWarning simpleMessage simpleCondition errorCondition warningCondition")


def _declare_simple(kind: str) -> None:
    classes = dict.fromkeys((f"simple{kind}", kind.lower(), "condition"))

    def simple(message: Value, call: Value) -> Value:
        """A condition with a message and a call."""
        return record({"message": message, "call": call}, list(classes))

    builtin(f"simple{kind}(message, call = NULL)")(simple)


def _declare_custom(kind: str) -> None:
    def custom(message: str, fields: Dots, classes: Value, call: Value) -> Value:
        """A condition of your own classes, with further fields."""
        names = ["message", *(name or "" for name in fields.names), "call"]
        condition = make_list([message, *fields.values, call], names=names)
        return with_class(condition, *as_strings(classes), kind, "condition")

    builtin(f"{kind}Condition(message, ..., class = NULL, call = NULL)")(custom)


for _kind in ("Error", "Warning", "Message", "Condition"):
    _declare_simple(_kind)
for _kind in ("error", "warning"):
    _declare_custom(_kind)

generic("conditionMessage(c)", "The message of a condition.")
generic("conditionCall(c)", "The call in which a condition arose.")


@builtin("conditionMessage.condition(c)")
def condition_message(condition: List) -> Value:
    """The message of a condition."""
    return condition.get("message")


@builtin("conditionCall.condition(c)")
def condition_call(condition: List) -> Value:
    """The call in which a condition arose."""
    return condition.get("call")


def _summary(condition: Value, label: str) -> str:
    call, message = (
        invoke("conditionCall", condition),
        as_string(invoke("conditionMessage", condition)),
    )
    return (
        f"{label}: {message}" if call is None else f"{label} in {deparse_lines(call)[0]}: {message}"
    )


@builtin("print.condition(x, ...)")
def print_condition(x: Value, _dots: Ignored) -> Invisible:
    """Print a condition's class, call and message."""
    current().write(f"<{_summary(x, class_of(x)[0])}>\n")
    return Invisible(x)


@builtin("as.character.condition(x, ...)")
def condition_as_character(x: Value, _dots: Ignored) -> Value:
    """A condition as one line of text."""
    return _summary(x, "Error" if inherits(x, "error") else class_of(x)[0]) + "\n"
