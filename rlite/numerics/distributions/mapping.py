"""A kernel of one point, applied to one point or along arrays."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np

from rlite.numerics.kernels import Floats, Kernel
from rlite.numerics.templates import float_count, run, specialise

point: Any = None  # the parts of the template
FLOATS = FLAGS = 0


def _along(out: Floats, x: Floats, a: Floats, b: Floats, c: Floats, first: int, second: int) -> int:
    """Returns how many NaNs were made from numbers. Each array is as long as `out`, or is one."""
    made = 0
    dx, da, db, dc = len(x) > 1, len(a) > 1, len(b) > 1, len(c) > 1
    for at in range(len(out)):
        u, v, w, z = x[at * dx], a[at * da], b[at * db], c[at * dc]
        if u != u or v != v or w != w or z != z:
            out[at] = u if u != u else v if v != v else w if w != w else z
        else:
            args = (u, v, w, z)[:FLOATS] + (first, second)[:FLAGS]
            value = out[at] = point(*args)
            made += value != value
    return made


@functools.cache
def _mapper(function: Kernel) -> Kernel:
    floats = float_count(function)
    return specialise(
        _along, point=function, FLOATS=floats, FLAGS=len(function.parameters) - floats
    )


@functools.cache
def _cost(function: Kernel) -> int:
    """Roughly, the interpreted steps of one evaluation."""
    module = function.python.__module__.rpartition(".")[2]
    base = {"normal": 3, "closed_form": 2, "noncentral": 300, "studentized_range": 3000}
    searches = module not in ("normal", "closed_form") and function.python.__name__[0] == "q"
    return base.get(module, 25) * (8 if searches else 1)


def at_point(function: Kernel, *args: float) -> float:
    """`function(*args)`, in the form that is worth it by now. NaN in gives NaN out."""
    for arg in args:
        if arg != arg:
            return arg
    try:
        return function.for_work(_cost(function))(*args)
    except (ArithmeticError, ValueError):  # where Python raises, machine code gives Inf or NaN
        return function.compiled(*args)


_UNUSED = np.zeros(1)


def along(function: Kernel, arrays: list[Floats], *flags: int) -> tuple[Floats, int]:
    """The values along recycled arrays, and how many are NaN although no argument was."""
    size = max(map(len, arrays)) if all(map(len, arrays)) else 0
    out = np.empty(size)
    full = [np.ascontiguousarray(a) if len(a) in (1, size) else np.resize(a, size) for a in arrays]
    args = out, *(*full, _UNUSED, _UNUSED)[:4], *(*flags, 0)[:2]
    try:
        return out, run(_mapper(function), size * _cost(function), *args)
    except (ArithmeticError, ValueError):
        return out, _mapper(function).compiled(*args)


def values(function: Kernel, *args: Any) -> Floats:
    """`function` over numbers or arrays of them, followed by its flags."""
    count = float_count(function)
    arrays = [np.asarray(arg, np.float64).ravel() for arg in args[:count]]
    return along(function, arrays, *args[count:])[0]
