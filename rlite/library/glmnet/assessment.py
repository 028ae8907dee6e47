"""How well a glmnet fit predicts new data."""

from __future__ import annotations

import numpy as np

from rlite.engine import Choice, Invisible, LazyDots, builtin, current, invoke
from rlite.library.base.display.cells import format_number
from rlite.library.glmnet.fitting import (
    READERS,
    binomial_response,
    survival_response,
)
from rlite.library.glmnet.prediction import family_of
from rlite.library.glmnet.validation import MEASURES, TITLES, area_under_curve, losses
from rlite.library.stats.models.families import Family
from rlite.numerics.survival.concordance import concordance
from rlite.numerics.survival.cox_net import CoxDeviance
from rlite.numerics.survival.risk_sets import RiskSets
from rlite.toolkit.matrices import numeric_matrix
from rlite.toolkit.wording import numbered
from rlite.values import (
    Array,
    Atomic,
    List,
    RError,
    Value,
    as_doubles,
    as_strings,
    character,
    data_frame,
    dim_of,
    dimnames_of,
    double,
    inherits,
    is_numeric,
    length,
    make_list,
    match_choice,
    matrix,
    record,
    row_count,
    shaped,
    with_attr,
    with_class,
)


def _linear_predictors(fit: Value, x: Value, named: Value, dots: LazyDots) -> tuple[str, Value]:
    """The family, and what a fit predicts for `x`; or `fit` itself, if that holds predictions."""
    if isinstance(fit, List) and inherits(fit, "glmnet", "cv.glmnet"):
        return family_of(fit.get("glmnet.fit", fit)), invoke("predict", fit, x, dots)
    if not is_numeric(fit) or not length(fit):
        raise RError("'object' must be a fit from glmnet or cv.glmnet, or its predictions")
    return match_choice(named, list(MEASURES)[:-1]), fit if dim_of(fit) else invoke(
        "as.matrix", fit
    )


def _weights(given: Value, *sizes: int) -> Array:
    cases = np.ones(sizes[0]) if given is None else as_doubles(given)
    if set(sizes) != {len(cases)}:
        raise RError(
            "the predictions, the response and the weights must have the same number of rows"
        )
    return cases


@builtin("Cindex(pred, y, weights = NULL)")
def concordance_index(predicted: Value, y: Value, weights: Value) -> float:
    """Harrell's share of pairs in which the higher predicted risk fails first."""
    times, risk = survival_response(y)[0], as_doubles(predicted)
    cases = _weights(weights, len(times), len(risk))
    return float(concordance(RiskSets(times[:, :-1], times[:, -1]), -risk, cases)[1])


@builtin("""coxnet.deviance(pred = NULL, y, x = NULL, offset = NULL, weights = NULL, std.weights = TRUE,
    beta = NULL, cox.ties = c("breslow", "efron"))""")
def cox_deviance(
    predicted: Value,
    y: Value,
    x: Value,
    offset: Value,
    weights: Value,
    rescale: bool,
    beta: Value,
    ties: Choice,
) -> Value:
    """The deviance of a Cox model for each column of linear predictors `pred`, or of `x %*% beta`."""
    times = survival_response(y)[0]
    if predicted is None:
        predicted = double(np.zeros(len(times))) if beta is None else invoke("%*%", x, beta)
    eta = numeric_matrix(predicted, "pred").T + (0.0 if offset is None else as_doubles(offset))
    cases = _weights(weights, len(times), eta.shape[1])
    return double(
        list(
            map(
                CoxDeviance(times, cases / cases.mean() if rescale else cases, ties == "efron"), eta
            )
        )
    )


@builtin("assess.glmnet(object, newx = NULL, newy, weights = NULL, family = 'gaussian', ...)")
def assess(fit: Value, x: Value, y: Value, weights: Value, named: Value, dots: LazyDots) -> Value:
    """Each of the family's measures of error on new data, for a fit or for its linear predictors."""
    family, predicted = _linear_predictors(fit, x, named, dots)
    read = READERS.get(family)
    eta, seen = shaped(predicted), read(y)[0] if read else as_doubles(y)
    cases, found = _weights(weights, len(seen), len(eta)), {}
    model = Family(invoke("family", fit)) if family == "GLM" else None
    for measure in _reported(family):
        title = {"measure": character([TITLES[family if measure == "deviance" else measure]])}
        if measure == "auc":
            found[measure] = double(
                [area_under_curve(seen, cases, score) for score in eta.T], title
            )
        elif measure == "C":
            found[measure] = double(
                [concordance_index(double(each), y, weights) for each in eta.T], title
            )
        elif family == "cox":
            found[measure] = double(
                as_doubles(cox_deviance(predicted, y, None, None, weights, True, None, "breslow")),
                title,
            )
        else:
            errors = np.average(losses(family, measure, seen, eta, model), 0, cases)
            is_bare = (family, measure) == ("multinomial", "class")
            found[measure] = double(
                errors, title, names=None if is_bare else dimnames_of(predicted)[-1]
            )
    return record(found)


def _reported(family: str) -> tuple[str, ...]:
    return ("mse", "mae") if family.endswith("gaussian") else MEASURES[family]


@builtin("glmnet.measures(family = 'all')")
def measures(family: Value) -> Value:
    """The measures of error that cross-validation can use for a family."""
    families = ["gaussian", "binomial", "poisson", "cox", "multinomial", "mgaussian", "GLM"]
    name, listed = (
        match_choice(family, ["all", *families]),
        {each: character(_reported(each)) for each in families},
    )
    return listed.get(name) or record(listed)


@builtin("roc.glmnet(object, newx = NULL, newy, ...)")
def roc_curves(fit: Value, x: Value, y: Value, dots: LazyDots) -> Value:
    """The false and true positive rates at each threshold; a table for each penalty in `s`."""
    family, predicted = _linear_predictors(fit, x, "binomial", dots)
    if family != "binomial":
        raise RError("roc available only for binomial family")
    seen, curves = binomial_response(y)[0], []
    _weights(None, len(seen), row_count(predicted))
    for score in shaped(predicted).T:
        cuts, rank = np.unique(-score, return_inverse=True)
        has_ties = len(cuts) < len(score)  # only then does glmnet label the rows
        rates = {"FPR": 1 - seen, "TPR": seen}
        curves.append(
            data_frame(
                {
                    name: np.bincount(rank, each).cumsum() / each.sum()
                    for name, each in rates.items()
                },
                invoke("make.unique", invoke("as.character", -cuts)) if has_ties else None,
            )
        )
    return curves[0] if len(curves) == 1 else make_list(curves, names=dimnames_of(predicted)[1])


@builtin("confusion.glmnet(object, newx = NULL, newy, family = 'binomial', ...)")
def confusion(fit: Value, x: Value, y: Value, named: Value, dots: LazyDots) -> Value:
    """A table of predicted against true classes, for each penalty in `s`."""
    family, predicted = _linear_predictors(fit, x, named, dots)
    if family not in ("binomial", "multinomial"):
        raise RError("confusion available only for binomial or multinomial family")
    eta, labels = shaped(predicted), dimnames_of(predicted)
    if family == "multinomial":
        classes, chosen = as_strings(labels[1]) or numbered(eta.shape[1]), eta.argmax(1)
    else:
        classes = (
            as_strings(fit.get("glmnet.fit", fit).get("classnames"))
            if isinstance(fit, List)
            else ["1", "2"]
        )
        chosen = (eta > 0).astype(int)
    tables = [
        with_class(
            invoke("table", Predicted=character(classes).take(each), **{"True": y}),
            "confusion.table",
            "table",
        )
        for each in chosen.reshape(len(chosen), -1).T
    ]
    return tables[0] if len(tables) == 1 else make_list(tables, names=labels[-1])


@builtin(
    "print.confusion.table(x, digits = max(3, getOption('digits') - 3), ...)",
    needs="length(dimnames(x)) == 2",
)
def print_confusion(x: Atomic, digits: int, dots: LazyDots) -> Invisible:
    """Print the table with its totals and the share that is right."""
    counts, (predicted, true) = shaped(x), dimnames_of(x)
    totals = np.column_stack([counts, counts.sum(1)])
    labels = [character([*as_strings(each), "Total"]) for each in (predicted, true)]
    table = matrix(np.vstack([totals, totals.sum(0)]))
    invoke(
        "print", with_attr(table, "dimnames", make_list(labels, names=["Predicted", "True"])), dots
    )
    same = np.equal.outer(as_strings(predicted), as_strings(true))
    is_numbered = not set(as_strings(predicted)) <= set(as_strings(true))
    share = (counts.trace() if is_numbered else counts[same].sum()) / counts.sum()
    current().write(f"\n Percent Correct:  {format_number(share, digits)} \n")
    return Invisible(x)
