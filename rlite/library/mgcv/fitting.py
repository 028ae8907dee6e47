"""`gam` and `bam`: penalised regression splines, with smoothing parameters chosen from the data."""

from __future__ import annotations

import copy

import numpy as np

from rlite.engine import Context, Ignored, Promise, Unsupported, builtin
from rlite.library.mgcv.models import AdditiveModel
from rlite.toolkit.fields import without_nulls
from rlite.values import (
    MISSING,
    Foreign,
    List,
    RError,
    Value,
    as_doubles,
    double,
    identical,
    make_list,
    matrix,
    record,
    unsupported,
)


def _set_aside(model: AdditiveModel) -> Value:
    given = model.penalties.given
    parts = {
        "X": matrix(model.x, None, model.names),
        "y": double(model.begun.y),
        "smooth": make_list(model.smooths),
    }
    fixed = double(np.log(np.where(given < 0, 1, given)))
    return record(parts | {"lsp0": fixed, "model": Foreign((model, parts))}, "gam.prefit")


def _taken_up(prepared: List) -> AdditiveModel:
    """Of a model that was set up with `fit = FALSE`, only `lsp0` may have been changed."""
    held = prepared.get("model")
    if not (isinstance(held, Foreign) and isinstance(held.target, tuple)):
        raise RError("G must come from gam(fit = FALSE), in this session")
    model, parts = held.target
    if len(prepared) != len(parts) + 2 or not all(
        identical(prepared.get(name), each) for name, each in parts.items()
    ):
        unsupported("changing other parts of G than lsp0")
    model = copy.copy(model)
    model.penalties = penalties = copy.copy(model.penalties)
    logs = np.resize(as_doubles(prepared.get("lsp0")), len(penalties.given))
    penalties.given, penalties.plain = (
        np.where(penalties.given < 0, -1, np.exp(logs)),
        list(penalties.plain),
    )
    return model


@builtin(
    """gam(formula, family = gaussian(), data = list(), weights = NULL, subset = NULL, na.action,
    offset = NULL, method = "GCV.Cp", optimizer = c("outer", "newton"), control = list(), scale = 0,
    select = FALSE, knots = NULL, sp = NULL, min.sp = NULL, H = NULL, gamma = 1,
    fit = TRUE, paraPen = NULL, G = NULL, drop.unused.levels = TRUE)"""
)
def gam(
    context: Context,
    formula: Value = None,
    family: Value = "gaussian",
    data: Value = None,
    _weights: Promise | None = None,
    _subset: Promise | None = None,
    na_action: Value = MISSING,
    _offset: Promise | None = None,
    method: str = "GCV.Cp",
    _optimizer: Unsupported = None,
    _control: Unsupported = None,
    scale: float = 0.0,
    select: bool = False,
    knots: List | None = None,
    sp: Value = None,
    least: Value = None,
    _fixed: Unsupported = None,
    gamma: float = 1.0,
    is_fitted: bool = True,
    penalised: List | None = None,
    prepared: List | None = None,
    drop_unused: bool = True,
) -> Value:
    """Fit an additive model of penalised splines, as smooth as "GCV.Cp", "REML" or "ML" finds best.

    `select` lets a smooth shrink to nothing, `sp` fixes smoothing parameters, and a `gamma` above one
    asks for smoother fits.
    """
    if method not in ("GCV.Cp", "REML", "ML"):
        unsupported(f'method = "{method}"')
    if prepared is None:
        model = AdditiveModel(
            context, formula, family, data, na_action, knots, select, penalised, drop_unused
        )
    else:
        model = _taken_up(prepared)
    model.penalties.set(sp, least)
    if not is_fitted:
        return _set_aside(model)
    return record(without_nulls(model.fitted(method, scale, gamma)), ["gam", "glm", "lm"])


@builtin(
    """bam(formula, family = gaussian(), data = list(), weights = NULL, subset = NULL,
    na.action = na.omit, offset = NULL, method = "fREML", control = list(), select = FALSE, scale = 0,
    gamma = 1, knots = NULL, sp = NULL, min.sp = NULL, paraPen = NULL, rho = 0, discrete = FALSE,
    nthreads = 1, drop.unused.levels = TRUE)"""
)
def bam(
    context: Context,
    formula: Value,
    family: Value = "gaussian",
    data: Value = None,
    _weights: Promise | None = None,
    _subset: Promise | None = None,
    na_action: Value = "na.omit",
    _offset: Promise | None = None,
    method: str = "fREML",
    _control: Unsupported = None,
    select: bool = False,
    scale: float = 0.0,
    gamma: float = 1.0,
    knots: List | None = None,
    sp: Value = None,
    least: Value = None,
    penalised: List | None = None,
    _rho: Unsupported = None,
    _discrete: Unsupported = None,
    _threads: Ignored = None,
    drop_unused: bool = True,
) -> Value:
    """Like `gam`, for many rows: the smoothness is chosen for each step's working linear model."""
    if method not in ("fREML", "GCV.Cp", "REML", "ML"):
        unsupported(f'method = "{method}"')
    model = AdditiveModel(
        context, formula, family, data, na_action, knots, select, penalised, drop_unused
    )
    if model.family.object.get("n.theta"):
        unsupported("estimating a negative binomial's shape in bam()")
    model.penalties.set(sp, least)
    fields = model.fitted(method.removeprefix("f"), scale, gamma, by_steps=True)
    if fields["reml.scale"] and fields["scale.estimated"]:
        change = fields["reml.scale"] / fields["scale"]
        fields |= {
            name: fields[name] * change
            for name in ("sig2", "scale", "Vp", "Ve", "Vc")
            if fields[name] is not None
        }
    if method == "fREML":
        fields |= {"method": method, "gcv.ubre": double(fields["gcv.ubre"].data, names=[method])}
    return record(without_nulls(fields), ["bam", "gam", "glm", "lm"])
