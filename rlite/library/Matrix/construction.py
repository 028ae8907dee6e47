"""Making sparse and dense matrices."""

from __future__ import annotations

import numpy as np

from rlite.engine import Choice, Context, Dots, Ignored, LazyDots, Unsupported, builtin, invoke
from rlite.library.Matrix.classes import detected, rebuilt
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
    packed,
    plain,
    shape_of,
    structure_of,
    uplo_of,
)
from rlite.values import (
    MISSING,
    Array,
    List,
    RError,
    Value,
    as_count,
    as_doubles,
    as_integers,
    attr,
    box,
    identical,
    is_matrix,
    length,
    with_attr,
)


def checked_labels(labels: Value, shape: tuple[int, ...]) -> Value:
    if labels is None:
        return List([None, None])
    if not isinstance(labels, List) or len(labels) != 2:
        raise RError("invalid dimnames given for a Matrix object")
    for axis, (each, size) in enumerate(zip(labels.data, shape, strict=True), 1):
        if length(each) not in (0, size):
            raise RError(
                f"length of Dimnames[[{axis}]] ({length(each)}) is not equal to Dim[{axis}] ({size})"
            )
    return List(
        [invoke("as.character", each) if length(each) else None for each in labels.data],
        labels.attrs,
    )


@builtin(
    "Matrix(data = NA, nrow = 1, ncol = 1, byrow = FALSE, dimnames = NULL, sparse = NULL, "
    "doDiag = TRUE, forceCheck = FALSE)"
)
def new_matrix(
    ctx: Context,
    data: Value,
    height: int,
    width: int,
    by_row: bool,
    labels: Value,
    as_sparse: bool | None,
    as_diagonal: bool,
    _check: Ignored,
) -> Value:
    """A matrix in the class that suits it: sparse if more than half of it is zero, or if asked.

    > Matrix::Matrix(c(1, 0, 0, 0, 0, 2), 2, dimnames = list(c("a", "b"), c("x", "y", "z")))
    2 x 3 sparse Matrix of class "dgCMatrix"
      x y z
    a 1 . .
    b . . 2
    """
    if is_formal_matrix(data):
        if as_sparse is not None and as_sparse != is_sparse(data):
            structure = structure_of(data).replace("d", "t")
            data = rebuilt(data, code_of(data)[0], structure, "C" * as_sparse, uplo_of(data))
        return (
            data
            if labels is None
            else with_attr(data, "Dimnames", checked_labels(labels, shape_of(data)))
        )
    if identical(data, 0.0) and as_sparse is not False:  # without ever holding all the zeros
        shape = as_count(height, "nrow"), as_count(width, "ncol")
        labels = checked_labels(labels, shape)
        if height == width and as_diagonal:
            return diagonal_matrix(np.zeros(height), labels)
        return from_entries(
            Entries(*np.zeros((3, 0), int)), shape, labels, "dsC" if height == width else "dgC"
        )
    if not is_matrix(data):
        sizes = {
            name: size for name, size in (("nrow", height), ("ncol", width)) if ctx.supplied(name)
        }
        data = invoke("matrix", data, byrow=by_row, **sizes)
    if labels is not None:
        data = invoke("dimnames<-", data, labels)
    values, (structure, uplo) = array_of(data), detected(data)
    if as_sparse is None:
        as_sparse = bool(2 * np.count_nonzero(values) < values.size)
    if structure == "d" and not as_diagonal:
        structure = "s"
    return rebuilt(data, code_of(data)[0], structure, "C" * as_sparse, uplo)


def _places(index: Value, starts: Value, base: int) -> Array:
    if index is not MISSING:
        return as_integers(index).astype(np.int64) - base
    steps = np.diff(as_integers(starts))
    if (steps < 0).any():
        raise RError("'p' must be a nondecreasing vector c(0, ...)")
    return np.repeat(np.arange(len(steps)), steps)


@builtin(
    "sparseMatrix(i, j, p, x, dims, dimnames = NULL, symmetric = FALSE, triangular = FALSE, "
    "index1 = TRUE, repr = c('C', 'R', 'T'), giveCsparse = TRUE, check = TRUE, use.last.ij = FALSE)"
)
def sparse_matrix(
    i: Value = MISSING,
    j: Value = MISSING,
    p: Value = MISSING,
    x: Value = MISSING,
    dims: Value = MISSING,
    labels: Value = None,
    symmetric: bool = False,
    triangular: bool = False,
    from_one: bool = True,
    layout: Choice = "C",
    by_columns: bool = True,
    _check: Ignored = None,
    use_last: bool = False,
) -> Value:
    """A sparse matrix with the values `x` in rows `i` and columns `j`. Those in one place add up."""
    if [i, j, p].count(MISSING) != 1:
        raise RError("exactly one of 'i', 'j', and 'p' must be missing from call")
    rows, columns = _places(i, p, from_one), _places(j, p, from_one)
    if len(rows) != len(columns):
        raise RError("'i' and 'j' must have the same length")
    if min(rows.min(initial=0), columns.min(initial=0)) < 0:
        raise RError("'i' and 'j' must be positive, and not NA")
    least = [int(each.max(initial=-1)) + 1 for each in (rows, columns)]
    shape = [max(least)] * 2 if symmetric or triangular else least
    if dims is not MISSING:
        shape = as_integers(dims).tolist()
        if len(shape) != 2 or shape[0] < least[0] or shape[1] < least[1]:
            raise RError("'dims' must contain all (i,j) pairs")
    is_upper, is_lower = (rows <= columns).all(), (rows >= columns).all()
    if (symmetric or triangular) and not ((is_upper or is_lower) and shape[0] == shape[1]):
        raise RError(
            "a symmetric or triangular matrix must be square, with entries in one triangle"
        )
    values = np.ones(1) if x is MISSING else array_of(x).ravel("F")
    if len(rows) and (not len(values) or len(rows) % len(values)):
        raise RError("length(i) is not a multiple of length(x)")
    values = np.resize(values, len(rows))
    keys, back = np.unique(columns * shape[0] + rows, return_inverse=True)
    totals = np.bincount(back, values, len(keys))
    if use_last:
        totals[back] = values
    found = Entries(*np.divmod(keys, max(shape[0], 1))[::-1], totals)
    code = ("n" if x is MISSING else code_of(x)[0]) + (
        "s" if symmetric else "t" if triangular else "g"
    )
    labels = checked_labels(labels, tuple(shape))
    return from_entries(
        found, shape, labels, code + (layout if by_columns else "T"), "U" if is_upper else "L"
    )


@builtin("Diagonal(n, x = NULL, names = FALSE)")
def diagonal(size: int | None = None, x: Value = None, _names: Unsupported = None) -> Value:
    """A diagonal matrix: of `x`, or the identity of order `n`."""
    if x is None:
        return diagonal_matrix(np.ones(as_count(size, "n")), None, is_unit=True)
    values = as_doubles(x)
    return diagonal_matrix(
        np.resize(values, len(values) if size is None else as_count(size, "n")), None, code_of(x)[0]
    )


@builtin("bdiag(...)")
def block_diagonal(dots: Dots) -> Value:
    """A sparse matrix with these matrices, or those in one list, along its diagonal."""
    from scipy.sparse import block_diag

    blocks = (
        dots.values[0].data
        if len(dots) == 1 and isinstance(box(dots.values[0]), List)
        else dots.values
    )
    if not blocks:
        return from_entries(Entries(*np.zeros((3, 0), int)), (0, 0), None)
    kinds = {structure_of(each) if is_formal_matrix(each) else detected(each)[0] for each in blocks}
    structure = "s" if kinds <= {"s", "d"} else "g"
    return packed(block_diag([compressed(each) for each in blocks]), None, "d", structure)


@builtin("drop0(x, tol = 0, is.Csparse = NA, give.Csparse = TRUE)")
def drop_zeros(x: Value, tolerance: float, _is_sparse: Ignored, _by_columns: Unsupported) -> Value:
    """A sparse matrix without the stored entries that are no larger in size than `tol`."""
    found = entries_of(x)
    code = code_of(x)[0] + structure_of(x).replace("d", "t") + "C"
    return from_entries(
        found.where(~(np.abs(found.values) <= tolerance)),
        shape_of(x),
        labels_of(x),
        code,
        uplo_of(x),
    )


def _band(x: Value, lowest: float, highest: float) -> Value:
    found, shape = entries_of(x), shape_of(x)
    offsets = found.columns - found.rows
    structure = "t" if shape[0] == shape[1] and (lowest >= 0 or highest <= 0) else "g"
    kind, uplo = code_of(x)[0], "U" if lowest >= 0 else "L"
    found = found.where((offsets >= lowest) & (offsets <= highest))
    made = from_entries(found, shape, labels_of(x), f"{kind}{structure}C", uplo)
    return made if is_sparse(x) else rebuilt(made, kind, structure, "", uplo)


@builtin("triu(x, k = 0L)")
def upper(x: Value, offset: int) -> Value:
    """A matrix with zeros below its `k`th diagonal."""
    return _band(x, offset, np.inf)


@builtin("tril(x, k = 0L)")
def lower(x: Value, offset: int) -> Value:
    """A matrix with zeros above its `k`th diagonal."""
    return _band(x, -np.inf, offset)


@builtin("band(x, k1, k2)")
def band(x: Value, lowest: int, highest: int) -> Value:
    """A matrix with zeros outside its diagonals `k1` to `k2`."""
    return _band(x, lowest, highest)


@builtin("forceSymmetric(x, uplo = 'U')")
def force_symmetric(x: Value, uplo: str) -> Value:
    """The symmetric matrix that has the upper ("U") or the lower ("L") triangle of `x`."""
    if len(set(shape_of(x))) != 1 or uplo not in ("U", "L"):
        raise RError("attempt to symmetrize a non-square matrix")
    return rebuilt(x if is_sparse(x) else plain(x), code_of(x)[0], "s", "C" * is_sparse(x), uplo)


@builtin("sparse.model.matrix(object, data = environment(object), ...)")
def sparse_design(formula: Value, data: Value = None, dots: LazyDots = LazyDots()) -> Value:
    """What `model.matrix` gives, as a sparse matrix."""
    design = invoke("model.matrix", formula, *([] if data is None else [data]), dots)
    made = rebuilt(design, "d", "g", "C")
    for name in ("assign", "contrasts"):
        made = with_attr(made, name, attr(design, name))
    return made
