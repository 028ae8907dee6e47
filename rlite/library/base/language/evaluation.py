"""Quoting, substituting and evaluating code."""

from __future__ import annotations

from typing import Any

from rlite.engine import (
    Context,
    Invisible,
    LazyDots,
    Promise,
    Unsupported,
    apply_function,
    builtin,
    current,
    evaluate,
    match_function,
    special,
)
from rlite.engine.calling import parse_cached
from rlite.engine.core.closures import evaluate_in
from rlite.engine.core.promises import DotsBinding, expression_of
from rlite.engine.core.signals import call_of, calling_env
from rlite.engine.core.state import StandIns
from rlite.library.base.language.call_stack import frame_at, parent_frame
from rlite.toolkit.wording import tag_names
from rlite.values import (
    DOTS,
    MISSING,
    Call,
    Environment,
    Expression,
    Function,
    List,
    Pairlist,
    RError,
    Symbol,
    Value,
    as_int,
    as_string,
    box,
    coerce,
    is_call_to,
    is_character,
    is_numeric,
    make_call,
    make_list,
    names_of,
    record,
    type_of,
    unbox,
)
from rlite.values.core.objects import is_constant
from rlite.values.formal import unwrapped
from rlite.values.short.columns import list_environment

_LOCAL_FRAMES = (
    "eval.parent(substitute(eval(quote(expr), envir)))",
    "eval(expr, p)",
    "eval(expr, p)",
)


@special("expression(...)")
def expression(call: Call, _env: Environment) -> Value:
    """A vector of unevaluated expressions."""
    current().visible = True
    items = make_list(map(expression_of, call.args), names=tag_names(call.names))
    return Expression(items.data, items.attrs)


@special("alist(...)")
def alist(call: Call, _env: Environment) -> Value:
    """A list of the arguments, unevaluated; an empty one stays empty."""
    current().visible = True
    return make_list(map(expression_of, call.args), names=tag_names(call.names))


def _code_of_binding(name: str, env: Environment) -> Value:
    binding = env.vars[name]
    if isinstance(binding, Promise):
        return binding.expr
    return unbox(env.get(name))


def substituted(expr: Value, env: Environment) -> Value:
    """`expr` with each name that `env` binds replaced by its value, or by its promise's code."""
    if isinstance(expr, Symbol):
        if expr.name not in env.vars or isinstance(env.vars[expr.name], DotsBinding):
            return expr
        return _code_of_binding(expr.name, env)
    if not isinstance(expr, Call):
        return expr
    args: list[Value] = []
    names: list[str | None] = []
    dots = env.vars.get("...")
    for arg, name in zip(expr.args, expr.names, strict=True):
        if arg is DOTS and isinstance(dots, DotsBinding):
            args += map(expression_of, dots.args)
            names += dots.names
        else:
            args.append(substituted(arg, env))
            names.append(name)
    return Call(substituted(expr.fn, env), args, names, expr.attrs)


@builtin("substitute(expr, env)", primitive=True)
def substitute(ctx: Context, expr: Promise | None = None, scope: Value = MISSING) -> Value:
    """The code of `expr`, with the variables of `env` (by default, the function's) filled in.

    > f <- function(x) substitute(x)
    > f(a + b)
    a + b
    """
    if expr is None:
        return MISSING
    scope = ctx.env if scope is MISSING else scope
    if scope is ctx.session.global_env or scope is None:
        return expr.expr
    if isinstance(scope, List):
        scope = list_environment(scope, ctx.env)
    if not isinstance(scope, Environment):
        raise RError("invalid environment specified")
    dots = scope.vars.get("...")
    if isinstance(dots, DotsBinding) and (expr.expr is DOTS or is_call_to(expr.expr, "...")):
        exprs = [expression_of(arg) for arg in dots.args]
        if expr.expr is DOTS:
            return exprs[0] if exprs else None
        names = tag_names(dots.names)
        return make_list(exprs, names=names) if exprs else None
    return substituted(expr.expr, scope)


def evaluation_env(envir: Value, enclos: Value, caller: Environment) -> Environment:
    """What `eval` makes of its `envir` and `enclos`."""
    if isinstance(envir := unwrapped(envir), Environment):
        return envir
    enclos = caller if enclos is MISSING else current().base_env if enclos is None else enclos
    if not isinstance(enclos, Environment):
        raise RError(f"invalid 'enclos' argument of type '{type_of(enclos)}'")
    if envir is None or isinstance(envir, List):
        return list_environment(envir or List([]), enclos)
    if is_numeric(envir):
        which = as_int(envir)  # a negative one counts back from the frame of `eval` itself
        return caller if which == -1 else frame_at(which + (which < 0), caller)
    raise RError(f"invalid 'envir' argument of type '{type_of(envir)}'")


@builtin("eval(expr, envir = parent.frame(), enclos = parent.frame())", visible=None)
def eval_(ctx: Context, expr: Value, envir: Value = MISSING, enclos: Value = MISSING) -> Value:
    """Evaluate an expression in an environment, a list or a data frame.

    > eval(quote(a * 2), list(a = 21))
    [1] 42
    """
    return evaluate_in(
        expr, ctx.env if envir is MISSING else evaluation_env(envir, enclos, ctx.env)
    )


@builtin("evalq(expr, envir = parent.frame(), enclos = parent.frame())", visible=None)
def evalq(ctx: Context, expr: Promise, envir: Value = MISSING, enclos: Value = MISSING) -> Value:
    """Like `eval`, but quotes its first argument."""
    return eval_(ctx, expr.expr, envir, enclos)


@builtin("eval.parent(expr, n = 1)", visible=None)
def eval_parent(ctx: Context, expr: Value, n: int) -> Value:
    """Evaluate an expression in the environment of the function's caller."""
    env = parent_frame(ctx, n)
    with StandIns([parse_cached("eval(expr, p)")]):
        return evaluate_in(expr, env)


@builtin("local(expr, envir = new.env())", visible=None)
def local(ctx: Context, expr: Promise, envir: Value = MISSING) -> Value:
    """Evaluate code in an environment of its own, so that its variables do not leak."""
    env = Environment(ctx.env) if envir is MISSING else evaluation_env(envir, MISSING, ctx.env)
    where = make_call("new.env") if envir is MISSING else ctx.expr("envir")
    inner = make_call("eval", make_call("quote", expr.expr), where)
    with StandIns([*map(parse_cached, _LOCAL_FRAMES), inner]):
        ctx.session.top.caller = ctx.env
        return evaluate_in(expr.expr, env)


@builtin("bquote(expr, where = parent.frame(), splice = FALSE)")
def bquote(
    ctx: Context, expr: Promise | None = None, where: Value = MISSING, splice: bool = False
) -> Value:
    """Quote an expression, but evaluate the parts inside `.()`.

    > k <- 3
    > bquote(x^.(k))
    x^3
    """
    env = ctx.env if where is MISSING else evaluation_env(where, MISSING, ctx.env)

    def unquoted(part: Any) -> Value:
        if isinstance(part, Pairlist):
            return Pairlist([unquoted(each) for each in part.data], part.attrs)
        if not isinstance(part, Call):
            return part
        if part.head == ".":
            return unbox(evaluate(part.args[0], env))
        if not splice:
            return Call(unquoted(part.fn), list(map(unquoted, part.args)), part.names)
        pairs: list[tuple[str | None, Value]] = []
        for name, arg in zip(part.names, part.args, strict=True):
            if isinstance(arg, Call) and arg.head == "..":
                spliced = coerce(evaluate(arg.args[0], env), List)
                pairs += [(tag or None, unbox(item)) for tag, item in spliced.items()]
            else:
                pairs.append((name, unquoted(arg)))
        return Call(unquoted(part.fn), [arg for _, arg in pairs], [name for name, _ in pairs])

    return MISSING if expr is None else unquoted(expr.expr)


@builtin("do.call(what, args, quote = FALSE, envir = parent.frame())", visible=None)
def do_call(
    ctx: Context, what: Value, args: Value, quoted: bool, envir: Environment | None = None
) -> Value:
    """Call a function with the elements of a list as its arguments.

    > do.call(paste, list("a", "b", sep = "-"))
    [1] "a-b"
    """
    if not isinstance(args, List):
        raise RError("second argument must be a list")
    if not isinstance(what, Function) and type_of(what) != "character":
        raise RError("'what' must be a function or character string")
    env, exprs, names = envir or ctx.env, list(map(unbox, args.data)), names_of(args)
    are_constant = all(map(is_constant, exprs))
    if quoted and not are_constant:
        exprs = [arg if is_constant(arg) else Call(Symbol("quote"), (arg,)) for arg in exprs]
    head = what if isinstance(what, Function) else Symbol(as_string(what))
    call = Call(head, exprs, names and [name or None for name in names])
    function = match_function(what, env)
    if function.code.special is not None:
        return function.code.special(Call(Symbol(function.code.name), exprs, call.names), env)
    if not are_constant:
        exprs = [arg if is_constant(arg) else Promise(arg, env) for arg in exprs]
    return apply_function(function, exprs, call.names, env=env, call=call)


@builtin("forceAndCall(n, FUN, ...)", visible=None, primitive=True)
def force_and_call(ctx: Context, count: int, function: Function, dots: LazyDots) -> Value:
    """Call a function after evaluating its first `n` arguments."""
    for arg in dots.args[: max(count, 0)]:
        arg.force()
    return apply_function(function, dots.args, dots.names, env=ctx.env)


@builtin("force(x)", visible=None)
@builtin("identity(x)", visible=None)
def identity(x: Promise) -> Value:
    """The argument, evaluated."""
    current().visible = True
    return x.force()


@builtin("withVisible(x)")
def with_visible(x: Promise) -> Value:
    """A value, and whether it would be printed at top level."""
    current().visible = True
    return record({"value": x.force(), "visible": current().visible})


@builtin("delayedAssign(x, value, eval.env = parent.frame(1), assign.env = parent.frame(1))")
def delayed_assign(
    ctx: Context,
    name: str,
    value: Promise,
    source: Environment | None = None,
    home: Environment | None = None,
) -> Invisible:
    """Bind a name to code that is evaluated when the name is first used."""
    (home or ctx.env).set(name, Promise(value.expr, source or ctx.env))
    return Invisible()


@builtin("match.fun(FUN, descend = TRUE)")
def match_fun(ctx: Context, function: Value, _descend: Unsupported) -> Value:
    """The function that a value is, or names."""
    if not isinstance(function, Function | Symbol) and not is_character(function):
        written = substituted(ctx.expr("FUN"), ctx.env) if call_of(ctx.env) else None
        function = written if isinstance(written, Symbol) else function
    return match_function(box(function), calling_env(ctx.env, 1) if call_of(ctx.env) else ctx.env)
