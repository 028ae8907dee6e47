"""Noise that parts equal values in a plot."""

from __future__ import annotations

import numpy as np

from rlite.engine import builtin, invoke
from rlite.values import RError, Value, as_doubles, is_numeric, length


@builtin("jitter(x, factor = 1, amount = NULL)")
def jitter(x: Value, factor: float, amount: float | None) -> Value:
    """`x` plus uniform noise of up to `amount`; by default, a fifth of its smallest gap."""
    if not length(x):
        return x
    if not is_numeric(x):
        raise RError("'x' must be numeric")
    data = as_doubles(x)
    finite = data[np.isfinite(data)]
    span = float(np.ptp(finite) or abs(finite[0]) or 1) if len(finite) else 1.0
    if amount is None:
        distinct = np.unique(as_doubles(invoke("round", data, 3 - np.floor(np.log10(span)))))
        distinct = distinct[distinct == distinct]
        gap = np.diff(distinct).min() if len(distinct) > 1 else (distinct.sum() or span) / 10
        amount = factor / 5 * abs(float(gap))
    elif amount == 0:
        amount = factor * (span / 50)
    return invoke("+", x, invoke("runif", len(data), -amount, amount))
