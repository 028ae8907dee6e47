"""Tests of proportions and rates."""

from __future__ import annotations

import bisect
import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from rlite.engine import Choice, Context, builtin, invoke
from rlite.engine.core.signals import missing_argument
from rlite.library.stats.inference.contingency import POOR_APPROXIMATION
from rlite.library.stats.inference.htest import (
    check_level,
    chisq_fields,
    data_name,
    htest,
    interval,
    named,
    number_label,
    text_later,
    upper_normal,
)
from rlite.library.stats.p_values import normal_p
from rlite.numerics.checks import all_within, has_fractions
from rlite.numerics.distributions import discrete
from rlite.numerics.distributions.continuous import qbeta, qgamma
from rlite.numerics.distributions.mapping import at_point
from rlite.numerics.kernels import Kernel
from rlite.numerics.pearson import pearson_statistic
from rlite.values import (
    MISSING,
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_strings,
    dim_of,
    double,
    inherits,
    is_matrix,
    length,
    warn,
)


def successes_and_trials(x: Value, n: Value) -> tuple[Array, Array]:
    """From two vectors, or from a table with a column of successes and one of failures."""
    counts, dim = as_doubles(x), dim_of(x) or ()
    if len(dim) == 2 or (len(dim) == 1 and inherits(x, "table")):
        if dim[-1] != 2:
            raise RError(
                "'x' must have 2 columns" if len(dim) == 2 else "table 'x' should have 2 entries"
            )
        successes, failures = counts.reshape(2, -1)
        return successes, successes + failures
    if n is MISSING:
        raise missing_argument("n")
    if length(n) != len(counts):
        raise RError("'x' and 'n' must have the same length")
    return counts, as_doubles(n)


def _wilson_limit(p: float, n: float, yates: float) -> Callable[[float, int], float]:
    def limit(alpha: float, side: int) -> float:
        z, moved = upper_normal(alpha), p + side * yates / n
        if not 0 < moved < 1 and (moved >= 1) == (side > 0):
            return float(side > 0)
        shrink = z * z / (2 * n)
        reach = z * np.sqrt(moved * (1 - moved) / n + shrink / (2 * n))
        return min(max((moved + shrink + side * reach) / (1 + 2 * shrink), 0), 1)

    return limit


def _difference_limit(p: Array, n: Array, yates: float) -> Callable[[float, int], float]:
    def limit(alpha: float, side: int) -> float:
        reach = upper_normal(alpha) * np.sqrt((p * (1 - p) / n).sum()) + yates * (1 / n).sum()
        return min(max(p[0] - p[1] + side * reach, -1), 1)

    return limit


@builtin(
    'prop.test(x, n, p = NULL, alternative = c("two.sided", "less", "greater"), '
    "conf.level = 0.95, correct = TRUE)"
)
def prop_test(
    context: Context,
    x: Value,
    n: Value = MISSING,
    p: Value = None,
    alternative: Choice = "two.sided",
    conf_level: Value = 0.95,
    correct: bool = True,
) -> List:
    """The chi-squared test that groups have one probability of success, or the ones in `p`.

    > round(prop.test(c(45, 30), c(120, 115))$p.value, 4)
    [1] 0.0825
    """
    successes, trials = successes_and_trials(x, n)
    level, complete = check_level(conf_level), (~np.isnan(successes + trials)).nonzero()[0]
    is_table = is_matrix(x) or (inherits(x, "table") and len(trials) < length(x))
    if p is not None and length(p) != len(trials):
        raise RError("'p' must have the same length as 'x' and 'n'")
    if (k := len(complete)) < len(trials):
        successes, trials = successes[complete], trials[complete]
    failures = trials - successes
    if k < 1:
        raise RError("not enough data")
    if min(trials.tolist()) <= 0:
        raise RError("elements of 'n' must be positive")
    if min(successes.tolist()) < 0:
        raise RError("elements of 'x' must be nonnegative")
    if min(failures.tolist()) < 0:
        raise RError("elements of 'x' must not be greater than those of 'n'")

    def name() -> str:
        text = context.label("x") + ("" if is_table else f" out of {context.label('n')}")
        shown = number_label(0.5) if p is None else context.label("p")
        return text if pooled else f"{text}, null probabilit{'y' if k == 1 else 'ies'} {shown}"

    pooled = p is None and k > 1
    labels = ["p"] if k == 1 else [f"prop {at + 1}" for at in complete.tolist()]
    if pooled:
        null, method = (
            np.full(k, successes.sum() / trials.sum()),
            "test for equality of proportions",
        )
    else:
        null = np.array([0.5]) if p is None else as_doubles(p)[complete]
        if not all(0 < each < 1 for each in null.tolist()):
            raise RError("elements of 'p' must be in (0,1)")
        method = "proportions test" if k == 1 else "test for given proportions"
    estimate, yates, bounds = successes / trials, 0.5 if correct and k <= 2 else 0.0, None
    gap = estimate[0] - (estimate[1] if pooled else null[0])
    if k == 1:
        yates = min(yates, abs(successes[0] - trials[0] * null[0]))
        bounds = interval(_wilson_limit(estimate[0], trials[0], yates), level, alternative, (0, 1))
    elif k == 2 and pooled:
        yates = min(yates, abs(gap) / (1 / trials).sum())
        bounds = interval(_difference_limit(estimate, trials, yates), level, alternative, (-1, 1))
    else:
        alternative = "two.sided"
    expected = np.array([trials * null, trials * (1 - null)])
    if not all_within(expected, 5.0):
        warn(POOR_APPROXIMATION)
    statistic = pearson_statistic(np.array([successes, failures]), expected, yates)
    fields = chisq_fields("X-squared", statistic, k - 1.0 if pooled else k)
    if alternative != "two.sided":
        fields["p_value"] = normal_p(float(np.sign(gap) * np.sqrt(statistic)), alternative)
    return htest(
        **fields,
        estimate=double(estimate, names=labels),
        null_value=None if pooled else double(null, names=labels),
        conf_int=bounds,
        alternative=alternative,
        method=f"{k}-sample {method} with{'' if yates else 'out'} continuity correction",
        data_name=text_later(name),
    )


@builtin("prop.trend.test(x, n, score = seq_along(x))")
def prop_trend_test(context: Context, x: Value, n: Value, score: Value) -> List:
    """The chi-squared test for a linear trend in the proportions x / n."""
    (successes, trials), scores = successes_and_trials(x, n), as_doubles(score)
    if len(scores) != len(trials):
        raise RError("variable lengths differ (found for 'score')")
    p, centred = successes.sum() / trials.sum(), scores - trials @ scores / trials.sum()
    statistic = (centred @ successes) ** 2 / (p * (1 - p) * (trials @ centred**2))
    used = " ".join(as_strings(invoke("as.character", score)))
    return htest(
        **chisq_fields("X-squared", statistic, 1.0),
        method="Chi-squared Test for Trend in Proportions",
        data_name=f"{context.label('x')} out of {context.label('n')} ,\n using scores: {used}",
    )


def _exact_p(
    density: Kernel, cdf: Kernel, parameters: tuple[float, ...], x: float, mean: float, side: str
) -> float:
    """Two-sided, the probability of the counts that are no more likely than x."""

    def below(count: float) -> float:
        return at_point(cdf, float(count), *parameters, True, False)

    def above(count: float) -> float:
        return at_point(cdf, count - 1.0, *parameters, False, False)

    def is_rare(count: float) -> bool:
        return at_point(density, float(count), *parameters, False) <= bound

    if side != "two.sided":
        return below(x) if side == "less" else above(x)
    if x == mean:
        return 1.0
    bound = at_point(density, x, *parameters, False) * (1 + 1e-7)
    if x < mean:
        reach = math.ceil(2 * (mean - x)) + 1
        while not is_rare(math.ceil(mean) + reach):
            reach *= 2
        first = bisect.bisect(range(math.ceil(mean) + reach), False, math.ceil(mean), key=is_rare)
        return min(below(x) + above(first), 1.0)
    common = bisect.bisect(range(math.floor(mean) + 1), False, key=lambda count: not is_rare(count))
    return min(below(common - 1) + above(x), 1.0)


def _binomial_p(x: float, n: float, p: float, alternative: str) -> float:
    return _exact_p(discrete.dbinom, discrete.pbinom, (n, p), x, n * p, alternative)


def _clopper_pearson(x: float, n: float, alpha: float, side: int) -> float:
    if side < 0:
        return at_point(qbeta, alpha, x, n - x + 1, True, False) if x else 0.0
    return at_point(qbeta, alpha, x + 1, n - x, False, False) if x < n else 1.0


def _whole(x: Value, message: str) -> list[float]:
    counts = as_doubles(x)
    if not all_within(counts, 0.0, 1e308) or has_fractions(counts, 1e-7):
        raise RError(message)
    return np.rint(counts).tolist()


@builtin(
    'binom.test(x, n, p = 0.5, alternative = c("two.sided", "less", "greater"), conf.level = 0.95)'
)
def binom_test(
    context: Context,
    x: Value,
    n: Value = MISSING,
    p: Value = 0.5,
    alternative: Choice = "two.sided",
    conf_level: Value = 0.95,
) -> List:
    """The exact test of a probability of success, with the Clopper-Pearson interval.

    > binom.test(7, 10)$p.value
    [1] 0.34375
    """
    counts = _whole(x, "'x' must be nonnegative and integer")
    if len(counts) not in (1, 2):
        raise RError("incorrect length of 'x'")
    successes, trials = counts[0], sum(counts)
    if len(counts) == 1:
        if n is MISSING:
            raise missing_argument("n")
        sizes = _whole(n, message := "'n' must be a positive integer >= 'x'")
        if len(sizes) != 1 or (trials := sizes[0]) < max(successes, 1):
            raise RError(message)
    if length(p) != 1 or not 0 <= (null := float(as_doubles(p)[0])) <= 1:
        raise RError("'p' must be a single number between 0 and 1")
    limit = functools.partial(_clopper_pearson, successes, trials)
    return htest(
        statistic=named("number of successes", successes),
        parameter=named("number of trials", trials),
        p_value=_binomial_p(successes, trials, null, alternative),
        conf_int=interval(limit, check_level(conf_level), alternative, (0, 1)),
        estimate=named("probability of success", np.float64(successes) / trials),
        null_value=named("probability of success", null),
        alternative=alternative,
        method="Exact binomial test",
        data_name=data_name(context, *"xn"[: 3 - len(counts)]),
    )


@builtin(
    'poisson.test(x, T = 1, r = 1, alternative = c("two.sided", "less", "greater"), '
    "conf.level = 0.95)"
)
def poisson_test(
    context: Context, x: Value, time: Value, r: float, alternative: Choice, conf_level: Value
) -> List:
    """The exact test of a Poisson rate, or of the ratio of two. `T` is the time of exposure."""
    counts, times = _whole(x, "'x' must be finite, nonnegative, and integer"), as_doubles(time)
    for fault, message in (
        (len(times) not in (1, len(counts)), "'x' and 'T' have incompatible length"),
        (not counts, "not enough data"),
        (len(counts) > 2, "the case k > 2 is unimplemented"),
        (not (times >= 0).all(), "'T' must be nonnegative"),
        (not r >= 0, "'r' must be a single positive number"),
    ):
        if fault:
            raise RError(message)
    count, total, base, level = counts[0], sum(counts), times[0], check_level(conf_level)
    name = f"{context.label('x')} time base: {context.label('T') if context.supplied('T') else 1}"

    def limit(alpha: float, side: int) -> Any:
        if len(counts) == 1:
            return at_point(qgamma, alpha, count + (side > 0), 1.0, side < 0, False) / base
        share = np.float64(_clopper_pearson(count, total, alpha, side))
        return share / (1 - share) * times[-1] / base

    if len(counts) == 1:
        mean, subject, estimate = float(r * base), "event rate", count / base
        p = _exact_p(discrete.dpois, discrete.ppois, (mean,), count, mean, alternative)
        statistic, parameter = named("number of events", count), named("time base", base)
    else:
        share, subject = float(r * base / (r * base + times[-1])), "rate ratio"
        p, estimate = (
            _binomial_p(count, total, share, alternative),
            count / base / (counts[1] / times[-1]),
        )
        statistic, parameter = named("count1", count), named("expected count1", total * share)
    return htest(
        statistic=statistic,
        parameter=parameter,
        p_value=p,
        conf_int=interval(limit, level, alternative, (0, math.inf)),
        estimate=named(subject, estimate),
        null_value=named(subject, r),
        alternative=alternative,
        method="Exact Poisson test" if len(counts) == 1 else "Comparison of Poisson rates",
        data_name=name,
    )
