"""Tests of spread."""

from __future__ import annotations

import math

import numpy as np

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
)
from rlite.library.stats.descriptive.covariance import present, variance
from rlite.library.stats.descriptive.quantiles import median_of
from rlite.library.stats.inference.htest import (
    check_level,
    chisq_fields,
    data_name,
    htest,
    interval,
    named,
    sided,
)
from rlite.library.stats.inference.samples import (
    finite,
    grouped_samples,
    k_sample_test,
    numeric,
    response_frame,
    two_sample_test,
)
from rlite.library.stats.p_values import normal_p
from rlite.numerics.distributions import rank_statistics
from rlite.numerics.distributions.continuous import pf, qf
from rlite.numerics.distributions.mapping import at_point, values
from rlite.numerics.distributions.normal import qnorm
from rlite.numerics.ranks import midranks, ranks_and_ties
from rlite.values import MISSING, List, RError, Value, as_doubles, as_int, inherits, integer, warn

generic("var.test(x, ...)", "The F test that two normal samples have variances in a given ratio.")
generic("bartlett.test(x, ...)", "Bartlett's test that several normal samples have one variance.")
generic("fligner.test(x, ...)", "The Fligner-Killeen rank test that samples have one variance.")
generic("mood.test(x, ...)", "Mood's rank test that two samples have one scale.")
generic("ansari.test(x, ...)", "The Ansari-Bradley rank test that two samples have one scale.")


def _variance_and_df(x: Value, name: str) -> tuple[float, int]:
    """Of a sample, or of the residuals of a linear model."""
    if inherits(x, "lm"):
        df, residuals = as_int(invoke("$", x, "df.residual")), invoke("$", x, "residuals")
        return float((as_doubles(residuals) ** 2).sum() / df), df
    sample = finite(numeric(x, name))
    if len(sample) < 2:
        raise RError(f"not enough '{name}' observations")
    return variance(sample), len(sample) - 1


@builtin(
    'var.test.default(x, y, ratio = 1, alternative = c("two.sided", "less", "greater"), '
    "conf.level = 0.95, ...)"
)
def var_test_default(
    context: Context,
    x: Value,
    y: Value,
    ratio: float,
    alternative: Choice,
    conf_level: Value,
    _dots: Ignored,
) -> List:
    """The F test of two vectors, or of two linear models."""
    if not 0 < ratio < math.inf:
        raise RError("'ratio' must be a single positive number")
    (above, df1), (below, df2) = _variance_and_df(x, "x"), _variance_and_df(y, "y")
    estimate, dfs = np.float64(above) / below, (float(df1), float(df2))
    tails = [at_point(pf, float(estimate / ratio), *dfs, lower, False) for lower in (True, False)]

    def limit(alpha: float, side: int) -> float:
        return estimate / at_point(qf, alpha, *dfs, side > 0, False)

    return htest(
        statistic=named("F", estimate / ratio),
        parameter=integer([df1, df2], names=["num df", "denom df"]),
        p_value=sided(tails[0], tails[1], alternative),
        conf_int=interval(limit, check_level(conf_level), alternative, (0, math.inf)),
        estimate=named("ratio of variances", estimate),
        null_value=named("ratio of variances", ratio),
        alternative=alternative,
        method="F test to compare two variances",
        data_name=data_name(context, "x", "y"),
    )


@builtin("var.test.formula(formula, data, subset, na.action, ...)")
def var_test_formula(
    context: Context,
    formula: Value,
    _data: Promise | None = None,
    _subset: Promise | None = None,
    _na: Promise | None = None,
    dots: LazyDots = LazyDots(),
) -> List:
    """The F test of `response ~ group`."""
    return two_sample_test("var.test", response_frame(context, formula), dots)[0]


@builtin("bartlett.test.default(x, g, ...)")
def bartlett_test_default(
    context: Context, x: Value, g: Value = MISSING, _dots: Ignored = None
) -> List:
    """Bartlett's test of `x` grouped by `g`, or of a list of samples or linear models."""
    if isinstance(x, List) and all(inherits(each, "lm") for each in x.data):
        parts, name = [_variance_and_df(each, "x") for each in x.data], data_name(context, "x")
    else:
        samples, name = grouped_samples(context, x, g)  # type: ignore[assignment]
        parts = [(variance(sample), len(sample) - 1) for sample in map(finite, samples)]
    variances, dfs = np.array(parts).T
    counts = dfs.tolist()
    if min(counts) < 1:
        raise RError("there must be at least 2 observations in each group")
    total, k = sum(counts), len(counts)
    statistic = total * np.log(dfs.dot(variances) / total) - dfs.dot(np.log(variances))
    statistic /= 1 + np.float64(sum(1 / df for df in counts) - 1 / total) / (3 * (k - 1))
    return htest(
        **chisq_fields("Bartlett's K-squared", statistic, k - 1.0),
        data_name=name,
        method="Bartlett test of homogeneity of variances",
    )


@builtin("bartlett.test.formula(formula, data, subset, na.action, ...)")
def bartlett_test_formula(
    context: Context,
    formula: Value,
    _data: Promise | None = None,
    _subset: Promise | None = None,
    _na: Promise | None = None,
    _dots: Ignored = None,
) -> List:
    """Bartlett's test of `response ~ group`."""
    return k_sample_test("bartlett.test", response_frame(context, formula))


@builtin("fligner.test.default(x, g, ...)")
def fligner_test_default(
    context: Context, x: Value, g: Value = MISSING, _dots: Ignored = None
) -> List:
    """The Fligner-Killeen test of `x` grouped by `g`, or of a list of samples."""
    samples, name = grouped_samples(context, x, g)
    ranks = midranks(np.concatenate([abs(sample - median_of(sample)) for sample in samples]))
    scores = values(qnorm, (1 + ranks / (len(ranks) + 1)) / 2, 0, 1, True, False)
    scores -= scores.mean()
    groups = np.split(scores, np.cumsum([len(sample) for sample in samples[:-1]]))
    statistic = sum(group.sum() ** 2 / len(group) for group in groups) / variance(scores)
    return htest(
        **chisq_fields("Fligner-Killeen:med chi-squared", statistic, len(samples) - 1.0),
        method="Fligner-Killeen test of homogeneity of variances",
        data_name=name,
    )


@builtin("fligner.test.formula(formula, data, subset, na.action, ...)")
def fligner_test_formula(
    context: Context,
    formula: Value,
    _data: Promise | None = None,
    _subset: Promise | None = None,
    _na: Promise | None = None,
    _dots: Ignored = None,
) -> List:
    """The Fligner-Killeen test of `response ~ group`."""
    return k_sample_test("fligner.test", response_frame(context, formula))


@builtin('mood.test.default(x, y, alternative = c("two.sided", "less", "greater"), ...)')
def mood_test_default(
    context: Context, x: Value, y: Value, alternative: Choice, _dots: Ignored
) -> List:
    """Mood's test of two vectors. Tied values share their mean score (Mielke, 1967)."""
    first, second = finite(numeric(x, "x")), finite(numeric(y, "y"))
    m, n = len(first), len(second)
    if m + n < 3:
        raise RError("not enough observations")
    ranks, ties = ranks_and_ties(np.concatenate([first, second]))
    sizes = ties[np.unique(ranks, return_inverse=True)[1]]
    scores = (ranks - (m + n + 1) / 2) ** 2 + (sizes**2 - 1) / 12
    total = m + n
    tied = ties * (ties**2 - 1) * (ties**2 - 4 + 15 * (total - ties) ** 2)
    spread = m * n / 180 * ((total + 1) * (total**2 - 4) - tied.sum() / (total * (total - 1)))
    z = (scores[:m].sum() - m * scores.mean()) / np.sqrt(spread)
    return htest(
        statistic=named("Z", z),
        p_value=normal_p(float(z), alternative),
        alternative=alternative,
        method="Mood two-sample test of scale",
        data_name=data_name(context, "x", "y"),
    )


@builtin("mood.test.formula(formula, data, subset, na.action, ...)")
def mood_test_formula(
    context: Context,
    formula: Value,
    _data: Promise | None = None,
    _subset: Promise | None = None,
    _na: Promise | None = None,
    dots: LazyDots = LazyDots(),
) -> List:
    """Mood's test of `response ~ group`."""
    return two_sample_test("mood.test", response_frame(context, formula), dots)[0]


@builtin(
    'ansari.test.default(x, y, alternative = c("two.sided", "less", "greater"), exact = NULL, '
    "conf.int = FALSE, conf.level = 0.95, ...)"
)
def ansari_test_default(
    context: Context,
    x: Value,
    y: Value,
    alternative: Choice,
    exact: bool | None,
    _conf_int: Unsupported,
    _conf_level: Ignored,
    _dots: Ignored,
) -> List:
    """The Ansari-Bradley test of two vectors; exact by default for fewer than 50 without ties."""
    first, second = present(numeric(x, "x")), present(numeric(y, "y"))
    m, n, total = len(first), len(second), len(first) + len(second)
    if not (m and n):
        raise RError(f"not enough '{'y' if m else 'x'}' observations")
    ranks, ties = ranks_and_ties(np.concatenate([first, second]))
    scores = np.minimum(ranks, total + 1 - ranks)
    statistic, mean = float(scores[:m].sum()), ((total + 1) ** 2 // 4) / total
    exact = max(m, n) < 50 if exact is None else exact
    if exact and len(ties) == total:
        masses = rank_statistics.subset_sum_masses(scores.astype(int).tolist(), m)
        wide, narrow = rank_statistics.tails(masses, statistic)
        is_high = statistic > (m + 1) ** 2 // 4 + (m * n // 2) / 2
    else:
        if exact:
            warn("cannot compute exact p-value with ties")
        spread = m * n / (total - 1) * ((scores**2).mean() - mean**2)
        z = float((statistic - m * mean) / np.sqrt(spread))
        wide, narrow, is_high = normal_p(z, "less"), normal_p(z, "greater"), z > 0
    both = min(2 * (narrow if is_high else wide), 1.0)
    return htest(
        statistic=named("AB", statistic),
        p_value={"less": narrow, "greater": wide}.get(alternative, both),
        null_value=named("ratio of scales", 1.0),
        alternative=alternative,
        method="Ansari-Bradley test",
        data_name=data_name(context, "x", "y"),
    )


@builtin("ansari.test.formula(formula, data, subset, na.action, ...)")
def ansari_test_formula(
    context: Context,
    formula: Value,
    _data: Promise | None = None,
    _subset: Promise | None = None,
    _na: Promise | None = None,
    dots: LazyDots = LazyDots(),
) -> List:
    """The Ansari-Bradley test of `response ~ group`."""
    return two_sample_test("ansari.test", response_frame(context, formula), dots)[0]
