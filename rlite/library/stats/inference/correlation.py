"""Tests of association between paired samples."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.polynomial.polynomial import polyval

from rlite.engine import Choice, Context, Ignored, LazyDots, Promise, builtin, generic, invoke
from rlite.library.stats.descriptive.covariance import cor
from rlite.library.stats.inference.htest import (
    check_level,
    data_name,
    htest,
    interval,
    named,
    sided,
    upper_normal,
)
from rlite.library.stats.inference.samples import complete_pairs, formula_frame, frame_name
from rlite.library.stats.p_values import normal_p, t_p
from rlite.numerics.distributions import rank_statistics
from rlite.numerics.ranks import kendall_score, ranks_and_ties
from rlite.toolkit.fields import with_fields
from rlite.values import (
    NA_REAL,
    Array,
    Call,
    Double,
    List,
    RError,
    Value,
    as_doubles,
    as_number,
    is_numeric,
    warn,
)

generic("cor.test(x, ...)", "Test that two paired samples are uncorrelated.")

_TIES = "Cannot compute exact p-value with ties"


def _t_statistic(r: float, n: int) -> float:
    return math.sqrt(n - 2) * r / math.sqrt(1 - r * r) if abs(r) != 1 else r * math.inf


def _kendall(
    x: Array, y: Array, alternative: str, exact: bool | None, continuity: bool
) -> tuple[Value, float]:
    n, score = len(x), kendall_score(x, y)
    t, u = ranks_and_ties(x)[1], ranks_and_ties(y)[1]
    if n < 50 if exact is None else exact:
        if len(t) == len(u) == n:
            concordant = (score + n * (n - 1) / 2) / 2
            tails = rank_statistics.tails(rank_statistics.concordance_masses(n), concordant)
            return named("T", concordant), sided(*tails, alternative)
        warn(_TIES)
    pairs, t_pairs, u_pairs = n * (n - 1), t * (t - 1), u * (u - 1)
    spread = (pairs * (2 * n + 5) - t_pairs @ (2 * t + 5) - u_pairs @ (2 * u + 5)) / 18
    spread += t_pairs.sum() * u_pairs.sum() / (2 * pairs)
    spread += (t_pairs @ (t - 2)) * (u_pairs @ (u - 2)) / (9 * pairs * (n - 2))
    z = float((score - np.sign(score) * continuity) / np.sqrt(spread))
    return named("z", z), normal_p(z, alternative)


def _spearman_tail(s: int, n: int, lower: bool) -> float:
    """The probability of at most, or at least, s (Best and Roberts, 1975: AS 89)."""
    if n <= 9:
        return rank_statistics.tails(rank_statistics.squared_difference_masses(n), s)[not lower]
    s += 2 * lower
    if not 0 < s <= n * (n * n - 1) / 3:
        return float(lower == (s > 0))
    b = 1 / n
    x = (6 * (s - 1) * b / (n * n - 1) - 1) * math.sqrt(n - 1)
    terms = [
        0.2274 + b * (0.2531 + 0.1745 * b),
        -0.0758 + b * (0.1033 + 0.3932 * b),
        -b * (0.0879 + 0.0151 * b),
        b * (0.0072 - 0.0831 * b),
        0.0131 * b * b,
        -0.00046 * b * b,
    ]
    correction = x * b * float(polyval(x * x, terms)) * math.exp(-x * x / 2)
    p = normal_p(x, "less") - correction if lower else normal_p(x, "greater") + correction
    return min(max(p, 0.0), 1.0)


def _spearman(
    x: Array, y: Array, r: float, alternative: str, exact: bool | None, continuity: bool
) -> tuple[Value, float]:
    n, exact = len(x), exact is not False
    scale = (n**3 - n) / 6
    s = scale * (1 - r)
    if exact and min(len(set(x.tolist())), len(set(y.tolist()))) < n:
        warn(_TIES)
        exact = False
    lower = s <= scale if alternative == "two.sided" else alternative == "greater"
    if exact and n <= 1290:
        p = _spearman_tail(round(s), n, lower)
    else:
        t = _t_statistic(1 - s / (scale + continuity), n)
        p = t_p(t, n - 2.0, "greater" if lower else "less")
    return named("S", s), min(2 * p, 1.0) if alternative == "two.sided" else p


@builtin(
    'cor.test.default(x, y, alternative = c("two.sided", "less", "greater"), '
    'method = c("pearson", "kendall", "spearman"), exact = NULL, conf.level = 0.95, '
    "continuity = FALSE, ...)"
)
def cor_test_default(
    context: Context,
    x: Value,
    y: Value,
    alternative: Choice,
    method: Choice,
    exact: bool | None,
    conf_level: Value,
    continuity: bool,
    _dots: Ignored,
) -> List:
    """Test Pearson's, Kendall's or Spearman's correlation of two vectors."""
    for name, sample in (("x", x), ("y", y)):
        if not is_numeric(sample):
            raise RError(f"'{name}' must be a numeric vector")
    first, second = complete_pairs(as_doubles(x), as_doubles(y))
    n = len(first)
    if n < (3 if method == "pearson" else 2):
        raise RError("not enough finite observations")
    r = as_number(cor(Double(first), Double(second), "everything", method))
    parameter, extra = None, dict[str, Any]()
    if method == "pearson":
        symbol, title, t = "cor", "Pearson's product-moment correlation", _t_statistic(r, n)
        statistic: Value = named("t", t)
        parameter, p = named("df", n - 2), t_p(t, n - 2.0, alternative)

        def limit(alpha: float, side: int) -> float:
            return np.tanh(np.arctanh(r) + side * upper_normal(alpha) / math.sqrt(n - 3))

        if n > 3:
            extra["conf_int"] = interval(limit, check_level(conf_level), alternative, (-1, 1))
    else:
        symbol = "tau" if method == "kendall" else "rho"
        title = f"{method.capitalize()}'s rank correlation {symbol}"
        if r != r:
            statistic, p = named("T" if method == "kendall" else "S", NA_REAL), NA_REAL
        elif method == "kendall":
            statistic, p = _kendall(first, second, alternative, exact, continuity)
        else:
            statistic, p = _spearman(first, second, r, alternative, exact, continuity)
    return htest(
        statistic=statistic,
        parameter=parameter,
        p_value=p,
        estimate=named(symbol, r),
        null_value=named("correlation" if method == "pearson" else symbol, 0.0),
        alternative=alternative,
        method=title,
        data_name=data_name(context, "x", "y"),
        **extra,
    )


@builtin("cor.test.formula(formula, data, subset, na.action, ...)")
def cor_test_formula(
    context: Context,
    formula: Value,
    _data: Promise | None = None,
    _subset: Promise | None = None,
    _na: Promise | None = None,
    dots: LazyDots = LazyDots(),
) -> List:
    """Test the correlation of `~ x + y`."""
    if not isinstance(formula, Call) or len(formula.args) != 1:
        raise RError("'formula' missing or invalid")
    frame = formula_frame(context, formula)
    if len(frame) != 2:
        raise RError("invalid formula")
    return with_fields(invoke("cor.test", *frame.data, dots), data_name=frame_name(frame, " and "))
