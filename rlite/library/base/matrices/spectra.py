"""Eigenvalues and singular values. The LAPACK drivers are R's, so the vectors have R's signs."""

from __future__ import annotations

import numpy as np

from rlite.engine import Ignored, LazyDots, Unsupported, builtin, invoke
from rlite.library.base.display.printer import print_value, write_lines
from rlite.numerics.blas import lapack
from rlite.toolkit.matrices import numeric_matrix
from rlite.values import Array, List, RError, Value, matrix, record, with_class

_EPSILON = 2.0**-52


def _finite_matrix(x: Value) -> Array:
    a = numeric_matrix(x, "x")
    if not np.isfinite(a).all():
        raise RError("infinite or missing values in 'x'")
    return a


def _is_hermitian(a: Array) -> bool:
    gaps = np.abs(a - a.conj().T)
    differs = gaps > 0
    return not differs.any() or gaps.sum() / np.abs(a[differs]).sum() < 100 * _EPSILON


def symmetric_eigen(a: Array, only_values: bool = False) -> tuple[Array, Array]:
    """Eigenvalues in decreasing order, and their vectors, from the lower triangle."""
    if a.dtype.kind == "c":
        values, vectors, _ = lapack("heev", a)(a, compute_v=not only_values, lower=True)
    else:
        work, integers, _ = lapack("syevr_lwork", a)(len(a), lower=True)
        values, vectors, *_ = lapack("syevr", a)(
            a, compute_v=not only_values, lower=True, lwork=int(work), liwork=integers
        )
    return values[::-1].copy(), vectors[:, ::-1]


@builtin("eigen(x, symmetric, only.values = FALSE, EISPACK = FALSE)")
def eigen(
    x: Value, symmetric: bool | None = None, only_values: bool = False, _old: Ignored = None
) -> Value:
    """The eigenvalues of a square matrix, largest first, and its eigenvectors as columns.

    > eigen(matrix(c(2, 1, 1, 2), 2))$values
    [1] 3 1
    """
    rows, columns = numeric_matrix(x, "x").shape
    if not rows or rows != columns:
        raise RError("non-square matrix in 'eigen'" if rows else "0 x 0 matrix")
    a = _finite_matrix(x)
    if _is_hermitian(a) if symmetric is None else symmetric:
        values, vectors = symmetric_eigen(a, only_values)
    else:
        values, vectors = (np.linalg.eigvals(a), a) if only_values else np.linalg.eig(a)
        if (
            a.dtype.kind != "c"
            and (np.abs(values.imag) <= 10 * _EPSILON * np.abs(values.real)).all()
        ):
            values, vectors = values.real, vectors.real
        order = np.argsort(-np.abs(values), kind="stable")
        values, vectors = values[order], vectors[:, order]
    if only_values:
        return record({"values": values, "vectors": None})
    return record({"values": values, "vectors": matrix(vectors)}, "eigen")


@builtin("print.eigen(x, ...)", visible=False)
def print_eigen(x: Value, dots: LazyDots) -> Value:
    """Print eigenvalues and eigenvectors."""
    write_lines(["eigen() decomposition"])
    print_value(with_class(x), dots)
    return x


@builtin("svd(x, nu = min(n, p), nv = min(n, p), LINPACK = FALSE)")
def svd(
    x: Value, left: int | None = None, right: int | None = None, _old: Unsupported = None
) -> List:
    """The singular values `d` and vectors `u` and `v`, such that x is `u %*% diag(d) %*% t(v)`."""
    a = _finite_matrix(x)
    if not a.size:
        raise RError("a dimension is zero")
    rank = min(a.shape)
    left, right = (rank if count is None else count for count in (left, right))
    if not left and not right:
        return record({"d": np.linalg.svd(a, compute_uv=False)})
    u, d, vt = np.linalg.svd(a, full_matrices=max(left, right) > rank)
    parts = {"d": d, "u": u[:, :left], "v": vt[:right].conj().T}
    return record({name: part for name, part in parts.items() if part.size})


@builtin("La.svd(x, nu = min(n, p), nv = min(n, p))")
def transposed_svd(x: Value, left: int | None = None, right: int | None = None) -> Value:
    """Like `svd`, with the (conjugate) transpose `vt` in place of `v`."""
    parts = dict(svd(x, left, right).items())
    if "v" in parts:
        parts["vt"] = invoke("Conj", invoke("t", parts.pop("v")))
    return record(parts)
