"""A whole ggplot: its layers, scales, facets, coordinates, labels and theme put together."""

from __future__ import annotations

import functools
import math
from typing import Any

import pandas as pd
import plotnine
from plotnine.scales.scale_discrete import scale_discrete

from rlite.engine import invoke
from rlite.library.ggplot2.aesthetics import (
    LEGEND_AESTHETICS,
    X_AESTHETICS,
    Y_AESTHETICS,
    default_label,
    is_computed,
    makes_groups,
    r_name,
    scaled_name,
)
from rlite.library.ggplot2.components import Component, is_component
from rlite.library.ggplot2.translation import values
from rlite.library.ggplot2.translation.binning import bin_axis
from rlite.library.ggplot2.translation.facets import Facets, Headings
from rlite.library.ggplot2.translation.guides import Guides, make_guide
from rlite.library.ggplot2.translation.layers import Layer
from rlite.library.ggplot2.translation.mercator import MercatorCoordinates
from rlite.library.ggplot2.translation.orientation import flipped_name
from rlite.library.ggplot2.translation.polar import PolarCoordinates, RadialCoordinates
from rlite.library.ggplot2.translation.projections import ProjectedCoordinates
from rlite.library.ggplot2.translation.scales import make_scale, transformation
from rlite.library.ggplot2.translation.sides import FAR, NEAR, ExtraAxis
from rlite.library.ggplot2.translation.themes import last_setting, make_theme, theme_parts
from rlite.library.ggplot2.translation.values import call_with
from rlite.values import (
    Call,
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
    is_factor,
    levels_of,
    logical,
    unsupported,
)

_SCALED = {"x": X_AESTHETICS, "y": Y_AESTHETICS} | {name: (name,) for name in LEGEND_AESTHETICS}
_LEGEND_ORDER = ("alpha", "size", "shape", "linetype", "color", "fill", "stroke")
_TITLES = ("title", "subtitle", "caption", "tag")
# What a statistic puts on scales that nothing was mapped to.
_STAT_LABELS = {
    "count": {"y": "count"}, "bin": {"y": "count"}, "bindot": {"y": "count"}, "sum": {"size": "n"},
    "density": {"y": "density"}, "ecdf": {"y": "ecdf"}, "function": {"x": "x", "y": "y"},
    "bin_2d": {"fill": "count"}, "binhex": {"fill": "count"}, "qq": {"x": "x", "y": "y"},
    "summary_2d": {"fill": "value"}, "summary_hex": {"fill": "value"},
    "contour_filled": {"fill": "level"}, "density_2d_filled": {"fill": "level"},
}  # fmt: skip


class MapCoordinates(plotnine.coord_cartesian):
    """A degree of longitude is as long as it is at the middle latitude."""

    def aspect(self, panel_params: Any) -> float:
        x, y = panel_params.x.range, panel_params.y.range
        return (y[1] - y[0]) / (x[1] - x[0]) / math.cos(math.radians(sum(y) / 2))


def _staggered(scale: Any, rows: int) -> Any:
    """The scale, with its labels on these many lines in turn."""

    class Staggered(type(scale)):  # type: ignore[misc]
        def get_labels(self, breaks: Any = None) -> list[str]:
            return ["\n" * (at % rows) + text for at, text in enumerate(super().get_labels(breaks))]

    scale.__class__ = Staggered
    return scale


def _log_ticks(args: dict[str, Value]) -> Any:
    lengths = {"long": 0.3, "mid": 0.2, "short": 0.1}  # in cm
    shares = [
        values.points(args.get(name) or invoke("ggplot2::unit", usual, "cm"))[0]
        / values.PANEL_POINTS
        for name, usual in lengths.items()
    ]
    looks = {
        key: values.colours(x)[0] if key == "color" else values.plain(x)
        for key, x in args.items()
        if key not in lengths
    }
    return call_with(
        plotnine.annotation_logticks, "annotation_logticks", looks | {"lengths": shares}
    )


def _sub_theme(family: str, args: dict[str, Value]) -> Component:
    """`theme_sub_axis_left(text = )` sets "axis_text_y_left"."""
    prefix, _, side = family.partition("_")
    axis = {"top": "x", "bottom": "x", "left": "y", "right": "y"}.get(side)
    names = {key: "_".join(filter(None, (prefix, key, axis, side))) for key in args}
    return Component("theme", {names[key]: each for key, each in args.items()})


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
        self.themes = theme_parts(List(themes))
        self.far_axes: set[str] = set()
        self.axis_guides: dict[str, dict[str, Value]] = {}
        self.facets, self.coordinates = Facets(None), Component("coord_cartesian", {})
        for each in plot.get("components").data:
            self._sort(Component.of(each))
        self.layers = self.layers or [Layer(Component("geom_blank", {}), plot)]
        self._name_scales()
        self.coordinates.args.pop("default", None)  # it only silences a message
        self.is_clipped = self.coordinates.args.pop("clip", "on") != "off"
        self.extra_axes = [each for axis in "xy" for each in self._extra_axes(axis)]
        self.flipped = any(layer.is_sideways for layer in self.layers)
        if self.flipped:
            self._flip()

    def _extra_axes(self, axis: str) -> list[ExtraAxis]:
        args = self.scales[axis].args if axis in self.scales else {}
        is_far = args.pop("position", None) in FAR.values() or axis in self.far_axes
        near, far = NEAR[self._shown(axis)], FAR[self._shown(axis)]
        second = args.pop("sec_axis", None)
        found = [ExtraAxis(far)] if is_far else []
        if second is not None:
            found.append(ExtraAxis(near if is_far else far, second, self._sample(axis)))
        return found

    def _shown(self, axis: str) -> str:
        return flipped_name(axis) if self.coordinates.name == "coord_flip" else axis

    def _sort(self, part: Component) -> None:
        name, args = part
        family = name.partition("_")[0]
        if family in ("geom", "stat", "annotate"):
            self.layers.append(Layer(part, self.plot))
        elif name == "expand_limits":
            self.layers += [
                Layer(Component(name, dict([each])), self.plot) for each in args.items()
            ]
        elif name == "annotation_custom":
            self.insets.append(args)
        elif name == "annotation_logticks":
            self.ticks.append(args)
        elif family == "scale":
            aesthetic = name.split("_")[1].replace("radius", "size")
            for each in map(scaled_name, as_strings(args.pop("aesthetics", aesthetic))):
                self.scales[each] = Component(name.replace("linewidth", "size"), args)
        elif name in ("xlim", "ylim", "lims"):
            limits = args if name == "lims" else {name[0]: invoke("c", *args.values())}
            self.scales |= {key: _limits_scale(key, each) for key, each in limits.items()}
        elif name in ("labs", "ggtitle", "xlab", "ylab"):
            self.labels |= {
                name[0]
                if name.endswith("lab")
                else {"label": "title"}.get(key, scaled_name(key)): text
                for key, text in args.items()
            }
        elif name == "guides":
            self.guides |= {scaled_name(key): each for key, each in args.items()}
        elif name.startswith("theme_sub_"):
            self.themes.append(_sub_theme(name.removeprefix("theme_sub_"), args))
        elif family == "theme":
            self.themes.append(part)
        elif family == "facet":
            self.facets = Facets(part)
        elif family == "strips":
            self.facets = (
                self.facets
                if self.facets.name or not (args["top"] or args["right"])
                else Headings(args)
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
            guide = self.guides.get(axis, "axis")
            guide = guide if is_component(guide) else Component(f"guide_{guide}", {}).to_value()
            self._guide_axis(axis, Component.of(guide))
        shared = {scaled_name(name): each for name, each in self.plot.get("mapping").items()}
        for layer in self.layers:
            for aesthetic, own in layer.mapping.items():
                quoted = own if is_computed(own) else shared.get(aesthetic) or own
                constant = not isinstance(quoted.args[-1], Call | Symbol)
                self.labels.setdefault(
                    aesthetic,
                    r_name(aesthetic) if constant else default_label(quoted),
                )
            for aesthetic, label in _STAT_LABELS.get(layer.stat, {}).items():
                self.labels.setdefault(
                    flipped_name(aesthetic) if layer.is_sideways else aesthetic,
                    character([label], {"fallback": logical([1])}),
                )

    def _guide_axis(self, axis: str, guide: Component) -> None:
        shown, blank = self._shown(axis), Component("element_blank", {}).to_value()
        if guide.name in ("guide_none", "guide_None"):
            parts = (f"axis_{part}_{shown}" for part in ("text", "ticks", "line"))
            self.themes.append(Component("theme", dict.fromkeys(parts, blank)))
        if guide.name == "guide_axis_logticks":
            self.ticks.append({"sides": NEAR[shown][0]})
        if guide.args.get("minor_ticks") is True:
            line = Component("element_line", {"color": "grey20", "size": 0.4}).to_value()
            self.themes.append(Component("theme", {f"axis_ticks_minor_{shown}": line}))
        if guide.args.get("position") in FAR.values():
            self.far_axes.add(axis)
        self.labels |= {axis: guide.args["title"]} if "title" in guide.args else {}
        self.axis_guides[shown] = guide.args
        known = {"angle", "title", "position", "check_overlap", "minor_ticks"}
        known |= {"n_dodge"} if shown == "x" else set()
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
        name, args = self.coordinates
        is_polar = name in ("coord_polar", "coord_radial")
        for layer in self.layers:
            layer.flip(may_cross=not is_polar)
        self.scales = {flipped_name(name): part for name, part in self.scales.items()}
        self.labels = {flipped_name(name): text for name, text in self.labels.items()}
        if is_polar:
            theta = flipped_name(as_string(args.get("theta", "x")))
            self.coordinates = Component(name, args | {"theta": theta})
            return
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
        scale = self.scales.get(aesthetic)
        keeps_unused = scale is not None and scale.args.get("drop") is False
        to_factor = "as.factor" if keeps_unused else "factor"
        levels = character(
            list(
                dict.fromkeys(
                    level for each in found for level in levels_of(invoke(to_factor, each))
                )
            )
        )
        levels = levels if any(map(is_factor, found)) else invoke("sort", levels)
        for table, name in users:
            table[name] = invoke("factor", table[name], levels=levels)

    def _coordinate_system(self) -> Any:
        name, args = self.coordinates
        if name == "coord_cartesian" and "ratio" in args:
            name = "coord_fixed"
        given = {
            key: tuple(None if end != end else end for end in as_doubles(each).tolist())
            if key.endswith("lim")
            else transformation(each)
            if key in ("x", "y")
            else values.plain(each)
            for key, each in args.items()
            if each is not None
        }
        is_mercator = "mercator".startswith(as_string(args.get("projection", "")))
        own = {
            "coord_polar": PolarCoordinates,
            "coord_radial": RadialCoordinates,
            "coord_quickmap": MapCoordinates,
            "coord_map": MercatorCoordinates if is_mercator else ProjectedCoordinates,
        }
        return call_with(own.get(name) or getattr(plotnine, name), name, given)

    def _take_theme_settings(self) -> None:
        """What a theme says about scales, legends and geoms."""
        for aesthetic in ("color", "fill"):
            kind = "discrete" if values.is_discrete(self._sample(aesthetic)) else "continuous"
            if palette := last_setting(self.themes, f"palette_{aesthetic}_{kind}"):
                scale = Component(f"scale_{aesthetic}_{kind}", {"palette": palette})
                self.scales.setdefault(aesthetic, scale)
        if last_setting(self.themes, "legend_byrow") is True:
            for aesthetic in LEGEND_AESTHETICS:
                usual = "legend" if values.is_discrete(self._sample(aesthetic)) else None
                guide = self.guides.get(aesthetic, usual)
                guide = invoke("ggplot2::guide_legend") if guide == "legend" else guide
                if is_component(guide) and (part := Component.of(guide)).name == "guide_legend":
                    by_row = Component(part.name, {"byrow": True} | part.args)
                    self.guides[aesthetic] = by_row.to_value()

    def translated(self) -> Any:
        made = plotnine.ggplot(pd.DataFrame())
        made.guides = Guides()
        self._take_theme_settings()
        for axis in "xy":
            if axis in self.scales and self.scales[axis].name.endswith("binned"):
                columns = [(each.columns, axis) for each in self.layers if axis in each.columns]
                args = bin_axis(self.scales[axis].args, columns)
                self.scales[axis] = Component(f"scale_{axis}_continuous", args)
        for aesthetic in LEGEND_AESTHETICS:
            users = [layer for layer in self.layers if aesthetic in layer.columns]
            as_is = [layer for layer in users if inherits(layer.columns[aesthetic], "AsIs")]
            if users and as_is == users:
                self.scales.setdefault(aesthetic, Component(f"scale_{aesthetic}_identity", {}))
            for layer in as_is if as_is != users else ():
                layer.fixed[aesthetic] = layer.columns.pop(aesthetic)
                del layer.mapping[aesthetic]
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
                if aesthetic in direct and self.guides.get(aesthetic, "none") != "none":
                    scale.guide = "legend"
                rows = self.label_rows.get(
                    flipped_name(aesthetic) if self.flipped else aesthetic, 1
                )
                made += _staggered(scale, rows) if rows > 1 else scale
        for scale in made.scales.non_position_scales():
            if isinstance(scale, scale_discrete):
                # plotnine heeds `drop` on axes alone.
                scale.train = functools.partial(scale.train, drop=scale.drop)  # type: ignore[method-assign]
        if self.facets.name:
            made += self.facets.translated()
        labels = {"x": "", "y": ""} | {
            name: values.text(text)
            for name, text in self.labels.items()
            if name in (*_SCALED, *_TITLES)
        }
        if (
            self.coordinates.name in ("coord_polar", "coord_radial")
            and self.coordinates.args.get("theta") == "y"
        ):
            labels["x"], labels["y"] = labels["y"], labels["x"]
        made += [plotnine.labs(**labels), self._coordinate_system(), make_theme(self.themes)]
        made += plotnine.guides(
            **{
                name: make_guide(each)
                for name, each in self.guides.items()
                if name in LEGEND_AESTHETICS
            }
        )
        made += list(map(_log_ticks, self.ticks))
        if isinstance(made.coordinates, PolarCoordinates | ProjectedCoordinates):
            made += made.coordinates.take_look(made.theme)
        return made
