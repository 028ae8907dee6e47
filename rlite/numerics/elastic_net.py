"""Elastic-net paths by coordinate descent (Friedman, Hastie and Tibshirani 2010), with the strong
rules of Tibshirani and others (2012).

Descent stops well short of the exact optimum, so the order in which coordinates are visited and
the tests that end it show in the printed digits. Both follow the papers.
"""

from __future__ import annotations

import collections
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from rlite.numerics.kernels import Bytes, Floats, Ints, kernel
from rlite.numerics.threads import in_threads

_HUGE = 9.9e35
_BLOCK_CELLS = 400_000
SMALLEST_PROBABILITY = 1e-9


class Unfittable(ArithmeticError):
    """Its message is for the user."""


@dataclass(frozen=True)
class Settings:
    alpha: float
    penalty: Floats  # for each column; infinite for one that is left out
    lower: Floats
    upper: Floats
    lambdas: (
        Floats | None
    )  # decreasing; None to choose `count` of them, down to `ratio` of the first
    count: int
    ratio: float
    standardize: bool
    intercept: bool
    covariance: bool  # whether a gaussian fit works from cross-products
    exact_curvature: bool
    threshold: float
    most_passes: int
    most_nonzero: int
    most_active: int
    least_gain: float
    most_explained: float
    least_steps: int


class Path(NamedTuple):
    intercepts: Floats
    slopes: Floats  # a column for each lambda
    lambdas: Floats
    explained: Floats
    null_deviance: float
    passes: int
    failure: int  # 0, -m if lambda number m did not converge, or -10000 - m if too many entered


@kernel
def _gradient(columns: Floats, residual: Floats, k: int, by_rows: bool) -> float:
    if not by_rows:
        return residual[k]
    rows = len(residual)
    column = columns[k * rows : (k + 1) * rows]
    a = b = c = d = 0.0
    for i in range(0, rows - 3, 4):
        a += column[i] * residual[i]
        b += column[i + 1] * residual[i + 1]
        c += column[i + 2] * residual[i + 2]
        d += column[i + 3] * residual[i + 3]
    for i in range(rows - rows % 4, rows):
        a += column[i] * residual[i]
    return a + b + c + d


@kernel
def _descend(
    columns: Floats,
    weights: Floats,
    residual: Floats,
    beta: Floats,
    table: Floats,
    candidates: Ints,
    entered: Ints,
    active: Ints,
    lasso: float,
    ridge: float,
    tolerance: float,
    start_active: bool,
    most_passes: int,
) -> int:
    """Minimise one penalised sum of squares, and return the number of passes.

    Without `weights`, `columns` are cross-products and `residual` is the gradient. `table` holds
    each column's curvature, penalty, lower and upper limit. `active` lists the columns in the order
    in which they entered, after their count. The last column is the intercept.
    """
    size, rows, by_rows = len(beta), len(residual), len(weights) > 0
    only_active = start_active
    for passes in range(1, most_passes + 1):
        largest = 0.0
        count = active[0] if only_active else len(candidates)
        for at in range(count + 1):
            k = size - 1 if at == count else active[at + 1] if only_active else candidates[at]
            curvature, penalty = table[k], table[size + k]
            if curvature == 0:
                continue
            pull = _gradient(columns, residual, k, by_rows) + beta[k] * curvature
            value = max(abs(pull) - penalty * lasso, 0.0) / (curvature + penalty * ridge)
            value = value if pull > 0 else -value
            value = max(table[2 * size + k], min(table[3 * size + k], value))
            change = value - beta[k]
            if change == 0:
                continue
            beta[k] = value
            largest = max(largest, curvature * change * change)
            if at < count and entered[k] == 0:
                entered[k] = 1
                active[0] += 1
                active[active[0]] = k
            column = columns[k * rows : (k + 1) * rows]
            if by_rows:
                for i in range(rows):
                    residual[i] -= change * weights[i] * column[i]
            else:
                for i in range(rows):
                    residual[i] -= change * column[i]
        if largest < tolerance and not only_active:
            return passes
        only_active = largest >= tolerance
    return most_passes


@kernel
def _admit(strong: Bytes, usable: Bytes, pull: Floats, penalty: Floats, bound: float) -> int:
    fresh = 0
    for at in range(len(strong)):
        if pull[at] > bound * penalty[at] and usable[at] and not strong[at]:
            strong[at], fresh = 1, fresh + 1
    return fresh


class Problem:
    """A path in the making, on centred and scaled columns followed by one for the intercept."""

    columns: Floats
    weights: Floats
    residual: Floats
    null_deviance: float
    response_scale, response_centre = 1.0, 0.0
    saturated = False

    def __init__(self, centre: Floats, spread: Floats, settings: Settings) -> None:
        self.settings = settings
        self.usable = (spread > 0) & np.isfinite(settings.penalty)
        if not self.usable.any():
            raise Unfittable("All used predictors have zero variance")
        self.centre = centre * settings.intercept
        self.scale = np.where((spread > 0) & settings.standardize, spread, 1.0)
        size = len(centre) + 1
        penalty = np.where(np.isfinite(settings.penalty), np.maximum(settings.penalty, 0), 1.0)
        if not penalty.any():
            raise Unfittable("All penalty factors are <= 0")
        self.table = np.zeros((4, size))
        self.curvature, self.penalty = self.table[0], self.table[1, :-1]
        self.penalty[:] = penalty * len(penalty) / penalty.sum()
        self.beta = np.zeros(size)
        self.entered, self.active = np.zeros(size, np.int64), np.zeros(size + 1, np.int64)
        self.strong = np.zeros(size - 1, bool)
        self.passes, self.tolerance = 0, settings.threshold

    def gradient(self) -> Floats:
        return (self.columns.T @ self.residual)[:-1]

    def operands(self) -> tuple[Floats, Floats, Floats]:
        """The columns, the weights and the residual that descent works on."""
        return self.columns.ravel("F"), self.weights, self.residual

    def descend(self, strength: float, start_active: bool = False) -> None:
        alpha, candidates = self.settings.alpha, self.strong.nonzero()[0]
        self.passes += self._descend(
            *self.operands(), self.beta, self.table.ravel(),
            candidates, self.entered, self.active, strength * alpha, strength * (1 - alpha),
            self.tolerance, start_active, self.settings.most_passes - self.passes + 1,
        )  # fmt: skip

    def admit(self, bound: float) -> bool:
        """Let in the columns whose gradient passes the bound; say whether there were any."""
        flags = self.strong.view(np.uint8), self.usable.view(np.uint8)
        return _admit.for_work(len(self.pull))(*flags, self.pull, self.penalty, bound) > 0

    def is_optimal(self, strength: float) -> bool:
        self.pull = np.abs(self.gradient())
        return not self.admit(strength * self.settings.alpha)

    def solve(self, strength: float) -> float:
        """Move to the solution for one lambda, and return the share of deviance it explains."""
        raise NotImplementedError

    def has_stalled(self, explained: list[float]) -> bool:
        raise NotImplementedError

    def path(self) -> Path:
        settings, unit = self.settings, self.scale / self.response_scale
        self.table[2] = np.append(settings.lower * unit, -np.inf)
        self.table[3] = np.append(settings.upper * unit, np.inf)
        self._descend: Any = _descend.for_work(50 * settings.count * self.columns.size)
        self.pull = np.abs(self.gradient())
        shrink = max(settings.ratio, 1e-6) ** (1 / max(settings.count - 1, 1))
        betas, lambdas, explained = [], [], []  # type: ignore[var-annotated]
        strength, failure = 0.0, 0
        for step in range(settings.count):
            previous = strength
            if settings.lambdas is not None:
                strength = settings.lambdas[step] / self.response_scale
            elif step == 1:
                penalised = self.usable & (self.penalty > 0)
                previous = (self.pull / self.penalty)[penalised].max() / max(settings.alpha, 1e-3)
                strength = previous * shrink
            else:
                strength = strength * shrink if step else _HUGE
            self.admit(settings.alpha * (2 * strength - previous))
            share = self.solve(strength)
            if self.passes > settings.most_passes or self.active[0] > settings.most_active:
                failure = -step - 1 - 10000 * (self.passes <= settings.most_passes)
                break
            betas.append(self.beta.copy())
            lambdas.append(strength * self.response_scale)
            explained.append(share)
            if settings.lambdas is None and step + 1 >= settings.least_steps:
                full = np.count_nonzero(self.beta[:-1]) > settings.most_nonzero or self.saturated
                if full or share > settings.most_explained or self.has_stalled(explained):
                    break
        if settings.lambdas is None and len(lambdas) > 2:
            lambdas[0] = np.exp(2 * np.log(lambdas[1]) - np.log(lambdas[2]))
        found = np.array(betas).reshape(-1, len(self.beta)).T
        slopes = found[:-1] / unit[:, None]
        intercepts = found[-1] + self.response_centre - self.centre @ slopes
        return Path(
            intercepts, slopes, np.array(lambdas), np.array(explained), self.null_deviance,
            self.passes, failure,
        )  # fmt: skip


def centre_and_spread(x: Floats, weights: Floats) -> tuple[Floats, Floats]:
    centre = weights @ x
    squares = x - centre
    spread = np.sqrt(weights @ np.square(squares, out=squares))
    return centre, np.where(spread > 1e-13 * np.abs(centre), spread, 0.0)


class _Gaussian(Problem):
    def scale_response(self, mean: float, variance: float, total_weight: float) -> None:
        self.response_centre = mean * self.settings.intercept
        variance += (mean - self.response_centre) ** 2
        if variance <= 0:
            raise Unfittable("y is constant; gaussian glmnet fails at standardization step")
        self.response_scale, self.null_deviance = variance**0.5, variance * total_weight

    def solve(self, strength: float) -> float:
        start_active = self.active[0] > 0
        self.descend(strength, start_active)
        while not self.is_optimal(strength) and self.passes <= self.settings.most_passes:
            self.descend(strength)
        return self.explained()

    def explained(self) -> float:
        raise NotImplementedError

    def has_stalled(self, explained: list[float]) -> bool:
        return explained[-1] - explained[-2] < self.settings.least_gain * explained[-1]


class Moments:
    """Weighted cross-products of (x, y, 1) about a fixed origin, so that those of folds add up."""

    def __init__(self, products: Floats, origin: Floats) -> None:
        self.products, self.origin = products, origin

    @classmethod
    def of_groups(cls, x: Floats, y: Floats, weights: Floats, groups: list[Ints]) -> list[Moments]:
        # Medians of a few rows are near the centre, and leave constant columns exactly zero.
        sample = slice(None, None, max(len(y) // 50, 1))
        origin = np.append(np.median(x[sample], axis=0), np.median(y[sample]))
        weighted, width = bool((weights != 1).any()), len(origin) + 1

        def block_products(rows: Ints) -> Floats:
            block = np.empty((width, len(rows)))
            np.take(x.T, rows, axis=1, out=block[:-2], mode="clip")
            block[-2], block[-1] = y[rows], 1.0
            block[:-1] -= origin[:, None]
            if weighted:
                block *= np.sqrt(weights[rows])
            return block @ block.T

        pieces = [np.array_split(group, len(group) * width // _BLOCK_CELLS + 1) for group in groups]
        each = in_threads if x.size > _BLOCK_CELLS else map
        products = each(block_products, [rows for piece in pieces for rows in piece])
        totals = np.zeros((len(groups), width, width))
        for group, block in zip(
            np.repeat(range(len(groups)), list(map(len, pieces))), products, strict=True
        ):
            totals[group] += block
        return [cls(total, origin) for total in totals]

    def mean_squared_error(self, intercepts: Floats, slopes: Floats) -> Floats:
        constant = intercepts + self.origin[:-1] @ slopes - self.origin[-1]
        misfit = np.vstack([slopes, np.full_like(constant, -1.0), constant])
        return (misfit * (self.products @ misfit)).sum(0) / self.products[-1, -1]


class _GaussianByProducts(_Gaussian):
    def __init__(self, moments: Moments, settings: Settings) -> None:
        total = moments.products[-1, -1]
        shift, about_origin = moments.products[-1, :-1] / total, moments.products[:-1, :-1] / total
        products, means = about_origin - np.outer(shift, shift), moments.origin + shift
        variance = np.where(
            products.diagonal() > 1e-13 * about_origin.diagonal(), products.diagonal(), 0
        )
        super().__init__(means[:-1], np.sqrt(variance[:-1]), settings)
        self.scale_response(means[-1], variance[-1], total)
        if not settings.intercept:
            products += np.outer(means, means)
        scale = np.append(self.scale, self.response_scale)
        self.columns = (products / np.outer(scale, scale)).T
        self.weights, self.residual = np.empty(0), self.columns[:, -1].copy()
        self.curvature[:-1] = self.columns.diagonal()[:-1]
        self.strong = self.usable

    def gradient(self) -> Floats:
        return self.residual[:-1]

    def explained(self) -> float:
        return float(self.beta.dot(self.columns[:, -1] + self.residual))


def standardised(x: Floats, problem: Problem) -> Floats:
    columns = np.empty((len(x), x.shape[1] + 1), order="F")
    columns[:, -1] = 1.0
    np.subtract(x, problem.centre, out=columns[:, :-1])
    columns[:, :-1] /= problem.scale
    return columns


class _GaussianByRows(_Gaussian):
    def __init__(self, x: Floats, y: Floats, weights: Floats, settings: Settings) -> None:
        self.weights = weights / weights.sum()
        centres, spreads = centre_and_spread(x, self.weights)
        super().__init__(centres, spreads, settings)
        (mean,), (spread,) = centre_and_spread(y[:, None], self.weights)
        self.scale_response(mean, spread**2, weights.sum())
        self.columns = standardised(x, self)
        self.residual = self.weights * (y - self.response_centre) / self.response_scale
        self.curvature[:-1] = (spreads**2 + (centres - self.centre) ** 2) / self.scale**2
        self._inverse_weights = np.where(self.weights > 0, 1 / self.weights, 0)

    def explained(self) -> float:
        return float(1 - self._inverse_weights @ self.residual**2)


def unit_deviances(family: str, y: Floats, mean: Floats) -> Floats:
    def divergence(seen: Floats, expected: Floats) -> Floats:
        return seen * np.log(np.where(seen > 0, seen / expected, 1.0))

    rest = divergence(1 - y, 1 - mean) if family == "binomial" else mean - y
    return 2 * (divergence(y, mean) + rest)


def inverse_link(family: str, eta: Floats) -> Floats:
    return (
        eta
        if family == "gaussian"
        else np.exp(eta)
        if family == "poisson"
        else 1 / (1 + np.exp(-eta))
    )


class _Reweighted(Problem):
    """A binomial or Poisson path: descent on one quadratic approximation after another."""

    def __init__(
        self, family: str, x: Floats, y: Floats, weights: Floats, offset: Floats, settings: Settings
    ) -> None:
        self.family, self.y, self.offset, self.prior = family, y, offset, weights / weights.sum()
        super().__init__(*centre_and_spread(x, self.prior), settings)
        self.columns = standardised(x, self)
        self.squares, self.latest_passes = self.columns**2, collections.deque([0], maxlen=4)
        if settings.intercept:
            mean = self.prior @ y
            self.beta[-1] = np.log(
                mean / (1 - mean if family == "binomial" else self.prior @ np.exp(offset))
            )
        self.approximate()
        for _ in range(100 if settings.intercept and offset.any() else 0):
            change = self.residual.sum() / self.weights.sum()
            self.beta[-1] += change
            self.approximate()
            if abs(change) < 1e-7:
                break
        self.null = self.deviance()
        self.null_deviance = self.null * weights.sum()
        self.tolerance *= self.null / 2

    def approximate(self) -> None:
        self.mean = mean = inverse_link(self.family, self.columns @ self.beta + self.offset)
        if self.family == "binomial":
            mean = np.where(
                mean < SMALLEST_PROBABILITY, 0, np.where(mean > 1 - SMALLEST_PROBABILITY, 1, mean)
            )
        self.weights = self.prior * (mean * (1 - mean) if self.family == "binomial" else mean)
        self.residual = self.prior * (self.y - mean)
        self.saturated = self.weights.sum() <= SMALLEST_PROBABILITY

    def operands(self) -> tuple[Floats, Floats, Floats]:
        """Where descent takes many passes, cross-products give the same steps for less work."""
        used, (rows, size) = np.flatnonzero(np.append(self.strong, True)), self.columns.shape
        if size > rows or max(self.latest_passes) < 3 + len(used) / 12:
            return super().operands()
        block = self.columns.T[used]
        gradient, products = np.zeros(size), np.zeros((size, size))
        gradient[used] = block @ self.residual
        block *= np.sqrt(self.weights)
        products[np.ix_(used, used)] = block @ block.T
        return products.ravel(), np.empty(0), gradient

    def deviance(self) -> float:
        upper = 1 - SMALLEST_PROBABILITY if self.family == "binomial" else np.inf
        return self.prior @ unit_deviances(
            self.family, self.y, self.mean.clip(SMALLEST_PROBABILITY, upper)
        )

    def solve(self, strength: float) -> float:
        while self.passes <= self.settings.most_passes:
            before = self.beta.copy()
            self.curvature[:] = (
                self.weights if self.settings.exact_curvature else self.prior / 4
            ) @ self.squares
            self.curvature[-1] = self.weights.sum() * self.settings.intercept
            passes = self.passes
            self.descend(strength)
            self.latest_passes.append(self.passes - passes)
            self.approximate()
            self.curvature[-1] = self.weights.sum()
            settled = (self.curvature * (self.beta - before) ** 2).max() < self.tolerance
            if self.saturated or (settled and self.is_optimal(strength)):
                break
        return 1 - self.deviance() / self.null

    def has_stalled(self, explained: list[float]) -> bool:
        gain, steps = self.settings.least_gain, self.settings.least_steps
        if self.family == "binomial":
            return explained[-1] - explained[-2] < gain
        return explained[-1] - explained[-steps] < 10 * gain * explained[-1]


def path_from_moments(moments: Moments, settings: Settings) -> Path:
    return _GaussianByProducts(moments, settings).path()


def fit_path(
    family: str, x: Floats, y: Floats, weights: Floats, offset: Floats, settings: Settings
) -> Path:
    if family != "gaussian":
        return _Reweighted(family, x, y, weights, offset, settings).path()
    if not settings.covariance:
        return _GaussianByRows(x, y - offset, weights, settings).path()
    return path_from_moments(
        Moments.of_groups(x, y - offset, weights, [np.arange(len(y))])[0], settings
    )


def interpolate(lambdas: Floats, solutions: Floats, wanted: Floats) -> Floats:
    """Solutions (columns) at other lambdas: linear between those of the path, level beyond it."""
    if lambdas[0] == lambdas[-1]:
        return solutions[..., np.zeros(len(wanted), np.int64)]
    # Measuring from the first lambda, as glmnet does, rounds visibly on a grid that starts at 1e10.
    known, places = ((lambdas[0] - each) / (lambdas[0] - lambdas[-1]) for each in (lambdas, wanted))
    places = places.clip(0, 1)
    right = np.searchsorted(known, places).clip(1, len(known) - 1)
    gaps = known[right - 1] - known[right]
    share = np.where(gaps == 0, 1.0, (places - known[right]) / gaps)
    return solutions[..., right - 1] * share + solutions[..., right] * (1 - share)
