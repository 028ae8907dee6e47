"""A second axis, which plotnine lacks."""

from __future__ import annotations

from typing import Any

import numpy as np
import plotnine
from mizani.breaks import breaks_extended

from rlite.engine import invoke
from rlite.library.ggplot2.aesthetics import as_function
from rlite.library.ggplot2.components import Component, is_component
from rlite.library.ggplot2.translation import values
from rlite.library.graphics.axes import tick_labels
from rlite.values import Function, RError, Value, as_doubles, double

_ROOM = 0.09  # of the figure
_INK = "#4D4D4D"


class SecondaryAxis:
    """Ticks at the top or the right, in other units than those of the scale."""

    def __init__(self, axis: str, spec: Value, title: Value) -> None:
        self.axis, self.side = axis, "top" if axis == "x" else "right"
        if not is_component(spec):
            spec = Component("sec_axis", {"trans": spec}).to_value()
        name, self.args = Component.of(spec)
        self.title = self.args.get("name", title if name == "dup_axis" else None)
        values.refuse(name, set(self.args) - {"trans", "name", "breaks", "labels"})

    def room(self, has_legend: bool) -> Any:
        part = (
            "legend_box_spacing" if has_legend and self.axis == "y" else f"plot_margin_{self.side}"
        )
        return plotnine.theme(**{part: _ROOM})

    def draw(self, axes: Any, view: Any) -> None:
        if not getattr(
            axes.get_subplotspec(), "is_first_row" if self.axis == "x" else "is_last_col"
        )():
            return
        primary = getattr(view, self.axis)
        places = np.linspace(min(primary.range), max(primary.range), 1000)
        convert = as_function(self.args.get("trans", "identity"))
        units = as_doubles(invoke(convert, np.asarray(primary.scale.inverse(places), float)))
        if not ((np.diff(units) > 0).all() or (np.diff(units) < 0).all()):
            raise RError("Transformation for secondary axes must be strictly monotonic.")
        order = np.argsort(units)
        ticks = as_doubles(
            self.args.get("breaks") or double(breaks_extended()((units.min(), units.max())))
        )
        labels = self.args.get("labels")
        labels = invoke(labels, ticks) if isinstance(labels, Function) else labels
        texts = np.array(tick_labels(ticks) if labels is None else values.texts(labels))
        at = np.interp(ticks, units[order], places[order], np.nan, np.nan)
        second = getattr(axes, f"secondary_{self.axis}axis")(self.side)
        second.set_ticks(at[at == at], texts[at == at])
        second.tick_params(colors=_INK, labelsize=8.8, length=2.75)
        second.spines[self.side].set_visible(False)
        getattr(second, f"set_{self.axis}label")(values.text(self.title), size=11)
