"""How well a glmnet fit predicts new data."""

from __future__ import annotations

import numpy as np

from rlite.engine import Ignored, Invisible, LazyDots, builtin, current, invoke
from rlite.library.base.display.cells import format_number
from rlite.library.glmnet.fitting import binomial_response, multinomial_response
from rlite.library.glmnet.prediction import family_of
from rlite.library.glmnet.validation import MEASURES, TITLES, area_under_curve, losses
from rlite.values import (
    Atomic,
    List,
    RError,
    Value,
    as_doubles,
    as_strings,
    character,
    dimnames_of,
    double,
    inherits,
    make_list,
    matrix,
    record,
    shaped,
    with_attr,
    with_class,
)


def _family(fit: Value) -> str:
    if not isinstance(fit, List) or not inherits(fit, "glmnet", "cv.glmnet"):
        raise RError("rlite needs a fit from glmnet or cv.glmnet here, not its predictions")
    return family_of(fit.get("glmnet.fit", fit))


@builtin("assess.glmnet(object, newx = NULL, newy, weights = NULL, family = NULL, ...)")
def assess(
    fit: Value, x: Value, y: Value, weights: Value, _named: Ignored, dots: LazyDots
) -> Value:
    """Each of the family's measures of error on new data, at the penalties `s`."""
    family, predicted = _family(fit), invoke("predict", fit, x, dots)
    read = {"binomial": binomial_response, "multinomial": multinomial_response}.get(family)
    eta, seen = shaped(predicted), read(y)[0] if read else as_doubles(y)
    cases = np.ones(len(seen)) if weights is None else as_doubles(weights)
    if not len(eta) == len(seen) == len(cases):
        raise RError("'newx', 'newy' and 'weights' must have the same number of rows")
    found = {}
    for measure in ("mse", "mae") if family == "gaussian" else MEASURES[family]:
        title = {"measure": character([TITLES[family if measure == "deviance" else measure]])}
        if measure == "auc":
            found[measure] = double(
                [area_under_curve(seen, cases, score) for score in eta.T], title
            )
        else:
            errors = np.average(losses(family, measure, seen, eta), 0, cases)
            found[measure] = double(
                errors,
                title,
                names=None
                if (family, measure) == ("multinomial", "class")
                else dimnames_of(predicted)[-1],
            )
    return record(found)


@builtin("confusion.glmnet(object, newx = NULL, newy, family = NULL, ...)")
def confusion(fit: Value, x: Value, y: Value, _named: Ignored, dots: LazyDots) -> Value:
    """A table of predicted against true classes, for each penalty in `s`."""
    if _family(fit) not in ("binomial", "multinomial"):
        raise RError("confusion available only for binomial or multinomial family")
    predicted = invoke("predict", fit, x, dots, type="class")
    tables = [
        with_class(
            invoke("table", Predicted=character(each), **{"True": y}), "confusion.table", "table"
        )
        for each in shaped(predicted).T
    ]
    return tables[0] if len(tables) == 1 else make_list(tables, names=dimnames_of(predicted)[1])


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
    share = counts[np.equal.outer(as_strings(predicted), as_strings(true))].sum() / counts.sum()
    current().write(f"\n Percent Correct:  {format_number(share, digits)} \n")
    return Invisible(x)
