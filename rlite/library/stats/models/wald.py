"""Wald tests of coefficients, under a fit's own covariance matrix or a robust one."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from rlite.engine import LazyDots, invoke
from rlite.library.stats.models.design import design_of_fit
from rlite.library.stats.models.linear_methods import unscaled_covariance
from rlite.library.stats.p_values import upper_tail
from rlite.toolkit.fields import numbers
from rlite.values import (
    Array,
    Function,
    List,
    RError,
    Value,
    as_doubles,
    as_strings,
    box,
    inherits,
    is_object,
    matrix,
    names_attr,
    row_count,
    shaped,
)


def fixed_effects(fit: Value) -> Value:
    """The coefficients; of a mixed model, those that all groups share."""
    if inherits(fit, "lme", "lmerMod", "glmerMod"):
        return invoke("nlme::fixef" if inherits(fit, "lme") else "lme4::fixef", fit)
    return invoke("coef", fit, **({"complete": True} if inherits(fit, "aov") else {}))


class Estimates(NamedTuple):
    """The coefficients that are not aliased."""

    values: Array
    covariance: Array
    names: list[str]
    known: Array  # which of all the coefficients these are

    @classmethod
    def of(
        cls,
        fit: Value,
        covariance: Value = None,
        dots: LazyDots | None = None,
        coefficients: Value = None,
    ) -> Estimates:
        """`covariance` is a matrix, a function of the fit, or NULL for `vcov`."""
        if coefficients is None:
            coefficients = fixed_effects(fit)
        known = ~np.isnan(as_doubles(coefficients))
        if covariance is None or isinstance(covariance, Function):
            covariance = invoke(covariance or "vcov", fit, dots or LazyDots())
        covariance = invoke("as.matrix", covariance) if is_object(covariance) else covariance
        cells = as_doubles(covariance).reshape(row_count(covariance), -1)
        labels, wanted = as_strings(invoke("rownames", covariance)), names_attr(coefficients)
        if len(cells) > len(known) and wanted and set(as_strings(wanted)) <= set(labels):
            at = [labels.index(name) for name in as_strings(wanted)]
            cells = cells[np.ix_(at, at)]  # without thresholds and scales
        if len(cells) == len(known):
            cells = cells[np.ix_(known, known)]
        elif len(cells) != known.sum():
            raise RError("dimensions of coefficients and covariance matrix do not match")
        names = np.array(as_strings(names_attr(coefficients)) or [""] * len(known), object)
        return cls(as_doubles(coefficients)[known], cells, names[known].tolist(), known)

    def statistic(self, combinations: Array, targets: Array | float = 0.0) -> float:
        """Chi-squared for the hypothesis that these combinations have these values."""
        gaps = combinations @ self.values - targets
        spread = combinations @ self.covariance @ combinations.T
        scale = np.sqrt(np.diagonal(spread))
        unit = spread / np.outer(scale, scale)
        if not np.isfinite(unit).all() or np.linalg.matrix_rank(unit) < len(unit):
            raise RError("the hypotheses are linearly dependent, or their covariance is singular")
        return float(gaps / scale @ np.linalg.solve(unit, gaps / scale))

    def statistic_for(self, chosen: Array) -> float:
        """Chi-squared for the hypothesis that the chosen coefficients are zero."""
        return self.statistic(np.eye(len(self.values))[chosen]) if chosen.any() else 0.0


def wald_columns(test: str, statistics: Any, df: Any, residual_df: Any) -> dict[str, Array]:
    """Chi-squared statistics as the columns of an "F" or a "Chisq" test."""
    statistics, df = np.asarray(statistics, float), np.abs(df)
    if test == "F":
        return {"F": statistics / df, "Pr(>F)": upper_tail("f", statistics / df, df, residual_df)}
    return {"Chisq": statistics, "Pr(>Chisq)": upper_tail("chisq", statistics, df)}


class Scores(NamedTuple):
    """What a robust covariance matrix is made of, for the rows with a weight above zero."""

    x: Array  # weighted, as are the residuals
    residuals: Array
    bread: Array  # the inverse of x'x
    names: Value
    used: Array
    weights: Array

    @classmethod
    def of(cls, fit: List) -> Scores:
        kept, names, unscaled = unscaled_covariance(fit)
        residuals, weights = numbers(fit, "residuals"), numbers(fit, "weights")
        roots = np.ones(len(residuals)) if weights is None else np.sqrt(weights)
        x, used = design_of_fit(fit).columns.matrix()[:, kept] * roots[:, None], roots > 0
        return cls(
            x[used], (residuals * roots)[used], shaped(box(unscaled)), names, used, roots[used] ** 2
        )

    @property
    def hat(self) -> Array:
        return np.einsum("ij,ij->i", self.x @ self.bread, self.x)

    def variances(self, kind: str) -> Array:
        """Each row's error variance, as the estimator HC0 to HC5 or "const" has it."""
        (rows, width), squares = self.x.shape, self.residuals**2
        if kind == "const":
            return self.weights @ squares / (rows - width) / self.weights
        if kind in ("HC", "HC0", "HC1"):
            return squares * (rows / (rows - width) if kind == "HC1" else 1.0)
        hat = self.hat
        relative = hat * rows / width
        powers = {
            "HC2": 1.0,
            "HC3": 2.0,
            "HC4": np.minimum(4, relative),
            "HC4m": np.minimum(1, relative) + np.minimum(1.5, relative),
            "HC5": np.minimum(relative, max(4, 0.7 * relative.max())) / 2,
        }
        return squares / (1 - hat) ** powers[kind]

    def meat(self, variances: Array) -> Array:
        return (self.x.T * variances) @ self.x

    def labelled(self, cells: Array) -> Value:
        return matrix(cells, self.names, self.names)

    def sandwich(self, meat: Array) -> Value:
        return self.labelled(self.bread @ meat @ self.bread)
