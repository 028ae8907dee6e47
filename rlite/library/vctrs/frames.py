"""Taking data frames apart into columns, and putting them together again."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from rlite.values import (
    Attrs,
    Character,
    List,
    attr,
    automatic_row_names,
    box,
    names_of,
    old_class,
    row_count,
)
from rlite.values.core.constructors import shared_texts

TIBBLE = ("tbl_df", "tbl", "data.frame")
GROUPED_CLASSES = ("grouped_df", "rowwise_df")


def columns_of(frame: List) -> dict[str, Any]:
    return dict(zip(names_of(frame) or (), map(box, frame.data), strict=False))


def text_row_names(frame: List) -> Character | None:
    names = attr(frame, "row.names")
    return names if isinstance(names, Character) else None


def frame_of(
    columns: Mapping[str, Any] | Sequence[tuple[str, Any]],
    rows: int | Character | None = None,
    like: List | None = None,
) -> List:
    """A tibble of boxed columns, or a frame with the class and attributes of `like`, ungrouped."""
    if isinstance(columns, dict):
        names, values = list(columns), list(columns.values())
    else:
        pairs = list(columns.items() if isinstance(columns, Mapping) else columns)
        names, values = [name for name, _ in pairs], [value for _, value in pairs]
    if rows is None:
        rows = row_count(values[0]) if values else 0
    row_names = rows if isinstance(rows, Character) else automatic_row_names(int(rows))
    attrs: Attrs = {"names": Character(names), "row.names": row_names}
    if like is None:
        attrs["class"] = shared_texts(*TIBBLE)
        return List(values, attrs)
    attrs = {**(like.attrs or {}), **attrs}
    if "groups" in attrs and (classes := old_class(like)):
        kept = [name for name in classes if name not in GROUPED_CLASSES]
        if len(kept) < len(classes):
            del attrs["groups"]
            attrs["class"] = shared_texts(*kept)
    return List(values, attrs)


def bare_frame(columns: Mapping[str, Any] | Sequence[tuple[str, Any]], rows: int | None) -> List:
    """A data frame that is no tibble."""
    frame = frame_of(columns, rows)
    return frame.with_attrs({**(frame.attrs or {}), "class": shared_texts("data.frame")})
