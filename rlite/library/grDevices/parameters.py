"""A device's graphical parameters, and the regions of the page that follow from them."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from rlite.library.grDevices.display import Panel, Region
from rlite.library.grDevices.ticks import tick_span
from rlite.values import NA_REAL, Array, RError

_MOST_ROWS = 200
_WHOLE = (0.0, 1.0, 0.0, 1.0)
DEFAULTS: dict[str, Any] = {
    "xlog": False, "ylog": False, "adj": 0.5, "ann": True, "ask": False, "bg": "transparent",
    "bty": "o", "cex": 1.0, "cex.axis": 1.0, "cex.lab": 1.0, "cex.main": 1.2, "cex.sub": 1.0,
    "cin": (0.15, 0.2), "col": "black", "col.axis": "black", "col.lab": "black",
    "col.main": "black", "col.sub": "black", "cra": (10.8, 14.4), "crt": 0.0, "csi": 0.2,
    "cxy": (0.0, 0.0), "din": (7.0, 7.0), "err": 0, "family": "", "fg": "black", "fig": _WHOLE,
    "fin": (7.0, 7.0), "font": 1, "font.axis": 1, "font.lab": 1, "font.main": 2, "font.sub": 1,
    "lab": (5, 5, 7), "las": 0, "lend": "round", "lheight": 1.0, "ljoin": "round", "lmitre": 10.0,
    "lty": "solid", "lwd": 1.0, "mai": (0.0,) * 4, "mar": (5.1, 4.1, 4.1, 2.1), "mex": 1.0,
    "mfcol": (1, 1), "mfg": (1, 1, 1, 1), "mfrow": (1, 1), "mgp": (3.0, 1.0, 0.0), "mkh": 0.001,
    "new": False, "oma": (0.0,) * 4, "omd": _WHOLE, "omi": (0.0,) * 4, "page": True, "pch": 1,
    "pin": (0.0, 0.0), "plt": _WHOLE, "ps": 12, "pty": "m", "smo": 1.0, "srt": 0.0, "tck": NA_REAL,
    "tcl": -0.5, "usr": _WHOLE, "xaxp": (0.0, 1.0, 5.0), "xaxs": "r", "xaxt": "s", "xpd": False,
    "yaxp": (0.0, 1.0, 5.0), "yaxs": "r", "yaxt": "s", "ylbias": 0.2,
}  # fmt: skip
READ_ONLY = ("cin", "cra", "csi", "cxy", "din", "page")

# Each region can be given in several units; the last one that was set decides.
_REGION_SET_BY = {
    "oma": "outer", "omi": "outer", "omd": "outer", "fig": "figure", "fin": "figure",
    "mar": "margins", "mai": "margins", "plt": "plot", "pin": "plot",
}  # fmt: skip


class Layout(NamedTuple):
    """The figures of a page. A negative width or height is in inches; others are shares."""

    cells: Array  # figure numbers from 1, and 0 for a gap
    widths: Array
    heights: Array
    respect: bool = False

    def region(self, figure: int, within: Region) -> Region:
        room = within[1] - within[0], within[3] - within[2]
        sizes = self.widths, self.heights
        units = [
            (space + each[each < 0].sum()) / (each[each > 0].sum() or 1)
            for space, each in zip(room, sizes, strict=True)
        ]
        if self.respect:
            units = [min(units)] * 2
        across, down = (
            np.cumsum([0, *np.where(each < 0, -each, each * unit)])
            for each, unit in zip(sizes, units, strict=True)
        )
        left = within[0] + (room[0] - across[-1]) / 2
        top = within[3] - (room[1] - down[-1]) / 2
        rows, columns = np.nonzero(self.cells == figure)
        return (
            float(left + across[columns.min()]),
            float(left + across[columns.max() + 1]),
            float(top - down[rows.max() + 1]),
            float(top - down[rows.min()]),
        )


def grid_layout(rows: int, columns: int, by_row: bool = True) -> Layout:
    if max(rows, columns) > _MOST_ROWS:
        raise RError(f"too many rows or columns in layout, limit {_MOST_ROWS}")
    numbers = np.arange(1, rows * columns + 1)
    cells = numbers.reshape(rows, columns) if by_row else numbers.reshape(columns, rows).T
    return Layout(cells, np.ones(columns), np.ones(rows))


def extent(region: Region) -> tuple[float, float]:
    return region[1] - region[0], region[3] - region[2]


def _inset(region: Region, margins: tuple[float, ...]) -> Region:
    bottom, left, top, right = margins
    return region[0] + left, region[1] - right, region[2] + bottom, region[3] - top


def _part(region: Region, shares: tuple[float, ...]) -> Region:
    (width, height), left, bottom = extent(region), region[0], region[2]
    x0, x1, y0, y1 = shares
    return left + x0 * width, left + x1 * width, bottom + y0 * height, bottom + y1 * height


def _shares(part: Region, region: Region) -> Region:
    width, height = (side or math.inf for side in extent(region))
    x0, x1, y0, y1 = (
        part[0] - region[0],
        part[1] - region[0],
        part[2] - region[2],
        part[3] - region[2],
    )
    return x0 / width, x1 / width, y0 / height, y1 / height


def _centred(region: Region, size: tuple[float, ...]) -> Region:
    width, height = extent(region)
    return _inset(region, ((height - size[1]) / 2, (width - size[0]) / 2) * 2)


def _widened(low: float, high: float, style: str) -> tuple[float, float]:
    largest = max(abs(low), abs(high))
    if largest == 0:
        low, high = -1.0, 1.0
    elif abs(high - low) < largest * 16 * 2.0**-52:
        margin = largest * (0.4 if low == high else 0.01)
        low, high = low - margin, high + margin
    if style not in ("r", "i"):
        raise RError(f'axis style "{style}" unimplemented')
    margin = 0.04 * (high - low) if style == "r" else 0
    return low - margin, high + margin


class Parameters(dict[str, Any]):
    """The values of `par`, as Python scalars and tuples. Regions are in inches."""

    inner: Region  # the page without its outer margins
    figure: Region
    panel: Panel
    line: float  # the height of a line of margin

    def __init__(
        self, size: tuple[float, float], dpi: float, pointsize: float, background: str
    ) -> None:
        super().__init__(DEFAULTS)
        letter = 0.9 * pointsize / 72, 1.2 * pointsize / 72
        self.update(din=tuple(map(float, size)), ps=int(pointsize), bg=background, cin=letter)
        self["cra"] = letter[0] * dpi, letter[1] * dpi
        self.deciding = {"outer": "oma", "margins": "mar"}
        self.clip: Region | None = None  # set by clip()
        self.set_layout(grid_layout(1, 1))

    def set(self, name: str, value: Any) -> None:
        """Change one parameter, and those that depend on it."""
        if name in ("mfrow", "mfcol"):
            self.set_layout(grid_layout(value[0], value[1], name == "mfrow"))
            return
        if name == "mfg":
            self._select_figure(value[0], value[1])
            return
        self[name] = value
        if name == "fg":
            self["col"] = value
        elif name == "tck":
            self["tcl"] = NA_REAL if value == value else -0.5
        elif name == "tcl":
            self["tck"] = NA_REAL if value == value else -0.01
        elif name == "bg":
            self["new"] = False
        elif name == "xpd":
            self.clip = None
        elif name in ("usr", "xlog", "ylog"):
            self._place_plot()
            self._choose_ticks(self["lab"])
        elif name in _REGION_SET_BY or name in ("mex", "pty"):
            self._set_region(name)

    def _set_region(self, name: str) -> None:
        region = _REGION_SET_BY.get(name)
        if region == "figure":
            self.layout, self.figure_number = grid_layout(1, 1), 1
        elif region == "outer":
            self.fill_page()
        elif region == "margins" or name == "pty":
            self.deciding.pop("plot", None)
        if region:
            self.deciding[region] = name
        self.place()

    def set_layout(self, layout: Layout) -> None:
        rows, columns = layout.cells.shape
        self.layout, self.figure_number = layout, int(layout.cells.max())
        self["cex"] = 0.66 if max(rows, columns) > 2 else 0.83 if rows == columns == 2 else 1.0
        self["mex"] = 1.0
        self.deciding.pop("figure", None)
        self.place()

    def _select_figure(self, row: int, column: int) -> None:
        for name, index, size in zip("ij", (row, column), self.layout.cells.shape, strict=True):
            if not 1 <= index <= size:
                raise RError(f'parameter "{name}" in "mfg" is out of range')
        self.figure_number = int(self.layout.cells[row - 1, column - 1]) or 1
        self["new"] = True
        self.place()

    def place(self) -> None:
        """Work out every region from the parameters that decide it."""
        self["csi"] = self["cex"] * self["cin"][1]
        self.line = self["mex"] * self["csi"]
        page = 0.0, self["din"][0], 0.0, self["din"][1]
        if self.deciding["outer"] == "omd":
            left, right, bottom, top = _part(page, self["omd"])
            self["omi"] = bottom, left, page[3] - top, page[1] - right
        for region, lines, inches in ("outer", "oma", "omi"), ("margins", "mar", "mai"):
            if self.deciding[region] == lines:
                self[inches] = tuple(margin * self.line for margin in self[lines])
            else:
                self[lines] = tuple(margin / self.line for margin in self[inches])
        self.inner = _inset(page, self["omi"])
        self["omd"] = _shares(self.inner, page)
        self._place_figure()
        self._place_plot()

    def _place_figure(self) -> None:
        cells, decider = self.layout.cells, self.deciding.get("figure")
        if decider == "fig":
            self.figure = _part(self.inner, self["fig"])
        elif decider == "fin":
            self.figure = _centred(self.inner, self["fin"])
        elif cells.size == 1 and not self.layout.respect and self.layout.widths[0] > 0:
            self.figure = self.inner
        else:
            self.figure = self.layout.region(self.figure_number, self.inner)
        self["fig"], self["fin"] = _shares(self.figure, self.inner), extent(self.figure)
        row, column = divmod(int((cells == self.figure_number).argmax()), cells.shape[1])
        self["mfrow"] = self["mfcol"] = cells.shape
        self["mfg"] = row + 1, column + 1, *cells.shape

    def _place_plot(self) -> None:
        decider = self.deciding.get("plot")
        if decider == "plt":
            region = _part(self.figure, self["plt"])
        elif decider == "pin":
            region = _centred(self.figure, self["pin"])
        else:
            region = _inset(self.figure, self["mai"])
            if self["pty"] == "s":
                region = _centred(region, (min(extent(region)),) * 2)
        self["plt"], self["pin"] = _shares(region, self.figure), extent(region)
        self.panel = Panel(region, self["usr"], (self["xlog"], self["ylog"]))
        spans = zip(self["cin"], extent(self["usr"]), self["pin"], strict=True)
        self["cxy"] = tuple(letter * abs(span) / (size or math.inf) for letter, span, size in spans)

    @property
    def is_page_full(self) -> bool:
        return not self["new"] and self.figure_number >= self.layout.cells.max()

    def fill_page(self) -> None:
        """Make the next plot start a page."""
        self.figure_number = int(self.layout.cells.max())

    def advance(self) -> bool:
        """Move to the next figure, and say whether it is on a new page."""
        turned = self.is_page_full
        if not self["new"]:
            self.figure_number = 1 if turned else self.figure_number + 1
        return turned

    def begin_plot(self) -> None:
        self.update(xlog=False, ylog=False, usr=(-0.04, 1.04, -0.04, 1.04))
        self.update(xaxp=DEFAULTS["xaxp"], yaxp=DEFAULTS["yaxp"])
        self.clip = None
        self.place()
        if min(extent(self.inner)) <= 0:
            raise RError("outer margins too large (figure region too small)")
        if min(self["pin"]) <= 0:
            raise RError("figure margins too large")

    def set_window(
        self, limits: list[tuple[float, float]], log: str, styles: str, lab: tuple[int, ...]
    ) -> None:
        """Set the coordinates from the limits of both axes, logarithms on a log axis."""
        self["xlog"], self["ylog"] = "x" in log, "y" in log
        self["usr"] = (*_widened(*limits[0], styles[0]), *_widened(*limits[1], styles[1]))
        self._place_plot()
        self._choose_ticks(lab)

    def _choose_ticks(self, lab: tuple[int, ...]) -> None:
        for axis, name in enumerate("xy"):
            low, high = self["usr"][2 * axis : 2 * axis + 2]
            span = tick_span(low, high, lab[axis], self[f"{name}log"])
            self[f"{name}axp"] = tuple(map(float, span))
