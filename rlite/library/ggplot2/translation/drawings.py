"""One ggplot on a figure: its parts are drawn and measured first, and placed afterwards."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
import plotnine
from matplotlib.figure import Figure
from plotnine._mpl.gridspec import p9GridSpec
from plotnine.scales.scale_continuous import scale_continuous

from rlite.library.ggplot2.translation.plot import Plot
from rlite.library.ggplot2.translation.repelling import spread_labels
from rlite.library.ggplot2.translation.sides import Sides
from rlite.library.grDevices.display import Region
from rlite.library.grDevices.rendering import add_fallback_fonts
from rlite.values import Array, as_doubles

_SLIVER = 0.01


def _thin_out(labels: list[Any]) -> None:
    """Hide the labels that overlap others; the first and the last are kept if they can be."""
    taken: list[Any] = []
    for label in (*labels[:1], *labels[1:][-1:], *labels[1:-1]):
        box = label.get_window_extent()
        label.set_visible(not box.count_overlaps(taken))
        taken += [box] * label.get_visible()


class Drawing:
    def __init__(self, figure: Figure, plot: Plot) -> None:
        self.figure, self.plot, self.made = figure, plot, plot.translated()
        self.made += plotnine.theme(figure_size=tuple(figure.get_size_inches()), dpi=figure.dpi)
        self.frame = p9GridSpec(1, 1, figure)
        self.frame.update(left=0, right=1, bottom=0, top=1)
        self.made.figure = figure
        self.made._gridspec = p9GridSpec(1, 1, figure, nest_into=self.frame[0])
        self.made.draw()
        # Laid out once, in `place`; a figure with an engine would be drawn twice for every file.
        figure.set_layout_engine(None)
        self.sides = Sides(self.made, plot.themes)
        self.sides.arrange_facets(plot.facets)
        self.sides.add_axes(plot.extra_axes)
        for axes in self.made.axs if not plot.is_clipped else ():
            for artist in (*axes.collections, *axes.lines, *axes.patches, *axes.texts):
                artist.set_clip_on(False)
        add_fallback_fonts(figure)

    def margins(self) -> Array:
        """The room left and right of the panels, and below and above them, in shares of the page."""
        spaces = self.sides.spaces()
        return np.array([side.total for side in (spaces.l, spaces.r, spaces.b, spaces.t)])

    def take_legends(self) -> list[Any]:
        """Its legends, which it then no longer shows."""
        targets = self.made.theme.targets
        boxes, targets.legends = targets.legends.boxes if targets.legends else [], None
        for box in boxes:
            box.remove()
        return [legend for box in boxes for legend in box.get_child().get_children()]

    def place(self, region: Region, draw_other: Callable[[Any, Any], None]) -> None:
        """`draw_other` draws an inset in a region."""
        left, right, bottom, top = region
        self.frame.update(left=left, right=right, bottom=bottom, top=top)
        spaces = self.sides.spaces()
        room = spaces.get_gridspec_params()
        # Legends or labels that fill the page leave the panels a sliver, as in ggplot2.
        room.right = max(room.right, room.left + _SLIVER)
        room.top = max(room.top, room.bottom + _SLIVER)
        self.made.facet._panels_gridspec.layout(room)
        spaces.items._adjust_positions(spaces)
        self.sides.place_titles()
        for axes, view in zip(self.made.axs, self.made.layout.panel_params, strict=False):
            if hasattr(self.made.coordinates, "rule"):
                self.made.coordinates.rule(axes, view)
            for axis, guide in self.plot.axis_guides.items():
                if guide.get("check_overlap") is True:
                    _thin_out(getattr(axes, f"get_{axis}ticklabels")())
            spread_labels(axes)
            for inset in self.plot.insets:
                draw_other(inset["grob"], self._inset_region(inset, axes))

    def _inset_region(self, inset: dict[str, Any], axes: Any) -> Region:
        """Its sides are shares of the panel, or else values on the scales."""
        sides, panel = as_doubles(inset["sides"]).reshape(2, 2).copy(), axes.get_position()
        if inset["on_whole"]:
            panel = self.made._gridspec.bbox_relative
        if inset["on_scales"]:
            sides = sides[:: -1 if self.plot.flipped else 1]
            for ends, scale in zip(sides, (self.made.scales.x, self.made.scales.y), strict=True):
                if isinstance(scale, scale_continuous):
                    ends[np.isfinite(ends)] = scale.transform(ends[np.isfinite(ends)])
            sides = sides[:: -1 if isinstance(self.made.coordinates, plotnine.coord_flip) else 1]
            limits = np.array([axes.get_xlim(), axes.get_ylim()])
            sides = np.nan_to_num((sides - limits[:, :1]) / np.diff(limits), posinf=1, neginf=0)
        (left, right), (bottom, top) = np.c_[panel.p0] + np.sort(sides) * np.c_[panel.size]
        return left, right, bottom, top
