"""Statistics of a moving window."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np

from rlite.engine import Choice, Ignored, Unsupported, builtin, invoke
from rlite.values import (
    NA_REAL,
    Array,
    RError,
    Value,
    Vector,
    as_doubles,
    double,
    is_matrix,
    shaped,
    to_value,
    unsupported,
)

_CELLS_AT_ONCE = 1_000_000


def _running(x: Vector, width: int, ends: str, align: str, of: Callable[[Array], Array]) -> Value:
    """`of` summarises each row of a table of windows, which are NaN beyond the data."""
    table = (shaped(invoke("+", x, 0.0)) if is_matrix(x) else as_doubles(x)[:, None]).astype(float)
    if width <= 1 or not table.size:
        return x
    width = min(width, size := len(table))
    after = {"center": width // 2 if width > 2 else 0, "left": width - 1, "right": 0}[align]
    before, step = width - 1 - after, max(_CELLS_AT_ONCE // width, 1)
    columns = []
    for column in table.T:
        padded = np.pad(column, (before, after), constant_values=np.nan)
        windows = np.lib.stride_tricks.sliding_window_view(padded, width)
        columns.append(np.concatenate([of(windows[at : at + step]) for at in range(0, size, step)]))
    result, rows = np.stack(columns, axis=1), np.arange(size)
    nearest = np.clip(rows, before, size - 1 - after)
    outer = nearest != rows
    if ends == "trim":
        result = result[~outer]
    elif ends == "constant":
        result = result[nearest]
    elif ends in ("NA", "keep"):
        result.T[..., outer] = NA_REAL if ends == "NA" else table.T[:, outer]
    result = result if is_matrix(x) else result[:, 0]
    return double(result) if result.ndim == 1 else to_value(result)


def _means(windows: Array) -> Array:
    present = np.isfinite(windows)
    return np.where(present, windows, 0).sum(1) / present.sum(1)


@builtin("""runmean(x, k, alg = c("C", "R", "fast", "exact"), endrule = c("mean",
    "NA", "trim", "keep", "constant", "func"), align = c("center", "left", "right"))""")
def running_mean(x: Vector, width: int, algorithm: Choice, ends: Choice, align: Choice) -> Value:
    """The mean of the finite values in each window of `k`, down each column of a matrix.

    At the ends, windows shrink, unless `endrule` says to give "NA", to "trim" them, to "keep" the
    data or to hold the result "constant".

    > caTools::runmean(c(1, 2, 6, 10), 3)
    [1] 1.5 3.0 6.0 8.0
    """
    if algorithm in ("R", "fast") and not np.isfinite(as_doubles(x)).all():
        unsupported(f'alg = "{algorithm}" with missing or infinite values')
    return _running(x, width, ends, align, _means)


def _extremes(pick: np.ufunc, windows: Array) -> Array:
    found = pick.reduce(windows, axis=1)
    return np.where(np.isnan(found), np.nan, found)


@builtin("""runmin(x, k, alg = c("C", "R"), endrule = c("min",
    "NA", "trim", "keep", "constant", "func"), align = c("center", "left", "right"))""")
def running_min(x: Vector, width: int, _algorithm: Ignored, ends: Choice, align: Choice) -> Value:
    """The least value in each window of `k`. The other arguments are as in `runmean`."""
    return _running(x, width, ends, align, partial(_extremes, np.fmin))


@builtin("""runmax(x, k, alg = c("C", "R"), endrule = c("max",
    "NA", "trim", "keep", "constant", "func"), align = c("center", "left", "right"))""")
def running_max(x: Vector, width: int, _algorithm: Ignored, ends: Choice, align: Choice) -> Value:
    """The greatest value in each window of `k`. The other arguments are as in `runmean`."""
    return _running(x, width, ends, align, partial(_extremes, np.fmax))


def _deviations(windows: Array) -> Array:
    counts = np.isfinite(windows).sum(1)
    variances = _means((windows - _means(windows)[:, None]) ** 2) * counts / (counts - 1)
    return np.where(counts > 1, np.sqrt(variances), NA_REAL)


@builtin("""runsd(x, k, center = runmean(x, k), endrule = c("sd",
    "NA", "trim", "keep", "constant", "func"), align = c("center", "left", "right"))""")
def running_sd(x: Vector, width: int, _center: Unsupported, ends: Choice, align: Choice) -> Value:
    """The standard deviation in each window of `k`. The other arguments are as in `runmean`."""
    if width < 3:
        raise RError("'k' must be larger than 2")
    return _running(x, width, ends, align, _deviations)


@builtin("""runquantile(x, k, probs, type = 7, endrule = c("quantile",
    "NA", "trim", "keep", "constant", "func"), align = c("center", "left", "right"))""")
def running_quantile(
    x: Vector, width: int, shares: Vector, kind: int, ends: Choice, align: Choice
) -> Value:
    """The quantiles `probs` in each window of `k`. The other arguments are as in `runmean`."""
    if width < 2 or not len(shares):
        raise RError("'k' must be larger than 1, and there must be 'probs'")

    def quantiles(windows: Array) -> Array:
        options = {"na.rm": True, "names": False, "type": kind}
        found = np.array(
            [as_doubles(invoke("quantile", double(each), shares, **options)) for each in windows]
        )
        return found if len(shares) > 1 else found[:, 0]

    return _running(x, width, ends, align, quantiles)
