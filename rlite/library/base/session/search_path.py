"""Packages and the search path."""

from __future__ import annotations

from typing import Any

from rlite.engine import (
    Context,
    Ignored,
    Invisible,
    Promise,
    builtin,
    current,
    invoke,
    special,
)
from rlite.library.base.language.environments import to_environment, variable_names
from rlite.toolkit.catalog import CATALOG
from rlite.values import (
    Call,
    Environment,
    List,
    RError,
    Symbol,
    Value,
    as_string,
    character,
    is_character,
    is_numeric,
    unbox,
    warn,
)


def attach_package(package: str, position: int = 2) -> None:
    session = current()
    namespace = session.namespace(package)
    if all(env.name != f"package:{package}" for env in session.search_path()):
        for needed in CATALOG.dependencies(package):
            attach_package(needed)
        session.attach(f"package:{package}", dict(namespace.vars), position)


def _package_name(package: Promise, character_only: bool) -> str:
    named = isinstance(package.expr, Symbol | str) and not character_only
    return as_string(package.expr if named else package.force(), "package")


@builtin("`.packages`(all.available = FALSE, lib.loc = NULL)", visible=False)
def packages(available: bool, _location: Ignored = None) -> Value:
    """The names of the attached packages, or of all that rlite has."""
    names = [env.name for env in current().search_path()]
    return character(
        CATALOG.packages if available else [n[8:] for n in names if n.startswith("package:")]
    )


@builtin(
    "library(package, help, pos = 2, lib.loc = NULL, character.only = FALSE, logical.return = FALSE, "
    "warn.conflicts, quietly = FALSE, verbose = FALSE)"
)
def library(
    package: Promise | None = None,
    topic: Promise | None = None,
    position: int = 2,
    _location: Ignored = None,
    character_only: bool = False,
    logical_return: bool = False,
    _conflicts: Ignored = None,
    quietly: bool = False,
    _verbose: Ignored = None,
) -> Invisible | bool:
    """Attach one of rlite's packages, so that its functions and data can be used by name."""
    if package is None:
        listed = (
            CATALOG.packages
            if topic is None
            else CATALOG.exports(_package_name(topic, character_only))
        )
        current().write_message("".join(f"{name}\n" for name in sorted(listed)))
        return Invisible()
    name = _package_name(package, character_only)
    if logical_return and not CATALOG.has_package(name):
        if not quietly:
            warn(f"there is no package called \u2018{name}\u2019")
        return False
    attach_package(name, position)
    return Invisible(True if logical_return else packages(False))


@builtin(
    "require(package, lib.loc = NULL, quietly = FALSE, warn.conflicts, character.only = FALSE)"
)
def require(
    package: Promise,
    _location: Ignored,
    quietly: bool,
    _conflicts: Ignored,
    character_only: bool,
) -> Invisible:
    """Like `library`, but gives FALSE and a warning for a package that rlite lacks."""
    found = library(package, character_only=character_only, logical_return=True, quietly=quietly)
    return Invisible(found is not False)


@builtin("requireNamespace(package, ..., quietly = FALSE)")
def require_namespace(package: str, _dots: Ignored, quietly: bool) -> Value | Invisible:
    """Whether rlite has this package."""
    found = CATALOG.has_package(package)
    if found:
        current().namespace(package)
    return found if quietly else Invisible(found)


@builtin("asNamespace(ns, ...)")
@builtin("getNamespace(name, ...)")
@builtin("loadNamespace(package, ...)")
def load_namespace(package: Value, _dots: Ignored) -> Value:
    """The environment of a package, which is not attached."""
    return package if isinstance(package, Environment) else current().namespace(as_string(package))


@builtin("loadedNamespaces()")
def loaded_namespaces() -> Value:
    """The names of the packages in use."""
    return character(dict.fromkeys([*CATALOG.default_packages, *current().namespaces]))


@builtin("isNamespaceLoaded(name)")
def is_namespace_loaded(name: str) -> Value:
    """Whether a package is in use."""
    return name in CATALOG.default_packages or name in current().namespaces


@builtin("getExportedValue(ns, name)")
def exported_value(package: str, name: str) -> Value:
    """What `package::name` gives."""
    session = current()
    namespace = session.namespace(package)
    # rlite files a few functions under another of the default packages than GNU R does.
    home = (
        session.library_env
        if package in CATALOG.default_packages and name not in namespace.vars
        else namespace
    )
    if name not in home.vars:
        error = RError(f"'{name}' is not an exported object from 'namespace:{package}'", None)
        error.hint = CATALOG.advice(name)
        raise error
    return home.get(name)


@special("`::`(pkg, name)")
@special("`:::`(pkg, name)")
def qualified(call: Call, _env: Environment) -> Value:
    """A function or data set of a package, which need not be attached."""
    if len(call.args) != 2 or not all(isinstance(part, Symbol | str) for part in call.args):
        raise RError("bad namespace or variable name", call)
    value = exported_value(*map(as_string, call.args))
    current().visible = True
    return value


@builtin("searchpaths()")
def search_paths() -> Value:
    """The same as `search`: rlite's packages have no folders of their own to name."""
    return search()


@builtin("search()")
def search() -> Value:
    """What is attached, in the order in which names are looked up."""
    return character([".GlobalEnv", *(env.name for env in current().search_path())])


@builtin(
    "attach(what, pos = 2L, name = deparse1(substitute(what), backtick = FALSE), warn.conflicts = TRUE)"
)
def attach(
    ctx: Context, what: Value, position: int, name: str | None = None, warn_conflicts: bool = True
) -> Invisible:
    """Put a copy of a data frame's columns on the search path, so that they can be used by name."""
    session = ctx.session
    if is_character(what):
        name, file, what = name or f"file:{as_string(what)}", what, Environment(None)
        invoke("load", file, envir=what)
    if not isinstance(what, List | Environment | None):
        raise RError("'attach' only works for lists, data frames and environments")
    variables: dict[str, Any] = dict(what.vars) if isinstance(what, Environment) else {}
    if isinstance(what, List):
        variables = {label: unbox(value) for label, value in reversed(what.items())}
        if "" in variables:
            raise RError("all elements of a list must be named")
    name = name or ctx.label("what")
    attached = session.attach(name, variables, position)
    attached.attrs = {"name": name}
    masked = [
        each for each in variable_names(session.global_env, everything=False) if each in variables
    ]
    if masked and warn_conflicts:
        subject = "objects are" if masked[1:] else "object is"
        session.message(
            f"The following {subject} masked _by_ .GlobalEnv:\n\n    {', '.join(masked)}\n"
        )
    return Invisible(attached)


@builtin("detach(name, pos = 2L, unload = FALSE, character.only = FALSE, force = FALSE)")
def detach(
    ctx: Context,
    name: Promise | None = None,
    position: int = 2,
    _unload: Ignored = None,
    character_only: bool = False,
    _force: Ignored = None,
) -> Invisible:
    """Take a data frame or package off the search path."""
    session = ctx.session
    wanted: Value = position
    if name is not None:
        wanted = (
            name.force()
            if character_only or isinstance(name.expr, str | float | int)
            else ctx.label("name")
        )
        if not is_numeric(wanted) and all(
            env.name != as_string(wanted) for env in session.search_path()
        ):
            raise RError("invalid 'name' argument")
    env = to_environment(wanted, ctx.env)
    if env in (session.global_env, session.base_env):
        raise RError(
            'detaching "package:base" is not allowed'
            if env is session.base_env
            else "invalid 'pos' argument"
        )
    session.detach(env)
    return Invisible(env)
