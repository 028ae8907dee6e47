"""Dendrograms and heat maps."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Context, Dots, Ignored, Promise, Unsupported, builtin, invoke
from rlite.library.graphics.axes import draw_axis, draw_titles, margin_text
from rlite.library.graphics.curves import columns_of
from rlite.library.graphics.par import temporary
from rlite.library.graphics.pen import Pen
from rlite.library.graphics.plot import finish_plot, set_window, start_plot
from rlite.library.graphics.settings import floats, label_list
from rlite.library.graphics.surfaces import cell_colours, draw_cells
from rlite.library.grDevices.colour import resolve_colours
from rlite.library.grDevices.coordinates import finite_range
from rlite.library.grDevices.palettes import hcl_colors
from rlite.library.grDevices.parameters import Layout
from rlite.syntax import deparse
from rlite.values import (
    Array,
    Call,
    Function,
    List,
    RError,
    Value,
    as_integers,
    as_string,
    box,
    dimnames_of,
    double,
    inherits,
    integer,
    is_logical,
    is_matrix,
    is_numeric,
    make_list,
    match_choice,
    matrix,
    record,
    unbox,
)


def _branches(tree: List, order: Array, drop: float) -> tuple[Array, Array, Array]:
    """The x and y of each merge's bracket, and where each leaf ends (0 for a negative `drop`)."""
    merges, heights = as_integers(tree.get("merge")).reshape(2, -1).T, floats(tree.get("height"))
    places, ends = np.argsort(order) + 1.0, np.zeros(len(order))
    x, y = np.empty((len(merges), 4)), np.repeat(heights, 4).reshape(-1, 4)
    for at, pair in enumerate(merges.tolist()):
        for side, child in enumerate(pair):
            if child < 0:
                ends[-child - 1] = heights[at] - drop if drop >= 0 else 0
            x[at, 2 * side : 2 * side + 2] = (
                places[-child - 1] if child < 0 else x[child - 1].mean()
            )
            y[at, 3 * side] = ends[-child - 1] if child < 0 else heights[child - 1]
    return x, y, ends


@builtin("plot.hclust(x, labels = NULL, hang = 0.1, check = TRUE, ...)", visible=False)
def plot_hclust(tree: List, labels: Value, hang: float, _check: Ignored, dots: Dots) -> None:
    """Draw a dendrogram. A negative `hang` puts all the labels at height 0."""
    order, heights, call = (
        as_integers(tree.get("order")) - 1,
        floats(tree.get("height")),
        tree.get("call"),
    )
    if is_logical(labels):
        names = [""] * len(order)
    else:
        names = label_list(labels or tree.get("labels") or integer(np.arange(len(order)) + 1))
    if len(names) != len(order):
        raise RError("invalid dendrogram input")
    pen = Pen.of(dots).defaults(main="Cluster Dendrogram", ylab="Height", frame_plot=False)
    if isinstance(call, Call) and call.args:
        method = as_string(tree.get("method"))
        pen = pen.defaults(xlab=deparse(call.args[0]), sub=f'{deparse(call.fn)} (*, "{method}")')
    x, y, ends = _branches(tree, order, hang * np.ptp(heights) if hang >= 0 else -1)
    pen.device.new_plot()
    # The lowest limit at which every label, hanging from its leaf, still fits.
    shares = np.minimum((pen.measure(names)[0] + 0.1) / pen.par["pin"][1], 0.7)
    set_window(
        pen,
        (1, len(order)),
        ((heights.max() - (heights.max() - ends) / (1 - shares)).min(), heights.max()),
    )
    ink = pen.using(xpd=True)
    ink.paths(pen.locate(x, y), pen.colours("col")[:1])
    feet = pen.locate(np.argsort(order) + 1.0, ends)
    ink.on_page().using(srt=90).text(feet[:, 0], feet[:, 1] - 0.06, names, (1, 0.5))
    if pen.flag("axes", True):
        draw_axis(
            pen.plain(), 2, invoke("pretty", double(finite_range(heights, np.zeros(int(hang < 0)))))
        )
    finish_plot(pen.using(axes=False))


@builtin(
    "rect.hclust(tree, k = NULL, which = NULL, x = NULL, h = NULL, border = 2, cluster = NULL)",
    visible=False,
)
def rect_hclust(
    tree: List,
    k: int | None,
    which: Value,
    places: Value,
    h: float | None,
    border: Value,
    clusters: Value,
) -> Value:
    """Draw a box around each of `k` clusters of a dendrogram, or those at `x`; return their members."""
    heights = floats(tree.get("height"))[::-1]
    if (k is None) == (h is None):
        raise RError("specify exactly one of 'k' and 'h'")
    k = k or max(int((heights >= h).sum()) + 1, 2)
    if not 2 <= k <= len(heights):
        raise RError(f"k must be between 2 and {len(heights)}")
    clusters = clusters or invoke("cutree", tree, k=k)
    along = as_integers(clusters)[as_integers(tree.get("order")) - 1]
    starts = np.flatnonzero(np.diff(along, prepend=0, append=0))
    chosen = np.arange(k) if which is None else as_integers(which) - 1
    if places is not None:
        chosen = np.searchsorted(starts[1:], floats(places))
    if len(starts) != k + 1 or not all(0 <= at < k for at in chosen):
        raise RError(f"all elements of 'which' must be between 1 and {k}")
    pen = Pen({"border": border, "xpd": True})
    pen.rects(
        starts[chosen] + 0.66,
        pen.par["usr"][2],
        starts[chosen + 1] + 0.33,
        heights[k - 2 : k].mean(),
    )
    return make_list(
        invoke("which", invoke("==", clusters, int(along[starts[at]]))) for at in chosen
    )


def _weighted_order(tree: List, weights: Array) -> Array:
    """The leaves from left to right, with the lighter branch of each merge first."""
    groups: list[list[int]] = []
    for pair in as_integers(tree.get("merge")).reshape(2, -1).T.tolist():
        sides = [[-child - 1] if child < 0 else groups[child - 1] for child in pair]
        first, second = sorted(sides, key=lambda leaves: weights[leaves].sum())
        groups.append(first + second)
    return np.array(groups[-1])


def _arranged(tree: List, order: Array) -> Any:
    return invoke("reorder", invoke("as.dendrogram", tree), np.argsort(order), "min")


def _side_colours(colours: Value, order: Array, side: str) -> Array:
    codes = resolve_colours(colours)
    if len(codes) != len(order):
        raise RError(f"'{side}SideColors' must be a character vector of length n{side.lower()}(x)")
    return codes[order]


@builtin(
    """heatmap(x, Rowv = NULL, Colv = if (symm) "Rowv", distfun = dist, hclustfun = hclust,
    symm = FALSE, scale = if (symm) "none" else "row", margins = c(5, 5), cexRow = NULL,
    cexCol = NULL, labRow = rownames(x), labCol = colnames(x), RowSideColors = NULL,
    ColSideColors = NULL, revC = identical(Colv, "Rowv"), keep.dendro = FALSE, na.rm = TRUE,
    reorderfun = NULL, add.expr = NULL, verbose = FALSE, ...)""",
    visible=False,
)
def heatmap(
    context: Context,
    x: Value,
    by_row: Value,
    by_column: Value,
    distfun: Function,
    hclustfun: Function,
    symm: bool,
    scale: Value,
    margins: Value,
    cex_row: Value,
    cex_column: Value,
    row_labels: Value,
    column_labels: Value,
    row_colours: Value,
    column_colours: Value,
    flipped: bool,
    keep_trees: bool,
    _na_rm: Unsupported,
    reorder: Function | None,
    addition: Promise,
    _verbose: Unsupported,
    dots: Dots,
) -> Value:
    """Draw a matrix as an image ordered by dendrograms; `Rowv = NA` leaves the rows as they are."""
    if not is_matrix(x) or not is_numeric(x):
        raise RError("'x' must be a numeric matrix")
    trees: list[Any] = []
    values, orders = columns_of(x), []
    is_mirrored = unbox(by_column) == "Rowv" or (symm and not context.supplied("Colv"))
    for rows, given in ((values, by_row), (values.T, by_column))[: 2 - is_mirrored]:
        tree = None
        if inherits(given, "dendrogram"):
            tree = invoke("as.hclust", given)
            orders.append(as_integers(invoke("order.dendrogram", given)) - 1)
        elif is_logical(given) and box(given).is_na().all():
            orders.append(np.arange(len(rows)))
        else:
            tree = invoke(hclustfun, invoke(distfun, matrix(rows, dimnames_of(x)[len(trees)])))
            weights = floats(given) if is_numeric(given) else np.nanmean(rows, axis=1)
            if reorder is not None and given is not False:
                arranged = invoke(reorder, invoke("as.dendrogram", tree), weights)
                tree, given = invoke("as.hclust", arranged), False
            orders.append(
                as_integers(tree.get("order")) - 1
                if given is False
                else _weighted_order(tree, weights)
            )
        trees.append(tree)
    if is_mirrored and len(values) != values.shape[1]:
        raise RError('Colv = "Rowv" but nrow(x) != ncol(x)')
    if is_mirrored:
        trees, orders = trees * 2, orders * 2
    fields = {"rowInd": orders[0] + 1, "colInd": orders[1] + 1}
    for name, tree, order in zip(("Rowv", "Colv"), trees, orders, strict=True):
        fields[name] = _arranged(tree, order) if keep_trees and tree else None
    orders[0] = orders[0][:: -1 if flipped else 1]
    axis = {"row": 1, "column": 0}.get(match_choice(scale, ("row", "column", "none")))
    if axis is not None:
        values = (values - np.nanmean(values, axis, keepdims=True)) / np.nanstd(
            values, axis, ddof=1, keepdims=True
        )
    pen, (bottom, right) = Pen.of(dots, xaxs="i", yaxs="i"), floats(margins).tolist()
    edges = [np.arange(len(order) + 1) + 0.5 for order in orders]
    with temporary(
        mfrow=(1, 1),
        mar=(bottom, 0.0, 0.0, right),
        oma=(0.0, 0.0, 2.0 * ("main" in pen.given) + 0.5, 0.0),
    ):
        left, top = (0.05 if tree is None else 1 for tree in trees)
        pen.par.set_layout(
            Layout(np.array([[0, 3], [2, 1]]), np.array([left, 4]), np.array([top, 4]), True)
        )
        across, up = edges[1][[0, -1]], edges[0][[0, -1]]
        beside = across[0] - np.ptp(across) * np.array([0.06, 0.01])
        above = up[1] + np.ptp(up) * np.array([0.01, 0.06])
        across[0], up[1] = (
            beside[0] if row_colours else across[0],
            above[1] if column_colours else up[1],
        )
        spans = up, across
        start_plot(pen, across, up)
        if row_colours:
            draw_cells(pen, beside, edges[0], _side_colours(row_colours, orders[0], "Row")[None])
        if column_colours:
            draw_cells(
                pen, edges[1], above, _side_colours(column_colours, orders[1], "Col")[:, None]
            )
        palette = resolve_colours(pen.get("col", hcl_colors(12, "YlOrRd", rev=True)))
        draw_cells(pen, edges[1], edges[0], cell_colours(values[np.ix_(*orders)].T, palette))
        addition.force()
        for side, order, labels, cex, name in (
            (4, orders[0], row_labels, cex_row, "ylab"),
            (1, orders[1], column_labels, cex_column, "xlab"),
        ):
            texts = label_list(labels or integer(np.arange(len(order)) + 1)) * len(order)
            words = Pen(
                {
                    "las": 2,
                    "line": -0.5,
                    "tick": False,
                    "cex.axis": cex or 0.2 + 1 / np.log10(len(order)),
                }
            )
            draw_axis(words, side, np.arange(len(order)) + 1, [texts[at] for at in order])
            margin_text(Pen(), pen.get(name), side, (bottom if side == 1 else right) - 1.25)
        for at, tree in enumerate(trees):
            pen.par.set("mar", (0.0, 0.0, 0.0, right) if at else (bottom, 0.0, 0.0, 0.0))
            pen.device.new_plot()
            if tree is not None:
                along, up, _ = _branches(tree, orders[at], -1)
                span, reach = spans[at], 1.04 * up.max()
                set_window(pen, *((span, (0, reach)) if at else ((reach, 0), span)))
                Pen().paths(pen.locate(*((along, up) if at else (up, along))), Pen().colours("col"))
        draw_titles(Pen().using(main=pen.get("main")), outer=True)
    return record(fields)
