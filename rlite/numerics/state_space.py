"""The Kalman filter for one observed series and any small state."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rlite.numerics.design import Array
from rlite.numerics.kernels import Floats, kernel


@kernel
def _filter(
    y: Floats, link: Floats, step: Floats, noise: Floats, error: float, state: Floats, spread: Floats,
    work: Floats, out: Floats,
) -> None:  # fmt: skip
    """A row of `out` takes the forecast, its variance, and the state after the observation."""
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
                total = noise[i] if i == j else 0.0
                for k in range(size):
                    total += product[i * size + k] * step[j * size + k]
                spread[i * size + j] = total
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


class StateSpace(NamedTuple):
    link: Array  # from the state to the observation
    step: Array
    noise: Array  # the variance added to each element of the state
    error: float
    state: Array
    spread: Array

    def filtered(self, y: Array, runs: int = 1) -> tuple[Array, Array, Array]:
        """The one-step forecasts, their variances and the states. NaN marks a missing observation."""
        size = len(self.state)
        out, work = np.empty(len(y) * (size + 2)), np.empty(size * (size + 2))
        _filter.for_work(runs * len(y) * (size + 2) ** 3)(
            y, self.link, self.step.ravel(), self.noise, self.error,
            self.state.copy(), self.spread.flatten(), work, out,
        )  # fmt: skip
        table = out.reshape(len(y), -1)
        return table[:, 0], table[:, 1], table[:, 2:]
