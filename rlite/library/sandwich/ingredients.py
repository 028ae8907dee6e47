"""The parts of a sandwich, as generics, so that other packages' fits can supply their own."""

from __future__ import annotations

import numpy as np

from rlite.engine import Ignored, LazyDots, builtin, generic, invoke
from rlite.library.stats.models.wald import Scores
from rlite.values import (
    Array,
    Function,
    List,
    Value,
    as_doubles,
    as_integers,
    as_string,
    dimnames_of,
    inherits,
    length,
    matrix,
    names_attr,
    row_count,
    shaped,
    unsupported,
)

generic(
    "estfun(x, ...)",
    "Each observation's contribution to the estimating equations, one in each row.",
)
generic("bread(x, ...)", "The inverse of the mean derivative of the estimating equations.")


def _dispersion(fit: List, scores: Scores) -> float:
    """It cancels in a sandwich, but scales each part."""
    if not inherits(fit, "glm"):
        return 1.0
    family = as_string(fit.get("family").get("family"))
    if family in ("binomial", "poisson") or family.startswith("Negative Binomial"):
        return 1.0
    return float(scores.weights @ scores.residuals**2 / scores.weights.sum())


def _check_plain(fit: List) -> None:
    if inherits(fit, "mlm"):
        unsupported("robust covariances for fits of several responses")


@builtin("estfun.lm(x, ...)")
def linear_contributions(fit: List, _dots: Ignored) -> Value:
    """The regressors times the weighted residuals."""
    _check_plain(fit)
    scores = Scores.of(fit)
    cells = np.zeros((len(scores.used), scores.x.shape[1]))
    cells[scores.used] = scores.x * scores.residuals[:, None] / _dispersion(fit, scores)
    return matrix(cells, names_attr(fit.get("residuals")), scores.names)


@builtin("bread.lm(x, ...)")
def linear_bread(fit: List, _dots: Ignored) -> Value:
    """The unscaled covariance times the number of observations."""
    _check_plain(fit)
    scores = Scores.of(fit)
    return scores.labelled(scores.bread * len(scores.x) * _dispersion(fit, scores))


def _robust_parts(fit: List, derivative: int) -> tuple[Value, Array, Array]:
    if invoke("$", fit.get("call"), "weights") is not None:
        unsupported("robust covariances for weighted fits of rlm()")
    scaled = as_doubles(fit.get("residuals")) / as_doubles(fit.get("s"))
    return (
        invoke("model.matrix", fit),
        scaled,
        as_doubles(invoke(fit.get("psi"), scaled, deriv=derivative)),
    )


@builtin("estfun.rlm(x, ...)")
def robust_contributions(fit: List, _dots: Ignored) -> Value:
    """The regressors times the influence of each scaled residual."""
    x, scaled, weights = _robust_parts(fit, 0)
    return matrix(shaped(x) * (scaled * weights)[:, None], *dimnames_of(x))


@builtin("bread.rlm(x, ...)")
def robust_bread(fit: List, _dots: Ignored) -> Value:
    """The inverse of the mean derivative of `estfun`."""
    x, _, slopes = _robust_parts(fit, 1)
    curvature = shaped(x).T * np.abs(slopes) @ shaped(x) / len(slopes) / as_doubles(fit.get("s"))
    return invoke("solve", matrix(curvature))


@builtin("estfun.polr(x, ...)")
def ordinal_contributions(fit: List, _dots: Ignored) -> Value:
    """The derivatives of each case's log-likelihood, for the slopes and the thresholds."""
    law = {"logistic": "logis", "probit": "norm", "cauchit": "cauchy"}.get(
        as_string(fit.get("method"))
    )
    if law is None:
        unsupported("robust covariances for the log-log links of polr()")
    frame, slopes, cuts = invoke("model.frame", fit), fit.get("coefficients"), fit.get("zeta")
    design = invoke("model.matrix", fit.get("terms"), frame, fit.get("contrasts"))
    x = shaped(invoke("[", design, True, names_attr(slopes), drop=False))
    codes, edges = as_integers(frame.data[0]), np.r_[-np.inf, as_doubles(cuts), np.inf]
    ends = edges[np.array([codes - 1, codes])] - as_doubles(fit.get("lp"))
    below, (low, high) = (
        as_doubles(invoke(kind + law, ends.ravel())).reshape(2, -1) for kind in "pd"
    )
    marks = np.eye(len(edges))[:, 1:-1]
    cells = np.c_[
        x * (low - high)[:, None], marks[codes] * high[:, None] - marks[codes - 1] * low[:, None]
    ]
    weights = as_doubles(invoke("model.weights", frame) or 1.0) / (below[1] - below[0])
    return matrix(
        cells * weights[:, None], invoke("rownames", design), names_attr(invoke("c", slopes, cuts))
    )


@builtin("bread.polr(x, ...)")
def ordinal_bread(fit: List, _dots: Ignored) -> Value:
    """The covariance times the number of observations."""
    return invoke("*", invoke("vcov", fit), fit.get("n"))


@builtin("estfun.survreg(x, ...)")
def survival_contributions(fit: List, _dots: Ignored) -> Value:
    """The derivatives of each case's log-likelihood, for the slopes and the log of the scale."""
    if length(fit.get("scale")) > 1:
        unsupported("robust covariances for a survreg() fit with strata")
    parts, x = invoke("residuals", fit, type="matrix"), invoke("model.matrix", fit)
    slope, spread = (as_doubles(invoke("[", parts, True, name)) for name in ("dg", "ds"))
    names = invoke("rownames", invoke("vcov", fit))
    cells = np.c_[shaped(x) * slope[:, None], spread][:, : length(names)]
    return matrix(
        cells * as_doubles(fit.get("weights") or 1.0)[:, None], invoke("rownames", x), names
    )


@builtin("bread.survreg(x, ...)")
def survival_bread(fit: List, _dots: Ignored) -> Value:
    """The covariance times the number of observations."""
    return invoke("*", invoke("vcov", fit), length(fit.get("linear.predictors")))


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
