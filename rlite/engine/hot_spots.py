"""Deciding when a loop or a recursion has earned the native tier, which is loaded only then."""

from __future__ import annotations

import itertools
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from time import perf_counter
from typing import Any

from rlite.engine.evaluator import Promise, site_of
from rlite.engine.frames import current
from rlite.values import (
    MISSING,
    Call,
    Closure,
    Environment,
    Function,
    Value,
    box,
    double,
    integer,
    integer_range,
    option,
)

# Seconds of general-tier work that pay for compiling, and for loading LLVM first.
_COMPILING, _LOADING = 0.015, 0.06
_FIRST_ROUNDS = 8  # run in the general tier, so that variables exist and promises are forced
_ENTRY_COST = 24  # entering machine code takes about as long as this many general rounds
_PATIENCE = 200  # entries in a row that may gain nothing
_RECURSIVE_CALLS, _SECONDS_PER_CALL = 4000, 5e-6  # how often a recursion is weighed, and by what


def _is_worth(seconds: float) -> bool:
    """The option "rlite.native" is TRUE to compile at once, and FALSE never to."""
    chosen = option("rlite.native")
    if chosen is not None:
        return chosen is True
    return seconds > (_COMPILING if "llvmlite.binding" in sys.modules else _LOADING)


class _HotSpot:
    def __init__(self, call: Call) -> None:
        self.call = call
        self.units: list[Any] = []
        self.patience = _PATIENCE  # the native tier is given up when it runs out

    def note(self, work: int) -> None:
        self.patience = _PATIENCE if work > _ENTRY_COST else self.patience - 1


class HotLoop(_HotSpot):
    """Hands a loop its items in runs, and between two runs may let machine code take over."""

    def __init__(self, call: Call) -> None:
        super().__init__(call)
        self.seconds = 0.0

    def items(self, env: Environment, items: Sequence[Value] | None) -> Iterable[Value]:
        """`items` is None for a loop that runs until its condition fails."""
        if self.patience <= 0 or (items is not None and len(items) < _FIRST_ROUNDS):
            return itertools.repeat(None) if items is None else items
        return itertools.chain.from_iterable(self._runs(env, items))

    def _runs(self, env: Environment, items: Any) -> Iterator[Iterable[Value]]:
        total = sys.maxsize if items is None else len(items)
        done, size, packed = 0, 1, None
        while done < total:
            size = total if self.patience <= 0 else size
            started = perf_counter()
            yield itertools.repeat(None, size) if items is None else items[done : done + size]
            spent = perf_counter() - started
            done += size
            self.seconds += spent
            expected = 0 if items is None or done < _FIRST_ROUNDS else spent / size * (total - done)
            size *= 2
            if done >= total or not (self.units or _is_worth(self.seconds + expected)):
                continue
            if (
                self.units
                and spent / size * (total - done) < 1e-5
                and option("rlite.native") is None
            ):
                continue
            from rlite.engine.native.ir import Unsuitable
            from rlite.engine.native.running import run_loop

            try:
                packed = packed or _packed(items)
                if packed is False:
                    raise Unsuitable
                reached, work = run_loop(self.units, self.call, env, packed, done)
            except Unsuitable:
                self.patience -= _PATIENCE // 4 if self.units or done < _FIRST_ROUNDS else _PATIENCE
                continue
            self.note(work)
            if reached is None:
                return
            done, size = reached, 1


def _packed(items: Any) -> Any:
    """A loop's items as machine code takes them; False if it cannot."""
    if items is None or isinstance(items, range):
        return items
    kinds = set(map(type, items))
    return double(items) if kinds == {float} else integer(items) if kinds == {int} else False


class HotRecursion(_HotSpot):
    """A function's call of itself."""

    def __init__(self, call: Call) -> None:
        super().__init__(call)
        self.calls = 0

    def attempt(self, env: Environment) -> Value:
        """The call's value from machine code, or None if the general tier must make the call."""
        self.calls += 1
        is_due = self.calls % _RECURSIVE_CALLS == 1
        if not self.units and not (is_due and _is_worth(self.calls * _SECONDS_PER_CALL)):
            return None
        from rlite.engine.native.ir import Unsuitable
        from rlite.engine.native.running import run_call

        try:
            value, work = run_call(self.units, self.call, env)
        except Unsuitable:
            value, work = None, 0
        self.note(work)
        if value is None:
            self.patience -= _PATIENCE // 4
        current().visible = True
        return value


def mapped(function: Function, apply: Callable[[Any], Value], items: Sequence[Any]) -> list[Value]:
    """`apply` of each item, where `apply` calls `function` with that one argument."""
    if type(items) is tuple and MISSING in items:  # here the empty name is a value, as in `formals`
        items = [Promise(item, None, item) if item is MISSING else item for item in items]
    if len(items) < _ENTRY_COST or not isinstance(function, Closure):
        return list(map(apply, items))
    hot = function.code.hot_map = function.code.hot_map or HotLoop(function.code.source)
    results: list[Value] = []
    size, packed = 2, None
    while len(results) < len(items) and hot.patience > 0:
        started = perf_counter()
        results += map(apply, items[len(results) : len(results) + size])
        spent, left = perf_counter() - started, len(items) - len(results)
        hot.seconds += spent
        expected = spent / size * left if len(results) >= _FIRST_ROUNDS else 0
        size *= 2
        if not left or not (hot.units or _is_worth(hot.seconds + expected)):
            continue
        from rlite.engine.native.ir import Unsuitable
        from rlite.engine.native.running import run_map

        try:
            packed = packed or _packed(items)
            packed = integer_range(packed) if isinstance(packed, range) else packed
            if (
                packed is False
                or type(results[-1]) not in (float, int, bool)
                or not function.code.parameters
            ):
                raise Unsuitable
            found = run_map(
                hot.units, function, packed.kind(packed.data[len(results) :]), box(results[-1])
            )
        except Unsuitable:
            hot.patience = 0
        else:
            hot.note(len(found))
            results += found
            size = 1
    return results + list(map(apply, items[len(results) :]))


def hot_spot(kind: type[HotLoop | HotRecursion], call: Call) -> Any:
    site = site_of(call)
    if site.derived is None:
        site.derived = kind(call)
    return site.derived
