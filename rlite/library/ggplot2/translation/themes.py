"""Themes and their elements."""

from __future__ import annotations

import inspect
from typing import Any

import plotnine

from rlite.library.ggplot2.components import Component, is_component
from rlite.library.ggplot2.translation import values
from rlite.library.ggplot2.translation.layers import alignment, font_face
from rlite.values import Value, length

_PARTS = inspect.signature(plotnine.theme).parameters
_FIGURE_POINTS = 7 * 72  # plotnine gives the space around panels as a share of the figure
_LINE_SCALE = 2.13  # from ggplot2's line widths to points


def _element(spec: Component, part: str, base_size: float) -> Any:
    given: dict[str, Any] = {}
    for name, value in spec.args.items():
        if value is None:
            continue
        if name == "size":
            relative, is_text = is_component(value), spec.name == "element_text"
            size = values.plain(Component.of(value).args["x"] if relative else value)
            given[name] = size * (
                (base_size if relative else 1)
                if is_text
                else _LINE_SCALE * (0.5 if relative else 1)
            )
        elif name in ("color", "fill", "linetype"):
            given[name] = values.looks(name, value)[0]
        elif name in ("hjust", "vjust"):
            # A turned label stays centred on its tick, however its own box is justified.
            if not (part.startswith("axis_text") and spec.args.get("angle") in (90, -90, 270)):
                given |= (
                    alignment(name, value)
                    if name == "hjust" or not part.startswith("axis_text")
                    else {}
                )
        elif name == "face":
            given["weight"], given["style"] = font_face(value)
        elif name == "family":
            given[name] = values.font_family(value)
        elif name == "margin":
            given[name] = dict(zip("trbl", values.points(value), strict=True)) | {"unit": "pt"}
        elif name in ("angle", "lineheight", "lineend"):
            given[{"angle": "rotation", "lineheight": "linespacing"}.get(name, name)] = (
                values.plain(value)
            )
        else:
            values.refuse(spec.name, [name])
    return getattr(plotnine, spec.name)(**given)


def _settings(args: dict[str, Value], base_size: float) -> dict[str, Any]:
    given: dict[str, Any] = {}
    for part, value in args.items():
        spec = Component.of(value) if is_component(value) else None
        if part not in _PARTS:
            values.refuse("theme", [part])
        elif spec and spec.name.startswith("element_"):
            given[part] = _element(spec, part, base_size)
        elif spec and part == "plot_margin":
            sides = zip(("top", "right", "bottom", "left"), values.points(value) * 4, strict=False)
            given |= {f"{part}_{side}": size / _FIGURE_POINTS for side, size in sides}
        elif spec:
            given[part] = values.points(value)[0] / (
                _FIGURE_POINTS if "panel_spacing" in part or "box_spacing" in part else 1
            )
        elif value is not None:
            setting = values.plain(value)
            given[part] = (
                tuple(setting)
                if length(value) > 1
                else setting.lower()
                if isinstance(setting, str)
                else setting
            )
    if isinstance(given.get("legend_position"), tuple):
        given |= {"legend_position": "inside", "legend_position_inside": given["legend_position"]}
        given.setdefault("legend_justification", (0.5, 0.5))
    return given


def make_theme(specs: list[Component]) -> Any:
    """The last complete theme, with the changes that came after it."""
    theme, base_size = plotnine.theme(), 11.0
    for name, args in specs:
        if name == "theme":
            theme += plotnine.theme(**_settings(args, base_size))
            continue
        base_size = values.plain(args.get("base_size", 11))
        values.refuse(name, set(args) - {"base_size", "base_family"})
        theme = getattr(plotnine, "theme_bw" if name == "theme_test" else name)(
            base_size, values.font_family(args.get("base_family", ""))
        )
        theme += plotnine.theme(plot_title=plotnine.element_text(ha="left"))
        if name == "theme_test":
            theme += plotnine.theme(panel_grid=plotnine.element_blank())
        if name not in ("theme_grey", "theme_gray", "theme_dark"):
            theme += plotnine.theme(legend_key=plotnine.element_blank())
    return theme
