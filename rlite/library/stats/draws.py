"""Random draws from the named distributions."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from rlite.engine import builtin
from rlite.engine.packages import RandomDraws
from rlite.library.base.numbers.random import stream
from rlite.library.stats.distributions import gamma_scale, given_mean
from rlite.numerics.kernels import Kernel
from rlite.numerics.random import continuous, discrete
from rlite.numerics.random.bulk import LONG_RUNS, WORK_LENGTH, by_numpy, filler, repeater
from rlite.numerics.random.generators import KEY, SHORT, STATE_LENGTH, uniform_index
from rlite.numerics.templates import run
from rlite.values import (
    MAX_INT,
    MISSING,
    NA_INT,
    NA_REAL,
    Array,
    Double,
    Integer,
    RError,
    Value,
    Vector,
    as_doubles,
    as_number,
    box,
    checked_length,
    dim_of,
    is_atomic,
    is_logical,
    is_numeric,
    length,
    warn,
)


class Sampler(NamedTuple):
    """A kernel of the state and these R parameters, which returns one draw, or NaN."""

    kernel: Kernel
    parameters: dict[str, float | None]  # with their defaults
    counts: bool = False  # the result is integer where it fits


# For callers that draw without these built-ins. Calls with other arguments must use the built-ins.
SAMPLERS = {
    "runif": Sampler(continuous.runif, {"min": 0.0, "max": 1.0}),
    "rnorm": Sampler(continuous.rnorm, {"mean": 0.0, "sd": 1.0}),
    "rlnorm": Sampler(continuous.rlnorm, {"meanlog": 0.0, "sdlog": 1.0}),
    "rexp": Sampler(continuous.rexp, {"rate": 1.0}),
    "rgamma": Sampler(continuous.rgamma_rate, {"shape": None, "rate": 1.0}),
    "rbeta": Sampler(continuous.rbeta, {"shape1": None, "shape2": None}),
    "rchisq": Sampler(continuous.rchisq, {"df": None}),
    "rt": Sampler(continuous.rt, {"df": None}),
    "rf": Sampler(continuous.rf, {"df1": None, "df2": None}),
    "rcauchy": Sampler(continuous.rcauchy, {"location": 0.0, "scale": 1.0}),
    "rlogis": Sampler(continuous.rlogis, {"location": 0.0, "scale": 1.0}),
    "rweibull": Sampler(continuous.rweibull, {"shape": None, "scale": 1.0}),
    "rbinom": Sampler(discrete.rbinom, {"size": None, "prob": None}, True),
    "rpois": Sampler(discrete.rpois, {"lambda": None}, True),
    "rgeom": Sampler(discrete.rgeom, {"prob": None}, True),
    "rnbinom": Sampler(discrete.rnbinom, {"size": None, "prob": None}, True),
    "rhyper": Sampler(discrete.rhyper, {"m": None, "n": None, "k": None}, True),
}


def random_draws() -> RandomDraws:
    return RandomDraws(SAMPLERS, uniform_index, lambda: stream().state, STATE_LENGTH, KEY)


_PART = 2**18  # draws between the chances for an interrupt or a timeout
_FEW = 8  # draws, which are quickest made one call at a time
_STEPS = 3  # of one interpreted draw


def draw_count(n: Value) -> int:
    """How many draws `n` asks for: its value, or else its length."""
    if (type(n) is float or type(n) is int) and 0 <= n <= MAX_INT:
        return int(n)
    if isinstance(box(n), Vector) and length(n) != 1:
        return length(n)
    if n is None or not is_atomic(n) or not as_number(n) >= 0:
        raise RError("invalid arguments")
    return checked_length(as_number(n))


def _parameter(value: Value) -> Array:
    if type(value) is Double:
        return value.data
    if not (is_numeric(value) or is_logical(value)):
        raise RError("invalid arguments")
    return as_doubles(value)


def _equal_draws(
    sampler: Kernel, size: int, a: Any, b: Any = 0.0, c: Any = 0.0
) -> tuple[Array, int]:
    own, repeat, a, b, c = stream(), repeater(sampler), float(a), float(b), float(c)
    if (out := by_numpy(sampler, own.state, size, a, b)) is not None:
        return out, 0
    steps = 10 + _STEPS * size
    if size <= SHORT:
        failed = own.prepared(repeat, steps)(size, a, b, c)
        return own.floats[:size].copy(), failed
    out, quicker = np.empty(size), LONG_RUNS.get(sampler)
    failed = 0
    for part in (out[start : start + _PART] for start in range(0, size, _PART)):
        if not (quicker and run(quicker, steps, own.state, part, np.empty(WORK_LENGTH), a, b)):
            failed |= run(repeat, steps, own.state, part, len(part), a, b, c)
    return out, failed


def _varied_draws(sampler: Kernel, size: int, arrays: list[Array]) -> tuple[Array, int]:
    if not all(map(len, arrays)):
        return np.full(size, NA_REAL), size
    if size <= _FEW:
        draw = stream().prepared(sampler, 2 * _STEPS * size)
        drawn = list(map(draw, *[(array[:size].tolist() * size)[:size] for array in arrays]))
        return np.array(drawn, float), any(map(math.isnan, drawn))
    out, arrays = np.empty(size), [np.ascontiguousarray(array) for array in arrays]
    failed = 0
    for start in range(0, size, _PART):
        part = out[start : start + _PART]
        rests = [_recycled_from(array, start, len(part)) for array in arrays]
        failed |= run(filler(sampler), _STEPS * size, stream().state, part, *rests)
    return out, failed


def _recycled_from(array: Array, start: int, count: int) -> Array:
    start %= len(array)
    return array[start:] if not start or start + count <= len(array) else np.roll(array, -start)


def draw_array(sampler: Kernel, size: int, *parameters: Value) -> Array:
    """`size` draws, as doubles."""
    for value in parameters:
        if type(value) is not float and type(value) is not int:
            out, failed = _varied_draws(sampler, size, list(map(_parameter, parameters)))
            break
    else:
        out, failed = _equal_draws(sampler, size, *parameters)
    if failed:
        warn("NAs produced")
    return out


def _draws(sampler: Kernel, n: Any, *parameters: Any) -> Any:
    """The draws, by the shortest way if they are few and their parameters are plain numbers."""
    for value in parameters:
        if type(value) is not float:
            return Double(draw_array(sampler, draw_count(n), *parameters))
    own = stream()
    if n == 1:
        result = (own.ready.get(sampler) or own.prepared(sampler, 2 * _STEPS))(*parameters)
        failed = result != result
    elif (size := draw_count(n)) <= SHORT and (call := own.ready.get(repeater(sampler))):
        failed = call(size, *(*parameters, 0.0, 0.0)[:3])
        result = Double(own.floats[:size].copy())
    else:
        return Double(draw_array(sampler, size, *parameters))
    if failed:
        warn("NAs produced")
    return result


def _counts(sampler: Kernel, n: Value, *parameters: Value) -> Value:
    drawn = _draws(sampler, n, *[float(x) if type(x) is int else x for x in parameters])
    if type(drawn) is float and drawn <= MAX_INT:
        return int(drawn)
    data = as_doubles(drawn)
    if not len(data) or data.item(data.argmax()) <= MAX_INT:  # a NaN counts as the largest
        return Integer(data.astype(np.int32))
    missing = np.isnan(data)
    if (data > MAX_INT).any():
        return Double(np.where(missing, NA_REAL, data))
    return Integer(np.where(missing, NA_INT, data).astype(np.int32))


def _recycled(value: Value, like: Array) -> Array:
    return np.resize(as_doubles(value), len(like))


@builtin("runif(n, min = 0, max = 1)")
def runif(n: Value, low: Value, high: Value) -> Value:
    """`n` uniform draws between `min` and `max`.

    > set.seed(1); runif(3, 0, 10)
    [1] 2.655087 3.721239 5.728534
    """
    return _draws(continuous.runif, n, low, high)


@builtin("rnorm(n, mean = 0, sd = 1)")
def rnorm(n: Value, mean: Value, sd: Value) -> Value:
    """`n` normal draws.

    > set.seed(1); rnorm(3)
    [1] -0.6264538  0.1836433 -0.8356286
    """
    return _draws(continuous.rnorm, n, mean, sd)


@builtin("rlnorm(n, meanlog = 0, sdlog = 1)")
def rlnorm(n: Value, meanlog: Value, sdlog: Value) -> Value:
    """`n` draws whose logarithms are normal."""
    return _draws(continuous.rlnorm, n, meanlog, sdlog)


@builtin("rexp(n, rate = 1)")
def rexp(n: Value, rate: Value) -> Value:
    """`n` exponential draws, with mean 1 / rate."""
    return _draws(continuous.rexp, n, rate)


@builtin("rgamma(n, shape, rate = 1, scale = 1/rate)")
def rgamma(n: Value, shape: Value, rate: Value = MISSING, scale: Value = MISSING) -> Value:
    """`n` gamma draws, with mean shape * scale."""
    return _draws(continuous.rgamma, n, shape, gamma_scale(rate, scale))


@builtin("rbeta(n, shape1, shape2, ncp = 0)")
def rbeta(n: Value, shape1: Value, shape2: Value, ncp: Value = MISSING) -> Value:
    """`n` beta draws."""
    if ncp is MISSING:
        return _draws(continuous.rbeta, n, shape1, shape2)
    x = draw_array(discrete.rnchisq, draw_count(n), Double(2 * _parameter(shape1)), ncp)
    return Double(x / (x + draw_array(continuous.rchisq, len(x), Double(2 * _parameter(shape2)))))


@builtin("rchisq(n, df, ncp = 0)")
def rchisq(n: Value, df: Value, ncp: Value = MISSING) -> Value:
    """`n` chi-squared draws."""
    if ncp is MISSING:
        return _draws(continuous.rchisq, n, df)
    return _draws(discrete.rnchisq, n, df, ncp)


@builtin("rt(n, df, ncp)")
def rt(n: Value, df: Value, ncp: Value = MISSING) -> Value:
    """`n` draws from Student's t distribution."""
    if ncp is MISSING:
        return _draws(continuous.rt, n, df)
    z = draw_array(continuous.rnorm, draw_count(n), ncp, 1.0)
    return Double(z / np.sqrt(draw_array(continuous.rchisq, len(z), df) / _recycled(df, z)))


@builtin("rf(n, df1, df2, ncp)")
def rf(n: Value, df1: Value, df2: Value, ncp: Value = MISSING) -> Value:
    """`n` draws from the F distribution."""
    if ncp is MISSING:
        return _draws(continuous.rf, n, df1, df2)
    x = draw_array(discrete.rnchisq, draw_count(n), df1, ncp)
    y = draw_array(continuous.rchisq, len(x), df2)
    return Double((x / _recycled(df1, x)) / (y / _recycled(df2, x)))


@builtin("rcauchy(n, location = 0, scale = 1)")
def rcauchy(n: Value, location: Value, scale: Value) -> Value:
    """`n` Cauchy draws."""
    return _draws(continuous.rcauchy, n, location, scale)


@builtin("rlogis(n, location = 0, scale = 1)")
def rlogis(n: Value, location: Value, scale: Value) -> Value:
    """`n` logistic draws."""
    return _draws(continuous.rlogis, n, location, scale)


@builtin("rweibull(n, shape, scale = 1)")
def rweibull(n: Value, shape: Value, scale: Value) -> Value:
    """`n` Weibull draws."""
    return _draws(continuous.rweibull, n, shape, scale)


@builtin("rbinom(n, size, prob)")
def rbinom(n: Value, size: Value, prob: Value) -> Value:
    """`n` counts of the successes in `size` trials.

    > set.seed(1); rbinom(5, 10, 0.5)
    [1] 4 4 5 7 4
    """
    return _counts(discrete.rbinom, n, size, prob)


@builtin("rpois(n, lambda)")
def rpois(n: Value, mean: Value) -> Value:
    """`n` Poisson counts with mean `lambda`."""
    return _counts(discrete.rpois, n, mean)


@builtin("rgeom(n, prob)")
def rgeom(n: Value, prob: Value) -> Value:
    """`n` counts of the failures before the first success."""
    return _counts(discrete.rgeom, n, prob)


@builtin("rnbinom(n, size, prob, mu)")
def rnbinom(n: Value, size: Value, prob: Value = MISSING, mu: Value = MISSING) -> Value:
    """`n` counts of the failures before success number `size`; give `prob` or the mean `mu`."""
    if given_mean(prob, mu):
        return _draws(discrete.rnbinom_mu, n, size, mu)
    return _counts(discrete.rnbinom, n, size, prob)


@builtin("rhyper(nn, m, n, k)")
def rhyper(nn: Value, m: Value, n: Value, k: Value) -> Value:
    """`nn` counts of the white balls among `k` taken from `m` white and `n` black ones."""
    return _counts(discrete.rhyper, nn, m, n, k)


@builtin("rWishart(n, df, Sigma)")
def rwishart(n: int, df: float, sigma: Value) -> Array:
    """An array of `n` Wishart matrices, by Bartlett's decomposition."""
    dim = dim_of(sigma) or ()
    if len(dim) != 2 or dim[0] != dim[1] or not is_numeric(sigma):
        raise RError("'scal' must be a square, real matrix")
    p, own = dim[0], stream()
    if not df >= p > 0:
        raise RError("inconsistent degrees of freedom and dimension")
    try:
        root = np.linalg.cholesky(as_doubles(sigma).reshape(p, p)).T
    except np.linalg.LinAlgError:
        raise RError("'scal' matrix is not positive-definite") from None
    factors = np.zeros(checked_length(max(n, 1) * p * p)).reshape(-1, p, p)
    for factor in factors:
        for j in range(p):
            factor[j, j] = np.sqrt(own.draw(continuous.rchisq, df - j))
            factor[:j, j] = [own.draw(continuous.normal) for _ in range(j)]
    factors = factors @ root
    return (factors.transpose(0, 2, 1) @ factors).T
