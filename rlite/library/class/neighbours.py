"""Classifying by a vote of the nearest training cases."""

from __future__ import annotations

import numpy as np

from rlite.engine import builtin, invoke
from rlite.numerics.cells import cell_sizes
from rlite.numerics.neighbours import elect, voters
from rlite.toolkit.nearest import points
from rlite.values import (
    Array,
    Integer,
    RError,
    Value,
    as_doubles,
    as_integers,
    levels_of,
    make_factor,
    unsupported,
    warn,
    with_attr,
)
from rlite.values.short.reading import holds_na


def _winners(votes: Array, floor: Array, least: int) -> Array:
    """The class with most votes, from 1; each class that draws level may take over by lot."""
    winners, choose = Integer.filled(len(votes)).data, elect.for_work(votes.size)
    given = winners, votes.ravel(), floor, least
    if ties := choose(*given, np.empty(0)):
        choose(*given, as_doubles(invoke("runif", int(ties))))
    return winners


def _classify(
    train: Array,
    test: Array | None,
    labels: Value,
    k: int,
    least: int | None,
    shares: bool,
    use_all: bool,
) -> Value:
    """Without `least`, as for `knn1`, lots are drawn only for rows that have several voters."""
    classes = invoke("as.factor", labels)
    codes, levels = as_integers(classes), levels_of(classes)
    if holds_na(classes):
        raise RError("no missing values are allowed")
    if len(codes) != len(train):
        raise RError("'train' and 'class' have different lengths")
    available = len(train) - (test is None)
    if k > available:
        warn(f"k = {k} exceeds number {available} of patterns")
        k = available
    if k < 1:
        raise RError(f"k = {k} must be at least 1")
    queries, rows = voters(train, test, k)
    if not use_all and (np.bincount(queries) > k).any():
        unsupported("use.all = FALSE where distances are tied")
    cells, count = (
        queries * len(levels) + codes.take(rows) - 1,
        len(train if test is None else test),
    )
    votes = cell_sizes(cells, count * len(levels)).reshape(count, len(levels))
    if least is None:
        winners, contested = votes.argmax(1) + 1, votes.sum(1) > 1
        winners[contested] = _winners(votes[contested], np.full(contested.sum(), -1), 0)
        return make_factor(winners, levels)
    floor = least - 1 + votes.sum(1) - k if least > 0 else np.zeros(count, np.int64)
    result = make_factor(_winners(votes, floor, least), levels)
    return (
        with_attr(result, "prob", np.maximum(votes.max(1), floor) / votes.sum(1))
        if shares
        else result
    )


@builtin("knn(train, test, cl, k = 1, l = 0, prob = FALSE, use.all = TRUE)")
def knn(
    train: Value, test: Value, labels: Value, k: int, least: int, shares: bool, use_all: bool
) -> Value:
    """Give each row of `test` the commonest class among its `k` nearest rows of `train`.

    A drawn vote is settled at random. With `prob`, the winner's share of the vote is an attribute.

    > class::knn(cbind(c(1, 2, 8, 9)), cbind(c(3, 7)), c("low", "low", "high", "high"))
    [1] low  high
    Levels: high low
    """
    known = points(train)
    return _classify(known, points(test, known), labels, k, least, shares, use_all)


@builtin(
    "knn.cv(train, cl, k = 1, l = 0, prob = FALSE, use.all = TRUE)",
    needs="length(cl) == NROW(train)",
)
def leave_one_out(
    train: Value, labels: Value, k: int, least: int, shares: bool, use_all: bool
) -> Value:
    """Classify each row of `train` by its `k` nearest other rows."""
    return _classify(points(train), None, labels, k, least, shares, use_all)


@builtin("knn1(train, test, cl)")
def nearest_class(train: Value, test: Value, labels: Value) -> Value:
    """Give each row of `test` the class of the nearest row of `train`."""
    known = points(train)
    return _classify(known, points(test, known), labels, 1, None, False, True)
