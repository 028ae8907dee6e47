"""`tree`, and the object that it returns."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Choice, Context, Dots, Ignored, Promise, builtin, invoke
from rlite.library.stats.models.frames import (
    frame_of_call,
    frame_of_fit,
    model_response,
)
from rlite.library.stats.models.linear import NO_DOTS
from rlite.library.tree.predictors import (
    as_factor_if_text,
    case_weights,
    coded,
    fit_of,
    predictor_matrix,
    response_numbers,
    term_columns,
)
from rlite.library.tree.search import Limits, grow
from rlite.numerics.trees.partitioning import Node
from rlite.numerics.trees.splits import LEFT, RIGHT
from rlite.toolkit.fields import with_fields
from rlite.values import (
    MISSING,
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
    data_frame,
    double,
    inherits,
    integer,
    is_data_frame,
    is_factor,
    is_matrix,
    levels_of,
    make_factor,
    make_list,
    matrix,
    names_attr,
    record,
    replace_member,
    row_count,
    row_labels,
    with_attr,
)

LETTERS = "abcdefghijklmnopqrstuvwxyz012345"


def tree_of(x: Value) -> Any:
    return fit_of(x, "tree", "not legitimate tree")


@builtin("tree.control(nobs, mincut = 5, minsize = 10, mindev = 0.01)")
def tree_control(
    rows: float, least: float | None = None, size: float | None = None, share: float = 0.01
) -> List:
    """Set the fewest rows in a child and in a node to split, and the least share of deviance to gain."""
    if least is None:
        least = 5.0 if size is None else min(5.0, size // 2)
    elif size is not None and least > size / 2:
        raise RError("mincut cannot be greater than minsize/2")
    least, size = max(least, 1.0), max(max(10.0, 2 * least) if size is None else size, 2.0)
    most = float(np.ceil(4 * rows / (size - 1)))
    return record({"mincut": least, "minsize": size, "mindev": share, "nmax": most, "nobs": rows})


def _labels(node: Node, names: list[str], levels: dict[str, Any]) -> tuple[str, str]:
    if not node.children:
        return "", ""
    split = node.split
    if names[split.variable] not in levels:
        return f"<{split.cut:g}", f">{split.cut:g}"
    left, right = (
        ":" + "".join(LETTERS[at] for at in np.flatnonzero(split.sides == way))
        for way in (LEFT, RIGHT)
    )
    return left, right


def fitted_tree(frame: List, control: List, call: Value, gini: bool = False) -> List:
    terms, y = attr(frame, "terms"), model_response(frame)
    if y is None or is_matrix(y):
        raise RError("trees cannot handle multiple responses")
    if attr(terms, "order") is not None and (as_doubles(attr(terms, "order")) > 1).any():
        raise RError("trees cannot handle interaction terms")
    if not row_count(frame):
        raise RError("no observations from which to fit a model")
    y = as_factor_if_text(y)
    columns = {name: as_factor_if_text(column) for name, column in term_columns(frame).items()}
    names, classes = list(columns), levels_of(y) if is_factor(y) else []
    levels = {name: levels_of(column) for name, column in columns.items() if is_factor(column)}
    if any(len(labels) > len(LETTERS) for labels in levels.values()):
        raise RError("factor predictors must have at most 32 levels")
    # GNU R cuts a factor in order if the variable before it, or the response, is an ordered one.
    marked = zip(names, frame.data, strict=False)
    by_order = [name for name, before in marked if inherits(before, "ordered")]
    x, w, target = coded(columns, levels, by_order), case_weights(frame), response_numbers(y)
    if np.isinf(x.values).any() or not np.isfinite(target).all():
        raise RError("the response must be finite, and no predictor infinite")
    limits = Limits(*(as_number(control.get(name)) for name in Limits._fields))
    root = grow(
        x, target, w, len(classes), [len(levels.get(name, ())) for name in names], limits, gini
    )
    nodes, values = list(root.walk()), np.array([node.value for node in root.walk()])
    variables = [node.split.variable + 2 if node.children else 1 for node in nodes]
    labels = np.array([_labels(node, names, levels) for node in nodes], object)
    table = {
        "var": make_factor(variables, ["<leaf>", *names]),
        "n": double([node.weight for node in nodes]),
        "dev": double([node.risk for node in nodes]),
        "yval": make_factor(values + 1, classes) if classes else double(values),
        "splits": matrix(labels, None, ["cutleft", "cutright"]),
    }
    if classes:
        table["yprob"] = matrix(
            np.array([np.divide(node.counts, node.weight) for node in nodes]), None, classes
        )
    fields = {
        "frame": data_frame(table, integer([node.number for node in nodes])),
        "where": integer(root.destinations(x.values) + 1, names=row_labels(frame)),
        "terms": terms,
        "call": call,
        "y": y,
        "weights": w,
    }
    fit = record(fields, "tree" if root.children else ["singlenode", "tree"])
    known = make_list(
        [character(levels[name]) if name in levels else None for name in names], names=names
    )
    return with_attr(
        with_attr(fit, "xlevels", known), "ylevels", character(classes) if classes else None
    )


@builtin(
    """tree(formula, data, weights, subset, na.action = na.pass, control = tree.control(nobs, ...),
    method = "recursive.partition", split = c("deviance", "gini"), model = FALSE, x = FALSE,
    y = TRUE, wts = TRUE, ...)"""
)
def tree(
    context: Context,
    formula: Value = None,
    data: Value = None,
    _weights: Promise | None = None,
    _subset: Promise | None = None,
    na_action: Value = MISSING,
    control: List | None = None,
    method: str = "recursive.partition",
    split: Choice = "deviance",
    model: Value = False,
    keep_x: bool = False,
    keep_y: bool = True,
    keep_weights: bool = True,
    dots: Dots = NO_DOTS,
) -> Value:
    """Grow a regression tree, or for a factor a classification tree. `...` goes to `tree.control`.

    > tree::tree(Species ~ ., iris)$frame$n
     [1] 150  50 100  54  48   5  43   6  46   6  40
    """
    frame: Any = model
    if not is_data_frame(model):
        frame = frame_of_call(context, formula, data, na_action, ["weights"], drop_unused=False)
    if method == "model.frame":
        return frame
    control = control or invoke("tree::tree.control", row_count(frame), dots)
    fit = fitted_tree(frame, control, context.matched_call(), split == "gini")
    if model is True:
        fit = replace_member(fit, "model", frame)
    if keep_x:
        fit = replace_member(fit, "x", predictor_matrix(frame))
    for name in ["y"] * (not keep_y) + ["weights"] * (not keep_weights):
        fit = replace_member(fit, name, None)
    return fit


@builtin("na.tree.replace(frame)")
def missing_as_level(frame: List) -> Value:
    """Give the missing values of each factor a level of their own, "NA"."""
    columns = []
    for name, column in frame.items():
        if (absent := as_integers(invoke("is.na", column)) > 0).any():
            if not is_factor(column):
                raise RError(f"continuous variable {name} contained NAs")
            labels = [*levels_of(column), "NA"]
            column = make_factor(np.where(absent, len(labels), as_integers(column)), labels)
        columns.append(column)
    return List(columns, frame.attrs)


def _places(wanted: list[Any], labels: list[Any]) -> Array:
    """The row with each label, or else the only one that starts with it, or 0."""
    if wanted == labels:
        return np.arange(len(labels)) + 1
    order = np.argsort(known := np.array(labels, str))
    first, end = (
        np.searchsorted(known[order], [label + tail for label in wanted])
        for tail in ("", "\U0010ffff")
    )
    rows = order[first.clip(max=len(order) - 1)]
    return np.where((end - first == 1) | (known[rows] == wanted), rows + 1, 0)


@builtin("model.frame.tree(formula, ...)")
def training_frame(fit: List, _dots: Ignored = None) -> List:
    """Get the data from which a tree was grown."""
    fit = with_fields(tree_of(fit), call=attr(fit, "grown") or fit.get("call"))
    if fit.get("model") is not None:
        return frame_of_fit(fit)
    # The rows are found by their labels, as the subset or the data may be a random sample.
    frame = frame_of_fit(fit, {"subset": None})
    if not row_count(frame):
        return frame
    places = _places(as_strings(names_attr(fit.get("where"))), as_strings(row_labels(frame)))
    rows = invoke("[", frame, places, MISSING, drop=False)
    return with_attr(rows, "terms", attr(frame, "terms"))
