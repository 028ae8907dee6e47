"""Plots, tables and text on top of a ggplot's panels."""

from __future__ import annotations

from rlite.engine import builtin
from rlite.library.ggplot2.components import Component
from rlite.values import RError, Value, double, inherits, record


def inset(grob: Value, sides: list[float], on_scales: bool, on_whole: bool = False) -> Value:
    """`sides` are left, right, bottom and top."""
    if not inherits(grob, "ggplot", "gtable", "grob"):
        raise RError("only ggplots, tables and text can be put on a plot")
    args = {"grob": grob, "sides": double(sides), "on_scales": on_scales, "on_whole": on_whole}
    return Component("annotation_custom", args).to_value()


@builtin("annotation_custom(grob, xmin = -Inf, xmax = Inf, ymin = -Inf, ymax = Inf)")
def annotation(grob: Value, left: float, right: float, bottom: float, top: float) -> Value:
    """A `textGrob`, `tableGrob` or `ggplotGrob` within these limits of each panel."""
    return inset(grob, [left, right, bottom, top], True)


@builtin("annotation_raster(raster, xmin, xmax, ymin, ymax, interpolate = FALSE)")
def picture(
    raster: Value, left: float, right: float, bottom: float, top: float, smooth: bool
) -> Value:
    """A matrix of colours as a picture within these limits, on top of each panel."""
    grob = record({"raster": raster, "interpolate": smooth}, ["rastergrob", "grob"])
    return inset(grob, [left, right, bottom, top], True)
