"""A layer: its data evaluated by R, and its geom, statistic and position from plotnine."""

from __future__ import annotations

import re
from typing import Any

import numpy as np
import pandas as pd
import plotnine
from plotnine.layer import layer
from plotnine.mapping import _atomic as atomic

from rlite.engine import current, invoke, library_function
from rlite.library.ggplot2.aesthetics import (
    AESTHETICS,
    X_AESTHETICS,
    Y_AESTHETICS,
    as_function,
    evaluated,
    is_computed,
    scaled_name,
)
from rlite.library.ggplot2.components import Component, is_component, standard_name
from rlite.library.ggplot2.plots import Settings, checked_data
from rlite.library.ggplot2.prototypes import field
from rlite.library.ggplot2.translation import reshaping, statistics, surfaces, values
from rlite.library.ggplot2.translation.boxes import Boxes, Violins
from rlite.library.ggplot2.translation.computing import (
    ComputingCrossingLayer,
    ComputingLayer,
    from_looks,
    from_statistic,
)
from rlite.library.ggplot2.translation.curves import Arcs
from rlite.library.ggplot2.translation.keys import use_glyph
from rlite.library.ggplot2.translation.orientation import (
    flipped_name,
)
from rlite.library.ggplot2.translation.parts import layer_parts
from rlite.library.ggplot2.translation.points import RPoints
from rlite.library.ggplot2.translation.positions import make_position
from rlite.library.ggplot2.translation.repelling import LENGTHS, RepelledLabel, RepelledText
from rlite.library.ggplot2.translation.text import RLabel, RText
from rlite.toolkit.fields import without_nulls
from rlite.values import (
    Call,
    Function,
    List,
    RError,
    Value,
    as_doubles,
    as_string,
    as_strings,
    inherits,
    is_call_to,
    is_character,
    is_data_frame,
    length,
    names_of,
    row_count,
    unsupported,
)

_DEFAULT_LOOKS = {
    name: {"color": "#3366FF"} for name in ("smooth", "density_2d", "contour", "quantile")
}
STATISTICS = statistics.ALONG_AXIS | surfaces.ON_PLANE | reshaping.RESHAPING
_GEOMS = {
    "point": RPoints,
    "boxplot": Boxes,
    "violin": Violins,
    "text": RText,
    "label": RLabel,
    "curve": Arcs,
    "text_repel": RepelledText,
    "label_repel": RepelledLabel,
}
_RULES = {"hline": ("yintercept",), "vline": ("xintercept",), "abline": ("intercept", "slope")}
_ALIGNMENTS = {
    "hjust": ("ha", "left", "center", "right"),
    "vjust": ("va", "bottom", "center", "top"),
}
_OWN_ARGUMENTS = (
    "mapping",
    "data",
    "stat",
    "geom",
    "position",
    "inherit_aes",
    "show_legend",
    "key_glyph",
    "map",
)
_POSITIONS = (*X_AESTHETICS, *Y_AESTHETICS, "intercept", "slope")
_STROKES = {"square": "projecting", "mitre": "miter"}
# Arguments that plotnine lacks, with the values that ask for what it does anyway.
_USUAL = {
    "interpolate": False,
    "outside": False,
    "linejoin": "round",
    "lineend": "butt",
    "ncp": 5,
    "angle": 90,
}
_WITHOUT_LINES = ("point", "text", "label", "text_repel", "label_repel", "dotplot")
_SIDE_BY_SIDE = ("dodge", "dodge2", "jitterdodge", "stack", "fill")
_LOOK_PARTS = "^(outlier|whisker|staple|median|box|quantile)_"


def alignment(name: str, value: Value) -> dict[str, Any]:
    """`hjust` or `vjust` as matplotlib's nearest alignment."""
    key, *words = _ALIGNMENTS[name]
    if is_character(value):
        return {key: as_string(value) if as_string(value) in words else "center"}
    return {key: words[int(np.clip(round(2 * np.ravel(values.plain(value))[0]), 0, 2))]}


def font_face(face: Value) -> tuple[str, str]:
    """A weight and a style."""
    name = {"2": "bold", "3": "italic", "4": "bold.italic"}.get(as_string(face), as_string(face))
    return "bold" if "bold" in name else "normal", "italic" if "italic" in name else "normal"


def _arrow(spec: Value) -> Any:
    args = Component.of(spec).args
    size = values.points(args.pop("length"))[0] / 72 if "length" in args else 0.25
    return plotnine.arrow(
        length=size, **{name: values.plain(value) for name, value in args.items()}
    )


def _one_look(name: str, look: Any) -> Any:
    return atomic.linetype(look) if name == "linetype" else look


def _setting(value: Value) -> Any:
    """A number, numbers or, for a function, one from arrays to those."""
    if values.is_callable(value):
        return lambda x: values.plain(invoke(as_function(value), x))
    return values.plain(invoke("unlist", value) if isinstance(value, List) else value)


class Layer:
    """A layer whose aesthetics are evaluated: `columns` holds them as R values."""

    def __init__(self, component: Component, plot: List) -> None:
        self.name, args = component.name, dict(component.args)
        self.geom, self.stat, self.position = layer_parts(component)
        self.is_flipped = self.crosses = False
        if is_data_frame(args.get("mapping")) or inherits(args.get("data"), "uneval"):
            args["mapping"], args["data"] = args.get("data"), args.get("mapping")
        if args.get("mapping") is not None and not inherits(args["mapping"], "uneval"):
            raise RError("`mapping` must be created by `aes()`.")
        self.own: dict[str, Any] = {name: args.pop(name, None) for name in _OWN_ARGUMENTS}
        self.args: dict[str, Any] = without_nulls(args)
        self._choose_parts()
        data = self.own["data"]
        if isinstance(data, Function) or inherits(data, "formula"):
            data = invoke(as_function(data), plot.get("data"))
        self.data = checked_data(data) or plot.get("data")
        self.mapping: dict[str, Any] = {}
        self.scaled: dict[str, Any] = {}
        self.staged: dict[str, Any] = {}
        self.fixed: dict[str, Value] = {}  # looks for each row, which pass no scale
        self.columns: dict[str, Value] = {}
        self._evaluate(plot)
        if self.own["map"] is not None:
            self._join_map()
        usual = current().state(Settings).looks.get(self.geom, {})
        self.args = {
            name: look for name, look in usual.items() if name not in self.mapping
        } | self.args

    def _choose_parts(self) -> None:
        if "linewidth" in self.args:  # to plotnine it is `size`, which some geoms have as well
            name = "label_size" if self.geom.startswith("label") else "size"
            if self.geom == "pointrange" and "size" in self.args:
                self.args["point_size"] = self.args["size"]
            self.args[name] = self.args.pop("linewidth")
        elif self.geom == "pointrange" and "size" in self.args:
            self.args["point_size"] = self.args.pop("size")
        if self.position.name == "position_jitter" and not self.position.args:
            moves = {name: self.args.pop(name) for name in {"width", "height"} & set(self.args)}
            self.position = Component(self.position.name, moves)
        nudged = [axis for axis in "xy" if f"nudge_{axis}" in self.args]
        if nudged and not self.geom.endswith("_repel"):
            nudges = {axis: self.args.pop(f"nudge_{axis}") for axis in nudged}
            self.position = Component("position_nudge", nudges)
        if self.geom not in _GEOMS and not hasattr(plotnine, f"geom_{self.geom}"):
            unsupported(f'the geom "{self.geom}"')
        if self.stat not in STATISTICS and not hasattr(plotnine, f"stat_{self.stat}"):
            unsupported(f'the stat "{self.stat}"')

    def _evaluate(self, plot: List) -> None:
        rule = _RULES.get(self.geom, ())
        if self.geom == "abline" and (self.own["mapping"] is None or set(rule) & set(self.args)):
            self.args = {"intercept": 0, "slope": 1} | self.args
        placed = {name: self.args.pop(name) for name in _POSITIONS if name in self.args}
        if self.name == "expand_limits":
            placed, self.args = placed | self.args, {}
        if self.name in ("annotate", "expand_limits") or (rule and placed):
            self.data, self.columns = None, placed
            self.own["show_legend"] = False
            return
        if inherits(self.own["stat"], "ggproto"):
            usual: Any = field(self.own["stat"], "default_aes") or List([])
            self.mapping = {scaled_name(name): quoted for name, quoted in usual.items()}
        inherited = None if self.own["inherit_aes"] is False or rule else plot.get("mapping")
        for mapping in filter(None, (inherited, self.own["mapping"])):
            self.mapping |= {scaled_name(name): quoted for name, quoted in mapping.items()}
        unused = (X_AESTHETICS + Y_AESTHETICS) * (self.stat == "function")
        ignored = {
            *self.args,
            *placed,
            *["stroke"] * (self.geom in _WITHOUT_LINES or "size" in self.args),
            *(name for name in unused if name not in (names_of(self.own["mapping"]) or ())),
        } - {"x"}
        if "stroke" in self.args:
            ignored |= {"outline"}
        self.mapping = {
            name: each for name, each in self.mapping.items() if each and name not in ignored
        }
        self._split_stages()
        late = [
            name for name, each in self.mapping.items() if is_call_to(each.args[-1], "after_scale")
        ]
        self.scaled |= {name: self.mapping.pop(name) for name in late}
        self.columns = {
            name: evaluated(each, self.data)
            for name, each in self.mapping.items()
            if not is_computed(each)
        }
        self.columns = without_nulls(self.columns | placed)
        if self.mapping.pop("outline", None) and "outline" in self.columns:
            self.fixed["stroke"] = self.columns.pop("outline")
        for axis in "xy" if self.geom in ("segment", "curve") and self.stat == "identity" else "":
            if f"{axis}end" not in {*self.columns, *self.mapping} and {"xend", "yend"} & set(
                self.columns
            ):
                self.columns |= without_nulls({f"{axis}end": self.columns.get(axis)})
        if self.stat == "function":
            self.data = None
            self.columns = {
                name: each
                for name, each in self.columns.items()
                if name == "x" or length(each) == 1
            }

    def _split_stages(self) -> None:
        for name, quoted in list(self.mapping.items()):
            if is_call_to(quoted.args[-1], "stage"):
                del self.mapping[name]
                tables = {
                    "start": self.mapping,
                    "after_stat": self.staged,
                    "after_scale": self.scaled,
                }
                call = invoke("match.call", library_function("ggplot2::stage"), quoted.args[-1])
                for stage, expr in zip(call.names or (), call.args, strict=True):
                    tables[stage][name] = Call(quoted.fn, [expr], None, quoted.attrs)

    def _join_map(self) -> None:
        """Each row becomes the corners of the region that its `map_id` names."""
        shapes = self.own["map"]
        x, y, ids = (
            shapes.get(name) or shapes.get(other)
            for name, other in (("long", "x"), ("lat", "y"), ("region", "id"))
        )
        wanted = self.columns.pop("map_id", None)
        if None in (x, y, ids, wanted):
            raise RError("A map needs the aesthetic `map_id`, and the columns `x`, `y` and `id`.")
        rows = pd.DataFrame({"id": as_strings(invoke("as.character", wanted))}).drop_duplicates()
        corners = pd.DataFrame({"id": as_strings(invoke("as.character", ids))})
        pairs = corners.reset_index().merge(rows.reset_index(), on="id")
        at, own = (pairs[f"index_{side}"].to_numpy() + 1.0 for side in "xy")
        self.columns = {
            name: invoke("[", each, own) if length(each) > 1 else each
            for name, each in self.columns.items()
        }
        outline = {"x": x, "y": y, "group": shapes.get("group") or ids}
        self.columns |= {name: invoke("[", each, at) for name, each in outline.items()}
        self.data = invoke("vctrs::vec_slice", self.data, own)

    @property
    def is_sideways(self) -> bool:
        """Whether the layer runs along y, which plotnine draws only by flipping the plot."""
        x, y = self.columns.get("x"), self.columns.get("y")
        if (given := (self.position.args | self.args).get("orientation")) in ("x", "y"):
            return given == "y"
        if self.stat in ("count", "bin", "density", "ecdf"):
            return x is None and y is not None
        if self.geom == "boxplot" and self.stat == "identity":
            return "xlower" in self.columns
        ranges = ("errorbar", "pointrange", "linerange", "crossbar", "ribbon")
        if self.geom in ranges and self.stat == "identity":
            return "xmin" in self.columns and "ymin" not in self.columns
        is_shared = self.position.name.removeprefix("position_") in _SIDE_BY_SIDE
        if self.geom == "errorbarh":
            return is_shared
        oriented = self.geom in ("bar", "col", "boxplot", "violin")
        return (
            (oriented or is_shared or self.stat in ("summary", "boxplot"))
            and x is not None
            and not values.is_discrete(x)
            and (values.is_discrete(y) or (y is None and oriented))
        )

    def flip(self, may_cross: bool) -> None:
        """Swap x and y. If the layer ran along x, it then `crosses` the plot."""
        self.is_flipped, self.crosses = True, may_cross and not self.is_sideways
        for table in self.columns, self.mapping, self.staged:
            flipped = {flipped_name(name): value for name, value in table.items()}
            table.clear()
            table.update(flipped)
        if self.crosses and self.geom == "boxplot":
            unsupported("an upright box plot beside a layer that runs along y")
        if self.geom == "errorbarh" and not self.crosses:
            self.geom = "errorbar"
            self.args |= {"width": self.args.pop("height")} if "height" in self.args else {}

    def _table(self, facets: dict[str, Any], direct: set[str]) -> pd.DataFrame:
        sizes = [length(each) for each in self.columns.values()]
        rows = (
            row_count(self.data)
            if length(self.data)
            else max(sizes, default=int(self.stat == "function"))
        )
        table = {}
        for name, value in self.columns.items():
            if length(value) not in (1, rows):
                raise RError(
                    f"Aesthetics must be either length 1 or the same as the data ({rows}). "
                    f"Fix the mapping of `{name}`."
                )
            is_direct = name == "label" or name in direct
            each = pd.Series(values.looks(name, value) if is_direct else values.column(value))
            table[name] = each if len(each) == rows else each.repeat(rows).reset_index(drop=True)
        if self.geom in ("boxplot", "violin") and "x" not in table:
            table["x"] = pd.Series(np.zeros(rows))
        return pd.DataFrame(table | facets, index=range(rows))

    def _text_settings(self, args: dict[str, Value], table: pd.DataFrame) -> dict[str, Any]:
        unit = args.pop("size_unit", "mm") if "size" in args else "mm"
        size = values.points(invoke("ggplot2::unit", args.pop("size", 3.88), unit))
        settings: dict[str, Any] = (
            {} if "size" in table else {"size": size if size[1:] else size[0]}
        )
        for name, part in ("text_color", "color"), ("border_color", "boxcolor"):
            if name in args:
                args[part] = args.pop(name)
        for name in _ALIGNMENTS:
            given = args.pop(name, self.columns.get(name))
            if given is not None:
                table[name] = np.resize(values.plain(given), len(table))
        if (face := args.pop("fontface", self.columns.get("fontface"))) is not None:
            faces = np.resize([font_face(each) for each in as_strings(face)], (len(table), 2))
            table["fontweight"], table["fontstyle"] = faces.T
        if "family" in args:
            settings["family"] = values.font_family(args.pop("family"))
        for name in {"label_padding", "label_r"} & set(args):
            settings[name] = values.points(args.pop(name))[0] / size[0]
        for name in set(LENGTHS) & set(args):
            given = args.pop(name)
            in_lines = given if is_component(given) else invoke("ggplot2::unit", given, "lines")
            settings[name] = values.points(in_lines)[0]
        if "segment_color" in args:
            settings["segment_color"] = values.colours(args.pop("segment_color"))[0]
        if "label_size" in args:
            settings["label_size"] = np.nan_to_num(as_doubles(args.pop("label_size"))[0]) * 2.13
        if args.pop("parse", False) is True:
            source = args.pop("label", None) or self.columns["label"]
            table["label"] = np.resize(values.texts(invoke("parse", text=source)), len(table))
        return settings

    def _statistic(self, args: dict[str, Value], na_rm: bool) -> Any:
        own = STATISTICS.get(self.stat)
        if self.stat == "own":
            return reshaping.OwnStatistic.of(self.own["stat"], args, na_rm)
        if own is not None:
            return own({name: args.pop(name, None) for name in own.TAKES}, na_rm)
        kind = statistics.Bins if self.stat == "bin" else getattr(plotnine, f"stat_{self.stat}")
        kind = statistics.DotsAlongY if args.get("binaxis") == "y" else kind
        names = [name for name in kind.DEFAULT_PARAMS if name in args]
        given = {
            name: _setting(args[name] if name == "width" else args.pop(name)) for name in names
        }
        if self.stat in ("bin", "bindot") and not {"bins", "binwidth", "breaks"} & set(given):
            current().message("`stat_bin()` using `bins = 30`. Pick better value `binwidth`.")
            given["bins"] = 30
        if self.name == "geom_freqpoly" and self.stat == "bin":
            given.setdefault("pad", True)
        return kind(**given, na_rm=na_rm)

    def translated(self, facets: dict[str, Any], direct: set[str]) -> layer:
        """`direct` names the aesthetics whose values are looks already, not data to scale."""
        args, table = dict(self.args), self._table(facets, direct)
        kind = _GEOMS.get(self.geom) or getattr(plotnine, f"geom_{self.geom}")
        na_rm = args.pop("na_rm", False) is True
        args.pop("orientation", None)
        point_size = args.pop("point_size", None)
        stat = self._statistic(args, na_rm)
        settings = self._text_settings(args, table) if issubclass(kind, RText) else {}
        if self.geom == "smooth":  # the band in its legend
            stat.params["se"] = self.stat == "smooth" and values.plain(self.args.get("se", True))
            settings["legend_fill_ratio"] = 1
        settings |= {
            k: v
            for k, v in _DEFAULT_LOOKS.get(
                self.stat if self.geom == "path" else self.geom, {}
            ).items()
            if k not in self.mapping
        }
        known = kind.aesthetics() | stat.aesthetics() | {"group", "width", "height"}
        if point_size is not None:
            fatness = values.plain(args.pop("fatten", 4)) * values.plain(point_size)
            settings["fatten"] = fatness / values.plain(args.get("size", 0.5))
        for name, value in args.items():
            part = re.sub(_LOOK_PARTS, "", name)
            if name == "outliers":
                settings |= {} if values.plain(value) else {"outlier_shape": ""}
            elif name == "length" and is_component(value):  # a rug's, as a share of the panel
                settings[name] = values.points(value)[0] / values.PANEL_POINTS
            elif name in ("lineend", "linejoin") and name in kind.DEFAULT_PARAMS:
                settings[name] = _STROKES.get(as_string(value), as_string(value))
            elif _USUAL.get(name, ()) == value and name not in known | set(kind.DEFAULT_PARAMS):
                continue
            elif name in ("width", "height") and self.geom.startswith("errorbar"):
                table[name] = np.resize(as_doubles(value), len(table))  # plotnine takes 0 for unset
            elif name == "arrow":
                settings[name] = _arrow(value)
            elif name in kind.DEFAULT_PARAMS:
                settings[name] = (
                    values.looks(part, value)[0] if part in AESTHETICS else values.plain(value)
                )
            elif name == "group":
                table[name] = np.resize(values.column(value), len(table))
            elif name in known and length(value) == len(table) > 1 and self.stat == "identity":
                table[f"fixed_{name}"] = values.looks(name, value)
                settings[name] = _one_look(name, values.looks(name, value)[0])  # for legends
            elif name in known:
                looks = values.looks(name, value)
                settings[name] = looks if len(looks) > 1 else _one_look(name, looks[0])
            elif name != "width":
                values.refuse(self.name, [name])
        for name, value in self.fixed.items():
            looks = values.looks(name, value)
            table[f"fixed_{name}"] = looks * (len(table) if len(looks) == 1 else 1)
        known |= AESTHETICS | set(table.filter(regex="^fixed_"))
        mapping = {name: name for name in table if name in known}
        if self.stat == "density" and {"x", "y"} <= set(table):  # both are the data's
            stat.DEFAULT_AES = {"weight": None}
        if self.crosses:
            mapping |= {name: name for name in table if flipped_name(name) in known}
        late = {
            name: each for name, each in self.mapping.items() if is_computed(each)
        } | self.staged
        computed = {
            name: from_statistic(name, each, self.is_flipped) for name, each in late.items()
        }
        mapping |= {
            name: plotnine.stage(start=mapping.get(name), after_stat=f"computed_{name}")
            for name in computed
        }
        geom = kind(plotnine.aes(**mapping), table, stat=stat, na_rm=na_rm, **settings)
        breadth = "height" if self.geom == "errorbarh" else "width"
        if self.geom in ("errorbar", "errorbarh", "crossbar") and breadth not in settings:
            geom.params[breadth] = None  # 0.9 of the room, not plotnine's half
        if "stroke" in mapping:
            geom.DEFAULT_AES = geom.DEFAULT_AES | {"stroke": 0.5}
        if self.own["key_glyph"] is not None:
            use_glyph(geom, as_string(self.own["key_glyph"]))
        shown = values.plain(self.own["show_legend"])
        if names := names_of(self.own["show_legend"]):
            shown = dict(zip(map(standard_name, names), np.atleast_1d(shown), strict=True))
        made = (ComputingCrossingLayer if self.crosses else ComputingLayer)(
            geom=geom,
            stat=stat,
            data=table,
            mapping=plotnine.aes(**mapping),
            position=make_position(self.position),
            inherit_aes=False,
            show_legend=shown,
        )
        made.computed = {f"computed_{name}": compute for name, compute in computed.items()}
        made.scaled = {name: from_looks(name, each) for name, each in self.scaled.items()}
        return made
