"""Printing, summarising and plotting mixed models."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Ignored, Unsupported, builtin, invoke
from rlite.library.lme4.components import (
    covariance_as_matrix_class,
    fixed_effects,
    group_sizes,
    mixed_covariance,
    mixed_log_likelihood,
    mixed_residuals,
    variance_components,
)
from rlite.library.lme4.models import Fit
from rlite.library.stats.models.reports import coefficient_table
from rlite.toolkit.wording import call_text, formatted, write
from rlite.values import (
    MISSING,
    NA,
    NA_LGL,
    List,
    Value,
    array_attrs,
    as_doubles,
    as_flag,
    as_int,
    as_integers,
    as_logicals,
    as_number,
    as_string,
    as_strings,
    attr,
    character,
    dimnames_of,
    double,
    integer,
    length,
    names_attr,
    names_of,
    option,
    record,
    row_count,
    shaped,
)


def _texts(values: Any, **options: Any) -> list[Any]:
    return as_strings(invoke("format", values, **options))


@builtin(
    'print.VarCorr.merMod(x, digits = max(3, getOption("digits") - 2), comp = "Std.Dev.", formatter, ...)',
    visible=False,
)
def print_variances(
    x: List, digits: int, components: Value, _formatter: Unsupported = None, _dots: Ignored = None
) -> Value:
    """Print the random terms' "Variance" or "Std.Dev." (or both), and their correlations."""
    rows: list[list[Any]] = []
    spreads, correlations = [], []
    for group, block in x.items():
        names, size = as_strings(dimnames_of(block)[0]), row_count(block)
        shown = _texts(invoke("round", attr(block, "correlation"), max(2, digits - 2)), nsmall=2)
        rows += [["" if at else group, name] for at, name in enumerate(names)]
        correlations += [shown[at::size][:at] for at in range(size)]
        spreads += as_doubles(attr(block, "stddev")).tolist()
    if as_flag(attr(x, "useSc")):
        rows.append(["Residual", ""])
        spreads.append(as_number(attr(x, "sc")))
    labels, table = ["Groups", "Name"], np.array(rows, object)
    for label, power in (("Variance", 2), ("Std.Dev.", 1)):
        if any(label.startswith(str(each)) for each in as_strings(components)):
            table = np.column_stack([table, _texts(np.array(spreads) ** power, digits=digits)])
            labels.append(label)
    if most := max(map(len, correlations)):
        more = np.full((len(rows), most + 1), "", object)
        for row, texts in zip(more, correlations, strict=False):
            row[: len(texts)] = texts
        table, labels = np.column_stack([table, more]), [*labels, "Corr", *[""] * most]
    shape = array_attrs(table.shape, ([""] * len(rows), labels))
    invoke("print", character(table.ravel("F").tolist(), shape), quote=False)
    return x


def _overview(fit: Fit) -> dict[str, Any]:
    likelihood, points = mixed_log_likelihood(fit.value), as_int(fit.get("nAGQ"))
    title = "Linear mixed model fit by " + ("REML" if fit.reml else "maximum likelihood ")
    if fit.family:
        way = (
            "Laplace Approximation"
            if points == 1
            else f"Adaptive Gauss-Hermite Quadrature, nAGQ = {points}"
        )
        title = f"Generalized linear mixed model fit by maximum likelihood ({way})"
    misfit, count = -2 * as_number(likelihood), fit.parameters
    criteria = [
        misfit + 2 * count,
        misfit + np.log(fit.rows) * count,
        -misfit / 2,
        misfit,
        fit.rows - count,
    ]
    return {
        "methTitle": title,
        "objClass": attr(fit.value, "class"),
        "devcomp": record({"dims": integer([fit.rows, len(fit.beta)], names=["n", "p"])}),
        "isLmer": not fit.family,
        "useScale": fit.has_scale,
        "logLik": likelihood,
        "family": fit.family and fit.family.name,
        "link": fit.family and fit.family.object.get("link"),
        "ngrps": group_sizes(fit),
        "coefficients": None,
        "sigma": fit.sigma,
        "vcov": mixed_covariance(fit.value),
        "varcor": variance_components(fit.value),
        "AICtab": double([misfit], names=["REML"])
        if fit.reml
        else double(criteria, names=["AIC", "BIC", "logLik", "-2*log(L)", "df.resid"]),
        "call": fit.slots["call"],
        "residuals": mixed_residuals(fit.value, "pearson", True),
        "fitMsgs": fit.get("notes"),
        "optinfo": fit.slots["optinfo"],
        "corrSet": False,
    }


def _write_heading(report: List, places: int, gap: str) -> None:
    kind, call = as_string(report.get("objClass")), report.get("call")
    title, width = as_string(report.get("methTitle")), as_int(option("width"))
    if len(title) + len(kind) + 5 <= width:
        write(f"{title} ['{kind}']\n")
    else:
        write(
            "\n".join(as_strings(invoke("strwrap", f"{title} [{kind}]", width=width, exdent=2)))
            + "\n"
        )
    if report.get("family") is not None:
        write(f" Family: {as_string(report.get('family'))}  ( {as_string(report.get('link'))} )\n")
    for name in ("formula", "data", "weights", "offset", "control", "subset"):
        if call.arg(name) is not None and (gap or name != "control"):
            lines = call_text(call.arg(name)).split("\n")
            invoke("cat", f"{name.title():>7}:", character(lines), fill=True)
    criteria = invoke("round", report.get("AICtab"), places)
    write(gap)
    if length(criteria) == 1:
        write(f"REML criterion at convergence: {formatted(criteria)}\n")
    else:
        texts = [*_texts(as_doubles(criteria)[:-1]), formatted(as_doubles(criteria)[-1])]
        invoke("print", character(texts, names=names_attr(criteria)), quote=False)


def _write_random_part(report: List, digits: int, components: Value) -> None:
    write("Random effects:\n")
    print_variances(report.get("varcor"), digits, components)
    sizes = zip(names_of(report.get("ngrps")) or (), as_integers(report.get("ngrps")), strict=True)
    groups = "; ".join(f"{name}, {size}" for name, size in sizes)
    invoke(
        "cat",
        f"Number of obs: {as_int(report.get('devcomp').get('dims'))}, groups: ",
        groups,
        fill=True,
    )


def _write_notes(report: List, brief: bool) -> None:
    if notes := as_strings(report.get("fitMsgs")):
        write("\n".join(["fit warnings:", *map(str, notes), ""]))
    search = report.get("optinfo")
    code, name = as_int(search.get("conv").get("opt")), as_string(search.get("optimizer"))
    doubts, troubles = (
        as_strings(search.get("conv").get("lme4").get("messages")),
        as_strings(search.get("warnings")),
    )
    if not (code or doubts):
        return
    write(
        f"optimizer ({name}) convergence code: {code} ({as_string(search.get('message')) if code else 'OK'})"
    )
    if brief:
        write(f" ; {len(troubles)} optimizer warnings; {len(doubts)} lme4 warnings \n")
    else:
        write("\n".join(["", *map(str, doubts + troubles), "\n"]))


@builtin(
    """print.merMod(x, digits = max(3, getOption("digits") - 3), ranef.comp = "Std.Dev.",
    correlation = NULL, ...)""",
    visible=False,
)
def print_mixed(
    x: Value, digits: int, components: Value, _correlation: Ignored, _dots: Ignored
) -> Value:
    """Print a mixed model's criterion, random terms and fixed effects.

    As in lme4, only the printed summary shows the `correlation` of the fixed effects.
    """
    report = record(_overview(Fit(x)))
    _write_heading(report, 4, "")
    _write_random_part(report, digits, components)
    if len(Fit(x).beta):
        write("Fixed Effects:\n")
        invoke(
            "print.default",
            invoke("format", fixed_effects(x), digits=digits),
            print_gap=2,
            quote=False,
        )
    else:
        write("No fixed effect coefficients\n")
    _write_notes(report, brief=True)
    return x


@builtin("summary.merMod(object, correlation = NULL, use.hessian = NULL, ...)")
def summarise_mixed(
    x: Value, correlation: bool | None, curved: bool | None, _dots: Ignored
) -> Value:
    """Summarise a mixed model. Fixed effects get z tests from `glmer`, and t values from `lmer`."""
    fit = Fit(x)
    errors = np.sqrt(np.diag(shaped(mixed_covariance(x, curved))))
    table = coefficient_table(fit.beta, errors, fit.names, None)
    if fit.has_scale:
        table = invoke(
            "colnames<-", table, character(["Estimate", "Std. Error", "t value", "Pr(>|z|)"])
        )
    if not fit.family:
        table = invoke("[", table, MISSING, integer([1, 2, 3]), drop=False)
    return record(
        _overview(fit)
        | {
            "coefficients": table,
            "vcov": covariance_as_matrix_class(x, True, curved),
            "corrSet": NA if correlation is None else correlation,
        },
        "summary.merMod",
    )


def _write_correlations(covariance: Value) -> None:
    names, size = dimnames_of(covariance)[0], row_count(covariance)
    shown = np.array(
        _texts(invoke("round", invoke("cov2cor", covariance), 3), nsmall=3), object
    ).reshape(size, size)
    shown[np.triu_indices(size)] = ""
    rows = invoke("abbreviate", names, minlength=11)
    labels = as_strings(rows)[1:], as_strings(invoke("abbreviate", names, minlength=6))[:-1]
    write("\nCorrelation of Fixed Effects:\n")
    invoke(
        "print",
        character(shown[1:, :-1].ravel("F").tolist(), array_attrs((size - 1, size - 1), labels)),
        quote=False,
    )


@builtin(
    """print.summary.merMod(x, digits = max(3, getOption("digits") - 3), correlation = NULL,
    signif.stars = getOption("show.signif.stars"), ranef.comp = c("Variance", "Std.Dev."),
    show.resids = TRUE, symbolic.cor = FALSE, ...)""",
    visible=False,
)
def print_mixed_summary(
    x: List,
    digits: int,
    correlation: bool | None,
    stars: Value,
    components: Value,
    residuals: bool,
    _symbolic_cor: Unsupported,
    _dots: Ignored,
) -> Value:
    """Print the summary of a mixed model."""
    _write_heading(x, 1, "\n")
    write("\n")
    if residuals:
        write("Scaled residuals: \n")
        quartiles = invoke(
            "zapsmall", invoke("quantile", x.get("residuals"), na_rm=True), digits + 1
        )
        invoke(
            "print",
            double(as_doubles(quartiles), names=["Min", "1Q", "Median", "3Q", "Max"]),
            digits=digits,
        )
        write("\n")
    _write_random_part(x, digits, components)
    if size := row_count(x.get("coefficients")):
        write("\nFixed effects:\n")
        invoke("printCoefmat", x.get("coefficients"), digits=digits, signif_stars=stars)
    if correlation is None and as_logicals(x.get("corrSet"))[0] != NA_LGL:
        correlation = as_flag(x.get("corrSet"))
    if correlation is None and size > 12:
        invoke(
            "message",
            f"\nCorrelation matrix not shown by default, as p = {size} > 12.\n"
            "Use print(x, correlation=TRUE)  or\n    vcov(x)        if you need it\n",
        )
    elif size > 1 and correlation is not False:
        _write_correlations(invoke("as.matrix", x.get("vcov")))
    _write_notes(x, brief=False)
    return x
