"""Which terms may leave or enter a model, given that an interaction needs its margins."""

from __future__ import annotations

from collections.abc import Collection

import numpy as np

from rlite.engine import builtin, current, invoke
from rlite.library.stats.models.formulas import to_formula, updated_formula
from rlite.syntax import parse_one
from rlite.values import (
    Call,
    List,
    RError,
    Value,
    as_strings,
    attr,
    box,
    character,
    dimnames_of,
    length,
    record,
    shaped,
)

Term = frozenset[str]  # the variables that are multiplied
Terms = dict[Term, str]  # each with its label


def terms_in(factors: Value) -> Terms:
    """From the `factors` attribute of a terms object."""
    if not length(factors):
        return {}
    variables, labels = (as_strings(names) for names in dimnames_of(factors))
    members: list[list[str]] = [[] for _ in labels]
    for row, column in np.argwhere(shaped(box(factors))).tolist():
        members[column].append(variables[row])
    return dict(zip(map(Term, members), labels, strict=True))


def model_terms(model: Value) -> Terms:
    """Of a fit, a formula or a terms object."""
    return terms_in(attr(invoke("terms", model), "factors"))


def changed_formula(model: Value, change: str) -> Call:
    """A model's formula with a change such as "- x" or "+ a:b"."""
    return updated_formula(invoke("formula", model), parse_one(f"~ . {change}"))


def scope_terms(fit: Value, scope: Value) -> Terms:
    """The terms of a formula in which a dot stands for the fit's own."""
    return model_terms(
        updated_formula(invoke("formula", fit), to_formula(scope, current().global_env))
    )


def _listed(labels: Collection[str]) -> str:
    return f"term{'s' * (len(labels) > 1)} " + ", ".join(f"‘{label}’" for label in labels)


def droppable(model: Terms, lower: Terms) -> Terms:
    if absent := [label for term, label in lower.items() if term not in model]:
        raise RError(f"lower scope has {_listed(absent)} not included in model")
    free = {term: label for term, label in model.items() if term not in lower}
    interactions = [term for term in free if len(term) > 1]
    return {
        term: label
        for term, label in free.items()
        if not any(term < other for other in interactions)
    }


def addable(model: Terms, upper: Terms) -> Terms:
    if beyond := [label for term, label in model.items() if term not in upper]:
        raise RError(f"upper scope does not include model {_listed(beyond)}")
    free = {term: label for term, label in upper.items() if term not in model}
    return {
        term: label
        for term, label in free.items()
        if len(term) == 1 or not any(other < term for other in free)
    }


@builtin("factor.scope(factor, scope)", needs="!is.null(dimnames(factor)), is.matrix(factor)")
def factor_scope(factors: Value, scope: List) -> Value:
    """The terms that can be dropped and added, from the `factors` matrices of terms objects."""
    model, lower, upper = terms_in(factors), scope.get("drop"), scope.get("add")
    drop = {} if lower is None else droppable(model, terms_in(lower))
    add = {} if upper is None else addable(model, terms_in(upper))
    return record({"drop": character(drop.values()), "add": character(add.values())})


@builtin("drop.scope(terms1, terms2)")
def drop_scope(model: Value, lower: Value = None) -> Value:
    """The terms that can leave a model: those in no interaction, and not in `terms2`.

    > drop.scope(~ a * b + c)
    [1] "c"   "a:b"
    """
    return character(
        droppable(model_terms(model), {} if lower is None else model_terms(lower)).values()
    )


@builtin("add.scope(terms1, terms2)")
def add_scope(model: Value, upper: Value) -> Value:
    """The terms of `terms2` that can enter a model: those whose margins are in it."""
    return character(addable(model_terms(model), model_terms(upper)).values())
