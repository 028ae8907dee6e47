"""Looking into a ggplot: its mapping, and its legend as a part of its own."""

from __future__ import annotations

import re

from rlite.engine import (
    Ignored,
    Invisible,
    alias,
    builtin,
    closure,
    current,
    invoke,
    provides,
    variable,
)
from rlite.engine.builtins import declarations
from rlite.library.ggplot2.aesthetics import r_name, scaled_name
from rlite.library.ggplot2.components import Component, is_component
from rlite.library.grDevices.coordinates import figure_grid
from rlite.library.rlang.quosures import squashed
from rlite.syntax import deparse
from rlite.values import (
    Call,
    List,
    RError,
    Symbol,
    Value,
    as_doubles,
    as_strings,
    character,
    data_frame,
    double,
    inherits,
    record,
    warn,
)

_OTHER_AXIS = {"x": "y", "y": "x"}
# The classes of each kind of object, and how the names of such components begin.
_KINDS: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = {
    "layer": ((), ("geom_", "stat_", "annotate")), "mapping": (("uneval",), ()),
    "theme": (("theme",), ("theme",)), "scale": ((), ("scale_",)), "geom": (("Geom",), ()),
    "facet": (("Facet",), ("facet_",)), "coord": (("Coord",), ("coord_",)), "stat": (("Stat",), ()),
    "position": (("Position",), ("position_",)), "guide": ((), ("guide_",)),
    "margin": ((), ("margin",)), "theme_element": ((), ("element_",)),
    "waiver": (("waiver",), ()), "ggproto": (("ggproto",), ()),
}  # fmt: skip


@builtin("print.uneval(x, ...)")
def print_mapping(mapping: List, _dots: Ignored) -> Invisible:
    """Print which expression gives each aesthetic."""
    width = max((len(name) + 2 for name, _ in mapping.items()), default=0)
    lines = []
    for name, quoted in mapping.items():
        expr = squashed(quoted.args[-1]) if isinstance(quoted, Call) else quoted
        text = f"`{deparse(expr)}`" if isinstance(expr, Call | Symbol) else deparse(expr)
        lines.append(f"* {f'`{name}`':{width}} -> {text}\n")
    current().write("Aesthetic mapping: \n" + ("".join(lines) or "<empty>\n"))
    return Invisible(mapping)


@builtin("ggplot_gtable(data)", needs="inherits(data$plot, 'ggplot')")
def parts_of(built: List) -> List:
    """A result of `ggplot_build` as a part for `grid.arrange`.

    Its `grobs` are the whole plot, named "panel", and its legends, named "guide-box".
    """
    kinds = {"panel": "whole", "guide-box": "legend"}
    grobs = [
        record({"name": name, "plot": built.get("plot")}, [f"ggplot_{kind}", "grob"])
        for name, kind in kinds.items()
    ]
    fields = {"grobs": List(grobs), "layout": data_frame({"name": character(kinds)})}
    return record(fields | {"plot": built.get("plot")}, ["ggplot_whole", "grob"])


@variable(".pt")
def points_per_millimetre() -> float:
    """A text size in points, divided by this, is a layer's `size`."""
    return 72.27 / 25.4


@variable(".stroke")
def line_units_per_millimetre() -> float:
    """From a point's `stroke` to a line width of base graphics."""
    return 96 / 25.4


@builtin("get_labs(plot = get_last_plot())", needs="inherits(plot, 'ggplot')")
def all_labels(plot: List) -> Value:
    """The titles of a plot, its axes and its legends, those that the mappings imply included."""
    from rlite.library.ggplot2.translation.plot import Plot

    whole = Plot(plot, [])
    labels = {
        (flipped if whole.flipped and (flipped := _OTHER_AXIS.get(name)) else name): text
        for name, text in whole.labels.items()
    }
    return record({"alt": ""} | {r_name(name): x for name, x in labels.items()})


@builtin("get_alt_text(p, ...)", needs="inherits(p, 'ggplot')")
def alternative_text(plot: List, _dots: Ignored) -> Value:
    """The description that `labs(alt = )` gave a plot."""
    return invoke("$", plot, "labels").get("alt") or ""


@builtin("layer_scales(plot = get_last_plot(), i = 1L, j = 1L)", needs="inherits(plot, 'ggplot')")
def panel_scales(plot: List, row: int, column: int) -> Value:
    """The `x` and `y` scales of one panel: `range$range`, `get_limits()` and `get_breaks()`."""
    from rlite.library.ggplot2.translation.scene import computed_scales

    source = """function(range, limits, breaks) list(
        range = list(range = range), get_limits = function() limits, get_breaks = function() breaks)"""
    scales = computed_scales(plot, row, column)
    return record({axis: invoke(closure(source), *parts) for axis, parts in scales.items()})


alias("get_panel_scales", "layer_scales")


@builtin("remove_missing(df, na.rm = FALSE, vars = names(df))", needs="is.data.frame(df)")
def remove_missing(data: List, is_quiet: bool, names: Value) -> Value:
    """The rows in which none of `vars` is missing."""
    kept = invoke(
        "complete.cases", invoke("[", data, invoke("intersect", names, invoke("names", data)))
    )
    if (lost := int((as_doubles(kept) == 0).sum())) and not is_quiet:
        rows = "row" if lost == 1 else "rows"
        warn(
            f"Removed {lost} {rows} containing missing values or values outside the scale range.",
            None,
        )
    return invoke("subset", data, kept)


@builtin("standardise_aes_names(x)")
def standard_names(names: Value) -> Value:
    """The usual spelling of aesthetics' names, such as "colour" for "col"."""
    return character(r_name(scaled_name(str(name))) for name in as_strings(names))


@builtin("fill_alpha(fill, alpha)")
def fill_alpha(fill: Value, alpha: Value) -> Value:
    """The same as `alpha`."""
    return invoke("ggplot2::alpha", fill, alpha)


@builtin("wrap_dims(n, nrow = NULL, ncol = NULL)", needs="n >= 1, min(nrow, ncol, 1) >= 1")
def wrapped_size(count: int, rows: int | None, columns: int | None) -> Value:
    """The rows and columns that `facet_wrap` gives so many panels."""
    if not rows and not columns:
        columns, rows = figure_grid(count)
    rows = rows or -(-count // (columns or 1))
    columns = columns or -(-count // rows)
    if rows * columns < count:
        raise RError(
            f"Need {count} panels, but together `nrow` and `ncol` only provide {rows * columns}."
        )
    return double([rows, columns])


def _declare_test(name: str) -> None:
    kind = re.split("[._]", name, maxsplit=1)[1]
    classes, prefixes = _KINDS[kind]

    def test(x: Value) -> bool:
        return inherits(x, *classes) or (
            is_component(x) and Component.of(x).name.startswith(prefixes)
        )

    test.__doc__ = f"Whether this is a ggplot's {kind.replace('_', ' ')}."
    builtin(f"{name}(x)")(test)


provides(
    "is_layer is_mapping is_theme is.theme is_scale is_facet is.facet is_coord is_position is_geom "
    "is_stat is_guide is_margin is_theme_element is_waiver is_ggproto is.ggproto"
)
for _name in [name for name, known in declarations[__name__].items() if known is None]:
    _declare_test(_name)
