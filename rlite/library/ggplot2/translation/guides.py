"""Legends and colour bars, and the order in which they stand."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import plotnine

from rlite.engine import invoke
from rlite.library.ggplot2.components import Component, is_component, standard_name
from rlite.library.ggplot2.translation import values
from rlite.library.ggplot2.translation.themes import make_theme, theme_parts
from rlite.library.ggplot2.translation.values import call_with
from rlite.library.rlang.hashing import fingerprint
from rlite.values import List, Value, as_string, character, data_frame, integer, with_attrs

_KINDS = {
    "legend": "legend", "bins": "legend", "colorbar": "colorbar", "colorsteps": "colorbar",
}  # fmt: skip
# Arguments that stand for a part of the guide's theme, or for one setting of such a part.
_PARTS = {
    "title_position": "legend_title_position", "label_position": "legend_text_position",
    "title_theme": "legend_title", "label_theme": "legend_text",
}  # fmt: skip
_SIZES = {"keywidth": "width", "barwidth": "width", "keyheight": "height", "barheight": "height"}
_ELEMENTS = {
    "title": ("legend_title", "element_text"), "label": ("legend_text", "element_text"),
    "frame": ("legend_frame", "element_rect"), "ticks": ("legend_ticks", "element_line"),
}  # fmt: skip
_KEYS_TO_A_BAR = 5
_UNORDERED = 99


def _taken_look(args: dict[str, Value]) -> list[Component]:
    """The themes that a guide's arguments amount to. Those arguments are removed."""
    parts = {part: args.pop(name) for name, part in _PARTS.items() if name in args}
    unit = args.pop("default_unit", "lines")
    for name in _SIZES.keys() & args.keys():
        size = args.pop(name)
        parts[f"legend_key_{_SIZES[name]}"] = (
            size if is_component(size) else invoke("ggplot2::unit", size, unit)
        )
    for prefix, (part, kind) in _ELEMENTS.items():
        look: dict[str, Any] = {
            standard_name(name.partition("_")[2]): args.pop(name)
            for name in list(args)
            if name.startswith(f"{prefix}_")
        }
        if prefix == "frame" and look:
            look = {"size": 0.2, "fill": "transparent"} | look
        if prefix != "title" and args.pop(prefix, True) is False:
            parts[part] = Component("element_blank", {}).to_value()
        elif look:
            parts[part] = Component(kind, look).to_value()
    return [Component("theme", parts), *theme_parts(args.pop("theme", None))]


def make_guide(spec: Value) -> Any:
    if not is_component(spec):
        return _KINDS.get(standard_name(as_string(spec)), "none")
    name, args = Component.of(spec)
    if name == "guide_none":
        return "none"
    given = {"theme": make_theme(_taken_look(args))}
    if isinstance(overrides := args.pop("override_aes", None), List):
        looks = {
            standard_name(key): values.looks(standard_name(key), value)
            for key, value in overrides.items()
        }
        given["override_aes"] = {
            key: each[0] if len(each) == 1 else each for key, each in looks.items()
        }
    given |= {
        key: values.text(value) if key == "title" else values.plain(value)
        for key, value in args.items()
    }
    kind = _KINDS.get(name.removeprefix("guide_"))
    if kind is None:
        values.refuse("guides", [name])
        return None
    return call_with(getattr(plotnine, f"guide_{kind}"), name, given)


def _lengthen(bar: Any, own: Any) -> None:
    """A bar is several keys long, unless its own theme says how long."""
    part = "legend_key_height" if bar.elements.is_vertical else "legend_key_width"
    if bar.theme.T.get(part) is not None and own.T.get(part) is None:
        bar.theme += plotnine.theme(**{part: bar.theme.getp(part) * _KEYS_TO_A_BAR})


@dataclass
class Guides(plotnine.guides):
    """Without an `order`, ggplot2 sorts legends by a hash of their titles and labels."""

    def _setup(self, plot: Any) -> None:
        self.own_themes = {name: getattr(each, "theme", None) for name, each in vars(self).items()}
        super()._setup(plot)
        for (_, aesthetic), (_, guide) in self._lookup.items():
            if isinstance(guide, plotnine.guide_colorbar):
                _lengthen(guide, self.own_themes.get(aesthetic) or plotnine.theme())

    def _rank(self, guide: Any) -> tuple[int, str]:
        texts = [None if text == "NA" else text for text in guide.key["label"]]
        labels: Value = character(texts[:: -1 if guide.reverse else 1])
        scale = next(scale for scale, each in self._lookup.values() if each is guide)
        if getattr(scale, "has_named_labels", False):
            labels = with_attrs(labels, {"pos": integer(np.arange(len(texts)) + 1)})
        kind: list[Value] = ["legend"]
        if isinstance(guide, plotnine.guide_colorbar):
            bar = {
                "colour": character(guide.bar["color"].tolist()),
                "value": guide.bar["value"].to_numpy(float),
            }
            kind = [data_frame(bar), "colourbar"]
        return guide.order or _UNORDERED, fingerprint(List([guide.title, labels, *kind]))

    def _build(self) -> Any:
        found = list(super()._build())
        for place, guide in enumerate(sorted(found, key=self._rank) if found[1:] else found, 1):
            guide.order = place
        return found
