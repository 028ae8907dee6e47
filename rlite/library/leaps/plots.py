"""The plot of a search among subsets."""

from __future__ import annotations

import numpy as np

from rlite.engine import Choice, Dots, builtin, invoke
from rlite.library.graphics.axes import draw_axis
from rlite.library.graphics.curves import columns_of
from rlite.library.graphics.par import temporary
from rlite.library.graphics.pen import Pen
from rlite.library.graphics.plot import finish_plot, start_plot
from rlite.library.graphics.settings import floats
from rlite.library.graphics.surfaces import cell_colours, draw_cells
from rlite.library.grDevices.colour import resolve_colours
from rlite.values import Value, dimnames_of

_STATISTICS = {"bic": "bic", "Cp": "cp", "adjr2": "adjr2", "r2": "rsq"}


@builtin(
    """plot.regsubsets(x, labels = NULL, main = NULL, scale = c("bic", "Cp", "adjr2", "r2"),
    col = gray(seq(0, 0.9, length.out = 10)), ...)""",
    visible=False,
)
def plot_regsubsets(
    x: Value, labels: Value, main: Value, scale: Choice, col: Value, dots: Dots
) -> None:
    """Draw a row for each model, the best on top, shaded where it has a variable."""
    summary = invoke("summary", x)
    scores, chosen = floats(summary.get(_STATISTICS[scale])), columns_of(summary.get("which"))
    badness = {"bic": scores, "Cp": np.log(np.maximum(scores, 1e-3))}.get(
        scale, -np.log(np.maximum(scores, 1e-3))
    )
    order = np.argsort(-scores if scale in ("bic", "Cp") else scores, kind="stable")
    shades = np.where(chosen[order] > 0, badness[order, None], np.nan)
    rows, columns = shades.shape
    pen = Pen.of(dots, main=main, xaxs="i", yaxs="i", las=2).defaults(ylab=scale)
    with temporary(mar=(7.1, 5.1, 6.1, 3.1)):
        start_plot(pen, (0.5, columns + 0.5), (0.5, rows + 0.5))
        draw_cells(
            pen,
            np.arange(columns + 1) + 0.5,
            np.arange(rows + 1) + 0.5,
            cell_colours(shades.T, resolve_colours(col)),
        )
        draw_axis(pen, 1, np.arange(columns) + 1, labels or dimnames_of(summary.get("which"))[1])
        draw_axis(pen, 2, np.arange(rows) + 1, invoke("signif", scores[order], 2))
        finish_plot(pen.using(axes=False, frame_plot=True))
