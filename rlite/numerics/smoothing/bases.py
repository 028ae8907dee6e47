"""Bases of penalised regression splines (Wood, 2017, chapter 5).

Each basis is some simple columns times a fixed map, and comes with its penalty on roughness.
"""

from __future__ import annotations

import itertools
import math
from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = np.ndarray[Any, Any]


def null_space(constraints: Array) -> Array:
    """An orthonormal basis of the vectors to which these columns are orthogonal."""
    return np.linalg.qr(constraints, "complete")[0][:, constraints.shape[1] :]


def thin_plate_columns(x: Array, knots: Array, order: int) -> Array:
    """A radial function around each knot, then the polynomials of degree below `order`."""
    width, half = x.shape[1], x.shape[1] // 2
    squares = sum((a[:, None] - b) ** 2 for a, b in zip(x.T, knots.T, strict=True)) + np.zeros(
        (len(x), len(knots))
    )
    if width % 2:
        factor = math.gamma(width / 2 - order) / (
            4**order * math.pi ** (width / 2) * math.factorial(order - 1)
        )
        radial = squares ** (order - half - 1) * np.sqrt(squares)
    else:
        factor = (-1) ** (order + 1 + half) / (
            4**order * math.pi**half * math.factorial(order - 1) * math.factorial(order - half)
        )
        radial = squares ** (order - half) * np.log(np.where(squares > 0, squares, 1))
    powers = [
        each[::-1] for each in itertools.product(range(order), repeat=width) if sum(each) < order
    ]
    return np.column_stack(
        [factor * radial, *(np.prod(x ** np.array(each), axis=1) for each in powers)]
    )


def thin_plate(knots: Array, order: int, size: int) -> tuple[Array, Array]:
    """The map and the penalty of the best approximation of rank `size` (Wood, 2003)."""
    radial, plain = np.split(thin_plate_columns(knots, knots, order), [len(knots)], axis=1)
    if len(knots) > max(500, 10 * size):
        from scipy.sparse.linalg import eigsh

        values, vectors = eigsh(
            np.ascontiguousarray(radial), size, v0=np.cos(np.arange(len(knots)))
        )
    else:
        values, vectors = np.linalg.eigh(radial)
    kept = np.sort(np.argsort(-np.abs(values))[:size])[::-1]
    values, vectors = values[kept], vectors[:, kept]
    free = null_space((vectors.T @ plain)[::-1])[::-1, ::-1]
    rough = free.shape[1]
    mapping, penalty = np.zeros((len(knots) + size - rough, size)), np.zeros((size, size))
    mapping[: len(knots), :rough], mapping[len(knots) :, rough:] = (
        vectors @ free,
        np.eye(size - rough),
    )
    penalty[:rough, :rough] = (free.T * values) @ free
    return mapping, penalty


def cubic_columns(x: Array, knots: Array) -> Array:
    """What a cubic spline's values, then its second derivatives, at the knots count at `x`."""
    inside = x.clip(knots[0], knots[-1])
    at = np.searchsorted(knots, inside).clip(1, len(knots) - 1) - 1
    gap, beyond, rows = np.diff(knots)[at], x - inside, np.arange(len(x))
    columns = np.zeros((len(x), 2 * len(knots)))
    for end, distance, sign in ((at, knots[at + 1] - inside, -1), (at + 1, inside - knots[at], 1)):
        columns[rows, end] = (distance + sign * beyond) / gap
        bend = distance**3 / gap - gap * distance + sign * beyond * (3 * distance**2 / gap - gap)
        columns[rows, end + len(knots)] = bend / 6
    return columns


def even_knots(x: Array, size: int, degree: int) -> Array:
    """For `size` B-splines (Eilers and Marx, 1996), over a little more than the range."""
    low, gap = x.min() - np.ptp(x) / 1000, np.ptp(x) * 1.002 / (size - degree)
    return low + gap * np.arange(-degree, size + 1)


def with_shrinkage(penalty: Array, shares: Array) -> Array:
    """The directions that were free get these shares of the least penalty."""
    from scipy.linalg import eigh

    values, vectors = eigh(penalty)
    values[: len(shares)] = values[len(shares)] * shares
    return vectors * values @ vectors.T


def dependent_columns(known: Array, new: Array) -> Array:
    """Columns of `new` without which it is independent of `known`, found by pivoting."""
    from scipy.linalg import orth, qr

    span = orth(known)
    root, order = qr(new - span @ (span.T @ new), mode="r", pivoting=True)
    return order[np.abs(np.diag(root)) < 1.5e-8 * np.linalg.norm(known, axis=0).max()]


def cubic(knots: Array, cyclic: bool) -> tuple[Array, Array]:
    """The map and the penalty of a natural or periodic spline whose coefficients are its values."""
    gaps, count = np.diff(knots), len(knots) - cyclic
    values = np.eye(count)[np.arange(len(knots)) % count]
    free = values if cyclic else values[:, 1:-1]
    left, right = free[:-1], free[1:]
    overlap = (
        ((left + right).T * gaps) @ (left + right)
        + (left.T * gaps) @ left
        + (right.T * gaps) @ right
    )
    changes = ((left - right).T / gaps) @ np.diff(values, axis=0)
    bends = np.linalg.solve(overlap / 6, changes)
    return np.vstack([values, free @ bends]), changes.T @ bends
