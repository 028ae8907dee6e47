"""Plots of coefficient paths and of cross-validation."""

from __future__ import annotations

import numpy as np

from rlite.engine import Choice, Dots, builtin, invoke
from rlite.library.graphics.axes import draw_axis, draw_rules
from rlite.library.graphics.curves import columns_of, draw_columns
from rlite.library.graphics.pen import Pen
from rlite.library.graphics.plot import scatter
from rlite.library.graphics.settings import floats
from rlite.library.grDevices.coordinates import finite_range
from rlite.syntax import parse_one
from rlite.values import NA, List, Value, as_string, is_object, matrix, warn


def _lambda_label(sign: float) -> Value:
    return parse_one("-Log(lambda)" if sign < 0 else "Log(lambda)")


@builtin(
    """plot.glmnet(x, xvar = c("lambda", "norm", "dev"), label = FALSE, sign.lambda = -1,
    type.coef = c("coef", "2norm"), ...)""",
    visible=False,
)
def plot_glmnet(
    fit: List, xvar: Choice, label: bool, sign: float, kind: Choice, dots: Dots
) -> None:
    """Draw each coefficient along the path. The top axis counts those that are not zero."""
    beta = fit.get("beta")
    if kind == "2norm" and not is_object(beta):
        beta = matrix(
            np.linalg.norm([columns_of(invoke("as.matrix", each)) for each in beta.data], axis=0)
        )
    for name, each in (
        beta.items() if isinstance(beta, List) and not is_object(beta) else [("", beta)]
    ):
        paths = columns_of(invoke("as.matrix", each))
        used = np.flatnonzero(paths.any(axis=1))
        if not len(used):
            warn("No plot produced since all coefficients zero")
            continue
        x, xlab = {
            "lambda": (sign * np.log(floats(fit.get("lambda"))), _lambda_label(sign)),
            "norm": (np.abs(paths).sum(axis=0), "L1 Norm"),
            "dev": (floats(fit.get("dev.ratio")), "Fraction Deviance Explained"),
        }[xvar]
        ylab = f"Coefficients: Response {name}" if name else "Coefficients"
        pen = Pen.of(dots).defaults(type="l", lty=1, col=np.arange(1, 7), xlab=xlab, ylab=ylab)
        draw_columns(pen, x[:, None], paths[used].T, add=False)
        ticks = floats(invoke("pretty", x))
        nearest = np.abs(x - ticks[:, None]).argmin(axis=1)
        draw_axis(
            Pen({"tcl": 0}), 3, ticks, [str(count) for count in (paths != 0).sum(axis=0)[nearest]]
        )
        if label:
            side = 4 if x[-1] > x[0] else 2
            Pen({"cex": 0.5}).text_beside(
                x[-1], paths[used, -1], [str(at + 1) for at in used], side
            )


@builtin("plot.cv.glmnet(x, sign.lambda = -1, ...)", visible=False)
def plot_cv_glmnet(fit: List, sign: float, dots: Dots) -> None:
    """Draw the cross-validated error, with lines at `lambda.min` and `lambda.1se`."""
    x = sign * np.log(floats(fit.get("lambda")))
    error, low, high = (floats(fit.get(name)) for name in ("cvm", "cvlo", "cvup"))
    pen = Pen.of(dots).defaults(
        xlab=_lambda_label(sign),
        ylab=as_string(fit.get("name")),
        ylim=finite_range(low, high),
        pch=20,
        col="red",
    )

    def draw_bars() -> None:
        bars, half = Pen({"col": "darkgrey"}), 0.01 * np.ptp(x)
        bars.segments(x, low, x, high)
        for end in low, high:
            bars.segments(x - half, end, x + half, end)

    scatter(pen, x, error, draw_bars)
    draw_axis(Pen({"tick": False}), 3, x, [f"{count:.0f}" for count in floats(fit.get("nzero"))])
    chosen = [floats(fit.get(name))[0] for name in ("lambda.min", "lambda.1se")]
    draw_rules(Pen({"lty": 3}), sign * np.log(chosen), 0)


@builtin("plot.cv.relaxed(x, se.bands = TRUE, sign.lambda = -1, ...)", visible=False)
def plot_cv_relaxed(fit: List, bands: bool, sign: float, dots: Dots) -> None:
    """Draw the cross-validated error of each blend, with lines at the chosen penalties."""
    best, x = fit.get("relaxed"), sign * np.log(floats(fit.get("lambda")))
    error, low, high = (
        np.array([floats(each.get(name)) for each in best.get("statlist").data])
        for name in ("cvm", "cvlo", "cvup")
    )
    colours = invoke("rainbow", len(error), start=0.1, end=1.0)
    pen = Pen.of(dots).defaults(
        type="l",
        lty=1,
        lwd=2,
        col=colours,
        xlab=_lambda_label(sign),
        ylab=as_string(fit.get("name")),
        ylim=finite_range(low.ravel(), high.ravel()),
    )
    draw_columns(pen, x[:, None], error.T, add=False)
    for under, over in zip(low, high, strict=True) if bands else ():
        invoke("polygon", np.r_[x, x[::-1]], np.r_[under, over[::-1]], col="#80808018", border=NA)
    draw_rules(
        Pen({"lty": 3}),
        sign * np.log([floats(best.get(name))[0] for name in ("lambda.min", "lambda.1se")]),
        0,
    )
    invoke(
        "legend", "topright", legend=best.get("gamma"), col=colours, lwd=2, title="gamma", bty="n"
    )
