"""Map projections of the sphere, by the formulas in Snyder's "Map Projections" (1987)."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import plotnine

from rlite.values import Array, RError, unsupported

# From longitude (less that of the centre), latitude and parameters, all in radians, to x and y.
_Formula = Callable[..., tuple[Array, Array]]
_STEPS = 60  # points on a line of the graticule


def _along(axis: Any) -> Array:
    return np.linspace(axis.range[0], axis.range[1], _STEPS)


def _on_cone(radius: Array, angle: Array) -> tuple[Array, Array]:
    return radius * np.sin(angle), -radius * np.cos(angle)


def _albers(lon: Array, lat: Array, first: float, second: float) -> tuple[Array, Array]:
    n = (np.sin(first) + np.sin(second)) / 2
    return _on_cone(
        np.sqrt(np.cos(first) ** 2 + 2 * n * (np.sin(first) - np.sin(lat))) / n, n * lon
    )


def _lambert(lon: Array, lat: Array, first: float, second: float) -> tuple[Array, Array]:
    def stretch(x: Any) -> Any:
        return np.tan(np.pi / 4 + x / 2)

    n = np.sin(first)
    if first != second:
        n = np.log(np.cos(first) / np.cos(second)) / np.log(stretch(second) / stretch(first))
    return _on_cone(np.cos(first) * (stretch(first) / stretch(lat)) ** n / n, n * lon)


def _bonne(lon: Array, lat: Array, true: float) -> tuple[Array, Array]:
    radius = 1 / np.tan(true) + true - lat
    return _on_cone(radius, lon * np.cos(lat) / radius)


def _polyconic(lon: Array, lat: Array) -> tuple[Array, Array]:
    lat = np.where(lat == 0, 1e-9, lat)
    x, y = _on_cone(1 / np.tan(lat), lon * np.sin(lat))
    return x, y + lat + 1 / np.tan(lat)


def _mollweide(lon: Array, lat: Array) -> tuple[Array, Array]:
    angles = np.linspace(-np.pi / 2, np.pi / 2, 2001)
    angle = np.interp(np.pi * np.sin(lat), 2 * angles + np.sin(2 * angles), angles)
    return 2 * lon * np.cos(angle) / np.pi, np.sin(angle)


def _gilbert(lon: Array, lat: Array) -> tuple[Array, Array]:
    return np.sqrt(1 - np.tan(lat / 2) ** 2) * np.sin(lon / 2), np.tan(lat / 2)


def _azimuthal(radius: Callable[[Array], Array]) -> _Formula:
    """`radius` is a function of the angle from the centre."""

    def formula(lon: Array, lat: Array, centre: float) -> tuple[Array, Array]:
        cosine = np.sin(centre) * np.sin(lat) + np.cos(centre) * np.cos(lat) * np.cos(lon)
        north = np.cos(centre) * np.sin(lat) - np.sin(centre) * np.cos(lat) * np.cos(lon)
        bearing, reach = (
            np.arctan2(np.cos(lat) * np.sin(lon), north),
            radius(np.arccos(cosine.clip(-1, 1))),
        )
        return reach * np.sin(bearing), reach * np.cos(bearing)

    return formula


_AZIMUTHAL = {
    "orthographic": _azimuthal(
        lambda c: np.sin(c.clip(max=np.pi / 2))
    ),  # the far side is on the rim
    "azequalarea": _azimuthal(lambda c: 2 * np.sin(c / 2)),
    "azequidistant": _azimuthal(lambda c: c),
    "stereographic": _azimuthal(lambda c: 2 * np.tan(c.clip(max=3) / 2)),
}
# Each with its number of parameters.
_OTHERS: dict[str, tuple[_Formula, int]] = {
    "albers": (_albers, 2),
    "lambert": (_lambert, 2),
    "bonne": (_bonne, 1),
    "conic": (
        lambda lon, lat, at: _on_cone(1 / np.tan(at) - np.tan(lat - at), lon * np.sin(at)),
        1,
    ),
    "rectangular": (lambda lon, lat, at: (lon * np.cos(at), lat), 1),
    "polyconic": (_polyconic, 0),
    "sinusoidal": (lambda lon, lat: (lon * np.cos(lat), lat), 0),
    "mollweide": (_mollweide, 0),
    "gilbert": (_gilbert, 0),
}


class ProjectedCoordinates(plotnine.coord_cartesian):
    """Projects the data, and draws the graticule itself."""

    def __init__(
        self, projection: str, lat0: Any = None, lat1: Any = None, parameters: Any = None,
        orientation: Any = None, xlim: Any = None, ylim: Any = None,
    ) -> None:  # fmt: skip
        super().__init__(xlim, ylim)
        names = [name for name in (*_AZIMUTHAL, *_OTHERS) if name.startswith(projection)]
        if len(names) != 1:
            unsupported(f'the projection "{projection}"')
        self.meridian: float | None
        pole, self.meridian, turn = orientation or (90, None, 0)
        given = np.ravel([each for each in (lat0, lat1, parameters) if each is not None])
        self.formula, count = _OTHERS.get(names[0]) or (_AZIMUTHAL[names[0]], 0)
        if len(given) != count:
            raise RError(f"{names[0]} projection requires {count} parameters")
        if turn or (pole != 90 and names[0] in _OTHERS):
            unsupported(f'this `orientation` of the projection "{names[0]}"')
        self.parameters = np.radians(given if names[0] in _OTHERS else [pole])
        self.grid_colour: str | None = None

    def take_look(self, theme: Any) -> Any:
        if not theme.themeables.is_blank("panel_grid_major_x"):
            self.grid_colour = theme.getp(("panel_grid_major_x", "color"), "white")
        return plotnine.theme(panel_grid=plotnine.element_blank())

    def _projected(self, lon: Any, lat: Any, view: Any) -> tuple[Array, Array]:
        centre = np.mean(view.degrees[0].range) if self.meridian is None else self.meridian
        east, north = np.broadcast_arrays(
            np.asarray(lon, float) - centre, np.clip(lat, -89.9, 89.9)
        )
        return self.formula(np.radians(east), np.radians(north), *self.parameters)

    def setup_panel_params(self, scale_x: Any, scale_y: Any) -> Any:
        view: Any = super().setup_panel_params(scale_x, scale_y)
        across, up = view.degrees = view.x, view.y
        grid = np.meshgrid(_along(across), _along(up))
        ticks = (
            self._projected(across.breaks, up.range[0], view)[0],
            self._projected(across.range[0], np.asarray(up.breaks), view)[1],
        )
        view.x, view.y = (
            replace(axis, range=(np.nanmin(places), np.nanmax(places)), breaks=at, minor_breaks=[])
            for axis, places, at in zip(
                view.degrees, self._projected(grid[0], grid[1], view), ticks, strict=True
            )
        )
        return view

    def transform(self, data: pd.DataFrame, panel_params: Any, munch: bool = False) -> pd.DataFrame:
        for pair in ("x", "y"), ("xend", "yend"):
            if set(pair) <= set(data):
                places = self._projected(data[pair[0]], data[pair[1]].to_numpy(float), panel_params)
                data = data.assign(**dict(zip(pair, places, strict=True)))
        return data

    def aspect(self, panel_params: Any) -> float:
        return float(np.ptp(panel_params.y.range) / np.ptp(panel_params.x.range))

    def rule(self, axes: Any, view: Any) -> None:
        across, up = view.degrees
        lines = [(lon, _along(up)) for lon in across.breaks]
        lines += [(_along(across), lat) for lat in up.breaks]
        style = {
            "color": self.grid_colour or "none",
            "zorder": 0.5,
            "scalex": False,
            "scaley": False,
        }
        for line in lines:
            axes.plot(*self._projected(*line, view), **style)
