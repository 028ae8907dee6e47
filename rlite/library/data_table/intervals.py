"""Values within intervals, and intervals that overlap."""

from __future__ import annotations

import numpy as np

from rlite.engine import Choice, builtin
from rlite.library.data_table.joins import Condition, matches
from rlite.library.data_table.tables import columns_of, key_of, names_at, rows_of, table_of
from rlite.values import (
    NA_INT,
    List,
    RError,
    Value,
    as_doubles,
    as_strings,
    box,
    integer,
    length,
    logical,
    row_count,
)

# How the start and the end of an interval of y compare with the start (0) or end (1) of one of x.
_RELATIONS = {
    "any": ((0, "<=", 1), (1, ">=", 0)),
    "within": ((0, "<=", 0), (1, ">=", 1)),
    "start": ((0, "==", 0),),
    "end": ((1, "==", 1),),
    "equal": ((0, "==", 0), (1, "==", 1)),
}


@builtin("inrange(x, lower, upper, incbounds = TRUE)", needs="length(lower) == length(upper)")
def in_range(x: Value, lower: Value, upper: Value, is_inclusive: bool = True) -> Value:
    """Whether each value lies in any of the intervals from `lower` to `upper`."""
    values, starts, order = as_doubles(x), as_doubles(lower), np.argsort(as_doubles(lower))
    reaches = np.r_[np.nan, np.fmax.accumulate(as_doubles(upper)[order])]
    reach = reaches[np.searchsorted(starts[order], values, "right" if is_inclusive else "left")]
    return logical(values <= reach if is_inclusive else values < reach)


@builtin("`%inrange%`(x, y)")
def in_range_of(x: Value, bounds: List) -> Value:
    """Whether each value lies in any of the intervals that the two columns of `y` give."""
    if length(bounds) != 2 or length(bounds.data[0]) != length(bounds.data[1]):
        raise RError("the right side must be a list of two vectors of one length")
    return in_range(x, *bounds.data)


@builtin(
    """foverlaps(x, y, by.x = NULL, by.y = NULL, type = c("any", "within", "start", "end", "equal"),
    mult = c("all", "first", "last"), nomatch = NA, which = FALSE)""",
    needs="is.data.frame(x), is.data.frame(y)",
)
def overlaps(
    x: List, y: List, by_x: Value, by_y: Value, kind: Choice, which_match: Choice, no_match: Value,
    gives_rows: bool,
) -> Value:  # fmt: skip
    """Join each row of `x` to the rows of `y` whose interval overlaps its own.

    The last two columns of the key of `y` are the start and the end; those before must be equal.
    """
    if len(key_of(y)) < 2:
        raise RError(
            "y must be keyed (i.e., sorted, and, marked as sorted). Call setkey(y, ...) first."
        )
    theirs = names_at(y, by_y) or key_of(y)
    own = as_strings(by_x) or key_of(x) or key_of(y)
    if len(own) != len(theirs) or len(own) < 2:
        raise RError("by.x and by.y must have the same length, of at least 2")
    conditions = [Condition(b, "==", a) for a, b in zip(own[:-2], theirs[:-2], strict=True)]
    conditions += [Condition(theirs[b - 2], sign, own[a - 2]) for b, sign, a in _RELATIONS[kind]]
    pairs = matches(y, x, conditions).one_each(which_match)
    if no_match is not None and box(no_match).is_na().all():
        pairs = pairs.with_strays(row_count(x))
    if gives_rows:
        found = integer(np.where(pairs.own < 0, NA_INT, pairs.own + 1))
        return (
            table_of([("xid", integer(pairs.other + 1)), ("yid", found)])
            if which_match == "all"
            else found
        )
    left = rows_of(columns_of(x), pairs.other)
    right = rows_of([each for each in columns_of(y) if each[0] not in theirs[:-2]], pairs.own)
    rest = [
        (f"i.{n}" if n in dict(right) else n, column) for n, column in left if n not in own[:-2]
    ]
    return table_of([*((name, dict(left)[name]) for name in own[:-2]), *right, *rest])
