"""Data frames as text."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Dots, LazyDots, builtin, invoke
from rlite.library.base.display.printer import omitted_line, print_limit, print_value, write_lines
from rlite.library.base.frames.naming import cut_name
from rlite.toolkit.wording import counted
from rlite.values import (
    Character,
    List,
    RError,
    Value,
    array_attrs,
    as_flag,
    as_strings,
    attr,
    box,
    character,
    coerce,
    data_frame,
    dim_of,
    dimnames_of,
    is_data_frame,
    is_logical,
    names_of,
    row_count,
    row_labels,
    warn,
    with_class,
)

_NO_ROWS = "<0 rows> (or 0-length row.names)"


def _split_column(name: str, shown: Any, rows: int) -> list[tuple[str, Character]]:
    """A formatted column as plain ones: a matrix or a data frame gives several."""
    dim = dim_of(shown) or ()
    if is_data_frame(shown):
        labels, parts = names_of(shown) or [], [box(part) for part in shown.data]
    elif len(dim) > 1:
        count = int(np.prod(dim[1:]))
        labels = as_strings(dimnames_of(shown)[1]) if len(dim) == 2 else []
        parts = [Character(shown.data[at * dim[0] : (at + 1) * dim[0]]) for at in range(count)]
    else:
        texts = coerce(shown, Character).data
        if len(texts) != rows:
            warn("corrupt data frame: columns will be truncated or padded with NAs")
            texts = np.concatenate([texts[:rows], np.full(max(rows - len(texts), 0), None)])
        return [(name, Character(texts))]
    if len(parts) == 1:
        return [(labels[0] if labels and labels[0] else name, parts[0])]
    labels = labels or [""] * len(parts)
    return [(f"{name}.{labels[at] or at + 1}", part) for at, part in enumerate(parts)]


def _formatted_columns(x: List, dots: Dots | LazyDots, **settings: Any) -> list[tuple[str, Any]]:
    rows = row_count(x)
    return [
        pair
        for name, column in x.items()
        for pair in _split_column(name, box(invoke("format", column, dots, **settings)), rows)
    ]


@builtin('format.data.frame(x, ..., justify = "none", cut.names = TRUE)')
def format_data_frame(x: List, dots: LazyDots, justify: str, longest: Value) -> Value:
    """Format each column, giving a data frame of text.

    > format(data.frame(x = c(1, 2.5)), nsmall = 2)
         x
    1 1.00
    2 2.50
    """
    if not len(x):
        return x
    columns = _formatted_columns(x, dots, justify=justify)
    return data_frame(
        [(cut_name(name, longest), with_class(texts, "AsIs")) for name, texts in columns],
        row_labels(x),
    )


def _shown_row_names(x: List, row_names: Value, rows: int) -> Any:
    if is_logical(row_names):
        return row_labels(x) if as_flag(row_names, "row.names") else [""] * rows
    labels = as_strings(row_names)
    if len(labels) != rows:
        raise RError("length of 'dimnames' [1] not equal to array extent")
    return labels


@builtin(
    "print.data.frame(x, ..., digits = NULL, quote = FALSE, right = TRUE, row.names = TRUE, "
    "max = NULL)",
    visible=False,
)
def print_data_frame(
    x: List,
    dots: LazyDots,
    digits: Value,
    quote: bool,
    right: bool,
    row_names: Value,
    limit: float | None,
) -> Value:
    """Print a data frame, each column in a format of its own.

    > print(data.frame(id = 1:2, score = c(9.25, 10)), row.names = FALSE)
     id score
      1  9.25
      2 10.00
    """
    rows = row_count(x)
    if not len(x):
        write_lines([f"data frame with 0 columns and {counted(rows, 'row')}"])
        return x
    if not rows:
        invoke("print.default", attr(x, "names"), quote=False)
        write_lines([_NO_ROWS])
        return x
    most = print_limit(limit)
    shown_rows = min(rows, most // len(x))
    part, shown_columns = x, min(len(x), most)
    if shown_rows < rows:
        kept = np.arange(1, shown_rows + 1)
        part = invoke("[", x, kept, np.arange(1, shown_columns + 1), drop=False)
    columns = _formatted_columns(part, Dots([], ()), digits=digits, na_encode=False, justify="none")
    labels = _shown_row_names(part, row_names, shown_rows)
    attrs = array_attrs((shown_rows, len(columns)), (labels, [name for name, _ in columns]))
    texts: Any = np.concatenate([column.data for _, column in columns]) if columns else []
    print_value(character(texts, attrs), dots, quote=quote, right=right, max=most)
    if shown_columns < len(x):
        write_lines([omitted_line(f"{len(x) - shown_columns} columns")])
    if shown_rows < rows:
        write_lines([omitted_line(f"{rows - shown_rows} rows")])
    return x
