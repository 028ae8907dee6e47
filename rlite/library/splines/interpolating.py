"""Cubic splines through points, as polynomial pieces or as sums of B-splines."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from rlite.engine import (
    Context,
    Ignored,
    Invisible,
    LazyDots,
    Unsupported,
    builtin,
    evaluate,
    invoke,
)
from rlite.numerics.smoothing.b_splines import design
from rlite.numerics.smoothing.cubics import hermite, spline_slopes
from rlite.syntax import deparse
from rlite.toolkit.fields import numbers
from rlite.toolkit.wording import formatted, write
from rlite.values import (
    NA_REAL,
    Array,
    Call,
    List,
    RError,
    Value,
    as_doubles,
    as_number,
    as_strings,
    attr,
    box,
    checked_length,
    data_frame,
    double,
    inherits,
    length,
    make_call,
    matrix,
    record,
    replace_member,
    shaped,
    unsupported,
    with_attr,
    with_class,
)

_POWERS = ["constant", "linear", "quadratic", "cubic"]


def _points(context: Context, x: Value, y: Value) -> tuple[Array, Array, Value]:
    """The points in order, and the formula that names them."""
    if inherits(x, "formula"):
        formula = x
        if length(x) != 3:
            raise RError("'formula' must be of the form \"y ~ x\"")
        y, x = (invoke("eval", side, y, attr(x, ".Environment")) for side in box(x).args)
    else:
        formula = evaluate(make_call("~", context.expr("obj2"), context.expr("obj1")), context.env)
    across, up = as_doubles(x), as_doubles(y)
    if len(across) != len(up):
        raise RError("lengths of 'x' and 'y' must be the same")
    if not np.isfinite(across + up).all():
        raise RError("missing values in object")
    order = np.argsort(across)
    if len(order) < 4:
        raise RError("must have at least 'ord'=4 points")
    if not np.diff(across[order]).all():
        raise RError("values of 'x' must be distinct")
    return across[order], up[order], formula


def _pieces(knots: Array, terms: Array, formula: Value, *classes: str) -> Value:
    spline = with_attr(record({"knots": knots, "coefficients": matrix(terms)}), "formula", formula)
    return with_class(spline, *classes, "polySpline", "spline")


def _values(spline: List, x: Array, derivative: int) -> Array:
    knots, terms = numbers(spline, "knots"), shaped(spline.get("coefficients"))
    if inherits(spline, "bSpline"):
        return _values(as_pieces(spline, None), x, derivative)
    if spline.get("period") is not None:
        x = (x - knots[0]) % as_number(spline.get("period")) + knots[0]
    at = (np.searchsorted(knots, x, "right") - 1).clip(0, len(knots) - 2)
    is_outside = (x < knots[0]) | (x > knots[-1])
    at += x > knots[-1]
    rows, result = terms[at], np.zeros(len(x))
    rows[is_outside, 2:] = 0 if inherits(spline, "npolySpline") else NA_REAL
    for power in range(3, derivative - 1, -1):
        result = result * (x - knots[at]) + rows[:, power] * math.perm(power, derivative)
    return result


def _b_spline(knots: Array, coefficients: Array, formula: Value, kind: str, **more: Any) -> Value:
    fields = {"knots": knots, "coefficients": coefficients, "order": 4} | more
    return with_class(with_attr(record(fields), "formula", formula), kind, "bSpline", "spline")


@builtin(
    "interpSpline(obj1, obj2, bSpline = FALSE, period = NULL, ord = 4L, na.action = na.fail, sparse = FALSE)"
)
def natural_spline(
    context: Context, x: Value, y: Value = None, as_b_spline: bool = False, _period: Unsupported = None,
    _order: Unsupported = None, _na_action: Unsupported = None, _sparse: Ignored = None,
) -> Value:  # fmt: skip
    """The natural cubic spline through points, given as `x` and `y` or as a formula and its data.

    > predict(interpSpline(1:4, c(1, 4, 9, 16)), 2.5)$y
    [1] 6.2
    """
    across, up, formula = _points(context, x, y)
    if as_b_spline:
        knots = np.r_[
            across[:3] + across[0] - across[3], across, across[-3:] + across[-1] - across[-4]
        ]
        ends = design(knots, across[[0, -1]], 4, 2)
        coefficients = np.linalg.solve(np.vstack([design(knots, across, 4), ends]), np.r_[up, 0, 0])
        return _b_spline(knots, coefficients, formula, "nbSpline")
    slopes = spline_slopes(across, up, "natural")
    terms = np.array(
        [hermite(across, up, slopes, across, k) / math.factorial(k) for k in range(4)]
    ).T
    terms[:, 0], terms[0, 2], terms[-1, 2:] = up, 0, 0
    return _pieces(across, terms, formula, "npolySpline")


@builtin("periodicSpline(obj1, obj2, knots, period = 2 * pi, ord = 4L)")
def periodic_spline(
    context: Context, x: Value, y: Value = None, _knots: Unsupported = None, period: float = math.tau,
    _order: Unsupported = None,
) -> Value:  # fmt: skip
    """The cubic spline through points that repeats after `period`."""
    across, up, formula = _points(context, x, y)
    if not np.ptp(across) < period:
        raise RError("the range of 'x' values exceeds one period")
    knots = np.r_[across[-3:] - period, across, across[:4] + period]
    wrapping = np.eye(len(across))[np.arange(len(across) + 3) % len(across)]
    coefficients = wrapping @ np.linalg.solve(design(knots, across, 4) @ wrapping, up)
    return _b_spline(knots, coefficients, formula, "pbSpline", period=period)


@builtin("polySpline(object, ...)", needs="inherits(object, 'spline')")
@builtin("as.polySpline(object, ...)", needs="inherits(object, 'spline')")
def as_pieces(spline: List, _dots: Ignored) -> Any:
    """A spline as a cubic for each knot."""
    if inherits(spline, "polySpline"):
        return spline
    knots, coefficients = numbers(spline, "knots"), numbers(spline, "coefficients")
    terms = np.array(
        [design(knots, knots[3:-3], 4, k) @ coefficients / math.factorial(k) for k in range(4)]
    ).T
    terms[-1, 3] = 0
    if spline.get("period") is None:
        terms[[0, -1], 2] = 0
        return _pieces(knots[3:-3], terms, attr(spline, "formula"), "npolySpline")
    pieces = _pieces(knots[3:-3], terms, attr(spline, "formula"), "ppolySpline")
    return replace_member(pieces, "period", spline.get("period"))


@builtin("backSpline(object)", needs="inherits(object, 'spline')")
def inverse_spline(given: List) -> Value:
    """A spline that is close to the inverse of a monotone natural spline."""
    spline = as_pieces(given, None)
    x, (y, slopes) = numbers(spline, "knots"), shaped(spline.get("coefficients")).T[:2]
    if abs(np.sign(np.diff(y)).sum()) != len(y) - 1:
        raise RError("spline must be monotone")
    if y[0] > y[1]:
        unsupported("backSpline() of a falling spline; negate its heights")
    terms = np.array([hermite(y, x, 1 / slopes, y, k) / math.factorial(k) for k in range(4)]).T
    widths, secants = np.diff(y), np.diff(x) / np.diff(y)  # the outer pieces are at most quadratic
    first = min(1 / slopes[1] - secants[0], 0)
    last = max(secants[-1] - 1 / slopes[-2], 0)
    terms[0, 1:] = secants[0] - first, first / widths[0], 0
    terms[-2, 1:] = secants[-1] - last, last / widths[-1], 0
    terms[:, 0], terms[-1, 1:] = x, NA_REAL
    formula = attr(spline, "formula")
    return _pieces(y, terms, Call(formula.fn, formula.args[::-1], None, formula.attrs))


@builtin("splineKnots(object)")
def knots_of(spline: List) -> Value:
    """The knots of a spline."""
    return spline.get("knots")


@builtin("splineOrder(object)")
def order_of(spline: List) -> Value:
    """The number of coefficients in each piece of a spline."""
    return spline.get("order") or invoke("ncol", spline.get("coefficients"))


@builtin("xyVector(x, y)")
def xy_vector(x: Value, y: Value) -> Value:
    """Points, as `predict` gives them for a spline."""
    if length(x) != length(y):
        raise RError("lengths of 'x' and 'y' must be the same")
    return record({"x": invoke("as.vector", x), "y": invoke("as.vector", y)}, "xyVector")


@builtin("asVector(object)")
def heights_of(points: List) -> Value:
    """The `y` of points."""
    return points.get("y")


@builtin("as.data.frame.xyVector(x, ...)")
def points_frame(points: List, _dots: Ignored) -> Value:
    """Points as a data frame."""
    return data_frame(dict(points.items()))


@builtin("predict.polySpline(object, x, nseg = 50, deriv = 0, ...)")
@builtin("predict.bSpline(object, x, nseg = 50, deriv = 0, ...)")
def predict(
    spline: List, x: Value = None, segments: int = 50, derivative: int = 0, _dots: Ignored = None
) -> Value:
    """A spline or its derivative at `x`, or at the ends of `nseg` equal steps between its knots."""
    if not 0 <= derivative <= 3:
        raise RError("'deriv' must be between 0 and 3")
    if x is None:
        knots = numbers(as_pieces(spline, None), "knots")
        x = double(np.linspace(knots[0], knots[-1], checked_length(segments + 1)))
    return xy_vector(x, double(_values(spline, as_doubles(x), derivative)))


@builtin("plot.spline(x, ...)", visible=False)
@builtin("plot.xyVector(x, ...)", visible=False)
def plot_spline(spline: List, dots: LazyDots) -> None:
    """Draw a spline between its outer knots, or the points that `predict` gave."""
    points: Any = spline if inherits(spline, "xyVector") else predict(spline)
    formula = attr(spline, "formula")
    ylab, xlab = map(deparse, formula.args) if formula else ("y", "x")
    usual = {"type": "p" if points is spline else "l", "xlab": xlab, "ylab": ylab}
    invoke(
        "plot",
        points.get("x"),
        points.get("y"),
        dots,
        **{k: v for k, v in usual.items() if k not in dots.names},
    )


@builtin("print.polySpline(x, ...)")
@builtin("print.bSpline(x, ...)")
def print_spline(x: List, dots: LazyDots) -> Invisible:
    """Print the coefficients at each knot."""
    labels, terms = (
        as_strings(invoke("format", x.get("knots"), digits=5 if inherits(x, "bSpline") else None)),
        shaped(x.get("coefficients")),
    )
    kind = "bSpline" if terms.ndim == 1 else "periodic " * inherits(x, "ppolySpline") + "polynomial"
    write(f"{kind} representation of spline for {deparse(attr(x, 'formula'))}\n")
    if terms.ndim == 1:
        invoke("print", double(np.r_[[NA_REAL] * 4, terms], names=labels), dots)
    else:
        invoke("print", matrix(terms, labels, _POWERS), dots)
    if inherits(x, "ppolySpline"):
        write(f"\nPeriod: {formatted(x.get('period'))} \n")
    return Invisible(x)
