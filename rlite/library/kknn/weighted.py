"""Nearest neighbours weighted by a kernel (Hechenbichler and Schliep 2004; Samworth 2012)."""

from __future__ import annotations

import numpy as np

from rlite.engine import Choice, Context, Ignored, Invisible, builtin, invoke
from rlite.toolkit.wording import call_text, write
from rlite.values import (
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_integers,
    as_strings,
    attr,
    double,
    inherits,
    is_factor,
    is_numeric,
    levels_of,
    make_list,
    matrix,
    record,
    shaped,
    unsupported,
    with_attr,
)

_KERNELS = {
    "rectangular": np.ones_like,
    "triangular": lambda d: 1 - d,
    "epanechnikov": lambda d: 0.75 * (1 - d**2),
    "biweight": lambda d: 15 / 16 * (1 - d**2) ** 2,
    "triweight": lambda d: 35 / 32 * (1 - d**2) ** 3,
    "cos": lambda d: np.cos(d * np.pi / 2),
    "inv": lambda d: 1 / d,
}
_TINY = 1e-6


def _design(terms: Value, frame: List) -> Array:
    if not all(
        is_numeric(column) for column in frame.data[as_integers(attr(terms, "response"))[0] :]
    ):
        unsupported("a predictor that is not numeric in kknn")
    design = invoke("model.matrix", terms, frame)
    return shaped(design)[:, as_integers(attr(design, "assign")) > 0]


def _training(formula: Value, data: Value) -> tuple[Value, Array, Value]:
    """The terms, the predictors and the response."""
    frame = invoke("model.frame", invoke("as.formula", formula), data=data)
    terms, y = attr(frame, "terms"), invoke("model.response", frame)
    if inherits(y, "ordered"):
        unsupported("an ordered response in kknn")
    if not (is_factor(y) or is_numeric(y)):
        raise RError("the response must be numeric or a factor")
    return terms, _design(terms, frame), y


def _search(
    known: Array, queries: Array, count: int, power: float, scale: bool
) -> tuple[Array, Array]:
    """The distances and rows of each query's nearest points; of tied rows, the first."""
    from scipy.spatial.distance import cdist

    if not 1 < count <= len(known) or not power > 0:
        raise RError("k must be at least 1 and less than the number of rows, and distance positive")
    if not (queries.size and np.isfinite(known).all() and np.isfinite(queries).all()):
        raise RError("the predictors must hold finite numbers")
    if scale:
        spread = known.std(0, ddof=1)
        spread[spread == 0] = 1
        known, queries = known / spread, queries / spread
    distances, rows = [], []
    for block in np.array_split(queries, 1 + len(queries) * len(known) // 2**22):
        apart = cdist(block, known, "minkowski", p=power)
        rows.append(apart.argsort(1, kind="stable")[:, :count].copy())
        distances.append(np.take_along_axis(apart, rows[-1], 1))
    return np.vstack(distances), np.vstack(rows)


def _weights(distances: Array, k: int, kernel: str, dimension: int) -> Array:
    """Weights of the first `k` neighbours, whose distances count relative to the next one's."""
    from scipy.special import ndtri
    from scipy.stats import rankdata

    if kernel == "optimal":
        steps = np.diff(np.arange(k + 1) ** (1 + 2 / dimension))
        by_rank = (1 + dimension / 2 - dimension / (2 * k ** (2 / dimension)) * steps) / k
        return np.tile(by_rank, (len(distances), 1))
    if kernel == "rank":
        return k + 1 - rankdata(distances[:, :k], axis=1)
    relative = np.clip(distances[:, :k] / np.maximum(distances[:, [k]], _TINY), _TINY, 1 - _TINY)
    if kernel == "gaussian":
        return np.exp(-((relative * ndtri(0.5 / (k + 1))) ** 2) / 2) / np.sqrt(2 * np.pi)
    if kernel not in _KERNELS:
        raise RError(f"unknown kernel '{kernel}'")
    return _KERNELS[kernel](relative)


def _vote(y: Value, rows: Array, weights: Array) -> tuple[Value, Value]:
    """The predictions and, for classes, their shares of the weight."""
    shares = weights / weights.sum(1, keepdims=True)
    if not is_factor(y):
        return double((as_doubles(y)[rows] * shares).sum(1)), None
    levels, codes = np.array(levels_of(y), object), as_integers(y)[rows]
    votes = np.column_stack([(shares * (codes == i + 1)).sum(1) for i in range(len(levels))])
    return (
        invoke("factor", levels[votes.argmax(1)], levels=levels),
        with_attr(matrix(votes), "dimnames", make_list([None, attr(y, "levels")])),
    )


@builtin("kknn(formula, train, test, k = 7, distance = 2, kernel = 'optimal', scale = TRUE)")
def weighted_neighbours(
    context: Context,
    formula: Value,
    train: Value,
    test: Value,
    k: int = 7,
    distance: float = 2,
    kernel: str = "optimal",
    scale: bool = True,
) -> Value:
    """Predict each row of `test` from its `k` nearest rows of `train`, weighted by `kernel`.

    `distance` is the Minkowski power; `scale` divides predictors by their standard deviations.
    """
    terms, known, y = _training(formula, train)
    predictors = invoke("delete.response", terms)
    queries = _design(predictors, invoke("model.frame", predictors, data=test))
    distances, rows = _search(known, queries, k + 1, distance, scale)
    weights, rows = _weights(distances, k, kernel, known.shape[1]), rows[:, :k]
    fitted, shares = _vote(y, rows, weights)
    outcomes = (
        np.array(as_strings(invoke("as.character", y)), object) if is_factor(y) else as_doubles(y)
    )
    fields = {
        "fitted.values": fitted,
        "CL": invoke("matrix", outcomes[rows].ravel("F"), ncol=k),
        "W": weights,
        "D": distances[:, :k],
        "C": rows + 1,
        "prob": shares,
        "response": "nominal" if is_factor(y) else "continuous",
        "distance": distance,
        "call": context.matched_call(),
        "terms": terms,
    }
    return record(fields, "kknn")


@builtin("predict.kknn(object, type = c('raw', 'prob'), ...)")
def predictions(fit: List, kind: Choice, _dots: Ignored) -> Value:
    """The predictions for the test rows, or with `type = "prob"` the shares of the classes."""
    return fit.get("prob" if kind == "prob" else "fitted.values")


@builtin("print.kknn(x, ...)")
def print_fit(fit: List, _dots: Ignored) -> Invisible:
    """Print the call and the kind of response."""
    kind = "".join(as_strings(fit.get("response")))
    write(f'\nCall:\n{call_text(fit.get("call"))}\n\nResponse: "{kind}"\n')
    return Invisible(fit)
