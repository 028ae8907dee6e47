"""Paragraphs, bullets and rules that fit the console."""

from __future__ import annotations

import textwrap

from rlite.engine import builtin
from rlite.library.cli.markup import inline, squeezed, strings
from rlite.library.glue.interpolation import glued
from rlite.library.rlang.conditions import MARKS
from rlite.values import Environment, Value, as_int, names_of, option

LINE = "\u2500"


@builtin("console_width()")
def console_width() -> int:
    """How many characters fit on a line: the option `cli.width`, or else `width`."""
    return max(as_int(option("cli.width") or option("width", 80)), 10)


def wrapped(text: str, prefix: str = "", taken: int = 0) -> str:
    """A paragraph that hangs under `prefix`, of whose first line `taken` places are in use."""
    lines = textwrap.wrap(
        squeezed(text).strip(),
        console_width() - 1,
        initial_indent=" " * taken + prefix,
        subsequent_indent=" " * len(prefix),
        break_long_words=False,
        break_on_hyphens=False,
    )
    return "\n".join(lines)[taken:].replace("\xa0", " ")


def paragraphs(bullets: list[tuple[str, str]], heading: str = "") -> str:
    """Bullets after their marks, with room for the `heading` that R puts before the first."""
    return "\n".join(
        wrapped(text, f"{MARKS[mark]} " if mark in MARKS else "", 0 if at else len(heading))
        for at, (mark, text) in enumerate(bullets)
    )


def filled_bullets(message: Value, env: Environment) -> list[tuple[str, str]]:
    texts = strings(message)
    marks = names_of(message) or [""] * len(texts)
    return [(mark, inline(text, env)) for mark, text in zip(marks, texts, strict=False)]


@builtin('rule(left = "", center = "", right = "")')
def rule(left: str, center: str, right: str) -> Value:
    """A line across the console, with labels, as a text that prints without quotes."""
    return glued([ruled(left, center, right)])


def ruled(left: str = "", center: str = "", right: str = "") -> str:
    if center:
        room = console_width() - len(center) - 2
        return f"{LINE * (room - room // 2)} {center} {LINE * (room // 2)}"
    start, end = left and f"{LINE * 2} {left} ", right and f" {right} {LINE * 2}"
    return start + LINE * (console_width() - len(start) - len(end)) + end
