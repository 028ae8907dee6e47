"""The measures by which olsrr compares the submodels of one linear model."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from rlite.engine import invoke
from rlite.library.stats.models.formulas import keeping_terms, with_arguments
from rlite.library.stats.models.frames import variable_names
from rlite.library.stats.models.linear import fit_frame
from rlite.library.stats.selection.candidates import Candidates
from rlite.library.stats.selection.scopes import Term, model_terms
from rlite.numerics.submodels import Score
from rlite.values import (
    List,
    RError,
    Value,
    as_doubles,
    as_integers,
    as_strings,
    attr,
    attrs_of,
    character,
    inherits,
    is_character,
    names_of,
    record,
)


def linear_model(model: Value) -> List:
    if not isinstance(model, List) or not inherits(model, "lm") or inherits(model, "glm"):
        raise RError("Please specify a OLS linear regression model.")
    return model


def predictive_share(fit: List) -> float:
    """The share of variance explained when each row is predicted from the others."""
    residuals, y = as_doubles(fit.get("residuals")), as_doubles(invoke("model.frame", fit).data[0])
    left_out = residuals / (1 - as_doubles(invoke("hatvalues", fit)))
    return float(1 - left_out @ left_out / (len(y) * y.var()))


class Submodels:
    def __init__(self, model: Value) -> None:
        self.model = linear_model(model)
        self.space, self.labels = Candidates(self.model, {}), model_terms(model)
        self.full, self.null = self.space.score(self.labels), self.space.score([])

    def named(self, chosen: Value) -> list[Term]:
        """Terms from their labels or positions."""
        terms, labels = list(self.labels), list(self.labels.values())
        if is_character(chosen):
            if unknown := [label for label in as_strings(chosen) if label not in labels]:
                raise RError(f"{', '.join(unknown)} not part of the model")
            return [terms[labels.index(label)] for label in as_strings(chosen)]
        if not all(1 <= at <= len(terms) for at in as_integers(chosen)):
            raise RError(f"the index of a variable must be from 1 to {len(terms)}")
        return [terms[at - 1] for at in as_integers(chosen)]

    def measures(
        self, score: Score, largest: Score | None = None, terms: int | None = None
    ) -> dict[str, float]:
        """Sawa's criterion and Mallows' Cp take the error variance from the `largest` model.

        As in olsrr, Sawa's counts `terms`, all by default, and not their coefficients.
        """
        terms = len(self.labels) if terms is None else terms
        n, (p, rss), largest = self.space.rows, score, largest or self.full
        variance, unexplained = (
            np.divide(largest.deviance, n - largest.rank),
            rss / self.null.deviance,
        )
        misfit, ratio, mse = n * np.log(rss / n), n * variance / rss, np.divide(rss, n - p)
        minus_twice_log_lik = misfit + n * (math.log(math.tau) + 1)
        return {
            "r2": 1 - unexplained,
            "adj_r2": 1 - unexplained * np.divide(n - self.null.rank, n - p),
            "aic": minus_twice_log_lik + 2 * (p + 1),
            "sbc": minus_twice_log_lik + math.log(n) * (p + 1),
            "sbic": misfit + 2 * (terms + 3) * ratio - 2 * ratio**2,
            "mallows_cp": rss / variance - (n - 2 * p),
            "rmse": math.sqrt(rss / n),
            "msep": rss / n * np.divide((n + 1) * (n - 2), n - p - 1),
            "fpe": mse * (n + p) / n,
            "apc": unexplained * np.divide(n + p, n - p),
            "hsp": mse / np.float64(n - p - 1),
        }

    def fit(self, terms: Iterable[Term]) -> Any:
        """The linear model of these terms, in this order, on the full model's rows."""
        order = list(self.labels)
        kept = keeping_terms(self.space.terms, [order.index(term) for term in terms])
        frame = self.space.frame
        names = [
            *variable_names(attr(kept, "variables")),
            *(name for name in names_of(frame) or () if name in ("(weights)", "(offset)")),
        ]
        part = List(
            [frame.get(name) for name in names],
            {**attrs_of(frame), "names": character(names), "terms": kept},
        )
        call = with_arguments(self.model.get("call"), [("formula", invoke("formula", kept))])
        return record(fit_frame(part, call)[0], "lm")
