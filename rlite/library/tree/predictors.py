"""The predictors of a model frame as trees see them: numbers, or the levels of factors."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from rlite.engine import invoke
from rlite.library.stats.models.formulas import delete_response, factor_codes, has_response
from rlite.library.stats.models.frames import make_frame, model_weights
from rlite.numerics.trees.splits import Predictors
from rlite.values import (
    NA_REAL,
    Array,
    Atomic,
    List,
    RError,
    Value,
    as_doubles,
    as_strings,
    attr,
    box,
    dim_of,
    dimnames_of,
    double,
    inherits,
    is_character,
    is_factor,
    levels_of,
    matrix,
    row_count,
    row_labels,
    shaped,
)

Columns = dict[str, Any]
Levels = Mapping[str, Any]  # a list of labels for each factor


def as_factor_if_text(column: Value) -> Any:
    return invoke("factor", column) if is_character(column) else box(column)


def term_columns(frame: List) -> Columns:
    """The variables that the terms use. A matrix gives each of its columns."""
    terms = attr(frame, "terms")
    if attr(terms, "order") is None or not len(order := as_doubles(attr(terms, "order"))):
        raise RError("the formula has no predictors")
    columns: Columns = {}
    items, used = list(frame.items()), factor_codes(terms)
    places = used.argmax(0) if order.max() == 1 else np.flatnonzero(used.any(1))
    for at in places[places >= has_response(terms)]:
        name, column = items[at]
        if len(dim := dim_of(column) or ()) == 2 and dim[1] > 1:
            suffixes = as_strings(dimnames_of(column)[1]) or range(1, dim[1] + 1)
            parts = zip(suffixes, shaped(column).T, strict=True)
            columns |= {f"{name}{suffix}": double(part) for suffix, part in parts}
        else:
            columns[name] = column
    return columns


def new_columns(terms: Value, newdata: Value, na_action: Value = "na.pass") -> tuple[Columns, List]:
    """The predictors of a fit in new data, and their model frame."""
    frame = make_frame(delete_response(terms), newdata, na_action=na_action)  # type: ignore[arg-type]
    return term_columns(frame), frame


def table_columns(x: Value) -> Columns:
    """The columns of a data frame or a matrix."""
    if not isinstance(x, List) and len(dim_of(x) or ()) != 2:
        raise RError("'x' must be a data frame or a matrix")
    table = x if isinstance(x, List) else invoke("as.data.frame", x)
    return {name: box(column) for name, column in table.items()}


def levels_by_name(columns: Columns) -> dict[str, list[Any]]:
    factors = {name: as_factor_if_text(column) for name, column in columns.items()}
    return {name: levels_of(column) for name, column in factors.items() if is_factor(column)}


def _level_codes(name: str, column: Any, known: Sequence[str], new_is_missing: bool) -> Array:
    if not is_factor(column := as_factor_if_text(column)):
        if np.isnan(numbers := as_doubles(column)).all():
            return numbers
        raise RError(
            f'variable \'{name}\' was fitted with type "factor" but type "numeric" was supplied'
        )
    places, own = {label: at for at, label in enumerate(known)}, levels_of(column)
    table = np.array([np.nan, *(places.get(label, np.nan) for label in own)])
    codes = table[np.maximum(column.data, 0)]
    if not new_is_missing and len(
        new := np.unique(column.data[np.isnan(codes) & (column.data > 0)])
    ):
        labels = ", ".join(own[code - 1] for code in new)
        raise RError(f"factor {name} has new level{'s' * (len(new) > 1)} {labels}")
    return codes


def coded(
    columns: Columns, levels: Levels, by_order: Sequence[str] = (), *, new_is_missing: bool = False
) -> Predictors:
    """Factors are matched to `levels` by their labels. Those named in `by_order` split like numbers."""
    rows = []
    for name, column in columns.items():
        if not isinstance(column, Atomic):
            raise RError(f"invalid type for variable '{name}'")
        if name in levels:
            rows.append(_level_codes(name, column, levels[name], new_is_missing))
        elif is_factor(column) or is_character(column):
            raise RError(
                f'variable \'{name}\' was fitted with type "numeric" but type "factor" was supplied'
            )
        else:
            rows.append(as_doubles(column))
    if len({len(row) for row in rows}) != 1:
        raise RError("there must be predictors, all of one length")
    counts = [0 if name in by_order else len(levels.get(name, ())) for name in columns]
    return Predictors(np.array(rows, float), np.array(counts, np.int64))


def predictor_matrix(frame: List) -> Value:
    """The predictors as numbers, with the codes of factors."""
    levels = levels_by_name(columns := term_columns(frame))
    table = coded(columns, levels).values.T + [name in levels for name in columns]
    return matrix(np.where(np.isnan(table), NA_REAL, table), row_labels(frame), list(columns))


def ordered_names(columns: Columns) -> list[str]:
    return [name for name, column in columns.items() if inherits(column, "ordered")]


def case_weights(frame: List) -> Array:
    if model_weights(frame) is None:
        return np.ones(row_count(frame))
    weights = as_doubles(model_weights(frame)).copy()
    if not (weights >= 0).all() or not weights.any():
        raise RError("negative weights not allowed")
    return weights


def response_numbers(y: Value) -> Array:
    """Numbers, or a factor's classes counted from zero."""
    return as_doubles(y) - 1 if is_factor(y) else as_doubles(y).copy()


def fit_of(x: Value, kind: str, message: str) -> Any:
    if not isinstance(x, List) or not inherits(x, kind):
        raise RError(message)
    return x
