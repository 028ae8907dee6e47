"""Bases of penalised regression splines (Wood, 2017, chapter 5).

Each basis is some simple columns times a fixed map, and comes with its penalty on roughness.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = np.ndarray[Any, Any]


def null_space(constraints: Array) -> Array:
    """An orthonormal basis of the vectors to which these columns are orthogonal."""
    return np.linalg.qr(constraints, "complete")[0][:, constraints.shape[1] :]


def _radial(x: Array, knots: Array, order: int) -> Array:
    squares = np.subtract.outer(x[:, 0], knots[:, 0]) ** 2
    for a, b in zip(x.T[1:], knots.T[1:], strict=True):
        squares += np.subtract.outer(a, b) ** 2
    is_odd = x.shape[1] % 2
    radial = np.sqrt(squares) if is_odd else np.log(squares + 1e-300)
    for _ in range(order - x.shape[1] // 2 - is_odd):
        radial *= squares
    return radial


def _radial_sums(x: Array, knots: Array, order: int) -> Callable[[Array], Array]:
    """What multiplies columns by the matrix of the radial function around each (sorted) knot."""
    width, half = x.shape[1], x.shape[1] // 2
    factor = 1 / (4**order * math.pi ** (width / 2) * math.factorial(order - 1))
    if width % 2:
        factor *= math.gamma(width / 2 - order)
    else:
        factor *= (-1) ** (order + 1 + half) / math.factorial(order - half)
    if width > 1:
        if x is knots:
            return (factor * _radial(x, knots, order)).__matmul__
        blocks = np.array_split(x, len(x) // 64 + 1)
        return lambda v: (
            factor * np.concatenate([_radial(each, knots, order) @ v for each in blocks])
        )
    # On a line an odd power of the distance is a polynomial on each side, so running sums serve.
    powers, passed = np.arange(2 * order), np.searchsorted(knots[:, 0], x[:, 0])
    ways = np.array([math.comb(2 * order - 1, each) for each in powers])
    left, right = (
        factor * ways * np.vander(x[:, 0], 2 * order),
        np.vander(-knots[:, 0], 2 * order, True),
    )

    def sums(v: Array) -> Array:
        running = np.zeros((len(knots) + 1, len(powers), *v.shape[1:]))
        np.cumsum(np.einsum("ip,i...->ip...", right, v), axis=0, out=running[1:])
        return np.einsum("ip,ip...->i...", left, (2 * running - running[-1])[passed])

    return sums


def _polynomials(x: Array, order: int) -> Array:
    powers = (
        each for each in itertools.product(range(order), repeat=x.shape[1]) if sum(each) < order
    )
    return np.column_stack([np.prod(x ** np.array(each[::-1]), axis=1) for each in powers])


def thin_plate_values(x: Array, knots: Array, order: int, mapping: Array) -> Array:
    """`mapping` weighs a radial function around each knot, then the polynomials of degree below `order`."""
    return (
        _radial_sums(x, knots, order)(mapping[: len(knots)])
        + _polynomials(x, order) @ mapping[len(knots) :]
    )


def _largest_eigenpairs(
    product: Callable[[Array], Array], size: int, count: int
) -> tuple[Array, Array]:
    """Those of a symmetric matrix that are largest in size, by Lanczos's method.

    Its fixed start decides the vectors' signs.
    """
    state, start = 1, []
    for _ in range(size):
        state = (state * 106 + 1283) % 6075
        start.append(state / 6075 - 0.5)
    basis, diagonal, beside = np.empty((size + 1, size)), np.empty(size), np.empty(size)
    basis[0], period = (
        np.array(start) / np.linalg.norm(start),
        min(max(count // 2, 10), max(size // 10, 1)),
    )
    for step in range(size):
        known, ahead = basis[: step + 1], product(basis[step])
        diagonal[step] = ahead @ basis[step]
        for _ in range(2):
            ahead -= (known @ ahead) @ known
        beside[step] = np.linalg.norm(ahead)
        basis[step + 1] = ahead / (beside[step] or 1)
        if (step >= count and step % period == 0) or step == size - 1:
            values, vectors = np.linalg.eigh(
                np.diag(diagonal[: step + 1]) + np.diag(beside[:step], -1)
            )
            kept = np.sort(np.argsort(-np.abs(values))[:count])[::-1]
            if np.abs(beside[step] * vectors[-1, kept]).max() < 1.1e-11 * np.abs(values).max():
                break
    return values[kept], known.T @ vectors[:, kept]


def thin_plate(knots: Array, order: int, size: int) -> tuple[Array, Array, Array]:
    """The map, the penalty and the columns at the knots of the best basis of rank `size` (Wood, 2003)."""
    plain = _polynomials(knots, order)
    values, vectors = _largest_eigenpairs(_radial_sums(knots, knots, order), len(knots), size)
    free = null_space((vectors.T @ plain)[::-1])[::-1, ::-1]
    rough = free.shape[1]
    mapping, penalty = np.zeros((len(knots) + size - rough, size)), np.zeros((size, size))
    mapping[: len(knots), :rough], mapping[len(knots) :, rough:] = (
        vectors @ free,
        np.eye(size - rough),
    )
    penalty[:rough, :rough] = (free.T * values) @ free
    return mapping, penalty, np.hstack([(vectors * values) @ free, plain])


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
