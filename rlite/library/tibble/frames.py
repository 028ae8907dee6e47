"""Making tibbles, and taking parts of them."""

from __future__ import annotations

from typing import Any

from rlite.engine import (
    Dots,
    Invisible,
    LazyDots,
    Subscripts,
    Unsupported,
    alias,
    builtin,
    current,
    evaluate,
    invoke,
    labelled,
)
from rlite.library.base.frames.assignment import height, repeated_to
from rlite.library.base.frames.selection import subset_frame
from rlite.syntax import deparse
from rlite.values import (
    MISSING,
    Environment,
    List,
    RError,
    Value,
    automatic_row_names,
    box,
    character,
    inherits,
    is_data_frame,
    names_of,
    old_class,
    other_attrs,
    row_count,
    row_labels,
    warn,
    with_attr,
)


def make_tibble(columns: list[tuple[Any, Any]], rows: int | None = None) -> List:
    """A tibble from columns of one length, or of length one."""
    current().namespace("tibble")
    sizes = [height(column) for _, column in columns]
    rows = next((size for size in sizes if size != 1), min(len(sizes), 1)) if rows is None else rows
    if any(size not in (1, rows) for size in sizes):
        raise RError("Tibble columns must have compatible sizes.")
    values = [
        box(x) if n == rows else repeated_to(x, rows)
        for (_, x), n in zip(columns, sizes, strict=True)
    ]
    attrs = {
        "class": character(["tbl_df", "tbl", "data.frame"]),
        "row.names": automatic_row_names(rows),
    }
    return List(values, {**attrs, "names": character([name for name, _ in columns])})


@builtin('tibble(..., .rows = NULL, .name_repair = "check_unique")')
def tibble(dots: LazyDots, rows: int | None, _repair: Unsupported) -> Value:
    """A tibble of these columns. Later ones may use earlier ones."""
    columns: dict[str, Any] = {}
    for name, arg in zip(dots.names, dots.args, strict=True):
        if arg.expr is MISSING:
            continue
        value = (
            arg.force()
            if arg.env is None
            else evaluate(arg.expr, Environment(arg.env, dict(columns)))
        )
        added = (
            value.items()
            if is_data_frame(value) and not name
            else [(name or deparse(arg.expr), value)]
        )
        for label, column in added:
            if label in columns:
                raise RError(f"Column name `{label}` must not be duplicated.")
            if column is not None:
                columns[label] = column
    return make_tibble(list(columns.items()), rows)


@builtin("tribble(...)")
def by_rows(dots: Dots) -> Value:
    """A tibble that is typed row by row, under column names such as `~x`."""
    names = [deparse(value.args[0]) for value in dots if inherits(value, "formula")]
    cells = dots.values[len(names) :]
    if not names or len(cells) % len(names):
        raise RError("Data must be rectangular.")
    columns = [cells[at :: len(names)] for at in range(len(names))]
    values = [invoke("c", *x) if set(map(height, x)) == {1} else List(x) for x in columns]
    return make_tibble(list(zip(names, values, strict=True)))


@builtin("as_tibble(x, ..., rownames = NULL)")
def as_tibble(x: Value, _dots: Unsupported, label: str | None) -> Value:
    """A tibble from a data frame, a list or a matrix. `rownames` names a column for those."""
    if isinstance(x, List) and not is_data_frame(x):
        return make_tibble(x.items())
    frame = invoke("as.data.frame", labelled(x, "value"), stringsAsFactors=False, responseName="n")
    labels = [(label, row_labels(frame))] if label else []
    return make_tibble(labels + frame.items(), row_count(frame))


alias("as.tibble", "as_tibble")


@builtin("is_tibble(x)")
def is_tibble(x: Value) -> bool:
    """Whether `x` is a tibble."""
    return inherits(x, "tbl_df")


@builtin("`[.tbl_df`(x, ..., drop = FALSE)")
def subset(x: List, indices: Subscripts, drop: bool) -> Value:
    """Rows are numbered afresh, and one column stays a tibble unless `drop = TRUE`."""
    if len(indices) == 2:
        part = subset_frame(x, indices.values[0], indices.values[1], False)
    else:
        part = invoke("[.data.frame", x, indices)
    if not is_data_frame(part):
        return part
    if drop and len(part) == 1:
        return part.data[0]
    return with_attr(part, "row.names", automatic_row_names(row_count(part)))


@builtin("`$.tbl_df`(x, name)")
def column(x: List, name: str) -> Value:
    """The column of exactly this name."""
    if name not in (names_of(x) or ()):
        warn(f"Unknown or uninitialised column: `{name}`.", None)
    return x.get(name)


@builtin("str.tbl_df(object, ...)")
def structure(x: List, dots: LazyDots) -> Any:
    """Show the size and classes, and the start of each column."""
    current().write(f"tibble [{row_count(x):,} \u00d7 {len(x):,}] (S3: {'/'.join(old_class(x))})\n")
    plain = x.with_attrs(other_attrs(x, "class", "row.names"))
    return Invisible(invoke("str", plain, dots, no_list=True))
