"""Statistics that rearrange rows, and those that the user writes."""

# Class attributes and signatures are plotnine's.
# ruff: noqa: RUF012

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from rlite.engine import Dots, invoke
from rlite.library.ggplot2.aesthetics import as_function
from rlite.library.ggplot2.components import standard_name
from rlite.library.ggplot2.prototypes import bound, field
from rlite.library.ggplot2.translation import values
from rlite.library.ggplot2.translation.statistics import RStatistic, as_dots
from rlite.values import Value, as_string, as_strings, data_frame, is_character, names_of, shaped

_EDGE_SHARE = 0.001  # of the range: how steeply an area that ends falls to zero
# Where a line bends between two points, in shares of the way along x and y.
_CONNECTIONS = {
    "hv": [[1, 0]], "vh": [[0, 1]], "mid": [[0.5, 0], [0.5, 1]], "linear": [[0, 0]],
}  # fmt: skip


class Aligned(RStatistic):
    """Gives all groups the same values of x, so that their areas can be stacked."""

    REQUIRED_AES = {"x", "y"}

    def compute_panel(self, data: pd.DataFrame, scales: Any) -> pd.DataFrame:
        places = np.unique(data["x"])
        if (data.groupby("group")["x"].nunique() == len(places)).all() or len(places) < 2:
            return data
        self.step = min(np.ptp(places) * _EDGE_SHARE, np.diff(places).min() / 3)
        self.places = np.unique([places - self.step, places, places + self.step])
        return super().compute_panel(data, scales)

    def compute(self, data: pd.DataFrame, scales: Any) -> dict[str, Any]:
        x, y = data.sort_values("x")[["x", "y"]].to_numpy(float).T
        if x[0] == x[-1]:
            return {}
        at = self.places[(x[0] - self.step <= self.places) & (self.places <= x[-1] + self.step)]
        return {"x": at, "y": np.interp(at, x, y, 0, 0)}


class Connected(RStatistic):
    TAKES = ("connection",)
    REQUIRED_AES = {"x", "y"}

    def compute(self, data: pd.DataFrame, scales: Any) -> dict[str, Any]:
        way, ends = self.setting("connection", "hv"), data.sort_values("x")[["x", "y"]].to_numpy()
        bends: Any = _CONNECTIONS[as_string(way)] if is_character(way) else shaped(way)
        corners = ends[:-1, None] + np.diff(ends, axis=0)[:, None] * np.vstack([[0, 0], bends])
        x, y = np.vstack([corners.reshape(-1, 2), ends[-1:]]).T
        return {"x": x, "y": y}


def _through_r(function: Any, data: pd.DataFrame, *more: Any) -> dict[str, Any]:
    columns = dict(values.r_columns(data.drop(columns="PANEL")))
    made = invoke("as.data.frame", invoke(function, data_frame(columns), *more))
    return {standard_name(name): values.column(each) for name, each in made.items()}


class Manual(RStatistic):
    TAKES = ("fun", "args")

    def compute(self, data: pd.DataFrame, scales: Any) -> dict[str, Any]:
        function = as_function(self.setting("fun", "identity"))
        return _through_r(function, data, as_dots(self.setting("args")))


class OwnStatistic(RStatistic):
    """A ggproto object with `compute_group` or `compute_panel`."""

    @classmethod
    def of(cls, prototype: Value, args: dict[str, Value], na_rm: bool) -> OwnStatistic:
        """It takes from `args` what its method has arguments for."""
        by_panel = field(prototype, "compute_panel")
        method = by_panel or field(prototype, "compute_group")
        names = [n for n in names_of(invoke("formals", method)) or () if standard_name(n) in args]
        extra = Dots([args.pop(standard_name(name)) for name in names], tuple(names))
        settings: dict[str, Any] = {
            "method": bound(method, prototype),
            "extra": extra,
            "whole": by_panel,
        }
        made = cls(settings, na_rm)
        made.REQUIRED_AES = set(as_strings(field(prototype, "required_aes")))
        return made

    def compute_panel(self, data: pd.DataFrame, scales: Any) -> pd.DataFrame:
        if self.setting("whole") is None:
            return super().compute_panel(data, scales)
        made = self.compute_group(data, scales)
        return made.assign(PANEL=data["PANEL"].iloc[0], group=made.get("group", 1))

    def compute(self, data: pd.DataFrame, scales: Any) -> dict[str, Any]:
        return _through_r(self.setting("method"), data, None, self.setting("extra"))


RESHAPING: dict[str, type[RStatistic]] = {
    "align": Aligned,
    "connect": Connected,
    "manual": Manual,
    "own": OwnStatistic,
}
