"""Slots, and the few S4-era questions that S3 code asks."""

from __future__ import annotations

from rlite.engine import Context, Promise, builtin, invoke
from rlite.library.base.language.call_stack import own_call
from rlite.values import (
    RError,
    Value,
    attr,
    character,
    class_of,
    dispatch_classes,
    names_of,
    with_attr,
)


@builtin("`@`(object, name)", dispatch=True, primitive=True)
def at(x: Value, name: str) -> Value:
    """A slot of an object, which rlite keeps as an attribute."""
    if attr(x, name) is None:
        raise RError(
            f'no applicable method for `@` applied to an object of class "{class_of(x)[0]}"'
        )
    return attr(x, name)


@builtin("`@<-`(object, name, value)", dispatch=True, primitive=True)
def set_at(x: Value, name: str, value: Value) -> Value:
    """Replace a slot that an object has."""
    at(x, name)
    return with_attr(x, name, value)


@builtin("slot(object, name)")
def slot(x: Value, name: str) -> Value:
    """A slot of an object, by a name that is computed."""
    return invoke("@", x, name)


@builtin("is(object, class2)")
def is_(x: Value, kind: str | None = None) -> Value:
    """Whether an object is of a class; without one, its classes."""
    classes = [*class_of(x), *(each for each in dispatch_classes(x) if each == "numeric")]
    if invoke("is.vector", x) or "matrix" in classes:
        classes.append("vector")
    return character(dict.fromkeys(classes)) if kind is None else kind in classes or kind == "ANY"


@builtin("as(object, Class)")
def as_(x: Value, kind: str) -> Value:
    """Convert to a basic class, as `as.numeric` and its kin do."""
    return x if is_(x, kind) else invoke(f"as.{kind}", x)


@builtin("formalArgs(def)")
def formal_names(function: Value) -> Value:
    """The names of a function's arguments."""
    names = names_of(invoke("formals", function))
    return character(names) if names else None


@builtin("hasArg(name)")
def has_arg(ctx: Context, _name: Promise) -> Value:
    """Whether the running function was given this argument, also through `...`."""
    frame, name = own_call(ctx.env), ctx.label("name").strip('"')
    return frame is not None and (name in frame.match.positions or name in frame.match.names)
