"""Smoothers of a scatter or a sequence, and resistant fits."""

from __future__ import annotations

import itertools
import math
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
    current,
    generic,
    invoke,
)
from rlite.library.base.display.cells import fewer_digits, format_number, joined_numbers
from rlite.library.base.display.printer import print_value
from rlite.library.stats.numeric_input import coordinates
from rlite.numerics.smoothing.lowess import lowess as smooth_locally
from rlite.syntax import deparse
from rlite.toolkit.matrices import labelled_matrix
from rlite.toolkit.wording import call_text, counted, write_call
from rlite.values import (
    NA_REAL,
    Array,
    Double,
    List,
    RError,
    Value,
    as_doubles,
    as_integers,
    as_number,
    as_string,
    attrs_of,
    box,
    checked_length,
    double,
    integer,
    option,
    record,
    warn,
    with_attr,
)


def _sorted_points(x_given: Value, y_given: Value) -> tuple[Array, Array]:
    x, y = coordinates(x_given, y_given)
    order = np.argsort(x, kind="stable")
    return x[order], y[order]


@builtin("lowess(x, y = NULL, f = 2/3, iter = 3L, delta = 0.01 * diff(range(x)))")
def lowess(
    x_given: Value, y_given: Value, span: float, iterations: int, delta: float | None = None
) -> Value:
    """A robust smooth of a scatter, from lines fitted to a share `f` of the points at a time."""
    x, y = _sorted_points(x_given, y_given)
    if not len(x):
        raise RError("invalid input")
    delta = 0.01 * float(x[-1] - x[0]) if delta is None else delta
    for name, number in (("f", span), ("iter", iterations), ("delta", delta)):
        if not 0 <= number < math.inf or span == 0:
            raise RError(f"'{name}' must be finite and {'>' if name == 'f' else '>='} 0")
    return record({"x": x, "y": smooth_locally(x, y, span, iterations, delta)})


@builtin(
    """ksmooth(x, y, kernel = c("box", "normal"), bandwidth = 0.5, range.x = range(x),
    n.points = max(100L, length(x)), x.points)""",
    needs="is.numeric(x), length(x) > 1, is.null(y) || length(x) == length(y)",
)
def ksmooth(
    x_given: Value,
    y_given: Value,
    kernel: Choice,
    bandwidth: float,
    ends: Value = None,
    count: int | None = None,
    at: Value = None,
) -> Value:
    """Kernel-weighted averages of `y`. The kernel's quartiles are half a `bandwidth` apart."""
    x, y = _sorted_points(x_given, y_given)
    low, high = x[[0, -1]] if ends is None else as_doubles(ends)
    points = (
        np.linspace(low, high, checked_length(count or max(100, len(x))))
        if at is None
        else np.sort(as_doubles(at))
    )
    spread = 0.3706506 * bandwidth
    reach = bandwidth / 2 if kernel == "box" else 4 * spread
    starts, stops = np.searchsorted(x, points - reach), np.searchsorted(x, points + reach, "right")
    values = np.full(len(points), NA_REAL)
    for i in np.flatnonzero(stops > starts).tolist():
        gaps = x[starts[i] : stops[i]] - points[i]
        weights = (
            np.ones(len(gaps)) if kernel == "box" else np.exp(gaps * gaps * (-0.5 / spread**2))
        )
        values[i] = weights @ y[starts[i] : stops[i]] / weights.sum()
    return record({"x": points, "y": values})


def _known_median(values: Array) -> float:
    known = values[~np.isnan(values)]
    return float(np.median(known)) if len(known) else NA_REAL


@builtin("smoothEnds(y, k = 3)")
def smooth_ends(y_given: Value, width: int) -> Value:
    """Smooth the ends of a sequence by ever shorter medians, and then Tukey's end-point rule."""
    if width < 0 or not width % 2:
        raise RError("bandwidth 'k' must be >= 1 and odd!")
    y = as_doubles(y_given)
    result = y.copy()
    if width > 1 and len(y) > 2:
        sides = (y, result), (y[::-1], result[::-1])
        for (source, target), at in itertools.product(
            sides, range(1, min(width // 2, (len(y) + 1) // 2))
        ):
            target[at] = _known_median(source[: 2 * at + 1])
        for source, target in sides:
            target[0] = _known_median(np.r_[source[0], target[1], 3 * target[1] - 2 * target[2]])
    return double(result, attrs_of(y_given))


@builtin(
    """runmed(x, k, endrule = c("median", "keep", "constant"), algorithm = NULL,
    na.action = c("+Big_alternate", "-Big_alternate", "na.omit", "fail"), print.level = 0)"""
)
def runmed(
    x: Value,
    width: int,
    rule: Choice,
    _algorithm: Ignored,
    na_action: Choice,
    _print_level: Unsupported,
) -> Value:
    """Running medians of `k` values.

    > c(runmed(c(1, 9, 2, 8, 3), 3, "keep"))
    [1] 1 2 8 3 3
    """
    given = as_doubles(x)
    missing = np.isnan(given)
    if width < 0:
        raise RError("'k' must be positive")
    if missing.any() and na_action == "fail":
        raise RError('runmed(x, .., na.action="na.fail"): have NAs in x')
    if not width % 2:
        warn(f"'k' must be odd!  Changing 'k' to {(width := width + 1)}")
    huge, used = 8.8888888888e300, ~missing | (na_action != "na.omit")
    values = np.where(missing, huge * (-1.0) ** (missing.cumsum() + (na_action[0] == "+")), given)[
        used
    ]
    if width > len(values) > 0:
        warn(
            f"'k' is bigger than 'n'!  Changing 'k' to {(width := 1 + 2 * ((len(values) - 1) // 2))}"
        )
    half, smooth = width // 2, values.copy()
    if len(values) * width > 5_000_000:
        from scipy.ndimage import median_filter

        smooth[half : len(values) - half] = median_filter(values, width)[half : len(values) - half]
    elif len(values):
        smooth[half : len(values) - half] = np.partition(
            np.lib.stride_tricks.sliding_window_view(values, width), half
        )[:, half]
    if rule == "constant" and half and len(values):
        smooth[:half], smooth[-half:] = smooth[half], smooth[-half - 1]
    result = given.copy()
    smooth[np.abs(smooth) == huge] = NA_REAL
    result[used] = as_doubles(smooth_ends(Double(smooth), width)) if rule == "median" else smooth
    return double(result, {"k": box(width)})


@builtin("isoreg(x, y = NULL)")
def isoreg(context: Context, x_given: Value, y_given: Value) -> Value:
    """The non-decreasing sequence closest to `y`, by pooling adjacent violators."""
    x, y = coordinates(x_given, y_given)
    if np.isnan(x + y).any():
        raise RError("missing values not allowed")
    is_ordered = bool((np.diff(x) > 0).all())
    order = np.arange(len(x)) if is_ordered else np.lexsort((-y, x))
    totals, knots = [0.0, *y[order].cumsum().tolist()], [0]

    def slope(a: int, b: int) -> float:
        return (totals[b] - totals[a]) / (b - a)

    for at in range(1, len(totals)):
        while len(knots) > 1 and slope(knots[-2], at) < slope(knots[-2], knots[-1]):
            knots.pop()
        knots.append(at)
    fitted = np.repeat([slope(a, b) for a, b in itertools.pairwise(knots)], np.diff(knots))
    fields = {
        "x": x,
        "y": y,
        "yf": fitted,
        "yc": double(totals),
        "iKnots": integer(knots[1:]),
        "isOrd": is_ordered,
    }
    return record(
        fields | {"ord": None if is_ordered else order + 1, "call": context.matched_call()},
        "isoreg",
    )


generic("as.stepfun(x, ...)", "Turn a monotone fit into a step function.")


@builtin("as.stepfun.isoreg(x, ...)")
def isoreg_steps(fit: List, _dots: Ignored) -> Value:
    """The fit as a function of `x`."""
    knots, levels = as_integers(fit.get("iKnots")) - 1, as_doubles(fit.get("yf"))
    places = np.sort(as_doubles(fit.get("x")))[knots]
    steps = invoke("stepfun", places, np.r_[levels[knots], levels[-1]], right=True)
    return with_attr(steps, "call", fit.get("call"))


@builtin('lines.isoreg(x, col = "red", lwd = 1.5, ...)', visible=False)
def lines_isoreg(fit: List, colour: Value, width: Value, dots: LazyDots) -> None:
    """Add the fitted steps to a plot."""
    invoke("lines", isoreg_steps(fit, None), dots, col=colour, lwd=width, do_points=False)


@builtin(
    """plot.isoreg(x, plot.type = c("single", "row.wise", "col.wise"), main = NULL, xlab = "x0",
    ylab = "x$y", ...)""",
    visible=False,
)
def plot_isoreg(
    fit: List, layout: Choice, title: Value, xlab: Value, ylab: Value, dots: LazyDots
) -> None:
    """Plot the data and the steps; in two panels, also the running sums and their convex minorant."""
    shape = {"row.wise": [2, 1], "col.wise": [1, 2]}.get(layout)
    before = shape and invoke("par", mfrow=integer(shape))
    title = title or f"Isotonic regression {call_text(fit.get('call'))}"
    invoke("plot", fit.get("x"), fit.get("y"), dots, main=title, xlab=xlab, ylab=ylab)
    lines_isoreg(fit, "red", 1.5, LazyDots())
    if shape:
        places = np.sort(as_doubles(fit.get("x")))
        invoke(
            "plot", places, as_doubles(fit.get("yc"))[1:], dots, xlab=xlab, ylab="cumulative sum"
        )
        invoke("lines", places, as_doubles(fit.get("yf")).cumsum(), col="red", lwd=1.5)
        invoke("par", before)


@builtin("fitted.isoreg(object, ...)")
def fitted_isoreg(fit: List, _dots: Ignored) -> Value:
    """The monotone fit, in the order of the data."""
    order = fit.get("ord")
    return (
        fit.get("yf")
        if order is None
        else double(as_doubles(fit.get("yf"))[np.argsort(as_integers(order))])
    )


@builtin("residuals.isoreg(object, ...)")
def isoreg_residuals(fit: List, _dots: Ignored) -> Value:
    """The data less the monotone fit."""
    return double(as_doubles(fit.get("y")) - as_doubles(fitted_isoreg(fit, None)))


@builtin('print.isoreg(x, digits = getOption("digits"), ...)')
def print_isoreg(x: List, digits: int | None = None, _dots: Ignored = None) -> Invisible:
    """Print where a monotone fit steps up."""
    knots, write = as_integers(x.get("iKnots")), current().write
    write(
        f"Isotonic regression from {deparse(x.get('call'))},\n  with {len(knots)} knots / "
        f"breaks at obs.nr. {joined_numbers(knots)} ;\n"
    )
    if x.get("ord") is None:
        write("  initially ordered 'x'\n")
    else:
        write("  (x,y) ordering:")
        invoke("str", x.get("ord"))
    write("  and further components ")
    invoke(
        "str", record(dict(x.items()[:4])), digits_d=3 + max(0, (digits or option("digits")) - 7)
    )
    return Invisible(x)


@builtin("medpolish(x, eps = 0.01, maxiter = 10L, trace.iter = TRUE, na.rm = FALSE)")
def medpolish(
    context: Context, x: Value, tolerance: float, most: int, trace: bool, na_rm: bool
) -> Value:
    """Tukey's median polish: an overall value, row and column effects, and residuals."""
    table, row_names, column_names = labelled_matrix(x)
    if not table.size:
        raise RError("'x' has no entries")
    median: Any = np.nanmedian if na_rm else np.median
    overall, previous, effects = 0.0, 0.0, [np.zeros(size) for size in table.shape]
    for done in range(1, most + 1):
        for axis in (0, 1):
            swept = median(table, axis=1 - axis, keepdims=True)
            table, effects[axis], shift = (
                table - swept,
                effects[axis] + swept.ravel(),
                median(effects[1 - axis]),
            )
            effects[1 - axis], overall = effects[1 - axis] - shift, overall + shift
        total = float((np.nansum if na_rm else np.sum)(np.abs(table)))
        if math.isnan(total):
            raise RError("missing value where TRUE/FALSE needed")
        converged, previous = total == 0 or abs(total - previous) < tolerance * total, total
        if trace:
            current().write(f"{'Final' if converged else done}: {format_number(total)}\n")
        if converged:
            break
    else:
        warn(f"medpolish() did not converge in {counted(most, 'iteration')}")
    fields = {
        "overall": overall,
        "row": double(effects[0], names=row_names),
        "col": double(effects[1], names=column_names),
    }
    residuals = double(table, attrs_of(invoke("as.matrix", x)))
    return record(fields | {"residuals": residuals, "name": context.label("x")}, "medpolish")


@builtin('print.medpolish(x, digits = getOption("digits"), ...)')
def print_medpolish(x: List, digits: int | None = None, dots: LazyDots | None = None) -> Invisible:
    """Print the effects and the residuals."""
    digits, write = digits or option("digits"), current().write
    write(
        f'\nMedian Polish Results (Dataset: "{as_string(x.get("name"))}")\n\n'
        f"Overall: {format_number(as_number(x.get('overall')))}\n"
    )
    for title, name in (
        ("Row Effects", "row"),
        ("Column Effects", "col"),
        ("Residuals", "residuals"),
    ):
        write(f"\n{title}:\n")
        print_value(x.get(name), dots, digits=max(2, digits - 2) if name == "residuals" else digits)
    write("\n")
    return Invisible(x)


@builtin("line(x, y = NULL, iter = 1)")
def resistant_line(context: Context, x_given: Value, y_given: Value, iterations: int) -> Value:
    """Tukey's resistant line, through the medians of the outer thirds of the points."""
    x, y = coordinates(x_given, y_given)
    x, y = x[known := ~np.isnan(x + y)], y[known]
    if len(x) < 2:
        raise RError("insufficient observations")
    ordered, slope = np.sort(x), 0.0
    low, high = (
        (ordered[math.floor(at)] + ordered[math.ceil(at)]) / 2
        for at in ((len(x) - 1) / 3, 2 * (len(x) - 1) / 3)
    )
    for _ in range(iterations):
        rest = y - slope * x
        slope += (np.median(rest[x >= high]) - np.median(rest[x <= low])) / (
            np.median(x[x >= high]) - np.median(x[x <= low])
        )
    intercept = np.median(y - slope * x)
    fitted = intercept + slope * x
    fields = {
        "call": context.call,
        "coefficients": double([intercept, slope]),
        "residuals": y - fitted,
        "fitted.values": fitted,
    }
    return record(fields, "tukeyline")


@builtin('print.tukeyline(x, digits = max(3L, getOption("digits") - 3L), ...)')
def print_line(x: List, digits: int | None = None, _dots: Ignored = None) -> Invisible:
    """Print the intercept and the slope."""
    write_call(x, "\nCall:\n", "\n\nCoefficients:\n")
    print_value(
        invoke("format", x.get("coefficients"), digits=digits or fewer_digits(3)),
        print_gap=2,
        quote=False,
    )
    current().write("\n")
    return Invisible(x)


@builtin('plot.medpolish(x, main = "Tukey Additivity Plot", ...)', visible=False)
def plot_polish(x: List, title: Value, dots: LazyDots) -> None:
    """Plot the residuals against row times column effects; a slope suggests a transformation."""
    products = np.outer(as_doubles(x.get("col")), as_doubles(x.get("row"))) / as_doubles(
        x.get("overall")
    )
    titles = {"main": title, "xlab": "Diagnostic Comparison Values", "ylab": "Residuals"}
    invoke("plot", products.ravel(), as_doubles(x.get("residuals")), dots, **titles)
    invoke("abline", h=0.0, v=0.0, lty="dotted")
