"""A network with one hidden layer: its outputs, its loss and, by back-propagation, its gradient.

Long searches magnify rounding, so each sum takes its terms in the order that R's does.
`shape` holds the numbers of inputs, hidden units, outputs and cases, whether the inputs also feed
the outputs, and the kind of loss. `units` has a row of cases for a one, then for each input,
hidden unit and output.
"""

from __future__ import annotations

import math

from rlite.numerics.kernels import Floats, Ints, kernel

SQUARES, LINEAR_SQUARES, ENTROPY, SOFTMAX = range(4)
_INPUTS, _HIDDEN, _OUTPUTS, _CASES, _SKIP, _KIND = range(6)
_TINY = 1e-80


@kernel
def _fan_in(shape: Ints, unit: int) -> int:
    if unit <= shape[_INPUTS] + shape[_HIDDEN]:
        return 1 + shape[_INPUTS]
    return 1 + shape[_HIDDEN] + shape[_INPUTS] * shape[_SKIP]


@kernel
def _source(shape: Ints, unit: int, link: int) -> int:
    """The unit that a link comes from. An output hears the one, the hidden units, then the inputs."""
    if link == 0 or unit <= shape[_INPUTS] + shape[_HIDDEN]:
        return link
    return link + shape[_INPUTS] if link <= shape[_HIDDEN] else link - shape[_HIDDEN]


@kernel
def _add_multiple(total: Floats, part: Floats, weight: float) -> None:
    for case in range(len(total)):
        total[case] += part[case] * weight


@kernel
def _to_shares(outputs: Floats, n: int) -> None:
    for case in range(n):
        largest, total = outputs[case], 0.0
        for at in range(case, len(outputs), n):
            largest = max(largest, outputs[at])
        for at in range(case, len(outputs), n):
            outputs[at] = math.exp(outputs[at] - largest)
            total += outputs[at]
        for at in range(case, len(outputs), n):
            outputs[at] /= total


@kernel
def feed(shape: Ints, weights: Floats, units: Floats) -> None:
    """Fill in the rows of the hidden units and the outputs."""
    n, first_output, at = shape[_CASES], 1 + shape[_INPUTS] + shape[_HIDDEN], 0
    is_linear = shape[_KIND] == LINEAR_SQUARES or shape[_KIND] == SOFTMAX
    for unit in range(1 + shape[_INPUTS], first_output + shape[_OUTPUTS]):
        sums = units[unit * n : (unit + 1) * n]
        for case in range(n):
            sums[case] = weights[at]
        for link in range(1, _fan_in(shape, unit)):
            source = _source(shape, unit, link) * n
            _add_multiple(sums, units[source : source + n], weights[at + link])
        at += _fan_in(shape, unit)
        for case in range(0 if is_linear and unit >= first_output else n):
            if abs(sums[case]) > 15:
                sums[case] = 1.0 if sums[case] > 0 else 0.0
            else:
                sums[case] = 1.0 / (1.0 + math.exp(-sums[case]))
    if shape[_KIND] == SOFTMAX:
        _to_shares(units[first_output * n : len(units)], n)


@kernel
def _divergence(seen: float, expected: float) -> float:
    return seen * math.log(expected / seen if expected > _TINY else _TINY) if seen > 0 else 0.0


@kernel
def loss(kind: int, outputs: Floats, y: Floats, cases: Floats) -> float:
    total = 0.0
    for case in range(len(cases)):
        for at in range(case, len(y), len(cases)):
            out, goal = outputs[at], y[at]
            if kind == ENTROPY:
                total -= cases[case] * (_divergence(goal, out) + _divergence(1 - goal, 1 - out))
            elif kind != SOFTMAX:
                total += cases[case] * ((out - goal) * (out - goal))
            elif not out > 0:
                total += cases[case] * 1000
            elif goal != 0:
                total -= cases[case] * goal * math.log(out)
    return total


@kernel
def add_slopes(shape: Ints, units: Floats, unit: int, pushes: Floats, slopes: Floats) -> None:
    """Add to the slopes of the weights that lead to a unit. Four sums run abreast, for speed."""
    n, last = shape[_CASES], len(slopes) - 1
    for first in range(0, len(slopes), 4):
        i, j, k = min(first + 1, last), min(first + 2, last), min(first + 3, last)
        a, b, c, d = slopes[first], slopes[i], slopes[j], slopes[k]
        to_a, to_b = _source(shape, unit, first) * n, _source(shape, unit, i) * n
        to_c, to_d = _source(shape, unit, j) * n, _source(shape, unit, k) * n
        for case in range(n):
            a += pushes[case] * units[to_a + case]
            b += pushes[case] * units[to_b + case]
            c += pushes[case] * units[to_c + case]
            d += pushes[case] * units[to_d + case]
        slopes[first], slopes[i], slopes[j], slopes[k] = a, b, c, d
