"""Tests and confidence intervals for mixed models."""

from __future__ import annotations

import numpy as np

from rlite.engine import Choice, Context, Dots, Unsupported, builtin, invoke
from rlite.library.lme4.fitting import refit_ml
from rlite.library.lme4.models import Fit
from rlite.library.stats.models.formulas import term_labels, to_formula, updated_formula
from rlite.library.stats.models.reports import anova_table
from rlite.library.stats.p_values import upper_tail
from rlite.syntax import deparse
from rlite.values import (
    Call,
    RError,
    Value,
    as_int,
    as_integers,
    as_number,
    as_string,
    as_strings,
    attr,
    character,
    inherits,
)


def _sequential(fit: Fit) -> Value:
    owners = as_integers(fit.get("assign"))
    terms = np.unique(owners[owners > 0])
    squares, df = (
        np.bincount(owners, (fit.array("RX") @ fit.beta) ** 2)[terms],
        np.bincount(owners)[terms],
    )
    columns = {
        "npar": df,
        "Sum Sq": squares,
        "Mean Sq": squares / df,
        "F value": squares / df / fit.sigma**2,
    }
    return anova_table(
        columns,
        [term_labels(fit.get("terms"))[at - 1] for at in terms],
        ["Analysis of Variance Table"],
    )


@builtin("anova.merMod(object, ..., refit = TRUE, model.names = NULL)")
def mixed_anova(context: Context, x: Value, others: Dots, refit: bool, names: Value) -> Value:
    """Compare models by likelihood ratios, after refitting by ML; for one, give sums of squares."""
    given = [
        (deparse(expr), each)
        for expr, each in zip(others.exprs, others, strict=True)
        if inherits(each, "lmerMod", "glmerMod", "lm")
    ]
    if not given:
        return _sequential(Fit(x))
    labels, fits = map(list, zip((context.label("object"), x), *given, strict=True))
    labels = as_strings(invoke("make.unique", character(as_strings(names) or labels)))
    if len({as_int(invoke("nobs", fit)) for fit in fits}) > 1:
        raise RError("models were not all fitted to the same size of dataset")
    if refit and any(inherits(fit, "lmerMod") and Fit(fit).reml for fit in fits):
        invoke("message", "refitting model(s) with ML (instead of REML)")
        fits = [refit_ml(fit) if inherits(fit, "lmerMod") else fit for fit in fits]
    likelihoods = [invoke("logLik", fit) for fit in fits]
    order = np.argsort([as_number(attr(each, "df")) for each in likelihoods], kind="stable")
    count, value = np.array(
        [(as_number(attr(each, "df")), as_number(each)) for each in likelihoods]
    )[order].T
    chisq, df = 2 * np.maximum(0, np.diff(value, prepend=np.nan)), np.diff(count, prepend=np.nan)
    columns = {
        "npar": count, "AIC": 2 * (count - value), "BIC": np.log(Fit(x).rows) * count - 2 * value,
        "logLik": value, "-2*log(L)": -2 * value, "Chisq": chisq, "Df": df,
        "Pr(>Chisq)": np.where(df > 0, upper_tail("chisq", chisq, df), np.nan),
    }  # fmt: skip
    call = attr(x, "call")
    heading = [
        f"{name.title()}: {deparse(call.arg(name))}"
        for name in ("data", "subset")
        if call.arg(name) is not None
    ]
    models = [
        f"{labels[at]}: {as_string(invoke('deparse1', invoke('formula', fits[at])))}"
        for at in order
    ]
    return anova_table(columns, [str(labels[at]) for at in order], [*heading, "Models:", *models])


@builtin('drop1.merMod(object, scope, test = c("none", "Chisq"), k = 2, trace = FALSE)')
def drop_mixed_terms(
    context: Context,
    x: Value,
    scope: Value = None,
    test: Choice = "none",
    k: float = 2.0,
    _trace: Unsupported = None,
) -> Value:
    """Give the AIC without each fixed term, and with `test = "Chisq"` the likelihood-ratio test."""
    full = Fit(refit_ml(x))
    if isinstance(scope, Call):
        scope = character(
            term_labels(
                invoke("terms", invoke("update", invoke("formula", full.get("terms")), scope))
            )
        )
    labels, fits = (
        as_strings(invoke("drop.scope", full.get("terms")) if scope is None else scope),
        [full],
    )
    for label in labels:
        formula = updated_formula(full.get("formula"), to_formula(f". ~ . - {label}", context.env))
        model = full.model(formula)
        fits.append(Fit(full.again(model, start=model.start(), quiet=True)))
    count, misfit = np.array([(fit.parameters, as_number(fit.get("criterion"))) for fit in fits]).T
    df, ratio = np.append(np.nan, count[0] - count[1:]), np.append(np.nan, misfit[1:] - misfit[0])
    columns = {"npar": df, "AIC": misfit + k * count}
    if test == "Chisq":
        columns |= {"LRT": ratio, "Pr(Chi)": upper_tail("chisq", ratio, df)}
    return anova_table(
        columns,
        ["<none>", *map(str, labels)],
        ["Single term deletions", "\nModel:", deparse(full.get("formula"))],
    )
