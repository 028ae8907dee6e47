"""Matching abbreviations: `pmatch` and `charmatch`."""

from __future__ import annotations

from rlite.engine import Promise, builtin
from rlite.library.base.display.concatenation import pasted_texts
from rlite.values import NA_INT, NA_INTEGER, Value, as_integers, character, integer


def _starting_with(text: str, table: list[str]) -> list[int]:
    return [at for at, entry in enumerate(table, 1) if entry.startswith(text)]


@builtin("pmatch(x, table, nomatch = NA_integer_, duplicates.ok = FALSE)")
def pmatch(x: Value, table: Value, nomatch: Value, reuse: bool) -> Value:
    """The position of the entry that each text equals, or else of the only one that it starts.

    > pmatch(c("med", "x"), c("mean", "median"))
    [1]  2 NA
    """
    texts, entries = pasted_texts(x), pasted_texts(table)
    found: dict[int, int] = {}
    used: set[int] = set()
    for exact in (True, False):
        for at, text in enumerate(texts):
            if at in found or not text:
                continue
            free = [each for each in _starting_with(text, entries) if each not in used]
            if exact:
                free = [each for each in free if entries[each - 1] == text][:1]
            if len(free) == 1:
                found[at] = free[0]
                used.update(() if reuse else free)
    return integer([found.get(at, as_integers(nomatch)[0]) for at in range(len(texts))])


@builtin("charmatch(x, table, nomatch = NA_integer_)")
def charmatch(x: Value, table: Value, nomatch: Value) -> Value:
    """Like `pmatch`, but entries may be used again, and a text that fits several gives 0."""
    entries, positions = pasted_texts(table), []
    for text in pasted_texts(x):
        starts = _starting_with(text, entries)
        best = [at for at in starts if entries[at - 1] == text] or starts
        positions.append(as_integers(nomatch)[0] if not best else best[0] if len(best) == 1 else 0)
    return integer(positions)


@builtin('char.expand(input, target, nomatch = stop("no match"))')
def char_expand(text: str, target: Value, nomatch: Promise) -> Value:
    """The one entry of `target` that `input` abbreviates; `nomatch` is run if there is none."""
    at = int(as_integers(charmatch(text, target, NA_INTEGER))[0])
    if at == NA_INT:
        nomatch.force()
        return character([None])
    return character(pasted_texts(target)[at - 1 : at] if at else [])
