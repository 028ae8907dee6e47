"""Drawing ggplots, alone or in a grid, on a figure that pyplot does not manage."""

from __future__ import annotations

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib
import numpy as np
import plotnine
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from plotnine._mpl.gridspec import p9GridSpec
from plotnine.exceptions import PlotnineError, PlotnineWarning

from rlite.engine import current, invoke
from rlite.engine.conditions import handling
from rlite.library.ggplot2.translation import values
from rlite.library.ggplot2.translation.plot import Plot
from rlite.library.ggplot2.translation.polar import PolarCoordinates
from rlite.library.ggplot2.translation.statistics import BY_NAME
from rlite.library.graphics.curves import columns_of
from rlite.library.grDevices.display import Region
from rlite.library.grDevices.rendering import NO_LAYOUT
from rlite.values import List, RError, Value, as_doubles, character, data_frame, inherits, warn

_TITLE_INCHES = 0.3
_R_NAMES = {"RPoints": "geom_point", "Bins": "stat_bin"} | {
    kind.__name__: f"stat_{name}" for name, kind in BY_NAME.items()
}


@contextmanager
def _in_r_terms() -> Iterator[None]:
    """plotnine's warnings and errors become R's, and `$` in a label is only a dollar sign."""
    with (
        warnings.catch_warnings(record=True) as caught,
        matplotlib.rc_context({"text.parse_math": False}),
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


def computed_layer(plot: Any, index: int) -> Value:
    with _in_r_terms():
        made = Plot(plot, []).translated()
        made._build()
    if not 0 <= index < len(made.layers):
        raise RError("subscript out of bounds")
    table = made.layers[index].data.rename(columns={"color": "colour"})
    return data_frame(
        {
            name: each.to_numpy(float) if each.dtype.kind in "iuf" else character(each.map(str))
            for name, each in table.items()
        }
    )


class PlotScene:
    """A page of ggplots, drawn at once so that errors and warnings come when it is printed."""

    def __init__(
        self, plot: Any, themes: list[Value], size: tuple[float, float], dpi: float
    ) -> None:
        self.plot, self.themes, self.session = plot, themes, current()
        self.ready = {size: self._draw(size, dpi)}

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
            self._place(figure, self.plot, (0, 1, 0, 1))
        return figure

    def _place(self, figure: Figure, plot: List, region: Region) -> None:
        if inherits(plot, "gtable"):
            self._arrange(figure, plot, region)
            return
        made = Plot(plot, self.themes).translated()
        made += plotnine.theme(figure_size=tuple(figure.get_size_inches()), dpi=figure.dpi)
        left, right, bottom, top = region
        place = p9GridSpec(1, 1, figure)
        place.update(left=left, right=right, bottom=bottom, top=top)
        cell = place[0]
        made.figure, made._gridspec = figure, p9GridSpec(1, 1, figure, nest_into=cell)
        made.draw()
        # Laid out once, here; a figure with an engine would be drawn twice for every file.
        engine: Any = figure.get_layout_engine()
        engine.execute(figure)
        figure.set_layout_engine(None)
        if isinstance(made.coordinates, PolarCoordinates):
            for axes, view in zip(made.axs, made.layout.panel_params, strict=False):
                made.coordinates.rule(axes, view)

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
                figure.text(
                    x,
                    y,
                    values.text(grid.get(side)),
                    size=12,
                    ha="center",
                    va="center",
                    rotation=(90, -90, 0, 0)[at],
                )
                edges[at] += step
        widths, heights = (
            np.cumsum([0, *as_doubles(grid.get(name))]) for name in ("widths", "heights")
        )
        across = edges[0] + (edges[1] - edges[0]) * widths / widths[-1]
        down = edges[3] - (edges[3] - edges[2]) * heights / heights[-1]
        cells = columns_of(grid.get("cells"))
        for number, plot in zip(np.unique(cells[cells > 0]), grid.get("grobs").data, strict=False):
            rows, columns = np.nonzero(cells == number)
            self._place(
                figure,
                plot,
                (
                    across[columns.min()],
                    across[columns.max() + 1],
                    down[rows.max() + 1],
                    down[rows.min()],
                ),
            )
