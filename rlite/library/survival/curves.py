"""Estimating survival curves, and testing whether they differ."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Choice, Context, Ignored, Promise, Unsupported, builtin, generic, invoke
from rlite.library.stats.models.frames import variable_names
from rlite.library.survival.models import SurvivalFrame, marked
from rlite.numerics.survival.cox import CoxData, generalised_inverse
from rlite.numerics.survival.risk_sets import RiskSets, log_rank
from rlite.numerics.survival.transitions import Moves
from rlite.toolkit.fields import numbers, without_nulls
from rlite.toolkit.fit_checks import fit_of_class
from rlite.toolkit.wording import formatted, write, write_call
from rlite.values import (
    MISSING,
    NA_REAL,
    Array,
    List,
    RError,
    Value,
    as_integers,
    as_number,
    as_string,
    as_strings,
    attr,
    character,
    dimnames_of,
    double,
    integer,
    length,
    make_factor,
    matrix,
    record,
    shaped,
    unsupported,
)

generic("survfit(formula, ...)", "Estimate survival curves, from a formula or from a Cox model.")


@np.errstate(all="ignore")
def confidence_limits(surv: Array, error: Array, kind: str, level: float) -> dict[str, Array]:
    """`error` is that of log(surv)."""
    if kind == "none":
        return {}
    if not 0 < level < 1:
        raise RError("confidence intervals must be between 0 and 1")
    margin = as_number(invoke("qnorm", (1 + level) / 2)) * error
    scales = {
        "plain": lambda m: surv * (1 + m),
        "log": lambda m: surv * np.exp(m),
        "log-log": lambda m: np.where(surv == 1, np.nan, surv ** np.exp(m / np.log(surv))),
        "logit": lambda m: 1 / (1 + (1 - surv) / surv * np.exp(-m / (1 - surv))),
        "arcsin": lambda m: (
            np.sin(np.clip(np.arcsin(surv**0.5) + m / 2 * (surv / (1 - surv)) ** 0.5, 0, np.pi / 2))
            ** 2
        ),
    }
    limits = {"lower": scales[kind](-margin), "upper": scales[kind](margin)}
    return {
        name: np.where(error == 0, surv, np.where(np.isnan(x) | (surv == 0), NA_REAL, x.clip(0, 1)))
        for name, x in limits.items()
    }


def counts_of(sets: RiskSets, weights: Array) -> dict[str, Array]:
    at_risk, dead, censored = sets.totals(weights)
    return {
        "time": sets.times,
        "n.risk": at_risk,
        "n.event": dead.copy(),
        "n.censor": censored.copy(),
    }


def _predictors(model: SurvivalFrame) -> list[int]:
    if (as_integers(attr(model.terms, "order")) > 1).any():
        raise RError("Interaction terms are not valid for this function")
    if attr(model.terms, "offset") is not None:
        unsupported("offset() terms here")
    count = len(variable_names(attr(model.terms, "variables")))
    return [at for at in range(1, count) if at not in marked(model.terms, "cluster")]


def _continued(model: SurvivalFrame) -> tuple[Array, Array]:
    """Each pair of rows, earlier and later, that follow each other in one subject."""
    subjects = model.codes("id")
    if subjects is None or model.y.shape[1] == 2:
        return np.zeros(0, int), np.zeros(0, int)
    order = np.lexsort([model.y[:, 1], subjects])
    same = np.diff(subjects[order]) == 0
    earlier, later = order[:-1][same], order[1:][same]
    if (model.y[earlier, 1] > model.y[later, 0]).any():
        raise RError("one or more flags are >0 in survcheck")
    return earlier, later


class Sample:
    """The rows behind a set of curves. A subject is not censored where its next row begins."""

    def __init__(self, model: SurvivalFrame, start: float | None = None) -> None:
        if start is not None:
            if not (model.y[:, -2] >= start).any():
                raise RError("all observations removed by start.time")
            model = model.with_rows(np.flatnonzero(model.y[:, -2] >= start))
        self.model, self.groups = model, model.grouping(_predictors(model))
        self.sets = sets = model.risk_sets(self.groups, states=True)
        self.start = min(0.0, float(model.y[:, 0].min())) if start is None else start
        self.strata, self.pairs = sets.stratum[sets.exit], _continued(model)
        earlier, later = self.pairs
        goes_on = (model.y[earlier, -2] == model.y[later, 0]) & (
            self.strata[earlier] == self.strata[later]
        )
        self.ends = np.ones(model.rows, bool)
        self.ends[earlier[goes_on]] = False
        self.shown = np.bincount(sets.exit, self.ends | sets.died) > 0

    def states(self) -> tuple[list[Any], Array, Array]:
        """Their names, and the state that each row begins in and (if not censored) ends in."""
        entered, given = (
            as_strings(attr(self.model.frame.data[0], "states")),
            self.model.frame.get("(istate)"),
        )
        first = invoke("factor", invoke("rep", "(s0)", self.model.rows) if given is None else given)
        initial = as_strings(attr(first, "levels"))
        names = list(dict.fromkeys(initial + (entered or ["event"])))
        codes = np.array([0, *(names.index(each) for each in entered or ["event"])])
        origin, target = as_integers(first) - 1, codes[self.model.y[:, -1].astype(int)]
        if entered and given is None:
            for earlier, later in zip(*self.pairs, strict=True):
                origin[later] = target[earlier] if self.sets.died[earlier] else origin[earlier]
        return names, origin, target

    def moves(self) -> Moves:
        names, origin, target = self.states()
        return Moves(self.sets, origin, target, self.model.weights, len(names))

    def sizes(self) -> dict[str, Any]:
        slots, subjects = np.bincount(self.sets.stratum[self.shown]), self.model.codes("id")
        owners = None if subjects is None else np.unique([self.strata, subjects], axis=1)[0]
        return {
            "n": integer(np.bincount(self.strata)),
            "strata": integer(slots, names=attr(self.groups, "levels")) if len(slots) > 1 else None,
            "n.id": None if owners is None else integer(np.bincount(owners)),
        }


@np.errstate(all="ignore")
def _one_event(
    sample: Sample, stype: int, ctype: int, robust: bool | None, se_fit: bool, *limits: Any
) -> dict[str, Any]:
    model, sets, (interval, level, lower) = sample.model, sample.sets, limits
    fields: dict[str, Any] = counts_of(sets, model.weights)
    fields["n.censor"] = sets.totals(model.weights * sample.ends)[2]
    n, d = fields["n.risk"], fields["n.event"]
    steps = CoxData(sets, np.empty((model.rows, 0)), model.weights, ctype == 2).at(
        np.zeros(model.rows)
    )
    hazard, hazard_error = sets.cumulated(steps.hazard), np.sqrt(sets.cumulated(steps.squares[0]))
    surv, error = np.exp(-hazard), hazard_error
    if stype == 1:
        surv, error = sets.product_limit(n, d), np.sqrt(sets.cumulated(d / (n * (n - d))))
    shown, clusters = error, model.robust_groups(robust) if se_fit else None
    if clusters is not None:
        if ctype == 2:
            unsupported("a robust variance with ctype = 2")
        errors = sample.moves().estimates(clusters, sample.start)[1]
        hazard_error = errors.hazard.sum(axis=1)
        shown = errors.state[:, 0] if stype == 1 else hazard_error * surv
        error = np.where(surv > 0, shown / surv, 0)
    fields |= {"surv": surv, "std.err": shown, "cumhaz": hazard, "std.chaz": hazard_error}
    bounds = confidence_limits(surv, error, interval, level)
    if bounds and lower != "usual":
        latest = np.maximum.accumulate(np.where((d > 0) | sets.first, np.arange(len(d)), 0))
        wider = np.sqrt((1 - surv) / n) if lower == "peto" else error * np.sqrt(n[latest] / n)
        bounds["lower"] = confidence_limits(surv, wider, interval, level)["lower"]
    fields, bounds = (
        {name: x[sample.shown] for name, x in each.items()} for each in (fields, bounds)
    )
    sizes = sample.sizes()
    fields = {"n": sizes["n"]} | fields | sizes | {"type": model.kind}
    if not se_fit:
        return fields | {"std.err": None, "std.chaz": None}
    return fields | {"logse": clusters is None, "conf.int": level, "conf.type": interval} | bounds


def _several_states(sample: Sample, se_fit: bool, interval: str, level: float) -> dict[str, Any]:
    model, sets, moves, (names, origin, target) = (
        sample.model,
        sample.sets,
        sample.moves(),
        sample.states(),
    )
    if model.y.shape[1] == 3 and model.codes("id") is None:
        raise RError("an id statement is required")
    clusters: Any = model.robust_groups(True)
    values, errors = moves.estimates(clusters, sample.start)
    kinds = [f"{a + 1}:{b + 1}" for a, b in zip(moves.source, moves.target, strict=True)]
    censored = [
        sets.totals(model.weights * sample.ends * (origin == at))[2] for at in range(len(names))
    ]
    initial, sizes = np.array([moves.initial(span) for span in sets.spans]), sample.sizes()

    def table(x: Array, columns: Any = None) -> Value:
        return matrix(x[sample.shown], None, columns)

    last = sample.ends & ~sets.died
    label = as_string(attr(model.frame.data[0], "clabel"))
    ends = np.where(sets.died, target, len(names))[sets.died | last]
    reached = np.union1d(ends, [len(names)])
    tally = {
        "from": make_factor(origin[sets.died | last] + 1, names),
        "to": make_factor(
            np.searchsorted(reached, ends) + 1, [[*names, f"({label})"][at] for at in reached]
        ),
    }
    fields = {
        "n": sizes["n"],
        "time": sets.times[sample.shown],
        "n.risk": table(moves.at_risk, names),
        "n.event": table(moves.counts @ np.eye(len(names))[moves.target], names),
        "n.censor": table(np.array(censored).T, names),
        "pstate": table(values.state, names),
        "n.transition": table(moves.counts, kinds),
        "n.id": sizes["n.id"] or sizes["n"],
        "cumhaz": table(values.hazard, kinds),
        "p0": invoke("drop", matrix(initial, attr(sample.groups, "levels"), names)),
        "strata": sizes["strata"],
    }
    if se_fit:
        fields |= dict(zip(("std.err", "std.chaz", "std.auc"), map(table, errors), strict=True))
        fields["logse"] = False
    fields["transitions"] = invoke("table", **tally)
    if se_fit:
        relative = errors.state / np.where(values.state > 0, values.state, 1)
        bounds = confidence_limits(values.state, relative, interval, level)
        fields |= {name: table(x, names) for name, x in bounds.items()}
        fields |= {"conf.type": interval, "conf.int": level}
    return fields | {"states": character(names), "type": model.kind}


@builtin(
    """survfit.formula(formula, data, weights, subset, na.action, stype = 1, ctype = 1, id, cluster,
    robust, istate, timefix = TRUE, model = FALSE, conf.int = 0.95, se.fit = TRUE,
    conf.type = c("log", "log-log", "plain", "none", "logit", "arcsin"),
    conf.lower = c("usual", "peto", "modified"),
    type = c("kaplan-meier", "fleming-harrington", "fh2"), error = "greenwood", start.time)"""
)
def survfit_formula(
    context: Context,
    formula: Value,
    data: Value = None,
    _weights: Promise | None = None,
    _subset: Promise | None = None,
    na_action: Value = MISSING,
    stype: int = 1,
    ctype: int = 1,
    _id: Promise | None = None,
    _cluster: Promise | None = None,
    robust: bool | None = None,
    _istate: Promise | None = None,
    timefix: bool = True,
    keep_model: bool = False,
    level: float = 0.95,
    se_fit: bool = True,
    interval: Choice = "log",
    lower: Choice = "usual",
    method: Choice = "kaplan-meier",
    _error: Unsupported = None,
    start: float | None = None,
) -> Value:
    """Estimate a Kaplan-Meier curve for each combination of the variables on the right.

    `stype = 2` uses exp(-cumulative hazard) instead, and `ctype = 2` corrects that for ties.
    If the event is a factor, the curves are the chances of each state (competing risks).
    """
    extras = ("weights", "id", "cluster", "istate")
    sample = Sample(
        SurvivalFrame.of_call(context, formula, data, na_action, extras, timefix), start
    )
    stype, ctype = {"fleming-harrington": (2, 1), "fh2": (2, 2)}.get(method, (stype, ctype))
    if not {stype, ctype} <= {1, 2}:
        raise RError("stype and ctype must be 1 or 2")
    if has_states := sample.model.kind.startswith("m"):
        if (stype, ctype, lower) != (1, 1, "usual") or robust is False:
            unsupported("stype, ctype, conf.lower and robust = FALSE for several states")
        fields = _several_states(sample, se_fit, interval, level)
    else:
        fields = _one_event(sample, stype, ctype, robust, se_fit, interval, level, lower)
    fields |= {
        "t0": sample.start,
        "na.action": attr(sample.model.frame, "na.action"),
        "model": sample.model.frame if keep_model else None,
        "call": context.matched_call("survfit"),
    }
    return record(without_nulls(fields), ["survfitms"] * has_states + ["survfit"])


def _one_sample(model: SurvivalFrame, rho: float, call: Value) -> Value:
    """The offset is each row's expected survival."""
    chance, died = model.offset, model.y[:, -1]
    if length(attr(model.terms, "term.labels")) or not ((chance >= 0) & (chance <= 1)).all():
        raise RError("The offset must be a survival probability, and the only term")
    with np.errstate(divide="ignore"):
        expected, variance = (
            (1 - chance**k).sum() / k if k else -np.log(chance).sum() for k in (rho, 2 * rho)
        )
    observed = died @ chance**rho
    chisq = float((observed - expected) ** 2 / variance)
    fields = {"n": model.rows, "obs": observed, "exp": expected, "var": variance, "chisq": chisq}
    fields |= {
        "pvalue": invoke("pchisq", chisq, 1, lower_tail=False),
        "na.action": attr(model.frame, "na.action"),
    }
    return record(without_nulls(fields | {"call": call}), "survdiff")


@builtin("survdiff(formula, data, subset, na.action, rho = 0, timefix = TRUE)")
def survdiff(
    context: Context,
    formula: Value,
    data: Value = None,
    _subset: Promise | None = None,
    na_action: Value = MISSING,
    rho: float = 0.0,
    timefix: bool = True,
) -> Value:
    """Test whether groups have the same survival: log-rank, or Peto's test with `rho = 1`."""
    model = SurvivalFrame.of_call(context, formula, data, na_action, (), timefix)
    if model.kind != "right":
        raise RError("Right censored data only")
    if attr(model.terms, "offset") is not None:
        return _one_sample(model, rho, context.matched_call())
    groups = model.grouping(
        [at for at in _predictors(model) if at not in marked(model.terms, "strata")]
    )
    if length(attr(groups, "levels")) < 2:
        raise RError("No groups to test" if groups is None else "There is only 1 group")
    observed, expected, variance = log_rank(
        model.risk_sets(model.strata), as_integers(groups) - 1, rho
    )
    used = np.flatnonzero(expected.sum(axis=1) > 0)[1:]
    excess = (observed - expected).sum(axis=1)[used]
    chisq = float(excess @ generalised_inverse(variance[np.ix_(used, used)]) @ excess)
    fields = {
        "n": invoke("table", groups=groups),
        "obs": observed.squeeze(),
        "exp": expected.squeeze(),
        "var": variance,
        "chisq": chisq,
        "pvalue": invoke("pchisq", chisq, len(used), lower_tail=False),
        "na.action": attr(model.frame, "na.action"),
        "strata": model.strata and invoke("table", model.strata),
        "call": context.matched_call(),
    }
    return record(without_nulls(fields), "survdiff")


def omissions(fit: List) -> str:
    omitted = fit.get("na.action")
    return "" if omitted is None else as_string(invoke("naprint", omitted))


def p_text(p: Any, digits: int) -> str:
    return as_string(invoke("format.pval", p, digits=digits))


@builtin("print.survdiff(x, digits = max(options()$digits - 4, 3), ...)", visible=False)
def print_survdiff(x: Value, digits: int, _dots: Ignored) -> Value:
    """Print the observed and expected deaths of each group, and the test."""
    test = fit_of_class(x, "survdiff")
    write_call(test, after="\n\n")
    n = numbers(test, "n")
    if omissions(test):
        write(f"n={int(n.sum())}, {omissions(test)}.\n\n")
    if len(n) == 1:
        values = [as_number(test.get(name)) for name in ("obs", "exp", "chisq", "pvalue")]
        values[2:] = (
            np.sign(values[1] - values[0]) * np.sqrt(values[2]),
            as_number(invoke("signif", values[3], digits)),
        )
        invoke("print", double(values, names=["Observed", "Expected", "Z", "p"]), digits=digits)
        return x
    observed, expected = (
        numbers(test, each).reshape((len(n), -1), order="F").sum(axis=1) for each in ("obs", "exp")
    )
    squares = (observed - expected) ** 2
    with np.errstate(all="ignore"):
        table = [
            n,
            observed,
            expected,
            squares / expected,
            squares / np.diag(shaped(test.get("var"))),
        ]
    labels = ["N", "Observed", "Expected", "(O-E)^2/E", "(O-E)^2/V"]
    invoke("print", matrix(np.array(table).T, dimnames_of(test.get("n"))[0], labels), digits=digits)
    chisq, df = formatted(invoke("round", test.get("chisq"), 1), digits), (expected > 0).sum() - 1
    p = p_text(test.get("pvalue"), max(1, digits - 4))
    write(f"\n Chisq= {chisq}  on {df} degrees of freedom, p= {p} \n")
    return x
