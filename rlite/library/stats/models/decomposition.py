"""A fit's `qr` and `effects`, which are as large as its design and so are made only when read."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np

from rlite.library.base.matrices.qr import reflections_of
from rlite.library.stats.models.design import ModelDesign
from rlite.numerics.householder import Reflections, decompose, is_small
from rlite.numerics.least_squares import Solution, StepwiseSolution, leverages
from rlite.numerics.triangular import invert_upper
from rlite.toolkit.shapes import columns_of
from rlite.values import (
    Array,
    Attrs,
    Character,
    Double,
    Integer,
    List,
    RError,
    Value,
    array_attrs,
    character,
    deferred,
    integer,
)
from rlite.values.core.constructors import is_deferred

_QR_CLASS = character(["qr"])
_LINEAR_FIELDS = character(["qr", "qraux", "pivot", "tol", "rank"])


class Decomposition:
    """The storage of `fit$qr$qr`, not yet made. Until it is, it also holds the solver's result."""

    def __init__(
        self, design: ModelDesign, solution: Solution, weights: Array | None, tolerance: float
    ) -> None:
        self.design, self.solution = design, solution
        self.weights, self.tolerance = weights, tolerance
        self.rows = design.columns.rows if weights is None else int(np.count_nonzero(weights))

    def __call__(self) -> Array:
        return self.reflections.columns.ravel()

    def weighted(self, x: Array) -> Array:
        if self.weights is None:
            return x
        used = self.weights > 0
        return x[used] * np.sqrt(self.weights[used, None])

    @functools.cached_property
    def reflections(self) -> Reflections:
        if isinstance(self.solution, StepwiseSolution):
            return self.solution.reflections
        known = self.solution.pivot, self.solution.rank
        return decompose(self.weighted(self.design.columns.matrix()), self.tolerance, known)

    def pivoted_names(self) -> Character | None:
        names = self.design.names
        return (
            names
            if names is None or self.solution.rank == len(names)
            else names.take(self.solution.pivot)
        )

    def as_qr(self, order: Character = _LINEAR_FIELDS) -> List:
        """`lm` and `glm` list the same fields in another order."""
        attrs = {"names": order, "class": _QR_CLASS}
        return deferred(
            List, len(order), functools.partial(Decomposition._listed, self, order), attrs
        )

    def _listed(self, order: Character) -> list[Value]:
        return list(map(self._fields().__getitem__, order.data))

    def _fields(self) -> dict[str, Value]:
        width, row_names = len(self.solution.pivot), self.design.row_names
        if row_names is not None and self.rows < len(row_names):
            row_names = row_names.take(np.flatnonzero(self.weights))  # type: ignore[arg-type]
        attrs = {
            **self.design.attrs(),
            **array_attrs((self.rows, width), (row_names, self.pivoted_names())),
        }
        return {
            "qr": deferred(Double, self.rows * width, self, attrs),
            "qraux": deferred(Double, width, lambda: self.reflections.leading),
            "pivot": integer(self.solution.pivot + 1),
            "tol": self.tolerance,
            "rank": self.solution.rank,
        }

    def effects(self, y: Array, responses: Attrs | None = None) -> Double:
        """Q'y. For a matrix response, `responses` has its `dimnames`."""

        def labels() -> Array:
            names = np.full(self.rows, "", object)
            names[: self.solution.rank] = self.design.names.data[self.solution.kept]
            return names

        names = self.design.names and deferred(Character, self.rows, labels)
        attrs = {"names": names} if names else None
        if responses is not None:
            attrs = array_attrs((self.rows, y.shape[1]), (names, responses["dimnames"].data[1]))
        return deferred(
            Double,
            self.rows * y.shape[1],
            lambda: self.reflections.rotate(self.weighted(y)).ravel("F"),
            attrs,
        )


class _Stored(Solution):
    """The same facts, from a `qr` object that has been written out."""

    def __init__(self, qr: List, effects: Value) -> None:
        self._reflections, self._effects = reflections_of(qr), effects
        self.pivot, self.rank = self._reflections.pivot, self._reflections.rank

    @property
    def triangle(self) -> Array:
        return self._reflections.triangle

    @property
    def effects(self) -> Array:
        return columns_of(self._effects)[: self.rank]


def qr_of_fit(fit: List) -> List:
    qr = fit.get("qr")
    if qr is None:
        raise RError(
            "lm object does not have a proper 'qr' component.\n"
            " Rank zero or should not have used lm(.., qr=FALSE)."
        )
    return qr


def pending(qr: List) -> Decomposition | None:
    """The decomposition behind a `qr` object whose matrix nobody has read yet."""
    if is_deferred(qr) and getattr(qr.compute, "func", None) is Decomposition._listed:
        return qr.compute.args[0]
    stored: Any = qr.data[0]
    if isinstance(stored, Double) and is_deferred(stored):
        source = stored.compute
        return source if isinstance(source, Decomposition) else None
    return None


def solution_of(fit: List) -> Solution:
    """A fit's rank, pivot, triangle, its inverse and leading effects, without forcing its `qr`."""
    qr = qr_of_fit(fit)
    source = pending(qr)
    return source.solution if source else _Stored(qr, fit.get("effects"))


def assignments(fit: List) -> Integer:
    """The term of each coefficient."""
    return fit.get("assign") or qr_of_fit(fit).data[0].attrs["assign"]


def reflections_of_fit(fit: List) -> Reflections:
    qr = qr_of_fit(fit)
    source = pending(qr)
    return source.reflections if source else reflections_of(qr)


def orthonormal_basis(fit: List) -> tuple[Array, Array]:
    """Q and the inverse of R for the kept columns, in the rows whose weight is above zero."""
    source = pending(qr_of_fit(fit))
    if source and not is_small(source.rows, len(source.solution.pivot)):
        x, solution = source.weighted(source.design.columns.matrix()), source.solution
        return x[:, solution.kept] @ solution.inverse, solution.inverse
    reflections = reflections_of_fit(fit)
    return reflections.basis(), invert_upper(reflections.triangle[:, : reflections.rank])


def leverages_of(fit: List) -> Array:
    """The diagonal of the hat matrix, in the rows whose weight is above zero."""
    source = pending(qr_of_fit(fit))
    if source and not is_small(source.rows, len(source.solution.pivot)):
        found = leverages(source.design.columns, source.solution.kept, source.solution.inverse)
        return found if source.weights is None else (found * source.weights)[source.weights > 0]
    return (reflections_of_fit(fit).basis() ** 2).sum(axis=1)
