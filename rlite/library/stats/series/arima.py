"""ARIMA models: fitting and forecasting."""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from rlite.engine import (
    Choice,
    Context,
    Ignored,
    Invisible,
    builtin,
    current,
    invoke,
)
from rlite.library.base.display.cells import fewer_digits, format_number
from rlite.library.base.display.printer import print_value
from rlite.library.stats.series.state_spaces import arima_fields
from rlite.library.stats.series.timing import Timing, series
from rlite.library.stats.solvers.optim import Problem
from rlite.numerics.arima import Likelihood
from rlite.numerics.time_series import is_stationary, partials_from_ar
from rlite.toolkit.matrices import labelled_matrix
from rlite.toolkit.wording import numbered
from rlite.values import (
    NA,
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_integers,
    as_logicals,
    as_number,
    as_strings,
    box,
    checked_length,
    coerce,
    double,
    integer,
    is_logical,
    is_numeric,
    length,
    matrix,
    names_attr,
    names_of,
    record,
    row_count,
    shaped,
    warn,
    with_attrs,
    with_class,
)


def _invertible(ma: Array) -> Array:
    """The moving average with the same autocorrelations whose roots lie outside the unit circle."""
    roots = np.roots(np.r_[1, ma])
    return (
        np.poly(np.where(np.abs(roots) > 1, 1 / roots, roots)).real[1:]
        if (np.abs(roots) > 1).any()
        else ma
    )


def _inverse(hessian: Array) -> Array:
    try:
        return np.linalg.inv(hessian)
    except np.linalg.LinAlgError:
        raise RError("Lapack routine dgesv: system is exactly singular") from None


class _Model:
    """A regression with seasonal ARIMA errors. Its parameters are ar, ma, sar, sma and the slopes."""

    def __init__(
        self,
        y: Array,
        design: Array,
        order: list[int],
        seasonal: list[int],
        period: int,
        kappa: float,
    ) -> None:
        self.y, self.design, self.period, self.kappa = y, design, period, kappa
        self.counts = [order[0], order[2], seasonal[0], seasonal[2]]
        edges = [0, *itertools.accumulate(self.counts), None]
        self.ar, self.ma, self.sar, self.sma, self.slopes = itertools.starmap(
            slice, itertools.pairwise(edges)
        )
        self.lags = [1] * order[1] + [period] * seasonal[1]
        factors = (np.r_[1.0, np.zeros(lag - 1), -1.0] for lag in self.lags)
        self.delta = -functools.reduce(np.convolve, factors, np.ones(1))[1:]

    def differenced(self, values: Array) -> Array:
        return functools.reduce(lambda x, lag: x[lag:] - x[:-lag], self.lags, values)

    @functools.cached_property
    def likelihood(self) -> Likelihood:
        return Likelihood(
            self.y, self.design, self.counts, self.period, self.lags, self.delta, self.kappa
        )

    def changed(self, parameters: Array, change: Callable[[Array], Array], *parts: slice) -> Array:
        result = parameters.copy()
        for part in parts:
            if part.stop > part.start:
                result[part] = change(parameters[part])
        return result

    def check(self, parameters: Array, origin: str) -> None:
        for part, name in ((self.ar, "AR"), (self.sar, "seasonal AR")):
            if not is_stationary(parameters[part]):
                raise RError(f"non-stationary {name} part{origin}")

    def least_squares(self) -> tuple[Array, Array]:
        """Starting values for all the parameters, and their scales."""
        both = self.differenced(np.c_[self.y, self.design])
        if not np.nan_to_num(both[:, 1:]).any():
            both = np.c_[self.y, self.design]
        both = both[~np.isnan(both).any(axis=1)]
        y, x = both[:, 0], both[:, 1:]
        slopes, _, rank, _ = np.linalg.lstsq(x, y)
        if rank < x.shape[1]:
            raise RError("non-finite value supplied by optim")
        errors = np.sqrt(
            np.linalg.inv(x.T @ x).diagonal() * ((y - x @ slopes) ** 2).sum() / (len(y) - rank)
        )
        return np.r_[np.zeros(sum(self.counts)), slopes], np.r_[
            np.ones(sum(self.counts)), 10 * errors
        ]


@dataclass
class _Search:
    """Minimises over the parameters that are not fixed."""

    free: Array
    method: str
    control: List

    def _problem(self, objective: Callable[[Array], float], start: Array) -> Problem:
        def of_free(values: Array) -> float:
            parameters = start.copy()
            parameters[self.free] = values
            return float(objective(parameters))

        function = objective if self.free.all() else of_free
        return Problem(function, None, int(self.free.sum()), self.control)

    def minimise(self, objective: Callable[[Array], float], start: Array) -> tuple[Array, int]:
        if not self.free.any():
            return start, 0
        found, best = (
            self._problem(objective, start).minimise(self.method, start[self.free]),
            start.copy(),
        )
        best[self.free] = found.point
        return best, found.status

    def covariance(self, objective: Callable[[Array], float], best: Array) -> Array:
        return _inverse(self._problem(objective, best).hessian(best[self.free]))


def _maximum_likelihood(
    model: _Model, search: _Search, start: Array, transform: bool
) -> tuple[Array, Array, int]:
    """The estimates, the inverse Hessian of the deviance, and the optimiser's status."""
    if not transform:
        best, status = search.minimise(model.likelihood.deviance, start)
        return best, search.covariance(model.likelihood.deviance, best), status

    objective = functools.partial(model.likelihood.deviance, is_free=True)
    start = model.changed(
        start, lambda part: np.arctanh(partials_from_ar(part)), model.ar, model.sar
    )
    movable = [part for part in (model.ma, model.sma) if search.free[part].all()]
    best, status = search.minimise(objective, model.changed(start, _invertible, *movable))
    best = model.changed(best, _invertible, *movable)
    estimates, step = model.likelihood.stationary(best), 1e-3
    slopes = np.array(
        [
            (model.likelihood.stationary(best + move) - estimates) / step
            for move in step * np.eye(len(best))
        ]
    )
    slopes = slopes.reshape(len(best), len(best))[np.ix_(search.free, search.free)]
    return estimates, slopes.T @ search.covariance(objective, best) @ slopes, status


def orders_of(value: Value, name: str) -> list[int]:
    if not is_numeric(value) or length(value) != 3 or (as_integers(value) < 0).any():
        raise RError(f"'{name}' must be a non-negative numeric vector of length 3")
    return as_integers(value).tolist()


def _regressors(xreg: Value, label: str, count: int, with_mean: bool) -> tuple[Array, list[str]]:
    design, _, given = (np.empty((count, 0)), None, None) if xreg is None else labelled_matrix(xreg)
    if len(design) != count:
        raise RError("lengths of 'x' and 'xreg' do not match")
    labels = [label] if design.shape[1] == 1 else numbered(design.shape[1], label)
    return np.c_[np.ones((count, int(with_mean))), design], ["intercept"] * with_mean + (
        labels if given is None else as_strings(given)
    )


@builtin(
    """arima(x, order = c(0L, 0L, 0L), seasonal = list(order = c(0L, 0L, 0L), period = NA),
    xreg = NULL, include.mean = TRUE, transform.pars = TRUE, fixed = NULL, init = NULL,
    method = c("CSS-ML", "ML", "CSS"), n.cond, SSinit = c("Gardner1980", "Rossignol2011"),
    optim.method = "BFGS", optim.control = list(), kappa = 1e+06)"""
)
def arima(
    context: Context,
    x: Value,
    order_given: Value = None,
    seasonal_given: Value = None,
    xreg: Value = None,
    with_mean: bool = True,
    transform: bool = True,
    fixed: Value = None,
    init: Value = None,
    method: Choice = "CSS-ML",
    conditioned: int = 0,
    _start_method: Ignored = None,
    optimiser: str = "BFGS",
    control: Value = None,
    kappa: float = 1e6,
) -> Value:
    """Fit an ARIMA model of `order = c(p, d, q)`, with a seasonal part and regressors if given.

    > round(coef(arima(lh, order = c(1, 0, 0))), 3)
          ar1 intercept
        0.574     2.413
    """
    if length(x) > row_count(x):
        raise RError("only implemented for univariate time series")
    if not is_numeric(x):
        raise RError("'x' must be numeric")
    timing, period = Timing.of(x), 0
    if isinstance(seasonal_given, List):
        seasonal_given, period = (
            seasonal_given.get("order"),
            as_integers(seasonal_given.get("period") or 0)[0],
        )
        orders_of(seasonal_given, "seasonal$order")
    order, seasonal = (
        [0, 0, 0] if v is None else orders_of(v, name)
        for v, name in ((order_given, "order"), (seasonal_given, "seasonal"))
    )
    period = int(period if period > 0 else timing.frequency)
    design, slope_names = _regressors(
        xreg, context.label("xreg"), length(x), with_mean and not order[1] + seasonal[1]
    )
    model = _Model(as_doubles(x), design, order, seasonal, period, kappa)
    kinds = zip(("ar", "ma", "sar", "sma"), model.counts, strict=True)
    names = [f"{kind}{at + 1}" for kind, count in kinds for at in range(count)] + slope_names
    for name, value in (("fixed", fixed), ("init", init)):
        if value is not None and length(value) != len(names):
            raise RError(f"wrong length for '{name}'")
    pinned, guessed = (
        np.full(len(names), np.nan) if value is None else as_doubles(value)
        for value in (fixed, init)
    )
    free, known = np.isnan(pinned), ~np.isnan(model.y + design.sum(axis=1))
    used = int(known.sum()) - len(model.delta)
    if used <= 0:
        raise RError("too few non-missing observations")
    if (
        transform
        and free.any()
        and method != "CSS"
        and not (free[model.ar].all() and free[model.sar].all())
    ):
        warn("some AR parameters were fixed: setting transform.pars = FALSE")
    transform = transform and bool(free[model.ar].all() and free[model.sar].all())
    rotation = np.eye(len(names))  # orthogonal regressors are easier to optimise over
    if len(slope_names) > 1 and free[model.slopes].all():
        rotation[model.slopes, model.slopes] = np.linalg.svd(
            design[~np.isnan(design).any(axis=1)], full_matrices=False
        )[2].T
        model.design = design @ rotation[model.slopes, model.slopes]
    start, scales = model.least_squares()
    start = np.where(free, np.where(np.isnan(guessed), start, guessed), pinned)
    search = _Search(
        free, optimiser, record({"parscale": scales[free]} | dict(coerce(control, List).items()))
    )
    skipped = len(model.delta) + max(conditioned, order[0] + period * seasonal[0])
    conditional = functools.partial(model.likelihood.conditional_deviance, skipped=skipped)
    if method == "CSS":
        best, status = search.minimise(conditional, start)
        covariance, value = search.covariance(conditional, best), conditional(best)
    else:
        if method == "CSS-ML" and known.all():
            rough, status = search.minimise(conditional, start)
            model.check(start := start if status else rough, " from CSS")
        elif transform:
            model.check(start, "")
        best, covariance, status = _maximum_likelihood(model, search, start, transform)
        value, skipped = model.likelihood.deviance(best), 0
    if status:
        warn(f"possible convergence problem: optim gave code = {status}")
    space, (variance, _) = model.likelihood.space, model.likelihood.filter(best)
    if method == "CSS":
        variance = math.exp(2 * conditional(best))
    deviance, turn, labels = (
        used * (2 * value + 1 + math.log(math.tau)),
        rotation[np.ix_(free, free)],
        list(itertools.compress(names, free)),
    )
    fields = {
        "coef": double(rotation @ best, names=names or None),
        "sigma2": variance,
        "var.coef": matrix(turn @ covariance @ turn.T / used, labels, labels)
        if labels
        else double([]),
        "mask": free,
        "loglik": -deviance / 2,
        "aic": NA if method == "CSS" else deviance + 2 * len(labels) + 2,
        "arma": integer([*model.counts, period, order[1], seasonal[1]]),
        "residuals": series(space.errors, timing),
        "call": context.matched_call(),
        "series": context.label("x"),
        "code": status,
        "n.cond": skipped,
        "nobs": used,
        "model": arima_fields(space),
    }
    return record(fields, "Arima")


@builtin('print.Arima(x, digits = max(3L, getOption("digits") - 3L), se = TRUE, ...)')
def print_arima(
    x: List, digits: int | None = None, with_errors: bool = True, _dots: Ignored = None
) -> Invisible:
    """Print the estimates with their standard errors, and the fit."""
    digits, estimates, write = digits or fewer_digits(3), x.get("coef"), current().write
    write("\nCall:\n" + "\n".join(as_strings(invoke("deparse", x.get("call"), 75))) + "\n\n")
    if length(estimates):
        write("Coefficients:\n")
        table = invoke("round", estimates, digits)
        if with_errors and length(x.get("var.coef")):
            errors = np.zeros(length(estimates))
            errors[as_logicals(x.get("mask")) == 1] = as_doubles(
                invoke("sqrt", shaped(x.get("var.coef")).diagonal())
            ).round(digits)
            table = matrix(
                np.array([as_doubles(table), errors]), ["", "s.e."], names_attr(estimates)
            )
        print_value(table, print_gap=2)
    likelihood, aic = (
        format_number(round(as_number(x.get(name)), 2)) for name in ("loglik", "aic")
    )
    fit = (
        f"part log likelihood = {likelihood}"
        if is_logical(x.get("aic"))
        else f"log likelihood = {likelihood},  aic = {aic}"
    )
    write(f"\nsigma^2 estimated as {format_number(as_number(x.get('sigma2')), digits)}:  {fit}\n")
    return Invisible(x)


@builtin("coef.Arima(object, ...)")
def arima_coefficients(fit: List, _dots: Ignored) -> Value:
    """The estimates."""
    return fit.get("coef")


@builtin("vcov.Arima(object, ...)")
def arima_covariance(fit: List, _dots: Ignored) -> Value:
    """The covariance matrix of the estimates that were not fixed."""
    return fit.get("var.coef")


@builtin("logLik.Arima(object, ...)")
def arima_likelihood(fit: List, _dots: Ignored) -> Value:
    """The log likelihood; NA for a fit by conditional sums of squares."""
    if is_logical(fit.get("aic")):
        return with_class(NA, "logLik")
    attrs = {
        "df": box(as_logicals(fit.get("mask")).sum() + 1.0),
        "nobs": box(fit.get("nobs")),
        "class": box("logLik"),
    }
    return with_attrs(fit.get("loglik"), attrs)


@builtin("predict.Arima(object, n.ahead = 1L, newxreg = NULL, se.fit = TRUE, ...)")
def predict_arima(
    context: Context, fit: List, count: int, newxreg: Value, with_errors: bool, _dots: Ignored
) -> Value:
    """Forecasts and their standard errors, which take the estimates as known."""
    first = int(as_integers(fit.get("arma"))[:4].sum())
    slopes, with_mean = (
        as_doubles(fit.get("coef"))[first:],
        (names_of(fit.get("coef")) or [])[first : first + 1] == ["intercept"],
    )
    if newxreg is not None and not context.supplied("n.ahead"):
        count = row_count(newxreg)
    design = (
        np.empty((checked_length(count), 0)) if newxreg is None else labelled_matrix(newxreg)[0]
    )
    if design.shape[1] + with_mean != len(slopes):
        raise RError("'xreg' and 'newxreg' have different numbers of columns")
    if len(design) != count:
        raise RError("time-series/vector length mismatch")
    observation, state, variance, transition, noise = (
        shaped(box(fit.get("model").get(name))) for name in "ZaPTV"
    )
    forecasts, variances = np.c_[np.ones((count, int(with_mean))), design] @ slopes, np.empty(count)
    for step in range(count):
        state, variance = transition @ state, transition @ variance @ transition.T + noise
        forecasts[step] += observation @ state
        variances[step] = observation @ variance @ observation
    timing = Timing.of(fit.get("residuals")).following(count)
    fields = {
        "pred": series(forecasts, timing),
        "se": series(np.sqrt(variances * as_number(fit.get("sigma2"))), timing),
    }
    return record(fields) if with_errors else fields["pred"]
