"""The legend of a base plot."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from rlite.engine import Dots, builtin
from rlite.engine.core.signals import missing_argument
from rlite.library.graphics.par import units_per_inch
from rlite.library.graphics.pen import NO_SETTINGS, Pen
from rlite.library.graphics.settings import label_list, line_types
from rlite.library.grDevices.coordinates import xy_points
from rlite.library.grDevices.parameters import extent
from rlite.toolkit.wording import write
from rlite.values import (
    MISSING,
    Array,
    RError,
    Value,
    as_strings,
    character,
    is_character,
    length,
    match_choice,
    record,
    recycled,
)

_PLACES = (
    "bottomright",
    "bottom",
    "bottomleft",
    "left",
    "topleft",
    "top",
    "topright",
    "right",
    "center",
)
_SETTINGS = (
    "fill border angle density box.lwd box.lty box.col pt.bg pt.cex pt.lwd xjust yjust x.intersp "
    "y.intersp text.width text.col text.font merge plot ncol horiz title inset title.col title.adj "
    "title.cex title.font seg.len trace"
)


def _corner(pen: Pen, place: str | Array, size: tuple[float, float]) -> tuple[float, float]:
    """The top left corner of a legend of this size, in inches."""
    if not isinstance(place, str):
        x, y = place[0]
        return x - pen.number("xjust", 0) * size[0], y + (1 - pen.number("yjust", 1)) * size[1]
    region, inset = pen.par.panel.region, recycled(pen.numbers("inset", 0), 2)
    starts = []
    for axis, (low, high) in enumerate((("left", "right"), ("bottom", "top"))):
        room, margin = extent(region)[axis] - size[axis], inset[axis] * extent(region)[axis]
        offset = margin if low in place else room - margin if high in place else room / 2
        starts.append(region[2 * axis] + offset)
    return starts[0], starts[1] + size[1]


def _symbols(pen: Pen) -> Any:
    pch = pen.get("pch")
    if is_character(pch) and length(pch) == 1:
        return character(list(as_strings(pch)[0] or " "))
    return pch


def _trace(pen: Pen, count: int, box: tuple[float, ...], lines: Any, marks: Any) -> None:
    """Print the layout, which is in inches, in the units of the plot."""
    panel = pen.par.panel._replace(logs=(False, False))
    across, up = units_per_inch(0), units_per_inch(1)

    def shown(values: Any, between: str = " ") -> str:
        return between.join(f"{value:.4g}" for value in np.atleast_1d(values))

    def places(x: Array, y: Array) -> str:
        return f"{shown(panel.to_user(x, 0))} , {shown(panel.to_user(y, 1))}"

    scales = recycled(pen.numbers("cex", 1), count) * pen.par["cex"]
    letters, heights = scales * pen.par["cin"][0] * across, scales * pen.par["cin"][1] * up
    extra = heights * (pen.number("y.intersp", 1) - 1)
    left, top, width, height = box
    write(
        f"  xchar= {shown(letters, ',')} ; (yextra, ychar)= {shown(extra, ',')}, "
        f"{shown(extra + heights, ',')} \n"
        f"  rect2({shown(panel.to_user(left, 0))},{shown(panel.to_user(top, 1))}, "
        f"w={shown(width * across)}, h={shown(height * up)}, ...)\n"
    )
    if lines:
        x, y, stretch = lines
        drawn = np.resize(np.array(line_types(pen.get("lty", 1))) != "blank", count)
        steps = shown(np.full(drawn.sum(), stretch * across))
        write(f"  segments2( {places(x[drawn], y[drawn])} , dx= {steps} , dy=0, ...) \n")
    x, y, pch = marks
    if pch is not None:
        symbols = np.resize(np.array(as_strings(pch), object), count)
        drawn = np.array([symbol is not None for symbol in symbols])
        write(
            f"  points2( {places(x[drawn], y[drawn])} , pch= {' '.join(symbols[drawn])} , ...) \n"
        )


def draw_legend(pen: Pen, place: str | Array, labels: list[Any]) -> Value:
    """Lay out and draw a legend at a keyword or at points in inches, and return its geometry."""
    pen.require_plot()
    pen, count, scale = pen.on_page(), len(labels), pen.number("cex", 1)
    letter, line = (size * scale * pen.par["cex"] for size in pen.par["cin"])
    words = pen.using(col=pen.get("text.col", pen.par["col"]), font=pen.get("text.font"), srt=0)
    heading = words.using(
        col=pen.get("title.col", words.colours("col")[:1]),
        cex=pen.get("title.cex", scale),
        font=pen.get("title.font"),
    )
    title, pch = label_list(pen.get("title"))[:1], _symbols(pen)
    has_fill = "fill" in pen.given or "density" in pen.given
    has_lines = "lwd" in pen.given or bool(set(line_types(pen.get("lty"))) - {"blank"})
    back = 0.7 * letter if has_lines and pen.flag("merge", pch is not None) else 0
    stretch = pen.number("seg.len", 2) * letter if has_lines else 0
    swatch, gap = 0.8 * letter * has_fill, pen.number("x.intersp", 1) * letter

    widths, heights = words.measure(labels)
    text_width = pen.number("text.width", math.nan) / abs(units_per_inch(0))
    column_width = (
        (text_width if text_width > 0 else widths.max()) + letter + gap + swatch + stretch - back
    )
    tallest = max(line, heights.max())
    pitch = tallest + (pen.number("y.intersp", 1) - 1) * line
    columns = count if pen.flag("horiz", False) else int(pen.number("ncol", 1))
    rows = math.ceil(count / columns)
    width, height = columns * column_width + 0.5 * letter, (rows + len(title)) * pitch + line
    spare = max(heading.measure(title)[0][0] + 0.5 * letter - width, 0) if title else 0
    width += spare
    if not isinstance(place, str) and len(place) == 2:
        (left, top), (width, height) = (place[:, 0].min(), place[:, 1].max()), np.ptp(place, axis=0)
    else:
        left, top = _corner(pen, place, (width, height))
    column, row = np.divmod(np.arange(count), rows)
    x = left + letter + spare / 2 + column * column_width
    y = top - tallest - (row + len(title)) * pitch
    keys = x + swatch - back
    text_x = keys + stretch + gap
    if pen.flag("trace", False):
        lines = (keys, y, stretch) if has_lines else None
        _trace(pen, count, (left, top, width, height), lines, (keys + stretch / 2, y, pch))

    if pen.flag("plot", True):
        if pen.get("bty", "o") != "n":
            frame = Pen({"xpd": pen["xpd"]}, in_inches=True).using(
                col=pen.get("bg", pen.par["bg"]),
                border=pen.get("box.col"),
                lty=pen.get("box.lty"),
                lwd=pen.get("box.lwd"),
            )
            frame.rects(left, top - height, left + width, top)
        if has_fill:
            boxes = (
                pen.without("col", "lty", "lwd").using(col=pen.get("fill")).defaults(border="black")
            )
            boxes.rects(x, y - line / 4, x + swatch, y + line / 4)
        if has_lines:
            pen.defaults(lty=1).segments(keys, y, keys + stretch, y)
        if pch is not None:
            marks = pen.without("bg").using(pch=pch, bg=pen.get("pt.bg"), cex=pen.get("pt.cex"))
            widths = np.nan_to_num(pen.numbers("pt.lwd", pen.numbers("lwd", 1)), nan=1)
            marks.using(lwd=widths).points(keys + stretch / 2, y)
        along = pen.number("title.adj", 0.5)
        heading.text(left + width * along, top - tallest, title, (along, 0))
        words.text(text_x, y, labels, [*pen.numbers("adj", 0), 0.5][:2])

    panel = pen.par.panel._replace(logs=(False, False))
    rect = {
        "w": width * units_per_inch(0),
        "h": height * units_per_inch(1),
        "left": panel.to_user(left, 0),
        "top": panel.to_user(top, 1),
    }
    text = {"x": panel.to_user(text_x, 0), "y": panel.to_user(y, 1)}
    return record({"rect": record(rect), "text": record(text)})


def legend_pen(dots: Dots, **settings: Any) -> Pen:
    # R matches these by their first letters, as they stand before no `...` there.
    known = _SETTINGS.split()
    names = tuple(
        next(
            (
                full
                for full in known
                if name and name not in known and len(name) > 3 and full.startswith(name)
            ),
            name,
        )
        for name in dots.names
    )
    return Pen.of(Dots(dots.values, names), _SETTINGS, **settings)


@builtin("legend(x, y = NULL, legend, fill = NULL, col = NULL, ...)", visible=False)
def legend(
    x: Value,
    y: Value,
    labels: Value = MISSING,
    fill: Value = None,
    col: Value = None,
    dots: Dots = NO_SETTINGS,
) -> Value:
    """Add a legend at a point, or at a keyword such as "topright".

    Its keys are boxes (`fill`), lines (`lty`, `lwd`) or symbols (`pch`), in the colours `col`.
    `title`, `bty`, `cex`, `ncol`, `horiz` and `inset` set its look.
    """
    if labels is MISSING:
        if y is None:
            raise missing_argument("legend")
        y, labels = None, y
    pen, texts = legend_pen(dots, fill=fill, col=col), label_list(labels)
    if not texts:
        raise RError("'legend' is of length 0")
    texts = ["NA" if text is None else text for text in texts]
    if is_character(x):
        return draw_legend(pen, match_choice(x, _PLACES), texts)
    place = pen.locate(*xy_points(x, y)[:2])
    if not 1 <= len(place) <= 2:
        raise RError("invalid coordinate lengths")
    return draw_legend(pen, place, texts)
