"""Symmetric smoothing windows, and the cumulative periodogram."""

from __future__ import annotations

import functools
import math

import numpy as np

from rlite.engine import Context, Ignored, Invisible, LazyDots, builtin, invoke, labelled
from rlite.engine.core.signals import missing_argument
from rlite.library.stats.series.correlation import moving_sums
from rlite.library.stats.series.timing import Timing, series
from rlite.toolkit.fields import numbers
from rlite.toolkit.shapes import columns_of
from rlite.toolkit.wording import write
from rlite.values import (
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_integers,
    as_string,
    as_strings,
    attr,
    dimnames_of,
    extract,
    inherits,
    is_character,
    is_matrix,
    match_choice,
    matrix,
    record,
    to_value,
    with_attr,
    with_class,
)


def window_of(kernel: List) -> Array:
    half = numbers(kernel, "coef")
    return np.r_[half[:0:-1], half]


def _kernel(half: Array, name: str) -> List:
    return with_class(
        with_attr(record({"coef": half, "m": len(half) - 1}), "name", name), "tskernel"
    )


def daniell(halves: list[int], *, modified: bool) -> List:
    """Moving averages applied one after another. Modified ones have half weight at their ends."""
    windows = (np.r_[(end := 1 - modified / 2), np.ones(2 * m - 1), end] for m in halves if m)
    weights = functools.reduce(np.convolve, (each / each.sum() for each in windows), np.ones(1))
    return _kernel(
        weights[len(weights) // 2 :], f"{'m' * modified}Daniell({','.join(map(str, halves))})"
    )


@builtin('kernel(coef, m = 2, r, name = "unknown")', needs="length(coef) > 0")
def make_kernel(
    given: Value, widths: Value, order: float | None = None, name: str = "unknown"
) -> List:
    """A window: "daniell", "modified.daniell", "fejer", "dirichlet", or the weights from lag zero."""
    if not is_character(given):
        if abs(2 * as_doubles(given).sum() - as_doubles(given)[0] - 1) > 1e-10:
            raise RError("coefficients do not add to 1")
        return _kernel(as_doubles(given), name)
    kind = match_choice(given, ("daniell", "modified.daniell", "fejer", "dirichlet"))
    halves = as_integers(widths).tolist()
    if not halves or min(halves) < 0:
        raise RError("'m' must be numeric with non-negative integers")
    if kind.endswith("daniell"):
        return daniell(halves, modified=kind != "daniell")
    if order is None:
        raise missing_argument("r")
    angles = np.pi * np.arange(1, halves[0] + 1) / (2 * halves[0] + 1)
    terms = order if kind == "fejer" else 2 * order + 1
    half = np.r_[terms, np.sin(terms * angles) / np.sin(angles)] ** (2 if kind == "fejer" else 1)
    return _kernel(half / (2 * half.sum() - half[0]), f"{kind.title()}({halves[0]},{order:g})")


@builtin('print.tskernel(x, digits = max(3L, getOption("digits") - 3L), ...)')
def print_kernel(x: List, digits: int, _dots: Ignored) -> Invisible:
    """Print the weight at each lag."""
    weights = window_of(x)
    lags = as_strings(invoke("format", np.arange(len(weights)) - len(weights) // 2))
    texts = as_strings(invoke("format", weights, digits=digits))
    write(f"{as_string(attr(x, 'name'))} \n")
    write("".join(f"coef[{lag}] = {text}\n" for lag, text in zip(lags, texts, strict=True)))
    return Invisible(x)


@builtin("`[.tskernel`(k, i)")
def weights_at(kernel: List, lags: Value) -> Value:
    """The weights at some lags."""
    return extract(kernel.get("coef"), [to_value(np.abs(as_doubles(lags)) + 1)])


@builtin("is.tskernel(k)")
def is_kernel(x: Value) -> bool:
    """Whether `k` is a smoothing window."""
    return inherits(x, "tskernel")


@builtin("df.kernel(k)", needs="is.tskernel(k)")
def kernel_freedom(kernel: List) -> float:
    """The degrees of freedom of a periodogram that is smoothed by this window."""
    return 2 / float(window_of(kernel) @ window_of(kernel))


@builtin("bandwidth.kernel(k)", needs="is.tskernel(k)")
def kernel_bandwidth(kernel: List) -> float:
    """The standard deviation of a window, in steps of frequency."""
    offsets = np.arange(len(weights := window_of(kernel))) - len(weights) // 2
    return math.sqrt((1 / 12 + offsets**2) @ weights)


@builtin("plot.tskernel(x, ...)", visible=False)
def plot_kernel(x: List, dots: LazyDots) -> None:
    """Plot the weight at each lag."""
    lags = np.arange(len(weights := window_of(x))) - len(weights) // 2
    invoke("plot", labelled(to_value(lags), "k"), labelled(to_value(weights), "W"), dots, type="h")


@builtin("kernapply(x, k, circular = FALSE, ...)", needs="inherits(k, 'tskernel')")
def apply_kernel(x: Value, kernel: List, circular: bool, _dots: Ignored) -> Value:
    """Smooth a series, each column of a matrix, or a window. Unless `circular`, the ends are lost."""
    if inherits(x, "tskernel") and isinstance(x, List):
        weights = np.convolve(window_of(x), window_of(kernel))
        return _kernel(weights[len(weights) // 2 :], "unknown")
    data, weights = columns_of(x), window_of(kernel)
    if len(data) < len(weights):
        raise RError("'x' is shorter than kernel 'k'")
    lost = 0 if circular else len(weights) // 2
    kept = np.arange(lost, len(data) - lost)
    columns = np.array([moving_sums(each.copy(), weights, 2, True)[kept] for each in data.T])
    smooth = matrix(columns.T, None, dimnames_of(x)[1]) if is_matrix(x) else to_value(columns[0])
    return smooth if attr(x, "tsp") is None else series(smooth, Timing.of(x).part(kept + lost))


@builtin(
    'cpgram(ts, taper = 0.1, main = NULL, ci.col = "blue")', needs="length(ts) > 1", visible=False
)
def cumulative_periodogram(
    context: Context, x: Value, taper: float, title: Value, colour: Value
) -> None:
    """Plot the cumulative periodogram, with the band in which that of white noise stays."""
    known = as_doubles(x)[~np.isnan(as_doubles(x))]
    x = series(known, Timing.starting(1, len(known), Timing.of(x).frequency))
    found = invoke("spec.pgram", x, taper=taper, fast=False, demean=True, detrend=False, plot=False)
    power, top = numbers(found, "spec"), Timing.of(x).frequency / 2
    titles = {"xlab": "frequency", "ylab": "", "main": title or f"Series: {context.label('ts')}"}
    shares = np.r_[0, power.cumsum() / power.sum()]
    invoke("plot", np.r_[0, numbers(found, "freq")], shares, type="s", xaxs="i", yaxs="i", **titles)
    root = np.sqrt(len(shares))
    for side in (-1, 1):
        invoke("abline", side * 1.358 / (root + 0.12 + 0.11 / root), 1 / top, col=colour, lty=2)
