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
from matplotlib.text import Text
from plotnine import position_stack
from plotnine.exceptions import PlotnineError, PlotnineWarning

from rlite.engine import current, invoke
from rlite.engine.conditions import handling
from rlite.library.ggplot2.compositions import is_composition
from rlite.library.ggplot2.translation import values
from rlite.library.ggplot2.translation.drawings import Drawing
from rlite.library.ggplot2.translation.grids import Composer
from rlite.library.ggplot2.translation.layers import STATISTICS, font_face
from rlite.library.ggplot2.translation.plot import Plot
from rlite.library.ggplot2.viewports import cell_region
from rlite.library.graphics.curves import columns_of
from rlite.library.grDevices.display import Region
from rlite.library.grDevices.rendering import NO_LAYOUT
from rlite.library.grDevices.typefaces import check_letters
from rlite.values import (
    List,
    RError,
    Value,
    as_doubles,
    as_strings,
    character,
    data_frame,
    inherits,
    warn,
)

_TITLE_INCHES = 0.3
_R_NAMES = {
    "RPoints": "geom_point",
    "RText": "geom_text",
    "RLabel": "geom_label",
    "RepelledText": "geom_text_repel",
    "RepelledLabel": "geom_label_repel",
    "Bins": "stat_bin",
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


def computed_layers(plot: Any) -> list[Value]:
    with _in_r_terms():
        made = Plot(plot, []).translated()
        for layer in made.layers:
            if isinstance(layer.position, position_stack):
                layer.compute_position = functools.partial(_position_in_order, layer)
        made._build()
    return [
        data_frame(
            {
                name: each.to_numpy(float) if each.dtype.kind in "iuf" else character(each.map(str))
                for name, each in layer.data.rename(columns={"color": "colour"}).items()
            }
        )
        for layer in made.layers
    ]


def _write(figure: Figure, text: Value, x: float, y: float, turn: float = 0) -> None:
    """Plain text or a `textGrob`, centred on a place."""
    style: dict[str, Any] = {"size": 12, "rotation": turn}
    if isinstance(text, List) and inherits(text, "grob"):
        look = dict(text.get("gp").items())
        style["size"] = values.plain(look.pop("fontsize", 12)) * values.plain(look.pop("cex", 1))
        style["weight"], style["style"] = font_face(look.pop("fontface", look.pop("font", 1)))
        style |= {"color": values.colours(look.pop("col", "black"))[0], "rotation": text.get("rot")}
        values.refuse("gpar", look)
        text = text.get("label")
    figure.text(x, y, values.text(text), ha="center", va="center", **style)


def _tabulate(figure: Figure, table: List, region: Region) -> None:
    left, right, bottom, top = region
    axes = figure.add_axes((left, bottom, right - left, top - bottom))
    axes.set_axis_off()
    columns = [as_strings(each) for each in table.get("columns").data]
    drawn = axes.table(list(zip(*columns, strict=True)), loc="center", cellLoc="center")
    drawn.auto_set_font_size(False)
    drawn.auto_set_column_width(range(len(columns)))
    for (row, column), cell in drawn.get_celld().items():
        is_label = column == 0 and table.get("has_labels")
        shade = "white" if is_label else ("0.9", "0.95")[row % 2] if row else "0.8"
        cell.set(facecolor=shade, edgecolor="white")
        cell.set_height(_TITLE_INCHES / figure.get_figheight() / (top - bottom))
        cell.set_text_props(size=11, weight="normal" if row else "bold")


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

    def _place(self, figure: Figure, plot: List, region: Region) -> None:
        if inherits(plot, "text"):
            _write(figure, plot, sum(region[:2]) / 2, sum(region[2:]) / 2)
        elif inherits(plot, "tableGrob"):
            _tabulate(figure, plot, region)
        elif inherits(plot, "gtable"):
            self._arrange(figure, plot, region)
        elif is_composition(plot):
            composer = Composer(figure, self.themes, functools.partial(self._place, figure))
            composer.draw(plot, region)
        else:
            Drawing(figure, Plot(plot, self.themes)).place(region)

    def _arrange(self, figure: Figure, grid: List, region: Region) -> None:
        edges, middle = list(region), (np.mean(region[:2]), np.mean(region[2:]))
        for at, side in enumerate(("left", "right", "bottom", "top")):
            if grid.get(side) is not None:
                step = (-1) ** at * _TITLE_INCHES / figure.get_size_inches()[at // 2]
                x, y = (
                    (edges[at] + step / 2, middle[1])
                    if at < 2
                    else (middle[0], edges[at] + step / 2)
                )
                _write(figure, grid.get(side), x, y, (90, -90, 0, 0)[at])
                edges[at] += step
        widths, heights = (as_doubles(grid.get(name)) for name in ("widths", "heights"))
        cells, inner = columns_of(grid.get("cells")), (edges[0], edges[1], edges[2], edges[3])
        for number, plot in zip(np.unique(cells[cells > 0]), grid.get("grobs").data, strict=False):
            self._place(
                figure, plot, cell_region(inner, widths, heights, *np.nonzero(cells == number))
            )
