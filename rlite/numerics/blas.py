"""The OpenBLAS in numpy's wheels, for code that calls it by address."""

from __future__ import annotations

import ctypes
import functools
import importlib.machinery
import importlib.util
import os
from typing import Any

import numpy as np


@functools.cache
def blas_address(name: str) -> int:
    """Of a routine, such as "cblas_ddot" or "dgesv_", with 64-bit integers; 0 if numpy has another BLAS."""
    library = ctypes.CDLL(np._core._multiarray_umath.__file__)  # type: ignore[attr-defined]
    routine = getattr(library, f"scipy_{name}64_", None)
    return 0 if routine is None else ctypes.cast(routine, ctypes.c_void_p).value or 0


@functools.cache
def _lapack_wrappers() -> Any:
    """What `scipy.linalg.lapack` offers, without the rest of `scipy.linalg`, which takes 0.1 s."""
    import scipy

    folder = os.path.join(scipy.__path__[0], "linalg")
    spec: Any = importlib.machinery.PathFinder.find_spec("scipy.linalg._flapack", [folder])
    return importlib.util.module_from_spec(spec)


def lapack(name: str, *arrays: Any) -> Any:
    """The routine for doubles, or for complex numbers if an array has those."""
    prefix = "z" if any(each.dtype.kind == "c" for each in arrays) else "d"
    return getattr(_lapack_wrappers(), prefix + name)
