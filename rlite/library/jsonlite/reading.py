"""From JSON to lists, vectors, matrices and data frames."""

from __future__ import annotations

import json
import math
from typing import Any, NamedTuple

import numpy as np

from rlite.engine import Dots, builtin, invoke
from rlite.values import (
    MAX_INT,
    NA,
    NA_REAL,
    Atomic,
    List,
    RError,
    Value,
    as_flag,
    as_strings,
    attr,
    box,
    character,
    data_frame,
    dim_of,
    inherits,
    is_character,
    is_data_frame,
    length,
)

_SPECIAL_NUMBERS = {"NA": NA_REAL, "NaN": math.nan, "Inf": math.inf, "-Inf": -math.inf}


def _whole(text: str) -> int | float:
    return int(text) if len(text) < 12 and abs(int(text)) <= MAX_INT else float(text)


def parsed(text: str) -> Any:
    def refuse(word: str) -> None:
        raise RError(f"invalid JSON: {word} is not a value")

    try:
        return json.loads(text.removeprefix("\ufeff"), parse_constant=refuse, parse_int=_whole)
    except json.JSONDecodeError as error:
        near = text[error.pos : error.pos + 30]
        raise RError(f"invalid JSON, and no such file: {error}, at '{near}'") from error
    except RecursionError as error:
        raise RError("the JSON is nested too deeply") from error


def _is_scalar(item: Any) -> bool:
    return not isinstance(item, list | dict)


def _vector(items: list[Any]) -> Value:
    texts = {item for item in items if isinstance(item, str)}
    if texts <= set(_SPECIAL_NUMBERS):
        items = [NA if item == "NA" else _SPECIAL_NUMBERS.get(item, item) for item in items]
    return invoke("unlist", List([NA if item is None else item for item in items]))


class _Reader(NamedTuple):
    vectors: bool
    frames: bool
    matrices: bool

    def value(self, item: Any) -> Value:
        if isinstance(item, dict):
            return List([self.value(each) for each in item.values()], {"names": character(item)})
        return self.array(item, self.matrices) if isinstance(item, list) else item

    def array(self, items: list[Any], stack: bool) -> Value:
        given = [each for each in items if each is not None]
        if self.frames and given and all(isinstance(each, dict) for each in given):
            return self.frame([each or {} for each in items])
        if self.vectors and items and all(map(_is_scalar, items)):
            return _vector(items)
        parts: list[Any] = [self.value(each) for each in items]
        filled = [box(part) for part, each in zip(parts, items, strict=True) if each != []]
        if self.vectors and filled and all(isinstance(each, list) for each in items):
            if stack and len(filled) == len(parts) and (stacked := _stacked(filled)) is not None:
                return stacked
            # An empty array takes the kind of its neighbours.
            empty = (
                invoke("data.frame")
                if all(map(is_data_frame, filled))
                else invoke("[", filled[0], 0)
                if all(isinstance(each, Atomic) and not dim_of(each) for each in filled)
                else List([])
            )
            parts = [part if each else empty for part, each in zip(parts, items, strict=True)]
        return List(parts)

    def frame(self, rows: list[dict[str, Any]]) -> Value:
        names = dict.fromkeys(name for row in rows for name in row)
        columns = {
            name: self._replace(vectors=True).array([row.get(name) for row in rows], False)
            for name in names
        }
        labels = columns.pop("_row", None)
        frame = (
            data_frame(columns)
            if columns
            else invoke("data.frame", invoke("matrix", 0, len(rows), 0))
        )
        return frame if labels is None else invoke("row.names<-", frame, labels)


def _stacked(parts: list[Any]) -> Value:
    """Vectors or arrays of one shape, as the rows of an array."""
    shapes = {dim_of(part) or (length(part),) for part in parts}
    if len(shapes) > 1 or not all(isinstance(part, Atomic) for part in parts):
        return None
    rows = invoke("do.call", "rbind", List([invoke("as.vector", part) for part in parts]))
    return invoke("array", rows, np.array([len(parts), *shapes.pop()]))


def _text(source: Value) -> str:
    """JSON itself, or that of a file, an address or a connection."""
    if not (is_character(source) or inherits(source, "connection")):
        raise RError("Argument 'txt' must be a JSON string, URL or file.")
    text = "\n".join(map(str, as_strings(source)))
    is_place = not text.lstrip().startswith(("{", "[", '"')) and (
        text.startswith(("http://", "https://")) or as_flag(invoke("file.exists", text))
    )
    if is_place or inherits(source, "connection"):
        return "\n".join(as_strings(invoke("readLines", source, warn=False, encoding="UTF-8")))
    return text


@builtin("""fromJSON(txt, simplifyVector = TRUE, simplifyDataFrame = simplifyVector,
    simplifyMatrix = simplifyVector, flatten = FALSE)""")
def from_json(source: Value, vectors: bool, frames: bool, matrices: bool, flat: bool) -> Value:
    """Read JSON from text, a file or an address. Arrays of records become data frames.

    > jsonlite::fromJSON('[{"a": 1}, {"a": null}]')
       a
    1  1
    2 NA
    """
    result = _Reader(vectors, frames, matrices).value(parsed(_text(source)))
    return _flattened_within(result) if flat else result


def _flattened_within(x: Value) -> Value:
    if not isinstance(x, List):
        return x
    x = flatten(x, True) if is_data_frame(x) else x
    return List([_flattened_within(each) for each in x.data], x.attrs)


@builtin("read_json(path, simplifyVector = FALSE, ...)")
@builtin("parse_json(json, simplifyVector = FALSE, ...)")
def read_json(source: Value, simplify: bool, dots: Dots) -> Value:
    """Like `fromJSON`, but gives plain lists unless asked."""
    return invoke("jsonlite::fromJSON", source, simplify, dots)


@builtin("flatten(x, recursive = TRUE)", needs="is.data.frame(x)")
def flatten(frame: List, deep: bool) -> List:
    """A data frame in which the columns of inner data frames stand at the end, named outer.inner."""
    if not is_data_frame(frame):
        raise RError("is.data.frame(x) is not TRUE")
    columns = [(name, x) for name, x in frame.items() if not is_data_frame(x)]
    for name, inner in frame.items():
        if isinstance(inner, List) and is_data_frame(inner):
            columns += [
                (f"{name}.{own}", x) for own, x in (flatten(inner, True) if deep else inner).items()
            ]
    return data_frame(columns, attr(frame, "row.names"))
