"""The table of predicted against true classes, and its statistics."""

from __future__ import annotations

import numpy as np

from rlite.engine import Choice, Ignored, Invisible, builtin, invoke
from rlite.toolkit.fields import numbers
from rlite.toolkit.wording import formatted, write
from rlite.values import (
    NA_REAL,
    Array,
    Double,
    List,
    RError,
    Value,
    as_doubles,
    as_number,
    as_string,
    as_strings,
    attr,
    character,
    coerce,
    dimnames_of,
    double,
    is_factor,
    is_matrix,
    length,
    levels_of,
    matrix,
    names_of,
    record,
    shaped,
    warn,
)

_OVERALL = (
    "Accuracy",
    "Kappa",
    "AccuracyLower",
    "AccuracyUpper",
    "AccuracyNull",
    "AccuracyPValue",
    "McnemarPValue",
)
_BY_CLASS = (
    "Sensitivity", "Specificity", "Pos Pred Value", "Neg Pred Value", "Precision", "Recall",
    "F1", "Prevalence",
    "Detection Rate", "Detection Prevalence", "Balanced Accuracy",
)  # fmt: skip
_HIDDEN = {"sens_spec": (4, 5, 6), "prec_recall": (0, 1, 2, 3), "everything": ()}


def _check_levels(guess: Value, truth: Value) -> None:
    if not (is_factor(guess) and is_factor(truth)):
        raise RError("`data` and `reference` should be factors with the same levels.")
    called, known = levels_of(guess), levels_of(truth)
    if len(called) > len(known):
        raise RError("the data cannot have more levels than the reference")
    if not set(called) & set(known):
        raise RError("The data must contain some levels that overlap the reference.")
    if not set(levels_of(invoke("droplevels", guess))) <= set(known):
        raise RError("The data contain levels not found in the data.")
    if called != known:
        warn("Levels are not in the same order for reference and data. Refactoring data to match.")


def _prevalences(given: Value, classes: list[str], positive: str) -> Array:
    if len(classes) == 2:
        if length(given) != 1:
            raise RError("with two levels, one prevalence probability must be specified")
        return np.where(np.array(classes) == positive, as_number(given), 1 - as_number(given))
    if sorted(names_of(given) or []) != sorted(classes):
        raise RError("with >2 classes, the prevalence vector must have a name for each")
    return as_doubles(invoke("[", given, character(classes)))


@builtin(
    """confusionMatrix(data, reference, positive = NULL, dnn = c("Prediction", "Reference"),
    prevalence = NULL, mode = "sens_spec", ...)""",
    dispatch=True,
)
def confusion_matrix(
    table: Value,
    truth: Value = None,
    positive: str | None = None,
    headings: Value = None,
    prevalence: Value = None,
    mode: str = "sens_spec",
    _dots: Ignored = None,
) -> Value:
    """Compare predicted classes with true ones, given as two factors or as their table."""
    if is_matrix(table):
        positive = positive or (as_strings(truth) or [None])[0]
    else:
        _check_levels(table, truth)
        table = invoke(
            "table",
            invoke("factor", table, levels=attr(truth, "levels")),
            truth,
            dnn=headings or character(["Prediction", "Reference"]),
        )
    counts, classes = shaped(coerce(table, Double)), as_strings(dimnames_of(table)[0])
    if (
        len(classes) < 2
        or classes != as_strings(dimnames_of(table)[1])
        or positive not in (None, *classes)
        or mode not in _HIDDEN
    ):
        raise RError(
            "the table must have the same classes in the same order, and 'positive' and 'mode' be valid"
        )
    total, hits, called, actual = counts.sum(), np.diag(counts), counts.sum(1), counts.sum(0)
    accuracy, chance, commonest = (
        hits.sum() / total,
        called @ actual / total**2,
        actual.max() / total,
    )
    test = invoke("binom.test", hits.sum(), total, p=commonest, alternative="greater")
    overall = [
        accuracy,
        (accuracy - chance) / (1 - chance),
        *numbers(invoke("binom.test", hits.sum(), total), "conf.int"),
        commonest,
        *numbers(test, "p.value"),
        *numbers(invoke("mcnemar.test", table), "p.value"),
    ]
    passed = total - called - actual + hits
    recall, specificity, precision = hits / actual, passed / (total - actual), hits / called
    share = (
        actual / total
        if prevalence is None
        else _prevalences(prevalence, classes, positive or classes[0])
    )
    recall, specificity, precision = (
        np.where(np.isnan(each), NA_REAL, each) for each in (recall, specificity, precision)
    )
    found, cleared = recall * share, specificity * (1 - share)
    measures = np.column_stack([
        recall, specificity, found / (found + (1 - specificity) * (1 - share)),
        cleared / ((1 - recall) * share + cleared), precision, recall,
        2 * precision * recall / (precision + recall),
        share, hits / total, called / total, (recall + specificity) / 2,
    ])  # fmt: skip
    by_class: Value = matrix(measures, [f"Class: {name}" for name in classes], _BY_CLASS)
    if len(classes) == 2:
        by_class = double(
            measures[classes.index(positive := positive or classes[0])], names=_BY_CLASS
        )
    fields = {
        "positive": positive,
        "table": table,
        "overall": double(overall, names=_OVERALL),
        "byClass": by_class,
        "mode": mode,
        "dots": List([]),
    }
    return record(fields, "confusionMatrix")


@builtin("print.confusionMatrix(x, mode = x$mode, digits = 4, printStats = TRUE, ...)")
def print_confusion(
    x: List, mode: str, digits: int, with_statistics: bool, _dots: Ignored
) -> Invisible:
    """Print the table, the accuracy, and the statistics of each class."""
    write("Confusion Matrix and Statistics\n\n")
    invoke("print", x.get("table"))
    if not with_statistics:
        return Invisible(x)
    overall, by_class = numbers(x, "overall"), x.get("byClass")
    accuracy, kappa, low, high, commonest = (
        formatted(round(value, digits), 15, scientific=False) for value in overall[:5]
    )
    better, symmetric = as_strings(invoke("format.pval", overall[5:], digits=digits))
    lines = [
        ("Accuracy", accuracy),
        ("95% CI", f"({low}, {high})"),
        ("No Information Rate", commonest),
        ("P-Value [Acc > NIR]", better),
        ("", ""),
        ("Kappa", kappa),
        ("", ""),
        ("Mcnemar's Test P-Value", symmetric),
        ("", ""),
    ]
    shown = [at for at in range(len(_BY_CLASS)) if at not in _HIDDEN.get(mode, ())]
    names = [_BY_CLASS[at] for at in shown]
    if not is_matrix(by_class):
        cells = as_strings(invoke("format", numbers(x, "byClass")[shown], digits=digits))
        lines += [
            *zip(names, cells, strict=True),
            ("", ""),
            ("'Positive' Class", as_string(x.get("positive"))),
            ("", ""),
        ]
    width = max(len(text) for _, text in lines)
    write("\nOverall Statistics\n" * is_matrix(by_class) + " " * (26 + width) + "\n")
    for name, text in lines[: len(lines) - is_matrix(by_class)]:
        write(f"{name:>23} {':' if name else ' '} {text:{width}}\n")
    if is_matrix(by_class):
        write("\nStatistics by Class:\n\n")
        invoke(
            "print",
            matrix(shaped(by_class).T[shown], names, dimnames_of(by_class)[0]),
            digits=digits,
        )
    return Invisible(x)


@builtin('as.matrix.confusionMatrix(x, what = c("xtabs", "overall", "classes"), ...)')
def confusion_as_matrix(x: List, what: Choice, _dots: Ignored) -> Value:
    """The counts, the "overall" statistics, or those of the "classes", as a matrix."""
    if what == "xtabs":
        return matrix(shaped(x.get("table")), *dimnames_of(x.get("table")))
    if what == "overall" or not is_matrix(x.get("byClass")):
        return invoke("as.matrix", x.get("overall" if what == "overall" else "byClass"))
    return matrix(shaped(x.get("byClass")).T, _BY_CLASS, dimnames_of(x.get("table"))[0])


@builtin("as.table.confusionMatrix(x, ...)")
def confusion_as_table(x: List, _dots: Ignored) -> Value:
    """The table of counts."""
    return x.get("table")
