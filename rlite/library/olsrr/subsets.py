"""The `ols_step_` functions that fit every subset of the variables."""

from __future__ import annotations

import itertools
import math
from typing import Any

import numpy as np

from rlite.engine import Choice, Ignored, Invisible, builtin, invoke
from rlite.library.olsrr.measures import Submodels, predictive_share
from rlite.library.olsrr.reports import Column, fixed, table_lines
from rlite.library.stats.selection.scopes import Term
from rlite.toolkit.progress import tracked
from rlite.toolkit.wording import write
from rlite.values import (
    List,
    RError,
    Value,
    as_doubles,
    as_strings,
    attr,
    character,
    checked_length,
    data_frame,
    integer,
    length,
    names_attr,
    record,
)

_MOST_SUBSETS = 2**20
_RENAMED = {"r2": "rsquare", "adj_r2": "adjr", "mallows_cp": "cp"}
_HIGH_IS_GOOD = ("rsquare", "adjr", "predrsq")
_GLOSSARY = """AIC: Akaike Information Criteria\x20
 SBIC: Sawa's Bayesian Information Criteria\x20
 SBC: Schwarz Bayesian Criteria\x20
 MSEP: Estimated error of prediction, assuming multivariate normality\x20
 FPE: Final Prediction Error\x20
 HSP: Hocking's Sp\x20
 APC: Amemiya Prediction Criteria\x20

"""
Row = dict[str, Any]


def _all_subsets(
    models: Submodels, largest: int | None, include: list[Term], exclude: list[Term]
) -> list[Row]:
    terms = [term for term in models.labels if term not in exclude]
    sizes = range(1, min(largest or len(terms), len(terms)) + 1)
    if sum(math.comb(len(terms), size) for size in sizes) > _MOST_SUBSETS:
        raise RError(
            f"there are more than {_MOST_SUBSETS} subsets; lower max_order, or use leaps::regsubsets"
        )
    subsets = [
        subset
        for size in sizes
        for subset in itertools.combinations(terms, size)
        if set(include) <= set(subset)
    ]
    rows = []
    for number, subset in enumerate(tracked(subsets, "subsets"), 1):
        measures = {
            _RENAMED.get(name, name): value
            for name, value in models.measures(
                models.space.score(subset), terms=len(subset)
            ).items()
        }
        rows.append({"number": number, "terms": subset, "n": len(subset), **measures})
    return rows


def _with_prediction(models: Submodels, rows: list[Row]) -> list[Row]:
    return [
        row | {"predrsq": predictive_share(models.fit(row["terms"]))}
        for row in tracked(rows, "subsets")
    ]


def _table(models: Submodels, rows: list[Row], measures: str, numbered: bool) -> List:
    columns = {
        "mindex": np.arange(1, len(rows) + 1),
        "n": np.array([row["n"] for row in rows]),
        "predictors": character(
            [" ".join(map(models.labels.__getitem__, row["terms"])) for row in rows]
        ),
    }
    columns |= {name: np.array([row[name] for row in rows]) for name in measures.split()}
    return data_frame(columns, integer([row["number"] for row in rows]) if numbered else None)


@builtin("ols_step_all_possible(model, max_order = NULL, ...)")
def all_possible(model: Value, largest: int | None, _dots: Ignored) -> Value:
    """Measure every subset of a linear model's variables; `$result` has a row for each."""
    models = Submodels(model)
    rows = sorted(
        _all_subsets(models, largest, [], []), key=lambda row: (row["n"], -row["rsquare"])
    )
    table = _table(
        models,
        _with_prediction(models, rows),
        "rsquare adjr rmse predrsq cp aic sbic sbc msep fpe apc hsp",
        True,
    )
    return record({"result": table}, "ols_step_all_possible")


@builtin("print.ols_step_all_possible(x, ...)")
def print_all(x: List, _dots: Ignored) -> Invisible:
    """Print each subset's R-squared and Mallows' Cp."""
    table = x.get("result")
    names = {
        "Index": "mindex",
        "N": "n",
        "Predictors": "predictors",
        "R-Square": "rsquare",
        "Adj. R-Square": "adjr",
        "Mallow's Cp": "cp",
    }
    invoke(
        "print",
        data_frame(
            {title: table.get(name) for title, name in names.items()}, attr(table, "row.names")
        ),
    )
    return Invisible(x)


@builtin(
    """ols_step_best_subset(model, max_order = NULL, include = NULL, exclude = NULL,
    metric = c("rsquare", "adjr", "predrsq", "cp", "aic", "sbic", "sbc", "msep", "fpe", "apc",
    "hsp"), ...)"""
)
def best_subset(
    model: Value,
    largest: int | None,
    include: Value,
    exclude: Value,
    metric: Choice,
    _dots: Ignored,
) -> Value:
    """Find the best subset of each size of a linear model's variables; `$metrics` lists them."""
    models, pick = Submodels(model), max if metric in _HIGH_IS_GOOD else min
    rows = _all_subsets(models, largest, models.named(include), models.named(exclude))
    rows = _with_prediction(models, rows) if metric == "predrsq" else rows
    best = [
        pick(group, key=lambda row: row[metric])
        for _, group in itertools.groupby(rows, lambda row: row["n"])
    ]
    table = _table(
        models,
        _with_prediction(models, best),
        "rsquare adjr predrsq cp aic sbic sbc msep fpe apc hsp",
        False,
    )
    return record({"metrics": table}, "ols_step_best_subset")


@builtin("print.ols_step_best_subset(x, ...)")
def print_best(x: List, _dots: Ignored) -> Invisible:
    """Print the best subsets, and their measures."""
    table = x.get("metrics")
    numbers = as_strings(table.get("mindex"))
    heading, *body = table_lines(
        [
            Column("Model Index", numbers, "^", "^"),
            Column("Predictors", as_strings(table.get("predictors")), "<", "<"),
        ]
    )
    rule = "-" * (len(heading) - 1)
    write(
        "\n".join(
            [
                f"{'Best Subsets Regression':^{len(rule)}}",
                rule,
                heading.rstrip(),
                rule,
                *body,
                rule,
                "",
                "",
            ]
        )
    )
    names = {"rsquare": "R-Square", "adjr": "R-Square", "predrsq": "R-Square", "cp": "C(p)"}
    shown = (*names, "aic", "sbic", "sbc", "msep", "fpe", "hsp", "apc")
    columns = [
        Column(names.get(name, name.upper()), fixed(as_doubles(table.get(name)), 4), "^")
        for name in shown
    ]
    predicted = as_strings(invoke("round", table.get("predrsq"), 4))
    columns[2] = columns[2]._replace(cells=predicted)
    heading, *body = table_lines([Column("Model", numbers, "^", "^"), *columns])
    write(f"{'Subsets Regression Summary':^{len(heading) - 1}}\n")
    rule, above = "-" * (len(heading) - 1), f"{'':23}Adj.{'':8}Pred".ljust(len(heading))
    write("\n".join([rule, above, heading[:-1], rule, *body, rule, _GLOSSARY]))
    return Invisible(x)


@builtin("ols_step_all_possible_betas(object, ...)")
def all_coefficients(model: Value, _dots: Ignored) -> Value:
    """The coefficients of the model of every subset of the variables."""
    models = Submodels(model)
    terms = list(models.labels)
    checked_length(2 ** len(terms) * len(terms) * 100)
    subsets = (
        each for size in range(len(terms)) for each in itertools.combinations(terms, size + 1)
    )
    found = [models.fit(each).get("coefficients") for each in subsets]
    every = invoke("unlist", List(found))
    columns = {
        "model": np.repeat(np.arange(len(found)) + 1, list(map(length, found))),
        "predictor": names_attr(every),
        "beta": as_doubles(every),
    }
    return data_frame(columns)
