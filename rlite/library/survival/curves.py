"""Estimating survival curves, and testing whether they differ."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Choice, Context, Ignored, Promise, Unsupported, builtin, generic, invoke
from rlite.library.stats.models.frames import variable_names
from rlite.library.survival.models import SurvivalFrame, marked
from rlite.numerics.survival.cox import CoxData, PartialLikelihood, generalised_inverse
from rlite.numerics.survival.risk_sets import RiskSets, log_rank
from rlite.toolkit.fields import numbers, without_nulls
from rlite.toolkit.fit_checks import fit_of_class
from rlite.toolkit.wording import formatted, write, write_call
from rlite.values import (
    MISSING,
    NA_REAL,
    Array,
    List,
    RError,
    Value,
    as_integers,
    as_number,
    as_string,
    attr,
    dimnames_of,
    integer,
    length,
    matrix,
    record,
    shaped,
    unsupported,
)

generic("survfit(formula, ...)", "Estimate survival curves, from a formula or from a Cox model.")


@np.errstate(all="ignore")
def confidence_limits(surv: Array, error: Array, kind: str, level: float) -> dict[str, Array]:
    """`error` is that of log(surv)."""
    if kind == "none":
        return {}
    if not 0 < level < 1:
        raise RError("confidence intervals must be between 0 and 1")
    margin = as_number(invoke("qnorm", (1 + level) / 2)) * error
    scales = {
        "plain": lambda m: surv * (1 + m),
        "log": lambda m: surv * np.exp(m),
        "log-log": lambda m: np.where(surv == 1, np.nan, surv ** np.exp(m / np.log(surv))),
        "logit": lambda m: 1 / (1 + (1 - surv) / surv * np.exp(-m / (1 - surv))),
        "arcsin": lambda m: (
            np.sin(np.clip(np.arcsin(surv**0.5) + m / 2 * (surv / (1 - surv)) ** 0.5, 0, np.pi / 2))
            ** 2
        ),
    }
    limits = {"lower": scales[kind](-margin), "upper": scales[kind](margin)}
    return {
        name: np.where(error == 0, surv, np.where(np.isnan(x) | (surv == 0), NA_REAL, x.clip(0, 1)))
        for name, x in limits.items()
    }


def counts_of(sets: RiskSets, weights: Array) -> dict[str, Array]:
    at_risk, dead, censored = sets.totals(weights)
    return {
        "time": sets.times,
        "n.risk": at_risk,
        "n.event": dead.copy(),
        "n.censor": censored.copy(),
    }


def _predictors(model: SurvivalFrame) -> list[int]:
    if (as_integers(attr(model.terms, "order")) > 1).any():
        raise RError("Interaction terms are not valid for this function")
    if marked(model.terms, "cluster") or attr(model.terms, "offset") is not None:
        unsupported("cluster() and offset() terms here")
    return list(range(1, len(variable_names(attr(model.terms, "variables")))))


@builtin(
    """survfit.formula(formula, data, weights, subset, na.action, stype = 1, ctype = 1, id, cluster,
    robust = FALSE, istate, timefix = TRUE, conf.int = 0.95, se.fit = TRUE,
    conf.type = c("log", "log-log", "plain", "none", "logit", "arcsin"),
    type = c("kaplan-meier", "fleming-harrington", "fh2"), error = "greenwood", start.time)"""
)
def survfit_formula(
    context: Context,
    formula: Value,
    data: Value = None,
    _weights: Promise | None = None,
    _subset: Promise | None = None,
    na_action: Value = MISSING,
    stype: int = 1,
    ctype: int = 1,
    _id: Unsupported = None,
    _cluster: Unsupported = None,
    _robust: Unsupported = None,
    _istate: Unsupported = None,
    timefix: bool = True,
    level: float = 0.95,
    se_fit: bool = True,
    interval: Choice = "log",
    method: Choice = "kaplan-meier",
    _error: Unsupported = None,
    _start: Unsupported = None,
) -> Value:
    """Estimate a Kaplan-Meier curve for each combination of the variables on the right.

    `stype = 2` uses exp(-cumulative hazard) instead, and `ctype = 2` corrects that for ties.
    """
    model = SurvivalFrame.of_call(context, formula, data, na_action, ("weights",), timefix)
    groups = model.grouping(_predictors(model))
    sets = model.risk_sets(groups)
    if se_fit and (model.weights % 1).any():
        unsupported("the robust variance that fractional weights need")
    stype, ctype = {"fleming-harrington": (2, 1), "fh2": (2, 2)}.get(method, (stype, ctype))
    fields: dict[str, Any] = counts_of(sets, model.weights)
    n, d = fields["n.risk"], fields["n.event"]
    steps = PartialLikelihood(
        CoxData(sets, np.empty((model.rows, 0)), model.weights, ctype == 2), model.offset
    )
    hazard, hazard_error = sets.cumulated(steps.hazard), np.sqrt(sets.cumulated(steps.squares[0]))
    surv, error = np.exp(-hazard), hazard_error
    if stype == 1:
        with np.errstate(all="ignore"):
            surv, error = sets.product_limit(n, d), np.sqrt(sets.cumulated(d / (n * (n - d))))
    sizes = np.bincount(sets.stratum)
    fields = {"n": integer(np.bincount(sets.stratum[sets.exit])), **fields, "surv": surv}
    fields |= {
        "std.err": error if se_fit else None,
        "cumhaz": hazard,
        "std.chaz": hazard_error if se_fit else None,
        "strata": integer(sizes, names=attr(groups, "levels")) if len(sizes) > 1 else None,
        "type": model.kind,
    }
    if se_fit:
        fields |= {"logse": True, "conf.int": level, "conf.type": interval}
        fields |= confidence_limits(surv, error, interval, level)
    fields |= {
        "t0": min(0.0, float(model.y[:, 0].min())),
        "na.action": attr(model.frame, "na.action"),
    }
    return record(without_nulls(fields | {"call": context.matched_call("survfit")}), "survfit")


@builtin("survdiff(formula, data, subset, na.action, rho = 0, timefix = TRUE)")
def survdiff(
    context: Context,
    formula: Value,
    data: Value = None,
    _subset: Promise | None = None,
    na_action: Value = MISSING,
    rho: float = 0.0,
    timefix: bool = True,
) -> Value:
    """Test whether groups have the same survival: log-rank, or Peto's test with `rho = 1`."""
    model = SurvivalFrame.of_call(context, formula, data, na_action, (), timefix)
    if model.kind != "right":
        raise RError("Right censored data only")
    groups = model.grouping(
        [at for at in _predictors(model) if at not in marked(model.terms, "strata")]
    )
    if length(attr(groups, "levels")) < 2:
        raise RError("No groups to test" if groups is None else "There is only 1 group")
    observed, expected, variance = log_rank(
        model.risk_sets(model.strata), as_integers(groups) - 1, rho
    )
    used = np.flatnonzero(expected.sum(axis=1) > 0)[1:]
    excess = (observed - expected).sum(axis=1)[used]
    chisq = float(excess @ generalised_inverse(variance[np.ix_(used, used)]) @ excess)
    fields = {
        "n": invoke("table", groups=groups),
        "obs": observed.squeeze(),
        "exp": expected.squeeze(),
        "var": variance,
        "chisq": chisq,
        "pvalue": invoke("pchisq", chisq, len(used), lower_tail=False),
        "na.action": attr(model.frame, "na.action"),
        "strata": model.strata and invoke("table", model.strata),
        "call": context.matched_call(),
    }
    return record(without_nulls(fields), "survdiff")


def omissions(fit: List) -> str:
    omitted = fit.get("na.action")
    return "" if omitted is None else as_string(invoke("naprint", omitted))


def p_text(p: Any, digits: int) -> str:
    return as_string(invoke("format.pval", p, digits=digits))


@builtin("print.survdiff(x, digits = max(options()$digits - 4, 3), ...)", visible=False)
def print_survdiff(x: Value, digits: int, _dots: Ignored) -> Value:
    """Print the observed and expected deaths of each group, and the test."""
    test = fit_of_class(x, "survdiff")
    write_call(test, after="\n\n")
    n = numbers(test, "n")
    if omissions(test):
        write(f"n={int(n.sum())}, {omissions(test)}.\n\n")
    observed, expected = (
        numbers(test, each).reshape((len(n), -1), order="F").sum(axis=1) for each in ("obs", "exp")
    )
    squares = (observed - expected) ** 2
    with np.errstate(all="ignore"):
        table = [
            n,
            observed,
            expected,
            squares / expected,
            squares / np.diag(shaped(test.get("var"))),
        ]
    labels = ["N", "Observed", "Expected", "(O-E)^2/E", "(O-E)^2/V"]
    invoke("print", matrix(np.array(table).T, dimnames_of(test.get("n"))[0], labels), digits=digits)
    chisq, df = formatted(invoke("round", test.get("chisq"), 1), digits), (expected > 0).sum() - 1
    p = p_text(test.get("pvalue"), max(1, digits - 4))
    write(f"\n Chisq= {chisq}  on {df} degrees of freedom, p= {p} \n")
    return x
