"""Finding equal elements: matches, duplicates and set operations."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Ignored, alias, builtin, generic, invoke
from rlite.library.base.matrices.arrays import axes_of, margin_attrs, permuted
from rlite.library.base.vectors.attributes import unname
from rlite.library.base.vectors.combining import concatenate
from rlite.values import (
    MISSING,
    NA_INT,
    Array,
    Character,
    Double,
    Integer,
    Logical,
    RError,
    Value,
    Vector,
    as_integers,
    box,
    dim_of,
    extract,
    inherits,
    integer,
    is_character,
    is_data_frame,
    is_factor,
    is_object,
    kept_attrs,
    length,
    logical,
    old_class,
    unsupported,
)
from rlite.values.grouping import distinct_positions, match_positions, repeated, row_codes

_SHORT = 500
_MATCHABLE = (Vector, type(None))
_COMPARABLE: dict[type, tuple[type, ...]] = {
    str: (Character,),
    float: (Double, Integer),
    int: (Double, Integer),
}


def _positions(x: Value, table: Value) -> Array:
    x, table = box(x), box(table)
    if not (isinstance(x, _MATCHABLE) and isinstance(table, _MATCHABLE)):
        raise RError("'match' requires vector arguments")
    return match_positions(_as_matched(x, table), _as_matched(table, x))


def _as_matched(x: Value, other: Value) -> Value:
    """Dates are matched to texts as text."""
    if not is_object(x):
        return x
    against_text = is_factor(other) or is_character(other)
    as_text = inherits(x, "POSIXlt") or (against_text and inherits(x, "Date", "POSIXct"))
    return invoke("as.character", x) if as_text else x


def _short_list(x: Value, table: Any) -> list[Any] | None:
    """The elements of a short, plain `table` among which Python can look for the scalar `x`."""
    fits = type(table) in _COMPARABLE.get(type(x), ()) and x == x and x != NA_INT
    return table.data.tolist() if fits and not table.attrs and len(table.data) < _SHORT else None


def _is_given(incomparables: Value) -> bool:
    return length(incomparables) > 0 and incomparables is not False


@builtin("match(x, table, nomatch = NA_integer_, incomparables = NULL)")
def match(x: Value, table: Value, nomatch: Value, incomparables: Value) -> Value:
    """The position of each element of `x` in `table`, or NA.

    > match(c("b", "z"), c("a", "b"))
    [1]  2 NA
    """
    if incomparables is None and (items := _short_list(x, table)) is not None and x in items:
        return items.index(x) + 1
    found = _positions(x, table)
    found += 1
    if _is_given(incomparables):
        found[match_positions(x, incomparables) >= 0] = 0
    if not found.all():
        found[found == 0] = as_integers(nomatch)[0] if length(nomatch) else NA_INT
    return Integer(found)


@builtin("`%in%`(x, table)")
@builtin("is.element(el, table)")
def is_in(x: Any, table: Any) -> Value:
    """Whether each element of `x` is found in `table`."""
    if (items := _short_list(x, table)) is not None:
        return x in items
    alike = type(x) is type(table) in (Character, Integer)
    if alike and not (x.attrs or table.attrs) and len(x.data) + len(table.data) < _SHORT:
        found = map(set(table.data.tolist()).__contains__, x.data.tolist())
        return Logical(np.fromiter(found, np.int8))
    return Logical((_positions(x, table) >= 0).view(np.int8))


def _margin_for(x: Value, margin: Value) -> Value:
    """The dimensions whose slices are compared; None or 0 if elements are."""
    return margin if len(dim_of(x) or ()) > 1 else None


def _repeats(x: Value, incomparables: Value, from_last: bool, margin: Value, name: str) -> Array:
    """Which elements (or slices of an array) equal an earlier one."""
    x = Logical.filled(0) if x is None else box(x)
    if not isinstance(x, Vector):
        raise RError(f"{name}() applies only to vectors")
    dim = dim_of(x) or ()
    if _margin_for(x, margin) not in (None, 0):
        if _is_given(incomparables):
            unsupported("'incomparables' for arrays")
        axes = axes_of(margin, x)
        rest = tuple(axis for axis in range(len(dim)) if axis not in axes)
        count, flat = int(np.prod([dim[a] for a in axes])), permuted(x, dim, axes + rest)
        columns = [flat.kind(flat.data[at : at + count]) for at in range(0, len(x), count or 1)]
        x = integer(row_codes(columns)[0] if columns else np.zeros(count))
    flags = repeated(x.kind(x.data[::-1]) if from_last else x)
    flags = flags[::-1].copy() if from_last else flags
    return flags & (match_positions(x, incomparables) < 0) if _is_given(incomparables) else flags


@builtin("duplicated.array(x, incomparables = FALSE, fromLast = FALSE, MARGIN = 1L, ...)")
@builtin("duplicated.default(x, incomparables = FALSE, fromLast = FALSE, MARGIN = NULL, ...)")
def duplicated(
    x: Value, incomparables: Value, from_last: bool, margin: Value, _dots: Ignored
) -> Value:
    """Which elements, or rows of a matrix, repeat an earlier one."""
    if isinstance(x, Vector) and not x.attrs and incomparables is False and not from_last:
        return Logical(repeated(x).view(np.int8))
    flags = _repeats(x, incomparables, from_last, margin, "duplicated")
    rank = len(dim_of(x) or ())
    if _margin_for(x, margin) is None:
        return logical(flags)
    if 0 < len(flags) == length(x):
        margin = 0
    return logical(
        flags, margin_attrs(x, tuple(range(rank)) if margin == 0 else axes_of(margin, x))
    )


generic("duplicated(x, incomparables = FALSE, ...)", duplicated.__doc__ or "")
alias("duplicated.matrix", "duplicated.array")


@builtin("anyDuplicated.array(x, incomparables = FALSE, fromLast = FALSE, MARGIN = 1L, ...)")
@builtin("anyDuplicated.default(x, incomparables = FALSE, fromLast = FALSE, MARGIN = 0L, ...)")
def any_duplicated(
    x: Value, incomparables: Value, from_last: bool, margin: Value, _dots: Ignored
) -> Value:
    """The position of the first element that repeats an earlier one; 0 if none does."""
    found = np.flatnonzero(_repeats(x, incomparables, from_last, margin, "anyDuplicated"))
    return int(found[-1 if from_last else 0]) + 1 if len(found) else 0


generic("anyDuplicated(x, incomparables = FALSE, ...)", any_duplicated.__doc__ or "")
alias("anyDuplicated.matrix", "anyDuplicated.array")


@builtin("unique.array(x, incomparables = FALSE, fromLast = FALSE, MARGIN = 1L, ...)")
@builtin("unique.default(x, incomparables = FALSE, fromLast = FALSE, MARGIN = 0L, ...)")
def unique(x: Value, incomparables: Value, from_last: bool, margin: Value, _dots: Ignored) -> Any:
    """The distinct elements, or rows of a matrix, in order of first appearance.

    > unique(c(3, 1, 3, 2, 1))
    [1] 3 1 2
    """
    x = box(x)
    if x is None:
        return None
    dim = dim_of(x) or ()
    if isinstance(x, Vector) and not dim and incomparables is False and not from_last:
        kept = distinct_positions(x)
    else:
        kept = np.flatnonzero(~_repeats(x, incomparables, from_last, margin, "unique"))
    if _margin_for(x, margin) not in (None, 0):
        (axis,) = axes_of(margin, x)
        return extract(
            x, [integer(kept + 1) if a == axis else MISSING for a in range(len(dim))], drop=False
        )
    result = x.take(kept)
    if is_object(x) and inherits(x, "factor", "Date", "POSIXct", "difftime"):
        result.attrs = kept_attrs(x, "levels", "class", "tzone", "units")
    return result


generic("unique(x, incomparables = FALSE, ...)", unique.__doc__ or "")
alias("unique.matrix", "unique.array")


def _as_sets(x: Value, y: Value) -> tuple[Any, Any]:
    """Two values of one class keep it; any others count as plain vectors."""
    if (
        is_object(x)
        and old_class(x)[-1:] == old_class(y)[-1:]
        and not dim_of(x)
        and not is_data_frame(x)
    ):
        return x, y
    x, y = (v if isinstance(v, Vector) and not v.attrs else invoke("as.vector", v) for v in (x, y))
    return x, y


def _members(x: Value, y: Value, wanted: bool) -> Value:
    found = _positions(x, y) >= 0
    if isinstance(x, Vector) and not x.attrs:
        members = x.take((found if wanted else ~found).nonzero()[0])
        return members.take(distinct_positions(members))
    return invoke("unique", invoke("[", x, found if wanted else ~found))


@builtin("union(x, y)")
def union(x: Value, y: Value) -> Value:
    """The distinct elements that are in `x` or in `y`."""
    return invoke("unique", invoke("c", *_as_sets(x, y)))


@builtin("intersect(x, y)")
def intersect(x: Value, y: Value) -> Value:
    """The distinct elements that are in both `x` and `y`."""
    if x is None or y is None:
        return None
    x, y = _as_sets(x, y)
    if not is_object(x):
        return concatenate([_members(x, y, True), extract(y, (0,))])
    return unname(invoke("c", _members(x, y, True), invoke("[", y, 0)))


@builtin("setdiff(x, y)")
def setdiff(x: Value, y: Value) -> Value:
    """The distinct elements of `x` that are not in `y`."""
    return _members(*_as_sets(x, y), False)


@builtin("setequal(x, y)")
def setequal(x: Value, y: Value) -> Value:
    """Whether `x` and `y` have the same elements, whatever their order and repeats."""
    x, y = _as_sets(x, y)
    return bool((_positions(x, y) >= 0).all() and (_positions(y, x) >= 0).all())
