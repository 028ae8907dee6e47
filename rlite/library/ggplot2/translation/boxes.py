"""Box plots and violins, whose parts may each have a look of their own."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
import plotnine
from matplotlib.collections import LineCollection

from rlite.library.ggplot2.translation.points import RPoints

_LINE_LOOKS = ("color", "linetype", "linewidth")
_POINTS_PER_WIDTH = 1.77


def _parts(*names: str) -> dict[str, Any]:
    return {f"{name}_{look}": None for name in names for look in _LINE_LOOKS}


def _restyled(data: pd.DataFrame, params: dict[str, Any], part: str) -> pd.DataFrame:
    given = {look.replace("linewidth", "size"): params[f"{part}_{look}"] for look in _LINE_LOOKS}
    return data.assign(**{k: [look] * len(data) for k, look in given.items() if look is not None})


class Boxes(plotnine.geom_boxplot):
    DEFAULT_PARAMS = (
        plotnine.geom_boxplot.DEFAULT_PARAMS
        | {"outlier_alpha": None, "outlier_shape": 19, "outlier_fill": None, "staplewidth": 0}
        | _parts("whisker", "staple", "median", "box")
    )

    @staticmethod
    def draw_group(data: Any, panel_params: Any, coord: Any, ax: Any, params: Any) -> None:
        for _, box in data.groupby(level=0):
            _draw_box(box.reset_index(drop=True), (panel_params, coord, ax), params)


def _draw_box(data: pd.DataFrame, where: tuple[Any, Any, Any], params: dict[str, Any]) -> None:
    box, looks = data.iloc[0], data[["color", "size", "linetype", "fill", "group", "alpha"]]

    def lines(part: str, thickening: float, **ends: Any) -> None:
        rows = looks.loc[[0] * len(ends["y"])].reset_index(drop=True)
        rows = rows.assign(alpha=1, size=box["size"] * thickening, **ends)
        style = params | {"lineend": "butt"}
        plotnine.geom_segment.draw_group(_restyled(rows, params, part), *where, style)

    if len(box["outliers"]):
        marks = {
            look: box.get(look) if params[f"outlier_{look}"] is None else params[f"outlier_{look}"]
            for look in ("color", "fill", "alpha", "shape", "size", "stroke")
        }
        points = RPoints()
        points.params |= params
        points.draw_panel(pd.DataFrame({"x": box["x"], "y": box["outliers"], **marks}), *where)
    tips, hinges = [box["ymin"], box["ymax"]], [box["lower"], box["upper"]]
    lines("whisker", 1, x=box["x"], xend=box["x"], y=hinges, yend=tips)
    if reach := params["staplewidth"] * (box["xmax"] - box["xmin"]) / 2:
        lines("staple", 1, x=box["x"] - reach, xend=box["x"] + reach, y=tips, yend=tips)
    frame = looks.assign(
        xmin=box["xmin"], xmax=box["xmax"], ymin=hinges[0], ymax=hinges[1], y=box["middle"]
    )
    indent = 0.0
    if params["notch"]:
        frame = frame.assign(ynotchlower=box["notchlower"], ynotchupper=box["notchupper"])
        indent = (1 - params["notchwidth"]) * (box["xmax"] - box["xmin"]) / 2
    before = len(where[-1].collections)
    plotnine.geom_crossbar.draw_group(_restyled(frame, params, "box"), *where, params)
    for median in where[-1].collections[before + 1 :]:  # it has the look of the box
        median.remove()
    ends = {"x": box["xmin"] + indent, "xend": box["xmax"] - indent}
    lines("median", params["fatten"], y=[box["middle"]], yend=box["middle"], **ends)


class Violins(plotnine.geom_violin):
    DEFAULT_PARAMS = plotnine.geom_violin.DEFAULT_PARAMS | _parts("quantile")

    def draw_panel(self, data: pd.DataFrame, panel_params: Any, coord: Any, ax: Any) -> None:
        colour, pattern, width = (self.params[f"quantile_{look}"] for look in _LINE_LOOKS)
        before = len(ax.collections)
        for _, rows in data.groupby("group"):
            if pattern not in (None, "none"):  # plotnine takes them as shares of the area
                marks = rows.filter(like="quantile_").iloc[0].to_numpy(float)
                shares = rows["density"].cumsum() / rows["density"].sum()
                self.params["draw_quantiles"] = np.interp(marks, rows["y"], shares)
            super().draw_panel(rows, panel_params, coord, ax)
        looks = {"color": colour, "linestyle": pattern, "lw": width and width * _POINTS_PER_WIDTH}
        for each in ax.collections[before:]:
            if isinstance(each, LineCollection):
                each.set(**{name: look for name, look in looks.items() if look is not None})
