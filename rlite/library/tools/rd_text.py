"""A help page as plain text, and its examples as a script."""

from __future__ import annotations

import os
import re
import textwrap
from typing import Any

from rlite.engine import Invisible, Unsupported, builtin, invoke
from rlite.library.base.packages.libraries import HELP_TOPICS, find_installed, package_not_found
from rlite.library.tools.rd_parser import tag_of
from rlite.values import List, RError, Value, as_string, inherits, record

_WIDTH, _INDENT = 72, 5
_SYSTEM = "windows" if os.name == "nt" else "unix"
_HEADINGS = {
    "\\description": "Description", "\\usage": "Usage", "\\arguments": "Arguments",
    "\\format": "Format", "\\details": "Details", "\\value": "Value", "\\section": "",
    "\\note": "Note", "\\author": "Author(s)", "\\source": "Source", "\\references": "References",
    "\\seealso": "See Also", "\\examples": "Examples",
}  # fmt: skip
_WORDS = {
    "\\R": "R",
    "\\dots": "...",
    "\\ldots": "...",
    "\\LaTeX": "LaTeX",
    "\\tab": "\t",
    "\\cr": "\r",
}
_MARKS = {
    **dict.fromkeys(
        ("\\code", "\\samp", "\\file", "\\pkg", "\\sQuote", "\\env", "\\option"), "‘{}’"
    ),
    **dict.fromkeys(("\\bold", "\\strong"), "*{}*"),
    **dict.fromkeys(("\\url", "\\email"), "<{}>"),
    "\\emph": "_{}_",
    "\\dQuote": "“{}”",
    "\\doi": "doi:{}",
}
_HIDDEN = ("COMMENT", "\\dontshow", "\\testonly", "\\Sexpr", "\\figure", "\\newcommand")
_LISTS = ("\\itemize", "\\enumerate", "\\describe")


def _children(node: Any) -> list[Any]:
    """The parts of a node that apply to plain text on this system."""
    found = []
    for child in node.data if isinstance(node, List) else ():
        tag = tag_of(child)
        if tag in ("#ifdef", "#ifndef", "\\if", "\\ifelse") and len(child) > 1:
            wanted = {word.strip() for word in _inline(child.data[0]).split(",")}
            holds = bool(wanted & {_SYSTEM, "text", "TRUE"}) != (tag == "#ifndef")
            branch = child.data[1:2] if holds else child.data[2:]
            found += _children(branch[0]) if branch else []
        else:
            found.append(child)
    return found


def _inline(node: Any, marked: bool = True) -> str:
    tag = tag_of(node)
    if tag in _HIDDEN:
        return ""
    if not isinstance(node, List):
        return as_string(node)
    if tag in _WORDS:
        return _WORDS[tag]
    if tag in ("\\eqn", "\\deqn", "\\href", "\\enc") and len(node):
        return _inline(node.data[0 if tag == "\\enc" else -1], marked)
    if tag in ("\\method", "\\S3method", "\\S4method") and len(node) == 2:
        name, kind = map(_inline, node.data)
        about = "S4 method for signature" if tag == "\\S4method" else "S3 method for class"
        return ("## Default S3 method:\n" if kind == "default" else f"## {about} '{kind}'\n") + name
    text = "".join(_inline(child, marked and tag != "\\code") for child in _children(node))
    if tag == "\\dontrun":
        return f"## Not run:\n{text.strip()}\n## End(Not run)"
    return _MARKS[tag].format(text) if marked and tag in _MARKS else text


def _paragraphs(text: str, indent: int) -> list[str]:
    margin = " " * indent
    return [
        "\n".join(
            textwrap.fill(
                " ".join(line.split()), _WIDTH, initial_indent=margin, subsequent_indent=margin
            )
            for line in paragraph.strip().split("\r")
        )
        for paragraph in re.split(r"\n\s*\n", text)
        if paragraph.strip()
    ]


def _verbatim(text: str, indent: int) -> list[str]:
    lines = textwrap.dedent(text).strip("\n").rstrip().split("\n")
    return ["\n".join((" " * indent + line).rstrip() for line in lines)]


def _table(node: Any, indent: int) -> list[str]:
    rows = [row.split("\t") for row in _inline(node).split("\r") if row.strip()]
    cells = [[" ".join(cell.split()) for cell in row] for row in rows]
    widths = [
        max(len(row[at]) for row in cells if at < len(row))
        for at in range(max(map(len, cells), default=0))
    ]
    return _verbatim("\n".join("  ".join(map(str.ljust, row, widths)) for row in cells), indent + 2)


def _entry(label: str, nodes: list[Any], indent: int) -> list[str]:
    """An item, whose label hangs to the left of its text."""
    blocks = _blocks(nodes, indent + _INDENT) or [""]
    start = f"{label:>{indent + _INDENT - 1}} "
    first, _, rest = blocks[0].partition("\n")
    text = textwrap.fill(
        f"{first.strip()} {' '.join(rest.split())}".strip() or "\0",
        _WIDTH,
        initial_indent=start,
        subsequent_indent=" " * (indent + _INDENT),
    )
    return [text.replace("\0", "").rstrip(), *blocks[1:]]


def _bullets(node: Any, indent: int) -> list[str]:
    items: list[list[Any]] = []
    for child in _children(node):
        if tag_of(child) == "\\item":
            items.append(list(child.data))
        elif items:
            items[-1].append(child)
    is_numbered = tag_of(node) == "\\enumerate"
    return [
        block
        for number, item in enumerate(items, 1)
        for block in _entry(f"{number}." if is_numbered else "•", item, indent)
    ]


def _blocks(nodes: list[Any], indent: int) -> list[str]:
    blocks: list[str] = []
    running = ""
    for node in nodes:
        tag = tag_of(node)
        if tag == "\\item" and len(node) == 2:
            made = _entry(_inline(node.data[0], False) + ":", _children(node.data[1]), indent)
        elif tag == "\\describe":
            made = _blocks(_children(node), indent + 2)
        elif tag in _LISTS:
            made = _bullets(node, indent)
        elif tag in ("\\preformatted", "\\deqn"):
            made = _verbatim(_inline(node), indent + 2)
        elif tag == "\\tabular" and len(node) == 2:
            made = _table(node.data[1], indent)
        elif tag == "\\subsection" and len(node) == 2:
            made = [f"  {_inline(node.data[0])}:", *_blocks(_children(node.data[1]), indent)]
        else:
            running += _inline(node)
            continue
        blocks += _paragraphs(running, indent) + made
        running = ""
    return blocks + _paragraphs(running, indent)


def _page(page: Value) -> List:
    parsed = page if inherits(page, "Rd") else invoke("tools::parse_Rd", page)
    if not isinstance(parsed, List):
        raise RError("'Rd' is not a help page")
    return parsed


def _sections(page: List, tag: str) -> list[Any]:
    return [node for node in _children(page) if tag_of(node) == tag]


@builtin('Rd2txt(Rd, out = "", package = "", ...)')
def page_as_text(page: Value, out: Value, package: str, _dots: Unsupported) -> Invisible:
    """Write a help page, or the file of one, as plain text. The layout is rlite's own."""
    parsed = _page(page)
    name, title = ("".join(map(_inline, _sections(parsed, tag))) for tag in ("\\name", "\\title"))
    head = f"{name:<24} {'package:' + package:^24} {'R Documentation':>22}"
    blocks = [head] * bool(package) + _paragraphs(title, 0)
    for tag, heading in _HEADINGS.items():
        for node in _sections(parsed, tag):
            if tag == "\\section" and len(node) == 2:
                blocks += [f"{_inline(node.data[0])}:", *_blocks(_children(node.data[1]), _INDENT)]
            elif tag in ("\\usage", "\\examples"):
                blocks += [f"{heading}:", *_verbatim(_inline(node, False), _INDENT)]
            else:
                blocks += [f"{heading}:", *_blocks(_children(node), _INDENT)]
    invoke("cat", "\n\n".join(blocks) + "\n", file=out)
    return Invisible(out)


def _script(node: Any, left_out: list[str]) -> str:
    tag = tag_of(node)
    if tag not in (
        "\\examples",
        "\\dontrun",
        "\\donttest",
        "\\dontshow",
        "\\testonly",
        "\\dontdiff",
    ):
        return _inline(node, False)
    text = "".join(_script(child, left_out) for child in _children(node))
    if tag not in left_out:
        return text
    return "## Not run: " + text.rstrip().replace("\n", "\n##D ") + "\n## End(Not run)"


@builtin('Rd2ex(Rd, out = "", commentDontrun = TRUE, commentDonttest = FALSE, ...)')
def page_examples(
    page: Value, out: Value, not_run: bool, not_tested: bool, _dots: Unsupported
) -> Invisible:
    """Write the examples of a help page as a script, if it has any.

    The parts that are marked not to be run, or not to be tested, can be made into comments.
    """
    left_out = ["\\dontrun"] * not_run + ["\\donttest"] * not_tested
    for node in _sections(_page(page), "\\examples"):
        invoke("cat", _script(node, left_out).strip("\n") + "\n", file=out)
    return Invisible(out)


@builtin("Rd_db(package, dir, lib.loc = NULL)")
def package_pages(name: str, _folder: Unsupported, location: Value) -> Value:
    """The help pages of an installed package, by file name."""
    package = find_installed(name, location)
    if package is None:
        raise package_not_found(name)
    files = sorted(set(package.stored(HELP_TOPICS).values()))
    return record({file: _page(package.path("help", file)) for file in files})
