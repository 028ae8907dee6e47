"""Small functions that are given to layers and facets."""

from __future__ import annotations

import numpy as np

from rlite.engine import (
    builtin,
    invoke,
)
from rlite.values import (
    List,
    Value,
    as_doubles,
    as_number,
    as_strings,
    character,
    data_frame,
    make_list,
)


@builtin("mean_se(x, mult = 1)")
def mean_se(x: Value, mult: float) -> Value:
    """A mean with `mult` standard errors on each side, for `stat_summary`."""
    values = as_doubles(x)[~np.isnan(as_doubles(x))]
    error = mult * values.std(ddof=1) / np.sqrt(len(values)) if len(values) > 1 else np.nan
    mean = values.mean() if len(values) else np.nan
    return data_frame({"y": mean, "ymin": mean - error, "ymax": mean + error})


@builtin("mean_sdl(x, mult = 2)")
def mean_sdl(x: Value, mult: float) -> Value:
    """A mean with `mult` standard deviations on each side, for `stat_summary`."""
    return mean_se(x, mult * np.sqrt((~np.isnan(as_doubles(x))).sum()))


@builtin("mean_cl_normal(x, conf.int = 0.95)")
def mean_cl_normal(x: Value, level: float) -> Value:
    """A mean with its t confidence interval, for `stat_summary`."""
    count = int((~np.isnan(as_doubles(x))).sum())
    return mean_se(x, as_number(invoke("qt", (1 + level) / 2, max(count - 1, 1))))


@builtin("alpha(colour, alpha)")
def with_alpha(colour: Value, alpha: Value) -> Value:
    """Colours with this opacity."""
    return invoke(
        "rgb",
        invoke("t", invoke("col2rgb", colour)),
        alpha=as_doubles(alpha) * 255,
        maxColorValue=255,
    )


@builtin("label_both(labels)")
def label_both(labels: List) -> Value:
    """Label facets with their variable's name and their level."""
    return make_list(
        character([f"{name}: {level}" for level in as_strings(levels)])
        for name, levels in labels.items()
    )
