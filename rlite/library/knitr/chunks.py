"""Running a chunk, and collecting its code, output and plots in order."""

from __future__ import annotations

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from rlite.engine import catching, conditions, current, invoke
from rlite.engine.toplevel import print_value, run_expression
from rlite.library.grDevices.devices import KeptPages
from rlite.library.grDevices.display import Page
from rlite.library.knitr.kable import cells_of
from rlite.syntax import statements
from rlite.values import (
    Environment,
    Value,
    as_flag,
    as_string,
    as_strings,
    inherits,
    is_data_frame,
    is_logical,
    unsupported,
)


class Block(NamedTuple):
    """Text ("source", "output", "note" or "asis"), a "table", a "plot", or an "image" file."""

    kind: str
    content: Any


class ChunkPages(KeptPages):
    """Tells of each page as it starts, so that a loop's plots and text keep their order."""

    def __init__(self) -> None:
        super().__init__()
        self.on_start: Callable[[Page], object] = bool

    def start(self, page: Page) -> None:
        super().start(page)
        self.on_start(page)


@contextmanager
def capturing() -> Iterator[io.StringIO]:
    printed, sinks = io.StringIO(), current().sinks
    sinks.append(printed)
    try:
        yield printed
    finally:
        if printed in sinks:
            sinks.remove(printed)


class Run:
    def __init__(
        self, options: dict[str, Any], env: Environment, pages: ChunkPages, *, tables: bool
    ) -> None:
        """With `tables`, data frames are shown as `kable` shows them."""
        self.options, self.env, self.pages, self.tables = options, env, pages, tables
        self.blocks: list[Block] = []
        self.results = as_string(options["results"]).replace("FALSE", "hide")
        self.printed = io.StringIO()
        self.line = 0  # of the statement that is running, counted from the chunk's first

    def add(self, kind: str, content: Any) -> None:
        """Add a block, after whatever has been printed so far."""
        if self.printed.getvalue() and self.results != "hide":
            printed_kind = "asis" if self.results == "asis" else "output"
            self.blocks.append(Block(printed_kind, self.printed.getvalue()))
        self.printed.seek(0)
        self.printed.truncate()
        if content and not (self.results == "hide" and kind in ("table", "asis")):
            self.blocks.append(Block(kind, content))

    def show(self, value: Value) -> None:
        if self.tables and is_data_frame(value):
            value = invoke("knitr::kable", value)
        if cells := cells_of(value):
            self.add("table", cells)
        elif inherits(value, "knit_image_paths"):
            for name in as_strings(value):
                self.add("image", str(name))
        elif inherits(value, "knit_asis"):
            self.add("asis", "".join(filter(None, as_strings(value))))
        else:
            print_value(value)

    def _noting(self, kind: str, describe: Callable[[Value], str]) -> tuple[str, Any]:
        def note(condition: Value) -> None:
            self.add("note", describe(condition) * as_flag(self.options[kind]))
            invoke("tryInvokeRestart", f"muffle{kind.title()}")

        return kind, note

    def statement(self, run: Callable[[], object]) -> None:
        handlers = [
            self._noting("warning", lambda found: conditions.describe(found, "Warning") + "\n"),
            self._noting("message", conditions.condition_message),
        ]
        earlier = [block.content for block in self.blocks if block.kind == "plot"]
        self.pages.on_start = lambda page: self.add("plot", page)
        with conditions.handling(handlers):
            caught, error = catching(run, *["error"] * as_flag(self.options["error"]))
        self.add("note", "" if caught is None else conditions.describe(error, "Error") + "\n")
        for page in [page for page in self.pages.take() if page in earlier]:
            # A page that is drawn on again is shown once, where it was finished.
            self.blocks = [block for block in self.blocks if block.content is not page]
            self.add("plot", page)

    def _r_steps(self, code: str, file: str, line: int) -> Iterator[tuple[int, int, Any]]:
        for expr, first, start, end in statements(code, file, line):

            def step(expr: Value = expr) -> None:
                value = run_expression(expr, self.env, autoprint=False)
                if current().visible:
                    self.show(value)

            yield first - line, first - line + code.count("\n", start, end), step

    def chunk(self, engine: str, code: str, file: str, line: int) -> None:
        lines, done, echo = code.strip("\n").split("\n"), 0, self.options["echo"]
        line += len(code) - len(code.lstrip("\n"))
        steps: list[tuple[int, int, Any]] = []
        if not is_logical(self.options["eval"]) and as_strings(self.options["eval"]) != ["0"]:
            unsupported("choosing expressions with the chunk option 'eval'")
        if not as_flag(self.options["eval"]):
            pass
        elif engine == "r":
            steps = list(self._r_steps("\n".join(lines), file, line))
        elif engine == "python":
            from rlite.library.reticulate.running import chunk_steps

            steps = chunk_steps("\n".join(lines), self.env, lambda plot: self.add("plot", plot))
        else:
            unsupported(f"{engine} chunks")
        numbers = invoke("seq_len", len(steps) + 1)
        echoed = set(as_strings(invoke("[", numbers, as_flag(echo) if is_logical(echo) else echo)))
        with capturing() as self.printed:
            for number, (first, last, step) in enumerate(steps, 1):
                self.line = first
                if str(number) in echoed and last >= done:
                    self.add("source", "\n".join(lines[done : last + 1]) + "\n")
                done = last + 1
                self.statement(step)
        if str(len(steps) + 1) in echoed and "".join(lines[done:]).strip():
            self.add("source", "\n".join(lines[done:]) + "\n")
