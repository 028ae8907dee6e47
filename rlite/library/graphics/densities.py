"""Plots of smoothed data: conditional densities, and scatter plots as clouds."""

from __future__ import annotations

import itertools
from typing import Any

import numpy as np

from rlite.engine import Context, Dots, LazyDots, Promise, builtin, generic, invoke, labelled
from rlite.library.graphics.axes import draw_axis
from rlite.library.graphics.formulas import formula_frame, with_defaults
from rlite.library.graphics.pen import Pen
from rlite.library.graphics.plot import finish_plot, start_plot
from rlite.library.graphics.settings import floats
from rlite.library.graphics.surfaces import cell_colours, draw_cells
from rlite.library.grDevices.colour import resolve_colours
from rlite.library.grDevices.coordinates import finite_range, xy_points
from rlite.library.grDevices.palettes import grey_ramp
from rlite.values import (
    Array,
    Function,
    RError,
    Value,
    as_integers,
    as_strings,
    character,
    is_factor,
    is_numeric,
    levels_of,
    make_list,
    recycled,
)

_BLUES = character(["white", "#DEEBF7", "#9ECAE1", "#4292C6", "#08519C", "#08306B"])

generic("cdplot(x, ...)", "Draw how the shares of the levels of a factor change along `x`.")


@builtin(
    'cdplot.default(x, y, plot = TRUE, ylevels = NULL, bw = "nrd0", n = 512, col = NULL, ...)',
    visible=False,
)
def cdplot_default(
    context: Context,
    x: Value,
    y: Value,
    plot: bool,
    order: Value,
    bw: Value,
    n: int,
    col: Value,
    dots: Dots,
) -> Value:
    """Draw the conditional densities of the factor `y`, and return them as functions."""
    if not is_factor(y):
        raise RError("dependent variable should be a factor")
    if order is not None:
        order = invoke("[", invoke("levels", y), order) if is_numeric(order) else order
        y = invoke("factor", y, levels=order)
    values, levels = floats(x), levels_of(y)[::-1]
    ranks, whole = len(levels) - as_integers(y), invoke("density", x, bw=bw, n=n)
    grid, shares = floats(whole.get("x")), [np.zeros(n)]
    for rank in range(len(levels) - 1):
        part = invoke(
            "density",
            values[ranks <= rank],
            bw=whole.get("bw"),
            n=n,
            to=grid[-1],
            **{"from": grid[0]},
        )
        shares.append(floats(part.get("y")) / floats(whole.get("y")) * (ranks <= rank).mean())
    shares.append(np.ones(n))
    functions = make_list(
        (invoke("approxfun", grid, share, rule=2) for share in shares[1:-1]), names=levels[:-1]
    )
    if not plot:
        return functions
    pen = Pen.of(dots, "border").defaults(
        xlab=context.label("x"), ylab=context.label("y"), xaxs="i", yaxs="i"
    )
    start_plot(pen, finite_range(values), (0, 1))
    bands = [
        pen.locate(np.r_[grid, grid[::-1]], np.r_[low, high[::-1]].clip(0, 1))
        for low, high in itertools.pairwise(shares)
    ]
    pen.using(col=col or grey_ramp(len(levels))).shapes(bands)
    finish_plot(pen.using(yaxt="n"))
    draw_axis(
        pen.plain().using(tick=False), 2, np.linspace(0, 1, 2 * len(levels) + 1)[1::2], levels
    )
    draw_axis(pen.plain(), 4)
    return functions


@builtin("cdplot.formula(formula, data = NULL, ..., subset = NULL)", visible=False)
def cdplot_formula(formula: Value, data: Value, dots: LazyDots, subset: Promise) -> Value:
    """Draw the conditional densities of `y ~ x`."""
    (ylab, y), (xlab, x) = formula_frame(formula, data, subset, "na.omit").items()[:2]
    return invoke(
        "cdplot", labelled(x, "x"), labelled(y, "y"), with_defaults(dots, xlab=xlab, ylab=ylab)
    )


def _binned_density(places: Array, nbin: Value, bandwidth: Value) -> tuple[Array, Any, Any]:
    """The smoothed counts, the edges of the bins, and each point's bin."""
    from scipy.ndimage import gaussian_filter

    widths = (
        np.ptp(np.quantile(places, [0.05, 0.95], axis=0), axis=0) / 25
        if bandwidth is None
        else recycled(floats(bandwidth), 2)
    )
    widths = np.where(widths > 0, widths, 1)
    reach = np.column_stack([places.min(axis=0) - 1.5 * widths, places.max(axis=0) + 1.5 * widths])
    counts, edges = np.histogramdd(places, recycled(as_integers(nbin), 2), reach.tolist())
    density = gaussian_filter(
        counts, widths / [each[1] - each[0] for each in edges], mode="constant"
    )
    cells = tuple(
        np.searchsorted(each, column) - 1 for each, column in zip(edges, places.T, strict=True)
    )
    return density, edges, cells


@builtin(
    "densCols(x, y = NULL, nbin = 128, bandwidth = NULL, colramp = colorRampPalette(blues9[-(1:3)]))",
    needs="NROW(x) > 1, is.null(y) || length(x) == length(y)",
)
def density_colours(x: Value, y: Value, nbin: Value, bandwidth: Value, colramp: Function) -> Value:
    """A colour for each point, from the density of the points around it."""
    places = np.column_stack(xy_points(x, y)[:2])
    known, colours = np.isfinite(places).all(axis=1), np.full(len(places), None, object)
    density, _, cells = _binned_density(places[known], nbin, bandwidth)
    steps = invoke("cut", density[cells], len(cells[0]), labels=False)
    colours[known] = as_strings(invoke("[", invoke(colramp, len(cells[0])), steps))
    return character(colours)


@builtin(
    "smoothScatter(x, y = NULL, nbin = 128, bandwidth = NULL, ..., colramp = NULL, nrpoints = 100)",
    needs="is.numeric(x), length(x) > 1, is.null(y) || length(x) == length(y)",
    visible=False,
)
def smooth_scatter(
    context: Context,
    x: Value,
    y: Value,
    nbin: Value,
    bandwidth: Value,
    dots: Dots,
    colramp: Any,
    nrpoints: float,
) -> None:
    """Draw the density of many points in colour, and the `nrpoints` most isolated as dots."""
    points = xy_points(x, y, context.label("x"), context.label("y"))
    places = np.column_stack(points[:2])
    places = places[np.isfinite(places).all(axis=1)]
    density, edges, cells = _binned_density(places, nbin, bandwidth)
    pen = Pen.of(dots).defaults(xlab=points.xlab, ylab=points.ylab, pch=".")
    start_plot(pen, *(each[[0, -1]] for each in edges))
    palette = resolve_colours(invoke(colramp or invoke("colorRampPalette", _BLUES), 256))
    draw_cells(pen, edges[0], edges[1], cell_colours(density**0.25, palette))
    pen.points(*places[np.argsort(density[cells])[: int(min(nrpoints, len(places)))]].T)
    finish_plot(pen)
