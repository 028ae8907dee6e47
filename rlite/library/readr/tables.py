"""From the fields of a table to a tibble: names, types, problems and the note about them."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rlite.engine import LazyDots, Promise, builtin, invoke
from rlite.library.base.io.field_types import Coded, coded
from rlite.library.readr.locales import Locale, locale_of
from rlite.library.readr.parsers import Problem, cleaned, guessed_kind, parse_vector, typed
from rlite.library.readr.specifications import (
    as_specification,
    collector,
    format_specification,
    heading,
    kind_of,
    specification,
    summarise,
)
from rlite.library.rlang.capturing import capture
from rlite.library.rlang.conditions import inform, warning
from rlite.library.tibble.frames import make_tibble, repaired_names
from rlite.library.tibble.printing import checked_frame
from rlite.library.tidyselect.selection import eval_select
from rlite.library.utils.tables.doubts import doubts
from rlite.library.vctrs.frames import TIBBLE
from rlite.values import (
    Call,
    Foreign,
    List,
    Symbol,
    Value,
    as_flag,
    as_string,
    as_strings,
    character,
    is_character,
    names_of,
    old_class,
    option,
    other_attrs,
    warn,
)

_EXPECTED = {"integer": "an integer", "double": "a double"}


@dataclass
class Request:
    """What all the readers are asked, apart from how to cut lines into fields."""

    col_names: Value
    col_types: Value
    locale: Locale
    na: list[Any]
    trim: bool
    comment: str
    skip: int
    most_rows: float
    guess_rows: float | None
    skip_empty: bool
    show_types: bool | None
    repair: Value = "unique"
    selection: Promise | None = None
    id: str | None = None

    @property
    def has_header(self) -> bool:
        return not is_character(self.col_names) and as_flag(self.col_names, "col_names")

    @property
    def row_limit(self) -> int | None:
        return int(self.most_rows) if 0 <= self.most_rows < 2**53 else None


@dataclass
class Fields:
    """Each column is `Coded` text, or already numbers."""

    header: list[str] | None
    columns: list[Any]
    files: list[tuple[str, int]]  # with the number of rows from each
    problems: list[Problem] = field(default_factory=list)
    assumptions: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # other readings that make sense
    kept_as_text: list[int] = field(default_factory=list)


def column_names(request: Request, header: list[str] | None, width: int) -> list[str]:
    given = as_strings(request.col_names) if is_character(request.col_names) else header or []
    return [*given[:width], *(f"X{at + 1}" for at in range(len(given), width))]


def collectors(col_types: Value, names: list[str]) -> list[List]:
    spec = as_specification(col_types)
    listed, default = spec.get("cols"), spec.get("default")
    if names_of(listed) is None:
        return [*listed.data, *[default] * len(names)][: len(names)]
    return [listed.get(name, default) for name in names]


def _guess(column: Coded, request: Request) -> List:
    """From all rows, or from `guess_max` evenly spaced ones."""
    count, texts = len(column.codes), column.texts
    if request.guess_rows is not None and 0 <= request.guess_rows < count:
        rows = np.linspace(0, count - 1, int(request.guess_rows)).astype(int)
        texts = [texts[at] for at in column.codes[rows].tolist()]
    return collector(guessed_kind(texts, request.locale) if texts else "character")


def _report(table: List, spec: List, rows: int) -> None:
    inform(f"Rows: {rows} Columns: {len(table)}")
    summarise(spec)
    inform(
        "",
        ("i", "Use `spec()` to retrieve the full column specification for this data."),
        ("i", "Specify the column types or set `show_col_types = FALSE` to quiet this message."),
    )


def _name_doubts(fields: Fields, request: Request, columns: list[tuple[str, Any]]) -> None:
    notes = fields.notes
    if not notes and request.col_types is None:
        notes = doubts(columns, "n_max")
    for note in [f"assumed {', '.join(fields.assumptions)}"] * bool(fields.assumptions) + notes:
        inform(("i", f"{note[0].upper()}{note[1:]}."))


def as_table(fields: Fields, request: Request, delim: str | None) -> List:
    names = column_names(request, fields.header, len(fields.columns))
    given = as_specification(request.col_types).get("cols")
    if (
        is_character(request.col_names)
        and len(as_strings(request.col_names)) < len(names)
        and names_of(given) is None
    ):
        kept = [
            at
            for at, one in enumerate(collectors(request.col_types, names))
            if kind_of(one) != "skip"
        ]
        labels = dict(zip(kept, as_strings(request.col_names), strict=False))
        names = [labels.get(at, f"X{at + 1}") for at in range(len(names))]
    names = repaired_names(names, request.repair)
    if unknown := [name for name in names_of(given) or () if name not in names]:
        warn(
            f"The following named parsers don't match the column names: {', '.join(unknown)}", None
        )
    used, columns, problems = collectors(request.col_types, names), {}, []
    files = np.repeat(np.arange(len(fields.files)), [count for _, count in fields.files])
    for at, column in enumerate(fields.columns):
        if kind_of(used[at]) == "skip":
            continue
        if not isinstance(column, Coded):
            used[at], columns[at] = collector("double"), column
            continue
        column = cleaned(column, request.na, request.trim)
        if at in fields.kept_as_text:
            used[at] = collector("character")
        used[at] = _guess(column, request) if kind_of(used[at]) == "guess" else used[at]
        columns[at], failures = typed(column, used[at], request.locale)
        for row, expected, actual in failures:
            kind = kind_of(used[at])
            wanted = _EXPECTED.get(kind, expected)
            if kind in ("date", "datetime", "time"):
                layout = as_string(used[at].get("format") or "")
                wanted = f"{kind[:4]} {f'like {layout}' if layout else 'in ISO8601'}"
            problems.append(
                (row + 1 + request.has_header, at + 1, wanted, actual, fields.files[files[row]][0])
            )
    _name_doubts(fields, request, [(names[at], column) for at, column in columns.items()])
    origin = (
        []
        if request.id is None
        else [(request.id, character([name for name, _ in fields.files]).take(files))]
    )
    table = make_tibble(
        [*origin, *((names[at], column) for at, column in columns.items())], len(files)
    )
    if request.selection is not None and not (chosen := capture(request.selection)).is_null:
        if getattr(chosen.expr, "head", None) == "list":
            chosen = chosen._replace(expr=Call(Symbol("c"), chosen.expr.args, chosen.expr.names))
        # Positions count the file's own columns, after which comes `id`.
        turned = [*range(len(origin), len(table)), *range(len(origin))]
        found = eval_select(chosen, invoke("[", table, np.array(turned) + 1))
        places = {name: turned[at] for name, at in found.items()}
        if request.id and 0 not in places.values():
            places = {request.id: 0, **places}
        dropped = {
            at for place, at in enumerate(columns, len(origin)) if place not in places.values()
        }
        used = [collector("skip") if at in dropped else one for at, one in enumerate(used)]
        problems = [problem for problem in problems if problem[1] - 1 not in dropped]
        table = make_tibble([(name, table.data[at]) for name, at in places.items()], len(files))
    spec, problems = (
        specification(used, names, as_specification(request.col_types).get("default"), delim),
        sorted(fields.problems + problems),
    )
    shows = (
        option("readr.show_col_types", request.col_types is None)
        if request.show_types is None
        else request.show_types
    )
    if as_flag(shows):
        _report(table, spec, len(files))
    if problems:
        warning(
            "One or more parsing issues, "
            "call `problems()` on your data frame for details,\ne.g.:\n  dat <- vroom(...)\n  problems(dat)",
            classes=("vroom_parse_issue",),
        )
    marks = {
        "spec": spec,
        "problems": Foreign(problems),
        "class": character(["spec_tbl_df", *TIBBLE]),
    }
    return table.with_attrs({**(other_attrs(table, "class") or {}), **marks})


def _without_specification(x: Value) -> List:
    classes = character([name for name in old_class(x) if name != "spec_tbl_df"])
    return checked_frame(x).with_attrs(
        {**(other_attrs(x, "spec", "problems") or {}), "class": classes}
    )


@builtin("`[.spec_tbl_df`(x, ...)")
def subset(x: Value, indices: LazyDots) -> Value:
    """A part no longer says how the file was read."""
    return invoke("[", _without_specification(x), indices)


@builtin("as.data.frame.spec_tbl_df(x, ...)")
def as_frame(x: Value, dots: LazyDots) -> Value:
    """A plain data frame, without the specification."""
    return invoke("as.data.frame", _without_specification(x), dots)


@builtin("as_tibble.spec_tbl_df(x, ...)")
def as_plain_tibble(x: Value, dots: LazyDots) -> Value:
    """A plain tibble, without the specification."""
    return invoke("tibble::as_tibble", _without_specification(x), dots)


@builtin(
    'type_convert(df, col_types = NULL, na = c("", "NA"), trim_ws = TRUE, '
    "locale = default_locale(), guess_integer = FALSE)"
)
def type_convert(
    data: Value, col_types: Value, na: Value, trim: bool, locale: Value, integers: bool
) -> Value:
    """Read the text columns of a data frame as `col_types` says, or as they seem to be."""
    frame, used = checked_frame(data, "df"), {}
    columns, names = list(frame.data), names_of(frame) or []
    for at, one in enumerate(collectors(col_types, names)):
        if is_character(columns[at]):
            texts = cleaned(coded(as_strings(columns[at])), as_strings(na), trim).texts
            used[names[at]] = (
                collector(guessed_kind(texts, locale_of(locale), integers))
                if kind_of(one) == "guess"
                else one
            )
            columns[at] = parse_vector(columns[at], used[names[at]], na, locale, trim)
    if col_types is None and used:
        inform(
            "",
            heading(),
            format_specification(specification(used.values(), list(used)), 20, None, None),
        )
    return List(columns, other_attrs(frame, "spec"))
