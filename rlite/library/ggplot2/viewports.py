"""The parts of a page that plots are drawn in."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import current
from rlite.library.ggplot2.components import Component, is_component
from rlite.library.grDevices.display import Region
from rlite.values import (
    Array,
    RError,
    Value,
    as_doubles,
    as_integers,
    as_strings,
    unsupported,
)


class Viewports:
    def __init__(self) -> None:
        self.pushed: list[Any] = []


def shares(sizes: Value) -> Array:
    """Relative sizes, given as numbers or as a `unit`."""
    if not is_component(sizes):
        return as_doubles(sizes)
    args = Component.of(sizes).args
    if not set(as_strings(args.get("units"))) <= {"null", "npc"}:
        unsupported('sizes in a layout other than in "null" or "npc" units')
    return as_doubles(args.get("x"))


def shares_or_lengths(sizes: Value) -> Array:
    """Like `shares`, with each size in a unit of length as minus its points."""
    if not is_component(sizes):
        return as_doubles(sizes)
    from rlite.library.ggplot2.translation.values import points

    args = Component.of(sizes).args
    is_share = np.isin(as_strings(args.get("units")), ("null", "npc"))
    return np.where(is_share, as_doubles(args.get("x")), -np.array(points(sizes)))


def cell_region(
    whole: Region, widths: Array, heights: Array, rows: Array, columns: Array
) -> Region:
    """What some zero-based rows and columns of a grid cover."""
    left, right, bottom, top = whole
    across = left + (right - left) * np.cumsum([0, *widths]) / widths.sum()
    down = top - (top - bottom) * np.cumsum([0, *heights]) / heights.sum()
    return across[columns.min()], across[columns.max() + 1], down[rows.max() + 1], down[rows.min()]


def region_of(innermost: Any) -> Region:
    """The part of the page that a viewport covers, within those that were pushed."""
    region: Region = (0, 1, 0, 1)
    grid = None
    for port in filter(None, (*current().state(Viewports).pushed, innermost)):
        if port.get("rows") or port.get("columns"):
            if grid is None:
                raise RError("Cannot specify layout.pos without a layout")
            widths, heights = (as_doubles(grid.get(name)) for name in ("widths", "heights"))
            rows, columns = (
                as_integers(port.get(name)) - 1 if port.get(name) else np.arange(len(sizes))
                for name, sizes in (("rows", heights), ("columns", widths))
            )
            region = cell_region(region, widths, heights, rows, columns)
        else:
            x, y, width, height = as_doubles(port.get("box"))
            left, right = region[0] + (region[1] - region[0]) * (x + np.array([-0.5, 0.5]) * width)
            low, high = region[2] + (region[3] - region[2]) * (y + np.array([-0.5, 0.5]) * height)
            region = left, right, low, high
        grid = port.get("layout")
    return region
