"""Pictures of a partition: ellipses on two components, and silhouettes."""

from __future__ import annotations

import itertools

import numpy as np

from rlite.engine import Context, Dots, Ignored, builtin, invoke
from rlite.toolkit.matrices import labelled_matrix
from rlite.toolkit.wording import numbered
from rlite.values import (
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_integers,
    character,
    dimnames_of,
    inherits,
    shaped,
    unsupported,
)

_ANGLES = np.linspace(0, 2 * np.pi, 101)


def _outline(points: Array, smallest: bool) -> Array:
    """An ellipse round the points: the smallest (Titterington 1976), or of their covariance's shape."""
    weights = np.full(len(points), 1 / len(points))
    for _ in range(500 if smallest else 1):
        centre = weights @ points
        shape = (points - centre).T * weights @ (points - centre)
        shape += np.eye(2) * (1e-4 * shape.trace() + 1e-12)  # points in a line get a thin one
        reach = ((points - centre) @ np.linalg.inv(shape) * (points - centre)).sum(1)
        if reach.max() < 2.01:
            break
        weights = weights * reach / (weights @ reach)
    circle = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
    return centre + np.sqrt(reach.max()) * circle @ np.linalg.cholesky(shape).T


def _plane(x: Value, is_apart: bool) -> tuple[Array, float]:
    """Two coordinates for each object, and the share of the variation that they show."""
    if is_apart or inherits(x, "dist"):
        fit = invoke("cmdscale", invoke("as.dist", x), eig=True, add=True)
        return shaped(fit.get("points")), as_doubles(fit.get("GOF"))[0]
    data = labelled_matrix(invoke("data.matrix", x))[0]
    if data.shape[1] < 2:
        unsupported("clusplot() of one variable")
    fit = invoke(
        "princomp", np.where(np.isnan(data), np.nanmedian(data, 0), data), cor=data.shape[1] > 2
    )
    variances = as_doubles(fit.get("sdev")) ** 2
    return shaped(fit.get("scores"))[:, :2], variances[:2].sum() / variances.sum()


@builtin(
    """clusplot(x, clus = NULL, diss = FALSE, stand = FALSE, lines = 2, shade = FALSE, color = FALSE,
    labels = 0, plotchar = TRUE, col.p = "dark green", col.txt = col.p,
    col.clus = if (color) c(2, 4, 6, 3) else 5, cex = 1, cex.txt = cex, span = TRUE, main = NULL,
    sub = NULL, xlab = "Component 1", ylab = "Component 2", ...)""",
    visible=False,
)
def cluster_plot(
    context: Context,
    x: Value,
    clusters: Value,
    is_apart: bool,
    standardise: bool,
    lines: int,
    shade: bool,
    _coloured: Ignored,
    labels: int,
    symbols: bool,
    ink: Value,
    text_ink: Value,
    colours: Value,
    size: Value,
    text_size: Value,
    span: bool,
    title: Value,
    note: Value,
    xlab: Value,
    ylab: Value,
    dots: Dots,
) -> None:
    """Draw the objects on their first two components, with an ellipse round each cluster.

    `x` is data with cluster numbers in `clus`, or a fit from `pam`. `labels` is 2 to name points
    and ellipses, 3 for points and 4 for ellipses. `lines` joins the ellipses' centres (1) or edges (2).
    """
    if isinstance(x, List) and inherits(x, "partition"):
        x, clusters = x.get("data") or x.get("diss"), x.get("clustering")
    points, share = _plane(x, is_apart)
    points = shaped(invoke("scale", points)) if standardise else points
    groups = invoke("factor", clusters)
    codes = as_integers(groups)
    if len(codes) != len(points) or (codes < 1).any():
        raise RError("The clustering vector is of incorrect length, or has missing values")
    outlines = [_outline(points[codes == code], span) for code in np.unique(codes)]
    title = f"CLUSPLOT( {context.label('x')} )" if title is None else title
    usual = f"These two components explain {round(100 * share, 2):g} % of the point variability."
    words = {"main": title, "sub": usual if note is None else note, "xlab": xlab, "ylab": ylab}
    invoke("plot", *np.vstack(outlines).T, dots, type="n", **words)
    density = np.bincount(codes)[1:] / [
        np.sqrt(np.linalg.det(np.cov(each.T))) + 1e-12 for each in outlines
    ]
    inks = invoke("rep_len", colours, len(outlines))
    for outline, rank, part in zip(
        outlines, density.argsort().argsort(), density / density.sum(), strict=True
    ):
        hatching = 3 + 37 * part if shade else 0
        invoke("polygon", *outline.T, density=hatching, col=invoke("[", inks, int(rank) + 1))
    invoke("points", *points.T, pch=(codes - 1) % 20 + 1 if symbols else 1, col=ink, cex=size)
    for pair in itertools.combinations(outlines, 2) if lines else ():
        ends = [each[:-1].mean(0) for each in pair]
        along = ends[1] - ends[0]
        if lines == 2:
            ends = [
                each[((each - end) @ way / (np.hypot(*(each - end).T) + 1e-12)).argmax()]
                for each, end, way in zip(pair, ends, (along, -along), strict=True)
            ]
        if (ends[1] - ends[0]) @ along > 0:
            invoke("segments", *ends[0], *ends[1], col=6)
    if labels in (2, 3):
        names = invoke("labels", x) if inherits(x, "dist") else invoke("rownames", x)
        invoke(
            "text",
            *points.T,
            names or character(numbered(len(points))),
            pos=3,
            col=text_ink,
            cex=text_size,
        )
    if labels in (2, 4, 5):
        tops = np.array([each[each[:, 1].argmax()] for each in outlines])
        invoke("text", *tops.T, invoke("levels", groups), font=4, cex=text_size)


@builtin(
    """plot.silhouette(x, nmax.lab = 40, main = "Silhouette plot", sub = NULL,
    xlab = expression("Silhouette width " * s[i]), col = "gray", border = 0, ...)""",
    visible=False,
    needs="is.matrix(x) && ncol(x) == 3",
)
def plot_widths(
    x: Value,
    most_names: int,
    title: Value,
    note: Value,
    xlab: Value,
    colours: Value,
    border: Value,
    dots: Dots,
) -> None:
    """Draw each object's silhouette width, cluster by cluster. `col` may give each cluster a colour."""
    clusters, _, widths = shaped(x).T
    order, (names, codes) = (
        np.lexsort((-widths, clusters))[::-1],
        np.unique(clusters, return_inverse=True),
    )
    count = len(invoke("as.list", colours))
    inks = invoke(
        "[", colours, (codes[order] if count == len(names) else order % max(count, 1)) + 1
    )
    rows = dimnames_of(x)[0] if len(order) < most_names else None
    settings = {
        "space": np.append(0, np.diff(codes[order]) != 0).astype(float),
        "xlim": np.array([min(0, widths.min()), 1]),
        "names_arg": rows and invoke("[", rows, order + 1),
        "sub": f"Average silhouette width :  {widths.mean():.2f}" if note is None else note,
    }
    middles = as_doubles(
        invoke(
            "barplot",
            widths[order],
            dots,
            horiz=True,
            las=1,
            col=inks,
            border=border,
            main=title,
            xlab=xlab,
            **settings,
        )
    )
    for code, name in enumerate(names):
        own = widths[codes == code]
        label = f"{name:g} :  {len(own)}  |  {own.mean():.2f}"
        invoke("text", 1, middles[codes[order] == code].mean(), label, adj=1, xpd=True)


@builtin("plot.partition(x, ask = FALSE, which.plots = 1:2, main = NULL, ...)", visible=False)
def plot_partition(fit: List, _ask: Ignored, which: Value, title: Value, dots: Dots) -> None:
    """Draw the clusters' ellipses (1) and their silhouettes (2)."""
    if 1 in as_integers(which) and (fit.get("data") or fit.get("diss")):
        invoke("cluster::clusplot", fit, dots, main=title or "Clusters")
    if 2 in as_integers(which):
        invoke("plot", invoke("cluster::silhouette", fit), main=title or "Silhouette plot")
