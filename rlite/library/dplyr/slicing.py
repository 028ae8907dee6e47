"""Keeping rows by their position or rank in the group, or at random."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from rlite.engine import (
    Context,
    LazyDots,
    Promise,
    Unsupported,
    builtin,
    current,
    invoke,
    library_function,
)
from rlite.library.base.numbers.random import sample_positions
from rlite.library.dplyr import windows
from rlite.library.dplyr.checks import checked_frame, whole_number
from rlite.library.dplyr.results import with_rows
from rlite.library.dplyr.rows import matching_rows
from rlite.library.dplyr.scope import Scope, by_names
from rlite.library.rlang.capturing import capture, capture_dots
from rlite.library.rlang.conditions import abort, check_dots_empty, described
from rlite.library.rlang.quosures import Quosure
from rlite.library.vctrs.combining import concatenate
from rlite.library.vctrs.groups import Grouping
from rlite.library.vctrs.keys import flattened, order
from rlite.library.vctrs.slices import complete, take
from rlite.library.vctrs.types import is_unspecified
from rlite.numerics import by_group
from rlite.values import (
    MISSING,
    Array,
    Call,
    Double,
    Integer,
    List,
    Symbol,
    Value,
    as_doubles,
    as_number,
    box,
    integer,
    is_numeric,
    length,
    names_of,
)

_NO_ROWS = np.empty(0, np.intp)
_NO_DOTS = LazyDots()


def _places(scope: Scope, indices: Any) -> Array:
    """The zero-based places in the current group that R's indices pick."""
    numbers = _NO_ROWS if indices is None else as_doubles(indices)
    numbers = numbers[~np.isnan(numbers) & (numbers != 0)]
    if (numbers != np.floor(numbers)).any():
        abort("Can't convert the indices to <integer> due to loss of precision.", call=None)
    inside = numbers[np.abs(numbers) <= scope.current_size].astype(np.intp)
    if (numbers > 0).all():
        return inside - 1
    if (numbers > 0).any():
        abort(
            "Can't compute indices.",
            ("x", "Negative and positive locations can't be mixed."),
            call=None,
        )
    return np.delete(np.arange(scope.current_size), -inside - 1)


def _single_places(scope: Scope, arguments: list[Any]) -> Array | None:
    """The rows, where the one argument gives one positive place for each group."""
    from rlite.library.dplyr.at_once import evaluated_at_once

    found = evaluated_at_once(scope, arguments[0][1]) if len(arguments) == 1 else None
    if found is None or found.over not in (None, scope.singles) or not is_numeric(found.value):
        return None
    places = as_doubles(found.value)
    if not ((places >= 1) & (places == np.floor(places)) & (places < 2**31)).all():
        return None
    rows = scope.grouping.rows_at(places.astype(np.intp) - 1)
    return rows[rows >= 0]


@builtin("slice(.data, ..., .by = NULL, .preserve = FALSE)", dispatch=True)
def slice_(data: Value, dots: LazyDots, by: Promise, preserve: bool) -> Value:
    """The rows at these positions of each group, or all but those at negative ones."""
    frame = checked_frame(data, "slice")
    scope, arguments = Scope(frame, "slice", by_names(frame, by)), capture_dots(dots)
    if any(name for name, _ in arguments):
        abort("Arguments in `...` must be passed by position, not name.")

    def rows_of_group() -> Array:
        parts = []
        for scope.argument in arguments:
            parts.append(part := scope.mask.evaluate(scope.argument[1]))
            if not (part is None or is_numeric(part) or is_unspecified(box(part))):
                label = scope.argument[1].label
                problem = ("x", f"`{label}` must be numeric, not {described(part)}.")
                abort(f"Can't subset elements with `{label}`.", problem, call=None)
        return scope.current_rows[_places(scope, concatenate(parts))]

    with scope.running():
        rows = _single_places(scope, arguments)
        if rows is None:
            rows = np.concatenate(scope.each(rows_of_group))
    return with_rows(frame, rows, preserve)


def _started(context: Context, data: Value, dots: LazyDots, by: Promise | None) -> Scope:
    verb = context.function.code.name
    frame = checked_frame(data, verb)
    if len(dots) == 1 and dots.names[0] is None and not context.supplied("n"):
        shown = capture(dots.args[0]).label
        abort("`n` must be explicitly named.", ("i", f"Did you mean `{verb}(n = {shown})`?"))
    check_dots_empty(dots)
    return Scope(frame, verb, by_names(frame, by, "by"))


def _wanted(sizes: Array, n: Value, share: Value, may_exceed: bool = False) -> Array:
    """How many rows to keep of groups of these sizes. A negative amount says how many to drop."""
    if n is not MISSING and share is not MISSING:
        abort("Must supply `n` or `prop`, but not both.")
    if share is MISSING:
        amount = 1 if n is MISSING else whole_number(n, "n", "round")
        counts = np.full(len(sizes), float(amount))
    elif not is_numeric(share) or length(share) != 1 or math.isnan(amount := as_number(share)):
        abort(f"`prop` must be a number, not {described(share)}.")
    else:
        counts = np.nan_to_num(amount * sizes)
    counts = np.floor(counts) if amount >= 0 else np.ceil(sizes + counts)
    return np.clip(counts, 0, np.where(sizes, 2**31, 0) if may_exceed else sizes).astype(np.intp)


def _ends(scope: Scope, n: Value, share: Value, last: bool) -> List:
    grouping = scope.grouping
    kept = Grouping.of_runs(_wanted(grouping.sizes, n, share))
    starts = grouping.starts + (grouping.sizes - kept.sizes) * last
    return with_rows(scope.data, grouping.order[starts[kept.codes] + kept.places])


@builtin("slice_head(.data, ..., n, prop, by = NULL)", dispatch=True)
def slice_head(
    context: Context,
    data: Value,
    dots: LazyDots,
    n: Value = MISSING,
    share: Value = MISSING,
    by: Promise | None = None,
) -> Value:
    """The first `n` rows (or the share `prop`) of each group; if negative, all but so many."""
    return _ends(_started(context, data, dots, by), n, share, False)


@builtin("slice_tail(.data, ..., n, prop, by = NULL)", dispatch=True)
def slice_tail(
    context: Context,
    data: Value,
    dots: LazyDots,
    n: Value = MISSING,
    share: Value = MISSING,
    by: Promise | None = None,
) -> Value:
    """The last `n` rows (or the share `prop`) of each group; if negative, all but so many."""
    return _ends(_started(context, data, dots, by), n, share, True)


def _per_row(scope: Scope, quosure: Quosure, arg: str) -> Any:
    with scope.running():
        scope.argument = (arg, quosure)
        column = scope.column_for(quosure, arg)
    if column is None:
        abort(f"`{arg}` must be a vector, not `NULL`.")
    return column


def _candidates(key: Any, grouping: Grouping, counts: Array, largest: bool) -> Array:
    """Rows among which the extreme ones are. Finding them is quicker than sorting all."""
    if type(key) not in (Double, Integer) or len(flattened([key])) != 1:
        return np.arange(len(grouping.codes))
    numbers = as_doubles(key.with_attrs(None))
    numbers = np.nan_to_num(
        -numbers if largest else numbers, nan=np.inf, posinf=np.inf, neginf=-np.inf
    )
    if counts.max() <= 1:
        limits = by_group.extremes(numbers, grouping.codes, grouping.count, False)
    else:
        limits = by_group.order_statistics(numbers, grouping.codes, grouping.sizes, counts - 1)[0]
    return np.flatnonzero(numbers <= limits.take(grouping.codes))


def _extremes(
    scope: Scope, order_by: Promise | None, counts: Array, ties: bool, skip: bool, largest: bool
) -> List:
    if order_by is None:
        abort("`order_by` is absent but must be supplied.")
    key = _per_row(scope, capture(order_by), "order_by")
    rows = _candidates(key, scope.grouping, counts, largest)
    rows = rows[order([integer(scope.grouping.codes[rows]), take(key, rows)], [False, largest])]
    rows = rows[complete(take(key, rows))] if skip else rows
    ranked = Grouping(scope.grouping.codes[rows], scope.grouping.count, {})
    places = ranked.places
    if ties:
        fresh = windows.run_starts([take(key, rows)]) | (places == 0)
        places = places[fresh][np.cumsum(fresh) - 1]
    return with_rows(scope.data, rows[places < counts[ranked.codes]])


@builtin(
    "slice_min(.data, order_by, ..., n, prop, by = NULL, with_ties = TRUE, na_rm = FALSE)",
    dispatch=True,
)
@builtin(
    "slice_max(.data, order_by, ..., n, prop, by = NULL, with_ties = TRUE, na_rm = FALSE)",
    dispatch=True,
)
def slice_extreme(
    context: Context,
    data: Value,
    order_by: Promise | None = None,
    dots: LazyDots = _NO_DOTS,
    n: Value = MISSING,
    share: Value = MISSING,
    by: Promise | None = None,
    ties: bool = True,
    skip: bool = False,
) -> Value:
    """The `n` rows (or the share `prop`) of each group with the smallest, or largest, `order_by`.

    `with_ties` keeps all rows that equal the last one, and `na_rm` drops those with NA.
    """
    scope = _started(context, data, dots, by)
    counts = _wanted(scope.grouping.sizes, n, share)
    return _extremes(scope, order_by, counts, ties, skip, scope.verb == "slice_max")


def _sampled(scope: Scope, counts: Array, replace: bool, weight: Promise | None, arg: str) -> List:
    quosure = None if weight is None or weight.expr is None else capture(weight)
    weights = None if quosure is None or quosure.is_null else _per_row(scope, quosure, arg)
    chosen = [
        rows[sample_positions(len(rows), count, replace, weights and take(weights, rows)) - 1]
        for rows, count in zip(scope.grouping.rows(), counts.tolist(), strict=True)
        if count
    ]
    return with_rows(scope.data, np.concatenate([_NO_ROWS, *chosen]))


@builtin(
    "slice_sample(.data, ..., n, prop, by = NULL, weight_by = NULL, replace = FALSE)", dispatch=True
)
def slice_sample(
    context: Context,
    data: Value,
    dots: LazyDots,
    n: Value = MISSING,
    share: Value = MISSING,
    by: Promise | None = None,
    weight: Promise | None = None,
    replace: bool = False,
) -> Value:
    """`n` random rows (or the share `prop`) of each group, with chances in proportion to `weight_by`."""
    scope = _started(context, data, dots, by)
    counts = _wanted(scope.grouping.sizes, n, share, replace)
    return _sampled(scope, counts, replace, weight, "weight_by")


def _amounts(scope: Scope, amount: Promise) -> Array:
    quosure = capture(amount)
    with scope.running():
        found = np.array(scope.each(lambda: as_number(scope.mask.evaluate(quosure), "size")))
    if not ((found >= 0) & (found < 2**31)).all():
        abort("`size` must be a number that is not negative.")
    return found


@builtin("sample_n(tbl, size, replace = FALSE, weight = NULL, .env = NULL, ...)", dispatch=True)
def sample_n(
    data: Value,
    size: Promise,
    replace: bool,
    weight: Promise,
    _env: Unsupported,
    _dots: Unsupported,
) -> Value:
    """`size` random rows of each group; superseded by `slice_sample`."""
    scope = Scope(checked_frame(data, "sample_n"), "sample_n")
    counts, sizes = _amounts(scope, size).astype(np.intp), scope.grouping.sizes
    if not replace and (counts > sizes).any():
        abort(
            f"`size` must be less than or equal to {sizes[counts > sizes][0]} (size of data).",
            ("i", "set `replace = TRUE` to use sampling with replacement."),
        )
    return _sampled(scope, counts, replace, weight, "weight")


@builtin(
    "sample_frac(tbl, size = 1, replace = FALSE, weight = NULL, .env = NULL, ...)", dispatch=True
)
def sample_frac(
    data: Value,
    size: Promise,
    replace: bool,
    weight: Promise,
    _env: Unsupported,
    _dots: Unsupported,
) -> Value:
    """A random share `size` of each group's rows; superseded by `slice_sample`."""
    scope = Scope(checked_frame(data, "sample_frac"), "sample_frac")
    shares = _amounts(scope, size)
    if not replace and (shares > 1).any():
        abort(
            "`size` of sampled fraction must be less or equal to one.",
            ("i", "set `replace = TRUE` to use sampling with replacement."),
        )
    return _sampled(
        scope, np.round(shares * scope.grouping.sizes).astype(np.intp), replace, weight, "weight"
    )


def _top(data: Value, amount: Promise, weight: Promise | None, verb: str) -> List:
    frame, env = checked_frame(data, verb), current().base_env
    if weight is None:
        key: Any = Symbol((names_of(frame) or ["?"])[-1])
        invoke("message", f"Selecting by {key.name}")
    else:
        key = capture(weight).formula

    def call(name: str, *args: Any) -> Call:
        return Call(library_function(name), args)

    limit: Any = capture(amount).formula
    limit = call("*", limit, call("dplyr::n")) if verb == "top_frac" else limit
    from_top = call("<=", call("dplyr::min_rank", call("dplyr::desc", key)), limit)
    from_bottom = call("<=", call("dplyr::min_rank", key), call("-", limit))
    condition = Quosure(call("|", from_top, from_bottom), env)
    return with_rows(frame, matching_rows(frame, [(None, condition)], "filter").nonzero()[0])


@builtin("top_n(x, n, wt)")
def top_n(data: Value, amount: Promise, weight: Promise | None = None) -> Value:
    """The rows with the `n` largest `wt` in each group (smallest, if negative), in their own order."""
    return _top(data, amount, weight, "top_n")


@builtin("top_frac(x, n, wt)")
def top_frac(data: Value, amount: Promise, weight: Promise | None = None) -> Value:
    """Like `top_n`, for a share `n` of the rows."""
    return _top(data, amount, weight, "top_frac")
