"""The plot of bootstrap replicates."""

from __future__ import annotations

import math

import numpy as np

from rlite.engine import Dots, Invisible, builtin, invoke
from rlite.library.boot.resampling import resampled
from rlite.library.graphics.additions import draw_line
from rlite.library.graphics.axes import draw_rules
from rlite.library.graphics.curves import columns_of
from rlite.library.graphics.histogram import draw_histogram, make_histogram
from rlite.library.graphics.par import temporary
from rlite.library.graphics.pen import Pen
from rlite.library.graphics.plot import scatter
from rlite.library.graphics.settings import floats
from rlite.library.stats.plots.distributions import normal_scores
from rlite.values import List, RError, Value, double, match_choice


@builtin(
    """plot.boot(x, index = 1, t0 = NULL, t = NULL, jack = FALSE, qdist = "norm",
    nclass = NULL, df = NULL, ...)""",
    visible=False,
)
def plot_boot(
    x: List,
    index: int,
    t0: float | None,
    t: Value,
    jack: bool,
    law: Value,
    nclass: int | None,
    df: float | None,
    dots: Dots,
) -> Value:
    """Draw a histogram and a normal Q-Q plot of one statistic's replicates."""
    if t is None:
        t, t0 = (
            double(columns_of(x.get("t"))[:, index - 1]),
            floats(x.get("t0"))[index - 1] if t0 is None else t0,
        )
    values = floats(t)[np.isfinite(floats(t))]
    if np.ptp(values) < 1e-8:
        invoke("print", f"All values of t* are equal to  {values.mean():.15g}")
        return x
    ends = (
        min(values.min(), values[0] if t0 is None else t0),
        max(values.max(), values[0] if t0 is None else t0),
    )
    step = (ends[1] - ends[0]) / (nclass or min(max(math.ceil(len(values) / 25), 10), 100))
    origin = t0 or 0  # a break falls on the original statistic
    breaks = origin + step * np.arange(
        math.floor((ends[0] - origin) / step), math.ceil((ends[1] - origin) / step) + 1
    )
    with temporary(mfrow=(1 + jack, 2)):
        draw_histogram(
            Pen({"xlab": "t*", "col": "lightgray"}),
            make_histogram(values, double(breaks), "t"),
            False,
        )
        draw_rules(Pen({"lty": 2}), [] if t0 is None else t0, 0)
        if match_choice(law, ("norm", "chisq")) == "chisq":
            x_label, df = "Quantiles of Chi-squared", df or values.mean()
            scores = floats(invoke("qchisq", invoke("pnorm", normal_scores(values)), df))
            line = 0.0, 1.0
        else:
            x_label, scores = "Quantiles of Standard Normal", normal_scores(values)
            line = values.mean(), values.std(ddof=1)
        scatter(Pen.of(dots).defaults(xlab=x_label, ylab="t*"), scores, values)
        draw_line(Pen({"lty": 2}), *line)
        if jack:
            invoke("boot::jack.after.boot", x, index)
    return x


@builtin(
    "jack.after.boot(boot.out, index = 1, alpha = c(0.05, 0.1, 0.16, 0.5, 0.84, 0.9, 0.95), main = '', ...)",
    needs="inherits(boot.out, 'boot')",
    visible=False,
)
def jackknife_after(result: List, index: int, levels: Value, title: Value, dots: Dots) -> None:
    """Draw quantiles of the replicates that lack each row, against that row's jackknife influence."""
    values, absent = columns_of(result.get("t"))[:, index - 1], resampled(result, False).T == 0
    parts = [values[runs & np.isfinite(values)] for runs in absent]
    if not all(map(len, parts)):
        raise RError("some row is in every resample; use more resamples")
    means = np.array([part.mean() for part in parts])
    pulls = (means.mean() - means) / means.std(ddof=1)
    order = pulls.argsort()
    ends = np.array([np.quantile(parts[row] - means[row], floats(levels)) for row in order])
    low, gap = ends.min(), np.ptp(ends) / 20
    labels = {"xlab": "standardized jackknife value", "ylab": "quantiles of T* - t", "main": title}
    limits = double([low - 5 * gap, ends.max()])
    invoke(
        "matplot", pulls[order], ends, dots, type="b", pch="*", col=1, lty=1, ylim=limits, **labels
    )
    invoke("abline", h=np.nanquantile(values - np.nanmean(values), floats(levels)), lty=2)
    invoke("text", pulls[order], low - gap * (1 + np.arange(len(order)) % 5), order + 1)


@builtin("glm.diag.plots(glmfit, glmdiag = glm.diag(glmfit), ret = FALSE)")
def diagnostic_plots(fit: List, found: List, give: bool) -> Value | Invisible:
    """Draw a glm's residuals, their normal plot, and Cook's statistics by leverage and by case."""
    hat, cook = floats(found.get("h")), found.get("cook")
    with temporary(mfrow=(2, 2)):
        invoke(
            "plot",
            invoke("predict", fit),
            found.get("res"),
            xlab="Linear predictor",
            ylab="Residuals",
        )
        invoke("qqnorm", found.get("rd"), main="", ylab="Ordered deviance residuals")
        invoke("abline", 0, 1, lty=2)
        invoke("plot", hat / (1 - hat), cook, xlab="h/(1-h)", ylab="Cook statistic")
        invoke("plot", cook, xlab="Case", ylab="Cook statistic")
    return found if give else Invisible(None)
