"""Cleveland's (1979) robust locally weighted lines."""

from __future__ import annotations

import numpy as np

from rlite.numerics.kernels import Floats, kernel
from rlite.numerics.solvers.descent import Array


@kernel
def _line_at(x: Floats, y: Floats, at: int, left: int, right: int, robustness: Floats) -> float:
    reach = max(x[at] - x[left], x[right] - x[at])
    total = sum_x = sum_y = sum_xx = sum_xy = 0.0
    for j in range(left, len(x)):
        gap = x[j] - x[at]
        if abs(gap) <= 0.999 * reach:
            ratio = abs(gap) / reach if abs(gap) > 0.001 * reach else 0.0
            root = 1 - ratio * ratio * ratio
            weight = root * root * root * robustness[j]
            total += weight
            sum_x += weight * gap
            sum_y += weight * y[j]
            sum_xx += weight * gap * gap
            sum_xy += weight * gap * y[j]
        elif gap > 0:
            break
    if total <= 0:
        return y[at]
    centre, level = sum_x / total, sum_y / total
    spread = sum_xx / total - centre * centre
    if reach > 0 and spread > (0.001 * (x[len(x) - 1] - x[0])) ** 2:
        return level - centre * (sum_xy / total - centre * level) / spread
    return level


@kernel
def _smooth(
    x: Floats, y: Floats, window: int, delta: float, robustness: Floats, out: Floats
) -> None:
    """Points within `delta` of one that was fitted are interpolated."""
    left, last, at = 0, -1, 0
    while last < len(x) - 1:
        while left + window < len(x) and x[at] - x[left] > x[left + window] - x[at]:
            left += 1
        out[at] = _line_at(x, y, at, left, left + window - 1, robustness)
        for j in range(last + 1, at):
            share = (x[j] - x[last]) / (x[at] - x[last])
            out[j] = share * out[at] + (1 - share) * out[last]
        last, at = at, at + 1
        while at < len(x) and x[at] <= x[last] + delta:
            if x[at] == x[last]:
                out[at], last = out[last], at
            at += 1
        at = max(last + 1, at - 1)


def bisquare_weights(residuals: Array, scale: float) -> Array:
    ratio = np.abs(residuals) / scale
    return np.where(ratio <= 0.001, 1.0, np.where(ratio <= 0.999, (1 - ratio**2) ** 2, 0.0))


def lowess(x: Array, y: Array, span: float, iterations: int, delta: float) -> Array:
    """The smooth of points that are sorted by `x`."""
    if len(x) < 2:
        return y
    window = max(2, min(len(x), int(span * len(x) + 1e-7)))
    fits = min(len(x), (x[-1] - x[0]) / delta + 2) if delta > 0 else len(x)
    smooth, robustness, out = (
        _smooth.for_work(3 * fits * window * (iterations + 1)),
        np.ones(len(x)),
        np.empty(len(x)),
    )
    for _ in range(iterations + 1):
        smooth(x, y, window, delta, robustness, out)
        sizes = np.abs(y - out)
        scale = 6 * float(np.median(sizes))
        if scale <= 1e-7 * sizes.mean():
            break
        robustness = bisquare_weights(sizes, scale)
    return out
