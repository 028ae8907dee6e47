"""Data frames as matrices: conversion, arithmetic and comparison."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from rlite.engine import Context, Dots, Ignored, LazyDots, builtin, invoke
from rlite.library.base.frames.assignment import is_tabular
from rlite.library.base.frames.binding import concatenated
from rlite.library.base.frames.conversion import from_matrix
from rlite.values import (
    MISSING,
    NA,
    Atomic,
    Character,
    Complex,
    Integer,
    List,
    Logical,
    RError,
    Value,
    Vector,
    array_attrs,
    attr,
    box,
    coerce,
    data_frame,
    factor_labels,
    has_automatic_row_names,
    inherits,
    is_character,
    is_data_frame,
    is_factor,
    is_logical,
    is_numeric,
    is_object,
    length,
    make_list,
    names_attr,
    names_of,
    row_count,
    row_labels,
)
from rlite.values.arithmetic import ARITHMETIC_OPERATORS
from rlite.values.short.frames import rebuilt


def flat_columns(frame: Any) -> Iterator[tuple[Any, Vector]]:
    """(name, column), with a column that is a matrix or a data frame taken apart."""
    for name, column in frame.items():
        if not is_tabular(column):
            yield name, box(column)
            continue
        inner = (
            column if is_data_frame(column) else from_matrix(column, optional=True, factors=False)
        )
        for at, (label, part) in enumerate(flat_columns(inner), 1):
            yield name if len(inner) == 1 else f"{name}.{label or at}", part


def _is_number_like(column: Value) -> bool:
    is_plain = is_numeric(column) or is_logical(column) or isinstance(column, Complex)
    return is_plain and not (is_object(column) and inherits(column, "Date", "POSIXt", "difftime"))


def _is_number_matrix(column: Any) -> bool:
    return is_tabular(column) and is_numeric(column) and not is_object(column)


def _as_text(column: Vector) -> Vector:
    if is_factor(column):
        return factor_labels(column)
    if isinstance(column, Character | Logical):
        return coerce(column, Character)
    return Character(np.where(column.is_na(), None, box(invoke("format", column)).data))


def _matrix(frame: Value, names: Any, columns: list[Any], force_row_names: Value = NA) -> Vector:
    is_named = (
        force_row_names if type(force_row_names) is bool else not has_automatic_row_names(frame)
    )
    labels = row_labels(frame) if is_named else None
    cells = concatenated(columns) if columns else Logical.filled(0)
    return cells.with_attrs(array_attrs((row_count(frame), len(columns)), (labels, names)))


@builtin("as.matrix.data.frame(x, rownames.force = NA, ...)")
def as_matrix(x: List, force_row_names: Value = NA, _dots: Ignored = None) -> Vector:
    """A matrix of numbers if all columns are numbers; otherwise they are formatted as text."""
    flat = list(flat_columns(x))
    columns = [box(invoke("as.POSIXct", c)) if inherits(c, "POSIXlt") else c for _, c in flat]
    if not row_count(x):
        columns = [Logical.filled(0)] * len(columns)
    elif not all(isinstance(column, Atomic) for column in columns):
        columns = [factor_labels(column) if is_factor(column) else column for column in columns]
    elif not all(map(_is_number_like, columns)):
        if any(map(_is_number_matrix, x.data)):  # its columns share one format
            whole = [_as_text(c).with_attrs(c.attrs) if _is_number_matrix(c) else c for c in x.data]
            return as_matrix(List(whole, x.attrs), force_row_names)
        columns = list(map(_as_text, columns))
    return _matrix(x, [name for name, _ in flat], columns, force_row_names)


@builtin("data.matrix(frame, rownames.force = NA)")
def data_matrix(frame: Value, force_row_names: Value) -> Value:
    """A numeric matrix from a data frame. Factors and text become their codes."""
    if not isinstance(frame, List) or not is_data_frame(frame):
        return invoke("as.matrix", frame)
    columns = [box(invoke("factor", x) if is_character(x) else x) for x in frame.data]
    columns = [coerce(x, Integer) if is_logical(x) else x for x in columns]
    columns = [x if isinstance(x, Atomic) else box(invoke("as.numeric", x)) for x in columns]
    if any(len(column) != row_count(frame) for column in columns):
        raise RError("number of items to replace is not a multiple of replacement length")
    return _matrix(frame, names_attr(frame), columns, force_row_names)


@builtin("t.data.frame(x)", needs="is.data.frame(x)")
def transpose(x: List) -> Value:
    """The transpose of the data frame as a matrix."""
    return invoke("t", as_matrix(x))


@builtin("is.na.data.frame(x)")
def is_na(x: List) -> Value:
    """A logical matrix that marks the missing cells."""
    flat = list(flat_columns(x))
    return _matrix(x, [name for name, _ in flat], [box(invoke("is.na", c)) for _, c in flat])


@builtin("anyNA.data.frame(x, recursive = FALSE)")
def any_na(x: List, recursive: bool) -> bool:
    """Whether any cell is missing."""
    return any(invoke("anyNA", column, recursive) for column in x.data)


def _by_column(operand: Any, frame: List, operator: str) -> list[Any]:
    """The part of an operand that goes with each column of `frame`."""
    rows, count = row_count(frame), len(frame)
    if is_data_frame(operand) and (row_count(operand), len(operand)) != (rows, count):
        raise RError(f"\u2018{operator}\u2019 only defined for equally-sized data frames")
    if isinstance(operand, List) and not inherits(operand, "POSIXlt"):
        if len(operand) not in (1, count):
            raise RError(f"list of length {len(operand)} not meaningful")
        return operand.data * (count // len(operand) if count else 0)
    if length(operand) <= 1 or inherits(operand, "POSIXlt"):
        return [operand] * count
    flat = factor_labels(operand) if is_factor(operand) else operand
    return [flat.take(np.arange(at * rows, (at + 1) * rows) % len(flat)) for at in range(count)]


@builtin("Ops.data.frame(e1, e2)")
def operate(context: Context, left: Value, right: Value = MISSING) -> Value:
    """Arithmetic column by column gives a data frame; a comparison gives a logical matrix."""
    operands: list[Any] = [left] if right is MISSING else [left, right]
    frames, operator = [x for x in operands if is_data_frame(x)], context.generic
    parts = zip(*(_by_column(x, frames[0], operator) for x in operands), strict=True)
    columns = [box(invoke(operator, *part)) for part in parts]
    labelled = next((x for x in frames if not has_automatic_row_names(x)), frames[0])
    names = names_of(frames[0]) or []
    if columns and row_count(labelled) and not any(map(len, columns)):  # an empty operand
        if operator in ARITHMETIC_OPERATORS:
            return data_frame(list(zip(names, columns, strict=True)))
        columns = [Logical.filled(row_count(labelled))] * len(columns)
    if operator in ARITHMETIC_OPERATORS:
        return data_frame(list(zip(names, columns, strict=True)), attr(labelled, "row.names"))
    flat = list(flat_columns(make_list(columns, names=names)))
    return _matrix(labelled, [name for name, _ in flat], [column for _, column in flat])


@builtin("Math.data.frame(x, ...)")
def apply_math(context: Context, x: List, dots: LazyDots) -> Value:
    """Apply a function such as `round` or `log` to each column."""
    others = [
        name
        for name, column in x.items()
        if not _is_number_like(column) and not inherits(column, "Date", "POSIXct", "difftime")
    ]
    if others:
        raise RError(f"non-numeric-alike variable(s) in data frame: {', '.join(others)}")
    return rebuilt(x, [box(invoke(context.generic, column, dots)) for column in x.data])


@builtin("Summary.data.frame(..., na.rm = FALSE)")
def summarise(context: Context, dots: Dots, na_rm: bool) -> Value:
    """`sum`, `max` and their kin, over all cells."""
    matrices = [as_matrix(x) if is_data_frame(x) else x for x in dots]
    if not all(map(_is_number_like, matrices)):
        raise RError("only defined on a data frame with all numeric-alike variables")
    return invoke(context.generic, Dots(matrices, dots.names), na_rm=na_rm)
