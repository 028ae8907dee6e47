"""B-spline and natural-spline bases for model formulas."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Ignored, Unsupported, builtin, invoke
from rlite.library.stats.descriptive.quantiles import quantiles
from rlite.numerics.smoothing.b_splines import design
from rlite.syntax import deparse
from rlite.toolkit.wording import numbered
from rlite.values import (
    MISSING,
    NA_REAL,
    Array,
    Call,
    Integer,
    RError,
    Value,
    as_doubles,
    as_int,
    as_integers,
    attr,
    attrs_of,
    box,
    character,
    double,
    inherits,
    is_character,
    is_factor,
    matrix,
    names_attr,
    old_class,
    record,
    recycled,
    unbox,
    warn,
    with_attrs,
)


def _knots(
    x: Array, knots: Value, boundary: Value, df: int | None, fixed: int
) -> tuple[Array, Array]:
    """The inner knots and the boundary. `fixed` degrees of freedom need no inner knot."""
    ends = np.array([x.min(), x.max()]) if boundary is None else np.sort(as_doubles(boundary))
    if knots is not None or df is None:
        return as_doubles(knots), ends
    if df < fixed:
        warn(f"'df' was too small; have used {fixed}")
    inner = quantiles(
        x[(x >= ends[0]) & (x <= ends[1])], np.linspace(0, 1, max(df - fixed, 0) + 2)[1:-1]
    )
    for end, nearest in zip(ends, (np.min, np.max), strict=True):
        if (inner == end).any() and not (inner == end).all():
            warn("shoving 'interior' knots matching boundary knots to inside")
            inner = np.where(inner == end, end + (nearest(inner[inner != end]) - end) / 8, inner)
    return inner, ends


def _basis(kind: str, x: Value, values: Array, settings: dict[str, Any]) -> Value:
    known = ~np.isnan(as_doubles(x))
    if not known.all():
        values, present = np.full((len(known), values.shape[1]), NA_REAL), values
        values[known] = present
    result = matrix(values, names_attr(x), numbered(values.shape[1]))
    attrs = {name: box(value) for name, value in settings.items()}
    return with_attrs(
        result, attrs_of(result) | attrs | {"class": character([kind, "basis", "matrix"])}
    )


def _settings(
    x: Value, degree: int, inner: Value, ends: Array, boundary: Value, intercept: bool
) -> dict[str, Any]:
    whole = isinstance(box(x if boundary is None else boundary), Integer)
    return {
        "degree": degree,
        "knots": inner,
        "Boundary.knots": ends.astype(int) if whole else ends,
        "intercept": intercept,
    }


def _known(x: Value) -> Array:
    if is_factor(x) or is_character(x):
        raise RError("non-numeric argument to binary operator")
    values = as_doubles(x)
    return values[~np.isnan(values)]


@builtin(
    "bs(x, df = NULL, knots = NULL, degree = 3, intercept = FALSE, Boundary.knots = "
    "range(x), warn.outside = TRUE)",
    needs="any(!is.na(x))",
)
def bs(
    x: Value,
    df: int | None,
    knots: Value,
    degree: int,
    intercept: bool,
    boundary: Value = None,
    warn_outside: bool = True,
) -> Value:
    """The B-spline basis of piecewise polynomials, with `knots` or as many as give `df` columns."""
    if degree < 1:
        raise RError("'degree' must be integer >= 1")
    points = _known(x)
    inner, ends = _knots(points, knots, boundary, df, degree + intercept)
    if warn_outside and ((points < ends[0]) | (points > ends[1])).any():
        warn("some 'x' values beyond boundary knots may cause ill-conditioned bases")
    values = design(np.sort(np.r_[np.repeat(ends, degree + 1), inner]), points, degree + 1)
    return _basis(
        "bs",
        x,
        values[:, 1 - intercept :],
        _settings(x, degree, double(inner, names=names_attr(knots)), ends, boundary, intercept),
    )


@builtin(
    "ns(x, df = NULL, knots = NULL, intercept = FALSE, Boundary.knots = range(x))",
    needs="any(!is.na(x))",
)
def ns(x: Value, df: int | None, knots: Value, intercept: bool, boundary: Value = None) -> Value:
    """The basis of cubic splines that are straight beyond the boundary knots."""
    points = _known(x)
    if boundary is None and len(points) == 1:
        boundary = double(points * np.array([7, 9]) / 8)
    inner, ends = _knots(points, knots, boundary, df, 1 + intercept)
    every, inside = np.sort(np.r_[np.repeat(ends, 4), inner]), np.clip(points, *ends)
    values, outside = design(every, inside, 4), np.flatnonzero(inside != points)
    values[outside] += (points - inside)[outside, None] * design(every, inside[outside], 4, 1)
    straight = np.linalg.qr(design(every, ends, 4, 2)[:, 1 - intercept :].T, mode="complete")[0][
        :, 2:
    ]
    return _basis(
        "ns",
        x,
        (straight.T @ values.T[1 - intercept :]).T,
        _settings(x, 3, double(inner, names=names_attr(knots)), ends, boundary, intercept),
    )


def _fitted_arguments(basis: Value) -> dict[str, Any]:
    names = ("degree", "knots", "Boundary.knots", "intercept")
    return {name: unbox(attr(basis, name)) for name in names[inherits(basis, "ns") :]}


@builtin("makepredictcall.bs(var, call)")
@builtin("makepredictcall.ns(var, call)")
def predict_call(basis: Value, call: Value) -> Value:
    """Fix the knots in a call, so that new data get the basis that was fitted."""
    kind = old_class(basis)[0]
    if not isinstance(call, Call) or deparse(call.fn) not in (kind, f"splines::{kind}"):
        return call
    fixed, at = _fitted_arguments(basis), call.names.index("x" if "x" in call.names else None)
    return Call(call.fn, [call.args[at], *fixed.values()], [call.names[at], *fixed])


@builtin("predict.bs(object, newx, ...)")
@builtin("predict.ns(object, newx, ...)")
def predict_basis(basis: Value, x: Value = MISSING, _dots: Ignored = None) -> Value:
    """The same basis at new values."""
    return (
        basis
        if x is MISSING
        else invoke(f"splines::{old_class(basis)[0]}", x, **_fitted_arguments(basis))
    )


@builtin("splineDesign(knots, x, ord = 4L, derivs = 0L, outer.ok = FALSE, sparse = FALSE)")
def spline_design(
    knots: Value, x: Value, order: int, derivatives: Value, outer_ok: bool, _sparse: Unsupported
) -> Value:
    """Every B-spline of a knot sequence, or its derivative, at each `x`."""
    every, points = np.sort(as_doubles(knots)), as_doubles(x)
    if not 1 <= order <= len(every):
        raise RError("'ord' must be positive integer, at most the number of knots")
    low, high = every[order - 1], every[-order]
    if not outer_ok and ((points < low) | (points > high)).any():
        raise RError(
            f"the 'x' data must be in the range {low:g} to {high:g} unless you set 'outer.ok = TRUE'"
        )
    padded, wanted = (
        np.pad(every, order - 1, "edge"),
        recycled(as_integers(derivatives), len(points)),
    )
    values = np.zeros((len(points), len(every) - order))
    for derivative in np.unique(wanted).tolist():
        rows = (wanted == derivative) & (points >= every[0]) & (points <= every[-1])
        values[rows] = design(padded, points[rows], order, derivative)[
            :, order - 1 : len(every) - 1
        ]
    return matrix(values)


@builtin(
    "spline.des(knots, x, ord = 4, derivs = integer(length(x)), outer.ok = FALSE, sparse = FALSE)"
)
def described_design(
    knots: Value, x: Value, order: Value, derivatives: Value, outer_ok: bool, _sparse: Unsupported
) -> Value:
    """The matrix of `splineDesign`, in a list with the knots, the order and the derivatives."""
    values = spline_design(knots, x, as_int(order), derivatives, outer_ok, None)
    fields = {"knots": np.sort(as_doubles(knots)), "order": order, "derivs": derivatives}
    return record(fields | {"design": values})
