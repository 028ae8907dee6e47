"""The QR decomposition as an R object, and what can be solved with it."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Ignored, builtin, generic, invoke
from rlite.numerics.householder import (
    Reflections,
    decompose,
    decompose_by_size,
    is_quick,
    is_small,
    is_textbook,
)
from rlite.toolkit.shapes import columns_of
from rlite.values import (
    MISSING,
    NA_REAL,
    Array,
    Complex,
    Double,
    List,
    RError,
    Value,
    array_attrs,
    as_doubles,
    as_int,
    as_integers,
    attrs_of,
    box,
    coerce,
    dimnames_of,
    double,
    inherits,
    is_data_frame,
    is_matrix,
    matrix,
    record,
    row_count,
    shaped,
    unsupported,
    with_attr,
    with_class,
)

generic(
    "qr(x, ...)",
    """Decompose a matrix into an orthogonal and a triangular one. Dependent columns go last.

    > qr(cbind(1, 1:3, 2:4))$rank
    [1] 2
    """,
)


def _as_matrix(x: Value) -> Double:
    if isinstance(x, Complex):
        unsupported("the QR decomposition of complex matrices")
    return coerce(x if is_matrix(x) else invoke("as.matrix", x), Double)


def qr_object(x: Double, reflections: Reflections, **more: Value) -> List:
    attrs = dict(attrs_of(x))
    rows, columns = dimnames_of(x)
    if columns is not None:
        attrs |= array_attrs(shaped(x).shape, (rows, columns.take(reflections.pivot)))
    fields = {
        "qr": Double(reflections.columns.ravel(), attrs),
        "rank": reflections.rank,
        "qraux": reflections.leading,
        "pivot": reflections.pivot + 1,
    }
    return record({**fields, **more}, "qr")


@builtin("qr.default(x, tol = 1e-07, LAPACK = FALSE, ...)")
def qr_default(x: Value, tolerance: float, by_size: bool = False, _dots: Ignored = None) -> List:
    """Decompose `x`. A column counts as dependent if under `tol` of its norm is new.

    With `LAPACK = TRUE` the columns are taken largest first, and the rank is not estimated.
    """
    x = _as_matrix(x)
    if not np.isfinite(x.data).all():
        raise RError("NA/NaN/Inf in foreign function call (arg 1)")
    if by_size:
        return with_attr(qr_object(x, decompose_by_size(shaped(x))), "useLAPACK", True)
    return qr_object(x, decompose(shaped(x), tolerance))


def reflections_of(qr: Any) -> Reflections:
    if not inherits(qr, "qr"):
        raise RError("argument is not a QR decomposition")
    pivot = as_integers(qr.get("pivot")) - 1
    columns = shaped(qr.get("qr")).T
    leading, rank = as_doubles(qr.get("qraux")), as_int(qr.get("rank"))
    return Reflections(columns, leading, pivot, rank, is_small(*columns.T.shape))


@builtin("is.qr(x)")
def is_qr(x: Value) -> bool:
    """Tell whether `x` is a QR decomposition."""
    return isinstance(x, List) and inherits(x, "qr")


@builtin("as.qr(x)")
def as_qr(x: List) -> Value:
    """Mark a list as a QR decomposition."""
    return with_class(x, "qr")


def _operand(qr: List, y: Value) -> tuple[Reflections, Array, Any]:
    reflections, y = reflections_of(qr), box(_as_matrix(y) if is_data_frame(y) else y)
    if row_count(y) != reflections.columns.shape[1]:
        raise RError("'qr' and 'y' must have the same number of rows")
    if not np.isfinite(as_doubles(y)).all():
        raise RError("NA/NaN/Inf in foreign function call (arg 5)")
    columns = columns_of(y)
    return (
        reflections._replace(
            stepwise=reflections.stepwise and (is_quick(*columns.shape) or is_textbook(columns))
        ),
        columns,
        y,
    )


@builtin("qr.qty(qr, y)")
def qr_qty(qr: List, y: Value) -> Value:
    """Multiply `y` by the transpose of Q."""
    reflections, columns, y = _operand(qr, y)
    return double(reflections.rotate(columns), attrs_of(y))


@builtin("qr.qy(qr, y)")
def qr_qy(qr: List, y: Value) -> Value:
    """Multiply `y` by Q."""
    reflections, columns, y = _operand(qr, y)
    return double(reflections.rotate_back(columns), attrs_of(y))


@builtin("qr.resid(qr, y)")
def qr_resid(qr: List, y: Value) -> Value:
    """Get the residuals of the least squares fit of `y`."""
    reflections, columns, y = _operand(qr, y)
    return double(reflections.residuals(reflections.rotate(columns)), attrs_of(y))


@builtin("qr.fitted(qr, y, k = qr$rank)")
def qr_fitted(qr: List, y: Value, k: int) -> Value:
    """Get the fitted values of the least squares fit of `y` on the first `k` columns."""
    reflections, columns, y = _operand(qr, y)
    if k > reflections.rank:
        raise RError("'k' is too large")
    reflections = reflections._replace(rank=k)
    effects = reflections.rotate(columns)
    effects[k:] = 0
    return double(reflections.rotate_back(effects), attrs_of(y))


def _original_names(qr: List) -> Any:
    names = dimnames_of(qr.get("qr"))[1]
    return names and names.take(np.argsort(as_integers(qr.get("pivot"))))


@builtin("qr.coef(qr, y)")
def qr_coef(qr: List, y: Value) -> Any:
    """Get the coefficients of the least squares fit of `y`; NA for dependent columns."""
    reflections, columns, y = _operand(qr, y)
    found = np.full((len(reflections.pivot), columns.shape[1]), NA_REAL)
    kept = reflections.pivot[: reflections.rank]
    found[kept] = reflections.back_substitute(reflections.rotate(columns))
    if is_matrix(y):
        return matrix(found, _original_names(qr), dimnames_of(y)[1])
    return double(found, names=_original_names(qr))


@builtin("qr.solve(a, b, tol = 1e-7)")
def qr_solve(a: Value, b: Value = MISSING, tolerance: float = 1e-7) -> Value:
    """Solve a system of equations, by least squares if there are too many; or invert `a`."""
    qr: Any = a if is_qr(a) else qr_default(a, tolerance)
    rows, columns = shaped(qr.get("qr")).shape
    if as_int(qr.get("rank")) != min(rows, columns):
        raise RError("singular matrix 'a' in solve")
    if b is MISSING:
        if rows != columns:
            raise RError("only square matrices can be inverted")
        b = matrix(np.eye(rows), None, dimnames_of(qr.get("qr"))[0])
    solved = qr_coef(qr, b)
    return double(np.where(np.isnan(solved.data), 0.0, solved.data), solved.attrs)


@builtin("solve.qr(a, b, ...)")
def solve_qr(a: List, b: Value = MISSING, _dots: Ignored = None) -> Value:
    """Solve a system of equations from the decomposition of its matrix."""
    return qr_solve(a, b)


@builtin("qr.Q(qr, complete = FALSE, Dvec)")
def qr_q(qr: List, complete: bool, scales: Value = MISSING) -> Value:
    """Get the orthogonal factor; a square one if `complete`."""
    reflections = reflections_of(qr)
    width, rows = reflections.columns.shape
    start = np.eye(rows, rows if complete else min(rows, width))
    if scales is not MISSING:
        given = as_doubles(scales)[: start.shape[1]]
        start[:, : len(given)] *= given
    return matrix(reflections.rotate_back(start))


@builtin("qr.R(qr, complete = FALSE, ...)")
def qr_r(qr: List, complete: bool, _dots: Ignored = None) -> Value:
    """Get the triangular factor, whose columns are in pivoted order."""
    stored = reflections_of(qr).columns.T
    size = len(stored) if complete else min(stored.shape)
    rows, columns = dimnames_of(qr.get("qr"))
    return matrix(np.triu(stored[:size]), rows and rows.take(np.arange(size)), columns)


@builtin("qr.X(qr, complete = FALSE, ncol = if (complete) nrow(R) else min(dim(R)), ...)")
def qr_x(qr: List, complete: bool, columns: Value = MISSING, _dots: Ignored = None) -> Value:
    """Rebuild the matrix that was decomposed."""
    reflections = reflections_of(qr)
    width, rows = reflections.columns.shape
    count = (rows if complete else min(rows, width)) if columns is MISSING else as_int(columns)
    if count < width and (np.diff(reflections.pivot) < 0).any():
        raise RError("need larger value of 'ncol' as pivoting occurred")
    triangle = np.eye(rows, max(count, width))
    triangle[:, reflections.pivot] = np.triu(reflections.columns.T)
    names = _original_names(qr) if count <= width else None
    rebuilt = reflections.rotate_back(triangle[:, :count])
    return matrix(rebuilt, dimnames_of(qr.get("qr"))[0], names and names.take(np.arange(count)))
