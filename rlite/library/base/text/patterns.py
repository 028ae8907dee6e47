"""R's three kinds of pattern (extended, Perl, fixed), translated for Python's engines.

`re` is the faster engine and is always loaded. `regex` serves where `re` cannot: POSIX's rule that
the longest alternative wins, Unicode classes, and the rarer Perl constructs.
"""

from __future__ import annotations

import functools
import re
import time
import warnings
from collections.abc import Callable, Iterator
from typing import Any, NoReturn

from rlite.engine.time_limits import TimeIsUp, seconds_left
from rlite.values import RError, warn

# name -> (its members within ASCII, its members in Unicode)
_CLASSES = {
    "alpha": ("a-zA-Z", r"\p{Alphabetic}"),
    "digit": ("0-9", "0-9"),
    "alnum": ("a-zA-Z0-9", r"\p{Alphabetic}\p{Nd}"),
    "upper": ("A-Z", r"\p{Uppercase}"),
    "lower": ("a-z", r"\p{Lowercase}"),
    "space": (r" \t-\r", r" \t-\r\u1680\u2000-\u2006\u2008-\u200a\u2028\u2029\u205f\u3000"),
    "blank": (r" \t", r" \t\u1680\u2000-\u2006\u2008-\u200a\u205f\u3000"),
    "punct": (r"!-/:-@\[-`{-~", r"\p{P}\p{S}\p{No}\xa0"),
    "print": (" -~", r"\P{C}"),
    "graph": ("!-~", r"\p{L}\p{M}\p{N}\p{P}\p{S}"),
    "cntrl": (r"\x01-\x1f\x7f", r"\p{Cc}"),
    "xdigit": ("0-9a-fA-F", "0-9a-fA-F"),
    "word": (r"\w", r"\w"),
    "ascii": (r"\x01-\x7f", r"\x01-\x7f"),
}
_TOKEN = re.compile(
    r"\\Q.*?(?:\\E|\Z)|\\x\{\w+\}|\\x[0-9a-fA-F]{1,2}|\\.?|\(\?#[^)]*\)|\(\?[a-zA-Z-]*[:)]|.", re.S
)
_EXTENDED_SET = re.compile(r"\[(\^?+)(\]?+(?:\[:\w+:\]|[^\]])*)\]")
_PERL_SET = re.compile(r"\[(\^?+)(\]?+(?:\[:\^?\w+:\]|\\.|[^\]\\])*)\]", re.S)
_EXTENDED_MEMBER = re.compile(r"\[:(\w+):\]|(.)-(.)|(.)", re.S)
_PERL_MEMBER = re.compile(r"\[:(\w+):\]|\\x\{\w+\}|\\.|.", re.S)
_BOUND = re.compile(r"\{\d*(?:,\d*)?\}")
_CONTROLS = {"e": r"\x1b"} | {letter: "\\" + letter for letter in "afnrt"}
_EXTENDED_ESCAPES = (
    _CONTROLS
    | {"<": r"\b(?=\w)", ">": r"\b(?<=\w)"}
    | {letter: "\\" + letter for letter in "wWdDsSbB123456789"}
)
# Each further search of gsub and gregexpr starts afresh, and does not see the letter before it.
_RESTARTED_ESCAPES = _EXTENDED_ESCAPES | {
    "b": r"(?:\G|\b|\Z)", "B": r"(?:(?!\G|\Z)\B)", "<": r"(?:(?:\G|\b)(?=\w))", ">": r"(?:(?!\G)\b(?<=\w))",
}  # fmt: skip
_WHOLE_WORDS = re.compile(r"\\[b<](?:\w+|\(\w+(?:\|\w+)*\))\\[b>]")
_PERL_ESCAPES = {
    r"\z": r"\Z", r"\Z": r"(?=\n?\Z)", r"\h": r"[ \t\xa0]", r"\H": r"[^ \t\xa0]", r"\e": r"\x1b",
    r"\R": r"(?:\r\n|[\n-\r])", r"\N": r"[^\n]", r"\E": "",
    r"\v": r"[\n-\r\x85\u2028\u2029]", r"\V": r"[^\n-\r\x85\u2028\u2029]",
}  # fmt: skip
_REASONS = {
    "missing )": ("Missing ')'", "missing closing parenthesis"),
    "unterminated character": ("Missing ']'", "missing terminating ] for character class"),
    "bad character range": ("Invalid character range", "range out of order in character class"),
    "invalid group ref": ("Invalid back reference", "reference to non-existent subpattern"),
    "unbalanced": ("Invalid regexp", "unmatched closing parenthesis"),
    "nothing to repeat": ("Invalid regexp", "quantifier does not follow a repeatable item"),
    "min repeat": ("Invalid contents of {}", "numbers out of order in {} quantifier"),
    "bad escape (end": ("Trailing backslash", "\\ at end of pattern"),
    "unknown class": ("Unknown character class name", "unknown POSIX class name"),
    "missing }": ("Missing '}'", ""),
}


def _class_members(name: str, wide: bool) -> str:
    if name not in _CLASSES:
        raise re.error("unknown class")
    return _CLASSES[name][wide]


def _literal(token: str) -> str | None:
    """The translation of `\\Q...\\E` and of hexadecimal escapes, which both dialects have."""
    if token.startswith(r"\Q"):
        return re.escape(token[2:].removesuffix(r"\E"))
    if token.startswith(r"\x") and len(token) > 2:
        return re.escape(chr(int(token[2:].strip("{}"), 16)))
    return None


def _tokens(source: str, sets: re.Pattern[str]) -> Iterator[re.Match[str]]:
    at = 0
    while at < len(source):
        found = sets.match(source, at) if source[at] == "[" else _BOUND.match(source, at)
        if found is None and source[at] == "[":
            raise re.error("unterminated character set")
        found = found or _TOKEN.match(source, at)
        assert found is not None
        yield found
        at = found.end()


def _extended_member(found: re.Match[str], wide: bool) -> str:
    name, low, high, single = found.groups()
    if name:
        return _class_members(name, wide)
    return re.escape(single) if single else f"{re.escape(low)}-{re.escape(high)}"


def _from_extended(source: str, wide: bool, escapes: dict[str, str] = _EXTENDED_ESCAPES) -> str:
    parts: list[str] = []
    depth = 0
    for found in _tokens(source, _EXTENDED_SET):
        token, previous = found[0], parts[-1] if parts else "("
        if token[0] == "[":
            members = _EXTENDED_MEMBER.sub(lambda m: _extended_member(m, wide), found[2])
            token = f"[{found[1]}{members}]"
        elif token == "\\":
            raise re.error("bad escape (end of pattern)")
        elif token[0] == "\\":
            token = _literal(token) or escapes.get(token[1]) or re.escape(token[1])
        elif token == "{":
            raise re.error("min repeat" if "}" in source[found.end() :] else "missing }")
        elif token == "?" and previous == "(" and parts:
            raise re.error("unbalanced")
        elif token in "*+?" and previous in ("(", "|", "^"):
            continue  # TRE repeats the empty expression
        elif token == "$":
            token = r"\Z"
        elif token == ")" and not depth:
            token = r"\)"
        elif token[0] == "(" or token == ")":
            depth += (token[0] == "(") - (token[-1] == ")")
        parts.append(token)
    return "".join(parts)


def _perl_member(found: re.Match[str]) -> str:
    token = found[0]
    if found[1]:
        return _class_members(found[1], wide=False)
    if token in (r"\h", r"\v"):
        return _PERL_ESCAPES[token][1:-1]
    return "\\" + token if token in "[]&|~" else _literal(token) or token


def _from_perl(source: str) -> str:
    parts = []
    for found in _tokens(source, _PERL_SET):
        token = found[0]
        if token[0] == "[":
            token = f"[{found[1]}{_PERL_MEMBER.sub(_perl_member, found[2])}]"
        elif token == "^":  # with (?m), PCRE sees no line after a final newline
            token = r"(?:^(?!(?<=\n)\Z))" if re.search(r"\(\?[a-z]*m", source) else token
        parts.append(_literal(token) or _PERL_ESCAPES.get(token, token))
    return "".join(parts)


class TimedEngine:
    """`re` cannot be stopped while it backtracks, but `regex` can watch the clock."""

    def __init__(self, engine: Any) -> None:
        self.engine = engine
        self.groups, self.groupindex, self.pattern = (
            engine.groups,
            engine.groupindex,
            engine.pattern,
        )

    def __getattr__(self, name: str) -> Callable[..., Any]:
        def timed(*args: Any, **named: Any) -> Any:
            try:
                found = getattr(self.engine, name)(*args, **named, timeout=seconds_left())
                return list(found) if name == "finditer" else found
            except TimeoutError:
                time.sleep(
                    0.1
                )  # the limit's own timer now gets its turn, and must not strike twice
                raise TimeIsUp from None

        return timed


class Pattern:
    """A compiled pattern. `wide` says that it must cope with text beyond ASCII."""

    def __init__(
        self, source: str, dialect: str, ignore_case: bool, wide: bool, timed: bool
    ) -> None:
        self.source, self.dialect = source, dialect
        self.wide, self.timed = wide, timed
        is_plain = dialect == "fixed" or not re.search(r"[][\\^$.|?*+(){}]", source)
        self.literal = source if is_plain and source and not ignore_case else None
        flags = re.I if ignore_case else 0
        try:
            if dialect == "fixed":
                self.engine = re.compile(re.escape(source))
            elif dialect == "perl":
                # PCRE's classes are ASCII, but it folds the case of any letter.
                needs_unicode = re.search(r"\\[pPX]", source) or (
                    ignore_case and not source.isascii()
                )
                flags |= 0 if needs_unicode else re.A
                self.engine = _compiled(_from_perl(source), flags, longest=False, timed=timed)
            else:
                text = _from_extended(source, wide)
                self.engine = _compiled(text, flags | re.S, longest=_may_tie(source), timed=timed)
        except re.error as error:
            self._refuse(str(error))
        self.flags = flags
        self.search = self.engine.search
        self.groups: int = self.engine.groups

    def _refuse(self, problem: str) -> NoReturn:
        known = (texts for start, texts in _REASONS.items() if problem.startswith(start))
        extended, perl = next(known, ("Invalid regexp", problem))
        if self.dialect == "perl":
            warn(f"PCRE pattern compilation error\n\t'{perl}'\n\tat ''")
            raise RError(f"invalid regular expression '{self.source}'")
        warn(f"TRE pattern compilation error '{extended}'")
        raise RError(f"invalid regular expression '{self.source}', reason '{extended}'")

    @functools.cached_property
    def is_local(self) -> bool:
        """Whether a match is never empty and owes nothing to the text around it."""
        return self.literal is not None or not (
            re.search(r"[$^]|\\[^wWdDsS.\\()\[\]+*?|/-]|\(\?", self.source.replace("[^", "["))
            or self.search("")
        )

    @functools.cached_property
    def stays_within_elements(self) -> bool:
        """Whether it can be run over a whole vector that is joined by separators."""
        risky = re.search(r"(?<!\\)\.|\\\\\.|\[\^|\\[WDS]|cntrl", self.source)
        return self.literal is not None or (self.is_local and not risky)

    @functools.cached_property
    def single_characters(self) -> str | None:
        """The ASCII characters that it matches, if it is one bracket expression."""
        if self.dialect == "fixed" or not re.fullmatch(r"\[(\[:\w+:\]|[^][])+\]", self.source):
            return None
        return "".join(self.engine.findall("".join(map(chr, range(1, 128)))))

    @functools.cached_property
    def _search_on(self) -> Callable[[str, int], Any]:
        source = self.source
        if (
            self.dialect in ("fixed", "perl")
            or not re.search(r"\\[bB<>]", source)
            or _WHOLE_WORDS.fullmatch(source)
        ):
            return self.search
        text = _from_extended(source, self.wide, _RESTARTED_ESCAPES)
        return _compiled(text, self.flags | re.S, longest=_may_tie(source), timed=self.timed).search

    def matches(self, text: str) -> Iterator[Any]:
        """Successive matches. An empty one that touches the end of the one before is skipped."""
        at, last_end = 0, -1
        while at <= len(text) and (found := self._search_on(text, at)):
            start, end = found.span()
            if end > last_end:
                yield found
                last_end = end
            at = end if end > start else end + 1


def _may_tie(source: str) -> bool:
    """Whether the first match that backtracking finds might not be the longest."""
    bare = re.sub(r"\\.", "a", _EXTENDED_SET.sub("a", source))
    if re.search(r"[*+?}]\?", bare):
        return False
    if "|" not in bare:
        # Greed can cost a later repeated group its match, as in a?(ab)?.
        return (
            re.search(r"[*+?}].*\)[*+?{]|\)[*+?{].*[*+?{]|[*?}].*[^*+?}].*[*+?{]", bare) is not None
        )
    words = source.split("|")
    if not re.fullmatch(r"[\w |,;:'\"/@#%&=<>~!-]*", source):
        return True
    lowered = [word.lower() for word in words]
    return any(
        later.startswith(word) for at, word in enumerate(lowered) for later in lowered[at + 1 :]
    )


def _compiled(text: str, flags: int, *, longest: bool, timed: bool) -> Any:
    problem = None
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            compiled = re.compile(text, flags)
        if not (longest or timed):
            return compiled
    except re.error as error:
        problem = error
    import regex

    try:
        compiled = regex.compile(
            text, int(flags & ~re.A) | regex.POSIX * longest | regex.A * bool(flags & re.A)
        )
    except regex.error as error:
        raise problem or re.error(str(error)) from None
    return TimedEngine(compiled) if timed else compiled


_cached_pattern = functools.lru_cache(512)(Pattern)


def needs_timing(source: str) -> bool:
    return seconds_left() is not None and any(mark in source for mark in "*+?{")


def compile_pattern(source: str, dialect: str, ignore_case: bool, wide: bool) -> Pattern:
    return _cached_pattern(source, dialect, ignore_case, wide, needs_timing(source))


_REFERENCE = re.compile(r"\\(.?)|([^\\]+)", re.S)


@functools.lru_cache(256)
def replacement_parts(replacement: str, pattern: Pattern) -> tuple[Any, ...]:
    """A replacement as literal texts and (group, change of case) pairs."""
    if pattern.dialect == "fixed":
        return (replacement,)
    parts: list[Any] = []
    cases = {"U": str.upper, "L": str.lower, "E": str}
    case: Any = str
    for escaped, plain in _REFERENCE.findall(replacement):
        if escaped.isdigit() and escaped != "0":
            if int(escaped) <= pattern.groups:
                parts.append((int(escaped), case))
        elif escaped in cases and pattern.dialect == "perl":
            case = cases[escaped]
        else:
            parts.append(plain or escaped)
    return tuple(parts)


@functools.lru_cache(256)
def substituter(pattern: Pattern, replacement: str, everywhere: bool) -> Callable[[str], str]:
    """The function that makes the replacement in one text."""
    parts = replacement_parts(replacement, pattern)
    is_constant = all(type(part) is str for part in parts)
    constant = "".join(parts) if is_constant else ""

    def expand(found: Any) -> str:
        return "".join([p if type(p) is str else p[1](found[p[0]] or "") for p in parts])

    def one_by_one(text: str) -> str:
        pieces: list[str] = []
        at = 0
        for found in pattern.matches(text):
            pieces += text[at : found.start()], expand(found)
            at = found.end()
        return "".join(pieces) + text[at:]

    if is_constant and pattern.literal is not None:
        old, limit = pattern.literal, -1 if everywhere else 1
        return lambda text: text.replace(old, constant, limit)
    if everywhere and not pattern.is_local:
        search = pattern.search
        return lambda text: one_by_one(text) if search(text) else text
    template = constant.replace("\\", "\\\\") if is_constant else expand
    general = functools.partial(pattern.engine.sub, template, count=0 if everywhere else 1)
    if everywhere and is_constant and len(constant) < 2 and pattern.single_characters:
        table = dict.fromkeys(map(ord, pattern.single_characters), constant or None)
        return lambda text: (
            text.translate(table) if len(text) > 200 and text.isascii() else general(text)
        )
    return general
