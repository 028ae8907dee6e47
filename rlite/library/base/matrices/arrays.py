"""Making matrices and arrays, and changing their shape."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from rlite.engine import Ignored, LazyDots, Unsupported, builtin, generic, invoke
from rlite.library.base.vectors.attributes import shape_of
from rlite.library.base.vectors.basic_types import blank_vector
from rlite.toolkit.wording import numbered
from rlite.values import (
    MISSING,
    NA,
    Array,
    Double,
    List,
    RError,
    Value,
    Vector,
    array_attrs,
    as_int,
    as_integers,
    as_number,
    as_strings,
    attr,
    attrs_of,
    box,
    checked_length,
    coerce,
    dim_of,
    dimnames_of,
    extract,
    identical,
    integer,
    is_character,
    is_matrix,
    is_object,
    length,
    logical,
    make_factor,
    matrix,
    names_attr,
    names_of,
    other_attrs,
    recycled,
    replace,
    set_attribute,
    type_of,
    warn,
    with_attr,
    with_attrs,
)
from rlite.values.arithmetic import arithmetic
from rlite.values.extraction import bare_matrix, dropped_attrs


def _content(data: Value) -> Vector:
    x = box(invoke("as.vector", data) if is_object(data) else data)
    if not isinstance(x, Vector):
        raise RError(f"'data' must be of a vector type, was '{type_of(x)}'")
    return x


def _filled(x: Vector, size: int) -> Vector:
    if not len(x):
        return x.kind.filled(size)
    if isinstance(x, List):
        return x.take(np.arange(size) % len(x))
    return x.kind(recycled(x.data, size))


def permuted(x: Vector, dim: tuple[int, ...], axes: tuple[int, ...]) -> Vector:
    """The elements of an array with its dimensions in another order, without attributes."""
    source = np.arange(len(x)) if isinstance(x, List) else x.data
    moved = source.reshape(dim, order="F").transpose(axes).ravel("F")
    return x.take(moved) if isinstance(x, List) else x.kind(moved)


def _extent(value: Value, name: str) -> int:
    if type_of(value) not in ("integer", "double", "logical"):
        raise RError("non-numeric matrix extent")
    number = as_number(value, name) if length(value) else math.nan
    if not number < 2**31:
        raise RError(f"invalid '{name}' value (too large or NA)")
    if number <= -1:
        raise RError(f"invalid '{name}' value (< 0)")
    return int(number)


def _check_fit(size: int, rows: int, columns: int) -> None:
    if size <= 1 or size == rows * columns:
        return
    if rows * columns % size:
        for extent, name in ((rows, "rows"), (columns, "columns")):
            if extent and max(size, extent) % min(size, extent):
                warn(
                    f"data length [{size}] is not a sub-multiple or multiple "
                    f"of the number of {name} [{extent}]"
                )
                return
    if not rows * columns:
        warn("non-empty data for zero-extent matrix")
    elif rows * columns % size:
        warn(f"data length differs from size of matrix: [{size} != {rows} x {columns}]")


@builtin("matrix(data = NA, nrow = 1, ncol = 1, byrow = FALSE, dimnames = NULL)")
def new_matrix(
    data: Value = NA,
    nrow: Value = MISSING,
    ncol: Value = MISSING,
    byrow: bool = False,
    dimnames: Value = None,
) -> Value:
    """A matrix filled with `data`, column by column unless `byrow` is TRUE.

    > matrix(1:4, nrow = 2, byrow = TRUE)
         [,1] [,2]
    [1,]    1    2
    [2,]    3    4
    """
    x = _content(data)
    rows = None if nrow is MISSING else _extent(nrow, "nrow")
    columns = (1 if rows is None else None) if ncol is MISSING else _extent(ncol, "ncol")
    if rows is None or columns is None:
        known = rows or columns or 0
        if not known and len(x):
            raise RError(f"{'nc' if rows is None else 'nr'} = 0 for non-null data")
        other = -(-len(x) // (known or 1))
        rows, columns = (other, known) if rows is None else (known, other)
    _check_fit(len(x), rows, columns)
    result = _filled(x, checked_length(rows * columns))
    if byrow:
        result = permuted(result, (columns, rows), (1, 0))
    result.attrs = bare_matrix(rows, columns)
    return result if dimnames is None else set_attribute(result, "dimnames", dimnames)


@builtin("array(data = NA, dim = length(data), dimnames = NULL)")
def new_array(data: Value = NA, dim: Value = MISSING, dimnames: Value = None) -> Value:
    """An array of any number of dimensions, filled with `data`."""
    x = _content(data)
    dim = len(x) if dim is MISSING else dim
    extents = as_integers(dim).tolist()
    if not extents:
        raise RError("'dim' cannot be of length 0")
    if min(extents) < 0:
        raise RError("negative length vectors are not allowed")
    result = set_attribute(_filled(x, checked_length(math.prod(extents))), "dim", dim)
    return set_attribute(result, "dimnames", dimnames)


@builtin("as.matrix.default(x, ...)")
def as_matrix(x: Value, _dots: Ignored = None) -> Any:
    """Convert to a matrix; a vector becomes one column."""
    if is_matrix(x):
        return x
    content = _content(x)
    return content.with_attrs(array_attrs((len(content), 1), (names_attr(x), None)))


generic("as.matrix(x, ...)", as_matrix.__doc__ or "")


@builtin("as.array(x, ...)", dispatch=True)
def as_array(x: Value, _dots: Ignored = None) -> Any:
    """Convert to an array; a vector gets one dimension."""
    if dim_of(x) is not None:
        return x
    if not isinstance(box(x), Vector):
        raise RError("attempt to set an attribute on NULL")
    return with_attrs(
        x, (other_attrs(x, "names") or {}) | array_attrs((length(x),), (names_attr(x),))
    )


@builtin("t(x)", dispatch=True)
@builtin("t.default(x)")
def transpose(x: Value) -> Any:
    """The transpose of a matrix; a vector becomes one row."""
    if type(x) is Double and (attrs := x.attrs) and len(attrs) == 1 and "dim" in attrs:
        extents = attrs["dim"].data.tolist()
        if len(extents) == 2:
            rows, columns = extents
            return Double(x.data.reshape(columns, rows).ravel("F"), bare_matrix(columns, rows))
    x = box(x)
    dim = dim_of(x) or (length(x),)
    if not isinstance(x, Vector) or len(dim) > 2:
        raise RError("argument is not a matrix")
    axes = names_of(attr(x, "dimnames"))
    if len(dim) == 1:
        dim, labels, axes = (dim[0], 1), [names_attr(x), None], axes and [*axes, ""]
    else:
        labels = dimnames_of(x)
    shape = array_attrs(dim[::-1], labels[::-1], axes and axes[::-1])
    result = permuted(x, dim, (1, 0))
    result.attrs = shape | (other_attrs(x, "names", "dim", "dimnames") or {})
    return result


def axes_of(margin: Value, x: Value, name: str = "MARGIN") -> tuple[int, ...]:
    """Zero-based dimensions of `x`, from their numbers or their names."""
    rank = len(shape_of(x) or ())
    if margin in (1, 2) and rank >= 2:
        return (as_int(margin) - 1,)
    if is_character(margin):
        known = names_of(attr(x, "dimnames"))
        if known is None:
            raise RError("'X' must have named dimnames")
        if not set(as_strings(margin)) <= set(known):
            raise RError(f"not all elements of '{name}' are names of dimensions")
        return tuple(known.index(each) for each in as_strings(margin))
    numbers = as_integers(margin).tolist()
    if numbers and max(numbers) < 0:
        return tuple(axis for axis in range(rank) if -axis - 1 not in numbers)
    if not all(1 <= number <= rank for number in numbers):
        raise RError(f"'{name}' does not match dim(X)")
    return tuple(number - 1 for number in numbers)


def margin_attrs(x: Value, axes: tuple[int, ...]) -> dict[str, Any]:
    """`dim` and `dimnames` for just these dimensions of `x`."""
    dim, labels, names = dim_of(x) or (), dimnames_of(x), names_of(attr(x, "dimnames"))
    return array_attrs(
        [dim[a] for a in axes], [labels[a] for a in axes], names and [names[a] for a in axes]
    )


@builtin("aperm.table(a, perm = NULL, resize = TRUE, keep.class = TRUE, ...)")
@builtin("aperm.default(a, perm = NULL, resize = TRUE, keep.class = FALSE, ...)")
def aperm(
    x: Value,
    perm: Value = None,
    resize: bool = True,
    keep_class: bool = True,
    _dots: Ignored = None,
) -> Any:
    """Put the dimensions of an array in another order."""
    dim = dim_of(x)
    if dim is None:
        raise RError("invalid first argument, must be an array")
    if length(perm) not in (0, len(dim)):
        raise RError(f"'perm' is of wrong length {length(perm)} (!= {len(dim)})")
    axes = axes_of(perm, x, "perm") if length(perm) else tuple(reversed(range(len(dim))))
    if len(set(axes)) != len(dim):
        raise RError("invalid 'perm' argument")
    result = permuted(box(x), dim, axes)
    result.attrs = margin_attrs(x, axes) if resize else array_attrs(dim)
    if keep_class and "table" in as_strings(attr(x, "class")):
        return with_attr(result, "class", attr(x, "class"))
    return result


generic("aperm(a, perm, ...)", aperm.__doc__ or "")


@builtin("drop(x)")
def drop(x: Value) -> Any:
    """Remove the dimensions of extent one."""
    dim = dim_of(x)
    if dim is None or 1 not in dim:
        return x
    shape = dropped_attrs(dim, dimnames_of(x), names_of(attr(x, "dimnames")))
    return with_attrs(x, shape | (other_attrs(x, "dim", "dimnames") or {}))


def _diagonal_positions(rows: int, columns: int) -> Array:
    return np.arange(min(rows, columns)) * (rows + 1)


@builtin("diag(x = 1, nrow, ncol, names = TRUE)")
def diag(x: Value = 1.0, nrow: Value = MISSING, ncol: Value = MISSING, names: bool = True) -> Any:
    """The diagonal of a matrix, a diagonal matrix from a vector, or an identity matrix of a size.

    > diag(2)
         [,1] [,2]
    [1,]    1    0
    [2,]    0    1
    """
    dim = dim_of(x) or ()
    if len(dim) == 2:
        if nrow is not MISSING or ncol is not MISSING:
            raise RError("'nrow' or 'ncol' cannot be specified when 'x' is a matrix")
        result = box(x).take(_diagonal_positions(*dim))
        first, second = (d and d.take(np.arange(len(result))) for d in dimnames_of(x))
        return with_attr(result, "names", first if names and identical(first, second) else None)
    if len(dim) > 2:
        raise RError("'x' is an array, but not one-dimensional.")
    if length(x) == 1 and nrow is MISSING and ncol is MISSING:
        x, nrow = 1.0, x
    rows = length(x) if nrow is MISSING else _extent(nrow, "nrow")
    columns = rows if ncol is MISSING else _extent(ncol, "ncol")
    values = box(x) if type_of(x) in ("integer", "logical", "complex", "raw") else coerce(x, Double)
    if not len(values) and min(rows, columns):
        raise RError("'x' must have positive length")
    result = blank_vector(values.kind, checked_length(rows * columns))
    result.data[_diagonal_positions(rows, columns)] = recycled(values.data, min(rows, columns))
    return result.with_attrs(array_attrs((rows, columns)))


@builtin("`diag<-`(x, value)")
def set_diag(x: Value, value: Value) -> Value:
    """Replace the diagonal of a matrix."""
    shape = shape_of(x) or ()
    if len(shape) != 2:
        raise RError("only matrix diagonals can be replaced")
    if length(value) not in (1, min(shape)):
        raise RError("replacement diagonal has wrong length")
    steps = np.arange(1, min(shape) + 1)
    cells = matrix(np.column_stack([steps, steps]))
    return invoke("[<-", x, cells, value=value) if is_object(x) else replace(x, (cells,), value)


def _triangle(x: Value, relation: Any) -> Value:
    shape = shape_of(x) or ()
    rows, columns = shape if len(shape) == 2 else shape_of(as_matrix(x)) or ()
    flags = relation(np.arange(rows), np.arange(columns)[:, None])
    return logical(flags.ravel(), array_attrs((rows, columns)))


def _grid(x: Value, name: str) -> tuple[Array, Array]:
    """Each cell's row and each cell's column, as views that take no memory."""
    shape = shape_of(x) or ()
    if len(shape) != 2:
        raise RError(f"a matrix-like object is required as argument to '{name}'")
    rows, columns = (np.arange(1, size + 1, dtype=np.int32) for size in shape)
    return np.broadcast_to(rows[:, None], shape), np.broadcast_to(columns, shape)


def _indices_along(x: Value, axis: int, as_factor: bool) -> Value:
    indices = matrix(_grid(x, "col" if axis else "row")[axis].copy("F"))
    if not as_factor:
        return indices
    labels = invoke("colnames" if axis else "rownames", x)
    levels = labels or numbered((dim_of(indices) or ())[axis])
    return with_attr(make_factor(indices.data, levels), "dim", attr(indices, "dim"))


@builtin("row(x, as.factor = FALSE)")
def row(x: Value, as_factor: bool) -> Value:
    """A matrix of the shape of `x` that holds each cell's row number."""
    return _indices_along(x, 0, as_factor)


@builtin("col(x, as.factor = FALSE)")
def col(x: Value, as_factor: bool) -> Value:
    """A matrix of the shape of `x` that holds each cell's column number."""
    return _indices_along(x, 1, as_factor)


@builtin(".row(dim)")
def bare_row(dim: Value) -> Value:
    """`row` of a matrix of these dimensions."""
    return row(new_array(NA, dim), False)


@builtin(".col(dim)")
def bare_col(dim: Value) -> Value:
    """`col` of a matrix of these dimensions."""
    return col(new_array(NA, dim), False)


@builtin("lower.tri(x, diag = FALSE)")
def lower_triangle(x: Value, diagonal: bool) -> Value:
    """TRUE for the cells below the diagonal."""
    return _triangle(x, np.greater_equal if diagonal else np.greater)


@builtin("upper.tri(x, diag = FALSE)")
def upper_triangle(x: Value, diagonal: bool) -> Value:
    """TRUE for the cells above the diagonal."""
    return _triangle(x, np.less_equal if diagonal else np.less)


@builtin("slice.index(x, MARGIN)")
def slice_index(x: Value, margin: Value) -> Value:
    """An array of the shape of `x` that holds the number of each cell's slice."""
    x = as_array(x)
    dim, axes = dim_of(x) or (), axes_of(margin, x)
    cells = np.indices(dim)[list(axes)]
    numbers = np.ravel_multi_index(tuple(cells), [dim[a] for a in axes], order="F") + 1
    return integer(numbers, array_attrs(dim))


@builtin('provideDimnames(x, sep = "", base = list(LETTERS), unique = TRUE)')
def provide_dimnames(x: Value, sep: str, base: List, unique: bool) -> Value:
    """Fill in the names that the dimensions lack, from letters unless `base` gives others."""
    labels: list[Any] = dimnames_of(x)
    for axis, extent in enumerate(dim_of(x) or ()):
        if labels[axis] is None and extent:
            texts = _filled(box(base.data[axis % len(base)]), extent)
            labels[axis] = invoke("make.unique", texts, sep=sep) if unique else texts
    return with_attr(
        x, "dimnames", List(list(map(box, labels)), attrs_of(attr(x, "dimnames")) or None)
    )


@builtin("isSymmetric.matrix(object, tol = 100 * .Machine$double.eps, tol1 = 8 * tol, ...)")
def is_symmetric(
    x: Value, tolerance: float, _first_tolerance: Unsupported, dots: LazyDots
) -> Value:
    """Whether a matrix equals its (conjugate) transpose, names included, within a tolerance."""
    dim = dim_of(x) or ()
    if len(dim) != 2 or dim[0] != dim[1]:
        return False
    mirrored = invoke("Conj", transpose(x)) if type_of(x) == "complex" else transpose(x)
    return invoke("all.equal", x, mirrored, dots, tolerance=tolerance) is True


generic("isSymmetric(object, ...)", is_symmetric.__doc__ or "")


@builtin("diff.default(x, lag = 1L, differences = 1L, ...)")
def diff(x: Value, lag: Value, differences: Value, _dots: Ignored) -> Value:
    """The differences between elements (or rows) that are `lag` apart.

    > diff(c(1, 4, 9, 16))
    [1] 3 5 7
    """
    if (
        length(lag) != 1
        or length(differences) != 1
        or min(as_number(lag), as_number(differences)) < 1
    ):
        raise RError("'lag' and 'differences' must be integers >= 1")
    step, rest = as_int(lag, "lag"), (MISSING,) if is_matrix(x) else ()
    rows = (dim_of(x) or ())[0] if rest else length(x)
    if step * as_number(differences) >= rows:
        return invoke("[", x, 0)
    result = with_attr(x, "class", None)
    for _ in range(int(as_number(differences))):
        if result.attrs:
            ends = np.arange(step + 1, rows + 1), np.arange(1, rows - step + 1)
            later, earlier = (extract(result, (integer(e), *rest), drop=not rest) for e in ends)
        else:
            later, earlier = result.kind(result.data[step:]), result.kind(result.data[:-step])
        result, rows = arithmetic("-", later, earlier), rows - step
    return with_attr(result, "class", attr(x, "class"))


generic("diff(x, ...)", diff.__doc__ or "")


@builtin("mat.or.vec(nr, nc)")
def zeros(rows: int, columns: int) -> Value:
    """A matrix of zeros, or a vector of them if it would have one column."""
    block = new_matrix(0.0, rows, columns)
    return with_attrs(block, None) if columns == 1 else block
