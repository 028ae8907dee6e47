"""Calls that take the place of the running function, so that recursion does not deepen."""

from __future__ import annotations

from collections.abc import Callable

from rlite.engine import Context, LazyDots, apply_function, builtin, evaluate
from rlite.engine.jumps import Return, Unwind
from rlite.values import Call, Environment, Expression, Function, RError, Value


class _Chains(list[int]):
    """For each chain of tail calls under way, the number of frames up to the one that drives it."""


def _in_place(context: Context, step: Callable[[], Value]) -> Value:
    """The first of a chain runs a loop, to which the later ones return their step."""
    session, chains = context.session, context.session.state(_Chains)
    if session.activation_of(context.env, False) is None:
        raise RError("'Tailcall' must be called from within a closure")
    depth = len(session.activations())
    if chains and chains[-1] == depth - 1:
        raise Unwind(chains, step)
    chains.append(depth)
    try:
        while True:
            try:
                value = step()
                break
            except Unwind as jump:
                if jump.target is not chains:
                    raise
                step = jump.payload
    finally:
        chains.pop()
    raise Return(context.env, value)


@builtin("Tailcall(FUN, ...)", primitive=True)
def tail_call(context: Context, function: Function, dots: LazyDots) -> Value:
    """Return the value of `FUN(...)` from the running function, whose frame is given up first."""
    env, call = context.env, Call(context.expr("FUN"), dots.exprs, dots.names)
    return _in_place(
        context, lambda: apply_function(function, dots.args, dots.names, env=env, call=call)
    )


@builtin("Exec(expr, envir)", primitive=True)
def execute(context: Context, code: Value, env: Environment | None = None) -> Value:
    """Return the value of a call from the running function, whose frame is given up first."""
    call, home = (
        code.data[0] if isinstance(code, Expression) and len(code) else code,
        env or context.env,
    )
    if not isinstance(call, Call):
        raise RError("'expr' must be a call expression")
    return _in_place(context, lambda: evaluate(call, home))
