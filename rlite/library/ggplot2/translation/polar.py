"""Polar coordinates, which plotnine lacks."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
import plotnine

from rlite.values import Array

_RADIUS = 0.4  # of the panel's side


class PolarCoordinates(plotnine.coord_cartesian):
    """Bends the data around the middle of a square panel, and rules that panel itself."""

    is_linear = False

    span, hole = 2 * np.pi, 0.0  # the angle that the scale covers, and the middle's empty share

    def __init__(self, theta: str = "x", start: float = 0, direction: int = 1) -> None:
        super().__init__(expand=False)
        self.theta, self.radial = theta, "y" if theta == "x" else "x"
        self.start, self.direction = start, direction
        self.grid_colour: str | None = "white"
        self.is_labelled = True

    def take_look(self, theme: Any) -> Any:
        """Note how the theme rules a panel, and return what stops plotnine from doing so."""
        parts = theme.themeables
        is_ruled = not parts.is_blank("panel_grid_major_x")
        self.grid_colour = (
            theme.getp(("panel_grid_major_x", "color"), "white") if is_ruled else None
        )
        self.is_labelled = not parts.is_blank("axis_text_x")
        blank = plotnine.element_blank()
        hidden = ("axis_text", "axis_ticks", "panel_grid")
        return plotnine.theme(**dict.fromkeys(hidden, blank))

    def _bent(self, around: Any, outwards: Any, view: Any) -> tuple[Array, Array]:
        """From shares of the two scales to the panel's own coordinates."""
        angle = self.start + self.direction * self.span * around
        outwards = self.hole + (1 - self.hole) * outwards
        shares = 0.5 + _RADIUS * outwards * np.sin(angle), 0.5 + _RADIUS * outwards * np.cos(angle)
        x, y = (
            axis.range[0] + share * np.ptp(axis.range)
            for axis, share in zip((view.x, view.y), shares, strict=True)
        )
        return x, y

    def _share(self, values: Any, view: Any, axis: str) -> Array:
        scale, (low, high) = getattr(view, axis).scale, getattr(view, axis).range
        if axis == self.radial and hasattr(scale, "_range_c"):  # a pie has no hole
            low, high = scale._range_c.range or (low, high)
        return (np.asarray(values, float) - low) / (high - low)

    def transform(self, data: pd.DataFrame, panel_params: Any, munch: bool = False) -> pd.DataFrame:
        data = self.munch(data, panel_params) if munch else data
        around, outwards = (
            self._share(data[axis], panel_params, axis) for axis in (self.theta, self.radial)
        )
        x, y = self._bent(around, outwards, panel_params)
        return data.assign(x=x, y=y)

    def distance(self, x: Any, y: Any, panel_params: Any) -> Array:
        return (
            3
            * np.abs(np.diff(self._share(x if self.theta == "x" else y, panel_params, self.theta)))
            + 1e-3
        )

    def aspect(self, panel_params: Any) -> float:
        return 1

    def rule(self, axes: Any, view: Any) -> None:
        """Draw the rings, the spokes and their labels."""
        spokes, rings = getattr(view, self.theta), getattr(view, self.radial)
        style = {
            "color": self.grid_colour or "none",
            "zorder": 0.5,
            "scalex": False,
            "scaley": False,
        }
        for ring in [*self._share(rings.breaks, view, self.radial), 1.12]:
            axes.plot(*self._bent(np.linspace(0, 1, 120), ring, view), **style)
        for share, label in zip(
            self._share(spokes.breaks, view, self.theta), spokes.labels, strict=False
        ):
            axes.plot(*self._bent(share, np.array([0, 1.12]), view), **style)
            if share < 0.99 and self.is_labelled:
                axes.text(
                    *self._bent(share, 1.12, view),
                    label,
                    ha="center",
                    va="center",
                    size=9,
                    color="#4D4D4D",
                )


class RadialCoordinates(PolarCoordinates):
    """Polar coordinates that may cover part of the circle, and leave its middle empty."""

    def __init__(
        self,
        theta: str = "x",
        start: float = 0,
        end: float | None = None,
        expand: bool = True,
        direction: int = 1,
        inner_radius: float = 0,
        thetalim: Any = None,
        rlim: Any = None,
    ) -> None:
        super().__init__(theta, start, direction)
        self.expand, self.hole = expand, inner_radius
        self.span = self.span if end is None else end - start
        self.limits.x, self.limits.y = (thetalim, rlim)[:: 1 if theta == "x" else -1]
