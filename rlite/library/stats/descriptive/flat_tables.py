"""Flat tables: a table of many dimensions laid out as one matrix."""

from __future__ import annotations

import itertools
import math
import re

import numpy as np

from rlite.engine import Choice, Dots, Ignored, LazyDots, Promise, builtin, generic, invoke
from rlite.library.base.display.widths import padded
from rlite.library.base.io.connections import writing
from rlite.library.base.matrices.arrays import axes_of, permuted
from rlite.values import (
    MISSING,
    Call,
    List,
    RError,
    Symbol,
    Value,
    array_attrs,
    as_doubles,
    as_strings,
    attr,
    box,
    character,
    dim_of,
    dimnames_of,
    inherits,
    length,
    make_list,
    matrix,
    names_of,
    record,
    shaped,
    with_attr,
    with_attrs,
    with_class,
)

Variables = list[tuple[str, list[str]]]

generic(
    "ftable(x, ...)", "Lay out a table flat, with some variables in rows and others in columns."
)


def _flatten(table: Value, row_vars: Value, col_vars: Value) -> Value:
    dim = dim_of(table) or ()
    rows, columns = (
        None if v is None else axes_of(v, table, "row.vars") for v in (row_vars, col_vars)
    )
    if rows is None and columns is None:
        columns = (len(dim) - 1,)
    if rows is None or columns is None:
        rest = tuple(axis for axis in range(len(dim)) if axis not in (rows or columns or ()))
        rows, columns = (rest, columns or ()) if rows is None else (rows, rest)
    order = rows[::-1] + columns[::-1]
    if len(order) < len(dim):
        cells = invoke("marginSums", table, np.array(order) + 1)
    else:
        cells = permuted(box(table), dim, order)
    labels = dimnames_of(invoke("provideDimnames", table))
    titles = names_of(attr(table, "dimnames")) or [""] * len(dim)
    attrs = array_attrs([math.prod(dim[a] for a in part) for part in (rows, columns)])
    for name, part in (("row.vars", rows), ("col.vars", columns)):
        attrs[name] = make_list([labels[a] for a in part], names=[titles[a] for a in part])
    return with_class(with_attrs(cells, attrs), "ftable")


@builtin("ftable.default(..., exclude = c(NA, NaN), row.vars = NULL, col.vars = NULL)")
def flat_table(
    dots: Dots, exclude: Value = MISSING, row_vars: Value = None, col_vars: Value = None
) -> Value:
    """A flat table from a table, a data frame or several factors."""
    if not dots:
        raise RError("nothing to tabulate")
    x = dots.values[0]
    if inherits(x, "ftable"):
        x = invoke("as.table", x)
    elif len(dim_of(x) or ()) < 2 and not inherits(x, "table"):
        x = invoke("table", dots, **({} if exclude is MISSING else {"exclude": exclude}))
    return _flatten(x, row_vars, col_vars)


@builtin("ftable.formula(formula, data = NULL, subset, na.action, ...)")
def flat_table_by_formula(
    formula: Call,
    data: Value,
    subset: Promise | None = None,
    na_action: Value = None,
    dots: LazyDots = LazyDots(),
) -> Value:
    """A flat table with the variables left of the `~` in columns and the others in rows."""
    if len(formula.args) != 2:
        raise RError("'formula' must have both left and right hand sides")
    columns, rows = (as_strings(invoke("all.vars", side)) for side in formula.args)
    if rows == columns == ["."]:
        raise RError("cannot use dots in formula with given data")
    if inherits(data, "ftable"):
        data = invoke("as.table", data)
    elif not dim_of(data):
        both = Call(formula.fn, [Call(Symbol("+"), formula.args)], None, formula.attrs)
        chosen = {} if subset is None else {"subset": subset}
        data = invoke(
            "table",
            invoke("model.frame", both, data=data, na_action=na_action, **chosen),
            dots.without("dnn"),
        )
    return _flatten(
        data, *(None if names == ["."] else character(names) for names in (rows, columns))
    )


def _variables(x: Value, name: str) -> Variables:
    pairs = attr(x, name).items()
    return [
        (title, ["NA" if t is None else t for t in as_strings(levels)]) for title, levels in pairs
    ]


@builtin("as.table.ftable(x, ...)")
def unflatten(x: Value, _dots: Ignored) -> Value:
    """The table that a flat table lays out."""
    rows, columns = attr(x, "row.vars").items(), attr(x, "col.vars").items()
    stored = tuple(length(levels) for _, levels in rows[::-1] + columns[::-1])
    axes = (*range(len(rows))[::-1], *range(len(rows), len(stored))[::-1])
    titles, labels = zip(*rows, *columns, strict=True)
    attrs = array_attrs(list(map(length, labels)), list(map(box, labels)), titles)
    return with_class(permuted(box(x), stored, axes).with_attrs(attrs), "table")


@builtin("as.data.frame.ftable(x, ...)")
def flat_table_frame(x: Value, dots: LazyDots) -> Value:
    """A data frame with a row for each cell of a flat table."""
    return invoke("as.data.frame", unflatten(x, None), dots)


@builtin('as.matrix.ftable(x, sep = "_", ...)')
def flat_table_matrix(x: Value, sep: str, _dots: Ignored) -> Value:
    """A flat table as a matrix, with the levels joined into row and column names."""
    sides = [_variables(x, name) for name in ("row.vars", "col.vars")]
    labels = [list(map(sep.join, itertools.product(*(v for _, v in side)))) for side in sides]
    titles = [sep.join(title for title, _ in side) for side in sides]
    return with_attrs(x, array_attrs(dim_of(x) or (), labels, titles))


def _staggered(variables: Variables, mark: str) -> list[list[str]]:
    """For each variable, its level at each position where that changes, and blanks elsewhere."""
    sizes = [len(levels) for _, levels in variables]
    return [
        [
            text
            for level in levels
            for text in [f"{mark}{level}{mark}", *[""] * (math.prod(sizes[at + 1 :]) - 1)]
        ]
        * math.prod(sizes[:at])
        for at, (_, levels) in enumerate(variables)
    ]


def _grid(
    x: Value, quote: bool, digits: Value, method: str, lsep: str, dots: Dots
) -> list[list[str]]:
    """The text of a flat table, column by column."""
    mark = '"' * quote
    rows, columns = _variables(x, "row.vars"), _variables(x, "col.vars")
    height, width = dim_of(x) or ()
    row_titles, column_titles = (
        [f"{mark}{title}{mark}" for title, _ in v] for v in (rows, columns)
    )
    title_row = method in ("non.compact", "col.compact") or not columns
    top = len(columns) + title_row
    stub = [
        [""] * (top - 1) + [t] + cells
        for t, cells in zip(row_titles, _staggered(rows, mark), strict=True)
    ]
    if method in ("non.compact", "row.compact") or not rows:
        stub.append(column_titles + [""] * (title_row + height))
    else:
        if not title_row:
            column_titles[-1] = f"{row_titles[-1]}{lsep}{column_titles[-1]}"
        stub[-1][: len(columns)] = column_titles
    sides = as_strings(dots.get("justify")) * 2 or ["left", "right"]
    texts = as_strings(invoke("format", with_attrs(x, None), dots, digits=digits))
    if dots.get("zero.print") is not None:
        zero = as_strings(dots.get("zero.print"))[0]
        texts = [zero if v == 0 else t for t, v in zip(texts, box(x).data, strict=True)]
    heads = _staggered(columns, mark)
    body = [
        [head[at] for head in heads] + [""] * title_row + texts[at * height : (at + 1) * height]
        for at in range(width)
    ]
    return [
        column if side == "none" else padded(column, side)
        for part, side in zip((stub, body), sides, strict=False)
        for column in part
    ]


@builtin(
    "format.ftable(x, quote = TRUE, digits = NULL, "
    'method = c("non.compact", "row.compact", "col.compact", "compact"), lsep = " | ", ...)'
)
def format_flat_table(
    x: Value, quote: bool, digits: Value, method: Choice, lsep: str, dots: Dots
) -> Value:
    """The text of a flat table, as a matrix."""
    return matrix(np.array(_grid(x, quote, digits, method, lsep, dots), object).T)


@builtin(
    'write.ftable(x, file = "", quote = TRUE, append = FALSE, digits = NULL, sep = " ", ...)',
    visible=False,
)
def write_flat_table(
    x: Value, file: Value, quote: bool, append: bool, digits: Value, sep: str, dots: LazyDots
) -> Value:
    """Write a flat table as text."""
    cells = shaped(invoke("format.ftable", x, dots, quote=quote, digits=digits))
    with writing(file, append=append) as out:
        out.write("".join(sep.join(row) + "\n" for row in cells.tolist()))
    return x


@builtin("print.ftable(x, digits = NULL, ...)", visible=False)
def print_flat_table(x: Value, digits: Value, dots: LazyDots) -> Value:
    """Print a flat table."""
    return write_flat_table(x, "", False, False, digits, " ", dots)


def _header(rows: list[list[str]], cells: int) -> tuple[dict[str, list[str]], list[str]]:
    """The column variables with their levels, and the names of the row variables."""
    if len(rows) == 2 and len(rows[0]) == 1:
        return {rows[0][0]: rows[1][-cells:]}, rows[1][:-cells]
    return {row[0]: list(dict.fromkeys(row[1:])) for row in rows[:-1]}, rows[-1]


@builtin(r'read.ftable(file, sep = "", quote = "\"", row.var.names, col.vars, skip = 0)')
def read_flat_table(
    file: Value,
    sep: str,
    quote: str,
    row_names: Value = None,
    columns: List | None = None,
    skip: int = 0,
) -> Value:
    """Read a flat table as `write.ftable` writes it, or without its header if the names are given."""
    settings = {"what": "", "sep": sep, "quote": quote, "quiet": True}
    lines = [
        as_strings(invoke("scan", text=line, **settings))
        for line in as_strings(invoke("readLines", file))[skip:]
    ]
    lines = [[field or "NA" for field in line if field != ""] for line in lines if line]
    if columns is None:
        # A row of the body holds a label and the cells, and the last has fewest labels.
        cells = len(lines[-1]) - 1 if lines else 0
        is_body = [
            len(line) > cells and all(re.fullmatch(r"[-+.\de]+|NA", x) for x in line[-cells:])
            for line in lines
        ]
        start = max((at + 1 for at in range(len(lines)) if not is_body[at]), default=0)
        start += start == 1
        if cells < 1 or not 1 < start < len(lines):
            raise RError("incorrect header: give 'row.var.names' and 'col.vars'")
        (levels, names), lines = _header(lines[:start], cells), lines[start:]
        columns, row_names = record({k: character(v) for k, v in levels.items()}), character(names)
    cells, names = math.prod(map(length, columns.data)), as_strings(row_names)
    if not all(cells < len(line) <= cells + len(names) for line in lines) or not lines:
        raise RError("the rows do not fit the variables of the table")
    labels = [
        [line[-cells - back] for line in lines if len(line) >= cells + back]
        for back in range(len(names), 0, -1)
    ]
    row_vars = make_list([character(dict.fromkeys(each)) for each in labels], names=names)
    values = as_doubles(character([field for line in lines for field in line[-cells:]]))
    table = with_attr(
        with_attr(matrix(values.reshape(-1, cells)), "row.vars", row_vars), "col.vars", columns
    )
    return with_class(table, "ftable")
