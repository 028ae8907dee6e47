"""Bandwidths as widths, which are four times the `bw` of `density`."""

from __future__ import annotations

from rlite.engine import Choice, builtin, invoke
from rlite.values import Value, as_number, length


@builtin("ucv(x, nb = 1000)")
def unbiased(x: Value, bins: int) -> float:
    """The `width` for `density` that unbiased cross-validation chooses."""
    return 4 * as_number(invoke("bw.ucv", x, bins))


@builtin("bcv(x, nb = 1000)")
def biased(x: Value, bins: int) -> float:
    """The `width` for `density` that biased cross-validation chooses."""
    return 4 * as_number(invoke("bw.bcv", x, bins))


@builtin('width.SJ(x, nb = 1000, method = c("ste", "dpi"))')
def plug_in(x: Value, bins: int, method: Choice) -> float:
    """The `width` for `density` that Sheather and Jones's method chooses."""
    widest = 1.144 * as_number(invoke("sd", x)) * max(length(x), 1) ** -0.2
    return 4 * as_number(invoke("bw.SJ", x, bins, widest / 10, widest, method))
