"""Sequential loops that are written once, in Python, and compiled when the work is large."""

from __future__ import annotations

import functools
import types
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

# What a kernel's parameters may be, besides `float` and `int`: contiguous arrays of one dimension.
Floats: TypeAlias = np.ndarray[Any, np.dtype[np.float64]]
Ints: TypeAlias = np.ndarray[Any, np.dtype[np.int64]]
Int32s: TypeAlias = np.ndarray[Any, np.dtype[np.int32]]
UInt32s: TypeAlias = np.ndarray[Any, np.dtype[np.uint32]]
Bytes: TypeAlias = np.ndarray[Any, np.dtype[np.uint8]]

_WORTH_COMPILING = 300_000  # interpreted steps that take about as long as loading machine code


class Kernel:
    """A function of scalars and arrays that returns a float, an int or None.

    It allocates nothing and raises nothing: callers pass in work space and read a status. It may
    use `math`, module constants and other kernels.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self.python = function
        self.steps = 0.0

    def __call__(self, *args: Any) -> Any:
        return self.python(*args)

    def for_work(self, steps: float) -> Callable[..., Any]:
        """The better form to call, given roughly how many loop steps the call will take."""
        self.steps += steps
        return self.compiled if self.steps > _WORTH_COMPILING else self.python

    @functools.cached_property
    def compiled(self) -> Callable[..., Any]:
        import numba

        function = self.python
        scope = dict(function.__globals__)
        for name in function.__code__.co_names:
            if isinstance(scope.get(name), Kernel):
                scope[name] = scope[name].compiled
        twin = types.FunctionType(function.__code__, scope, function.__name__)
        return numba.njit(cache=True, nogil=True, error_model="numpy")(twin)


def kernel(function: Callable[..., Any]) -> Kernel:
    return Kernel(function)
