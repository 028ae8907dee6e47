"""`Anova` for several responses, which may be repeated measures of one."""

from __future__ import annotations

import numpy as np

from rlite.engine import Invisible, LazyDots, Unsupported, builtin, invoke
from rlite.library.base.display.printer import print_value
from rlite.library.stats.models.linear_methods import residual_df, unscaled_covariance
from rlite.library.stats.models.multivariate import characteristic_roots, test_statistic
from rlite.library.stats.models.reports import anova_table
from rlite.library.stats.models.sphericity import epsilons, mauchly, residual_products
from rlite.library.stats.p_values import upper_tail
from rlite.toolkit.fields import numbers
from rlite.toolkit.wording import write
from rlite.values import (
    Array,
    List,
    Value,
    as_flag,
    as_number,
    as_string,
    as_strings,
    attr,
    box,
    dimnames_of,
    inherits,
    is_factor,
    logical,
    match_choice,
    matrix,
    names_of,
    option,
    record,
    shaped,
    unsupported,
)

_TESTS = ("Pillai", "Wilks", "Hotelling-Lawley", "Roy")
_HEADINGS = ("Df", "test stat", "approx F", "num Df", "den Df", "Pr(>F)")


def _within_terms(data: List, formula: Value) -> dict[str, Value]:
    """The contrasts for each term of the design within subjects."""
    used = as_strings(invoke("all.vars", formula))
    codings = {
        name: "contr.poly" if inherits(each, "ordered") else "contr.sum"
        for name, each in data.items()
        if is_factor(each) and name in used
    }
    design = invoke("model.matrix", formula, data, contrasts_arg=record(codings))
    labels, owners = (
        ["", *as_strings(invoke("labels", invoke("terms", formula)))],
        attr(design, "assign").data,
    )
    return {
        labels[at]: invoke("[", design, True, logical(owners == at), drop=False)
        for at in np.unique(owners)
    }


def multivariate_tests(
    fit: List,
    terms: dict[str, tuple[Array, Array]],
    kind: str,
    test: Value,
    data: Value,
    formula: Value,
) -> Value:
    """For each term, `terms` marks its coefficients and those that are left out before it."""
    estimates, unscaled = shaped(fit.get("coefficients")), shaped(box(unscaled_covariance(fit)[2]))
    error = shaped(residual_products(fit).get("SSD"))

    def products(chosen: Array) -> Array:
        return estimates[chosen].T @ np.linalg.solve(
            unscaled[np.ix_(chosen, chosen)], estimates[chosen]
        )

    responses = dimnames_of(fit.get("coefficients"))[1]
    whole = {"": matrix(np.eye(len(error)), responses, responses)}
    spaces = _within_terms(data, formula) if isinstance(data, List) else whole
    hypotheses, errors, bases, counts = {}, {}, {}, []
    for within, contrasts in spaces.items():
        basis, names = shaped(contrasts), dimnames_of(contrasts)[1]
        for between, (own, beyond) in terms.items():
            label = (
                within if within and between == "(Intercept)" else f"{between}:{within}".rstrip(":")
            )
            gain = products(own | beyond) - products(beyond)
            hypotheses[label] = matrix(basis.T @ gain @ basis, names, names)
            errors[label] = matrix(basis.T @ error @ basis, names, names)
            bases[label] = matrix(basis, responses, names)
            counts.append(own.sum())
    fields = {
        "SSP": record(hypotheses),
        "SSPE": record(errors),
        "P": record(bases),
        "df": np.array(counts, float),
        "error.df": residual_df(fit),
        "repeated": data is not None,
        "type": kind,
        "test": match_choice(test, _TESTS),
        "responses": len(error),
    }
    return record(fields, "Anova.mlm")


def _parts(x: List) -> tuple[list[str], list[Array], list[Array], Array, float]:
    """The sums of products come for orthonormal contrasts."""
    scalings = [np.linalg.inv(np.linalg.qr(shaped(each))[1]) for each in x.get("P").data]
    hypotheses, errors = (
        [by.T @ shaped(each) @ by for each, by in zip(x.get(name).data, scalings, strict=True)]
        for name in ("SSP", "SSPE")
    )
    return (
        names_of(x.get("SSP")) or [],
        hypotheses,
        errors,
        numbers(x, "df"),
        as_number(x.get("error.df")),
    )


@builtin("print.Anova.mlm(x, ...)")
def print_tests(x: List, dots: LazyDots) -> Invisible:
    """Print the multivariate test of each term."""
    (labels, hypotheses, errors, counts, df), test = _parts(x), as_string(x.get("test"))
    triples = zip(hypotheses, errors, counts, strict=True)
    cells = np.array(
        [test_statistic(test, characteristic_roots(h, e, 1e-10), q, df) for h, e, q in triples]
    ).T
    columns = dict(zip(_HEADINGS, (counts, *cells, upper_tail("f", *cells[1:])), strict=True))
    design = f"{as_string(x.get('type'))}{' Repeated Measures' * as_flag(x.get('repeated'))}"
    print_value(
        anova_table(columns, labels, [f"\nType {design} MANOVA Tests: {test} test statistic"]), dots
    )
    return Invisible(x)


def _write_products(title: str, products: Value) -> None:
    write(f"\nSum of squares and products for {title}:\n")
    print_value(products)


def _write_four_tests(label: str, hypothesis: Value, error: Value, count: float, df: float) -> None:
    roots = characteristic_roots(shaped(hypothesis), shaped(error), 1e-10)
    cells = np.array([test_statistic(test, roots, count, df) for test in _TESTS]).T
    columns = dict(
        zip(_HEADINGS, (np.full(4, count), *cells, upper_tail("f", *cells[1:])), strict=True)
    )
    table = anova_table(columns, list(_TESTS), [f"\nMultivariate Tests: {label}"])
    print_value(table, digits=option("digits"))


def multivariate_hypothesis(fit: List, combinations: Array, contrasts: Value) -> Value:
    """Test that these combinations of the coefficients are zero, for every response."""
    gaps = combinations @ shaped(fit.get("coefficients"))
    spread = combinations @ shaped(box(unscaled_covariance(fit)[2])) @ combinations.T
    names = dimnames_of(fit.get("coefficients"))[1]
    fields = {
        "SSPH": matrix(gaps.T @ np.linalg.solve(spread, gaps), names, names),
        "SSPE": residual_products(fit).get("SSD"),
        "df": len(combinations),
        "df.residual": residual_df(fit),
    }
    if contrasts is not None:
        contrasts = invoke("rownames<-", invoke("as.matrix", contrasts), names)
        for name in ("SSPH", "SSPE"):
            fields[name] = invoke("crossprod", contrasts, invoke("%*%", fields[name], contrasts))
    return record(fields | {"P": contrasts}, "linearHypothesis.mlm")


@builtin("print.linearHypothesis.mlm(x, SSP = TRUE, SSPE = SSP, ...)")
def print_hypothesis(
    x: List, with_hypothesis: bool, with_error: bool, _dots: Unsupported
) -> Invisible:
    """Print the sums of squares and products, and the four tests."""
    if with_hypothesis and x.get("P") is not None:
        write("\n Response transformation matrix:\n")
        print_value(x.get("P"))
    if with_hypothesis:
        _write_products("the hypothesis", x.get("SSPH"))
    if with_error:
        _write_products("error", x.get("SSPE"))
    _write_four_tests(
        "", x.get("SSPH"), x.get("SSPE"), as_number(x.get("df")), as_number(x.get("df.residual"))
    )
    return Invisible(x)


def _write_each_term(x: List) -> None:
    repeated = as_flag(x.get("repeated"))
    write(f"\nType {as_string(x.get('type'))}{' Repeated Measures' * repeated} MANOVA Tests:\n")
    if not repeated:
        _write_products("error", x.get("SSPE").data[0])
    for (label, products), count in zip(x.get("SSP").items(), numbers(x, "df"), strict=True):
        write(f"\n{'-' * 42}\n \nTerm: {label} \n")
        if repeated:
            write("\n Response transformation matrix:\n")
            print_value(x.get("P").get(label))
        _write_products("the hypothesis", products)
        _write_four_tests(
            label, products, x.get("SSPE").get(label), count, as_number(x.get("error.df"))
        )


@builtin("summary.Anova.mlm(object, univariate = object$repeated, multivariate = TRUE, ...)")
def summarise(x: List, univariate: bool, multivariate: bool, _dots: Unsupported) -> Value:
    """The four tests of each term; for repeated measures, also F tests corrected for sphericity."""
    if univariate and not as_flag(x.get("repeated")):
        unsupported("univariate tests of a fit without 'idata'; use Anova() on each response")
    fields = {"type": x.get("type"), "multivariate.tests": x if multivariate else None}
    if not univariate:
        return record(fields, "summary.Anova.mlm")
    labels, hypotheses, errors, counts, df = _parts(x)
    sizes = np.array([len(each) for each in errors], float)
    explained, left = (np.array([np.trace(each) for each in part]) for part in (hypotheses, errors))
    ratios, first, second = explained / counts / (left / df), counts * sizes, df * sizes
    columns = {
        "Sum Sq": explained,
        "num Df": first,
        "Error SS": left,
        "den Df": second,
        "F value": ratios,
    }
    tests = anova_table(columns | {"Pr(>F)": upper_tail("f", ratios, first, second)}, labels, None)
    fields["univariate.tests"] = tests
    if len(wide := np.flatnonzero(sizes > 1)):
        names, factors = (
            [labels[at] for at in wide],
            np.array([epsilons(errors[at], df) for at in wide]),
        )
        checks = np.array(
            [mauchly(errors[at], df, int(as_number(x.get("responses")))) for at in wide]
        )
        gg, hf = (
            upper_tail("f", ratios[wide], first[wide] * e, second[wide] * e)
            for e in factors.T.clip(0, 1)
        )
        headings = ["GG eps", "Pr(>F[GG])", "HF eps", "Pr(>F[HF])"]
        fields["pval.adjustments"] = matrix(
            np.c_[factors[:, 0], gg, factors[:, 1], hf], names, headings
        )
        fields["sphericity.tests"] = matrix(checks, names, ["Test statistic", "p-value"])
    return record(fields, "summary.Anova.mlm")


@builtin("print.summary.Anova.mlm(x, ...)")
def print_summary(x: List, _dots: Unsupported) -> Invisible:
    """Print the F tests, Mauchly's tests and the corrections."""
    if x.get("multivariate.tests") is not None:
        _write_each_term(x.get("multivariate.tests"))
    if x.get("univariate.tests") is None:
        return Invisible(x)
    write(
        f"\nUnivariate Type {as_string(x.get('type'))} Repeated-Measures ANOVA Assuming Sphericity\n\n"
    )
    print_value(x.get("univariate.tests"))
    if (corrections := x.get("pval.adjustments")) is not None:
        write("\n\nMauchly Tests for Sphericity\n\n")
        invoke("print.anova", x.get("sphericity.tests"))
        write(
            "\n\nGreenhouse-Geisser and Huynh-Feldt Corrections\n for Departure from Sphericity\n\n"
        )
        invoke("print.anova", invoke("[", corrections, True, np.r_[1, 2], drop=False))
        write("\n")
        print_value(invoke("[", corrections, True, np.r_[3, 4], drop=False))
    return Invisible(x)
