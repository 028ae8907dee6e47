"""Printing a Matrix, with a dot for each zero that is not stored."""

from __future__ import annotations

import re

import numpy as np

from rlite.engine import Ignored, Invisible, LazyDots, Unsupported, builtin, current, invoke
from rlite.library.base.display.cells import format_numbers
from rlite.library.Matrix.storage import (
    array_of,
    code_of,
    entries_of,
    is_sparse,
    labels_of,
    plain,
    shape_of,
    structure_of,
    typed_values,
)
from rlite.toolkit.wording import write
from rlite.values import (
    Array,
    List,
    Value,
    as_string,
    as_strings,
    attr,
    box,
    character,
    class_of,
    data_frame,
    matrix,
    option,
    with_attr,
)

_MOST_COLUMN_NAMES = 9


def _is_unit_triangle(x: Value) -> bool:
    return structure_of(x) == "t" and as_string(attr(x, "diag")) == "U"


def _title(x: Value) -> str:
    kind = (
        "diagonal matrix"
        if structure_of(x) == "d"
        else "sparse Matrix"
        if is_sparse(x)
        else "Matrix"
    )
    note = " (unitriangular)" * _is_unit_triangle(x)
    return '{} x {} {} of class "{}"{}'.format(*shape_of(x), kind, class_of(x)[0], note)


@builtin("summary.Matrix(object, ...)")
def summary(x: Value, _dots: Ignored) -> Value:
    """The row, the column and the value of each entry that a sparse matrix stores."""
    if not is_sparse(x):
        return invoke("summary.default", plain(x))
    found = entries_of(x)
    if structure_of(x) == "s":
        found = found.where(np.arange(len(attr(x, "i") or attr(x, "j"))))
    columns = {"i": found.rows + 1, "j": found.columns + 1}
    if code_of(x)[0] != "n":
        columns["x"] = typed_values(found.values, code_of(x)[0])
    entries = data_frame(columns, classes=("sparseSummary", "data.frame"))
    return with_attr(entries, "header", f"{_title(x)}, with {len(found.rows)} entries")


@builtin("print.sparseSummary(x, ...)")
def print_summary(x: Value, dots: LazyDots) -> Invisible:
    """Print the entries of a sparse matrix."""
    write(f"{as_string(attr(x, 'header'))}\n")
    invoke("print.data.frame", x, dots)
    return Invisible(x)


def _cells(column: Array, stored: Array, digits: int, *, aligned: bool) -> list[str]:
    texts = format_numbers(column, digits)
    mantissa, _, exponent = texts[0].partition("e")
    tail = len(mantissa.partition(".")[2]) + (len(exponent) + 1 if exponent else 0)
    dot = "." + " " * (tail + bool(tail)) * aligned
    return [text if value else dot for text, value in zip(texts, stored, strict=True)]


@builtin('print.Matrix(x, digits = NULL, zero.print = ".", col.names = NULL, ...)')
def print_matrix(
    x: Value, digits: int | None, zero: str, shows_names: bool | None, _dots: Unsupported
) -> Invisible:
    """Print a Matrix under a line that gives its size and class."""
    write(f"{_title(x)}\n")
    structure, (row_names, names) = structure_of(x), labels_of(x).data
    if 0 in shape_of(x) or (not is_sparse(x) and structure in "gs"):
        invoke("print", plain(x), digits=digits)
        return Invisible(x)
    values, stored = array_of(x), np.zeros(shape_of(x), bool)
    stored[entries_of(x)[:2]] = True
    is_compressed = is_sparse(x) and structure != "d"
    digits = digits or option("digits")
    if code_of(x)[0] != "d":
        yes, no, unknown = ("|", ":", "N") if is_compressed else ("TRUE", "FALSE", "NA")
        cells = np.select([~stored, np.isnan(values), values != 0], [".", unknown, yes], no).astype(
            object
        )
    elif structure == "d":
        cells = np.full(values.shape, ".", object)
        np.fill_diagonal(
            cells, [format_numbers(each, digits)[0] for each in values.diagonal()[:, None]]
        )
    elif is_compressed:
        cells = np.array(
            [_cells(*each, digits, aligned=True) for each in zip(values.T, stored.T, strict=True)],
            object,
        ).T
    else:
        cells = np.array(
            _cells(values.ravel(), stored.ravel(), digits, aligned=False), object
        ).reshape(values.shape)
    if is_compressed and _is_unit_triangle(x):
        np.fill_diagonal(cells, "I")
    if zero != ".":
        cells = np.array(
            [[re.sub(r"^(\s*)\.(?=\s*$)", lambda m: m[1] + zero, x) for x in row] for row in cells],
            object,
        )
    is_wide = values.shape[1] > _MOST_COLUMN_NAMES if shows_names is None else not shows_names
    if is_compressed and (names is None or is_wide):
        if names is not None and shows_names is None:
            shown = ", ".join(f"‘{name}’" for name in as_strings(names)[:3])
            current().message(f"  [[ suppressing {values.shape[1]} column names {shown} ... ]]")
        names = character([""] * values.shape[1])
    table = with_attr(
        matrix(cells), "dimnames", List([box(row_names), box(names)], labels_of(x).attrs)
    )
    invoke("print", table, quote=False, right=True)
    return Invisible(x)
