"""S4 objects. Their slots are attributes, and the class attribute names a package."""

from __future__ import annotations

from typing import Any

from rlite.values.core.attributes import attr, attrs_of, with_attrs
from rlite.values.core.constructors import box, character
from rlite.values.core.memory import RObject
from rlite.values.core.objects import Attrs, Symbol, Value

NULL_SLOT = Symbol("\x01NULL\x01")  # an attribute cannot be NULL; GNU R's files have this name too
STRUCTURE = ("names", "dim", "dimnames", "tsp")


class Instance(RObject):
    """An S4 object that is nothing but its slots."""

    __slots__ = ()
    type_name = "S4"

    def __init__(self, attrs: Attrs | None = None) -> None:
        self.attrs = attrs

    def with_attrs(self, attrs: Attrs | None) -> Instance:
        return Instance(attrs)


def is_formal(x: Value) -> bool:
    return "package" in attrs_of(attrs_of(x).get("class"))


def formal_class(name: str, package: str) -> Value:
    """The class attribute of an S4 object."""
    return character([name], {"package": box(package)})


def stored(value: Value) -> Any:
    return NULL_SLOT if value is None else box(value)


def instance(name: str, package: str, slots: dict[str, Any]) -> Instance:
    attrs = {slot: stored(value) for slot, value in slots.items()}
    return Instance(attrs | {"class": formal_class(name, package)})


def data_part(x: Value) -> Value:
    """The vector or function that an object is built on."""
    kept = STRUCTURE[1:3] if attr(x, "dim") is not None else ()
    return with_attrs(x, {name: each for name, each in attrs_of(x).items() if name in kept})


def stored_slots(x: Value) -> dict[str, Value]:
    """The slots that an object carries, for code that does not know its class."""
    own = {} if isinstance(x, Instance) else {".Data": data_part(x)}
    return own | {
        name: None if value is NULL_SLOT else value
        for name, value in attrs_of(x).items()
        if name not in ("class", "srcref", *(STRUCTURE[1:3] if own else ()))
    }


def unwrapped(x: Value) -> Any:
    """The environment inside an object whose class contains one; anything else as it is."""
    return attrs_of(x).get(".xData", x) if isinstance(x, Instance) else x
