"""Nearest neighbours weighted by a kernel (Hechenbichler and Schliep 2004; Samworth 2012)."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from rlite.engine import Choice, Context, Dots, Ignored, Invisible, Unsupported, builtin, invoke
from rlite.library.stats.models.design import design_of
from rlite.library.stats.models.frames import make_frame, predictor_levels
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
    is_logical,
    is_numeric,
    levels_of,
    make_list,
    matrix,
    record,
    row_count,
    shaped,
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
_CRITERIA = {"nominal": "MISCLASS", "ordinal": "MEAN.ABS", "continuous": "MEAN.SQU"}


class _Points(NamedTuple):
    """Rows of numbers, and the term that each column codes."""

    x: Array
    owners: Array


def _design(terms: Any, frame: List) -> _Points:
    """A factor has a dummy for each level; an ordered one a half, either way, for each step."""
    codings = {}
    for name, column in list(frame.items())[as_integers(attr(terms, "response"))[0] :]:
        if not is_numeric(column):
            count = 2 if is_logical(column) else len(levels_of(invoke("as.factor", column)))
            steps = 0.5 - np.tri(count, count - 1, -1)
            codings[name] = matrix(steps if inherits(column, "ordered") else np.eye(count))
    design = design_of(frame, record(codings) if codings else None, terms)
    owners = as_integers(design.assign)
    return _Points(shaped(design.as_matrix())[:, owners > 0], owners[owners > 0])


def _training(formula: Value, data: Value) -> tuple[List, _Points, Value]:
    """The model frame, the predictors and the response."""
    frame = invoke("model.frame", invoke("as.formula", formula), data=data)
    y = invoke("model.response", frame)
    if not (is_factor(y) or is_numeric(y)):
        raise RError("the response must be numeric or a factor")
    return frame, _design(attr(frame, "terms"), frame), y


def _kind(y: Value) -> str:
    return "ordinal" if inherits(y, "ordered") else "nominal" if is_factor(y) else "continuous"


def _search(
    points: _Points, queries: Array, count: int, power: float, scale: bool
) -> tuple[Array, Array]:
    """The distances and rows of each query's nearest points; of tied rows, the first."""
    from scipy.spatial.distance import cdist

    known, owners = points
    if not 1 < count <= len(known) or not power > 0:
        raise RError("k must be at least 1 and less than the number of rows, and distance positive")
    if not (queries.size and np.isfinite(known).all() and np.isfinite(queries).all()):
        raise RError("the predictors must hold finite numbers")
    # The columns of one term share a spread, and together count as much as one number.
    widths = np.bincount(owners)[owners]
    spread = np.sqrt(np.bincount(owners, known.var(0, ddof=1))[owners] / widths)
    units = np.where(spread > 0, (spread if scale else 1) * widths ** (1 / power), np.inf)
    known, queries = known / units, queries / units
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
    is_ordered = inherits(y, "ordered")  # then the weighted median class wins
    winners = (votes.cumsum(1) >= 0.5 if is_ordered else votes).argmax(1)
    return (
        invoke("factor", levels[winners], levels=levels, ordered=is_ordered),
        with_attr(matrix(votes), "dimnames", make_list([None, attr(y, "levels")])),
    )


@builtin(
    """kknn(formula = formula(train), train, test, na.action = NULL, k = 7, distance = 2,
    kernel = "optimal", ykernel = NULL, scale = TRUE, contrasts = NULL)"""
)
def weighted_neighbours(
    context: Context,
    formula: Value,
    train: Value,
    test: Value,
    _na_action: Unsupported,
    k: int,
    distance: float,
    kernel: str,
    _y_kernel: Unsupported,
    scale: bool,
    _contrasts: Unsupported,
) -> Value:
    """Predict each row of `test` from its `k` nearest rows of `train`, weighted by `kernel`.

    `distance` is the Minkowski power; `scale` divides predictors by their standard deviations.
    """
    frame, known, y = _training(formula, train)
    predictors = invoke("delete.response", terms := attr(frame, "terms"))
    new = make_frame(
        predictors, invoke("as.data.frame", test), levels=predictor_levels(terms, frame)
    )
    queries = _design(predictors, new).x
    distances, rows = _search(known, queries, k + 1, distance, scale)
    weights, rows = _weights(distances, k, kernel, known.owners.max()), rows[:, :k]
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
        "response": _kind(y),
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


@builtin("summary.kknn(object, ...)")
def summary_fit(fit: List, _dots: Ignored) -> Invisible:
    """Print the fit and, for classes, each test row's prediction and shares."""
    print_fit(fit, None)
    if fit.get("prob") is not None:
        invoke("print", invoke("data.frame", fit=fit.get("fitted.values"), prob=fit.get("prob")))
    return Invisible(fit.get("fitted.values"))


def _errors(y: Value, fitted: Value) -> dict[str, float]:
    misses = as_doubles(fitted) - as_doubles(y)
    sizes = {"MEAN.ABS": np.abs(misses).mean(), "MEAN.SQU": (misses**2).mean()}
    count = {"MISCLASS": (misses != 0).mean()}
    return {"nominal": count, "ordinal": count | sizes, "continuous": sizes}[_kind(y)]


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
    frame, known, y = _training(formula, data)
    counts, kernels = (
        range(1, most + 1) if tried is None else as_integers(tried).tolist(),
        as_strings(kernel),
    )
    if not counts or not kernels or min(counts) < 1:
        raise RError("there must be a kernel, and each k must be at least 1")
    distances, rows = _search(known, known.x, max(counts) + 2, distance, scale)
    # A row's own place is not always the first, when it has duplicates.
    others = (rows == np.arange(len(rows))[:, None]).argsort(1, kind="stable")[:, :-1]
    distances, rows = (np.take_along_axis(each, others, 1) for each in (distances, rows))
    settings = [(name, k) for name in kernels for k in counts]
    fits = [
        _vote(y, rows[:, :k], _weights(distances, k, name, known.owners.max()))[0]
        for name, k in settings
    ]
    errors = [_errors(y, fit) for fit in fits]
    tables = {measure: np.array([each[measure] for each in errors]) for measure in errors[0]}
    best = settings[tables[_CRITERIA[_kind(y)]].argmin()]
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
        "response": _kind(y),
        "distance": distance,
        "call": context.matched_call(),
        "terms": attr(frame, "terms"),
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


@builtin("summary.train.kknn(object, ...)", needs="inherits(object, 'train.kknn')")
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


@builtin("plot.train.kknn(x, ...)", needs="inherits(x, 'train.kknn')")
def plot_tuned(fit: List, dots: Dots) -> Invisible:
    """Plot the error against `k`, with a symbol for each kernel."""
    measure = _CRITERIA[as_strings(fit.get("response"))[0]]
    errors = fit.get(measure)
    kernels, counts = invoke("colnames", errors), as_doubles(invoke("rownames", errors))
    marks = invoke("seq_along", kernels)
    title = {"MISCLASS": "misclassification", "MEAN.ABS": "mean absolute error"}.get(
        measure, "mean squared error"
    )
    invoke("matplot", counts, errors, dots, pch=marks, col=marks, xlab="k", ylab=title)
    invoke("legend", "topright", legend=kernels, pch=marks, col=marks)
    return Invisible(None)


@builtin("cv.kknn(formula, data, kcv = 10, ...)", needs="is.data.frame(data)")
def cross_validate(formula: Value, data: Value, count: int, dots: Dots) -> Value:
    """Predict each of `kcv` random folds from the others; `...` goes to `kknn`.

    Gives a list: a matrix of responses `y` and predictions `yhat`, and the mean errors.
    """
    _, (known, _), y = _training(formula, data)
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
