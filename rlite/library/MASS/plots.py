"""The plot of a discriminant analysis."""

from __future__ import annotations

import numpy as np

from rlite.engine import Dots, builtin, current, evaluate, invoke
from rlite.library.graphics.curves import columns_of
from rlite.library.graphics.histogram import draw_histogram, make_histogram
from rlite.library.graphics.par import temporary
from rlite.library.graphics.pen import Pen
from rlite.library.graphics.plot import scatter
from rlite.library.graphics.settings import floats
from rlite.values import Array, Call, List, Symbol, Value, as_strings, attr, levels_of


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


def _draw_by_group(pen: Pen, scores: Array, groups: Value) -> None:
    breaks, labels = make_histogram(scores, 25, "").get("breaks"), np.array(as_strings(groups))
    parts = {
        level: make_histogram(scores[labels == level], breaks, "") for level in levels_of(groups)
    }
    top = max(floats(part.get("density")).max() for part in parts.values())
    with temporary(mfrow=(len(parts), 1), mar=(4.1, 4.1, 1.1, 2.1)):
        for level, part in parts.items():
            draw_histogram(
                pen.defaults(col=5, main="", xlab=f"group {level}", ylab="", ylim=(0, top)),
                part,
                False,
            )


@builtin("plot.lda(x, ..., dimen = NULL)", visible=False)
def plot_lda(fit: List, dots: Dots, dimen: int | None) -> None:
    """Draw the cases on the first two discriminants, or a histogram for each group on one."""
    scores, groups = (
        columns_of(invoke("predict", fit).get("x"))[:, :dimen],
        invoke("factor", _groups(fit)),
    )
    pen = Pen.of(dots)
    if scores.shape[1] == 1:
        _draw_by_group(pen, scores[:, 0], groups)
        return
    scatter(pen.using(type="n").defaults(xlab="LD1", ylab="LD2", asp=1), scores[:, 0], scores[:, 1])
    pen.defaults(cex=0.7).text(scores[:, 0], scores[:, 1], groups)
