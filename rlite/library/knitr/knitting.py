"""`knit` and `purl`."""

from __future__ import annotations

import itertools
import os
from collections.abc import Iterator

from rlite.engine import Ignored, builtin, current, invoke
from rlite.library.base.io.streams import replace_file
from rlite.library.knitr.document import (
    Chunk,
    parts,
    read_document,
    split_header,
    yaml_value,
)
from rlite.library.knitr.options import ChunkOptions
from rlite.library.knitr.weaving import Weaver
from rlite.syntax import parse_one
from rlite.values import (
    Call,
    Environment,
    RError,
    Symbol,
    Value,
    as_strings,
    record,
    with_class,
)

_RULE_WIDTH = 80


def _source(file: str | None, text: Value) -> tuple[str, str]:
    if text is not None:
        return "\n".join(line or "" for line in as_strings(text)), "<text>"
    if file is None:
        raise RError("give either 'input' or 'text'")
    return read_document(file), file


def _delivered(result: str, name: str, output: str | None, suffix: str, quiet: bool) -> str:
    if output is None and name == "<text>":
        return result
    output = output or os.path.splitext(os.path.basename(name))[0] + suffix
    if os.path.realpath(current().path(output)) == os.path.realpath(current().path(name)):
        raise RError(f"the output would replace the input '{name}'")
    replace_file(output, (result.rstrip("\n") + "\n").encode(errors="replace"))
    if not quiet:
        current().message(f"output file: {output}\n")
    return output


def _flags(chunk: Chunk) -> dict[str | None, Value]:
    """The options as they are written: nothing is run."""
    call = parse_one(f"list({chunk.options.rstrip(', ')})")
    assert isinstance(call, Call)
    given = dict(zip(call.names or (), call.args, strict=False))
    flags = {
        name: {"T": True, "F": False}.get(value.name) if isinstance(value, Symbol) else value
        for name, value in given.items()
    }
    return flags | dict(chunk.settings.items())


def _tangled(text: str, documentation: int) -> Iterator[str]:
    header, _, _ = split_header(text)
    if isinstance(header.get("params"), dict):
        values = record(parameters(header["params"], current().global_env))
        yield "params <-\n" + "\n".join(as_strings(invoke("deparse", values))) + "\n"
    for part in parts(text, 1, itertools.count(1)):
        if not isinstance(part, Chunk):
            if documentation >= 2:
                yield "\n".join(f"#' {line}" for line in part.text.split("\n"))
            continue
        flags, code = _flags(part), part.code
        if flags.get("purl") is False:
            continue
        if isinstance(child := flags.get("child"), str):
            code = "\n".join(_tangled(split_header(read_document(child))[1], documentation))
        elif flags.get("eval") is False or part.engine != "r":
            code = "\n".join(f"# {line}" for line in code.split("\n"))
        elif flags.get("error") is True:
            code = f"try({{\n{code}\n}})"
        rule = f"## ----{part.heading.strip()}".ljust(_RULE_WIDTH - 4, "-") + "----\n"
        yield f"{rule * (documentation >= 1)}{code}\n" + "\n" * (documentation == 1)


@builtin("knit_child(input = NULL, text = NULL, quiet = FALSE, envir = NULL)")
def knit_child(file: str | None, text: Value, _quiet: Ignored, env: Environment | None) -> Value:
    """Within a report, run the document `input`, or `text`, in `envir`, and return its Markdown."""
    weaver = current().state(ChunkOptions).weaver
    if weaver is None:
        raise RError("knit_child() can only be called while a report is knitted")
    source, name = _source(file, text)
    return with_class("\n" + weaver.child(name, source, env), "knit_asis")


def parameters(fields: dict[str, object], env: Environment) -> dict[str, Value]:
    """The values of a header's `params`."""
    return {
        str(name): yaml_value(field.get("value") if isinstance(field, dict) else field, env)
        for name, field in fields.items()
    }


@builtin("purl(input = NULL, output = NULL, text = NULL, quiet = FALSE, documentation = 1L)")
def purl(
    file: str | None,
    output: str | None,
    text: Value,
    quiet: bool,
    documentation: int,
) -> str:
    """Copy the code of the report `input` into the script `output`, and return that name.

    Given `text` instead of a file, it returns the code. `documentation` is 0 for the code alone,
    1 to add each chunk's heading, and 2 to add the prose as comments.
    """
    source, name = _source(file, text)
    return _delivered("\n".join(_tangled(source, documentation)), name, output, ".R", quiet)


@builtin(
    "knit(input = NULL, output = NULL, tangle = FALSE, text = NULL, quiet = FALSE, "
    'envir = parent.frame(), encoding = "UTF-8")'
)
def knit(
    file: str | None,
    output: str | None,
    tangle: bool,
    text: Value,
    quiet: bool,
    env: Environment,
    _encoding: Ignored,
) -> str:
    """Run the code of the report `input` in `envir`, and write Markdown to `output`.

    It returns the name of that file; given `text` instead of a file, it returns the Markdown.
    Plots go into the folder `figure`. With `tangle`, it does what `purl` does.
    """
    if tangle:
        return purl(file, output, text, quiet, 1)
    session, (source, name) = current(), _source(file, text)
    weaver = Weaver(env, session.state(ChunkOptions).target)
    with weaver.knitting(name, os.path.dirname(session.path(name)), {"error": True}):
        markdown = weaver.markdown(source, name)
    weaver.pictures.save(session.folder)
    return _delivered(markdown, name, output, ".md", quiet)
