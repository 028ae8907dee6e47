"""Covariances that allow for errors related in time: Newey and West's, and Andrews's."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from rlite.engine import Choice, Unsupported, builtin, invoke
from rlite.library.sandwich.covariances import scores_of
from rlite.values import (
    Array,
    Call,
    List,
    RError,
    Value,
    as_doubles,
    as_integers,
    as_strings,
    length,
)

_KERNELS = '"Quadratic Spectral", "Truncated", "Bartlett", "Parzen", "Tukey-Hanning"'
# Andrews (1991): each kernel's order, and the constant of its best bandwidth.
_BANDWIDTHS = {
    "Quadratic Spectral": (2, 1.3221),
    "Truncated": (2, 0.6611),
    "Bartlett": (1, 1.1447),
    "Parzen": (2, 2.6614),
    "Tukey-Hanning": (2, 1.7462),
}
_NEGLIGIBLE_WEIGHT = 1e-7


def _kernel(name: str, x: Array) -> Array:
    if name == "Quadratic Spectral":
        y = np.where(x == 0, 1, 6 * np.pi * x / 5)
        return np.where(x == 0, 1, 3 / y**2 * (np.sin(y) / y - np.cos(y)))
    within = {
        "Truncated": np.ones(len(x)),
        "Bartlett": 1 - x,
        "Parzen": np.where(x < 0.5, 1 - 6 * x**2 + 6 * x**3, 2 * (1 - x) ** 3),
        "Tukey-Hanning": (1 + np.cos(np.pi * x)) / 2,
    }
    return np.where(x > 1, 0, within[name])


class _Series:
    """A fit's scores in time order, less what a vector autoregression of them explains."""

    def __init__(self, fit: List, order_by: Value, data: Value, lags: int) -> None:
        self.scores = scores_of(fit)
        terms = self.scores.x * self.scores.residuals[:, None]
        self.rows, self.width = terms.shape
        if isinstance(order_by, Call):
            order_by = invoke("model.frame", order_by, data).data[-1]
        if order_by is not None:
            if length(order_by) != self.rows:
                raise RError("'order.by' must have a value for each observation")
            terms = terms[as_integers(invoke("order", order_by)) - 1]
        if not 0 <= lags < self.rows:
            raise RError("'prewhite' must be a number of lags")
        self.colouring = np.eye(self.width)
        if lags:
            past = np.hstack([terms[lags - lag : -lag] for lag in range(1, lags + 1)])
            sizes = np.linalg.norm(past, axis=0)
            slopes = np.linalg.lstsq(past / sizes, terms[lags:])[0] / sizes[:, None]
            terms = terms[lags:] - past @ slopes
            total = slopes.reshape(lags, self.width, self.width).sum(0)
            self.colouring = np.linalg.inv(self.colouring - total.T)
        self.terms, self.is_whitened = terms, lags > 0
        # The intercept has no say in the bandwidth, unless it is alone.
        named = np.array(as_strings(self.scores.names))
        self.deciding = terms[:, (named != "(Intercept)") | (self.width == 1)]

    def newey_west_bandwidth(self) -> float:
        total = self.deciding.sum(1)
        lags = np.arange(1, int((3 if self.is_whitened else 4) * (self.rows / 100) ** (2 / 9)) + 1)
        products = np.array([total[lag:] @ total[:-lag] for lag in lags])
        ratio = 2 * lags @ products / (total @ total + 2 * products.sum())
        return float(_BANDWIDTHS["Bartlett"][1] * (ratio**2 * self.rows) ** (1 / 3))

    def andrews_bandwidth(self, kernel: str) -> float:
        now, before = (part - part.mean(0) for part in (self.deciding[1:], self.deciding[:-1]))
        rho = (now * before).sum(0) / (before**2).sum(0)
        shares = ((now - rho * before) ** 2).mean(0) ** 2 / (1 - rho) ** 4
        order, constant = _BANDWIDTHS[kernel]
        spread = (1 - rho) ** 4 if order == 2 else (1 - rho**2) ** 2
        alpha = shares @ (4 * rho**2 / spread) / shares.sum()
        return float(constant * (len(self.terms) * alpha) ** (1 / (2 * order + 1)))

    def covariance(self, weigh: Callable[[Array], Array], adjust: bool) -> Value:
        weights, terms = weigh(np.arange(len(self.terms))), self.terms
        half = weights[0] * terms.T @ terms / 2
        for lag in range(1, np.flatnonzero(abs(weights) > _NEGLIGIBLE_WEIGHT).max(initial=0) + 1):
            half += weights[lag] * terms[lag:].T @ terms[:-lag]
        meat = self.colouring @ (half + half.T) @ self.colouring.T
        return self.scores.sandwich(meat * (self.rows / (self.rows - self.width) if adjust else 1))


@builtin(
    """NeweyWest(x, lag = NULL, order.by = NULL, prewhite = TRUE, adjust = FALSE,
    diagnostics = FALSE, sandwich = TRUE, ar.method = "ols", data = list())"""
)
def newey_west(
    fit: List,
    lag: int | None,
    order_by: Value,
    prewhite: int,
    adjust: bool,
    _diagnostics: Unsupported,
    _whole: Unsupported,
    _method: Unsupported,
    data: Value,
) -> Value:
    """Estimate the coefficients' covariance when errors up to `lag` steps apart are related.

    Without `lag`, the data choose it. `prewhite` first removes that many lags by autoregression.
    """
    series = _Series(fit, order_by, data, prewhite)
    reach = max(0, int(series.newey_west_bandwidth()) if lag is None else lag) + 1
    return series.covariance(lambda lags: _kernel("Bartlett", lags / reach), adjust)


@builtin(
    f"""kernHAC(x, order.by = NULL, prewhite = 1, bw = NULL, kernel = c({_KERNELS}),
    adjust = TRUE, data = list())"""
)
def kernel_covariance(
    fit: List,
    order_by: Value,
    prewhite: int,
    bandwidth: float | None,
    kernel: Choice,
    adjust: bool,
    data: Value,
) -> Value:
    """Estimate the coefficients' covariance, weighting lags by a `kernel` of bandwidth `bw`.

    Without `bw`, it is chosen from a first-order autoregression of each score.
    """
    series = _Series(fit, order_by, data, prewhite)
    width = bandwidth or series.andrews_bandwidth(kernel)
    return series.covariance(lambda lags: _kernel(kernel, lags / width), adjust)


@builtin(
    "vcovHAC(x, order.by = NULL, prewhite = FALSE, weights = NULL, adjust = TRUE, data = list())"
)
def weighted_covariance(
    fit: List, order_by: Value, prewhite: int, weights: Value, adjust: bool, data: Value
) -> Value:
    """Estimate the coefficients' covariance with these `weights` for the lags 0, 1, 2 and so on.

    Without them, they are those of the quadratic spectral kernel.
    """
    if weights is None:
        return kernel_covariance(fit, order_by, prewhite, None, "Quadratic Spectral", adjust, data)
    given = as_doubles(weights)
    return _Series(fit, order_by, data, prewhite).covariance(
        lambda lags: np.r_[given, np.zeros(len(lags))][lags], adjust
    )


@builtin("bwNeweyWest(x, order.by = NULL, prewhite = 1, data = list())")
def newey_west_bandwidth(fit: List, order_by: Value, prewhite: int, data: Value) -> float:
    """The bandwidth from which `NeweyWest` takes its number of lags."""
    return _Series(fit, order_by, data, prewhite).newey_west_bandwidth()


@builtin(f"bwAndrews(x, order.by = NULL, kernel = c({_KERNELS}), prewhite = 1, data = list())")
def andrews_bandwidth(
    fit: List, order_by: Value, kernel: Choice, prewhite: int, data: Value
) -> float:
    """The bandwidth that `kernHAC` chooses."""
    return _Series(fit, order_by, data, prewhite).andrews_bandwidth(kernel)
