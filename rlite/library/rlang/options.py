"""Reading options, and setting them for a while."""

from __future__ import annotations

from rlite.engine import Context, LazyDots, Promise, builtin, current, invoke, library_function
from rlite.library.rlang.capturing import dynamic_dots
from rlite.values import Call, Environment, Value


@builtin("peek_option(name)")
def peek_option(name: str) -> Value:
    """The value of an option."""
    return invoke("getOption", name)


@builtin("push_options(...)", visible=False)
def push_options(dots: LazyDots) -> Value:
    """Set options, and give their old values."""
    return invoke("options", dynamic_dots(dots).as_list())


@builtin("local_options(..., .frame = caller_env())", visible=False)
def local_options(ctx: Context, dots: LazyDots, frame: Environment | None = None) -> Value:
    """Set options until the calling function, or that of `.frame`, ends."""
    old = push_options(dots)
    if running := ctx.session.activation_of(frame or ctx.env):
        running.on_exit = [Call(library_function("options"), [old]), *(running.on_exit or [])]
    return old


@builtin("with_options(.expr, ...)", visible=None)
def with_options(code: Promise, dots: LazyDots) -> Value:
    """The value of the code, with these options set while it runs."""
    old = push_options(dots)
    try:
        return code.force()
    finally:
        visible = current().visible
        invoke("options", old)
        current().visible = visible
