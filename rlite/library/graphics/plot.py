"""Starting a plot, and the scatter plot that most others are made from."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from rlite.engine import Context, Dots, Promise, alias, builtin, generic
from rlite.library.graphics.axes import draw_axis_for, draw_box, draw_titles
from rlite.library.graphics.pen import Pen
from rlite.library.graphics.settings import floats
from rlite.library.grDevices.coordinates import finite_range, numbers, xy_points
from rlite.library.grDevices.devices import current_device
from rlite.values import Array, RError, RObject, Value, as_string, is_character, warn

generic(
    "plot(x, y, ...)",
    """Draw `x`: points against `y`, a formula, a data frame, a function, a fitted model and more.

    `type` is "p" for points, "l" lines, "b" or "o" both, "h" spikes, "s" steps and "n" nothing.
    `main`, `xlab`, `ylab`, `xlim`, `ylim`, `log`, `col`, `pch`, `lty`, `lwd` and `cex` do the rest.
    """,
)


def log_axes(pen: Pen) -> str:
    log = as_string(pen.get("log", ""), "log")
    if log.strip("xy"):
        raise RError(f'invalid "log={log}" specification')
    return log


def _limits(value: Any, name: str, log: bool) -> tuple[float, float]:
    limits = numbers(value) if isinstance(value, RObject) else floats(value)
    if len(limits) != 2 or is_character(value):
        raise RError(f"invalid '{name}lim' value")
    if not np.isfinite(limits).all():
        raise RError(f"need finite '{name}lim' values")
    if not np.isfinite(2 * np.ptp(limits)):
        raise RError(f"the '{name}lim' values are too far apart to draw")
    if log and limits.min() < 0:
        raise RError("Logarithmic axis must have positive limits")
    if log and limits.min() == 0:
        warn("nonfinite axis limits [GScale(-inf,0,1, .)]; corrected now")
    low, high = np.log10(np.maximum(limits, 1e-307)) if log else limits
    return float(low), float(high)


def _with_aspect(
    limits: list[tuple[float, float]], aspect: float, size: tuple[float, float]
) -> list[tuple[float, float]]:
    """The limits, widened until a unit of y is `aspect` times as long as one of x."""
    units = size[0] * aspect, size[1]
    per_inch = max(abs(high - low) / unit for (low, high), unit in zip(limits, units, strict=True))
    widened = []
    for (low, high), unit in zip(limits, units, strict=True):
        middle, half = (low + high) / 2, math.copysign(per_inch * unit / 2, high - low)
        widened.append((middle - half, middle + half))
    return widened


def set_window(pen: Pen, xlim: Any, ylim: Any) -> None:
    """Set the coordinates. The pen's own `xlim` and `ylim` take precedence."""
    log, aspect = log_axes(pen), pen.number("asp", 0)
    limits = [
        _limits(pen.get(f"{name}lim", default), name, name in log)
        for name, default in (("x", xlim), ("y", ylim))
    ]
    if aspect > 0 and not log:
        limits = _with_aspect(limits, aspect, pen.par["pin"])
    pen.par.set_window(limits, log, pen["xaxs"] + pen["yaxs"], pen["lab"])
    for name in ("xaxp", "yaxp"):
        pen.par[name] = pen[name]


def start_plot(pen: Pen, xlim: Any, ylim: Any) -> None:
    pen.device.new_plot()
    set_window(pen, xlim, ylim)
    pen.run("panel.first")


def annotate(pen: Pen) -> None:
    if pen["ann"]:
        draw_titles(pen.plain())


def finish_plot(pen: Pen, x: Value = None, y: Value = None) -> None:
    """Add axes (calendars, if `x` or `y` are dates), the box and the titles."""
    pen.run("panel.last")
    pen, axes = pen.plain(), pen.flag("axes", True)
    if axes:
        draw_axis_for(pen.using(gap_axis=pen.get("xgap.axis")), 1, x)
        draw_axis_for(pen.using(gap_axis=pen.get("ygap.axis")), 2, y)
    if pen.flag("frame.plot", axes):
        draw_box(pen)
    annotate(pen)


def _draw_gapped_lines(pen: Pen, x: Array, y: Array) -> None:
    points = pen.locate(x, y)
    steps = np.diff(points, axis=0)
    share = 0.5 * pen.par["csi"] / np.hypot(*steps.T)[:, None]
    gaps = np.where(share < 0.5, share, np.nan) * steps
    ends = np.stack([points[:-1] + gaps, points[1:] - gaps], axis=1)
    pen.using(lty=pen["lty"], lwd=pen["lwd"]).paths(ends, pen.colours("col")[:1])


def draw_data(pen: Pen, x: Array, y: Array, default_type: str = "p") -> None:
    """Points, lines, steps or spikes, as the pen's `type` says."""
    pen.require_plot()
    kind = as_string(pen.get("type", default_type), "type")
    if len(kind) > 1:
        warn(f"plot type '{kind}' will be truncated to first character")
    kind = kind[:1]
    if not kind or kind not in "plobcsShn":
        raise RError(f"invalid plot type '{kind}'")
    if kind in "lo":
        pen.lines(x, y)
    elif kind in "bc":
        _draw_gapped_lines(pen, x, y)
    elif kind in "sS":
        across, up = np.repeat(x, 2), np.repeat(y, 2)
        pen.lines(*((across[1:], up[:-1]) if kind == "s" else (across[:-1], up[1:])))
    elif kind == "h" and len(x):
        pen.segments(x, pen.par.panel.limits(1)[0] if pen.par["ylog"] else 0, x, y)
    if kind in "pob":
        pen.points(x, y)


def scatter(pen: Pen, x: Array, y: Array, beneath: Callable[[], object] | None = None) -> None:
    """A whole plot of points."""
    start_plot(pen, finite_range(x), finite_range(y))
    if beneath is not None:
        beneath()
    draw_data(pen, x, y)
    finish_plot(pen)


@builtin(
    """plot.default(x, y = NULL, type = "p", xlim = NULL, ylim = NULL, log = "", main = NULL,
    sub = NULL, xlab = NULL, ylab = NULL, ..., panel.first = NULL, panel.last = NULL)""",
    visible=False,
)
def plot_default(
    context: Context,
    x: Value,
    y: Value,
    type: Value,
    xlim: Value,
    ylim: Value,
    log: Value,
    main: Value,
    sub: Value,
    xlab: Value,
    ylab: Value,
    dots: Dots,
    first: Promise,
    last: Promise,
) -> None:
    """Draw a scatter plot. `panel.first` is run before the points are drawn, as `grid()` may be."""
    pen = Pen.of(
        dots, type=type, xlim=xlim, ylim=ylim, log=log, main=main, sub=sub, xlab=xlab, ylab=ylab
    )
    points = xy_points(x, y, context.label("x"), context.label("y"), log_axes(pen))
    pen = pen.defaults(xlab=points.xlab, ylab=points.ylab)
    start_plot(pen, finite_range(points.x), finite_range(points.y))
    first.force()
    draw_data(pen, points.x, points.y)
    last.force()
    finish_plot(pen, *((None, x) if y is None else (x, y)))


@builtin("plot.new()", visible=False)
def plot_new() -> None:
    """Start an empty plot, whose coordinates run from 0 to 1."""
    device = current_device()
    device.new_plot()
    device.par["new"] = False


alias("frame", "plot.new")


@builtin('plot.window(xlim, ylim, log = "", asp = NA, ...)', visible=False)
def plot_window(xlim: Value, ylim: Value, log: Value, asp: Value, dots: Dots) -> None:
    """Set the coordinates of the current plot."""
    set_window(Pen.of(dots, log=log, asp=asp), xlim, ylim)


@builtin("plot.xy(xy, type, ...)", visible=False)
def plot_xy(xy: Value, type: Value, dots: Dots) -> None:
    """Add the points of a list with `x` and `y` to the plot."""
    draw_data(Pen.of(dots, type=type), *xy_points(xy, None)[:2])
