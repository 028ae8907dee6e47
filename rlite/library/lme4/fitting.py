"""`lmer` and `glmer`. A fit is an S4 object, whose slot `pp` holds what rlite's methods read."""

from __future__ import annotations

import functools
import importlib
import math
from typing import Any

import numpy as np

from rlite.engine import (
    Context,
    Ignored,
    Promise,
    Unsupported,
    alias,
    builtin,
    closure,
    current,
    invoke,
)
from rlite.library.lme4.formulas import (
    nobars,
    random_terms,
    subbars,
    terms_within,
    with_single_bars,
)
from rlite.library.stats.models.design import design_of
from rlite.library.stats.models.families import Family, as_family
from rlite.library.stats.models.formulas import to_formula, with_arguments
from rlite.library.stats.models.frames import (
    frame_of_call,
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
from rlite.numerics.threads import one_blas_thread
from rlite.numerics.triangular import cholesky_skipping
from rlite.syntax import deparse
from rlite.toolkit.fit_checks import own
from rlite.values import (
    MISSING,
    Array,
    Call,
    Double,
    Environment,
    List,
    RError,
    Value,
    array_attrs,
    as_doubles,
    as_flag,
    as_number,
    as_string,
    as_strings,
    attr,
    attrs_of,
    box,
    character,
    deferred,
    dimnames_of,
    double,
    inherits,
    is_numeric,
    length,
    make_list,
    matrix,
    names_attr,
    record,
    row_count,
    row_labels,
    shaped,
    unsupported,
    warn,
    with_attr,
)
from rlite.values.formal import Instance, formal_class

_CLASSES = """function(where) {
    slots <- c("call", "frame", "flist", "cnms", "lower", "theta", "beta", "u", "pp", "optinfo")
    methods::setClass("merMod", representation("VIRTUAL"), where = where)
    for (name in c("lmerMod", "glmerMod"))
        methods::setClass(name, contains = "merMod", slots = slots, where = where)
    methods::setMethod("show", "merMod", function(object) print.merMod(object), where = where)
}"""
SINGULAR = 1e-4


@builtin(".onLoad(libname, pkgname)", visible=False)
def define_classes(_library: Ignored, _package: Ignored) -> None:
    """Define the classes of fits."""
    invoke(
        closure(_CLASSES, print_merMod=own("lme4", "print.merMod")),
        Environment(current().library_env),
    )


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
        self.numbers = [term.numbers for term in self.random]
        self.lower = np.where(on_diagonal([term.width for term in self.numbers]), 0, -np.inf)

    def check(self, control: List | None) -> None:
        def wanted(name: str) -> bool:
            return control is None or as_string(control.get(name) or "stop") == "stop"

        for term in self.random:
            levels, count = term.numbers.levels, term.numbers.levels * term.numbers.width
            if levels < 2 and wanted("check.nlev.gtr.1"):
                raise RError("grouping factors must have > 1 sampled level")
            if not self.family and levels >= self.rows and wanted("check.nobs.vs.nlev"):
                raise RError(
                    f"number of levels of each grouping factor must be < number of observations "
                    f"(problems: {term.group})"
                )
            if count >= self.rows + bool(self.family) and wanted("check.nobs.vs.nRE"):
                raise RError(
                    f"number of observations (={self.rows}) <= number of random effects (={count}) for term "
                    f"({deparse(term.bar)}); the random-effects parameters and the residual variance "
                    "(or scale parameter) are probably unidentifiable"
                )
        if self.dropped():
            invoke("message", self.dropped())

    def dropped(self) -> str | None:
        count = self.design.columns.width - len(self.kept)
        what = "column / coefficient" if count == 1 else "columns / coefficients"
        return (
            f"fixed-effect model matrix is rank deficient so dropping {count} {what}"
            if count
            else None
        )

    def start(self, given: Value = None) -> Array:
        """Random intercepts start from the variances of their groups' means."""
        if given is not None:
            theta = as_doubles(given.get("theta") if isinstance(given, List) else given)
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

    def generalised(self, points: int, eta: Array | None = None) -> GeneralisedMixed:
        family: Any = self.family
        means = self.begun.means
        deviance = float(family.distribution.deviances(self.y, means, self.weights).sum())
        constant = family.aic(self.y, self.begun.trials, means, self.weights, deviance) - deviance
        eta = family.link.link(means) if eta is None else eta
        return GeneralisedMixed(
            self.numbers,
            self.x,
            self.y,
            self.weights,
            self.offset,
            family.link,
            family.distribution,
            constant,
            eta,
            points,
        )

    def fitted(self, call: Value, start: Array, *, reml: bool = False, points: int = 1) -> Value:
        try:
            if self.family:
                problem = self.generalised(points)
                found = problem.fit(start, self.lower)
                covariance = problem.covariance(found)
            else:
                found = self.linear(reml).fit(start, self.lower)
                covariance = np.linalg.inv(found.root.T @ found.root) * found.scale**2
        except (Diverged, np.linalg.LinAlgError) as error:
            raise RError(f"the mixed model could not be fitted: {error}") from None
        singular = (found.theta[self.lower == 0] < SINGULAR).any()
        note = character(["boundary (singular) fit: see help('isSingular')"]) if singular else None
        if note:
            invoke("message", note)
        return self._instance(call, found, {"vcov": covariance, "REML": reml, "nAGQ": points}, note)

    def _instance(self, call: Value, found: Estimates, more: dict[str, Any], note: Value) -> Value:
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
            "dropped": self.dropped(), "sigma": found.scale, "criterion": found.criterion,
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
            "optinfo": record(
                {"conv": record({"opt": 0, "lme4": record({"messages": note} if note else {})})}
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
        self.parameters = len(self.theta) + len(self.beta) + (not self.family)

    def get(self, name: str) -> Any:
        return self.parts.get(name)

    def array(self, name: str) -> Array:
        return shaped(box(self.get(name)))

    def by_row(self, values: Array) -> Value:
        return padded(attr(self.frame, "na.action"), double(values, names=row_labels(self.frame)))

    def model(self) -> MixedModel:
        return MixedModel(
            self.get("formula"), self.frame, self.get("contrasts"), self.get("family")
        )


def _fit(
    context: Context,
    formula: Value,
    data: Value,
    na_action: Value,
    contrasts: Value,
    control: List | None,
    start: Value,
    family: List | None,
    **how: Any,
) -> Value:
    formula = with_single_bars(to_formula(formula, context.env))
    if not isinstance(formula, Call) or len(formula.args) != 2:
        raise RError("missing response in formula")
    frame = frame_of_call(context, subbars(formula), data, na_action, ("weights", "offset"))
    if not row_count(frame):
        raise RError("0 (non-NA) cases")
    model = MixedModel(formula, frame, contrasts, family)
    model.check(control)
    if how.get("points", 1) > 1 and len(model.lower) > 1:
        raise RError(
            "nAGQ > 1 is only available for models with a single, scalar random-effects term"
        )
    call = with_arguments(context.matched_call(), [("formula", Call(formula.fn, formula.args))])
    importlib.import_module("scipy.linalg")  # first, so that its BLAS is held too
    with one_blas_thread():  # the threads of two libraries would only wait for each other
        return model.fitted(call, model.start(start), **how)


@builtin(
    """lmer(formula, data = NULL, REML = TRUE, control = lmerControl(), start = NULL, verbose = 0L,
    subset, weights, na.action, offset, contrasts = NULL, devFunOnly = FALSE)"""
)
def lmer(
    context: Context,
    formula: Value,
    data: Value = None,
    reml: bool = True,
    control: List | None = None,
    start: Value = None,
    _verbose: Unsupported = None,
    _subset: Promise | None = None,
    _weights: Promise | None = None,
    na_action: Value = MISSING,
    _offset: Promise | None = None,
    contrasts: Value = None,
    _deviance_only: Unsupported = None,
) -> Value:
    """Fit a linear mixed model. `(x | g)` gives each level of `g` its own intercept and slope.

    > lme4::fixef(lme4::lmer(Reaction ~ Days + (1 | Subject), lme4::sleepstudy))
    (Intercept)        Days
      251.40510    10.46729
    """
    return _fit(context, formula, data, na_action, contrasts, control, start, None, reml=reml)


@builtin(
    """glmer(formula, data = NULL, family = gaussian, control = glmerControl(), start = NULL,
    verbose = 0L, nAGQ = 1L, subset, weights, na.action, offset, contrasts = NULL)"""
)
def glmer(
    context: Context,
    formula: Value,
    data: Value = None,
    family: Value = "gaussian",
    control: List | None = None,
    start: Value = None,
    _verbose: Unsupported = None,
    points: int = 1,
    _subset: Promise | None = None,
    _weights: Promise | None = None,
    na_action: Value = MISSING,
    _offset: Promise | None = None,
    contrasts: Value = None,
) -> Value:
    """Fit a binomial or Poisson mixed model: by Laplace's method, or with `nAGQ` quadrature points."""
    chosen = as_family(family, context.env)
    name = as_string(chosen.get("family"))
    if name == "gaussian" and as_string(chosen.get("link")) == "identity":
        warn(
            "calling glmer() with family=gaussian (identity link) as a shortcut to lmer() is deprecated; "
            "please call lmer() directly"
        )
        return _fit(context, formula, data, na_action, contrasts, control, start, None, reml=True)
    if name not in ("binomial", "poisson"):
        unsupported(f'the "{name}" family in glmer()')
    if not 0 <= points <= 100:
        raise RError("nAGQ must be between 0 and 100")
    return _fit(context, formula, data, na_action, contrasts, control, start, chosen, points=points)


@builtin(
    """lmerControl(optimizer = "nloptwrap", calc.derivs = NULL, optCtrl = list(),
    check.nobs.vs.rankZ = "ignore", check.nobs.vs.nlev = "stop", check.nlev.gtr.1 = "stop",
    check.nobs.vs.nRE = "stop")"""
)
def lmer_control(
    _optimizer: Ignored,
    _derivatives: Ignored,
    _settings: Ignored,
    _rank: Unsupported,
    levels: str,
    single: str,
    effects: str,
) -> Value:
    """Switch off checks of a mixed model with "ignore".

    Every `optimizer` seeks the same optimum, for which rlite always uses BOBYQA.
    """
    return record(
        {"check.nobs.vs.nlev": levels, "check.nlev.gtr.1": single, "check.nobs.vs.nRE": effects},
        "merControl",
    )


alias("glmerControl", "lmerControl")


@builtin("refitML(x, ...)")
def refit_ml(x: Value, _dots: Ignored = None) -> Value:
    """Fit a model again by maximum likelihood, if it was fitted by REML."""
    fit = Fit(x)
    return (
        fit.model().fitted(with_arguments(fit.slots["call"], [("REML", False)]), fit.theta)
        if fit.reml
        else x
    )
