"""What a subset search found: its summary, and the coefficients of its models."""

from __future__ import annotations

import numpy as np

from rlite.engine import Ignored, Invisible, builtin, current, invoke
from rlite.numerics.householder import triangle_of
from rlite.toolkit.wording import call_text
from rlite.values import (
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_flag,
    as_int,
    as_integers,
    as_number,
    as_string,
    as_strings,
    attr,
    double,
    make_list,
    matrix,
    record,
    shaped,
    with_attr,
)


def _which(search: List) -> Array:
    return shaped(search.get("which")).astype(bool)


@builtin(
    """summary.regsubsets(object, all.best = TRUE, matrix = TRUE, matrix.logical = FALSE,
    df = NULL, ...)"""
)
def summary(
    search: List,
    all_best: bool,
    with_table: bool,
    as_logical: bool,
    df: float | None,
    _dots: Ignored,
) -> Value:
    """The variables of each model, with its `rsq`, `rss`, `adjr2`, `cp` and `bic`."""
    which, first = _which(search), int(as_flag(search.get("intercept")))
    sizes = which.sum(1)
    ranks = np.arange(len(sizes)) - np.searchsorted(sizes, sizes) + 1
    shown = (ranks == 1) | all_best
    which, sizes, ranks, rss = (
        which[shown],
        sizes[shown],
        ranks[shown],
        as_doubles(search.get("ress"))[shown],
    )
    rows = as_number(search.get("nn")) if df is None else df
    variance = np.divide(as_number(search.get("sserr")), rows - as_number(search.get("last")))
    unexplained, names = rss / as_number(search.get("nullrss")), as_strings(search.get("xnames"))
    labels = [f"{size - first}  ( {rank} )" for size, rank in zip(sizes, ranks, strict=True)]
    table = which if as_logical else np.where(which, "*", " ").astype(object)
    fields = {
        "which": matrix(which, list(map(str, sizes - first)), names),
        "rsq": 1 - unexplained,
        "rss": rss,
        "adjr2": 1 - unexplained * (rows - first) / (rows - sizes),
        "cp": rss / variance - (rows - 2 * sizes),
        "bic": rows * np.log(unexplained) + sizes * np.log(rows),
        "outmat": matrix(table[:, first:], labels, names[first:]) if with_table else None,
        "obj": search,
    }
    return record(fields, "summary.regsubsets")


@builtin("print.regsubsets(x, ...)")
def print_search(search: List, _dots: Ignored) -> Invisible:
    """Describe the search."""
    write, first = current().write, int(as_flag(search.get("intercept")))
    write("Subset selection object\n")
    if search.get("call") is not None:
        write("Call: " + call_text(search.get("call")) + "\n")
    write(f"{as_int(search.get('np')) - first} Variables {' (and intercept)' * first}\n")
    flags = np.column_stack([search.get(name).data[1:] == 1 for name in ("force.in", "force.out")])
    invoke(
        "print",
        matrix(flags, as_strings(search.get("xnames"))[1:], ["Forced in", "Forced out"]),
    )
    method = as_string(search.get("method")).replace("seqrep", "'sequential replacement'")
    write(
        f"{as_int(search.get('nbest'))} subsets of each size up to {as_int(search.get('nvmax')) - first}\n"
    )
    write(f"Selection Algorithm: {method}\n")
    return Invisible(search)


@builtin("print.summary.regsubsets(x, ...)")
def print_summary(x: List, _dots: Ignored) -> Invisible:
    """Mark with a star the variables of each model."""
    print_search(x.get("obj"), None)
    if x.get("outmat") is not None:
        invoke("print", x.get("outmat"))
    return Invisible(x)


def _models(search: List, ids: Value, with_covariance: bool) -> list[Value]:
    which, triangle = _which(search), shaped(search.get("triangle"))
    models = []
    for at in as_integers(ids).tolist():
        if not 1 <= at <= len(which):
            raise RError("subscript out of bounds")
        columns = np.flatnonzero(which[at - 1])
        reduced, names = (
            triangle_of(triangle[:, [*columns, -1]]),
            search.get("xnames").data[columns],
        )
        inverse = np.linalg.inv(reduced[:-1, :-1])
        model = double(inverse @ reduced[:-1, -1], names=names)
        variance = reduced[-1, -1] ** 2 / (as_number(search.get("nn")) - len(columns))
        models.append(
            with_attr(
                model,
                "vcov",
                matrix(variance * inverse @ inverse.T, names, names) if with_covariance else None,
            )
        )
    return models


@builtin("coef.regsubsets(object, id, vcov = FALSE, ...)")
def coefficients(search: List, ids: Value, with_covariance: bool, _dots: Ignored) -> Value:
    """The coefficients of the models in rows `id` of the summary."""
    models = _models(search, ids, with_covariance)
    return models[0] if len(models) == 1 else make_list(models)


@builtin("vcov.regsubsets(object, id, ...)")
def covariance(search: List, ids: Value, _dots: Ignored) -> Value:
    """The covariance matrices of those coefficients, taking no account of the search."""
    matrices = [attr(model, "vcov") for model in _models(search, ids, True)]
    return matrices[0] if len(matrices) == 1 else make_list(matrices)
