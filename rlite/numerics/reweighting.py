"""Iteratively reweighted least squares.

It takes the same steps as GNU R and stops at the same one, since the standard errors that R
reports come from the weights of the last step but one.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from rlite.numerics.cross_products import Blocks
from rlite.numerics.design import Array, Design
from rlite.numerics.families import Distribution, Link
from rlite.numerics.householder import is_small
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


class State:
    """The means at some linear predictor, and the least squares problem that they pose."""

    def __init__(self, problem: Problem, blocks: Blocks, *, stepwise: bool = False) -> None:
        self.problem, self.blocks, self.stepwise = problem, blocks, stepwise
        self.eta, self.mu, self.weights, self.working = (
            np.empty(problem.design.rows) for _ in range(4)
        )

    def _each(self, task: Callable[[slice], float]) -> list[float]:
        return list(self.blocks.map(task)) if self.problem.rowwise else [task(slice(None))]

    def move(self, predictor: Callable[[slice], Array]) -> tuple[float, bool]:
        """Go to a linear predictor; gives the deviance there, and whether the family allows it."""
        problem, refused = self.problem, []

        def task(rows: slice) -> float:
            eta = self.eta[rows] = predictor(rows)
            mu = self.mu[rows] = problem.link.inverse(eta)
            if not (problem.link.accepts(eta) and problem.distribution.accepts(mu)):
                refused.append(rows)
            prior = 1.0 if problem.prior is None else problem.prior[rows]
            return float(problem.distribution.deviances(problem.y[rows], mu, prior).sum())

        return sum(self._each(task)), not refused

    def predictor(self, coefficients: Array, shifted: Array | None) -> Callable[[slice], Array]:
        """`shifted` are the same coefficients, for the shifted columns."""
        design, offset = self.problem.design, self.problem.offset
        whole = None
        if shifted is None:
            whole = design.matrix() @ coefficients
        elif not self.problem.rowwise:
            whole = self.blocks.times(shifted[:, None])[:, 0]

        def predict(rows: slice) -> Array:
            eta = self.blocks.block_times(shifted, rows) if whole is None else whole[rows]  # type: ignore[arg-type]
            return eta if offset is None else eta + offset[rows]

        return predict

    def move_to(self, point: Point) -> tuple[float, bool]:
        return self.move(self.predictor(*point))

    def solve(self, tolerance: float) -> tuple[Solution, Array | None]:
        self.reweight()
        posed = self.working[:, None], self.weights, tolerance
        if self.stepwise:
            return StepwiseSolution(self.problem.design.matrix(), *posed), None
        solution = solve_blocks(self.blocks, *posed, centre=False)
        return solution, solution.shifted[:, 0]

    def reweight(self) -> None:
        problem = self.problem

        def task(rows: slice) -> float:
            eta, mu = self.eta[rows], self.mu[rows]
            slope, variance = problem.link.slope(eta), problem.distribution.variance(mu)
            weights = np.square(slope, out=self.weights[rows])
            if problem.prior is not None:
                weights *= problem.prior[rows]
            weights /= variance
            working = np.subtract(problem.y[rows], mu, out=self.working[rows])
            working /= slope
            working += eta if problem.offset is None else eta - problem.offset[rows]
            if not math.isfinite(np.dot(weights, working)):
                used = True if problem.prior is None else problem.prior[rows] > 0
                _check_weights(variance, slope, used)
                unused = ~(used & (slope != 0))
                weights[unused] = working[unused] = 0.0
            return 0.0

        self._each(task)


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
    blocks = Blocks(design, problem.prior, keep=design.rows * design.width < 2e8)
    state = State(problem, blocks, stepwise=stepwise)
    previous = None
    if start is not None:
        previous = Point(start, start + (np.arange(len(start)) == 0) * (blocks.shift @ start))
    fit = descend(state, state.move(lambda rows: eta[rows]), previous, control)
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
    fit = _iterate(problem, eta, start, control, stepwise=False)
    design = problem.design
    if is_small(design.rows, design.width) and (
        design.rows == fit.solution.rank or shows_rounding(fit.coefficients)
    ):
        quiet = Control(control.epsilon, control.max_iterations)
        return _iterate(problem, eta, start, quiet, stepwise=True)
    return fit
