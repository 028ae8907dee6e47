"""Finding predictors that say little."""

from __future__ import annotations

import numpy as np

from rlite.engine import builtin, invoke
from rlite.values import (
    Value,
    as_doubles,
    character,
    data_frame,
    double,
    integer,
    length,
    logical,
)


@builtin("nearZeroVar(x, freqCut = 95/5, uniqueCut = 10, saveMetrics = FALSE, names = FALSE)")
@builtin("nzv(x, freqCut = 95/5, uniqueCut = 10, saveMetrics = FALSE, names = FALSE)")
def near_zero_variance(
    x: Value, most_ratio: float, least_percent: float, with_metrics: bool, by_name: bool
) -> Value:
    """The positions or `names` of the columns that are constant, or nearly so.

    In those, the commonest value is over `freqCut` times as common as the next, and at most
    `uniqueCut` percent of the values are distinct. `saveMetrics` gives these figures instead.
    """
    columns = list(invoke("as.data.frame", x).items())
    ratios, percents = np.zeros(len(columns)), np.zeros(len(columns))
    for at, (_, column) in enumerate(columns):
        counts = np.sort(as_doubles(invoke("table", column)))
        counts = counts[counts > 0]
        ratios[at] = counts[-1] / counts[-2] if len(counts) > 1 else 0
        percents[at] = 100 * len(counts) / max(length(column), 1)
    is_near = (ratios == 0) | ((ratios > most_ratio) & (percents <= least_percent))
    names = [name for name, _ in columns]
    if with_metrics:
        figures = {"freqRatio": double(ratios), "percentUnique": double(percents)}
        return data_frame(
            figures | {"zeroVar": logical(ratios == 0), "nzv": logical(is_near)}, names
        )
    found = np.flatnonzero(is_near)
    return character([names[at] for at in found]) if by_name else integer(found + 1)
