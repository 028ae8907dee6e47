"""Covariances from the bootstrap and the jackknife, of single rows or of clusters."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from rlite.engine import Choice, Ignored, LazyDots, builtin, closure, invoke
from rlite.library.sandwich.covariances import clusters_of, crossings
from rlite.library.sandwich.ingredients import is_plain, without_negative_variances
from rlite.numerics.design import Design
from rlite.numerics.least_squares import least_squares
from rlite.toolkit.fields import numbers
from rlite.toolkit.progress import tracked
from rlite.values import (
    Array,
    Function,
    List,
    RError,
    Value,
    as_doubles,
    as_integers,
    as_string,
    inherits,
    integer,
    length,
    match_choice,
    matrix,
    names_attr,
    recycled,
    row_count,
    shaped,
    unsupported,
)

_WILD = {
    "rademacher": "function(n) sample(c(-1, 1), n, replace = TRUE)",
    "mammen": """function(n) sample(c(1 - sqrt(5), 1 + sqrt(5)) / 2, n, replace = TRUE,
        prob = c(sqrt(5) + 1, sqrt(5) - 1) / (2 * sqrt(5)))""",
    "webb": "function(n) sample(c(-sqrt(3:1 / 2), sqrt(1:3 / 2)), n, replace = TRUE)",
    "norm": "function(n) rnorm(n)",
}
_REFIT = """function(rows, weights) {
    again <- getCall(fit)
    again$subset <- kept[rows]
    if (!is.null(weights)) again$weights <- weights
    coef(eval(again, environment(terms(fit))))
}"""


def _refitter(fit: Value, rows: int) -> Callable[..., Array]:
    """The coefficients for some rows; or for other weights, or errors of a linear model."""
    if not is_plain(fit):
        omitted = as_integers(invoke("na.action", fit))
        if invoke("getCall", fit).arg("subset") is not None:
            unsupported("resampling this kind of fit when it has a 'subset'")
        again = closure(
            _REFIT,
            fit=fit,
            kept=integer(np.delete(np.arange(rows + len(omitted)), omitted - 1) + 1),
        )
        return lambda at, weights=None: as_doubles(invoke(again, at + 1, weights))
    x = shaped(invoke("model.matrix", fit))[:, ~np.isnan(numbers(fit, "coefficients"))]
    prior, offset = (
        recycled(as_doubles(given or usual), rows)
        for given, usual in (
            (fit.get("prior.weights", fit.get("weights")), 1.0),
            (fit.get("offset"), 0.0),
        )
    )

    def refit(at: Array, weights: Any = 1.0, errors: Array | None = None) -> Array:
        if inherits(fit, "glm"):
            found = invoke(
                "glm.fit",
                x[at],
                numbers(fit, "y")[at],
                prior[at] * weights,
                offset=offset[at],
                family=fit.get("family"),
            )
            return numbers(found, "coefficients")
        y = (
            numbers(fit, "fitted.values")
            - offset
            + (numbers(fit, "residuals") if errors is None else errors)
        )
        return least_squares(Design.of_matrix(x[at]), y[at], prior[at] * weights).coefficients[:, 0]

    return refit


def _replicate(
    fit: Any, refit: Callable[..., Array], kind: Value, codes: Array, members: list[Array]
) -> Array:
    every, count = np.arange(len(codes)), len(members)
    if isinstance(kind, Function):
        return refit(
            every, errors=numbers(fit, "residuals") * as_doubles(invoke(kind, count))[codes]
        )
    if kind == "fractional":
        weights = as_doubles(invoke("rexp", count))
        return refit(every, (weights / weights.mean())[codes])
    rows = np.concatenate(
        [members[at - 1] for at in as_integers(invoke("sample.int", count, count, True))]
    )
    if kind == "xy":
        return refit(rows)
    if len(set(map(len, members))) > 1:
        raise RError("residual bootstrap not well-defined for unbalanced clusters")
    return refit(every, errors=numbers(fit, "residuals")[rows])


@builtin(
    """vcovBS(x, cluster = NULL, R = 250, type = "xy", fix = FALSE, use = "pairwise.complete.obs",
    cores = NULL, center = c("mean", "estimate"))"""
)
def bootstrap_covariance(
    fit: List,
    cluster: Value,
    runs: int,
    kind: Value,
    fix: bool,
    use: str,
    _cores: Ignored,
    centre: Choice,
) -> Value:
    """Estimate the coefficients' covariance from `R` refits to resampled rows or clusters.

    `type` is "xy", "fractional" or "jackknife"; for `lm` also "residual", or a wild bootstrap:
    "wild", "mammen", "webb", "norm", or a function that draws `n` multipliers.
    """
    if not isinstance(kind, Function):
        named = as_string(kind).lower().removeprefix("wild-").replace("wild", "rademacher")
        kind = match_choice(named, ["xy", "fractional", "jackknife", "residual", *_WILD])
        kind = closure(_WILD[kind]) if kind in _WILD else kind
    if kind not in ("xy", "fractional", "jackknife") and (
        inherits(fit, "glm") or not is_plain(fit)
    ):
        raise RError("this 'type' of bootstrap needs a linear model")
    rows, estimates = row_count(invoke("model.frame", fit)), invoke("na.omit", invoke("coef", fit))
    refit, total = _refitter(fit, rows), np.zeros((length(estimates),) * 2)
    for sign, chosen in crossings(clusters_of(fit, cluster, np.ones(rows, bool))):
        cells = chosen[0] if len(chosen) == 1 else invoke("paste", *chosen, sep="_")
        order = invoke("unique", cells)  # multipliers go by first appearance, and draws by rank
        order = invoke("sort", order) if kind in ("xy", "residual") else order
        codes = as_integers(invoke("match", cells, order)) - 1
        members = [np.flatnonzero(codes == code) for code in range(codes.max() + 1)]
        if kind == "jackknife":
            found = np.array([refit(np.delete(np.arange(rows), own)) for own in members])
            found -= found.mean(0) if centre == "mean" else as_doubles(estimates)
            total += sign * (1 - 1 / len(found)) * found.T @ found
        else:
            found = np.array(
                [
                    _replicate(fit, refit, kind, codes, members)
                    for _ in tracked(range(runs), "vcovBS")
                ]
            )
            total += sign * shaped(invoke("cov", found, use=use))
    names = names_attr(estimates)
    return matrix(without_negative_variances(total) if fix else total, names, names)


@builtin("vcovJK(x, cluster = NULL, center = 'mean', ...)")
def jackknife_covariance(fit: List, cluster: Value, centre: Value, dots: LazyDots) -> Value:
    """Estimate the coefficients' covariance from refits without each row or cluster in turn."""
    return invoke("sandwich::vcovBS", fit, cluster, dots, type="jackknife", center=centre)
