"""Making groups, and asking about them."""

from __future__ import annotations

from rlite.engine import LazyDots, Promise, builtin, invoke
from rlite.library.dplyr.checks import checked_frame, defunct
from rlite.library.dplyr.mutating import Arguments, mutated
from rlite.library.rlang.capturing import capture_dots
from rlite.library.rlang.conditions import abort, check_dots_empty
from rlite.library.rlang.functions import as_function
from rlite.library.tidyselect.selection import selected_names
from rlite.library.vctrs.frames import columns_of, frame_of
from rlite.library.vctrs.groups import (
    drops_empty_groups,
    group_vars,
    grouped,
    grouping_of,
    groups_table,
    is_grouped,
    reconstructed,
    row_by_row,
    ungrouped,
)
from rlite.values import (
    List,
    Symbol,
    Value,
    as_strings,
    character,
    inherits,
    integer,
    is_factor,
    make_list,
    names_of,
    row_count,
    with_class,
)


def with_computed_keys(data: List, arguments: Arguments, verb: str) -> tuple[List, list[str]]:
    """`data` with the keys that are expressions added as columns, and the names of all the keys."""
    if all(name is None and isinstance(key.expr, Symbol) for name, key in arguments):
        return data, list(dict.fromkeys(key.expr.name for _, key in arguments))
    return mutated(data, arguments, verb)


def regrouped(data: List, arguments: Arguments, add: bool, drop: bool | None) -> List:
    frame, names = with_computed_keys(ungrouped(data), arguments, "group_by")
    names = list(dict.fromkeys([*group_vars(data), *names])) if add else names
    return grouped(frame, names, drops_empty_groups(data) if drop is None else drop)


@builtin("group_by(.data, ..., .add = FALSE, .drop = group_by_drop_default(.data))", dispatch=True)
def group_by(data: Value, dots: LazyDots, add: bool, drop: bool | None = None) -> Value:
    """Group the rows by these columns or expressions, so that later verbs work within groups.

    `.add` keeps the groups that it has. With `.drop = FALSE`, unused levels make empty groups.
    """
    return regrouped(checked_frame(data, "group_by"), capture_dots(dots), add, drop)


@builtin("ungroup(x, ...)", dispatch=True)
def ungroup(data: Value, dots: LazyDots) -> Value:
    """Remove the grouping, or only that by the selected columns."""
    frame = checked_frame(data, "ungroup")
    if not len(dots) or not is_grouped(frame):
        check_dots_empty(dots)
        return ungrouped(frame)
    removed = selected_names(dots, frame, allow_rename=False)
    return grouped(
        frame, [key for key in group_vars(frame) if key not in removed], drops_empty_groups(frame)
    )


@builtin("rowwise(data, ...)", dispatch=True)
def rowwise(data: Value, dots: LazyDots) -> Value:
    """Make each row a group. The selected columns are those that `summarise` keeps."""
    frame = checked_frame(data, "rowwise")
    if is_grouped(frame) and len(dots):
        abort("Can't re-group when creating rowwise data.")
    return row_by_row(
        frame, group_vars(frame) if is_grouped(frame) else selected_names(dots, frame)
    )


@builtin("grouped_df(data, vars, drop = group_by_drop_default(data))")
def grouped_df(data: Value, names: Value, drop: bool | None = None) -> Value:
    """A data frame grouped by the columns with these names."""
    frame = checked_frame(data, "grouped_df")
    return grouped(frame, as_strings(names), drops_empty_groups(frame) if drop is None else drop)


@builtin("is_grouped_df(x)")
@builtin("is.grouped_df(x)")
def is_grouped_df(x: Value) -> bool:
    """Whether it is a grouped data frame."""
    return is_grouped(x)


@builtin("is.tbl(x)")
def is_tbl(x: Value) -> bool:
    """Whether it is a tibble, or a table of another source."""
    return inherits(x, "tbl")


@builtin("group_by_drop_default(.tbl)", dispatch=True)
def group_by_drop_default(data: Value) -> bool:
    """Whether it was grouped with `.drop = TRUE`, or is not grouped."""
    return drops_empty_groups(data)


@builtin("group_data(.data)", dispatch=True)
def group_data(data: Value) -> Value:
    """A row for each group: its keys, and in `.rows` the numbers of its rows."""
    frame = checked_frame(data, "group_data")
    table = groups_table(
        grouping_of(frame), drops_empty_groups(frame) if is_grouped(frame) else None
    )
    return table if inherits(frame, "tbl_df") else with_class(table, "data.frame")


@builtin("group_keys(.tbl, ...)", dispatch=True)
def group_keys(data: Value, dots: LazyDots) -> Value:
    """A row for each group, with its keys."""
    if len(dots):
        defunct("The `...` argument of `group_keys()`", "1.0.0", "group_by()")
    keys = grouping_of(checked_frame(data, "group_keys")).keys
    return keys if inherits(data, "tbl_df") else with_class(keys, "data.frame")


@builtin("group_rows(.data)")
def group_rows(data: Value) -> Value:
    """The numbers of the rows of each group."""
    return groups_table(grouping_of(checked_frame(data, "group_data"))).data[-1]


@builtin("group_indices(.data, ...)", dispatch=True)
def group_indices(data: Value, dots: LazyDots) -> Value:
    """The number of each row's group."""
    if len(dots):
        defunct("The `...` argument of `group_indices()`", "1.0.0", "group_by()")
    return integer(grouping_of(checked_frame(data, "group_indices")).codes + 1)


@builtin("group_vars(x)", dispatch=True)
def group_vars_(data: Value) -> Value:
    """The names of the columns that it is grouped by."""
    return character(group_vars(checked_frame(data, "group_vars")))


@builtin("groups(x)", dispatch=True)
def groups(data: Value) -> Value:
    """The columns that it is grouped by, as a list of symbols."""
    return make_list(map(Symbol, group_vars(checked_frame(data, "groups"))))


@builtin("group_size(x)", dispatch=True)
def group_size(data: Value) -> Value:
    """The number of rows in each group."""
    return integer(grouping_of(checked_frame(data, "group_size")).sizes)


@builtin("n_groups(x)", dispatch=True)
def n_groups(data: Value) -> int:
    """The number of groups."""
    return grouping_of(checked_frame(data, "n_groups")).count


@builtin("group_trim(.tbl, .drop = group_by_drop_default(.tbl))", dispatch=True)
def group_trim(data: Value, drop: bool | None = None) -> Value:
    """Drop the unused levels of the factors that it is grouped by, and group it again."""
    frame = checked_frame(data, "group_trim")
    if not is_grouped(frame):
        return frame
    keys = group_vars(frame)
    columns = {
        name: invoke("droplevels", x) if name in keys and is_factor(x) else x
        for name, x in columns_of(frame).items()
    }
    return grouped(
        frame_of(columns, row_count(frame)),
        keys,
        drops_empty_groups(frame) if drop is None else drop,
    )


@builtin("with_groups(.data, .groups, .f, ...)")
def with_groups(data: Value, keys: Promise, function: Value, dots: LazyDots) -> Value:
    """Call `.f` on the data grouped by `.groups`, and give the result the original groups."""
    frame = checked_frame(data, "with_groups")
    result = invoke(as_function(function), grouped(frame, selected_names(keys, frame)), dots)
    return reconstructed(checked_frame(result, "with_groups"), frame)


@builtin("tbl_vars(x)", dispatch=True)
def tbl_vars(data: Value) -> Value:
    """The names of its columns."""
    return character(names_of(checked_frame(data, "tbl_vars")) or ())


@builtin("tbl_nongroup_vars(x)")
def tbl_nongroup_vars(data: Value) -> Value:
    """The names of the columns that it is not grouped by."""
    names = names_of(checked_frame(data, "tbl_vars")) or ()
    return character(name for name in names if name not in group_vars(data))


@builtin("dim_desc(x)")
def dim_desc(x: Value) -> str:
    """Its dimensions as text, such as "[32 x 11]"."""
    return (
        "["
        + " x ".join(as_strings(invoke("format", invoke("dim", x), big_mark=",", trim=True)))
        + "]"
    )
