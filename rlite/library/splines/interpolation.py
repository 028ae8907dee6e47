"""Natural cubic splines through points, kept as polynomials or as B-splines."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from rlite.engine import Context, Dots, Ignored, Invisible, LazyDots, Unsupported, builtin, invoke
from rlite.numerics.smoothing.b_splines import design
from rlite.syntax import deparse
from rlite.toolkit.fields import numbers
from rlite.toolkit.wording import write
from rlite.values import (
    MISSING,
    NA_REAL,
    Array,
    Call,
    List,
    RError,
    Value,
    as_doubles,
    attr,
    data_frame,
    double,
    inherits,
    length,
    make_call,
    matrix,
    record,
    shaped,
    with_attr,
    with_attrs,
)

_POWERS = ("constant", "linear", "quadratic", "cubic")


def _spline(knots: Array, coefficients: Any, formula: Value, *classes: str) -> List:
    order = {"order": 4.0} if "bSpline" in classes else {}
    spline = record({"knots": knots, "coefficients": coefficients, **order}, [*classes, "spline"])
    return with_attr(spline, "formula", formula)


@builtin("interpSpline(obj1, obj2 = NULL, bSpline = FALSE, period = NULL, ord = 4L)")
def interpolating(
    context: Context, x: Value, y: Value, as_basis: bool, _period: Unsupported, _order: Unsupported
) -> Value:
    """The natural cubic spline through the points `x` and `y`, or those of a formula and its data."""
    formula = make_call("~", context.expr("obj2"), context.expr("obj1"))
    if isinstance(x, Call):
        formula, (y, x, *_) = x, invoke("model.frame", x, y).data
    points, heights = as_doubles(x), as_doubles(y)
    if len(points) != len(heights) or len(points) < 2 or not np.isfinite([points, heights]).all():
        raise RError("x and y must be two or more pairs of finite numbers")
    points, order = np.unique(points, return_index=True)
    if len(points) < len(heights):
        raise RError("values of 'x' must be distinct")
    if len(points) < 4:
        raise RError("must have at least 'ord'=4 points")
    knots = np.r_[points[:3] + points[0] - points[3], points, points[-3:] + points[-1] - points[-4]]
    ends = design(knots, points[[0, -1]], 4, 2)
    weights = np.linalg.solve(
        np.r_[ends[:1], design(knots, points, 4), ends[1:]], np.r_[0, heights[order], 0]
    )
    spline = _spline(knots, weights, formula, "nbSpline", "bSpline")
    return spline if as_basis else as_polynomials(spline)


@builtin("polySpline(object, ...)", needs="inherits(object, 'spline')")
@builtin("as.polySpline(object, ...)", needs="inherits(object, 'spline')")
def as_polynomials(spline: List, _dots: Ignored = None) -> List:
    """A spline as a cubic polynomial from each knot on."""
    if inherits(spline, "polySpline"):
        return spline
    knots, weights = numbers(spline, "knots"), numbers(spline, "coefficients")
    table = np.column_stack(
        [
            design(knots, knots[3:-3], 4, power) @ weights / math.factorial(power)
            for power in range(4)
        ]
    )
    table[[0, -1], 2] = table[-1, 3] = 0
    return _spline(knots[3:-3], matrix(table), attr(spline, "formula"), "npolySpline", "polySpline")


@builtin("predict.spline(object, x, nseg = 50, deriv = 0, ...)")
def predict(
    spline: List, x: Value = MISSING, segments: int = 50, derivative: int = 0, _dots: Ignored = None
) -> Value:
    """The spline, or a derivative, at `x`. Beyond the knots a natural spline is straight."""
    pieces = as_polynomials(spline)
    knots, table = numbers(pieces, "knots"), shaped(pieces.get("coefficients"))
    points = np.linspace(knots[0], knots[-1], segments + 1) if x is MISSING else as_doubles(x)
    at = (np.searchsorted(knots, points, "right") - 1).clip(0)
    rows = table[at]
    rows[points < knots[0], 2:] = 0
    polynomials = np.polynomial.polynomial
    values = polynomials.polyval(
        points - knots[at], polynomials.polyder(rows.T, derivative), tensor=False
    )
    return pairs(double(points), double(values))


@builtin("xyVector(x, y)")
def pairs(x: Value, y: Value) -> List:
    """Pair the points at which a curve is known with its heights."""
    if length(x) != length(y):
        raise RError("lengths of 'x' and 'y' must be the same")
    return record({"x": as_doubles(x), "y": as_doubles(y)}, "xyVector")


@builtin("as.data.frame.xyVector(x, ...)")
def as_frame(curve: List, _dots: Ignored) -> Value:
    """The points as the columns `x` and `y`."""
    return data_frame(dict(curve.items()))


@builtin("splineKnots(object)", needs="inherits(object, 'spline')")
def knots_of(spline: List) -> Value:
    """The knots of a spline."""
    return spline.get("knots")


@builtin("splineOrder(object)", needs="inherits(object, 'spline')")
def order_of(spline: List) -> Value:
    """One more than the degree of a spline."""
    return spline.get("order") or invoke("ncol", spline.get("coefficients"))


@builtin("print.polySpline(x, ...)")
@builtin("print.bSpline(x, ...)")
def print_spline(spline: List, dots: LazyDots) -> Invisible:
    """Print the coefficients at each knot."""
    knots, found = invoke("format", spline.get("knots")), spline.get("coefficients")
    kind = "bSpline" if inherits(spline, "bSpline") else "polynomial"
    write(
        f"{kind} representation of spline for {deparse(with_attrs(attr(spline, 'formula'), None))}\n"
    )
    table = (
        double(np.r_[[NA_REAL] * 4, as_doubles(found)], names=knots)
        if kind == "bSpline"
        else matrix(shaped(found), knots, _POWERS)
    )
    invoke("print", table, dots)
    return Invisible(spline)


@builtin("plot.spline(x, ...)", visible=False)
@builtin("plot.xyVector(x, ...)", visible=False)
def plot_curve(curve: List, dots: Dots) -> None:
    """Draw a spline over the range of its knots, or the points that `predict` gave."""
    points: Any = curve if inherits(curve, "xyVector") else predict(curve)
    formula = attr(curve, "formula")
    up, across = map(deparse, formula.args) if formula else ("y", "x")
    usual = {"xlab": across, "ylab": up, "type": "p" if points is curve else "l"}
    invoke(
        "plot",
        *points.data,
        dots,
        **{name: value for name, value in usual.items() if name not in dots.names},
    )


@builtin("spline.des(knots, x, ord = 4, derivs = integer(length(x)), outer.ok = FALSE)")
def described_design(
    knots: Value, x: Value, order: Value, derivatives: Value, outer_ok: bool
) -> Value:
    """As `splineDesign`, in a list with its arguments."""
    table = invoke("splines::splineDesign", knots, x, order, derivatives, outer_ok)
    return record(
        {"knots": invoke("sort", knots), "order": order, "derivs": derivatives, "design": table}
    )


@builtin("asVector(object)", needs="inherits(object, 'xyVector')")
def heights(curve: List) -> Value:
    """The heights that `predict` gave for a spline."""
    return curve.get("y")
