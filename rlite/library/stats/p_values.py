"""P-values of test statistics."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.numerics.distributions.continuous import pchisq, pf, pt
from rlite.numerics.distributions.mapping import at_point, values
from rlite.numerics.distributions.normal import pnorm
from rlite.values import Array

_TAILS = {"t": pt, "f": pf, "chisq": pchisq}


def upper_tail(family: str, statistics: Any, *parameters: Any) -> Array:
    """P-values from R's distribution "t", "norm", "chisq" or "f"."""
    operands = statistics, *parameters
    if family == "norm":
        return values(pnorm, *operands, 0.0, 1.0, False, False)
    return values(_TAILS[family], *operands, False, False)


def two_sided(statistics: Array, df: float | None) -> Array:
    """P-values from the t distribution, or from the normal where `df` is None."""
    if df is None:
        return 2 * upper_tail("norm", np.abs(statistics))
    return (
        2 * upper_tail("t", np.abs(statistics), df) if df > 0 else np.full(len(statistics), np.nan)
    )


def normal_p(z: float, alternative: str) -> float:
    if alternative == "two.sided":
        return 2 * at_point(pnorm, -abs(z), 0.0, 1.0, True, False)
    return at_point(pnorm, z, 0.0, 1.0, alternative == "less", False)


def t_p(t: float, df: float, alternative: str) -> float:
    if alternative == "two.sided":
        return 2 * at_point(pt, -abs(t), df, True, False)
    return at_point(pt, t, df, alternative == "less", False)
