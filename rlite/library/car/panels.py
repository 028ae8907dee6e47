"""What car's plots share: their colours, their grid of panels, and the labels of unusual points."""

from __future__ import annotations

from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np

from rlite.engine import Choice, Dots, Invisible, apply_function, builtin, closure, invoke
from rlite.library.graphics.par import temporary
from rlite.toolkit.wording import numbered
from rlite.values import (
    Array,
    List,
    Value,
    as_doubles,
    as_flag,
    as_integers,
    as_number,
    as_strings,
    character,
    identical,
    integer,
    is_numeric,
    length,
    match_choice,
    record,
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


def draw_smooth(
    x: Array, y: Array, colour: str = COLOURS[1], kind: int = 1, setting: Value = None
) -> None:
    """`setting` may be a list with a `span`, or with another `smoother`."""
    given = setting if isinstance(setting, List) else record({})
    if (smoother := given.get("smoother")) is not None:
        invoke(smoother, x, y, col=colour, smoother_args=given)
    else:
        invoke(
            "lines", invoke("lowess", x, y, given.get("span", 2 / 3)), col=colour, lwd=2, lty=kind
        )


def _draw_fitted(model: str, x: Value, y: Value, colour: Value, settings: List) -> None:
    source = f"""function(x, y, colour, settings) {{
        at <- seq(min(x, na.rm = TRUE), max(x, na.rm = TRUE), length.out = 50)
        lines(at, predict({model}, data.frame(x = at)), col = colour, lwd = 2, lty = 2)
    }}"""
    invoke(closure(source), x, y, colour, settings)


@builtin("loessLine(x, y, col = 'black', smoother.args = NULL)", visible=False)
def loess_line(x: Value, y: Value, colour: Value, settings: List) -> None:
    """Add a robust `loess` curve to a plot. It can be the `smoother` of a plot's `smooth`."""
    model = "loess(y ~ x, span = settings$span %||% (2 / 3), degree = 1, family = 'symmetric')"
    _draw_fitted(model, x, y, colour, settings)


@builtin("gamLine(x, y, col = 'black', smoother.args = NULL)", visible=False)
def gam_line(x: Value, y: Value, colour: Value, settings: List) -> None:
    """Add a penalised spline to a plot. It can be the `smoother` of a plot's `smooth`."""
    _draw_fitted("mgcv::gam(y ~ s(x, k = settings$k %||% -1))", x, y, colour, settings)


def is_wanted(setting: Value) -> bool:
    """A feature is asked for by TRUE, or by a list of its settings."""
    return isinstance(setting, List) or as_flag(setting)


def mahalanobis(x: Array, y: Array) -> Array:
    """Each point's squared distance from the centre, in units of the points' own spread."""
    points = np.array([x, y])
    known = points[:, ~np.isnan(x + y)]
    centred = points - known.mean(1)[:, None]
    return (centred * (np.linalg.pinv(np.cov(known)) @ centred)).sum(0)


class Labels:
    """The points to name, as `id = TRUE` or `id = list(n = , method = , labels = )` asks."""

    def __init__(self, setting: Value, names: Value, size: int) -> None:
        self.count = 2 * is_wanted(setting)
        given = dict(setting.items()) if isinstance(setting, List) else {}
        for name in set(given) - {"n", "labels", "method", "cex", "col", "location"}:
            unsupported(f"id = list({name} = )")
        self.count = int(min(as_number(given.get("n", self.count)), size))
        self.names = as_strings(given.get("labels", names)) or numbered(size)
        self.look = {name: given[name] for name in ("cex", "col") if name in given}
        self.location = match_choice(given.get("location"), ("lr", "ab", "avoid"))
        self.method = given.get("method")

    def _highest(self, score: Array) -> Array:
        return np.argsort(-score, kind="stable")[: min(self.count, (~np.isnan(score)).sum())]

    def _by_method(self, method: Value, x: Array, y: Array) -> Array:
        if is_numeric(method):
            if length(method) == len(x):
                return self._highest(as_doubles(method))
            return np.array([at - 1 for at in as_integers(method) if 0 < at <= len(x)], np.intp)
        words = as_strings(method)
        if words == ["mahal"]:
            return self._highest(mahalanobis(x, y))
        if words in (["x"], ["y"], ["r"]):
            return self._highest({"x": off_centre(x), "y": off_centre(y), "r": np.abs(y)}[words[0]])
        if words == ["identify"] and as_flag(invoke("interactive")):
            unsupported("naming points with the mouse")
        return np.array([self.names.index(word) for word in words if word in self.names], np.intp)

    def mark(self, x: Array, y: Array, *scores: Array, once: bool = True) -> Array:
        """Name the points with the highest of each score, or those of `method`; give their positions."""
        if self.method is None or identical(self.method, "noteworthy"):
            picks = [self._highest(score) for score in scores]
        else:
            methods = self.method.data if isinstance(self.method, List) else [self.method]
            picks = [self._by_method(method, x, y) for method in methods]
        every = [at for pick in picks for at in pick]
        chosen = np.array(list(dict.fromkeys(every)) if once else every, np.intp)
        if len(chosen):
            along, sides = (y, (1, 3)) if self.location == "ab" else (x, (2, 4))
            places = np.where(along[chosen] > (np.nanmin(along) + np.nanmax(along)) / 2, *sides)
            invoke(
                "text", x[chosen], y[chosen], self.texts(chosen), pos=places, xpd=True, **self.look
            )
        return chosen

    def texts(self, chosen: Array) -> Value:
        return character([self.names[at] for at in chosen])

    def positions(self, chosen: Array) -> Value:
        """From one, and named unless the names say the same."""
        is_plain = all(self.names[at] == str(at + 1) for at in chosen)
        return integer(chosen + 1, names=None if is_plain else self.texts(chosen))


def off_centre(values: Array) -> Array:
    return np.abs(values - np.nanmean(values))


@builtin(
    """showLabels(x, y, labels = NULL, method = "identify", n = length(x), cex = 1, col = "black",
    location = c("lr", "ab", "avoid"))""",
    needs="length(x) == length(y), is.null(labels) || length(labels) == length(x)",
)
def show_labels(
    x: Value,
    y: Value,
    names: Value,
    method: Value,
    count: float,
    size: Value,
    colour: Value,
    location: Choice,
) -> Value | Invisible:
    """Name the `n` most extreme points of a plot, and give their positions.

    `method` is "x", "y", "r" or "mahal", a score for each point, some positions, or a list of these.
    """
    setting = record(
        {"method": method, "n": count, "cex": size, "col": colour, "location": location}
    )
    labels = Labels(setting, names, length(x))
    chosen = labels.mark(as_doubles(x), as_doubles(y), once=False)
    return labels.positions(chosen) if len(chosen) else Invisible(None)
