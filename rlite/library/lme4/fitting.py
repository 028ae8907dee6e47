"""`lmer` and `glmer`."""

from __future__ import annotations

import importlib
from typing import Any

from rlite.engine import (
    Context,
    Ignored,
    Promise,
    builtin,
    closure,
    current,
    invoke,
)
from rlite.library.lme4.control import Control
from rlite.library.lme4.formulas import (
    subbars,
    with_single_bars,
)
from rlite.library.lme4.models import Fit, MixedModel
from rlite.library.stats.models.families import as_family
from rlite.library.stats.models.formulas import to_formula, with_arguments
from rlite.library.stats.models.frames import (
    frame_of_call,
)
from rlite.numerics.threads import one_blas_thread
from rlite.toolkit.fit_checks import own
from rlite.values import (
    MISSING,
    Call,
    Environment,
    List,
    RError,
    Value,
    as_doubles,
    as_string,
    length,
    row_count,
    warn,
)

_CLASSES = """function(where) {
    slots <- c("call", "frame", "flist", "cnms", "lower", "theta", "beta", "u", "pp", "optinfo", "devcomp")
    methods::setClass("merMod", representation("VIRTUAL"), where = where)
    for (name in c("lmerMod", "glmerMod"))
        methods::setClass(name, contains = "merMod", slots = slots, where = where)
    methods::setMethod("show", "merMod", function(object) print.merMod(object), where = where)
}"""


@builtin(".onLoad(libname, pkgname)", visible=False)
def define_classes(_library: Ignored, _package: Ignored) -> None:
    """Define the classes of fits."""
    invoke(
        closure(_CLASSES, print_merMod=own("lme4", "print.merMod")),
        Environment(current().library_env),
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
    verbose: int,
    **how: Any,
) -> Value:
    formula = with_single_bars(to_formula(formula, context.env))
    if not isinstance(formula, Call) or len(formula.args) != 2:
        raise RError("missing response in formula")
    frame = frame_of_call(context, subbars(formula), data, na_action, ("weights", "offset"))
    if not row_count(frame):
        raise RError("0 (non-NA) cases")
    model = MixedModel(formula, frame, contrasts, family)
    settings = Control(control, family is not None, context.env, verbose)
    model.check(settings)
    if (
        family
        and isinstance(start, List)
        and (beta := start.get("fixef") or start.get("beta")) is not None
    ):
        if length(beta) != model.x.shape[1]:
            raise RError(f"incorrect number of fixef components (!={model.x.shape[1]})")
        how["beta"] = as_doubles(beta)
    if how.get("points", 1) > 1 and len(model.lower) > 1:
        raise RError(
            "nAGQ > 1 is only available for models with a single, scalar random-effects term"
        )
    call = with_arguments(context.matched_call(), [("formula", Call(formula.fn, formula.args))])
    importlib.import_module("scipy.linalg")  # first, so that its BLAS is held too
    with one_blas_thread():  # the threads of two libraries would only wait for each other
        return model.fitted(call, model.start(start), settings, **how)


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
    verbose: int = 0,
    _subset: Promise | None = None,
    _weights: Promise | None = None,
    na_action: Value = MISSING,
    _offset: Promise | None = None,
    contrasts: Value = None,
    deviance_only: bool = False,
) -> Value:
    """Fit a linear mixed model. `(x | g)` gives each level of `g` its own intercept and slope.

    > lme4::fixef(lme4::lmer(Reaction ~ Days + (1 | Subject), lme4::sleepstudy))
    (Intercept)        Days
      251.40510    10.46729
    """
    return _fit(
        context,
        formula,
        data,
        na_action,
        contrasts,
        control,
        start,
        None,
        verbose,
        reml=reml,
        deviance_only=deviance_only,
    )


@builtin(
    """glmer(formula, data = NULL, family = gaussian, control = glmerControl(), start = NULL,
    verbose = 0L, nAGQ = 1L, subset, weights, na.action, offset, contrasts = NULL, devFunOnly = FALSE)"""
)
def glmer(
    context: Context,
    formula: Value,
    data: Value = None,
    family: Value = "gaussian",
    control: List | None = None,
    start: Value = None,
    verbose: int = 0,
    points: int = 1,
    _subset: Promise | None = None,
    _weights: Promise | None = None,
    na_action: Value = MISSING,
    _offset: Promise | None = None,
    contrasts: Value = None,
    deviance_only: bool = False,
) -> Value:
    """Fit a generalised linear mixed model: by Laplace's method, or with `nAGQ` quadrature points."""
    chosen = as_family(family, context.env)
    name = as_string(chosen.get("family"))
    if name == "gaussian" and as_string(chosen.get("link")) == "identity":
        warn(
            "calling glmer() with family=gaussian (identity link) as a shortcut to lmer() is deprecated; "
            "please call lmer() directly"
        )
        return _fit(
            context, formula, data, na_action, contrasts, control, start, None, verbose, reml=True
        )
    if name.startswith("quasi"):
        raise RError('"quasi" families cannot be used in glmer')
    if not 0 <= points <= 100:
        raise RError("nAGQ must be between 0 and 100")
    return _fit(
        context,
        formula,
        data,
        na_action,
        contrasts,
        control,
        start,
        chosen,
        verbose,
        points=points,
        deviance_only=deviance_only,
    )


@builtin("refitML(x, ...)")
def refit_ml(x: Value, _dots: Ignored = None) -> Value:
    """Fit a model again by maximum likelihood, if it was fitted by REML."""
    fit = Fit(x)
    call = with_arguments(fit.slots["call"], [("REML", False)])
    return fit.again(fit.model(), call, reml=False) if fit.reml else x
