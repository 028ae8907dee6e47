"""Printing survival models that have penalised terms."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Ignored, Unsupported, builtin, invoke
from rlite.library.stats.p_values import upper_tail
from rlite.library.survival.curves import omissions, p_text
from rlite.library.survival.hazard_reports import (
    hazard_ratios,
    likelihood_ratio,
    rounded,
    write_concordance,
    write_sizes,
)
from rlite.library.survival.parametric_reports import write_scale
from rlite.numerics.survival.cox import generalised_inverse
from rlite.toolkit.fields import numbers, without_nulls
from rlite.toolkit.fit_checks import fit_of_class
from rlite.toolkit.wording import formatted, write, write_call
from rlite.values import (
    NA_REAL,
    Array,
    List,
    Value,
    as_doubles,
    as_integers,
    as_string,
    as_strings,
    attrs_of,
    character,
    double,
    length,
    matrix,
    names_of,
    record,
    shaped,
)

_LABELS = ["coef", "se(coef)", "se2", "Chisq", "DF", "p"]
_NO_ESTIMATE = [NA_REAL] * 3


def _tests(fit: List, by_term: bool, longest: int = 25) -> Value:
    """A row for each coefficient, two for a spline and one for a frailty."""
    beta, names = as_doubles(fit.get("coefficients")), names_of(fit.get("coefficients")) or []
    variances = [shaped(fit.get(name)) for name in ("var", "var2")]
    rows: list[tuple[Any, list[float]]] = []

    def estimate(contrast: Array, at: Array) -> list[float]:
        value = float(contrast @ beta[at])
        errors = [np.sqrt(contrast @ each[np.ix_(at, at)] @ contrast) for each in variances]
        return [value, *errors, (value / errors[0]) ** 2, 1]

    for (label, places), df in zip(fit.get("assign2").items(), numbers(fit, "df"), strict=False):
        at, penalty = as_integers(places) - 1, fit.get("printfun").get(label)
        kind = penalty and as_string(penalty.get("kind"))
        if kind in ("gamma", "gauss") and at[0] >= len(beta):
            chisq = np.nansum(numbers(fit, "frail") ** 2 / numbers(fit, "fvar"))
            rows.append((label, [*_NO_ESTIMATE, chisq, df]))
            continue
        precision = generalised_inverse(variances[0][np.ix_(at, at)])
        chisq = beta[at] @ precision @ beta[at]
        if kind == "pspline":
            line = np.column_stack([np.ones(len(at)), numbers(penalty, "centres")])
            slope = estimate(np.linalg.solve(line.T @ precision @ line, line.T @ precision)[1], at)
            rows += [
                (f"{label}, linear", slope),
                (f"{label}, nonlin", [*_NO_ESTIMATE, chisq - slope[3], df - 1]),
            ]
        elif kind in ("gamma", "gauss") or (by_term and len(at) > 1):
            rows.append((label, [*_NO_ESTIMATE, chisq, df]))
        else:
            rows += [(names[each], estimate(np.ones(1), np.array([each]))) for each in at]
    table = np.array([row for _, row in rows])
    p = upper_tail("chisq", table[:, 3], np.maximum(table[:, 4], 0.5))
    return matrix(np.column_stack([table, p]), [label[:longest] for label, _ in rows], _LABELS)


def _write_as_text(table: Value, digits: int) -> None:
    columns = list(shaped(table).T.copy())
    columns[3:] = (
        *(invoke("round", each, 2) for each in columns[3:5]),
        invoke("signif", columns[5], 2),
    )
    texts = [
        "" if np.isnan(value) else text
        for column in columns
        for value, text in zip(
            as_doubles(column), as_strings(invoke("format", column, digits=digits)), strict=True
        )
    ]
    invoke("print", character(texts, attrs_of(table)), quote=False)


def _searches(fit: List, digits: int | None) -> list[str]:
    """What was found of each penalty's parameter."""
    lines = []
    for label, penalty in fit.get("printfun").items():
        kind, history = as_string(penalty.get("kind")), fit.get("history").get(label)
        if kind == "pspline":
            lines.append(f"Theta= {formatted(history.get('theta'), digits)}")
        elif kind != "ridge":
            lines.append(f"Variance of random effect= {formatted(penalty.get('used'), digits)}")
        if kind == "gamma":
            lines[-1] += f"   I-likelihood = {rounded(history.get('c.loglik'), 1, 10)}"
    return lines


def _write_search(fit: List, lines: list[Any]) -> None:
    outer, inner = numbers(fit, "iter")
    write(f"Iterations: {outer:.0f} outer, {inner:.0f} Newton-Raphson\n")
    write("".join(f"     {line} \n" for line in lines))
    invoke(
        "cat",
        "Degrees of freedom for terms=",
        invoke("format", invoke("round", fit.get("df"), 1)),
        "\n",
    )


def _test_text(test: Value, digits: int) -> str:
    chisq, df, p = as_doubles(test)
    return (
        f"Likelihood ratio test={rounded(chisq, 2, digits)}  on {rounded(df, 2, digits)} df, "
        f"p={p_text(p, max(1, digits - 4))}"
    )


@builtin(
    "print.coxph.penal(x, terms = FALSE, maxlabel = 25, digits = max(options()$digits - 4, 3), ...)",
    visible=False,
)
def print_penalised_cox(
    x: Value, by_term: bool, longest: int, digits: int, _dots: Ignored
) -> Value:
    """Print a Cox model with penalised terms; a spline is split into a line and the rest."""
    fit = fit_of_class(x, "coxph.penal")
    write_call(fit, after="\n\n")
    invoke(
        "printCoefmat", _tests(fit, by_term, longest), digits=digits, signif_stars=False,
        P_values=True, has_Pvalue=True, na_print="",
    )  # fmt: skip
    write("\n")
    _write_search(fit, _searches(fit, digits))
    write(_test_text(likelihood_ratio(fit, numbers(fit, "df").sum()), digits) + "\n")
    write_sizes(fit, "")
    return x


@builtin("summary.coxph.penal(object, conf.int = 0.95, scale = 1, terms = FALSE, ...)")
def summarise_penalised_cox(
    x: Value, level: float, scale: float, by_term: bool, _dots: Ignored
) -> Value:
    """Give the tests and hazard ratios of a Cox model with penalised terms."""
    fit = fit_of_class(x, "coxph.penal")
    fields = {
        name: fit.get(name) for name in ("call", "na.action", "n", "nevent", "loglik", "iter", "df")
    }
    fields |= {
        "coefficients": _tests(fit, by_term),
        "print2": character(_searches(fit, None)),
        "conf.int": hazard_ratios(fit, level, scale),
        "logtest": likelihood_ratio(fit, numbers(fit, "df").sum()),
        "concordance": double(numbers(fit, "concordance")[5:], names=["C", "se(C)"]),
    }
    return record(without_nulls(fields), "summary.coxph.penal")


@builtin(
    "print.summary.coxph.penal(x, digits = max(options()$digits - 3, 3), maxlabel = 25, ...)",
    visible=False,
)
def print_penalised_summary(x: Value, digits: int, _longest: Unsupported, _dots: Ignored) -> Value:
    """Print the summary of a Cox model with penalised terms."""
    report = fit_of_class(x, "summary.coxph.penal")
    write_call(report, after="\n\n")
    write_sizes(report, "  ")
    write("\n")
    _write_as_text(report.get("coefficients"), digits)
    if report.get("conf.int") is not None:
        write("\n")
        invoke("print", report.get("conf.int"), digits=digits)
    write("\n")
    _write_search(report, as_strings(report.get("print2")))
    write_concordance(report, digits)
    chisq, df, p = numbers(report, "logtest")
    write(
        f"\nLikelihood ratio test= {rounded(chisq, 2, digits)}  on {rounded(df, 2, digits)} df,"
        f"   p={p_text(p, 1)}\n\n"
    )
    return x


@builtin(
    "print.survreg.penal(x, terms = FALSE, maxlabel = 25, digits = max(options()$digits - 4, 3), ...)",
    visible=False,
)
def print_penalised_survreg(
    x: Value, by_term: bool, longest: int, digits: int, _dots: Ignored
) -> Value:
    """Print a parametric survival model with penalised terms."""
    fit = fit_of_class(x, "survreg.penal")
    write_call(fit, after="\n\n")
    _write_as_text(_tests(fit, by_term, longest), digits)
    write_scale(fit, digits)
    write("\n")
    _write_search(fit, _searches(fit, digits))
    df, size = (
        numbers(fit, "df").sum() - numbers(fit, "idf")[0],
        length(fit.get("linear.predictors")),
    )
    chisq, _, p = as_doubles(likelihood_ratio(fit, df))
    write(_test_text(double([chisq, round(df, 1), p]), digits))
    write(f"\n  n={size} ({omissions(fit)})\n" if omissions(fit) else f"  n= {size} \n")
    return x
