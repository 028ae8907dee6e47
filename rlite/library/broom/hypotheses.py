"""Tests and tables of analysis of variance as tibbles."""

from __future__ import annotations

import re
from typing import Any

import numpy as np

from rlite.engine import Choice, Ignored, builtin, current, invoke
from rlite.library.broom.tables import Columns, bare, field, fields, grid_of, labels_of, tabled
from rlite.values import (
    List,
    RError,
    Value,
    as_doubles,
    as_string,
    as_strings,
    attr,
    character,
    extract,
    length,
    names_of,
    row_count,
    row_labels,
    shaped,
    warn,
)

_HEADINGS = {
    "df": "Df|Chi Df|df|DF",
    "sumsq": "Sum Sq|Sum of Sq",
    "meansq": "Mean Sq",
    "statistic": "F value|F|Chisq|LR Chisq|Chi.sq|approx F|LR stat.",
    "df.residual": "Res.Df|Resid. Df|Resid. df",
    "rss": "RSS",
    "deviance": "Deviance",
    "residual.deviance": "Resid. Dev",
    "num.df": "num Df|NumDF",
    "den.df": "den Df|DenDF",
    "logLik": "logLik|loglik",
    "AIC": "AIC",
    "BIC": "BIC",
    "npar": "npar",
}
_COLUMNS = {heading: name for name, known in _HEADINGS.items() for heading in known.split("|")}
_MEAN_DIFFERENCES = ("Welch Two Sample t-test", "Two Sample t-test")


def _spread(values: Value, names: list[Any]) -> Columns:
    return {name: bare(extract(values, [at])) for at, name in enumerate(names, 1)}


@builtin("tidy.htest(x, ...)")
@builtin("glance.htest(x, ...)")
def tidy_test(x: List, _dots: Ignored) -> Value:
    """A test in one row: its estimates, statistic, p-value and interval."""
    method = as_string(x.get("method")).strip()
    estimate, parameter = x.get("estimate"), x.get("parameter")
    columns: Columns = {"estimate": estimate}
    if length(estimate) > 1:
        difference = -np.diff(as_doubles(estimate)) if method in _MEAN_DIFFERENCES else None
        numbered = [f"estimate{at + 1}" for at in range(length(estimate))]
        columns = {"estimate": difference, **_spread(estimate, numbered)}
    if length(parameter) > 1:
        names = [
            name.replace("denom", "den").replace(" ", ".") for name in names_of(parameter) or ()
        ]
        listed = f"{', '.join(names[:-1])}{',' * (len(names) > 2)} and {names[-1]}"
        current().message(f"Multiple parameters; naming those columns {listed}.")
        columns, parameter = columns | _spread(parameter, names), None
    columns |= {
        "statistic": x.get("statistic"),
        "p.value": x.get("p.value"),
        "parameter": parameter,
    }
    if x.get("conf.int") is not None:
        columns |= _spread(x.get("conf.int"), ["conf.low", "conf.high"])
    return tabled(columns | {"method": method, "alternative": x.get("alternative")})


@builtin("augment.htest(x, ...)")
def augment_counts(x: List, _dots: Ignored) -> Value:
    """The cells of a chi-squared test, with their shares, expected counts and residuals."""
    if x.get("observed") is None:
        raise RError("`augment.htest()` is only defined for chi squared hypothesis tests.")
    table = invoke("as.table", x.get("observed"))
    columns = dict(invoke("as.data.frame", table, responseName=".observed").items())
    margins = {".row.prop": 1, ".col.prop": 2} if length(attr(table, "dim")) == 2 else {}
    for name, margin in {".prop": None, **margins}.items():
        columns[name] = bare(invoke("prop.table", table, margin))
    return tabled(columns | fields(x, ".expected=expected .resid=residuals .std.resid=stdres"))


@builtin("tidy.pairwise.htest(x, ...)")
def tidy_pairs(x: Value, _dots: Ignored) -> Value:
    """The p-value of each pair of groups."""
    table = field(x, "p.value")
    grid = grid_of(table)
    places = np.nonzero(~np.isnan(grid))
    groups = {
        f"group{axis + 1}": character(labels_of(table, axis)[at] for at in places[axis])
        for axis in (0, 1)
    }
    return tabled(groups | {"p.value": grid[places]})


@builtin("tidy.power.htest(x, ...)")
def tidy_power(x: List, _dots: Ignored) -> Value:
    """The terms of a power calculation."""
    return tabled(
        {name: x.get(name) for name in ("n", "delta", "sd", "sig.level", "power", "p1", "p2")}
    )


@builtin("tidy.durbinWatsonTest(x, ...)")
@builtin("glance.durbinWatsonTest(x, ...)")
def tidy_durbin_watson(x: Value, _dots: Ignored) -> Value:
    """The test at each lag."""
    columns = fields(x, "statistic=dw p.value=p autocorrelation=r")
    return tabled(columns | {"method": "Durbin-Watson Test"} | fields(x, "alternative"))


def _renamed(table: List, quietly: bool = False) -> Columns:
    columns = {}
    for heading, values in table.items():
        name = "p.value" if heading.startswith(("Pr(", "P(", "p-value")) else _COLUMNS.get(heading)
        if name is None and not quietly:
            warn(f"The column name {heading} in ANOVA output was not recognized or transformed.")
        columns[name or as_string(invoke("make.names", heading))] = bare(values)
    return columns


def _restrictions(x: List, heading: str, columns: Columns) -> Value:
    """A row for each hypothesis of `car::linearHypothesis`, beside the joint test."""
    sides = re.findall(r"^(.*) = (.*)$", heading.partition("Model 1")[0], re.MULTILINE)
    joint = {name: as_doubles(values)[-1:] for name, values in columns.items()}
    own = {
        "term": character(" ".join(left.split()) for left, _ in sides),
        "null.value": invoke("as.numeric", character(right for _, right in sides)),
        "estimate": as_doubles(attr(x, "value")),
        "std.error": np.sqrt(grid_of(attr(x, "vcov")).diagonal()),
    }
    return tabled(own | {name: joint[name] for name in ("statistic", "p.value")} | joint)


@builtin("tidy.Gam(x, ...)")
def tidy_backfitted(x: Value, _dots: Ignored) -> Value:
    """The tests of the straight part of each term."""
    return tidy_anova(invoke("summary", x).get("parametric.anova"), None)


@builtin("tidy.anova(x, ...)")
def tidy_anova(x: List, _dots: Ignored) -> Value:
    """A row for each term, or for each of the models that are compared."""
    heading = "\n".join(as_strings(attr(x, "heading")))
    columns = _renamed(x)
    if "Linear hypothesis test" in heading and attr(x, "value") is not None:
        return _restrictions(x, heading, columns)
    if "Levene" in heading:
        tests = {name: extract(columns[name], [1]) for name in ("statistic", "p.value")}
        return tabled(tests | _spread(columns["df"], ["df", "df.residual"]))
    terms = re.findall(r"^ *Model \d+: (.*(?:\n    .*)*)", heading, re.MULTILINE)
    if len(terms) != row_count(x):
        terms = as_strings(row_labels(x))
    return tabled({"term": character(" ".join(term.split()) for term in terms), **columns})


@builtin("glance.anova(x, ...)")
def glance_anova(x: List, _dots: Ignored) -> Value:
    """The deviance and residual degrees of freedom of the last model that is compared."""
    columns = _renamed(x, quietly=True)
    if not {"rss", "df.residual"} <= columns.keys():
        return tabled({})
    last = {"deviance": columns["rss"], "df.residual": columns["df.residual"]}
    return tabled({name: as_doubles(values)[-1:] for name, values in last.items()})


@builtin("tidy.aov(x, intercept = FALSE, ...)")
def tidy_aov(x: Value, intercept: bool, _dots: Ignored) -> Value:
    """The sums of squares and test of each term."""
    return tidy_anova(invoke("summary", x, intercept=intercept).data[0], None)


@builtin("tidy.aovlist(x, ...)")
def tidy_strata(x: Value, _dots: Ignored) -> Value:
    """The terms of each error stratum."""
    parts = [
        tabled(
            {"stratum": name.removeprefix("Error: ")}
            | dict(invoke("broom::tidy", each.data[0]).items())
        )
        for name, each in invoke("summary", x).items()
    ]
    return invoke("dplyr::bind_rows", *parts)


@builtin('tidy.manova(x, test = c("Pillai", "Wilks", "Hotelling-Lawley", "Roy"), ...)')
def tidy_manova(x: Value, test: Choice, _dots: Ignored) -> Value:
    """The multivariate test of each term."""
    table = field(invoke("summary", x, test=test), "stats")
    own = "hl" if test.startswith("H") else test.lower()
    names = ("df", own, "statistic", "num.df", "den.df", "p.value")
    columns = dict(zip(names, grid_of(table).T.copy(), strict=True))
    return tabled({"term": character(labels_of(table, 0)), **columns})


@builtin("tidy.TukeyHSD(x, ...)")
def tidy_tukey(x: List, _dots: Ignored) -> Value:
    """Each difference between two levels, with its interval and adjusted p-value."""
    names = ("estimate", "conf.low", "conf.high", "adj.p.value")
    parts = [
        tabled(
            {"term": term, "contrast": character(labels_of(table, 0)), "null.value": 0.0}
            | dict(zip(names, grid_of(table).T.copy(), strict=True))
        )
        for term, table in x.items()
    ]
    return invoke("rbind", *parts)


@builtin("tidy.survdiff(x, ...)")
def tidy_log_rank(x: Value, _dots: Ignored) -> Value:
    """The size and the observed and expected events of each group."""
    groups = [
        dict(part.strip().split("=", 1) for part in label.split(", "))
        for label in as_strings(invoke("names", field(x, "n")))
    ]
    columns: Columns = {name: character(each[name] for each in groups) for name in groups[0]}
    columns["N"] = as_doubles(field(x, "n"))
    return tabled(columns | {name: grid_of(field(x, name)).sum(axis=1) for name in ("obs", "exp")})


@builtin("tidy.kappa(x, ...)")
def tidy_kappa(x: Value, _dots: Ignored) -> Value:
    """Cohen's kappa of the package psych, with and without weights."""
    low, estimate, high = shaped(field(x, "confid")).T.copy()
    kinds = character(["unweighted", "weighted"])
    return tabled({"type": kinds, "estimate": estimate, "conf.low": low, "conf.high": high})
