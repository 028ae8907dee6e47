"""The kinds of panel in `ggpairs`, each a function of `data`, `mapping` and further settings."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from rlite.engine import Dots, builtin, invoke, provides
from rlite.library.ggplot2.aesthetics import evaluated
from rlite.library.ggplot2.components import Component, standard_name
from rlite.library.ggplot2.plots import add, ggplot
from rlite.toolkit.fields import without_nulls
from rlite.values import (
    Array,
    List,
    Value,
    as_doubles,
    as_int,
    as_integers,
    as_number,
    as_string,
    character,
    data_frame,
    is_numeric,
    levels_of,
    record,
    warn,
)

provides(
    "ggally_points ggally_smooth ggally_smooth_lm ggally_smooth_loess ggally_density ggally_cor "
    "ggally_box ggally_box_no_facet ggally_dot ggally_dot_no_facet ggally_facethist "
    "ggally_facetdensity ggally_facetbar ggally_count ggally_densityDiag ggally_barDiag "
    "ggally_blank ggally_blankDiag ggally_autopoint ggally_autopointDiag ggally_denstrip "
    "ggally_colbar ggally_rowbar ggally_na ggally_naDiag ggally_countDiag"
)
Settings = dict[str, Any]
_STARS = ((0.001, "***"), (0.01, "**"), (0.05, "*"), (0.1, "."))
BLANK = Component("element_blank", {}).to_value()


def _plot(data: Value, mapping: Settings, *parts: tuple[str, Settings]) -> Value:
    start = ggplot(data, record(without_nulls(mapping), "uneval"), None)
    return add(start, List([Component(*part).to_value() for part in parts]))


def _filled(mapping: Settings) -> Settings:
    return mapping | {"fill": mapping.get("fill") or mapping.get("colour"), "colour": None}


def _smooth(method: str) -> Callable[[Value, Settings, Settings], Value]:
    def panel(data: Value, mapping: Settings, given: Settings) -> Value:
        usual = {"method": method, "formula": "y ~ x", "se": True}
        curve = {name: given.pop(name, value) for name, value in usual.items()}
        curve |= {} if "colour" in mapping else {"color": "black"}
        parts = [("geom_point", given), ("geom_smooth", curve)]
        if given.pop("shrink", True) is True and is_numeric(y := evaluated(mapping["y"], data)):
            parts.append(("coord_cartesian", {"ylim": invoke("range", y, na_rm=True)}))
        return _plot(data, mapping, *parts)

    return panel


def _split(geom: str) -> Callable[[Value, Settings, Settings], Value]:
    """A distribution for each level of the discrete variable."""

    def panel(data: Value, mapping: Settings, given: Settings) -> Value:
        upright = geom == "geom_bar" or is_numeric(evaluated(mapping["x"], data))
        along, by = "xy" if upright else "yx"
        facets = {"rows" if upright else "cols": List([mapping[by]])}
        hidden = {"strip_text": BLANK, "strip_background": BLANK}
        looks = mapping if geom == "geom_density" else _filled(mapping)
        parts = (geom, given), ("facet_grid", facets), ("theme", hidden)
        return _plot(data, looks | {along: mapping[along], by: None}, *parts)

    return panel


def _correlation_text(x: Array, y: Array, method: Value, digits: int, stars: bool) -> str:
    known = np.isfinite(x + y)
    if known.sum() < 3 or not (np.ptp(x[known]) and np.ptp(y[known])):
        return "NA"
    test = invoke("cor.test", x[known], y[known], method=method, exact=False)
    p = as_number(test.get("p.value"))
    mark = next((mark for limit, mark in _STARS if stars and p < limit), "")
    return f"{as_number(test.get('estimate')):.{digits}f}{mark}"


def _correlation(data: Value, mapping: Settings, given: Settings) -> Value:
    x, y = (as_doubles(evaluated(mapping[axis], data)) for axis in "xy")
    how = given.pop("method", "pearson"), as_int(given.pop("digits", 3))
    stars, title = bool(as_number(given.pop("stars", True))), as_string(given.pop("title", "Corr"))
    for placing in "alignPercent", "align_percent", "justify_labels":  # the lines are centred
        if given.pop(placing, None) is not None:
            warn(f"rlite ignores the argument '{placing}' of ggally_cor()", None)
    for name in "use", "na_rm":  # each pair's complete rows are used, whatever these say
        given.pop(name, None)
    has_grid = given.pop("display_grid", given.pop("displayGrid", False)) is True
    groups = mapping.get("colour") and invoke("as.factor", evaluated(mapping["colour"], data))
    levels = levels_of(groups) if groups else []
    whole = f"{title}:{' ' if levels else chr(10)}{_correlation_text(x, y, *how, stars)}"
    heights = np.linspace(1, 0, len(levels) + 3)[1:-1]
    overall = {"geom": "text", "x": 0.5, "y": float(heights[0]), "label": whole, "color": "grey50"}
    parts = [("annotate", overall | given)]
    if levels:
        chosen = [as_integers(groups) == at for at in range(1, len(levels) + 1)]
        texts = [_correlation_text(x[rows], y[rows], *how, stars) for rows in chosen]
        labels = character(f"{level}: {text}" for level, text in zip(levels, texts, strict=True))
        colours = invoke("factor", character(levels), levels=character(levels))
        table = data_frame({"y": heights[1:], "label": labels, "colour": colours})
        looks = invoke("ggplot2::aes_string", x="0.5", y="y", label="label", colour="colour")
        parts.append(("geom_text", {"data": table, "mapping": looks} | given))
    unit = np.array([0.0, 1.0])
    hidden = ["axis_text", "axis_ticks", *["panel_grid", "panel_background"] * (not has_grid)]
    bare = dict.fromkeys(hidden, BLANK)
    limits = {"x": invoke("c", unit), "y": invoke("c", unit)}
    return _plot(data, {}, *parts, ("lims", limits), ("theme", bare))


def _bars(data: Value, mapping: Settings, given: Settings) -> Value:
    geom = "geom_histogram" if is_numeric(evaluated(mapping["x"], data)) else "geom_bar"
    return _plot(data, _filled(mapping), (geom, given))


def _points(data: Value, mapping: Settings, given: Settings) -> Value:
    """Jittered along each axis that has categories."""
    mapping = {"y": mapping["x"]} | mapping
    moves = {
        name: 0.0 if is_numeric(evaluated(mapping[axis], data)) else 0.3
        for axis, name in (("x", "width"), ("y", "height"))
    }
    return _plot(data, mapping, ("geom_jitter", moves | given))


def _shares(along: str, within: str) -> Callable[[Value, Settings, Settings], Value]:
    def panel(data: Value, mapping: Settings, given: Settings) -> Value:
        looks = {along: mapping[along], "fill": mapping[within]}
        return _plot(data, looks, ("geom_bar", {"position": "fill"} | given))

    return panel


def _layer(geom: str, fill: bool = False) -> Callable[[Value, Settings, Settings], Value]:
    return lambda data, mapping, given: _plot(
        data, _filled(mapping) if fill else mapping, (geom, given)
    )


PANELS: dict[str, Callable[[Value, Settings, Settings], Value]] = {
    "points": _layer("geom_point"),
    "density": _layer("geom_density_2d"),
    "count": _layer("geom_count"),
    "densityDiag": _layer("geom_density", fill=True),
    "barDiag": _bars,
    "cor": _correlation,
    "denstrip": _layer("geom_bin_2d"),
    "colbar": _shares("x", "y"),
    "rowbar": _shares("y", "x"),
    "countDiag": lambda data, mapping, given: _plot(
        data, {"y": mapping["x"]} | mapping, ("geom_count", given)
    ),
    **dict.fromkeys(("autopoint", "autopointDiag"), _points),
    **dict.fromkeys(("na", "naDiag"), lambda *_: invoke("GGally::ggally_text", "NA")),
    "smooth_loess": _smooth("loess"),
    "facethist": _split("geom_histogram"),
    "facetdensity": _split("geom_density"),
    "facetbar": _split("geom_bar"),
    **dict.fromkeys(("smooth", "smooth_lm"), _smooth("lm")),
    **dict.fromkeys(("box", "box_no_facet"), _layer("geom_boxplot", fill=True)),
    **dict.fromkeys(("dot", "dot_no_facet"), _layer("geom_jitter")),
    **dict.fromkeys(
        ("blank", "blankDiag"),
        lambda data, *_: _plot(data, {}, ("theme", {"panel_background": BLANK})),
    ),
}


def _declare(name: str) -> None:
    def panel(data: Value, mapping: List, dots: Dots) -> Value:
        given = {standard_name(key): value for key, value in dots.as_list().items()}
        return PANELS[name](data, dict(mapping.items()), given)

    panel.__doc__ = f'The panel "{name}" of `ggpairs`. Further arguments go to its layer.'
    builtin(f"ggally_{name}(data, mapping, ...)", needs="inherits(mapping, 'uneval')")(panel)


for _name in PANELS:
    _declare(_name)
