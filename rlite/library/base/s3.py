"""S3 dispatch from R code."""

from __future__ import annotations

from rlite.engine import Context, Ignored, Invisible, LazyDots, Promise, builtin, current, generic
from rlite.engine.dispatch import dispatch_frame, dispatch_subject, infer_dispatch, next_method
from rlite.engine.evaluator import is_missing_argument
from rlite.engine.frames import Frame, Return
from rlite.library.base.call_stack import own_frame
from rlite.values import MISSING, Function, RError, Symbol, Value


@builtin("UseMethod(generic, object)", primitive=True)
def use_method(ctx: Context, name: str, subject: Value = MISSING) -> Value:
    """Call the method of `generic` for the class of the first argument, in place of the function.

    > area <- function(shape) UseMethod("area")
    > area.square <- function(shape) shape$side^2
    > area(structure(list(side = 3), class = "square"))
    [1] 9
    """
    if not isinstance(ctx.env, Frame):
        raise RError("UseMethod called from outside a function")
    raise Return(ctx.env, dispatch_frame(name, ctx.env, subject))


@builtin("NextMethod(generic = NULL, object = NULL, ...)", visible=None)
def next_method_(ctx: Context, name: str | None, _object: Ignored, extra: LazyDots) -> Value:
    """Call the method for the object's next class, with the arguments as they now are, and these."""
    frame = own_frame(ctx.env)
    if frame is None:
        raise RError("NextMethod called from outside a method dispatch")
    chosen = frame.dispatch or infer_dispatch(
        frame.function, frame.call.head, dispatch_subject(frame), name
    )
    more = [
        (name, arg)
        for name, arg in zip(extra.names, extra.args, strict=True)
        if arg not in frame.args
    ]
    # Each formal that was supplied goes on by its name, and so with any change made to it since.
    args = list(frame.args)
    for formal, at in frame.match.positions.items():
        if not is_missing_argument(args[at]):
            args[at] = Promise(Symbol(formal), frame)
    return next_method(chosen, frame.call, frame.caller, frame.match.names, args, more)


@builtin("registerS3method(genname, class, method, envir = parent.frame())")
@builtin(".S3method(generic, class, method, envir)")
def register_method(name: str, kind: str, method: Function, _envir: Ignored) -> Invisible:
    """Make a function the method of a generic for a class, without giving it a name."""
    current().registered_methods[f"{name}.{kind}"] = method
    current().forget_lookups()
    return Invisible(method)


generic(
    "chooseOpsMethod(x, y, mx, my, cl, reverse)",
    "Whether `x`'s method wins when two operands have different ones.",
)


@builtin("chooseOpsMethod.default(...)")
def choose_neither(_dots: Ignored) -> Value:
    """By default, neither operand's method wins."""
    return False
