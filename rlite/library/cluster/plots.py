"""Plots of hierarchies, silhouettes, gaps and clusters in the plane."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Context, Dots, Ignored, Invisible, Unsupported, builtin, invoke
from rlite.library.cluster.dissimilarities import numeric_rows
from rlite.library.cluster.hierarchies import call_line, twins_as_hclust
from rlite.library.cluster.silhouettes import sorted_widths
from rlite.toolkit.fields import numbers, without_nulls
from rlite.toolkit.fit_checks import as_dots
from rlite.toolkit.matrices import labelled_matrix
from rlite.toolkit.wording import call_text, formatted, numbered
from rlite.values import (
    NA,
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_integers,
    as_strings,
    attr,
    character,
    inherits,
    length,
    shaped,
)


def _draw(function: str, *args: Any, dots: Dots, **usual: Any) -> Any:
    """Call a plotting function, with the user's arguments in place of the usual ones."""
    kept = {
        name: value
        for name, value in without_nulls(usual).items()
        if name.replace("_", ".") not in dots.names
    }
    return invoke(function, *args, dots, **kept)


def _coefficient_note(fit: List) -> str:
    kind, name = ("Agglomerative", "ac") if inherits(fit, "agnes") else ("Divisive", "dc")
    return f"{kind} Coefficient =  {formatted(round(numbers(fit, name)[0], 2))}"


@builtin("pltree(x, ...)", needs='inherits(x, "twins")')
def plot_tree(fit: List, dots: Dots) -> Invisible:
    """Draw the dendrogram of a fit from `agnes` or `diana`."""
    _draw(
        "plot",
        twins_as_hclust(fit, None),
        dots=dots,
        main=f"Dendrogram of  {call_line(fit)}",
        ylab="Height",
    )
    return Invisible(None)


@builtin("bannerplot(x, nmax.lab = 35, max.strlen = 5, ...)", needs='inherits(x, "twins")')
def plot_banner(fit: List, most_labels: int, label_width: int, dots: Dots) -> Invisible:
    """Draw a bar between each two neighbouring objects, from the height where they join."""
    heights, is_divisive = numbers(fit, "height")[::-1], inherits(fit, "diana")
    ends = np.array([heights.max(), 0] if is_divisive else [0, heights.max()])
    _draw(
        "plot",
        ends,
        np.array([0.0, len(heights)]),
        dots=dots,
        type="n",
        xlim=ends,
        xlab="Height",
        ylab="",
        yaxt="n",
        bty="n",
    )
    places = np.arange(len(heights) + 1.0)
    invoke("rect", heights.copy(), places[:-1], heights.max(), places[1:], col=2, border=NA)
    if len(heights) < most_labels:
        labels = invoke(
            "substring", invoke("rev", fit.get("order.lab") or fit.get("order")), 1, label_width
        )
        invoke("axis", 2, places, labels, las=1, tick=False, line=-1)
    return Invisible(None)


@builtin(
    "plot.agnes(x, ask = FALSE, which.plots = 1:2, main = NULL, nmax.lab = 35, max.strlen = 5, ...)"
)
@builtin(
    "plot.diana(x, ask = FALSE, which.plots = 1:2, main = NULL, nmax.lab = 35, max.strlen = 5, ...)"
)
def plot_twins(
    fit: List,
    _ask: Unsupported,
    which: Value,
    main: Value,
    most_labels: int,
    label_width: int,
    dots: Dots,
) -> Invisible:
    """Draw the banner (1) and the dendrogram (2)."""
    note = _coefficient_note(fit)
    if 1 in as_integers(which):
        title = main or f"Banner of  {call_line(fit)}"
        _draw("cluster::bannerplot", fit, most_labels, label_width, dots=dots, main=title, sub=note)
    if 2 in as_integers(which):
        _draw("cluster::pltree", fit, dots=dots, main=main, sub=note, xlab="")
    return Invisible(None)


@builtin(
    'plot.silhouette(x, nmax.lab = 40, max.strlen = 5, col = "gray", do.n.k = TRUE, do.clus.stat = TRUE, ...)'
)
def plot_widths(
    x: Value,
    most_labels: int,
    label_width: int,
    colours: Value,
    with_sizes: bool,
    with_means: bool,
    dots: Dots,
) -> Invisible:
    """Draw each object's width as a bar, cluster by cluster; `col` may give each cluster's colour."""
    table, rows, _ = labelled_matrix(invoke("unclass", ordered := sorted_widths(x)))
    codes, own, sizes = np.unique(table[:, 0], return_inverse=True, return_counts=True)
    widths, call = table[:, 2], attr(x, "call")
    if length(colours) in (len(codes), len(widths)):
        colours = invoke(
            "[", colours, own + 1 if length(colours) == len(codes) else attr(ordered, "iOrd")
        )
    labels = invoke("rev", invoke("substring", rows, 1, label_width))
    places = _draw(
        "barplot", widths[::-1].copy(), dots=dots, horiz=True, col=invoke("rev", colours), border=NA, las=1,
        space=np.r_[0, np.diff(own[::-1]) != 0] * 1.0, xlim=np.array([min(0, widths.min()), 1]),
        names_arg=labels if len(widths) < most_labels else None,
        main="Silhouette plot" + ("" if call is None else f" of {' '.join(call_text(call).split())}"),
        sub=f"Average silhouette width :  {formatted(round(widths.mean(), 2))}", xlab="Silhouette width",
    )  # fmt: skip
    if with_sizes:
        invoke("mtext", f"n = {len(widths)}", adj=0)
        invoke("mtext", f"{len(codes)} clusters", adj=1)
    if with_means:
        means, middles = (
            np.bincount(own, each) / sizes for each in (widths, as_doubles(places)[::-1])
        )
        notes = [
            f"{code:g} :  {size}  |  {mean:.2f}"
            for code, size, mean in zip(codes, sizes, means, strict=True)
        ]
        invoke("text", 1.0, middles, character(notes), adj=1, xpd=NA)
    return Invisible(None)


@builtin(
    "plot.clusGap(x, do.arrows = TRUE, "
    'arrowArgs = list(col = "red3", length = 1/16, angle = 90, code = 3), ...)'
)
def plot_gaps(x: List, with_errors: bool, style: List, dots: Dots) -> Invisible:
    """Draw the gap, with its standard error, against the number of clusters."""
    gaps, errors = (as_doubles(invoke("[", x.get("Tab"), True, name)) for name in ("gap", "SE.sim"))
    counts, limits = np.arange(1.0, len(gaps) + 1), invoke("range", gaps - errors, gaps + errors)
    title = " ".join(call_line(x).split())
    _draw("plot", counts, gaps, dots=dots, type="b", xlab="k", ylab="Gap", ylim=limits, main=title)
    if with_errors:
        invoke("arrows", counts, gaps - errors, counts, gaps + errors, as_dots(style))
    return Invisible(None)


def _outline(points: Array, is_least: bool) -> Array:
    """An ellipse around the points: the least (Titterington 1976), or one shaped by their covariance."""
    weights, turns = np.full(len(points), 1 / len(points)), np.linspace(0, 2 * np.pi, 101)
    for _ in range(500 if is_least else 1):
        centre = weights @ points
        spread = ((points - centre).T * weights) @ (points - centre) + 1e-9 * np.eye(2)
        reach = ((points - centre) @ np.linalg.inv(spread) * (points - centre)).sum(1)
        if reach.max() < 2.01:
            break
        weights = weights * reach / (weights @ reach)
    return (
        centre
        + reach.max() ** 0.5 * np.c_[np.cos(turns), np.sin(turns)] @ np.linalg.cholesky(spread).T
    )


def _clustered(fit: List, context: Context) -> Value:
    """The data or the dissimilarities of a fit: those that it kept, or those that its call names."""
    kept = fit.get("data") or (None if inherits(fit, "clara") else fit.get("diss"))
    return kept or invoke("eval", invoke("[[", fit.get("call"), "x"), context.env)


def _plane(x: Value, is_apart: bool, standardise: bool) -> tuple[Array, Value, float]:
    """Two components of the objects, their labels, and the share of variability in them."""
    if is_apart:
        found = invoke("cmdscale", x, k=2, eig=True, add=True)
        points, labels, _ = labelled_matrix(found.get("points"))
        return points, labels, numbers(found, "GOF")[0]
    values, labels, _ = labelled_matrix(numeric_rows(x, standardise))
    if values.shape[1] < 2:
        return np.c_[values, np.zeros(len(values))], labels, 1.0
    values = np.where(np.isnan(values), np.nanmedian(values, 0), values)
    found = invoke("princomp", values, cor=values.shape[1] > 2)
    variances = numbers(found, "sdev") ** 2
    return shaped(found.get("scores"))[:, :2], labels, variances[:2].sum() / variances.sum()


@builtin(
    """clusplot(x, clus = NULL, diss = FALSE, s.x.2d = NULL, stand = FALSE, lines = 2, shade = FALSE,
    color = FALSE, labels = 0, plotchar = TRUE, col.p = "dark green", col.txt = col.p,
    col.clus = if (color) c(2, 4, 6, 3) else 5, cex = 1, cex.txt = cex, span = TRUE, add = FALSE,
    dist = NULL, data = NULL, ...)"""
)
def cluster_plot(
    context: Context,
    x: Value,
    clusters: Value,
    is_apart: bool,
    plane: List | None,
    standardise: bool,
    lines: int,
    shade: bool,
    _colour: Ignored,
    labelling: int,
    by_symbol: bool,
    point_colour: Value,
    text_colour: Value,
    colours: Value,
    size: Value,
    text_size: Value,
    is_least: bool,
    add: bool,
    distances: Value,
    data: Value,
    dots: Dots,
) -> Invisible:
    """Draw the objects on two principal components, with an ellipse around each cluster.

    `lines` joins the ellipses' centres (1) or edges (2). `labels` names the points (2, 3 or 5) and
    the ellipses (2, 4 or 5).
    """
    name = context.label("x")
    if isinstance(x, List) and inherits(x, "partition"):
        clusters, name, x = (
            x.get("clustering"),
            call_line(x),
            data or distances or _clustered(x, context),
        )
    if plane is None:
        points, labels, share = _plane(x, is_apart or inherits(x, "dist"), standardise)
    else:
        points, labels = labelled_matrix(plane.get("x"))[0], plane.get("labs")
        share = as_doubles(plane.get("var.dec") or NA)[0]
    groups = invoke("as.factor", clusters)
    if len(codes := as_integers(groups)) != len(points) or codes.min() < 1:
        raise RError("The clustering vector is of incorrect length")
    outlines = [_outline(points[codes == code], is_least) for code in np.unique(codes)]
    if not add:
        _draw(
            "plot", *np.vstack(outlines).T.copy(), dots=dots, type="n", main=f"CLUSPLOT( {name} )",
            sub=f"These two components explain {formatted(round(100 * share, 2))} % "
            "of the point variability.",
            xlab="Component 1", ylab="Component 2",
        )  # fmt: skip
    invoke("points", points, pch=codes % 20 if by_symbol else 1, col=point_colour, cex=size)
    for at, outline in enumerate(outlines):
        colour = invoke("[", colours, at % max(length(colours), 1) + 1)
        invoke("polygon", outline, border=colour, **{"col": colour, "density": 10} if shade else {})
        if labelling in (2, 4, 5):
            name = as_strings(attr(groups, "levels"))[at]
            invoke("text", *outline[outline[:, 1].argmax()], name, col=colour, font=4, pos=1)
        for other in outlines[:at] if lines else ():
            _join(outline, other, lines == 2)
    if labelling in (2, 3, 5):
        invoke(
            "text",
            points,
            labels=labels or character(numbered(len(points))),
            col=text_colour,
            cex=text_size,
            pos=3,
        )
    return Invisible(None)


def _join(first: Array, second: Array, by_edges: bool) -> None:
    """Draw the line between two ellipses' centres, or its part that is outside both."""
    start, end = first[1:].mean(0), second[1:].mean(0)
    along = end - start
    if by_edges:
        exits = []
        for outline, centre, way in ((first, start, along), (second, end, -along)):
            spokes = outline - centre
            exits.append(outline[np.nan_to_num(spokes @ way / np.hypot(*spokes.T)).argmax()])
        start, end = exits
    if (end - start) @ along > 0:
        invoke("segments", *start, *end, col=6)


@builtin(
    "plot.partition(x, ask = FALSE, which.plots = 1:2, nmax.lab = 40, max.strlen = 5, main = NULL, ...)"
)
def plot_partition(
    context: Context,
    fit: List,
    _ask: Unsupported,
    which: Value,
    most_labels: int,
    label_width: int,
    main: Value,
    dots: Dots,
) -> Invisible:
    """Draw the clusters in the plane (1) and their silhouette (2)."""
    if 1 in as_integers(which):
        _draw(
            "cluster::clusplot",
            fit,
            dots=dots,
            main=main,
            data=dots.get("data") or _clustered(fit, context),
        )
    if 2 in as_integers(which) and fit.get("silinfo") is not None:
        widths = invoke("cluster::silhouette", fit)
        invoke(
            "plot",
            widths,
            most_labels,
            label_width,
            **without_nulls({"main": main, "col": dots.get("col")}),
        )
    return Invisible(None)
