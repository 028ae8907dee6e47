"""Covariance matrices of `lm` and `glm` coefficients that allow for unequal or related errors."""

from __future__ import annotations

import numpy as np

from rlite.engine import Choice, Ignored, LazyDots, builtin, invoke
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
    box,
    inherits,
    match_choice,
    row_count,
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


class _WholeScores(Scores):
    """Those of a fit that has only `estfun` and `bread`."""

    def variances(self, kind: str) -> Array:
        if kind not in ("HC", "HC0", "HC1"):
            unsupported(f'type = "{kind}" for this kind of fit')
        return super().variances(kind)


def scores_of(fit: List) -> Scores:
    if inherits(fit, "lm") and not inherits(fit, "mlm", "rlm"):
        return Scores.of(fit)
    if not inherits(fit, "ivreg", "rlm"):  # the scores are no multiples of the regressors
        terms = invoke("sandwich::estfun", fit)
        ones, bread = np.ones(row_count(terms)), shaped(invoke("sandwich::bread", fit))
        return _WholeScores(
            shaped(terms), ones, bread / len(ones), invoke("colnames", terms), ones > 0, ones
        )
    terms, x = invoke("sandwich::estfun", fit), shaped(invoke("model.matrix", fit))
    residuals, rows = np.vecdot(shaped(terms), x) / np.vecdot(x, x), len(x)
    bread, names = shaped(invoke("sandwich::bread", fit)) / rows, invoke("colnames", terms)
    scores = _SuppliedScores(x, residuals, bread, names, np.ones(rows, bool), np.ones(rows))
    scores.fit = fit
    return scores


def finished(
    fit: List, scores: Scores, meat: Array, is_whole: bool, is_fixed: bool = False
) -> Value:
    """The sandwich, or its meat on the scale of `estfun`; `is_fixed` drops negative eigenvalues."""
    cells = shaped(scores.sandwich(meat))
    if not is_whole:
        inverse = np.linalg.inv(shaped(invoke("sandwich::bread", fit)))
        cells = len(scores.x) * inverse @ cells @ inverse
    if is_fixed:
        values, vectors = np.linalg.eigh(cells)
        cells = vectors * values.clip(0) @ vectors.T
    return scores.labelled(cells)


@builtin(
    """vcovHC(x, type = c("HC3", "const", "HC", "HC0", "HC1", "HC2", "HC4", "HC4m", "HC5"),
    omega = NULL, sandwich = TRUE, ...)"""
)
def vcov_hc(fit: List, kind: Choice, omega: Value, is_whole: bool, _dots: Ignored) -> Value:
    """Estimate the coefficients' covariance when the errors have unequal variances.

    > round(sqrt(diag(sandwich::vcovHC(lm(dist ~ speed, cars))))[[2]], 4)
    [1] 0.4275
    """
    scores = scores_of(fit)
    if isinstance(omega, Function):
        omega = invoke(omega, scores.residuals, scores.hat, fit.get("df.residual"))
    meat = scores.meat(scores.variances(kind) if omega is None else as_doubles(omega))
    return finished(fit, scores, meat, is_whole)


def clusters_of(fit: List, given: Value, rows: int) -> list[Vector]:
    if isinstance(given, Call):
        given = columns_for_fit(fit, given)
    columns = [box(each) for each in (given.data if isinstance(given, List) else [given])]
    if len(columns[0]) != rows and fit.get("na.action") is not None:
        at = np.delete(np.arange(len(columns[0])), as_integers(fit.get("na.action")) - 1)
        columns = [column.take(at) for column in columns]
    if any(len(column) != rows for column in columns):
        raise RError("number of observations in 'cluster' and 'estfun()' do not match")
    return columns


def _enlarged(scores: Scores, codes: Array, kind: str) -> Array:
    """Bell and McCaffrey's (2002) residuals, which make up for each cluster's leverage."""
    residuals, clusters = scores.residuals.copy(), np.unique(codes)
    for rows in (codes == code for code in clusters):
        x = scores.x[rows]
        values, vectors = np.linalg.eigh(np.eye(len(x)) - x @ scores.bread @ x.T)
        powers = np.where(values > 1e-12, values, np.inf) ** (-0.5 if kind == "HC2" else -1)
        residuals[rows] = vectors @ (powers * (vectors.T @ residuals[rows]))
    return residuals * np.sqrt(1 - 1 / len(clusters))


@builtin("vcovCL(x, cluster = NULL, type = NULL, sandwich = TRUE, fix = FALSE, cadjust = TRUE)")
def vcov_cl(
    fit: List, cluster: Value, kind: Value, is_whole: bool, is_fixed: bool, adjust: bool
) -> Value:
    """Estimate the coefficients' covariance when errors are related within clusters."""
    scores, default = (
        scores_of(fit),
        "HC1" if inherits(fit, "lm") and not inherits(fit, "glm", "rlm") else "HC0",
    )
    kind = match_choice(kind or default, ("HC0", "HC1", "HC2", "HC3", "HC"))
    if kind in ("HC2", "HC3") and fit.get("weights") is not None:
        unsupported(f'clustered covariances of type = "{kind}" for weighted fits')
    if kind in ("HC2", "HC3") and type(scores) is not Scores:
        unsupported(f'clustered covariances of type = "{kind}" for this kind of fit')
    rows, width = scores.x.shape
    columns = clusters_of(fit, cluster or box(np.arange(len(scores.used))), len(scores.used))
    if any(box(column).is_na().any() for column in columns):
        raise RError(
            "cannot handle NAs in 'cluster': either refit the model without the NA observations "
            "in 'cluster' or impute the NAs"
        )
    meat = np.zeros((width, width))
    for subset in range(1, 2 ** len(columns)):  # inclusion and exclusion, for several clusterings
        codes = row_codes([each for at, each in enumerate(columns) if subset >> at & 1])[0][
            scores.used
        ]
        residuals = _enlarged(scores, codes, kind) if kind in ("HC2", "HC3") else scores.residuals
        totals: Array = np.array([np.bincount(codes, x * residuals) for x in scores.x.T])
        count = len(np.unique(codes))
        meat -= (
            (-1) ** subset.bit_count() * (count / (count - 1) if adjust else 1) * totals @ totals.T
        )
    meat *= (rows - 1) / (rows - width) if kind == "HC1" else 1
    return finished(fit, scores, meat, is_whole, is_fixed)


@builtin("meatHC(x, ...)")
def unequal_meat(fit: List, dots: LazyDots) -> Value:
    """The middle of the sandwich that `vcovHC` makes from the same arguments."""
    return invoke("sandwich::vcovHC", fit, dots, sandwich=False)


@builtin("meatCL(x, ...)")
def clustered_meat(fit: List, dots: LazyDots) -> Value:
    """The middle of the sandwich that `vcovCL` makes from the same arguments."""
    return invoke("sandwich::vcovCL", fit, dots, sandwich=False)
