"""Rows with missing values: finding them, and leaving them out."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np

from rlite.engine import Dots, Ignored, alias, builtin, generic, invoke
from rlite.library.base.frames.rows import rows_of
from rlite.library.base.frames.selection import column_rows
from rlite.toolkit.shapes import case_labels
from rlite.values import (
    Array,
    Atomic,
    Character,
    List,
    RError,
    Value,
    attr,
    box,
    character,
    coerce,
    deferred,
    dim_of,
    inherits,
    integer,
    is_data_frame,
    is_matrix,
    logical,
    row_count,
    row_labels,
    type_of,
    with_attr,
)
from rlite.values.short.columns import any_holds_na, first_misfit


def _masks(x: Any, *, skip_lists: bool) -> list[Array]:
    """For each vector or matrix in `x`, which of its rows have an NA."""
    if isinstance(x, Atomic) and "dim" not in (x.attrs or ()):
        return [x.is_na()]
    x = box(invoke("as.POSIXct", x) if inherits(x, "POSIXlt") else x)
    if isinstance(x, Atomic):
        missing: Any = x.is_na()
        return [missing.reshape(dim_of(x), order="F").any(axis=1) if is_matrix(x) else missing]
    if x is None:
        return []
    if not isinstance(x, List):
        raise RError(f"invalid 'type' ({type_of(x)}) of argument")
    parts = [
        p
        for p in map(box, x.data)
        if not skip_lists or isinstance(p, Atomic) or inherits(p, "POSIXlt")
    ]
    masks = [mask for part in parts for mask in _masks(part, skip_lists=skip_lists)]
    return masks or ([np.zeros(row_count(x), bool)] if is_data_frame(x) else [])


def _incomplete(masks: list[Array]) -> Array:
    if not masks:
        raise RError("no input has determined the number of cases")
    if len(set(map(len, masks))) > 1:
        raise RError("not all arguments have the same length")
    return functools.reduce(np.logical_or, masks)


@builtin("complete.cases(...)")
def complete_cases(dots: Dots) -> Value:
    """Which rows have no missing value in any of the arguments.

    > complete.cases(c(1, NA, 3), c("a", "b", NA))
    [1]  TRUE FALSE FALSE
    """
    columns = (
        dots.values[0].data if len(dots) == 1 and is_data_frame(dots.values[0]) else dots.values
    )
    if columns and first_misfit(columns) < 0 and not any_holds_na(columns):
        return logical(np.ones(row_count(columns[0]), bool))
    return logical(~_incomplete(_masks(List(dots.values), skip_lists=False)))


generic(
    "na.omit(object, ...)",
    """Leave out the rows or elements with missing values, and note which they were.

    > nrow(na.omit(airquality))
    [1] 111
    """,
)
generic("na.exclude(object, ...)", "Like `na.omit`, but residuals and fits are padded with NA.")
generic("na.fail(object, ...)", "Return `object`, or stop if it has missing values.")
generic("na.action(object, ...)", "The note of which rows were left out.")


def _without_incomplete(x: Any, kind: str) -> Value:
    x, is_frame = box(x), is_data_frame(x)
    if not is_frame and (not isinstance(x, Atomic) or len(dim_of(x) or ()) > 2):
        return x
    missing = _incomplete(_masks(x, skip_lists=True))
    dropped, kept = np.flatnonzero(missing), np.flatnonzero(~missing)
    if is_frame:
        labels, rest = row_labels(x), rows_of(x, kept)
    elif len(dropped):
        labels, rest = case_labels(x), column_rows(x, kept)
    if not len(dropped):
        return rest if is_frame else x
    names = labels and deferred(
        Character, len(dropped), lambda: coerce(labels.take(dropped), Character).data
    )
    return with_attr(
        rest, "na.action", integer(dropped + 1, {"class": character([kind])}, names=names)
    )


@builtin("na.omit.default(object, ...)")
def omit(x: Value, _dots: Ignored) -> Value:
    """For vectors, matrices and data frames."""
    return _without_incomplete(x, "omit")


@builtin("na.exclude.default(object, ...)")
def exclude(x: Value, _dots: Ignored) -> Value:
    """For vectors, matrices and data frames."""
    return _without_incomplete(x, "exclude")


alias("na.omit.data.frame", "na.omit.default")
alias("na.exclude.data.frame", "na.exclude.default")


@builtin("na.fail.default(object, ...)")
def fail(x: Value, _dots: Ignored) -> Value:
    """Stop if any row is incomplete."""
    if any(mask.any() for mask in _masks(x, skip_lists=False)):
        raise RError("missing values in object")
    return x


@builtin("na.pass(object, ...)")
def keep(x: Value, _dots: Ignored) -> Value:
    """Return `object` with its missing values."""
    return x


@builtin("na.action.default(object, ...)")
def action(x: Value, _dots: Ignored) -> Value:
    """The element or attribute "na.action"."""
    found = x.get("na.action") if isinstance(x, List) else None
    return attr(x, "na.action") if found is None else found
