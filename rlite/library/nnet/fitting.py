"""The shape of a network, and the search for its weights that `nnet` and `multinom` share."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rlite.numerics import networks
from rlite.numerics.solvers.descent import Minimum, variable_metric
from rlite.toolkit.wording import numbered, write
from rlite.values import Array, List, RError, as_flag, as_integers


class Control(NamedTuple):
    decay: float
    most: int
    absolute: float
    relative: float
    trace: bool


def _report(iteration: int, value: float) -> None:
    if iteration % 10 == 0:
        write(
            f"iter{iteration:4d} value {value:f}\n" if iteration else f"initial  value {value:f} \n"
        )


@dataclass
class Network:
    inputs: int
    hidden: int
    outputs: int
    skip: bool  # whether the inputs also feed the outputs directly
    linear: bool
    entropy: bool
    softmax: bool

    @classmethod
    def of(cls, fit: List) -> Network:
        inputs, hidden, outputs = as_integers(fit.get("n")).tolist()
        flags = (as_flag(fit.get(name)) for name in ("skip", "linout", "entropy", "softmax"))
        return cls(inputs, hidden, outputs, *flags)

    def names(self) -> list[list[str]]:
        """For each unit, the names of the weights that lead to it."""
        inputs = numbered(self.inputs, "i")
        hidden = numbered(self.hidden, "h")
        outputs = numbered(self.outputs, "o") if self.outputs > 1 else ["o"]
        return [
            [f"{source}->{unit}" for source in ("b", *sources)]
            for units, sources in ((hidden, inputs), (outputs, hidden + inputs * self.skip))
            for unit in units
        ]

    @property
    def size(self) -> int:
        return sum(map(len, self.names()))

    def _arguments(self, weights: Array, x: Array) -> tuple[Array, ...]:
        if len(weights) != self.size or x.shape[1] != self.inputs:
            raise RError("weights vector of incorrect length")
        squares = networks.LINEAR_SQUARES if self.linear else networks.SQUARES
        kind = networks.SOFTMAX if self.softmax else networks.ENTROPY if self.entropy else squares
        shape = np.array([self.inputs, self.hidden, self.outputs, self.skip, kind], np.int64)
        return shape, np.array(weights), x.flatten(), np.empty(1 + shape[:3].sum())

    def predict(self, weights: Array, x: Array) -> Array:
        out = np.empty((len(x), self.outputs))
        networks.outputs.for_work(len(x) * len(weights))(*self._arguments(weights, x), out.ravel())
        return out

    def fit(
        self, start: Array, is_free: Array, x: Array, y: Array, cases: Array, control: Control
    ) -> Minimum:
        """Run BFGS on the free weights, and report on it as this package does."""
        if y.shape != (len(x), self.outputs) or len(cases) != len(x):
            raise RError("nrows of 'x', 'y' and 'weights' must match")
        state = (*self._arguments(start, x), y.flatten(), cases.flatten())
        weights, errors, work = state[1], np.empty_like(state[3]), 100 * len(x) * len(start)

        def misfit(point: Array) -> float:
            weights[is_free] = point
            return networks.loss.for_work(work)(*state, control.decay)

        def gradient(point: Array) -> Array:
            weights[is_free] = point
            slopes = 2 * control.decay * weights
            networks.add_gradient.for_work(work)(*state, errors, slopes)
            return slopes[is_free]

        free = "" if is_free.all() else f" ({is_free.sum()} variable)"
        write(f"# weights:  {len(start)}{free}\n" * control.trace)
        trace = control.trace and control.most > 0
        found = variable_metric(
            misfit, gradient, start[is_free], *control[1:4], _report if trace else None
        )
        if trace:
            ending = f"stopped after {control.most} iterations" if found.status else "converged"
            write(f"final  value {found.value:f} \n{ending}\n")
        weights[is_free] = found.point
        return found._replace(point=weights)
