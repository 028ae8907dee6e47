"""The functions that draw within one panel."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from rlite.engine import Context, Dots, Invisible, Promise, builtin, evaluate, invoke
from rlite.library.lattice.themes import setting
from rlite.values import (
    Array,
    Call,
    Function,
    RError,
    Symbol,
    Value,
    as_doubles,
    as_flag,
    as_integers,
    as_number,
    as_string,
    as_strings,
    box,
    double,
    is_factor,
    length,
    levels_of,
    record,
    unsupported,
)

_STYLES = {
    "symbol": ("col", "pch", "cex"),
    "line": ("col", "lty", "lwd"),
    "polygon": ("col", "border"),
}
_BAR_WIDTH = 2 / 3


class Options(dict[str, Any]):
    """A panel's arguments. Each panel function takes those that it knows."""

    @classmethod
    def of(cls, dots: Dots) -> Options:
        return cls({name: value for name, value in zip(dots.names, dots, strict=True) if name})

    def flag(self, name: str, default: bool = False) -> bool:
        return as_flag(self.get(name, default), name)

    def among(self, *names: str) -> dict[str, Any]:
        return {name: self[name] for name in names if self.get(name) is not None}

    def style(self, part: str, group: int | None = None, **defaults: Any) -> dict[str, Any]:
        """How to draw a symbol, line or polygon, for all cases or for one group."""
        style = setting(f"{'plot' if group is None else 'superpose'}.{part}") | defaults
        style = {name: self.get(name, style[name]) for name in _STYLES[part]}
        style["col"] = self.get(f"col.{part}", style["col"])
        if group is not None:
            style = {
                name: invoke("[", each, group % length(each) + 1) for name, each in style.items()
            }
        if "alpha" in self:
            style["col"] = invoke("adjustcolor", style["col"], self["alpha"])
        return style

    def groups(self, *columns: Value, with_gaps: bool = False) -> Iterator[tuple[Any, ...]]:
        """Each group's number (None without groups), and its complete cases of each column.

        `with_gaps` adds the columns again, with all the group's cases.
        """
        arrays = [as_doubles(column) for column in columns]
        complete = np.isfinite(arrays).all(0)
        if self.get("groups") is None:
            yield None, *(array[complete] for array in arrays), *arrays * with_gaps
            return
        codes = as_integers(
            invoke("[", invoke("as.factor", self["groups"]), self.get("subscripts", True))
        )
        for code in np.unique(codes[complete & (codes > 0)]).tolist():
            choices = [complete & (codes == code)] + [codes == code] * with_gaps
            yield code - 1, *(array[rows] for rows in choices for array in arrays)

    def upright(self, category: Any, value: Any) -> tuple[Any, Any]:
        """A category's position and a value as x and y, or the reverse."""
        return (value, category) if self.flag("horizontal", True) else (category, value)


def _trend(kind: str, x: Array, y: Array, options: Options, style: dict[str, Any]) -> None:
    if len(np.unique(x)) < 2:
        return
    if kind == "r":
        invoke("abline", np.polyfit(x, y, 1)[::-1].copy(), **style)
    elif kind == "a":
        at, which = np.unique(x, return_inverse=True)
        invoke("lines", at, np.bincount(which, y) / np.bincount(which), **style)
    elif kind == "spline":
        invoke("lines", invoke("predict", invoke("smooth.spline", x, y)), **style)
    else:
        curve = invoke("loess.smooth", x, y, **options.among("span", "degree", "family"))
        invoke("lines", curve, **style)


def _scatter(x: Value, y: Value, options: Options) -> Invisible:
    kinds = as_strings(options.get("type", "p"))
    if "g" in kinds or options.flag("grid"):
        invoke("grid", lty=1, **setting("reference.line"))
    if (line := options.get("abline")) is not None:
        invoke("do.call", "abline", invoke("as.list", line))
    for group, across, up, *whole in options.groups(x, y, with_gaps=True):
        # Cases with a missing value use up random numbers too.
        spots = [
            invoke("jitter", each, **options.among("factor", "amount"))
            if options.flag(f"jitter.{axis}") and np.isfinite(each).any()
            else each
            for axis, each in zip("xy", whole, strict=True)
        ]
        for kind in kinds:
            if kind in ("p", "b", "o"):
                invoke("points", *spots, **options.style("symbol", group))
            if kind in ("l", "b", "o", "h", "s", "S"):
                shape = "l" if kind in "bo" else kind
                invoke("lines", across, up, type=shape, **options.style("line", group))
            elif kind in ("r", "a", "smooth", "spline"):
                _trend(kind, across, up, options, options.style("line", group))
    return Invisible()


@builtin("panel.xyplot(x, y, ...)")
def panel_xyplot(x: Value, y: Value, dots: Dots) -> Invisible:
    """Draw points. `type` may ask for lines ("l"), a regression ("r"), a "smooth" or means ("a")."""
    return _scatter(x, y, Options.of(dots))


@builtin("panel.lmline(x, y, ...)")
@builtin("panel.loess(x, y, ...)")
@builtin("panel.average(x, y, ...)")
def panel_trend(ctx: Context, x: Value, y: Value, dots: Dots) -> Invisible:
    """Draw the regression line, a smooth curve, or a line through the means."""
    kind = {"panel.lmline": "r", "panel.loess": "smooth"}.get(ctx.function.code.name, "a")
    return _scatter(x, y, Options(Options.of(dots), type=kind, groups=None))


@builtin("panel.abline(...)")
@builtin("panel.points(...)")
@builtin("panel.lines(...)")
@builtin("panel.text(...)")
@builtin("panel.segments(...)")
@builtin("panel.arrows(...)")
@builtin("panel.rect(...)")
@builtin("panel.polygon(...)")
@builtin("panel.rug(...)")
@builtin("ltext(...)")
@builtin("llines(...)")
@builtin("lpoints(...)")
@builtin("lsegments(...)")
@builtin("larrows(...)")
@builtin("lrect(...)")
@builtin("lpolygon(...)")
def panel_addition(ctx: Context, dots: Dots) -> Invisible:
    """Add to a panel, as the function of base graphics with the same ending does."""
    name = ctx.function.code.name
    invoke(name.removeprefix("panel." if "." in name else "l"), dots)
    return Invisible()


@builtin("panel.grid(h = 3, v = 3, ...)")
def panel_grid(rows: int, columns: int, dots: Dots) -> Invisible:
    """Draw `h` horizontal and `v` vertical lines; a negative number puts them at the ticks."""
    counts = [None if count < 0 else count + 1 for count in (columns, rows)]
    style = {"lty": 1} | setting("reference.line") | Options.of(dots).among(*_STYLES["line"])
    invoke("grid", *counts, **style)
    return Invisible()


@builtin("panel.stripplot(x, y, ...)")
def panel_stripplot(x: Value, y: Value, dots: Dots) -> Invisible:
    """Draw each value at its category. `jitter.data = TRUE` spreads them."""
    options = Options.of(dots)
    options["jitter.y" if options.flag("horizontal", True) else "jitter.x"] = options.flag(
        "jitter.data"
    )
    return _scatter(x, y, options)


@builtin("panel.dotplot(x, y, ...)")
def panel_dotplot(x: Value, y: Value, dots: Dots) -> Invisible:
    """Draw each value as a dot on its category's line."""
    options = Options.of(dots)
    side = "h" if options.flag("horizontal", True) else "v"
    at = np.unique(as_doubles(options.upright(x, y)[0]))
    invoke("abline", **{side: at}, **setting("reference.line"))
    dot = setting("dot.symbol") if options.get("groups") is None else {}
    return _scatter(x, y, Options(dot | options))


def _half_width(options: Options) -> float:
    ratio = as_number(options.get("box.ratio", 1))
    return as_number(options.get("box.width", ratio / (1 + abs(ratio)))) / 2


@builtin("panel.violin(x, y, ...)")
def panel_violin(x: Value, y: Value, dots: Dots) -> Invisible:
    """Draw the density of each category's values, mirrored."""
    options = Options(Options.of(dots), groups=None)
    places, values = map(as_doubles, options.upright(x, y))
    for at in np.unique(places[np.isfinite(places)]).tolist():
        for *_, curve in densities(double(values[places == at]), options):
            along, height = as_doubles(curve.get("x")), as_doubles(curve.get("y"))
            half = height / height.max() * _half_width(options)
            outline = options.upright(at + np.r_[half, -half[::-1]], np.r_[along, along[::-1]])
            invoke("polygon", *outline, **options.style("polygon"))
    return Invisible()


@builtin("panel.superpose(x, y, subscripts, groups, panel.groups = 'panel.xyplot', ...)")
def panel_superpose(
    x: Value, y: Value, rows: Value, groups: Value, draw: Function, dots: Dots
) -> Invisible:
    """Call `panel.groups` for each group, with that group's colours, symbol and line."""
    options = Options(Options.of(dots), groups=groups, subscripts=rows)
    for group, across, up, own in options.groups(x, y, rows):
        symbol, line = options.style("symbol", group), options.style("line", group)
        looks = line | symbol | {"col.line": line["col"], "col.symbol": symbol["col"]}
        given = Options.of(dots) | looks | {"subscripts": own, "group.number": (group or 0) + 1}
        invoke(draw, x=across, y=up, **given)
    return Invisible()


@builtin("panel.qq(x, y, ...)")
def panel_qq(x: Value, y: Value, dots: Dots) -> Invisible:
    """Draw points, and the line of equality."""
    invoke("abline", 0, 1, **setting("reference.line"))
    return _scatter(x, y, Options.of(dots))


@builtin("panel.curve(expr, from = NULL, to = NULL, n = 101, ...)", needs="n > 1")
def panel_curve(
    ctx: Context, expr: Promise, start: float | None, end: float | None, count: int, dots: Dots
) -> Invisible:
    """Draw a function, or an expression in `x`."""
    left, right = as_doubles(invoke("par", "usr"))[:2]
    at = double(np.linspace(left if start is None else start, right if end is None else end, count))
    code = (
        Call(expr.expr, [Symbol("x")])
        if isinstance(expr.expr, Symbol) and expr.expr.name != "x"
        else expr.expr
    )
    heights = evaluate(code, invoke("list2env", record({"x": at}), parent=expr.env or ctx.env))
    invoke("lines", at, heights, **Options.of(dots).style("line"))
    return Invisible()


@builtin("panel.bwplot(x, y, ...)")
def panel_bwplot(x: Value, y: Value, dots: Dots) -> Invisible:
    """Draw a box and whiskers for each category, with a dot at the median."""
    options = Options.of(dots)
    if options.flag("notch"):
        unsupported("notches in lattice's box plots")
    places, values = map(as_doubles, options.upright(x, y))
    most = np.unique(places, return_counts=True)[1].max(initial=1)
    edge, whisker = setting("box.rectangle"), setting("box.umbrella")
    for number, at in enumerate(np.unique(places[np.isfinite(places + values)]).tolist()):
        found = invoke("boxplot.stats", values[places == at], **options.among("coef"))
        low, first, median, third, high = as_doubles(found.get("stats")).tolist()
        half = _half_width(options) * float((places == at).sum() / most) ** (
            options.flag("varwidth") / 2
        )
        fills, left, right = options.get("fill", edge["fill"]), at - half, at + half
        corners = (*options.upright(left, first), *options.upright(right, third))
        invoke(
            "rect", *corners, border=edge["col"], col=invoke("[", fills, number % length(fills) + 1)
        )
        for end, hinge in ((low, first), (high, third)):
            invoke("segments", *options.upright(at, end), *options.upright(at, hinge), **whisker)
            invoke("segments", *options.upright(left, end), *options.upright(right, end), **whisker)
        dot = setting("box.dot") | options.among("col", "pch")
        invoke("points", *options.upright(at, median), **dot)
        if length(far := found.get("out")):
            invoke(
                "points", *options.upright(np.full(length(far), at), far), **setting("plot.symbol")
            )
    return Invisible()


def bars(x: Value, y: Value, options: Options) -> Iterator[tuple[Any, Array, Array, Any, Array]]:
    """For each group: its number, the bars' two sides, their start (None: the edge) and their end."""
    is_stacked = options.flag("stack")
    count = 1 if is_stacked else len(levels_of(options.get("groups")) or [None])
    reached: dict[tuple[float, bool], float] = {}
    for group, places, values in options.groups(*options.upright(x, y)):
        start: Any = None if options.get("origin") is None else as_number(options["origin"])
        if is_stacked:
            start = np.zeros(len(values))
            for at, key in enumerate(zip(places.tolist(), (values < 0).tolist(), strict=True)):
                start[at] = reached.get(key, 0.0)
                reached[key] = start[at] + values[at]
            values = start + values
        near = places + _BAR_WIDTH * ((group or 0) % count / count - 0.5)
        yield group, near, near + _BAR_WIDTH / count, start, values


@builtin("panel.barchart(x, y, ...)")
def panel_barchart(x: Value, y: Value, dots: Dots) -> Invisible:
    """Draw bars from `origin`. Groups stand side by side, or with `stack = TRUE` end to end."""
    options = Options.of(dots)
    edge = as_doubles(invoke("par", "usr"))[0 if options.flag("horizontal", True) else 2]
    for group, near, far, start, end in bars(x, y, options):
        corner = options.upright(near, float(edge) if start is None else start)
        invoke("rect", *corner, *options.upright(far, end), **options.style("polygon", group))
    return Invisible()


def histogram_breaks(x: Value, options: Options) -> Array:
    if length(options.get("breaks")) > 1:
        return as_doubles(options["breaks"])
    if is_factor(x):
        return np.arange(len(levels_of(x) or ()) + 1) + 0.5
    if options.get("breaks") is not None:
        return as_doubles(invoke("hist", x, breaks=options["breaks"], plot=False).get("breaks"))
    ends = options.get("endpoints") or invoke(
        "extendrange", invoke("range", x, finite=True), f=0.04
    )
    count = as_number(options.get("nint", round(np.log2(max(length(x), 1)) + 1)))
    low, high = as_doubles(ends)[:2]
    return np.linspace(low, high, int(count) + 1)


def histogram_heights(x: Value, options: Options) -> Array:
    breaks, kind = histogram_breaks(x, options), as_string(options.get("type", "percent"))
    counts = as_doubles(invoke("table", invoke("cut", as_doubles(x), breaks, include_lowest=True)))
    total = max(counts.sum(), 1)
    scales = {"count": 1, "percent": total / 100, "density": total * np.diff(breaks)}
    if kind not in scales:
        raise RError('\'type\' must be "percent", "count" or "density"')
    return counts / scales[kind]


@builtin("panel.histogram(x, ...)")
def panel_histogram(x: Value, dots: Dots) -> Invisible:
    """Draw a histogram with these `breaks`, of `type` "percent", "count" or "density"."""
    options = Options.of(dots)
    breaks, heights = histogram_breaks(x, options), histogram_heights(x, options)
    invoke("rect", breaks[:-1], 0, breaks[1:], heights, **options.style("polygon"))
    return Invisible()


def densities(x: Value, options: Options) -> Iterator[tuple[Any, Array, Any]]:
    given = options.among("bw", "adjust", "kernel", "n", "from", "to", "cut")
    for group, values, whole in options.groups(x, with_gaps=True):
        if len(values) > 1:
            yield group, whole, invoke("density", values, **given)


@builtin("panel.densityplot(x, ...)")
def panel_densityplot(x: Value, dots: Dots) -> Invisible:
    """Draw a density estimate, and under it the values unless `plot.points = FALSE`."""
    options = Options.of(dots)
    marks = as_string(options.get("plot.points", "jitter"))
    if options.flag("ref"):
        invoke("abline", h=0, **setting("reference.line"))
    for group, values, curve in densities(x, options):
        invoke("lines", curve, **options.style("line", group))
        if marks == "rug":
            invoke("rug", values[np.isfinite(values)], col=options.style("line", group)["col"])
        elif marks != "FALSE":
            heights: Any = np.zeros(len(values))
            if marks == "jitter":
                span = np.ptp(as_doubles(invoke("par", "usr"))[2:])
                heights = invoke("jitter", heights, amount=0.01 * float(span))
            invoke("points", values, heights, **options.style("symbol", group))
    return Invisible()


@builtin("panel.mathdensity(dmath = dnorm, args = list(mean = 0, sd = 1), n = 50, ...)")
def panel_mathdensity(density: Value, args: Value, count: int, dots: Dots) -> Invisible:
    """Draw the density function `dmath`, with the arguments `args`, at `n` points."""
    left, right = as_doubles(invoke("par", "usr"))[:2]
    at = np.linspace(left, right, max(count, 2))
    heights = invoke("do.call", density, invoke("c", invoke("list", at), args))
    invoke("lines", at, heights, **Options.of(dots).style("line"))
    return Invisible()


def quantile_pairs(x: Value, options: Options) -> Iterator[tuple[Any, Array, Array]]:
    for group, values in options.groups(x):
        expected = invoke(options.get("distribution", "qnorm"), invoke("ppoints", len(values)))
        yield group, as_doubles(box(expected)), np.sort(values)


@builtin("panel.qqmath(x, ...)")
def panel_qqmath(x: Value, dots: Dots) -> Invisible:
    """Draw the sorted values against the quantiles of `distribution`."""
    options = Options.of(dots)
    for group, expected, values in quantile_pairs(x, options):
        invoke("points", expected, values, **options.style("symbol", group))
    return Invisible()


@builtin("panel.qqmathline(x, y = x, ...)")
def panel_qqmathline(_x: Value, y: Value, dots: Dots) -> Invisible:
    """Draw the line through the quartiles."""
    options = Options.of(dots)
    for group, values in options.groups(y):
        invoke("qqline", values, **options.among("distribution"), **options.style("line", group))
    return Invisible()
