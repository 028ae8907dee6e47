"""Text and labels, justified by any `hjust` and `vjust`."""

# Class attributes and signatures are plotnine's.

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
import plotnine
from matplotlib.text import Text
from matplotlib.transforms import Affine2D, Bbox, offset_copy
from plotnine.geoms.geom import geom

from rlite.library.grDevices.fonts import CAP_HEIGHT
from rlite.values import Array

_JUSTIFICATIONS = {"left": 0, "bottom": 0, "right": 1, "top": 1}


def _justification(given: pd.Series, places: Array) -> Array:
    """`places` are shares of the panel, which "inward" and "outward" depend on."""
    if given.dtype.kind in "iuf":
        return given.to_numpy(float)
    inward = (1 + np.sign(places - 0.5)) / 2
    fixed = np.array([_JUSTIFICATIONS.get(word, 0.5) for word in given])
    return np.select([given == "inward", given == "outward"], [inward, 1 - inward], fixed)


class RText(plotnine.geom_text):
    DEFAULT_AES = plotnine.geom_text.DEFAULT_AES | {"hjust": 0.5, "vjust": 0.5}
    DEFAULT_PARAMS = plotnine.geom_text.DEFAULT_PARAMS | {"check_overlap": False}
    __init__ = geom.__init__

    def draw_panel(self, data: pd.DataFrame, panel_params: Any, coord: Any, ax: Any) -> None:
        data, first = data.reset_index(drop=True), len(ax.texts)
        self.draw_group(data.copy(), panel_params, coord, ax, self.params)
        texts, taken = ax.texts[first:], list[Bbox]()
        ranges = np.array([panel_params.x.range, panel_params.y.range])
        places = (np.array([text.get_position() for text in texts]) - ranges[:, 0]) / np.ptp(
            ranges, 1
        )
        shifts = 0.5 - np.column_stack(
            [
                _justification(data[name], places[:, at])
                for at, name in enumerate(("hjust", "vjust"))
            ]
        )
        for text, place, shift, angle in zip(texts, places, shifts, data["angle"], strict=True):
            size, drop = self._measured(text)
            text.set_rotation(angle)
            offset = Affine2D().rotate_deg(angle).transform(shift * size - (0, drop))
            across, up = offset / ax.figure.dpi
            text.set_transform(offset_copy(ax.transData, ax.figure, across, up))
            if self.params["check_overlap"]:
                box = Bbox.from_bounds(*(place * ax.bbox.size + offset - size / 2), *size)
                text.set_visible(not box.count_overlaps(taken))
                taken += [box] * text.get_visible()

    def _measured(self, text: Text) -> tuple[Array, float]:
        """Its size in pixels as R takes it, and how far below its middle it is anchored."""
        text.set(rotation=0, rotation_mode="anchor")
        size, em = text.get_window_extent().size, float(text.get_fontsize()) * text.figure.dpi / 72
        if text.get_bbox_patch() is not None:
            return size + 2 * self.params["label_padding"] * em, 0
        # From the last baseline to the top of the first line's capitals.
        lines = text.get_text().count("\n") + 1
        height = CAP_HEIGHT * em + size[1] * (lines - 1) / lines
        text.set_verticalalignment("baseline")
        return np.array([size[0], height]), height / 2


class RLabel(RText, plotnine.geom_label):
    DEFAULT_AES = plotnine.geom_label.DEFAULT_AES | RText.DEFAULT_AES
    DEFAULT_PARAMS = plotnine.geom_label.DEFAULT_PARAMS | RText.DEFAULT_PARAMS
