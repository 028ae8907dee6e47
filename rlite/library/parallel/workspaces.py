"""A copy of what a forked process would inherit: variables, search path, methods and options."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from rlite.engine import current
from rlite.library.base.packages.libraries import package_folder
from rlite.library.base.packages.loading import Later
from rlite.library.base.session.search_path import attach_package
from rlite.library.base.storage.writer import to_bytes
from rlite.values import EMPTY_ENV, Environment, RError, Value, as_strings, character, record


def _can_travel(value: Any) -> bool:
    try:
        to_bytes(value)
    except RError:  # it holds a Python function
        return False
    return True


def _workspace(task: Value, careful: bool) -> bytes:
    def held(variables: Mapping[str, Any]) -> Environment:
        kept = {name: x for name, x in variables.items() if not careful or _can_travel(x)}
        return Environment(EMPTY_ENV, kept)

    session = current()
    attached = [
        (env.name, None if env.name.startswith("package:") else held(env.vars))
        for env in reversed(session.search_path())
        if env.name != "Autoloads"
    ]
    # A package registers its own methods again when it is loaded.
    parts = {
        "task": task,
        "variables": held(session.global_env.vars),
        "options": held(session.options),
        "methods": held(
            {n: x for n, x in session.registered_methods.items() if not isinstance(x, Later)}
        ),
        "namespaces": character(list(session.namespaces)),
        "attached.names": character([name for name, _ in attached]),
        "attached": record({str(at): env for at, (_, env) in enumerate(attached)}),
    }
    return to_bytes(record(parts))


def workspace(task: Value = None) -> bytes:
    """The task is written with the rest, so that environments which they share stay shared."""
    try:
        return _workspace(task, careful=False)
    except RError:
        return _workspace(task, careful=True)


def restore(saved: Any) -> Value:
    """Make the running session a copy of the saved one, and return the task."""
    session = current()
    for package in as_strings(saved.get("namespaces")):
        session.namespace(package)
    names = as_strings(saved.get("attached.names"))
    for name, env in zip(names, saved.get("attached").data, strict=True):
        package = name.removeprefix("package:")
        if env is not None:
            session.attach(name, env.vars)
        elif package_folder(package):
            attach_package(package)
    session.options = dict(saved.get("options").vars)
    for name, method in saved.get("methods").vars.items():
        session.register_method(name, method)
    for name, value in saved.get("variables").vars.items():
        session.global_env.set(name, value)
    session.forget_lookups()
    return saved.get("task")
