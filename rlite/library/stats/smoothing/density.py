"""Kernel density estimates and their bandwidths."""

from __future__ import annotations

import math
from collections.abc import Callable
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
from rlite.library.base.language.callers import disregard_dots
from rlite.library.stats.descriptive.quantiles import quantiles
from rlite.numerics.solvers.brent import find_minimum, find_root
from rlite.syntax import deparse
from rlite.values import (
    Array,
    Double,
    List,
    RError,
    Value,
    as_doubles,
    as_int,
    as_number,
    as_string,
    checked_length,
    data_frame,
    is_character,
    is_numeric,
    length,
    match_choice,
    record,
    warn,
)

_ROOT_PI = math.sqrt(math.pi)
# name -> (half its width in standard deviations, its shape on [-1, 1], the integral of its square)
_KERNELS: dict[str, tuple[float, Callable[[Array], Any], float]] = {
    "epanechnikov": (math.sqrt(5), lambda u: 0.75 * (1 - u**2), 3 / 5),
    "rectangular": (math.sqrt(3), lambda _: 0.5, 1 / 2),
    "triangular": (math.sqrt(6), lambda u: 1 - u, 2 / 3),
    "biweight": (math.sqrt(7), lambda u: 15 / 16 * (1 - u**2) ** 2, 5 / 7),
    "cosine": ((1 / 3 - 2 / math.pi**2) ** -0.5, lambda u: (1 + np.cos(np.pi * u)) / 2, 3 / 4),
    "optcosine": (
        (1 - 8 / math.pi**2) ** -0.5,
        lambda u: np.pi / 4 * np.cos(np.pi * u / 2),
        math.pi**2 / 16,
    ),
}


def _sample(x: Value) -> Array:
    if length(x) < 2:
        raise RError("need at least 2 data points")
    if not is_numeric(x):
        raise RError("invalid 'x'")
    return as_doubles(x)


def _spread(x: Array, quartile_range: float) -> float:
    return min(float(x.std(ddof=1)), float(np.ptp(quantiles(x, [0.25, 0.75]))) / quartile_range)


@builtin("bw.nrd0(x)")
def silverman(x: Value) -> float:
    """Silverman's rule of thumb for a bandwidth."""
    data = _sample(x)
    return 0.9 * (_spread(data, 1.34) or data.std(ddof=1) or abs(data[0]) or 1) * len(data) ** -0.2


@builtin("bw.nrd(x)")
def scott(x: Value) -> float:
    """Scott's rule of thumb for a bandwidth."""
    return 1.06 * _spread(_sample(x), 1.34) * length(x) ** -0.2


def _pair_sums(x: Array, bins: int) -> Callable[[float, Callable[[Array], Array]], float]:
    """A way to sum a function of squared, scaled distance over all pairs, after binning."""
    width = np.ptp(x) * 1.01 / bins
    if not 0 < width < math.inf:
        raise RError("data are constant in bandwidth calculation")
    places = np.trunc(x / width).astype(int)
    counts = np.bincount(places - places.min()).astype(float)
    pairs = np.correlate(counts, counts, "full")[len(counts) - 1 :]
    pairs[0] = (pairs[0] - len(x)) / 2
    return lambda h, term: float(pairs @ term((np.arange(len(pairs)) * width / h) ** 2))


def _cross_validated(
    x: Array,
    criterion: Callable[[float], float],
    lower: float | None,
    upper: float | None,
    tolerance: float | None,
) -> float:
    largest = 1.144 * x.std(ddof=1) * len(x) ** -0.2
    lower, upper = lower or 0.1 * largest, upper or largest
    tolerance = tolerance or 0.1 * lower
    best = find_minimum(criterion, lower, upper, tolerance)
    if not lower + tolerance <= best <= upper - tolerance:
        warn("minimum occurred at one end of the range")
    return best


@builtin("bw.ucv(x, nb = 1000L, lower = 0.1 * hmax, upper = hmax, tol = 0.1 * lower)")
def unbiased(
    x: Value,
    bins: int = 1000,
    lower: float | None = None,
    upper: float | None = None,
    tolerance: float | None = None,
) -> float:
    """A bandwidth by unbiased cross-validation."""
    total, n = _pair_sums(_sample(x), bins), length(x)

    def criterion(h: float) -> float:
        return (0.5 + total(h, lambda d: np.exp(-d / 4) - math.sqrt(8) * np.exp(-d / 2)) / n) / (
            n * h * _ROOT_PI
        )

    return _cross_validated(_sample(x), criterion, lower, upper, tolerance)


@builtin("bw.bcv(x, nb = 1000L, lower = 0.1 * hmax, upper = hmax, tol = 0.1 * lower)")
def biased(
    x: Value,
    bins: int = 1000,
    lower: float | None = None,
    upper: float | None = None,
    tolerance: float | None = None,
) -> float:
    """A bandwidth by biased cross-validation."""
    total, n = _pair_sums(_sample(x), bins), length(x)

    def criterion(h: float) -> float:
        return (1 + total(h, lambda d: np.exp(-d / 4) * (d * d - 12 * d + 12)) / (32 * n)) / (
            2 * n * h * _ROOT_PI
        )

    return _cross_validated(_sample(x), criterion, lower, upper, tolerance)


@builtin(
    'bw.SJ(x, nb = 1000L, lower = 0.1 * hmax, upper = hmax, method = c("ste", "dpi"), tol = 0.1 * lower)'
)
def sheather_jones(
    x: Value,
    bins: int = 1000,
    lower: float | None = None,
    upper: float | None = None,
    method: Choice = "ste",
    tolerance: float | None = None,
) -> float:
    """A bandwidth by the plug-in methods of Sheather and Jones (1991)."""
    total, n, scale = _pair_sums(_sample(x), bins), length(x), _spread(_sample(x), 1.349)

    def roughness(h: float, hermite: tuple[int, ...]) -> float:
        pairs = total(h, lambda d: np.exp(-d / 2) * np.polyval(hermite, d))
        return (2 * pairs + n * hermite[-1]) / (
            n * (n - 1) * h ** (2 * len(hermite) - 1) * math.sqrt(math.tau)
        )

    def optimal(pilot: float) -> float:
        return (2 * _ROOT_PI * n * roughness(pilot, (1, -6, 3))) ** -0.2

    third = -roughness(1.23 * scale * n ** (-1 / 9), (1, -15, 45, -15)) if scale else 0
    if not third > 0:
        raise RError("sample is too sparse to find TD")
    if method == "dpi":
        return optimal((2.394 / (n * third)) ** (1 / 7))
    factor, largest = (
        1.357 * (roughness(1.24 * scale * n ** (-1 / 7), (1, -6, 3)) / third) ** (1 / 7),
        1.144 * scale * n**-0.2,
    )
    low, high = lower or 0.1 * largest, upper or largest

    def excess(h: float) -> float:
        return optimal(factor * h ** (5 / 7)) - h

    for attempt in range(1, 100):
        if excess(low) * excess(high) <= 0:
            return find_root(excess, low, high, tolerance or 0.1 * low).root
        if lower and upper:
            break
        low, high = (low, high * 1.2) if attempt % 2 else (low / 1.2, high)
    raise RError("no solution in the specified range of bandwidths")


_RULES: dict[str, Callable[[Value], float]] = {
    "nrd0": silverman,
    "nrd": scott,
    "ucv": unbiased,
    "bcv": biased,
    "sj": sheather_jones,
    "sj-ste": sheather_jones,
    "sj-dpi": lambda x: sheather_jones(x, method="dpi"),
}


def _bandwidth(x: Array, rule: Value) -> float:
    if not is_character(rule):
        return as_number(rule, "bw")
    if len(x) < 2:
        raise RError("need at least 2 points to select a bandwidth automatically")
    if as_string(rule).lower() not in _RULES:
        raise RError("unknown bandwidth rule")
    return _RULES[as_string(rule).lower()](Double(x))


def _smoothed_counts(
    x: Array, weights: Array, grid: Array, kernel: str, bandwidth: float, step: float
) -> Array:
    """Spread each point over its two grid points, and convolve with the kernel."""
    size = len(grid)
    places = np.clip((x - grid[0]) / (grid[1] - grid[0]) + 1, 0, size + 1)
    below = places.astype(np.intp)
    upper_share = weights * (places - below)
    counts = (
        np.bincount(below, weights - upper_share, size + 2)[1:-1]
        + np.bincount(below, upper_share, size + 2)[:-2]
    )
    distances = np.minimum(np.arange(2 * size), np.arange(2 * size, 0, -1)) * step / bandwidth
    if kernel == "gaussian":
        heights = np.exp(-(distances**2) / 2) / math.sqrt(math.tau)
    else:
        reach, shape, _ = _KERNELS[kernel]
        heights = np.where(distances < reach, shape(distances / reach) / reach, 0)
    return np.maximum(
        np.fft.irfft(np.fft.rfft(counts, 2 * size) * np.fft.rfft(heights / bandwidth))[:size], 0
    )


generic("density(x, ...)", "Estimate a probability density.")


@builtin(
    """density.default(x, bw = "nrd0", adjust = 1, kernel = c("gaussian", "epanechnikov",
    "rectangular", "triangular", "biweight", "cosine", "optcosine"), weights = NULL,
    window = kernel, width, give.Rkern = FALSE, subdensity = FALSE, warnWbw = var(weights) > 0,
    n = 512, from, to, cut = 3, ext = 4, old.coords = FALSE, na.rm = FALSE, ...)"""
)
def density(
    context: Context,
    x: Value = None,
    bw: Value = "nrd0",
    adjust: float = 1.0,
    kernel: Choice = "gaussian",
    weights: Value = None,
    window: Value = None,
    width: Value = None,
    give_roughness: bool = False,
    subdensity: bool = False,
    warn_of_weights: bool = True,
    count: int = 512,
    first: float | None = None,
    last: float | None = None,
    cut: float = 3.0,
    extension: float = 4.0,
    old_grid: bool = False,
    na_rm: bool = False,
    dots: LazyDots | None = None,
) -> Value:
    """A kernel density estimate at `n` evenly spaced points.

    > round(density(precip)$bw, 3)
    [1] 3.848
    """
    disregard_dots(context.call, "density.default", dots)
    if window is not None and not context.supplied("kernel"):
        kernel = match_choice(window, ("gaussian", *_KERNELS))
    reach, _, roughness = _KERNELS.get(kernel, (2.0, None, 1 / _ROOT_PI))
    if give_roughness:
        return roughness / reach
    if not is_numeric(x):
        raise RError("argument 'x' must be numeric")
    data = as_doubles(x)
    known, finite = ~np.isnan(data), np.isfinite(data)
    if not (na_rm or known.all()):
        raise RError("'x' contains missing values")
    masses = np.full(len(data), 1 / max(known.sum(), 1)) if weights is None else as_doubles(weights)
    if weights is not None:
        if len(masses) != len(data):
            raise RError("'x' and 'weights' have unequal length")
        if not (masses >= 0).all():
            raise RError("'weights' must not be negative")
        if math.isclose(masses.sum(), 1, rel_tol=1.5e-8):
            masses = masses / masses[known].sum()
        elif not subdensity:
            warn("sum(weights) != 1  -- will not get true density")
        if is_character(bw) and warn_of_weights and np.ptp(masses):
            warn("Selecting bandwidth *not* using 'weights'")
    if width is not None and not context.supplied("bw"):
        bw = as_number(width) / (2 * reach) if is_numeric(width) else width
    data = data[finite]
    bandwidth = adjust * _bandwidth(data, bw)
    if not 0 < bandwidth < math.inf:
        raise RError("'bw' is not positive." if math.isfinite(bandwidth) else "non-finite 'bw'")
    first = data.min(initial=math.inf) - cut * bandwidth if first is None else first
    last = data.max(initial=-math.inf) + cut * bandwidth if last is None else last
    if not math.isfinite(first + last):
        raise RError(f"non-finite '{'to' if math.isfinite(first) else 'from'}'")
    size = 1 << (max(checked_length(count), 512) - 1).bit_length()
    grid, points = (
        np.linspace(first - extension * bandwidth, last + extension * bandwidth, size),
        np.linspace(first, last, count),
    )
    heights = _smoothed_counts(
        data,
        masses[finite],
        grid,
        kernel,
        bandwidth,
        (grid[-1] - grid[0]) / (size - (0.5 if old_grid else 1)),
    )
    fields = {
        "x": points,
        "y": np.interp(points, grid, heights),
        "bw": bandwidth,
        "n": known.sum(),
        "old.coords": old_grid,
    }
    return record(
        fields
        | {
            "call": context.matched_call("density.default"),
            "data.name": context.label("x"),
            "has.na": False,
        },
        "density",
    )


@builtin("print.density(x, digits = NULL, ...)")
def print_density(x: List, digits: Value, dots: LazyDots) -> Invisible:
    """Print the bandwidth and a summary of the curve."""
    bandwidth = as_string(invoke("formatC", x.get("bw"), digits=digits))
    current().write(
        f"\nCall:\n\t{deparse(x.get('call'))}\n\nData: {as_string(x.get('data.name'))} "
        f"({as_int(x.get('n'))} obs.);\tBandwidth 'bw' = {bandwidth}\n\n"
    )
    print_value(
        invoke("summary", data_frame({"x": x.get("x"), "y": x.get("y")})), dots, digits=digits
    )
    return Invisible(x)
