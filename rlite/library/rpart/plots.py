"""Drawing an rpart tree and its cross-validation."""

from __future__ import annotations

import numpy as np

from rlite.engine import (
    Choice,
    Context,
    Ignored,
    Invisible,
    LazyDots,
    Unsupported,
    builtin,
    current,
    generic,
    invoke,
)
from rlite.library.rpart.prediction import Splits
from rlite.library.rpart.reports import branch_labels, least_length, node_text, node_values, printcp
from rlite.library.tree.outline import character_height
from rlite.toolkit.fields import numbers
from rlite.values import (
    MISSING,
    Array,
    Function,
    List,
    RError,
    Value,
    as_doubles,
    as_strings,
    attr,
    character,
    double,
    record,
    shaped,
    warn,
)


class _LastPlot:
    uniform, compress, shortest = False, False, 0.3


def _packed(tree: Splits) -> Array:
    """Subtrees move together until they are one unit apart at some depth."""
    offsets, edges = (
        np.zeros(len(tree)),
        {at: np.zeros((1, 2)) for at in np.flatnonzero(tree.leaf).tolist()},
    )
    for at in reversed(tree.inner):
        left, right = (edges.pop(child) for child in tree.children[at])
        shared = min(len(left), len(right))
        half = ((left[:shared, 1] - right[:shared, 0]).max() + 1) / 2
        offsets[list(tree.children[at])] = -half, half
        both = np.column_stack([left[:shared, 0] - half, right[:shared, 1] + half])
        edges[at] = np.vstack([np.zeros((1, 2)), both, left[shared:] - half, right[shared:] + half])
    for at, parent in enumerate(tree.parent):
        offsets[at] += offsets[parent]
    return offsets - offsets.min() + 1


def _coordinates(tree: Splits) -> tuple[Array, Array]:
    if len(tree) == 1:
        raise RError("fit is not a tree, just a root")
    style, risk = current().state(_LastPlot), numbers(tree.frame, "dev")
    x = _packed(tree) if style.compress else tree.across()
    if style.uniform:
        return x, (1 + tree.depth.max() - tree.depth) / max(tree.depth.max(), 4)
    drops, y = (
        {at: risk[at] - risk[list(pair)].sum() for at, pair in tree.children.items()},
        risk.copy(),
    )
    least = style.shortest * (risk[0] - risk[tree.leaf].sum()) / len(drops)
    for at, pair in tree.children.items():
        y[list(pair)] = y[at] - max(drops[at], least)
    return x, y / risk[0]


@builtin(
    """plot.rpart(x, uniform = FALSE, branch = 1, compress = FALSE, nspace, margin = 0, minbranch = 0.3,
    branch.col = 1, branch.lty = 1, branch.lwd = 1, ...)"""
)
def plot_rpart(
    fit: List,
    uniform: bool,
    branch: float,
    compress: bool,
    _space: Unsupported,
    margin: float,
    shortest: float,
    colour: Value,
    dashes: Value,
    width: Value,
    dots: LazyDots,
) -> Invisible:
    """Draw a tree. `branch` goes from 0 for V-shaped forks to 1 for square ones."""
    tree, style = Splits(fit), current().state(_LastPlot)
    style.uniform, style.compress, style.shortest = uniform, compress, shortest
    x, y = _coordinates(tree)
    limits = (
        np.array([v.min(), v.max()]) + np.ptp(v) * np.array([-margin, margin]) for v in (x, y)
    )
    invoke("plot", *limits, dots, type="n", axes=False, xlab="", ylab="")
    top, centre = y[tree.parent], x[tree.parent]
    shoulder = centre + (x - centre) * branch
    if branch > 0:
        invoke("text", x[0], y[0], "|")
    invoke(
        "segments",
        np.r_[x, shoulder],
        np.r_[y, top],
        np.r_[shoulder, centre],
        np.r_[top, top],
        col=colour,
        lty=dashes,
        lwd=width,
    )
    return Invisible(record({"x": x, "y": y}))


@builtin(
    """text.rpart(x, splits = TRUE, label, FUN = text, all = FALSE, pretty = NULL,
    digits = getOption("digits") - 3L, use.n = FALSE, fancy = FALSE, fwidth = 0.8, fheight = 0.8,
    bg = par("bg"), minlength = 1L, ...)"""
)
def text_rpart(
    context: Context,
    fit: List,
    splits: bool,
    _label: Ignored,
    draw: Function,
    every: bool,
    pretty: Value,
    digits: int,
    with_sizes: bool,
    fancy: bool,
    box_width: float,
    box_height: float,
    fill: Value,
    least: int,
    dots: LazyDots,
) -> Invisible:
    """Label a drawn tree. `use.n` adds counts, `all` labels inner nodes, and `fancy` frames them."""
    tree = Splits(fit)
    if context.supplied("label"):
        warn("argument 'label' is no longer used")
    (x, y), height, shown = _coordinates(tree), character_height(), tree.leaf | every
    conditions = branch_labels(
        tree, 4, least_length(least, pretty if context.supplied("pretty") else MISSING)
    )
    if splits and fancy:
        invoke(draw, x[1:], (y + y[tree.parent])[1:] / 2, character(conditions[1:]), dots)
    elif splits:
        invoke(
            draw,
            x[tree.inner],
            y[tree.inner] + height / 2,
            character([conditions[at + 1] for at in tree.inner]),
            dots,
        )
    labels = node_text(
        node_values(tree), attr(fit, "ylevels"), digits, tree.frame.get("n"), with_sizes
    )
    labels = character(np.array(as_strings(labels), object)[shown])
    x, y = x[shown], y[shown] - height / 2
    if fancy:
        wide = as_doubles(invoke("strwidth", labels)).max() * box_width
        tall = height * (1 + with_sizes) * box_height
        invoke(
            "rect",
            x - wide,
            y - tall,
            x + wide,
            y + tall,
            col="white" if as_strings(fill) == ["transparent"] else fill,
        )
    invoke(draw, x, y, labels, dots, adj=0.5)
    return Invisible(None)


def _validated(fit: List) -> Array:
    Splits(fit)
    if (table := shaped(fit.get("cptable"))).shape[1] < 5:
        raise RError("'cptable' does not contain cross-validation results")
    return table.T


@builtin('plotcp(x, minline = TRUE, lty = 3, col = 1, upper = c("size", "splits", "none"), ...)')
def plotcp(
    fit: List, mark: bool, dashes: Value, colour: Value, upper: Choice, dots: LazyDots
) -> Invisible:
    """Plot the cross-validated error of each subtree, with a line one standard error above the least."""
    prices, splits, _, errors, spread = _validated(fit)
    at, typical = np.arange(1.0, len(prices) + 1), np.sqrt(prices * np.r_[np.inf, prices[:-1]])
    limits = (
        {}
        if "ylim" in dots.names
        else {"ylim": double([(errors - spread).min() - 0.1, (errors + spread).max() + 0.1])}
    )
    invoke(
        "plot",
        at,
        errors,
        dots,
        axes=False,
        xlab="cp",
        ylab="X-val Relative Error",
        type="o",
        **limits,
    )
    invoke("box")
    invoke("axis", 2)
    invoke("segments", at, errors - spread, at, errors + spread)
    invoke("axis", 1, at=at, labels=invoke("as.character", invoke("signif", typical, 2)))
    if upper != "none":
        invoke("axis", 3, at=at, labels=splits + (upper == "size"))
        invoke("mtext", "size of tree" if upper == "size" else "number of splits", side=3, line=3)
    if mark:
        invoke("abline", h=(errors + spread)[errors.argmin()], lty=dashes, col=colour)
    return Invisible(None)


@builtin("rsq.rpart(x)")
def rsq_rpart(fit: List) -> Invisible:
    """Print the table of subtrees, and plot their R-squared and their cross-validated error."""
    _, splits, fitted, errors, spread = _validated(fit)
    printcp(fit, 5)
    invoke(
        "matplot",
        splits,
        np.column_stack([1 - fitted, 1 - errors]),
        xlab="Number of Splits",
        ylab="R-square",
        ylim=double([0, 1]),
        type="o",
        pch=1,
        col=1,
    )
    invoke("legend", 0.0, 1.0, character(["Apparent", "X Relative"]), lty=double([1, 2]))
    limits = double([(errors - spread).min() - 0.1, (errors + spread).max() + 0.1])
    invoke(
        "plot",
        splits,
        errors,
        xlab="Number of Splits",
        ylab="X Relative Error",
        ylim=limits,
        type="o",
    )
    invoke("segments", splits, errors - spread, splits, errors + spread)
    return Invisible(None)


generic("meanvar(tree, ...)", "Plot the variance of each leaf against its mean.")


@builtin('meanvar.rpart(tree, xlab = "ave(y)", ylab = "ave(deviance)", ...)')
def mean_and_variance(fit: List, across: Value, up: Value, dots: LazyDots) -> Invisible:
    """Plot each leaf's number at its mean and its deviance per row."""
    tree = Splits(fit)
    if as_strings(fit.get("method")) != ["anova"]:
        raise RError("Plot not useful for classification or poisson trees")
    leaves = tree.rows(tree.leaf)
    x, y = numbers(leaves, "yval"), numbers(leaves, "dev") / numbers(leaves, "n")
    invoke("plot", x, y, dots, xlab=across, ylab=up, type="n")
    invoke("text", x, y, labels := invoke("row.names", leaves))
    return Invisible(record({"x": x, "y": y, "label": labels}))
