"""Covariance matrices of `lm` and `glm` coefficients that allow for unequal or related errors."""

from __future__ import annotations

import numpy as np

from rlite.engine import Choice, Ignored, Unsupported, builtin, invoke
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
    unsupported,
)
from rlite.values.grouping import row_codes


def scores_of(fit: List) -> Scores:
    if not inherits(fit, "lm") or inherits(fit, "mlm"):
        unsupported("robust covariances for fits other than those of lm() and glm()")
    return Scores.of(fit)


@builtin(
    """vcovHC(x, type = c("HC3", "const", "HC", "HC0", "HC1", "HC2", "HC4", "HC4m", "HC5"),
    omega = NULL, sandwich = TRUE, ...)"""
)
def vcov_hc(fit: List, kind: Choice, omega: Value, _whole: Unsupported, _dots: Ignored) -> Value:
    """Estimate the coefficients' covariance when the errors have unequal variances.

    > round(sqrt(diag(sandwich::vcovHC(lm(dist ~ speed, cars))))[[2]], 4)
    [1] 0.4275
    """
    scores = scores_of(fit)
    if isinstance(omega, Function):
        omega = invoke(omega, scores.residuals, scores.hat, fit.get("df.residual"))
    return scores.sandwich(
        scores.meat(scores.variances(kind) if omega is None else as_doubles(omega))
    )


@builtin("sandwich(x, bread. = bread, meat. = meat, adjust = FALSE)")
def sandwich(fit: List, _bread: Unsupported, _meat: Unsupported, adjust: bool) -> Value:
    """Compute White's estimate of the coefficients' covariance."""
    return vcov_hc(fit, "HC1" if adjust else "HC0", None, None, None)


def _clusters(fit: List, given: Value, rows: int) -> list[Vector]:
    if isinstance(given, Call):
        given = columns_for_fit(fit, given)
    columns = [box(each) for each in (given.data if isinstance(given, List) else [given])]
    if len(columns[0]) != rows and fit.get("na.action") is not None:
        at = np.delete(np.arange(len(columns[0])), as_integers(fit.get("na.action")) - 1)
        columns = [column.take(at) for column in columns]
    if any(len(column) != rows for column in columns):
        raise RError("number of observations in 'cluster' and 'estfun()' do not match")
    return columns


@builtin("vcovCL(x, cluster = NULL, type = NULL, sandwich = TRUE, fix = FALSE, cadjust = TRUE)")
def vcov_cl(
    fit: List, cluster: Value, kind: Value, _whole: Unsupported, _fix: Unsupported, adjust: bool
) -> Value:
    """Estimate the coefficients' covariance when errors are related within clusters."""
    scores, default = scores_of(fit), "HC0" if inherits(fit, "glm") else "HC1"
    kind = match_choice(kind or default, ("HC0", "HC1", "HC2", "HC3", "HC"))
    if kind in ("HC2", "HC3"):
        unsupported(f'clustered covariances of type = "{kind}"')
    rows, width = scores.x.shape
    columns = _clusters(fit, cluster or box(np.arange(len(scores.used))), len(scores.used))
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
        totals: Array = np.array([np.bincount(codes, x * scores.residuals) for x in scores.x.T])
        count = len(np.unique(codes))
        meat -= (
            (-1) ** subset.bit_count() * (count / (count - 1) if adjust else 1) * totals @ totals.T
        )
    return scores.sandwich(meat * ((rows - 1) / (rows - width) if kind == "HC1" else 1))
