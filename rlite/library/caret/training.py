"""Tuning and judging a model by resampling."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import (
    Context,
    Ignored,
    Invisible,
    Unsupported,
    builtin,
    current,
    invoke,
    labelled,
)
from rlite.library.base.numbers.random import sample_positions
from rlite.library.caret.partitions import create_folds
from rlite.library.caret.scaling import STEPS, pre_process, predict_pre_process
from rlite.library.caret.tuned import (
    PARAMETERS,
    Setting,
    complexity,
    fit_tuned,
    predict_tuned,
    settings_of,
    shared_fits,
)
from rlite.library.stats.models.design import design_of
from rlite.library.stats.models.formulas import delete_response
from rlite.library.stats.models.frames import frame_of_call, make_frame, predictor_levels
from rlite.toolkit.fields import numbers
from rlite.toolkit.progress import tracked
from rlite.toolkit.wording import counted, formatted, write
from rlite.values import (
    MISSING,
    NA_REAL,
    Array,
    Atomic,
    List,
    RError,
    Value,
    as_doubles,
    as_integers,
    as_string,
    as_strings,
    attr,
    box,
    character,
    data_frame,
    double,
    integer,
    is_factor,
    length,
    levels_of,
    make_factor,
    record,
    replace_member,
    row_count,
    unsupported,
)

_LABELS = {
    "lm": "Linear Regression",
    "glm": "Generalized Linear Model",
    "lda": "Linear Discriminant Analysis",
    "qda": "Quadratic Discriminant Analysis",
    "knn": "k-Nearest Neighbors",
    "rpart": "CART",
    "rf": "Random Forest",
    "glmnet": "glmnet",
}


@builtin('trainControl(method = "boot", number = ifelse(grepl("cv", method), 10, 25), repeats = 1)')
def train_control(method: str, count: int, repeats: int) -> Value:
    """Choose how `train` resamples: "boot", "cv" or "repeatedcv"."""
    if method not in ("boot", "cv", "repeatedcv"):
        unsupported(f'resampling by "{method}"')
    if count < 2 or repeats < 1:
        raise RError("'number' must be at least 2, and 'repeats' at least 1")
    return record(
        {"method": method, "number": count, "repeats": repeats if method == "repeatedcv" else 1}
    )


def _resamples(y: Any, control: List) -> list[Array]:
    """The training rows of each resample. They come from a seed of their own."""
    seed, workspace = sample_positions(2**31 - 1, 1), current().global_env
    saved, count = workspace.get(".Random.seed"), int(numbers(control, "number")[0])
    invoke("set.seed", int(seed[0]))
    if as_string(control.get("method")) == "boot":
        parts = [np.sort(sample_positions(len(y), len(y), True)) for _ in range(count)]
    else:
        rounds: list[Any] = [
            create_folds(y, count, True, True) for _ in range(int(numbers(control, "repeats")[0]))
        ]
        parts = [as_integers(fold) for folds in rounds for fold in folds.data]
    workspace.set(".Random.seed", saved)
    return parts


def _predictors(frame: List) -> Any:
    design = design_of(frame)
    return invoke(
        "as.data.frame",
        invoke("[", design.as_matrix(), MISSING, as_integers(design.assign) > 0, drop=False),
    )


def _check_family(family: Value, method: str, classes: int) -> None:
    """Refuse any family but the one that the response implies."""
    usual = ["binomial", "logit"] if classes else ["gaussian", "identity"]
    if as_strings(invoke("class", family)) == ["function"]:
        family = invoke("do.call", family, List([]))
    if isinstance(family, List):
        given = [as_string(family.get(name)) for name in ("family", "link")]
    else:
        given = [as_string(family), usual[1]]
    if method not in ("glm", "glmnet") or classes > 2 or given != usual:
        unsupported(f'this family for method = "{method}" in train')


def _prepared(learnt: Any, x: List) -> Any:
    return x if learnt is None else predict_pre_process(learnt, x)


def _fitted(method: str, x: List, y: Value, setting: Setting) -> Value:
    if setting:
        return fit_tuned(method, x, y, setting)
    if method in ("lda", "qda"):
        return invoke(f"MASS::{method}", x, y)
    family = (
        {"family": invoke("binomial" if is_factor(y) else "gaussian")} if method == "glm" else {}
    )
    return invoke(
        method,
        invoke("as.formula", ".outcome ~ ."),
        data=labelled(replace_member(x, ".outcome", y), "dat"),
        **family,
    )


def _predicted(method: str, model: Value, x: List, classes: list[str], setting: Setting) -> Any:
    if setting:
        return predict_tuned(method, model, x, classes, setting)
    if method in ("lda", "qda"):
        return invoke("predict", model, x).get("class")
    guess = invoke("predict", model, x, type="response")
    return make_factor(1 + (as_doubles(guess) >= 0.5), classes) if classes else guess


def _performance(guess: Array, truth: Array, classes: int) -> list[float]:
    if not classes:
        return [
            np.mean((guess - truth) ** 2) ** 0.5,
            np.corrcoef(guess, truth)[0, 1] ** 2,
            np.abs(guess - truth).mean(),
        ]
    accuracy = np.mean(guess == truth)
    chance = sum(np.mean(guess == code) * np.mean(truth == code) for code in range(1, classes + 1))
    return [accuracy, (accuracy - chance) / (1 - chance)]


@builtin("postResample(pred, obs)")
def post_resample(guess: Atomic, truth: Atomic) -> Value:
    """Judge predictions: RMSE, R squared and MAE of numbers, or accuracy and kappa of classes."""
    if len(guess) != len(truth) or not len(truth):
        raise RError("'pred' and 'obs' must have the same, positive length")
    classes = levels_of(truth) if is_factor(truth) else []
    guesses = as_doubles(invoke("match", guess, character(classes)) if classes else guess)
    truths = as_doubles(invoke("as.numeric", truth))
    known = ~np.isnan(guesses + truths if classes else guesses)
    names = ["Accuracy", "Kappa"] if classes else ["RMSE", "Rsquared", "MAE"]
    scores = (
        _performance(guesses[known], truths[known], len(classes))
        if known.any()
        else [np.nan] * len(names)
    )
    return invoke("setNames", double(np.where(np.isnan(scores), NA_REAL, scores)), character(names))


@builtin(
    'train(form, data, method = "rf", trControl = caret::trainControl(), preProcess = NULL, '
    "tuneGrid = NULL, tuneLength = 3, na.action = na.fail, family = NULL)"
)
def train(
    context: Context,
    formula: Value,
    data: Value,
    method: str,
    control: List,
    steps: Value,
    grid: Value,
    size: int,
    na_action: Value,
    family: Value,
) -> Value:
    """Fit a model, and estimate its error by resampling.

    `method` is "lm", "glm", "lda", "qda", "knn", "rpart", "rf" or "glmnet". The last four try
    each row of `tuneGrid`, or `tuneLength` values of each parameter, and keep the best.
    The steps of `preProcess` are learnt anew within each resample.
    """
    if method not in _LABELS:
        unsupported(f'method = "{method}" in train')
    frame = frame_of_call(context, formula, data, na_action)
    y, x = frame.data[0], _predictors(frame)
    classes = levels_of(y) if is_factor(y) else []
    if method not in PARAMETERS and not {"lm": not classes, "glm": len(classes) in (0, 2)}.get(
        method, bool(classes)
    ):
        raise RError(f"wrong model type for {'classification' if classes else 'regression'}")
    if family is not None:
        _check_family(family, method, len(classes))
    parts, settings = _resamples(y, control), settings_of(method, grid, size, x, y)
    groups = shared_fits(method, settings)
    settings.sort(key=lambda setting: list(setting.values()))
    seeds = iter(sample_positions(10**6, len(parts) * len(groups) + 1))
    scores: list[list[list[float]]] = [[] for _ in settings]
    for rows in tracked(parts, "train"):
        seen, held = (invoke("[", x, part, MISSING, drop=False) for part in (rows, -rows))
        learnt = None if steps is None else pre_process(seen, steps)
        seen, held = _prepared(learnt, seen), _prepared(learnt, held)
        truth = np.delete(as_doubles(y), rows - 1)
        for group in groups:
            invoke("set.seed", int(next(seeds)))
            model = _fitted(method, seen, invoke("[", y, rows), group[0])
            for setting in group:
                guess = as_doubles(_predicted(method, model, held, classes, setting))
                scores[settings.index(setting)].append(_performance(guess, truth, len(classes)))
    invoke("set.seed", int(next(seeds)))
    names = ["Accuracy", "Kappa"] if classes else ["RMSE", "Rsquared", "MAE"]
    means, spreads = np.nanmean(scores, 1), np.nanstd(scores, 1, ddof=1)
    losses = np.round(-means[:, 0] if classes else means[:, 0], 14)
    best = min(range(len(settings)), key=lambda at: (losses[at], complexity(settings[at])))
    table = np.array(scores[best]).T.copy()
    learnt = None if steps is None else pre_process(x, steps)
    tried: list[Any] = [
        (name, double(np.array([each[name] for each in settings]))) for name in settings[0]
    ]
    tried = tried or [
        ("intercept", box(True)) if method == "lm" else ("parameter", character(["none"]))
    ]
    summary = zip(
        [*names, *(f"{name}SD" for name in names)], np.c_[means, spreads].T.copy(), strict=True
    )
    return record(
        {
            "method": method,
            "results": data_frame([*tried, *summary]),
            "bestTune": invoke("[", data_frame(tried), best + 1, MISSING, drop=False),
            "call": context.matched_call(),
            "control": replace_member(control, "index", List([integer(rows) for rows in parts])),
            "finalModel": _fitted(method, _prepared(learnt, x), y, settings[best]),
            "preProcess": learnt,
            "trainingData": frame,
            "resample": data_frame(dict(zip(names, table, strict=True))),
            "perfNames": character(names),
            "levels": attr(y, "levels"),
            "terms": attr(frame, "terms"),
            "xlevels": predictor_levels(attr(frame, "terms"), frame),
        },
        "train",
    )


def _chosen(fit: List) -> Setting:
    names = PARAMETERS.get(as_string(fit.get("method")), [])
    return {name: numbers(fit.get("bestTune"), name)[0] for name in names}


@builtin('predict.train(object, newdata = NULL, type = "raw", ...)')
def predict_train(fit: List, newdata: Value, _kind: Unsupported, _dots: Ignored) -> Value:
    """Predict from the model that was fitted to all the rows."""
    frame = (
        fit.get("trainingData")
        if newdata is None
        else make_frame(delete_response(fit.get("terms")), newdata, levels=fit.get("xlevels"))
    )
    return _predicted(
        as_string(fit.get("method")),
        fit.get("finalModel"),
        _prepared(fit.get("preProcess"), _predictors(frame)),
        as_strings(fit.get("levels")),
        _chosen(fit),
    )


@builtin("summary.train(object, ...)")
def summary_train(fit: List, _dots: Ignored) -> Value:
    """Summarise the model that was fitted to all the rows."""
    return invoke("summary", fit.get("finalModel"))


@builtin("print.train(x, ...)")
def print_train(fit: List, _dots: Ignored) -> Invisible:
    """Print the size of the data, the resampling, and the mean performance."""
    method, control, classes = (
        as_string(fit.get("method")),
        fit.get("control"),
        as_strings(fit.get("levels")),
    )
    rows, width = row_count(fit.get("trainingData")), len(fit.get("trainingData")) - 1
    write(
        f"{_LABELS[method]} \n\n{counted(rows, 'sample')}\n{width:{len(str(rows))}} "
        f"predictor{'s' * (width > 1 and len(str(width)) >= len(str(rows)))}\n"
    )
    if classes:
        write(
            f"{len(classes):{len(str(rows))}} classes: "
            + ", ".join(f"'{name}'" for name in classes)
            + " \n"
        )
    count, repeats = (int(numbers(control, name)[0]) for name in ("number", "repeats"))
    kinds = {
        "boot": f"Bootstrapped ({count} reps)",
        "cv": f"Cross-Validated ({count} fold)",
        "repeatedcv": f"Cross-Validated ({count} fold, repeated {repeats} times)",
    }
    sizes = [str(len(part)) for part in control.get("index").data]
    listed = ", ".join([*sizes[:6], "..."] if len(sizes) > 5 else sizes)
    preparation = "No pre-processing"
    if (learnt := fit.get("preProcess")) is not None:
        steps = [
            f"{STEPS[step]} ({length(names)})"
            for step, names in learnt.get("method").items()
            if length(names)
        ]
        preparation = f"Pre-processing: {', '.join(steps)} "
    results, metrics = fit.get("results"), as_strings(fit.get("perfNames"))
    chosen = {name: formatted(fit.get("bestTune").get(name)) for name in PARAMETERS.get(method, [])}
    varied = [name for name in chosen if len(set(numbers(results, name))) > 1]
    write(
        f"\n{preparation}\nResampling: {kinds[as_string(control.get('method'))]} \nSummary of "
        f"sample sizes: {listed} \nResampling results{' across tuning parameters' * bool(varied)}:\n\n"
    )
    columns = [
        [name, *as_strings(invoke("format", results.get(name)))] for name in varied + metrics
    ]
    for line in range(len(columns[0])):
        write("".join(f"  {column[line]:{max(map(len, column))}}" for column in columns) + "\n")
    write("\n")
    for name, value in ({"intercept": "TRUE"} if method == "lm" else chosen).items():
        if name not in varied:
            write(f"Tuning parameter '{name}' was held constant at a value of {value}\n")
    if varied:
        final = " and ".join(f"{name} = {value}" for name, value in chosen.items())
        noun, verb = ("values", "were") if len(chosen) > 1 else ("value", "was")
        write(
            f"{metrics[0]} was used to select the optimal model using the "
            f"{'largest' if classes else 'smallest'} value.\n"
            f"The final {noun} used for the model {verb} {final}.\n"
        )
    return Invisible(fit)
