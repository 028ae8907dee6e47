"""Layers that run along y. plotnine has only those along x, so the whole plot is flipped."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from typing import Any

import pandas as pd
import plotnine
from plotnine.iapi import pos_scales
from plotnine.layer import layer

_ENDINGS = ("", "min", "max", "end", "intercept", "lim", "min_final", "max_final")
_PAIRS = {f"x{ending}": f"y{ending}" for ending in _ENDINGS} | {
    f"x{part}": part for part in ("lower", "middle", "upper")
}
_OPPOSITES = _PAIRS | {second: first for first, second in _PAIRS.items()}


def flipped_name(name: str) -> str:
    """The name for the other axis, such as "ymin" for "xmin"."""
    return _OPPOSITES.get(name, name)


def flipped_columns(data: pd.DataFrame) -> pd.DataFrame:
    return data.rename(columns=_OPPOSITES)


def _with_scales_swapped(layout: Any) -> Any:
    def scales(panel: int) -> pos_scales:
        found = layout.get_scales(panel)
        return pos_scales(x=found.y, y=found.x)

    swapped = copy(layout)
    swapped.get_scales = scales
    return swapped


class CrossingLayer(layer):
    """A layer that runs along x in a flipped plot: it is flipped back whenever it works."""

    data: pd.DataFrame

    @contextmanager
    def _upright(self) -> Iterator[None]:
        self.data = flipped_columns(self.data)
        yield
        self.data = flipped_columns(self.data)

    def compute_statistic(self, layout: Any) -> None:
        with self._upright():
            super().compute_statistic(_with_scales_swapped(layout))
        self.stat.DEFAULT_AES = {
            flipped_name(name): (
                plotnine.after_stat(flipped_name(each.after_stat))
                if hasattr(each, "after_stat")
                else each
            )
            for name, each in self.stat.DEFAULT_AES.items()
        }

    def setup_data(self) -> None:
        with self._upright():
            super().setup_data()

    def compute_position(self, layout: Any) -> None:
        with self._upright():
            super().compute_position(_with_scales_swapped(layout))

    def use_defaults(self, data: pd.DataFrame, modifiers: Any, _scales: Any = None) -> pd.DataFrame:
        return flipped_columns(super().use_defaults(flipped_columns(data), modifiers))

    def draw(self, layout: Any, coord: Any) -> None:
        is_flipped = isinstance(coord, plotnine.coord_flip)
        with self._upright():
            super().draw(
                layout, plotnine.coord_cartesian() if is_flipped else plotnine.coord_flip()
            )
