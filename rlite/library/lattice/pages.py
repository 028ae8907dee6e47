"""Laying out a lattice plot's panels, strips, axes, titles and key."""

from __future__ import annotations

import itertools
import math
from typing import Any, NamedTuple

import numpy as np

from rlite.engine import Invisible, Unsupported, builtin, current, invoke
from rlite.library.lattice.helpers import Position
from rlite.library.lattice.panels import (
    Options,
    bars,
    densities,
    histogram_breaks,
    histogram_heights,
    quantile_pairs,
)
from rlite.library.lattice.plots import log_base
from rlite.library.lattice.shingles import memberships
from rlite.library.lattice.surfaces import bands, draw_cloud, draw_wireframe
from rlite.library.lattice.themes import Theme
from rlite.toolkit.fit_checks import own
from rlite.values import (
    Array,
    Closure,
    Function,
    List,
    RError,
    Value,
    as_doubles,
    as_integers,
    as_number,
    as_string,
    as_strings,
    character,
    double,
    inherits,
    is_factor,
    is_numeric,
    length,
    levels_of,
    names_of,
    recycled,
    unbox,
    unsupported,
)

_LINE = 0.2  # inches
_IN_PERSPECTIVE = {"wireframe": draw_wireframe, "cloud": draw_cloud}
_HEIGHT_LABELS = {"percent": "Percent of Total", "count": "Count", "density": "Density"}


class _Page:
    is_kept = False


class _Panel(NamedTuple):
    strips: tuple[str, ...]
    arguments: Options
    extents: dict[str, Array]  # the values that each axis must hold


def _extents(kind: str, given: Options) -> dict[str, Array]:
    x, y = given["x"], given.get("y")
    pairs: list[tuple[Any, Any]]
    if kind == "histogram":
        pairs = [(histogram_breaks(x, given), np.r_[0, histogram_heights(x, given)])]
    elif kind == "densityplot":
        pairs = [(as_doubles(d.get("x")), as_doubles(d.get("y"))) for *_, d in densities(x, given)]
    elif kind == "qqmath":
        pairs = [pair[1:] for pair in quantile_pairs(x, given)]
    elif kind == "barchart":
        pairs = [
            given.upright(near, np.r_[[] if start is None else start, end])
            for _, near, _, start, end in bars(x, y, given)
        ]
        pairs += [given.upright([], [0.0])] * given.flag("stack")
    elif kind == "qq":
        pairs = [(as_doubles(invoke("c", x, y)),) * 2]
    else:
        pairs = [(as_doubles(x), as_doubles(y))]
    return {
        axis: np.concatenate([[], *(pair[at] for pair in pairs)]) for at, axis in enumerate("xy")
    }


def _matched_quantiles(values: Array, sample: Array) -> dict[str, Value]:
    first, second = (values[(sample == code) & ~np.isnan(values)] for code in (1, 2))
    shares = invoke("ppoints", max(len(first), len(second)), a=1)
    return {"x": invoke("quantile", first, shares), "y": invoke("quantile", second, shares)}


def _panels(plot: List, options: Options) -> list[_Panel]:
    rows, values = as_integers(plot.get("rows")), dict(plot.get("values").items())
    levels = [memberships(each, rows) for each in plot.get("conditions").data]
    if (orders := options.get("index.cond")) is not None:
        if not isinstance(orders, List) or len(orders) != len(levels):
            unsupported("an 'index.cond' other than a list with an order for each condition")
        places = [
            invoke("[", np.arange(len(each)), order)
            for each, order in zip(levels, orders.data, strict=True)
        ]
        levels = [
            [each[at] for at in as_integers(kept) if at >= 0]
            for each, kept in zip(levels, places, strict=True)
        ]
    panels = []
    for backwards in itertools.product(*levels[::-1]):
        chosen = np.ones(len(rows), bool)
        for _, members in backwards:
            chosen &= members
        given = Options(
            {axis: invoke("[", values[axis], rows[chosen]) for axis in "xyz" if axis in values}
        )
        given |= options | {"subscripts": rows[chosen]}
        if "groups" in values:
            given["groups"] = values["groups"]
        if as_string(plot.get("kind")) == "qq":
            given |= _matched_quantiles(as_doubles(given["x"]), as_doubles(given["y"]))
        extents = _extents(as_string(plot.get("kind")), given)
        if given.get("prepanel") is not None:
            asked = fill("", Options(given, panel=given["prepanel"], frame=None))
            limits = {axis: invoke("$", asked, f"{axis}lim") for axis in "xy"}
            extents |= {axis: as_doubles(ends) for axis, ends in limits.items() if ends is not None}
        panels.append(_Panel(tuple(label for label, _ in backwards[::-1]), given, extents))
    return panels


class _Axis:
    """The scale of x or y, which the panels share unless `scales` frees it."""

    def __init__(self, name: str, plot: List, options: Options, panels: list[_Panel]) -> None:
        scales = options.get("scales")
        self.scales = Options(
            scales.items() if isinstance(scales, List) else [("relation", scales)]
        )
        if isinstance(specific := self.scales.get(name), List):
            self.scales.update(specific.items())
        elif specific is not None:
            self.scales["relation"] = specific
        self.base = log_base(scales, name)
        self.name, self.panels, self.given = name, panels, options.get(f"{name}lim")
        self.is_free = as_string(self.scales.get("relation") or "same") != "same"
        self.values = (
            None if as_string(plot.get("kind")) == "qqmath" else plot.get("values").get(name)
        )
        self.labels = levels_of(self.values) if is_factor(self.values) else None

    def limits(self, panel: _Panel) -> tuple[float, float]:
        if length(self.given) == 2:
            low, high = as_doubles(self.given).tolist()
            return low, high
        if self.labels:
            return 0.4, len(self.labels) + 0.6
        held = np.concatenate(
            [each.extents[self.name] for each in ([panel] if self.is_free else self.panels)]
        )
        held = held[np.isfinite(held)]
        low, high = (float(held.min()), float(held.max())) if len(held) else (0.0, 1.0)
        room = 0.07 * (high - low) or 0.5
        return low - room, high + room

    def draw(self) -> None:
        if not self.scales.flag("draw", True):
            return
        ticks = (
            {"at": np.arange(len(self.labels)) + 1.0, "labels": character(self.labels)}
            if self.labels
            else {}
        )
        ticks |= self.scales.among("at", "labels")
        if self.base and not self.labels:
            powers = invoke("axTicks", 1 + (self.name == "y"))
            usual = character(
                f"{'e' if self.base == math.e else f'{self.base:g}'}^{at:g}"
                for at in as_doubles(powers)
            )
            ticks = {"labels": ticks.get("at", usual)} | ticks
            ticks["at"] = invoke("log", ticks["at"], self.base) if "at" in ticks else powers
        side, turn = 1 + (self.name == "y"), as_number(self.scales.get("rot", 0))
        style = {"las": 3 if turn else 1, "cex_axis": self.scales.get("cex", 0.8)}
        if inherits(self.values, "Date", "POSIXct") and not ticks:
            invoke("Axis", self.values, side=side, **style)
        else:
            invoke("axis", side, **ticks, **style)


def _shape(plot: List, options: Options, panels: list[_Panel]) -> tuple[int, int]:
    """The columns and rows of a page."""
    count = len(panels)
    if options.get("layout") is not None:
        columns, rows = (
            np.nan_to_num(np.r_[as_doubles(options["layout"]), 0][:2]).astype(int).tolist()
        )
        if min(columns, rows) < 0 or columns == rows == 0:
            raise RError("inadmissible value of 'layout'")
        return columns or math.ceil(count / rows), rows or math.ceil(count / columns)
    if length(plot.get("conditions")) > 1:
        return len({each.strips[0] for each in panels}), len({each.strips[1] for each in panels})
    rows = max(1, round(math.sqrt(count)))
    return max(1, math.ceil(count / rows)), rows


def enter(box: Array, x: Any = (0, 1), y: Any = (0, 1), is_first: bool = False) -> None:
    """Draw from now on in a box (left, right, bottom, top, as shares of the figure)."""
    invoke("par", plt=box, new=not is_first)
    invoke("plot.new")
    invoke("plot.window", np.array(x, float), np.array(y, float), xaxs="i", yaxs="i")


def fill(kind: str, given: Options) -> Value:
    # A `frame` fills the panel of a whole table, and itself calls `panel` for each part.
    used = "frame" if given.get("frame") else "panel"
    function = given.get(used) or own("lattice", f"panel.{kind}")
    function = invoke("match.fun", function)
    arguments = {name: value for name, value in given.items() if name != used}
    if isinstance(function, Closure):
        formals = names_of(invoke("formals", function)) or []
        arguments = {
            name: value for name, value in arguments.items() if name in formals or "..." in formals
        }
    return invoke(function, **arguments)


def _key_place(key: Value, usual: str) -> str:
    """A side of the page, or the corner nearest to where the key was asked for."""
    asked = Options(key.items() if isinstance(key, List) else [])
    if not asked.among("corner", "x", "y"):
        return as_string(asked.get("space") or usual)
    corner = recycled(as_doubles(asked.get("corner") or double([0, 1])), 2)
    x, y = (as_number(asked.get(axis, at)) for axis, at in zip("xy", corner.tolist(), strict=True))
    return ("top" if y > 0.5 else "bottom") + ("right" if x > 0.5 else "left")


def _own_key(key: Value, place: str) -> None:
    """A key that lists its `text`, `points`, `lines` and `rectangles`."""
    asked = Options(invoke("as.list", key).items())
    parts = {
        name: Options(invoke("as.list", asked.get(name)).items())
        for name in ("text", "points", "lines", "rectangles")
    }
    labels = parts["text"].get("lab") or next(iter(parts["text"].values()), None)
    marks: dict[str, Any] = {}
    for name, usual in ("points", {"pch": 1}), ("lines", {"lty": 1, "lwd": 1}):
        if name in asked:
            marks |= usual | Options(asked | parts[name]).among("col", *usual)
    if parts["rectangles"]:
        marks["fill"] = parts["rectangles"].get("col")
    invoke(
        "legend",
        place,
        legend=labels,
        bty="o" if asked.flag("border") else "n",
        ncol=asked.get("columns", 1),
        **marks,
        **asked.among("title"),
    )


def _key(kind: str, groups: Value, options: Options, place: str) -> None:
    asked = Options(options["auto.key"].items() if isinstance(options["auto.key"], List) else [])
    labels = as_strings(asked.get("text")) or levels_of(groups) or []
    part = {"barchart": "polygon", "densityplot": "line"}.get(kind, "symbol")
    part = "line" if asked.flag("lines") or as_strings(options.get("type")) == ["l"] else part
    styles = [options.style(part, group) for group in range(len(labels))]
    marks = {name: invoke("c", *(style[name] for style in styles)) for name in styles[0]}
    if part == "polygon":
        marks = {"fill": marks["col"]}
    marks.pop("cex", None)
    columns = asked.get("columns", len(labels) if place in ("top", "bottom") else 1)
    invoke(
        "legend",
        place,
        legend=character(labels),
        bty="n",
        ncol=columns,
        **marks,
        **asked.among("title"),
    )


def _colour_key(at: Array, colours: Value, box: Array) -> None:
    enter(box, y=at[[0, -1]])
    invoke("rect", 0, at[:-1], 1, at[1:], col=colours, border=colours)
    invoke("axis", 4, las=1, cex_axis=0.8)
    invoke("box")


def _titles(options: Options, frame: Array, line: Array) -> None:
    across, up = float(frame[:2].mean()), float(frame[2:].mean())
    places: dict[str, tuple[float, float, dict[str, Any]]] = {
        "main": (across, 1 - 1.2 * line[1], {"font": 2, "cex": 1.2}),
        "sub": (across, 0.8 * line[1], {"font": 2}),
        "xlab": (across, frame[2] - 2.5 * line[1], {}),
        "ylab": (line[0], up, {"srt": 90}),
    }
    for name, (x, y, style) in places.items():
        text = options.get(name)
        if isinstance(text, List):
            text, style = (
                text.get("label") or text.data[0],
                style | Options(text.items()).among("cex", "col", "font"),
            )
        if length(text):
            invoke("text", float(x), float(y), text, **style)


def _strip(label: str, level: int, plot: List, options: Options) -> None:
    asked, rows = options.get("strip"), as_integers(plot.get("rows"))
    labels = [name for name, _ in memberships(plot.get("conditions").data[level], rows)]
    names = as_strings(plot.get("condition.names"))
    given = {
        "which.given": level + 1,
        "which.panel": np.full(level + 1, labels.index(label) + 1),
        "var.name": character(names or [""]),
        "factor.levels": character(labels),
    }
    if (text := options.get("par.strip.text")) is not None:
        given["par.strip.text"] = text
    if isinstance(asked, List):
        given |= {name: value for name, value in asked.items() if value is not None}
    invoke(asked if isinstance(asked, Function) else "lattice::strip.default", **given)


def _draw(plot: List, options: Options, shares_page: bool) -> None:
    kind, groups = as_string(plot.get("kind")), plot.get("values").get("groups")
    if kind == "histogram":
        options["breaks"] = histogram_breaks(
            invoke("[", plot.get("values").get("x"), plot.get("rows")), options
        )
        widths = np.diff(options["breaks"])
        options["breaks"] = invoke("as.numeric", options["breaks"])
        options.setdefault("type", "percent" if np.allclose(widths, widths[0]) else "density")
        options.setdefault("ylab", _HEIGHT_LABELS.get(as_string(options["type"])))
    elif kind == "densityplot":
        options.setdefault("ylab", "Density")
    colour_key = None
    if kind == "cloud":
        for name in "xyz":
            options.setdefault(
                f"{name}lim", invoke("range", as_doubles(plot.get("values").get(name)), finite=True)
            )
    elif (heights := plot.get("values").get("z")) is not None:
        at, colours = bands(invoke("[", heights, plot.get("rows")), options)
        options["at"] = double(at)
        is_coloured = options.flag("drape") if kind == "wireframe" else options.flag("region", True)
        if is_coloured and unbox(options.get("colorkey")) is not False:
            colour_key = at, colours
    panels = _panels(plot, options)
    x, y = (_Axis(name, plot, options, panels) for name in "xy")
    columns, rows = _shape(plot, options, panels)
    key, place = options.get("key") or options.get("auto.key"), ""
    if options.get("key") or (groups is not None and (isinstance(key, List) or unbox(key) is True)):
        place = _key_place(key, "top" if options.get("key") else "right")
    inches = as_doubles(invoke("par", "fin"))
    line = _LINE / inches
    key_width = 3 + 0.45 * max(map(len, levels_of(groups) or [""]))
    left = (
        2.8
        + 0.38 * max(map(len, y.labels or as_strings(y.scales.get("labels")) or ["0000"]))
        + key_width * (place == "left")
    )
    right = 1.5 + 4 * bool(colour_key) + key_width * (place == "right")
    bottom = 3.7 + 1.5 * ("sub" in options) + 2 * (place == "bottom")
    top = 1.5 + 1.2 * ("main" in options) + 2 * (place == "top")
    frame = np.array([0, 1, 0, 1]) + np.clip(
        np.array([left, -right, bottom, -top]) * line.repeat(2), -0.4, 0.4
    )
    cell = np.diff(frame)[::2] / (columns, rows)
    gaps = np.minimum(np.array([2.5 * y.is_free, 1.8 * x.is_free]) * line, cell / 3)
    depth = length(plot.get("conditions")) * (unbox(options.get("strip")) is not False)
    strip = min(1.1 * line[1], cell[1] / (3 * depth or 1))
    size = cell - gaps - (0, depth * strip)
    if is_numeric(options.get("aspect")):
        ratio = as_number(options["aspect"]) * inches[0] / inches[1]
        size = np.minimum(size, (size[1] / ratio, size[0] * ratio))
    for number, panel in enumerate(panels):
        row, column = divmod(number % (columns * rows), columns)
        if row == column == 0:
            enter(np.array([0.0, 1, 0, 1]), is_first=number > 0 or not shares_page)
            in_scene = ("xlab", "ylab") if kind in _IN_PERSPECTIVE else ()
            _titles(Options(options, **dict.fromkeys(in_scene)), frame, line)
            if colour_key:
                _colour_key(*colour_key, np.r_[frame[1] + line[0] * np.array([1, 2]), frame[2:]])
            if place:
                enter(
                    np.array([0.0, 1, 0, 1])
                    + np.array([2, 0, 1.5 * ("sub" in options), -2 * ("main" in options)])
                    * line.repeat(2)
                )
                if place not in ("top", "bottom", "left", "right"):
                    enter(frame)
                if options.get("key"):
                    _own_key(key, place)
                else:
                    _key(kind, groups, options, place)
        is_lowest = row == 0
        if options.flag("as.table"):
            row, is_lowest = rows - 1 - row, row == rows - 1 or number + columns >= len(panels)
        start = (
            frame[::2] + cell * (column, row) + gaps + (cell - gaps - size - (0, depth * strip)) / 2
        )
        box = np.c_[start, start + size].ravel()
        if kind in _IN_PERSPECTIVE:
            invoke("par", plt=box, new=True)
            _IN_PERSPECTIVE[kind](panel.arguments)
        else:
            enter(box, x.limits(panel), y.limits(panel))
            current().state(Position).place = number + 1, row + 1, column + 1
            if length(panel.arguments["x"]):
                fill(kind, panel.arguments)
            for axis, is_outer in ((x, is_lowest), (y, column == 0)):
                if is_outer or axis.is_free:
                    axis.draw()
        invoke("box")
        for level, label in enumerate(panel.strips[:depth]):
            enter(np.r_[box[:2], box[3] + strip * np.array([level, level + 1])])
            _strip(label, level, plot, options)


@builtin("print.trellis(x, split = NULL, position = NULL, more = FALSE, newpage = TRUE, ...)")
@builtin("plot.trellis(x, split = NULL, position = NULL, more = FALSE, newpage = TRUE, ...)")
def print_plot(
    plot: List, split: Value, position: Value, more: bool, is_new: bool, _dots: Unsupported
) -> Invisible:
    """Draw a lattice plot on a new page.

    `position` (left, bottom, right, top) or `split` (column, row, columns, rows) gives it a part
    of the page, and `more = TRUE` keeps the page for the next plot.
    """
    options, theme, page = (
        Options(plot.get("options").items()),
        current().state(Theme),
        current().state(_Page),
    )
    region = np.array([0.0, 1, 0, 1]) if position is None else as_doubles(position)[[0, 2, 1, 3]]
    if split is not None:
        column, row, columns, rows = as_doubles(split)
        region = np.r_[
            np.array([column - 1, column]) / columns, 1 - np.array([row, row - 1]) / rows
        ]
    settings, before = theme.settings, invoke("par", character(["mfrow", "mar", "mgp", "tcl"]))
    try:
        theme.change(options.get("par.settings"))
        invoke("par", mfrow=np.ones(2), mgp=np.array([2, 0.5, 0]), tcl=-0.35)
        invoke("par", fig=region)
        _draw(plot, options, page.is_kept or not is_new)
    finally:
        theme.settings, page.is_kept = settings, more
        invoke("par", before)
    return Invisible(plot)
