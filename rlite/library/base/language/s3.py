"""S3 dispatch from R code."""

from __future__ import annotations

from rlite.engine import (
    Context,
    Ignored,
    Invisible,
    LazyDots,
    builtin,
    current,
    generic,
    match_function,
)
from rlite.engine.core.dispatch import pass_on, use_method
from rlite.engine.jumps import Return
from rlite.values import MISSING, Environment, Value


@builtin("UseMethod(generic, object)", primitive=True)
def redirect(ctx: Context, name: str, subject: Value = MISSING) -> Value:
    """Call the method of `generic` for the class of the first argument, in place of the function.

    > area <- function(shape) UseMethod("area")
    > area.square <- function(shape) shape$side^2
    > area(structure(list(side = 3), class = "square"))
    [1] 9
    """
    raise Return(ctx.env, use_method(name, ctx.env, subject))


@builtin("NextMethod(generic = NULL, object = NULL, ...)", visible=None)
def next_method_(ctx: Context, name: str | None, _object: Ignored, extra: LazyDots) -> Value:
    """Call the method for the object's next class, with the arguments as they now are, and these."""
    return pass_on(ctx.env, list(zip(extra.names, extra.args, strict=True)), name)


@builtin("registerS3method(genname, class, method, envir = parent.frame())")
@builtin(".S3method(generic, class, method, envir)")
def register_method(
    ctx: Context, name: str, kind: str, method: Value, envir: Environment | None = None
) -> Invisible:
    """Make a function, or the one of this name in `envir`, the method of a generic for a class."""
    current().register_method(f"{name}.{kind}", match_function(method, envir or ctx.env))
    return Invisible()


generic(
    "chooseOpsMethod(x, y, mx, my, cl, reverse)",
    "Whether `x`'s method wins when two operands have different ones.",
)


@builtin("chooseOpsMethod.default(...)")
def choose_neither(_dots: Ignored) -> Value:
    """By default, neither operand's method wins."""
    return False
