"""Covariances that allow for errors related in time: Newey and West's, and Andrews's."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from rlite.engine import Choice, LazyDots, Unsupported, builtin, closure, invoke
from rlite.library.sandwich.covariances import finished, scores_of
from rlite.toolkit.wording import write
from rlite.values import (
    Array,
    Call,
    Function,
    List,
    RError,
    Value,
    as_doubles,
    as_integers,
    as_number,
    as_strings,
    is_matrix,
    is_numeric,
    length,
)

KERNELS = '"Quadratic Spectral", "Truncated", "Bartlett", "Parzen", "Tukey-Hanning"'
# Andrews (1991): each kernel's order, and the constant of its best bandwidth.
_BANDWIDTHS = {
    "Quadratic Spectral": (2, 1.3221),
    "Truncated": (2, 0.6611),
    "Bartlett": (1, 1.1447),
    "Parzen": (2, 2.6614),
    "Tukey-Hanning": (2, 1.7462),
}
_PILOT_RATES = {
    "Bartlett": 2 / 9,
    "Parzen": 4 / 25,
    "Quadratic Spectral": 2 / 25,
}  # Newey and West (1994)
_NEGLIGIBLE_WEIGHT = 1e-7


def kernel_weights(name: str, x: Array) -> Array:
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


def lagged_products(terms: Array, weights: Array) -> Array:
    """The cross products of rows at each lag, both ways round, in a weighted sum."""
    half = weights[0] * terms.T @ terms / 2
    for lag in range(1, np.flatnonzero(abs(weights) > _NEGLIGIBLE_WEIGHT).max(initial=0) + 1):
        half += weights[lag] * terms[lag:].T @ terms[:-lag]
    return half + half.T


class _Series:
    """A fit's scores in time order, less what a vector autoregression of them explains."""

    def __init__(self, fit: List, order_by: Value, data: Value, lags: int) -> None:
        self.fit, self.scores = fit, scores_of(fit)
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

    def newey_west_bandwidth(self, kernel: str = "Bartlett") -> float:
        if kernel not in _PILOT_RATES:
            raise RError(
                "Automatic bandwidth selection only available for \u2018Bartlett\u2019, \u2018Parzen\u2019 "
                "and \u2018Quadratic Spectral\u2019 kernel. Use \u2018bwAndrews\u2019 instead."
            )
        total, (order, constant) = self.deciding.sum(1), _BANDWIDTHS[kernel]
        lags = np.arange(
            1, int((3 if self.is_whitened else 4) * (self.rows / 100) ** _PILOT_RATES[kernel]) + 1
        )
        products = np.array([total[lag:] @ total[:-lag] for lag in lags])
        ratio = 2 * lags**order @ products / (total @ total + 2 * products.sum())
        return float(constant * (ratio**2 * self.rows) ** (1 / (2 * order + 1)))

    def andrews_bandwidth(self, kernel: str) -> float:
        now, before = (part - part.mean(0) for part in (self.deciding[1:], self.deciding[:-1]))
        rho = (now * before).sum(0) / (before**2).sum(0)
        shares = ((now - rho * before) ** 2).mean(0) ** 2 / (1 - rho) ** 4
        order, constant = _BANDWIDTHS[kernel]
        spread = (1 - rho) ** 4 if order == 2 else (1 - rho**2) ** 2
        alpha = shares @ (4 * rho**2 / spread) / shares.sum()
        return float(constant * (len(self.terms) * alpha) ** (1 / (2 * order + 1)))

    def covariance(self, weigh: Callable[[Array], Array], adjust: bool, is_whole: bool) -> Value:
        total = lagged_products(self.terms, weigh(np.arange(len(self.terms))))
        meat = self.colouring @ total @ self.colouring.T
        meat *= self.rows / (self.rows - self.width) if adjust else 1
        return finished(self.fit, self.scores, meat, is_whole)


@builtin(
    """NeweyWest(x, lag = NULL, order.by = NULL, prewhite = TRUE, adjust = FALSE,
    diagnostics = FALSE, sandwich = TRUE, ar.method = "ols", data = list(), verbose = FALSE)"""
)
def newey_west(
    fit: List,
    lag: int | None,
    order_by: Value,
    prewhite: int,
    adjust: bool,
    _diagnostics: Unsupported,
    is_whole: bool,
    _method: Unsupported,
    data: Value,
    verbose: bool,
) -> Value:
    """Estimate the coefficients' covariance when errors up to `lag` steps apart are related.

    Without `lag`, the data choose it. `prewhite` first removes that many lags by autoregression.
    """
    series = _Series(fit, order_by, data, prewhite)
    reach = max(0, int(series.newey_west_bandwidth()) if lag is None else lag) + 1
    if verbose:
        write(f"\nLag truncation parameter chosen: {reach - 1} \n")
    return series.covariance(
        lambda lags: kernel_weights("Bartlett", lags / reach), adjust, is_whole
    )


@builtin(
    f"""kernHAC(x, order.by = NULL, prewhite = 1, bw = NULL, kernel = c({KERNELS}),
    adjust = TRUE, data = list(), sandwich = TRUE)"""
)
def kernel_covariance(
    fit: List,
    order_by: Value,
    prewhite: int,
    bandwidth: Value,
    kernel: Choice,
    adjust: bool,
    data: Value,
    is_whole: bool,
) -> Value:
    """Estimate the coefficients' covariance, weighting lags by a `kernel` of bandwidth `bw`.

    Without `bw`, it is chosen from a first-order autoregression of each score.
    """
    series = _Series(fit, order_by, data, prewhite)
    if isinstance(bandwidth, Function):
        bandwidth = invoke(
            bandwidth, fit, order_by=order_by, kernel=kernel, prewhite=prewhite, data=data
        )
    width = series.andrews_bandwidth(kernel) if bandwidth is None else as_number(bandwidth)
    return series.covariance(lambda lags: kernel_weights(kernel, lags / width), adjust, is_whole)


@builtin(
    "vcovHAC(x, order.by = NULL, prewhite = FALSE, weights = NULL, adjust = TRUE, data = list(), "
    "sandwich = TRUE)"
)
def weighted_covariance(
    fit: List,
    order_by: Value,
    prewhite: int,
    weights: Value,
    adjust: bool,
    data: Value,
    is_whole: bool,
) -> Value:
    """Estimate the coefficients' covariance with these `weights` for the lags 0, 1, 2 and so on.

    Without them, they are those of the quadratic spectral kernel.
    """
    if weights is None:
        return kernel_covariance(
            fit, order_by, prewhite, None, "Quadratic Spectral", adjust, data, is_whole
        )
    if isinstance(weights, Function):
        weights = invoke(weights, fit, order_by=order_by, prewhite=prewhite, data=data)
    given = as_doubles(weights)
    return _Series(fit, order_by, data, prewhite).covariance(
        lambda lags: np.r_[given, np.zeros(len(lags))][lags], adjust, is_whole
    )


@builtin("bwNeweyWest(x, order.by = NULL, kernel = 'Bartlett', prewhite = 1, data = list())")
def newey_west_bandwidth(
    fit: List, order_by: Value, kernel: str, prewhite: int, data: Value
) -> float:
    """The bandwidth from which `NeweyWest` takes its number of lags."""
    return _Series(fit, order_by, data, prewhite).newey_west_bandwidth(kernel)


@builtin(f"bwAndrews(x, order.by = NULL, kernel = c({KERNELS}), prewhite = 1, data = list())")
def andrews_bandwidth(
    fit: List, order_by: Value, kernel: Choice, prewhite: int, data: Value
) -> float:
    """The bandwidth that `kernHAC` chooses."""
    return _Series(fit, order_by, data, prewhite).andrews_bandwidth(kernel)


@builtin('lrvar(x, type = c("Andrews", "Newey-West"), prewhite = TRUE, adjust = TRUE, ...)')
def long_run_variance(x: Value, kind: Choice, prewhite: int, adjust: bool, dots: LazyDots) -> float:
    """The variance of the mean of a series whose values are related in time."""
    if not is_numeric(x) or is_matrix(x) or np.isfinite(as_doubles(x)).sum() < 4:
        raise RError("'x' must be one series of at least four numbers")
    fit = invoke(closure("function(x) lm(x ~ 1)"), x)
    estimator = "sandwich::kernHAC" if kind == "Andrews" else "sandwich::NeweyWest"
    return as_number(invoke(estimator, fit, dots, prewhite=prewhite, adjust=adjust))


@builtin(f"weightsAndrews(x, order.by = NULL, kernel = c({KERNELS}), prewhite = 1, data = list())")
def andrews_weights(
    fit: List, order_by: Value, kernel: Choice, prewhite: int, data: Value
) -> Array:
    """The weights that `kernHAC` gives the lags 0, 1, 2 and so on."""
    series = _Series(fit, order_by, data, prewhite)
    weights = kernel_weights(
        kernel, np.arange(len(series.terms)) / series.andrews_bandwidth(kernel)
    )
    return weights[: np.flatnonzero(abs(weights) > _NEGLIGIBLE_WEIGHT).max(initial=0) + 1]


@builtin(
    'kweights(x, kernel = c("Truncated", "Bartlett", "Parzen", "Tukey-Hanning", "Quadratic Spectral"))'
)
def kernel_values(x: Value, kernel: Choice) -> Array:
    """The height of a kernel at `x`."""
    return kernel_weights(kernel, np.abs(as_doubles(x)))


@builtin("meatHAC(x, ...)")
def serial_meat(fit: List, dots: LazyDots) -> Value:
    """The middle of the sandwich that `vcovHAC` makes from the same arguments."""
    return invoke("sandwich::vcovHAC", fit, dots, sandwich=False)
