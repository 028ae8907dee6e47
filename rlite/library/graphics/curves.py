"""Plots of functions, and of the columns of matrices."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Context, Dots, LazyDots, Promise, builtin, evaluate, invoke
from rlite.library.graphics.pen import NO_SETTINGS, Pen
from rlite.library.graphics.plot import draw_data, finish_plot, log_axes, scatter, start_plot
from rlite.library.graphics.settings import floats, line_types, symbol_codes
from rlite.library.grDevices.coordinates import finite_range, numbers, positive_only
from rlite.syntax import deparse
from rlite.values import (
    MISSING,
    Array,
    Call,
    Environment,
    Function,
    RError,
    Symbol,
    Value,
    as_count,
    as_strings,
    dim_of,
    double,
    is_data_frame,
    length,
    record,
    warn,
)
from rlite.values.formal import is_formal

_COLUMN_SYMBOLS = "1234567890abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"


def _mentions(expr: Value, name: str) -> bool:
    if isinstance(expr, Call):
        return any(_mentions(arg, name) for arg in expr.args)
    return expr is Symbol(name)


def _grid_of(pen: Pen, start: float | None, end: float | None, count: int, add: bool) -> Array:
    """Where a curve is evaluated: by default across `xlim`, or the last plot, or else 0 to 1."""
    if "xlim" in pen.given:
        low, high = pen.numbers("xlim", 0)[:2]
    elif add:
        panel = pen.par.panel
        margin = (panel.region[1] - panel.region[0]) / 27 * (pen.par["xaxs"] == "r")
        low, high = panel.to_user(np.array(panel.region[:2]) + np.array([margin, -margin]), 0)
    else:
        low, high = 0, 1
    count = as_count(count, "n")
    low, high = low if start is None else start, high if end is None else end
    if "x" not in log_axes(pen.defaults(log="x" if add and pen.par["xlog"] else "")):
        return np.linspace(low, high, count)
    if low <= 0 or high <= 0:
        raise RError("'from' and 'to' must be > 0 with log=\"x\"")
    return np.exp(np.linspace(np.log(low), np.log(high), count))


def _trace(pen: Pen, x: Array, values: Value, add: bool) -> Value:
    if length(values) != len(x):
        raise RError("'expr' did not evaluate to an object of length 'n'")
    y, pen = floats(values), pen.defaults(type="l")
    if add:
        draw_data(pen, x, y)
    else:
        scatter(pen, x, positive_only(y, "y") if "y" in log_axes(pen) else y)
    return record({"x": x, "y": values})


def _can_add(pen: Pen, add: Value) -> bool:
    wanted = floats(add)[0]
    if wanted == 1 and pen.device.page is None:
        warn("'add' will be ignored as there is no existing plot")
    return wanted != 0 and pen.device.page is not None


@builtin(
    """curve(expr, from = NULL, to = NULL, n = 101, add = FALSE, type = "l", xname = "x",
    ...)""",
    visible=False,
)
def curve(
    context: Context,
    expr: Promise,
    start: float | None,
    end: float | None,
    n: int,
    add: Value,
    type: Value,
    xname: str,
    dots: LazyDots,
) -> Value:
    """Draw an expression in `x`, or a function given by name, between `from` and `to`."""
    code = Call(expr.expr, [Symbol(xname)]) if isinstance(expr.expr, Symbol) else expr.expr
    if not _mentions(code, xname):
        raise RError(f"'expr' must be a function, or a call or an expression containing '{xname}'")
    pen = Pen.of(dots, type=type).defaults(xlab=xname, ylab=deparse(code))
    added = _can_add(pen, add)
    x = _grid_of(pen, start, end, n, added)
    return _trace(pen, x, evaluate(code, Environment(context.env, {xname: double(x)})), added)


@builtin(
    "plot.function(x, y = NULL, to = NULL, from = y, ..., n = 101, add = FALSE)", visible=False
)
def plot_function(
    context: Context,
    function: Function,
    _y: Value,
    end: float | None,
    start: float | None,
    dots: LazyDots,
    n: int,
    add: Value,
) -> Value:
    """Draw a function between `from` and `to`."""
    pen = Pen.of(dots).defaults(xlab="x", ylab=context.label("x"))
    added = _can_add(pen, add)
    x = _grid_of(pen, start, end, n, added)
    return _trace(pen, x, invoke(function, x), added)


def columns_of(value: Value) -> Array:
    """A vector, matrix or data frame as a 2-d array."""
    value = invoke("data.matrix", value) if is_data_frame(value) else value
    value = invoke("as.matrix", value) if is_formal(value) else value
    return numbers(value).reshape((dim_of(value) or (length(value),))[0], -1, order="F")


def column_pens(pen: Pen, count: int) -> list[Pen]:
    """A pen for each of several series: every style is recycled along them."""
    types, pch = as_strings(pen.get("type", "p")), pen.get("pch", pen.par["pch"])
    styles: dict[str, Any] = {
        "type": list(types[0]) if len(types) == 1 else types,
        "lty": line_types(pen.get("lty", pen.par["lty"])),
        "pch": list(pch) if type(pch) is str else symbol_codes(pch),
        "lwd": pen.numbers("lwd", pen.par["lwd"]),
        "cex": pen.numbers("cex", 1),
        "col": pen.colours("col"),
        "bg": pen.colours("bg", "transparent"),
    }
    each = (
        {name: values[at % len(values)] for name, values in styles.items()} for at in range(count)
    )
    return [
        pen.using(
            **{k: v.item() if isinstance(v, np.int64 | np.float64) else v for k, v in one.items()}
        )
        for one in each
    ]


def draw_columns(pen: Pen, x: Array, y: Array, add: bool, calendar: Value = None) -> None:
    """Each column of `y` against that of `x`."""
    if not add:
        log = log_axes(pen)
        x, y = (
            positive_only(x, "x") if "x" in log else x,
            positive_only(y, "y") if "y" in log else y,
        )
        start_plot(pen, finite_range(x), finite_range(y))
    for at, ink in enumerate(column_pens(pen, max(x.shape[1], y.shape[1]))):
        draw_data(ink, x[:, at % x.shape[1]], y[:, at % y.shape[1]])
    if not add:
        finish_plot(pen, calendar)


def _matplot(pen: Pen, x: Value, y: Value, add: bool) -> None:
    if x is MISSING and y is MISSING:
        raise RError("must specify at least one of 'x' and 'y'")
    if y is MISSING or y is None:
        x, y = MISSING, x
    up = columns_of(y)
    across = np.arange(1.0, len(up) + 1)[:, None] if x is MISSING else columns_of(x)
    if len(across) != len(up):
        raise RError("'x' and 'y' must have same number of rows")
    if 1 < across.shape[1] != up.shape[1] > 1:
        raise RError("'x' and 'y' must have only 1 or the same number of columns")
    pen = pen.defaults(lty=np.arange(1, 6), col=np.arange(1, 7), pch=_COLUMN_SYMBOLS, lwd=1)
    draw_columns(pen, across, up, add, None if x is MISSING else x)


@builtin('matplot(x, y, type = "p", ..., add = FALSE)', needs="length(x) > 0", visible=False)
def matplot(
    context: Context,
    x: Value = MISSING,
    y: Value = MISSING,
    type: Value = "p",
    dots: LazyDots = LazyDots(),
    add: bool = False,
) -> None:
    """Plot the columns of `y` against those of `x`, each with its own colour, symbol and line."""
    labels = [context.label(name) for name in "xy" if context.supplied(name)]
    xlab, ylab = ["", "", *labels][-2:]
    _matplot(Pen.of(dots, type=type).defaults(xlab=xlab, ylab=ylab), x, y, add)


@builtin('matlines(x, y, type = "l", ...)', needs="length(x) > 0", visible=False)
def matlines(
    x: Value = MISSING, y: Value = MISSING, type: Value = "l", dots: Dots = NO_SETTINGS
) -> None:
    """Add a line for each column of `y`."""
    _matplot(Pen.of(dots, type=type), x, y, add=True)


@builtin('matpoints(x, y, type = "p", ...)', needs="length(x) > 0", visible=False)
def matpoints(
    x: Value = MISSING, y: Value = MISSING, type: Value = "p", dots: Dots = NO_SETTINGS
) -> None:
    """Add points for each column of `y`."""
    matlines(x, y, type, dots)
