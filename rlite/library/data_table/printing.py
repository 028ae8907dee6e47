"""How a data table prints."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Context, Dots, Invisible, builtin, invoke
from rlite.library.data_table.tables import columns_of, indices_of, key_of, rows_of
from rlite.toolkit.wording import write
from rlite.values import (
    Atomic,
    List,
    Value,
    as_strings,
    box,
    class_of,
    is_character,
    is_factor,
    length,
    matrix,
    names_of,
    row_count,
)

_SHORT_NAMES = {
    "numeric": "num", "integer": "int", "character": "char", "logical": "lgcl", "factor": "fctr",
    "ordered": "ord", "complex": "cplx", "POSIXct": "POSc", "IDate": "IDat", "expression": "expr",
}  # fmt: skip
_ITEMS = 6  # how many elements of a vector in a list column are shown


def _item(x: Value) -> str:
    if x is None:
        return "[NULL]"
    if isinstance(box(x), Atomic):
        shown = as_strings(invoke("format", invoke("head", invoke("c", x), _ITEMS), justify="none"))
        return ",".join(shown + [f"...[{length(x)}]"] * (length(x) > _ITEMS))
    size = invoke("dim", x)
    return f"<{class_of(x)[0]}[{'x'.join(as_strings(length(x) if size is None else size))}]>"


def _cells(column: Any, settings: Dots) -> list[str]:
    if isinstance(column, List):
        return [_item(each) for each in column.data]
    if is_character(column) or is_factor(column):
        texts = as_strings(invoke("as.character", column))
    else:
        texts = as_strings(invoke("format", column, settings, justify="none"))
    return ["<NA>" if text is None else text for text in texts]


def _heading(x: List) -> None:
    if key_of(x):
        write(f"Key: <{', '.join(key_of(x))}>\n")
    if indices := indices_of(x):
        write(f"{'Index' if len(indices) == 1 else 'Indices'}: <{'>, <'.join(indices)}>\n")


@builtin(
    """print.data.table(x, topn = getOption("datatable.print.topn", 5L),
    nrows = getOption("datatable.print.nrows", 100L), class = getOption("datatable.print.class", TRUE),
    row.names = getOption("datatable.print.rownames", TRUE),
    print.keys = getOption("datatable.print.keys", TRUE), ...)"""
)
def print_table(
    context: Context,
    x: List,
    ends: int,
    most: float,
    with_types: bool,
    with_numbers: bool,
    with_keys: bool,
    dots: Dots,
) -> Invisible:
    """Print a table: one of more than `nrows` rows by its first and last `topn`."""
    names, size = names_of(x) or [], row_count(x)
    if with_keys:
        _heading(x)
    if not names:
        write("Null data.table (0 rows and 0 cols)\n")
    elif not size:
        listed = ",".join(names[:_ITEMS]) + "..." * (len(names) > _ITEMS)
        write(f"Empty data.table (0 rows and {len(names)} cols): {listed}\n")
    else:
        ends = max(ends, 1)
        is_cut = size > 2 * ends + 1 and (size > most or context.supplied("topn"))
        rows = np.r_[:ends, size - ends : size] if is_cut else np.arange(size)
        columns = rows_of(columns_of(x), rows)
        lines = [
            list(line)
            for line in zip(*(_cells(column, dots) for _, column in columns), strict=True)
        ]
        labels = [f"{row + 1}:" if with_numbers else "" for row in rows.tolist()]
        if is_cut:
            lines.insert(ends, [""] * len(names))
            labels.insert(ends, "---")
        types = [
            f"<{_SHORT_NAMES.get(kind := class_of(column)[0], kind)}>" for _, column in columns
        ]
        above = [types] * with_types
        below = [names, *above] if size > 20 and not is_cut else []
        labels = [""] * len(above) + labels + [""] * len(below)
        width = max(map(len, labels))
        table = matrix(
            np.array(above + lines + below, object), [label.rjust(width) for label in labels], names
        )
        invoke("print", table, right=True, quote=False)
    return Invisible(x)
