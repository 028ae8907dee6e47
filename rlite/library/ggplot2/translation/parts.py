"""Which geom, statistic and position a layer has."""

from __future__ import annotations

import plotnine

from rlite.library.ggplot2.components import Component, is_component
from rlite.library.ggplot2.prototypes import built_in_name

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
    "stat_summary_hex": ("polygon", "summary_hex"), "stat_density2d_filled": ("polygon", "density_2d_filled"),
    "geom_area": ("area", "align"), "stat_align": ("area", "align"), "stat_manual": ("point", "manual"),
    "stat_connect": ("path", "connect"), "geom_map": ("polygon", "identity"),
    "annotation_map": ("polygon", "identity"), "stat_spoke": ("spoke", "identity"),
    "annotate": ("", "identity"), "expand_limits": ("blank", "identity"),
}  # fmt: skip
_RENAMED = {"density2d": "density_2d", "bin2d": "bin_2d", "hex": "binhex"}
_POSITIONS = {"boxplot": "dodge2", "align": "stack"}


def layer_parts(part: Component) -> tuple[str, str, Component]:
    name, args = part
    kind, _, short = name.partition("_")
    short = _RENAMED.get(short, short)
    usual = getattr(getattr(plotnine, f"{kind}_{short}", None), "DEFAULT_PARAMS", {})
    geom, stat = _LAYERS.get(name) or (usual.get("geom", short), usual.get("stat", short))
    position = args.get("position") or _POSITIONS.get(short, usual.get("position", "identity"))
    geom, stat = built_in_name(args.get("geom") or geom), built_in_name(args.get("stat") or stat)
    if geom == "hex" and stat != "identity":  # the statistic gives the corners
        geom = "polygon"
    return (
        _RENAMED.get(geom, geom),
        _RENAMED.get(stat, stat),
        Component.of(position)
        if is_component(position)
        else Component(f"position_{built_in_name(position)}", {}),
    )
