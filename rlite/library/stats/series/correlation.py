"""Autocorrelations, and linear filters."""

from __future__ import annotations

import itertools
import math
from typing import Any

import numpy as np

from rlite.engine import (
    Choice,
    Context,
    Invisible,
    LazyDots,
    builtin,
    current,
    generic,
    invoke,
)
from rlite.library.base.display.printer import print_value
from rlite.library.stats.series.timing import Timing, as_series, series
from rlite.library.stats.series.vector_autoregression import labelled_by_lag, partial_matrices
from rlite.numerics.time_series import partials_from_acf, psi_weights, recursive_filter
from rlite.toolkit.shapes import column_labels, columns_of
from rlite.values import (
    MISSING,
    NA_REAL,
    Array,
    Function,
    List,
    RError,
    Value,
    Vector,
    array_attrs,
    as_doubles,
    as_number,
    as_string,
    as_strings,
    box,
    checked_length,
    double,
    is_matrix,
    is_numeric,
    length,
    record,
    row_count,
    shaped,
    with_attrs,
)


def observed(x: Value, na_action: Value) -> Value:
    """`x` as a series, after its `na.action`."""
    x = invoke(na_action if isinstance(na_action, Function) else as_string(na_action), as_series(x))
    if not is_numeric(x):
        raise RError("'x' must be numeric")
    return x


def autocovariances(data: Array, most: int, demean: bool = True) -> Array:
    """Indexed by lag, later series and earlier series. Pairs with an NA are left out."""
    known = ~np.isnan(data)
    data = np.where(known, data - np.nansum(data, axis=0) / known.sum(axis=0) * demean, 0)

    def products(x: Array) -> Array:
        return np.array([x[lag:].T @ x[: len(x) - lag] for lag in range(most + 1)])

    if known.all():
        return products(data) / len(data)
    pairs = products(known.astype(float))
    return np.where(
        pairs > 0, products(data) / (pairs + np.arange(most + 1)[:, None, None]), NA_REAL
    )


def _estimates(x: Value, most: int | None, kind: str, demean: bool, name: str) -> dict[str, Any]:
    data = columns_of(x)
    (count, width), first = data.shape, int(kind == "partial")
    most = min(
        int(10 * (math.log10(count) - math.log10(width))) if most is None else most, count - 1
    )
    if most < first:
        raise RError(f"'lag.max' must be at least {first}")
    values: Any = autocovariances(data, most, demean)
    if kind == "correlation":
        scales = np.sqrt(values[0].diagonal())
        values = np.clip(values / np.outer(scales, scales), -1, 1)
    elif kind == "partial":
        values = (
            labelled_by_lag(partial_matrices(values), column_labels(x))
            if width > 1
            else partials_from_acf(values.ravel())[:, None, None]
        )
    lags = (
        np.arange(first, most + 1)[:, None, None]
        * (1 - 2 * np.tri(width, k=-1))
        / Timing.of(x).frequency
    )
    return {
        "acf": values,
        "type": kind,
        "n.used": count,
        "lag": lags,
        "series": name,
        "snames": column_labels(x),
    }


def drawn(result: Value, plot: bool, dots: LazyDots | None) -> Any:
    """Plot a result and hide it, or else show it."""
    if not plot:
        return result
    invoke("plot", result, dots)
    return Invisible(result)


@builtin(
    """acf(x, lag.max = NULL, type = c("correlation", "covariance", "partial"), plot = TRUE,
    na.action = na.fail, demean = TRUE, ...)"""
)
def acf(
    context: Context,
    x: Value,
    most: int | None,
    kind: Choice,
    plot: bool,
    na_action: Value = "na.fail",
    demean: bool = True,
    dots: LazyDots | None = None,
) -> Value:
    """The correlations of a series with its own past."""
    return drawn(
        record(_estimates(observed(x, na_action), most, kind, demean, context.label("x")), "acf"),
        plot,
        dots,
    )


generic("pacf(x, lag.max, plot, na.action, ...)", "Partial autocorrelations.")


@builtin("pacf.default(x, lag.max = NULL, plot = TRUE, na.action = na.fail, ...)")
def pacf(
    context: Context,
    x: Value,
    most: int | None,
    plot: bool,
    na_action: Value = "na.fail",
    dots: LazyDots | None = None,
) -> Value:
    """The correlation at each lag that the shorter lags leave unexplained."""
    return acf(context, x, most, "partial", plot, na_action, True, dots)


@builtin(
    'ccf(x, y, lag.max = NULL, type = c("correlation", "covariance"), plot = TRUE, na.action = na.fail, ...)',
    needs="is.numeric(x), is.numeric(y)",
)
def ccf(
    context: Context,
    x: Value,
    y: Value,
    most: int | None,
    kind: Choice,
    plot: bool,
    na_action: Value = "na.fail",
    dots: LazyDots | None = None,
) -> Value:
    """The correlations of `x` at time t + lag with `y` at time t."""
    if is_matrix(x) or is_matrix(y):
        raise RError("univariate time series only")
    both = invoke("ts.intersect", x=as_series(x), y=as_series(y))
    fields = _estimates(observed(both, na_action), most, kind, True, "X")
    fields |= {
        name: np.r_[fields[name][:0:-1, 1, 0], fields[name][:, 0, 1]][:, None, None]
        for name in ("acf", "lag")
    }
    return drawn(
        record(fields | {"snames": f"{context.label('x')} & {context.label('y')}"}, "acf"),
        plot,
        dots,
    )


@builtin("`[.acf`(x, i, j)")
def acf_subset(x: List, lags: Value = MISSING, chosen: Value = True) -> Value:
    """The estimates at some lags, for some of the series."""
    rows = True if lags is MISSING else invoke("match", lags, shaped(x.get("lag"))[:, 0, 0])
    parts = {
        name: invoke("[", x.get(name), rows, chosen, chosen, drop=False) for name in ("acf", "lag")
    }
    return record(dict(x.items()) | parts, "acf")


@builtin("print.acf(x, digits = 3L, ...)")
def print_acf(x: List, digits: int, dots: LazyDots) -> Invisible:
    """Print the estimates under their lags."""
    titles = {
        "correlation": "Autocorrelations",
        "covariance": "Autocovariances",
        "partial": "Partial autocorrelations",
    }
    kind, values = as_string(x.get("type")), shaped(x.get("acf"))
    current().write(
        f"\n{titles[kind]} of series \u2018{as_string(x.get('series'))}\u2019, by lag\n\n"
    )
    values, lags = (
        values if kind == "covariance" else values.round(digits),
        invoke("format", x.get("lag"), digits=3),
    )
    if values.shape[1] == 1:
        print_value(double(values, names=as_strings(lags)), dots, digits=digits)
    else:
        cells = invoke("paste0", invoke("format", values, dots), " (", lags, ")")
        shape = array_attrs(values.shape, ([""] * len(values), x.get("snames"), x.get("snames")))
        print_value(with_attrs(cells, shape), dots, quote=False)
    return Invisible(x)


@builtin('Box.test(x, lag = 1, type = c("Box-Pierce", "Ljung-Box"), fitdf = 0)')
def box_test(context: Context, x: Value, lag: int, kind: Choice, fitted: float) -> Value:
    """Test whether the first `lag` autocorrelations of a series are all zero."""
    if length(x) > row_count(x):
        raise RError("x is not a vector or univariate time series")
    if not is_numeric(x):
        raise RError("'x' must be numeric")
    covariances, count = (
        autocovariances(columns_of(x), lag).ravel(),
        int((~np.isnan(as_doubles(x))).sum()),
    )
    weights = 1.0 if kind == "Box-Pierce" else (count + 2) / (count - np.arange(1, lag + 1))
    statistic = count * (weights * (covariances[1:] / covariances[0]) ** 2).sum()
    fields = {
        "statistic": double(statistic, names=["X-squared"]),
        "parameter": double(lag - fitted, names=["df"]),
        "p.value": 1 - as_number(invoke("pchisq", statistic, lag - fitted)),
        "method": "Box-Pierce test" if kind == "Box-Pierce" else "Box-Ljung test",
        "data.name": context.label("x"),
    }
    return record(fields, "htest")


@builtin("ARMAtoMA(ar = numeric(), ma = numeric(), lag.max)")
def arma_to_ma(ar: Value = None, ma: Value = None, most: int = 0) -> Value:
    """The weights of an ARMA process as a moving average, from lag one."""
    if most < 1:
        raise RError("invalid value of lag.max")
    return double(psi_weights(as_doubles(ar), as_doubles(ma), checked_length(most + 1))[1:])


@builtin("ARMAacf(ar = numeric(), ma = numeric(), lag.max = r, pacf = FALSE)")
def arma_acf(
    ar_given: Value = None, ma_given: Value = None, most: int | None = None, partial: bool = False
) -> Value:
    """The autocorrelations, or partial autocorrelations, that an ARMA process has in theory."""
    ar, ma = as_doubles(ar_given), as_doubles(ma_given)
    if not len(ar) + len(ma):
        raise RError("empty model supplied")
    order = max(len(ar), len(ma) + 1)
    most, p = max(order if most is None else most, len(ma)), len(ar)
    theta = np.r_[1.0, ma]
    forcing = np.r_[
        np.correlate(theta, psi_weights(ar, ma, len(theta)), "full")[len(ma) :], np.zeros(most + p)
    ]
    system = np.eye(p + 1)
    for lag, j in itertools.product(range(p + 1), range(p)):
        system[lag, abs(lag - j - 1)] -= ar[j]
    first = np.linalg.solve(system, forcing[: p + 1])
    values = np.r_[first, recursive_filter(forcing[p + 1 :], ar, first[1:])][: most + 1] / first[0]
    return (
        double(partials_from_acf(values))
        if partial
        else double(values, names=list(map(str, range(most + 1))))
    )


def moving_sums(x: Array, weights: Array, sides: int, circular: bool) -> Array:
    ahead = len(weights) // 2 if sides == 2 else 0
    room = len(weights) - 1 - ahead, ahead
    sums = np.convolve(
        np.pad(x, room, "wrap") if circular else np.pad(x, room, constant_values=np.nan),
        weights,
        "valid",
    )
    return np.where(np.isnan(sums), NA_REAL, sums)


@builtin(
    'filter(x, filter, method = c("convolution", "recursive"), sides = 2L, circular = FALSE, init = NULL)',
    needs="length(filter) > 0",
)
def linear_filter(
    x: Value, weights_given: Value, method: Choice, sides: int, circular: bool, init: Value
) -> Value:
    """Moving weighted sums of a series, or an autoregression driven by it.

    > c(filter(1:4, c(1, 1), sides = 1))
    [1] NA  3  5  7
    """
    x = as_series(x)
    data, weights = columns_of(x), as_doubles(weights_given)
    if np.isnan(weights).any():
        raise RError("missing values in 'filter'")
    if method == "convolution":
        if len(weights) > len(data):
            raise RError("'filter' is longer than time series")
        if sides not in (1, 2):
            raise RError("argument 'sides' must be 1 or 2")
        results = [moving_sums(column, weights, sides, circular) for column in data.T]
    else:
        if init is not None and row_count(init) != len(weights):
            raise RError("length of 'init' must equal length of 'filter'")
        before = (
            itertools.repeat(None) if init is None else itertools.cycle(columns_of(init)[::-1].T)
        )
        results = [recursive_filter(column, weights, next(before)) for column in data.T]
    return series(np.array(results).T if is_matrix(x) else results[0], Timing.of(x))


@builtin("embed(x, dimension = 1)", needs="is.atomic(x)")
def embed(x: Value, dimension: int) -> Value:
    """A matrix whose rows hold each observation and the ones before it."""
    count = row_count(x)
    if not 1 <= dimension <= count:
        raise RError("wrong embedding dimension")
    offsets = (np.arange(0, length(x), count) - np.arange(dimension)[:, None]).ravel()
    places = np.arange(dimension - 1, count)[:, None] + offsets
    return box(x).take(places.ravel("F")).with_attrs(array_attrs(places.shape))


@builtin("toeplitz(x, r = NULL, symmetric = is.null(r))", needs="!is.null(x)")
def toeplitz(x: Value, row: Value, symmetric: bool) -> Value:
    """The matrix that is constant along its diagonals, with first column `x` and first row `r`."""
    row = x if symmetric or row is None else row
    gaps = np.arange(length(x))[:, None] - np.arange(length(row))
    places = np.where(gaps >= 0, gaps, length(x) - gaps)
    return box(invoke("c", x, row)).take(places.ravel("F")).with_attrs(array_attrs(places.shape))


@builtin("toeplitz2(x, nrow = length(x) + 1L - ncol, ncol = length(x) + 1L - nrow)")
def toeplitz_from_edge(x: Vector, rows: int | None = None, columns: int | None = None) -> Value:
    """The same, from the first row read backwards and then the rest of the first column."""
    if rows is None:
        rows = len(x) + 1 - (columns or 0)
    columns = len(x) + 1 - rows if columns is None else columns
    if min(rows, columns) < 1 or rows + columns > len(x) + 1:
        raise RError("length(x) >= nrow + ncol - 1L is not TRUE")
    places = np.arange(rows)[:, None] - np.arange(columns) + columns - 1
    return x.take(places.ravel("F")).with_attrs(array_attrs(places.shape))


# Fuller's (1976) percentiles of the t statistic of a unit root with a trend, by sample size.
UNIT_ROOT_LEVELS = (0.01, 0.025, 0.05, 0.1, 0.9, 0.95, 0.975, 0.99)
UNIT_ROOT_POINTS = {
    25: (4.38, 3.95, 3.60, 3.24, 1.14, 0.80, 0.50, 0.15),
    50: (4.15, 3.80, 3.50, 3.18, 1.19, 0.87, 0.58, 0.24),
    100: (4.04, 3.73, 3.45, 3.15, 1.22, 0.90, 0.62, 0.28),
    250: (3.99, 3.69, 3.43, 3.13, 1.23, 0.92, 0.64, 0.31),
    500: (3.98, 3.68, 3.42, 3.13, 1.24, 0.93, 0.65, 0.32),
    100000: (3.96, 3.66, 3.41, 3.12, 1.25, 0.94, 0.66, 0.33),
}


@builtin("PP.test(x, lshort = TRUE)", needs="length(x) > 1")
def phillips_perron(context: Context, x: Value, short: bool) -> Value:
    """Test whether a series has a unit root, against stationarity around a trend."""
    if length(x) > row_count(x):
        raise RError("x is not a vector or univariate time series")
    data, n = as_doubles(x), length(x) - 1
    if np.isnan(data).any():
        raise RError("NAs in x")
    design = np.c_[np.ones(n), np.arange(n) - n / 2, data[:-1]]
    slopes, squares, rank, _ = np.linalg.lstsq(design, data[1:])
    if rank < 3:
        raise RError("singularities in regression")
    lags, gram = int((4 if short else 12) * (n / 100) ** 0.25), design.T @ design
    covariances = autocovariances((data[1:] - design @ slopes)[:, None], lags, False).ravel()
    excess = 2 * covariances[1:] @ (1 - np.arange(1, lags + 1) / (lags + 1))
    ratio = (slopes[2] - 1) / math.sqrt(np.linalg.inv(gram)[2, 2] * squares[0] / (n - 3))
    statistic = (
        math.sqrt(covariances[0]) * ratio - n**3 * excess / math.sqrt(48 * np.linalg.det(gram))
    ) / math.sqrt(covariances[0] + excess)
    points = [
        -np.interp(n, list(UNIT_ROOT_POINTS), column)
        for column in zip(*UNIT_ROOT_POINTS.values(), strict=True)
    ]
    fields = {
        "statistic": double(statistic, names=["Dickey-Fuller"]),
        "parameter": double(lags, names=["Truncation lag parameter"]),
        "p.value": np.interp(statistic, points, UNIT_ROOT_LEVELS),
        "method": "Phillips-Perron Unit Root Test",
        "data.name": context.label("x"),
    }
    return record(fields, "htest")
