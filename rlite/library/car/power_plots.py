"""Plots that help to choose a power for a variable, and to see its shape."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from rlite.engine import Choice, Context, Dots, Unsupported, alias, builtin, invoke, python_function
from rlite.library.car.panels import COLOURS, draw, is_wanted, scatter
from rlite.library.car.transformations import labelled_powers, shifted
from rlite.library.stats.models.frames import frame_of_fit, make_frame
from rlite.numerics.design import Design
from rlite.numerics.least_squares import least_squares
from rlite.toolkit.fields import numbers
from rlite.toolkit.matrices import labelled_matrix
from rlite.values import (
    NA_REAL,
    Array,
    Call,
    List,
    RError,
    Value,
    as_doubles,
    as_number,
    as_strings,
    data_frame,
    double,
    is_numeric,
    length,
    names_attr,
    record,
)

_REACH = (-10.0, 10.0)


def _least(function: Callable[[float], float], *ends: float) -> float:
    found = invoke("optimize", python_function("f(power)", function), np.sort(ends))
    return as_number(found.get("minimum"))


class _Curve:
    """The straight line of `y` on a power of `x`."""

    def __init__(self, x: Value, y: Value, family: str) -> None:
        if not (is_numeric(x) and is_numeric(y)) or length(x) != length(y) or length(x) < 3:
            raise RError("'x' and 'y' must be at least three numbers each, and equally many")
        known = ~np.isnan(as_doubles(x) + as_doubles(y))
        self.x, self.y, self.family = as_doubles(x)[known], as_doubles(y)[known], family

    def fitted(self, power: Value) -> Array:
        z = as_doubles(invoke(f"car::{self.family}", self.x, power))
        return self.y - least_squares(Design(len(z), [(), (z,)]), self.y).residuals()[:, 0]

    def squares(self, power: Value) -> float:
        return float(((self.y - self.fitted(power)) ** 2).sum())

    def best(self) -> float:
        def squares(power: float) -> float:
            return self.squares(power)

        return _least(squares, *_REACH)

    def plot(self, powers: Value, optimal: bool, grid: bool, dots: Dots, **titles: str) -> Value:
        tried, order = (
            np.r_[[self.best()] if optimal else [], as_doubles(powers)],
            np.argsort(self.x),
        )
        scatter(self.x, self.y, grid, dots, **titles)
        colours, kinds = (
            np.resize(np.array(COLOURS, object), len(tried)),
            np.arange(len(tried)) % 6 + 1,
        )
        for power, colour, kind in zip(tried.tolist(), colours, kinds.tolist(), strict=True):
            invoke("lines", self.x[order], self.fitted(power)[order], col=colour, lty=kind, lwd=2)
        key = invoke("as.character", tried.round(2))
        invoke("legend", "top", legend=key, col=colours, lty=kinds, lwd=2, horiz=True, bty="n")
        squares = [self.squares(power) for power in tried.tolist()]
        return data_frame({"lambda": tried, "RSS": np.array(squares)})


@builtin(
    """invTranPlot(x, y = NULL, data = NULL, lambda = c(-1, 0, 1), robust = FALSE,
    family = c("bcPower", "yjPower"), optimal = TRUE, grid = TRUE, ...)"""
)
def inverse_transformation_plot(
    context: Context,
    x: Value,
    y: Value,
    data: Value,
    powers: Value,
    _robust: Unsupported,
    family: Choice,
    optimal: bool,
    grid: bool,
    dots: Dots,
) -> Value:
    """Plot the fits of `y` on several powers of `x`, and give their residual sums of squares."""
    names = [context.label("y"), context.label("x")]
    if isinstance(x, Call):
        frame = make_frame(x, data or y)
        if len(frame) != 2:
            raise RError("the formula must have one response and one predictor")
        names, (y, x) = as_strings(names_attr(frame)), frame.data
    return _Curve(x, y, family).plot(powers, optimal, grid, dots, xlab=names[1], ylab=names[0])


@builtin(
    """inverseResponsePlot(model, lambda = c(-1, 0, 1), robust = FALSE,
    family = c("bcPower", "yjPower"), grid = TRUE, ...)"""
)
def inverse_response_plot(
    fit: List,
    powers: Value,
    _robust: Unsupported,
    family: Choice,
    grid: bool,
    dots: Dots,
) -> Value:
    """Plot a fit's values against its response, to find the power of the response that is linear."""
    name, response = next(iter(frame_of_fit(fit).items()))
    curve = _Curve(response, fit.get("fitted.values"), family)
    return curve.plot(powers, True, grid, dots, xlab=name, ylab="yhat")


alias("invResPlot", "inverseResponsePlot")


@builtin(
    'invTranEstimate(x, y, family = c("bcPower", "yjPower"), confidence = 0.95, robust = FALSE)'
)
def estimate_power(x: Value, y: Value, family: Choice, level: float, _robust: Unsupported) -> Value:
    """The power of `x` on which `y` is most nearly linear, with a likelihood interval."""
    curve = _Curve(x, y, family)
    best, drop = curve.best(), as_number(invoke("qchisq", level, 1)) / 2  # as car has it

    def beyond(power: float) -> float:
        return len(curve.x) * math.log(curve.squares(power) / curve.squares(best)) - drop

    def gap(power: float) -> float:
        return abs(beyond(power))

    lower, upper = (_least(gap, end, best) if beyond(end) > 0 else NA_REAL for end in _REACH)
    return record({"lambda": best, "lowerCI": lower, "upperCI": upper})


@builtin("basicPower(U, lambda, gamma = NULL)")
def basic_power(x: Value, powers: Value, shift: Value) -> Value:
    """`(U + gamma)^lambda`, or the log at zero; each column of a matrix may have its own power."""
    cells, rows, names = labelled_matrix(x := shifted(x, shift))
    own = as_doubles(powers)
    if len(own) not in (1, cells.shape[1]):
        raise RError("'lambda' must be one power, or one for each column")
    values = np.where(np.abs(own) <= 1e-6, np.log(cells), cells**own)
    result = labelled_powers(x, values, powers, rows, names)
    labels = invoke("colnames", result)
    return (
        result
        if labels is None
        else invoke("colnames<-", result, invoke("sub", r"(.*)\^0$", r"log(\1)", labels))
    )


@builtin("boxCoxVariable(y)")
def constructed_variable(y: Value) -> Value:
    """The regressor whose coefficient, once added to a model, tests whether `y` needs a power."""
    if not (as_doubles(y) > 0).any() or (as_doubles(y) <= 0).any():
        raise RError("'y' must be positive")
    logs = np.log(as_doubles(y))
    return double(as_doubles(y) * (logs - np.nanmean(logs) - 1))


@builtin("symbox(x, data = NULL, powers = c(-1, -0.5, 0, 0.5, 1), start = 0, ...)", visible=False)
def symmetry_boxes(
    context: Context, x: Value, data: Value, powers: Value, start: float, dots: Dots
) -> None:
    """Draw a box plot of each power of a variable, to see which is most nearly symmetric."""
    name, x = (
        next(iter(make_frame(x, data).items())) if isinstance(x, Call) else (context.label("x"), x)
    )
    boxes = {
        f"{power:g}" if power else "log": invoke(
            "c", invoke("scale", invoke("car::bcPower", as_doubles(x) + start, power))
        )
        for power in as_doubles(powers).tolist()
    }
    draw("boxplot", record(boxes), dots=dots, xlab="Powers", ylab=name)


def _adaptive_density(values: Array, adjust: float) -> Value:
    """Silverman's estimate, whose kernels are wider where a first estimate is low."""

    def heights(at: Array, widths: Array | float) -> Array:
        kernels = (np.exp(-(((point - values) / widths) ** 2) / 2) / widths for point in at)
        return np.array([each.mean() for each in kernels]) / math.sqrt(2 * math.pi)

    width = adjust * as_number(invoke("bw.nrd0", values))
    x = np.linspace(values.min() - 3 * width, values.max() + 3 * width, 500)
    pilot = np.log(np.interp(values, x, heights(x, width)))
    return record({"x": x, "y": heights(x, width * np.exp((pilot.mean() - pilot) / 2))})


@builtin(
    """densityPlot(x, g = NULL, data = NULL, method = c("adaptive", "kernel"), adjust = 1,
    grid = TRUE, legend = TRUE, rug = TRUE, ...)""",
    visible=False,
)
def density_plot(
    context: Context,
    x: Value,
    groups: Value,
    data: Value,
    method: Choice,
    adjust: float,
    grid: bool,
    legend: Value,
    rug: bool,
    dots: Dots,
) -> None:
    """Plot the density of a variable, or of each group in `y ~ group`."""
    name = context.label("x")
    if isinstance(x, Call):
        frame = make_frame(x, data or groups)
        (name, x), groups = next(iter(frame.items())), frame.data[1] if len(frame) > 1 else None
    parts = invoke("split", x, groups or 1, drop=True)
    samples = [as_doubles(invoke("na.omit", part)) for part in parts.data]
    curves: list[Any] = [
        _adaptive_density(sample, adjust)
        if method == "adaptive"
        else invoke("density", sample, bw="SJ", adjust=adjust)
        for sample in samples
    ]
    if not curves:
        raise RError("need at least 2 data points")
    across, up = (np.concatenate([numbers(curve, axis) for curve in curves]) for axis in "xy")
    scatter(across, up, grid, dots, type="n", xlab=name, ylab="Density")
    colours = np.resize(np.array(COLOURS, object), len(curves))
    for kind, (curve, sample, colour) in enumerate(zip(curves, samples, colours, strict=True), 1):
        invoke("lines", curve, col=colour, lty=kind, lwd=2)
        if rug:
            invoke("rug", sample, col=colour)
    if groups is not None and is_wanted(legend):
        kinds = np.arange(len(curves)) + 1
        invoke("legend", "topright", legend=names_attr(parts), col=colours, lty=kinds, lwd=2)
