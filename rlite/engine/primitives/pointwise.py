"""Kernels of one point, such as densities, along short vectors."""

from __future__ import annotations

from typing import Any

from rlite.compiled import ccall
from rlite.engine.primitives.operands import bare_reals
from rlite.values.core.memory import DOUBLE, size
from rlite.values.core.vectors import as_vector, new_vector, simplest
from rlite.values.short.shapes import copy_as

_UNUSED: Any = as_vector(0.0)


@ccall
def short_along(kernel: Any, operands: tuple[Any, ...], flags: tuple[Any, ...]) -> Any:
    """What `mapping.along` gives, with attributes; None if there is recycling or a NaN to report."""
    arrays: list[Any] = [_UNUSED, _UNUSED, _UNUSED, _UNUSED]
    count: int = 0
    attrs: Any = None
    for at in range(len(operands)):
        v = bare_reals(operands[at])
        if v is None or size(v) == 0 or (size(v) != count and min(size(v), count) > 1):
            return None
        if size(v) > count:
            count, attrs = size(v), v.attrs
        arrays[at] = v if v.tag == DOUBLE else copy_as(v, DOUBLE)
    out = new_vector(DOUBLE, count)
    if kernel(out, arrays[0], arrays[1], arrays[2], arrays[3], flags[0], flags[len(flags) - 1]):
        return None
    out.attrs = attrs
    return simplest(out)
