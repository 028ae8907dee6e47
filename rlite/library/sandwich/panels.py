"""Covariances for units that are observed over time, and by resampling clusters."""

from __future__ import annotations

import numpy as np

from rlite.engine import Choice, Unsupported, builtin, invoke
from rlite.library.sandwich.covariances import clusters_of, scores_of
from rlite.library.sandwich.serial import kernel_weights, lagged_products
from rlite.library.stats.models.design import design_of_fit
from rlite.values import (
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_integers,
    as_number,
    inherits,
    is_character,
    match_choice,
    matrix,
    names_attr,
    unsupported,
)


def _codes(fit: List, given: Value, rows: int) -> list[Array]:
    columns = [] if given is None else clusters_of(fit, given, rows)
    if any(column.is_na().any() for column in columns):
        raise RError("cannot handle NAs in 'cluster' or 'order.by'")
    return [as_integers(invoke("factor", column)) - 1 for column in columns]


def _units_and_times(fit: List, cluster: Value, order: Value, rows: int) -> tuple[Array, Array]:
    """Without times, each unit's rows are taken to be in order."""
    units, *times = (_codes(fit, cluster, rows) or [np.zeros(rows, int)]) + _codes(fit, order, rows)
    if times:
        return units, times[-1]
    by_unit, places = np.argsort(units, kind="stable"), np.empty(rows, int)
    places[by_unit] = np.arange(rows) - np.searchsorted(units[by_unit], units[by_unit])
    return units, places


@builtin(
    """vcovPL(x, cluster = NULL, order.by = NULL, kernel = c("Bartlett", "Truncated", "Parzen",
    "Tukey-Hanning", "Quadratic Spectral"), lag = "NW1987", bw = NULL, adjust = TRUE, aggregate = TRUE)"""
)
def panel_covariance(
    fit: List,
    cluster: Value,
    order: Value,
    kernel: Choice,
    lag: Value,
    bandwidth: float | None,
    adjust: bool,
    _pooled: Unsupported,
) -> Value:
    """Driscoll and Kraay's covariance, for errors related across units and over `lag` periods.

    `cluster` gives the units, and it or `order.by` the periods.
    """
    scores = scores_of(fit)
    times = _units_and_times(fit, cluster, order, len(scores.used))[1][scores.used]
    (rows, width), periods = scores.x.shape, int(times.max()) + 1
    if is_character(lag):
        rules = {
            "NW1987": periods**0.25,
            "NW1994": 4 * (periods / 100) ** (2 / 9),
            "max": periods - 1,
            "P2009": periods - 1,
        }
        lag = int(rules[match_choice(lag, tuple(rules))])
    weights = kernel_weights(kernel, np.arange(periods) / (bandwidth or as_number(lag) + 1))
    totals = np.array([np.bincount(times, x * scores.residuals) for x in scores.x.T])
    meat = lagged_products(totals.T, weights)
    return scores.sandwich(meat * (rows / (rows - width) if adjust else 1))


@builtin("vcovPC(x, cluster = NULL, order.by = NULL, pairwise = FALSE)")
def panel_corrected(fit: List, cluster: Value, order: Value, is_pairwise: bool) -> Value:
    """Beck and Katz's covariance, for errors related across units within a period.

    Two units' covariance comes from the complete periods, or with `pairwise` from all that they share.
    """
    if not inherits(fit, "lm"):
        unsupported("vcovPC() for other than linear and generalised linear fits")
    scores = scores_of(fit)
    units, times = (
        each[scores.used] for each in _units_and_times(fit, cluster, order, len(scores.used))
    )
    errors, seen = np.zeros((2, times.max() + 1, units.max() + 1))
    x = np.zeros((*errors.shape, scores.x.shape[1]))
    errors[times, units], seen[times, units], x[times, units] = scores.residuals, 1, scores.x
    if not is_pairwise:
        errors, seen = errors[seen.all(1)], seen[seen.all(1)]
    between = errors.T @ errors / (seen.T @ seen)
    return scores.sandwich((x.mT @ between @ x).sum(0))


def _refitted(fit: List, subsets: list[Array]) -> Array:
    x, frame = design_of_fit(fit).columns.matrix(), invoke("model.frame", fit)
    is_general = inherits(fit, "glm")
    y = as_doubles(fit.get("y") if is_general else invoke("model.response", frame))
    weights = np.resize(as_doubles(invoke("weights", fit) or 1.0), len(x))
    offset = np.resize(as_doubles(fit.get("offset") or 0.0), len(x))
    fitter, extra = ("glm.fit", {"family": fit.get("family")}) if is_general else ("lm.wfit", {})
    fits = (
        invoke(fitter, matrix(x[at]), y[at], weights[at], offset=offset[at], **extra)
        for at in subsets
    )
    return np.array([as_doubles(each.get("coefficients")) for each in fits])


@builtin(
    """vcovBS(x, cluster = NULL, R = 250, type = c("xy", "jackknife"), center = c("mean", "estimate"))"""
)
def resampled_covariance(
    fit: List, cluster: Value, count: int, kind: Choice, centre: Choice
) -> Value:
    """The covariance of the coefficients over `R` resamples of the rows, or of their clusters.

    "jackknife" leaves each out in turn, and measures the spread about `center`.
    """
    if not inherits(fit, "lm") or inherits(fit, "mlm", "rlm", "negbin"):
        unsupported("resampled covariances for fits other than those of lm() and glm()")
    rows, own = len(as_doubles(fit.get("residuals"))), invoke("coef", fit)
    codes, *others = _codes(fit, cluster, rows) or [np.arange(rows)]
    if others:
        unsupported("resampled covariances for several clusterings")
    members, names = (
        np.split(np.argsort(codes, kind="stable"), np.bincount(codes).cumsum()[:-1]),
        names_attr(own),
    )
    if kind == "jackknife":
        found = _refitted(fit, [codes != code for code in range(len(members))])
        found -= found.mean(0) if centre == "mean" else as_doubles(own)
        return matrix(found.T @ found * (1 - 1 / len(members)), names, names)
    draws = as_integers(invoke("sample.int", len(members), len(members) * count, True)) - 1
    found = _refitted(
        fit, [np.concatenate([members[at] for at in each]) for each in draws.reshape(count, -1)]
    )
    return invoke("cov", matrix(found, None, names), use="pairwise.complete.obs")


@builtin('vcovJK(x, cluster = NULL, center = c("mean", "estimate"))')
def jackknife_covariance(fit: List, cluster: Value, centre: Choice) -> Value:
    """The covariance of the coefficients from leaving out each row, or each cluster, in turn."""
    return resampled_covariance(fit, cluster, 0, "jackknife", centre)
