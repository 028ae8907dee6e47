"""Questions about a function's arguments."""

from __future__ import annotations

from rlite.engine import Context, Promise, builtin, invoke
from rlite.library.base.language.call_stack import own_call
from rlite.values import Value, character, names_of


@builtin("formalArgs(def)")
def formal_names(function: Value) -> Value:
    """The names of a function's arguments."""
    names = names_of(invoke("formals", function))
    return character(names) if names else None


@builtin("hasArg(name)")
def has_arg(ctx: Context, _name: Promise) -> Value:
    """Whether the running function was given this argument, also through `...`."""
    frame, name = own_call(ctx.env), ctx.label("name").strip('"')
    return frame is not None and (name in frame.match.positions or name in frame.match.names)


@builtin("Quote(expr)")
def quote(code: Promise) -> Value:
    """The argument, unevaluated."""
    return code.expr
