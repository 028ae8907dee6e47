"""Looking at a file before reading it: its fields and its encoding."""

from __future__ import annotations

import itertools

from rlite.engine import Dots, Unsupported, builtin, invoke
from rlite.library.readr.delimited import Syntax, after_lines, records_of, without_comments
from rlite.library.readr.files import plain_text, sources
from rlite.library.readr.locales import Locale
from rlite.library.readr.tables import Request
from rlite.library.rlang.conditions import abort
from rlite.library.tibble.frames import make_tibble
from rlite.values import (
    List,
    Value,
    as_flag,
    as_string,
    as_strings,
    character,
    inherits,
    integer,
    record,
    unsupported,
)


@builtin(
    'tokenizer_delim(delim, quote = "\\"", na = "NA", quoted_na = TRUE, comment = "", '
    "trim_ws = TRUE, escape_double = TRUE, escape_backslash = FALSE, skip_empty_rows = TRUE)"
)
def tokenizer(
    delim: str,
    quote: str,
    na: Value,
    _quoted_na: Unsupported,
    comment: str,
    trim: bool,
    doubled: bool,
    backslash: bool,
    skip_empty: bool,
) -> Value:
    """How `tokenize` and `count_fields` cut lines; the arguments are those of `read_delim`."""
    fields = {
        "delim": delim,
        "quote": quote,
        "na": na,
        "quoted_na": True,
        "comment": comment,
        "trim_ws": trim,
        "escape_double": doubled,
        "escape_backslash": backslash,
        "skip_empty_rows": skip_empty,
    }
    return record(fields, "tokenizer_delim")


@builtin("tokenizer_csv(...)")
def comma_tokenizer(dots: Dots) -> Value:
    """`tokenizer_delim` for commas."""
    return invoke("readr::tokenizer_delim", ",", dots)


@builtin("tokenizer_tsv(...)")
def tab_tokenizer(dots: Dots) -> Value:
    """`tokenizer_delim` for tabs."""
    return invoke("readr::tokenizer_delim", "\t", dots)


@builtin("tokenize(file, tokenizer = tokenizer_csv(), skip = 0, n_max = -1L)")
def tokenize(file: Value, how: List, skip: int, most: float) -> List:
    """A list of the fields of each row."""
    if not inherits(how, "tokenizer_delim"):
        abort("`tokenizer` must be made by `tokenizer_delim()`.")
    delim, quote, comment = (as_string(how.get(name)) for name in ("delim", "quote", "comment"))
    flags = ("trim_ws", "skip_empty_rows", "escape_backslash", "escape_double")
    trim, skip_empty, backslash, doubled = (as_flag(how.get(name)) for name in flags)
    request = Request(False, None, Locale(), [], trim, comment, skip, most, None, skip_empty, False)
    text = without_comments(
        after_lines(plain_text(sources(file)[0][1], Locale()), skip), comment, quote
    )
    rows = itertools.islice(
        records_of(text, Syntax(delim, quote, backslash, doubled), request), request.row_limit
    )
    marks = {"": "[EMPTY]", **dict.fromkeys(as_strings(how.get("na")), "[MISSING]")}
    fields = ([field.strip(" \t") if trim else field for field in row] for row in rows)
    return List([character([marks.get(field, field) for field in row]) for row in fields])


@builtin("count_fields(file, tokenizer, skip = 0, n_max = -1L)")
def count_fields(file: Value, how: List, skip: int, most: float) -> Value:
    """The number of fields in each row."""
    return integer(list(map(len, tokenize(file, how, skip, most).data)))


@builtin("guess_encoding(file, n_max = 10000, threshold = 0.2)")
def guess_encoding(file: Value, _most: Unsupported, _threshold: Unsupported) -> Value:
    """Say that a file is ASCII or UTF-8; other encodings are not told apart."""
    parts = file.data if isinstance(file, List) else [file]
    data = b"".join(data for part in parts for _, data in sources(part))
    try:
        wide = sum(not char.isascii() for char in data.decode())
    except UnicodeError:
        unsupported('guessing encodings other than UTF-8; try locale(encoding = "latin1")')
    return make_tibble(
        [("encoding", "UTF-8" if wide else "ASCII"), ("confidence", 0.8 if 0 < wide < 4 else 1.0)]
    )


@builtin("edition_get()")
def edition() -> int:
    """The edition of readr's parser whose rules are followed."""
    return 2
