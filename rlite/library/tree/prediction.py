"""Predicting from a tree."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Choice, Context, Ignored, builtin, invoke
from rlite.library.stats.lots import most_likely
from rlite.library.stats.models.frames import (
    make_frame,
)
from rlite.library.tree.growing import LETTERS, training_frame, tree_of
from rlite.library.tree.outline import Outline
from rlite.library.tree.predictors import (
    as_factor_if_text,
    case_weights,
    coded,
    new_columns,
    response_numbers,
    term_columns,
)
from rlite.numerics.trees.partitioning import Node, Split
from rlite.numerics.trees.splits import LEFT, RIGHT
from rlite.toolkit.fields import numbers, with_fields
from rlite.values import (
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_int,
    as_integers,
    as_strings,
    attr,
    double,
    integer,
    is_data_frame,
    length,
    make_factor,
    matrix,
    names_attr,
    replace_member,
    row_labels,
    shaped,
)


def _rebuilt(fit: List) -> Node:
    """The splits of a fit, as its labels state them."""
    outline, known = Outline(fit), attr(fit, "xlevels")
    names, labels = as_strings(names_attr(known)), shaped(outline.frame.get("splits"))
    nodes = [Node(number) for number in outline.numbers]
    for at, children in outline.children.items():
        variable, (left, right) = names.index(outline.variables[at]), labels[at]
        sides = (
            np.array([(letter in right) - (letter in left) for letter in LETTERS])
            if left[0] == ":"
            else None
        )
        nodes[at].split = Split(variable, 0, float(left[1:]) if sides is None else 0, LEFT, sides)
        nodes[at].children = tuple(nodes[child] for child in children)
    return nodes[0]


def _coded(fit: List, columns: dict[str, Any]) -> Array:
    levels = {name: as_strings(labels) for name, labels in attr(fit, "xlevels").items() if labels}
    return coded(columns, levels, new_is_missing=True).values


def places_of(fit: List, columns: dict[str, Any]) -> Array:
    """The last node that each row reaches. It stops where a value is missing or a level is new."""
    return _rebuilt(fit).destinations(_coded(fit, columns))


def _shared_out(fit: List, x: Array) -> Array:
    """Each row's share in each leaf, if it goes down both branches wherever it lacks a value."""
    outline, nodes = Outline(fit), list(_rebuilt(fit).walk())
    shares, sizes = np.ones((x.shape[1], len(nodes))), numbers(outline.frame, "n")
    for at, pair in outline.children.items():
        side = nodes[at].side_of(x, np.arange(x.shape[1]))
        for child, way in zip(pair, (LEFT, RIGHT), strict=True):
            usual = sizes[child] / sizes[list(pair)].sum()
            shares[:, child] = shares[:, at] * np.where(side == 0, usual, side == way)
    return shares * outline.leaf


def training_cases(fit: List) -> tuple[Array, Array, Array]:
    y, w = fit.get("y"), numbers(fit, "weights")
    return (
        as_integers(fit.get("where")) - 1,
        response_numbers(as_factor_if_text(training_frame(fit).data[0]) if y is None else y),
        case_weights(training_frame(fit)) if w is None else w,
    )


def new_cases(fit: List, newdata: Value, weights: Value) -> tuple[tuple[Array, Array, Array], List]:
    """The last node, the response and the weight of each new row, and their model frame."""
    frame: Any = newdata
    if attr(newdata, "terms") is None:
        frame = make_frame(fit.get("terms"), newdata, na_action="na.pass")
    y = frame.data[0]
    if (classes := attr(fit, "ylevels")) is not None:
        y = invoke("factor", y, levels=classes)
    w = np.resize(as_doubles(1.0 if weights is None else weights), length(y))
    return (places_of(fit, term_columns(frame)), response_numbers(y), w), frame


def node_losses(
    fit: List, outline: Outline, cases: tuple[Array, Array, Array], loss: Any, eps: float = 0
) -> tuple[Array, Array]:
    """Each node's loss on the cases that reach it, and on those that go no further.

    `cases` are their last nodes, responses and weights. Without a `loss` matrix it is the deviance.
    """
    where, y, w = (part[~np.isnan(cases[1])] for part in cases)
    values, classes = numbers(outline.frame, "yval"), length(attr(fit, "ylevels"))
    if classes:
        own = np.zeros((len(outline), classes))
        np.add.at(own, (where, y.astype(int)), w)
        shares = shaped(outline.frame.get("yprob"))
        costs = (
            -2 * np.log(np.where(shares > 0, shares, eps or 1))
            if loss is None
            else loss.T[values.astype(int) - 1]
        )
    else:
        y, values = y - values[0], values - values[0]
        own = np.column_stack(
            [np.bincount(where, w * y**power, len(outline)) for power in range(3)]
        )
        costs = np.column_stack([values**2, -2 * values, np.ones(len(values))])
    return (outline.summed(own) * costs).sum(1), (own * costs).sum(1)


def _refitted(fit: List, newdata: Value, weights: Value, eps: float, call: Value) -> Value:
    """The tree with the sizes and deviances of new data."""
    outline, (cases, frame) = Outline(fit), new_cases(fit, newdata, weights)
    sizes = outline.summed(np.bincount(cases[0], minlength=len(outline)) + 0.0)
    table = with_fields(
        outline.frame, n=double(sizes), dev=double(node_losses(fit, outline, cases, None, eps)[0])
    )
    where = integer(cases[0] + 1, names=row_labels(frame))
    return replace_member(with_fields(fit, frame=table, where=where, call=call), "y", None)


@builtin(
    """predict.tree(object, newdata = list(), type = c("vector", "tree", "class", "where"),
    split = FALSE, nwts, eps = 0.001, ...)"""
)
def predict_tree(
    context: Context,
    fit: Value,
    newdata: Value,
    kind: Choice,
    both_ways: bool = False,
    weights: Value = None,
    eps: float = 0.001,
    _dots: Ignored = None,
) -> Value:
    """Predict means or class probabilities, the likeliest `"class"`, or `"where"` each row ends.

    `type = "tree"` gives the tree with the sizes and deviances of the new data. With `split`, a
    row that lacks a value goes down both branches.
    """
    fit = tree_of(fit)
    table, classes, where = fit.get("frame"), attr(fit, "ylevels"), fit.get("where")
    if kind == "class" and classes is None:
        raise RError('type "class" only for classification trees')
    if length(newdata):
        if kind == "tree":
            return _refitted(fit, newdata, weights, eps, context.matched_call("predict.tree"))
        columns, frame = new_columns(fit.get("terms"), newdata)
        if both_ways and kind != "where":
            leaves = _shared_out(fit, _coded(fit, columns))
            if classes is None:
                raise RError("only for classification trees")
            shares = leaves @ shaped(table.get("yprob"))
            if kind == "class":
                return make_factor(most_likely(shares), classes)
            return matrix(shares, None, classes)
        # GNU R loses the labels of exactly two numbered rows, and then fails to give probabilities.
        is_bare = is_data_frame(newdata) and as_int(invoke(".row_names_info", newdata)) == -2
        is_bare &= classes is None or kind == "where"
        where = integer(places_of(fit, columns) + 1, names=None if is_bare else row_labels(frame))
    if kind in ("tree", "where"):
        return fit if kind == "tree" else where
    places = as_integers(where) - 1
    if classes is None:
        return double(numbers(table, "yval")[places], names=names_attr(where))
    shares = shaped(table.get("yprob"))[places]
    if kind == "class":
        return make_factor(most_likely(shares), classes)
    return matrix(shares, names_attr(where), classes)


@builtin('residuals.tree(object, type = c("usual", "pearson", "deviance"), ...)')
def residuals_tree(fit: List, kind: Choice, _dots: Ignored = None) -> Value:
    """Get the residuals of a tree. For classes, the usual ones mark the misclassified rows."""
    table, where, (places, y, _) = tree_of(fit).get("frame"), fit.get("where"), training_cases(fit)
    y = y + (attr(fit, "ylevels") is not None)
    residuals = y - numbers(table, "yval")[places]
    if attr(fit, "ylevels") is not None:
        own = shaped(table.get("yprob"))[places, y.astype(int) - 1]
        residuals = {
            "usual": residuals != 0,
            "pearson": (1 - own) / own,
            "deviance": -2 * np.log(own),
        }[kind]
    return double(residuals, names=names_attr(where))
