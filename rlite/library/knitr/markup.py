"""Writing pandoc's Markdown so that data stays text."""

from __future__ import annotations

import re

# Where Markdown's own rules do not apply.
MATHEMATICS = (
    r"(?<!\\)\$\$.+?\$\$|(?<!\\)\$(?=\S)(?:[^$\n]|\n(?!\n))+?(?<=\S)\$(?!\d)|\\\(.+?\\\)|\\\[.+?\\\]"
    r"|\\begin\{(?P<environment>(?:equation|align|gather|eqnarray|multline)\*?)\}"
    r".+?\\end\{(?P=environment)\}"
)
_SPECIAL = re.compile(
    r"""[\\`*<>#$^~@&{}"'!]|(?<![^\W_])_|_(?![^\W_])|(?<=-)-|(?<=\.)\.|^[-+:%](?=\s)"""
)
_LIST_MARK = re.compile(r"^(\(?\w{1,4})([.)]\s)")
# With a backslash, a bracket would open mathematics.
_ENTITIES = str.maketrans({"[": "&#91;", "]": "&#93;", "|": "&#124;", "\n": " ", "\r": " "})
_TAG = re.compile(rf"{MATHEMATICS}|(?P<opening><(?!/?(?:su[bp]|br ?/?)>))", re.DOTALL)


def as_text(text: str) -> str:
    return _LIST_MARK.sub(r"\1\\\2", _SPECIAL.sub(r"\\\g<0>", text)).translate(_ENTITIES)


def without_html(text: str) -> str:
    """One line of Markdown and mathematics, for a caption that may have been pasted from data."""
    line = " ".join(text.split()).replace("{=", "{ =")
    return _TAG.sub(lambda found: "&lt;" if found["opening"] else found[0], line)


def fenced(text: str, kind: str = "") -> str:
    """A block that nothing in `text` can close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall(r"`{3,}", text))])
    return f"{fence}{' ' * bool(kind)}{kind}\n{text}\n{fence}"


def quoted(text: str) -> str:
    """As the value of an attribute."""
    return '"' + re.sub(r'[\\"]', r"\\\g<0>", " ".join(text.split())) + '"'
