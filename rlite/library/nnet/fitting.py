"""The shape of a network, and the search for its weights that `nnet` and `multinom` share."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rlite.numerics import networks
from rlite.numerics.solvers.descent import Minimum, NotFinite, variable_metric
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

    def _layout(self, weights: Array, x: Array) -> tuple[Array, Array]:
        """The kernels' `shape`, and their `units` with the inputs in place."""
        if len(weights) != self.size or x.shape[1] != self.inputs:
            raise RError("weights vector of incorrect length")
        squares = networks.LINEAR_SQUARES if self.linear else networks.SQUARES
        kind = networks.SOFTMAX if self.softmax else networks.ENTROPY if self.entropy else squares
        shape = np.array(
            [self.inputs, self.hidden, self.outputs, len(x), self.skip, kind], np.int64
        )
        units = np.ones((1 + shape[:3].sum(), len(x)))
        units[1 : 1 + self.inputs] = x.T
        return shape, units

    def predict(self, weights: Array, x: Array) -> Array:
        shape, units = self._layout(weights, x)
        networks.feed.for_work(len(x) * len(weights))(shape, np.array(weights), units.ravel())
        return units[-self.outputs :].T

    def _errors(self, weights: Array, units: Array, goals: Array) -> list[Array]:
        """For each hidden unit and output, the slope of each case's loss in the unit's sum."""
        hidden, out = units[1 + self.inputs : -self.outputs], units[-self.outputs :]
        if self.softmax or self.entropy:
            outer = (goals.sum(0) * out if self.softmax else out) - goals
        else:
            outer = 2 * (out - goals) * (1 if self.linear else out * (1 - out))
        links = weights[self.hidden * (1 + self.inputs) :].reshape(self.outputs, -1)
        inner = sum(
            links[at, 1 : 1 + self.hidden, None] * outer[at] for at in reversed(range(self.outputs))
        )
        return [*inner * (hidden * (1 - hidden)), *outer]

    def fit(
        self, start: Array, is_free: Array, x: Array, y: Array, cases: Array, control: Control
    ) -> Minimum:
        """Run BFGS on the free weights, and report on it as this package does."""
        if y.shape != (len(x), self.outputs) or len(cases) != len(x):
            raise RError("nrows of 'x', 'y' and 'weights' must match")
        (shape, units), weights, goals = self._layout(start, x), np.array(start), y.T.copy()
        work, cases = 100 * len(x) * len(start), cases.flatten()
        ends = np.cumsum([0, *map(len, self.names())])

        def misfit(point: Array) -> float:
            weights[is_free] = point
            networks.feed.for_work(work)(shape, weights, units.ravel())
            out = units[-self.outputs :].ravel()
            penalty = (control.decay * weights * weights).cumsum()[-1]
            return networks.loss.for_work(work)(int(shape[-1]), out, goals.ravel(), cases) + penalty

        def gradient(_point: Array) -> Array:
            """At the point that `misfit` has just been given, which is where the search asks."""
            slopes = 2 * control.decay * weights
            for at, errors in enumerate(self._errors(weights, units, goals)):
                if is_free[own := slice(ends[at], ends[at + 1])].any():
                    add = networks.add_slopes.for_work(work)
                    add(shape, units.ravel(), 1 + self.inputs + at, cases * errors, slopes[own])
            return slopes[is_free]

        free = "" if is_free.all() else f" ({is_free.sum()} variable)"
        write(f"# weights:  {len(start)}{free}\n" * control.trace)
        trace = control.trace and control.most > 0
        try:
            found = variable_metric(
                misfit, gradient, start[is_free], *control[1:4], _report if trace else None
            )
        except NotFinite as error:
            raise RError(str(error)) from None
        if trace:
            ending = f"stopped after {control.most} iterations" if found.status else "converged"
            write(f"final  value {found.value:f} \n{ending}\n")
        weights[is_free] = found.point
        return found._replace(point=weights)
