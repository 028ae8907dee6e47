"""Aesthetics that R evaluates after the statistic or after the scales."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from plotnine.layer import layer

from rlite.engine import invoke
from rlite.library.ggplot2.aesthetics import (
    evaluated,
)
from rlite.library.ggplot2.translation import values
from rlite.library.ggplot2.translation.orientation import (
    CrossingLayer,
    flipped_columns,
)
from rlite.values import (
    Call,
    character,
    data_frame,
    length,
)


class ComputingLayer(layer):
    """Lets R evaluate aesthetics such as `after_stat(count / sum(count))`."""

    data: pd.DataFrame
    computed: dict[str, Callable[[pd.DataFrame], Any]]
    scaled: dict[str, Callable[[pd.DataFrame], Any]]

    def map_statistic(self, plot: Any) -> None:
        if len(self.data):
            self.data = self.data.assign(**self.computed)
        super().map_statistic(plot)

    def use_defaults(self, data: pd.DataFrame, *args: Any, **named: Any) -> pd.DataFrame:
        data = super().use_defaults(data, *args, **named)
        if "stroke" in self.mapping and "stroke" in data:
            data["size"] = data["stroke"]
        for name in data.filter(regex="^fixed_"):
            data[name.removeprefix("fixed_")] = data.pop(name)
        return data.assign(**self.scaled) if len(data) else data


class ComputingCrossingLayer(ComputingLayer, CrossingLayer):
    pass


def from_looks(name: str, quoted: Call) -> Callable[[pd.DataFrame], Any]:
    """For aesthetics such as `after_scale(alpha(colour, 0.3))`."""

    def compute(data: pd.DataFrame) -> Any:
        columns = {
            key: each.to_numpy(float) if each.dtype.kind in "iuf" else character(each.map(str))
            for key, each in data.items()
        }
        if "color" in columns:
            columns["colour"] = columns["color"]
        return np.resize(values.looks(name, evaluated(quoted, data_frame(columns))), len(data))

    return compute


def from_statistic(name: str, quoted: Call, is_flipped: bool) -> Callable[[pd.DataFrame], Any]:
    def compute(data: pd.DataFrame) -> Any:
        data = flipped_columns(data) if is_flipped else data
        columns = dict(values.r_columns(data))
        if "ecdf" in columns:
            columns.setdefault("y", columns["ecdf"])
        columns["PANEL"] = data["PANEL"].to_numpy(np.int32)
        read = values.texts if name == "label" else values.column
        found = evaluated(quoted, data_frame(columns))
        return read(invoke("rep", found, len(data)) if length(found) == 1 else found)

    return compute
