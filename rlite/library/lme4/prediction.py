"""Predicting and simulating from mixed models."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Choice, Ignored, Unsupported, builtin, invoke
from rlite.library.lme4.fitting import Fit
from rlite.library.lme4.formulas import bars_of, random_term, subbars, terms_within
from rlite.library.stats.models.design import design_of
from rlite.library.stats.models.expansion import joined
from rlite.library.stats.models.formulas import delete_response, environment_of, to_formula
from rlite.library.stats.models.frames import make_frame, predictor_levels
from rlite.numerics.mixed_models import triangles
from rlite.syntax import deparse
from rlite.values import (
    Array,
    Call,
    List,
    RError,
    Value,
    as_doubles,
    as_integers,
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
    row_labels,
    shaped,
)


def _predictor(
    fit: Fit, newdata: Value, bars: list[Call], allow_new: bool, na_action: Value
) -> tuple[Array, List]:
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
    eta = (
        design.columns.matrix()[:, np.isin(design.names.data, as_strings(fit.names))] @ fit.beta
        + offset
    )
    known = dict(zip(map(deparse, fit.get("bars").data), fit.get("b").data, strict=True))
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
        eta += term.numbers._replace(codes=rows).times(np.insert(shaped(effects), 0, 0, axis=0))
    return eta, frame


@builtin(
    """predict.merMod(object, newdata = NULL, newparams = NULL, re.form = NULL, random.only = FALSE,
    type = c("link", "response"), allow.new.levels = FALSE, na.action = na.pass, se.fit = FALSE, ...)"""
)
def predict_mixed(
    x: Value,
    newdata: Value,
    _parameters: Unsupported,
    random: Value,
    _only: Unsupported,
    kind: Choice,
    allow_new: bool,
    na_action: Value,
    _se: Unsupported,
    _dots: Ignored,
) -> Value:
    """Predict with the random terms in `re.form`: all for NULL, none for NA. New levels count as zero."""
    fit = Fit(x)
    eta, frame = _predictor(
        fit,
        newdata,
        bars_of(fit.get("formula") if random is None else random),
        allow_new,
        na_action,
    )
    values = fit.family.link.inverse(eta) if fit.family and kind == "response" else eta
    return fit.by_row(values) if newdata is None else double(values, names=row_labels(frame))


@builtin(
    "simulate.merMod(object, nsim = 1, seed = NULL, use.u = FALSE, re.form = NA, newdata = NULL, ...)"
)
def simulate_mixed(
    x: Value,
    count: int,
    seed: Value,
    same_effects: bool,
    _random: Unsupported,
    _newdata: Unsupported,
    _dots: Ignored,
) -> Value:
    """Draw `nsim` new responses, with new random effects unless `use.u`."""
    fit = Fit(x)
    if seed is not None:
        invoke("set.seed", seed)

    def normal(size: int) -> Array:
        return as_doubles(invoke("rnorm", size * count)).reshape(count, size) * fit.sigma

    eta, weights = np.tile(fit.array("eta"), (count, 1)), fit.array("weights")
    if not same_effects:
        terms = fit.model().numbers
        eta[:] = fit.array("X") @ fit.beta + fit.array("offset")
        ends = np.cumsum([term.levels * term.width for term in terms])
        factors = triangles(fit.theta, [term.width for term in terms])
        for term, factor, draws in zip(
            terms, factors, np.split(normal(int(ends[-1])), ends, axis=1), strict=False
        ):
            eta += [term.times(u.reshape(term.levels, -1) @ factor.T) for u in draws]
    if not fit.family:
        drawn: Any = eta + normal(fit.rows) / np.sqrt(weights)
    elif fit.family.name == "poisson":
        drawn = [invoke("rpois", fit.rows, fit.family.link.inverse(each)) for each in eta]
    else:
        drawn = [
            as_doubles(invoke("rbinom", fit.rows, weights, fit.family.link.inverse(each)))
            for each in eta
        ]
        response = fit.frame.data[0]
        if is_matrix(response):
            drawn = [
                matrix(np.column_stack([each, weights - each]), *dimnames_of(response))
                for each in drawn
            ]
        else:
            drawn = [
                make_factor(each + 1, attr(response, "levels"))
                if is_factor(response)
                else each / weights
                for each in drawn
            ]
    return data_frame(
        {f"sim_{at}": each for at, each in enumerate(drawn, 1)}, row_labels(fit.frame)
    )
