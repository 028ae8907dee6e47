"""The coordinates of `coord_map`."""

from __future__ import annotations

from typing import Any

import numpy as np
import plotnine
from mizani.transforms import trans

_FARTHEST = 85  # degrees of latitude; the poles lie at infinity


class _Latitude(trans):
    def transform(self, x: Any) -> Any:
        return np.degrees(np.arcsinh(np.tan(np.radians(np.clip(x, -_FARTHEST, _FARTHEST)))))

    def inverse(self, x: Any) -> Any:
        return np.degrees(np.arctan(np.sinh(np.radians(x))))


class MercatorCoordinates(plotnine.coord_trans):
    """Latitude is stretched as longitude is, so that small shapes keep their form."""

    is_linear = True  # plotnine would otherwise add points between one polygon and the next

    def __init__(self, projection: str = "", xlim: Any = None, ylim: Any = None) -> None:
        super().__init__(y=_Latitude(), xlim=xlim, ylim=ylim)

    def aspect(self, panel_params: Any) -> float:
        x, y = panel_params.x.range, panel_params.y.range
        return (y[1] - y[0]) / (x[1] - x[0])
