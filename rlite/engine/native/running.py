"""Entering machine code, and going on in the general tier from wherever it stops."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from rlite.engine.core.closures import ClosureCode
from rlite.engine.core.promises import evaluate
from rlite.engine.jumps import LoopJump
from rlite.engine.native import layout
from rlite.engine.native.ir import Unsuitable
from rlite.engine.native.lowering import Unit
from rlite.engine.native.statements import FUEL_PER_POLL, LEFT, NEXT, STEP, Continuation, Loop
from rlite.values import (
    Array,
    Call,
    Closure,
    Double,
    Environment,
    Value,
    Vector,
    box,
    coerce,
    integer_range,
)

_MAX_VARIANTS = 4


def find_unit(
    units: list[Unit], call: Call | ClosureCode, env: Environment, items: Any = None
) -> Unit:
    """Code that fits `env`, which is compiled if there is none yet."""
    for unit in units:
        root = unit.loop.vector
        if (root and root.kind) is (items and items.kind) and unit.layout.fits(env):
            return unit
    if len(units) >= _MAX_VARIANTS:
        raise Unsuitable
    try:
        units.append(Unit(call, env, items))
    except RecursionError:  # very deeply nested code
        raise Unsuitable from None
    if not units[-1].layout.fits(env):
        raise Unsuitable
    return units[-1]


def _remaining_items(loop: Loop, unit: Unit, memory: Array, env: Environment) -> Value:
    first, left, step = (int(memory[loop.cell + at]) for at in (NEXT, LEFT, STEP))
    if loop.vector is None:
        return integer_range(range(first, first + left * step, step))
    if loop.vector.kind is None:
        return unit.layout.scratch_value(loop.vector, memory, first)
    path = next(path for path, vector in unit.layout.vectors.items() if vector is loop.vector)
    x = loop.vector.fixed or box(layout.peek(path, env))
    return x.kind(x.data[first:])


def _resume(steps: Continuation, unit: Unit, memory: Array, env: Environment) -> bool:
    """Finish the root loop's round. Returns whether that ended in a `break`."""
    loops = [step for step in steps if isinstance(step, Loop) and step.call.head == "for"]
    remaining = {id(loop): _remaining_items(loop, unit, memory, env) for loop in loops}
    jump: LoopJump | None = None
    for step in steps:
        if isinstance(step, Loop):
            if jump is None or not jump.leaves:
                call = step.call
                if id(step) in remaining:
                    items, call = step.remainder
                    items.value = remaining[id(step)]
                evaluate(call, env)
            jump = None
        elif jump is None:
            try:
                for expr in step:
                    evaluate(expr, env)
            except LoopJump as leaving:
                if leaving.env is not env:
                    raise
                jump = leaving
    return jump is not None and jump.leaves


def run_loop(
    units: list[Unit], call: Call, env: Environment, items: Any, done: int
) -> tuple[int | None, int]:
    """Go on with a loop over a range or a vector, or (if `items` is None) over a condition.

    Returns how many items are now done (None if the loop has ended), and how many steps it took.
    """
    vector = None if isinstance(items, range) else items
    unit = find_unit(units, call, env, vector)
    memory, cell = unit.new_memory(), unit.loop.cell
    if isinstance(items, range):
        memory[cell : cell + 3] = items.start + done * items.step, len(items) - done, items.step
    elif unit.loop.vector is not None:
        memory[cell : cell + 3] = done, len(items) - done, 1
        unit.loop.vector.fixed = items
    steps = unit.run(memory, env)
    work = _work(memory)
    if steps is None or _resume(steps, unit, memory, env):
        return None, work
    return (0 if items is None else len(items) - int(memory[cell + LEFT])), work


def run_map(units: list[Unit], function: Closure, items: Vector, like: Vector) -> Sequence[Value]:
    """The function's values on the leading items, as far as they are scalars of the type of `like`."""
    unit = find_unit(units, function.code, function.env, items)
    assert unit.loop.vector is not None
    memory, results = unit.new_memory(), np.empty(len(items))
    unit.loop.vector.fixed, unit.results.fixed = items, Double(results)
    memory[unit.result] = layout.TAGS[like.kind]
    unit.run(memory, function.env)
    return coerce(Double(results[: memory[unit.result + 1]]), like.kind).elements()


def _work(memory: Array) -> int:
    return FUEL_PER_POLL - int(memory[layout.FUEL])


def run_call(units: list[Unit], call: Call, env: Environment) -> tuple[Value, int]:
    """The value of a call (None if it was handed back), and how many steps it took."""
    unit = find_unit(units, call, env)
    memory = unit.new_memory()
    if unit.run(memory, env) is not None:
        return None, 0
    value = float(memory.view(np.float64)[unit.result])
    return layout.as_value(value, int(memory[unit.result + 1])), _work(memory)
