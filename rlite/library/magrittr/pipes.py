"""The pipe operators."""

from __future__ import annotations

from rlite.engine import Ignored, Invisible, Promise, builtin, current, evaluate, invoke, special
from rlite.engine.core.closures import make_closure
from rlite.library.base.language.evaluation import evaluation_env
from rlite.syntax import deparse
from rlite.values import (
    MISSING,
    Call,
    Environment,
    List,
    Pairlist,
    RError,
    Symbol,
    Value,
    character,
    is_call_to,
    make_call,
    with_class,
)

_DOT = Symbol(".")


def _step(target: Value) -> Value:
    """The right-hand side with the dot as its first argument, unless it has one elsewhere."""
    if is_call_to(target, "{"):
        return target
    if is_call_to(target, "function"):
        raise RError("Anonymous functions must be parenthesized.")
    if not isinstance(target, Call) or target.head in ("(", "::", ":::"):
        return Call(target, (_DOT,))
    if _DOT in target.args:
        return target
    return Call(target.fn, (_DOT, *target.args), (None, *target.names))


def _run_step(call: Call, subject: Value | Promise, env: Environment) -> Value:
    return evaluate(_step(call.args[1]), Environment(env, {".": subject}))


def _leftmost(call: Call) -> Value:
    source = call.args[0]
    return (
        _leftmost(source)
        if isinstance(source, Call) and source.head in ("%>%", "%T>%", "%$%")
        else source
    )


def _from(call: Call, source: Value) -> Call:
    """The same chain of pipes, starting from another expression."""
    first = call.args[0]
    inner = (
        _from(first, source) if isinstance(first, Call) and first is not _leftmost(call) else source
    )
    return Call(call.fn, (inner, call.args[1]))


@special("`%>%`(lhs, rhs)")
def pipe(call: Call, env: Environment) -> Value:
    """Pass the left side as the first argument of the call on the right, or wherever `.` stands.

    > library(magrittr)
    > c(1, 4, 9) %>% sqrt() %>% sum()
    [1] 6
    """
    start = _leftmost(call)
    if start is _DOT:
        formals = Pairlist([MISSING], {"names": character(["."])})
        return with_class(
            make_closure(formals, _from(call, make_call("(", _DOT)), env), "fseq", "function"
        )
    if isinstance(start, Call) and start.head == "%<>%":
        chain = _from(call, make_call("%>%", *start.args))
        return evaluate(make_call("<-", start.args[0], chain), env)
    return _run_step(call, Promise(call.args[0], env), env)


@special("`%<>%`(lhs, rhs)")
def assignment_pipe(call: Call, env: Environment) -> Value:
    """Pipe a variable, and assign the result back to it."""
    return evaluate(make_call("<-", call.args[0], make_call("%>%", *call.args)), env)


@special("`%T>%`(lhs, rhs)")
def tee_pipe(call: Call, env: Environment) -> Value:
    """Pipe for the side effect, and pass the left side on."""
    subject = evaluate(call.args[0], env)
    _run_step(call, subject, env)
    return evaluate(Promise(_DOT, None, subject), env)


@special("`%$%`(lhs, rhs)")
def exposition_pipe(call: Call, env: Environment) -> Value:
    """Evaluate the right side with the columns of the left side as variables."""
    subject = evaluate(call.args[0], env)
    return evaluate(call.args[1], evaluation_env(subject, Environment(env, {".": subject}), env))


@builtin("print.fseq(x, ...)")
def print_sequence(x: Value, _dots: Ignored) -> Invisible:
    """List the steps of a function that `. %>%` made."""
    listed = "".join(
        f" {at}. {deparse(invoke('body', f))}\n" for at, f in enumerate(steps_of(x).data, 1)
    )
    current().write(
        f"Functional sequence with the following components:\n\n{listed}\n"
        "Use 'functions' to extract the individual functions. \n"
    )
    return Invisible(x)


@builtin("functions(fseq)", needs="inherits(fseq, 'fseq')")
def steps_of(x: Value) -> List:
    """The steps of a function that `. %>%` made, each as a function."""
    steps: list[Value] = []
    chain, formals = invoke("body", x), Pairlist([MISSING], {"names": character(["."])})
    while isinstance(chain, Call) and len(chain.args) == 2:
        steps.insert(0, make_closure(formals, _step(chain.args[1]), invoke("environment", x)))
        chain = chain.args[0]
    return List(steps)
