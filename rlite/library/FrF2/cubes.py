"""The means at the corners of a cube of three factors."""

from __future__ import annotations

import numpy as np

from rlite.engine import builtin, invoke
from rlite.values import List, RError, Value, as_doubles, character, names_of, shaped


@builtin(
    "cubePlot(obj, eff1, eff2, eff3, main = NULL, round = 2)",
    visible=False,
    needs="inherits(obj, 'lm')",
)
def cube_plot(fit: List, first: str, second: str, third: str, title: Value, digits: int) -> Value:
    """Draw a cube with the mean of a fit's predictions at each combination of three two-level factors."""
    frame, names = invoke("model.frame", fit), (first, second, third)
    if any(frame.get(name) is None for name in names):
        raise RError("the three factors must be named as in the model")
    means = invoke("tapply", invoke("fitted", fit), invoke("[", frame, character(names)), "mean")
    if shaped(means).shape != (2, 2, 2):
        raise RError("each factor must have two levels")
    corners = np.indices((2, 2, 2)).reshape(3, -1, order="F")
    x, y = corners[0] + 0.4 * corners[1], corners[2] + 0.3 * corners[1]
    start, end = np.nonzero(np.triu(np.abs(corners[:, :, None] - corners[:, None]).sum(0) == 1))
    heading = title or f"Cube plot for {names_of(frame)[0]}"  # type: ignore[index]
    invoke(
        "plot",
        np.r_[-0.3, 1.7],
        np.r_[-0.2, 1.5],
        type="n",
        axes=False,
        xlab="",
        ylab="",
        main=heading,
    )
    invoke("segments", x[start], y[start], x[end], y[end], col="grey40")
    invoke("points", x, y, pch=21, cex=6, bg="white")
    invoke("text", x, y, invoke("round", as_doubles(means), digits))
    invoke("text", np.r_[0.5, 1.35, -0.15], np.r_[-0.12, 0.08, 0.5], character(names), font=2)
    return means
