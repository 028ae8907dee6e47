"""Random partitions that keep the distribution of the response."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import builtin, invoke
from rlite.library.base.numbers.random import sample_positions
from rlite.values import (
    MISSING,
    Array,
    Atomic,
    List,
    RError,
    Value,
    as_integers,
    integer,
    is_factor,
    is_matrix,
    is_numeric,
    make_list,
    matrix,
    record,
    replace_member,
    row_count,
    warn,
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


def numbered_evenly(prefix: str, count: int) -> list[str]:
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

    strata, names = _strata(y, groups), numbered_evenly("Resample", times)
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
    return (
        make_list(parts, names=numbered_evenly("Fold", len(parts))) if as_list else integer(folds)
    )


@builtin("createMultiFolds(y, k = 10, times = 5)")
def multi_folds(y: Atomic, count: int, times: int) -> Value:
    """The training rows of `k` folds, dealt anew so many `times`."""
    parts: dict[str, Value] = {}
    for turn in numbered_evenly("Rep", times):
        folds: Any = create_folds(y, count, True, True)
        parts |= {f"{name}.{turn}": rows for name, rows in folds.items()}
    return record(parts)


@builtin("createResample(y, times = 10, list = TRUE)")
def bootstrap_samples(y: Atomic, times: int, as_list: bool) -> Value:
    """Draw the rows of bootstrap samples."""
    if times < 1:
        raise RError("'times' must be positive")
    names = numbered_evenly("Resample", times)
    parts = [np.sort(sample_positions(len(y), len(y), True)) for _ in names]
    return _listed(parts, names) if as_list else matrix(np.column_stack(parts), None, names)


def _listed(parts: list[Array], names: list[str]) -> List:
    return make_list([integer(rows) for rows in parts], names=names)


@builtin("createTimeSlices(y, initialWindow, horizon = 1, fixedWindow = TRUE, skip = 0)")
def time_slices(y: Value, window: int, horizon: int, is_fixed: bool, skip: int) -> Value:
    """Slide a window of training rows along a series, each followed by `horizon` rows to test."""
    if min(window, horizon, skip + 1) < 1 or window + horizon > row_count(y):
        raise RError("the window and the horizon must be positive, and fit in the series")
    ends = range(window, row_count(y) - horizon + 1, skip + 1)
    labels = [f"{end:0{len(str(ends[-1]))}}" for end in ends]
    seen = [np.arange(end - window if is_fixed else 0, end) + 1 for end in ends]
    held = [np.arange(end, end + horizon) + 1 for end in ends]
    return record(
        {
            "train": _listed(seen, [f"Training{label}" for label in labels]),
            "test": _listed(held, [f"Testing{label}" for label in labels]),
        }
    )


@builtin("groupKFold(group, k = length(unique(group)))")
def group_folds(group: Atomic, count: int) -> Value:
    """The training rows of up to `k` folds that keep each group's rows together."""
    codes = as_integers(invoke("match", group, invoke("unique", group)))
    if not 0 < count <= codes.max(initial=0):
        raise RError(f"`k` should be less than {codes.max(initial=0)}")
    folds = sample_positions(count, int(codes.max()), True)[codes - 1]
    parts = [np.flatnonzero(folds != fold) + 1 for fold in np.unique(folds)]
    return _listed(parts, numbered_evenly("Fold", len(parts)))


def _balanced(x: Value, y: Value, as_list: bool, name: str, is_upward: bool) -> Value:
    if not is_factor(y):
        warn(
            f"{'Up' if is_upward else 'Down'}-sampling requires a factor variable as the response. "
            "The original data was returned."
        )
        return record({"x": x, "y": y})
    strata = _strata(invoke("as.factor", y), 0)
    size = (max if is_upward else min)(map(len, strata))

    def drawn(rows: Array) -> Array:
        if is_upward:
            return np.r_[rows, rows[sample_positions(len(rows), size - len(rows), True) - 1]]
        return rows[sample_positions(len(rows), size) - 1]

    rows = np.concatenate([drawn(each) for each in strata]) + 1
    frame = invoke("[", invoke("as.data.frame", x), rows, MISSING, drop=False)
    frame, y = invoke("rownames<-", frame, None), invoke("[", y, rows)
    if as_list:
        return record({"x": invoke("as.matrix", frame) if is_matrix(x) else frame, "y": y})
    return replace_member(frame, name, y)


@builtin('downSample(x, y, list = FALSE, yname = "Class")')
def down_sample(x: Value, y: Value, as_list: bool, name: str) -> Value:
    """Draw as many rows of each class as the rarest has."""
    return _balanced(x, y, as_list, name, False)


@builtin('upSample(x, y, list = FALSE, yname = "Class")')
def up_sample(x: Value, y: Value, as_list: bool, name: str) -> Value:
    """Repeat random rows until each class has as many as the commonest."""
    return _balanced(x, y, as_list, name, True)
