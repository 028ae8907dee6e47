"""Title case for English text."""

from __future__ import annotations

import re

from rlite.engine import builtin
from rlite.library.base.text.elementwise import each, texts_of
from rlite.values import RError, Value, character, is_character

# Small words are lower case unless they open a title or a part of one; the others are left alone.
_SMALL = (
    "a an and are as at be but by en for from if in into is nor not of on or per so than that "
    "the to v v. via vs vs. with"
)
_UNCHANGED = (
    "above after all along also among any both can few it less log many may more over some their "
    "then this under until using von when where which will without yet you your"
)
_WORD = re.compile(r"""(?<![^\s/-])(["'`(]*)([^\s/()"-]+)""")


def _titled(text: str) -> str:
    def recased(found: re.Match[str]) -> str:
        opening, word = found.groups()
        before = text[: found.start()]
        starts_part = opening or not before or before.endswith(": ")
        if word.lower() in _SMALL.split() and not starts_part:
            return opening + word.lower()
        is_kept = len(word) == 1 or word in _UNCHANGED.split() or word[1:] != word[1:].lower()
        return opening + (word if is_kept else word[0].upper() + word[1:])

    return _WORD.sub(recased, text)


@builtin("toTitleCase(text)")
def to_title_case(text: Value) -> Value:
    """Capitalise the words of a title, except for small ones such as "of" and "the".

    > tools::toTitleCase("the art of regression")
    [1] "The Art of Regression"
    """
    if not is_character(text):
        raise RError("'text' must be a character vector")
    return character(each(_titled, texts_of(text)))
