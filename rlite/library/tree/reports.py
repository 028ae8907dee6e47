"""Printing, summarising and drawing a tree."""

from __future__ import annotations

import numpy as np

from rlite.engine import Choice, Ignored, Invisible, LazyDots, builtin, current, invoke
from rlite.library.tree.growing import LETTERS, tree_of
from rlite.library.tree.outline import Outline, character_height, level_names, texts
from rlite.library.tree.prediction import node_losses, residuals_tree, training_cases
from rlite.toolkit.fields import numbers, without_nulls
from rlite.toolkit.wording import write
from rlite.values import (
    Array,
    List,
    RError,
    Value,
    as_number,
    as_strings,
    attr,
    character,
    double,
    integer,
    is_factor,
    length,
    matrix,
    record,
    row_labels,
    shaped,
)


class _LastPlot:
    uniform = False


def _branch_labels(fit: List, outline: Outline, pretty: Value) -> list[str]:
    """The condition that leads to each node."""
    labels, splits = ["root"] * len(outline), shaped(outline.frame.get("splits"))
    for at, children in outline.children.items():
        name = outline.variables[at]
        for child, text in zip(children, splits[at], strict=True):
            if text[0] != ":":
                labels[child] = f"{name} {text[0]} {text[1:]}"
            elif pretty is None:
                labels[child] = name + text
            else:
                least = 4 if pretty is True else int(as_number(pretty))
                levels = as_strings(attr(fit, "xlevels").get(name))
                levels = (
                    as_strings(invoke("abbreviate", character(levels), 1))
                    if least == 1
                    else level_names(levels, least)
                )
                labels[child] = f"{name}: " + ",".join(
                    levels[LETTERS.index(letter)] for letter in text[1:]
                )
    return labels


@builtin("labels.tree(object, pretty = TRUE, collapse = TRUE, ...)")
def labels_tree(fit: List, pretty: Value, collapse: bool, _dots: Ignored) -> Value:
    """Get the condition that leads to each node, or without `collapse` the two that lead from it."""
    labels = _branch_labels(fit, outline := Outline(tree_of(fit)), pretty)
    if collapse:
        return character(labels)
    pairs = np.full((len(outline), 2), "<leaf>", object)
    for at, children in outline.children.items():
        pairs[at] = [labels[child] for child in children]
    return matrix(pairs)


@builtin('print.tree(x, pretty = 0, spaces = 2, digits = getOption("digits") - 3, ...)')
def print_tree(fit: List, pretty: Value, spaces: int, digits: int, _dots: Ignored) -> Invisible:
    """List the nodes of a tree, with their sizes, deviances and predictions."""
    outline = Outline(tree_of(fit))
    table, classified = outline.frame, attr(fit, "ylevels") is not None
    write(
        f"node), split, n, deviance, yval{', (yprob)' * classified}\n      * denotes terminal node\n\n"
    )
    if classified:
        shares = np.reshape(
            as_strings(invoke("format", table.get("yprob"), digits=digits)), (-1, len(outline))
        ).T
        classes = as_strings(invoke("as.character", table.get("yval")))
        values = [f"{name} ( {' '.join(row)} )" for name, row in zip(classes, shares, strict=True)]
    else:
        values = texts(table.get("yval"), digits)
    sizes = as_strings(invoke("as.character", invoke("round", table.get("n"), 2)))
    outline.write_listing(
        spaces, _branch_labels(fit, outline, pretty), sizes, texts(table.get("dev"), digits), values
    )
    return Invisible(fit)


def _by_node(outline: Outline, values: Array, detail: bool) -> Value:
    return (
        double(values, names=row_labels(outline.frame)) if detail else float(values @ outline.leaf)
    )


@builtin("deviance.tree(object, detail = FALSE, ...)")
def deviance_tree(fit: List, detail: bool, _dots: Ignored = None) -> Value:
    """Get the deviance of a tree, or with `detail` that of each node."""
    outline = Outline(tree_of(fit))
    return _by_node(outline, numbers(outline.frame, "dev"), detail)


@builtin("misclass.tree(tree, detail = FALSE)")
def misclass_tree(fit: List, detail: bool) -> Value:
    """Count the rows that a tree misclassifies, or with `detail` that each node does."""
    outline, classes = Outline(tree_of(fit)), length(attr(fit, "ylevels"))
    if not classes:
        raise RError("misclassification error rate is appropriate for factor responses only")
    return _by_node(
        outline, node_losses(fit, outline, training_cases(fit), 1 - np.eye(classes))[0], detail
    )


@builtin("summary.tree(object, ...)")
def summary_tree(fit: List, _dots: Ignored) -> Value:
    """Summarise a tree: the variables that it uses, its size, and its errors."""
    outline, classified = Outline(tree_of(fit)), attr(fit, "ylevels") is not None
    variables, rows, size = (
        outline.frame.get("var"),
        numbers(outline.frame, "n")[0],
        int(outline.leaf.sum()),
    )
    used = list(dict.fromkeys(variables.data[~outline.leaf].tolist()))
    fields = {
        "call": fit.get("call"),
        "type": f"\n{'Classification' if classified else 'Regression'} tree:\n",
        "used": integer(used, variables.attrs) if len(used) < len(attr(fit, "xlevels")) else None,
        "size": size,
        "df": rows - size,
        "dev": deviance_tree(fit, False),
        "residuals": None if classified else residuals_tree(fit, "usual"),
        "misclass": double([misclass_tree(fit, False), rows]) if classified else None,
    }
    return record(without_nulls(fields), "summary.tree")


@builtin('print.summary.tree(x, digits = max(getOption("digits") - 3, 3), ...)')
def print_summary(x: List, digits: int, _dots: Ignored) -> Invisible:
    """Print the summary of a tree."""

    def short(value: float) -> str:
        return texts(value, digits)[0]

    write(as_strings(x.get("type"))[0])
    invoke("print", x.get("call"))
    if x.get("used") is not None:
        write("Variables actually used in tree construction:\n")
        invoke("print", invoke("as.character", x.get("used")))
    deviance, df = numbers(x, "dev")[0], numbers(x, "df")[0]
    write(f"Number of terminal nodes:  {int(as_number(x.get('size')))} \n")
    write(f"Residual mean deviance:  {short(deviance / df)} = {short(deviance)} / {short(df)} \n")
    if x.get("misclass") is None:
        write("Distribution of residuals:\n")
        spread = invoke("summary", x.get("residuals"))
        rounded = invoke("zapsmall", invoke("signif", double(spread.data), digits))
        invoke("print", double(rounded.data, spread.attrs))
    else:
        wrong, rows = numbers(x, "misclass")
        write(
            f"Misclassification error rate: {short(wrong / rows)} = {texts(wrong)[0]} / {texts(rows)[0]} \n"
        )
    return Invisible(x)


def _coordinates(outline: Outline) -> tuple[Array, Array]:
    if len(outline) == 1:
        raise RError("cannot plot singlenode tree")
    if current().state(_LastPlot).uniform:
        return outline.across(), 1.0 + outline.depth.max() - outline.depth
    risk = numbers(outline.frame, "dev")
    y = risk.copy()
    for at, children in outline.children.items():
        y[list(children)] = y[at] - risk[at] + risk[list(children)].sum()
    return outline.across(), y


@builtin('plot.tree(x, y = NULL, type = c("proportional", "uniform"), ...)')
def plot_tree(fit: List, _y: Ignored, kind: Choice, dots: LazyDots) -> Invisible:
    """Draw a tree, with branches as long as the deviance that they remove, or all `"uniform"`."""
    outline = Outline(tree_of(fit))
    current().state(_LastPlot).uniform = kind == "uniform"
    x, y = _coordinates(outline)
    invoke("plot", x, y, type="n", axes=False, xlab="", ylab="")
    invoke("text", x[0], y[0], "|", dots)
    top, corner = y[outline.parent], x[outline.parent]
    invoke("segments", np.r_[x, x], np.r_[y, top], np.r_[x, corner], np.r_[top, top], dots)
    return Invisible(record({"x": x, "y": y}))


@builtin(
    """text.tree(x, splits = TRUE, label = "yval", all = FALSE, pretty = NULL,
    digits = getOption("digits") - 3, adj = par("adj"), xpd = TRUE, ...)"""
)
def text_tree(
    fit: List,
    splits: bool,
    label: str | None,
    every: bool,
    pretty: Value,
    digits: int,
    adj: Value,
    xpd: Value,
    dots: LazyDots,
) -> Invisible:
    """Label a drawn tree. `pretty = 0` spells out the levels of factors."""
    outline = Outline(tree_of(fit))
    (x, y), height = _coordinates(outline), character_height()
    if splits:
        conditions, inner = _branch_labels(fit, outline, pretty), outline.inner
        invoke(
            "text",
            x[inner],
            y[inner] + height / 2,
            character([conditions[at + 1] for at in inner]),
            dots,
            adj=adj,
            xpd=xpd,
        )
    if label is not None:
        if (values := outline.frame.get(label)) is None:
            raise RError("label must be a column label of the frame component of the tree")
        cells = (
            as_strings(invoke("as.character", values))
            if is_factor(values)
            else texts(values, digits)
        )
        labels = np.array(["\n".join(row) for row in np.reshape(cells, (-1, len(x))).T], object)
        shown = outline.leaf | every
        invoke("text", x[shown], y[shown] - height / 2, labels[shown], dots, adj=adj, xpd=xpd)
    return Invisible(None)
