"""Matching a call's arguments to a function's formals: exactly, partially, then by position."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, final

from rlite.compiled import cclass
from rlite.syntax import deparse
from rlite.values import RError
from rlite.values.core.objects import Call, Tags


@final
@cclass
class Match:
    """The outcome depends only on the arguments' names, so it is worked out once for each set."""

    names: Tags
    positions: dict[str, int]  # formal -> position of its argument
    dots: tuple[int, ...]  # positions of the arguments that fall into `...`
    dots_names: Tags
    targets: list[int]  # for each argument the number of its formal, or -1 for `...`
    subject: int  # the position of the argument that S3 dispatch looks at, or -1

    def __init__(self, formals: Any, names: Any, positions: Any, dots: Any) -> None:
        self.names, self.positions, self.dots = names, positions, dots
        self.dots_names = tuple([names[at] for at in dots])
        self.targets = [-1] * len(names)
        for formal, at in positions.items():
            self.targets[at] = formals.index(formal)
        if formals and formals[0] != "...":
            self.subject = positions.get(formals[0], 0 if dots else -1)
        else:
            self.subject = dots[0] if dots else 0 if names else -1


def match_arguments(formals: Sequence[str], names: Tags, call: Call, args: Any = ()) -> Match:
    positions: dict[str, int] = {}
    at: Any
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
        raise _unused(left, names, call, args)
    return Match(formals, tuple(names), positions, tuple(left))


def _unused(positions: list[int], names: Tags, call: Call, args: Any) -> RError:
    exprs = call.args if call.names == names else [getattr(arg, "expr", arg) for arg in args]
    shown = [
        f"{names[at]} = " * bool(names[at])
        + (deparse(exprs[at], backtick=True) if exprs else "...")
        for at in positions
    ]
    return RError(f"unused argument{'s' * (len(shown) > 1)} ({', '.join(shown)})", call)
