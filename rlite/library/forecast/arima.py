"""ARIMA models with drift and Box-Cox scales, their forecasts, and how they print."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from rlite.engine import Choice, Context, Dots, Ignored, Invisible, Unsupported, builtin, invoke
from rlite.library.forecast.forecasts import LEVELS, Request, about, response_of, summary_of
from rlite.library.forecast.inputs import Scale, Series, without_missing_ends
from rlite.library.forecast.shocks import SIMULATION, Shocks
from rlite.numerics.time_series import psi_weights, recursive_filter
from rlite.toolkit.fields import without_nulls
from rlite.toolkit.matrices import labelled_matrix
from rlite.toolkit.wording import formatted, numbered, write
from rlite.values import (
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_flag,
    as_int,
    as_integers,
    as_logicals,
    as_number,
    as_string,
    as_strings,
    double,
    inherits,
    integer,
    is_numeric,
    length,
    matrix,
    names_of,
    record,
    row_count,
    shaped,
    warn,
    with_class,
)

NO_DOTS = Dots([], ())
CLASSES = ("fc_model", "forecast_ARIMA", "ARIMA", "Arima")


class Regressors(NamedTuple):
    columns: Array
    names: list[str]

    @classmethod
    def of(cls, xreg: Value, count: int) -> Regressors:
        if xreg is None:
            return cls(np.empty((count, 0)), [])
        if not is_numeric(xreg):
            raise RError("xreg should be a numeric matrix or a numeric vector")
        columns, _, names = labelled_matrix(xreg)
        if len(columns) != count:
            raise RError("lengths of 'x' and 'xreg' do not match")
        unnamed = ["xreg"] if columns.shape[1] == 1 else numbered(columns.shape[1], "xreg")
        return cls(columns, unnamed if names is None else as_strings(names))

    def with_drift(self, first: int = 1) -> Regressors:
        times = np.arange(len(self.columns)) + float(first)
        return Regressors(np.c_[times, self.columns], ["drift", *self.names])

    @property
    def value(self) -> Value:
        return matrix(self.columns, None, self.names) if self.names else None


def criteria(aic: float, parameters: int, count: int) -> dict[str, float]:
    """AIC, and the two criteria that follow from it."""
    spare = count - parameters - 1
    return {
        "aic": aic,
        "aicc": aic + (2 * parameters * (parameters + 1) / spare if spare else math.inf),
        "bic": aic + parameters * (math.log(count) - 2),
    }


def parameter_count(fit: List) -> int:
    return int(as_logicals(fit.get("mask")).sum()) + 1


def completed(
    context: Context, fit: List, x: Series, scale: Scale, regressors: Regressors, **changed: Any
) -> List:
    """A fit of `arima`, with the criteria, the data and an unbiased variance."""
    errors, parameters = as_doubles(fit.get("residuals")), parameter_count(fit)
    count = as_int(fit.get("nobs"))
    variance = np.nansum(errors**2) / (count - parameters + 1)
    fields = dict(fit.items()) | {
        "sigma2": variance,
        "call": context.matched_call(),
        "series": context.label("y" if context.supplied("y") else "x"),
        **criteria(as_number(fit.get("aic")), parameters, count),
        "xreg": regressors.value,
        "lambda": scale.field,
        "x": x.timed(),
        "fitted": x.timed(scale.back(scale.forward(x.values) - errors, variance)),
    }
    return with_class(record(without_nulls(fields | changed)), *CLASSES)


def _refitted(context: Context, model: List, x: Series, scale: Scale, given: Regressors) -> List:
    p, q, seasonal_p, seasonal_q, period, d, seasonal_d = as_integers(model.get("arma")).tolist()
    names = names_of(model.get("coef")) or []
    regressors = given.with_drift() if "drift" in names else given
    if "drift" in names:
        elapsed = x.timing.start - Series.of(model.get("x")).timing.start
        regressors = given.with_drift(1 + round(elapsed * x.timing.frequency))
    fit = invoke(
        "arima",
        x.timed(scale.forward(x.values)),
        order=integer([p, d, q]),
        seasonal=record({"order": integer([seasonal_p, seasonal_d, seasonal_q]), "period": period}),
        xreg=regressors.value,
        include_mean="intercept" in names,
        fixed=double(as_doubles(model.get("coef"))),
    )
    kept = {"sigma2": model.get("sigma2"), "var.coef": matrix(np.zeros((len(names), len(names))))}
    return completed(context, fit, x, scale, regressors, **kept)


@builtin(
    """Arima(y, order = c(0, 0, 0), seasonal = c(0, 0, 0), xreg = NULL, include.mean = TRUE,
    include.drift = FALSE, include.constant = NULL, lambda = model$lambda,
    biasadj = attr(lambda, "biasadj"), method = c("CSS-ML", "ML", "CSS"), model = NULL, x = y, ...)"""
)
def arima(
    context: Context,
    y: Value = None,
    order: Value = None,
    seasonal: Value = None,
    xreg: Value = None,
    with_mean: bool = True,
    with_drift: bool = False,
    with_constant: Value = None,
    power: Value = None,
    gives_means: Value = None,
    method: Choice = "CSS-ML",
    model: List | None = None,
    alias: Value = None,
    dots: Dots = NO_DOTS,
) -> Value:
    """Fit an ARIMA model, perhaps with a drift, regressors or a Box-Cox `lambda`.

    Given an earlier fit as `model`, it applies that to new data without estimating anything.
    """
    x = Series.of(alias if y is None else y)
    regressors = Regressors.of(xreg, len(x.values))
    if model is not None:
        return _refitted(context, model, x, Scale.of_fit(model, power, gives_means), regressors)
    scale = Scale.of(power, gives_means, x)
    seasonal_order = seasonal.get("order") if isinstance(seasonal, List) else seasonal
    if x.period == 1 and not isinstance(seasonal, List):
        seasonal = seasonal_order = None
    differences = sum(as_doubles(each)[1:2].sum() for each in (order, seasonal_order))
    if with_constant is not None:
        with_mean = as_flag(with_constant)
        with_drift = with_mean and (with_drift or differences == 1)
    if with_drift and differences > 1:
        warn("No drift term fitted as the order of difference is 2 or more.")
    elif with_drift:
        regressors = regressors.with_drift()
    settings = {"order": order, "seasonal": seasonal, "xreg": regressors.value}
    changed = x.timed(scale.forward(x.values))
    fit = invoke(
        "arima", changed, dots, include_mean=with_mean, method=method, **without_nulls(settings)
    )
    return completed(context, fit, x, scale, regressors)


def describe(arma: list[int], names: list[str], has_regressors: bool) -> str:
    """Such as "ARIMA(0,1,1) with drift"."""
    p, q, seasonal_p, seasonal_q, period, d, seasonal_d = arma
    text = f"ARIMA({p},{d},{q})"
    if period > 1 and seasonal_p + seasonal_d + seasonal_q:
        text += f"({seasonal_p},{seasonal_d},{seasonal_q})[{period}]"
    if has_regressors:
        return f"Regression with {text} errors"
    if "drift" in names:
        return f"{text} with drift"
    if "intercept" in names:
        return f"{text} with non-zero mean"
    return text if d + seasonal_d else f"{text} with zero mean"


@builtin("as.character.Arima(x, ...)")
def description(fit: List, _dots: Ignored = None) -> str:
    """The orders of the model, and whether it has a constant or regressors."""
    arma, names = as_integers(fit.get("arma")).tolist(), names_of(fit.get("coef")) or []
    return describe(arma, names, bool(set(names[sum(arma[:4]) :]) - {"intercept", "drift"}))


@builtin("arimaorder(object)", needs='inherits(object, c("Arima", "ar"))')
def arima_order(fit: List) -> Value:
    """The orders p, d and q of a model, and its seasonal ones if it has any."""
    if inherits(fit, "ar"):
        return double([as_int(fit.get("order")), 0, 0], names=[*"pdq"])
    orders = as_integers(fit.get("arma"))[[0, 5, 1, 2, 6, 3, 4]]
    count = 7 if orders[6] > 1 and orders[3:6].any() else 3
    return integer(orders[:count], names=[*"pdqPDQ", "Frequency"][:count])


@builtin('print.forecast_ARIMA(x, digits = max(3, getOption("digits") - 3), se = TRUE, ...)')
def print_arima(x: List, digits: int, with_errors: bool, _dots: Ignored) -> Invisible:
    """Print the model, its estimates with their standard errors, and the criteria."""
    write(f"Series: {as_string(x.get('series'))} \n{description(x)} \n")
    if x.get("lambda") is not None:
        write(f"Box Cox transformation: lambda= {formatted(as_number(x.get('lambda')))} \n")
    if length(x.get("coef")):
        write("\nCoefficients:\n")
        table, names = invoke("round", x.get("coef"), digits), names_of(x.get("coef")) or []
        if with_errors and length(x.get("var.coef")):
            errors, free = np.zeros(len(names)), as_logicals(x.get("mask")) == 1
            if free.any():
                errors[free] = as_doubles(invoke("sqrt", shaped(x.get("var.coef")).diagonal()))
            if names[-1] == "intercept":
                names = [*names[:-1], "mean"]
            table = matrix(np.array([as_doubles(table), errors.round(digits)]), ["", "s.e."], names)
        invoke("print.default", table, print_gap=2)
    # The printed criteria count the gaps within a series as observations; the fields do not.
    period, d, seasonal_d = as_integers(x.get("arma"))[4:].tolist()
    span = len(without_missing_ends(as_doubles(x.get("residuals")))) - d - period * seasonal_d
    scores = criteria(as_number(x.get("aic")), parameter_count(x), span).values()
    likelihood, aic, aicc, bic = (
        formatted(round(value, 2)) for value in (as_number(x.get("loglik")), *scores)
    )
    write(f"\nsigma^2 = {formatted(x.get('sigma2'), digits)}:  log likelihood = {likelihood}\n")
    if not math.isnan(as_number(x.get("aic"))):
        write(f"AIC={aic}   AICc={aicc}   BIC={bic}\n")
    return Invisible(x)


@builtin("summary.Arima(object, ...)")
def summarise_arima(fit: List, _dots: Ignored) -> Value:
    """The model, and its errors on the training data."""
    return summary_of(fit, "summary.Arima")


@builtin("fitted.Arima(object, h = 1, ...)")
def arima_fitted(fit: List, _steps: Unsupported = None, _dots: Ignored = None) -> Value:
    """The forecasts one step ahead within the training data."""
    if fit.get("fitted") is not None:
        return fit.get("fitted")
    x = Series.of(response_of(fit))
    return x.timed(x.values - as_doubles(fit.get("residuals")))


def _regression(fit: List, regressors: Array) -> Array:
    """The part of the series that the mean, the drift and the regressors explain."""
    first = as_integers(fit.get("arma"))[:4].sum()
    has_mean = "intercept" in (names_of(fit.get("coef")) or [])
    design = np.c_[np.ones((len(regressors), int(has_mean))), regressors]
    if design.shape[1] != len(slopes := as_doubles(fit.get("coef"))[first:]):
        raise RError("Number of regressors does not match fitted model")
    return design @ slopes


def _arima_errors(fit: List) -> Array:
    """What the regression leaves of the series, on the model's scale."""
    size = length(fit.get("residuals"))
    y = Scale.of(fit.get("lambda")).forward(Series.of(response_of(fit)).values[-size:])
    return y - _regression(fit, Regressors.of(fit.get("xreg"), size).columns)


@builtin(
    'residuals.forecast_ARIMA(object, type = c("innovation", "response", "regression"), h = 1, ...)'
)
def arima_residuals(fit: List, kind: Choice, _steps: Unsupported, _dots: Ignored) -> Value:
    """The innovations; or the data less the fitted values ("response") or less the "regression"."""
    if kind == "regression":
        return Series.of(fit.get("residuals")).timed(_arima_errors(fit))
    return (
        fit.get("residuals")
        if kind == "innovation"
        else invoke("-", fit.get("x"), fit.get("fitted"))
    )


def future_regressors(fit: List, xreg: Value, steps: int) -> Regressors:
    regressors = Regressors.of(xreg, steps)
    if "drift" not in (names_of(fit.get("coef")) or []):
        return regressors
    past = fit.get("xreg")
    last = length(fit.get("residuals")) if past is None else shaped(past)[-1, 0]
    return regressors.with_drift(int(last) + 1)


def arima_paths(fit: List, regressors: Regressors, shocks: Array) -> Array:
    """The futures, on the model's scale, that follow from each row of innovations."""
    model, steps = fit.get("model"), shocks.shape[1]
    ar = -np.convolve(*(np.r_[1, -as_doubles(model.get(name))] for name in ("phi", "Delta")))[1:]
    ma, past = as_doubles(model.get("theta")), np.nan_to_num(as_doubles(fit.get("residuals")))
    driven = np.convolve(np.r_[past, np.zeros(steps)], np.r_[1, ma])[len(past) :][:steps]
    before = np.r_[np.zeros(len(ar)), _arima_errors(fit)][len(past) :]
    calm = recursive_filter(driven, ar, before) + _regression(fit, regressors.columns)
    weights = psi_weights(ar, ma, steps)
    return calm + np.array([np.convolve(row, weights)[:steps] for row in shocks])


@builtin(
    f"""forecast.Arima(object, h = if (object$arma[5] > 1) 2 * object$arma[5] else 10, {LEVELS},
    xreg = NULL, {SIMULATION}, lambda = object$lambda,
    biasadj = attr(lambda, "biasadj"), ...)"""
)
def forecast_arima(
    fit: List,
    count: int,
    level: Value,
    fan: bool,
    xreg: Value = None,
    simulate: bool = False,
    resampled: bool = False,
    innovations: Value = None,
    path_count: int = 5000,
    power: Value = None,
    gives_means: Value = None,
    _dots: Ignored = None,
) -> List:
    """Forecast from an ARIMA model. One with regressors needs their future values as `xreg`.

    With `simulate` or `bootstrap`, the intervals come from `npaths` random futures.
    """
    x, method = Series.of(response_of(fit)), description(fit)
    if not method.startswith("Regression") and xreg is not None:
        warn("xreg not required by this model, ignoring the provided regressors")
        xreg = None
    elif method.startswith("Regression") and xreg is None:
        raise RError("No regressors provided")
    request = Request.of(count if xreg is None else row_count(xreg), level, fan).ascending()
    regressors, paths = future_regressors(fit, xreg, request.steps), None
    if shocks := Shocks.asked(simulate, resampled, innovations, path_count):
        paths = arima_paths(fit, regressors, shocks.drawn(fit, request.steps))
    ahead = invoke("predict.Arima", fit, n_ahead=request.steps, newxreg=regressors.value)
    return request.result(
        about(fit, method) | {"x": x.timed(), "fitted": arima_fitted(fit)},
        as_doubles(ahead.get("pred")),
        as_doubles(ahead.get("se")),
        Scale.of_fit(fit, power, gives_means),
        paths=paths,
    )


@builtin(f"forecast.ar(object, h = 10, {LEVELS}, ...)")
def forecast_autoregression(
    fit: List, count: int, level: Value, fan: bool, _dots: Unsupported
) -> List:
    """Forecast from a fit of `ar`."""
    x, request = Series.of(response_of(fit)), Request.of(count, level, fan)
    ahead, errors = invoke("predict", fit, x.timed(), n_ahead=count), as_doubles(fit.get("resid"))
    fields = about(fit, f"AR({as_int(fit.get('order'))})") | {
        "x": x.timed(),
        "fitted": x.timed(x.values - errors),
        "residuals": x.timed(errors),
    }
    return request.result(fields, as_doubles(ahead.get("pred")), as_doubles(ahead.get("se")))


@builtin(
    f"""forecast.StructTS(object, h = if (frequency(object$data) > 1) 2 * frequency(object$data) else 10,
    {LEVELS}, ...)"""
)
def forecast_structural(fit: List, count: int, level: Value, fan: bool, _dots: Unsupported) -> List:
    """Forecast from a fit of `StructTS`."""
    x, request = Series.of(fit.get("data")), Request.of(count, level, fan)
    ahead, parts = (
        invoke("predict", fit, n_ahead=count),
        shaped(fit.get("fitted")).reshape(len(x.values), -1),
    )
    kind = ("Local level", "Local linear", "Basic")[min(length(fit.get("coef")), 4) - 2]
    fitted = x.timed(parts[:, ::2].sum(axis=1))
    fields = about(fit, f"{kind} structural model") | {"x": x.timed(), "fitted": fitted}
    return request.result(fields, as_doubles(ahead.get("pred")), as_doubles(ahead.get("se")))
