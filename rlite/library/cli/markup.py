"""Inline markup: `{code}`, `{.style text}` and `{?plural}`."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from rlite.engine import Context, Dots, Unsupported, builtin
from rlite.library.glue.interpolation import evaluated, glued, texts_of
from rlite.library.glue.templates import parts_of
from rlite.library.rlang.conditions import described, listed
from rlite.values import (
    Atomic,
    Environment,
    RError,
    Value,
    as_doubles,
    box,
    dim_of,
    inherits,
    is_character,
    is_data_frame,
    is_numeric,
    is_object,
    length,
    type_of,
    with_class,
)

_SPAN = re.compile(r"\.([\w-]+)\s+(.*)", re.S)
_LINK = re.compile(r"\[(.*)\]\((.*)\)", re.S)
_FORMS = {
    **dict.fromkeys(("arg", "code", "var", "envvar", "run"), "`{}`"),
    **dict.fromkeys(("fn", "fun"), "`{}()`"),
    **dict.fromkeys(("file", "path", "email"), "'{}'"),
    **dict.fromkeys(("cls", "url", "href"), "<{}>"),
    **dict.fromkeys(("key", "kbd"), "[{}]"),
    "help": "`?{}()`",
    "topic": "`?{}`",
}
_QUOTING = ("val", "str", "q")
_DESCRIBING = ("type", "obj_type_friendly")
_MOST_ITEMS = 20


class _Substitution(NamedTuple):
    value: Value


class _Plural(NamedTuple):
    forms: list[str]
    after: int  # how many substitutions stand before it


class _Span(NamedTuple):
    style: str
    nodes: list[Any]


def _nodes(template: str, env: Environment, values: list[Value]) -> list[Any]:
    """The pieces of a template. The values of its code are also added to `values`."""
    nodes: list[Any] = []
    for at, part in enumerate(parts_of(template, comment="", prose=(".", "?"))):
        if not at % 2:
            nodes += [part] if part else []
        elif part.startswith("?"):
            nodes.append(_Plural(part[1:].split("/"), len(values)))
        elif span := _SPAN.fullmatch(part):
            nodes.append(_Span(span[1], _nodes(span[2], env, values)))
        else:
            values.append(evaluated(part, env))
            nodes.append(_Substitution(values[-1]))
    return nodes


def _quantity(value: Value) -> float:
    return (
        float(as_doubles(value)[0]) if is_numeric(value) and length(value) == 1 else length(value)
    )


def _plural_form(plural: _Plural, values: list[Value]) -> str:
    if not values:
        raise RError("Cannot pluralize without a quantity")
    count, forms = _quantity(values[max(plural.after - 1, 0)]), plural.forms
    if count == 1:
        return forms[-2] if forms[1:] else ""
    return forms[0] if count == 0 and len(forms) == 3 else forms[-1]


def _friendly_type(value: Value) -> str:
    value = box(value)
    if is_data_frame(value):
        return "a tibble" if inherits(value, "tbl_df") else "a data frame"
    if type_of(value) in ("builtin", "special"):
        return "a primitive function"
    if isinstance(value, Atomic) and not is_object(value) and not dim_of(value):
        nouns = {"double": "a number", "integer": "an integer", "character": "a string"}
        if len(value) == 1 and value.type_name in nouns and not value.is_na()[0]:
            return nouns[value.type_name]
    return "NULL" if value is None else described(value)


def _items(value: Value) -> list[Any]:
    if inherits(value, "cli_noprint"):
        return []
    return ["no"] if inherits(value, "cli_no") and not _quantity(value) else texts_of(value)


def _collapsed(items: Sequence[str], styles: Sequence[str]) -> str:
    if "cls" in styles:
        return "/".join(items)
    if len(items) > _MOST_ITEMS:
        items = [*items[: _MOST_ITEMS - 2], "\u2026", *items[-2:]]
    return listed(items, "or" if "or" in styles else "and")


def _styled(text: str, style: str) -> str:
    if style in ("href", "help", "topic", "run") and (link := _LINK.fullmatch(text)):
        return f"{link[1]} ({_styled(link[2], style)})"
    if style in _QUOTING:
        return json.dumps(text, ensure_ascii=False)
    return _FORMS.get(style, "{}").format(text)


def _substituted(value: Value, styles: Sequence[str]) -> str:
    """A value that fills a span: the innermost style applies to each of its elements."""
    style = styles[-1]
    if style in _DESCRIBING:
        return _friendly_type(value)
    plain = style == "cls" or (style == "val" and not is_character(value))
    items = [
        "NA" if text is None else text if plain else _styled(text, style) for text in _items(value)
    ]
    text = _collapsed(items, styles)
    return _styled(text, style) if style == "cls" else text


def _rendered(
    nodes: list[Any], styles: Sequence[str], values: list[Value], literal: Callable[[str], str]
) -> str:
    def text_of(node: Any) -> str:
        if isinstance(node, str):
            return literal(node)
        if isinstance(node, _Plural):
            return _plural_form(node, values)
        if isinstance(node, _Substitution):
            return _substituted(node.value, [*styles, ""])
        within = [*styles, node.style]
        if len(node.nodes) == 1 and isinstance(node.nodes[0], _Substitution):
            return _substituted(node.nodes[0].value, within)
        text = _rendered(node.nodes, within, values, literal)
        if node.style in _DESCRIBING:
            return _friendly_type(text)
        is_wrapper = len(node.nodes) == 1 and isinstance(node.nodes[0], _Span)
        return text if is_wrapper else _styled(text, node.style)

    return "".join(map(text_of, nodes))


def squeezed(text: str) -> str:
    return re.sub(r"[ \t\n]+", " ", text)


def inline(template: str, env: Environment, literal: Callable[[str], str] = str) -> str:
    """A template filled in. `literal` is applied to the text that is written in it."""
    values: list[Value] = []
    return _rendered(_nodes(re.sub(r"\\\n[ \t]*", "", template), env, values), (), values, literal)


def strings(value: Value) -> list[str]:
    return ["NA" if text is None else text for text in texts_of(value)]


def joined(dots: Dots) -> str:
    return "".join(text for value in dots.values for text in strings(value))


@builtin("format_inline(..., .envir = parent.frame(), collapse = TRUE, keep_whitespace = TRUE)")
def format_inline(
    ctx: Context,
    dots: Dots,
    env: Environment | None = None,
    _collapse: Unsupported = None,
    keep_whitespace: bool = True,
) -> Value:
    """Text with `{code}`, `{.style text}` and `{?singular/plural}` filled in.

    > cli::format_inline("Column{?s} {.var {c('a', 'b')}} {?is/are} absent")
    [1] "Columns `a` and `b` are absent"
    """
    return inline(joined(dots), env or ctx.env, str if keep_whitespace else squeezed)


@builtin("pluralize(..., .envir = parent.frame())")
def pluralize(ctx: Context, dots: Dots, env: Environment | None = None) -> Value:
    """Like `glue`, with `{?s}` chosen by the number or the length of the value before it."""
    return glued([inline(joined(dots), env or ctx.env)])


@builtin("qty(expr)")
def qty(value: Value) -> Value:
    """Set the quantity for the plurals that follow, and show nothing."""
    return with_class(box(_quantity(value)), "cli_noprint")


@builtin("no(expr)")
def no(value: Value) -> Value:
    """A quantity that is shown as "no" if it is zero."""
    return with_class(box(_quantity(value)), "cli_no")


@builtin('ansi_collapse(x, sep = ", ", sep2 = sub("^,", "", last), last = ", and ")')
def ansi_collapse(x: Value, sep: str, pair: str | None = None, last: str = ", and ") -> Value:
    """One text from many: `sep` between them, `last` before the last, and `sep2` between two."""
    texts = strings(x)
    if len(texts) < 3:
        return (last.removeprefix(",") if pair is None else pair).join(texts)
    return sep.join(texts[:-1]) + last + texts[-1]
