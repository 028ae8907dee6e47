"""Making data frames: `data.frame`, `as.data.frame` and `expand.grid`."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from rlite.engine import Context, Dots, Ignored, LazyDots, builtin, generic, invoke, provides
from rlite.library.base.frames.assignment import height, repeated_to
from rlite.library.base.frames.naming import (
    as_row_names,
    repeated_labels,
    set_row_names,
    syntactic_names,
)
from rlite.library.base.frames.selection import column_rows, is_plain_factor, take_rows
from rlite.syntax import Style, deparse_lines
from rlite.values import (
    MISSING,
    Atomic,
    Character,
    List,
    RError,
    Symbol,
    Value,
    Vector,
    as_flag,
    as_int,
    as_strings,
    attr,
    automatic_row_names,
    box,
    character,
    checked_length,
    class_of,
    data_frame,
    deferred,
    dim_of,
    dimnames_of,
    has_automatic_row_names,
    integer,
    is_call_to,
    is_character,
    is_factor,
    is_matrix,
    is_numeric,
    is_object,
    length,
    make_list,
    names_attr,
    names_of,
    old_class,
    option,
    row_count,
    shape_attrs,
    warn,
    with_attr,
    with_attrs,
    with_class,
)


class _Part(NamedTuple):
    """What one argument adds to a data frame."""

    columns: list[Any]
    names: list[Any] | None
    rows: int
    row_names: Vector | None = None


def wants_factors(given: Value = MISSING) -> bool:
    """The value of `stringsAsFactors`, whose default was an option before R 4."""
    chosen = option("stringsAsFactors", False) if given is MISSING else given
    return as_flag(chosen, "stringsAsFactors")


def _part(value: Any, factors: bool) -> _Part:
    if isinstance(value, Atomic) and (not value.attrs or is_plain_factor(value)):
        if factors and isinstance(value, Character):
            value = invoke("factor", value)
        return _Part([value], None, len(value))
    if old_class(value) != ["data.frame"]:
        options = {"stringsAsFactors": factors} if isinstance(value, Character | List) else {}
        value = invoke("as.data.frame", value, optional=True, **options)
    row_names = None if has_automatic_row_names(value) else attr(value, "row.names")
    return _Part(value.data, names_of(value), row_count(value), row_names)


def _code_name(expr: Value) -> str:
    if is_call_to(expr, "I") and len(expr.args) == 1:  # type: ignore[union-attr]
        expr = expr.args[0]  # type: ignore[union-attr]
    return expr.name if isinstance(expr, Symbol) else deparse_lines(expr, Style())[0]


def _recycled(part: _Part, rows: int, parts: list[_Part]) -> list[Any]:
    if part.rows == rows:
        return part.columns
    if not part.rows or rows % part.rows or any(map(is_matrix, part.columns)):
        sizes = ", ".join(map(str, dict.fromkeys(each.rows for each in parts)))
        raise RError(f"arguments imply differing number of rows: {sizes}")
    return [repeated_to(column, rows) for column in part.columns]


def _inherited_row_names(parts: list[_Part], rows: int, check: bool) -> Vector | int:
    offered = [part.row_names for part in parts if part.row_names is not None]
    if check and len({tuple(as_strings(names)) for names in offered}) > 1:
        raise RError("mismatch of row names in arguments of 'data.frame', item 2")
    offered = [names for names in offered if len(names) != 1 or names.data[0] != ""]
    if offered and len(offered[0]) != rows:
        warn("row names were found from a short variable and have been discarded")
        return rows
    return offered[0] if offered else rows


def _given_row_names(given: Value, columns: list[Any], names: list[Any], rows: int) -> Vector:
    """Row names from the argument, which may name one of the columns: that one is removed."""
    if length(given) == 1 and rows != 1 and columns:
        if is_character(given):
            label = as_strings(given)[0]
            at = names.index(label) if label in names else -1
        else:
            at = as_int(given) - 1
        if not 0 <= at < len(columns):
            raise RError("'row.names' should specify one of the variables")
        del names[at]
        given = columns.pop(at)
    elif columns and length(given) != rows:
        raise RError("row names supplied are of the wrong length")
    labels = as_row_names(given)
    if labels.is_na().any():
        raise RError("row names contain missing values")
    if repeats := repeated_labels(labels):
        raise RError(f"duplicate row.names: {', '.join(repeats)}")
    return labels


def assemble(
    values: Sequence[Any],
    tags: Sequence[str | None],
    *,
    exprs: Callable[[], Sequence[Value]] | None = None,
    row_names: Value = MISSING,
    check_rows: bool = False,
    check_names: bool = True,
    fix_empty_names: bool = True,
    factors: bool = False,
) -> List:
    """What `data.frame` makes of these arguments. Unnamed ones are named after their `exprs`."""
    parts = [_part(box(value), factors) for value in values]
    rows = max((part.rows for part in parts), default=0)
    columns: list[Any] = []
    names: list[Any] = []
    for at, (part, tag) in enumerate(zip(parts, tags, strict=True)):
        columns += _recycled(part, rows, parts)
        if len(part.columns) != 1:
            inner = part.names or [str(k + 1) for k in range(len(part.columns))]
            names += [f"{tag}.{name}" for name in inner] if tag else inner
        elif part.names or tag or not fix_empty_names:
            names += part.names or [tag or ""]
        else:
            names.append(_code_name(exprs()[at] if exprs else values[at]))
    if fix_empty_names and "" in names:
        names = [f"Var.{at}" if name == "" else name for at, name in enumerate(names, 1)]
    if check_names:
        valid = syntactic_names(names)
        names = [new if old != "" else "" for old, new in zip(names, valid, strict=True)]
    labels: Vector | int = rows
    if row_names is MISSING:
        labels = _inherited_row_names(parts, rows, check_rows)
    elif row_names is not None:
        labels = _given_row_names(row_names, columns, names, rows)
    return data_frame(list(zip(names, columns, strict=True)), labels)


@builtin(
    "data.frame(..., row.names = NULL, check.rows = FALSE, check.names = TRUE, "
    "fix.empty.names = TRUE, stringsAsFactors = FALSE)"
)
def make_data_frame(
    dots: Dots,
    row_names: Value = MISSING,
    check_rows: bool = False,
    check_names: bool = True,
    fix_empty_names: bool = True,
    factors: Value = MISSING,
) -> Value:
    """A table whose columns are the arguments. Short ones are recycled.

    > data.frame(n = 1:2, tag = "a")
      n tag
    1 1   a
    2 2   a
    """
    return assemble(
        dots.values,
        dots.names,
        exprs=lambda: dots.exprs,
        row_names=row_names,
        check_rows=check_rows,
        check_names=check_names,
        fix_empty_names=fix_empty_names,
        factors=wants_factors(factors),
    )


@builtin("cbind.data.frame(..., deparse.level = 1)")
def cbind(dots: LazyDots, _level: Ignored) -> Value:
    """Put data frames, matrices and vectors side by side."""
    return invoke("data.frame", dots, check_names=False)


@builtin("list2DF(x = list(), nrow = 0L)")
def list_to_frame(x: List, rows: int) -> Value:
    """A data frame from a list of columns of one length, as they are."""
    sizes = set(map(height, x.data))
    if len(sizes) > 1:
        raise RError("all variables should have the same length")
    return data_frame(x.items(), sizes.pop() if sizes else rows)


generic(
    "as.data.frame(x, row.names = NULL, optional = FALSE, ...)",
    """Turn a list, a matrix, a table or a vector into a data frame.

    > as.data.frame(table(am = mtcars$am))
      am Freq
    1  0   19
    2  1   13
    """,
)


def _frame(columns: list[Any], names: Any, row_names: Value, rows: int) -> List:
    attrs = {} if names is None else {"names": character(names)}
    attrs["row.names"] = automatic_row_names(rows) if row_names is None else as_row_names(row_names)
    attrs["class"] = character(["data.frame"])
    if len(attrs["row.names"]) != rows:
        raise RError("invalid 'row.names' length")
    return List(columns, attrs)


def _from_vector(
    context: Context, x: Any, row_names: Value, optional: bool, dots: LazyDots, name: Value = None
) -> Value:
    """A data frame with `x` as its one column."""
    if isinstance(x, List) and "POSIXlt" in old_class(x):
        x = invoke("as.POSIXct", x)
    x = box(x)
    if row_names is None:
        row_names = dimnames_of(x)[0] if is_matrix(x) else names_attr(x)
        if row_names is not None and (repeated_labels(row_names) or not any(row_names.data)):
            row_names = None
    is_text = isinstance(x, Character) and not is_object(x)
    if is_text and wants_factors(dots.get("stringsAsFactors", MISSING)):
        x = invoke("factor", x)
    names = None if optional else as_strings(name or context.label("x"))
    return _frame([with_attr(x, "names", None)], names, row_names, row_count(x))


provides(
    "as.data.frame.vector as.data.frame.numeric as.data.frame.integer as.data.frame.logical "
    "as.data.frame.character as.data.frame.complex as.data.frame.raw as.data.frame.factor "
    "as.data.frame.Date as.data.frame.POSIXct as.data.frame.POSIXlt as.data.frame.difftime "
    "as.data.frame.AsIs as.data.frame.model.matrix as.data.frame.numeric_version "
    "as.data.frame.noquote"
)
for _class in (
    "vector", "numeric", "integer", "logical", "character", "complex", "raw", "factor", "Date",
    "POSIXct", "POSIXlt", "difftime", "AsIs", "model.matrix", "numeric_version", "noquote",
):  # fmt: skip
    builtin(f"as.data.frame.{_class}(x, row.names = NULL, optional = FALSE, ..., nm)")(_from_vector)


@builtin("as.data.frame.default(x, ...)")
def from_other(x: Value, _dots: Ignored) -> Value:
    """NULL gives an empty data frame; other objects need a method."""
    if x is None:
        return _frame([], [], None, 0)
    classes = deparse_lines(character(class_of(x)), Style())[0]
    raise RError(f"cannot coerce class \u2018{classes}\u2019 to a data.frame")


@builtin("as.data.frame.data.frame(x, row.names = NULL, ...)")
def from_frame(x: Value, row_names: Value, _dots: Ignored) -> Value:
    """Drop the classes that extend "data.frame"."""
    classes = old_class(x)
    x = with_class(x, *classes[classes.index("data.frame") :])
    return x if row_names is None else set_row_names(x, row_names)


@builtin(
    "as.data.frame.list(x, row.names = NULL, optional = FALSE, ..., cut.names = FALSE, "
    "col.names = names(x), fix.empty.names = TRUE, new.names = !missing(col.names), "
    "check.names = !optional, stringsAsFactors = FALSE)"
)
def from_list(
    x: List,
    row_names: Value = MISSING,
    optional: bool = False,
    _dots: Ignored = None,
    _cut_names: Ignored = None,
    col_names: Value = MISSING,
    fix_empty_names: bool = True,
    new_names: bool = False,
    check_names: bool | None = None,
    factors: Value = MISSING,
) -> Value:
    """A column for each element."""
    tags = names_of(x) if col_names is MISSING else as_strings(col_names)
    checks = not optional if check_names is None else check_names
    frame = assemble(
        x.data,
        ["NA" if tag is None else tag for tag in tags] if tags else [None] * len(x),
        row_names=row_names,
        check_names=checks,
        fix_empty_names=fix_empty_names,
        factors=wants_factors(factors),
    )
    is_renamed = (new_names or col_names is not MISSING) and not checks
    return (
        with_attr(frame, "names", character(tags))
        if is_renamed and tags and None in tags and len(tags) == len(frame)
        else frame
    )


@builtin(
    "as.data.frame.matrix(x, row.names = NULL, optional = FALSE, make.names = TRUE, ..., "
    "stringsAsFactors = FALSE)"
)
def from_matrix(
    x: Vector,
    row_names: Value = None,
    optional: bool = False,
    make_names: Value = True,
    _dots: Ignored = None,
    factors: Value = MISSING,
) -> List:
    """A column for each column of the matrix."""
    rows, count = dim_of(x) or (len(x), 1)
    row_labels, labels = dimnames_of(x) or (None, None)
    columns = [x.kind(x.data[at * rows : (at + 1) * rows].copy()) for at in range(count)]
    if isinstance(x, Character) and wants_factors(factors):
        columns = [invoke("factor", column) for column in columns]
    names = None
    if labels is not None or not optional:
        given = as_strings(labels) or [""] * count
        names = [f"V{at}" if name == "" else name for at, name in enumerate(given, 1)]
    if row_names is None or length(row_names) != rows:
        row_names = row_labels
    if row_names is not None:
        texts = as_strings(row_names)
        if None in texts or len(set(texts)) < rows:
            if make_names is False:
                raise RError("duplicate 'row.names' are not allowed")
            row_names = character(syntactic_names(texts)) if make_names is True else None
    return _frame(columns, names, row_names, rows)


@builtin("as.data.frame.ts(x, row.names = NULL, optional = FALSE, ...)")
def from_series(
    context: Context, x: Vector, row_names: Value, optional: bool, dots: LazyDots
) -> Value:
    """A column for each series."""
    if is_matrix(x):
        return from_matrix(x, row_names, optional)
    return _from_vector(context, x, row_names, optional, dots, "x")


@builtin("as.data.frame.array(x, row.names = NULL, optional = FALSE, ...)")
def from_array(
    context: Context, x: Vector, row_names: Value, optional: bool, dots: LazyDots
) -> Value:
    """The first dimension gives the rows, and the others together give the columns."""
    dim, dimnames = dim_of(x) or (len(x),), dimnames_of(x) or [None]
    if len(dim) == 1:
        flat = with_attr(x.with_attrs(None), "names", dimnames[0])
        return _from_vector(context, flat, row_names, optional, dots)
    labels = None
    if attr(x, "dimnames") is not None:
        axes = [as_strings(d) or range(1, n + 1) for d, n in zip(dimnames, dim, strict=True)]
        cells = itertools.product(*reversed(axes[1:]))
        labels = character([".".join(map(str, reversed(cell))) for cell in cells])
    attrs = {"dim": integer((dim[0], math.prod(dim[1:]))), "dimnames": List([dimnames[0], labels])}
    factors = dots.get("stringsAsFactors", MISSING)
    return from_matrix(x.with_attrs(attrs), row_names, optional, factors=factors)


def _grid(values: Sequence[Any], factors: bool) -> list[Any]:
    """Columns that hold every combination, with the first varying fastest."""
    sizes = [height(value) for value in values]
    total, step, columns = checked_length(math.prod(sizes)), 1, []
    for value, size in zip(values, sizes, strict=True):
        if factors and is_character(value) and not is_factor(value):
            value = invoke("factor", value, levels=invoke("unique", with_attrs(value, None)))
        positions = np.arange(total) // (step or 1) % (size or 1)
        columns.append(column_rows(value, positions))
        step *= size
    return columns


def _variable_names(tags: Sequence[Any] | None, count: int) -> list[str]:
    return [tag or f"Var{at}" for at, tag in enumerate(tags or [None] * count, 1)]


def _letters(count: int, base: list[str], sep: str) -> Character:
    rounds = (divmod(at, len(base)) for at in range(count))
    return character([f"{base[at]}{sep}{turn}" if turn else base[at] for turn, at in rounds])


@builtin(
    'as.data.frame.table(x, row.names = NULL, ..., responseName = "Freq", '
    'stringsAsFactors = TRUE, sep = "", base = list(LETTERS))'
)
def from_table(
    x: Vector, row_names: Value, _dots: Ignored, response: str, factors: bool, sep: str, base: List
) -> Value:
    """A row for each cell: its labels and its count."""
    dim, dimnames = dim_of(x) or (len(x),), dimnames_of(x) or [names_attr(x)]
    axes = [
        labels or _letters(size, as_strings(base.data[at % len(base)]), sep)
        for at, (labels, size) in enumerate(zip(dimnames, dim, strict=True))
    ]
    names = _variable_names(names_of(attr(x, "dimnames")), len(dim))
    columns = [*_grid([axis.with_attrs(None) for axis in axes], factors), x.with_attrs(None)]
    if not len(x) and not any(dim):
        columns, names = columns[-1:], []
    return assemble(columns, [*names, response], row_names=row_names)


@builtin(
    'array2DF(x, responseName = "Value", sep = "", base = list(LETTERS), simplify = TRUE, '
    "allowLong = TRUE)"
)
def from_cells(x: Vector, response: str, sep: str, base: List, simplify: bool, long: bool) -> Value:
    """A row for each cell of an array, such as `tapply` and `by` give: its labels and its value."""
    numbers = integer(np.arange(len(x)), shape_attrs(x))
    labels: Any = from_table(numbers, None, None, response, False, sep, base)
    keys = data_frame(
        list(
            zip(
                _variable_names(names_of(attr(x, "dimnames")), len(labels) - 1),
                labels.data,
                strict=False,
            )
        )
    )
    cells = [box(cell) for cell in x.data] if isinstance(x, List) and simplify else []
    sizes = np.array(list(map(row_count, cells)), np.intp)
    values: Any = data_frame({response: x.with_attrs(None)})
    if cells and all(map(is_data_frame, cells)) and (long or (sizes == 1).all()):
        values = invoke("rbind.data.frame", *cells, make_row_names=False)
    elif cells and all(isinstance(cell, Atomic) for cell in cells):
        if names_of(cells[0]) and all(names_of(cell) == names_of(cells[0]) for cell in cells):
            values = from_matrix(invoke("rbind", *cells))
        elif long or (sizes == 1).all():
            values = data_frame({response: invoke("c", *cells)})
    if row_count(values) != len(x):
        keys = take_rows(keys, np.repeat(np.arange(len(x)), sizes))
    return assemble([keys, values], [None, None], check_names=False)


@builtin("expand.grid(..., KEEP.OUT.ATTRS = TRUE, stringsAsFactors = TRUE)")
def expand_grid(dots: Dots, keep_attributes: bool, factors: bool) -> Value:
    """A row for every combination of the arguments' elements; the first varies fastest.

    > expand.grid(dose = 1:2, arm = c("t", "c"))
      dose arm
    1    1   t
    2    2   t
    3    1   c
    4    2   c
    """
    given = (
        dots.values[0] if len(dots) == 1 and isinstance(dots.values[0], List) else dots.as_list()
    )
    values, tags = [box(value) for value in given.data], names_of(given)
    names, columns = _variable_names(tags, len(values)), _grid(values, factors)
    attrs = {"names": character(names)}
    if keep_attributes and values:
        labels = [_grid_labels(name, value) for name, value in zip(names, values, strict=True)]
        shape = {"dim": integer(list(map(length, values)), names=tags)}
        shape["dimnames"] = make_list(labels, names=names)  # type: ignore[assignment]
        attrs["out.attrs"] = make_list(shape.values(), names=list(shape))  # type: ignore[assignment]
    frame = data_frame([], height(columns[0]) if columns else 0)
    return List(columns, attrs | {k: attr(frame, k) for k in ("class", "row.names")})


def _grid_labels(name: str, value: Any) -> Value:
    def labels() -> Any:
        shown = invoke("format", value) if is_numeric(value) else value
        return character([f"{name}={'NA' if x is None else x}" for x in as_strings(shown)]).data

    return deferred(Character, length(value), labels)


@builtin("I(x)")
def as_is(x: Value) -> Value:
    """Mark `x` so that `data.frame` and formulas take it as it is."""
    return x if x is None else with_class(x, *dict.fromkeys(["AsIs", *old_class(x)]))


@builtin("`[.AsIs`(x, ...)")
def subset_as_is(context: Context, _x: Value, _dots: Ignored) -> Value:
    """Select elements, and keep the mark."""
    return as_is(context.next_method())
