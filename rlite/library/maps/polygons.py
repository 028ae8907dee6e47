"""The polygons of a map, and drawing them."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np

from rlite.engine import Dots, Invisible, Unsupported, builtin, invoke
from rlite.values import (
    Array,
    RError,
    Value,
    as_doubles,
    as_logicals,
    as_strings,
    character,
    record,
)

_FOLDER = Path(__file__).with_name("outlines")


def polygons(database: str, regions: Value, is_exact: bool) -> tuple[Array, Array, list[str]]:
    """Longitudes and latitudes, with NA between polygons, and the name of each polygon."""
    known = sorted(path.stem for path in _FOLDER.glob("*.rds"))
    if database not in known:
        raise RError(f"there is no map called '{database}'; rlite has {', '.join(known)}")
    whole = invoke("readRDS", str(_FOLDER / f"{database}.rds"))
    x, y, names = as_doubles(whole.get("x")), as_doubles(whole.get("y")), whole.get("names")
    if is_exact:
        flags = invoke("%in%", names, regions)
    else:
        pattern = "|".join(f"(^{region})" for region in as_strings(regions))
        flags = invoke("grepl", pattern, names, ignore_case=True, perl=True)
    if not (chosen := as_logicals(flags) == 1).any():
        raise RError("no recognized region names")
    rows = np.flatnonzero(chosen[np.cumsum(np.isnan(x))])[int(not chosen[0]) :]
    return x[rows], y[rows], as_strings(invoke("[", names, chosen))


@builtin(
    """map(database = "world", regions = ".", exact = FALSE, boundary = TRUE, interior = TRUE,
    projection = "", fill = FALSE, col = 1, plot = TRUE, add = FALSE, namesonly = FALSE,
    xlim = NULL, ylim = NULL, ...)"""
)
def draw_map(
    database: str, regions: Value, is_exact: bool, _outer: Unsupported, _inner: Unsupported,
    _projection: Unsupported, fills: bool, colour: Value, draws: bool, adds: bool, only_names: bool,
    xlim: Value, ylim: Value, dots: Dots,
) -> Any:  # fmt: skip
    """Draw the `regions` of a map such as "world", "usa", "state" or "county", in outline or filled.

    It returns the polygons: their coordinates `x` and `y`, their `range` and their `names`.

    > maps::map("state", "new", plot = FALSE, namesonly = TRUE)[1:3]
    [1] "new hampshire" "new jersey"    "new mexico"
    """
    x, y, names = polygons(database, regions, is_exact)
    across, up = (
        np.array([np.nanmin(each), np.nanmax(each)])
        if limits is None
        else np.resize(as_doubles(limits), 2)
        for each, limits in ((x, xlim), (y, ylim))
    )
    if draws and not adds:
        invoke("plot.new")
        invoke("plot.window", across, up, asp=1 / np.cos(np.radians(up.mean())))
    if draws:
        invoke("polygon", x, y, dots, **{"col" if fills else "border": colour})
    fields = {"x": x, "y": y, "range": np.r_[across, up], "names": character(names)}
    result = fields["names"] if only_names else record(fields, "map")
    return Invisible(result) if draws else result


@builtin("map.axes(...)", visible=False)
def map_axes(dots: Dots) -> None:
    """Add axes and a box to a map."""
    invoke("axis", 1, dots)
    invoke("axis", 2, dots)
    invoke("box")
