"""Fourier transforms and periodograms."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from rlite.engine import Choice, Context, Invisible, LazyDots, builtin, invoke, labelled
from rlite.library.stats.series.correlation import drawn, moving_sums, observed
from rlite.library.stats.series.kernels import daniell, kernel_bandwidth, kernel_freedom, window_of
from rlite.library.stats.series.timing import Timing
from rlite.toolkit.shapes import column_labels, columns_of
from rlite.toolkit.wording import numbered
from rlite.values import (
    NA_INT,
    Array,
    Complex,
    List,
    RError,
    Value,
    as_doubles,
    as_integers,
    as_number,
    as_string,
    as_strings,
    attrs_of,
    checked_length,
    coerce,
    complex_vector,
    double,
    inherits,
    integer,
    is_atomic,
    is_character,
    is_matrix,
    is_numeric,
    length,
    record,
    recycled,
    shaped,
    to_value,
)


def _transformed(z: Value, inverse: bool, axes: tuple[int, ...] | None) -> Value:
    if is_character(z) or not is_atomic(z):
        raise RError("non-numeric argument")
    values = shaped(coerce(z, Complex))
    if values.size:
        values = (
            np.fft.ifftn(values, axes=axes, norm="forward")
            if inverse
            else np.fft.fftn(values, axes=axes)
        )
    return complex_vector(values, attrs_of(z))


@builtin("fft(z, inverse = FALSE)")
def fft(z: Value, inverse: bool) -> Value:
    """The discrete Fourier transform of a vector or array. The inverse is not divided by n."""
    return _transformed(z, inverse, None)


@builtin("mvfft(z, inverse = FALSE)")
def mvfft(z: Value, inverse: bool) -> Value:
    """The Fourier transform of each column of a matrix."""
    if not is_matrix(z):
        raise RError("vector-valued (multivariate) series required")
    return _transformed(z, inverse, (0,))


def _next_smooth(size: int, factors: Sequence[int] = (2, 3, 5)) -> int:
    products = {1}
    for factor in factors:
        powers = range(math.ceil(math.log(max(size, 1), factor)) + 2)
        products = {
            p * factor**k
            for p in products
            for k in powers
            if p * factor**k < max(size, 1) * max(factors) + 1
        }
    return min(product for product in products if product >= size)


@builtin("nextn(n, factors = c(2, 3, 5))")
def nextn(n: Value, factors: Value = None) -> Value:
    """The first number from `n` on that is a product of powers of `factors`."""
    primes = [2, 3, 5] if factors is None else as_integers(factors).tolist()
    if not primes or min(primes) < 2:
        raise RError("invalid factors")
    return integer(
        [
            NA_INT if size == NA_INT else _next_smooth(size, primes)
            for size in as_integers(n).tolist()
        ]
    )


@builtin(
    'convolve(x, y, conj = TRUE, type = c("circular", "open", "filter"))', needs="length(x) > 1"
)
def convolve(x: Value, y: Value, conjugate: bool, kind: Choice) -> Value:
    """Sums of lagged products of two sequences. `convolve(x, rev(y), type = "o")` multiplies polynomials."""
    a, b = (coerce(each, Complex).data for each in (x, y))
    if kind != "circular":
        a, b = np.pad(a, (len(b) - 1, 0)), np.pad(b, (0, len(a) - 1))
    elif len(a) != len(b):
        raise RError("length mismatch in convolution")
    other = np.fft.fft(b)
    sums = np.fft.ifft(np.fft.fft(a) * (other.conj() if conjugate else other))
    sums = sums[length(y) - 1 : length(x)] if kind == "filter" else sums
    return to_value(sums.real if is_numeric(x) and is_numeric(y) else sums)


def _bell(count: int, share: float) -> Array:
    if not 0 <= share <= 0.5:
        raise RError("'p' must be between 0 and 0.5")
    tapered = int(count * share)
    bell = (1 - np.cos(np.pi * (np.arange(tapered) + 0.5) / max(tapered, 1))) / 2
    return np.r_[bell, np.ones(count - 2 * tapered), bell[::-1]]


@builtin("spec.taper(x, p = 0.1)", needs="is.numeric(x), length(p) > 0")
def cosine_taper(x: Value, shares: Value) -> Value:
    """Fade the share `p` of each series in and out at its ends."""
    data = columns_of(x)
    bells = [_bell(len(data), p) for p in recycled(as_doubles(shares), data.shape[1]).tolist()]
    return double(data * np.array(bells).T, attrs_of(x))


@builtin(
    """spec.pgram(x, spans = NULL, kernel = NULL, taper = 0.1, pad = 0, fast = TRUE, demean = FALSE,
    detrend = TRUE, plot = TRUE, na.action = na.fail, ...)""",
    needs="length(x) > 1",
)
def periodogram(
    context: Context,
    x: Value,
    spans: Value,
    kernel: List | None,
    taper: float,
    pad: float,
    fast: bool,
    demean: bool,
    detrend: bool,
    plot: bool,
    na_action: Value = "na.fail",
    dots: LazyDots | None = None,
) -> Value:
    """The periodogram, smoothed over `spans` frequencies; for several series, also their coherency."""
    x = observed(x, na_action)
    data, frequency = columns_of(x).T, Timing.of(x).frequency
    width, count = data.shape
    times = np.arange(count) - (count - 1) / 2
    data = (
        data
        - data.mean(axis=1, keepdims=True) * (demean or detrend)
        - detrend * times * (data @ times)[:, None] / (times @ times)
    )
    size = _next_smooth(int(count * (1 + pad))) if fast else int(count * (1 + pad))
    if spans is not None:
        halves = [] if isinstance(spans, List) else (as_integers(spans) // 2).tolist()
        kernel = spans if isinstance(spans, List) else daniell(halves, modified=True)
    waves, kept = np.fft.fft(data * _bell(count, taper), size), 1 - 5 / 4 * taper
    window = kernel or daniell([0], modified=False)

    def smoothed(products: Array) -> Array:
        power = products / (count * frequency)
        power[0] = (power[1] + power[-1]) / 2
        return moving_sums(power, window_of(window), 2, True)[1 : size // 2 + 1]

    powers, coherency, phase = np.array([smoothed(np.abs(wave) ** 2) for wave in waves]), [], []
    for j, i in zip(*np.tril_indices(width, -1), strict=True):
        products = waves[i] * waves[j].conj()
        cross = smoothed(products.real) + 1j * smoothed(products.imag)
        coherency.append(np.abs(cross) ** 2 / (powers[i] * powers[j]))
        phase.append(np.angle(cross))
    fields = {
        "freq": np.arange(1, size // 2 + 1) * frequency / size,
        "spec": (powers.T if width > 1 else powers[0]) / kept,
        "coh": np.array(coherency).T if width > 1 else None,
        "phase": np.array(phase).T if width > 1 else None,
        "kernel": kernel,
        "df": kernel_freedom(window) * kept**2 / (1 - 93 / 64 * taper) * count / size,
        "bandwidth": kernel_bandwidth(window) * frequency / size,
        "n.used": size,
        "orig.n": count,
        "series": context.label("x"),
        "snames": column_labels(x),
        "method": "Raw Periodogram" if kernel is None else "Smoothed Periodogram",
    }
    return drawn(
        record(fields | {"taper": taper, "pad": pad, "detrend": detrend, "demean": demean}, "spec"),
        plot,
        dots,
    )


@builtin(
    """spec.ar(x, n.freq, order = NULL, plot = TRUE, na.action = na.fail, method = "yule-walker",
    ...)"""
)
def autoregressive_spectrum(
    context: Context,
    x: Value,
    count: int = 500,
    order: Value = None,
    plot: bool = True,
    na_action: Value = "na.fail",
    method: str = "yule-walker",
    dots: LazyDots | None = None,
) -> Value:
    """The spectral density of an autoregression that is fitted to a series."""
    is_fit = inherits(x, "ar")
    fit: Any = x if is_fit else invoke("ar", x, order is None, order, method, na_action)
    coefficients, frequency = as_doubles(fit.get("ar")), as_number(fit.get("frequency"))
    cycles = np.linspace(0, 0.5, checked_length(count))
    response = np.polyval(np.r_[-coefficients[::-1], 1], np.exp(2j * np.pi * cycles))
    power = as_number(fit.get("var.pred")) / (frequency * np.abs(response) ** 2)
    fields = {
        "freq": cycles * frequency,
        "spec": power[:, None] if len(coefficients) else power,
        "coh": None,
        "phase": None,
        "n.used": fit.get("n.used"),
        "series": fit.get("series") if is_fit else context.label("x"),
        "method": f"AR ({len(coefficients)}) spectrum ",
    }
    return drawn(record(fields, "spec"), plot, dots)


@builtin('spectrum(x, ..., method = c("pgram", "ar"))', visible=None)
def spectrum(x: Value, dots: LazyDots, method: Choice) -> Value:
    """Estimate the spectral density of a series."""
    return invoke(f"spec.{method}", labelled(x, "x"), dots)


@builtin(
    """plot.spec(x, add = FALSE, ci = 0.95, log = c("yes", "dB", "no"), xlab = "frequency",
    ylab = NULL, type = "l", ci.col = "blue", ci.lty = 3, main = NULL, sub = NULL,
    plot.type = c("marginal", "coherency", "phase"), ...)"""
)
def plot_spectrum(
    x: List,
    add: bool,
    level: float,
    scale: Choice,
    xlab: Value,
    ylab: Value,
    kind: Value,
    colour: Value,
    dashes: Value,
    title: Value,
    note: Value,
    part: Choice,
    dots: LazyDots,
) -> Invisible:
    """Plot a spectrum. On a log scale, a cross shows the bandwidth and a confidence interval."""

    def shown(power: Array) -> Array:
        return 10 * np.log10(power) if scale == "dB" else power

    if part != "marginal":
        invoke(
            f"plot.spec.{part}",
            x,
            dots,
            ci=level,
            xlab=xlab,
            main=title,
            ci_col=colour,
            ci_lty=dashes,
        )
        return Invisible(x)
    across, power = as_doubles(x.get("freq")), columns_of(x.get("spec"))
    if add:
        invoke("matlines", across, shown(power), dots, type=kind)
        return Invisible(x)
    width = x.get("bandwidth") and as_number(x.get("bandwidth"))
    titles = {
        "main": title or f"Series: {as_string(x.get('series'))}\n{as_string(x.get('method'))}",
        "sub": note or (width and f"bandwidth = {width:.3g}"),
        "xlab": xlab,
        "ylab": ylab or "spectrum" + " (dB)" * (scale == "dB"),
    }
    invoke("matplot", across, shown(power), dots, type=kind, log="y" * (scale == "yes"), **titles)
    if width and level > 0 and scale != "no":
        df, middle = as_number(x.get("df")), across.max() - width
        factors = df / as_doubles(invoke("qchisq", np.r_[1 + level, 1 - level] / 2, df))
        low, high, centre = shown(power.max() / factors[1] * np.r_[factors, 1])
        invoke("segments", middle, low, middle, high, col=colour)
        invoke("segments", middle - width / 2, centre, middle + width / 2, centre, col=colour)
    return Invisible(x)


@builtin(
    """plot.spec.coherency(x, ci = 0.95, xlab = "frequency", ylab = "squared coherency",
    ylim = c(0, 1), type = "l", main = NULL, ci.col = "blue", ci.lty = 3, ...)""",
    visible=False,
)
@builtin(
    """plot.spec.phase(x, ci = 0.95, xlab = "frequency", ylab = "phase", ylim = c(-pi, pi),
    type = "l", main = NULL, ci.col = "blue", ci.lty = 3, ...)""",
    visible=False,
)
def plot_pairs(
    context: Context, x: List, level: float, xlab: Value, ylab: Value, ylim: Value, kind: Value,
    title: Value, colour: Value, dashes: Value, dots: LazyDots,
) -> None:  # fmt: skip
    """Plot the coherency or the phase of each pair of series, with confidence limits."""
    if x.get("coh") is None:
        raise RError("coherency and phase need several series")
    coherency, phase = columns_of(x.get("coh")), columns_of(x.get("phase"))
    df, signs = as_number(x.get("df")), np.array([-1, 1])
    names = as_strings(x.get("snames")) or numbered(columns_of(x.get("spec")).shape[1], "Series ")
    pairs = [f"{names[i]} & {names[j]}" for j in range(len(names)) for i in range(j)]
    before = invoke("par", mfrow=invoke("n2mfrow", len(pairs))) if len(pairs) > 1 else None
    for pair, squared, angle in zip(pairs, coherency.T[..., None], phase.T[..., None], strict=True):
        if context.generic.endswith("phase"):
            quantile = as_number(invoke("qt", (1 + level) / 2, max(df - 2, 1e-9)))
            reach = np.minimum(0.9999, quantile * np.sqrt((1 / squared - 1).clip(0) / (df - 2)))
            line, limits = angle, angle + signs * np.arcsin(reach)
        else:
            reach = as_number(invoke("qnorm", (1 + level) / 2)) / math.sqrt(df)
            centre = np.arctanh(np.sqrt(squared).clip(0, 0.99999))
            line, limits = squared, np.tanh((centre + signs * reach).clip(0)) ** 2
        labels = {"xlab": xlab, "ylab": ylab, "main": title or pair}
        invoke("plot", x.get("freq"), line.ravel(), dots, type=kind, ylim=ylim, **labels)
        invoke("matlines", x.get("freq"), limits, col=colour, lty=dashes)
    if before is not None:
        invoke("par", before)
