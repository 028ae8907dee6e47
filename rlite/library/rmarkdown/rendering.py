"""`render`: run a report's code, and have pandoc write the result."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from rlite.engine import Ignored, Invisible, Unsupported, builtin, current
from rlite.library.base.io.streams import replace_file
from rlite.library.knitr.document import Prose, RCode, read_document, split_header, yaml_value
from rlite.library.knitr.inline import with_results
from rlite.library.knitr.knitting import parameters
from rlite.library.knitr.weaving import Weaver
from rlite.library.rmarkdown.formats import Format, declared_formats, make_format
from rlite.library.rmarkdown.pandoc import check_tools, convert
from rlite.values import (
    Environment,
    List,
    RError,
    Value,
    as_string,
    as_strings,
    box,
    character,
    inherits,
    is_logical,
    is_numeric,
    names_of,
    record,
    unbox,
)


@dataclass
class Request:
    """What a call of `render` adds to the header."""

    formats: list[str] = field(default_factory=list)
    options: dict[str, Any] = field(default_factory=dict)
    params: dict[str, Value] = field(default_factory=dict)
    files: list[str] = field(default_factory=list)
    folder: str | None = None
    root: str | None = None


def _as_yaml(value: Value) -> Any:
    if isinstance(value, List):
        items = list(map(_as_yaml, value.data))
        return dict(zip(names, items, strict=True)) if (names := names_of(value)) else items
    if (is_logical(value) or is_numeric(value)) and len(box(value)) == 1:
        plain = unbox(value)
        return int(plain) if isinstance(plain, float) and plain.is_integer() else plain
    texts = as_strings(value)
    return texts[0] if len(texts) == 1 else texts


def _with_results(item: Any, file: str, env: Environment) -> Any:
    if isinstance(item, dict):
        return {name: _with_results(each, file, env) for name, each in item.items()}
    if isinstance(item, list):
        return [_with_results(each, file, env) for each in item]
    if isinstance(item, RCode):
        return _as_yaml(yaml_value(item, env))
    return with_results(Prose(item, 1), file, env) if isinstance(item, str) else item


def _script_as_report(code: str) -> str:
    """Lines that start with #' are prose, and #+ gives the options of the code below."""
    lines, in_chunk = [], False
    for line in code.split("\n"):
        is_prose, has_options = line.startswith("#'"), line.startswith("#+")
        if in_chunk and (is_prose or has_options):
            lines.append("````")
            in_chunk = False
        if not (in_chunk or is_prose) and line.strip():
            lines.append(f"````{{r {line[2:].strip() * has_options}}}")
            in_chunk = True
        if not has_options:
            lines.append(line[2:].removeprefix(" ") if is_prose else line)
    return "\n".join(lines + ["````"] * in_chunk)


def _write(
    file: str, text: str, output: Format, target: str, env: Environment, root: str | None
) -> None:
    session, (_, body, first_line) = current(), split_header(text)
    folder, stem = os.path.dirname(session.path(file)), os.path.splitext(target)[0]
    defaults = {name: yaml_value(value, env) for name, value in output.chunk_defaults.items()}
    defaults["fig.path"] = f"{os.path.basename(stem)}_files/figure-{output.writer}/"
    weaver = Weaver(env, output.writer.replace("typst", "latex"), frames=output.frames)
    weaver.embeds = output.writer == "html" and not output.keeps_markdown
    if not (output.keeps_markdown or any("highlight" in each for each in output.arguments)):
        weaver.coloured_for = output.writer
    with weaver.knitting(file, folder, defaults):
        weaver.state.root = root
        # As in knitr, the header's code runs first.
        output.metadata = _with_results(output.metadata, file, env)
        output.write_date()
        markdown = weaver.markdown(body, file, first_line)
    if "title" not in output.metadata and output.writer == "html":
        output.metadata.setdefault("pagetitle", os.path.basename(stem))
        if output.metadata.keys() & {"subtitle", "author", "date", "abstract"}:
            output.arguments.append("--variable=title:<!---->")  # or pandoc leaves these out
    output.metadata["rlite-quarto"] = file.lower().endswith(".qmd")
    with tempfile.TemporaryDirectory() as scratch:
        if not weaver.embeds:
            weaver.pictures.save(scratch)
        content = convert(markdown, output, folder, scratch)
    os.makedirs(os.path.dirname(target), exist_ok=True)
    if output.suffix == ".md" or output.keeps_markdown:
        weaver.pictures.save(os.path.dirname(target))
    if output.keeps_markdown and output.suffix != ".md":
        replace_file(f"{stem}.md", markdown.encode(errors="replace"))
    replace_file(target, weaver.pictures.embedded_in(content) if weaver.embeds else content)


def write_reports(file: str, env: Environment, request: Request | None = None) -> Iterator[str]:
    """Write each format that is asked for, by default the header's first, and yield its path."""
    session, request, text = current(), request or Request(), read_document(file)
    source = os.path.abspath(session.path(file))
    text = _script_as_report(text) if file.lower().endswith(".r") else text
    header = split_header(text)[0]
    declared = declared_formats(header)
    names = list(declared) if request.formats == ["all"] else request.formats or list(declared)[:1]
    fields = header["params"] if isinstance(header.get("params"), dict) else {}
    if unknown := [str(name) for name in request.params if name not in fields]:
        raise RError(f"render params not declared in YAML: {', '.join(unknown)}")
    for at, name in enumerate(each.removeprefix("rmarkdown::") for each in names):
        output = make_format(name, header, declared.get(name, {}) | request.options)
        check_tools(output)
        target = request.files[at] if at < len(request.files) else None
        target = target or os.path.splitext(os.path.basename(source))[0] + output.suffix
        target += output.suffix * (not os.path.splitext(target)[1])
        if request.folder:
            target = os.path.join(session.path(request.folder), os.path.basename(target))
        target = os.path.normpath(os.path.join(os.path.dirname(source), os.path.expanduser(target)))
        if os.path.realpath(target) == os.path.realpath(source):
            raise RError(f"the output would replace the input '{file}'")
        output.keeps_markdown &= not file.lower().endswith(".md")
        outer = {key: env.get(key) for key in ["params"] if key in env.vars}
        if fields:
            env.set("params", record(parameters(fields, env) | request.params))
        try:
            _write(file, text, output, target, env, request.root and session.path(request.root))
        finally:
            if outer:
                env.set("params", outer["params"])
            elif fields and "params" in env.vars:
                env.remove("params")
        yield target


@builtin(
    "render(input, output_format = NULL, output_file = NULL, output_dir = NULL, "
    "output_options = NULL, output_yaml = NULL, intermediates_dir = NULL, knit_root_dir = NULL, "
    'runtime = "auto", clean = TRUE, params = NULL, knit_meta = NULL, envir = parent.frame(), '
    'run_pandoc = TRUE, quiet = FALSE, encoding = "UTF-8")'
)
def render(
    file: str,
    output_format: Value,
    files: Value,
    folder: str | None,
    options: List,
    _output_yaml: Unsupported,
    _intermediates_dir: Ignored,
    root: str | None,
    _runtime: Unsupported,
    _clean: Ignored,
    params: List,
    _knit_meta: Unsupported,
    env: Environment,
    _run_pandoc: Unsupported,
    quiet: bool,
    _encoding: Ignored,
) -> Invisible:
    """Run the code of the report `input` (.Rmd, .qmd, .md or .R) in `envir`, and write the result.

    `output_format` is "html_document", "word_document", "pdf_document", "md_document",
    "github_document", a call of one of these, or "all" for each in the header; by default it is
    the header's first. `output_options` and `params` replace the header's. `output_file` and
    `output_dir` say where the result goes, and `knit_root_dir` where the code runs; both are
    otherwise the report's folder. It returns the path of the result, invisibly.
    """
    given = _as_yaml(options) if names_of(options) else {}
    if isinstance(output_format, List) and inherits(output_format, "rmarkdown_output_format"):
        given = (_as_yaml(output_format.get("options")) or {}) | given
        output_format = as_string(output_format.get("name"))
    formats = [name or "NA" for name in as_strings(output_format)]
    request = Request(formats, given, dict(params.items()), as_strings(files), folder, root)
    targets = list(write_reports(file, env, request))
    for target in targets * (not quiet):
        current().message(f"\nOutput created: {os.path.relpath(target, current().folder)}")
    return Invisible(character(targets))
