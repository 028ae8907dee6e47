"""Printing what `train` found."""

from __future__ import annotations

import re

import numpy as np

from rlite.engine import Dots, Ignored, Invisible, Unsupported, builtin, invoke
from rlite.library.caret.control import scheme_of, whole
from rlite.library.caret.preparation import step_labels
from rlite.library.caret.resampling import rows_of
from rlite.library.caret.trained import classes_of
from rlite.toolkit.fields import numbers
from rlite.toolkit.wording import call_text, formatted, write
from rlite.values import (
    List,
    RError,
    Value,
    as_flag,
    as_int,
    as_number,
    as_string,
    as_strings,
    character,
    data_frame,
    is_character,
    length,
    make_list,
    record,
    row_count,
    shaped,
)


def wrapped(text: str) -> str:
    """Text broken at the last space but one of each full line, as caret breaks it."""
    width, lines = as_int(invoke("getOption", "width")), [text]
    while len(rest := lines[-1]) > width:
        spaces = [found.start() for found in re.finditer(r"\s", rest[:width])]
        if len(spaces) < 2 or not spaces[-2]:
            break
        lines = [*lines[:-1][:1], rest[: spaces[-2]], rest[spaces[-2] :]]
    return "\n".join(lines)


def resampling_name(control: List) -> str:
    scheme, count = scheme_of(control), length(control.get("index"))
    if scheme == "timeslice":
        window = "a" if as_flag(control.get("fixedWindow")) else "no"
        detail = f"{whole(control, 'horizon')} held-out with {window} fixed window"
    elif scheme == "LGOCV":
        detail = f"{count} reps, {formatted(round(numbers(control, 'p')[0] * 100, 1))}%"
    elif "cv" in scheme:
        detail = f"{whole(control, 'number')} fold"
        detail += f", repeated {whole(control, 'repeats')} times" if scheme != "cv" else ""
    else:
        detail = f"{count} reps" if scheme == "boot" else ""
    name = {
        "none": "None",
        "boot": "Bootstrapped",
        "LOOCV": "Leave-One-Out Cross-Validation",
        "LGOCV": "Repeated Train/Test Splits Estimated",
        "timeslice": "Rolling Forecasting Origin Resampling",
        "oob": "Out of Bag Resampling",
    }.get(scheme, "Cross-Validated")
    return f"{name} ({detail})" if detail else name


def _print_data(fit: List) -> None:
    data, classes = fit.get("trainingData"), classes_of(fit)
    sizes = [row_count(data), len(data) - 1, *([len(classes)] if classes else [])]
    rows, width, *count = as_strings(invoke("format", np.array(sizes)))
    write(f"{rows} samples\n{width} predictor{'s' * (width > '1')}\n")
    if classes:
        write(f"{count[0]} classes: " + ", ".join(f"'{name}'" for name in classes) + " \n")
    write("\n")


def _print_resampling(control: List, is_prepared: bool) -> None:
    write(f"Resampling: {resampling_name(control)} \n")
    if scheme_of(control) != "none":
        sizes = [str(length(part)) for part in control.get("index").data]
        write(
            f"Summary of sample sizes: {', '.join([*sizes[:6], '...'] if len(sizes) > 5 else sizes)} \n"
        )
    if (sampling := control.get("sampling")) is not None:
        name = f"{as_string(sampling)}-sampling" if is_character(sampling) else "a custom function"
        is_first = not isinstance(sampling, List) or as_flag(sampling.get("first"))
        when = f" {'prior to' if is_first else 'after'} pre-processing" * is_prepared
        write(f"Addtional sampling using {name}{when}\n\n")


def _in_words(setting: List) -> str:
    *first, last = (f"{name} = {formatted(value)}" for name, value in setting.items())
    return f"{', '.join(first)} and {last}" if first else last


def _print_results(fit: List, with_spread: bool, dots: Dots) -> None:
    results, best, scores = (
        fit.get("results"),
        fit.get("bestTune"),
        as_strings(fit.get("perfNames")),
    )
    tuned = [
        name for name, _ in results.items() if best.get(name) is not None and name != "parameter"
    ]
    varied = [name for name in tuned if length(invoke("unique", results.get(name))) > 1]
    write(f"Resampling results{' across tuning parameters' * (row_count(results) > 1)}")
    write(" (values below are 'mean (sd)')" * with_spread + ":\n\n")
    if tuned:
        results = rows_of(results, invoke("order", *map(results.get, tuned)))

    def cells(name: str) -> list[str]:
        shown = as_strings(invoke("format", results.get(name), dots))
        if not with_spread or results.get(f"{name}SD") is None:
            return shown
        return [
            f"{mean} ({spread})" for mean, spread in zip(shown, cells(f"{name}SD"), strict=True)
        ]

    names = varied + scores
    table = invoke("as.matrix", data_frame({name: character(cells(name)) for name in names}))
    table = invoke("rownames<-", table, character([""] * row_count(results)))
    invoke("print", table, quote=False, print_gap=2)
    write("\n")
    if held := [
        f"Tuning parameter '{name}' was held constant at a value of {formatted(value)}"
        for name, value in best.items()
        if name in tuned and name not in varied
    ]:
        write(wrapped("\n".join(held)) + "\n")
    if row_count(results) > 1:
        write(wrapped(_how_chosen(fit)))
        noun, verb = ("values", "were") if len(best) > 1 else ("value", "was")
        write(wrapped(f"The final {noun} used for the model {verb} {_in_words(best)}.") + "\n")


def _how_chosen(fit: List) -> str:
    if fit.get("update") is not None:
        return f"The tuning parameter{'s were' if len(fit.get('bestTune')) > 1 else ' was'} set manually.\n"
    rule = fit.get("control").get("selectionFunction")
    how = {
        "best": f"the {'largest' if as_flag(fit.get('maximize')) else 'smallest'} value",
        "oneSE": " the one SE rule",
        "tolerance": " a tolerance rule",
    }.get(as_string(rule) if is_character(rule) else "", " a custom selection rule")
    return f"{as_string(fit.get('metric'))} was used to select the optimal model using {how}.\n"


@builtin(
    "print.train(x, printCall = FALSE, details = FALSE, selectCol = FALSE, showSD = FALSE, ...)"
)
def print_train(
    fit: List, with_call: bool, details: bool, _marks: Unsupported, with_spread: bool, dots: Dots
) -> Invisible:
    """Print the size of the data, the resampling, and the mean performance of each setting."""
    if label := as_strings(fit.get("modelInfo").get("label")):
        write(f"{label[0]} \n\n")
    if with_call:
        write(f"\nCall:\n{call_text(fit.get('call'))}\n\n")
    if fit.get("trainingData") is not None:
        _print_data(fit)
    if (learnt := fit.get("preProcess")) is None:
        write("No pre-processing\n")
    else:
        labels = step_labels(learnt) | {"ignore": "ignore", "remove": "remove"}
        labels["knnImpute"] = "nearest neighbor imputation"
        steps = [
            f"{labels[step]} ({length(names)})"
            for step, names in learnt.get("method").items()
            if length(names)
        ]
        write(wrapped(f"Pre-processing: {', '.join(steps) or 'None'}") + " \n")
    if fit.get("control").get("index") is not None:
        _print_resampling(fit.get("control"), learnt is not None)
    if scheme_of(fit.get("control")) != "none":
        _print_results(fit, with_spread, dots)
    if details:
        write("\n" + "-" * 58 + "\n\nThe final model:\n\n")
        invoke("print", fit.get("finalModel"))
    return Invisible(fit)


@builtin('confusionMatrix.train(data, norm = "overall", dnn = c("Prediction", "Reference"), ...)')
def resampled_confusion(fit: List, norm: str, headings: Value, _dots: Ignored) -> Value:
    """The chosen setting's held-out counts: as "overall" percentages, an "average", or "none"."""
    if fit.get("resampledCM") is None:
        raise RError(
            "cannot compute confusion matrices for leave-one-out, out-of-bag resampling, or no resampling"
        )
    if norm not in ("none", "overall", "average"):
        raise RError("values for norm should be 'none', 'overall' or 'average'")
    rows, classes = invoke("merge", fit.get("bestTune"), fit.get("resampledCM")), classes_of(fit)
    counts = np.array([numbers(rows, f"cell{at + 1}").sum() for at in range(len(classes) ** 2)])
    if norm != "none":
        counts = counts / row_count(rows)
    if norm == "overall":
        counts = counts / as_number(invoke("sum", counts)) * 100
    labels = invoke("setNames", make_list([character(classes)] * 2), headings)
    table = invoke("as.table", invoke("matrix", counts, len(classes), dimnames=labels))
    text = f"{resampling_name(fit.get('control'))} Confusion Matrix"
    return record(
        {"table": table, "norm": norm, "B": row_count(rows), "text": text}, "confusionMatrix.train"
    )


@builtin("print.confusionMatrix.train(x, digits = 1, ...)")
def print_resampled_confusion(x: List, digits: int, _dots: Ignored) -> Invisible:
    """Print the table of held-out counts, and its accuracy."""
    entries = {
        "none": "un-normalized aggregated counts",
        "average": "average cell counts across resamples",
        "overall": "percentual average cell counts across resamples",
    }[as_string(x.get("norm"))]
    write(f"{as_string(x.get('text'))} \n\n(entries are {entries})\n \n")
    invoke("print", invoke("round", x.get("table"), digits))
    counts = shaped(x.get("table"))
    line = f" Accuracy (average) : {as_string(invoke('formatC', counts.trace() / counts.sum()))}"
    write(f"{' ' * len(line)}\n{line}\n\n")
    return Invisible(x)
