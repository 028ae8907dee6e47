"""Fitting boosted trees, predicting from them, and reporting on them."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import (
    Context,
    Ignored,
    Invisible,
    LazyDots,
    Promise,
    Unsupported,
    builtin,
    evaluate,
    invoke,
)
from rlite.library.base.numbers.random import sample_positions
from rlite.library.stats.models.frames import frame_of_call, model_offset
from rlite.library.tree.predictors import (
    case_weights,
    coded,
    fit_of,
    levels_by_name,
    new_columns,
    ordered_names,
    term_columns,
)
from rlite.numerics.trees import boosting
from rlite.numerics.trees.boosting import GAIN, LOSSES, VARIABLE, Ensemble, Settings
from rlite.toolkit.fields import numbers, without_nulls
from rlite.toolkit.progress import Progress
from rlite.toolkit.wording import write
from rlite.values import (
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_integers,
    as_string,
    as_strings,
    attr,
    character,
    data_frame,
    double,
    is_character,
    is_factor,
    make_factor,
    make_list,
    matrix,
    record,
    shaped,
    to_value,
    unsupported,
    warn,
)


def _folds(y: Array, count: int, by_class: bool) -> Array:
    folds = np.zeros(len(y), int)
    for members in (y == 0, y == 1) if by_class else (np.ones(len(y), bool),):
        folds[members] = (sample_positions(int(members.sum()), int(members.sum())) - 1) % count
    return folds


@builtin(
    """gbm(formula = formula(data), distribution = "bernoulli", data = list(), weights, var.monotone = NULL,
    n.trees = 100, interaction.depth = 1, n.minobsinnode = 10, shrinkage = 0.1, bag.fraction = 0.5,
    train.fraction = 1, cv.folds = 0, keep.data = TRUE, verbose = FALSE, class.stratify.cv = NULL,
    n.cores = NULL)"""
)
def gbm(
    context: Context,
    formula: Value = None,
    distribution: Value = None,
    data: Value = None,
    _weights: Promise | None = None,
    trends: Value = None,
    count: int = 100,
    splits: int = 1,
    least: int = 10,
    shrinkage: float = 0.1,
    bag: float = 0.5,
    share: float = 1.0,
    folds: int = 0,
    _keep: Ignored = None,
    verbose: bool = False,
    by_class: bool | None = None,
    _cores: Ignored = None,
) -> Value:
    """Boost `n.trees` trees of `interaction.depth` splits, each grown on a random share of the rows.

    `distribution` is "gaussian", "bernoulli", "poisson" or "adaboost". `cv.folds` cross-validates
    the number of trees.
    """
    frame = frame_of_call(context, formula or data, data, "na.pass", ["weights"])
    columns, y = term_columns(frame), as_doubles(frame.data[0])
    if distribution is None:
        distribution = (
            "bernoulli"
            if len(np.unique(y)) == 2
            else "multinomial"
            if is_factor(frame.data[0])
            else "gaussian"
        )
        write(f"Distribution not specified, assuming {distribution} ...\n")
    if (
        name := as_string(
            distribution.get("name") if isinstance(distribution, List) else distribution
        )
    ) not in LOSSES:
        unsupported(f'distribution = "{name}" in gbm')
    if not np.isfinite(y).all():
        raise RError("Missing values are not allowed in the response")
    if name in ("bernoulli", "adaboost") and not np.isin(y, (0, 1)).all():
        raise RError("Bernoulli requires the response to be in {0,1}")
    names, levels, ordered = list(columns), levels_by_name(columns), ordered_names(columns)
    x, w, training = coded(columns, levels, ordered), case_weights(frame), int(share * len(y))
    signs = (
        np.zeros(len(names), np.int64) if trends is None else as_integers(trends).astype(np.int64)
    )
    if (
        count < 1
        or not 1 <= splits < 50
        or not 0 < bag <= 1
        or share > 1
        or len(signs) != len(names)
    ):
        raise RError(
            "n.trees, interaction.depth, bag.fraction, train.fraction or var.monotone is out of range"
        )
    w *= len(w) / w.sum()
    offset = np.zeros(len(y)) if model_offset(frame) is None else as_doubles(model_offset(frame))
    settings = Settings(
        LOSSES.index(name), count, splits, least, shrinkage, bag, signs * (x.levels == 0)
    )

    def run(rows: Array, used: int) -> tuple[float, Array, Ensemble, Array]:
        if used * bag <= 2 * least + 1:
            raise RError(
                "The data set is too small or the subsampling rate is too large: `nTrain * "
                "bag.fraction <= 2 * n.minobsinnode + 1`"
            )
        start = boosting.initial_value(
            settings.loss, *(part[rows[:used]] for part in (y, w, offset))
        )
        f = start + offset[rows]
        model, errors = boosting.boost(
            x.take(rows),
            y[rows],
            w[rows],
            f,
            used,
            settings,
            lambda size: as_doubles(invoke("runif", size)),
            bar.advance,
        )
        return start, f - offset[rows], model, errors

    validated = np.zeros(count) if folds > 1 else None
    with Progress("gbm", count * (1 + folds)) as bar:
        if validated is not None:
            groups = _folds(y[:training], folds, name == "bernoulli" and by_class is not False)
            for fold in range(folds):
                held = groups == fold
                validated += (
                    run(np.argsort(held, kind="stable"), training - int(held.sum()))[3][:, 1]
                    * held.mean()
                )
        start, fitted, model, errors = run(np.arange(len(y)), training)
    if verbose:
        write("Iter   TrainDeviance   ValidDeviance   StepSize   Improve\n")
        for at, (own, test, gain) in enumerate(errors, 1):
            if at <= 10 or at % 20 == 0 or at == count:
                write(
                    f"{at:6d} {own:13.4f} {'-nan' if np.isnan(test) else f'{test:.4f}':>15} "
                    f"{shrinkage:10.4f} {gain:9.4f}\n"
                )
        write("\n")
    fields = {
        "initF": start,
        "fit": fitted,
        "train.error": errors[:, 0].copy(),
        "valid.error": errors[:, 1].copy(),
        "oobag.improve": errors[:, 2].copy(),
        "nodes": to_value(model.nodes.T),
        "sides": model.sides.astype(np.int32),
        "bag.fraction": bag,
        "distribution": record({"name": name}),
        "interaction.depth": float(splits),
        "n.minobsinnode": float(least),
        "n.trees": float(count),
        "nTrain": float(training),
        "train.fraction": share,
        "shrinkage": shrinkage,
        "var.levels": make_list(
            [
                character(levels[each])
                if each in levels
                else double(np.nanquantile(row, np.arange(11) / 10))
                for each, row in zip(names, x.values, strict=True)
            ]
        ),
        "var.names": character(names),
        "var.type": double(x.levels),
        "Terms": attr(frame, "terms"),
        "cv.error": validated,
        "cv.folds": float(folds),
        "call": context.matched_call(),
    }
    return record(without_nulls(fields), "gbm")


def _ensemble(fit: List) -> Ensemble:
    stored = fit_of(fit, "gbm", "the object is not a gbm fit")
    return Ensemble(
        np.ascontiguousarray(shaped(stored.get("nodes")).T),
        as_integers(fit.get("sides")).astype(np.int64),
    )


def _best_count(fit: List) -> int:
    errors = numbers(fit, "valid.error" if numbers(fit, "train.fraction")[0] < 1 else "cv.error")
    return int(numbers(fit, "n.trees")[0] if errors is None else errors.argmin() + 1)


def _on_scale(fit: List, f: Array, kind: str) -> Array:
    if kind not in ("link", "response"):
        raise RError("type must be either 'link' or 'response'")
    name = as_string(fit.get("distribution").get("name"))
    if kind == "link" or name == "gaussian":
        return f
    return np.exp(f) if name == "poisson" else 1 / (1 + np.exp(-f * (1 + (name == "adaboost"))))


@builtin('predict.gbm(object, newdata, n.trees, type = "link", single.tree = FALSE, ...)')
def predict_gbm(
    fit: List,
    newdata: Value = None,
    counts: Value = None,
    kind: str = "link",
    _single: Unsupported = None,
    _dots: Ignored = None,
) -> Value:
    """Predict from the first `n.trees` trees; several numbers give a column each."""
    model = _ensemble(fit)
    if counts is None:
        counts = _best_count(fit)
        invoke("message", f"Using {counts} trees...\n")
    if (wanted := as_integers(counts)).max(initial=0) > len(model.nodes):
        warn(
            f"Number of trees not specified or exceeded number fit so far. Using {len(model.nodes)}."
        )
    if newdata is None:
        newdata = evaluate(fit.get("call").arg("data"), attr(fit.get("Terms"), ".Environment"))
    names, columns = as_strings(fit.get("var.names")), new_columns(fit.get("Terms"), newdata)[0]
    levels = {
        name: as_strings(known)
        for name, known in zip(names, fit.get("var.levels").data, strict=True)
        if is_character(known)
    }
    x = coded(columns, levels, new_is_missing=True)._replace(
        levels=numbers(fit, "var.type").astype(np.int64)
    )
    f, done = np.full(x.values.shape[1], numbers(fit, "initF")[0]), 0
    table = np.zeros((len(f), len(wanted)))
    for at in np.argsort(wanted):
        boosting.add_trees(model, done, done := max(int(wanted[at]), 0), x, f)
        table[:, at] = _on_scale(fit, f, kind)
    return double(table) if len(wanted) == 1 else matrix(table, None, list(map(str, wanted)))


def _influence(fit: List, count: int) -> Array:
    nodes = _ensemble(fit).nodes[:count].reshape(-1, boosting.FIELDS)
    return np.bincount(
        nodes[:, VARIABLE].astype(int) + 1, nodes[:, GAIN], len(fit.get("var.names")) + 1
    )[1:]


@builtin("print.gbm(x, ...)")
def print_gbm(fit: List, _dots: Ignored) -> Invisible:
    """Print the loss, the number of trees, and how many predictors matter."""
    influence = _influence(fit, _best_count(fit))
    invoke("print", fit.get("call"))
    write(
        f"A gradient boosted model with {as_string(fit.get('distribution').get('name'))} loss "
        f"function.\n{len(fit.get('train.error'))} iterations were performed.\n"
    )
    for field, label in (("cv.error", "cross-validation"), ("valid.error", "test-set")):
        if (errors := numbers(fit, field)) is not None and not np.isnan(errors).all():
            write(f"The best {label} iteration was {errors.argmin() + 1}.\n")
    write(
        f"There were {len(influence)} predictors of which {np.count_nonzero(influence)} had "
        f"non-zero influence.\n"
    )
    return Invisible(fit)


@builtin(
    """summary.gbm(object, cBars = length(object$var.names), n.trees = object$n.trees, plotit = TRUE,
    order = TRUE, method = relative.influence, normalize = TRUE, ...)"""
)
def summary_gbm(
    fit: List,
    bars: int,
    count: int,
    draw: bool,
    ordered: bool,
    _method: Unsupported,
    normalise: bool,
    dots: LazyDots,
) -> Value:
    """Tabulate and plot each predictor's share of the improvement."""
    influence = _influence(fit, count)
    order = np.argsort(-influence, kind="stable") if ordered else np.arange(len(influence))
    influence, names = (
        influence[order] * (100 / influence.sum() if normalise else 1),
        [as_strings(fit.get("var.names"))[at] for at in order],
    )
    if draw:
        invoke(
            "barplot",
            double(influence[:bars][::-1], names=names[:bars][::-1]),
            dots,
            horiz=True,
            xlab="Relative influence",
        )
    return data_frame({"var": character(names), "rel.inf": influence}, names)


@builtin("gbm.perf(object, plot.it = TRUE, oobag.curve = FALSE, overlay = TRUE, method)")
def gbm_perf(
    fit: List,
    draw: bool = True,
    _curve: Unsupported = None,
    _overlay: Ignored = None,
    method: str | None = None,
) -> int:
    """Choose the number of trees by `method` "cv", "test" or "OOB", and plot the errors."""
    count = len(_ensemble(fit).nodes)
    method = method or (
        "test"
        if numbers(fit, "train.fraction")[0] < 1
        else "OOB"
        if fit.get("cv.error") is None
        else "cv"
    )
    errors: Any = numbers(
        fit, {"cv": "cv.error", "test": "valid.error", "OOB": "oobag.improve"}.get(method, "")
    )
    if errors is None or np.isnan(errors).any():
        raise RError(f'the fit has no errors for method = "{method}"')
    at, curves = (
        np.arange(1.0, count + 1),
        [numbers(fit, "train.error"), errors][: 1 + (method != "OOB")],
    )
    if method == "OOB":
        smooth = invoke(
            "loess",
            invoke("as.formula", "y ~ x"),
            data_frame({"x": at, "y": errors}),
            enp_target=min(max(4, count / 10), 50),
        )
        errors = -np.cumsum(numbers(smooth, "fitted"))
    if draw:
        invoke(
            "matplot",
            at,
            np.column_stack(curves),
            type="l",
            lty=1,
            xlab="Iteration",
            ylab="Deviance",
        )
        invoke("abline", v=at[errors.argmin()], col="blue", lty=2, lwd=2)
    return int(errors.argmin()) + 1


@builtin(
    "plot.gbm(x, i.var = 1, n.trees = x$n.trees, continuous.resolution = 100, return.grid = "
    'FALSE, type = "link", ...)'
)
def plot_gbm(
    fit: List, variable: Value, count: int, points: int, as_grid: bool, kind: str, dots: LazyDots
) -> Any:
    """Plot the prediction against one predictor, averaged over the others."""
    model, names = _ensemble(fit), as_strings(fit.get("var.names"))
    if (
        len(
            chosen := as_integers(
                invoke("match", variable, character(names)) if is_character(variable) else variable
            )
        )
        != 1
    ):
        unsupported("partial plots of several predictors")
    if not 1 <= chosen[0] <= len(names):
        raise RError(f"i.var must be between 1 and {len(names)}")
    known = fit.get("var.levels").data[at := int(chosen[0]) - 1]
    grid = (
        np.arange(float(len(known)))
        if is_character(known)
        else np.linspace(known.data[0], known.data[-1], points)
    )
    f = (
        boosting.partial_dependence(model, count, numbers(fit, "var.type"), {at: grid})
        + numbers(fit, "initF")[0]
    )
    across, y = (
        make_factor(grid + 1, known) if is_character(known) else grid,
        _on_scale(fit, f, kind),
    )
    if as_grid:
        return data_frame([(names[at], across), ("y", y)])
    invoke(
        "plot",
        across,
        y,
        dots,
        **{
            key: value
            for key, value in {"type": "l", "xlab": names[at], "ylab": "y"}.items()
            if key not in dots.names
        },
    )
    return Invisible(None)
