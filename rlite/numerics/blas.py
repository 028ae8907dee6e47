"""The OpenBLAS in numpy's wheels, for code that calls it by address."""

from __future__ import annotations

import ctypes
import functools

import numpy as np


@functools.cache
def blas_address(name: str) -> int:
    """Of a routine, such as "cblas_ddot" or "dgesv_", with 64-bit integers; 0 if numpy has another BLAS."""
    library = ctypes.CDLL(np._core._multiarray_umath.__file__)  # type: ignore[attr-defined]
    routine = getattr(library, f"scipy_{name}64_", None)
    return 0 if routine is None else ctypes.cast(routine, ctypes.c_void_p).value or 0
