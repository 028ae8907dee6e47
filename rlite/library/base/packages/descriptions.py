"""Debian control files, such as DESCRIPTION and PACKAGES, and the requirements written in them."""

from __future__ import annotations

import operator
import re
from typing import Any, NamedTuple

import numpy as np

from rlite.engine import Ignored, Invisible, builtin, invoke
from rlite.values import (
    Character,
    List,
    RError,
    Value,
    as_strings,
    character,
    data_frame,
    is_data_frame,
    make_list,
    matrix,
)

Fields = dict[str, str]

PACKAGE_NAME = re.compile(r"[A-Za-z][A-Za-z0-9.]*[A-Za-z0-9]")
VERSION = re.compile(r"\d+([.-]\d+)+")
_REQUIREMENT = re.compile(r"\s*([\w.]+)\s*(?:\(\s*([<>=!]=?)\s*r?([\d.-]+)\s*\))?\s*")
_COMPARISONS = {
    ">=": operator.ge, ">": operator.gt, "<=": operator.le, "<": operator.lt,
    "==": operator.eq, "=": operator.eq, "!=": operator.ne,
}  # fmt: skip


def version_key(version: str) -> list[int]:
    parts = [int(part) for part in re.findall(r"\d+", version)]
    return parts + [0] * (4 - len(parts))


class Requirement(NamedTuple):
    name: str
    comparison: str | None = None
    version: str = ""

    def allows(self, version: str) -> bool:
        compare = _COMPARISONS.get(self.comparison or "")
        return compare is None or compare(version_key(version), version_key(self.version))

    def __str__(self) -> str:
        return f"‘{self.name}’" + (f" ({self.comparison} {self.version})" if self.version else "")


def requirements(fields: Fields, *kinds: str) -> list[Requirement]:
    """What fields such as Depends and Imports list, R itself included."""
    entries = [entry for kind in kinds for entry in fields.get(kind, "").split(",")]
    found = [_REQUIREMENT.fullmatch(entry) for entry in entries]
    return [Requirement(each[1], each[2], each[3] or "") for each in found if each]


def _entries(lines: list[str], keep_white: list[str]) -> list[list[Any]]:
    """For each record, its [field, text] pairs; a field may come twice."""
    found: list[list[Any]] = [[]]
    for line in lines:
        if not line.strip():
            found += [[]] if found[-1] else []
        elif line[0] in " \t":
            if not found[-1]:
                raise RError(
                    f"Found continuation line starting '{line[:20]} ...' at begin of record."
                )
            name, text = entry = found[-1][-1]
            more = line if name in keep_white else line.strip()
            entry[1] = text + "\n" * bool(text) + ("" if more.strip() == "." else more)
        elif not line.startswith("#"):
            name, colon, text = line.partition(":")
            if not colon or " " in name:
                raise RError(f"Line starting '{line[:20]} ...' is malformed!")
            found[-1].append([name, text.lstrip() if name in keep_white else text.strip()])
    return [record for record in found if record]


def records(data: bytes) -> list[Fields]:
    """The records of a control file, in the encoding that it declares."""
    is_latin = re.search(rb"(?mi)^Encoding:\s*(latin|iso)", data)
    text = data.decode("latin-1" if is_latin else "utf-8-sig", "replace")
    return [dict(record) for record in _entries(text.splitlines(), [])]


def field_table(rows: list[Fields], columns: list[str], names: list[str] | None = None) -> Value:
    cells = np.array([[row.get(name) for name in columns] for row in rows], object)
    return matrix(cells.reshape(len(rows), len(columns)), names, columns or None)


@builtin("read.dcf(file, fields = NULL, all = FALSE, keep.white = NULL)")
def read_dcf(file: Value, fields: Value, gather: bool, keep_white: Value) -> Value:
    """Read records of `Name: value` lines into a matrix, with one row for each.

    `fields` chooses the columns. With `all`, the result is a data frame that keeps every value of
    a repeated field. The fields in `keep.white` keep their indentation.

    > read.dcf(textConnection(c("Name: Ada", "Born: 1815")))
         Name  Born
    [1,] "Ada" "1815"
    """
    lines = as_strings(invoke("readLines", file, warn=False))
    found = _entries(lines, as_strings(keep_white))
    columns = as_strings(fields) or list({name: 0 for record in found for name, _ in record})
    if not gather:
        return field_table([dict(record) for record in found], columns)

    def column(wanted: str) -> Character | List:
        cells = [[text for name, text in record if name == wanted] or [None] for record in found]
        if all(len(cell) == 1 for cell in cells):
            return character([cell[0] for cell in cells])
        return make_list(map(character, cells))

    return data_frame({name: column(name) for name in columns})


@builtin(
    'write.dcf(x, file = "", append = FALSE, useBytes = FALSE, indent = 0.1 * getOption("width"), '
    'width = 0.9 * getOption("width"), keep.white = NULL)'
)
def write_dcf(
    x: Value,
    file: Value,
    append: bool,
    _use_bytes: Ignored,
    indent: float,
    width: float,
    keep_white: Value,
) -> Invisible:
    """Write each row of a table as a record of `Name: value` lines, wrapped at `width`."""
    table: Any = x if is_data_frame(x) else invoke("as.data.frame", x, optional=True)

    def entry(name: str, text: str) -> str:
        if name in as_strings(keep_white):
            return f"{name}: {text}\n"
        lines = as_strings(invoke("strwrap", f"{name}: {text}", width, exdent=indent))
        return "".join(f"{line or ' .'}\n" for line in lines)

    columns = [
        [entry(name, text) if text is not None else "" for text in as_strings(texts)]
        for name, column in table.items()
        for texts in [invoke("as.character", column)]
    ]
    text = "\n".join(filter(None, map("".join, zip(*columns, strict=True))))
    invoke("cat", text, file=file, append=append)
    return Invisible()
