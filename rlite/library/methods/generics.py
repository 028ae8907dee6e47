"""Defining generic functions and their methods."""

from __future__ import annotations

from typing import Any

from rlite.engine import Context, Dots, Ignored, Invisible, Unsupported, builtin, current, invoke
from rlite.engine.core.closures import make_closure
from rlite.library.methods.dispatch import (
    Generic,
    Generics,
    Signature,
    find_generic,
    known_generic,
    watch,
)
from rlite.library.methods.hierarchy import GLOBAL, class_name, hierarchy
from rlite.library.methods.journal import home_of, journalled, package_of
from rlite.toolkit import catalog
from rlite.values import (
    MISSING,
    Closure,
    Environment,
    Function,
    List,
    Pairlist,
    RError,
    Value,
    as_string,
    as_strings,
    attr,
    box,
    character,
    is_call_to,
    make_call,
    names_of,
)
from rlite.values.core.objects import Builtin
from rlite.values.formal import formal_class

# Arguments that S4 methods have, though the function that they are for lacks them or hides them.
_IMPLICIT = {"plot": ("x", "y", "..."), "with": ("data", "expr", "...")}


def _pairlist(defaults: dict[str, Value]) -> Value:
    if not defaults:
        return None
    return Pairlist(list(defaults.values()), {"names": character(list(defaults))})


def generic_name(x: Value) -> str:
    name = attr(x, "generic") or (x.code.name if isinstance(x, Builtin) else x)
    return class_name(name)


def visible_function(name: str, env: Environment) -> tuple[Any, str]:
    """The function of this name that `env` sees, and its package."""
    for scope in env.chain():
        found = scope.get(name)
        if isinstance(found, Function):
            if isinstance(found, Closure):
                return found, package_of(home_of(None, found.env))
            return found, catalog.package_of(found.code.module)
    return None, GLOBAL


def _dispatches(code: Value) -> bool:
    return "standardGeneric" in as_strings(invoke("all.names", code))


@journalled
def enter_generic(home: Environment, function: Any) -> None:
    name, table = as_string(attr(function, "generic")), current().state(Generics).table
    assert name is not None
    signature = tuple(as_strings(attr(function, "signature")))
    package, group = class_name(attr(function, "package")), attr(function, "group")
    made = Generic(name, function.code.parameters, signature, package, attr(function, "default"))
    made.function, made.group = function, class_name(group.data[0]) if len(group) else None
    old = table.get(name)
    if (
        old
        and old.signature == signature
        and (package != GLOBAL or home is not current().global_env)
    ):
        made.methods, made.homes = old.methods, old.homes
    table[name] = made
    hierarchy().changed()


def _make_generic(
    home: Environment, name: str, source: Any, package: str, default: Value, **slots: Any
) -> None:
    body = source.code.body if isinstance(source, Closure) else None
    formals = dict(source.code.defaults)
    if body is None or not _dispatches(body):
        body = make_call("standardGeneric", name)
        if name in _IMPLICIT and source is default:
            formals = {each: formals.get(each, MISSING) for each in _IMPLICIT[name]}
    kind = (
        "standardGeneric" if is_call_to(body, "standardGeneric") else "nonstandardGenericFunction"
    )
    signature = as_strings(slots.get("signature")) or [each for each in formals if each != "..."]
    if unknown := [str(each) for each in signature if each not in formals]:
        raise RError(f"non-argument found in the signature: {', '.join(unknown)}")
    if not formals:
        raise RError("no suitable arguments to dispatch methods in this function")
    value_class = box(slots.get("value_class")) or character([])
    if len(value_class):
        body = make_call(".valueClassTest", body, value_class, name)
    enclosure = Environment(source.env if isinstance(source, Closure) else home, {".Generic": name})
    function = make_closure(_pairlist(formals), body, enclosure)
    function.attrs = {
        "generic": formal_class(name, package),
        "package": box(package),
        "group": List(list(as_strings(slots.get("group")))),
        "valueClass": value_class,
        "signature": character(signature or ["..."]),
        **({} if default is None else {"default": default}),
        "class": formal_class(kind, "methods"),
    }
    enter_generic(home, function)
    home.set(name, function)


@builtin(".valueClassTest(object, classes, fname)")
def check_value(x: Value, classes: Value, name: str) -> Value:
    """Check that a generic's result is of one of the classes that it promises."""
    wanted = as_strings(classes)
    if not any(hierarchy().accepts(str(each), x) for each in wanted):
        shown = " or ".join(f"“{each}”" for each in wanted)
        got = as_string(invoke("class", x))
        raise RError(
            f"invalid value from generic function ‘{name}’, class “{got}”, expected {shown}"
        )
    return x


@builtin(
    "setGeneric(name, def = NULL, group = list(), valueClass = character(), where, package = NULL, "
    "signature = NULL, useAsDefault = TRUE, genericFunction = NULL, simpleInheritanceOnly = NULL)"
)
def set_generic(
    ctx: Context,
    name: str,
    definition: Value,
    group: Value,
    value_class: Value,
    where: Value = None,
    package: str | None = None,
    signature: Value = None,
    use_as_default: Value = MISSING,
    _kind: Unsupported = None,
    _simple_only: Ignored = None,
) -> Value:
    """Make a generic function, from `def` or from the function that has this name already.

    > setGeneric("area", function(shape) standardGeneric("area"))
    [1] "area"
    """
    home, known = home_of(where, ctx.env), find_generic(name)
    if definition is not None and not isinstance(definition, Function):
        raise RError("'def' must be a function")
    existing, origin = visible_function(name, ctx.env)
    if known and known.function is None:
        return name
    if attr(existing, "generic") is not None:
        existing, origin = attr(existing, "default"), class_name(attr(existing, "package"))
    source: Any = definition or existing or (known and known.function)
    if source is None:
        raise RError(
            f"must supply a function skeleton for ‘{name}’, explicitly or via an existing function"
        )
    default = existing
    if definition is not None:
        is_plain = not (isinstance(definition, Closure) and _dispatches(definition.code.body))
        is_same = existing and source.code.parameters == _IMPLICIT.get(
            name, existing.code.parameters
        )
        if is_plain or not is_same:
            if existing and origin != package_of(home):
                place = (
                    "the global environment"
                    if package_of(home) == GLOBAL
                    else f"package ‘{package_of(home)}’"
                )
                current().message(f"Creating a new generic function for ‘{name}’ in {place}")
            default, origin = definition if is_plain else None, package_of(home)
    if isinstance(use_as_default, Function) or use_as_default is False:
        default = use_as_default or None
    slots = {"signature": signature, "value_class": value_class, "group": group}
    _make_generic(home, name, source, package or origin, default, **slots)
    return name


def signature_for(generic: Generic, given: Value) -> Signature:
    """Classes in the order of the generic's arguments."""
    classes = (
        [class_name(each) for each in given.data] if isinstance(given, List) else as_strings(given)
    )
    pairs = list(zip(names_of(given) or [""] * len(classes), classes, strict=True))
    named = {formal: each for formal, each in pairs if formal}
    if unknown := [formal for formal in named if formal not in generic.signature]:
        raise RError(
            f"there are named arguments in the method signature that are missing from the "
            f"generic function ‘{generic.name}’: {', '.join(unknown)}"
        )
    if len(classes) > len(generic.signature):
        raise RError(
            f"more elements in the method signature ({len(classes)}) than in the generic "
            f"signature ({len(generic.signature)}) for function ‘{generic.name}’"
        )
    others = iter([each for formal, each in pairs if not formal])
    found = [str(named.get(formal) or next(others, "ANY")) for formal in generic.signature]
    while found and found[-1] == "ANY":
        found.pop()
    return tuple(found)


def _conformed(generic: Generic, signature: Signature, method: Any) -> Any:
    """The method with the generic's arguments and defaults, where it lacks them."""
    if not isinstance(method, Closure) or generic.name.startswith("coerce"):
        return method
    own, formals = method.code.defaults, generic.formals
    is_renamed = len(own) == len(formals) and "..." not in formals
    if is_renamed and tuple(own) != formals and set(own) != set(formals):
        return method
    pairs = dict(zip(generic.signature, signature, strict=False))
    lost = [each for each in pairs if each not in own and pairs[each] not in ("ANY", "missing")]
    extra = [each for each in own if each not in formals]
    heading = f"for ‘{generic.name}’ with signature ‘" + ", ".join(
        f'{a}="{b}"' for a, b in pairs.items()
    )
    if lost and generic.name not in ("$", "$<-"):
        shown = ", ".join(f'{each} = "{pairs[each]}"' for each in lost)
        raise RError(
            f"in method {heading}’: formal arguments ({shown}) omitted in the method definition "
            "cannot be in the signature"
        )
    if extra and "..." not in formals:
        if generic.is_internal:
            return method
        raise RError(
            f"methods can add arguments to the generic ‘{generic.name}’ only if '...' is an "
            "argument to that generic"
        )
    order = list(own)
    if any(each not in own for each in formals if each != "..."):
        at = formals.index("...") if "..." in formals else len(formals)
        order = [*formals[:at], *extra, *formals[at:]]
    usual = generic.function.code.defaults if generic.function else {"drop": True, "na.rm": False}
    merged = {each: own.get(each, MISSING) for each in order}
    merged |= {each: usual[each] for each in order if merged[each] is MISSING and each in usual}
    if list(merged) == list(own) and all(merged[each] is own[each] for each in own):
        return method
    return make_closure(_pairlist(merged), method.code.body, method.env)


def add_method(name: str, signature: Signature, method: Any) -> None:
    generic = known_generic(name)
    if method is None:
        generic.methods.pop(signature, None)
    else:
        generic.methods[signature] = _conformed(generic, signature, method)
    if generic.is_internal:
        watch(generic.name)
    hierarchy().changed()


@journalled
def enter_method(home: Environment, name: Value, signature: Value, method: Value) -> None:
    classes = tuple(map(str, as_strings(signature)))
    add_method(class_name(name), classes, method)
    known_generic(class_name(name)).homes[classes] = home


@builtin(
    "setMethod(f, signature = character(), definition, where, valueClass = NULL, sealed = FALSE)"
)
def set_method(
    ctx: Context,
    function: Value,
    signature: Value,
    method: Value,
    where: Value = None,
    _value_class: Ignored = None,
    _sealed: Unsupported = None,
) -> Invisible:
    """Make `definition` the method of the generic `f` for arguments of the classes in `signature`."""
    name, home = generic_name(function), home_of(where, ctx.env)
    if method is not None and not isinstance(method, Function):
        raise RError("a method must be a function")
    generic = find_generic(name)
    if generic is None or generic.function is not None:
        existing, origin = visible_function(name, ctx.env)
        if existing is None and generic is None:
            raise RError(f"no existing definition for function ‘{name}’")
        if existing is not None and attr(existing, "generic") is None:
            _make_generic(home, name, existing, origin, existing)
        elif existing is not None and (generic is None or package_of(home) != GLOBAL):
            enter_generic(home, existing)
    classes = signature_for(known_generic(name), signature)
    for each in classes:
        if hierarchy().find(each) is None:
            shown = ",".join(f'"{kind}"' for kind in classes)
            current().message(
                f"in method for ‘{name}’ with signature ‘{shown}’: no definition for class “{each}”"
            )
    enter_method(home, name, character(classes), method)
    return Invisible(name)


@builtin("setReplaceMethod(f, ..., where)")
def set_replace_method(ctx: Context, name: str, dots: Dots, where: Value = None) -> Invisible:
    """`setMethod` for the replacement function `f<-`."""
    return Invisible(invoke("setMethod", f"{name}<-", dots, where=home_of(where, ctx.env)))


@builtin("signature(...)")
def signature_(dots: Dots) -> Value:
    """Class names for `setMethod`, perhaps named after the generic's arguments."""
    names = [each or "" for each in dots.names] if any(dots.names) else None
    return character([class_name(each) for each in dots.values], names=names)


@builtin("removeMethod(f, signature = character(), where)")
def remove_method(ctx: Context, function: Value, signature: Value, where: Value = None) -> Value:
    """Remove a method, and say whether there was one."""
    generic = find_generic(generic_name(function))
    if generic is None or (classes := signature_for(generic, signature)) not in generic.methods:
        return False
    enter_method(home_of(where, ctx.env), generic.name, character(classes), None)
    return True


@builtin("removeMethods(f, where, all = TRUE)")
def remove_methods(ctx: Context, name: str, where: Value = None, _all: Ignored = None) -> Value:
    """Remove all of a generic's methods, which leaves the function that it was made from."""
    generic, home = find_generic(name), home_of(where, ctx.env)
    if generic is None:
        return False
    for classes in list(generic.methods):
        enter_method(home, name, character(classes), None)
    if (
        generic.default is not None
        and remove_generic(ctx, name, home)
        and generic.package == GLOBAL
    ):
        home.set(name, generic.default)
    return True


@builtin("removeGeneric(f, where)")
def remove_generic(ctx: Context, name: str, where: Value = None) -> Value:
    """Remove a generic function and its methods, and say whether there was one."""
    home = home_of(where, ctx.env)
    if attr(home.get(name), "generic") is None:
        return False
    home.remove(name)
    current().state(Generics).table.pop(name, None)
    return True
