"""`as.data.frame` for vectors, lists, matrices and arrays."""

from __future__ import annotations

import itertools
import math
from typing import Any

from rlite.engine import Context, Ignored, LazyDots, builtin, generic, invoke, provides
from rlite.library.base.frames.construction import assemble, wants_factors
from rlite.library.base.frames.naming import (
    as_row_names,
    cut_name,
    repeated_labels,
    set_row_names,
    syntactic_names,
)
from rlite.syntax import Style, deparse_lines
from rlite.toolkit.shapes import case_labels
from rlite.values import (
    MISSING,
    Atomic,
    Attrs,
    Character,
    List,
    RError,
    Value,
    Vector,
    as_strings,
    attr,
    automatic_row_names,
    box,
    character,
    class_of,
    dim_of,
    dimnames_of,
    integer,
    is_matrix,
    is_object,
    length,
    names_of,
    old_class,
    row_count,
    with_attr,
    with_class,
)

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
    attrs: Attrs = {} if names is None else {"names": character(names)}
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
        row_names = case_labels(x)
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
def from_other(x: Value, dots: LazyDots) -> Value:
    """NULL gives an empty data frame, and a vector with a class one column; others need a method."""
    if isinstance(x, Atomic):
        return invoke("as.data.frame.vector", x, dots, nm="x")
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
    longest: Value = False,
    col_names: Value = MISSING,
    fix_empty_names: bool = True,
    new_names: bool = False,
    check_names: bool | None = None,
    factors: Value = MISSING,
) -> Value:
    """A column for each element."""
    tags = names_of(x) if col_names is MISSING else as_strings(col_names)
    if tags and longest is not False:
        tags = [cut_name(tag, longest) for tag in tags]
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
