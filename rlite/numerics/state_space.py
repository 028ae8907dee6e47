"""The Kalman filter for one observed series and any small state."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rlite.numerics.design import Array
from rlite.numerics.kernels import Floats, kernel


@kernel
def _filter(
    y: Floats, link: Floats, step: Floats, noise: Floats, error: float, state: Floats, spread: Floats,
    predicted: Floats, given_until: int, work: Floats, out: Floats,
) -> None:  # fmt: skip
    """A row of `out` takes the forecast, its variance, and the state after the observation.

    `predicted`, the variance of the state before an observation, is kept up to `given_until`.
    """
    size = len(state)
    ahead, gain, product = work[:size], work[size : 2 * size], work[2 * size :]
    for t in range(len(y)):
        for i in range(len(work)):
            work[i] = 0.0
        for i in range(size):
            for k in range(size):
                if step[i * size + k] != 0.0:
                    ahead[i] += step[i * size + k] * state[k]
                    for j in range(size):
                        product[i * size + j] += step[i * size + k] * spread[k * size + j]
        forecast, variance = 0.0, error
        for i in range(size):
            for j in range(size):
                total = noise[i * size + j]
                for k in range(size):
                    total += product[i * size + k] * step[j * size + k]
                total = predicted[i * size + j] if t <= given_until else total
                spread[i * size + j] = predicted[i * size + j] = total
                gain[i] += total * link[j]
            forecast, variance = forecast + link[i] * ahead[i], variance + link[i] * gain[i]
        row = t * (size + 2)
        out[row], out[row + 1] = forecast, variance
        for i in range(size):
            state[i] = ahead[i]
            if y[t] == y[t]:
                state[i] += gain[i] * (y[t] - forecast) / variance
                for j in range(size):
                    spread[i * size + j] -= gain[i] * gain[j] / variance
            out[row + 2 + i] = state[i]


class Filtered(NamedTuple):
    forecasts: Array
    variances: Array
    states: Array
    spread: Array  # of the last state
    predicted: Array  # and of that state before the last observation


class LinearSystem(NamedTuple):
    link: Array  # from the state to the observation
    step: Array
    noise: Array  # the variance added to the state
    error: float
    state: Array
    spread: Array

    def filtered(
        self, y: Array, runs: int = 1, given: Array | None = None, given_until: int = -1
    ) -> Filtered:
        """NaN marks a missing observation."""
        size, spread = len(self.state), self.spread.flatten()
        out, work = np.empty(len(y) * (size + 2)), np.empty(size * (size + 2))
        predicted = np.zeros(size * size) if given is None else given.flatten()
        _filter.for_work(runs * len(y) * (size + 2) ** 3)(
            y, self.link, self.step.ravel(), self.noise.ravel(), self.error,
            self.state.copy(), spread, predicted, given_until, work, out,
        )  # fmt: skip
        table, shape = out.reshape(len(y), size + 2), (size, size)
        return Filtered(
            table[:, 0], table[:, 1], table[:, 2:], spread.reshape(shape), predicted.reshape(shape)
        )

    def smoothed(self, y: Array, given: Array, given_until: int) -> tuple[Array, Array]:
        """The states and their variances given all the data (Durbin and Koopman, 2001, 4.3)."""
        link, step, size = self.link, self.step, len(self.state)
        states, spreads = np.empty((len(y), size)), np.empty((len(y), size, size))
        state, spread, updates = self.state, self.spread, []
        for t, value in enumerate(y.tolist()):
            states[t] = state = step @ state
            spreads[t] = spread = given if t <= given_until else step @ spread @ step.T + self.noise
            gain = spread @ link
            precision = 1 / (link @ gain + self.error) if value == value else 0.0
            error = (value - link @ state) * precision if value == value else 0.0
            state, spread = state + gain * error, spread - np.outer(gain, gain) * precision
            updates.append((error, precision, step - np.outer(step @ gain * precision, link)))
        pull, weight = np.zeros(size), np.zeros((size, size))
        for t, (error, precision, carry) in reversed(list(enumerate(updates))):
            pull = link * error + pull @ carry
            weight = np.outer(link, link) * precision + carry.T @ weight @ carry
            states[t] += spreads[t] @ pull
            spreads[t] -= spreads[t] @ weight @ spreads[t]
        return states, spreads
