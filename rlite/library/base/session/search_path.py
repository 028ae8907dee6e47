"""The search path: attaching packages and data."""

from __future__ import annotations

from typing import Any

from rlite.engine import (
    Context,
    Dots,
    Ignored,
    Invisible,
    Promise,
    Unsupported,
    builtin,
    catching,
    current,
    invoke,
)
from rlite.engine.conditions import condition_message
from rlite.engine.packages import SearchEnvironment
from rlite.library.base.display.paragraphs import wrapped
from rlite.library.base.language.environments import to_environment, variable_names
from rlite.library.base.packages.descriptions import requirements
from rlite.library.base.packages.libraries import (
    all_installed,
    attached_packages,
    description_of,
    package_folder,
    package_not_found,
)
from rlite.library.base.packages.loading import (
    Namespace,
    call_hook,
    public_variables,
)
from rlite.library.base.packages.namespaces import namespace_of
from rlite.library.base.session.hooks import run_user_hooks
from rlite.toolkit.catalog import CATALOG
from rlite.values import (
    MISSING,
    Environment,
    List,
    RError,
    Symbol,
    Value,
    as_string,
    as_strings,
    character,
    is_character,
    is_numeric,
    length,
    unbox,
    warn,
)
from rlite.values.collation import collation_key


def _attach_dependencies(package: str, location: Value, quietly: bool) -> None:
    if CATALOG.has_package(package):
        for name in CATALOG.dependencies(package):
            attach_package(name)
        return
    for needed in requirements(description_of(package, location) or {}, "Depends"):
        if needed.name == "R" or needed.name in attached_packages():
            continue
        if package_folder(needed.name) is None:
            raise RError(
                f"package ‘{needed.name}’ required by ‘{package}’ could not be found", None
            )
        if not quietly:
            invoke("packageStartupMessage", f"Loading required package: {needed.name}")
        attach_package(needed.name, quietly=quietly)


def _report_masking(attached: SearchEnvironment, namespace: Namespace, allowed: Value) -> None:
    session, notes, is_above = current(), [], True
    names = {name for name in attached.vars if name in namespace.vars and not name.startswith(".")}
    names -= set(as_strings(allowed))
    for env in (session.global_env, *session.search_path()):
        is_above &= env is not attached
        # Every built-in method is visible by name, though GNU R would have hidden it.
        shared = [x for x in names if x in env.vars and x not in session.registered_methods]
        if shared and env is not attached:
            subject = "objects are" if shared[1:] else "object is"
            place = f"{'_by_' if is_above else 'from'} ‘{getattr(env, 'name', '.GlobalEnv')}’"
            listed = wrapped(", ".join(sorted(shared, key=collation_key)), 72, 4, 4)
            notes.append(f"The following {subject} masked {place}:\n\n" + "\n".join(listed) + "\n")
    for note in [f"\nAttaching package: ‘{namespace.package.name}’\n", *notes] if notes else ():
        invoke("packageStartupMessage", note)


def _chosen(variables: dict[str, Any], package: str, exclude: Value, only: Value) -> dict[str, Any]:
    if only is not MISSING:
        if absent := [name for name in as_strings(only) if name not in variables]:
            raise RError(f"object ‘{absent[0]}’ is not exported by 'namespace:{package}'", None)
        return {name: variables[name] for name in as_strings(only)}
    for name in () if exclude is MISSING else as_strings(exclude):
        variables.pop(name, None)
    return variables


def attach_package(
    package: str,
    position: int = 2,
    *,
    location: Value = None,
    quietly: bool = False,
    warn_conflicts: bool = True,
    exclude: Value = MISSING,
    only: Value = MISSING,
    may_mask: Value = None,
) -> None:
    session = current()
    if package in attached_packages():
        return
    _attach_dependencies(package, location, quietly)
    namespace = namespace_of(package, location)
    variables = _chosen(public_variables(namespace), package, exclude, only)
    attached = session.attach(f"package:{package}", variables, position)
    try:
        call_hook(namespace, ".onAttach", "attachNamespace")
    except BaseException:
        session.detach(attached)
        raise
    if isinstance(namespace, Namespace):
        folder = namespace.package.folder
        attached.attrs = {"name": character([attached.name]), "path": character([folder])}
        invoke("lockEnvironment", attached, True)
        if warn_conflicts:
            _report_masking(attached, namespace, may_mask)
    run_user_hooks(package, "attach", package_folder(package))


def _package_name(package: Promise, character_only: bool) -> str:
    if isinstance(package.expr, Symbol | str) and not character_only:
        return as_string(package.expr)
    if length(package.force()) != 1:
        raise RError("'package' must be of length 1")
    return as_string(package.force(), "package")


@builtin("`.packages`(all.available = FALSE, lib.loc = NULL)", visible=False)
def packages(available: bool, location: Value = None) -> Value:
    """The names of the attached packages, or of all that are built in or installed."""
    if not available:
        return character(attached_packages())
    installed = [package.name for package in all_installed(location)]
    return character(dict.fromkeys([*CATALOG.packages, *installed]))


@builtin(
    "library(package, help, pos = 2, lib.loc = NULL, character.only = FALSE, logical.return = FALSE, "
    "warn.conflicts = TRUE, quietly = FALSE, verbose = FALSE, mask.ok, exclude, include.only, "
    "attach.required = TRUE)"
)
def library(
    package: Promise | None = None,
    topic: Promise | None = None,
    position: int = 2,
    location: Value = None,
    character_only: bool = False,
    logical_return: bool = False,
    warn_conflicts: bool = True,
    quietly: bool = False,
    _verbose: Ignored = None,
    may_mask: Value = None,
    exclude: Value = MISSING,
    only: Value = MISSING,
    _required: Unsupported = None,
) -> Invisible | bool:
    """Attach a package, so that its functions and data can be used by name.

    `exclude` and `include.only` choose which. With no package, list those that there are; with
    `help`, list what one exports.
    """
    if package is None:
        listed = (
            as_strings(packages(True, location))
            if topic is None
            else public_variables(current().namespace(_package_name(topic, character_only)))
        )
        current().write_message("".join(f"{name}\n" for name in sorted(listed)))
        return Invisible()
    name = _package_name(package, character_only)
    if package_folder(name, location) is None:
        if not logical_return:
            raise package_not_found(name)
        if not quietly:
            warn(package_not_found(name).message)
        return False
    attach_package(
        name,
        position,
        location=location,
        quietly=quietly,
        warn_conflicts=warn_conflicts,
        exclude=exclude,
        only=only,
        may_mask=may_mask,
    )
    return Invisible(True if logical_return else packages(False))


@builtin(
    "require(package, lib.loc = NULL, quietly = FALSE, warn.conflicts = TRUE, "
    "character.only = FALSE, ...)"
)
def require(
    package: Promise,
    location: Value,
    quietly: bool,
    warn_conflicts: bool,
    character_only: bool,
    dots: Dots,
) -> Invisible:
    """Like `library`, but say whether the package could be attached, instead of stopping."""
    name = _package_name(package, character_only)
    if not quietly and name not in attached_packages():
        invoke("packageStartupMessage", f"Loading required package: {name}")
    settings = {"lib_loc": location, "quietly": quietly, "warn_conflicts": warn_conflicts}
    failed, result = catching(
        lambda: invoke("library", name, dots, logical_return=True, **settings), "error"
    )
    if failed is not None and not quietly:
        current().write_message(f"Failed with error:  ‘{condition_message(result)}’\n")
    return Invisible(failed is None and result is not False)


@builtin("use(package, include.only)")
def use(package: str, only: Value = MISSING) -> Invisible:
    """Attach a package, or only these of its exports, and say whether that worked."""
    chosen = {} if only is MISSING else {"include_only": only}
    return Invisible(invoke("library", package, logical_return=True, **chosen))


@builtin("attachNamespace(ns, pos = 2L, depends = NULL, exclude, include.only)")
def attach_namespace(
    package: Value,
    position: int,
    _depends: Ignored,
    exclude: Value = MISSING,
    only: Value = MISSING,
) -> Invisible:
    """Attach a package that is given by its namespace or name."""
    name = namespace_of(package).name.removeprefix("namespace:")
    if name in attached_packages():
        raise RError("namespace is already attached")
    attach_package(name, position, warn_conflicts=False, exclude=exclude, only=only)
    return Invisible(to_environment(f"package:{name}", current().global_env))


@builtin("searchpaths()")
def search_paths() -> Value:
    """Like `search`, but with each package's folder in place of its name."""
    names = as_strings(search())
    return character([package_folder(name.partition("package:")[2]) or name for name in names])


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
    unload: bool = False,
    character_only: bool = False,
    _force: Ignored = None,
) -> Invisible:
    """Take a data frame or package off the search path; with `unload`, forget the package."""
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
    package = getattr(env, "name", "").partition("package:")[2]
    if package in session.namespaces:
        run_user_hooks(package, "detach", package_folder(package))
        call_hook(session.namespaces[package], ".onDetach", "detach")
    session.detach(env)
    if unload and package in session.namespaces:
        failed, error = catching(lambda: invoke("unloadNamespace", package), "error")
        if failed is not None:
            warn(f"‘{package}’ namespace cannot be unloaded:\n  {condition_message(error)}", None)
    return Invisible(env)
