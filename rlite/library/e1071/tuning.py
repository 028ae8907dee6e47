"""Choosing a model's settings by cross-validation."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import (
    Context,
    Dots,
    Ignored,
    Invisible,
    Unsupported,
    apply_function,
    builtin,
    invoke,
    library_function,
)
from rlite.library.base.numbers.random import sample_positions
from rlite.toolkit.fields import numbers, with_fields, without_nulls
from rlite.toolkit.progress import tracked
from rlite.toolkit.wording import formatted, write
from rlite.values import (
    MISSING,
    Call,
    Function,
    List,
    RError,
    Value,
    as_doubles,
    as_integers,
    as_string,
    as_strings,
    is_factor,
    record,
    replace_member,
    row_count,
    with_class,
)


@builtin('tune.control(sampling = "cross", cross = 10)')
def tune_control(_sampling: Unsupported, folds: int) -> Value:
    """Set the number of folds for `tune`."""
    return record({"cross": folds}, "tune.control")


@builtin(
    """tune(METHOD, train.x, train.y = NULL, data = list(), validation.x = NULL, validation.y = NULL,
    ranges = NULL, predict.func = predict, tunecontrol = e1071::tune.control(), ...)"""
)
def tune(
    context: Context,
    method: Function,
    x: Value,
    y: Value,
    data: Value,
    _vx: Unsupported,
    _vy: Unsupported,
    ranges: List | None,
    predict: Function,
    control: List,
    dots: Dots,
) -> Value:
    """Cross-validate `METHOD` at each combination of the settings in `ranges`, and refit the best."""
    by_formula = isinstance(x, Call)
    if by_formula:
        data = y if y is not None and not len(data) else data  # type: ignore[arg-type]
        y = invoke("model.frame", x, data, na_action="na.pass").data[0]
    rows, count = row_count(y), int(numbers(control, "cross")[0])
    if not 2 <= count <= rows:
        raise RError("'cross' must be at least 2, and not exceed the sample size")
    order, folds = (
        sample_positions(rows, rows),
        as_integers(invoke("cut", np.arange(1.0, rows + 1), count)),
    )
    grid = invoke("expand.grid", ranges or record({"dummyparameter": 0.0}))

    def part(table: Value, chosen: Any) -> Value:
        return invoke("[", table, chosen, MISSING, drop=False)

    def fitted(at: int, chosen: Any) -> Value:
        settings = {
            name: invoke("as.vector", invoke("[", column, at + 1))
            for name, column in grid.items()
            if ranges
        }
        cases = (x, part(data, chosen)) if by_formula else (part(x, chosen), invoke("[", y, chosen))
        return apply_function(
            method,
            [*cases, *settings.values(), *dots.values],
            [None, "data" if by_formula else "y", *settings, *dots.names],
            env=context.env,
        )

    errors = np.zeros((row_count(grid), count))
    for at, fold in tracked(list(np.ndindex(errors.shape)), "tune"):
        held = np.sort(order[folds == fold + 1])
        guess, truth = (
            invoke(
                predict, fitted(at, order[folds != fold + 1]), part(data if by_formula else x, held)
            ),
            invoke("[", y, held),
        )
        if row_count(guess) != len(held):
            raise RError("the data have missing values; remove those rows first")
        if is_factor(guess):
            said, true = (as_strings(invoke("as.character", each)) for each in (guess, truth))
            errors[at, fold] = 1 - np.mean(np.array(said) == np.array(true))
        else:
            errors[at, fold] = np.mean((as_doubles(guess) - as_doubles(truth)) ** 2)
    means = errors.astype(np.longdouble).mean(1).astype(float)
    best = int(means.argmin())
    return record(
        {
            "best.parameters": part(grid, best + 1),
            "best.performance": means[best],
            "method": context.label("METHOD").strip('"'),
            "nparcomb": len(means),
            "sampling": "leave-one-out" if count == rows else f"{count}-fold cross validation",
            "performances": invoke("cbind", grid, error=means, dispersion=errors.std(1, ddof=1)),
            "best.model": replace_member(
                fitted(best, True), "call", context.matched_call("best.tune")
            ),
        },
        "tune",
    )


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
    if numbers(x, "nparcomb")[0] > 1:
        write("- Detailed performance results:\n")
        invoke("print", x.get("performances"))
        write("\n")
    return Invisible(x)


@builtin(
    "tune.svm(x, y = NULL, data = NULL, degree = NULL, gamma = NULL, coef0 = NULL, cost = NULL, "
    "nu = NULL, epsilon = NULL, ...)"
)
def tune_svm(
    context: Context,
    x: Value,
    y: Value,
    data: Value,
    degree: Value,
    gamma: Value,
    shift: Value,
    cost: Value,
    nu: Value,
    epsilon: Value,
    dots: Dots,
) -> Value:
    """Tune a support vector machine over the given values of its settings."""
    ranges = without_nulls(
        {
            "degree": degree,
            "gamma": gamma,
            "coef0": shift,
            "cost": cost,
            "nu": nu,
            "epsilon": epsilon,
        }
    )
    tuned = invoke(
        "e1071::tune",
        library_function("e1071::svm"),
        x,
        y,
        data or List([]),
        dots,
        ranges=record(ranges) if ranges else None,
    )
    best = replace_member(tuned.get("best.model"), "call", context.matched_call("best.svm"))
    return with_fields(tuned, method="svm", best_model=best)
