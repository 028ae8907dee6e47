"""Printing, summarising and comparing additive models."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Dots, Ignored, Unsupported, builtin, invoke
from rlite.library.mgcv.penalties import span_of
from rlite.library.stats.models.formulas import term_labels
from rlite.library.stats.models.generics import log_likelihood
from rlite.library.stats.models.reports import coefficient_table
from rlite.library.stats.p_values import upper_tail
from rlite.numerics.chi_squared_sums import upper_tail_of_sum
from rlite.toolkit.fields import numbers, with_fields
from rlite.toolkit.fit_checks import fit_of_class
from rlite.toolkit.wording import formatted, write
from rlite.values import (
    MISSING,
    Array,
    List,
    Value,
    as_doubles,
    as_flag,
    as_int,
    as_integers,
    as_number,
    as_string,
    as_strings,
    character,
    double,
    inherits,
    length,
    matrix,
    names_attr,
    record,
    shaped,
    with_class,
)


def _write_heading(fit: List) -> None:
    invoke("print", fit.get("family"))
    write("Formula:\n")
    invoke("print", fit.get("formula"))


@builtin("print.gam(x, ...)", visible=False)
def print_gam(x: Value, _dots: Ignored) -> Value:
    """Print each smooth's effective degrees of freedom, and the criterion that chose them."""
    fit = fit_of_class(x, "gam")
    _write_heading(fit)
    edf = numbers(fit, "edf")
    if length(fit.get("smooth")):
        each = np.array([edf[span_of(smooth)].sum() for smooth in fit.get("smooth").data])
        texts = as_strings(invoke("format", each.round(4), digits=3, scientific=False))
        body = "".join(f"{text} " + "\n" * (at % 7 == 0) for at, text in enumerate(texts, 1))
        write(f"\nEstimated degrees of freedom:\n{body} total = {formatted(edf.sum().round(2))} \n")
    else:
        write(f"Total model degrees of freedom {formatted(edf.sum())} \n")
    rank = f"rank: {as_int(fit.get('rank'))}/{len(edf)}" * (as_int(fit.get("rank")) < len(edf))
    write(f"\n{as_string(fit.get('method'))} score: {formatted(fit.get('gcv.ubre'))}     {rank}\n")
    return x


def _mixture_tail(statistic: float, weights: Array, left: float | None) -> float:
    """`left` are the degrees of freedom of the scale, if that was estimated."""
    df = np.ones(len(weights))
    if left is None:
        return upper_tail_of_sum(statistic, weights, df)
    count = max(1, round(left))
    return upper_tail_of_sum(0, np.append(weights, -statistic / count), np.append(df, count))


def _plain_tail(statistic: float, df: float, left: float | None) -> float:
    return float(
        (
            upper_tail("chisq", np.array([statistic]), df)
            if left is None
            else upper_tail("f", np.array([statistic / df]), df, left)
        )[0]
    )


def _smooth_test(fit: List, span: slice, left: float | None) -> tuple[float, float, float]:
    """Wood's (2013) Wald test at a fractional rank: the rank, the statistic and the p-value."""
    root = np.asarray(np.linalg.qr(shaped(fit.get("R"))[:, span], "r"))
    values, vectors = np.linalg.eigh(root @ shaped(fit.get("Vp"))[span, span] @ root.T)
    values, vectors = values[::-1], (vectors * np.where(vectors[0] < 0, -1, 1))[:, ::-1]
    rank = min(numbers(fit, "edf1")[span].sum(), (values > values[0] * 1e-14).sum())
    whole, part = int(max(rank, 1)), max(rank, 1) % 1
    scores = (root @ numbers(fit, "coefficients")[span] @ vectors)[: whole + (part > 0)]
    z = scores / np.sqrt(values[: len(scores)])
    if not part:
        return whole, float(z @ z), _plain_tail(float(z @ z), whole, left)
    common = z[:-1] @ z[:-1] + part * z[-1] ** 2
    cross, larger = (
        np.sqrt(2 * part * (1 - part)) * z[-1] * z[-2],
        (1 + part + np.sqrt(1 - part**2)) / 2,
    )
    weights = np.append(np.ones(whole - 1), [larger, 1 + part - larger])
    return (
        rank,
        common + cross,
        sum(_mixture_tail(common + sign * cross, weights, left) for sign in (1, -1)) / 2,
    )


def _variance_test(fit: List, tested: List, left: float | None) -> tuple[float, float, float]:
    """Wood's (2013) test for a term that can shrink to nothing; other random terms stay random."""
    root, posterior, scale = shaped(fit.get("R")), shaped(fit.get("Vp")), as_number(fit.get("sig2"))
    penalty, random, sp = (
        np.zeros(posterior.shape),
        np.zeros(len(posterior), bool),
        iter(
            numbers(fit, "full.sp")[
                -sum(length(each.get("S")) for each in fit.get("smooth").data) :
            ]
        ),
    )
    for smooth in fit.get("smooth").data:
        span = span_of(smooth)
        random[span] = smooth is not tested and as_flag(smooth.get("random"))
        for block in smooth.get("S").data:
            penalty[span, span] += next(sp) * shaped(block)
    spread = np.eye(len(root)) + root[:, random] / np.diag(penalty)[random] @ root[:, random].T
    gram, own = root.T @ spread @ root, np.zeros(len(posterior), bool)
    own[span_of(tested)] = True
    whole, others = gram + penalty, ~own & ~random
    cross = whole[np.ix_(others, own)]
    inner = whole[np.ix_(others, others)]
    sizes = np.sqrt(np.diag(inner))[:, None]
    precision = whole[np.ix_(own, own)] - (cross / sizes).T @ np.linalg.pinv(
        inner / sizes / sizes.T
    ) @ (cross / sizes)
    beta, half = (
        numbers(fit, "coefficients")[own],
        np.linalg.cholesky(precision).T @ posterior[own] / scale,
    )
    weights, statistic = (
        np.linalg.eigvalsh(half @ gram @ half.T).clip(0),
        float(beta @ precision @ beta / scale),
    )
    return (
        (weights > weights.max() * 3e-13).sum(),
        statistic,
        _mixture_tail(statistic, weights, left),
    )


def _tests(rows: list[Any], names: list[Any], labels: list[str], left: float | None) -> Value:
    """Each row ends with degrees of freedom, a chi-squared statistic and a p-value."""
    if not rows:
        return None
    table = np.array(rows, float)
    table[:, -2] /= 1 if left is None else table[:, -3]
    return matrix(table, names, [*labels, "Chi.sq" if left is None else "F", "p-value"])


@builtin("summary.gam(object, dispersion = NULL, freq = FALSE, re.test = TRUE, ...)")
def summarise_gam(
    x: Value,
    dispersion: float | None = None,
    frequentist: bool = False,
    random_too: bool = True,
    _dots: Ignored = None,
) -> Value:
    """Test each parametric coefficient, and approximately whether each smooth is zero."""
    fit = fit_of_class(x, "gam")
    if dispersion is not None:
        ratio = dispersion / as_number(fit.get("sig2"))
        scaled = {name: invoke("*", fit.get(name), ratio) for name in ("Vp", "Ve", "sig2")}
        fit = with_fields(fit, scale_estimated=False, **scaled)
    beta, covariance, count = (
        numbers(fit, "coefficients"),
        shaped(fit.get("Ve" if frequentist else "Vp")),
        as_int(fit.get("nsdf")),
    )
    residual_df = as_number(fit.get("df.residual"))
    smooths = [
        each for each in fit.get("smooth").data if random_too or as_int(each.get("null.space.dim"))
    ]
    left, names = (
        residual_df if as_flag(fit.get("scale.estimated")) else None,
        as_strings(names_attr(fit.get("coefficients"))),
    )
    errors, labels = np.sqrt(np.diag(covariance)), term_labels(fit.get("pterms"))
    table = coefficient_table(beta[:count], errors[:count], character(names[:count]), left)
    by_term = []
    for at in (
        np.flatnonzero(as_integers(fit.get("assign")) == term + 1) for term in range(len(labels))
    ):
        block = covariance[np.ix_(at, at)]
        statistic, df = beta[at] @ np.linalg.pinv(block) @ beta[at], np.linalg.matrix_rank(block)
        by_term.append((df, statistic, _plain_tail(statistic, df, left)))
    by_smooth = [
        (
            numbers(fit, "edf")[span_of(each)].sum(),
            *(
                _smooth_test(fit, span_of(each), left)
                if as_int(each.get("null.space.dim"))
                else _variance_test(fit, each, left)
            ),
        )
        for each in smooths
    ]
    y, w, titles = (
        numbers(fit, "y"),
        numbers(fit, "prior.weights"),
        [as_string(each.get("label")) for each in smooths],
    )
    unexplained, total = (
        np.var(np.sqrt(w) * (y - each))
        for each in (numbers(fit, "fitted.values"), np.average(y, weights=w))
    )
    edf, _, chisq, p = np.array(by_smooth).reshape(-1, 4).T
    method = as_string(fit.get("method"))
    return record({
        "p.coeff": double(beta[:count], names=names[:count]), "se": double(errors, names=names),
        "p.t": invoke("[", table, MISSING, 3), "p.pv": invoke("[", table, MISSING, 4),
        "residual.df": residual_df, "m": len(smooths),
        "chi.sq": double(chisq, names=titles), "s.pv": double(p),
        "scale": fit.get("sig2"), "r.sq": 1 - unexplained / total * (len(y) - 1) / residual_df,
        "family": fit.get("family"), "formula": fit.get("formula"), "n": len(y),
        "dev.expl": 1 - as_number(fit.get("deviance")) / as_number(fit.get("null.deviance")),
        "edf": double(edf), "dispersion": fit.get("sig2"),
        "cov.unscaled": matrix(covariance / as_number(fit.get("sig2")), names, names),
        "cov.scaled": matrix(covariance, names, names), "p.table": table,
        "pTerms.table": _tests(by_term, labels, ["df"], left),
        "s.table": _tests(by_smooth, titles, ["edf", "Ref.df"], left),
        "method": "-" * (method in ("REML", "ML")) + method, "sp.criterion": fit.get("gcv.ubre"),
        "rank": fit.get("rank"), "np": len(beta),
    }, "summary.gam")  # fmt: skip


def _write_smooth_tests(report: List, digits: int, stars: Value) -> None:
    if report.get("s.table") is not None:
        write("Approximate significance of smooth terms:\n")
        invoke(
            "printCoefmat",
            report.get("s.table"),
            digits=digits,
            signif_stars=stars,
            has_Pvalue=True,
            cs_ind=1,
        )


@builtin(
    """print.summary.gam(x, digits = max(3, getOption("digits") - 3),
    signif.stars = getOption("show.signif.stars"), ...)""",
    visible=False,
)
def print_gam_summary(x: Value, digits: int, stars: Value, _dots: Ignored) -> Value:
    """Print the summary of an additive model."""
    report = fit_of_class(x, "summary.gam")
    _write_heading(report)
    if length(report.get("p.coeff")):
        write("\nParametric coefficients:\n")
        invoke("printCoefmat", report.get("p.table"), digits=digits, signif_stars=stars)
    write("\n")
    _write_smooth_tests(report, digits, stars)
    rank, size, adjusted, explained, score, scale, rows = (
        as_number(report.get(name))
        for name in ("rank", "np", "r.sq", "dev.expl", "sp.criterion", "scale", "n")
    )
    write("\n" + f"Rank: {rank:.0f}/{size:.0f}\n" * (rank < size))
    write(f"R-sq.(adj) =  {adjusted:5.3g}   Deviance explained = {100 * explained:4.3g}%\n")
    write(
        f"{as_string(report.get('method'))} = {score:6.5g}  Scale est. = {scale:<8.5g}  n = {rows:.0f}\n"
    )
    return x


def _spent(fit: List) -> float:
    return float(as_doubles(fit.get("edf2") or fit.get("edf")).sum())


@builtin("anova.gam(object, ..., dispersion = NULL, test = NULL, freq = FALSE)")
def gam_anova(
    x: Value, others: Dots, dispersion: float | None, test: Value, frequentist: bool
) -> Value:
    """Test each term of one model, or compare the deviances of several."""
    if not others:
        return with_class(summarise_gam(x, dispersion, frequentist), "anova.gam")

    def plain(fit: Any) -> Any:
        if not inherits(fit, "gam"):
            return fit
        left = (
            length(fit.get("y"))
            - numbers(fit, "edf1").sum()
            - _spent(fit)
            + numbers(fit, "edf").sum()
        )
        return with_class(with_fields(fit, df_residual=left, terms=fit.get("formula")), "glm", "lm")

    fits = [plain(fit) for fit in (fit_of_class(x, "gam"), *others)]
    largest = min(fits, key=lambda fit: as_number(fit.get("df.residual")))
    if largest.get("sig2") is not None and as_flag(largest.get("scale.estimated")):
        # The tests use the fit's own scale, which the residuals must then give.
        residuals = numbers(largest, "residuals")
        ratio = (
            as_number(largest.get("sig2"))
            * as_number(largest.get("df.residual"))
            / (numbers(largest, "weights") @ residuals**2)
        )
        fits = [
            with_fields(fit, residuals=double(residuals * np.sqrt(ratio)))
            if fit is largest
            else fit
            for fit in fits
        ]
    return invoke("anova", *fits, dispersion=dispersion, test=test)


@builtin('print.anova.gam(x, digits = max(3, getOption("digits") - 3), ...)', visible=False)
def print_gam_anova(x: Value, digits: int, _dots: Ignored) -> Value:
    """Print the tests of an additive model's terms."""
    report = fit_of_class(x, "anova.gam")
    _write_heading(report)
    if report.get("pTerms.table") is not None:
        write("\nParametric Terms:\n")
        invoke(
            "printCoefmat",
            report.get("pTerms.table"),
            digits=digits,
            signif_stars=False,
            has_Pvalue=True,
        )
    write("\n")
    _write_smooth_tests(report, digits, False)
    return x


@builtin("logLik.gam(object, ...)")
def gam_log_likelihood(x: Value, _dots: Ignored) -> Value:
    """Give the log-likelihood. After REML or ML, its degrees of freedom allow for the smoothing."""
    fit = fit_of_class(x, "gam")
    scale = as_flag(fit.get("scale.estimated")) + as_int(fit.get("family").get("n.theta") or 0)
    value = numbers(fit, "edf").sum() + scale - as_number(fit.get("aic")) / 2
    return log_likelihood(
        value, min(_spent(fit), length(fit.get("edf"))) + scale, nobs=length(fit.get("y"))
    )


@builtin(
    "vcov.gam(object, freq = FALSE, unconditional = FALSE, sandwich = FALSE, dispersion = NULL, ...)"
)
def gam_covariance(
    x: Value,
    frequentist: bool,
    unconditional: bool,
    _sandwich: Unsupported = None,
    _dispersion: Unsupported = None,
    _dots: Ignored = None,
) -> Value:
    """Give the Bayesian covariance of the coefficients, or with `freq` the frequentist one."""
    fit = fit_of_class(x, "gam")
    names = names_attr(fit.get("coefficients"))
    return matrix(
        shaped(
            fit.get("Ve") if frequentist else (unconditional and fit.get("Vc")) or fit.get("Vp")
        ),
        names,
        names,
    )


@builtin("formula.gam(x, ...)")
def gam_formula(x: Value, _dots: Ignored) -> Value:
    """Give the formula, with its smooth terms."""
    return fit_of_class(x, "gam").get("formula")
