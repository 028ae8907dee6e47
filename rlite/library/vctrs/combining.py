"""Putting vectors end to end, and data frames below or beside each other."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from rlite.engine import apply_function
from rlite.library.vctrs.errors import labels_for
from rlite.library.vctrs.frames import columns_of, frame_of, text_row_names
from rlite.library.vctrs.names import repaired
from rlite.library.vctrs.slices import PLAIN_CLASSES, common_size, recycle, size
from rlite.library.vctrs.types import cast, common_frame_class, common_type
from rlite.values import (
    Character,
    List,
    Logical,
    array_attrs,
    box,
    dim_of,
    dimnames_of,
    is_data_frame,
    names_of,
    old_class,
)
from rlite.values.core.vectors import SCALAR_KINDS


def _joined_names(parts: Sequence[Any], names: Sequence[Any]) -> list[Any] | None:
    if all(each is None for each in names):
        return None
    filled = (
        [""] * size(part) if n is None else n.tolist() for part, n in zip(parts, names, strict=True)
    )
    return list(itertools.chain.from_iterable(filled))


def _stacked_arrays(parts: list[Any], to: Any) -> Any:
    shape = (dim_of(to) or (0,))[1:]
    blocks = [np.asarray(part.data).reshape(math.prod(shape), size(part)) for part in parts]
    cells = np.concatenate(blocks, axis=1)
    rows = _joined_names(parts, [(dimnames_of(part) or [None])[0] for part in parts])
    attrs = array_attrs((cells.shape[1], *shape), [rows, *dimnames_of(to)[1:]])
    kind = {name: v for name, v in to.attrs.items() if name not in ("dim", "dimnames")}
    return type(to)(cells.ravel(), {**attrs, **kind})


def concatenate(
    values: Sequence[Any], args: Sequence[str | None] | None = None, to: Any = None
) -> Any:
    """The vectors end to end, in their common type or in that of `to`. NULLs are left out."""
    kinds = set(map(type, values))
    if to is None and len(kinds) == 1 and (kind := SCALAR_KINDS.get(kinds.pop())):
        return kind(np.array(values, kind.dtype))
    frames = [value for value in values if value is not None]
    if to is None and frames and all(map(is_data_frame, frames)):
        return bind_rows(values, args)
    to = common_type(values, args) if to is None else box(to)
    if to is None:
        return None
    labels = labels_for(args, len(values))
    parts = [cast(v, to, label) for v, label in zip(values, labels, strict=True) if v is not None]
    if not parts:
        return to
    if is_data_frame(to):
        return bind_rows(parts)
    if dim_of(to):
        return _stacked_arrays(parts, to)
    classes = old_class(to)
    if classes and classes[0] not in PLAIN_CLASSES and not isinstance(to, List):
        joined = box(apply_function("c", parts))
        if old_class(joined):
            return joined
    if isinstance(to, List):
        data: Any = list(itertools.chain.from_iterable(part.data for part in parts))
    else:
        data = np.concatenate([part.data for part in parts])
    attrs = {name: value for name, value in (to.attrs or {}).items() if name != "names"}
    names = _joined_names(parts, [box(p.attrs.get("names")) if p.attrs else None for p in parts])
    if names is not None:
        attrs = {"names": Character(names), **attrs}
    return type(to)(data, attrs or None)


def bind_rows(frames: Sequence[Any], args: Sequence[str | None] | None = None) -> List:
    """Columns are matched by name, and are missing where a frame lacks them."""
    labels = labels_for(args, len(frames))
    labels = [label for label, frame in zip(labels, frames, strict=True) if frame is not None]
    frames = [frame for frame in frames if frame is not None]
    if not frames:
        return frame_of({}, 0)
    tables, sizes = list(map(columns_of, frames)), list(map(size, frames))
    columns = {}
    for name in dict.fromkeys(itertools.chain.from_iterable(tables)):
        parts = [
            table[name] if name in table else Logical.filled(rows) if rows else None
            for table, rows in zip(tables, sizes, strict=True)
        ]
        columns[name] = concatenate(parts, [f"{label}${name}" for label in labels])
    names = _joined_names(frames, list(map(text_row_names, frames)))
    rows = sum(sizes) if names is None else Character(repaired(names, quiet=True))
    return frame_of(columns, rows, common_frame_class(frames))


def bind_columns(frames: Sequence[Any], repair: Any = "unique") -> List:
    """Frames of one row are recycled. The first with row names gives them."""
    frames = [frame for frame in frames if frame is not None]
    if not frames:
        return frame_of({}, 0)
    rows = common_size(frames)
    columns = [recycle(column, rows) for frame in frames for column in frame.data]
    names = repaired([name for frame in frames for name in names_of(frame) or ()], repair)
    labelled = (text_row_names(frame) for frame in frames if size(frame) == rows)
    labels = next((each for each in labelled if each is not None), rows)
    return frame_of(list(zip(names, columns, strict=True)), labels, common_frame_class(frames))
