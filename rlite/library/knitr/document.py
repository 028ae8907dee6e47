"""Splitting an R Markdown file into its header, prose and chunks."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import yaml

from rlite.engine import current, evaluate
from rlite.syntax import parse_one
from rlite.toolkit.from_python import from_python
from rlite.values import Environment, RError, Value

_HEADER = re.compile(r"\s*---[ \t]*\n(.*?\n)??(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_OPENING = re.compile(r"([ \t>]*)(`{3,})\s*\{(\w+)[ ,]*(.*)\}\s*")
_LABEL = re.compile(r"""\s*("[^"]*"|'[^']*'|[^,=]*?)\s*(?:,|$)""")


class Prose(NamedTuple):
    text: str
    line: int


class Chunk(NamedTuple):
    engine: str
    label: str
    options: str  # R arguments, from between the braces
    settings: dict[str, Any]  # from `#|` lines
    code: str
    line: int  # of the code's first line
    indent: str
    heading: str  # the label and options as they were written


class RCode(str):
    """A YAML value that is marked `!r` or `!expr`."""


class _Loader(yaml.SafeLoader):
    pass


for _tag in ("!r", "!expr"):
    _Loader.add_constructor(_tag, lambda _loader, node: RCode(node.value))


def yaml_value(field: Any, env: Environment) -> Value:
    return evaluate(parse_one(field), env) if isinstance(field, RCode) else from_python(field)


def read_document(name: str) -> str:
    try:
        with open(current().path(name), encoding="utf-8-sig", errors="replace") as file:
            return file.read()
    except OSError as error:
        raise RError(f"cannot open file '{name}': {error.strerror}") from None


def _yaml_mapping(text: str, what: str) -> dict[str, Any]:
    try:
        fields = yaml.load(text, _Loader) or {}
    except yaml.YAMLError as error:
        raise RError(f"cannot read {what}: {error}", None) from None
    if not isinstance(fields, dict):
        raise RError(f"{what} must be of the form 'name: value'", None)
    return fields


def split_header(text: str) -> tuple[dict[str, Any], str, int]:
    """The YAML header, the rest, and the rest's first line."""
    found = _HEADER.match(text)
    if found is None:
        return {}, text, 1
    return (
        _yaml_mapping(found[1] or "", "the YAML header"),
        text[found.end() :],
        found[0].count("\n") + 1,
    )


def _chunk(opening: re.Match[str], lines: list[str], line: int, numbers: Iterator[int]) -> Chunk:
    indent, _, engine, options = opening.groups()
    label = _LABEL.match(options)
    lines = [each.removeprefix(indent) if each.strip() != indent.strip() else "" for each in lines]
    piped = next((at for at, each in enumerate(lines) if not each.startswith("#| ")), len(lines))
    fields = _yaml_mapping(
        "\n".join(each[3:] for each in lines[:piped]), f"the options on line {line}"
    )
    settings = {str(key).replace("-", "."): value for key, value in fields.items()}
    name = (
        settings.pop("label", None)
        or (label and label[1].strip("\"'"))
        or f"unnamed-chunk-{next(numbers)}"
    )
    rest = options[label.end() :] if label else options
    code = "\n".join(lines[piped:])
    return Chunk(engine.lower(), str(name), rest, settings, code, line + piped, indent, options)


def parts(text: str, first_line: int, numbers: Iterator[int]) -> Iterator[Prose | Chunk]:
    """`numbers` name the chunks that have no label."""
    lines, start, at = text.split("\n"), 0, 0
    while at < len(lines):
        opening = _OPENING.fullmatch(lines[at])
        if opening is None:
            at += 1
            continue
        end = next(
            (k for k in range(at + 1, len(lines)) if lines[k].strip(" \t>") == opening[2]), None
        )
        if end is None:
            raise RError(f"the chunk that opens on line {first_line + at} is never closed", None)
        if at > start:
            yield Prose("\n".join(lines[start:at]), first_line + start)
        yield _chunk(opening, lines[at + 1 : end], first_line + at + 1, numbers)
        start = at = end + 1
    yield Prose("\n".join(lines[start:]), first_line + start)
