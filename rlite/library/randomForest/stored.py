"""The `forest` of a fit, and the predictors that it expects."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import invoke
from rlite.library.tree.predictors import Columns, Levels, coded, fit_of, table_columns
from rlite.numerics.trees.forest_votes import Trees
from rlite.numerics.trees.splits import Predictors
from rlite.toolkit.fields import numbers
from rlite.toolkit.wording import numbered
from rlite.values import (
    NA_INT,
    NA_REAL,
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_strings,
    character,
    double,
    integer,
    is_character,
    make_factor,
    make_list,
    matrix,
    record,
    row_labels,
    shaped,
    to_value,
    with_attr,
    with_class,
)


def forest_fit(x: Value) -> Any:
    return fit_of(x, "randomForest", "object not of class randomForest")


def row_names(x: Value) -> Any:
    return row_labels(x if isinstance(x, List) else invoke("as.data.frame", x))


def forest_columns(x: Value) -> Columns:
    """The columns of a table. Those of a matrix without names are numbered."""
    columns = table_columns(x)
    if isinstance(x, List) or invoke("colnames", x) is not None:
        return columns
    return dict(zip(numbered(len(columns)), columns.values(), strict=True))


def forest_predictors(columns: Columns, levels: Levels, by_order: list[str]) -> Predictors:
    """Factors that split by order are known by their codes, from one."""
    x = coded(columns, levels, by_order)
    x.values[[name in levels and name in by_order for name in columns]] += 1
    return x


def predictors_for(forest: List, columns: Columns) -> Predictors:
    known = dict(forest.get("xlevels").items())
    if not known.keys() <= columns.keys():
        raise RError("variables in the training data missing in newdata")
    levels = {name: as_strings(labels) for name, labels in known.items() if is_character(labels)}
    counts = zip(known, numbers(forest, "ncat"), strict=True)
    by_order = [name for name, count in counts if count == 1]
    return forest_predictors({name: columns[name] for name in known}, levels, by_order)


def complete(x: Predictors, message: str) -> Predictors:
    if not np.isfinite(x.values).all():
        raise RError(message)
    return x


def forest_record(trees: Trees, counts: Value, levels: Value, priors: Any, cutoff: Array) -> List:
    """`counts` and `levels` describe each predictor. A regression has no `cutoff`."""
    inner, sizes = trees.variable > 0, trees.left.max(1) + 1
    status = np.where(inner, np.int32(1 if len(cutoff) else -3), np.int32(-1))
    status[np.arange(inner.shape[1]) >= sizes[:, None]] = 0
    right, shape = trees.left + inner, {"nrnodes": inner.shape[1], "ntree": float(len(inner))}
    fields: dict[str, Any] = {"ndbigtree": integer(sizes), "nodestatus": matrix(status.T)}
    if len(cutoff):
        fields |= {
            "bestvar": matrix(trees.variable.T),
            "treemap": to_value(np.stack([trees.left, right], 1).T),
            "nodepred": matrix(trees.value.astype(np.int32).T),
            "xbestsplit": matrix(trees.cut.T),
            "pid": priors,
            "cutoff": cutoff,
            "ncat": counts,
            "maxcat": invoke("max", counts),
            **shape,
            "nclass": len(cutoff),
        }
    else:
        fields |= {
            "leftDaughter": matrix(trees.left.T),
            "rightDaughter": matrix(right.T),
            "nodepred": matrix(trees.value.T),
            "bestvar": matrix(trees.variable.T),
            "xbestsplit": matrix(trees.cut.T),
            "ncat": counts,
            **shape,
        }
    return record(fields | {"xlevels": levels})


def described_predictors(names: list[str], x: Predictors, levels: Levels) -> tuple[Value, Value]:
    labels = [character(levels[name]) if name in levels else 0.0 for name in names]
    return integer(np.maximum(x.levels, 1), names=names), make_list(labels, names=names)


def trees_of(fit: Value) -> Trees:
    if not isinstance(forest := forest_fit(fit).get("forest"), List):
        raise RError("No forest component in the object")
    links = forest.get("treemap")
    left = shaped(forest.get("leftDaughter")) if links is None else shaped(links)[:, 0]
    return Trees(
        np.ascontiguousarray(shaped(forest.get("bestvar")).T, np.int32),
        np.ascontiguousarray(left.T, np.int32),
        np.ascontiguousarray(shaped(forest.get("xbestsplit")).T, float),
        np.ascontiguousarray(shaped(forest.get("nodepred")).T, float),
    )


def verdicts(values: Array, classes: list[str], rows: Value) -> Value:
    """Numbers, or the classes that they count from zero."""
    if not classes:
        return double(np.where(np.isnan(values), NA_REAL, values), names=rows)
    codes = np.where(np.isnan(values), NA_INT, values + 1).astype(np.int32)
    return with_attr(make_factor(codes, classes), "names", rows)


def vote_table(votes: Array, classes: list[str], rows: Value, shares: bool) -> Value:
    table = matrix(votes / votes.sum(1, keepdims=True) if shares else votes, rows, classes)
    return with_class(table, "matrix", "array", "votes")


def cutoffs_of(given: Value, classes: list[str]) -> Array:
    if given is None or not classes:
        return np.full(len(classes), 1 / max(len(classes), 1))
    cutoff = by_class(given, classes)
    if len(cutoff) != len(classes) or not (cutoff > 0).all() or cutoff.sum() > 1 + 1e-9:
        raise RError("Incorrect cutoff specified.")
    return cutoff


def by_class(given: Value, classes: list[str]) -> Array:
    """Numbers in the order of the classes, by their names if they have any."""
    named = invoke("names", given) is not None
    return np.array(as_doubles(invoke("[", given, character(classes)) if named else given))
