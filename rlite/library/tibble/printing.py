"""Printing the first rows of a tibble, and as many columns as fit."""

from __future__ import annotations

import textwrap
from typing import NamedTuple

import numpy as np

from rlite.engine import Ignored, Invisible, builtin, current
from rlite.library.base.display.widths import cut_to_width, padded, text_width
from rlite.library.base.frames.matrices import flat_columns
from rlite.library.base.frames.selection import take_rows
from rlite.library.tibble.cells import Cells, cells_of, type_name
from rlite.syntax.quoting import quote_name
from rlite.values import List, as_int, option, row_count

_ALL_ROWS_UP_TO, _FIRST_ROWS, _NARROWEST_TITLE, _FOOTER_LINES = 20, 10, 20, 7


class _Column(NamedTuple):
    title: str
    kind: str
    cells: Cells

    @property
    def widest(self) -> int:
        return max(text_width(self.title), len(self.kind), self.cells.width)

    @property
    def narrowest(self) -> int:
        body = min(self.cells.width, self.cells.narrowest or self.cells.width)
        return max(min(text_width(self.title), _NARROWEST_TITLE), len(self.kind), body)

    def lines(self, width: int) -> list[str]:
        texts = [_cut(text, width) for text in (self.title, self.kind, *self.cells.texts)]
        return padded(texts, "right" if self.cells.right else "left", width)


def _cut(text: str, width: int) -> str:
    return text if text_width(text) <= width else cut_to_width(text, width - 1) + "\u2026"


def _widths(columns: list[_Column], room: int) -> list[int]:
    """Of the columns that fit. The first get their full width; the others share what is left."""
    least = np.array([column.narrowest for column in columns], int)
    count = int(np.searchsorted(np.cumsum(least + 1), room, "right"))
    widths = least[:count]
    wanted = np.array([column.widest for column in columns[:count]], int) - widths
    spare = room - int((widths + 1).sum())
    full = int(np.searchsorted(np.cumsum(wanted), spare, "right"))
    widths[:full] += wanted[:full]
    spare, wanted[:full] = spare - int(wanted[:full].sum()), 0
    shares = wanted * min(spare / max(wanted.sum(), 1), 1)
    whole = np.floor(shares).astype(int)
    whole[np.argsort(whole - shares, kind="stable")[: round(shares.sum()) - whole.sum()]] += 1
    return (widths + whole).tolist()


def _footer(hidden_rows: int, hidden: list[_Column], is_empty: bool, width: int) -> list[str]:
    lines = [f"# \u2139 {hidden_rows:,} more row{'s' * (hidden_rows > 1)}"] if hidden_rows else []
    if hidden:
        names = ", ".join(f"{x.title} {x.kind}".replace(" ", "\0") for x in hidden)
        text = f"{len(hidden):,} {'' if is_empty else 'more '}variable{'s' * (len(hidden) > 1)}: {names}"
        wrapped = textwrap.wrap(
            text,
            width - 1,
            initial_indent="# \u2139 ",
            subsequent_indent="#   ",
            break_long_words=False,
            break_on_hyphens=False,
            max_lines=_FOOTER_LINES - len(lines),
            placeholder=" \u2026",
        )
        lines += [line.replace("\0", " ") for line in wrapped]
    return lines


@builtin("print.tbl_df(x, width = NULL, ..., n = NULL)")
def print_tibble(x: List, width: float | None, _dots: Ignored, count: float | None) -> Invisible:
    """Print `n` rows (ten, of a long tibble), within `width` characters."""
    rows = row_count(x)
    shown = (
        int(min(rows, count))
        if count is not None
        else rows
        if rows <= _ALL_ROWS_UP_TO
        else _FIRST_ROWS
    )
    page = as_int(option("width", 80))
    columns = [
        _Column(quote_name(name or "NA"), f"<{type_name(values)}>", cells_of(values))
        for name, values in flat_columns(take_rows(x, np.arange(shown), distinct=True))
    ]
    margin = len(str(shown))
    labels = [label.rjust(margin) for label in ("", "", *map(str, range(1, shown + 1)))]
    lines = [f"# A tibble: {rows:,} \u00d7 {len(x):,}"]
    left = page if width is None else width
    if left > page:  # columns go on in further blocks, so none is cut
        columns = [x._replace(cells=x.cells._replace(narrowest=None)) for x in columns]
    while rows and left > 0 and (widths := _widths(columns, int(min(page, left)) - margin)):
        blocks = [column.lines(size) for column, size in zip(columns, widths, strict=False)]
        lines += map(" ".join, zip(labels, *blocks, strict=True))
        columns, left = columns[len(widths) :], left - page
    lines += _footer(rows - shown, columns, not rows, page)
    current().write("".join(f"{line}\n" for line in lines))
    return Invisible(x)
