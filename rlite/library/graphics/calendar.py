"""Ticks for an axis of dates or times."""

from __future__ import annotations

import numpy as np

from rlite.engine import invoke
from rlite.values import Array, Value, as_string, attr, double, inherits, with_attrs

_DAY = 86400
_SECONDS = {
    "s": 1,
    "m": 60,
    "h": 3600,
    "D": _DAY,
    "W": 7 * _DAY,
    "M": 30.4375 * _DAY,
    "Y": 365.25 * _DAY,
}
# A unit, the multiples of it that make a step, and how its ticks are written.
_STEPS = [
    (unit, count, pattern)
    for unit, counts, pattern in (
        ("s", (1, 2, 5, 10, 15, 30), "%S"),
        ("m", (1, 2, 5, 10, 15, 30), "%H:%M"),
        ("h", (1, 3), "%H:%M"),
        ("h", (6, 12), "%b %d %H:%M"),
        ("D", (1, 2), "%b %d"),
        ("W", (1,), "%b %d"),
        ("M", (0.5,), "%b %d"),
        ("M", (1, 3), "%b"),
        ("M", (6,), "%Y-%m"),
        ("Y", (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000), "%Y"),
    )
    for count in counts
]


def _clock_offset(data: Value, seconds: float) -> float:
    """How far the clocks of the time zone of `data` are ahead of UTC at a moment."""
    moment = with_attrs(
        double([seconds]), {"class": attr(data, "class"), "tzone": attr(data, "tzone") or ""}
    )
    clock = as_string(invoke("format", moment, format="%Y-%m-%dT%H:%M:%S"))
    return round(float(np.datetime64(clock).astype(np.int64)) - seconds, -1)


def _step_ticks(low: float, high: float, unit: str, count: float) -> Array:
    if unit not in "MY":
        step = _SECONDS[unit] * count
        origin = 4 * _DAY if unit == "W" else 0  # a Monday
        return (
            np.arange(np.floor((low - origin) / step), (high - origin) / step + 1) * step + origin
        )
    months = max(int(count * (12 if unit == "Y" else 1)), 1)
    first, last = (
        np.array([low, high]).astype("datetime64[s]").astype("datetime64[M]").astype(int)
        + 1970 * 12
    )
    starts = np.arange(first // months * months, last + months + 1, months) - 1970 * 12
    ticks = starts.astype("datetime64[M]").astype("datetime64[s]").astype(float)
    return np.sort(np.concatenate([ticks, ticks + 14 * _DAY])) if count < 1 else ticks


def calendar_ticks(data: Value, limits: Array) -> tuple[Array, str]:
    """Round dates or times within the limits, in the units of `data`, and a format for them."""
    is_date = inherits(data, "Date")
    scale = _DAY if is_date else 1
    offset = 0 if is_date else _clock_offset(data, float(limits[0]))
    low, high = limits * scale + offset
    steps = [step for step in _STEPS if _SECONDS[step[0]] >= scale]
    near = sorted(
        steps, key=lambda step: abs(np.log((high - low) / (5 * _SECONDS[step[0]] * step[1])))
    )
    choices = [(_step_ticks(low, high, *step[:2]), step[2]) for step in steps if step in near[:2]]
    # The step that covers the axis with the nearest to five intervals.
    ticks, pattern = min(
        choices, key=lambda each: abs(((each[0] > low) & (each[0] < high)).sum() - 4)
    )
    if pattern == "%b" and high - low > _SECONDS["Y"]:
        pattern = "%b %Y"
    return (ticks[(ticks >= low) & (ticks <= high)] - offset) / scale, pattern
