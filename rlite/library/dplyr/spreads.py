"""The value of an expression in every group, held as one vector."""

from __future__ import annotations

from typing import Any, NamedTuple

from rlite.library.vctrs.groups import Grouping


class Spread(NamedTuple):
    """`over` tells the group of each observation; it is None if all groups share the value."""

    value: Any
    over: Grouping | None


class Declined(Exception):
    """An expression has to be evaluated group by group."""
