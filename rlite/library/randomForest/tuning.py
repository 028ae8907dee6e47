"""Choosing how many predictors a forest tries, and how many it needs."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from rlite.engine import LazyDots, builtin, invoke
from rlite.library.base.numbers.random import sample_positions
from rlite.library.randomForest.reports import importance
from rlite.library.tree.predictors import table_columns
from rlite.toolkit.fields import numbers, with_fields
from rlite.toolkit.progress import tracked
from rlite.toolkit.wording import formatted, write
from rlite.values import (
    Array,
    Function,
    RError,
    Value,
    as_doubles,
    attrs_of,
    double,
    integer,
    is_factor,
    make_list,
    matrix,
    record,
    replace_member,
    shaped,
)

_FOREST = "randomForest::randomForest"


@builtin(
    """tuneRF(x, y, mtryStart = if (is.factor(y)) floor(sqrt(ncol(x))) else floor(ncol(x)/3),
    ntreeTry = 50, stepFactor = 2, improve = 0.05, trace = TRUE, plot = TRUE, doBest = FALSE, ...)"""
)
def tune_forest(
    x: Value,
    y: Value,
    start: int,
    count: int,
    factor: float,
    enough: float,
    trace: bool,
    draw: bool,
    refit: bool,
    dots: LazyDots,
) -> Value:
    """Divide and then multiply `mtry` by `stepFactor`, while the error falls by the share `improve`.

    The result is a table of errors out of bag, or with `doBest` a forest with the best `mtry`.
    """
    if not (enough >= 0 and 0 < factor < math.inf):
        raise RError("improve must be non-negative, and stepFactor positive")
    width, classified, errors = len(table_columns(x)), is_factor(y), {}

    def error_with(tried: int, gap: str) -> float:
        fit = invoke(_FOREST, x, y, dots, mtry=tried, ntree=count, keep_forest=False)
        errors[tried] = error = numbers(fit, "err.rate" if classified else "mse")[count - 1]
        shown = f"{formatted(round(100 * error, 2))}%" if classified else formatted(error)
        write(f"mtry = {tried} {gap}OOB error = {shown} \n" * trace)
        return error

    best = error_with(start, " ")
    for direction in ("left", "right"):
        write(f"Searching {direction} ...\n" * trace)
        tried, gain = start, enough
        while gain >= enough:
            lower, higher = (
                max(1, math.ceil(tried / factor)),
                min(width, math.floor(tried * factor)),
            )
            if (tried := lower if direction == "left" else higher) in errors:
                break
            gain = 1 - error_with(tried, "\t") / best
            write(f"{formatted(gain)} {formatted(enough)} \n")
            best = errors[tried] if gain > enough else best
    table = np.array(sorted(errors.items()))
    labels = [f"{tried}{'.OOB' * classified}" for tried in sorted(errors)]
    result = matrix(table, labels, ["mtry", "OOBError"])
    if draw:
        invoke("plot", result, xlab="mtry", ylab="OOB Error", type="o", log="x", xaxt="n")
        invoke("axis", 1, at=table[:, 0])
    if not refit:
        return result
    fit = invoke(_FOREST, x, y, dots, mtry=table[table[:, 1].argmin(), 0])
    call = invoke("str2lang", "randomForest(x = x, y = y, mtry = res[which.min(res[, 2]), 1])")
    for name in filter(None, dots.names):
        call = replace_member(call, name, fit.get("call").arg(name))
    return with_fields(fit, call=call)


def _sizes(width: int, scale: str, step: float) -> list[int]:
    if not (0 < step < 1 if scale == "log" else -math.inf < step <= -1):
        raise RError("'step' must be between 0 and 1 on the log scale, and negative otherwise")
    if scale != "log":
        return list(range(width, 0, int(step)))
    powers = range(max(math.floor(math.log(width) / math.log(1 / step)), 1))
    return list(dict.fromkeys([*(round(width * step**power) for power in powers), 1]))


def _balanced_folds(y: Value, count: int) -> Array:
    values = as_doubles(y)
    groups = values if is_factor(y) else np.argsort(np.argsort(values, kind="stable")) % 5
    folds = np.zeros(len(values), int)
    for group in np.unique(groups):
        size = int((groups == group).sum())
        folds[groups == group] = (sample_positions(size, size) - 1) % count
    return folds


@builtin(
    """rfcv(trainx, trainy, cv.fold = 5, scale = "log", step = 0.5,
    mtry = function(p) max(1, floor(sqrt(p))), recursive = FALSE, ...)"""
)
def forest_validation(
    x: Value,
    y: Value,
    count: int,
    scale: str,
    step: float,
    tried: Function,
    recursive: bool,
    dots: LazyDots,
) -> Value:
    """Cross-validate forests on fewer and fewer predictors, dropping the least important first."""
    width, truth = len(table_columns(x)), as_doubles(y)
    if count < 2 or not len(truth):
        raise RError("there must be a response, and at least 2 folds")
    sizes, folds = _sizes(width, scale, step), _balanced_folds(y, count)
    predicted = np.zeros((len(sizes), len(truth)))
    for fold in tracked(np.unique(folds).tolist(), "rfcv"):
        held, ranked = folds == fold, np.arange(width) + 1.0
        for at, size in enumerate(sizes):
            ranked = ranked[:size]
            parts = [
                part
                for rows in (~held, held)
                for part in (invoke("[", x, rows, ranked, drop=False), invoke("[", y, rows))
            ]
            ranking = at == 0 or recursive
            fit = invoke(_FOREST, *parts, dots, mtry=invoke(tried, size), importance=ranking)
            predicted[at, held] = numbers(fit.get("test"), "predicted")
            if ranking:
                harm = shaped(importance(fit, 1, None, True))[:, 0]
                # As in GNU R, a new ranking counts from the first column, not among those kept.
                ranked = np.argsort(-harm, kind="stable") + 1.0
    misses, names = predicted != truth if is_factor(y) else predicted - truth, list(map(str, sizes))
    kind: Any = integer if is_factor(y) else double
    return record(
        {
            "n.var": double(sizes),
            "error.cv": double((misses**2).mean(1), names=names),
            "predicted": make_list([kind(row, attrs_of(y)) for row in predicted], names=names),
        }
    )
