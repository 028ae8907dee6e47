"""Text, lines, rectangles, pictures and tables in a region of a figure."""

from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle

from rlite.engine import invoke
from rlite.library.ggplot2.translation import values
from rlite.library.ggplot2.translation.layers import font_face
from rlite.library.grDevices.display import Region
from rlite.values import (
    List,
    Value,
    as_doubles,
    as_integers,
    as_strings,
    inherits,
    length,
)

TITLE_INCHES = 0.3


def write(figure: Figure, text: Value, region: Region, turn: float = 0) -> None:
    """Plain text in the middle of a region, or a `textGrob` at its own place there."""
    x, y, across, up = 0.5, 0.5, 0.5, 0.5
    style: dict[str, Any] = {"size": 12, "rotation": turn}
    if isinstance(text, List) and inherits(text, "grob"):
        look = dict(text.get("gp").items())
        style["size"] = values.plain(look.pop("fontsize", 12)) * values.plain(look.pop("cex", 1))
        style["weight"], style["style"] = font_face(look.pop("fontface", look.pop("font", 1)))
        style |= {"color": values.colours(look.pop("col", "black"))[0], "rotation": text.get("rot")}
        style["family"] = values.font_family(look.pop("fontfamily", ""))
        style["alpha"] = values.plain(look.pop("alpha", 1))
        style["linespacing"] = values.plain(look.pop("lineheight", 1.2))
        values.refuse("gpar", look)
        (x, y, across, up), text = as_doubles(text.get("place")), text.get("label")
    # Text that is justified beyond its own edge moves by that share of its height.
    y = (
        np.interp(y, (0, 1), region[2:])
        - (up - np.clip(up, 0, 1)) * style["size"] / 72 / figure.get_figheight()
    )
    style["ha"] = ("left", "center", "right")[round(2 * np.clip(across, 0, 1))]
    style["va"] = ("bottom", "center", "top")[round(2 * np.clip(up, 0, 1))]
    drawn = figure.text(np.interp(x, (0, 1), region[:2]), y, values.text(text), **style)
    if beyond := across - np.clip(across, 0, 1):
        drawn.set_x(
            drawn.get_position()[0] - beyond * drawn.get_window_extent().width / figure.bbox.width
        )


def frame(figure: Figure, given: List, region: Region) -> None:
    look, (left, right, bottom, top) = dict(given.items()), region
    style = {
        "edgecolor": values.colours(look.pop("col", "black"))[0],
        "facecolor": values.colours(look.pop("fill", "transparent"))[0],
        "linewidth": 0.75 * values.plain(look.pop("lwd", 1)),
    }
    values.refuse("gpar", look)
    figure.add_artist(Rectangle((left, bottom), right - left, top - bottom, **style))


def join(figure: Figure, line: List, region: Region) -> None:
    look = dict(line.get("gp").items())
    x, y = (
        np.interp(as_doubles(line.get(axis)), (0, 1), ends)
        for axis, ends in zip("xy", (region[:2], region[2:]), strict=True)
    )
    style = {
        "color": values.colours(look.pop("col", "black"))[0],
        "linewidth": 0.75 * values.plain(look.pop("lwd", 1)),
        "linestyle": values.looks("linetype", look.pop("lty", 1))[0],
    }
    values.refuse("gpar", look)
    figure.add_artist(Line2D(x, y, **style))


def paint(figure: Figure, picture: List, region: Region) -> None:
    left, right, bottom, top = region
    axes = figure.add_axes((left, bottom, right - left, top - bottom))
    axes.set_axis_off()
    raster = invoke("as.matrix", invoke("as.raster", picture.get("raster")))
    pixels = to_rgba_array(values.colours(raster)).reshape(
        *as_integers(invoke("dim", raster))[::-1], 4
    )
    smoothing = "bilinear" if values.plain(picture.get("interpolate")) else "nearest"
    axes.imshow(pixels.swapaxes(0, 1), aspect="auto", interpolation=smoothing)


def tabulate(figure: Figure, table: List, region: Region) -> None:
    left, right, bottom, top = region
    axes = figure.add_axes((left, bottom, right - left, top - bottom))
    axes.set_axis_off()
    columns = [as_strings(each) for each in table.get("columns").data]
    drawn = axes.table(list(zip(*columns, strict=True)), loc="center", cellLoc="center")
    look = dict(table.get("theme").items())
    size = values.plain(look["size"])
    look["is_shaded"] = values.plain(look["is_shaded"])
    padding = values.points(look["padding"] or invoke("ggplot2::unit", 4, "mm"))
    inches = (0.85 * size + padding[-1]) / 72
    drawn.auto_set_font_size(False)
    drawn.auto_set_column_width(range(len(columns)))
    for (row, column), cell in drawn.get_celld().items():
        is_label = column == 0 and table.get("has_labels")
        shade = ("0.9", "0.95")[row % 2] if row else "0.8"
        shade = shade if look["is_shaded"] and not is_label else "white"
        cell.set(facecolor=shade, edgecolor="white")
        cell.set_height(inches / figure.get_figheight() / (top - bottom))
        cell.set_text_props(
            size=size * 11 / 12,
            color=values.colours(look["colour"])[0],
            weight="normal" if row else "bold",
            family=values.font_family(look["family"]),
        )
        part = "colhead" if not row else "rowhead" if is_label else "core"
        if row or not is_label:
            place = max(row - 1, 0), max(column - bool(table.get("has_labels")), 0)
            count = len(columns[0]) - 1 if row else 1
            _style_cell(cell, look[part], place[0] + count * place[1])


def _style_cell(cell: Any, part: Any, at: int) -> None:
    """`fg_params` and `bg_params` are recycled down the columns of a part of a table."""
    front, back = (
        {
            name: invoke("[", x, at % length(x) + 1)
            for name, x in (part.get(key) or List([])).items()
        }
        for key in ("fg_params", "bg_params")
    )
    text = cell.get_text()
    text.set_size(
        values.plain(front.pop("fontsize", text.get_size())) * values.plain(front.pop("cex", 1))
    )
    if "fontface" in front:
        text.set(**dict(zip(("weight", "style"), font_face(front.pop("fontface")), strict=True)))
    for given, name, paint in (
        (front, "col", text.set_color), (back, "fill", cell.set_facecolor), (back, "col", cell.set_edgecolor),
    ):  # fmt: skip
        if name in given:
            paint(values.colours(given.pop(name))[0])
    values.refuse("ttheme_default", [*front, *back])
