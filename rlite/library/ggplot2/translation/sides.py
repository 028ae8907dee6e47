"""Axes and headings on the sides of a panel where plotnine has none."""

from __future__ import annotations

from typing import Any

import numpy as np
import plotnine
from matplotlib.text import Text
from mizani.breaks import breaks_extended
from plotnine._mpl.layout_manager._spaces import LayoutSpaces

from rlite.engine import invoke
from rlite.library.ggplot2.aesthetics import as_function
from rlite.library.ggplot2.components import Component, is_component
from rlite.library.ggplot2.translation import values
from rlite.library.ggplot2.translation.facets import Facets
from rlite.library.ggplot2.translation.themes import last_setting, restyle
from rlite.library.graphics.axes import tick_labels
from rlite.values import (
    Array,
    Function,
    RError,
    Value,
    as_doubles,
    double,
    inherits,
    kept_attrs,
    with_attrs,
)

NEAR, FAR = {"x": "bottom", "y": "left"}, {"x": "top", "y": "right"}
_AXIS_OF = {side: axis for sides in (NEAR, FAR) for axis, side in sides.items()}
_EDGES = {"top": "first_row", "bottom": "last_row", "left": "first_col", "right": "last_col"}
# The space of plotnine's layout that is widened to make room on each side.
_SPACES = {
    "top": "legend_box_spacing", "right": "legend_box_spacing",
    "bottom": "axis_ticks_x", "left": "axis_ticks_y",
}  # fmt: skip
_GAP = 2.75  # points


class ExtraAxis:
    """The scale's own ticks on any side or, with a `sec_axis`, ticks in other units."""

    def __init__(self, side: str, spec: Value = None, sample: Value = None) -> None:
        self.axis, self.side, self.sample = _AXIS_OF[side], side, sample
        if spec is not None and not is_component(spec):
            spec = Component("sec_axis", {"trans": spec}).to_value()
        name, self.args = ("dup_axis", {}) if spec is None else Component.of(spec)
        self.is_main = spec is None
        # What is derived is that of the main axis.
        self.derived = {key for key, each in self.args.items() if inherits(each, "derived")}
        if name == "dup_axis":
            self.derived |= {"name", "breaks", "labels"} - set(self.args)
        self.args = {key: each for key, each in self.args.items() if key not in self.derived}
        values.refuse(name, set(self.args) - {"trans", "name", "breaks", "labels"})

    def _labels(self, ticks: Array) -> list[str]:
        labels, dated = self.args.get("labels"), inherits(self.sample, "Date", "POSIXct")
        at = with_attrs(double(ticks), kept_attrs(self.sample, "class", "tzone") if dated else None)
        if isinstance(labels, Function) or inherits(labels, "formula"):
            return values.texts(invoke(as_function(labels), at))
        if "labels" in self.args:
            return values.texts(labels) if labels else [""] * len(ticks)
        return values.texts(invoke("format", at)) if dated else tick_labels(ticks)

    def ticks(self, main: Any) -> tuple[Array, Array]:
        """Their places on the main axis, and their labels."""
        if self.derived >= {"breaks", "labels"} and "trans" not in self.args:
            return np.asarray(main.breaks, float), np.array(main.labels)
        places = np.linspace(min(main.range), max(main.range), 1000)
        inverse = getattr(main.scale, "inverse", np.asarray)
        if values.is_discrete(self.sample):
            inverse = np.asarray
        convert = as_function(self.args.get("trans", "identity"))
        units = as_doubles(invoke(convert, np.asarray(inverse(places), float)))
        if not ((np.diff(units) > 0).all() or (np.diff(units) < 0).all()):
            raise RError("Transformation for secondary axes must be strictly monotonic.")
        ends, breaks = double([units.min(), units.max()]), self.args.get("breaks")
        if "breaks" in self.derived:
            ticks = np.asarray(inverse(main.breaks), float)
        elif "breaks" in self.args:
            ticks = as_doubles(invoke(breaks, ends) if isinstance(breaks, Function) else breaks)
        else:
            ticks = breaks_extended()(tuple(as_doubles(ends)))
        order = np.argsort(units)
        at = np.interp(ticks, units[order], places[order], np.nan, np.nan)
        return at[at == at], np.array(self._labels(ticks))[at == at]


class Sides:
    """Adds to a plot that plotnine has drawn, and claims room for that before the layout."""

    def __init__(self, made: Any, themes: list[Component]) -> None:
        self.made, self.themes, self.figure = made, themes, made.figure
        self.room = dict.fromkeys(values.SIDES, 0.0)  # in points
        self.titles: list[tuple[Text, str]] = []

    def _across(self, artist: Any, axis: str) -> float:
        """How thick something along an axis is, in points."""
        box = artist.get_window_extent(self.figure._get_renderer())
        return float((box.height if axis == "x" else box.width) * 72 / self.figure.dpi)

    def _share(self, points: float, axis: str) -> float:
        return float(points / 72 / self.figure.get_size_inches()[int(axis == "x")])

    def _axis_room(self, axis: str) -> float:
        if self.made.theme.T.is_blank(f"axis_text_{axis}"):
            return 0
        labels = (
            label for axes in self.made.axs for label in getattr(axes, f"get_{axis}ticklabels")()
        )
        return max((self._across(each, axis) + 2 * _GAP for each in labels), default=0)

    def _strips(self, axis: str) -> list[Any]:
        if self.made.theme.T.is_blank(f"strip_text_{axis}"):
            return []
        return list(getattr(self.made.theme.targets, f"strip_text_{axis}"))

    def _strip_room(self, axis: str) -> float:
        return max((self._across(each.patch, axis) for each in self._strips(axis)), default=0)

    def _spread(self, axis: str, points: float) -> None:
        """Leave more room between panels for something that runs along an axis."""
        part = "panel_spacing_y" if axis == "x" else "panel_spacing_x"
        wider = self.made.theme.getp(part) + self._share(points, "y")
        self.made.theme += plotnine.theme(**{part: wider})

    def arrange_facets(self, facets: Facets) -> None:
        is_wrapped = facets.name == "facet_wrap"
        for axis in facets.inner_axes:
            if axis not in facets.inner_labels:
                for axes in self.made.axs:
                    if not getattr(axes.get_subplotspec(), f"is_{_EDGES[NEAR[axis]]}")():
                        axes.tick_params(axis, **{f"label{NEAR[axis]}": False})
            elif not (is_wrapped and self.made.facet.free[axis]):
                self._spread(axis, self._axis_room(axis))
        for side in facets.moves.values():
            self._move_strips(side, is_wrapped)
        if is_wrapped and facets.wrap_side != "top":
            axis = _AXIS_OF[facets.wrap_side]
            self._spread(axis, self._strip_room(axis))

    def _move_strips(self, side: str, is_wrapped: bool) -> None:
        axis, panels = _AXIS_OF[side], self.made.layout.get_details()
        line, is_outside = "col" if axis == "x" else "row", self._is_outside()
        for text in self._strips(axis):
            text.set_rotation(0 if axis == "x" else 90)
            restyle(text, self.themes, f"strip_text_{axis}_{side}")
        thickness, beyond = self._strip_room(axis), self._axis_room(axis)
        for text in getattr(self.made.theme.targets, f"strip_text_{axis}"):
            info = text.draw_info
            if not is_wrapped:
                own = [each for each in panels if getattr(each, line) == getattr(info.layout, line)]
                info.ax = self.made.axs[own[-1 if axis == "x" else 0].panel_index]
                text.set_transform(info.ax.transAxes)
            setattr(info, "bg_y" if axis == "x" else "bg_x", 0)
            has_axis = is_outside and getattr(info.ax, f"get_{axis}ticklabels")()
            info.strip_align = -1 - (beyond / thickness if has_axis and thickness else 0)
            if not is_outside:
                pad = thickness + _GAP
                info.ax.tick_params(axis, which="major", length=0, pad=pad)
        self.room[side] += thickness

    def _is_outside(self) -> bool:
        return last_setting(self.themes, "strip_placement") == "outside"

    def add_axes(self, extras: list[ExtraAxis]) -> None:
        titles = {axis: getattr(self.made.theme.targets, f"axis_title_{axis}") for axis in "xy"}
        labels = {axis: getattr(self.made.axs[0], f"{axis}axis").majorTicks[0] for axis in "xy"}
        for extra in extras:
            axis, side = extra.axis, extra.side
            offset = self._strip_room(axis) if side in FAR.values() else 0
            drawn = [
                self._draw_axis(extra, axes, getattr(view, axis), labels[axis], offset)
                for axes, view in zip(self.made.axs, self.made.layout.panel_params, strict=False)
                if getattr(axes.get_subplotspec(), f"is_{_EDGES[side]}")()
            ]
            self.room[side] += max(drawn)
            self._add_title(extra, titles[axis])
        for axis in (extra.axis for extra in extras if extra.is_main):
            for axes in self.made.axs:
                axes.tick_params(axis, which="both", **{NEAR[axis]: False})
                axes.tick_params(axis, which="both", **{f"label{NEAR[axis]}": False})
                axes.spines[NEAR[axis]].set_visible(False)
            if titles[axis] is not None:
                titles[axis].set_text("")

    def _draw_axis(self, extra: ExtraAxis, axes: Any, main: Any, like: Any, offset: float) -> float:
        """Its ticks look `like` one of plotnine's. Returns the room that they take."""
        axis, side, blank = extra.axis, extra.side, self.made.theme.T.is_blank
        second = getattr(axes, f"secondary_{axis}axis")(side)
        spine, usual = second.spines[side], axes.spines[NEAR[axis]]
        spine.set_position(("outward", offset))
        spine.set(
            visible=usual.get_visible(), color=usual.get_edgecolor(), lw=usual.get_linewidth()
        )
        restyle(spine, self.themes, f"axis_line_{axis}_{side}")
        second.set_ticks(*extra.ticks(main))
        length = 0 if blank(f"axis_ticks_major_{axis}") else _GAP
        second.tick_params(length=length, pad=_GAP, color=like.tick1line.get_markeredgecolor())
        for mark in getattr(second, f"get_{axis}ticklines")():
            restyle(mark, self.themes, f"axis_ticks_{axis}_{side}")
        labels = getattr(second, f"get_{axis}ticklabels")()
        for label in labels:
            turn = like.label1.get_rotation()
            label.set(font=like.label1.get_font(), color=like.label1.get_color(), rotation=turn)
            label.set_visible(not blank(f"axis_text_{axis}"))
            if axis == "x" and turn % 90:
                label.set_horizontalalignment("left" if turn < 90 else "right")
            restyle(label, self.themes, f"axis_text_{axis}_{side}")
        shown = [self._across(each, axis) for each in labels if each.get_visible()]
        return length + _GAP + max(shown, default=0)

    def _add_title(self, extra: ExtraAxis, main: Text | None) -> None:
        axis, side = extra.axis, extra.side
        is_derived = "name" in extra.derived
        words = (
            (main.get_text() if main else "") if is_derived else values.text(extra.args.get("name"))
        )
        title = Text(
            0, 0, words, size=11, visible=not self.made.theme.T.is_blank(f"axis_title_{axis}")
        )
        if main is not None:
            title.set(font=main.get_fontproperties(), color=main.get_color())
        title.set(ha="center", va="center", rotation={"left": 90, "right": -90}.get(side, 0))
        restyle(title, self.themes, f"axis_title_{axis}_{side}")
        if words and title.get_visible():
            self.figure.add_artist(title)
            self.room[side] += self._across(title, axis) + _GAP
            self.titles.append((title, side))

    def spaces(self) -> LayoutSpaces:
        spaces = LayoutSpaces(self.made)
        for side, points in self.room.items():
            own = getattr(spaces, side[0])
            wider = getattr(own, _SPACES[side]) + self._share(points, _AXIS_OF[side])
            setattr(own, _SPACES[side], wider)
        return spaces

    def place_titles(self) -> None:
        boxes = np.array([axes.get_position().get_points() for axes in self.made.axs])
        low, high = boxes[:, 0].min(0), boxes[:, 1].max(0)
        for title, side in self.titles:
            axis, is_far = _AXIS_OF[side], side in FAR.values()
            points = self.room[side] - self._across(title, axis) / 2
            reach = self._share(points + is_far * self._strip_room(axis), axis)
            place, at = (low + high) / 2, int(axis == "x")
            place[at] = high[at] + reach if is_far else low[at] - reach
            title.set_position(tuple(place))
