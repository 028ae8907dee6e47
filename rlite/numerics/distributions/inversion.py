"""Quantile kernels made from distribution functions.

Each takes a first guess, the probability, three parameters (the unused ones last) and the flags.
"""

from __future__ import annotations

import math
from typing import Any

from rlite.numerics.distributions.elementary import (
    EPSILON,
    HUGE,
    INF,
    LOG_2,
    ln,
    log_probability,
    round_down,
)
from rlite.numerics.kernels import Kernel
from rlite.numerics.templates import float_count, specialise

cdf: Any = None  # the parts of the templates
excess: Any = None
FLOATS = 0
_SMALLEST = 5e-324


def _excess(x: float, a: float, b: float, c: float, target: float, lower: int) -> float:
    """How far the log of one tail at x is past its target; it rises with x."""
    args = (*(x, a, b, c)[:FLOATS], lower, 1)
    gap = cdf(*args) - target
    return gap if lower else -gap


def _root(x: float, p: float, a: float, b: float, c: float, lower: int, log: int) -> float:
    left = 1 if log_probability(p, lower, log) < -LOG_2 else 0
    target = log_probability(p, left == lower, log)
    if not target > -INF:
        return target if target != target else 0.0 if left else INF
    x = x if 1e-300 < x < 1e300 else 1.0
    at_x = excess(x, a, b, c, target, left)
    old, at_old, stride = x, at_x, 1.1
    while at_x * at_old > 0.0:
        if x in (_SMALLEST, HUGE):
            return INF if x == HUGE else 0.0
        old, at_old = x, at_x
        x = min(x * stride, HUGE) if at_x < 0.0 else max(x / stride, _SMALLEST)
        at_x, stride = excess(x, a, b, c, target, left), min(stride * stride * stride, 1e100)
    # False position on the log scale, with the weights of Anderson and Bjorck.
    for step in range(200):
        if not abs(at_x) > EPSILON or abs(x - old) <= 2.0 * EPSILON * x:
            break
        share = at_x / (at_x - at_old)
        if not 0.0 < share < 1.0 or (step > 12 and step % 2):
            share = 0.5
        move = share * ln(old / x)
        new = x + x * math.expm1(move) if abs(move) < 0.5 else x * math.exp(move)
        if new == x:
            break
        at_new = excess(new, a, b, c, target, left)
        if at_new * at_x < 0.0:
            old, at_old = x, at_x
        else:
            at_old *= 1.0 - at_new / at_x if abs(at_new) < abs(at_x) else 0.5
        x, at_x = new, at_new
    return x if at_x == at_x else at_x


def _count(x: float, p: float, a: float, b: float, c: float, lower: int, log: int) -> float:
    left = 1 if log_probability(p, lower, log) < -LOG_2 else 0
    target = log_probability(p, left == lower, log)
    if not target > -INF:
        return target if target != target else 0.0 if left else INF
    # A probability that was computed for some count must lead back to that count.
    slack = 16.0 * EPSILON * (1.0 - target)
    if left != lower and not log:
        slack += min(EPSILON * math.exp(-target), 0.1)
    x = round_down(x) if 0.0 < x < 1e300 else 0.0
    low, high, stride = -1.0, INF, max(1.0, round_down(x * 1e-12))
    while low < x < high:
        if excess(x, a, b, c, target, left) >= -slack:
            high, x = x, x - stride
        else:
            low, x = x, x + stride
        stride *= 2.0
        if not low < x < high:
            x = round_down(low + (high - low) / 2.0)
    return high


def _inverse(template: Any, function: Kernel) -> Kernel:
    gap = specialise(_excess, cdf=function, FLOATS=float_count(function))
    return specialise(template, excess=gap)


def positive_quantile(function: Kernel) -> Kernel:
    """For a continuous distribution of positive numbers."""
    return _inverse(_root, function)


def count_quantile(function: Kernel) -> Kernel:
    """For a distribution of counts: the least one at which the probability is reached."""
    return _inverse(_count, function)
