"""What R code can ask of namespaces, and do to them."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import (
    Dots,
    Ignored,
    Invisible,
    Unsupported,
    builtin,
    catching,
    current,
    invoke,
    special,
    variable,
)
from rlite.engine.conditions import condition_message
from rlite.engine.packages import SearchEnvironment
from rlite.library.base.packages.libraries import description_of, package_folder
from rlite.library.base.packages.loading import (
    Namespace,
    call_hook,
    exported_value,
    load_installed,
    public_variables,
)
from rlite.library.base.session.hooks import run_user_hooks
from rlite.toolkit.catalog import CATALOG
from rlite.values import (
    Call,
    Character,
    Environment,
    List,
    RError,
    Symbol,
    Value,
    as_flag,
    as_string,
    as_strings,
    character,
    make_list,
    matrix,
)


def namespace_of(package: Value, location: Value = None) -> SearchEnvironment:
    """A namespace, which is given itself or by its name, and is loaded if need be."""
    if isinstance(package, Environment):
        if not isinstance(package, SearchEnvironment) or not is_namespace(package):
            raise RError("not a namespace")
        return package
    session, name = current(), as_string(package, "package")
    if name in session.namespaces or CATALOG.has_package(name):
        return session.library_env if name == "base" else session.namespace(name)
    return load_installed(name, location)


def _name(namespace: Value) -> str:
    return namespace_of(namespace).name.removeprefix("namespace:")


@builtin(
    "loadNamespace(package, lib.loc = NULL, keep.source = FALSE, partial = FALSE, "
    "versionCheck = NULL, keep.parse.data = FALSE)"
)
def load_namespace(
    package: Value,
    location: Value,
    _keep_source: Ignored = None,
    _partial: Unsupported = None,
    wanted: Value = None,
    _parse_data: Ignored = None,
) -> Value:
    """Load a package without attaching it, and give its namespace.

    `versionCheck` is a list of a comparison `op` and the `version` that it must hold for.
    """
    namespace = namespace_of(package, location)
    if isinstance(wanted, List) and isinstance(namespace, Namespace):
        comparison, version = as_string(wanted.get("op")), wanted.get("version")
        found = namespace.package
        if not as_flag(invoke(comparison, invoke("package_version", found.version), version)):
            raise RError(
                f"namespace ‘{found.name}’ {found.version} is being loaded, but {comparison} "
                f"{as_string(invoke('as.character', version))} is required"
            )
    return namespace


@builtin("asNamespace(ns, ...)")
@builtin("getNamespace(name, ...)")
def get_namespace(package: Value, _dots: Ignored) -> Value:
    """The environment in which a package's functions are defined."""
    return namespace_of(package)


@builtin(".getNamespace(name)")
def loaded_namespace(name: str) -> Value:
    """A package's namespace if it is loaded; else NULL."""
    return namespace_of(name) if is_namespace_loaded(name) else None


@variable(".BaseNamespaceEnv")
def base_namespace() -> Value:
    """The namespace of base R."""
    return current().library_env


@builtin("requireNamespace(package, ..., quietly = FALSE)")
def require_namespace(package: str, dots: Dots, quietly: bool) -> Value | Invisible:
    """Load a package without attaching it, and say whether that worked."""
    if not quietly and not is_namespace_loaded(package):
        invoke("packageStartupMessage", f"Loading required namespace: {package}")
    failed, error = catching(lambda: invoke("loadNamespace", package, dots), "error")
    if failed is not None and not quietly:
        current().write_message(f"Failed with error:  ‘{condition_message(error)}’\n")
    return failed is None if quietly else Invisible(failed is None)


@builtin("unloadNamespace(ns)")
def unload_namespace(package: Value) -> Invisible:
    """Detach a package and forget it, so that its next use loads it afresh."""
    session = current()
    name = _name(package) if isinstance(package, Environment) else as_string(package, "ns")
    if name in CATALOG.default_packages:
        raise RError(f"namespace ‘{name}’ is part of R itself, so cannot be unloaded")
    if name not in session.namespaces:
        return Invisible()
    if users := namespace_users(name).data.tolist():
        listed = ", ".join(f"‘{user}’" for user in users)
        raise RError(f"namespace ‘{name}’ is imported by {listed} so cannot be unloaded")
    if any(env.name == f"package:{name}" for env in session.search_path()):
        invoke("detach", f"package:{name}", character_only=True)
    run_user_hooks(name, "onUnload", package_folder(name))
    call_hook(session.namespaces[name], ".onUnload", "unloadNamespace")
    del session.namespaces[name]
    session.forget_lookups()
    return Invisible()


@builtin("loadedNamespaces()")
def loaded_namespaces() -> Value:
    """The names of the packages in use."""
    return character(dict.fromkeys([*CATALOG.default_packages, *current().namespaces]))


@builtin("isNamespaceLoaded(name)")
def is_namespace_loaded(name: str) -> bool:
    """Whether a package is in use."""
    return name in CATALOG.default_packages or name in current().namespaces


@builtin("isNamespace(ns)")
def is_namespace(env: Value) -> bool:
    """Whether this is the namespace of a package."""
    return isinstance(env, SearchEnvironment) and env.name.startswith("namespace:")


@builtin("isBaseNamespace(ns)")
def is_base_namespace(env: Value) -> bool:
    """Whether this is the namespace of base R."""
    return env is current().library_env


@builtin("getExportedValue(ns, name)")
def get_exported_value(package: Value, name: str) -> Value:
    """What `package::name` gives."""
    return exported_value(_name(package), name)


def _qualified(call: Call) -> tuple[str, str]:
    if len(call.args) != 2 or not all(isinstance(part, Symbol | str) for part in call.args):
        raise RError("bad namespace or variable name", call)
    return as_string(call.args[0]), as_string(call.args[1])


@special("`::`(pkg, name)")
def exported(call: Call, _env: Environment) -> Value:
    """A function or data set that a package exports. The package need not be attached."""
    value = exported_value(*_qualified(call))
    current().visible = True
    return value


@special("`:::`(pkg, name)")
def internal(call: Call, env: Environment) -> Value:
    """A variable of a package, even one that it does not export."""
    package, name = _qualified(call)
    namespace = current().namespace(package)
    if not isinstance(namespace, Namespace):
        return exported(call, env)
    if name not in namespace.vars:
        raise RError(f"object '{name}' not found", None)
    value = namespace.get(name)
    current().visible = True
    return value


@builtin("getNamespaceName(ns)")
def namespace_name(package: Value) -> Value:
    """The name of a namespace's package."""
    name = _name(package)
    return name if name == "base" else character([name], names=["name"])


@builtin("getNamespaceVersion(ns)")
def namespace_version(package: Value) -> Value:
    """The version of a namespace's package, as text."""
    return character([(description_of(_name(package)) or {})["Version"]], names=["version"])


@builtin("getNamespaceExports(ns)")
def namespace_exports(package: Value) -> Value:
    """The names that a package exports."""
    namespace = current().namespace(_name(package))
    return character(
        namespace.exports if isinstance(namespace, Namespace) else public_variables(namespace)
    )


def _directives(namespace: SearchEnvironment, kind: str) -> list[Any]:
    return namespace.package.index[kind] if isinstance(namespace, Namespace) else []


@builtin("getNamespaceImports(ns)")
def namespace_imports(package: Value) -> Value:
    """What a package imports from each other one: some names, or TRUE for all."""
    imports: list[Any] = [("base", None, []), *_directives(namespace_of(package), "imports")]
    return make_list(
        [names is None or character(names.values(), names=list(names)) for _, names, _ in imports],
        names=[name for name, _, _ in imports],
    )


@builtin("getNamespaceUsers(ns)")
def namespace_users(package: Value) -> Character:
    """The loaded packages that import this one."""
    wanted, loaded = _name(package), current().namespaces.items()
    return character(
        [name for name, env in loaded if any(x[0] == wanted for x in _directives(env, "imports"))]
    )


@builtin(".makeNamespaceInfo(ns)")
def make_information(package: Value) -> Environment:
    """The environment that describes a namespace to `getNamespaceInfo`."""
    namespace, name, base = namespace_of(package), _name(package), current().base_env
    methods = np.array([[*each, None] for each in _directives(namespace, "methods")], object)
    datasets = namespace.datasets() if isinstance(namespace, Namespace) else {}
    parts = {
        "spec": character([name, as_string(namespace_version(package))], names=["name", "version"]),
        "exports": Environment(base, {x: x for x in as_strings(namespace_exports(package))}),
        "imports": namespace_imports(package),
        "path": package_folder(name),
        "dynlibs": None,
        "S3methods": matrix(methods.reshape(-1, 4)),
        "lazydata": Environment(base, datasets),
    }
    return Environment(base, parts)


def _information(package: Value) -> Environment:
    return namespace_of(package).get(".__NAMESPACE__.") or make_information(package)


@builtin("getNamespaceInfo(ns, which)")
@builtin(".getNamespaceInfo(ns, which)")
def namespace_information(package: Value, which: str) -> Value:
    """A fact about a namespace: "spec", "exports", "imports", "path", "S3methods" or "lazydata"."""
    information = _information(package)
    if which not in information.vars:
        raise RError(f"object '{which}' not found")
    return information.get(which)


@builtin("setNamespaceInfo(ns, which, val)")
def set_namespace_information(package: Value, which: str, value: Value) -> Invisible:
    """Record a fact about a namespace, for `getNamespaceInfo`."""
    _information(package).set(which, value)
    return Invisible(value)


@builtin("namespaceExport(ns, vars)")
def add_exports(package: Value, names: Value) -> Invisible:
    """Export more names from a namespace that is still being loaded."""
    namespace = namespace_of(package)
    if not isinstance(namespace, Namespace) or namespace.is_sealed:
        raise RError("cannot add to exports of a sealed namespace")
    namespace.exports |= {name: name for name in as_strings(names)}
    return Invisible()
