"""Cost-complexity pruning of a tree, and its cross-validation."""

from __future__ import annotations

import numpy as np

from rlite.engine import (
    Choice,
    Context,
    Dots,
    Ignored,
    Invisible,
    LazyDots,
    Unsupported,
    builtin,
    invoke,
    library_function,
    match_function,
)
from rlite.library.base.numbers.random import sample_positions
from rlite.library.stats.models.linear import NO_DOTS
from rlite.library.tree.growing import (
    fitted_tree,
    training_frame,
    tree_control,
    tree_of,
)
from rlite.library.tree.outline import Outline, texts
from rlite.library.tree.prediction import new_cases, node_losses, training_cases
from rlite.toolkit.fields import numbers, with_fields
from rlite.toolkit.progress import tracked
from rlite.values import (
    MISSING,
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_integers,
    attr,
    character,
    double,
    integer,
    length,
    make_call,
    matrix,
    names_attr,
    record,
    row_count,
    shaped,
    warn,
    with_attr,
    with_class,
)


def _snipped(fit: List, outline: Outline, tips: list[int], expr: Value) -> List:
    kept, places = outline.snipped(tips)
    table = outline.frame
    variables, labels = table.get("var").data.copy(), shaped(table.get("splits")).copy()
    variables[tips], labels[tips] = 1, ""
    outline.frame = with_fields(
        table,
        var=integer(variables, table.get("var").attrs),
        splits=matrix(labels, None, ["cutleft", "cutright"]),
    )
    where = integer(
        places[as_integers(fit.get("where")) - 1] + 1, names=names_attr(fit.get("where"))
    )
    call = make_call(
        "snip.tree", tree=expr, nodes=integer([outline.numbers[at] for at in tips if kept[at]])
    )
    smaller = with_fields(fit, frame=outline.rows(kept), where=where, call=call)
    if smaller.get("model") is None and not outline.leaf.all():
        smaller = with_attr(smaller, "grown", attr(fit, "grown") or fit.get("call"))
    return smaller if kept.sum() > 1 else with_class(smaller, "singlenode", "tree")


@builtin('snip.tree(tree, nodes, xy.save = FALSE, digits = getOption("digits") - 3)')
def snip_tree(
    context: Context, fit: Value, nodes: Value, _save: Unsupported, _digits: Ignored
) -> Value:
    """Turn the nodes with these numbers into leaves."""
    outline = Outline(tree_of(fit))
    tips = outline.inner_places(nodes)
    return _snipped(tree_of(fit), outline, tips, context.expr("tree"))


def _sequence(
    outline: Outline, risk: Array, reported: tuple[Array, Array]
) -> list[tuple[int, float, float, list[int]]]:
    """Weakest-link pruning: each step's size, reported loss, complexity, and the nodes cut so far."""
    tips: list[int]
    leaf, inner, steps, tips, price = outline.leaf.copy(), ~outline.leaf, [], [], -np.inf
    places = np.arange(len(outline))
    ends = places + outline.summed(np.ones(len(outline)))
    under = (places >= places[:, None]) & (places < ends[:, None])
    while True:
        # Leaves are added from left to right, so that equal subtrees have exactly equal prices.
        sizes, below = under[:, leaf].sum(1), (under[:, leaf] * risk[leaf]).cumsum(1)[:, -1]
        steps.append((int(sizes[0]), float(reported[0] @ leaf + reported[1] @ inner), price, tips))
        if not inner.any():
            return steps
        prices = np.where(inner, (risk - below) / np.maximum(sizes - 1, 1), np.inf)
        price = float(prices.min())
        tips = tips + np.flatnonzero(prices - price < 1e-4 * (1 + abs(price)))[::-1].tolist()
        kept = ~(under[tips] & (places != np.array(tips)[:, None])).any(0)
        leaf[tips] = True
        leaf, inner = leaf & kept, kept & ~leaf


@builtin(
    """prune.tree(tree, k = NULL, best = NULL, newdata, nwts, method = c("deviance", "misclass"),
    loss, eps = 0.001)"""
)
def prune_tree(
    context: Context,
    fit: Value,
    k: Value = None,
    best: float | None = None,
    newdata: Value = None,
    weights: Value = None,
    method: Choice = "deviance",
    loss: Value = None,
    eps: float = 0.001,
) -> Value:
    """List the nested subtrees that trade size against error, or get the one of `best` leaves or price `k`.

    > tree::prune.tree(tree::tree(Species ~ ., iris))$size
    [1] 6 5 4 3 2 1
    """
    fit = tree_of(fit)
    outline, classes, costs = Outline(fit), length(attr(fit, "ylevels")), None
    if len(outline) == 1:
        raise RError("can not prune singlenode tree")
    risk = numbers(outline.frame, "dev")
    if method == "misclass":
        if not classes:
            raise RError("misclass only for classification trees")
        if loss is not None and length(loss) != classes**2:
            raise RError("'loss' must have a row and a column for each class")
        costs = (
            1 - np.eye(classes)
            if loss is None
            else as_doubles(loss).reshape(classes, -1, order="F")
        )
        risk = node_losses(fit, outline, training_cases(fit), costs)[0]
    reported = risk, np.zeros(len(risk))
    if newdata is not None:
        reported = node_losses(fit, outline, new_cases(fit, newdata, weights)[0], costs, eps)
    sizes, losses, prices, tips = zip(*_sequence(outline, risk, reported), strict=True)
    chosen = (
        np.arange(len(sizes)) if k is None else np.searchsorted(prices, as_doubles(k), "right") - 1
    )
    if best is not None:
        if best > sizes[0]:
            warn("best is bigger than tree size")
        chosen = np.array([max(sum(size >= best for size in sizes) - 1, 0)])
    if len(chosen) == 1:
        return _snipped(fit, outline, tips[chosen[0]], context.expr("tree")) if chosen[0] else fit
    fields = {
        "size": integer(np.take(sizes, chosen)),
        "dev": np.take(losses, chosen),
        "k": double(prices) if k is None else k,
        "method": method,
    }
    return record(fields, ["prune", "tree.sequence"])


@builtin("prune.misclass(tree, k = NULL, best = NULL, newdata, nwts, loss, eps = 0.001)")
def prune_misclass(
    context: Context,
    fit: Value,
    k: Value = None,
    best: float | None = None,
    newdata: Value = None,
    weights: Value = None,
    loss: Value = None,
    eps: float = 0.001,
) -> Value:
    """Prune as `prune.tree` does, counting misclassified rows instead of deviance."""
    return prune_tree(context, fit, k, best, newdata, weights, "misclass", loss, eps)


@builtin("cv.tree(object, rand, FUN = prune.tree, K = 10, ...)")
def cv_tree(
    context: Context,
    fit: Value,
    folds: Value = None,
    prune: Value = None,
    count: int = 10,
    dots: Dots = NO_DOTS,
) -> Value:
    """Cross-validate the pruning sequence over `K` random folds, or those numbered in `rand`."""
    fit = tree_of(fit)
    function = (
        library_function("tree::prune.tree")
        if prune is None
        else match_function(prune, context.env)
    )
    frame, sequence = training_frame(fit), invoke(function, fit, dots)
    rows = row_count(frame)
    groups = sample_positions(count, rows, True) if folds is None else as_doubles(folds)
    if len(groups) != rows:
        raise RError("'rand' must give a fold for each row")
    total = 0.0
    for fold in tracked(list(dict.fromkeys(groups.tolist())), "cv.tree"):
        learning, held = (
            with_attr(invoke("[", frame, part, MISSING, drop=False), "terms", attr(frame, "terms"))
            for part in (groups != fold, groups == fold)
        )
        grown = fitted_tree(learning, tree_control(row_count(learning)), None)
        total += numbers(invoke(function, grown, dots, newdata=held, k=sequence.get("k")), "dev")
    return with_fields(sequence, dev=double(total))


@builtin(
    """plot.tree.sequence(x, ..., type = "l", ylim = range(x$dev), order = c("increasing", "decreasing"))"""
)
def plot_sequence(x: List, dots: LazyDots, kind: str, limits: Value, order: Choice) -> Invisible:
    """Plot the error of each subtree against its size, with the price of a leaf along the top."""
    sizes = numbers(x, "size")
    across = sizes if order == "increasing" else -sizes
    invoke(
        "plot",
        across,
        x.get("dev"),
        dots,
        axes=False,
        xlab="size",
        ylab=x.get("method"),
        type="S" if kind == "l" else kind,
        ylim=limits,
    )
    invoke("box")
    invoke("axis", 2)
    ticks = as_doubles(invoke("pretty", across))
    invoke("axis", 1, at=ticks, labels=np.abs(ticks))
    invoke("axis", 3, at=across, labels=character(texts(x.get("k"), 2)))
    return Invisible(None)
