"""Plots of distributions: densities, step functions and quantiles."""

from __future__ import annotations

import bisect
from typing import Any

import numpy as np

from rlite.engine import Context, Dots, LazyDots, builtin, generic, invoke
from rlite.library.graphics.additions import draw_line
from rlite.library.graphics.axes import draw_rules
from rlite.library.graphics.pen import Pen, oriented
from rlite.library.graphics.plot import finish_plot, scatter, start_plot
from rlite.library.graphics.settings import floats
from rlite.library.grDevices.coordinates import finite_range
from rlite.numerics.distributions import kolmogorov
from rlite.syntax import deparse
from rlite.values import (
    NA_REAL,
    Array,
    Function,
    List,
    RError,
    Value,
    as_flag,
    as_int,
    as_number,
    attr,
    double,
    record,
    unsupported,
)

generic("qqnorm(y, ...)", "Plot a sample's quantiles against those of the normal distribution.")


@builtin("plot.density(x, ..., zero.line = TRUE)", visible=False)
def plot_density(x: List, dots: LazyDots, zero_line: bool) -> None:
    """Draw a kernel density estimate."""
    xlab = f"N = {as_int(x.get('n'))}   Bandwidth = {as_number(x.get('bw')):.4g}"
    pen = Pen.of(dots).defaults(
        main=deparse(x.get("call")).replace("density.default(", "density(", 1),
        xlab=xlab,
        ylab="Density",
        type="l",
    )
    baseline = Pen({"col": "gray", "lwd": 0.25})
    scatter(
        pen,
        floats(x.get("x")),
        floats(x.get("y")),
        lambda: draw_rules(baseline, [0] * zero_line, 1),
    )


_STEP_SETTINGS = "add xval verticals do.points col.points cex.points col.hor col.vert"


def _draw_steps(pen: Pen, function: Any) -> Value:
    knots = floats(pen.get("xval") or invoke("knots", function))
    if "xlim" in pen.given:
        low, high = pen.numbers("xlim", 0)
        margin = high - low
    else:
        margin = (
            max(0.08 * np.ptp(knots), np.median(np.diff(knots)))
            if len(knots) > 1
            else abs(knots[0]) / 16
        )
        low, high = knots[0] - margin, knots[-1] + margin
    reach = margin or 1
    knots = knots[(knots >= low - reach) & (knots <= high + reach)]
    edges = np.array([low - reach, *knots, high + reach])
    heights, at_knots = (
        floats(invoke(function, at)) for at in ((edges[1:] + edges[:-1]) / 2, knots)
    )
    if not pen.flag("add", False):
        start_plot(pen, (low, high), finite_range(heights, at_knots))
        finish_plot(pen.defaults(xlab="x", ylab="f(x)", main=deparse(attr(function, "call"))))
    pen.using(col=pen.get("col.hor")).segments(edges[:-1], heights, edges[1:], heights)
    if pen.flag("verticals", True):
        pen.using(col=pen.get("col.vert")).segments(knots, heights[:-1], knots, heights[1:])
    if pen.flag("do.points", len(knots) < 1000):
        pen.using(col=pen.get("col.points"), cex=pen.get("cex.points")).points(knots, at_knots)
    return record({"t": edges, "y": heights})


@builtin("plot.stepfun(x, ...)", visible=False)
def plot_stepfun(x: Value, dots: LazyDots) -> Value:
    """Draw a step function. `verticals` joins its steps, and `do.points` marks its knots."""
    return _draw_steps(
        Pen.of(dots, _STEP_SETTINGS), x if isinstance(x, Function) else invoke("ecdf", x)
    )


@builtin("lines.stepfun(x, ...)", visible=False)
def lines_stepfun(x: Value, dots: Dots) -> Value:
    """Add a step function to the plot."""
    return invoke("plot", x, dots, add=True)


@builtin('plot.ecdf(x, ..., col.01line = "gray70")', visible=False)
def plot_ecdf(x: Value, dots: LazyDots, guide_colour: Value) -> None:
    """Draw an empirical distribution function."""
    pen = Pen.of(dots, _STEP_SETTINGS).defaults(ylab="Fn(x)", verticals=False, pch=19)
    _draw_steps(pen, x if isinstance(x, Function) else invoke("ecdf", x))
    draw_rules(Pen({"col": guide_colour, "lty": 2}), [0, 1], 1)


def normal_scores(values: Array) -> Array:
    """The normal quantile that goes with each value's rank; NA where the value is."""
    present = np.flatnonzero(~np.isnan(values))
    if not len(present):
        raise RError("y is empty or has only NAs")
    scores = np.full(len(values), NA_REAL)
    ranked = present[np.argsort(values[present], kind="stable")]
    scores[ranked] = floats(invoke("qnorm", invoke("ppoints", len(present))))
    return scores


@builtin(
    """qqnorm.default(y, ylim = NULL, main = "Normal Q-Q Plot", xlab = "Theoretical Quantiles",
    ylab = "Sample Quantiles", plot.it = TRUE, datax = FALSE, ...)""",
    visible=False,
)
def qqnorm_default(
    y: Value,
    ylim: Value,
    main: Value,
    xlab: Value,
    ylab: Value,
    plot_it: bool,
    datax: bool,
    dots: LazyDots,
) -> Value:
    """Draw a normal Q-Q plot, and return its `x` and `y`.

    > qqnorm(c(5, 1, 3), plot.it = FALSE)$x
    [1]  0.8694238 -0.8694238  0.0000000
    """
    order = slice(None, None, -1 if datax else 1)
    across, up = oriented(order, double(normal_scores(floats(y))), y)
    if plot_it:
        xlab, ylab = oriented(order, xlab, ylab)
        pen = Pen.of(dots, main=main, xlab=xlab, ylab=ylab, **{"xlim" if datax else "ylim": ylim})
        scatter(pen, floats(across), floats(up))
    return record({"x": across, "y": up})


@builtin(
    """qqline(y, datax = FALSE, distribution = qnorm, probs = c(0.25, 0.75), qtype = 7,
    ...)""",
    visible=False,
)
def qqline(
    y: Value, datax: bool, distribution: Function, probs: Value, qtype: Value, dots: Dots
) -> None:
    """Add the line through the quartiles to a Q-Q plot."""
    sample = floats(invoke("quantile", floats(y), probs, names=False, type=qtype, na_rm=True))
    across, up = (floats(invoke(distribution, probs)), sample)[:: -1 if datax else 1]
    slope = (up[1] - up[0]) / (across[1] - across[0])
    draw_line(Pen.of(dots), up[0] - slope * across[0], slope)


def _shift_band(ranks: Array, m: int, y: Array, level: float, exact: Value) -> list[Array]:
    """Doksum and Sievers' band for the quantiles of `y` at these ranks among `m` values of x."""
    n = len(y)

    def covers(steps: int) -> bool:
        beyond = (steps + 1) / (m * n)
        if m * n < 10000 if exact is None else as_flag(exact):
            return kolmogorov.two_sample_tail(beyond, m, n, True, None) <= 1 - level
        return kolmogorov.limiting_tail(beyond * (m * n / (m + n)) ** 0.5, True) <= 1 - level

    reach = bisect.bisect_left(range(m * n), True, key=covers)
    places = np.ceil((ranks * n - reach) / m), np.floor(((ranks - 1) * n + reach) / m) + 1
    padded = np.array([NA_REAL, *y, NA_REAL])
    return [padded[each.clip(0, n + 1).astype(int)] for each in places]


@builtin("qqplot(x, y, plot.it = TRUE, ..., conf.level = NULL, conf.args = list())", visible=False)
def qqplot(
    context: Context,
    x: Value,
    y: Value,
    plot_it: bool,
    dots: LazyDots,
    level: float | None,
    band_settings: List,
) -> Value:
    """Plot the quantiles of two samples against each other."""
    samples = [invoke("sort", each) for each in (x, y)]
    sizes = [len(floats(each)) for each in samples]
    across, up = (
        each
        if size == min(sizes)
        else np.interp(np.linspace(0, size - 1, min(sizes)), np.arange(size), floats(each))
        for each, size in zip(samples, sizes, strict=True)
    )
    x_at, band = floats(across), {}
    if level is not None:
        if band_settings.get("simulate.p.value") is True:
            unsupported("simulate.p.value = TRUE in qqplot()")
        ranks = np.linspace(1, sizes[0], len(x_at))
        ends = _shift_band(ranks, sizes[0], floats(samples[1]), level, band_settings.get("exact"))
        band = dict(zip(("lwr", "upr"), ends, strict=True))

    def draw_band() -> None:
        edges = zip(band.values(), Pen().par.panel.limits(1), strict=True)
        low, high = (np.nan_to_num(ends, nan=edge) for ends, edge in edges)
        ink = Pen().using(col=band_settings.get("col"), border=band_settings.get("border"))
        ink.polygons(np.r_[x_at, x_at[::-1]], np.r_[low, high[::-1]])

    if plot_it:
        pen = Pen.of(dots).defaults(xlab=context.label("x"), ylab=context.label("y"))
        scatter(pen, x_at, floats(up), draw_band if band else None)
    return record({"x": across, "y": up, **band})
