"""Facts about a whole column, or an expression in columns: its moments, levels and polynomials."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from rlite.engine import invoke
from rlite.library.arrow.fits.passes import Partitions, joined
from rlite.library.arrow.plans import value_in, variables_in
from rlite.library.base.storage.reader import from_bytes
from rlite.library.base.storage.writer import to_bytes
from rlite.numerics.householder import triangle_of
from rlite.values import (
    Array,
    List,
    Logical,
    RError,
    Value,
    as_doubles,
    is_matrix,
    is_numeric,
    length,
    record,
)

MOST_LEVELS = 10_000


def columns_in(partitions: Partitions, expr: Value) -> list[str]:
    used = set(variables_in(expr))
    return [name for name in partitions.names if name in used]


def _on_value(work: Callable[[Any], Any], expr: bytes, data: List) -> Any:
    return work(value_in(data, from_bytes(expr)))


def _over(
    partitions: Partitions, expr: Value, work: Callable[[Any], Any], merge: Callable[[Any], Any]
) -> Any:
    task = functools.partial(_on_value, work, to_bytes(expr))
    found = partitions.reduce("whole columns", columns_in(partitions, expr), task, merge)
    if found is None:
        raise RError("0 (non-NA) cases")
    return found


class Moments(NamedTuple):
    """Of the values that are not missing."""

    size: int
    missing: int
    total: Any  # a long double
    squares: float  # about the mean
    least: float
    greatest: float

    @property
    def mean(self) -> float:
        return float(self.total / np.longdouble(self.size))


def _moments(x: Any) -> Moments:
    if is_matrix(x) or not (is_numeric(x) or isinstance(x, Logical)):
        raise RError("on partitioned data, summaries of a whole column need a numeric vector")
    numbers = as_doubles(x)[~x.is_na()]
    total = numbers.sum(dtype=np.longdouble)
    centred = numbers - float(total / max(len(numbers), 1))
    ends = float(numbers.min(initial=np.inf)), float(numbers.max(initial=-np.inf))
    return Moments(len(numbers), len(x) - len(numbers), total, float(centred @ centred), *ends)


def _pooled(parts: list[Moments]) -> Moments:
    sizes, missing, totals, squares, least, greatest = zip(*parts, strict=True)
    pooled = Moments(sum(sizes), sum(missing), sum(totals), 0.0, min(least), max(greatest))
    between = sum(part.size * (part.mean - pooled.mean) ** 2 for part in parts if part.size)
    return pooled._replace(squares=sum(squares) + between)


def moments_of(partitions: Partitions, expr: Value) -> Moments:
    return _over(partitions, expr, _moments, _pooled)


def check_level_count(count: int) -> None:
    if count > MOST_LEVELS:
        raise RError(f"a factor in partitioned data may have at most {MOST_LEVELS} levels")


def _distinct(x: Value) -> list[bytes]:
    found = invoke("unique", x)
    check_level_count(length(found))
    return [to_bytes(found)]


def distinct_values(partitions: Partitions, expr: Value) -> Value:
    """In the order of their first appearance."""
    parts = dict.fromkeys(_over(partitions, expr, _distinct, joined))
    found = invoke("unique", invoke("c", *map(from_bytes, parts)))
    check_level_count(length(found))
    return found


def merged_triangles(triangles: list[Array]) -> Array:
    """R of the rows that these are the R factors of."""
    return triangle_of(np.vstack(triangles))


def _triangle_of_powers(centre: float, degree: int, x: Value) -> Array:
    return triangle_of(np.vander(as_doubles(x) - centre, degree + 1, increasing=True))


def polynomial_basis(partitions: Partitions, expr: Value, degree: int) -> Value:
    """The `coefs` of `poly`, whose recurrence can be read off the R factor of the powers."""
    moments = moments_of(partitions, expr)
    if moments.missing:
        raise RError("missing values are not allowed in 'poly'")
    work = functools.partial(_triangle_of_powers, moments.mean, degree)
    triangle = _over(partitions, expr, work, merged_triangles)
    diagonal = triangle.diagonal()
    if len(diagonal) <= degree or (abs(diagonal) <= 1e-7 * np.linalg.norm(triangle, axis=0)).any():
        raise RError("'degree' must be less than number of unique points")
    alpha = np.diff(triangle.diagonal(1) / diagonal[:-1], prepend=0.0) + moments.mean
    return record({"alpha": alpha, "norm2": np.r_[1, diagonal**2]})
