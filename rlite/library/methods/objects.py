"""Making S4 objects, and checking that they are valid."""

from __future__ import annotations

from typing import Any

from rlite.engine import Dots, Ignored, LazyDots, builtin, current, invoke, labelled
from rlite.library.methods.coercion import converted, s3_part
from rlite.library.methods.dispatch import call_generic, known_generic
from rlite.library.methods.hierarchy import BUILT_IN_PACKAGES, class_key, class_name, hierarchy
from rlite.library.methods.slots import with_data
from rlite.values import (
    DOTS,
    MISSING,
    Environment,
    RError,
    Symbol,
    Value,
    as_string,
    as_strings,
    attr,
    attrs_of,
    character,
    class_of,
    is_character,
    make_call,
    old_class,
    with_attr,
    with_attrs,
)
from rlite.values.formal import NULL_SLOT, Instance, data_part, is_formal, stored

_INITIALIZE = make_call("initialize", Symbol("value"), DOTS)
_VALIDATE = make_call("validObject", Symbol(".Object"))


@builtin("new(Class, ...)")
def new(kind: Value, dots: LazyDots) -> Value:
    """An object of a class. Named arguments fill its slots; others are objects that it extends.

    > setClass("Point", slots = c(x = "numeric"))
    > new("Point", x = 2)
    An object of class "Point"
    Slot "x":
    [1] 2
    """
    definition = hierarchy().get(class_name(kind))
    if definition.is_virtual:
        raise RError(f'trying to generate an object from a virtual class ("{definition.name}")')
    if definition.is_basic:
        if definition.name in ("matrix", "array", "ts", "factor", "data.frame") and len(dots):
            return invoke(definition.name, dots)
        return (
            converted(dots.args[0].force(), definition.name)
            if len(dots)
            else definition.make_prototype()
        )
    if definition.reference is not None:
        return definition.reference.new(dots)
    x = definition.prototype
    if ".xData" in definition.slots:
        x = with_attr(x, ".xData", Environment(current().global_env))
    if known_generic("initialize").choice((definition.name,)) is None:
        return initialize_default(x, dots.evaluated())
    return call_generic("initialize", x, dots=dots)


@builtin("initialize(.Object, ...)")
def initialize(x: Value, dots: LazyDots) -> Value:
    """The generic that `new` calls on a class's prototype. By default it fills slots by name."""
    return call_generic("initialize", x, dots=dots)


def _slots_in(part: Value, definition: Any) -> dict[str, Any]:
    return {name: value for name, value in attrs_of(part).items() if name in definition.slots}


def _with_part(x: Any, part: Value, name: str) -> Value:
    """`x` with all that an object of one of its superclasses has."""
    classes, definition = hierarchy(), hierarchy().get(name)
    basis = definition.slots.get(".Data")
    if ".xData" in definition.slots and isinstance(part, Environment):
        return x  # as in GNU R, only `.xData =` gives the object an existing environment
    is_related = classes.extends(name, class_of(part)[0]) or classes.accepts(name, part)
    if not is_related and isinstance(part, Instance):  # a sibling lends what both inherit
        own = classes.lineage(name)
        common = next(
            (x for x in own if x.slots and classes.extends(class_of(part)[0], x.name)), None
        )
        if common is not None:
            return _with_part(
                x, with_attrs(part, {**_slots_in(part, common), "class": common.label}), name
            )
    if not is_related and not (
        definition.s3_classes and set(definition.s3_classes) & set(old_class(part))
    ):
        if basis is None or isinstance(part, Instance):
            raise RError(
                f"cannot use object of class “{class_of(part)[0]}” in new():  "
                f"class “{name}” does not extend that class",
                _INITIALIZE,
            )
        if not classes.accepts(basis, with_attrs(part, None)):
            part = converted(part, basis)
    if is_formal(part):
        shared = _slots_in(part, definition)
        x = x if isinstance(part, Instance) or basis is None else with_data(x, data_part(part))
        return with_attrs(x, attrs_of(x) | shared)
    if definition.s3_classes and old_class(part):
        x = with_attr(x, ".S3Class", attr(part, "class"))
    return with_data(x, part)


@builtin(".initializeDefault(.Object, ...)")
def initialize_default(x: Value, dots: Dots) -> Value:
    """Fill an object's slots from the named arguments, and check the result."""
    if not len(dots):
        return x
    name = class_of(x)[0]
    slots = hierarchy().get(name).slots
    given = {}
    for tag, value in zip(dots.names, dots.values, strict=True):
        if not tag:
            x = _with_part(x, value, name)
        elif tag not in slots and ".xData" in slots:
            attr(x, ".xData").set(tag, value)
        elif tag in given:
            raise RError(f"duplicated slot names: ‘{tag}’", _INITIALIZE)
        else:
            given[tag] = stored(value)
    if not given.keys() <= slots.keys():
        unknown = [tag for tag in given if tag not in slots]
        words = "name for slot" if len(unknown) == 1 else "names for slots"
        raise RError(f"invalid {words} of class “{name}”: {', '.join(unknown)}", _INITIALIZE)
    if ".Data" in given:
        x = with_data(x, given.pop(".Data"))
    x = with_attrs(x, attrs_of(x) | given)
    if problems := _problems(x, complete=False):
        raise RError(_complaint(x, problems), _VALIDATE)
    return x


def _problems(x: Value, *, complete: bool) -> list[str]:
    classes, name, attrs = hierarchy(), class_of(x)[0], attrs_of(x)
    definition = classes.find(name)
    if definition is None or definition.is_basic or definition.reference:
        return []
    found = []
    for slot, kind in definition.slots.items():
        value = attrs.get(slot)
        if value is None:
            if slot not in (".Data", "names"):
                found.append(f'slots in class definition but not in object: "{slot}"')
            continue
        value = None if value is NULL_SLOT else value
        if class_key(value) != kind and not classes.accepts(kind, value):
            wanted = classes.find(kind)
            is_unset = wanted is None or (
                wanted.is_virtual and not wanted.is_union and value is wanted.prototype
            )
            if not is_unset:
                found.append(
                    f'invalid object for slot "{slot}" in class "{name}": got class '
                    f'"{class_of(value)[0]}", should be or extend class "{kind}"'
                )
        elif complete and is_formal(value):
            inner = _problems(value, complete=True)
            found += [f"In slot ‘{slot}’ of class “{class_of(value)[0]}”: {each}" for each in inner]
    for each in () if found else reversed(list(classes.lineage(name))):
        if each.validity is not None:
            verdict = invoke(each.validity, labelled(x, "object"))  # type: ignore[arg-type]
            if is_character(verdict) or verdict is False:
                found = [str(text) for text in as_strings(verdict)]
            if found:
                break
    return found


def _complaint(x: Value, problems: list[str]) -> str:
    heading = f"invalid class “{class_of(x)[0]}” object: "
    if len(problems) == 1:
        return heading + problems[0]
    return "\n".join(f"{heading}{at}: {each}" for at, each in enumerate(problems, 1))


@builtin("validObject(object, test = FALSE, complete = FALSE)")
def valid_object(x: Value, test: bool, complete: bool) -> Any:
    """Check an object's slots and run its classes' validity functions.

    What is wrong is an error, or with `test` the result. `complete` checks the objects in slots too.
    """
    problems = _problems(x, complete=complete)
    if problems and not test:
        raise RError(_complaint(x, problems))
    return character(problems) if problems else True


@builtin(".restoredS4(object)")
def restored(x: Value) -> Value:
    """An S4 object from a file, with its class loaded if that is a built-in package's."""
    package = as_string(attr(attr(x, "class"), "package"))
    hierarchy().load(package or "")
    if isinstance(x, Instance) or package not in BUILT_IN_PACKAGES:
        return x
    # Earlier versions of rlite kept these as ordinary matrices and lists.
    if package == "Matrix":
        return invoke("Matrix::.fromMarkedMatrix", x)
    return Instance(attrs_of(x))


@builtin("cbind2(x, y, ...)")
def bind_columns(x: Value, y: Value = MISSING, dots: LazyDots = LazyDots()) -> Value:
    """The generic through which `cbind` joins S4 objects, two at a time."""
    return call_generic("cbind2", x, y, dots=dots)


@builtin("rbind2(x, y, ...)")
def bind_rows(x: Value, y: Value = MISSING, dots: LazyDots = LazyDots()) -> Value:
    """The generic through which `rbind` joins S4 objects, two at a time."""
    return call_generic("rbind2", x, y, dots=dots)


@builtin(".cbind2Default(x, y = NULL, ...)")
def plain_columns(x: Value, y: Value, _dots: Ignored) -> Value:
    """Put two vectors or matrices side by side."""
    return invoke("cbind", s3_value(x), s3_value(y), deparse_level=0)


@builtin(".rbind2Default(x, y = NULL, ...)")
def plain_rows(x: Value, y: Value, _dots: Ignored) -> Value:
    """Put two vectors or matrices one above the other."""
    return invoke("rbind", s3_value(x), s3_value(y), deparse_level=0)


def s3_value(x: Value) -> Value:
    return s3_part(x, True) if is_formal(x) else x
