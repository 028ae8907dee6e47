"""Log-linear models for tables, by Deming and Stephan's iterative proportional fitting."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from rlite.engine import builtin, current
from rlite.library.base.display.cells import format_number
from rlite.values import (
    Array,
    Double,
    List,
    RError,
    Value,
    array_attrs,
    as_doubles,
    as_integers,
    as_strings,
    attr,
    attrs_of,
    character,
    coerce,
    dimnames_of,
    double,
    is_character,
    names_of,
    record,
    recycled,
    shaped,
    warn,
)


def _axes(margin: Value, names: list[str], count: int) -> tuple[int, ...]:
    if is_character(margin):
        axes = [names.index(name) if name in names else -1 for name in as_strings(margin)]
    else:
        axes = (as_integers(margin) - 1).tolist()
    if not all(0 <= axis < count for axis in axes):
        raise RError("'margin' must contain names or numbers corresponding to 'table'")
    return tuple(axes)


def _others(axes: Sequence[int], table: Array) -> tuple[int, ...]:
    return tuple(axis for axis in range(table.ndim) if axis not in axes)


def _margin_of(table: Array, margin: tuple[int, ...]) -> Array:
    """The sums over the other axes, cell by cell in R's order."""
    shape = [size if axis in margin else 1 for axis, size in enumerate(table.shape)]
    cells = np.broadcast_to(np.arange(np.prod(shape)).reshape(shape), table.shape)
    return np.bincount(cells.ravel("F"), table.ravel("F")).reshape(shape)


def _scale_to_margins(fit: Array, counts: Array, margins: list[tuple[int, ...]]) -> float:
    """One cycle, in place. Returns the largest gap that it met between fit and data."""
    gap = 0.0
    for margin in margins:
        have, want = (_margin_of(each, margin) for each in (fit, counts))
        gap = max(gap, float(np.abs(have - want).max()))
        fit[...] = np.where(have > 0, fit * want / have, 0)
    return gap


def _effects(fit: Array, terms: list[tuple[int, ...]], table: Value, names: list[str]) -> Value:
    rest, labels = np.log(fit), dimnames_of(table)
    effects: dict[str, Any] = {"(Intercept)": rest.mean()}
    rest -= rest.mean()
    for term in terms:
        effect = rest.mean(_others(term, fit), keepdims=True)
        rest -= effect
        titles = [names[axis] or str(axis + 1) for axis in term]
        shape = array_attrs(
            [fit.shape[axis] for axis in term],
            [labels[axis] for axis in term],
            titles if any(names) else None,
        )
        effects[".".join(titles)] = (
            double(effect, shape) if len(term) > 1 else double(effect, names=labels[term[0]])
        )
    return record(effects)


@builtin(
    """loglin(table, margin, start = rep(1, length(table)), fit = FALSE, eps = 0.1, iter = 20L,
    param = FALSE, print = TRUE)"""
)
def loglin(
    table: Value,
    margin: List,
    start: Value = 1.0,
    keep_fit: bool = False,
    tolerance: float = 0.1,
    most: int = 20,
    keep_effects: bool = False,
    report: bool = True,
) -> Value:
    """Fit the model that reproduces the listed margins of a table, and test it."""
    counts = shaped(coerce(table, Double))
    names = names_of(attr(table, "dimnames")) or [""] * counts.ndim
    margins = [_axes(each, names, counts.ndim) for each in margin.data]
    fit = recycled(as_doubles(start), counts.size).reshape(counts.shape, order="F").copy()
    if not (counts >= 0).all() or not (fit >= 0).all():
        raise RError("incorrect specification of 'table' or 'start'")
    for done in range(1, most + 1):
        gap = _scale_to_margins(fit, counts, margins or [()])
        if gap < tolerance or (len(margins) < 2 and done > 1):
            break
    else:
        warn("algorithm did not converge")
    if report:
        current().write(f"{done} iterations: deviation {format_number(gap)} \n")
    subsets = {
        term
        for each in margins
        for size in range(len(each))
        for term in itertools.combinations(sorted(each), size + 1)
    }
    terms, used = sorted(subsets, key=lambda term: (len(term), term[::-1])), counts * fit > 0
    fields = {
        "lrt": 2 * (counts * np.log(counts / fit))[used].sum(),
        "pearson": ((counts - fit) ** 2 / fit).sum(),
        "df": counts.size
        - 1.0
        - sum(math.prod(counts.shape[axis] - 1 for axis in term) for term in terms),
        "margin": List([character([names[axis] for axis in each]) for each in margins])
        if any(names)
        else margin,
    }
    if keep_fit:
        fields["fit"] = double(fit, attrs_of(table))
    if keep_effects:
        fields["param"] = _effects(fit, terms, table, names)
    return record(fields)
