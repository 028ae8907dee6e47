"""Covariances that allow for errors related in time: Newey and West's, and Andrews's."""

from __future__ import annotations

import numpy as np

from rlite.engine import Choice, LazyDots, Unsupported, builtin, closure, invoke, library_function
from rlite.library.sandwich.ingredients import Parts
from rlite.toolkit.wording import formatted, write
from rlite.values import (
    Array,
    Call,
    Function,
    RError,
    Value,
    as_doubles,
    as_integers,
    as_number,
    as_strings,
    double,
    is_numeric,
    length,
    match_choice,
    matrix,
    names_attr,
    recycled,
    row_count,
    shaped,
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
_PILOT_RATES = {"Bartlett": 2 / 9, "Parzen": 4 / 25, "Quadratic Spectral": 2 / 25}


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


class _Series:
    """A fit's scores in time order, less what a vector autoregression of them explains."""

    def __init__(
        self, fit: Value, order_by: Value, data: Value, lags: int, weights: Value = None
    ) -> None:
        self.parts = Parts.of(fit)
        terms = self.parts.terms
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
        usual = np.array(
            [
                name != "(Intercept)" or self.width == 1
                for name in as_strings(self.parts.names or names_attr(invoke("coef", fit)))
                or [""] * self.width
            ],
            float,
        )
        self.say = usual if weights is None else recycled(as_doubles(weights), self.width)

    def newey_west_bandwidth(self, kernel: str) -> float:
        if kernel not in _PILOT_RATES:
            raise RError(
                "Automatic bandwidth selection only available for 'Bartlett', 'Parzen' and "
                "'Quadratic Spectral' kernel. Use 'bwAndrews' instead."
            )
        total, (order, constant) = self.terms @ self.say, _BANDWIDTHS[kernel]
        lags = np.arange(
            1, int((3 if self.is_whitened else 4) * (self.rows / 100) ** _PILOT_RATES[kernel]) + 1
        )
        products = np.array([total[lag:] @ total[:-lag] for lag in lags])
        ratio = 2 * lags**order @ products / (total @ total + 2 * products.sum())
        return float(constant * (ratio**2 * self.rows) ** (1 / (2 * order + 1)))

    def andrews_bandwidth(self, kernel: str) -> float:
        now, before = (part - part.mean(0) for part in (self.terms[1:], self.terms[:-1]))
        rho = (now * before).sum(0) / (before**2).sum(0)
        shares = self.say * ((now - rho * before) ** 2).mean(0) ** 2 / (1 - rho) ** 4
        order, constant = _BANDWIDTHS[kernel]
        spread = (1 - rho) ** 4 if order == 2 else (1 - rho**2) ** 2
        alpha = shares @ (4 * rho**2 / spread) / shares.sum()
        return float(constant * (len(self.terms) * alpha) ** (1 / (2 * order + 1)))

    def covariance(self, weights: Array, adjust: bool, whole: bool) -> Value:
        total = self.colouring @ lagged_products(self.terms, weights) @ self.colouring.T
        return self.parts.covariance(
            total * (self.rows / (self.rows - self.width) if adjust else 1), whole
        )


def lagged_products(terms: Array, weights: Array) -> Array:
    """The sum of the cross products at the lags 0, 1, 2 and so on, in both directions."""
    half = weights[0] * terms.T @ terms / 2
    for lag in range(1, min(len(weights), len(terms))):
        half += weights[lag] * terms[lag:].T @ terms[:-lag]
    return half + half.T


def _trimmed(weights: Array, tolerance: float) -> Array:
    return weights[: np.flatnonzero(abs(weights) > tolerance).max(initial=0) + 1]


@builtin(
    """kweights(x, kernel = c("Truncated", "Bartlett", "Parzen", "Tukey-Hanning",
    "Quadratic Spectral"), normalize = FALSE)"""
)
def weights_at(x: Value, kernel: Choice, normalize: bool) -> Value:
    """A kernel's weights; `normalize` stretches it so that its square integrates to one."""
    stretch = {"Truncated": 2, "Bartlett": 2 / 3, "Parzen": 0.539285, "Tukey-Hanning": 3 / 4}.get(
        kernel, 1
    )
    return double(kernel_weights(kernel, np.abs(as_doubles(x)) * (stretch if normalize else 1)))


@builtin(
    """NeweyWest(x, lag = NULL, order.by = NULL, prewhite = TRUE, adjust = FALSE, diagnostics = FALSE,
    sandwich = TRUE, ar.method = "ols", data = list(), verbose = FALSE)"""
)
def newey_west(
    fit: Value,
    lag: int | None,
    order_by: Value,
    prewhite: int,
    adjust: bool,
    _diagnostics: Unsupported,
    whole: bool,
    _method: Unsupported,
    data: Value,
    verbose: bool,
) -> Value:
    """Estimate the coefficients' covariance when errors up to `lag` steps apart are related.

    Without `lag`, the data choose it. `prewhite` first removes that many lags by autoregression.
    """
    series = _Series(fit, order_by, data, prewhite)
    reach = max(0, int(series.newey_west_bandwidth("Bartlett")) if lag is None else lag) + 1
    if verbose:
        write(f"\nLag truncation parameter chosen: {reach - 1} \n")
    return series.covariance(1 - np.arange(min(reach, series.rows)) / reach, adjust, whole)


@builtin(
    f"""weightsAndrews(x, order.by = NULL, bw = sandwich::bwAndrews, kernel = c({_KERNELS}), prewhite = 1,
    ar.method = "ols", tol = 1e-07, data = list(), verbose = FALSE, ...)"""
)
def andrews_weights(
    fit: Value,
    order_by: Value,
    bandwidth: Value,
    kernel: Choice,
    prewhite: int,
    _method: Unsupported,
    tolerance: float,
    data: Value,
    verbose: bool,
    dots: LazyDots,
) -> Value:
    """A kernel's weights for the lags 0, 1, 2 and so on. `bw` may be a function of the fit."""
    if isinstance(bandwidth, Function):
        bandwidth = invoke(
            bandwidth, fit, dots, order_by=order_by, kernel=kernel, prewhite=prewhite, data=data
        )
    if verbose:
        write(f"\nBandwidth chosen: {formatted(bandwidth)} \n")
    lags = np.arange(len(Parts.of(fit).terms) - prewhite)
    return double(_trimmed(kernel_weights(kernel, lags / as_number(bandwidth)), tolerance))


@builtin(
    f"""kernHAC(x, order.by = NULL, prewhite = 1, bw = sandwich::bwAndrews, kernel = c({_KERNELS}),
    adjust = TRUE, diagnostics = FALSE, sandwich = TRUE, data = list(), ...)"""
)
def kernel_covariance(
    fit: Value,
    order_by: Value,
    prewhite: int,
    bandwidth: Value,
    kernel: Choice,
    adjust: bool,
    _diagnostics: Unsupported,
    whole: bool,
    data: Value,
    dots: LazyDots,
) -> Value:
    """Estimate the coefficients' covariance, weighting lags by a `kernel` of bandwidth `bw`.

    By default that is chosen from a first-order autoregression of each score.
    """
    chooser = bandwidth or library_function("sandwich::bwAndrews")
    weights = invoke(
        "sandwich::weightsAndrews", fit, order_by, chooser, kernel, prewhite, dots, data=data
    )
    return _Series(fit, order_by, data, prewhite).covariance(as_doubles(weights), adjust, whole)


@builtin(
    """vcovHAC(x, order.by = NULL, prewhite = FALSE, weights = sandwich::weightsAndrews, adjust = TRUE,
    diagnostics = FALSE, sandwich = TRUE, ar.method = "ols", data = list())"""
)
def weighted_covariance(
    fit: Value,
    order_by: Value,
    prewhite: int,
    weights: Value,
    adjust: bool,
    _diagnostics: Unsupported,
    whole: bool,
    _method: Unsupported,
    data: Value,
) -> Value:
    """Estimate the coefficients' covariance with these `weights` for the lags 0, 1, 2 and so on.

    They may be a function of the fit; by default, the quadratic spectral kernel gives them.
    """
    if weights is None or isinstance(weights, Function):
        weights = invoke(
            weights or "sandwich::weightsAndrews",
            fit,
            order_by=order_by,
            prewhite=prewhite,
            data=data,
        )
    return _Series(fit, order_by, data, prewhite).covariance(
        np.r_[as_doubles(weights), 0.0], adjust, whole
    )


@builtin(
    """bwNeweyWest(x, order.by = NULL, kernel = "Bartlett", weights = NULL, prewhite = 1, ar.method = "ols",
    data = list())"""
)
def newey_west_bandwidth(
    fit: Value,
    order_by: Value,
    kernel: Value,
    weights: Value,
    prewhite: int,
    _method: Unsupported,
    data: Value,
) -> float:
    """The bandwidth from which `NeweyWest` takes its number of lags; `weights` are the scores' say in it."""
    return _Series(fit, order_by, data, prewhite, weights).newey_west_bandwidth(
        match_choice(kernel, list(_BANDWIDTHS))
    )


@builtin(
    f"""bwAndrews(x, order.by = NULL, kernel = c({_KERNELS}), approx = "AR(1)", weights = NULL, prewhite = 1,
    ar.method = "ols", data = list())"""
)
def andrews_bandwidth(
    fit: Value,
    order_by: Value,
    kernel: Choice,
    _model: Unsupported,
    weights: Value,
    prewhite: int,
    _method: Unsupported,
    data: Value,
) -> float:
    """The bandwidth that `kernHAC` chooses; `weights` are the scores' say in it."""
    return _Series(fit, order_by, data, prewhite, weights).andrews_bandwidth(kernel)


@builtin("lrvar(x, type = c('Andrews', 'Newey-West'), prewhite = TRUE, adjust = TRUE, ...)")
def long_run_variance(x: Value, kind: Choice, prewhite: int, adjust: bool, dots: LazyDots) -> Value:
    """The variance of the mean of a series whose values are related in time."""
    if not is_numeric(x) or row_count(invoke("na.omit", x)) < 4:
        raise RError("'x' must be a series of at least four numbers")
    fit = invoke(closure("function(x) lm(x ~ 1)"), x)
    cells = invoke(
        f"sandwich::{'kernHAC' if kind == 'Andrews' else 'NeweyWest'}",
        fit,
        dots,
        prewhite=prewhite,
        adjust=adjust,
    )
    names = invoke("colnames", x)
    return as_number(cells) if length(cells) == 1 else matrix(shaped(cells), names, names)


@builtin("isoacf(x, lagmax = length(x) - 1, weave1 = FALSE)", needs="length(x) > 1")
def falling_correlations(x: Value, most: int, _original: Unsupported = None) -> Value:
    """The autocorrelations up to `lagmax`, smoothed so that they never rise."""
    own = as_doubles(invoke("acf", as_doubles(x), most, plot=False).get("acf"))
    return double(np.r_[1, -as_doubles(invoke("isoreg", np.r_[-own[1:-1], 0]).get("yf"))])


@builtin(
    "weightsLumley(x, order.by = NULL, C = NULL, method = c('truncate', 'smooth'), "
    "tol = 1e-07, data = list())"
)
def adaptive_weights(
    fit: Value,
    order_by: Value,
    constant: float | None,
    method: Choice,
    tolerance: float,
    data: Value,
) -> Value:
    """Lumley and Heagerty's weights for the lags, from the autocorrelations of the residuals."""
    residuals = invoke("residuals", fit, "response")
    if isinstance(order_by, Call):
        order_by = invoke("model.frame", order_by, data).data[-1]
    residuals = invoke("[", residuals, True if order_by is None else invoke("order", order_by))
    evidence = length(residuals) * as_doubles(invoke("sandwich::isoacf", residuals)) ** 2
    weights = (
        evidence > (constant or 4)
        if method == "truncate"
        else np.minimum(1, (constant or 1) * evidence)
    )
    return double(_trimmed(weights * 1.0, tolerance))


@builtin(
    "weave(x, order.by = NULL, prewhite = FALSE, ..., adjust = FALSE, sandwich = TRUE, data = list())"
)
def adaptive_covariance(
    fit: Value,
    order_by: Value,
    prewhite: int,
    dots: LazyDots,
    adjust: bool,
    whole: bool,
    data: Value,
) -> Value:
    """Estimate the coefficients' covariance with the weights of `weightsLumley`, which takes `...`."""
    weights = as_doubles(invoke("sandwich::weightsLumley", fit, order_by, dots, data=data))
    return _Series(fit, order_by, data, prewhite).covariance(weights, adjust, whole)
