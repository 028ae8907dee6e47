"""People, as packages name their authors."""

from __future__ import annotations

import re
from typing import Any

from rlite.engine import Dots, Ignored, Invisible, Unsupported, builtin, generic, invoke
from rlite.values import (
    List,
    RError,
    Value,
    as_strings,
    character,
    extract,
    inherits,
    length,
    make_list,
    names_of,
    partial_match,
    record,
    with_class,
)

_FIELDS = ("given", "family", "role", "email", "comment")
_BRACKETS = {"email": "<{}>", "role": "[{}]", "comment": "({})"}
_SEPARATOR = re.compile(r"(?:\s*,)?\s+and\s+(?![^(]*\))|,\s*(?![^(]*\))(?![^\[]*\])")
_PARTS = {"email": r"<([^>]*)>", "role": r"\[([^\]]*)\]", "comment": r"\((.*)\)"}


def _people(entries: Any) -> Value:
    return with_class(make_list(entries), "person")


def _entry(fields: dict[str, Value]) -> List:
    kept = {name: fields.get(name) for name in _FIELDS}
    return record({name: x if any(as_strings(x)) else None for name, x in kept.items()})


@builtin(
    "person(given = NULL, family = NULL, middle = NULL, email = NULL, role = NULL, comment = NULL, "
    "first = NULL, last = NULL)"
)
def person(
    given: Value,
    family: Value,
    middle: Value,
    email: Value,
    role: Value,
    comment: Value,
    first: Value,
    last: Value,
) -> Value:
    """A person with names, an address and roles; or several, if the arguments are lists.

    > person("Ada", "Lovelace", role = "aut")
    [1] "Ada Lovelace [aut]"
    """
    named = (first if given is None else given, last if family is None else family)
    fields = dict(zip((*_FIELDS, "middle"), (*named, role, email, comment, middle), strict=True))
    columns = {
        name: list(x.data) or [None] if isinstance(x, List) else [x] for name, x in fields.items()
    }
    rows = [
        {name: values[at % len(values)] for name, values in columns.items()}
        for at in range(max(map(len, columns.values())))
    ]
    for row in rows:
        row["given"] = character(filter(None, as_strings(row["given"]) + as_strings(row["middle"])))
    return _people([_entry(row) for row in rows if any(map(length, row.values()))])


generic("as.person(x)", "People from text such as `Ada Lovelace <ada@example.org>`.")


@builtin("as.person.default(x)")
def parse_people(x: Value) -> Value:
    """Read names, each with any <address>, [roles] and (comment), between commas or "and"."""
    if inherits(x, "person"):
        return x
    entries = []
    for text in (each for line in as_strings(x) for each in _SEPARATOR.split(line or "") if each):
        fields: dict[str, Value] = {}
        for name, pattern in _PARTS.items():
            if found := re.search(pattern, text):
                fields[name] = character(
                    re.split(r",\s*", found[1]) if name == "role" else [found[1]]
                )
                text = text.replace(found[0], "")
        words = text.split()
        cut = max(len(words) - 1, 1)
        entries.append(
            _entry(fields | {"given": character(words[:cut]), "family": character(words[cut:])})
        )
    return _people(entries)


def _field_text(name: str, value: Value) -> str:
    texts = [str(text) for text in as_strings(value)]
    if name not in _BRACKETS or not texts:
        return " ".join(texts)
    for at, label in enumerate(names_of(value) or () if name == "comment" else ()):
        is_bare = label == "ORCID" and "/" not in texts[at]
        text = f"<https://orcid.org/{texts[at]}>" if is_bare else texts[at]
        texts[at] = f"{label}: {text}" if label else text
    return _BRACKETS[name].format(", ".join(texts))


@builtin('format.person(x, include = c("given", "family", "email", "role", "comment"), ...)')
@builtin('as.character.person(x, include = c("given", "family", "email", "role", "comment"), ...)')
def format_people(x: List, include: Value, _dots: Unsupported) -> Value:
    """One text for each person, with the fields to `include`."""
    places = [partial_match(name, _FIELDS) for name in as_strings(include)]
    names = [_FIELDS[at] for at in places if at is not None]
    return character(
        [
            " ".join(filter(None, (_field_text(name, each.get(name)) for name in names)))
            for each in x.data
        ]
    )


@builtin("print.person(x, ...)")
def print_people(x: List, dots: Dots) -> Invisible:
    """Print people as text."""
    invoke("print", invoke("format", x, dots))
    return Invisible(x)


@builtin("c.person(..., recursive = FALSE)")
def combine_people(dots: Dots, _recursive: Ignored) -> Value:
    """Put people together."""
    given = [each for each in dots.values if each is not None]
    if not all(inherits(each, "person") for each in given):
        raise RError("method only applicable to ‘person’ objects")
    return _people([entry for each in given for entry in each.data])


@builtin("`[.person`(x, i)")
@builtin("`[[.person`(x, i)")
def some_people(x: List, at: Value) -> Value:
    """Some of the people."""
    return _people(extract(List(x.data), [at]).data)


@builtin("`$.person`(x, name)")
def field_of_people(x: List, name: str) -> Value:
    """A field of one person, or the list of that field for several."""
    values = [each.get(name) for each in x.data]
    return values[0] if len(values) == 1 else make_list(values)
