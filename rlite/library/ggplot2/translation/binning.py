"""Scales that treat all values between two breaks alike."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from typing import Any

import numpy as np
from mizani.breaks import breaks_extended

from rlite.engine import invoke
from rlite.library.ggplot2.translation import values
from rlite.library.grDevices.coordinates import numbers
from rlite.values import Array, Function, Value, as_doubles, as_int, double, with_attrs

_BREAKS_ON_AN_AXIS = 10


def _outer_edges(breaks: Any, low: float, high: float) -> tuple[float, float]:
    """The first and last bins are made as wide as their neighbours, if that holds the data."""
    inner = sorted(each for each in breaks if low < each < high)
    if len(inner) < 2:
        return low, high
    return min(low, 2 * inner[0] - inner[1]), max(high, 2 * inner[-1] - inner[-2])


def _middles(x: Any, edges: Array, side: Any = "left") -> Array:
    x = np.asarray(x, float)
    at = np.searchsorted(edges, x, side).clip(1, len(edges) - 1)
    return np.where(np.isnan(x), np.nan, (edges[at - 1] + edges[at]) / 2)


def bin_axis(
    args: dict[str, Value], columns: list[tuple[dict[str, Value], str]]
) -> dict[str, Value]:
    """Move the values in these columns to the middles of bins. Returns a continuous scale's `args`."""
    args = dict(args)
    values.refuse("scale_binned", {"trans"} & set(args))
    pooled = np.concatenate([[], *(numbers(table[name]) for table, name in columns)])
    pooled = pooled[np.isfinite(pooled)]
    if not len(pooled):
        return args
    limits, breaks = args.get("limits"), args.get("breaks")
    low, high = as_doubles(limits) if limits else (pooled.min(), pooled.max())
    count = as_int(args.pop("n_breaks", _BREAKS_ON_AN_AXIS))
    if args.pop("nice_breaks", True) is False and breaks is None:
        breaks = double(np.linspace(low, high, count + 2))
    if isinstance(breaks, Function):
        breaks = invoke(breaks, double([low, high]))
    ticks = breaks_extended(count)((low, high)) if breaks is None else as_doubles(breaks)
    ticks = ticks[(low < ticks) & (ticks < high)]
    ends = (low, high) if limits else _outer_edges(ticks, low, high)
    edges, side = np.unique([*ticks, *ends]), "left" if args.pop("right", True) else "right"
    for table, name in columns:
        table[name] = with_attrs(double(_middles(numbers(table[name]), edges, side)), None)
    shown = edges if args.pop("show_limits", False) else ticks
    return {"breaks": double(shown)} | args | {"limits": double(ends), "minor_breaks": None}


def in_steps(scale: Any, has_keys: bool, palette: Callable[[int], list[Any]] | None) -> Any:
    """Give all values between two breaks one look: that of their middle, or else from a `palette`."""

    class Stepped(type(scale)):  # type: ignore[misc]
        def _ticks(self) -> Array:
            low, high = super().final_limits
            ticks = np.asarray(self.get_breaks((low, high)), float)
            return ticks[(low < ticks) & (ticks < high)]

        def _edges(self) -> Array:
            return np.unique([*self._ticks(), *self.final_limits])

        @property
        def final_limits(self) -> Any:
            ends = super().final_limits
            return ends if self.limits is not None else _outer_edges(self._ticks(), *ends)

        def map(self, x: Any, limits: Any = None) -> Any:
            edges = self._edges()
            if palette is None:
                return super().map(_middles(x, edges), self.final_limits)
            colours, bins = palette(len(edges) - 1), np.searchsorted(edges, _middles(x, edges))
            return np.array([*colours, self.na_value])[bins - 1].tolist()

        def get_bounded_breaks(self, limits: Any = None) -> Any:
            edges = self._edges()
            return list((edges[1:] + edges[:-1]) / 2 if has_keys else self._ticks())

        def get_labels(self, breaks: Any = None) -> Any:
            if not has_keys:
                return super().get_labels(breaks)
            inner = list(super().get_labels(list(self._ticks())))
            between = [f"{low} – {high}" for low, high in itertools.pairwise(inner)]
            return [f"≤ {inner[0]}", *between, f"> {inner[-1]}"] if inner else ["all"]

    scale.__class__ = Stepped
    return scale
