"""Statistics over the plane: contours and hexagonal bins."""

# Class attributes and signatures are plotnine's.
# ruff: noqa: RUF012

from __future__ import annotations

import itertools
from typing import Any, ClassVar

import numpy as np
import pandas as pd
import plotnine
from contourpy import contour_generator

from rlite.engine import invoke
from rlite.library.ggplot2.aesthetics import as_function
from rlite.library.ggplot2.translation.statistics import RStatistic, as_dots
from rlite.library.graphics.axes import tick_labels
from rlite.library.graphics.surfaces import contour_lines, surface
from rlite.values import (
    Array,
    as_doubles,
    as_flag,
    as_int,
    as_number,
    as_strings,
    double,
)


class Hexagons(RStatistic):
    """Counts in a honeycomb, as the corners of polygons."""

    TAKES: ClassVar[tuple[str, ...]] = ("bins", "binwidth")
    REQUIRED_AES = {"x", "y"}
    DEFAULT_AES = {"fill": plotnine.after_stat("count")}
    CREATES = {"count", "density"}

    def compute(self, data: pd.DataFrame, scales: Any) -> dict[str, Any]:
        spans = np.ptp([scales.x.dimension(), scales.y.dimension()], axis=1)
        width = as_doubles(
            self.setting("binwidth", double(spans / as_doubles(self.setting("bins", 30))))
        ) * np.ones(2)
        places, pitch = data[["x", "y"]].to_numpy(float) / width, np.array([1, 3**0.5])
        # A honeycomb's centres are two rectangular grids; each point goes to the nearer.
        grids = np.array([(np.round(places / pitch - shift) + shift) * pitch for shift in (0, 0.5)])
        nearest = grids[((grids - places) ** 2).sum(axis=2).argmin(axis=0), np.arange(len(places))]
        centres, cells = np.unique(nearest + 0.0, axis=0, return_inverse=True)
        turns = np.radians(np.arange(30, 360, 60))
        x, y = (
            ((centres[:, None] + np.column_stack([np.cos(turns), np.sin(turns)]) / 3**0.5) * width)
            .reshape(-1, 2)
            .T
        )
        found = {name: each.repeat(6) for name, each in self.measures(data, cells.ravel()).items()}
        return {"x": x, "y": y, **found, "group": np.arange(len(x)) // 6 + 1}

    def measures(self, data: pd.DataFrame, cells: Array) -> dict[str, Array]:
        counts = np.bincount(cells, data.get("weight")).astype(float)
        return {"count": counts, "density": counts / counts.sum(), "ncount": counts / counts.max()}


def _summary(statistic: RStatistic, z: pd.Series) -> float:
    summarise, extra = as_function(statistic.setting("fun", "mean")), statistic.setting("fun_args")
    return as_number(invoke(summarise, z.to_numpy(float), as_dots(extra)))


class HexagonSummary(Hexagons):
    TAKES = (*Hexagons.TAKES, "fun", "fun_args")
    REQUIRED_AES = {"x", "y", "z"}
    DEFAULT_AES = {"fill": plotnine.after_stat("value")}

    def measures(self, data: pd.DataFrame, cells: Array) -> dict[str, Array]:
        return {"value": np.array([_summary(self, z) for _, z in data["z"].groupby(cells)])}


class CellSummary(RStatistic):
    """A summary of `z` in each cell of a grid."""

    TAKES = ("bins", "binwidth", "fun", "fun_args")
    REQUIRED_AES = {"x", "y", "z"}
    DEFAULT_AES = {"fill": plotnine.after_stat("value")}
    CREATES = {"value", "width", "height"}

    def compute(self, data: pd.DataFrame, scales: Any) -> Any:
        ends = np.array([scales.x.dimension(), scales.y.dimension()])
        usual = double(np.ptp(ends, axis=1) / as_doubles(self.setting("bins", 30)))
        size = as_doubles(self.setting("binwidth", usual)) * np.ones(2)
        cells = np.ceil(data[["x", "y"]].to_numpy(float) / size).clip(
            np.floor(ends[:, 0] / size) + 1
        )
        return [
            {
                "x": x,
                "y": y,
                "width": size[0],
                "height": size[1],
                "value": _summary(self, z),
            }
            for (x, y), z in data["z"].groupby(list(((cells - 0.5) * size).T))
        ]


class Contours(RStatistic):
    """The contours of `z`, which is given on a grid."""

    TAKES: ClassVar[tuple[str, ...]] = ("bins", "binwidth", "breaks")
    REQUIRED_AES = {"x", "y", "z"}
    CREATES = {"level"}

    def surface(self, data: pd.DataFrame, scales: Any) -> tuple[Array, Array, Array]:
        table = data.pivot_table("z", "x", "y")
        return table.index.to_numpy(float), table.columns.to_numpy(float), table.to_numpy(float)

    def levels(self, heights: Array) -> Array:
        if self.setting("breaks") is not None:
            return as_doubles(self.setting("breaks"))
        low, high = np.nanmin(heights), np.nanmax(heights)
        if self.setting("bins") is not None and high > low:  # from round numbers beyond the ends
            unit = as_number(invoke("signif", float(high - low), 1)) / 10
            ends = np.floor(low / unit) * unit, np.ceil(high / unit) * unit
            return np.linspace(ends[0], ends[1], as_int(self.setting("bins")) + 1)
        step = as_number(self.setting("binwidth", np.nan))
        if step > 0:
            return np.arange(np.floor(low / step), np.ceil(high / step) + 1) * step
        return as_doubles(invoke("pretty", double([low, high]), 10))

    def trace(
        self, grid: tuple[Array, Array, Array], levels: Array
    ) -> tuple[Any, list[list[Array]]]:
        """The levels, and the outlines for each."""
        return levels, contour_lines(*grid, levels)

    def compute(self, data: pd.DataFrame, scales: Any) -> dict[str, Any]:
        grid = self.surface(data, scales)
        levels, traced = self.trace(grid, self.levels(grid[2]))
        lines = [line for each in traced for line in each]
        if not lines:
            return {}
        sizes, (x, y) = list(map(len, lines)), np.concatenate(lines).T
        pieces = np.repeat(np.arange(len(lines)), sizes) + 10_000 * abs(data["group"].iloc[0])
        level = levels.repeat(list(map(len, traced))).repeat(sizes)
        return {"x": x, "y": y, "level": level, "group": pieces}


class DensityContours(Contours):
    """The contours of a two-dimensional kernel density."""

    TAKES = (*Contours.TAKES, "h", "adjust", "n", "contour", "contour_var")
    REQUIRED_AES = {"x", "y"}

    def compute(self, data: pd.DataFrame, scales: Any) -> dict[str, Any]:
        if as_flag(self.setting("contour", True)):
            return super().compute(data, scales)
        x, y, z = self.surface(data, scales)
        heights = {
            "density": z.ravel(),
            "ndensity": z.ravel() / z.max(),
            "count": z.ravel() * len(data),
        }
        return {"x": x.repeat(len(y)), "y": np.tile(y, len(x)), **heights}

    def surface(self, data: pd.DataFrame, scales: Any) -> tuple[Array, Array, Array]:
        x, y = data[["x", "y"]].to_numpy(float).T
        usual = np.array([as_number(invoke("MASS::bandwidth.nrd", each)) for each in (x, y)])
        widths = self.setting("h", usual * as_doubles(self.setting("adjust", 1)))
        limits = double([*scales.x.dimension(), *scales.y.dimension()])
        estimate = invoke("MASS::kde2d", x, y, widths, self.setting("n", 100), limits)
        across, up, z = surface(estimate, None, None)
        factors = {"ndensity": 1 / z.max(), "count": len(data)}
        is_traced = as_flag(self.setting("contour", True))
        return across, up, z * factors.get(str(self.setting("contour_var")) * is_traced, 1)


def _distinct_labels(levels: Array) -> list[Any]:
    """With the fewest digits, from three on, that tell them apart."""
    texts = (
        as_strings(invoke("format", double(levels), digits=digits, trim=True))
        for digits in range(3, 16)
    )
    return next((each for each in texts if len(set(each)) == len(each)), tick_labels(levels))


class Bands(Contours):
    """The areas between contours."""

    DEFAULT_AES = {"fill": plotnine.after_stat("level")}

    def trace(
        self, grid: tuple[Array, Array, Array], levels: Array
    ) -> tuple[Any, list[list[Array]]]:
        tracer: Any = contour_generator(
            *grid[:2], np.ma.masked_invalid(grid[2].T), fill_type="OuterOffset"
        )
        names = [f"({low}, {high}]" for low, high in itertools.pairwise(_distinct_labels(levels))]
        # Going back to the start after each hole leaves a seam without area.
        bands = [
            [
                np.insert(points, ends[2:].astype(int), points[0], axis=0)
                for points, ends in zip(*tracer.filled(*pair), strict=True)
            ]
            for pair in itertools.pairwise(levels)
        ]
        return pd.Categorical(names, names, ordered=True), bands


class DensityBands(Bands, DensityContours):
    """The areas between the contours of a kernel density."""


ON_PLANE: dict[str, type[RStatistic]] = {
    "summary_2d": CellSummary,
    "binhex": Hexagons,
    "summary_hex": HexagonSummary,
    "density_2d": DensityContours,
    "density_2d_filled": DensityBands,
    "contour": Contours,
    "contour_filled": Bands,
}
