"""Tuning and judging a model by resampling."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import (
    Context,
    Dots,
    LazyDots,
    Promise,
    builtin,
    generic,
    invoke,
    library_function,
)
from rlite.library.base.numbers.random import sample_positions
from rlite.library.caret import control as controls
from rlite.library.caret.dummies import predictors_of
from rlite.library.caret.learners.common import (
    CLASSIFICATION,
    REGRESSION,
    Learner,
    Setting,
    Task,
    as_frame,
)
from rlite.library.caret.learners.lookup import description, learner_for
from rlite.library.caret.resampling import (
    Search,
    cell_counts,
    joined,
    prepared,
    rows_of,
    score_columns,
    summarised,
)
from rlite.library.stats.models.frames import frame_of_call, predictor_levels
from rlite.toolkit.fields import numbers, with_fields
from rlite.toolkit.wording import formatted, write
from rlite.values import (
    NA,
    List,
    RError,
    Value,
    as_doubles,
    as_flag,
    as_int,
    as_string,
    as_strings,
    attr,
    box,
    character,
    data_frame,
    inherits,
    integer,
    is_character,
    is_data_frame,
    is_factor,
    is_matrix,
    is_numeric,
    length,
    levels_of,
    make_list,
    names_of,
    record,
    replace_member,
    row_count,
    unbox,
    warn,
    with_attr,
    with_class,
)

generic(
    "train(x, ...)", "Fit a model at several settings, judge each by resampling, and keep the best."
)


def settings_in(grid: List) -> list[Setting]:
    columns = {name: invoke("as.vector", column) for name, column in grid.items()}
    return [
        {name: unbox(invoke("[[", column, at + 1)) for name, column in columns.items()}
        for at in range(row_count(grid))
    ]


def _checked_classes(x: Value, y: Value, learner: Learner, metric: str, control: List) -> list[str]:
    if not (is_matrix(x) or is_data_frame(x)) or invoke("colnames", x) is None:
        raise RError("Please use column names for `x`")
    if not (is_numeric(y) or is_factor(y)):
        raise RError("Please make sure that the outcome column is a factor or numeric .")
    if row_count(x) != length(y) or length(y) < 2:
        raise RError("`x` and `y` must have the same number of rows, and more than one")
    kind, classes = (CLASSIFICATION, levels_of(y)) if is_factor(y) else (REGRESSION, [])
    if kind not in learner.types:
        raise RError(f"wrong model type for {kind.lower()}")
    if metric in (("RMSE", "Rsquared") if classes else ("Accuracy", "Kappa")):
        raise RError(f"Metric {metric} not applicable for {kind.lower()} models")
    with_chances = as_flag(control.get("classProbs"))
    if not classes:
        if len(np.unique(as_doubles(y))) == 2:
            warn(
                "You are trying to do regression and your outcome only has two possible values "
                "Are you trying to do classification? If so, use a 2 level factor as your outcome column."
            )
        if with_chances:
            warn("cannnot compute class probabilities for regression")
        if control.get("sampling") is not None:
            raise RError("sampling methods are only implemented for classification problems")
    elif empty := [
        name
        for name, count in zip(classes, as_doubles(invoke("table", y)), strict=True)
        if not count
    ]:
        raise RError(
            "One or more factor levels in the outcome has no data: '" + "', '".join(empty) + "'"
        )
    elif (
        with_chances and (valid := as_strings(invoke("make.names", character(classes)))) != classes
    ):
        raise RError(
            "At least one of the class levels is not a valid R variable name; This will cause errors "
            "when class probabilities are generated because the variables names will be converted to  "
            f"{', '.join(valid)} . Please use factor levels that can be used as valid R variable names  "
            "(see ?make.names for help)."
        )
    return classes


def checked_grid(grid: Value, learner: Learner) -> Any:
    table = invoke("as.data.frame", grid)
    given = {name.removeprefix("."): column for name, column in table.items()} if len(table) else {}
    if sorted(given) != sorted(learner.parameters) or not row_count(table):
        raise RError(
            f"The tuning parameter grid should have columns {', '.join(learner.parameters)}"
        )
    return invoke(
        "unique", data_frame({name: given[name] for name in learner.columns(list(given))})
    )


def _default_grid(search: Search, size: int) -> Value:
    task, learner = search.task, search.learner
    if size < 1:
        raise RError("'tuneLength' must be positive")
    if len(learner.parameters) > 1:
        task = task._replace(x=prepared(search.learnt(task.x, task.y), task.x))
    is_random = as_string(search.control.get("search")) == "random"
    return (
        invoke("head", learner.random_grid(task, size), size)
        if is_random
        else learner.grid(task, size)
    )


def _with_seeds(control: List, resamples: int, fits: int) -> List:
    if not controls.has_seeds(control):
        drawn = sample_positions(10**6, resamples * fits + 1)
        seeds = [integer(drawn[at : at + fits]) for at in range(0, len(drawn), fits)]
        return (
            control
            if control.get("seeds") is None
            else with_fields(control, seeds=make_list(seeds))
        )
    seeds = control.get("seeds").data
    if len(seeds) < resamples + 1 or any(length(each) < fits for each in seeds[:resamples]):
        raise RError(
            f"Bad seeds: the seed object should be a list of length {resamples + 1} with {resamples} "
            f"integer vectors of size {fits} and the last list element having at least a single integer"
        )
    return control


def _names_of_scores(search: Search) -> list[str]:
    """By a trial of the summary function on a few random rows."""
    y, size = search.task.y, min(10, length(search.task.y))
    trial = {name: invoke("[", y, sample_positions(length(y), size)) for name in ("pred", "obs")}
    if search.task.with_chances:
        trial |= {name: invoke("runif", size) for name in search.task.classes}
    if search.task.weights is not None:
        trial["weights"] = invoke("[", search.task.weights, sample_positions(length(y), size))
    trial["rowIndex"] = sample_positions(length(y), size)
    return list(score_columns([search.score(data_frame(trial))]))


def _evaluated(search: Search, groups: list[list[int]]) -> dict[str, Any]:
    """The results by setting, and the tables by resample and by row."""
    scheme, grid = controls.scheme_of(search.control), search.grid
    if scheme == "oob":
        return {"results": search.out_of_bag()}
    trials, tables = search.trials(groups), {}
    if scheme == "LOOCV" or controls.kept_predictions(search.control) != "none":
        sizes = [length(each.columns["pred"]) for each in trials]
        tables["pred"] = search.tagged(joined(trials), trials, sizes)
    if scheme == "LOOCV":
        if (names := invoke("names", joined(trials)["pred"])) is not None:
            tables["pred"] = invoke(
                "rownames<-", tables["pred"], invoke("make.unique", names, sep="")
            )
        pooled = [
            joined([each for each in trials if each.setting == at]) for at in range(row_count(grid))
        ]
        means = score_columns([search.score(data_frame(each)) for each in pooled])
    else:
        scores = score_columns([search.score(data_frame(each.columns)) for each in trials])
        if any(np.isnan(column).any() for column in scores.values()):
            warn("There were missing values in resampled performance measures.")
        means = summarised(scores, np.array([each.setting for each in trials]))
        tables["resample"] = search.tagged(scores, trials)
        if 0 < len(search.task.classes) <= 50:
            tables["resampledCM"] = search.tagged(cell_counts(trials), trials)
    results = rows_of(data_frame(dict(grid.items()) | means), invoke("order", *grid.data))
    return tables | {"results": invoke("rownames<-", results, None)}


def _best_row(search: Search, results: List, metric: str, maximize: bool) -> int:
    if np.isnan(numbers(results, metric)).all():
        write(f"Something is wrong; all the {metric} metric values are missing:\n")
        scores = [name for name, _ in results.items() if name not in search.learner.parameters]
        shown = character([name for name in scores if not name.endswith("SD")])
        invoke("print", invoke("summary", invoke("[", results, shown)))
        raise RError("Stopping")
    order, rule = search.learner.simplest_first(results), search.control.get("selectionFunction")
    more = {}
    if is_character(rule):
        more = {"num": length(search.control.get("index"))} if as_string(rule) == "oneSE" else {}
        is_own = as_string(rule) in ("best", "oneSE", "tolerance")
        rule = (
            library_function(f"caret::{as_string(rule)}")
            if is_own
            else invoke("get", rule, invoke("globalenv"))
        )
    chosen = invoke(rule, rows_of(results, order + 1), metric, maximize=maximize, **more)
    return int(order[as_int(chosen) - 1]) + 1


def _kept(tables: dict[str, Any], best: List, control: List) -> dict[str, Any]:
    """The tables by row and by resample, cut down to what `control` keeps."""
    wanted, kept = as_string(control.get("returnResamp")), dict(tables)
    if controls.kept_predictions(control) == "final" and "pred" in tables:
        kept["pred"] = invoke("merge", best, tables["pred"])
    if wanted == "none":
        kept["resample"] = None
    elif wanted == "final" and "resample" in tables:
        kept["resample"] = invoke(
            "[", invoke("merge", best, tables["resample"]), -np.arange(1, len(best) + 1)
        )
    return kept


@builtin(
    """train.default(x, y, method = "rf", preProcess = NULL, ..., weights = NULL,
    metric = ifelse(is.factor(y), "Accuracy", "RMSE"), maximize = NULL,
    trControl = caret::trainControl(), tuneGrid = NULL,
    tuneLength = ifelse(trControl$method == "none", 1, 3))"""
)
def train_default(
    context: Context,
    x: Value,
    y: Value,
    method: Value,
    steps: Value,
    dots: Dots,
    weights: Value,
    metric: str,
    maximize: bool | None,
    control: List,
    grid: Value,
    size: int,
) -> Value:
    """Tune a model of `y` on the columns of `x`; `modelLookup()` lists each `method`.

    It tries each row of `tuneGrid`, or `tuneLength` values of each parameter, and keeps the best
    by `metric`. The steps of `preProcess` are learnt anew within each resample.
    """
    started, seed = invoke("proc.time"), int(sample_positions(2**31 - 1, 1)[0])
    if is_character(y):
        y, metric = invoke("as.factor", y), metric if context.supplied("metric") else "Accuracy"
    x = invoke("as.data.frame", x) if is_data_frame(x) else x
    learner, scheme = learner_for(method), controls.scheme_of(control)
    classes = _checked_classes(x, y, learner, metric, control)
    control = with_fields(
        controls.with_resamples(control, box(y), seed),
        savePredictions=controls.kept_predictions(control),
        classProbs=bool(classes) and as_flag(control.get("classProbs")),
    )
    task = Task(x, y, weights, classes, as_flag(control.get("classProbs")), False, dots)
    name = "custom" if isinstance(method, List) else as_string(method)
    search = Search(name, learner, task, control, steps)
    search.grid = checked_grid(_default_grid(search, size) if grid is None else grid, learner)
    search.settings = settings_in(search.grid)
    parameters = character(list(learner.parameters))
    if scheme == "none":
        if len(search.settings) > 1:
            raise RError("Only one model should be specified in tuneGrid with no resampling")
        scores, best = _names_of_scores(search), search.grid
        empty = {score: np.zeros(0) for score in scores} | dict(rows_of(best, 0).items())
        tables: dict[str, Any] = {"results": data_frame(empty)}
    else:
        groups = learner.groups(search.settings)
        search.control = control = _with_seeds(
            control, length(control.get("index")) or 1, len(groups)
        )
        if scheme != "oob":
            _names_of_scores(search)
        tables = _evaluated(search, groups)
        others = [each for each, _ in tables["results"].items() if each not in learner.parameters]
        scores = others[: len(others) // 2] if "resample" in tables else others
    if metric not in scores:
        warn(f'The metric "{metric}" was not in the result set. {scores[0]} will be used instead.')
        metric = scores[0]
    maximize = metric not in controls.TO_MINIMISE if maximize is None else maximize
    if scheme != "none":
        results = tables["results"]
        best = invoke(
            "[", results, _best_row(search, results, metric, maximize), parameters, drop=False
        )
        order = invoke("order", *invoke("[", results, parameters).data)
        tables = _kept(tables, best, control) | {"results": rows_of(results, order)}
    _announce_final(search, best, scheme)
    if controls.has_seeds(control):
        invoke("set.seed", int(as_doubles(control.get("seeds").data[-1])[0]))
    last_started = invoke("proc.time")
    final = search.fit(control.get("indexFinal"), settings_in(best)[0], True)
    ended, keeps_data = invoke("proc.time"), as_flag(control.get("returnData"))
    times = {"everything": invoke("-", ended, started), "final": invoke("-", ended, last_started)}
    fields = {
        "method": name,
        "modelInfo": description(learner),
        "modelType": CLASSIFICATION if classes else REGRESSION,
        "results": tables["results"],
        "pred": tables.get("pred"),
        "bestTune": best,
        "call": context.matched_call(),
        "dots": dots.as_list(),
        "metric": metric,
        "control": control,
        "finalModel": final.model,
        "preProcess": final.preparation,
        "trainingData": task.frame if keeps_data else None,
        "ptype": rows_of(as_frame(x), 0),
        "resample": tables.get("resample"),
        "resampledCM": tables.get("resampledCM"),
        "perfNames": character(scores),
        "maximize": maximize,
        "yLimits": None if classes else invoke("extendrange", y),
        "times": record(times | {"prediction": invoke("rep", NA, 3)}),
        "levels": with_attr(character(classes), "ordered", inherits(y, "ordered"))
        if classes
        else NA,
    }
    return record(fields, "train")


def _announce_final(search: Search, best: List, scheme: str) -> None:
    if not as_flag(search.control.get("verboseIter")):
        return
    if scheme != "none":
        write(
            "Aggregating results\n" + "Selecting tuning parameters\n" * (len(search.settings) > 1)
        )
    values = ", ".join(f"{name} = {formatted(value, 3)}" for name, value in best.items())
    write(
        f"Fitting {'final model' if values == 'parameter = none' else values} on full training set\n"
    )


@builtin("train.formula(form, data, ..., weights, subset, na.action = na.fail, contrasts = NULL)")
def train_formula(
    context: Context,
    formula: Value,
    data: Value = None,
    dots: LazyDots = LazyDots(),
    _weights: Promise | None = None,
    _subset: Promise | None = None,
    na_action: Value = "na.fail",
    contrasts: Value = None,
) -> Value:
    """Tune a model of a formula's response on its design, in which factors are dummy columns."""
    data = as_frame(data) if is_matrix(data) else data
    frame = frame_of_call(context, formula, data, na_action, ("weights",), drop_unused=False)
    terms, x = attr(frame, "terms"), predictors_of(frame, contrasts)
    y = invoke("model.response", frame)
    fit = invoke("caret::train.default", x, y, dots, weights=frame.get("(weights)"))
    fit = with_fields(fit, call=context.matched_call())
    if fit.get("trainingData") is not None:
        given = invoke("get_all_vars", terms, data)
        response = as_strings(invoke("all.vars", terms))[0]
        names = [".outcome" if name == response else name for name in names_of(given) or []]
        fit = with_fields(fit, trainingData=invoke("names<-", given, character(names)))
    notes = {
        "terms": terms,
        "coefnames": invoke("colnames", x),
        "xlevels": predictor_levels(terms, frame),
        "na.action": attr(frame, "na.action"),
        "contrasts": contrasts,
    }
    for name, value in notes.items():
        fit = replace_member(fit, name, value)
    return with_class(fit, "train", "train.formula")
