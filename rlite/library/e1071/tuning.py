"""Choosing a model's settings by resampling."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import (
    Choice,
    Context,
    Dots,
    Ignored,
    Invisible,
    LazyDots,
    apply_function,
    builtin,
    invoke,
    labelled,
    library_function,
    match_function,
)
from rlite.library.base.numbers.random import sample_positions
from rlite.library.stats.models.frames import make_frame
from rlite.toolkit.fields import numbers
from rlite.toolkit.progress import Progress
from rlite.toolkit.wording import formatted, write
from rlite.values import (
    MISSING,
    Array,
    Call,
    Function,
    List,
    RError,
    Value,
    as_doubles,
    as_flag,
    as_integers,
    as_number,
    as_string,
    as_strings,
    double,
    integer,
    is_character,
    is_factor,
    is_logical,
    is_numeric,
    length,
    levels_of,
    make_list,
    record,
    replace_member,
    row_count,
    with_class,
)


@builtin(
    """tune.control(random = FALSE, nrepeat = 1, repeat.aggregate = mean,
    sampling = c("cross", "fix", "bootstrap"), sampling.aggregate = mean, sampling.dispersion = sd,
    cross = 10, fix = 2/3, nboot = 10, boot.size = 9/10, best.model = TRUE, performances = TRUE,
    error.fun = NULL)"""
)
def tune_control(
    tries: Value,
    repeats: float,
    over_repeats: Function,
    sampling: Choice,
    over_samples: Function,
    dispersion: Function,
    folds: float,
    share: float,
    draws: float,
    drawn_share: float,
    refit: bool,
    keep_errors: bool,
    error: Value,
) -> Value:
    """Set how `tune` resamples: in `cross` folds, one split at the share `fix`, or `nboot` draws.

    `random` is a number of settings to draw, and `error.fun(true, predicted)` measures error.
    """
    if not (
        min(repeats, draws, share, drawn_share) > 0
        and np.isfinite(repeats + folds + draws + share + drawn_share)
    ):
        raise RError("the numbers of repeats, folds and draws, and the shares, must be positive")
    if not 0 <= as_number(tries) < np.inf:
        raise RError("'random' must be FALSE or a positive number")
    fields = {
        "random": tries,
        "nrepeat": repeats,
        "repeat.aggregate": over_repeats,
        "sampling": sampling,
        "sampling.aggregate": over_samples,
        "sampling.dispersion": dispersion,
        "cross": folds,
        "fix": share,
        "nboot": draws,
        "boot.size": drawn_share,
        "best.model": refit,
        "performances": keep_errors,
        "error.fun": error,
    }
    return record(fields, "tune.control")


def _samples(rows: int, control: List, has_validation: bool) -> tuple[List, str]:
    """The training rows of each sample, and the name of the scheme."""
    sampling, order = as_string(control.get("sampling")), sample_positions(rows, rows)
    if sampling == "fix":
        share = 1 if has_validation else numbers(control, "fix")[0]
        return make_list([integer(order[: int(rows * share)])]), "fixed training/validation set"
    if sampling == "bootstrap":
        size, count = (
            int(rows * numbers(control, "boot.size")[0]),
            int(numbers(control, "nboot")[0]),
        )
        draws = [integer(sample_positions(rows, size, True)) for _ in range(count)]
        return make_list(draws), "bootstrapping"
    if (count := int(numbers(control, "cross")[0])) > rows:
        raise RError("\u2018cross\u2019 must not exceed sampling size!")
    if count < 2:
        raise RError("\u2018cross\u2019 must be greater than 1!")
    folds = invoke("cut", np.arange(1.0, rows + 1), count)
    parts = [integer(order[as_integers(folds) != fold + 1]) for fold in range(count)]
    name = "leave-one-out" if count == rows else f"{count}-fold cross validation"
    return make_list(parts, names=levels_of(folds)), name


def _error(guess: Value, truth: Value, measure: Any) -> float:
    if measure is not None:
        return as_number(invoke(measure, truth, guess))
    if length(guess) != length(truth):
        raise RError("the data have missing values; remove those rows first")
    if is_numeric(truth) and is_numeric(guess):
        return float(np.mean((as_doubles(guess) - as_doubles(truth)) ** 2))
    if is_numeric(truth) or not (is_factor(guess) or is_character(guess) or is_logical(guess)):
        raise RError("Dependent variable has wrong type!")
    said, true = (as_strings(invoke("as.character", each)) for each in (guess, truth))
    return 1 - float(np.mean(np.array(said, object) == np.array(true, object)))


def _rows(table: Value, chosen: Any) -> Value:
    if invoke("dim", table) is None:
        return invoke("[", table, chosen)
    return invoke("[", table, chosen, MISSING, drop=False)


@builtin(
    """tune(METHOD, train.x, train.y = NULL, data = list(), validation.x = NULL, validation.y = NULL,
    ranges = NULL, predict.func = predict, tunecontrol = e1071::tune.control(), ...)"""
)
def tune(
    context: Context,
    method: Value,
    x: Value,
    y: Value,
    data: Value,
    test_x: Value,
    test_y: Value,
    ranges: List | None,
    predict: Function,
    control: List,
    dots: Dots,
) -> Value:
    """Estimate the error of `METHOD` at each combination of `ranges`, and refit the best."""
    name = as_string(method) if is_character(method) else context.label("METHOD")
    learner, by_formula = match_function(method, context.env), isinstance(x, Call)
    if isinstance(x, Call):
        data = y if y is not None and not length(data) else data
        if not length(data):
            data = invoke("get_all_vars", x)
        y = make_frame(x, data, na_action="na.pass").data[0]
        if test_x is not None and test_y is None:
            test_y = make_frame(x, test_x, na_action="na.pass").data[0]
    table = data if by_formula else x
    test_x = test_x if as_string(control.get("sampling")) == "fix" else None
    samples, scheme = _samples(row_count(y), control, test_x is not None)
    grid = invoke("expand.grid", ranges or record({"dummyparameter": 0.0}))
    if tries := int(numbers(control, "random")[0]):
        grid = _rows(grid, sample_positions(row_count(grid), min(tries, row_count(grid))))
        grid = invoke("rownames<-", grid, None)
    settings = [
        {
            name: invoke("as.vector", invoke("[[", column, at + 1))
            for name, column in grid.items()
            if ranges
        }
        for at in range(row_count(grid))
    ]
    # A machine's predictions for its own rows are a fair part of its cost, and nobody sees these.
    is_plain = learner is library_function("e1071::svm") and not context.supplied("predict.func")
    spared = {"fitted": False} if is_plain and "fitted" not in dots.names else {}

    def fitted(setting: dict[str, Any], rows: Value, outcomes: Value) -> Value:
        cases = (labelled(x, "train.x"), labelled(rows, "data")) if by_formula else (rows, outcomes)
        return apply_function(
            learner,
            [*cases, *dots.values, *setting.values()],
            [None, "data" if by_formula else "y", *dots.names, *setting],
            env=context.env,
        )

    def split(rows: Array) -> tuple[Value, ...]:
        held = (_rows(table, -rows), _rows(y, -rows)) if test_x is None else (test_x, test_y)
        return _rows(table, rows), _rows(y, rows), *held

    errors, repeats = np.zeros((len(settings), len(samples))), int(numbers(control, "nrepeat")[0])
    parts = [split(as_integers(rows)) for rows in samples.data]
    with Progress("tune", errors.size) as bar:
        for at, fold in np.ndindex(errors.shape):
            seen, outcomes, held, truth = parts[fold]
            repeated = [
                _error(
                    invoke(predict, fitted(settings[at] | spared, seen, outcomes), held),
                    truth,
                    control.get("error.fun"),
                )
                for _ in range(repeats)
            ]
            errors[at, fold] = as_number(invoke(control.get("repeat.aggregate"), double(repeated)))
            bar.advance()
    means, spreads = (
        np.array([as_number(invoke(control.get(f"sampling.{summary}"), row)) for row in errors])
        for summary in ("aggregate", "dispersion")
    )
    if np.isnan(means).all():
        raise RError("no setting has an error that is a number")
    best, model = int(np.nanargmin(means)), None
    if as_flag(control.get("best.model")):
        model = fitted(settings[best], table, y)
        model = replace_member(model, "call", context.matched_call("best.tune"))
    fields = {
        "best.parameters": _rows(grid, best + 1),
        "best.performance": means[best],
        "method": name,
        "nparcomb": len(means),
        "train.ind": samples,
        "sampling": scheme,
        "performances": invoke("cbind", grid, error=means, dispersion=spreads)
        if as_flag(control.get("performances"))
        else None,
        "best.model": model,
    }
    return record(fields, "tune")


@builtin("best.tune(...)")
def best_tune(context: Context, dots: LazyDots) -> Value:
    """Run `tune`, and give only the best model."""
    model = invoke("e1071::tune", dots).get("best.model")
    return replace_member(model, "call", context.matched_call())


@builtin("print.tune(x, ...)")
def print_tune(x: List, _dots: Ignored = None) -> Invisible:
    """Print the best settings, and their error."""
    method, sampling, error = (
        as_string(x.get("method")),
        as_string(x.get("sampling")),
        formatted(x.get("best.performance")),
    )
    if numbers(x, "nparcomb")[0] == 1:
        write(f"\nError estimation of \u2018{method}\u2019 using {sampling}: {error}\n\n")
        return Invisible(x)
    write(
        f"\nParameter tuning of \u2018{method}\u2019:\n\n- sampling method: {sampling} \n\n- best "
        f"parameters:\n"
    )
    invoke("print", x.get("best.parameters"), row_names=False)
    write(f"\n- best performance: {error} \n\n")
    return Invisible(x)


@builtin("summary.tune(object, ...)")
def summary_tune(x: List, _dots: Ignored) -> Value:
    """Summarise a tuning, with the error of every setting."""
    return with_class(x, "summary.tune")


@builtin("print.summary.tune(x, ...)")
def print_summary(x: List, _dots: Ignored) -> Invisible:
    """Print the summary of a tuning."""
    print_tune(x)
    if numbers(x, "nparcomb")[0] > 1 and x.get("performances") is not None:
        write("- Detailed performance results:\n")
        invoke("print", x.get("performances"))
        write("\n")
    return Invisible(x)


@builtin(
    """plot.tune(x, type = c("contour", "perspective"), theta = 60, col = "lightblue", main = NULL,
    xlab = NULL, ylab = NULL, swapxy = FALSE, transform.x = NULL, transform.y = NULL,
    transform.z = NULL, color.palette = function(n) hsv(2/3, seq(0.7, 0.2, length.out = n), 1),
    nlevels = 20, ...)"""
)
def plot_tune(
    x: List,
    kind: Choice,
    theta: float,
    colour: Value,
    main: str | None,
    across: str | None,
    up: str | None,
    swap: bool,
    change_x: Any,
    change_y: Any,
    change_z: Any,
    palette: Value,
    levels: int,
    dots: LazyDots,
) -> Invisible:
    """Plot the error against one setting, or as a surface over two."""
    if x.get("performances") is None:
        raise RError("Object does not contain detailed performance measures!")
    *tried, (_, errors), _ = x.get("performances").items()
    main = main or f"Performance of `{as_string(x.get('method'))}'"
    if len(tried) == 1:
        labels = {"main": main, "xlab": across or tried[0][0], "ylab": up or "error"}
        return Invisible(invoke("plot", tried[0][1], errors, dots, type="b", **labels))
    if len(tried) > 2:
        raise RError("Cannot visualize more than 2 parameters")
    first, second, errors = (
        as_doubles(column if change is None else invoke(change, column))
        for column, change in ((tried[0][1], change_x), (tried[1][1], change_y), (errors, change_z))
    )
    sides = [(tried[0][0], first), (tried[1][0], second)][:: -1 if swap else 1]
    heights = invoke("tapply", errors, make_list([double(each) for _, each in sides]), "mean")
    surface = (*(np.unique(each) for _, each in sides), heights, dots)
    labels = {"main": main, "xlab": across or sides[0][0], "ylab": up or sides[1][0]}
    if kind == "contour":
        invoke("filled.contour", *surface, nlevels=levels, color_palette=palette, **labels)
    else:
        invoke("persp", *surface, theta=theta, col=colour, ticktype="detailed", **labels)
    return Invisible(None)
