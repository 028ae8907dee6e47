"""Splitting an R Markdown file into its header, prose and chunks."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import yaml

from rlite.values import RError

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


def _yaml_mapping(text: str, what: str) -> dict[str, Any]:
    try:
        fields = yaml.safe_load(text) or {}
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


def _chunk(opening: re.Match[str], lines: list[str], line: int, number: int) -> Chunk:
    indent, _, engine, options = opening.groups()
    label = _LABEL.match(options)
    lines = [each.removeprefix(indent) for each in lines]
    piped = next((at for at, each in enumerate(lines) if not each.startswith("#| ")), len(lines))
    fields = _yaml_mapping(
        "\n".join(each[3:] for each in lines[:piped]), f"the options on line {line}"
    )
    settings = {str(key).replace("-", "."): value for key, value in fields.items()}
    name = (
        settings.pop("label", None)
        or (label and label[1].strip("\"'"))
        or f"unnamed-chunk-{number}"
    )
    rest = options[label.end() :] if label else options
    return Chunk(engine.lower(), str(name), rest, settings, "\n".join(lines[piped:]), line + piped)


def parts(text: str, first_line: int) -> Iterator[Prose | Chunk]:
    lines, start, at, number = text.split("\n"), 0, 0, 0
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
        number += 1
        yield Prose("\n".join(lines[start:at]), first_line + start)
        yield _chunk(opening, lines[at + 1 : end], first_line + at + 1, number)
        start = at = end + 1
    yield Prose("\n".join(lines[start:]), first_line + start)
