"""`boot`: a statistic over many resamples."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np

from rlite.engine import (
    Choice,
    Context,
    Ignored,
    Invisible,
    LazyDots,
    Unsupported,
    builtin,
    caller,
    current,
    invoke,
)
from rlite.toolkit.progress import tracked
from rlite.toolkit.wording import call_text
from rlite.values import (
    Array,
    Double,
    Function,
    Integer,
    List,
    RError,
    Symbol,
    Value,
    as_doubles,
    as_int,
    as_integers,
    as_number,
    as_string,
    checked_length,
    length,
    matrix,
    record,
    row_count,
    shaped,
    unsupported,
    with_attr,
)

_TITLES = {
    "ordinary": ("ORDINARY NONPARAMETRIC BOOTSTRAP", "STRATIFIED BOOTSTRAP"),
    "balanced": ("BALANCED BOOTSTRAP", "STRATIFIED BALANCED BOOTSTRAP"),
    "permutation": ("DATA PERMUTATION", "STRATIFIED DATA PERMUTATION"),
    "parametric": ("PARAMETRIC BOOTSTRAP",) * 2,
}
_SERIES_TITLES = {
    "model": "MODEL BASED BOOTSTRAP FOR TIME SERIES\n",
    "fixed": "BLOCK BOOTSTRAP FOR TIME SERIES\n\nFixed Block Length of {} ",
    "geom": "STATIONARY BOOTSTRAP FOR TIME SERIES\n\nAverage Block Length of {} ",
}


def random_state() -> Value:
    """`.Random.seed`, once the stream has been started."""
    workspace = current().global_env
    if workspace.get(".Random.seed") is None:
        invoke("runif", 1)
    return workspace.get(".Random.seed")


def strata_rows(strata: Value) -> list[Array]:
    codes = as_integers(invoke("as.factor", strata))
    return [np.flatnonzero(codes == code).astype(np.int32) for code in np.unique(codes)]


def _draw(size: int, count: int, replace: bool) -> Array:
    return as_integers(invoke("sample.int", size, count, replace)) - 1


def _resamples(kind: str, runs: int, groups: list[Array]) -> Array:
    """Zero-based rows of the data; a row for each run."""
    indices = np.empty((runs, sum(map(len, groups))), np.int32)
    checked_length(indices.size)
    for rows in groups:
        size, count = len(rows), len(rows) * runs
        if kind == "permutation":
            chosen = np.array([_draw(size, size, False) for _ in range(runs)])
        elif kind == "balanced":
            chosen = (_draw(count, count, False) % size).reshape(runs, size)
        else:
            chosen = (
                _draw(size, count, True).reshape(size, runs).T if size > 1 else np.zeros(1, int)
            )
        indices[:, rows if len(groups) > 1 else slice(None)] = (
            rows[chosen] if len(groups) > 1 else chosen
        )
    return indices


def _frequencies(indices: Array) -> Array:
    return np.array([np.bincount(row, minlength=len(row)) for row in indices])


def replicates_table(original: Value, results: Iterable[Value], runs: int) -> Array:
    table = np.empty((runs, length(original)))
    for run, result in enumerate(results):
        if type(result) is not float and length(result) != table.shape[1]:
            raise RError("'statistic' must return the same number of values for every resample")
        table[run] = result if type(result) is float else as_doubles(result)
    return table


@builtin(
    """boot(data, statistic, R, sim = "ordinary", stype = c("i", "f", "w"), strata = NULL, L = NULL,
    m = 0, weights = NULL, ran.gen = function(d, p) d, mle = NULL, simple = FALSE, ...,
    parallel = c("no", "multicore", "snow"), ncpus = 1L, cl = NULL)"""
)
def boot(
    context: Context,
    data: Value,
    statistic: Function,
    runs: int,
    kind: str,
    form: Choice,
    strata: Value,
    _influence: Unsupported,
    predictions: Value,
    _weights: Unsupported,
    generate: Function,
    estimates: Value,
    one_by_one: bool,
    dots: LazyDots,
    _parallel: Ignored,
    _cpus: Ignored,
    _cluster: Ignored,
) -> Value:
    """Compute `statistic(data, indices)` for `R` resamples of the rows of `data`.

    The result's `t0` is the statistic of the data, and `t` has a row for each resample.

    > set.seed(1)
    > sd(boot::boot(precip, function(x, i) median(x[i]), R = 200)$t)
    [1] 1.471851
    """
    if kind not in _TITLES:
        unsupported(f'sim = "{kind}" in boot')
    size = row_count(data)
    if not size:
        raise RError("no data in call to 'boot'")
    seed, extra = random_state(), dict[str, Any]()
    if kind == "parametric":
        compute = caller(statistic, "statistic(data, ...)", context.env, dots)
        original = compute(data)
        results = (compute(invoke(generate, data, estimates)) for _ in tracked(range(runs), "boot"))
        extra = {"ran.gen": generate, "mle": estimates}
    else:
        strata = Double(np.ones(size)) if strata is None else strata
        if length(strata) != size:
            raise RError("'strata' must have one value for each row of the data")
        groups, shares = strata_rows(strata), np.empty(size)
        for rows in groups:
            shares[rows] = 1 / len(rows)
        compute = caller(statistic, "statistic(data, original, ...)", context.env, dots)

        count = int(as_doubles(predictions).sum())
        if count and (len(groups) > 1 or one_by_one or form != "i"):
            unsupported("'m' with strata, 'simple' or another 'stype'")
        if count:
            compute = caller(
                statistic, "statistic(data, original, indices, ...)", context.env, dots
            )

        def on(rows: Array) -> Value:
            if count:
                return compute(data, Integer(rows[:size] + 1), Integer(rows[size:] + 1))
            if form == "i":
                return compute(data, Integer(rows + 1))
            return compute(
                data, Double(np.bincount(rows, minlength=size) * (shares if form == "w" else 1.0))
            )

        indices = None if one_by_one else _resamples(kind, runs, groups)
        if count and indices is not None:
            indices = np.c_[indices, _draw(size, runs * count, True).reshape(count, runs).T]
        original = on(np.r_[:size, np.zeros(count)].astype(np.int32))
        results = (
            on(_resamples(kind, 1, groups)[0] if indices is None else indices[run])
            for run in tracked(range(runs), "boot")
        )
        extra = {"stype": form, "strata": strata} | (
            {} if kind == "permutation" else {"weights": shares}
        )
    fields = {
        "t0": original,
        "t": replicates_table(original, results, runs),
        "R": float(runs),
        "data": data,
        "seed": seed,
        "statistic": statistic,
        "sim": kind,
        "call": context.matched_call(),
    }
    return with_attr(record(fields | extra, "boot"), "boot_type", "boot")


@builtin("boot.array(boot.out, indices = FALSE)")
def resampled(result: List, as_indices: bool) -> Any:
    """How often each row of the data was in each resample, or with `indices` the rows themselves."""
    kind = as_string(result.get("sim"))
    if kind == "parametric":
        raise RError("array cannot be found for parametric bootstrap")
    if kind in _SERIES_TITLES:
        unsupported("the array of a time series bootstrap")
    workspace, state = current().global_env, random_state()
    workspace.set(".Random.seed", result.get("seed"))
    try:
        runs, groups = as_int(result.get("R")), strata_rows(result.get("strata"))
        if result.get("call").arg("simple") in (True, Symbol("T")):
            indices = np.vstack([_resamples(kind, 1, groups) for _ in range(runs)])
        else:
            indices = _resamples(kind, runs, groups)
    finally:
        workspace.set(".Random.seed", state)
    return indices + 1 if as_indices else _frequencies(indices)


@builtin("print.boot(x, digits = getOption('digits'), index = NULL, ...)")
def print_boot(result: List, digits: int, index: Value, _dots: Ignored) -> Invisible:
    """Print each statistic with its bootstrap bias and standard error."""
    call, table = result.get("call"), shaped(result.get("t"))
    kind = as_string(result.get("sim"))
    if kind in _SERIES_TITLES:
        title = _SERIES_TITLES[kind].format(as_string(result.get("l") or ""))
    else:
        title = _TITLES[kind]["strata" in call.names] + "\n"
    shown = call_text(call)
    current().write(f"\n{title}\n\nCall:\n{shown}\n\n\nBootstrap Statistics :\n")
    rows, labels, original = [], [], as_doubles(result.get("t0"))
    for at in range(table.shape[1]) if index is None else as_integers(index) - 1:
        known = table[:, at][~np.isnan(table[:, at])]
        if len(known):
            rows.append(
                [
                    original[at],
                    as_number(invoke("mean", known)) - original[at],
                    as_number(invoke("sd", known)),
                ]
            )
            labels.append(f"t{at + 1}*")
        else:
            current().write(f"WARNING: All values of t{at + 1}* are NA\n")
    if rows:
        invoke(
            "print",
            matrix(np.array(rows), labels, ["original", " bias  ", " std. error"]),
            digits=digits,
        )
    return Invisible(result)


@builtin("logit(p)")
def logit(p: Value) -> Value:
    """The log of the odds."""
    return invoke("qlogis", p)


@builtin("inv.logit(x)")
def inverse_logit(x: Value) -> Value:
    """The probability with these log odds."""
    return invoke("plogis", x)


@builtin("corr(d, w = NULL)", needs="NROW(d) > 0")
def weighted_correlation(data: Value, weights: Value) -> Value:
    """The correlation of two columns, with a weight for each row."""
    columns = as_doubles(invoke("as.matrix", data)).reshape(-1, row_count(data))
    if len(columns) < 2 or columns.shape[1] < 2:
        raise RError("'d' must have two columns, and two or more rows")
    shares = np.ones(columns.shape[1]) if weights is None else as_doubles(weights)
    centred = columns[:2] - (columns[:2] @ shares / shares.sum())[:, None]
    spread = (centred * shares) @ centred.T
    return spread[0, 1] / np.sqrt(spread[0, 0] * spread[1, 1])
