"""Plots of survival curves, and of how a Cox model's coefficients change with time."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from rlite.engine import Context, Dots, builtin, invoke
from rlite.library.stats.models.linear import NO_DOTS
from rlite.library.survival.curve_methods import (
    beginnings,
    curve_of_times,
    origin_of,
    strata_of,
)
from rlite.toolkit.fields import numbers
from rlite.toolkit.fit_checks import fit_of_class, own
from rlite.values import (
    Array,
    Function,
    List,
    RError,
    Value,
    as_doubles,
    as_flag,
    as_number,
    as_string,
    as_strings,
    dimnames_of,
    double,
    is_character,
    is_numeric,
    length,
    record,
    shaped,
    unsupported,
)

_SCALES: dict[str, Callable[[Array], Array]] = {
    "S": lambda s: s, "surv": lambda s: s, "identity": lambda s: s, "log": lambda s: s,
    "event": lambda s: 1 - s, "F": lambda s: 1 - s,
    "pct": lambda s: 100 * s, "logpct": lambda s: 100 * s,
    "cumhaz": lambda s: -np.log(s), "cloglog": lambda s: np.log(-np.log(s)),
}  # fmt: skip


def _nth(values: Value, at: int) -> Value:
    return invoke("[", values, at % max(length(values), 1) + 1)


def _from_start(fit: List, cumhaz: bool, hidden: Value) -> list[dict[str, Any]]:
    """Each curve with its first point: the times, the estimate with any limits, and the censorings."""
    states, start, found = as_strings(fit.get("states")), origin_of(fit), []
    main = "cumhaz" if cumhaz else "pstate" if states else "surv"
    strata = list(zip(strata_of(fit), beginnings(fit), strict=True))
    columns = list(range((*strata[0][0][main].shape, 1)[1]))
    if main == "pstate":
        columns = [at for at in columns if states[at] not in as_strings(hidden)] or columns
    for column in columns:
        for curve, first in strata:
            names = (
                [name for name in (main, "std.chaz") if name in curve]
                if cumhaz
                else [main, *sorted(curve.keys() & {"lower", "upper"})]
            )
            heights = [np.insert(curve[name], 0, first[name], axis=0) for name in names]
            heights = [each[:, column] if each.ndim > 1 else each for each in heights]
            if cumhaz and len(heights) > 1:
                margin = (
                    as_number(invoke("qnorm", (1 + as_number(fit.get("conf.int"))) / 2))
                    * heights[1]
                )
                heights[1:] = [
                    heights[0] * np.exp(sign * np.nan_to_num(margin / heights[0]))
                    for sign in (-1, 1)
                ]
            censored = np.append(
                False, curve["n.censor"].reshape(len(curve["time"]), -1).any(axis=1)
            )
            found.append(
                {"time": np.append(start, curve["time"]), "heights": heights, "censored": censored}
            )
    return found


@np.errstate(all="ignore")
def _steps(
    x: Value, fun: Any, cumhaz: bool, limits: Value, xmax: float | None, hidden: Value
) -> list[dict[str, Any]]:
    fit = fit_of_class(x, "survfit")
    name = "S" if fun is None else "" if isinstance(fun, Function) else as_string(fun)
    if name and name not in _SCALES:
        raise RError("Unrecognized function argument")
    scale = _SCALES.get(name) or (lambda s: as_doubles(invoke(fun, s)))
    if name == "cumhaz" or (name == "event" and fit.get("states") is not None):
        scale = np.positive
    if xmax is not None and not xmax > origin_of(fit):
        raise RError("xmax must be after the start of the curves")
    steps = _from_start(fit, cumhaz or name == "cumhaz", hidden)
    only = is_character(limits) and as_string(limits) == "only"
    banded = (
        len(steps) == 1
        if limits is None
        else only or (as_string(limits) != "none" and as_flag(limits))
    )
    if is_numeric(limits) and as_number(limits) not in (0, 1, as_number(fit.get("conf.int") or 0)):
        unsupported("drawing limits of another level than the curve's")
    for step in steps:
        time = step["time"]
        kept = np.flatnonzero(time <= (np.inf if xmax is None else max(xmax, time[0])))[
            name == "cloglog" :
        ]
        step["censored"] = step["censored"][kept]
        if xmax is not None and time[-1] > xmax and len(kept):
            kept, step["censored"] = np.append(kept, kept[-1]), np.append(step["censored"], False)
        step["time"] = np.append(time[kept][:-1], min(time[-1], np.inf if xmax is None else xmax))
        step["heights"] = [scale(each[kept]) for each in step["heights"][only : 3 if banded else 1]]
    return steps


def _draw(
    steps: list[dict[str, Any]],
    marks: Value,
    pch: Value,
    cex: Value,
    bars: tuple[Value, float, float],
    kind: Value = "s",
    **style: Value,
) -> Value:
    """`bars` are the times at which limits are drawn as bars, if any, their caps and their spacing."""
    styled, width = 0, np.ptp(as_doubles(invoke("par", "usr"))[:2])
    for at, step in enumerate(steps):
        time, heights = step["time"], step["heights"]
        for line, height in enumerate(heights):
            # Styles go to curves, unless there are enough of them for the limits too.
            chosen = {
                name: _nth(
                    values,
                    styled if length(values) >= len(steps) * len(heights) > len(steps) else at,
                )
                for name, values in style.items()
            }
            styled += 1
            if line and bars[0] is not None:
                where = as_doubles(bars[0]) + (at - (len(steps) - 1) / 2) * bars[2] * width
                where, cap = where[where <= time[-1]], bars[1] * width
                ends, middle = (
                    each[np.searchsorted(time, where, "right") - 1] for each in (height, heights[0])
                )
                invoke("segments", where, middle, where, ends, **chosen)
                invoke("segments", where - cap, ends, where + cap, ends, **chosen)
                continue
            if line and length(style["lty"]) == 1:
                chosen["lty"] = 2
            invoke("lines", time, height, type=kind, **chosen)
        where = as_doubles(marks) if is_numeric(marks) else time[step["censored"] & as_flag(marks)]
        level = heights[0][np.searchsorted(time, where, "right") - 1]
        invoke("points", where, level, pch=_nth(pch, at), cex=cex, col=_nth(style["col"], at))
    ends = {
        "x": [step["time"][-1] for step in steps],
        "y": [step["heights"][0][-1] for step in steps],
    }
    return record({name: double(values) for name, values in ends.items()})


@builtin(
    """plot.survfit(x, conf.int, mark.time = FALSE, pch = 3, col = 1, lty = 1, lwd = 1, cex = 1,
    log = FALSE, xscale = 1, yscale = 1, xlim, ylim, xmax, fun, xlab = "", ylab = "",
    conf.times, conf.cap = 0.005, conf.offset = 0.012, mark, noplot = "(s0)", cumhaz = FALSE, ...)""",
    visible=False,
)
def plot_survfit(
    context: Context,
    x: Value,
    limits: Value = None,
    marks: Value = False,
    pch: Value = 3,
    col: Value = 1,
    lty: Value = 1,
    lwd: Value = 1,
    cex: Value = 1,
    log: Value = False,
    xscale: float = 1.0,
    yscale: float = 1.0,
    xlim: Value = None,
    ylim: Value = None,
    xmax: float | None = None,
    fun: Value = None,
    xlab: Value = "",
    ylab: Value = "",
    bar_times: Value = None,
    cap: float = 0.005,
    spacing: float = 0.012,
    mark: Value = None,
    hidden: Value = "(s0)",
    cumhaz: bool = False,
    dots: Dots = NO_DOTS,
) -> Value:
    """Draw survival curves. `fun` may be "event", "cumhaz", "cloglog", "pct", "log" or a function."""
    steps = _steps(x, fun, cumhaz, limits if bar_times is None else True, xmax, hidden)
    if not context.supplied("mark.time"):
        marks = context.supplied("pch") or mark is not None
    axes = as_string(log) if is_character(log) else "y" * as_flag(log)
    if is_character(fun):
        axes = {"cloglog": "x", "log": "y", "logpct": "y"}.get(as_string(fun), axes)
    times = np.concatenate([step["time"] for step in steps])
    heights = np.concatenate([height for step in steps for height in step["heights"]])
    heights = heights[np.isfinite(heights) & ((heights > 0) | ("y" not in axes))]
    if xlim is None:
        xlim = double([times[(times > 0) | ("x" not in axes)].min(), xmax or times.max()])
    if ylim is None:
        ylim = double([heights.min() if "y" in axes else min(0, heights.min()), heights.max()])
    units = np.array([1 / xscale]), np.array([yscale])
    shown = [as_doubles(each) * unit for each, unit in zip((xlim, ylim), units, strict=True)]
    invoke("plot", *shown, dots, type="n", log=axes, xlab=xlab, ylab=ylab)
    if xscale != 1 or yscale != 1:  # the axes are in the new units, and later drawing in the old
        corners, factors = as_doubles(invoke("par", "usr")), np.repeat(np.concatenate(units), 2)
        logged = np.repeat(["x" in axes, "y" in axes], 2)
        invoke("par", usr=np.where(logged, corners - np.log10(factors), corners / factors))
    return _draw(
        steps, marks, mark or pch, cex, (bar_times, cap, spacing), col=col, lty=lty, lwd=lwd
    )


@builtin(
    """lines.survfit(x, type = "s", pch = 3, col = 1, lty = 1, lwd = 1, cex = 1, mark.time = FALSE,
    xmax = NULL, fun = NULL, conf.int = NULL, conf.times = NULL, conf.cap = 0.005, conf.offset = 0.012,
    noplot = "(s0)", cumhaz = FALSE)""",
    visible=False,
)
def lines_survfit(
    x: Value,
    kind: Value,
    pch: Value,
    col: Value,
    lty: Value,
    lwd: Value,
    cex: Value,
    marks: Value,
    xmax: float | None,
    fun: Value,
    limits: Value,
    bar_times: Value,
    cap: float,
    spacing: float,
    hidden: Value,
    cumhaz: bool,
) -> Value:
    """Add survival curves to a plot."""
    steps = _steps(x, fun, cumhaz, limits if bar_times is None else True, xmax, hidden)
    return _draw(steps, marks, pch, cex, (bar_times, cap, spacing), kind, col=col, lty=lty, lwd=lwd)


@builtin(
    'points.survfit(x, fun = NULL, censor = FALSE, col = 1, pch = 1, noplot = "(s0)", cumhaz = FALSE, ...)',
    visible=False,
)
def points_survfit(
    x: Value,
    fun: Value,
    censor: bool,
    col: Value,
    pch: Value,
    hidden: Value,
    cumhaz: bool,
    dots: Dots,
) -> None:
    """Mark each step of survival curves in a plot, and with `censor` the censorings too."""
    for at, step in enumerate(_steps(x, fun, cumhaz, False, None, hidden)):
        height = step["heights"][0]
        shown = (np.diff(height, prepend=height[0]) != 0) | (step["censored"] & censor)
        invoke(
            "points", step["time"][shown], height[shown], dots, col=_nth(col, at), pch=_nth(pch, at)
        )


@builtin("plot.Surv(x, ...)", visible=False)
def plot_times(x: Value, dots: Dots) -> Value:
    """Draw the Kaplan-Meier curve of survival times."""
    return invoke("plot", curve_of_times(x), dots)


@builtin(
    """plot.cox.zph(x, resid = TRUE, se = TRUE, df = 4, nsmo = 40, var = NULL, xlab = "Time",
    ylab = NULL, lty = 1:2, col = 1, lwd = 1, pch = 1, cex = 1, hr = FALSE, ...)""",
    visible=False,
)
def plot_cox_zph(
    x: Value,
    residuals: bool,
    se: bool,
    df: int,
    count: int,
    chosen: Value,
    xlab: Value,
    ylab: Value,
    lty: Value,
    col: Value,
    lwd: Value,
    pch: Value,
    cex: Value,
    as_ratio: bool,
    dots: Dots,
) -> Value:
    """Plot scaled Schoenfeld residuals against time, with a spline that estimates beta(t)."""
    test = fit_of_class(x if chosen is None else invoke("[", x, chosen), "cox.zph")
    where, times = numbers(test, "x"), numbers(test, "time")
    grid = np.linspace(where.min(), where.max(), count)
    basis = shaped(invoke(own("splines", "ns"), np.append(grid, where), df=df, intercept=True))
    on_grid, spread = basis[:count], np.linalg.pinv(basis[count:].T @ basis[count:])
    order, ticks = np.argsort(where), np.linspace(where.min(), where.max(), 17)[1::2]
    labels = as_doubles(invoke("signif", np.interp(ticks, where[order], times[order]), 2))
    for at, name in enumerate(as_strings(dimnames_of(test.get("y"))[1])):
        y = shaped(test.get("y"))[:, at]
        smooth = on_grid @ spread @ (y @ basis[count:])
        margin = 2 * np.sqrt(
            shaped(test.get("var"))[at, at] * (on_grid @ spread * on_grid).sum(axis=1)
        )
        lines = [smooth, smooth - margin, smooth + margin][: 1 + 2 * se]
        if as_ratio:
            y, lines = np.exp(y), list(np.exp(lines))
        heights = invoke("range", *lines, y if residuals else None)
        title = f"{'HR' if as_ratio else 'Beta'}(t) for {name}" if ylab is None else ylab
        invoke(
            "plot",
            grid[[0, -1]],
            heights,
            dots,
            type="n",
            xaxt="n",
            xlab=xlab,
            ylab=title,
            log="y" * as_ratio,
        )
        invoke("axis", 1, np.interp(labels, times[order], where[order]), labels)
        if residuals:
            invoke("points", where, y, pch=pch, cex=cex)
        for line, height in enumerate(lines):
            style = {"lty": lty, "col": col, "lwd": lwd}
            invoke(
                "lines",
                grid,
                height,
                **{key: _nth(each, min(line, 1)) for key, each in style.items()},
            )
    return None
