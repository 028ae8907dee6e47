"""The three-stage method of Jenkins and Traub (1970) for the zeros of a complex polynomial.

The order in which it finds the zeros, roughly smallest first, is the order that users see.
Coefficients run from the highest power down.
"""

from __future__ import annotations

import cmath
import math
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

Polynomial = list[complex]

_EPSILON = sys.float_info.epsilon
_TURN = cmath.rect(1, math.radians(94))


def _divided(polynomial: Sequence[complex], at: complex) -> tuple[Polynomial, complex]:
    """The quotient by (z - at), and the value at `at`."""
    partial = [polynomial[0]]
    for coefficient in polynomial[1:]:
        partial.append(partial[-1] * at + coefficient)
    return partial[:-1], partial[-1]


def _lower_bound(p: Polynomial) -> float:
    """Cauchy's bound on the moduli of the zeros, to two digits."""
    sizes = [*map(abs, p[:-1]), -abs(p[-1])]
    x = (abs(p[-1]) / sizes[0]) ** (1 / (len(p) - 1))
    x = min(x, abs(p[-1]) / sizes[-2]) if sizes[-2] else x
    while _divided(sizes, x / 10)[1].real > 0:
        x /= 10
    step = x
    while abs(step / x) > 0.005:
        quotient, value = _divided(sizes, x)
        step = (value / _divided(quotient, x)[1]).real
        x -= step
    return x


def _correction(p: Polynomial, h: Polynomial, shift: complex) -> complex:
    """-p(s) / h(s), or zero where h all but vanishes."""
    below = _divided(h, shift)[1]
    return -_divided(p, shift)[1] / below if abs(below) > 10 * _EPSILON * abs(h[-1]) else 0


def _next_h(p: Polynomial, h: Polynomial, shift: complex) -> Polynomial:
    step, lowered = _correction(p, h, shift), [0, *_divided(h, shift)[0]]
    if not step:
        return lowered
    return [step * a + b for a, b in zip(lowered, _divided(p, shift)[0], strict=True)]


def _variable_shift(p: Polynomial, h: Polynomial, z: complex) -> complex | None:
    for _ in range(10):
        quotient, value = _divided(p, z)
        bound = abs(_divided([abs(c) for c in (*quotient, value)], abs(z))[1])
        if abs(value) <= 20 * (1 + 2 * math.sqrt(2)) * _EPSILON * bound:
            return z
        h = _next_h(p, h, z)
        z += _correction(p, h, z)
    return None


def _fixed_shift(p: Polynomial, h: Polynomial, shift: complex, steps: int) -> complex | None:
    step, passed, testing = _correction(p, h, shift), False, True
    for done in range(1, steps + 1):
        h = _next_h(p, h, shift)
        previous, step = step, _correction(p, h, shift)
        if step and testing and done < steps:
            settled = abs(step - previous) < abs(shift + step) / 2
            if settled and passed:
                if (zero := _variable_shift(p, h, shift + step)) is not None:
                    return zero
                testing = False
            passed = settled
    return _variable_shift(p, h, shift + step)


def polynomial_roots(coefficients: Any) -> Any:
    p: Polynomial = [complex(c) for c in coefficients]
    roots: Polynomial = []
    while len(p) > 1 and p[-1] == 0:
        roots.append(p.pop())
    direction = cmath.rect(1, -math.pi / 4)
    while len(p) > 2:
        degree, radius = len(p) - 1, _lower_bound(p)
        h = [c * (degree - k) / degree for k, c in enumerate(p[:-1])]
        for _ in range(5):
            h = _next_h(p, h, 0)
        for attempt in range(1, 19):
            direction *= _TURN
            if (zero := _fixed_shift(p, h, radius * direction, 10 * attempt)) is not None:
                break
        else:
            raise ArithmeticError("root finding failed")
        roots.append(zero)
        p = _divided(p, zero)[0]
    return np.array(roots + ([-p[1] / p[0]] if len(p) == 2 else []), np.complex128)
