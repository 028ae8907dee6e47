"""Nearest neighbours that give every class's share of the votes, or the mean of a number."""

from __future__ import annotations

import numpy as np

from rlite.engine import (
    Choice,
    Context,
    Ignored,
    Invisible,
    Promise,
    Unsupported,
    builtin,
    generic,
    invoke,
)
from rlite.library.caret.dummies import predictors_anew, predictors_of
from rlite.library.stats.lots import most_likely
from rlite.library.stats.models.frames import frame_of_call, predictor_levels
from rlite.numerics.neighbours import voters
from rlite.toolkit.fields import numbers
from rlite.toolkit.nearest import points
from rlite.toolkit.wording import formatted, write
from rlite.values import (
    MISSING,
    Array,
    List,
    RError,
    Value,
    as_int,
    as_integers,
    attr,
    double,
    is_factor,
    is_numeric,
    length,
    levels_of,
    make_factor,
    matrix,
    record,
    warn,
    with_attr,
)


def _stored(x: Value, y: Value, k: Value, kind: str, **more: Value) -> List:
    if as_int(k) < 1:
        raise RError(f"k = {as_int(k)} must be at least 1")
    if not (is_factor(y) if kind == "knn3" else is_numeric(y)):
        raise RError(f"y must be {'a factor' if kind == 'knn3' else 'numeric'}")
    if len(points(x := invoke("as.matrix", x))) != length(y):
        raise RError("'train' and 'class' have different lengths")
    return record({"learn": record({"y": y, "X": x}), "k": k, **more, "theDots": List([])}, kind)


generic("knn3(x, ...)", "Keep the rows by whose `k` nearest `predict` will classify.")
generic("knnreg(x, ...)", "Keep the rows by whose `k` nearest `predict` will average.")


@builtin("knn3.default(x, y, k = 5, ...)")
def classes_default(x: Value, y: Value, k: Value, _dots: Unsupported) -> Value:
    """Keep a matrix or data frame of predictors, and a factor."""
    return _stored(x, y, k, "knn3")


@builtin("knnreg.default(x, y, k = 5, ...)")
def numbers_default(x: Value, y: Value, k: Value, _dots: Unsupported) -> Value:
    """Keep a matrix or data frame of predictors, and a numeric response."""
    return _stored(x, y, k, "knnreg")


@builtin("knn3.formula(formula, data, subset, na.action, k = 5, ...)")
@builtin("knnreg.formula(formula, data, subset, na.action, k = 5, ...)")
def by_formula(
    context: Context,
    formula: Value,
    data: Value = None,
    _subset: Promise | None = None,
    na_action: Value = MISSING,
    k: Value = 5.0,
    _dots: Unsupported = None,
) -> Value:
    """Keep the design of a formula, and its response."""
    frame = frame_of_call(context, formula, data, na_action, drop_unused=False)
    terms, y = attr(frame, "terms"), frame.data[0]
    kind = "knn3" if is_factor(y) else "knnreg"
    return _stored(
        predictors_of(frame), y, k, kind, terms=terms, xlevels=predictor_levels(terms, frame)
    )


def _voters(fit: List, newdata: Value) -> tuple[Array, Array]:
    """Pairs of a new row and a known row that counts for it; ties with the k-th count."""
    known, k = points(fit.get("learn").get("X")), as_int(fit.get("k"))
    if fit.get("terms") is not None:
        newdata = predictors_anew(fit.get("terms"), fit.get("xlevels"), newdata, "na.omit")
    if not len(known):
        raise RError("there are no training rows")
    if k > len(known):
        warn(f"k = {k} exceeds number {len(known)} of patterns")
        k = len(known)
    return voters(known, points(newdata, known), k)


def _election(fit: List, newdata: Value) -> tuple[Value, Value]:
    """The winning classes, with ties settled by lot, and each class's share of the votes."""
    (queries, rows), y = _voters(fit, newdata), fit.get("learn").get("y")
    votes = np.zeros((queries.max(initial=-1) + 1, len(levels_of(y))))
    np.add.at(votes, (queries, as_integers(y)[rows] - 1), 1)
    # R first spends a random number on each class that draws level with the leader so far.
    leading = np.maximum.accumulate(np.c_[np.zeros(len(votes)), votes], 1)[:, :-1]
    invoke("runif", int((votes == leading).sum()))
    shares = matrix(votes / votes.sum(1, keepdims=True), None, levels_of(y))
    return make_factor(most_likely(votes), levels_of(y)), shares


@builtin('predict.knn3(object, newdata, type = c("prob", "class"), ...)')
def predict_classes(fit: List, newdata: Value, kind: Choice, _dots: Ignored) -> Value:
    """Each class's share of the votes, or the winning "class"."""
    return _election(fit, newdata)[kind == "prob"]


@builtin("knn3Train(train, test, cl, k = 1, l = 0, prob = TRUE, use.all = TRUE)")
def classify(
    known: Value,
    new: Value,
    y: Value,
    k: float,
    _least: Unsupported,
    with_shares: bool,
    _all: Unsupported,
) -> Value:
    """The commonest class among the `k` nearest rows of `train`, with all shares as an attribute."""
    winners, shares = _election(_stored(known, invoke("as.factor", y), k, "knn3"), new)
    return with_attr(invoke("as.character", winners), "prob", shares if with_shares else None)


@builtin("predict.knnreg(object, newdata, ...)")
def predict_numbers(fit: List, newdata: Value, _dots: Ignored) -> Value:
    """The mean response of each new row's neighbours."""
    queries, rows = _voters(fit, newdata)
    return double(np.bincount(queries, numbers(fit.get("learn"), "y")[rows]) / np.bincount(queries))


@builtin("print.knn3(x, ...)")
@builtin("print.knnreg(x, ...)")
def print_neighbours(fit: List, _dots: Ignored) -> Invisible:
    """Print the number of neighbours, and the sizes of any classes."""
    y = fit.get("learn").get("y")
    write(
        f"{formatted(fit.get('k'))}-nearest neighbor {'' if is_factor(y) else 'regression '}model\n"
    )
    if is_factor(y):
        write("Training set outcome distribution:\n")
        invoke("print", invoke("table", y, dnn=""))
        write("\n")
    return Invisible(fit)
