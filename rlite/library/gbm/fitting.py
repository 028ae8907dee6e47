"""Fitting boosted trees."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from rlite.engine import (
    Context,
    Promise,
    Unsupported,
    builtin,
    invoke,
    library_function,
)
from rlite.library.base.numbers.random import sample_positions, stream
from rlite.library.gbm.stored import (
    Cases,
    data_field,
    ensemble_of,
    fit_from,
    kept_cases,
    level_counts,
    loss_of,
    predictors_for,
    scores,
    tree_fields,
    whole,
)
from rlite.library.stats.models.frames import frame_of_call, model_offset
from rlite.library.tree.predictors import (
    Columns,
    case_weights,
    coded,
    levels_by_name,
    ordered_names,
    table_columns,
    term_columns,
)
from rlite.numerics.trees import boosting, losses
from rlite.numerics.trees.boosting import (
    CUT,
    Ensemble,
    Settings,
)
from rlite.numerics.trees.losses import LOSSES
from rlite.toolkit.fields import numbers
from rlite.toolkit.progress import Progress
from rlite.toolkit.wording import write
from rlite.values import (
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_number,
    as_strings,
    attr,
    character,
    checked_length,
    double,
    is_factor,
    length,
    levels_of,
    make_call,
    make_list,
    matrix,
    record,
    warn,
)

_ERRORS = ("train.error", "valid.error", "oobag.improve")


class _Run(NamedTuple):
    start: float
    fitted: Array  # a row for each class
    model: Ensemble
    errors: Array


def _run(
    cases: Cases, training: int, settings: Settings, bar: Progress, earlier: Any = None
) -> _Run:
    """Boost on the first `training` cases, from a constant or from `earlier` scores."""
    x, y, w, offset = cases
    if training * settings.bag_fraction <= 2 * settings.least + 1:
        raise RError(
            "The data set is too small or the subsampling rate is too large: `nTrain * "
            "bag.fraction <= 2 * n.minobsinnode + 1`"
        )
    start = losses.initial_value(*settings[:2], *(part[:training] for part in (y, w, offset)))
    f = (np.full((settings.classes, 1), start) if earlier is None else earlier) + offset
    model, errors = boosting.boost(
        x,
        y,
        w,
        f.ravel(),
        training,
        settings,
        lambda size: as_doubles(invoke("runif", size)),
        bar.advance,
    )
    return _Run(start, f - offset, model, errors)


def _each_class_first(cases: Cases, settings: Settings) -> Cases:
    if settings.loss != losses.MULTINOMIAL:
        return cases
    first = np.unique(cases.y, return_index=True)[1]
    return cases.take(np.append(first, np.delete(np.arange(len(cases.y)), first)))


def _folds(y: Array, count: int, by_class: bool) -> Array:
    folds = np.zeros(len(y), int)
    for members in y == np.unique(y)[:, None] if by_class else [np.ones(len(y), bool)]:
        if (size := int(members.sum())) < count:
            raise RError(f"there are only {size} cases to divide among {count} folds")
        folds[members] = (sample_positions(size, size) - 1) % count
    return folds


def _validate(
    cases: Cases, groups: Array, settings: Settings, bar: Progress, in_turn: bool
) -> tuple[Array, Array]:
    """The error of each round on the held-out folds, and their scores after the best round.

    Each fold has a seed of its own. Unless they run `in_turn`, the session's stream is put back,
    as if other processes had fitted them.
    """
    seeds = as_doubles(invoke("runif", int(groups.max()) + 1, 1 - 2.0**31, 2.0**31))
    saved, errors, runs = stream().state.copy(), np.zeros(settings.rounds), []
    try:
        for fold, seed in enumerate(seeds):
            write(f"CV: {fold + 1} \n" * in_turn)
            invoke("set.seed", int(seed))
            held = groups == fold
            ordered = _each_class_first(cases.take(np.argsort(held, kind="stable")), settings)
            runs.append(_run(ordered, int((~held).sum()), settings, bar))
            errors += runs[-1].errors[:, 1] * held.mean()
    finally:
        if not in_turn:
            stream().state[:] = saved
    fitted = np.zeros((settings.classes, len(groups)))
    for fold, run in enumerate(runs):
        x, rounds = cases.x.take(held := groups == fold), range(int(errors.argmin()) + 1)
        start = np.full((settings.classes, held.sum()), run.start)
        fitted[:, held] = scores(run.model, settings.classes, rounds, x, start)
    return errors, fitted


def _write_progress(errors: Array, shrinkage: float, earlier: int = 0) -> None:
    write("Iter   TrainDeviance   ValidDeviance   StepSize   Improve\n")
    for at, (own, test, gain) in enumerate(errors, 1):
        if at <= 10 or (at + earlier) % 20 == 0 or at == len(errors):
            test, gain = ("-nan" if np.isnan(each) else f"{each:.4f}" for each in (test, gain))
            write(f"{at + earlier:6d} {own:13.4f} {test:>15} {shrinkage:10.4f} {gain:>9}\n")
    write("\n")


def _by_class(f: Array, classes: Any = None) -> Value:
    return matrix(f.T, None, classes) if len(f) > 1 else double(f[0])


def _response(y: Value, name: str) -> tuple[Array, list[str]]:
    classes = levels_of(y := invoke("factor", y)) if name == "multinomial" else []
    target = as_doubles(y) - bool(classes)
    if not np.isfinite(target).all():
        raise RError("Missing values are not allowed in the response")
    if name in ("bernoulli", "adaboost") and not np.isin(target, (0, 1)).all():
        raise RError(
            "Bernoulli requires the response to be numeric in {0,1}"
            if name == "bernoulli"
            else "This version of AdaBoost requires the response to be in {0,1}"
        )
    if name == "poisson" and ((target < 0) | (target % 1 != 0)).any():
        raise RError("Poisson requires the response to be a positive integer")
    return target, classes


class _Model:
    """Checked data and settings, and the fit that follows from them."""

    def __init__(
        self, columns: Columns, y: Value, w: Array, offset: Value, distribution: Value, trends: Value,
        count: int, splits: int, least: int, shrinkage: float, bag: float,
    ) -> None:  # fmt: skip
        name, alpha = loss_of(distribution)
        self.distribution = (
            distribution if isinstance(distribution, List) else record({"name": name})
        )
        self.names, self.levels = list(columns), levels_by_name(columns)
        x, (target, self.classes) = (
            coded(columns, self.levels, ordered_names(columns)),
            _response(y, name),
        )
        shift = np.zeros(len(target)) if offset is None else as_doubles(offset)
        if not 0 < len(target) == x.values.shape[1] == len(w) == len(shift):
            raise RError("The number of rows in x does not equal the length of y.")
        if name == "quantile" and np.ptp(w):
            raise RError(
                "This version of gbm for the quantile regression lacks a weighted quantile."
            )
        self.trends = np.zeros(len(columns)) if trends is None else as_doubles(trends)
        if len(self.trends) != len(columns) or not np.isin(self.trends, (-1, 0, 1)).all():
            raise RError("var.monotone must be -1, 0, or 1 for each predictor")
        if count < 1 or not 1 <= splits < 50 or not 0 < bag <= 1 or not np.isfinite(shrinkage):
            raise RError("n.trees, interaction.depth, shrinkage or bag.fraction is out of range")
        for at in np.flatnonzero(~(np.fmax.reduce(x.values, 1) > np.fmin.reduce(x.values, 1))):
            warn(f"variable {at + 1}: {self.names[at]} has no variation.")
        self.cases = Cases(x, target, w * len(w) / w.sum(), shift)
        self.settings = Settings(
            LOSSES.index(name), alpha, max(len(self.classes), 1), checked_length(count), splits, least,
            shrinkage, bag, self.trends.astype(np.int64) * (x.levels == 0),
        )  # fmt: skip

    def fields(
        self, share: float, training: int, label: str, verbose: bool, keep: bool, bar: Progress
    ) -> dict[str, Any]:
        if not 0 < training <= len(self.cases.y):
            raise RError("train.fraction or nTrain is out of range")
        settings, cases = self.settings, _each_class_first(self.cases, self.settings)
        run = _run(cases, training, settings, bar)
        if verbose:
            _write_progress(run.errors, settings.shrinkage)
        deciles = np.arange(11) / 10
        known = [
            character(self.levels[name])
            if name in self.levels
            else invoke("quantile", row, deciles, na_rm=True)
            for name, row in zip(self.names, cases.x.values, strict=True)
        ]
        shares = np.exp(run.fitted) if self.classes else None
        return {
            "initF": run.start,
            "fit": _by_class(run.fitted, self.classes),
            **dict(zip(_ERRORS, map(double, run.errors.T), strict=True)),
            **tree_fields(run.model, cases.x.levels),
            "bag.fraction": settings.bag_fraction,
            "distribution": self.distribution,
            "interaction.depth": float(settings.splits),
            "n.minobsinnode": float(settings.least),
            "num.classes": float(settings.classes),
            "n.trees": float(settings.rounds),
            "nTrain": float(training),
            "train.fraction": share,
            "response.name": label,
            "shrinkage": settings.shrinkage,
            "var.levels": make_list(known),
            "var.monotone": double(self.trends),
            "var.names": character(self.names),
            "var.type": double(cases.x.levels),
            "verbose": verbose,
            "classes": character(self.classes) if self.classes else None,
            "estimator": None if shares is None else _by_class(shares / shares.sum(0)),
            "data": data_field(cases) if keep else None,
        }


def _guessed_loss(y: Value) -> str:
    name = "multinomial" if is_factor(y) else "gaussian"
    name = "bernoulli" if length(invoke("unique", y)) == 2 else name
    write(f"Distribution not specified, assuming {name} ...\n")
    return name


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
    keep: bool = True,
    verbose: bool = False,
    by_class: bool | None = None,
    cores: int | None = None,
) -> Value:
    """Boost `n.trees` trees of `interaction.depth` splits, each grown on a random share of the rows.

    `distribution` is "gaussian", "laplace", "bernoulli", "adaboost", "multinomial", "poisson" or
    `list(name = "quantile", alpha = )`. `cv.folds` cross-validates the number of trees.
    """
    frame = frame_of_call(context, formula or data, data, "na.pass", ["weights"])
    columns, (label, y) = term_columns(frame), next(iter(frame.items()))
    model = _Model(
        columns,
        y,
        case_weights(frame),
        model_offset(frame),
        _guessed_loss(y) if distribution is None else distribution,
        trends,
        count,
        splits,
        least,
        shrinkage,
        bag,
    )
    if not 0 < share <= 1:
        raise RError("train.fraction is out of range")
    training, settings, errors, held_out = int(share * length(y)), model.settings, None, None
    with Progress("gbm", count * (1 + max(folds, 0))) as bar:
        if folds > 1:
            cases, has_classes = (
                model.cases.take(slice(training)),
                settings.loss == losses.MULTINOMIAL,
            )
            by_class = (
                has_classes
                if by_class is None
                else by_class and (has_classes or settings.loss == losses.BERNOULLI)
            )
            errors, held_out = _validate(
                cases, _folds(cases.y, folds, by_class), settings, bar, cores == 1
            )
        fields = model.fields(share, training, label, verbose, keep, bar)
    settled: dict[str, Value] = {
        "drop.unused.levels": True,
        "na.action": library_function("stats::na.pass"),
    }
    fields |= {
        "Terms": attr(frame, "terms"),
        "cv.error": errors,
        "cv.folds": float(folds),
        "call": (call := context.matched_call()),
        "m": make_call(
            "model.frame",
            **{
                name: call.arg(name)
                for name in ("formula", "data", "weights")
                if name in call.names
            },
            **settled,
        ),
        "cv.fitted": None if held_out is None else _by_class(held_out),
    }
    return fit_from(fields)


@builtin(
    """gbm.fit(x, y, offset = NULL, misc = NULL, distribution = "bernoulli", w = NULL,
    var.monotone = NULL, n.trees = 100, interaction.depth = 1, n.minobsinnode = 10, shrinkage = 0.001,
    bag.fraction = 0.5, nTrain = NULL, train.fraction = NULL, keep.data = TRUE, verbose = TRUE,
    var.names = NULL, response.name = "y", group = NULL)"""
)
def boost_table(
    table: Value,
    y: Value,
    offset: Value,
    _misc: Unsupported,
    distribution: Value,
    weights: Value,
    trends: Value,
    count: int,
    splits: int,
    least: int,
    shrinkage: float,
    bag: float,
    training: int | None,
    share: float | None,
    keep: bool,
    verbose: bool,
    names: Value,
    label: str,
    _group: Unsupported,
) -> Value:
    """Boost as `gbm` does, from a table of predictors and a response."""
    columns, rows = table_columns(table), length(y)
    if names is not None:
        columns = dict(zip(as_strings(names), columns.values(), strict=False))
    w = np.ones(rows) if weights is None else as_doubles(weights)
    if not (w >= 0).all() or not w.any():
        raise RError("negative weights not allowed")
    model = _Model(
        columns, y, w, offset, distribution, trends, count, splits, least, shrinkage, bag
    )
    if training is None:
        training = rows if share is None else int(share * rows) if 0 < share <= 1 else 0
    with Progress("gbm", count) as bar:
        fields = model.fields(training / rows, training, label, verbose, keep, bar)
    return fit_from(fields)


@builtin(
    "gbm.more(object, n.new.trees = 100, data = NULL, weights = NULL, offset = NULL, verbose = NULL)"
)
def boost_more(
    context: Context,
    fit: List,
    count: int,
    data: Value,
    weights: Value,
    offset: Value,
    verbose: bool | None,
) -> Value:
    """Add trees to a boosted model. If it has not kept its data, they are given again."""
    model, levels, (name, alpha) = (
        ensemble_of(fit),
        level_counts(fit),
        loss_of(fit.get("distribution")),
    )
    earlier = numbers(fit, "fit").reshape(whole(fit, "num.classes"), -1)
    settings = Settings(
        LOSSES.index(name),
        alpha,
        len(earlier),
        checked_length(max(count, 1)),
        whole(fit, "interaction.depth"),
        whole(fit, "n.minobsinnode"),
        as_number(fit.get("shrinkage")),
        as_number(fit.get("bag.fraction")),
        numbers(fit, "var.monotone").astype(np.int64) * (levels == 0),
    )
    if fit.get("data") is None and data is not None:
        frame = invoke("model.frame", fit.get("Terms"), data, na_action="na.pass")
        y, shift = (
            _response(frame.data[0], name)[0],
            model_offset(frame) if offset is None else offset,
        )
        w = np.ones(len(y)) if weights is None else as_doubles(weights)
        shift = np.zeros(len(y)) if shift is None else as_doubles(shift)
        if not len(y) == len(w) == len(shift) == earlier.shape[1]:
            raise RError("the data must be those to which the model was fitted")
        cases = _each_class_first(
            Cases(predictors_for(fit, data), y, w * len(w) / w.sum(), shift), settings
        )
    else:
        cases = kept_cases(fit)
    with Progress("gbm", count) as bar:
        run = _run(cases, whole(fit, "nTrain"), settings, bar, earlier)
    if whole(fit, "verbose") if verbose is None else verbose:
        _write_progress(run.errors, settings.shrinkage, whole(fit, "n.trees"))
    run.model.nodes[boosting.splits_on_factors(run.model.nodes, levels), CUT] += len(model.sides)
    both = Ensemble(
        np.vstack([model.nodes, run.model.nodes]), np.append(model.sides, run.model.sides)
    )
    errors = {
        name: double(np.append(numbers(fit, name), new))
        for name, new in zip(_ERRORS, run.errors.T, strict=True)
    }
    changed = {
        "fit": _by_class(run.fitted),
        "n.trees": float(whole(fit, "n.trees") + settings.rounds),
        "call": context.matched_call(),
    }
    return fit_from(dict(fit.items()) | errors | tree_fields(both, levels) | changed)
