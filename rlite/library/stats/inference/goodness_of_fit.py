"""Tests of a sample's distribution: Shapiro-Wilk and Kolmogorov-Smirnov."""

from __future__ import annotations

import functools
import math

import numpy as np
from numpy.polynomial.polynomial import polyval

from rlite.engine import (
    Choice,
    Context,
    Ignored,
    LazyDots,
    Promise,
    Unsupported,
    builtin,
    generic,
    invoke,
    match_function,
)
from rlite.library.base.numbers.random import stream
from rlite.library.stats.descriptive.covariance import moments, present
from rlite.library.stats.inference.htest import data_name, htest, named
from rlite.library.stats.inference.samples import frame_name, response_frame, two_sample_test
from rlite.library.stats.p_values import normal_p
from rlite.numerics import summation
from rlite.numerics.distributions import kolmogorov
from rlite.numerics.distributions.elementary import tail
from rlite.numerics.distributions.mapping import values
from rlite.numerics.distributions.normal import qnorm
from rlite.numerics.random.tables import random_tables
from rlite.toolkit.fields import with_fields
from rlite.values import (
    Array,
    Function,
    List,
    RError,
    Value,
    as_doubles,
    as_integers,
    checked_length,
    inherits,
    is_character,
    is_numeric,
    warn,
    with_class,
)

# The polynomials of Royston (1995), algorithm AS R94.
_END_WEIGHTS = (
    (0, 0.221157, -0.147981, -2.07119, 4.434685, -2.706056),
    (0, 0.042981, -0.293762, -1.752461, 5.682633, -3.582633),
)
_SMALL_SAMPLE = (0.544, -0.39978, 0.025054, -6.714e-4), (1.3822, -0.77857, 0.062767, -0.0020322)
_LARGE_SAMPLE = (-1.5861, -0.31082, -0.083751, 0.0038915), (-0.4803, -0.082676, 0.0030302)


@functools.lru_cache(maxsize=16)
def _shapiro_constants(n: int) -> tuple[Array, float, float]:
    """The weights of the ordered sample, and the mean and spread of the transformed statistic."""
    scores = -values(qnorm, (np.arange(1, n // 2 + 1) - 0.375) / (n + 0.25), 0, 1, True, False)
    half = scores / math.sqrt(2 * scores @ scores)
    if n > 3:
        ends = 2 if n > 5 else 1
        half[:ends] += [polyval(n**-0.5, terms) for terms in _END_WEIGHTS[:ends]]
        half[ends:] *= math.sqrt((0.5 - half[:ends] @ half[:ends]) / (half[ends:] @ half[ends:]))
    size, (mean, log_sd) = (n, _SMALL_SAMPLE) if n <= 11 else (math.log(n), _LARGE_SAMPLE)
    weights = np.concatenate([-half, np.zeros(n % 2), half[::-1]])
    return weights, float(polyval(size, mean)), math.exp(polyval(size, log_sd))


@builtin("shapiro.test(x)")
def shapiro_test(context: Context, x: Value) -> List:
    """The Shapiro-Wilk test that a sample of 3 to 5000 values is normal.

    > round(shapiro.test(mtcars$mpg)$p.value, 4)
    [1] 0.1229
    """
    if not is_numeric(x):
        raise RError("is.numeric(x) is not TRUE")
    sample = np.sort(present(as_doubles(x)))
    n = len(sample)
    if not 3 <= n <= 5000:
        raise RError("sample size must be between 3 and 5000")
    if sample[0] == sample[-1]:
        raise RError("all 'x' values are identical")
    sample = (sample - sample[n // 2]) / (sample[-1] - sample[0])
    weights, mean, sd = _shapiro_constants(n)
    w = min(float(weights @ sample) ** 2 / moments(sample)[1], 1.0)
    y = float(np.log(1 - w))
    if n == 3:
        p = max(6 / math.pi * (math.asin(math.sqrt(w)) - math.pi / 3), 0.0)
    elif n > 11:
        p = normal_p((y - mean) / sd, "greater")
    else:
        room = -2.273 + 0.459 * n - y
        p = 1e-99 if room <= 0 else normal_p((-math.log(room) - mean) / sd, "greater")
    return htest(
        statistic=named("W", w),
        p_value=p,
        method="Shapiro-Wilk normality test",
        data_name=data_name(context, "x"),
    )


generic(
    "ks.test(x, ...)", "The Kolmogorov-Smirnov test of a sample against a distribution or another."
)


def _largest(above: Array, below: Array, alternative: str) -> float:
    gaps = {"greater": [above], "less": [below]}.get(alternative, [above, below])
    return float(max(gap.max() for gap in gaps))


def _two_sample_distance(joint: Array, m: int, alternative: str) -> float:
    order, n = np.argsort(joint), len(joint) - m
    gaps = summation.accumulated(np.where(order < m, 1 / m, -1 / n), False)
    gaps = gaps[np.append(np.diff(joint[order]) != 0, True)]
    return _largest(gaps, -gaps, alternative)


def _exact_tail(d: float, m: int, n: int, alternative: str, joint: Array | None) -> float:
    sizes = (n, m) if alternative == "less" else (m, n)
    return kolmogorov.two_sample_tail(d, *sizes, alternative == "two.sided", joint)


def _random_distances(count: int, m: int, n: int, alternative: str, joint: Array | None) -> Array:
    runs = np.ones(m + n, int) if joint is None else np.unique(joint, return_counts=True)[1]
    checked_length(2 * count * len(runs))
    tables = random_tables(stream().state, count, runs, np.array([m, n]))
    gaps = (tables[:, :, 0] * n - tables[:, :, 1] * m).cumsum(axis=1)
    return np.array([_largest(row, -row, alternative) for row in gaps]) / (m * n)


def _two_samples(
    x: Array, y: Array, alternative: str, exact: bool | None, replicates: int
) -> tuple[float, float, bool]:
    m, n, joint = len(x), len(y), np.concatenate([x, y])
    if not n:
        raise RError("not enough 'y' data")
    d, two_sided = _two_sample_distance(joint, m, alternative), alternative == "two.sided"
    if m * n < 10000 if exact is None else exact:
        return d, _exact_tail(d, m, n, alternative, joint), True
    if replicates:
        distances = _random_distances(replicates, m, n, alternative, joint)
        return d, (1 + int((distances >= d - 1e-7 / (m * n)).sum())) / (replicates + 1), False
    if len(np.unique(joint)) < m + n:
        warn("p-value will be approximate in the presence of ties")
    return d, kolmogorov.limiting_tail(math.sqrt(m * n / (m + n)) * d, two_sided), False


def _one_sample(
    x: Array, probabilities: Array, alternative: str, exact: bool | None
) -> tuple[float, float, bool]:
    n, tied, two_sided = len(x), bool((np.diff(x) == 0).any()), alternative == "two.sided"
    if tied:
        warn("ties should not be present for the one-sample Kolmogorov-Smirnov test")
    gaps = probabilities - np.arange(n) / n
    d = _largest(1 / n - gaps, gaps, alternative)
    if d != d:
        return d, d, False
    if (n < 100 and not tied) if exact is None else exact:
        return (
            d,
            (kolmogorov.two_sided_tail if two_sided else kolmogorov.one_sided_tail)(d, n),
            True,
        )
    return d, kolmogorov.limiting_tail(math.sqrt(n) * d, two_sided), False


@builtin(
    'ks.test.default(x, y, ..., alternative = c("two.sided", "less", "greater"), exact = NULL, '
    "simulate.p.value = FALSE, B = 2000)"
)
def ks_test_default(
    context: Context,
    x: Value,
    y: Value,
    dots: LazyDots,
    alternative: Choice,
    exact: bool | None,
    simulate: bool,
    replicates: int,
) -> Value:
    """`y` is a second sample, or a distribution function (or its name) with parameters in `...`."""
    sample, two = present(as_doubles(x)), is_numeric(y) or inherits(y, "ordered")
    if not len(sample):
        raise RError("not enough 'x' data")
    if two:
        if len(dots):
            warn(f"Parameter(s) {', '.join(name or '' for name in dots.names)} ignored")
        second = present(as_doubles(y))
        d, p, exact = _two_samples(sample, second, alternative, exact, replicates * simulate)
    elif is_character(y) or isinstance(y, Function):
        sample = np.sort(sample)
        probabilities = as_doubles(invoke(match_function(y, context.env), sample, dots))
        d, p, exact = _one_sample(sample, probabilities, alternative, exact)
    else:
        raise RError("'y' must be numeric or a function or a string naming a valid function")
    other = "that of y" if two else "the null hypothesis"
    symbol, claim = {
        "two.sided": ("D", "two-sided"),
        "greater": ("D^+", f"the CDF of x lies above {other}"),
        "less": ("D^-", f"the CDF of x lies below {other}"),
    }[alternative]
    manner = "Exact" if exact else "Monte-Carlo" if simulate and two else "Asymptotic"
    result = htest(
        statistic=named(symbol, d),
        p_value=min(max(p, 0.0), 1.0),
        alternative=claim,
        method=f"{manner} {'two' if two else 'one'}-sample Kolmogorov-Smirnov test",
        data_name=data_name(context, *"xy"[: 1 + two]),
        exact=exact,
    )
    return with_class(result, "ks.test", "htest")


@builtin("ks.test.formula(formula, data, subset, na.action, ...)")
def ks_test_formula(
    context: Context,
    formula: Value,
    _data: Promise | None = None,
    _subset: Promise | None = None,
    _na: Promise | None = None,
    dots: LazyDots = LazyDots(),
) -> List:
    """The Kolmogorov-Smirnov test of `response ~ group`, or of `response ~ 1`."""
    frame = response_frame(context, formula)
    if len(frame) == 1:
        return with_fields(invoke("ks.test", frame.data[0], dots), data_name=frame_name(frame))
    return two_sample_test("ks.test", frame, dots)[0]


def _design(sizes: Value, z: Value) -> tuple[int, int, Array | None]:
    counts = as_integers(sizes).tolist()
    if len(counts) != 2 or min(counts) < 1:
        raise RError("argument 'sizes' must be two positive numbers")
    if z is not None and len(as_doubles(z)) != sum(counts):
        raise RError("argument 'z' must be as long as the two samples together")
    return counts[0], counts[1], None if z is None else as_doubles(z)


@builtin(
    'psmirnov(q, sizes, z = NULL, alternative = c("two.sided", "less", "greater"), exact = TRUE, '
    "simulate = FALSE, B = 2000, lower.tail = TRUE, log.p = FALSE)"
)
def psmirnov(
    q: Value,
    sizes: Value,
    z: Value,
    alternative: Choice,
    exact: bool,
    _simulate: Unsupported,
    _replicates: Ignored,
    lower: bool,
    log: bool,
) -> Array:
    """The probability that the two-sample Kolmogorov-Smirnov statistic is below `q`."""
    m, n, joint = _design(sizes, z)

    def above(d: float) -> float:
        if not 0 < d <= 1:
            return d if d != d else float(d <= 0)
        if exact:
            return _exact_tail(d, m, n, alternative, joint)
        return kolmogorov.limiting_tail(math.sqrt(m * n / (m + n)) * d, alternative == "two.sided")

    return np.array([tail(above(d), not lower, log) for d in as_doubles(q).tolist()], float)


@builtin('rsmirnov(n, sizes, z = NULL, alternative = c("two.sided", "less", "greater"))')
def rsmirnov(count: int, sizes: Value, z: Value, alternative: Choice) -> Array:
    """Draws of the two-sample statistic for samples of these sizes, with the ties of `z`."""
    m, n, joint = _design(sizes, z)
    return _random_distances(count, m, n, alternative, joint)
