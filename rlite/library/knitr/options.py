"""Chunk options."""

from __future__ import annotations

from typing import Any

from rlite.engine import Dots, Invisible, builtin, current, python_function, variable
from rlite.values import List, Value, as_string, record, unsupported, with_class

DEFAULTS: dict[str, Value] = {
    **dict.fromkeys(("echo", "eval", "include", "message", "warning"), True),
    **dict.fromkeys(("error", "collapse"), False),
    **dict.fromkeys(("fig.cap", "fig.asp", "fig.dim", "out.width")),
    "results": "markup",
    "comment": "##",
    "fig.width": 7.0,
    "fig.height": 5.0,
    "fig.align": "default",
    "fig.show": "asis",
    "fig.keep": "high",
    "dpi": 144.0,
}


class ChunkOptions:
    def __init__(self) -> None:
        self.values: dict[str, Any] = dict(DEFAULTS)


def _given(dots: Dots) -> list[tuple[str, Any]]:
    whole = len(dots) == 1 and not dots.names[0] and isinstance(dots.values[0], List)
    return (dots.values[0] if whole else dots.as_list()).items()


def _set_chunk_options(dots: Dots) -> Invisible:
    """Set the options of all later chunks."""
    current().state(ChunkOptions).values.update(_given(dots))
    return Invisible()


def _get_chunk_option(name: str | None) -> Value:
    """One chunk option, or all."""
    values = current().state(ChunkOptions).values
    return record(values) if name is None else values.get(name)


def _set_knit_options(dots: Dots) -> Invisible:
    """Set the folder in which later chunks run."""
    for name, value in _given(dots):
        if name != "root.dir":
            unsupported(f"the knitr option '{name}'")
        current().folder = current().path(as_string(value))
    return Invisible()


@variable("opts_chunk")
def opts_chunk() -> Value:
    """`opts_chunk$set(echo = FALSE)` sets the options of all later chunks."""
    getter = python_function("get(name = NULL)", _get_chunk_option)
    return record({"get": getter, "set": python_function("set(...)", _set_chunk_options)})


@variable("opts_knit")
def opts_knit() -> Value:
    """`opts_knit$set(root.dir = )` sets the folder in which later chunks run."""
    return record({"set": python_function("set(...)", _set_knit_options)})


@builtin("include_graphics(path)")
def include_graphics(path: Value) -> Value:
    """Put image files into the report."""
    return with_class(path, "knit_image_paths", "knit_asis")
