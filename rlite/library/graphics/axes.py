"""What surrounds the data: axes, titles, text in the margins, and the box."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from rlite.engine import Choice, Dots, alias, builtin, invoke
from rlite.library.graphics.calendar import calendar_ticks
from rlite.library.graphics.pen import Pen, broadcast, is_given, oriented
from rlite.library.graphics.settings import floats, label_list
from rlite.library.grDevices.coordinates import numbers
from rlite.library.grDevices.parameters import extent
from rlite.library.grDevices.ticks import tick_positions, tick_span
from rlite.values import (
    Array,
    Expression,
    List,
    RError,
    Value,
    as_flag,
    as_number,
    attrs_of,
    double,
    inherits,
    is_logical,
    length,
    record,
    warn,
    with_attrs,
)
from rlite.values.numbers import number_layout, write_number

_EDGES = {1: 2, 2: 0, 3: 3, 4: 1}  # where each side is in a region
_BOX_CORNERS = {
    "o": "01230",
    "l": "301",
    "7": "123",
    "c": "2301",
    "[": "2301",
    "]": "0123",
    "u": "3012",
}
AXIS_SETTINGS = "tick line pos outer lwd.ticks col.ticks hadj padj gap.axis format"


def _axis_of(side: int) -> int:
    if side not in _EDGES:
        raise RError(f"invalid axis number {side}")
    return 1 - side % 2


def _outwards(side: int) -> int:
    return -1 if side < 3 else 1


def default_ticks(pen: Pen, side: int) -> Array:
    axis, panel = _axis_of(side), pen.par.panel
    usr = panel.usr[2 * axis : 2 * axis + 2]
    return tick_positions(pen["xy"[axis] + "axp"], usr, panel.logs[axis], pen["lab"][axis])


def tick_labels(ticks: Array) -> list[str]:
    layout = number_layout(ticks.tolist(), 7)
    return [write_number(tick, layout) for tick in ticks.tolist()]


def _is_perpendicular(pen: Pen, side: int) -> bool:
    return pen["las"] in (2, 3 if side % 2 else 1)


def _write_in_margin(
    pen: Pen, labels: Any, side: int, edge: float, along: Any, adj: float, padj: float
) -> None:
    """Labels that start at `edge` and go outwards; NaN adjustments follow `las`."""
    across = _is_perpendicular(pen, side)
    if across:
        adjustment = (float(side < 3) if adj != adj else adj, 0.5 if padj != padj else padj)
    else:
        bias = pen.par["ylbias"]
        edge += _outwards(side) * pen.par["csi"] * (bias if side in (2, 3) else 1 - bias)
        adjustment = (0.5 if adj != adj else adj, 0 if padj != padj else padj)
    x, y = (along, edge) if side % 2 else (edge, along)
    upright = across == bool(side % 2)
    pen.on_page().unclipped().using(srt=90 * upright).text(x, y, labels, adjustment)


def margin_text(
    pen: Pen, labels: Any, side: int, line: float, at: Any = None, outer: bool = False
) -> None:
    """Text in a margin: at user coordinates `at`, or else placed along the side by `adj`."""
    axis, par = _axis_of(side), pen.par
    region = par.inner if outer else par.panel.region
    adj, start, size = pen.number("adj", math.nan), region[2 * axis], extent(region)[axis]
    if at is None:
        along: Any = start + size * (0.5 if adj != adj or _is_perpendicular(pen, side) else adj)
    else:
        along = start + size * floats(at) if outer else par.panel.to_inches(floats(at), axis)
    edge = region[_EDGES[side]] + _outwards(side) * line * par.line
    _write_in_margin(pen, labels, side, edge, along, adj, pen.number("padj", math.nan))


def styled(pen: Pen, role: str) -> Pen:
    """The pen for one kind of annotation: "axis", "lab", "main" or "sub"."""
    return pen.using(**{name: pen[f"{name}.{role}"] for name in ("cex", "col", "font")})


def _uncrowded(pen: Pen, side: int, along: Array, labels: list[Any]) -> list[Any]:
    """The labels, with None for each that would touch the one before it."""
    across = _is_perpendicular(pen, side)
    sizes = pen.measure(labels)[across].tolist()
    gap = pen.number("gap.axis", 0.25 if across else 1) * pen.measure("m")[across][0]
    shown, reached = list(labels), -math.inf
    for at in (
        np.argsort(along, kind="stable").tolist() if along[0] <= along[-1] else range(len(along))
    ):
        middle = along[at] if along[0] <= along[-1] else -along[at]
        if middle - sizes[at] / 2 - reached < gap:
            shown[at] = None
        elif labels[at]:
            reached = middle + sizes[at] / 2
    return shown


def _draw_ticks(pen: Pen, side: int, edge: float, along: Array, ends: Array) -> None:
    par, axis = pen.par, _axis_of(side)
    fraction = pen["tck"] if "tcl" not in pen.given else math.nan
    if fraction != fraction:
        inwards = pen["tcl"] * par.line
    else:
        inwards = fraction * (par["pin"][1 - axis] if abs(fraction) > 0.5 else min(par["pin"]))
    ink = pen.on_page().unclipped().defaults(col=pen["fg"], lty="solid", lwd=1)
    tip, order = edge - _outwards(side) * inwards, slice(None, None, 1 - 2 * axis)
    if ink.number("lwd", 1) > 0:
        ink.segments(*oriented(order, ends[0], edge), *oriented(order, ends[1], edge))
    ink = ink.using(col=pen.get("col.ticks"), lwd=pen.get("lwd.ticks"))
    if len(along) and inwards and ink.number("lwd", 1) > 0:
        ink.segments(*oriented(order, along, edge), *oriented(order, along, tip))


def draw_axis(pen: Pen, side: int, at: Any = None, labels: Any = True) -> Array:
    """An axis with ticks `at` (R's own by default), and the sorted ticks."""
    pen.require_plot()
    axis, par = _axis_of(side), pen.par
    ticks = default_ticks(pen, side) if at is None else floats(at)
    texts = None if isinstance(labels, bool) else label_list(labels)
    if texts is not None and len(texts) != len(ticks):
        raise RError(f"'at' and 'labels' lengths differ, {len(ticks)} != {len(texts)}")
    order = np.argsort(ticks, kind="stable")
    order = order[np.isfinite(ticks[order])]
    ticks = ticks[order]
    if pen["xy"[axis] + "axt"] == "n" or not len(ticks):
        return ticks
    texts = tick_labels(ticks) if texts is None else [texts[at] for at in order]
    low, high = par.panel.region[2 * axis : 2 * axis + 2]
    along = par.panel.to_inches(ticks, axis)
    inside = (along >= low - 1e-7) & (along <= high + 1e-7)
    mgp, step = pen["mgp"], _outwards(side) * par.line
    region = par.inner if pen.flag("outer", False) else par.panel.region
    edge = region[_EDGES[side]] + step * (mgp[2] + pen.number("line", 0))
    if math.isfinite(pen.number("pos", math.nan)):
        edge = par.panel.to_inches(pen.number("pos", 0), 1 - axis)
    if pen.flag("tick", True):
        _draw_ticks(pen, side, edge, along[inside], np.clip(along[[0, -1]], low, high))
    if labels is not False and inside.any():
        ink = styled(pen, "axis").using(font=pen.get("font"))
        shown = _uncrowded(ink, side, along[inside], [texts[at] for at in np.flatnonzero(inside)])
        adj = pen.number("hadj", math.nan), pen.number("padj", math.nan)
        _write_in_margin(ink, shown, side, edge + step * (mgp[1] - mgp[2]), along[inside], *adj)
    return ticks


def draw_axis_for(pen: Pen, side: int, data: Value, at: Value = None, labels: Any = True) -> Array:
    """The axis that suits `data`: dates and times get a calendar."""
    if not inherits(data, "Date", "POSIXt"):
        return draw_axis(pen, side, None if at is None else numbers(at), labels)
    data = invoke("as.POSIXct", data) if inherits(data, "POSIXlt") else data
    limits = np.sort(pen.par.panel.limits(_axis_of(side)))
    ticks, pattern = calendar_ticks(data, limits if at is None else np.sort(numbers(at))[[0, -1]])
    ticks = ticks if at is None else numbers(at)
    if labels is True:
        kept = {name: value for name, value in attrs_of(data).items() if name in ("class", "tzone")}
        labels = invoke(
            "format", with_attrs(double(ticks), kept), format=pen.get("format", pattern)
        )
    return draw_axis(pen, side, ticks, labels)


def _split_label(pen: Pen, label: Value) -> tuple[Pen, list[Any]]:
    """A title may be a list of its text and its own `cex`, `col` and `font`."""
    if isinstance(label, List) and not isinstance(label, Expression):
        own = {name: value for name, value in label.items() if name in ("cex", "col", "font")}
        texts = [value for name, value in label.items() if name not in own]
        return pen.using(**own), label_list(texts[0]) if texts else []
    return pen, label_list(label)


def draw_titles(pen: Pen, line: float = math.nan, outer: bool = False) -> None:
    """Write whichever of `main`, `sub`, `xlab` and `ylab` the pen has."""
    par, first = pen.par, pen["mgp"][0]
    pen = pen.using(las=0, adj=pen["adj"])
    if "main" in pen.given:
        ink, texts = _split_label(styled(pen, "main"), pen.get("main"))
        region, margin = (par.inner, par["omi"]) if outer else (par.panel.region, par["mai"])
        if len(texts) > 1 and all(isinstance(text, str) for text in texts):
            texts = ["\n".join(texts)]
        x = region[0] + pen["adj"] * extent(region)[0]
        y = region[3] + (margin[2] / 2 if line != line else line * par.line)
        ink = ink.on_page().unclipped().using(srt=0)
        ink.text(x, y, texts[:1], (pen["adj"], 0.5 if line != line else 0))
    for name, role, side, start in (
        ("sub", "sub", 1, first + 1),
        ("xlab", "lab", 1, first),
        ("ylab", "lab", 2, first),
    ):
        if name in pen.given:
            ink, texts = _split_label(styled(pen, role), pen.get(name))
            for at, text in enumerate(texts if side == 1 else texts[::-1]):
                margin_text(ink, [text], side, (start if line != line else line) + at, None, outer)


def draw_box(pen: Pen, region: tuple[float, ...] | None = None) -> None:
    left, right, bottom, top = region or pen.par.panel.region
    chosen = [int(corner) for corner in _BOX_CORNERS.get(pen["bty"].lower(), "")]
    x, y = np.array([left, right, right, left]), np.array([bottom, bottom, top, top])
    pen.on_page().unclipped().defaults(col=pen["fg"], lty="solid").lines(x[chosen], y[chosen])


def _labels_argument(labels: Value) -> Any:
    if labels is None or (is_logical(labels) and length(labels) == 1):
        return labels is None or (is_given(labels) and as_flag(labels))
    return labels


@builtin(
    """axis(side, at = NULL, labels = TRUE, tick = TRUE, line = NA, pos = NA, outer = FALSE,
    ...)""",
    visible=False,
)
def axis(
    side: int,
    at: Value,
    labels: Value,
    tick: Value,
    line: Value,
    pos: Value,
    outer: Value,
    dots: Dots,
) -> Value:
    """Add an axis below (`side` 1), left (2), above (3) or right (4) of the plot."""
    texts = _labels_argument(labels)
    if at is None and not isinstance(texts, bool):
        raise RError("'labels' is supplied and not 'at'")
    pen = Pen.of(dots, AXIS_SETTINGS, tick=tick, line=line, pos=pos, outer=outer)
    pen = pen if is_given(pen.get("font")) else pen.without("font")
    return double(draw_axis(pen, side, None if at is None else numbers(at), texts))


@builtin("Axis(x = NULL, at = NULL, ..., side, labels = NULL)", dispatch=True, visible=False)
def axis_for(x: Value, at: Value, dots: Dots, side: int, labels: Value) -> Value:
    """Add the axis that suits `x`, such as a calendar for dates."""
    pen = Pen.of(dots, AXIS_SETTINGS)
    return double(draw_axis_for(pen, side, at if x is None else x, at, _labels_argument(labels)))


@builtin("axis.Date(side, x = NULL, at = NULL, format = NULL, labels = TRUE, ...)", visible=False)
def axis_date(side: int, x: Value, at: Value, format: Value, labels: Value, dots: Dots) -> Value:
    """Add an axis of dates or times."""
    pen, data = Pen.of(dots, AXIS_SETTINGS, format=format), x if at is None else at
    if not inherits(data, "Date", "POSIXt"):
        data = invoke("as.Date", 0.0 if data is None else data)
    return double(draw_axis_for(pen, side, data, at and data, _labels_argument(labels)))


alias("axis.POSIXct", "axis.Date")


@builtin(
    "axTicks(side, axp = NULL, usr = NULL, log = NULL, nintLog = NULL)",
    needs="is.null(axp) || length(axp) == 3",
)
def ax_ticks(side: int, axp: Value, usr: Value, log: bool | None, decades: float | None) -> Value:
    """Where `axis` would put its ticks."""
    par, axis = Pen().par, _axis_of(side)
    span = par["xy"[axis] + "axp"] if axp is None else tuple(floats(axp))
    limits = par["usr"][2 * axis : 2 * axis + 2] if usr is None else tuple(floats(usr))
    log = par.panel.logs[axis] if log is None else log
    return double(tick_positions(span, limits, log, decades or par["lab"][axis]))


@builtin("axisTicks(usr, log, axp = NULL, nint = 5)", needs="length(usr) == 2")
def axis_ticks(usr: Value, log: bool, axp: Value, nint: int) -> Value:
    """The ticks of an axis with the limits `usr`, which are logarithms if `log` is TRUE.

    > axisTicks(c(0, 23), log = FALSE)
    [1]  0  5 10 15 20
    """
    low, high = floats(usr)
    span = tick_span(low, high, nint, log) if axp is None else tuple(floats(axp))
    return double(tick_positions(span, (low, high), log, nint))


@builtin(
    """title(main = NULL, sub = NULL, xlab = NULL, ylab = NULL, line = NA, outer = FALSE,
    ...)""",
    visible=False,
)
def title(
    main: Value, sub: Value, xlab: Value, ylab: Value, line: float, outer: bool, dots: Dots
) -> None:
    """Add a title or axis labels to the plot, or with `outer = TRUE` to the page."""
    pen = Pen.of(dots, main=main, sub=sub, xlab=xlab, ylab=ylab)
    pen.require_plot()
    draw_titles(pen, line, outer)


@builtin(
    """mtext(text, side = 3, line = 0, outer = FALSE, at = NA, adj = NA, padj = NA, cex = NA,
    col = NA, font = NA, ...)""",
    needs="length(side) > 0, side %in% 1:4",
    visible=False,
)
def mtext(
    text: Value,
    side: Value,
    line: Value,
    outer: Value,
    at: Value,
    adj: Value,
    padj: Value,
    cex: Value,
    col: Value,
    font: Value,
    dots: Dots,
) -> None:
    """Write text in a margin, `line` lines out from the plot."""
    pen, labels = Pen.of(dots, col=col if is_given(col) else None), label_list(text)
    if not labels:
        raise RError("zero-length 'text' specified")
    colours = pen.colours("col")
    settings = [
        np.nan if value is None else value
        for value in (side, line, outer, at, adj, padj, cex, font)
    ]
    rows = np.array(broadcast(*settings, np.empty(len(labels)))).T.tolist()
    for index, (edge, lines, is_outer, place, across, up, size, face, _) in enumerate(rows):
        ink = pen.using(
            adj=across,
            padj=up,
            cex=(size if size == size else 1) / pen.par["cex"],  # absolute here, unlike elsewhere
            font=face if face == face else None,
            col=colours[index % len(colours)],
        )
        where = place if place == place else None
        margin_text(ink, [labels[index % len(labels)]], int(edge), lines, where, bool(is_outer))


@builtin('box(which = c("plot", "figure", "inner", "outer"), lty = "solid", ...)', visible=False)
def box(which: Choice, lty: Value, dots: Dots) -> None:
    """Draw a box around the plot, or around a larger region."""
    pen = Pen.of(dots, lty=lty)
    width, height = pen.device.size
    regions = {"figure": pen.par.figure, "inner": pen.par.inner, "outer": (0, width, 0, height)}
    draw_box(pen if which == "plot" else pen.using(bty="o"), regions.get(which))


def draw_rug(pen: Pen, values: Array, side: int = 1, size: float = 0.03) -> None:
    ink = pen.using(tck=size, lwd=0, lwd_ticks=pen.get("lwd", 0.5), xaxt="s", yaxt="s")
    draw_axis(ink, side, values, False)


@builtin(
    'rug(x, ticksize = 0.03, side = 1, lwd = 0.5, col = par("fg"), quiet = FALSE, ...)',
    visible=False,
)
def rug(
    x: Value, ticksize: float, side: int, lwd: Value, col: Value, quiet: bool, dots: Dots
) -> Value:
    """Mark each value of `x` along a side of the plot."""
    pen, values = Pen.of(dots, AXIS_SETTINGS, lwd=lwd, col=col), numbers(x)
    low, high = np.sort(pen.par.panel.limits(_axis_of(side)))
    if not quiet and ((values < low) | (values > high)).any():
        warn("some values will be clipped")
    draw_rug(pen, values, side, ticksize)
    return double(np.sort(values[np.isfinite(values)]))


@builtin(
    """grid(nx = NULL, ny = nx, col = "lightgray", lty = "dotted", lwd = par("lwd"),
    equilogs = TRUE, nintLog = NULL)""",
    visible=False,
)
def grid(
    nx: Value, ny: Value, col: Value, lty: Value, lwd: Value, equilogs: bool, decades: Value
) -> Value:
    """Rule the plot at its ticks, or into `nx` by `ny` cells; NA leaves a direction out."""
    pen, drawn = Pen().using(col=col, lty=lty, lwd=lwd), {}
    panel = pen.par.panel
    for axis, (name, cells) in enumerate((("x", nx), ("y", ny))):
        if cells is None:
            span = pen.par[f"{name}axp"]
            if equilogs and panel.logs[axis] and span[2] > 0:
                span = (*span[:2], 1)
            at = default_ticks(
                pen.using(**{f"{name}axp": span}, lab=decades and (as_number(decades),) * 3),
                axis + 1,
            )
        elif as_number(cells) >= 1:
            start, end = panel.region[2 * axis : 2 * axis + 2]
            edges = np.linspace(start, end, int(as_number(cells)) + 1)
            at = panel.to_user(edges[1:-1], axis)
        else:
            at = np.empty(0)
        draw_rules(pen, at, axis)
        drawn[f"at{name}"] = at if len(at) else None
    return record(drawn)


def draw_rules(pen: Pen, at: Any, axis: int) -> None:
    """Lines right across the plot: upright for `axis` 0, level for 1."""
    pen.require_plot()
    along, order = pen.par.panel.to_inches(floats(at), axis), slice(None, None, 1 - 2 * axis)
    start, end = (
        pen.par.panel.region[2 - 2 * axis : 4 - 2 * axis]
        if pen["xpd"] is False
        else (0, max(pen.device.size))
    )
    if len(along):
        pen.on_page().segments(*oriented(order, along, start), *oriented(order, along, end))
