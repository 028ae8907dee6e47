"""R code that arrives line by line, as through a pipe."""

from __future__ import annotations

from collections.abc import Iterable

from rlite.engine import current
from rlite.engine.toplevel import run_script
from rlite.syntax import ParseError, parse


def is_incomplete(text: str) -> bool:
    """Whether `text` stops in the middle of an expression."""
    try:
        parse(text)
    except ParseError as error:
        return error.incomplete
    return False


def run_lines(lines: Iterable[str], *, echo: bool) -> None:
    """Run each expression as soon as its last line has come, so that a pipe can hold a dialogue."""
    pending, first_line, open_brackets = "", 1, 0
    for number, line in enumerate(lines, 1):
        pending += line.removeprefix("\ufeff") if number == 1 else line
        open_brackets += sum(map(line.count, "({")) - sum(map(line.count, ")}"))
        # A long block is not parsed again for each of its lines.
        if (open_brackets > 0 and number - first_line > 200) or is_incomplete(pending):
            continue
        run_script(pending, "<stdin>", echo=echo, first_line=first_line)
        current().stdout.flush()
        pending, first_line, open_brackets = "", number + 1, 0
    run_script(pending, "<stdin>", echo=echo, first_line=first_line)
