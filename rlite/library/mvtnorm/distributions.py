"""Densities, draws and probabilities of the multivariate normal and t distributions."""

from __future__ import annotations

import math

import numpy as np

from rlite.engine import Choice, Ignored, Unsupported, builtin, invoke
from rlite.numerics.box_probabilities import box_probability, rectangle_probability
from rlite.numerics.solvers.brent import find_root
from rlite.toolkit.matrices import numeric_matrix
from rlite.values import (
    Array,
    RError,
    Value,
    as_doubles,
    as_integers,
    as_number,
    attr,
    box,
    dim_of,
    double,
    is_data_frame,
    is_matrix,
    length,
    matrix,
    names_of,
    record,
    shaped,
    unsupported,
    warn,
)


def _parameters(mean: Value, sigma: Value, size: int = 1) -> tuple[Array, Array]:
    spread = np.eye(length(mean) or size) if sigma is None else numeric_matrix(sigma, "sigma")
    if not (
        spread.size
        and spread.shape == spread.T.shape
        and np.isfinite(spread).all()
        and np.allclose(spread, spread.T)
    ):
        raise RError("sigma must be a symmetric matrix")
    if mean is not None and length(mean) != len(spread):
        raise RError("mean and sigma have non-conforming size")
    return np.zeros(len(spread)) if mean is None else as_doubles(mean), spread


def _density(x: Value, mean: Value, sigma: Value, df: float, log: bool) -> Value:
    rows = numeric_matrix(x, "x") if dim_of(x) or is_data_frame(x) else as_doubles(x)[None]
    centre, spread = _parameters(mean, sigma, rows.shape[1])
    size = len(centre)
    if rows.shape[1] != size:
        raise RError("x and sigma have non-conforming size")
    try:
        root = np.linalg.cholesky(spread)
    except np.linalg.LinAlgError:
        logs = np.where((rows == centre).all(axis=1), np.inf, -np.inf)
    else:
        squares = (np.linalg.solve(root, (rows - centre).T) ** 2).sum(axis=0)
        logs = -(size * math.log(2 * math.pi) + squares) / 2
        if 0 < df < math.inf:
            logs = (
                math.lgamma((size + df) / 2)
                - math.lgamma(df / 2)
                - (size * math.log(math.pi * df) + (df + size) * np.log1p(squares / df)) / 2
            )
        logs -= np.log(np.diag(root)).sum()
    return double(logs if log else np.exp(logs), names=invoke("rownames", x))


@builtin("dmvnorm(x, mean = NULL, sigma = NULL, log = FALSE, checkSymmetry = TRUE)")
def dmvnorm(x: Value, mean: Value, sigma: Value, log: bool, _check: Unsupported) -> Value:
    """Give the normal density at a vector, or at each row of a matrix.

    > mvtnorm::dmvnorm(c(0, 0))
    [1] 0.1591549
    """
    return _density(x, mean, sigma, 0, log)


@builtin(
    'dmvt(x, delta = NULL, sigma = NULL, df = 1, log = TRUE, type = "shifted", checkSymmetry = TRUE)'
)
def dmvt(
    x: Value,
    centre: Value,
    sigma: Value,
    df: float,
    log: bool,
    _type: Unsupported,
    _check: Unsupported,
) -> Value:
    """Give the density, by default its logarithm, of the t distribution centred at `delta`."""
    return _density(x, centre, sigma, df, log)


@builtin(
    """rmvnorm(n, mean = NULL, sigma = NULL, method = c("eigen", "svd", "chol"), pre0.9_9994 = FALSE,
    checkSymmetry = TRUE)"""
)
def rmvnorm(
    count: int,
    mean: Value,
    sigma: Value,
    method: Choice = "eigen",
    by_column: bool = False,
    _check: Unsupported = None,
) -> Value:
    """Draw `n` rows from a normal distribution. `method` is the way to a square root of `sigma`."""
    centre, spread = _parameters(mean, sigma)
    values, vectors = np.linalg.eigh(spread)
    if values[0] < -1.5e-8 * abs(values[-1]):
        warn("sigma is numerically not positive semidefinite")
    root = vectors * np.sqrt(np.abs(values) if method == "svd" else values.clip(0)) @ vectors.T
    if method == "chol":
        factor = invoke("chol", spread, pivot=True)
        root = shaped(factor)[:, np.argsort(as_integers(attr(factor, "pivot")))]
    draws = as_doubles(invoke("rnorm", count * len(centre))).reshape(
        (count, len(centre)), order="F" if by_column else "C"
    )
    return matrix(draws @ root + centre, None, names_of(mean))


@builtin(
    """rmvt(n, sigma = diag(2), df = 1, delta = NULL, type = c("shifted", "Kshirsagar"),
    method = c("eigen", "svd", "chol"))"""
)
def rmvt(count: int, sigma: Value, df: float, delta: Value, kind: Choice, method: Choice) -> Value:
    """Draw `n` rows from a t distribution. `delta` is added after the scaling, or for "Kshirsagar" before."""
    centre = _parameters(delta, sigma)[0]
    draws = shaped(rmvnorm(count, None, sigma, method))
    scale = (
        np.sqrt(as_doubles(invoke("rchisq", count, df)) / df)[:, None] if 0 < df < math.inf else 1
    )
    return matrix(draws / scale + centre if kind == "shifted" else (draws + centre) / scale)


def _box(lower: Array, upper: Array, spread: Array, df: float) -> float:
    """Exact in one or two dimensions; otherwise by a fixed quasi-random rule."""
    if np.isnan([lower, upper]).any() or (lower > upper).any():
        raise RError("at least one element of 'lower' is missing, or larger than 'upper'")
    if np.linalg.eigvalsh(spread)[0] < -1e-8 or not (np.diag(spread) > 0).all():
        raise RError("Covariance matrix not positive semidefinite")
    sizes = np.sqrt(np.diag(spread))
    lower, upper, correlation = lower / sizes, upper / sizes, spread / np.outer(sizes, sizes)
    if len(sizes) == 1:
        return float(np.diff(as_doubles(invoke("pt", np.append(lower, upper), df or math.inf)))[0])
    if len(sizes) > 2 or abs(correlation[0, 1]) > 1 - 1e-8:
        return box_probability(lower, upper, correlation, df or math.inf)
    return rectangle_probability(lower, upper, correlation[0, 1], df or math.inf)


def _probability(
    lower: Value, upper: Value, mean: Value, spread: Value, df: float, attributes: bool
) -> Value:
    size = max(map(length, (lower, upper, mean)))
    if is_matrix(spread) and len(set(dim_of(spread) or ())) == 1:  # only the lower half counts
        spread = matrix(np.tril(shaped(spread)) + np.tril(shaped(spread), -1).T)
    covariance = _parameters(None, spread, size)[1]
    if any(length(each) not in (1, len(covariance)) for each in (lower, upper, mean)):
        raise RError("the limits, the mean and the matrix are of different sizes")
    low, high = (
        np.resize(as_doubles(each) - as_doubles(mean), len(covariance)) for each in (lower, upper)
    )
    value, size = _box(low, high, covariance, df), len(covariance)
    error = 0.0 if size == 1 else 1e-15 if size == 2 else 1e-4
    note = f"univariate: using {'pt' if df else 'pnorm'}" if size == 1 else "Normal Completion"
    return double(
        [value],
        {"error": box(error), "msg": box(note)} if attributes else None,
        names=["upper"] if size == 1 else None,
    )


@builtin(
    """pmvnorm(lower = -Inf, upper = Inf, mean = 0, corr = NULL, sigma = NULL, algorithm, keepAttr = TRUE,
    seed = NULL)"""
)
def pmvnorm(
    lower: Value,
    upper: Value,
    mean: Value,
    corr: Value,
    sigma: Value,
    _algorithm: Unsupported = None,
    attributes: bool = True,
    _seed: Ignored = None,
) -> Value:
    """Give the normal probability of a box. No random numbers are drawn."""
    return _probability(lower, upper, mean, sigma or corr, 0, attributes)


@builtin(
    """pmvt(lower = -Inf, upper = Inf, delta = 0, df = 1, corr = NULL, sigma = NULL, algorithm,
    keepAttr = TRUE, seed = NULL)"""
)
def pmvt(
    lower: Value,
    upper: Value,
    delta: Value,
    df: float,
    corr: Value,
    sigma: Value,
    _algorithm: Unsupported = None,
    attributes: bool = True,
    _seed: Ignored = None,
) -> Value:
    """Give the probability of a box under a central t distribution."""
    if as_doubles(delta).any():
        unsupported("a noncentral t distribution")
    return _probability(lower, upper, delta, sigma or corr, df, attributes)


@builtin(
    """qmvnorm(p, interval = NULL, tail = c("lower.tail", "upper.tail", "both.tails"), mean = 0,
    corr = NULL, sigma = NULL)"""
)
def qmvnorm(
    p: float, _interval: Ignored, tail: Choice, mean: Value, corr: Value, sigma: Value
) -> Value:
    """Give the one limit, for all coordinates, whose box has the probability `p`."""
    return _quantile(p, tail, mean, sigma or corr, 0)


@builtin(
    """qmvt(p, interval = NULL, tail = c("lower.tail", "upper.tail", "both.tails"), df = 1, delta = 0,
    corr = NULL, sigma = NULL)"""
)
def qmvt(
    p: float, _interval: Ignored, tail: Choice, df: float, delta: Value, corr: Value, sigma: Value
) -> Value:
    """As `qmvnorm`, for a central t distribution. No random numbers are drawn."""
    if as_doubles(delta).any():
        unsupported("a noncentral t distribution")
    return _quantile(p, tail, 0.0, sigma or corr, df)


def _quantile(p: float, tail: str, mean: Value, spread: Value, df: float) -> Value:
    if not 0 < p < 1 or not df >= 0:
        raise RError("'p' is not a double between zero and one, or 'df' is negative")
    covariance = _parameters(None, spread)[1]
    # By Bonferroni's inequality the limit is nearer than this.
    far = as_number(invoke("qt", min(p, 1 - p) / (4 * len(covariance)), df or math.inf))
    reach = np.abs(as_doubles(mean)).max(initial=0) - far * np.sqrt(np.abs(covariance).max())

    def miss(q: float) -> float:
        low, high = {
            "lower.tail": (-math.inf, q),
            "upper.tail": (q, math.inf),
            "both.tails": (-q, q),
        }[tail]
        return as_number(_probability(float(low), float(high), mean, spread, df, False)) - p

    root = find_root(
        miss,
        -reach * (tail != "both.tails"),
        reach,
        1e-7 if len(covariance) < 3 else 1e-5,
    ).root
    return record({"quantile": root, "f.quantile": miss(root)})
