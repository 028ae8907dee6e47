"""A kernel of one point, applied to one point or along arrays."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from rlite.numerics.kernels import Floats, Kernel
from rlite.numerics.templates import float_count, run, specialise
from rlite.numerics.threads import in_threads

point: Any = None  # the parts of the template
FLOATS = FLAGS = 0


def _along(out: Floats, x: Floats, a: Floats, b: Floats, c: Floats, size: int, bits: int) -> int:
    """Returns how many NaNs were made from numbers.

    Four bits say which arrays are read along their length and not just at 0; two are the flags.
    """
    made = 0
    dx, da, db, dc = bits & 1, bits >> 1 & 1, bits >> 2 & 1, bits >> 3 & 1
    first, second = bits >> 4 & 1, bits >> 5
    for at in range(size):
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


def variants(kernels: list[Kernel]) -> list[Kernel]:
    """Those that the install builds besides the kernels themselves."""
    return [
        _mapper(each)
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
_UNUSED = np.zeros(1)


def along(function: Kernel, operands: list[Any], *flags: int) -> tuple[Floats, int]:
    """The values along recycled arrays or floats, and how many are NaN though no argument was."""
    size, bits = 1, flags[0] << 4 | (len(flags) > 1 and flags[1] << 5)
    arrays = [_UNUSED] * 4
    for at, operand in enumerate(operands):
        array = arrays[at] = np.ascontiguousarray(operand)
        if len(array) != 1:
            if not len(array):
                return np.empty(0), 0
            size, bits = max(size, len(array)), bits | 1 << at
    for at, array in enumerate(arrays):
        if 1 != len(array) != size:
            arrays[at] = np.resize(array, size)
    out, mapper = np.empty(size), _mapper(function)
    args: Any = out, *arrays, size, bits
    if mapper.for_work(10 + size * _cost(function)) is mapper.python:
        with contextlib.suppress(ArithmeticError, ValueError):
            return out, run(mapper, 0, *args)
    if size * _cost(function) < _SHARED_FROM:
        return out, mapper.compiled(*args)

    def block(start: int) -> int:
        parts = [x[start : start + step] if len(x) == size else x for x in args[:5]]
        return mapper.compiled(*parts, len(parts[0]), bits)

    step = size // _BLOCKS + 1
    return out, sum(in_threads(block, range(0, size, step)))


def values(function: Kernel, *args: Any) -> Floats:
    """`function` over numbers or arrays of them, followed by its flags."""
    count = float_count(function)
    arrays = [np.asarray(arg, np.float64).ravel() for arg in args[:count]]
    return along(function, arrays, *args[count:])[0]
