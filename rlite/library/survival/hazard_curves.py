"""The survival curves that a Cox model predicts."""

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
    evaluate,
    invoke,
)
from rlite.library.survival.curves import confidence_limits, counts_of
from rlite.library.survival.hazard_predictions import Baseline, strata_in_fit, untimed
from rlite.library.survival.hazards import FittedCox
from rlite.library.survival.models import SurvivalFrame, marked
from rlite.numerics.solvers.brent import find_root
from rlite.numerics.survival.cox import CoxData
from rlite.toolkit.fields import without_nulls
from rlite.toolkit.fit_checks import fit_of_class, own
from rlite.toolkit.wording import numbered
from rlite.values import (
    Array,
    Environment,
    Function,
    List,
    RError,
    Value,
    as_doubles,
    as_integers,
    as_string,
    as_strings,
    attr,
    character,
    data_frame,
    integer,
    is_matrix,
    length,
    make_factor,
    matrix,
    names_of,
    old_class,
    record,
    row_labels,
    shaped,
)

_METHODS = {
    "kalbfleisch-prentice": (1, 1), "kaplan-meier": (1, 1), "aalen": (2, 1), "breslow": (2, 1),
    "tsiatis": (2, 1), "efron": (2, 2), "fleming-harrington": (2, 2),
}  # fmt: skip


def _restricted(model: FittedCox, start: float | None, efron: bool) -> None:
    """Leave the model with those who were followed until `start`, and with this rule for ties."""
    rows = np.flatnonzero(model.source.y[:, -2] >= (-np.inf if start is None else start))
    if not len(rows):
        raise RError("start.time argument has removed all endpoints")
    if start is not None:
        model.source = model.source.with_rows(rows)
        model.sets = model.source.risk_sets(model.source.strata)
    model.data = CoxData(model.sets, model.data.x[rows], model.source.weights, efron)
    model.likelihood = model.data.at(model.eta[rows])


def _product_limit_steps(model: FittedCox) -> Array:
    """Minus the log of Kalbfleisch and Prentice's chance of surviving each slot, at the centre."""
    sets, risk, weights = model.sets, model.likelihood.risk, model.source.weights
    at_risk, dying, _ = sets.totals(risk * weights)
    steps = np.zeros(sets.size)
    for slot in np.flatnonzero(dying):
        dead = sets.died & (sets.exit == slot)

        def excess(
            share: float,
            r: Array = risk[dead],
            w: Array = weights[dead],
            total: float = at_risk[slot],
        ) -> float:
            return float((w * r / (1 - share**r)).sum() - total)

        is_last = dying[slot] >= at_risk[slot] * (1 - 1e-12)
        steps[slot] = np.inf if is_last else -np.log(find_root(excess, 0, 1 - 1e-12, 1e-14).root)
    return steps


def _subjects(model: FittedCox, newdata: Value, na_action: Value, follows: bool) -> SurvivalFrame:
    """New data give their own strata if they have the variables for that."""
    variables = attr(model.source.terms, "variables").args
    needed = {
        name
        for at in marked(model.source.terms, "strata")
        for name in as_strings(invoke("all.vars", variables[at]))
    }
    if not isinstance(newdata, List):
        newdata = invoke("as.list", newdata)
    own_strata = needed <= set(names_of(newdata) or ())
    return SurvivalFrame.of_new_data(
        model.fit, newdata, strata=own_strata, response=follows, na_action=na_action
    )


def _along_paths(
    model: FittedCox, rows: SurvivalFrame, x: Array, subjects: Array
) -> list[tuple[Array, Array, Array]]:
    """For subjects whose variables change: the slots, their times, and the hazard with its error."""
    sets, baseline, strata, curves = model.sets, Baseline(model), strata_in_fit(model, rows), []
    risks = np.exp(x @ model.beta + rows.offset - model.mean_offset)
    for subject in range(subjects.max() + 1):
        parts, elapsed = [], None
        for row in np.flatnonzero(subjects == subject):
            start, stop = rows.y[row, :2]
            slots = np.flatnonzero(
                (sets.stratum == strata[row]) & (start < sets.times) & (sets.times <= stop)
            )
            elapsed = start if elapsed is None else elapsed
            parts.append((slots, sets.times[slots] - start + elapsed, np.full(len(slots), row)))
            elapsed += stop - start
        slots, times, owner = map(np.concatenate, zip(*parts, strict=True))
        steps, risk = baseline.steps[slots], risks[owner, None]
        hazard, spread = np.cumsum(steps[:, :2] * risk ** np.array([1, 2]), axis=0).T
        slopes = np.cumsum((steps[:, :1] * x[owner] - steps[:, 2:]) * risk, axis=0)
        error = np.sqrt(spread + (slopes @ model.variance * slopes).sum(axis=1))
        curves.append((slots, times, np.array([hazard, error, hazard])))
    return curves


@builtin(
    """survfit.coxph(formula, newdata, se.fit = TRUE, conf.int = 0.95, individual = FALSE, stype = 2,
    ctype, conf.type = c("log", "log-log", "plain", "none", "logit", "arcsin"), censor = TRUE,
    start.time, id, influence = FALSE, na.action = na.pass, type, time0 = FALSE, ...)"""
)
def survfit_coxph(
    context: Context,
    fit: Value,
    newdata: Any = None,
    se_fit: bool = True,
    level: float = 0.95,
    individual: bool = False,
    stype: int = 2,
    ctype: int | None = None,
    interval: Choice = "log",
    censor: bool = True,
    start: float | None = None,
    _id: Promise | None = None,
    _influence: Unsupported = None,
    na_action: Value = "na.pass",
    method: str = "",
    _time0: Unsupported = None,
    _dots: Ignored = None,
) -> Value:
    """Predict a survival curve for each row of `newdata`, or for the means of the columns.

    Rows with the same `id` are the (start, stop] intervals of one subject.
    """
    model, follows = untimed(fit, "survfit"), individual or context.expr("id") is not None
    if method:
        stype, ctype = _METHODS[as_string(invoke("match.arg", method, character(list(_METHODS))))]
    if not {stype, ctype} <= {1, 2, None}:
        raise RError("stype and ctype must be 1 or 2")
    if start is not None or ctype or stype == 1:
        _restricted(
            model, start, ctype == 2 if ctype else stype == 2 and bool(model.data.gone.any())
        )
    sets, x, offsets = model.sets, np.zeros((1, len(model.beta))), np.array([model.mean_offset])
    labels: Any = attr(model.source.strata, "levels")
    chosen, columns = np.arange(len(sets.spans)), None
    if newdata is not None:
        rows = _subjects(model, newdata, na_action, follows)
        x, offsets, columns = (
            rows.columns(model.fit.get("contrasts")).x - model.means,
            rows.offset,
            row_labels(rows.frame),
        )
    if follows:
        if newdata is None or rows.kind != "counting" or stype == 1:
            raise RError("The id option needs newdata of (start, stop] intervals, and stype = 2")
        scope = Environment(context.env, dict(newdata.items()))
        given = invoke("rep", evaluate(context.expr("id"), scope) or 1, length_out=rows.rows)
        labels = invoke("unique", given)
        subjects = as_integers(invoke("match", given, labels)) - 1
        curves = _along_paths(model, rows, x, subjects)
        chosen = strata_in_fit(model, rows)[np.unique(subjects, return_index=True)[1]]
    else:
        baseline, risks = Baseline(model), np.exp(x @ model.beta + offsets - model.mean_offset)
        if stype == 1:  # Greenwood's variance
            dead = sets.totals(model.source.weights)[1]
            at_risk = sets.totals(model.likelihood.risk * model.source.weights)[0]
            left = np.where(at_risk > dead, at_risk - dead, at_risk)
            baseline.table[:, 1] = sets.cumulated(dead / (at_risk * left))
        hazard, error = np.array(
            [baseline.scaled(baseline.table, *each) for each in zip(x, offsets, strict=True)]
        ).transpose(1, 2, 0)
        loss = (
            np.outer(sets.cumulated(_product_limit_steps(model)), risks) if stype == 1 else hazard
        )
        picks: Any = [0 if len(x) == 1 else slice(None)] * len(chosen)
        if newdata is not None and rows.strata is not None:
            chosen, picks, labels = strata_in_fit(model, rows), range(len(x)), columns
        whole, spans = np.array([hazard, error, loss]), [sets.spans[at] for at in chosen]
        curves = [
            (np.arange(sets.size)[span], sets.times[span], whole[:, span, pick])
            for span, pick in zip(spans, picks, strict=True)
        ]
    counts = counts_of(sets, model.source.weights)
    if not censor:
        counts["n.censor"] = 0 * counts["n.censor"]
        curves = [
            (slots[kept], times[kept], values[:, kept])
            for slots, times, values in curves
            for kept in [counts["n.event"][slots] > 0]
        ]
    slots, times = (np.concatenate([each[part] for each in curves]) for part in (0, 1))
    hazard, error, loss = np.concatenate([each[2] for each in curves], axis=1)
    fields: dict[str, Any] = {"n": integer(np.bincount(sets.stratum[sets.exit])[chosen])}
    fields |= {name: each[slots] for name, each in counts.items()} | {"time": times}
    if len(chosen) > 1:
        fields["strata"] = integer([len(each[0]) for each in curves], names=as_strings(labels))
    fields |= {"surv": np.exp(-loss), "cumhaz": hazard}
    if se_fit:
        fields |= {"std.err": error, "logse": True, "std.chaz": error if stype == 2 else None}
        fields |= confidence_limits(fields["surv"], error, interval, level)
        fields |= {"conf.type": interval, "conf.int": level}
    fields = {
        name: matrix(each, None, columns) if np.ndim(each) == 2 else each
        for name, each in fields.items()
    }
    fields |= {"start.time": start, "newdata": newdata, "call": context.matched_call("survfit")}
    return record(without_nulls(fields), ["survfitcox", "survfit"])


@builtin("basehaz(fit, newdata, centered = TRUE)")
def basehaz(fit: Value, newdata: Value = None, centered: bool = True) -> Value:
    """Give the cumulative hazard for `newdata`, at the means, or at zero if not `centered`."""
    model = untimed(fit, "basehaz")
    curves = invoke(own("survival", "survfit"), fit, newdata, se_fit=False)
    hazard, sizes = curves.get("cumhaz"), curves.get("strata")
    if newdata is None and not centered:
        hazard = invoke("*", hazard, float(np.exp(-model.means @ model.beta)))
    columns = {"hazard": hazard, "time": curves.get("time")}
    if sizes is not None:
        columns["strata"] = make_factor(
            np.repeat(np.arange(length(sizes)) + 1, as_integers(sizes)), names_of(sizes)
        )
    return invoke("data.frame", **columns)


@builtin("aggregate.survfit(x, by = NULL, FUN = mean, ...)")
def average_curves(x: Value, by: Value, average: Function, dots: Dots) -> Value:
    """Average the curves that a Cox model predicts for the rows of new data, within the groups `by`."""
    fit = fit_of_class(x, "survfit")
    if not is_matrix(surv := fit.get("surv")):
        raise RError("survfit object does not have a 'data' margin")
    curves, lists = shaped(surv), by if isinstance(by, List) else record({"aggregate": by or 1})
    if by is not None and any(length(each) != curves.shape[1] for each in lists.data):
        raise RError("arguments must have the same length")
    codes = np.resize(as_integers(invoke("interaction", lists, drop=True)), curves.shape[1])
    _, first = np.unique(codes, return_index=True)
    means = np.array(
        [
            as_doubles(invoke("apply", matrix(curves[:, codes == codes[at]]), 1, average, dots))
            for at in first
        ]
    )
    groups = data_frame({name: invoke("[", each, first + 1) for name, each in lists.items()})
    dropped = dict.fromkeys(
        ("cumhaz", "std.err", "std.chaz", "logse", "lower", "upper", "conf.type", "conf.int")
    )
    fields = (
        dict(fit.items())
        | dropped
        | {
            "surv": invoke("drop", matrix(means.T, None, numbered(len(means)))),
            "newdata": None if by is None else groups,
        }
    )
    return record(without_nulls(fields), old_class(fit))
