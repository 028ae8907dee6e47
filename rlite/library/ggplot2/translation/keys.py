"""What a layer draws in a legend, where `key_glyph` chooses."""

from __future__ import annotations

from typing import Any

import pandas as pd
import plotnine

from rlite.library.ggplot2.translation.points import RPoints
from rlite.values import RError

_GEOMS = {"timeseries": "path", "vpath": "vline", "abline": "path"}


def use_glyph(geom: Any, name: str) -> None:
    """Make a geom draw the legend keys of another."""
    kind = RPoints if name == "point" else getattr(plotnine, f"geom_{_GEOMS.get(name, name)}", None)
    if kind is None:
        raise RError(f'Can\'t find a key glyph called "{name}".')

    def draw(data: pd.Series, area: Any, layer: Any) -> Any:
        looks = kind.DEFAULT_AES | dict(data.dropna())
        if name == "rect":
            looks |= {"fill": data.get("fill") or data.get("color"), "color": None}
        if name == "point" and not isinstance(geom, RPoints):
            looks |= {
                "shape": 19,
                "size": data["size"] / 2.845 if "label" in geom.REQUIRED_AES else 1.5,
            }
        geom.params = kind.DEFAULT_PARAMS | geom.params
        return area if name == "blank" else kind.draw_legend(pd.Series(looks), area, layer)

    geom.draw_legend = draw
    geom.legend_key_size = lambda _data, least, _layer: least
