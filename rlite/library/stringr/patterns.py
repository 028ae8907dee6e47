"""Patterns as stringr knows them: ICU's regular expressions, fixed texts and boundaries."""

from __future__ import annotations

import functools
import re
from typing import Any

from rlite.engine import Choice, Ignored, Unsupported, builtin
from rlite.library.base.text.patterns import TimedEngine, needs_timing
from rlite.library.rlang.conditions import abort, described
from rlite.values import (
    List,
    RError,
    Value,
    as_logicals,
    as_string,
    as_strings,
    attr,
    character,
    class_of,
    is_character,
    record,
    unsupported,
)

_CLASSES = {
    "punct": r"\p{P}",
    "alpha": r"\p{Alphabetic}",
    "digit": r"\d",
    "alnum": r"\p{Alphabetic}\d",
}
_ESCAPES = {
    r"\z": r"\Z", r"\Z": r"(?=\n?\Z)", r"\h": r"[\t\p{Zs}]", r"\H": r"[^\t\p{Zs}]", r"\e": r"\x1b",
    r"\R": r"(?:\r\n|[\n-\r\x85\u2028\u2029])", r"\v": r"[\n-\r\x85\u2028\u2029]", r"\E": "",
}  # fmt: skip
_TOKEN = re.compile(
    r"\\Q.*?(?:\\E|\Z)|\\[pPNx]\{[^}]*\}|\\k<\w+>|\\.|\[:\^?\w+:\]|\[\^?\]?|\(\?<(?=\w)|\{\d+(?:,\d*)?\}|.",
    re.S,
)
_ESCAPED_LETTERS = frozenset("aAbBdDfGnNpPrsStuUwWxX")
_NEEDS_REGEX = re.compile(r"\\[pPXGhH]|\[:|&&|--|\[[^\]]*\[")
_PROBLEMS = {
    "MISMATCHED_PAREN": "Incorrectly nested parentheses in regex pattern.",
    "MISSING_CLOSE_BRACKET": "Missing closing bracket on a bracket expression.",
    "RULE_SYNTAX": "Syntax error in regex pattern.",
    "BAD_INTERVAL": "Error in {min,max} interval.",
    "BAD_ESCAPE_SEQUENCE": "Unrecognized backslash escape sequence in pattern.",
}
_WORD = r"\w+(?:(?:(?<=[^\W\d])['\u2019.](?=[^\W\d])|(?<=\d)[.,'](?=\d))\w+)*"
_BOUNDARIES = {
    "character": r"\X",
    "word": _WORD,
    "any word": rf"{_WORD}| +|\X",
    "sentence": r"(?s)(?=.).*?(?:[!?]+[\"')]*\s*"
    r"|\.+[\"')]*(?:\s+(?![\sa-z])|(?=[A-Z])(?<![A-Za-z]\.))|\n|\Z)",
    "line_break": r"(?=[\s\S])[^\s-]*-*[^\S\n]*\n?",
}


def _refusal(problem: str, source: str) -> RError:
    return RError(f"{_PROBLEMS[problem]} (U_REGEX_{problem}, context=`{source}`)")


def _translated(source: str, flags: int) -> str:
    parts: list[str] = []
    depth = 0
    for token in _TOKEN.findall(source):
        if token.startswith("[:") and len(token) > 3:
            members = _CLASSES.get(token[2:-2], token)
            token = members if depth else f"[{members}]"
        elif token[0] == "[":
            depth += 1
        elif token == "]":
            depth -= bool(depth)
        elif token.startswith(r"\Q"):
            token = re.escape(token[2:].removesuffix(r"\E"))
        elif token.startswith(r"\x{"):
            token = rf"\U{token[3:-1]:0>8}"
        elif token.startswith(r"\k<"):
            token = f"(?P={token[3:-1]})"
        elif token in _ESCAPES:
            token = _ESCAPES[token]
        elif len(token) == 2 and token[0] == "\\" and token[1].isalpha():
            token = token if token[1] in _ESCAPED_LETTERS else token[1]
        elif token == "\\":
            raise _refusal("BAD_ESCAPE_SEQUENCE", source)
        elif depth:
            token = r"\|" if token == "|" else token
        elif token == "(?<":
            token = "(?P<"
        elif token == "{":
            raise _refusal("BAD_INTERVAL" if parts else "RULE_SYNTAX", source)
        elif token == "." and not flags & re.S and not re.search(r"\(\?[a-z]*s", source):
            token = r"[^\n-\r\x85\u2028\u2029]"
        parts.append(token)
    if depth:
        raise _refusal("MISSING_CLOSE_BRACKET", source)
    return "".join(parts)


def compiled(source: str, flags: int = 0) -> Any:
    if needs_timing(source):
        return TimedEngine(_engine(source, flags, may_use_re=False))
    return _engine(source, flags)


@functools.lru_cache(512)
def _engine(source: str, flags: int, may_use_re: bool = True) -> Any:
    """`re` is faster, and serves where the pattern means the same to it."""
    text = _translated(source, flags)
    if may_use_re and not _NEEDS_REGEX.search(source):
        try:
            return re.compile(text, flags)
        except re.error:
            pass
    import regex

    try:
        return regex.compile(text, int(flags) | regex.V1)
    except regex.error as error:
        unbalanced = "parenthesis" in str(error) or "missing )" in str(error)
        raise _refusal("MISMATCHED_PAREN" if unbalanced else "RULE_SYNTAX", source) from None


class Patterns:
    """A `pattern` argument. An empty regular expression stands for single characters."""

    def __init__(self, value: Value, *, may_be_empty: bool = True) -> None:
        if not is_character(value):
            abort(f"`pattern` must be a character vector, not {described(value)}.")
        kind, options = class_of(value)[0].removeprefix("stringr_"), attr(value, "options")
        self.options = dict(options.items()) if isinstance(options, List) else {}
        self.sources: list[Any] = as_strings(value)
        self.is_fixed = kind in ("fixed", "coll")
        self.boundary = as_string(self.options["type"]) if kind == "boundary" else None
        if self.boundary == "word" and not self._is_set("skip_word_none"):
            self.boundary = "any word"
        if self.sources == [""] and not self.boundary:
            self.boundary = "character"
        if self.boundary:
            if not may_be_empty:
                abort(
                    "`pattern` can't be "
                    + ("a boundary." if kind == "boundary" else 'the empty string (`""`).')
                )
            self.sources = [""]
        flags = {"case_insensitive": re.I, "comments": re.X, "dotall": re.S, "multiline": re.M}
        self.flags = sum(flag for name, flag in flags.items() if self._is_set(name))

    def _is_set(self, option: str) -> bool:
        return option in self.options and 1 in as_logicals(self.options[option])

    def engine(self, source: str, template: str = "{}") -> Any:
        if self.boundary:
            return compiled(_BOUNDARIES[self.boundary])
        body = re.escape(source) if self.is_fixed else source + "\n" * bool(self.flags & re.X)
        return compiled(template.replace("{}", body), self.flags)

    def literal(self, source: str) -> bool:
        """Whether Python's string methods can stand in for the engine."""
        is_plain = self.is_fixed or not re.search(r"[][\\^$.|?*+(){}]", source)
        return bool(source) and is_plain and not self.flags


def _modified(pattern: Value, kind: str, **options: Any) -> Value:
    classes = character([f"stringr_{kind}", "stringr_pattern", "character"])
    names = {} if attr(pattern, "names") is None else {"names": attr(pattern, "names")}
    return character(as_strings(pattern), {**names, "options": record(options), "class": classes})


@builtin(
    "regex(pattern, ignore_case = FALSE, multiline = FALSE, comments = FALSE, dotall = FALSE, ...)"
)
def regular(
    pattern: Value,
    ignore_case: bool,
    multiline: bool,
    comments: bool,
    dotall: bool,
    _dots: Unsupported,
) -> Value:
    """A regular expression with options.

    With `multiline`, `^` and `$` match at each line; `comments` ignores blanks and what follows `#`;
    `dotall` lets `.` match a line break.
    """
    return _modified(
        pattern,
        "regex",
        case_insensitive=ignore_case,
        comments=comments,
        dotall=dotall,
        multiline=multiline,
    )


@builtin("fixed(pattern, ignore_case = FALSE)")
def fixed(pattern: Value, ignore_case: bool) -> Value:
    """A pattern that matches its own text."""
    return _modified(pattern, "fixed", case_insensitive=ignore_case)


def check_locale(locale: str) -> None:
    """These languages sort and change case by Unicode's default rules."""
    if re.split("[-_.]", locale)[0] not in (
        "",
        "en",
        "de",
        "fr",
        "it",
        "nl",
        "pt",
        "id",
        "ms",
        "ru",
    ):
        unsupported(f'locale = "{locale}"')


@builtin('coll(pattern, ignore_case = FALSE, locale = "en", ...)')
def collated(pattern: Value, ignore_case: bool, locale: str, _dots: Unsupported) -> Value:
    """A pattern that matches its own text, letter by letter."""
    check_locale(locale)
    return _modified(pattern, "coll", case_insensitive=ignore_case)


@builtin(
    'boundary(type = c("character", "line_break", "sentence", "word"), skip_word_none = NA, ...)'
)
def boundary(kind: Choice, skip: Value, _dots: Ignored) -> Value:
    """A pattern for characters, words, sentences, or the pieces between which lines may break."""
    skips = kind == "word" and 0 not in as_logicals(skip)
    return _modified(character([None]), "boundary", type=kind, skip_word_none=skips)


@builtin("str_escape(string)")
def escape(string: Value) -> Value:
    """A regular expression that matches exactly this text."""
    return character(
        text and re.sub(r"[][.^$\\|*+?{}()]", r"\\\g<0>", text) for text in as_strings(string)
    )
