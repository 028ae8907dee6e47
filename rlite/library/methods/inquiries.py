"""Asking which generic functions and methods there are."""

from __future__ import annotations

from typing import Any

from rlite.engine import Context, Ignored, Unsupported, builtin, current, invoke
from rlite.library.methods.dispatch import (
    GROUPS,
    Generic,
    Generics,
    Signature,
    find_generic,
    known_generic,
)
from rlite.library.methods.generics import generic_name, signature_for, visible_function
from rlite.toolkit import catalog
from rlite.values import (
    Environment,
    List,
    RError,
    Value,
    as_string,
    as_strings,
    attr,
    attrs_of,
    character,
    with_attrs,
)
from rlite.values.formal import formal_class


def _place(where: Value) -> Value:
    """A package's name, for its namespace and its exports alike; else the environment itself."""
    env = invoke("as.environment", where)
    return (as_string(invoke("environmentName", env)) or "").removeprefix("package:") or env


def methods_in(generic: Generic, where: Value) -> dict[Signature, Any]:
    """The methods that were defined in `where`, or without it all."""
    if where is None:
        return generic.methods
    place = _place(where)
    # The methods of built-in packages have no home on record.
    is_package = isinstance(place, str) and place not in (
        "R_GlobalEnv",
        *catalog.CATALOG.default_packages,
    )
    return {
        classes: method
        for classes, method in generic.methods.items()
        if (_place(generic.homes[classes]) == place if classes in generic.homes else is_package)
    }


@builtin("isGeneric(f, where, fdef = NULL, getName = FALSE)")
def is_generic(name: str, _where: Ignored, _definition: Ignored, get_name: bool) -> Value:
    """Whether there is an S4 generic of this name."""
    generic = find_generic(name)
    found = generic is not None and (
        not generic.is_internal or generic.name in current().formal_methods or name in GROUPS
    )
    return name if found and get_name else found


@builtin("getGeneric(f, mustFind = FALSE, where, package = '')")
def get_generic(function: Value, must_find: bool, _where: Ignored, _package: Ignored) -> Value:
    """The generic function of this name, or NULL."""
    generic = (known_generic if must_find else find_generic)(generic_name(function))
    return None if generic is None else generic.function or current().library_function(generic.name)


@builtin("getGenerics(where, searchForm = FALSE)")
def generic_names(where: Value = None, _search_form: Unsupported = None) -> Value:
    """The names of the generics that have been defined or given methods."""
    table = current().state(Generics).table
    return character(
        sorted(
            name
            for name, each in table.items()
            if methods_in(each, where)
            or (
                each.function
                and (where is None or invoke("as.environment", where).get(name) is each.function)
            )
        )
    )


@builtin("getGroupMembers(group, recursive = FALSE, character = TRUE)")
def group_members(name: str, recursive: bool, _as_names: Unsupported = None) -> Value:
    """The functions in a group such as "Arith"."""
    if name not in GROUPS:
        raise RError(f"‘{name}’ is not a generic function (or not visible)")
    inner = GROUPS if recursive else {}
    return character([each for member in GROUPS[name] for each in inner.get(member, [member])])


def _definition(generic: Generic, target: Signature, defined: Signature, method: Any) -> Value:
    width = max(len(target), len(defined), 1)
    slots: dict[str, Value] = {
        slot: character([*classes, *["ANY"] * width][:width], names=generic.signature[:width])
        for slot, classes in (("target", target), ("defined", defined))
    }
    slots |= {"generic": formal_class(generic.name, generic.package)}
    return with_attrs(
        method, {**attrs_of(method), **slots, "class": formal_class("MethodDefinition", "methods")}
    )


def _lookup(function: Value, signature: Value, where: Value = None, *, inherited: bool) -> Value:
    generic = find_generic(generic_name(function))
    if generic is None:
        return None
    classes = signature_for(generic, signature)
    if classes in methods_in(generic, where):
        return _definition(generic, classes, classes, generic.methods[classes])
    padded = classes + ("ANY",) * (generic.width - len(classes))
    for defined, method in generic.ranked(padded) if inherited else ():
        return _definition(generic, classes, defined, method)
    return generic.default if inherited or not classes else None


@builtin("getMethod(f, signature = character(), where, optional = FALSE)")
def get_method(
    function: Value, signature: Value, where: Value = None, optional: bool = False
) -> Value:
    """The method that was defined for just these classes."""
    found = _lookup(function, signature, where, inherited=False)
    if found is None and not optional:
        shown = ", ".join(map(str, as_strings(signature)))
        raise RError(
            f"no method found for function '{generic_name(function)}' and signature {shown}"
        )
    return found


@builtin("selectMethod(f, signature, optional = FALSE)")
def select_method(function: Value, signature: Value, optional: bool) -> Value:
    """The method that a call with arguments of these classes would run."""
    found = _lookup(function, signature, inherited=True)
    if found is None and not optional:
        shown = ", ".join(map(str, as_strings(signature)))
        raise RError(f"no method for ‘{generic_name(function)}’ matches class “{shown}”")
    return found


@builtin("existsMethod(f, signature = character(), where)")
def exists_method(function: Value, signature: Value, where: Value = None) -> Value:
    """Whether a method was defined for just these classes."""
    return _lookup(function, signature, where, inherited=False) is not None


@builtin("hasMethod(f, signature = character(), where)")
def has_method(function: Value, signature: Value, _where: Ignored) -> Value:
    """Whether a method applies to these classes, or, without any, whether there is one at all."""
    generic = find_generic(generic_name(function))
    if generic is None or not as_strings(signature):
        return bool(generic and generic.methods)
    found = _lookup(function, signature, inherited=True)
    return found is not None and not (generic.is_internal and found is generic.default)


@builtin("findMethods(f, where)")
def find_methods(function: Value, where: Value = None) -> Value:
    """A generic's methods, in a list that is named by their signatures."""
    generic = known_generic(generic_name(function))
    found = {
        "#".join(each + ("ANY",) * (generic.width - len(each))): _definition(
            generic, each, each, method
        )
        for each, method in sorted(methods_in(generic, where).items())
    }
    return List(list(found.values()), {"names": character(list(found))})


@builtin("existsFunction(name, generic = TRUE, where)")
def exists_function(ctx: Context, name: str, generic: bool, where: Value = None) -> Value:
    """Whether a function of this name can be seen."""
    return get_function(ctx, name, generic, False, where) is not None


@builtin("getFunction(name, generic = TRUE, mustFind = TRUE, where)")
def get_function(
    ctx: Context, name: str, generic: bool, must_find: bool, where: Value = None
) -> Value:
    """The function of this name. With `generic = FALSE`, an S4 generic's default instead."""
    found = visible_function(name, where if isinstance(where, Environment) else ctx.env)[0]
    if not generic and attr(found, "generic") is not None:
        found = attr(found, "default")
    if found is None and must_find:
        raise RError(f"no function ‘{name}’ found")
    return found
