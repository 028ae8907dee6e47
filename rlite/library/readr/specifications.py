"""Column specifications: which type each column is read as."""

from __future__ import annotations

from typing import Any

from rlite.engine import Dots, Ignored, Invisible, LazyDots, builtin, current, provides
from rlite.library.rlang.capturing import dynamic_dots
from rlite.library.rlang.conditions import abort, inform
from rlite.syntax import deparse
from rlite.syntax.quoting import quote_name
from rlite.values import (
    List,
    Value,
    as_number,
    as_string,
    as_strings,
    attr,
    class_of,
    inherits,
    is_character,
    is_data_frame,
    is_factor,
    make_list,
    names_of,
    option,
    record,
    type_of,
)

_LETTERS = {
    "c": "character", "f": "factor", "i": "integer", "d": "double", "n": "number", "l": "logical",
    "T": "datetime", "D": "date", "t": "time", "?": "guess", "_": "skip", "-": "skip",
}  # fmt: skip
_SHORT = {
    "character": "chr", "factor": "fct", "integer": "int", "double": "dbl", "number": "num",
    "logical": "lgl", "datetime": "dttm", "date": "date", "time": "time",
}  # fmt: skip
TIMES = ("date", "time", "datetime")
_CLASS_KINDS = {"Date": "date", "POSIXct": "datetime", "hms": "time"}


def collector(kind: str, **fields: Any) -> List:
    if not fields:
        fields = (
            {"levels": None, "ordered": False, "include_na": False}
            if kind == "factor"
            else {"format": ""}
            if kind in TIMES
            else {}
        )
    return record(fields, (f"collector_{kind}", "collector"))


def kind_of(value: Any) -> str:
    return class_of(value)[0].removeprefix("collector_")


def as_collector(value: Any) -> List:
    if inherits(value, "collector"):
        return value
    text = as_string(value) if is_character(value) else deparse(value)
    if text not in _LETTERS and text not in _LETTERS.values():
        abort(f"Unknown shortcut: {text}")
    return collector(_LETTERS.get(text, text))


def _declare_collector(kind: str) -> None:
    def plain() -> Value:
        return collector(kind)

    def formatted(template: str) -> Value:
        return collector(kind, format=template)

    plain.__doc__ = {
        "guess": "A column whose type is guessed.",
        "skip": "A column that is left out.",
    }.get(kind, f"A column that is read as by `parse_{kind}`.")
    formatted.__doc__ = f"A column that is read as by `parse_{kind}`, with this `format`."
    builtin(f'col_{kind}(format = "")')(formatted) if kind in TIMES else builtin(f"col_{kind}()")(
        plain
    )


provides("col_character col_integer col_double col_number col_logical col_guess col_skip")
provides("col_date col_time col_datetime")
for _kind in sorted(set(_LETTERS.values()) - {"factor"}):
    _declare_collector(_kind)


@builtin("col_factor(levels = NULL, ordered = FALSE, include_na = FALSE)")
def factor_column(levels: Value, ordered: bool, include_na: bool) -> List:
    """A column that is read as a factor of these levels, or of those that occur."""
    return collector("factor", levels=levels, ordered=ordered, include_na=include_na)


def specification(
    collectors: Any, names: Any, default: Any = "?", delim: str | None = None
) -> List:
    columns = make_list(
        map(as_collector, collectors),
        names=[name or "" for name in names] if names and any(names) else None,
    )
    return record({"cols": columns, "default": as_collector(default), "delim": delim}, "col_spec")


@builtin("cols(..., .default = col_guess())")
def columns(dots: LazyDots, default: Value) -> Value:
    """The types of columns, as `col_double()` or "d"; the others are read as `.default`."""
    given: Dots = dynamic_dots(dots)
    return specification(given.values, given.names, default)


@builtin("cols_only(...)")
def only_columns(dots: LazyDots) -> Value:
    """The types of the only columns to read."""
    return columns(dots, "_")


@builtin("as.col_spec(x)")
def as_specification(x: Value) -> Any:
    """A specification from a list, from letters such as "cid", or from a data frame's types."""
    if inherits(x, "col_spec"):
        return x
    if isinstance(x, List) and is_data_frame(x):
        kinds = [
            factor_column(attr(one, "levels"), inherits(one, "ordered"), False)
            if is_factor(one)
            else _CLASS_KINDS.get(class_of(one)[0], type_of(one))
            for one in x.data
        ]
        return specification(kinds, names_of(x))
    if x is not None and not isinstance(x, List) and not is_character(x):
        abort("`col_types` must be NULL, a list or a string")
    items, names = list(x.data) if isinstance(x, List) else as_strings(x), names_of(x)
    if names is None:
        return specification(items if isinstance(x, List) else "".join(filter(None, items)), None)
    given = dict(zip(names, items, strict=True))
    default = given.pop(".default", "?")
    return specification(given.values(), list(given), default)


@builtin("spec(x)")
def specification_of(x: Value) -> Value:
    """The specification by which a tibble was read."""
    return attr(x, "spec")


@builtin("cols_condense(x)")
def condensed(x: Value) -> Any:
    """The same specification, with the commonest type as the default."""
    pairs = as_specification(x).get("cols").items()
    kinds = [kind_of(one) for _, one in pairs]
    commonest = max(sorted(set(kinds)), key=kinds.count, default="guess")
    rest = {name: one for name, one in pairs if kind_of(one) != commonest}
    return specification(rest.values(), list(rest), commonest)


def _code(one: List) -> str:
    return f"col_{kind_of(one)}({', '.join(f'{name} = {deparse(value)}' for name, value in one.items())})"


@builtin("format.col_spec(x, n = Inf, condense = NULL, ...)")
def format_specification(x: Value, most: float, condense: bool | None, _dots: Ignored) -> str:
    """The code that makes the specification; if it has more than `n` columns, condensed."""
    spec = as_specification(x)
    spec = (
        condensed(spec)
        if (len(spec.get("cols")) > most if condense is None else condense)
        else spec
    )
    listed, default = spec.get("cols"), spec.get("default")
    lines = [
        f"{quote_name(name)} = " * bool(name) + _code(one)
        for name, one in zip(names_of(listed) or [""] * len(listed), listed.data, strict=True)
    ]
    lines[:0] = [] if kind_of(default) in ("guess", "skip") else [f".default = {_code(default)}"]
    body = "\n  " + ",\n  ".join(lines) + "\n" if lines else ""
    return f"{'cols_only' if kind_of(default) == 'skip' else 'cols'}({body})\n"


@builtin("print.col_spec(x, n = Inf, condense = NULL, ...)")
def print_specification(x: Value, most: float, condense: bool | None, _dots: Ignored) -> Invisible:
    """Print the code that makes the specification."""
    current().write(format_specification(x, most, condense, None))
    return Invisible(x)


@builtin('str.col_spec(object, ..., indent.str = "")')
def structure(x: Value, _dots: Ignored, indent: str) -> Invisible:
    """Show the specification within another object's structure."""
    lines = format_specification(x, float("inf"), None, None).splitlines()
    current().write("\n" + "".join(f"{indent} {line}\n" for line in lines))
    return Invisible(None)


@builtin("as.character.col_spec(x, ...)")
def as_letters(x: Value, _dots: Ignored) -> str:
    """A letter for each column's type."""
    letters = {kind: letter for letter, kind in _LETTERS.items()}
    return "".join(letters[kind_of(one)] for one in as_specification(x).get("cols").data)


@builtin("print.collector(x, ...)")
def print_collector(x: Value, _dots: Ignored) -> Invisible:
    """Print the type that it reads."""
    current().write(f"<{class_of(x)[0]}>\n")
    return Invisible(x)


def heading() -> str:
    return "\u2500\u2500 Column specification ".ljust(int(as_number(option("width", 80))), "\u2500")


@builtin("summary.col_spec(object, ...)")
def summarise(x: Value, _dots: Ignored = None) -> Invisible:
    """Say which columns have which type."""
    spec, width = as_specification(x), len(heading())
    groups = {
        short: [name for name, one in spec.get("cols").items() if kind_of(one) == kind]
        for kind, short in _SHORT.items()
    }
    groups = {short: names for short, names in groups.items() if names}
    left, right = (
        max(sizes, default=0)
        for sizes in (map(len, groups), (len(str(len(names))) + 2 for names in groups.values()))
    )
    lines = [
        f"{short:{left}} {f'({len(names)})':>{right}}: {', '.join(names)}"
        for short, names in groups.items()
    ]
    delimiter = [] if spec.get("delim") is None else [f"Delimiter: {deparse(spec.get('delim'))}"]
    inform(
        heading(),
        *delimiter,
        *(line if len(line) < width else line[: width - 4] + "..." for line in lines),
    )
    return Invisible(x)
