"""Autoregressions of several series. Coefficients are indexed by lag, equation and regressor."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import invoke
from rlite.library.base.display.printer import print_value
from rlite.toolkit.fields import without_nulls
from rlite.toolkit.wording import numbered
from rlite.values import (
    NA_REAL,
    Array,
    List,
    RError,
    Value,
    array_attrs,
    as_doubles,
    checked_length,
    double,
    matrix,
    record,
    shaped,
)


def _solved(a: Array, b: Array) -> Array:
    if not np.isfinite(a).all() or (
        a.size
        and np.linalg.matrix_rank(a / np.sqrt(np.outer(a.diagonal(), a.diagonal()) + 1e-300))
        < len(a)
    ):
        raise RError("singular matrix: the series are too short for this order, or collinear")
    return np.linalg.solve(a, b)


def yule_walker(covariances: Array, order: int) -> tuple[Array, Array]:
    """The coefficients, and the covariance of the errors."""
    width = covariances.shape[1]
    if not order:
        return np.empty((0, width, width)), covariances[0]
    lags = range(order)
    among = np.block(
        [[covariances[j - i] if j >= i else covariances[i - j].T for j in lags] for i in lags]
    )
    ahead = np.hstack(list(covariances[1 : order + 1]))
    slopes = _solved(among, ahead.T)
    return slopes.reshape(order, width, width).swapaxes(1, 2), covariances[0] - ahead @ slopes


def partial_matrices(covariances: Array) -> Array:
    """The last coefficients at each order."""
    return np.array(
        [yule_walker(covariances, order)[0][-1] for order in range(1, len(covariances))]
    )


def labelled_by_lag(values: Array, names: Value) -> Value:
    labels = [numbered(len(values)) or None, names, names]
    return double(values, array_attrs(values.shape, labels))


def _lagged(x: Array, order: int, intercept: bool) -> Array:
    past = [x[order - lag : len(x) - lag] for lag in range(1, order + 1)]
    return np.hstack([np.ones((len(x) - order, int(intercept))), *past])


def _residuals(x: Array, ar: Array, level: Any = 0.0) -> Array:
    order, width = len(ar), x.shape[1]
    errors = x[order:] - level - _lagged(x, order, False) @ ar.swapaxes(1, 2).reshape(-1, width)
    return np.vstack([np.full((order, width), NA_REAL), errors])


def by_moments(x: Array, covariances: Array, choose: bool, names: Value) -> dict[str, Any]:
    count, width = int((~np.isnan(x).any(axis=1)).sum()), x.shape[1]
    fits = [yule_walker(covariances, order) for order in range(len(covariances))]
    criteria = np.array([count * np.linalg.slogdet(v)[1] + 2 * ar.size for ar, v in fits])
    ar, variance = fits[criteria.argmin() if choose else -1]
    return {
        "order": len(ar),
        "ar": labelled_by_lag(ar, names),
        "var.pred": matrix(variance * count / (count - width * (len(ar) + 1)), names, names),
        "aic": criteria,
        "partialacf": labelled_by_lag(np.array([each[-1] for each, _ in fits[1:]]), names),
        "resid": matrix(_residuals(x, ar), None, names),
    }


def by_least_squares(x: Array, orders: range, intercept: bool, names: Value) -> dict[str, Any]:
    def fit(order: int) -> tuple[Array, Array, Array]:
        design = _lagged(x, order, intercept)
        inverse = _solved(design.T @ design, np.eye(design.shape[1]))
        slopes = np.linalg.lstsq(design, x[order:])[0]
        errors = x[order:] - design @ slopes
        return slopes, errors.T @ errors / len(errors), inverse.diagonal()

    def by_lag(rows: Array) -> Array:
        return rows[int(intercept) :].reshape(-1, width, width).swapaxes(1, 2)

    width, fits = x.shape[1], [fit(order) for order in orders]
    criteria = np.array([len(x) * np.linalg.slogdet(v)[1] + 2 * b.size for b, v, _ in fits])
    slopes, variance, unscaled = fits[criteria.argmin()]
    ar, spreads = by_lag(slopes), np.sqrt(np.outer(unscaled, variance.diagonal()))
    errors = {
        "x.mean": double(spreads[0] if intercept else np.zeros(width), names=names),
        "ar": labelled_by_lag(by_lag(spreads), names),
    }
    return {
        "order": len(ar),
        "ar": labelled_by_lag(ar, names),
        "var.pred": matrix(variance, names, names),
        "x.intercept": double(slopes[0], names=names) if intercept else None,
        "aic": criteria,
        "partialacf": None,
        "resid": matrix(_residuals(x, ar, slopes[0] if intercept else 0.0), None, names),
        "asy.se.coef": record(errors),
    }


def print_matrices(fit: List, digits: int) -> None:
    shown = {name: fit.get(name) for name in ("ar", "x.intercept", "var.pred")}
    shown["ar"] = invoke("aperm", shown["ar"], np.array([2, 3, 1]))
    print_value(record(without_nulls(shown)), digits=digits)


def forecasts(fit: List, x: Array, count: int) -> Array:
    ar, mean = shaped(fit.get("ar")), as_doubles(fit.get("x.mean"))
    if x.shape[1] != len(mean) or len(x) < len(ar):
        raise RError("number of series in 'object' and 'newdata' do not match")
    level = np.zeros(len(mean)) + as_doubles(fit.get("x.intercept") or 0.0)
    path = list(x[len(x) - len(ar) :] - mean)
    for _ in range(checked_length(count)):
        path.append(level + sum(slopes @ path[-lag] for lag, slopes in enumerate(ar, 1)))
    return np.array(path[len(ar) :]) + mean
