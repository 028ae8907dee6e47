"""Warnings and errors for what is deprecated, and the default of a deprecated argument."""

from __future__ import annotations

from typing import NamedTuple, NoReturn

from rlite.engine import Context, Ignored, Promise, builtin, current, invoke
from rlite.library.cli.layout import paragraphs
from rlite.library.cli.markup import strings
from rlite.library.rlang.conditions import abort, warning
from rlite.library.rlang.signalling import is_due
from rlite.library.rlang.types import is_missing
from rlite.syntax import ParseError, deparse, parse
from rlite.values import (
    MISSING,
    Call,
    Environment,
    Value,
    as_string,
    as_strings,
    inherits,
    names_of,
    option,
)

_COMMON = "when, what, with = NULL, details = NULL"


class _Feature(NamedTuple):
    """What "pkg::f(arg = 'reason')" names. Text in `I()` is only a `label`."""

    label: str
    package: str | None = None
    function: str | None = None
    argument: str | None = None
    reason: str | None = None


def _feature(spec: Value, arg: str) -> _Feature:
    text = as_string(spec)
    if inherits(spec, "AsIs"):
        return _Feature(text)
    try:
        call = next(iter(parse(text)), None)
    except ParseError:
        call = None
    if not isinstance(call, Call):
        abort(f"`{arg}` must have function call syntax.")
    package, _, function = deparse(call.fn).rpartition("::")
    argument = reason = None
    if call.args:
        value = None if call.args[0] is MISSING else as_string(call.args[0])
        argument, reason = (call.names[0], value) if call.names[0] else (value, None)
    return _Feature(f"`{function}()`", package or None, function, argument, reason)


def _advice(old: _Feature, new: _Feature, package: str) -> str:
    elsewhere = new.package not in (None, package)
    label = f"`{new.package}::{new.function}()`" if elsewhere else new.label
    if new.argument:
        same = new.function == old.function and not elsewhere
        label = f"the `{new.argument}` argument" + ("" if same else f" of {label}")
    return f"Please use {label} instead."


def _package_of(env: Environment) -> str:
    top = invoke("topenv", env)
    in_package = as_strings(invoke("isNamespace", top)) == ["TRUE"]
    return as_string(invoke("getNamespaceName", top)) if in_package else "<NA>"


def _bullets(
    when: str, what: Value, instead: Value, details: Value, env: Environment, defunct: bool = False
) -> list[tuple[str, str]]:
    old = _feature(what, "what")
    package = old.package or _package_of(env)
    subject = f"The `{old.argument}` argument of {old.label}" if old.argument else old.label
    if old.reason or (old.argument and not defunct):
        first = f"{subject} {old.reason or 'is deprecated'} as of {package} {when}."
    else:
        first = f"{subject} was deprecated in {package} {when}{' and is now defunct' * defunct}."
    advice = [] if instead is None else [("i", _advice(old, _feature(instead, "with"), package))]
    texts = strings(details)
    return [("", first), *advice, *zip(names_of(details) or "i" * len(texts), texts, strict=False)]


def _fail(bullets: list[tuple[str, str]]) -> NoReturn:
    classes = ("lifecycle_error_deprecated", "defunctError")
    abort(paragraphs(bullets, "Error: "), classes=classes, call=None)


def _report(bullets: list[tuple[str, str]], key: str | None, always: bool, wanted: bool) -> None:
    verbosity = as_string(option("lifecycle_verbosity") or "default")
    if verbosity == "error":
        _fail(bullets)
    if verbosity == "quiet" or (verbosity == "default" and not wanted):
        return
    if always or verbosity == "warning" or is_due("once", f"lifecycle:{key or bullets[0][1]}"):
        warning(paragraphs(bullets), classes=("lifecycle_warning_deprecated",))


def _is_direct(ctx: Context, user: Environment | None) -> bool:
    """Whether the deprecated function was called by the user's own code, and not by a package."""
    if user is None:
        running = current().activation_of(ctx.env)
        user = running.env if running else ctx.env
    return invoke("topenv", user) is current().global_env


@builtin(
    f"deprecate_warn({_COMMON}, id = NULL, always = FALSE, env = caller_env(), "
    "user_env = caller_env(2))",
    visible=False,
)
def deprecate_warn(
    ctx: Context,
    when: str,
    what: Value,
    instead: Value,
    details: Value,
    key: str | None,
    always: bool,
    env: Environment | None = None,
    user: Environment | None = None,
) -> None:
    """Warn that `what`, such as "f()" or "f(arg)", is deprecated since the version `when`.

    `with` names what replaces it. The warning comes once in a session unless `always`, and the
    option `lifecycle_verbosity` can be "quiet", "warning" or "error".
    """
    bullets = _bullets(when, what, instead, details, env or ctx.env)
    _report(bullets, key, always and _is_direct(ctx, user), True)


@builtin(
    f"deprecate_soft({_COMMON}, id = NULL, env = caller_env(), user_env = caller_env(2))",
    visible=False,
)
def deprecate_soft(
    ctx: Context,
    when: str,
    what: Value,
    instead: Value,
    details: Value,
    key: str | None,
    env: Environment | None = None,
    user: Environment | None = None,
) -> None:
    """Like `deprecate_warn`, but silent where it is a package that uses the deprecated thing."""
    _report(
        _bullets(when, what, instead, details, env or ctx.env), key, False, _is_direct(ctx, user)
    )


@builtin(f"deprecate_stop({_COMMON}, env = caller_env())")
def deprecate_stop(
    ctx: Context,
    when: str,
    what: Value,
    instead: Value,
    details: Value,
    env: Environment | None = None,
) -> Value:
    """Like `deprecate_warn`, but an error, for what no longer works."""
    _fail(_bullets(when, what, instead, details, env or ctx.env, True))


@builtin("signal_stage(stage, what, with = NULL, env = deprecated())", visible=False)
def signal_stage(_stage: Ignored, _what: Ignored, _with: Ignored, _env: Ignored = None) -> None:
    """Mark a function as experimental or superseded for readers of the code. Nothing is signalled."""


@builtin("deprecated()")
def deprecated() -> Value:
    """The default for an argument that is deprecated."""
    return MISSING


@builtin("is_present(arg)")
def is_present(arg: Promise) -> Value:
    """Whether an argument whose default is `deprecated()` was given."""
    return not is_missing(arg)
