"""How a boosted model keeps its trees and its data."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from rlite.library.tree.predictors import (
    coded,
    fit_of,
    new_columns,
    table_columns,
)
from rlite.numerics.trees import boosting
from rlite.numerics.trees.boosting import (
    CUT,
    GAIN,
    LEFT_NODE,
    MISSING_NODE,
    VARIABLE,
    Ensemble,
)
from rlite.numerics.trees.losses import LOSSES
from rlite.numerics.trees.splits import Predictors
from rlite.toolkit.fields import numbers, without_nulls
from rlite.values import (
    NA,
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_integers,
    as_number,
    as_string,
    as_strings,
    attr,
    deferred,
    double,
    integer,
    is_character,
    record,
    shaped,
    to_value,
    unsupported,
    with_attr,
)


class Cases(NamedTuple):
    x: Predictors
    y: Array
    w: Array
    offset: Array

    def take(self, rows: Any) -> Cases:
        return Cases(self.x.take(rows), self.y[rows], self.w[rows], self.offset[rows])


def gbm_fit(x: Value) -> Any:
    return fit_of(x, "gbm", "the object is not a gbm fit")


def whole(fit: List, name: str) -> int:
    return int(as_number(fit.get(name)))


def loss_of(distribution: Any) -> tuple[str, float]:
    """The name of a loss, and the `alpha` of a quantile."""
    listed = isinstance(distribution, List)
    if (name := as_string(distribution.get("name") if listed else distribution)) not in LOSSES:
        unsupported(f'distribution = "{name}" in gbm')
    alpha = as_doubles(distribution.get("alpha") if listed else None)
    if name == "quantile" and not (len(alpha) == 1 and 0 <= alpha[0] <= 1):
        raise RError(
            "For quantile regression, the distribution must be a list with 'alpha' from 0 to 1"
        )
    return name, float(alpha[0]) if name == "quantile" else 0.0


def level_counts(fit: List) -> Array:
    return numbers(fit, "var.type").astype(np.int64)


def ensemble_of(fit: Value) -> Ensemble:
    stored = attr(gbm_fit(fit), "ensemble")
    if stored is None:
        unsupported("a boosted model that was fitted by GNU R")
    nodes = np.ascontiguousarray(shaped(stored.get("nodes")).T)
    return Ensemble(nodes, as_integers(stored.get("sides")).astype(np.int64))


def _listed_tree(nodes: Array, levels: Array) -> List:
    """The columns of one tree, with each node before its children and subsets counted from zero."""
    order, pending = [], [0]
    while pending:
        order.append(at := pending.pop())
        if nodes[at, VARIABLE] >= 0:
            pending += nodes[at, LEFT_NODE : MISSING_NODE + 1].astype(int).tolist()[::-1]
    places = np.full(len(nodes) + 1, -1)
    places[order] = np.arange(len(order))
    table = nodes[order]
    table[boosting.splits_on_factors(table, levels), CUT] //= levels.max() + 1
    links = places[table[:, LEFT_NODE : MISSING_NODE + 1].astype(int)]
    columns = integer(table[:, VARIABLE]), double(table[:, CUT]), *map(integer, links.T)
    return List([*columns, *map(double, table[:, GAIN:].T)])


def tree_fields(model: Ensemble, levels: Array) -> dict[str, Value]:
    """`trees` and `c.splits` are as GNU R lays them out, and are made only if they are read."""
    subsets = model.sides.reshape(-1, levels.max() + 1)

    def listed_subsets() -> list[Value]:
        used = model.nodes[boosting.splits_on_factors(model.nodes, levels), VARIABLE].astype(int)
        return [
            integer(np.where(own[:count] < 0, -1, 1))
            for own, count in zip(subsets, levels[used], strict=True)
        ]

    return {
        "trees": deferred(
            List, len(model.nodes), lambda: [_listed_tree(own, levels) for own in model.nodes]
        ),
        "c.splits": deferred(List, len(subsets), listed_subsets),
        "ensemble": record({"nodes": to_value(model.nodes.T), "sides": integer(model.sides)}),
    }


def fit_from(fields: dict[str, Any]) -> List:
    """The compact form of the trees is an attribute, so that the fields are those of GNU R."""
    listed = without_nulls(fields | {"ensemble": None})
    return with_attr(record(listed, "gbm"), "ensemble", fields["ensemble"])


def data_field(cases: Cases) -> List:
    offset = cases.offset if cases.offset.any() else NA
    return record({"y": cases.y, "x": cases.x.values.ravel(), "offset": offset, "w": cases.w})


def kept_cases(fit: List) -> Cases:
    if (data := gbm_fit(fit).get("data")) is None:
        raise RError("the model was fitted with keep.data = FALSE; give it the data")
    y, levels = numbers(data, "y"), level_counts(fit)
    offset = np.resize(np.nan_to_num(numbers(data, "offset")), len(y))
    return Cases(
        Predictors(numbers(data, "x").reshape(len(levels), -1), levels),
        y,
        numbers(data, "w"),
        offset,
    )


def known_levels(fit: List) -> dict[str, Any]:
    pairs = zip(as_strings(fit.get("var.names")), fit.get("var.levels").data, strict=True)
    return {name: as_strings(known) for name, known in pairs if is_character(known)}


def predictors_for(fit: List, newdata: Value) -> Predictors:
    if fit.get("Terms") is not None:
        columns = new_columns(fit.get("Terms"), newdata)[0]
    else:
        names, given = as_strings(fit.get("var.names")), table_columns(newdata)
        if len(given) < len(names):
            raise RError("variables in the training data missing in newdata")
        named = given.keys() >= set(names)
        columns = (
            {name: given[name] for name in names}
            if named
            else dict(zip(names, given.values(), strict=False))
        )
    return coded(columns, known_levels(fit), new_is_missing=True)._replace(levels=level_counts(fit))


def best_count(fit: List) -> int:
    errors = numbers(fit, "valid.error" if numbers(fit, "train.fraction")[0] < 1 else "cv.error")
    return whole(fit, "n.trees") if errors is None else int(errors.argmin()) + 1


def scores(model: Ensemble, classes: int, rounds: range, x: Predictors, start: Array) -> Array:
    """`start`, which has a row for each class, plus what the trees of these rounds say."""
    for group, own in enumerate(f := start.copy()):
        trees = slice(rounds.start * classes + group, rounds.stop * classes, classes)
        boosting.add_trees(model, trees, x, own)
    return f


def on_scale(fit: List, f: Array, kind: str) -> Array:
    """Scores, with a row for each class, on the scale of the "link" or the "response"."""
    if kind not in ("link", "response"):
        raise RError("type must be either 'link' or 'response'")
    name = loss_of(fit.get("distribution"))[0] if kind == "response" else ""
    if name in ("poisson", "multinomial"):
        return np.exp(f) / (np.exp(f).sum(0) if name == "multinomial" else 1)
    if name in ("bernoulli", "adaboost"):
        return 1 / (1 + np.exp(-f * (1 + (name == "adaboost"))))
    return f
