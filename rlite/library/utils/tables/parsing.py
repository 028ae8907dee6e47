"""From an open connection to the header and the columns of a table, before types and names."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Any

from rlite.engine import current
from rlite.library.base.io.connections import Connection
from rlite.library.base.io.field_types import Conventions, coded, guessed
from rlite.library.base.io.fields import Dialect, line_of
from rlite.library.base.io.scanning import next_records
from rlite.library.utils.tables import bulk
from rlite.library.utils.tables.layout import (
    Records,
    WrittenHeaders,
    detect_layout,
    has_quoted_header,
    sample_records,
)
from rlite.toolkit.wording import counted
from rlite.values import Double, Integer, RError

_SAMPLE_BYTES, _SAMPLE_LINES = 2**18, 40
_LINES_THAT_SET_WIDTH = 5


@dataclass
class TableParser:
    source: Connection
    dialect: Dialect
    rules: Conventions
    left_out: frozenset[str]  # the arguments that the caller did not give
    has_header: bool
    fill: bool
    flush: bool
    skip_blank: bool
    skip_nul: bool
    most_rows: int
    line: int = 1  # of the next record
    width: int = 0
    header: list[str] | None = None
    assumptions: list[str] = field(default_factory=list)
    alternatives: list[str] = field(default_factory=list)  # plausible, but not R's reading
    comma_columns: list[str] = field(default_factory=list)  # text, though perhaps decimals
    sep_was_assumed: bool = False
    has_title: bool = False
    is_from_r: bool = False
    may_wrap: bool = True

    def peek(self, lines: int = _SAMPLE_LINES) -> str:
        start = self.source.position
        head = self.source.read_lines(lines)
        self.source.position = start
        return head.decode("utf-8", "replace").replace("\0", "")

    def skip(self, lines: int) -> None:
        self.line += self.source.read_lines(max(lines, 0)).count(b"\n")

    def records(self, lines: int, dialect: Dialect | None = None) -> Records:
        found = next_records(self.source, dialect or self.dialect, lines, self.line, self.skip_nul)
        if lines >= 0:
            self.line = line_of(found, len(found), self.line)
        return found

    def is_row(self, record: list[str]) -> bool:
        return not self.skip_blank or len(record) > 1 or (bool(record) and bool(record[0]))

    def settle_layout(self) -> None:
        sample = self.peek()[:_SAMPLE_BYTES]
        sep, titles, is_plain = detect_layout(
            sample,
            self.dialect,
            has_header=self.has_header,
            free_sep="sep" in self.left_out,
            free_skip=self.left_out >= {"skip", "col.names"}
            and (self.has_header or "header" in self.left_out),
        )
        shown = 'sep = "{}"'.format(sep.replace("\t", "\\t"))
        if not is_plain:
            self.alternatives.append(
                f"if the columns are separated by {sep!r}, give {shown}"
                if sep != self.dialect.sep
                else f"if the header is on line {self.line + titles}, "
                f"give skip = {self.line + titles - 1}"
            )
            sep, titles = self.dialect.sep, 0
        self.is_from_r = not titles and (
            has_quoted_header(sample, sep)
            or sample.partition("\n")[0] in current().state(WrittenHeaders)
        )
        if sep != self.dialect.sep:
            self.dialect, self.sep_was_assumed = self.dialect._replace(sep=sep), True
            self.assumptions.append(shown)
            if sep == self.rules.dec and "dec" in self.left_out:
                self.rules = self.rules._replace(dec=".")
                self.assumptions.append('dec = "."')
        if titles:
            self.skip(titles)
            self.has_title = True
            self.assumptions.append(f"skip = {titles} (a title above the table)")

    def first_rows(self, count: int) -> Records:
        """The next rows, without using them up."""
        start, line = self.source.position, self.line
        rows: Records = []
        while len(rows) < count and (found := self.records(count - len(rows))):
            rows += filter(self.is_row, found)
        self.source.position, self.line = start, line
        return rows[:count]

    def read_header(self, named_columns: int | None, may_be_header: bool) -> bool:
        """Set `width` and `header`. Returns whether the first column, unnamed, labels the rows."""
        wanted = _LINES_THAT_SET_WIDTH
        if self.most_rows > 0:
            wanted = min(wanted, self.most_rows + self.has_header)
        widths = [len(row) for row in self.first_rows(wanted)]
        if not widths and named_columns is None:
            raise RError("no lines available in input")
        # Above other rows, a blank first line counts as one empty name.
        named = (widths[0] or int(any(widths))) if named_columns is None else named_columns
        self.width = max([named, *widths[1:]] if self.has_header else [named, *widths])
        if not self.width:
            raise RError("first five rows are empty: giving up")
        has_labels = self.width == named + 1
        self.has_header = self.has_header or (has_labels and may_be_header)
        if self.has_header and widths:
            self.header = self.header_fields()
        if (self.has_header or named_columns is not None) and self.width > named + self.has_header:
            self.width, has_labels, self.may_wrap = named, False, False
        if has_labels and self.has_header and self.fill and not self.has_row_labels(named):
            self.width, has_labels, self.may_wrap = named, False, False
        return has_labels and self.has_header

    def header_fields(self) -> list[str]:
        """The next row, without blanks around its fields."""
        while True:
            start, line = self.source.position, self.line
            if self.is_row(self.records(1)[0]):
                self.source.position, self.line = start, line
                return self.records(1, self.dialect._replace(strip_white=True))[0] or [""]

    def has_row_labels(self, named: int) -> bool:
        """Whether the field beyond the header is the rule, and not a stray or an empty one."""
        rows = [row for row in sample_records(self.peek(), self.dialect) if self.is_row(row)]
        longer = [row for row in rows if len(row) > named]
        if "row.names" in self.left_out and not any(row[-1] for row in longer):
            if len(longer) < len(rows) or len({row[0] for row in rows}) < len(rows):
                self.assumptions.append("that the separator at the end of a row starts no column")
                return False
            if not self.is_from_r:
                self.alternatives.append(
                    "the first column became row names, as the header is one field short; if the "
                    "rows just end in a separator, give header = FALSE, skip = 1"
                )
        return 2 * len(longer) > len(rows)

    def without_long_rows(self, records: Records, first_line: int) -> Records:
        """A row that is too long is refused, unless `fill = TRUE` was given: R then wraps it."""
        width = self.width
        at = next((at for at, record in enumerate(records) if any(record[width:])), None)
        if at is None:
            return records
        line = line_of(records, at, first_line)
        if not (self.may_wrap and self.fill and "fill" not in self.left_out):
            raise RError(
                f"more columns than column names: line {line} has {len(records[at])} fields, and "
                f"the table {width}; give col.names for all of them, or flush = TRUE to ignore "
                "the rest"
            )
        self.assumptions.append(
            f"that line {line} and others longer than the table hold several rows"
        )
        return [row[k : k + width] for row in records for k in range(0, len(row) or 1, width)]

    def columns(self, may_be_numbers: list[bool]) -> list[Any]:
        """Each column as `Coded` text or, where that is allowed, perhaps as numbers already."""
        data, start = self.source.loaded(), self.source.position
        is_whole = self.most_rows <= 0 and self.skip_blank
        if is_whole and len(data) - start > bulk.WORTHWHILE_BYTES:
            stop, empty_rows = self.end_of_rows(data)
            if stop <= start or not self.is_padding(empty_rows):
                stop, empty_rows = len(data), empty_rows * (stop > start)
            kinds = self.sampled_kinds(may_be_numbers)
            found = bulk.read_columns(data, start, stop, self.dialect, kinds, self.rules)
            if found is not None:
                self.note_empty_rows(empty_rows)
                self.source.position = len(data)
                return found
        rows = self.rows()
        if not rows:
            return [coded([]) for _ in range(self.width)]
        return [coded(fields) for fields in zip(*rows, strict=True)]

    @property
    def may_be_padded(self) -> bool:
        return (
            bool(self.dialect.sep)
            and not self.is_from_r  # a row of NAs, written with na = ""
            and (self.header is not None or self.sep_was_assumed)
            and self.width > 1
            and self.left_out >= {"blank.lines.skip", "nrows"}
        )

    def is_padding(self, empty_rows: int) -> bool:
        """A spreadsheet leaves a run of empty rows; a single one may well be a row of NAs."""
        return empty_rows > 1 or self.sep_was_assumed or self.has_title

    def note_empty_rows(self, count: int) -> None:
        if count and self.is_padding(count):
            self.assumptions.append(f"no data in {counted(count, 'row')} of empty cells at the end")
        elif count:
            self.alternatives.append("the last row is empty; if it is no data, give nrows")

    def end_of_rows(self, data: bytes) -> tuple[int, int]:
        """Where the rows of empty cells at the end start, and how many they are."""
        stop, count = len(data), 0
        is_empty = re.compile(
            rb'(?:""|[ \t%s\n])*' % re.escape(self.dialect.sep.encode())
        ).fullmatch
        while self.may_be_padded and stop > self.source.position:
            start = data.rfind(b"\n", 0, stop - 1) + 1
            if not is_empty(data, start, stop):
                break
            stop, count = start, count + (stop - start > 1)
        return stop, count

    def sampled_kinds(self, may_be_numbers: list[bool]) -> list[Any]:
        rows = [row for row in sample_records(self.peek(), self.dialect) if len(row) == self.width]
        kinds: list[Any] = [None] * self.width
        for at, fields in enumerate(zip(*rows, strict=True)):
            vector = guessed(coded(fields), self.rules) if may_be_numbers[at] else None
            kinds[at] = vector.kind if isinstance(vector, Integer | Double) else None
        return kinds

    def rows(self) -> Records:
        first_line, records = self.line, self.records(self.most_rows if self.most_rows > 0 else -1)
        while (
            short := self.most_rows - sum(map(self.is_row, records) if self.most_rows > 0 else ())
        ) > 0:
            if not (more := self.records(short)):
                break
            records += more
        width = self.width
        if self.may_be_padded:
            stop = len(records)
            while stop and not any(field.strip() for field in records[stop - 1]):
                stop -= 1
            stop = stop or len(records)  # nothing but NAs is no padding
            count = sum(len(record) > 1 for record in records[stop:])
            self.note_empty_rows(count)
            if not count or self.is_padding(count):
                del records[stop:]
        if width > 1 and set(map(len, records)) <= {width}:
            return records
        if not self.flush:
            records = self.without_long_rows(records, first_line)
        if not self.fill:
            for at, record in enumerate(filter(self.is_row, records), 1):
                if len(record) < width:
                    raise RError(f"line {at} did not have {width} elements")
        blank = (at for at, row in enumerate(records) if len(row) == 1 and row[0].isspace())
        if width > 1 and (at := next(blank, -1)) >= 0:
            self.alternatives.append(
                f"line {line_of(records, at, first_line)} holds only blanks, and became a row; "
                "to skip it, give strip.white = TRUE"
            )
        padding = [""] * width
        return [(record + padding)[:width] for record in records if self.is_row(record)]
