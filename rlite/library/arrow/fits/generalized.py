"""`glm` on partitions: the iteration of an ordinary fit, with one pass over the data for each step."""

from __future__ import annotations

import functools
import math
from typing import Any, NamedTuple

import numpy as np

from rlite.engine import Context
from rlite.library.arrow.fits.columns import merged_triangles
from rlite.library.arrow.fits.linear import count_value
from rlite.library.arrow.fits.model import (
    Model,
    Rows,
    compressed,
    estimate_fields,
    prepare,
    solved,
)
from rlite.library.base.storage.reader import from_bytes
from rlite.library.base.storage.writer import to_bytes
from rlite.library.stats.models.families import Family, Start
from rlite.library.stats.models.formulas import has_intercept
from rlite.library.stats.models.frames import model_offset, model_response, model_weights
from rlite.library.stats.models.generalized import control_of, problem_of, reported
from rlite.library.stats.models.linear import checked_weights, with_na
from rlite.numerics.cross_products import Blocks
from rlite.numerics.least_squares import Solution, predictions
from rlite.numerics.reweighting import Control, FitFailure, Point, ReweightedFit, State, descend
from rlite.toolkit.fields import without_nulls
from rlite.values import NA_REAL, Array, List, RError, Value, as_doubles, double, record

_NOTHING_GIVEN = dict.fromkeys(("start", "etastart", "mustart"))


class _Local:
    """A partition's share of the problem, for the first `terms` terms of the design."""

    def __init__(self, family: bytes, terms: int, rows: Rows) -> None:
        self.family = Family(from_bytes(family))  # type: ignore[arg-type]
        weights, offset = checked_weights(model_weights(rows.frame)), model_offset(rows.frame)
        weights = np.ones(rows.design.rows) if weights is None else weights
        self.begun = self.family.start(model_response(rows.frame), weights, _NOTHING_GIVEN)
        self.offset = np.zeros(len(weights)) if offset is None else as_doubles(offset)
        problem = problem_of(rows.design.select(range(terms)), self.family, self.begun, self.offset)
        self.blocks = Blocks(problem.design, problem.prior)
        self.state = State(problem, self.blocks)

    def move(self, coefficients: Array | None) -> tuple[float, bool]:
        """Without coefficients, to where the family begins."""
        if coefficients is None:
            eta = self.family.link.link(self.begun.means)
        else:
            eta = predictions(self.state.problem.design, coefficients) + self.offset
        deviance, valid = self.state.move(eta.__getitem__)
        return deviance, valid and (coefficients is not None or bool(np.isfinite(eta).all()))


class _Step(NamedTuple):
    totals: Array  # of the deviance, rows, rows with weight, omitted rows, weights, weighted y
    ends: Array  # the greatest of minus the mean, the mean, the number of trials, and invalidity
    triangle: Array | None  # for the next step, if it can be taken
    failure: str = ""  # why not; an error only if the iteration goes on from here


def _step(family: bytes, terms: int, coefficients: Array | None, rows: Rows) -> _Step:
    if not rows.design.rows:
        return _Step(np.array([0, 0, 0, rows.omitted, 0, 0.0]), np.full(4, -np.inf), None)
    local = _Local(family, terms, rows)
    state, (y, weights, trials, _) = local.state, local.begun
    deviance, valid = local.move(coefficients)
    totals = [deviance, len(y), np.count_nonzero(weights), rows.omitted, weights.sum(), weights @ y]
    ends = [-state.mu.min(), state.mu.max(), trials.max(), not valid]
    step = _Step(np.array(totals), np.array(ends), None)
    if not (valid and weights.any()):
        return step
    try:
        state.reweight()
        return step._replace(triangle=compressed(local.blocks, state.working, state.weights))
    except (FitFailure, RError) as error:
        return step._replace(failure=str(error))


def _merged(steps: list[_Step]) -> _Step:
    totals, ends, triangles, failures = zip(*steps, strict=True)
    found = [each for each in triangles if each is not None]
    triangle = merged_triangles(found) if found else None
    return _Step(np.sum(totals, axis=0), np.max(ends, axis=0), triangle, max(failures))


class _Spread:
    """All partitions, as the iteration sees them. Of the means it knows only the extremes."""

    def __init__(self, model: Model, family: Family, terms: int) -> None:
        self.model, self.family = model, family
        self.problem = to_bytes(family.object), terms
        self.eta = self.mu = self.weights = self.working = np.empty(0)
        self.at: Array | None = None

    def _move(self, coefficients: Array | None) -> tuple[float, bool]:
        work = functools.partial(_step, *self.problem, coefficients)
        self.at, self.step = coefficients, self.model.reduce("glm", work, _merged)
        self.mu = self.step.ends[:2] * [-1, 1]
        return float(self.step.totals[0]), not self.step.ends[3]

    def move_to(self, point: Point) -> tuple[float, bool]:
        return self._move(point.plain)

    def solve(self, tolerance: float) -> tuple[Solution, None]:
        if self.step.failure or self.step.triangle is None:
            raise FitFailure(self.step.failure or "no observations informative at iteration 1")
        self.weighted_at, self.triangle = self.at, self.step.triangle
        return solved(self.triangle, tolerance)[2], None

    def fit(self, control: Control, start: Array | None = None) -> ReweightedFit:
        previous = None if start is None else Point(start, None)
        return reported(lambda: descend(self, self._move(start), previous, control), self.family)


def refit(fit: List, model: Model, terms: int) -> ReweightedFit:
    """Fit the first so many terms, of which the intercept is one."""
    return _Spread(model, Family(fit.get("family")), terms).fit(control_of(fit.get("control")))


def _likelihood_share(family: Family, begun: Start, mu: Array, own: float, whole: _Step) -> float:
    """A partition's part of the family's `aic`, less the 2 that counts a dispersion.

    Those families estimate the dispersion as the deviance per row or per weight, so each partition
    is given the deviance that makes its estimate the whole data's.
    """
    (y, weights, trials, _), (deviance, rows, _, _, weight, _) = begun, whole.totals
    if not weights.any() and family.name != "gaussian":
        return 0.0
    if family.name == "gaussian":
        return family.aic(y, trials, mu, weights, deviance * len(y) / rows) - 2
    if family.name in ("Gamma", "inverse.gaussian"):
        return family.aic(y, trials, mu, weights, deviance * weights.sum() / weight) - 2
    if family.name == "binomial" and whole.ends[2] > 1:
        # Whether any row has several trials changes the formula, so show it one of no weight.
        y, trials, mu, weights = map(np.append, (y, trials, mu, weights), (0, 2, 0.5, 0))
    return family.aic(y, trials, mu, weights, own)


def _closing_sums(
    problem: tuple[bytes, int], points: Any, whole: _Step, mean: float | None, rows: Rows
) -> Array | None:
    """The likelihood, the Pearson statistic with the last weights, and the null deviance."""
    if not rows.design.rows:
        return None
    local = _Local(*problem, rows)
    family, state, begun = local.family, local.state, local.begun
    local.move(points[0])
    state.reweight()
    deviance = local.move(points[1])[0]
    residuals = ((begun.y - state.mu) / family.link.slope(state.eta))[state.weights > 0]
    null = family.link.inverse(local.offset) if mean is None else np.full(len(begun.y), mean)
    return np.array([
        _likelihood_share(family, begun, state.mu, deviance, whole),
        state.weights[state.weights > 0] @ residuals**2,
        family.distribution.deviances(begun.y, null, begun.weights).sum(),
    ])  # fmt: skip


def _criterion(family: Family, shares: float, rank: int) -> float:
    if math.isnan(shares) or not (family.is_builtin or family.name.startswith("Negative Binomial")):
        return NA_REAL  # a user's `aic` need not be a sum over rows
    return shares + 2 * (family.name in ("gaussian", "Gamma", "inverse.gaussian")) + 2 * rank


def partitioned_glm(
    context: Context,
    formula: Value,
    data: Value,
    na_action: Value,
    contrasts: Value,
    singular_ok: bool,
    family: Family,
    start: Value,
    settings: List,
) -> List:
    model, labels, _, shared = prepare(context, formula, data, na_action, contrasts)
    control, width, intercept = (
        control_of(settings),
        labels.columns.width,
        labels.columns.has_intercept,
    )
    first = None if start is None else as_doubles(start)
    if first is not None and len(first) != width:
        raise RError(f"length of 'start' should equal {width}")
    spread = _Spread(model, family, len(labels.columns.terms))
    fit = spread.fit(control, first)
    whole = spread.step._replace(triangle=None)
    _, rows, used, omitted, weight, weighted_y = whole.totals.tolist()
    mean = weighted_y / weight if intercept else None
    points = spread.weighted_at, spread.at
    work = functools.partial(_closing_sums, spread.problem, points, whole, mean)
    shares, pearson, null = model.reduce("glm", work, functools.partial(np.sum, axis=0)).tolist()
    terms: Any = shared["terms"]
    if has_intercept(terms) and ("offset" in terms.attrs or model.recipe.get("offset") is not None):
        null = _Spread(model, family, 1).fit(control).deviance
    fields = estimate_fields(labels, spread.triangle, control.tolerance, singular_ok)
    rank = fields["rank"]
    fields |= {
        "coefficients": double(with_na(fit.coefficients, rank), names=labels.names),
        "family": family.object,
        "deviance": fit.deviance,
        "aic": _criterion(family, shares, rank),
        "null.deviance": null,
        "pearson": pearson,
        "iter": fit.iterations,
        "df.residual": count_value(int(used) - rank),
        "df.null": count_value(int(used) - intercept),
        "nobs": count_value(int(used)),
        "rows": count_value(int(rows)),
        "omitted": count_value(int(omitted)),
        "converged": fit.converged,
        "boundary": fit.at_boundary,
        "control": settings,
    }
    return record(without_nulls(fields | shared), ["partitioned_glm", "partitioned_fit"])
