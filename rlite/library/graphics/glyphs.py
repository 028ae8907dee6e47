"""Plots made of wedges: stars, and the fourfold display."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from rlite.engine import Choice, Dots, builtin, invoke
from rlite.library.graphics.par import temporary
from rlite.library.graphics.pen import Pen
from rlite.library.grDevices.coordinates import figure_grid
from rlite.toolkit.shapes import columns_of
from rlite.values import (
    Array,
    Double,
    RError,
    Value,
    as_doubles,
    as_number,
    as_strings,
    attr,
    character,
    coerce,
    data_frame,
    dim_of,
    dimnames_of,
    is_matrix,
    names_of,
    shaped,
)


def _wedge(centre: Any, radius: float, start: float, end: float) -> Array:
    turns = np.linspace(start, end, 30)
    return centre + np.vstack([(0, 0), radius * np.column_stack([np.cos(turns), np.sin(turns)])])


def _canvas(places: Array, reach: float, title: Value) -> None:
    x, y = np.array([places.min(0) - reach, places.max(0) + reach]).T
    invoke("plot.default", x, y, type="n", asp=1, axes=False, xlab="", ylab="", main=title)


@builtin(
    """stars(x, full = TRUE, scale = TRUE, radius = TRUE, labels = dimnames(x)[[1L]], locations = NULL,
    nrow = NULL, ncol = NULL, len = 1, key.loc = NULL, key.labels = dimnames(x)[[2L]],
    draw.segments = FALSE, col.segments = seq_len(NCOL(x)), col.stars = NA, main = NULL, cex = 0.8, ...)""",
    visible=False,
)
def stars(
    x: Value,
    full: bool,
    scale: bool,
    spokes: bool,
    labels: Value,
    locations: Value,
    rows: int | None,
    columns: int | None,
    size: float,
    key_place: Value,
    key_labels: Value,
    segments: bool,
    segment_colours: Value,
    fills: Value,
    title: Value,
    cex: float,
    dots: Dots,
) -> Value:
    """Draw each row as a star, with a ray or a segment for each column. It returns the centres."""
    table = columns_of(invoke("data.matrix", x))
    if scale:
        low, high = np.fmin.reduce(table), np.fmax.reduce(table)
        table = (table - low) / (high - low)
    table, (count, rays) = np.nan_to_num(table) * size, table.shape
    if locations is None:
        rows = rows or math.ceil(count / columns if columns else count**0.5)
        columns, cell = columns or math.ceil(count / rows), np.arange(count)
        places = (2.1 if labels is None else 2.3) * np.column_stack(
            [cell % columns + 1, rows - cell // columns]
        )
    else:
        places = (
            columns_of(locations)
            if dim_of(locations)
            else np.tile(as_doubles(locations), (count, 1))
        )
    turns = np.linspace(0, 2 * np.pi if full else np.pi, rays + (full or segments))
    directions, pen = np.column_stack([np.cos(turns), np.sin(turns)])[:rays], Pen.of(dots)

    def draw(centre: Array, lengths: Array, fill: Value) -> None:
        if segments:
            parts = [_wedge(centre, *each) for each in zip(lengths, turns, turns[1:], strict=False)]
            pen.using(col=segment_colours).polygons(
                *np.vstack([row for part in parts for row in (part, (np.nan,) * 2)]).T
            )
            return
        tips = centre + lengths[:, None] * directions
        pen.using(col=fill).polygons(*tips.T)
        if spokes:
            pen.segments(*centre, *tips.T)

    keys = as_doubles(key_place).reshape(-1, 2)
    with temporary(mar=(1.1, 1.1, 2.1, 1.1)):
        _canvas(np.vstack([places, keys]), size, title)
        for at, (centre, lengths) in enumerate(zip(places, table, strict=True)):
            draw(centre, lengths, invoke("[", invoke("rep_len", fills, count), at + 1))
        if labels is not None:
            invoke(
                "text",
                places[:, 0],
                places[:, 1] - size * (1.1 if full else 0.2),
                labels,
                cex=cex,
                xpd=True,
            )
        for centre in keys:
            draw(centre, np.full(rays, size), None)
            invoke("text", centre + 1.3 * size * directions, labels=key_labels, cex=cex, xpd=True)
    return data_frame({"Var1": places[:, 0], "Var2": places[:, 1]})


@builtin(
    """fourfoldplot(x, color = c("#99CCFF", "#6699CC"), conf.level = 0.95,
    std = c("margins", "ind.max", "all.max"), margin = c(1, 2), main = NULL)""",
    visible=False,
)
def fourfold(
    x: Value, colours: Value, level: float, scaling: Choice, margin: Value, title: Value
) -> None:
    """Draw 2 by 2 tables as quarter circles. Rings that overlap allow an odds ratio of 1."""
    if (dim_of(x) or ())[:2] != (2, 2):
        raise RError("table for each stratum must be 2 by 2")
    tables, margins = (
        as_doubles(x).reshape(2, 2, -1, order="F").transpose(2, 0, 1),
        as_doubles(margin),
    )
    variables = names_of(attr(x, "dimnames")) or ("Row", "Col", "Strata")
    levels = [as_strings(each) for each in dimnames_of(x)] or [["A", "B"]] * 2
    turns, corners = np.array([[1, 0], [2, 3]]) * np.pi / 2, ((-1, 1), (1, 1), (-1, -1), (1, -1))
    shades = np.resize(as_strings(colours), 2)

    def areas(table: Array, ratio: float) -> Array:
        if scaling != "margins":
            return table / (table if scaling == "ind.max" else tables).max()
        if len(margins) == 1:
            return table / table.sum(2 - int(margins[0]), keepdims=True)
        return np.where(np.eye(2), ratio**0.5, 1) / (1 + ratio**0.5)

    with temporary(mfrow=figure_grid(len(tables)), mar=(0.5, 0.5, 2, 0.5)):
        for at, table in enumerate(tables):
            padded = table + 0.5 * (table == 0).any()
            ratio = padded[0, 0] * padded[1, 1] / (padded[0, 1] * padded[1, 0])
            reach = np.exp(as_number(invoke("qnorm", (1 + level) / 2)) * (1 / padded).sum() ** 0.5)
            stratum = f"{variables[2]}: {levels[2][at]}" if len(levels) > 2 else title
            _canvas(np.zeros((1, 2)), 1.2, stratum)
            rings = (ratio / reach, ratio * reach) * (
                level > 0 and scaling == "margins" and len(margins) == 2
            )
            for ring, shown in enumerate((ratio, *rings)):
                for (row, column), area in np.ndenumerate(areas(table, shown)):
                    outline = _wedge(
                        0, area**0.5, turns[row, column], turns[row, column] + np.pi / 2
                    )
                    fill = str(shades[int((row == column) == (ratio > 1))])
                    invoke("polygon", outline, col=None if ring else fill)
            invoke("rect", -1, -1, 1, 1)
            invoke("text", 0.85 * np.array(corners), labels=table.ravel())
            for axis, turn in ((0, 0), (1, 90)):
                sides = np.array([[0, 1.1], [0, -1.1]] if axis == 0 else [[-1.1, 0], [1.1, 0]])
                names = character([f"{variables[axis]}: {each}" for each in levels[axis]])
                invoke("text", sides, labels=names, srt=turn)


@builtin(
    """assocplot(x, col = c("black", "red"), space = 0.3, main = NULL, xlab = NULL, ylab = NULL)""",
    visible=False,
)
def association_plot(
    x: Value, colours: Value, space: float, main: Value, xlab: Value, ylab: Value
) -> None:
    """Draw each cell of a two-way table as a bar whose area is its excess over independence."""
    if not is_matrix(x):
        raise RError("'x' must be a 2-d contingency table")
    counts = shaped(coerce(x, Double))[:, ::-1]
    widths = np.sqrt(np.outer(counts.sum(1), counts.sum(0)) / counts.sum())
    heights = counts / widths - widths
    across, up = widths.max(1), np.ptp(heights, axis=0)
    centres = (across + space * across.mean()).cumsum() - across / 2
    bases = (up + space * up.mean()).cumsum() - heights.max(0)
    left, bottom = centres[:, None] - widths / 2, np.broadcast_to(bases, counts.shape)
    invoke("plot.new")
    invoke("plot.window", invoke("range", left, left + widths), invoke("range", bottom + heights))
    invoke("abline", h=bases, lty=2)
    fills = invoke("[", colours, 1 + (heights < 0).ravel())
    invoke(
        "rect",
        *(each.ravel() for each in (left, bottom, left + widths, bottom + heights)),
        col=fills,
    )
    for side, places, labels in zip((1, 2), (centres, bases[::-1]), dimnames_of(x), strict=True):
        invoke("axis", side, at=places, labels=labels or False, tick=False)
    titles = names_of(attr(x, "dimnames")) or [None, None]
    invoke("title", main=main, xlab=xlab or titles[0], ylab=ylab or titles[1])
