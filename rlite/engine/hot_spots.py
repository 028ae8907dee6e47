"""Deciding when a loop or a recursion has earned the native tier, which is loaded only then."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from time import perf_counter
from typing import Any

from rlite.engine.core.callers import Caller
from rlite.engine.core.closures import NEVER
from rlite.engine.running import current
from rlite.values import (
    Closure,
    Double,
    Environment,
    Function,
    Integer,
    Value,
    Vector,
    box,
    double,
    integer,
    integer_range,
    option,
)
from rlite.values.core.constructors import compact_range

# Seconds of the core's work that pay for compiling, and for loading LLVM first.
_COMPILING, _LOADING = 0.02, 0.04
_ENTERING = 3e-5  # seconds that it takes to enter machine code
_ASKING = 2e-6  # and to get here from the core and back
_ENTRY_COST = 300  # what entering costs, in the steps that machine code counts
_PATIENCE = 100  # entries in a row that may gain nothing
_PROBE, _LONGEST_WAIT = 16, 1 << 18  # turns
_RECURSIVE_CALLS, _SECONDS_PER_CALL = 20_000, 3e-7  # how often a recursion is weighed, and by what


def _is_forced() -> bool:
    """The option "rlite.native" is TRUE to compile at once, and FALSE never to."""
    return option("rlite.native") is True


def _is_worth(seconds: float) -> bool:
    if option("rlite.native") is not None:
        return _is_forced()
    return seconds > (_COMPILING if "llvmlite.binding" in sys.modules else _LOADING)


class _HotSpot:
    def __init__(self) -> None:
        self.units: list[Any] = []
        self.patience = _PATIENCE  # the native tier is given up when it runs out
        self.seconds = 0.0

    def note(self, work: int) -> None:
        self.patience = _PATIENCE if work > _ENTRY_COST else self.patience - 1


class _HotLoop(_HotSpot):
    def __init__(self) -> None:
        super().__init__()
        self.per_turn = 0.0  # seconds
        self.started, self.fuel, self.due, self.wait = 0.0, 0, -1, _PROBE

    def weigh(self, done: int) -> None:
        if done == self.due:  # the loop has not been left since it was last asked about
            self.per_turn = max(perf_counter() - self.started - _ASKING, 1e-8) / self.fuel
        self.seconds += self.per_turn * self.fuel

    def go_on(self, done: int, fuel: int) -> tuple[int, int]:
        self.started, self.fuel, self.due = perf_counter(), fuel, done + fuel
        return done, fuel if self.patience > 0 else NEVER

    def back_off(self, done: int, left: float) -> tuple[int, int]:
        if not self.per_turn and left > _PROBE and self.fuel != _PROBE:
            return self.go_on(done, _PROBE)
        self.wait = min(2 * self.wait + 1, _LONGEST_WAIT)
        return self.go_on(done, self.wait)


class NativeTier:
    """The core asks it when a loop or a recursion has used up its fuel."""

    def loop(self, node: Any, env: Environment, items: Any, done: int) -> tuple[int, int]:
        """How many items are now done (-1 if the loop has ended), and the new fuel."""
        hot = node.hot_spot = node.hot_spot or _HotLoop()
        hot.weigh(done)
        # A loop on a condition is taken to be half done.
        left = done if items is None else len(items) - done
        ahead = hot.per_turn * left
        is_short = ahead < _ENTERING and not (items is None and hot.units) and not _is_forced()
        if not left or is_short or not (hot.units or _is_worth(hot.seconds + ahead)):
            return hot.back_off(done, sys.maxsize if items is None else left)
        from rlite.engine.native.ir import Unsuitable
        from rlite.engine.native.running import run_loop

        try:
            if items is not None and type(items) not in (Double, Integer):
                raise Unsuitable
            packed = items and (compact_range(items) or items.with_attrs(None))
            reached, work = run_loop(hot.units, node.expr, env, packed, done)
        except Unsuitable:
            hot.patience -= _PATIENCE // 4 if hot.units or _is_forced() else _PATIENCE
            return hot.go_on(done, hot.wait if hot.units else 1)
        hot.note(work)
        hot.wait = _PROBE
        return -1 if reached is None else reached, 1 if hot.patience > 0 else NEVER

    def recursion(self, site: Any, env: Environment) -> tuple[Value, int]:
        """The call's value from machine code (None if the core must make the call), and the new fuel."""
        hot = site.hot_spot = site.hot_spot or _HotSpot()
        if not hot.units and not _is_worth(hot.seconds):
            hot.seconds += _RECURSIVE_CALLS * _SECONDS_PER_CALL
            return None, _RECURSIVE_CALLS
        from rlite.engine.native.ir import Unsuitable
        from rlite.engine.native.running import run_call

        try:
            value, work = run_call(hot.units, site.expr, env)
        except Unsuitable:
            value, work = None, 0
        hot.note(work)
        if value is None:
            hot.patience -= _PATIENCE // 4 if hot.units else _PATIENCE
        current().visible = True
        return value, 1 if hot.patience > 0 else NEVER


def _packed(items: Any) -> Vector | None:
    if isinstance(items, range):
        return integer_range(items)
    kinds = set(map(type, items))
    return double(items) if kinds == {float} else integer(items) if kinds == {int} else None


def mapped(function: Function, apply: Caller, items: Sequence[Any]) -> list[Value]:
    """`apply` of each item, where `apply` calls `function` with that one argument."""
    if not isinstance(function, Closure) or len(items) < (_PROBE if _is_forced() else 200):
        return apply.each(items)
    hot = function.code.hot_map = function.code.hot_map or _HotSpot()
    results: list[Value] = []
    size, packed = 4 if _is_forced() else 50, None
    while len(results) < len(items) and hot.patience > 0:
        started = perf_counter()
        results += apply.each(items[len(results) : len(results) + size])
        spent, left = perf_counter() - started, len(items) - len(results)
        hot.seconds += spent
        ahead = spent / size * left
        size *= 4
        if not left or not (hot.units or _is_worth(hot.seconds + ahead)):
            continue
        if type(results[-1]) not in (float, int, bool) or not function.code.parameters:
            break
        from rlite.engine.native.ir import Unsuitable
        from rlite.engine.native.running import run_map

        try:
            packed = packed or _packed(items)
            if packed is None:
                raise Unsuitable
            rest = packed.kind(packed.data[len(results) :])
            found = run_map(hot.units, function, rest, box(results[-1]))
        except Unsuitable:
            hot.patience = 0
        else:
            hot.note(len(found))
            results += found
            size = 1
    return results + apply.each(items[len(results) :])
