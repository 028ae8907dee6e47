"""Interpolating by steps, lines and cubic splines."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import (
    Choice,
    Context,
    Ignored,
    Invisible,
    LazyDots,
    builtin,
    closure,
    current,
    generic,
    invoke,
    match_function,
)
from rlite.library.base.display.cells import fewer_digits, joined_numbers
from rlite.library.base.display.printer import print_value
from rlite.library.stats.numeric_input import coordinates
from rlite.numerics.checks import all_finite
from rlite.numerics.smoothing import cubics
from rlite.values import (
    MISSING,
    NA_REAL,
    Array,
    Closure,
    Function,
    List,
    RError,
    Value,
    as_doubles,
    as_number,
    as_string,
    as_strings,
    attr,
    checked_length,
    double,
    inherits,
    length,
    match_choice,
    partial_match,
    record,
    recycled,
    unbox,
    warn,
    with_attr,
    with_class,
)


def _regular(
    context: Context, x_given: Value, y_given: Value, ties: Value, na_rm: bool = True
) -> tuple[Array, Array]:
    """The points in order, without NAs, and with one `y` for each `x`."""
    x, y = coordinates(x_given, y_given)
    if not na_rm and np.isnan(x).any():
        raise RError("NA values in 'x' are not allowed")
    if not (all_finite(x) and all_finite(y)):
        known = ~(np.isnan(x) | (np.isnan(y) & na_rm))
        x, y = x[known], y[known]
    if unbox(ties) == "ordered":
        return x, y
    order = x.argsort(kind="stable")
    x, y = x[order], y[order]
    if not np.count_nonzero(x[1:] == x[:-1]):
        return x, y
    x, starts, counts = np.unique(x, return_index=True, return_counts=True)
    if ties is MISSING:
        warn("collapsing to unique 'x' values")
        return x, np.add.reduceat(y, starts) / counts
    combine = match_function(ties.data[1] if isinstance(ties, List) else ties, context.env)
    return x, np.array([as_number(invoke(combine, group)) for group in np.split(y, starts[1:])])


@builtin(".approxfun(x, y, v, method, yleft, yright, f, na.rm)")
def interpolate(
    x_known: Value,
    y_known: Value,
    v: Value,
    method: int,
    left: float,
    right: float,
    f: float,
    _na_rm: Ignored,
) -> Value:
    """Lines (method 1) or steps (method 2) through sorted points."""
    x, y, at = as_doubles(x_known), as_doubles(y_known), as_doubles(v)
    i = np.maximum(np.searchsorted(x, at, "right") - 1, 0)
    j = np.minimum(i + 1, len(x) - 1)
    if method == 1:
        values = y[i] + (y[j] - y[i]) * ((at - x[i]) / (x[j] - x[i]))
    else:
        values = y[i] if f == 0 else y[j] if f == 1 else y[i] * (1 - f) + y[j] * f
    values = np.where(
        at < x[0], left, np.where(at > x[-1], right, np.where(at == x[i], y[i], values))
    )
    return double(np.where(np.isnan(at), at, values))


def _interpolator(
    x: Array, y: Array, method: int, left: float, right: float, f: float, **more: Any
) -> Closure:
    source = "function(v) .approxfun(x, y, v, method, yleft, yright, f, na.rm)"
    return closure(
        source, x=x, y=y, method=method, yleft=left, yright=right, f=f, na_rm=True, **more
    )


@builtin(
    'approxfun(x, y = NULL, method = "linear", yleft, yright, rule = 1, f = 0, ties = mean, na.rm = TRUE)'
)
def approxfun(
    context: Context,
    x_given: Value,
    y_given: Value,
    method: str,
    left: float | None = None,
    right: float | None = None,
    rule: Value = 1.0,
    f: float = 0.0,
    ties: Value = MISSING,
    na_rm: bool = True,
) -> Closure:
    """The function that joins points by lines or by steps."""
    kind = partial_match(method, ("linear", "constant"))
    if kind is None:
        raise RError("invalid interpolation method")
    x, y = _regular(context, x_given, y_given, ties, na_rm)
    if np.count_nonzero(y == y) < 2 - kind:
        raise RError(
            "zero non-NA points" if kind else "need at least two non-NA values to interpolate"
        )
    ends = np.where(recycled(as_doubles(rule), 2) == 1, NA_REAL, y[[0, -1]])
    return _interpolator(
        x, y, kind + 1, ends[0] if left is None else left, ends[1] if right is None else right, f
    )


@builtin(
    """approx(x, y = NULL, xout, method = "linear", n = 50, yleft, yright, rule = 1, f = 0,
    ties = mean, na.rm = TRUE)"""
)
def approx(
    context: Context,
    x: Value,
    y: Value,
    at: Value = MISSING,
    method: str = "linear",
    count: int = 50,
    left: float | None = None,
    right: float | None = None,
    rule: Value = 1.0,
    f: float = 0.0,
    ties: Value = MISSING,
    na_rm: bool = True,
) -> Value:
    """Interpolate between points, at `xout` or at `n` evenly spaced places.

    > approx(1:2, c(10, 20), xout = 1.5)$y
    [1] 15
    """
    function = approxfun(context, x, y, method, left, right, rule, f, ties, na_rm)
    if at is MISSING:
        if count <= 0:
            raise RError("'approx' requires n >= 1")
        known = as_doubles(function.env.get("x"))
        at = double(np.linspace(known[0], known[-1], checked_length(count)))
    return record({"x": at, "y": invoke(function, at)})


@builtin(".splinefun(z, x, deriv)")
def spline_values(spline: List, v: Value, derivative: int) -> Value:
    """A spline that `splinefun` made, or its derivative."""
    if not 0 <= derivative <= 3:
        raise RError("'deriv' must be between 0 and 3")
    x, y, slopes = (as_doubles(spline.get(name)) for name in ("x", "y", "b"))
    at, method = as_doubles(v), as_string(spline.get("method"))
    if method == "periodic" and len(x) > 1:
        at = (at - x[0]) % (x[-1] - x[0]) + x[0]
    return double(cubics.hermite(x, y, slopes, at, derivative, method in ("natural", "monoH.FC")))


def _spline(context: Context, x_given: Value, y_given: Value, method: str, ties: Value) -> List:
    x, y = _regular(context, x_given, y_given, ties)
    if not len(x):
        raise RError("zero non-NA points")
    if method == "periodic" and y[0] != y[-1]:
        warn("spline: first and last y values differ - using y[1] for both")
        y = np.r_[y[:-1], y[0]]
    if method == "hyman" and (np.diff(y) < 0).any() and (np.diff(y) > 0).any():
        raise RError("'y' must be increasing or decreasing")
    monotone = {"hyman": cubics.hyman_slopes, "monoH.FC": cubics.fritsch_carlson_slopes}.get(method)
    slopes = monotone(x, y) if monotone else cubics.spline_slopes(x, y, method)
    return record({"method": method, "x": x, "y": y, "b": slopes})


@builtin(
    "splinefunH(x, y, m)", needs="length(x) > 0, length(y) == length(x), length(m) == length(x)"
)
def hermite_function(x: Value, y: Value, slopes: Value) -> Value:
    """The piecewise cubic through points with the slopes `m`, as a function of `x` and `deriv`."""
    order = np.argsort(as_doubles(x))
    parts = {
        name: as_doubles(each)[order] for name, each in zip("xyb", (x, y, slopes), strict=True)
    }
    return closure(
        'function(x, deriv = 0, extrapol = c("linear", "cubic")) '
        '.splinefun(c(z, method = if (match.arg(extrapol) == "linear") "natural" else "fmm"), x, deriv)',
        z=record(parts),
    )


@builtin(
    'splinefun(x, y = NULL, method = c("fmm", "periodic", "natural", "monoH.FC", "hyman"), ties = mean)'
)
def splinefun(context: Context, x: Value, y: Value, method: Choice, ties: Value = MISSING) -> Value:
    """The cubic spline through points, as a function of `x` and `deriv`."""
    return closure(
        "function(x, deriv = 0L) .splinefun(z, x, deriv)", z=_spline(context, x, y, method, ties)
    )


@builtin(
    'spline(x, y = NULL, n = 3 * length(x), method = "fmm", xmin = min(x), xmax = max(x), xout, ties = mean)'
)
def spline(
    context: Context,
    x: Value,
    y: Value,
    count: int | None = None,
    method: str = "fmm",
    low: float | None = None,
    high: float | None = None,
    at: Value = MISSING,
    ties: Value = MISSING,
) -> Value:
    """Interpolate by a cubic spline, at `xout` or at `n` evenly spaced places."""
    fit = _spline(
        context, x, y, match_choice(method, ("fmm", "periodic", "natural", "hyman")), ties
    )
    if at is MISSING:
        known = as_doubles(fit.get("x"))
        ends = known[0] if low is None else low, known[-1] if high is None else high
        at = double(np.linspace(*ends, checked_length(3 * len(known) if count is None else count)))
    return record({"x": at, "y": spline_values(fit, at, 0)})


@builtin("ecdf(x)")
def ecdf(context: Context, x: Value) -> Value:
    """The function that gives the share of `x` at or below any value.

    > ecdf(c(1, 2, 2, 5))(2)
    [1] 0.75
    """
    data = as_doubles(x)
    values, counts = np.unique(data[~np.isnan(data)], return_counts=True)
    if not len(values):
        raise RError("'x' must have 1 or more non-missing values")
    function = _interpolator(
        values, counts.cumsum() / counts.sum(), 2, 0.0, 1.0, 0.0, nobs=counts.sum()
    )
    return with_attr(with_class(function, "ecdf", "stepfun", "function"), "call", context.call)


@builtin('stepfun(x, y, f = as.numeric(right), ties = "ordered", right = FALSE)')
def stepfun(
    context: Context,
    x: Value,
    y: Value,
    f: float | None = None,
    ties: Value = "ordered",
    right: bool = False,
) -> Value:
    """The function that takes the values `y` before, between and after the places `x`."""
    levels = as_doubles(y)
    if (np.diff(as_doubles(x)) < 0).any():
        raise RError("stepfun: 'x' must be ordered increasingly")
    if not length(x):
        raise RError("'x' must have length >= 1")
    if len(levels) != length(x) + 1:
        raise RError("'y' must be one longer than 'x'")
    points = _regular(context, x, double(levels[:-1] if right else levels[1:]), ties)
    function = _interpolator(*points, 2, levels[0], levels[-1], float(right) if f is None else f)
    return with_attr(with_class(function, "stepfun", "function"), "call", context.call)


@builtin("is.stepfun(x)")
def is_stepfun(x: Value) -> Value:
    """Whether `x` is a step function."""
    return isinstance(x, Function) and inherits(x, "stepfun")


generic("knots(Fn, ...)", "The places where a step function jumps.")


def _held(function: Any, name: str) -> Array:
    return as_doubles(function.env.get(name))


@builtin("knots.stepfun(Fn, ...)")
def step_knots(function: Value, _dots: Ignored) -> Value:
    """The places where a step function jumps."""
    return double(_held(function, "x"))


def _abridged(numbers: Array, digits: int | None) -> str:
    shown = as_strings(
        invoke(
            "formatC",
            numbers if len(numbers) < 6 else np.r_[numbers[:3], numbers[-2:]],
            digits=digits or fewer_digits(2, 1),
        )
    )
    return ", ".join(shown if len(numbers) < 6 else [*shown[:3], " ...", *shown[3:]])


def _write_knots(title: str, function: Value, digits: int | None) -> None:
    places = _held(function, "x")
    current().write(f"{title}\nCall: ")
    print_value(attr(function, "call"))
    current().write(f" x[1:{len(places)}] = {_abridged(places, digits)}\n")


def _levels(function: Any) -> Array:
    return np.r_[_held(function, "yleft"), _held(function, "y")]


@builtin('print.ecdf(x, digits = getOption("digits") - 2L, ...)')
def print_ecdf(x: Value, digits: int | None = None, _dots: Ignored = None) -> Invisible:
    """Print the first and last values at which an empirical distribution jumps."""
    _write_knots("Empirical CDF ", x, digits)
    return Invisible(x)


@builtin('print.stepfun(x, digits = getOption("digits") - 2, ...)')
def print_stepfun(x: Value, digits: int | None = None, _dots: Ignored = None) -> Invisible:
    """Print the first and last jumps and levels."""
    _write_knots("Step function", x, digits)
    current().write(f"{len(_levels(x))} plateau levels = {_abridged(_levels(x), digits)}\n")
    return Invisible(x)


@builtin("summary.stepfun(object, ...)", visible=False)
def summarise_stepfun(x: Value, _dots: Ignored) -> None:
    """Print the jumps and levels, or their summaries if there are many."""
    places, levels = _held(x, "x"), _levels(x)
    ending = " at" if len(places) <= 6 else " with summary"
    titles = (
        f"Step function with continuity 'f'= {joined_numbers(_held(x, 'f'))} ,  {len(places)} "
        f"knots{ending}\n",
        ("  " if len(places) <= 6 else "\n") + f"and\t{len(levels)} plateau levels (y){ending}\n",
    )
    for title, numbers in zip(titles, (places, levels), strict=True):
        current().write(title)
        print_value(double(numbers) if len(places) <= 6 else invoke("summary", numbers))


@builtin("summary.ecdf(object, ...)")
def summarise_ecdf(x: Value, dots: LazyDots) -> Value:
    """The summary of the distinct values."""
    header = f"Empirical CDF:\t  {len(_held(x, 'x'))} unique values with summary\n"
    return with_class(
        with_attr(invoke("summary", _held(x, "x"), dots), "header", header), "summary.ecdf"
    )


@builtin("print.summary.ecdf(x, ...)")
def print_ecdf_summary(x: Value, dots: LazyDots) -> Invisible:
    """Print the summary under its heading."""
    current().write(as_string(attr(x, "header")))
    print_value(with_class(with_attr(x, "header", None), "summaryDefault"), dots)
    return Invisible(x)


@builtin("quantile.ecdf(x, ...)")
def ecdf_quantiles(x: Value, dots: LazyDots) -> Value:
    """The quantiles of the data behind an empirical distribution."""
    counts = np.diff((_held(x, "y") * _held(x, "nobs")).round(), prepend=0).astype(int)
    return invoke("quantile", np.repeat(_held(x, "x"), counts), dots)
