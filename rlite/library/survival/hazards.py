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
from rlite.library.stats.models.formulas import with_arguments
from rlite.library.stats.models.frames import predictor_levels
from rlite.library.stats.models.linear import NO_DOTS
from rlite.library.survival.models import SurvivalFrame, marked, without_marked
from rlite.library.survival.times import surv_object
from rlite.numerics.survival.concordance import concordance
from rlite.numerics.survival.cox import CoxData, PartialLikelihood, fit_cox, generalised_inverse
from rlite.toolkit.fields import with_fields, without_nulls
from rlite.toolkit.fit_checks import as_dots, fit_of_class, own
from rlite.values import (
    MISSING,
    NA_REAL,
    Array,
    Call,
    Double,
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
    character,
    deferred,
    dimnames_of,
    double,
    integer,
    length,
    make_call,
    matrix,
    record,
    row_labels,
    unsupported,
    warn,
    with_class,
)

PAIRS = ["concordant", "discordant", "tied.x", "tied.y", "tied.xy"]


class CoxModel:
    """A model frame with its centred columns. Columns of only -1, 0 and 1 are not centred."""

    def __init__(self, source: SurvivalFrame, ties: str, contrasts: Value = None) -> None:
        self.source, self.columns = source, source.columns(contrasts)
        x, weights = self.columns.x, source.weights
        if not np.isfinite(x).all():
            raise RError("data contains an infinite predictor")
        self.sets = source.risk_sets(source.strata)
        self.means = weights @ x / weights.sum()
        for at in np.flatnonzero(np.isin(x[0], (-1, 0, 1))):
            self.means[at] *= not np.isin(x[:, at], (-1, 0, 1)).all()
        self.data = CoxData(self.sets, x - self.means, weights, ties == "efron")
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
        if self.source.rows != as_int(fit.get("n")):
            raise RError("the data have changed since the model was fitted")
        self.beta = np.nan_to_num(as_doubles(fit.get("coefficients")))
        self.variance = as_doubles(fit.get("var")).reshape(len(self.beta), len(self.beta))
        self.eta = self.predictor(self.beta)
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


@builtin(
    """coxph(formula, data, weights, subset, na.action, init, control,
    ties = c("efron", "breslow", "exact"), singular.ok = TRUE, robust, model = FALSE, x = FALSE,
    y = TRUE, tt, method = ties, id, cluster, istate, ...)"""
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
    _tt: Unsupported = None,
    method: str = "",
    _id: Unsupported = None,
    _cluster: Promise | None = None,
    _istate: Unsupported = None,
    dots: Dots = NO_DOTS,
) -> Value:
    """Fit a proportional-hazards model. `strata()` terms get baselines of their own.

    `cluster` groups correlated rows, and asks for a robust variance.

    > round(coef(survival::coxph(survival::Surv(time, status) ~ sex, survival::lung)), 3)
       sex
    -0.531
    """
    given = dots if control is None else as_dots(control)
    settings, ties = invoke(own("survival", "coxph.control"), given), method or ties
    timefix = as_flag(settings.get("timefix"))
    source = SurvivalFrame.of_call(
        context, formula, data, na_action, ("weights", "cluster"), timefix
    )
    if not (source.weights > 0).all():
        raise RError("Invalid weights, must be >0")
    model = CoxModel(source, ties)
    if ties not in ("efron", "breslow") and (ties != "exact" or model.data.tied.max() > 1):
        unsupported(f'ties = "{ties}" with tied events')
    names, clusters, labels = model.columns.names, source.clusters(), row_labels(source.frame)
    start = np.zeros(len(names)) if init is None else as_doubles(init)
    if len(start) != len(names):
        raise RError("wrong length for init argument")
    eps, singular, limit, infinite = (as_number(each) for each in settings.data[:4])
    fit = fit_cox(model.data, model.offset, start, eps, int(limit) if names else 0, singular)
    beta, variance, aliased = fit.coefficients, fit.variance, np.diag(fit.variance) == 0
    if aliased.any() and not singular_ok:
        raise RError(
            "X matrix deemed to be singular; variable "
            + " ".join(map(str, np.flatnonzero(aliased) + 1))
        )
    drift = np.abs(variance @ fit.last.score())
    if not fit.converged:
        warn("Ran out of iterations and did not converge")
    elif limit > 1 and (loose := (drift > eps) & (drift > infinite * np.abs(beta))).any():
        which = ",".join(map(str, np.flatnonzero(loose) + 1))
        warn(f"Loglik converged before variable  {which} ; coefficient may be infinite. ")
    eta = model.predictor(beta)
    fields: dict[str, Any] = {
        "coefficients": double(np.where(aliased, NA_REAL, beta), names=names),
        "var": variance,
        "loglik": double([fit.first.value, fit.last.value]),
        "score": fit.score_test,
        "iter": fit.iterations,
        "linear.predictors": eta,
        "residuals": double(model.sets.died - fit.last.expected, names=labels),
        "means": double(model.means, names=names),
        "method": ties,
        "n": source.rows,
        "nevent": float(model.sets.died.sum()),
        "terms": source.terms,
        "assign": record({name: integer(at + 1) for name, at in model.columns.assign.items()}),
    }
    if names and (
        robust or (robust is None and (clusters is not None or (source.weights % 1).any()))
    ):
        first, last = (
            by_cluster(each.score_residuals() * source.weights[:, None], clusters)
            for each in (fit.first, fit.last)
        )
        total, influence = first.sum(axis=0), last @ variance
        fields |= {"var": influence.T @ influence, "naive.var": variance}
        fields["rscore"] = float(total @ generalised_inverse(first.T @ first) @ total)

    def agreement() -> Array:
        counts, share, spread = concordance(model.sets, -eta, source.weights, clusters)
        return np.append(counts, [share, np.sqrt(spread)])

    levels = predictor_levels(without_marked(source.terms, "cluster"), source.frame)
    fields |= {
        "wald.test": float((beta - start) @ generalised_inverse(fields["var"]) @ (beta - start)),
        "concordance": deferred(
            Double, 7, agreement, {"names": character([*PAIRS, "concordance", "std"])}
        ),
        "na.action": attr(source.frame, "na.action"),
        "model": source.frame if keep_model else None,
        "x": matrix(model.columns.x, labels, names) if keep_x else None,
        "y": surv_object(source.y, dimnames_of(source.frame.data[0])[1], source.kind, labels)
        if keep_y
        else None,
        "timefix": timefix,
        "weights": source.weights if (source.weights != 1).any() else None,
        "formula": invoke("formula", source.terms),
        "xlevels": levels if length(levels) else None,
        "contrasts": model.columns.contrasts,
        "call": _with_cluster_argument(context.matched_call(), source.terms),
    }
    if not names:
        fields |= dict.fromkeys(["coefficients", "var", "score", "iter", "means", "wald.test"])
        fields["loglik"] = fit.last.value
    return source.remembered_in(
        record(without_nulls(fields), ["coxph.null"] * (not names) + ["coxph"])
    )


@builtin("model.frame.coxph(formula, ...)")
def cox_frame(fit: Value, _dots: Ignored) -> Value:
    """Give the rows and variables that a Cox model was fitted to."""
    return SurvivalFrame.of_fit(fit_of_class(fit, "coxph")).frame


@builtin("model.matrix.coxph(object, ...)")
def cox_matrix(fit: Value, _dots: Ignored) -> Value:
    """Give the columns of a Cox model, which has no intercept."""
    model = FittedCox(fit)
    return matrix(model.columns.x, row_labels(model.source.frame), model.columns.names)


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
    """Fit a logistic regression to the matched sets that `strata()` marks. "exact" needs one case in each."""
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
    return with_class(with_fields(fit, call=context.call), "clogit", "coxph")
