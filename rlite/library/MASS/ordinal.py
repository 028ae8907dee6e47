"""Regression of an ordered response through its cumulative probabilities (McCullagh, 1980)."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from rlite.engine import (
    Choice,
    Context,
    Dots,
    Ignored,
    Invisible,
    LazyDots,
    Promise,
    Unsupported,
    builtin,
    current,
    invoke,
)
from rlite.library.base.display.printer import print_value
from rlite.library.MASS.robust import write_lower_correlations
from rlite.library.stats.models.anova import response_label
from rlite.library.stats.models.design import design_for_prediction, design_of, design_of_fit
from rlite.library.stats.models.frames import (
    frame_of_call,
    frame_of_fit,
    model_offset,
    model_weights,
    predictor_levels,
)
from rlite.library.stats.models.generics import chosen_parameters, interval_labels, log_likelihood
from rlite.library.stats.models.likelihood_ratios import ratio_tests
from rlite.library.stats.models.linear import NO_DOTS
from rlite.numerics.solvers.descent import NotFinite, variable_metric
from rlite.toolkit.fields import numbers, without_nulls
from rlite.toolkit.wording import formatted, write, write_call
from rlite.values import (
    MISSING,
    NA_INT,
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_int,
    as_integers,
    as_number,
    as_string,
    attr,
    character,
    data_frame,
    double,
    is_factor,
    length,
    levels_of,
    make_factor,
    make_list,
    matrix,
    names_of,
    record,
    row_labels,
    shaped,
    with_attr,
    with_class,
)


def _of(name: str) -> Callable[[Array], Array]:
    return lambda x: as_doubles(invoke(name, x.ravel())).reshape(x.shape)


# The latent error's distribution and density, and the link of the binary fit that starts the search.
_ERRORS: dict[str, tuple[Callable[[Array], Array], Callable[[Array], Array], str]] = {
    "logistic": (_of("plogis"), _of("dlogis"), "logit"),
    "probit": (_of("pnorm"), _of("dnorm"), "probit"),
    "loglog": (lambda x: np.exp(-np.exp(-x)), lambda x: np.exp(-x - np.exp(-x)), "probit"),
    "cloglog": (lambda x: -np.expm1(-np.exp(x)), lambda x: np.exp(x - np.exp(x)), "probit"),
    "cauchit": (_of("pcauchy"), _of("dcauchy"), "cauchit"),
}
_FAR = 100


def _cuts(steps: Array) -> Array:
    """The search runs over the first cut and the logs of the gaps, which keeps them in order."""
    return np.r_[steps[0], np.exp(steps[1:])].cumsum()


def _steps(cuts: Array) -> Array:
    return np.r_[cuts[0], np.log(np.diff(cuts))]


def _cut_slopes(steps: Array) -> Array:
    return np.tri(len(steps)) * np.r_[1, np.exp(steps[1:])]


def _or(value: Value, default: float, rows: int) -> Array:
    return np.full(rows, default) if value is None else as_doubles(value)


class _Problem(NamedTuple):
    x: Array
    y: Array  # from zero
    weights: Array
    offset: Array
    method: str

    @classmethod
    def of(cls, frame: List, x: Array, method: str) -> _Problem:
        weights, offset = _or(model_weights(frame), 1, len(x)), _or(model_offset(frame), 0, len(x))
        return cls(x, as_integers(frame.data[0]) - 1, weights, offset, method)

    def _bounds(self, parameters: Array) -> tuple[Array, Array]:
        slopes, steps = np.split(parameters, [self.x.shape[1]])
        cuts, eta = np.r_[-np.inf, _cuts(steps), np.inf], self.offset + self.x @ slopes
        return np.maximum(cuts[self.y] - eta, -_FAR), np.minimum(cuts[self.y + 1] - eta, _FAR)

    def loss(self, parameters: Array) -> float:
        low, high = map(_ERRORS[self.method][0], self._bounds(parameters))
        return -math.fsum(self.weights * np.log(high - low)) if (high > low).all() else np.inf

    def gradient(self, parameters: Array) -> Array:
        bounds, (distribution, density, _) = self._bounds(parameters), _ERRORS[self.method]
        shares = self.weights / (distribution(bounds[1]) - distribution(bounds[0]))
        (low, high), steps = (density(b) * shares for b in bounds), parameters[self.x.shape[1] :]
        size = len(steps) + 1
        by_cut = np.bincount(self.y, low, size)[1:] - np.bincount(self.y, high, size)[:-1]
        return np.r_[(high - low) @ self.x, by_cut @ _cut_slopes(steps)]

    def start(self, count: int) -> Array:
        middle, family = count // 2, invoke("binomial", _ERRORS[self.method][2])
        design, above = np.c_[np.ones(len(self.x)), self.x], (self.y >= middle).astype(float)
        fit = invoke("glm.fit", design, above, self.weights, offset=self.offset, family=family)
        coefficients, levels = numbers(fit, "coefficients"), np.arange(1, count)
        if np.isnan(coefficients).any():
            raise RError("the design is rank-deficient; drop the aliased terms")
        spacing = np.log(levels / (count - levels)) / (1 if self.method == "logistic" else 1.7)
        return np.r_[coefficients[1:], _steps(spacing - spacing[middle - 1] - coefficients[0])]

    def solve(self, start: Array, most: int = 100) -> Any:
        try:
            return variable_metric(self.loss, self.gradient, start, most)
        except NotFinite as error:
            raise RError(str(error)) from None

    def curvature(self, parameters: Array, step: float = 1e-3) -> Array:
        moves = step * np.eye(len(parameters))
        rows = np.array(
            [self.gradient(parameters + m) - self.gradient(parameters - m) for m in moves]
        )
        return (rows + rows.T) / (4 * step)


def _problem_of(fit: List) -> tuple[_Problem, Array]:
    x = design_of_fit(fit).columns.matrix()[:, 1:]
    problem = _Problem.of(frame_of_fit(fit), x, as_string(fit.get("method")))
    return problem, np.r_[numbers(fit, "coefficients"), _steps(numbers(fit, "zeta"))]


def _probabilities(eta: Array, cuts: Array, method: str) -> Array:
    return np.diff(_ERRORS[method][0](cuts - eta[:, None]), axis=1, prepend=0, append=1)


@builtin(
    """polr(formula, data, weights, start, subset, na.action, contrasts = NULL, Hess = FALSE,
    model = TRUE, method = c("logistic", "probit", "loglog", "cloglog", "cauchit"), control = list())"""
)
def polr(
    context: Context,
    formula: Value,
    data: Value = None,
    _weights: Promise | None = None,
    start: Value = None,
    _subset: Promise | None = None,
    na_action: Value = MISSING,
    contrasts: Value = None,
    keep_hessian: bool = False,
    keep_model: bool = True,
    method: Choice = "logistic",
    control: List | None = None,
) -> Value:
    """Fit a proportional-odds model to a factor whose levels are in order.

    > round(coef(MASS::polr(Sat ~ Infl, MASS::housing, Freq)), 2)
    InflMedium   InflHigh
          0.56       1.25
    """
    frame = frame_of_call(context, formula, data, na_action, ("weights",))
    if not is_factor(frame.data[0]):
        raise RError("response must be a factor")
    if len(levels := levels_of(frame.data[0])) < 3:
        raise RError("response must have 3 or more levels")
    design, terms = design_of(frame, contrasts), attr(frame, "terms")
    if 0 not in design.assign.data:
        raise RError("an intercept is needed")
    problem, names = (
        _Problem.of(frame, design.columns.matrix()[:, 1:], method),
        design.names.data[1:],
    )
    if start is None:
        first = problem.start(len(levels))
    else:
        first = np.r_[as_doubles(start)[: len(names)], _steps(as_doubles(start)[len(names) :])]
    found = problem.solve(first, as_int(control.get("maxit", 100)) if control else 100)
    slopes, steps = np.split(found.point, [len(names)])
    cut_names = [f"{low}|{high}" for low, high in itertools.pairwise(levels)]
    eta, total, labels = (
        problem.offset + problem.x @ slopes,
        problem.weights.sum(),
        [*names, *cut_names],
    )
    fields = {
        "coefficients": double(slopes, names=list(names) or None),
        "zeta": double(_cuts(steps), names=cut_names),
        "deviance": 2 * found.value,
        "fitted.values": matrix(
            _probabilities(eta, _cuts(steps), method), row_labels(frame), levels
        ),
        "lev": character(levels),
        "terms": terms,
        "df.residual": total - len(labels),
        "edf": float(len(labels)),
        "n": total,
        "nobs": total,
        "call": context.matched_call(),
        "method": method,
        "convergence": found.status,
        "lp": double(eta, names=row_labels(frame)),
        "Hessian": matrix(problem.curvature(found.point), labels, labels) if keep_hessian else None,
        "model": frame if keep_model else None,
        "na.action": attr(frame, "na.action"),
        "contrasts": design.contrasts,
        "xlevels": predictor_levels(terms, frame),
    }
    return record(without_nulls(fields), "polr")


@builtin("vcov.polr(object, ...)")
def covariance(fit: List, _dots: Ignored = None) -> Any:
    """The covariance of the coefficients and the cuts."""
    (problem, best), names = _problem_of(fit), names_of(fit.get("coefficients")) or []
    slopes, labels = np.eye(len(best)), names + (names_of(fit.get("zeta")) or [])
    slopes[len(names) :, len(names) :] = _cut_slopes(best[len(names) :])
    return matrix(slopes @ np.linalg.inv(problem.curvature(best)) @ slopes.T, labels, labels)


@builtin("logLik.polr(object, ...)")
def likelihood(fit: List, _dots: Ignored) -> Value:
    """The log-likelihood."""
    value, size = -as_number(fit.get("deviance")) / 2, as_number(fit.get("edf"))
    return log_likelihood(value, size, nobs=fit.get("nobs"))


@builtin("nobs.polr(object, ...)")
def observations(fit: List, _dots: Ignored) -> Value:
    """The sum of the weights."""
    return fit.get("nobs")


@builtin("extractAIC.polr(fit, scale = 0, k = 2, ...)")
def criterion(fit: List, _scale: Ignored = None, k: float = 2, _dots: Ignored = None) -> Array:
    """The number of parameters, and the penalised deviance."""
    return as_number(fit.get("edf")) * np.r_[1, k] + np.r_[0, as_number(fit.get("deviance"))]


@builtin('predict.polr(object, newdata, type = c("class", "probs"), ...)')
def predict(
    fit: List, newdata: Value = None, kind: Choice = "class", _dots: Ignored = None
) -> Value:
    """The likeliest level, or the probability of each."""
    table = invoke("napredict", fit.get("na.action"), fit.get("fitted.values"))
    if newdata is not None:
        frame, design = design_for_prediction(fit, newdata)
        eta = design.columns.matrix()[:, 1:] @ numbers(fit, "coefficients")
        eta += _or(model_offset(frame), 0, len(eta))
        cells = _probabilities(eta, numbers(fit, "zeta"), as_string(fit.get("method")))
        table = matrix(cells, row_labels(frame), fit.get("lev"))
    if kind == "probs":
        return invoke("drop", table)
    codes = np.where(np.isnan(shaped(table)[:, 0]), NA_INT, shaped(table).argmax(1) + 1)
    return make_factor(codes, fit.get("lev"))


def _write_fit(
    x: List, coefficients: Value, cuts: Value, dots: LazyDots, **style: Any
) -> Invisible:
    write_call(x)
    if length(coefficients):
        write("\nCoefficients:\n")
        print_value(coefficients, dots, **style)
    else:
        write("\nNo coefficients\n")
    write("\nIntercepts:\n")
    print_value(cuts, dots, **style)
    deviance, aic = (formatted(value, nsmall=2) for value in (x.get("deviance"), criterion(x)[1]))
    write(f"\nResidual Deviance: {deviance} \nAIC: {aic} \n")
    if x.get("na.action") is not None:
        write(f"({as_string(invoke('naprint', x.get('na.action')))})\n")
    return Invisible(x)


@builtin("print.polr(x, ...)")
def print_fit(x: List, dots: LazyDots) -> Invisible:
    """Print the coefficients and the cuts."""
    return _write_fit(x, x.get("coefficients"), x.get("zeta"), dots)


@builtin("summary.polr(object, digits = max(3, getOption('digits') - 3), correlation = FALSE, ...)")
def summarise(fit: List, digits: int, correlation: bool, _dots: Ignored) -> Value:
    """The coefficients and the cuts, with their standard errors."""
    estimates = invoke("c", fit.get("coefficients"), fit.get("zeta"))
    values, errors = as_doubles(estimates), np.sqrt(shaped(covariance(fit)).diagonal())
    headings = ["Value", "Std. Error", "t value"]
    table = matrix(np.c_[values, errors, values / errors], names_of(estimates), headings)
    changes = {"coefficients": table, "pc": len(numbers(fit, "coefficients")), "digits": digits}
    if correlation:
        changes["correlation"] = invoke("cov2cor", covariance(fit))
    return record(dict(fit.items()) | changes, "summary.polr")


@builtin("print.summary.polr(x, digits = x$digits, ...)")
def print_summary(x: List, digits: int, dots: LazyDots) -> Invisible:
    """Print the tables of a summary."""
    texts = invoke("format", invoke("round", x.get("coefficients"), digits))
    is_slope = np.arange(len(shaped(texts))) < as_int(x.get("pc"))
    slopes = invoke("[", x.get("coefficients"), is_slope, True, drop=False)
    cuts = invoke("[", texts, ~is_slope, True, drop=False)
    _write_fit(x, slopes, cuts, dots, quote=False, digits=digits)
    write_lower_correlations(x, digits)
    return Invisible(x)


@builtin('anova.polr(object, ..., test = "Chisq")')
def compare(fit: List, dots: Dots = NO_DOTS, _test: Unsupported = None) -> Value:
    """Compare nested fits by their likelihood ratios."""
    if not len(dots):
        raise RError('anova is not implemented for a single "polr" object')
    fits = [fit, *dots]
    df, deviances = (
        np.array([as_number(f.get(name)) for f in fits]) for name in ("df.residual", "deviance")
    )
    table = ratio_tests("", fits, {"Resid. df": df, "Resid. Dev": deviances}, deviances, "   Df")
    heading = [
        "Likelihood ratio tests of ordinal regression models\n",
        f"Response: {response_label(fit)}",
    ]
    return with_attr(table, "heading", character(heading))


@builtin(
    "profile.polr(fitted, which = TRUE, alpha = 0.01, maxsteps = 10, del = NULL, trace = FALSE, ...)"
)
def profile(
    fit: List,
    chosen: Value = True,
    alpha: float = 0.01,
    most: int = 10,
    stride: float | None = None,
    _trace: Unsupported = None,
    _dots: Ignored = None,
) -> Value:
    """Trace the signed root of the deviance as each coefficient moves away from its estimate."""
    (problem, best), errors = _problem_of(fit), np.sqrt(shaped(covariance(fit)).diagonal())
    every = attr(fit.get("coefficients"), "names")
    names, positions = chosen_parameters(every, MISSING if chosen is True else chosen)
    reach, traces = as_number(invoke("qchisq", 1 - alpha, 1)) ** 0.5, []
    for at in positions.tolist():
        points, x = [(0.0, *best)], np.delete(problem.x, at, 1)
        for sign in (-1, 1):
            for step in range(1, most):
                value = best[at] + sign * step * (stride or reach / 5) * errors[at]
                held = problem._replace(x=x, offset=problem.offset + value * problem.x[:, at])
                found = held.solve(np.delete(best, at))
                root = max(2 * found.value - as_number(fit.get("deviance")), 0) ** 0.5
                points.append((sign * root, *np.insert(found.point, at, value)))
                if root >= reach:
                    break
        table = np.array(sorted(points))
        traces.append(
            data_frame(
                {
                    "z": table[:, 0].copy(),
                    "par.vals": matrix(table[:, 1 : length(every) + 1], None, every),
                }
            )
        )
    return with_attr(
        with_class(make_list(traces, names=names), "profile.polr", "profile"), "original.fit", fit
    )


@builtin("confint.profile.polr(object, parm = TRUE, level = 0.95, ...)")
def traced_intervals(traces: List, chosen: Value, level: float, _dots: Ignored = None) -> Value:
    """Confidence intervals for the coefficients whose likelihood has been profiled."""
    cutoffs, limits = invoke("qnorm", np.r_[1 - level, 1 + level] / 2), {}
    for name, trace in invoke("[", traces, chosen).items():
        curve = invoke("spline", invoke("[", trace.get("par.vals"), True, name), trace.get("z"))
        limits[name] = as_doubles(
            invoke("approx", curve.get("y"), curve.get("x"), cutoffs).get("y")
        )
    return invoke(
        "drop", matrix(np.array(list(limits.values())), list(limits), interval_labels(level))
    )


@builtin("confint.polr(object, parm = TRUE, level = 0.95, ...)")
def intervals(fit: List, chosen: Value, level: float, _dots: Ignored) -> Value:
    """Confidence intervals for the coefficients, from the profile likelihood."""
    current().message("Waiting for profiling to be done...")
    return traced_intervals(invoke("profile", fit, chosen, (1 - level) / 4), True, level)
