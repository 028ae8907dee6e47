"""`tsboot`: resampling a time series in blocks, or from a model."""

from __future__ import annotations

import numpy as np

from rlite.engine import Context, Ignored, LazyDots, builtin, caller, invoke
from rlite.library.boot.resampling import random_state, replicates_table
from rlite.toolkit.progress import tracked
from rlite.values import (
    MISSING,
    Array,
    Function,
    RError,
    Value,
    as_integers,
    checked_length,
    extract,
    integer,
    record,
    row_count,
    unsupported,
    with_attr,
)


def _block_lengths(kind: str, runs: int, total: int, block: int) -> Array:
    """A row for each run, which adds up to at least `total`."""
    if kind == "fixed":
        return np.full((runs, -(-total // block)), block)
    columns, reached = [], np.zeros(runs)
    while reached.min() < total:
        columns.append(1 + as_integers(invoke("rgeom", runs, 1 / block)))
        reached += columns[-1]
    return np.column_stack(columns)


@builtin(
    """tsboot(tseries, statistic, R, l = NULL, sim = "model", endcorr = TRUE, n.sim = NROW(tseries),
    orig.t = TRUE, ran.gen = function(tser, n.sim, args) tser, ran.args = NULL, norm = TRUE, ...,
    parallel = c("no", "multicore", "snow"), ncpus = 1L, cl = NULL)"""
)
def resample_series(
    context: Context,
    series: Value,
    statistic: Function,
    runs: int,
    block: int | None,
    kind: str,
    wraps: bool,
    total: int,
    keep_original: bool,
    generate: Function,
    settings: Value,
    _norm: Ignored,
    dots: LazyDots,
    _parallel: Ignored,
    _cpus: Ignored,
    _cluster: Ignored,
) -> Value:
    """Bootstrap a series: in blocks of length `l` ("fixed"), of mean length `l` ("geom"), or by
    calling `ran.gen` ("model")."""
    if kind not in ("model", "fixed", "geom"):
        unsupported(f'sim = "{kind}" in tsboot')
    if runs < 1:
        raise RError("'R' must be positive")
    checked_length(runs * total)
    compute, seed = caller(statistic, "statistic(tseries, ...)", context.env, dots), random_state()
    original = compute(series) if keep_original else None
    if kind != "model":
        table, size = invoke("as.matrix", series), row_count(series)
        if block is None or not 0 < block <= size:
            raise RError("invalid value of 'l'")
        lengths, wraps = _block_lengths(kind, runs, total, block), wraps or kind == "geom"
        drawn = invoke("sample.int", size if wraps else size - block + 1, lengths.size, True)
        starts = as_integers(drawn).reshape(lengths.shape, order="F") - 1

    def resample(run: int) -> Value:
        if kind == "model":
            return series
        shifts = np.repeat(starts[run] - lengths[run].cumsum() + lengths[run], lengths[run])
        return extract(table, (integer((shifts[:total] + np.arange(total)) % size + 1), MISSING))

    results = [
        compute(invoke(generate, resample(run), total, settings))
        for run in tracked(range(runs), "tsboot")
    ]
    fields = {
        "t0": original, "t": replicates_table(results[0], results, runs), "R": float(runs), "data": series,
        "seed": seed, "statistic": statistic, "sim": kind, "n.sim": total, "call": context.matched_call(),
    }  # fmt: skip
    if kind != "model":
        fields |= {"l": float(block or 0), "endcorr": wraps}
    if kind == "model" or context.supplied("ran.gen"):
        fields |= {"ran.gen": generate, "ran.args": settings}
    return with_attr(record(fields, "boot"), "boot_type", "tsboot")
