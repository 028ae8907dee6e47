"""Predicting from an rpart tree, and pruning it."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Choice, Context, Ignored, builtin, generic
from rlite.library.stats.models.frames import frame_of_fit
from rlite.library.stats.models.generics import padded
from rlite.library.tree.outline import Outline
from rlite.library.tree.predictors import coded, fit_of, new_columns, predictor_matrix
from rlite.numerics.trees import cart
from rlite.toolkit.fields import numbers, with_fields
from rlite.toolkit.matrices import labelled_matrix
from rlite.values import (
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
    character,
    dimnames_of,
    double,
    integer,
    length,
    make_factor,
    matrix,
    names_attr,
    row_labels,
    shaped,
    with_attr,
)

generic("prune(tree, ...)", "Cut a tree back to a smaller one.")


class Splits(Outline):
    """The outline of an rpart fit, with the rows of its `splits` that belong to each node."""

    def __init__(self, fit: Any) -> None:
        super().__init__(fit_of(fit, "rpart", 'Not a legitimate "rpart" object'))
        self.primaries = as_integers(self.frame.get("ncompete")) + ~self.leaf
        self.counts = self.primaries + as_integers(self.frame.get("nsurrogate"))
        self.first = np.cumsum(self.counts) - self.counts
        self.levels = {
            name: as_strings(labels) for name, labels in (attr(fit, "xlevels") or List([])).items()
        }
        splits, subsets = fit.get("splits"), fit.get("csplit")
        self.names = [] if splits is None else as_strings(dimnames_of(splits)[0])
        self.table = np.zeros((0, 5)) if splits is None else shaped(splits)
        self._subsets = None if subsets is None else shaped(subsets) - 2

    def sides(self, row: int) -> Any:
        """The side of each level, or None if the split is on a number."""
        _, kind, _, index, _ = self.table[row]
        return self._subsets[int(index) - 1, : int(kind)] if kind > 1 else None  # type: ignore[index]

    def rebuilt(self, names: list[str], use_majority: bool) -> cart.Tree:
        nodes, sizes = np.zeros((len(self), cart.COUNTS)), numbers(self.frame, "n")
        nodes[:, cart.FIRST], nodes[:, cart.PRIMARIES] = self.first, self.primaries
        nodes[:, cart.SURROGATES] = self.counts - self.primaries
        for at, (left, right) in self.children.items():
            nodes[at, cart.RIGHT_CHILD] = right
            nodes[at, cart.USUAL_SIDE] = np.sign(sizes[right] - sizes[left]) * use_majority
        if not set(self.names) <= set(names) or self.counts.sum() != len(self.table):
            raise RError("Tree has variables not found in new data")
        splits, on_factor = np.zeros((len(self.table), cart.SPLIT_FIELDS)), self.table[:, 1] > 1
        splits[:, cart.VARIABLE] = [names.index(name) for name in self.names]
        splits[:, cart.BELOW], splits[:, cart.CUT] = self.table[:, 1], self.table[:, 3]
        splits[:, cart.LEVELS] = on_factor
        subsets = np.ones((len(splits), max(map(len, self.levels.values()), default=1)), np.uint8)
        if self._subsets is not None:
            own = self._subsets[self.table[on_factor, 3].astype(int) - 1]
            subsets[on_factor, : own.shape[1]] = own + 1
        return cart.Tree(nodes, splits, subsets)


def class_shares(table: Array) -> Array:
    """The probabilities in `yval2`, which follow the class and the counts."""
    return table[:, table.shape[1] // 2 : -1]


def _ends(fit: List, tree: Splits, names: list[str], x: Array) -> Array:
    use = as_number(fit.get("control").get("usesurrogate"))
    return cart.destinations(tree.rebuilt(names, use > 1), x, use > 0) + 1


@builtin("rpart.matrix(frame)", needs='!is.null(attr(frame, "terms"))')
def numeric_predictors(frame: List) -> Value:
    """Give the predictors of a model frame as numbers, for packages that build on rpart."""
    return predictor_matrix(frame)


@builtin("pred.rpart(fit, x)")
def rows_of_frame(fit: List, table: Value) -> Value:
    """Find the row of `fit$frame` at which each row of a matrix from `rpart.matrix` ends."""
    tree, (x, rows, headings) = Splits(fit), labelled_matrix(table)
    names = as_strings(headings)
    x = x - [name in tree.levels for name in names]
    for name, column in zip(names, x.T, strict=True):
        if name in tree.levels and ((column < 0) | (column >= len(tree.levels[name]))).any():
            raise RError(f"factor {name} has new levels")
    return integer(_ends(fit, tree, names, np.ascontiguousarray(x.T)), names=rows)


@builtin(
    'predict.rpart(object, newdata, type = c("vector", "prob", "class", "matrix"), na.action = na.pass, ...)'
)
def predict_rpart(
    context: Context,
    fit: List,
    newdata: Value = None,
    kind: Choice = "vector",
    na_action: Value = "na.pass",
    _dots: Ignored = None,
) -> Value:
    """Predict means, or the probabilities of classes, or with `type = "class"` the class."""
    tree, where, classes = Splits(fit), fit.get("where"), attr(fit, "ylevels")
    if newdata is not None:
        columns, frame = new_columns(fit.get("terms"), newdata, na_action)
        ends = _ends(fit, tree, list(columns), coded(columns, tree.levels).values)
        where = integer(ends, names=row_labels(frame) if len(tree) > 1 else None)
    places, labels = as_integers(where) - 1, names_attr(where)
    if classes is not None and not context.supplied("type"):
        kind = "prob"
    result: Value = double(values := numbers(tree.frame, "yval")[places], names=labels)
    if classes is None:
        if kind in ("class", "prob"):
            raise RError('Invalid prediction for "rpart" object')
        if kind == "matrix" and tree.frame.get("yval2") is not None:
            result = matrix(shaped(tree.frame.get("yval2"))[places], labels)
    elif kind == "class":
        result = with_attr(make_factor(values, classes), "names", labels)
    elif kind == "prob":
        shares = class_shares(shaped(tree.frame.get("yval2")))[places]
        result = matrix(
            np.pad(shares, ((0, 0), (0, length(classes) - shares.shape[1]))), labels, classes
        )
    elif kind == "matrix":
        result = matrix(shaped(tree.frame.get("yval2"))[places], labels)
    return padded(fit.get("na.action"), result) if newdata is None else result


@builtin('residuals.rpart(object, type = c("usual", "pearson", "deviance"), ...)')
def residuals_rpart(fit: List, kind: Choice, _dots: Ignored) -> Value:
    """Get the residuals of a tree. For classes, the usual ones are the losses.

    For rates, only the usual ones are of use: as in GNU R, the others are not finite.
    """
    table, where = Splits(fit).frame, fit.get("where")
    y, places = as_doubles(fit.get("y") or frame_of_fit(fit).data[0]), as_integers(where) - 1
    fitted = numbers(table, "yval")[places]
    if as_string(fit.get("method")) in ("poisson", "exp"):
        time, y = y.reshape(2, -1)
        expected = time * fitted
        excess = y - expected
        # GNU R scales by zero, unless no event is expected.
        scale = np.where(expected == 0, 1e-4, 0)
        spread = 2 * (y * np.log(y / scale) - excess)
        residuals = {
            "usual": excess,
            "pearson": excess / np.sqrt(scale),
            "deviance": np.sign(excess) * np.sqrt(spread),
        }[kind]
    elif attr(fit, "ylevels") is None:
        residuals = y - fitted
    else:
        own = class_shares(shaped(table.get("yval2")))[places, y.astype(int) - 1]
        losses = shaped(fit.get("parms").get("loss"))[y.astype(int) - 1, fitted.astype(int) - 1]
        residuals = {
            "usual": losses,
            "pearson": (1 - own) / own,
            "deviance": -2 * np.log(own),
        }[kind]
    labels = names_attr(where) if as_string(fit.get("method")) == "anova" else None
    return padded(fit.get("na.action"), double(residuals, names=labels))


def _snipped(fit: List, tree: Splits, tips: list[int]) -> List:
    if not tips:
        return fit
    kept, places = tree.snipped(tips)
    ended = np.isin(np.arange(len(tree)), tips)
    rows = np.repeat(kept & ~ended, tree.counts)
    emptied = {
        name: integer(as_integers(tree.frame.get(name)) * ~ended)
        for name in ("ncompete", "nsurrogate")
    }
    tree.frame = with_fields(
        tree.frame, var=character(np.where(ended, "<leaf>", tree.variables).tolist()), **emptied
    )
    table, names = (
        tree.table[rows],
        [name for name, used in zip(tree.names, rows, strict=True) if used],
    )
    on_factor, subsets = table[:, 1] > 1, fit.get("csplit")
    subsets = (
        matrix(shaped(subsets)[table[on_factor, 3].astype(int) - 1]) if on_factor.any() else None
    )
    table[on_factor, 3] = np.arange(on_factor.sum()) + 1
    where = fit.get("where")
    return with_fields(
        fit,
        frame=tree.rows(kept),
        csplit=subsets,
        splits=matrix(table, names or None, dimnames_of(fit.get("splits"))[1]),
        where=integer(places[as_integers(where) - 1] + 1, names=names_attr(where)),
    )


@builtin("snip.rpart(x, toss)")
def snip_rpart(fit: List, nodes: Value) -> Value:
    """Turn the nodes with these numbers into leaves."""
    tree = Splits(fit)
    return _snipped(fit, tree, tree.inner_places(nodes))


def importance_of(fit: List) -> Value:
    """What each variable gains as a primary split, and in proportion as a surrogate."""
    total: dict[str, float] = {}
    tree = Splits(fit)
    scale = (
        numbers(tree.frame, "dev")
        if as_string(fit.get("method")) == "anova"
        else np.ones(len(tree))
    )
    for at in tree.inner:
        first = tree.first[at]
        for row in (first, *range(first + tree.primaries[at], first + tree.counts[at])):
            gain = tree.table[first, 2] * scale[at] * (1 if row == first else tree.table[row, 4])
            total[tree.names[row]] = total.get(tree.names[row], 0) + gain
    order = sorted(sorted(total, key=str.casefold), key=lambda name: -total[name])
    return double([total[name] for name in order], names=order) if order else None


@builtin("prune.rpart(tree, cp, ...)")
def prune_rpart(fit: List, cp: float, _dots: Ignored = None) -> List:
    """Remove the splits whose complexity is `cp` or less."""
    tree = Splits(fit)
    complexity = numbers(tree.frame, "complexity")
    if not (tips := [at for at in tree.inner if complexity[at] <= cp]):
        return fit
    table, smaller = shaped(fit.get("cptable")), _snipped(fit, tree, tips)
    table = table[: np.count_nonzero(table[:, 0] > cp) + 1].copy()
    table[-1, 0] = cp
    labels, headings = dimnames_of(fit.get("cptable"))
    return with_fields(
        smaller,
        cptable=matrix(table, as_strings(labels)[: len(table)], headings),
        variable_importance=importance_of(smaller),
    )
