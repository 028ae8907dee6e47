"""Giving rows back the labels that they had in pandas.

R turns row names into the names of fitted values, residuals and so on, and then "2" could as well
be a count's name in a table. So each row name is a string object of its own, which R's functions
pass on as it is, and it is recognised by its identity.
"""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from rlite.values import Array, Character, Vector, deferred
from rlite.values.short.frames import counts_rows

_FEW = 10_000


def numbers_as_index(numbers: Vector) -> Any:
    """Row numbers count from 0 in pandas. Other whole numbers, such as ids, stay as they are."""
    import pandas as pd

    return pd.Index(numbers.data.astype(np.int64) - counts_rows(numbers))


class _Rows:
    def __init__(self, texts: Iterable[str], index: Callable[[], Any]) -> None:
        # Joining makes a new object, even of a single character, which Python otherwise shares.
        self.texts = np.array(["".join((text[:1], text[1:])) for text in texts], object)
        self.index = index
        self.unused = self.most_holders()

    def most_holders(self) -> int:
        return max(map(sys.getrefcount, filter(None, self.texts)), default=0)

    @functools.cached_property
    def identities(self) -> Any:
        import pandas as pd

        return pd.Index(np.fromiter(map(id, self.texts), np.int64, len(self.texts)))

    def labels(self, identities: list[int]) -> Any:
        return self.index().take(self.identities.get_indexer(identities))


class RowLabels:
    """The row names that an interpreter has made, for as long as some R value holds one."""

    def __init__(self) -> None:
        self.made: list[_Rows] = []
        self.owners: dict[int, _Rows] = {}
        self.listed = 0  # how many of `made` are in `owners`
        self.room = _FEW

    def _new(self, texts: Iterable[str], index: Callable[[], Any]) -> Array:
        if self.room < 0:
            self.made = [rows for rows in self.made if rows.most_holders() > rows.unused]
            self.owners, self.listed = {}, 0
            self.room = _FEW + sum(len(rows.texts) for rows in self.made)
        self.made.append(rows := _Rows(texts, index))
        self.room -= 10 + len(rows.texts)
        return rows.texts.copy()

    def spell(self, numbers: Vector) -> Array:
        """Whole numbers that name rows, as text."""
        return self._new(map(str, numbers.data.tolist()), lambda: numbers_as_index(numbers))

    def names_for(self, index: Any, texts: Callable[[Any], list[str]]) -> Character:
        return deferred(Character, len(index), lambda: self._new(texts(index), lambda: index))

    def index_for(self, names: list[Any]) -> Any:
        """The labels of the rows that have these names; the names, unless all are row names."""
        for rows in self.made[self.listed :]:
            self.owners.update(dict.fromkeys(map(id, rows.texts), rows))
        self.listed = len(self.made)
        identities = list(map(id, names))
        owners = list(map(self.owners.get, identities))
        if not owners or None in owners:
            return names
        places: dict[Any, list[int]] = {}
        for at, owner in enumerate(owners):
            places.setdefault(owner, []).append(at)
        first, *rest = (rows.labels([identities[at] for at in own]) for rows, own in places.items())
        if not rest:
            return first
        return first.append(rest).take(np.argsort(np.concatenate(list(places.values()))))
