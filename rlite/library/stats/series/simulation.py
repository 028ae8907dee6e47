"""Simulating ARIMA series."""

from __future__ import annotations

import math

import numpy as np

from rlite.engine import (
    LazyDots,
    Promise,
    builtin,
    invoke,
)
from rlite.library.stats.series.arima import orders_of
from rlite.library.stats.series.correlation import moving_sums
from rlite.library.stats.series.timing import Timing, series
from rlite.numerics.time_series import (
    is_stationary,
    recursive_filter,
)
from rlite.toolkit.wording import counted
from rlite.values import (
    NA_REAL,
    Function,
    List,
    RError,
    Value,
    as_doubles,
    box,
    length,
)


@builtin(
    """arima.sim(model, n, rand.gen = rnorm, innov = rand.gen(n, ...), n.start = NA,
    start.innov = rand.gen(n.start, ...), ...)"""
)
def arima_sim(
    model: Value,
    count: int,
    generator: Function | None = None,
    innovations: Promise | None = None,
    burn_in: float = NA_REAL,
    first_innovations: Value = None,
    dots: LazyDots | None = None,
) -> Value:
    """Simulate a series from a list with `ar`, `ma` and, for differences, `order`."""
    if not isinstance(model, List):
        raise RError("'model' must be list")
    if count <= 0:
        raise RError("'n' must be strictly positive")
    ar, ma = as_doubles(model.get("ar")), as_doubles(model.get("ma"))
    order = (
        [len(ar), 0, len(ma)]
        if model.get("order") is None
        else orders_of(model.get("order"), "model$order")
    )
    if not is_stationary(ar):
        raise RError("'ar' part of model is not stationary")
    if order[::2] != [len(ar), len(ma)]:
        raise RError(
            f"inconsistent specification of '{'ar' if order[0] != len(ar) else 'ma'}' order"
        )
    memory = np.abs(np.roots(np.r_[1, -ar])).max(initial=0)
    skipped = (
        len(ar) + len(ma) + (math.ceil(-6 / math.log(memory)) if memory else 0)
        if math.isnan(burn_in)
        else int(burn_in)
    )
    if skipped < len(ar) + len(ma):
        raise RError("burn-in 'n.start' must be as long as 'ar + ma'")
    before = (
        invoke(generator or "rnorm", skipped, dots)
        if first_innovations is None
        else first_innovations
    )
    if length(before) < skipped:
        raise RError(f"'start.innov' is too short: need {counted(skipped, 'point')}")
    during = (
        invoke(generator or "rnorm", count, dots) if innovations is None else innovations.force()
    )
    x = np.r_[
        as_doubles(before)[:skipped],
        box(as_doubles(during))
        .take(np.where(np.arange(count) < length(during), np.arange(count), -1), padded=True)
        .data,
    ]
    x = moving_sums(x, np.r_[1, ma], 1, False)
    x[: len(ma)] = 0
    x = recursive_filter(x, ar)[skipped:]
    for _ in range(order[1]):
        x = np.r_[0, x.cumsum()]
    return series(x, Timing.starting(1.0, len(x), 1.0))
