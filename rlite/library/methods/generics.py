"""Defining generic functions and their methods, and asking which there are."""

from __future__ import annotations

from typing import Any

from rlite.engine import Context, Dots, Ignored, Invisible, Unsupported, builtin, current, invoke
from rlite.engine.core.closures import make_closure
from rlite.library.methods.dispatch import (
    GROUPS,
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
    attrs_of,
    box,
    character,
    is_call_to,
    make_call,
    names_of,
    with_attrs,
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


def _existing(name: str, env: Environment) -> tuple[Any, str]:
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
        made.methods = old.methods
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
    existing, origin = _existing(name, ctx.env)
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
def enter_method(_home: Environment, name: Value, signature: Value, method: Value) -> None:
    add_method(class_name(name), tuple(map(str, as_strings(signature))), method)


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
        existing, origin = _existing(name, ctx.env)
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
def generic_names(_where: Ignored, _search_form: Unsupported) -> Value:
    """The names of the generics that have been defined or given methods."""
    table = current().state(Generics).table
    return character(sorted(name for name, each in table.items() if each.function or each.methods))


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


def _lookup(function: Value, signature: Value, *, inherited: bool) -> Value:
    generic = find_generic(generic_name(function))
    if generic is None:
        return None
    classes = signature_for(generic, signature)
    if classes in generic.methods:
        return _definition(generic, classes, classes, generic.methods[classes])
    padded = classes + ("ANY",) * (generic.width - len(classes))
    for defined, method in generic.ranked(padded) if inherited else ():
        return _definition(generic, classes, defined, method)
    return generic.default if inherited or not classes else None


@builtin("getMethod(f, signature = character(), where, optional = FALSE)")
def get_method(function: Value, signature: Value, _where: Ignored, optional: bool) -> Value:
    """The method that was defined for just these classes."""
    found = _lookup(function, signature, inherited=False)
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
def exists_method(function: Value, signature: Value, _where: Ignored) -> Value:
    """Whether a method was defined for just these classes."""
    return _lookup(function, signature, inherited=False) is not None


@builtin("hasMethod(f, signature = character(), where)")
def has_method(function: Value, signature: Value, _where: Ignored) -> Value:
    """Whether a method applies to these classes, or, without any, whether there is one at all."""
    generic = find_generic(generic_name(function))
    if generic is None or not as_strings(signature):
        return bool(generic and generic.methods)
    found = _lookup(function, signature, inherited=True)
    return found is not None and not (generic.is_internal and found is generic.default)


@builtin("findMethods(f, where)")
def find_methods(function: Value, _where: Ignored) -> Value:
    """A generic's methods, in a list that is named by their signatures."""
    generic = known_generic(generic_name(function))
    found = {
        "#".join(each + ("ANY",) * (generic.width - len(each))): _definition(
            generic, each, each, method
        )
        for each, method in sorted(generic.methods.items())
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
    found = _existing(name, where if isinstance(where, Environment) else ctx.env)[0]
    if not generic and attr(found, "generic") is not None:
        found = attr(found, "default")
    if found is None and must_find:
        raise RError(f"no function ‘{name}’ found")
    return found
