"""Products, transposes, sums and linear systems of Matrix objects."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Context, Dots, Ignored, LazyDots, Unsupported, builtin, invoke, provides
from rlite.library.Matrix.storage import (
    Entries,
    array_of,
    code_of,
    compressed,
    diagonal_matrix,
    entries_of,
    from_entries,
    is_formal_matrix,
    is_sparse,
    labels_of,
    operand,
    packed,
    plain,
    shape_of,
    structure_of,
    typed_values,
    uplo_of,
)
from rlite.values import (
    MISSING,
    List,
    RError,
    Value,
    box,
    double,
    identical,
    integer,
    is_matrix,
    length,
    matrix,
    with_attr,
    with_attrs,
)


def _has_shape(x: Value) -> bool:
    return is_formal_matrix(x) or is_matrix(x)


@builtin("t.Matrix(x)")
def transpose(x: Value) -> Value:
    """Exchange rows and columns."""
    own, kind, structure = labels_of(x), code_of(x)[0], structure_of(x)
    labels, uplo = invoke("rev", own), "L" if uplo_of(x) == "U" else "U"
    if structure == "d":
        return with_attr(x, "Dimnames", labels)
    if not is_sparse(x):
        return packed(array_of(x).T, labels, kind, structure, uplo)
    rows, columns, values = entries_of(x)
    return from_entries(Entries(columns, rows, values), shape_of(x)[::-1], labels, code_of(x), uplo)


def _product(x: Value, y: Value, flips: tuple[bool, bool], structure: str = "g") -> Value:
    sides: list[Any] = [
        operand(each).T if flip else operand(each) for each, flip in zip((x, y), flips, strict=True)
    ]
    for at, each in enumerate((x, y)):  # a vector lies whichever way fits
        if not _has_shape(each) and sides[0].shape[1] != sides[1].shape[0]:
            sides[at] = sides[at].T
    if sides[0].shape[1] != sides[1].shape[0]:
        raise RError("non-conformable arguments")
    labels = List([labels_of(x).data[flips[0]], labels_of(y).data[not flips[1]]])
    result = sides[0] @ sides[1]
    if structure_of(x) == structure_of(y) == "d":
        return diagonal_matrix(result.diagonal(), labels)
    return packed(result, labels, "d", "po" if structure == "s" and not is_sparse(x) else structure)


@builtin("`%*%.Matrix`(x, y)")
def multiply(x: Value, y: Value) -> Value:
    """The matrix product, which is sparse if both factors are."""
    return _product(x, y, (False, False))


@builtin("crossprod.Matrix(x, y = NULL, ...)")
def cross(x: Value, y: Value, _dots: Ignored) -> Value:
    """`t(x) %*% y`."""
    return _product(x, x, (True, False), "s") if y is None else _product(x, y, (True, False))


@builtin("tcrossprod.Matrix(x, y = NULL, ...)")
def transposed_cross(x: Value, y: Value, _dots: Ignored) -> Value:
    """`x %*% t(y)`."""
    return _product(x, x, (False, True), "s") if y is None else _product(x, y, (False, True))


@builtin("crossprod(x, y = NULL, ...)")
def any_cross(x: Value, y: Value, dots: LazyDots) -> Value:
    """`t(x) %*% y`, where either may be a Matrix."""
    return cross(x, y, None) if is_formal_matrix(y) else invoke("crossprod", x, y, dots)


@builtin("tcrossprod(x, y = NULL, ...)")
def any_transposed_cross(x: Value, y: Value, dots: LazyDots) -> Value:
    """`x %*% t(y)`, where either may be a Matrix."""
    return transposed_cross(x, y, None) if is_formal_matrix(y) else invoke("tcrossprod", x, y, dots)


@builtin("kronecker(X, Y, ...)")
def kronecker(x: Value, y: Value, dots: LazyDots) -> Value:
    """The Kronecker product, which is sparse if either factor is."""
    if len(dots) or not (is_formal_matrix(x) or is_formal_matrix(y)):
        return invoke("kronecker", plain(x), plain(y), dots)
    if not (is_sparse(x) or is_sparse(y)):
        return packed(np.kron(array_of(x), array_of(y)), None)
    from scipy.sparse import kron

    return packed(kron(compressed(x), compressed(y), "csc"), None)


@builtin("solve.Matrix(a, b, ...)")
def solve(a: Value, b: Value = MISSING, _dots: Ignored = None) -> Value:
    """Solve `a %*% x == b`; without `b`, the inverse."""
    (size, width), structure, names = shape_of(a), structure_of(a), labels_of(a).data
    if size != width:
        raise RError("'a' is not square")
    if b is not MISSING and shape_of(b)[0] != size:
        raise RError("dimensions of 'a' and 'b' are inconsistent")
    labels = List([names[1], names[0] if b is MISSING else labels_of(b).data[1]])
    if structure == "d" and b is MISSING:
        return diagonal_matrix(1 / entries_of(a).values, labels)
    target = np.eye(size) if b is MISSING else array_of(b)
    if is_sparse(a):
        from scipy.sparse.linalg import splu

        try:
            result = splu(compressed(a).copy()).solve(target)
        except RuntimeError:
            raise RError("'a' is computationally singular") from None
    else:
        result = array_of(invoke("solve", matrix(array_of(a)), matrix(target)))
    if b is not MISSING and not _has_shape(b):
        return with_attr(double(result.ravel()), "names", names[1])
    structure = structure if b is MISSING else "g"
    if is_sparse(a) and (b is MISSING or is_sparse(b)):
        return from_entries(
            entries_of(matrix(result)), result.shape, labels, f"d{structure}C", uplo_of(a)
        )
    return packed(
        result, labels, "d", "po" if code_of(a) == "dpo" and b is MISSING else structure, uplo_of(a)
    )


@builtin("chol.Matrix(x, pivot = FALSE, ...)")
def cholesky(x: Value, _pivot: Unsupported, _dots: Ignored) -> Value:
    """The upper triangular factor of a positive definite matrix."""
    factor = invoke("chol", matrix(array_of(x)))
    if is_sparse(x):
        return from_entries(entries_of(factor), shape_of(x), labels_of(x), "dtC")
    return packed(array_of(factor), labels_of(x), "d", "t")


@builtin("isSymmetric.Matrix(object, ...)")
def is_symmetric(x: Value, dots: LazyDots) -> Value:
    """Whether a matrix equals its transpose."""
    return structure_of(x) in "sd" or invoke("isSymmetric.matrix", plain(x), dots)


@builtin("det(x, ...)")
def det(x: Value, dots: LazyDots) -> Value:
    """The determinant, also of a Matrix."""
    return invoke("det", plain(x), dots)


@builtin("norm(x, type = 'O')")
def norm(x: Value, kind: Value) -> Value:
    """A norm of a matrix or a Matrix."""
    return invoke("norm", plain(x), kind)


@builtin("diag(...)")
def diag(dots: Dots) -> Value:
    """The diagonal of a Matrix, and otherwise what base R's `diag` gives."""
    x = dots.values[0] if len(dots) else None
    if not is_formal_matrix(x):
        return invoke("diag", dots)
    found, size = entries_of(x), min(shape_of(x))
    found = found.where(found.rows == found.columns)
    values = typed_values(np.bincount(found.rows, found.values, size), code_of(x)[0])
    names = labels_of(x).data
    return with_attr(values, "names", names[0] if identical(*names) else None)


@builtin("`diag<-`(x, value)")
def set_diag(x: Value, value: Value) -> Value:
    """Replace the diagonal, also of a Matrix."""
    if not is_formal_matrix(x):
        return invoke("diag<-", x, value)
    at = np.arange(1, min(shape_of(x)) + 1)
    if length(value) not in (1, len(at)):
        raise RError("replacement diagonal has wrong length")
    return invoke("[<-", x, matrix(np.column_stack([at, at])), value=value)


def _margin(ctx: Context, x: Value, drop_na: bool, dims: Value) -> Value:
    """The sum, or the mean, of each row or column of a matrix or a Matrix."""
    name = ctx.function.code.name
    if not is_sparse(x):
        return invoke(name, plain(x), drop_na, dims)
    axis, found = int(name.startswith("col")), entries_of(x)
    size = shape_of(x)[axis]
    counts = np.full(size, shape_of(x)[1 - axis])
    if drop_na:
        counts = counts - np.bincount(found[axis][np.isnan(found.values)], minlength=size)
        found = found.where(~np.isnan(found.values))
    totals = np.bincount(found[axis], found.values, size)
    is_count = code_of(x)[0] != "d" and not np.isnan(totals).any()
    result = (
        double(totals / counts)
        if name.endswith("Means")
        else integer(totals)
        if is_count
        else double(totals)
    )
    return with_attr(result, "names", labels_of(x).data[axis])


provides("rowSums colSums rowMeans colMeans")
for _name in ("rowSums", "colSums", "rowMeans", "colMeans"):
    builtin(f"{_name}(x, na.rm = FALSE, dims = 1L)")(_margin)


@builtin("rankMatrix(x, tol = NULL, method = 'tolNorm2')")
def rank(x: Value, tolerance: float | None, _method: Unsupported) -> Value:
    """The rank: how many singular values exceed `tol` times the largest."""
    values = array_of(x)
    if not values.size or not np.isfinite(values).all():
        raise RError("infinite or missing values in 'x'")
    singular = np.linalg.svd(values, compute_uv=False)
    tolerance = max(values.shape) * float(np.finfo(float).eps) if tolerance is None else tolerance
    count = int((singular >= tolerance * singular[0]).sum()) if singular[0] else 0
    return with_attrs(
        count, {"method": box("tolNorm2"), "useGrad": box(False), "tol": box(tolerance)}
    )


@builtin("expm(x)")
def exponential(x: Value) -> Value:
    """The exponential of a square matrix."""
    from scipy.linalg import expm

    if len(set(shape_of(x))) != 1:
        raise RError("matrix exponential requires a square matrix")
    return packed(expm(array_of(x)), labels_of(x))
