"""Tests of whether a series looks like normal noise."""

from __future__ import annotations

import numpy as np

from rlite.engine import Choice, Context, builtin, invoke
from rlite.library.stats.inference.htest import htest, named
from rlite.library.tseries.unit_roots import observations
from rlite.values import RError, Value, as_number, is_factor


@builtin("jarque.bera.test(x)")
def jarque_bera(context: Context, x: Value) -> Value:
    """Test normality by skewness and kurtosis."""
    values = observations(x)
    second, third, fourth = (np.mean((values - values.mean()) ** power) for power in (2, 3, 4))
    statistic = len(values) * (third**2 / second**3 / 6 + (fourth / second**2 - 3) ** 2 / 24)
    return htest(
        statistic=named("X-squared", statistic),
        parameter=named("df", 2.0),
        p_value=1 - as_number(invoke("pchisq", statistic, 2)),
        method="Jarque Bera Test",
        data_name=context.label("x"),
    )


@builtin('runs.test(x, alternative = c("two.sided", "less", "greater"))')
def runs(context: Context, x: Value, side: Choice) -> Value:
    """Test whether a factor's two levels follow each other at random, by the number of runs."""
    if not is_factor(x):
        raise RError("x is not a factor")
    codes = observations(invoke("as.integer", x))
    counts = np.unique(codes, return_counts=True)[1]
    if len(counts) != 2:
        raise RError("x does not contain dichotomous data")
    mixed, size = 2.0 * counts.prod(), len(codes)
    spread = np.sqrt(mixed * (mixed - size) / (size**2 * (size - 1)))
    statistic = (np.count_nonzero(np.diff(codes)) - mixed / size) / spread
    tail = {"two.sided": -abs(statistic), "less": statistic, "greater": -statistic}[side]
    return htest(
        statistic=named("Standard Normal", statistic),
        alternative=side,
        p_value=as_number(invoke("pnorm", tail)) * (2 if side == "two.sided" else 1),
        method="Runs Test",
        data_name=context.label("x"),
    )
