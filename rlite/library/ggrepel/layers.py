"""Layers of repelled labels."""

from __future__ import annotations

from rlite.engine import Dots, builtin, invoke
from rlite.library.ggplot2.components import Component
from rlite.values import Value

_OF_SIMULATION = ("seed", "max_iter", "max_time", "verbose")  # rlite places labels directly


def _repelled(geom: str, dots: Dots) -> Value:
    args = Component.of(invoke(f"ggplot2::{geom}", dots)).args
    kept = {name: value for name, value in args.items() if name not in _OF_SIMULATION}
    return Component(f"{geom}_repel", kept).to_value()


@builtin("geom_text_repel(...)")
def repelled_text(dots: Dots) -> Value:
    """Like `geom_text`, with each text moved clear of the others and of the points.

    `box.padding` and `point.padding` give room, `direction` ("x" or "y") confines the moves, and a
    text that has no place near by and more than `max.overlaps` neighbours is left out.
    """
    return _repelled("geom_text", dots)


@builtin("geom_label_repel(...)")
def repelled_labels(dots: Dots) -> Value:
    """Like `geom_text_repel`, with a box around each text."""
    return _repelled("geom_label", dots)
