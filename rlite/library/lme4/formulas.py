"""Formulas with random terms, such as `y ~ x + (x | group)`, and the designs that they give."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from rlite.engine import builtin, invoke
from rlite.library.stats.models.design import design_of
from rlite.library.stats.models.expansion import joined
from rlite.library.stats.models.formulas import has_intercept, term_labels, terms_of
from rlite.library.stats.models.frames import variable_names
from rlite.numerics.mixed_models import Term
from rlite.syntax import deparse, parse_one
from rlite.values import (
    EMPTY_ENV,
    Call,
    Environment,
    List,
    RError,
    Symbol,
    Value,
    as_integers,
    attr,
    character,
    inherits,
    is_call_to,
    length,
    make_call,
    make_list,
    unsupported,
    with_attr,
)


def _rewritten(expr: Value, change: Callable[[Call], Value]) -> Value:
    """`expr` with each bar changed. One that becomes NULL is taken out."""
    if not isinstance(expr, Call):
        return expr
    if is_call_to(expr, "|", "||"):
        return change(expr)
    if is_call_to(expr, "diag", "us", "cs", "ar1") and expr.args and is_call_to(expr.args[0], "|"):
        unsupported(f"the covariance structure {deparse(expr)}; (x || g) leaves out correlations")
    if not is_call_to(expr, "~", "+", "-", "("):
        return expr
    args = [_rewritten(each, change) for each in expr.args]
    if is_call_to(expr, "~", "-"):
        args = [1.0 if each is None else each for each in args]
    kept = tuple(each for each in args if each is not None)
    if len(kept) < len(args):
        return kept[0] if kept else None
    return Call(
        expr.fn,
        kept,
        None,
        expr.attrs if expr.head == "~" and not inherits(expr, "terms") else None,
    )


def _side(expr: Value, env: Environment = EMPTY_ENV) -> Call:
    return Call(Symbol("~"), (expr,), None, {"class": character(["formula"]), ".Environment": env})


def _independent(bar: Call) -> Value:
    if bar.head == "|":
        return bar
    terms = terms_of(_side(bar.args[0]))
    sides = [1.0] * has_intercept(terms) + [
        make_call("+", 0.0, parse_one(each)) for each in term_labels(terms)
    ]
    return joined(make_call("(", make_call("|", side, bar.args[1])) for side in sides)


@builtin("expandDoubleVerts(term)")
def with_single_bars(formula: Value) -> Value:
    """Write each `(x || g)` as separate terms, whose effects are uncorrelated."""
    return _rewritten(formula, _independent)


def _crossed(first: Value, rest: Value) -> Value:
    """`first:rest`, grouped from the left so that it prints without parentheses."""
    if isinstance(rest, Call) and is_call_to(rest, ":"):
        return make_call(":", _crossed(first, rest.args[0]), rest.args[1])
    return make_call(":", first, rest)


def _nestings(group: Value) -> list[Value]:
    if not (isinstance(group, Call) and is_call_to(group, "/", "(")):
        return [group]
    outer = _nestings(group.args[0])
    if group.head == "(":
        return outer
    return [
        _crossed(group.args[1], outer[0]),
        *outer,
    ]


def bars_of(formula: Value) -> list[Call]:
    found: list[Call] = []
    _rewritten(with_single_bars(formula), found.append)
    return [make_call("|", bar.args[0], group) for bar in found for group in _nestings(bar.args[1])]


@builtin("findbars(term)")
def findbars(formula: Value) -> Value:
    """List the random terms of a formula, with nested ones written out."""
    return make_list(bars_of(formula)) if bars_of(formula) else None


@builtin("nobars(term)")
def nobars(formula: Value) -> Any:
    """Give a formula without its random terms."""
    return _rewritten(formula, lambda _: None)


@builtin("subbars(term)")
def subbars(formula: Value) -> Value:
    """Write `+` for each bar, which gives a formula with all the variables of a mixed model."""
    return _rewritten(formula, lambda bar: make_call("+", *bar.args))


def terms_within(frame: List, formula: Call) -> Call:
    """The terms of a part of the model, which evaluates new data as the frame's terms would."""
    whole, terms = attr(frame, "terms"), terms_of(formula, frame)
    calls = dict(
        zip(variable_names(attr(whole, "variables")), attr(whole, "predvars").args, strict=True)
    )
    return with_attr(
        terms,
        "predvars",
        make_call("list", *(calls[name] for name in variable_names(attr(terms, "variables")))),
    )


def grouping(group: Value, frame: List) -> Value:
    if isinstance(group, Call) and is_call_to(group, ":", "("):
        parts = [grouping(each, frame) for each in group.args]
        return invoke("interaction", *parts, sep=":", drop=True, lex_order=True)
    column = frame.get(group.name if isinstance(group, Symbol) else deparse(group))
    if column is None:
        raise RError(f"couldn't evaluate grouping factor {deparse(group)} within model frame")
    return invoke("factor", column, ordered=False)


class RandomTerm(NamedTuple):
    bar: Call
    factor: Value
    names: list[str]
    numbers: Term

    @property
    def group(self) -> str:
        return deparse(self.bar.args[1])


def random_term(bar: Call, frame: List) -> RandomTerm:
    design, factor = (
        design_of(frame, None, terms_of(_side(bar.args[0]))),
        grouping(bar.args[1], frame),
    )
    numbers = Term(
        as_integers(factor).astype(np.intp) - 1,
        length(attr(factor, "levels")),
        design.columns.matrix(),
    )
    return RandomTerm(bar, factor, design.names.data.tolist(), numbers)


def random_terms(formula: Call, frame: List) -> list[RandomTerm]:
    """Those with the most levels come first."""
    terms = [random_term(bar, frame) for bar in bars_of(formula)]
    if not terms:
        raise RError("No random effects terms specified in formula")
    sizes = [term.numbers.levels for term in terms]
    return (
        [terms[at] for at in np.argsort(sizes, kind="stable")[::-1]]
        if (np.diff(sizes) > 0).any()
        else terms
    )
