"""Rank tests for one-way layouts and for blocked designs."""

from __future__ import annotations

import numpy as np

from rlite.engine import Context, Ignored, Promise, builtin, generic, invoke
from rlite.engine.core.signals import missing_argument
from rlite.library.stats.inference.htest import chisq_fields, htest, named
from rlite.library.stats.inference.samples import (
    as_groups,
    block_test,
    grouped_samples,
    k_sample_test,
    response_frame,
)
from rlite.numerics.distributions.continuous import pf
from rlite.numerics.distributions.mapping import at_point
from rlite.numerics.ranks import midranks
from rlite.values import (
    MISSING,
    Array,
    Double,
    List,
    RError,
    Value,
    as_doubles,
    coerce,
    double,
    is_matrix,
    length,
    shaped,
)

generic("kruskal.test(x, ...)", "The Kruskal-Wallis rank test that samples have one location.")
generic("friedman.test(y, ...)", "Friedman's rank test of treatments in complete blocks.")
generic("quade.test(y, ...)", "Quade's test of treatments in blocks, weighted by their ranges.")


@builtin("kruskal.test.default(x, g, ...)")
def kruskal_test_default(
    context: Context, x: Value, g: Value = MISSING, _dots: Ignored = None
) -> List:
    """The Kruskal-Wallis test of `x` grouped by `g`, or of a list of samples."""
    samples, name = grouped_samples(context, x, g)
    ranks = midranks(np.concatenate(samples))
    ranks -= (len(ranks) + 1) / 2
    groups = np.split(ranks, np.cumsum([len(sample) for sample in samples[:-1]]))
    between = sum(group.sum() ** 2 / len(group) for group in groups)
    # R's correction counts numbers that agree to 15 digits as tied, though it ranks them apart.
    tied = (
        midranks(as_doubles(invoke("signif", np.concatenate(samples), 15))) - (len(ranks) + 1) / 2
    )
    statistic = float((len(ranks) - 1) * between / (tied @ tied))
    return htest(
        **chisq_fields("Kruskal-Wallis chi-squared", statistic, len(samples) - 1),
        method="Kruskal-Wallis rank sum test",
        data_name=name,
    )


@builtin("kruskal.test.formula(formula, data, subset, na.action, ...)")
def kruskal_test_formula(
    context: Context,
    formula: Value,
    _data: Promise | None = None,
    _subset: Promise | None = None,
    _na: Promise | None = None,
    _dots: Ignored = None,
) -> List:
    """The Kruskal-Wallis test of `response ~ group`."""
    return k_sample_test("kruskal.test", response_frame(context, formula))


def _blocks(context: Context, y: Value, groups: Value, blocks: Value) -> tuple[Array, Array, str]:
    """A row for each complete block, the centred ranks within rows, and the data's name."""
    name = context.label("y")
    if is_matrix(y):
        table = shaped(coerce(y, Double))
    else:
        if groups is MISSING or blocks is MISSING:
            absent = "groups" if groups is MISSING else "blocks"
            raise missing_argument(absent)
        if not length(y) == length(groups) == length(blocks):
            raise RError("'y', 'groups' and 'blocks' must have the same length")
        (columns, treatments), (rows, units) = as_groups(groups), as_groups(blocks)
        if min(columns.min(), rows.min()) < 0:
            raise RError("NA's are not allowed in 'groups' or 'blocks'")
        cells = rows * len(treatments) + columns
        if (np.bincount(cells, minlength=len(units) * len(treatments)) != 1).any():
            raise RError("not an unreplicated complete block design")
        table = as_doubles(y)[np.argsort(cells)].reshape(len(units), -1)
        name += f", {context.label('groups')} and {context.label('blocks')}"
    table = table[~np.isnan(table).any(axis=1)]
    ranks = np.array([midranks(row) for row in table]).reshape(table.shape)
    return table, ranks - (table.shape[1] + 1) / 2, name


@builtin("friedman.test.default(y, groups, blocks, ...)")
def friedman_test_default(
    context: Context,
    y: Value,
    groups: Value = MISSING,
    blocks: Value = MISSING,
    _dots: Ignored = None,
) -> List:
    """Friedman's test of a vector with groups and blocks, or of a matrix with blocks as rows."""
    _, ranks, name = _blocks(context, y, groups, blocks)
    df = ranks.shape[1] - 1.0
    statistic = df * (ranks.sum(axis=0) ** 2).sum() / (ranks**2).sum()
    return htest(
        **chisq_fields("Friedman chi-squared", statistic, df),
        method="Friedman rank sum test",
        data_name=name,
    )


@builtin("friedman.test.formula(formula, data, subset, na.action, ...)")
def friedman_test_formula(
    context: Context,
    formula: Value,
    _data: Promise | None = None,
    _subset: Promise | None = None,
    _na: Promise | None = None,
    _dots: Ignored = None,
) -> List:
    """Friedman's test of `response ~ groups | blocks`."""
    return block_test("friedman.test", context, formula)


@builtin("quade.test.default(y, groups, blocks, ...)")
def quade_test_default(
    context: Context,
    y: Value,
    groups: Value = MISSING,
    blocks: Value = MISSING,
    _dots: Ignored = None,
) -> List:
    """Quade's test of a vector with groups and blocks, or of a matrix with blocks as rows."""
    table, ranks, name = _blocks(context, y, groups, blocks)
    scores, (b, k) = midranks(np.ptp(table, axis=1))[:, None] * ranks, table.shape
    total, between = (scores**2).sum(), (scores.sum(axis=0) ** 2).sum() / b
    statistic, dfs = float((b - 1) * between / (total - between)), (k - 1.0, (b - 1.0) * (k - 1))
    p = at_point(pf, statistic, *dfs, False, False)
    if total == between:
        statistic, dfs, p = np.nan, (np.nan, np.nan), float(np.arange(1.0, k + 1).prod() ** (1 - b))
    return htest(
        statistic=named("Quade F", statistic),
        parameter=double(dfs, names=["num df", "denom df"]),
        p_value=p,
        method="Quade test",
        data_name=name,
    )


@builtin("quade.test.formula(formula, data, subset, na.action, ...)")
def quade_test_formula(
    context: Context,
    formula: Value,
    _data: Promise | None = None,
    _subset: Promise | None = None,
    _na: Promise | None = None,
    _dots: Ignored = None,
) -> List:
    """Quade's test of `response ~ groups | blocks`."""
    return block_test("quade.test", context, formula)
