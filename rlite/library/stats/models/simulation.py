"""Drawing new responses from a linear or generalised linear fit."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Ignored, builtin, current, invoke
from rlite.library.stats.models.linear_methods import residual_df
from rlite.toolkit.fields import numbers
from rlite.values import (
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_number,
    as_string,
    attr,
    box,
    data_frame,
    dimnames_of,
    inherits,
    is_factor,
    is_matrix,
    make_factor,
    make_list,
    matrix,
    names_attr,
    shaped,
    unsupported,
    warn,
    with_attr,
)


def _binomial_draws(fit: List, means: Array, weights: Array, count: int) -> Value:
    if (weights % 1).any():
        raise RError("cannot simulate from non-integer prior.weights")
    response = fit.get("model").data[0] if fit.get("model") else None
    sizes = shaped(response).sum(axis=1) if is_matrix(response) else weights  # type: ignore[arg-type]
    sizes = np.ones(len(means)) if is_factor(response) else sizes
    hits = as_doubles(invoke("rbinom", count * len(means), sizes, means)).reshape(count, -1)
    if is_factor(response):
        return make_list(make_factor(1 + row, attr(response, "levels")) for row in hits)
    if is_matrix(response):
        pairs = (np.array([row, sizes - row]).T for row in hits)
        return make_list(
            matrix(pair, names_attr(fit.get("fitted.values")), dimnames_of(response)[1])
            for pair in pairs
        )
    return box((hits / weights).ravel())


@builtin(".family.draws(object, nsim)")
def family_draws(fit: List, count: int) -> Value:
    """Do the work of a family's `simulate`."""
    name = as_string(fit.get("family").get("family"))
    means, weights = numbers(fit, "fitted.values"), numbers(fit, "prior.weights")
    if name == "binomial":
        return _binomial_draws(fit, means, weights, count)
    if name == "poisson":
        if (weights != 1).any():
            warn("ignoring prior weights")
        return invoke("rpois", count * len(means), means)
    if name != "Gamma":
        unsupported(f"simulating from the {name} family")
    shapes = _gamma_shape(fit, means, weights) * weights
    return invoke("rgamma", count * len(means), shape=shapes, rate=shapes / means)


def _gamma_shape(fit: List, means: Array, weights: Array) -> float:
    """The maximum likelihood estimate, by Newton's method."""
    from scipy.special import digamma, polygamma

    ratios = numbers(fit, "y") / means
    spread = as_number(fit.get("deviance")) / residual_df(fit)
    shape = (6 + 2 * spread) / (spread * (6 + spread))
    for _ in range(10):
        own = weights * shape
        score = weights @ (np.log(own * ratios) + 1 - ratios - digamma(own))
        step = score / (weights @ (weights * polygamma(1, own) - 1 / shape))
        shape += step
        if abs(step) <= np.finfo(float).eps ** 0.25:
            break
    return float(shape)


def _draws(fit: List, count: int) -> Any:
    family = fit.get("family")
    if family is not None and as_string(family.get("family")) != "gaussian":
        if family.get("simulate") is None:
            raise RError(f"family '{as_string(family.get('family'))}' not implemented")
        return invoke(family.get("simulate"), fit, count)
    means, weights = (
        numbers(fit, "fitted.values"),
        numbers(fit, "prior.weights" if family else "weights"),
    )
    variance = as_number(invoke("deviance", fit)) / residual_df(fit)
    spread = np.sqrt(variance / (1.0 if weights is None else weights))
    return box(np.tile(means, count) + as_doubles(invoke("rnorm", count * len(means), sd=spread)))


@builtin("simulate.lm(object, nsim = 1, seed = NULL, ...)")
def simulate_lm(fit: List, count: int, seed: Value, _dots: Ignored) -> Value:
    """Draw `nsim` sets of responses. With a `seed`, the random stream is left as it was."""
    if inherits(fit, "mlm"):
        unsupported("simulating from a fit with a matrix response")
    workspace = current().global_env
    if ".Random.seed" not in workspace.vars:
        invoke("runif", 1)
    state = before = workspace.get(".Random.seed")
    if seed is not None:
        invoke("set.seed", seed)
        state = with_attr(seed, "kind", invoke("as.list", invoke("RNGkind")))
    try:
        drawn = box(_draws(fit, count))
    finally:
        if seed is not None:
            workspace.set(".Random.seed", before)
    columns = drawn.data if isinstance(drawn, List) else np.split(drawn.data, count)
    named = [(f"sim_{at}", column) for at, column in enumerate(columns, 1)]
    return with_attr(data_frame(named, names_attr(fit.get("fitted.values"))), "seed", state)
