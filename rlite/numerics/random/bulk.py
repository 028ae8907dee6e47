"""Many draws from one sampler, with its parameters recycled."""

from __future__ import annotations

import functools
from typing import Any

from rlite.numerics.distributions.elementary import INF
from rlite.numerics.distributions.normal import central_quantile, standard_quantile
from rlite.numerics.kernels import Floats, Kernel, UInt32s, kernel
from rlite.numerics.random import continuous, discrete
from rlite.numerics.random.continuous import fine_uniform
from rlite.numerics.random.discrete import (
    NEAR_MODE,
    binomial_accepts,
    binomial_candidate,
    binomial_hat,
    mass_ratio,
)
from rlite.numerics.random.generators import INVERSION, NORMAL_KIND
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


LONG_RUNS = {continuous.rnorm: _normals, discrete.rbinom: _binomials}
