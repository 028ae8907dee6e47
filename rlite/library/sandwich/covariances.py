"""Covariance matrices of `lm` and `glm` coefficients that allow for unequal or related errors."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

from rlite.engine import Choice, Context, Ignored, LazyDots, builtin, invoke
from rlite.library.sandwich.ingredients import Parts, glm_dispersion, is_plain
from rlite.library.stats.models.frames import columns_for_fit
from rlite.library.stats.models.wald import Scores
from rlite.values import (
    Array,
    Call,
    Function,
    List,
    RError,
    Value,
    Vector,
    as_doubles,
    as_integers,
    attr,
    box,
    inherits,
    match_choice,
    old_class,
    shaped,
    unsupported,
)
from rlite.values.grouping import row_codes


class _SuppliedScores(Scores):
    """Those of a fit whose package has methods for `estfun`, `bread` and `hatvalues`."""

    fit: Value

    @property
    def hat(self) -> Array:
        return as_doubles(invoke("hatvalues", self.fit))


def scores_of(fit: List) -> tuple[Scores, Parts]:
    if is_plain(fit):
        scores = Scores.of(fit)
        return scores, Parts.of_scores(scores, glm_dispersion(fit, scores))
    parts, x = Parts.of(fit), shaped(invoke("model.matrix", fit))
    if x.shape != parts.terms.shape:
        raise RError(
            "cannot match dimension of model.matrix and estfun to obtain working residuals"
        )
    residuals = np.vecdot(parts.terms, x) / np.vecdot(x, x)
    scores = _SuppliedScores(x, residuals, parts.bread, parts.names, parts.used, np.ones(len(x)))
    scores.fit = fit
    return scores, parts


def _joint_covariance(fit: List, kind: str, omega: Value, whole: bool) -> Value:
    """Each row's cross products for all responses, enlarged as those of one response would be."""
    if kind == "const" or omega is not None:
        unsupported("type = \"const\" or 'omega' with several responses")
    parts = Parts.of(fit)
    ones, x = np.ones(len(parts.terms)), shaped(invoke("model.matrix", fit))
    scores = _SuppliedScores(x, ones, parts.bread, parts.names, parts.used, ones)
    scores.fit = fit
    return parts.covariance(parts.terms.T * scores.variances(kind) @ parts.terms, whole)


@builtin(
    """vcovHC(x, type = c("HC3", "const", "HC", "HC0", "HC1", "HC2", "HC4", "HC4m", "HC5"),
    omega = NULL, sandwich = TRUE, ...)"""
)
def vcov_hc(fit: List, kind: Choice, omega: Value, whole: bool, _dots: Ignored) -> Value:
    """Estimate the coefficients' covariance when the errors have unequal variances.

    > round(sqrt(diag(sandwich::vcovHC(lm(dist ~ speed, cars))))[[2]], 4)
    [1] 0.4275
    """
    if inherits(fit, "mlm"):
        return _joint_covariance(fit, kind, omega, whole)
    scores, parts = scores_of(fit)
    if isinstance(omega, Function):
        omega = invoke(omega, scores.residuals, scores.hat, fit.get("df.residual"))
    total = scores.meat(scores.variances(kind) if omega is None else as_doubles(omega))
    return parts.covariance(total * (scores.bread[0, 0] / parts.bread[0, 0]) ** 2, whole)


def clusters_of(fit: Value, given: Value, used: Array) -> list[Vector]:
    """Each variable that groups the rows; without any, each row is its own group."""
    given = given or attr(fit, "cluster") or box(np.arange(len(used)))
    if isinstance(given, Call) and isinstance(fit, List):
        given = columns_for_fit(fit, given)
    columns = [box(each) for each in (given.data if isinstance(given, List) else [given])]
    if columns and len(columns[0]) != len(used) and (omitted := invoke("na.action", fit)):
        at = np.delete(np.arange(len(columns[0])), as_integers(omitted) - 1)
        columns = [column.take(at) for column in columns]
    if {len(column) for column in columns} != {len(used)}:
        raise RError("number of observations in 'cluster' and 'estfun()' do not match")
    if any(column.is_na().any() for column in columns):
        raise RError(
            "cannot handle NAs in 'cluster': either refit the model without the NA observations "
            "in 'cluster' or impute the NAs"
        )
    return [column.take(np.flatnonzero(used)) for column in columns]


def crossings(columns: list[Vector]) -> Iterator[tuple[int, list[Vector]]]:
    """The signs and the sets of clusterings, for inclusion and exclusion."""
    for size in range(1, len(columns) + 1):
        for chosen in itertools.combinations(columns, size):
            yield -((-1) ** size), list(chosen)


def totals_by(codes: Array, terms: Array) -> Array:
    return np.column_stack([np.bincount(codes, column) for column in terms.T])


def _enlarged(fit: List, codes: Array, kind: str) -> Array:
    """Bell and McCaffrey's (2002) terms, which make up for each cluster's leverage."""
    scores, parts = scores_of(fit)
    residuals, clusters, roots = scores.residuals.copy(), np.unique(codes), np.sqrt(scores.weights)
    for rows in (codes == code for code in clusters):
        x = scores.x[rows]
        values, vectors = np.linalg.eigh(np.eye(len(x)) - x @ scores.bread @ x.T)
        powers = np.where(values > 1e-12, values, np.inf) ** (-0.5 if kind == "HC2" else -1)
        residuals[rows] = (
            vectors @ (powers * (vectors.T @ (residuals * roots**2)[rows])) / roots[rows] ** 2
        )
    shrink = np.sqrt(1 - 1 / len(clusters)) * scores.bread[0, 0] / parts.bread[0, 0]
    return scores.x * residuals[:, None] * shrink


@builtin(
    "vcovCL(x, cluster = NULL, type = NULL, sandwich = TRUE, fix = FALSE, cadjust = TRUE, multi0 = FALSE)"
)
def vcov_cl(
    fit: Any, cluster: Value, kind: Value, whole: bool, fix: bool, adjust: bool, plain_last: bool
) -> Value:
    """Estimate the coefficients' covariance when errors are related within clusters."""
    parts, default = Parts.of(fit), "HC1" if old_class(fit)[0] == "lm" else "HC0"
    kind = match_choice(kind or default, ("HC0", "HC1", "HC2", "HC3", "HC"))
    if kind in ("HC2", "HC3") and not is_plain(fit):
        unsupported(f'clustered covariances of type = "{kind}" for other than lm() and glm()')
    (rows, width), columns = parts.terms.shape, clusters_of(fit, cluster, parts.used)
    total = np.zeros((width, width))
    for sign, chosen in crossings(columns):
        if plain_last and 1 < len(chosen) == len(columns):
            total += sign * parts.terms.T @ parts.terms
            continue
        codes = row_codes(chosen)[0]
        sums = totals_by(
            codes, _enlarged(fit, codes, kind) if kind in ("HC2", "HC3") else parts.terms
        )
        count = len(np.unique(codes))
        scale = (count / (count - 1) if adjust else 1) * (
            (rows - 1) / (rows - width) if kind == "HC1" else 1
        )
        total += sign * scale * sums.T @ sums
    return parts.covariance(total, whole, fix)


@builtin("meatHC(x, ...)")
@builtin("meatCL(x, ...)")
@builtin("meatHAC(x, ...)")
@builtin("meatPL(x, ...)")
@builtin("meatPC(x, ...)")
def meat_alone(context: Context, fit: Value, dots: LazyDots) -> Value:
    """The middle of the sandwich that the `vcov` function of the same name makes."""
    return invoke(
        f"sandwich::vcov{context.generic.removeprefix('meat')}", fit, dots, sandwich=False
    )
