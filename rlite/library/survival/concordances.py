"""How often a predictor puts a pair of outcomes in the right order."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import (
    Choice,
    Context,
    Dots,
    Ignored,
    Promise,
    Unsupported,
    builtin,
    generic,
    invoke,
    provides,
)
from rlite.library.survival.curves import omissions
from rlite.library.survival.hazards import PAIRS, FittedCox
from rlite.library.survival.models import SurvivalFrame
from rlite.library.survival.times import surv
from rlite.numerics.survival.concordance import concordance
from rlite.numerics.survival.risk_sets import RiskSets
from rlite.toolkit.fields import numbers, without_nulls
from rlite.toolkit.fit_checks import fit_of_class
from rlite.toolkit.wording import call_text, formatted, write, write_call
from rlite.values import (
    MISSING,
    Array,
    List,
    RError,
    Value,
    as_doubles,
    as_int,
    attr,
    double,
    inherits,
    is_factor,
    is_logical,
    is_matrix,
    is_numeric,
    length,
    matrix,
    names_attr,
    record,
    shaped,
    unsupported,
)

generic(
    "concordance(object, ...)", "Give the share of pairs whose outcomes a predictor puts in order."
)
_OPTIONS = """cluster, ymin, ymax, timewt = c("n", "S", "S/G", "n/G2", "I"), influence = 0,
    ranks = FALSE, keepstrata = 10"""


@np.errstate(all="ignore")
def _emphasis(sets: RiskSets, weights: Array, way: str) -> Array:
    """What a death's pairs count for: "S/G" and "n/G2" are Uno's weights."""
    at_risk, dead, _ = sets.totals(weights)
    total = np.bincount(sets.stratum[sets.exit], weights)[sets.stratum]
    share = total * sets.survival_before(at_risk, dead) / at_risk
    return np.nan_to_num({"n": share**0, "S": share, "I": 1 / at_risk}.get(way, share**2), posinf=0)


def _measured(
    call: Value,
    source: SurvivalFrame,
    predictors: dict[str, Array],
    clusters: Array | None,
    least: float | None,
    most: float | None,
    way: str,
    most_strata: int,
) -> dict[str, Any]:
    y = source.frame.data[0]
    if not inherits(y, "Surv"):
        if not (is_numeric(y) or is_logical(y) or is_factor(y)) or is_matrix(y):
            raise RError(
                "left hand side of the formula must be a numeric vector, "
                "survival object, or an orderable factor"
            )
        source, way = (
            source.with_rows(np.arange(source.rows), response=surv(invoke("as.numeric", y))),
            "n",
        )
    if least is not None:
        source.y[:, -2] = np.maximum(source.y[:, -2], least)
    sets = source.risk_sets(source.strata)
    if sets.has_late_entry and way != "n":
        unsupported("timewt for (start, stop] data")
    emphasis = _emphasis(sets, source.weights, way) * (most is None or sets.times <= most)
    found = [concordance(sets, x, source.weights, clusters, emphasis) for x in predictors.values()]
    influence, names = np.array([each.influence for each in found]), list(predictors)
    fields: dict[str, Any] = {
        "concordance": double(
            [each.share for each in found], names=names if len(names) > 1 else None
        ),
        "count": invoke(
            "drop", matrix(np.array([each.counts.sum(axis=0) for each in found]), names, PAIRS)
        ),
        "n": source.rows,
        "var": invoke("drop", influence @ influence.T),
        "na.action": attr(source.frame, "na.action"),
        "call": call,
    }
    if len(found) == 1 and 1 < len(found[0].counts) <= most_strata:
        fields["count"] = matrix(found[0].counts, attr(source.strata, "levels"), PAIRS)
    return fields


def _scored(fit: Value, newdata: Value) -> tuple[SurvivalFrame, Array]:
    """A fit's rows, and a predictor that is larger where the outcome should be."""
    if not (isinstance(fit, List) and inherits(fit, "coxph", "survreg", "lm")):
        raise RError("all models must be coxph, survreg, lm or glm fits")
    sign = -1 if inherits(fit, "coxph") else 1
    if newdata is not None:
        source = SurvivalFrame.of_new_data(fit, newdata, response=True, na_action="na.omit")
        x = invoke("predict", fit, newdata, **({} if inherits(fit, "lm") else {"type": "lp"}))
        omitted = attr(source.frame, "na.action")
        return source, sign * np.delete(as_doubles(x), as_doubles(omitted).astype(int) - 1)
    x = (
        FittedCox(fit).eta
        if sign < 0
        else as_doubles(fit.get("linear.predictors") or fit.get("fitted.values"))
    )
    return SurvivalFrame.of_fit(fit), sign * (x.round(12) if inherits(fit, "lm") else x)


def _declare_for_fits(kind: str) -> None:
    @builtin(f"concordance.{kind}(object, ..., newdata, {_OPTIONS})")
    def of_fits(
        context: Context,
        x: Value,
        others: Dots,
        newdata: Value = None,
        clusters: Value = None,
        least: float | None = None,
        most: float | None = None,
        way: Choice = "n",
        _influence: Unsupported = None,
        _ranks: Unsupported = None,
        most_strata: int = 10,
    ) -> Value:
        """Give, for each fit, the share of comparable pairs whose outcomes it puts in order."""
        labels = [context.label("object"), *map(call_text, others.exprs)]
        scored = [_scored(fit, newdata) for fit in (x, *others)]
        source = scored[0][0]
        if any(each.rows != source.rows for each, _ in scored) or length(clusters) not in (
            0,
            source.rows,
        ):
            raise RError("all models must have the same sample size")
        groups = (
            source.clusters()
            if clusters is None
            else as_doubles(invoke("xtfrm", invoke("factor", clusters))).astype(int)
        )
        predictors = {label: each for label, (_, each) in zip(labels, scored, strict=True)}
        call = context.matched_call(f"concordance.{kind}")
        fields = _measured(call, source, predictors, groups, least, most, way, most_strata)
        return record(without_nulls(fields | {"na.action": None}), "concordance")


provides("concordance.coxph concordance.survreg concordance.lm")
for _kind in ("coxph", "survreg", "lm"):
    _declare_for_fits(_kind)


@builtin(
    """concordance.formula(object, data, weights, subset, na.action, cluster, ymin, ymax,
    timewt = c("n", "S", "S/G", "n/G2", "I"), influence = 0, ranks = FALSE, reverse = FALSE,
    timefix = TRUE, keepstrata = 10)"""
)
def formula_concordance(
    context: Context,
    formula: Value,
    data: Value = None,
    _weights: Promise | None = None,
    _subset: Promise | None = None,
    na_action: Value = MISSING,
    _cluster: Promise | None = None,
    least: float | None = None,
    most: float | None = None,
    way: Choice = "n",
    _influence: Unsupported = None,
    _ranks: Unsupported = None,
    reverse: bool = False,
    timefix: bool = True,
    most_strata: int = 10,
) -> Value:
    """Give the share of pairs in which the larger predictor lives longer (shorter, if `reverse`)."""
    source = SurvivalFrame.of_call(
        context, formula, data, na_action, ("weights", "cluster"), timefix
    )
    columns = source.columns()
    if not columns.names:
        raise RError("the formula needs a predictor")
    predictors = dict(zip(columns.names, columns.x.T * (-1 if reverse else 1), strict=True))
    call = context.matched_call("concordance.formula")
    fields = _measured(call, source, predictors, source.clusters(), least, most, way, most_strata)
    return record(without_nulls(fields), "concordance")


@builtin("coef.concordance(object, ...)")
def concordance_estimates(x: Value, _dots: Ignored) -> Value:
    """Give the concordances."""
    return fit_of_class(x, "concordance").get("concordance")


@builtin("vcov.concordance(object, ...)")
def concordance_covariance(x: Value, _dots: Ignored) -> Value:
    """Give the jackknife covariance of the concordances."""
    return fit_of_class(x, "concordance").get("var")


@builtin("print.concordance(x, digits = max(1L, getOption('digits') - 3L), ...)", visible=False)
def print_concordance(x: Value, digits: int, _dots: Ignored) -> Value:
    """Print a concordance, and the counts of pairs behind it."""
    fit = fit_of_class(x, "concordance")
    shares, size = fit.get("concordance"), as_int(fit.get("n"))
    write_call(
        fit, after=f"\n\nn={size} ({omissions(fit)})\n" if omissions(fit) else f"\n\nn= {size} \n"
    )
    if length(shares) > 1:
        table = np.column_stack([as_doubles(shares), np.sqrt(np.diag(shaped(fit.get("var"))))])
        invoke(
            "print",
            invoke("round", matrix(table, names_attr(shares), ["concordance", "se"]), digits),
        )
        write("\n")
    else:
        error = formatted(np.sqrt(numbers(fit, "var")), digits)
        write(f"Concordance= {formatted(shares, digits)} se= {error}\n")
    invoke("print", invoke("round", fit.get("count"), 2))
    return x
