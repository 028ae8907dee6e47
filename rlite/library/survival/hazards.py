"""Fitting Cox's proportional-hazards model."""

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
from rlite.library.stats.models.formulas import term_labels, with_arguments
from rlite.library.stats.models.frames import predictor_levels
from rlite.library.stats.models.linear import NO_DOTS
from rlite.library.survival.models import SurvivalFrame, marked, without_marked
from rlite.library.survival.penalties import PenalisedTerms, sparse_groups
from rlite.library.survival.times import surv_object, with_rows
from rlite.numerics.survival.concordance import concordance
from rlite.numerics.survival.cox import CoxData, PartialLikelihood, fit_cox, generalised_inverse
from rlite.numerics.survival.penalised import fit_penalised
from rlite.toolkit.fields import numbers, without_nulls
from rlite.toolkit.fit_checks import as_dots, fit_of_class, own
from rlite.values import (
    MISSING,
    NA_REAL,
    Array,
    Call,
    Double,
    Function,
    List,
    RError,
    Symbol,
    Value,
    as_doubles,
    as_flag,
    as_int,
    as_number,
    as_string,
    attr,
    attrs_of,
    box,
    character,
    deferred,
    double,
    integer,
    length,
    make_call,
    matrix,
    old_class,
    record,
    row_labels,
    unsupported,
    warn,
    with_attr,
    with_attrs,
)

PAIRS = ["concordant", "discordant", "tied.x", "tied.y", "tied.xy"]


class CoxModel:
    """A model frame with its centred columns. Columns of only `uncentred` values are not centred."""

    def __init__(
        self, source: SurvivalFrame, ties: str, contrasts: Value = None, uncentred: Any = (-1, 0, 1)
    ) -> None:
        self.source, self.columns = source, source.columns(contrasts)
        x, weights = self.columns.x, source.weights
        if not np.isfinite(x).all():
            raise RError("data contains an infinite predictor")
        self.sets = source.risk_sets(source.strata)
        self.means = weights @ x / weights.sum()
        for at in np.flatnonzero(np.isin(x[0], uncentred)):
            self.means[at] *= not np.isin(x[:, at], uncentred).all()
        self.data = CoxData(self.sets, x - self.means, weights, ties == "efron", ties == "exact")
        self.mean_offset = float(np.average(source.offset, weights=weights))
        self.offset = source.offset - self.mean_offset

    def predictor(self, beta: Array) -> Array:
        """Column by column, so that equal rows get equal values."""
        return sum((column * b for column, b in zip(self.data.x.T, beta, strict=True)), self.offset)


class FittedCox(CoxModel):
    """The model behind a `coxph` object, at its estimates."""

    def __init__(self, fit: Value) -> None:
        self.fit = fit = fit_of_class(fit, "coxph")
        super().__init__(
            SurvivalFrame.of_fit(fit), as_string(fit.get("method")), fit.get("contrasts")
        )
        if self.source.rows != length(fit.get("linear.predictors")):
            raise RError("the data have changed since the model was fitted")
        self.beta = np.nan_to_num(as_doubles(fit.get("coefficients")))
        self.variance = as_doubles(fit.get("var")).reshape(len(self.beta), len(self.beta))
        if len(self.beta) and (self.means != numbers(fit, "means")).any():
            self.means = numbers(fit, "means")
            self.data.x = self.columns.x - self.means
        self.frailties = sum(
            numbers(fit, "frail")[each] for each in sparse_groups(self.source).values()
        )
        self.eta = self.predictor(self.beta) + self.frailties
        self.likelihood = PartialLikelihood(self.data, self.eta)


@builtin(
    """coxph.control(eps = 1e-09, toler.chol = .Machine$double.eps^0.75, iter.max = 20,
    toler.inf = sqrt(eps), outer.max = 10, timefix = TRUE)"""
)
def coxph_control(
    eps: float, singular: float, limit: int, infinite: float, outer: int, timefix: bool
) -> Value:
    """Say when `coxph` stops: at a relative change of `eps`, or after `iter.max` steps."""
    if limit < 0 or not eps > 0:
        raise RError(
            "Invalid value for iterations" if limit < 0 else "Invalid convergence criteria"
        )
    return record({
        "eps": eps, "toler.chol": singular, "iter.max": limit, "toler.inf": infinite,
        "outer.max": outer, "timefix": timefix,
    })  # fmt: skip


def by_cluster(rows: Array, clusters: Array | None) -> Array:
    if clusters is None:
        return rows
    return np.column_stack([np.bincount(clusters, column) for column in rows.T])


def _with_cluster_argument(call: Call, terms: Call) -> Call:
    """A `cluster()` term is shown as the argument that it stands for."""
    found = marked(terms, "cluster")
    if not found:
        return call
    changes = [("formula", Call(terms.fn, without_marked(terms, "cluster").args))]
    return with_arguments(
        call, [*changes, ("cluster", attr(terms, "variables").args[found[0]].args[0])]
    )


def _rank_logits(x: Value, groups: Array) -> Array:
    """O'Brien's transform, which `tt` stands for by default."""
    sizes = np.bincount(groups)[groups]
    ranks = as_doubles(invoke("ave", invoke("as.numeric", x), groups, FUN=own("base", "rank")))
    return (ranks - 0.5) / (0.5 + sizes - ranks)


def _at_each_death(source: SurvivalFrame, transforms: Value) -> SurvivalFrame:
    """A stratum of those at risk at each death, in which the `tt()` terms have their values then."""
    sets, places = source.risk_sets(source.strata), marked(source.terms, "tt")
    slots = np.unique(sets.exit[sets.died])
    if not len(slots):
        raise RError("No (non-missing) events")
    members = sets.members(slots)
    rows, groups = (
        np.concatenate(members),
        np.repeat(np.arange(len(slots)), list(map(len, members))),
    )
    times, died = sets.times[slots][groups], sets.died[rows] & (sets.exit[rows] == slots[groups])
    response = surv_object(np.column_stack([times, died]), ["time", "status"], "right")
    long = source.with_rows(rows, response=response, strata=invoke("factor", groups + 1))
    functions: list[Any] = list(transforms.data) if isinstance(transforms, List) else [transforms]
    if len(functions) not in (1, len(places)) or not all(
        each is None or isinstance(each, Function) for each in functions
    ):
        raise RError("The tt argument must contain a function or list of functions")
    columns = list(long.frame.data)
    for at, function in zip(places, functions * len(places), strict=False):
        given = columns[at], times, groups + 1, long.frame.get("(weights)")
        columns[at] = (
            box(invoke(function, *given)) if function else double(_rank_logits(columns[at], groups))
        )
    return SurvivalFrame(List(columns, long.frame.attrs), False)


def _plain_estimates(
    model: CoxModel, start: Array, settings: List, clusters: Array | None
) -> tuple[Array, dict[str, Any]]:
    eps, singular, limit, infinite = (as_number(each) for each in settings.data[:4])
    fit = fit_cox(model.data, model.offset, start, eps, int(limit) if len(start) else 0, singular)
    beta, variance = fit.coefficients, fit.variance
    drift = np.abs(variance @ fit.last.score())
    if not fit.converged:
        warn("Ran out of iterations and did not converge")
    elif limit > 1 and (loose := (drift > eps) & (drift > infinite * np.abs(beta))).any():
        which = ",".join(map(str, np.flatnonzero(loose) + 1))
        warn(f"Loglik converged before variable  {which} ; coefficient may be infinite. ")
    fields: dict[str, Any] = {
        "var": variance,
        "loglik": double([fit.first.value, fit.last.value]),
        "score": fit.score_test,
        "iter": fit.iterations,
        "linear.predictors": model.predictor(beta),
        "residuals": model.sets.died - fit.last.expected,
    }
    if len(start) and clusters is not None:
        if model.data.exact and model.data.ties:
            raise RError("dfbeta residuals are not available for the exact method")
        first, last = (
            by_cluster(each.score_residuals() * model.source.weights[:, None], clusters)
            for each in (fit.first, fit.last)
        )
        total, influence = first.sum(axis=0), last @ variance
        fields |= {"var": influence.T @ influence, "naive.var": variance}
        fields["rscore"] = float(total @ generalised_inverse(first.T @ first) @ total)
    return beta, fields


def penalised_estimates(
    model: CoxModel, start: Array, settings: List
) -> tuple[Array, dict[str, Any]]:
    if model.data.exact:
        raise RError("Penalized models do not support ties = exact")
    terms = PenalisedTerms(model.source, model.columns, model.data.x)
    data = CoxData(model.sets, terms.x, model.data.weights, bool(model.data.gone.any()))

    def likelihood(beta: Array) -> tuple[float, Array, Array]:
        found = data.at(data.x @ beta + model.offset)
        return found.value, found.score(), found.information()

    start, kept = np.append(start, np.zeros(data.x.shape[1] - terms.width)), np.arange(terms.width)
    limits = as_int(settings.get("outer.max")), as_int(settings.get("iter.max"))
    fit = fit_penalised(
        likelihood,
        list(terms.penalties.values()),
        list(terms.places.values()),
        start,
        as_number(settings.get("eps")),
        limits,
    )
    if not fit.converged:
        warn("Inner loop failed to converge")
    beta, frailties = np.split(fit.coefficients, [terms.width])
    eta = model.predictor(beta) + terms.x[:, terms.width :] @ frailties
    fields = {
        "var": fit.variance[np.ix_(kept, kept)],
        "var2": None,
        "loglik": double([likelihood(start)[0], fit.log_likelihood]),
        "iter": double(fit.iterations),
        "linear.predictors": eta,
        "residuals": model.sets.died - data.at(eta).expected,
        "means": None,
        "method": None,
    }
    return beta, fields | terms.fields(fit, kept)


@builtin(
    """coxph(formula, data, weights, subset, na.action, init, control,
    ties = c("efron", "breslow", "exact"), singular.ok = TRUE, robust, model = FALSE, x = FALSE,
    y = TRUE, tt, method = ties, id, cluster, istate, nocenter = c(-1, 0, 1), ...)"""
)
def coxph(
    context: Context,
    formula: Value,
    data: Value = None,
    _weights: Promise | None = None,
    _subset: Promise | None = None,
    na_action: Value = MISSING,
    init: Value = None,
    control: List | None = None,
    ties: Choice = "efron",
    singular_ok: bool = True,
    robust: bool | None = None,
    keep_model: bool = False,
    keep_x: bool = False,
    keep_y: bool = True,
    transforms: Value = None,
    method: str = "",
    _id: Promise | None = None,
    _cluster: Promise | None = None,
    _istate: Unsupported = None,
    uncentred: Value = MISSING,
    dots: Dots = NO_DOTS,
) -> Value:
    """Fit a proportional-hazards model. `strata()` terms get baselines of their own.

    `cluster` groups correlated rows, and asks for a robust variance. A term `tt(x)` is the function
    `tt` of `x` and the time; `pspline()`, `ridge()` and `frailty()` terms are penalised.

    > round(coef(survival::coxph(survival::Surv(time, status) ~ sex, survival::lung)), 3)
       sex
    -0.531
    """
    given = dots if control is None else as_dots(control)
    settings = invoke(own("survival", "coxph.control"), given)
    if method:
        ties = as_string(invoke("match.arg", method, character(["efron", "breslow", "exact"])))
    timefix = as_flag(settings.get("timefix"))
    source = SurvivalFrame.of_call(
        context, formula, data, na_action, ("weights", "cluster", "id"), timefix
    )
    if not (source.weights > 0).all():
        raise RError("Invalid weights, must be >0")
    if ties == "exact" and (source.weights != 1).any():
        raise RError("Case weights are not supported for the exact method")
    size, clusters = source.rows, source.robust_groups(robust)
    if marked(source.terms, "tt"):
        if clusters is not None:
            source = source.with_rows(np.arange(size), cluster=integer(clusters))
        source = _at_each_death(source, transforms)
        clusters = None if clusters is None else source.clusters()
    model = CoxModel(
        source, ties, None, (-1, 0, 1) if uncentred is MISSING else as_doubles(uncentred)
    )
    names, labels = model.columns.names, row_labels(source.frame)
    start = np.zeros(len(names)) if init is None else as_doubles(init)
    if len(start) != len(names):
        raise RError("wrong length for init argument")
    if is_penalised := bool(source.penalised()):
        if clusters is not None and (robust or source.clusters() is not None):
            unsupported("a robust variance with penalised terms")
        beta, fields = penalised_estimates(model, start, settings)
    else:
        beta, fields = _plain_estimates(model, start, settings, clusters)
    aliased, eta = np.diag(fields["var"]) == 0, fields["linear.predictors"]
    if aliased.any() and not singular_ok:
        raise RError(
            "X matrix deemed to be singular; variable "
            + " ".join(map(str, np.flatnonzero(aliased) + 1))
        )

    def agreement() -> Array:
        counts, share, influence = concordance(model.sets, -eta, source.weights, clusters)
        return np.append(counts.sum(axis=0), [share, np.linalg.norm(influence)])

    robust_parts = {name: fields.pop(name, None) for name in ("naive.var", "rscore")}
    levels = predictor_levels(without_marked(source.terms, "cluster"), source.frame)
    fields = {"coefficients": double(np.where(aliased, NA_REAL, beta), names=names)} | fields
    fields |= {
        "residuals": double(fields["residuals"], names=labels),
        "means": double(model.means, names=names),
        "method": ties,
        "n": size,
        "nevent": float(model.sets.died.sum()),
        "n.id": None if (subjects := source.codes("id")) is None else len(np.unique(subjects)),
        "terms": source.terms,
        "assign": record({name: integer(at + 1) for name, at in model.columns.assign.items()}),
        **robust_parts,
        "wald.test": float((beta - start) @ generalised_inverse(fields["var"]) @ (beta - start)),
        "concordance": deferred(
            Double, 7, agreement, {"names": character([*PAIRS, "concordance", "std"])}
        ),
        "na.action": attr(source.frame, "na.action"),
        "model": source.frame if keep_model else None,
        "x": _design(model) if keep_x else None,
        "strata": source.strata if keep_x else None,
        "y": with_rows(source.frame.data[0], source.y, labels) if keep_y else None,
        "timefix": timefix,
        "weights": source.weights if (source.weights != 1).any() else None,
        "formula": invoke("formula", source.terms),
        "xlevels": levels if length(levels) else None,
        "contrasts": model.columns.contrasts,
        "call": _with_cluster_argument(context.matched_call(), source.terms),
    }
    if is_null := not names and not is_penalised:
        fields |= dict.fromkeys(["coefficients", "var", "score", "iter", "means", "wald.test"])
        fields["loglik"] = float(fields["loglik"].data[1])
    classes = ["coxph.penal"] * is_penalised + ["coxph.null"] * is_null + ["coxph"]
    return source.remembered_in(record(without_nulls(fields), classes))


def _design(model: CoxModel, rows: SurvivalFrame | None = None) -> Value:
    source = rows or model.source
    columns, labels = source.columns(model.columns.contrasts), term_labels(model.source.terms)
    owners = [labels.index(label) + 1 for label, at in columns.assign.items() for _ in at]
    x = matrix(columns.x, row_labels(source.frame), columns.names)
    more = {"assign": integer(owners), "contrasts": columns.contrasts, "strata": source.strata}
    return with_attrs(x, attrs_of(x) | without_nulls(more))


@builtin("model.frame.coxph(formula, data = NULL, ...)")
def cox_frame(fit: Value, _data: Unsupported, _dots: Ignored) -> Value:
    """Give the rows and variables that a Cox model was fitted to."""
    return SurvivalFrame.of_fit(fit_of_class(fit, "coxph")).frame


@builtin("model.matrix.coxph(object, data = NULL, contrast.arg = NULL, ...)")
def cox_matrix(fit: Value, data: Value, _contrast_arg: Unsupported, _dots: Ignored) -> Value:
    """Give the columns of a Cox model, which has no intercept."""
    model = FittedCox(fit)
    return _design(
        model,
        None if data is None else SurvivalFrame.of_new_data(model.fit, data, na_action=MISSING),
    )


@builtin(
    """clogit(formula, data, weights, subset, na.action,
    method = c("exact", "approximate", "efron", "breslow"), ...)"""
)
def conditional_logit(
    context: Context,
    formula: Call,
    data: Value = None,
    _weights: Promise | None = None,
    _subset: Promise | None = None,
    na_action: Value = MISSING,
    method: Choice = "exact",
    dots: Dots = NO_DOTS,
) -> Value:
    """Fit a logistic regression to the matched sets that `strata()` marks."""
    if formula.head != "~" or len(formula.args) != 2:
        raise RError("a formula with a response is required")
    cases = formula.args[0]
    times = make_call("rep", 1.0, make_call("length", cases))
    response = Call(make_call("::", Symbol("survival"), Symbol("Surv")), (times, cases))
    timed = Call(formula.fn, (response, formula.args[1]), None, formula.attrs)
    given = {name: context.expr(name) for name in ("weights", "subset")} | {"data": data}
    given |= {
        "na.action": None if na_action is MISSING else na_action,
        "ties": {"approximate": "breslow"}.get(method, method),
    }
    given = (
        {"formula": timed} | without_nulls(given) | dict(zip(dots.names, dots.values, strict=True))
    )
    fit = evaluate(Call(own("survival", "coxph"), list(given.values()), list(given)), context.env)
    shown = Call(
        formula.fn,
        (
            make_call("Surv", make_call("+", 1.0, make_call("*", 0.0, cases)), cases),
            formula.args[1],
        ),
    )
    changes = [("formula", shown), ("method", given["ties"])]
    call = with_arguments(context.matched_call("coxph"), changes)
    return with_attr(
        record(
            dict(fit.items()) | {"call": call, "userCall": context.call},
            ["clogit", *old_class(fit)],
        ),
        "frame",
        attr(fit, "frame"),
    )
