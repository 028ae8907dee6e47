"""Multiple correspondence analysis."""

from __future__ import annotations

import numpy as np

from rlite.engine import Context, Invisible, LazyDots, builtin, invoke
from rlite.toolkit.fields import numbers
from rlite.toolkit.wording import write, write_call
from rlite.values import (
    List,
    RError,
    Value,
    as_doubles,
    as_int,
    as_integers,
    as_strings,
    inherits,
    levels_of,
    matrix,
    record,
    row_count,
    shaped,
)


@builtin("mca(df, nf = 2, abbrev = FALSE)")
def multiple_correspondence(context: Context, data: Value, count: int, is_short: bool) -> Value:
    """Place the cases and the levels of a data frame of factors in `nf` dimensions.

    With `abbrev`, a level's label leaves out the name of its factor.
    """
    factors = invoke("as.data.frame", data)
    if not factors.data or not all(
        inherits(each, "factor") and not each.is_na().any() for each in factors.data
    ):
        raise RError("all variables must be factors, without missing values")
    marks = np.hstack(
        [np.eye(len(levels_of(each)))[as_integers(each) - 1] for each in factors.data]
    )
    if not 0 < count < min(marks.shape) or not marks.any(0).all():
        raise RError("'nf' is out of range, or a level is unused")
    labels = [
        level if is_short else f"{name}.{level}"
        for name, each in factors.items()
        for level in levels_of(each)
    ]
    width, cases = len(factors), invoke("row.names", factors)
    scales = 1 / np.sqrt(marks.sum(0) * width)
    parts, kept = invoke("svd", matrix(marks * scales)), slice(1, count + 1)
    axes, values = shaped(parts.get("v"))[:, kept], as_doubles(parts.get("d"))[kept]
    rows, names = marks * scales @ axes / width, [str(at + 1) for at in range(count)]
    fields = {
        "rs": matrix(rows, cases, names),
        "cs": matrix(scales[:, None] * axes, labels, names),
        "fs": matrix(rows / values**2, cases, names),
    }
    return record(fields | {"d": values, "p": width, "call": context.matched_call()}, "mca")


@builtin("print.mca(x, ...)")
def print_correspondence(x: List, dots: LazyDots) -> Invisible:
    """Print the correlation of each dimension."""
    values, width = numbers(x, "d"), as_int(x.get("p"))
    own, total = (
        " ".join(as_strings(invoke("format", each, dots)))
        for each in (values.round(3), (100 * values.cumsum() / (width - 1)).round(2))
    )
    write_call(x, after="\n\n")
    write(
        f"Multiple correspondence analysis of {row_count(x.get('rs'))} cases of {width} factors\n"
    )
    write(f"\nCorrelations {own}  cumulative % explained {total} \n")
    return Invisible(x)


@builtin("plot.mca(x, rows = TRUE, col = c(1, 2), cex = 1, ...)")
def plot_correspondence(
    x: List, with_rows: bool, colours: Value, size: Value, dots: LazyDots
) -> Invisible:
    """Draw the levels, and with `rows` the cases, in the first two dimensions."""
    shown = [x.get("rs"), x.get("cs")][not with_rows :]
    invoke("plot", invoke("rbind", *shown), dots, type="n", asp=1, ann=False)
    for at, points in enumerate(shown, 3 - len(shown)):
        colour = invoke("[", invoke("rep_len", colours, 2), at)
        invoke("text", points, labels=invoke("rownames", points), col=colour, cex=size)
    return Invisible(x)
