"""Themes and their elements."""

from __future__ import annotations

import inspect
import re
from typing import Any

import plotnine

from rlite.library.ggplot2.components import Component, is_component
from rlite.library.ggplot2.translation import values
from rlite.library.ggplot2.translation.layers import alignment, font_face
from rlite.values import List, Value, length

_PARTS = inspect.signature(plotnine.theme).parameters
# Parts for one side only. Those on the usual side are plotnine's; `restyle` applies the others.
_USUAL_SIDE = re.compile(r"(axis_.*_x)_bottom|(axis_.*_y)_left|(strip_.*_x)_top|(strip_.*_y)_right")
_OTHER_SIDE = re.compile(
    r"axis_(text|title|line|ticks)_(x_top|y_right)|strip_text_(x_bottom|y_left)"
)
_READ_ELSEWHERE = re.compile(r"strip_placement|legend_byrow|palette_(color|fill)_.*")
_RENAMED = {
    "axis_ticks_length_x": "axis_ticks_length_major_x", "legend_spacing_x": "legend_spacing",
    "axis_ticks_length_y": "axis_ticks_length_major_y", "legend_spacing_y": "legend_spacing",
    "panel_margin": "panel_spacing", "axis_minor_ticks_length": "axis_ticks_length_minor",
}  # fmt: skip
_BASES = ("size", "family", "line_size", "rect_size")
_AS_IT_IS = (("strip_clip", "off"), ("legend_location", "panel"))
_TEXT_SHARES = {
    "plot_title": 1.2, "plot_tag": 1.2, "plot_caption": 0.8, "axis_text": 0.8, "legend_text": 0.8,
    "strip_text": 0.8,
}  # fmt: skip
_ALIGNED = {"legend_title_align": "legend_title", "legend_text_align": "legend_text"}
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
        elif name != "inherit_blank" and (name, value) != ("debug", False):
            values.refuse(spec.name, [name])
    return getattr(plotnine, spec.name)(**given)


def _settings(args: dict[str, Value], base_size: float) -> dict[str, Any]:
    given: dict[str, Any] = {}
    for part, value in args.items():
        if usual := _USUAL_SIDE.fullmatch(part):
            part = next(filter(None, usual.groups()))
        if part in _ALIGNED:
            part, value = _ALIGNED[part], Component("element_text", {"hjust": value}).to_value()
        part, spec = _RENAMED.get(part, part), Component.of(value) if is_component(value) else None
        if _OTHER_SIDE.fullmatch(part) or _READ_ELSEWHERE.fullmatch(part):
            continue
        if part == "validate" or (part, value) in _AS_IT_IS:
            continue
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


def theme_parts(theme: Value) -> list[Component]:
    """The components of a theme, which may be a sum of several."""
    if is_component(theme):
        return [Component.of(theme)]
    found = theme.data if isinstance(theme, List) else []
    return [part for each in found for part in theme_parts(each)]


def last_setting(specs: list[Component], part: str) -> Value:
    """What the last theme that names a part says, unless a complete theme came after it."""
    for name, args in reversed(specs):
        if name != "theme" or part in args:
            return args.get(part)
    return None


def restyle(artist: Any, specs: list[Component], part: str) -> None:
    """Apply a theme's element for an axis or heading on an unusual side."""
    if not is_component(value := last_setting(specs, part)):
        return
    spec = Component.of(value)
    artist.set_visible(spec.name != "element_blank")
    if artist.get_visible():
        looks = _element(spec, part, artist.get_size() if hasattr(artist, "get_size") else 11)
        kept = ("color", "size", "weight", "style", "family", "rotation", "linewidth", "linestyle")
        artist.set(**{name: look for name, look in looks.properties.items() if name in kept})
        if hasattr(artist, "set_markeredgecolor") and "color" in looks.properties:
            artist.set_markeredgecolor(looks.properties["color"])


def _base_widths(theme: Any, args: dict[str, Value]) -> Any:
    """The widths of a complete theme's lines and frames."""
    lines = {"panel_grid_major": 1, "panel_grid_minor": 0.5, "axis_line": 1, "axis_ticks_major": 1}
    families = (("line", lines), ("rect", {"panel_border": 1}))
    return plotnine.theme(
        **{
            part: getattr(plotnine, f"element_{kind}")(
                size=_LINE_SCALE * share * values.plain(size)
            )
            for kind, parts in families
            if (size := args.get(f"base_{kind}_size")) is not None
            for part, share in parts.items()
            if not theme.T.is_blank(part)
        }
    )


def _restyled_text(theme: Any, name: str, looks: dict[str, Any]) -> Any:
    shown = {part: look for part, look in looks.items() if not theme.T.is_blank(part)}
    return plotnine.theme(
        **{part: plotnine.element_text(**{name: look}) for part, look in shown.items()}
    )


def make_theme(specs: list[Component]) -> Any:
    """The last complete theme, with the changes that came after it."""
    theme, base_size = plotnine.theme(), 11.0
    for name, args in specs:
        if name == "theme":
            text = Component.of(args["text"]).args if is_component(args.get("text")) else {}
            if text:  # other text keeps its own colour, and its size relative to this
                own = {
                    part: theme.getp((part, "color"), None) for part in ("axis_text", "strip_text")
                }
                theme += plotnine.theme(**_settings({"text": args["text"]}, base_size))
                args = {part: each for part, each in args.items() if part != "text"}
                theme += _restyled_text(theme, "color", own if "color" in text else {})
                if text.get("size") is not None:
                    base_size = theme.getp(("text", "size"))
                    sizes = {part: share * base_size for part, share in _TEXT_SHARES.items()}
                    theme += _restyled_text(theme, "size", sizes)
            theme += plotnine.theme(**_settings(args, base_size))
            continue
        base_size = values.plain(args.get("base_size", 11))
        values.refuse(name, set(args) - {f"base_{each}" for each in _BASES})
        theme = getattr(plotnine, "theme_bw" if name == "theme_test" else name)(
            base_size, values.font_family(args.get("base_family", ""))
        )
        theme += plotnine.theme(plot_title=plotnine.element_text(ha="left"))
        theme += _base_widths(theme, args)
        if name == "theme_test":
            theme += plotnine.theme(panel_grid=plotnine.element_blank())
        if name not in ("theme_grey", "theme_gray", "theme_dark"):
            theme += plotnine.theme(legend_key=plotnine.element_blank())
    return theme
