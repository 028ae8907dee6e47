"""A network with one hidden layer: its outputs, its loss and, by back-propagation, its gradient.

Long searches magnify rounding, so the sums run case by case and unit by unit, as R's do.
`shape` holds the numbers of inputs, hidden units and outputs, whether the inputs also feed the
outputs, and the kind of loss. `units` is work space: a one, then the inputs, hidden units and outputs.
"""

from __future__ import annotations

import math

from rlite.numerics.kernels import Floats, Ints, kernel

SQUARES, LINEAR_SQUARES, ENTROPY, SOFTMAX = range(4)
_TINY = 1e-80


@kernel
def _logistic(total: float) -> float:
    if abs(total) > 15:
        return 1.0 if total > 0 else 0.0
    return 1.0 / (1.0 + math.exp(-total))


@kernel
def _feed(shape: Ints, weights: Floats, row: Floats, units: Floats) -> None:
    inputs, first_output, at = shape[0], 1 + shape[0] + shape[1], 0
    units[0] = 1.0
    for source in range(inputs):
        units[1 + source] = row[source]
    for unit in range(1 + inputs, len(units)):
        is_output, total = unit >= first_output, weights[at]
        at += 1
        for source in range(1 + inputs, first_output if is_output else 0):
            total += units[source] * weights[at]
            at += 1
        for source in range(0 if is_output and not shape[3] else inputs):
            total += row[source] * weights[at]
            at += 1
        is_linear = is_output and (shape[4] == LINEAR_SQUARES or shape[4] == SOFTMAX)
        units[unit] = total if is_linear else _logistic(total)
    if shape[4] == SOFTMAX:
        largest, total = units[first_output], 0.0
        for unit in range(first_output, len(units)):
            largest = max(largest, units[unit])
        for unit in range(first_output, len(units)):
            units[unit] = 1.0 if units[unit] == largest else math.exp(units[unit] - largest)
            total += units[unit]
        for unit in range(first_output, len(units)):
            units[unit] /= total


@kernel
def outputs(shape: Ints, weights: Floats, x: Floats, units: Floats, out: Floats) -> None:
    inputs, count = shape[0], shape[2]
    for case in range(len(out) // count):
        _feed(shape, weights, x[case * inputs : (case + 1) * inputs], units)
        for at in range(count):
            out[case * count + at] = units[len(units) - count + at]


@kernel
def _divergence(seen: float, expected: float) -> float:
    return seen * math.log(expected / seen if expected > _TINY else _TINY) if seen > 0 else 0.0


@kernel
def loss(
    shape: Ints, weights: Floats, x: Floats, units: Floats, y: Floats, cases: Floats, decay: float
) -> float:
    inputs, count, total, penalty = shape[0], shape[2], 0.0, 0.0
    for case in range(len(cases)):
        _feed(shape, weights, x[case * inputs : (case + 1) * inputs], units)
        for at in range(count):
            out, goal = units[len(units) - count + at], y[case * count + at]
            if shape[4] == ENTROPY:
                total -= cases[case] * (_divergence(goal, out) + _divergence(1 - goal, 1 - out))
            elif shape[4] != SOFTMAX:
                total += cases[case] * ((out - goal) * (out - goal))
            elif not out > 0:
                total += cases[case] * 1000
            elif goal != 0:
                total -= cases[case] * goal * math.log(out)
    for weight in weights:
        penalty += decay * weight * weight
    return total + penalty


@kernel
def add_gradient(
    shape: Ints, weights: Floats, x: Floats, units: Floats, y: Floats, cases: Floats,
    errors: Floats, slopes: Floats,
) -> None:  # fmt: skip
    inputs, count, first_output = shape[0], shape[2], 1 + shape[0] + shape[1]
    for case in range(len(cases)):
        row, goals = x[case * inputs : (case + 1) * inputs], y[case * count : (case + 1) * count]
        _feed(shape, weights, row, units)
        mass, at = 0.0, len(weights)
        for goal in goals:
            mass += goal
        for unit in range(1 + inputs, first_output):
            errors[unit] = 0.0
        for unit in range(len(units) - 1, inputs, -1):
            out, is_output = units[unit], unit >= first_output
            if not is_output:
                error = errors[unit] * (out * (1.0 - out))
            elif shape[4] >= ENTROPY:
                error = (mass * out if shape[4] == SOFTMAX else out) - goals[unit - first_output]
            else:
                error = 2 * (out - goals[unit - first_output])
                error *= out * (1.0 - out) if shape[4] == SQUARES else 1.0
            push = cases[case] * error
            if shape[3] or not is_output:
                at -= inputs
                for source in range(inputs):
                    slopes[at + source] += push * row[source]
            for source in range(first_output - 1 if is_output else 0, inputs, -1):
                at -= 1
                errors[source] += error * weights[at]
                slopes[at] += push * units[source]
            at -= 1
            slopes[at] += push
