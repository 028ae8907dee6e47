"""Plots, tables and text on top of a ggplot's panels."""

from __future__ import annotations

from rlite.engine import builtin
from rlite.library.ggplot2.components import Component
from rlite.values import RError, Value, double, inherits


def inset(grob: Value, sides: list[float], on_scales: bool) -> Value:
    """`sides` are left, right, bottom and top."""
    if not inherits(grob, "ggplot", "gtable", "grob"):
        raise RError("only ggplots, tables and text can be put on a plot")
    args = {"grob": grob, "sides": double(sides), "on_scales": on_scales}
    return Component("annotation_custom", args).to_value()


@builtin("annotation_custom(grob, xmin = -Inf, xmax = Inf, ymin = -Inf, ymax = Inf)")
def annotation(grob: Value, left: float, right: float, bottom: float, top: float) -> Value:
    """A `textGrob`, `tableGrob` or `ggplotGrob` within these limits of each panel."""
    return inset(grob, [left, right, bottom, top], True)
