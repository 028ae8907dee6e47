"""An additive model: from its formula to its columns, its search and its estimates."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from rlite.engine import Context, evaluate, invoke
from rlite.library.mgcv.families import with_shape
from rlite.library.mgcv.penalties import Penalties, parametric_penalties
from rlite.library.mgcv.smooths import built_smooths, identifiable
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
from rlite.numerics.smoothing.penalties import (
    Outcome,
    PenalisedModel,
    Response,
    first_guess,
    inverse_of,
)
from rlite.numerics.solvers.brent import find_minimum
from rlite.syntax import parse_one
from rlite.toolkit.fit_checks import own
from rlite.toolkit.progress import Progress
from rlite.toolkit.wording import numbered
from rlite.values import (
    Array,
    Call,
    List,
    RError,
    Value,
    as_doubles,
    as_flag,
    as_string,
    as_strings,
    attr,
    character,
    double,
    is_call_to,
    make_call,
    make_list,
    record,
    row_count,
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
    if family.name in ("poisson", "binomial") or family.name.startswith("Negative Binomial"):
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
    model: PenalisedModel, penalties: Penalties, found: Outcome, gram: Array, scale: float
) -> Array:
    """What estimating the smoothing parameters adds to the covariance (Wood, Pya and Saefken, 2016)."""
    logs, smoothing = found.logs, np.flatnonzero(penalties.given < 0)
    shifts = (penalties.axes @ model.shifts)[:, smoothing]
    values, vectors = np.linalg.eigh(found.hessian)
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


def _search(
    x: Array, penalties: Penalties, model: PenalisedModel, near: Outcome | None = None
) -> Outcome:
    response, free = model.response, penalties.given < 0
    guess = first_guess(response.expected(model.eta) @ x**2, penalties.blocks)
    guess = np.bincount(penalties.owners, guess) / np.bincount(penalties.owners)
    start = np.where(free, np.resize(guess, len(free)), np.log(penalties.given.clip(1e-300)))
    if model.method in ("REML", "ML") and not model.scale:
        level = response.link.link(np.full(len(x), response.y.mean()))
        start, free = (
            np.append(start, np.log(response.deviance(level) / len(x) / 10)),
            np.append(free, True),
        )
    return model.search(start if near is None else near.logs, free)


def _estimates(
    x: Array, penalties: Penalties, model: PenalisedModel, found: Outcome, names: list[str]
) -> dict[str, Any]:
    response, free, axes = model.response, penalties.given < 0, penalties.axes
    logs, score, steps = found.logs[: len(free)], found.score, found.steps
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
        corrected = scale * inverse + _uncertain_smoothing(model, penalties, found, gram, scale)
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
        "full.sp": double(np.exp(logs)[penalties.owners] + penalties.least, names=penalties.labels),
        "Vp": scale * inverse,
        "Ve": scale * influence @ inverse,
        "Vc": corrected,
        "rank": axes.shape[1],
        "gcv.ubre": double(
            [score], names=["GCV.Cp" if model.method in ("GCV", "UBRE") else model.method]
        ),
        "method": model.method,
        "optimizer": "magic" if model.is_direct else character(["outer", "newton"]),
        "outer.info": record({"iter": steps, "grad": found.gradient, "hess": found.hessian}),
        "reml.scale": model.likelihood_scale,
        "df.residual": len(x) - edf.sum(),
    }


class AdditiveModel:
    """The frame, the columns and the penalties of a formula with smooth terms."""

    def __init__(
        self,
        context: Context,
        formula: Value,
        family: Value,
        data: Value,
        na_action: Value,
        knots: List | None,
        select: bool,
        penalised: List | None,
        drop_unused: bool,
    ) -> None:
        self.call, self.formula = context.matched_call(), to_formula(formula, context.env)
        self.family = Family(as_family(family, context.env))
        self.parametric, specs, whole = _split(self.formula)
        self.frame = frame = frame_of_call(
            context, whole, data, na_action, ("weights", "offset"), drop_unused=drop_unused
        )
        if row_count(frame) < 2:
            raise RError("Not enough (non-NA) data to do anything meaningful")
        self.design, weights = (
            design_of(frame, None, self.parametric),
            checked_weights(model_weights(frame)),
        )
        blocks, self.names, self.smooths = (
            [self.design.columns.matrix()],
            self.design.names.data.tolist(),
            [],
        )
        built = [
            each for spec in specs for each in built_smooths(spec, specs, frame, knots or List([]))
        ]
        for smooth, columns in identifiable(built, select):
            span = {
                "first.para": len(self.names) + 1,
                "last.para": len(self.names) + columns.shape[1],
            }
            self.smooths.append(record(dict(smooth.items()) | span, "mgcv.smooth"))
            blocks.append(columns)
            self.names += numbered(columns.shape[1], as_string(smooth.get("label")) + ".")
        self.x = x = np.hstack(blocks)
        self.begun = self.family.start(
            model_response(frame),
            np.ones(len(x)) if weights is None else weights,
            dict.fromkeys(("start", "etastart", "mustart")),
        )
        if not (np.isfinite(x).all() and np.isfinite(self.begun.y).all()):
            raise RError("NA/NaN/Inf in the data")
        self.offset = np.broadcast_to(as_doubles(model_offset(frame) or 0.0), len(x))
        self.penalties = Penalties(
            parametric_penalties(penalised, self.parametric, self.design) + self.smooths, x
        )

    def problem(
        self, method: str, scale: float, gamma: float, eta: Array | None = None
    ) -> PenalisedModel:
        family, begun, known = self.family, self.begun, self.family.fixed_dispersion
        is_linear = (family.name, as_string(family.object.get("link"))) == ("gaussian", "identity")
        if scale and (method == "GCV.Cp" or known is None):
            known = scale if scale > 0 else None
        return PenalisedModel(
            self.x @ self.penalties.axes,
            self.penalties.rotated(),
            Response(
                begun.y, begun.weights, self.offset, family.link, family.distribution, is_linear
            ),
            family.link.link(begun.means) if eta is None else eta,
            method if method != "GCV.Cp" else "UBRE" if known else "GCV",
            known,
            gamma,
            _saturated(family, begun),
        )

    def _with_best_shape(self, method: str, gamma: float) -> tuple[PenalisedModel, Outcome]:
        """Search a negative binomial's shape, and the smoothing parameters at each."""
        last: list[Any] = []
        with Progress("gam", 25) as bar:

            def score(log_shape: float) -> float:
                self.family = Family(with_shape(self.family.object, float(np.exp(log_shape))))
                model = self.problem(method, 0, gamma, last[0].eta if last else None)
                last[:] = model, _search(self.x, self.penalties, model, last[1] if last else None)
                bar.advance()
                return float(last[1].score)

            score(find_minimum(score, -7, 15, 1e-5))
        model = self.problem(method, 0, gamma)
        return model, _search(self.x, self.penalties, model)

    def _by_working_models(self, model: PenalisedModel) -> Outcome:
        """Choose the smoothness anew for each step of reweighting (Wood, Goude and Shaw, 2015)."""
        response, before = model.response, np.inf
        found: Any = None
        identity = Family(invoke("gaussian"))
        for _ in range(200):
            weights = response.expected(model.eta)
            z = model.eta + response.score(model.eta) / np.where(weights > 0, weights, 1)
            working = PenalisedModel(
                model.x,
                model.penalties,
                Response(z, weights, self.offset, identity.link, identity.distribution, True),
                model.eta,
                model.method,
                model.scale,
                model.gamma,
                lambda scale: -len(self.x) * math.log(2 * math.pi * scale) / 2,
            )
            found = _search(self.x, self.penalties, working, found)
            model.beta, model.penalty, model.shifts = working.beta, working.penalty, working.shifts
            model.eta = model.x @ model.beta + self.offset
            deviance = response.deviance(model.eta)
            if abs(deviance - before) < 1e-7 * (0.1 + deviance):
                break
            before = deviance
        model.likelihood_scale = working.likelihood_scale
        return (
            found._replace(score=model.criterion(found.logs)[0])
            if model.method.endswith("ML")
            else found
        )

    def fitted(
        self, method: str, scale: float, gamma: float, *, by_steps: bool = False
    ) -> dict[str, Any]:
        has_shape = self.family.object.get("n.theta") is not None
        method = "REML" if has_shape and method == "GCV.Cp" else method
        is_shape_free = has_shape and as_flag(self.family.object.get("n.theta"))
        try:
            if is_shape_free:
                model, found = self._with_best_shape(method, gamma)
            elif not (model := self.problem(method, scale, gamma)).response.is_linear and by_steps:
                found = self._by_working_models(model)
            else:
                found = _search(self.x, self.penalties, model)
            fields = _estimates(self.x, self.penalties, model, found, self.names)
        except np.linalg.LinAlgError as error:
            raise RError(f"the model could not be fitted: {error}") from None
        begun, rows, intercept = self.begun, len(self.x), has_intercept(self.parametric)
        level = np.full(
            rows, self.family.link.link(np.array([np.average(begun.y, weights=begun.weights)]))[0]
        )
        if intercept and self.offset.any():
            null = PenalisedModel(
                np.ones((rows, 1)), [], model.response, level, model.method, 1, 1, model.saturated
            )
            level = null.solve(np.zeros((1, 1)))[0] + self.offset
        misfit = fields["deviance"]
        if self.family.name in ("Gamma", "inverse.gaussian", "gaussian" if model.scale else ""):
            # The likelihoods take the scale to be the mean deviance, so it is passed as that.
            by_likelihood = model.method in ("REML", "ML") and not model.scale
            misfit = fields["reml.scale" if by_likelihood else "scale"] * begun.weights.sum()
        criterion = self.family.aic(
            begun.y, begun.trials, fields["fitted.values"].data, begun.weights, misfit
        )
        return fields | {
            "family": self.family.object,
            "null.deviance": model.response.deviance(level if intercept else self.offset),
            "df.null": rows - intercept,
            "aic": criterion + 2 * (fields["edf"].data.sum() + is_shape_free),
            "nsdf": self.design.columns.width,
            "cmX": double(self.x.mean(axis=0), names=self.names),
            "smooth": make_list(self.smooths),
            "formula": self.formula,
            "model": self.frame,
            "na.action": attr(self.frame, "na.action"),
            "terms": attr(self.frame, "terms"),
            "pterms": self.parametric,
            "assign": self.design.assign,
            "offset": np.array(self.offset),
            "contrasts": self.design.contrasts,
            "xlevels": predictor_levels(self.parametric, self.frame),
            "call": self.call,
        }
