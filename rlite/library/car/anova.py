"""Type II and type III tests of a model's terms, which do not depend on the terms' order."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from rlite.engine import Choice, Unsupported, alias, builtin, closure, current, invoke
from rlite.library.car.hypotheses import refuse_aliased, white_covariance, with_design
from rlite.library.car.multivariate import multivariate_tests
from rlite.library.stats.models.anova import response_label
from rlite.library.stats.models.design import design_of_fit
from rlite.library.stats.models.formulas import (
    factor_codes,
    has_intercept,
    term_labels,
)
from rlite.library.stats.models.generalized_methods import dispersion_of, refit, residuals_glm
from rlite.library.stats.models.linear_methods import (
    residual_df,
    residual_squares,
    weighted_squares,
)
from rlite.library.stats.models.reports import anova_table
from rlite.library.stats.models.wald import Estimates, wald_columns
from rlite.library.stats.p_values import upper_tail
from rlite.numerics.least_squares import least_squares
from rlite.toolkit.fields import numbers
from rlite.values import (
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_number,
    as_string,
    attr,
    inherits,
    length,
    match_choice,
    old_class,
    replace_member,
    unsupported,
    with_attr,
)


class _Terms:
    """The terms to test. Each is tested after leaving out the terms in its `beyond`."""

    def __init__(self, fit: List, kind: str, *, with_intercept: bool) -> None:
        terms, self.fit, self.design = fit.get("terms"), fit, design_of_fit(fit)
        self.first = 0 if has_intercept(terms) else 1
        labels, members = ["(Intercept)", *term_labels(terms)], factor_codes(terms).T > 0
        start = self.first if kind == "III" and with_intercept else 1
        self.labels, self.numbers = labels[start:], range(start, len(labels))
        self.beyond = [
            [
                other
                for other, variables in enumerate(members, 1)
                if kind == "II" and other != number and variables[members[number - 1]].all()
            ]
            for number in self.numbers
        ]

    def changes(self, lack_of_fit: Callable[[list[int]], tuple[float, int]]) -> Array:
        """Each term's rise in `lack_of_fit`, which also counts the parameters left out."""
        pairs = zip(self.numbers, self.beyond, strict=True)
        rises = [
            np.subtract(lack_of_fit([number, *rest]), lack_of_fit(rest)) for number, rest in pairs
        ]
        found = np.array(rises).reshape(-1, 2)
        found[found[:, 1] == 0, 0] = np.nan
        return found.T

    def wald(self, estimates: Estimates) -> Array:
        owners = self.design.assign.data[estimates.known]

        def statistic(left_out: list[int]) -> tuple[float, int]:
            chosen = np.isin(owners, left_out)
            return estimates.statistic_for(chosen), int(chosen.sum())

        return self.changes(statistic)

    def marked(self, *, with_intercept: bool) -> dict[str, tuple[Array, Array]]:
        """Which coefficients are each term's, and which are left out before it."""
        owners, triples = (
            self.design.assign.data,
            zip(self.labels, self.numbers, self.beyond, strict=True),
        )
        if np.isnan(numbers(self.fit, "coefficients")).any():
            raise RError("there are aliased coefficients in the model")
        first = (
            {"(Intercept)": (owners == 0, owners > 0)} if with_intercept and not self.first else {}
        )
        return first | {
            label: (owners == own, np.isin(owners, rest)) for label, own, rest in triples
        }

    def by_refitting(self) -> Array:
        fit, columns = self.fit, self.design.columns

        def deviance(left_out: list[int]) -> tuple[float, int]:
            design = columns.select(
                [at for at in range(len(columns.terms)) if at + self.first not in left_out]
            )
            if inherits(fit, "glm"):
                found = refit(fit, design)
                return found.deviance, -found.solution.rank
            y, weights = (
                numbers(fit, "fitted.values") + numbers(fit, "residuals"),
                numbers(fit, "weights"),
            )
            y = y if fit.get("offset") is None else y - numbers(fit, "offset")
            if not design.width:
                return weighted_squares(y, weights), 0
            solution = least_squares(design, y, weights)
            return weighted_squares(solution.residuals()[:, 0], weights), -solution.rank

        return self.changes(deviance)


def _f_table(
    squares: Array, df: Array, error: float, error_df: float, name: str
) -> dict[str, Array]:
    ratios = np.append(squares / df / (error / error_df), np.nan)
    table = {"Sum Sq": np.append(squares, error), "Df": np.append(df, error_df), name: ratios}
    return table | {"Pr(>F)": upper_tail("f", ratios, table["Df"], error_df)}


def _heading(fit: List, kind: str, title: str = "Analysis of Deviance Table") -> list[str]:
    return [f"{title} (Type {kind} tests)\n", f"Response: {response_label(fit)}"]


def _wald_table(fit: List, kind: str, estimates: Estimates, test: str) -> Value:
    terms = _Terms(fit, kind, with_intercept=True)
    (statistics, df), rows = terms.wald(estimates), terms.labels
    if test == "F":
        statistics, df = np.append(statistics, np.nan), np.append(df, residual_df(fit))
        rows = [*rows, "Residuals"]
    return anova_table(
        {"Df": df, **wald_columns(test, statistics, df, residual_df(fit))},
        rows,
        _heading(fit, kind),
    )


def _mixed_table(fit: Value, kind: str, test: Value) -> Value:
    if match_choice(test, ("Chisq", "F")) == "F":
        unsupported("Kenward and Roger's F tests")
    fixed = with_design(fit)
    terms = _Terms(fixed, kind, with_intercept=True)
    statistics, df = terms.wald(Estimates.of(fixed, invoke("vcov", fit)))
    return anova_table(
        {"Chisq": statistics, "Df": df, "Pr(>Chisq)": upper_tail("chisq", statistics, df)},
        terms.labels,
        _heading(fixed, f"{kind} Wald chisquare"),
    )


def _linear_table(fit: List, kind: str, estimates: Estimates, error: List) -> Value:
    terms, rss = _Terms(fit, kind, with_intercept=True), residual_squares(fit)
    if kind == "II" and not estimates.known.all():
        current().message(
            "Note: model has aliased coefficients\n      sums of squares computed by model comparison"
        )
        squares, df = terms.by_refitting()
    else:
        squares, df = terms.wald(estimates)
        squares *= rss / residual_df(fit)
    table = _f_table(squares, df, residual_squares(error), residual_df(error), "F value")
    return anova_table(table, [*terms.labels, "Residuals"], _heading(fit, kind, "Anova Table"))


def _categorical_table(fit: List, kind: str) -> Value:
    terms, y = _Terms(fit, kind, with_intercept=False), invoke("model.frame", fit).data[0]
    x = terms.design.columns.matrix()
    refitted = closure("function(y, x, w) nnet::multinom(y ~ x - 1, weights = w, trace = FALSE)")
    if inherits(fit, "polr"):
        source = """function(y, x, w) MASS::polr(if (ncol(x) > 1) y ~ x[, -1] else y ~ 1,
            weights = w, method = method)"""
        refitted = closure(source, method=fit.get("method"))
    weights = invoke("model.weights", invoke("model.frame", fit))

    def deviance(left_out: list[int]) -> tuple[float, int]:
        kept = x[:, ~np.isin(terms.design.assign.data, left_out)]
        found = invoke(refitted, y, kept, weights) if left_out else fit
        return as_number(found.get("deviance")), -int(as_number(found.get("edf")))

    rises, df = terms.changes(deviance)
    table = {"LR Chisq": rises, "Df": df, "Pr(>Chisq)": upper_tail("chisq", rises, df)}
    return anova_table(table, terms.labels, _heading(fit, kind))


_COX_RATIO = """function(fit, terms) {
    x <- model.matrix(fit)
    frame <- model.frame(fit)
    known <- model.offset(frame) %||% numeric(nrow(x))
    x <- x[, !attr(x, "assign") %in% c(0, terms), drop = FALSE]
    rest <- if (ncol(x)) frame[[1]] ~ x + offset(known) else frame[[1]] ~ offset(known)
    w <- model.weights(frame)
    smaller <- logLik(if (inherits(fit, "coxph")) survival::coxph(rest, weights = w, ties = fit$method)
        else survival::survreg(rest, weights = w, dist = fit$dist, scale = eval(fit$call$scale) %||% 0))
    -c(2 * smaller, attr(smaller, "df"))
}"""
_COX_WALD = """function(fit, terms) {
    at <- which(attr(model.matrix(fit), "assign") %in% terms & !is.na(coef(fit)))
    c(if (length(at)) coef(fit)[at] %*% solve(vcov(fit)[at, at], coef(fit)[at]) else 0, length(at))
}"""


def _survival_table(fit: List, kind: str, test: Value) -> Value:
    """Likelihood ratios, but Wald tests with strata or a robust variance, as in car."""
    if inherits(fit, "coxph.penal", "survreg.penal"):
        unsupported("Anova() for penalised terms")
    has_strata = attr(fit.get("terms"), "specials").get("strata") is not None
    is_wald = match_choice(test, ("LR", "Wald")) == "Wald" or has_strata or fit.get("naive.var")
    terms, measure = (
        _Terms(fit, kind, with_intercept=bool(is_wald) and inherits(fit, "survreg")),
        closure(_COX_WALD if is_wald else _COX_RATIO),
    )
    found = terms.changes(
        lambda left_out: tuple(as_doubles(invoke(measure, fit, np.array(left_out))))
    )
    labels = [label for label, count in zip(terms.labels, found[1], strict=True) if count]
    rises, df = found[:, found[1] > 0]
    table = {"Df": df, "Chisq": rises} if is_wald else {"LR Chisq": rises, "Df": df}
    heading = _heading(fit, kind) if is_wald else [_heading(fit, kind)[0].rstrip()]
    return anova_table(table | {"Pr(>Chisq)": upper_tail("chisq", rises, df)}, labels, heading)


def _deviance_table(fit: List, kind: str, test: str, estimate: str) -> Value:
    terms, heading = _Terms(fit, kind, with_intercept=False), _heading(fit, kind)
    (rises, df), dispersion = terms.by_refitting(), dispersion_of(fit)[0]
    if test == "LR":
        table = {
            "LR Chisq": rises / dispersion,
            "Df": df,
            "Pr(>Chisq)": upper_tail("chisq", rises / dispersion, df),
        }
        return anova_table(table, terms.labels, heading)
    error, source = {
        "pearson": (
            weighted_squares(residuals_glm(fit, "pearson").data, None),
            "Pearson residuals",
        ),
        "dispersion": (dispersion * residual_df(fit), "estimated dispersion"),
        "deviance": (as_number(fit.get("deviance")), "deviance"),
    }[estimate]
    table = _f_table(rises, df, error, residual_df(fit), "F value" if kind == "II" else "F values")
    note = f"Error estimate based on {source} \n"
    return anova_table(table, [*terms.labels, "Residuals"], [*heading, note])


@builtin(
    """Anova(mod, type = c("II", "III", 2, 3), test.statistic = NULL, white.adjust = FALSE,
    vcov. = NULL, singular.ok = NULL, error.estimate = c("pearson", "dispersion", "deviance"),
    idata = NULL, idesign = NULL, error = NULL, ...)"""
)
def anova(
    fit: Any,
    kind: Value = "II",
    test: Value = None,
    white: Value = False,
    covariance: Value = None,
    singular_ok: bool | None = None,
    estimate: Choice = "pearson",
    within: Value = None,
    design: Value = None,
    error: List | None = None,
    _dots: Unsupported = None,
) -> Value:
    """Test each term of an `lm`, `aov` or `glm` fit after all others but those that contain it.

    With `type = 3`, after all others. For `glm`, `test.statistic` is "LR", "Wald" or "F".
    For a matrix of repeated measures, `idata` and `idesign` describe its columns.
    """
    if not inherits(
        fit, "coxph", "survreg", "lm", "gls", "lme", "multinom", "polr", "lmerMod", "glmerMod"
    ):
        unsupported(
            "Anova() for fits other than those of lm, aov, glm, multinom, polr, survival, nlme and lme4"
        )
    kind = "II" if match_choice(as_string(kind), ("II", "III", "2", "3")) in ("II", "2") else "III"
    if error is not None and (
        old_class(fit)[0] not in ("lm", "aov") or covariance or as_string(white) != "FALSE"
    ):
        unsupported("'error' for other than the ordinary tests of a linear fit")
    if inherits(fit, "coxph", "survreg"):
        return _survival_table(fit, kind, test)
    if inherits(fit, "lmerMod", "glmerMod"):
        return _mixed_table(fit, kind, test)
    if inherits(fit, "lme"):
        table = _wald_table(with_design(fit), kind, Estimates.of(fit, covariance), "Chisq")
        return with_attr(invoke("[", table, np.array([2, 1, 3])), "heading", attr(table, "heading"))
    if inherits(fit, "gls"):
        test = match_choice(test, ("Chisq", "F"))
        return _wald_table(with_design(fit), kind, Estimates.of(fit, covariance), test)
    if inherits(fit, "mlm"):
        marked = _Terms(fit, kind, with_intercept=True).marked(with_intercept=within is not None)
        return multivariate_tests(fit, marked, kind, test, within, design)
    if not inherits(fit, "lm"):
        return _categorical_table(fit, kind)
    if inherits(fit, "rlm"):
        fit = replace_member(
            fit, "df.residual", length(fit.get("residuals")) - length(fit.get("coefficients"))
        )
        covariance = covariance or invoke("vcov", fit)
    if robust := white_covariance(fit, white):
        current().message("Coefficient covariances computed by hccm()")
    estimates = Estimates.of(fit, robust or covariance)
    if not (kind == "II" if singular_ok is None else singular_ok):
        refuse_aliased(estimates)
    if inherits(fit, "glm"):
        test = match_choice(test, ("LR", "Wald", "F"))
        return (
            _wald_table(fit, kind, estimates, "Chisq")
            if test == "Wald"
            else _deviance_table(fit, kind, test, estimate)
        )
    if robust or covariance is not None:
        return _wald_table(fit, kind, estimates, match_choice(test, ("F", "Chisq")))
    return _linear_table(fit, kind, estimates, error or fit)


alias("Manova", "Anova")
