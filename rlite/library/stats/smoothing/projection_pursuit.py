"""Projection pursuit regression (Friedman and Stuetzle, 1981), fitted as in Friedman's SMART (1984).

Terms are added one by one, with backfitting, and the least important are then dropped.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rlite.engine import (
    Choice,
    Context,
    Ignored,
    Invisible,
    LazyDots,
    Promise,
    Unsupported,
    builtin,
    generic,
    invoke,
)
from rlite.library.base.display.printer import print_value
from rlite.library.stats.models.frames import make_frame
from rlite.library.stats.smoothing.super_smoother import smoothed
from rlite.toolkit.fields import numbers, without_nulls
from rlite.toolkit.matrices import labelled_matrix
from rlite.toolkit.wording import numbered, write, write_call
from rlite.values import (
    MISSING,
    Array,
    Call,
    List,
    RError,
    Value,
    as_doubles,
    as_int,
    as_number,
    attr,
    character,
    double,
    is_matrix,
    length,
    matrix,
    record,
    row_count,
    shaped,
    unsupported,
    with_attr,
    with_class,
)

_Smoother = Callable[[Array, Array, Array], Array]  # of sorted places, values and weights
_ENOUGH, _MOST_STEPS, _HALVINGS = 0.005, 20, 4  # a search ends at a smaller relative gain


class _Ridge(NamedTuple):
    direction: Array
    values: Array  # centred
    loss: float


@dataclass
class _Pursuit:
    x: Array
    y: Array  # centred
    w: Array
    smoother: _Smoother
    level: int

    def along(self, direction: Array, target: Array) -> _Ridge:
        direction = direction / (np.linalg.norm(direction) or 1)
        order, values = (
            np.argsort(places := self.x @ direction, kind="stable"),
            np.zeros(len(target)),
        )
        if np.ptp(places):
            values[order] = self.smoother(places[order], target[order], self.w[order])
        values -= np.average(values, weights=self.w)
        return _Ridge(direction, values, float(self.w @ (target - values) ** 2))

    def _solved(self, columns: Array, target: Array) -> Array:
        roots, centred = np.sqrt(self.w), columns - np.average(columns, 0, self.w)
        return np.linalg.lstsq(centred * roots[:, None], target * roots)[0]

    def _slopes(self, ridge: _Ridge) -> Array:
        """By differences between the means of short stretches, since neighbours may be nearly tied."""
        places = self.x @ ridge.direction
        groups = np.unique(np.round(40 * places / np.ptp(places)), return_inverse=True)[1]
        across, up = (
            np.bincount(groups, each) / np.bincount(groups) for each in (places, ridge.values)
        )
        return np.gradient(up, across)[groups]

    def turned(self, direction: Array, target: Array) -> _Ridge:
        """Gauss-Newton steps in the direction, each followed by a new smooth."""
        best = self.along(direction, target)
        for _ in range(_MOST_STEPS if len(direction) > 1 and best.values.any() else 0):
            step = self._solved(self._slopes(best)[:, None] * self.x, target - best.values)
            trials = (self.along(best.direction + step / 2**k, target) for k in range(_HALVINGS))
            found = next((each for each in trials if each.loss < best.loss), best)
            best, gain = found, best.loss - found.loss
            if gain <= _ENOUGH * best.loss:
                break
        return best

    def residuals(self, ridges: list[_Ridge]) -> Array:
        return self.y - sum(each.values for each in ridges)

    def loss(self, ridges: list[_Ridge]) -> float:
        return float(self.w @ self.residuals(ridges) ** 2)

    def backfitted(self, ridges: list[_Ridge]) -> list[_Ridge]:
        """The terms after refitting each to what the others leave, the most important first."""
        refit = self.turned if self.level > 1 else self.along
        for _ in range(_MOST_STEPS * (self.level > 0)):
            before = self.loss(ridges)
            for at, ridge in enumerate(ridges):
                found = refit(ridge.direction, self.residuals(ridges) + ridge.values)
                ridges[at] = found if found.loss < self.loss(ridges) else ridge
            if before - self.loss(ridges) <= _ENOUGH * before:
                break
        return sorted(ridges, key=lambda each: -self.w @ each.values**2)

    def extended(self, ridges: list[_Ridge]) -> list[_Ridge]:
        rest = self.residuals(ridges)
        starts = [self._solved(self.x, rest), *np.eye(self.x.shape[1])]
        start = min((self.along(each, rest) for each in starts), key=lambda each: each.loss)
        return self.backfitted([*ridges, self.turned(start.direction, rest)])


def _smoother(method: str, bass: float, span: float, df: float, penalty: float) -> _Smoother:
    def spline(x: Array, y: Array, w: Array) -> Array:
        choice = {"df": df} if method == "spline" else {"penalty": penalty}
        return as_doubles(invoke("predict", invoke("smooth.spline", x, y, w, **choice), x).get("y"))

    return spline if method != "supsmu" else lambda x, y, w: smoothed(x, y, w, span, bass)


generic("ppr(x, ...)", "Fit a sum of smooth functions of linear combinations of the predictors.")


@builtin(
    """ppr.default(x, y, weights = rep(1, NROW(y)), ww = 1, nterms, max.terms = nterms, optlevel = 2,
    sm.method = c("supsmu", "spline", "gcvspline"), bass = 0, span = 0, df = 5, gcvpen = 1,
    trace = FALSE, ...)"""
)
def pursue(
    context: Context, x: Value, y: Value, weights: Value, _responses: Unsupported, wanted: int, most: int,
    level: int, method: Choice, bass: float, span: float, df: float, penalty: float, _trace: Unsupported,
    _dots: Ignored,
) -> Value:  # fmt: skip
    """Fit `max.terms` ridge functions, and keep `nterms`. `optlevel` 1 refits the functions of the
    other terms at each step, and 2 or 3 also their directions."""
    (data, rows, names), response, w = labelled_matrix(x), as_doubles(y), as_doubles(weights)
    if is_matrix(y) and length(y) > row_count(y):
        unsupported("ppr() for several responses")
    if not (data.size and len(data) == len(response) == len(w)):
        raise RError("mismatched 'x' and 'y'")
    if not (np.isfinite(np.c_[data, response, w]).all() and (w > 0).all()):
        raise RError("the data must be finite, and the weights positive")
    if not 1 <= wanted <= most <= 1000:
        raise RError("'nterms' must be at least 1, and at most 'max.terms'")
    mean = np.average(response, weights=w)
    search = _Pursuit(data, response - mean, w, _smoother(method, bass, span, df, penalty), level)
    ridges: list[_Ridge] = []
    for _ in range(most):
        ridges = search.extended(ridges)
    losses = np.zeros(most)
    for count in range(most, wanted - 1, -1):
        ridges = ridges if count == most else search.backfitted(ridges[:-1])
        losses[count - 1] = search.loss(ridges)
    terms, values = numbered(wanted, "term "), np.array([each.values for each in ridges]).T
    directions, sizes = (
        np.array([each.direction for each in ridges]).T,
        np.sqrt(w @ values**2 / w.sum()),
    )
    fields = {
        "call": context.matched_call("ppr"),
        "mu": wanted,
        "ml": most,
        "p": data.shape[1],
        "q": 1,
        "gof": losses[wanted - 1],
        "gofn": losses,
        "df": df,
        "xnames": names or character(numbered(data.shape[1], "X")),
        "alpha": invoke("drop", matrix(directions, names, terms)),
        "beta": double(sizes, names=terms),
        "yb": mean,
        "ys": np.sqrt(search.loss([]) / w.sum()),
        "fitted.values": double(mean + values.sum(axis=1), names=rows),
        "residuals": double(search.residuals(ridges), names=rows),
        "smod": record({"x": data @ directions, "y": values / np.where(sizes, sizes, 1)}),
    }
    return record(fields, "ppr")


@builtin(
    "ppr.formula(formula, data, weights, subset, na.action, contrasts = NULL, ..., model = FALSE)"
)
def pursue_formula(
    context: Context, formula: Call, data: Value = None, _weights: Promise | None = None,
    _subset: Promise | None = None, na_action: Value = MISSING, contrasts: Value = None,
    dots: LazyDots | None = None, keep_frame: bool = False,
) -> Value:  # fmt: skip
    """Projection pursuit regression of a formula's response on its terms."""
    extras = {"weights": context.expr("weights")} if context.supplied("weights") else None
    frame = make_frame(
        formula, data, subset=context.expr("subset"), na_action=na_action, extras=extras
    )
    terms = with_attr(attr(frame, "terms"), "intercept", 0)
    x = invoke("model.matrix", terms, frame, contrasts)
    given = without_nulls({"weights": frame.get("(weights)")})
    fit = invoke("ppr.default", x, invoke("model.response", frame), dots, **given)
    fields = dict(fit.items()) | {"call": context.matched_call("ppr"), "terms": terms}
    fields |= {"na.action": attr(frame, "na.action"), "contrasts": attr(x, "contrasts")}
    fields |= {
        "xlevels": invoke(".getXlevels", terms, frame),
        "model": frame if keep_frame else None,
    }
    return record(without_nulls(fields), ["ppr.form", "ppr"])


def _curves(fit: List) -> Iterator[tuple[Array, Array]]:
    for places, values in zip(*(shaped(fit.get("smod").get(name)).T for name in "xy"), strict=True):
        distinct, firsts = np.unique(places, return_index=True)
        yield distinct, values[firsts]


@builtin("predict.ppr(object, newdata, ...)")
def predict(fit: List, newdata: Value = None, _dots: Ignored = None) -> Value:
    """The fit at new points. Each ridge function is constant beyond the data."""
    if newdata is None:
        return invoke("fitted", fit)
    if fit.get("terms") is not None:
        terms = invoke("delete.response", fit.get("terms"))
        frame = invoke("model.frame", terms, newdata, na_action="na.pass", xlev=fit.get("xlevels"))
        newdata = invoke("model.matrix", terms, frame, fit.get("contrasts"))
    x, rows, _ = labelled_matrix(newdata)
    if x.shape[1] != as_int(fit.get("p")):
        raise RError("wrong number of columns in 'x'")
    places = (x @ numbers(fit, "alpha").reshape(-1, x.shape[1]).T).T
    ridges = [np.interp(at, *curve) for at, curve in zip(places, _curves(fit), strict=True)]
    return double(as_number(fit.get("yb")) + numbers(fit, "beta") @ ridges, names=rows)


@builtin("print.ppr(x, ...)")
def print_pursuit(x: List, dots: LazyDots) -> Invisible:
    """Print the residual sum of squares for each number of terms."""
    write_call(x, "Call:\n", "\n\nGoodness of fit:\n")
    counts = range(as_int(x.get("mu")), as_int(x.get("ml")) + 1)
    losses = numbers(x, "gofn")[counts.start - 1 :]
    print_value(double(losses, names=[f"{count} terms" for count in counts]), dots)
    return Invisible(x)


@builtin("summary.ppr(object, ...)")
def summarise_pursuit(fit: List, _dots: Ignored) -> Value:
    """The fit, to be printed with its directions and coefficients."""
    return with_class(fit, "summary.ppr")


@builtin("print.summary.ppr(x, ...)")
def print_pursuit_summary(x: List, dots: LazyDots) -> Invisible:
    """Print the fit, the directions and the size of each term."""
    print_pursuit(x, dots)
    write("\nProjection direction vectors ('alpha'):\n")
    print_value(invoke("format", x.get("alpha"), dots), quote=False)
    write("\nCoefficients of ridge terms ('beta'):\n")
    print_value(invoke("format", x.get("beta"), dots), quote=False)
    return Invisible(x)


@builtin('plot.ppr(x, ask, type = "o", xlab = NULL, ylab = "", ...)', visible=False)
def plot_pursuit(
    fit: List, _ask: Ignored, kind: Value, xlab: Value, ylab: Value, dots: LazyDots
) -> None:
    """Plot each ridge function."""
    for number, curve in enumerate(_curves(fit), 1):
        invoke("plot", *curve, dots, type=kind, xlab=xlab or f"term {number}", ylab=ylab)
