"""Tests of tables of counts."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from rlite.engine import Choice, Context, Ignored, Unsupported, builtin, invoke
from rlite.library.base.numbers.random import sample_positions, stream
from rlite.library.stats.inference.htest import (
    check_level,
    chisq_fields,
    data_name,
    htest,
    interval,
    named,
    named_later,
    number_label,
    upper_normal,
)
from rlite.library.stats.p_values import normal_p
from rlite.numerics.checks import all_within
from rlite.numerics.exact_tables import OddsRatioFamily, TableTooLarge, fisher_p_value
from rlite.numerics.pearson import expected_counts, pearson_statistic
from rlite.numerics.random.tables import log_factorials, random_tables
from rlite.toolkit.shapes import frame_as_matrix
from rlite.values import (
    NA,
    Array,
    Double,
    List,
    RError,
    Value,
    as_doubles,
    attrs_of,
    deferred,
    dim_of,
    double,
    is_logical,
    is_matrix,
    is_numeric,
    kept_attrs,
    length,
    match_choice,
    names_attr,
    warn,
)

_NEARLY = 64 * 2.0**-52
_CELLS_AT_ONCE = 1_000_000
POOR_APPROXIMATION = "Chi-squared approximation may be incorrect"


def _counts(x: Value) -> Array:
    if not (is_numeric(x) or is_logical(x)) or not all_within(data := as_doubles(x), 0.0):
        raise RError("all entries of 'x' must be nonnegative and finite")
    return data if dim_of(x) is None else data.reshape(dim_of(x) or (), order="F")


def _cross_table(*factors: Value, names: list[str] | None = None) -> Value:
    """The table of the complete cases, with only the levels that occur in them."""
    listed = "'x' and 'y'" if len(factors) == 2 else "'x', 'y', and 'z'"
    if len({length(each) for each in factors}) > 1:
        raise RError(f"{listed} must have the same length")
    complete = invoke("complete.cases", *factors)
    kept = [invoke("factor", invoke("[", each, complete)) for each in factors]
    table = invoke("table", *kept) if names is None else invoke("table", *kept, dnn=np.array(names))
    if min((dim_of(table) or ())[:2]) < 2:
        raise RError("'x' and 'y' must have at least 2 levels")
    return table


def _simulated_p(table: Array, replicates: int, is_extreme: Callable[[Array], Array]) -> float:
    """The share of random tables with the same margins that are as extreme."""
    batch, extreme = max(_CELLS_AT_ONCE // table.size, 1), 0
    for done in range(0, replicates, batch):
        count = min(batch, replicates - done)
        tables = random_tables(stream().state, count, table.sum(axis=1), table.sum(axis=0))
        extreme += int(is_extreme(tables).sum())
    return (1 + extreme) / (replicates + 1)


def _simulation_note(replicates: int) -> str:
    return f" with simulated p-value\n\t (based on {number_label(replicates)} replicates)"


def _given_probabilities(p: Value, cells: int, rescale: bool) -> Array:
    if cells == 1:
        raise RError("'x' must at least have 2 elements")
    probabilities = np.full(cells, 1 / cells) if p is None else as_doubles(p)
    if len(probabilities) != cells:
        raise RError("'x' and 'p' must have the same number of elements")
    if not (probabilities >= 0).all():
        raise RError("probabilities must be non-negative.")
    if abs(probabilities.sum() - 1) <= 2.0**-26:
        return probabilities
    if not rescale:
        raise RError("probabilities must sum to 1.")
    return probabilities / probabilities.sum()


@builtin(
    "chisq.test(x, y = NULL, correct = TRUE, p = rep(1/length(x), length(x)), rescale.p = FALSE, "
    "simulate.p.value = FALSE, B = 2000)"
)
def chisq_test(
    context: Context,
    x: Value,
    y: Value = None,
    correct: bool = True,
    p: Value = None,
    rescale: bool = False,
    simulate: bool = False,
    replicates: int = 2000,
) -> List:
    """Pearson's test of independence in a table or of two factors, or of counts against `p`.

    > chisq.test(c(48, 35, 17), p = c(0.5, 0.3, 0.2))$statistic
    X-squared
     1.363333
    """
    name, x = data_name(context, "x"), frame_as_matrix(x)
    if is_matrix(x) and 1 in (dim_of(x) or ()):
        x = invoke("as.vector", x)
    if not is_matrix(x) and y is not None:
        labels = [context.label(formal) for formal in "xy"]
        x = _cross_table(x, y, names=[label * (len(label) <= 30) for label in labels])
        name = data_name(context, "x", "y")
    observed, yates = _counts(x), 0.0
    if not np.count_nonzero(observed):
        raise RError("at least one entry of 'x' must be positive")
    if is_matrix(x):
        (expected, variances), method = expected_counts(observed), "Pearson's Chi-squared test"
        df: float = (len(observed) - 1) * (observed.shape[1] - 1)
        if simulate and not expected.all():
            warn("cannot compute simulated p-value with zero marginals")
            simulate = False
        if correct and df == 1 and not simulate:
            yates = float(np.minimum(abs(observed - expected).min(), 0.5))
            method += " with Yates' continuity correction" if yates > 0 else ""
        labelled = double(expected, kept_attrs(x, "dim", "dimnames"))
    else:
        if observed.ndim > 2:
            raise RError("invalid 'x'")
        n, shares = observed.sum(), _given_probabilities(p, len(observed), rescale)
        expected, variances, df = n * shares, n * shares * (1 - shares), len(shares) - 1.0
        method = "Chi-squared test for given probabilities"
        labelled = double(expected, names=names_attr(x))
    statistic = pearson_statistic(observed, expected, yates)
    fields = chisq_fields("X-squared", statistic, df)

    def is_extreme(tables: Array) -> Array:
        terms = ((tables - expected) ** 2 / expected).reshape(len(tables), -1)
        return terms.sum(axis=1) >= statistic * (1 - _NEARLY)

    def residuals(spreads: Array) -> Double:
        def cells() -> Array:
            return ((observed - expected) / np.sqrt(spreads)).ravel("F")

        return deferred(Double, observed.size, cells, attrs_of(x))

    if simulate:
        if is_matrix(x):
            fields["p_value"] = _simulated_p(observed, replicates, is_extreme)
        else:
            k, weights = len(shares), Double(shares)
            draws = (sample_positions(k, int(n), True, weights) for _ in range(replicates))
            tables = np.array([np.bincount(each, minlength=k + 1)[1:] for each in draws])
            fields["p_value"] = (1 + int(is_extreme(tables).sum())) / (replicates + 1)
        fields["parameter"] = NA.with_attrs(fields["parameter"].attrs)
        method += _simulation_note(replicates)
    elif not all_within(expected, 5.0):
        warn(POOR_APPROXIMATION)
    return htest(
        **fields,
        method=method,
        data_name=name,
        observed=x,
        expected=labelled,
        residuals=residuals(expected),
        stdres=residuals(variances),
    )


def _two_way(context: Context, x: Value, y: Value) -> tuple[Array, Value]:
    """The counts of a matrix or of two factors, and the name of the data."""
    x = frame_as_matrix(x)
    if is_matrix(x):
        return _counts(x), data_name(context, "x")
    if y is None:
        raise RError("if 'x' is not a matrix, 'y' must be given")
    if length(x) != length(y):
        raise RError("'x' and 'y' must have the same length")
    table = _counts(invoke("table", x, y))
    if min(table.shape) < 2:
        raise RError("'x' and 'y' must have at least 2 levels")
    return table, data_name(context, "x", "y")


@builtin(
    "fisher.test(x, y = NULL, workspace = 2e+05, hybrid = FALSE, "
    "hybridPars = c(expect = 5, percent = 80, Emin = 1), control = list(), or = 1, "
    'alternative = "two.sided", conf.int = TRUE, conf.level = 0.95, simulate.p.value = FALSE, '
    "B = 2000)"
)
def fisher_test(
    context: Context,
    x: Value,
    y: Value,
    _workspace: Ignored,
    _hybrid: Unsupported,
    _hybrid_parameters: Ignored,
    _control: Ignored,
    odds_ratio: float,
    alternative: str,
    conf_int: bool,
    conf_level: Value,
    simulate: bool,
    replicates: int,
) -> List:
    """Fisher's exact test of independence, in a table or of two factors.

    > fisher.test(matrix(c(3, 1, 1, 3), 2))$p.value
    [1] 0.4857143
    """
    counts, name = _two_way(context, x, y)
    if min(counts.shape) < 2:
        raise RError("'x' must have at least 2 rows and columns")
    if counts.sum() > 1e8:
        raise RError("'x' has entries too large for an exact test")
    table, method = np.rint(counts).astype(int), "Fisher's Exact Test for Count Data"
    if (differs := table != counts).any():
        change = abs(table - counts)[differs].sum() / counts[differs].sum()
        warn(f"'x' has been rounded to integer: Mean relative difference: {change:.7g}")
    fields: dict[str, Any] = {}
    if table.shape == (2, 2):
        alternative = match_choice(alternative, ("two.sided", "less", "greater"))
        if not odds_ratio >= 0:
            raise RError("'or' must be a single number between 0 and Inf")
        family = OddsRatioFamily(table[None])
        p = family.p_value(odds_ratio, alternative)
        if conf_int:
            level = check_level(conf_level)
            fields["conf_int"] = interval(family.limit, level, alternative, (0, math.inf))
        fields["estimate"] = named_later("odds ratio", family.estimate)
        fields["null_value"] = named("odds ratio", odds_ratio)
    elif simulate:
        table, logs = table[table.any(axis=1)][:, table.any(axis=0)], log_factorials(table.sum())
        if min(table.shape) < 2:
            kind = "row" if len(table) < 2 else "column"
            raise RError(f"need 2 or more non-zero {kind} marginals")
        bound = logs[table].sum() / (1 + _NEARLY)
        p = _simulated_p(table, replicates, lambda tables: logs[tables].sum(axis=(1, 2)) >= bound)
        method += _simulation_note(replicates)
    else:
        try:
            p = fisher_p_value(table)
        except TableTooLarge:
            advice = "Consider using 'simulate.p.value = TRUE'."
            raise RError(f"the table is too large for an exact test.\n{advice}") from None
    return htest(p_value=p, **fields, alternative=alternative, method=method, data_name=name)


@builtin("mcnemar.test(x, y = NULL, correct = TRUE)")
def mcnemar_test(context: Context, x: Value, y: Value, correct: bool) -> List:
    """McNemar's test that a square table, or the table of two paired factors, is symmetric."""
    table, name = _two_way(context, x, y)
    size = len(table)
    if size < 2 or table.shape[1] != size:
        if not is_matrix(x):
            raise RError("'x' and 'y' must have the same number of levels (minimum 2)")
        raise RError("'x' must be square with at least two rows and columns")
    above, below = (side[np.triu_indices(size, 1)] for side in (table, table.T))
    correct = correct and size == 2 and bool(above[0] != below[0])
    statistic = ((abs(above - below) - correct) ** 2 / (above + below)).sum()
    return htest(
        **chisq_fields("McNemar's chi-squared", statistic, size * (size - 1) / 2),
        method="McNemar's Chi-squared test" + " with continuity correction" * correct,
        data_name=name,
    )


def _general_association(tables: Array) -> float:
    """The Cochran-Mantel-Haenszel statistic of strata larger than 2 x 2."""
    excess: Any = 0
    covariance: Any = 0
    for table in tables:
        n, rows, columns = table.sum(), table.sum(axis=1)[:-1], table.sum(axis=0)[:-1]
        excess += (table[:-1, :-1] - np.outer(rows, columns) / n).ravel()
        spreads = [np.diag(n * margin) - np.outer(margin, margin) for margin in (rows, columns)]
        covariance += np.kron(*spreads) / (n * n * (n - 1))
    return float(excess @ as_doubles(invoke("solve", covariance, excess)))


def _common_odds_ratio(
    tables: Array, alternative: str, correct: bool
) -> tuple[dict[str, Any], Callable[[float, int], float], float, str]:
    """The test's fields, the confidence limit, the estimate and the method's name."""
    a, b, c, d = tables.reshape(-1, 4).T
    n = a + b + c + d
    excess = (a - (a + b) * (a + c) / n).sum()
    yates = 0.5 if correct and abs(excess) >= 0.5 else 0.0
    spread = ((a + b) * (c + d) * (a + c) * (b + d) / (n * n * (n - 1))).sum()
    statistic = (abs(excess) - yates) ** 2 / spread
    fields = chisq_fields("Mantel-Haenszel X-squared", statistic, 1.0)
    if alternative != "two.sided":
        fields["p_value"] = normal_p(float(np.sign(excess) * np.sqrt(statistic)), alternative)
    r, s, p, q = a * d / n, b * c / n, (a + d) / n, (b + c) / n
    estimate = r.sum() / s.sum()
    # Robins, Breslow and Greenland (1986)
    variance = p @ r / r.sum() ** 2 + (p @ s + q @ r) / (r.sum() * s.sum()) + q @ s / s.sum() ** 2

    def limit(alpha: float, side: int) -> float:
        return estimate * np.exp(side * upper_normal(alpha) * np.sqrt(variance / 2))

    method = f"Mantel-Haenszel chi-squared test with{'' if yates else 'out'} continuity correction"
    return fields, limit, estimate, method


@builtin(
    'mantelhaen.test(x, y = NULL, z = NULL, alternative = c("two.sided", "less", "greater"), '
    "correct = TRUE, exact = FALSE, conf.level = 0.95)"
)
def mantelhaen_test(
    context: Context,
    x: Value,
    y: Value,
    z: Value,
    alternative: Choice,
    correct: bool,
    exact: bool,
    conf_level: Value,
) -> List:
    """The Cochran-Mantel-Haenszel test that two factors are independent within strata."""
    name = data_name(context, *("x" if dim_of(x) else "xyz"))
    if dim_of(x) is None:
        if y is None or z is None:
            raise RError(f"if 'x' is not an array, '{'y' if y is None else 'z'}' must be given")
        x = _cross_table(x, y, z)
    if len(dim := dim_of(x) or ()) != 3:
        raise RError("'x' must be a 3-dimensional array")
    if min(dim) < 2:
        raise RError("each dimension in table must be >= 2")
    tables = _counts(x).transpose(2, 0, 1)
    if tables.sum(axis=(1, 2)).min() < 2:
        raise RError("sample size in each stratum must be > 1")
    if dim[:2] != (2, 2):
        statistic, df = _general_association(tables), (dim[0] - 1.0) * (dim[1] - 1)
        fields = chisq_fields("Cochran-Mantel-Haenszel M^2", statistic, df)
        return htest(**fields, method="Cochran-Mantel-Haenszel test", data_name=name)
    if exact:
        family = OddsRatioFamily(np.rint(tables).astype(int))
        fields = {
            "statistic": named("S", float(family.observed)),
            "p_value": family.p_value(1, alternative),
        }
        limit: Any = family.limit
        estimate, method = (
            family.estimate(),
            "Exact conditional test of independence in 2 x 2 x k tables",
        )
    else:
        fields, limit, estimate, method = _common_odds_ratio(tables, alternative, correct)
    return htest(
        **fields,
        conf_int=interval(limit, check_level(conf_level), alternative, (0, math.inf)),
        estimate=named("common odds ratio", estimate),
        null_value=named("common odds ratio", 1.0),
        alternative=alternative,
        method=method,
        data_name=name,
    )
