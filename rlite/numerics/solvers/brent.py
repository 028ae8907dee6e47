"""Roots and minima in one dimension, from Brent, "Algorithms for Minimization without Derivatives"."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable
from typing import NamedTuple

EPSILON = sys.float_info.epsilon
DEFAULT_TOLERANCE = EPSILON**0.25
GOLDEN = (3 - math.sqrt(5)) / 2


class Root(NamedTuple):
    root: float
    iterations: int  # -1 if they ran out
    precision: float


def find_root(
    f: Callable[[float], float],
    lower: float,
    upper: float,
    tolerance: float = DEFAULT_TOLERANCE,
    max_iterations: int = 1000,
    ends: tuple[float, float] | None = None,
) -> Root:
    """A zero between two points where `f` has opposite signs. `ends` are its values there."""
    a, b = lower, upper
    fa, fb = ends or (f(a), f(b))
    if fa == 0 or fb == 0:
        return Root(a if fa == 0 else b, 0, 0.0)
    c, fc = a, fa
    for iteration in range(max_iterations + 1):
        previous_step = b - a
        if abs(fc) < abs(fb):
            a, b, c, fa, fb, fc = b, c, b, fb, fc, fb
        least = 2 * EPSILON * abs(b) + tolerance / 2
        step = (c - b) / 2
        if abs(step) <= least or fb == 0:
            return Root(b, iteration, abs(c - b))
        if abs(previous_step) >= least and abs(fa) > abs(fb):
            width, s = c - b, fb / fa
            if a == c:
                p, q = width * s, 1 - s
            else:
                q, r = fa / fc, fb / fc
                p = s * (width * q * (q - r) - (b - a) * (r - 1))
                q = (q - 1) * (r - 1) * (s - 1)
            p, q = (p, -q) if p > 0 else (-p, q)
            if p < 0.75 * width * q - abs(least * q) / 2 and p < abs(previous_step * q / 2):
                step = p / q
        if abs(step) < least:
            step = least if step > 0 else -least
        a, fa = b, fb
        b += step
        fb = f(b)
        if (fb > 0 and fc > 0) or (fb < 0 and fc < 0):
            c, fc = a, fa
    return Root(b, -1, -1.0)


def find_minimum(
    f: Callable[[float], float],
    lower: float,
    upper: float,
    tolerance: float = DEFAULT_TOLERANCE,
    relative: float = math.sqrt(EPSILON),
) -> float:
    """Where `f` is least: golden sections, and parabolas through the three best points."""
    a, b = lower, upper
    x = w = v = a + GOLDEN * (b - a)
    fx = fw = fv = f(x)
    step = older_step = 0.0
    while True:
        middle = (a + b) / 2
        least = relative * abs(x) + tolerance / 3
        if abs(x - middle) <= 2 * least - (b - a) / 2:
            return x
        p = q = limit = 0.0
        if abs(older_step) > least:
            r, q = (x - w) * (fx - fv), (x - v) * (fx - fw)
            p, q = (x - v) * q - (x - w) * r, (q - r) * 2
            p, q = (-p, q) if q > 0 else (p, -q)
            limit, older_step = older_step, step
        if abs(p) < abs(q * 0.5 * limit) and q * (a - x) < p < q * (b - x):
            step = p / q
            if x + step - a < 2 * least or b - (x + step) < 2 * least:
                step = least if x < middle else -least
        else:
            older_step = (b if x < middle else a) - x
            step = GOLDEN * older_step
        u = x + (step if abs(step) >= least else least if step > 0 else -least)
        fu = f(u)
        if fu <= fx:
            a, b = (a, x) if u < x else (x, b)
            v, w, x, fv, fw, fx = w, x, u, fw, fx, fu
            continue
        a, b = (u, b) if u < x else (a, u)
        if fu <= fw or w == x:
            v, w, fv, fw = w, u, fw, fu
        elif fu <= fv or v in (x, w):
            v, fv = u, fu
