"""Blocks, branches, loops, assignment and `function`: what runs before code is hot enough to compile."""

from __future__ import annotations

from rlite.engine import Invisible, LazyDots, Promise, builtin, current, evaluate, special
from rlite.engine.assignment import assign
from rlite.engine.closures import code_of
from rlite.engine.frames import LoopJump, Return
from rlite.engine.operators import flag_of, truth, undecided
from rlite.values import (
    MISSING,
    Call,
    Closure,
    Environment,
    List,
    RError,
    Symbol,
    Value,
    as_number,
    as_string,
    is_atomic,
    is_character,
    is_factor,
    length,
    warn,
)


def _require(call: Call, *counts: int) -> None:
    if len(call.args) not in counts:
        given = f"{len(call.args)} argument{'s' * (len(call.args) != 1)}"
        raise RError(f"{given} passed to '{call.head}' which requires {counts[0]}", call)


@special("`{`(...)")
def block(call: Call, env: Environment) -> Value:
    """Evaluate each expression in turn; the value is that of the last."""
    for expr in call.args[:-1]:
        evaluate(expr, env)
    return evaluate(call.args[-1] if call.args else None, env)


@builtin("`(`(x)", primitive=True)
def parentheses(x: Value) -> Value:
    """The value of `x`, made visible."""
    return x


@special("`if`(cond, cons.expr, alt.expr)")
def if_(call: Call, env: Environment) -> Value:
    """Evaluate one of two branches."""
    _require(call, 2, 3)
    if truth(evaluate(call.args[0], env), call):
        return evaluate(call.args[1], env)
    if len(call.args) == 3:
        return evaluate(call.args[2], env)
    current().visible = False
    return None


def _loop(name: str, size: int, call: Call, env: Environment) -> Value:
    from rlite.engine.compiler import compile_loop

    _require(call, size)
    if name == "for" and not isinstance(call.args[0], Symbol):
        raise RError("non-symbol loop variable", call)
    return compile_loop(call if call.head == name else Call(Symbol(name), call.args))(env)


@special("`for`(var, seq, expr)")
def for_(call: Call, env: Environment) -> Value:
    """Evaluate `expr` with `var` set to each element of `seq`."""
    return _loop("for", 3, call, env)


@special("`while`(cond, expr)")
def while_(call: Call, env: Environment) -> Value:
    """Evaluate `expr` for as long as `cond` holds."""
    return _loop("while", 2, call, env)


@special("`repeat`(expr)")
def repeat(call: Call, env: Environment) -> Value:
    """Evaluate `expr` until it breaks."""
    return _loop("repeat", 1, call, env)


@special("`break`()")
def break_(_call: Call, env: Environment) -> Value:
    """Leave the innermost loop."""
    raise LoopJump(env, leaves=True)


@special("`next`()")
def next_(_call: Call, env: Environment) -> Value:
    """Go on to the next round of the innermost loop."""
    raise LoopJump(env, leaves=False)


@special("return(value)")
def return_(call: Call, env: Environment) -> Value:
    """Leave the function with this value."""
    if len(call.args) > 1:
        raise RError("multi-argument returns are not permitted", call)
    raise Return(env, evaluate(call.args[0] if call.args else None, env))


@special("`function`(arglist, expr)")
def function(call: Call, env: Environment) -> Value:
    """Make a function that is enclosed by the current environment."""
    if len(call.args) < 2 or not isinstance(call.args[0], List | None):
        raise RError('invalid formal argument list for "function"', call)
    current().visible = True
    return Closure(code_of(call), env)


@special("`<-`(x, value)")
@special("`=`(x, value)")
@special("`<<-`(x, value)")
def assignment(call: Call, env: Environment) -> Value:
    """Bind a name, or replace a part of what it holds. `<<-` looks in enclosing environments."""
    return assign(call, env)


def _short_circuit(call: Call, env: Environment, decisive: bool) -> Value:
    _require(call, 2)
    left = flag_of(evaluate(call.args[0], env), "x", call)
    result = left if left is decisive else undecided(left, evaluate(call.args[1], env), call)
    current().visible = True
    return result


@special("`&&`(x, y)")
def and_(call: Call, env: Environment) -> Value:
    """Whether both hold; `y` is evaluated only if it matters."""
    return _short_circuit(call, env, False)


@special("`||`(x, y)")
def or_(call: Call, env: Environment) -> Value:
    """Whether either holds; `y` is evaluated only if it matters."""
    return _short_circuit(call, env, True)


@builtin("switch(EXPR, ...)", visible=None, primitive=True)
def switch(selector: Value, alternatives: LazyDots) -> Value | Invisible:
    """Evaluate the alternative with this name or number. An empty one falls through to the next.

    > switch("b", a = , b = "early", "late")
    [1] "early"
    """
    if not is_atomic(selector) or length(selector) != 1:
        raise RError("EXPR must be a length 1 vector")
    names, args = alternatives.names, alternatives.args
    if is_character(selector):
        if names.count(None) > 1:
            raise RError("duplicate 'switch' defaults")
        key = as_string(selector)
        start = (
            names.index(key) if key in names else names.index(None) if None in names else len(args)
        )
        chosen = next((arg for arg in args[start:] if arg.expr is not MISSING), None)
    else:
        if is_factor(selector):
            warn('EXPR is a "factor", treated as integer.')
        number = as_number(selector)
        chosen = args[int(number) - 1] if 1 <= number < len(args) + 1 else None
        if chosen is not None and chosen.expr is MISSING:
            raise RError("empty alternative in numeric switch")
    current().visible = True
    return Invisible() if chosen is None else chosen.force()


@builtin("invisible(x = NULL)", visible=False, primitive=True)
def invisible(x: Value) -> Value:
    """Return `x` without having it printed."""
    return x


@builtin("`%||%`(x, y)")
def or_else(x: Value, fallback: Promise) -> Value:
    """`x`, unless it is NULL; then `y`."""
    return fallback.force() if x is None else x
