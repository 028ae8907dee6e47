"""Window functions: offsets, ranks and running values. Each is written for any number of groups."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import LazyDots, Promise, builtin, invoke
from rlite.library.dplyr.checks import whole_number
from rlite.library.dplyr.scope import current_scope
from rlite.library.rlang.capturing import dynamic_dots
from rlite.library.rlang.conditions import abort, check_dots_empty
from rlite.library.vctrs.groups import Grouping
from rlite.library.vctrs.keys import flattened, group_ids, order
from rlite.library.vctrs.slices import (
    assign,
    checked_vector,
    common_size,
    complete,
    is_list,
    missing,
    recycle,
    size,
    take,
)
from rlite.library.vctrs.types import cast
from rlite.numerics import by_group
from rlite.values import (
    MAX_INT,
    MISSING,
    NA_INT,
    NA_LGL,
    Array,
    Call,
    Double,
    Function,
    Integer,
    Logical,
    Value,
    as_doubles,
    as_logicals,
    inherits,
    integer,
    is_data_frame,
    with_attr,
)

RANKS = ("row_number", "min_rank", "dense_rank", "percent_rank", "cume_dist")


def _sequence(over: Grouping, order_by: Any) -> Array:
    """The rows group after group, and within each in the order of `order_by`."""
    if order_by is None:
        return over.order
    if size(order_by) != len(over.codes):
        abort(f"`order_by` must have size {len(over.codes)}, not size {size(order_by)}.")
    return order([order_by] if over.count == 1 else [integer(over.codes), order_by])


def _taken(x: Any, rows: Array, default: Any) -> Any:
    """The observations at `rows`, with the default for -1."""
    taken = take(x, rows, True)
    if default is None:
        return taken
    if size(default) != 1:
        abort(f"`default` must have size 1, not size {size(default)}.")
    return assign(taken, np.flatnonzero(rows < 0), cast(default, x, "default", "x"))


def shifted(x: Any, over: Grouping, n: int, order_by: Any, default: Any) -> Any:
    """Each observation's predecessor at distance `n` in its group; the successor if `n` < 0."""
    count = len(over.codes)
    in_place = order_by is None and over.is_sorted
    sequence = _sequence(over, order_by)
    codes = over.codes if in_place else over.codes.take(sequence)
    sources, gap = np.full(count, -1), min(abs(n), count)
    early, late = slice(0, count - gap), slice(gap, count)
    source, target = (early, late) if n > 0 else (late, early)
    np.copyto(sources[target], sequence[source], where=codes[early] == codes[late])
    if not in_place:
        sources[sequence] = sources.copy()
    return _taken(x, sources, default)


def _offset(x: Value, n: Value, default: Value, order_by: Value, direction: int) -> Value:
    if inherits(x, "ts"):
        abort("`x` must be a vector, not a <ts>, do you want `stats::lag()`?")
    x, distance = checked_vector(x), whole_number(n, "n")
    if distance < 0:
        abort("`n` must be positive.")
    steps = direction * int(min(distance, MAX_INT))
    return shifted(x, Grouping.whole(size(x)), steps, order_by, default)


@builtin("lag(x, n = 1L, default = NULL, order_by = NULL, ...)")
def lag(x: Value, n: Value, default: Value, order_by: Value, dots: LazyDots) -> Value:
    """The value `n` places earlier (in the order of `order_by`), or `default` if there is none."""
    check_dots_empty(dots)
    return _offset(x, n, default, order_by, 1)


@builtin("lead(x, n = 1L, default = NULL, order_by = NULL, ...)")
def lead(x: Value, n: Value, default: Value, order_by: Value, dots: LazyDots) -> Value:
    """The value `n` places later (in the order of `order_by`), or `default` if there is none."""
    check_dots_empty(dots)
    return _offset(x, n, default, order_by, -1)


def nth_of(x: Any, over: Grouping, n: int, order_by: Any, default: Any, skip: bool) -> Any:
    """Each group's observation number `n`, counted from the end if `n` is negative."""
    if order_by is not None or skip:
        sequence = _sequence(over, order_by)
        sequence = sequence[~missing(x)[sequence]] if skip else sequence
        x, over = take(x, sequence), Grouping(over.codes[sequence], over.count, {})
    rows = over.rows_at(over.sizes + n if n < 0 else np.full(over.count, n - 1))
    return _taken(x, rows, default)


@builtin("nth(x, n, order_by = NULL, default = NULL, na_rm = FALSE)")
def nth(x: Value, n: Value, order_by: Value, default: Value, skip: bool) -> Value:
    """Element number `n`, from the end if `n` is negative; `default` if there is none.

    `order_by` gives another order, and `na_rm` skips missing elements.
    """
    if x is None:
        return default
    x, place = checked_vector(x), int(np.clip(whole_number(n, "n"), -MAX_INT, MAX_INT))
    listed = is_list(x)
    fallback = invoke("list", default) if listed else default
    found = nth_of(x, Grouping.whole(size(x)), place, order_by, fallback, skip)
    if listed:
        return found.data[0]
    absent = not 0 < abs(place) <= size(x)
    if absent and default is not None:
        return cast(default, x)
    return found if absent or is_data_frame(found) else with_attr(found, "names", None)


@builtin("first(x, order_by = NULL, default = NULL, na_rm = FALSE)")
def first(x: Value, order_by: Value, default: Value, skip: bool) -> Value:
    """The first element; see `nth`."""
    return nth(x, 1, order_by, default, skip)


@builtin("last(x, order_by = NULL, default = NULL, na_rm = FALSE)")
def last(x: Value, order_by: Value, default: Value, skip: bool) -> Value:
    """The last element; see `nth`."""
    return nth(x, -1, order_by, default, skip)


def run_starts(columns: list[Any]) -> Array:
    """Which observations differ from the one before."""
    fresh = np.zeros(size(columns[0]), bool)
    fresh[:1] = True
    for key in flattened(columns):
        plain = type(key) in (Integer, Logical) or (type(key) is Double and not key.is_na().any())
        data = key.data if plain else group_ids([key])[0]
        fresh[1:] |= data[1:] != data[:-1]
    return fresh


def ranks(x: Any, over: Grouping, kind: str) -> Any:
    """Ranks within groups, of one of the kinds in `RANKS`. Incomplete observations get NA."""
    sequence = _sequence(over, x)
    sequence = sequence[complete(x)[sequence]]
    ranked = Grouping(over.codes[sequence], over.count, {})
    found = ranked.places + 1
    if kind != "row_number":
        fresh = run_starts([take(x, sequence)]) | (found == 1)
        runs, starts = np.cumsum(fresh) - 1, np.flatnonzero(fresh)
        sizes = ranked.sizes[ranked.codes]
        if kind == "dense_rank":
            found = runs - runs[ranked.starts[ranked.codes]] + 1
        elif kind == "cume_dist":
            found = found[np.append(starts[1:], len(found))[runs] - 1] / sizes
        else:
            found = found[starts[runs]]
            found = (found - 1) / (sizes - 1) if kind == "percent_rank" else found
    result = (Double if kind in ("percent_rank", "cume_dist") else Integer).filled(len(over.codes))
    result.data[sequence] = found
    return result


def _ranks_of(x: Value, kind: str) -> Value:
    x = checked_vector(x)
    return ranks(x, Grouping.whole(size(x)), kind)


@builtin("row_number(x)")
def row_number(x: Value = MISSING) -> Value:
    """Ranks, with ties in order of appearance. Without `x`, each row's number in its group."""
    if x is MISSING:
        return integer(np.arange(1, current_scope().current_size + 1))
    return _ranks_of(x, "row_number")


@builtin("min_rank(x)")
def min_rank(x: Value) -> Value:
    """Ranks, where ties share the lowest and leave a gap."""
    return _ranks_of(x, "min_rank")


@builtin("dense_rank(x)")
def dense_rank(x: Value) -> Value:
    """Ranks, where ties share one and leave no gap."""
    return _ranks_of(x, "dense_rank")


@builtin("percent_rank(x)")
def percent_rank(x: Value) -> Value:
    """The share of the other values that are smaller than each."""
    return _ranks_of(x, "percent_rank")


@builtin("cume_dist(x)")
def cume_dist(x: Value) -> Value:
    """The share of the values that are no larger than each."""
    return _ranks_of(x, "cume_dist")


def tiles(x: Any, over: Grouping, n: int) -> Integer:
    """Buckets whose sizes differ by one at most, the larger ones first."""
    numbers = ranks(x, over, "row_number").data
    known = numbers != NA_INT
    counts = np.bincount(over.codes[known], minlength=over.count)[over.codes]
    small, larger = np.divmod(counts, n)
    place, in_larger = numbers.astype(np.int64) - 1, larger * (small + 1)
    later = larger + (place - in_larger) // np.maximum(small, 1)
    return integer(
        np.where(known, np.where(place < in_larger, place // (small + 1), later) + 1, NA_INT)
    )


@builtin("ntile(x = row_number(), n)")
def ntile(x: Value = MISSING, n: Value = MISSING) -> Value:
    """Which of `n` buckets of nearly equal size each value falls into, by rank."""
    if n is MISSING:
        abort('argument "n" is missing, with no default')
    count = whole_number(n, "n")
    if not 0 < count <= MAX_INT:
        abort("`n` must be positive.")
    x = checked_vector(row_number() if x is MISSING else x)
    return tiles(x, Grouping.whole(size(x)), int(count))


def accumulated(operation: np.ufunc, numbers: Array, over: Grouping) -> Array:
    if over.is_sorted:
        return by_group.accumulated(operation, numbers, over.sizes)
    found = np.empty_like(numbers)
    found[over.order] = by_group.accumulated(operation, numbers[over.order], over.sizes)
    return found


def _running_truth(x: Value, decisive: bool) -> Value:
    flags = as_logicals(x)
    decided = np.logical_or.accumulate(flags == decisive)
    unknown = np.logical_or.accumulate(flags == NA_LGL)
    return Logical(
        np.where(decided, decisive, np.where(unknown, NA_LGL, not decisive)).astype(np.int8)
    )


@builtin("cumall(x)")
def cumall(x: Value) -> Value:
    """Whether all values so far are TRUE."""
    return _running_truth(x, False)


@builtin("cumany(x)")
def cumany(x: Value) -> Value:
    """Whether any value so far is TRUE."""
    return _running_truth(x, True)


@builtin("cummean(x)")
def cummean(x: Value) -> Value:
    """The mean of the values so far."""
    numbers = as_doubles(x)
    return Double(np.cumsum(numbers) / np.arange(1, len(numbers) + 1))


def _recycled_columns(dots: LazyDots) -> list[Any]:
    values = [value for value in dynamic_dots(dots) if value is not None]
    rows = common_size(values)
    return [recycle(value, rows) for value in values]


@builtin("consecutive_id(...)")
def consecutive_id(dots: LazyDots) -> Value:
    """A number that goes up by one whenever any of the vectors changes its value."""
    columns = _recycled_columns(dots)
    return integer(np.cumsum(run_starts(columns)) if columns else [])


@builtin("n_distinct(..., na.rm = FALSE)")
def n_distinct(dots: LazyDots, skip: bool) -> int:
    """How many distinct values (or combinations) there are; with `na.rm`, complete ones only."""
    if not len(dots):
        abort("`...` is absent, but must be supplied.")
    columns = _recycled_columns(dots)
    firsts = group_ids(columns)[1]
    if skip and columns:
        return int(np.all([complete(take(column, firsts)) for column in columns], axis=0).sum())
    return len(firsts)


@builtin("desc(x)")
def desc(x: Value) -> Value:
    """Numbers that sort as `x` does in descending order."""
    return invoke("-", invoke("xtfrm", checked_vector(x)))


@builtin("with_order(order_by, fun, x, ...)")
def with_order(order_by: Value, function: Function, x: Value, dots: LazyDots) -> Value:
    """`fun(x, ...)`, computed in the order of `order_by` and put back in the original order."""
    sequence = _sequence(Grouping.whole(size(x)), checked_vector(order_by, "order_by"))
    found = recycle(invoke(function, take(x, sequence), dots), len(sequence))
    return take(found, np.argsort(sequence))


@builtin("order_by(order_by, call)")
def order_by_(order_by: Value, call: Promise) -> Value:
    """The call of a window function, computed in the order of `order_by`."""
    expr, env = call.expr, call.env
    if not isinstance(expr, Call) or not expr.args or env is None:
        abort("`call` must be a function call.")
    first, *others = (Promise(arg, env) for arg in expr.args)
    function = invoke("match.fun", Promise(expr.fn, env).force())
    return with_order(order_by, function, first.force(), LazyDots(others, expr.names[1:]))
