"""Kernels that take another kernel as a part, and calls that suit either form of a kernel."""

from __future__ import annotations

import types
from collections.abc import Callable
from typing import Any

import numpy as np

from rlite.numerics.kernels import Kernel, kernel


def float_count(routine: Kernel) -> int:
    return routine.parameters.count("float")


def specialise(template: Callable[..., Any], **parts: Kernel | int) -> Kernel:
    """A kernel from `template`, whose global names in `parts` get these kernels and constants."""
    used = [part.python.__name__ for part in parts.values() if isinstance(part, Kernel)]
    name = "_".join([template.__name__, *used])
    code = template.__code__.replace(co_name=name, co_qualname=name)
    function = types.FunctionType(code, template.__globals__ | parts, name)
    function.__annotations__ = template.__annotations__
    return kernel(function)


def run(routine: Kernel, steps: float, *args: Any) -> Any:
    """Call a kernel. Interpreted, it gets arrays as memoryviews, which hold Python's numbers."""
    form = routine.ready or routine.for_work(steps)
    if form is routine.python:
        return form(*[memoryview(arg) if type(arg) is np.ndarray else arg for arg in args])  # type: ignore[arg-type]
    return form(*args)


def run_unchecked(routine: Kernel, steps: float, *args: Any) -> Any:
    """For a kernel that may be run again: where Python raises, machine code gives Inf or NaN."""
    if routine.ready:
        return routine.ready(*args)
    try:
        return run(routine, steps, *args)
    except (ArithmeticError, ValueError, TypeError):  # the last from a complex power
        return routine.compiled(*args)
