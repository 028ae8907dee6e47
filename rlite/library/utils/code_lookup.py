"""Finding code: inside namespaces, among methods, and in its source."""

from __future__ import annotations

import os
import re
from typing import Any

from rlite.engine import (
    Choice,
    Context,
    Ignored,
    Invisible,
    Promise,
    builtin,
    current,
    generic,
    invoke,
)
from rlite.engine.core.closures import make_closure
from rlite.engine.core.dispatch import find_method
from rlite.engine.core.promises import force
from rlite.library.base.packages.namespaces import namespace_of
from rlite.values import (
    MISSING,
    Call,
    Closure,
    Environment,
    Expression,
    Function,
    List,
    RError,
    Symbol,
    Value,
    as_integers,
    as_string,
    as_strings,
    attr,
    character,
    inherits,
    is_call_to,
    logical,
    make_list,
    other_attrs,
    record,
)

_SOURCE = ("srcref", "srcfile", "wholeSrcref")
_GROUPS = ("Ops", "Math", "Summary", "Complex", "matrixOps")


def _namespace(ctx: Context, package: Value, position: Value, env: Value) -> Environment:
    if package is not MISSING:
        return namespace_of(package)
    place = invoke("as.environment", position) if env is MISSING and position != -1 else env
    name = getattr(ctx.env if place is MISSING else place, "name", "")
    if not name.startswith(("package:", "namespace:")):
        raise RError("environment specified is not a package")
    return namespace_of(name.partition(":")[2])


@builtin("getFromNamespace(x, ns, pos = -1, envir = as.environment(pos))")
def get_from_namespace(
    ctx: Context, name: str, package: Value = MISSING, position: Value = -1, env: Value = MISSING
) -> Value:
    """A variable of a package, exported or not."""
    namespace = _namespace(ctx, package, position, env)
    if name not in namespace.vars:
        raise RError(f"object '{name}' not found")
    return namespace.get(name)


def _rebind(env: Environment, name: str, value: Value) -> None:
    if name not in env.vars:
        raise RError(f'no binding for "{name}"')
    was_locked = env.is_locked(name)
    env.set_locked(name, False)
    env.set(name, value)
    env.set_locked(name, was_locked)
    if name in current().registered_methods:
        current().register_method(name, value)


@builtin("assignInNamespace(x, value, ns, pos = -1, envir = as.environment(pos))")
def assign_in_namespace(
    ctx: Context,
    name: str,
    value: Value,
    package: Value = MISSING,
    position: Value = -1,
    env: Value = MISSING,
) -> Invisible:
    """Replace a variable of a package, for this session."""
    _rebind(_namespace(ctx, package, position, env), name, value)
    return Invisible()


@builtin("assignInMyNamespace(x, value)")
def assign_in_own_namespace(ctx: Context, name: str, value: Value) -> Invisible:
    """Replace a variable of the package whose code is running."""
    _rebind(invoke("topenv", ctx.env), name, value)
    return Invisible()


@builtin("getAnywhere(x)")
def get_anywhere(wanted: Promise) -> Value:
    """Every object of this name: on the search path, among registered methods, and in namespaces."""
    session = current()
    name = as_string(wanted.expr if isinstance(wanted.expr, Symbol) else wanted.force())
    seen = [env for env in session.global_env.chain() if name in env.vars]
    found = [(getattr(env, "name", ".GlobalEnv"), env.get(name)) for env in seen]
    if name in session.registered_methods:
        found.append(("registered S3 method", force(session.registered_methods[name])))
    found += [(x.name, x.get(name)) for x in list(session.namespaces.values()) if name in x.vars]
    places, objects = [place for place, _ in found], [value for _, value in found]
    parts = {
        "name": name,
        "objs": make_list(objects, names=places),
        "where": character(places),
        "visible": logical([at < len(seen) for at in range(len(found))]),
        "dups": logical([any(x is y for y in objects[:at]) for at, x in enumerate(objects)]),
    }
    return record(parts, "getAnywhere")


@builtin("`[.getAnywhere`(x, i)")
def found_object(x: List, at: Value) -> Value:
    """One of the objects that were found, or a list of several."""
    return invoke("[[" if invoke("length", at) == 1 else "[", x.get("objs"), at)


@builtin("print.getAnywhere(x, ...)")
def print_found(x: List, _dots: Ignored) -> Invisible:
    """Say where the objects were found, and print the object if there is just one."""
    write, name = current().write, as_string(x.get("name"))
    count = as_integers(x.get("dups")).tolist().count(0)
    places = "".join(f"  {place}\n" for place in as_strings(x.get("where")))
    if count == 0:
        write(f"no object named ‘{name}’ was found\n")
    elif count == 1:
        write(f"A single object matching ‘{name}’ was found\n")
        write(f"It was found in the following places\n{places}with value\n\n")
        invoke("print", found_object(x, 1))
    else:
        write(f"{count} differing objects matching ‘{name}’ were found\n")
        write(f"in the following places\n{places}Use [] to view one of them\n")
    return Invisible(x)


@builtin("argsAnywhere(x)")
def arguments_anywhere(wanted: Promise) -> Value:
    """The signature of a function that need not be visible."""
    objects = invoke("$", get_anywhere(wanted), "objs").data
    return invoke("args", objects[0]) if objects else None


def _dispatches(expr: Value) -> bool:
    return isinstance(expr, Call) and (expr.head == "UseMethod" or any(map(_dispatches, expr.args)))


# Functions whose names only look like those of methods.
_NOT_METHODS = re.compile(
    r"qr\.(?!default).*|(sort|seq|rep|sample|sum|max|min)\.(int|list|col)|format\.(info|pval)|"
    r"plot\.(new|window|xy|design)|cut\.design|split\.screen|influence\.measures|lag\.plot|"
    r"sequence\.nested|all\.(names|vars)|update\.packages|close\.screen|kappa\.tri"
)


def is_generic(name: str, env: Environment) -> bool:
    function = find_method(name, env)
    if isinstance(function, Closure):
        return _dispatches(function.code.body)
    builtin_code = function and function.code
    return name in (*_GROUPS, "cbind", "rbind") or getattr(builtin_code, "dispatches", False)


@builtin("isS3method(method, f, class, envir = parent.frame())")
def is_method(
    ctx: Context,
    name: str | None = None,
    generic_name: str | None = None,
    kind: str | None = None,
    envir: Environment | None = None,
) -> bool:
    """Whether there is a function of this name which is a method of an S3 generic."""
    name, env = name or f"{generic_name}.{kind}", envir or ctx.env
    if find_method(name, env) is None or is_generic(name, env) or _NOT_METHODS.fullmatch(name):
        return False
    return any(is_generic(name[:at], env) for at in range(1, len(name)) if name[at] == ".")


@builtin("isS3stdGeneric(f)")
def is_standard_generic(function: Function) -> Value:
    """Whether a function does nothing but call `UseMethod`; if so, the result is named."""
    code: Any = function.code
    if not isinstance(function, Closure):
        is_one = getattr(code, "dispatches", False) and not code.primitive
        return logical([True], names=[code.name]) if is_one else False
    body = code.body
    while is_call_to(body, "{") and body.args:
        body = body.args[0]
    return (
        logical([True], names=as_strings(body.args[0])) if is_call_to(body, "UseMethod") else False
    )


@builtin("globalVariables(names, package, add = TRUE)", visible=False)
@builtin("suppressForeignCheck(names, package, add = TRUE)", visible=False)
def declare_to_checks(names: Value = None, _package: Ignored = None, _add: Ignored = None) -> Value:
    """Give back names that are meant for GNU R's package checks, which rlite does not run."""
    return names


generic(".DollarNames(x, pattern)", "The names that can follow `x$`, for completion.")


@builtin('.DollarNames.default(x, pattern = "")')
def member_names(x: Value, pattern: str) -> Value:
    """The names of a list or an environment that match a pattern."""
    names = invoke("names", x) if isinstance(x, List | Environment) else None
    return invoke("grep", pattern, character(as_strings(names)), value=True)


@builtin("removeSource(fn)")
def without_source(x: Value) -> Value:
    """A function or expression without the references to its source text."""
    if isinstance(x, Closure):
        function = make_closure(x.code.formals, without_source(x.code.body), x.env)
        function.attrs = other_attrs(x, *_SOURCE) or None
        return function
    if isinstance(x, Expression):
        return Expression(list(map(without_source, x.data)), other_attrs(x, *_SOURCE) or None)
    if not isinstance(x, Call):
        return x
    args = [None if inherits(arg, "srcref") else without_source(arg) for arg in x.args]
    return Call(without_source(x.fn), args, x.names, other_attrs(x, *_SOURCE))


@builtin("getSrcref(x)")
def source_reference_of(x: Value) -> Value:
    """Where a function or expression stands in its source; NULL if that was not kept."""
    return x if inherits(x, "srcref") else attr(x, "srcref")


def _first_reference(x: Value) -> Value:
    found = source_reference_of(x)
    return found.data[0] if isinstance(found, List) and len(found) else found


@builtin("getSrcFilename(x, full.names = FALSE, unique = TRUE)")
def source_name(x: Value, is_full: bool, _unique: Ignored = None) -> Value:
    """The name of the file in which a function was defined, if its source was kept."""
    file = attr(_first_reference(x), "srcfile")
    names = as_strings(file.get("filename")) if isinstance(file, Environment) else []
    return character(names if is_full else map(os.path.basename, names))


@builtin("getSrcDirectory(x, unique = TRUE)")
def source_folder(x: Value, _unique: Ignored) -> Value:
    """The folder of the file in which a function was defined, if its source was kept."""
    return invoke("dirname", source_name(x, True))


@builtin('getSrcLocation(x, which = c("line", "column", "byte", "parse"), first = TRUE)')
def source_location(x: Value, which: Choice, first: bool) -> Value:
    """Where a function starts, or ends, in its source."""
    places = {"line": (1, 3), "column": (5, 6), "byte": (2, 4), "parse": (7, 8)}[which]
    return invoke(".subset", _first_reference(x), places[not first])
