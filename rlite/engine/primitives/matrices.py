"""Small matrices."""

from __future__ import annotations

from typing import Any

from rlite.compiled import cfunc, typed
from rlite.engine.core.shortcuts import binary, quaternary, unary
from rlite.engine.primitives.operands import count_in, flag_in, has_missing
from rlite.numerics.blas import blas_address
from rlite.values.core.constructors import unbox
from rlite.values.core.memory import (
    DOUBLE,
    HAS_EXTENDED,
    LIST,
    SHORT,
    Extended,
    int_at,
    multiply,
    narrowed,
    ready,
    set_double,
    size,
    widened,
)
from rlite.values.core.objects import MISSING
from rlite.values.core.vectors import (
    Double,
    Vector,
    as_vector,
    attributes_of,
    has_class,
    new_vector,
    real_at,
    simplest,
    tag_of,
)
from rlite.values.short.shapes import DECLINED, count_of, dim_in, is_real, matrix_attrs, move

_BLAS: list[Any] = []  # the addresses of its routines, once they are needed


@cfunc
def _matrix(data: Any, rows: Any, columns: Any, by_row: Any) -> Any:
    if (
        tag_of(data) >= LIST
        or not 0 < count_of(data) <= SHORT
        or has_class(data)
        or flag_in(by_row, 0) < 0
    ):
        return DECLINED
    v, height, width = as_vector(data), count_in(rows, 0), count_in(columns, 0)
    if height > 0 and columns is MISSING:
        width = size(v) // height
    elif width > 0 and rows is MISSING:
        height = size(v) // width
    if (
        height <= 0
        or width <= 0
        or height * width > SHORT
        or (size(v) != 1 and size(v) != height * width)
    ):
        return DECLINED
    out = new_vector(v.tag, height * width)
    for j in range(width):
        for i in range(height):
            move(
                out,
                i + j * height,
                v,
                0 if size(v) == 1 else i * width + j if by_row is True else i + j * height,
            )
    out.attrs = matrix_attrs(height, width)
    return out


@cfunc
def _bare_matrix(x: Any) -> Vector | None:
    """The `dim` of a short atomic matrix that has no other attribute."""
    attrs = attributes_of(x)
    if attrs is None or len(attrs) != 1 or tag_of(x) >= LIST or count_of(x) > SHORT:
        return None
    dim = dim_in(attrs)
    return (
        dim
        if dim is not None and size(dim) == 2 and int_at(dim, 0) * int_at(dim, 1) == count_of(x)
        else None
    )


@cfunc
def _transposed(x: Any) -> Any:
    dim = _bare_matrix(x)
    if dim is None:
        return DECLINED
    return _matrix(x, int_at(dim, 1), int_at(dim, 0), True)


@cfunc
def _product_of(x: Any, y: Any) -> Any:
    left, right = _bare_matrix(x), _bare_matrix(y)
    if type(x) is not Double or type(y) is not Double:
        return DECLINED
    a, b = typed(Double, x), typed(Double, y)
    if (left is None and a.attrs is not None) or (right is None and b.attrs is not None):
        return DECLINED
    rows = 1 if left is None else int_at(left, 0)
    inner = size(a) if left is None else int_at(left, 1)
    depth = size(b) if right is None else int_at(right, 0)
    columns = 1 if right is None else int_at(right, 1)
    if inner != depth or rows * columns > SHORT:
        return DECLINED
    if not _BLAS:
        _BLAS.append(tuple(map(blas_address, ("ddot", "dgemv", "dgemm"))))
    if (
        0 in _BLAS[0]
        or inner < 2
        or ready(a) != rows * inner
        or ready(b) != inner * columns
        or not rows * columns
    ):
        return DECLINED
    # By BLAS, as in R, since the order of the additions shows in the last digits.
    out = new_vector(DOUBLE, rows * columns)
    multiply(_BLAS[0], out, a, b, rows, inner)
    out.attrs = matrix_attrs(rows, columns)
    return DECLINED if has_missing(out) else out


@cfunc
def _margin_sums(x: Any, axis: Any) -> Any:
    dim = _bare_matrix(x)
    if dim is None or not is_real(tag_of(x)) or not HAS_EXTENDED:
        return DECLINED
    v, rows, by_row = as_vector(x), int_at(dim, 0), typed(int, axis) == 0
    out = new_vector(DOUBLE, int_at(dim, axis))
    for at in range(size(out)):
        total: Extended = widened(0.0)
        for k in range(int_at(dim, 1) if by_row else rows):
            total += real_at(v, at + k * rows if by_row else k + at * rows)
        set_double(out, at, narrowed(total))
    return simplest(out)


@cfunc
def _flat(x: Any) -> Any:
    if tag_of(x) >= LIST or has_class(x):
        return DECLINED
    return x if attributes_of(x) is None else unbox(typed(Vector, x).with_attrs(None))


quaternary("matrix", _matrix, "data nrow ncol byrow")
unary("t t.default", _transposed, "x")
binary("%*%", _product_of, "x y")
binary("rowSums", _margin_sums, "x @fixed", 0)
binary("colSums", _margin_sums, "x @fixed", 1)
unary("as.vector", _flat, "x")
