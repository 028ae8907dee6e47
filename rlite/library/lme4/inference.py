"""Tests and confidence intervals for mixed models."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Choice, Context, Dots, Ignored, builtin, invoke
from rlite.library.lme4.fitting import Fit, MixedModel, refit_ml
from rlite.library.stats.models.formulas import term_labels, to_formula, updated_formula
from rlite.library.stats.models.generics import interval_labels
from rlite.library.stats.models.reports import anova_table
from rlite.library.stats.p_values import upper_tail
from rlite.numerics.mixed_models import minimise, on_diagonal, triangles
from rlite.numerics.solvers.brent import find_root
from rlite.syntax import deparse
from rlite.values import (
    NA_INT,
    NA_REAL,
    Array,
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
    integer,
    matrix,
    names_attr,
    unsupported,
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


@builtin('drop1.merMod(object, scope, test = c("none", "Chisq"), k = 2, ...)')
def drop_mixed_terms(
    context: Context,
    x: Value,
    scope: Value = None,
    test: Choice = "none",
    k: float = 2.0,
    _dots: Ignored = None,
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
        model = MixedModel(formula, full.frame, None, full.get("family"))
        fits.append(
            Fit(model.fitted(full.slots["call"], model.start(), points=as_int(full.get("nAGQ"))))
        )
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


class Profile:
    """The deviance by standard deviations and correlations, then sigma, then the fixed effects."""

    def __init__(self, fit: Fit) -> None:
        self.fit, self.widths, model = fit, list(map(len, fit.columns)), fit.model()
        self.problem: Any = (
            model.generalised(as_int(fit.get("nAGQ")), fit.array("eta"))
            if fit.family
            else model.linear(False)
        )
        natural = []
        for factor in triangles(fit.theta * fit.sigma, self.widths):
            spread = np.linalg.norm(factor, axis=1)
            table = factor @ factor.T / np.maximum(np.outer(spread, spread), 1e-300)
            np.fill_diagonal(table, spread)
            natural += table[np.triu_indices(len(table))].tolist()
        is_spread = np.append(on_diagonal(self.widths), [True] * (not fit.family)).astype(bool)
        self.count, free = len(is_spread), np.full(len(fit.beta), np.inf)
        self.best = np.array([*natural, *[fit.sigma] * (not fit.family), *fit.beta])
        self.lower, self.upper = (
            np.append(is_spread - 1.0, -free),
            np.append(np.where(is_spread, np.inf, 1), free),
        )
        self.units = np.append(
            np.where(is_spread, np.maximum(self.best[: self.count], fit.sigma / 10), 1),
            4 * np.sqrt(np.diag(fit.array("vcov"))),
        )
        self.best = self.best.clip(self.lower, self.upper)

    def deviance(self, point: Array, held: int) -> float:
        sigma, theta = 1 if self.fit.family else max(point[self.count - 1], 1e-10), []
        for table in triangles(point, self.widths):
            spread, lower = np.diag(table), np.tril(table, -1)
            values, vectors = np.linalg.eigh(lower + lower.T + np.eye(len(table)))
            root = np.asarray(np.linalg.qr((vectors * np.sqrt(values.clip(0))).T, "r")) * spread
            theta += (root[np.triu_indices(len(table))] / sigma).tolist()
        if self.fit.family:
            return float(self.problem.deviance(np.append(theta, point[self.count :])))
        found = self.problem.at(np.array(theta))
        squares = found.scale**2 * self.problem.freedom
        if (at := held - self.count) >= 0:
            squares += (point[held] - found.beta[at]) ** 2 / np.linalg.inv(
                found.root.T @ found.root
            )[at, at]
        return float(self.problem.criterion(found.factored, squares, sigma**2))

    def least(self, held: int, value: float) -> float:
        """The least deviance with one parameter held at a value."""
        free = np.flatnonzero(np.arange(len(self.best) if self.fit.family else self.count) != held)
        point, units = self.best.copy(), self.units[free]
        point[held] = value

        def deviance(scaled: Array) -> float:
            point[free] = scaled * units
            return self.deviance(point, held)

        return deviance(
            minimise(
                deviance,
                *(each[free] / units for each in (self.best, self.lower, self.upper)),
                fine=True,
            )
        )

    def limit(self, held: int, sign: int, rise: float) -> float:
        level, inner = self.deviance(self.best, -1) + rise, self.best[held]
        bound = self.upper[held] if sign > 0 else self.lower[held]
        for doubling in range(30):
            outer = np.clip(
                inner + sign * self.units[held] * 2**doubling / 4,
                self.lower[held],
                self.upper[held],
            )
            if self.least(held, outer) > level:
                low, high = sorted((inner, outer))
                return find_root(
                    lambda value: self.least(held, value) - level,
                    low,
                    high,
                    1e-7 * self.units[held],
                ).root
            if (inner := outer) == bound:
                break
        return float(bound)


@builtin(
    """confint.merMod(object, parm, level = 0.95, method = c("profile", "Wald", "boot"),
    quiet = FALSE, oldNames = TRUE, signames = TRUE, ...)"""
)
def mixed_intervals(
    x: Value,
    chosen: Value = None,
    level: float = 0.95,
    method: Choice = "profile",
    quiet: bool = False,
    old_names: bool = True,
    short_names: bool = True,
    _dots: Ignored = None,
) -> Value:
    """Give confidence intervals from the profile likelihood, or Wald's for the fixed effects alone."""
    fit = Fit(x)
    if method == "boot":
        unsupported('method = "boot"')
    widths = list(map(len, fit.columns))
    owners = np.repeat(np.arange(len(widths)), [each * (each + 1) // 2 for each in widths])
    order = np.lexsort([~on_diagonal(widths), owners])  # each term's correlations come last
    names = [f".sig{at + 1:02}" for at in np.argsort(order)] + [".sigma"] * (not fit.family)
    if not (old_names and short_names):
        names = [
            f"sd_{name}|{group}" if below == name else f"cor_{below}.{name}|{group}"
            for group, columns in zip(fit.groups, fit.columns, strict=True)
            for at, name in enumerate(columns)
            for below in columns[at:]
        ] + ["sigma"] * (not fit.family)
    count, names = len(names), names + as_strings(fit.names)
    order = np.append(order, np.arange(len(order), len(names)))
    wanted = integer(order, names=[names[at] for at in order])
    if chosen is not None:
        kinds = {"theta_": np.arange(count) + 1, "beta_": np.arange(count, len(names)) + 1}
        wanted = invoke("[", wanted, kinds.get(as_string(chosen), chosen))
    rows, z = as_integers(wanted), as_number(invoke("qnorm", (1 + level) / 2))
    if (rows == NA_INT).any():
        raise RError("'parm' names no parameter of the model")
    if method == "Wald":
        limits = fit.beta[:, None] + np.outer(np.sqrt(np.diag(fit.array("vcov"))), [-z, z])
        table = np.vstack([np.full((count, 2), NA_REAL), limits])[rows]
    else:
        if not quiet:
            invoke("message", "Computing profile confidence intervals ...")
        profile = Profile(Fit(refit_ml(x)))
        table = np.array([[profile.limit(at, sign, z * z) for sign in (-1, 1)] for at in rows])
    return matrix(table, names_attr(wanted), list(interval_labels(level)))
