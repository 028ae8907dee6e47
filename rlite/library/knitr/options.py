"""Chunk options, and what code in a report can ask about the report."""

from __future__ import annotations

import os
from typing import Any

from rlite.engine import Dots, Invisible, builtin, current, python_function, variable
from rlite.values import Atomic, List, Value, as_string, character, record, warn, with_class

DEFAULTS: dict[str, Value] = {
    **dict.fromkeys(("echo", "eval", "include", "message", "warning"), True),
    **dict.fromkeys(("error", "collapse", "prompt"), False),
    **dict.fromkeys(("fig.cap", "fig.alt", "fig.asp", "fig.dim", "out.width", "out.height")),
    **dict.fromkeys(("tbl.cap", "child", "code", "file", "ref.label", "output")),
    **dict.fromkeys(("class.source", "layout.ncol", "fig.subcap")),
    "code.summary": "Code",
    "fig.path": "figure/",
    "code.fold": False,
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
        self.running: dict[str, Any] = {}  # those of the chunk that is running
        self.input: str | None = None  # the document that is being knitted
        self.target: str | None = None  # what pandoc will make of it
        self.root: str | None = None
        self.weaver: Any = None  # which is knitting it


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


def _get_running_option(name: str | None) -> Value:
    """One option of the chunk that is running, or all."""
    values = current().state(ChunkOptions).running
    return record(values) if name is None else values.get(name)


def _get_knit_option(name: str) -> Value:
    """The folder in which chunks run, or the format of the report."""
    state = current().state(ChunkOptions)
    return {"root.dir": state.root, "rmarkdown.pandoc.to": state.target}.get(name)


def _set_knit_options(dots: Dots) -> Invisible:
    """Set the folder in which later chunks run."""
    for name, value in _given(dots):
        if name == "root.dir":
            current().state(ChunkOptions).root = current().path(as_string(value))
        elif name not in ("progress", "verbose"):  # rlite reports no progress
            warn(f"rlite ignores the knitr option '{name}'", None)
    return Invisible()


@variable("opts_chunk")
def opts_chunk() -> Value:
    """`opts_chunk$set(echo = FALSE)` sets the options of all later chunks."""
    getter = python_function("get(name = NULL)", _get_chunk_option)
    return record({"get": getter, "set": python_function("set(...)", _set_chunk_options)})


@variable("opts_knit")
def opts_knit() -> Value:
    """`opts_knit$set(root.dir = )` sets the folder in which later chunks run."""
    getter = python_function("get(name)", _get_knit_option)
    return record({"get": getter, "set": python_function("set(...)", _set_knit_options)})


@variable("opts_current")
def opts_current() -> Value:
    """`opts_current$get("label")` gives an option of the chunk that is running."""
    return record({"get": python_function("get(name = NULL)", _get_running_option)})


@builtin("is_html_output()")
def is_html_output() -> bool:
    """Whether the report that is being written is a web page or Markdown."""
    return current().state(ChunkOptions).target in ("html", "gfm", "markdown_strict")


@builtin("is_latex_output()")
def is_latex_output() -> bool:
    """Whether the report that is being written is a PDF, which takes tables in LaTeX."""
    return current().state(ChunkOptions).target == "latex"


@builtin("current_input(dir = FALSE)")
def current_input(whole: bool) -> Value:
    """The file that is being knitted, with its folder if `dir` is TRUE; otherwise NULL."""
    path = current().state(ChunkOptions).input
    return path if whole or path is None else os.path.basename(path)


@builtin("all_labels()")
def all_labels() -> Value:
    """The labels of the report's chunks. With `ref.label`, they make an appendix of all the code."""
    weaver = current().state(ChunkOptions).weaver
    return character(list(weaver.code_of)) if weaver else None


@builtin("knit_exit()", visible=False)
def knit_exit() -> None:
    """Leave out the rest of the report, after the chunk that is running."""
    if weaver := current().state(ChunkOptions).weaver:
        weaver.is_finished = True


@builtin("asis_output(x)")
def asis_output(x: Atomic) -> Value:
    """Mark the text `x` as Markdown, to go into the report as it is."""
    return with_class(x, "knit_asis")


@builtin("include_graphics(path)")
def include_graphics(path: Atomic) -> Value:
    """Put image files into the report."""
    return with_class(path, "knit_image_paths", "knit_asis")
