"""Compiled routines that serve a built-in's ordinary calls, and decline the others."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Final, TypeAlias, final

from rlite.compiled import cclass, cfunc, inline, typed
from rlite.engine.core.dots import names_attrs
from rlite.engine.core.matching import Match
from rlite.values.core.environments import Environment
from rlite.values.core.objects import MISSING

Unary: TypeAlias = Callable[[Any], Any]
Binary: TypeAlias = Callable[[Any, Any], Any]
Ternary: TypeAlias = Callable[[Any, Any, Any], Any]
Quaternary: TypeAlias = Callable[[Any, Any, Any, Any], Any]
WithFixed: TypeAlias = Callable[[Any, Any, Any, Any, Any], Any]

# Where a routine's argument comes from, if not from a position in the call.
_ABSENT: Final = -1
_DOTS: Final = -2
_ALL: Final = -3
_CALLER: Final = -4
_FIXED: Final = -5
_TAGS: Final = -6


@final
@cclass
class Shortcut:
    """`wanted` names the routine's parameters: R's formals, or one of the following.

    `...` is a list of values, and `@names` their names as attributes (or None). `@env` is the
    caller's environment, and `@fixed` what was given with the routine. A formal that was
    not supplied is MISSING, and `a|b` is whichever was. A call that supplies any other formal
    does not get here.
    """

    wanted: list[str]
    fixed: Any
    waits: bool = False  # for dispatch, since a method gets its arguments unevaluated
    one: Unary
    two: Binary
    three: Ternary
    four: Quaternary
    five: WithFixed


SHORTCUTS: dict[str, Shortcut] = {}


@cfunc
def _declared(names: str, wanted: str, fixed: Any) -> Shortcut:
    shortcut: Shortcut = Shortcut.__new__(Shortcut)
    shortcut.wanted, shortcut.fixed = wanted.split(), fixed
    for name in names.split():
        SHORTCUTS[name] = shortcut
    return shortcut


@cfunc
def unary(names: str, routine: Unary, wanted: str) -> None:
    _declared(names, wanted, 0).one = routine


@cfunc
def binary(names: str, routine: Binary, wanted: str, fixed: int = 0) -> None:
    _declared(names, wanted, fixed).two = routine


@cfunc
def ternary(names: str, routine: Ternary, wanted: str, fixed: int = 0) -> None:
    _declared(names, wanted, fixed).three = routine


@cfunc
def quaternary(names: str, routine: Quaternary, wanted: str, fixed: int = 0) -> None:
    _declared(names, wanted, fixed).four = routine


@cfunc
def four_and_fixed(names: str, routine: WithFixed, wanted: str, fixed: Any) -> None:
    _declared(names, f"{wanted} @fixed", fixed).five = routine


@final
@cclass
class Route:
    """A shortcut, for calls whose arguments have one set of names."""

    shortcut: Shortcut
    count: int
    first: int
    second: int
    third: int
    fourth: int
    dots: tuple[int, ...]
    tags: Any
    takes_one: bool  # whether the call's only argument is all that the routine needs

    def __init__(self, shortcut: Shortcut, match: Match) -> None:
        dots = _ALL if len(match.dots) == len(match.names) else _DOTS
        special = {"...": dots, "@env": _CALLER, "@fixed": _FIXED, "@names": _TAGS}
        places = match.positions | special
        sources = [
            max([places.get(name, _ABSENT) for name in each.split("|")]) for each in shortcut.wanted
        ]
        self.first, self.second, self.third, self.fourth = (*sources, 0, 0, 0)[:4]
        self.shortcut, self.count, self.dots = shortcut, len(sources), match.dots
        self.takes_one = len(match.names) == 1 and sources in ([0], [0, _FIXED])
        self.tags = names_attrs(match.dots_names) if any(match.dots_names) else None

    @inline
    def given(self, source: int, values: list[Any], env: Environment) -> Any:
        if source >= 0:
            return values[source]
        if source == _ABSENT:
            return MISSING
        if source == _ALL:
            return values
        if source == _DOTS:
            return [values[typed(int, at)] for at in self.dots]
        return env if source == _CALLER else self.tags if source == _TAGS else self.shortcut.fixed

    @cfunc
    def attempt_one(self, x: Any) -> Any:
        return (
            self.shortcut.one(x) if self.count == 1 else self.shortcut.two(x, self.shortcut.fixed)
        )

    @cfunc
    def attempt(self, values: list[Any], env: Environment) -> Any:
        shortcut, a = self.shortcut, self.given(self.first, values, env)
        if self.count == 1:
            return shortcut.one(a)
        b = self.given(self.second, values, env)
        if self.count == 2:
            return shortcut.two(a, b)
        c = self.given(self.third, values, env)
        if self.count == 3:
            return shortcut.three(a, b, c)
        d = self.given(self.fourth, values, env)
        if self.count == 4:
            return shortcut.four(a, b, c, d)
        return shortcut.five(a, b, c, d, shortcut.fixed)


def route_for(shortcut: Shortcut | None, match: Match) -> Route | None:
    if shortcut is None:
        return None
    served = [
        each for each in shortcut.wanted if not match.positions.keys().isdisjoint(each.split("|"))
    ]
    if len(served) < len(match.positions):
        return None
    return None if match.dots and "..." not in shortcut.wanted else Route(shortcut, match)
