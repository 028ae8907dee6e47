"""A document with chunks, turned into plain Markdown and pictures."""

from __future__ import annotations

import itertools
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from rlite.engine import current, evaluate
from rlite.library.base.io.streams import replace_file
from rlite.library.grDevices.devices import Device, Devices
from rlite.library.knitr.chunks import Block, ChunkPages, Run
from rlite.library.knitr.document import (
    Chunk,
    Prose,
    parts,
    read_document,
    split_header,
    yaml_value,
)
from rlite.library.knitr.inline import with_results
from rlite.library.knitr.kable import table_markdown
from rlite.library.knitr.listings import listing
from rlite.library.knitr.markup import fenced, quoted, without_html
from rlite.library.knitr.options import DEFAULTS, ChunkOptions
from rlite.library.knitr.pictures import picture
from rlite.syntax import parse_one
from rlite.values import (
    Environment,
    RError,
    as_doubles,
    as_flag,
    as_number,
    as_string,
    as_strings,
    warn,
)

# These only save time or tidy the source, so ignoring them changes no result.
_HARMLESS = re.compile(r"label|cache|tidy|dev|purl|autodep|dependson|fig\.(retina|pos)|size|highl")
_HTML_TABLE = re.compile(r"^[ \t]*<table\b.*?</table>", re.DOTALL | re.MULTILINE | re.IGNORECASE)
_TEXT_WIDTH = re.compile(r"([\d.]*)\\(?:text|line)width")
_MOST_NESTED = 50


def given_options(chunk: Chunk, env: Environment) -> dict[str, Any]:
    given = dict(evaluate(parse_one(f"base::list({chunk.options.rstrip(', ')})"), env).items())
    return given | {name: yaml_value(value, env) for name, value in chunk.settings.items()}


def _plot_size(options: dict[str, Any]) -> tuple[float, float]:
    if len(as_doubles(options["fig.dim"])) == 2:
        width, height = as_doubles(options["fig.dim"])
        return width, height
    width, aspect = as_number(options["fig.width"]), options["fig.asp"]
    return width, as_number(options["fig.height"]) if aspect is None else width * as_number(aspect)


def _arranged(run: Run) -> list[Block]:
    keep, show = as_string(run.options["fig.keep"]), as_string(run.options["fig.show"])
    plots = [block for block in run.blocks if block.kind == "plot"]
    choices = {"none": [], "first": plots[:1], "last": plots[-1:]}
    kept = [] if show == "hide" else choices.get(keep, plots)
    blocks = [block for block in run.blocks if block.kind != "plot" or block in kept]
    held = {"plot": show == "hold", "output": run.results == "hold"}
    return sorted(blocks, key=lambda block: held.get(block.kind, False))


def _merged(blocks: list[Block], options: dict[str, Any]) -> Iterator[Block]:
    """Output gets its prefix, and neighbours of one kind become one block."""
    prefix = "".join(f"{mark} " for mark in as_strings(options["comment"])[:1] if mark)
    is_collapsed = as_flag(options["collapse"])

    def group(block: Block) -> str:
        return "source" if is_collapsed and block.kind in ("output", "note") else block.kind

    def text(block: Block) -> str:
        if block.kind not in ("output", "note"):
            return block.content
        lines = block.content.removesuffix("\n").split("\n")
        return "".join(f"{prefix}{line}\n" for line in lines)

    for kind, run in itertools.groupby(blocks, group):
        if kind in ("plot", "image", "table"):
            yield from run
        else:
            yield Block(kind, "".join(map(text, run)))


class Weaver:
    """Pictures wait in `figures`, so that a failure changes no file."""

    def __init__(self, env: Environment, target: str | None = None, *, tables: bool = False):
        self.env, self.target, self.tables = env, target, tables
        self.coloured_for: str | None = None  # the format in which R code is written in colour
        self.figures: dict[str, bytes] = {}
        self.state = current().state(ChunkOptions)
        self.pages = ChunkPages()
        self.numbers = itertools.count(1)
        self.code_of: dict[str, str] = {}
        self.depth = 0
        self.folder = current().folder
        self.users_devices = set(current().state(Devices).open)

    @contextmanager
    def knitting(self, file: str, folder: str, defaults: dict[str, Any]) -> Iterator[None]:
        """Chunks run in `folder`; the session gets its own folder, options and device back."""
        session, state, devices = current(), self.state, current().state(Devices)
        before = session.folder, devices.make_default, devices.active, dict(vars(state))
        state.values = state.values | defaults
        state.input, state.target = session.path(file), self.target
        session.folder = self.folder = folder
        session.options["knitr.in.progress"] = True
        try:
            yield
        finally:
            self._close_devices()
            session.folder, devices.make_default, active, settings = before
            devices.active = active if active in devices.open else devices.following(active)
            vars(state).update(settings)
            if state.input is None:
                session.options.pop("knitr.in.progress", None)

    def _close_devices(self) -> None:
        devices = current().state(Devices)
        for number in [n for n, device in devices.open.items() if device.output is self.pages]:
            devices.remove(number)

    def save_figures(self, folder: str) -> None:
        for name, content in self.figures.items():
            path = os.path.join(folder, name)
            os.makedirs(os.path.dirname(path), exist_ok=True)
            replace_file(path, content)

    def markdown(self, text: str, file: str, first_line: int = 1) -> str:
        found = list(parts(text, first_line, self.numbers))
        self.code_of |= {
            part.label: part.code for part in found if isinstance(part, Chunk) and part.code.strip()
        }
        return "\n".join(
            with_results(part, file, self.env)
            if isinstance(part, Prose)
            else self._chunk(part, file)
            for part in found
        )

    def _options(self, chunk: Chunk) -> dict[str, Any]:
        options = self.state.values | {"label": chunk.label} | given_options(chunk, self.env)
        for name in sorted(options.keys() - DEFAULTS.keys(), key=str):
            if not _HARMLESS.match(name or ""):
                warn(f"rlite ignores the chunk option '{name}' ({chunk.label})", None)
        if as_strings(options["output"]) == ["asis"]:
            options["results"] = "asis"
        elif as_strings(options["output"]) == ["FALSE"]:
            options |= {"results": "hide", "fig.show": "hide", "message": False, "warning": False}
        return options

    def _code(self, chunk: Chunk, options: dict[str, Any]) -> str:
        labels = as_strings(options["ref.label"])
        if unknown := [label for label in labels if label not in self.code_of]:
            raise RError(f"there is no chunk '{unknown[0]}'", None)
        pieces = (
            as_strings(options["code"])
            or [read_document(name or "NA") for name in as_strings(options["file"])]
            or [self.code_of[label] for label in labels]
        )
        return "\n".join(filter(None, pieces)) or chunk.code or self.code_of.get(chunk.label, "")

    def child(self, name: str) -> str:
        if self.depth >= _MOST_NESTED:
            raise RError(f"the child document '{name}' includes itself", None)
        outer, path = self.folder, os.path.join(self.folder, name)
        _, text, line = split_header(read_document(path))
        self.depth, self.folder = self.depth + 1, os.path.dirname(path)
        try:
            return self.markdown(text, name, line)
        finally:
            self.depth, self.folder = self.depth - 1, outer

    def _chunk(self, chunk: Chunk, file: str) -> str:
        session, devices, run = current(), current().state(Devices), None
        try:
            session.folder = self.state.root or self.folder
            options = self.state.running = self._options(chunk)
            if children := as_strings(options["child"]):
                return "\n\n".join(map(self.child, children * as_flag(options["eval"])))
            size = _plot_size(options)
            devices.make_default = lambda size=size: Device("screen", self.pages, size)
            if devices.active in self.users_devices:
                devices.active = 1
            run = Run(options, self.env, self.pages, tables=self.tables)
            run.chunk(chunk.engine, self._code(chunk, options), file, chunk.line)
            self._close_devices()  # each chunk starts with its own size and `par`
            pieces = list(self._pieces(run, chunk.engine)) if as_flag(options["include"]) else []
        except RError as error:
            line = getattr(error, "line", chunk.line + run.line if run else chunk.line - 1)
            error.location = error.location or f"{file}:{line}, in the chunk '{chunk.label}'"
            raise
        finally:
            self.state.running = {}
        text = "\n" + "\n\n".join(pieces) + "\n" if pieces else ""
        return "\n".join(chunk.indent + line for line in text.split("\n"))

    def _pieces(self, run: Run, engine: str) -> Iterator[str]:
        options, figures, tables = run.options, itertools.count(), itertools.count()
        label = as_string(options["label"])
        # Pictures that share a paragraph stand side by side, as far as there is room.
        is_row = as_string(options["fig.show"]) == "hold" and not as_strings(options["fig.cap"])
        row: list[str] = []
        for kind, content in _merged(_arranged(run), options):
            if kind == "source":
                fold = as_string(options["code.fold"]).replace("TRUE", "hide")
                code = listing(content.strip("\n"), engine, self.coloured_for)
                yield code if fold == "FALSE" else f"::: {{fold={quoted(fold)}}}\n{code}\n:::"
            elif kind == "asis":  # a table stays whole, so that it can go into any format
                yield _HTML_TABLE.sub(lambda found: f"\n{fenced(found[0], '{=html}')}\n", content)
            elif kind == "table":
                at, captions = next(tables), as_strings(options["tbl.cap"])
                name = label * (label.startswith("tbl-") and not at)
                yield table_markdown(content, "".join(filter(None, captions[at : at + 1])), name)
            elif kind in ("plot", "image"):
                figure = self._figure(Block(kind, content), next(figures), options)
                if is_row:
                    row.append(figure)
                else:
                    yield figure
            else:
                yield fenced(content.removesuffix("\n"))
        if row:
            yield "".join(row)

    def _figure(self, block: Block, at: int, options: dict[str, Any]) -> str:
        def setting(name: str) -> str:
            values = as_strings(options[name]) or [""]
            return values[at % len(values)] or ""

        label, path, width = setting("label"), block.content, setting("out.width")
        if block.kind == "plot":
            kind = "pdf" if self.target == "latex" else "png"
            stem = setting("fig.path") + re.sub(r"[^\w.-]", "_", label)
            names = (f"{stem}-{number}.{kind}" for number in itertools.count(1))
            path = next(name for name in names if name not in self.figures)
            self.figures[path] = picture(block.content, kind, as_number(options["dpi"]))
            if self.target in ("html", "docx") and not setting("out.height"):
                width = width or f"{_plot_size(options)[0]:g}in"
        elif "://" not in path:
            whole = current().path(path)
            if not os.path.isfile(whole):
                raise RError(f"cannot find the image '{path}'", None)
            is_beside = current().folder == os.path.dirname(self.state.input or "")
            path = os.path.expanduser(path) if is_beside else whole
        fields = {
            "width": _TEXT_WIDTH.sub(lambda found: f"{100 * float(found[1] or 1):g}%", width),
            "height": setting("out.height"),
            "fig-align": setting("fig.align").replace("default", ""),
            "alt": setting("fig.alt"),
        }
        marks = [f"#{label}"] * (label.startswith("fig-") and not at)
        marks += [f"{name}={quoted(value)}" for name, value in fields.items() if value]
        link = f"<{path}>" if re.search(r"[\s()]", path) else path
        attributes = f"{{{' '.join(marks)}}}" * bool(marks)
        return f"![{without_html(setting('fig.cap'))}]({link}){attributes}"
