"""Making a data frame from its columns."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from rlite.engine import Context, Dots, Ignored, LazyDots, builtin, invoke
from rlite.library.base.frames.assignment import height, repeated_to
from rlite.library.base.frames.naming import (
    as_row_names,
    repeated_labels,
    syntactic_names,
)
from rlite.library.base.frames.selection import is_plain_factor
from rlite.syntax import Style, deparse_lines
from rlite.toolkit.wording import numbered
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
    box,
    data_frame,
    has_automatic_row_names,
    is_call_to,
    is_character,
    is_matrix,
    length,
    names_of,
    old_class,
    option,
    row_count,
    warn,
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
            inner = part.names or numbered(len(part.columns))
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


@builtin("I(x)")
def as_is(x: Value) -> Value:
    """Mark `x` so that `data.frame` and formulas take it as it is."""
    return x if x is None else with_class(x, *dict.fromkeys(["AsIs", *old_class(x)]))


@builtin("`[.AsIs`(x, ...)")
def subset_as_is(context: Context, _x: Value, _dots: Ignored) -> Value:
    """Select elements, and keep the mark."""
    return as_is(context.next_method())
