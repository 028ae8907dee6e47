"""Growing a tree by deviance, and predicting from it."""

from __future__ import annotations

import itertools
from typing import Any

import numpy as np

from rlite.engine import Choice, Context, Dots, Ignored, Promise, Unsupported, builtin, invoke
from rlite.library.base.numbers.random import sample_positions
from rlite.library.stats.models.frames import (
    frame_of_call,
    frame_of_fit,
    make_frame,
    model_response,
)
from rlite.library.stats.models.linear import NO_DOTS
from rlite.library.tree.outline import Outline
from rlite.library.tree.predictors import (
    as_factor_if_text,
    case_weights,
    coded,
    fit_of,
    new_columns,
    response_numbers,
    term_columns,
)
from rlite.numerics.trees.partitioning import Grower, Node, Split
from rlite.numerics.trees.splits import ENTROPY, LEFT, RIGHT, SQUARES, Predictors
from rlite.toolkit.fields import numbers, with_fields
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
    length,
    levels_of,
    make_factor,
    make_list,
    matrix,
    names_attr,
    record,
    replace_member,
    row_count,
    row_labels,
    shaped,
    unsupported,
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


def grow(x: Predictors, y: Array, w: Array, classes: int, control: List) -> Node:
    least, size, share = (as_number(control.get(name)) for name in ("mincut", "minsize", "mindev"))
    criterion = ENTROPY if classes else SQUARES
    grower = Grower(x, x.sorted_keys(), y, w, classes, criterion, int(least))

    def described(number: int, start: int, stop: int, inherited: int) -> Node:
        node = grower.node(number, start, stop)
        if classes:
            counts = np.array(node.counts)
            node.value = inherited if counts[inherited] == counts.max() else int(counts.argmax())
            present = counts[counts > 0]
            node.risk = abs(2 * float(present @ np.log(present / node.weight)))
        return node

    root = described(1, 0, len(y), 0)
    target, pending = max(share, 1e-12) * root.risk, [(root, 0)]
    while pending:
        node, start = pending.pop()
        if node.weight < size or node.risk <= target:
            continue
        floor = target / (2 if classes else 1)
        if not (found := grower.splits(start, start + node.size, floor, 1)):
            continue
        if node.number >= 2**30:
            raise RError("maximum depth reached")
        node.splits = [_oriented(found[0], classes)]
        middle, stop = grower.divide(node, start)
        spans = (2 * node.number, start, middle), (2 * node.number + 1, middle, stop)
        node.children = tuple(described(*span, node.value if classes else 0) for span in spans)
        pending += zip(node.children, (start, middle), strict=True)
    return root


def _oriented(split: Split, classes: int) -> Split:
    """Low values go left; so does the first level, unless the levels were ordered by their means."""
    if split.sides is None:
        return split._replace(below=LEFT)
    present = split.sides[split.sides != 0]
    return (
        split._replace(sides=-split.sides * present[0])
        if classes > 2 or len(present) == 2
        else split
    )


def _labels(node: Node, names: list[str], levels: dict[str, Any]) -> tuple[str, str]:
    if not node.children:
        return "", ""
    split = node.splits[0]
    if names[split.variable] not in levels:
        return f"<{split.cut:g}", f">{split.cut:g}"
    sides = split.side_of(np.arange(len(levels[names[split.variable]]), dtype=float))
    left, right = (
        ":" + "".join(LETTERS[at] for at in np.flatnonzero(sides == way)) for way in (LEFT, RIGHT)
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
    x, w, target = coded(columns, levels), case_weights(frame), response_numbers(y)
    if np.isnan(x.values).any() or not np.isfinite(target).all():
        unsupported("missing or infinite values in tree; use na.omit, or rpart")
    ordered = [inherits(column, "ordered") for column in frame.data]
    if gini or np.ptp(w) or any(map(all, itertools.pairwise(ordered))):
        unsupported(
            'split = "gini", unequal weights or adjacent ordered factors in tree; use rpart'
        )
    root = grow(x, target, w, len(classes), control)
    nodes, values = list(root.walk()), np.array([node.value for node in root.walk()])
    variables = [node.splits[0].variable + 2 if node.children else 1 for node in nodes]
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
    _x: Unsupported = None,
    _y: Ignored = None,
    _wts: Ignored = None,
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
    return replace_member(fit, "model", frame) if model is True else fit


@builtin("model.frame.tree(formula, ...)")
def training_frame(fit: List, _dots: Ignored = None) -> List:
    """Get the data from which a tree was grown."""
    return frame_of_fit(with_fields(fit, call=attr(fit, "grown") or fit.get("call")))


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
        nodes[at].splits = [
            Split(variable, 0, float(left[1:]) if sides is None else 0, LEFT, 0, 0, sides)
        ]
        nodes[at].children = tuple(nodes[child] for child in children)
    return nodes[0]


def places_of(fit: List, columns: dict[str, Any]) -> Array:
    """The last node that each row reaches. It stops where a value is missing or a level is new."""
    levels = {name: as_strings(labels) for name, labels in attr(fit, "xlevels").items() if labels}
    return _rebuilt(fit).destinations(coded(columns, levels, new_is_missing=True).values)


def with_response(fit: List, newdata: Value) -> tuple[Array, Array, List]:
    """The last node, the response and the model frame of new data."""
    frame: Any = newdata
    if attr(newdata, "terms") is None:
        frame = make_frame(fit.get("terms"), newdata, na_action="na.pass")
    y = frame.data[0]
    if (classes := attr(fit, "ylevels")) is not None:
        y = invoke("factor", y, levels=classes)
    return places_of(fit, term_columns(frame)), response_numbers(y), frame


def most_likely(shares: Array) -> Array:
    """For each row, the column with the largest share, from one. Ties are drawn by lot."""
    top = shares == shares.max(1, keepdims=True)
    chosen = top.argmax(1)
    for row in np.flatnonzero(top.sum(1) > 1):
        tied = np.flatnonzero(top[row])
        chosen[row] = tied[sample_positions(len(tied), 1)[0] - 1]
    return chosen + 1


@builtin(
    """predict.tree(object, newdata = list(), type = c("vector", "tree", "class", "where"),
    split = FALSE, nwts, eps = 0.001, ...)"""
)
def predict_tree(
    fit: Value,
    newdata: Value,
    kind: Choice,
    _split: Unsupported = None,
    _weights: Unsupported = None,
    _eps: Ignored = None,
    _dots: Ignored = None,
) -> Value:
    """Predict means or class probabilities, the likeliest `"class"`, or `"where"` each row ends."""
    fit = tree_of(fit)
    table, classes, where = fit.get("frame"), attr(fit, "ylevels"), fit.get("where")
    if kind == "class" and classes is None:
        raise RError('type "class" only for classification trees')
    if length(newdata):
        if kind == "tree":
            unsupported('type = "tree" with new data')
        columns, frame = new_columns(fit.get("terms"), newdata)
        where = integer(places_of(fit, columns) + 1, names=row_labels(frame))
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
    table, where, y = fit.get("frame"), fit.get("where"), as_doubles(fit.get("y"))
    places = as_integers(where) - 1
    residuals = y - numbers(table, "yval")[places]
    if attr(fit, "ylevels") is not None:
        own = shaped(table.get("yprob"))[places, y.astype(int) - 1]
        residuals = {
            "usual": residuals != 0,
            "pearson": (1 - own) / own,
            "deviance": np.sqrt(-2 * np.log(own)),
        }[kind]
    return double(residuals, names=names_attr(where))
