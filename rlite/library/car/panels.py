"""What car's plots share: their colours, their grid of panels, and the labels of unusual points."""

from __future__ import annotations

from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np

from rlite.engine import Dots, apply_function, invoke
from rlite.library.graphics.par import temporary
from rlite.toolkit.wording import numbered
from rlite.values import (
    Array,
    List,
    Value,
    as_flag,
    as_int,
    as_integers,
    as_strings,
    character,
    integer,
    names_of,
    to_value,
    unsupported,
)

COLOURS = ("blue", "magenta", "cyan", "orange", "gray", "green3", "red", "black")


def panels(count: int, layout: Value = None) -> AbstractContextManager[Any]:
    """Up to nine plots on a page, unless `layout` gives the rows and columns."""
    if count < 2 and layout is None:
        return nullcontext()
    return temporary(mfrow=tuple(as_integers(layout or invoke("n2mfrow", min(count, 9))).tolist()))


def draw(function: str, *data: Any, dots: Dots, **defaults: Any) -> Any:
    """Call a plot function. The user's settings replace the defaults."""
    settings = defaults | {
        name: value for name, value in zip(dots.names, dots, strict=True) if name
    }
    values = [to_value(each) for each in (*data, *settings.values())]
    return apply_function(function, values, [*[None] * len(data), *settings])


def scatter(x: Array, y: Array, grid: bool, dots: Dots, **defaults: Any) -> None:
    draw("plot", x, y, dots=dots, **defaults)
    if grid:
        invoke("grid", lty=1)


def draw_trend(x: Array, y: Array, colour: str = COLOURS[0], kind: int = 1) -> None:
    if np.ptp(x):
        slope, level = np.polyfit(x, y, 1)
        invoke("abline", float(level), float(slope), col=colour, lwd=2, lty=kind)


def draw_smooth(x: Array, y: Array, colour: str = COLOURS[1], kind: int = 1) -> None:
    invoke("lines", invoke("lowess", x, y), col=colour, lwd=2, lty=kind)


def is_wanted(setting: Value) -> bool:
    """A feature is asked for by TRUE, or by a list of its settings."""
    return isinstance(setting, List) or as_flag(setting)


class Labels:
    """The points to name, as `id = TRUE` or `id = list(n = , labels = )` asks."""

    def __init__(self, setting: Value, names: Value, size: int) -> None:
        self.count = 2 * is_wanted(setting)
        if isinstance(setting, List):
            for name in set(names_of(setting) or ()) - {"n", "labels"}:
                unsupported(f"id = list({name} = )")
            self.count, names = as_int(setting.get("n", 2)), setting.get("labels", names)
        self.names = as_strings(names) or numbered(size)

    def mark(self, x: Array, y: Array, *scores: Array) -> Array:
        """Name the points with the highest of each score, and give their positions."""
        highest = [np.argsort(-score, kind="stable")[: self.count] for score in scores]
        chosen = np.array(list(dict.fromkeys(np.concatenate(highest).tolist())), np.intp)
        if len(chosen):
            sides = np.where(x[chosen] > (np.nanmin(x) + np.nanmax(x)) / 2, 2, 4)
            invoke("text", x[chosen], y[chosen], self.texts(chosen), pos=sides, xpd=True)
        return chosen

    def texts(self, chosen: Array) -> Value:
        return character([self.names[at] for at in chosen])

    def positions(self, chosen: Array) -> Value:
        """From one, and named unless the names say the same."""
        is_plain = all(self.names[at] == str(at + 1) for at in chosen)
        return integer(chosen + 1, names=None if is_plain else self.texts(chosen))


def off_centre(values: Array) -> Array:
    return np.abs(values - np.nanmean(values))
