"""Files that are not laid out as the reader expects, by the rules of `read.csv`.

Another layout is assumed only where readr's own reading gives a single column, and the caller has
said nothing about the columns. Otherwise it is named.
"""

from __future__ import annotations

from rlite.library.base.io.field_types import Coded
from rlite.library.base.io.fields import Dialect
from rlite.library.readr.tables import Fields, Request, column_names
from rlite.library.utils.tables.layout import decimal_commas, detect_layout, sample_records
from rlite.toolkit.wording import counted
from rlite.values import Double, is_character


def _is_open(request: Request) -> bool:
    return request.col_types is None and not is_character(request.col_names)


def settled_layout(
    sample: str, dialect: Dialect, request: Request, fields: Fields, free_delim: bool
) -> tuple[str, int]:
    """The delimiter to use, and the number of title lines to skip."""
    delim, titles, is_plain = detect_layout(
        sample,
        dialect,
        has_header=request.has_header,
        free_sep=True,
        free_skip=not request.skip and request.has_header,
    )
    changes = [f"skip = {titles} (a title above the table)"] * bool(titles)
    if delim != dialect.sep:
        changes.insert(0, 'delim = "{}"'.format(delim.replace("\t", "\\t")))
    if not changes:
        return delim, 0
    first = next(filter(None, sample_records(sample, dialect)), [])
    is_no_table = len(first) < 2 or first[0] == "sep="  # a line that is meant for Excel
    if is_plain and is_no_table and _is_open(request) and (free_delim or delim == dialect.sep):
        fields.assumptions += changes
        return delim, titles
    reader = "" if delim == dialect.sep else "read_delim() "
    fields.notes.append(
        f"if this is not the table that you expect, give {reader}{', '.join(changes)}"
    )
    return dialect.sep, 0


def settle_decimals(fields: Fields, request: Request, delim: str, was_assumed: bool) -> None:
    """readr takes the comma of 1,5 for a grouping mark, and reads 15."""
    if delim == "," or request.locale.decimal != "." or not _is_open(request):
        return
    texts = {at: x.texts for at, x in enumerate(fields.columns) if isinstance(x, Coded)}
    has_points = any(isinstance(x, Double) and (x.data % 1 > 0).any() for x in fields.columns)
    found = {} if has_points else decimal_commas(texts, frozenset([None, *request.na]))
    taken = [at for at, is_plain in found.items() if is_plain and was_assumed]
    for at in taken:
        pointed = [text and text.replace(",", ".") for text in texts[at]]
        fields.columns[at] = fields.columns[at]._replace(texts=pointed)
    if was_assumed:
        with_commas = (at for at in texts if any("," in text for text in texts[at] if text))
        fields.kept_as_text = [at for at in with_commas if at not in taken]
    if taken:
        fields.assumptions.append('decimal_mark = ","')
    if left := [at for at in found if at not in taken]:
        names = column_names(request, fields.header, len(fields.columns))
        fields.notes.append(
            f"if the commas in {', '.join(repr(names[at]) for at in left)} are decimal marks, "
            'give locale = locale(decimal_mark = ",")'
        )


def note_empty_rows(text: str, delim: str, fields: Fields) -> None:
    """A spreadsheet's empty rows look like rows of NAs, which is how readr reads them."""
    end = text[-(2**16) :]
    lines = end[len(end.rstrip(f"{delim}\n")) :].split("\n")[1:]
    if count := sum(map(bool, lines)):
        rows = sum(size for _, size in fields.files)
        fields.notes.append(
            f"the table ends in {counted(count, 'row')} of empty cells; "
            f"to leave that out, give n_max = {rows - count}"
        )
