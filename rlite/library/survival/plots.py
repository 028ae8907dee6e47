"""Plots of survival curves, and of how a Cox model's coefficients change with time."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from rlite.engine import Dots, builtin, invoke
from rlite.library.stats.models.linear import NO_DOTS
from rlite.library.survival.curve_methods import curves_of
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
    as_string,
    as_strings,
    dimnames_of,
    double,
    is_character,
    is_numeric,
    length,
    record,
    shaped,
)

_SCALES: dict[str, Callable[[Array], Array]] = {
    "S": lambda s: s, "surv": lambda s: s, "identity": lambda s: s, "log": lambda s: s,
    "event": lambda s: 1 - s, "F": lambda s: 1 - s,
    "pct": lambda s: 100 * s, "logpct": lambda s: 100 * s,
    "cumhaz": lambda s: -np.log(s), "cloglog": lambda s: np.log(-np.log(s)),
}  # fmt: skip


def _nth(values: Value, at: int) -> Value:
    return invoke("[", values, at % max(length(values), 1) + 1)


@np.errstate(all="ignore")
def _steps(fit: List, fun: Any, limits: Value) -> list[dict[str, Any]]:
    """For each curve its times, the heights of its lines (the estimate first) and its censorings."""
    name = "S" if fun is None else "" if isinstance(fun, Function) else as_string(fun)
    if name and name not in _SCALES:
        raise RError("Unrecognized function argument")
    scale = _SCALES.get(name) or (lambda s: as_doubles(invoke(fun, s)))
    curves, steps = list(curves_of(fit)), []
    banded = len(curves) == 1 if limits is None else as_flag(limits)
    for curve in curves:
        if name == "cumhaz":
            curve["surv"] = np.exp(-curve["cumhaz"])
        parts = ("surv", "lower", "upper") if banded and "lower" in curve else ("surv",)
        first = int(name == "cloglog")
        steps.append({
            "time": np.append(min(0, curve["time"][0]), curve["time"])[first:],
            "heights": [scale(np.append(1.0, curve[part]))[first:] for part in parts],
            "censored": np.append(False, curve["n.censor"] > 0)[first:],
        })  # fmt: skip
    return steps


def _draw(
    steps: list[dict[str, Any]], marks: Value, pch: Value, cex: Value, **style: Value
) -> Value:
    styled = 0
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
            if line and length(style["lty"]) == 1:
                chosen["lty"] = 2
            invoke("lines", time, height, type="s", **chosen)
            styled += 1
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
    cumhaz = FALSE, ...)""",
    visible=False,
)
def plot_survfit(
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
    cumhaz: bool = False,
    dots: Dots = NO_DOTS,
) -> Value:
    """Draw survival curves. `fun` may be "event", "cumhaz", "cloglog", "pct", "log" or a function."""
    steps = _steps(fit_of_class(x, "survfit"), "cumhaz" if cumhaz else fun, limits)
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
    return _draw(steps, marks, pch, cex, col=col, lty=lty, lwd=lwd)


@builtin(
    """lines.survfit(x, pch = 3, col = 1, lty = 1, lwd = 1, cex = 1, mark.time = FALSE, fun = NULL,
    conf.int = NULL, cumhaz = FALSE)""",
    visible=False,
)
def lines_survfit(
    x: Value,
    pch: Value,
    col: Value,
    lty: Value,
    lwd: Value,
    cex: Value,
    marks: Value,
    fun: Value,
    limits: Value,
    cumhaz: bool,
) -> Value:
    """Add survival curves to a plot."""
    steps = _steps(fit_of_class(x, "survfit"), "cumhaz" if cumhaz else fun, limits)
    return _draw(steps, marks, pch, cex, col=col, lty=lty, lwd=lwd)


@builtin(
    """plot.cox.zph(x, resid = TRUE, se = TRUE, df = 4, nsmo = 40, var = NULL, xlab = "Time",
    ylab = NULL, lty = 1:2, col = 1, lwd = 1, ...)""",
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
        heights = invoke("range", *lines, y if residuals else None)
        title = f"Beta(t) for {name}" if ylab is None else ylab
        invoke("plot", grid[[0, -1]], heights, dots, type="n", xaxt="n", xlab=xlab, ylab=title)
        invoke("axis", 1, np.interp(labels, times[order], where[order]), labels)
        if residuals:
            invoke("points", where, y)
        for line, height in enumerate(lines):
            style = {"lty": lty, "col": col, "lwd": lwd}
            invoke(
                "lines",
                grid,
                height,
                **{key: _nth(each, min(line, 1)) for key, each in style.items()},
            )
    return None
