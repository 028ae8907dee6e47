"""Taking a template apart into text and code."""

from __future__ import annotations

import functools
import re

from rlite.values import RError

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|`(?:[^`\\]|\\.)*`"""


def trimmed(text: str) -> str:
    """Without a blank first and last line, the common indentation, and escaped line breaks."""
    if "\n" not in text:
        return text
    first, *lines = text.split("\n")
    indents = [len(line) - len(line.lstrip(" \t")) for line in lines if line.strip(" \t")]
    if lines[-1] and not lines[-1].strip(" \t"):
        indents = indents or [len(lines[-1])]
    cut = min(indents, default=0)
    lines = [line[cut:] if len(line) >= cut else line for line in lines]
    if not lines[-1].strip(" \t"):
        lines.pop()
    if first := first.lstrip(" \t"):
        lines.insert(0, first)
    return "\n".join(lines).replace("\\\n", "")


def _end_of_code(text: str, at: int, opening: str, closing: str, skipped: list[str]) -> int:
    tokens = re.compile("|".join([re.escape(closing), re.escape(opening), *skipped]), re.S)
    depth = 1
    for token in tokens.finditer(text, at):
        depth += -1 if token[0] == closing else token[0] == opening
        if not depth:
            return token.start()
    raise RError(f"Expecting '{closing}'")


@functools.lru_cache(512)
def parts_of(
    text: str,
    opening: str = "{",
    closing: str = "}",
    comment: str = "#",
    literal: bool = False,
    prose: tuple[str, ...] = (),
) -> tuple[str, ...]:
    """Text and code in turn, starting and ending with text. A doubled delimiter stands for itself.

    Quotes mean nothing in a piece of code that starts with one of `prose`.
    """
    if not opening or not closing:
        raise RError("`.open` and `.close` must not be empty.")
    skipped = [] if literal else [_QUOTED, *([re.escape(comment) + r"[^\n]*"] if comment else [])]
    marks = re.compile("|".join(map(re.escape, (opening * 2, opening, closing * 2))))
    parts, at = [""], 0
    while mark := marks.search(text, at):
        parts[-1] += text[at : mark.start()]
        at = mark.end()
        if mark[0] == opening:
            end = _end_of_code(
                text, at, opening, closing, [] if text.startswith(prose, at) else skipped
            )
            parts += [text[at:end], ""]
            at = end + len(closing)
        else:
            parts[-1] += mark[0][: len(mark[0]) // 2]
    parts[-1] += text[at:]
    return tuple(parts)
