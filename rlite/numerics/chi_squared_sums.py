"""The distribution of a weighted sum of chi-squared variables (Davies, 1980, algorithm AS 155)."""

from __future__ import annotations

import math
from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = np.ndarray[Any, Any]


class _Inversion:
    """Inverts the characteristic function, which a normal term of variance `blur` may damp."""

    def __init__(self, weights: Array, df: Array) -> None:
        order = np.argsort(np.abs(weights))
        self.weights, self.df, self.blur, self.mean = (
            weights[order],
            df[order],
            0.0,
            float(weights @ df),
        )

    def _tail_bound(self, u: float) -> tuple[float, float]:
        """A bound on a tail's probability, and where that tail starts."""
        x = 2 * u * self.weights
        exponent = u * u * self.blur + self.df @ (x / (1 - x) + np.log1p(-x))
        return math.exp(-exponent / 2), u * self.blur + float(self.df @ (self.weights / (1 - x)))

    def cutoff(self, accuracy: float, far: float) -> tuple[float, float]:
        """A point beyond which less than `accuracy` lies, and the next search's start."""
        pole = 2 * (max(self.weights.max(), 0) if far > 0 else min(self.weights.min(), 0))
        near, inner = 0.0, self.mean
        while (found := self._tail_bound(far / (1 + far * pole)))[0] > accuracy:
            near, inner, far = far, found[1], 2 * far
        outer = found[1]
        while (inner - self.mean) / (outer - self.mean) < 0.9:
            middle = (near + far) / 2
            bound, point = self._tail_bound(middle / (1 + middle * pole))
            near, inner, far, outer = (
                (middle, point, far, outer) if bound > accuracy else (near, inner, middle, point)
            )
        return outer, far

    def truncation_error(self, u: float, more_blur: float = 0.0) -> float:
        x, damping = (2 * u * self.weights) ** 2, (self.blur + more_blur) * u * u
        whole, large = 2 * damping + self.df @ np.log1p(x), x > 1
        height, count = math.exp(-whole / 4) / math.pi, self.df[large].sum()
        steep = math.exp(-(whole - self.df[large] @ np.log1p(1 / x[large])) / 4) / math.pi
        return min(
            2 * steep / count if count else 1,
            2.5 * height if whole > 1 else 1,
            height / max(damping / 2, height, 1e-300),
        )

    def range_for(self, u: float, accuracy: float) -> float:
        while self.truncation_error(u / 4) <= accuracy:
            u /= 4
        while self.truncation_error(u) > accuracy:
            u *= 4
        for divisor in (2, 1.4, 1.2, 1.1):
            u /= divisor if self.truncation_error(u / divisor) <= accuracy else 1
        return u

    def blur_error(self, x: float) -> float:
        """The error at `x` for each unit of blur."""
        distance, power = abs(x), 0.0
        for at in np.flatnonzero(self.weights * x > 0):
            weight = abs(self.weights[at])
            left, least = distance - weight * self.df[at], weight / 0.0866
            if left <= least:
                distance = min(distance, least)
                power = (distance - left) / weight + self.df[at + 1 :].sum()
                break
            distance = left
        return math.inf if power > 100 else 2 ** (power / 4) / (math.pi * distance**2)

    def integral(self, q: float, count: float, step: float, more_blur: float = math.inf) -> float:
        u = (np.arange(int(count + 0.5) + 1) + 0.5) * step
        x = 2 * np.outer(u, self.weights)
        size = np.exp(-self.blur * u * u / 2 - np.log1p(x * x) @ self.df / 4) * -np.expm1(
            -more_blur * u * u / 2
        )
        return float(np.sin(np.arctan(x) @ self.df / 2 - u * q) @ (size / u) * step / math.pi)


def upper_tail_of_sum(q: float, weights: Array, df: Array, accuracy: float = 2e-5) -> float:
    """The chance that the sum exceeds `q`, to within `accuracy`."""
    sums, spread, total = _Inversion(weights, df), math.sqrt(2 * df @ weights**2), 0.0
    reach, up, down = sums.range_for(16 / spread, accuracy / 2), 4.5 / spread, -4.5 / spread
    if q and np.abs(weights).max() > 0.07 * spread:
        blur = accuracy / 4 / sums.blur_error(q)
        if blur and sums.truncation_error(reach, blur) < accuracy / 5:
            sums.blur += blur
            reach = sums.range_for(reach, accuracy / 4)
    accuracy /= 2
    while True:
        (high, up), (low, down) = sums.cutoff(accuracy, up), sums.cutoff(accuracy, down)
        if not low <= q <= high:
            return float(q < low)
        step, most = 2 * math.pi / max(high - q, q - low), 3 / math.sqrt(accuracy)
        period = 2 * math.pi * int(most + 0.5) / reach
        blur = 0.0
        if reach / step > 1.5 * most and period > abs(q):
            blur = 0.3 * accuracy / (sums.blur_error(q - period) + sums.blur_error(q + period))
        if not blur:
            return min(max(0.5 + total + sums.integral(q, min(reach / step, 1e6), step), 0), 1)
        total += sums.integral(q, most, 2 * math.pi / period, blur)
        sums.blur += blur
        reach = sums.range_for(reach, 0.67 * accuracy / 4)
        accuracy *= 0.67 * 0.75
