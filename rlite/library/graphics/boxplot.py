"""Box plots."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Dots, Invisible, builtin, generic
from rlite.library.graphics.axes import draw_axis, draw_box
from rlite.library.graphics.pen import Pen, oriented
from rlite.library.graphics.plot import annotate, start_plot
from rlite.library.graphics.settings import floats, label_list
from rlite.library.grDevices.coordinates import finite_range, numbers
from rlite.toolkit.wording import numbered
from rlite.values import (
    NA_REAL,
    Array,
    List,
    RError,
    Value,
    as_strings,
    character,
    dim_of,
    dimnames_of,
    double,
    extract,
    is_character,
    logical,
    names_of,
    record,
    recycled,
    warn,
)

_PARTS = ("box", "med", "whisk", "staple", "out")
BOX_SETTINGS = " ".join(
    [
        "range width varwidth notch notch.frac outline names plot border pars horizontal add at",
        "show.names boxfill gap.axis",
    ]
    + [
        part + setting
        for part in _PARTS
        for setting in ("lty", "lwd", "col", "wex", "pch", "cex", "bg")
    ]
)

generic("boxplot(x, ...)", "Draw box plots of vectors, of a list or data frame, or of `y ~ group`.")


def _depths(count: int) -> Array:
    """Where the extremes, the hinges and the median are among sorted values, from 0."""
    hinge = (count + 3) // 2 / 2
    return np.array([1, hinge, (count + 1) / 2, count + 1 - hinge, count]) - 1


def _summary(values: Array, coef: float) -> tuple[Array, int, Array, Array]:
    """Whiskers, hinges and median; the count; the notch; and which values lie beyond."""
    ordered = np.sort(values[~np.isnan(values)])
    count = len(ordered)
    if not count:
        return np.full(5, NA_REAL), 0, np.full(2, NA_REAL), np.zeros(len(values), bool)
    depths = _depths(count)
    stats = 0.5 * (ordered[np.floor(depths).astype(int)] + ordered[np.ceil(depths).astype(int)])
    spread = stats[3] - stats[1]
    beyond = (values < stats[1] - coef * spread) | (values > stats[3] + coef * spread)
    beyond &= coef > 0
    if beyond.any():
        stats[[0, 4]] = np.nanmin(values[~beyond]), np.nanmax(values[~beyond])
    return stats, count, stats[2] + np.array([-1.58, 1.58]) * spread / np.sqrt(count), beyond


@builtin("boxplot.stats(x, coef = 1.5, do.conf = TRUE, do.out = TRUE)")
def boxplot_stats(x: Value, coef: float, do_conf: bool, do_out: bool) -> Value:
    """The numbers behind a box plot.

    > boxplot.stats(c(1:9, 30))$out
    [1] 30
    """
    if coef < 0:
        raise RError("'coef' must not be negative")
    stats, count, notch, beyond = _summary(floats(x), coef)
    out = extract(x, [logical(beyond)]) if do_out else double([])
    names = names_of(x) if count else None
    names = names and [
        names[at] for at in np.argsort(floats(x), kind="stable")[_depths(count).astype(int)]
    ]
    return record(
        {
            "stats": double(stats, names=names),
            "n": count,
            "conf": notch if do_conf else None,
            "out": out,
        }
    )


def _summaries(groups: list[Value], names: Value, coef: float) -> List:
    if not groups:
        raise RError("invalid first argument")
    if any(is_character(group) for group in groups):
        raise RError("non-numeric argument to binary operator")
    values = [numbers(group) for group in groups]
    stats, counts, notches, beyond = zip(*(_summary(each, coef) for each in values), strict=True)
    out = np.concatenate([each[far] for each, far in zip(values, beyond, strict=True)])
    out_names = None
    if len(out) and any(names_of(group) for group in groups):
        labels = [
            np.array(names_of(g) or [""] * len(v), object)
            for g, v in zip(groups, values, strict=True)
        ]
        out_names = np.concatenate([each[far] for each, far in zip(labels, beyond, strict=True)])
    fields = {
        "stats": np.column_stack(stats),
        "n": double(counts),
        "conf": np.column_stack(notches),
        "out": double(out, names=out_names),
        "group": np.repeat(np.arange(1.0, len(groups) + 1), [far.sum() for far in beyond]),
        "names": names,
    }
    return record(fields)


def _part(pen: Pen, part: str, **defaults: Any) -> Pen:
    """The pen for one part of a box, from settings such as `medlwd`."""
    own = {name: pen.get(part + name) for name in ("lty", "lwd", "col", "pch", "cex", "bg")}
    return pen.using(col=pen.get("border", pen.par["fg"])).defaults(**defaults).using(**own)


def _half_widths(pen: Pen, counts: Array, at: Array) -> Array:
    if "width" in pen.given:
        shares = pen.numbers("width", 1)
        if len(shares) != len(counts) or not (shares > 0).all():
            raise RError("invalid boxplot widths")
    else:
        shares = np.sqrt(counts) if pen.flag("varwidth", False) else np.ones(len(counts))
    scale = recycled(pen.numbers("boxwex", 0.8), len(at))
    return (
        0.5
        * scale
        * shares
        / shares.max()
        * (0.5 if len(at) == 1 and "width" not in pen.given else 1)
    )


def _draw_boxes(pen: Pen, summary: List, at: Array, order: slice) -> None:
    low, lower, median, upper, high = floats(summary.get("stats")).reshape(-1, 5).T
    half = _half_widths(pen, floats(summary.get("n")), at)
    waist, notch = half, np.array([median, median])
    if pen.flag("notch", False):
        waist, notch = (
            half * pen.number("notch.frac", 0.5),
            floats(summary.get("conf")).reshape(-1, 2).T,
        )
        if ((notch[0] < lower) | (notch[1] > upper)).any():
            warn("some notches went outside hinges ('box'): maybe set notch=FALSE")
    widths = np.array([half, half, waist, half, half])
    heights = np.array([lower, notch[0], median, notch[1], upper])
    outline = (
        np.concatenate([at + widths, at - widths[::-1]]).T,
        np.concatenate([heights, heights[::-1]]).T,
    )
    edge = _part(pen, "box")
    fill = pen.get("boxfill", pen.get("col", "transparent"))
    edge.using(border=edge.get("col"), col=fill).shapes(pen.locate(*outline[order]))

    def rule(ink: Pen, start: tuple[Array, Array], end: tuple[Array, Array]) -> None:
        ink.segments(*start[order], *end[order])

    thick = pen.using(lwd=3 * pen.numbers("lwd", pen.par["lwd"]), lend="butt")
    rule(_part(thick, "med"), (at - waist, median), (at + waist, median))
    if "medpch" in pen.given:
        _part(pen, "med").points(*oriented(order, at, median))
    staple = half * recycled(pen.numbers("staplewex", 0.5), len(at))
    for end, hinge in (low, lower), (high, upper):
        rule(_part(pen, "whisk", lty="dashed"), (at, end), (at, hinge))
        rule(_part(pen, "staple"), (at - staple, end), (at + staple, end))
    if pen.flag("outline", True) and len(floats(summary.get("out"))):
        group, ink = floats(summary.get("group")).astype(int) - 1, _part(pen, "out")
        ink = ink.using(col=recycled(ink.colours("col"), len(at))[group])
        ink.points(*oriented(order, at[group], floats(summary.get("out"))))


def draw_boxplot(pen: Pen, summary: List) -> Array:
    if isinstance(pen.get("pars"), List):
        pen = Pen({**dict(pen.get("pars").items()), **pen.given})
    count, horizontal = len(floats(summary.get("n"))), pen.flag("horizontal", False)
    at, order = (
        pen.numbers("at", np.arange(1.0, count + 1)),
        slice(None, None, -1 if horizontal else 1),
    )
    if len(at) != count:
        raise RError(f"'at' must have same length as 'z$n', i.e. {count}")
    shown = ["stats", *["out"] * pen.flag("outline", True), *["conf"] * pen.flag("notch", False)]
    limits = (
        pen.get("xlim", (at.min() - 0.5, at.max() + 0.5)),
        pen.get("ylim", finite_range(*(floats(summary.get(name)) for name in shown))),
    )
    added = pen.flag("add", False)
    if not added:
        start_plot(pen.without("xlim", "ylim"), *limits[order])
    _draw_boxes(pen, summary, at, order)
    frame, (group_side, value_side) = pen.plain(), oriented(order, 1, 2)
    if pen.flag("axes", True):
        if pen.flag("show.names", count > 1):
            draw_axis(
                frame, group_side, at, (label_list(summary.get("names")) * count)[:count] or True
            )
        draw_axis(frame, value_side)
    if pen.flag("frame.plot", pen.flag("axes", True)):
        draw_box(frame)
    annotate(frame.defaults(ann=False) if added else frame)
    return at


def boxplot_of(groups: list[Value], names: list[Any] | None, dots: Dots, **defaults: Any) -> Any:
    """Summarise and draw groups of values, with the settings in `dots`."""
    labels = dots.get("names") or character(names or numbered(len(groups)))
    summary = _summaries(groups, labels, floats(dots.get("range", 1.5))[0])
    if not floats(dots.get("plot", True))[0]:
        return summary
    draw_boxplot(Pen.of(dots, BOX_SETTINGS).defaults(col="lightgray", **defaults), summary)
    return Invisible(summary)


@builtin("boxplot.default(x, ...)")
def boxplot_default(x: Value, dots: Dots) -> Any:
    """Draw a box for each vector, or for each element of a list, and return their statistics.

    Settings include `names`, `col`, `border`, `horizontal`, `notch`, `varwidth`, `outline`,
    `range`, `at`, `add` and `plot`.

    > boxplot(c(1:9, 30), plot = FALSE)$stats[, 1]
    [1] 1.0 3.0 5.5 8.0 9.0
    """
    if isinstance(x, List):
        return boxplot_of(x.data, names_of(x), dots)
    others = [value for name, value in zip(dots.names, dots.values, strict=True) if not name]
    return boxplot_of([x, *others], None if others else [""], dots)


@builtin("boxplot.matrix(x, use.cols = TRUE, ...)", visible=False)
def boxplot_matrix(x: Value, use_cols: bool, dots: Dots) -> Any:
    """Draw a box for each column of a matrix, or for each row."""
    values, names = floats(x).reshape(dim_of(x) or (), order="F"), dimnames_of(x)[use_cols]
    groups: list[Value] = [double(each) for each in (values.T if use_cols else values)]
    return boxplot_of(groups, as_strings(names), dots)


@builtin("bxp(z, ...)", needs="is.matrix(z$stats)", visible=False)
def bxp(z: List, dots: Dots) -> Value:
    """Draw box plots from the statistics that `boxplot` returned."""
    return double(draw_boxplot(Pen.of(dots, BOX_SETTINGS), z))
