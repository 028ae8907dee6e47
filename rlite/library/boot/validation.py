"""Cross-validation of generalised linear models."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from rlite.engine import Context, builtin, evaluate, invoke
from rlite.library.boot.resampling import random_state
from rlite.library.stats.models.decomposition import solution_of
from rlite.library.stats.models.design import design_of_fit
from rlite.library.stats.models.families import Family
from rlite.library.stats.models.formulas import with_arguments
from rlite.library.stats.models.generalized_methods import refit
from rlite.numerics.design import Design
from rlite.toolkit.fields import numbers
from rlite.toolkit.progress import tracked
from rlite.values import (
    MISSING,
    NA_REAL,
    Array,
    Call,
    Function,
    List,
    RError,
    Symbol,
    Value,
    as_doubles,
    as_integers,
    as_number,
    as_string,
    attr,
    double,
    is_call_to,
    names_attr,
    names_of,
    old_class,
    record,
    row_count,
    warn,
)

# Functions whose value in one row depends on that row alone.
_ROWWISE = (
    "I",
    "(",
    "+",
    "-",
    "*",
    "/",
    "^",
    "log",
    "exp",
    "sqrt",
    "abs",
    "factor",
    "as.factor",
    ">",
    "<",
    "==",
)
Predictor = Callable[[Array], Array | None]  # from the rows left out to the means of all rows


def _is_rowwise(expr: Value, columns: list[str]) -> bool:
    if isinstance(expr, Call):
        return expr.head in _ROWWISE and all(_is_rowwise(arg, columns) for arg in expr.args)
    return not isinstance(expr, Symbol) or expr.name in columns


def _keeps_its_design(fit: List, data: Value) -> bool:
    """Whether the fit to some rows of `data` is the fit to those rows of this fit's design."""
    terms, columns = fit.get("terms"), names_of(data) or []
    if old_class(fit) != ["glm", "lm"] or not set(fit.get("call").names) <= {
        "formula",
        "family",
        "data",
    }:
        return False
    if (
        fit.get("data") is not data
        or fit.get("na.action") is not None
        or fit.get("offset") is not None
    ):
        return False
    # Other rows give poly() another basis, but with an intercept it spans the same functions.
    additive = (
        bool(as_number(attr(terms, "intercept")))
        and as_integers(attr(terms, "order")).max(initial=1) == 1
    )
    variables = (
        v.args[0] if additive and is_call_to(v, "poly") else v
        for v in attr(terms, "variables").args
    )
    return solution_of(fit).rank == len(numbers(fit, "coefficients")) and all(
        _is_rowwise(v, columns) for v in variables
    )


def _by_downdating(fit: List) -> Predictor:
    """For a linear model, leaving rows out is a small correction to the fit."""
    basis = np.linalg.qr(design_of_fit(fit).columns.matrix())[0]
    fitted, residuals, identity = (
        numbers(fit, "fitted.values"),
        numbers(fit, "residuals"),
        np.eye(basis.shape[1]),
    )

    def predict(left_out: Array) -> Array | None:
        rows = basis[left_out]
        remaining, axes = np.linalg.eigh(identity - rows.T @ rows)
        if remaining[0] < 1e-6:
            return None
        return fitted - basis @ (axes @ (residuals[left_out] @ rows @ axes / remaining))

    return predict


def _by_reweighting(fit: List) -> Predictor:
    x, family = design_of_fit(fit).columns.matrix(), Family(fit.get("family"))

    def predict(left_out: Array) -> Array | None:
        kept = np.delete(np.arange(len(x)), left_out)
        part = {name: fit.get(name) for name in ("family", "control")} | {
            name: numbers(fit, name)[kept] for name in ("y", "prior.weights")
        }
        found = refit(record(part), Design.of_matrix(x[kept]))
        return (
            family.link.inverse(x @ found.coefficients)
            if found.solution.rank == x.shape[1]
            else None
        )

    return predict


def _fold_count(rows: int, wanted: float) -> float:
    if not 1 < wanted <= rows:
        raise RError("'K' outside allowable range")
    possible = np.round(rows / np.arange(1, rows // 2 + 1))
    count = possible[np.abs(possible - round(wanted)).argmin()].item()
    if count != wanted:
        warn(f"'K' has been set to {count:f}")
    return count


@builtin("cv.glm(data, glmfit, cost = function(y, yhat) mean((y - yhat)^2), K = NROW(data))")
def cross_validate(
    context: Context,
    data: Value,
    fit: List,
    cost: Function | None = None,
    wanted: float | None = None,
) -> Value:
    """Estimate a `glm`'s prediction error from `K` folds; by default, leaving out each row in turn.

    `delta` holds the estimate, and then the same corrected for the smaller training sets.

    > boot::cv.glm(cars, glm(dist ~ speed, data = cars))$delta
    [1] 246.4054 246.2067
    """
    seed, rows = random_state(), row_count(data)
    y, labels = as_doubles(fit.get("y")), names_attr(fit.get("y"))
    if len(y) != rows:
        mismatch = (
            f"the fit has {len(y)} responses, but 'data' has {rows} rows; fit a glm to all of them"
        )
        if len(y) > rows or cost is not None:
            raise RError(mismatch)
        warn(mismatch)
    count = _fold_count(rows, rows if wanted is None else wanted)
    folds = (
        as_integers(invoke("sample.int", int(math.ceil(rows / count) * count), rows)) - 1
    ) % int(count)

    def result(delta: list[float]) -> Value:
        return record(
            {
                "call": context.matched_call(),
                "K": count,
                "delta": double(delta),
                "seed": seed,
            }
        )

    if len(y) < rows:
        return result([NA_REAL if len(y) else math.nan] * 2)

    def error(at: Any, predicted: Array) -> float:
        if cost is None:
            return float(np.mean((y[at] - predicted) ** 2))
        return as_number(
            invoke(
                cost,
                *(double(each, names=labels and labels.data[at]) for each in (y[at], predicted)),
            )
        )

    def by_refitting(left_out: Array) -> tuple[Array, ...]:
        kept = invoke("[", data, -1 - left_out, MISSING, drop=False)
        model = evaluate(with_arguments(fit.get("call"), [("data", kept)]), context.env)
        parts = invoke("[", data, left_out + 1, MISSING, drop=False), data
        return tuple(as_doubles(invoke("predict", model, part, type="response")) for part in parts)

    shortcut: Predictor | None = None
    if _keeps_its_design(fit, data):
        is_linear = [as_string(fit.get("family").get(name)) for name in ("family", "link")] == [
            "gaussian",
            "identity",
        ]
        shortcut = _by_downdating(fit) if is_linear else _by_reweighting(fit)
    estimate, optimism = 0.0, error(slice(None), numbers(fit, "fitted.values"))
    for fold in tracked(np.unique(folds).tolist(), "cv.glm"):
        left_out = np.flatnonzero(folds == fold)
        predicted = shortcut(left_out) if shortcut else None
        unseen, predicted = (
            by_refitting(left_out) if predicted is None else (predicted[left_out], predicted)
        )
        estimate += len(left_out) / rows * error(left_out, unseen)
        optimism -= len(left_out) / rows * error(slice(None), predicted)
    return result([estimate, estimate + optimism])
