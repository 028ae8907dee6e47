"""Showing strings, and where a pattern matches in them."""

from __future__ import annotations

import re

from rlite.engine import Ignored, Invisible, Unsupported, builtin, current
from rlite.library.base.display.widths import padded
from rlite.library.rlang.conditions import inform
from rlite.library.stringr.arguments import strings
from rlite.library.stringr.matching import by_engine
from rlite.library.stringr.patterns import Patterns
from rlite.values import Value, Vector, as_strings, attrs_of, character, integer


def _marked_blanks(text: str) -> str:
    names = {"\t": r"\t", "\r": r"\r"}
    return re.sub(
        r"[^\S \n]+",
        lambda run: "{" + "".join(names.get(c) or rf"\u{ord(c):04x}" for c in run[0]) + "}",
        text,
    )


@builtin("str_view(string, pattern = NULL, match = TRUE, html = FALSE, use_escapes = FALSE)")
def view(
    string: Value, pattern: Value, matching: Value, _html: Unsupported, escapes: bool
) -> Value:
    """Show strings as they are, with matches in `<>`. `match = NA` also shows those without one."""
    texts = strings(string)
    places = list(range(1, len(texts) + 1))
    if pattern is not None:
        marked = by_engine(
            string, Patterns(pattern), lambda engine, text: engine.subn(r"<\g<0>>", text)
        )
        wanted = as_strings(matching)[:1]
        places = [
            at
            for at, one in enumerate(marked, 1)
            if wanted == [None] or (one and bool(one[1]) == (wanted == ["TRUE"]))
        ]
        texts = [marked[at - 1] and marked[at - 1][0] for at in places]
    if escapes:
        texts = [
            text
            and text.encode("unicode_escape").decode().replace("\\x", "\\u00").replace('"', '\\"')
            for text in texts
        ]
    return character(
        [text and _marked_blanks(text) for text in texts],
        {"id": integer(places), "class": character(["stringr_view"])},
    )


@builtin("str_view_all(string, pattern = NULL, match = NA, html = FALSE, use_escapes = FALSE)")
def view_all(
    string: Value, pattern: Value, matching: Value, _html: Unsupported, escapes: bool
) -> Value:
    """`str_view` of all strings, whether they match or not."""
    return view(string, pattern, matching, None, escapes)


@builtin('print.stringr_view(x, ..., n = getOption("stringr.view_n", 20))')
def print_view(x: Vector, _dots: Ignored, most: float) -> Invisible:
    """Print the first `n` strings, each after its position."""
    shown = int(min(len(x), most)) if most >= 0 else len(x)
    if not len(x):
        inform(("x", "Empty `string` provided."))
    labels = padded([f"[{at}]" for at in as_strings(attrs_of(x).get("id"))[:shown]], "right")
    for label, text in zip(labels, as_strings(x), strict=False):
        lines = ("NA" if text is None else text).replace("\n", f"\n{' ' * len(label)} \u2502 ")
        current().write(f"{label} \u2502 {lines}\n")
    if shown < len(x):
        current().write(f"... and {len(x) - shown} more\n")
    return Invisible(x)
