"""Points drawn with R's plotting symbols."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
import plotnine
from matplotlib.colors import to_rgba_array
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D, IdentityTransform

from rlite.library.ggplot2.translation import values
from rlite.library.grDevices import symbols
from rlite.library.grDevices.rendering import Symbols, symbol_path


def _inks(colours: pd.Series, alpha: pd.Series) -> Any:
    codes, known = colours.fillna("none").factorize()
    inks = to_rgba_array(list(known))[codes]
    inks[:, 3] *= alpha.to_numpy(float).clip(0, 1)
    return inks


def _letter(text: str) -> Any:
    outline = TextPath((0, 0), text, size=1 / 0.375)
    return outline.transformed(Affine2D().translate(*-outline.get_extents().get_points().mean(0)))


def _marks(data: pd.DataFrame, shape: int) -> Symbols:
    """R's plotting symbols, at ggplot2's sizes."""
    ink = _inks(data["color"], data["alpha"])
    fill = ink if shape in symbols.SOLID or shape not in symbols.OUTLINES else "none"
    if shape in symbols.FILLABLE:
        fill = _inks(data["fill"], data["alpha"])
    is_letter = shape not in symbols.OUTLINES
    radii = 0.375 * (data["size"] * values.POINTS_PER_MM + data["stroke"] * 1.89).to_numpy(float)
    return Symbols(
        [_letter(chr(shape)) if is_letter else symbol_path(shape)],
        sizes=(radii if np.ptp(radii) else radii[:1]) ** 2,
        offsets=data[["x", "y"]].to_numpy(float),
        transform=IdentityTransform(),
        facecolors=fill,
        edgecolors=ink,
        linewidths=0 if is_letter or shape in symbols.BORDERLESS else data["stroke"].iloc[0] * 1.42,
    )


class RPoints(plotnine.geom_point):
    DEFAULT_AES = plotnine.geom_point.DEFAULT_AES | {"shape": 19}

    def draw_panel(self, data: pd.DataFrame, panel_params: Any, coord: Any, ax: Any) -> None:
        data = coord.transform(data, panel_params)
        for shape, rows in data[data["shape"] >= 0].groupby("shape"):
            marks = _marks(rows, int(shape))
            marks.set(offset_transform=ax.transData, zorder=self.params["zorder"])
            ax.add_collection(marks, autolim=False)

    @staticmethod
    def draw_legend(data: pd.Series, da: Any, _layer: Any) -> Any:
        key = pd.DataFrame([{**data, "x": da.width / 2, "y": da.height / 2}])
        marks = _marks(key, int(key["shape"].fillna(19).iloc[0]))
        marks.set_offset_transform(da.get_transform())
        da.add_artist(marks)
        return da
