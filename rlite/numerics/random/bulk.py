"""Many draws from one sampler, with its parameters recycled."""

from __future__ import annotations

import functools
from typing import Any

from rlite.numerics.kernels import Floats, Kernel, UInt32s
from rlite.numerics.templates import specialise

draw: Any = None  # the sampler, in the templates below, which return how many draws were NaN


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
def filler(sampler: Kernel) -> Kernel:
    """The kernel (state, out, an array for each parameter) that fills `out` with draws."""
    template = (_fill_1, _fill_2, _fill_3)[sampler.python.__code__.co_argcount - 2]
    return specialise(template, draw=sampler)  # type: ignore[arg-type]
