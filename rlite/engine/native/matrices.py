"""Small matrices as instructions. Products call numpy's own BLAS, so that they round alike."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from rlite.engine.native import arithmetic, layout, series
from rlite.engine.native.ir import DOUBLE, ONE, ZERO, Body, Scalar, Unsuitable
from rlite.engine.native.layout import Vector
from rlite.numerics.blas import blas_address

if TYPE_CHECKING:
    from rlite.engine.native.expressions import Expressions

_COLUMN_MAJOR, _AS_IT_IS, _TRANSPOSED = "i32 102", "i32 111", "i32 112"


def _blas(name: str) -> str:
    """A routine of the OpenBLAS in numpy's wheels. With another BLAS, products are not compiled."""
    if not blas_address("cblas_" + name):
        raise Unsuitable
    return f"inttoptr (i64 {blas_address('cblas_' + name)} to ptr)"


def _cell(code: Body, row: str, column: str, rows: str) -> str:
    return code.value(f"add i64 {row}, {code.value(f'mul i64 {column}, {rows}')}")


def _shape(at: Expressions, x: Vector, *, is_row: bool) -> tuple[str, str]:
    """Rows and columns; a vector counts as one row or as one column."""
    code, size = at.code, series.size_of(at, series.unlabelled(x))
    rows, columns = at.field(x, layout.ROWS), at.field(x, layout.COLUMNS)
    has_dim = code.value(f"icmp sge i64 {rows}, 0")
    plain = (1, size) if is_row else (size, 1)
    return code.select(has_dim, "i64", rows, plain[0]), code.select(
        has_dim, "i64", columns, plain[1]
    )


def _line(
    at: Expressions, x: Vector, index: Scalar, is_row: bool
) -> tuple[str, Callable[[str], str]]:
    """The length of a row or column, and the offset in `x` of each of its elements."""
    code, rows, columns = at.code, at.field(x, layout.ROWS), at.field(x, layout.COLUMNS)
    code.guard(code.value(f"icmp sge i64 {rows}, 0"))
    chosen = at.offset(index, rows if is_row else columns)
    if is_row:
        return series.short(code, columns), lambda column: _cell(code, chosen, column, rows)
    return series.short(code, rows), lambda row: _cell(code, row, chosen, rows)


def line(at: Expressions, x: Vector, index: Scalar, *, is_row: bool) -> Vector:
    """`x[index, ]` or `x[, index]`."""
    count, place = _line(at, series.unlabelled(x), index, is_row)
    return series.generate(at, count, lambda offset: at.element(x, place(offset)))


def set_line(at: Expressions, x: Vector, index: Scalar, values: Vector, *, is_row: bool) -> None:
    count, place = _line(at, x, index, is_row)
    at.code.guard(at.code.value(f"icmp eq i64 {count}, {at.field(values, layout.LENGTH)}"))
    if values is x:
        raise Unsuitable
    with series.each(at.code, count) as offset:
        at.put(x, place(offset), at.element(values, offset))


def block(at: Expressions, x: Vector, down: Vector, across: Vector) -> Vector:
    """`x[down, across]`, for two or more positions in each."""
    code, result = at.code, at.unit.layout.scratch()
    rows, columns = at.field(series.unlabelled(x), layout.ROWS), at.field(x, layout.COLUMNS)
    height, width = (series.size_of(at, series.bare(at, each)) for each in (down, across))
    for test in (f"sge i64 {rows}, 0", f"sgt i64 {height}, 1", f"sgt i64 {width}, 1"):
        code.guard(code.value(f"icmp {test}"))
    at.set_field(
        result, layout.LENGTH, series.short(code, code.value(f"mul i64 {height}, {width}"))
    )
    with series.each(code, width) as column, series.each(code, height) as row:
        source = _cell(
            code,
            at.offset(at.element(down, row), rows),
            at.offset(at.element(across, column), columns),
            rows,
        )
        at.put(result, _cell(code, row, column, height), at.element(x, source))
    at.set_field(result, layout.TAG, at.tag_of(x))
    return series.with_shape(at, result, height, width)


def cell(at: Expressions, x: Vector, row: Scalar, column: Scalar) -> str:
    """The offset of `x[row, column]`."""
    rows, columns = at.field(x, layout.ROWS), at.field(x, layout.COLUMNS)
    at.code.guard(at.code.value(f"icmp sge i64 {rows}, 0"))
    return _cell(at.code, at.offset(row, rows), at.offset(column, columns), rows)


def transposed(at: Expressions, x: Vector) -> Vector:
    code, result = at.code, at.unit.layout.scratch()
    rows, columns = _shape(at, x, is_row=False)
    with series.each(code, columns) as column, series.each(code, rows) as row:
        at.put(
            result, _cell(code, column, row, columns), at.element(x, _cell(code, row, column, rows))
        )
    at.set_field(result, layout.TAG, at.tag_of(x))
    at.set_field(result, layout.LENGTH, at.field(x, layout.LENGTH))
    return series.with_shape(at, result, columns, rows)


def product(at: Expressions, x: Vector, y: Vector) -> Vector:
    code, result = at.code, at.unit.layout.scratch()
    (rows, inner), (matching, columns) = _shape(at, x, is_row=True), _shape(at, y, is_row=False)
    for test in (
        f"eq i64 {inner}, {matching}",
        f"sgt i64 {inner}, 1",
        *(f"eq i64 {at.tag_of(v)}, {DOUBLE}" for v in (x, y)),
    ):
        code.guard(code.value(f"icmp {test}"))
    count = series.short(code, code.value(f"mul i64 {rows}, {columns}"))
    a, b, c = (f"ptr {code.load('ptr', code.cell(v.cell))}" for v in (x, y, result))
    m, k, n, one, zero = (
        f"i64 {rows}",
        f"i64 {inner}",
        f"i64 {columns}",
        f"double {ONE}",
        f"double {ZERO}",
    )
    dot, by_column, by_row, general, single, several, done = (code.name() for _ in range(7))
    is_row = code.value(f"icmp eq i64 {rows}, 1")
    code.branch(code.value(f"icmp eq i64 {columns}, 1"), single, several, then=single)
    code.branch(is_row, dot, by_column, then=dot)
    at.put(
        result,
        "0",
        Scalar(code.value(f"call double {_blas('ddot')}({k}, {b}, i64 1, {a}, i64 1)"), DOUBLE),
    )
    code.jump(done, then=by_column)
    gemv, out = f"call void {_blas('dgemv')}({_COLUMN_MAJOR}", f"i64 1, {zero}, {c}, i64 1)"
    code.emit(f"{gemv}, {_AS_IT_IS}, {m}, {k}, {one}, {a}, {m}, {b}, {out}")
    code.jump(done, then=several)
    code.branch(is_row, by_row, general, then=by_row)
    code.emit(f"{gemv}, {_TRANSPOSED}, {k}, {n}, {one}, {b}, {k}, {a}, {out}")
    code.jump(done, then=general)
    gemm = f"call void {_blas('dgemm')}({_COLUMN_MAJOR}, {_AS_IT_IS}, {_AS_IT_IS}"
    code.emit(f"{gemm}, {m}, {n}, {k}, {one}, {a}, {m}, {b}, {k}, {zero}, {c}, {m})")
    code.jump(done, then=done)
    at.set_field(result, layout.TAG, DOUBLE)
    at.set_field(result, layout.LENGTH, count)
    with series.each(code, count) as offset:
        arithmetic.finite(code, at.element(result, offset).value)
    return series.with_shape(at, result, rows, columns)
