"""Likelihood profiles of generalised linear fits, and the confidence intervals that they give."""

from __future__ import annotations

import itertools
import math
from typing import Any

import numpy as np

from rlite.engine import Choice, Ignored, LazyDots, builtin, current, invoke
from rlite.library.stats.models.anova import score_statistic
from rlite.library.stats.models.design import design_of_fit
from rlite.library.stats.models.families import Family
from rlite.library.stats.models.generalized_methods import refit, response_of, summary_glm
from rlite.library.stats.models.generics import chosen_parameters, interval_labels
from rlite.library.stats.models.linear_methods import residual_df
from rlite.numerics.design import Design
from rlite.toolkit.fields import numbers, without_nulls
from rlite.values import (
    MISSING,
    NA_REAL,
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_number,
    as_string,
    attr,
    character,
    data_frame,
    double,
    integer,
    length,
    make_list,
    matrix,
    names_attr,
    names_of,
    shaped,
    unsupported,
)


class _Profiler:
    def __init__(self, fit: List, test: str) -> None:
        self.fit, self.test, self.family = fit, test, Family(fit.get("family"))
        self.summary = summary_glm(fit)
        self.estimates = numbers(fit, "coefficients")
        self.known = ~np.isnan(self.estimates)
        self.x = design_of_fit(fit).columns.matrix()
        self.errors = np.full(len(self.estimates), np.nan)
        self.errors[self.known] = np.sqrt(np.diagonal(shaped(self.summary.get("cov.scaled"))))

    def _squared_distance(self, found: Any) -> float:
        if self.test == "LRT":
            return float(found.deviance - as_number(self.fit.get("deviance")))
        working = (response_of(self.fit, self.family) - found.mu) / self.family.link.slope(
            found.eta
        )
        return score_statistic(Design.of_matrix(self.x), working, found.weights)

    def walk(
        self, at: int, step: float, limit: float, most: int, trace: bool
    ) -> list[tuple[float, Array]]:
        """Signed root deviances and coefficients, as one coefficient moves `step` errors at a time."""
        free = self.known & (np.arange(len(self.known)) != at)
        design, offset = Design.of_matrix(self.x[:, free]), numbers(self.fit, "offset")
        eta, points, root = numbers(self.fit, "linear.predictors"), [], 0.0
        if trace:
            name = names_attr(self.fit.get("coefficients")).data[at]  # type: ignore[union-attr]
            current().message(f"\nParameter: {name} {'up' if step > 0 else 'down'}")
        for count in range(1, most):
            if abs(root) >= limit:
                break
            coefficients = self.estimates.copy()
            coefficients[at] += count * step * self.errors[at]
            fixed = self.x[:, at] * coefficients[at] + (0.0 if offset is None else offset)
            found = refit(self.fit, design, fixed, eta)
            coefficients[free], eta = found.coefficients, found.eta
            square = self._squared_distance(found) / as_number(self.summary.get("dispersion"))
            if not square > -1e-3:
                raise RError(
                    "profiling has found a better solution, so original fit had not converged"
                )
            root = math.copysign(math.sqrt(max(square, 0.0)), step)
            points.append((root, coefficients))
        return points


@builtin(
    """profile.glm(fitted, which = 1:p, alpha = 0.01, maxsteps = 10, del = zmax/5, trace = FALSE,
    test = c("LRT", "Rao"), ...)"""
)
def profile_glm(
    fit: List,
    which: Value = MISSING,
    alpha: float = 0.01,
    most: int = 10,
    step: float | None = None,
    trace: bool = False,
    test: Choice = "LRT",
    _dots: Ignored = None,
) -> List:
    """Refit with each coefficient held at values on both sides of its estimate."""
    profiler, names = _Profiler(fit, test), names_attr(fit.get("coefficients"))
    assert names is not None
    is_scaled = profiler.family.name in ("binomial", "poisson", "Negative Binomial")
    df = math.inf if is_scaled else float(residual_df(fit))
    limit = math.sqrt(as_number(invoke("qf", 1 - alpha, 1.0, df)))
    picked, positions = chosen_parameters(names, which)
    tables: list[Value] = []
    for at in positions.tolist():
        if not profiler.known[at]:
            tables.append(None)
            continue
        down, up = (
            profiler.walk(at, sign * (step or limit / 5), limit, most, trace) for sign in (-1, 1)
        )
        points = sorted([(0.0, profiler.estimates), *down, *up], key=lambda point: point[0])
        roots, values = map(np.array, zip(*points, strict=True))
        tables.append(
            data_frame(
                {"z" if is_scaled else "tau": roots, "par.vals": matrix(values, None, names)}
            )
        )
    attrs = {
        "original.fit": fit,
        "summary": profiler.summary,
        "class": character(["profile.glm", "profile"]),
        "test": test,
    }
    return make_list(tables, attrs, names=picked)


@builtin("""confint.profile.glm(object, parm = seq_along(pnames), level = 0.95, trace = FALSE,
    test = attr(object, "test"), ...)""")
def confint_profile(
    profiles: List,
    chosen: Value = MISSING,
    level: float = 0.95,
    _trace: Ignored = None,
    test: str | None = None,
    _dots: Ignored = None,
) -> Value:
    """Read confidence limits off a spline through each profile."""
    if test not in (None, as_string(attr(profiles, "test"))):
        unsupported("a 'test' other than that of the profile")
    names: Any = names_attr(attr(profiles, "original.fit").get("coefficients"))
    picked, positions = chosen_parameters(names, chosen)
    cutoffs = invoke("qnorm", np.array([(1 - level) / 2, (1 + level) / 2]))
    limits = np.full((len(picked), 2), NA_REAL)
    for row, (name, at) in enumerate(zip(picked, positions, strict=True)):
        if (table := profiles.get(name)) is not None:
            curve = invoke("spline", shaped(table.data[1])[:, at].copy(), table.data[0])
            limits[row] = as_doubles(
                invoke("approx", curve.get("y"), curve.get("x"), cutoffs).get("y")
            )
    labels = interval_labels(level)
    return double(limits, names=labels) if len(picked) == 1 else matrix(limits, picked, labels)


@builtin('confint.glm(object, parm, level = 0.95, trace = FALSE, test = c("LRT", "Rao"), ...)')
def confint_glm(
    fit: List,
    chosen: Value = MISSING,
    level: float = 0.95,
    trace: bool = False,
    test: Choice = "LRT",
    _dots: Ignored = None,
) -> Value:
    """Compute confidence intervals from the profile likelihood; `confint.default` gives Wald's."""
    current().message("Waiting for profiling to be done...")
    profiles = profile_glm(fit, chosen, (1 - level) / 4, trace=trace, test=test)
    return confint_profile(profiles, chosen, level)


@builtin("plot.profile(x, ...)", visible=False)
def plot_profile(profiles: List, dots: LazyDots) -> None:
    """Plot each parameter's signed root statistic, which is straight where Wald intervals hold."""
    tables = without_nulls(dict(profiles.items()))
    for name, table in tables.items():
        (label, roots), (_, values) = table.items()
        invoke(
            "plot", invoke("[", values, True, name), roots, dots, type="b", xlab=name, ylab=label
        )


@builtin("pairs.profile(x, colours = 2:3, ...)", visible=False)
def profile_traces(x: List, colours: Value, dots: LazyDots) -> None:
    """For each pair of parameters, draw how each estimate moves along the other's profile."""
    names = names_of(x) or []
    before = invoke("par", mfrow=integer([len(names)] * 2), mar=double([2, 2, 0.5, 0.5]))
    for up, across in itertools.product(names, names):
        traces = [x.get(name).get("par.vals") for name in (across, up)]
        xs, ys = (
            np.concatenate([as_doubles(invoke("[", each, True, name)) for each in traces])
            for name in (across, up)
        )
        invoke("plot", xs, ys, type="n", xlab="", ylab="")
        if up == across:
            invoke("text", xs.mean(), ys.mean(), up)
        for at, each in enumerate(traces * (up != across)):
            points = invoke("[", each, True, character([across, up]))
            invoke("lines", points, dots, col=invoke("[", colours, at % length(colours) + 1))
    invoke("par", before)
