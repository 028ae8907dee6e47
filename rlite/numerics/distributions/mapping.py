"""A kernel of one point, applied to one point or along arrays."""

from __future__ import annotations

import contextlib
import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from rlite.numerics.kernels import Floats, Kernel
from rlite.numerics.templates import float_count, run, specialise
from rlite.numerics.threads import in_threads

point: Any = None  # the parts of the template
FLOATS = FLAGS = HOISTS = 0


def _along(out: Floats, x: Floats, a: Floats, b: Floats, c: Floats, first: int, second: int) -> int:
    """Each array is as long as `out`, or has one element. Gives how many NaNs were made from numbers."""
    made = 0
    v, w, z = a[0], b[0], c[0]
    if (
        HOISTS
        and len(a) + len(b) + len(c) == 3
        and len(x) == len(out)
        and not math.isnan(v + w + z)
    ):
        for at in range(len(out)):  # what depends only on the parameters is worked out once
            u = x[at]
            value = out[at] = (
                u if u != u else point(*(u, v, w, z)[:FLOATS], *(first, second)[:FLAGS])
            )
            made += value != value and u == u
        return made
    dx, da, db, dc = len(x) > 1, len(a) > 1, len(b) > 1, len(c) > 1
    for at in range(len(out)):
        u, v, w, z = x[at * dx], a[at * da], b[at * db], c[at * dc]
        if u != u or v != v or w != w or z != z:
            out[at] = u if u != u else v if v != v else w if w != w else z
        else:
            value = out[at] = point(*(u, v, w, z)[:FLOATS], *(first, second)[:FLAGS])
            made += value != value
    return made


@functools.cache
def mapper_of(function: Kernel) -> Kernel:
    floats, is_density = float_count(function), function.python.__name__[0] == "d"
    return specialise(
        _along,
        point=function,
        FLOATS=floats,
        FLAGS=len(function.parameters) - floats,
        HOISTS=is_density,
    )


def variants(kernels: list[Kernel]) -> list[Kernel]:
    """Those that the install builds besides the kernels themselves."""
    return [
        mapper_of(each)
        for each in kernels
        if ".distributions." in each.python.__module__
        and each.python.__name__[0] in "dpq"
        and each.parameters[0] == each.result == "float"
        and 0 < len(each.parameters) - float_count(each) <= 2
        and float_count(each) <= 4
    ]


@functools.cache
def _cost(function: Kernel) -> int:
    """Roughly, the interpreted steps of one evaluation."""
    module = function.python.__module__.rpartition(".")[2]
    base = {"normal": 3, "closed_form": 2, "noncentral": 300, "studentized_range": 3000}
    searches = module not in ("normal", "closed_form") and function.python.__name__[0] == "q"
    return base.get(module, 25) * (8 if searches else 1)


_loaded: dict[Kernel, Callable[..., float]] = {}


def at_point(function: Kernel, *args: float) -> float:
    """`function(*args)`, in the form that is worth it by now. NaN in gives NaN out."""
    for arg in args:
        if arg != arg:
            return arg
    if (call := _loaded.get(function)) is None:
        if function.for_work(_cost(function)) is function.python:
            # Where Python raises, machine code gives Inf or NaN.
            with contextlib.suppress(ArithmeticError, ValueError):
                return function.python(*args)
        call = _loaded[function] = function.compiled
    return call(*args)


_SHARED_FROM, _BLOCKS = 2e7, 16  # so many steps repay starting threads
_LONGEST_BLOCK = 2e6  # an interrupt waits for the blocks that are under way
_UNUSED = np.zeros(1)


def along(function: Kernel, operands: list[Any], *flags: int) -> tuple[Floats, int]:
    """The values along recycled arrays or floats, and how many are NaN though no argument was."""
    arrays = list(map(np.ascontiguousarray, operands))
    sizes = set(map(len, arrays))
    if 0 in sizes:
        return np.empty(0), 0
    size, first, second = max(sizes), flags[0], flags[-1]
    if len(sizes - {1}) > 1:
        arrays = [array if len(array) in (1, size) else np.resize(array, size) for array in arrays]
    out, mapper = np.empty(size), mapper_of(function)
    args: Any = out, *(*arrays, _UNUSED, _UNUSED)[:4], first, second
    if mapper.for_work(10 + size * _cost(function)) is mapper.python:
        with contextlib.suppress(ArithmeticError, ValueError):
            return out, run(mapper, 0, *args)
    if size * _cost(function) < _SHARED_FROM:
        return out, mapper.compiled(*args)

    def block(start: int) -> int:
        parts = [x[start : start + step] if len(x) == size else x for x in args[:5]]
        return mapper.compiled(*parts, first, second)

    step = min(size // _BLOCKS, int(_LONGEST_BLOCK / _cost(function))) + 1
    return out, sum(in_threads(block, range(0, size, step)))


def values(function: Kernel, *args: Any) -> Floats:
    """`function` over numbers or arrays of them, followed by its flags."""
    count = float_count(function)
    arrays = [np.asarray(arg, np.float64).ravel() for arg in args[:count]]
    return along(function, arrays, *args[count:])[0]
