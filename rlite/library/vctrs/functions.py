"""vctrs' own functions, for R code that builds on the tidyverse's rules."""

from __future__ import annotations

import numpy as np

from rlite.engine import Choice, Dots, builtin, invoke
from rlite.library.vctrs import combining, keys, slices, types
from rlite.library.vctrs.frames import bare_frame
from rlite.library.vctrs.lists import full_type
from rlite.library.vctrs.names import repaired
from rlite.toolkit.wording import tag_names
from rlite.values import (
    NA_INT,
    Array,
    RError,
    Value,
    as_integers,
    as_logicals,
    as_strings,
    attr,
    character,
    integer,
    is_data_frame,
    is_logical,
    make_list,
    names_of,
    unsupported,
)


def _count(n: int) -> int:
    if n < 0:
        raise RError("A size must not be negative.")
    return n


@builtin("vec_size(x)")
def vec_size(x: Value) -> int:
    """The number of observations: rows for a data frame or matrix, and else the length."""
    return slices.size(x)


@builtin("vec_size_common(...)")
def vec_size_common(dots: Dots) -> int:
    """The size that all the vectors have, or can be recycled to from size 1."""
    return slices.common_size(dots.values, dots.names)


@builtin("vec_is(x)")
@builtin("obj_is_vector(x)")
def obj_is_vector(x: Value) -> bool:
    """Whether the tidyverse takes it for a vector."""
    return slices.is_vector(x)


@builtin("vec_is_list(x)")
@builtin("obj_is_list(x)")
def obj_is_list(x: Value) -> bool:
    """Whether it is a plain list, or inherits from "list"."""
    return slices.is_list(x)


@builtin("vec_recycle(x, size)")
def vec_recycle(x: Value, size: int) -> Value:
    """`x`, which must have this size or size 1, at this size."""
    return slices.recycle(x, _count(size))


@builtin("vec_recycle_common(...)")
def vec_recycle_common(dots: Dots) -> Value:
    """A list of the vectors at their common size."""
    size = vec_size_common(dots)
    return make_list([slices.recycle(x, size) for x in dots], names=tag_names(dots.names))


def _positions(x: Value, index: Value) -> Array:
    size = slices.size(x)
    labels = attr(x, "row.names" if is_data_frame(x) else "names")
    chosen = slices.recycle(index, size, "i") if is_logical(index) else index
    numbers = as_integers(
        invoke("[", integer(np.arange(size), names=labels and as_strings(labels)), chosen)
    )
    if np.count_nonzero(numbers == NA_INT) > np.count_nonzero(as_logicals(invoke("is.na", chosen))):
        raise RError("Can't subset elements that don't exist.")
    return np.maximum(numbers, -1)


@builtin("vec_slice(x, i)")
def vec_slice(x: Value, index: Value) -> Value:
    """The observations at `i`."""
    return None if x is None else slices.take(x, _positions(x, index), True)


@builtin("vec_assign(x, i, value)")
def vec_assign(x: Value, index: Value, value: Value) -> Value:
    """`x` with `value`, cast to its type, at `i`."""
    rows = _positions(slices.checked_vector(x), index)
    new = slices.recycle(types.cast(slices.checked_vector(value, "value"), x), len(rows))
    return slices.assign(x, rows[rows >= 0], slices.take(new, np.flatnonzero(rows >= 0)))


@builtin("vec_init(x, n = 1L)")
def vec_init(x: Value, n: int) -> Value:
    """`n` missing values of the type of `x`."""
    return slices.filled(x, _count(n))


@builtin("vec_rep(x, times)")
def vec_rep(x: Value, times: int) -> Value:
    """The whole of `x`, so many times."""
    return slices.take(x, np.tile(np.arange(slices.size(x)), _count(times)))


@builtin("vec_rep_each(x, times)")
def vec_rep_each(x: Value, times: Value) -> Value:
    """Each observation so many times."""
    counts = slices.recycle(times, slices.size(x), "times")
    return slices.take(x, as_integers(invoke("rep", np.arange(slices.size(x)), counts)))


@builtin("vec_detect_missing(x)")
def vec_detect_missing(x: Value) -> Array:
    """Which observations are missing altogether."""
    return slices.missing(x)


@builtin("vec_detect_complete(x)")
def vec_detect_complete(x: Value) -> Array:
    """Which observations have no missing part."""
    return slices.complete(x)


@builtin("vec_ptype(x)")
def vec_ptype(x: Value) -> Value:
    """A vector of its type, of size zero."""
    return types.ptype(x)


@builtin("vec_ptype_common(...)")
@builtin("vec_ptype2(...)")
def vec_ptype_common(dots: Dots) -> Value:
    """The type that all the vectors can be cast to, as a vector of size zero."""
    return types.common_type(dots.values, dots.names)


@builtin("vec_ptype_abbr(x)")
def vec_ptype_abbr(x: Value) -> str:
    """The short name of its type."""
    return types.type_abbreviation(x)


@builtin("vec_ptype_full(x)")
def vec_ptype_full(x: Value) -> str:
    """The full name of its type."""
    return full_type(x)


@builtin('vec_cast(x, to, x_arg = "x", to_arg = "")')
def vec_cast(x: Value, to: Value, arg: str, to_arg: str) -> Value:
    """`x` in the type of `to`. Losing anything is an error."""
    return types.cast(x, to, arg, to_arg)


@builtin("vec_cast_common(...)")
def vec_cast_common(dots: Dots) -> Value:
    """A list of the vectors in their common type."""
    return make_list(types.cast_common(dots.values, dots.names), names=tag_names(dots.names))


@builtin("vec_c(..., .ptype = NULL)")
def vec_c(dots: Dots, to: Value) -> Value:
    """The vectors end to end, in their common type or in that of `.ptype`."""
    values = list(dots)
    for at, name in enumerate(dots.names):
        if name and values[at] is not None:
            if slices.size(values[at]) != 1 or names_of(values[at]):
                raise RError(f"Can't merge the outer name `{name}` with a vector of length > 1.")
            values[at] = invoke("setNames", values[at], name)
    return combining.concatenate(values, dots.names, types.ptype(to))


@builtin("list_unchop(x, ptype = NULL)")
def list_unchop(x: Value, to: Value) -> Value:
    """The vectors of a list, end to end."""
    if not slices.is_list(x):
        raise RError("`x` must be a list.")
    items = invoke("as.list", x)
    return vec_c(Dots(items.data, tuple(name or None for name, _ in items.items())), to)


def _frames(dots: Dots, verb: str) -> list[Value]:
    if not all(x is None or is_data_frame(x) for x in dots) or any(dots.names):
        unsupported(f"{verb}() of anything but unnamed data frames")
    return list(dots) or [bare_frame({}, 0)]


@builtin("vec_rbind(...)")
def vec_rbind(dots: Dots) -> Value:
    """Data frames below each other."""
    return combining.bind_rows(_frames(dots, "vec_rbind"))


@builtin("vec_cbind(...)")
def vec_cbind(dots: Dots) -> Value:
    """Data frames beside each other."""
    return combining.bind_columns(_frames(dots, "vec_cbind"))


@builtin("vec_unique(x)")
def vec_unique(x: Value) -> Value:
    """The first of each distinct observation."""
    return slices.take(x, keys.group_ids([x])[1])


@builtin("vec_unique_count(x)")
def vec_unique_count(x: Value) -> int:
    """The number of distinct observations."""
    return len(keys.group_ids([x])[1])


@builtin("vec_duplicate_detect(x)")
def vec_duplicate_detect(x: Value) -> Array:
    """Which observations equal any other."""
    codes = keys.group_ids([x])[0]
    return np.bincount(codes)[codes] > 1


@builtin("vec_match(needles, haystack)")
def vec_match(needles: Value, haystack: Value) -> Value:
    """The first position of each needle in the haystack, or NA."""
    found = keys.match(needles, haystack)
    return integer(np.where(found < 0, NA_INT, found + 1))


@builtin("vec_in(needles, haystack)")
def vec_in(needles: Value, haystack: Value) -> Array:
    """Which needles are in the haystack."""
    return keys.match(needles, haystack) >= 0


@builtin("vec_equal(x, y, na_equal = FALSE)")
def vec_equal(x: Value, y: Value, na_equal: bool) -> Value:
    """Which observations are equal. With `na_equal`, missing ones equal each other."""
    return keys.equal(slices.checked_vector(x), slices.checked_vector(y, "y"), na_equal)


@builtin('vec_order(x, direction = c("asc", "desc"))')
def vec_order(x: Value, direction: Choice) -> Array:
    """The positions that sort the observations; a missing one counts as the largest."""
    return keys.order([x], direction == "desc", direction == "asc", bytewise=False) + 1


@builtin('vec_sort(x, direction = c("asc", "desc"))')
def vec_sort(x: Value, direction: Choice) -> Value:
    """The observations in order; a missing one counts as the largest."""
    return slices.take(x, keys.order([x], direction == "desc", direction == "asc", bytewise=False))


@builtin('vec_as_names(names, repair = "minimal", quiet = FALSE)')
def vec_as_names(names: Value, repair: Value, quiet: bool) -> Value:
    """Names made "unique" or "universal", or checked by "check_unique"."""
    return character(repaired(as_strings(names), repair, quiet))
