"""Multiple comparisons: adjusted p-values, and tests of every pair of groups."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from rlite.engine import Choice, Context, LazyDots, builtin, invoke, variable
from rlite.library.stats.descriptive.covariance import present, variance
from rlite.library.stats.inference.htest import data_name, htest
from rlite.library.stats.inference.proportions import successes_and_trials
from rlite.library.stats.inference.samples import as_groups, split_by
from rlite.library.stats.p_values import t_p
from rlite.numerics.summation import mean, total
from rlite.toolkit.wording import numbered
from rlite.values import (
    MISSING,
    NA_REAL,
    Array,
    Function,
    List,
    RError,
    Value,
    as_doubles,
    as_number,
    as_string,
    as_strings,
    character,
    dimnames_of,
    double,
    is_matrix,
    length,
    match_choice,
    matrix,
    names_attr,
    names_of,
)

_METHODS = ("holm", "hochberg", "hommel", "bonferroni", "BH", "BY", "fdr", "none")


@variable("p.adjust.methods")
def p_adjust_methods() -> Value:
    """The names of the methods of `p.adjust`."""
    return character(_METHODS)


def _hommel(p: Array, n: int) -> Array:
    """Each p-value's largest Simes p-value over the sets that hold it (Wright, 1992)."""
    p = np.append(p, np.ones(n - len(p)))
    adjusted = p.copy()
    for size in range(2, n + 1):
        simes = (size * p[n - size + 1 :] / np.arange(2, size + 1)).min()
        adjusted = np.maximum(adjusted, np.minimum(size * np.minimum(p, p[n - size]), simes))
    return adjusted


def _adjust_sorted(p: Array, method: str, n: int) -> Array:
    rank = np.arange(1, len(p) + 1)
    if method == "bonferroni":
        return n * p
    if method == "holm":
        return np.maximum.accumulate((n + 1 - rank) * p)
    if method == "hommel":
        return _hommel(p, n)[: len(p)]
    factor = n + 1 - rank if method == "hochberg" else n / rank
    if method == "BY":
        factor = total(1 / np.arange(1, n + 1)) * n / rank
    return np.minimum.accumulate((factor * p)[::-1])[::-1]


def adjusted_p(p: Array, method: str, n: int | None = None) -> Array:
    """P-values adjusted for n comparisons: by default, as many as are not NA."""
    order = np.argsort(p)[: len(present(p))]
    n = len(order) if n is None else n
    if n < len(order):
        raise RError("n >= lp is not TRUE")
    adjusted = p.copy()
    if n > 1 and method != "none":
        adjusted[order] = np.minimum(_adjust_sorted(p[order], method, n), 1)
    return adjusted


@builtin("p.adjust(p, method = p.adjust.methods, n = length(p))")
def p_adjust(p: Value, method: Value = None, n: int | None = None) -> Value:
    """Adjust p-values for multiple comparisons, by one of `p.adjust.methods`.

    > p.adjust(c(0.01, 0.02, 0.04), "BH")
    [1] 0.03 0.03 0.04
    """
    return double(adjusted_p(as_doubles(p), match_choice(method, _METHODS), n), names=names_attr(p))


def _table(compare: Callable[[int, int], float], levels: list[str], method: str) -> Value:
    k = len(levels)
    p = np.array([[compare(i, j) if i > j else NA_REAL for i in range(1, k)] for j in range(k - 1)])
    return matrix(adjusted_p(p.ravel(), method).reshape(k - 1, k - 1).T, levels[1:], levels[:-1])


@builtin("pairwise.table(compare.levels, level.names, p.adjust.method)")
def pairwise_table(compare: Function, levels: Value, method: Value) -> Value:
    """The lower triangle of adjusted p-values, from a function of two level numbers."""
    chosen = match_choice(method, _METHODS)
    return _table(lambda i, j: as_number(invoke(compare, i + 1, j + 1)), as_strings(levels), chosen)


def _result(
    compare: Callable[[int, int], float], levels: list[str], adjustment: Value
) -> tuple[Value, str]:
    chosen = match_choice(adjustment, _METHODS)
    return _table(compare, levels, chosen), chosen


def _pairwise(method: str, name: Value, table: tuple[Value, str]) -> List:
    return htest(
        "pairwise.htest", method=method, data_name=name, p_value=table[0], p_adjust_method=table[1]
    )


def _samples(x: Value, g: Value) -> tuple[list[Array], list[str]]:
    if length(x) != length(g):
        raise RError("arguments must have same length")
    codes, levels = as_groups(g)
    return split_by(as_doubles(x), codes, len(levels)), levels


@builtin(
    "pairwise.t.test(x, g, p.adjust.method = p.adjust.methods, pool.sd = !paired, paired = FALSE, "
    'alternative = c("two.sided", "less", "greater"), ...)',
    needs="is.numeric(x), length(unique(g)) > 1",
)
def pairwise_t_test(
    context: Context,
    x: Value,
    g: Value,
    adjustment: Value,
    pool: bool,
    paired: bool,
    alternative: Choice,
    dots: LazyDots,
) -> List:
    """t tests of each pair of groups, by default with one standard deviation from all groups."""
    if paired and pool:
        raise RError("pooling of SD is incompatible with paired tests")
    samples, levels = _samples(x, g)
    sizes, means, variances = np.array(
        [(len(s), mean(s), variance(s)) for s in map(present, samples)]
    ).T
    df = float((sizes - 1).sum())

    def compare(i: int, j: int) -> float:
        if not pool:
            test = invoke(
                "t.test", samples[i], samples[j], dots, paired=paired, alternative=alternative
            )
            return as_number(test.get("p.value"))
        error = np.sqrt((sizes - 1) @ variances / df * (1 / sizes[i] + 1 / sizes[j]))
        return t_p(float((means[i] - means[j]) / error), df, alternative)

    method = "paired t tests" if paired else f"t tests with {'' if pool else 'non-'}pooled SD"
    return _pairwise(method, data_name(context, "x", "g"), _result(compare, levels, adjustment))


@builtin(
    "pairwise.wilcox.test(x, g, p.adjust.method = p.adjust.methods, paired = FALSE, ...)",
    needs="is.numeric(x), length(unique(g)) > 1",
)
def pairwise_wilcox_test(
    context: Context, x: Value, g: Value, adjustment: Value, paired: bool, dots: LazyDots
) -> List:
    """Wilcoxon tests of each pair of groups."""
    samples, levels = _samples(x, g)
    methods: list[Any] = []

    def compare(i: int, j: int) -> float:
        test = invoke("wilcox.test", samples[i], samples[j], dots, paired=paired)
        methods.append(test.get("method"))
        return as_number(test.get("p.value"))

    table = _result(compare, levels, adjustment)
    return _pairwise(as_string(methods[0]), data_name(context, "x", "g"), table)


@builtin("pairwise.prop.test(x, n, p.adjust.method = p.adjust.methods, ...)")
def pairwise_prop_test(
    context: Context,
    x: Value,
    n: Value = MISSING,
    adjustment: Value = None,
    dots: LazyDots = LazyDots(),
) -> List:
    """Tests of the equality of each pair of proportions."""
    successes, trials = successes_and_trials(x, n)
    if len(trials) < 2:
        raise RError("too few groups")
    name, labels = context.label("x"), names_of(x)
    if is_matrix(x):
        labels = as_strings(dimnames_of(x)[0])
    else:
        name += f" out of {context.label('n')}"

    def compare(i: int, j: int) -> float:
        return as_number(
            invoke("prop.test", successes[[i, j]], trials[[i, j]], dots).get("p.value")
        )

    levels = labels or numbered(len(trials))
    return _pairwise(
        "Pairwise comparison of proportions", name, _result(compare, levels, adjustment)
    )
