"""Many draws from one sampler, with its parameters recycled."""

from __future__ import annotations

import functools
import math
from typing import Any

import numpy as np

from rlite.numerics.distributions.elementary import INF
from rlite.numerics.distributions.normal import central_quantile, standard_quantile
from rlite.numerics.kernels import Floats, Kernel, UInt32s, kernel
from rlite.numerics.random import continuous, discrete
from rlite.numerics.random.continuous import FINE, fine_uniform
from rlite.numerics.random.discrete import (
    LARGEST_BY_INVERSION,
    NEAR_MODE,
    binomial_accepts,
    binomial_candidate,
    binomial_hat,
    mass_ratio,
)
from rlite.numerics.random.generators import (
    INVERSION,
    KIND,
    NORMAL_KIND,
    SHORT,
    TWISTER,
    twister_uniforms,
    uniform,
)
from rlite.numerics.templates import specialise

draw: Any = None  # the sampler, in the templates below, which return how many draws were NaN
ARGUMENTS = 0


def _repeat(state: UInt32s, out: Floats, count: int, a: float, b: float, c: float) -> int:
    failed = 0
    args = (state, a, b, c)[:ARGUMENTS]
    for at in range(count):
        value = out[at] = draw(*args)
        failed += value != value
    return failed


def _fill_1(state: UInt32s, out: Floats, a: Floats) -> int:
    failed = i = 0
    for at in range(len(out)):
        value = out[at] = draw(state, a[i])
        failed += value != value
        i = i + 1 if i + 1 < len(a) else 0
    return failed


def _fill_2(state: UInt32s, out: Floats, a: Floats, b: Floats) -> int:
    failed = i = j = 0
    for at in range(len(out)):
        value = out[at] = draw(state, a[i], b[j])
        failed += value != value
        i = i + 1 if i + 1 < len(a) else 0
        j = j + 1 if j + 1 < len(b) else 0
    return failed


def _fill_3(state: UInt32s, out: Floats, a: Floats, b: Floats, c: Floats) -> int:
    failed = 0
    for at in range(len(out)):
        value = out[at] = draw(state, a[at % len(a)], b[at % len(b)], c[at % len(c)])
        failed += value != value
    return failed


@functools.cache
def repeater(sampler: Kernel) -> Kernel:
    """The kernel (state, out, count, three parameters of which some are unused) for equal draws."""
    return specialise(_repeat, draw=sampler, ARGUMENTS=len(sampler.parameters))


@functools.cache
def filler(sampler: Kernel) -> Kernel:
    """The kernel (state, out, an array for each parameter) that fills `out` with draws."""
    template = (_fill_1, _fill_2, _fill_3)[sampler.python.__code__.co_argcount - 2]
    return specialise(template, draw=sampler)  # type: ignore[arg-type]


def variants(kernels: list[Kernel]) -> list[Kernel]:
    """Those that the install builds besides the kernels themselves."""
    samplers = [
        each
        for each in kernels
        if each.python.__name__[0] == "r"
        and each.parameters[0] == "UInt32s"
        and set(each.parameters[1:]) == {"float"}
    ]
    return [*map(repeater, samplers), *map(filler, samplers)]


# Long runs of the commonest draws are rearranged so that the processor need not guess branches.
# These kernels return whether the parameters suit them; `work` has WORK_LENGTH elements.
_BATCH = 1024
WORK_LENGTH = 2 * _BATCH


@kernel
def _normals(state: UInt32s, out: Floats, work: Floats, mean: float, sd: float) -> int:
    if state[NORMAL_KIND] != INVERSION or not (abs(mean) < INF and 0.0 < sd < INF):
        return 0
    for start in range(0, len(out), _BATCH):
        part, outer = out[start : start + _BATCH], 0
        for at in range(len(part)):
            p = work[at] = fine_uniform(state)
            work[_BATCH + outer] = at
            outer += abs(p - 0.5) > 0.425
        for at in range(len(part)):
            part[at] = mean + sd * central_quantile(work[at] - 0.5)
        for listed in range(_BATCH, _BATCH + outer):
            at = int(work[listed])
            part[at] = mean + sd * standard_quantile(work[at])
    return 1


@kernel
def _binomials(state: UInt32s, out: Floats, work: Floats, size: float, prob: float) -> int:
    p = min(prob, 1.0 - prob)
    if not (0.0 < prob < 1.0 and size * p >= 30.0 and size < 2147483647.0 and size == int(size)):
        return 0
    hat = binomial_hat(size, p)
    lowest = hat[0] - NEAR_MODE
    for at in range(2 * NEAR_MODE + 1):
        work[at] = mass_ratio(lowest + at, hat[0], size, p)
    at = 0
    while at < len(out):
        x, height = binomial_candidate(state, hat)
        out[at] = size - x if prob > 0.5 else x
        if abs(x - hat[0]) <= NEAR_MODE:
            at += height <= work[int(x - lowest)]
        else:
            at += binomial_accepts(height, x, hat[0], size, p)
    return 1


@kernel
def _poissons(state: UInt32s, out: Floats, work: Floats, mean: float, _unused: float) -> int:
    if not 0.0 < mean < 10.0:
        return 0
    mass = work[0] = math.exp(-mean)
    for count in range(1, LARGEST_BY_INVERSION + 1):
        mass *= mean / count
        work[count] = work[count - 1] + mass
    at = 0
    while at < len(out):
        u, count = uniform(state), 0
        for bound in range(LARGEST_BY_INVERSION + 1):
            count += u > work[bound]
        out[at] = count
        at += count <= LARGEST_BY_INVERSION
    return 1


LONG_RUNS = {discrete.rpois: _poissons, continuous.rnorm: _normals, discrete.rbinom: _binomials}


def _uniform_array(state: UInt32s, count: int, low: float, high: float) -> Floats | None:
    return low + (high - low) * twister_uniforms(state, count) if -INF < low < high < INF else None


def _normal_array(state: UInt32s, count: int, mean: float, sd: float) -> Floats | None:
    if state[NORMAL_KIND] != INVERSION or not (abs(mean) < INF and 0.0 < sd < INF):
        return None
    u = twister_uniforms(state, 2 * count)
    p = (np.floor(FINE * u[::2]) + u[1::2]) / FINE
    z, outer = central_quantile(p - 0.5), abs(p - 0.5) > 0.425
    z[outer] = list(map(standard_quantile.python, p[outer].tolist()))
    return mean + sd * z


# With the interpreted steps that a draw then costs.
_BY_NUMPY = {continuous.runif: (_uniform_array, 0.06), continuous.rnorm: (_normal_array, 0.3)}


def by_numpy(sampler: Kernel, state: UInt32s, count: int, a: float, b: float) -> Floats | None:
    """Equal draws, for a script that makes too few to repay loading machine code; else None."""
    if sampler not in _BY_NUMPY or state[KIND] != TWISTER:
        return None
    make, steps = _BY_NUMPY[sampler]
    routine = LONG_RUNS.get(sampler) if count > SHORT else None
    routine = routine or repeater(sampler)
    return (
        make(state, count, a, b) if routine.for_work(20 + steps * count) is routine.python else None
    )
