"""Scales, with ggplot2's default colours, symbols and labels."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import plotnine
from mizani import transforms
from mizani.breaks import breaks_extended

from rlite.engine import invoke
from rlite.library.ggplot2.aesthetics import as_function
from rlite.library.ggplot2.components import Component, is_component
from rlite.library.ggplot2.translation import values
from rlite.library.ggplot2.translation.binning import in_steps
from rlite.library.ggplot2.translation.values import call_with
from rlite.library.graphics.axes import tick_labels
from rlite.library.graphics.calendar import calendar_ticks
from rlite.library.grDevices.coordinates import numbers
from rlite.library.RColorBrewer.palettes import brewer_colours, numbered_palette
from rlite.values import (
    Array,
    Function,
    RError,
    Value,
    as_doubles,
    as_string,
    as_strings,
    character,
    double,
    inherits,
    is_character,
    kept_attrs,
    length,
    names_of,
    warn,
    with_attrs,
)

_MISSING_COLOUR = "#7F7F7F"
_SEQUENCES = {
    "shape": (16, 17, 15, 3, 7, 8),
    "linetype": ("solid", "22", "42", "44", "13", "1343", "73", "2262", "12223242", "F282"),
}
_RANGES = {"size": (2, 6), "alpha": (0.1, 1)}
_GRADIENTS = {
    "gradient": {"low": "#132B43", "high": "#56B1F7"},
    "gradient2": {"low": "#832424", "mid": "white", "high": "#3A3A98"},
}
_BINNED = {
    "steps": "gradient",
    "steps2": "gradient2",
    "stepsn": "gradientn",
    "viridis_b": "viridis_c",
    "binned": "continuous",
    "binned_area": "area",
    "fermenter": "distiller",
}
_CLOCK_STEPS = np.array([1, 2, 5, 10, 15, 30]), np.array([1, 2, 3, 4, 6, 12, 24])
_CONTINUOUS_KINDS = (
    "continuous",
    "gradient",
    "gradient2",
    "gradientn",
    "distiller",
    "viridis_c",
    "log10",
    "sqrt",
    "reverse",
    "date",
    "datetime",
    "time",
    "area",
    "radius",
)


def _taken(args: dict[str, Value], name: str, default: Any) -> Any:
    return values.plain(args.pop(name)) if name in args else default


def _hues(args: dict[str, Value]) -> Callable[[int], list[Any]]:
    (first, last), start = _taken(args, "h", (15, 375)), _taken(args, "h_start", 0)
    chroma, light = _taken(args, "c", 100), _taken(args, "l", 65)

    def palette(count: int) -> list[Any]:
        hues = np.linspace(first, last, count, endpoint=(last - first) % 360 >= 1) + start
        return as_strings(invoke("hcl", hues, chroma, light))

    return palette


def _brewer(args: dict[str, Value]) -> Callable[[int], list[Any]]:
    name, kind = _taken(args, "palette", 1), _taken(args, "type", "seq")
    name = name if isinstance(name, str) else numbered_palette(kind, name)
    return lambda count: [*brewer_colours(name, count), *["none"] * count][:count]


def _colour_palette(kind: str, args: dict[str, Value]) -> Callable[[int], list[Any]]:
    step = _taken(args, "direction", -1 if kind == "distiller" else 1)
    if kind in ("brewer", "distiller"):
        palette = _brewer(args)
    elif kind.startswith("viridis"):
        name, ends = _taken(args, "option", "D"), (_taken(args, "begin", 0), _taken(args, "end", 1))
        ramp = invoke("scales::pal_viridis", _taken(args, "alpha", 1), *ends, step, name)
        return lambda count: values.colours(invoke(ramp, count))
    elif kind == "grey":
        ends = _taken(args, "start", 0.2), _taken(args, "end", 0.8)
        return lambda count: as_strings(invoke("gray.colors", count, *ends))
    else:
        palette = _hues(args)
    return lambda count: palette(count)[::step]


def _from_palette(palette: Value, count: int) -> Value:
    """Looks from a function, from a palette's name, or from a vector that has enough of them."""
    if values.is_callable(palette):
        return invoke(as_function(palette), count)
    if length(palette) == 1 and is_character(palette):
        name = as_string(palette)
        named = "scales::pal_viridis" if name == "viridis" else "scales::pal_hue"
        if name in ("viridis", "hue"):
            return invoke(invoke(named), count)
        if name.lower().replace("-", "") in ("okabeito", "r4"):
            return invoke("palette.colors", count, name)
        return character(brewer_colours(name, count)[:count])
    return invoke("[", palette, np.arange(1.0, count + 1))


def _discrete_palette(
    aesthetic: str, kind: str, args: dict[str, Value]
) -> Callable[[int], list[Any]]:
    if kind != "brewer" and (own := args.pop("palette", None) or args.pop("type", None)):
        return lambda count: values.looks(aesthetic, _from_palette(own, count))
    if aesthetic in _RANGES:
        low, high = _taken(args, "range", _RANGES[aesthetic])
        return lambda count: np.linspace(low, high, count).tolist()
    if aesthetic not in _SEQUENCES:
        return _colour_palette(kind, args)
    sequence: Any = _SEQUENCES[aesthetic] if _taken(args, "solid", True) else (1, 2, 0, 3, 7, 8)
    looks = list(sequence) if aesthetic == "shape" else values.looks(aesthetic, character(sequence))

    def palette(count: int) -> list[Any]:
        if count > len(looks):
            warn(
                f"The {aesthetic} palette can deal with a maximum of {len(looks)} discrete values.",
                None,
            )
        return (looks + [np.nan] * count)[:count]

    return palette


def _expansion(spec: Value) -> tuple[float, ...]:
    if not is_component(spec):
        return tuple(as_doubles(spec).tolist())
    mult, add = (
        np.resize(as_doubles(Component.of(spec).args.get(name, 0)), 2) for name in ("mult", "add")
    )
    return mult[0], add[0], mult[1], add[1]


def _through(function: Any) -> Callable[..., Array]:
    return lambda *arrays: as_doubles(invoke(function, *map(double, arrays)))


def _with_range(role: str, function: Function) -> Callable[..., Array]:
    def apply(x: Any, range: Any = (0, 1), _from: Any = None) -> Array:
        if role == "oob":
            return as_doubles(invoke(function, double(x), double(range)))
        return as_doubles(invoke(function, double(x), **{"from": double(_from)}))

    return apply


def _transformation_maker(name: str) -> Any:
    own = invoke("get0", f"{name}_trans") or invoke("get0", f"transform_{name}")
    return own or f"scales::{name}_trans"


def _shaped_like(x: Any, numbers: Array) -> Any:
    return pd.Series(numbers, x.index) if isinstance(x, pd.Series) else numbers.reshape(np.shape(x))


def transformation(spec: Any) -> Any:
    """One of plotnine's by name, or one that R functions compute."""
    if isinstance(spec, Function):
        return transformation(invoke(spec))
    if is_character(spec) and length(spec) > 1:
        return transformation(invoke("scales::transform_compose", *as_strings(spec)))
    name = as_string(spec if is_character(spec) else spec.get("name"))
    if is_character(spec) and not hasattr(transforms, f"{name}_trans"):
        return transformation(invoke(_transformation_maker(name)))
    if is_character(spec) or name in ("log-10", "log-2", "sqrt", "reverse"):
        return name.replace("-", "")
    there, back = (_through(spec.get(way)) for way in ("transform", "inverse"))

    class Computed(transforms.trans):
        def transform(self, x: Any) -> Any:
            return _shaped_like(x, there(x))

        def inverse(self, x: Any) -> Any:
            return _shaped_like(x, back(x))

    made = Computed()
    if spec.get("domain") is not None:
        made.domain = tuple(as_doubles(spec.get("domain")))
    if spec.get("breaks") is not None:
        made.breaks_func = _through(spec.get("breaks"))
    return made


def _shared_settings(args: dict[str, Value], sample: Value, discrete: bool) -> dict[str, Any]:
    """Breaks, labels, limits and the like, which every kind of scale has."""

    def wrap(at: list[Any]) -> Value:
        if discrete:
            return character(at)
        return with_attrs(
            double(at),
            kept_attrs(sample, "class", "tzone") if inherits(sample, "Date", "POSIXct") else None,
        )

    read: Callable[[Value], Any] = as_strings if discrete else lambda value: numbers(value).tolist()
    given: dict[str, Any] = {}
    if discrete:
        given["labels"] = lambda at: [each if isinstance(each, str) else "NA" for each in at]
    for name, value in args.items():
        convert = values.texts if name == "labels" else read
        if name == "trans":
            given[name] = transformation(value)
        elif name == "n_breaks":
            given["breaks"] = breaks_extended(values.plain(value))
        elif name in ("oob", "rescaler"):
            given[name] = _with_range(name, as_function(value))
        elif name not in ("breaks", "minor_breaks", "labels", "limits"):
            given[name] = _expansion(value) if name == "expand" else values.plain(value)
        elif isinstance(value, Function) or inherits(value, "formula"):
            function = as_function(value)
            given[name] = lambda at, f=function, convert=convert: convert(invoke(f, wrap(list(at))))
        elif value is None:
            given |= {"limits": {}, "labels": {name: lambda at: [""] * len(at)}}.get(
                name, {name: []}
            )
        elif name == "labels" and discrete and names_of(value):
            table = dict(zip(names_of(value) or (), convert(value), strict=True))
            given[name] = lambda at, table=table: [table.get(each, each) for each in at]
        else:
            given[name] = convert(value)
    if not discrete and isinstance(given.get("limits"), list):
        given["limits"] = tuple(None if np.isnan(end) else end for end in given["limits"])
    return given


def _calendar(sample: Value, args: dict[str, Value]) -> dict[str, Any]:
    """Breaks and labels for dates and times, which plotnine is given as numbers."""
    step, pattern = args.pop("date_breaks", None), args.pop("date_labels", None)
    minor_step = args.pop("date_minor_breaks", None)
    formats = [as_string(pattern or "%Y-%m-%d")]

    def dated(at: Any) -> Value:
        return with_attrs(double(at), kept_attrs(sample, "class", "tzone"))

    def every(step: Value, limits: Any) -> Array:
        starts = invoke("levels", invoke("cut", dated(limits), step))
        return numbers(invoke("as.Date" if inherits(sample, "Date") else "as.POSIXct", starts))

    def breaks(limits: Any) -> Array:
        if step is not None:
            return every(step, limits)
        ticks, usual = calendar_ticks(sample, np.array(limits, float))
        formats[0] = as_string(pattern or usual)
        return ticks

    return {
        "breaks": breaks,
        **({} if minor_step is None else {"minor_breaks": lambda ends: every(minor_step, ends)}),
        "labels": lambda at: as_strings(invoke("format", dated(list(at)), formats[0])),
    }


def _clock(args: dict[str, Value]) -> dict[str, Any]:
    """Breaks and labels for times of day and other spans of seconds."""
    pattern = as_string(args.pop("date_labels", "%H:%M:%S"))
    parts, hours = _CLOCK_STEPS
    steps = np.concatenate([parts, 60 * parts, 3600 * hours])

    def breaks(limits: Any) -> Array:
        if np.ptp(limits) > 5 * steps[-1]:
            return breaks_extended()(np.divide(limits, 3600)) * 3600
        step = steps[np.abs(np.log(np.ptp(limits) / steps / 4.5)).argmin()]
        return step * np.arange(np.floor(limits[0] / step), limits[1] / step + 1)

    def label(seconds: float) -> str:
        whole, rest = divmod(round(abs(seconds)), 3600)
        text = time.strftime(pattern.replace("%H", f"{whole:02}"), time.gmtime(whole * 3600 + rest))
        return "-" * bool(seconds < 0) + text

    return {"breaks": breaks, "labels": lambda at: list(map(label, at))}


def _gradient(kind: str, args: dict[str, Value]) -> Callable[[Array], list[str]]:
    """The colours at shares of a scale."""
    kind = "viridis_c" if args.pop("type", None) == "viridis" and kind == "continuous" else kind
    own = None if kind == "distiller" else args.pop("palette", None)
    if values.is_callable(own):
        return lambda at: values.colours(invoke(as_function(own), double(at)))
    if own is not None:
        ramp = own if length(own) > 1 else _from_palette(own, 7)
    elif kind in ("distiller", "viridis_c"):
        ramp = character(_colour_palette(kind, args)(7 if kind == "distiller" else 6))
    elif kind == "gradientn":
        ramp = args.pop("colors", None)
    else:
        ends = _GRADIENTS.get(kind, _GRADIENTS["gradient"])
        ramp = character([as_string(args.pop(end, usual)) for end, usual in ends.items()])
    blend = invoke("scales::pal_gradient_n", ramp, args.pop("values", None))
    return lambda at: [code or "nan" for code in as_strings(invoke(blend, double(at)))]


def _continuous(
    aesthetic: str, kind: str, args: dict[str, Value], sample: Value, owner: str
) -> Any:
    given: dict[str, Any] = {"labels": lambda at: tick_labels(np.array(at, float))}
    if inherits(sample, "Date", "POSIXct"):
        if "timezone" in args:
            sample = invoke("attr<-", sample, "tzone", args.pop("timezone"))
        given |= _calendar(sample, args)
    elif kind == "time" or inherits(sample, "hms"):
        given |= _clock(args)
    gradient = None
    if kind in ("log10", "sqrt", "reverse"):
        given["trans"] = kind
    if kind == "log10" and aesthetic in "xy":
        given["minor_breaks"] = 1
    name = kind if kind in ("area", "radius") else "continuous"
    args.pop("space", None)  # "Lab" is the only one
    if aesthetic in ("color", "fill"):
        name, gradient = "gradient", _gradient(kind, args)
        given["na_value"] = values.colours(args.pop("na_value", _MISSING_COLOUR))[0]
        if kind == "gradient2":
            middle = _taken(args, "midpoint", 0)
            given["rescaler"] = lambda x, _from: (
                0.5 + (np.asarray(x) - middle) / (2 * np.abs(np.subtract(_from, middle)).max())
            )
    elif aesthetic in _SEQUENCES:
        raise RError(f"A continuous variable cannot be mapped to the {aesthetic} aesthetic.")
    given |= _shared_settings(args, sample, False)
    if "trans" in given and "minor_breaks" not in args and aesthetic in "xy":
        given["trans"] = _with_safe_minor_breaks(given["trans"])
    scale = call_with(getattr(plotnine, f"scale_{aesthetic}_{name}"), owner, given)
    scale.palette = gradient or scale.palette
    return scale


def _with_safe_minor_breaks(spec: Any) -> Any:
    """mizani fails to place minor breaks round a single major one."""
    made = transforms.gettrans(spec)
    usual = made.minor_breaks
    made.minor_breaks = lambda major, *more: usual(major, *more) if len(major) > 1 else np.zeros(0)
    return made


def _discrete(aesthetic: str, kind: str, args: dict[str, Value], owner: str) -> Any:
    if aesthetic in "xy":
        return call_with(
            getattr(plotnine, f"scale_{aesthetic}_discrete"),
            owner,
            _shared_settings(args, None, True),
        )
    manual = args.pop("values", None)
    palette = None if kind == "manual" else _discrete_palette(aesthetic, kind, args)
    given: dict[str, Any] = {"values": values.looks(aesthetic, manual) if manual else []}
    if aesthetic in ("color", "fill"):
        given["na_value"] = values.colours(args.pop("na_value", _MISSING_COLOUR))[0]
    if names_of(manual):
        named = dict(zip(names_of(manual) or (), given["values"], strict=True))
        # Other levels have no key, and the look of missing values.
        given |= {
            "values": named,
            "limits": lambda levels: [x for x in levels if x in named or not isinstance(x, str)],
        }
    scale = call_with(
        getattr(plotnine, f"scale_{aesthetic}_manual"),
        owner,
        given | _shared_settings(args, None, True),
    )
    scale.has_named_labels = bool(names_of(args.get("labels")))
    if palette is not None:
        scale.palette = palette
    return scale


def _identity(aesthetic: str, args: dict[str, Value], owner: str) -> Any:
    """The data are looks already. A legend lists them, or else the `breaks`."""
    given = {
        name: values.texts(value) if name == "labels" else values.looks(aesthetic, value)
        for name, value in args.items()
        if name in ("breaks", "labels", "limits")
    }
    values.refuse(owner, set(args) - set(given))
    return getattr(plotnine, f"scale_{aesthetic}_identity")(**given)


def _line_widths(spec: Component | None, sample: Value) -> Any:
    """Like sizes, but in proportion to the data and not to their square root."""
    name, args = spec or ("scale_size", {})
    is_plain = name in ("scale_size", "scale_size_continuous") and not values.is_discrete(sample)
    scale = make_scale("size", Component("scale_radius" if is_plain else name, args), sample)
    scale.aesthetics = ["stroke"]
    return scale


def make_scale(aesthetic: str, spec: Component | None, sample: Value) -> Any:
    """The scale that `spec` describes, or the default one for data like `sample`."""
    if aesthetic == "stroke":
        return _line_widths(spec, sample)
    discrete = values.is_discrete(sample)
    owner, args = (spec.name, dict(spec.args)) if spec else ("scale", {})
    kind = "radius" if owner == "scale_radius" else "".join(owner.split("_", 2)[2:])
    if kind in _BINNED:
        if args.get("show_limits") is False:
            del args["show_limits"]
        palette = None
        if kind in ("viridis_b", "fermenter"):  # they have a colour for each bin
            palette = _colour_palette(_BINNED[kind], dict(args))
        smooth = make_scale(
            aesthetic, Component(f"scale_{aesthetic}_{_BINNED[kind]}", args), sample
        )
        return in_steps(smooth, aesthetic not in ("color", "fill"), palette)
    if kind == "identity":
        return _identity(aesthetic, args, owner)
    if kind == "discrete" and aesthetic in "xy" and sample is None and not args.get("limits"):
        kind, args = "continuous", {"breaks": None}  # nothing has a level
    if kind == "ordinal":
        kind = "viridis_d" if aesthetic in ("color", "fill") else "discrete"
    if not kind:
        kind = (
            "viridis_d" if inherits(sample, "ordered") else "discrete" if discrete else "continuous"
        )
    if kind in _CONTINUOUS_KINDS:
        if discrete:
            raise RError("Discrete values supplied to continuous scale.")
        return _continuous(aesthetic, kind, args, sample, owner)
    if sample is not None and not discrete and aesthetic not in "xy":
        raise RError("Continuous values supplied to discrete scale.")
    return _discrete(aesthetic, kind, args, owner)
