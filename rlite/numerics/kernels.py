"""Sequential loops that are written once, in Python, and compiled when the work is large.

A kernel is compiled once for each machine, and its object code is cached for later runs.
"""

from __future__ import annotations

import ctypes
import functools
import os
import sys
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from rlite.cache import cached_bytes, is_cached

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
ENTRY = "kernel"
_C_TYPES = {"float": ctypes.c_double, "int": ctypes.c_int64, "bool": ctypes.c_int64, "None": None}

# Interpreted steps that take about as long as compiling, as loading LLVM, and as loading the code.
_TO_COMPILE, _TO_LOAD_LLVM, _TO_LOAD = 150_000, 35_000, 4_000
_COPIED_BELOW = 2000
_COMPILER_FILES = ("emitter.py", "kernel_compiler.py", "kernel_values.py")


def _address(array: Any) -> int:
    try:  # three times as fast as numpy's own way, but only for writable arrays with elements
        return ctypes.addressof(ctypes.c_char.from_buffer(array))
    except (TypeError, ValueError):
        return array.ctypes.data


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
        self._loaded: Callable[..., Any] | None = None

    def __call__(self, *args: Any) -> Any:
        return self.python(*args)

    def for_work(self, steps: float) -> Callable[..., Any]:
        """The better form to call, given roughly how many loop steps the call will take."""
        self.steps += steps
        worthwhile = self.steps > (_TO_LOAD if "llvmlite.binding" in sys.modules else _TO_LOAD_LLVM)
        return (
            self.compiled
            if worthwhile and (self.steps > _TO_COMPILE or self._is_cached)
            else self.python
        )

    def on_array(self, array: Any, steps: float) -> Any:
        """The machine code's result for one array that it only reads; None until it is worth loading.

        This suits work that numpy can do meanwhile, at the extra cost of so many `steps`.
        """
        if self._loaded is None:
            if self.for_work(steps) is self.python:
                return None
            self._loaded = self._c_function
        if len(array) < _COPIED_BELOW:  # a copy costs less than asking numpy for the address
            return self._loaded(array.tobytes(), len(array))
        return self.compiled(np.ascontiguousarray(array))

    def callees(self) -> dict[str, Kernel]:
        scope, names = self.python.__globals__, self.python.__code__.co_names
        return {name: scope[name] for name in names if isinstance(scope.get(name), Kernel)}

    @functools.cached_property
    def _source_files(self) -> set[str]:
        others = (each._source_files for each in self.callees().values() if each is not self)
        return {self.python.__code__.co_filename}.union(*others)

    @functools.cached_property
    def _cache_name(self) -> str:
        import hashlib

        from rlite.numerics import machine_code

        digest = hashlib.sha256(
            repr((machine_code.host(), machine_code.llvm.llvm_version_info)).encode()
        )
        compiler = [os.path.join(os.path.dirname(__file__), name) for name in _COMPILER_FILES]
        for path in (*compiler, *sorted(self._source_files)):
            with open(path, "rb") as source:
                digest.update(source.read())
        return f"{self.python.__name__}-{digest.hexdigest()[:20]}.o"

    @functools.cached_property
    def _is_cached(self) -> bool:
        return is_cached(self._cache_name)

    @functools.cached_property
    def address(self) -> int:
        """Of the C function, which takes each array as a pointer and a 64-bit length."""
        from rlite.numerics.machine_code import Loaded

        def build() -> bytes:
            from rlite.numerics.kernel_compiler import object_code

            return object_code(self)

        loaded = Loaded(cached_bytes(self._cache_name, build))
        _in_memory.append(loaded)
        return loaded.address(ENTRY)

    @functools.cached_property
    def _c_function(self) -> Callable[..., Any]:
        types: list[Any] = []
        for kind in self.parameters:
            types += (ctypes.c_void_p, ctypes.c_int64) if kind in ARRAY_TYPES else (_C_TYPES[kind],)
        return ctypes.CFUNCTYPE(_C_TYPES[self.result], *types)(self.address)

    def _c_arguments(self, args: tuple[Any, ...]) -> list[Any]:
        converted: list[Any] = []
        for kind, arg in zip(self.parameters, args, strict=False):
            if kind not in ARRAY_TYPES:
                converted.append(float(arg) if kind == "float" else int(arg))
            elif arg.dtype == ARRAY_TYPES[kind] and arg.ndim == 1 and arg.flags.c_contiguous:
                converted += (_address(arg), len(arg))
            else:
                raise TypeError(f"{self.python.__name__} needs a contiguous 1-d array as {kind}")
        return converted

    def compiled(self, *args: Any) -> Any:
        """Call the machine code. It releases the GIL."""
        return self._c_function(*self._c_arguments(args))

    def bound(self, *leading: Any) -> Callable[..., Any]:
        """The machine code with its first arguments fixed, for cheap calls on further scalars."""
        call = functools.partial(self._c_function, *self._c_arguments(leading))
        call.arrays = leading  # type: ignore[attr-defined]  # they must outlive their pointers
        return call


_in_memory: list[Any] = []


def kernel(function: Callable[..., Any]) -> Kernel:
    return Kernel(function)
