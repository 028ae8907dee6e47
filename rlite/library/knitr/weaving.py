"""A document with chunks, turned into plain Markdown and pictures."""

from __future__ import annotations

import itertools
import os
import re
import string
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from rlite.engine import current, evaluate, invoke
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
from rlite.library.knitr.pictures import EMBEDDED, Pictures
from rlite.syntax import parse_one
from rlite.values import (
    Environment,
    RError,
    Value,
    as_doubles,
    as_flag,
    as_number,
    as_string,
    as_strings,
    type_of,
    warn,
)

# These only save time or tidy the source, so ignoring them changes no result.
_HARMLESS = re.compile(
    r"label|cache|tidy|dev|purl|autodep|dependson|fig\.(retina|pos)|size|highl|strip"
)
_HTML_TABLE = re.compile(r"^[ \t]*<table\b.*?</table>", re.DOTALL | re.MULTILINE | re.IGNORECASE)
_TEXT_WIDTH = re.compile(r"([\d.]*)\\(?:text|line)width")
_MOST_NESTED = 50
_WHILE_KNITTING = {"knitr.in.progress": True, "useFancyQuotes": False}


def given_options(chunk: Chunk, env: Environment) -> dict[str, Any]:
    given = dict(evaluate(parse_one(f"base::list({chunk.options.rstrip(', ')})"), env).items())
    return given | {name: yaml_value(value, env) for name, value in chunk.settings.items()}


def _is_blank(value: Value) -> bool:
    return value is None or (type_of(value) == "character" and not any(as_strings(value)))


def _plot_size(options: dict[str, Any]) -> tuple[float, float]:
    if len(as_doubles(options["fig.dim"])) == 2:
        width, height = as_doubles(options["fig.dim"])
        return width, height
    width, aspect = as_number(options["fig.width"]), options["fig.asp"]
    return width, as_number(options["fig.height"]) if aspect is None else width * as_number(aspect)


def _is_panel(run: Run) -> bool:
    is_asked = any(run.options[name] is not None for name in ("layout.ncol", "fig.subcap"))
    return is_asked and sum(block.kind in ("plot", "image") for block in run.blocks) > 1


def _arranged(run: Run) -> list[Block]:
    keep, show = as_string(run.options["fig.keep"]), as_string(run.options["fig.show"])
    plots = [block for block in run.blocks if block.kind == "plot"]
    choices = {"none": [], "first": plots[:1], "last": plots[-1:]}
    kept = [] if show == "hide" else choices.get(keep, plots)
    blocks = [block for block in run.blocks if block.kind != "plot" or block in kept]
    held = {"plot": show == "hold" or _is_panel(run), "output": run.results == "hold"}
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
        lines = block.content.removesuffix("\n").removesuffix("\n").split("\n")
        return "".join(f"{prefix}{line}\n" for line in lines)

    for kind, run in itertools.groupby(blocks, group):
        if kind in ("plot", "image", "table", "markup"):
            yield from run
        else:
            yield Block(kind, "".join(map(text, run)))


def _folded(code: str, options: dict[str, Any]) -> str:
    """A chunk's own class decides only where the report folds its code."""
    fold, own = (
        as_string(options["code.fold"]),
        " ".join(map(str, as_strings(options["class.source"]))),
    )
    if fold != "FALSE" and (chosen := re.search(r"fold-(show|hide|none)", own)):
        fold = chosen[1]
    if other := re.sub(r"fold-\w+", "", own).strip():
        code = f"::: {{class={quoted(other)}}}\n{code}\n:::"
    summary = quoted(as_string(options["code.summary"]))
    return (
        code
        if fold in ("FALSE", "none")
        else f"::: {{fold={quoted(fold)} summary={summary}}}\n{code}\n:::"
    )


def _panel(pictures: str, options: dict[str, Any]) -> str:
    """Several pictures as one figure, whose caption names each."""
    label, lettered = (
        as_string(options["label"]),
        zip(string.ascii_lowercase, as_strings(options["fig.subcap"]), strict=False),
    )
    captions = [
        *as_strings(options["fig.cap"]),
        *(f"&#40;{letter}) {text}" for letter, text in lettered),
    ]
    marks = f"#{label} " * label.startswith("fig-") + ".figure-panel"
    return f"::: {{{marks}}}\n{pictures}\n\n{without_html(' '.join(filter(None, captions)))}\n:::"


class Weaver:
    def __init__(self, env: Environment, target: str | None = None, *, frames: str = "default"):
        self.env, self.target, self.frames = env, target, frames
        self.coloured_for: str | None = None  # the format in which R code is written in colour
        self.embeds = False  # whether plots go into the page after pandoc has written it
        self.pictures = Pictures()
        self.is_finished = False
        self.ignored: set[str] = set()  # the options that have been warned of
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
        state.input, state.target, state.weaver = session.path(file), self.target, self
        session.folder = self.folder = folder
        outer = {name: session.options.get(name) for name in _WHILE_KNITTING}
        session.options.update(_WHILE_KNITTING)
        try:
            yield
        finally:
            self._close_devices()
            session.folder, devices.make_default, active, settings = before
            devices.active = active if active in devices.open else devices.following(active)
            vars(state).update(settings)
            for name, value in outer.items():
                invoke("options", **{name: value})

    def _close_devices(self) -> None:
        devices = current().state(Devices)
        for number in [n for n, device in devices.open.items() if device.output is self.pages]:
            devices.remove(number)

    def markdown(self, text: str, file: str, first_line: int = 1) -> str:
        found = list(parts(text, first_line, self.numbers))
        for chunk in (part for part in found if isinstance(part, Chunk)):
            if chunk.code.strip() or chunk.label not in self.code_of:
                self.code_of[chunk.label] = chunk.code.strip("\n")
        return "\n".join(
            with_results(part, file, self.env)
            if isinstance(part, Prose)
            else self._chunk(part, file)
            for part in itertools.takewhile(lambda _: not self.is_finished, found)
        )

    def _options(self, chunk: Chunk) -> dict[str, Any]:
        options = self.state.values | {"label": chunk.label} | given_options(chunk, self.env)
        for name in sorted(options.keys() - DEFAULTS.keys() - self.ignored, key=str):
            if not (_HARMLESS.match(name or "") or _is_blank(options[name])):
                self.ignored.add(name)
                warn(f"rlite ignores the chunk option '{name}' ({chunk.label})", None)
        if as_strings(options["echo"]) == ["fenced"]:
            warn(f"rlite shows the code of the chunk '{chunk.label}' without its fences", None)
            options["echo"] = True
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

    def child(self, name: str, text: str | None = None, env: Environment | None = None) -> str:
        if self.depth >= _MOST_NESTED:
            raise RError(f"the child document '{name}' includes itself", None)
        path, on_start = os.path.join(self.folder, name), self.pages.on_start
        _, body, line = split_header(read_document(path) if text is None else text)
        outer = self.depth, self.folder, self.env, self.state.running, current().folder
        self.depth, self.folder, self.env = self.depth + 1, os.path.dirname(path), env or self.env
        try:
            return self.markdown(body, name, line)
        finally:
            self.depth, self.folder, self.env, self.state.running, current().folder = outer
            self.pages.on_start = on_start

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
            run = Run(options, self.env, self.pages, frames=self.frames)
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
        across, captions = as_number(options["layout.ncol"] or 0), as_strings(options["fig.cap"])
        is_panel = _is_panel(run)
        is_row = is_panel or (as_string(options["fig.show"]) == "hold" and not captions)
        each = options | {"fig.cap": None} if is_panel else options
        if is_panel and across > 0:
            each["out.width"] = f"{99 // across:g}%"
        row: list[str] = []
        for kind, content in _merged(_arranged(run), options):
            if kind == "source":
                if content.strip():
                    yield _folded(listing(content.strip("\n"), engine, self.coloured_for), options)
            elif kind == "asis":  # a table stays whole, so that it can go into any format
                yield _HTML_TABLE.sub(lambda found: f"\n{fenced(found[0], '{=html}')}\n", content)
            elif kind == "markup":
                yield content
            elif kind == "table":
                at, titles = next(tables), as_strings(options["tbl.cap"])
                name = label * (label.startswith("tbl-") and not at)
                yield table_markdown(content, "".join(filter(None, titles[at : at + 1])), name)
            elif kind in ("plot", "image"):
                at = next(figures)
                figure = self._figure(Block(kind, content), at, each, is_named=not (at or is_panel))
                if is_row:
                    row.append(figure)
                else:
                    yield figure
            else:
                yield fenced(content.removesuffix("\n"))
        if row:
            yield _panel("".join(row), options) if is_panel else "".join(row)

    def _figure(self, block: Block, at: int, options: dict[str, Any], *, is_named: bool) -> str:
        def setting(name: str) -> str:
            values = as_strings(options[name]) or [""]
            return values[at % len(values)] or ""

        label, path, width = setting("label"), block.content, setting("out.width")
        if block.kind == "plot":
            kind = "pdf" if self.target == "latex" else "png"
            stem = setting("fig.path") + re.sub(r"[^\w.-]", "_", label)
            path = self.pictures.add(block.content, stem, kind, as_number(options["dpi"]))
            path = f"{EMBEDDED}{len(self.pictures.files)}" if self.embeds else path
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
            "data-external": "1" * path.startswith(EMBEDDED),
        }
        marks = [f"#{label}"] * (label.startswith("fig-") and is_named)
        marks += [f"{name}={quoted(value)}" for name, value in fields.items() if value]
        link = f"<{path}>" if re.search(r"[\s()]", path) else path
        attributes = f"{{{' '.join(marks)}}}" * bool(marks)
        return f"![{without_html(setting('fig.cap'))}]({link}){attributes}"
