"""Dissimilarities between rows of numbers, or of mixed kinds (Gower 1971)."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from rlite.engine import Choice, Ignored, Invisible, LazyDots, builtin, invoke
from rlite.toolkit.matrices import labelled_matrix
from rlite.toolkit.wording import write
from rlite.values import (
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_int,
    as_string,
    as_strings,
    attr,
    character,
    double,
    inherits,
    is_character,
    is_data_frame,
    is_factor,
    is_logical,
    is_numeric,
    length,
    record,
    warn,
)

KEPT_BELOW = 100  # objects, for which a fit keeps their dissimilarities
_TYPES = {
    "asymm": "A",
    "symm": "S",
    "factor": "N",
    "ordered": "O",
    "ordratio": "T",
    "logratio": "L",
    "numeric": "I",
    "integer": "I",
}


def square(distances: Value) -> Array:
    apart = labelled_matrix(distances)[0]
    if apart.shape[0] != apart.shape[1] or not np.isfinite(apart).all():
        raise RError("the dissimilarities must be a complete square matrix or a 'dist' object")
    return np.ascontiguousarray(apart)


def _dissimilarity(values: Array, labels: Value, size: int, metric: str, **more: Value) -> Value:
    attrs = {"class": character(["dissimilarity", "dist"]), "Labels": labels, "Size": size}
    return double(
        values, {k: v for k, v in (attrs | {"Metric": metric} | more).items() if v is not None}
    )


class Objects(NamedTuple):
    """What is clustered: rows of `data`, unless only their dissimilarities were given."""

    apart: Array
    labels: Any
    distances: Value
    data: Value

    @classmethod
    def of(cls, x: Value, is_apart: bool, metric: str, standardise: bool) -> Objects:
        if is_apart or inherits(x, "dist"):
            x = invoke("as.dist", x)
            return cls(square(x), attr(x, "Labels"), x, None)
        data, distances = _measured(x, metric, standardise)
        return cls(square(distances), attr(distances, "Labels"), distances, data)

    def kept(self) -> Value:
        return self.distances if self.data is not None and len(self.apart) < KEPT_BELOW else None


def _measured(x: Value, metric: str, standardise: bool) -> tuple[Value, Value]:
    data = invoke("data.matrix" if is_data_frame(x) else "as.matrix", x)
    values, labels, _ = labelled_matrix(data)
    if standardise:
        data = invoke("scale", data, scale=np.nanmean(abs(values - np.nanmean(values, 0)), 0))
    return data, _dissimilarity(
        as_doubles(invoke("dist", data, metric)), labels, len(values), metric
    )


def _kinds(frame: List, chosen: List) -> list[str]:
    def usual(name: str, x: Value) -> str:
        if is_factor(x):
            return "O" if inherits(x, "ordered") else "N"
        if not (is_logical(x) or is_numeric(x)):
            raise RError(f"invalid type {as_strings(invoke('class', x))[0]} for column '{name}'")
        return "A" if is_logical(x) else "I"

    names, kinds = [name for name, _ in frame.items()], [usual(*each) for each in frame.items()]
    for kind, columns in chosen.items():
        places = as_doubles(
            invoke("match", columns, character(names)) if is_character(columns) else columns
        )
        if kind not in _TYPES or not ((places >= 1) & (places <= len(names))).all():
            raise RError("invalid 'type'; it must be a named list of columns")
        for at in places.astype(int):
            kinds[at - 1] = _TYPES[kind]
    return kinds


def _gower(values: Array, kinds: list[str], weights: Array) -> Array:
    first, second = np.triu_indices(len(values), 1)
    total, weight = np.zeros(len(first)), np.zeros(len(first))
    for x, kind, share in zip(values.T, kinds, weights, strict=True):
        known = np.unique(x[~np.isnan(x)])
        if kind in "AS" and len(known) > 2:
            raise RError("at least one binary variable has more than 2 levels.")
        if kind == "T":
            x = np.where(np.isnan(x), np.nan, np.searchsorted(known, x))
        elif kind == "L":
            x = np.log10(x)
        gaps = np.abs(x[first] - x[second])
        counts = ~np.isnan(gaps)
        if kind == "A":  # two absences say nothing
            absent = x == (known[0] if len(known) == 2 else 0)
            counts &= ~(absent[first] & absent[second])
        spread = gaps[counts].max(initial=0) or 1
        total += share * np.where(counts, gaps > 0 if kind in "ASN" else gaps / spread, 0)
        weight += share * counts
    return total / np.where(weight > 0, weight, np.nan)


@builtin("""daisy(x, metric = c("euclidean", "manhattan", "gower"), stand = FALSE, type = list(),
    weights = 1, warnType = TRUE)""")
def daisy(
    x: Value, metric: Choice, standardise: bool, types: List, weights: Value, warns: bool
) -> Value:
    """Dissimilarities between rows; Gower's if any column is not a plain number.

    `type` lists the columns that are "symm" or "asymm" (binary), "ordratio" or "logratio".
    """
    if length(invoke("dim", x)) != 2:
        raise RError("x is not a dataframe or a numeric matrix.")
    frame = invoke("as.data.frame", x)
    kinds = _kinds(frame, types)
    if metric != "gower" and set(kinds) <= {"I"}:
        return _measured(x, metric, standardise)[1]
    values, labels, _ = labelled_matrix(invoke("data.matrix", x))
    shares = as_doubles(weights)
    if len(shares) not in (1, len(kinds)):
        raise RError("'weights' must be of length p (or 1)")
    binary = [
        str(at + 1)
        for at, column in enumerate(values.T)
        if kinds[at] == "I" and len(np.unique(column[~np.isnan(column)])) == 2
    ]
    if binary and warns:
        warn(f"binary variable(s) {', '.join(binary)} treated as interval scaled")
    apart = _gower(values, kinds, np.resize(shares, len(kinds)))
    shown = character(kind.replace("L", "I") for kind in kinds)
    return _dissimilarity(apart, labels, len(values), "mixed", Types=shown)


def _write_metric(metric: Value, types: Value, size: Value) -> None:
    kinds = f";  Types = {', '.join(as_strings(types))} " if types else ""
    write(
        f"Metric :  {as_string(metric or 'unspecified')} {kinds}\nNumber of objects : {as_int(size)}\n"
    )


@builtin("print.dissimilarity(x, ...)")
def print_dissimilarities(x: Value, dots: LazyDots) -> Invisible:
    """Print the dissimilarities, and how they were measured."""
    write("Dissimilarities :\n")
    invoke("print.dist", x, dots)
    write("\n")
    _write_metric(attr(x, "Metric"), attr(x, "Types"), attr(x, "Size"))
    return Invisible(x)


@builtin("summary.dissimilarity(object, ...)")
def summary_dissimilarities(x: Value, _dots: Ignored) -> Value:
    """The quartiles of dissimilarities."""
    fields = {"summ": invoke("summary", as_doubles(x)), "n": length(x)}
    return record(
        fields | {name: attr(x, name) for name in ("Size", "Metric", "Types")},
        "summary.dissimilarity",
    )


@builtin("print.summary.dissimilarity(x, ...)")
def print_summary(x: List, dots: LazyDots) -> Invisible:
    """Print the summary of dissimilarities."""
    write(f"{as_int(x.get('n'))} dissimilarities, summarized :\n")
    invoke("print", x.get("summ"), dots)
    _write_metric(x.get("Metric"), x.get("Types"), x.get("Size"))
    return Invisible(x)


def write_parts(parts: dict[str, Value], dots: LazyDots) -> None:
    for heading, part in parts.items():
        write(f"{heading}:\n")
        invoke("print", part, dots)


def write_ending(fit: List, dots: LazyDots, in_full: bool = False) -> None:
    if in_full and fit.get("diss") is not None:
        write("\n")
        invoke("print", invoke("summary", fit.get("diss")), dots)
    write_parts({"\nAvailable components": attr(fit, "names")}, dots)
