"""Small functions that are given to layers and facets."""

from __future__ import annotations

import numpy as np

from rlite.engine import (
    builtin,
    invoke,
)
from rlite.values import (
    Value,
    as_doubles,
    as_number,
    character,
    data_frame,
    double,
    replace_member,
    shaped,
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


@builtin("alpha(colour, alpha = NA)")
def with_alpha(colour: Value, alpha: Value) -> Value:
    """Colours with this opacity; NA keeps their own."""
    own, wanted = shaped(invoke("col2rgb", colour, alpha=True)).T, as_doubles(alpha)
    count = max(len(own), len(wanted)) * bool(len(own) and len(wanted))
    own, wanted = np.resize(own, (count, 4)), np.resize(wanted, count)
    own[:, 3] = np.where(np.isnan(wanted), own[:, 3], (wanted.clip(0, 1) * 255).round())
    return character(
        "#" + bytes(parts[: 3 if np.isnan(given) and parts[3] == 255 else 4]).hex().upper()
        for parts, given in zip(own.astype(int).tolist(), wanted, strict=True)
    )


@builtin("median_hilow(x, conf.int = 0.95)")
def median_hilow(x: Value, level: float) -> Value:
    """A median with the quantiles that hold this share of the values, for `stat_summary`."""
    shares = np.array([0.5, (1 - level) / 2, (1 + level) / 2])
    found = as_doubles(invoke("quantile", x, shares, **{"na.rm": True}))
    return data_frame(dict(zip(("y", "ymin", "ymax"), found, strict=True)))


@builtin("mean_cl_boot(x, conf.int = 0.95, B = 1000)")
def mean_cl_boot(x: Value, level: float, runs: int) -> Value:
    """A mean with its percentile bootstrap interval, for `stat_summary`."""
    values = as_doubles(x)[~np.isnan(as_doubles(x))]
    if len(values) < 2:
        return mean_se(x, 1)
    drawn = as_doubles(invoke("sample", values, len(values) * runs, True))
    spread = median_hilow(double(drawn.reshape(runs, -1).mean(1)), level)
    return replace_member(spread, "y", values.mean().item())
