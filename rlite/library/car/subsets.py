"""The plot of the best subsets of predictors."""

from __future__ import annotations

import numpy as np

from rlite.engine import Choice, Dots, Invisible, builtin, invoke
from rlite.values import (
    List,
    Value,
    as_doubles,
    as_strings,
    character,
    data_frame,
    dimnames_of,
    shaped,
)


@builtin(
    """subsets(object, names = NULL, abbrev = 1, min.size = 1, max.size = Inf, legend = "topright",
    statistic = c("bic", "cp", "adjr2", "rsq", "rss"), las = par("las"), cex.subsets = 1, ...)""",
    needs="inherits(object, 'regsubsets')",
)
def plot_subsets(
    search: List,
    names: Value,
    shortest: int,
    least: float,
    most: float,
    legend: Value,
    statistic: Choice,
    las: Value,
    size: float,
    dots: Dots,
) -> Value | Invisible:
    """Plot a statistic of each model from `regsubsets` against its size, under its predictors' initials."""
    found = invoke("summary", search)
    variables = as_strings(dimnames_of(found.get("which"))[1])
    kept = np.array(variables) != "(Intercept)"
    full, members = np.array(variables, object)[kept], shaped(found.get("which"))[:, kept] > 0
    short = np.array(as_strings(names or invoke("abbreviate", character(full), shortest)), object)
    shown = (members.sum(1) >= least) & (members.sum(1) <= most)
    x, y = members.sum(1)[shown], as_doubles(found.get(statistic))[shown]
    invoke(
        "plot", x, y, dots, type="n", xlab="Subset Size", ylab=f"Statistic: {statistic}", las=las
    )
    labels = character(["-".join(short[row]) for row in members[shown]])
    invoke("text", x, y, labels, cex=size, xpd=True)
    if legend is False:
        return data_frame({"Abbreviation": character(short)}, list(full))
    place = "topright" if legend in (True, "interactive") else legend
    invoke("legend", place, legend=character(short + ": " + full))
    return Invisible(None)
