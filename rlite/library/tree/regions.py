"""Drawing the regions into which a tree divides its data."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Invisible, LazyDots, builtin, invoke
from rlite.library.tree.growing import training_frame, tree_of
from rlite.library.tree.outline import Outline, texts
from rlite.library.tree.predictors import term_columns
from rlite.toolkit.fields import numbers
from rlite.values import (
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_integers,
    as_number,
    as_strings,
    attr,
    character,
    double,
    is_factor,
    is_numeric,
    levels_of,
    matrix,
    record,
    shaped,
)


def _boxes(outline: Outline, names: list[str], whole: Array) -> Array:
    """For each node and each of the variables, the least and the greatest value."""
    boxes, cuts = np.tile(whole, (len(outline), 1, 1)), shaped(outline.frame.get("splits"))
    for at, (left, right) in outline.children.items():
        boxes[[left, right]], axis = boxes[at], names.index(outline.variables[at])
        boxes[left, axis, 1] = boxes[right, axis, 0] = float(cuts[at, 0][1:])
    return boxes


def _leaf_labels(fit: List, outline: Outline, label: str) -> Value:
    values, classes = outline.frame.get(label), as_strings(attr(fit, "ylevels"))
    if label in classes:
        values = double(shaped(outline.frame.get("yprob"))[:, classes.index(label)])
    if values is None:
        return character([""] * int(outline.leaf.sum()))
    values = invoke("[", values, outline.leaf)
    return invoke("as.character", values) if is_factor(values) else character(texts(values, 3))


def _frame(dots: LazyDots, x: Any, y: Any, **settings: Any) -> None:
    invoke("plot", x, y, dots, **{key: settings[key] for key in settings if key not in dots.names})


@builtin('partition.tree(tree, label = "yval", add = FALSE, ordvars, ...)')
def partition_tree(
    fit: List, label: str, add: bool, order: Value = None, dots: LazyDots = LazyDots()
) -> Invisible:
    """Draw the steps of a tree on one number, or the rectangles of a tree on two.

    `ordvars` names the variables across and up.
    """
    outline = Outline(tree_of(fit))
    if len(outline) == 1:
        raise RError("cannot plot singlenode tree")
    names, frame = (
        list(dict.fromkeys(outline.variables[at] for at in outline.inner)),
        training_frame(fit),
    )
    columns = term_columns(frame)
    if len(names) > 2 or not all(is_numeric(columns[name]) for name in names):
        raise RError("tree can only have one or two continuous predictors")
    if order is not None and len(names) == 2:
        if sorted(as_strings(order)) != sorted(names):
            raise RError("unmatched names in vars")
        names = as_strings(order)
    ranges = np.array([as_doubles(invoke("range", columns[name], na_rm=True)) for name in names])
    if len(names) == 1:
        x = np.r_[_boxes(outline, names, ranges)[outline.leaf, 0, 0], ranges[0, 1]]
        shares = outline.frame.get("yprob")
        y = (numbers(outline.frame, "yval") if shares is None else shaped(shares)[:, 0])[
            outline.leaf
        ]
        y = np.r_[y, y[-1]]
        if add:
            invoke("lines", x, y, dots, type="s")
        else:
            up = next(iter(frame.items()))[0]
            _frame(dots, x, y, type="s", xlab=names[0], ylab=up, xaxs="i")
        return Invisible(record({"x": x, "y": y}))
    if not add:
        across, up = ranges + 0.025 * np.diff(ranges) * [-1, 1]
        _frame(dots, across, up, type="n", xlab=names[0], ylab=names[1], xaxs="i", yaxs="i")
    boxes = _boxes(outline, names, as_doubles(invoke("par", "usr")).reshape(2, 2))
    lefts, rights = map(list, zip(*outline.children.values(), strict=True))
    invoke("segments", *boxes[rights, :, 0].T, *boxes[lefts, :, 1].T, dots)
    invoke("text", *boxes[outline.leaf].mean(2).T, _leaf_labels(fit, outline, label), dots)
    return Invisible(None)


@builtin("tree.screens(figs, screen.arg = 0, ...)")
def tree_screens(figures: Value = None, screen: Value = 0.0, dots: LazyDots = LazyDots()) -> Value:
    """Split the device into a screen for a tree, and one below it for `tile.tree`."""
    if figures is None:
        figures = matrix(np.array([[0, 1, 0.25, 1], [0, 1, 0, 0.25]]))
    inside = {"screen": screen} if as_number(screen) else {}
    return invoke("split.screen", figures, dots, **inside)


@builtin("tile.tree(tree, var, screen.arg = ascr + 1, axes = TRUE)")
def tile_tree(fit: List, variable: Value, screen: Value = None, axes: bool = True) -> Invisible:
    """Under each leaf of a drawn tree, chart the counts of a factor, or of a number's quartiles."""
    outline, where = Outline(tree_of(fit)), as_integers(fit.get("where")) - 1
    if not is_factor(variable):
        breaks = invoke("unique", invoke("quantile", variable))
        variable = invoke("cut", variable, breaks, include_lowest=True)
    if len(codes := as_integers(variable)) != len(where):
        raise RError("'var' must have a value for each row")
    levels, before = levels_of(variable), invoke("screen")
    counts = np.zeros((len(levels), len(outline)), np.int32)
    np.add.at(counts, (codes[codes > 0] - 1, where[codes > 0]), 1)
    counts = counts[:, outline.leaf]
    invoke("screen", as_number(before) + 1 if screen is None else screen)
    margins = invoke("par", mar=as_doubles(invoke("par", "mar")) * [0, 1, 0, 1])
    up, across = (index.ravel() + 1.0 for index in np.indices(counts.shape))
    invoke(
        "plot",
        across,
        up,
        type="n",
        axes=False,
        xlab="",
        ylab="",
        ylim=double([0.5, len(levels) + 0.5]),
    )
    invoke(
        "rect",
        across,
        up - 0.4,
        across + 0.9 * counts.ravel() / counts.max(),
        up + 0.4,
        col=1,
        xpd=True,
    )
    if axes:
        invoke("axis", 2, at=np.unique(up), labels=character(levels), las=1)
    invoke("par", margins)
    invoke("screen", before, new=False)
    leaves = [
        str(number) for number, leaf in zip(outline.numbers, outline.leaf, strict=True) if leaf
    ]
    return Invisible(matrix(counts, levels, leaves))
