"""Defining S4 classes, and asking about them."""

from __future__ import annotations

from typing import Any

from rlite.engine import Context, Dots, Ignored, Invisible, Unsupported, builtin
from rlite.engine.core.closures import make_closure
from rlite.library.methods.hierarchy import FormalClass, class_name, hierarchy, old_class_definition
from rlite.library.methods.journal import home_of, journalled, package_of
from rlite.values import (
    DOTS,
    MISSING,
    Environment,
    Function,
    List,
    Pairlist,
    RError,
    Value,
    as_strings,
    attr,
    attrs_of,
    box,
    character,
    class_of,
    inherits,
    length,
    make_call,
    names_of,
    other_attrs,
    record,
    warn,
    with_attrs,
    with_class,
)
from rlite.values.formal import Instance, formal_class, instance, stored

_DATA_CLASSES = [
    "matrix",
    "array",
    "integer",
    "double",
    "numeric",
    "logical",
    "character",
    "complex",
    "raw",
    "list",
    "expression",
    "function",
    "call",
    "name",
    "language",
    "vector",
]


def _pairs(x: Value) -> list[tuple[str, str]]:
    """(name or "", class) for each element of a vector or list of class names."""
    classes = [class_name(each) for each in x.data] if isinstance(x, List) else as_strings(x)
    return list(zip(names_of(x) or [""] * len(classes), map(str, classes), strict=True))


def _slot_default(name: str) -> Value:
    classes = hierarchy()
    known = classes.find(name)
    if known is not None and known.is_union:
        members = [each for each, unions in classes.unions.items() if name in unions]
        return None if "NULL" in members or not members else _slot_default(members[0])
    if name == "vector":
        return _slot_default("logical")
    return (
        None
        if known is None
        else known.make_prototype()
        if name == "environment"
        else known.prototype
    )


def _prototype(made: FormalClass, own: dict[str, str], given: Value) -> Value:
    parents = [hierarchy().get(each) for each in made.parents]
    attrs: dict[str, Any] = {}
    data: Value = Instance()
    for parent in reversed(parents):
        attrs |= other_attrs(parent.prototype, "class") or {}
        if parent.prototype is not None and not isinstance(parent.prototype, Instance):
            data = parent.prototype
    if ".Data" in made.slots and isinstance(data, Instance):
        data = (
            box(_slot_default(made.slots[".Data"])) if made.slots[".Data"] != "language" else data
        )
    attrs |= {slot: stored(_slot_default(kind)) for slot, kind in own.items() if slot != ".Data"}
    if made.s3_classes:
        attrs[".S3Class"] = character(made.s3_classes)
    is_by_slot = isinstance(given, List) and (
        inherits(given, "classPrototypeDef") or names_of(given)
    )
    for slot, value in given.items() if isinstance(given, List) and is_by_slot else [("", given)]:
        if slot and slot != ".Data":
            if slot not in made.slots:
                raise RError(
                    f"in constructing the prototype for class “{made.name}”: elements in "
                    f"prototype but not in representation:\n{slot}"
                )
            if (
                hierarchy().find(made.slots[slot])
                and not hierarchy().accepts(made.slots[slot], value)
                and value is not None
            ):
                raise RError(
                    f"in making the prototype for class “{made.name}” elements of the prototype "
                    f'failed to match the corresponding slot class: {slot} (class "{made.slots[slot]}")'
                )
            attrs[slot] = stored(value)
        elif value is not None and (".Data" in made.slots or isinstance(value, Instance)):
            data = value
            attrs |= other_attrs(value, "class") or {}
    ordered = {slot: attrs[slot] for slot in made.slots if slot in attrs}
    return with_attrs(data, ordered | attrs | {"class": made.label})


def define_class(
    name: str, package: str, own: dict[str, str], parents: list[str], prototype: Value = None
) -> FormalClass:
    classes = hierarchy()
    made = FormalClass(name, package, [each for each in parents if each != "VIRTUAL"], dict(own))
    made.parents = [".environment" if each == "environment" else each for each in made.parents]
    made.is_virtual = "VIRTUAL" in parents or not (own or parents or length(prototype))
    for each in made.parents:
        parent = classes.find(each)
        if parent is None or name in classes.ancestors(each):
            raise RError(
                f"no definition was found for superclass “{each}” in the specification of class “{name}”"
            )
        for slot, kind in parent.slots.items():
            own_kind = made.slots.setdefault(slot, kind)
            if slot != ".Data" and classes.find(own_kind) and not classes.extends(own_kind, kind):
                raise RError(
                    f"Definition of slot ‘{slot}’, in class “{name}”, as “{own_kind}” conflicts "
                    f"with definition, inherited from class “{each}”, as “{kind}”"
                )
        made.s3_classes = made.s3_classes or parent.s3_classes
        basis = [kind for kind in classes.ancestors(each) if kind in _DATA_CLASSES]
        members = [member for member, unions in classes.unions.items() if each in unions]
        if members and all(member in _DATA_CLASSES for member in members):
            basis = [each]
        if basis and ".Data" not in made.slots:
            made.slots[".Data"] = basis[0]
    if ".Data" in made.slots:
        made.slots = {".Data": made.slots[".Data"]} | made.slots
    first = _prototype(made, own, prototype)
    made.make_prototype = lambda: first
    classes.add(made)
    return made


@journalled
def enter_class(
    home: Environment, name: Value, slots: Value, parents: Value, prototype: Value
) -> None:
    own = dict(_pairs(slots))
    define_class(
        class_name(name), package_of(home), own, [b for _, b in _pairs(parents)], prototype
    )


def generator(definition: FormalClass, home: Environment, kind: str) -> Value:
    """A function that makes objects of a class."""
    formals = Pairlist([MISSING], {"names": character(["..."])})
    function = make_closure(formals, make_call("new", definition.name, DOTS), home)
    function.attrs = {
        "className": definition.label,
        "package": box(definition.package),
        "class": formal_class(kind, "methods"),
    }
    return function


@builtin(
    "setClass(Class, representation = list(), prototype = NULL, contains = character(), "
    "validity = NULL, access, where, version, sealed = FALSE, package, S3methods = FALSE, slots)"
)
def set_class(
    ctx: Context,
    name: str,
    representation: Value,
    prototype: Value,
    contains: Value,
    validity: Value,
    _access: Ignored,
    where: Value = None,
    _version: Ignored = None,
    _sealed: Ignored = None,
    _package: Ignored = None,
    _s3_methods: Ignored = None,
    slots: Value = None,
) -> Invisible:
    """Define a class with these `slots` that extends those in `contains`, and give its generator.

    > Point <- setClass("Point", slots = c(x = "numeric"))
    > Point(x = 2)@x
    [1] 2
    """
    home, classes = home_of(where, ctx.env), hierarchy()
    if (
        name in classes.classes
        and classes.classes[name].is_basic
        and not classes.classes[name].s3_classes
    ):
        raise RError(f"“{name}” has a sealed class definition and cannot be redefined")
    listed = _pairs(representation)
    own = {slot: kind for slot, kind in listed if slot}
    own |= dict((slot, kind) if slot else (kind, "ANY") for slot, kind in _pairs(slots))
    parents = [kind for slot, kind in listed if not slot] + [kind for _, kind in _pairs(contains)]
    if unknown := [
        f'{a}(class "{b}")' for a, b in own.items() if b != name and not classes.find(b)
    ]:
        warn(f'undefined slot classes in definition of "{name}": {", ".join(unknown)}', None)
    enter_class(home, name, record(own), character(parents), prototype)
    if validity is not None:
        enter_validity(home, name, validity)
    return Invisible(generator(classes.get(name), home, "classGeneratorFunction"))


@builtin("representation(...)")
def representation_(dots: Dots) -> Value:
    """The classes of slots, by name, and without a name those that a class extends."""
    for at, each in enumerate(dots, 1):
        if class_of(each) != ["character"] or len(each) != 1:
            raise RError(f"element {at} of the representation was not a single character string")
    return dots.as_list()


@builtin("prototype(...)")
def prototype_(dots: Dots) -> Value:
    """The default values of slots, by name, and without a name that of the data part."""
    return with_class(dots.as_list(), "classPrototypeDef")


@journalled
def enter_validity(_home: Environment, name: Value, method: Value) -> None:
    if method is not None and not (isinstance(method, Function) and method.code.parameters):
        raise RError("validity must be NULL or a function with one argument")
    hierarchy().get(class_name(name)).validity = method
    hierarchy().changed()


@builtin("setValidity(Class, method, where)")
def set_validity(ctx: Context, name: Value, method: Value, where: Value = None) -> Value:
    """Give a class a function that returns TRUE for a valid object, and else what is wrong."""
    enter_validity(home_of(where, ctx.env), class_name(name), method)
    return described(hierarchy().get(class_name(name)))


@builtin("getValidity(ClassDef)")
def get_validity(name: Value) -> Value:
    """A class's validity function, or NULL."""
    return hierarchy().get(class_name(name)).validity


@journalled
def enter_members(home: Environment, name: Value, members: Value) -> None:
    classes, union = hierarchy(), class_name(name)
    if classes.find(union) is None:
        classes.add(FormalClass(union, package_of(home), is_virtual=True, is_union=True))
    for _, member in _pairs(members):
        if union not in classes.unions.setdefault(member, []):
            classes.unions[member].append(union)
    classes.changed()


@builtin("setClassUnion(name, members = character(), where)")
def set_class_union(ctx: Context, name: str, members: Value, where: Value = None) -> Invisible:
    """Define a virtual class that each of `members` extends."""
    home, classes = home_of(where, ctx.env), hierarchy()
    if unknown := [f"“{each}”" for _, each in _pairs(members) if classes.find(each) is None]:
        raise RError(f"the member classes must be defined: not true of {', '.join(unknown)}")
    if name in classes.classes and classes.classes[name].is_union:
        remove_class(name, None)
    enter_members(home, name, members)
    return Invisible(generator(classes.get(name), home, "classGeneratorFunction"))


@builtin("setIs(class1, class2, test = NULL, coerce = NULL, replace = NULL, where)")
def set_is(
    ctx: Context,
    child: Value,
    parent: Value,
    _test: Unsupported,
    _coerce: Unsupported,
    _replace: Unsupported,
    where: Value = None,
) -> Invisible:
    """Declare that `class1` extends `class2`, usually a union."""
    names = [hierarchy().get(class_name(each)).name for each in (parent, child)]
    enter_members(home_of(where, ctx.env), *names)
    return Invisible()


@journalled
def enter_old_classes(home: Environment, given: Value, prototype: Value) -> None:
    classes, names = hierarchy(), [name for _, name in _pairs(given)]
    for at in reversed(range(len(names))):
        if classes.find(names[at]) is None:
            made = old_class_definition(names[at:], [*names, "oldClass"][at + 1], package_of(home))
            if at == 0 and prototype is not None:
                made.make_prototype, made.is_virtual = lambda: prototype, False
            classes.add(made)


@builtin("setOldClass(Classes, prototype = NULL, where, test = FALSE, S4Class = NULL)")
def set_old_class(
    ctx: Context,
    names: Value,
    prototype: Value,
    where: Value = None,
    _test: Ignored = None,
    formal: Value = None,
) -> Invisible:
    """Register an S3 class, given with its ancestors, for use in slots and signatures."""
    home = home_of(where, ctx.env)
    enter_old_classes(home, names, prototype)
    if formal is not None and class_name(formal) != class_name(names):
        enter_members(home, class_name(formal), class_name(names))
    return Invisible()


@builtin("removeClass(Class, where)")
def remove_class(name: str, _where: Ignored) -> Value:
    """Forget a class, and say whether there was one."""
    classes = hierarchy()
    if name not in classes.classes or classes.classes[name].package == "methods":
        warn(f"class definition for “{name}” not found (no action taken)")
        return False
    del classes.classes[name]
    classes.unions = {a: [each for each in b if each != name] for a, b in classes.unions.items()}
    classes.changed()
    return True


def _relations(distances: dict[str, int], name: str, *, upward: bool) -> Value:
    links = {}
    for other, distance in distances.items():
        ends = {"subClass": name if upward else other, "superClass": other if upward else name}
        if distance:
            links[other] = instance(
                "SClassExtension", "methods", {**ends, "distance": float(distance)}
            )
    return record(links) if links else List([])


def described(definition: FormalClass) -> Value:
    """A class's definition as R code sees it."""
    classes, name = hierarchy(), definition.name
    slots = {
        "slots": record(dict(definition.slots)) if definition.slots else List([]),
        "contains": _relations(classes.ancestors(name), name, upward=True),
        "virtual": definition.is_virtual,
        "prototype": definition.prototype,
        "validity": definition.validity,
        "access": List([]),
        "className": definition.label,
        "package": definition.package,
        "subclasses": _relations(classes.descendants(name), name, upward=False),
        "versionKey": None,
        "sealed": definition.is_basic,
    }
    return instance("classRepresentation", "methods", slots)


@builtin("getClass(Class, .Force = FALSE, where)")
def get_class(name: Value, force: bool, _where: Ignored) -> Value:
    """The definition of a class."""
    if force and hierarchy().find(class_name(name)) is None:
        return described(FormalClass(class_name(name), is_virtual=True))
    return described(hierarchy().get(class_name(name)))


@builtin("getClassDef(Class, where, package, inherits = TRUE)")
def get_definition(name: Value, _where: Ignored, _package: Ignored, _inherits: Ignored) -> Value:
    """The definition of a class, or NULL."""
    found = hierarchy().find(class_name(name))
    return None if found is None else described(found)


@builtin("isClass(Class, formal = TRUE, where)")
def is_class(name: Value, _formal: Ignored, _where: Ignored) -> Value:
    """Whether a class has been defined."""
    return hierarchy().find(class_name(name)) is not None


@builtin("isVirtualClass(Class, formal = TRUE, where)")
def is_virtual(name: Value, _formal: Ignored, _where: Ignored) -> Value:
    """Whether a class only serves to be extended."""
    found = hierarchy().find(class_name(name))
    return found is not None and found.is_virtual


@builtin("isClassUnion(Class)")
def is_union(name: Value) -> Value:
    """Whether a class was made by `setClassUnion`."""
    found = hierarchy().find(class_name(name))
    return found is not None and found.is_union


@builtin("getClasses(where, inherits = FALSE)")
def class_names(ctx: Context, where: Value = None, _inherits: Unsupported = None) -> Value:
    """The names of the classes that the workspace, or a package's namespace, has defined."""
    package = package_of(home_of(where, ctx.env))
    return character(sorted(a for a, b in hierarchy().classes.items() if b.package == package))


@builtin("extends(class1, class2, maybe = TRUE, fullInfo = FALSE)")
def extends(
    child: Value, parent: Value = None, _maybe: Ignored = None, _full: Unsupported = None
) -> Value:
    """Whether `class1` extends `class2`; without `class2`, all that it extends."""
    if parent is None:
        return character(list(hierarchy().ancestors(class_name(child))))
    return hierarchy().extends(class_name(child), class_name(parent))


@builtin("getAllSuperClasses(ClassDef, simpleOnly = TRUE)")
def superclasses(name: Value, _simple_only: Ignored) -> Value:
    """The names of all the classes that one extends."""
    return character(list(hierarchy().ancestors(class_name(name)))[1:])


@builtin("getSlots(x)")
def slot_classes(name: Value) -> Value:
    """The classes of a class's slots, by name."""
    found = hierarchy().find(class_name(name))
    if found is None:
        raise RError(f"no definition of class “{class_name(name)}”")
    return character(list(found.slots.values()), names=list(found.slots) or None)


@builtin("slotNames(x)")
def slot_names(x: Value) -> Value:
    """The names of the slots of an object, or of the class with this name."""
    is_name = (class_of(x) == ["character"] and length(x) == 1) or attr(x, "className")
    found = hierarchy().find(class_name(x) if is_name else class_of(x)[0])
    if found is None and isinstance(x, Instance):
        return character([name for name in attrs_of(x) if name != "class"])
    return character(list(found.slots) if found else [])


@builtin("classLabel(Class)")
def class_label(name: Value) -> Value:
    """A class's name in quotes, for messages."""
    return f'"{class_name(name)}"'


@builtin("getPackageName(where = topenv(parent.frame()), create = TRUE)")
def package_name(ctx: Context, where: Value = None, _create: Ignored = None) -> Value:
    """The name of the package that definitions made here belong to."""
    return package_of(home_of(where, ctx.env))
