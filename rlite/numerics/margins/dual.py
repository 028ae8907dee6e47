"""The dual problem of a support vector machine, by sequential minimal optimisation.

Pairs are chosen by second-order gain (Fan, Chen and Lin 2005), with the shrinking that Chang and
Lin (2011) describe. The search stops well short of the optimum, so its digits depend on its path:
kernel values are rounded to single precision, and of equal candidates the last wins, as in R.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from rlite.numerics.kernels import Floats, Ints, kernel

LINEAR, POLYNOMIAL, RADIAL, SIGMOID, LAPLACE = range(5)
MOST_STEPS = 10_000_000

_CACHED_VALUES = 30_000_000
_FLAT = 1e-12  # stands for a curvature that is not positive
_SPLITTER = 2.0**29 + 1  # Veltkamp's constant, which leaves 24 bits
# The rows of the table of variables. A slope is minus the sign times the gradient, and its
# `_BOUND` part comes from the variables at their limits.
_ALPHA, _SLOPE, _BOUND, _LINEAR_TERM, _SIGN, _LIMIT, _OWN, _ROWS = range(8)
_MAY_RISE, _MAY_FALL = 1, 2


class Similarity(NamedTuple):
    """A kernel function."""

    shape: int
    gamma: float = 1.0
    shift: float = 0.0
    degree: int = 1

    def between(self, x: Floats, others: Floats) -> Floats:
        values = x @ others.T
        if self.shape == LINEAR:
            return values
        if self.shape in (POLYNOMIAL, SIGMOID):
            values = self.gamma * values + self.shift
            return values**self.degree if self.shape == POLYNOMIAL else np.tanh(values)
        values *= -2
        values += (x**2).sum(1)[:, None]
        values += (others**2).sum(1)
        if self.shape == LAPLACE:
            values = np.sqrt(np.round(np.abs(values), 9))
        values *= -self.gamma
        return np.exp(values, out=values)


@kernel
def _shaped(product: float, squares: float, settings: Floats) -> float:
    shape, gamma = settings[0], settings[1]
    if shape == RADIAL:
        return math.exp(-gamma * (squares - 2 * product))
    if shape == LINEAR:
        return product
    if shape == LAPLACE:
        return math.exp(-gamma * math.sqrt(abs(squares - 2 * product)))
    base = gamma * product + settings[2]
    if shape == SIGMOID:
        return math.tanh(base)
    power, left = 1.0, int(settings[3])
    while left > 0:
        if left % 2 == 1:
            power *= base
        base *= base
        left //= 2
    return power


@kernel
def _column(point: int, keep: int, x: Floats, settings: Floats, cache: Floats, slots: Ints) -> int:
    """Where a point's kernel values start in the cache. Those that start at `keep` stay.

    `x` holds the predictors and then the squared norms. `slots` holds each point's slot, each
    slot's point, and the next slot to use.
    """
    n = int(settings[4])
    if slots[point] >= 0:
        return slots[point] * n
    room, slot = len(cache) // n, slots[2 * n]
    if slot * n == keep:
        slot = (slot + 1) % room
    slots[2 * n] = (slot + 1) % room
    if slots[n + slot] >= 0:
        slots[slots[n + slot]] = -1
    slots[point], slots[n + slot] = slot, point
    out, squares = cache[slot * n : slot * n + n], x[len(x) - n : len(x)]
    for at in range(n):
        out[at] = 0.0
    for first in range(0, len(x) - n, n):
        feature = x[first : first + n]
        own = feature[point]
        if own != 0:
            for at in range(n):
                out[at] += own * feature[at]
    for at in range(n):
        value = _shaped(out[at], squares[point] + squares[at], settings)
        spread = value * _SPLITTER
        out[at] = spread - (spread - value)
    return slot * n


@kernel
def _freedom(alpha: float, sign: float, limit: float) -> int:
    """Whether sign times alpha may rise, fall or both."""
    below, above = alpha < limit, alpha > 0
    if sign > 0:
        return _MAY_RISE * int(below) + _MAY_FALL * int(above)
    return _MAY_RISE * int(above) + _MAY_FALL * int(below)


@kernel
def _subtract(row: Floats, column: Floats, points: Ints, weight: float) -> None:
    for at in range(len(row)):
        row[at] -= weight * column[points[at]]


@kernel
def _start(
    table: Floats, marks: Ints, x: Floats, settings: Floats, cache: Floats, slots: Ints
) -> None:
    """Fill in each variable's own kernel value, freedom and slope."""
    size, n = len(table) // _ROWS, int(settings[4])
    points = marks[0:size]
    for at in range(size):
        alpha, sign = table[_ALPHA * size + at], table[_SIGN * size + at]
        limit, square = table[_LIMIT * size + at], x[len(x) - n + points[at]]
        table[_OWN * size + at] = _shaped(square, 2 * square, settings)
        marks[size + at] = _freedom(alpha, sign, limit)
        if alpha > 0:
            first = _column(points[at], -1, x, settings, cache, slots)
            column = cache[first : first + n]
            _subtract(table[_SLOPE * size : _BOUND * size], column, points, sign * alpha)
            if alpha >= limit:
                _subtract(table[_BOUND * size : _BOUND * size + size], column, points, sign * limit)


@kernel
def _restore(
    table: Floats, marks: Ints, x: Floats, settings: Floats, cache: Floats, slots: Ints, active: int
) -> None:
    """Bring the slopes of the variables that were set aside up to date."""
    size, n = len(table) // _ROWS, int(settings[4])
    if active == size:
        return
    for at in range(active, size):
        table[_SLOPE * size + at] = table[_BOUND * size + at] + table[_LINEAR_TERM * size + at]
    for at in range(active):
        if marks[size + at] == _MAY_RISE + _MAY_FALL:
            first = _column(marks[at], -1, x, settings, cache, slots)
            _subtract(
                table[_SLOPE * size + active : _BOUND * size],
                cache[first : first + n],
                marks[active:size],
                table[_SIGN * size + at] * table[_ALPHA * size + at],
            )


@kernel
def _move(table: Floats, i: int, j: int, curvature: float) -> None:
    """Take two variables to their best values within their limits."""
    size = len(table) // _ROWS
    a, b = table[i], table[j]
    top_a, top_b = table[_LIMIT * size + i], table[_LIMIT * size + j]
    sign = table[_SIGN * size + i]
    step = sign * (table[_SLOPE * size + i] - table[_SLOPE * size + j]) / curvature
    if sign != table[_SIGN * size + j]:
        gap = a - b
        a, b = a + step, b + step
        if gap > 0 and b < 0:
            a, b = gap, 0.0
        elif gap <= 0 and a < 0:
            a, b = 0.0, -gap
        if gap > top_a - top_b and a > top_a:
            a, b = top_a, top_a - gap
        elif gap <= top_a - top_b and b > top_b:
            a, b = top_b + gap, top_b
    else:
        total = a + b
        a, b = a + step, b - step
        if total > top_a and a > top_a:
            a, b = top_a, total - top_a
        elif total <= top_a and b < 0:
            a, b = total, 0.0
        if total > top_b and b > top_b:
            a, b = total - top_b, top_b
        elif total <= top_b and a < 0:
            a, b = 0.0, total
    table[i], table[j] = a, b


@kernel
def _descend(
    table: Floats,
    marks: Ints,
    x: Floats,
    settings: Floats,
    cache: Floats,
    slots: Ints,
    active: int,
    steps: int,
    by_sign: bool,
    tolerance: float,
) -> int:
    """Take up to so many steps, and say how many there were. `by_sign` pairs like with like."""
    size, n = len(table) // _ROWS, int(settings[4])
    slopes, signs = table[_SLOPE * size : _BOUND * size], table[_SIGN * size : _LIMIT * size]
    own, points, freedom = table[_OWN * size : len(table)], marks[0:size], marks[size : 2 * size]
    for step in range(steps):
        i, j, gain, gap, start_i, curvature = -1, -1, 0.0, -math.inf, -1, 1.0
        for side in range(2 if by_sign else 1):
            skipped = (2.0 * side - 1.0) if by_sign else 0.0
            leader, highest, lowest = -1, -math.inf, math.inf
            for at in range(active):
                slope = slopes[at] if freedom[at] & _MAY_RISE else math.nan
                if slope >= highest and signs[at] != skipped:
                    leader, highest = at, slope
            if leader < 0:
                continue
            first = _column(points[leader], start_i, x, settings, cache, slots)
            for at in range(active):
                slope = slopes[at] if freedom[at] & _MAY_FALL else math.nan
                if slope < highest and signs[at] != skipped:
                    if slope < lowest:
                        lowest = slope
                    bend = own[leader] + own[at] - 2.0 * cache[first + points[at]]
                    bend = bend if bend > 0 else _FLAT
                    worth = (highest - slope) * (highest - slope) / bend
                    if worth >= gain and (worth > gain or at > j):
                        i, j, gain, start_i, curvature = leader, at, worth, first, bend
            gap = max(gap, highest - lowest)
        if gap < tolerance or j < 0:
            return step
        start_j = _column(points[j], start_i, x, settings, cache, slots)
        column_i, column_j = cache[start_i : start_i + n], cache[start_j : start_j + n]
        old_i, old_j = table[i], table[j]
        _move(table, i, j, curvature)
        by_i, by_j = signs[i] * (table[i] - old_i), signs[j] * (table[j] - old_j)
        for at in range(active):
            slopes[at] -= column_i[points[at]] * by_i + column_j[points[at]] * by_j
        for turn in range(2):
            moved, old, first = i, old_i, start_i
            if turn == 1:
                moved, old, first = j, old_j, start_j
            limit = table[_LIMIT * size + moved]
            freedom[moved] = _freedom(table[moved], signs[moved], limit)
            if (old >= limit) != (table[moved] >= limit):
                weight = signs[moved] * (-limit if old >= limit else limit)
                bound = table[_BOUND * size : _BOUND * size + size]
                _subtract(bound, cache[first : first + n], points, weight)
    return steps


@kernel
def _extremes(table: Floats, marks: Ints, active: int, by_sign: bool, ends: Floats) -> float:
    """Put each side's highest slope that may rise, and lowest that may fall, in `ends`."""
    size = len(table) // _ROWS
    ends[0], ends[1], ends[2], ends[3] = -math.inf, math.inf, -math.inf, math.inf
    for at in range(active):
        side = 2 if by_sign and table[_SIGN * size + at] < 0 else 0
        if marks[size + at] & _MAY_RISE:
            ends[side] = max(ends[side], table[_SLOPE * size + at])
        if marks[size + at] & _MAY_FALL:
            ends[side + 1] = min(ends[side + 1], table[_SLOPE * size + at])
    return max(ends[0] - ends[1], ends[2] - ends[3])


@kernel
def _is_settled(table: Floats, marks: Ints, at: int, by_sign: bool, ends: Floats) -> bool:
    size = len(table) // _ROWS
    side = 2 if by_sign and table[_SIGN * size + at] < 0 else 0
    if marks[size + at] == _MAY_FALL:
        return table[_SLOPE * size + at] > ends[side]
    return marks[size + at] == _MAY_RISE and table[_SLOPE * size + at] < ends[side + 1]


@kernel
def _shrink(table: Floats, marks: Ints, active: int, by_sign: bool, ends: Floats) -> int:
    """Move the variables that should stay at a limit to the end, and count the others."""
    size, at = len(table) // _ROWS, 0
    while at < active:
        if _is_settled(table, marks, at, by_sign, ends):
            active -= 1
            while active > at and _is_settled(table, marks, active, by_sign, ends):
                active -= 1
            for row in range(0, len(table), size):
                table[row + at], table[row + active] = table[row + active], table[row + at]
            for row in range(0, len(marks), size):
                marks[row + at], marks[row + active] = marks[row + active], marks[row + at]
        at += 1
    return active


class Solution(NamedTuple):
    weights: Floats  # sign times alpha
    offset: float
    margin: float  # of a problem that is solved by sign
    objective: float
    has_converged: bool


def _level(slopes: Floats, freedom: Ints) -> float:
    """Minus the slope that free variables share."""
    if (is_free := freedom == _MAY_RISE + _MAY_FALL).any():
        return -float(slopes[is_free].cumsum()[-1] / is_free.sum())
    highest = slopes[freedom == _MAY_RISE].max(initial=-np.inf)
    return -float(highest + slopes[freedom == _MAY_FALL].min(initial=np.inf)) / 2


def solve(
    x: Floats,
    similarity: Similarity,
    signs: Floats,
    linear_term: Floats | float,
    limits: Floats | float,
    start: Floats | float,
    *,
    by_sign: bool,
    tolerance: float,
    shrinking: bool,
) -> Solution:
    """Minimise a'Qa / 2 + p'a within the limits, keeping the signed sum of a as it starts.

    With `by_sign` the sum for each sign is kept. A regression has two variables for each row.
    """
    n, size = len(x), len(signs)
    rows = np.zeros((_ROWS, size))
    rows[_ALPHA], rows[_SIGN], rows[_LIMIT] = start, signs, limits
    rows[_SLOPE] = rows[_LINEAR_TERM] = -signs * linear_term
    labels = np.zeros((3, size), np.int64)
    labels[2] = np.arange(size)
    labels[0] = labels[2] % n
    features = np.empty((x.shape[1] + 1, n))
    features[:-1] = x.T
    features[-1] = (features[:-1] ** 2).sum(0)
    slots = np.full(2 * n + 1, -1)
    slots[-1] = 0
    table, marks, ends = rows.ravel(), labels.ravel(), np.empty(4)
    cache = np.empty(n * max(min(n, _CACHED_VALUES // n), 1 + (n > 1)))
    state = (table, marks, features.ravel(), np.array([*similarity, n], float), cache, slots)
    work = 10.0 * size * size * x.shape[1]
    _start.for_work(work)(*state)
    active, steps, taken, was_widened = size, min(size, 1000), 0, False
    while taken < MOST_STEPS:
        taken += (done := _descend.for_work(work)(*state, active, steps, by_sign, tolerance))
        if done < steps:
            _restore.for_work(work)(*state, active)
            active = size
            if not _descend.for_work(work)(*state, active, 1, by_sign, tolerance):
                break
            taken += 1
        if shrinking:
            gap = _extremes.for_work(work)(table, marks, active, by_sign, ends)
            if not was_widened and gap <= 10 * tolerance:
                _restore.for_work(work)(*state, active)
                active, was_widened = size, True
            active = _shrink.for_work(work)(table, marks, active, by_sign, ends)
    _restore.for_work(work)(*state, active)
    sides = [rows[_SIGN] > 0, rows[_SIGN] < 0] if by_sign else [slice(None)]
    levels = [_level(rows[_SLOPE, side], labels[1, side]) for side in sides]
    signed, weights = rows[_SIGN] * rows[_ALPHA], np.empty(size)
    weights[labels[2]] = signed
    return Solution(
        weights.reshape(-1, n).sum(0),
        (levels[0] + levels[-1]) / 2,
        (levels[0] - levels[-1]) / 2,
        -float(signed @ (rows[_SLOPE] + rows[_LINEAR_TERM])) / 2,
        taken < MOST_STEPS,
    )
