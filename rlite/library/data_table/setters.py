"""The functions that change a table in place: its names, order, key and cells."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from rlite.engine import Context, Ignored, Invisible, LazyDots, Unsupported, builtin, invoke
from rlite.library.data_table.tables import (
    become,
    changed,
    column_from,
    columns_of,
    indices_of,
    key_of,
    keyed,
    names_at,
    ordered,
    positions,
    rebound,
    rows_of,
    with_indices,
)
from rlite.library.vctrs import slices
from rlite.syntax import deparse
from rlite.values import (
    MISSING,
    Array,
    Character,
    Double,
    Function,
    Integer,
    List,
    RError,
    Symbol,
    Value,
    as_doubles,
    as_integers,
    as_strings,
    attr,
    box,
    character,
    coerce,
    inherits,
    integer,
    is_call_to,
    is_character,
    is_data_frame,
    is_factor,
    length,
    names_of,
    row_count,
    type_of,
    warn,
    with_attr,
    with_attrs,
)

_UNKNOWN = "some columns are not in the data.table: [{}]"


def _table(x: Value) -> List:
    if not (isinstance(x, List) and is_data_frame(x)):
        raise RError("x must be a data.frame or data.table")
    return x


def _settled(context: Context, x: List, new: Any) -> Invisible:
    """A data table changes in place. A plain frame may be shared, so only its variable changes."""
    return become(x, new) if inherits(x, "data.table") else rebound(context, new)


def _fitted_in(column: Any, rows: Array, value: Any, place: str) -> Any:
    """`column` with `value` at these rows. The column keeps its type."""
    if is_factor(column) and (is_character(value) or is_factor(value)):
        value = invoke("as.character", value)
        fresh = invoke("setdiff", invoke("na.omit", value), attr(column, "levels"))
        column = with_attr(column, "levels", invoke("c", attr(column, "levels"), fresh))
        value = invoke("match", value, attr(column, "levels"))
    elif is_factor(value) and is_character(column):
        value = invoke("as.character", value)
    elif isinstance(value, Character) and not isinstance(column, Character | List):
        warn(f"Coercing 'character' RHS to '{type_of(column)}' to match the type of {place}.")
    elif isinstance(value, Double | Integer) and value.rank > column.rank:
        numbers = as_doubles(value)
        lost = np.flatnonzero(
            (as_doubles(coerce(value, column.kind)) != numbers) & ~np.isnan(numbers)
        )
        if len(lost):
            warn(
                f"{numbers[lost[0]]:f} (type '{type_of(value)}') at RHS position {lost[0] + 1} "
                "out-of-range(NA) or truncated (precision lost) when assigning to type "
                f"'{type_of(column)}' ({place})"
            )
    bare = invoke(
        "[<-",
        with_attrs(column, None),
        rows + 1,
        value=coerce(with_attrs(value, None), column.kind),
    )
    return with_attrs(bare, column.attrs)


def assigned(x: List, rows: Array | None, names: Sequence[str], values: Sequence[Any]) -> Any:
    """A table like `x` with each value in its column, at `rows` or in full. NULL drops a column."""
    columns, size = columns_of(x), row_count(x) if len(x) else max(map(length, values), default=0)
    for name, given in zip(names, values, strict=True):
        at = next((at for at, (each, _) in enumerate(columns) if each == name), None)
        if given is None:
            if rows is not None:
                raise RError("When deleting columns, i should not be provided")
            if at is None:
                warn(
                    f"Tried to assign NULL to column '{name}', but this column does not exist to remove"
                )
            else:
                del columns[at]
            continue
        value, count = column_from(given), size if rows is None else len(rows)
        if len(value) not in (1, count):
            raise RError(
                f"Supplied {len(value)} items to be assigned to {count} items of column '{name}'. "
                "If you wish to 'recycle' the RHS please use rep() to make this intent clear to "
                "readers of your code."
            )
        if at is None:
            at = len(columns)
            columns.append((name, slices.filled(value, size)))
        if rows is not None or len(value) != size:
            places = np.arange(size) if rows is None else rows
            value = _fitted_in(columns[at][1], places, value, f"column {at + 1} named '{name}'")
        columns[at] = name, value
    return changed(x, columns, names)


@builtin("set(x, i = NULL, j, value)")
def set_cells(
    context: Context, given: Value, rows: Value, chosen: Value, value: Value
) -> Invisible:
    """Put `value` into the rows `i` (or all) of the columns `j`, in place."""
    x = _table(given)
    names = as_strings(chosen) if is_character(chosen) else names_at(x, chosen)
    places = None if rows is None else as_integers(rows) - 1
    if places is not None and ((places < 0) | (places >= row_count(x))).any():
        raise RError(f"i is out of range [1,nrow={row_count(x)}]")
    return _settled(context, x, assigned(x, places, names, one_each(value, len(names))))


def one_each(value: Value, count: int) -> list[Any]:
    """The right side of an assignment as a value for each of `count` columns."""
    if (
        not isinstance(value, List)
        or inherits(value, "POSIXlt")
        or (count == 1 and len(value) != 1)
    ):
        return [value] * count
    if len(value) not in (1, count):
        raise RError(
            f"Supplied {count} columns to be assigned {len(value)} items. Please see NEWS for v1.12.2."
        )
    return list(value.data) * (count // len(value))


@builtin("setnames(x, old, new, skip_absent = FALSE)")
def set_names(
    context: Context, given: Value, old: Value = MISSING, new: Value = MISSING, skips: bool = False
) -> Invisible:
    """Rename the columns `old` (or all) as `new`, in place. `new` may be a function of the names."""
    x = _table(given)
    names = list(names_of(x) or [])
    if old is MISSING or new is MISSING:
        old, new = integer(np.arange(len(x)) + 1), old if new is MISSING else new
    if isinstance(new, Function):
        new = invoke(new, old if is_character(old) else character(names_at(x, old)))
    if not is_character(new):
        raise RError("'new' is not a character vector or a function")
    if skips and is_character(old):
        present = invoke("%in%", old, character(names))
        old, new = invoke("[", old, present), invoke("[", new, present)
    places = positions(
        x, old, "Items of 'old' not found in column names: [{}]. Consider skip_absent=TRUE."
    )
    if len(places) != length(new):
        raise RError(f"'old' is length {len(places)} but 'new' is length {length(new)}")
    renamed = {names[at]: name for at, name in zip(places, as_strings(new), strict=True)}
    for at, name in zip(places, as_strings(new), strict=True):
        names[at] = name
    key = character([renamed.get(name, name) for name in key_of(x)]) if key_of(x) else None
    indices = ["__".join(renamed.get(n, n) for n in index.split("__")) for index in indices_of(x)]
    made = with_attr(with_attr(x, "names", character(names)), "sorted", key)
    return _settled(context, x, with_indices(made, indices))


@builtin("setcolorder(x, neworder = key(x), before = NULL, after = NULL, skip_absent = FALSE)")
def set_column_order(
    context: Context, given: Value, first: Value, before: Value, after: Value, skips: bool
) -> Invisible:
    """Move these columns to the front, or `before` or `after` another, in place."""
    x = _table(given)
    if skips and is_character(first):
        first = invoke("intersect", first, attr(x, "names"))
    moved, anchor = positions(x, first), positions(x, after if before is None else before)
    edge = anchor[0] + (before is None) if anchor else 0
    others = [at for at in range(len(x)) if at not in moved]
    order = [at for at in others if at < edge] + moved + [at for at in others if at >= edge]
    return _settled(context, x, changed(x, [columns_of(x)[at] for at in order]))


def _reordered(
    context: Context, x: List, names: Sequence[str], descending: list[bool], na_last: bool
) -> Invisible:
    if not len(x) or not names:
        return Invisible(x)
    by = [box(x.data[at]) for at in positions(x, character(names), _UNKNOWN)]
    rows = ordered(by, descending, na_last)
    if (np.diff(rows) > 0).all():
        return Invisible(x)
    if not inherits(x, "data.table"):
        return rebound(context, invoke("[", x, rows + 1, True, drop=False))
    return become(x, changed(x, rows_of(columns_of(x), rows), names_of(x) or []))


def named_columns(x: List, dots: LazyDots) -> list[str]:
    names = [expr.args[0] if is_call_to(expr, "-", "+") else expr for expr in dots.exprs]
    return (
        [each.name if isinstance(each, Symbol) else deparse(each).strip('"') for each in names]
        or names_of(x)
        or []
    )


@builtin("setorder(x, ..., na.last = FALSE)")
def set_order(context: Context, x: Value, dots: LazyDots, na_last: bool) -> Invisible:
    """Sort the rows by these columns, in place; a minus sign sorts downwards."""
    names = named_columns(table := _table(x), dots)
    descending = [is_call_to(expr, "-") for expr in dots.exprs] or [False] * len(names)
    return _reordered(context, table, names, descending, na_last)


@builtin("setorderv(x, cols = colnames(x), order = 1L, na.last = FALSE)")
def set_order_by_names(
    context: Context, x: Value, names: Value, signs: Value, na_last: bool
) -> Invisible:
    """Like `setorder`, with the names as text, and an `order` of 1 or -1 for each."""
    descending = (np.resize(as_doubles(signs), length(names)) < 0).tolist()
    return _reordered(context, _table(x), as_strings(names), descending, na_last)


@builtin("setkeyv(x, cols, verbose = FALSE)")
def set_key_by_names(x: Value, names: Value, _verbose: Unsupported = None) -> Invisible:
    """Like `setkey`, with the names as text."""
    if not (isinstance(x, List) and inherits(x, "data.table")):
        raise RError("x is not a data.table")
    return become(x, keyed(x, as_strings(names)) if length(names) else with_attr(x, "sorted", None))


@builtin("setkey(x, ...)")
def set_key(x: Value, dots: LazyDots) -> Invisible:
    """Sort a table by these columns, in place, and mark them as those to join on. NULL unmarks."""
    names = [] if dots.exprs == [None] else named_columns(_table(x), dots)
    return set_key_by_names(x, character(names))


@builtin("setindex(x, ...)")
def set_index(given: Value, dots: LazyDots) -> Invisible:
    """Note that these columns are searched often; NULL forgets all such notes."""
    names = None if dots.exprs == [None] else character(named_columns(_table(given), dots))
    return set_index_by_names(given, names)


@builtin("setindexv(x, cols)")
def set_index_by_names(given: Value, names: Value) -> Invisible:
    """Like `setindex`, with the names as text, or a list of such."""
    x, sets = _table(given), names.data if isinstance(names, List) else [names]
    if names is None:
        return become(x, with_indices(x, []))
    added = ["__".join(names_at(x, each, _UNKNOWN)) for each in sets]
    return become(x, with_indices(x, [*dict.fromkeys([*indices_of(x), *added])]))


@builtin("key(x)")
def key(x: Value) -> Value:
    """The columns by which a table is marked as sorted, or NULL."""
    return attr(x, "sorted")


@builtin("haskey(x)")
def has_key(x: Value) -> bool:
    """Whether a table has a key."""
    return bool(key_of(x))


@builtin("indices(x, vectors = FALSE)")
def indices(x: Value, are_split: bool) -> Value:
    """The names of a table's indices, or NULL."""
    if are_split and indices_of(x):
        return List([character(each.split("__")) for each in indices_of(x)])
    return character(indices_of(x)) if indices_of(x) else None


@builtin("setattr(x, name, value)")
def set_any_attribute(context: Context, x: Value, name: str, value: Value) -> Invisible:
    """Set an attribute of a table in place, or of the value in a variable."""
    made = invoke("attr<-", x, name, value=value)
    return _settled(context, x, made) if isinstance(x, List) else rebound(context, made)


@builtin("`$<-.data.table`(x, name, value)")
@builtin("`[[<-.data.table`(x, ..., value)")
@builtin("`[<-.data.table`(x, ..., value)")
@builtin("`names<-.data.table`(x, ..., value)")
def replace_part(context: Context, x: List, _place: Ignored, _value: Ignored) -> Value:
    """Replace as in a data frame. The result keeps its key only for columns that stayed."""
    before = dict(columns_of(x))
    made = context.next_method()
    if not key_of(x) and not indices_of(x):
        return made
    after = dict(columns_of(made))
    touched = [name for name, column in before.items() if after.get(name) is not column]
    return changed(made, columns_of(made), touched)


@builtin("`:=`(...)")
@builtin("let(...)")
def misplaced_assignment(_dots: Ignored) -> None:
    """Add, change or drop columns in place, as the `j` of `x[i, j, by]`."""
    raise RError(
        "Check that is.data.table(DT) == TRUE. Otherwise, :=, `:=`(...) and let(...) are defined for "
        'use in j, once only and in particular ways. See help(":=").'
    )
