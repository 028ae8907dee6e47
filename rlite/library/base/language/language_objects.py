"""Making and taking apart names, calls and functions."""

from __future__ import annotations

from typing import Any

from rlite.engine import Context, Dots, Ignored, alias, builtin, current, generic, match_function
from rlite.engine.core.closures import make_closure
from rlite.library.base.language.call_stack import own_call
from rlite.syntax import parse_one
from rlite.toolkit.catalog import package_of
from rlite.values import (
    MISSING,
    Call,
    Closure,
    Environment,
    Expression,
    Function,
    List,
    Pairlist,
    RError,
    Symbol,
    Value,
    as_string,
    character,
    is_atomic,
    is_character,
    length,
    list_as_call,
    make_call,
    names_of,
    type_of,
    unbox,
    unsupported,
    warn,
)


@builtin("call(name, ...)", primitive=True)
def call_(name: Value, dots: Dots) -> Value:
    """A call of the function with this name, on these values.

    > call("round", 10.5)
    round(10.5)
    """
    if not is_character(name) or length(name) != 1:
        raise RError("first argument must be a character string")
    return Call(Symbol(as_string(name)), [unbox(value) for value in dots.values], dots.names)


@builtin("as.call(x)", dispatch=True, primitive=True)
def as_call(x: Value) -> Value:
    """The call whose function and arguments are the elements of a list."""
    if isinstance(x, Call):
        return x
    if is_character(x) and length(x) == 1:
        return parse_one(as_string(x))
    if not isinstance(x, List):
        raise RError("invalid argument list")
    return list_as_call(x)


@builtin("as.name(x)")
def as_name(x: Value) -> Value:
    """The name that is spelt as the first element of `x`."""
    if isinstance(x, Symbol):
        return x
    if not is_atomic(x) or not length(x):
        raise RError(f"invalid type/length ('{type_of(x)}'/{length(x)}) in vector allocation")
    if not as_string(x):
        raise RError("attempt to use zero-length variable name")
    return Symbol(as_string(x))


alias("as.symbol", "as.name")


@builtin("is.primitive(x)")
def is_primitive(x: Value) -> Value:
    """Whether `x` is one of the functions that are part of the language itself."""
    return type_of(x) in ("builtin", "special")


@builtin(".Primitive(name)", primitive=True)
def primitive(name: str) -> Value:
    """The primitive function of this name."""
    function = current().library_function(name)
    if not is_primitive(function):
        raise RError("no such primitive function")
    return function


@builtin(".Internal(call)", primitive=True)
def internal(_call: Ignored) -> Value:
    """GNU R's way into its own C code, which rlite does not have."""
    unsupported(".Internal()")


def _function(ctx: Context, fun: Value) -> Any:
    if fun is MISSING:
        frame = own_call(ctx.env)
        return frame and frame.function
    return match_function(fun, ctx.env) if is_character(fun) else fun


@builtin("formals(fun = sys.function(sys.parent()), envir = parent.frame())")
def formals(ctx: Context, fun: Value = MISSING, envir: Environment | None = None) -> Value:
    """A function's arguments and their defaults."""
    function = match_function(fun, envir) if envir and is_character(fun) else _function(ctx, fun)
    return function.code.formals if type_of(function) == "closure" else None


@builtin("body(fun = sys.function(sys.parent()))")
def body(ctx: Context, fun: Value = MISSING) -> Value:
    """A function's code. That of a built-in, which is written in Python, only passes the call on."""
    function = _function(ctx, fun)
    if isinstance(function, Closure):
        return function.code.body
    if type_of(function) == "closure":
        is_generic = getattr(function.code, "dispatches", False)
        return make_call("UseMethod", function.code.name) if is_generic else _parts(function)[1]
    if not isinstance(function, Function):
        warn("argument is not a function")
    return None


@builtin("args(name)")
def args(ctx: Context, name: Value) -> Value:
    """A function with the same arguments and an empty body, for looking at its signature."""
    function = _function(ctx, name)
    if not isinstance(function, Function):
        return None
    return make_closure(function.code.formals, None, ctx.session.global_env)


def _as_formals(value: Value) -> Pairlist | None:
    if not length(value):
        return None
    names = names_of(value)
    if not isinstance(value, List) or names is None or not all(names):
        raise RError('invalid formal argument list for "as.function"')
    return Pairlist([unbox(default) for default in value.data], {"names": character(names)})


def _parts(fun: Value) -> tuple[Any, Value, Environment]:
    if isinstance(fun, Closure):
        return fun.code.formals, fun.code.body, fun.env
    if isinstance(fun, Function):
        passed = [Symbol(name) for name in fun.code.parameters]
        tags = [None if name == "..." else name for name in fun.code.parameters]
        is_named = current().library_function(fun.code.name) is fun
        package = Symbol(package_of(fun.code.module)) if is_named else None
        head = make_call("::", package, Symbol(fun.code.name)) if is_named else fun
        return fun.code.formals, Call(head, passed, tags), current().library_env
    warn("'fun' is not a function")
    return None, None, current().global_env


@builtin("`formals<-`(fun, envir = environment(fun), value)")
def set_formals(fun: Value, envir: Environment | None = None, value: Value = None) -> Value:
    """The function with other arguments."""
    _, code, env = _parts(fun)
    return make_closure(_as_formals(value), code, envir or env)


@builtin("`body<-`(fun, envir = environment(fun), value)")
def set_body(fun: Value, envir: Environment | None = None, value: Value = None) -> Value:
    """The function with other code."""
    arguments, _, env = _parts(fun)
    code = value.data[0] if isinstance(value, Expression) and len(value) else value
    return make_closure(arguments, unbox(code), envir or env)


generic("as.function(x, ...)", "Make a function from a list of its arguments and then its body.")


@builtin("as.function.default(x, envir = parent.frame(), ...)")
def as_function(
    ctx: Context, x: Value, envir: Environment | None = None, _dots: Ignored = None
) -> Value:
    """Make a function from a list of its arguments and then its body."""
    if isinstance(x, Function):
        return x
    if not isinstance(x, List) or not len(x):
        raise RError("list argument expected")
    names = (names_of(x) or [""] * len(x))[:-1]
    arguments = List(x.data[:-1], {"names": character(names)})
    return make_closure(_as_formals(arguments), unbox(x.data[-1]), envir or ctx.env)


@builtin("enquote(cl)")
def enquote(expr: Value) -> Value:
    """Wrap an expression in `quote`."""
    return Call(make_call("::", Symbol("base"), Symbol("quote")), (expr,))
