"""Reading and replacing the slots of S4 objects."""

from __future__ import annotations

from typing import Any

from rlite.engine import Context, builtin
from rlite.engine.core.calls import call_function
from rlite.engine.core.dispatch import choose
from rlite.library.methods.hierarchy import hierarchy
from rlite.values import (
    Environment,
    RError,
    Value,
    attrs_of,
    class_of,
    old_class,
    other_attrs,
    with_attrs,
)
from rlite.values.formal import NULL_SLOT, Instance, data_part, is_formal, stored, unwrapped


@builtin("`@`(object, name)", primitive=True)
def at(ctx: Context, x: Value, name: str) -> Value:
    """A slot of an S4 object."""
    if type(x) is not Instance and name != ".Data" and not is_formal(x):
        if (chosen := choose("@", old_class(x), ctx.env)) is not None:
            return call_function(
                chosen.function, (x, name), (None, None), ctx.call, ctx.env, chosen
            )
        raise RError(
            f'no applicable method for `@` applied to an object of class "{class_of(x)[0]}"'
        )
    return slot(x, name)


@builtin("slot(object, name)")
def slot(x: Value, name: str) -> Value:
    """A slot of an object, by a name that is computed."""
    value = attrs_of(x).get(name)
    if value is not None:
        return None if value is NULL_SLOT else value
    if name == ".Data" and not isinstance(x, Instance):
        return data_part(x)
    if name in (".xData", ".Data") and isinstance(unwrapped(x), Environment):
        return unwrapped(x)
    raise RError(f'no slot of name "{name}" for this object of class "{class_of(x)[0]}"')


def with_data(x: Value, data: Value) -> Any:
    """`x` built on another vector or function."""
    own = other_attrs(x, "dim", "dimnames", "srcref") or {}
    return with_attrs(data, own | (other_attrs(data, "class") or {}))


@builtin("`slot<-`(object, name, check = TRUE, value)")
def set_slot(x: Value, name: str, check: bool, value: Value) -> Value:
    """Replace a slot. Unless `check` is FALSE, the value must be of the slot's class."""
    if check:
        classes, owner = hierarchy(), class_of(x)[0]
        kind = classes.get(owner).slots.get(name)
        if kind is None:
            raise RError(f"‘{name}’ is not a slot in class “{owner}”")
        if not classes.accepts(kind, value):
            raise RError(
                f"assignment of an object of class “{class_of(value)[0]}” is not valid for "
                f'@‘{name}’ in an object of class “{owner}”; is(value, "{kind}") is not TRUE'
            )
    if name == ".Data":
        return with_data(x, value)
    return with_attrs(x, {**attrs_of(x), name: stored(value)})


@builtin("`@<-`(object, name, value)", dispatch=True, primitive=True)
def set_at(x: Value, name: str, value: Value) -> Value:
    """Replace a slot with a value of its class."""
    return set_slot(x, name, True, value)


@builtin(".hasSlot(object, name)")
def has_slot(x: Value, name: str) -> Value:
    """Whether an object has a slot of this name."""
    return name in attrs_of(x)


@builtin("isS4(object)", primitive=True)
def is_s4(x: Value) -> Value:
    """Whether an object is of an S4 class."""
    return isinstance(x, Instance) or is_formal(x)


@builtin("getDataPart(object)")
def get_data_part(x: Value) -> Value:
    """The vector or function that an object is built on."""
    return slot(x, ".Data")


@builtin("setDataPart(object, value, check = TRUE)")
def set_data_part(x: Value, value: Value, check: bool) -> Value:
    """The object, built on another vector or function."""
    return set_slot(x, ".Data", check, value)
