"""Printing, summarising and comparing parametric survival models."""

from __future__ import annotations

import numpy as np

from rlite.engine import Choice, Dots, Ignored, Unsupported, builtin, evaluate, invoke
from rlite.library.stats.models.formulas import (
    environment_of,
    keeping_terms,
    term_labels,
    with_arguments,
)
from rlite.library.stats.models.generics import log_likelihood
from rlite.library.stats.models.reports import anova_table
from rlite.library.stats.p_values import two_sided, upper_tail
from rlite.library.survival.curves import omissions, p_text
from rlite.library.survival.distributions import law_of
from rlite.library.survival.hazard_reports import rounded
from rlite.toolkit.fields import numbers, without_nulls
from rlite.toolkit.fit_checks import fit_of_class
from rlite.toolkit.wording import call_text, formatted, write, write_call
from rlite.values import (
    NA_REAL,
    List,
    Value,
    as_flag,
    as_int,
    as_number,
    as_string,
    as_strings,
    character,
    data_frame,
    double,
    length,
    matrix,
    names_of,
    record,
    row_count,
    shaped,
)


def _freedom(fit: List) -> float:
    return float(numbers(fit, "df").sum())


def write_scale(fit: List, digits: int | None) -> None:
    scale = fit.get("scale")
    if row_count(fit.get("var")) == length(fit.get("coefficients")):
        write(f"\nScale fixed at {formatted(scale, digits)} \n")
    elif length(scale) == 1:
        write(f"\nScale= {formatted(scale, digits)} \n")
    else:
        write("\nScale:\n")
        invoke("print", scale, digits=digits)


def _write_likelihoods(fit: List, is_summary: bool) -> None:
    (null, full), df = numbers(fit, "loglik"), _freedom(fit) - as_int(fit.get("idf"))
    write(f"Loglik(model)= {rounded(full, 1)}   Loglik(intercept only)= {rounded(null, 1)}\n")
    if df > 0:
        tail = invoke("pchisq", 2 * (full - null), df, lower_tail=False)
        p = formatted(invoke("signif", tail, 2)) if is_summary else p_text(tail, 3)
        write(
            f"\tChisq= {rounded(2 * (full - null), 2)} on {rounded(df, 1)} degrees of freedom, p= {p} \n"
        )


def _write_size(fit: List, size: int) -> None:
    write(f"n={size} ({omissions(fit)})\n" if omissions(fit) else f"n= {size} \n")


@builtin("print.survreg(x, ...)", visible=False)
def print_survreg(x: Value, dots: Dots) -> Value:
    """Print the coefficients, the scale and the likelihood-ratio test."""
    fit = fit_of_class(x, "survreg")
    aliased = np.isnan(numbers(fit, "coefficients")).sum()
    note = f" ({aliased} not defined because of singularities)" if aliased else ""
    write_call(fit, after=f"\n\nCoefficients:{note}\n")
    invoke("print", fit.get("coefficients"), dots)
    write_scale(fit, None)
    write("\n")
    _write_likelihoods(fit, is_summary=False)
    _write_size(fit, length(fit.get("linear.predictors")))
    return x


@builtin("summary.survreg(object, correlation = FALSE, ...)")
def summarise_survreg(x: Value, correlation: bool, _dots: Ignored) -> Value:
    """Test each coefficient, and the logarithm of the scale."""
    fit = fit_of_class(x, "survreg")
    errors = np.sqrt(np.diag(shaped(fit.get("var"))))
    values = np.append(numbers(fit, "coefficients"), np.log(numbers(fit, "scale")))[: len(errors)]
    names = [
        *(names_of(fit.get("coefficients")) or ()),
        *(names_of(fit.get("scale")) or ["Log(scale)"]),
    ]
    columns = {"Value": values, "Std. Error": errors}
    if robust := fit.get("naive.var") is not None:
        columns = {
            "Value": values,
            "Std. Err": errors,
            "(Naive SE)": np.sqrt(np.diag(shaped(fit.get("naive.var")))),
        }
    columns |= {"z": values / errors, "p": two_sided(values / errors, None)}
    law = law_of(fit.get("dist"), fit.get("parms"))
    parms = (
        "" if law.parms is None else f": parmameters= {' '.join(map(str, as_strings(law.parms)))}"
    )
    kept = ("call", "df", "loglik", "iter", "na.action", "idf", "scale", "coefficients", "var")
    fields = without_nulls({name: fit.get(name) for name in kept}) | {
        "table": matrix(
            np.column_stack(list(columns.values())), names[: len(errors)], list(columns)
        ),
        "correlation": invoke("cov2cor", fit.get("var")) if correlation else None,
        "parms": f"{law.title} distribution{parms}",
        "n": length(fit.get("linear.predictors")),
        "chi": 2 * np.diff(numbers(fit, "loglik")),
        "robust": robust,
    }
    return record(fields, "summary.survreg")


@builtin(
    "print.summary.survreg(x, digits = max(options()$digits - 4, 3), signif.stars = FALSE, ...)",
    visible=False,
)
def print_survreg_summary(x: Value, digits: int, stars: bool, _dots: Ignored) -> Value:
    """Print the summary of a parametric survival model."""
    fit = fit_of_class(x, "summary.survreg")
    write_call(fit, "\nCall:\n")
    invoke(
        "printCoefmat",
        fit.get("table"),
        digits=digits,
        signif_stars=stars,
        P_values=True,
        has_Pvalue=True,
    )
    write_scale(fit, digits)
    write(f"\n{as_string(fit.get('parms'))}\n")
    _write_likelihoods(fit, is_summary=True)
    if as_flag(fit.get("robust")):
        write("(Loglikelihood assumes independent observations)\n")
    invoke("cat", "Number of Newton-Raphson Iterations:", invoke("format", fit.get("iter")), "\n")
    _write_size(fit, as_int(fit.get("n")))
    if length(table := fit.get("correlation")) > 1:
        texts = invoke("format", invoke("round", table, digits))
        texts = invoke("[<-", texts, invoke("upper.tri", texts, True), value="")
        write("\nCorrelation of Coefficients:\n")
        invoke("print", invoke("[", texts, -1, -row_count(texts), drop=False), quote=False)
    write("\n")
    return x


@builtin("vcov.survreg(object, complete = TRUE, ...)")
def survreg_covariance(x: Value, _complete: Unsupported, _dots: Ignored) -> Value:
    """Give the covariance of the coefficients and the logarithm of the scale."""
    return fit_of_class(x, "survreg").get("var")


@builtin("nobs.survreg(object, ...)")
def survreg_size(x: Value, _dots: Ignored) -> Value:
    """Count the rows that were fitted."""
    return length(fit_of_class(x, "survreg").get("linear.predictors"))


@builtin("logLik.survreg(object, ...)")
def survreg_log_likelihood(x: Value, dots: Dots) -> Value:
    """Give the log-likelihood of a parametric survival model."""
    fit = fit_of_class(x, "survreg")
    return log_likelihood(numbers(fit, "loglik")[1], _freedom(fit), nobs=survreg_size(x, dots))


@builtin("extractAIC.survreg(fit, scale, k = 2, ...)")
def survreg_aic(x: Value, _scale: Ignored = None, k: float = 2.0, _dots: Ignored = None) -> Value:
    """Give the number of parameters, and the AIC with a penalty of `k` for each."""
    fit = fit_of_class(x, "survreg")
    return double([_freedom(fit), k * _freedom(fit) - 2 * numbers(fit, "loglik")[1]])


def _change(before: list[str], after: list[str]) -> str:
    added, dropped = [t for t in after if t not in before], [t for t in before if t not in after]
    if added and dropped:
        return ""
    return "".join([*(f"+{term}" for term in added), *(f"-{term}" for term in dropped)]) or "="


@builtin('anova.survreg(object, ..., test = c("Chisq", "none"))')
def survreg_anova(x: Value, others: Dots, test: Choice) -> Value:
    """Test terms in the order of the formula, or each model against the one before it."""
    fits = [fit_of_class(each, "survreg") for each in (x, *others)]
    terms, call = fits[0].get("terms"), fits[0].get("call")
    if not others:
        formulas = [keeping_terms(terms, range(count)) for count in range(len(term_labels(terms)))]
        fits[:0] = [
            evaluate(with_arguments(call, [("formula", each)]), environment_of(terms))
            for each in formulas
        ]
    left = np.array([as_number(fit.get("df.residual")) for fit in fits])
    misfit = np.array([-2 * numbers(fit, "loglik")[1] for fit in fits])
    df, gain = -np.diff(left, prepend=NA_REAL), -np.diff(misfit, prepend=NA_REAL)
    p = (
        {
            "Pr(>Chi)": np.append(
                NA_REAL, upper_tail("chisq", (gain * np.sign(df))[1:], np.abs(df[1:]))
            )
        }
        if test == "Chisq"
        else {}
    )
    if not others:
        fixed = row_count(fits[0].get("var")) == length(fits[0].get("coefficients"))
        heading = [
            "Analysis of Deviance Table\n", " distribution with  link\n",
            f"Response: {call_text(terms.args[0])}\n",
            f"Scale fixed at {formatted(fits[0].get('scale'))} \n" if fixed else "Scale estimated\n",
            "Terms added sequentially (first to last)",
        ]  # fmt: skip
        columns = {"Df": df, "Deviance": gain, "Resid. Df": left, "-2*LL": misfit}
        return anova_table(columns | p, ["NULL", *term_labels(terms)], heading)
    labels = [term_labels(fit.get("terms")) for fit in fits]
    changes = [
        _change(labels[at - 1], labels[at]) or f"{at} vs. {at + 1}" for at in range(1, len(fits))
    ]
    sides = character([call_text(fit.get("terms").args[1]) for fit in fits])
    return data_frame(
        {
            "Terms": sides,
            "Resid. Df": left,
            "-2*LL": misfit,
            "Test": character(["", *changes]),
            "Df": df,
            "Deviance": gain,
        }
        | p
    )
