"""A Matrix's dimensions and elements: selecting, replacing, joining, and working on each."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Context, Dots, Ignored, LazyDots, Subscripts, alias, builtin, invoke
from rlite.library.base.matrices.binding import vector_label
from rlite.library.base.vectors.indexing import split_value
from rlite.library.Matrix.construction import checked_labels
from rlite.library.Matrix.storage import (
    Entries,
    array_of,
    code_of,
    compressed,
    dense,
    diagonal_matrix,
    entries_of,
    from_entries,
    is_formal_matrix,
    is_sparse,
    labels_of,
    packed,
    plain,
    shape_of,
    sparse,
    structure_of,
    typed_values,
    uplo_of,
)
from rlite.values import (
    MISSING,
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_integers,
    as_strings,
    attr,
    character,
    extract,
    integer,
    integer_range,
    is_matrix,
    length,
    replace,
    to_value,
    with_attr,
    with_attrs,
)

_SMALL = 40_000  # elements; up to here the ordinary matrix's code is quicker than loading scipy


@builtin("dim.Matrix(x)")
def dim(x: Value) -> Value:
    """The numbers of rows and columns."""
    return attr(x, "Dim")


@builtin("length.Matrix(x)")
def size(x: Value) -> Value:
    """The number of elements, zeros included."""
    count = shape_of(x)[0] * shape_of(x)[1]
    return count if count < 2**31 else float(count)


@builtin("dimnames.Matrix(x)")
def dimnames(x: Value) -> Value:
    """The names of the rows and the columns."""
    return labels_of(x)


@builtin("`dimnames<-.Matrix`(x, value)")
def set_dimnames(x: Value, value: Value) -> Value:
    """Name the rows and the columns."""
    return with_attr(x, "Dimnames", checked_labels(value, shape_of(x)))


@builtin("as.matrix.Matrix(x, ...)")
def as_matrix(x: Value, _dots: Ignored) -> Value:
    """The ordinary matrix, zeros and all."""
    return plain(x)


@builtin("as.vector.Matrix(x, ...)")
def as_plain(ctx: Context, x: Value, dots: LazyDots) -> Value:
    """Apply the function to the ordinary matrix."""
    if not is_formal_matrix(x):
        raise RError("'x' must be a Matrix")
    return invoke(ctx.generic.removesuffix(".Matrix"), plain(x), dots)


alias("as.array.Matrix", "as.matrix.Matrix")
alias("as.double.Matrix", "as.vector.Matrix")
alias("as.integer.Matrix", "as.vector.Matrix")
alias("as.logical.Matrix", "as.vector.Matrix")
alias("determinant.Matrix", "as.vector.Matrix")


@builtin("as.character.Matrix(x, ...)")
def on_elements(ctx: Context, x: Value, dots: LazyDots) -> Value:
    """Apply the function to the elements, as an ordinary vector."""
    return invoke(ctx.generic.removesuffix(".Matrix"), with_attrs(plain(x), None), dots)


alias("as.list.Matrix", "as.character.Matrix")
alias("median.Matrix", "as.character.Matrix")
alias("rev.Matrix", "as.character.Matrix")
alias("sort.Matrix", "as.character.Matrix")
alias("xtfrm.Matrix", "as.character.Matrix")


@builtin("diff.Matrix(x, lag = 1L, differences = 1L, ...)")
def row_differences(x: Value, lag: Value, order: Value, _dots: Ignored) -> Value:
    """The differences between rows `lag` apart, taken `differences` times."""
    return (sparse if is_sparse(x) else dense)(invoke("diff", plain(x), lag, order))


def _positions(x: Value, axis: int, index: Value) -> Array:
    """Zero-based rows or columns, by the rules for an ordinary matrix."""
    count = shape_of(x)[axis]
    attrs = {"dim": integer([count, 1]), "dimnames": List([labels_of(x).data[axis], None])}
    found = as_integers(extract(with_attrs(integer_range(range(count)), attrs), [plain(index), 1]))
    if (found < 0).any():
        raise RError("NA subscripts are not supported for a Matrix")
    return found


def _selected(x: Value, rows: Array, columns: Array) -> Entries:
    if shape_of(x)[0] * shape_of(x)[1] > _SMALL:
        part = compressed(x)[:, columns][rows].tocoo()
        return Entries(part.row, part.col, part.data)
    found, is_stored = entries_of(x), np.zeros(shape_of(x), bool)
    is_stored[found[:2]] = True
    across, down = np.nonzero(is_stored[np.ix_(rows, columns)].T)
    return Entries(down, across, array_of(x)[rows[down], columns[across]])


@builtin("`[.Matrix`(x, ..., drop = TRUE)")
def subset(x: Value, indices: Subscripts, drop: bool) -> Value:
    """Select elements. What remains a matrix remains a Matrix."""
    if len(indices) != 2:
        return (
            x
            if indices.values in ([], [MISSING])
            else extract(plain(x), [*map(plain, indices.values)])
        )
    rows, columns = (_positions(x, axis, each) for axis, each in enumerate(indices.values))
    names = zip(labels_of(x).data, (rows, columns), strict=True)
    labels = List(
        [extract(a, [integer(b + 1)]) if len(b) else None for a, b in names], labels_of(x).attrs
    )
    kind = code_of(x)[0]
    structure = "s" if structure_of(x) == "s" and np.array_equal(rows, columns) else "g"
    if is_sparse(x):
        made = from_entries(
            _selected(x, rows, columns), (len(rows), len(columns)), labels, f"{kind}{structure}C"
        )
    else:
        made = packed(array_of(x)[np.ix_(rows, columns)], labels, kind, structure)
    return invoke("drop", plain(made)) if drop and 1 in (len(rows), len(columns)) else made


@builtin("`[<-.Matrix`(x, ..., value)")
def set_subset(x: Value, indices: Subscripts, value: Value = MISSING) -> Value:
    """Replace elements."""
    places, value = split_value(indices, value)
    value, (height, width) = plain(value), shape_of(x)
    is_by_pairs = (
        len(places) == 1
        and is_matrix(places[0])
        and code_of(places[0]) == "dge"
        and shape_of(places[0])[1] == 2
    )
    if not is_sparse(x) or height * width <= _SMALL or not (len(places) == 2 or is_by_pairs):
        return (sparse if is_sparse(x) else dense)(replace(plain(x), [*map(plain, places)], value))
    if is_by_pairs:
        rows, columns = (
            _positions(x, at, to_value(each)) for at, each in enumerate(array_of(places[0]).T)
        )
    else:
        down, across = (_positions(x, axis, each) for axis, each in enumerate(places))
        rows, columns = np.tile(down, len(across)), np.repeat(across, len(down))
    if len(rows) != len(columns) or not length(value) or len(rows) % length(value):
        raise RError("number of items to replace is not a multiple of replacement length")
    new = Entries(rows, columns, np.resize(array_of(value).ravel("F"), len(rows)))
    both = Entries(*(np.concatenate([a[::-1], b]) for a, b in zip(new, entries_of(x), strict=True)))
    latest = both.where(
        np.unique(both.columns.astype(np.int64) * height + both.rows, return_index=True)[1]
    )
    kind = "d" if "d" in (code_of(x)[0], code_of(value)[0]) else "l"
    return from_entries(
        latest.where(latest.values != 0), (height, width), labels_of(x), f"{kind}gC"
    )


def _mapped(x: Value, apply: Any, *, keeps_zeros: bool = True) -> Value:
    """A function of each element. A sparse matrix stays so if zero gives zero."""
    kind, structure, labels = code_of(x)[0], structure_of(x), labels_of(x)
    at_zero = apply(typed_values(np.zeros(1), kind))
    new_kind, stays = code_of(at_zero)[0], as_doubles(at_zero)[0] == 0
    if not (stays and is_sparse(x)):
        structure = structure if structure == "s" or (stays and structure == "t") else "g"
        return packed(array_of(apply(plain(x))), labels, new_kind, structure, uplo_of(x))
    found = entries_of(x) if code_of(x)[2] != "T" else entries_of(packed(compressed(x), None))
    values = as_doubles(apply(typed_values(found.values, kind)))
    if structure == "d":
        return diagonal_matrix(values, labels, new_kind)
    found = found._replace(values=values)
    found = found if keeps_zeros else found.where(values != 0)
    code = f"{new_kind if keeps_zeros else 'n'}{structure}C"
    return from_entries(found, shape_of(x), labels, code, uplo_of(x))


def _values_at(x: Value, found: Entries, height: int) -> Value:
    """The elements of a vector that is recycled down the columns, at these places."""
    at = (found.columns.astype(np.int64) * height + found.rows) % length(x)
    return typed_values(as_doubles(x)[at], code_of(x)[0])


def _both_sparse(operator: str, left: Value, right: Value) -> tuple[Entries, str]:
    height = shape_of(left)[0]
    parts = [entries_of(packed(compressed(each), None)) for each in (left, right)]
    own = [each.columns.astype(np.int64) * height + each.rows for each in parts]
    keys, operands = np.union1d(*own), []
    for x, part, at in zip((left, right), parts, own, strict=True):
        values = np.zeros(len(keys))
        values[np.searchsorted(keys, at)] = part.values
        operands.append(typed_values(values, code_of(x)[0]))
    result = invoke(operator, *operands)
    found = Entries(*np.divmod(keys, max(height, 1))[::-1], as_doubles(result))
    return found if operator in ("+", "-") else found.where(found.values != 0), code_of(result)[0]


@builtin("Ops.Matrix(e1, e2)")
def operate(ctx: Context, left: Value, right: Value = MISSING) -> Value:
    """Arithmetic, comparison and logic, element by element."""
    name = ctx.generic
    if right is MISSING:
        return _mapped(left, lambda each: invoke(name, each))
    x, other = (left, right) if is_formal_matrix(left) else (right, left)

    def apply(own: Value, given: Value) -> Value:
        return invoke(name, own, given) if x is left else invoke(name, given, own)

    shape, labels = shape_of(x), labels_of(x)
    if not is_formal_matrix(other) and not is_matrix(other):
        if length(other) == 1:
            return _mapped(x, lambda each: apply(each, with_attrs(other, None)))
        if is_sparse(x) and length(other) and not as_doubles(apply(0.0, other)).any():
            found = entries_of(packed(compressed(x), None))
            result = apply(to_value(found.values), _values_at(other, found, shape[0]))
            return from_entries(
                found._replace(values=as_doubles(result)), shape, labels, f"{code_of(result)[0]}gC"
            )
    elif shape_of(other) != shape:
        raise RError("non-conformable matrix dimensions")
    structure = "s" if {structure_of(x), structure_of(other)} <= {"s", "d"} else "g"
    if is_sparse(x) and is_sparse(other) and as_doubles(apply(0.0, 0.0))[0] == 0:
        found, kind = _both_sparse(name, left, right)
        if structure_of(x) == structure_of(other) == "d":
            return diagonal_matrix(
                array_of(apply(invoke("Matrix::diag", x), invoke("Matrix::diag", other))).ravel(),
                labels,
                kind,
            )
        labels = labels if labels.data != [None, None] else labels_of(other)
        return from_entries(found, shape, labels, f"{kind}{structure}C")
    result = apply(plain(x), plain(other))
    return packed(array_of(result), labels_of(result), code_of(result)[0], structure)


@builtin("Math.Matrix(x, ...)")
def transform(ctx: Context, x: Value, dots: Dots) -> Value:
    """Functions such as `round`. An entry that becomes zero is still stored."""
    if ctx.generic.startswith("cum"):
        return invoke(ctx.generic, plain(x))
    return _mapped(x, lambda each: invoke(ctx.generic, each, dots))


@builtin("is.na.Matrix(x)")
def is_missing(x: Value) -> Value:
    """Which elements are NA."""
    return _mapped(x, lambda each: invoke("is.na", each), keeps_zeros=False)


def _distinct_values(x: Value) -> Value:
    """The stored values, and one zero for all that are not stored."""
    if not is_sparse(x):
        return plain(x)
    values = compressed(x).data if code_of(x)[2] == "T" else entries_of(x).values
    return typed_values(
        np.append(values, [0] * (len(values) < shape_of(x)[0] * shape_of(x)[1])), code_of(x)[0]
    )


@builtin("Summary.Matrix(..., na.rm = FALSE)")
def summarise(ctx: Context, dots: Dots, drop_na: bool) -> Value:
    """`sum`, `max` and their kin, over all elements."""
    return invoke(ctx.generic, *map(_distinct_values, dots.values), na_rm=drop_na)


@builtin("mean.Matrix(x, ...)")
def mean(x: Value, dots: Dots) -> Value:
    """The mean of all elements."""
    if is_sparse(x) and not len(dots):
        return invoke("/", invoke("sum", _distinct_values(x)), size(x))
    return invoke("mean", with_attrs(plain(x), None), dots)


def _joined(name: str, given: Dots, level: int) -> Value:
    exprs = given.exprs
    tags = tuple(vector_label(given, exprs, at, level) or None for at in range(len(given)))
    dots = Dots(given.values, tags)
    axis, parts = int(name == "cbind"), [each for each in dots.values if each is not None]
    cells = sum(shape_of(each)[0] * shape_of(each)[1] for each in parts)
    any_sparse = any(map(is_sparse, parts))
    if cells <= _SMALL or not any_sparse:
        bound = invoke(name, Dots([*map(plain, dots.values)], dots.names), deparse_level=0)
        return sparse(bound) if any_sparse else dense(bound)
    from scipy.sparse import hstack, vstack

    extent = next(shape_of(each)[1 - axis] for each in parts if is_formal_matrix(each))
    blocks, along, across = [], [], None
    for tag, each in zip(dots.names, dots.values, strict=True):
        if each is not None:
            if not is_formal_matrix(each) and not is_matrix(each):
                each = invoke(
                    name, Dots([invoke("rep_len", each, extent)], (tag,)), deparse_level=0
                )
            if shape_of(each)[1 - axis] != extent:
                raise RError(f"number of {('columns', 'rows')[axis]} of matrices must match")
            blocks.append(compressed(each))
            along += as_strings(labels_of(each).data[axis]) or [""] * shape_of(each)[axis]
            across = across or labels_of(each).data[1 - axis]
    labels = [character(along) if any(along) else None, across]
    kind = "d" if any(code_of(each)[0] == "d" for each in parts) else "l"
    return packed((vstack, hstack)[axis](blocks), List(labels[:: 1 - 2 * axis]), kind)


@builtin("cbind.Matrix(..., deparse.level = 1)")
def bind_columns(dots: Dots, level: int) -> Value:
    """Put matrices and vectors side by side."""
    return _joined("cbind", dots, level)


@builtin("rbind.Matrix(..., deparse.level = 1)")
def bind_rows(dots: Dots, level: int) -> Value:
    """Put matrices and vectors one above the other."""
    return _joined("rbind", dots, level)


@builtin("head.Matrix(x, n = 6L, ...)")
def ends(ctx: Context, x: Value, count: int, _dots: Ignored) -> Value:
    """The first rows, or the last."""
    rows = invoke(
        ctx.generic.removesuffix(".Matrix"), integer_range(range(1, shape_of(x)[0] + 1)), count
    )
    return subset(x, Subscripts([rows, MISSING], (None, None)), False)


alias("tail.Matrix", "head.Matrix")


@builtin("nnzero(x, na.counted = NA)")
def count_nonzero(x: Value, counts_na: Value) -> Value:
    """How many elements are not zero. `na.counted` says whether NA is one of them."""
    values = as_doubles(_distinct_values(x))
    flags = np.where(np.isnan(values), as_doubles(counts_na)[:1], values != 0)
    return invoke("sum", typed_values(flags, "l"))


@builtin("which(x, arr.ind = FALSE, useNames = TRUE)")
def which(x: Value, as_pairs: bool, use_names: bool) -> Value:
    """The positions of the TRUE elements, also of a Matrix."""
    return invoke("which", plain(x), as_pairs, use_names)


@builtin("drop(x)")
def drop_extents(x: Value) -> Value:
    """Remove the dimensions of extent one, also of a Matrix."""
    return x if is_formal_matrix(x) and 1 not in shape_of(x) else invoke("drop", plain(x))
