"""Shorter summaries of fits and data than those of `summary`."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import (
    Context,
    Dots,
    Invisible,
    LazyDots,
    Unsupported,
    builtin,
    closure,
    evaluate,
    invoke,
)
from rlite.library.base.display.paragraphs import wrapped
from rlite.library.base.display.printer import print_value
from rlite.library.stats.models.generics import write_omissions
from rlite.library.stats.models.wald import Estimates
from rlite.library.stats.p_values import two_sided, upper_tail
from rlite.toolkit.fields import numbers
from rlite.toolkit.wording import call_text, formatted, write
from rlite.values import (
    Array,
    Call,
    Double,
    Function,
    List,
    Value,
    as_doubles,
    as_flag,
    as_int,
    as_integers,
    as_number,
    as_string,
    as_strings,
    attr,
    attrs_of,
    character,
    class_of,
    dimnames_of,
    double,
    inherits,
    is_atomic,
    is_data_frame,
    is_logical,
    is_matrix,
    is_numeric,
    is_object,
    length,
    make_call,
    matrix,
    names_attr,
    names_of,
    option,
    record,
    row_count,
    row_labels,
    shaped,
    unsupported,
)


def _is_fit(x: Value) -> bool:
    return inherits(x, "lm") and not inherits(x, "mlm")


def _summary(fit: List) -> List:
    return invoke("summary.lm" if inherits(fit, "aov") else "summary", fit)


def _family(fit: List) -> tuple[str, str]:
    family = fit.get("family")
    return as_string(family.get("family")), as_string(family.get("link"))


def _has_ratios(fit: List) -> bool:
    """Whether the exponentials of the coefficients are ratios of odds or of means."""
    return inherits(fit, "glm") and _family(fit)[1] in ("log", "logit")


def _tests(fit: List, estimates: Estimates, summary: List) -> Value:
    labels = as_strings(dimnames_of(summary.get("coefficients"))[1])
    errors = np.sqrt(estimates.covariance.diagonal())
    ratios = estimates.values / errors
    df = as_number(fit.get("df.residual")) if labels[2] == "t value" else None
    cells = np.c_[estimates.values, errors, ratios, two_sided(ratios, df)]
    return matrix(cells, estimates.names, labels)


def _categorical_summary(fit: List, is_brief: bool, exponentiate: bool) -> Value:
    if exponentiate:
        unsupported("'exponentiate' for this fit; use exp(coef(fit))")
    summary = invoke("summary", fit)
    if inherits(fit, "polr"):
        table, names = (
            shaped(summary.get("coefficients")),
            as_strings(invoke("rownames", summary.get("coefficients"))),
        )
        cut = length(fit.get("coefficients"))
        rows = {" Coefficients:": slice(cut), " Intercepts (Thresholds):": slice(cut, None)}
        blocks = {title: (table[at, 0], table[at, 1], names[at]) for title, at in rows.items()}
    else:
        names = as_strings(fit.get("vcoefnames"))
        values, errors = (
            shaped(summary.get(name)).reshape(-1, len(names))
            for name in ("coefficients", "standard.errors")
        )
        levels = as_strings(fit.get("lev") or fit.get("lab"))[1:]
        blocks = {
            f"  {level} ": (b, se, names)
            for level, b, se in zip(levels, values, errors, strict=True)
        }
    headings = ["Estimate", "Std. Error", "z value", "Pr(>|z|)"]
    tables = {
        title: matrix(np.c_[b, se, b / se, two_sided(b / se, None)], rows, headings)
        for title, (b, se, rows) in blocks.items()
    }
    fields = {
        "call": fit.get("call"),
        "header": not is_brief,
        "tables": record(tables),
        "deviance": fit.get("deviance"),
    }
    return record(
        fields | {name: invoke(name, fit) for name in ("logLik", "AIC", "BIC")},
        f"S.{'polr' if inherits(fit, 'polr') else 'multinom'}",
    )


@builtin('print.S.polr(x, digits = max(3, getOption("digits") - 3), ...)')
@builtin('print.S.multinom(x, digits = max(3, getOption("digits") - 3), ...)')
def print_categorical(x: List, digits: int, dots: LazyDots) -> Invisible:
    """Print the summary of an ordinal or multinomial fit."""
    if as_flag(x.get("header")):
        _write_wrapped_call(x)
    write("\nCoefficients:\n" * inherits(x, "S.multinom"))
    for title, table in x.get("tables").items():
        write(f"\n{title}\n")
        invoke("printCoefmat", table, dots, digits=digits)
    shown = (
        formatted(x.get("deviance"), digits)
        if inherits(x, "S.multinom")
        else formatted(x.get("deviance"), nsmall=2)
    )
    write(f"\nResidual Deviance: {shown} \n\n")
    values = [
        as_number(each)
        for each in (x.get("logLik"), attr(x.get("logLik"), "df"), x.get("AIC"), x.get("BIC"))
    ]
    print_value(_unpadded(double(values, names=["logLik", "df", "AIC", "BIC"])), quote=False)
    return Invisible(x)


def _write_wrapped_call(x: List) -> None:
    text = "Call: " + " ".join(call_text(x.get("call")).split())
    write("\n".join(wrapped(text, as_int(option("width")), exdent=text.find("(") + 1)) + "\n")


@builtin(
    """S(object, brief = FALSE, vcov. = NULL, header = TRUE, resid.summary = FALSE, adj.r2 = FALSE,
    exponentiate = NULL)"""
)
def summarise(
    context: Context,
    fit: Value,
    is_brief: bool,
    covariance: Value,
    header: bool,
    _quartiles: Unsupported,
    adjusted: bool,
    exponentiate: bool | None,
) -> Value:
    """Summarise a fit, with its AIC and BIC, and with standard errors from `vcov.` if it is given.

    `brief` leaves out the call and the exponentiated coefficients. Other objects go to `summary`.
    """
    if is_data_frame(fit):
        return invoke("summary", invoke("car::strings2factors", fit, verbose=False))
    if isinstance(fit, List) and inherits(fit, "polr", "multinom"):
        return _categorical_summary(fit, is_brief, bool(exponentiate))
    if not (isinstance(fit, List) and _is_fit(fit)):
        return invoke("summary", fit)
    summary, estimates = _summary(fit), Estimates.of(fit, covariance)
    fields = dict(summary.items()) | {"coefficients": _tests(fit, estimates, summary)}
    if fields.get("fstatistic") is not None:
        slopes = np.array(estimates.names) != "(Intercept)"
        overall = as_doubles(fields["fstatistic"]).copy()
        overall[0] = estimates.statistic_for(slopes) / overall[1]
        fields["fstatistic"] = double(overall, attrs_of(fields["fstatistic"]))
    fields |= {name: invoke(name, fit) for name in ("logLik", "AIC", "BIC")}
    fields |= {"header": header and not is_brief, "adj.r2": adjusted and not is_brief}
    fields["vcov."] = "" if covariance is None else context.label("vcov.")
    if (_has_ratios(fit) if exponentiate is None else exponentiate) and not is_brief:
        limits = (
            evaluate(make_call("suppressMessages", make_call("confint", fit)), context.env)
            if covariance is None
            else invoke("lmtest::coefci", fit, vcov_=covariance)
        )
        table = invoke("cbind", Dots([invoke("coef", fit), limits], ("Estimate", None)))
        fields["exponentiated"] = invoke("exp", table)
    return record(fields, "S.glm" if inherits(fit, "glm") else "S.lm")


def _write_coefficients(x: List, digits: int, dots: LazyDots) -> None:
    if as_flag(x.get("header")):
        source = as_string(x.get("vcov."))
        _write_wrapped_call(x)
        write(f"Standard errors computed by {source} \n\n" if source else "\n")
    write("Coefficients:\n")
    invoke("printCoefmat", x.get("coefficients"), dots, digits=digits)


def _write_criteria(criteria: dict[str, Value]) -> None:
    values = double([as_number(each) for each in criteria.values()], names=list(criteria))
    print_value(invoke("round", values, 2) if len(values) == 2 else _unpadded(values), quote=False)
    write("\n")


def _unpadded(values: Double) -> Value:
    """Two decimals for all but the degrees of freedom."""
    texts = [f"{value:.{0 if at == 1 else 2}f}" for at, value in enumerate(values.data)]
    texts = [text.replace("nan", "NA") for text in texts]
    return character(texts, attrs_of(values))


@builtin('print.S.lm(x, digits = max(3, getOption("digits") - 3), ...)')
def print_linear(x: List, digits: int, dots: LazyDots) -> Invisible:
    """Print the summary of a linear fit."""

    def general(value: Any) -> str:
        return as_string(invoke("formatC", value, digits=digits))

    _write_coefficients(x, digits, dots)
    sigma, df = formatted(invoke("signif", x.get("sigma"), digits)), int(numbers(x, "df")[1])
    write(f"\nResidual standard deviation: {sigma} on {df} degrees of freedom\n")
    write_omissions(x)
    if x.get("fstatistic") is not None:
        statistic, first, second = numbers(x, "fstatistic").tolist()
        p_value = invoke("format.pval", upper_tail("f", statistic, first, second), digits=digits)
        write(f"Multiple R-squared: {general(x.get('r.squared'))}")
        if as_flag(x.get("adj.r2")):
            write(f",\tAdjusted R-squared: {general(x.get('adj.r.squared'))} ")
        write(f"\nF-statistic: {general(statistic)} on {first:g} and {second:g} DF,  ")
        write(f"p-value: {as_string(p_value)} \n")
    _write_criteria({name: x.get(name) for name in ("AIC", "BIC")})
    return Invisible(x)


@builtin('print.S.glm(x, digits = max(3, getOption("digits") - 3), ...)')
def print_generalised(x: List, digits: int, dots: LazyDots) -> Invisible:
    """Print the summary of a generalised linear fit."""
    _write_coefficients(x, digits, dots)
    dispersion = formatted(x.get("dispersion"))
    write(f"\n(Dispersion parameter for {_family(x)[0]} family taken to be {dispersion})\n\n")
    deviances = invoke("c", x.get("null.deviance"), x.get("deviance"))
    texts = as_strings(invoke("format", deviances, digits=max(5, digits + 1)))
    counts = as_strings(invoke("format", invoke("c", x.get("df.null"), x.get("df.residual"))))
    for title, text, count in zip(("    Null", "Residual"), texts, counts, strict=True):
        write(f"{title} deviance: {text}  on {count}  degrees of freedom\n")
    write_omissions(x)
    write("\n")
    criteria = {"logLik": x.get("logLik"), "df": attr(x.get("logLik"), "df")}
    _write_criteria(criteria | {name: x.get(name) for name in ("AIC", "BIC")})
    write(f"Number of Fisher Scoring iterations: {formatted(x.get('iter'))}\n\n")
    if x.get("exponentiated") is not None:
        write("Exponentiated Coefficients and Confidence Bounds\n")
        print_value(x.get("exponentiated"))
        write("\n")
    return Invisible(x)


def _brief_fit(
    fit: List, p_values: bool, digits: int, covariance: Value, horizontal: bool
) -> Value:
    def short(value: Value) -> str:
        return formatted(value, digits)

    summary = _summary(fit)
    tests = _tests(fit, estimates := Estimates.of(fit, covariance), summary)
    table = invoke("t", invoke("[", tests, True, np.r_[1, 2, 4][: 2 + p_values], drop=False))
    if _has_ratios(fit):
        table = invoke(
            "rbind", Dots([table, double(np.exp(estimates.values))], (None, "exp(Estimate)"))
        )
    print_value(table if horizontal else invoke("t", table), digits=digits)
    df = f"on {formatted(fit.get('df.residual'))} df"
    if not inherits(fit, "glm"):
        share = short(summary.get("r.squared"))
        write(f"\n Residual SD = {short(summary.get('sigma'))} {df}, R-squared = {share} \n")
        return table
    write(f"\n Residual deviance = {short(fit.get('deviance'))} {df}")
    is_fixed = _family(fit)[0] in ("binomial", "poisson")
    write("\n" if is_fixed else f", Est. dispersion = {short(summary.get('dispersion'))}\n")
    return table


def _shown_rows(rows: int, ends: Value) -> tuple[int, Array]:
    """How many come before the gap, and the positions of all."""
    first, last = (
        np.resize(as_integers(ends), 2) if length(ends) else (3, 2) if rows > 10 else (rows, 0)
    )
    return first, np.unique(np.r_[1 : first + 1, rows - last + 1 : rows + 1].clip(1, rows))


def _write_abridged(title: str, columns: list[list[str]], gap: int, rows_left_out: int) -> None:
    """The first column holds the rows' names. The last two stay when those before them cannot."""
    room, widths = as_int(option("width")), np.array([len(each[0]) + 1 for each in columns])
    left_out = {"rows": rows_left_out, "columns": 0}
    if widths.sum() > room:
        count = max(int((widths.cumsum() + widths[-2:].sum() + 6 <= room).sum()), 2)
        left_out["columns"] = max(len(columns) - count - 2, 0)
        marks = [". . .", *["     "] * (len(columns[0]) - 1)]
        columns = [*columns[:count], marks, *columns[-2:]] if left_out["columns"] else columns
    lines = [" ".join(cells) for cells in zip(*columns, strict=True)]
    if rows_left_out:
        lines.insert(gap, ". . .".ljust(len(lines[0]) + 4))
    note = " and ".join(f"{count} {what}" for what, count in left_out.items() if count)
    write("\n".join([title + f" ({note} omitted)" * bool(note), *lines, ""]))


def _justified(cells: list[str], side: str) -> list[str]:
    return as_strings(invoke("format", character(cells), justify=side))


def _brief_frame(frame: List, ends: Value) -> Value:
    first, kept = _shown_rows(rows := row_count(frame), ends)
    shown = invoke("[", frame, kept, True, drop=False)
    columns = [_justified(["", "", *as_strings(row_labels(shown))], "left")]
    for name, column in shown.items():
        cells = [name, f"[{class_of(column)[0][0]}]", *as_strings(invoke("format", column))]
        if not (is_numeric(column) or is_logical(column)):
            cells[2:] = _justified(cells[1:], "left")[1:]
        columns.append(_justified(cells, "right"))
    _write_abridged(f"{rows} x {len(frame)} data.frame", columns, 2 + first, rows - len(kept))
    return frame


def _brief_matrix(x: Value, ends: Value) -> Value:
    (rows, width), (row_names, names) = shaped(x).shape, map(as_strings, dimnames_of(x))
    first, kept = _shown_rows(rows, ends)
    labels = [row_names[at - 1] if row_names else f"[{at},]" for at in kept]
    columns = [_justified(["", *labels], "left" if row_names else "right")]
    for at, name in enumerate(names or [f"[,{at + 1}]" for at in range(width)], 1):
        columns.append(
            _justified([name, *as_strings(invoke("format", invoke("[", x, kept, at)))], "right")
        )
    _write_abridged(f"{rows} x {width} matrix", columns, 1 + first, rows - len(kept))
    return x


def _brief_vector(x: Value) -> Value:
    lines = as_strings(invoke(closure("function(x) capture.output(print(x))"), x))
    lines = [f" {line} " for line in lines]
    step = 1 if names_attr(x) is None else 2
    if (left_out := len(lines) - 3 * step) > step:
        lines[2 * step : -step] = [f"\n. . . ({left_out} lines omitted)\n"]
    write("\n".join([f"{length(x)} element {class_of(x)[0]} vector", *lines, ""]))
    return x


@builtin(
    "brief(object, rows = NULL, pvalues = FALSE, digits = 3, vcov. = NULL, horizontal = TRUE)",
    visible=False,
)
def brief(
    x: Any, ends: Value, p_values: bool, digits: int, covariance: Value, horizontal: bool
) -> Value:
    """Print a fit's estimates and standard errors, or the first and last `rows` of a data frame."""
    if is_data_frame(x) and row_count(x):
        return _brief_frame(x, ends)
    if is_matrix(x) and is_atomic(x) and length(x):
        return _brief_matrix(x, ends)
    if is_atomic(x) and length(x) and not is_object(x):
        return _brief_vector(x)
    if not _is_fit(x):
        unsupported(
            "brief() of anything but a vector, matrix or data frame, or a fit of lm() or glm()"
        )
    return _brief_fit(x, p_values, digits, covariance, horizontal)


@builtin("sigmaHat(object)")
def sigma_hat(fit: List) -> Value:
    """The residual standard deviation; for `glm`, the root of the dispersion."""
    if inherits(fit, "glm"):
        return invoke("sqrt", invoke("summary", fit).get("dispersion"))
    return invoke("sigma", fit)


@builtin("Tapply(formula, fun, data, na.action = na.pass, ..., targs = list())")
def apply_by_formula(
    formula: Call, function: Function, data: Value, missing: Value, dots: Dots, more: List
) -> Value:
    """Apply a function to the response in each cell of the factors, as `tapply` does.

    > car::Tapply(breaks ~ wool, median, warpbreaks)
     A  B
    26 24
    """
    frame = invoke("model.frame", formula, data, na_action=missing)
    groups = frame.data[1] if len(frame) == 2 else invoke("[", frame, -1)
    extra = Dots(list(more.data), tuple(names_of(more) or [None] * len(more)))
    return invoke("tapply", frame.data[0], groups, function, dots, extra)
