"""Normal and ABC intervals (Davison and Hinkley 1997, sections 5.2 and 5.4)."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Dots, Unsupported, builtin, invoke
from rlite.values import (
    Array,
    Function,
    List,
    RError,
    Value,
    as_doubles,
    as_number,
    double,
    length,
    matrix,
    names_of,
    row_count,
    shaped,
)


def _scores(levels: Value) -> Array:
    tails = (1 + np.outer(as_doubles(levels), [-1, 1])) / 2
    return shaped(invoke("qnorm", tails))


def _table(levels: Value, ends: Array, names: Any = None) -> Value:
    return matrix(np.column_stack([as_doubles(levels), ends]), names, ["conf", "", ""])


@builtin(
    "norm.ci(boot.out = NULL, conf = 0.95, index = 1, var.t0 = NULL, t0 = NULL, t = NULL)",
    needs="inherits(boot.out, 'boot')",
)
def normal_interval(
    result: List,
    levels: Value,
    index: int,
    variance: float | None,
    centre: float | None,
    replicates: Value,
) -> Value:
    """A normal interval about a statistic, less its bootstrap bias."""
    names = names_of(result.get("t0")) if centre is None and length(levels) == 1 else None
    if len(result):
        centre = as_doubles(result.get("t0"))[index - 1] if centre is None else centre
        replicates = replicates or double(shaped(result.get("t"))[:, index - 1])
    if centre is None or (replicates is None and variance is None):
        raise RError("bootstrap output object or 't0' required")
    values = as_doubles(replicates)[np.isfinite(as_doubles(replicates))]
    centre -= values.mean() - centre if len(values) else 0
    spread = values.std(ddof=1) if variance is None else variance**0.5
    return _table(levels, centre + spread * _scores(levels), names and [names[index - 1]])


@builtin(
    "abc.ci(data, statistic, index = 1, strata = NULL, conf = 0.95, eps = 0.001 / NROW(data), ...)"
)
def abc_interval(
    data: Value,
    statistic: Function,
    index: int,
    _strata: Unsupported,
    levels: Value,
    step: float,
    dots: Dots,
) -> Value:
    """An interval close to the BCa one, without resampling. `statistic` takes the data and weights."""
    size = row_count(data)
    even = np.full(size, 1 / size)

    def at(shift: Array) -> float:
        return as_doubles(invoke(statistic, data, even + shift, dots))[index - 1]

    original, towards = at(0 * even), [np.eye(1, size, row)[0] - even for row in range(size)]
    up, down = (np.array([at(sign * step * each) for each in towards]) for sign in (1, -1))
    pulls, bends = (up - down) / (2 * step), (up - 2 * original + down) / step**2
    error = np.sqrt(pulls @ pulls) / size
    skew, direction = (pulls**3).sum() / (6 * size**3 * error**3), pulls / (size**2 * error)
    curvature = (at(step * direction) - 2 * original + at(-step * direction)) / (
        2 * error * step**2
    )
    shifted = skew + curvature - bends.sum() / (2 * size**2 * error) + _scores(levels)
    lengths = shifted / (1 - skew * shifted) ** 2
    ends = np.array([[at(length * direction) for length in pair] for pair in lengths])
    return _table(levels, ends) if len(ends) > 1 else double([as_number(levels), *ends[0]])
