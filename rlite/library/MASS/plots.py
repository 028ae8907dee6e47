"""MASS's plots: of a discriminant analysis, and its own histograms and scatter plots."""

from __future__ import annotations

import numpy as np

from rlite.engine import (
    Choice,
    Context,
    Dots,
    builtin,
    closure,
    current,
    evaluate,
    invoke,
)
from rlite.library.graphics.curves import columns_of
from rlite.library.graphics.histogram import draw_histogram, make_histogram
from rlite.library.graphics.par import temporary
from rlite.library.graphics.pen import Pen
from rlite.library.graphics.plot import scatter
from rlite.library.graphics.settings import floats
from rlite.library.MASS.discriminants import own_discriminants
from rlite.values import Array, Call, List, Symbol, Value, as_strings, attr, double, levels_of


def _groups(fit: List) -> Value:
    call, terms = fit.get("call"), fit.get("terms")
    if terms is None:
        return evaluate(call.arg("grouping", call.args[1]), current().global_env)
    kept = [at for at, name in enumerate(call.names) if name in ("data", "subset", "na.action")]
    frame = Call(
        Symbol("model.frame"),
        [terms, *(call.args[at] for at in kept)],
        [None, *(call.names[at] for at in kept)],
    )
    return evaluate(frame, attr(terms, ".Environment")).data[0]


def _draw_by_group(
    pen: Pen, scores: Array, groups: Value, bins: Value = 25, kind: str = "histogram"
) -> None:
    breaks, labels = make_histogram(scores, bins, "").get("breaks"), np.array(as_strings(groups))
    parts = {
        level: make_histogram(scores[labels == level], breaks, "") for level in levels_of(groups)
    }
    top = max(floats(part.get("density")).max() for part in parts.values())
    with temporary(mfrow=(len(parts), 1), mar=(4.1, 4.1, 1.1, 2.1)):
        for level, part in parts.items():
            own = pen.defaults(col=5, main="", xlab=f"group {level}", ylab="", ylim=(0, top))
            curve = None if kind == "histogram" else invoke("density", scores[labels == level])
            if kind == "density":
                invoke(
                    "plot",
                    curve,
                    xlim=invoke("range", breaks),
                    main="",
                    xlab=f"group {level}",
                    ylab="",
                )
            else:
                draw_histogram(own, part, False)
            if kind == "both":
                invoke("lines", curve)


@builtin("plot.lda(x, ..., dimen = NULL, type = c('histogram', 'density', 'both'))", visible=False)
def plot_lda(context: Context, fit: List, dots: Dots, dimen: int | None, kind: Choice) -> None:
    """Draw the cases on the first two discriminants, or a histogram for each group on one."""
    scores, groups = (
        columns_of(own_discriminants(context, fit, dimen)),
        invoke("factor", _groups(fit)),
    )
    pen = Pen.of(dots)
    if scores.shape[1] == 1:
        _draw_by_group(pen, scores[:, 0], groups, kind=kind)
        return
    scatter(pen.using(type="n").defaults(xlab="LD1", ylab="LD2", asp=1), scores[:, 0], scores[:, 1])
    pen.defaults(cex=0.7).text(scores[:, 0], scores[:, 1], groups)


@builtin("pairs.lda(x, dimen = NULL, abbrev = FALSE, cex = 0.7, ...)", visible=False)
def pairs_lda(
    context: Context, fit: List, dimen: int | None, shortest: int, size: float, dots: Dots
) -> None:
    """Draw the cases on each pair of discriminants."""
    scores, labels = (
        own_discriminants(context, fit, dimen),
        invoke("as.character", _groups(fit)),
    )
    labels = invoke("abbreviate", labels, shortest) if shortest else labels
    panel = closure(
        "function(x, y, ...) text(x, y, labels, cex = size, ...)", labels=labels, size=size
    )
    invoke("pairs", scores, dots, panel=panel)


def _breaks(data: Value, bins: Value, width: float | None) -> Value:
    if width is None:
        return bins
    low, high = floats(invoke("range", data, finite=True)) / width
    return double((np.arange(np.floor(low), np.floor(high) + 2) - 1e-3) * width)


@builtin(
    "ldahist(data, g, nbins = 25, h = NULL, breaks = NULL, "
    "type = c('histogram', 'density', 'both'), ...)",
    needs="is.numeric(data), length(data) > 1, length(g) == length(data)",
    visible=False,
)
def histograms_by_group(
    data: Value,
    groups: Value,
    bins: Value,
    width: float | None,
    breaks: Value,
    kind: Choice,
    dots: Dots,
) -> None:
    """Draw a histogram for each group, one above the other."""
    _draw_by_group(
        Pen.of(dots),
        floats(data),
        invoke("factor", groups),
        breaks or _breaks(data, bins, width),
        kind,
    )


@builtin(
    "truehist(data, nbins = 'Scott', h = NULL, breaks = NULL, prob = TRUE, ...)",
    needs="length(data) > 0",
    visible=False,
)
def true_histogram(
    context: Context,
    data: Value,
    bins: Value,
    width: float | None,
    breaks: Value,
    as_density: bool,
    dots: Dots,
) -> None:
    """Draw a histogram whose area is one."""
    pen = Pen.of(dots).defaults(col="cyan", main="", xlab=context.label("data"), ylab="")
    counted = invoke("hist", data, breaks or _breaks(data, bins, width), right=False, plot=False)
    draw_histogram(pen, counted, not as_density)


@builtin("eqscplot(x, y = NULL, ratio = 1, ...)", visible=False)
def equal_scales(x: Value, y: Value, ratio: float, dots: Dots) -> None:
    """Plot with the same scale on both axes."""
    labels = {name: "" for name in ("xlab", "ylab") if name not in dots.names}
    invoke("plot.default", x, y, dots, asp=ratio, **labels)


@builtin(
    "parcoord(x, col = 1, lty = 1, var.label = FALSE, ...)", needs="NROW(x) > 0", visible=False
)
def parallel_coordinates(
    x: Value, colour: Value, lty: Value, with_ranges: bool, dots: Dots
) -> None:
    """Draw each row as a line across the columns, each of which is scaled to its range."""
    table = columns_of(invoke("as.matrix", x))
    low, high, at = np.fmin.reduce(table), np.fmax.reduce(table), np.arange(1, table.shape[1] + 1)
    lines = ((table - low) / (high - low)).T
    invoke("matplot", at, lines, dots, type="l", col=colour, lty=lty, xlab="", ylab="", axes=False)
    invoke("axis", 1, at=at, labels=invoke("colnames", x) or True)
    invoke("segments", at, 0, at, 1, col="grey70")
    for height, ends, side in ((0, low, 1), (1, high, 3)) * with_ranges:
        invoke("text", at, height, invoke("signif", ends, 3), pos=side, xpd=True, cex=0.7)
