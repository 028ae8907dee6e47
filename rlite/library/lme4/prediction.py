"""Predicting and simulating from mixed models."""

from __future__ import annotations

import itertools
from typing import Any, NamedTuple

import numpy as np

from rlite.engine import Choice, Context, Ignored, Unsupported, builtin, invoke
from rlite.library.lme4.diagnostics import prediction_variances, random_design
from rlite.library.lme4.formulas import (
    bars_of,
    random_term,
    subbars,
    terms_within,
    with_single_bars,
)
from rlite.library.lme4.models import Fit, MixedModel
from rlite.library.stats.models.design import design_of
from rlite.library.stats.models.expansion import joined
from rlite.library.stats.models.families import Family, as_family
from rlite.library.stats.models.formulas import delete_response, environment_of, to_formula
from rlite.library.stats.models.frames import make_frame, predictor_levels
from rlite.numerics.mixed_models import Term, triangles
from rlite.syntax import deparse
from rlite.values import (
    Array,
    Call,
    List,
    RError,
    Value,
    as_doubles,
    as_integers,
    as_number,
    as_strings,
    attr,
    data_frame,
    dimnames_of,
    double,
    is_factor,
    is_matrix,
    make_call,
    make_factor,
    matrix,
    record,
    row_count,
    row_labels,
    shaped,
    unsupported,
)


class Rows(NamedTuple):
    """Data to predict for. A random term's level is -1 if it is new, or if the term is left out."""

    frame: List
    x: Array
    offset: Any
    terms: list[Term]

    def random_part(self, fit: Fit) -> Array:
        effects = (
            np.append(shaped(b), np.zeros((1, shaped(b).shape[1])), axis=0)
            for b in fit.get("b").data
        )
        return np.sum(list(map(Term.times, self.terms, effects)), axis=0)


def _rows(fit: Fit, newdata: Value, bars: list[Call], allow_new: bool, na_action: Value) -> Rows:
    fixed, frame = delete_response(fit.get("terms")), fit.frame
    offset = fit.array("offset")
    if newdata is not None:
        env = environment_of(fixed)

        def terms_with(extra: list[Value]) -> Call:
            return terms_within(
                fit.frame, to_formula(make_call("~", joined([fixed.args[0], *extra])), env)
            )

        levels = predictor_levels(terms_with([bar.args[0] for bar in bars]), fit.frame)
        frame = make_frame(
            terms_with([subbars(bar) for bar in bars]), newdata, na_action=na_action, levels=levels
        )
        offset = as_doubles(invoke("model.offset", frame) or 0.0)
    design = design_of(frame, fit.get("contrasts"), fixed)
    x = design.columns.matrix()[:, np.isin(design.names.data, as_strings(fit.names))]
    known = dict(zip(map(deparse, fit.get("bars").data), fit.get("b").data, strict=True))
    terms = {
        bar: Term(np.full(len(x), -1), row_count(b), np.zeros((len(x), shaped(b).shape[1])))
        for bar, b in known.items()
    }
    for bar in bars:
        if deparse(bar) not in known:
            raise RError(
                "random effects specified in re.form that were not present in original model"
            )
        term, effects = random_term(bar, frame), known[deparse(bar)]
        rows = as_integers(invoke("match", term.factor, dimnames_of(effects)[0], 0))
        if not allow_new and not rows.all():
            new = as_strings(
                invoke("unique", invoke("as.character", invoke("[", term.factor, rows == 0)))
            )
            raise RError("new levels detected in newdata: " + ", ".join(map(str, new)))
        terms[deparse(bar)] = Term(rows - 1, row_count(effects), term.numbers.columns)
    return Rows(frame, x, offset, list(terms.values()))


def _given(parameters: List | None, name: str, size: int, default: Any) -> Any:
    given = (
        default
        if parameters is None or parameters.get(name) is None
        else as_doubles(parameters.get(name))
    )
    if given is None or len(given) != size:
        raise RError(f"length mismatch in {name} (!={size})")
    return given


@builtin(
    """predict.merMod(object, newdata = NULL, newparams = NULL, re.form = NULL, random.only = FALSE,
    terms = NULL, type = c("link", "response"), allow.new.levels = FALSE, na.action = na.pass,
    se.fit = FALSE, ...)"""
)
def predict_mixed(
    x: Value,
    newdata: Value,
    _parameters: Unsupported,
    random: Value,
    random_only: bool,
    _terms: Unsupported,
    kind: Choice,
    allow_new: bool,
    na_action: Value,
    se_fit: bool,
    _dots: Ignored,
) -> Value:
    """Predict with the random terms in `re.form`: all for NULL, none for NA. New levels count as zero."""
    fit = Fit(x)
    rows = _rows(
        fit,
        newdata,
        bars_of(fit.get("formula") if random is None else random),
        allow_new,
        na_action,
    )
    eta = rows.random_part(fit) + (0 if random_only else rows.x @ fit.beta + rows.offset)
    link = fit.family.link if fit.family and kind == "response" else None

    def labelled(values: Array) -> Value:
        return (
            fit.by_row(values) if newdata is None else double(values, names=row_labels(rows.frame))
        )

    values = labelled(link.inverse(eta) if link else eta)
    if not se_fit:
        return values
    known = [
        Term(term.codes.clip(0), term.levels, term.columns * (term.codes >= 0)[:, None])
        for term in rows.terms
    ]
    errors = fit.sigma * np.sqrt(
        prediction_variances(fit, rows.x * (not random_only), random_design(known))
    )
    return record(
        {"fit": values, "se.fit": labelled(errors * np.abs(link.slope(eta)) if link else errors)}
    )


def _normal(count: int, size: int, sigma: float) -> Array:
    return as_doubles(invoke("rnorm", size * count)).reshape(count, size) * sigma


def _drawn_effects(terms: list[Term], theta: Array, sigma: float, count: int) -> Any:
    ends, factors = (
        np.cumsum([term.levels * term.width for term in terms]),
        triangles(theta, [term.width for term in terms]),
    )
    parts = zip(
        terms, factors, np.split(_normal(count, int(ends[-1]), sigma), ends, axis=1), strict=False
    )
    return sum(
        np.array([term.times(u.reshape(term.levels, -1) @ factor.T) for u in draws])
        for term, factor, draws in parts
    )


def _responses(eta: Array, family: Any, weights: Array, sigma: float, like: Value) -> list[Any]:
    """A draw for each row of `eta`. Binomial ones have the form of the response `like`."""
    size = eta.shape[1]
    mu = family.link.inverse(eta.ravel()).reshape(eta.shape) if family else eta
    if not family or family.name == "gaussian":
        return list(mu + _normal(len(eta), size, sigma) / np.sqrt(weights))
    if family.name == "poisson":
        return [invoke("rpois", size, each) for each in mu]
    if family.name == "Gamma":
        shape: Any = weights / sigma**2
        return [invoke("rgamma", size, shape, shape / each) for each in mu]
    if family.name.startswith("Negative Binomial"):
        shape = 1 / (as_number(family.distribution.variance(np.ones(1))) - 1)
        return [invoke("rnbinom", size, mu=each, size=shape) for each in mu]
    if family.name != "binomial":
        unsupported(f"simulating from the {family.name} family")
    drawn = [as_doubles(invoke("rbinom", size, weights, each)) for each in mu]
    if is_matrix(like):
        return [
            matrix(np.column_stack([each, weights - each]), None, dimnames_of(like)[1])
            for each in drawn
        ]
    return [
        make_factor(each + 1, attr(like, "levels")) if is_factor(like) else each / weights
        for each in drawn
    ]


def _simulations(drawn: list[Any], frame: List) -> Value:
    return data_frame({f"sim_{at}": each for at, each in enumerate(drawn, 1)}, row_labels(frame))


@builtin(
    """simulate.merMod(object, nsim = 1, seed = NULL, use.u = FALSE, re.form = NA, newdata = NULL,
    newparams = NULL, allow.new.levels = FALSE, na.action = na.pass)"""
)
def simulate_mixed(
    x: Value,
    count: int,
    seed: Value,
    same_effects: bool,
    random: Value,
    newdata: Value,
    parameters: List | None,
    allow_new: bool,
    na_action: Value,
) -> Value:
    """Draw `nsim` new responses, with new random effects but for those in `re.form` (all, if `use.u`)."""
    fit = Fit(x)
    if count < 1:
        raise RError("nsim must be positive")
    if seed is not None:
        invoke("set.seed", seed)
    every = fit.get("bars").data
    kept = list(every) if same_effects or random is None else bars_of(random)
    rows = _rows(fit, newdata, kept, allow_new, na_action)
    sigma = float(_given(parameters, "sigma", 1, [fit.sigma])[0])
    eta = np.tile(
        rows.x @ _given(parameters, "beta", len(fit.beta), fit.beta)
        + rows.offset
        + rows.random_part(fit),
        (count, 1),
    )
    if fresh := [deparse(bar) not in map(deparse, kept) for bar in every] * (
        len(kept) < len(every)
    ):
        frame = _rows(fit, newdata, list(every), True, na_action).frame
        terms = [random_term(bar, frame).numbers for bar in itertools.compress(every, fresh)]
        owners = np.repeat(fresh, [len(each) * (len(each) + 1) // 2 for each in fit.columns])
        theta = _given(parameters, "theta", len(fit.theta), fit.theta)[owners]
        eta += _drawn_effects(terms, theta, 1 if fit.family else sigma, count)
    weights = fit.array("weights")
    if newdata is not None and len(weights) != len(rows.x):
        if (weights != 1).any():
            unsupported("simulating for other rows from a model with weights or binomial totals")
        weights = np.ones(len(rows.x))
    return _simulations(_responses(eta, fit.family, weights, sigma, fit.frame.data[0]), rows.frame)


@builtin(
    "simulate.formula(object, nsim = 1, seed = NULL, newdata, newparams, family = gaussian, weights = NULL)"
)
def simulate_design(
    context: Context,
    formula: Call,
    count: int,
    seed: Value,
    newdata: List,
    parameters: List,
    family: Value,
    weights: Value,
) -> Value:
    """Draw responses for a planned study, from `~ x + (1 | g)` and a list of `beta`, `theta` and `sigma`."""
    if seed is not None:
        invoke("set.seed", seed)
    whole: Any = with_single_bars(
        Call(
            formula.fn,
            (make_call("numeric", row_count(newdata)), formula.args[-1]),
            None,
            formula.attrs,
        )
    )
    variables: Any = subbars(whole)
    model, chosen = (
        MixedModel(whole, make_frame(variables, newdata), None, None),
        Family(as_family(family, context.env)),
    )
    sigma = float(_given(parameters, "sigma", 1, [1.0])[0])
    eta = model.x @ _given(parameters, "beta", model.x.shape[1], None) + model.offset
    theta = _given(parameters, "theta", len(model.lower), None)
    eta = eta + _drawn_effects(
        model.numbers, theta, sigma if chosen.name == "gaussian" else 1, max(count, 1)
    )
    totals = np.resize(as_doubles(1.0 if weights is None else weights), model.rows)
    return _simulations(_responses(eta, chosen, totals, sigma, None), model.frame)
