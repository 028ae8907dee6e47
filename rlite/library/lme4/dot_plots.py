"""Random effects, drawn with their intervals."""

from __future__ import annotations

from rlite.engine import Dots, builtin, closure, invoke
from rlite.values import List, Value, make_list, names_of

_PLOT = """function(effects, group, ...) {
    effects <- effects[effects$grpvar == group, ]
    reach <- 1.96 * (effects$condsd %||% numeric(nrow(effects)))
    lattice::dotplot(droplevels(grp) ~ condval | term, effects, ..., main = group, xlab = NULL,
        xlim = extendrange(c(effects$condval - reach, effects$condval + reach)),
        panel = function(x, y, subscripts, ...) {
            lattice::panel.dotplot(x, y, ...)
            at <- as.integer(y)
            segments(x - reach[subscripts], at, x + reach[subscripts], at)
        })
}"""


@builtin("dotplot.ranef.mer(x, ...)")
def effect_plots(x: List, dots: Dots) -> Value:
    """For each grouping, a lattice plot of its sorted effects with 95% intervals."""
    effects, groups = invoke("as.data.frame", x), names_of(x) or []
    return make_list([invoke(closure(_PLOT), effects, each, dots) for each in groups], names=groups)
