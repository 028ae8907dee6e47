"""Turning columns into rows."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Ignored, LazyDots, Promise, builtin, invoke
from rlite.library.rlang.conditions import abort, check_dots_empty, warning
from rlite.library.rlang.quosures import Quosure
from rlite.library.tidyr.pieces import extracted, separated
from rlite.library.tidyr.tables import (
    Pairs,
    Table,
    by_column,
    converted,
    functions_by_column,
    new_name,
    texts_of,
)
from rlite.library.tidyselect.selection import eval_select
from rlite.library.vctrs.combining import concatenate
from rlite.library.vctrs.frames import bare_frame, frame_of
from rlite.library.vctrs.keys import group_ids
from rlite.library.vctrs.slices import filled, is_simple, missing, recycle, take
from rlite.library.vctrs.types import cast, common_type
from rlite.values import (
    EMPTY_ENV,
    Array,
    Atomic,
    Character,
    List,
    Value,
    as_strings,
    box,
    character,
    checked_length,
    coerce,
    identical,
    integer,
    is_factor,
    length,
    make_factor,
    match_choice,
    other_attrs,
    row_count,
    with_attr,
)


def checked_spec(spec: Value) -> Table:
    table = Table(spec, "spec")
    if not {".name", ".value"} <= table.columns.keys():
        abort("`spec` must have `.name` and `.value` columns.")
    for name in (".name", ".value"):
        if not isinstance(table.columns[name], Character):
            abort(f"`spec${name}` must be a character vector.")
    if len(set(as_strings(table.columns[".name"]))) < table.rows:
        abort("`spec$.name` must be unique.")
    return table


@builtin("check_pivot_spec(spec, call = caller_env())")
def check_pivot_spec(spec: Value, _call: Ignored) -> Value:
    """Check that a frame describes a pivot, and put `.name` and `.value` first."""
    table = checked_spec(spec)
    return table.alike(table.pairs([".name", ".value", *table.others((".name", ".value"))]))


@builtin(
    'build_longer_spec(data, cols, ..., names_to = "name", values_to = "value", names_prefix = NULL, '
    "names_sep = NULL, names_pattern = NULL, names_ptypes = NULL, names_transform = NULL)"
)
def build_longer_spec(
    data: Value,
    cols: Promise,
    dots: LazyDots,
    names_to: Value,
    values_to: str,
    prefix: str | None,
    sep: Value,
    pattern: Value,
    ptypes: Value,
    transform: Value,
) -> Value:
    """The table of column names, value columns and keys that `pivot_longer` would work from."""
    check_dots_empty(dots)
    chosen = character(Table(data).chosen(cols))
    if not len(chosen):
        abort("`cols` must select at least one column.")
    labels = chosen if prefix is None else box(invoke("sub", f"^{prefix}", "", chosen))
    if length(names_to) > 1 and (sep is None) == (pattern is None):
        abort(
            "If you supply multiple names in `names_to` you must also supply "
            "one of `names_sep` or `names_pattern`."
        )
    if length(names_to) == 1 and sep is not None:
        abort("`names_sep` can't be used with a length 1 `names_to`.")
    if not length(names_to):
        keys = {}
    elif pattern is not None:
        keys = dict(extracted(labels, names_to, pattern))
    elif sep is not None:
        keys = dict(separated(labels, names_to, sep))
    else:
        keys = {name: labels for name in as_strings(names_to) if name is not None}
    for name, function in functions_by_column(transform, keys, "names_transform").items():
        if name in keys:
            keys[name] = recycle(invoke(function, keys[name]), len(chosen))
    for name, ptype in by_column(ptypes, keys, "names_ptypes").items():
        if name in keys:
            keys[name] = cast(keys[name], ptype, name)
    return frame_of({".name": chosen, ".value": character([values_to] * len(chosen))} | keys)


def _interleaved(stacked: Any, count: int, rows: int) -> Any:
    """Blocks that stand end to end, taken one element of each in turn."""
    if isinstance(stacked, Atomic) and is_simple(stacked):
        return type(stacked)(stacked.data.reshape(count, rows).T.flatten(), stacked.attrs)
    return take(stacked, np.arange(count * rows).reshape(count, rows).T.ravel())


@builtin(
    'pivot_longer_spec(data, spec, ..., cols_vary = "fastest", names_repair = "check_unique", '
    "values_drop_na = FALSE, values_ptypes = NULL, values_transform = NULL)"
)
def pivot_longer_spec(
    data: Value,
    spec: Value,
    dots: LazyDots,
    vary: Value,
    repair: Value,
    drop_na: bool,
    ptypes: Value,
    transform: Value,
) -> Value:
    """Pivot to a longer form as a table from `build_longer_spec` describes."""
    check_dots_empty(dots)
    table, plan = Table(data), checked_spec(spec)
    fastest = match_choice(vary, ("fastest", "slowest")) == "fastest"
    sources, targets = (as_strings(plan.columns[name]) for name in (".name", ".value"))
    table.chosen([(None, Quosure(character(sources), EMPTY_ENV))])
    key_names = plan.others((".name", ".value"))
    keys = frame_of(plan.pairs(key_names), plan.rows)
    # Columns that share both keys and target get a row each.
    seen: dict[tuple[int, str], int] = {}
    repeats = []
    for cell in zip(group_ids([keys])[0].tolist(), targets, strict=True):
        repeats.append(seen.setdefault(cell, 0))
        seen[cell] += 1
    slots, firsts = group_ids([keys, integer(repeats)])
    count, rows = len(firsts), table.rows
    checked_length(count * rows)

    functions = functions_by_column(transform, targets, "values_transform")
    types = by_column(ptypes, targets, "values_ptypes")
    values: Pairs = []
    for target in dict.fromkeys(name for name in targets if name is not None):
        names = {int(slots[at]): name for at, name in enumerate(sources) if targets[at] == target}
        parts = [table.columns[name] for name in names.values()]
        if target in functions:
            parts = [recycle(invoke(functions[target], part), rows) for part in parts]
        kind = box(types[target]) if target in types else common_type(parts, list(names.values()))
        placed = dict(zip(names, parts, strict=True))
        blocks = [placed[at] if at in placed else filled(kind, rows) for at in range(count)]
        stacked = concatenate(blocks, [names.get(at, "") for at in range(count)], kind)
        values.append((target, _interleaved(stacked, count, rows) if fastest else stacked))

    row_of: Array = (
        np.repeat(np.arange(rows), count) if fastest else np.tile(np.arange(rows), count)
    )
    key_of = np.tile(firsts, rows) if fastest else np.repeat(firsts, rows)
    if drop_na and values:
        kept = np.flatnonzero(~missing(frame_of(values, len(row_of))))
        row_of, key_of = row_of[kept], key_of[kept]
        values = [(name, take(column, kept)) for name, column in values]
    pairs = table.pairs(table.others(set(sources)), row_of) + plan.pairs(key_names, key_of) + values
    return table.tibble(pairs, len(row_of), repair)


@builtin(
    'pivot_longer(data, cols, ..., cols_vary = "fastest", names_to = "name", names_prefix = NULL, '
    "names_sep = NULL, names_pattern = NULL, names_ptypes = NULL, names_transform = NULL, "
    'names_repair = "check_unique", values_to = "value", values_drop_na = FALSE, '
    "values_ptypes = NULL, values_transform = NULL)"
)
def pivot_longer(
    data: Value,
    cols: Promise,
    dots: LazyDots,
    vary: Value,
    names_to: Value,
    prefix: str | None,
    sep: Value,
    pattern: Value,
    names_ptypes: Value,
    names_transform: Value,
    repair: Value,
    values_to: str,
    drop_na: bool,
    ptypes: Value,
    transform: Value,
) -> Value:
    """Stack the columns `cols`: their names go to `names_to` and their values to `values_to`.

    `names_prefix` is removed from the names, which `names_sep` or `names_pattern` cut into several
    keys; the key ".value" names the value columns. The `_transform` and `_ptypes` arguments change
    and check types, and `values_drop_na` drops the rows that hold no value.
    """
    spec = build_longer_spec(
        data, cols, dots, names_to, values_to, prefix, sep, pattern, names_ptypes, names_transform
    )
    return pivot_longer_spec(data, spec, dots, vary, repair, drop_na, ptypes, transform)


def stacked_loosely(columns: list[Any], factors_as_text: bool = True) -> Any:
    """Columns end to end in the highest of their types. Attributes stay only if all share them."""
    kinds = [other_attrs(column, "names") for column in columns]
    if any(
        isinstance(column, List) and column.attrs and "row.names" in column.attrs
        for column in columns
    ):
        abort("Data frame columns can't be stacked.")
    shared = all(identical(List([], kind), List([], kinds[0])) for kind in kinds)
    if not shared:
        warning("attributes are not identical across measure variables; they will be dropped")
    if not shared or factors_as_text:
        columns = [texts_of(column) if is_factor(column) else column for column in columns]
        shared = shared and "levels" not in (kinds[0] or ())
    highest = type(max(columns, key=lambda column: column.rank))
    stacked = concatenate([coerce(column.with_attrs(None), highest) for column in columns])
    return stacked.with_attrs(kinds[0]) if shared else stacked


def without_rows(frame: List, dropped: Array) -> Value:
    """A plain data frame, whose remaining rows keep their numbers."""
    kept = np.flatnonzero(~dropped)
    return with_attr(take(frame, kept), "row.names", integer(kept + 1)) if dropped.any() else frame


@builtin(
    'gather(data, key = "key", value = "value", ..., na.rm = FALSE, convert = FALSE, factor_key = FALSE)'
)
def gather(
    data: Value,
    key: Promise,
    value: Promise,
    dots: LazyDots,
    na_rm: bool,
    convert: bool,
    factor_key: bool,
) -> Value:
    """Stack the columns in `...` (all, if none): names go to the column `key`, values to `value`.

    `convert` guesses the key's type, and `factor_key` makes it a factor in the columns' order.
    """
    table, key_name, value_name = Table(data), new_name(key), new_name(value)
    if len(dots):
        chosen = eval_select(dots, table.frame)
        labels, names = list(chosen), [list(table.columns)[at] for at in chosen.values()]
    else:
        labels = names = table.others((key_name, value_name))
    if not names:
        return data
    keys: Any = make_factor(range(1, len(labels) + 1), labels) if factor_key else character(labels)
    if convert:
        keys = converted(character(labels))
    values = stacked_loosely([table.columns[name] for name in names])
    pairs = table.pairs(
        table.others({*names, key_name, value_name}), np.tile(np.arange(table.rows), len(names))
    )
    pairs += [
        (key_name, take(keys, np.repeat(np.arange(len(names)), table.rows))),
        (value_name, values),
    ]
    frame: Any = bare_frame(pairs, len(values))
    if na_rm:
        frame = without_rows(frame, missing(values))
    return table.tibble(frame.items(), row_count(frame)) if table.is_tibble else frame
