"""Scatterplots with fitted lines, and ellipses."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from rlite.engine import (
    Context,
    Dots,
    Invisible,
    LazyDots,
    Promise,
    alias,
    builtin,
    invoke,
    python_function,
)
from rlite.library.car.hypotheses import read_hypotheses
from rlite.library.car.panels import (
    COLOURS,
    Labels,
    draw,
    draw_smooth,
    draw_trend,
    is_wanted,
    mahalanobis,
    panels,
    scatter,
)
from rlite.library.stats.models.frames import make_frame
from rlite.library.stats.models.generics import chosen_parameters
from rlite.library.stats.models.linear import NO_DOTS
from rlite.library.stats.models.wald import Estimates
from rlite.toolkit.fields import numbers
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
    character,
    double,
    inherits,
    integer,
    is_call_to,
    is_character,
    is_numeric,
    levels_of,
    make_call,
    matrix,
    record,
    row_count,
    row_labels,
    shaped,
)


def _grouped_frame(formula: Call, data: Value, subset: Value) -> tuple[List, Value]:
    """The variables of `y ~ x | group`, and the group as a factor."""
    right: Any = formula.args[-1]
    if not is_call_to(right, "|"):
        return make_frame(formula, data, subset=subset), None
    whole = Call(formula.fn, [*formula.args[:-1], make_call("+", *right.args)], attrs=formula.attrs)
    frame = make_frame(whole, data, subset=subset)
    return invoke("[", frame, -len(frame)), invoke("factor", frame.data[-1])


def _draw_groups(
    x: Array, y: Array, groups: Value, line: Value, smooth: Value, ellipses: Value
) -> None:
    codes = np.ones(len(x), int) if groups is None else as_integers(groups)
    for code in np.unique(codes).tolist():
        rows, colour = (codes == code) & ~np.isnan(x + y), COLOURS[(code - 1) % len(COLOURS)]
        if is_wanted(line):
            draw_trend(x[rows], y[rows], colour)
        if is_wanted(smooth):
            draw_smooth(x[rows], y[rows], colour, 2, smooth)
        draw_data_ellipses(x[rows], y[rows], ellipses, colour)


def draw_data_ellipses(x: Array, y: Array, wanted: Value, colour: Value) -> None:
    if is_wanted(wanted) and len(x) > 2:
        levels = wanted.get("levels") if isinstance(wanted, List) else None
        for outline in _holding(np.array([x, y]), levels or double([0.5, 0.95]), 51):
            invoke("lines", outline, col=colour)


def _style(groups: Value) -> dict[str, Any]:
    codes = np.ones(1, int) if groups is None else as_integers(groups)
    return {"pch": codes, "col": character(np.take(COLOURS, codes - 1, mode="wrap").tolist())}


@builtin(
    """scatterplot(x, y = NULL, data = NULL, subset, regLine = TRUE, smooth = TRUE, legend = TRUE,
    id = FALSE, grid = TRUE, boxplots = "xy", ellipse = FALSE, jitter = list(), groups = NULL, ...)""",
    needs="is.language(x) || length(x) == length(y)",
)
def scatterplot(
    context: Context,
    x: Value,
    y: Value = None,
    data: Value = None,
    subset: Promise | None = None,
    line: Value = True,
    smooth: Value = True,
    legend: Value = True,
    identify: Value = False,
    grid: bool = True,
    margins: str = "xy",
    ellipses: Value = False,
    jitter: Value = None,
    groups: Value = None,
    dots: Dots = NO_DOTS,
) -> Value | Invisible:
    """Plot `y ~ x` or `y ~ x | group` with a line and a smooth. Rugs stand for the box plots.

    `jitter = list(x = 1, y = 1)` spreads the points by these factors.
    """
    titles, names = {"xlab": context.label("x"), "ylab": context.label("y")}, None
    groups = groups and invoke("factor", groups)
    if isinstance(x, Call):
        frame, groups = _grouped_frame(x, data or y, subset and subset.expr)
        (titles["ylab"], y), (titles["xlab"], x), names = *frame.items()[:2], row_labels(frame)
    if not is_numeric(x):
        outliers = draw("car::Boxplot", y, x, dots=dots, **titles)
        return Invisible(None) if outliers is None else invoke("as.character", outliers)
    points = np.array([as_doubles(x), as_doubles(y)])
    factors = dict(invoke("as.list", jitter).items())
    across, up = (
        as_doubles(invoke("jitter", values, factors[axis])) if factors.get(axis) else values
        for axis, values in zip("xy", points, strict=True)
    )
    scatter(across, up, grid, dots, **titles, **_style(groups))
    _draw_groups(points[0], points[1], groups, line, smooth, ellipses)
    for side in (at for at, axis in enumerate("xy") if axis in margins and groups is None):
        invoke("rug", points[side], side=side + 1)
    if groups is not None and is_wanted(legend):
        levels = levels_of(groups)
        key = _style(integer(range(1, len(levels) + 1)))
        invoke("legend", "topleft", legend=character(levels), bty="n", **key)
    if not is_wanted(identify):
        return Invisible(None)
    labels = Labels(identify, names, points.shape[1])
    return labels.positions(np.sort(labels.mark(points[0], points[1], mahalanobis(*points))))


@builtin(
    "scatterplotMatrix(x, data = NULL, regLine = TRUE, smooth = TRUE, ellipse = FALSE, groups = NULL, "
    "var.labels = NULL, ...)",
    needs="NROW(x) > 0",
    visible=False,
)
def scatterplot_matrix(
    x: Value,
    data: Value,
    line: Value,
    smooth: Value,
    ellipses: Value,
    groups: Value,
    labels: Value,
    dots: Dots,
) -> None:
    """Plot each pair of columns, or of the variables in `~ a + b | group`, with lines and smooths."""
    frame, groups = (
        _grouped_frame(x, data, None)
        if isinstance(x, Call)
        else (x, groups and invoke("factor", groups))
    )
    frame = frame if labels is None else invoke("colnames<-", frame, labels)

    def panel(across: Value, up: Value, settings: Dots) -> None:
        invoke("points", across, up, settings)
        _draw_groups(as_doubles(across), as_doubles(up), groups, line, smooth, ellipses)

    draw(
        "pairs",
        frame,
        dots=dots,
        panel=python_function("panel(x, y, ...)", panel),
        **_style(groups),
    )


def _outline(centre: Array, shape: Array, radius: float, segments: int) -> Array:
    angles = np.arange(segments + 1) * 2 * np.pi / segments
    order = [0, 1] if shape[0, 0] >= shape[1, 1] else [1, 0]
    root = np.linalg.cholesky(shape[np.ix_(order, order)]).T[:, order]
    return centre + radius * np.c_[np.cos(angles), np.sin(angles)] @ root


@builtin(
    """confidenceEllipse(model, which.coef, levels = 0.95, Scheffe = FALSE, segments = 51,
    draw = TRUE, add = FALSE, grid = TRUE, vcov. = NULL, L = NULL, dfn = NULL, ...)"""
)
def confidence_ellipse(
    fit: List,
    which: Value = None,
    levels: Value = 0.95,
    scheffe: bool = False,
    segments: int = 51,
    show: bool = True,
    add: bool = False,
    grid: bool = True,
    covariance: Value = None,
    combined: Value = None,
    count: float | None = None,
    dots: Dots = NO_DOTS,
) -> Value | Invisible:
    """Draw the joint confidence region of two coefficients, or of the two combinations `L`."""
    estimates = Estimates.of(fit, covariance)
    skipped = int(estimates.names[0] == "(Intercept)" and len(estimates.names) > 2)
    names, at = chosen_parameters(
        character(estimates.names), which or integer([1 + skipped, 2 + skipped])
    )
    count = count or (len(estimates.names) - skipped if scheffe else 2)
    df = np.inf if inherits(fit, "glm") else as_number(invoke("df.residual", fit))
    rows = np.eye(len(estimates.values))[at]
    if combined is not None:
        rows = read_hypotheses(combined, None, estimates.names)[0]
        names = as_strings(combined) if is_character(combined) else ["first", "second"]
    if len(rows) != 2:
        raise RError("an ellipse needs two coefficients")
    centre, shape = rows @ estimates.values, rows @ estimates.covariance @ rows.T
    radii = np.sqrt(count * as_doubles(invoke("qf", levels, count, df)))
    outlines = [matrix(_outline(centre, shape, r, segments), None, ["x", "y"]) for r in radii]
    result = invoke("setNames", List(outlines), levels) if len(radii) > 1 else outlines[0]
    if not show:
        return result
    if not add:
        x, y = _outline(centre, shape, radii.max(), segments).T
        across, up = (f"{name} coefficient" for name in names)
        scatter(x, y, grid, dots, type="n", xlab=across, ylab=up)
    _draw_ellipses(centre, outlines)
    return Invisible(result)


@builtin("confidenceEllipses(model, ...)", visible=False)
def confidence_ellipses(fit: List, dots: LazyDots) -> None:
    """Draw `confidenceEllipse` for each pair of coefficients."""
    pairs = list(itertools.combinations(range(1, len(Estimates.of(fit).values) + 1), 2))
    with panels(len(pairs)):
        for pair in pairs:
            invoke("car::confidenceEllipse", fit, integer(pair), dots)


def _draw_ellipses(centre: Array, outlines: Sequence[Value]) -> None:
    for outline in outlines:
        invoke("lines", outline, col=COLOURS[0], lwd=2)
    invoke("points", *centre, pch=19, cex=1.5, col=COLOURS[0])


def _place_and_shape(points: Array, robust: bool) -> tuple[Array, Array]:
    if not robust:
        return points.mean(1), np.cov(points)
    found = invoke("MASS::cov.trob", matrix(points.T))
    return as_doubles(found.get("center")), shaped(found.get("cov"))


def _holding(points: Array, levels: Value, segments: int, robust: bool = False) -> list[Any]:
    """The ellipses that would hold these shares of a normal sample."""
    if points.shape[1] < 2:
        raise RError("an ellipse needs at least two points")
    radii = np.sqrt(2 * as_doubles(invoke("qf", levels, 2, points.shape[1] - 1)))
    return [
        matrix(_outline(*_place_and_shape(points, robust), r, segments), None, ["x", "y"])
        for r in radii
    ]


@builtin(
    """dataEllipse(x, y = NULL, groups = NULL, levels = c(0.5, 0.95), segments = 51, draw = TRUE,
    add = FALSE, grid = TRUE, robust = FALSE, data = NULL, plot.points = TRUE, id = FALSE, ...)""",
    needs="length(x) + length(y) > 0, NCOL(cbind(x, y)) == 2, length(groups) %in% c(0, NROW(x))",
)
def data_ellipse(
    context: Context,
    x: Value,
    y: Value,
    groups: Value,
    levels: Value,
    segments: int,
    show: bool,
    add: bool,
    grid: bool,
    robust: bool,
    data: Value,
    with_points: bool,
    identify: Value,
    dots: Dots,
) -> Value | Invisible:
    """Plot points with the ellipses that would hold these shares of a normal sample, in each group.

    With `robust`, their centres and shapes are those of `cov.trob`.
    """
    titles = [context.label("x"), context.label("y")]
    names = None
    if isinstance(x, Call):
        frame, groups = _grouped_frame(x, data or y, None)
        x, y, names = invoke("[", frame, np.r_[2, 1]), None, row_labels(frame)
    if y is None:
        titles = as_strings(invoke("colnames", x)) or ["x", "y"]
        x, y = map(double, as_doubles(invoke("as.matrix", x)).reshape(2, row_count(x)))
    points, factor = np.array([as_doubles(x), as_doubles(y)]), groups and invoke("factor", groups)
    if show and not add:
        scatter(
            points[0],
            points[1],
            grid,
            dots,
            xlab=titles[0],
            ylab=titles[1],
            type="p" if with_points else "n",
            **_style(factor),
        )
    if show and is_wanted(identify):
        Labels(identify, names, points.shape[1]).mark(points[0], points[1], mahalanobis(*points))
    found = []
    for rows in invoke("split", np.arange(points.shape[1]), factor or 1).data:
        outlines = _holding(own := points[:, as_integers(rows)], levels, segments, robust)
        if show:
            _draw_ellipses(_place_and_shape(own, robust)[0], outlines)
        found.append(
            invoke("setNames", List(outlines), levels) if len(outlines) > 1 else outlines[0]
        )
    result = (
        found[0] if factor is None else record(dict(zip(levels_of(factor), found, strict=True)))
    )
    return Invisible(result)


alias("sp", "scatterplot")
alias("spm", "scatterplotMatrix")


@builtin(
    "ellipse(center, shape, radius, segments = 51, draw = TRUE, add = draw, ...)",
    visible=False,
    needs="length(center) == 2, length(shape) == 4, det(shape) > 0",
)
def ellipse(
    centre: Value, shape: Value, radius: float, segments: int, show: bool, add: bool, dots: Dots
) -> Value:
    """Draw the points at a distance of `radius` from `center`, as the matrix `shape` measures it."""
    points = _outline(as_doubles(centre), as_doubles(shape).reshape(2, 2), radius, segments)
    outline = matrix(points, None, ["x", "y"])
    if show:
        draw("lines" if add else "plot", outline, dots=dots, type="l", col=COLOURS[0], lwd=2)
    return outline


@builtin("regLine(mod, ...)", visible=False, needs="length(coef(mod)) == 2")
def regression_line(fit: List, dots: Dots) -> None:
    """Add the line of a simple regression, over the range of its predictor."""
    x, y = as_doubles(invoke("model.matrix", fit)).reshape(2, -1)[1], numbers(fit, "fitted.values")
    ends = [x.argmin(), x.argmax()]
    draw("lines", x[ends], y[ends], dots=dots, col=COLOURS[0], lwd=2)


@builtin("carPalette()")
def palette() -> Value:
    """The colours of car's plots."""
    return character([COLOURS[-1], *COLOURS[:-1]])
