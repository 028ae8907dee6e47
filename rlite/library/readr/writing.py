"""Writing tables: numbers with all their digits, times in ISO 8601, and quotes only where needed."""

from __future__ import annotations

import re
from typing import Any

import numpy as np

from rlite.engine import Choice, Ignored, Invisible, builtin, invoke, provides
from rlite.library.base.text.elementwise import each, objects, texts_of, to_bytes
from rlite.library.readr.files import write_out
from rlite.library.rlang.conditions import abort
from rlite.library.tibble.printing import checked_frame
from rlite.library.vctrs.keys import group_ids
from rlite.library.vctrs.slices import take
from rlite.values import (
    Double,
    List,
    Value,
    as_strings,
    box,
    dim_of,
    inherits,
    is_character,
    is_object,
    names_of,
)


def _shortest(number: float) -> str | None:
    if number != number:
        return None
    if 1e-3 <= abs(number) < 1e15 or not number:
        return repr(number + 0.0).removesuffix(".0")
    if np.isinf(number):
        return "Inf" if number > 0 else "-Inf"
    digits, _, power = np.format_float_scientific(number, trim="-").partition("e")
    whole = digits.replace(".", "")
    zeros = int(power) + 1 - len(whole.lstrip("-"))
    return (
        np.format_float_positional(number, trim="-")
        if int(power) > 0 and zeros < 3
        else f"{whole}e{zeros}"
    )


@builtin("output_column(x, name)", dispatch=True)
def output_column(x: Value, _name: Ignored = None) -> Any:
    """A column as it is written: date-times as text in UTC."""
    if inherits(x, "POSIXt"):
        return invoke("format", invoke("as.POSIXct", x), "%Y-%m-%dT%H:%M:%OSZ", tz="UTC")
    return invoke("as.character", x) if is_object(x) else x


def _text(
    x: Value,
    delim: str,
    na: str,
    header: bool,
    quote: str,
    escape: str,
    eol: str,
    decimal: str = ".",
) -> str:
    needs_quotes = re.compile(f'{re.escape(delim)}|["\n\r]').search
    inner = {"double": '""', "backslash": '\\"', "none": '"'}[escape]

    def field(text: str) -> str:
        is_quoted = quote == "all" or (quote == "needed" and needs_quotes(text))
        return '"' + text.replace('"', inner) + '"' if is_quoted else text.replace('"', inner)

    def cells(column: Any) -> list[str]:
        if ((dim_of(column) or ())[1:] > (1,)) or (
            isinstance(column, List) and not inherits(column, "POSIXlt")
        ):
            abort("`x` must not contain list or matrix columns.")
        codes, firsts = group_ids([column])
        distinct = take(column, firsts)
        if is_character(column) or is_object(column):
            texts = each(field, texts_of(output_column(distinct)), na)
        elif isinstance(column, Double):
            numbers = map(_shortest, distinct.data.tolist())
            texts = [na if text is None else text.replace(".", decimal) for text in numbers]
        else:
            texts = each(str, as_strings(distinct), na)
        return objects(texts)[codes].tolist()

    frame = checked_frame(x)
    rows = [list(map(field, names_of(frame) or ()))] * (header and len(frame) > 0)
    lines = [
        *map(delim.join, rows),
        *map(delim.join, zip(*(cells(box(column)) for column in frame.data), strict=True)),
    ]
    return eol.join([*lines, ""])


def _declare_writers(name: str, delim: str, marks: str) -> None:
    is_excel, decimal = name.startswith("excel"), "," if delim == ";" else "."

    def save(
        x: Value,
        file: Value,
        sep: str,
        na: str,
        append: bool,
        header: bool,
        quote: Choice,
        escape: Choice,
        eol: str,
        _threads: Ignored,
        _progress: Ignored,
        path: Value,
    ) -> Invisible:
        text = "\ufeff" * (is_excel and not append) + _text(
            x, sep, na, header, quote, escape, eol, decimal
        )
        write_out(file or path, [to_bytes(text)], append)
        return Invisible(x)

    def save_fixed(
        x: Value,
        file: Value,
        na: str,
        append: bool,
        header: bool,
        quote: Choice,
        escape: Choice,
        eol: str,
        _threads: Ignored,
        _progress: Ignored,
        path: Value,
    ) -> Invisible:
        return save(x, file, delim, na, append, header, quote, escape, eol, None, None, path)

    def show(
        x: Value,
        sep: str,
        na: str,
        _append: Ignored,
        header: bool,
        quote: Choice,
        escape: Choice,
        eol: str,
    ) -> str:
        return _text(x, sep, na, header, quote, escape, eol)

    def show_fixed(
        x: Value, na: str, _append: Ignored, header: bool, quote: Choice, escape: Choice, eol: str
    ) -> str:
        return _text(x, delim, na, header, quote, escape, eol, decimal)

    save.__doc__ = save_fixed.__doc__ = (
        f"Write a data frame with {marks}. `quote` says which texts get quotes."
    )
    show.__doc__ = show_fixed.__doc__ = f"A data frame as one string, with {marks}."
    quotes = '"all", "needed", "none"' if is_excel else '"needed", "all", "none"'
    rest = (
        f'na = "NA", append = FALSE, col_names = !append, quote = c({quotes}), '
        'escape = c("double", "backslash", "none"), eol = "\\n"'
    )
    is_free = name == "delim" or is_excel
    own = f'delim = "{delim}", ' * is_free
    builtin(
        f"write_{name}(x, file = NULL, {own}{rest}, num_threads = 1, progress = FALSE, path = NULL)"
    )(save if is_free else save_fixed)
    if not is_excel:
        builtin(f"format_{name}(x, {own}{rest})")(show if is_free else show_fixed)


provides("write_csv write_csv2 write_tsv write_delim write_excel_csv write_excel_csv2")
provides("format_csv format_csv2 format_tsv format_delim")
_declare_writers("delim", " ", "`delim` between fields")
_declare_writers("csv", ",", "commas between fields")
_declare_writers("csv2", ";", "semicolons between fields, and decimal commas")
_declare_writers("tsv", "\t", "tabs between fields")
_declare_writers("excel_csv", ",", "commas between fields, and a mark that tells Excel it is UTF-8")
_declare_writers(
    "excel_csv2", ";", "semicolons, decimal commas, and a mark that tells Excel it is UTF-8"
)
