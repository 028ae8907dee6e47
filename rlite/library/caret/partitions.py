"""Random partitions that keep the distribution of the response, and errors of prediction."""

from __future__ import annotations

import numpy as np

from rlite.engine import builtin, invoke
from rlite.library.base.numbers.random import sample_positions
from rlite.values import (
    Array,
    Atomic,
    RError,
    Value,
    as_doubles,
    as_integers,
    double,
    integer,
    is_numeric,
    make_list,
    matrix,
)


def _strata(y: Atomic, breaks: int, by_label: bool = False) -> list[Array]:
    """The rows of each class, or of each span between quantiles."""
    if len(y) < 2:
        raise RError("y must have at least 2 data points")
    if is_numeric(y):
        cuts = invoke(
            "unique", invoke("quantile", y, invoke("seq", 0.0, 1.0, length_out=max(breaks, 2)))
        )
        y = invoke("cut", y, cuts, include_lowest=True)
    codes = as_integers(invoke("factor", invoke("as.character", y) if by_label else y))
    return [np.flatnonzero(codes == code) for code in np.unique(codes[codes > 0])]


def _names(prefix: str, count: int) -> list[str]:
    return [f"{prefix}{at + 1:0{len(str(count))}}" for at in range(count)]


@builtin("createDataPartition(y, times = 1, p = 0.5, list = TRUE, groups = min(5, length(y)))")
def data_partition(y: Atomic, times: int, share: float, as_list: bool, groups: int) -> Value:
    """Draw a share `p` of the rows, within each class or each span of a numeric `y`."""
    if times < 1 or not 0 < share <= 1:
        raise RError("'times' must be positive, and 'p' a share")

    def drawn(rows: Array) -> Array:
        return (
            rows
            if len(rows) == 1
            else rows[sample_positions(len(rows), int(np.ceil(len(rows) * share))) - 1]
        )

    strata, names = _strata(y, groups), _names("Resample", times)
    parts = [np.sort(np.concatenate(list(map(drawn, strata)))).astype(np.int32) + 1 for _ in names]
    return (
        make_list(map(integer, parts), names=names)
        if as_list
        else matrix(np.column_stack(parts), None, names)
    )


@builtin("createFolds(y, k = 10, list = TRUE, returnTrain = FALSE)")
def create_folds(y: Atomic, count: int, as_list: bool, training: bool) -> Value:
    """Deal the rows into `k` folds, evenly within each class or span of `y`."""
    if count < 1:
        raise RError("'k' must be positive")
    folds = np.arange(1, len(y) + 1)
    for rows in _strata(y, min(len(y) // count, 5), True) if count < len(y) else ():
        rounds, spare = divmod(len(rows), count)
        dealt = np.r_[np.tile(np.arange(1, count + 1), rounds), sample_positions(count, spare)]
        folds[rows] = dealt[sample_positions(len(rows), len(rows)) - 1] if rounds else dealt
    parts = [integer(np.flatnonzero((folds == fold) != training) + 1) for fold in np.unique(folds)]
    return make_list(parts, names=_names("Fold", len(parts))) if as_list else integer(folds)


@builtin("RMSE(pred, obs, na.rm = FALSE)")
def root_mean_square(predicted: Atomic, observed: Atomic, drop: bool) -> Value:
    """Get the root mean squared error of predictions."""
    return invoke(
        "sqrt",
        invoke("mean", double(as_doubles(invoke("-", predicted, observed)) ** 2), na_rm=drop),
    )


@builtin("MAE(pred, obs, na.rm = FALSE)")
def mean_absolute(predicted: Atomic, observed: Atomic, drop: bool) -> Value:
    """Get the mean absolute error of predictions."""
    return invoke("mean", invoke("abs", invoke("-", predicted, observed)), na_rm=drop)
