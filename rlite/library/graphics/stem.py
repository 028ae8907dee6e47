"""Stem-and-leaf displays."""

from __future__ import annotations

import math

import numpy as np

from rlite.engine import builtin, current
from rlite.values import Array, RError, Value, as_doubles, is_numeric


def _scale_of(values: Array, scale: float, atom: float) -> tuple[float, int]:
    """The power of ten that makes leaves units, and how many of those units a line spans."""
    spread = values[-1] - values[0]
    reach = atom + (spread if spread > 0 else abs(values[0])) / scale
    power = math.floor(math.log10(reach))
    if not spread > 0:
        return 10.0 ** (1 - power), 10
    # Lines get wider with the range, and narrower with the number of values.
    step = (
        min(2, int(reach * 10.0 ** (1 - power) / 25)) + (len(values) <= 100) + (len(values) <= 25)
    )
    return 10.0 ** (1 - power + (step < 2)), (10, 20, 5, 10, 20)[step]


def _stem(number: float) -> int:
    return int(number / 10)


def _digits(number: float) -> int:
    return math.floor(math.log10(abs(number))) + (number < 0) if number else 0


@builtin("stem(x, scale = 1, width = 80, atom = 1e-08)", visible=False)
def stem(x: Value, scale: float, width: int, atom: float) -> None:
    """Print a stem-and-leaf display. `scale = 2` makes it about twice as long."""
    if not is_numeric(x):
        raise RError("'x' must be numeric")
    values = np.sort(as_doubles(x)[np.isfinite(as_doubles(x))])
    if not len(values):
        raise RError("no finite and non-missing values")
    if not scale > 0:
        raise RError("'scale' must be positive")
    factor, span = _scale_of(values, scale, atom)
    low, high = (math.floor(each * factor / span) * span for each in values[[0, -1]])
    if low < 0 and math.floor(values[0] * factor) == low:
        low -= span
    if math.floor(values[0] * factor + 0.5) > low + span:
        low += span
    digits = max(_digits(low), _digits(high) if high > 0 else 0)
    shift = 1 - round(math.log10(factor))
    place = f"{abs(shift)} digit(s) to the {'right' if shift > 0 else 'left'} of" if shift else "at"
    lines = ["", f"  The decimal point is {place} the |", ""]
    rounded = np.trunc(values * factor + np.where(values < 0, -0.5, 0.5))
    taken, room = 0, width - 12
    while taken < len(values):
        high = low + span
        # Negative stems hold their upper end, and -0 holds only what is below zero.
        end = (
            np.searchsorted(values, 0)
            if high == 0
            else np.searchsorted(rounded, high, "right" if low < 0 else "left")
        )
        leaves = "".join(str(int(abs(each)) % 10) for each in rounded[taken:end])
        label = "-0" if high <= 0 and _stem(high) == 0 else str(_stem(high if low < 0 else low))
        more = f"+{len(leaves) - width}" if len(leaves) > width else ""
        lines.append(f"  {label:>{digits}} | {leaves[: max(room, 0)]}{more}")
        taken, low = max(taken, int(end)), high
    current().write("\n".join(lines) + "\n\n")
