"""The outlines of maps, as data and as a layer."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np

from rlite.engine import Dots, Ignored, Unsupported, builtin, invoke
from rlite.library.maps.polygons import polygons
from rlite.values import (
    Array,
    List,
    Value,
    as_doubles,
    as_strings,
    character,
    data_frame,
    double,
    integer,
)


@builtin('map_data(map, region = ".", exact = FALSE)')
def map_data(database: str, regions: Value, is_exact: bool) -> List:
    """The corners of a map's polygons as a data frame, for `geom_polygon`.

    > names(ggplot2::map_data("state", "ohio"))
    [1] "long"      "lat"       "group"     "order"     "region"    "subregion"
    """
    return _corners(*polygons(database, regions, is_exact))


@builtin("fortify.map(model, data = NULL, ...)")
def map_as_data(outlines: List, _data: Unsupported, _dots: Ignored) -> List:
    """The result of `maps::map` as a data frame."""
    x, y = (as_doubles(outlines.get(axis)) for axis in "xy")
    return _corners(x, y, as_strings(outlines.get("names")))


def _corners(x: Array, y: Array, names: Sequence[str]) -> List:
    rows = np.flatnonzero(~np.isnan(x))
    groups = np.cumsum(np.isnan(x))[rows]
    parts = [[*re.split("[:,]", name), None] for name in names]
    columns = {
        "long": x[rows],
        "lat": y[rows],
        "group": double(groups + 1.0),
        "order": integer(rows + 1),
        "region": character([part[0] for part in parts]).take(groups),
        "subregion": character([part[1] for part in parts]).take(groups),
    }
    return data_frame(columns)


_BORDERS = (
    'database = "world", regions = ".", fill = NA, colour = "grey50", xlim = NULL, ylim = NULL, ...'
)


@builtin(f"borders({_BORDERS})")
@builtin(f"annotation_borders({_BORDERS})")
def borders(
    database: str, regions: Value, fill: Value, colour: Value, xlim: Value, ylim: Value, dots: Dots
) -> Value:
    """A layer of a map's outlines; with `xlim` or `ylim`, only those that reach into that range."""
    data = map_data(database, regions, False)
    for name, limits in (("long", xlim), ("lat", ylim)):
        if limits is not None:
            values, groups, ends = (
                as_doubles(data.get(name)),
                as_doubles(data.get("group")),
                as_doubles(limits),
            )
            reaching = np.intersect1d(groups[values >= ends.min()], groups[values <= ends.max()])
            data = invoke("subset", data, np.isin(groups, reaching))
    mapping = invoke("ggplot2::aes_string", x="long", y="lat", group="group")
    return invoke(
        "ggplot2::geom_polygon", mapping, data, dots, fill=fill, colour=colour, inherit_aes=False
    )
