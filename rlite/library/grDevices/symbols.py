"""The outlines of the plotting symbols 0 to 25, around a circle of radius one."""

from __future__ import annotations

import math
from typing import TypeAlias

# A circle's radius, or the corners of a line. A line of more than two corners is closed.
Outline: TypeAlias = float | tuple[tuple[float, float], ...]

DOT = 46  # pch = "."
_ROOT2 = math.sqrt(2)
_APEX = math.sqrt(4 * math.pi / (3 * math.sqrt(3)))  # of the triangle with the circle's area


def _square(half: float) -> Outline:
    return (-half, -half), (half, -half), (half, half), (-half, half)


def _diamond(half: float) -> Outline:
    return (-half, 0), (0, -half), (half, 0), (0, half)


def _triangle(apex: float, shift: float = 0) -> Outline:
    half = apex * math.sqrt(3) / 2
    return (0, apex + shift), (half, shift - apex / 2), (-half, shift - apex / 2)


def _plus(half: float) -> tuple[Outline, ...]:
    return ((-half, 0), (half, 0)), ((0, -half), (0, half))


_CROSS: tuple[Outline, ...] = ((-1, -1), (1, 1)), ((-1, 1), (1, -1))

OUTLINES: dict[int, tuple[Outline, ...]] = {
    0: (_square(1),),
    1: (1.0,),
    2: (_triangle(_APEX),),
    3: _plus(_ROOT2),
    4: _CROSS,
    5: (_diamond(_ROOT2),),
    6: (_triangle(-_APEX),),
    7: (_square(1), *_CROSS),
    8: (*_CROSS, *_plus(_ROOT2)),
    9: (_diamond(_ROOT2), *_plus(_ROOT2)),
    10: (1.0, *_plus(1)),
    11: (_triangle(_APEX), _triangle(-_APEX)),
    12: (_square(1), *_plus(1)),
    13: (1.0, *_CROSS),
    14: (_square(1), ((0, 1), (1, -1), (-1, -1))),
    15: (_square(1),),
    16: (1.0,),
    17: (_triangle(_APEX),),
    18: (_diamond(1),),
    19: (1.0,),
    20: (2 / 3,),
    21: (1.0,),
    22: (_square(math.sqrt(math.pi / 4)),),
    23: (_diamond(math.sqrt(math.pi / 2)),),
    24: (_triangle(_APEX),),
    25: (_triangle(-_APEX),),
    DOT: (_square(0.5 / 2.7),),
}
SOLID = frozenset({15, 16, 17, 18, 19, 20, DOT})  # filled with `col`
BORDERLESS = frozenset({15, 16, 17, 18, DOT})
FILLABLE = frozenset(range(21, 26))  # filled with `bg`
