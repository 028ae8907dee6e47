"""How objects that overlap are placed."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
import plotnine
from plotnine.positions.position import position

from rlite.engine import closure, invoke
from rlite.library.ggplot2.components import Component
from rlite.library.ggplot2.translation import values
from rlite.values import MAX_INT, RError, as_doubles, as_int, warn

_JITTER_SHARE = 0.4  # of the gap between neighbouring values
_DRAWS = """function(seed, count) {
    before <- get0(".Random.seed", globalenv())
    on.exit(if (is.null(before)) rm(".Random.seed", envir = globalenv())
            else assign(".Random.seed", before, globalenv()))
    set.seed(seed)
    runif(count, -1, 1)
}"""


class Jitter(position):
    """Moves points by R's random numbers, from a seed of its own."""

    REQUIRED_AES = {"x", "y"}  # noqa: RUF012

    def __init__(self, width: Any = None, height: Any = None, random_state: int = 0) -> None:
        self.params = {"x": width, "y": height, "seed": random_state}

    def setup_params(self, data: pd.DataFrame) -> dict[str, Any]:
        def usual(axis: str) -> float:
            places = data[axis].to_numpy(float)
            gaps = np.diff(np.unique(places[np.isfinite(places)]))
            return _JITTER_SHARE * float(gaps.min() if len(gaps) else 1)

        return {key: usual(key) if each is None else each for key, each in self.params.items()}

    @classmethod
    def compute_panel(
        cls, data: pd.DataFrame, _scales: Any, params: dict[str, Any]
    ) -> pd.DataFrame:
        axes = [axis for axis in "xy" if params[axis] > 0]
        draws = as_doubles(invoke(closure(_DRAWS), params["seed"], len(axes) * len(data)))
        for axis, moves in zip(axes, draws.reshape(len(axes), len(data)), strict=True):
            for name in {axis, f"{axis}min", f"{axis}max", f"{axis}end"} & set(data):
                data[name] = data[name] + params[axis] * moves
        return data


class Dodge(plotnine.position_dodge):
    def __init__(self, width: Any = None, preserve: Any = "total", reverse: bool = False) -> None:
        super().__init__(width, preserve)
        self.params["reverse"] = reverse

    def setup_params(self, data: pd.DataFrame) -> Any:
        if self.params["width"] is None and not {"xmin", "xmax"} & set(data):
            warn("Width not defined\nℹ Set with `position_dodge(width = ...)`", None)
            self.params["width"] = 0
        return super().setup_params(data)

    @staticmethod
    def strategy(data: pd.DataFrame, params: dict[str, Any]) -> pd.DataFrame:
        sign = -1 if params["reverse"] else 1
        data = plotnine.position_dodge.strategy(data.assign(group=sign * data["group"]), params)
        return data.assign(group=sign * data["group"])


class JitterDodge(Dodge):
    """Dodges the groups, and then jitters each within its share of the room."""

    def __init__(
        self, jitter_width: Any = None, jitter_height: float = 0, dodge_width: float = 0.75,
        reverse: bool = False, random_state: int = 0,
    ) -> None:  # fmt: skip
        super().__init__(dodge_width, reverse=reverse)
        self.jitter = Jitter(jitter_width, jitter_height, random_state)

    def setup_params(self, data: pd.DataFrame) -> Any:
        moves = self.jitter.setup_params(data)
        moves["x"] /= data.groupby(["PANEL", "x"], observed=True)["group"].nunique().max() + 2
        return super().setup_params(data) | {"jitter": moves}

    @classmethod
    def compute_panel(cls, data: pd.DataFrame, scales: Any, params: dict[str, Any]) -> pd.DataFrame:
        dodged = super().compute_panel(data.assign(_row=range(len(data))), scales, params)
        in_order = dodged.sort_values("_row").drop(columns="_row")
        return Jitter.compute_panel(in_order, scales, params["jitter"])


def make_position(spec: Component) -> Any:
    name, args = spec
    kind = {"jitter": Jitter, "dodge": Dodge, "jitterdodge": JitterDodge}.get(
        name.partition("_")[2]
    )
    if not hasattr(plotnine, name):
        raise RError(f'Can\'t find a position called "{name.removeprefix("position_")}".')
    given = {key: values.plain(value) for key, value in args.items() if key != "orientation"}
    if "jitter" in name:  # ggplot2 takes one number from R's stream for its seed
        seed = given.pop("seed", None)
        is_given = seed is not None and seed == seed
        given["random_state"] = seed if is_given else as_int(invoke("sample.int", MAX_INT, 1))
    return values.call_with(kind or getattr(plotnine, name), name, given)
