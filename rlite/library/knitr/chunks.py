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
from rlite.library.knitr.markup import fenced
from rlite.library.knitr.paging import paged_table
from rlite.syntax import ParseError, deparse_lines, statements
from rlite.values import (
    Environment,
    List,
    Value,
    as_flag,
    as_string,
    as_strings,
    inherits,
    is_data_frame,
    is_logical,
    old_class,
    unsupported,
)

Step = tuple[int, int, Callable[[], Any]]  # its first and last line, from 0, and what runs it
_PLAIN_FRAMES = ("data.frame", "tbl_df", "grouped_df", "spec_tbl_df", "rowwise_df")
_PAGE_TAGS = {"css": "style", "js": "script"}
_CONVERTERS = {"kable": "knitr::kable", "tibble": "tibble::as_tibble"}


class Block(NamedTuple):
    """Text ("source", "output", "note" or "asis"), "markup", a "table", a "plot", or an "image" file."""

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
        self, options: dict[str, Any], env: Environment, pages: ChunkPages, *, frames: str
    ) -> None:
        """`frames` says how data frames are shown, as the option `df_print` does."""
        self.options, self.env, self.pages, self.frames = options, env, pages, frames
        self.blocks: list[Block] = []
        self.results = as_string(options["results"]).replace("FALSE", "hide")
        self.printed = io.StringIO()
        self.callers = list(current().activations())
        self.line = 0  # of the statement that is running, counted from the chunk's first

    def add(self, kind: str, content: Any) -> None:
        """Add a block, after whatever has been printed so far."""
        if self.printed.getvalue() and self.results != "hide":
            printed_kind = "asis" if self.results == "asis" else "output"
            self.blocks.append(Block(printed_kind, self.printed.getvalue()))
        self.printed.seek(0)
        self.printed.truncate()
        if content and not (self.results == "hide" and kind in ("table", "asis", "markup")):
            self.blocks.append(Block(kind, content))

    def show(self, value: Value) -> None:
        # Classes with a print method of their own, such as anova, keep it.
        is_plain = is_data_frame(value) and old_class(value)[0] in _PLAIN_FRAMES
        style = self.frames if is_plain else "default"
        if style in _CONVERTERS:
            value = invoke(_CONVERTERS[style], value)
        if style == "paged" and (table := paged_table(value)):
            self.add("markup", table)
        elif tables := cells_of(value):
            for cells in tables:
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

    def _described(self, condition: Value, label: str) -> str:
        """The chunk is the top level: the call that knits it is not to blame."""
        call = condition.get("call") if isinstance(condition, List) else None
        is_own = call is not None and not any(call is each.call for each in self.callers)
        place = f" in {deparse_lines(call)[0]}" if is_own else ""
        return f"{label}{place}: {conditions.condition_message(condition)}\n"

    def statement(self, run: Callable[[], object]) -> None:
        handlers = [
            self._noting("warning", lambda found: self._described(found, "Warning")),
            self._noting("message", conditions.condition_message),
        ]
        earlier = [block.content for block in self.blocks if block.kind == "plot"]
        self.pages.on_start = lambda page: self.add("plot", page)
        with conditions.handling(handlers):
            caught, error = catching(run, *["error"] * as_flag(self.options["error"]))
        self.add("note", "" if caught is None else self._described(error, "Error"))
        for page in [page for page in self.pages.take() if page in earlier]:
            # A page that is drawn on again is shown once, where it was finished.
            self.blocks = [block for block in self.blocks if block.content is not page]
            self.add("plot", page)

    def _r_steps(self, code: str, file: str, line: int) -> Iterator[Step]:
        for expr, first, start, end in statements(code, file, line):

            def step(expr: Value = expr) -> None:
                value = run_expression(expr, self.env, autoprint=False)
                if current().visible:
                    self.show(value)

            yield first - line, first - line + code.count("\n", start, end), step

    def _steps(self, engine: str, code: str, file: str, line: int) -> list[Step]:
        if engine == "python":
            from rlite.library.reticulate.running import chunk_steps

            return chunk_steps(code, self.env, lambda plot: self.add("plot", plot))
        if engine in _PAGE_TAGS:
            element = f"<{_PAGE_TAGS[engine]}>\n{code}\n</{_PAGE_TAGS[engine]}>"
            return [(0, code.count("\n"), lambda: self.add("markup", fenced(element, "{=html}")))]
        if engine != "r":
            unsupported(f"{engine} chunks")
        try:
            return list(self._r_steps(code, file, line))
        except ParseError:
            if not as_flag(self.options["error"]):
                raise
            return [(0, code.count("\n"), lambda: list(statements(code, file, line)))]

    def _chosen(self, option: str, count: int) -> set[int]:
        value = self.options[option]
        numbers = invoke(
            "[", invoke("seq_len", count), as_flag(value) if is_logical(value) else value
        )
        return {int(number) - 1 for number in as_strings(numbers) if number}

    def chunk(self, engine: str, code: str, file: str, line: int) -> None:
        lines = code.strip("\n").split("\n")
        line += len(code) - len(code.lstrip("\n"))
        is_run = not is_logical(self.options["eval"]) or as_flag(self.options["eval"])
        is_run &= as_strings(self.options["eval"]) != ["0"]
        units = _units(lines, self._steps(engine, "\n".join(lines), file, line) if is_run else [])
        run, echoed = self._chosen("eval", len(units)), self._chosen("echo", len(units))
        prompts = ("> ", "+ ") if as_flag(self.options["prompt"]) else ("", "")
        with capturing() as self.printed:
            for number, (text, steps) in enumerate(units):
                mark = "## " * (is_run and number not in run)
                shown = (
                    f"{prompts[at > 0] * bool(each)}{mark}{each}\n" for at, each in enumerate(text)
                )
                self.add("source", "".join(shown) * (number in echoed))
                for self.line, _, step in steps * (number in run):
                    self.statement(step)


def _units(lines: list[str], steps: list[Step]) -> list[tuple[list[str], list[Step]]]:
    """What `echo` and `eval` count: statements that share lines, and each line between them."""
    units: list[tuple[list[str], list[Step]]] = []
    done = 0
    for step in steps:
        first, last, _ = step
        units += [([each], []) for each in lines[done:first]]
        if first >= done:
            units.append(([], []))
        units[-1][0].extend(lines[max(first, done) : last + 1])
        units[-1][1].append(step)
        done = last + 1
    return units + [([each], []) for each in lines[done:]]
