"""Grouped and row-wise data frames, and the partition of rows that they stand for."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from rlite.library.vctrs.frames import TIBBLE, columns_of, frame_of
from rlite.library.vctrs.keys import group_ids, sorted_groups
from rlite.library.vctrs.slices import take
from rlite.numerics import by_group
from rlite.numerics.sorting import counted_order
from rlite.values import (
    NA_INT,
    Array,
    Integer,
    List,
    RError,
    Value,
    attr,
    attrs_of,
    box,
    deferred,
    is_factor,
    levels_of,
    names_of,
    old_class,
    other_attrs,
    row_count,
    unbox,
)
from rlite.values.core.constructors import shared_texts
from rlite.values.grouping import pieces

_ROWS = {
    "ptype": Integer.filled(0),
    "class": shared_texts("vctrs_list_of", "vctrs_vctr", "list"),
}


class Grouping:
    """The group of each row, and each group's keys. A group may be empty."""

    def __init__(self, codes: Array, count: int, keys: dict[str, Any]) -> None:
        self.codes, self.count, self.key_columns = codes, count, keys

    @classmethod
    def whole(cls, rows: int) -> Grouping:
        grouping = cls(np.broadcast_to(np.intp(0), (rows,)), 1, {})
        grouping.sizes = np.array([rows])
        return grouping

    @classmethod
    def singles(cls, count: int) -> Grouping:
        return cls(np.arange(count), count, {})

    @classmethod
    def of_runs(cls, sizes: Array) -> Grouping:
        """Consecutive groups of these sizes."""
        grouping = cls(np.arange(len(sizes)).repeat(sizes), len(sizes), {})
        grouping.sizes, grouping.is_sorted = sizes, True
        return grouping

    @property
    def keys(self) -> List:
        return frame_of(self.key_columns, self.count)

    @cached_property
    def sizes(self) -> Array:
        return np.bincount(self.codes, minlength=self.count)

    @cached_property
    def starts(self) -> Array:
        """Where each group begins in `order`."""
        return np.cumsum(self.sizes) - self.sizes

    @cached_property
    def is_sorted(self) -> bool:
        return self.count == 1 or bool((self.codes[1:] >= self.codes[:-1]).all())

    @cached_property
    def order(self) -> Array:
        """The rows, group after group."""
        return (
            np.arange(len(self.codes)) if self.is_sorted else counted_order(self.codes, self.sizes)
        )

    @cached_property
    def places(self) -> Array:
        """Where each row stands in its group."""
        return by_group.places(self.codes, self.count)

    def rows_at(self, places: Array) -> Array:
        """The row at one place of each group, or -1 if the group has no such place."""
        if self.count == 1:
            return np.where((places >= 0) & (places < self.sizes), places, -1)
        return by_group.rows_at(self.codes, np.broadcast_to(places, self.count))

    def rows(self) -> list[Array]:
        return pieces(self.order, self.sizes)

    def __call__(self) -> list[Any]:
        """The storage of the column `.rows`, which is made only if R code reads it."""
        return list(map(Integer, pieces((self.order + 1).astype(np.int32), self.sizes)))

    def of_rows(self, rows: Array, keep_empty: bool = False) -> Grouping:
        """The grouping of a selection of the rows."""
        chosen = Grouping(self.codes.take(rows), self.count, self.key_columns)
        if keep_empty or chosen.sizes.all():
            return chosen
        used = chosen.sizes > 0
        kept = np.flatnonzero(used)
        keys = {name: take(key, kept) for name, key in self.key_columns.items()}
        return Grouping((np.cumsum(used) - 1).take(chosen.codes), len(kept), keys)


def is_grouped(frame: Value) -> bool:
    return "grouped_df" in old_class(frame)


def is_rowwise(frame: Value) -> bool:
    return "rowwise_df" in old_class(frame)


def _groups_table(frame: Value) -> List | None:
    groups = attrs_of(frame).get("groups")
    return groups if type(groups) is List and (is_grouped(frame) or is_rowwise(frame)) else None


def group_vars(frame: Value) -> list[str]:
    return (names_of(_groups_table(frame)) or [""])[:-1]


def drops_empty_groups(frame: Value) -> bool:
    return unbox(attr(_groups_table(frame), ".drop")) is not False


def _key_columns(frame: List, names: Sequence[str]) -> dict[str, Any]:
    columns = columns_of(frame)
    for name in names:
        if name not in columns:
            raise RError(
                f"Must group by variables found in `.data`.\n✖ Column `{name}` is not found."
            )
    return {name: columns[name] for name in names}


def grouping_by(frame: List, names: Sequence[str], *, in_order: bool = False) -> Grouping:
    """The groups that these columns make: by first appearance, or sorted."""
    if not names:
        return Grouping.whole(row_count(frame))
    keys = _key_columns(frame, names)
    codes, firsts, *sizes = (sorted_groups if in_order else group_ids)(list(keys.values()))
    grouping = Grouping(codes, len(firsts), {name: take(key, firsts) for name, key in keys.items()})
    if sizes:
        grouping.sizes = sizes[0]
    return grouping


def _with_empty_groups(found: Grouping) -> Grouping:
    """Add a group for each unused level of a factor, within the groups of the keys before it."""
    keys = list(found.key_columns.values())
    ranks = [key.data.tolist() if is_factor(key) else group_ids([key])[0].tolist() for key in keys]
    leaves: list[tuple[list[int], list[int]]] = []  # a value for each key; the group, if any

    def expand(groups: list[int], depth: int, path: list[int]) -> None:
        if depth == len(keys):
            leaves.append((path, groups))
            return
        factor = is_factor(keys[depth])
        levels = range(1, len(levels_of(keys[depth])) + 1)
        branches: dict[int, list[int]] = {level: [] for level in levels}
        for group in groups:
            branches.setdefault(ranks[depth][group], []).append(group)
        if not branches:
            branches[NA_INT] = []
        for value, members in branches.items():
            expand(members, depth + 1, [*path, value if factor else (members or [-1])[0]])

    expand(list(range(found.count)), 0, [])
    paths = np.array([path for path, _ in leaves], np.int32).reshape(len(leaves), len(keys))
    columns = {
        name: Integer(paths[:, at].copy(), other_attrs(key, "names"))
        if is_factor(key)
        else take(key, paths[:, at], True)
        for at, (name, key) in enumerate(found.key_columns.items())
    }
    places = np.flatnonzero([bool(groups) for _, groups in leaves])
    return Grouping(places.take(found.codes), len(leaves), columns)


def groups_table(grouping: Grouping, drop: bool | None = None) -> List:
    rows = deferred(List, grouping.count, grouping, _ROWS)
    table = frame_of({**grouping.key_columns, ".rows": rows}, grouping.count)
    return table if drop is None else List(table.data, {**attrs_of(table), ".drop": box(drop)})


def _with_groups(frame: List, groups: List | None, *classes: str) -> List:
    attrs = other_attrs(frame, "groups", "class") or {}
    if type(attrs.get("row.names")) is not Integer or attrs["row.names"].attrs is None:
        attrs["row.names"] = attrs_of(frame_of({}, row_count(frame)))["row.names"]
    if groups is not None:
        attrs["groups"] = groups
    attrs["class"] = shared_texts(*classes, *TIBBLE)
    return frame.with_attrs(attrs)


def with_grouping(frame: List, grouping: Grouping, drop: bool = True) -> List:
    """A grouped frame, whose sorted groups are already known."""
    return _with_groups(frame, groups_table(grouping, drop), "grouped_df")


def grouped(frame: List, names: Sequence[str], drop: bool = True) -> List:
    if not names:
        return _with_groups(frame, None)
    grouping = grouping_by(frame, names, in_order=True)
    if not drop and any(map(is_factor, grouping.key_columns.values())):
        grouping = _with_empty_groups(grouping)
    return with_grouping(frame, grouping, drop)


def row_by_row(frame: List, names: Sequence[str] = ()) -> List:
    rows = row_count(frame)
    grouping = Grouping(np.arange(rows), rows, _key_columns(frame, names))
    return _with_groups(frame, groups_table(grouping), "rowwise_df")


def ungrouped(frame: List) -> List:
    return _with_groups(frame, None) if is_grouped(frame) or is_rowwise(frame) else frame


def grouping_of(frame: List) -> Grouping:
    table, rows = _groups_table(frame), row_count(frame)
    if table is None:
        return Grouping.whole(rows)
    *keys, (_, members) = columns_of(table).items()
    known = getattr(members, "compute", None)
    if isinstance(known, Grouping):
        if len(known.codes) == rows:
            known = (
                known
                if list(known.key_columns.items()) == keys
                else Grouping(known.codes, known.count, dict(keys))
            )
            return known
    else:
        parts = [box(each).data for each in members.data]
        places = np.concatenate([np.empty(0, np.intp), *parts]).astype(np.intp) - 1
        if np.array_equal(np.sort(places), np.arange(rows)):
            codes = np.empty(rows, np.intp)
            codes[places] = np.repeat(np.arange(len(parts)), list(map(len, parts)))
            return Grouping(codes, len(parts), dict(keys))
    # Code that knows nothing of groups has changed the rows.
    return grouping_of(reconstructed(frame, frame))


def reconstructed(frame: List, template: List) -> List:
    """`frame` with the class and attributes of `template`, grouped by the keys that it still has."""
    labels = attr(frame, "row.names")
    rows = row_count(frame) if isinstance(labels, Integer) else labels
    rebuilt = frame_of(frame.items(), rows, template)
    if _groups_table(template) is None:
        return rebuilt
    present = names_of(frame) or ()
    names = [name for name in group_vars(template) if name in present]
    if is_rowwise(template):
        return row_by_row(rebuilt, names)
    return grouped(rebuilt, names, drops_empty_groups(template))
