"""Making tibbles: by column, by row, and from other objects."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from rlite.engine import Dots, Ignored, LazyDots, alias, builtin, current, generic, invoke
from rlite.library.rlang.capturing import capture_dots, dynamic_dots
from rlite.library.rlang.conditions import abort, chained, described, listed, warning
from rlite.library.rlang.functions import as_function
from rlite.library.rlang.masks import Mask
from rlite.library.tibble.printing import checked_frame
from rlite.library.vctrs.combining import concatenate
from rlite.library.vctrs.frames import TIBBLE, frame_of, text_row_names
from rlite.library.vctrs.names import repaired
from rlite.library.vctrs.slices import is_list, is_vector, recycle, size, take
from rlite.syntax import deparse
from rlite.values import (
    Atomic,
    Call,
    Expression,
    List,
    RError,
    Value,
    Vector,
    as_strings,
    attrs_of,
    box,
    character,
    dim_of,
    dimnames_of,
    inherits,
    integer,
    is_call_to,
    is_data_frame,
    make_list,
    names_of,
    old_class,
    other_attrs,
    row_count,
    row_labels,
    with_attr,
)

Columns = Sequence[tuple[Any, Any]]


def repaired_names(names: Sequence[Any], how: Any) -> list[str]:
    """Names after `.name_repair`, which is refused in terms of columns."""
    how = as_function(how) if isinstance(how, Call) else how
    try:
        return repaired(names, how)
    except RError as cause:
        if "vctrs_error_names" not in cause.classes:
            raise
        empty = [str(at) for at, name in enumerate(names, 1) if not name]
        twice = [f"`{name}`" for name, count in Counter(names).items() if count > 1]
        problem = (
            f"Column{'s' * (len(empty) > 1)} {listed(empty)} must be named."
            if empty
            else f"Column name{'s' * (len(twice) > 1)} {listed(twice)} must not be duplicated."
        )
        cause.call = Call(invoke("as.name", "repaired_names"))
        abort(problem, "Use `.name_repair` to specify repair.", parent=cause)


def checked_column(value: Any, name: str) -> Any:
    if isinstance(value, Expression):
        return List(value.data)
    if not is_vector(value):
        abort(
            "All columns in a tibble must be vectors.",
            ("x", f"Column `{name}` is {described(value)}."),
        )
    return box(value)


def _common_rows(rows: int | None, name: str, value: Any, fixed: bool) -> int:
    have = size(value)
    if rows is None or (rows == 1 and not fixed):
        return have
    if have not in (1, rows):
        abort(
            "Tibble columns must have compatible sizes.",
            (
                "*",
                f"Size {rows}: {'Requested with `.rows` argument' if fixed else 'Existing data'}.",
            ),
            ("*", f"Size {have}: Column `{name}`."),
            ("i", "Only values of size one are recycled."),
            classes=("tibble_error_incompatible_size", "tibble_error"),
        )
    return rows


def _checked_rows(rows: int | None) -> int | None:
    if rows is not None and rows < 0:
        abort("The number of rows can't be negative.")
    return rows


def make_tibble(columns: Columns, rows: int | None = None, repair: Any = "minimal") -> List:
    """A tibble from columns of one length, or of length one."""
    current().namespace("tibble")
    names = repaired_names([name for name, _ in columns], repair)
    values = [checked_column(x, name) for name, (_, x) in zip(names, columns, strict=True)]
    fixed = _checked_rows(rows) is not None
    for name, value in zip(names, values, strict=True):
        rows = _common_rows(rows, name, value, fixed)
    rows = rows or 0
    return frame_of(
        [
            (name, x if size(x) == rows else recycle(x, rows))
            for name, x in zip(names, values, strict=True)
        ],
        rows,
    )


def built_columns(
    dots: LazyDots, rows: int | None = None, one_row: bool = False
) -> tuple[Columns, int | None]:
    """Evaluate columns in turn, each with the earlier ones at their common size."""
    columns: list[tuple[str, Any]] = []
    mask, fixed = Mask({}), _checked_rows(rows) is not None
    for name, quosure in capture_dots(dots):
        value = mask.evaluate(quosure)
        if value is None:
            continue
        label = name or quosure.label
        value = List([value]) if one_row and not is_vector(value) else checked_column(value, label)
        if one_row and size(value) != 1:
            abort(
                "All vectors must be size one, use `list()` to wrap.",
                ("x", f"Column `{label}` is of size {size(value)}."),
            )
        before, rows = rows, _common_rows(rows, label, value, fixed)
        added = value.items() if is_data_frame(value) and not name else [(label, value)]
        start = len(columns) if before == rows else 0
        columns += added
        for at, (label, column) in enumerate(columns[start:], start):
            columns[at] = (label, column if size(column) == rows else recycle(column, rows))
            mask.columns.set(label, columns[at][1])
    return columns, rows


@builtin('tibble(..., .rows = NULL, .name_repair = "check_unique")')
def tibble(dots: LazyDots, rows: int | None, repair: Value) -> Value:
    """A tibble of these columns. Later ones may use earlier ones; only single values are recycled.

    `.rows` fixes the number of rows, and `.name_repair` says what to do with bad names.
    """
    return make_tibble(*built_columns(dots, rows), repair)


alias("data_frame", "tibble")


@builtin('tibble_row(..., .name_repair = "check_unique")')
def tibble_row(dots: LazyDots, repair: Value) -> Value:
    """A tibble of one row. What is no vector is put in a list."""
    return make_tibble(*built_columns(dots, 1, one_row=True), repair)


@builtin("lst(...)")
def named_list(dots: LazyDots) -> Value:
    """A list whose elements name themselves, and may use earlier ones."""
    mask, names, values = Mask({}), [], []
    for name, quosure in capture_dots(dots, named=True):
        names.append(name)
        values.append(mask.evaluate(quosure))
        mask.columns.set(name or "", values[-1])
    return make_list(values, names=names)


def _typed_rows(dots: LazyDots) -> tuple[list[str], list[Any]]:
    values = dynamic_dots(dots).values
    count = next((at for at, value in enumerate(values) if not is_call_to(value, "~")), len(values))
    if not count:
        abort("Must specify at least one column using the `~name` syntax.")
    if any(len(value.args) != 1 for value in values[:count]):
        abort("All column specifications must use the `~name` syntax.")
    sides = [value.args[0] for value in values[:count]]
    cells = values[count:]
    if len(cells) % count:
        abort(
            "Data must be rectangular.",
            ("*", f"Found {count} columns."),
            ("*", f"Found {len(cells)} cells."),
            ("i", f"{len(cells)} is not an integer multiple of {count}."),
        )
    return [
        x if isinstance(x, str) else getattr(x, "name", None) or deparse(x) for x in sides
    ], cells


def _column_of_cells(name: str, cells: list[Any]) -> Any:
    if not cells:
        return box(True).filled(0)
    if not all(isinstance(box(cell), Atomic) and size(cell) == 1 for cell in cells):
        return List(cells)
    with chained(lambda: [f"Can't create column `{name}`"]):
        return concatenate(cells)


@builtin("tribble(...)")
def by_rows(dots: LazyDots) -> Value:
    """A tibble that is typed row by row, under column names such as `~x`."""
    if not len(dots):
        return make_tibble([])
    names, cells = _typed_rows(dots)
    return make_tibble(
        [(name, _column_of_cells(name, cells[at :: len(names)])) for at, name in enumerate(names)]
    )


alias("frame_data", "tribble")


@builtin("frame_matrix(...)")
def frame_matrix(dots: LazyDots) -> Value:
    """A matrix that is typed row by row, as for `tribble`."""
    names, cells = _typed_rows(dots)
    labels = List([None, character(names)])
    return invoke(
        "matrix", invoke("unlist", List(cells)), ncol=len(names), byrow=True, dimnames=labels
    )


generic(
    'as_tibble(x, ..., .rows = NULL, .name_repair = "check_unique", rownames = NULL)',
    """A tibble from a data frame, a list, a matrix or a table.

    `rownames` names a column for the row names; NA keeps them, and NULL drops them.
    """,
)
alias("as.tibble", "as_tibble")
alias("as_data_frame", "as_tibble")


def _matrix_columns(x: Any, repair: Any) -> Columns:
    rows, *others = dim_of(x) or ()
    flat, labels = (
        x.with_attrs(
            other_attrs(x, "dim", "dimnames", "tsp", "class", "scaled:center", "scaled:scale")
        ),
        dimnames_of(x)[1],
    )
    names = [""] * others[0] if labels is None else as_strings(labels)
    if repair is None and not all(names):
        warning(
            "The `x` argument of `as_tibble.matrix()` must have unique column names if\n"
            "`.name_repair` is omitted as of tibble 2.0.0.",
            ("i", "Using compatibility `.name_repair`."),
        )
        names = [name or f"V{at}" for at, name in enumerate(names, 1)]
    return [(name, take(flat, np.arange(rows) + at * rows)) for at, name in enumerate(names)]


@builtin("as_tibble.default(x, ..., .rows = NULL, .name_repair = NULL, rownames = NULL)")
def as_tibble(x: Value, dots: Dots, rows: int | None, repair: Value, rownames: Value) -> Value:
    """See `as_tibble`. For a table, `n` names the column of counts."""
    x, labels, kept = box(x), None, None
    if inherits(x, "table"):
        x = invoke("as.data.frame", x, stringsAsFactors=False, responseName=dots.get("n", "n"))
    if x is None:
        columns: Columns = []
    elif is_data_frame(x):
        columns, labels = x.items(), row_labels(x)
        rows = row_count(x) if rows is None else rows
        kept = other_attrs(x, "names", "row.names", "class", "groups")
    elif len(dim_of(x) or ()) == 2:
        columns, labels = _matrix_columns(x, repair), dimnames_of(x)[0]
        rows = row_count(x)
    elif is_list(x):
        columns = [
            (name, item)
            for name, item in zip(names_of(x) or [""] * len(x), x.data, strict=True)
            if item is not None
        ]
    elif isinstance(x, Atomic) and len(dim_of(x) or ()) < 2:
        columns, labels = (
            [("x" if inherits(x, "ts") else "value", with_attr(x, "names", None))],
            attrs_of(x).get("names"),
        )
    else:
        return as_tibble(
            invoke("as.data.frame", x, stringsAsFactors=False), dots, rows, repair, rownames
        )
    label = as_strings(rownames)[:1]
    if label and label[0] is not None:
        count = size(columns[0][1]) if columns else rows or 0
        columns = [
            (label[0], character(map(str, range(1, count + 1))) if labels is None else labels),
            *columns,
        ]
    result = make_tibble(columns, rows, "check_unique" if repair is None else repair)
    if (
        label == [None]
        and labels is not None
        and (not is_data_frame(x) or text_row_names(checked_frame(x)))
    ):
        kept = {**(kept or {}), "row.names": labels}
    return result.with_attrs({**attrs_of(result), **kept}) if kept else result


@builtin('as_tibble_row(x, .name_repair = "check_unique")')
def as_tibble_row(x: Vector, repair: Value) -> Value:
    """A tibble of one row, with a column for each element of a named vector or list."""
    bare = with_attr(x, "names", None)
    cells = x.data if is_list(x) else [take(bare, np.array([at])) for at in range(size(x))]
    return make_tibble(list(zip(names_of(x) or [""] * len(cells), cells, strict=False)), 1, repair)


@builtin('as_tibble_col(x, column_name = "value")')
def as_tibble_col(x: Value, name: str) -> Value:
    """A tibble whose one column is `x`."""
    return make_tibble([(name, x)])


@builtin("new_tibble(x, ..., nrow = NULL, class = NULL)")
def new_tibble(x: List, dots: Dots, rows: int | None, classes: Value) -> Value:
    """Mark a list of columns as a tibble of a further `class`, with attributes, without checks."""
    if _checked_rows(rows) is None:
        rows = row_count(x) if is_data_frame(x) else size(x.data[0]) if len(x) else 0
    made = frame_of(list(zip(names_of(x) or [""] * len(x), x.data, strict=True)), rows)
    more = {
        name: value
        for name, value in zip(dots.names, dots, strict=True)
        if name and value is not None
    }
    own = [name for name in as_strings(classes) if name not in TIBBLE]
    return made.with_attrs(
        {**attrs_of(x), **more, **attrs_of(made), "class": character([*own, *TIBBLE])}
    )


@builtin("validate_tibble(x)")
def validate_tibble(x: Value) -> Value:
    """`x`, if all its columns are vectors with a value for each row."""
    for name, column in checked_frame(x).items():
        if size(checked_column(column, name)) != row_count(x):
            abort("Tibble columns must have compatible sizes.")
    return x


@builtin("is_tibble(x)")
def is_tibble(x: Value) -> bool:
    """Whether `x` is a tibble."""
    return inherits(x, "tbl_df")


alias("is.tibble", "is_tibble")


@builtin("as.data.frame.tbl_df(x, row.names = NULL, optional = FALSE, ...)")
def as_plain_frame(x: Value, row_names: Value, _optional: Ignored, _dots: Ignored) -> Value:
    """The same columns as a plain data frame."""
    columns = [
        with_attr(box(one), "names", None) if isinstance(box(one), Atomic) else one
        for one in checked_frame(x).data
    ]
    attrs = (
        other_attrs(x, "groups")
        if {"grouped_df", "rowwise_df"} & set(old_class(x))
        else attrs_of(x)
    )
    plain = List(columns, {**(attrs or {}), "class": character(["data.frame"])})
    return plain if row_names is None else invoke("row.names<-", plain, value=row_names)


@builtin('enframe(x, name = "name", value = "value")')
def enframe(x: Value, name: str | None, value: str) -> Value:
    """A tibble of the names (or positions) and the values of a vector."""
    x = box(True).filled(0) if x is None else box(x)
    if not is_vector(x) or len(dim_of(x) or ()) > 1:
        abort("`x` must be a vector with no more than one dimension.")
    x = List(x.data, {"names": attrs_of(x)["names"]}) if is_data_frame(x) else x
    names = names_of(x)
    labels = integer(np.arange(1, len(x) + 1)) if names is None else character(names)
    bare = invoke("unname", x)
    return make_tibble([(value, bare)] if name is None else [(name, labels), (value, bare)])


@builtin("deframe(x)")
def deframe(x: List) -> Value:
    """The second column, named by the first; or the only column."""
    if len(x) not in (1, 2):
        warning("`x` must be a one- or two-column data frame in `deframe()`.")
    if len(x) < 2:
        return x.data[0] if len(x) else None
    return invoke("names<-", x.data[1], value=invoke("as.character", x.data[0]))
