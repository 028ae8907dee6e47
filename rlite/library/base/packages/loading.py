"""Loading an installed package: its imports, its variables, its methods and its hooks."""

from __future__ import annotations

import functools
import struct
from collections.abc import Callable
from typing import Any

from rlite.engine import catching, current, invoke, labelled
from rlite.engine.conditions import condition_message
from rlite.engine.packages import SearchEnvironment
from rlite.library.base.packages.compiled_code import COMPILED_CODE_ERROR, unreported
from rlite.library.base.packages.descriptions import requirements
from rlite.library.base.packages.libraries import Installed, find_installed, package_not_found
from rlite.library.base.session.hooks import run_user_hooks
from rlite.syntax import deparse
from rlite.toolkit.catalog import CATALOG, Dataset
from rlite.values import (
    Environment,
    Function,
    RError,
    Value,
    character,
    inherits,
    warn,
)
from rlite.values.core.environments import Delayed

IMAGE = ("R", "image")


class Later(Delayed):
    """A value that is computed once, when it is first used."""

    __slots__ = ("args", "compute", "value")
    is_constant = True

    def __init__(self, compute: Callable[..., Value], *args: Any) -> None:
        self.compute: Callable[..., Value] | None = compute
        self.args = args
        self.value: Value = None

    def force(self) -> Value:
        if self.compute is not None:
            session = current()
            visible, self.value = session.visible, self.compute(*self.args)
            self.compute, session.visible = None, visible
        return self.value


class Namespace(SearchEnvironment):
    """That of an installed package. It is enclosed by its imports, and those by base R."""

    __slots__ = ("exports", "package")
    shows_methods = False

    def __init__(self, package: Installed) -> None:
        imports = SearchEnvironment(f"imports:{package.name}", current().library_env, {})
        imports.attrs = {"name": character([imports.name])}
        super().__init__(f"namespace:{package.name}", imports, {".packageName": package.name})
        self.package = package
        self.exports: dict[str, str] = {}  # the name inside, by the name outside
        self.set(".__NAMESPACE__.", Later(invoke, ".makeNamespaceInfo", self))
        self.set(".__S3MethodsTable__.", Environment(current().base_env))

    def exported(self) -> dict[str, Any]:
        """The exports, as they are bound: most are still to be read."""
        homes = {outer: (self.where(inner), inner) for outer, inner in self.exports.items()}
        return {outer: home.vars[inner] for outer, (home, inner) in homes.items() if home}

    def datasets(self) -> dict[str, Any]:
        files = self.package.index["datasets"]
        return {name: Dataset(self.package.path("data", file)) for name, file in files.items()}


def public_variables(namespace: SearchEnvironment) -> dict[str, Any]:
    """What attaching a package shows."""
    if isinstance(namespace, Namespace):
        return namespace.datasets() | namespace.exported()
    return {name: x for name, x in namespace.vars.items() if name not in (".onLoad", ".onAttach")}


def exported_value(package: str, name: str) -> Value:
    session = current()
    namespace = session.namespace(package)
    if isinstance(namespace, Namespace):
        if name in namespace.exports:
            return namespace.lookup(namespace.exports[name])
        if name in namespace.package.index["datasets"]:
            return namespace.datasets()[name].force()
    elif name in namespace.vars:
        return namespace.get(name)
    elif package in CATALOG.default_packages and name in session.library_env.vars:
        # rlite files a few functions under another of the default packages than GNU R does.
        return session.library_env.get(name)
    error = RError(f"'{name}' is not an exported object from 'namespace:{package}'", None)
    error.hint = None if isinstance(namespace, Namespace) else CATALOG.advice(name)
    raise error


def _imported(package: str, names: dict[str, str] | None, left_out: list[str]) -> dict[str, Any]:
    """What one `import` or `importFrom` binds. An installed package is not loaded for it."""
    session = current()
    if CATALOG.has_package(package):
        at_hand = public_variables(session.namespace(package))
    else:
        at_hand, found = {}, find_installed(package)
        if names is None and found is not None:
            names = {name: name for name in found.index["exports"] if name not in left_out}
    if names is None:
        return {name: value for name, value in at_hand.items() if name not in left_out}
    return {
        local: at_hand[name] if name in at_hand else Later(exported_value, package, name)
        for local, name in names.items()
    }


def bind_imports(namespace: Namespace, directives: list[Any]) -> None:
    bindings: dict[str, Any] = {}
    enclosure = current().library_env.vars
    for package, names, left_out in directives:
        if package not in CATALOG.default_packages:
            bindings |= _imported(package, names, left_out)
        elif names is not None:  # all of the default packages enclose a namespace anyway
            for local, name in names.items():
                bindings.pop(local, None)
                if local != name or name not in enclosure:
                    bindings[local] = Later(exported_value, package, name)
    namespace.parent.update(bindings)  # type: ignore[union-attr]
    for package in dict.fromkeys(package for package, _, _ in directives):
        _expect(package)


class _Expected(set[str]):
    """The packages whose methods are registered ahead of their loading."""


def _method_of(package: str, name: str) -> Value:
    return current().namespace(package).lookup(name)


def _register_methods(package: Installed, find: Callable[[str], Value]) -> None:
    session, own = current(), package.index["generics"]
    for generic, kind, method in package.index["methods"]:
        # A generic of the package's own finds its methods beside it; base R's namesake must not.
        if generic not in own or f"{generic}.{kind}" not in session.library_env.vars:
            session.register_method(f"{generic}.{kind}", Later(find, method))


def _expect(name: str) -> None:
    """Make the methods of an import available. Choosing one of them loads it."""
    session = current()
    expected = session.state(_Expected)
    if name in CATALOG.default_packages or name in session.namespaces or name in expected:
        return
    package = None if CATALOG.has_package(name) else find_installed(name)
    if CATALOG.has_package(name) or (package and package.index["formal"]):
        session.namespace(name)
    elif package is not None:
        expected.add(name)
        for needed in dict.fromkeys(each[0] for each in package.index["imports"]):
            _expect(needed)
        _register_methods(package, functools.partial(_method_of, name))


def _check_versions(package: Installed) -> None:
    for needed in requirements(package.description, "Depends", "Imports"):
        is_checked = needed.version and not CATALOG.has_package(needed.name)
        found = find_installed(needed.name) if is_checked else None
        if found and not needed.allows(found.version):
            raise RError(
                f"namespace ‘{found.name}’ {found.version} is being loaded, "
                f"but {needed.comparison} {needed.version} is required"
            )


def raise_compiled_code_error(message: str) -> Value:
    raise RError(message, None, classes=(COMPILED_CODE_ERROR,))


def _fill(namespace: Namespace) -> None:
    from rlite.library.base.packages.images import Image

    package = namespace.package
    index = package.index
    bind_imports(namespace, index["imports"])
    try:
        with open(package.path(*IMAGE), "rb") as file:
            image = Image(file.read(), namespace)
    except (OSError, ValueError, struct.error):
        raise package.unreadable() from None
    namespace.update({name: Later(image.variable, name) for name in image.table["variables"]})
    for name, message in index["unavailable"].items():
        namespace.set(name, Later(raise_compiled_code_error, message))
    namespace.exports = dict(index["exports"])
    _register_methods(package, namespace.lookup)
    if index["formal"]:
        invoke("cacheMetaData", namespace)
    call_hook(namespace, ".onLoad", "loadNamespace")
    for env in (namespace, namespace.parent):
        invoke("lockEnvironment", env, True)


def load_installed(name: str, location: Value = None) -> Namespace:
    session, package = current(), find_installed(name, location)
    if package is None:
        raise package_not_found(name)
    _check_versions(package)
    namespace = session.namespaces[name] = Namespace(package)
    try:
        _fill(namespace)
    except BaseException:
        del session.namespaces[name]
        raise
    run_user_hooks(name, "onLoad", package.folder)
    return namespace


def call_hook(namespace: SearchEnvironment, hook: str, stage: str) -> None:
    """Call `.onLoad` or its like, if the package has it."""
    function, name = namespace.get(hook), namespace.name.removeprefix("namespace:")
    if not isinstance(function, Function):
        return
    if not isinstance(namespace, Namespace):
        invoke(function, "", name)
        return
    package = namespace.package
    is_leaving = hook in (".onUnload", ".onDetach")
    given = (
        {"libpath": package.folder} if is_leaving else {"libname": package.library, "pkgname": name}
    )
    args = [labelled(value, label) for label, value in given.items()]
    with unreported():
        failed, error = catching(lambda: invoke(function, *args), "error")
    # Compiled code that is set up here fails when it is used, and no sooner.
    if failed is None or inherits(error, COMPILED_CODE_ERROR):
        return
    message = (
        f"{hook} failed in {stage}() for '{name}', details:\n"
        f"  call: {deparse(error.get('call'))}\n  error: {condition_message(error)}"
    )
    if not is_leaving:
        raise RError(message, None)
    warn(message, None)
