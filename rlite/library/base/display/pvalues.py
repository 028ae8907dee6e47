"""P-values as text."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import LazyDots, builtin, invoke
from rlite.library.base.display.cells import format_numbers
from rlite.library.base.display.widths import widest
from rlite.values import Array, Value, as_doubles, as_strings, character

_EPSILON = float(np.finfo(float).eps)


def format_p_values(
    p_values: Any, digits: int, eps: float = _EPSILON, na: str = "NA", dots: LazyDots | None = None
) -> list[str]:
    """R's `format.pval`, for an array or a list of floats."""

    def written(numbers: Array, digits: int) -> list[str]:
        if dots:
            return as_strings(invoke("format", numbers, dots, digits=digits))
        return format_numbers(numbers, digits)

    p_values = np.asarray(p_values, float)
    texts = np.full(len(p_values), na, object)
    shown, tiny = p_values >= eps, p_values < eps
    fixed = p_values >= (1e-4 if digits > 1 else 1e-3)
    for group in (shown & fixed, shown & ~fixed):
        if group.any():
            texts[group] = written(p_values[group], digits)
    if tiny.any():
        digits, width = max(1, digits - 2), widest(texts[shown].tolist())
        if shown.any() and digits > 1 and digits + 6 > width:
            digits = max(1, width - 7)
        gap = "" if digits == 1 and width <= 6 else " "
        texts[tiny] = f"<{gap}{written(np.array([eps]), digits)[0]}"
    return texts.tolist()


@builtin(
    'format.pval(pv, digits = max(1L, getOption("digits") - 2L), eps = .Machine$double.eps, '
    'na.form = "NA", ...)'
)
def format_pval(
    pv: Value,
    digits: int,
    eps: float = _EPSILON,
    na: str = "NA",
    dots: LazyDots = LazyDots(),
) -> Value:
    """Write p-values, with those below `eps` as a bound.

    > format.pval(c(0.25, 1e-20))
    [1] "0.25"   "<2e-16"
    """
    return character(format_p_values(as_doubles(pv), digits, eps, na, dots))
