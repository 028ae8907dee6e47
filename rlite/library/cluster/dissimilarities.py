"""Dissimilarities of rows, and the forms in which clustering functions take them."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from rlite.engine import Choice, Ignored, Invisible, LazyDots, builtin, invoke
from rlite.toolkit.fields import without_nulls
from rlite.toolkit.matrices import labelled_matrix
from rlite.toolkit.wording import write
from rlite.values import (
    NA_REAL,
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_integers,
    as_strings,
    attr,
    character,
    double,
    inherits,
    is_character,
    is_data_frame,
    is_factor,
    is_logical,
    is_matrix,
    is_numeric,
    length,
    matrix,
    record,
    warn,
    with_attr,
    with_class,
)

_TYPES = {
    "asymm": "A",
    "symm": "S",
    "factor": "N",
    "ordered": "O",
    "ordratio": "T",
    "logratio": "I",
    "numeric": "I",
    "integer": "I",
}
_MISSING_NOTE = "NA-values in the dissimilarity matrix !"


def _dissimilarity(values: Array, size: int, labels: Value, metric: str) -> Value:
    found = with_class(double(np.where(np.isnan(values), NA_REAL, values)), "dissimilarity", "dist")
    for name, value in (("Labels", labels), ("Size", size), ("Metric", metric)):
        found = with_attr(found, name, value)
    return with_attr(found, "NA.message", _MISSING_NOTE if np.isnan(values).any() else None)


def numeric_rows(x: Value, standardise: bool) -> Any:
    """`x` as a matrix; standardised, each column is centred and divided by its mean deviation."""
    data = invoke("data.matrix" if is_data_frame(x) else "as.matrix", x)
    if not (is_numeric(data) or is_logical(data)):
        raise RError("x is not a numeric dataframe or matrix.")
    if not standardise:
        return data
    values = labelled_matrix(data)[0]
    spreads = np.nanmean(abs(values - np.nanmean(values, 0)), 0)
    return invoke("scale", data, scale=np.where(spreads > 0, spreads, 1))


def between_rows(data: Value, metric: str) -> Value:
    if metric not in ("euclidean", "manhattan", "SqEuclidean"):
        raise RError(f"unknown metric '{metric}'")
    found = invoke("dist", data, "manhattan" if metric == "manhattan" else "euclidean")
    values = as_doubles(found) ** 2 if metric == "SqEuclidean" else as_doubles(found)
    return _dissimilarity(
        values, int(as_doubles(attr(found, "Size"))[0]), attr(found, "Labels"), metric
    )


def square(distances: Value) -> Array:
    if inherits(distances, "dist"):
        apart = np.zeros([int(as_doubles(attr(distances, "Size"))[0])] * 2)
        apart[~np.tri(len(apart), dtype=bool)] = as_doubles(distances)
        apart += apart.T
    else:
        apart = np.ascontiguousarray(labelled_matrix(distances)[0])
    if apart.shape[0] != apart.shape[1] or not np.isfinite(apart).all():
        raise RError("the dissimilarities must be a square matrix or a 'dist' object, without NA")
    return apart


class Objects(NamedTuple):
    """What is to be clustered. `data` is None if only dissimilarities were given."""

    apart: Array
    labels: Value
    data: Value
    distances: Value


def objects_in(x: Value, is_apart: bool, metric: str, standardise: bool) -> Objects:
    data = None
    if is_apart:
        if not (inherits(x, "dist") or is_matrix(x) or is_data_frame(x)):
            size = round((1 + (1 + 8 * length(x)) ** 0.5) / 2)
            if size * (size - 1) != 2 * length(x):
                raise RError('x is not and cannot be converted to class "dissimilarity"')
            x = _dissimilarity(as_doubles(x), size, None, "unspecified")
        x = x if inherits(x, "dist") else invoke("as.dist", x)
        x = with_attr(x, "Metric", attr(x, "Metric") or "unspecified")
        distances = with_class(x, "dissimilarity", "dist")
    else:
        distances = between_rows(data := numeric_rows(x, standardise), metric)
    if len(apart := square(distances)) < 2:
        raise RError("need at least 2 objects to cluster")
    return Objects(apart, attr(distances, "Labels"), data, distances)


def _typed_columns(frame: List, types: List) -> tuple[list[Array], list[str]]:
    """The columns as numbers, and the letter of each one's type."""
    columns, letters = [], []
    for name, column in frame.items():
        if is_character(column):
            raise RError(f"invalid type character for column '{name}'")
        columns.append(as_doubles(column))
        kind = "O" if inherits(column, "ordered") else "N" if is_factor(column) else "I"
        letters.append("A" if is_logical(column) else kind)
    for kind, chosen in types.items() if len(types) else ():
        places = invoke("match", chosen, invoke("names", frame)) if is_character(chosen) else chosen
        if kind not in _TYPES or not all(0 < at <= len(frame) for at in as_integers(places)):
            raise RError(f"invalid type${kind}: it must name or number columns")
        for at in as_integers(places) - 1:
            letters[at] = _TYPES[kind]
            if kind == "logratio":
                columns[at] = np.log10(columns[at])
            elif kind == "ordratio":
                columns[at] = as_doubles(invoke("factor", columns[at]))
    for at in (at for at, letter in enumerate(letters) if letter in "AS"):
        if len(np.unique(columns[at][~np.isnan(columns[at])])) > 2:
            raise RError("at least one binary variable has more than 2 levels.")
        if is_factor(frame.data[at]):
            columns[at] = columns[at] - 1
        if (columns[at] * (1 - columns[at]) != 0)[~np.isnan(columns[at])].any():
            raise RError("at least one binary variable has values not in {0,1,NA}")
    return columns, letters


def _gower(columns: list[Array], letters: list[str], weights: Array) -> Array:
    """The weighted mean of each variable's dissimilarity, from 0 to 1, where it is defined."""
    first, second = np.triu_indices(len(columns[0]), 1)
    total, counted = np.zeros(len(first)), np.zeros(len(first))
    for column, letter, weight in zip(columns, letters, weights, strict=True):
        if letter in "OTI":
            column = (column - np.nanmin(column)) / (np.nanmax(column) - np.nanmin(column) or 1)
        gaps = np.abs(column[first] - column[second])
        counts = column[first] + column[second] > 0 if letter == "A" else ~np.isnan(gaps)
        total += weight * np.where(counts, gaps if letter in "OTI" else gaps > 0, 0)
        counted += weight * counts
    return total / counted


@builtin(
    """daisy(x, metric = c("euclidean", "manhattan", "gower"), stand = FALSE, type = list(),
    weights = 1, warnBin = warnType, warnAsym = warnType, warnConst = warnType, warnType = TRUE)""",
    needs="NROW(x) > 1 && NCOL(x) > 0",
)
def daisy(
    x: Value,
    metric: Choice,
    standardise: bool,
    types: List,
    weights: Value,
    warn_binary: bool,
    warn_logical: bool,
    warn_constant: bool,
    _warn: Ignored,
) -> Value:
    """The dissimilarities of the rows of `x`; Gower's, if any column is not numeric.

    `type` lists columns to treat as "asymm" or "symm" binary, or as "ordratio" or "logratio".
    """
    if not (is_data_frame(x) or is_matrix(x)):
        raise RError("x is not a dataframe or a numeric matrix.")
    frame, labels = invoke("as.data.frame", x), invoke("rownames", invoke("data.matrix", x))
    columns, letters = _typed_columns(frame, types)
    binary = [
        at
        for at, each in enumerate(columns, 1)
        if letters[at - 1] == "I" and len(np.unique(each[~np.isnan(each)])) == 2
    ]
    if warn_binary and binary:
        warn(f"binary variable(s) {', '.join(map(str, binary))} treated as interval scaled")
    if warn_logical and (
        logical := [at for at, each in enumerate(frame.data, 1) if is_logical(each)]
    ):
        warn(f"setting 'logical' variable {', '.join(map(str, logical))} to type 'asymm'")
    if warn_constant and any(
        letter in "AS" and np.nanmin(each) == np.nanmax(each)
        for each, letter in zip(columns, letters, strict=True)
    ):
        warn("at least one binary variable has not 2 different levels.")
    if metric != "gower" and set(letters) == {"I"}:
        return between_rows(
            numeric_rows(matrix(np.column_stack(columns), labels), standardise), metric
        )
    if length(weights) not in (1, len(columns)):
        raise RError("'weights' must be of length p (or 1)")
    values = _gower(columns, letters, np.resize(as_doubles(weights), len(columns)))
    return with_attr(
        _dissimilarity(values, len(columns[0]), labels, "mixed"), "Types", character(letters)
    )


def _print_kind(metric: Value, types: Value, size: Value, note: Value) -> None:
    listed = f";  Types = {', '.join(as_strings(types))}" if types is not None else ""
    invoke("cat", "Metric : ", metric, *[listed] * bool(listed), "\n")
    invoke("cat", "Number of objects :", size)
    write("\n" + "".join(f"Warning :  {text} \n" for text in as_strings(note)))


@builtin("print.dissimilarity(x, ...)")
def print_dissimilarity(x: Value, dots: LazyDots) -> Invisible:
    """Print the triangle of dissimilarities, and how they were measured."""
    write("Dissimilarities :\n")
    invoke("print", with_class(x, "dist"), dots)
    write("\n")
    _print_kind(*(attr(x, name) for name in ("Metric", "Types", "Size", "NA.message")))
    return Invisible(x)


@builtin("summary.dissimilarity(object, digits = max(3, getOption('digits') - 2), ...)")
def summary_dissimilarity(x: Value, digits: int, _dots: Ignored) -> Value:
    """The quartiles of the dissimilarities."""
    fields = {"summ": invoke("summary", as_doubles(x), digits=digits), "n": length(x)}
    kept = {name: attr(x, name) for name in ("Size", "Metric", "Types", "NA.message")}
    return record(fields | without_nulls(kept), "summary.dissimilarity")


@builtin("print.summary.dissimilarity(x, ...)")
def print_summary(x: List, dots: LazyDots) -> Invisible:
    """Print the quartiles of the dissimilarities, and how they were measured."""
    invoke("cat", x.get("n"), "dissimilarities, summarized :\n")
    invoke("print", x.get("summ"), dots)
    _print_kind(*map(x.get, ("Metric", "Types", "Size", "NA.message")))
    return Invisible(x)


def print_parts(dots: LazyDots, *parts: tuple[str, Value]) -> None:
    for heading, part in parts:
        write(f"{heading}:\n")
        invoke(
            "print",
            part,
            dots,
            **{"quote": False} if heading in ("Order of objects", "Best sample") else {},
        )


def print_ending(fit: List, dots: LazyDots, is_summary: bool) -> Invisible:
    """The last lines of a clustering's print or summary."""
    if is_summary and fit.get("diss") is not None:
        write("\n")
        invoke("print", invoke("summary", fit.get("diss")), dots)
    print_parts(dots, ("\nAvailable components", attr(fit, "names")))
    return Invisible(fit)
