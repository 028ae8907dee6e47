"""Histograms."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from rlite.engine import (
    Context,
    Dots,
    Ignored,
    Invisible,
    LazyDots,
    alias,
    builtin,
    generic,
    invoke,
)
from rlite.library.graphics.pen import Pen
from rlite.library.graphics.plot import finish_plot, start_plot
from rlite.library.graphics.settings import floats
from rlite.library.grDevices.coordinates import finite_range
from rlite.values import (
    Array,
    Function,
    List,
    RError,
    Value,
    as_flag,
    as_number,
    as_string,
    as_strings,
    attr,
    double,
    inherits,
    integer,
    is_character,
    is_logical,
    is_numeric,
    length,
    match_choice,
    record,
    warn,
)

_LONGEST = {"mo": 31, "q": 93, "y": 366}  # days by which the last bin may reach past the data
_SETTINGS = "density angle border labels add"
_MOST_BREAKS = 1e6

generic(
    "hist(x, ...)", "Draw a histogram, and return its `breaks`, `counts`, `density` and `mids`."
)


@builtin("nclass.Sturges(x)")
def nclass_sturges(x: Value) -> float:
    """Sturges' number of classes for a histogram."""
    return float(np.ceil(np.log2(length(x)) + 1))


@builtin("nclass.scott(x)")
def nclass_scott(x: Value) -> float:
    """Scott's number of classes for a histogram, from the standard deviation."""
    values = floats(x)
    width = 3.5 * values.std(ddof=1) * len(values) ** (-1 / 3) if len(values) > 1 else 0
    return float(max(1, math.ceil(np.ptp(values) / width))) if width > 0 else 1.0


@builtin("nclass.FD(x, digits = 5)")
def nclass_fd(x: Value, digits: int = 5) -> float:
    """Freedman and Diaconis' number of classes for a histogram, from the quartiles."""
    values = floats(x)
    if len(values) < 2:
        return 1.0
    rounded, width, tail = floats(invoke("signif", double(values), digits)), 0.0, 0.25
    while width == 0 and tail >= 1 / 512:  # tied quartiles: look further out
        width = float(np.ptp(np.quantile(rounded, [tail, 1 - tail]))) / (1 - 2 * tail)
        tail /= 2
    width = width or 3.5 * float(values.std(ddof=1))
    return (
        float(math.ceil(np.ptp(values) / (width * len(values) ** (-1 / 3)))) if width > 0 else 1.0
    )


_RULES = {
    "sturges": nclass_sturges,
    "freedman-diaconis": nclass_fd,
    "fd": nclass_fd,
    "scott": nclass_scott,
}


def _breaks(values: Array, spec: Value) -> Value:
    if is_character(spec):
        spec = _RULES[match_choice(as_string(spec).lower(), list(_RULES))](double(values))
    elif isinstance(spec, Function):
        spec = invoke(spec, double(values))
    if length(spec) > 1:
        return invoke("sort", spec)
    count = as_number(spec) if is_numeric(spec) else math.nan
    if not 1 <= count < math.inf:
        raise RError("invalid number of 'breaks'")
    if count > _MOST_BREAKS:
        warn(f"'breaks = {count:g}' is too large and set to 1e6")
    return invoke("pretty", double(finite_range(values)), n=min(count, _MOST_BREAKS), min_n=1)


def _counts(values: Array, breaks: Array, right: bool, include_lowest: bool, fuzz: float) -> Array:
    widths = np.diff(breaks)
    if len(breaks) > 5:
        scale = np.median(widths)
    else:
        scale = np.ptp(values) if len(breaks) <= 3 and len(values) else widths[widths > 0].min()
    # Nudge the breaks, so that a value that is on one but for rounding falls as it should.
    nudges = np.full(len(breaks), fuzz * scale * (1 if right else -1))
    if include_lowest:
        nudges[0 if right else -1] *= -1
    ordered, edges = np.sort(values), breaks + nudges
    below = np.searchsorted(ordered, edges, "right" if right else "left")
    if include_lowest:
        end = 0 if right else -1
        below[end] = np.searchsorted(ordered, edges[end], "left" if right else "right")
    return np.diff(below)


def make_histogram(
    values: Array,
    breaks: Value,
    name: str,
    right: bool = True,
    include_lowest: bool = True,
    fuzz: float = 1e-7,
) -> List:
    values = values[np.isfinite(values)]
    breaks = _breaks(values, breaks)
    edges = floats(breaks)
    counts, widths = _counts(values, edges, right, include_lowest, fuzz), np.diff(edges)
    if counts.sum() < len(values):
        raise RError("some 'x' not counted; maybe 'breaks' do not span range of 'x'")
    fields = {
        "breaks": breaks,
        "counts": integer(counts),
        "density": counts / (len(values) * widths),
        "mids": 0.5 * (edges[1:] + edges[:-1]),
        "xname": name,
        "equidist": bool(np.ptp(widths) < 1e-7 * np.ptp(edges)),
    }
    return record(fields, "histogram")


def draw_histogram(pen: Pen, histogram: List, freq: bool | None, calendar: Value = None) -> None:
    equal = as_flag(histogram.get("equidist", True))
    freq = equal if freq is None else freq
    if freq and not equal:
        warn("the AREAS in the plot are wrong -- rather use 'freq = FALSE'")
    edges, heights = (
        floats(histogram.get("breaks")),
        floats(histogram.get("counts" if freq else "density")),
    )
    name = as_string(histogram.get("xname", ""))
    pen = pen.defaults(
        main=f"Histogram of {name}",
        xlab=name,
        ylab="Frequency" if freq else "Density",
        frame_plot=False,
    )
    if not pen.flag("add", False):
        start_plot(pen, finite_range(edges), finite_range(heights, np.zeros(1)))
        finish_plot(pen, calendar)
    pen.without("lwd").rects(edges[:-1], 0, edges[1:], heights)
    labels = pen.get("labels", False)
    if is_logical(labels):
        labels = double(heights.round(3)) if as_flag(labels) else None
    Pen().text(floats(histogram.get("mids")), heights, labels, (0.5, -0.5))


@builtin("""hist.default(x, breaks = "Sturges", freq = NULL, probability = NULL,
    include.lowest = TRUE, right = TRUE, fuzz = 1e-07, density = NULL, angle = 45,
    col = "lightgray", border = NULL, plot = TRUE, labels = FALSE, nclass = NULL,
    warn.unused = TRUE, ...)""")
def hist_default(
    context: Context,
    x: Value,
    breaks: Value,
    freq: bool | None,
    probability: bool | None,
    include_lowest: bool,
    right: bool,
    fuzz: float,
    density: Value,
    angle: Value,
    col: Value,
    border: Value,
    plot: bool,
    labels: Value,
    nclass: Value,
    _warn_unused: Ignored,
    dots: LazyDots,
) -> Any:
    """Draw a histogram. `breaks` is their positions, or roughly their number.

    > hist(c(1, 2, 2, 3, 7), breaks = c(0, 2, 4, 8), plot = FALSE)$counts
    [1] 3 1 1
    """
    if not is_numeric(x):
        raise RError("'x' must be numeric")
    if probability is not None:
        if freq == probability:
            raise RError("'probability' is an alias for '!freq', however they differ.")
        freq = not probability
    breaks = breaks if nclass is None or context.supplied("breaks") else nclass
    histogram = make_histogram(floats(x), breaks, context.label("x"), right, include_lowest, fuzz)
    if not plot:
        return histogram
    pen = Pen.of(
        dots, _SETTINGS, density=density, angle=angle, col=col, border=border, labels=labels
    )
    blanked = [name for name in ("main", "xlab", "ylab") if dots.get(name, "") is None]
    draw_histogram(pen.using(**dict.fromkeys(blanked, "")), histogram, freq)
    return Invisible(histogram)


def _calendar_breaks(x: Value, unit: str, monday: bool, right: bool) -> Value:
    """The starts of the periods that cover `x`; for months and longer, their eves if `right`."""
    is_date = inherits(x, "Date")
    day = 1 if is_date else 86400
    longest = next((days for start, days in _LONGEST.items() if unit.startswith(start)), 0)
    ends = invoke("+", invoke("range", x, na_rm=True), np.array([0.0, longest * day]))
    starts = invoke("levels", invoke("cut", ends, unit, start_on_monday=monday))
    first = (
        invoke("as.Date", starts)
        if is_date
        else invoke("as.POSIXct", starts, as_strings(attr(x, "tzone") or "")[0])
    )
    edges = floats(first)
    if longest:
        shifts = np.full(len(edges), right * day)
        shifts[-1] *= is_date
        return double(edges - shifts)
    if len(edges) == 1 or edges[-1] < floats(ends)[1]:
        edges = floats(invoke("seq", invoke("min", first), by=unit, length_out=len(edges) + 1))
    return double(edges)


@builtin(
    """hist.Date(x, breaks, ..., plot = TRUE, freq = FALSE, start.on.monday = TRUE, right = TRUE,
    include.lowest = TRUE)""",
    visible=False,
)
def hist_date(
    context: Context, x: Value, breaks: Value, dots: Dots, plot: bool, freq: bool, monday: bool,
    right: bool, include_lowest: bool,
) -> Value:  # fmt: skip
    """Draw a histogram of dates or times; `breaks` may be a unit, such as "weeks" or "years"."""
    x = x if inherits(x, "Date") else invoke("as.POSIXct", x)
    if is_character(breaks):
        breaks = _calendar_breaks(x, as_string(breaks), monday, right)
    histogram = make_histogram(
        floats(x), double(floats(breaks)), context.label("x"), right, include_lowest
    )
    if plot:
        draw_histogram(Pen.of(dots, f"{_SETTINGS} format"), histogram, freq, x)
    return histogram


alias("hist.POSIXt", "hist.Date")


@builtin('plot.histogram(x, freq = NULL, col = "lightgray", ...)', visible=False)
def plot_histogram(x: List, freq: bool | None, col: Value, dots: LazyDots) -> None:
    """Draw what `hist` returned."""
    draw_histogram(Pen.of(dots, _SETTINGS, col=col), x, freq)


@builtin('lines.histogram(x, freq = NULL, col = "lightgray", ...)', visible=False)
def lines_histogram(x: List, freq: bool | None, col: Value, dots: Dots) -> None:
    """Add what `hist` returned to the plot."""
    draw_histogram(Pen.of(dots, _SETTINGS, col=col, add=True), x, freq)
