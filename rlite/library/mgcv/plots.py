"""Plots of an additive model's smooths, and of its predictions over two variables."""

from __future__ import annotations

from typing import Any

import numpy as np

from rlite.engine import Choice, Dots, builtin, invoke
from rlite.library.mgcv.penalties import span_of
from rlite.library.mgcv.prediction import term_errors
from rlite.library.mgcv.reports import gam_covariance
from rlite.library.mgcv.smooths import columns_of_smooth
from rlite.library.stats.models.formulas import term_labels
from rlite.toolkit.fields import numbers
from rlite.toolkit.fit_checks import fit_of_class
from rlite.toolkit.wording import formatted
from rlite.values import (
    NA,
    NA_REAL,
    Array,
    Function,
    List,
    RError,
    Value,
    as_doubles,
    as_flag,
    as_integers,
    as_string,
    as_strings,
    character,
    data_frame,
    integer,
    is_numeric,
    length,
    make_list,
    record,
    shaped,
    warn,
    with_class,
)


def _is_far(axes: list[Array], data: list[Array], distance: float) -> Array:
    """Which points of a grid are further than this from all the data, in the unit square."""
    from scipy.spatial import KDTree

    grid, points = (
        np.column_stack(
            [(x.ravel() - axis[0]) / np.ptp(axis) for x, axis in zip(each, axes, strict=True)]
        )
        for each in (np.meshgrid(*axes), data)
    )
    return KDTree(points).query(grid)[0] > (distance or np.inf)


def _on_grid(
    fit: List, smooth: List, axes: list[Array], covariance: Array, with_mean: bool, slope: bool
) -> dict[str, Any]:
    """A smooth of one or two variables, or the `slope` of one, with its standard errors."""
    terms, at = as_strings(smooth.get("term")), np.arange(len(covariance))[span_of(smooth)]

    def columns(shift: float) -> Array:
        grid: dict[Any, Any] = {
            term: x.ravel() + shift for term, x in zip(terms, np.meshgrid(*axes), strict=True)
        }
        if as_string(smooth.get("by")) != "NA":
            grid[as_string(smooth.get("by"))] = invoke(
                "rep", smooth.get("by.level") or 1.0, len(grid[terms[0]])
            )
        return columns_of_smooth(smooth, data_frame(grid))

    step = 1e-6 * np.ptp(axes[0])
    own = (columns(step) - columns(-step)) / (2 * step) if slope else columns(0)
    return dict(zip("xy", axes, strict=False)) | {
        "fit": own @ numbers(fit, "coefficients")[at],
        "se": term_errors(fit, own, at, covariance, with_mean and not slope),
        "raw": as_doubles(fit.get("model").get(terms[0])),
        "xlab": terms[0],
    }


def _draw_curve(
    panel: dict[str, Any], shown: Any, band: Value, rug: Array | None, dots: Dots, **frame: Value
) -> None:
    """`band` is a colour to shade the interval with, TRUE for dashed lines, or FALSE."""
    where, low, high = (
        panel["x"],
        shown(panel["fit"] - panel["se"]),
        shown(panel["fit"] + panel["se"]),
    )
    invoke("plot", where, low, dots, type="n", **frame)
    if band is True:
        invoke("matlines", where, np.column_stack([low, high]), lty=2, col=dots.get("col", 1))
    elif band is not False:
        invoke(
            "polygon",
            np.append(where, where[::-1]),
            np.append(low, high[::-1]),
            col=band,
            border=NA,
        )
    invoke("lines", where, shown(panel["fit"]), dots)
    if "p.resid" in panel:
        invoke(
            "points",
            panel["raw"],
            shown(panel["p.resid"]),
            dots,
            **({} if "pch" in dots.names else {"pch": "."}),
        )
    if rug is not None:
        invoke("rug", rug, quiet=True)


def _draw_surface(
    panel: dict[str, Any],
    shown: Any,
    scheme: int,
    se: bool,
    dots: Dots,
    view: dict[str, Any],
    **frame: Value,
) -> None:
    def surface(errors: int) -> tuple[Array, ...]:
        return (
            panel["x"],
            panel["y"],
            shown(panel["fit"] + errors * panel["se"]).reshape(len(panel["y"]), -1).T,
        )

    if scheme == 1:
        invoke("persp", *surface(0), dots, zlab=frame.pop("main"), **view, **frame)
    elif scheme:
        colours = (
            invoke("heat.colors", 50) if scheme == 2 else invoke("gray", np.linspace(0, 1, 51))
        )
        invoke("image", *surface(0), dots, col=colours, **frame)
        invoke("contour", *surface(0), add=True, col=4)
    else:
        invoke("contour", *surface(0), dots, **frame)
        for errors, colour in ((1, 2), (-1, 3)) * se:
            invoke("contour", *surface(errors), add=True, lty=colour, col=colour)


@builtin(
    """plot.gam(x, residuals = FALSE, rug = NULL, se = TRUE, pages = 0, select = NULL, scale = -1, n = 100,
    n2 = 40, pers = FALSE, theta = 30, phi = 30, jit = FALSE, xlab = NULL, ylab = NULL, main = NULL,
    ylim = NULL, xlim = NULL, too.far = 0.1, all.terms = FALSE, shade = FALSE, shade.col = "gray80",
    shift = 0, trans = I, seWithMean = FALSE, unconditional = FALSE, by.resids = FALSE, scheme = 0,
    deriv = FALSE, ...)""",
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
    theta: float,
    phi: float,
    jitter: bool,
    xlab: Value,
    ylab: Value,
    main: Value,
    ylim: Value,
    xlim: Value,
    too_far: float,
    all_terms: bool,
    shade: bool,
    shade_colour: Value,
    shift: float,
    transform: Function,
    with_mean: bool,
    unconditional: bool,
    by_residuals: bool,
    schemes: Value,
    slopes: bool,
    dots: Dots,
) -> Value:
    """Plot each smooth: a curve with two standard errors, contours, or a Q-Q plot of random effects.

    `scheme` 1 shades a curve's interval and draws a surface in perspective; 2 draws that as a heat map.
    """
    fit = fit_of_class(x, "gam")
    smooths, beta, frame = fit.get("smooth").data, numbers(fit, "coefficients"), fit.get("model")
    plain, covariance = (
        term_labels(fit.get("pterms")) * all_terms,
        shaped(gam_covariance(fit, False, unconditional)),
    )
    if not smooths and not plain:
        raise RError("No terms to plot - nothing for plot.gam() to do.")
    panels, heights = [], {}
    for at, smooth in enumerate(smooths):
        data = [
            as_doubles(frame.get(term))
            for term in as_strings(smooth.get("term"))
            if not as_flag(smooth.get("random"))
        ]
        ranges = [
            as_doubles(given if length(given) else invoke("range", each))
            for given, each in zip((xlim, ylim), data, strict=False)
        ]
        axes = [
            np.linspace(ends[0], ends[-1], count if len(data) == 1 else count2) for ends in ranges
        ]
        panel = (
            _on_grid(fit, smooth, axes, covariance, with_mean, slopes and len(data) == 1)
            if len(data) in (1, 2)
            else {}
        )
        if len(data) == 2:
            panel["fit"][_is_far(axes, data, too_far)] = NA_REAL
        elif panel:
            panel["se"] = panel["se"] * (2 if se == 1 else se)
            if residuals and not slopes and (by_residuals or as_string(smooth.get("by")) == "NA"):
                weights, own = (
                    numbers(fit, "weights"),
                    columns_of_smooth(smooth, frame) @ beta[span_of(smooth)],
                )
                panel["p.resid"] = own + numbers(fit, "residuals") * np.sqrt(
                    weights / weights.mean()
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
        edf, scheme = (
            formatted(numbers(fit, "edf")[span_of(smooth)].sum().round(2)),
            int(np.resize(as_integers(schemes), at + 1)[at]),
        )
        head, bracket, tail = as_string(smooth.get("label")).partition("):")
        title = f"{head if bracket else head[:-1]},{edf}{bracket or ')'}{tail}"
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
            view = {"theta": theta, "phi": phi}
            _draw_surface(
                panel,
                shown,
                perspective or scheme,
                bool(se),
                dots,
                view,
                xlab=xlab or terms[0],
                ylab=ylab or terms[1],
                main=main or title,
            )
        elif panel:
            limits = ylim or invoke(
                "range", shown(np.concatenate(list(heights.values())) if scale else heights[at])
            )
            marks = as_doubles(invoke("jitter", panel["raw"])) if jitter else panel["raw"]
            _draw_curve(
                panel, shown, bool(se) and (shade_colour if shade or scheme else True),
                marks if (len(marks) <= 10000 if rug is None else rug) else None, dots,
                xlab=xlab or terms[0], ylab=ylab or title, main=main, ylim=limits,
            )  # fmt: skip
        else:
            warn("no automatic plotting for smooths of more than two variables")
    if chosen := [plain[at - len(smooths)] for at in wanted if 0 <= at - len(smooths) < len(plain)]:
        invoke("termplot", fit, terms=character(chosen), se=bool(se), col_term=1, col_se=1)
    if saved is not None:
        invoke("par", saved)
    return make_list(map(record, panels))


def _typical(column: Value) -> Value:
    """The value nearest the median, or the commonest."""
    if is_numeric(column):
        return invoke("[", invoke("sort", column), (length(column) + 1) // 2)
    codes = as_integers(invoke("factor", column))
    return invoke("[", column, int((codes == np.bincount(codes).argmax()).argmax()) + 1)


@builtin(
    """vis.gam(x, view = NULL, cond = list(), n.grid = 30, too.far = 0, col = NA,
    color = c("heat", "topo", "cm", "terrain", "gray", "bw"), contour.col = NULL, se = -1,
    type = c("link", "response"), plot.type = c("persp", "contour"), zlim = NULL, nCol = 50, ...)""",
    visible=False,
)
def view_surface(
    x: Value,
    view: Value,
    given: List,
    count: int,
    too_far: float,
    facet_colours: Value,
    palette: Choice,
    line_colour: Value,
    se: float,
    kind: Choice,
    plot: Choice,
    zlim: Value,
    shades: int,
    dots: Dots,
) -> None:
    """Plot predictions over the two variables in `view`, with the others typical or as in `cond`."""
    fit = fit_of_class(x, "gam")
    names = as_strings(invoke("all.vars", invoke("delete.response", fit.get("terms"))))
    frame = fit.get("model")
    if any(frame.get(name) is None for name in names):
        frame = invoke(
            "expand.model.frame", with_class(fit, "lm"), invoke("reformulate", character(names))
        )
    chosen = as_strings(view) or names[:2]
    if len(chosen) != 2 or not set(chosen) <= set(names):
        raise RError(f"view variables must be two of {', '.join(map(str, names))}")
    data = [
        as_doubles(invoke("xtfrm" if is_numeric(frame.get(name)) else "factor", frame.get(name)))
        for name in chosen
    ]
    axes = [np.linspace(each.min(), each.max(), count) for each in data]
    grid = {
        name: invoke("rep", given.get(name) or _typical(frame.get(name)), count**2)
        for name in names
    }
    for name, values in zip(chosen, np.meshgrid(*axes), strict=True):
        levels = (
            None
            if is_numeric(frame.get(name))
            else invoke("sort", invoke("unique", frame.get(name)))
        )
        grid[name] = (
            values.ravel() if levels is None else invoke("[", levels, values.ravel().round())
        )
    found = invoke("predict", fit, data_frame(grid), type=kind, se_fit=True)
    z, errors = (
        np.where(_is_far(axes, data, too_far), NA_REAL, as_doubles(each)).reshape(count, count).T
        for each in found.data
    )
    limits = as_doubles(
        zlim or invoke("range", z - max(se, 0) * errors, z + max(se, 0) * errors, na_rm=True)
    )
    if len(limits) != 2 or not limits[0] <= limits[1]:
        raise RError("Something wrong with zlim")
    title = "linear predictor" if kind == "link" else kind
    defaults = {"xlab": chosen[0], "ylab": chosen[1], "zlab" if plot == "persp" else "main": title}
    labels = {name: text for name, text in defaults.items() if name not in dots.names}
    is_grey = palette in ("gray", "bw")
    colours = (
        invoke("gray", np.linspace(0.1, 0.9, shades))
        if is_grey
        else invoke(f"{palette}.colors", shades)
    )
    if plot == "contour":
        if palette != "bw":
            invoke("image", *axes, z, dots, col=colours, zlim=limits, **labels)
        colour = line_colour or {"heat": 3, "topo": 2, "terrain": 2}.get(palette, 1)
        invoke(
            "contour",
            *axes,
            z,
            *[dots] * (palette == "bw"),
            col=colour,
            zlim=limits,
            add=palette != "bw",
            **labels,
        )
    elif se > 0:
        for sign, border in ((-1, "green"), (0, "black"), (1, "red")):
            invoke("par", new=sign > -1)
            invoke(
                "persp",
                *axes,
                z + sign * se * errors,
                dots,
                col=facet_colours,
                border=border,
                zlim=limits,
                **labels,
            )
    else:
        middles = (z[1:, 1:] + z[1:, :-1] + z[:-1, 1:] + z[:-1, :-1]).ravel("F") / 4
        steps = (
            np.nan_to_num((middles - limits[0]) / np.ptp(limits) * shades).round().clip(1, shades)
        )
        if as_flag(invoke("anyNA", facet_colours)):
            facet_colours = "white" if palette == "bw" else invoke("[", colours, steps)
        invoke("persp", *axes, z, dots, col=facet_colours, zlim=limits, **labels)
