"""Predicting from additive models, and plotting their smooths."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Choice, Dots, Ignored, builtin, invoke
from rlite.library.mgcv.fitting import span_of
from rlite.library.mgcv.reports import gam_covariance
from rlite.library.mgcv.smooths import columns_of_smooth
from rlite.library.stats.models.design import design_of
from rlite.library.stats.models.families import Family
from rlite.library.stats.models.formulas import delete_response, has_intercept, term_labels
from rlite.library.stats.models.frames import frame_for_prediction, model_offset
from rlite.library.stats.models.generics import padded
from rlite.toolkit.fields import numbers
from rlite.toolkit.fit_checks import fit_of_class
from rlite.toolkit.wording import formatted
from rlite.values import (
    NA,
    Array,
    Function,
    List,
    RError,
    Value,
    array_attrs,
    as_doubles,
    as_flag,
    as_int,
    as_integers,
    as_string,
    as_strings,
    character,
    data_frame,
    double,
    integer,
    length,
    make_list,
    matrix,
    names_attr,
    record,
    row_labels,
    shaped,
    warn,
    with_attr,
)


def _columns(fit: List, frame: List) -> Array:
    design = design_of(frame, fit.get("contrasts"), delete_response(fit.get("pterms")))
    return np.hstack(
        [
            design.columns.matrix(),
            *(columns_of_smooth(each, frame) for each in fit.get("smooth").data),
        ]
    )


def _errors(x: Array, covariance: Array) -> Array:
    return np.sqrt((x @ covariance * x).sum(axis=1).clip(0))


@builtin(
    """predict.gam(object, newdata, type = c("link", "response", "terms", "lpmatrix"), se.fit = FALSE,
    terms = NULL, exclude = NULL, na.action = na.pass, unconditional = FALSE, ...)"""
)
def predict_gam(
    x: Value,
    newdata: Value = None,
    kind: Choice = "link",
    se_fit: bool = False,
    terms: Value = None,
    exclude: Value = None,
    na_action: Value = "na.pass",
    unconditional: bool = False,
    _dots: Ignored = None,
) -> Value:
    """Predict the link, the mean or each term, or give the columns ("lpmatrix"); `exclude` zeroes terms."""
    fit = fit_of_class(x, "gam")
    frame = fit.get("model") if newdata is None else frame_for_prediction(fit, newdata, na_action)
    design, beta, labels = _columns(fit, frame), numbers(fit, "coefficients"), row_labels(frame)
    covariance, owners = (
        shaped(gam_covariance(fit, False, unconditional)),
        as_integers(fit.get("assign")),
    )
    parts = {
        name: np.flatnonzero(owners == at)
        for at, name in enumerate(["(Intercept)", *term_labels(fit.get("pterms"))])
    }
    parts |= {
        as_string(each.get("label")): np.arange(len(beta))[span_of(each)]
        for each in fit.get("smooth").data
    }
    for name in list(parts):
        if name in as_strings(exclude) or (terms is not None and name not in as_strings(terms)):
            design[:, parts.pop(name)] = 0
    parts.pop("(Intercept)", None)
    omitted = fit.get("na.action") if newdata is None else None
    if kind == "lpmatrix":
        return padded(omitted, matrix(design, labels, names_attr(fit.get("coefficients"))))
    if kind == "terms":
        values = np.array([design[:, at] @ beta[at] for at in parts.values()]).reshape(
            -1, len(design)
        )
        errors = np.array(
            [_errors(design[:, at], covariance[np.ix_(at, at)]) for at in parts.values()]
        ).reshape(values.shape)
        results = [
            padded(omitted, matrix(each.T, labels, list(parts))) for each in (values, errors)
        ]
    else:
        values, errors = (
            design @ beta + as_doubles(model_offset(frame) or 0.0),
            _errors(design, covariance),
        )
        if kind == "response":
            link = Family(fit.get("family")).link
            values, errors = link.inverse(values), errors * np.abs(link.slope(values))
        results = [
            padded(omitted, double(each, array_attrs((len(each),), (labels,))))
            for each in (values, errors)
        ]
    result = record({"fit": results[0], "se.fit": results[1]}) if se_fit else results[0]
    if kind == "terms" and has_intercept(fit.get("pterms")):
        result = with_attr(result, "constant", double(beta[:1], names=["(Intercept)"]))
    return result


@builtin("model.matrix.gam(object, ...)")
def gam_matrix(x: Value, _dots: Ignored) -> Value:
    """Give the parametric columns and those of the smooths."""
    return predict_gam(x, None, "lpmatrix")


def _on_grid(fit: List, smooth: List, count: int, with_mean: bool) -> dict[str, Any]:
    """A smooth of one or two variables over their ranges, with its standard errors."""
    terms, span, frame = as_strings(smooth.get("term")), span_of(smooth), fit.get("model")
    raw = [as_doubles(frame.get(term)) for term in terms]
    axes = [np.linspace(each.min(), each.max(), count) for each in raw]
    grid: dict[Any, Any] = {
        term: each.ravel() for term, each in zip(terms, np.meshgrid(*axes), strict=True)
    }
    if as_string(smooth.get("by")) != "NA":
        grid[as_string(smooth.get("by"))] = invoke(
            "rep", smooth.get("by.level") or 1.0, count ** len(terms)
        )
    own = columns_of_smooth(smooth, data_frame(grid))
    rows = np.zeros((len(own), length(fit.get("coefficients"))))
    if with_mean:
        rows += _columns(fit, frame).mean(axis=0) * (
            np.arange(rows.shape[1]) < as_int(fit.get("nsdf"))
        )
    rows[:, span] = own
    found = {
        "fit": own @ numbers(fit, "coefficients")[span],
        "se": _errors(rows, shaped(fit.get("Vp"))),
        "raw": raw[0],
        "xlab": terms[0],
    }
    return dict(zip("xy", axes, strict=False)) | found


@builtin(
    """plot.gam(x, residuals = FALSE, rug = NULL, se = TRUE, pages = 0, select = NULL, scale = -1, n = 100,
    n2 = 40, pers = FALSE, xlab = NULL, ylab = NULL, main = NULL, ylim = NULL, all.terms = FALSE,
    shade = FALSE, shade.col = "gray80", shift = 0, trans = I, seWithMean = FALSE, scheme = 0, ...)""",
    visible=False,
)
def plot_gam(
    x: Value,
    residuals: bool,
    rug: bool | None,
    se: float,
    pages: int,
    select: Value,
    scale: float,
    count: int,
    count2: int,
    perspective: bool,
    xlab: Value,
    ylab: Value,
    main: Value,
    ylim: Value,
    all_terms: bool,
    shade: bool,
    shade_colour: Value,
    shift: float,
    transform: Function,
    with_mean: bool,
    scheme: int,
    dots: Dots,
) -> Value:
    """Plot each smooth: a curve with two standard errors, contours, or a Q-Q plot of random effects."""
    fit = fit_of_class(x, "gam")
    smooths, beta, frame = fit.get("smooth").data, numbers(fit, "coefficients"), fit.get("model")
    plain = term_labels(fit.get("pterms")) * all_terms
    if not smooths and not plain:
        raise RError("No terms to plot - nothing for plot.gam() to do.")
    panels, heights = [], {}
    for at, smooth in enumerate(smooths):
        width = 0 if as_flag(smooth.get("random")) else as_int(smooth.get("dim"))
        panel = (
            _on_grid(fit, smooth, count if width == 1 else count2, with_mean)
            if width in (1, 2)
            else {}
        )
        if width == 1:
            panel["se"] = panel["se"] * (2 if se == 1 else se)
            if residuals and as_string(smooth.get("by")) == "NA":
                own = columns_of_smooth(smooth, frame) @ beta[span_of(smooth)]
                panel["p.resid"] = own + numbers(fit, "residuals") * np.sqrt(
                    numbers(fit, "weights") / numbers(fit, "weights").mean()
                )
            heights[at] = np.concatenate(
                [panel["fit"] - panel["se"], panel["fit"] + panel["se"], panel.get("p.resid", [])]
            )
        panels.append(panel)

    def shown(values: Array) -> Array:
        return as_doubles(invoke(transform, values + shift))

    wanted = np.arange(len(smooths) + len(plain)) if select is None else as_integers(select) - 1
    each_page, saved = -(-len(wanted) // max(pages, 1)), None
    if pages and each_page > 1:
        columns = int(np.ceil(np.sqrt(each_page)))
        saved = invoke("par", mfrow=integer([-(-each_page // columns), columns]))
    for at in (int(each) for each in wanted if 0 <= each < len(smooths)):
        smooth, panel, terms = smooths[at], panels[at], as_strings(smooths[at].get("term"))
        edf = formatted(numbers(fit, "edf")[span_of(smooth)].sum().round(2))
        title = as_string(smooth.get("label")).replace(")", f",{edf})", 1)
        if as_flag(smooth.get("random")):
            invoke(
                "qqnorm",
                beta[span_of(smooth)],
                main=main or title,
                xlab="Gaussian quantiles",
                ylab="effects",
            )
            invoke("qqline", beta[span_of(smooth)])
        elif len(terms) == 2:
            surface = panel["x"], panel["y"], shown(panel["fit"]).reshape(count2, count2).T
            view = (
                {"theta": 30, "phi": 30, "zlab": title}
                if perspective or scheme == 1
                else {"main": main or title}
            )
            invoke(
                "persp" if "phi" in view else "contour",
                *surface,
                dots,
                xlab=xlab or terms[0],
                ylab=ylab or terms[1],
                **view,
            )
        elif panel:
            limits = ylim or invoke(
                "range", shown(np.concatenate(list(heights.values())) if scale else heights[at])
            )
            where, low, high = (
                panel["x"],
                shown(panel["fit"] - panel["se"]),
                shown(panel["fit"] + panel["se"]),
            )
            invoke(
                "plot",
                where,
                low,
                dots,
                type="n",
                xlab=xlab or terms[0],
                ylab=ylab or title,
                main=main,
                ylim=limits,
            )
            if se and (shade or scheme == 1):
                invoke(
                    "polygon",
                    np.append(where, where[::-1]),
                    np.append(low, high[::-1]),
                    col=shade_colour,
                    border=NA,
                )
            elif se:
                invoke("matlines", where, np.column_stack([low, high]), lty=2, col=1)
            invoke("lines", where, shown(panel["fit"]), dots)
            if "p.resid" in panel:
                invoke(
                    "points",
                    panel["raw"],
                    shown(panel["p.resid"]),
                    dots,
                    **({} if "pch" in dots.names else {"pch": "."}),
                )
            if len(panel["raw"]) <= 10000 if rug is None else rug:
                invoke("rug", panel["raw"])
        else:
            warn("no automatic plotting for smooths of more than two variables")
    if chosen := [plain[at - len(smooths)] for at in wanted if 0 <= at - len(smooths) < len(plain)]:
        invoke("termplot", fit, terms=character(chosen), se=bool(se), col_term=1, col_se=1)
    if saved is not None:
        invoke("par", saved)
    return make_list(map(record, panels))
