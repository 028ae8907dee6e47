"""Making data tables, and changing one in place.

A data table is the one value that is not immutable: `:=` and the `set` functions give the same
list new columns, and every variable that holds it sees them. The columns themselves never change.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from rlite.engine import (
    Context,
    Dots,
    Ignored,
    Invisible,
    LazyDots,
    builtin,
    evaluate,
    generic,
    invoke,
)
from rlite.library.vctrs import keys, slices
from rlite.toolkit.wording import numbered
from rlite.values import (
    Array,
    Call,
    Foreign,
    List,
    RError,
    Symbol,
    Value,
    Vector,
    as_integers,
    as_strings,
    attr,
    attrs_of,
    box,
    character,
    checked_length,
    data_frame,
    dim_of,
    dimnames_of,
    inherits,
    integer,
    is_character,
    is_data_frame,
    is_matrix,
    length,
    make_call,
    make_list,
    names_of,
    other_attrs,
    unbox,
    warn,
    with_attr,
    with_attrs,
)

Columns = list[tuple[str, Any]]
CLASSES = ("data.table", "data.frame")
_MARKER = Foreign(None)  # GNU R's data tables hold a pointer, which `str` shows


def columns_of(x: List) -> Columns:
    return list(zip(names_of(x) or [""] * len(x), map(box, x.data), strict=True))


def table_of(columns: Columns, key: Sequence[str] = ()) -> List:
    made = with_attr(data_frame(columns, classes=CLASSES), ".internal.selfref", _MARKER)
    return with_attr(made, "sorted", character(key)) if key else made


def key_of(x: Value) -> list[str]:
    return as_strings(attr(x, "sorted"))


def key_among(key: Sequence[str], names: Iterable[str]) -> list[str]:
    """The first part of a key, as far as its columns are among `names`."""
    kept = set(names)
    return list(key[: next((at for at, name in enumerate(key) if name not in kept), len(key))])


def indices_of(x: Value) -> list[str]:
    return [name.removeprefix("__") for name in attrs_of(attr(x, "index"))]


def with_indices(x: List, indices: Sequence[str]) -> Any:
    """An index is only a name here: searches do not need it, but it prints."""
    listed = integer([], {f"__{name}": integer([]) for name in indices}) if indices else None
    return with_attr(x, "index", listed)


def become(x: List, new: Any) -> Invisible:
    """Give `x` the columns and attributes of `new`."""
    List.__init__(x, list(new.data), new.attrs)
    return Invisible(x)


def changed(x: List, columns: Columns, touched: Iterable[str] = ()) -> List:
    """Like `x`, with these columns. It loses its key and its indices as far as they are `touched`."""
    intact = set(names_of(x) or ()) - set(touched)
    shape = attrs_of(data_frame(columns))
    replaced = ["names"] + ["row.names"] * (not columns or not len(x))
    new = List(
        [column for _, column in columns], attrs_of(x) | {name: shape[name] for name in replaced}
    )
    key = key_among(key_of(x), intact)
    new = with_attr(new, "sorted", character(key) if key else None)
    return with_indices(new, [i for i in indices_of(x) if intact >= set(i.split("__"))])


def rows_of(columns: Columns, rows: Array) -> Columns:
    """-1 gives a row of NA."""
    padded = bool((rows < 0).any())
    return [(name, slices.take(column, rows, padded)) for name, column in columns]


def positions(x: List, chosen: Value, complaint: str = "column not found: [{}]") -> list[int]:
    """The columns with these names, numbers or flags."""
    names = names_of(x) or []
    if is_character(chosen):
        if absent := [str(name) for name in as_strings(chosen) if name not in names]:
            raise RError(complaint.format(", ".join(absent)))
        return [names.index(name) for name in as_strings(chosen)]
    found = as_integers(invoke("[", np.arange(len(x)), chosen))
    if (found < 0).any():
        raise RError(f"Item of j is outside the column number range [1,ncol={len(x)}]")
    return found.tolist()


def names_at(x: List, chosen: Value, complaint: str = "column not found: [{}]") -> list[str]:
    return [(names_of(x) or [])[at] for at in positions(x, chosen, complaint)]


def column_from(value: Value) -> Any:
    """A value as a table holds it: a vector without names."""
    value = box(invoke("as.POSIXct", value) if inherits(value, "POSIXlt") else value)
    if not isinstance(value, Vector):
        return List([value])
    dropped = ("names", "dim", "dimnames") + ("class",) * inherits(value, "table", "AsIs")
    return with_attrs(value, other_attrs(value, *dropped)) if value.attrs else value


def spread_out(parts: Iterable[tuple[str | None, Value]]) -> Columns:
    """Vectors, and the columns of tables and matrices; those without a name are V1, V2 and so on."""
    columns: list[tuple[str | None, Any]] = []
    for name, value in parts:
        if is_data_frame(value) or is_matrix(value):
            inner = columns_of(as_table(value))
            alone = name and len(inner) == 1
            columns += [
                (name if alone else f"{name}.{each}" if name else each, x) for each, x in inner
            ]
        elif value is not None:
            columns.append((name, column_from(value)))
    return [(name or f"V{at}", column) for at, (name, column) in enumerate(columns, 1)]


def recycled(columns: Columns) -> Columns:
    """Each column at the length of the longest."""
    sizes = [len(column) for _, column in columns]
    longest = max(sizes, default=0)
    longest = 0 if longest == 1 and 0 in sizes else longest
    for at, size in enumerate(sizes):
        if size != longest and (not size or longest % size):
            done = "recycled with remainder" if size else "filled with NA"
            warn(f"Item {at + 1} has {size} rows but longest item has {longest}; {done}.")
    return [
        (
            name,
            x
            if len(x) == longest
            else slices.take(x, np.arange(longest) % len(x))
            if len(x)
            else slices.filled(x, longest),
        )
        for name, x in columns
    ]


def ordered(
    columns: Sequence[Any], descending: Sequence[bool] | bool = False, na_last: bool = False
) -> Array:
    """Texts go by their bytes, whatever the locale."""
    return keys.order(columns, descending, na_last)


def keyed(x: List, key: Sequence[str]) -> List:
    if not key:
        return x
    by = [
        x.data[at]
        for at in positions(x, character(key), "some columns are not in the data.table: [{}]")
    ]
    return table_of(rows_of(columns_of(x), ordered([box(column) for column in by])), key)


def listed_names(value: Value) -> list[str]:
    """Names, which may come in one text with commas."""
    names = [str(name) for name in as_strings(value)]
    return [name.strip() for name in names[0].split(",")] if len(names) == 1 else names


@builtin(
    "data.table(..., keep.rownames = FALSE, check.names = FALSE, key = NULL, stringsAsFactors = FALSE)"
)
def data_table(
    dots: Dots, row_names: Value, check_names: bool, key: Value, as_factors: bool
) -> Value:
    """A data table of these columns, sorted by `key` if one is given.

    > data.table::data.table(id = 1:2, group = "a")
          id  group
       <int> <char>
    1:     1      a
    2:     2      a
    """
    parts = [
        (name, as_table(value, row_names))
        if is_data_frame(value) or is_matrix(value)
        else (name or (expr.name if isinstance(expr, Symbol) else None), value)
        for name, expr, value in zip(dots.names, dots.exprs, dots.values, strict=True)
    ]
    columns = recycled(spread_out(parts))
    if check_names:
        names = as_strings(
            invoke("make.names", character([name for name, _ in columns]), unique=True)
        )
        columns = [(name, column) for name, (_, column) in zip(names, columns, strict=True)]
    if as_factors:
        columns = [(name, invoke("factor", x) if is_character(x) else x) for name, x in columns]
    return keyed(table_of(columns), listed_names(key))


generic(
    "as.data.table(x, keep.rownames = FALSE, ...)",
    "A data table from a data frame, a list, a matrix or a table.",
)


@builtin(
    """as.data.table.array(x, keep.rownames = FALSE, key = NULL, sorted = TRUE, value.name = "value",
    na.rm = TRUE, ...)"""
)
def array_as_table(
    x: Value,
    row_names: Value,
    key: Value,
    is_sorted: bool,
    title: str,
    drops_missing: bool,
    _dots: Ignored,
) -> List:
    """A row for each cell of an array of three or more dimensions, beside the cell's indices."""
    shape = dim_of(x) or ()
    if len(shape) < 3:
        return as_table(x, row_names, key)
    given, labels = names_of(attr(x, "dimnames")) or [""] * len(shape), dimnames_of(x)
    unnamed = iter(numbered(len(shape), "V"))
    titles = [name or next(unnamed) for name in given]
    values = box(invoke("as.vector", x))
    cells = np.flatnonzero(~(values.is_na() & drops_missing))
    columns = [
        (name, box(invoke("[", own or invoke("seq_len", size), index + 1)))
        for name, own, size, index in zip(
            titles, labels, shape, np.unravel_index(cells, shape, "F"), strict=True
        )
    ]
    made = table_of([*columns, (title, values.take(cells))])
    return keyed(made, listed_names(key) or titles * is_sorted)


@builtin("as.data.table.default(x, keep.rownames = FALSE, key = NULL, ...)")
def as_table(x: Value, row_names: Value = False, key: Value = None, _dots: Ignored = None) -> List:
    """A data table. `keep.rownames` puts row names into a column, which it may name."""
    labels = None
    if inherits(x, "table"):
        frame = invoke("as.data.frame", x, responseName="N", stringsAsFactors=False)
        given = names_of(attr(x, "dimnames")) or [""] * (len(frame) - 1)
        titles = [name or f"V{len(given) - at}" for at, name in enumerate(given)] + ["N"]
        columns = spread_out(zip(titles, frame.data, strict=True))
    elif is_matrix(x):
        labels, titles = dimnames_of(x)[0], as_strings(dimnames_of(x)[1])
        parts = invoke("as.data.frame", x).data
        columns = spread_out(zip(titles or numbered(len(parts), "V"), parts, strict=True))
    elif isinstance(x, List):
        labels = (
            invoke("row.names", x) if is_data_frame(x) and unbox(row_names) is not False else None
        )
        columns = recycled(spread_out(columns_of(x)))
    else:
        labels, columns = attr(x, "names"), spread_out([(None, x)])
    if labels is not None and unbox(row_names) is not False:
        columns.insert(0, (as_strings(row_names)[0] if is_character(row_names) else "rn", labels))
    return keyed(table_of(columns, key_of(x)), listed_names(key))


def rebound(context: Context, value: Value) -> Invisible:
    """Store a changed value in the place that the first argument names."""
    place, env = context.expr("x"), context.env
    if isinstance(place, Symbol):
        (env.where(place.name) or env).set(place.name, value)
    elif isinstance(place, Call) and place.head in ("$", "[["):
        evaluate(make_call("<-", place, make_call("quote", value)), env)
    return Invisible(value)


@builtin("setDT(x, keep.rownames = FALSE, key = NULL, check.names = FALSE)", needs="is.list(x)")
def set_table(
    context: Context, x: List, row_names: Value, key: Value, check_names: bool
) -> Invisible:
    """Turn the data frame or list in a variable into a data table."""
    made = as_table(x, row_names, key)
    if check_names:
        made = with_attr(made, "names", invoke("make.names", attr(made, "names"), unique=True))
    return become(x, made) if inherits(x, "data.table") else rebound(context, made)


@builtin("setDF(x, rownames = NULL)")
def set_frame(context: Context, x: List, row_names: Value) -> Invisible:
    """Turn a data table into a plain data frame, in place."""
    made = as_frame(as_table(x), row_names)
    return become(x, made) if inherits(x, "data.table") else rebound(context, made)


@builtin("as.data.frame.data.table(x, row.names = NULL, ...)")
def as_frame(x: List, row_names: Value = None, _dots: Ignored = None) -> Value:
    """A plain data frame of the same columns."""
    frame = data_frame(columns_of(x))
    return frame if row_names is None else invoke("row.names<-", frame, value=row_names)


@builtin("as.matrix.data.table(x, rownames = NULL, rownames.value = NULL, ...)")
def as_matrix(x: List, labels: Value, given: Value, _dots: Ignored) -> Value:
    """A matrix of the columns. `rownames` picks one to name the rows, or `rownames.value` names them."""
    taken = positions(x, 1 if unbox(labels) is True else labels)
    made = invoke(
        "as.matrix", data_frame([c for at, c in enumerate(columns_of(x)) if at not in taken])
    )
    given = x.data[taken[0]] if taken else given
    return made if given is None else invoke("rownames<-", made, value=given)


@builtin("as.list.data.table(x, ...)")
def as_list(x: List, _dots: Ignored) -> Value:
    """The columns."""
    return List(list(x.data), {"names": character(names_of(x) or [])})


@builtin("is.data.table(x)")
def is_table(x: Value) -> bool:
    """Whether `x` is a data table."""
    return inherits(x, "data.table")


@builtin("copy(x)")
def copy(x: Value) -> Value:
    """A table that later changes to `x` leave alone."""
    if type(x) is not List:
        return x
    return List([copy(each) if is_table(each) else each for each in x.data], x.attrs)


@builtin("CJ(..., sorted = TRUE, unique = FALSE)")
def cross_join(dots: Dots, is_sorted: bool, is_unique: bool) -> Value:
    """A table of every combination of these values, the last varying fastest."""
    names = [
        n or (e.name if isinstance(e, Symbol) else None)
        for n, e in zip(dots.names, dots.exprs, strict=True)
    ]
    columns = spread_out(
        zip(names, (invoke("unique", x) if is_unique else x for x in dots), strict=False)
    )
    if not columns:
        return table_of([])
    checked_length(math.prod(len(column) for _, column in columns))
    grid = np.indices([len(column) for _, column in columns]).reshape(len(columns), -1)
    made = table_of(
        [(name, slices.take(x, rows)) for (name, x), rows in zip(columns, grid, strict=True)]
    )
    return keyed(made, names_of(made) or []) if is_sorted else made


@builtin("SJ(...)")
def sorted_join(dots: Dots) -> Value:
    """A table of these columns, sorted and keyed by all of them."""
    made = as_table(dots.as_list())
    return keyed(made, names_of(made) or [])


@builtin("address(x)")
def address(x: Value) -> str:
    """Where a value lies in memory. A table that is changed in place keeps its address."""
    return hex(id(x))


@builtin("rowwiseDT(...)")
def by_rows(dots: LazyDots) -> Value:
    """A table from column names, each written as `name =`, and then its cells row by row."""
    names = [name for name in dots.names if name]
    cells = [arg.force() for name, arg in zip(dots.names, dots.args, strict=True) if not name]
    if not names or len(cells) % len(names):
        raise RError("rowwiseDT() needs names, and then a whole number of rows")
    columns = [List(cells[at :: len(names)]) for at in range(len(names))]
    simple = [
        invoke("do.call", "c", each) if all(length(x) == 1 for x in each.data) else each
        for each in columns
    ]
    return as_table(make_list(simple, names=names))
