"""The lines along which a grid of heights crosses a level, cell by cell."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from rlite.numerics.design import Array

_Edge = tuple[int, int]  # two corners, by their places in the flat grid
_Segment = tuple[_Edge, _Edge]
_TIE_BREAK = 1e-3  # of the range, added to a height that equals the level
# A cell's corners are lower left, lower right, upper left and upper right. These are its edges,
# by the corner that is missing.
_EDGES = {
    None: ((0, 1), (0, 2), (1, 3), (2, 3)),
    0: ((1, 3), (2, 3), (2, 1)),
    1: ((0, 2), (2, 3), (0, 3)),
    2: ((1, 3), (0, 1), (0, 3)),
    3: ((0, 2), (0, 1), (2, 1)),
}


def _segments(x: Array, y: Array, z: Array, points: dict[_Edge, Array]) -> Iterator[_Segment]:
    """Where `z` crosses zero in each cell. `points` takes the place of each crossing."""
    rise, flat = z.shape[1], z.ravel()
    above, known = (
        sum(part.astype(int) for part in (m[:-1, :-1], m[1:, :-1], m[:-1, 1:], m[1:, 1:]))
        for m in (z > 0, np.isfinite(z))
    )
    for i, j in np.argwhere((above > 0) & (above < known) & (known > 2)).tolist():
        corners = [i * rise + j + offset for offset in (0, rise, 1, rise + 1)]
        missing = next((at for at in range(4) if np.isnan(flat[corners[at]])), None)
        edges = [(corners[a], corners[b]) for a, b in _EDGES[missing]]
        crossed = [(a, b) for a, b in edges if (flat[a] > 0) != (flat[b] > 0)]
        for a, b in crossed:
            start, end = (np.array([x[at // rise], y[at % rise]]) for at in (a, b))
            points[a, b] = start + flat[a] / (flat[a] - flat[b]) * (end - start)
        if len(crossed) == 4:  # a saddle: the left edge joins the nearer of the bottom and the top
            bottom, left, right, top = crossed
            near, far = sorted((bottom, top), key=lambda edge: points[edge][0])
            yield from ((far, right), (left, near))
        else:
            yield crossed[0], crossed[1]


def traced_lines(x: Array, y: Array, z: Array, level: float) -> list[Array]:
    """Each line as rows of x and y, in the order in which a scan of the cells first meets them."""
    z = np.where(np.isfinite(z), z, np.nan)
    nudge = _TIE_BREAK * (np.nanmax(z) - np.nanmin(z))
    points: dict[_Edge, Array] = {}
    segments = list(_segments(x, y, np.where(z == level, nudge, z - level), points))
    links: dict[_Edge, list[_Edge]] = defaultdict(list)
    for a, b in segments:
        links[a].append(b)
        links[b].append(a)

    def followed(previous: _Edge, edge: _Edge) -> Iterator[_Edge]:
        while True:
            links[previous].remove(edge)
            links[edge].remove(previous)
            yield edge
            if not links[edge]:
                return
            previous, edge = edge, links[edge][0]

    lines = []
    for a, b in segments:
        if b in links[a]:
            ahead = [a, *followed(a, b)]
            behind = list(followed(a, links[a][0])) if links[a] else []
            lines.append(np.array([points[edge] for edge in behind[::-1] + ahead]))
    return lines
