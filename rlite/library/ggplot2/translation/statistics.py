"""Statistics that R functions compute, so that the curves are R's."""

# Class attributes and signatures are plotnine's.
# ruff: noqa: RUF012

from __future__ import annotations

from typing import Any, ClassVar

import numpy as np
import pandas as pd
import plotnine
from plotnine.stats.binning import assign_bins
from plotnine.stats.stat import stat

from rlite.engine import Dots, catching, current, evaluate, invoke
from rlite.library.ggplot2.aesthetics import as_function
from rlite.library.ggplot2.components import standard_name
from rlite.numerics.penalised_spline import smooth_curve
from rlite.syntax import deparse, parse_one
from rlite.values import (
    Array,
    Function,
    List,
    RError,
    Value,
    as_doubles,
    as_flag,
    as_int,
    as_number,
    as_string,
    data_frame,
    double,
    inherits,
    is_character,
    shaped,
    unsupported,
    warn,
)

_MOST_FOR_LOESS = 1000
_MOST_BINS = 1_000_000
_EDGE_FUZZ = 1e-8
_SPLINE = 'y ~ s(x, bs = "cs")'


def _function(value: Value) -> Function:
    if is_character(value) and "::" in as_string(value):
        return invoke("getExportedValue", *as_string(value).split("::", 1))
    if is_character(value) and as_string(value).startswith(("mean_", "median_")):
        return current().library_function(f"ggplot2::{as_string(value)}") or as_function(value)
    return as_function(value)


def as_dots(arguments: Value) -> Dots:
    items = arguments.items() if isinstance(arguments, List) else []
    return Dots([value for _, value in items], tuple(name or None for name, _ in items))


class RStatistic(stat):
    """Its settings stay R values; `TAKES` lists them."""

    TAKES: ClassVar[tuple[str, ...]] = ()
    DEFAULT_PARAMS = {"geom": "point", "position": "identity", "na_rm": False}

    def __init__(self, settings: dict[str, Value], na_rm: bool) -> None:
        super().__init__(na_rm=na_rm)
        # plotnine copies its objects deeply, but not functions.
        self.setting = lambda name, default=None: (
            default if settings.get(name) is None else settings[name]
        )

    def compute_group(self, data: pd.DataFrame, scales: Any) -> pd.DataFrame:
        failed, result = catching(lambda: self.compute(data, scales), "error")
        if failed is None:
            return pd.DataFrame(result)
        problem = as_string(result.get("message"))
        if problem.startswith("rlite does not support"):
            raise RError(problem)
        warn(f"Computation failed in `{type(self).__name__.lower()}`: {problem}", None)
        return pd.DataFrame()

    def compute(self, data: pd.DataFrame, scales: Any) -> dict[str, Any]:
        raise NotImplementedError


class Smooth(RStatistic):
    TAKES = ("method", "formula", "se", "n", "span", "fullrange", "level", "method_args", "xseq")
    REQUIRED_AES = {"x", "y"}
    CREATES = {"se", "ymin", "ymax"}

    def setup_params(self, data: pd.DataFrame) -> None:
        method, formula, told = self.setting("method", "auto"), self.setting("formula"), []
        is_large = data.groupby(["PANEL", "group"], observed=True).size().max() >= _MOST_FOR_LOESS
        self.is_spline = method == "gam" or (method == "auto" and is_large)
        self.method = "mgcv::gam" if self.is_spline else "loess" if method == "auto" else method
        if method == "auto":
            told.append(f"method = '{'gam' if is_large else 'loess'}'")
        if formula is None:
            told.append(f"formula = '{_SPLINE if self.is_spline else 'y ~ x'}'")
        elif self.is_spline and (formula if is_character(formula) else deparse(formula)) != _SPLINE:
            self.is_spline = False
        if told:
            current().message(f"`geom_smooth()` using {' and '.join(told)}")

    def _spline(self, data: pd.DataFrame, grid: Array, tail: float) -> dict[str, Any]:
        if data["x"].nunique() < 10:
            raise RError("x has insufficient unique values to support 10 knots: reduce k.")
        x, y, weights = (
            data.assign(weight=data.get("weight", 1))[["x", "y", "weight"]].to_numpy(float).T
        )
        curve, se = smooth_curve(x, y, weights, grid)
        reach = se * as_number(invoke("qnorm", tail))
        band = {"ymin": curve - reach, "ymax": curve + reach, "se": se}
        return {"x": grid, "y": curve, **(band if as_flag(self.setting("se", True)) else {})}

    def _fit(self, data: pd.DataFrame) -> Value:
        method, formula = _function(self.method), self.setting("formula", "y ~ x")
        if is_character(formula):
            formula = evaluate(parse_one(as_string(formula)), current().global_env)
        table = data_frame({name: data[name].to_numpy(float) for name in ("x", "y")})
        extra: dict[str, Any] = (
            {"weights": data["weight"].to_numpy(float)} if "weight" in data else {}
        )
        if getattr(method.code, "name", "") == "loess":
            extra["span"] = self.setting("span", 0.75)
        return invoke(method, formula, as_dots(self.setting("method_args")), data=table, **extra)

    def compute(self, data: pd.DataFrame, scales: Any) -> dict[str, Any]:
        if data["x"].nunique() < 2:
            return {}
        ends = (
            scales.x.dimension()
            if as_flag(self.setting("fullrange", False))
            else data["x"].agg(["min", "max"])
        )
        x = np.linspace(min(ends), max(ends), as_int(self.setting("n", 80)))
        x = as_doubles(self.setting("xseq", double(x)))
        if isinstance(scales.x, plotnine.scale_x_discrete | plotnine.scale_y_discrete):
            x = np.unique(data["x"]).astype(float)
        tail = (1 + as_number(self.setting("level", 0.95))) / 2
        if self.is_spline:
            return self._spline(data, x, tail)
        fit, grid = self._fit(data), data_frame({"x": x})
        if not as_flag(self.setting("se", True)):
            kind = {"type": "response"} if inherits(fit, "glm") else {}
            return {"x": x, "y": as_doubles(invoke("predict", fit, newdata=grid, **kind))}
        predicted = invoke("predict", fit, newdata=grid, se=True)
        y, se = as_doubles(predicted.get("fit")), as_doubles(predicted.get("se.fit"))
        reach = se * as_number(
            invoke("qt", tail, np.inf if inherits(fit, "glm") else predicted.get("df"))
        )
        band = {"y": y, "ymin": y - reach, "ymax": y + reach}
        if inherits(fit, "glm"):
            inverse = invoke("family", fit).get("linkinv")
            band = {name: as_doubles(invoke(inverse, each)) for name, each in band.items()}
        return {"x": x, **band, "se": se}


class QuantileLines(RStatistic):
    """Quantile regressions, by the dual of Koenker and Bassett's linear programme."""

    TAKES = ("quantiles", "formula", "method")
    REQUIRED_AES = {"x", "y"}
    CREATES = {"quantile"}

    def compute(self, data: pd.DataFrame, scales: Any) -> dict[str, Any]:
        from scipy.optimize import linprog

        if self.setting("method", "rq") != "rq":
            unsupported('quantile lines by a method other than "rq"')
        formula, grid = (
            self.setting("formula", "y ~ x"),
            np.linspace(data["x"].min(), data["x"].max(), 100),
        )
        table = data_frame({name: data[name].to_numpy(float) for name in "xy"})
        fit = invoke("lm", invoke("as.formula", formula), table)
        terms, weights = (
            invoke("delete.response", fit.get("terms")),
            np.asarray(data.get("weight", 1)),
        )
        x, new = (
            shaped(invoke("model.matrix", terms, each)) for each in (table, data_frame({"x": grid}))
        )
        x, y = x * np.reshape(weights, (-1, 1)), data["y"].to_numpy(float) * weights
        shares = as_doubles(self.setting("quantiles", double([0.25, 0.5, 0.75])))
        duals = [
            linprog(-y, A_eq=x.T, b_eq=(1 - share) * x.sum(0), bounds=(0, 1)) for share in shares
        ]
        return {
            "x": np.tile(grid, len(shares)),
            "y": np.concatenate([-new @ each.eqlin.marginals for each in duals]),
            "quantile": shares.repeat(len(grid)),
            "group": np.arange(len(shares)).repeat(len(grid)) + 100 * abs(data["group"].iloc[0]),
        }


class Density(RStatistic):
    TAKES: ClassVar[tuple[str, ...]] = ("bw", "adjust", "kernel", "n", "trim", "bounds")
    REQUIRED_AES = {"x"}
    DEFAULT_AES = {"y": plotnine.after_stat("density"), "weight": None}
    CREATES = {"density", "count", "scaled", "ndensity", "n"}

    def _estimate(self, data: pd.DataFrame, axis: str, ends: Any) -> dict[str, Any]:
        values = data[axis].to_numpy(float)
        if len(values) < 2:
            warn("Groups with fewer than two data points have been dropped.", None)
            return {}
        options = {
            name: self.setting(name) for name in self.TAKES[:4] if self.setting(name) is not None
        }
        if "weight" in data:
            options["weights"] = data["weight"].to_numpy(float) / data["weight"].sum()
        low, high = as_doubles(self.setting("bounds", double([-np.inf, np.inf])))
        if not (inside := (low <= values) & (values <= high)).all():
            warn("Some data points are outside of `bounds`. Removing them.", None)
            return self._estimate(data[inside], axis, ends)

        def between(start: float, stop: float) -> Array:
            estimate = invoke("density", values, to=stop, **{"from": start}, **options)
            return as_doubles(estimate.get("y"))

        start, stop = max(ends[0], low), min(ends[1], high)
        height = between(start, stop)
        for edge in filter(np.isfinite, (low, high)):  # what lies beyond it is folded back
            height = height + between(2 * edge - stop, 2 * edge - start)[::-1]
        scaled, count = height / height.max(), len(values)
        return {
            axis: np.linspace(start, stop, len(height)),
            "density": height,
            "scaled": scaled,
            "ndensity": scaled,
            "count": height * count,
            "n": count,
        }

    def compute(self, data: pd.DataFrame, scales: Any) -> dict[str, Any]:
        trimmed = as_flag(self.setting("trim", False))
        return self._estimate(
            data, "x", (data["x"].min(), data["x"].max()) if trimmed else scales.x.dimension()
        )


class Violin(Density):
    TAKES = (*Density.TAKES, "scale", "quantiles")
    REQUIRED_AES = {"x", "y"}
    DEFAULT_AES = {"weight": None}

    def compute(self, data: pd.DataFrame, scales: Any) -> dict[str, Any]:
        y, tails = data["y"].to_numpy(float), 0.0
        if not as_flag(self.setting("trim", True)) and len(y) > 1:
            tails = 3 * as_number(invoke("density", y, bw=self.setting("bw", "nrd0")).get("bw"))
        estimate = self._estimate(data, "y", (y.min() - tails, y.max() + tails))
        width = {"width": 0.9 * np.ptp(data["x"])} if data["x"].nunique() > 1 else {}
        marks = np.quantile(y, as_doubles(self.setting("quantiles", double([0.25, 0.5, 0.75]))))
        width |= {f"quantile_{at}": mark for at, mark in enumerate(marks)}
        return estimate and {**estimate, "x": (data["x"].min() + data["x"].max()) / 2, **width}

    def compute_panel(self, data: pd.DataFrame, scales: Any) -> pd.DataFrame:
        data, scale = super().compute_panel(data, scales), self.setting("scale", "area")
        if len(data):
            data["violinwidth"] = (
                data["scaled"] if scale == "width" else data["density"] / data["density"].max()
            )
            data["violinwidth"] *= data["n"] / data["n"].max() if scale == "count" else 1
        return data


class Summary(RStatistic):
    TAKES: ClassVar[tuple[str, ...]] = ("fun", "fun_min", "fun_max", "fun_data", "fun_args")
    REQUIRED_AES = {"x", "y"}
    CREATES = {"ymin", "ymax"}

    def setup_params(self, data: pd.DataFrame) -> None:
        if all(self.setting(name) is None for name in self.TAKES[:4]):
            current().message("No summary function supplied, defaulting to `mean_se()`")

    def _summary(self, values: Array) -> dict[str, Any]:
        extra = as_dots(self.setting("fun_args"))
        parts = {
            part: self.setting(name)
            for part, name in zip(("y", "ymin", "ymax"), self.TAKES, strict=False)
        }
        if self.setting("fun_data") is not None or not any(parts.values()):
            whole = invoke(
                "as.list", invoke(_function(self.setting("fun_data", "mean_se")), values, extra)
            )
            return {
                standard_name(name): as_string(each) if is_character(each) else as_number(each)
                for name, each in whole.items()
            }
        return {
            part: as_number(invoke(_function(f), values, extra)) if f else np.nan
            for part, f in parts.items()
        }

    def compute(self, data: pd.DataFrame, scales: Any) -> Any:
        return [
            {"x": x, **self._summary(rows.to_numpy(float))} for x, rows in data.groupby("x")["y"]
        ]


def _even_edges(given: dict[str, Any], low: float, high: float) -> Array:
    width, count = given["binwidth"], given["bins"]
    centre, boundary = given.get("center"), given.get("boundary")
    if width is None and low == high:
        width = 0.1
    elif width is None and count == 1:
        return np.array([low, high])
    elif width is None:
        width = (high - low) / (count - 1)
        if centre is None and boundary is None:
            centre = low
        elif boundary is not None and boundary % width in (low % width, high % width):
            width = (high - low) / count  # no bin is needed for what lies beyond the ends
    if boundary is None:
        boundary = width / 2 if centre is None else centre - width / 2
    first = boundary + np.floor((low - boundary) / width) * width
    if (steps := (high - first) / width + 1 - _EDGE_FUZZ) > _MOST_BINS:
        raise RError("The number of histogram bins must be less than 1,000,000.")
    return first + width * np.arange(max(int(steps), 1) + 1)


def _on_edges(given: dict[str, Any], x: Array, scale: Any) -> tuple[Array, Array]:
    """The values and the bins' edges. A value within rounding of an edge is moved on to it."""
    if given.get("breaks") is None:
        edges = _even_edges(given, *sorted(scale.final_limits))
    else:
        edges = np.sort(scale.transform(np.asarray(given["breaks"], float)))
    fuzz = _EDGE_FUZZ * np.median(np.diff(edges))
    nearest = edges[np.searchsorted(edges, x - fuzz).clip(max=len(edges) - 1)]
    return np.where(np.abs(x - nearest) <= fuzz, nearest, x), edges


class BinnedSummary(Summary):
    TAKES = (*Summary.TAKES, "bins", "binwidth", "breaks")

    def compute(self, data: pd.DataFrame, scales: Any) -> Any:
        width, breaks = self.setting("binwidth"), self.setting("breaks")
        given = {
            "bins": as_int(self.setting("bins", 30)),
            "binwidth": None if width is None else as_number(width),
            "breaks": None if breaks is None else as_doubles(breaks),
        }
        x, edges = _on_edges(given, data["x"].to_numpy(float), scales.x)
        above = np.searchsorted(edges, x).clip(1, len(edges) - 1)
        binned = data.assign(x=(edges[above - 1] + edges[above]) / 2)
        widths = dict(zip((edges[1:] + edges[:-1]) / 2, np.diff(edges), strict=True))
        rows = super().compute(binned[(edges[0] <= x) & (x <= edges[-1])], scales)
        return [row | {"width": widths[row["x"]]} for row in rows]


class Curve(RStatistic):
    TAKES = ("fun", "args", "n", "xlim")
    DEFAULT_AES = {"y": plotnine.after_stat("y")}
    CREATES = {"x", "y"}

    def compute(self, data: pd.DataFrame, scales: Any) -> dict[str, Any]:
        ends = self.setting("xlim")
        low, high = scales.x.dimension() if ends is None else scales.x.transform(as_doubles(ends))
        x = np.linspace(low, high, as_int(self.setting("n", 101)))
        y = invoke(
            _function(self.setting("fun")),
            np.asarray(scales.x.inverse(x), float),
            as_dots(self.setting("args")),
        )
        return {"x": x, "y": as_doubles(y)}


class Quantiles(RStatistic):
    TAKES: ClassVar[tuple[str, ...]] = ("distribution", "dparams")
    REQUIRED_AES = {"sample"}
    DEFAULT_AES = {"x": plotnine.after_stat("theoretical"), "y": plotnine.after_stat("sample")}

    def _theoretical(self, probabilities: Value) -> Array:
        return as_doubles(
            invoke(
                _function(self.setting("distribution", "qnorm")),
                probabilities,
                as_dots(self.setting("dparams")),
            )
        )

    def compute(self, data: pd.DataFrame, scales: Any) -> dict[str, Any]:
        return {
            "sample": np.sort(data["sample"]),
            "theoretical": self._theoretical(invoke("ppoints", len(data))),
        }


class QuartileLine(Quantiles):
    TAKES = (*Quantiles.TAKES, "line_p", "fullrange")

    def compute(self, data: pd.DataFrame, scales: Any) -> dict[str, Any]:
        through = self.setting("line_p", double([0.25, 0.75]))
        x, y = self._theoretical(through), np.quantile(data["sample"], as_doubles(through))
        ends = super().compute(data, scales)["theoretical"][[0, -1]]
        if as_flag(self.setting("fullrange", False)) and not scales.x.is_empty():
            ends = np.array(scales.x.dimension())
        return {"theoretical": ends, "sample": y[0] + (ends - x[0]) * (y[1] - y[0]) / (x[1] - x[0])}


class Bins(plotnine.stat_bin):
    def compute_group(self, data: pd.DataFrame, scales: Any) -> pd.DataFrame:
        x = data["x"].to_numpy(float)
        given = {name: each(x) if callable(each) else each for name, each in self.params.items()}
        x, edges = _on_edges(given, x, scales.x)
        closed = given["closed"]
        if closed == "left":  # the last bin has both its edges
            x[x == edges[-1]] = edges[-2]
        inside = (edges[0] <= x) & (x <= edges[-1])
        weights = data["weight"][inside] if "weight" in data else None
        return assign_bins(x[inside], edges, weights, given["pad"], closed)


class DotsAlongY(plotnine.stat_bindot):
    """With `binaxis = "y"`, y is the data's, not the count."""

    DEFAULT_AES = {}


ALONG_AXIS: dict[str, type[RStatistic]] = {
    "smooth": Smooth,
    "quantile": QuantileLines,
    "density": Density,
    "ydensity": Violin,
    "summary": Summary,
    "function": Curve,
    "qq": Quantiles,
    "qq_line": QuartileLine,
    "summary_bin": BinnedSummary,
}
