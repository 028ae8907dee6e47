"""Simple tables."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from rlite.engine import (
    Choice,
    Ignored,
    Invisible,
    apply_function,
    builtin,
    current,
    invoke,
)
from rlite.library.base.display.widths import text_width
from rlite.library.knitr.markup import as_text, without_html
from rlite.library.knitr.options import ChunkOptions
from rlite.library.knitr.tables import Table, html_lines, latex_lines
from rlite.toolkit.wording import numbered
from rlite.values import (
    MISSING,
    NA,
    Foreign,
    List,
    RError,
    Value,
    as_flag,
    as_strings,
    attr,
    box,
    character,
    coerce,
    dim_of,
    extract,
    inherits,
    is_data_frame,
    is_numeric,
    is_object,
    length,
    option,
    row_count,
    unsupported,
)


class Cells(NamedTuple):
    header: list[str]
    rows: list[list[str]]
    align: str
    caption: str
    is_data: bool  # and so must stay text
    is_header_written: bool  # by the author, in Markdown


def cells_of(table: Value) -> list[Cells]:
    held = attr(table, "cells")
    return held.target if inherits(table, "knitr_kable") and isinstance(held, Foreign) else []


def table_markdown(cells: Cells, caption: str = "", name: str = "") -> str:
    """For pandoc. `name` is what references call the table."""
    cell = as_text if cells.is_data else str
    heading = without_html if cells.is_data and cells.is_header_written else cell
    rows = [[cell(text.strip()) for text in row] for row in cells.rows]
    caption = without_html(caption or cells.caption) + f" {{#{name}}}" * bool(name)
    lines = _pipe_lines(list(map(heading, cells.header)), rows, cells.align)
    return "\n".join([f"Table: {caption}", ""] * bool(caption) + lines)


def _columns(x: Value) -> tuple[list[Any], list[str]]:
    if is_data_frame(x):
        return list(coerce(x, List).data), as_strings(invoke("names", x))
    count = (dim_of(x) or (0, 0))[1]
    plain = invoke("unclass", x)
    return [extract(plain, (MISSING, at + 1)) for at in range(count)], as_strings(
        invoke("colnames", x)
    ) or [""] * count


def _texts(column: Value, digits: Value, settings: List) -> list[str]:
    missing = np.asarray(box(invoke("is.na", column)).data, bool)
    if inherits(column, "difftime"):
        texts = invoke("format", invoke("round", column, digits))
    elif isinstance(column, List) and not is_object(column):
        texts = invoke("format", column, trim=True)
    elif is_numeric(column) and not is_object(column):
        names = [None, "trim", *(name for name, _ in settings.items())]
        texts = apply_function(
            "format", [invoke("round", column, digits), True, *settings.data], names
        )
    else:
        texts = invoke("as.character", column)
    na = option("knitr.kable.NA")
    pairs = zip(as_strings(texts), missing, strict=True)
    return [
        na if absent and na is not None else "NA" if text is None else text.strip()
        for text, absent in pairs
    ]


def _padded(cell: str, width: int, side: str) -> str:
    room = width - text_width(cell)
    left = {"l": 0, "r": room}.get(side, room // 2)
    return " " * left + cell + " " * (room - left)


def _widths(table: list[list[str]], align: str, padding: int) -> list[int]:
    return [
        max(max(map(text_width, column)) + padding * (1 + (side == "c")), 3)
        for column, side in zip(zip(*table, strict=True), align, strict=True)
    ]


def _simple_lines(header: list[str], rows: list[list[str]], align: str, padding: int) -> list[str]:
    widths = _widths([header, *rows], align, padding)
    table = [header, ["-" * width for width in widths], *rows]
    return [" " * (len(header) == 1) + "  ".join(map(_padded, row, widths, align)) for row in table]


def _rst_lines(header: list[str], rows: list[list[str]], align: str, padding: int) -> list[str]:
    top, rule, *body = _simple_lines([header[0] or "\\", *header[1:]], rows, align, padding)
    rule = rule.replace("-", "=")
    return [rule, top, rule, *body, rule]


def _pipe_lines(
    header: list[str], rows: list[list[str]], align: str, padding: int = 1
) -> list[str]:
    table = [[cell.replace("|", "&#124;") for cell in row] for row in (header, *rows)]
    widths = _widths(table, align, padding)
    rule = [
        ":" * (s != "r") + "-" * (w - 1 - (s == "c")) + ":" * (s != "l")
        for w, s in zip(widths, align, strict=True)
    ]
    lines = [list(map(_padded, row, widths, align)) for row in table]
    return [f"|{'|'.join(line)}|" for line in (lines[0], rule, *lines[1:])]


@builtin(
    'kable(x, format = c("pipe", "markdown", "html", "simple", "pandoc", "latex", "rst"), '
    'digits = getOption("digits"), row.names = NA, '
    "col.names = NA, align = NULL, caption = NULL, label = NULL, "
    "format.args = list(), escape = TRUE, booktabs = FALSE, longtable = FALSE, "
    "linesep = NULL, position = '', table.attr = '', padding = NULL)"
)
def kable(
    x: Value,
    style: Choice,
    digits: Value,
    row_names: Value,
    column_names: Value,
    align: Value,
    caption: str | None,
    label: str | None,
    settings: List,
    escape: bool,
    booktabs: bool,
    longtable: bool,
    separators: Value,
    position: str,
    attributes: str,
    padding: int | None,
) -> Value:
    """A data frame or matrix as a Markdown table, which reports and notebooks show as a table.

    Numbers are rounded to `digits` places, and written by `format` with `format.args`. `align` has
    one of l, c and r for each column. `caption` and `col.names` may hold Markdown and mathematics;
    so may the cells, if `escape` is FALSE. A matrix inside a data frame is spread over columns.

    > trimws(knitr::kable(aggregate(mpg ~ am, mtcars, range))[c(1, 3)])
    [1] "| am| mpg.1| mpg.2|" "|  0|  10.4|  24.4|"
    """
    if current().state(ChunkOptions).input is not None:  # in a report, every format gives a table
        style = style if style in ("simple", "pandoc") else "pipe"

    def written(x: Value, caption: str) -> tuple[Cells, list[str]]:
        cells = Cells(
            *_contents(x, digits, row_names, column_names, align, settings),
            caption, escape, column_names is not NA,
        )  # fmt: skip
        table = Table(cells.header * (column_names is not None), *cells[1:5])
        if style == "html":
            return cells, html_lines(table, attributes)
        if style == "latex":
            return cells, latex_lines(
                table, label, booktabs, longtable, as_strings(separators), position
            )
        laid_out = {"simple": _simple_lines, "pandoc": _simple_lines, "rst": _rst_lines}
        room = int(style != "rst") if padding is None else padding
        lines = laid_out.get(style, _pipe_lines)(cells.header, cells.rows, cells.align, room)
        return cells, [f"Table: {caption}", ""] * bool(caption and style != "rst") + lines

    def table_of(x: Value, caption: str) -> Value:
        cells, lines = written(x, caption)
        attrs = {"format": style.replace("markdown", "pipe"), "class": "knitr_kable"}
        text = ["\n".join(lines)] if style in ("html", "latex") else lines
        return character(text, attrs | {"cells": Foreign([cells])})

    if isinstance(x, List) and not is_object(x) and attr(x, "dim") is None:
        if style in ("html", "latex"):
            unsupported(f'a list of tables with format = "{style}" outside a report')
        return kables(
            List([table_of(each, (caption or "") * (not at)) for at, each in enumerate(x.data)])
        )
    return table_of(x, caption or "")


def _contents(
    x: Value, digits: Value, row_names: Value, column_names: Value, align: Value, settings: List
) -> tuple[list[str], list[list[str]], str]:
    """The header, the rows and the alignment."""
    if length(attr(x, "dim")) != 2 and not is_data_frame(x):
        x = invoke("as.data.frame", x) if inherits(x, "table") else invoke("data.frame", x=x)
    if is_data_frame(x) and any(length(each) > row_count(x) for each in box(x).data):
        x = invoke("do.call", "data.frame", invoke("c", x, check_names=False))  # matrix columns
    columns, header = _columns(x)
    places = coerce(digits, List).data
    cells = [
        _texts(column, places[at % len(places)], settings) for at, column in enumerate(columns)
    ]
    sides = "".join(as_strings(align)) * len(columns) or "".join(
        "r" if as_flag(invoke("is.numeric", c)) else "l" for c in columns
    )
    sides = sides[: len(columns)]
    labels = as_strings(invoke("rownames", x))
    is_numbered = labels == numbered(len(labels))
    if labels and (not is_numbered if row_names is NA else as_flag(row_names)):
        cells, header, sides = [labels, *cells], ["", *header], "l" + sides
    if column_names is not NA:
        given = as_strings(column_names) or [""] * len(columns)
        if len(given) not in (len(columns), len(header)):
            raise RError("length of 'col.names' must equal the number of columns")
        header = [""] * (len(header) - len(given)) + given
    return header, [list(row) for row in zip(*cells, strict=True)], sides


@builtin("kables(x)")
def kables(x: List) -> Value:
    """A list of results of `kable` as one. The tables are shown one below the other."""
    lines = [line for table in x.data for line in (*as_strings(table), "")][:-1]
    cells = Foreign([each for table in x.data for each in cells_of(table)])
    return character(lines, {"format": "pipe", "class": "knitr_kable", "cells": cells})


@builtin("print.knitr_kable(x, ...)")
def print_kable(x: Value, _dots: Ignored) -> Invisible:
    """Print a table's Markdown."""
    cells, chunk = cells_of(x), current().state(ChunkOptions).running
    if cells and as_strings(chunk.get("results")) == ["asis"]:
        current().write("".join(f"\n\n{table_markdown(each)}\n\n" for each in cells))
    else:
        lead = "" if as_strings(attr(x, "format")) in (["html"], ["latex"]) else "\n\n"
        current().write(lead + "".join(f"{line}\n" for line in as_strings(x)))
    return Invisible(x)


@builtin("""combine_words(words, sep = ", ", and = " and ", before = "", after = before,
    oxford_comma = TRUE)""")
def combine_words(
    words: Value, sep: str, last: str, before: str, after: str, oxford_comma: bool
) -> Value:
    """Words as a list in a sentence: "a, b, and c"."""
    texts = [f"{before}{word}{after}" for word in as_strings(words)]
    if not texts:
        return words
    if not last.strip():
        last = sep
    elif len(texts) > 2 and oxford_comma:
        last = sep + (last.lstrip() if sep.endswith(" ") else last)
    text = last.join([sep.join(texts[:-1]), texts[-1]]) if len(texts) > 1 else texts[0]
    return character([text], {"class": character(["xfun_raw_string", "character"])})


@builtin("print.xfun_raw_string(x, ...)")
def print_words(x: Value, _dots: Ignored) -> Invisible:
    """Print text as it is."""
    current().write("".join(f"{line}\n" for line in as_strings(x)))
    return Invisible(x)
