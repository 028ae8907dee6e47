"""`read.table` and its kin."""

from __future__ import annotations

import itertools
from typing import Any

import numpy as np

from rlite.engine import (
    Choice,
    Context,
    Ignored,
    LazyDots,
    Promise,
    apply_function,
    builtin,
    current,
    invoke,
    provides,
)
from rlite.engine.core.promises import default_argument
from rlite.engine.core.signals import missing_argument
from rlite.engine.core.state import InternalCall
from rlite.library.base.frames.construction import wants_factors
from rlite.library.base.frames.naming import as_row_names, repeated_labels, syntactic_names
from rlite.library.base.io.connections import decoded, reading
from rlite.library.base.io.field_types import Coded, Conventions
from rlite.library.base.io.fields import checked_dialect, split_records
from rlite.library.base.io.scanning import text_source, uncommented
from rlite.library.utils.tables.conversion import converted, with_class_named
from rlite.library.utils.tables.doubts import doubts
from rlite.library.utils.tables.layout import decimal_commas
from rlite.library.utils.tables.parsing import TableParser
from rlite.toolkit.wording import numbered
from rlite.values import (
    MAX_INT,
    MISSING,
    NA_INT,
    Double,
    List,
    RError,
    Symbol,
    Value,
    Vector,
    as_int,
    as_integers,
    as_logicals,
    as_strings,
    character,
    data_frame,
    integer,
    is_character,
    is_logical,
    length,
    names_of,
    warn,
)

_OPEN_TO_ASSUMPTIONS = (
    "header", "fill", "sep", "dec", "skip", "nrows", "row.names", "col.names", "blank.lines.skip",
)  # fmt: skip


def _column_classes(given: Value, names: list[Any]) -> list[Any]:
    classes, tags = as_strings(given) or [None], names_of(given)
    if tags is None:
        if len(classes) > len(names):
            warn(f"cols = {len(names)} != length(data) = {len(classes)}")
        return list(itertools.islice(itertools.cycle(classes), len(names)))
    if not set(tags) <= set(names):
        warn("not all columns named in 'colClasses' exist")
    return list(map(dict(zip(tags, classes, strict=True)).get, names))


def _kept_as_text(as_is: Value, names: list[Any]) -> list[bool]:
    if is_logical(as_is):
        return np.resize(as_logicals(as_is) == 1, len(names)).tolist()
    if is_character(as_is):
        if not set(as_strings(as_is)) <= set(names):
            warn("not all columns named in 'as.is' exist")
        return [name in as_strings(as_is) for name in names]
    numbers = as_integers(as_is).tolist()
    if not all(1 <= number <= len(names) for number in numbers):
        raise RError("invalid numeric 'as.is' expression")
    return [at + 1 in numbers for at in range(len(names))]


def _with_row_names(columns: list[tuple[Any, Any]], given: Value, rows: int) -> List:
    """`given` is the row names, or the name or number of the column that holds them."""
    if given is None:
        return data_frame(columns, rows)
    names = [name for name, _ in columns]
    if length(given) == 1 and (
        not is_character(given) or as_strings(given)[0] in names or rows != 1
    ):
        label = as_strings(given)[0]
        at = (
            (names.index(label) if label in names else -1)
            if is_character(given)
            else as_int(given) - 1
        )
        if not 0 <= at < len(columns):
            raise RError("invalid 'row.names' specification")
        given = columns.pop(at)[1]
    labels = as_row_names(given)
    if len(labels) != rows:
        raise RError("invalid 'row.names' length")
    if repeated_labels(labels):
        raise RError("duplicate 'row.names' are not allowed")
    if labels.is_na().any():
        raise RError("missing values in 'row.names' are not allowed")
    return data_frame(columns, labels)


def _column_names(parser: TableParser, given: Value, check: bool, has_labels: bool) -> list[Any]:
    if given is not MISSING:
        names = as_strings(given)
        if parser.header is not None and len(parser.header) != len(names):
            warn("header and 'col.names' are of different lengths")
    else:
        names = parser.header or numbered(parser.width, "V")
    names = ["row.names"] * has_labels + (syntactic_names(names) if check else names)
    if len(names) < parser.width:
        raise RError("more columns than column names")
    return names


def _report(parser: TableParser, function: str) -> None:
    if parser.source.is_utf16 and not parser.source.encoding:
        parser.assumptions.insert(0, 'fileEncoding = "UTF-16"')
    if parser.assumptions:
        current().message(f"{function}: assumed {', '.join(parser.assumptions)}")
    for alternative in parser.alternatives:
        current().message(f"{function}: {alternative}")


def _column_rules(
    parser: TableParser, fields: list[Any], classes: list[Any], names: list[Any]
) -> list[Conventions]:
    """Decimal commas are assumed only in a table that R could not have cut into its columns."""
    rules, sep = parser.rules, parser.dialect.sep
    numeric = {at: x for at, x in enumerate(fields) if classes[at] in (None, "numeric")}
    is_free = "dec" in parser.left_out and rules.dec == "." and sep != ","
    if not is_free or any(isinstance(x, Double) for x in numeric.values()):
        return [rules] * len(fields)
    texts = {at: x.texts for at, x in numeric.items() if isinstance(x, Coded)}
    found = decimal_commas(texts, rules.na_strings)
    taken = {at for at, is_plain in found.items() if is_plain and parser.sep_was_assumed}
    taken |= {at for at, is_plain in found.items() if is_plain and classes[at]}  # R stops
    if taken:
        parser.assumptions.append('dec = ","')
    parser.comma_columns = [names[at] for at in found if at not in taken]
    if left := [f"'{name}'" for name in parser.comma_columns]:
        parser.alternatives.append(
            f'if the commas in {", ".join(left)} are decimal marks, give dec = ","'
        )
    return [rules._replace(dec=",") if at in taken else rules for at in range(len(fields))]


@builtin(
    'read.table(file, header = FALSE, sep = "", quote = "\\"\'", dec = ".", '
    'numerals = c("allow.loss", "warn.loss", "no.loss"), row.names, col.names, '
    'as.is = !stringsAsFactors, tryLogical = TRUE, na.strings = "NA", colClasses = NA, '
    "nrows = -1, skip = 0, check.names = TRUE, fill = !blank.lines.skip, strip.white = FALSE, "
    'blank.lines.skip = TRUE, comment.char = "#", allowEscapes = FALSE, flush = FALSE, '
    'stringsAsFactors = FALSE, fileEncoding = "", encoding = "unknown", text, skipNul = FALSE)'
)
def read_table(
    context: Context,
    file: Value = MISSING,
    header: bool = False,
    sep: str = "",
    quote: Value = "\"'",
    dec: str = ".",
    numerals: Choice = "allow.loss",
    row_names: Value = MISSING,
    col_names: Value = MISSING,
    as_is: Value = MISSING,
    try_logical: bool = True,
    na_strings: Value = "NA",
    col_classes: Value = None,
    most_rows: float = -1,
    skip: int = 0,
    check_names: bool = True,
    fill: bool | None = None,
    strip_white: Value = False,
    skip_blank: bool = True,
    comment: str = "#",
    allow_escapes: bool = False,
    flush: bool = False,
    factors: Value = MISSING,
    file_encoding: str = "",
    encoding: str = "unknown",
    text: Value = MISSING,
    skip_nul: bool = False,
) -> Value:
    """Read a table from a file, a web address, a connection or `text` into a data frame.

    Where an argument is left out and the file plainly needs another value (another separator,
    decimal commas, a title to skip), that value is used and a message says so.

    > read.table(text = "x y\\n1 a\\n2 b", header = TRUE)
      x y
    1 1 a
    2 2 b
    """
    if file is MISSING and text is MISSING:
        raise missing_argument("file")
    left_out = frozenset(name for name in _OPEN_TO_ASSUMPTIONS if _is_left_out(context, name))
    strip = bool(as_logicals(strip_white).any())
    if strip and not as_logicals(strip_white).all():
        raise RError("invalid 'strip.white' length")
    dialect = checked_dialect(sep, "".join(as_strings(quote)), comment, strip, allow_escapes)
    with text_source(file, text, file_encoding, encoding) as source:
        parser = TableParser(
            source,
            dialect,
            Conventions(frozenset(as_strings(na_strings)), dec, numerals, try_logical),
            left_out,
            has_header=header,
            fill=not skip_blank if fill is None else fill,
            flush=flush,
            skip_blank=skip_blank,
            skip_nul=skip_nul,
            most_rows=int(most_rows) if 0 < most_rows <= MAX_INT else -1,
        )
        parser.skip(skip)
        parser.settle_layout()
        named = None if col_names is MISSING else length(col_names)
        has_labels = parser.read_header(named, not context.supplied("header"))
        names = _column_names(parser, col_names, check_names, has_labels)
        classes = _column_classes(col_classes, names)
        if has_labels and classes[0] is None:
            classes[0] = "character"
        fields = parser.columns([name is None and numerals == "allow.loss" for name in classes])
    rules = _column_rules(parser, fields, classes, names)
    kept = _kept_as_text(not wants_factors(factors) if as_is is MISSING else as_is, names)
    columns = [
        (name, _finished(fields[at], classes[at], rules[at], kept[at]))
        for at, name in enumerate(names)
        if classes[at] != "NULL"
    ]
    if row_names is MISSING:
        row_names = 1 if has_labels else None
    rows = len(fields[0] if isinstance(fields[0], Vector) else fields[0].codes)
    if not any(classes[has_labels:]) and numerals == "allow.loss" and not parser.is_from_r:
        parser.alternatives += doubts(columns[has_labels:], "nrows", parser.comma_columns)
    frame = _with_row_names(columns, row_names, rows)
    _report(parser, context.call.head or "read.table")
    return frame


def _finished(column: Any, class_name: str | None, rules: Conventions, as_is: bool) -> Any:
    if isinstance(column, Vector):
        return column
    if class_name is None:
        return converted(column, rules, as_is)
    return with_class_named(column, class_name, rules)


def _is_left_out(context: Context, name: str) -> bool:
    """Also true of a default that `read.csv` or one of its kin has passed on."""
    at = context.match.positions.get(name)
    return (
        at is None or getattr(context.args[at], "is_default", False) or not context.supplied(name)
    )


def _declare_variant(name: str, sep: str, dec: str, doc: str) -> None:
    def read(
        context: Context,
        file: Promise | None = None,
        header: Promise | None = None,
        separator: Promise | None = None,
        quote: Promise | None = None,
        decimal: Promise | None = None,
        fill: Promise | None = None,
        comment: Promise | None = None,
        dots: LazyDots | None = None,
    ) -> Value:
        given = (file, header, separator, quote, decimal, fill, comment)
        passed = {
            formal: default_argument(default) if arg is None else arg
            for (formal, default), arg in zip(
                context.function.code.defaults.items(), given, strict=False
            )
            if arg is not None or default is not MISSING
        }
        assert dots is not None
        call = InternalCall(Symbol(name))
        return apply_function(
            "read.table", [*passed.values(), *dots.args], [*passed, *dots.names], call=call
        )

    read.__doc__ = f"`read.table` for {doc}, with a header line."
    builtin(
        f'{name}(file, header = TRUE, sep = "{sep}", quote = "\\"", dec = "{dec}", fill = TRUE, '
        'comment.char = "", ...)'
    )(read)


provides("read.csv read.csv2 read.delim read.delim2")
_declare_variant("read.csv", ",", ".", "comma-separated files")
_declare_variant("read.csv2", ";", ",", "semicolons and decimal commas")
_declare_variant("read.delim", "\\t", ".", "tab-separated files")
_declare_variant("read.delim2", "\\t", ",", "tabs and decimal commas")


@builtin(
    'read.fwf(file, widths, header = FALSE, sep = "\\t", skip = 0L, row.names, col.names, n = -1L, '
    'buffersize = 2000, fileEncoding = "", ...)'
)
def read_fixed_width(
    file: Value,
    widths: Value,
    header: bool,
    sep: str,
    skip: int,
    row_names: Value = MISSING,
    col_names: Value = MISSING,
    count: int = -1,
    _buffer: Ignored = None,
    file_encoding: str = "",
    dots: LazyDots | None = None,
) -> Value:
    """Read fields of fixed widths. A negative width skips; a list of widths spans several lines."""
    parts = widths.data if isinstance(widths, List) else [widths]
    layouts = [as_integers(part).tolist() for part in parts]
    with reading(file, file_encoding) as source:
        source.read_lines(skip)
        rows = decoded(source.read_lines(header)).split("\n")[:header]
        lines = decoded(source.read_lines(count * len(layouts))).removesuffix("\n").split("\n")
    for start in range(0, len(lines), len(layouts)):
        fields = []
        for line, layout in zip(lines[start : start + len(layouts)], layouts, strict=False):
            ends = itertools.accumulate(map(abs, layout))
            fields += [line[e - w : e] or "NA" for w, e in zip(layout, ends, strict=True) if w >= 0]
        rows.append(sep.join(fields))
    named = {"row_names": row_names, "col_names": col_names}
    given = {name: value for name, value in named.items() if value is not MISSING}
    text = character(rows)
    return invoke("read.table", dots, text=text, header=header, sep=sep, quote="", skip=0, **given)


@builtin(
    'count.fields(file, sep = "", quote = "\\"\'", skip = 0, blank.lines.skip = TRUE, '
    'comment.char = "#")'
)
def count_fields(
    file: Value, sep: str, quote: Value, skip: int, skip_blank: bool, comment: str
) -> Value:
    """The number of fields on each line; NA where a quoted field goes on to the next."""
    dialect = checked_dialect(sep, "".join(as_strings(quote)), comment)
    with reading(file) as source:
        source.read_lines(skip)
        text = decoded(uncommented(source.read_lines(), dialect))
    counts: list[int] = []
    for record in split_records(text, dialect):
        if record or not skip_blank:
            counts += [*[NA_INT] * "".join(record).count("\n"), len(record)]
    return integer(counts) if counts else None
