"""Matrix products."""

from __future__ import annotations

from typing import Any

from rlite.engine import Ignored, builtin
from rlite.values import (
    Array,
    Complex,
    Double,
    Integer,
    Logical,
    RError,
    Value,
    array_attrs,
    attr,
    box,
    checked_length,
    coerce,
    dim_of,
    dimnames_of,
    is_factor,
    is_matrix,
    names_of,
    shaped,
)
from rlite.values.extraction import bare_matrix

_NUMBERS = (Double, Integer, Logical, Complex)


def _vector_shapes(
    first: tuple[int, ...], second: tuple[int, ...], flip_x: bool, flip_y: bool
) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """Shapes, as they are multiplied, with each vector made the row or column that fits."""
    if len(first) == 2 and flip_x:
        first = first[::-1]
    if len(second) == 2 and flip_y:
        second = second[::-1]
    if len(first) == 1 and len(second) == 1:
        (m,), (n,) = first, second
        if flip_y:
            return (m, 1), (1, n)
        return (1, m), ((1, n) if m == 1 else (n, 1))
    if len(first) == 1:
        first = (1, first[0]) if first[0] == second[0] or flip_x else (first[0], 1)
    if len(second) == 1:
        is_column = first[0] == 1 if flip_y else second[0] == first[1]
        second = (second[0], 1) if is_column else (1, second[0])
    return first, second


def _side_labels(
    x: Value, shape: tuple[int, ...], axis: int, extent: int
) -> tuple[Any, str | None]:
    labels, titles = dimnames_of(x), names_of(attr(x, "dimnames"))
    if len(labels) != len(shape) or (len(shape) == 1 and shape[0] != extent):
        return None, None
    axis = min(axis, len(shape) - 1)
    return labels[axis], titles[axis] if titles else None


def _multiply(left: Array, right: Array) -> Array:
    """The product in column-major order: the transposes are in C order, as numpy prefers."""
    return right.T.dot(left.T).ravel()


def product(left: Value, right: Value, *, flip_x: bool = False, flip_y: bool = False) -> Any:
    """`left %*% right`, with either one transposed first."""
    x, y = box(left), box(right)
    if x is y and type(x) is Double and flip_x and x.attrs and len(x.attrs) == 1 and is_matrix(x):
        block = shaped(x)
        checked_length(block.shape[1] ** 2)
        return Double(block.T.dot(block).ravel(), bare_matrix(block.shape[1], block.shape[1]))
    if not all(isinstance(v, _NUMBERS) and not is_factor(v) for v in (x, y)):
        raise RError("requires numeric/complex matrix/vector arguments")
    kind = Complex if isinstance(x, Complex) or isinstance(y, Complex) else Double
    given = [dim if len(dim := dim_of(v) or ()) == 2 else (len(v),) for v in (x, y)]
    first, second = _vector_shapes(given[0], given[1], flip_x, flip_y)
    if first[1] != second[0]:
        raise RError("non-conformable arguments")
    checked_length(first[0] * second[1])
    x_data = coerce(x, kind).data
    y_data = x_data if y is x else coerce(y, kind).data
    data = _multiply(
        x_data.reshape(first, order="C" if flip_x else "F"),
        y_data.reshape(second, order="C" if flip_y else "F"),
    )
    rows, row_title = _side_labels(x, given[0], int(flip_x), first[0])
    columns, column_title = _side_labels(y, given[1], int(not flip_y), second[1])
    titles = (
        None
        if row_title is None and column_title is None
        else [row_title or "", column_title or ""]
    )
    return kind(data, array_attrs((first[0], second[1]), (rows, columns), titles))


@builtin("`%*%`(x, y)", dispatch="matrixOps")
def matrix_product(x: Value, y: Value) -> Value:
    """The matrix product. A vector counts as a row or as a column, whichever fits.

    > 1:3 %*% 1:3
         [,1]
    [1,]   14
    """
    return product(x, y)


@builtin("crossprod(x, y = NULL, ...)", dispatch=True, primitive=True)
def crossprod(x: Value, y: Value, _dots: Ignored) -> Value:
    """`t(x) %*% y`, or `t(x) %*% x`, without forming the transpose."""
    return product(x, x if y is None else y, flip_x=True)


@builtin("tcrossprod(x, y = NULL, ...)", dispatch=True, primitive=True)
def tcrossprod(x: Value, y: Value, _dots: Ignored) -> Value:
    """`x %*% t(y)`, or `x %*% t(x)`, without forming the transpose."""
    return product(x, x if y is None else y, flip_y=True)
