"""Printing the first rows of a tibble, and as many columns as fit."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from rlite.engine import Dots, Ignored, Invisible, builtin, current, invoke
from rlite.library.base.display.widths import cut_to_width, pad, padded, text_width, widest
from rlite.library.tibble.cells import TIMES, Cells, cells_of, column_type, quoted, type_name
from rlite.library.vctrs.frames import text_row_names
from rlite.library.vctrs.groups import group_vars, grouping_of, is_grouped, is_rowwise
from rlite.library.vctrs.slices import take
from rlite.syntax.quoting import quote_name
from rlite.values import (
    Character,
    List,
    RError,
    Value,
    as_number,
    as_strings,
    box,
    character,
    dim_of,
    dimnames_of,
    inherits,
    is_data_frame,
    names_of,
    option,
    other_attrs,
    row_count,
)

_NARROWEST_TYPE = 5
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_GLUE = "\u00a0"  # a blank at which no line breaks
_INFO, ELLIPSIS = "\u2139", "\u2026"


def setting(name: str, default: float) -> float:
    return as_number(
        option(f"pillar.{name}", option(f"tibble.{name}", option(f"dplyr.{name}", default)))
    )


def cut(text: str, width: int) -> str:
    return text if text_width(text) <= width else cut_to_width(text, max(width - 1, 0)) + ELLIPSIS


def title_of(name: str | None) -> str:
    return "``" if not name else quote_name(name)


def checked_frame(x: Value, arg: str = "x") -> Any:
    if not (isinstance(x, List) and is_data_frame(x)):
        raise RError(f"`{arg}` must be a data frame.")
    return x


class _Pillar(NamedTuple):
    """One column of text; a matrix or a data frame has several."""

    title: str
    kind: str
    cells: Cells
    source: int
    is_labelled: bool = False  # the kind is the user's own text, without brackets

    @property
    def widest(self) -> int:
        return max(text_width(self.title), text_width(self.kind) + 2, self.cells.width)

    def used(self, room: int) -> int:
        """The width that it takes of `room`: a shorter form leaves the rest to others."""
        cells = widest(self.cells.within(room))
        return min(max(text_width(self.title), text_width(self.kind) + 2, cells), room)

    @property
    def narrowest(self) -> int:
        title = min(text_width(self.title), int(setting("min_title_chars", 20)) + 2)
        return max(title, min(len(self.kind) + 2, _NARROWEST_TYPE), self.cells.least)

    def lines(self, width: int, abbreviated: list[str]) -> list[str]:
        title = self.title
        if text_width(title) > width:
            abbreviated.append(title)
            title = cut(title, width - 1) + str(len(abbreviated)).translate(_RAISED)
        texts = [
            title,
            self.kind[:width] if self.is_labelled else f"<{self.kind[: width - 2]}>",
            *(cut(x, width) for x in self.cells.within(width)),
        ]
        return padded(texts, "right" if self.cells.right else "left", width)


def _pillars(x: Any, title: str, source: int) -> Iterator[_Pillar]:
    dim = dim_of(x) or ()
    if is_data_frame(x) and len(x):
        for at, (name, column) in enumerate(x.items()):
            yield from _pillars(box(column), f"{'' if at else title}${title_of(name)}", source)
    elif is_data_frame(x) or 0 in dim[1:]:
        yield _Pillar(title, column_type(x), Cells([[""] * row_count(x)]), source)
    elif len(dim) > 1:
        flat, labels = (
            x.with_attrs(
                other_attrs(x, "dim", "dimnames", *["class"] * inherits(x, "table", "matrix"))
            ),
            dimnames_of(x)[1],
        )
        if len(dim) > 2:
            first = cells_of(take(flat, np.arange(dim[0])))
            texts = [f"{text} {ELLIPSIS}" for text in first.forms[0]]
            yield _Pillar(title, column_type(x), Cells([texts], first.right), source)
            return
        for at, label in enumerate(
            range(1, dim[1] + 1) if labels is None else quoted(as_strings(labels))
        ):
            part = take(flat, np.arange(dim[0]) + at * dim[0])
            yield _Pillar(
                f"{'' if at else title}[,{label}]", type_name(part), cells_of(part), source
            )
    else:
        is_labelled = inherits(x, "pillar_num") and x.attrs["pillar"].get("label") is not None
        yield _Pillar(title, column_type(x), cells_of(x), source, is_labelled)


def _tier(waiting: list[_Pillar], source: Iterator[_Pillar], room: int, whole: bool) -> list[int]:
    """The widths of the pillars that fit. What is to spare goes to the leftmost."""
    widths: list[int] = []
    while True:
        if len(widths) == len(waiting):
            if (pillar := next(source, None)) is None:
                break
            waiting.append(pillar)
        pillar = waiting[len(widths)]
        width = (
            max(min(pillar.widest, room - 1), pillar.narrowest)
            if whole and not widths
            else pillar.widest
            if whole
            else pillar.narrowest
        )
        if width + 1 > room:
            break
        widths.append(width)
        room -= width + 1
    for at, width in enumerate(widths):
        widths[at] = max(waiting[at].used(width + room), width)
        room -= widths[at] - width
    return widths


def _body(x: List, shown: int, width: float, abbreviated: list[str]) -> tuple[list[str], int]:
    """The lines, and how many columns they show."""
    rows, page = np.arange(shown), int(as_number(option("width", 80)))
    source = (
        pillar
        for at, (name, column) in enumerate(x.items())
        for pillar in _pillars(take(column, rows), title_of(name), at)
    )
    star = "*" if text_row_names(x) is not None and shown == row_count(x) else ""
    labels = padded(["", star, *map(str, range(1, shown + 1))], "right")
    lines: list[str] = []
    waiting: list[_Pillar] = []
    tier = int(min(page, width))
    while width > 0:
        widths = _tier(waiting, source, tier - len(labels[0]), width > page)
        if not widths:
            break
        blocks = [one.lines(size, abbreviated) for one, size in zip(waiting, widths, strict=False)]
        lines += map(" ".join, zip(labels, *blocks, strict=True))
        del waiting[: len(widths)]
        width -= page
    return lines, waiting[0].source if waiting else len(x)


def _wrapped(text: str, width: int, first: str, later: str) -> list[str]:
    lines = [first]
    for at, word in enumerate(text.split(" ")):
        if at and text_width(f"{lines[-1]} {word}") >= width:
            lines.append(later + word)
        else:
            lines[-1] += " " * bool(at) + word
    return lines


def _footer(
    rows: int,
    hidden: list[Any],
    abbreviated: list[str],
    more: str,
    limits: tuple[int, float, float],
) -> list[str]:
    width, most_columns, most_lines = limits
    notes = [f"{rows:,} more row{'s' * (rows > 1)}"] if rows else []
    if abbreviated:
        marked = (
            f"{str(at).translate(_RAISED)}\u200b{name}".replace(" ", _GLUE)
            for at, name in enumerate(abbreviated, 1)
        )
        notes.append(f"abbreviated name{'s' * (len(abbreviated) > 1)}: {', '.join(marked)}")
    if hidden:
        listed = hidden[: int(min(most_columns, len(hidden)))]
        names = [f"{title_of(name)} <{column_type(x)}>".replace(" ", _GLUE) for name, x in listed]
        names += [ELLIPSIS] * (len(listed) < len(hidden))
        notes.append(
            f"{len(hidden):,} {more}variable{'s' * (len(hidden) > 1)}"
            + (f": {', '.join(names)}" if listed else "")
        )
    lines = [line for note in notes for line in _wrapped(note, width, f"# {_INFO} ", "#   ")]
    if len(lines) > most_lines:
        lines = lines[: int(most_lines)]
        if lines and not (rows and len(lines) == 1):
            last = lines[-1] if text_width(lines[-1]) + 2 <= width else lines[-1].rpartition(" ")[0]
            lines[-1] = f"{last} {ELLIPSIS}"
    return [line.replace(_GLUE, " ") for line in lines]


@builtin("tbl_sum(x)", dispatch=True)
def table_summary(x: Value) -> Character:
    """The lines that head a printed tibble, as named texts."""
    frame = checked_frame(x)
    lines = {"A tibble": f"{row_count(frame):,} {TIMES} {len(frame):,}"}
    if is_grouped(frame):
        lines["Groups"] = f"{', '.join(group_vars(frame))} [{grouping_of(frame).count:,}]"
    elif is_rowwise(frame):
        lines["Rowwise"] = ", ".join(group_vars(frame))
    return character(list(lines.values()), names=list(lines))


def _header(x: List, width: int) -> list[str]:
    summary = invoke("tibble::tbl_sum", x)
    texts = as_strings(summary)
    labels = [f"{name}:" if name else "" for name in names_of(summary) or [""] * len(texts)]
    indent = max(map(text_width, labels), default=0)
    return [
        line.rstrip(" ") + " " * (not text)
        for label, text in zip(labels, texts, strict=True)
        for line in _wrapped(
            text or "", width, f"# {pad(label, indent)} " if indent else "# ", "#   "
        )
    ]


@builtin(
    "format.tbl(x, width = NULL, ..., n = NULL, max_extra_cols = NULL, max_footer_lines = NULL)"
)
def format_tibble(
    x: Value,
    width: float | None,
    _dots: Ignored,
    count: float | None,
    most_columns: float | None,
    most_lines: float | None,
) -> Character:
    """The lines that `print` writes."""
    frame = checked_frame(x)
    rows, page = row_count(frame), as_number(option("width", 80))
    if count is None or not count >= 0:
        count = rows if rows <= setting("print_max", 20) else setting("print_min", 10)
    width = setting("width", page) if width is None or math.isnan(width) else width
    shown, page = int(min(rows, count)), int(max(min(page, width), 1))
    abbreviated: list[str] = []
    body, columns = _body(frame, shown, width, abbreviated) if shown else ([], 0)
    limits = (
        page,
        setting("max_extra_cols", 100)
        if most_columns is None or not most_columns >= 0
        else most_columns,
        setting("max_footer_lines", 7) if most_lines is None or not most_lines >= 0 else most_lines,
    )
    more = "more " * bool(columns or rows > shown)
    footer = _footer(
        (rows - shown) * bool(len(frame)), frame.items()[columns:], abbreviated, more, limits
    )
    return character([*_header(frame, page), *body, *footer])


@builtin(
    "print.tbl(x, width = NULL, ..., n = NULL, max_extra_cols = NULL, max_footer_lines = NULL)"
)
def print_tibble(
    x: Value, width: Value, dots: Dots, count: Value, most_columns: Value, most_lines: Value
) -> Invisible:
    """Print `n` rows (ten, of a long tibble), and the columns that fit in `width` characters.

    The footer names at most `max_extra_cols` other columns, in at most `max_footer_lines` lines.
    """
    limits = {"max_extra_cols": most_columns, "max_footer_lines": most_lines}
    named = Dots([width, count, *limits.values()], ("width", "n", *limits))
    lines = as_strings(invoke("format", checked_frame(x), dots, named))
    current().write("".join(f"{line}\n" for line in lines))
    return Invisible(x)
