"""Printing and plotting a support vector machine."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Dots, Ignored, Invisible, Promise, builtin, current, invoke
from rlite.library.e1071.support_vectors import KERNELS, TYPES, predict_svm
from rlite.library.stats.models.formulas import delete_response
from rlite.library.stats.models.frames import make_frame
from rlite.toolkit.fields import numbers
from rlite.toolkit.wording import formatted, write
from rlite.values import (
    Array,
    Call,
    List,
    RError,
    Value,
    as_doubles,
    as_integers,
    as_number,
    as_strings,
    character,
    double,
    is_factor,
    levels_of,
    make_call,
    matrix,
    record,
    with_class,
)


@builtin("print.svm(x, ...)")
def print_svm(fit: List, _dots: Ignored = None) -> Invisible:
    """Print a machine's settings, and how many support vectors it has."""
    code, kernel = (int(numbers(fit, name)[0]) for name in ("type", "kernel"))
    call = invoke("deparse", fit.get("call"), 0.8 * as_number(invoke("getOption", "width")))
    lines = "\n".join(as_strings(call))
    write(
        f"\nCall:\n{lines}\n\n\nParameters:\n   SVM-Type:  {TYPES[code]} \n "
        f"SVM-Kernel:  {KERNELS[kernel]} \n"
    )
    shown = {
        "cost": code in (0, 3, 4),
        "degree": kernel == 1,
        "gamma": code in (1, 2, 3),
        "coef.0": kernel % 2,
        "nu": code in (1, 2, 4),
        "epsilon": code == 3,
    }
    for name in filter(shown.get, shown):
        write(f"{name:>11}:  {formatted(fit.get(name.replace('.', '')))} \n")
    if code == 3:
        write("\n")
        if fit.get("sigma") is not None:
            write(f"Sigma:  {formatted(fit.get('sigma'))} \n\n")
    write(f"\nNumber of Support Vectors:  {len(fit.get('index'))}\n\n")
    return Invisible(fit)


@builtin("summary.svm(object, ...)")
def summary_svm(fit: List, _dots: Ignored) -> Value:
    """Summarise a machine, with the support vectors of each class."""
    return with_class(fit, "summary.svm")


@builtin("print.summary.svm(x, ...)")
def print_summary(fit: List, _dots: Ignored) -> Invisible:
    """Print the summary of a machine, and its cross-validation if there was one."""
    print_svm(fit)
    if classes := as_strings(fit.get("levels")):
        write(
            f" ( {' '.join(map(str, as_integers(fit.get('nSV'))))} )\n\n\nNumber of Classes:  "
            f"{len(fit.get('nSV'))} \n\nLevels: \n {' '.join(classes)}"
        )
    write("\n\n")
    if numbers(fit, "type")[0] == 2:
        write("\nNumber of Classes: 1\n\n\n")
    for each, totals, title in (
        (
            "MSE",
            {
                "tot.MSE": "Total Mean Squared Error",
                "scorrcoeff": "Squared Correlation Coefficient",
            },
            "Mean Squared Errors",
        ),
        ("accuracies", {"tot.accuracy": "Total Accuracy"}, "Single Accuracies"),
    ):
        if fit.get(each) is not None:
            write(f"{len(numbers(fit, each))}-fold cross-validation on training data:\n\n")
            for name, label in totals.items():
                invoke("cat", f"{label}:", fit.get(name), "\n")
            invoke("cat", f"{title}:\n", fit.get(each), "\n\n")
    write("\n\n")
    return Invisible(fit)


def _titles(names: tuple[str, str], dots: Dots) -> dict[str, str]:
    usual = {"xlab": names[0], "ylab": names[1], "main": "SVM classification plot"}
    return {key: text for key, text in usual.items() if key not in dots.names}


def _later(call: Call) -> Promise:
    return Promise(call, current().library_env)


def shade(
    across: Array,
    up: Array,
    heights: Array,
    marks: list[Call],
    dots: Dots,
    names: tuple[str, str],
    **more: Any,
) -> None:
    """Draw filled contours, and on them what the calls in `marks` draw."""
    axes = _later(make_call("{", make_call("axis", 1.0), make_call("axis", 2.0), *marks))
    invoke(
        "filled.contour",
        across,
        up,
        matrix(heights),
        dots,
        plot_axes=axes,
        **_titles(names, dots),
        **more,
    )


@builtin(
    """plot.svm(x, data = NULL, formula = NULL, fill = TRUE, grid = 50, slice = list(),
    symbolPalette = palette(), svSymbol = "x", dataSymbol = "o", ...)"""
)
def plot_svm(
    fit: List,
    data: List,
    formula: Value,
    fill: bool,
    points: int,
    fixed: List,
    palette: Value,
    vector_mark: Value,
    other_mark: Value,
    dots: Dots,
) -> Invisible:
    """Shade the classes over two predictors, and mark the support vectors with crosses.

    Other predictors are held at their values in `slice`, or else at zero or their first level.
    """
    if not (classes := as_strings(fit.get("levels"))):
        return Invisible(None)
    if not len(data):
        raise RError('argument "data" is missing, with no default')
    names = as_strings(invoke("all.vars", delete_response(fit.get("terms"))))
    if len(pair := as_strings(invoke("all.vars", formula)) or names) != 2:
        raise RError("missing formula.")
    truth = invoke("as.factor", make_frame(fit.get("terms"), data, na_action="na.pass").data[0])
    is_vector = np.isin(np.arange(len(truth)) + 1, numbers(fit, "index"))
    marks = {
        "pch": invoke("ifelse", is_vector, vector_mark, other_mark),
        "col": invoke("[", palette, as_integers(truth)),
    }
    if not fill:
        titles = _titles((pair[1], pair[0]), dots)
        return Invisible(
            invoke("plot", data.get(pair[1]), data.get(pair[0]), dots, **marks, **titles)
        )
    up, across = (
        np.linspace(np.nanmin(numbers(data, name)), np.nanmax(numbers(data, name)), points)
        for name in pair
    )

    def held(name: str) -> Value:
        usual = levels_of(data.get(name))[0] if is_factor(data.get(name)) else 0.0
        return usual if fixed.get(name) is None else fixed.get(name)

    others = {name: held(name) for name in names if name not in pair}
    grid = invoke("expand.grid", record({pair[1]: across, pair[0]: up, **others}))
    heights = as_doubles(predict_svm(fit, grid)).reshape(points, points).T
    marked = make_call("points", data.get(pair[1]), data.get(pair[0]), **marks)
    steps = np.arange(1.0, len(classes) + 2)
    key = make_call("axis", 4.0, double(steps[:-1] + 0.5), labels=character(classes), las=3.0)
    shade(
        across, up, heights, [marked], dots, (pair[1], pair[0]), levels=steps, key_axes=_later(key)
    )
    return Invisible(None)
