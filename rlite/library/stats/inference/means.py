"""Tests of means."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from rlite.engine import Choice, Context, Ignored, LazyDots, Promise, builtin, generic, invoke
from rlite.library.stats.descriptive.covariance import moments, present, variance
from rlite.library.stats.inference.htest import (
    check_level,
    data_name,
    htest,
    interval,
    named,
    names_attrs,
)
from rlite.library.stats.inference.samples import (
    as_groups,
    complete_pairs,
    frame_name,
    location_test,
    response_frame,
    split_by,
)
from rlite.library.stats.p_values import t_p
from rlite.numerics.distributions.continuous import pf, qt
from rlite.numerics.distributions.mapping import at_point
from rlite.syntax import deparse
from rlite.toolkit.fields import with_fields
from rlite.toolkit.shapes import frame_as_matrix
from rlite.values import (
    Array,
    Double,
    List,
    RError,
    Value,
    as_doubles,
    as_number,
    double,
    is_logical,
    is_numeric,
    length,
    names_of,
)

generic("t.test(x, ...)", """Student's t test of one mean, of paired differences, or of two means.

> round(t.test(extra ~ group, data = sleep)$p.value, 4)
[1] 0.0794
""")  # fmt: skip

_T, _DF, _TWO_MEANS = names_attrs("t"), names_attrs("df"), names_attrs("mean of x", "mean of y")


def _observations(x: Value) -> Array:
    if type(x) is Double:
        return x.data
    x = frame_as_matrix(x)
    if not (x is None or is_numeric(x) or is_logical(x)):
        invoke("var", x)
        raise RError("is.numeric(x) is not TRUE")
    return as_doubles(x)


def _summary(x: Array, least: int, name: str) -> tuple[int, float, float]:
    """The size, mean and sum of squares of a sample without its NAs."""
    if (n := len(x)) < least:
        raise RError(f"not enough '{name}' observations")
    mean, squares = moments(x)
    if mean != mean and len(known := present(x)) < n:
        return _summary(known, least, name)
    return n, mean, squares


@builtin(
    't.test.default(x, y = NULL, alternative = c("two.sided", "less", "greater"), mu = 0, '
    "paired = FALSE, var.equal = FALSE, conf.level = 0.95, ...)"
)
def t_test_default(
    context: Context,
    x: Value,
    y: Value,
    alternative: Choice,
    mu: Value,
    paired: bool,
    var_equal: bool,
    conf_level: Value,
    _dots: Ignored,
) -> List:
    """The t test of vectors. Two samples get Welch's test unless `var.equal` is TRUE."""
    null = mu if type(mu) is float else as_number(mu) if length(mu) == 1 else math.nan
    if null != null:
        raise RError("'mu' must be a single number")
    level, first = check_level(conf_level), _observations(x)
    if paired:
        if y is None:
            raise RError("'y' is missing for paired test")
        if len(first) != len(second := _observations(y)):
            raise RError("not all arguments have the same length")
        first = np.subtract(*complete_pairs(first, second))
    if y is None or paired:
        n, centre, squares = _summary(first, 2, "x")
        df, size = n - 1.0, abs(centre)
        error = math.sqrt(squares / df / n)
        method = "Paired t-test" if paired else "One Sample t-test"
        subject = "mean difference" if paired else "mean"
        x_mean, y_mean, labels = centre, 0.0, names_attrs(subject if paired else "mean of x")
    else:
        n, x_mean, x_squares = _summary(first, 2 - var_equal, "x")
        m, y_mean, y_squares = _summary(_observations(y), 2 - var_equal, "y")
        if var_equal:
            df, method = n + m - 2.0, " Two Sample t-test"
            if df < 1:
                raise RError("not enough observations")
            error = math.sqrt((x_squares + y_squares) / df * (1 / n + 1 / m))
        else:
            u, v = x_squares / (n - 1) / n, y_squares / (m - 1) / m
            error, method = math.sqrt(u + v), "Welch Two Sample t-test"
            share = u / (u + v) if error else math.nan
            df = 1 / (share * share / (n - 1) + (1 - share) * (1 - share) / (m - 1))
        centre, size, subject = (
            x_mean - y_mean,
            max(abs(x_mean), abs(y_mean)),
            "difference in means",
        )
        labels = _TWO_MEANS
    if error < 10 * 2.0**-52 * size:
        raise RError("data are essentially constant")
    t = (centre - null) / error if error else (centre - null) * math.inf

    def limit(alpha: float, side: int) -> float:
        return null + (t + side * at_point(qt, alpha, df, False, False)) * error

    numbers = np.array((t, df, null, x_mean, y_mean))  # simulations repay making just one array
    return htest(
        statistic=Double(numbers[:1], _T),
        parameter=Double(numbers[1:2], _DF),
        p_value=t_p(t, df, alternative),
        conf_int=interval(limit, level, alternative),
        estimate=Double(numbers[3:] if labels is _TWO_MEANS else numbers[3:4], labels),
        null_value=Double(numbers[2:3], names_attrs(subject)),
        stderr=error,
        alternative=alternative,
        method=method,
        data_name=data_name(context, "x") if y is None else data_name(context, "x", "y"),
    )


@builtin("t.test.formula(formula, data, subset, na.action = na.pass, ...)")
def t_test_formula(
    context: Context,
    formula: Value,
    _data: Promise | None = None,
    _subset: Promise | None = None,
    _na: Promise | None = None,
    dots: LazyDots = LazyDots(),
) -> List:
    """The t test of `response ~ group`, `response ~ 1` or `Pair(x, y) ~ 1`."""
    result, levels = location_test("t.test", response_frame(context, formula), dots)
    if not levels:
        return result
    subject = f"difference in means between group {levels[0]} and group {levels[1]}"
    return with_fields(
        result,
        estimate=double(result.get("estimate").data, names=[f"mean in group {g}" for g in levels]),
        null_value=named(subject, as_number(result.get("null.value"))),
    )


@builtin("oneway.test(formula, data, subset, na.action, var.equal = FALSE)")
def oneway_test(
    context: Context,
    formula: Any,
    _data: Promise | None = None,
    _subset: Promise | None = None,
    _na: Promise | None = None,
    equal: bool = False,
) -> List:
    """Test that groups have one mean: Welch's test, or the usual F test if `var.equal`."""
    frame = response_frame(context, formula)
    response, *factors = frame.data
    codes, levels = as_groups(invoke("interaction", *factors) if len(factors) > 1 else factors[0])
    k, samples = len(levels), split_by(as_doubles(response), codes, len(levels))
    if k < 2:
        raise RError("not enough groups")
    sizes = np.array([len(sample) for sample in samples])
    if sizes.min() < 2:
        raise RError("not enough observations")
    means, variances = np.array([(s.mean(), variance(s)) for s in samples]).T
    weights = sizes if equal else sizes / variances
    between = weights @ (means - weights @ means / weights.sum()) ** 2 / (k - 1)
    if equal:
        df = sizes.sum() - k
        statistic = between / ((sizes - 1) @ variances / df)
    else:
        excess = ((1 - weights / weights.sum()) ** 2 / (sizes - 1)).sum() / (k * k - 1)
        statistic, df = between / (1 + 2 * (k - 2) * excess), 1 / (3 * excess)
    names = names_of(frame) or []
    name = (
        f"{names[0]} and {deparse(formula.args[-1])}"
        if len(factors) > 1
        else frame_name(frame, " and ")
    )
    return htest(
        statistic=named("F", statistic),
        parameter=double([k - 1, df], names=["num df", "denom df"]),
        p_value=at_point(pf, float(statistic), k - 1.0, float(df), False, False),
        method="One-way analysis of means" + ("" if equal else " (not assuming equal variances)"),
        data_name=name,
    )
