"""Running a chunk, and turning its code, output and plots into HTML."""

from __future__ import annotations

import base64
import mimetypes
from collections.abc import Callable
from html import escape
from typing import Any

from rlite.engine import catching, conditions, current, evaluate, invoke
from rlite.engine.toplevel import print_value, run_expression
from rlite.frontends.highlighting import highlighted
from rlite.frontends.report.document import Chunk
from rlite.frontends.rich_output import capturing, kable_html
from rlite.library.grDevices.devices import Devices
from rlite.library.knitr.options import DEFAULTS, ChunkOptions
from rlite.syntax import parse_one, statements
from rlite.toolkit.from_python import from_python
from rlite.values import (
    RError,
    Value,
    as_doubles,
    as_flag,
    as_number,
    as_string,
    as_strings,
    inherits,
    is_logical,
    unsupported,
)

Block = tuple[str, Any]  # "source", "output", "asis" or "html" with text; "plot" with a page

# These only save time or tidy the source, so ignoring them changes no result.
_HARMLESS = (
    "cache",
    "tidy",
    "fig.path",
    "dev",
    "purl",
    "autodep",
    "dependson",
    "fig.retina",
    "fig.pos",
    "size",
    "highlight",
)


def embedded(content: bytes, name: str) -> str:
    kind = mimetypes.guess_type(name)[0] or "application/octet-stream"
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def embedded_file(name: str) -> str:
    try:
        with open(current().path(name), "rb") as file:
            return embedded(file.read(), name)
    except OSError as error:
        raise RError(f"cannot read the image '{name}': {error.strerror}", None) from None


def _options(chunk: Chunk) -> dict[str, Any]:
    session = current()
    given = dict(
        evaluate(parse_one(f"list({chunk.options.rstrip(', ')})"), session.global_env).items()
    )
    given |= {name: from_python(value) for name, value in chunk.settings.items()}
    options = session.state(ChunkOptions).values | given
    for name in options.keys() - DEFAULTS.keys() - {"label"}:
        if name in ("child", "code", "file", "ref.label"):
            unsupported(f"the chunk option '{name}'")
        if not name.startswith(_HARMLESS):
            session.write_message(
                f"Warning: rlite ignores the chunk option '{name}' ({chunk.label})\n"
            )
    for name in ("echo", "eval"):
        if not is_logical(options[name]):
            unsupported(f"choosing expressions with the chunk option '{name}'")
    return options


def _plot_size(options: dict[str, Any]) -> tuple[float, float]:
    if options["fig.dim"] is not None:
        width, height = as_doubles(options["fig.dim"])
        return width, height
    width = as_number(options["fig.width"])
    return width, as_number(options["fig.height"]) if options[
        "fig.asp"
    ] is None else width * as_number(options["fig.asp"])


class _Run:
    def __init__(self, options: dict[str, Any]) -> None:
        self.options = options
        self.blocks: list[Block] = []
        self.results = as_string(options["results"]).replace("FALSE", "hide")

    def note(self, printed: Any, kind: str = "", text: str = "") -> None:
        """Add a block, after whatever has been printed so far."""
        if printed.getvalue() and self.results != "hide":
            self.blocks.append(("asis" if self.results == "asis" else "output", printed.getvalue()))
        printed.seek(0)
        printed.truncate()
        if text:
            self.blocks.append((kind, text))

    def expression(self, expr: Value) -> None:
        with capturing() as printed:

            def respond(kind: str, describe: Callable[[Value], str]) -> Callable[[Value], None]:
                def shown(condition: Value) -> None:
                    self.note(printed, "note", describe(condition) * as_flag(self.options[kind]))
                    invoke("tryInvokeRestart", f"muffle{kind.title()}")

                return shown

            def run() -> None:
                value = run_expression(expr, autoprint=False)
                if not current().visible:
                    return
                if inherits(value, "knitr_kable"):
                    self.note(printed, "html", kable_html(value) * (self.results != "hide"))
                elif inherits(value, "knit_image_paths"):
                    self.note(
                        printed,
                        "html",
                        "".join(
                            _figure(embedded_file(name), self.options) for name in as_strings(value)
                        ),
                    )
                else:
                    print_value(value)

            warning = respond(
                "warning", lambda condition: conditions.describe(condition, "Warning") + "\n"
            )
            with conditions.handling(
                [
                    ("warning", warning),
                    ("message", respond("message", conditions.condition_message)),
                ]
            ):
                caught, error = catching(run, *["error"] * as_flag(self.options["error"]))
            self.note(
                printed,
                "note",
                "" if caught is None else conditions.describe(error, "Error") + "\n",
            )
        for page in current().state(Devices).take_pages():
            # A page that is drawn on again is shown once, where it was finished.
            self.blocks = [block for block in self.blocks if block[1] is not page] + [
                ("plot", page)
            ]


def _figure(source: str, options: dict[str, Any], natural_width: float | None = None) -> str:
    caption, width = (
        as_string(options["fig.cap"] or ""),
        as_string(options["out.width"] or natural_width or "auto"),
    )
    width += "px" * width.replace(".", "").isdigit()
    align = as_string(options["fig.align"]).replace("default", "left")
    image = f'<img src="{source}" alt="{escape(caption or "plot")}" style="width:{escape(width)}">'
    below = f"<figcaption>{escape(caption)}</figcaption>" * bool(caption)
    return f'<figure style="text-align:{escape(align)}">{image}{below}</figure>\n'


def _arranged(run: _Run) -> list[Block]:
    options, blocks = run.options, run.blocks
    keep, show = as_string(options["fig.keep"]), as_string(options["fig.show"])
    plots = [block for block in blocks if block[0] == "plot"]
    kept = (
        []
        if show == "hide"
        else {"none": [], "first": plots[:1], "last": plots[-1:]}.get(keep, plots)
    )
    blocks = [block for block in blocks if block[0] != "plot" or block in kept]
    held = {"plot": show == "hold", "output": run.results == "hold"}
    return sorted(blocks, key=lambda block: held.get(block[0], False))


def _html(run: _Run, markdown: Callable[[str], str]) -> str:
    options = run.options
    prefix = (
        ""
        if as_strings(options["comment"]) in ([], [None], [""])
        else as_string(options["comment"]) + " "
    )
    merged: list[list[Any]] = []
    for kind, content in _arranged(run):
        if kind == "source":
            content = "".join(
                f'<span class="{k}">{escape(t)}</span>' if k != "plain" else escape(t)
                for k, t in highlighted(content)
            )
        elif kind in ("output", "note"):
            content = escape(
                "".join(f"{prefix}{line}\n" for line in content.removesuffix("\n").split("\n"))
            )
            kind = "source" if as_flag(options["collapse"]) else "output"
        elif kind == "plot":
            picture = embedded(content.to_bytes("png", as_number(options["dpi"])), "plot.png")
            kind, content = "html", _figure(picture, options, round(96 * _plot_size(options)[0]))
        if merged and merged[-1][0] == kind:
            merged[-1][1] += content
        else:
            merged.append([kind, content])
    return "".join(
        text
        if kind == "html"
        else markdown(text)
        if kind == "asis"
        else f'<pre class="{kind}"><code>{text.strip(chr(10))}</code></pre>\n'
        for kind, text in merged
    )


def run_chunk(chunk: Chunk, file: str, markdown: Callable[[str], str]) -> str:
    line = chunk.line - 1
    try:
        run = _Run(_options(chunk))
        echo, done = as_flag(run.options["echo"]), 0
        if as_flag(run.options["eval"]):
            if chunk.engine != "r":
                unsupported(f"{chunk.engine} chunks")
            current().state(Devices).keep_default(size=_plot_size(run.options))
            for statement in statements(chunk.code, file, chunk.line):
                line, end = statement.line, (chunk.code + "\n").index("\n", statement.end) + 1
                run.blocks += [("source", chunk.code[done:end].removesuffix("\n") + "\n")] * (
                    echo and end > done
                )
                done = end
                run.expression(statement.expr)
        devices = current().state(Devices)
        for number in [number for number, each in devices.open.items() if each.name == "screen"]:
            devices.remove(number)  # each chunk starts with its own size and `par`
        run.blocks += [("source", chunk.code[done:])] * (echo and bool(chunk.code[done:].strip()))
        return _html(run, markdown) if as_flag(run.options["include"]) else ""
    except RError as error:
        error.location = f"{file}:{getattr(error, 'line', line)}, in the chunk '{chunk.label}'"
        raise
