"""Coefficient matrices that print their zeros as dots, as the Matrix package's sparse ones do."""

from __future__ import annotations

import numpy as np

from rlite.engine import (
    Context,
    Dots,
    Ignored,
    Invisible,
    LazyDots,
    Subscripts,
    alias,
    builtin,
    current,
    invoke,
)
from rlite.library.base.display.cells import format_numbers
from rlite.values import (
    MISSING,
    Logical,
    RError,
    Value,
    as_number,
    as_strings,
    attr,
    box,
    character,
    class_of,
    data_frame,
    dimnames_of,
    extract,
    inherits,
    is_matrix,
    make_list,
    matrix,
    option,
    shaped,
    to_value,
    with_attr,
    with_class,
)

_MOST_COLUMN_NAMES = 9


def sparse(x: Value) -> Value:
    """Mark a matrix as sparse; anything else stays as it is."""
    if not is_matrix(x):
        return x
    name = "lgCMatrix" if isinstance(x, Logical) else "dgCMatrix"
    return with_attr(x, "class", character([name], {"package": box("Matrix")}))


def dense(x: Value) -> Value:
    return with_class(with_attr(x, "stored", None)) if inherits(x, "dgCMatrix", "lgCMatrix") else x


@builtin("as.matrix.dgCMatrix(x, ...)")
def as_matrix(x: Value, _dots: Ignored) -> Value:
    """The ordinary matrix, zeros and all."""
    return dense(x)


@builtin("`[.dgCMatrix`(x, ..., drop = TRUE)")
def subset(x: Value, indices: Subscripts, drop: bool) -> Value:
    """Select coefficients; what remains a matrix remains sparse."""
    return sparse(extract(dense(x), [dense(index) for index in indices.values], drop=drop))


@builtin("Ops.dgCMatrix(e1, e2)")
def operate(context: Context, left: Value, right: Value = MISSING) -> Value:
    """Arithmetic and comparison, element by element."""
    return sparse(invoke(context.generic, *(dense(x) for x in (left, right) if x is not MISSING)))


@builtin("Math.dgCMatrix(x, ...)")
def transform(context: Context, x: Value, dots: Dots) -> Value:
    """Functions such as `round`. An entry that becomes zero still prints as a number."""
    result = invoke(context.generic, dense(x), dots)
    if not is_matrix(result):
        return result
    marked = with_attr(sparse(result), "stored", to_value(_stored(x) | (shaped(result) != 0)))
    fills_in = as_number(invoke(context.generic, 0.0, dots)) != 0
    return with_class(marked, "dgeMatrix", "dgCMatrix") if fills_in else marked


def _stored(x: Value) -> np.ndarray:
    return shaped(box(attr(x, "stored") or x)) != 0


@builtin("cbind.dgCMatrix(...)")
def bind_columns(dots: Dots) -> Value:
    """Put coefficients side by side."""
    return sparse(invoke("cbind", Dots([dense(x) for x in dots.values], dots.names)))


def _entries(x: Value) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    values = shaped(box(x))
    columns, rows = np.nonzero(values.T)
    return rows, columns, values[rows, columns]


@builtin("`@.dgCMatrix`(object, name)")
def slot(x: Value, name: str) -> Value:
    """The compressed-column form: `i`, `p`, `x`, `Dim` and `Dimnames`."""
    rows, columns, values = _entries(x)
    starts = np.searchsorted(columns, np.arange(shaped(box(x)).shape[1] + 1))
    slots = {
        "i": rows,
        "p": starts,
        "x": values,
        "Dim": attr(x, "dim"),
        "Dimnames": make_list(dimnames_of(x)),
    }
    if name not in slots:
        raise RError(f'no slot of name "{name}" for this object of class "{class_of(x)[0]}"')
    return slots[name]


def _title(x: Value) -> str:
    rows, columns = shaped(box(x)).shape
    kind = "Matrix" if inherits(x, "dgeMatrix") else "sparse Matrix"
    return f'{rows} x {columns} {kind} of class "{class_of(x)[0]}"'


@builtin("summary.dgCMatrix(object, ...)")
def summary(x: Value, _dots: Ignored) -> Value:
    """The row, the column and the value of each entry that is not zero."""
    rows, columns, values = _entries(x)
    entries = data_frame(
        {"i": rows + 1, "j": columns + 1, "x": values}, classes=("sparseSummary", "data.frame")
    )
    return with_attr(entries, "header", f"{_title(x)}, with {len(rows)} entries")


@builtin("print.sparseSummary(x, ...)")
def print_summary(x: Value, dots: LazyDots) -> Invisible:
    """Print the entries of a sparse matrix."""
    current().write(f"{as_strings(attr(x, 'header'))[0]}\n")
    invoke("print.data.frame", x, dots)
    return Invisible(x)


def _cells(column: np.ndarray, stored: np.ndarray, digits: int) -> list[str]:
    texts = format_numbers(column, digits)
    mantissa, _, exponent = texts[0].partition("e")
    tail = len(mantissa.partition(".")[2]) + (len(exponent) + 1 if exponent else 0)
    return [
        text if value else "." + " " * (tail + bool(tail))
        for text, value in zip(texts, stored, strict=True)
    ]


@builtin("print.dgCMatrix(x, digits = NULL, ...)")
def print_sparse(x: Value, digits: int | None, _dots: Ignored) -> Invisible:
    """Print a matrix with a dot for each zero."""
    current().write(f"{_title(x)}\n")
    values, (row_names, names) = shaped(box(x)), dimnames_of(x)
    if isinstance(x, Logical):
        cells = np.where(values, "|", ".").astype(object)
    else:
        cells = np.array(
            [
                _cells(column, stored, digits or option("digits"))
                for column, stored in zip(values.T, (_stored(x) | (values != 0)).T, strict=True)
            ],
            object,
        ).T
    if names is None or len(names) > _MOST_COLUMN_NAMES:
        if names is not None:
            shown = ", ".join(f"‘{name}’" for name in names.data[:3])
            current().message(f"  [[ suppressing {len(names)} column names {shown} ... ]]")
        names = character([""] * values.shape[1])
    invoke("print", matrix(cells, row_names, names), quote=False, right=True)
    return Invisible(x)


alias("as.matrix.lgCMatrix", "as.matrix.dgCMatrix")
alias("[.lgCMatrix", "[.dgCMatrix")
alias("print.lgCMatrix", "print.dgCMatrix")
