"""Stacking data frames on top of each other."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from rlite.engine import Dots, Ignored, Unsupported, builtin, invoke
from rlite.library.base.frames.assignment import assign_rows, height, is_tabular, padded_to
from rlite.library.base.frames.construction import assemble, wants_factors
from rlite.library.base.frames.conversion import from_matrix
from rlite.library.base.frames.naming import is_numbered, row_names_from, unique_names
from rlite.library.base.frames.selection import column_rows
from rlite.values import (
    MISSING,
    NA_INT,
    Character,
    List,
    RError,
    Value,
    Vector,
    as_strings,
    attr,
    automatic_row_names,
    box,
    coerce,
    common_kind,
    data_frame,
    factor_labels,
    inherits,
    is_data_frame,
    is_factor,
    is_matrix,
    is_object,
    length,
    levels_of,
    make_factor,
    names_of,
    row_count,
    warn,
)
from rlite.values.short.frames import numbered_like, rebuilt


def concatenated(pieces: Sequence[Any]) -> Vector:
    kind = pieces[0].kind
    if any(piece.kind is not kind for piece in pieces):
        kind = common_kind(pieces) or kind
        pieces = [coerce(piece, kind) for piece in pieces]
    if issubclass(kind, List):
        return kind([item for piece in pieces for item in piece.data])
    return kind(np.concatenate([piece.data for piece in pieces]))


def _joined_factor(pieces: Sequence[Any], add_levels: Sequence[bool]) -> Vector:
    levels: dict[Any, int] = {}
    for piece, adds in zip(pieces, add_levels, strict=True):
        if adds and is_factor(piece):
            levels |= dict.fromkeys(levels_of(piece), 0)
        elif adds and isinstance(piece, Character):
            levels |= dict.fromkeys(piece.data[~piece.is_na()].tolist(), 0)
    known = list(levels)
    levels = {level: code for code, level in enumerate(known, 1)}
    codes = []
    for piece in pieces:
        if is_factor(piece) and levels_of(piece) == known:
            codes.append(piece.data)
            continue
        labels = as_strings(piece)
        if any(label is not None and label not in levels for label in labels):
            warn("invalid factor level, NA generated")
        codes.append(np.array([levels.get(label, NA_INT) for label in labels], np.int32))
    ordered = all(inherits(piece, "ordered") for piece in pieces if is_factor(piece))
    return make_factor(np.concatenate(codes), known, ordered=ordered)


def stack_column(pieces: Sequence[Any], add_levels: Sequence[bool] | None = None) -> Any:
    """One column from several, of the first one's class. Only those marked add factor levels."""
    first = pieces[0]
    if is_factor(first):
        return _joined_factor(pieces, add_levels or [True] * len(pieces))
    pieces = [factor_labels(x) if x.attrs and is_factor(x) else x for x in pieces]
    if is_tabular(first):
        return invoke("rbind", *pieces)
    if not is_object(first):
        return concatenated(pieces)
    column, start = padded_to(first, sum(map(height, pieces))), height(first)
    for piece in pieces[1:]:
        stop = start + height(piece)
        column, start = assign_rows(column, np.arange(start, stop), piece), stop
    return column


def _height(arg: Any) -> int:
    if is_data_frame(arg):
        return row_count(arg)
    return max(map(length, arg.data)) if isinstance(arg, List) else 1


def _columns(number: int, arg: Any, names: list[Any] | None, count: int) -> list[Any]:
    """An argument's contribution to each column."""
    if not isinstance(arg, List):
        if count % len(arg) or len(arg) > count:
            warn(
                f"number of columns of result, {count}, is not a multiple of vector length "
                f"{len(arg)} of arg {number}"
            )
        return [column_rows(arg, np.array([at % len(arg)])) for at in range(count)]
    if len(arg) != count:
        if is_data_frame(arg):
            raise RError("numbers of columns of arguments do not match")
        raise RError("invalid list argument: all variables should have the same length")
    columns, own = [box(column) for column in arg.data], names_of(arg)
    if not is_data_frame(arg) and len(set(map(length, columns))) > 1:
        raise RError("invalid list argument: all variables should have the same length")
    if own is None or names is None or own == names:
        return columns
    if sorted(own, key=str) != sorted(names, key=str):
        raise RError("names do not match previous names")
    own = unique_names(own)
    return [columns[own.index(name)] for name in unique_names(names)]


def _row_names(args: list[Any], tags: list[Any], sizes: list[int]) -> Vector:
    if all(
        is_numbered(x) and not (tag and isinstance(x, List))
        for x, tag in zip(args, tags, strict=True)
    ):
        return automatic_row_names(sum(sizes))
    labels: list[Any] = []
    in_sequence = True
    for arg, tag, size in zip(args, tags, sizes, strict=True):
        own = attr(arg, "row.names").data.tolist() if is_data_frame(arg) else range(1, size + 1)
        in_sequence = in_sequence and not tag and is_numbered(arg)
        if tag:
            labels += [f"{tag}.{label}" for label in own] if size > 1 else [tag]
        elif in_sequence or not isinstance(arg, List):
            labels += range(len(labels) + 1, len(labels) + size + 1)
        else:
            labels += own
    if labels == list(range(1, len(labels) + 1)):
        return automatic_row_names(len(labels))
    sources = [attr(arg, "row.names") for arg in args if is_data_frame(arg)]
    return numbered_like(row_names_from(labels, sep=""), *sources)


def bind_rows(
    values: Sequence[Any],
    tags: Sequence[str | None] | None = None,
    *,
    make_row_names: bool = True,
    factors: bool = False,
) -> Any:
    pairs = zip(map(box, values), tags or [None] * len(values), strict=True)
    given = [
        (from_matrix(x, factors=factors) if is_matrix(x) else x, tag)
        for x, tag in pairs
        if length(x)
    ]
    if not given:
        return data_frame([])
    filled = [(x, tag, size) for x, tag in given if (size := _height(x))]
    if not filled:
        return given[0][0]
    args, labels, sizes = map(list, zip(*filled, strict=True))
    is_frame = [is_data_frame(arg) for arg in args]
    template = args[is_frame.index(True)] if any(is_frame) else None
    model = template or next((arg for arg in args if isinstance(arg, List)), None)
    names, count = names_of(model), len(model) if model else max(map(len, args))
    row_names = (
        _row_names(args, labels, sizes) if make_row_names else automatic_row_names(sum(sizes))
    )
    by_column = zip(
        *(_columns(at, arg, names, count) for at, arg in enumerate(args, 1)), strict=True
    )
    if template is None:
        columns = [stack_column(pieces) for pieces in by_column]
        frame = assemble(columns, names or [None] * count, factors=factors)
        return rebuilt(frame, frame.data, row_names=row_names)
    if is_frame[0]:
        columns = [stack_column(pieces, is_frame) for pieces in by_column]
    else:  # an empty slice of the first data frame goes ahead, to set each column's class
        heads = [column_rows(column, np.arange(0)) for column in template.data]
        stacks = zip(heads, by_column, strict=True)
        columns = [stack_column((head, *rest), [True, *is_frame]) for head, rest in stacks]
    return rebuilt(template, columns, row_names=row_names)


@builtin(
    "rbind.data.frame(..., deparse.level = 1, make.row.names = TRUE, stringsAsFactors = FALSE, "
    "factor.exclude = TRUE)",
    needs="!vapply(list(...), is.function, NA)",
)
def rbind(
    dots: Dots,
    _level: Ignored = None,
    make_row_names: bool = True,
    factors: Value = MISSING,
    _exclude: Unsupported = None,
) -> Value:
    """Stack data frames, matching their columns by name. A list or a vector adds a row."""
    return bind_rows(
        dots.values, dots.names, make_row_names=make_row_names, factors=wants_factors(factors)
    )
