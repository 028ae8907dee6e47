"""The parts of a sandwich, as generics, so that other packages' fits can supply their own."""

from __future__ import annotations

from typing import Any, NamedTuple, TypeGuard

import numpy as np

from rlite.engine import Ignored, LazyDots, builtin, generic, invoke
from rlite.library.stats.models.wald import Scores
from rlite.toolkit.fields import numbers
from rlite.values import (
    Array,
    Function,
    List,
    Value,
    as_doubles,
    as_integers,
    as_number,
    as_string,
    as_strings,
    dimnames_of,
    inherits,
    length,
    matrix,
    names_attr,
    row_count,
    row_labels,
    shaped,
    unsupported,
)

generic(
    "estfun(x, ...)",
    "Each observation's contribution to the estimating equations, one in each row.",
)
generic("bread(x, ...)", "The inverse of the mean derivative of the estimating equations.")


def glm_dispersion(fit: List, scores: Scores) -> float:
    """It cancels in a sandwich, but scales each part."""
    if not inherits(fit, "glm"):
        return 1.0
    family = as_string(fit.get("family").get("family"))
    if family in ("binomial", "poisson") or family.startswith("Negative Binomial"):
        return 1.0
    return float(scores.weights @ scores.residuals**2 / scores.weights.sum())


class Parts(NamedTuple):
    """A fit's estimating functions, for the rows with a weight above zero, and its bread."""

    terms: Array
    bread: Array  # divided by the number of rows
    names: Value
    used: Array

    @classmethod
    def of(cls, fit: Value) -> Parts:
        if is_plain(fit):
            scores = Scores.of(fit)
            return cls.of_scores(scores, glm_dispersion(fit, scores))
        given = invoke("as.matrix", invoke("sandwich::estfun", fit))
        terms, bread = shaped(given), invoke("as.matrix", invoke("sandwich::bread", fit))
        terms = terms[~np.isnan(terms).all(1)]
        names = invoke("colnames", bread)
        return cls(terms, shaped(bread) / len(terms), names, np.ones(len(terms), bool))

    @classmethod
    def of_scores(cls, scores: Scores, dispersion: float) -> Parts:
        terms = scores.x * scores.residuals[:, None] / dispersion
        return cls(terms, scores.bread * dispersion, scores.names, scores.used)

    def covariance(self, total: Array, whole: bool, fix: bool = False) -> Value:
        """The sandwich around a sum of cross products, or if not `whole` their mean."""
        cells = self.bread @ total @ self.bread if whole else total / len(self.terms)
        return matrix(without_negative_variances(cells) if fix else cells, self.names, self.names)


def without_negative_variances(cells: Array) -> Array:
    values, vectors = np.linalg.eigh(cells)
    return vectors * values.clip(0) @ vectors.T if (values < 0).any() else cells


def is_plain(fit: Any) -> TypeGuard[List]:
    return isinstance(fit, List) and inherits(fit, "lm") and not inherits(fit, "mlm", "rlm", "gam")


@builtin("estfun.lm(x, ...)")
def linear_contributions(fit: List, _dots: Ignored) -> Value:
    """The regressors times the weighted residuals."""
    scores = Scores.of(fit)
    cells = np.zeros((len(scores.used), scores.x.shape[1]))
    cells[scores.used] = scores.x * scores.residuals[:, None] / glm_dispersion(fit, scores)
    return matrix(cells, names_attr(fit.get("residuals")), scores.names)


@builtin("bread.lm(x, ...)")
def linear_bread(fit: List, _dots: Ignored) -> Value:
    """The unscaled covariance times the number of observations."""
    scores = Scores.of(fit)
    return scores.labelled(scores.bread * len(scores.x) * glm_dispersion(fit, scores))


def _responses(fit: List) -> tuple[Array, Array, list[str]]:
    """The weighted design and residuals of several responses, and the names of all coefficients."""
    roots = np.sqrt(as_doubles(fit.get("weights") or 1.0))[:, None]
    terms, responses = (
        as_strings(invoke(side, fit.get("coefficients"))) for side in ("rownames", "colnames")
    )
    residuals = shaped(fit.get("residuals")) * roots
    names = [
        f"{response}:{term}"
        for response in responses or [""] * residuals.shape[1]
        for term in terms
    ]
    return shaped(invoke("model.matrix", fit)) * roots, residuals, names


@builtin("estfun.mlm(x, ...)")
def joint_contributions(fit: List, _dots: Ignored) -> Value:
    """The regressors times each response's residuals."""
    x, residuals, names = _responses(fit)
    cells = (residuals[:, :, None] * x[:, None]).reshape(len(x), -1)
    return matrix(cells, invoke("rownames", fit.get("residuals")), names)


@builtin("bread.mlm(x, ...)")
def joint_bread(fit: List, _dots: Ignored) -> Value:
    """A block for each response."""
    x, residuals, names = _responses(fit)
    inverse = np.linalg.pinv(x)
    return matrix(np.kron(np.eye(residuals.shape[1]), len(x) * inverse @ inverse.T), names, names)


def _influences(fit: List, derivative: int) -> tuple[Array, Array, Array]:
    """The design with its prior weights, the scaled residuals, and `psi` of those."""
    scaled = numbers(fit, "residuals") / as_number(fit.get("s"))
    psi = as_doubles(invoke(fit.get("psi"), scaled, deriv=derivative))
    return shaped(fit.get("x")), scaled, psi * numbers(fit, "weights")


@builtin("estfun.rlm(x, ...)")
def robust_contributions(fit: List, _dots: Ignored) -> Value:
    """The regressors times the influence of the residuals."""
    x, scaled, weights = _influences(fit, 0)
    return matrix(x * (scaled * weights)[:, None], *dimnames_of(fit.get("x")))


@builtin("bread.rlm(x, ...)")
def robust_bread(fit: List, _dots: Ignored) -> Value:
    """The inverse of the cross products, weighted by the slope of the influence function."""
    x, _, slopes = _influences(fit, 1)
    return matrix(np.linalg.inv(x.T * np.abs(slopes) @ x) * len(x) * as_number(fit.get("s")))


@builtin("estfun.polr(x, ...)")
def ordinal_contributions(fit: List, _dots: Ignored) -> Value:
    """The scores of the coefficients and of the cut points."""
    frame, design = invoke("model.frame", fit), invoke("model.matrix", fit)
    law = {"logistic": "logis", "probit": "norm", "cauchit": "cauchy"}.get(
        as_string(fit.get("method"))
    )
    if law is None:
        unsupported("the scores of a log-log ordinal model")
    cuts, level = np.r_[-np.inf, numbers(fit, "zeta"), np.inf], as_integers(frame.data[0])
    ends = [cuts[at] - numbers(fit, "lp") for at in (level, level - 1)]
    (high, low), (upper, lower) = (
        [as_doubles(invoke(f"{kind}{law}", end)) for end in ends] for kind in "pd"
    )
    steps = np.arange(1, len(cuts) - 1)
    cells = (
        np.c_[
            shaped(design)[:, 1:] * (lower - upper)[:, None],
            (steps == level[:, None]) * upper[:, None]
            - (steps == level[:, None] - 1) * lower[:, None],
        ]
        * (as_doubles(invoke("model.weights", frame) or 1.0) / (high - low))[:, None]
    )
    return matrix(
        cells,
        row_labels(frame),
        invoke("c", names_attr(invoke("coef", fit)), names_attr(fit.get("zeta"))),
    )


@builtin("bread.polr(x, ...)")
def ordinal_bread(fit: List, _dots: Ignored) -> Value:
    """The covariance times the number of observations."""
    return invoke("*", invoke("vcov", fit), fit.get("n"))


@builtin("estfun.coxph(x, ...)")
def hazard_contributions(fit: List, dots: LazyDots) -> Value:
    """The score residuals."""
    return invoke("residuals", fit, dots, type="score")


@builtin("estfun.survreg(x, ...)")
def lifetime_contributions(fit: List, _dots: Ignored) -> Value:
    """The scores of the coefficients and of the log scale."""
    if length(fit.get("scale")) > 1:
        unsupported("the scores of a stratified survreg fit")
    x, slopes = shaped(invoke("model.matrix", fit)), shaped(invoke("residuals", fit, type="matrix"))
    slopes, names = slopes[~np.isnan(slopes[:, 0])], invoke("colnames", invoke("vcov", fit))
    cells = np.c_[x * slopes[:, [1]], slopes[:, 3]] * as_doubles(fit.get("weights") or 1.0)[:, None]
    return matrix(cells[:, : length(names)], row_labels(invoke("model.frame", fit)), names)


@builtin("bread.coxph(x, ...)")
@builtin("bread.survreg(x, ...)")
def survival_bread(fit: List, _dots: Ignored) -> Value:
    """The model-based covariance times the number of observations."""
    names = dimnames_of(invoke("vcov", fit)) if inherits(fit, "coxph") else ()
    return matrix(
        shaped(fit.get("naive.var") or fit.get("var")) * length(fit.get("linear.predictors")),
        *names,
    )


@builtin("estfun.nls(x, ...)")
def nonlinear_contributions(fit: List, _dots: Ignored) -> Value:
    """The gradient times the residuals."""
    slopes, residuals = (invoke(fit.get("m").get(name)) for name in ("gradient", "resid"))
    cells = as_doubles(slopes).reshape(-1, length(residuals)) * as_doubles(residuals)
    return matrix(cells.T, None, names_attr(invoke("coef", fit)))


@builtin("bread.nls(x, ...)")
def nonlinear_bread(fit: List, _dots: Ignored) -> Value:
    """The unscaled covariance times the number of observations."""
    return invoke("*", invoke("summary", fit).get("cov.unscaled"), invoke("nobs", fit))


@builtin("bread.default(x, ...)")
def default_bread(fit: Value, _dots: Ignored) -> Value:
    """The covariance times the number of observations."""
    return invoke("*", invoke("vcov", fit), invoke("nobs", fit))


@builtin("meat(x, adjust = FALSE, ...)")
def meat(fit: Value, adjust: bool, dots: LazyDots) -> Value:
    """The mean of the cross products of `estfun`; `adjust` divides by the degrees of freedom."""
    terms = invoke("sandwich::estfun", fit, dots)
    rows, width = shaped(terms).shape
    return invoke("/", invoke("crossprod", terms), rows - width * adjust)


@builtin("sandwich(x, bread. = NULL, meat. = NULL, ...)")
def sandwich(fit: List, outer: Value, inner: Value, dots: LazyDots) -> Value:
    """Compute White's estimate of the coefficients' covariance.

    `bread.` and `meat.` are matrices, or functions of the fit to use in place of `bread` and `meat`.
    """
    if outer is None or isinstance(outer, Function):
        outer = invoke(outer or "sandwich::bread", fit)
    if inner is None or isinstance(inner, Function):
        inner = invoke(inner or "sandwich::meat", fit, dots)
    product = invoke("%*%", invoke("%*%", outer, inner), outer)
    return invoke("/", product, row_count(invoke("sandwich::estfun", fit)))


@builtin("vcovOPG(x, adjust = FALSE, ...)")
def outer_product_covariance(fit: List, adjust: bool, dots: LazyDots) -> Value:
    """Estimate the covariance by the inverse of the cross products of `estfun`."""
    terms = invoke("sandwich::estfun", fit, dots)
    rows, width = shaped(terms).shape
    return invoke("*", invoke("solve", invoke("crossprod", terms)), rows / (rows - width * adjust))
