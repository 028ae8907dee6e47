"""Small tools for those who write their own panels and keys."""

from __future__ import annotations

import numpy as np

from rlite.engine import Context, Dots, Ignored, Invisible, LazyDots, builtin, current, invoke
from rlite.library.lattice.panels import Options
from rlite.library.lattice.themes import setting
from rlite.values import RError, Value, as_doubles, box, length, record


class Position:
    """The number, row and column of the panel that is being drawn."""

    place: tuple[int, int, int] | None = None


@builtin("panel.number()")
@builtin("current.row()")
@builtin("current.column()")
def panel_position(context: Context) -> int:
    """The number, the row from the bottom, or the column of the panel that is being drawn."""
    if (place := current().state(Position).place) is None:
        raise RError("no panel is being drawn")
    return place[
        ("panel.number", "current.row", "current.column").index(context.function.code.name)
    ]


@builtin("current.panel.limits()")
def panel_limits() -> Value:
    """The ends of the axes of the panel that is being drawn."""
    ends = as_doubles(invoke("par", "usr"))
    return record({"xlim": ends[:2].copy(), "ylim": ends[2:].copy()})


@builtin("do.breaks(endpoints, nint)", needs="nint >= 0")
def even_breaks(ends: Value, count: int) -> Value:
    """The ends of `nint` equal intervals."""
    if length(ends) != 2:
        raise RError("'endpoints' must be two numbers")
    low, high = as_doubles(ends)
    return invoke(
        "+", float(low), invoke("/", invoke("*", float(high - low), invoke(":", 0, count)), count)
    )


@builtin('panel.fill(col = "transparent", border = "black", ...)')
def fill_panel(colour: Value, border: Value, _dots: Ignored) -> Invisible:
    """Colour the whole panel."""
    invoke(
        "rect", *as_doubles(invoke("par", "usr"))[[0, 2, 1, 3]].tolist(), col=colour, border=border
    )
    return Invisible()


@builtin("panel.refline(...)")
def reference_line(dots: Dots) -> Invisible:
    """As `panel.abline`, in the colour of reference lines."""
    asked = setting("reference.line") | Options.of(dots)
    unnamed = [each for name, each in zip(dots.names, dots, strict=True) if not name]
    invoke("lattice::panel.abline", *unnamed, **asked)
    return Invisible()


@builtin("panel.spline(x, y, ...)")
def spline_panel(x: Value, y: Value, dots: Dots) -> Invisible:
    """Draw a smoothing spline."""
    style = Options.of(dots).among("col", "col.line", "lty", "lwd")
    invoke("lattice::panel.xyplot", x, y, type="spline", **style)
    return Invisible()


@builtin("panel.linejoin(x, y, ...)")
def joined_means(x: Value, y: Value, dots: LazyDots) -> Invisible:
    """An older name of `panel.average`."""
    invoke("lattice::panel.average", x, y, dots)
    return Invisible()


def _span(*values: Value) -> Value:
    return invoke("range", *map(as_doubles, values), finite=True)


@builtin("prepanel.lmline(x, y, ...)", needs="length(x) == length(y)")
def room_for_line(x: Value, y: Value, _dots: Ignored) -> Value:
    """Limits that hold the points and their regression line."""
    fit = invoke("lsfit", as_doubles(x), as_doubles(y))
    line = np.polyval(as_doubles(fit.get("coefficients"))[::-1], as_doubles(_span(x)))
    return record({"xlim": _span(x), "ylim": _span(y, box(line))})


@builtin("prepanel.loess(x, y, ...)")
def room_for_curve(x: Value, y: Value, dots: Dots) -> Value:
    """Limits that hold the points and their smooth curve."""
    curve = invoke("loess.smooth", x, y, **Options.of(dots).among("span", "degree", "family"))
    return record({"xlim": _span(x), "ylim": _span(y, curve.get("y"))})


@builtin("simpleKey(text, points = TRUE, rectangles = FALSE, lines = FALSE, ...)")
def simple_key(labels: Value, points: bool, rectangles: bool, lines: bool, dots: Dots) -> Value:
    """A `key` that shows each label with the look of its group."""
    key: dict[str, Value] = {"text": record({"lab": labels}), **Options.of(dots)}
    parts = (
        ("points", "symbol", points),
        ("rectangles", "polygon", rectangles),
        ("lines", "line", lines),
    )
    for name, part, is_wanted in parts:
        if is_wanted:
            key[name] = invoke(
                "lapply", record(setting(f"superpose.{part}")), "rep_len", length(labels)
            )
    return record(key)
