"""Mixed models by penalised quasi-likelihood (Breslow and Clayton, 1993), and moment estimates of theta."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from rlite.engine import Choice, Context, Ignored, LazyDots, builtin, closure, current, invoke
from rlite.numerics.solvers.brent import find_root
from rlite.values import (
    NA_REAL,
    Array,
    List,
    RError,
    Value,
    as_doubles,
    length,
    record,
    unsupported,
    with_class,
)

_WORKING_FIT = """function(fixed, random, data, correlation, ...) {
    fixed[[2]] <- quote(zz)
    eval(bquote(nlme::lme(.(fixed), data, random, correlation, nlme::varFixed(~invwt), method = "ML", ...)))
}"""


@builtin(
    "glmmPQL(fixed, random, family, data, correlation = NULL, niter = 10, verbose = TRUE, ...)"
)
def penalised_fit(
    context: Context,
    fixed: Value,
    random: Value,
    family: Value,
    data: List,
    correlation: Value,
    steps: int,
    verbose: bool,
    dots: LazyDots,
) -> Value:
    """Fit a generalised linear mixed model by repeated weighted fits of nlme's `lme`, which gets `...`."""
    if steps < 1:
        raise RError("'niter' must be at least 1")
    if lacking := {"weights", "subset"} & set(dots.names):
        unsupported(f"'{min(lacking)}' in glmmPQL()")
    start = invoke("glm", fixed, family, data)
    if start.get("na.action") is not None:
        data = invoke("[", data, invoke("-", invoke("c", start.get("na.action"))), True)
    if start.get("offset") is not None:
        unsupported("an offset in glmmPQL()")
    family, y, prior = (
        start.get("family"),
        as_doubles(start.get("y")),
        as_doubles(start.get("prior.weights")),
    )
    eta, weights = as_doubles(start.get("linear.predictors")), as_doubles(start.get("weights"))
    working = eta + as_doubles(start.get("residuals"))
    for step in range(1, steps + 1):
        if verbose:
            current().message(f"iteration {step}")
        frame = invoke("$<-", invoke("$<-", data, "zz", working), "invwt", 1 / weights)
        fit = invoke(closure(_WORKING_FIT), fixed, random, frame, correlation, dots)
        earlier, eta = eta, as_doubles(invoke("fitted", fit))
        if np.square(eta - earlier).sum() < 1e-6 * np.square(eta).sum():
            break
        mu, slope = (as_doubles(invoke(family.get(name), eta)) for name in ("linkinv", "mu.eta"))
        working = eta + (y - mu) / slope
        weights = prior * slope**2 / as_doubles(invoke(family.get("variance"), mu))
    fields = dict(fit.items()) | {
        "call": context.matched_call(),
        "family": family,
        "logLik": NA_REAL,
    }
    return with_class(record(fields), "glmmPQL", "lme")


@builtin('predict.glmmPQL(object, newdata = NULL, type = c("link", "response"), level = NULL, ...)')
def predict_penalised(fit: List, data: Value, kind: Choice, level: Value, _dots: Ignored) -> Value:
    """Predict with the random effects down to `level`; 0 is the population."""
    plain = with_class(fit, "lme")
    level = fit.get("dims").get("Q") if level is None else level
    eta = (
        invoke("fitted", plain, level=level)
        if data is None
        else invoke("predict", plain, data, level=level)
    )
    return invoke(fit.get("family").get("linkinv"), eta) if kind == "response" else eta


def _theta(
    y: Value, mu: Value, df: float, weights: Value, terms: Callable[[Array, Array, float], Array]
) -> float:
    if length(y) != length(mu) or length(weights) not in (0, length(y)):
        raise RError("'y', 'mu' and 'weights' must be of one length")
    counts, means, prior = as_doubles(y), as_doubles(mu), as_doubles(weights or 1.0)
    return float(
        np.exp(
            find_root(
                lambda log: (prior * terms(counts, means, np.exp(log))).sum() - df, -20, 20, 1e-12
            ).root
        )
    )


@builtin("theta.mm(y, mu, dfr, weights = NULL)")
def theta_by_moments(y: Value, mu: Value, df: float, weights: Value) -> float:
    """The negative binomial theta at which Pearson's statistic equals the residual degrees of freedom."""
    return _theta(y, mu, df, weights, lambda y, mu, theta: (y - mu) ** 2 / (mu + mu**2 / theta))


@builtin("theta.md(y, mu, dfr, weights = NULL)")
def theta_by_deviance(y: Value, mu: Value, df: float, weights: Value) -> float:
    """The negative binomial theta at which the deviance equals the residual degrees of freedom."""

    def deviances(y: Array, mu: Array, theta: float) -> Array:
        return 2 * (
            y * np.log(np.maximum(y, 1) / mu) - (y + theta) * np.log((y + theta) / (mu + theta))
        )

    return _theta(y, mu, df, weights, deviances)
