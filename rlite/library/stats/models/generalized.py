"""Generalised linear models: `glm` and `glm.fit`."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from rlite.engine import Context, Dots, Promise, apply_function, builtin, invoke, match_function
from rlite.library.stats.models.decomposition import Decomposition
from rlite.library.stats.models.design import ModelDesign, design_of
from rlite.library.stats.models.families import Family, Start, as_family
from rlite.library.stats.models.formulas import environment_of, has_intercept
from rlite.library.stats.models.frames import (
    frame_of_call,
    model_offset,
    model_response,
    model_weights,
    predictor_levels,
)
from rlite.library.stats.models.linear import NO_DOTS, design_of_matrix, not_finite, with_na
from rlite.library.stats.models.routes import own_fitter
from rlite.numerics.checks import all_within, has_fractions
from rlite.numerics.design import Design
from rlite.numerics.families import EPSILON
from rlite.numerics.least_squares import NotFinite, predictions
from rlite.numerics.reweighting import Control, FitFailure, Problem, ReweightedFit, reweighted_fit
from rlite.syntax import deparse
from rlite.toolkit.shapes import case_labels
from rlite.toolkit.wording import formatted, write
from rlite.values import (
    MISSING,
    Array,
    Attrs,
    Double,
    List,
    RError,
    Value,
    array_attrs,
    as_doubles,
    as_flag,
    as_int,
    as_number,
    as_strings,
    attr,
    box,
    character,
    deferred,
    double,
    is_matrix,
    is_numeric,
    length,
    record,
    row_count,
    warn,
)

_QR_ORDER = character(["qr", "rank", "qraux", "pivot", "tol"])


@builtin("glm.control(epsilon = 1e-8, maxit = 25, trace = FALSE)")
def glm_control(epsilon: Value = 1e-8, iterations: Value = 25.0, trace: Value = False) -> List:
    """Set when `glm` stops: at a relative change in deviance under `epsilon`, or after `maxit`."""
    if not is_numeric(epsilon) or not as_number(epsilon) > 0:
        raise RError("value of 'epsilon' must be > 0")
    if not is_numeric(iterations) or not as_number(iterations) > 0:
        raise RError("maximum number of iterations must be > 0")
    return record({"epsilon": epsilon, "maxit": iterations, "trace": trace})


_DEFAULT_CONTROL = glm_control()


def _complete_control(given: List) -> List:
    if not len(given):
        return _DEFAULT_CONTROL
    return apply_function("glm.control", given.data, [name or None for name, _ in given.items()])


def _trace(deviance: float, iteration: int) -> None:
    write(f"Deviance = {formatted(deviance)} Iterations - {iteration}\n")


def _warn(message: str) -> None:
    warn(message, None)


def control_of(settings: List) -> Control:
    epsilon, iterations, trace = settings.data[:3]
    return Control(
        as_number(epsilon), as_int(iterations), _trace if as_flag(trace) else None, _warn
    )


def iterated(
    problem: Problem, family: Family, eta: Array, start: Array | None, control: Control
) -> ReweightedFit:
    return reported(lambda: reweighted_fit(problem, eta, start, control), family)


def reported(run: Callable[[], ReweightedFit], family: Family) -> ReweightedFit:
    """Fit, with R's errors and warnings."""
    try:
        fit = run()
    except NotFinite as error:
        raise not_finite(error) from None
    except FitFailure as error:
        raise RError(str(error), None) from None
    if not fit.converged:
        _warn("glm.fit: algorithm did not converge")
    if fit.at_boundary and fit.iterations:
        _warn("glm.fit: algorithm stopped at boundary value")
    edge = 10 * EPSILON
    if family.name == "binomial" and not all_within(fit.mu, edge, 1 - edge):
        _warn("glm.fit: fitted probabilities numerically 0 or 1 occurred")
    if family.name == "poisson" and not all_within(fit.mu, edge):
        _warn("glm.fit: fitted rates numerically 0 occurred")
    return fit


def problem_of(design: Design, family: Family, begun: Start, offset: Array | None) -> Problem:
    prior = None if all_within(begun.weights, 1.0, 1.0) else begun.weights
    link, distribution = family.link, family.distribution
    return Problem(design, begun.y, link, distribution, prior, offset)


def _first_predictor(
    design: ModelDesign, family: Family, begun: Start, offset: Array | None, given: dict[str, Value]
) -> tuple[Array, Array | None]:
    if given["etastart"] is not None:
        return as_doubles(given["etastart"]), None
    if given["start"] is not None:
        start, width = as_doubles(given["start"]), design.columns.width
        if len(start) != width:
            raise RError(
                f"length of 'start' should equal {width} "
                f"and correspond to initial coefs for {deparse(design.names)}"
            )
        return predictions(design.columns, start) + (0.0 if offset is None else offset), start
    means = begun.means if given["mustart"] is None else as_doubles(given["mustart"])
    eta = family.link.link(means)
    if family.name == "gaussian" and not np.isfinite(eta).all() and np.isfinite(means).all():
        raise RError("cannot find valid starting values: please specify some")
    return eta, None


def _lazy(size: int, compute: Callable[[], Any], attrs: Attrs | None = None) -> Double:
    return deferred(Double, size, lambda: np.asarray(compute(), np.float64).reshape(size), attrs)


def _square_triangle(decomposition: Decomposition) -> Double:
    width, names = len(decomposition.solution.pivot), decomposition.pivoted_names()

    def cells() -> Array:
        top = np.triu(decomposition.reflections.columns[:, :width].T)
        return np.vstack([top, np.eye(width)[len(top) :]]).ravel("F")

    return deferred(Double, width * width, cells, array_attrs((width, width), (names, names)))


def _null_deviance(family: Family, begun: Start, offset: Array | None, intercept: bool) -> float:
    y, weights = begun.y, begun.weights
    if intercept:
        means = np.full(len(y), weights @ y / weights.sum())
    else:
        means = family.link.inverse(np.zeros(len(y)) if offset is None else offset)
    return float(family.distribution.deviances(y, means, weights).sum())


def generalized_fit(
    design: ModelDesign,
    response: Value,
    family: Family,
    weights: Value,
    offset: Value,
    given: dict[str, Value],
    control: Control,
    *,
    intercept: bool = True,
    singular_ok: bool = True,
) -> dict[str, Any]:
    """The elements of `glm.fit`'s result. `given` holds `start`, `etastart` and `mustart`."""
    rows = row_count(response)
    if not rows or rows != design.columns.rows:
        raise RError("incompatible dimensions" if rows else "0 (non-NA) cases")
    begun = family.start(response, np.ones(rows) if weights is None else as_doubles(weights), given)
    if not np.count_nonzero(begun.weights):
        raise RError("no observations informative at iteration 1")
    shift = None if offset is None else as_doubles(offset)
    problem = problem_of(design.columns, family, begun, shift)
    fields: dict[str, Any] = dict.fromkeys(("effects", "R", "rank", "qr"))
    if design.columns.width:
        fit = iterated(
            problem, family, *_first_predictor(design, family, begun, shift, given), control
        )
        rank = fit.solution.rank
        if rank < design.columns.width and not singular_ok:
            raise RError("singular fit encountered")
        decomposition = Decomposition(design, fit.solution, fit.weights, control.tolerance)
        fields["effects"] = decomposition.effects(fit.working[:, None])
        fields["R"] = _square_triangle(decomposition)
        fields["qr"] = decomposition.as_qr(_QR_ORDER)
    else:
        fit, rank = iterated(problem, family, begun.y, None, control), 0
    names = case_labels(response)
    named = {"names": names} if names else None
    used = rows if problem.prior is None else int(np.count_nonzero(problem.prior))
    scored = begun.y, begun.trials, fit.mu, begun.weights, fit.deviance
    aic = _lazy(1, lambda: family.aic(*scored) + 2 * rank)
    may_warn = not family.is_builtin or (family.name == "poisson" and has_fractions(begun.y))
    null_deviance = _lazy(1, lambda: _null_deviance(family, begun, shift, intercept))
    return {
        "coefficients": double(
            with_na(fit.coefficients, rank), names=design.names if rank else None
        ),
        "residuals": _lazy(rows, lambda: (begun.y - fit.mu) / family.link.slope(fit.eta), named),
        "fitted.values": Double(fit.mu, named),
        **fields,
        "rank": rank,
        "family": family.object,
        "linear.predictors": Double(fit.eta, named),
        "deviance": fit.deviance,
        "aic": as_number(aic) if may_warn else aic,
        "null.deviance": null_deviance if family.is_builtin else as_number(null_deviance),
        "iter": fit.iterations,
        "weights": Double(fit.weights, named),
        "prior.weights": Double(begun.weights, named),
        "df.residual": used - rank,
        "df.null": used - intercept,
        "y": Double(begun.y, named),
        "converged": fit.converged,
        "boundary": fit.at_boundary,
    }


@builtin(
    """glm.fit(x, y, weights = rep.int(1, nobs), start = NULL, etastart = NULL, mustart = NULL,
    offset = rep.int(0, nobs), family = gaussian(), control = list(), intercept = TRUE,
    singular.ok = TRUE)"""
)
def glm_fit(
    context: Context,
    x: Value,
    y: Value,
    weights: Value = None,
    start: Value = None,
    etastart: Value = None,
    mustart: Value = None,
    offset: Value = None,
    family: Value = "gaussian",
    control: List | None = None,
    intercept: bool = True,
    singular_ok: bool = True,
) -> Value:
    """Fit a generalised linear model to the columns of a matrix. No intercept is added."""
    fields = generalized_fit(
        design_of_matrix(x if is_matrix(x) else invoke("as.matrix", x), name_columns=False),
        y,
        Family(as_family(family, context.env)),
        weights,
        offset,
        {"start": start, "etastart": etastart, "mustart": mustart},
        control_of(_complete_control(control or List([]))),
        intercept=intercept,
        singular_ok=singular_ok,
    )
    return record(fields)


def _intercept_only_deviance(
    fields: dict[str, Any], family: Family, offset: Value, control: Control
) -> float:
    """With an offset, the null model takes a fit of its own."""
    y, weights, means = (
        as_doubles(fields[name]) for name in ("y", "prior.weights", "fitted.values")
    )
    problem = problem_of(
        Design(len(y), [()]), family, Start(y, weights, y, means), as_doubles(offset)
    )
    fit = iterated(problem, family, family.link.link(means), None, control)
    if not fit.converged:
        warn("fitting to calculate the null deviance did not converge -- increase 'maxit'?")
    return fit.deviance


def _check_prior_weights(weights: Value) -> None:
    if weights is not None and not is_numeric(weights):
        raise RError("'weights' must be a numeric vector")
    if weights is not None and (as_doubles(weights) < 0).any():
        raise RError("negative weights not allowed")


@builtin(
    """glm(formula, family = gaussian, data, weights, subset, na.action, start = NULL, etastart,
    mustart, offset, control = list(...), model = TRUE, method = "glm.fit", x = FALSE, y = TRUE,
    singular.ok = TRUE, contrasts = NULL, ...)"""
)
def glm(
    context: Context,
    formula: Value,
    family: Value = MISSING,
    data: Value = None,
    _weights: Promise | None = None,
    _subset: Promise | None = None,
    na_action: Value = MISSING,
    start: Value = None,
    _etastart: Promise | None = None,
    _mustart: Promise | None = None,
    _offset: Promise | None = None,
    control: List | None = None,
    keep_model: bool = True,
    method: Value = "glm.fit",
    keep_x: bool = False,
    keep_y: bool = True,
    singular_ok: bool = True,
    contrasts: Value = None,
    dots: Dots = NO_DOTS,
) -> Value:
    """Fit a generalised linear model, such as a logistic or Poisson regression.

    > round(coef(glm(am ~ wt, family = binomial, data = mtcars)), 2)
    (Intercept)          wt
          12.04       -4.02
    """
    chosen = Family(as_family(invoke("gaussian") if family is MISSING else family, context.env))
    if fit := own_fitter(data, "glm", context.env):
        settings = _complete_control(control or dots.as_list())
        return fit(
            context, formula, data, na_action, contrasts, singular_ok, chosen, start, settings
        )
    extras = ("weights", "etastart", "mustart", "offset")
    frame = frame_of_call(context, formula, data, na_action, extras)
    if method == "model.frame":
        return frame
    terms, design = attr(frame, "terms"), design_of(frame, contrasts)
    y, weights, offset = model_response(frame), model_weights(frame), model_offset(frame)
    _check_prior_weights(weights)
    if offset is not None:
        offset = box(offset).with_attrs(None)
        if length(offset) != row_count(y):
            raise RError(
                f"number of offsets is {length(offset)} should equal {row_count(y)} "
                "(number of observations)"
            )
    given = {"start": start, "etastart": frame.get("(etastart)"), "mustart": frame.get("(mustart)")}
    settings, intercept, classes = control or dots.as_list(), has_intercept(terms), []
    if method == "glm.fit":
        settings = _complete_control(settings)
        fields = generalized_fit(
            design, y, chosen, weights, offset, given, control_of(settings),
            intercept=intercept, singular_ok=singular_ok,
        )  # fmt: skip
    else:
        result = invoke(
            match_function(method, context.env),
            x=design.as_matrix(), y=y, weights=weights, **given, offset=offset,
            family=chosen.object, control=settings, intercept=intercept, singular_ok=singular_ok,
        )  # fmt: skip
        fields, classes = dict(result.items()), as_strings(result.get("class"))
    if offset is not None and intercept:
        null_control = control_of(settings) if method == "glm.fit" else Control()
        fields["null.deviance"] = _intercept_only_deviance(fields, chosen, offset, null_control)
    if keep_model:
        fields["model"] = frame
    if attr(frame, "na.action") is not None:
        fields["na.action"] = attr(frame, "na.action")
    if keep_x:
        fields["x"] = design.as_matrix()
    if not keep_y:
        del fields["y"]
    fields |= {
        "call": context.matched_call(),
        "formula": formula,
        "terms": terms,
        "data": data or environment_of(terms),
        "offset": offset,
        "control": settings,
        "method": method,
        "contrasts": design.contrasts,
        "xlevels": predictor_levels(terms, frame),
    }
    return record(fields, [*classes, "glm", "lm"])
