"""Looking at every column of a data frame, one to a line."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Ignored, Invisible, LazyDots, builtin, current, invoke
from rlite.library.base.display.widths import padded, text_width
from rlite.library.tibble.cells import TIMES, column_type, quoted
from rlite.library.tibble.printing import checked_frame, cut, setting, title_of
from rlite.library.vctrs.slices import is_list, is_vector, take
from rlite.syntax import deparse
from rlite.values import (
    Character,
    Value,
    as_number,
    as_strings,
    box,
    class_of,
    dim_of,
    is_data_frame,
    is_factor,
    levels_of,
    names_of,
    old_class,
    option,
    other_attrs,
    row_count,
)


def _item(item: Any) -> str:
    if item is None:
        return "<NULL>"
    if not is_vector(item):
        return f"[{', '.join(map(_item, item.data))}]" if hasattr(item, "items") else deparse(item)
    texts = _values(box(item))
    joined = ", ".join(texts)
    return f"[{joined}]" if hasattr(item, "items") else joined if len(texts) == 1 else f"<{joined}>"


def _values(x: Any) -> list[str]:
    dim = (row_count(x), len(x)) if is_data_frame(x) else dim_of(x) or ()
    if len(dim) > 1:
        return [f"<{class_of(x)[0]}[{' x '.join(map(str, dim))}]>"]
    if is_list(x):
        return list(map(_item, x.data))
    if isinstance(x, Character) or (
        is_factor(x) and any("," in (level or "") for level in levels_of(x))
    ):
        return quoted(as_strings(x))
    shown = x if is_factor(x) else invoke("format", x, trim=True, justify="none")
    return ["NA" if text is None else text for text in as_strings(shown)]


@builtin("glimpse(x, width = NULL, ...)", dispatch=True)
def glimpse(x: Value, width: float | None, _dots: Ignored) -> Invisible:
    """Show each column's name, type and first values on a line of `width` characters."""
    width = setting("width", as_number(option("width", 80))) if width is None else width
    width = int(width if 0 < width < 1e6 else as_number(option("width", 80)))
    if not is_data_frame(x):
        invoke("str", x, width=width)
        return Invisible(x)
    frame = checked_frame(x)
    summary = invoke("tibble::tbl_sum", frame)
    notes = list(zip(names_of(summary) or (), as_strings(summary), strict=False))[1:]
    lines = [f"Rows: {row_count(frame):,}", f"Columns: {len(frame):,}"]
    lines += [f"{label}: {text}" for label, text in notes]
    first = np.arange(min(row_count(frame), width // 3))
    titles = padded([title_of(name) for name, _ in frame.items()])
    starts = [f"$ {title} <{column_type(x)}> " for title, x in zip(titles, frame.data, strict=True)]
    rooms = [width - 1 - text_width(start) for start in starts]
    # As in pillar, the n-th line that is too long is cut to the room of the n-th column.
    cuts = iter(rooms)
    for start, room, column in zip(starts, rooms, frame.data, strict=True):
        text = ", ".join(_values(take(column, first)))
        lines.append(start + (cut(text + " ", next(cuts)) if text_width(text) > room else text))
    current().write("".join(f"{line}\n" for line in lines))
    return Invisible(x)


@builtin("view(x, title = NULL, ..., n = NULL)")
def view(x: Value, _title: Ignored, _dots: Ignored, _count: Ignored) -> Invisible:
    """Return `x` unseen: a script has no data viewer."""
    return Invisible(x)


@builtin('str.tbl_df(object, ..., indent.str = " ", nest.lev = 0)')
def structure(x: Value, dots: LazyDots, indent: str, level: Value) -> Any:
    """Show the size and classes, and the start of each column."""
    frame, classes = checked_frame(x), old_class(x)
    kind = "tibble" if classes[0] == "tbl_df" else invoke("tibble::type_sum", x)
    lead = " " * (indent != " ")
    current().write(
        f"{lead}{kind} [{row_count(x):,} {TIMES} {len(frame):,}] (S3: {'/'.join(classes)})\n"
    )
    plain = frame.with_attrs(other_attrs(x, "class", "row.names"))
    return Invisible(invoke("str", plain, dots, no_list=True, indent_str=indent, nest_lev=level))
