"""The diagnostic panels of a linear or generalised linear model."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np

from rlite.engine import Ignored, LazyDots, builtin, current, invoke
from rlite.library.graphics.additions import draw_line
from rlite.library.graphics.axes import draw_axis, draw_rules, draw_titles, margin_text
from rlite.library.graphics.legend import draw_legend
from rlite.library.graphics.panels import draw_smooth
from rlite.library.graphics.pen import Pen
from rlite.library.graphics.plot import scatter
from rlite.library.graphics.settings import floats, label_list
from rlite.library.grDevices.coordinates import finite_range
from rlite.library.stats.plots.distributions import normal_scores
from rlite.syntax import deparse, parse_one
from rlite.values import (
    MISSING,
    Array,
    Call,
    List,
    RError,
    Value,
    as_number,
    inherits,
    make_call,
    names_of,
    warn,
)

_CAPTIONS = (
    "Residuals vs Fitted", "Q-Q Residuals", "Scale-Location", "Cook's distance",
    "Residuals vs Leverage", "Cook's dist vs Leverage",
)  # fmt: skip
_GUIDE = {"lty": 3, "col": "gray"}
_SETTINGS = "id.n cex.id qqline cook.levels cook.col cook.lty add.smooth iter.smooth cex.caption"


class _Diagnostics:
    """The quantities of one fit, for the cases that have weight, and a method for each panel."""

    def __init__(self, fit: List, pen: Pen, labels: Value, panel: Any) -> None:
        self.fit = List(
            [None if name == "na.action" else value for name, value in fit.items()], fit.attrs
        )
        self.pen, self.panel, self.is_glm = pen, panel, inherits(fit, "glm")
        residuals = invoke("residuals", self.fit, type="pearson" if self.is_glm else "response")
        weights = invoke("weights", self.fit)
        self.kept = (
            np.ones(len(floats(residuals)), bool) if weights is None else floats(weights) != 0
        )
        self.residuals = floats(residuals)[self.kept]
        names = label_list(labels) or names_of(residuals) or range(1, len(self.kept) + 1)
        self.labels = np.array(names, object)[: len(self.kept)][self.kept]
        self.fitted = floats(invoke("predict" if self.is_glm else "fitted", self.fit))[self.kept]
        self.fitted_name = "Predicted values" if self.is_glm else "Fitted values"
        self.residual_name = "Std. Pearson resid." if self.is_glm else "Standardized residuals"

    def _measure(self, function: str, **options: Any) -> Array:
        if inherits(self.fit, "rlm") and function in ("rstandard", "cooks.distance"):
            options = {"sd": self.fit.get("s")}
        values = floats(invoke(function, self.fit, **options))
        return values[self.kept] if len(values) == len(self.kept) else values

    @functools.cached_property
    def leverage(self) -> Array:
        return self._measure("hatvalues")

    @functools.cached_property
    def cook(self) -> Array:
        return self._measure("cooks.distance")

    @functools.cached_property
    def standardised(self) -> Array:
        exact = self.leverage >= 1
        if exact.any():
            cases = ", ".join(map(str, np.flatnonzero(exact) + 1))
            warn(f"not plotting observations with leverage one:\n  {cases}", None)
        values = self._measure("rstandard", **({"type": "pearson"} if self.is_glm else {}))
        return np.where(exact, np.nan, values)

    def _draw(self, x: Array, y: Array, extremity: Array, smooth: bool, **defaults: Any) -> None:
        """Points, perhaps with a smooth curve; those of most `extremity` get their names."""
        low, high = finite_range(y)
        count = int(self.pen.number("id.n", 3))
        margin = 0.08 * (high - low) * (count > 0)
        pen = self.pen.defaults(**{"ylim": (low - margin, high + margin), **defaults})
        custom = smooth and self.panel is not None
        scatter(pen.using(type="n") if custom else pen, x, y)
        if custom:
            invoke(self.panel, x, y)
        elif smooth and pen.flag("add.smooth", True):
            draw_smooth(
                pen.using(col=2),
                x,
                y,
                iterations=int(pen.number("iter.smooth", 0 if self.is_glm else 3)),
            )
        named = np.argsort(-np.nan_to_num(extremity), kind="stable")[:count]
        sides = 3 if pen.get("type") == "h" else np.where(x[named] > np.mean(finite_range(x)), 2, 4)
        if count:
            words = Pen({"cex": pen.get("cex.id", 0.75), "xpd": True})
            words.text_beside(x[named], y[named], list(map(str, self.labels[named])), sides, 0.25)

    def residuals_against_fitted(self) -> None:
        ylab = "Pearson Residuals" if self.is_glm else "Residuals"
        self._draw(
            self.fitted,
            self.residuals,
            np.abs(self.residuals),
            True,
            xlab=self.fitted_name,
            ylab=ylab,
        )
        draw_rules(Pen(_GUIDE), 0, 1)

    def quantiles(self) -> None:
        if self.is_glm:  # half-normal, since deviance residuals need not be symmetric
            values = np.abs(self._measure("rstandard", type="deviance"))
            ranks = np.argsort(np.argsort(values)) + 1
            scores = floats(invoke("qnorm", (ranks + len(values)) / (2 * len(values) + 1)))
            ylab, quartiles = "|Std. Deviance resid.|", (0.3186394, 1.1503494)
        else:
            values, ylab, quartiles = self.standardised, self.residual_name, (-0.6744898, 0.6744898)
            scores = normal_scores(values)
        low, high = finite_range(values)
        self._draw(
            scores,
            values,
            np.abs(values),
            False,
            xlab="Theoretical Quantiles",
            ylab=ylab,
            ylim=(low, high + 0.075 * (high - low)),
        )
        if self.pen.flag("qqline", True):
            lower, upper = np.nanquantile(values, [0.25, 0.75])
            slope = (upper - lower) / (quartiles[1] - quartiles[0])
            draw_line(Pen({"lty": 3, "col": "gray50"}), lower - slope * quartiles[0], slope)

    def scale_and_location(self) -> None:
        roots = np.sqrt(np.abs(self.standardised))
        ylab = make_call("sqrt", make_call("abs", self.residual_name))
        self._draw(
            self.fitted,
            roots,
            roots,
            True,
            xlab=self.fitted_name,
            ylab=ylab,
            ylim=(0, np.nanmax(roots)),
        )

    def cook_distances(self) -> None:
        numbers, top = np.arange(1.0, len(self.cook) + 1), 1.075 * np.nanmax(self.cook)
        self._draw(
            numbers,
            self.cook,
            self.cook,
            False,
            type="h",
            xlab="Obs. number",
            ylab="Cook's distance",
            ylim=(0, top),
        )

    @property
    def has_constant_leverage(self) -> bool:
        return bool(np.ptp(self.leverage) < 1e-10 * self.leverage.mean())

    def _residuals_against_levels(self) -> None:
        levels = self.fit.get("xlevels")
        if not levels or not len(levels):
            current().message(
                f"hat values (leverages) are all = {self.leverage.mean():.7g}\n"
                " and there are no factor predictors; no plot no. 5"
            )
            self.pen.device.new_plot()
            return
        frame, place, share = invoke("model.frame", self.fit), np.zeros(len(self.leverage)), 1.0
        for at, (name, each) in enumerate(levels.items()):
            count = len(label_list(each))
            share /= count if at else 1
            place += (
                floats(invoke("match", frame.get(name), each))[self.kept]
                - (count + 1) / 2 * (at > 0)
            ) * share
        name, first = levels.items()[0][0], label_list(levels.data[0])
        self._draw(
            place,
            self.standardised,
            self.cook,
            True,
            xlim=(0.5, len(first) + 0.5),
            xaxt="n",
            xlab="Factor Level Combinations",
            ylab=self.residual_name,
        )
        draw_axis(Pen(), 1, np.arange(len(first)) + 1, first)
        margin_text(Pen({"adj": 0}), f"{name} :", 1, 0.25)
        draw_rules(Pen({"lty": "F4", "col": "gray"}), np.arange(1, len(first)) + 0.5, 0)
        draw_rules(Pen(_GUIDE), 0, 1)

    def residuals_against_leverage(self) -> None:
        if self.has_constant_leverage:
            self._residuals_against_levels()
            return
        leverage = np.where(self.leverage >= 1, np.nan, self.leverage)
        self._draw(
            leverage,
            self.standardised,
            self.cook,
            True,
            xlim=(0, np.nanmax(leverage)),
            xlab="Leverage",
            ylab=self.residual_name,
        )
        for axis in 0, 1:
            draw_rules(Pen(_GUIDE), 0, axis)
        ink = Pen({"col": self.pen.get("cook.col", 8), "lty": self.pen.get("cook.lty", 2)})
        right = min(ink.par["usr"][1], 0.99)
        grid = np.linspace(min(np.nanmin(leverage), right / 100), right, 101)
        for level in self.pen.numbers("cook.levels", (0.5, 1)):
            contour = np.sqrt(level * as_number(self.fit.get("rank")) * (1 - grid) / grid)
            for side in contour, -contour:
                ink.lines(grid, side)
                draw_axis(
                    Pen(
                        {
                            "tick": False,
                            "las": 2,
                            "mgp": (0.25, 0.25, 0),
                            "cex.axis": 0.75,
                            "col.axis": ink.get("col"),
                        }
                    ),
                    4,
                    side[-1:],
                    [f"{level:g}"],
                )
        draw_legend(
            ink.using(bty="n", text_col=ink.get("col"), x_intersp=0.25, y_intersp=0.6),
            "bottomleft",
            ["Cook's distance"],
        )

    def cook_against_leverage(self) -> None:
        odds = np.where(self.leverage >= 1, np.nan, self.leverage / (1 - self.leverage))
        xlab = parse_one('"Leverage  " * h[ii]')
        self._draw(
            odds,
            self.cook,
            self.cook,
            True,
            xlim=(0, np.nanmax(odds)),
            ylim=(0, 1.025 * np.nanmax(self.cook)),
            xaxt="n",
            xlab=xlab,
            ylab="Cook's distance",
        )
        ticks = floats(invoke("pretty", self.leverage))
        draw_axis(Pen(), 1, ticks / (1 - ticks), [f"{tick:g}" for tick in ticks])
        ink, rank = (
            Pen({"col": self.pen.get("cook.col", 8), "lty": 2, "cex": 0.75}),
            as_number(self.fit.get("rank")),
        )
        _, right, _, top = ink.par["usr"]
        for size in floats(invoke("pretty", np.abs(self.standardised), 5)):
            slope = size**2 / rank
            draw_line(ink, 0, slope)
            end = min(right, top / slope if slope else right)
            ink.using(xpd=True).text_beside(
                end, end * slope, [f"{size:g}"], 4 if end == right else 1, 0.2
            )


def _short_call(fit: List) -> str:
    call = fit.get("call")
    if not isinstance(call, Call):
        return ""
    text = deparse(Call(call.fn, [call.arg("formula")]) if "formula" in call.names else call)
    return text if len(text) <= 75 else f"{text[:75]} ..."


@builtin(
    """plot.lm(x, which = c(1, 2, 3, 5), caption, panel = NULL, sub.caption = NULL, ask = FALSE,
    ..., labels.id = NULL)""",
    visible=False,
)
def plot_lm(
    x: List,
    which: Value,
    caption: Value = MISSING,
    panel: Value = None,
    sub_caption: Value = None,
    _ask: Ignored = None,
    dots: LazyDots = LazyDots(),
    labels: Value = None,
) -> None:
    """Draw a fit's diagnostics, and name its `id.n` most extreme cases.

    `which` chooses among residuals against fitted values (1), a Q-Q plot (2), scale against
    location (3), Cook's distances (4), residuals against leverage (5), and Cook's distance against
    leverage (6).
    """
    if inherits(x, "mlm"):
        raise RError("'plot.mlm' is not implemented yet")
    chosen = floats(which)
    if not ((chosen >= 1) & (chosen <= 6)).all():
        raise RError("'which' must be in 1:6")
    pen = Pen.of(dots, _SETTINGS)
    fit = _Diagnostics(x, pen, labels, panel)
    panels = (
        fit.residuals_against_fitted,
        fit.quantiles,
        fit.scale_and_location,
        fit.cook_distances,
        fit.residuals_against_leverage,
        fit.cook_against_leverage,
    )
    captions = list(_CAPTIONS) if caption is MISSING else label_list(caption)
    footer, alone = sub_caption or _short_call(x), pen.par["mfrow"] == (1, 1)
    for at in (np.unique(chosen.astype(int)) - 1).tolist():
        panels[at]()
        if at == 4 and caption is MISSING and fit.has_constant_leverage:
            captions[at] = "Constant Leverage:\n Residuals vs Factor Levels"
        margin_text(
            Pen({"cex": pen.number("cex.caption", 1) / pen.par["cex"]}),
            captions[at : at + 1],
            3,
            0.25,
        )
        if alone:
            draw_titles(Pen({"sub": footer}))
    if not alone and pen.par["oma"][2] >= 1:
        margin_text(Pen({"cex": 1.25 / pen.par["cex"]}), footer, 3, 0, outer=True)
