"""Local regression, from Cleveland and Grosse, "Computational methods for local regression" (1991).

Polynomials are fitted at the vertices of a k-d tree, and their values and slopes are blended.
"""

from __future__ import annotations

import bisect
import functools
import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from rlite.numerics.kernels import Floats, Ints, kernel
from rlite.numerics.smoothing.local_fits import pose, select, solve
from rlite.numerics.solvers.brent import EPSILON
from rlite.numerics.solvers.descent import Array


@dataclass
class LocalFit:
    """Weighted polynomials around any point."""

    x: Array
    span: float
    degree: int
    local: Array  # which predictors count in distances
    squared: Array  # which have their square in a quadratic
    is_singular: bool = False

    @property
    def neighbours(self) -> int:
        return min(len(self.x), int(len(self.x) * self.span + 1e-5))

    @functools.cached_property
    def terms(self) -> list[tuple[int, ...]]:
        axes = range(self.x.shape[1])
        products = [(i, j) for i in axes for j in axes if i < j or (i == j and self.squared[i])]
        return [
            (),
            *([(i,) for i in axes] if self.degree else []),
            *(products if self.degree > 1 else []),
        ]

    @property
    def freedom(self) -> int:
        """The number of terms as the approximations count it: a constant counts as a plane."""
        return max(len(self.terms), self.x.shape[1] + 1)

    @functools.cached_property
    def _packed(self) -> tuple[Array, Array, Array]:
        """The predictors in turn, which of them are local, and each term's two axes or -1."""
        pairs = [axis for term in self.terms for axis in (*term, -1, -1)[:2]]
        return self.x.ravel("F"), self.local.astype(np.int64), np.array(pairs, np.int64)

    def operators(self, points: Array, weights: Array) -> Array:
        """For each point, the rows that turn responses into the value and the slopes there."""
        count, terms = len(self.x), len(self.terms)
        out = np.zeros((len(points), points.shape[1] + 1, count))
        near, roots, design = np.empty(count, np.int64), np.empty(count), np.empty(count * terms)
        norms, work = np.empty(terms), np.empty((count + terms) * terms)
        given = *self._packed, weights.ravel(), self.neighbours, max(1.0, self.span)
        steps = out.size * terms
        posed, solved = pose.for_work(steps), solve.for_work(steps * terms)
        for point, rows in zip(np.ascontiguousarray(points), out, strict=True):
            found = posed(design, norms, near, roots, point, *given)
            if not solved(rows.ravel(), design, norms, near, roots, work, found):
                columns = design[: terms * found].reshape(terms, found)
                inverse = self._pseudo_inverse(columns)[: len(rows)] / norms[: len(rows), None]
                rows[: len(inverse), near[:found]] = inverse * roots[:found]
        return out

    def _pseudo_inverse(self, columns: Array) -> Array:
        u, singular, vt = np.linalg.svd(columns.T, full_matrices=False)
        kept = singular > singular[:1] * 100 * EPSILON
        self.is_singular |= int(np.count_nonzero(kept)) < len(columns)
        return vt[kept].T / singular[kept] @ u.T[kept]


def _hermite_weights(at: Any, low: Any, high: Any) -> tuple[Array, Array]:
    """The weights of the values, and of the slopes, at the two ends of an interval."""
    u = (at - low) / (high - low)
    before, after = (1 - u) ** 2, u**2
    values = np.array([before * (1 + 2 * u), after * (3 - 2 * u)])
    return values, np.array([u * before, after * (u - 1)]) * (high - low)


@kernel
def _nearest_gap(values: Floats) -> int:
    """The place before the gap between ties that is nearest the middle, looking right first."""
    middle = (len(values) - 1) // 2
    for offset in range(len(values) - middle - 1):
        if values[middle + offset] != values[middle + offset + 1]:
            return middle + offset
        if 0 < offset <= middle and values[middle - offset] != values[middle - offset + 1]:
            return middle - offset
    return middle


@kernel
def _descend(cells: Ints, points: Floats, axes: Ints, cuts: Floats, children: Ints) -> None:
    for row in range(len(cells)):
        at = 0
        while axes[at]:
            at = children[at] + (points[(axes[at] - 1) * len(cells) + row] > cuts[at])
        cells[row] = at


class Tree:
    """Cells in breadth-first order. `axes` says where each is cut, from one; zero marks a leaf."""

    def __init__(self, box: Array, choose: Callable[[int, Array], tuple[int, float]]) -> None:
        """`choose` gives the axis and the cut of each cell in turn, from its number and bounds."""
        self.box, self.width = box, box.shape[1]
        self.sides = [corner[::-1] for corner in itertools.product((0, 1), repeat=self.width)]
        cells = [box]
        numbers: dict[tuple[float, ...], int] = {}
        corners: list[list[int]] = []
        cuts, children = [], []
        for at, cell in enumerate(cells):
            points = [point[::-1] for point in itertools.product(*cell.T.tolist()[::-1])]
            corners.append([numbers.setdefault(point, len(numbers)) for point in points])
            axis, cut = choose(at, cell)
            cuts.append((axis, cut))
            children.append(len(cells))
            if axis:
                cells += cell.copy(), cell.copy()
                cells[-2][1, axis - 1] = cells[-1][0, axis - 1] = cut
                # New vertices are numbered in R's order, so that saved fits can be exchanged.
                for corner in sorted(range(len(points)), key=lambda c: c % 2 ** (axis - 1)):
                    point = points[corner]
                    numbers.setdefault((*point[: axis - 1], cut, *point[axis:]), len(numbers))
        self.axes, self.cuts = map(np.array, zip(*cuts, strict=True))
        self.children, self.corners, self.vertices = (
            np.array(children),
            np.array(corners),
            np.array(list(numbers)),
        )

    @classmethod
    def grown(cls, x: Array, local: Array, capacity: int, *, split_ties: bool = False) -> Tree:
        """Halve cells along their widest side until none holds more than `capacity` points."""
        low, high = x.min(axis=0), x.max(axis=0)
        margin = 0.005 * np.maximum(
            high - low, 1e-10 * np.maximum(np.abs(low), np.abs(high)) + 1e-30
        )
        members = [x]

        def choose(at: int, cell: Array) -> tuple[int, float]:
            points = members[at]
            if len(points) <= max(capacity, split_ties):
                return 0, 0.0
            axis = 0 if len(local) == 1 else int(np.where(local, np.ptp(points, 0), -1).argmax())
            middle = (len(points) - 1) // 2
            if split_ties:  # which side a tied point takes depends on how the median is found
                order = np.arange(len(points))
                select.for_work(4 * len(points))(points[:, axis].copy(), order, middle)
            else:
                order = points[:, axis].argsort(kind="stable")
            points = points.take(order, 0)
            values = points[:, axis].copy()
            while split_ties and middle and values[middle - 1] == values[middle]:
                middle -= 1
            if not split_ties:
                middle = _nearest_gap.for_work(10)(values)
            if values[middle] in cell[:, axis].tolist():
                return 0, 0.0
            members.extend((points[: middle + 1], points[middle + 1 :]))
            return axis + 1, float(values[middle])

        return cls(np.array([low - margin, high + margin]), choose)

    def _leaves(self, points: Array) -> Array:
        cells = np.empty(len(points), np.int64)
        tree = self.axes.astype(np.int64), self.cuts.astype(float), self.children.astype(np.int64)
        _descend.for_work(5 * len(cells))(cells, points.ravel("F"), *tree)
        return cells

    def _around(self, along: int, ends: Array, at: Array) -> Array:
        """The vertices next to each place on an edge; a neighbouring cell may have cut the edge."""
        levels = np.unique(self.vertices[:, along])
        lines = np.unique(self.vertices[:, 1 - along], return_inverse=True)[1] * len(levels)
        keys = lines + np.searchsorted(levels, self.vertices[:, along])
        order = np.argsort(keys)
        place = np.searchsorted(levels, np.minimum(at, levels[-1]))
        wanted = np.maximum(lines[ends] + place, keys[ends] + 1)
        return order[np.searchsorted(keys[order], wanted) + np.array([[-1], [0]])]

    def blend(self, points: Array) -> Iterator[tuple[Array, Array]]:
        """Terms whose sum is the surface: places in the flat table of vertex fits, and weights."""
        corners, stride = self.corners[self._leaves(points)].T, self.width + 1
        level, slope = _hermite_weights(
            points, self.vertices[corners[0]], self.vertices[corners[-1]]
        )
        sign = -1.0 if self.width == 2 else 1.0  # in the plane it is Coons's correction
        for corner, sides in zip(corners, self.sides, strict=True):
            for part in range(stride):
                factors = (
                    (slope if axis + 1 == part else level)[side, :, axis]
                    for axis, side in enumerate(sides)
                )
                yield corner * stride + part, sign * functools.reduce(np.multiply, factors)
        for along, side in itertools.product((0, 1), repeat=2) if self.width == 2 else ():
            across = 1 - along
            pair = self._around(along, corners[side << across], points[:, along])
            edge_level, edge_slope = _hermite_weights(points[:, along], *self.vertices[pair, along])
            for end in (0, 1):
                yield pair[end] * 3, edge_level[end] * level[side, :, across]
                yield pair[end] * 3 + 1 + along, edge_slope[end] * level[side, :, across]
                yield pair[end] * 3 + 1 + across, edge_level[end] * slope[side, :, across]

    def interpolate(self, table: Array, points: Array) -> Array:
        """The surface at points. `table` may have columns, as the operator has."""
        return sum((table[places].T * weights).T for places, weights in self.blend(points))  # type: ignore[return-value]


# Cleveland and Grosse approximate each delta by n - trace exp(exp(a + h(z)) z^b (1 - z)^c).
# These numbers were fitted to GNU R's output for 900 random designs, and are rounded to nine decimals.
# (degree, predictors) -> (a, b, c) for the first delta and for the second
_SHAPES = {
    (1, 1): ((0.0, 0.380266, 0.5886043), (-0.042382125, 0.2254512, 0.2914126)),
    (1, 2): ((0.361045549, 0.3346498, 0.6271053), (0.596110257, 0.251723, 0.389897)),
    (1, 3): ((0.56744284, 0.3484836, 0.6687687), (0.93946603, 0.2969113, 0.474013)),
    (1, 4): ((0.757581429, 0.4076457, 0.7207693), (1.179399301, 0.3629838, 0.5348889)),
    (2, 1): ((-0.611779889, 0.3091323, 0.4401023), (-0.358823266, 0.2822574, 0.2369957)),
    (2, 2): ((-0.010830679, 0.3580278, 0.5555741), (0.274830547, 0.2981154, 0.3623232)),
    (2, 3): ((0.29026067, 0.4171278, 0.6293196), (0.61725208, 0.3501989, 0.4371032)),
    (2, 4): ((0.453158909, 0.469907, 0.6674802), (0.857183818, 0.4291632, 0.493037)),
}
# The piecewise cubic h: z, value, slope.
_CORRECTION = [
    (-0.005, -1.304049834, 4.4844),
    (0.1204, -1.117670834, -0.7978),
    (0.2017, -1.187325834, -0.7286),
    (0.2815, -1.245403834, -0.4457),
    (0.3705, -1.267195834, -0.3495),
    (0.4536, -1.277647834, 0.032813),
    (0.5591, -1.271864834, 0.1611),
    (0.7132, -1.234113834, 0.335),
    (0.8751, -1.173305834, -0.041032),
    (1.005, -1.224333834, -0.7736),
]


def _correction(z: float) -> float:
    at = bisect.bisect(_CORRECTION, (z,), 1, len(_CORRECTION) - 1)
    (low, *left), (high, *right) = _CORRECTION[at - 1 : at + 1]
    (first, second), (leaving, arriving) = _hermite_weights(z, low, high)
    return first * left[0] + second * right[0] + leaving * left[1] + arriving * right[1]


def _deltas_for(degree: int, fit: LocalFit, trace: float) -> Array:
    (count, width), terms = fit.x.shape, fit.freedom
    floor = math.sqrt(terms / count)
    z = (
        min(1.0, max(0.0, (math.sqrt(terms / trace) - floor) / (1 - floor)))
        if floor != 1 and trace > 0
        else 0.0
    )
    h, shapes = _correction(z), _SHAPES[degree, width]
    return count - trace * np.exp([math.exp(a + h) * z**b * (1 - z) ** c for a, b, c in shapes])


def approximate_deltas(fit: LocalFit, trace: float) -> tuple[float, float]:
    """Estimates of tr(R) and tr(R^2), where R = (I - L)(I - L)' and L is the smoother.

    Polynomials that are neither linear nor fully quadratic are placed by their number of terms.
    """
    width = fit.x.shape[1]
    share = (fit.freedom - width - 1) / math.comb(width + 1, 2)
    first, second = (1 - share) * _deltas_for(1, fit, trace) + share * _deltas_for(2, fit, trace)
    return first, second


def approximate_trace(fit: LocalFit) -> float:
    width = fit.x.shape[1]
    scale = (-0.08125 * width + 0.13) * width + 1.05
    return fit.freedom * max(1.0, scale / fit.span)


def exact_deltas(smoother: Array) -> tuple[float, float]:
    residual = np.eye(len(smoother)) - smoother
    product = residual @ residual.T
    return float(product.trace()), float((product * product).sum())
