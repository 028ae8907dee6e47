"""The parts that are added to a ggplot. Each only records its name and arguments."""

from __future__ import annotations

import re
from typing import NamedTuple

from rlite.engine import Dots, Ignored, builtin, provides
from rlite.engine.builtins import declarations
from rlite.values import List, RError, Value, as_string, character, inherits, make_list

provides(
    "geom_abline geom_area geom_bar geom_bin2d geom_bin_2d geom_blank geom_boxplot geom_col "
    "geom_count geom_crossbar geom_density geom_density2d geom_density_2d geom_dotplot "
    "geom_errorbar geom_errorbarh geom_freqpoly geom_function geom_hex geom_histogram geom_hline "
    "geom_jitter geom_label geom_line geom_linerange geom_path geom_point geom_pointrange "
    "geom_polygon geom_qq geom_qq_line geom_raster geom_rect geom_ribbon geom_rug geom_segment "
    "geom_smooth geom_step geom_text geom_tile geom_violin geom_vline "
    "stat_bin stat_bin2d stat_bin_2d stat_binhex stat_boxplot stat_count stat_density "
    "stat_density2d stat_density_2d stat_ecdf stat_ellipse stat_function stat_identity stat_qq "
    "stat_qq_line stat_smooth stat_sum stat_summary stat_unique stat_ydensity annotate "
    "scale_x_continuous scale_x_date scale_x_datetime scale_x_discrete scale_x_log10 "
    "scale_x_reverse scale_x_sqrt scale_y_continuous scale_y_date scale_y_datetime "
    "scale_y_discrete scale_y_log10 scale_y_reverse scale_y_sqrt "
    "scale_colour_brewer scale_colour_continuous scale_colour_discrete scale_colour_distiller "
    "scale_colour_gradient scale_colour_gradient2 scale_colour_gradientn scale_colour_grey "
    "scale_colour_hue scale_colour_identity scale_colour_manual scale_colour_viridis_c "
    "scale_colour_viridis_d "
    "scale_color_brewer scale_color_continuous scale_color_discrete scale_color_distiller "
    "scale_color_gradient scale_color_gradient2 scale_color_gradientn scale_color_grey "
    "scale_color_hue scale_color_identity scale_color_manual scale_color_viridis_c "
    "scale_color_viridis_d "
    "scale_fill_brewer scale_fill_continuous scale_fill_discrete scale_fill_distiller "
    "scale_fill_gradient scale_fill_gradient2 scale_fill_gradientn scale_fill_grey scale_fill_hue "
    "scale_fill_identity scale_fill_manual scale_fill_viridis_c scale_fill_viridis_d "
    "scale_alpha scale_alpha_continuous scale_alpha_discrete scale_alpha_identity "
    "scale_alpha_manual scale_linetype scale_linetype_discrete scale_linetype_manual "
    "scale_linewidth scale_linewidth_manual scale_shape scale_shape_discrete scale_shape_identity "
    "scale_shape_manual scale_size scale_size_area scale_size_continuous scale_size_discrete "
    "scale_size_identity scale_size_manual xlim ylim lims expand_limits expansion "
    "labs xlab ylab ggtitle guides guide_legend guide_colourbar guide_colorbar guide_none "
    "facet_grid facet_wrap coord_cartesian coord_equal coord_fixed coord_flip coord_polar "
    "position_dodge position_dodge2 position_fill position_identity position_jitter "
    "position_jitterdodge position_nudge position_stack "
    "theme theme_bw theme_classic theme_dark theme_gray theme_grey theme_light theme_linedraw "
    "theme_minimal theme_void element_blank element_line element_rect element_text "
    "arrow margin rel unit "
    "geom_contour geom_contour_filled geom_density_2d_filled geom_density2d_filled stat_contour "
    "stat_summary_bin annotation_logticks coord_trans coord_transform sec_axis dup_axis guide_axis "
    "scale_linewidth_continuous scale_linewidth_discrete scale_linetype_identity scale_radius "
    "theme_test geom_quantile stat_quantile geom_curve stat_summary_2d "
    "scale_colour_steps scale_colour_steps2 scale_colour_stepsn scale_colour_viridis_b "
    "scale_color_steps scale_color_steps2 scale_color_stepsn scale_color_viridis_b "
    "scale_fill_steps scale_fill_steps2 scale_fill_stepsn scale_fill_viridis_b "
    "scale_colour_binned scale_color_binned scale_fill_binned scale_linewidth_identity "
    "scale_colour_fermenter scale_color_fermenter scale_fill_fermenter "
    "scale_colour_ordinal scale_color_ordinal scale_fill_ordinal coord_quickmap coord_map geom_spoke "
    "stat_bin_hex stat_summary2d stat_contour_filled stat_density_2d_filled "
    "stat_density2d_filled stat_summary_hex stat_align stat_connect stat_manual stat_spoke geom_map "
    "scale_x_binned scale_y_binned scale_x_time scale_y_time scale_size_binned_area "
    "scale_size_binned scale_alpha_binned scale_linewidth_binned scale_shape_continuous "
    "scale_size_ordinal scale_alpha_ordinal scale_linewidth_ordinal scale_shape_ordinal "
    "scale_colour_date scale_color_date scale_fill_date scale_size_date scale_alpha_date "
    "scale_colour_datetime scale_color_datetime scale_fill_datetime scale_size_datetime "
    "scale_alpha_datetime scale_linewidth_date scale_linewidth_datetime scale_linetype_continuous "
    "scale_discrete_manual scale_discrete_identity scale_continuous_identity "
    "guide_bins guide_coloursteps guide_colorsteps guide_axis_logticks facet_null coord_radial "
    "margin_auto expand_scale theme_sub_axis theme_sub_axis_x theme_sub_axis_y "
    "theme_sub_axis_bottom theme_sub_axis_top theme_sub_axis_left theme_sub_axis_right "
    "theme_sub_legend theme_sub_panel theme_sub_plot theme_sub_strip"
)

# A pattern of names, the arguments that may be given by position, and the help text.
_FAMILIES = (
    ("geom_.*", "mapping data stat position", "A layer that draws the data as {}."),
    ("stat_.*", "mapping data geom position", "A layer that draws the statistic {}."),
    ("annotate", "geom x y", "A layer made from vectors, not from the plot's data."),
    ("annotation_logticks", "base sides", "Tick marks that crowd together as a log scale does."),
    ("(sec|dup)_axis", "trans name breaks labels", "A second axis, in units such as `~ . * 2`."),
    ("coord_trans.*", "x y xlim ylim", "Coordinates that are transformed after the statistics."),
    ("scale_(discrete|continuous)_.*", "aesthetics", "A scale for several `aesthetics` at once."),
    ("scale_.*_gradientn", "name", "A scale through several `colours`."),
    ("scale_[xy]_(continuous|log10|reverse|sqrt)", "name breaks minor_breaks", "The axis: {}."),
    ("scale_.*", "name", "How data become what is seen: {}."),
    ("[xy]lim|lims", "low high", "Limits of a scale. Data beyond them are dropped."),
    ("expand_limits", "", "Make the scales include these values."),
    (
        "expansion|expand_scale",
        "mult add",
        "Room around the data, as a share of their range or in their units.",
    ),
    ("[xy]lab", "label", "The title of an axis."),
    ("ggtitle", "title subtitle", "The title of the plot."),
    ("labs", "", "The `title`, `subtitle` and `caption`, and the titles of axes and legends."),
    ("guides", "", 'The guide of each aesthetic; "none" leaves it out.'),
    ("guide_.*", "title theme", "A kind of guide: {}."),
    ("facet_null", "", "A single panel."),
    ("facet_wrap", "facets nrow ncol scales", "A panel for each level, wrapped into rows."),
    ("facet_grid", "rows cols scales space", "A grid of panels, by `rows ~ columns`."),
    ("coord_(fixed|equal)", "ratio xlim ylim", "Coordinates with a fixed ratio of y to x."),
    (
        "coord_map",
        "projection lat0 lat1",
        "Longitude and latitude in a `projection`; by default Mercator's.",
    ),
    ("coord_polar", "theta start direction", "Polar coordinates; a stacked bar becomes a pie."),
    ("coord_radial", "theta start end", "Polar coordinates, with an `end` and an `inner.radius`."),
    ("coord_.*", "xlim ylim expand", "Coordinates ({}). Their limits zoom, and drop no data."),
    ("position_(fill|stack)", "vjust reverse", "How objects that overlap are placed: {}."),
    ("position_nudge", "x y", "Move a layer by `x` and `y`."),
    ("position_jitterdodge", "jitter.width jitter.height dodge.width", "Dodge, then jitter."),
    ("position_.*", "width height", "How objects that overlap are placed: {}."),
    ("theme", "", "Change the look of parts of a plot, such as `legend.position`."),
    ("theme_sub_.*", "", "Change parts of a theme whose names begin alike: {}."),
    ("theme_.*", "base_size base_family", "A complete look: {}."),
    ("element_text", "family face colour size", "The look of text in a theme."),
    ("element_line", "colour linewidth linetype", "The look of lines in a theme."),
    ("element_rect", "fill colour linewidth linetype", "The look of boxes in a theme."),
    ("element_blank", "", "Leave a part of a theme out."),
    ("arrow", "angle length ends type", "An arrow head for lines and segments."),
    ("margin", "t r b l unit", "Margins in a theme: top, right, bottom and left."),
    ("margin_auto", "t r b l unit", "Margins; those left out are as the one opposite."),
    ("rel", "x", "A size in a theme, relative to the usual one."),
    ("unit", "x units", 'A length, in "pt", "mm", "cm", "in" or "lines".'),
)
_SYNONYMS = {
    "col": "color", "pch": "shape", "cex": "size", "lty": "linetype", "lwd": "size", "bg": "fill",
    "linewidth": "size", "srt": "angle", "adj": "hjust", "transform": "trans", "fun_y": "fun",
    "fun_ymin": "fun_min", "fun_ymax": "fun_max",
}  # fmt: skip

_SCALE_ARGUMENTS = (
    "breaks",
    "labels",
    "limits",
    "values",
    "palette",
    "expand",
    "midpoint",
    "range",
)


def _completed(name: str, function: str, positional: str) -> str:
    """The argument that `name` is short for."""
    if function.startswith("scale_"):
        known = _SCALE_ARGUMENTS * (len(name) > 2)
    else:
        known = tuple(positional.split()) * (
            not function.startswith(("geom_", "stat_", "annotate"))
        )
    if name in ("linewidth", "lwd") and not function.startswith(("element_", "annotation")):
        return "linewidth"  # it is not `size` to a plot that has both
    found = [each for each in known if each.startswith(name)]
    return standard_name(found[0] if len(found) == 1 else name)


def standard_name(name: str) -> str:
    """One spelling for each argument and aesthetic: `outlier.colour` gives "outlier_color"."""
    name = name.replace(".", "_").replace("colour", "color")
    return _SYNONYMS.get(name, name)


class Component(NamedTuple):
    name: str
    args: dict[str, Value]

    @classmethod
    def of(cls, value: Value) -> Component:
        assert isinstance(value, List)
        return cls(as_string(value.get("name")), dict(value.get("args").items()))

    @property
    def is_layer(self) -> bool:
        return self.name.startswith(("geom_", "stat_", "annotate"))

    def to_value(self) -> List:
        args = make_list(self.args.values(), names=list(self.args))
        classes = {"class": character(["ggcomponent", "gg"])}
        return make_list([self.name, args], classes, names=["name", "args"])


def is_component(value: Value) -> bool:
    return inherits(value, "ggcomponent")


@builtin(
    "layer(geom, stat, data = NULL, mapping = NULL, position = 'identity', params = list(), ...)"
)
def layer(
    geom: Value, stat: Value, data: Value, mapping: Value, position: Value, params: List, dots: Dots
) -> Value:
    """A layer from its geom, statistic and position, each given by name or as an object."""
    others = {
        _completed(name, "geom_", ""): value
        for name, value in (*params.items(), *dots.as_list().items())
        if name not in ("check.aes", "check.param")
    }
    own = {"geom": geom, "stat": stat, "data": data, "mapping": mapping, "position": position}
    return Component("geom_blank", own | others).to_value()


def _own_scale(kind: str, aesthetics: Value, palette: Value, dots: Dots) -> Value:
    args = {standard_name(name): each for name, each in dots.as_list().items()}
    given = {key: each for key, each in args.items() if key and not inherits(each, "waiver")}
    return Component(
        f"scale_{standard_name(as_string(aesthetics))}_{kind}",
        given | {"aesthetics": aesthetics, "palette": palette},
    ).to_value()


@builtin("discrete_scale(aesthetics, scale_name = NULL, palette, ...)")
def discrete_scale(aesthetics: Value, _name: Ignored, palette: Value, dots: Dots) -> Value:
    """A scale whose `palette` is a function from a number of levels to their looks."""
    return _own_scale("discrete", aesthetics, palette, dots)


@builtin("continuous_scale(aesthetics, scale_name = NULL, palette, ...)")
def continuous_scale(aesthetics: Value, _name: Ignored, palette: Value, dots: Dots) -> Value:
    """A colour scale whose `palette` is a function from numbers between 0 and 1 to colours."""
    return _own_scale("continuous", aesthetics, palette, dots)


@builtin("derive()")
def derive() -> Value:
    """In `sec_axis`, stands for what the main axis has."""
    return List([], {"class": character(["derived"])})


@builtin("waiver()")
def waiver() -> Value:
    """Stands for an argument's usual value."""
    return List([], {"class": character(["waiver"])})


def _declare(name: str) -> None:
    _, positional, doc = next(each for each in _FAMILIES if re.fullmatch(each[0], name))

    def make(dots: Dots) -> Value:
        args = {
            _completed(n, name, positional): v
            for n, v in zip(dots.names, dots.values, strict=True)
            if n
        }
        free = [each for each in map(standard_name, positional.split()) if each not in args]
        unnamed = [v for n, v in zip(dots.names, dots.values, strict=True) if not n]
        if name.endswith("lim") and len(unnamed) > 2:  # the levels of a discrete scale
            unnamed = [character([as_string(each) for each in unnamed])]
        if len(unnamed) > len(free):
            raise RError(f"unused argument: the arguments of {name}() need names here")
        args = dict(zip(free, unnamed, strict=False)) | args
        given = {key: value for key, value in args.items() if not inherits(value, "waiver")}
        return Component(standard_name(name), given).to_value()

    usage = f"\n\nIts first arguments are {', '.join(positional.split())}." if positional else ""
    make.__doc__ = doc.format(name.partition("_")[2].replace("_", " ")) + usage
    builtin(f"{name}(...)")(make)


for _name in [name for name, known in declarations[__name__].items() if known is None]:
    _declare(_name)
