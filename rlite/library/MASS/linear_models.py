"""Aids to linear models: Box-Cox transformations, ridge regression and scaled residuals."""

from __future__ import annotations

import numpy as np

from rlite.engine import (
    Context,
    Ignored,
    Invisible,
    LazyDots,
    Promise,
    builtin,
    current,
    evaluate,
    generic,
    invoke,
    library_function,
)
from rlite.library.stats.models.design import design_of, design_of_fit
from rlite.library.stats.models.formulas import has_intercept
from rlite.library.stats.models.frames import frame_of_call, model_offset, model_weights
from rlite.library.stats.models.reports import formatted
from rlite.numerics.least_squares import least_squares
from rlite.values import (
    MISSING,
    Array,
    Call,
    List,
    RError,
    Value,
    as_doubles,
    as_int,
    as_number,
    as_strings,
    attr,
    double,
    inherits,
    matrix,
    names_of,
    record,
    to_value,
)


def _draw_profile(x: Array, y: Array, labels: dict[str, Value]) -> None:
    limit = y.max() - as_number(invoke("qchisq", 0.95, 1)) / 2
    invoke("plot", x, y, type="l", ylim=np.array([min(y.min(), limit), y.max()]), **labels)
    invoke("abline", h=limit, lty=3)
    left, _, bottom, _ = as_doubles(invoke("par", "usr"))
    invoke("text", left, limit, " 95%", adj=np.array([0, -0.4]))
    crossings = np.flatnonzero(np.diff(y > limit))
    ends = x[crossings] + (limit - y[crossings]) * np.diff(x)[crossings] / np.diff(y)[crossings]
    marks = np.append(ends, x[y.argmax()] if 0 < y.argmax() < len(y) - 1 else [])
    invoke("segments", marks, bottom, marks, limit, lty=3)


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
    if inherits(model, "formula"):
        model = evaluate(
            Call(library_function("lm"), [model, *dots.exprs], [None, *dots.names]), context.env
        )
    if not isinstance(model, List) or not inherits(model, "lm"):
        raise RError("boxcox needs a formula or a linear model")
    frame = invoke("model.frame", model)
    y, x = as_doubles(frame.data[0]), as_doubles(powers)
    if (y <= 0).any():
        raise RError("response variable must be positive")
    logs = (np.log(y) - np.log(y).mean())[:, None]
    exponent = logs * x
    series = logs * (1 + exponent / 2 * (1 + exponent / 3 * (1 + exponent / 4)))
    transformed = np.where(np.abs(x) > near_zero, np.expm1(exponent) / x, series)
    weights = None if model_weights(frame) is None else as_doubles(model_weights(frame))
    residuals = least_squares(design_of_fit(model, frame).columns, transformed, weights).residuals()
    likelihoods = (
        -len(y) / 2 * np.log((np.ones(len(y)) if weights is None else weights) @ residuals**2)
    )
    profile = (
        invoke("spline", x, likelihoods, n=100) if smooth else record({"x": x, "y": likelihoods})
    )
    if not plot:
        return profile
    _draw_profile(
        as_doubles(profile.get("x")), as_doubles(profile.get("y")), {"xlab": xlab, "ylab": ylab}
    )
    return Invisible(profile)


@builtin("stdres(object)")
def standardised_residuals(fit: Value) -> Value:
    """Residuals over their standard errors."""
    return invoke("rstandard", fit)


@builtin("studres(object)")
def studentised_residuals(fit: Value) -> Value:
    """Residuals over their standard errors, each estimated without that observation."""
    return invoke("rstudent", fit)


@builtin("lm.ridge(formula, data, subset, na.action, lambda = 0, contrasts = NULL, ...)")
def ridge(
    context: Context,
    formula: Value,
    data: Value = None,
    _subset: Promise | None = None,
    na_action: Value = MISSING,
    penalties: Value = 0.0,
    contrasts: Value = None,
    _dots: Ignored = None,
) -> Value:
    """Fit ridge regressions on scaled predictors, one for each `lambda`; `select` compares them."""
    frame = frame_of_call(context, formula, data, na_action)
    design, intercept = design_of(frame, contrasts), int(has_intercept(attr(frame, "terms")))
    x, names, lambdas = (
        design.columns.matrix()[:, intercept:],
        design.names.data[intercept:],
        as_doubles(penalties),
    )
    y = as_doubles(frame.data[0]) - (
        0.0 if model_offset(frame) is None else as_doubles(model_offset(frame))
    )
    (rows, size), centres, level = x.shape, x.mean(0) * intercept, y.mean() * intercept
    scales, y = np.sqrt(((x - centres) ** 2).mean(0)), y - level
    left, lengths, right = np.linalg.svd((x - centres) / scales, full_matrices=False)
    effects, shrinkage = y @ left, lengths[:, None] ** 2 / (lengths[:, None] ** 2 + lambdas)
    slopes = right.T @ (shrinkage * (effects / lengths)[:, None])
    errors = ((y[:, None] - left @ (shrinkage * effects[:, None])) ** 2).sum(0)
    spread = (size - 2) * ((y - left @ effects) ** 2).sum() / (rows - size - intercept)
    labels = invoke("format", lambdas)
    fields = {
        "coef": matrix(slopes, names, as_strings(labels))
        if len(lambdas) > 1
        else double(slopes, names=names),
        "scales": double(scales, names=names),
        "Inter": intercept,
        "lambda": lambdas,
        "ym": level,
        "xm": double(centres, names=names),
        "GCV": double(errors / (rows - shrinkage.sum(0)) ** 2, names=as_strings(labels)),
        "kHKB": spread / ((effects / lengths) ** 2).sum(),
        "kLW": spread * rows / (effects @ effects),
    }
    return record(fields, "ridgelm")


@builtin("coef.ridgelm(object, ...)")
def ridge_coefficients(fit: List, _dots: Ignored) -> Value:
    """The coefficients on the predictors' own scales, with a row for each `lambda`."""
    scales, names = as_doubles(fit.get("scales")), names_of(fit.get("scales")) or []
    table = as_doubles(fit.get("coef")).reshape(-1, len(scales)) / scales
    if as_int(fit.get("Inter")):
        table, names = (
            np.column_stack([as_number(fit.get("ym")) - table @ as_doubles(fit.get("xm")), table]),
            ["", *names],
        )
    return (
        double(table, names=names)
        if len(table) == 1
        else matrix(table, names_of(fit.get("GCV")), names)
    )


@builtin("print.ridgelm(x, ...)")
def print_ridge(fit: List, dots: LazyDots) -> Invisible:
    """Print the coefficients."""
    invoke("print", ridge_coefficients(fit, None), dots)
    return Invisible(fit)


@builtin("plot.ridgelm(x, ...)", visible=False)
def plot_ridge(fit: List, dots: LazyDots) -> None:
    """Draw the coefficients against `lambda`."""
    invoke("matplot", fit.get("lambda"), invoke("t", fit.get("coef")), dots, type="l")


generic("select(obj)", "Suggest penalties for a ridge regression.")


@builtin("select.ridgelm(obj)", visible=False)
def suggest_penalties(fit: List) -> None:
    """Two estimates of the best `lambda`, and the one with the least cross-validation error."""
    best = as_doubles(fit.get("lambda"))[as_doubles(fit.get("GCV")).argmin()]
    current().write(
        f"modified HKB estimator is {formatted(fit.get('kHKB'))} \n"
        f"modified L-W estimator is {formatted(fit.get('kLW'))} \n"
        f"smallest value of GCV  at {formatted(best)} \n"
    )


@builtin(
    "truehist(data, nbins = 'Scott', h, breaks, prob = TRUE, col = 'cyan', xlab, ...)",
    visible=False,
)
def density_histogram(
    context: Context,
    x: Value,
    bins: Value = "Scott",
    width: float | None = None,
    breaks: Value = None,
    as_density: bool = True,
    colour: Value = "cyan",
    xlab: Value = None,
    dots: LazyDots = LazyDots(),
) -> None:
    """Draw a histogram whose area is one."""
    if width is not None:
        values = as_doubles(x) / width + 1e-3
        breaks = to_value(
            (np.arange(np.floor(np.nanmin(values)), np.ceil(np.nanmax(values)) + 1) - 1e-3) * width
        )
    titles = {name: "" for name in ("main", "ylab") if name not in dots.names}
    invoke(
        "hist",
        x,
        dots,
        breaks=breaks or bins,
        freq=not as_density,
        right=False,
        col=colour,
        xlab=xlab or context.label("data"),
        **titles,
    )
