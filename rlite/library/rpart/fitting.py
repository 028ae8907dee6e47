"""`rpart`, and the object that it returns."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Context, Dots, Ignored, Promise, builtin, closure, invoke, library_function
from rlite.library.base.numbers.random import sample_positions
from rlite.library.rpart.growing import Control, Problem, complexity_table, cross_validate, grow
from rlite.library.rpart.prediction import importance_of
from rlite.library.stats.models.frames import frame_of_call, model_offset, model_response
from rlite.library.stats.models.linear import NO_DOTS
from rlite.library.tree.predictors import (
    case_weights,
    coded,
    levels_by_name,
    ordered_names,
    term_columns,
)
from rlite.numerics.trees.partitioning import Node
from rlite.numerics.trees.splits import ENTROPY, GINI, SQUARES
from rlite.toolkit.fields import with_fields, without_nulls
from rlite.values import (
    MISSING,
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_integers,
    as_number,
    as_string,
    as_strings,
    attr,
    attrs_of,
    character,
    data_frame,
    double,
    integer,
    is_character,
    is_data_frame,
    is_factor,
    is_matrix,
    length,
    logical,
    make_list,
    matrix,
    record,
    row_count,
    row_labels,
    unsupported,
    with_attr,
    with_attrs,
)

_MOST_LEVELS = 32  # with three or more classes, every subset of a factor's levels is tried


@builtin(
    """rpart.control(minsplit = 20L, minbucket = round(minsplit/3), cp = 0.01, maxcompete = 4L,
    maxsurrogate = 5L, usesurrogate = 2L, xval = 10L, surrogatestyle = 0L, maxdepth = 30L, ...)"""
)
def rpart_control(
    context: Context,
    least_split: Value,
    least_leaf: Value,
    cp: Value,
    competitors: Value,
    surrogates: Value,
    use: Value,
    folds: Value,
    style: Value,
    depth: Value,
    _dots: Ignored,
) -> List:
    """Set the limits on a tree: node sizes, the least gain `cp`, depth, surrogates, and folds."""
    if not 1 <= as_number(depth) <= 30:
        raise RError(
            "Maximum depth is 30" if as_number(depth) > 30 else "Maximum depth must be at least 1"
        )
    if context.supplied("minbucket") and not context.supplied("minsplit"):
        least_split = 3 * as_number(least_leaf)
    values = least_split, least_leaf, cp, competitors, surrogates, use, style, depth
    return record({**dict(zip(Control._fields, values, strict=True)), "xval": folds})


@builtin("na.rpart(x)")
def na_rpart(frame: List) -> Value:
    """Drop the rows of a model frame that lack the response, or every predictor."""
    if not is_data_frame(frame) or not len(frame):
        raise RError("'x' must be a model frame")
    absent = [
        as_integers(invoke("is.na", column)).reshape(-1, row_count(frame) or 1).any(0)
        for column in frame.data
    ]
    dropped = absent[0] | np.all(absent[1:] or absent, axis=0)
    if not row_count(frame) or not dropped.any():
        return frame
    labels = np.array(as_strings(row_labels(frame)), object)[dropped]
    omitted = with_attr(
        integer(np.flatnonzero(dropped) + 1, names=labels), "class", character(["na.rpart", "omit"])
    )
    return with_attr(invoke("[", frame, ~dropped, MISSING, drop=False), "na.action", omitted)


def _settings(control: Value, dots: Dots) -> List:
    known = (*Control._fields, "xval")
    for name in dots.names:
        if name not in known:
            raise RError(f"Argument {name} not matched")
    settings = dict(invoke("rpart::rpart.control", dots).items())
    return record(settings | (dict(control.items()) if isinstance(control, List) else {}))


def _class_parameters(given: Value, y: Array, w: Array, classes: int) -> tuple[Array, Array, int]:
    parts = {}
    for name, value in given.items() if isinstance(given, List) else ():
        full = [known for known in ("prior", "loss", "split") if name and known.startswith(name)]
        if not full:
            raise RError(f"'parms' component not matched: {name}")
        parts[full[0]] = value
    prior, loss = np.bincount(y.astype(int), w, classes) / w.sum(), 1 - np.eye(classes)
    if parts.get("prior") is not None:
        prior = as_doubles(parts["prior"])
        if len(prior) != classes:
            raise RError("Wrong length for priors")
        if not abs(prior.sum() - 1) < 1e-8 or (prior < 0).any():
            raise RError("Priors must sum to 1")
    if parts.get("loss") is not None:
        if length(parts["loss"]) != classes**2:
            raise RError("Wrong length for loss matrix")
        loss = as_doubles(parts["loss"]).reshape(classes, classes, order="F")
        if np.diag(loss).any():
            raise RError("Loss matrix must have zero on diagonals")
        if not (loss >= 0).all() or not loss.sum(1).all():
            raise RError("Loss matrix cannot have negative elements or a row of zeros")
    rule = parts.get("split", "gini")
    if is_character(rule):
        rule = (
            1
            if "gini".startswith(as_string(rule))
            else 2
            if "information".startswith(as_string(rule))
            else 0
        )
    if as_number(rule) not in (1, 2):
        raise RError("Invalid splitting rule")
    return prior, loss, GINI if as_number(rule) == 1 else ENTROPY


def _split_tables(
    nodes: list[Node], names: list[str], levels: dict[str, Any], classes: int
) -> dict[str, Any]:
    """The `splits` and `csplit` of a fit, and a place for the importance that follows from them."""
    subsets: list[Array] = []
    rows, labels = [], []
    widest = max(map(len, levels.values()), default=0)
    for node in nodes:
        for at, split in enumerate((*node.splits, *node.surrogates)):
            name, primary = names[split.variable], at < len(node.splits)
            kind, index = split.below, split.cut
            if name in levels:
                kind, index = len(levels[name]), len(subsets) + 1
                subsets.append(
                    np.pad(split.side_of(np.arange(float(kind))), (0, widest - kind)) + 2
                )
            gain = split.gain / (node.risk if primary and not classes else 1)
            rows.append((split.tally, kind, gain, index, split.adjusted))
            labels.append(name)
    return {
        "splits": matrix(
            np.array(rows, float), labels, ["count", "ncat", "improve", "index", "adj"]
        )
        if rows
        else None,
        "csplit": matrix(np.array(subsets, np.int32)) if subsets else None,
        "variable.importance": double([]) if rows else None,
    }


def _node_table(nodes: list[Node], names: list[str], prior: Array | None) -> List:
    root = nodes[0]
    table = {
        "var": character(
            [names[node.splits[0].variable] if node.children else "<leaf>" for node in nodes]
        ),
        "n": integer([node.size for node in nodes]),
        "wt": double([node.weight for node in nodes]),
        "dev": double([node.risk for node in nodes]),
        "yval": double([node.value + (prior is not None) for node in nodes]),
        "complexity": np.array([node.complexity for node in nodes]) * np.divide(1, root.risk),
        "ncompete": integer([max(len(node.splits) - 1, 0) for node in nodes]),
        "nsurrogate": integer([len(node.surrogates) for node in nodes]),
    }
    if prior is not None:
        counts = np.array([node.counts for node in nodes])
        joint = counts * prior / np.where(counts[0] > 0, counts[0], 1)
        columns = np.column_stack(
            [as_doubles(table["yval"]), counts, joint / joint.sum(1, keepdims=True), joint.sum(1)]
        )
        table["yval2"] = matrix(columns, None, [""] * (columns.shape[1] - 1) + ["nodeprob"])
    return data_frame(table, integer([node.number for node in nodes]))


def _folds(setting: Value, rows: int, omitted: Value) -> Array | None:
    given = as_doubles(setting)
    if len(given) <= 1:
        return (
            (sample_positions(rows, rows) - 1) % int(given[0])
            if len(given) and given[0] >= 1
            else None
        )
    if len(given) == rows + length(omitted) and omitted is not None:
        given = np.delete(given, as_integers(omitted) - 1)
    if len(given) != rows:
        raise RError("Wrong length for 'xval'")
    return given


def _describers(classified: bool) -> List:
    """Functions by which other packages label the nodes."""
    inside = {
        "summary": "function(yval, dev, wt, ylevel, digits) rpart:::node.summary(yval, dev, wt, "
        "ylevel, digits)",
        "print": "function(yval, ylevel, digits, nsmall) rpart:::node.value(yval, ylevel, digits, nsmall)"
        if classified
        else None,
        "text": "function(yval, dev, wt, ylevel, digits, n, use.n) rpart:::node.text(yval, "
        "ylevel, digits, n, use.n)",
    }
    return record({name: closure(source) for name, source in inside.items() if source})


@builtin(
    """rpart(formula, data, weights, subset, na.action = na.rpart, method, model = FALSE, x = FALSE,
    y = TRUE, parms, control, cost, ...)"""
)
def rpart(
    context: Context,
    formula: Value = None,
    data: Value = None,
    _weights: Promise | None = None,
    _subset: Promise | None = None,
    na_action: Value = MISSING,
    method: str | None = None,
    model: Value = False,
    keep_x: bool = False,
    keep_y: bool = True,
    parameters: Value = None,
    control: Value = None,
    costs: Value = None,
    dots: Dots = NO_DOTS,
) -> Value:
    """Grow a tree by `method` "anova" or "class", and cross-validate its subtrees.

    `parms` may hold the classes' `prior`, a `loss` matrix and the `split` rule, "gini" or
    "information". `...` goes to `rpart.control`. Surrogate splits stand in for missing values.

    > rpart::rpart(Species ~ ., iris)$frame$n
    [1] 150  50 100  54  46
    """
    frame: Any = model
    if not is_data_frame(model):
        action = library_function("rpart::na.rpart") if na_action is MISSING else na_action
        frame = frame_of_call(context, formula, data, action, ["weights"], drop_unused=False)
    terms, y, columns = attr(frame, "terms"), model_response(frame), term_columns(frame)
    if (as_doubles(attr(terms, "order")) > 1).any():
        raise RError("Trees cannot handle interaction terms")
    method = method or (
        "class" if is_factor(y) or is_character(y) else "poisson" if is_matrix(y) else "anova"
    )
    method = next(
        (name for name in ("anova", "class", "poisson", "exp") if name.startswith(method)), None
    )
    if method is None or y is None or not row_count(frame):
        raise RError("Invalid method" if method is None else "there is no response to fit")
    if method in ("poisson", "exp") or is_matrix(y):
        unsupported("rpart for rates and survival times")
    names, levels, ordered = list(columns), levels_by_name(columns), ordered_names(columns)
    x, w, settings = coded(columns, levels, ordered), case_weights(frame), _settings(control, dots)
    x.values[np.isinf(x.values)] = np.nan
    limits = Control(*(as_number(settings.get(name)) for name in Control._fields))
    prices = np.ones(len(names)) if costs is None else as_doubles(costs)
    if len(prices) != len(names) or not (prices > 0).all():
        raise RError(
            "Cost vector is the wrong length"
            if len(prices) != len(names)
            else "Cost vector must be positive"
        )
    prior = loss = classes = parms = None
    if method == "class":
        y = invoke("as.factor", y)
        classes, y = attr(y, "levels"), integer(as_integers(y))
    target, criterion = as_doubles(y) - (method == "class"), SQUARES
    if model_offset(frame) is not None and method == "anova":
        target -= as_doubles(model_offset(frame))
    if not np.isfinite(target).all():
        raise RError("the response has missing or infinite values")
    if method == "class":
        count = int(target.max()) + 1
        if count > 2 and x.levels.max() > _MOST_LEVELS:
            unsupported(f"a factor of over {_MOST_LEVELS} levels with three or more classes")
        prior, loss, criterion = _class_parameters(parameters, target, w, count)
        shown = double(
            prior,
            {"dim": integer([count]), "dimnames": List([character(map(str, range(1, count + 1)))])},
        )
        parms = record({"prior": shown, "loss": matrix(loss), "split": float(criterion)})
    folds = _folds(settings.get("xval"), len(target), attr(frame, "na.action"))
    problem = Problem(x, target, w, limits, prices, criterion, prior, loss)
    nodes = list((root := grow(problem)).walk())
    table = complexity_table(root, limits.cp * root.risk)
    if folds is not None:
        table = np.column_stack(
            [table, cross_validate(problem, table[:, 0], limits.cp * root.risk, folds)]
        )
    table[:, np.arange(table.shape[1]) != 1] *= np.divide(1, root.risk)
    headings = ["CP", "nsplit", "rel error", "xerror", "xstd"][: table.shape[1]]
    fields = {
        "frame": _node_table(nodes, names, prior),
        "where": integer(root.destinations(x.values) + 1, names=row_labels(frame)),
        "call": context.matched_call(),
        "terms": terms,
        "cptable": matrix(table, [str(row + 1) for row in range(len(table))], headings),
        "method": method,
        "parms": parms,
        "control": settings,
        "functions": _describers(prior is not None),
        "numresp": 1 if prior is None else len(prior) + 2,
    }
    more = _split_tables(nodes, names, levels, problem.classes) | {
        "model": frame if model is True else None,
        "y": y if keep_y and model is not True else None,
        "x": matrix(x.values.T + [name in levels for name in names], row_labels(frame), names)
        if keep_x
        else None,
        "wt": w if keep_x else None,
        "ordered": logical([name in ordered for name in names], names=names),
        "na.action": attr(frame, "na.action"),
    }
    fit = record(fields | without_nulls(more))
    known = make_list(map(character, levels.values()), names=list(levels))
    fit = with_attrs(
        fit,
        without_nulls(
            {**attrs_of(fit), "xlevels": known, "ylevels": classes, "class": character(["rpart"])}
        ),
    )
    return with_fields(fit, variable_importance=importance_of(fit))
