"""The exact and the conditional likelihood of a regression with seasonal ARIMA errors."""

from __future__ import annotations

import math

import numpy as np

from rlite.numerics.kernels import Floats, Ints, kernel
from rlite.numerics.solvers.descent import Array

_DIFFUSE = 1e4  # a larger prediction variance still comes from the prior, and is left out


@kernel
def _advance(
    source: Floats, target: Floats, at: int, step: int, phi: Floats, delta: Floats
) -> None:
    """Apply the transition to the state that starts at `at`, with elements `step` apart."""
    r, first = len(phi), source[at]
    for i in range(r):
        target[at + i * step] = phi[i] * first + (source[at + (i + 1) * step] if i + 1 < r else 0.0)
    for j in range(len(delta)):
        first += delta[j] * source[at + (r + j) * step]
        if j:
            target[at + (r + j) * step] = source[at + (r + j - 1) * step]
    if len(delta):
        target[at + r * step] = first


@kernel
def _autocovariances(phi: Floats, out: Floats, work: Floats) -> None:
    """Of an autoregression with unit innovations, by running Durbin and Levinson down and up."""
    order, variance = len(phi), 1.0
    while order and phi[order - 1] == 0.0:
        order -= 1
    for i in range(order):
        work[i] = phi[i]
    for last in range(order - 1, -1, -1):
        scale = 1 - work[last] * work[last]
        variance /= scale
        _reflect(work, last, work[last], scale)
    out[0] = variance
    for lag in range(1, len(out)):
        if lag <= order:
            _reflect(work, lag - 1, -work[lag - 1], 1.0)
        total = 0.0
        for j in range(min(lag, order)):
            total += work[j] * out[lag - 1 - j]
        out[lag] = total


@kernel
def _reflect(terms: Floats, count: int, share: float, scale: float) -> None:
    """Add to the first `count` terms a share of them in reverse."""
    for i in range((count + 1) // 2):
        low, high = terms[i], terms[count - 1 - i]
        terms[i] = (low + share * high) / scale
        terms[count - 1 - i] = (high + share * low) / scale


@kernel
def _start(
    phi: Floats, theta: Floats, kappa: float, state: Floats, variance: Floats, work: Floats
) -> None:
    """The first state, and its variance: stationary for the ARMA part, and `kappa` for the rest."""
    size, r = len(state), len(phi)
    pure, mixed, psi = work[: 2 * r], work[2 * r : 3 * r + 1], work[3 * r + 1 : 4 * r + 1]
    first = work[4 * r + 1 : 5 * r + 2]  # the covariances of the state with its first element
    _autocovariances(phi, pure, psi)
    for i in range(r + 1):
        mixed[i], first[i] = 0.0, 0.0
    for gap in range(r):
        weight, psi[gap] = 0.0, theta[gap]
        for k in range(r - gap):
            weight += theta[k] * theta[k + gap]
        for lag in range(r + 1):
            mixed[lag] += weight * (pure[lag + gap] + (pure[abs(lag - gap)] if gap else 0.0))
        for k in range(gap):
            psi[gap] += phi[k] * psi[gap - 1 - k]
    for j in range(r):
        for k in range(j, r):
            first[j] += phi[k] * mixed[k - j + 1] + theta[k] * psi[k - j]
    for i in range(size):
        state[i] = 0.0
        for j in range(size):
            variance[i * size + j] = kappa if i == j else 0.0
    for i in range(r - 1, -1, -1):
        for j in range(r):
            later = variance[(i + 1) * size + j + 1] if i + 1 < r and j + 1 < r else 0.0
            carried = phi[i] * phi[j] * first[0] + (phi[i] * first[j + 1] + phi[j] * first[i + 1])
            variance[i * size + j] = theta[i] * theta[j] + later + carried


@kernel
def _shift(theta: Floats, size: int, predicted: Floats, link: Floats, gain: float) -> int:
    """The next variance, when the past is known and so the ARMA part's first element is observed.

    Returns whether it stayed as it was.
    """
    r, moved = len(theta), 0.0
    for i in range(r):
        row, below = predicted[i * size : i * size + r], predicted[min(i + 1, r - 1) * size :]
        share, own = (link[i + 1] / gain if i + 1 < r else 0.0), theta[i]
        before = row[i]
        for j in range(i, r - 1):
            row[j] = below[j + 1] - share * link[j + 1] + own * theta[j]
        row[r - 1] = own * theta[r - 1]
        moved += abs(row[i] - before)
    return 1 if moved < 1e-16 else 0


@kernel
def _update(
    predicted: Floats, link: Floats, gain: float, block: int, known: bool, filtered: Floats
) -> None:
    """The variance after an observation. `predicted` has only the upper half of its first `block`."""
    size = len(link)
    for i in range(block):
        for j in range(i):
            predicted[i * size + j] = predicted[j * size + i]
    for i in range(size):
        for j in range(size):
            learnt = link[i] * link[j] / gain if known else 0.0
            filtered[i * size + j] = predicted[i * size + j] - learnt


@kernel
def _kalman(
    y: Floats, phi: Floats, theta: Floats, delta: Floats, state: Floats, filtered: Floats, predicted: Floats,
    work: Floats, errors: Floats, sums: Floats,
) -> None:  # fmt: skip
    """The Kalman filter of Harvey's form.

    After a run without gaps only the ARMA part is uncertain, and in the end its variance settles.
    """
    size, r = len(state), len(phi)
    ahead, link, scratch = work[:size], work[size : 2 * size], work[2 * size :]
    gain, spread, log_gain, settled, run, block = 0.0, 0.0, 0.0, 0, 0, 0
    sums[0], sums[1], sums[2] = 0.0, 0.0, 0.0
    for t in range(len(y)):
        _advance(state, ahead, 0, 1, phi, delta)
        error = y[t] - ahead[0]
        for j in range(len(delta)):
            error -= delta[j] * ahead[r + j]
        known = not math.isnan(error)
        # Twice the differences, so that the rounding of `kappa` has left the state too.
        if known and run > 2 * len(delta):
            if not settled:
                block, settled = r, _shift(theta, size, predicted, link, gain)
                for i in range(size):
                    link[i] = predicted[i] if i < r else 0.0
                gain = link[0] if link[0] > 0 else math.nan
                spread, log_gain = math.sqrt(gain), math.log(gain)
        else:
            if block:
                _update(predicted, link, gain, block, True, filtered)
            block, settled = 0, 0
            if t:
                for i in range(size):
                    _advance(filtered, scratch, i, size, phi, delta)
                for i in range(size):
                    _advance(scratch, predicted, i * size, 1, phi, delta)
                for i in range(r):
                    for j in range(r):
                        predicted[i * size + j] += theta[i] * theta[j]
            for i in range(size):
                link[i] = predicted[i * size]
                for j in range(len(delta)):
                    link[i] += predicted[i * size + r + j] * delta[j]
            gain = link[0]
            for j in range(len(delta)):
                gain += delta[j] * link[r + j]
            gain = gain if gain > 0 else math.nan
            spread, log_gain = math.sqrt(gain), math.log(gain)
            _update(predicted, link, gain, 0, known, filtered)
        run = run + 1 if known else 0
        for i in range(size):
            state[i] = ahead[i] + (link[i] * error / gain if known else 0.0)
        errors[t] = error / spread
        if known and not gain >= _DIFFUSE:
            sums[0] += error * error / gain
            sums[1] += log_gain
            sums[2] += 1
    if block:
        _update(predicted, link, gain, block, True, filtered)


@kernel
def _multiply(plain: Floats, seasonal: Floats, period: int, sign: float, out: Floats) -> None:
    """The terms after the leading one of the product of two lag polynomials."""
    for i in range(len(out)):
        out[i] = plain[i] if i < len(plain) else 0.0
    for j in range(len(seasonal)):
        out[(j + 1) * period - 1] += seasonal[j]
        for i in range(len(plain)):
            out[(j + 1) * period + i] += sign * plain[i] * seasonal[j]


@kernel
def _make_stationary(terms: Floats) -> None:
    """Jones's (1980) map from the whole space onto the stationary autoregressions."""
    for last in range(len(terms)):
        terms[last] = math.tanh(terms[last])
        _reflect(terms, last, -terms[last], 1.0)


@kernel
def _prepare(
    parameters: Floats, orders: Ints, is_free: bool, y: Floats, design: Floats, terms: Floats,
    phi: Floats, theta: Floats, rest: Floats,
) -> None:  # fmt: skip
    """Find the natural `terms`, the lag polynomials, and the `rest` that the regression leaves."""
    for i in range(len(terms)):
        terms[i] = parameters[i]
    p, q = orders[0], orders[0] + orders[1]
    seasonal_p, seasonal_q = q + orders[2], q + orders[2] + orders[3]
    if is_free:
        _make_stationary(terms[:p])
        _make_stationary(terms[q:seasonal_p])
    _multiply(terms[:p], terms[q:seasonal_p], orders[4], -1.0, phi)
    _multiply(terms[p:q], terms[seasonal_p:seasonal_q], orders[4], 1.0, theta[1:])
    width = len(terms) - seasonal_q
    for t in range(len(y)):
        explained = 0.0
        for j in range(width):
            explained += design[t * width + j] * terms[seasonal_q + j]
        rest[t] = y[t] - explained


@kernel
def _conditional(
    rest: Floats, lags: Ints, ar: Floats, ma: Floats, skipped: int, errors: Floats
) -> float:
    """The mean square of the errors, when the first `skipped` are taken to be zero."""
    for k in range(len(lags)):
        for t in range(len(rest) - 1, lags[k] - 1, -1):
            rest[t] -= rest[t - lags[k]]
    squares, count = 0.0, 0
    for t in range(len(rest)):
        error = 0.0
        if t >= skipped:
            error = rest[t]
            for j in range(len(ar)):
                error -= ar[j] * rest[t - j - 1]
            for j in range(min(t - skipped, len(ma))):
                error -= ma[j] * errors[t - j - 1]
            if not math.isnan(error):
                squares, count = squares + error * error, count + 1
        errors[t] = error
    return squares / count if count else math.nan


class StateSpace:
    """An ARIMA model whose differenced part starts with variance `kappa` (Durbin and Koopman, 2001)."""

    def __init__(self, ar: Array, ma: Array, delta: Array, kappa: float, count: int = 0) -> None:
        """It has room to filter `count` observations."""
        r = max(len(ar), len(ma) + 1)
        self.phi, self.theta, self.delta, self.kappa = np.zeros(r), np.zeros(r), delta, kappa
        self.phi[: len(ar)], self.theta[0], self.theta[1 : len(ma) + 1] = ar, 1.0, ma
        self.ar, self.ma = self.phi[: len(ar)], self.theta[1 : len(ma) + 1]
        size = r + len(delta)
        self.state, self.errors, self._sums = np.zeros(size), np.empty(count), np.zeros(3)
        self.predicted, self.filtered = np.zeros((2, size, size))
        work, predicted = np.empty(size * (size + 5) + 2), self.predicted.ravel()
        self._starting = self.phi, self.theta, kappa, self.state, predicted, work
        model = self.phi, self.theta, delta, self.state, self.filtered.ravel(), predicted
        self._filtering = *model, work, self.errors, self._sums
        # A fit runs the filter some fifty times, so it pays to compile sooner than one run suggests.
        self._start = _start.for_work(1000 * size * size)
        self._kalman = _kalman.for_work(1000 * count * size)
        self._start(*self._starting)

    def matrices(self) -> tuple[Array, Array, Array]:
        """The observation vector, the transition and the variance of the disturbance."""
        r, noise = len(self.phi), np.r_[self.theta, 0 * self.delta]
        observation, transition = (
            np.r_[1.0, np.zeros(r - 1), self.delta],
            np.eye(len(self.state), k=-1),
        )
        transition[:r], transition[r : r + 1] = 0, observation
        transition[:r, :r] = np.eye(r, k=1)
        transition[:r, 0] = self.phi
        return observation, transition, np.outer(noise, noise)

    def filter(self, y: Array) -> tuple[float, float]:
        """The mean square of the standardised `errors`, and the mean log of their variances."""
        self._start(*self._starting)
        self._kalman(y, *self._filtering)
        squares, logs, count = self._sums.tolist()
        return (squares / count, logs / count) if count else (math.nan, math.nan)


def _logarithm(x: float) -> float:
    return math.log(x) if x > 0 else -math.inf if x == 0 else math.nan


class Likelihood:
    """Of the parameters ar, ma, sar, sma and the slopes; `counts` are of the first four kinds.

    The deviances are minus the log likelihood for each observation, less a constant. Each leaves
    its state and errors in `space`.
    """

    def __init__(
        self, y: Array, design: Array, counts: list[int], period: int, lags: list[int], delta: Array,
        kappa: float,
    ) -> None:  # fmt: skip
        ar, ma = (np.zeros(counts[at] + period * counts[at + 2]) for at in (0, 1))
        self.space = space = StateSpace(ar, ma, delta, kappa, len(y))
        self._orders, self._lags = np.array([*counts, period], np.int64), np.array(lags, np.int64)
        self._terms, self._rest = np.empty(sum(counts) + design.shape[1]), np.empty(len(y))
        data = np.ascontiguousarray(y), design.ravel()
        self._preparing = *data, self._terms, space.phi, space.theta, self._rest
        self._prepare, self._conditional = (
            each.for_work(1000 * len(y)) for each in (_prepare, _conditional)
        )

    def stationary(self, free: Array) -> Array:
        """The parameters for which `free` ones, which may be any numbers, stand."""
        self._prepare(free, self._orders, True, *self._preparing)
        return self._terms.copy()

    def filter(self, parameters: Array, is_free: bool = False) -> tuple[float, float]:
        self._prepare(parameters, self._orders, is_free, *self._preparing)
        return self.space.filter(self._rest)

    def deviance(self, parameters: Array, is_free: bool = False) -> float:
        variance, log_gain = self.filter(parameters, is_free)
        return (_logarithm(variance) + log_gain) / 2

    def conditional_deviance(self, parameters: Array, skipped: int) -> float:
        self._prepare(parameters, self._orders, False, *self._preparing)
        space = self.space
        variance = self._conditional(
            self._rest, self._lags, space.ar, space.ma, skipped, space.errors
        )
        return _logarithm(variance) / 2
