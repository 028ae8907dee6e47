"""Probabilities with a picture, and the distribution of a sample."""

from __future__ import annotations

import itertools

import numpy as np

from rlite.engine import Context, Dots, LazyDots, Promise, Unsupported, builtin, invoke, provides
from rlite.library.mosaic.summaries import pieces_of, variables_of
from rlite.library.stats.models.linear import NO_DOTS
from rlite.values import (
    NA,
    Array,
    List,
    Value,
    as_doubles,
    data_frame,
    double,
    names_of,
    unsupported,
)

_DISCRETE = ("binom", "pois", "geom", "hyper", "nbinom")


def _draw(
    name: str, parameters: Dots, cuts: Array, style: Dots = NO_DOTS, add: bool = False
) -> None:
    """The density, in another colour between each pair of cuts."""
    low, high = as_doubles(invoke(f"q{name}", np.r_[0.001, 0.999], parameters))
    known = cuts[np.isfinite(cuts)]
    x = np.union1d(np.linspace(known.min(initial=low), known.max(initial=high), 401), known)
    x = np.unique(x.round()) if name in _DISCRETE else x
    y, region = as_doubles(invoke(f"d{name}", x, parameters)), np.searchsorted(np.sort(known), x)
    usual = {
        "type": "h" if name in _DISCRETE else "l",
        "xlab": "",
        "ylab": "density",
        "col": region + 4 if name in _DISCRETE else 4,
    }
    invoke(
        "lines" if add else "plot",
        x,
        y,
        style,
        **{key: value for key, value in usual.items() if key not in style.names},
    )
    for part in np.unique(region).tolist() if len(known) and name not in _DISCRETE else ():
        at = np.flatnonzero((region == part) & np.isfinite(y))
        invoke(
            "polygon",
            np.r_[x[at[:1]], x[at], x[at[-1:]]],
            np.r_[0, y[at], 0],
            col=part + 4,
            border=NA,
        )


@builtin("pdist(dist = 'norm', q, ..., plot = TRUE, lower.tail = TRUE)")
def probability(name: str, cuts: Value, parameters: Dots, plot: bool, lower: bool) -> Value:
    """The probability up to `q` in a distribution such as "t", whose parameters are in `...`; drawn too."""
    if plot:
        _draw(name, parameters, as_doubles(cuts))
    return invoke(f"p{name}", cuts, parameters, lower_tail=lower)


@builtin("qdist(dist = 'norm', p, ..., plot = TRUE, lower.tail = TRUE)")
def quantile(name: str, shares: Value, parameters: Dots, plot: bool, lower: bool) -> Value:
    """The quantiles of a distribution such as "t", whose parameters are in `...`; drawn too."""
    cuts = invoke(f"q{name}", shares, parameters, lower_tail=lower)
    if plot:
        _draw(name, parameters, as_doubles(cuts))
    return cuts


@builtin("cdist(dist = 'norm', p, ..., plot = TRUE)")
def central(name: str, share: float, parameters: Dots, plot: bool) -> Value:
    """The ends of the central share `p` of a distribution; drawn too."""
    return quantile(name, double([(1 - share) / 2, (1 + share) / 2]), parameters, plot, True)


provides(
    "xpnorm xqnorm xcnorm xpt xqt xct xpchisq xqchisq xcchisq "
    "xpf xqf xcf xpbinom xqbinom xcbinom xppois xqpois xcpois"
)


def _declare(kind: str, name: str) -> None:
    def compute(dots: LazyDots) -> Value:
        return invoke(f"mosaic::{kind}dist", name, dots)

    compute.__doc__ = f'As `{kind}dist("{name}", ...)`: the value, and a picture of the density.'
    builtin(f"x{kind}{name}(...)")(compute)


for _kind, _name in itertools.product("pqc", ("norm", "t", "chisq", "f", "binom", "pois")):
    _declare(_kind, _name)


@builtin("plotDist(dist, ..., params = list(), kind = 'density', add = FALSE)", visible=False)
def plot_distribution(name: str, dots: Dots, listed: List, _kind: Unsupported, add: bool) -> None:
    """Draw the density of a distribution such as "t". Its parameters are in `...` or in `params`."""
    formals = names_of(invoke("formals", f"q{name}")) or []
    given = [*zip(dots.names, dots.values, strict=True), *listed.items()]
    own, style = (
        Dots([value for _, value in part], tuple(key or None for key, _ in part))
        for part in (
            [pair for pair in given if (not pair[0] or pair[0] in formals) == side]
            for side in (True, False)
        )
    )
    _draw(name, own, np.empty(0), style, add)


def _sample(context: Context, x: Promise, data: Value) -> Value:
    subjects, groups = variables_of(context, x, data)
    if groups:
        unsupported("groups in the distribution of a sample")
    return invoke("na.omit", pieces_of(subjects, groups)[0][1])


@builtin("qdata(formula, p = seq(0, 1, 0.25), data = NULL, groups = NULL)")
def sample_quantiles(
    context: Context, x: Promise, shares: Value, data: Value, _groups: Promise | None = None
) -> Value:
    """The quantiles of a variable, given as `~ y` or by itself."""
    return invoke("quantile", _sample(context, x, data), shares)


@builtin("pdata(formula, q, data = NULL, lower.tail = TRUE, groups = NULL)")
def sample_shares(
    context: Context,
    x: Promise,
    cuts: Value,
    data: Value,
    lower: bool,
    _groups: Promise | None = None,
) -> Value:
    """The share of a variable's values that are at most `q`."""
    shares = as_doubles(invoke(invoke("ecdf", _sample(context, x, data)), cuts))
    return double(shares if lower else 1 - shares)


@builtin("cdata(formula, p = 0.95, data = NULL, groups = NULL)")
def sample_centre(
    context: Context, x: Promise, share: float, data: Value, _groups: Promise | None = None
) -> Value:
    """The ends of the central share `p` of a variable's values."""
    ends = invoke("quantile", _sample(context, x, data), np.r_[1 - share, 1 + share] / 2)
    lower, upper = as_doubles(ends).tolist()
    return data_frame(
        {"lower": lower, "upper": upper, "central.p": share}, (names_of(ends) or [])[:1]
    )
