"""A mixed model, and its fit: an S4 object, whose slot `pp` holds what rlite's methods read."""

from __future__ import annotations

import functools
import math
from typing import Any

import numpy as np

from rlite.library.lme4.control import Control, as_function, report
from rlite.library.lme4.formulas import (
    nobars,
    random_terms,
    terms_within,
)
from rlite.library.stats.models.design import design_of
from rlite.library.stats.models.families import Family
from rlite.library.stats.models.formulas import environment_of
from rlite.library.stats.models.frames import (
    model_offset,
    model_response,
    model_weights,
)
from rlite.library.stats.models.generics import padded
from rlite.library.stats.models.linear import checked_weights
from rlite.numerics.mixed_models import (
    Diverged,
    Estimates,
    GeneralisedMixed,
    LinearMixed,
    Term,
    on_diagonal,
)
from rlite.numerics.mixed_search import Objective, derivatives, settled_on_boundary
from rlite.numerics.triangular import cholesky_skipping
from rlite.syntax import deparse
from rlite.toolkit.progress import Progress
from rlite.values import (
    Array,
    Call,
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
    attrs_of,
    box,
    character,
    deferred,
    dimnames_of,
    double,
    inherits,
    integer,
    is_numeric,
    length,
    make_list,
    matrix,
    names_attr,
    record,
    row_count,
    row_labels,
    shaped,
    with_attr,
)
from rlite.values.formal import Instance, formal_class

_RESCALE = (
    "Some predictor variables are on very different scales: consider rescaling. \n"
    "You may also use (g)lmerControl(autoscale = TRUE) to improve numerical stability."
)


def has_scale(family: Family | None) -> bool:
    return not family or family.name in ("gaussian", "Gamma", "inverse.gaussian")


class MixedModel:
    """What a formula and its model frame give."""

    def __init__(self, formula: Call, frame: List, contrasts: Value, family: List | None) -> None:
        self.formula, self.frame, self.family = formula, frame, family and Family(family)
        self.random, self.rows = random_terms(formula, frame), row_count(frame)
        self.terms = terms_within(frame, nobars(formula))
        self.design = design_of(frame, contrasts, self.terms)
        x, weights = self.design.columns.matrix(), checked_weights(model_weights(frame))
        self.kept = cholesky_skipping(x.T @ x, 1e-13 * (x**2).sum(axis=0))[1]
        self.x, self.weights = x[:, self.kept], np.ones(self.rows) if weights is None else weights
        self.offset = np.broadcast_to(as_doubles(model_offset(frame) or 0.0), self.rows)
        if self.family:
            self.begun = self.family.start(model_response(frame), self.weights, {})
            self.y, self.weights = self.begun.y, self.begun.weights
        elif is_numeric(model_response(frame)) and length(model_response(frame)) == self.rows:
            self.y = as_doubles(model_response(frame))
        else:
            raise RError("response must be a numeric vector")
        if not (np.isfinite(x).all() and np.isfinite(self.y).all()):
            raise RError("NA/NaN/Inf in the data")
        self.notes: list[str] = []
        self.numbers = [term.numbers for term in self.random]
        self.lower = np.where(on_diagonal([term.width for term in self.numbers]), 0, -np.inf)

    def check(self, control: Control) -> None:
        for term in self.random:
            levels, count = term.numbers.levels, term.numbers.levels * term.numbers.width
            if levels < 2:
                report(control.action("nlev.gtr.1"), "grouping factors must have > 1 sampled level")
            if levels < 5:
                report(
                    control.action("nlev.gtreq.5"),
                    "grouping factors with < 5 sampled levels may give unreliable estimates",
                )
            if not self.family and levels >= self.rows:
                report(
                    control.action("nobs.vs.nlev"),
                    f"number of levels of each grouping factor must be < number of observations "
                    f"(problems: {term.group})",
                )
            if count >= self.rows + bool(self.family):
                report(
                    control.action("nobs.vs.nRE"),
                    f"number of observations (={self.rows}) <= number of random effects (={count}) for term "
                    f"({deparse(term.bar)}); the random-effects parameters and the residual variance "
                    "(or scale parameter) are probably unidentifiable",
                )
        if not np.ptp(self.y):
            report(control.action("response.not.const"), "Response is constant")
        if count := self.design.columns.width - len(self.kept):
            if control.action("rankX") == "stop.deficient":
                raise RError("the fixed-effects model matrix is column rank deficient")
            what = "column / coefficient" if count == 1 else "columns / coefficients"
            self.notes.append(
                f"fixed-effect model matrix is rank deficient so dropping {count} {what}"
            )
            report(control.action("rankX"), self.notes[-1])
        spreads = self.x.std(axis=0, ddof=1)[~np.isin(self.x, (0, 1)).all(axis=0)]
        uneven = len(spreads) and max(spreads.max(), 1) > 1e3 * min(spreads.min(), 1)
        if uneven and report(control.action("scaleX"), _RESCALE):
            self.notes.append(_RESCALE)

    def start(self, given: Value = None) -> Array:
        """Random intercepts start from the variances of their groups' means."""
        given = given.get("theta") or given.get("par") if isinstance(given, List) else given
        if given is not None:
            theta = as_doubles(given)
            if len(theta) != len(self.lower) or not (theta >= self.lower).all():
                raise RError(f"incorrect number or range of theta components (!={len(self.lower)})")
            return theta
        distinct = len({term.group for term in self.random}) == len(self.lower)
        if (
            not self.family
            and distinct
            and all(term.names == ["(Intercept)"] for term in self.random)
        ):
            means = [
                (np.bincount(term.codes, self.y) / np.bincount(term.codes))[term.codes]
                for term in self.numbers
            ]
            between = np.var(means, axis=1)
            if self.y.var() > between.sum():
                return np.sqrt(between / (self.y.var() - between.sum()))
        return (self.lower == 0) * 1.0

    def linear(self, reml: bool) -> LinearMixed:
        return LinearMixed(self.numbers, self.x, self.y - self.offset, self.weights, reml)

    def generalised(
        self, points: int, eta: Array | None = None, tolerance: float = 1e-7
    ) -> GeneralisedMixed:
        family: Any = self.family
        means = self.begun.means

        def misfit(mu: Array, deviance: float) -> float:
            return float(family.aic(self.y, self.begun.trials, mu, self.weights, deviance))

        deviance = float(family.distribution.deviances(self.y, means, self.weights).sum())
        constant = 0 if has_scale(family) else misfit(means, deviance) - deviance
        return GeneralisedMixed(
            self.numbers, self.x, self.y, self.weights, self.offset, family.link, family.distribution,
            misfit if has_scale(family) else lambda _, deviance: constant + deviance,
            family.link.link(means) if eta is None else eta, points, tolerance,
        )  # fmt: skip

    def _prepared(
        self,
        start: Array,
        control: Control,
        reml: bool,
        points: int,
        beta: Array | None,
    ) -> tuple[Any, Objective, Array, Array | None]:
        """The problem, the criterion of the last search, where that starts, and its units."""
        if not self.family:
            linear = self.linear(reml)
            return linear, linear.deviance, start, None
        problem = self.generalised(points, None, control.tolerance)

        def rough(theta: Array) -> float:
            return problem.at(theta).criterion

        problem.start_from(found := problem.at(start))
        if not points:
            return problem, rough, start, None
        if beta is None and as_flag(control.value.get("nAGQ0initStep")):
            problem.start_from(found := problem.at(control.first(rough, start, self.lower).point))
        errors = np.linalg.norm(np.linalg.inv(found.root), axis=1)
        point = np.append(found.theta, found.beta if beta is None else beta)
        return problem, problem.deviance, point, np.append(np.full(len(start), 0.1), errors)

    def fitted(
        self,
        call: Value,
        start: Array,
        control: Control,
        *,
        reml: bool = False,
        points: int = 1,
        beta: Array | None = None,
        quiet: bool = False,
        deviance_only: bool = False,
    ) -> Value:
        """A `quiet` fit is one of many, whose convergence is not checked."""
        try:
            problem, f, point, units = self._prepared(start, control, reml, points, beta)
            if deviance_only:
                return as_function(f, len(point))
            lower = np.append(self.lower, np.full(len(point) - len(start), -np.inf))
            with Progress("glmer" if self.family else "lmer", 20 * len(point) ** 2) as bar:

                def watched(parameters: Array) -> float:
                    bar.advance(
                        (bar.total - bar.done) / bar.total
                    )  # the number of steps is unknown
                    return f(parameters)

                end = control.last(watched, point, lower, units=units)
                end = settled_on_boundary(
                    watched, end, lower, control.edge, control.last if control.restarts else None
                )
                checked = (
                    not quiet
                    and (points or not self.family)
                    and control.wants_derivatives(self.rows, len(point))
                )
                slopes = derivatives(watched, end.point, end.value) if checked else None
            theta, beta = np.split(end.point, [len(start)])
            found = problem.at(theta, beta) if len(beta) else problem.at(theta)
            if self.family:
                found = found._replace(root=problem.precision_root(found), scale=self._scale(found))
            covariance = np.linalg.inv(found.root.T @ found.root) * found.scale**2
        except (Diverged, np.linalg.LinAlgError) as error:
            raise RError(f"the mixed model could not be fitted: {error}") from None
        if slopes and len(beta):  # the curvature in all the parameters, unless that is not positive
            curved = 2 * np.linalg.pinv(slopes[1])[len(start) :, len(start) :]
            covariance = curved if (np.linalg.eigvalsh(curved) > 0).all() else covariance
        outcome = control.judged(end, np.ones(1) if quiet else theta[self.lower == 0], slopes)
        more = {"vcov": covariance, "REML": reml, "nAGQ": points, "control": control.value}
        more["start"] = problem.eta if self.family else None
        return self._instance(call, found, more, outcome)

    def _scale(self, found: Estimates) -> float:
        family: Any = self.family
        if not has_scale(family):
            return 1.0
        mu = family.link.inverse(
            self.offset + self.x @ found.beta + found.factored.random_part(found.modes)
        )
        squares = self.weights @ ((self.y - mu) ** 2 / family.distribution.variance(mu))
        return float(np.sqrt((squares + sum((u**2).sum() for u in found.modes)) / self.rows))

    def _instance(
        self, call: Value, found: Estimates, more: dict[str, Any], outcome: Value
    ) -> Value:
        eta = self.offset + self.x @ found.beta + found.factored.random_part(found.modes)
        names, labels = self.design.names.data[self.kept].tolist(), row_labels(self.frame)
        cache = functools.cache(found.factored.variances)

        def variances(at: int, term: Term) -> Value:
            shape = term.width, term.width, term.levels
            return deferred(
                Double,
                math.prod(shape),
                lambda: cache()[at].ravel() * found.scale**2,
                array_attrs(shape),
            )

        effects = zip(self.random, found.factored.effects(found.modes), strict=True)
        parts = {
            "formula": self.formula, "terms": self.terms, "contrasts": self.design.contrasts,
            "family": self.family and self.family.object,
            "X": with_attr(matrix(self.x, labels, names), "contrasts", self.design.contrasts),
            "assign": self.design.assign.data[self.kept], "RX": found.root, "y": self.y,
            "weights": self.weights, "offset": np.array(self.offset), "eta": eta,
            "mu": self.family.link.inverse(eta) if self.family else eta,
            "notes": character(self.notes), "sigma": found.scale, "criterion": found.criterion,
            "bars": make_list([term.bar for term in self.random]),
            "b": make_list([matrix(b, attr(term.factor, "levels"), term.names) for term, b in effects]),
            "postVar": make_list([variances(at, term) for at, term in enumerate(self.numbers)]),
        }  # fmt: skip
        groups = [term.group for term in self.random]
        slots = {
            "call": call,
            "frame": self.frame,
            "flist": record({term.group: term.factor for term in self.random}),
            "cnms": make_list([character(term.names) for term in self.random], names=groups),
            "lower": double(self.lower),
            "theta": double(found.theta),
            "beta": double(found.beta),
            "u": double(np.concatenate([u.ravel() for u in found.modes])),
            "pp": record(parts | more),
            "optinfo": outcome,
            "devcomp": record(
                {
                    "cmp": double(
                        [found.factored.log_determinant, found.criterion],
                        names=["ldL2", "REML" if more["REML"] else "dev"],
                    ),
                    "dims": integer(
                        [self.rows, self.rows, len(names), sum(u.size for u in found.modes)],
                        names=["N", "n", "p", "q"],
                    ),
                }
            ),
        }
        return Instance(
            slots | {"class": formal_class("glmerMod" if self.family else "lmerMod", "lme4")}
        )


class Fit:
    """Reads a fitted mixed model."""

    def __init__(self, value: Value) -> None:
        if not inherits(value, "lmerMod", "glmerMod"):
            raise RError("the object is not a fitted mixed model")
        self.value, self.slots, self.parts = value, attrs_of(value), attr(value, "pp")
        self.frame, self.theta, self.beta = (
            self.slots["frame"],
            as_doubles(self.slots["theta"]),
            as_doubles(self.slots["beta"]),
        )
        self.family = self.get("family") and Family(self.get("family"))
        self.reml, self.sigma = as_flag(self.get("REML")), as_number(self.get("sigma"))
        self.names, self.rows = dimnames_of(self.get("X"))[1], row_count(self.frame)
        self.groups = as_strings(names_attr(self.slots["cnms"]))
        self.columns = [as_strings(each) for each in self.slots["cnms"].data]
        self.has_scale = has_scale(self.family)
        has_shape = bool(self.family and self.family.name.startswith("Negative Binomial"))
        self.parameters = len(self.theta) + len(self.beta) + self.has_scale + has_shape

    def get(self, name: str) -> Any:
        return self.parts.get(name)

    def array(self, name: str) -> Array:
        return shaped(box(self.get(name)))

    def by_row(self, values: Array) -> Value:
        return padded(attr(self.frame, "na.action"), double(values, names=row_labels(self.frame)))

    def working_weights(self) -> Array:
        if not self.family:
            return self.array("weights")
        slope = self.family.link.slope(self.array("eta"))
        return (
            self.array("weights") * slope**2 / self.family.distribution.variance(self.array("mu"))
        )

    def model(
        self, formula: Call | None = None, frame: List | None = None, family: List | None = None
    ) -> MixedModel:
        """The model behind the fit, or one that differs from it in these."""
        contrasts = None if formula else self.get("contrasts")
        return MixedModel(
            formula or self.get("formula"),
            frame or self.frame,
            contrasts,
            family or self.get("family"),
        )

    def again(self, model: MixedModel, call: Value = None, **how: Any) -> Value:
        """Fit a like model in the same way, from the same estimates."""
        control = Control(
            self.get("control"), bool(self.family), environment_of(self.get("formula"))
        )
        how = {"reml": self.reml, "points": as_int(self.get("nAGQ")), "start": self.theta, **how}
        if "beta" in how:  # lme4 then reweights from the old modes, which comes to the same
            control.tolerance /= 1e4
        model.notes = as_strings(self.get("notes"))
        return model.fitted(call or self.slots["call"], control=control, **how)
