"""Source references: where in its text a function or a statement was written."""

from __future__ import annotations

import bisect
import itertools
from typing import Any

from rlite.values import (
    EMPTY_ENV,
    Call,
    Environment,
    Integer,
    List,
    Value,
    as_integers,
    as_strings,
    attr,
    character,
    integer,
    with_class,
)


class Source:
    """A text that is being parsed, and the `srcfile` object that keeps it."""

    def __init__(self, text: str, file: str) -> None:
        self.lines = text.replace("\r\n", "\n").split("\n")
        self.starts = [0, *itertools.accumulate(len(line) + 1 for line in self.lines)]
        fields = {"filename": file, "lines": character(self.lines)}
        self.file = with_class(Environment(EMPTY_ENV, fields), "srcfilecopy", "srcfile")
        self.statements: dict[
            int, list[tuple[int, int]]
        ] = {}  # of lists being built, by their place

    def reference(self, start: int, end: int) -> Integer:
        """Lines, bytes, columns and lines again, of the first character and of the last."""
        first, last = (bisect.bisect_right(self.starts, at) for at in (start, end - 1))
        left, right = start - self.starts[first - 1] + 1, end - self.starts[last - 1]
        before, through = (
            len(self.lines[line - 1][:column].encode(errors="surrogateescape"))
            for line, column in ((first, left - 1), (last, right))
        )
        places = first, before + 1, last, through, left, right, first, last
        return with_class(integer(places, {"srcfile": self.file}), "srcref")

    def reduced(
        self, rule: str, made: Any, spans: list[tuple[int, int]], cut: int, last: int
    ) -> Any:
        """What a rule has made, with its references. `spans[cut:]`, of its parts, become one."""
        parts = spans[cut:]
        start = parts[0][0] if parts else last
        spans[cut:] = [(start, last)]
        if rule == "function":
            return Call(made.fn, (*made.args[:2], self.reference(start, last)))
        if rule in ("first", "more"):
            found = [] if rule == "first" else self.statements[cut]
            self.statements[cut] = found
            found += [parts[-1]] * (parts[-1][0] < parts[-1][1])
        elif rule == "block":
            references = [self.reference(*span) for span in (parts[0], *self.statements[cut + 1])]
            return Call(
                made.fn, made.args, None, {"srcref": List(references), "srcfile": self.file}
            )
        return made


def source_lines(reference: Value) -> list[str] | None:
    """The text that a reference points at, if its file has been kept."""
    file, places = attr(reference, "srcfile"), as_integers(reference).tolist()
    if not isinstance(file, Environment) or len(places) < 6:
        return None
    lines = "\n".join(as_strings(file.get("lines"))).split("\n")[places[0] - 1 : places[2]]
    if len(lines) != places[2] - places[0] + 1:
        return None
    lines[-1] = lines[-1][: places[5]]
    lines[0] = lines[0][places[4] - 1 :]
    return lines
