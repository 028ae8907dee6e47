"""Checking a linear model: Box-Cox transformations and scaled residuals."""

from __future__ import annotations

import itertools

import numpy as np

from rlite.engine import (
    Context,
    Invisible,
    LazyDots,
    builtin,
    evaluate,
    generic,
    invoke,
    library_function,
)
from rlite.library.stats.models.design import design_of_fit
from rlite.library.stats.models.frames import model_weights
from rlite.numerics.least_squares import least_squares
from rlite.values import (
    Array,
    Call,
    List,
    RError,
    Value,
    as_doubles,
    as_number,
    as_strings,
    dimnames_of,
    inherits,
    matrix,
    record,
)


def draw_profile(x: Array, y: Array, labels: dict[str, Value]) -> None:
    limit = y.max() - as_number(invoke("qchisq", 0.95, 1)) / 2
    invoke("plot", x, y, type="l", ylim=np.array([min(y.min(), limit), y.max()]), **labels)
    invoke("abline", h=limit, lty=3)
    left, _, bottom, _ = as_doubles(invoke("par", "usr"))
    invoke("text", left, limit, " 95%", adj=np.array([0, -0.4]))
    crossings = np.flatnonzero(np.diff(y > limit))
    ends = x[crossings] + (limit - y[crossings]) * np.diff(x)[crossings] / np.diff(y)[crossings]
    marks = np.append(ends, x[y.argmax()] if 0 < y.argmax() < len(y) - 1 else [])
    invoke("segments", marks, bottom, marks, limit, lty=3)


def _linear_model(context: Context, model: Value, dots: LazyDots) -> List:
    if inherits(model, "formula"):
        model = evaluate(
            Call(library_function("lm"), [model, *dots.exprs], [None, *dots.names]), context.env
        )
    if not isinstance(model, List) or not inherits(model, "lm"):
        raise RError("a formula or a linear model is needed")
    return model


def _likelihoods(model: List, frame: List, responses: Array) -> Array:
    weights = None if model_weights(frame) is None else as_doubles(model_weights(frame))
    residuals = least_squares(design_of_fit(model, frame).columns, responses, weights).residuals()
    rows = len(responses)
    return -rows / 2 * np.log((np.ones(rows) if weights is None else weights) @ residuals**2)


def _shown(x: Array, y: Array, plot: bool, smooth: bool, **labels: Value) -> Value:
    profile = invoke("spline", x, y, n=100) if smooth else record({"x": x, "y": y})
    if plot:
        draw_profile(as_doubles(profile.get("x")), as_doubles(profile.get("y")), labels)
    return profile


@builtin(
    """boxcox(object, lambda = seq(-2, 2, 1/10), plotit = TRUE,
    interp = (plotit && (length(lambda) < 100)), eps = 1/50, xlab = expression(lambda),
    ylab = "log-Likelihood", ...)"""
)
def box_cox(
    context: Context,
    model: Value,
    powers: Value,
    plot: bool,
    smooth: bool,
    near_zero: float,
    xlab: Value,
    ylab: Value,
    dots: LazyDots,
) -> Invisible | Value:
    """The profile log-likelihood `y` of each power `x` of a linear model's response.

    > profile <- MASS::boxcox(dist ~ speed, data = cars, plotit = FALSE)
    > profile$x[which.max(profile$y)]
    [1] 0.4
    """
    model = _linear_model(context, model, dots)
    frame = invoke("model.frame", model)
    y, x = as_doubles(frame.data[0]), as_doubles(powers)
    if (y <= 0).any():
        raise RError("response variable must be positive")
    logs = (np.log(y) - np.log(y).mean())[:, None]
    exponent = logs * x
    series = logs * (1 + exponent / 2 * (1 + exponent / 3 * (1 + exponent / 4)))
    transformed = np.where(np.abs(x) > near_zero, np.expm1(exponent) / x, series)
    profile = _shown(x, _likelihoods(model, frame, transformed), plot, smooth, xlab=xlab, ylab=ylab)
    return Invisible(profile) if plot else profile


@builtin(
    """logtrans(object, ..., alpha = NULL, plotit = TRUE, interp = (plotit && (length(alpha) < 100)),
    xlab = "alpha", ylab = "log Likelihood")"""
)
def log_shift(
    context: Context,
    model: Value,
    dots: LazyDots,
    shifts: Value,
    plot: bool,
    smooth: bool,
    xlab: Value,
    ylab: Value,
) -> Invisible | Value:
    """The profile log-likelihood `y` of each shift `x` in `log(response + x)`."""
    model = _linear_model(context, model, dots)
    y = as_doubles((frame := invoke("model.frame", model)).data[0])
    x = np.arange(0.5, 6.1, 0.25) - y.min() if shifts is None else as_doubles(shifts)
    if not len(x) or not y.min() + x.min() > 0:
        raise RError("response variable must be positive after additions")
    logs = np.log(y[:, None] + x)
    likelihoods = _likelihoods(model, frame, logs) - logs.sum(0)
    return Invisible(_shown(x, likelihoods, plot, smooth, xlab=xlab, ylab=ylab))


@builtin("stdres(object)")
def standardised_residuals(fit: Value) -> Value:
    """Residuals over their standard errors."""
    return invoke("rstandard", fit)


@builtin("studres(object)")
def studentised_residuals(fit: Value) -> Value:
    """Residuals over their standard errors, each estimated without that observation."""
    return invoke("rstudent", fit)


generic("select(obj)", "Suggest penalties for a ridge regression.")


@builtin("contr.sdif(n, contrasts = TRUE)")
def successive_differences(levels: Value, contrasts: bool) -> Value:
    """Contrasts whose coefficients are the differences between the means of successive levels."""
    labels = as_strings(
        dimnames_of(identity := invoke("contr.treatment", levels, contrasts=False))[0]
    )
    if not contrasts:
        return identity
    size = len(labels)
    cells = np.arange(1, size) / size - (1 - np.tri(size, size - 1, -1))
    return matrix(cells, labels, [f"{b}-{a}" for a, b in itertools.pairwise(labels)])
