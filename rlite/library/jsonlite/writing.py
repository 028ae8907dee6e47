"""From R values to JSON."""

from __future__ import annotations

import json
import re
from typing import Any, NamedTuple

import numpy as np

from rlite.engine import Choice, Dots, Ignored, Invisible, builtin, invoke
from rlite.library.jsonlite.reading import parsed
from rlite.toolkit.wording import write
from rlite.values import (
    Atomic,
    Double,
    Integer,
    List,
    Logical,
    RError,
    Value,
    as_doubles,
    as_number,
    as_string,
    as_strings,
    attr,
    box,
    character,
    class_of,
    dim_of,
    inherits,
    is_character,
    is_data_frame,
    is_factor,
    names_of,
    row_count,
    with_class,
)

# A tree of JSON: text is a finished value, a tuple an array on one line, and a list one on several.
Node = Any
_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|[\[\]{},:]|[^\s\[\]{},:"]+')


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False).replace("</", "<\\/")


class _Writer(NamedTuple):
    frames: str
    matrices: str
    dates: str
    times: str
    factors: str
    null: str
    na: str | None
    unboxes: bool
    digits: Value

    def number(self, x: float) -> str:
        digits = as_number(self.digits) if self.digits is not None else np.nan
        if digits != digits:
            return f"{x:.15g}"
        if inherits(self.digits, "AsIs"):
            return f"{x:.{int(max(digits, 1))}g}"
        if 1e-5 < abs(x) < 2**31 and 0 <= digits < 10:
            return np.format_float_positional(x, int(digits), unique=False, trim="-")
        return f"{x:.{int(np.clip(np.ceil(np.log10(max(abs(x), 1)) + digits), 1, 17))}g}"

    def scalars(self, x: Any) -> list[str]:
        if inherits(x, "POSIXt") and self.times == "epoch":
            x = invoke("round", as_doubles(invoke("as.numeric", x)) * 1000)
        elif inherits(x, "POSIXt"):
            x = invoke("format", x, "%Y-%m-%dT%H:%M:%S" if self.times == "ISO8601" else "")
        elif (is_factor(x) and self.factors == "string") or (
            inherits(x, "Date") and self.dates != "epoch"
        ):
            x = invoke("as.character", x)
        x = box(invoke("unclass", x))
        is_number = isinstance(x, Double | Integer)
        as_text = self.na == "string" or (self.na is None and is_number)
        texts = as_strings(x)
        if is_number:
            pairs = zip(as_doubles(x).tolist(), texts, strict=True)
            return [
                self.number(v) if np.isfinite(v) else f'"{text or "NA"}"' if as_text else "null"
                for v, text in pairs
            ]
        finish = str.lower if isinstance(x, Logical) else _quoted
        return [('"NA"' if as_text else "null") if text is None else finish(text) for text in texts]

    def node(self, x: Any) -> Node:
        x = box(x)
        if x is None:
            return "null" if self.null == "null" else {}
        if is_data_frame(x):
            return self.rows(x)[0] if inherits(x, "scalar") else self.frame(x)
        if isinstance(x, Atomic) or inherits(x, "POSIXlt"):
            items = self.scalars(x)
            if dim_of(x):
                cells = np.array(items, object).reshape(dim_of(x) or (), order="F")
                return _nested(cells if self.matrices == "rowmajor" else cells.T)
            is_single = inherits(x, "scalar") or (self.unboxes and not inherits(x, "AsIs"))
            return items[0] if is_single and len(items) == 1 else tuple(items)
        if not isinstance(x, List):
            raise RError(f"No method asJSON S3 class: {class_of(x)[0]}")
        parts = [self.node(each) for each in x.data]
        if (names := names_of(x)) is None:
            return parts
        keys = invoke("make.unique", character(name or str(at) for at, name in enumerate(names, 1)))
        return dict(zip(as_strings(keys), parts, strict=True))

    def frame(self, x: List) -> Node:
        if self.frames != "columns":
            return self.rows(x)
        return {
            name: self._replace(unboxes=False).node(column)
            if isinstance(box(column), Atomic)
            else self.node(column)
            for name, column in _columns(x)
        }

    def rows(self, x: List) -> list[Node]:
        rows: list[dict[str, Node]] = [{} for _ in range(row_count(x))]
        for name, column in _columns(x):
            absent = np.zeros(len(rows), bool)
            if is_data_frame(column):
                cells = self.rows(column)
            else:
                plain = isinstance(column, List) and not inherits(column, "POSIXlt")
                cells = (
                    [self.node(each) for each in column.data]
                    if plain
                    else self._replace(unboxes=False, matrices="rowmajor").node(column)
                )
                if not plain and not dim_of(column) and self.na is None and self.frames != "values":
                    absent = (
                        as_doubles(
                            invoke("is.infinite", column) if isinstance(column, Double) else False
                        )
                        + as_doubles(invoke("is.na", column))
                        > 0
                    )
            for row, cell, skip in zip(rows, cells, absent, strict=True):
                row |= {} if skip else {name: cell}
        return [tuple(row.values()) for row in rows] if self.frames == "values" else list(rows)


def _columns(x: List) -> list[tuple[str, Any]]:
    labels = attr(x, "row.names")
    is_named = is_character(labels) and not all(each.isdigit() for each in as_strings(labels))
    return [(name, box(column)) for name, column in [*x.items(), *[("_row", labels)] * is_named]]


def _nested(cells: Any) -> Node:
    return tuple(cells) if cells.ndim == 1 else [_nested(each) for each in cells]


def _written(node: Node, step: int | None, depth: int = 0) -> str:
    if isinstance(node, str):
        return node
    space = " " * (step is not None)
    opening, closing = ("{", "}") if isinstance(node, dict) else ("[", "]")
    if isinstance(node, dict):
        parts = [
            f"{_quoted(name)}:{space}{_written(each, step, depth + 1)}"
            for name, each in node.items()
        ]
    else:
        parts = [_written(each, step, depth + 1) for each in node]
    if step is None or isinstance(node, tuple) or not parts:
        return opening + f",{space}".join(parts) + closing
    outer, inner = ("\n" + " " * step * level for level in (depth, depth + 1))
    return opening + inner + f",{inner}".join(parts) + outer + closing


def _json(text: str) -> Value:
    return character([text], {"class": character(["json"])})


@builtin("""toJSON(x, dataframe = c("rows", "columns", "values"), matrix = c("rowmajor", "columnmajor"),
    Date = c("ISO8601", "epoch"), POSIXt = c("string", "ISO8601", "epoch"),
    factor = c("string", "integer"), null = c("list", "null"), na = NULL, auto_unbox = FALSE,
    digits = 4, pretty = FALSE)""")
def to_json(
    x: Value,
    frames: Choice,
    matrices: Choice,
    dates: Choice,
    times: Choice,
    factors: Choice,
    null: Choice,
    na: str | None,
    unboxes: bool,
    digits: Value,
    pretty: float,
) -> Value:
    """Write a value as JSON, with `digits` decimal places; NA gives 15 significant digits.

    `na` is "null" or "string". `auto_unbox` writes vectors of length one without brackets.

    > jsonlite::toJSON(head(cars, 1))
    [{"speed":4,"dist":2}]
    """
    if na not in (None, "null", "string"):
        raise RError('\'na\' must be "null" or "string"')
    node = _Writer(frames, matrices, dates, times, factors, null, na, unboxes, digits).node(x)
    return _json(_written(node, max(int(pretty), 2) if 0 < pretty < 100 else None))


@builtin("write_json(x, path, ...)", visible=False)
def write_json(x: Value, path: Value, dots: Dots) -> None:
    """Write `toJSON` of a value to a file."""
    invoke("writeLines", invoke("jsonlite::toJSON", x, dots), path)


@builtin("unbox(x)")
def as_scalar(x: Value) -> Value:
    """Mark one value, or a data frame of one row, to be written without brackets."""
    if x is None:
        return None
    if not (isinstance(box(x), Atomic) or is_data_frame(x)) or row_count(box(x)) != 1:
        raise RError("Only atomic vectors of length 1 or data frames with 1 row can be unboxed.")
    return with_class(x, "scalar", *class_of(x))


def _tokens(source: Value) -> list[str]:
    parsed(text := "\n".join(map(str, as_strings(source))))
    return _TOKEN.findall(text)


@builtin("minify(txt)")
def minify(source: Value) -> Value:
    """JSON without its blanks."""
    return _json("".join(_tokens(source)))


@builtin("prettify(txt, indent = 4)")
def prettify(source: Value, step: int) -> Value:
    """JSON with one value to a line."""
    parts, depth, before = [], 0, ""
    for token in _tokens(source):
        if token in ("]", "}"):
            depth -= 1
            parts.append("\n" * (1 + (before in ("[", "{"))) + " " * step * depth)
        elif before in ("[", "{", ","):
            parts.append("\n" + " " * step * depth)
        parts.append(": " if token == ":" else token)
        depth, before = depth + (token in ("[", "{")), token
    return _json("".join(parts) + "\n")


@builtin("print.json(x, ...)")
def print_json(x: Value, _dots: Ignored) -> Invisible:
    """Print JSON as it is."""
    write(f"{as_string(x)} \n")
    return Invisible(x)
