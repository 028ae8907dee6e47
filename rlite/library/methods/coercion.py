"""`is` and `as`: testing for a class, and converting to one."""

from __future__ import annotations

from typing import Any

from rlite.engine import Context, Ignored, Invisible, builtin, current, invoke, labelled
from rlite.library.methods.dispatch import known_generic
from rlite.library.methods.generics import enter_method
from rlite.library.methods.hierarchy import class_key, class_name, hierarchy
from rlite.library.methods.journal import home_of
from rlite.library.methods.slots import with_data
from rlite.values import (
    Closure,
    Function,
    RError,
    Value,
    attr,
    attrs_of,
    character,
    class_of,
    other_attrs,
    with_attrs,
)
from rlite.values.formal import STRUCTURE, Instance, data_part, is_formal, unwrapped


@builtin("is(object, class2)")
def is_(x: Value, kind: Value = None) -> Value:
    """Whether an object is of a class or extends it; without one, all its classes.

    > is(1L, "numeric")
    [1] TRUE
    """
    if kind is None:
        return character(list(hierarchy().ancestors(class_key(x))))
    return hierarchy().extends(class_key(x), class_name(kind))


def _declared(generic: str, x: Value, name: str) -> Any:
    """The nearest method that `setAs` has defined for reaching just this class."""
    ranked = known_generic(generic).ranked((class_key(x), name))
    return next(((each[0], method) for each, method in ranked if each[1:] == (name,)), (None, None))


def _reduced(x: Value, name: str) -> Value:
    """`x` without what it has beyond one of its superclasses."""
    target = hierarchy().get(name)
    if name == "environment":
        return unwrapped(x)
    if target.is_basic and target.s3_classes:
        return s3_part(x, True)
    if target.is_virtual or target.reference is not None:
        return x
    if target.is_basic:
        return with_attrs(x, {a: b for a, b in attrs_of(x).items() if a in STRUCTURE})
    slots = {a: b for a, b in attrs_of(x).items() if a in target.slots or a in STRUCTURE[1:3]}
    slots["class"] = target.label
    return with_attrs(x, slots) if ".Data" in target.slots else Instance(slots)


def converted(x: Value, name: str, *, strict: bool = True) -> Value:
    classes, own = hierarchy(), class_of(x)[0]
    if own == name:
        return x
    if name == "S3":
        return s3_part(x, True) if is_formal(x) else x
    target = classes.find(name)
    source, method = _declared("coerce", x, name)
    inherited = classes.extends(class_key(x), name)
    if method is not None and (not inherited or (source == own and isinstance(method, Closure))):
        return invoke(
            method, labelled(x, "from"), *([name] if "to" in method.code.parameters else [])
        )
    if inherited and target is not None and (is_formal(x) or target.is_virtual or own == "integer"):
        return _reduced(x, name) if strict and is_formal(x) else x
    if target is not None and target.is_basic:
        function = current().library_function("as.null" if name == "NULL" else f"as.{name}")
        if function is not None:
            return invoke(function, labelled(x, "from"))
    elif target is not None and not target.is_virtual:
        basis = target.slots.get(".Data")
        if classes.extends(name, own) or (basis and classes.accepts(basis, x)):
            return _replaced(target.prototype, x)
    raise RError(f"no method or default for coercing “{own}” to “{name}”")


@builtin("as(object, Class, strict = TRUE, ext)")
def as_(x: Value, kind: Value, strict: bool, _extension: Ignored) -> Value:
    """Convert to a class: a basic one, a superclass, or one that `setAs` has a method for."""
    return converted(x, class_name(kind), strict=strict)


def _replaced(x: Value, part: Value) -> Value:
    if isinstance(part, Instance):
        return with_attrs(x, attrs_of(x) | (other_attrs(part, "class") or {}))
    return with_data(x, part)


@builtin("`as<-`(object, Class, value)")
def replace_part(x: Value, kind: Value, value: Value) -> Value:
    """Replace the part of an object that belongs to one of its superclasses."""
    name = class_name(kind)
    if (method := _declared("coerce<-", x, name)[1]) is not None:
        return invoke(method, x, value=value)
    if not hierarchy().extends(class_key(x), name):
        raise RError(
            f"no method or default for as() replacement of “{class_of(x)[0]}” with Class=“{name}”"
        )
    return _replaced(x, converted(value, name))


@builtin("setAs(from, to, def, replace = NULL, where)")
def set_as(
    ctx: Context,
    source: str,
    target: str,
    method: Function,
    replace: Function | None,
    where: Value = None,
) -> Invisible:
    """Give `as` a function of one argument that converts one class to another."""
    for generic, function in (("coerce", method), ("coerce<-", replace)):
        if function is method and not {*method.code.parameters[1:]} <= {"to", "strict"}:
            raise RError("'as' method should have one argument, or match the arguments of coerce()")
        if function is not None:
            enter_method(home_of(where, ctx.env), generic, character([source, target]), function)
    return Invisible("coerce")


@builtin("coerce(from, to, strict = TRUE)")
def coerce_(x: Value, example: Value, strict: bool) -> Value:
    """Convert `from` to the class of `to`."""
    return converted(x, class_of(example)[0], strict=strict)


@builtin("canCoerce(object, Class)")
def can_coerce(x: Value, name: str) -> Value:
    """Whether `as` knows a way to convert an object to a class."""
    target = hierarchy().find(name)
    is_basic = target is not None and target.is_basic and not target.s3_classes
    return is_basic or bool(is_(x, name)) or _declared("coerce", x, name)[1] is not None


@builtin("S3Part(object, strictS3 = FALSE, S3Class)")
def s3_part(x: Value, strict: bool, _kind: Ignored = None) -> Value:
    """The S3 object, or the vector, that an S4 object extends."""
    definition = hierarchy().get(class_of(x)[0])
    if not definition.s3_classes:
        return data_part(x)
    base = hierarchy().get(definition.s3_classes[0])
    own = [slot for slot in definition.slots if slot not in base.slots]
    attrs = other_attrs(x, ".S3Class", "class", *own) or {}
    if not strict:
        return with_attrs(x, attrs | {".S3Class": attr(x, ".S3Class"), "class": base.label})
    return with_attrs(x, attrs | {"class": attr(x, ".S3Class") or attr(x, "class")})


@builtin("S3Class(object)")
def s3_class(x: Value) -> Value:
    """The S3 classes that an object has or extends."""
    return attr(x, ".S3Class") or character(class_of(x))
