"""Plots of tuning results, importance, resampled scores and predictors."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Dots, Ignored, Invisible, Unsupported, builtin, closure, invoke
from rlite.library.caret.comparisons import scores_of
from rlite.library.caret.control import scheme_of
from rlite.library.caret.importance import ranked
from rlite.library.caret.trained import learner_of
from rlite.toolkit.fields import numbers
from rlite.toolkit.matrices import labelled_matrix
from rlite.values import (
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_strings,
    character,
    data_frame,
    is_factor,
    length,
    make_factor,
    record,
    unsupported,
)

_SCHEMES = {
    "boot": "Bootstrap",
    "cv": "Cross-Validation",
    "repeatedcv": "Repeated Cross-Validation",
    "LOOCV": "Leave-One-Out Cross-Validation",
    "LGOCV": "Repeated Train/Test Splits",
    "timeslice": "Rolling Forecasting Origin Resampling",
    "oob": "Out of Bag Resampling",
}


def lattice_plot(
    kind: str, formula: str, data: Any, dots: Dots, is_grouped: bool = False, **usual: Any
) -> Value:
    """A lattice plot, with the user's arguments in place of the usual ones."""
    given = {
        name: value for name, value in usual.items() if name.replace("_", ".") not in dots.names
    }
    draw = closure(
        f"function(data, ...) lattice::{kind}({formula}, data, {'groups = group, ' * is_grouped}...)"
    )
    return invoke(draw, data_frame(data), dots, **given)


def _stacked(table: Array, names: list[str], order: Any = None) -> dict[str, Any]:
    """The cells of a table, and a factor of their columns with its levels in this order."""
    levels = names if order is None else [names[at] for at in order]
    codes = np.repeat([levels.index(name) + 1 for name in names], len(table))
    return {"value": table.ravel("F"), "group": make_factor(codes, levels)}


def _profile(fit: List, metric: str) -> tuple[dict[str, Any], list[str], str]:
    """The score by the parameters that vary, the one with most values first, and their labels."""
    results, labels = fit.get("results"), learner_of(fit).parameters
    counts = {name: length(invoke("unique", results.get(name))) for name in labels}
    if not (
        varied := sorted(
            (name for name in labels if counts[name] > 1), key=lambda name: -counts[name]
        )
    ):
        raise RError("There are no tuning parameters with more than 1 value.")
    if results.get(metric) is None:
        raise RError(f"the results have no values of '{metric}'")
    data = {"score": results.get(metric), "across": results.get(varied[0])}
    if len(varied) > 1:
        data["group"] = invoke("factor", results.get(varied[1]))
    if len(varied) > 2:
        parts = (invoke("paste0", f"{name}: ", results.get(name)) for name in varied[2:])
        data["panel"] = invoke("factor", invoke("paste", *parts, sep=", "))
    return (
        data,
        [labels[name] for name in varied],
        f"{metric} ({_SCHEMES[scheme_of(fit.get('control'))]})",
    )


@builtin(
    """plot.train(x, plotType = "scatter", metric = x$metric[1], digits = getOption("digits") - 3,
    xTrans = NULL, nameInStrip = FALSE, ...)"""
)
def plot_train(
    fit: List, kind: str, metric: str, digits: int, change: Any, _named: Unsupported, dots: Dots
) -> Value:
    """Plot a score against the tuning parameters, as a "scatter", "line" or "level" plot."""
    data, labels, title = _profile(fit, metric)
    by = " | panel" * ("panel" in data)
    if change is not None:
        data["across"] = invoke(change, data["across"])
    if kind == "level":
        if "group" not in data:
            raise RError("There must be at least 2 tuning parameters with multiple values")
        data["across"] = invoke("factor", invoke("signif", data["across"], digits))
        return lattice_plot(
            "levelplot",
            f"score ~ across * group{by}",
            data,
            dots,
            xlab=labels[0],
            ylab=labels[1],
            sub=title,
        )
    if kind not in ("scatter", "line"):
        raise RError("plotType must be either level, scatter or line")
    key = (
        {"auto_key": record({"title": labels[1], "columns": 4.0, "space": "top"})}
        if "group" in data
        else {}
    )
    return lattice_plot(
        "xyplot", f"score ~ across{by}", data, dots, "group" in data,
        type=character(["g", "o"]), xlab=labels[0], ylab=title, **key,
    )  # fmt: skip


def _ggplot(layers: list[str], **values: Any) -> Value:
    source = " + ".join(f"ggplot2::{layer}" for layer in layers).replace("aes(", "ggplot2::aes(")
    return invoke(closure(f"function() {source}", **values))


@builtin(
    """ggplot.train(data = NULL, mapping = NULL, metric = data$metric[1], plotType = "scatter",
    output = "layered", nameInStrip = FALSE, highlight = FALSE, ..., environment = NULL)"""
)
def ggplot_train(
    fit: List,
    _mapping: Ignored,
    metric: str,
    _kind: Unsupported,
    _output: Unsupported,
    _named: Unsupported,
    highlight: bool,
    _dots: Ignored,
    _environment: Ignored,
) -> Value:
    """Plot a score against the tuning parameters; `highlight` marks the chosen setting."""
    data, labels, title = _profile(fit, metric)
    grouping = ", colour = group, shape = group" * ("group" in data)
    layers = [f"ggplot(data, aes(across, score{grouping}))", "geom_point()", "geom_line()"]
    layers += [
        "labs(x = titles[1], y = title"
        + ", colour = titles[2], shape = titles[2]" * bool(grouping)
        + ")"
    ]
    layers += ["facet_wrap(~panel)"] * ("panel" in data)
    layers += ['geom_point(data = data[best, ], size = 4, shape = 5, colour = "black")'] * highlight
    best = invoke("match", *(invoke("rownames", fit.get(name)) for name in ("bestTune", "results")))
    return _ggplot(layers, data=data_frame(data), titles=character(labels), title=title, best=best)


def _ranking(ranking: List, top: int) -> tuple[dict[str, Any], bool]:
    sizes, rows, names = labelled_matrix(ranked(ranking, top))
    features = make_factor(
        np.tile(np.arange(len(sizes), 0, -1), sizes.shape[1]), as_strings(rows)[::-1]
    )
    return _stacked(sizes, as_strings(names)) | {"feature": features}, sizes.shape[1] > 1


@builtin("plot.varImp.train(x, top = dim(x$importance)[1], ...)")
def plot_importance(ranking: List, top: int, dots: Dots) -> Value:
    """Plot the importance of the `top` predictors."""
    data, by_class = _ranking(ranking, top)
    return lattice_plot(
        "dotplot", "feature ~ value" + " | group" * by_class, data, dots, xlab="Importance"
    )


@builtin(
    "ggplot.varImp.train(data, mapping = NULL, top = dim(data$importance)[1], ..., environment = NULL)"
)
def ggplot_importance(
    ranking: List, _mapping: Ignored, top: int, _dots: Ignored, _environment: Ignored
) -> Value:
    """Plot the importance of the `top` predictors as bars."""
    data, by_class = _ranking(ranking, top)
    layers = [
        "ggplot(data, aes(feature, value))",
        "geom_col()",
        "coord_flip()",
        'labs(x = "Feature", y = "Importance")',
    ]
    return _ggplot(layers + ["facet_wrap(~group)"] * by_class, data=data_frame(data))


def _by_metric(tables: dict[str, Array], names: list[str]) -> dict[str, Any]:
    """Scores in one column, with the models in the order of their medians."""
    order = np.argsort(np.nanmedian(next(iter(tables.values())), 0), kind="stable")
    panels = np.repeat(np.arange(1, len(tables) + 1), [len(each) for each in tables.values()])
    stacked = _stacked(np.vstack(list(tables.values())), names, order)
    return stacked | {"metric": make_factor(np.tile(panels, len(names)), list(tables))}


def _tables(x: List, models: Value, metrics: Value) -> tuple[dict[str, Array], list[str]]:
    if x.get("difs") is None:
        return {
            metric: scores_of(x, metric, as_strings(models)) for metric in as_strings(metrics)
        }, as_strings(models)
    found = {metric: labelled_matrix(x.get("difs").get(metric)) for metric in as_strings(metrics)}
    names = [name.replace(".diff.", " - ") for name in as_strings(next(iter(found.values()))[2])]
    return {metric: each[0] for metric, each in found.items()}, names


@builtin("bwplot.resamples(x, data = NULL, models = x$models, metric = x$metric, ...)")
@builtin("bwplot.diff.resamples(x, data = NULL, models = x$models, metric = x$metric, ...)")
def boxes(x: List, _data: Unsupported, models: Value, metrics: Value, dots: Dots) -> Value:
    """Draw a box of the resampled scores, or of their differences, for each model."""
    return lattice_plot(
        "bwplot", "group ~ value | metric", _by_metric(*_tables(x, models, metrics)), dots, xlab=""
    )


@builtin("densityplot.resamples(x, data = NULL, models = x$models, metric = x$metric[1], ...)")
@builtin("densityplot.diff.resamples(x, data = NULL, models = x$models, metric = x$metric[1], ...)")
def densities(x: List, _data: Unsupported, models: Value, metrics: Value, dots: Dots) -> Value:
    """Draw the density of the resampled scores, or of their differences, for each model."""
    return lattice_plot(
        "densityplot",
        "~ value | metric",
        _by_metric(*_tables(x, models, metrics)),
        dots,
        True,
        xlab="",
    )


@builtin(
    "dotplot.resamples(x, data = NULL, models = x$models, metric = x$metric, conf.level = 0.95, ...)"
)
@builtin(
    "dotplot.diff.resamples(x, data = NULL, models = x$models, metric = x$metric[1], "
    "conf.level = x$confLevel, ...)"
)
def intervals(
    x: List, _data: Unsupported, models: Value, metrics: Value, level: float, dots: Dots
) -> Value:
    """Draw each model's mean score, or each mean difference, between its confidence limits."""
    tables, names = _tables(x, models, metrics)
    for metric, table in tables.items():
        counts = (~np.isnan(table)).sum(0)
        reach = (
            as_doubles(invoke("qt", (1 + level) / 2, counts - 1.0))
            * np.nanstd(table, 0, ddof=1)
            / np.sqrt(counts)
        )
        tables[metric] = np.nanmean(table, 0) + np.outer([-1, 0, 1], reach)
    panel = closure(
        """function(x, y, ...) {
          at <- seq_len(nlevels(y))
          lattice::panel.dotplot(tapply(x, y, median), factor(levels(y), levels(y)), ...)
          lattice::panel.segments(tapply(x, y, min), at, tapply(x, y, max), at)
        }"""
    )
    note = f"Confidence Level: {level:.3g}"
    return lattice_plot(
        "dotplot",
        "group ~ value | metric",
        _by_metric(tables, names),
        dots,
        xlab="",
        sub=note,
        panel=panel,
    )


@builtin(
    "xyplot.resamples(x, data = NULL, what = 'scatter', models = x$models[1:2], metric = x$metric[1], ...)"
)
def scatter(
    x: List, _data: Unsupported, _what: Unsupported, models: Value, metric: str, dots: Dots
) -> Value:
    """Plot one model's resampled scores against another's."""
    if len(names := as_strings(models)) != 2:
        raise RError("exactly two model names must be given")
    across, up = scores_of(x, metric, names).T.copy()
    return lattice_plot(
        "xyplot",
        "up ~ across",
        {"up": up, "across": across},
        dots,
        xlab=names[0],
        ylab=names[1],
        main=metric,
    )


@builtin("densityplot.train(x, data = NULL, metric = x$metric, ...)")
def density_of_train(fit: List, _data: Unsupported, metric: str, dots: Dots) -> Value:
    """Draw the density of a model's resampled scores."""
    if fit.get("resample") is None:
        raise RError("there are no scores by resample")
    return lattice_plot(
        "densityplot", "~ value", {"value": numbers(fit.get("resample"), metric)}, dots, xlab=metric
    )


@builtin(
    'featurePlot(x, y, plot = if (is.factor(y)) "strip" else "scatter", labels = c("Feature", ""), ...)',
    needs="NROW(x) == length(y)",
)
def feature_plot(table: Value, y: Value, kind: str, labels: Value, dots: Dots) -> Value | Invisible:
    """Plot each predictor against the response: a "scatter", "strip", "box", "density" or "pairs"."""
    x, _, names = labelled_matrix(invoke("as.data.frame", table))
    if kind == "pairs":
        shown = (
            invoke("as.data.frame", table)
            if is_factor(y)
            else invoke("cbind", invoke("as.data.frame", table), y=y)
        )
        return Invisible(
            invoke(
                "pairs", shown, col=invoke("+", invoke("as.integer", y), 1) if is_factor(y) else 4
            )
        )
    stacked = _stacked(x, as_strings(names))
    data = {
        "value": stacked["value"],
        "feature": stacked["group"],
        "group": invoke("rep", y, x.shape[1]),
    }
    ways = {
        "strip": ("stripplot", "value ~ group"),
        "box": ("bwplot", "value ~ group"),
        "density": ("densityplot", "~ value"),
    }
    if (
        way := (ways if is_factor(y) else {"scatter": ("xyplot", "group ~ value")}).get(kind)
    ) is None:
        unsupported(f'plot = "{kind}" for this response')
    titles = dict(zip(("xlab", "ylab"), as_strings(labels), strict=False))
    return lattice_plot(way[0], f"{way[1]} | feature", data, dots, kind == "density", **titles)
