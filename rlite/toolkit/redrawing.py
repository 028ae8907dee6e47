"""Arguments that GNU R evaluates twice."""

from __future__ import annotations

from rlite.engine import Promise, evaluate
from rlite.values import Call, Value


def second_value(argument: Promise | None) -> Value:
    """What a second evaluation gives. For `d[sample(n), ]` that is other rows than the first."""
    if argument is None:
        return None
    code, env = argument.expr, argument.env
    first = argument.force()
    return evaluate(code, env) if isinstance(code, Call) and env is not None else first
