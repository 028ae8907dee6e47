"""`gam`: penalised regression splines, with smoothing parameters chosen from the data."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from rlite.engine import Context, Promise, Unsupported, builtin, evaluate, invoke
from rlite.library.mgcv.smooths import built_smooths, penalty_axes
from rlite.library.stats.models.design import design_of
from rlite.library.stats.models.expansion import joined
from rlite.library.stats.models.families import Family, Start, as_family
from rlite.library.stats.models.formulas import (
    environment_of,
    factor_codes,
    has_intercept,
    has_response,
    keeping_terms,
    terms_of,
    to_formula,
)
from rlite.library.stats.models.frames import (
    frame_of_call,
    model_offset,
    model_response,
    model_weights,
    predictor_levels,
)
from rlite.library.stats.models.linear import checked_weights
from rlite.numerics.families import log_gamma
from rlite.numerics.smoothing.penalties import PenalisedModel, Response, first_guess, inverse_of
from rlite.numerics.triangular import cholesky_skipping
from rlite.syntax import parse_one
from rlite.toolkit.fields import without_nulls
from rlite.toolkit.fit_checks import own
from rlite.toolkit.wording import numbered, write
from rlite.values import (
    MISSING,
    Array,
    Call,
    List,
    RError,
    Value,
    as_doubles,
    as_int,
    as_string,
    as_strings,
    attr,
    data_frame,
    double,
    identical,
    is_call_to,
    length,
    make_call,
    make_list,
    record,
    row_count,
    shaped,
    unsupported,
)


def _split(formula: Call) -> tuple[Call, list[List], Call]:
    """The parametric terms, the smooth ones, and a formula with all the variables."""
    terms, env = terms_of(formula), environment_of(formula)
    if not has_response(terms):
        raise RError("the formula needs a response")
    variables, specs, plain = attr(terms, "variables").args, [], []
    for at, column in enumerate(factor_codes(terms).T):
        used = [variables[row] for row in np.flatnonzero(column)]
        if not any(is_call_to(each, "s", "te", "ti", "t2") for each in used):
            plain.append(at)
        elif len(used) > 1 or used[0].head == "t2":
            unsupported("t2(), and interactions of smooths other than by 'by'")
        else:
            specs.append(
                evaluate(Call(own("mgcv", used[0].head), used[0].args, used[0].names), env)
            )
    for a, b in itertools.permutations(specs, 2):
        inner, outer = (set(as_strings(each.get("term"))) for each in (a, b))
        kinds = {as_string(b.get("kind")), as_string(a.get("bs")), as_string(b.get("bs"))}
        if inner < outer and identical(a.get("by"), b.get("by")) and not kinds & {"ti", "re"}:
            unsupported("a smooth inside another; write the interaction with ti()")
    parametric = keeping_terms(terms, plain)
    names = [
        name
        for spec in specs
        for name in as_strings(spec.get("term")) + as_strings(spec.get("by"))
        if name != "NA"
    ]
    return (
        parametric,
        specs,
        to_formula(
            make_call("~", terms.args[0], joined([parametric.args[1], *map(parse_one, names)])), env
        ),
    )


def _saturated(family: Family, begun: Start) -> Callable[[float], float]:
    y, w = begun.y[begun.weights > 0], begun.weights[begun.weights > 0]
    if family.name in ("poisson", "binomial"):
        deviance = float(family.distribution.deviances(begun.y, begun.means, begun.weights).sum())
        misfit = family.aic(begun.y, begun.trials, begun.means, begun.weights, deviance)
        return lambda _: (deviance - misfit) / 2
    if family.name == "Gamma":
        return lambda scale: float(
            (w / scale * (np.log(w / scale) - 1) - log_gamma(w / scale) - np.log(y)).sum()
        )
    constant = np.log(w / y**3 if family.name == "inverse.gaussian" else w).sum()
    unit = 1 if family.name.startswith("quasi") else 2 * math.pi
    return lambda scale: float(constant - len(y) * np.log(unit * scale)) / 2


class Penalties:
    """Each smooth's penalties in place, and axes in which what they leave alone is exactly zero."""

    def __init__(self, smooths: list[List], x: Array) -> None:
        width = x.shape[1]
        self.plain, self.names, given = [], [], []
        axes, touched = np.eye(width), np.zeros(width, bool)
        for smooth in smooths:
            span, blocks = span_of(smooth), [shaped(each) for each in smooth.get("S").data]
            axes[span, span], touched[span] = penalty_axes(blocks, span.stop - span.start)
            label = as_string(smooth.get("label"))
            self.names += [label] if len(blocks) == 1 else numbered(len(blocks), label)
            given += np.resize(
                as_doubles(-1.0 if smooth.get("sp") is None else smooth.get("sp")), len(blocks)
            ).tolist()
            for block in blocks:
                self.plain.append(np.zeros((width, width)))
                self.plain[-1][span, span] = block
        gram = axes.T @ (x.T @ x) @ axes
        gram += np.diag(touched * (np.diag(gram) + 1))
        kept = cholesky_skipping(gram, 1e-12 * np.diag(gram))[1]
        self.axes, self.given = axes[:, kept], np.array(given)
        self.rotated = [
            (self.axes * touched[kept]).T @ each @ (self.axes * touched[kept])
            for each in self.plain
        ]


def span_of(smooth: List) -> slice:
    return slice(as_int(smooth.get("first.para")) - 1, as_int(smooth.get("last.para")))


def _pearson_scale(response: Response, eta: Array, left: float) -> float:
    """With Fletcher's (2012) correction."""
    mu, variance = response.link.inverse(eta), response.distribution.variance
    step = 1e-6 * np.abs(mu) + 1e-300
    skew = (
        (variance(mu + step) - variance(mu - step)) / (2 * step) * (response.y - mu) / variance(mu)
    ).mean()
    return float(
        response.prior @ ((response.y - mu) ** 2 / variance(mu)) / left / (1 + max(-0.9, skew))
    )


def _uncertain_smoothing(
    model: PenalisedModel, penalties: Penalties, logs: Array, free: Array, gram: Array, scale: float
) -> Array:
    """What estimating the smoothing parameters adds to the covariance (Wood, Pya and Saefken, 2016)."""
    gradient, smoothing = model.criterion(logs)[1], np.flatnonzero(free[: len(penalties.plain)])
    shifts = (penalties.axes @ model.shifts)[:, smoothing]
    values, vectors = np.linalg.eigh(model.hessian(logs, gradient, free))
    vectors = vectors[: len(smoothing)]
    first = shifts @ vectors[:, values > 0] / np.sqrt(values[values > 0])
    parts = [np.exp(log) * each for log, each in zip(logs, penalties.plain, strict=False)]
    if penalties.axes.shape[1] < len(gram):
        return first @ first.T
    root = np.linalg.inv(np.linalg.cholesky(sum(parts, gram))).T
    changes = [root.T @ parts[at] @ root for at in smoothing]
    slopes = np.array([root @ (np.triu(each) - np.diag(np.diag(each)) / 2) for each in changes])
    second = np.hstack(list(np.tensordot((vectors / np.sqrt(values.clip(0) + 0.1)).T, slopes, 1)))
    return first @ first.T + scale * second @ second.T


def _estimates(
    x: Array, penalties: Penalties, model: PenalisedModel, names: list[str]
) -> dict[str, Any]:
    response, free, axes = model.response, penalties.given < 0, penalties.axes
    guess = first_guess(response.expected(model.eta) @ x**2, penalties.plain)
    start, searched = np.where(free, guess, np.log(penalties.given.clip(1e-300))), free
    if model.method in ("REML", "ML") and not model.scale:
        level = response.link.link(np.full(len(x), response.y.mean()))
        start, searched = (
            np.append(start, np.log(response.deviance(level) / len(x) / 10)),
            np.append(free, True),
        )
    point, score, steps = model.search(start, searched)
    logs = point[: len(free)]
    beta = axes @ model.beta
    eta = x @ beta + response.offset
    weights, mu = response.expected(eta), response.link.inverse(eta)
    root = np.asarray(np.linalg.qr(x * np.sqrt(weights)[:, None], "r"))
    gram = root.T @ root
    inverse = axes @ inverse_of(axes.T @ gram @ axes + model.penalty)[0] @ axes.T
    influence = inverse @ gram
    edf = np.diag(influence)
    upper, corrected = 2 * edf - (influence * influence.T).sum(axis=1), None
    scale = model.scale or _pearson_scale(response, eta, len(x) - edf.sum())
    if model.method in ("REML", "ML") and free.any():
        corrected = scale * inverse + _uncertain_smoothing(
            model, penalties, point, searched, gram, scale
        )
    return {
        "coefficients": double(beta, names=names),
        "residuals": double((response.y - mu) / response.link.slope(eta)),
        "fitted.values": double(mu),
        "linear.predictors": double(eta),
        "deviance": response.deviance(eta),
        "iter": steps,
        "weights": weights,
        "prior.weights": response.prior,
        "y": double(response.y),
        "converged": steps < 200,
        "sig2": scale,
        "scale": scale,
        "scale.estimated": model.scale is None,
        "edf": double(edf, names=names),
        "edf1": double(upper, names=names),
        "edf2": None
        if corrected is None
        else min((corrected * gram).sum(axis=1) / scale, upper, key=np.sum),
        "hat": weights * (x @ inverse * x).sum(axis=1),
        "R": root,
        "sp": double(np.exp(logs[free]), names=list(itertools.compress(penalties.names, free))),
        "full.sp": double(np.exp(logs), names=penalties.names),
        "Vp": scale * inverse,
        "Ve": scale * influence @ inverse,
        "Vc": corrected,
        "rank": axes.shape[1],
        "gcv.ubre": double(
            [score], names=["GCV.Cp" if model.method in ("GCV", "UBRE") else model.method]
        ),
        "method": model.method,
        "df.residual": len(x) - edf.sum(),
    }


@builtin(
    """gam(formula, family = gaussian(), data = list(), weights = NULL, subset = NULL, na.action,
    offset = NULL, method = "GCV.Cp", optimizer = c("outer", "newton"), control = list(), scale = 0,
    select = FALSE, knots = NULL, sp = NULL, min.sp = NULL, H = NULL, gamma = 1,
    fit = TRUE, paraPen = NULL)"""
)
def gam(
    context: Context,
    formula: Value,
    family: Value = "gaussian",
    data: Value = None,
    _weights: Promise | None = None,
    _subset: Promise | None = None,
    na_action: Value = MISSING,
    _offset: Unsupported = None,
    method: str = "GCV.Cp",
    _optimizer: Unsupported = None,
    _control: Unsupported = None,
    scale: float = 0.0,
    select: bool = False,
    knots: List | None = None,
    sp: Value = None,
    _least: Unsupported = None,
    _fixed: Unsupported = None,
    gamma: float = 1.0,
    _fit: Unsupported = None,
    _parametric: Unsupported = None,
) -> Value:
    """Fit an additive model of penalised splines, as smooth as "GCV.Cp", "REML" or "ML" finds best.

    `select` lets a smooth shrink to nothing, and `sp` fixes smoothing parameters.
    """
    chosen, formula = Family(as_family(family, context.env)), to_formula(formula, context.env)
    if method not in ("GCV.Cp", "REML", "ML") or (gamma != 1 and method != "GCV.Cp"):
        unsupported(f'method = "{method}"' + " with 'gamma'" * (gamma != 1))
    parametric, specs, whole = _split(formula)
    frame = frame_of_call(context, whole, data, na_action, ("weights",))
    if row_count(frame) < 2:
        raise RError("Not enough (non-NA) data to do anything meaningful")
    design, weights = design_of(frame, None, parametric), checked_weights(model_weights(frame))
    blocks, names, smooths = [design.columns.matrix()], design.names.data.tolist(), []
    for smooth, columns in (
        each for spec in specs for each in built_smooths(spec, frame, knots or List([]), select)
    ):
        span = {"first.para": len(names) + 1, "last.para": len(names) + columns.shape[1]}
        smooths.append(record(dict(smooth.items()) | span, "mgcv.smooth"))
        blocks.append(columns)
        names += numbered(columns.shape[1], as_string(smooth.get("label")) + ".")
    x = np.hstack(blocks)
    begun = chosen.start(
        model_response(frame),
        np.ones(len(x)) if weights is None else weights,
        dict.fromkeys(("start", "etastart", "mustart")),
    )
    if not (np.isfinite(x).all() and np.isfinite(begun.y).all()):
        raise RError("NA/NaN/Inf in the data")
    offset = np.broadcast_to(as_doubles(model_offset(frame) or 0.0), len(x))
    is_linear = (chosen.name, as_string(chosen.object.get("link"))) == ("gaussian", "identity")
    response, penalties = (
        Response(begun.y, begun.weights, offset, chosen.link, chosen.distribution, is_linear),
        Penalties(smooths, x),
    )
    if sp is not None:
        if length(sp) != len(penalties.given):
            raise RError("incorrect number of smoothing parameters supplied")
        penalties.given = np.where(penalties.given < 0, as_doubles(sp), penalties.given)
    known = chosen.fixed_dispersion
    if scale and (method == "GCV.Cp" or known is None):
        known = scale if scale > 0 else None
    method = method if method != "GCV.Cp" else "UBRE" if known else "GCV"
    model = PenalisedModel(
        x @ penalties.axes,
        penalties.rotated,
        response,
        chosen.link.link(begun.means),
        method,
        known,
        gamma,
        _saturated(chosen, begun),
    )
    try:
        fields = _estimates(x, penalties, model, names)
    except np.linalg.LinAlgError as error:
        raise RError(f"the model could not be fitted: {error}") from None
    level = np.full(
        len(x), chosen.link.link(np.array([np.average(begun.y, weights=begun.weights)]))[0]
    )
    if has_intercept(parametric) and offset.any():
        null = PenalisedModel(
            np.ones((len(x), 1)), [], response, level, method, known, 1, model.saturated
        )
        level = null.solve(np.zeros((1, 1)))[0] + offset
    criterion = chosen.aic(
        begun.y, begun.trials, fields["fitted.values"].data, begun.weights, fields["deviance"]
    )
    fields |= {
        "family": chosen.object,
        "null.deviance": response.deviance(level if has_intercept(parametric) else offset),
        "df.null": len(x) - has_intercept(parametric),
        "aic": criterion + 2 * fields["edf"].data.sum(),
        "nsdf": design.columns.width,
        "smooth": make_list(smooths),
        "formula": formula,
        "model": frame,
        "na.action": attr(frame, "na.action"),
        "terms": attr(frame, "terms"),
        "pterms": parametric,
        "assign": design.assign,
        "offset": np.array(offset),
        "contrasts": design.contrasts,
        "xlevels": predictor_levels(parametric, frame),
        "call": context.matched_call(),
    }
    return record(without_nulls(fields), ["gam", "glm", "lm"])


@builtin('gamSim(eg = 1, n = 400, dist = "normal", scale = 2, verbose = TRUE)')
def simulate_example(
    _example: Unsupported, size: int, distribution: str, scale: float, verbose: bool
) -> Value:
    """Draw from Gu and Wahba's additive model, with "normal", "poisson" or "binary" responses."""
    if distribution not in ("normal", "poisson", "binary"):
        raise RError("dist not recognised")
    if verbose:
        write("Gu & Wahba 4 term additive model\n")
    x = [as_doubles(invoke("runif", size)) for _ in range(4)]
    bumps = 0.2 * x[2] ** 11 * (10 * (1 - x[2])) ** 6 + 10 * (10 * x[2]) ** 3 * (1 - x[2]) ** 10
    parts = [2 * np.sin(np.pi * x[0]), np.exp(2 * x[1]), bumps, 0 * x[3]]
    f = parts[0] + parts[1] + parts[2]
    if distribution == "normal":
        y = f + as_doubles(invoke("rnorm", size, 0, scale))
    else:
        f = (f - 5 * (distribution == "binary")) * scale
        y = (
            invoke("rpois", size, np.exp(f))
            if distribution == "poisson"
            else invoke("rbinom", size, 1, 1 / (1 + np.exp(-f)))
        )
    return data_frame(
        {"y": y}
        | {f"x{at}": each for at, each in enumerate(x)}
        | {"f": f}
        | {f"f{at}": each for at, each in enumerate(parts)}
    )
