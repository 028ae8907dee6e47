"""Printing, summarising and comparing Cox models."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Dots, Ignored, builtin, invoke
from rlite.library.stats.models.formulas import keeping_terms, term_labels
from rlite.library.stats.models.generics import log_likelihood
from rlite.library.stats.models.reports import anova_table
from rlite.library.stats.p_values import two_sided, upper_tail
from rlite.library.survival.curves import omissions, p_text
from rlite.library.survival.hazards import CoxModel, FittedCox, penalised_estimates
from rlite.numerics.survival.cox import fit_cox
from rlite.syntax.deparser import deparse
from rlite.toolkit.fields import numbers, without_nulls
from rlite.toolkit.fit_checks import fit_of_class, own
from rlite.toolkit.wording import call_text, formatted, write, write_call
from rlite.values import (
    NA_REAL,
    Array,
    Double,
    List,
    RError,
    Value,
    as_doubles,
    as_flag,
    as_int,
    as_number,
    as_string,
    character,
    deferred,
    double,
    matrix,
    names_attr,
    names_of,
    record,
    shaped,
)


def _freedom(fit: List) -> Any:
    if fit.get("df") is not None:
        return float(numbers(fit, "df").sum())
    return int((~np.isnan(as_doubles(fit.get("coefficients")))).sum())


def _errors(fit: List, name: str = "var") -> Array:
    return np.sqrt(np.diag(shaped(fit.get(name))))


def _coefficients(fit: List, p_label: str, scale: float = 1.0) -> Value:
    beta, errors = numbers(fit, "coefficients") * scale, _errors(fit) * scale
    columns = {"coef": beta, "exp(coef)": np.exp(beta), "se(coef)": errors}
    if fit.get("naive.var") is not None:
        columns |= {"se(coef)": _errors(fit, "naive.var") * scale, "robust se": errors}
    with np.errstate(invalid="ignore"):
        columns |= {"z": beta / errors, p_label: two_sided(beta / errors, None)}
    table = np.column_stack(list(columns.values()))
    return matrix(
        np.where(np.isnan(table), NA_REAL, table),
        names_attr(fit.get("coefficients")),
        list(columns),
    )


def _test(statistic: float, df: float) -> Value:
    p = as_number(invoke("pchisq", statistic, df, lower_tail=False))
    return double([statistic, df, p], names=["test", "df", "pvalue"])


def likelihood_ratio(fit: List, df: float) -> Value:
    return _test(2 * np.diff(numbers(fit, "loglik"))[0], df)


def hazard_ratios(fit: List, level: float, scale: float) -> Value:
    beta, percent = as_doubles(fit.get("coefficients")) * scale, rounded(100 * level, 2)
    if not level or not len(beta):
        return None
    margin = as_number(invoke("qnorm", (1 + level) / 2)) * _errors(fit) * scale
    ratios = np.exp(np.column_stack([beta, -beta, beta - margin, beta + margin]))
    labels = ["exp(coef)", "exp(-coef)", f"lower .{percent}", f"upper .{percent}"]
    return matrix(ratios, names_attr(fit.get("coefficients")), labels)


def write_concordance(report: List, digits: int) -> None:
    share, error = (rounded(each, 3, digits) for each in numbers(report, "concordance"))
    write(f"Concordance= {share}  (se = {error} )")


def rounded(x: Any, places: int, digits: int | None = None) -> str:
    return formatted(invoke("round", x, places), digits)


def write_sizes(fit: List, indent: str) -> None:
    subjects = "" if fit.get("n.id") is None else f", unique id= {as_int(fit.get('n.id'))}"
    write(
        f"{indent}n= {as_int(fit.get('n'))}{subjects}, number of events= {as_int(fit.get('nevent'))} \n"
    )
    if omissions(fit):
        write(f"   ({omissions(fit)})\n")


@builtin(
    "print.coxph(x, digits = max(1L, getOption('digits') - 3L), signif.stars = FALSE, ...)",
    visible=False,
)
def print_coxph(x: Value, digits: int, stars: bool, dots: Dots) -> Value:
    """Print a Cox model's coefficients and its likelihood-ratio test."""
    fit = fit_of_class(x, "coxph")
    if fit.get("coefficients") is None:
        write_call(fit, "Call:  ", "\n\n")
        write(f"Null model\n  log likelihood= {formatted(fit.get('loglik'))} \n")
        size = as_int(fit.get("n"))
        write(f"  n={size} ({omissions(fit)})\n" if omissions(fit) else f"  n= {size} \n")
        return x
    write_call(record({"call": fit.get("userCall") or fit.get("call")}), after="\n\n")
    invoke(
        "printCoefmat",
        _coefficients(fit, "p"),
        dots,
        digits=digits,
        signif_stars=stars,
        P_values=True,
        has_Pvalue=True,
    )
    chisq, df, p = as_doubles(likelihood_ratio(fit, _freedom(fit)))
    write(
        f"\nLikelihood ratio test={rounded(chisq, 2, digits)}  on {df:.0f} df, p={p_text(p, digits)}\n"
    )
    write_sizes(fit, "")
    return x


@builtin("summary.coxph(object, conf.int = 0.95, scale = 1, ...)")
def summarise_coxph(x: Value, level: float, scale: float, _dots: Ignored) -> Value:
    """Give hazard ratios (for `scale` units) with their limits, the concordance and three tests."""
    fit = fit_of_class(x, "coxph")
    if fit.get("coefficients") is None:
        return fit
    df, (null, full), size = _freedom(fit), numbers(fit, "loglik"), as_int(fit.get("n"))
    wald = as_doubles(_test(as_number(fit.get("wald.test")), df))
    fields = {
        name: fit.get(name) for name in ("call", "fail", "na.action", "n", "loglik", "nevent")
    }
    fields |= without_nulls({
        "coefficients": _coefficients(fit, "Pr(>|z|)", scale),
        "conf.int": hazard_ratios(fit, level, scale),
        "logtest": likelihood_ratio(fit, df),
        "sctest": _test(as_number(fit.get("score")), df),
        "rsq": double(-np.expm1(np.array([null - full, null]) * 2 / size), names=["rsq", "maxrsq"]),
        "waldtest": double([round(wald[0], 2), *wald[1:]], names=["test", "df", "pvalue"]),
        "robscore": fit.get("rscore") and _test(as_number(fit.get("rscore")), df),
        "used.robust": fit.get("naive.var") is not None,
        "concordance": deferred(
            Double, 2, lambda: numbers(fit, "concordance")[5:], {"names": character(["C", "se(C)"])}
        ),
    })  # fmt: skip
    return record(fields, "summary.coxph")


@builtin(
    """print.summary.coxph(x, digits = max(getOption("digits") - 3, 3),
    signif.stars = getOption("show.signif.stars"), ...)""",
    visible=False,
)
def print_cox_summary(x: Value, digits: int, stars: Value, dots: Dots) -> Value:
    """Print the summary of a Cox model."""
    fit = fit_of_class(x, "summary.coxph")
    write_call(fit, after="\n\n")
    write_sizes(fit, "  ")
    write("\n")
    invoke("printCoefmat", fit.get("coefficients"), dots, digits=digits, signif_stars=stars)
    if fit.get("conf.int") is not None:
        write("\n")
        invoke("print", fit.get("conf.int"), digits=digits)
    write("\n")
    write_concordance(fit, digits)
    p_digits = max(1, as_int(invoke("getOption", "digits")) - 6)
    tests = {
        "Likelihood ratio test": "logtest",
        "Wald test": "waldtest",
        "Score (logrank) test": "sctest",
    }
    for title, name in tests.items():
        chisq, df, p = numbers(fit, name)
        write(
            f"\n{title:21}= {rounded(chisq, 2, digits)}  on {df:.0f} df,   p={p_text(p, p_digits)}"
        )
    if fit.get("robscore") is not None:
        chisq, _, p = numbers(fit, "robscore")
        write(f",   Robust = {rounded(chisq, 2, digits)}  p={p_text(p, p_digits)}")
    write("\n\n")
    if as_flag(fit.get("used.robust")):
        write(
            "  (Note: the likelihood ratio and score tests assume independence of\n"
            "     observations within a cluster, the Wald and robust score tests do not).\n"
        )
    return x


@builtin("vcov.coxph(object, complete = TRUE, ...)")
def cox_covariance(x: Value, complete: bool, _dots: Ignored) -> Value:
    """Give the covariance of a Cox model's coefficients; `complete` keeps the aliased ones."""
    fit = fit_of_class(x, "coxph")
    kept = ~np.isnan(as_doubles(fit.get("coefficients"))) | complete
    names = np.array(names_of(fit.get("coefficients")) or [])[kept].tolist()
    return matrix(
        as_doubles(fit.get("var")).reshape(len(kept), len(kept))[np.ix_(kept, kept)], names, names
    )


@builtin("logLik.coxph(object, ...)")
def cox_log_likelihood(x: Value, _dots: Ignored) -> Value:
    """Give the log partial likelihood. The number of events counts as the sample size."""
    fit = fit_of_class(x, "coxph")
    return log_likelihood(numbers(fit, "loglik")[-1], _freedom(fit), nobs=fit.get("nevent"))


@builtin("fitted.coxph(object, ...)")
def cox_fitted(x: Value, _dots: Ignored) -> Value:
    """Give the linear predictors."""
    return fit_of_class(x, "coxph").get("linear.predictors")


@builtin("nobs.coxph(object, ...)")
def cox_events(x: Value, _dots: Ignored) -> Value:
    """Count the events."""
    return fit_of_class(x, "coxph").get("nevent")


@builtin("extractAIC.coxph(fit, scale, k = 2, ...)")
def cox_aic(x: Value, _scale: Ignored = None, k: float = 2.0, _dots: Ignored = None) -> Value:
    """Give the number of coefficients, and the AIC with a penalty of `k` for each."""
    fit = fit_of_class(x, "coxph")
    return double([_freedom(fit), k * _freedom(fit) - 2 * numbers(fit, "loglik")[-1]])


def _terms_in_turn(model: FittedCox) -> tuple[list[str], list[tuple[float, float]]]:
    """The log-likelihood and the degrees of freedom as each term is added."""
    fit, source = model.fit, model.source
    ties, settings = as_string(fit.get("method")), invoke(own("survival", "coxph.control"))
    labels = [str(each) for each in names_of(fit.get("pterms")) or model.columns.assign]
    steps = [(numbers(fit, "loglik")[0], 0.0)]
    for count in range(1, len(labels)):
        kept = [
            at for at, label in enumerate(term_labels(source.terms)) if label not in labels[count:]
        ]
        part = CoxModel(
            source.with_terms(keeping_terms(source.terms, kept)), ties, fit.get("contrasts")
        )
        start = np.zeros(len(part.means))
        if part.source.penalised():
            fields = penalised_estimates(part, start, settings)[1]
            steps.append((fields["loglik"].data[1], fields["df"].sum()))
        else:
            found = fit_cox(part.data, part.offset, start, 1e-9, 20, 1e-12)
            steps.append((found.last.value, float(np.count_nonzero(np.diag(found.variance)))))
    steps.append((numbers(fit, "loglik")[-1], _freedom(fit)))
    return ["NULL", *labels], steps[: len(labels) + 1]


@builtin('anova.coxph(object, ..., test = "Chisq")')
def cox_anova(x: Value, others: Dots, test: Value) -> Value:
    """Test terms in the order of the formula, or each model against the one before it."""
    fits = [fit_of_class(each, "coxph") for each in (x, *others)]
    if any(fit.get("naive.var") is not None for fit in fits):
        raise RError("Can't do anova tables with robust variances")
    response, rows = call_text(fits[0].get("terms").args[0]), None
    if len(fits) > 1:
        if len({as_int(fit.get("n")) for fit in fits}) > 1:
            raise RError("models were not all fit to the same size of dataset")
        steps = [(numbers(fit, "loglik")[-1], _freedom(fit)) for fit in fits]
        models = [
            f" Model {at}: ~ {deparse(fit.get('terms').args[1])}" for at, fit in enumerate(fits, 1)
        ]
        heading = [
            f"Analysis of Deviance Table\n Cox model: response is  {response}",
            "\n".join(models),
        ]
    else:
        rows, steps = _terms_in_turn(FittedCox(x))
        heading = [
            f"Analysis of Deviance Table\n Cox model: response is {response}\n"
            "Terms added sequentially (first to last)\n"
        ]
    loglik, df = np.array(steps).T
    chisq, df = np.abs(2 * np.diff(loglik, prepend=np.nan)), np.abs(np.diff(df, prepend=np.nan))
    table = {"loglik": loglik, "Chisq": chisq, "Df": df}
    if test is not None:
        table["Pr(>|Chi|)"] = upper_tail("chisq", chisq, df)
    return anova_table(table, rows, heading)
