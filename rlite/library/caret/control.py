"""How `train` resamples, and how it picks a model from the results."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Context, Ignored, Unsupported, builtin, current, invoke
from rlite.library.caret.partitions import (
    bootstrap_samples,
    create_folds,
    data_partition,
    multi_folds,
    numbered_evenly,
    time_slices,
)
from rlite.toolkit.fields import numbers, with_fields
from rlite.values import (
    Array,
    Function,
    List,
    RError,
    Value,
    as_flag,
    as_integers,
    as_string,
    integer,
    is_character,
    length,
    make_list,
    names_of,
    record,
    unsupported,
    warn,
)

TO_MINIMISE = ("RMSE", "logLoss", "MAE")
_SCHEMES = ("boot", "cv", "repeatedcv", "LOOCV", "LGOCV", "timeslice", "oob", "none")


def _scheme(method: str) -> str:
    """The method in its usual spelling, whatever its case."""
    for known in _SCHEMES:
        if known.lower() == method.lower():
            return known
    unsupported(f'resampling by "{method}"')


@builtin(
    """trainControl(method = "boot", number = ifelse(grepl("cv", method), 10, 25),
    repeats = ifelse(grepl("[d_]cv$", method), 1, NA), p = 0.75, search = "grid",
    initialWindow = NULL, horizon = 1, fixedWindow = TRUE, skip = 0, verboseIter = FALSE,
    returnData = TRUE, returnResamp = "final", savePredictions = FALSE, classProbs = FALSE,
    summaryFunction = caret::defaultSummary, selectionFunction = "best",
    preProcOptions = list(thresh = 0.95, ICAcomp = 3, k = 5, freqCut = 95/5, uniqueCut = 10,
    cutoff = 0.9), sampling = NULL, index = NULL, indexOut = NULL, indexFinal = NULL,
    timingSamps = 0, predictionBounds = rep(FALSE, 2), seeds = NA, adaptive = NULL, trim = FALSE,
    allowParallel = TRUE)"""
)
def train_control(
    context: Context,
    method: str,
    count: float,
    repeats: Value,
    share: float,
    search: str,
    window: Value,
    horizon: float,
    is_fixed: bool,
    skip: float,
    is_verbose: bool,
    keep_data: bool,
    keep_resamples: str,
    keep_predictions: Value,
    with_chances: bool,
    summary: Function,
    selection: Value,
    preparation: Value,
    sampling: Value,
    index: List | None,
    index_out: List | None,
    index_final: Value,
    _timing: Unsupported,
    bounds: Value,
    seeds: Value,
    _adaptive: Unsupported,
    _trim: Unsupported,
    _parallel: Ignored,
) -> Value:
    """Choose how `train` resamples, what it measures and keeps, and how it picks a model.

    `method` is "boot", "cv", "repeatedcv", "LOOCV", "LGOCV", "timeslice", "oob" or "none".
    """
    if keep_resamples not in ("all", "final", "none"):
        raise RError("incorrect value of returnResamp")
    if search not in ("grid", "random"):
        raise RError("`search` should be either 'grid' or 'random'")
    if length(bounds) not in (0, 2):
        raise RError("'predictionBounds' should be a logical or numeric vector of length 2")
    if context.supplied("repeats") and not method.lower().endswith("dcv"):
        warn("`repeats` has no meaning for this resampling method.")
    fields = {
        "method": method, "number": count, "repeats": repeats, "search": search, "p": share,
        "initialWindow": window, "horizon": horizon, "fixedWindow": is_fixed, "skip": skip,
        "verboseIter": is_verbose, "returnData": keep_data, "returnResamp": keep_resamples,
        "savePredictions": keep_predictions, "classProbs": with_chances,
        "summaryFunction": summary, "selectionFunction": selection, "preProcOptions": preparation,
        "sampling": sampling, "index": index, "indexOut": index_out, "indexFinal": index_final,
        "timingSamps": 0.0, "predictionBounds": bounds, "seeds": seeds, "adaptive": None,
        "trim": False, "allowParallel": True,
    }  # fmt: skip
    return record(fields)


def scheme_of(control: List) -> str:
    return _scheme(as_string(control.get("method")))


def whole(control: List, name: str) -> int:
    if not length(control.get(name)) or np.isnan(value := numbers(control, name)[0]):
        raise RError(f"'{name}' must be a number")
    return int(value)


def drawn_index(y: Any, control: List) -> tuple[Value, Value]:
    """The training rows of each resample, and the rows to test if they are not all the others."""
    scheme, count = scheme_of(control), whole(control, "number")
    if count < 1 or (scheme == "repeatedcv" and whole(control, "repeats") < 1):
        raise RError("'number' and 'repeats' must be positive")
    if scheme == "timeslice":
        window, horizon = (whole(control, name) for name in ("initialWindow", "horizon"))
        slices: Any = time_slices(
            y, window, horizon, as_flag(control.get("fixedWindow")), whole(control, "skip")
        )
        return slices.get("train"), slices.get("test")
    draw = {
        "boot": lambda: bootstrap_samples(y, count, True),
        "cv": lambda: create_folds(y, count, True, True),
        "repeatedcv": lambda: multi_folds(y, count, whole(control, "repeats")),
        "LOOCV": lambda: create_folds(y, len(y), True, True),
        "LGOCV": lambda: data_partition(y, count, numbers(control, "p")[0], True, min(5, len(y))),
        "none": lambda: make_list([integer(np.arange(1, len(y) + 1))]),
        "oob": lambda: None,
    }
    return draw[scheme](), None


def with_resamples(control: List, y: Any, seed: int | None) -> List:
    """`control` with its rows to train and test on, drawn from a seed of their own if one is given."""
    index, held = control.get("index"), control.get("indexOut")
    if index is None:
        saved = current().global_env.get(".Random.seed")
        if seed is not None:
            invoke("set.seed", seed)
        index, own = drawn_index(y, control)
        held = held or own
        if seed is not None:
            current().global_env.set(".Random.seed", saved)
    if index is None:
        return control
    names, every = numbered_evenly("Resample", len(index)), np.arange(1, len(y) + 1)
    if held is None:
        others = [integer(np.setdiff1d(every, as_integers(rows))) for rows in index.data]
        held = make_list(others, names=names)
    if len(held) != len(index):
        raise RError("'index' and 'indexOut' must have the same length")
    return with_fields(
        control, index=make_list(index.data, names=names_of(index) or names), indexOut=held
    )


def kept_predictions(control: List) -> str:
    wanted = control.get("savePredictions")
    choice = as_string(wanted) if is_character(wanted) else "all" if as_flag(wanted) else "none"
    if choice not in ("all", "final", "none"):
        raise RError('`savePredictions` should be either logical or "all", "final" or "none"')
    return choice


def has_seeds(control: List) -> bool:
    return isinstance(control.get("seeds"), List)


def _losses(results: List, metric: str, maximize: bool) -> Array:
    if results.get(metric) is None or np.isnan(numbers(results, metric)).all():
        raise RError(f"the results have no values of '{metric}'")
    return numbers(results, metric) * (-1 if maximize else 1)


@builtin("best(x, metric, maximize)")
def best(results: List, metric: str, maximize: bool) -> int:
    """The first row of the results with the best value of `metric`."""
    return int(np.nanargmin(_losses(results, metric, maximize))) + 1


@builtin("oneSE(x, metric, num, maximize)")
def one_standard_error(results: List, metric: str, count: float, maximize: bool) -> int:
    """The first row within one standard error of the best, given `num` resamples."""
    losses, at = _losses(results, metric, maximize), best(results, metric, maximize) - 1
    error = _losses(results, f"{metric}SD", False)[at] / np.sqrt(count)
    return int(np.argmax(losses <= losses[at] + error)) + 1


@builtin("tolerance(x, metric, tol = 1.5, maximize)")
def tolerance(results: List, metric: str, percent: float, maximize: bool) -> int:
    """The first row within `tol` percent of the best."""
    losses = _losses(results, metric, maximize)
    return int(np.argmax((losses - np.nanmin(losses)) / abs(np.nanmin(losses)) * 100 < percent)) + 1
