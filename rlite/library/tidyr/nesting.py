"""Rows into list columns (chop, nest), columns into frame columns (pack), and back."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Context, Ignored, LazyDots, Promise, Unsupported, builtin, invoke
from rlite.library.rlang.capturing import capture, capture_dots
from rlite.library.rlang.conditions import abort, check_dots_empty, listed, warning
from rlite.library.rlang.masks import eval_tidy
from rlite.library.rlang.quosures import Quosure
from rlite.library.tidyr.tables import Pairs, Table, by_column, new_name, ranks_within
from rlite.library.tidyselect.selection import eval_select
from rlite.library.vctrs import slices
from rlite.library.vctrs.combining import concatenate
from rlite.library.vctrs.frames import frame_of
from rlite.library.vctrs.groups import group_vars, grouped, is_grouped, is_rowwise
from rlite.library.vctrs.keys import group_ids
from rlite.library.vctrs.slices import is_list, size, take
from rlite.library.vctrs.types import cast, ptype
from rlite.values import (
    Array,
    List,
    Logical,
    Value,
    as_flag,
    as_string,
    as_strings,
    attr,
    box,
    character,
    is_character,
    is_data_frame,
    names_of,
)
from rlite.values.grouping import group_runs

_LIST_OF = character(["vctrs_list_of", "vctrs_vctr", "list"])


def _chopped(table: Table, keys: list[str], parts: Pairs) -> tuple[Pairs, Pairs, int]:
    """The distinct keys, and each of `parts` as a list with an element for each of them."""
    codes, firsts = group_ids([frame_of(table.pairs(keys), table.rows)])
    rows, sizes = group_runs(codes, len(firsts))
    lists = [(name, List(slices.chop(part, sizes, rows))) for name, part in parts]
    return table.pairs(keys, firsts), lists, len(firsts)


@builtin("chop(data, cols, ..., error_call = current_env())")
def chop(data: Value, cols: Promise, dots: LazyDots, _call: Ignored) -> Value:
    """One row for each combination of the other columns, with the values of `cols` in lists."""
    check_dots_empty(dots)
    table = Table(data)
    names = table.chosen(cols)
    keys, lists, rows = _chopped(table, table.others(names), table.pairs(names))
    typed = [
        (name, each.with_attrs({"ptype": ptype(table.columns[name]), "class": _LIST_OF}))
        for name, each in lists
    ]
    return table.alike(keys + typed, rows)


def _packed(table: Table, selections: dict[str, Any], sep: str | None) -> tuple[Pairs, set[str]]:
    """A tibble for each selection, and the names of the columns that went into them."""
    packs: Pairs = []
    names, used = list(table.columns), set()
    for outer, what in selections.items():
        chosen = eval_select(what, table.frame)
        used |= {names[at] for at in chosen.values()}
        prefix = "" if sep is None else outer + sep
        inner = [
            (name.removeprefix(prefix), table.columns[names[at]]) for name, at in chosen.items()
        ]
        packs.append((outer, frame_of(inner, table.rows)))
    return packs, used


@builtin("pack(.data, ..., .names_sep = NULL, .error_call = current_env())")
def pack(data: Value, dots: LazyDots, sep: str | None, _call: Ignored) -> Value:
    """Gather each `name = columns` into one column that is itself a frame."""
    table, selections = Table(data, ".data"), capture_dots(dots)
    if not all(name for name, _ in selections):
        abort("All elements of `...` must be named.")
    packs, used = _packed(table, {name or "": what for name, what in selections}, sep)
    return table.alike(table.pairs(table.others(used)) + packs)


@builtin("nest(.data, ..., .by = NULL, .key = NULL, .names_sep = NULL)")
def nest(data: Value, dots: LazyDots, by: Promise, key: Promise, sep: str | None) -> Value:
    """One row for each group, with the other columns in a list of tibbles.

    Each `name = columns` makes such a list. Without any, all but the groups or `.by` go into one
    that is named `.key`, or "data". `.names_sep` removes the outer name from the inner ones.
    """
    table, captured, outer = Table(data, ".data"), capture_dots(dots), capture(by)
    if not outer.is_null and is_grouped(data):
        abort("Can't supply `.by` when `.data` is a grouped data frame.")
    given = capture(key)
    label = "data" if given.is_null else as_string(eval_tidy(given))
    selections: dict[str, Any] = {name: what for name, what in captured if name}
    keys = None if outer.is_null else table.chosen(outer)
    if unnamed := [each for each in captured if not each[0]]:
        warning(
            "Supplying `...` without names was deprecated in tidyr 1.0.0.",
            ("i", "Please specify a name for each selection."),
        )
        selections[label] = unnamed
    if not selections:
        inner = table.others(group_vars(data) if keys is None else keys)
        selections[label] = Quosure(character(inner), outer.env)
    packs, used = _packed(table, selections, sep)
    kept, lists, rows = _chopped(table, table.others(used) if keys is None else keys, packs)
    return table.tibble(kept + lists, rows, "check_unique")


def common_sizes(sizes: list[Array], rows: int) -> Array:
    """For each row, the size to which the elements of several columns can be recycled."""
    common = np.ones(rows, np.intp)
    for each in sizes:
        clash = np.flatnonzero((each != common) & (each != 1) & (common != 1))
        if len(clash):
            at = clash[0]
            abort(f"In row {at + 1}, can't recycle input of size {common[at]} to size {each[at]}.")
        common = np.where(each == 1, common, each)
    return common


def stretched(joined: Any, own: Array, sizes: Array) -> Any:
    """Runs of sizes `own` recycled to `sizes`; an empty run gives missing values."""
    if np.array_equal(own, sizes):
        return joined
    places = np.repeat(np.cumsum(own) - own, sizes) + ranks_within(sizes) * np.repeat(
        own > 1, sizes
    )
    return take(joined, np.where(np.repeat(own > 0, sizes), places, -1), True)


def unchopped(
    table: Table, columns: dict[str, Any], keep_empty: bool, types: dict[str, Any]
) -> tuple[dict[str, Any], Array]:
    """The elements of list columns end to end, and the row that each new row comes from."""
    lists = {name: column for name, column in columns.items() if is_list(column)}
    own = {
        name: np.array([size(each, name) for each in column.data], np.intp)
        for name, column in lists.items()
    }
    nulls = [np.array([each is None for each in column.data], bool) for column in lists.values()]
    counted = [
        np.maximum(each, 1 if keep_empty else null)
        for each, null in zip(own.values(), nulls, strict=True)
    ]
    sizes = common_sizes(counted, table.rows)
    if lists and len(lists) == len(columns) and not keep_empty:
        sizes = np.where(np.all(nulls, axis=0), 0, sizes)
    rows, new = np.repeat(np.arange(table.rows), sizes), {}
    for name, column in columns.items():
        if name not in lists:
            new[name] = cast(take(column, rows), types.get(name))
            continue
        labels = [f"{name}[[{at}]]" for at in range(1, table.rows + 1)]
        joined = concatenate(column.data, labels, types.get(name, attr(column, "ptype")))
        new[name] = stretched(Logical.filled(0) if joined is None else joined, own[name], sizes)
    return new, rows


def _types(given: Value, names: list[str]) -> dict[str, Any]:
    return (
        dict(given.items())
        if isinstance(given, List) and is_data_frame(given)
        else by_column(given, names, "ptype")
    )


@builtin("unchop(data, cols, ..., keep_empty = FALSE, ptype = NULL, error_call = current_env())")
def unchop(
    data: Value, cols: Promise, dots: LazyDots, keep_empty: bool, types: Value, _call: Ignored
) -> Value:
    """Give each value in the list columns `cols` a row. `keep_empty` keeps a row for an empty one."""
    check_dots_empty(dots)
    table = Table(data)
    names = table.chosen(cols)
    new, rows = unchopped(table, dict(table.pairs(names)), keep_empty, _types(types, names))
    return table.alike(
        table.replaced({name: [(name, x)] for name, x in new.items()}, rows), len(rows)
    )


def unpacked(
    table: Table, columns: dict[str, Any], sep: str | None, repair: Value
) -> dict[str, Pairs]:
    """What takes the place of each of these columns: its own columns, if it is a frame."""
    new: dict[str, Pairs] = {}
    for outer, column in columns.items():
        prefix = "" if sep is None else outer + sep
        is_packed = is_data_frame(column)
        new[outer] = (
            [(prefix + name, box(x)) for name, x in column.items()]
            if is_packed
            else [(outer, column)]
        )
        clashes = [
            f"`{name}`" for name, _ in new[outer] if name in table.columns and name not in columns
        ]
        if clashes and is_character(repair) and as_strings(repair) == ["check_unique"]:
            abort(
                "Can't duplicate names between the affected columns and the original data.",
                ("x", "These names are duplicated:"),
                (" ", f"\u2139 {listed(clashes)}, from `{outer}`."),
                ("i", "Use `names_sep` to disambiguate using the column name."),
                ("i", "Or use `names_repair` to specify a repair strategy."),
            )
    return new


@builtin(
    'unpack(data, cols, ..., names_sep = NULL, names_repair = "check_unique", error_call = current_env())'
)
def unpack(
    data: Value, cols: Promise, dots: LazyDots, sep: str | None, repair: Value, _call: Ignored
) -> Value:
    """Replace columns that are frames by their columns; `names_sep` puts the outer name in front."""
    check_dots_empty(dots)
    table = Table(data)
    new = unpacked(table, dict(table.pairs(table.chosen(cols))), sep, repair)
    return table.tibble(table.replaced(new), table.rows, repair)


@builtin(
    "unnest(data, cols, ..., keep_empty = FALSE, ptype = NULL, names_sep = NULL, "
    'names_repair = "check_unique", '
    ".drop = deprecated(), .id = deprecated(), .sep = deprecated(), .preserve = deprecated())"
)
def unnest(
    ctx: Context,
    data: Value,
    cols: Promise,
    dots: LazyDots,
    keep_empty: bool,
    types: Value,
    sep: str | None,
    repair: Value,
    _drop: Ignored,
    id_name: str | None = None,
    old_sep: str | None = None,
    preserve: Promise | None = None,
) -> Value:
    """Give each row of the frames, or value of the vectors, in the list columns `cols` a row.

    `keep_empty` keeps a row for an empty element, and `names_sep` puts the outer name in front of
    the inner ones. The arguments that start with a dot are those of old versions.
    """
    table = Table(data)
    for old in (".drop", ".id", ".sep", ".preserve"):
        if ctx.supplied(old):
            warning(f"The `{old}` argument of `unnest()` is deprecated as of tidyr 1.0.0.")
    captured = capture_dots(LazyDots([cols, *dots.args], (None, *dots.names)))
    made = {name: box(eval_tidy(what, table.columns)) for name, what in captured if name}
    if made:
        table = Table(table.alike(list((table.columns | made).items())))
    if len(dots):
        warning("`unnest()` has a new interface. See `?unnest` for details.")
    if captured:
        names = table.chosen([each for each in captured if not each[0]]) + list(made)
    else:
        kept = table.chosen(preserve) if preserve else []
        names = [name for name in table.others(kept) if is_list(table.columns[name])]
        warning(
            "`cols` is now required when using `unnest()`.",
            ("i", f"Please use `cols = c({', '.join(names)})`."),
        )
    if id_name is not None and names:
        labels = character(names_of(table.columns[names[0]]) or map(str, range(1, table.rows + 1)))
        table = Table(table.alike([*table.columns.items(), (id_name, labels)]))
    new, rows = unchopped(table, dict(table.pairs(names)), keep_empty, _types(types, names))
    pairs = table.replaced(unpacked(table, new, old_sep if sep is None else sep, repair), rows)
    result = table.tibble(pairs, len(rows), repair)
    return grouped(result, group_vars(data)) if is_rowwise(data) else result


@builtin('nest_legacy(data, ..., .key = "data")')
def nest_legacy(data: Value, dots: LazyDots, key: Promise) -> Value:
    """`nest` as it was before tidyr 1.0: the columns in `...` go into one list of tibbles."""
    table, groups = Table(data), group_vars(data)
    inner = table.chosen(dots) if len(dots) else list(table.columns)
    inner = [name for name in inner if name not in groups]
    part = frame_of(table.pairs(inner), table.rows)
    keys, lists, rows = _chopped(table, groups or table.others(inner), [(new_name(key), part)])
    return frame_of(keys + lists, rows)


@builtin("unnest_legacy(data, ..., .drop = NA, .id = NULL, .sep = NULL, .preserve = NULL)")
def unnest_legacy(
    data: Value, dots: LazyDots, drop: Value, _id: Unsupported, sep: str | None, preserve: Promise
) -> Value:
    """`unnest` as it was before tidyr 1.0: the new columns come last, and other lists may be dropped."""
    table = Table(data)
    kept = table.chosen(preserve)
    lists = [name for name in table.others(kept) if is_list(table.columns[name])]
    columns = {
        name or "": box(eval_tidy(what, table.columns)) for name, what in capture_dots(dots, True)
    } or dict(table.pairs(lists))
    new, rows = unchopped(table, columns, False, {})
    drops = len(rows) != table.rows if as_strings(drop) == [None] else as_flag(drop)
    pairs = table.pairs(table.others({*columns, *(lists if drops else ())}), rows)
    pairs += [pair for part in unpacked(table, new, sep, "minimal").values() for pair in part]
    names = legacy_names([name for name, _ in pairs])
    return table.tibble([(name, x) for name, (_, x) in zip(names, pairs, strict=True)], len(rows))


def legacy_names(names: list[Any], prefix: str = "V", sep: str = "") -> list[str]:
    given = [name for name in names if name]
    unique = as_strings(
        invoke(
            "make.unique",
            character([*given, prefix, *[prefix] * (len(names) - len(given))]),
            sep=sep,
        )
    )
    kept, made = iter(unique[: len(given)]), iter(unique[len(given) + 1 :])
    return [next(kept if name else made) for name in names]


@builtin('tidyr_legacy(nms, prefix = "V", sep = "")')
def tidyr_legacy(names: Value, prefix: str, sep: str) -> Value:
    """Repair names as tidyr did before 1.0: repeats are numbered, and empty ones get `prefix`."""
    return character(legacy_names(as_strings(names), prefix, sep))
