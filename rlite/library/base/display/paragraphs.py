"""Wrapping text into lines: `strwrap` and `formatDL`."""

from __future__ import annotations

import re

from rlite.engine import Choice, builtin
from rlite.library.base.display.concatenation import pasted_texts
from rlite.library.base.display.layout import line_width
from rlite.library.base.display.widths import pad, text_width
from rlite.values import MISSING, List, RError, Value, box, character, dim_of, names_of

_PARAGRAPH_BREAK = re.compile(r"\n[ \t\n]*\n")
_WORD = re.compile(r"([^ \t\n]+)([ \t\n]*)")
_SENTENCE_END = re.compile(r"""[.?!][)"']?$""")


def _paragraph_lines(text: str, width: float, indent: int, exdent: int, taken: int) -> list[str]:
    lines, line, used, gap = [], " " * indent, indent + taken, ""
    for word, blanks in _WORD.findall(text):
        size = text_width(word)
        if gap and used + len(gap) + size + 1 > width:
            lines.append(line)
            line, used, gap = " " * exdent, exdent, ""
        line += gap + word
        used += len(gap) + size
        gap = "  " if len(blanks) > 1 and _SENTENCE_END.search(word) else " "
    return [*lines, line if gap else ""]


def wrapped(text: str, width: float, indent: int = 0, exdent: int = 0, taken: int = 0) -> list[str]:
    """R's `strwrap` for one string: lines that are narrower than `width`.

    The first line has `taken` columns less.
    """
    paragraphs = _PARAGRAPH_BREAK.split(text)
    if len(paragraphs) > 1 and not paragraphs[-1]:
        paragraphs.pop()
    blocks = (
        [*_paragraph_lines(each, width, indent, exdent, 0 if at else taken), ""]
        for at, each in enumerate(paragraphs)
    )
    return [line for block in blocks for line in block][:-1]


@builtin(
    'strwrap(x, width = 0.9 * getOption("width"), indent = 0, exdent = 0, prefix = "", '
    "simplify = TRUE, initial = prefix)"
)
def strwrap(
    x: Value, width: float, indent: int, exdent: int, prefix: str, simplify: bool, initial: str
) -> Value:
    """Break text into lines narrower than `width`. An empty line separates paragraphs.

    > strwrap("one two three four", width = 10)
    [1] "one two" "three"   "four"
    """
    blocks = []
    for at, text in enumerate(pasted_texts(x)):
        first = prefix if at else initial
        lines = wrapped(
            text, width - text_width(prefix), indent, exdent, text_width(first) - text_width(prefix)
        )
        blocks.append([first + lines[0], *(prefix + line for line in lines[1:])])
    if simplify:
        return character([line for lines in blocks for line in lines])
    return List([character(lines) for lines in blocks])


def _terms_and_texts(x: Value, y: Value) -> tuple[list[str], list[str]]:
    if y is not MISSING:
        return pasted_texts(x), pasted_texts(y)
    x = box(x)
    if isinstance(x, List) and len(x) == 2:
        return pasted_texts(x.data[0]), pasted_texts(x.data[1])
    texts, dim = pasted_texts(x), dim_of(x)
    if dim is not None and dim[1:] == (2,):
        return texts[: dim[0]], texts[dim[0] :]
    names = names_of(x)
    if names is None:
        raise RError("invalid value for 'x'")
    return names, texts


@builtin(
    'formatDL(x, y, style = c("table", "list"), width = 0.9 * getOption("width"), indent = NULL)'
)
def format_description_list(
    x: Value,
    y: Value = MISSING,
    style: Choice = "table",
    width: float | None = None,
    indent: float | None = None,
) -> Value:
    """Lay out terms and their descriptions, as two columns or as "term: description".

    > writeLines(formatDL(c("a", "b"), c("first", "second"), style = "list"))
    a: first
    b: second
    """
    terms, texts = _terms_and_texts(x, y)
    if len(terms) != len(texts):
        raise RError("'x' and 'y' must have the same length")
    width = 0.9 * line_width() if width is None else width
    if indent is None:
        indent = max(width / (3 if style == "table" else 9), 3)
    if indent > width / 2:
        raise RError("incorrect values of 'indent' and 'width'")
    entries, margin = [], "\n" + " " * int(indent)
    for term, text in zip(terms, texts, strict=True):
        if style == "list":
            entries.append("\n".join(wrapped(f"{term}: {text}", width, 0, int(indent))))
        else:
            start = term + margin if text_width(term) > indent - 3 else pad(term, int(indent))
            entries.append(start + margin.join(wrapped(text, width - indent)))
    return character(entries)
