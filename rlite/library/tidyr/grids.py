"""All combinations of values, and the rows that a frame lacks of them."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from rlite.engine import LazyDots, Promise, builtin, invoke
from rlite.library.rlang.capturing import capture, capture_dots
from rlite.library.rlang.conditions import abort, check_dots_empty
from rlite.library.rlang.masks import Mask
from rlite.library.rlang.quosures import Quosure
from rlite.library.tidyr.missing_values import with_replacement
from rlite.library.tidyr.tables import (
    Pairs,
    Table,
    by_column,
    grid_positions,
    ranks_within,
    with_repaired_names,
)
from rlite.library.vctrs.combining import bind_rows, concatenate
from rlite.library.vctrs.frames import columns_of, frame_of
from rlite.library.vctrs.groups import group_vars, grouping_of, is_grouped
from rlite.library.vctrs.keys import group_ids, match, order
from rlite.library.vctrs.slices import checked_vector, common_size, is_list, recycle, size, take
from rlite.library.vctrs.types import cast
from rlite.values import (
    EMPTY_ENV,
    NA_INT,
    Atomic,
    List,
    Symbol,
    Value,
    as_doubles,
    as_integers,
    character,
    checked_length,
    double,
    inherits,
    integer,
    is_data_frame,
    is_factor,
    is_numeric,
    levels_of,
    match_choice,
    other_attrs,
    row_count,
)
from rlite.values.grouping import group_runs


def sorted_values(x: Any) -> Any:
    """The distinct values in order; of a factor, all its levels."""
    if is_factor(x):
        codes = [*range(1, len(levels_of(x)) + 1), *[NA_INT] * bool(x.is_na().any())]
        return integer(codes, other_attrs(x, "names"))
    distinct = take(x, group_ids([x])[1])
    return distinct if is_list(x) else take(distinct, order([distinct], bytewise=False))


def _spliced(pairs: Pairs) -> Pairs:
    """A frame without a name stands for its columns."""
    return [pair for name, x in pairs for pair in ([(name, x)] if name else x.items())]


def all_combinations(pairs: Pairs, repair: Any = "minimal", first_fastest: bool = False) -> List:
    sizes = [size(x) for _, x in pairs]
    places = grid_positions(sizes, first_fastest)
    columns = [(name, take(x, at)) for (name, x), at in zip(pairs, places, strict=True)]
    return frame_of(with_repaired_names(_spliced(columns), repair), math.prod(sizes))


def _arguments(
    quosures: list[tuple[str | None, Quosure]], columns: dict[str, Any] | None = None
) -> Pairs:
    """Each argument sees the ones before it. A frame may go without a name."""
    mask, pairs = Mask(columns or {}), []
    for name, quosure in quosures:
        if (value := mask.evaluate(quosure)) is not None:
            label = name or ("" if is_data_frame(value) else quosure.label)
            pairs.append((label, checked_vector(value, label)))
            if columns is None and label:
                mask.columns.set(label, value)
    return pairs


def _crossed(pairs: Pairs, repair: Value) -> List:
    return all_combinations([(name, sorted_values(x)) for name, x in pairs], repair)


@builtin('expand_grid(..., .name_repair = "check_unique", .vary = "slowest")')
def expand_grid(dots: LazyDots, repair: Value, vary: Value) -> Value:
    """A tibble of all combinations of the arguments. The first varies slowest, unless `.vary` says."""
    fastest = match_choice(vary, ("slowest", "fastest")) == "fastest"
    return all_combinations(_arguments(capture_dots(dots)), repair, fastest)


@builtin('crossing(..., .name_repair = "check_unique")')
def crossing(dots: LazyDots, repair: Value) -> Value:
    """A tibble of all combinations of the sorted, distinct values of the arguments."""
    return _crossed(_arguments(capture_dots(dots)), repair)


@builtin('nesting(..., .name_repair = "check_unique")')
def nesting(dots: LazyDots, repair: Value) -> Value:
    """A tibble of the combinations that occur in the arguments, sorted."""
    pairs = _spliced(_arguments(capture_dots(dots)))
    rows = common_size([x for _, x in pairs])
    columns = with_repaired_names([(name, recycle(x, rows)) for name, x in pairs], repair)
    return sorted_values(frame_of(columns, rows))


def _expanded(table: Table, dots: LazyDots, repair: Value) -> List:
    quosures = capture_dots(dots)
    if not is_grouped(table.frame):
        return _crossed(_arguments(quosures, table.columns), repair)
    grouping, others = grouping_of(table.frame), table.others(group_vars(table.frame))
    grids = [
        _crossed(_arguments(quosures, dict(table.pairs(others, rows))), repair)
        for rows in grouping.rows()
    ]
    keys = take(grouping.keys, np.repeat(np.arange(len(grids)), list(map(row_count, grids))))
    return frame_of(
        with_repaired_names(keys.items() + bind_rows(grids).items(), repair), row_count(keys)
    )


@builtin('expand(data, ..., .name_repair = "check_unique")')
def expand(data: Value, dots: LazyDots, repair: Value) -> Value:
    """All combinations of the columns or values in `...`, within each group. See also `nesting`."""
    table = Table(data)
    grid = _expanded(table, dots, repair)
    return table.tibble(grid.items(), row_count(grid))


@builtin("complete(data, ..., fill = list(), explicit = TRUE)")
def complete(data: Value, dots: LazyDots, fill: Value = None, explicit: bool = True) -> Value:
    """Add a row for each combination of `...` that `data` lacks.

    The named list `fill` replaces missing values: only those of the new rows if `explicit` is FALSE.
    """
    table = Table(data)
    grid = _expanded(table, dots, "check_unique")
    names, count = list(columns_of(grid)), row_count(grid)
    table.chosen(Quosure(character(names), EMPTY_ENV))
    keys = frame_of(table.pairs(names), table.rows)
    found = match(keys, grid) if names else np.zeros(table.rows, np.intp)
    by_cell, sizes = group_runs(found, count if names else min(table.rows, 1))
    shown = np.maximum(sizes, 1)
    sources = np.full(shown.sum(), -1, np.intp)
    sources[np.repeat(np.cumsum(shown) - shown, sizes) + ranks_within(sizes)] = by_cell
    strays = np.flatnonzero(found < 0)
    sources = np.concatenate([sources, strays])
    keys = concatenate([take(grid, np.repeat(np.arange(len(shown)), shown)), take(keys, strays)])
    if len(strays) and (groups := group_vars(table.frame)):
        ranked = order([columns_of(keys)[name] for name in groups])
        keys, sources = take(keys, ranked), sources[ranked]
    columns = dict(keys.items()) | {
        name: take(table.columns[name], sources, True) for name in table.others(names)
    }
    for name, value in by_column(
        fill if is_list(fill) else invoke("as.list", fill), (), "fill"
    ).items():
        if name in columns:
            columns[name] = with_replacement(
                columns[name], value, name, None if explicit else sources < 0
            )
    return table.tibble(list(columns.items()), len(sources))


@builtin("full_seq(x, period, tol = 1e-06)")
def full_seq(x: Atomic, period: float, tolerance: float) -> Value:
    """Every value from the least of `x` to the greatest, in steps of `period`."""
    numbers = as_doubles(x)
    if (
        not (is_numeric(x) or inherits(x, "Date", "POSIXct"))
        or not np.isfinite(numbers).any()
        or not period > 0
    ):
        abort("`x` must hold numbers or dates, and `period` must be positive.")
    low, high = np.nanmin(numbers), np.nanmax(numbers)
    rest = (numbers - low) % period
    if ((rest > tolerance) & (period - rest > tolerance)).any():
        abort("`x` is not a regular sequence.")
    count = checked_length((high - low + tolerance) / period) + 1
    return double(low + period * np.arange(count), other_attrs(x, "names"))


@builtin("uncount(data, weights, ..., .remove = TRUE, .id = NULL)")
def uncount(
    data: Value, weights: Promise, dots: LazyDots, remove: bool, id_name: str | None
) -> Value:
    """Repeat each row `weights` times. `.id` names a column that numbers the copies."""
    check_dots_empty(dots)
    table, quosure = Table(data), capture(weights)
    given = cast(Mask(table.columns).evaluate(quosure), integer([]), "weights")
    times = as_integers(recycle(given, table.rows, "weights")).astype(np.intp)
    if (times < 0).any() or given is None:
        abort("`weights` must be a vector of positive numbers.")
    checked_length(times.sum())
    names = table.others([quosure.label] if remove and isinstance(quosure.expr, Symbol) else [])
    columns = dict(table.pairs(names, np.repeat(np.arange(table.rows), times)))
    if id_name is not None:
        columns[id_name] = integer(ranks_within(times) + 1)
    return table.alike(list(columns.items()), int(times.sum()))
