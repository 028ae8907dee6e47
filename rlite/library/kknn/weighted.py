"""Nearest neighbours weighted by a kernel (Hechenbichler and Schliep 2004; Samworth 2012)."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from rlite.engine import Choice, Context, Dots, Ignored, Invisible, builtin, invoke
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
    row_count,
    shaped,
    unsupported,
    with_attr,
    with_class,
)

_KERNELS: dict[str, Callable[[Array], Array]] = {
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


def _errors(y: Value, fitted: Value) -> dict[str, float]:
    misses = as_doubles(fitted) - as_doubles(y)
    if is_factor(y):
        return {"MISCLASS": (misses != 0).mean()}
    return {"MEAN.ABS": np.abs(misses).mean(), "MEAN.SQU": (misses**2).mean()}


@builtin(
    "train.kknn(formula, data, kmax = 11, ks = NULL, distance = 2, kernel = 'optimal', scale = TRUE)"
)
def tune(
    context: Context,
    formula: Value,
    data: Value,
    most: int,
    tried: Value,
    distance: float,
    kernel: Value,
    scale: bool,
) -> Value:
    """Choose among the kernels, and `k` up to `kmax` or among `ks`, by leaving out each row."""
    terms, known, y = _training(formula, data)
    counts, kernels = (
        range(1, most + 1) if tried is None else as_integers(tried).tolist(),
        as_strings(kernel),
    )
    if not counts or not kernels or min(counts) < 1:
        raise RError("there must be a kernel, and each k must be at least 1")
    distances, rows = _search(known, known, max(counts) + 2, distance, scale)
    # A row's own place is not always the first, when it has duplicates.
    others = (rows == np.arange(len(rows))[:, None]).argsort(1, kind="stable")[:, :-1]
    distances, rows = (np.take_along_axis(each, others, 1) for each in (distances, rows))
    settings = [(name, k) for name in kernels for k in counts]
    fits = [
        _vote(y, rows[:, :k], _weights(distances, k, name, known.shape[1]))[0]
        for name, k in settings
    ]
    errors = [_errors(y, fit) for fit in fits]
    tables = {measure: np.array([each[measure] for each in errors]) for measure in errors[0]}
    best = settings[tables["MISCLASS" if is_factor(y) else "MEAN.SQU"].argmin()]
    fields: dict[str, Value] = dict.fromkeys(("MISCLASS", "MEAN.ABS", "MEAN.SQU"))
    for measure, table in tables.items():
        fields[measure] = matrix(table.reshape(len(kernels), -1).T, list(map(str, counts)), kernels)
    fields |= {
        "fitted.values": make_list(
            [
                with_attr(with_attr(fit, "kernel", name), "k", k)
                for fit, (name, k) in zip(fits, settings, strict=True)
            ]
        ),
        "best.parameters": record({"kernel": best[0], "k": best[1]}),
        "response": "nominal" if is_factor(y) else "continuous",
        "distance": distance,
        "call": context.matched_call(),
        "terms": terms,
        "data": data,
        "scale": scale,
    }
    return with_class(record(fields), "train.kknn", "kknn")


@builtin(
    "predict.train.kknn(object, newdata, type = c('raw', 'prob'), ...)",
    needs="inherits(object, 'train.kknn')",
)
def predict_tuned(fit: List, newdata: Value, kind: Choice, _dots: Ignored) -> Value:
    """Predict the rows of `newdata` with the best kernel and `k`."""
    settings = dict(fit.get("best.parameters").items()) | {
        name: fit.get(name) for name in ("distance", "scale")
    }
    return predictions(
        invoke("kknn::kknn", fit.get("terms"), fit.get("data"), newdata, **settings), kind, None
    )


@builtin("print.train.kknn(x, ...)", needs="inherits(x, 'train.kknn')")
def print_tuned(fit: List, _dots: Ignored) -> Invisible:
    """Print the least errors, and the best kernel and `k`."""
    write(f"\nCall:\n{call_text(fit.get('call'))}\n\n")
    lines = {"Type of response variable": fit.get("response")}
    for measure, title in (
        ("MISCLASS", "Minimal misclassification"),
        ("MEAN.ABS", "minimal mean absolute error"),
        ("MEAN.SQU", "Minimal mean squared error"),
    ):
        if fit.get(measure) is not None:
            lines[title] = invoke("min", fit.get(measure))
    lines |= {f"Best {name}": value for name, value in fit.get("best.parameters").items()}
    for title, value in lines.items():
        invoke("cat", title, ": ", value, "\n", sep="")
    return Invisible(fit)


@builtin("cv.kknn(formula, data, kcv = 10, ...)", needs="is.data.frame(data)")
def cross_validate(formula: Value, data: Value, count: int, dots: Dots) -> Value:
    """Predict each of `kcv` random folds from the others; `...` goes to `kknn`.

    Gives a list: a matrix of responses `y` and predictions `yhat`, and the mean errors.
    """
    _, known, y = _training(formula, data)
    if count < 2 or len(known) != row_count(data):
        raise RError("'kcv' must be at least 2, and the data complete")
    folds, predicted = (
        as_integers(invoke("sample.int", count, len(known), True)),
        np.empty(len(known)),
    )
    for fold in np.unique(folds):
        train, test = (
            invoke("[", data, rows, True, drop=False) for rows in (folds != fold, folds == fold)
        )
        predicted[folds == fold] = as_doubles(
            invoke("kknn::kknn", formula, train, test, dots).get("fitted.values")
        )
    errors = double(list(_errors(y, double(predicted)).values()))
    return make_list([invoke("cbind", y=y, yhat=predicted), errors])
