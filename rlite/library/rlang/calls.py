"""Making and taking apart calls, formulas and functions."""

from __future__ import annotations

from typing import Any

from rlite.engine import Context, LazyDots, Promise, builtin, invoke
from rlite.engine.core.closures import make_closure
from rlite.engine.core.promises import expression_of
from rlite.library.rlang.capturing import dynamic_dots
from rlite.library.rlang.conditions import abort, described
from rlite.library.rlang.quosures import as_label, squashed
from rlite.syntax import deparse
from rlite.values import (
    Call,
    Environment,
    Function,
    List,
    Pairlist,
    Symbol,
    Value,
    as_string,
    as_strings,
    attr,
    character,
    inherits,
    is_call_to,
    is_character,
    make_call,
    make_list,
    names_of,
)


def _call(x: Value) -> Call:
    x = squashed(x)
    return (
        x if isinstance(x, Call) else abort(f"`call` must be a defused call, not {described(x)}.")
    )


def _head(call: Call) -> tuple[str | None, str | None]:
    """The package and the name of the function, where the call gives them."""
    function: Any = call.fn
    return (
        (as_string(function.args[0]), as_string(function.args[-1]))
        if is_call_to(function, "::", ":::")
        else (None, call.head)
    )  # type: ignore[return-value]


@builtin("call2(.fn, ..., .ns = NULL)")
def call2(function: Value, dots: LazyDots, package: str | None) -> Value:
    """A call of a function, given by name or as code, with these arguments."""
    head = Symbol(as_string(function)) if is_character(function) else function
    args = dynamic_dots(dots)
    return Call(
        make_call("::", Symbol(package), head) if package else head, args.values, args.names
    )


@builtin("is_call(x, name = NULL, n = NULL, ns = NULL)")
def is_call(x: Value, names: Value, count: int | None, packages: Value) -> Value:
    """Whether `x` is a call: to one of `name`, with `n` arguments, and from `ns`, where given."""
    if not isinstance(x, Call) or count not in (None, len(x.args)):
        return False
    package, name = _head(x)
    return (names is None or name in as_strings(names)) and (
        packages is None or (package or "") in as_strings(packages)
    )


@builtin("is_symbol(x, name = NULL)")
def is_symbol(x: Value, names: Value) -> Value:
    """Whether `x` is a name, and one of `name` if that is given."""
    return isinstance(x, Symbol) and (names is None or x.name in as_strings(names))


@builtin("call_name(call)")
def call_name(x: Value) -> Value:
    """The name of the function that is called, or NULL."""
    return _head(_call(x))[1]


@builtin("call_ns(call)")
def call_ns(x: Value) -> Value:
    """The package before `::` in a call, or NULL."""
    return _head(_call(x))[0]


@builtin("call_args(call)")
def call_args(x: Value) -> Value:
    """The arguments of a call, as a named list."""
    return make_list(_call(x).args, names=[name or "" for name in _call(x).names])


@builtin("call_args_names(call)")
def call_args_names(x: Value) -> Value:
    """The names of the arguments of a call."""
    return character([name or "" for name in _call(x).names])


@builtin("call_modify(.call, ...)")
def call_modify(x: Value, dots: LazyDots) -> Value:
    """A call with named arguments replaced, or removed by `zap()`, and others added."""
    call, changes = _call(x), dynamic_dots(dots)
    pairs = list(zip(call.names, call.args, strict=True))
    for name, value in zip(changes.names, changes.values, strict=True):
        at = next((at for at, pair in enumerate(pairs) if name and pair[0] == name), len(pairs))
        pairs[at : at + 1] = [] if inherits(value, "rlang_zap") else [(name, value)]
    return Call(call.fn, [arg for _, arg in pairs], [name for name, _ in pairs])


@builtin("call_match(call, fn)")
def call_match(x: Value, function: Function) -> Value:
    """A call with each argument under its full name."""
    return invoke("match.call", function, _call(x))


@builtin("caller_arg(arg)")
def caller_arg(arg: Promise) -> Value:
    """The code that the caller gave for an argument, as text."""
    home = arg.env.where(arg.expr.name) if arg.env and isinstance(arg.expr, Symbol) else None
    return (
        as_label(expression_of(home.vars[arg.expr.name]))
        if home
        else abort("`arg` must be an argument name.")
    )


@builtin("is_formula(x, scoped = NULL, lhs = NULL)")
def is_formula(x: Value, scoped: bool | None, left: bool | None) -> Value:
    """Whether `x` is a formula: with an environment, and with a left side, where those are asked."""
    if not isinstance(x, Call) or x.head != "~":
        return False
    return scoped in (None, attr(x, ".Environment") is not None) and left in (
        None,
        len(x.args) == 2,
    )


def _formula(f: Value) -> Call:
    return (
        f
        if isinstance(f, Call) and f.head == "~" and f.args
        else abort(f"`f` must be a formula, not {described(f)}.")
    )


@builtin("new_formula(lhs, rhs, env = caller_env())")
def new_formula(ctx: Context, left: Value, right: Value, env: Environment | None = None) -> Value:
    """A formula with these sides; `lhs` may be NULL."""
    attrs = {"class": character(["formula"]), ".Environment": env or ctx.env}
    return Call(Symbol("~"), [right] if left is None else [left, right], None, attrs)


@builtin("f_rhs(f)")
def f_rhs(f: Value) -> Value:
    """The right side of a formula."""
    return _formula(f).args[-1]


@builtin("f_lhs(f)")
def f_lhs(f: Value) -> Value:
    """The left side of a formula, or NULL."""
    return _formula(f).args[0] if len(_formula(f).args) == 2 else None


@builtin("f_env(f)")
def f_env(f: Value) -> Value:
    """The environment of a formula."""
    return attr(_formula(f), ".Environment")


@builtin("f_text(x)")
def f_text(f: Value) -> Value:
    """The right side of a formula as text."""
    return deparse(f_rhs(f))


@builtin("`f_rhs<-`(x, value)")
def set_f_rhs(f: Value, value: Value) -> Value:
    """Replace the right side of a formula."""
    old = _formula(f)
    return Call(old.fn, (*old.args[:-1], value), None, old.attrs)


@builtin("`f_lhs<-`(x, value)")
def set_f_lhs(f: Value, value: Value) -> Value:
    """Replace the left side of a formula; NULL removes it."""
    old = _formula(f)
    return Call(old.fn, old.args[-1:] if value is None else (value, old.args[-1]), None, old.attrs)


@builtin("pairlist2(...)")
def pairlist2(dots: LazyDots) -> Value:
    """A pairlist, in which `name = ` gives a formal without a default."""
    values = dynamic_dots(dots)
    return Pairlist(list(values.values), values.as_list().attrs) if len(values) else None


@builtin("new_function(args, body, env = caller_env())")
def new_function(ctx: Context, formals: List, body: Value, env: Environment | None = None) -> Value:
    """A function from a named list of defaults and a body."""
    if len(formals) and not all(names_of(formals) or [""]):
        abort("All formals must be named.")
    return make_closure(
        Pairlist(list(formals.data), formals.attrs) if len(formals) else None, body, env or ctx.env
    )


@builtin("fn_fmls(fn)")
def fn_fmls(function: Function) -> Value:
    """The formal arguments of a function."""
    return invoke("formals", function)


@builtin("fn_fmls_names(fn)")
def fn_fmls_names(function: Function) -> Value:
    """The names of the formal arguments of a function."""
    return invoke("names", fn_fmls(function))


@builtin("fn_body(fn)")
def fn_body(function: Function) -> Value:
    """The body of a function, in braces."""
    body = invoke("body", function)
    return body if is_call_to(body, "{") else make_call("{", body)
