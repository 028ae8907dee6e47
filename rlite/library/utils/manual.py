"""The long help of the built-in packages: `help*.txt` in their folders, read when it is asked for.

A page adds to a function's signature and docstring. It starts with `== NAME NAME ...`, and each of
its lines begins with a mark, or is indented to continue the line before:

    (none)            a paragraph
    ~ NAME: text      what one function does, in place of its docstring
    - a, b: text      arguments in a signature, or columns of a data set
    * a, b: text      what `...` takes; in a topic or a data set, the entries of a table
    < NAME            the `*` entries of the page `(NAME)`
    = text            what is returned, or where the data come from
    > code            the example, to the page's end; `scripts/record_help.py` writes its output

The page `(common)` explains the arguments that a package's pages leave out; base's serves them all.
"""

from __future__ import annotations

import functools
import inspect
import re
import textwrap
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rlite.engine import current, invoke
from rlite.engine.core.dispatch import find_method
from rlite.syntax import deparse, quote_name
from rlite.toolkit.catalog import CATALOG
from rlite.values import (
    MISSING,
    Function,
    Value,
    as_string,
    is_data_frame,
    names_of,
    row_count,
    unbox,
)

FOLDER = Path(__file__).parent.parent
_WIDTH = 78
_NOTES = {"Unsupported": "rlite takes only the default.", "Ignored": "It has no effect in rlite."}


@dataclass(frozen=True)
class Page:
    package: str
    names: tuple[str, ...]
    text: str

    @property
    def example(self) -> str:
        return _split_example(self.text)[1]

    def lines(self, mark: str) -> list[str]:
        lines = re.sub(r"\n +", " ", _split_example(self.text)[0]).splitlines()
        marked = (re.split(r"(?<=^[-~*<=]) ", line) for line in lines if line)
        return [parts[-1] for parts in marked if "".join(parts[:-1]) == mark]

    def entries(self, mark: str) -> list[tuple[str, str]]:
        return [(names, text) for names, _, text in (x.partition(": ") for x in self.lines(mark))]

    def meanings(self, mark: str) -> dict[str, str]:
        return {name: text for names, text in self.entries(mark) for name in names.split(", ")}

    def shared(self, name: str) -> list[Page]:
        homes = (self.package, "graphics", "base")
        return [page for home in homes for page in pages(f"({name})") if page.package == home]

    def passed_on(self) -> list[tuple[str, str]]:
        parts = [self, *(self.shared(name)[0] for name in self.lines("<"))]
        return [entry for part in parts for entry in part.entries("*")]


def _split_example(text: str) -> tuple[str, str]:
    prose, prompt, example = f"\n{text}".partition("\n> ")
    return prose.strip(), (prompt + example).strip("\n")


def read_pages(file: Path) -> list[Page]:
    parts = re.split(r"^== (.*)\n", file.read_text(encoding="utf-8"), flags=re.MULTILINE)
    return [
        Page(file.parent.name, tuple(names.split()), text)
        for names, text in zip(parts[1::2], parts[2::2], strict=True)
    ]


def page_files() -> list[Path]:
    return sorted(FOLDER.glob("*/help*.txt"))


@functools.cache
def _all_pages() -> list[Page]:
    return [page for file in page_files() for page in read_pages(file)]


def pages(name: str) -> list[Page]:
    return [page for page in _all_pages() if name in page.names]


def is_topic(name: str, page: Page) -> bool:
    """Whether the page is about a subject, such as `pch`, and not about an object."""
    return name not in CATALOG.exports(page.package)


def _page_for(name: str, value: Value) -> Page | None:
    for page in pages(name):
        own = None if is_topic(name, page) else current().namespace(page.package).get(name)
        if own is value or unbox(invoke("identical", own, value)) is True:
            return page
    # A data set keeps its page in another package, or after the user has changed a copy.
    fits = (page for page in pages(name) if page.lines("=") and not isinstance(value, Function))
    return next((page for page in fits if _is_data(name, page)), None)


def _is_data(name: str, page: Page) -> bool:
    return not (
        is_topic(name, page) or isinstance(current().namespace(page.package).get(name), Function)
    )


def _fill(text: str, first: str = "", rest: str = "") -> str:
    return textwrap.fill(
        text,
        _WIDTH,
        initial_indent=first,
        subsequent_indent=rest,
        break_long_words=False,
        break_on_hyphens=False,
    )


def _table(title: str, entries: list[tuple[str, str]]) -> str:
    indent = " " * 16
    rows = [
        _fill(text, f"  {name:14}", indent)
        if len(name) < 13
        else f"{_fill(name, '  ', '  ')}\n{_fill(text, indent, indent)}"
        for name, text in entries
    ]
    return "\n".join(filter(None, [title, *rows])) if rows else ""


def _section(title: str, paragraphs: list[str]) -> str:
    return "\n".join([title, *(_fill(x, "  ", "  ") for x in paragraphs)]) if paragraphs else ""


def _usage(name: str, function: Function) -> str:
    formals = [
        formal
        if default is MISSING
        else f"{formal} = {deparse(default, backtick=True)}".replace(" ", "\0")
        for formal, default in function.code.defaults.items()
    ]
    return _fill(f"{quote_name(name)}({', '.join(formals)})", rest="    ").replace("\0", " ")


def with_default_method(name: str, function: Function) -> dict[str, Function]:
    default = find_method(f"{name}.default", current().global_env)
    masks_generic = any(
        name in CATALOG.exports(package) and current().namespace(package).get(name) is not function
        for package in CATALOG.default_packages
    )
    return {name: function} | (
        {f"{name}.default": default} if default and not masks_generic else {}
    )


def arguments(page: Page, functions: dict[str, Function]) -> dict[str, str]:
    """What each formal argument means, and whether its declaration limits it."""
    meanings: dict[str, str] = {}
    for each in reversed([page, *page.shared("common")]):
        meanings |= each.meanings("-")
    notes = {
        parameter.name: _NOTES.get(parameter.kind, "")
        for function in functions.values()
        for parameter in getattr(function.code, "python_parameters", ())
        if parameter.name != "..."
    }
    return {
        formal: f"{meanings.get(formal, '')} {notes.get(formal, '')}".strip()
        for function in functions.values()
        for formal in function.code.defaults
    }


def _function_parts(name: str, function: Function, page: Page | None) -> list[str]:
    functions = with_default_method(name, function)
    usage = "\n".join(_usage(*each) for each in functions.items())
    docs = list(
        dict.fromkeys(
            inspect.cleandoc(getattr(each.code, "doc", None) or "") for each in functions.values()
        )
    )
    if page is None:
        return [usage, *docs]
    summaries, examples = zip(*map(_split_example, docs), strict=True)
    summary = page.meanings("~").get(name)
    alike: dict[str, list[str]] = {}
    for formal, meaning in arguments(page, functions).items():
        alike.setdefault(meaning, []).append(formal)
    example = "\n".join(filter(None, [*examples, page.example]))
    return [
        usage,
        *([_fill(summary)] if summary else summaries),
        *map(_fill, page.lines("")),
        _table("Arguments:", [(", ".join(formals), text) for text, formals in alike.items()]),
        _table("Through `...`:", page.passed_on()),
        _section("Value:", page.lines("=")),
        _section("See also:", [x for x in [", ".join(n for n in page.names if n != name)] if x]),
        example and f"Examples:\n{example}",
    ]


def _data_parts(name: str, value: Value, page: Page | None) -> list[str]:
    shape = f"{name} is of class {as_string(invoke('class', value))}"
    columns = names_of(value) or []
    if is_data_frame(value):
        listed = f"{len(columns)} columns" if page else f"the columns {', '.join(columns)}"
        shape += f", with {row_count(value)} rows and {listed}"
    if page is None:
        return [_fill(f"{shape}.")]
    present = [
        (names, text)
        for names, text in page.entries("-")
        if not set(columns).isdisjoint(names.split(", "))
    ]
    return [
        *map(_fill, page.lines("")),
        *([] if value is None else [_fill(f"{shape}.")]),
        _table("Columns:" if is_data_frame(value) else "Parts:", present),
        _table("", page.passed_on()),
        _section("Source:", page.lines("=")),
        page.example and f"Examples:\n{page.example}",
    ]


def help_text(name: str, value: Any) -> str:
    """The help on a function or a data set or, if the value is NULL, on a topic."""
    page = _page_for(name, value)
    parts = (_function_parts if isinstance(value, Function) else _data_parts)(name, value, page)
    return "\n\n".join(filter(None, parts)) + "\n"
