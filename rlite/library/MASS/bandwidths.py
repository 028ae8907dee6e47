"""Bandwidths as widths, which are four times the `bw` of `density`."""

from __future__ import annotations

from rlite.engine import Choice, builtin, invoke
from rlite.values import Value, as_number, length


def _validated(rule: str, x: Value, bins: int, lower: float | None, upper: float | None) -> float:
    ends = {name: end / 4 for name, end in (("lower", lower), ("upper", upper)) if end is not None}
    return 4 * as_number(invoke(rule, x, bins, **ends))


@builtin("ucv(x, nb = 1000, lower = NULL, upper = NULL)")
def unbiased(x: Value, bins: int, lower: float | None, upper: float | None) -> float:
    """The `width` for `density` that unbiased cross-validation chooses."""
    return _validated("bw.ucv", x, bins, lower, upper)


@builtin("bcv(x, nb = 1000, lower = NULL, upper = NULL)")
def biased(x: Value, bins: int, lower: float | None, upper: float | None) -> float:
    """The `width` for `density` that biased cross-validation chooses."""
    return _validated("bw.bcv", x, bins, lower, upper)


@builtin('width.SJ(x, nb = 1000, method = c("ste", "dpi"))')
def plug_in(x: Value, bins: int, method: Choice) -> float:
    """The `width` for `density` that Sheather and Jones's method chooses."""
    widest = 1.144 * as_number(invoke("sd", x)) * max(length(x), 1) ** -0.2
    return 4 * as_number(invoke("bw.SJ", x, bins, widest / 10, widest, method))
