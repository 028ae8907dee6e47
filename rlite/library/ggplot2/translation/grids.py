"""Drawing a composition: a grid of plots whose panels line up."""

from __future__ import annotations

import itertools
import math
import string
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure
from matplotlib.offsetbox import AnchoredOffsetbox, HPacker, VPacker

from rlite.engine import invoke
from rlite.library.ggplot2.components import Component
from rlite.library.ggplot2.compositions import is_composition
from rlite.library.ggplot2.translation import values
from rlite.library.ggplot2.translation.drawings import Drawing
from rlite.library.ggplot2.translation.plot import Plot
from rlite.library.ggplot2.translation.themes import make_theme, theme_parts
from rlite.library.ggplot2.viewports import shares
from rlite.library.grDevices.coordinates import figure_grid
from rlite.library.grDevices.display import Region
from rlite.toolkit.fields import with_fields
from rlite.values import (
    Array,
    List,
    RError,
    Value,
    as_int,
    as_integers,
    as_string,
    inherits,
    is_character,
    length,
    unsupported,
)

_SIDES = ("left", "right", "bottom", "top")
_OUTWARDS = np.array([-1, 1, -1, 1])
_GAP_POINTS = 5.5
_COLLECTED = {"axes": ("text", "ticks"), "axis_titles": ("title",)}


class Part(NamedTuple):
    """`place` is given the region of the panels; the `margins` lie outside that."""

    margins: Array
    place: Callable[[Array], None]
    free: Any = 0  # on which sides it is also given the margins of its neighbours


def _cells(layout: List, count: int) -> Array:
    """The number of the plot in each cell."""
    if inherits(design := layout.get("design"), "patch_area"):
        top, left, bottom, right = (as_integers(design.get(side)) for side in "tlbr")
        cells = np.full((bottom.max(), right.max()), -1)
        for at in range(len(top)):
            cells[top[at] - 1 : bottom[at], left[at] - 1 : right[at]] = at
        return cells
    if layout.get("design") is not None:
        lines = as_string(layout.get("design")).split()
        if len(set(map(len, lines))) != 1:
            raise RError("character layout must be rectangular")
        letters = sorted(set("".join(lines)) - {"#"})
        return np.array([[("#", *letters).index(each) - 1 for each in line] for line in lines])
    rows, columns = (
        as_int(layout.get(name)) if layout.get(name) is not None else 0 for name in ("nrow", "ncol")
    )
    if not rows and not columns:
        rows, columns = (
            len(sizes) * (len(sizes) > 1)
            for sizes in (shares(layout.get(name)) for name in ("heights", "widths"))
        )
    if not rows and not columns:
        columns, rows = figure_grid(count)
    rows = rows or math.ceil(count / columns)
    columns = columns or math.ceil(count / rows)
    if rows * columns < count:
        raise RError(
            f"Need {count} panels, but together `nrow` and `ncol` only provide {rows * columns}."
        )
    by_column = values.plain(layout.get("byrow")) is False
    return np.arange(rows * columns).reshape((rows, columns), order="F" if by_column else "C")


def _tracks(low: float, high: float, sizes: Array, before: Array, after: Array) -> Array:
    """Where the panels of each row or column start and end, given the margins between them."""
    gaps = after[:-1] + before[1:]
    if high - low <= gaps.sum():
        raise RError("The page is too small for so many plots.")
    lengths = (high - low - gaps.sum()) * sizes / sizes.sum()
    starts = low + np.cumsum([0, *(lengths[:-1] + gaps)])
    return np.column_stack([starts, starts + lengths])


def _grid(parts: list[Part], layout: List) -> Part:
    cells = _cells(layout, len(parts))[::-1]  # rows count upwards, as the page does
    rows, columns = cells.shape
    margins = [np.zeros(size) for size in (columns, columns, rows, rows)]
    spans = []
    for number, part in enumerate(parts):
        up, across = np.nonzero(cells == number)
        if not len(up):
            raise RError("The design has too few areas for the plots.")
        spans.append((across.min(), across.max(), up.min(), up.max()))
        for side, at in enumerate(spans[-1]):
            margins[side][at] = max(margins[side][at], part.margins[side])

    def place(region: Array) -> None:
        widths = np.resize(shares(layout.get("widths") or 1), columns)
        heights = np.resize(shares(layout.get("heights") or 1), rows)[::-1]
        x = _tracks(region[0], region[1], widths, margins[0], margins[1])
        y = _tracks(region[2], region[3], heights, margins[2], margins[3])
        for part, (left, right, bottom, top) in zip(parts, spans, strict=True):
            around = np.array(
                [margins[side][at] for side, at in enumerate((left, right, bottom, top))]
            )
            panels = np.array([x[left, 0], x[right, 1], y[bottom, 0], y[top, 1]])
            part.place(panels + part.free * _OUTWARDS * around)

    return Part(np.array([margins[0][0], margins[1][-1], margins[2][0], margins[3][-1]]), place)


def _tags(annotation: List) -> Iterator[str]:
    levels: Any = annotation.get("tag_levels")
    if length(levels) > 1:
        unsupported("several levels of tags")
    kinds: dict[str, Any] = {"A": string.ascii_uppercase, "a": string.ascii_lowercase}
    tags: Any = ()
    if is_character(levels):
        kind = as_string(levels)
        tags = kinds.get(kind) or map(str, itertools.count(1))
        if kind in ("I", "i"):
            numerals = (invoke("as.character", invoke("as.roman", at)) for at in itertools.count(1))
            tags = map(str.upper if kind == "I" else str.lower, map(as_string, numerals))
    elif isinstance(levels, List):
        tags = values.texts(levels.data[0])
    prefix, suffix = (values.text(annotation.get(name)) for name in ("tag_prefix", "tag_suffix"))
    return (prefix + tag + suffix for tag in tags)


class Composer:
    """`draw_other` draws what is no ggplot, such as a table, in a region."""

    def __init__(
        self, figure: Figure, themes: list[Value], draw_other: Callable[[Any, Any], None]
    ) -> None:
        self.figure, self.themes, self.draw_other = figure, themes, draw_other
        self.legends: dict[str, Any] = {}
        self.legend_side = "right"
        self.legend_area: Array | None = None
        self.has_legend_area = False
        self.tags: Iterator[str] = iter(())

    def draw(self, whole: List, region: Region) -> None:
        annotation, edges = whole.get("annotation"), np.array(region, float)
        self.tags = _tags(annotation)
        part = self._part(whole, False)
        self._write_titles(annotation, edges)
        if self.legends:
            lying = self.legend_side in ("top", "bottom")
            stack = (HPacker if lying else VPacker)(
                children=list(self.legends.values()),
                pad=_GAP_POINTS,
                sep=2 * _GAP_POINTS,
                align="left",
            )
            stack.set_figure(self.figure)
            if not self.has_legend_area:
                size = np.array(stack.get_window_extent().size) / self.figure.bbox.size
                self.legend_area = self._cut(edges, self.legend_side, size[int(lying)])
        part.place(edges - _OUTWARDS * part.margins)
        if self.legends and self.legend_area is not None:
            middle = self.legend_area[:2].mean(), self.legend_area[2:].mean()
            anchor: dict[str, Any] = {
                "bbox_to_anchor": middle,
                "bbox_transform": self.figure.transFigure,
            }
            self.figure.add_artist(
                AnchoredOffsetbox("center", child=stack, frameon=False, **anchor)
            )

    @staticmethod
    def _cut(edges: Array, side: str, size: float) -> Array:
        """Take a strip off one side of a region."""
        at, strip = _SIDES.index(side), edges.copy()
        edges[at] -= _OUTWARDS[at] * size
        strip[at ^ 1] = edges[at]
        return strip

    def _write_titles(self, annotation: List, edges: Array) -> None:
        theme = make_theme(theme_parts(List([*self.themes, annotation.get("theme")])))
        width, height = 72 * self.figure.get_size_inches()
        for name, side in ("title", "top"), ("subtitle", "top"), ("caption", "bottom"):
            if annotation.get(name) is None:
                continue
            text = values.text(annotation.get(name))
            size, weight, style, color, ha = (
                theme.getp((f"plot_{name}", key))
                for key in ("size", "weight", "style", "color", "ha")
            )
            room = size * 1.2 * (text.count("\n") + 1) + _GAP_POINTS
            strip, pad = self._cut(edges, side, room / height), _GAP_POINTS / width
            x = {"left": strip[0] + pad, "right": strip[1] - pad}.get(ha, strip[:2].mean())
            look = {
                "size": size,
                "weight": weight or "normal",
                "style": style or "normal",
                "color": color,
            }
            self.figure.text(x, strip[2:].mean(), text, ha=ha, va="center", **look)
        for axis, side, size in ("x", "bottom", height), ("y", "left", width):
            if text := values.text(annotation.get(axis)):
                middle = self._cut(edges, side, 3 * _GAP_POINTS / size).reshape(2, 2).mean(1)
                look = {"size": theme.getp(("axis_title", "size")), "rotation": 90 * (axis == "y")}
                self.figure.text(middle[0], middle[1], text, ha="center", va="center", **look)

    def _part(self, plot: List, collect: bool) -> Part:
        if inherits(plot, "guide_area"):
            self.has_legend_area = True
            return Part(np.zeros(4), lambda region: setattr(self, "legend_area", region))
        if inherits(plot, "ggdraw") or not inherits(plot, "ggplot"):
            return Part(np.zeros(4), lambda region: self.draw_other(plot, tuple(region)))
        if not is_composition(plot):
            return self._single(Plot(plot, self.themes), collect)
        layout = plot.get("layout")
        collect = {"collect": True, "keep": False}.get(values.text(layout.get("guides")), collect)
        parts = [
            self._part(each, collect)
            for each in self._without_repeats(plot.get("plots").data, layout)
        ]
        whole = _grid(parts, layout) if parts else Part(np.zeros(4), lambda _: None)
        if sides := values.text(layout.get("free")):
            free = np.array([side[0] in sides for side in _SIDES])
            inwards = _OUTWARDS * whole.margins * free
            return Part(whole.margins * ~free, lambda region: whole.place(region - inwards), free)
        return whole

    def _axis(self, plot: Any, axis: str, part: str) -> Any:
        """The title, or the range and labels, of a plain ggplot's axis."""
        if not inherits(plot, "ggplot") or is_composition(plot) or inherits(plot, "ggdraw"):
            return object()
        made = Plot(plot, self.themes).translated()
        if part == "axis_titles":
            return getattr(made.coordinates.labels(made.labels), axis)
        made._build()
        views = [getattr(view, axis) for view in made.layout.panel_params]
        return [(tuple(each.range), list(each.labels)) for each in views]

    def _without_repeats(self, plots: list[Any], layout: List) -> list[Any]:
        """The plots, less the axes and titles that the neighbour below or to the left has too."""
        made, blank = list(plots), Component("element_blank", {}).to_value()
        for (part, hidden), axis in itertools.product(_COLLECTED.items(), "xy"):
            if values.text(layout.get(part)) not in ("collect", f"collect_{axis}"):
                continue
            cells, looks = _cells(layout, len(plots)), [self._axis(x, axis, part) for x in plots]
            pairs = (cells[:-1], cells[1:]) if axis == "x" else (cells[:, 1:], cells[:, :-1])
            for own, other in set(zip(pairs[0].flat, pairs[1].flat, strict=True)):
                if (
                    own != other
                    and min(own, other) >= 0
                    and max(own, other) < len(plots)
                    and looks[own] == looks[other]
                ):
                    theme = Component("theme", {f"axis_{name}_{axis}": blank for name in hidden})
                    parts = [*made[own].get("components").data, theme.to_value()]
                    made[own] = with_fields(made[own], components=List(parts))
        return made

    def _single(self, plot: Plot, collect: bool) -> Part:
        if (tag := next(self.tags, None)) is not None:
            plot.labels["tag"] = tag
        drawing = Drawing(self.figure, plot)
        for legend in drawing.take_legends() if collect else ():
            self.legends.setdefault(_appearance(legend), legend)
            side = drawing.made.theme.getp("legend_position")
            self.legend_side = side if side in _SIDES else "right"
        margins = drawing.margins()
        return Part(
            margins,
            lambda region: drawing.place(tuple(region + _OUTWARDS * margins), self.draw_other),
        )


def _appearance(legend: Any) -> str:
    """What tells two legends apart: their words, and the kinds and colours of their keys."""
    getters = ("get_text", "get_facecolor", "get_color", "get_linestyle", "get_sizes")
    return repr(
        [
            (
                type(part).__name__,
                [getattr(part, name)() for name in getters if hasattr(part, name)],
            )
            for part in legend.findobj()
        ]
    )
