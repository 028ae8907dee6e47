"""Methods that GNU R has under these names, and whose work rlite does further along the classes.

Each only passes its call on, so dispatch ends where it would without them.
"""

from __future__ import annotations

from typing import Any

from rlite.engine import Context, LazyDots, builtin, current, library_function, provides
from rlite.engine.builtins import declarations
from rlite.engine.core.calls import call_function
from rlite.engine.core.state import Dispatch
from rlite.values import Function, RError, dispatch_classes

provides(
    "print.POSIXct print.POSIXlt as.Date.POSIXct as.Date.POSIXlt as.POSIXct.Date as.POSIXct.POSIXlt "
    "as.POSIXct.numeric as.POSIXlt.Date as.POSIXlt.POSIXct as.POSIXlt.character as.POSIXlt.factor "
    "as.POSIXlt.numeric as.list.POSIXct as.list.POSIXlt c.POSIXct c.POSIXlt mean.POSIXct "
    "mean.POSIXlt rep.POSIXct rep.POSIXlt rep.factor summary.POSIXct summary.POSIXlt split.Date "
    "split.POSIXct months.Date months.POSIXt quarters.Date quarters.POSIXt "
    "weekdays.Date weekdays.POSIXt all.equal.POSIXt all.equal.function all.equal.raw "
    "as.character.error as.data.frame.ordered as.list.function as.logical.factor xtfrm.POSIXct "
    "xtfrm.POSIXlt xtfrm.factor as.array.default as.expression.default is.na<-.default "
    "sequence.default sort_by.default split<-.default add1.lm add1.glm drop1.lm drop1.glm "
    "extractAIC.aov family.glm formula.glm influence.glm model.frame.glm nobs.glm effects.glm "
    "AIC.logLik BIC.logLik deriv.default deriv.formula cycle.ts time.ts window.ts lines.ts "
    "weighted.mean.Date weighted.mean.POSIXct quantile.POSIXt naresid.exclude napredict.exclude "
    "head.array tail.array Axis.default kappa.default xtfrm.AsIs"
)
_GENERICS_WITH_DOTS = (
    "as.Date as.POSIXct as.POSIXlt as.list all.equal as.character as.data.frame as.logical as.array "
    "as.expression is.na<- model.frame weighted.mean"
)


def _built_in(name: str) -> Function | None:
    return None if name in declarations[__name__] else current().library_function(name)


def _declare(name: str) -> None:
    known = (each for each in _GENERICS_WITH_DOTS.split() if name.startswith(each))
    generic = next(known, name.partition(".")[0])

    def pass_on(ctx: Context, dots: LazyDots) -> Any:
        if not dots:
            raise RError('argument "x" is missing, with no default')
        if ctx.dispatch is not None:
            return ctx.next_method()
        # Called by name, it must not choose a method of R code, which may be what has called it.
        classes = dispatch_classes(dots.args[0].force())
        kind = name.removeprefix(f"{generic}.")
        later = classes[classes.index(kind) + 1 :] if kind in classes else classes
        function = next(
            filter(None, (_built_in(f"{generic}.{x}") for x in (*later, "default"))), None
        )
        function = function or library_function(generic)
        entered = Dispatch()
        entered.function, entered.method, entered.generic = function, name, generic
        entered.group, entered.classes, entered.at = "", list(classes), len(classes)
        return call_function(function, dots.args, dots.names, ctx.call, ctx.env, entered)

    pass_on.__doc__ = f"`{generic}` for this class."
    builtin(f"`{name}`(...)", visible=None)(pass_on)


for _name in list(declarations[__name__]):
    _declare(_name)
