"""Autoregressions whose order is chosen by AIC."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from rlite.engine import (
    Choice,
    Context,
    Dots,
    Ignored,
    Invisible,
    builtin,
    current,
    invoke,
)
from rlite.library.base.display.cells import fewer_digits, format_number
from rlite.library.base.display.printer import print_value
from rlite.library.stats.series import vector_autoregression as several
from rlite.library.stats.series.correlation import autocovariances, moving_sums, observed
from rlite.library.stats.series.timing import Timing, series
from rlite.numerics.time_series import (
    ar_from_partials,
    partials_from_acf,
    psi_weights,
    recursive_filter,
)
from rlite.toolkit.shapes import column_labels, columns_of
from rlite.toolkit.wording import numbered, write_call
from rlite.values import (
    NA_REAL,
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_flag,
    as_int,
    as_number,
    checked_length,
    double,
    inherits,
    length,
    matrix,
    record,
    replace_member,
    shaped,
    unsupported,
    warn,
)

_METHODS = {
    "yule-walker": "Yule-Walker",
    "yw": "Yule-Walker",
    "burg": "Burg",
    "ols": "Unconstrained LS",
    "mle": "MLE",
}


def _burg(x: Array, most: int) -> tuple[Array, Array]:
    """The partial autocorrelations, and the mean squared error at each order."""
    forward, backward, partials, squares = x, x, [], [x @ x / len(x)]
    for _ in range(most):
        forward, backward = forward[1:], backward[:-1]
        partials.append(2 * (forward @ backward) / (forward @ forward + backward @ backward))
        forward, backward = forward - partials[-1] * backward, backward - partials[-1] * forward
        squares.append((forward @ forward + backward @ backward) / (2 * len(forward)))
    return np.array(partials), np.array(squares)


def _by_partials(
    x: Array, most: int, choose: bool, is_burg: bool, from_errors: bool
) -> dict[str, Any]:
    covariances, count = autocovariances(x[:, None], most, False).ravel(), int((~np.isnan(x)).sum())
    if not covariances[0]:
        raise RError("zero-variance series")
    partials, variances = _burg(x, most) if is_burg else (partials_from_acf(covariances), x)
    if not (is_burg and from_errors):
        variances = covariances[0] * np.r_[1, 1 - partials**2].cumprod()
    criteria = count * np.log(variances) + 2 * np.arange(most + 1)
    order = int(criteria.argmin()) if choose else most
    ar, variance = (
        ar_from_partials(partials[:order]),
        variances[order] * (1 if is_burg else count / (count - order - 1)),
    )
    fields = {
        "order": order,
        "ar": ar,
        "var.pred": variance,
        "aic": criteria,
        "partialacf": partials[:, None, None],
    }
    if order:
        fields["asy.var.coef"] = (
            np.linalg.inv(shaped(invoke("toeplitz", covariances[:order]))) * variance / count
        )
    return fields | {"resid": moving_sums(x, np.r_[1, -ar], 1, False)}


def _by_likelihood(x: Array, most: int, choose: bool, has_mean: bool) -> dict[str, Any]:
    orders, scale = range(0 if choose else most, most + 1), x.std(ddof=1)
    fits = [
        invoke("arima", x / scale, np.r_[p, 0, 0], include_mean=has_mean, method="ML")
        for p in orders
    ]
    criteria = np.array([as_number(fit.get("aic")) for fit in fits])
    best, order = fits[criteria.argmin()], orders[criteria.argmin()]
    ar, level = np.split(as_doubles(best.get("coef")), [order])
    variance, mean = as_number(best.get("sigma2")) * scale**2, level.sum() * scale
    fields = {"order": order, "ar": ar, "var.pred": variance, "x.mean": mean, "aic": criteria}
    if order:
        covariances = invoke(
            "toeplitz", autocovariances(x[:, None] - mean, order - 1, False).ravel()
        )
        fields["asy.var.coef"] = np.linalg.inv(shaped(covariances)) * variance / len(x)
    return fields | {"partialacf": None, "resid": moving_sums(x - mean, np.r_[1, -ar], 1, False)}


def _by_least_squares(x: Array, most: int, choose: bool, intercept: bool) -> dict[str, Any]:
    def fit(order: int) -> tuple[Array, Array, Array]:
        lagged = np.lib.stride_tricks.sliding_window_view(x, order + 1)[:, ::-1]
        design = np.c_[np.ones((len(lagged), int(intercept))), lagged[:, 1:]]
        estimates = np.linalg.lstsq(design, lagged[:, 0])[0]
        return design, estimates, lagged[:, 0] - design @ estimates

    orders = range(0 if choose else most, most + 1)
    criteria = np.array(
        [len(x) * np.log((fit(order)[2] ** 2).mean()) + 2 * order for order in orders]
    )
    order = orders[criteria.argmin()]
    design, estimates, errors = fit(order)
    variance, first = (errors**2).mean(), int(intercept)
    spread = np.sqrt(np.linalg.inv(design.T @ design).diagonal() * variance)
    return {
        "order": order,
        "ar": estimates[first:, None, None],
        "var.pred": variance,
        "x.intercept": estimates[0] if intercept else None,
        "aic": criteria,
        "partialacf": None,
        "resid": np.r_[[NA_REAL] * order, errors],
        "asy.se.coef": record({"x.mean": spread[0] if intercept else 0.0, "ar": spread[first:]}),
    }


def _fitted(
    context: Context,
    x: Value,
    method: str,
    choose: bool,
    most: int | None,
    name: str | None,
    demean: bool,
    intercept: bool,
    from_errors: bool = False,
) -> Value:
    data, timing = columns_of(x), Timing.of(x)
    mean, count = np.nanmean(data, axis=0) * demean, int((~np.isnan(data).any(axis=1)).sum())
    if most is None:
        most = min(count - 1, 12 if method == "mle" else int(10 * math.log10(count)))
    if not int(method != "ols") <= most < count:
        raise RError("'order.max' must be >= 1" if most < 1 else "'order.max' must be < 'n.obs'")
    centred, names = data - mean, column_labels(x)
    if len(mean) == 1:
        found = (
            _by_least_squares(centred.ravel(), most, choose, intercept)
            if method == "ols"
            else _by_likelihood(centred.ravel(), most, choose, demean)
            if method == "mle"
            else _by_partials(centred.ravel(), most, choose, method == "burg", from_errors)
        )
    elif method == "ols":
        found = several.by_least_squares(
            centred, range(0 if choose else most, most + 1), intercept, names
        )
    elif method == "mle":
        raise RError("MLE only implemented for univariate series")
    elif method == "burg":
        unsupported('Burg\'s method for several series; use "yule-walker" or "ols"')
    else:
        found = several.by_moments(centred, autocovariances(centred, most, False), choose, names)
    criteria = found["aic"]
    found |= {
        "x.mean": double(mean + found.get("x.mean", 0.0), names=names if len(mean) > 1 else None),
        "aic": double(
            criteria - criteria.min(),
            names=[str(order) for order in range(most + 1 - len(criteria), most + 1)],
        ),
        "n.used": len(data),
        "n.obs": count,
        "order.max": float(most),
        "resid": series(found["resid"], timing),
        "method": _METHODS[method] + "2" * (from_errors and method == "burg"),
        "series": name or context.label("x"),
        "frequency": timing.frequency,
        "call": context.matched_call(),
    }
    layout = (
        "order ar var.pred x.mean x.intercept aic n.used n.obs order.max partialacf resid method "
        "series frequency call asy.var.coef asy.se.coef"
    )
    return record({field: found[field] for field in layout.split() if field in found}, "ar")


@builtin(
    """ar(x, aic = TRUE, order.max = NULL, method = c("yule-walker", "burg", "ols", "mle", "yw"),
    na.action = na.fail, series = deparse1(substitute(x)), ...)"""
)
def ar(
    context: Context,
    x: Value,
    choose: bool,
    most: int | None,
    method: Choice,
    na_action: Value = "na.fail",
    name: str | None = None,
    dots: Dots | None = None,
) -> Value:
    """Fit an autoregression, of the order up to `order.max` that has the best AIC."""
    options = dots or Dots([], ())
    demean = as_flag(options.get("demean", True))
    return _fitted(
        context,
        observed(x, na_action),
        method,
        choose,
        most,
        name,
        demean,
        as_flag(options.get("intercept", demean)),
        as_int(options.get("var.method", 1)) == 2,
    )


@builtin(
    "ar.yw(x, aic = TRUE, order.max = NULL, na.action = na.fail, demean = TRUE, series = NULL, ...)"
)
@builtin(
    "ar.burg(x, aic = TRUE, order.max = NULL, na.action = na.fail, demean = TRUE, series = NULL, ...)"
)
@builtin(
    "ar.mle(x, aic = TRUE, order.max = NULL, na.action = na.fail, demean = TRUE, series = NULL, ...)"
)
def ar_by_partials(
    context: Context,
    x: Value,
    choose: bool,
    most: int | None,
    na_action: Value = "na.fail",
    demean: bool = True,
    name: str | None = None,
    dots: Dots | None = None,
) -> Value:
    """Fit an autoregression by the Yule-Walker equations, Burg's method or maximum likelihood.

    With `var.method = 2`, Burg's variances are those of the forward and backward errors.
    """
    method, from_errors = context.generic[3:], as_int(dots.get("var.method", 1) if dots else 1) == 2
    fit: Any = _fitted(
        context, observed(x, na_action), method, choose, most, name, demean, False, from_errors
    )
    suffix = "" if method == "mle" else ".mts" if inherits(x, "mts") else ".default"
    return replace_member(fit, "call", context.matched_call(context.generic + suffix))


@builtin(
    "ar.ols(x, aic = TRUE, order.max = NULL, na.action = na.fail, demean = TRUE, intercept = "
    "demean, series = NULL, ...)"
)
def ar_ols(
    context: Context,
    x: Value,
    choose: bool,
    most: int | None,
    na_action: Value = "na.fail",
    demean: bool = True,
    intercept: bool | None = None,
    name: str | None = None,
    _dots: Ignored = None,
) -> Value:
    """Fit an autoregression by least squares."""
    return _fitted(
        context,
        observed(x, na_action),
        "ols",
        choose,
        most,
        name,
        demean,
        demean if intercept is None else intercept,
    )


@builtin('print.ar(x, digits = max(3L, getOption("digits") - 3L), ...)')
def print_ar(x: List, digits: int | None = None, _dots: Ignored = None) -> Invisible:
    """Print the coefficients and the order."""
    digits, order, write = digits or fewer_digits(3), as_int(x.get("order")), current().write
    write_call(x, "\nCall:\n", "\n\n")
    if length(x.get("x.mean")) > 1:
        several.print_matrices(x, digits)
        return Invisible(x)
    if order:
        write("Coefficients:\n")
        print_value(
            double(as_doubles(x.get("ar")).round(digits), names=numbered(order)),
            print_gap=2,
        )
    if x.get("x.intercept") is not None:
        estimate, error = (
            format_number(as_number(v), digits)
            for v in (x.get("x.intercept"), x.get("asy.se.coef").get("x.mean"))
        )
        write(f"\nIntercept: {estimate} ({error}) \n")
    write(
        f"\nOrder selected {order}  sigma^2 estimated as  "
        f"{format_number(as_number(x.get('var.pred')), digits)}\n"
    )
    return Invisible(x)


@builtin("predict.ar(object, newdata, n.ahead = 1L, se.fit = TRUE, ...)")
def predict_ar(
    context: Context,
    fit: List,
    newdata: Value = None,
    count: int = 1,
    with_errors: bool = True,
    _dots: Ignored = None,
) -> Value:
    """Forecasts and their standard errors."""
    if count < 1:
        raise RError("'n.ahead' must be at least 1")
    x = (
        invoke("eval", invoke("str2lang", fit.get("series")), context.env)
        if newdata is None
        else newdata
    )
    if length(fit.get("x.mean")) > 1:
        timing = Timing.of(x).following(count)
        ahead = series(
            matrix(several.forecasts(fit, columns_of(x), count), None, column_labels(x)), timing
        )
        if not with_errors:
            return ahead
        warn("'se.fit' not yet implemented for multivariate models")
        width = length(fit.get("x.mean"))
        errors = series(np.full((count, width), NA_REAL), timing, numbered(width, "Series "))
        return record({"pred": ahead, "se": errors})
    coefficients, mean, timing = (
        as_doubles(fit.get("ar")),
        as_number(fit.get("x.mean")),
        Timing.of(x).following(count),
    )
    drift, recent = (
        np.full(checked_length(count), as_number(fit.get("x.intercept") or 0.0)),
        as_doubles(x)[length(x) - len(coefficients) :],
    )
    forecasts = series(recursive_filter(drift, coefficients, recent - mean) + mean, timing)
    errors = np.sqrt(
        as_number(fit.get("var.pred"))
        * (psi_weights(coefficients, np.empty(0), count) ** 2).cumsum()
    )
    return record({"pred": forecasts, "se": series(errors, timing)}) if with_errors else forecasts


@builtin("acf2AR(acf)")
def from_correlations(correlations: Value) -> Value:
    """The coefficients of the autoregression of each order that has these autocorrelations."""
    if (most := length(correlations) - 1) < 1:
        raise RError("'acf' must be of length two or more")
    partials, orders = partials_from_acf(as_doubles(correlations)), range(1, most + 1)
    rows = [np.pad(ar_from_partials(partials[:order]), (0, most - order)) for order in orders]
    return matrix(np.array(rows), [f"ar({order})" for order in orders], list(map(str, orders)))
