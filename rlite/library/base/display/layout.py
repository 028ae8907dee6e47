"""Arranging cells of text into lines: vectors, named vectors and tables."""

from __future__ import annotations

from collections.abc import Sequence

from rlite.library.base.display.widths import pad, padded, text_width, widest
from rlite.values import option

_LABEL_INDENT = 2  # of row names, under a title


def line_width() -> int:
    return int(option("width", 80))


def vector_lines(cells: Sequence[str], width: int, gap: int = 1, right: bool = True) -> list[str]:
    """Cells in as many lines as they need, each starting with an index such as `[1]`."""
    cells = padded(cells, "right" if right else "left")
    label_width, space = len(str(len(cells))) + 2, " " * gap
    across = max((width - label_width) // max(text_width(cells[0]) + gap, 1), 1)
    return [
        f"[{at + 1}]".rjust(label_width) + space + space.join(cells[at : at + across])
        for at in range(0, len(cells), across)
    ]


def named_lines(cells: Sequence[str], names: Sequence[str], width: int, gap: int = 1) -> list[str]:
    """Cells under their names."""
    size, space = max(widest(cells), widest(names)), " " * gap
    rows = padded(names, "right", size), padded(cells, "right", size)
    across = max(width // max(size + gap, 1), 1)
    return [
        space.join(row[at : at + across]) + space
        for at in range(0, len(cells), across)
        for row in rows
    ]


def _stub(rows: int, names: Sequence[str] | None, title: str | None, total_rows: int) -> list[str]:
    """The column of row labels, with the corner above it."""
    size = len(str(total_rows + 1)) + 3 if names is None else widest(names)
    indent = 0 if title is None else max(text_width(title) - size, _LABEL_INDENT)
    if names is None:
        labels = [f"[{row + 1},]".rjust(size + indent) for row in range(rows)]
    else:
        labels = [" " * indent + name for name in padded(names[:rows], "left", size)]
    return [pad(title or "", size + indent), *labels]


def table_lines(
    columns: Sequence[Sequence[str]],
    row_names: Sequence[str] | None,
    column_names: Sequence[str] | None,
    *,
    right: bool = True,
    titles: Sequence[str | None] = (None, None),
    rows: int | None = None,
    shown_rows: int | None = None,
    width: int | None = None,
    gap: int = 1,
) -> list[str]:
    """A matrix of cells, given by column, in as many blocks as the line width needs.

    Without names, rows and columns get labels such as `[1,]`. `titles` are the names of the
    dimnames. `rows` is needed only where there is neither a column nor a row name.
    """
    if rows is None:
        rows = len(columns[0]) if columns else len(row_names or ())
    shown = rows if shown_rows is None else shown_rows
    width = line_width() if width is None else width
    stub = _stub(shown, row_names, titles[0], rows)
    stub_width = text_width(stub[0])
    if column_names is None:
        column_names = [f"[,{at + 1}]" for at in range(len(columns))]
    blocks: list[list[list[str]]] = [[]]
    used = stub_width
    for name, column in zip(column_names, columns, strict=True):
        size = max(widest(column), text_width(name))
        if blocks[-1] and used + size + gap >= width:
            blocks.append([])
            used = stub_width
        blocks[-1].append(padded([name, *column[:shown]], "right" if right else "left", size))
        used += size + gap
    lines: list[str] = []
    for block in blocks:
        if titles[1] is not None:
            lines.append(" " * stub_width + titles[1])
        lines += map((" " * gap).join, zip(stub, *block, strict=True))
    return lines
