"""Drawing ggplots, alone or in a grid, on a figure that pyplot does not manage."""

from __future__ import annotations

import functools
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.offsetbox import AnchoredOffsetbox, HPacker, VPacker
from matplotlib.text import Text
from plotnine import position_stack
from plotnine.exceptions import PlotnineError, PlotnineWarning

from rlite.engine import current, invoke
from rlite.engine.conditions import handling
from rlite.library.ggplot2.components import Component
from rlite.library.ggplot2.compositions import is_composition
from rlite.library.ggplot2.translation import grobs, values
from rlite.library.ggplot2.translation.drawings import Drawing
from rlite.library.ggplot2.translation.grids import Composer
from rlite.library.ggplot2.translation.layers import STATISTICS
from rlite.library.ggplot2.translation.orientation import flipped_columns
from rlite.library.ggplot2.translation.plot import Plot
from rlite.library.ggplot2.viewports import cell_region
from rlite.library.graphics.curves import columns_of
from rlite.library.grDevices.display import Region
from rlite.library.grDevices.rendering import NO_LAYOUT
from rlite.library.grDevices.typefaces import check_letters
from rlite.values import (
    Array,
    List,
    RError,
    Value,
    as_doubles,
    character,
    data_frame,
    inherits,
    unsupported,
    warn,
)

_R_NAMES = {
    "RPoints": "geom_point",
    "RText": "geom_text",
    "RLabel": "geom_label",
    "RepelledText": "geom_text_repel",
    "RepelledLabel": "geom_label_repel",
    "Bins": "stat_bin",
    "Boxes": "geom_boxplot",
    "Violins": "geom_violin",
} | {kind.__name__: f"stat_{name}" for name, kind in STATISTICS.items()}


@contextmanager
def _in_r_terms() -> Iterator[None]:
    """plotnine's warnings and errors become R's, and `$` in a label is only a dollar sign."""
    with (
        warnings.catch_warnings(record=True) as caught,
        matplotlib.rc_context({"text.parse_math": False}),
        # Arrow's strings make each of plotnine's many small steps on a frame slower.
        pd.option_context("future.infer_string", False),
    ):
        warnings.simplefilter("always")
        try:
            yield
        except PlotnineError as error:
            raise RError(str(error.message), None) from error
        except TypeError as error:
            if "value supplied to" not in str(error):  # how mizani says that a scale does not fit
                raise
            raise RError(f"{error}.".replace("value", "values"), None) from error
    messages = (str(each.message) for each in caught if each.category is PlotnineWarning)
    for message in dict.fromkeys(messages):
        text, _, culprit = re.sub(r"^(\w+) : (.*)\.$", r"\2|\1", message).partition("|")
        warn(f"{text} (`{_R_NAMES.get(culprit, culprit)}()`)." if culprit else text, None)


def _position_in_order(layer: Any, layout: Any) -> None:
    """Stacking reorders the rows. ggplot2 keeps the data's order, and lists counts bar by bar."""
    data = layer.data
    if type(layer.stat).__name__ == "stat_count" and "x" in data:
        data = data.sort_values(["PANEL", "x"], kind="stable")
    layer.data = data.assign(_row=range(len(data)))
    type(layer).compute_position(layer, layout)
    layer.data = layer.data.sort_values("_row", kind="stable").drop(columns="_row")


def computed_plot(plot: Any) -> tuple[list[Value], list[dict[str, Any]]]:
    """The data of each layer, and the ranges of each panel."""
    with _in_r_terms():
        whole = Plot(plot, [])
        made = whole.translated()
        for layer in made.layers:
            if isinstance(layer.position, position_stack):
                layer.compute_position = functools.partial(_position_in_order, layer)
        made._build()
    for layer in made.layers if whole.flipped else ():
        layer.data = flipped_columns(layer.data)
    ranges = [
        {f"{axis}.range": np.array(getattr(view, axis).range, float) for axis in "xy"}
        for view in made.layout.panel_params
    ]
    return [
        data_frame(
            {
                name: each.to_numpy(float) if each.dtype.kind in "iuf" else character(each.map(str))
                for name, each in layer.data.rename(columns={"color": "colour"}).items()
            }
        )
        for layer in made.layers
    ], ranges


def computed_scales(plot: Any, row: int, column: int) -> dict[str, list[Value]]:
    """For each axis of a panel: the range of the data, the limits and the breaks."""
    with _in_r_terms():
        whole = Plot(plot, [])
        made = whole.translated()
        made._build()
        panels = made.layout.layout.query(f"ROW == {row} and COL == {column}")["PANEL"]
        if not len(panels):
            raise RError("subscript out of bounds")
        found = made.layout.get_scales(panels.iloc[0])
        return {
            axis: [
                invoke("unlist", List([x if isinstance(x, str) else float(x) for x in each]))
                for each in (scale._range.range, scale.final_limits, scale.get_breaks())
            ]
            for axis, scale in zip(
                "xy", (found.x, found.y)[:: -1 if whole.flipped else 1], strict=True
            )
        }


def _draw_legends(figure: Figure, plot: Plot, region: Region) -> None:
    before = set(figure.get_children())
    drawing = Drawing(figure, plot)
    legends = drawing.take_legends()
    for part in set(figure.get_children()) - before:
        part.remove()
    if legends:
        lying = drawing.made.theme.getp("legend_position") in ("top", "bottom")
        stack = (HPacker if lying else VPacker)(children=legends, pad=0, sep=11, align="left")
        middle = sum(region[:2]) / 2, sum(region[2:]) / 2
        anchor: dict[str, Any] = {"bbox_to_anchor": middle, "bbox_transform": figure.transFigure}
        figure.add_artist(AnchoredOffsetbox("center", child=stack, frameon=False, **anchor))


def _track_sizes(sizes: Value, room: float) -> Array:
    """Negative sizes are lengths in points; the others share what those leave."""
    given = as_doubles(sizes)
    fixed, relative = -given.clip(max=0), given.clip(0)
    return fixed + relative * max(room - fixed.sum(), 0) / (relative.sum() or 1)


class PlotScene:
    """A page of ggplots, drawn at once so that errors and warnings come when it is printed."""

    def __init__(self, themes: list[Value]) -> None:
        self.themes, self.session = themes, current()
        self.parts: list[tuple[Any, Region]] = []
        self.ready: dict[tuple[float, float], Figure] = {}

    def add(self, plot: Any, region: Region | None, size: tuple[float, float], dpi: float) -> None:
        figure, region = self.figure(size, dpi), region or (0, 1, 0, 1)
        if plot is not None:
            with _in_r_terms():
                self._place(figure, plot, region)
            check_letters("".join(text.get_text() for text in figure.findobj(Text)))
            self.parts.append((plot, region))
        self.ready = {size: figure}

    def figure(self, size: tuple[float, float], dpi: float) -> Figure:
        figure = self.ready.pop(size, None)
        if figure is None:
            # Its messages and warnings were given when it was printed.
            muffle = [
                (kind, lambda _, kind=kind: invoke("invokeRestart", f"muffle{kind.title()}"))
                for kind in ("message", "warning")
            ]
            with self.session.running(), handling(muffle):
                figure = self._draw(size, dpi)
        figure.set_dpi(dpi)
        return figure

    def _draw(self, size: tuple[float, float], dpi: float) -> Figure:
        figure = Figure(size, dpi, facecolor="white", layout=NO_LAYOUT)
        FigureCanvasAgg(figure)
        with _in_r_terms():
            for plot, region in self.parts:
                self._place(figure, plot, region)
        return figure

    def _place(self, figure: Figure, plot: Any, region: Region) -> None:
        if inherits(plot, "text"):
            grobs.write(figure, plot, region)
        elif inherits(plot, "rastergrob"):
            grobs.paint(figure, plot, region)
        elif inherits(plot, "lines"):
            grobs.join(figure, plot, region)
        elif inherits(plot, "rect"):
            grobs.frame(figure, plot.get("gp"), region)
        elif inherits(plot, "ggplot_whole"):
            self._place(figure, plot.get("plot"), region)
        elif inherits(plot, "ggplot_legend"):
            _draw_legends(figure, Plot(plot.get("plot"), self.themes), region)
        elif inherits(plot, "ggdraw"):
            self._fill_canvas(figure, plot, region)
        elif inherits(plot, "tableGrob"):
            grobs.tabulate(figure, plot, region)
        elif inherits(plot, "gtable"):
            self._arrange(figure, plot, region)
        elif is_composition(plot):
            composer = Composer(figure, self.themes, functools.partial(self._place, figure))
            composer.draw(plot, region)
        else:
            Drawing(figure, Plot(plot, self.themes)).place(
                region, functools.partial(self._place, figure)
            )

    def _fill_canvas(self, figure: Figure, canvas: List, region: Region) -> None:
        parts, edges = (
            list(map(Component.of, canvas.get("components").data)),
            np.array(region, float),
        )
        for name, args in parts:
            if name == "theme" and set(args) == {"plot_margin"}:
                top, right, bottom, left = np.resize(values.points(args["plot_margin"]), 4)
                edges = region + np.array(
                    [left, -right, bottom, -top]
                ) / 72 / figure.get_size_inches().repeat(2)
            elif name != "draw_grob":
                unsupported(f"adding {name}() to a canvas, except for a theme's plot.margin")
        for name, args in parts:
            if name == "draw_grob":
                box = (
                    edges[[0, 0, 2, 2]] + as_doubles(args["region"]) * np.diff(edges)[[0, 0, 2, 2]]
                )
                self._place(figure, args["grob"], tuple(box))

    def _arrange(self, figure: Figure, grid: List, region: Region) -> None:
        edges, padding = np.array(region, float), grid.get("padding")
        inches = grobs.TITLE_INCHES if padding is None else (14.4 + values.points(padding)[0]) / 72
        for at, side in enumerate(("left", "right", "bottom", "top")):
            if grid.get(side) is not None:
                strip = edges.copy()
                edges[at] += (-1) ** at * inches / figure.get_size_inches()[at // 2]
                strip[at ^ 1] = edges[at]
                grobs.write(figure, grid.get(side), tuple(strip), (90, -90, 0, 0)[at])
        room = np.diff(edges)[::2] * figure.get_size_inches() * 72
        widths, heights = map(_track_sizes, (grid.get("widths"), grid.get("heights")), room)
        cells, inner = columns_of(grid.get("cells")), (edges[0], edges[1], edges[2], edges[3])
        for number, plot in zip(np.unique(cells[cells > 0]), grid.get("grobs").data, strict=False):
            self._place(
                figure, plot, cell_region(inner, widths, heights, *np.nonzero(cells == number))
            )
