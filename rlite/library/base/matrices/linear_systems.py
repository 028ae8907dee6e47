"""Solving linear systems: inverses, determinants, Cholesky factors and norms."""

from __future__ import annotations

import contextlib
import math
from typing import Any

import numpy as np

from rlite.engine import Choice, Ignored, Unsupported, builtin, generic, invoke
from rlite.library.base.matrices.arrays import as_matrix
from rlite.numerics.blas import lapack
from rlite.numerics.triangular import invert_upper, solve_upper
from rlite.toolkit.matrices import numeric_matrix
from rlite.toolkit.shapes import frame_as_matrix
from rlite.values import (
    MISSING,
    NA_REAL,
    Array,
    Complex,
    RError,
    Value,
    as_int,
    as_number,
    box,
    dimnames_of,
    double,
    inherits,
    integer,
    is_matrix,
    is_object,
    matrix,
    record,
    to_value,
    warn,
    with_attr,
)

_INVERT_UP_TO = 150  # small systems are judged by their inverse, which spares loading scipy


def _one_norm(a: Array) -> float:
    return float(np.maximum.reduce(np.add.reduce(np.abs(a))))


def _careful_solution(a: Array, b: Array, tolerance: float) -> Array:
    factors, _, solution, singular = lapack("gesv", a, b)(a, b)
    if singular > 0:
        raise RError(
            f"Lapack routine dgesv: system is exactly singular: U[{singular},{singular}] = 0"
        )
    if tolerance > 0 and math.isfinite(size := _one_norm(a)):
        estimate = lapack("gecon", factors)(factors, size)[0]
        if estimate < tolerance:
            raise RError(
                f"system is computationally singular: reciprocal condition number = {estimate:g}"
            )
    return solution


def solution_of(a: Array, b: Array | None, tolerance: float) -> Array:
    """The x of `a x = b` (the inverse, without `b`), or R's error for a singular system."""
    if b is None or len(a) <= _INVERT_UP_TO:
        with contextlib.suppress(np.linalg.LinAlgError):
            inverse = np.linalg.inv(a)
            if _one_norm(a) * _one_norm(inverse) * tolerance < 0.01:
                return inverse if b is None else np.linalg.solve(a, b)
    return _careful_solution(a, np.eye(len(a)) if b is None else b, tolerance)


@builtin("solve.default(a, b, tol = 2.220446049250313e-16, ...)")
def solve(
    a: Value, b: Value = MISSING, tolerance: float = 2.0**-52, _dots: Ignored = None
) -> Value:
    """The `x` for which `a %*% x` is `b`; without `b`, the inverse of `a`.

    > solve(diag(c(2, 4)), c(1, 1))
    [1] 0.50 0.25
    """
    a = invoke("as.matrix", a) if is_object(a) else as_matrix(a)
    system, (rows, columns) = numeric_matrix(a), dimnames_of(a)
    size = len(system)
    if not size:
        raise RError("'a' is 0-diml")
    if system.shape[1] != size:
        raise RError(f"'a' ({size} x {system.shape[1]}) must be square")
    if b is MISSING:
        return matrix(solution_of(system, None, tolerance), columns, rows)
    b = frame_as_matrix(b)
    sides = numeric_matrix(with_attr(b, "class", None), "b")
    if len(sides) != size:
        raise RError(
            f"'b' ({len(sides)} x {sides.shape[1]}) must be compatible with 'a' ({size} x {size})"
        )
    found = solution_of(system, sides, tolerance)
    if is_matrix(b):
        return matrix(found, columns, dimnames_of(b)[1])
    return with_attr(to_value(found.ravel()), "names", columns)


generic("solve(a, b, ...)", solve.__doc__ or "")


@builtin("determinant.matrix(x, logarithm = TRUE, ...)")
def determinant(x: Value, logarithm: bool, _dots: Ignored) -> Value:
    """The (logarithm of the) size of the determinant, and its sign."""
    sign, size = _log_determinant(x)
    modulus = double(size if logarithm else np.exp(size), {"logarithm": box(logarithm)})
    return record({"modulus": modulus, "sign": sign}, "det")


generic("determinant(x, logarithm = TRUE, ...)", determinant.__doc__ or "")


def _log_determinant(x: Value) -> tuple[int, float]:
    if isinstance(x, Complex):
        raise RError("'determinant' not currently defined for complex matrices")
    a = numeric_matrix(x)
    if a.shape[0] != a.shape[1]:
        raise RError("'x' must be a square matrix")
    sign, size = np.linalg.slogdet(a)
    return -1 if sign < 0 else 1, float(size)


@builtin("det(x, ...)")
def det(x: Value, _dots: Ignored) -> Value:
    """The determinant of a square matrix."""
    if not is_matrix(x):
        found = invoke("determinant", x, logarithm=True)
        sign, size = as_int(found.get("sign")), as_number(found.get("modulus"))
    else:
        sign, size = _log_determinant(x)
    return sign * (math.exp(size) if size < 709 else float(np.exp(size)))


@builtin("chol.default(x, pivot = FALSE, tol = -1, ...)")
def chol(x: Value, pivot: bool, tolerance: float, _dots: Ignored) -> Value:
    """The upper triangular R for which `t(R) %*% R` is the positive definite matrix `x`."""
    if isinstance(x, Complex):
        raise RError("complex matrices not permitted at present")
    x = invoke("as.matrix", x)
    a = numeric_matrix(x)
    if a.shape[0] != a.shape[1]:
        raise RError("'a' must be a square matrix")
    if not pivot:
        try:
            return double(np.linalg.cholesky(a, upper=True), box(x).attrs)
        except np.linalg.LinAlgError:
            order = lapack("potrf", a)(a)[1]
            raise RError(f"the leading minor of order {order} is not positive") from None
    factor, order, rank, deficient = lapack("pstrf", a)(a, tol=tolerance)
    if deficient:
        warn("the matrix is either rank-deficient or not positive definite")
    factor[rank:, rank:] = np.diag(factor.diagonal()[rank:])
    names = dimnames_of(x)[1]
    result = matrix(np.triu(factor), dimnames_of(x)[0], names and names.take(order - 1))
    return with_attr(with_attr(result, "pivot", integer(order)), "rank", int(rank))


generic("chol(x, ...)", chol.__doc__ or "")


@builtin("chol2inv(x, size = NCOL(x))")
def chol2inv(x: Value, size: int) -> Value:
    """The inverse of a matrix, from its Cholesky factor."""
    factor = numeric_matrix(x)
    for extent, word in zip(factor.shape[::-1], ("ncol", "nrow"), strict=True):
        if size > extent:
            raise RError(f"'size' cannot exceed {word}(x) = {extent}")
    triangle = np.triu(factor[:size, :size])
    if zero := _first_zero(triangle):
        raise RError(f"element ({zero}, {zero}) is zero, so the inverse cannot be computed")
    inverse = invert_upper(triangle)
    return matrix(inverse @ inverse.T)


def _first_zero(triangle: Array) -> int:
    """The one-based position of the first zero on the diagonal; 0 if it has none."""
    return next((at for at, value in enumerate(triangle.diagonal().tolist(), 1) if not value), 0)


@builtin("backsolve(r, x, k = ncol(r), upper.tri = TRUE, transpose = FALSE)")
def backsolve(
    r: Value, x: Value, size: int | None = None, upper: bool = True, transpose: bool = False
) -> Value:
    """Solve a system whose matrix is upper triangular."""
    a, b = numeric_matrix(r, "r"), numeric_matrix(x, "x")
    size = a.shape[1] if size is None else size
    if not 0 < size <= min(*a.shape, len(b)):
        raise RError("invalid 'k' argument")
    a = a[:size, :size].T if transpose else a[:size, :size]
    if zero := _first_zero(a):
        raise RError(f"singular matrix in 'backsolve'. First zero in diagonal [{zero}]")
    step = 1 if upper != transpose else -1  # a lower triangle is an upper one read backwards
    found = solve_upper(np.triu(a[::step, ::step]), b[:size][::step])[::step]
    return matrix(found) if is_matrix(x) else double(found)


@builtin("forwardsolve(l, x, k = ncol(l), upper.tri = FALSE, transpose = FALSE)")
def forwardsolve(
    r: Value, x: Value, size: int | None = None, upper: bool = False, transpose: bool = False
) -> Value:
    """Solve a system whose matrix is lower triangular."""
    return backsolve(r, x, size, upper, transpose)


_NORMS: dict[str, Any] = {"O": 1, "1": 1, "I": np.inf, "F": "fro", "E": "fro", "2": 2, "M": None}


@builtin('norm(x, type = c("O", "I", "F", "M", "2"))')
def norm(x: Value, kind: str) -> float:
    """The largest column sum (O), row sum (I) or entry (M); or the Frobenius (F) or 2-norm."""
    if kind[:1].upper() not in _NORMS:
        raise RError(f"argument type[1]='{kind}' must be one of 'M','1','O','I', 'F', 'E' or '2'")
    if not is_matrix(x) and kind != "2":
        raise RError("'A' must be a numeric matrix")
    a, order = numeric_matrix(x, "A"), _NORMS[kind[0].upper()]
    if not a.size or np.isnan(a).any():
        return NA_REAL if a.size else 0.0
    return float(np.abs(a).max() if order is None else np.linalg.norm(a, order))


def _triangle(a: Array) -> Value:
    """The R of the QR decomposition of a matrix, or of its transpose if it is wide."""
    return invoke("qr.R", invoke("qr", a if len(a) >= a.shape[1] else a.T))


@builtin('rcond(x, norm = c("O", "I", "1"), triangular = FALSE, uplo = "U", ...)')
def rcond(x: Value, kind: Choice, triangular: bool, half: str, _dots: Ignored) -> float:
    """An estimate of the reciprocal condition number."""
    a = numeric_matrix(x, "x")
    if not a.size:
        raise RError("'x' must not be empty")
    if a.shape[0] != a.shape[1]:
        a, triangular, half = numeric_matrix(_triangle(a)), False, "U"
    if triangular:
        a = np.triu(a) if half == "U" else np.tril(a)
    factors, _, singular = lapack("getrf", a)(a)
    size = _one_norm(a.T if kind == "I" else a)
    return 0.0 if singular else lapack("gecon", a)(factors, size, "I" if kind == "I" else "1")[0]


def _estimated_condition(r: Array) -> float:
    """The estimate of Cline, Moler, Stewart and Wilkinson (1979) for an upper triangular matrix."""
    size = len(r)
    z, unit = np.zeros(size), 1.0
    for k in range(size):
        unit = math.copysign(unit, -z[k]) if z[k] else unit
        tries = np.array([unit - z[k], -unit - z[k]])
        weights = tries / r[k, k] if r[k, k] else np.ones(2)
        rests = z[k + 1 :] + np.outer(weights, r[k, k + 1 :])
        growth = np.abs(tries) + np.abs(rests).sum(1)
        pick = int(k < size - 1 and growth[0] < growth[1])
        z[k], z[k + 1 :] = weights[pick], rests[pick]
    if not r.diagonal().all():
        return math.inf
    z /= np.abs(z).sum()
    return _one_norm(r) * float(np.abs(np.linalg.solve(r, z)).sum())


@builtin(
    'kappa(z, exact = FALSE, norm = NULL, method = c("qr", "direct"), ...)',
    needs="length(z) > 0",
    dispatch=True,
)
def kappa(z: Value, exact: bool, kind: str | None, method: Choice, _dots: Unsupported) -> Value:
    """The condition number of a matrix, estimated unless `exact` is TRUE."""
    if inherits(z, "lm", "qr"):
        z = invoke("qr.R", invoke("qr", z) if inherits(z, "lm") else z)
        return (
            kappa(z, True, kind, method, None) if exact else _estimated_condition(numeric_matrix(z))
        )
    a = numeric_matrix(z, "z")
    if exact and kind not in (None, "2"):
        if a.shape[0] != a.shape[1]:
            raise RError("'a' must be square, unless the norm is \"2\"")
        return norm(matrix(a), kind) * norm(matrix(solution_of(a, None, 0)), kind)  # type: ignore[arg-type]
    if exact:
        values = np.linalg.svd(a, compute_uv=False)
        return float(values[0] / values[-1])
    if method == "direct":
        return 1 / np.float64(rcond(z, kind or "O", False, "U", None))
    return _estimated_condition(numeric_matrix(_triangle(a)))
