"""A kernel of one point, applied to one point or along arrays."""

from __future__ import annotations

import contextlib
import functools
import threading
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
        call = _loaded[function] = function.bound()
    return call(*args)


_SHORT = 1024
_SHARED_FROM, _BLOCKS = 2e7, 16  # so many steps repay starting threads
_UNUSED = np.zeros(1)


class _WorkSpace(threading.local):
    """Arrays whose addresses the machine code already has, which makes short calls cheap."""

    def __init__(self) -> None:
        self.out, *self.arrays = np.zeros((5, _SHORT))
        self.ready: dict[Kernel, Callable[[int, int], int]] = {}


_work_space = _WorkSpace()


def along(function: Kernel, operands: list[Any], *flags: int) -> tuple[Floats, int]:
    """The values along recycled arrays or floats, and how many are NaN though no argument was."""
    size, bits = 1, flags[0] << 4 | (len(flags) > 1 and flags[1] << 5)
    for at, operand in enumerate(operands):
        if type(operand) is not float and (length := len(operand)) != 1:
            if not length:
                return np.empty(0), 0
            size, bits = max(size, length), bits | 1 << at
    if size <= _SHORT and (call := _work_space.ready.get(function)):
        _, x, a, b, c = call.arrays  # type: ignore[attr-defined]
        b[0] = c[0] = 0.0
        for array, operand in zip((x, a, b, c), operands, strict=False):
            if type(operand) is float:
                array[0] = operand
            else:
                array[:size] = operand if len(operand) in (1, size) else np.resize(operand, size)
        made = call(size, bits)
        return _work_space.out[:size].copy(), made
    out, mapper = np.empty(size), _mapper(function)
    arrays = [np.ascontiguousarray(operand) for operand in operands]
    full = [array if len(array) in (1, size) else np.resize(array, size) for array in arrays]
    args: Any = out, *(*full, _UNUSED, _UNUSED)[:4], size, bits
    if mapper.for_work(10 + size * _cost(function)) is mapper.python:
        with contextlib.suppress(ArithmeticError, ValueError):
            return out, run(mapper, 0, *args)
    _work_space.ready[function] = mapper.bound(_work_space.out, *_work_space.arrays)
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
