"""Small matrices."""

from __future__ import annotations

from typing import Any

from rlite.compiled import cfunc, typed
from rlite.engine.core.shortcuts import binary, quaternary, ternary, unary
from rlite.engine.primitives.operands import bare_reals, count_in, flag_in
from rlite.numerics.blas import blas_address
from rlite.values.core.constructors import box, unbox
from rlite.values.core.memory import (
    DOUBLE,
    HAS_DIM,
    HAS_DIMNAMES,
    HAS_EXTENDED,
    LIST,
    SHORT,
    Extended,
    double_at,
    fabs,
    int_at,
    multiply,
    narrowed,
    set_double,
    size,
    solve_system,
    widened,
)
from rlite.values.core.objects import MISSING, Attrs
from rlite.values.core.vectors import (
    Vector,
    as_vector,
    attributes_of,
    has_class,
    label_list,
    new_vector,
    simplest,
    tag_of,
    traits,
    vector_of,
)
from rlite.values.short.reading import holds_na
from rlite.values.short.selection import axis_names
from rlite.values.short.shapes import (
    DECLINED,
    copy_as,
    count_of,
    dim_in,
    has_only_names,
    has_only_shape,
    is_number,
    matrix_attrs,
    move,
    names_in,
)

_BLAS: list[Any] = []  # the addresses of its routines (or None), once they are needed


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
def _transposed(x: Any) -> Any:
    dim = dim_in(attributes_of(x))
    if dim is None or size(dim) != 2 or traits(x) & ~HAS_DIMNAMES != HAS_DIM:
        return DECLINED
    v, out = as_vector(x), _matrix(x, int_at(dim, 1), int_at(dim, 0), True)
    if out is DECLINED or traits(x) == HAS_DIM:
        return out
    if attributes_of(typed(Attrs, v.attrs)["dimnames"]) is not None:
        return DECLINED
    return labelled(out, int_at(dim, 1), axis_names(v, 1), axis_names(v, 0))


@cfunc
def _routines() -> Any:
    if not _BLAS:
        names = ("cblas_ddot", "cblas_dgemv", "cblas_dgemm", "cblas_dsyrk", "dgesv_")
        found = tuple(map(blas_address, names))
        _BLAS.append(None if 0 in found else found)
    return _BLAS[0]


@cfunc
def _operand(x: Any) -> Vector | None:
    """A short vector or matrix of doubles, whose axes have no names of their own."""
    v = bare_reals(x)
    if v is None or size(v) == 0 or not has_only_shape(v.attrs):
        return None
    dim = dim_in(v.attrs)
    if dim is not None and (size(dim) != 2 or int_at(dim, 0) * int_at(dim, 1) != size(v)):
        return None
    if v.attrs is not None and attributes_of(v.attrs.get("dimnames")) is not None:
        return None
    return v if v.tag == DOUBLE else copy_as(v, DOUBLE)


@cfunc
def _height(v: Vector) -> int:
    """A vector counts as a column."""
    dim = dim_in(v.attrs)
    return size(v) if dim is None else int_at(dim, 0)


@cfunc
def labelled(out: Vector, rows: int, row_names: Any, column_names: Any) -> Any:
    attrs = matrix_attrs(rows, size(out) // rows)
    if row_names is not None or column_names is not None:
        attrs["dimnames"] = vector_of(LIST, [box(row_names), box(column_names)], None)
    out.attrs = attrs
    return out


@cfunc
def _product_of(x: Any, y: Any, crossed: Any) -> Any:
    a = _operand(x)
    b = a if crossed and (y is MISSING or y is None) else _operand(y)
    if a is None or b is None or _routines() is None:
        return DECLINED
    is_crossed = crossed == 1 or dim_in(a.attrs) is None
    inner = _height(a) if is_crossed else size(a) // _height(a)
    rows, columns = size(a) // inner, size(b) // _height(b)
    if inner != _height(b) or inner < 2 or rows * columns > SHORT:
        return DECLINED
    # By BLAS, as in R, since the order of the additions shows in the last digits.
    out = new_vector(DOUBLE, rows * columns)
    multiply(_routines(), out, a, b, rows, inner, is_crossed)
    for j in range(rows if is_crossed and a is b else 0):
        for i in range(j):
            set_double(out, j + i * rows, double_at(out, i + j * rows))
    if holds_na(out):
        return DECLINED
    return labelled(out, rows, axis_names(a, 1 if is_crossed else 0), axis_names(b, 1))


@cfunc
def _outer(x: Any, y: Any) -> Any:
    a, b = _operand(x), _operand(y)
    if a is None or b is None or size(a) * size(b) > SHORT or holds_na(a) or holds_na(b):
        return DECLINED
    if not (has_only_names(a.attrs) and has_only_names(b.attrs)):
        return DECLINED
    out = new_vector(DOUBLE, size(a) * size(b))
    for j in range(size(b)):
        for i in range(size(a)):
            set_double(out, i + j * size(a), double_at(a, i) * double_at(b, j) + 0.0)
    return labelled(out, size(a), names_in(a), names_in(b))


@cfunc
def _one_norm(v: Vector, rows: int) -> float:
    """NaN if an element is."""
    largest = 0.0
    for j in range(rows):
        total = 0.0
        for i in range(rows):
            total += fabs(double_at(v, i + j * rows))
        largest = total if total > largest or total != total else largest
    return largest


@cfunc
def _identity(rows: int) -> Vector:
    out = new_vector(DOUBLE, rows * rows)
    for at in range(rows * rows):
        set_double(out, at, 1.0 if at % (rows + 1) == 0 else 0.0)
    return out


@cfunc
def _solution(x: Any, y: Any) -> Any:
    """Of a system that is far from singular."""
    a = _operand(x)
    b = a if y is MISSING else _operand(y)
    if a is None or b is None or a.attrs is None or _routines() is None:
        return DECLINED
    rows = _height(a)
    if rows * rows != size(a) or rows != _height(b) or rows > 20 or dim_in(a.attrs) is None:
        return DECLINED
    gesv: int = _routines()[4]
    out, pivots = _identity(rows), new_vector(DOUBLE, rows)
    if not solve_system(gesv, copy_as(a, DOUBLE), out, pivots):
        return DECLINED
    if not _one_norm(a, rows) * _one_norm(out, rows) < 1e13:
        return DECLINED
    if y is MISSING:
        return labelled(out, rows, axis_names(a, 1), axis_names(a, 0))
    out = copy_as(b, DOUBLE)
    solve_system(gesv, copy_as(a, DOUBLE), out, pivots)
    if dim_in(b.attrs) is not None:
        return labelled(out, rows, axis_names(a, 1), axis_names(b, 1))
    out.attrs = None if axis_names(a, 1) is None else {"names": box(axis_names(a, 1))}
    return simplest(out)


@cfunc
def _diagonal(x: Any) -> Any:
    if is_number(x):
        rows = count_in(x, 0)
        return labelled(_identity(rows), rows, None, None) if 0 < rows < 45 else DECLINED
    v = _operand(x) if tag_of(x) == DOUBLE else None
    if v is None or dim_in(v.attrs) is None:
        return DECLINED
    rows, names = _height(v), axis_names(v, 0)
    if names is not None and axis_names(v, 1) is not None:
        if rows * rows != size(v) or label_list(names) != label_list(axis_names(v, 1)):
            return DECLINED
    else:
        names = None
    out = new_vector(DOUBLE, min(rows, size(v) // rows))
    for at in range(size(out)):
        set_double(out, at, double_at(v, at * (rows + 1)))
    out.attrs = None if names is None else {"names": box(names)}
    return simplest(out)


@cfunc
def _margin_sums(x: Any, fixed: Any) -> Any:
    """`fixed` is the axis that is kept, plus 2 for means."""
    v, axis = _operand(x), typed(int, fixed) % 2
    if v is None or dim_in(v.attrs) is None or not HAS_EXTENDED:
        return DECLINED
    rows = _height(v)
    out = new_vector(DOUBLE, size(v) // rows if axis else rows)
    count = size(v) // size(out)
    for at in range(size(out)):
        total: Extended = widened(0.0)
        for k in range(count):
            total += double_at(v, k + at * rows if axis else at + k * rows)
        set_double(out, at, narrowed(total / count if typed(int, fixed) >= 2 else total))
    out.attrs = None if axis_names(v, axis) is None else {"names": box(axis_names(v, axis))}
    return simplest(out)


@cfunc
def _flat(x: Any) -> Any:
    if tag_of(x) >= LIST or has_class(x):
        return DECLINED
    return x if attributes_of(x) is None else unbox(typed(Vector, x).with_attrs(None))


quaternary("matrix", _matrix, "data nrow ncol byrow")
unary("t t.default", _transposed, "x")
ternary("%*%", _product_of, "x y @fixed", 0)
ternary("crossprod", _product_of, "x y @fixed", 1)
binary("solve solve.default", _solution, "a b")
binary("outer", _outer, "X Y")
unary("diag", _diagonal, "x")
binary("rowMeans", _margin_sums, "x @fixed", 2)
binary("colMeans", _margin_sums, "x @fixed", 3)
binary("rowSums", _margin_sums, "x @fixed", 0)
binary("colSums", _margin_sums, "x @fixed", 1)
unary("as.vector", _flat, "x")
