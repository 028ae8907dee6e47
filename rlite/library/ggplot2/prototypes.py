"""ggproto objects, and the parts of a layer as such objects."""

from __future__ import annotations

from typing import Any

from rlite.engine import (
    Dots,
    Ignored,
    Invisible,
    builtin,
    closure,
    current,
    invoke,
    provides,
    variable,
)
from rlite.engine.builtins import declarations
from rlite.library.ggplot2.components import Component, standard_name
from rlite.values import (
    Environment,
    Function,
    RError,
    Value,
    as_strings,
    character,
    class_of,
    inherits,
    names_of,
    record,
    unsupported,
)

provides(
    "Geom GeomAbline GeomArea GeomBar GeomBlank GeomBoxplot GeomCol GeomCrossbar GeomCurve "
    "GeomDensity GeomDotplot GeomErrorbar GeomHline GeomLabel GeomLine GeomLinerange GeomPath "
    "GeomPoint GeomPointrange GeomPolygon GeomRaster GeomRect GeomRibbon GeomRug GeomSegment "
    "GeomSmooth GeomStep GeomText GeomTile GeomViolin GeomVline "
    "Stat StatBin StatBoxplot StatCount StatDensity StatEcdf StatEllipse StatFunction StatIdentity "
    "StatQq StatSmooth StatSum StatSummary StatUnique StatYdensity "
    "Position PositionDodge PositionDodge2 PositionFill PositionIdentity PositionJitter "
    "PositionNudge PositionStack "
    "draw_key_abline draw_key_blank draw_key_boxplot draw_key_crossbar draw_key_dotplot "
    "draw_key_linerange draw_key_path draw_key_point draw_key_pointrange draw_key_polygon "
    "draw_key_rect draw_key_smooth draw_key_timeseries draw_key_vline draw_key_vpath"
)

_PARENTS = {
    "GeomBar": "GeomRect", "GeomCol": "GeomBar", "GeomTile": "GeomRect", "GeomLine": "GeomPath",
    "GeomStep": "GeomPath", "GeomArea": "GeomRibbon", "GeomDensity": "GeomArea",
    "GeomCurve": "GeomSegment", "PositionFill": "PositionStack", "PositionDodge2": "PositionDodge",
    "CoordFlip": "CoordCartesian",
}  # fmt: skip
_NEW = """function(fields, classes)
    structure(list2env(fields, parent = emptyenv()), class = classes)"""
_BOUND = """function(method, self)
    structure(function(...) method(..., self = self), class = "ggproto_method")"""


def prototype(family: str, short: str = "") -> Value:
    """The object that stands for a built-in geom, statistic, position, facet or coordinates."""
    classes = [family + short.title().replace("_", "").replace("2D", "2d")]
    while classes[-1] in _PARENTS:
        classes.append(_PARENTS[classes[-1]])
    lineage = character(list(dict.fromkeys([*classes, family, "ggproto", "gg"])))
    return invoke(closure(_NEW), record({".built_in": short}), lineage)


def field(x: Any, name: str) -> Value:
    """A field of an object, or of the nearest ancestor that has it."""
    while isinstance(x, Environment):
        if invoke("exists", name, envir=x, inherits=False) is True:
            return invoke("get", name, envir=x, inherits=False)
        x = invoke("get0", ".parent", envir=x, inherits=False)
    return None


@builtin("ggproto(`_class` = NULL, `_inherit` = NULL, ...)")
def ggproto(name: str | None, parent: Value, dots: Dots) -> Value:
    """An object with fields and methods. A method that has an argument `self` is given the object.

    One that inherits from `Stat` and has `compute_group` or `compute_panel` can be a layer's `stat`.

    > Counter <- ggplot2::ggproto("Counter", n = 0, up = function(self) self$n <- self$n + 1)
    > Counter$up(); Counter$n
    [1] 1
    """
    if not all(dots.names):
        raise RError("All members of a <ggproto> object must be named.")
    if parent is not None and not inherits(parent, "ggproto"):
        raise RError("`_inherit` must be a <ggproto> object.")
    classes = [*filter(None, [name]), *(class_of(parent) if parent else ("ggproto", "gg"))]
    fields = record(dict(dots.as_list().items()) | {".parent": parent})
    return invoke(closure(_NEW), fields, character(classes))


def bound(found: Value, owner: Value) -> Value:
    if isinstance(found, Function) and "self" in (names_of(invoke("formals", found)) or ()):
        return invoke(closure(_BOUND), found, owner)
    return found


@builtin("`[[.ggproto`(x, i)")
@builtin("`$.ggproto`(x, name)")
def member(x: Value, name: str) -> Value:
    """A field or a method of a ggproto object."""
    return bound(field(x, name), x)


@builtin("ggproto_parent(parent, self)")
def as_parent(parent: Value, owner: Value) -> Value:
    """The methods of `parent`, for use on `self`."""
    return record({"parent": parent, "self": owner}, "ggproto_parent")


@builtin("`$.ggproto_parent`(x, name)")
def inherited_member(x: Any, name: str) -> Value:
    """A field or a method of the parent."""
    return bound(field(x.get("parent"), name), x.get("self"))


@builtin("print.ggproto(x, ...)")
def print_prototype(x: Value, _dots: Ignored) -> Invisible:
    """Name the classes of a ggproto object."""
    classes = ", ".join(name for name in class_of(x) if name != "ggproto")
    current().write(f"<ggproto object: Class {classes}>\n")
    return Invisible(x)


def built_in_name(part: Value) -> str:
    """The name of a geom, statistic or position that is given as text or as an object."""
    if not inherits(part, "ggproto"):
        return as_strings(part)[0]
    for method in ("draw_panel", "draw_group", "draw_layer", "compute_layer"):
        if field(part, method) is not None:
            unsupported(f"a ggproto object with its own `{method}`")
    is_own = field(part, "compute_group") or field(part, "compute_panel")
    return "own" if is_own else as_strings(field(part, ".built_in") or "identity")[0]


@builtin("`$.ggcomponent`(x, name)")
def part_of(x: Any, name: str) -> Value:
    """A layer's `geom`, `stat`, `position`, `mapping`, `data` or `aes_params`; else an argument."""
    part = Component.of(x)
    if not part.is_layer or name not in ("geom", "stat", "position", "aes_params"):
        return part.args.get(standard_name(name), x.get(name))
    from rlite.library.ggplot2.aesthetics import LEGEND_AESTHETICS
    from rlite.library.ggplot2.translation.parts import layer_parts

    if name == "aes_params":
        looks = (*LEGEND_AESTHETICS, "linewidth", "stroke")
        return record(
            {key.replace("color", "colour"): x for key, x in part.args.items() if key in looks}
        )
    geom, stat, position = layer_parts(part)
    shorts = {"geom": geom, "stat": stat, "position": position.name.removeprefix("position_")}
    return prototype(name.title(), shorts[name])


def _declare(name: str) -> None:
    def make() -> Value:
        if name.startswith("draw_key_"):
            return name.removeprefix("draw_key_")
        family = next(each for each in ("Geom", "Stat", "Position") if name.startswith(each))
        return prototype(family, name.removeprefix(family).lower())

    make.__doc__ = (
        "A kind of legend key, for a layer's `key_glyph`."
        if name.startswith("draw_key_")
        else "A part of a layer, for `layer` or for `ggproto` to inherit from."
    )
    variable(name)(make)


for _name in [name for name, known in declarations[__name__].items() if known is None]:
    _declare(_name)
