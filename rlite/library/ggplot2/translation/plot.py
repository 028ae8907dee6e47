"""A whole ggplot: its layers, scales, facets, coordinates, labels and theme put together."""

from __future__ import annotations

import math
from typing import Any

import pandas as pd
import plotnine

from rlite.engine import invoke
from rlite.library.ggplot2.aesthetics import (
    LEGEND_AESTHETICS,
    X_AESTHETICS,
    Y_AESTHETICS,
    default_label,
    evaluated,
    is_computed,
    makes_groups,
)
from rlite.library.ggplot2.components import Component, is_component, standard_name
from rlite.library.ggplot2.translation import values
from rlite.library.ggplot2.translation.layers import Layer, call_with, flipped_name
from rlite.library.ggplot2.translation.mercator import MercatorCoordinates
from rlite.library.ggplot2.translation.polar import PolarCoordinates
from rlite.library.ggplot2.translation.scales import make_scale, transformation
from rlite.library.ggplot2.translation.secondary import SecondaryAxis
from rlite.library.ggplot2.translation.themes import make_theme
from rlite.values import (
    Call,
    Function,
    List,
    RError,
    Symbol,
    Value,
    as_doubles,
    as_int,
    as_string,
    as_strings,
    character,
    inherits,
    is_call_to,
    is_character,
    is_factor,
    levels_of,
    names_of,
    record,
    unsupported,
)

_SCALED = {"x": X_AESTHETICS, "y": Y_AESTHETICS} | {name: (name,) for name in LEGEND_AESTHETICS}
_LEGEND_ORDER = ("alpha", "size", "shape", "linetype", "color", "fill")
_GUIDE_LOOKS = {"title_position": "legend_title_position", "label_position": "legend_text_position"}
_TITLES = ("title", "subtitle", "caption", "tag")
# What a statistic puts on scales that nothing was mapped to.
_STAT_LABELS = {
    "count": {"y": "count"}, "bin": {"y": "count"}, "bindot": {"y": "count"}, "sum": {"size": "n"},
    "density": {"y": "density"}, "ecdf": {"y": "ecdf"}, "function": {"x": "x", "y": "y"},
    "bin_2d": {"fill": "count"}, "binhex": {"fill": "count"}, "qq": {"x": "x", "y": "y"},
    "summary_2d": {"fill": "value"},
    "contour_filled": {"fill": "level"}, "density_2d_filled": {"fill": "level"},
}  # fmt: skip


def _terms(expr: Value, home: Call) -> list[Call]:
    if isinstance(expr, Call) and is_call_to(expr, "+", "*"):
        return [term for arg in expr.args for term in _terms(arg, home)]
    return [] if expr is Symbol(".") else [Call(home.fn, [expr], None, home.attrs)]


def _facet_sides(spec: Value) -> list[list[Call]]:
    """The variables on each side of a formula, or in a list of them."""
    if is_character(spec):
        text = " + ".join(as_strings(spec))
        spec = invoke("as.formula", text if "~" in text else f"~ {text}")
    if isinstance(spec, Call):
        return [_terms(side, spec) for side in spec.args]
    return [list(spec.data) if isinstance(spec, List) else []]


class MapCoordinates(plotnine.coord_cartesian):
    """A degree of longitude is as long as it is at the middle latitude."""

    def aspect(self, panel_params: Any) -> float:
        x, y = panel_params.x.range, panel_params.y.range
        return (y[1] - y[0]) / (x[1] - x[0]) / math.cos(math.radians(sum(y) / 2))


class Facets:
    def __init__(self, spec: Component | None) -> None:
        self.name, self.args = (spec.name, dict(spec.args)) if spec else ("", {})
        self.labeller = self.args.pop("labeller", None)
        given = self.args.pop("facets", None) or self.args.pop("rows", None)
        sides = _facet_sides(given)
        if self.name == "facet_wrap":
            sides = [[term for side in sides for term in side]]
        elif len(sides) == 1:
            sides = (
                [[], *sides]
                if isinstance(given, Call)
                else [*sides, _facet_sides(self.args.pop("cols", None))[0]]
            )
        self.sides = [
            {f"facet{i}_{j}": term for j, term in enumerate(side)} for i, side in enumerate(sides)
        ]
        self.found: set[str] = set()

    def _labels(self, name: str, levels: list[str]) -> list[str]:
        if self.labeller in (None, "label_value"):
            return levels
        function = (
            self.labeller
            if isinstance(self.labeller, Function)
            else f"ggplot2::{as_string(self.labeller)}"
        )
        return values.texts(invoke(function, record({name: character(levels)})).data[0])

    def columns(self, layer: Layer) -> dict[str, Any]:
        """The layer's values of the variables; a layer that lacks one is drawn in every panel."""
        table = {}
        for key, term in (item for side in self.sides for item in side.items()):
            used = {*as_strings(invoke("all.vars", term)), default_label(term)}
            if used & set(names_of(layer.data) or ()):
                levels = values.column(invoke("addNA", evaluated(term, layer.data), ifany=True))
                labels = self._labels(default_label(term), list(levels.categories))
                # Panels stay apart even if they are labelled alike.
                table[key] = levels.rename_categories(
                    [text + "\u200b" * labels[:at].count(text) for at, text in enumerate(labels)]
                )
        self.found |= set(table)
        return table

    def translated(self, flipped: bool) -> Any:
        for key, term in (item for side in self.sides for item in side.items()):
            if key not in self.found:
                raise RError(
                    "At least one layer must contain all faceting variables: "
                    f"`{default_label(term)}`."
                )
        given = {
            name: values.plain(value) for name, value in self.args.items() if value is not None
        }
        if "scale" in given:
            given["scales"] = given.pop("scale")
        if flipped and given.get("scales") in ("free_x", "free_y"):
            given["scales"] = "free_" + flipped_name(given["scales"][-1])
        names = ("facets",) if self.name == "facet_wrap" else ("rows", "cols")
        given |= {name: list(side) or None for name, side in zip(names, self.sides, strict=True)}
        return call_with(getattr(plotnine, self.name), self.name, given)


class Strips(Facets):
    """One panel, with a heading at its top or right."""

    def __init__(self, headings: dict[str, Value]) -> None:
        self.name = "strips"
        self.headings = {side: as_string(text) for side, text in headings.items() if text}

    def columns(self, layer: Layer) -> dict[str, Any]:
        return self.headings

    def translated(self, flipped: bool) -> Any:
        rows, columns = (side if side in self.headings else None for side in ("right", "top"))
        return plotnine.facet_grid(rows, columns)


def _guide(spec: Value) -> Any:
    if not is_component(spec):
        name = as_string(spec).replace("colour", "color")
        return name if name in ("legend", "colorbar") else "none"
    name, args = Component.of(spec)
    if name == "guide_none":
        return "none"
    given = {
        key: values.text(value) if key == "title" else values.plain(value)
        for key, value in args.items()
        if key not in ("override_aes", *_GUIDE_LOOKS)
    }
    if parts := {part: args[key] for key, part in _GUIDE_LOOKS.items() if key in args}:
        given["theme"] = make_theme([Component("theme", parts)])
    if isinstance(overrides := args.get("override_aes"), List):
        looks = {
            standard_name(key): values.looks(standard_name(key), value)
            for key, value in overrides.items()
        }
        given["override_aes"] = {
            key: each[0] if len(each) == 1 else each for key, each in looks.items()
        }
    return call_with(getattr(plotnine, name), name, given)


def _staggered(scale: Any, rows: int) -> Any:
    """The scale, with its labels on these many lines in turn."""

    class Staggered(type(scale)):  # type: ignore[misc]
        def get_labels(self, breaks: Any = None) -> list[str]:
            return ["\n" * (at % rows) + text for at, text in enumerate(super().get_labels(breaks))]

    scale.__class__ = Staggered
    return scale


def _limits_scale(aesthetic: str, limits: Value) -> Component:
    if values.is_discrete(limits):
        return Component(f"scale_{aesthetic}_discrete", {"limits": limits})
    low, high = as_doubles(limits)
    return Component(
        f"scale_{aesthetic}_{'reverse' if low > high else 'continuous'}", {"limits": limits}
    )


class Plot:
    """The components of a ggplot, sorted by what they do."""

    def __init__(self, plot: List, themes: list[Value]) -> None:
        self.plot = plot
        self.layers: list[Layer] = []
        self.scales: dict[str, Component] = {}
        self.labels: dict[str, Value] = {}
        self.guides: dict[str, Value] = {}
        self.label_rows: dict[str, int] = {}
        self.ticks: list[dict[str, Value]] = []
        self.insets: list[dict[str, Value]] = []
        self.themes = [Component.of(each) for each in themes]
        self.facets, self.coordinates = Facets(None), Component("coord_cartesian", {})
        for each in plot.get("components").data:
            self._sort(Component.of(each))
        self.layers = self.layers or [Layer(Component("geom_blank", {}), plot)]
        self._name_scales()
        self.flipped = any(layer.is_sideways for layer in self.layers)
        if self.flipped:
            self._flip()
        self.secondary_axes = [
            SecondaryAxis(self._shown(axis), part.args.pop("sec_axis"), self.labels.get(axis))
            for axis, part in self.scales.items()
            if "sec_axis" in part.args
        ]

    def _shown(self, axis: str) -> str:
        return flipped_name(axis) if self.coordinates.name == "coord_flip" else axis

    def _sort(self, part: Component) -> None:
        name, args = part
        family = name.partition("_")[0]
        if family in ("geom", "stat", "annotate"):
            self.layers.append(Layer(part, self.plot))
        elif name == "expand_limits":
            self.layers.append(Layer(Component("annotate", {"geom": "blank", **args}), self.plot))
        elif name == "annotation_custom":
            self.insets.append(args)
        elif name == "annotation_logticks":
            self.ticks.append(args)
        elif family == "scale":
            aesthetic = standard_name(name.split("_")[1]).replace("radius", "size")
            for each in map(standard_name, as_strings(args.pop("aesthetics", aesthetic))):
                self.scales[each] = Component(name.replace("linewidth", "size"), args)
        elif name in ("xlim", "ylim", "lims"):
            limits = args if name == "lims" else {name[0]: invoke("c", *args.values())}
            self.scales |= {key: _limits_scale(key, each) for key, each in limits.items()}
        elif name in ("labs", "ggtitle", "xlab", "ylab"):
            self.labels |= {
                name[0] if name.endswith("lab") else {"label": "title"}.get(key, key): text
                for key, text in args.items()
            }
        elif name == "guides":
            self.guides |= args
        elif family == "theme":
            self.themes.append(part)
        elif family == "facet":
            self.facets = Facets(part)
        elif family == "strips":
            self.facets = (
                self.facets if self.facets.name or not any(args.values()) else Strips(args)
            )
        elif family == "coord":
            self.coordinates = Component(name.replace("transform", "trans"), args)
        else:
            raise RError(f"Can't add `{name}()` to a <ggplot> object.")

    def _name_scales(self) -> None:
        for aesthetic, (name, args) in self.scales.items():
            self.labels |= {aesthetic: args["name"]} if "name" in args else {}
            self.guides |= {aesthetic: args["guide"]} if "guide" in args else {}
            self.scales[aesthetic] = Component(
                name, {k: v for k, v in args.items() if k not in ("name", "guide")}
            )
        for axis in "xy":
            if is_component(guide := self.guides.get(axis)):
                self._turn_labels(axis, Component.of(guide))
        shared = {standard_name(name): each for name, each in self.plot.get("mapping").items()}
        for layer in self.layers:
            for aesthetic, own in layer.mapping.items():
                quoted = own if is_computed(own) else shared.get(aesthetic) or own
                constant = not isinstance(quoted.args[-1], Call | Symbol)
                self.labels.setdefault(
                    aesthetic,
                    aesthetic.replace("color", "colour") if constant else default_label(quoted),
                )
            for aesthetic, label in _STAT_LABELS.get(layer.stat, {}).items():
                self.labels.setdefault(
                    flipped_name(aesthetic) if layer.is_sideways else aesthetic, label
                )

    def _turn_labels(self, axis: str, guide: Component) -> None:
        known = {"angle", "n_dodge"} if self._shown(axis) == "x" else {"angle"}
        values.refuse(guide.name, set(guide.args) - known)
        if "n_dodge" in known:
            self.label_rows[axis] = as_int(guide.args.get("n_dodge", 1))
        if angle := guide.args.get("angle"):
            look = Component(
                "element_text", {"angle": angle, "hjust": float(values.plain(angle) > 0)}
            )
            self.themes.append(
                Component("theme", {f"axis_text_{self._shown(axis)}": look.to_value()})
            )

    def _flip(self) -> None:
        for layer in self.layers:
            layer.flip()
        self.scales = {flipped_name(name): part for name, part in self.scales.items()}
        self.labels = {flipped_name(name): text for name, text in self.labels.items()}
        name, args = self.coordinates
        if name not in ("coord_cartesian", "coord_flip"):
            unsupported(f"{name}() with a layer that runs along y")
        other = "coord_cartesian" if name == "coord_flip" else "coord_flip"
        self.coordinates = Component(other, {flipped_name(key): each for key, each in args.items()})

    def _sample(self, aesthetic: str) -> Value:
        """The data that decide the kind of a scale: discrete ones, if any layer has them."""
        found = [
            layer.columns[name]
            for layer in self.layers
            for name in _SCALED[aesthetic]
            if name in layer.columns
        ]
        if aesthetic == "fill" and any(layer.stat.endswith("_filled") for layer in self.layers):
            return invoke("ordered", "")
        if any(
            makes_groups(layer.mapping[aesthetic])
            for layer in self.layers
            if aesthetic in layer.mapping
        ):
            return ""
        return next(filter(values.is_discrete, found), found[0] if found else None)

    def _share_levels(self, aesthetic: str) -> None:
        """Give all layers one order of levels: that of the factors, or else alphabetical."""
        users = [
            (layer.columns, name)
            for layer in self.layers
            for name in _SCALED[aesthetic]
            if values.is_discrete(layer.columns.get(name))
        ]
        if len(users) < 2:
            return
        found = [table[name] for table, name in users]
        levels = character(
            list(
                dict.fromkeys(
                    level for each in found for level in levels_of(invoke("as.factor", each))
                )
            )
        )
        levels = levels if any(map(is_factor, found)) else invoke("sort", levels)
        for table, name in users:
            table[name] = invoke("factor", table[name], levels=levels)

    def _coordinate_system(self) -> Any:
        name, args = self.coordinates
        given = {
            key: tuple(None if end != end else end for end in as_doubles(each).tolist())
            if key.endswith("lim")
            else transformation(each)
            if key in ("x", "y")
            else values.plain(each)
            for key, each in args.items()
            if each is not None
        }
        own = {
            "coord_polar": PolarCoordinates,
            "coord_quickmap": MapCoordinates,
            "coord_map": MercatorCoordinates,
        }
        return call_with(own.get(name) or getattr(plotnine, name), name, given)

    def translated(self) -> Any:
        made = plotnine.ggplot(pd.DataFrame())
        for aesthetic in LEGEND_AESTHETICS:
            if inherits(self._sample(aesthetic), "AsIs"):
                self.scales.setdefault(aesthetic, Component(f"scale_{aesthetic}_identity", {}))
        direct = {name for name, part in self.scales.items() if part.name.endswith("identity")}
        for aesthetic in _SCALED.keys() - direct:
            self._share_levels(aesthetic)
        for layer in self.layers:
            made.layers.append(layer.translated(self.facets.columns(layer), direct))
        for aesthetic in ("x", "y", *_LEGEND_ORDER):
            sample = self._sample(aesthetic)
            is_used = any(
                aesthetic in (*layer.mapping, *_STAT_LABELS.get(layer.stat, ()))
                for layer in self.layers
            )
            if sample is not None or is_used or aesthetic in "xy":
                scale = make_scale(aesthetic, self.scales.get(aesthetic), sample)
                rows = self.label_rows.get(
                    flipped_name(aesthetic) if self.flipped else aesthetic, 1
                )
                made += _staggered(scale, rows) if rows > 1 else scale
        if self.facets.name:
            made += self.facets.translated(self.flipped)
        labels = {"x": "", "y": ""} | {
            name: values.text(text)
            for name, text in self.labels.items()
            if name in (*_SCALED, *_TITLES)
        }
        if self.coordinates.name == "coord_polar" and self.coordinates.args.get("theta") == "y":
            labels["x"], labels["y"] = labels["y"], labels["x"]
        made += [plotnine.labs(**labels), self._coordinate_system(), make_theme(self.themes)]
        made += plotnine.guides(
            **{
                name: _guide(each)
                for name, each in self.guides.items()
                if name in LEGEND_AESTHETICS
            }
        )
        for args in self.ticks:
            looks = {
                key: values.colours(x)[0] if key == "color" else values.plain(x)
                for key, x in args.items()
            }
            made += call_with(plotnine.annotation_logticks, "annotation_logticks", looks)
        for axis in self.secondary_axes:
            is_beside = made.theme.getp("legend_position") == "right"
            made += axis.room(is_beside and any(map(self._sample, LEGEND_AESTHETICS)))
        if isinstance(made.coordinates, PolarCoordinates):
            made += made.coordinates.take_look(made.theme)
        return made
