"""How a function says that it is on its way out, gone, or unfinished."""

from __future__ import annotations

from rlite.engine import Context, Invisible, builtin, current, invoke
from rlite.engine.core.signals import call_of
from rlite.values import MISSING, Call, RError, Value, as_strings, record


def _caller_name(ctx: Context) -> str:
    call = call_of(ctx.env)
    return current().describe(call.fn) if isinstance(call, Call) else "NULL"


def _notice(old: str, state: str, new: Value, package: str | None) -> str:
    lines = [f"'{old}' is {state}."]
    lines += [] if new is MISSING else [f"Use '{each}' instead." for each in as_strings(new)]
    page = state.capitalize()
    more = f' and help("{package}-{state}").' if package else ""
    return "\n".join([*lines, f'See help("{page}"){more}'])


@builtin(".Deprecated(new, package = NULL, msg, old = as.character(sys.call(sys.parent()))[1L])")
def deprecated(
    ctx: Context,
    new: Value = MISSING,
    package: str | None = None,
    message: Value = MISSING,
    old: str | None = None,
) -> Invisible:
    """Warn that the calling function will be withdrawn, and that `new` takes its place."""
    old = old or _caller_name(ctx)
    text = (
        _notice(old, "deprecated", new, package)
        if message is MISSING
        else "".join(as_strings(message))
    )
    fields = {
        "message": text,
        "old": old,
        "new": None if new is MISSING else new,
        "package": package,
    }
    classes = ["deprecatedWarning", "warning", "condition"]
    current().raise_warning(record(fields | {"call": call_of(ctx.env)}, classes))
    return Invisible(text)


@builtin(".Defunct(new, package = NULL, msg)")
def defunct(
    ctx: Context, new: Value = MISSING, package: str | None = None, message: Value = MISSING
) -> Value:
    """Stop, saying that the calling function has been withdrawn in favour of `new`."""
    old = _caller_name(ctx)
    text = (
        _notice(old, "defunct", new, package)
        if message is MISSING
        else "".join(as_strings(message))
    )
    fields = {
        "message": text,
        "old": old,
        "new": None if new is MISSING else new,
        "package": package,
    }
    classes = ["defunctError", "error", "condition"]
    return invoke("stop", record(fields | {"call": call_of(ctx.env)}, classes))


@builtin(".NotYetImplemented()")
def not_yet_implemented(ctx: Context) -> Value:
    """Stop, saying that the calling function is not written yet."""
    raise RError(f"'{_caller_name(ctx)}' is not implemented yet", None)


@builtin(".NotYetUsed(arg, error = TRUE)")
def not_yet_used(name: str, is_error: bool) -> Invisible:
    """Stop, or warn, that an argument has no effect yet."""
    return Invisible(
        invoke(
            "stop" if is_error else "warning", f"argument '{name}' is not used (yet)", call_=False
        )
    )
