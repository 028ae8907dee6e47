"""Data frames as tables that a web page shows ten rows at a time."""

from __future__ import annotations

from html import escape

from rlite.engine import invoke
from rlite.library.knitr.markup import fenced
from rlite.toolkit.wording import numbered
from rlite.values import List, Value, as_strings, coerce, is_numeric, row_count

_MOST_ROWS = 1000


def _row(tag: str, texts: list[str | None], styles: list[str]) -> str:
    cells = (
        f"<{tag}{style}>{escape('NA' if text is None else text.strip())}</{tag}>"
        for text, style in zip(texts, styles, strict=True)
    )
    return f"<tr>{''.join(cells)}</tr>"


def paged_table(frame: Value) -> str | None:
    """Markdown for it, unless a column is a matrix or a frame."""
    first = invoke("as.data.frame", invoke("head", frame, _MOST_ROWS))
    values, labels = coerce(first, List).data, as_strings(invoke("rownames", first))
    if not values or any(invoke("dim", column) is not None for column in values):
        return None
    header, columns = as_strings(invoke("names", first)), [invoke("format", x) for x in values]
    styles = [' style="text-align: right"' * is_numeric(column) for column in values]
    texts = list(map(as_strings, columns))
    if labels != numbered(len(labels)):
        header, texts, styles = ["", *header], [labels, *texts], ["", *styles]
    rows = "\n".join(_row("td", list(row), styles) for row in zip(*texts, strict=True))
    table = f"<table><thead>{_row('th', header, styles)}</thead><tbody>{rows}</tbody></table>"
    return fenced(
        f'<div class="paged-table" data-rows="{row_count(frame)}">{table}</div>', "{=html}"
    )
