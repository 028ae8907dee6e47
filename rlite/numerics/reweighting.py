"""Iteratively reweighted least squares.

It takes the same steps as GNU R and stops at the same one, since the standard errors that R
reports come from the weights of the last step but one.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from rlite.numerics.cross_products import Blocks
from rlite.numerics.design import Array, Design
from rlite.numerics.families import Distribution, Link
from rlite.numerics.householder import is_quick, is_small
from rlite.numerics.kernels import Floats, kernel
from rlite.numerics.least_squares import Solution, StepwiseSolution, shows_rounding, solve_blocks


class FitFailure(ArithmeticError):
    """Its message is for the user."""


class Control(NamedTuple):
    epsilon: float = 1e-8
    max_iterations: int = 25
    trace: Callable[[float, int], None] | None = None  # given the deviance and the iteration
    warn: Callable[[str], None] = lambda _message: None

    @property
    def tolerance(self) -> float:
        return min(1e-7, self.epsilon / 1000)


@dataclass
class Problem:
    design: Design
    y: Array
    link: Link
    distribution: Distribution
    prior: Array | None = None
    offset: Array | None = None
    rowwise: bool = True  # whether the link and distribution may be run on blocks, in threads


@dataclass
class ReweightedFit:
    solution: Solution
    coefficients: Array  # NaN where aliased
    eta: Array
    mu: Array
    deviance: float
    weights: Array  # of the last least squares fit
    working: Array  # its response
    iterations: int
    converged: bool
    at_boundary: bool


_ALL = slice(None)


@kernel
def _pose(
    weights: Floats, working: Floats, y: Floats, mu: Floats, eta: Floats, slope: Floats,
    variance: Floats, prior: Floats,
) -> int:  # fmt: skip
    """Gives whether all is finite. `eta` is without the offset, and `prior` may be empty."""
    faults = 0
    for at in range(len(y)):
        weights[at] = slope[at] * slope[at] * (prior[at] if len(prior) else 1.0) / variance[at]
        working[at] = (y[at] - mu[at]) / slope[at] + eta[at]
        faults += not abs(weights[at] * working[at]) < math.inf
    return faults == 0


class State:
    """The means at some linear predictor, and the least squares problem that they pose.

    Without `blocks`, the design is small, and is solved a column at a time.
    """

    def __init__(self, problem: Problem, blocks: Blocks | None) -> None:
        self.problem, self.blocks = problem, blocks
        self.eta, self.mu, self.weights, self.working = np.empty((4, problem.design.rows))
        self._in_blocks = blocks is not None and problem.rowwise

    @functools.cached_property
    def _matrix(self) -> Array:
        return self.problem.design.matrix()

    def _move_rows(self, eta: Array, rows: slice) -> tuple[float, bool]:
        problem = self.problem
        self.eta[rows] = eta
        mu = self.mu[rows] = problem.link.inverse(eta)
        prior = 1.0 if problem.prior is None else problem.prior[rows]
        deviance = np.add.reduce(problem.distribution.deviances(problem.y[rows], mu, prior))
        return float(deviance), problem.link.accepts(eta) and problem.distribution.accepts(mu)

    def move(self, predictor: Callable[[slice], Array]) -> tuple[float, bool]:
        """Go to a linear predictor; gives the deviance there, and whether the family allows it."""
        if self.blocks is None or not self._in_blocks:
            return self._move_rows(predictor(_ALL), _ALL)
        found = list(self.blocks.map(lambda rows: self._move_rows(predictor(rows), rows)))
        return sum(deviance for deviance, _ in found), all(valid for _, valid in found)

    def move_to(self, point: Point) -> tuple[float, bool]:
        blocks, shifted, offset = self.blocks, point.shifted, self.problem.offset
        if blocks is None or shifted is None:
            whole = self._matrix @ point.plain
        elif not self._in_blocks:
            whole = blocks.times(shifted[:, None])[:, 0]
        elif offset is None:
            return self.move(functools.partial(blocks.block_times, shifted))
        else:
            return self.move(lambda rows: blocks.block_times(shifted, rows) + offset[rows])
        return self._move_rows(whole if offset is None else whole + offset, _ALL)

    def solve(self, tolerance: float) -> tuple[Solution, Array | None]:
        self.reweight()
        posed = self.working[:, None], self.weights, tolerance
        if self.blocks is None:
            return StepwiseSolution(self._matrix, *posed), None
        solution = solve_blocks(self.blocks, *posed, centre=False)
        return solution, solution.shifted[:, 0]

    def _reweight_rows(self, rows: slice) -> None:
        problem, eta, mu = self.problem, self.eta[rows], self.mu[rows]
        slope, variance = problem.link.slope(eta), problem.distribution.variance(mu)
        if slope.shape != eta.shape or variance.shape != eta.shape:  # a family written in R
            slope, variance = np.resize(slope, len(eta)), np.resize(variance, len(eta))
        weights, working = self.weights[rows], self.working[rows]
        prior = eta[:0] if problem.prior is None else problem.prior[rows].ravel()
        eta = eta if problem.offset is None else eta - problem.offset[rows]
        arrays = problem.y[rows].ravel(), mu, eta, slope.ravel(), variance.ravel(), prior
        if not _pose.for_work(len(eta))(weights, working, *arrays):
            used = True if problem.prior is None else prior > 0
            _check_weights(variance, slope, used)
            unused = ~(used & (slope != 0))
            weights[unused] = working[unused] = 0.0

    def reweight(self) -> None:
        if self.blocks is None or not self._in_blocks:
            self._reweight_rows(_ALL)
        else:
            list(self.blocks.map(self._reweight_rows))


def _check_weights(variance: Array, slope: Array, used: Array | bool) -> None:
    for wrong, message in (
        (np.isnan(variance), "NAs in V(mu)"),
        (variance == 0, "0s in V(mu)"),
        (np.isnan(slope), "NAs in d(mu)/d(eta)"),
    ):
        if (wrong & used).any():
            raise FitFailure(message)


class Point(NamedTuple):
    """Coefficients with zeros for the aliased, and the same for the shifted columns."""

    plain: Array
    shifted: Array | None

    def halfway_to(self, other: Point) -> Point:
        if self.shifted is None or other.shifted is None:
            return Point((self.plain + other.plain) / 2, None)
        return Point((self.plain + other.plain) / 2, (self.shifted + other.shifted) / 2)


class Rows(Protocol):
    """The data as the iteration sees them, whether they are in memory or in partitions."""

    eta: Array
    mu: Array
    weights: Array
    working: Array

    def move_to(self, point: Point) -> tuple[float, bool]:
        """The deviance at some coefficients, and whether the family allows the means there."""

    def solve(self, tolerance: float) -> tuple[Solution, Array | None]:
        """The next least squares fit, and its coefficients for the shifted columns, if any."""


def _step_back(
    state: Rows, point: Point, previous: Point | None, deviance: float, control: Control
) -> tuple[Point, float]:
    """Halve a step that led to an infinite deviance or to means that the family does not allow."""
    if previous is None:
        raise FitFailure(
            "no valid set of coefficients has been found: please supply starting values"
        )
    valid = state.move_to(point)[1]
    for loop, cause in ((1, " due to divergence"), (2, ": out of bounds")):
        halvings = 0
        while not (math.isfinite(deviance) if loop == 1 else valid):
            if not halvings:
                control.warn(f"step size truncated{cause}")
            if halvings >= control.max_iterations:
                raise FitFailure(f"inner loop {loop}; cannot correct step size")
            halvings += 1
            point = point.halfway_to(previous)
            deviance, valid = state.move_to(point)
    return point, deviance


def _iterate(
    problem: Problem, eta: Array, start: Array | None, control: Control, *, stepwise: bool
) -> ReweightedFit:
    design = problem.design
    if stepwise:
        state = State(problem, None)
        previous = None if start is None else Point(start, None)
        return descend(state, state.move(eta.__getitem__), previous, control)
    blocks = Blocks(design, problem.prior, keep=design.rows * design.width < 2e8)
    state, previous = State(problem, blocks), None
    if start is not None:
        previous = Point(start, start + (np.arange(len(start)) == 0) * (blocks.shift @ start))
    fit = descend(state, state.move(eta.__getitem__), previous, control)
    blocks.release()
    return fit


def descend(
    state: Rows, first: tuple[float, bool], previous: Point | None, control: Control
) -> ReweightedFit:
    """Iterate from where `state` stands. `first` is what the move there gave."""
    before, valid = first
    if not valid:
        raise FitFailure("cannot find valid starting values: please specify some")
    converged = at_boundary = False
    for iteration in range(1, control.max_iterations + 1):
        solution, shifted = state.solve(control.tolerance)
        estimates = solution.coefficients[:, 0]
        point = Point(
            estimates if solution.rank == len(estimates) else np.nan_to_num(estimates), shifted
        )
        deviance, valid = state.move_to(point)
        if control.trace:
            control.trace(deviance, iteration)
        at_boundary = not (valid and math.isfinite(deviance))
        if at_boundary:
            point, deviance = _step_back(state, point, previous, deviance, control)
            estimates = np.where(np.isnan(estimates), np.nan, point.plain)
        converged = abs(deviance - before) / (0.1 + abs(deviance)) < control.epsilon
        if converged:
            break
        before, previous = deviance, point
    return ReweightedFit(
        solution, estimates, state.eta, state.mu, deviance, state.weights, state.working,
        iteration, converged, at_boundary,
    )  # fmt: skip


def _without_coefficients(problem: Problem) -> ReweightedFit:
    eta = np.zeros(len(problem.y)) if problem.offset is None else problem.offset
    if not problem.link.accepts(eta):
        raise FitFailure("invalid linear predictor values in empty model")
    mu, prior = problem.link.inverse(eta), 1.0 if problem.prior is None else problem.prior
    if not problem.distribution.accepts(mu):
        raise FitFailure("invalid fitted means in empty model")
    deviance = float(problem.distribution.deviances(problem.y, mu, prior).sum())
    weights = prior * problem.link.slope(eta) ** 2 / problem.distribution.variance(mu)
    nothing = Solution()
    nothing.rank, nothing.pivot = 0, np.empty(0, np.intp)
    return ReweightedFit(nothing, np.empty(0), eta, mu, deviance, weights, eta, 0, True, True)


def reweighted_fit(
    problem: Problem, eta: Array, start: Array | None = None, control: Control | None = None
) -> ReweightedFit:
    """Fit from a first linear predictor; `start` are the coefficients behind it, if known."""
    if not problem.design.width:
        return _without_coefficients(problem)
    control = control or Control()
    design = problem.design
    if is_quick(design.rows, design.width):
        return _iterate(problem, eta, start, control, stepwise=True)
    fit = _iterate(problem, eta, start, control, stepwise=False)
    if is_small(design.rows, design.width) and (
        design.rows == fit.solution.rank or shows_rounding(fit.coefficients)
    ):
        quiet = Control(control.epsilon, control.max_iterations)
        return _iterate(problem, eta, start, quiet, stepwise=True)
    return fit
