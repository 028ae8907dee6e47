"""`Anova` for several responses, which may be repeated measures of one."""

from __future__ import annotations

import numpy as np

from rlite.engine import Ignored, Invisible, LazyDots, Unsupported, builtin, invoke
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
    is_factor,
    match_choice,
    matrix,
    names_of,
    record,
    shaped,
    unsupported,
)


def _within_terms(data: List, formula: Value) -> dict[str, Array]:
    """Orthonormal contrasts for each term of the design within subjects."""
    used = as_strings(invoke("all.vars", formula))
    codings = {name: "contr.sum" for name, each in data.items() if is_factor(each) and name in used}
    design = invoke("model.matrix", formula, data, contrasts_arg=record(codings))
    labels, owners = (
        ["", *as_strings(invoke("labels", invoke("terms", formula)))],
        attr(design, "assign").data,
    )
    return {
        labels[at]: np.linalg.qr(shaped(design)[:, owners == at])[0] for at in np.unique(owners)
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

    spaces = _within_terms(data, formula) if isinstance(data, List) else {"": np.eye(len(error))}
    hypotheses, errors, counts = {}, {}, []
    for within, basis in spaces.items():
        for between, (own, beyond) in terms.items():
            label = (
                within if within and between == "(Intercept)" else f"{between}:{within}".rstrip(":")
            )
            hypotheses[label] = basis.T @ (products(own | beyond) - products(beyond)) @ basis
            errors[label] = basis.T @ error @ basis
            counts.append(own.sum())
    fields = {
        "SSP": record(hypotheses),
        "SSPE": record(errors),
        "df": np.array(counts, float),
        "error.df": residual_df(fit),
        "repeated": data is not None,
        "type": kind,
        "test": match_choice(test, ("Pillai", "Wilks", "Hotelling-Lawley", "Roy")),
        "responses": len(error),
    }
    return record(fields, "Anova.mlm")


def _parts(x: List) -> tuple[list[str], list[Array], list[Array], Array, float]:
    hypotheses, errors = ([shaped(each) for each in x.get(name).data] for name in ("SSP", "SSPE"))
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
    headings = ("Df", "test stat", "approx F", "num Df", "den Df", "Pr(>F)")
    columns = dict(zip(headings, (counts, *cells, upper_tail("f", *cells[1:])), strict=True))
    design = f"{as_string(x.get('type'))}{' Repeated Measures' * as_flag(x.get('repeated'))}"
    print_value(
        anova_table(columns, labels, [f"\nType {design} MANOVA Tests: {test} test statistic"]), dots
    )
    return Invisible(x)


@builtin("summary.Anova.mlm(object, multivariate = TRUE, ...)")
def summarise(x: List, multivariate: bool, _dots: Ignored) -> Value:
    """With `multivariate = FALSE`, the F tests of repeated measures, corrected for sphericity."""
    if multivariate or not as_flag(x.get("repeated")):
        unsupported(
            "this summary; print the tests, or use multivariate = FALSE for repeated measures"
        )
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
    fields = {"type": x.get("type"), "univariate.tests": tests}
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
