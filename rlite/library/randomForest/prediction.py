"""Predicting from a random forest."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Ignored, builtin, current, invoke
from rlite.library.base.numbers.random import stream
from rlite.library.randomForest.stored import (
    complete,
    cutoffs_of,
    forest_columns,
    forest_fit,
    predictors_for,
    row_names,
    trees_of,
    verdicts,
    vote_table,
)
from rlite.library.stats.models.generics import padded
from rlite.library.tree.predictors import new_columns
from rlite.numerics.trees.forest_votes import Proximity, Trees, choose_classes, leaves_of
from rlite.numerics.trees.splits import Predictors
from rlite.toolkit.fields import numbers
from rlite.toolkit.wording import numbered
from rlite.values import (
    NA_INT,
    NA_REAL,
    Array,
    List,
    RError,
    Value,
    as_strings,
    dim_of,
    matrix,
    record,
    with_attr,
)


class _Lots:
    """Predictions break ties with the numbers that come next, but leave the seed where it is."""

    origin = running = np.zeros(0, np.uint32)

    def state(self) -> Array:
        if not np.array_equal(self.origin, now := stream().state):
            self.origin, self.running = now.copy(), now.copy()
        return self.running


def combined(trees: Trees, classes: int, x: Predictors) -> Array:
    """The mean prediction for each row, or its votes for each class."""
    total = np.zeros((x.values.shape[1], max(classes, 1)))
    for _, values in leaves_of(trees, x):
        total += np.column_stack(
            [(values == at + 1).sum(0) for at in range(classes)] or [values.sum(0)]
        )
    return total if classes else total / len(trees.cut)


def _elected(votes: Array, trees: int, cutoff: Array) -> Array:
    times, verdict = np.where(np.isnan(votes[:, 0]), 0.0, trees), np.full(len(votes), np.nan)
    state = current().state(_Lots).state()
    choose_classes.compiled(votes.ravel(), times, cutoff, verdict, np.zeros(len(cutoff)), state)
    return verdict


def _is_voting(kind: str, classes: list[str]) -> bool:
    voting = not ("response".startswith(kind) or "class".startswith(kind))
    if voting and not ("prob".startswith(kind) or "votes".startswith(kind)):
        raise RError("type must be one of 'response', 'prob', 'vote'")
    if voting and not classes:
        raise RError("'prob' or 'vote' not meaningful for regression")
    return voting


def _new_predictors(fit: List, newdata: Value) -> tuple[Predictors, Value]:
    forest = fit.get("forest")
    if fit.get("terms") is not None:
        newdata = invoke("as.data.frame", newdata)
        return predictors_for(forest, new_columns(fit.get("terms"), newdata)[0]), row_names(newdata)
    if not isinstance(newdata, List) and dim_of(newdata) is None:
        newdata = invoke("t", newdata)
    x = predictors_for(forest, forest_columns(newdata))
    return complete(x, "missing values in newdata"), row_names(newdata)


def _proximity(leaves: Array, nodes: int) -> Array:
    rows = np.arange(leaves.shape[1])
    near = Proximity(len(rows), len(rows), nodes)
    for own in leaves:
        near.add(rows, own, rows, own)
    return near.counts / len(leaves)


@builtin(
    """predict.randomForest(object, newdata, type = "response", norm.votes = TRUE, predict.all = FALSE,
    proximity = FALSE, nodes = FALSE, cutoff, ...)"""
)
def predict_forest(
    fit: List,
    newdata: Value = None,
    kind: str = "response",
    shares: bool = True,
    each_tree: bool = False,
    near: bool = False,
    with_leaves: bool = False,
    cutoff: Value = None,
    _dots: Ignored = None,
) -> Value:
    """Predict the `"response"`, or each class's `"prob"` or `"vote"`. Without `newdata`, out of bag.

    `predict.all` adds each tree's prediction, `nodes` each row's leaves, and `proximity` the share
    of trees in which two rows have the same leaf.
    """
    classes = as_strings(forest_fit(fit).get("classes"))
    voting, result = _is_voting(kind, classes), fit.get("predicted")
    if newdata is None:
        if voting:
            votes = fit.get("votes")
            result = (
                invoke("/", votes, invoke("rowSums", votes)) if shares or kind[0] == "p" else votes
            )
        result = padded(fit.get("na.action"), result)
        return record({"pred": result, "proximity": fit.get("proximity")}) if near else result
    trees, (x, rows) = trees_of(fit), _new_predictors(fit, newdata)
    known: Any = ~np.isnan(x.values).any(0)

    def spread(part: Array, absent: Any) -> Array:
        whole = np.full((len(known), part.shape[1]), absent, part.dtype)
        whole[known] = part
        return whole

    x = x.take(known)
    total = spread(combined(trees, len(classes), x), NA_REAL)
    if voting:
        result = vote_table(total, classes, rows, shares or kind[0] == "p")
    elif classes:
        cutoffs = cutoffs_of(fit.get("forest").get("cutoff") if cutoff is None else cutoff, classes)
        result = verdicts(_elected(total, len(trees.cut), cutoffs), classes, rows)
    else:
        intercept, slope = (0, 1) if fit.get("coefs") is None else numbers(fit, "coefs")
        result = verdicts(intercept + slope * total[:, 0], classes, rows)
    if not (each_tree or near or with_leaves):
        return result
    leaves, values = map(np.concatenate, zip(*leaves_of(trees, x), strict=True))
    if each_tree and (classes or not near):
        cells = np.array(classes, object)[values.T.astype(int) - 1] if classes else values.T
        individual = matrix(spread(cells, None if classes else NA_REAL), rows)
        result = record({"aggregate": result, "individual": individual})
    if near:
        labels = invoke("[", rows, known)
        proximity = matrix(_proximity(leaves, trees.cut.shape[1]), labels, labels)
        result = record({"predicted": result, "proximity": proximity})
    if with_leaves:
        places = matrix(spread(leaves.T + 1, NA_INT), rows, numbered(len(leaves)))
        result = with_attr(result, "nodes", places)
    return result
