"""Turning rows into columns."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Context, LazyDots, Promise, builtin, caller, invoke
from rlite.library.rlang.capturing import capture
from rlite.library.rlang.conditions import abort, check_dots_empty, listed, warning
from rlite.library.rlang.quosures import Quosure
from rlite.library.tidyr.grids import all_combinations, sorted_values
from rlite.library.tidyr.longer import checked_spec
from rlite.library.tidyr.tables import (
    Pairs,
    Table,
    by_column,
    converted,
    functions_by_column,
    grid_positions,
    pasted,
    texts_of,
)
from rlite.library.vctrs.combining import concatenate
from rlite.library.vctrs.frames import bare_frame, frame_of
from rlite.library.vctrs.keys import group_ids, match, order
from rlite.library.vctrs.slices import chop, filled, missing, size, take
from rlite.library.vctrs.types import cast
from rlite.values import (
    EMPTY_ENV,
    Array,
    Environment,
    Function,
    List,
    Value,
    as_strings,
    box,
    character,
    checked_length,
    integer,
    logical,
    match_choice,
    row_count,
)
from rlite.values.grouping import group_runs


def _sources(table: Table, given: Promise | None, default: str, arg: str) -> list[str]:
    names = table.chosen(given or Quosure(default, EMPTY_ENV))
    if not names:
        abort(f"Must select at least one item for `{arg}`.")
    return names


def distinct_keys(
    table: Table, names: list[str], sort: bool = False, expand: bool = False
) -> tuple[Any, Array]:
    """The distinct rows of these columns (or all that could be), and which of them each row is."""
    columns = frame_of(table.pairs(names), table.rows)
    codes, firsts = group_ids([columns])
    keys = found = take(columns, firsts)
    if expand and names:
        keys = all_combinations([(name, sorted_values(key)) for name, key in found.items()])
    elif sort and names:
        keys = take(found, order([found], bytewise=False))
    return keys, codes if keys is found else match(found, keys).take(codes)


def _wider_spec(
    env: Environment,
    keys: List,
    values: list[str],
    prefix: str,
    sep: str,
    template: str | None,
    vary: Value,
) -> List:
    labels = [prefix + sep.join(row) for row in zip(*map(pasted, keys.data), strict=True)]
    slowest = match_choice(vary, ("fastest", "slowest")) == "slowest"
    value_of, key_of = grid_positions([len(values), len(labels)], slowest)
    if len(values) > 1:
        labels = [
            f"{values[value]}{sep}{labels[key]}"
            for value, key in zip(value_of, key_of, strict=True)
        ]
    columns = [(".value", take(character(values), value_of)), *take(keys, key_of).items()]
    spec = frame_of([(".name", character(labels)), *columns])
    if template is not None:
        labels = as_strings(invoke("glue::glue_data", spec, template, _envir=env))
        labels = labels * len(key_of) if len(labels) == 1 else labels
    return frame_of([(".name", character(labels)), *columns], len(key_of))


@builtin(
    'build_wider_spec(data, ..., names_from = name, values_from = value, names_prefix = "", '
    'names_sep = "_", names_glue = NULL, names_sort = FALSE, names_vary = "fastest", names_expand = FALSE)'
)
def build_wider_spec(
    ctx: Context,
    data: Value,
    dots: LazyDots,
    names_from: Promise | None = None,
    values_from: Promise | None = None,
    prefix: str = "",
    sep: str = "_",
    template: str | None = None,
    sort: bool = False,
    vary: Value = "fastest",
    expand: bool = False,
) -> Value:
    """The table of new column names, value columns and keys that `pivot_wider` would work from."""
    check_dots_empty(dots)
    table = Table(data)
    keys, _ = distinct_keys(table, _sources(table, names_from, "name", "names_from"), sort, expand)
    values = _sources(table, values_from, "value", "values_from")
    return _wider_spec(ctx.env, keys, values, prefix, sep, template, vary)


def _summaries(function: Function, pieces: list[Any], name: str, arg: str, env: Environment) -> Any:
    results = caller(function, "fn(value)", env).each(pieces)
    for result in results:
        if size(result) != 1:
            abort(
                f"Applying `{arg}` to `{name}` must result in a single summary value per key.",
                ("i", f"Applying `{arg}` resulted in a vector of length {size(result)}."),
            )
    return concatenate(results)


def _warn_of_repeats(names: list[str], keys: list[str]) -> None:
    warning(
        f"Values from {listed([f'`{name}`' for name in names])} are not uniquely identified; "
        "output will contain list-cols.",
        ("*", "Use `values_fn = list` to suppress this warning."),
        ("*", "Use `values_fn = {summary_fun}` to summarise duplicates."),
        ("*", "Use the following dplyr code to identify duplicates."),
        (" ", "{data} |>"),
        (" ", f"dplyr::summarise(n = dplyr::n(), .by = c({', '.join(keys)})) |>"),
        (" ", "dplyr::filter(n > 1L)"),
    )


def _cell_sources(cells: Array, count: int) -> tuple[Array, bool]:
    """For each cell the row that fills it, or -1; and whether any cell has several."""
    sources = np.full(checked_length(count), -1, np.intp)
    sources[cells] = np.arange(len(cells))
    return sources, int(np.count_nonzero(sources >= 0)) < len(cells)


def _by_cell(column: Any, cells: Array) -> tuple[list[Any], Array]:
    codes, firsts = group_ids([integer(cells)])
    rows, sizes = group_runs(codes, len(firsts))
    return chop(column, sizes, rows), cells[firsts]


def _widened(
    env: Environment,
    table: Table,
    plan: Table,
    key_of: Array | None,
    id_cols: Promise,
    id_expand: bool,
    repair: Value,
    fill: Value,
    values_fn: Value,
    unused_fn: Value,
) -> Value:
    """`key_of` numbers each row's key by its first appearance in the plan, if that is known."""
    labels, targets = (as_strings(plan.columns[name]) for name in (".name", ".value"))
    key_names, value_names = plan.others((".name", ".value")), list(dict.fromkeys(targets))
    used = table.chosen(Quosure(character(key_names + value_names), EMPTY_ENV))
    chosen_ids = capture(id_cols)
    id_names = table.others(used) if chosen_ids.is_null else table.chosen(chosen_ids, exclude=used)
    ids, row_of = distinct_keys(table, id_names, expand=id_expand)
    keys, slots = distinct_keys(plan, key_names)
    if key_of is None:
        key_of = match(frame_of(table.pairs(key_names), table.rows), keys)
    rows, present = row_count(ids), np.flatnonzero(key_of >= 0)
    is_whole = len(present) == table.rows
    cells = key_of.astype(np.intp) * rows + row_of
    cells = cells if is_whole else cells[present]
    plain_sources, repeats = _cell_sources(cells, rows * row_count(keys))

    fills = by_column(fill, value_names, "values_fill")
    functions = functions_by_column(values_fn, value_names, "values_fn")
    if repeats and (unsummarised := [name for name in value_names if name not in functions]):
        _warn_of_repeats(unsummarised, id_names + key_names)
    new: Pairs = [(label, None) for label in labels]
    for name in value_names:
        column, sources = table.columns[name], plain_sources
        column = column if is_whole else take(column, present)
        if (repeats or name in functions) and len(cells):
            pieces, filled_cells = _by_cell(column, cells)
            column = (
                _summaries(functions[name], pieces, name, "values_fn", env)
                if name in functions
                else List(pieces)
            )
            sources, _ = _cell_sources(filled_cells, len(sources))
        if name in fills:
            if size(fills[name]) != 1:
                abort(f"`values_fill` must have size 1, not size {size(fills[name])}.")
            padding = cast(fills[name], column, "fill")
        else:
            padding = filled(column, 1)
        column = concatenate([column, padding])  # a source of -1 takes the padding
        for at, slot in enumerate(slots.tolist()):
            if targets[at] == name:
                new[at] = labels[at], take(column, sources[slot * rows : (slot + 1) * rows])

    unused = table.others({*used, *id_names})
    for name, function in functions_by_column(unused_fn, unused, "unused_fn").items():
        if name in unused:
            by_row, sizes = group_runs(row_of, rows)
            pieces = chop(table.columns[name], sizes, by_row)
            new.append((name, _summaries(function, pieces, name, "unused_fn", env)))
    return table.tibble(ids.items() + new, rows, repair)


@builtin(
    'pivot_wider_spec(data, spec, ..., names_repair = "check_unique", id_cols = NULL, '
    "id_expand = FALSE, values_fill = NULL, values_fn = NULL, unused_fn = NULL)"
)
def pivot_wider_spec(
    ctx: Context,
    data: Value,
    spec: Value,
    dots: LazyDots,
    repair: Value,
    id_cols: Promise,
    id_expand: bool,
    fill: Value,
    values_fn: Value,
    unused_fn: Value,
) -> Value:
    """Pivot to a wider form as a table from `build_wider_spec` describes."""
    check_dots_empty(dots)
    return _widened(
        ctx.env,
        Table(data),
        checked_spec(spec),
        None,
        id_cols,
        id_expand,
        repair,
        fill,
        values_fn,
        unused_fn,
    )


@builtin(
    'pivot_wider(data, ..., id_cols = NULL, id_expand = FALSE, names_from = name, names_prefix = "", '
    'names_sep = "_", names_glue = NULL, names_sort = FALSE, names_vary = "fastest", '
    'names_expand = FALSE, names_repair = "check_unique", values_from = value, values_fill = NULL, '
    "values_fn = NULL, unused_fn = NULL)"
)
def pivot_wider(
    ctx: Context,
    data: Value,
    dots: LazyDots,
    id_cols: Promise,
    id_expand: bool,
    names_from: Promise | None = None,
    prefix: str = "",
    sep: str = "_",
    template: str | None = None,
    sort: bool = False,
    vary: Value = "fastest",
    expand: bool = False,
    repair: Value = "check_unique",
    values_from: Promise | None = None,
    fill: Value = None,
    values_fn: Value = None,
    unused_fn: Value = None,
) -> Value:
    """Make a column of each value of `names_from`, filled from `values_from`.

    Each combination of `id_cols` (all other columns, by default) gets a row. `values_fill` fills the
    empty cells, `values_fn` summarises those with several values, and `unused_fn` the columns that
    would be dropped. The other `names_` arguments say how the new columns are named and ordered.
    """
    if len(dots) == 1 and not dots.names[0] and not ctx.supplied("id_cols"):
        id_cols = dots.args[0]
    else:
        check_dots_empty(dots)
    table = Table(data)
    key_names = _sources(table, names_from, "name", "names_from")
    values = _sources(table, values_from, "value", "values_from")
    keys, key_of = distinct_keys(table, key_names, sort, expand)
    if not row_count(keys):
        ids = table.others({*key_names, *values}) if id_cols.expr is None else table.chosen(id_cols)
        return table.tibble(table.pairs(ids), 0)
    plan = Table(_wider_spec(ctx.env, keys, values, prefix, sep, template, vary))
    return _widened(
        ctx.env, table, plan, key_of, id_cols, id_expand, repair, fill, values_fn, unused_fn
    )


@builtin("spread(data, key, value, fill = NA, convert = FALSE, drop = TRUE, sep = NULL)")
def spread(
    data: Value,
    key: Promise,
    value: Promise,
    fill: Value,
    convert: bool,
    drop: bool,
    sep: str | None,
) -> Value:
    """Make a column of each value of `key`, filled from `value`; rows and columns come sorted.

    `fill` replaces what is missing, `drop = FALSE` keeps unused levels, `convert` guesses each new
    column's type, and `sep` puts the key's name in front of the new names.
    """
    table = Table(data)
    key_name, value_name = table.one(key), table.one(value)
    keys, key_of = distinct_keys(table, [key_name], True, not drop)
    ids, row_of = distinct_keys(table, table.others((key_name, value_name)), True, not drop)
    rows = row_count(ids)
    cells = key_of.astype(np.intp) * rows + row_of
    sources, repeats = _cell_sources(cells, rows * row_count(keys))
    if repeats:
        groups = _by_cell(integer(range(1, table.rows + 1)), cells)[0]
        shared = [as_strings(group) for group in groups if len(group) > 1]
        abort(
            "Each row of output must be identified by a unique combination of keys.",
            ("i", f"Keys are shared for {sum(map(len, shared))} rows"),
            *(("*", ", ".join(group)) for group in shared[:20]),
        )
    values = take(table.columns[value_name], sources, True)
    if size(fill) != 1:
        abort(f"`fill` must have size 1, not size {size(fill)}.")
    if not missing(fill)[0]:
        values = box(invoke("[<-", values, logical(missing(values)), value=fill))
    columns = chop(texts_of(values) if convert else values, np.full(row_count(keys), rows))
    if sep is None:
        labels = ["<NA>" if text is None else text for text in as_strings(texts_of(keys.data[0]))]
    else:
        labels = [key_name + sep + text for text in pasted(keys.data[0])]
    labels = [label or f"V{at}" for at, label in enumerate(labels, 1)]
    new = dict(zip(labels, map(converted, columns) if convert else columns, strict=True))
    pairs = [pair for pair in ids.items() if pair[0] not in new] + list(new.items())
    return (
        table.tibble(pairs, rows, lost=(key_name, value_name))
        if table.is_tibble
        else bare_frame(pairs, rows)
    )
