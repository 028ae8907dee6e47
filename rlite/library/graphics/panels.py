"""Matrices of scatter plots."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from rlite.engine import Dots, LazyDots, Promise, builtin, generic, invoke, labelled
from rlite.library.graphics.axes import draw_axis, draw_box, draw_titles, margin_text
from rlite.library.graphics.curves import columns_of
from rlite.library.graphics.formulas import formula_frame
from rlite.library.graphics.par import temporary
from rlite.library.graphics.pen import NO_SETTINGS, Pen, oriented
from rlite.library.graphics.plot import draw_data, log_axes, start_plot
from rlite.library.graphics.settings import floats, label_list, symbol_codes
from rlite.library.grDevices.coordinates import finite_range, numbers
from rlite.library.grDevices.parameters import Layout
from rlite.toolkit.wording import numbered, write
from rlite.values import (
    MISSING,
    Array,
    Call,
    List,
    RError,
    Value,
    as_integers,
    attrs_of,
    double,
    is_call_to,
    is_character,
    is_factor,
    is_matrix,
    is_numeric,
    levels_of,
    make_call,
    matrix,
    recycled,
)

NO_SUBSET = Promise(None, None, None)
_PAIRS_SETTINGS = ("main", "oma", "log", "xlim", "ylim", "sub", "xlab", "ylab")

generic("pairs(x, ...)", "Draw a scatter plot for each pair of columns.")


def draw_smooth(pen: Pen, x: Array, y: Array, span: float = 2 / 3, iterations: int = 3) -> None:
    """Add a lowess curve."""
    kept = np.isfinite(x) & np.isfinite(y)
    if kept.any():
        fit = invoke("lowess", x[kept], y[kept], f=span, iter=iterations)
        pen.lines(fit.get("x"), fit.get("y"))


@builtin(
    "panel.smooth(x, y, ..., col.smooth = 2, span = 2/3, iter = 3)",
    needs="is.numeric(x), length(x) > 1, is.null(y) || length(x) == length(y)",
    visible=False,
)
def panel_smooth(
    x: Value, y: Value, dots: Dots, col_smooth: Value, span: float, iterations: int
) -> None:
    """Add points and a lowess curve, as a panel of `pairs` or `coplot`."""
    pen = Pen.of(dots)
    pen.points(numbers(x), numbers(y))
    draw_smooth(pen.using(col=col_smooth), numbers(x), numbers(y), span, iterations)


def _draw_panel(function: Any, pen: Pen, x: Array, y: Array, **more: Any) -> None:
    if function is MISSING:
        draw_data(pen, x, y)
        return
    function = invoke("match.fun", function)
    invoke(function, labelled(double(x), "x"), labelled(double(y), "y"), pen.as_dots(), **more)


def _name_panel(
    function: Any, labels: list[Any], at: int, height: float, cex: Value, font: Value
) -> None:
    pen = Pen()
    if cex is None:
        cex = max(0.8, min(2, 0.9 * pen.par["pin"][0] / pen.measure(labels)[0].max()))
    pen.par.update(xlog=False, ylog=False)
    pen.par.set("usr", (0.0, 1.0, 0.0, 1.0))
    if function is MISSING:
        pen.using(cex=cex, font=font).text(0.5, height, labels[at : at + 1])
    elif function is not None:
        invoke(function, 0.5, height, labels[at], cex=cex, font=font)


@builtin(
    """pairs.default(x, labels = colnames(x), panel, ..., lower.panel, upper.panel,
    diag.panel = NULL, text.panel, label.pos = NULL, line.main = 3,
    cex.labels = NULL, font.labels = 1, row1attop = TRUE, gap = 1)""",
    needs="NROW(x) > 0",
    visible=False,
)
def pairs_default(
    x: Value,
    labels: Value,
    panel: Value = MISSING,
    dots: Dots = NO_SETTINGS,
    lower: Value = MISSING,
    upper: Value = MISSING,
    diagonal: Value = None,
    text_panel: Value = MISSING,
    label_pos: float | None = None,
    line_main: float = 3,
    cex_labels: Value = None,
    font_labels: Value = 1,
    from_top: bool = True,
    gap: float = 1,
) -> None:
    """Draw a scatter plot for each pair of columns. A panel is a function of `x` and `y`."""
    if is_character(x):
        raise RError("non-numeric argument to 'pairs'")
    columns = columns_of(x).T
    count = len(columns)
    if count < 2:
        raise RError("only one column in the argument to 'pairs'")
    names = label_list(labels) or numbered(count, "var ")
    lower, upper = (panel if each is MISSING else each for each in (lower, upper))
    pen = Pen.of(
        dots, " ".join(filter(None, dots.names)) if {panel, lower, upper} - {MISSING, None} else ""
    )
    data, frame = pen.without(*_PAIRS_SETTINGS), pen.plain()
    oma = tuple(pen.numbers("oma", (4, 4, 6 if "main" in pen.given else 4, 4)).tolist())
    logged = as_integers(pen.get("log")).tolist() if is_numeric(pen.get("log")) else None
    pen = pen.without("log") if logged is not None else pen
    ranges = [
        finite_range(each[each > 0] if log_axes(pen) or at in (logged or ()) else each)
        for at, each in enumerate(columns, 1)
    ]
    with temporary(mfcol=(count, count), mar=(gap / 2,) * 4, oma=oma):
        for j in range(count):
            for row, i in enumerate(range(count) if from_top else reversed(range(count))):
                scales = logged and "x" * (j + 1 in logged) + "y" * (i + 1 in logged)
                start_plot(pen.using(log=scales or None), ranges[j], ranges[i])
                pen.par["new"] = False
                function: Any = diagonal if i == j else upper if i < j else lower
                if function is None and i != j:
                    continue
                draw_box(frame)
                both = upper is not None and lower is not None
                edges = {3: row == 0, 1: row == count - 1, 2: j == 0, 4: j == count - 1}
                turns = {3: j % 2, 1: not j % 2, 2: i % 2, 4: not i % 2}
                for side in (side for side in edges if edges[side] and (turns[side] or not both)):
                    draw_axis(frame, side)
                if i != j:
                    _draw_panel(function, data, columns[j], columns[i])
                    continue
                if function is not None:
                    invoke(function, columns[i], data.as_dots())
                height = label_pos or 0.5 + (diagonal is not None) / 3
                _name_panel(text_panel, names, i, height, cex_labels, font_labels)
        if "main" in pen.given:
            heading = pen.plain().using(
                cex=pen["cex.main"] / pen.par["cex"], font=pen["font.main"], las=0
            )
            margin_text(heading, pen.get("main"), 3, line_main, outer=True)


@builtin("plot.data.frame(x, ...)", visible=False)
def plot_data_frame(x: List, dots: LazyDots) -> None:
    """Plot two columns against each other, or each pair of more columns."""
    columns = [
        labelled(invoke("factor", column) if is_character(column) else column, name)
        for name, column in x.items()
    ]
    if len(columns) > 2:
        invoke("pairs", invoke("data.matrix", x), dots)
    elif len(columns) == 2:
        names = {
            lab: name
            for lab, (name, _) in zip(("xlab", "ylab"), x.items(), strict=True)
            if lab not in dots.names
        }
        invoke("plot", *columns, dots, **names)
    else:
        invoke("plot" if attrs_of(columns[0].force()) else "stripchart", *columns, dots)


@builtin(
    "co.intervals(x, number = 6, overlap = 0.5)",
    needs="is.numeric(x), length(x) > 1, length(number) == 1, number > 0",
)
def co_intervals(x: Value, number: int, overlap: float) -> Value:
    """Overlapping intervals that each hold about as many values of `x`, as `coplot` uses."""
    values = np.sort(floats(x)[~np.isnan(floats(x))])
    size = len(values) / (number * (1 - overlap) + overlap)
    starts = np.arange(number) * (1 - overlap) * size
    ends = values[np.round([1 + starts, size + starts]).astype(int) - 1].T
    steps = np.diff(np.unique(values))
    fresh = np.concatenate([[True], (np.diff(ends, axis=0) > 0).any(axis=1)])
    return matrix(ends[fresh] + np.array([-0.5, 0.5]) * (steps.min() if len(steps) else 0))


def _slices(values: Value, number: int, overlap: float) -> Array:
    if is_factor(values):
        return np.arange(1, len(levels_of(values)) + 1)[:, None] + np.array([-0.5, 0.5])
    return floats(co_intervals(values, number, overlap)).reshape(2, -1).T


def _draw_given(values: Value, slices: Array, name: str, side: int) -> None:
    pen, order, steps = (
        Pen(),
        slice(None, None, 1 if side == 3 else -1),
        np.arange(1, len(slices) + 1),
    )
    start_plot(pen, *oriented(order, finite_range(slices), (0.5, len(slices) + 0.5)))
    bars = pen.using(col="gray95" if is_factor(values) else "gray80")
    bars.rects(
        *oriented(order, slices[:, 0], steps - 0.3), *oriented(order, slices[:, 1], steps + 0.3)
    )
    if is_factor(values):
        pen.using(srt=90 * (side == 4)).text(*oriented(order, steps, steps), levels_of(values))
    else:
        draw_axis(pen, side)
    draw_box(pen)
    margin_text(pen.using(cex=1 / pen.par["cex"]), f"Given : {name}", side, 2.5)


@builtin(
    """coplot(formula, data = NULL, panel, ..., rows = NULL, columns = NULL,
    show.given = TRUE, given.values = NULL, subscripts = FALSE, number = 6, overlap = 0.5, subset = NULL)""",
    visible=False,
)
def coplot(
    formula: Call,
    data: Value,
    panel: Value = MISSING,
    dots: Dots = NO_SETTINGS,
    rows: int | None = None,
    columns: int | None = None,
    show_given: bool = True,
    intervals: Value = None,
    subscripts: bool = False,
    number: Value = 6,
    overlap: Value = 0.5,
    subset: Promise = NO_SUBSET,
) -> None:
    """Draw `y ~ x | a` or `y ~ x | a * b`: a plot for each level or slice of `a` and `b`."""
    right = formula.args[-1]
    if not isinstance(right, Call) or not is_call_to(right, "|") or len(formula.args) != 2:
        raise RError("invalid conditioning formula")
    flat = Call(formula.fn, [formula.args[0], make_call("+", *right.args)], None, formula.attrs)
    (ylab, y), (xlab, x), *given = formula_frame(flat, data, subset).items()
    given = [(name, invoke("factor", each) if is_character(each) else each) for name, each in given]
    counts, overlaps = recycled(floats(number), 2), recycled(floats(overlap), 2)
    slices = [_slices(each, int(counts[at]), overlaps[at]) for at, (_, each) in enumerate(given)]
    for at, each in enumerate(intervals.data if isinstance(intervals, List) else [intervals]):
        if each is not None and at < len(given):
            chosen = (
                invoke("match", each, invoke("levels", given[at][1]))
                if is_character(each)
                else each
            )
            slices[at] = (
                columns_of(each)
                if is_matrix(each)
                else floats(chosen)[:, None] + np.array([-0.5, 0.5])
            )
    masks = [
        (floats(each) >= cuts[:, :1]) & (floats(each) <= cuts[:, 1:])
        for (_, each), cuts in zip(given, slices, strict=True)
    ]
    if len(given) == 2:
        columns, rows = map(len, slices)
        cells = [across & up for up in masks[1] for across in masks[0]]
    else:
        cells = list(masks[0])
        rows = rows or math.ceil(len(cells) / columns if columns else round(math.sqrt(len(cells))))
        columns = columns or math.ceil(len(cells) / rows)
    grid = np.arange(1, rows * columns + 1).reshape(rows, columns)[::-1]
    heights, widths = np.ones(rows), np.ones(columns)
    if show_given:
        grid, heights = (
            np.vstack([np.full(columns, grid.size + 1), grid]),
            np.array([rows / 3, *heights]),
        )
        if len(given) == 2:
            grid = np.column_stack([grid, [0] + [grid.max() + 1] * rows])
            widths = np.array([*widths, columns / 3])
    pen, across, up = Pen.of(dots), numbers(x), numbers(y)
    gaps = np.isnan([floats(each) for each in (x, y, *dict(given).values())]).any(0)
    if gaps.any():
        write(f"\n Missing rows: {', '.join(map(str, np.flatnonzero(gaps) + 1))} \n")
    with temporary(mfrow=(1, 1), mar=(0.25,) * 4, oma=(4.5, 4.5, 4.5, 4.5)):
        pen.par.set_layout(Layout(grid, widths, heights))
        for at in range(rows * columns):
            start_plot(pen, finite_range(across), finite_range(up))
            if at < len(cells):
                invoke("grid", lty=1)
                own = {
                    name: recycled(pen.colours(name), len(up))[cells[at]]
                    for name in ("col", "bg")
                    if name in pen.given and cells[at].any()
                }
                if "pch" in pen.given and cells[at].any():
                    own["pch"] = recycled(symbol_codes(pen.get("pch")), len(up))[cells[at]]
                _draw_panel(
                    panel,
                    pen.without(*_PAIRS_SETTINGS).using(**own),
                    across[cells[at]],
                    up[cells[at]],
                    **{"subscripts": cells[at]} if subscripts else {},
                )
                draw_box(pen.plain())
                for side in [1] * (at < columns) + [2] * (at % columns == 0):
                    draw_axis(pen.plain(), side)
        for (name, values), cuts, side in zip(
            given if show_given else (), slices, (3, 4), strict=False
        ):
            _draw_given(values, cuts, name, side)
        draw_titles(
            pen.plain().without("main").defaults(xlab=xlab, ylab=ylab, cex_lab=1 / pen.par["cex"]),
            outer=True,
        )
