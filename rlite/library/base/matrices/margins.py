"""Working along the rows, columns and other margins of an array."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from rlite.engine import (
    Choice,
    Context,
    LazyDots,
    builtin,
    caller,
    generic,
    invoke,
    library_function,
    provides,
)
from rlite.engine.primitives.applying import flattened
from rlite.library.base.matrices.arrays import as_array, axes_of, margin_attrs, permuted
from rlite.library.base.matrices.products import tcrossprod
from rlite.library.base.vectors.attributes import shape_of, size_of
from rlite.library.base.vectors.basic_types import as_vector, blank_vector
from rlite.library.base.vectors.combining import unlist
from rlite.numerics.summation import extended_sums, run_means
from rlite.toolkit.shapes import frame_as_matrix
from rlite.values import (
    NA_INT,
    NA_REAL,
    Array,
    Call,
    Complex,
    Double,
    Function,
    Integer,
    List,
    Logical,
    RError,
    Symbol,
    Value,
    Vector,
    array_attrs,
    as_doubles,
    as_flag,
    as_strings,
    attr,
    attrs_of,
    box,
    coerce,
    dim_of,
    dimnames_of,
    double,
    identical,
    integer,
    is_factor,
    is_logical,
    is_object,
    length,
    make_list,
    names_attr,
    names_of,
    set_attribute,
    shaped,
    warn,
    with_attr,
    with_attrs,
)
from rlite.values.arithmetic import arithmetic
from rlite.values.short.library import short_lines

provides("rowSums colSums rowMeans colMeans .rowSums .colSums .rowMeans .colMeans")

_FEW_CELLS = 60  # so few take less time line by line than numpy takes to start


def _vector_or_array_attrs(x: Value, axes: tuple[int, ...]) -> dict[str, Any] | None:
    if len(axes) > 1:
        return margin_attrs(x, axes)
    names = dimnames_of(x)[axes[0]] if axes else None
    return None if names is None else {"names": names}


def _slices(x: Vector, axes: tuple[int, ...], *, as_arrays: bool = False) -> Iterator[Any]:
    """The part of `x` at each position of these margins."""
    dim = dim_of(x) or ()
    rest = tuple(axis for axis in range(len(dim)) if axis not in axes)
    size, count = (math.prod(dim[a] for a in part) for part in (rest, axes))
    attrs = margin_attrs(x, rest) if as_arrays and rest else _vector_or_array_attrs(x, rest)
    data, kind = permuted(x, dim, rest + axes).data, x.kind
    parts = (
        (data[k * size : (k + 1) * size] for k in range(count))
        if kind is List
        else data.reshape(count, size)
    )
    return map(kind, parts, itertools.repeat(attrs))


def _margin_totals(block: Array, axis: int, average: bool, na_rm: bool) -> Array:
    counts: Any = block.shape[axis]
    if na_rm:
        missing = np.isnan(block)
        block, counts = np.where(missing, 0.0, block), counts - missing.sum(axis)
    return extended_sums(block, axis, counts if average else 1.0)


def _whole_margin(x: Vector, axes: tuple[int, ...], function: Function) -> Array | None:
    """What `apply` gives for the commonest summaries of a numeric matrix, computed at once."""
    name = getattr(function.code, "name", None)
    if name not in ("sum", "mean", "max", "min") or function is not library_function(name):
        return None
    if type(x) is not Double or len(axes) != 1 or len(dim_of(x) or ()) != 2 or not len(x):
        return None
    block, along = shaped(x), 1 - axes[0]
    if name in ("max", "min"):
        result = block.max(along) if name == "max" else block.min(along)
    elif name == "mean":
        lines = block.T if along == 0 else block
        result = run_means(lines.ravel(), np.full(len(lines), lines.shape[1]))
    else:
        result = extended_sums(block, along)
    return result.astype(np.float64) if np.isfinite(result).all() else None


def _gathered(results: list[Any], x: Vector, axes: tuple[int, ...], simplify: bool) -> Value:
    outer = _vector_or_array_attrs(x, axes)
    if simplify and (flat := flattened(List(results))) is not None:
        return with_attrs(flat, outer)
    sizes = set(map(length, results))
    if not simplify or len(sizes) > 1 or isinstance(results[0], List | Function | Call):
        return List(results, outer)
    flat = unlist(List(results), recursive=False, use_names=False)
    if is_factor(flat):
        flat = invoke("as.vector", flat)
    (size,) = sizes
    if size <= 1:
        return with_attrs(flat, outer) if size else flat
    inner = names_attr(results[0])
    if inner is not None and not all(identical(inner, names_attr(r)) for r in results):
        inner = None
    dim, labels, names = dim_of(x) or (), dimnames_of(x), names_of(attr(x, "dimnames"))
    rest = [axis for axis in range(len(dim)) if axis not in axes]
    own = names and len(rest) == 1 and length(inner) == length(labels[rest[0]])
    titles = names and [names[rest[0]] if own else "", *(names[a] for a in axes)]
    shown = [inner, *(labels[a] for a in axes)]
    shape = array_attrs([size, *(dim[a] for a in axes)], shown, titles)
    return flat.with_attrs(shape)


@builtin("apply(X, MARGIN, FUN, ..., simplify = TRUE)")
def apply(
    context: Context, x: Any, margin: Value, function: Function, dots: LazyDots, simplify: bool
) -> Value:
    """Call `FUN` on each row (MARGIN 1), each column (2), or each slice of an array.

    > apply(matrix(1:6, nrow = 2), 1, sum)
    [1]  9 12
    """
    shape = shape_of(x)
    if not shape:
        raise RError("dim(X) must have a positive length")
    if is_object(x):
        x = invoke("as.matrix", x) if len(shape) == 2 else as_array(x)
    if is_factor(x):
        x = with_attrs(invoke("as.vector", x), margin_attrs(x, tuple(range(len(shape)))))
    axes = axes_of(margin, x)
    is_large = len(x) > _FEW_CELLS
    if (
        is_large
        and simplify
        and not dots
        and (whole := _whole_margin(x, axes, function)) is not None
    ):
        return Double(whole, _vector_or_array_attrs(x, axes))
    call = caller(function, "FUN(newX[, i], ...)", context.env, dots)
    lines = short_lines(x, axes[0]) if len(axes) == 1 else None
    results = list(map(call, lines or _slices(x, axes)))
    if results:
        return _gathered(results, x, axes, simplify)
    size = math.prod(n for axis, n in enumerate(dim_of(x) or ()) if axis not in axes)
    sample = box(call(blank_vector(x.kind, size)))
    return sample and sample.kind.filled(0).with_attrs(_vector_or_array_attrs(x, axes))


@builtin("asplit(x, MARGIN, drop = FALSE)")
def split_array(x: Value, margin: Value, drop: bool) -> Value:
    """The rows, columns or slices of an array, as a list."""
    if not shape_of(x):
        raise RError("dim(x) must have a positive length")
    x = frame_as_matrix(x)
    axes = axes_of(margin, x)
    return make_list(_slices(box(x), axes, as_arrays=not drop), margin_attrs(x, axes))


def _totals(x: Value, by_row: bool, average: bool, na_rm: bool, cut: int) -> Value:
    x = box(frame_as_matrix(x))
    dim = dim_of(x) or ()
    if len(dim) < 2:
        raise RError("'x' must be an array of at least two dimensions")
    if not 1 <= cut < len(dim):
        raise RError("invalid 'dims'")
    if not isinstance(x, Double | Integer | Logical | Complex):
        raise RError("'x' must be numeric or complex")
    shape = math.prod(dim[:cut]), math.prod(dim[cut:])
    attrs = _vector_or_array_attrs(x, tuple(range(cut) if by_row else range(cut, len(dim))))

    def along(numbers: Array) -> Array:
        return _margin_totals(numbers.reshape(shape, order="F"), int(by_row), average, na_rm)

    if isinstance(x, Complex):
        known = np.where(x.is_na(), complex(NA_REAL, NA_REAL), x.data) if na_rm else x.data
        return Complex(along(known.real) + 1j * along(known.imag), attrs)
    if not isinstance(x, Double) and len(x) and x.data.min() != x.na:
        sums = x.data.reshape(shape, order="F").sum(int(by_row), dtype=np.int64)
        return double(sums / shape[by_row] if average else sums, attrs)
    return Double(along(as_doubles(x)), attrs)


def _declare_totals(name: str) -> None:
    by_row, average = name.startswith("row"), name.endswith("Means")

    def totals(x: Value, na_rm: bool, dims: int) -> Value:
        return _totals(x, by_row, average, na_rm, dims)

    def bare_totals(x: Value, rows: int, columns: int, na_rm: bool) -> Value:
        block = set_attribute(with_attrs(x, None), "dim", integer((rows, columns)))
        return _totals(block, by_row, average, na_rm, 1)

    totals.__doc__ = f"The {'mean' if average else 'sum'} of each {'row' if by_row else 'column'}."
    bare_totals.__doc__ = f"`{name}` of a vector that is read as an m by n matrix."
    builtin(f"{name}(x, na.rm = FALSE, dims = 1L)")(totals)
    builtin(f".{name}(x, m, n, na.rm = FALSE)")(bare_totals)


for _name in ("rowSums", "colSums", "rowMeans", "colMeans"):
    _declare_totals(_name)


def _check_sweep(extents: list[int], statistics: Value) -> None:
    size, shape = length(statistics), dim_of(statistics)
    if size > math.prod(extents):
        warn("STATS is longer than the extent of 'dim(x)[MARGIN]'")
    elif shape is None and size:
        spans = [math.prod(extents[:count]) for count in range(len(extents) + 1)]
        below, above = max(n for n in spans if n <= size), min(n for n in spans if n >= size)
        if above % size or size % below:
            warn("STATS does not recycle exactly across MARGIN")
    elif shape and [n for n in shape if n > 1] != [n for n in extents if n > 1]:
        warn("length(STATS) or dim(STATS) do not match dim(x)[MARGIN]")


@builtin('sweep(x, MARGIN, STATS, FUN = "-", check.margin = TRUE, ...)')
def sweep(
    x: Value, margin: Value, statistics: Vector, function: Function, check: bool, dots: LazyDots
) -> Value:
    """Subtract a value for each row or column (or combine it by another function)."""
    dim, axes = shape_of(x), axes_of(margin, x)
    if dim is None:
        raise RError("'dims' cannot be of length 0")
    if check:
        _check_sweep([dim[a] for a in axes], statistics)
    order = axes + tuple(axis for axis in range(len(dim)) if axis not in axes)
    spread = invoke("array", statistics, integer([dim[a] for a in order]))
    aligned = permuted(spread, dim_of(spread) or (), tuple(map(order.index, range(len(order)))))
    return invoke(function, x, aligned.with_attrs(array_attrs(dim)), dots)


@builtin("scale.default(x, center = TRUE, scale = TRUE)")
def scale(x: Value, center: Value, spread: Value) -> Value:
    """Centre the columns of a matrix, and divide them by their standard deviations."""
    x = box(invoke("as.matrix", x))
    rows, columns = dim_of(x) or ()
    if not isinstance(x, Double | Integer | Logical):
        raise RError("'x' must be numeric or complex")
    used = {}
    for name, given, operator in (("center", center, "-"), ("scale", spread, "/")):
        if is_logical(given):
            if not as_flag(given, name):
                continue
            given = _totals(x, False, True, True, 1) if name == "center" else _root_mean_squares(x)
        elif length(given) != columns:
            raise RError(f"length of '{name}' must equal the number of columns of 'x'")
        given = box(given if not isinstance(given, List) else invoke("as.numeric", given))
        x = arithmetic(operator, x, given.kind(given.data.repeat(rows)))
        used[f"scaled:{name}"] = given
    return x.with_attrs({**(x.attrs or {}), **used})


generic("scale(x, center = TRUE, scale = TRUE)", scale.__doc__ or "")


def _root_mean_squares(x: Vector) -> Value:
    block = as_doubles(x).reshape(dim_of(x) or (), order="F")
    counts = np.maximum(len(block) - np.isnan(block).sum(0) - 1, 1)
    squares = _margin_totals(block * block, 0, False, True)
    return double(np.sqrt(squares / counts), names=dimnames_of(x)[1])


@builtin('max.col(m, ties.method = c("random", "first", "last"))')
def max_col(m: Value, ties: Choice) -> Value:
    """The column of the largest value in each row."""
    block = shaped(coerce(invoke("as.matrix", m), Double))
    missing = np.isnan(block).any(1)
    best = block.shape[1] - 1 - block[:, ::-1].argmax(1) if ties == "last" else block.argmax(1)
    if ties == "random":
        slack = 1e-5 * np.where(np.isfinite(block), np.abs(block), 0).max(1)
        # A draw is made at each near tie with the running maximum.
        leading = np.maximum.accumulate(block, axis=1)[:, :-1]
        contested = (np.abs(block[:, 1:] - leading) <= 2 * slack[:, None]).any(1) & ~missing
        for at in np.flatnonzero(contested):
            best[at] = _random_largest(block[at].tolist(), slack[at])
    return integer(np.where(missing, NA_INT, best + 1))


def _random_largest(row: list[float], slack: float) -> int:
    best, largest, tied = 0, row[0], 1
    for at, value in enumerate(row[1:], 1):
        if value > largest + slack:
            best, largest, tied = at, value, 1
        elif value >= largest - slack:
            tied += 1
            if tied * invoke("runif", 1) < 1:
                best = at
    return best


@builtin('outer(X, Y, FUN = "*", ...)')
def outer(context: Context, x: Value, y: Value, function: Function, dots: LazyDots) -> Any:
    """Apply a vectorised function to every pair of an element of `X` and one of `Y`.

    > outer(1:2, 1:3)
         [,1] [,2] [,3]
    [1,]    1    2    3
    [2,]    2    4    6
    """
    shapes = [dim_of(v) or (size_of(v),) for v in (x, y)]
    rows, columns = (math.prod(shape) for shape in shapes)
    if function is library_function("*") and not isinstance(context.expr("FUN"), Symbol):
        result = box(tcrossprod(as_vector(x), as_vector(y), None))
        if y is not None and not attrs_of(x) and not attrs_of(y):
            return result
    else:
        left, right = invoke("rep", x, times=columns), invoke("rep", y, each=rows)
        result = box(caller(function, "FUN(X, Y, ...)", context.env, dots)(left, right))
        if (
            isinstance(result, Vector)
            and len(result) == rows * columns
            and not (result.attrs or attrs_of(x) or attrs_of(y))
        ):
            return result.with_attrs(array_attrs((rows, columns)))
    result = set_attribute(with_attr(result, "names", None), "dim", integer(shapes[0] + shapes[1]))
    labels = [d for v in (x, y) for d in (dimnames_of(v) or [names_attr(v)])]
    titles = [
        name
        for v, shape in zip((x, y), shapes, strict=True)
        for name in names_of(attr(v, "dimnames")) or [""] * len(shape)
    ]
    return set_attribute(
        result, "dimnames", make_list(labels, names=titles if any(titles) else None)
    )


@builtin("`%o%`(X, Y)")
def outer_product(x: Value, y: Value) -> Value:
    """The outer product."""
    return invoke("outer", x, y)


@builtin('kronecker(X, Y, FUN = "*", make.dimnames = FALSE, ...)')
def kronecker(x: Value, y: Value, function: Value, named: bool, dots: LazyDots) -> Value:
    """The Kronecker product: a block for each element of `X`, holding its product with `Y`."""
    x, y = as_array(x), as_array(y)
    first, second = dim_of(x) or (), dim_of(y) or ()
    rank = max(len(first), len(second))
    first, second = (dim + (1,) * (rank - len(dim)) for dim in (first, second))
    pairs = box(invoke("outer", x, y, function, dots))
    axes = tuple(axis for k in range(rank) for axis in (rank + k, k))
    labels = None
    if named and (attr(x, "dimnames") or attr(y, "dimnames")):
        sides = [
            [
                as_strings(d) or [""] * n
                for d, n in zip(dimnames_of(v) + [None] * rank, dim, strict=False)
            ]
            for v, dim in ((x, first), (y, second))
        ]
        labels = [
            [f"{a}:{b}" for a in big for b in small] for big, small in zip(*sides, strict=True)
        ]
    shape = [a * b for a, b in zip(first, second, strict=True)]
    return permuted(pairs, first + second, axes).with_attrs(array_attrs(shape, labels))


@builtin("`%x%`(X, Y)")
def kronecker_product(x: Value, y: Value) -> Value:
    """The Kronecker product."""
    return kronecker(x, y, "*", False, LazyDots())
