"""Wilcoxon's signed rank and rank sum tests."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from rlite.engine import Choice, Context, Ignored, LazyDots, Promise, builtin, generic, invoke
from rlite.library.stats.descriptive.covariance import present
from rlite.library.stats.descriptive.quantiles import median_of
from rlite.library.stats.inference.htest import (
    check_level,
    data_name,
    htest,
    named,
    sided,
    upper_normal,
)
from rlite.library.stats.inference.samples import (
    complete_pairs,
    location_test,
    numeric,
    response_frame,
)
from rlite.library.stats.p_values import normal_p
from rlite.numerics.distributions import rank_statistics
from rlite.numerics.ranks import ranks_and_ties
from rlite.numerics.solvers.brent import find_root
from rlite.values import Array, List, RError, Value, as_doubles, double, warn

generic("wilcox.test(x, ...)", """Wilcoxon's rank sum (Mann-Whitney) test, or the signed rank test.

> wilcox.test(c(1, 3, 4), c(2, 6, 7, 9))$p.value
[1] 0.2285714
""")  # fmt: skip

_LEVEL_MISSED = "requested conf.level not achievable"


@dataclass
class _Samples:
    x: Array
    y: Array | None
    alternative: str
    digits: float  # to which values are rounded before they are ranked

    def statistic(self, shift: float) -> tuple[float, float, float, bool]:
        """At a shift: the statistic, its mean and standard deviation, and whether any tie."""
        moved = self.x - shift
        joint = (
            abs(moved := moved[moved != 0]) if self.y is None else np.concatenate([moved, self.y])
        )
        if self.digits < math.inf:
            joint = as_doubles(invoke("signif", joint, self.digits))
        ranks, ties = ranks_and_ties(joint)
        n, total, tied = len(moved), len(joint), float((ties**3 - ties).sum())
        if self.y is None:
            spread = n * (n + 1) * (2 * n + 1) / 24 - tied / 48
            return float(ranks[moved > 0].sum()), n * (n + 1) / 4, math.sqrt(spread), tied > 0
        pairs = n * (total - n)
        spread = pairs / 12 * (total + 1 - tied / (total * (total - 1)))
        return float(ranks[:n].sum()) - n * (n + 1) / 2, pairs / 2, math.sqrt(spread), tied > 0

    def z(self, shift: float, correct: bool) -> float:
        statistic, mean, sd, _ = self.statistic(shift)
        gap = statistic - mean
        if correct:
            gap -= {"greater": 0.5, "less": -0.5}.get(self.alternative, float(np.sign(gap)) / 2)
        return gap / sd if sd else gap * math.inf

    def masses(self) -> Array:
        if self.y is None:
            return rank_statistics.signed_rank_masses(len(self.x))
        return rank_statistics.rank_sum_masses(len(self.x), len(self.y))

    def bounds(self, low: float, high: float, level: float) -> Value:
        low = -math.inf if self.alternative == "less" else low
        high = math.inf if self.alternative == "greater" else high
        return double([low, high], {"conf.level": level})

    @property
    def sides(self) -> int:
        return 2 if self.alternative == "two.sided" else 1

    def exact_interval(self, level: float) -> tuple[Value, float]:
        """The interval and the Hodges-Lehmann estimate (Bauer, 1972)."""
        x, alpha, masses = self.x, 1 - level, self.masses()
        if self.y is None:
            shifts = np.sort(np.add.outer(x, x)[np.triu_indices(len(x))] / 2)
        else:
            shifts = np.sort(np.subtract.outer(x, self.y).ravel())
        depth = max(rank_statistics.symmetric_quantile(masses, alpha / self.sides), 1)
        achieved = self.sides * float(masses[:depth].sum())
        if achieved - alpha > alpha / 2:
            warn(_LEVEL_MISSED if self.y is None else _LEVEL_MISSED.capitalize())
            level = 1 - (float(f"{achieved:.2g}") if self.y is None else achieved)
        return self.bounds(shifts[depth - 1], shifts[-depth], level), median_of(shifts)

    def normal_interval(self, level: float, correct: bool, tolerance: float) -> tuple[Value, float]:
        """The shifts at which the normal approximation is just significant, and where it is 0."""
        low, high, alpha = float(self.x.min()), float(self.x.max()), 1 - level
        if self.y is not None:
            low, high = low - float(self.y.max()), high - float(self.y.min())
        at_low, at_high = self.z(low, correct), self.z(high, correct)
        if not (math.isfinite(at_low) and math.isfinite(at_high)):
            kind = "zero or tied" if self.y is None else "tied"
            warn(f"cannot compute confidence interval when all observations are {kind}")
            return self.bounds(math.nan, math.nan, 0.0), (low + high) / 2
        while self.y is None and alpha < 1:  # a level that is out of reach is lowered
            z = upper_normal(alpha / self.sides)
            if (at_low >= z or self.alternative == "less") and (
                at_high <= -z or self.alternative == "greater"
            ):
                break
            alpha *= 2
        if alpha >= 1 or 1 - level < alpha * 0.75:
            level = 1 - min(1.0, alpha)
            warn(_LEVEL_MISSED)

        def root(target: float, corrected: bool) -> float:
            ends = self.z(low, corrected) - target, self.z(high, corrected) - target
            if ends[0] <= 0 or ends[1] >= 0:
                return low if ends[0] <= 0 else high
            gap = lambda shift: self.z(shift, corrected) - target  # noqa: E731
            return find_root(gap, low, high, tolerance, ends=ends).root

        if alpha >= 1:
            return self.bounds(median_of(self.x), median_of(self.x), level), root(0, False)
        z = upper_normal(alpha / self.sides)
        return self.bounds(root(z, correct), root(-z, correct), level), root(0, False)


@builtin(
    'wilcox.test.default(x, y = NULL, alternative = c("two.sided", "less", "greater"), mu = 0, '
    "paired = FALSE, exact = NULL, correct = TRUE, conf.int = FALSE, conf.level = 0.95, "
    "tol.root = 1e-04, digits.rank = Inf, ...)"
)
def wilcox_test_default(
    context: Context,
    x: Value,
    y: Value,
    alternative: Choice,
    mu: float,
    paired: bool,
    exact: bool | None,
    correct: bool,
    conf_int: bool,
    conf_level: Value,
    tol_root: float,
    digits_rank: float,
    _dots: Ignored,
) -> List:
    """Wilcoxon's tests of vectors; exact by default for fewer than 50 values without ties."""
    if not math.isfinite(mu):
        raise RError("'mu' must be a single number")
    first, second = numeric(x, "x"), None if y is None else numeric(y, "y")
    if paired:
        if second is None:
            raise RError("'y' is missing for paired test")
        first, second = np.subtract(*complete_pairs(first, second)), None
    first, second = present(first), None if second is None else present(second)
    if not len(first):
        raise RError("not enough (non-missing) 'x' observations")
    if second is not None and not len(second):
        raise RError("not enough 'y' observations")
    zeros = second is None and bool((first == mu).any())
    samples = _Samples(first[first != mu] if zeros else first, second, alternative, digits_rank)
    statistic, _, _, tied = samples.statistic(mu)
    if exact is None:
        exact = len(samples.x) < 50 and (second is None or len(second) < 50)
    method = "Wilcoxon signed rank" if second is None else "Wilcoxon rank sum"
    obstacles = ["ties"] * tied + ["zeroes"] * zeros
    if exact and not obstacles:
        p = sided(*rank_statistics.tails(samples.masses(), statistic), alternative)
        method += " exact test"
    else:
        p = normal_p(samples.z(mu, correct), alternative)
        method += " test with continuity correction" if correct else " test"
    estimates: dict[str, Any] = {}
    if conf_int and len(samples.x):
        level = check_level(conf_level)
        if exact and not obstacles:
            bounds, centre = samples.exact_interval(level)
        else:
            bounds, centre = samples.normal_interval(level, correct, tol_root)
        subject = "(pseudo)median" if second is None else "difference in location"
        estimates = {"conf_int": bounds, "estimate": named(subject, centre)}
    for obstacle in obstacles if exact else ():
        warn(f"cannot compute exact p-value with {obstacle}")
        if conf_int:
            noun = "interval" if second is None else "intervals"
            warn(f"cannot compute exact confidence {noun} with {obstacle}")
    return htest(
        statistic=named("V" if second is None else "W", statistic),
        parameter=None,
        p_value=p,
        null_value=named("location" if y is None else "location shift", mu),
        alternative=alternative,
        method=method,
        data_name=data_name(context, "x") if y is None else data_name(context, "x", "y"),
        **estimates,
    )


@builtin("wilcox.test.formula(formula, data, subset, na.action = na.pass, ...)")
def wilcox_test_formula(
    context: Context,
    formula: Value,
    _data: Promise | None = None,
    _subset: Promise | None = None,
    _na: Promise | None = None,
    dots: LazyDots = LazyDots(),
) -> List:
    """Wilcoxon's test of `response ~ group`, `response ~ 1` or `Pair(x, y) ~ 1`."""
    return location_test("wilcox.test", response_frame(context, formula), dots)[0]
