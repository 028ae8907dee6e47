"""Looking at a forest's trees, and joining forests."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Context, Dots, Ignored, builtin, evaluate, generic, invoke
from rlite.library.randomForest.stored import forest_fit, forest_record, trees_of
from rlite.numerics.trees.forest_votes import joined
from rlite.toolkit.fields import numbers, with_fields
from rlite.toolkit.wording import numbered
from rlite.values import (
    List,
    RError,
    Value,
    as_doubles,
    as_strings,
    attrs_of,
    character,
    data_frame,
    double,
    identical,
    integer,
    make_factor,
    make_list,
    matrix,
    names_attr,
    replace_member,
    shaped,
)

generic("grow(x, ...)", "Add trees to a forest.")

_COLUMNS = ["left daughter", "right daughter", "split var", "split point", "status", "prediction"]


@builtin("getTree(rfobj, k = 1, labelVar = FALSE)")
def get_tree(fit: List, number: int, labelled: bool) -> Value:
    """Tabulate the nodes of the `k`th tree. `labelVar` names the predictors and the classes.

    The split point of a factor has a bit for each level that goes left.
    """
    trees, forest = trees_of(fit), fit.get("forest")
    if not 1 <= number <= len(trees.cut):
        raise RError("There are fewer than k trees in the forest")
    size = trees.left[number - 1].max() + 1
    variable, left, cut, value = (part[number - 1, :size] for part in trees)
    status = shaped(forest.get("nodestatus"))[:size, number - 1]
    table = np.column_stack([left, left + (left > 0), variable, cut, status, value])
    if not labelled:
        return matrix(table, numbered(size), _COLUMNS)
    columns: dict[str, Any] = dict(zip(_COLUMNS, map(double, table.T), strict=True))
    names = np.array([None, *as_strings(names_attr(forest.get("ncat")))], object)
    columns["split var"] = invoke("factor", character(names[variable.astype(int)]))
    if classes := as_strings(fit.get("classes")):
        columns["prediction"] = character(np.array([None, *classes], object)[value.astype(int)])
    return data_frame(columns, numbered(size))


@builtin("treesize(x, terminal = TRUE)")
def tree_sizes(fit: List, leaves_only: bool) -> Value:
    """Count the leaves of each tree, or with `terminal = FALSE` all its nodes."""
    nodes = trees_of(fit).left.max(1) + 1
    return double((nodes + 1) / 2) if leaves_only else integer(nodes)


@builtin("varUsed(x, by.tree = FALSE, count = TRUE)")
def variables_used(fit: List, by_tree: bool, counting: bool) -> Value:
    """Count the splits on each predictor, or with `count = FALSE` list those that have any."""
    variables, width = trees_of(fit).variable, len(fit.get("forest").get("ncat"))
    counts = np.array([np.bincount(own, minlength=width + 1)[1:] for own in variables], float)
    if counting:
        return matrix(counts.T) if by_tree else double(counts.sum(0))
    if by_tree:
        return make_list(integer(np.flatnonzero(own) + 1) for own in counts)
    return integer(np.flatnonzero(counts.sum(0)) + 1)


def _pooled(fits: list[List], name: str, weights: Any, power: int = 1) -> Value:
    """The weighted sum of a field, if all the fits have it."""
    if any(fit.get(name) is None for fit in fits):
        return None
    parts = [numbers(fit, name) ** power for fit in fits]
    if len({len(part) for part in parts}) > 1:
        raise RError("the forests were not grown on the same rows")
    total = sum(weight * part for weight, part in zip(weights, parts, strict=True))
    return double(total ** (1 / power), attrs_of(fits[0].get(name)))


def _pooled_verdicts(fits: list[List], shares: Any, classes: list[str]) -> dict[str, Value]:
    if not classes:
        return {"predicted": _pooled(fits, "predicted", shares)}
    tables = [np.nan_to_num(shaped(fit.get("votes"))) for fit in fits]
    if len({table.shape for table in tables}) > 1:
        raise RError("the forests were not grown on the same rows")
    votes = matrix(np.sum(tables, 0), invoke("rownames", fits[0].get("votes")), classes)
    return {"votes": votes, "predicted": make_factor(as_doubles(invoke("max.col", votes)), classes)}


def _without_errors(fit: Value) -> Any:
    for name in ("err.rate", "confusion", "mse", "rsq"):
        fit = replace_member(fit, name, None)
    return fit


@builtin("combine(...)")
def combine(dots: Dots) -> Value:
    """Join forests into one. The errors after each tree, and the confusion matrix, are dropped."""
    return _joined([forest_fit(fit) for fit in dots.values])


def _joined(fits: list[List]) -> Value:
    if not fits:
        raise RError("there are no forests to combine")
    first, counts = fits[0], np.array([numbers(fit, "ntree")[0] for fit in fits])
    shares, classes = counts / counts.sum(), as_strings(first.get("classes"))
    for fit in fits:
        same = identical(*(invoke("rownames", each.get("importance")) for each in (fit, first)))
        if not same or as_strings(fit.get("classes")) != classes:
            raise RError("Unequal number of predictor variables in the randomForest objects.")
    forest = None
    if all(fit.get("forest") is not None for fit in fits):
        kinds, levels, priors = map(first.get("forest").get, ("ncat", "xlevels", "pid"))
        cutoff = as_doubles(first.get("forest").get("cutoff"))
        forest = forest_record(
            joined([trees_of(fit) for fit in fits]), kinds, levels, priors, cutoff
        )
    tests, test = [fit.get("test") for fit in fits], None
    if all(isinstance(each, List) for each in tests):
        test = _without_errors(with_fields(tests[0], **_pooled_verdicts(tests, shares, classes)))
    bags = [fit.get("inbag") for fit in fits]
    fields = {
        name: _pooled(fits, name, shares) for name in ("importance", "localImportance", "proximity")
    }
    return _without_errors(
        with_fields(
            first,
            **fields,
            **_pooled_verdicts(fits, shares, classes),
            importanceSD=_pooled(fits, "importanceSD", shares, 2),
            oob_times=_pooled(fits, "oob.times", np.ones(len(fits))),
            ntree=float(counts.sum()),
            forest=forest,
            test=test,
            inbag=None if None in bags else invoke("cbind", *bags),
        )
    )


@builtin("grow.randomForest(x, how.many, ...)")
def grow_forest(context: Context, fit: List, count: float, _dots: Ignored) -> Value:
    """Add `how.many` trees to a forest, by running its call again."""
    call = replace_member(forest_fit(fit).get("call"), "ntree", count)
    return _joined([fit, forest_fit(evaluate(call, context.env))])
