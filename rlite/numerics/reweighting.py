"""Iteratively reweighted least squares.

It takes the same steps as GNU R and stops at the same one, since the standard errors that R
reports come from the weights of the last step but one.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np

from rlite.numerics.cross_products import Blocks
from rlite.numerics.design import Array, Design
from rlite.numerics.families import (
    FOREIGN,
    Distribution,
    Link,
    allows_mean,
    allows_predictor,
    deviance_at,
    mean_at,
    slope_at,
    variance_at,
)
from rlite.numerics.householder import is_quick, is_small
from rlite.numerics.kernels import Floats, kernel
from rlite.numerics.least_squares import (
    Solution,
    StepwiseSolution,
    predictions,
    shows_rounding,
    solve_blocks,
)
from rlite.numerics.templates import run_unchecked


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


class Problem(NamedTuple):
    design: Design
    y: Array
    link: Link
    distribution: Distribution
    prior: Array | None = None
    offset: Array | None = None


class ReweightedFit(NamedTuple):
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


_NOTHING = np.empty(0)


@kernel
def _move(
    eta: Floats, mu: Floats, y: Floats, prior: Floats, link: int, power: float, distribution: int,
    start: int, stop: int,
) -> float:  # fmt: skip
    """Gives the deviance. `prior` may be empty."""
    for at in range(start, stop):
        mu[at] = mean_at(link, power, eta[at])
    total = np.longdouble(0.0)
    for at in range(start, stop):
        total += deviance_at(distribution, y[at], mu[at], prior[at] if len(prior) else 1.0)
    return float(total)


@kernel
def _are_allowed(
    eta: Floats, mu: Floats, link: int, distribution: int, start: int, stop: int
) -> int:
    allowed = 1
    for at in range(start, stop):
        allowed &= allows_predictor(link, eta[at]) & allows_mean(distribution, mu[at])
    return allowed


@kernel
def _pose(
    weights: Floats, working: Floats, offset: Floats, eta: Floats, mu: Floats, y: Floats,
    prior: Floats, link: int, power: float, distribution: int, start: int, stop: int,
) -> int:  # fmt: skip
    """Gives whether all is finite. For a foreign family, the outputs come in as variance and slope."""
    faults = 0
    for at in range(start, stop):
        variance = weights[at] if link == FOREIGN else variance_at(distribution, mu[at])
        slope = working[at] if link == FOREIGN else slope_at(link, power, eta[at])
        weight = slope * slope * (prior[at] if len(prior) else 1.0) / variance
        target = (y[at] - mu[at]) / slope + (eta[at] - offset[at] if len(offset) else eta[at])
        weights[at], working[at] = weight, target
        faults += not abs(weight * target) < math.inf
    return faults == 0


def _packed(x: Array | None) -> Array:
    return _NOTHING if x is None else x.ravel()


class State:
    """The means at some linear predictor, and the least squares problem that they pose.

    Without `blocks`, the design is small, and is solved a column at a time.
    """

    def __init__(self, problem: Problem, blocks: Blocks | None) -> None:
        self.problem, self.blocks = problem, blocks
        link, distribution, rows = problem.link, problem.distribution.code, problem.design.rows
        self.eta, self.mu, self.weights, self.working = np.empty((4, rows))
        self._is_foreign = FOREIGN in (link.code, distribution)
        self._in_blocks = None if self._is_foreign else blocks
        self._all = slice(0, rows)
        self._given = (
            self.eta, self.mu, problem.y.ravel(), _packed(problem.prior),
            FOREIGN if self._is_foreign else link.code, link.power, distribution,
        )  # fmt: skip
        self._posed = self.weights, self.working, _packed(problem.offset)
        self._matrix = problem.design.matrix() if blocks is None else _NOTHING
        self._solution: StepwiseSolution | None = None

    def _move_rows(self, eta: Array, rows: slice) -> tuple[float, bool]:
        problem, start, stop = self.problem, rows.start, rows.stop
        link, distribution = problem.link, problem.distribution
        self.eta[rows] = eta
        if not self._is_foreign:
            deviance = run_unchecked(_move, 5 * len(eta), *self._given, start, stop)
            checked = self.eta, self.mu, link.code, distribution.code, start, stop
            return deviance, run_unchecked(_are_allowed, len(eta), *checked) == 1
        mu = self.mu[:] = link.inverse(eta)
        prior = 1.0 if problem.prior is None else problem.prior
        deviance = float(np.add.reduce(distribution.deviances(problem.y, mu, prior)))
        return deviance, link.accepts(eta) and distribution.accepts(mu)

    def move(self, predictor: Callable[[slice], Array]) -> tuple[float, bool]:
        """Go to a linear predictor; gives the deviance there, and whether the family allows it."""
        if self._in_blocks is None:
            return self._move_rows(predictor(self._all), self._all)
        found = list(self._in_blocks.map(lambda rows: self._move_rows(predictor(rows), rows)))
        return sum(deviance for deviance, _ in found), all(valid for _, valid in found)

    def move_to(self, point: Point) -> tuple[float, bool]:
        blocks, shifted, offset = self.blocks, point.shifted, self.problem.offset
        if blocks is None:
            whole = self._matrix.dot(point.plain)
        elif shifted is None:
            whole = predictions(self.problem.design, point.plain)
        elif self._is_foreign:
            whole = blocks.times(shifted[:, None])[:, 0]
        elif offset is None:
            return self.move(functools.partial(blocks.block_times, shifted))
        else:
            return self.move(lambda rows: blocks.block_times(shifted, rows) + offset[rows])
        return self._move_rows(whole if offset is None else whole + offset, self._all)

    def solve(self, tolerance: float) -> tuple[Solution, Array | None]:
        self.reweight()
        if self._solution is not None:
            self._solution = self._solution.again()
            return self._solution, None
        posed = self.working[:, None], self.weights, tolerance
        if self.blocks is None:
            self._solution = StepwiseSolution(self._matrix, *posed)
            return self._solution, None
        solution = solve_blocks(self.blocks, *posed, centre=False)
        return solution, solution.shifted[:, 0]

    def _slopes_and_variances(self, rows: slice) -> tuple[Array, Array]:
        eta, problem = self.eta[rows], self.problem
        slope, variance = problem.link.slope(eta), problem.distribution.variance(self.mu[rows])
        return np.resize(slope, len(eta)), np.resize(variance, len(eta))

    def _reweight_rows(self, rows: slice) -> None:
        arguments = *self._posed, *self._given, rows.start, rows.stop
        if self._is_foreign:
            self.working[:], self.weights[:] = self._slopes_and_variances(rows)
            is_finite = _pose.for_work(rows.stop)(*arguments)
        else:
            is_finite = run_unchecked(_pose, 5 * (rows.stop - rows.start), *arguments)
        if not is_finite:
            slope, variance = self._slopes_and_variances(rows)
            used = True if self.problem.prior is None else self.problem.prior[rows] > 0
            _check_weights(variance, slope, used)
            unused = ~(used & (slope != 0))
            self.weights[rows][unused] = self.working[rows][unused] = 0.0

    def reweight(self) -> None:
        if self._in_blocks is None:
            self._reweight_rows(self._all)
        else:
            list(self._in_blocks.map(self._reweight_rows))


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
    tolerance = control.tolerance
    for iteration in range(1, control.max_iterations + 1):
        solution, shifted = state.solve(tolerance)
        estimates = solution.coefficients.flatten()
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
