"""Covariances for units observed over time: Driscoll and Kraay's (1998), Beck and Katz's (1995)."""

from __future__ import annotations

import numpy as np

from rlite.engine import Ignored, Unsupported, builtin, invoke
from rlite.library.sandwich.covariances import clusters_of, scores_of, totals_by
from rlite.library.sandwich.ingredients import Parts
from rlite.library.sandwich.serial import lagged_products
from rlite.values import (
    Array,
    List,
    Value,
    as_doubles,
    as_integers,
    as_number,
    attr,
    checked_length,
    double,
    is_character,
    match_choice,
)


def _sorted_codes(column: Value) -> Array:
    return as_integers(invoke("factor", column)) - 1


def _units_and_times(
    fit: Value, cluster: Value, order_by: Value, used: Array
) -> tuple[Array, Array]:
    """Without times, each unit's rows are taken to be in order."""
    units, *rest = clusters_of(
        fit, cluster or attr(fit, "cluster") or double(np.ones(len(used))), used
    )
    codes = _sorted_codes(units)
    if order_by := order_by or attr(fit, "order.by"):
        rest = clusters_of(fit, order_by, used)
    if rest:
        return codes, _sorted_codes(rest[0])
    order, times = np.argsort(codes, kind="stable"), np.empty_like(codes)
    times[order] = np.arange(len(codes)) - np.searchsorted(codes[order], codes[order])
    return codes, times


@builtin(
    """vcovPL(x, cluster = NULL, order.by = NULL, kernel = "Bartlett", sandwich = TRUE, fix = FALSE,
    lag = "NW1987", bw = NULL, adjust = TRUE, aggregate = TRUE)"""
)
def panel_covariance(
    fit: Value,
    cluster: Value,
    order_by: Value,
    kernel: Value,
    whole: bool,
    fix: bool,
    lag: Value,
    bandwidth: float | None,
    adjust: bool,
    _across: Unsupported,
) -> Value:
    """Estimate the coefficients' covariance when errors are related over time, and between units.

    `cluster` gives the unit, and may give the time too.
    """
    parts = Parts.of(fit)
    times = _units_and_times(fit, cluster, order_by, parts.used)[1]
    (rows, width), periods = parts.terms.shape, times.max() + 1
    rules = {
        "NW1987": int(periods**0.25),
        "NW1994": int(4 * (periods / 100) ** (2 / 9)),
        "max": periods - 1,
        "P2009": periods - 1,
    }
    reach = bandwidth or 1 + (
        rules[match_choice(lag, list(rules))] if is_character(lag) else as_number(lag)
    )
    weights = as_doubles(invoke("sandwich::kweights", np.arange(periods) / reach, kernel))
    total = lagged_products(totals_by(times, parts.terms), np.trim_zeros(weights, "b"))
    return parts.covariance(total * (rows / (rows - width) if adjust else 1), whole, fix)


@builtin(
    """vcovPC(x, cluster = NULL, order.by = NULL, pairwise = FALSE, sandwich = TRUE, fix = FALSE,
    kronecker = TRUE)"""
)
def panel_corrected(
    fit: List,
    cluster: Value,
    order_by: Value,
    pairwise: bool,
    whole: bool,
    fix: bool,
    _kronecker: Ignored,
) -> Value:
    """Estimate the coefficients' covariance when units' errors are related at the same time.

    That relation is estimated from the times that all units have or, if `pairwise`, that both have.
    """
    scores, parts = scores_of(fit)
    units, times = _units_and_times(fit, cluster, order_by, parts.used)
    shape = times.max() + 1, units.max() + 1
    checked_length(int(shape[1]) * int(max(shape)))
    x, errors, seen = np.zeros((*shape, scores.x.shape[1])), np.zeros(shape), np.zeros(shape)
    x[times, units], seen[times, units] = scores.x, 1
    errors[times, units] = scores.residuals * scores.bread[0, 0] / parts.bread[0, 0]
    if not pairwise:
        errors, seen = errors[seen.all(1)], seen[seen.all(1)]
    related = errors.T @ errors / (seen.T @ seen)
    return parts.covariance(np.einsum("tik,til->kl", x, related @ x), whole, fix)
