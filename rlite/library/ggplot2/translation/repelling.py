"""Labels that keep clear of each other and of the points.

Each label in turn takes the nearest free place on rings around its point.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.lines import Line2D
from matplotlib.text import Text

from rlite.library.ggplot2.translation.text import RLabel, RText
from rlite.values import Array, warn

LENGTHS = ("box_padding", "point_padding", "min_segment_length")
_LINE_POINTS = 14.4
_SETTINGS = {
    "box_padding": 0.25 * _LINE_POINTS, "point_padding": 0, "min_segment_length": 0.5 * _LINE_POINTS,
    "max_overlaps": 10, "direction": "both", "segment_color": None, "segment_size": 0.5,
    "segment_alpha": 1, "nudge_x": 0, "nudge_y": 0,
}  # fmt: skip
_RINGS, _RING_POINTS = 40, 3
_TURNS = {"x": (0, 0.5), "y": (0.25, 0.75), "both": (np.arange(16) + 2) % 16 / 16}


class _Request(NamedTuple):
    texts: list[Text]
    settings: dict[str, Any]


class RepelledText(RText):
    DEFAULT_PARAMS = RText.DEFAULT_PARAMS | _SETTINGS

    def draw_panel(self, data: pd.DataFrame, panel_params: Any, coord: Any, ax: Any) -> None:
        first = len(ax.texts)
        self.draw_group(data.reset_index(drop=True), panel_params, coord, ax, self.params)
        # The panel has no size yet.
        vars(ax).setdefault("repelled", []).append(_Request(ax.texts[first:], self.params))


class RepelledLabel(RepelledText, RLabel):
    DEFAULT_AES = RLabel.DEFAULT_AES
    DEFAULT_PARAMS = RLabel.DEFAULT_PARAMS | _SETTINGS


def _overlaps(places: Array, half: Array, centres: Array, halves: Array) -> Array:
    """How many of the boxes a box would touch in each place."""
    near = (np.abs(centres - places[0]) < halves + half + np.ptp(places, axis=0)).all(axis=1)
    return (np.abs(places[:, None] - centres[near]) < half + halves[near]).all(axis=2).sum(axis=1)


def _spread(axes: Any, texts: list[Text], settings: dict[str, Any]) -> None:
    pixels, to_data = axes.figure.dpi / 72, axes.transData.inverted().transform
    anchors = np.array([text.get_position() for text in texts], float)
    nudges = np.column_stack([np.resize(settings[f"nudge_{axis}"], len(texts)) for axis in "xy"])
    points, starts = axes.transData.transform(anchors), axes.transData.transform(anchors + nudges)
    centres = points
    halves = np.full(points.shape, (1.5 + settings["point_padding"]) * pixels)
    turns = 2 * np.pi * np.array(_TURNS[settings["direction"]])
    radii = np.arange(_RINGS) * _RING_POINTS * pixels
    offsets = (radii[:, None, None] * np.column_stack([np.cos(turns), np.sin(turns)])).reshape(
        -1, 2
    )
    dropped = 0
    for text, point, start in zip(texts, points, starts, strict=True):
        if not text.get_text():
            text.set_visible(False)
            continue
        frame = 0.3 * float(text.get_fontsize()) * pixels * (text.get_bbox_patch() is not None)
        inner = np.array(text.get_window_extent().size) / 2 + frame
        half = inner + settings["box_padding"] * pixels / 2
        places = (start + offsets).clip(axes.bbox.min + inner, axes.bbox.max - inner)
        crowding = _overlaps(places, half, centres, halves)
        if crowding[0] > settings["max_overlaps"] and crowding[: len(places) // 4].min():
            text.set_visible(False)
            dropped += 1
            continue
        place = places[crowding.argmin()]
        text.set_position(to_data(place))
        centres, halves = np.vstack([centres, place]), np.vstack([halves, half])
        end = point.clip(place - inner, place + inner)
        if np.hypot(*(end - point)) > settings["min_segment_length"] * pixels:
            colour = settings["segment_color"] or text.get_color()
            look = {
                "color": colour,
                "alpha": settings["segment_alpha"],
                "zorder": text.zorder - 0.1,
            }
            line = to_data([point, end]).T
            axes.add_artist(Line2D(*line, linewidth=2.13 * settings["segment_size"], **look))
    if dropped:
        advice = "Consider increasing max.overlaps"
        warn(f"ggrepel: {dropped} unlabeled data points (too many overlaps). {advice}", None)


def spread_labels(axes: Any) -> None:
    for texts, settings in vars(axes).pop("repelled", ()):
        _spread(axes, texts, settings)
