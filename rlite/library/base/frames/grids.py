"""Data frames with a row for each combination: `expand.grid`, and the cells of tables."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from rlite.engine import Dots, Ignored, builtin, invoke
from rlite.library.base.frames.assignment import height
from rlite.library.base.frames.construction import assemble
from rlite.library.base.frames.conversion import from_matrix
from rlite.library.base.frames.selection import column_rows, take_rows
from rlite.values import (
    Atomic,
    Character,
    List,
    Value,
    Vector,
    as_strings,
    attr,
    box,
    character,
    checked_length,
    data_frame,
    deferred,
    dim_of,
    dimnames_of,
    integer,
    is_character,
    is_data_frame,
    is_factor,
    is_numeric,
    length,
    make_list,
    names_attr,
    names_of,
    row_count,
    shape_attrs,
    with_attrs,
)


def _grid(values: Sequence[Any], factors: bool) -> list[Any]:
    """Columns that hold every combination, with the first varying fastest."""
    sizes = [height(value) for value in values]
    total, step, columns = checked_length(math.prod(sizes)), 1, []
    for value, size in zip(values, sizes, strict=True):
        if factors and is_character(value) and not is_factor(value):
            value = invoke("factor", value, levels=invoke("unique", with_attrs(value, None)))
        positions = np.arange(total) // (step or 1) % (size or 1)
        columns.append(column_rows(value, positions))
        step *= size
    return columns


def _variable_names(tags: Sequence[Any] | None, count: int) -> list[str]:
    return [tag or f"Var{at}" for at, tag in enumerate(tags or [None] * count, 1)]


def _letters(count: int, base: list[str], sep: str) -> Character:
    rounds = (divmod(at, len(base)) for at in range(count))
    return character([f"{base[at]}{sep}{turn}" if turn else base[at] for turn, at in rounds])


@builtin(
    'as.data.frame.table(x, row.names = NULL, ..., responseName = "Freq", '
    'stringsAsFactors = TRUE, sep = "", base = list(LETTERS))'
)
def from_table(
    x: Vector, row_names: Value, _dots: Ignored, response: str, factors: bool, sep: str, base: List
) -> Value:
    """A row for each cell: its labels and its count."""
    dim, dimnames = dim_of(x) or (len(x),), dimnames_of(x) or [names_attr(x)]
    axes = [
        labels or _letters(size, as_strings(base.data[at % len(base)]), sep)
        for at, (labels, size) in enumerate(zip(dimnames, dim, strict=True))
    ]
    names = _variable_names(names_of(attr(x, "dimnames")), len(dim))
    columns = [*_grid([axis.with_attrs(None) for axis in axes], factors), x.with_attrs(None)]
    if not len(x) and not any(dim):
        columns, names = columns[-1:], []
    return assemble(columns, [*names, response], row_names=row_names)


@builtin(
    'array2DF(x, responseName = "Value", sep = "", base = list(LETTERS), simplify = TRUE, '
    "allowLong = TRUE)"
)
def from_cells(x: Vector, response: str, sep: str, base: List, simplify: bool, long: bool) -> Value:
    """A row for each cell of an array, such as `tapply` and `by` give: its labels and its value."""
    numbers = integer(np.arange(len(x)), shape_attrs(x))
    labels: Any = from_table(numbers, None, None, response, False, sep, base)
    keys = data_frame(
        list(
            zip(
                _variable_names(names_of(attr(x, "dimnames")), len(labels) - 1),
                labels.data,
                strict=False,
            )
        )
    )
    cells = [box(cell) for cell in x.data] if isinstance(x, List) and simplify else []
    sizes = np.array(list(map(row_count, cells)), np.intp)
    values: Any = data_frame({response: x.with_attrs(None)})
    if cells and all(map(is_data_frame, cells)) and (long or (sizes == 1).all()):
        values = invoke("rbind.data.frame", *cells, make_row_names=False)
    elif cells and all(isinstance(cell, Atomic) for cell in cells):
        if names_of(cells[0]) and all(names_of(cell) == names_of(cells[0]) for cell in cells):
            values = from_matrix(invoke("rbind", *cells))
        elif long or (sizes == 1).all():
            values = data_frame({response: invoke("c", *cells)})
    if row_count(values) != len(x):
        keys = take_rows(keys, np.repeat(np.arange(len(x)), sizes))
    return assemble([keys, values], [None, None], check_names=False)


@builtin(
    "expand.grid(..., KEEP.OUT.ATTRS = TRUE, stringsAsFactors = TRUE)",
    needs="!vapply(list(...), is.function, NA)",
)
def expand_grid(dots: Dots, keep_attributes: bool, factors: bool) -> Value:
    """A row for every combination of the arguments' elements; the first varies fastest.

    > expand.grid(dose = 1:2, arm = c("t", "c"))
      dose arm
    1    1   t
    2    2   t
    3    1   c
    4    2   c
    """
    given = (
        dots.values[0] if len(dots) == 1 and isinstance(dots.values[0], List) else dots.as_list()
    )
    values, tags = [box(value) for value in given.data], names_of(given)
    names, columns = _variable_names(tags, len(values)), _grid(values, factors)
    attrs = {"names": character(names)}
    if keep_attributes and values:
        labels = [_grid_labels(name, value) for name, value in zip(names, values, strict=True)]
        shape = {"dim": integer(list(map(length, values)), names=tags)}
        shape["dimnames"] = make_list(labels, names=names)  # type: ignore[assignment]
        attrs["out.attrs"] = make_list(shape.values(), names=list(shape))  # type: ignore[assignment]
    frame = data_frame([], height(columns[0]) if columns else 0)
    return List(columns, attrs | {k: attr(frame, k) for k in ("class", "row.names")})


def _grid_labels(name: str, value: Any) -> Value:
    def labels() -> Any:
        shown = invoke("format", value) if is_numeric(value) else value
        return character([f"{name}={'NA' if x is None else x}" for x in as_strings(shown)]).data

    return deferred(Character, length(value), labels)
