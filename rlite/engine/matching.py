"""Matching a call's arguments to a function's formals: exactly, partially, then by position."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from rlite.engine.evaluator import as_promise, expression_of, is_constant
from rlite.syntax import deparse
from rlite.values import (
    DOTS,
    MISSING,
    Call,
    Environment,
    Pairlist,
    RError,
    Symbol,
    Value,
    character,
)
from rlite.values.objects import Tags


class Match(NamedTuple):
    """The outcome depends only on the arguments' names, so it is worked out once for each set."""

    names: Tags
    positions: dict[str, int]  # formal -> position of its argument
    dots: tuple[int, ...]  # positions of the arguments that fall into `...`


def match_arguments(formals: Sequence[str], names: Tags, call: Call) -> Match:
    positions: dict[str, int] = {}
    left: list[int] = []
    for at, name in enumerate(names):
        if name is None or name == "..." or name not in formals:
            left.append(at)
        elif positions.setdefault(name, at) != at:
            raise RError(f'formal argument "{name}" matched by multiple actual arguments', call)
    before_dots = formals[: formals.index("...")] if "..." in formals else formals
    open_formals = [formal for formal in before_dots if formal not in positions]
    for at in [at for at in left if names[at]]:
        candidates = [formal for formal in open_formals if formal.startswith(names[at] or "")]
        if len(candidates) > 1:
            raise RError(f"argument {at + 1} matches multiple formal arguments", call)
        if candidates:
            if positions.setdefault(candidates[0], at) != at:
                message = f'formal argument "{candidates[0]}" matched by multiple actual arguments'
                raise RError(message, call)
            left.remove(at)
    unnamed = [at for at in left if not names[at]]
    for formal, at in zip([f for f in open_formals if f not in positions], unnamed, strict=False):
        positions[formal] = at
        left.remove(at)
    if left and "..." not in formals:
        raise _unused(left, names, call)
    return Match(names, positions, tuple(left))


def _unused(positions: list[int], names: Tags, call: Call) -> RError:
    written = call.names == names
    shown = [
        f"{names[at]} = " * bool(names[at])
        + (deparse(call.args[at], backtick=True) if written else "...")
        for at in positions
    ]
    return RError(f"unused argument{'s' * (len(shown) > 1)} ({', '.join(shown)})", call)


def matched_call(
    formals: Sequence[str],
    match: Match,
    call: Call,
    args: Sequence[Any],
    env: Environment,
    *,
    expand_dots: bool = True,
) -> Call:
    """`call` with every argument under its full name, in the order of the formals."""
    exprs = [expression_of(as_promise(arg, call, at)) for at, arg in enumerate(args)]
    home = env.where("...") if DOTS in call.args else None
    for number, passed in enumerate(getattr(home and home.vars["..."], "args", ()), 1):
        if passed in args and not is_constant(expression_of(passed)):
            exprs[args.index(passed)] = Symbol(f"..{number}")
    pairs: list[tuple[str | None, Value]] = []
    for formal in formals:
        if formal == "..." and expand_dots:
            pairs += [(match.names[at], exprs[at]) for at in match.dots]
        elif formal == "..." and match.dots:
            tags = [match.names[at] or "" for at in match.dots]
            attrs = {"names": character(tags)} if any(tags) else None
            pairs.append((formal, Pairlist([exprs[at] for at in match.dots], attrs)))
        elif formal in match.positions and exprs[match.positions[formal]] is not MISSING:
            pairs.append((formal, exprs[match.positions[formal]]))
    return Call(call.fn, [expr for _, expr in pairs], [name for name, _ in pairs])
