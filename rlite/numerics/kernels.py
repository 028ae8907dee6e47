"""Sequential loops that are written once, in Python, and run as machine code.

The install builds them all into one library. A kernel that is not there, or whose source has
changed since, is interpreted until the work repays compiling it, and is then cached for later runs.
"""

from __future__ import annotations

import ctypes
import functools
import math
import os
import sys
import zlib
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from rlite.cache import cached_bytes, is_cached
from rlite.compiled import IS_COMPILED, KERNEL_LIBRARY

# What a kernel's parameters may be, besides `float`, `int` and `bool`: contiguous 1-d arrays.
Floats: TypeAlias = np.ndarray[Any, np.dtype[np.float64]]
Ints: TypeAlias = np.ndarray[Any, np.dtype[np.int64]]
Int32s: TypeAlias = np.ndarray[Any, np.dtype[np.int32]]
UInt32s: TypeAlias = np.ndarray[Any, np.dtype[np.uint32]]
Bytes: TypeAlias = np.ndarray[Any, np.dtype[np.uint8]]

ARRAY_TYPES: dict[str, np.dtype[Any]] = {
    "Floats": np.dtype(np.float64),
    "Ints": np.dtype(np.int64),
    "Int32s": np.dtype(np.int32),
    "UInt32s": np.dtype(np.uint32),
    "Bytes": np.dtype(np.uint8),
}
# Without x87 numbers in numpy, a kernel's `np.longdouble` is made in software, with the same results.
HAS_X87 = np.finfo(np.longdouble).nmant == 63 and not os.environ.get("RLITE_NO_X87")
IS_CHECKED = bool(
    os.environ.get("RLITE_CHECKED_KERNELS")
)  # an index out of range stops the process
BY_SLOTS = "_slots"  # ends the name of the entry that takes its arguments as an array of words
# How `KernelCall` is told of each type.
_LETTERS = {
    "float": "f", "int": "i", "bool": "i", "None": "-",
    "Floats": "F", "Ints": "I", "Int32s": "J", "UInt32s": "U", "Bytes": "B",
}  # fmt: skip
_C_TYPES = {"float": ctypes.c_double, "int": ctypes.c_int64, "bool": ctypes.c_int64, "None": None}

# Interpreted steps that take about as long as compiling, as loading LLVM, and as loading the code.
_TO_COMPILE, _TO_LOAD_LLVM, _TO_LOAD = 150_000, 35_000, 4_000
_COMPILER_FILES = (
    "emitter.py",
    "machine_code.py",
    "soft_extended.py",
    "kernel_compiler.py",
    "kernel_values.py",
)


@functools.cache
def _checksum(path: str) -> int:
    with open(path, "rb") as source:
        return zlib.crc32(source.read())


@functools.cache
def _library() -> ctypes.CDLL | None:
    has = np._core._multiarray_umath.__cpu_features__  # type: ignore[attr-defined]
    is_too_old = has.get("SSE2") and not (has.get("AVX2") and has.get("FMA3"))
    if is_too_old or not (IS_COMPILED and os.path.exists(KERNEL_LIBRARY)):
        return None
    return ctypes.CDLL(KERNEL_LIBRARY)


def fused(x: float, y: float, z: float) -> float:
    """x y + z, rounded once."""
    if not math.isfinite(x * y + z):
        return x * y + z
    (a, b), (c, d), (e, f) = (float(each).as_integer_ratio() for each in (x, y, z))
    return (a * c * f + e * b * d) / (b * d * f)


class Kernel:
    """A function of scalars and arrays that returns a float, an int or None.

    It allocates nothing and raises nothing: callers pass in work space and read a status. It may
    use `math`, module constants, tuples, slices of arrays, `np.longdouble` scalars and other
    kernels. Its integers must fit 64 bits. One that only kernels call may take and return tuples.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self.python = function
        *self.parameters, self.result = map(str, function.__annotations__.values())
        self.steps = 0.0
        self.ready: Callable[..., Any] | None = (
            None  # the machine code, once it has been called for
        )

    def __call__(self, *args: Any) -> Any:
        return self.python(*args)

    def for_work(self, steps: float) -> Callable[..., Any]:
        """The better form to call, given roughly how many loop steps the call will take."""
        if self.ready or self._is_built or self._needs_software:
            self.ready = self.compiled
            return self.ready
        self.steps += steps
        worthwhile = self.steps > (_TO_LOAD if "llvmlite.binding" in sys.modules else _TO_LOAD_LLVM)
        return (
            self.compiled
            if worthwhile and (self.steps > _TO_COMPILE or self._is_cached)
            else self.python
        )

    @property
    def is_callable_from_python(self) -> bool:
        return {*self.parameters, self.result} <= set(_LETTERS)

    def callees(self) -> dict[str, Kernel]:
        scope, names = self.python.__globals__, self.python.__code__.co_names
        return {name: scope[name] for name in names if isinstance(scope.get(name), Kernel)}

    @functools.cached_property
    def _needs_software(self) -> bool:
        """Whether its Python would sum less exactly than its machine code."""
        others = (each._needs_software for each in self.callees().values() if each is not self)
        return not HAS_X87 and ("longdouble" in self.python.__code__.co_names or any(others))

    @functools.cached_property
    def _source_files(self) -> set[str]:
        others = (each._source_files for each in self.callees().values() if each is not self)
        return {self.python.__code__.co_filename}.union(*others)

    @functools.cached_property
    def symbol(self) -> str:
        """The name of its machine code, which changes with its source and with the compiler's."""
        compiler = [os.path.join(os.path.dirname(__file__), name) for name in _COMPILER_FILES]
        sums = sorted(map(_checksum, (*compiler, *self._source_files)))
        home = self.python.__module__.rpartition(".")[2]
        version = zlib.crc32(repr((sums, self._needs_software, IS_CHECKED)).encode())
        return f"{home}_{self.python.__name__}_{version:08x}"

    @functools.cached_property
    def _is_built(self) -> bool:
        return hasattr(_library(), self.symbol)

    @functools.cached_property
    def _cache_name(self) -> str:
        from rlite.numerics import machine_code

        host = repr((machine_code.host(), machine_code.llvm.llvm_version_info))
        return f"{self.symbol}-{zlib.crc32(host.encode()):08x}.o"

    @functools.cached_property
    def _is_cached(self) -> bool:
        return is_cached(self._cache_name)

    @functools.cached_property
    def _loaded(self) -> Any:
        from rlite.numerics import machine_code

        def build() -> bytes:
            from rlite.numerics.kernel_compiler import intermediate_code

            return machine_code.compiled(intermediate_code(self), level=2)

        _in_memory.append(machine_code.Loaded(cached_bytes(self._cache_name, build)))
        return _in_memory[-1]

    def _address_of(self, symbol: str) -> int:
        if self._is_built:
            return ctypes.cast(getattr(_library(), symbol), ctypes.c_void_p).value or 0
        return self._loaded.address(symbol)

    @functools.cached_property
    def address(self) -> int:
        """Of the C function, which takes each array as a pointer and a 64-bit length."""
        return self._address_of(self.symbol)

    def _through_ctypes(self) -> Callable[..., Any]:
        types: list[Any] = []
        for kind in self.parameters:
            types += (ctypes.c_void_p, ctypes.c_int64) if kind in ARRAY_TYPES else (_C_TYPES[kind],)
        function = ctypes.CFUNCTYPE(_C_TYPES[self.result], *types)(self.address)

        def call(*args: Any) -> Any:
            converted: list[Any] = []
            for kind, arg in zip(self.parameters, args, strict=True):
                if kind not in ARRAY_TYPES:
                    converted.append(float(arg) if kind == "float" else int(arg))
                    continue
                array = arg if isinstance(arg, np.ndarray) else arg.data  # or a vector of R's
                if (
                    array.dtype == ARRAY_TYPES[kind]
                    and array.ndim == 1
                    and array.flags.c_contiguous
                ):
                    converted += (array.ctypes.data, len(array))
                else:
                    raise TypeError(
                        f"{self.python.__name__} needs a contiguous 1-d array as {kind}"
                    )
            return function(*converted)

        return call

    @functools.cached_property
    def compiled(self) -> Callable[..., Any]:
        """Calls the machine code. It releases the GIL."""
        if not IS_COMPILED:
            return self._through_ctypes()
        from rlite.compiled.memory import KernelCall  # type: ignore[import-not-found]

        kinds = "".join(map(_LETTERS.__getitem__, self.parameters))
        address = self._address_of(self.symbol + BY_SLOTS)
        return KernelCall(address, self.python.__name__, kinds, _LETTERS[self.result])

    def bound(self, *leading: Any) -> Callable[..., Any]:
        """The machine code with its first arguments fixed."""
        return functools.partial(self.compiled, *leading)


_in_memory: list[Any] = []


def kernel(function: Callable[..., Any]) -> Kernel:
    return Kernel(function)
