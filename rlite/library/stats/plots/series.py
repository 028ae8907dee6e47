"""Plots of time series and of their correlations."""

from __future__ import annotations

import itertools
from typing import Any

import numpy as np

from rlite.engine import Choice, Context, Dots, Ignored, LazyDots, builtin, invoke
from rlite.library.graphics.additions import draw_line
from rlite.library.graphics.axes import draw_axis, draw_box, draw_rules, margin_text
from rlite.library.graphics.curves import columns_of, draw_columns
from rlite.library.graphics.par import temporary
from rlite.library.graphics.pen import Pen
from rlite.library.graphics.plot import draw_data, finish_plot, scatter, start_plot
from rlite.library.graphics.settings import floats
from rlite.library.grDevices.coordinates import figure_grid, finite_range, series_times
from rlite.toolkit.wording import numbered
from rlite.values import (
    MISSING,
    Array,
    Function,
    List,
    RError,
    Value,
    as_integers,
    as_number,
    as_string,
    as_strings,
    attr,
    dim_of,
    dimnames_of,
    inherits,
    is_matrix,
)


def _draw_stacked(pen: Pen, times: Array, series: dict[str, Array], columns: int = 0) -> None:
    """A panel for each series, over one axis of time."""
    if len(series) > 10:
        raise RError('cannot plot more than 10 series as "multiple"')
    columns = columns or 1 + (len(series) > 4)
    rows, frame = -(-len(series) // columns), pen.plain()
    with temporary(mfcol=(rows, columns), mar=(0.0, 5.1, 0.0, 2.1), oma=(6.0, 0.0, 5.0, 0.0)):
        words = frame.using(cex=pen["cex.lab"] / pen.par["cex"], las=0)
        for at, (name, values) in enumerate(series.items()):
            start_plot(pen, finite_range(times), finite_range(values))
            draw_data(pen, times, values, "l")
            draw_box(frame)
            draw_axis(frame, 2)
            margin_text(words, name, 2, 3)
            if (at + 1) % rows == 0 or at + 1 == len(series):
                draw_axis(frame, 1)
                margin_text(words, pen.get("xlab", "Time"), 1, 3)
        heading = words.using(cex=pen["cex.main"] / pen.par["cex"], font=pen["font.main"])
        margin_text(heading, pen.get("main"), 3, 2, outer=True)


@builtin('plot.ts(x, y = NULL, plot.type = c("multiple", "single"), nc = NULL, ...)', visible=False)
def plot_ts(
    context: Context, x: Value, y: Value, kind: Choice, nc: int | None, dots: LazyDots
) -> None:
    """Draw time series against time: each in its own panel, or all in a "single" one."""
    pen, name = Pen.of(dots), context.label("x")
    if y is not None:
        across, up = floats(x), floats(y)
        is_numbered = len(across) <= 150 and "type" not in pen.given and attr(y, "tsp") is not None
        scatter(
            pen.defaults(xlab=name, ylab=context.label("y"), type="c" if is_numbered else "p"),
            across,
            up,
        )
        if is_numbered:
            pen.defaults(cex=0.8).text(across, up, numbered(len(up)))
        return
    x = invoke("as.ts", x)
    times, values = series_times(x), columns_of(x)
    if values.shape[1] > 1 and kind == "multiple":
        names = as_strings(dimnames_of(x)[1]) or numbered(values.shape[1], "Series ")
        _draw_stacked(
            pen.defaults(main=name), times, dict(zip(names, values.T, strict=True)), nc or 0
        )
        return
    if is_matrix(x) and values.shape[1] == 1 and dimnames_of(x)[1] is not None:
        name = as_string(dimnames_of(x)[1])
    pen = pen.defaults(type="l", xlab="Time", ylab=name)
    if values.shape[1] == 1:
        scatter(pen, times, values[:, 0])
    else:
        draw_columns(pen, times[:, None], values, add=False)


@builtin("ts.plot(..., gpars = list())", needs="vapply(list(...), is.numeric, NA)", visible=False)
def ts_plot(dots: Dots, gpars: List) -> None:
    """Draw several time series in one plot."""
    given = list(zip(dots.names, dots.values, strict=True))
    series = [invoke("as.ts", value) for name, value in given if not name]
    joined = invoke("ts.union", *series) if len(series) > 1 else series[0]
    settings = {name: value for name, value in given if name} | dict(gpars.items())
    pen = Pen.of(Dots(list(settings.values()), tuple(settings))).defaults(type="l", xlab="Time")
    draw_columns(pen, series_times(joined)[:, None], columns_of(joined), add=False)


@builtin("plot.decomposed.ts(x, ...)", visible=False)
def plot_decomposed(x: List, dots: Dots) -> None:
    """Draw a series above its trend, its seasonal part and the rest."""
    parts = {"observed": "x", "trend": "trend", "seasonal": "seasonal", "random": "random"}
    pen = Pen.of(dots).defaults(main=f"Decomposition of {as_string(x.get('type'))} time series")
    _draw_stacked(
        pen, series_times(x.get("x")), {name: floats(x.get(part)) for name, part in parts.items()}
    )


@builtin("plot.stl(x, ...)", visible=False)
def plot_stl(x: List, dots: Dots) -> None:
    """Draw a series above its seasonal part, its trend and the remainder."""
    parts = columns_of(x.get("time.series"))
    series = dict(
        zip(("data", "seasonal", "trend", "remainder"), (parts.sum(axis=1), *parts.T), strict=True)
    )
    _draw_stacked(Pen.of(dots).defaults(xlab="time"), series_times(x.get("time.series")), series)


@builtin("plot.HoltWinters(x, predicted.values = NULL, ..., col.predicted = 2)", visible=False)
def plot_holt_winters(x: List, predicted: Value, dots: Dots, col_predicted: Value) -> None:
    """Draw a series with its smoothed values, and perhaps with forecasts."""
    shown = [x.get("x"), x.get("fitted"), *([] if predicted is None else [predicted])]
    times = [series_times(each) for each in shown]
    values = [columns_of(each) for each in shown]
    values[1] = values[1][:, :1]
    pen = Pen.of(dots).defaults(
        type="l", xlab="Time", ylab="Observed / Fitted", main="Holt-Winters filtering"
    )
    scatter(
        pen.defaults(xlim=finite_range(*times[1:]), ylim=finite_range(*values)),
        times[0],
        values[0][:, 0],
    )
    for at, columns in zip(times[1:], values[1:], strict=True):
        for index, column in enumerate(columns.T):
            Pen({"col": 4 if index else col_predicted}).lines(at, column)


def _draw_correlations(pen: Pen, lags: Array, values: Array, bound: Any) -> None:
    """`bound` is one number, or one for each lag after the first."""
    scatter(pen.defaults(ylim=finite_range(values, np.array([-bound, bound]))), lags, values)
    draw_rules(Pen(), 0, 1)
    ink = Pen({"col": pen.get("ci.col", "blue"), "lty": 2})
    if np.ndim(bound):
        ink.lines(lags[1:], bound)
        ink.lines(lags[1:], -bound)
    elif bound:
        draw_rules(ink, [-bound, bound], 1)


@builtin('plot.acf(x, ci = 0.95, ci.type = c("white", "ma"), ask = FALSE, ...)', visible=False)
def plot_acf(x: List, ci: float, ci_type: Choice, _ask: Ignored, dots: Dots) -> None:
    """Draw correlations against their lags, with the bounds that white noise would stay within."""
    shape, kind = dim_of(x.get("acf")) or (), as_string(x.get("type"))
    values, lags = (floats(x.get(name)).reshape(shape, order="F") for name in ("acf", "lag"))
    bound = 0.0
    if ci > 0 and kind != "covariance":
        bound = as_number(invoke("qnorm", (1 + ci) / 2)) / as_number(x.get("n.used")) ** 0.5
    ylab = {"correlation": "ACF", "covariance": "ACF (cov)", "partial": "Partial ACF"}[kind]
    pen, names = (
        Pen.of(dots, "ci.col").defaults(type="h", xlab="Lag", ylab=ylab),
        as_strings(x.get("snames")),
    )

    def bound_for(i: int, j: int) -> Any:
        if ci_type == "white" or kind != "correlation" or i != j or not bound:
            return bound
        return bound * np.sqrt(np.cumsum([1, *(2 * values[1:-1, i, j] ** 2)]))  # Bartlett's

    if shape[1] == 1:
        main = names[0] if names else f"Series  {as_string(x.get('series'))}"
        _draw_correlations(pen.defaults(main=main), lags.ravel(), values.ravel(), bound_for(0, 0))
        return
    names = names or numbered(shape[1], "Series ")
    with temporary(mfrow=shape[1:], mar=(3.0, 3.0, 2.0, 0.8), mgp=(1.7, 0.6, 0.0)):
        for i, j in np.ndindex(shape[1:]):
            panel = pen.defaults(
                main=names[i] if i == j else f"{names[i]} & {names[j]}",
                ylim=finite_range(values, np.array([-bound, bound])),
            )
            _draw_correlations(panel, lags[:, i, j], values[:, i, j], bound_for(i, j))


@builtin(
    "lag.plot(x, lags = 1, set.lags = 1:lags, do.lines = length(x) <= 150, ..., "
    'layout = NULL, diag = TRUE, diag.col = "gray", labels = FALSE)',
    visible=False,
)
def lag_plot(
    context: Context,
    x: Value,
    _lags: Ignored,
    lags: Value,
    do_lines: bool,
    dots: Dots,
    layout: Value,
    diagonal: bool,
    colour: Value,
    numbered_points: bool,
) -> None:
    """Plot a series against itself at each lag."""
    values, chosen = columns_of(x), floats(lags).astype(int).tolist()
    pen = Pen.of(dots).defaults(ylab=context.label("x"), type="b" if do_lines else "p", asp=1)
    grid = tuple(as_integers(layout).tolist()) or figure_grid(len(chosen) * values.shape[1])
    with temporary(mfrow=grid, mar=(4.1, 4.1, 2.1, 1.1)):
        for series, lag in itertools.product(values.T, chosen):
            scatter(pen.defaults(xlab=f"lag {lag}"), series[lag:], series[: len(series) - lag])
            if numbered_points:
                Pen().text(series[lag:], series[: len(series) - lag], numbered(len(series) - lag))
            if diagonal:
                draw_line(Pen({"lty": 2, "col": colour}), 0, 1)


@builtin(
    "monthplot(x, base = mean, choice = 'seasonal', ...)",
    needs="!is.matrix(x) || is.ts(x)",
    visible=False,
)
def monthplot(context: Context, x: Value, base: Function, part: str, dots: Dots) -> None:
    """Draw each season's values across the years, around their mean; of `stl`, one component's."""
    if inherits(x, "stl"):
        x = invoke("[", invoke("[[", x, "time.series"), MISSING, part)
    values, seasons, count = (
        floats(x),
        floats(invoke("cycle", x)),
        int(as_number(invoke("frequency", x))),
    )
    pen = Pen.of(dots).defaults(ylab=context.label("x"))
    start_plot(pen, (0.55, count + 0.45), finite_range(values))
    finish_plot(pen.using(xaxt="n"))
    names = {12: list("JFMAMJJASOND"), 4: ["Q1", "Q2", "Q3", "Q4"]}.get(count, True)
    draw_axis(pen.plain(), 1, np.arange(count) + 1, names)
    for season in range(1, count + 1):
        own = values[seasons == season]
        draw_data(pen, np.linspace(season - 0.45, season + 0.45, len(own)), own, "l")
        level = floats(invoke(base, own))
        pen.segments(season - 0.45, level, season + 0.45, level)
