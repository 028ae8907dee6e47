"""`paste` and `cat`."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from typing import Any

from rlite.engine import Dots, builtin, current, invoke
from rlite.library.base.display.cells import cells
from rlite.library.base.display.layout import line_width
from rlite.library.base.display.widths import text_width
from rlite.library.base.io.connections import writing
from rlite.values import (
    Atomic,
    Character,
    Complex,
    Double,
    Integer,
    List,
    RError,
    Symbol,
    Value,
    as_flag,
    as_number,
    as_strings,
    box,
    character,
    coerce,
    is_character,
    is_logical,
    is_object,
    length,
    option,
    type_of,
    warn,
)
from rlite.values.core.digits import number_text
from rlite.values.numbers import complex_text, number_texts


def plain_texts(x: Value, digits: int = 15) -> list[str]:
    """Each element by itself, with "NA" for NA, and without regard to the class."""
    x = box(x)
    if isinstance(x, Double):
        return number_texts(x.data, digits)
    if isinstance(x, Character):
        texts = x.data.tolist()
    elif isinstance(x, Complex):
        point = option("OutDec", ".")
        return [complex_text(number, digits).replace(".", point) for number in x.data.tolist()]
    elif isinstance(x, Integer):
        texts = coerce(x, Character).data.tolist()
    elif isinstance(x, Atomic):
        return cells(x, digits)
    else:
        texts = as_strings(x)
    return texts if all(texts) else ["NA" if text is None else text for text in texts]


def pasted_texts(x: Value) -> list[str]:
    """The elements of `x` as `paste` writes them."""
    if type(x) is Character and x.attrs is None and None not in (texts := x.data.tolist()):
        return texts
    return plain_texts(invoke("as.character", x) if is_object(x) else x)


def _scalar_texts(values: list[Any], digits: int) -> list[str] | None:
    """The short way, for arguments that are all plain scalars."""
    texts = []
    for value in values:
        kind = type(value)
        if kind is str:
            texts.append(value)
        elif kind is int:
            texts.append(str(value))
        elif kind is float:
            if -1e5 < value < 1e5 and value.is_integer() and digits > 4 and option("scipen") == 0:
                texts.append(str(int(value)))
                continue
            text = number_text(value, digits)
            texts.append(text.replace(".", option("OutDec", ".")) if "." in text else text)
        else:
            return None
    return texts


def _one_string(value: Value, complaint: str) -> str:
    if not is_character(value) or not length(value) or as_strings(value)[0] is None:
        raise RError(complaint)
    return as_strings(value)[0]


@builtin('paste(..., sep = " ", collapse = NULL, recycle0 = FALSE)')
def paste(dots: Dots, sep: Any, collapse: Any, recycle0: bool) -> Value:
    """Join vectors as text, element by element; `collapse` then joins the results into one.

    > paste("x", 1:3, sep = "_")
    [1] "x_1" "x_2" "x_3"
    > paste(1:3, collapse = "+")
    [1] "1+2+3"
    """
    if type(sep) is not str:
        sep = _one_string(sep, "invalid separator")
    if collapse is not None and type(collapse) is not str:
        collapse = _one_string(collapse, "invalid 'collapse' argument")
    scalars = _scalar_texts(dots.values, 15)
    if scalars:
        return sep.join(scalars)
    parts: list[Any] = [[x] if type(x) is str else pasted_texts(x) for x in dots.values]
    sizes = set(map(len, parts))
    size = 0 if not sizes or (recycle0 and 0 in sizes) else max(sizes)
    if len(parts) == 1 or not size:
        joined = parts[0] if size else []
    else:
        if len(sizes) > 1:
            parts = [p if len(p) == size else itertools.cycle(p or [""]) for p in parts]
        joined = list(map(sep.join, zip(*parts, strict=False)))
    return character(joined) if collapse is None else collapse.join(joined)


@builtin("paste0(..., collapse = NULL, recycle0 = FALSE)")
def paste0(dots: Dots, collapse: Any, recycle0: bool) -> Value:
    """`paste` with nothing between the parts.

    > paste0("x", 1:3)
    [1] "x1" "x2" "x3"
    """
    return paste(dots, "", collapse, recycle0)


def _cat_texts(x: Value, position: int, digits: int) -> list[str]:
    x = box(x)
    if isinstance(x, Atomic):
        return plain_texts(x.kind(x.data), digits)
    if isinstance(x, Symbol):
        return [x.name]
    if isinstance(x, List) and not len(x):
        return []
    raise RError(f"argument {position} (type '{type_of(x)}') cannot be handled by 'cat'")


def _cat_pieces(
    values: list[Any], separators: list[str], width: float | None, labels: list[str]
) -> Iterator[str]:
    digits = int(option("digits", 7))
    gaps, line_labels = itertools.cycle(separators), itertools.cycle(labels)
    gap, used = next(gaps), 0
    for position, value in enumerate(values, 1):
        if value is None:
            continue
        if position > 1:
            yield gap
            gap = next(gaps)
        texts = _cat_texts(value, position, digits)
        if width is None and len(separators) == 1:
            yield gap.join(texts)
            continue
        for at, text in enumerate(texts):
            needed = text_width(text) + text_width(gap)
            if at:
                yield gap
                gap = next(gaps)
            first = position == 1 and not at
            if width is not None and (first or used + needed > width):
                label = f"{next(line_labels)} " if labels else ""
                yield label if first else f"\n{label}"
                used = text_width(label)
            yield text
            used += needed
    if width is not None or any("\n" in separator for separator in separators):
        yield "\n"


def _fill_width(fill: Value) -> float | None:
    if is_logical(fill):
        return line_width() if as_flag(fill, "fill") else None
    width = as_number(fill, "fill")
    if width > 0:
        return width
    warn("non-positive 'fill' argument will be ignored")
    return None


def write_to(file: Value, text: str, append: bool = False) -> None:
    """Write to the console (""), a named file or a connection."""
    if file == "":
        current().write(text)
    else:
        with writing(file, append=append) as connection:
            connection.write(text)


@builtin(
    'cat(..., file = "", sep = " ", fill = FALSE, labels = NULL, append = FALSE)', visible=False
)
def cat(dots: Dots, file: Value, sep: Value, fill: Value, labels: Value, append: bool) -> None:
    """Write values one after another, with `sep` between them and no quotes or indices.

    > cat("pi is", pi, "\\n")
    pi is 3.141593
    """
    if type(sep) is str and fill is False and "\n" not in sep:
        scalars = _scalar_texts(dots.values, int(option("digits", 7)))
        if scalars is not None:
            write_to(file, sep.join(scalars), append)
            return
    if not is_character(sep):
        raise RError("invalid 'sep' specification")
    pieces: list[str] = []
    separators = plain_texts(sep) or [""]
    try:
        for piece in _cat_pieces(dots.values, separators, _fill_width(fill), plain_texts(labels)):
            pieces.append(piece)
    except RError:
        if file == "" or append or not is_character(file):  # an older file stays whole
            write_to(file, "".join(pieces), append)
        raise
    write_to(file, "".join(pieces), append)


@builtin(
    'write(x, file = "data", ncolumns = if (is.character(x)) 1 else 5, append = FALSE, sep = " ")',
    visible=False,
)
def write(x: Value, file: Value, ncolumns: int, append: bool, sep: str) -> None:
    """Write the elements of `x` to a file (or "" for the console), `ncolumns` to a line.

    > write(1:6, "", ncolumns = 3)
    1 2 3
    4 5 6
    """
    cat(Dots([x], (None,)), file, character([sep] * (ncolumns - 1) + ["\n"]), False, None, append)
