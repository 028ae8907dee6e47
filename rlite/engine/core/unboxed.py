"""Passing a plain number from node to node without making an object of it.

`Node.number` gives a double and sets `state.number_tag`. Any other value waits in `state.spilled`.
"""

from __future__ import annotations

from typing import Any

from rlite.compiled import inline, pure, typed
from rlite.engine.core.state import CONSTANT, NUMERIC, VARIABLE, Node, State
from rlite.engine.core.variables import Constant, Variable, operand, operand_or_missing
from rlite.values.core.environments import Environment
from rlite.values.core.memory import DOUBLE, INTEGER, LOGICAL, truncated
from rlite.values.core.vectors import NOT_A_VECTOR


@pure
def unboxed(state: State, x: Any) -> float:
    if type(x) is float:
        state.number_tag = DOUBLE
        return typed(float, x)
    if type(x) is int:
        state.number_tag = INTEGER
        return float(typed(int, x))
    if type(x) is bool:
        state.number_tag = LOGICAL
        return 1.0 if x is True else 0.0
    state.number_tag, state.spilled = NOT_A_VECTOR, x
    return 0.0


@inline
def reboxed(state: State, tag: int, number: float) -> Any:
    if tag == DOUBLE:
        return number
    if tag == INTEGER:
        return truncated(number)
    if tag == LOGICAL:
        return number != 0
    x = state.spilled
    state.spilled = None
    return x


@inline
def number_in(node: Node, env: Environment) -> float:
    if node.form == NUMERIC:
        return node.number(env)
    if node.form == CONSTANT and typed(Constant, node).tag:
        node.state.number_tag = typed(Constant, node).tag
        return typed(Constant, node).plain
    if node.form == VARIABLE and env.layout is typed(Variable, node).layout:
        at = typed(Variable, node).at
        if type(env.slots[at]) is float:
            node.state.number_tag = DOUBLE
            return typed(float, env.slots[at])
        if type(env.slots[at]) is int:
            node.state.number_tag = INTEGER
            return float(typed(int, env.slots[at]))
    return unboxed(node.state, operand(node, env))


@inline
def subscript_in(node: Node, env: Environment) -> float:
    """Like `number_in`, but an argument that was not given is MISSING."""
    if node.form == NUMERIC:
        return node.number(env)
    return unboxed(node.state, operand_or_missing(node, env))
