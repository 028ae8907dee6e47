"""Adding points, lines, shapes and text to a plot."""

from __future__ import annotations

import numpy as np

from rlite.engine import Dots, Ignored, builtin, generic, invoke
from rlite.library.graphics.axes import draw_rules
from rlite.library.graphics.pen import NO_SETTINGS, Pen
from rlite.library.graphics.plot import draw_data
from rlite.library.graphics.settings import floats, label_list
from rlite.library.grDevices.coordinates import numbers, xy_points
from rlite.values import (
    MISSING,
    Array,
    Call,
    Expression,
    List,
    RError,
    Symbol,
    Value,
    integer,
    is_character,
    is_factor,
    length,
    warn,
)

generic("points(x, ...)", "Add points to the plot.")
generic("lines(x, ...)", "Add a line through points to the plot; an NA breaks it.")
generic("text(x, ...)", "Write labels at points of the plot.")


@builtin('points.default(x, y = NULL, type = "p", ...)', visible=False)
def points_default(x: Value, y: Value, type: Value, dots: Dots) -> None:
    """Add points, with the symbol `pch`, the colour `col` and the size `cex`."""
    draw_data(Pen.of(dots, type=type), *xy_points(x, y)[:2])


@builtin('lines.default(x, y = NULL, type = "l", ...)', visible=False)
def lines_default(x: Value, y: Value, type: Value, dots: Dots) -> None:
    """Add a line, with the type `lty`, the colour `col` and the width `lwd`."""
    points_default(x, y, type, dots)


@builtin(
    "text.default(x, y = NULL, labels, adj = NULL, pos = NULL, offset = 0.5, ...)", visible=False
)
def text_default(
    x: Value,
    y: Value,
    labels: Value = MISSING,
    adj: Value = None,
    pos: Value = None,
    offset: float = 0.5,
    dots: Dots = NO_SETTINGS,
) -> None:
    """Write `labels` on their points, or below, left, above or right of them (`pos` 1 to 4)."""
    is_label = is_character(y) or is_factor(y) or isinstance(y, Call | Symbol | Expression)
    if labels is MISSING and is_label:
        y, labels = None, y
    pen, points = Pen.of(dots), xy_points(x, y, recycle=True)
    texts = label_list(integer(np.arange(len(points.x)) + 1) if labels is MISSING else labels)
    pen.require_plot()
    if not len(points.x) or labels is None:
        return
    if not texts:
        raise RError("zero-length 'labels' specified")
    if length(pos):
        pen.text_beside(points.x, points.y, texts, pos, offset)
    else:
        given = [*floats(pen.par["adj"] if adj is None else adj)[:2], 0.5]
        pen.text(points.x, points.y, texts, np.nan_to_num(given[:2], nan=0.5).tolist())


def draw_line(pen: Pen, intercept: float, slope: float, untransformed: bool = False) -> None:
    """A straight line across the plot. On log axes it is straight in the logarithms."""
    if not np.isfinite([intercept, slope]).all():
        raise RError("'a' and 'b' must be finite")
    panel = pen.par.panel
    if untransformed and any(panel.logs):
        x = panel.to_user(np.linspace(*panel.region[:2], 101), 0)
        pen.lines(x, intercept + slope * x)
        return
    linear = panel._replace(logs=(False, False))
    ends = np.array(panel.region[:2] if pen["xpd"] is False else (0, pen.device.size[0]))
    heights = linear.to_inches(intercept + slope * linear.to_user(ends, 0), 1)
    pen.on_page().lines(ends, heights)


def _line_of(fit: Value) -> Array:
    coefficients = floats(invoke("coef", fit))
    if len(coefficients) > 2:
        warn(f"only using the first two of {len(coefficients)} regression coefficients")
    return np.array([0, *coefficients]) if len(coefficients) == 1 else coefficients


@builtin(
    """abline(a = NULL, b = NULL, h = NULL, v = NULL, reg = NULL, coef = NULL, untf = FALSE,
    ...)""",
    visible=False,
)
def abline(
    a: Value, b: Value, h: Value, v: Value, reg: Value, coef: Value, untf: bool, dots: Dots
) -> None:
    """Add straight lines: of intercept `a` and slope `b`, of a fit, or at `h` or `v`."""
    pen = Pen.of(dots)
    pen.require_plot()
    a = a if reg is None else reg
    if a is not None or coef is not None:
        if coef is not None:
            line = floats(coef)
        else:
            line = _line_of(a) if isinstance(a, List) else floats(a)
            line = line if len(line) > 1 else np.array([*line, *floats(b)])
        if len(line) > 1:
            draw_line(pen, line[0], line[1], untf)
        elif not isinstance(a, List):  # a fit without coefficients has no line
            raise RError("invalid a=, b= specification")
    for axis, at in (1, h), (0, v):
        if at is not None:
            draw_rules(pen, numbers(at), axis)


@builtin(
    "segments(x0, y0, x1 = x0, y1 = y0, col = NULL, lty = NULL, lwd = NULL, ...)", visible=False
)
def segments(
    x0: Value, y0: Value, x1: Value, y1: Value, col: Value, lty: Value, lwd: Value, dots: Dots
) -> None:
    """Add a line between each pair of points."""
    pen = Pen.of(dots, col=col, lty=lty, lwd=lwd)
    pen.defaults(col=pen.par["fg"]).segments(*map(numbers, (x0, y0, x1, y1)))


@builtin(
    """arrows(x0, y0, x1 = x0, y1 = y0, length = 0.25, angle = 30, code = 2, col = NULL,
    lty = NULL, lwd = NULL, ...)""",
    visible=False,
)
def arrows(
    x0: Value,
    y0: Value,
    x1: Value,
    y1: Value,
    length: float,
    angle: float,
    code: int,
    col: Value,
    lty: Value,
    lwd: Value,
    dots: Dots,
) -> None:
    """Add arrows. `code = 3, angle = 90` makes error bars."""
    pen = Pen.of(dots, col=col, lty=lty, lwd=lwd)
    ends = numbers(x0), numbers(y0), numbers(x1), numbers(y1)
    pen.defaults(col=pen.par["fg"]).arrows(*ends, length, angle, code)


@builtin(
    """rect(xleft, ybottom, xright, ytop, density = NULL, angle = 45, col = NA, border = NULL,
    ...)""",
    visible=False,
)
def rect(
    left: Value,
    bottom: Value,
    right: Value,
    top: Value,
    density: Value,
    angle: Value,
    col: Value,
    border: Value,
    dots: Dots,
) -> None:
    """Add rectangles, filled with `col` or shaded with `density` lines to the inch."""
    pen = Pen.of(dots, density=density, angle=angle, col=col, border=border)
    pen.rects(*map(numbers, (left, bottom, right, top)))


@builtin(
    "polygon(x, y = NULL, density = NULL, angle = 45, border = NULL, col = NA, ...)", visible=False
)
def polygon(
    x: Value, y: Value, density: Value, angle: Value, border: Value, col: Value, dots: Dots
) -> None:
    """Add a polygon, filled with `col` or shaded; an NA starts another."""
    pen = Pen.of(dots, density=density, angle=angle, col=col, border=border)
    pen.polygons(*xy_points(x, y)[:2])


@builtin("identify(x, ...)")
def identify(_x: Ignored, _dots: Ignored) -> Value:
    """The points that were clicked on: none, as on every device without a mouse."""
    Pen().require_plot()
    return integer([])


@builtin('locator(n = 512, type = "n", ...)', visible=False)
def locator(_n: Ignored, _type: Ignored, _dots: Ignored) -> None:
    """The places that were clicked on: NULL, as on every device without a mouse."""
    Pen().require_plot()
