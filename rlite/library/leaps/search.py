"""`regsubsets`: the best regressions of each size."""

from __future__ import annotations

import itertools

import numpy as np

from rlite.engine import (
    Choice,
    Context,
    Ignored,
    LazyDots,
    Promise,
    builtin,
    current,
    generic,
    invoke,
)
from rlite.library.stats.models.design import design_of
from rlite.library.stats.models.formulas import has_intercept
from rlite.library.stats.models.frames import frame_of_call
from rlite.numerics import subsets
from rlite.numerics.householder import column_norms, triangle_of, without_aliased
from rlite.toolkit.shapes import column_labels, frame_as_matrix
from rlite.values import (
    Array,
    Call,
    List,
    RError,
    Symbol,
    Value,
    as_doubles,
    as_integers,
    as_strings,
    attr,
    character,
    dimnames_of,
    extract,
    integer,
    logical,
    matrix,
    record,
    row_count,
    shaped,
    warn,
)

_MOST_WITHOUT_CONSENT = 50

generic(
    "regsubsets(x, ...)",
    """Find the linear models of each size that fit best, by exhaustive or stepwise search.

    > best <- leaps::regsubsets(mpg ~ ., data = mtcars)
    > coef(best, which.min(summary(best)$bic))
    (Intercept)          wt        qsec          am
       9.617781   -3.916504    1.225886    2.935837
    """,
)


def _marked(chosen: Value, names: list[str]) -> Array:
    positions = as_integers(extract(integer(np.arange(len(names)), names=names), [chosen]))
    if (positions < 0).any():
        raise RError("force.in and force.out must name columns of the model matrix")
    return np.isin(np.arange(len(names)), positions)


def _square_triangle(columns: Array) -> Array:
    triangle = triangle_of(columns)
    return np.pad(triangle, ((0, columns.shape[1] - len(triangle)), (0, 0)))


def _candidates(
    triangle: Array, method: str, largest: int, keep: int, nested: bool
) -> subsets.Found:
    if method == "exhaustive":
        return subsets.exhaustive(triangle, largest, keep)
    if method == "seqrep":
        found = subsets.sequential_replacement(triangle, largest)
    else:
        found = (
            subsets.forward(triangle, largest)
            if method == "forward"
            else subsets.backward(triangle)
        )
    if nested and method != "seqrep":
        return found
    leading = subsets.leading_sums(triangle)
    return {tuple(range(size)): leading[size] for size in range(1, largest + 1)} | found


@builtin(
    """regsubsets.default(x, y, weights = NULL, nbest = 1, nvmax = 8, force.in = NULL,
    force.out = NULL, intercept = TRUE, method = c("exhaustive", "backward", "forward", "seqrep"),
    really.big = FALSE, nested = (nbest == 1), ...)""",
    needs="NROW(x) > 0",
)
def search(
    x: Value,
    y: Value,
    weights: Value,
    keep: int,
    most: int | None,
    force_in: Value,
    force_out: Value,
    intercept: bool,
    method: Choice,
    consent: bool,
    nested: bool,
    _dots: Ignored,
) -> List:
    """Search the columns of the matrix `x`, and keep the `nbest` best subsets of each size."""
    x = invoke("as.matrix", x)
    rows, response = row_count(x), as_doubles(y)
    values = as_doubles(x).reshape((rows, -1), order="F")
    size, first = values.shape[1], int(intercept)
    if len(response) != rows:
        raise RError("y and x different lengths")
    names = as_strings(dimnames_of(x)[1]) or [
        chr(97 + at) if size <= 26 else str(at + 1) for at in range(size)
    ]
    forced, barred = _marked(force_in, names), _marked(force_out, names)
    if (forced & barred).any():
        raise RError("Can't force the same variable in and out")
    if method == "exhaustive" and not consent and (size > _MOST_WITHOUT_CONSENT or keep > 40):
        raise RError("Exhaustive search will be S L O W, must specify really.big=T")
    order = np.argsort(barred.astype(int) - forced, kind="stable")
    columns = np.column_stack([np.ones((rows, first)), values[:, order], response])
    columns *= 1.0 if weights is None else np.sqrt(as_doubles(weights))[:, None]
    if not np.isfinite(columns).all():
        raise RError("x, y and the weights must have no missing or infinite values")
    triangle = _square_triangle(columns)
    independent = without_aliased(triangle, 1e-7 * column_norms(triangle[:, :-1]))[1]
    dependent = np.setdiff1d(np.arange(size + first), independent)
    if len(dependent):
        warn(f"{len(dependent)}  linear dependencies found")
        if dependent[0] < independent[-1]:
            current().write("Reordering variables and trying again:\n")
        order = order[np.concatenate([independent[first:], dependent]) - first]
        triangle = _square_triangle(triangle[:, [*independent, -1]])
    start, stop = (
        first + forced[order[: len(independent) - first]].sum(),
        first + (~barred[order[: len(independent) - first]]).sum(),
    )
    most = min(size if most is None else most, len(independent) - first)
    largest = min(most + first, stop) - start
    if largest < 1 or keep < 1:
        raise RError("there are no subsets to search: check nvmax, nbest, force.in and force.out")
    least_rss = triangle[-1, -1] ** 2
    triangle = _square_triangle(triangle[:, [*range(stop), -1]])
    found = _candidates(triangle[start:, start:], method, largest, keep, nested)
    ranked = sorted(
        (subset for subset in found if len(subset) <= largest), key=lambda s: (len(s), found[s])
    )
    best = [
        subset
        for _, group in itertools.groupby(ranked, len)
        for subset in itertools.islice(group, keep)
    ]
    which = np.zeros((len(best), size + first), bool)
    which[:, :start] = True
    for row, subset in zip(which, best, strict=True):
        row[np.add(subset, start)] = True
    labels = ["(Intercept)"] * first + [names[at] for at in order]
    flag_names = [""] * first + names
    sums = subsets.leading_sums(triangle)[1:].copy()
    if method in ("forward", "backward"):  # these leave the columns in the order of their path
        for subset in best[::-1]:
            sums[start + len(subset) - 1] = found[subset]
    fields = {
        "np": size + first,
        "last": stop,
        "nvmax": most + first,
        "nbest": keep,
        "xnames": character(labels),
        "method": method,
        "force.in": logical(np.append([True][:first], forced), names=flag_names),
        "force.out": logical(np.append([False][:first], barred), names=flag_names),
        "intercept": intercept,
        "rss": sums,
        "sserr": least_rss,
        "nullrss": subsets.leading_sums(triangle)[first],
        "nn": rows,
        "which": matrix(which, list(map(str, which.sum(1) - first)), labels),
        "ress": np.array([found[subset] for subset in best]),
        "triangle": triangle,
    }
    return record(fields, "regsubsets")


@builtin("regsubsets.formula(x, data, weights = NULL, ..., subset, intercept = TRUE)")
def search_formula(
    context: Context,
    formula: Value,
    data: Value = None,
    _weights: Promise | None = None,
    dots: LazyDots = LazyDots(),
    _subset: Promise | None = None,
    intercept: bool = True,
) -> Value:
    """Search the columns of a formula's model matrix; the default method lists the options."""
    frame = frame_of_call(context, formula, data, extras=["weights"], drop_unused=False)
    design, skipped = design_of(frame), int(has_intercept(attr(frame, "terms")))
    x = matrix(design.columns.matrix()[:, skipped:], None, design.names.data[skipped:])
    found = invoke(
        "leaps::regsubsets.default",
        x,
        frame.data[0],
        frame.get("(weights)"),
        dots,
        intercept=intercept and bool(skipped),
    )
    call = Call(Symbol("regsubsets.formula"), context.call.args, context.call.names)
    return record({**dict(found.items()), "call": call}, "regsubsets")


@builtin(
    """leaps(x, y, wt = NULL, int = TRUE, method = c("Cp", "adjr2", "r2"), nbest = 10,
    names = NULL, df = NULL, strictly.compatible = TRUE)""",
    needs="NROW(x) > 0",
)
def leaps(
    x: Value,
    y: Value,
    weights: Value,
    intercept: bool,
    criterion: Choice,
    keep: int,
    names: Value,
    df: Value,
    compatible: bool,
) -> Value:
    """List the best subsets of the columns of `x`, with Mallows' Cp or (adjusted) R-squared."""
    found = search(
        x, y, weights, keep, None, None, None, intercept, "exhaustive", True, False, None
    )
    summary, which = invoke("summary", found, df=df), shaped(found.get("which")) == 1
    size = which.shape[1] - intercept
    names = names if compatible or names is not None else column_labels(frame_as_matrix(x))
    labels = as_strings(names) or [chr(49 + at if at < 9 else 56 + at) for at in range(size)]
    fields = {
        "which": matrix(which[:, int(intercept) :], dimnames_of(found.get("which"))[0], labels),
        "label": character(["(Intercept)"] * intercept + labels),
        "size": which.sum(1, dtype=float),
        criterion: summary.get({"Cp": "cp", "r2": "rsq"}.get(criterion, criterion)),
    }
    return record(fields)
