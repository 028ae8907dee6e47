"""`randomForest`: its arguments, and the object that it returns."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Context, Ignored, LazyDots, Promise, builtin, generic, invoke
from rlite.library.randomForest.growth import Growth, Wishes
from rlite.library.randomForest.stored import (
    by_class,
    complete,
    cutoffs_of,
    described_predictors,
    forest_columns,
    forest_predictors,
    forest_record,
    predictors_for,
    row_names,
)
from rlite.library.stats.models.frames import frame_of_call, model_response
from rlite.library.tree.predictors import (
    levels_by_name,
    ordered_names,
    response_numbers,
    term_columns,
)
from rlite.numerics.trees.forest_numbers import MOST_LEVELS
from rlite.numerics.trees.forests import Bagging, Settings
from rlite.numerics.trees.splits import Predictors
from rlite.toolkit.fields import with_fields
from rlite.toolkit.redrawing import second_value
from rlite.values import (
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_integers,
    as_strings,
    attr,
    character,
    checked_length,
    double,
    integer,
    is_character,
    is_factor,
    length,
    levels_of,
    matrix,
    record,
    replace_member,
    warn,
    with_attr,
    with_class,
)

generic(
    "randomForest(x, ...)",
    "Grow a random forest from a formula, or from predictors and a response.",
)


def _checked_response(y: Value, rows: int) -> tuple[Array, list[str]]:
    if is_character(y):
        raise RError("the response is text; make it a factor to classify")
    classes, target = levels_of(y) if is_factor(y) else [], response_numbers(y)
    if len(target) != rows:
        raise RError("length of response must be the same as predictors")
    if not np.isfinite(target).all():
        raise RError("NA not permitted in response")
    distinct = len(np.unique(target))
    if len(classes) == 1:
        raise RError("Need at least two classes to do classification.")
    if distinct < len(classes):
        raise RError("Can't have empty classes in y.")
    if not classes and distinct <= 5:
        warn(
            "The response has five or fewer unique values.  Are you sure you want to do regression?"
        )
    return target, classes


def _bagging(rows: int, sizes: Value, strata: Value, chances: Value, replace: bool) -> Bagging:
    groups, shares = np.zeros(rows, np.int64), np.array(as_doubles(chances))
    if chances is not None and (len(shares) != rows or not (shares >= 0).all() or not shares.any()):
        raise RError("'weights' must have a number for each row, and none negative")
    if length(sizes) > 1:
        if strata is None:
            raise RError("sampsize should be of length one")
        groups = as_integers(strata := invoke("as.factor", strata)) - 1
        if len(groups) != rows or groups.min() < 0:
            raise RError("'strata' must have a value for each row")
        sizes, shares = double(by_class(sizes, levels_of(strata))), shares[:0]
    wanted = as_doubles(
        (rows if replace else float(np.ceil(0.632 * rows))) if sizes is None else sizes
    )
    present = np.bincount(groups)
    if len(wanted) != len(present) or not (wanted >= 1).all():
        raise RError("Bad sampsize specification")
    if (len(wanted) > 1 or not replace) and (wanted > present).any():
        raise RError("sampsize can not be larger than class frequency")
    checked_length(wanted.sum())
    members = np.argsort(groups, kind="stable")
    return Bagging(members, present.cumsum(), wanted.astype(np.int64), shares, replace)


def _class_weights(given: Value, y: Array, classes: list[str]) -> Array:
    if not classes:
        return np.ones(1)
    prior = counts = np.bincount(y.astype(int))
    if given is not None:
        prior = by_class(given, classes)
    if len(prior) != len(classes) or not (prior > 0).all():
        raise RError("classwt must be positive, and have one value for each class")
    return prior / prior.sum() * len(y) / counts


def _most_nodes(draws: int, most_leaves: int | None) -> int:
    nodes = 2 * draws + 1
    if most_leaves is not None and most_leaves > nodes // 2 + 1:
        warn("maxnodes exceeds its max value.")
    return nodes if most_leaves is None else min(nodes, max(2 * most_leaves - 1, 1))


def _test_set(
    known: List, table: Value, y: Value, classes: list[str]
) -> tuple[Predictors, Array] | None:
    if table is None:
        return None
    x = complete(predictors_for(known, forest_columns(table)), "NA not permitted in xtest")
    if y is not None and (length(y) != x.values.shape[1] or (classes and levels_of(y) != classes)):
        raise RError("ytest must match xtest in length, and y in its levels")
    return x, np.full(x.values.shape[1], np.nan) if y is None else response_numbers(y)


def _importance(growth: Growth, names: list[str], classes: list[str], rows: Value) -> Any:
    gains = growth.grower.gains[:, None] / growth.count
    purity = "MeanDecreaseGini" if classes else "IncNodePurity"
    fields = dict.fromkeys(("importance", "importanceSD", "localImportance"))
    if (shuffler := growth.shuffler) is None:
        return fields | {"importance": matrix(gains, names, [purity])}
    harm, spread = shuffler.summary(growth.count)
    headings = [*classes, "MeanDecreaseAccuracy" if classes else "%IncMSE"]
    return {
        "importance": matrix(np.hstack([harm, gains]), names, [*headings, purity]),
        "importanceSD": matrix(spread, names, headings) if classes else double(spread, names=names),
        "localImportance": matrix(shuffler.local / growth.own.tally.times, names, rows)
        if shuffler.local.size
        else None,
    }


@builtin(
    """randomForest.default(x, y = NULL, xtest = NULL, ytest = NULL, ntree = 500, mtry, weights = NULL,
    replace = TRUE, classwt = NULL, cutoff, strata, sampsize, nodesize, maxnodes = NULL, importance = FALSE,
    localImp = FALSE, nPerm = 1, proximity, oob.prox = proximity, norm.votes = TRUE, do.trace = FALSE,
    keep.forest, corr.bias = FALSE, keep.inbag = FALSE, ...)"""
)
def random_forest(
    context: Context,
    table: Value,
    y: Value = None,
    test_table: Value = None,
    test_y: Value = None,
    count: int = 500,
    tried: float | None = None,
    chances: Value = None,
    replace: bool = True,
    class_weights: Value = None,
    cutoff: Value = None,
    strata: Value = None,
    sizes: Value = None,
    leaf_size: int | None = None,
    most_leaves: int | None = None,
    shuffle: bool = False,
    by_row: bool = False,
    shuffles: int = 1,
    near: bool | None = None,
    near_out_of_bag: bool = True,
    shares: bool = True,
    trace: int = 0,
    keep: bool | None = None,
    correct_bias: bool = False,
    keep_bags: bool = False,
    _dots: Ignored = None,
) -> Value:
    """Grow `ntree` trees on bootstrap samples, trying `mtry` predictors at each split.

    A factor `y` is classified. `importance = TRUE` also measures the harm of shuffling each
    predictor. Without `y`, the forest tells the rows from noise, for the sake of its proximities.
    """
    columns, labels = forest_columns(table), row_names(table)
    names, levels, rows = list(columns), levels_by_name(columns), length(labels)
    by_order = ordered_names(columns) + [name for name in names if is_character(columns[name])]
    x = complete(forest_predictors(columns, levels, by_order), "NA not permitted in predictors")
    if not rows or count < 1:
        raise RError("data (x) has 0 rows" if count > 0 else "ntree must be positive")
    if x.levels.max() > MOST_LEVELS:
        raise RError("Can not handle categorical predictors with more than 53 categories.")
    if y is None:
        x = x._replace(values=np.tile(x.values, 2))
        target, classes = np.repeat([0.0, 1.0], rows), ["1", "2"]
    else:
        target, classes = _checked_response(y, rows)
    if tried is None:
        tried = int(len(names) ** 0.5) if classes else max(len(names) // 3, 1)
    if not 1 <= tried <= len(names):
        warn("invalid mtry: reset to within valid range")
    tried = round(max(1, min(len(names), tried)))
    strata = (y if strata is None else strata) if classes else None
    bagging = _bagging(len(target), sizes, strata, chances, replace)
    leaf_size = (1 if classes else 5) if leaf_size is None else leaf_size
    nodes = _most_nodes(int(bagging.sizes.sum()), most_leaves)
    priors, cutoffs = _class_weights(class_weights, target, classes), cutoffs_of(cutoff, classes)
    counts, known = described_predictors(names, x, levels)
    test = _test_set(record({"ncat": counts, "xlevels": known}), test_table, test_y, classes)
    near = y is None if near is None else near
    keep = y is not None and test is None if keep is None else keep
    wishes = Wishes(
        max(shuffles, 1) * (shuffle or by_row), by_row, rows * near, near_out_of_bag, trace,
        correct_bias and not classes, keep, keep_bags, y is None,
    )  # fmt: skip
    settings = Settings(len(classes), tried, leaf_size, nodes, priors)
    growth = Growth(x, target, test, cutoffs, checked_length(count), bagging, settings, wishes)
    own_labels = None if y is None else invoke("rownames", table)
    outcome = growth.own.outcome(classes, own_labels, growth.centre, "OOB", shares)
    if y is None:
        votes = invoke("[", outcome["votes"], np.arange(rows) + 1.0, True, drop=False)
        outcome = dict.fromkeys(outcome) | {"votes": with_class(votes, "matrix", "array", "votes")}
    proximity, test_proximity = growth.proximities()
    tested = None
    if growth.test:
        test_labels = as_strings(row_names(test_table))
        tested = growth.test.outcome(classes, character(test_labels), growth.centre, "Test", shares)
        if test_y is None:
            tested |= dict.fromkeys(tested.keys() - {"predicted", "votes"})
        both = test_labels + as_strings(labels)
        tested["proximity"] = matrix(test_proximity, test_labels, both) if near else None
    times = growth.own.tally.times[:rows]
    fields = {
        "call": context.matched_call("randomForest"),
        "type": "unsupervised" if y is None else "classification" if classes else "regression",
        **outcome,
        "oob.times": double(times) if classes else integer(times),
        **({"classes": character(classes)} if classes else {}),
        **_importance(growth, names, classes, own_labels),
        "proximity": matrix(proximity, labels, labels) if near else None,
        "ntree": float(count),
        "mtry": float(tried),
        "forest": forest_record(growth.trees(), counts, known, priors, cutoffs) if keep else None,
        **({} if classes else {"coefs": growth.line if correct_bias else None}),
        "y": y,
        "test": tested and record(tested),
        "inbag": matrix(np.array(growth.bags).T[:rows], own_labels) if keep_bags else None,
    }
    return record(fields, "randomForest")


def predictor_table(frame: List) -> Value:
    table = record(term_columns(frame), "data.frame")
    return with_attr(table, "row.names", attr(frame, "row.names"))


@builtin("randomForest.formula(formula, data = NULL, ..., subset, na.action = na.fail)")
def forest_of_formula(
    context: Context,
    formula: Value,
    table: Promise | None = None,
    dots: LazyDots = LazyDots(),
    _subset: Promise | None = None,
    na_action: Value = "na.fail",
) -> Value:
    """Grow a random forest from a formula. `...` goes to the default method."""
    data = second_value(table)
    frame = frame_of_call(context, formula, data, na_action, drop_unused=False)
    terms, omitted = attr(frame, "terms"), attr(frame, "na.action")
    y = model_response(frame)
    fit = invoke("randomForest::randomForest.default", predictor_table(frame), y, dots)
    fit = with_fields(fit, call=context.matched_call("randomForest"))
    if omitted is not None and y is not None:
        fit = with_fields(fit, predicted=with_attr(fit.get("predicted"), "na.action", omitted))
    fit = replace_member(replace_member(fit, "terms", terms), "na.action", omitted)
    return with_class(fit, "randomForest.formula", "randomForest")
