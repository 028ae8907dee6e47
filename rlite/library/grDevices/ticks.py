"""Where the ticks of an axis go."""

from __future__ import annotations

import math

import numpy as np

from rlite.values import Array

_SLACK = 1e-10
# A larger step is taken once the wanted one, in units of its power of ten, passes these.
_STEPS = ((10, (10 + 0.8 * 5) / 1.8), (5, (5 + 1.7 * 2) / 2.7), (2, (2 + 0.8) / 1.8))
_LOG_MULTIPLES = {1: (1,), 2: (1, 5), 3: (1, 2, 5)}


def _linear_span(low: float, high: float, intervals: int) -> tuple[float, float, int]:
    wanted = high / max(intervals, 1) - low / max(intervals, 1)
    base = 10.0 ** math.floor(math.log10(wanted))
    step = base * next((step for step, least in _STEPS if wanted > least * base), 1)
    first, last = math.ceil(low / step - _SLACK), math.floor(high / step + _SLACK)
    last = max(last, first + 1)
    return first * step, last * step, last - first


def _log_span(low: float, high: float, intervals: int) -> tuple[float, float, int]:
    low, high = max(low, -307), min(high, 308)
    first, last = math.ceil(low), math.floor(high)
    if last <= first and high - low > 1:
        first, last = math.ceil(low - 0.5), math.floor(high + 0.5)
    if last <= first:
        start, end, count = _linear_span(10**low, 10**high, intervals)
        return start, end, -count
    return 10.0**first, 10.0**last, 3 if last - first <= 2 else 2 if last - first == 3 else 1


def tick_span(low: float, high: float, intervals: int, log: bool) -> tuple[float, float, int]:
    """R's `xaxp` for an axis whose `usr` runs from `low` to `high`."""
    span = _log_span if log else _linear_span
    start, end, count = span(min(low, high), max(low, high), intervals)
    return (start, end, count) if low < high else (end, start, count)


def tick_positions(
    span: tuple[float, ...], usr: tuple[float, ...], log: bool, decades: float = 5
) -> Array:
    """The ticks that an `xaxp` stands for. A log axis has about `decades` at most."""
    start, end, count = span
    if not log or count < 0:
        count = max(int(abs(count) + 0.25), 1)
        ticks = start + np.arange(count + 1) / count * (end - start)
        return np.where(np.abs(ticks) < abs(end - start) / (100 * count), 0.0, ticks)
    low, high = sorted(usr)
    first, last = sorted((round(math.log10(start)), round(math.log10(end))))
    low = min(low, first)
    if count == 1:
        powers = range(
            first, min(math.floor(high + _SLACK), 308) + 1, max(int((last - first) / decades), 1)
        )
    else:
        powers = range(math.floor(low), min(math.ceil(high), 307) + 1)
    multiples = _LOG_MULTIPLES[min(int(count), 3)]
    ticks = np.array([float(f"{each}e{power}") for power in powers for each in multiples])
    ticks = ticks[(np.log10(ticks) >= low - _SLACK) & (np.log10(ticks) <= high + _SLACK)]
    return ticks if usr[0] < usr[1] else ticks[::-1]
