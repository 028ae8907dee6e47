"""Growing a random forest, and predicting from it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from rlite.engine import Context, Ignored, LazyDots, Promise, Unsupported, builtin, generic, invoke
from rlite.library.base.numbers.random import sample_positions
from rlite.library.stats.models.frames import frame_of_call, model_response
from rlite.library.tree.growing import most_likely
from rlite.library.tree.predictors import (
    coded,
    levels_by_name,
    new_columns,
    ordered_names,
    response_numbers,
    table_columns,
    term_columns,
)
from rlite.numerics.trees.forests import Settings, Tally, Trees, grow_forest, joined, leaves_of
from rlite.numerics.trees.splits import Predictors
from rlite.toolkit.fields import numbers, with_fields
from rlite.toolkit.progress import Progress
from rlite.values import (
    NA_INT,
    NA_REAL,
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_integers,
    as_strings,
    attr,
    character,
    dim_of,
    double,
    integer,
    is_character,
    is_factor,
    length,
    levels_of,
    make_factor,
    make_list,
    matrix,
    record,
    replace_member,
    row_labels,
    unsupported,
    warn,
    with_attr,
    with_class,
)

generic(
    "randomForest(x, ...)",
    "Grow a random forest from a formula, or from predictors and a response.",
)


def _bag_drawer(groups: Array, sizes: Array, replace: bool) -> Callable[..., Array]:
    members = [np.flatnonzero(groups == group) for group in np.unique(groups)]
    if len(sizes) != len(members) or (sizes < 1).any():
        raise RError("Bad sampsize specification")
    if (not replace or len(sizes) > 1) and any(
        size > len(own) for size, own in zip(sizes, members, strict=True)
    ):
        raise RError("sampsize can not be larger than class frequency")

    def draw(random: np.random.Generator, trees: int) -> Array:
        drawn = [
            own[random.integers(len(own), size=(trees, size))]
            if replace
            else random.permuted(np.tile(own, (trees, 1)), axis=1)[:, :size]
            for own, size in zip(members, sizes, strict=True)
        ]
        cells = np.hstack(drawn) + len(groups) * np.arange(trees)[:, None]
        return (
            np.bincount(cells.ravel(), minlength=trees * len(groups))
            .reshape(trees, -1)
            .astype(float)
        )

    return draw


def _labels(x: Value) -> Any:
    return row_labels(x if isinstance(x, List) else invoke("as.data.frame", x))


def _verdicts(values: Array, classes: list[str], rows: Value) -> Value:
    if not classes:
        return double(np.where(np.isnan(values), NA_REAL, values), names=rows)
    codes = np.where(np.isnan(values), NA_INT, values + 1).astype(np.int32)
    return with_attr(make_factor(codes, classes), "names", rows)


def _votes(votes: Array, classes: list[str], rows: Value, shares: bool) -> Value:
    table = matrix(votes / votes.sum(1, keepdims=True) if shares else votes, rows, classes)
    return with_class(table, "matrix", "array", "votes")


def _outcome(
    tally: Tally, classes: list[str], rows: Value, heading: str, shares: bool
) -> dict[str, Any]:
    errors, fields = tally.errors(), {"predicted": _verdicts(tally.verdict, classes, rows)}
    if not classes:
        return fields | {
            "mse": double(errors[:, 0]),
            "rsq": double(1 - errors[:, 0] / tally.y.var()),
        }
    known, counts = ~np.isnan(tally.verdict + tally.y), np.zeros((len(classes),) * 2)
    np.add.at(counts, (tally.y[known].astype(int), tally.verdict[known].astype(int)), 1)
    confusion = np.column_stack([counts, 1 - np.diag(counts) / counts.sum(1)])
    return fields | {
        "err.rate": matrix(errors, None, [heading, *classes]),
        "confusion": matrix(confusion, classes, [*classes, "class.error"]),
        "votes": _votes(tally.votes, classes, rows, shares),
    }


def _cutoffs(given: Value, classes: int) -> Array:
    cutoff = (
        np.full(classes, 1 / max(classes, 1)) if given is None or not classes else as_doubles(given)
    )
    if len(cutoff) != classes or not (cutoff > 0).all() or cutoff.sum() > 1 + 1e-9:
        raise RError("Incorrect cutoff specified.")
    return cutoff


def _complete(x: Predictors, message: str) -> Predictors:
    if not np.isfinite(x.values).all():
        raise RError(message)
    return x


@builtin(
    """randomForest.default(x, y = NULL, xtest = NULL, ytest = NULL, ntree = 500, mtry, weights = NULL,
    replace = TRUE, classwt = NULL, cutoff, strata, sampsize, nodesize, maxnodes = NULL, importance = FALSE,
    localImp = FALSE, nPerm = 1, proximity = FALSE, norm.votes = TRUE, do.trace = FALSE, keep.forest,
    corr.bias = FALSE, keep.inbag = FALSE, ...)"""
)
def random_forest(
    context: Context,
    table: Value,
    y: Value = None,
    test_table: Value = None,
    test_y: Value = None,
    count: int = 500,
    tried: float | None = None,
    _weights: Unsupported = None,
    replace: bool = True,
    class_weights: Value = None,
    cutoff: Value = None,
    strata: Value = None,
    sizes: Value = None,
    leaf_size: int | None = None,
    most_leaves: int | None = None,
    shuffle: bool = False,
    _local: Unsupported = None,
    _shuffles: Unsupported = None,
    _proximity: Unsupported = None,
    shares: bool = True,
    _trace: Unsupported = None,
    keep: bool | None = None,
    _bias: Unsupported = None,
    keep_bags: bool = False,
    _dots: Ignored = None,
) -> Value:
    """Grow `ntree` trees on bootstrap samples, trying `mtry` predictors at each split.

    A factor `y` is classified. `importance = TRUE` also measures the harm of shuffling each
    predictor. `set.seed` fixes the result, but the draws are not those of GNU R.
    """
    if y is None:
        unsupported("a forest without a response")
    if is_character(y):
        raise RError("the response is text; make it a factor to classify")
    columns, classes, target = (
        table_columns(table),
        levels_of(y) if is_factor(y) else [],
        response_numbers(y),
    )
    names, levels, rows = list(columns), levels_by_name(columns), len(target)
    by_order = ordered_names(columns) + [name for name in names if is_character(columns[name])]
    x = _complete(coded(columns, levels, by_order), "NA not permitted in predictors")
    if x.values.shape[1] != rows or not rows or count < 1:
        raise RError(
            "length of response must be the same as predictors"
            if count > 0
            else "ntree must be positive"
        )
    if not np.isfinite(target).all():
        raise RError("NA not permitted in response")
    if x.levels.max() > 53:
        raise RError("Can not handle categorical predictors with more than 53 categories.")
    distinct, frequencies = np.unique(target, return_counts=True)
    if classes and len(distinct) < max(len(classes), 2):
        raise RError(
            "Can't have empty classes in y."
            if len(classes) > 1
            else "Need at least two classes to do classification."
        )
    if not classes and len(distinct) <= 5:
        warn(
            "The response has five or fewer unique values.  Are you sure you want to do regression?"
        )
    tried = (
        (int(len(names) ** 0.5) if classes else max(len(names) // 3, 1)) if tried is None else tried
    )
    if not 1 <= tried <= len(names):
        warn("invalid mtry: reset to within valid range")
    tried, scale = max(1, min(len(names), round(tried))), np.ones(rows)
    if classes and class_weights is not None:
        if attr(class_weights, "names") is not None:
            class_weights = invoke("[", class_weights, character(classes))
        if len(prior := as_doubles(class_weights)) != len(classes) or not (prior > 0).all():
            raise RError("classwt must be positive, and have one value for each class")
        scale = (prior / prior.sum() * rows / frequencies)[target.astype(int)]
    groups = np.zeros(rows)
    if length(sizes) > 1:
        groups = as_integers(stratum := invoke("factor", y if strata is None else strata))
        if attr(sizes, "names") is not None:
            sizes = invoke("[", sizes, attr(stratum, "levels"))
        if len(groups) != rows:
            raise RError("'strata' must have a value for each row")
    draw = _bag_drawer(
        groups,
        as_integers(
            (rows if replace else float(np.ceil(0.632 * rows))) if sizes is None else sizes
        ),
        replace,
    )
    settings = Settings(
        len(classes),
        tried,
        leaf_size or (1 if classes else 5),
        max(2 * (most_leaves or rows) - 1, 1),
        shuffle,
    )
    seed, cutoffs = sample_positions(2**30, 2, True).tolist(), _cutoffs(cutoff, len(classes))
    tally, gains, parts, harms, bags = (
        Tally(target, cutoffs, seed[0]),
        np.zeros(len(names)),
        [],
        [],
        [],
    )
    with Progress("randomForest", count) as bar:
        for block in grow_forest(x, target, scale, count, settings, draw, seed):
            tally.add(block.predicted, block.in_bag)
            gains += block.gains / count
            parts.append(block.trees)
            harms.append(block.harm)
            bags += [block.in_bag.astype(np.int32)] * keep_bags
            bar.advance(len(block.harm))
    trees, harm, test = joined(parts), np.concatenate(harms), None
    forest = record(
        {
            "ndbigtree": integer(trees.left.max(1) + 1),
            **dict(zip(_STORED, (matrix(part.T) for part in trees), strict=True)),
            "cutoff": cutoffs,
            "ncat": integer(np.maximum(x.levels, 1), names=names),
            "xlevels": make_list(
                [character(levels[name]) if name in levels else 0.0 for name in names], names=names
            ),
        }
    )
    if test_table is not None:
        test_x = _complete(
            predictors_for(forest, table_columns(test_table)), "NA not permitted in xtest"
        )
        truth = np.full(test_x.values.shape[1], np.nan)
        if test_y is not None:
            if length(test_y) != len(truth) or (classes and levels_of(test_y) != classes):
                raise RError("ytest must match xtest in length, and y in its levels")
            truth = response_numbers(test_y)
        tested = Tally(truth, cutoffs, seed[1])
        for _, values in leaves_of(trees, test_x):
            tested.add(values)
        outcome = _outcome(tested, classes, _labels(test_table), "Test", shares)
        test = record(
            {
                name: part
                for name, part in outcome.items()
                if test_y is not None or name in ("predicted", "votes")
            }
        )
    headings = [*classes, "MeanDecreaseAccuracy" if classes else "%IncMSE"] * shuffle
    spread = harm.std(0) / count**0.5
    measures = np.column_stack([harm.mean(0), gains]) if shuffle else gains[:, None]
    fields = {
        "call": context.matched_call("randomForest"),
        "type": "classification" if classes else "regression",
        **_outcome(tally, classes, _labels(table), "OOB", shares),
        "oob.times": tally.times,
        **({"classes": character(classes)} if classes else {}),
        "importance": matrix(
            measures, names, [*headings, "MeanDecreaseGini" if classes else "IncNodePurity"]
        ),
        "importanceSD": (
            matrix(spread, names, headings) if classes else double(spread, names=names)
        )
        if shuffle
        else None,
        "localImportance": None,
        "proximity": None,
        "ntree": float(count),
        "mtry": float(tried),
        "forest": forest if keep or (keep is None and test is None) else None,
        **({} if classes else {"coefs": None}),
        "y": y,
        "test": test,
        "inbag": matrix(np.concatenate(bags).T, _labels(table)) if keep_bags else None,
    }
    return record(fields, "randomForest")


_STORED = ("bestvar", "leftDaughter", "xbestsplit", "nodepred")


@builtin("randomForest.formula(formula, data = NULL, ..., subset, na.action = na.fail)")
def forest_of_formula(
    context: Context,
    formula: Value,
    data: Value = None,
    dots: LazyDots = LazyDots(),
    _subset: Promise | None = None,
    na_action: Value = "na.fail",
) -> Value:
    """Grow a random forest from a formula. `...` goes to the default method."""
    frame = frame_of_call(context, formula, data, na_action, drop_unused=False)
    table = with_attr(
        record(term_columns(frame), "data.frame"), "row.names", attr(frame, "row.names")
    )
    fit = invoke("randomForest::randomForest.default", table, model_response(frame), dots)
    fit = replace_member(
        with_fields(fit, call=context.matched_call("randomForest")), "terms", attr(frame, "terms")
    )
    return with_class(
        replace_member(fit, "na.action", attr(frame, "na.action")),
        "randomForest.formula",
        "randomForest",
    )


def trees_of(fit: List) -> Trees:
    if not isinstance(forest := fit.get("forest"), List):
        raise RError("No forest component in the object")
    parts = [forest.get(name) for name in _STORED]
    return Trees(*(part.data.reshape((dim_of(part) or ())[::-1]) for part in parts))


def predictors_for(forest: List, columns: dict[str, Any]) -> Predictors:
    known = dict(forest.get("xlevels").items())
    if not known.keys() <= columns.keys():
        raise RError("variables in the training data missing in newdata")
    levels = {name: as_strings(labels) for name, labels in known.items() if is_character(labels)}
    by_order = [
        name for name, count in zip(known, numbers(forest, "ncat"), strict=True) if count == 1
    ]
    return coded({name: columns[name] for name in known}, levels, by_order)


def combined(fit: List, x: Predictors) -> Array:
    """The mean prediction for each row, or its votes for each class."""
    classes, trees = length(fit.get("classes")), trees_of(fit)
    total = np.zeros((x.values.shape[1], max(classes, 1)))
    for _, values in leaves_of(trees, x):
        total += np.column_stack(
            [(values == at).sum(0) for at in range(classes)] or [values.sum(0) / len(trees.cut)]
        )
    return total


@builtin(
    """predict.randomForest(object, newdata, type = "response", norm.votes = TRUE, predict.all = FALSE,
    proximity = FALSE, nodes = FALSE, cutoff, ...)"""
)
def predict_forest(
    fit: List,
    newdata: Value = None,
    kind: str = "response",
    shares: bool = True,
    _all: Unsupported = None,
    _proximity: Unsupported = None,
    _nodes: Unsupported = None,
    cutoff: Value = None,
    _dots: Ignored = None,
) -> Value:
    """Predict the `"response"`, or each class's `"prob"` or `"vote"`. Without `newdata`, out of bag."""
    classes, voting = (
        as_strings(fit.get("classes")),
        not ("response".startswith(kind) or "class".startswith(kind)),
    )
    if voting and not (classes and ("prob".startswith(kind) or "votes".startswith(kind))):
        raise RError(
            "type must be one of 'response', 'prob', 'vote'"
            if classes
            else "'prob' or 'vote' not meaningful for regression"
        )
    if newdata is None:
        return fit.get("votes" if voting else "predicted")
    trees_of(fit)
    columns = (
        table_columns(newdata)
        if fit.get("terms") is None
        else new_columns(fit.get("terms"), invoke("as.data.frame", newdata))[0]
    )
    x = predictors_for(fit.get("forest"), columns)
    complete = ~np.isnan(x.values).any(0)
    total = np.full((x.values.shape[1], max(len(classes), 1)), NA_REAL)
    total[complete] = combined(fit, x.take(complete))
    if voting:
        return _votes(total, classes, _labels(newdata), shares or kind[0] == "p")
    values = total[:, 0]
    if classes:
        scores = total / _cutoffs(cutoff or fit.get("forest").get("cutoff"), len(classes))
        values = np.where(complete, most_likely(scores) - 1, np.nan)
    return _verdicts(values, classes, _labels(newdata))
