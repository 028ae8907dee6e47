"""Arcs between two points."""

# Class attributes and signatures are plotnine's.

from __future__ import annotations

from typing import Any

import pandas as pd
import plotnine
from matplotlib.patches import FancyArrowPatch


class Arcs(plotnine.geom_segment):
    DEFAULT_PARAMS = plotnine.geom_segment.DEFAULT_PARAMS | {"curvature": 0.5}

    def draw_panel(self, data: pd.DataFrame, panel_params: Any, coord: Any, ax: Any) -> None:
        arrow = self.params["arrow"]
        style = {"first": "<-", "last": "->", "both": "<->"}[arrow.ends] if arrow else "-"
        for row in coord.transform(data, panel_params).to_dict("records"):
            arc = FancyArrowPatch(
                (row["x"], row["y"]),
                (row["xend"], row["yend"]),
                arrowstyle=style,
                connectionstyle=f"arc3,rad={self.params['curvature']}",
                mutation_scale=arrow.length * 160 if arrow else 1,
                shrinkA=0,
                shrinkB=0,
                color=row["color"],
                alpha=row["alpha"],
                linewidth=row["size"] * 1.77,
                linestyle=row["linetype"],
                zorder=self.params["zorder"],
            )
            ax.add_artist(arc)
