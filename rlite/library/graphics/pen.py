"""The pen that all of base graphics draws with: a device, and the settings of one call."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from rlite.engine import Dots, LazyDots
from rlite.library.graphics.plotmath import set_math
from rlite.library.graphics.settings import (
    dash_pattern,
    floats,
    label_list,
    line_types,
    read_parameter,
    symbol_codes,
)
from rlite.library.grDevices import symbols
from rlite.library.grDevices.colour import TRANSPARENT, resolve_colours
from rlite.library.grDevices.devices import current_device
from rlite.library.grDevices.display import Font, Label, Marks, Operation, Paths, Region, Shape
from rlite.library.grDevices.fonts import CAP_HEIGHT, FAMILIES, text_width
from rlite.library.grDevices.parameters import DEFAULTS
from rlite.library.grDevices.typefaces import check_letters
from rlite.values import (
    NA,
    Array,
    RError,
    as_flag,
    box,
    length,
    recycled,
    to_value,
    unsupported,
    warn,
)

NO_SETTINGS = Dots([], ())
RUN_LATER = ("panel.first", "panel.last")  # code that draws under the data, and over them
POINTS_PER_LWD = 0.75
_SYMBOL_RADIUS = 0.225  # of the font size
_SOLID_SHADING = 300  # lines to the inch, beyond which more would not show
_LARGEST_FONT = 1000  # points; FreeType fails on far larger ones
_NO_COLOUR = np.array([TRANSPARENT], np.uint32)
_OF_THE_DATA = ("col", "bg", "pch", "cex", "lty", "lwd", "type")
_OF_THE_FRAME = frozenset(
    ("main", "sub", "xlab", "ylab", "xlim", "ylim", "log", "asp", "axes", "frame.plot", "type",
     "xgap.axis", "ygap.axis")
)  # fmt: skip
# Arguments of R's plots that rlite lacks: those that are cosmetic, and those that are not.
_NOT_DRAWN = frozenset(
    ("crt", "lmitre", "mkh", "smo", "err", "vfont", "trace",
     "yax.flip", "mar.multi", "oma.multi", "xy.labels", "xy.lines", "horOdd", "verOdd",
     "key.border", "extend.ylim.f", "cook.legendChanges", "tol.ylab", "cex.fact", "rotate")
)  # fmt: skip
_NOT_COMPUTED = frozenset(
    ("given.values", "subscripts", "ylevels", "weights", "xval", "horInd", "verInd", "number",
     "oldstyle", "transform.x", "smooth", "fillOddEven", "RowSideColors", "ColSideColors",
     "reorderfun", "revC")
)  # fmt: skip


def _each(style: Array, size: int, kept: Any = slice(None)) -> Array:
    """A style for the kept ones of `size` items: one element if it is the same for all."""
    if len(style) == 1 or (style == style[0]).all():
        return style[:1]
    return recycled(style, size)[kept]


def broadcast(*values: Any) -> list[Array]:
    """Coordinates recycled to one length."""
    arrays = [floats(value) for value in values]
    sizes = [len(array) for array in arrays]
    if min(sizes) == 0 < max(sizes):
        raise RError("cannot mix zero-length and non-zero-length coordinates")
    return [recycled(array, max(sizes)) for array in arrays]


def oriented(order: slice, along: Any, across: Any) -> tuple[Any, Any]:
    """The x and y of a plot that can lie on its side, which a reversing `order` makes it do."""
    return (along, across) if order.step == 1 else (across, along)


def xy(points: Array) -> tuple[Any, Any]:
    return points[..., 0], points[..., 1]


def _pieces(points: Array) -> list[Array]:
    """The runs of points between the missing ones."""
    missing = np.flatnonzero(~np.isfinite(points).all(axis=1))
    if not len(missing):
        return [points] if len(points) > 1 else []
    bounds = zip([0, *(missing + 1).tolist()], [*missing.tolist(), len(points)], strict=True)
    return [points[start:end] for start, end in bounds if end - start > 1]


def _hatching(polygon: Array, per_inch: float, degrees: float) -> Array:
    """The ends of the parallel lines that shade a polygon."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    turn, per_inch = np.array([[cos, -sin], [sin, cos]]), min(per_inch, _SOLID_SHADING)
    start = polygon @ turn
    end = np.roll(start, -1, axis=0)
    low, high = np.clip([start[:, 1].min(), start[:, 1].max()], -100, 100) * per_inch
    heights = np.arange(math.ceil(low), math.floor(high) + 1)[:, None] / per_inch
    line, edge = np.nonzero((start[:, 1] <= heights) != (end[:, 1] <= heights))
    share = (heights[line, 0] - start[edge, 1]) / (end[edge, 1] - start[edge, 1])
    along = start[edge, 0] + share * (end[edge, 0] - start[edge, 0])
    crossings = np.column_stack([along, heights[line, 0]])[np.lexsort((along, line))]
    return (crossings @ turn.T).reshape(-1, 2, 2)


class Pen:
    """Draws in the coordinates of the current plot, or in inches after `on_page`.

    `given` holds a call's settings by their R names; what is not there comes from `par`. In the
    keywords of `using` and `defaults`, an underscore stands for a dot and None for "not given".
    """

    def __init__(self, given: Mapping[str, Any] | None = None, in_inches: bool = False) -> None:
        self.device = current_device()
        self.par = self.device.par
        self.given = given or {}
        self.in_inches = in_inches

    @classmethod
    def of(cls, dots: Dots | LazyDots, known: str = "", /, **settings: Any) -> Pen:
        """A pen with the settings in `...`. `known` lists names besides the usual ones."""
        given = {}
        if isinstance(dots, LazyDots):
            given = {n: arg for n, arg in zip(dots.names, dots.args, strict=True) if n in RUN_LATER}
            dots = dots.without(*RUN_LATER).evaluated()
        for name, value in zip(dots.names, dots.values, strict=True):
            name = "frame.plot" if name == "frame" else name
            if name is None or value is None:
                continue
            if name in _NOT_DRAWN and name not in known.split():
                warn(f'rlite ignores the graphical parameter "{name}"')
            elif name in DEFAULTS or name in _OF_THE_FRAME or name in known.split():
                given[name] = value
            elif name in _NOT_COMPUTED:
                unsupported(f"the argument '{name}' here")
            else:
                warn(f'"{name}" is not a graphical parameter')
        return cls(given).using(**settings)

    def run(self, panel: str) -> None:
        """Run the code given as `panel.first` or `panel.last`, if there is any."""
        if panel in self.given:
            self.given[panel].force()

    def using(self, **settings: Any) -> Pen:
        changed = {k.replace("_", "."): v for k, v in settings.items() if v is not None}
        return Pen({**self.given, **changed}, self.in_inches)

    def defaults(self, **settings: Any) -> Pen:
        return Pen({**Pen().using(**settings).given, **self.given}, self.in_inches)

    def without(self, *names: str) -> Pen:
        return Pen({k: v for k, v in self.given.items() if k not in names}, self.in_inches)

    def plain(self) -> Pen:
        """The pen for axes and titles, without the settings that are meant for the data."""
        return self.without(*_OF_THE_DATA)

    def on_page(self) -> Pen:
        return Pen(self.given, in_inches=True)

    def as_dots(self) -> Dots:
        """The settings, for passing on to an R function."""
        values = [np.array(v) if isinstance(v, tuple | list) else v for v in self.given.values()]
        return Dots([to_value(value) for value in values], tuple(self.given))

    # Settings

    def get(self, name: str, default: Any = None) -> Any:
        return self.given.get(name, default)

    def __getitem__(self, name: str) -> Any:
        """One graphical parameter, as `par` would hold it."""
        return read_parameter(name, self.given[name]) if name in self.given else self.par[name]

    def flag(self, name: str, default: bool) -> bool:
        return as_flag(self.given.get(name, default), name)

    def number(self, name: str, default: float) -> float:
        numbers = floats(self.given.get(name, default))
        return float(numbers[0]) if len(numbers) and numbers[0] == numbers[0] else default

    def numbers(self, name: str, default: Any) -> Array:
        numbers = floats(self.given.get(name, default))
        return numbers if len(numbers) else floats(default)

    def colours(self, name: str, default: Any = None) -> Array:
        colours = resolve_colours(self.given.get(name, default or self.par[name]))
        return colours if len(colours) else resolve_colours(default or self.par[name])

    def fonts(self) -> list[Font]:
        """The fonts that `cex`, `font` and `family` give, to be recycled along the labels."""
        name = self["family"] or self.device.family
        if name not in FAMILIES:
            warn(f"rlite has no font family '{name}'; it uses 'sans'")
        sizes, faces = broadcast(self.numbers("cex", 1), self.numbers("font", self.par["font"]))
        if (faces > 4).any():
            warn("rlite has no font 5; write Greek letters with expression()")
        scale, family = self.par["ps"] * self.par["cex"], FAMILIES.get(name, "sans")
        return [
            Font(
                min(scale * (size if size >= 0 else 1), _LARGEST_FONT),
                int(face) if 1 <= face <= 4 else 1,
                family,
            )
            for size, face in zip(sizes.tolist(), faces.tolist(), strict=True)
        ]

    def _widths(self) -> Array:
        return np.fmax(self.numbers("lwd", self.par["lwd"]), 0) * POINTS_PER_LWD

    # Recording

    def locate(self, x: Any, y: Any) -> Array:
        """Points in inches, with x and y along a new last axis."""
        if not self.in_inches:
            x, y = self.par.panel.to_inches(x, 0), self.par.panel.to_inches(y, 1)
        points = np.empty((*np.shape(x), 2))
        points[..., 0], points[..., 1] = x, y
        return points

    def _clip(self) -> Region | None:
        xpd = self["xpd"]
        if xpd is False:
            return self.par.clip or self.par.panel.region
        return self.par.figure if xpd is True else None

    def require_plot(self) -> None:
        if not self.device.has_plot:
            raise RError("plot.new has not been called yet")

    def record(self, shape: Shape) -> None:
        self.require_plot()
        assert self.device.page is not None
        self.par["new"] = False
        self.device.page.operations.append(Operation(shape, self._clip(), self.par.panel))

    def paths(
        self, parts: Sequence[Array] | Array, stroke: Array, fill: Array | None = None
    ) -> None:
        """Record lines or polygons that are in inches. Styles are recycled along them."""
        self.require_plot()
        size = len(parts)
        kept = (
            np.isfinite(parts).all(axis=(1, 2))
            if isinstance(parts, np.ndarray)
            else np.ones(size, bool)
        )
        types = line_types(self.get("lty", self.par["lty"])) or ["solid"]
        for line_type in dict.fromkeys(types[:size]):
            same = np.array([each == line_type for each in types])
            chosen = np.flatnonzero(kept & recycled(same, size))
            if not len(chosen) or (line_type == "blank" and fill is None):
                continue
            shape = Paths(
                parts[chosen]
                if isinstance(parts, np.ndarray)
                else [parts[at] for at in chosen.tolist()],
                _NO_COLOUR if line_type == "blank" else _each(stroke, size, chosen),
                None if fill is None else _each(fill, size, chosen),
                _each(self._widths(), size, chosen),
                dash_pattern(line_type),
                self["lend"],
                self["ljoin"],
            )
            self.record(shape)

    def lines(self, x: Any, y: Any) -> None:
        """One line, broken where a coordinate is missing."""
        first = self.using(
            lty=line_types(self.get("lty", self.par["lty"]))[:1],
            lwd=self.number("lwd", self.par["lwd"]),
        )
        first.paths(_pieces(self.locate(floats(x), floats(y))), self.colours("col")[:1])

    def segments(self, x0: Any, y0: Any, x1: Any, y1: Any) -> None:
        x0, y0, x1, y1 = broadcast(x0, y0, x1, y1)
        self.paths(self.locate(np.array([x0, x1]).T, np.array([y0, y1]).T), self.colours("col"))

    def arrows(
        self, x0: Any, y0: Any, x1: Any, y1: Any, size: float, degrees: float = 30, code: int = 2
    ) -> None:
        """`size` is that of the head, in inches; `code` is 1 for the start, 2 the end, 3 both."""
        x0, y0, x1, y1 = broadcast(x0, y0, x1, y1)
        self.segments(x0, y0, x1, y1)
        start, end = self.locate(x0, y0), self.locate(x1, y1)
        stunted = np.hypot(*(end - start).T) < 1e-3
        if stunted.any() and size and code:
            warn("zero-length arrow is of indeterminate angle and so skipped")
        for bit, tip, tail in (1, start, end), (2, end, start):
            if code & bit and size:
                back = np.where(stunted, np.nan, np.arctan2(*(tail - tip).T[::-1]))
                turns = back[:, None] + np.radians([degrees, 0, -degrees])
                barbs = np.stack([np.cos(turns), np.sin(turns)], axis=-1) * [[size], [0], [size]]
                self.paths(tip[:, None] + barbs, self.colours("col"))

    def shapes(self, parts: Sequence[Array] | Array) -> None:
        """Polygons in inches: `col` fills or, with a `density`, shades them, inside a `border`."""
        fill = self.colours("col", "transparent")
        density, border = self.numbers("density", np.nan), self.get("border")
        if (density >= 0).any():
            shaded, angles = (
                recycled(density, len(parts)),
                recycled(self.numbers("angle", 45), len(parts)),
            )
            fill = recycled(fill, len(parts))
            inks = np.where(fill == TRANSPARENT, resolve_colours(self.par["fg"]), fill)
            for at in np.flatnonzero(shaded > 0).tolist():
                if np.isfinite(parts[at]).all():
                    self.paths(_hatching(parts[at], shaded[at], angles[at]), inks[at : at + 1])
            border = inks if border is None or border is True else border
            fill = np.where(shaded >= 0, _NO_COLOUR, fill)
        stroke = resolve_colours(self.par["fg"] if border is None or border is True else border)
        self.paths(parts, stroke if len(stroke) else _NO_COLOUR, fill)

    def polygons(self, x: Any, y: Any) -> None:
        self.shapes(_pieces(self.locate(floats(x), floats(y))))

    def rects(self, left: Any, bottom: Any, right: Any, top: Any) -> None:
        x0, y0, x1, y1 = broadcast(left, bottom, right, top)
        self.shapes(self.locate(np.array([x0, x1, x1, x0]).T, np.array([y0, y0, y1, y1]).T))

    def points(self, x: Any, y: Any) -> None:
        self.require_plot()
        points = self.locate(*broadcast(x, y))
        size, codes = len(points), symbol_codes(self.get("pch", self.par["pch"]))
        if not size or not len(codes):
            return
        scales, colours = self.numbers("cex", 1), self.colours("col")
        kept = np.isfinite(points[:, 0] + points[:, 1])
        if not (scales > 0).all():
            kept &= recycled(scales > 0, size)
        for code in dict.fromkeys(codes[:size].tolist()):
            chosen = np.flatnonzero(
                kept if len(codes) == 1 else kept & recycled(codes == code, size)
            )
            if code < 0 or not len(chosen):
                continue
            ink, scale = _each(colours, size, chosen), _each(scales, size, chosen)
            if code in symbols.OUTLINES:
                fill = (
                    _each(self.colours("bg", "transparent"), size, chosen)
                    if code in symbols.FILLABLE
                    else _NO_COLOUR
                )
                marks = Marks(
                    points[chosen],
                    code,
                    scale * (_SYMBOL_RADIUS * self.par["ps"] * self.par["cex"]),
                    _NO_COLOUR if code in symbols.BORDERLESS else ink,
                    ink if code in symbols.SOLID else fill,
                    _each(self._widths(), size, chosen),
                )
                self.record(marks)
            elif code < 32:
                warn(f"unimplemented pch value '{code}'")
            else:
                letters = self.on_page().using(col=ink, cex=scale, srt=0)
                letters.text(*xy(points[chosen]), [chr(code)], (0.5, math.nan))

    # Text

    def _leading(self, font: Font) -> float:
        return self["lheight"] * 1.2 * font.size / 72

    def measure(self, labels: Any) -> tuple[Array, Array]:
        """The width and height of each label, in inches."""
        sizes, fonts = [], self.fonts()
        for at, label in enumerate(label_list(labels)):
            font = fonts[at % len(fonts)]
            if label is None or isinstance(label, str):
                lines = (label or "").split("\n")
                height = (len(lines) - 1) * self._leading(font) + CAP_HEIGHT * font.size / 72
                sizes.append((max(text_width(line, font) for line in lines), height))
            else:
                formula = set_math(label.data[0], font._replace(face=1))
                sizes.append((formula.width, formula.ascent + formula.descent))
        widths, heights = np.array(sizes).reshape(-1, 2).T
        return widths, heights

    def text(self, x: Any, y: Any, labels: Any, adj: Sequence[Any] = (0.5, 0.5)) -> None:
        """Labels, recycled along the points. `adj` says which point of each label goes there."""
        self.require_plot()
        texts, fonts, colours = label_list(labels), self.fonts(), self.colours("col").tolist()
        if not texts:
            return
        x, y, across, up, _ = broadcast(x, y, *adj, np.empty(len(texts)))
        angle = self.number("srt", self.par["srt"])
        placed = zip(self.locate(x, y).tolist(), across.tolist(), up.tolist(), strict=True)
        for at, (point, hadj, vadj) in enumerate(placed):
            text, font = texts[at % len(texts)], fonts[at % len(fonts)]
            if text is not None and math.isfinite(sum(point)) and font.size > 0:
                label = Label(point[0], point[1], "", font, colours[at % len(colours)], angle, hadj)
                if isinstance(text, str):
                    self._write(label, text, vadj)
                else:
                    self._write_math(label, text.data[0], vadj)

    def _write(self, anchor: Label, text: str, vadj: float) -> None:
        check_letters(text)
        lines, font = _drawable(text).split("\n"), anchor.font
        height = CAP_HEIGHT * font.size / 72
        if vadj != vadj:  # centre the ink, as for a letter that stands for a point
            ink = set_math(text, font)
            vadj, height = 0.5, ink.ascent - ink.descent
        # Anchoring at an end or the middle keeps text in place when a device's font is wider.
        adj = min(max(round(anchor.adj * 2) / 2, 0), 1)
        for at, line in enumerate(lines):
            along = 0 if adj == anchor.adj else (adj - anchor.adj) * text_width(line, font)
            up = ((1 - vadj) * (len(lines) - 1) - at) * self._leading(font) - vadj * height
            if line.strip():
                x, y = _moved(anchor, along, up)
                self.record(Label(x, y, line, font, anchor.colour, anchor.angle, adj))

    def _write_math(self, anchor: Label, expr: Any, vadj: float) -> None:
        formula = set_math(expr, anchor.font._replace(face=1))
        along = -anchor.adj * formula.width
        up = formula.descent - (0.5 if vadj != vadj else vadj) * (formula.ascent + formula.descent)
        for run in formula.runs:
            check_letters(run.text)
            x, y = _moved(anchor, along + run.x + text_width(run.text, run.font) / 2, up + run.y)
            self.record(
                anchor._replace(
                    x=x, y=y, text=_drawable(run.text), font=run.font, adj=0.5, is_snug=True
                )
            )
        rules = [
            np.column_stack(_moved(anchor, along + r[:, 0], up + r[:, 1])) for r in formula.rules
        ]
        self.using(lty=1, lwd=1).paths(rules, np.array([anchor.colour], np.uint32))

    def text_beside(self, x: Any, y: Any, labels: Any, pos: Any, offset: float = 0.5) -> None:
        """Labels below (1), left of (2), above (3) or right of (4) their points."""
        if not np.isin(floats(pos), (1, 2, 3, 4)).all():
            raise RError("invalid 'pos' value")
        x, y, sides = broadcast(x, y, pos)
        placing = np.array([[0, -1, 0.5, 1], [-1, 0, 1, 0.4], [0, 1, 0.5, 0], [1, 0, 0, 0.4]])
        steps, adj = np.hsplit(placing[sides.astype(int) - 1], 2)
        points = self.locate(x, y) + steps * offset * self.par["csi"]
        self.on_page().text(points[:, 0], points[:, 1], labels, tuple(adj.T))

    def unclipped(self) -> Pen:
        return self.using(xpd=NA)


def _drawable(text: str) -> str:
    """Bytes that are not text become question marks, and tabs become spaces."""
    return text if text.isprintable() else text.encode(errors="replace").decode().expandtabs(4)


def _moved(anchor: Label, along: Any, up: Any) -> tuple[Any, Any]:
    cos, sin = math.cos(math.radians(anchor.angle)), math.sin(math.radians(anchor.angle))
    return anchor.x + along * cos - up * sin, anchor.y + along * sin + up * cos


def is_given(value: Any) -> bool:
    """Whether a setting is neither NULL nor NA."""
    return length(value) > 0 and not (
        length(value) == 1 and hasattr(box(value), "is_na") and box(value).is_na()[0]
    )
