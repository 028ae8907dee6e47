"""Skewness and kurtosis, in the three forms of Joanes and Gill (1998)."""

from __future__ import annotations

import numpy as np

from rlite.engine import builtin, invoke
from rlite.values import NA_REAL, Atomic, RError, Value, as_doubles


def _standard_moment(x: Atomic, drop: bool, kind: int, order: int) -> tuple[float, int]:
    values = as_doubles(x)
    values = values[~np.isnan(values)] if drop else values
    if kind not in (1, 2, 3):
        raise RError("Invalid 'type' argument.")
    if len(values) < (order if kind == 2 else 1):
        raise RError(f"Need at least {order} complete observations.")
    centred = values - values.mean()
    return NA_REAL if np.isnan(values).any() else np.mean(centred**order) / centred.var() ** (
        order / 2
    ), len(values)


@builtin("skewness(x, na.rm = FALSE, type = 3)")
def skewness(x: Atomic, drop: bool, kind: int) -> float:
    """Measure asymmetry: `type` 1 is the textbook's form, 2 that of SAS, and 3 that of Minitab."""
    g, n = _standard_moment(x, drop, kind, 3)
    return (
        g
        if kind == 1
        else g * (n * (n - 1)) ** 0.5 / (n - 2)
        if kind == 2
        else g * (1 - 1 / n) ** 1.5
    )


@builtin("kurtosis(x, na.rm = FALSE, type = 3)")
def kurtosis(x: Atomic, drop: bool, kind: int) -> float:
    """Measure the weight of the tails beyond a normal's, with `type` as in `skewness`."""
    r, n = _standard_moment(x, drop, kind, 4)
    if kind == 2:
        return ((n + 1) * (r - 3) + 6) * (n - 1) / ((n - 2) * (n - 3))
    return r - 3 if kind == 1 else r * (1 - 1 / n) ** 2 - 3


@builtin("moment(x, order = 1, center = FALSE, absolute = FALSE, na.rm = FALSE)")
def moment(x: Atomic, order: float, is_central: bool, is_absolute: bool, drop: bool) -> Value:
    """Average the power `order` of `x`, or of its distances from the mean if `center` is TRUE.

    > e1071::moment(1:4, 2, center = TRUE)
    [1] 1.25
    """
    values = as_doubles(x)
    values = values[~np.isnan(values)] if drop else values
    values = values - as_doubles(invoke("mean", values)) if is_central else values
    return invoke("mean", (np.abs(values) if is_absolute else values) ** order)
