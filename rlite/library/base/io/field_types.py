"""From fields of text to vectors of the type that suits them, or of a type that was asked for."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from rlite.values import (
    MAX_INT,
    Array,
    Character,
    Complex,
    Double,
    Integer,
    Logical,
    Raw,
    RError,
    Vector,
    character,
    warn,
)
from rlite.values.coercion import TRUTH_WORDS, parse_complex, parse_number
from rlite.values.grouping import group_codes

_INTEGER_CHARACTERS = re.compile(r"[0-9+\- \t]*")
_DECIMAL_CHARACTERS = re.compile(r"[0-9+\-.eE \t]*")
_NOT_QUITE_NUMBER = re.compile(r"[^xXdD]*[dD].*|[^xX]*[eE][+-]?\s*|NAN")
_BYTE = re.compile(r"(?:0[xX])?[0-9a-fA-F]{1,2}")
_TRUTHS = {"T": 1, "F": 0, "TRUE": 1, "FALSE": 0}
_EXPECTED: dict[type[Vector], str] = {
    Logical: "a logical",
    Integer: "an integer",
    Double: "a real",
    Complex: "a complex",
    Raw: "a raw",
}


class Conventions(NamedTuple):
    na_strings: frozenset[Any] = frozenset({"NA"})
    dec: str = "."
    numerals: str = "allow.loss"
    try_logical: bool = True


class Coded(NamedTuple):
    """A column as its distinct texts, and the position of each field among them."""

    texts: list[Any]
    codes: Array


def coded(fields: Sequence[Any] | Array) -> Coded:
    texts = character(fields)
    codes, firsts = group_codes(texts)
    return Coded(texts.data[firsts].tolist(), codes)


def _each(parse: Any, texts: list[str]) -> list[Any] | None:
    items = []
    for text in texts:
        if (item := parse(text)) is None or text.strip() == "NA":
            return None
        items.append(item)
    return items


def _integers(texts: list[str]) -> list[Any] | None:
    if not _INTEGER_CHARACTERS.fullmatch("".join(texts)):
        return None
    try:
        numbers = list(map(int, texts))
    except ValueError:
        return None
    return numbers if max(map(abs, numbers), default=0) <= MAX_INT else None


def _doubles(texts: list[str]) -> list[Any] | None:
    if _DECIMAL_CHARACTERS.fullmatch("".join(texts)):
        try:
            return list(map(float, texts))
        except ValueError:
            pass
    return _each(
        lambda text: None if _NOT_QUITE_NUMBER.fullmatch(text) else parse_number(text), texts
    )


def _parsed(kind: type[Vector], texts: list[str], dec: str) -> list[Any] | None:
    """The texts as elements of this type, or None if one of them is not."""
    if kind is Logical:
        return _each(lambda text: TRUTH_WORDS.get(text.strip()), texts)
    if kind is Integer:
        return _integers(texts)
    if kind is Raw:
        return _each(lambda text: int(text, 16) if _BYTE.fullmatch(text) else None, texts)
    if dec != ".":
        texts = [text.replace(".", "?").replace(dec, ".") for text in texts]
    if kind is Double:
        return _doubles(texts)
    return _each(parse_complex, texts) if any("i" in text for text in texts[:9]) else None


def _present(texts: list[Any], na_strings: frozenset[Any]) -> tuple[list[bool], list[str]]:
    flags = [bool(text) and text not in na_strings and not text.isspace() for text in texts]
    return flags, texts if all(flags) else [t for t, flag in zip(texts, flags, strict=True) if flag]


def _spread(kind: type[Vector], items: list[Any], present: list[bool], codes: Array) -> Vector:
    distinct = kind.filled(len(present))
    distinct.data[np.array(present, bool)] = items
    return distinct.take(codes)


def distinct_texts(column: Coded, na_strings: frozenset[Any]) -> Character:
    return character([None if text in na_strings else text for text in column.texts])


def _loses_digits(texts: list[str], numerals: str) -> bool:
    digits = (re.sub(r"[eE].*|\D", "", text) for text in texts)
    lossy = next((t for t, d in zip(texts, digits, strict=True) if float(d or 0) > 2**53), None)
    if lossy and numerals == "warn.loss":
        warn(f'accuracy loss in conversion from "{lossy}" to numeric')
    return bool(lossy) and numerals == "no.loss"


def guessed(column: Coded, rules: Conventions) -> Vector | None:
    """The column as logical, integer, double or complex: the first that fits. None for text."""
    present, texts = _present(column.texts, rules.na_strings)
    if not texts or (rules.try_logical and all(text in _TRUTHS for text in texts)):
        return _spread(Logical, [_TRUTHS[text] for text in texts], present, column.codes)
    for kind in (Integer, Double, Complex):
        items = _parsed(kind, texts, rules.dec)
        if items is None or (kind is Integer and any(text[-1] in " \t" for text in texts)):
            continue
        if (
            kind is Double
            and rules.numerals != "allow.loss"
            and _loses_digits(texts, rules.numerals)
        ):
            return None
        return _spread(kind, items, present, column.codes)
    return None


def plain_numbers(text: bytes) -> Double | None:
    """The numbers in text that holds nothing but decimal numbers and blanks."""
    if text.translate(None, b"0123456789+-.eE \t\n"):
        return None
    try:
        return Double(np.fromiter(map(float, text.split()), np.float64))
    except ValueError:
        return None


def typed(column: Coded, kind: type[Vector], rules: Conventions) -> Vector:
    """The column as a vector of this type, or an error that shows a field that does not fit."""
    if kind is Character:
        return distinct_texts(column, rules.na_strings).take(column.codes)
    stripped = [text and text.strip() for text in column.texts]
    present, texts = _present(stripped, rules.na_strings | {"NA"})

    def parse(part: list[str]) -> list[Any] | None:
        return _each(parse_complex, part) if kind is Complex else _parsed(kind, part, rules.dec)

    items = parse(texts)
    if items is None:
        misfit = next(text for text in texts if parse([text]) is None)
        raise RError(f"scan() expected '{_EXPECTED[kind]}', got '{misfit}'")
    return _spread(kind, items, present, column.codes)
