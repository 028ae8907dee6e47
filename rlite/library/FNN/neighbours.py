"""Exactly k nearest neighbours: finding them, and predicting from them."""

from __future__ import annotations

import numpy as np

from rlite.engine import Context, Ignored, Invisible, LazyDots, builtin, current, invoke
from rlite.numerics.kd_tree import Cell
from rlite.numerics.neighbours import nearest
from rlite.toolkit.nearest import points
from rlite.toolkit.shapes import frame_as_matrix
from rlite.values import (
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_integers,
    levels_of,
    matrix,
    record,
    row_count,
    unsupported,
    with_attr,
)


def _search(data: Value, queries: Value, k: int, algorithm: str) -> tuple[Array, Array]:
    """Zero-based rows and their distances, with a column for each rank."""
    if algorithm == "CR":  # another distance, where the others only search in another order
        unsupported('algorithm = "CR"')
    known = points(data)
    if not 1 <= k <= len(known) - (queries is None):
        raise RError("k must be at least 1, and no more than the number of other points")
    # Within one set, the first point found is taken to be the query itself.
    targets, own = (known, 1) if queries is None else (points(queries, known), 0)
    found, tree = nearest(known, targets, k + own), Cell.around(known)
    is_tied = (np.diff(found.squared_distance) == 0) & (np.diff(found.query) == 0)
    if is_tied.any() and not "kd_tree".startswith(algorithm):
        unsupported(f'algorithm = "{algorithm}" where distances are tied; use "kd_tree"')
    edges = np.flatnonzero(np.diff(is_tied, prepend=False, append=False)).reshape(-1, 2)
    for first, last in edges.tolist():
        tied, wanted = found.row[first : last + 1], k + own - found.rank[first]
        met = tree.in_search_order(targets[found.query[first]], tied.tolist(), wanted)
        tied[: len(met)] = met
    kept = (found.rank >= own) & (found.rank < k + own)
    return found.row[kept].reshape(-1, k), np.sqrt(found.squared_distance[kept]).reshape(-1, k)


@builtin("get.knnx(data, query, k = 10, algorithm = c('kd_tree', 'cover_tree', 'brute'))")
def neighbours_of(data: Value, queries: Value, k: int, algorithm: str) -> Value:
    """The `k` rows of `data` nearest to each row of `query`, and their distances."""
    rows, distances = _search(data, queries, k, algorithm)
    return record({"nn.index": rows + 1, "nn.dist": distances})


@builtin("get.knn(data, k = 10, algorithm = c('kd_tree', 'cover_tree', 'brute'))")
def neighbours_within(data: Value, k: int, algorithm: str) -> Value:
    """The `k` other rows nearest to each row of `data`, and their distances."""
    return neighbours_of(data, None, k, algorithm)


@builtin(
    "knn(train, test, cl, k = 1, prob = FALSE, algorithm = c('kd_tree', 'cover_tree', 'brute'))"
)
def classify(
    train: Value, test: Value, labels: Value, k: int, shares: bool, algorithm: str
) -> Value:
    """Give each row of `test` the commonest class among its `k` nearest rows of `train`."""
    rows, distances = _search(train, test, k, algorithm)
    classes = invoke("as.factor", labels)
    levels = np.array(levels_of(classes), object)
    votes = (as_integers(classes)[rows][:, :, None] == np.arange(1, len(levels) + 1)).sum(1)
    result = with_attr(
        invoke("factor", levels[votes.argmax(1)]), "prob", votes.max(1) / k if shares else None
    )
    return with_attr(with_attr(result, "nn.index", rows + 1), "nn.dist", distances)


@builtin("knn.reg(train, test = NULL, y, k = 3, algorithm = c('kd_tree', 'cover_tree', 'brute'))")
def regression(
    context: Context, train: Value, test: Value, y: Value, k: int, algorithm: str
) -> Value:
    """Predict by the mean of `y` over the `k` nearest rows; without `test`, by leaving one out.

    > FNN::knn.reg(cbind(1:5), cbind(c(1.2, 4.9)), y = c(2, 4, 6, 8, 10), k = 2)$pred
    [1] 3 9
    """
    response = as_doubles(frame_as_matrix(y))
    if len(response) != row_count(train):
        raise RError("'train' and 'y' have different lengths")
    predicted = response[_search(train, test, k, algorithm)[0]].mean(1)
    fields = {"call": context.matched_call(), "k": float(k), "n": len(predicted), "pred": predicted}
    if test is not None:
        return record(fields | dict.fromkeys(("residuals", "PRESS", "R2Pred")), "knnReg")
    residuals = response - predicted
    press = residuals @ residuals
    share = 1 - press / (len(response) * response.var())
    return record(fields | {"residuals": residuals, "PRESS": press, "R2Pred": share}, "knnRegCV")


@builtin("print.knnReg(x, ...)")
def print_predictions(x: List, dots: LazyDots) -> Invisible:
    """Print the predictions."""
    current().write("Prediction:\n")
    invoke("print", x.get("pred"), dots)
    return Invisible(x)


@builtin("print.knnRegCV(x, ...)")
def print_validation(x: List, _dots: Ignored) -> Invisible:
    """Print the leave-one-out sum of squares, and the share of variance predicted."""
    invoke("cat", "PRESS = ", x.get("PRESS"), "\n")
    invoke("cat", "R2-Predict = ", x.get("R2Pred"), "\n")
    return Invisible(x)


@builtin(
    "knn.cv(train, cl, k = 1, prob = FALSE, algorithm = c('kd_tree', 'cover_tree', 'brute'))",
    needs="length(cl) == NROW(train)",
)
def classify_within(train: Value, labels: Value, k: int, shares: bool, algorithm: str) -> Value:
    """Give each row the commonest class among its `k` nearest other rows."""
    return classify(train, None, labels, k, shares, algorithm)


@builtin("knn.index(data, k = 10, algorithm = 'kd_tree')")
def rows_within(data: Value, k: int, algorithm: str) -> Value:
    """The `k` other rows nearest to each row."""
    return rows_of(data, None, k, algorithm)


@builtin("knn.dist(data, k = 10, algorithm = 'kd_tree')")
def distances_within(data: Value, k: int, algorithm: str) -> Value:
    """The distances to the `k` other rows nearest to each row."""
    return distances_of(data, None, k, algorithm)


@builtin("knnx.index(data, query, k = 10, algorithm = 'kd_tree')")
def rows_of(data: Value, queries: Value, k: int, algorithm: str) -> Value:
    """The `k` rows of `data` nearest to each row of `query`."""
    return matrix(_search(data, queries, k, algorithm)[0] + 1)


@builtin("knnx.dist(data, query, k = 10, algorithm = 'kd_tree')")
def distances_of(data: Value, queries: Value, k: int, algorithm: str) -> Value:
    """The distances from each row of `query` to its `k` nearest rows of `data`."""
    return matrix(_search(data, queries, k, algorithm)[1])
