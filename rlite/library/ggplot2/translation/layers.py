"""A layer: its data evaluated by R, and its geom, statistic and position from plotnine."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import plotnine
from plotnine.layer import layer
from plotnine.mapping import _atomic as atomic

from rlite.engine import current, invoke
from rlite.library.ggplot2.aesthetics import (
    AESTHETICS,
    X_AESTHETICS,
    Y_AESTHETICS,
    as_function,
    evaluated,
    is_computed,
)
from rlite.library.ggplot2.components import Component, is_component, standard_name
from rlite.library.ggplot2.plots import Settings, checked_data
from rlite.library.ggplot2.translation import statistics, surfaces, values
from rlite.library.ggplot2.translation.curves import Arcs
from rlite.library.ggplot2.translation.points import RPoints
from rlite.library.ggplot2.translation.repelling import LENGTHS, RepelledLabel, RepelledText
from rlite.library.ggplot2.translation.text import RLabel, RText
from rlite.toolkit.fields import without_nulls
from rlite.values import (
    MAX_INT,
    Call,
    Function,
    List,
    RError,
    Value,
    as_doubles,
    as_int,
    as_string,
    as_strings,
    character,
    data_frame,
    inherits,
    is_call_to,
    is_character,
    is_data_frame,
    length,
    row_count,
    unsupported,
)

# Where ggplot2's layers are not plotnine's of the same name: (geom, statistic).
_LAYERS = {
    "geom_hex": ("polygon", "binhex"), "stat_binhex": ("polygon", "binhex"),
    "geom_function": ("path", "function"), "stat_count": ("bar", "count"),
    "geom_raster": ("tile", "identity"), "stat_density": ("area", "density"),
    "geom_qq": ("point", "qq"), "stat_qq": ("point", "qq"), "geom_count": ("point", "sum"),
    "geom_jitter": ("point", "identity"), "geom_bin2d": ("rect", "bin_2d"),
    "geom_contour": ("path", "contour"), "stat_contour": ("path", "contour"),
    "geom_curve": ("curve", "identity"), "stat_summary_2d": ("tile", "summary_2d"),
    "geom_text_repel": ("text_repel", "identity"), "geom_label_repel": ("label_repel", "identity"),
    "stat_bin_hex": ("polygon", "binhex"), "stat_summary2d": ("tile", "summary_2d"),
    "stat_contour_filled": ("polygon", "contour_filled"),
    "stat_density_2d_filled": ("polygon", "density_2d_filled"),
    "geom_contour_filled": ("polygon", "contour_filled"),
    "geom_density_2d_filled": ("polygon", "density_2d_filled"),
    "geom_density2d_filled": ("polygon", "density_2d_filled"),
}  # fmt: skip
_RENAMED = {"density2d": "density_2d", "bin2d": "bin_2d", "hex": "binhex"}
_DEFAULT_LOOKS = {
    name: {"color": "#3366FF"} for name in ("smooth", "density_2d", "contour", "quantile")
}
STATISTICS = statistics.ALONG_AXIS | surfaces.ON_PLANE
_GEOMS = {
    "point": RPoints,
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
_OWN_ARGUMENTS = ("mapping", "data", "stat", "geom", "position", "inherit_aes", "show_legend")
_POSITIONS = (*X_AESTHETICS, *Y_AESTHETICS, "intercept", "slope")


class _ComputingLayer(layer):
    """Lets R evaluate aesthetics such as `after_stat(count / sum(count))`."""

    data: pd.DataFrame
    computed: dict[str, Callable[[pd.DataFrame], Any]]
    scaled: dict[str, Callable[[pd.DataFrame], Any]]

    def map_statistic(self, plot: Any) -> None:
        if len(self.data):
            self.data = self.data.assign(**self.computed)
        super().map_statistic(plot)

    def use_defaults(self, data: pd.DataFrame, *args: Any, **named: Any) -> pd.DataFrame:
        data = super().use_defaults(data, *args, **named)
        return data.assign(**self.scaled) if len(data) else data


def _from_looks(name: str, quoted: Call) -> Callable[[pd.DataFrame], Any]:
    """For aesthetics such as `after_scale(alpha(colour, 0.3))`."""

    def compute(data: pd.DataFrame) -> Any:
        columns = {
            key: each.to_numpy(float) if each.dtype.kind in "iuf" else character(each.map(str))
            for key, each in data.items()
        }
        if "color" in columns:
            columns["colour"] = columns["color"]
        return np.resize(values.looks(name, evaluated(quoted, data_frame(columns))), len(data))

    return compute


def _computing(name: str, quoted: Call) -> Callable[[pd.DataFrame], Any]:
    def compute(data: pd.DataFrame) -> Any:
        columns = {
            name: each.to_numpy(float) for name, each in data.select_dtypes("number").items()
        }
        columns["PANEL"] = data["PANEL"].to_numpy(np.int32)
        read = values.texts if name == "label" else values.column
        return read(evaluated(quoted, data_frame(columns)))

    return compute


def call_with(function: Any, owner: str, args: dict[str, Any]) -> Any:
    """Call one of plotnine's functions with those arguments that it has, and report the rest."""
    known = inspect.signature(function).parameters
    values.refuse(owner, [name for name in args if name not in known])
    return function(**{name: value for name, value in args.items() if name in known})


def _position(spec: Value, extra: dict[str, Value]) -> Any:
    name, args = (
        Component.of(spec) if is_component(spec) else (f"position_{as_string(spec)}", extra)
    )
    if not hasattr(plotnine, name):
        raise RError(f'Can\'t find a position called "{name.removeprefix("position_")}".')
    given = {key: values.plain(value) for key, value in args.items()}
    if "jitter" in name:  # ggplot2 takes one number from R's stream for its seed
        given["random_state"] = given.pop("seed", None) or as_int(invoke("sample.int", MAX_INT, 1))
    return call_with(getattr(plotnine, name), name, given)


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


class Layer:
    """A layer whose aesthetics are evaluated: `columns` holds them as R values."""

    def __init__(self, component: Component, plot: List) -> None:
        self.name, args = component.name, dict(component.args)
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
        self.columns: dict[str, Value] = {}
        self._evaluate(plot)
        usual = current().state(Settings).looks.get(self.geom, {})
        self.args = {
            name: look for name, look in usual.items() if name not in self.mapping
        } | self.args

    def _choose_parts(self) -> None:
        kind, _, short = self.name.partition("_")
        short = _RENAMED.get(short, short)
        if self.name == "annotate":
            geom, stat, position = "", "identity", "identity"
        else:
            usual = getattr(getattr(plotnine, f"{kind}_{short}", None), "DEFAULT_PARAMS", {})
            geom, stat = _LAYERS.get(self.name) or (
                usual.get("geom", short),
                usual.get("stat", short),
            )
            position = "dodge2" if geom == "boxplot" else usual.get("position", "identity")
        geom, stat = as_string(self.own["geom"] or geom), as_string(self.own["stat"] or stat)
        self.geom, self.stat = _RENAMED.get(geom, geom), _RENAMED.get(stat, stat)
        self.position = self.own["position"] or position
        nudged = [axis for axis in "xy" if f"nudge_{axis}" in self.args]
        if nudged and not self.geom.endswith("_repel"):
            nudges = {axis: self.args.pop(f"nudge_{axis}") for axis in nudged}
            self.position = Component("position_nudge", nudges).to_value()
        if self.geom not in _GEOMS and not hasattr(plotnine, f"geom_{self.geom}"):
            unsupported(f'the geom "{geom}"')
        if self.stat not in STATISTICS and not hasattr(plotnine, f"stat_{self.stat}"):
            unsupported(f'the stat "{stat}"')

    def _evaluate(self, plot: List) -> None:
        rule = _RULES.get(self.geom, ())
        if self.geom == "abline" and (self.own["mapping"] is None or set(rule) & set(self.args)):
            self.args = {"intercept": 0, "slope": 1} | self.args
        placed = {name: self.args.pop(name) for name in _POSITIONS if name in self.args}
        if self.name == "annotate" or (rule and placed):
            self.data, self.columns = None, placed
            self.own["show_legend"] = False
            return
        inherited = None if self.own["inherit_aes"] is False or rule else plot.get("mapping")
        for mapping in filter(None, (inherited, self.own["mapping"])):
            self.mapping |= {standard_name(name): quoted for name, quoted in mapping.items()}
        ignored = {
            *self.args,
            *placed,
            *(X_AESTHETICS + Y_AESTHETICS) * (self.stat == "function"),
        } - {"x"}
        self.mapping = {
            name: each for name, each in self.mapping.items() if each and name not in ignored
        }
        late = [
            name for name, each in self.mapping.items() if is_call_to(each.args[-1], "after_scale")
        ]
        self.scaled = {name: self.mapping.pop(name) for name in late}
        self.columns = {
            name: evaluated(each, self.data)
            for name, each in self.mapping.items()
            if not is_computed(each)
        }
        self.columns = without_nulls(self.columns | placed)
        if self.stat == "function":
            self.data = None
            self.columns = {
                name: each
                for name, each in self.columns.items()
                if name == "x" or length(each) == 1
            }

    @property
    def is_sideways(self) -> bool:
        """Whether the layer runs along y, which plotnine draws only by flipping the plot."""
        x, y = self.columns.get("x"), self.columns.get("y")
        if self.args.get("orientation") in ("x", "y"):
            return self.args["orientation"] == "y"
        if self.stat in ("count", "bin", "density"):
            return x is None and y is not None
        if (
            self.geom in ("errorbar", "pointrange", "linerange", "crossbar")
            and self.stat == "identity"
        ):
            return "xmin" in self.columns and "ymin" not in self.columns
        oriented = self.geom in ("bar", "col", "boxplot", "violin") or self.stat == "summary"
        return (
            oriented
            and x is not None
            and not values.is_discrete(x)
            and (y is None or values.is_discrete(y))
        )

    def flip(self) -> None:
        for table in self.columns, self.mapping:
            flipped = {flipped_name(name): value for name, value in table.items()}
            table.clear()
            table.update(flipped)
        if self.geom == "errorbarh" and "height" in self.args:
            self.args["width"] = self.args.pop("height")
        self.geom = {"hline": "vline", "vline": "hline", "errorbarh": "errorbar"}.get(
            self.geom, self.geom
        )
        if self.geom == "abline" or self.stat in ("smooth", "function"):
            unsupported(f"{self.name}() beside a layer that runs along y; use coord_flip()")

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
        size = np.array(values.looks("size", args.pop("size", 3.88))) * values.POINTS_PER_MM
        settings: dict[str, Any] = {} if "size" in table else {"size": size[0]}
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
        if own is not None:
            return own({name: args.pop(name, None) for name in own.TAKES}, na_rm)
        kind = statistics.Bins if self.stat == "bin" else getattr(plotnine, f"stat_{self.stat}")
        kind = statistics.DotsAlongY if args.get("binaxis") == "y" else kind
        names = [name for name in kind.DEFAULT_PARAMS if name in args]
        given = {
            name: values.plain(args[name] if name == "width" else args.pop(name)) for name in names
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
        moves: dict[str, Value] = {
            name: args.pop(name)
            for name in ("width", "height")
            if name in args and self.position == "jitter"
        }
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
        for name, value in args.items():
            part = name.removeprefix("outlier_")
            if name == "outlier_shape":
                settings[name] = "" if values.looks(part, value)[0] < 0 else "o"
            elif name == "outliers":
                settings["outlier_shape"] = "o" if value is True else ""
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
            elif name in known:
                looks = values.looks(name, value)
                settings[name] = (
                    looks
                    if len(looks) > 1
                    else atomic.linetype(looks[0])
                    if name == "linetype"
                    else looks[0]
                )
            elif name != "width":
                values.refuse(self.name, [name])
        mapping = {name: name for name in table if name in known or name in AESTHETICS}
        computed = {
            name: _computing(name, each) for name, each in self.mapping.items() if is_computed(each)
        }
        mapping |= {name: plotnine.after_stat(f"computed_{name}") for name in computed}
        geom = kind(plotnine.aes(**mapping), table, stat=stat, na_rm=na_rm, **settings)
        made = _ComputingLayer(
            geom=geom,
            stat=stat,
            data=table,
            mapping=plotnine.aes(**mapping),
            position=_position(self.position, moves),
            inherit_aes=False,
            show_legend=values.plain(self.own["show_legend"]),
        )
        made.computed = {f"computed_{name}": compute for name, compute in computed.items()}
        made.scaled = {name: _from_looks(name, each) for name, each in self.scaled.items()}
        return made


def flipped_name(name: str) -> str:
    """The name for the other axis, such as "ymin" for "xmin"."""
    is_position = name in X_AESTHETICS or name in Y_AESTHETICS[:5] or name in ("xlim", "ylim")
    return {"x": "y", "y": "x"}[name[0]] + name[1:] if is_position else name
