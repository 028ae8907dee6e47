"""Bandwidths as widths, which are four times the `bw` of `density`."""

from __future__ import annotations

from rlite.engine import builtin, invoke
from rlite.values import Value, as_number


@builtin("ucv(x, nb = 1000)")
def unbiased(x: Value, bins: int) -> float:
    """The `width` for `density` that unbiased cross-validation chooses."""
    return 4 * as_number(invoke("bw.ucv", x, bins))


@builtin("bcv(x, nb = 1000)")
def biased(x: Value, bins: int) -> float:
    """The `width` for `density` that biased cross-validation chooses."""
    return 4 * as_number(invoke("bw.bcv", x, bins))
