"""A kernel's machine code gives what its Python gives."""

from __future__ import annotations

import importlib
import itertools
import math
import os
import pkgutil
import subprocess
import sys

import numpy as np
import pytest

from rlite import numerics
from rlite.numerics import kernel_compiler, machine_code, soft_extended
from rlite.numerics.kernels import HAS_X87, Bytes, Floats, Int32s, Kernel, kernel

PRIMES = (2, 3, 5, 7)


@kernel
def on_floats(x: float, y: float, out: Floats) -> None:
    out[0], out[1], out[2] = x // y, x % y, x / y
    out[3], out[4], out[5] = min(x, y, 1), max(x, y), abs(x) ** y
    out[6], out[7] = (x and y) or 9, -1 < x <= y != 2
    out[8], out[9] = not x, x in (0.25, -y)


@kernel
def on_integers(x: int, y: int, out: Floats) -> None:
    out[0], out[1], out[2] = x // y, x % y, x / y
    out[3], out[4], out[5] = x >> 1, x << 2 ^ y & 5 | 8, abs(x) - 2**40
    out[6], out[7], out[8] = round(x / 2), math.floor(x / 4), math.ceil(x / 4)
    out[9] = int(x / 4)


@kernel
def halves(x: int) -> tuple[int, float]:
    if x % 2:
        return x, 0
    return 0, x / 2


@kernel
def looping(small: Bytes, signed: Int32s, start: int, stop: int, step: int) -> float:
    total = 0  # becomes a float below
    for at in range(start, stop, step):
        if at == 2:
            continue
        odd, half = halves(at)
        total += odd + half + PRIMES[at % len(PRIMES)]
    for item in small[start:stop]:
        total += int(item)
    for side in (step, -0.5):
        total += side * int(signed[-1])
    while True:
        total /= 2
        if total < 100:
            break
    return total + len(small[:stop]) + len(small[start:])


@pytest.mark.parametrize(
    ("routine", "values"),
    [(on_floats, (-7.5, -2.0, 0.25, 2.0, 3.0, math.nan)), (on_integers, (-7, -2, 1, 3, 5, 6))],
)
def test_operators_are_pythons(routine, values):
    for x, y in itertools.product(values, repeat=2):
        expected, found = np.zeros((2, 10))
        routine(x, y, expected)
        routine.compiled(x, y, found)
        np.testing.assert_array_equal(found, expected)


def test_division_by_zero_does_not_stop_the_process():
    out = np.zeros(10)
    on_integers.compiled(3, 0, out)
    assert out[2] == math.inf


def test_loops_slices_and_tuples_are_pythons():
    arrays = np.arange(250, 256, dtype=np.uint8), np.array([1, -3], np.int32)
    for bounds in itertools.product((-9, -2, 0, 4), (-1, 3, 20), (1, 3, -2)):
        assert looping.compiled(*arrays, *bounds) == looping(*arrays, *bounds)


@kernel
def allocating(size: int) -> int:
    return len([0] * size)


def test_what_cannot_be_compiled_is_named():
    with pytest.raises(TypeError, match=r"allocating: `\[0\]` cannot be compiled"):
        allocating.compiled(1)


SUMS = """
import numpy as np
from rlite.numerics import by_group, householder, summation as s
rng = np.random.default_rng(1)
for size in [*range(2, 200), 5000]:
    x = (rng.normal(size=size) * 10.0 ** rng.integers(-3, 4, size)).round(rng.integers(1, 18))
    codes = np.arange(size) % 2
    print(s.total(x), s.mean(x), s.variance(x), s.total(np.full(size, 0.1)))
    print(*s.accumulated(x, False), *s.extended_sums(np.c_[x, x**2], 0, size))
    print(*by_group.means(x, codes, np.bincount(codes)), *by_group.sums(x, codes, 2))
    print(*householder.decompose_stepwise(np.c_[x, x**2], 1e-7).leading)
print(s.total(np.array([np.inf, 1])), s.mean(np.array([np.nan, 1])), s.total(np.array([1e300, 1e300])))
"""


@pytest.mark.skipif(not HAS_X87, reason="needs x87 numbers to compare with")
def test_sums_without_long_doubles_are_the_same_to_the_bit():
    hardware, software = (
        subprocess.check_output(
            [sys.executable, "-c", SUMS], env=os.environ | {"RLITE_NO_X87": flag}, text=True
        ).splitlines()
        for flag in ("", "1")
    )
    assert software == hardware
    assert hardware[4 * 8].endswith(" 1.0")  # ten times 0.1


def test_every_kernel_can_be_compiled():
    found = pkgutil.walk_packages(numerics.__path__, "rlite.numerics.")
    members = (each for m in found for each in vars(importlib.import_module(m.name)).values())
    kernels = {each for each in members if isinstance(each, Kernel)}
    kernels = {each for each in kernels if each.python.__module__ != soft_extended.__name__}
    entries = kernels - {callee for each in kernels for callee in each.callees().values()}
    assert len(entries) > 50
    for entry in entries:
        machine_code.llvm.parse_assembly(kernel_compiler.intermediate_code(entry)).verify()
