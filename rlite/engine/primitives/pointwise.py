"""Kernels of one point, such as densities, along short vectors."""

from __future__ import annotations

from typing import Any, final

from rlite.compiled import ccall, cclass, cfunc, typed
from rlite.engine.core.shortcuts import four_and_fixed
from rlite.engine.primitives.operands import bare_reals, flag_in
from rlite.values.core.memory import DOUBLE, divide, double_at, rint, size
from rlite.values.core.objects import MISSING
from rlite.values.core.vectors import as_vector, new_vector, simplest
from rlite.values.short.shapes import DECLINED, copy_as, is_number, number_of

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


@final
@cclass
class Pointwise:
    """A d, p or q function. `load` gives the call of its kernel, or None until that is worth it."""

    load: Any
    call: Any = None
    defaults: tuple[Any, ...]  # one for each parameter; MISSING where it has none
    is_density: bool
    takes_counts: bool  # so that a fraction gets a warning
    takes_rate: bool  # as its second parameter, where the kernel takes a scale

    def __init__(self, load: Any, defaults: Any, kind: str) -> None:
        self.load, self.defaults = load, tuple(defaults)
        self.is_density, self.takes_counts = "density" in kind, "counts" in kind
        self.takes_rate = "rate" in kind

    def declare(self, name: str, wanted: str) -> None:
        four_and_fixed(name, _distribution, wanted, self)


@cfunc
def _are_whole(x: Any) -> bool:
    v = bare_reals(x)
    if v is None:
        return False
    for at in range(size(v) if v.tag == DOUBLE else 0):  # noqa: SIM110 (no generators here)
        if double_at(v, at) != rint(double_at(v, at)):
            return False
    return True


@cfunc
def _distribution(x: Any, first: Any, second: Any, flag: Any, fixed: Any) -> Any:
    """`flag` is `log` for a density, and otherwise `lower.tail`."""
    own = typed(Pointwise, fixed)
    if own.call is None:
        own.call = own.load()
    chosen = flag_in(flag, not own.is_density)
    if own.call is None or chosen < 0 or (own.takes_counts and not _are_whole(x)):
        return DECLINED
    first = own.defaults[0] if first is MISSING else first
    second = own.defaults[1] if second is MISSING and len(own.defaults) > 1 else second
    if own.takes_rate:
        if not is_number(second) or number_of(second) == 0:
            return DECLINED
        second = divide(1.0, number_of(second))
    operands: Any = (x, first, second) if len(own.defaults) > 1 else (x, first)
    flags: Any = (chosen, chosen if own.is_density else 0)
    found = short_along(own.call, operands, flags)
    return DECLINED if found is None else found
